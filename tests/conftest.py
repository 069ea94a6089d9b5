import pytest
from click.testing import CliRunner

from stepcheck.cli import main

NOTES = """\
from sympy import cos, sin, sqrt
from stepcheck import Derivation, misprint

print("noise from the author's file")
paper = Derivation("Notes <b>é</b>")
x = paper.symbols("x", where="x real")
paper.define("y", x**2, label="1")
with paper.assume("2", "nothing <script>alert(1)</script> much"):
    paper.claim("3", sin(2 * x), misprint(1, should_be=2) * sin(x) * cos(x))
with paper.chain("4", (x + 1) ** 2) as line:
    line.equals(x**2 + 2 * x + 1)
    line.equals(x * (x - 2) + 1, label="5", by="collect")
"""


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """A derivation in the working folder, with a known misprint in (3) and a slip in (5), on line 12."""
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "notes.py").write_text(NOTES, encoding="utf-8")
    return file


@pytest.fixture
def command():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
