import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp

from stepcheck.engine import workers
from stepcheck.read.latex.tree import Name
from stepcheck.verdict import Result, Verdict
from stepcheck.workspace import cache
from stepcheck.workspace.cache import Cache, default_folder
from stepcheck.workspace.records import Unstorable, decoded, encoded

PAPER = r"""\documentclass{article}
\usepackage{mine}
\begin{document}
\[ (x+1)^2 = x^2 + \two x + 1 \]
\section{Integrals}
\[ \int_0^1 t^2 \, dt = \frac{1}{4} \]
\section{Roots}
\[ \sqrt{y^2} = y \]
\input{later}
\end{document}
"""


@pytest.fixture
def paper(write):
    write({"paper.tex": PAPER, "mine.sty": r"\newcommand{\two}{2}"})


def wrong_lines(command, *options):
    steps = json.loads(command("check", "paper.tex", "--json", *options).stdout)
    return [(step["file"], step["line"]) for step in steps if step["verdict"] == "refuted"]


def test_a_cached_report_is_the_fresh_one(paper, command, calls):
    def reports(*extra):
        styles = (["--json"], ["-v"], ["--github"], ["--html", "page.html"])
        runs = [command("check", "paper.tex", "--timeout", 60, *style, *extra) for style in styles]
        return [(run.exit_code, run.output) for run in runs], Path("page.html").read_text("utf-8")

    fresh = reports("--no-cache")
    assert not default_folder().exists()
    once, calls[:] = len(calls) // 4, []
    assert reports() == reports() == fresh
    assert len(calls) == once


def test_a_second_run_loads_no_sympy(paper, write):
    write({"empty.ipynb": ""})
    program = (
        "import sys\nfrom stepcheck.cli import main\n"
        "try: main(['check', 'paper.tex', 'empty.ipynb', '--timeout', '60'])\n"
        "finally: print('sympy' in sys.modules)"
    )
    first, second = (subprocess.run([sys.executable, "-c", program], capture_output=True) for _ in range(2))
    assert first.stdout.replace(b"\nTrue", b"\nFalse") == second.stdout != first.stdout
    assert (second.returncode, second.stderr) == (2, first.stderr)


def test_every_file_that_is_read_or_sought_counts(paper, write, command):
    assert wrong_lines(command) == [("paper.tex", 6)]
    write({"mine.sty": r"\newcommand{\two}{3}"})
    assert wrong_lines(command) == [("paper.tex", 4), ("paper.tex", 6)]
    write({"later.tex": r"\section{More} \[ (z+2)^2 = z^2 + 4z + 5 \]"})
    assert wrong_lines(command)[-1] == ("later.tex", 1)


def test_a_chapter_is_reported_once_whatever_was_cached(paper, write, command):
    write({"later.tex": r"\section{More} \[ (z+\two)^2 = z^2 + 4z + 5 \]"})
    for paths, count in [(["later.tex"], 1), (["."], 2), (["later.tex"], 1), (["later.tex", "paper.tex"], 2)]:
        assert command("check", *paths).stdout.count("does not hold") == count


def test_the_key_covers_our_code_and_the_libraries(tmp_path, monkeypatch):
    (code := tmp_path / "package/workspace/cache.py").parent.mkdir(parents=True)
    monkeypatch.setattr(cache, "__file__", str(code))
    monkeypatch.syspath_prepend(tmp_path)
    prints = []
    for text, library in (("1", "flint-1"), ("2", "flint-1"), ("2", "flint-2"), ("2", "flint-2")):
        code.write_text(text)
        (tmp_path / f"{library}.dist-info").touch()
        prints.append(cache.fingerprint.__wrapped__())
    assert len(set(prints)) == 3


@pytest.mark.parametrize("ending", ["OUT_OF_TIME", "DIED"])
def test_a_fault_is_told_by_its_line_and_never_stored(paper, command, monkeypatch, ending):
    def fail(task, has_news):
        return workers._abandon(task, workers.Ending[ending], "the fault")

    with monkeypatch.context() as patch:
        patch.setattr(workers, "_advance", fail)
        assert "paper.tex:6: warning: undecided: the fault" in command("check", "paper.tex").stdout
    assert "paper.tex:6: error" in command("check", "paper.tex").stdout


