"""Tells derivation files from other Python, without running them or loading SymPy."""

import re
from pathlib import Path

MAKES_DERIVATION = re.compile(rb"^[^\s#]\S*(?: *: *\S+)? *= *(?:\w+\.)?Derivation\(", re.MULTILINE)
IMPORTS_STEPCHECK = re.compile(rb"^(?:\xef\xbb\xbf)?(?:from|import) +stepcheck\b", re.MULTILINE)


def makes_derivation(file: Path) -> bool:
    """Whether the file imports stepcheck and has `name = Derivation(...)` at its top level."""
    source = file.read_bytes()
    return b"Derivation(" in source and all(p.search(source) for p in (MAKES_DERIVATION, IMPORTS_STEPCHECK))


def is_package(folder: Path) -> bool:
    """Whether the folder is one derivation, spread over several modules."""
    return (first := folder / "__init__.py").is_file() and makes_derivation(first)


def _bundled_papers() -> dict[str, Path]:
    """Each package in derivations/, which a wheel carries inside stepcheck and a checkout has at its top."""
    package = Path(__file__).parents[1]
    home = (
        package / "derivations" if (package / "derivations").is_dir() else package.parents[1] / "derivations"
    )
    return {
        file.parent.name.replace("_", "-"): file.parent
        for file in sorted(home.glob("*/__init__.py"), reverse=True)
    }


PAPERS = _bundled_papers()
