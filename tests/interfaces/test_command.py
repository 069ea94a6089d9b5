import json
from pathlib import Path

import pytest


def test_the_report_points_at_the_slip(notes, command):
    done = command("check", "notes.py")
    assert done.exit_code == 1
    assert "notes.py:12: error: (5) does not hold" in done.stdout
    assert "x = 1" in done.stdout
    assert "1 known misprint, 1 refuted, 0 undecided, 2 skipped" in done.stdout


def test_json_is_one_array_with_an_object_a_step(notes, command):
    steps = json.loads(command("check", "notes.py", "--json").stdout)
    assert [(s["source"], s["line"], s["label"], s["verdict"], s["erratum"]) for s in steps] == [
        ("notes.py", 7, "1", "skipped", False),
        ("notes.py", 8, "2", "skipped", False),
        ("notes.py", 9, "3", "refuted", True),
        ("notes.py", 9, "3", "proved", False),
        ("notes.py", 11, "4", "proved", False),
        ("notes.py", 12, "5", "refuted", False),
    ]


def test_a_known_misprint_is_not_wrong_and_undecided_is_not_right(notes, command):
    mended = notes.read_text("utf-8").replace("x - 2", "x + 2")
    notes.write_text(mended, "utf-8")
    assert command("check", notes).exit_code == 0
    notes.write_text(
        mended + "import os, stepcheck\npaper.claim('6', stepcheck.computed(os._exit)(1), 1)\n", "utf-8"
    )
    done = command("check", notes)
    assert done.exit_code == 3
    assert "worker process died" in done.stdout


def test_a_file_saved_on_windows_reads_the_same(notes, command):
    clean = command("check", "notes.py", "--json").stdout
    notes.write_bytes(b"\xef\xbb\xbf" + notes.read_bytes().replace(b"\n", b"\r\n"))
    assert command("check", ".", "--json").stdout == clean


def test_a_folder_runs_no_python_but_derivations(notes, command):
    Path("setup.py").write_text("open('ran', 'w')")
    assert command("check", ".").exit_code == 1
    assert not Path("ran").exists()


def test_a_package_is_checked_whole_or_by_module(tmp_path, command):
    (tmp_path / "__init__.py").write_text(
        "from stepcheck import Derivation\npaper = Derivation('Long')\nx = paper.symbols('x')\n"
    )
    (tmp_path / "first.py").write_text("from . import paper, x\npaper.claim('1', x * (x + 1), x**2 + x)\n")
    (tmp_path / "second.py").write_text("from .first import paper, x\npaper.claim('2', x * (x + 1), x**2)\n")
    for path, labels in (
        (tmp_path / "second.py", ["2"]),
        (tmp_path, ["1", "2"]),
        (tmp_path / "first.py", ["1"]),
    ):
        assert [step["label"] for step in json.loads(command("check", path, "--json").stdout)] == labels


@pytest.mark.parametrize(("latex", "status"), [("x^2 \\ge 0", 0), ("x^2 = 2x", 1), ("\\unknown x = 1", 3)])
def test_one_claim(command, latex, status):
    assert command("check", "-e", latex, "--where", "x > 0").exit_code == status


def test_what_could_not_be_read_is_no_step_and_is_said_at_the_end(tmp_path, command):
    (file := tmp_path / "notes.tex").write_text("\\input{absent}\n\\[ (x+1)^2 = x^2 + 2x + 1 \\]\n")
    report = command("check", file).stdout
    assert "notes.tex:1: warning:" in report
    assert "1 of 1 step checked" in report
    assert report.endswith("Every checked step holds. 1 part could not be read.\n")


def test_annotations_for_github(notes, command):
    lines = [
        line for line in command("check", "notes.py", "--github").stdout.splitlines() if line[:2] == "::"
    ]
    assert len(lines) == 1
    assert lines[0].startswith("::error file=notes.py,line=12,title=stepcheck%3A (5) refuted::")


@pytest.mark.parametrize(
    ("addition", "cause"),
    [
        ("paper.claim('6', x == x)", "notes.py:13: the claim is a bare True"),
        ("paper.claim('6', x, 1, where='x >')", "notes.py:13: cannot read"),
        ("paper.claim('6', x, 1, where='x > 1; x < 0')", "notes.py:13: no point satisfies"),
        ("undefined_name", "notes.py:13: NameError"),
        ("paper.claim(", "notes.py:13: SyntaxError"),
        ("raise SystemExit(0)", "notes.py:13: SystemExit"),
        ("\0", "null bytes"),
    ],
)
def test_a_faulty_file_is_told_by_its_line(notes, command, addition, cause):
    notes.write_text(notes.read_text("utf-8") + addition, "utf-8")
    done = command("check", "notes.py")
    assert done.exit_code == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "absent.py"], "absent.py: no such file"),
        (["check"], "give files"),
        (["check", "notes.py", "--where", "x > 0"], "--where goes with -e"),
        (["check", "notes.py", "--timeout", "-1"], "positive"),
        (["check", "notes.py", "--html", "absent/report.html"], "no folder"),
        (["check", "--html", "notes.py", "."], "will not replace"),
        (["papers", "gardner"], "gardner"),
    ],
)
def test_bad_usage(notes, command, arguments, cause):
    done = command(*arguments)
    assert done.exit_code == 2
    assert cause in done.stderr