@pytest.mark.parametrize("damage", ["garbage", "truncated", "bytes", "values", "schema", "no folder"])
def test_a_damaged_cache_is_only_a_miss(write, command, monkeypatch, damage):
    write({"paper.tex": r"\[ (x+1)^2 = x^2 + 3x + 1 \]"})
    fresh = command("check", "paper.tex").output
    [file] = default_folder().iterdir()
    if damage in ("garbage", "truncated"):
        file.write_bytes(b"junk" * 999 if damage == "garbage" else file.read_bytes()[:5000])
    elif damage == "bytes":
        file.write_bytes(file.read_bytes().replace(b"CREATE", b"CRE\xffTE"))
    elif damage == "no folder":
        monkeypatch.setenv("STEPCHECK_CACHE_DIR", str(file / "below"))
    else:
        swap = "UPDATE entries SET value = (SELECT max(value) FROM entries)"
        with closing(sqlite3.connect(file)) as database, database:
            database.execute(swap if damage == "values" else "ALTER TABLE entries RENAME value TO other")
    assert command("check", "paper.tex").output == command("check", "paper.tex").output == fresh
    with closing(Cache(file.parent)) as mended:
        mended.put({b"key": 1})
        assert mended.get(b"key") == 1


def test_the_size_is_bounded_and_the_newest_stay(tmp_path):
    with closing(Cache(tmp_path, max_bytes=200_000)) as small:
        for number in range(300):
            small.put({b"%d" % number: os.urandom(2000).hex()})
        assert (small.get(b"0"), len(small.get(b"299"))) == (None, 4000)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 200_000


def test_runs_at_once_never_mix_their_entries(tmp_path):
    def run(name):
        with closing(Cache(tmp_path)) as own:
            for number in range(50):
                own.put({b"%d %d" % (name, number): [name, number]})
            return [(own.get(b"%d %d" % (name, number)), [name, number]) for number in range(50)]

    with ThreadPoolExecutor(3) as pool:
        pairs = [pair for pairs in pool.map(run, range(3)) for pair in pairs]
    assert all(found in (None, stored) for found, stored in pairs)
    assert any(found for found, _ in pairs)


x, n, A = sp.Symbol("x"), sp.Symbol("n", integer=True), sp.MatrixSymbol("A", 2, 2)


@pytest.mark.parametrize(
    "value",
    [
        sp.Mul(x, sp.Pow(x, -1), evaluate=False),
        sp.Integral(sp.Piecewise((sp.pi, x > 0), (-sp.oo, True)), (x, sp.Rational(-1, 3), sp.Dummy("t"))),
        sp.Sum(sp.IndexedBase("a")[n] * sp.Function("f", real=True)(x).diff(x), (n, 0, 10**30)),
        A.T * A + sp.Identity(2),
        Name("x", "bm").key,
        sp.ImmutableMatrix([[x, 1]]),
        {"a": (frozenset({1, 2}), [Fraction(1, 3), 2j, None, float("inf")])},
        Result(Verdict.REFUTED, "why", counterexample={"x": sp.Integer(2)}, repair=x + 1),
    ],
    ids=lambda value: type(value).__name__,
)
def test_records_come_back_as_they_were(value):
    assert decoded(json.loads(json.dumps(encoded(value)))) == value


@pytest.mark.parametrize(
    "data",
    [
        ["tree", "sympy.functions.elementary.trigonometric:sin", "open('ran', 'w')"],
        ["tree", "sympy.core.sympify:sympify", "open('ran', 'w')"],
        ["Rational", "open('ran', 'w')", 1],
        ["Matrix", 1, 1, "open('ran', 'w')"],
        ["builtins:open", "ran", "w"],
        ["stepcheck.workspace.cache:Path", "ran"],
        ["stepcheck.__main__:main"],
    ],
)
def test_stored_text_is_never_run(write, data):
    with pytest.raises(Unstorable):
        decoded(data)
    assert not Path("ran").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="homes are found otherwise there")
def test_a_user_may_have_no_home_at_all(write, command, monkeypatch):
    """As in a container that is run under a number which it does not know."""
    for name in ("HOME", "XDG_CACHE_HOME", "STEPCHECK_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    write({"paper.tex": r"\[ (x+1)^2 = x^2 + 3x + 1 \]"})
    assert (command("check", "paper.tex").exit_code, os.listdir()) == (1, ["paper.tex"])
