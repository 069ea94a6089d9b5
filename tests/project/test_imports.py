"""Data flows one way, and nobody waits for a library that they do not use."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import stepcheck

SOURCE = Path(stepcheck.__file__).parent

PLUMBING = {"cores", "errors", "files", "ignored", "imports"}
RECORDS = PLUMBING | {"trees", "notation", "domain", "claim", "evidence", "budget", "span"}
RECORDS |= {"sorts", "conventions", "special"}
RESULTS = RECORDS | {"verdict", "step"}
MAY_IMPORT = dict.fromkeys(RECORDS, RECORDS) | {
    "verdict": RECORDS | {"report"},  # only to show itself, when asked
    "step": RESULTS,
    "read": RECORDS,
    "numeric": RECORDS,
    "mutation": RECORDS,
    "methods": RECORDS | {"numeric", "mutation"},
    "engine": RESULTS | {"numeric", "methods"},
    "report": RESULTS,
    "context": RECORDS | {"read"},
    "proofread": RESULTS | {"context", "read", "engine"},
    "derivation": RESULTS | {"read", "engine", "report"},
    "api": RESULTS | {"read", "engine", "proofread"},
    "workspace": RESULTS | {"api", "derivation", "engine", "executors", "proofread", "read", "report"},
    "lsp": RESULTS | {"report", "workspace"},
    "executors": PLUMBING,
    "pytest_plugin": RESULTS | {"derivation", "engine", "report"},
    "models": PLUMBING,
    "figures": PLUMBING | {"models"},
    "tables": PLUMBING | {"models"},
    "sweeps": PLUMBING | {"executors", "models", "figures"},
}
TOP = {"cli", "__init__", "__main__"}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layers():
    for file in sorted(SOURCE.rglob("*.py")):
        if (layer := file.relative_to(SOURCE).parts[0].removesuffix(".py")) not in TOP | {"derivations"}:
            yield layer, file


def test_each_layer_imports_only_those_below_it():
    against_the_flow = [
        f"{file.relative_to(SOURCE)} imports {name}"
        for layer, file in layers()
        for name in imports(file)
        if name.startswith("stepcheck.") and name.split(".")[1] not in MAY_IMPORT[layer] | {layer}
    ]
    assert against_the_flow == []


def test_no_text_is_ever_evaluated():
    forbidden = {"eval", "exec", "parse_expr", "parse_latex"}
    calls = [
        f"{file.relative_to(SOURCE)}:{node.lineno}"
        for _, file in layers()
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in forbidden
    ]
    assert calls == []


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        (
            "from stepcheck.cli import main; main(['--help'], standalone_mode=False)",
            "sympy numpy numba flint",
        ),
        ("from stepcheck.models import committee, learning; committee.J(0.5)", "sympy numba"),
        ("import stepcheck, sympy.abc as s; stepcheck.check(s.x + 1, s.y)", "numpy scipy numba matplotlib"),
    ],
)
def test_heavy_libraries_load_only_when_needed(program, unwanted):
    listing = subprocess.check_output(
        [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True
    )
    assert set(unwanted.split()) & set(listing.split()) == set()
