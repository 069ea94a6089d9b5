"""What a folder is searched for, what is passed over, and how faults end the command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from stepcheck.ignored import Ignored
from stepcheck.workspace import Workspace, runners
from stepcheck.workspace.sources import find_sources

RIGHT, WRONG = (rf"\[ (x+1)^2 = x^2 + {n}x + 1 \]" + "\n" for n in (2, 3))
DERIVATION = "from stepcheck import Derivation, computed\npaper = Derivation('d')\nn = paper.symbols('n')\n"


def found(*paths):
    sources = find_sources(map(Path, paths))
    return sorted(path.as_posix() for path in (*sources.documents, *sources.derivations.values()))


def test_copies_and_environments_are_passed_over_and_named(write, command):
    others = ["_build/a.tex", "env/share/b.md", "node_modules/c.md", ".git/d.md", "drafts/e.tex", "f.old.tex"]
    write(dict.fromkeys(others, WRONG) | {"paper.tex": RIGHT, "env/pyvenv.cfg": ""})
    write({".gitignore": "drafts/\n*.old.tex\n", "build/lib/notes.py": DERIVATION + "open('ran', 'w')"})
    done = command("check", ".")
    assert (done.exit_code, Path("ran").exists()) == (0, False)
    named = "_build (built), build (built), drafts (ignored by git), f.old.tex (ignored by git)"
    assert done.stderr == f"Passed over: {named}\n"


def test_gitignore_is_read_as_git_reads_it(write):
    files = ["a/top.md", "top.md", "a/x.tex", "a/kept.tex", "a/b/y.tex", "out/z.md", "local.md"]
    write(dict.fromkeys(files, ""))
    write({".gitignore": "\ufeff/top.md\r\n*.tex\r\n!\r\nout\r\n", "a/.gitignore": "!kept.tex"})
    write({".git/info/exclude": "local.md"})
    assert found(".") == found("a") == ["a/kept.tex", "a/top.md"]
    assert [file for file in files if Path(file) not in Ignored(Path())] == ["a/top.md", "a/kept.tex"]
    assert found("out", "top.md") == ["out/z.md", "top.md"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_link_out_of_the_folder_is_named(write, command):
    write({"inside/a.tex": RIGHT, "outside/b.tex": WRONG})
    os.symlink("../outside/b.tex", "inside/file.tex")
    os.symlink("../outside", "inside/folder")
    os.symlink("a.tex", "inside/again.tex")
    done = command("check", "inside")
    assert done.exit_code == 0
    assert [line.split(":")[0] for line in done.stdout.splitlines() if "leads out" in line] == [
        "inside/folder",
        "inside/file.tex",
    ]
    assert "1 of 1 step checked (100%)" in done.stdout


def test_documents_only_runs_no_python(write, command):
    write({"a.tex": WRONG, "notes.py": DERIVATION + "open('ran', 'w')"})
    for paths in (["."], ["a.tex", "notes.py"]):
        assert command("check", "--documents-only", *paths).exit_code == 1
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("wip.py", DERIVATION + "import not_installed", "wip.py:4: ModuleNotFoundError"),
        ("wip.py", DERIVATION + "paper.claim('1', n, 1, where='n > 1; n < 0')", "wip.py:4: no point"),
        ("wip.ipynb", "{", "wip.ipynb"),
        ("wip.zip", "PK", "cannot unpack wip.zip"),
        ("wip.tgz", "<html>Not found</html>", "neither a zip nor a tar"),
        ("2401.01234", "%PDF-1.5", "no source"),
        ("wip.pdf", "", "wip.pdf: stepcheck reads"),
    ],
)
def test_a_broken_file_costs_only_itself(write, command, name, content, cause):
    write({name: content, "a.tex": WRONG})
    done = command("check", name, "a.tex")
    assert done.exit_code == 2
    assert cause in done.stderr
    assert "a.tex:1: error" in done.stdout


def test_a_crash_costs_one_file_and_is_no_refutation(write, command, monkeypatch):
    def plan(document, source, end, real=runners.planning):
        return {}["oops"] if source == "a.tex" else real(document, source, end)

    write({"a.tex": RIGHT, "b.tex": RIGHT})
    monkeypatch.setattr(runners, "planning", plan)
    done = command("check", ".")
    assert (done.exit_code, "b.tex: 1 of 1" in done.stdout) == (2, True)
    assert done.stderr.startswith("Error: a.tex:1: stepcheck failed with KeyError")
    monkeypatch.setattr(Workspace, "parts", None)
    assert command("check", ".").exit_code == 2


@pytest.mark.parametrize("helper", ["from common import POWER\n", ""], ids=["at the top", "when it runs"])
def test_two_folders_each_have_their_own_helper(write, command, helper):
    function = f"def f(n):\n    {'pass' if helper else 'from common import POWER'}\n    return n**POWER\n"
    notes = f"{DERIVATION}{helper}{function}paper.claim('1', computed(f)(n), n**2, where='n in {{2, 3}}')"
    write({"a/notes.py": notes, "b/notes.py": notes, "a/common.py": "POWER = 2", "b/common.py": "POWER = 3"})
    steps = json.loads(command("check", ".", "--json", "-j", 1).stdout)
    assert [step["verdict"] == "refuted" for step in steps] == [False, True]
    assert steps[0]["verdict"] != "undecided"


@pytest.mark.parametrize(("percent", "extra", "status"), [(50, "", 0), (51, "", 3), (100, WRONG, 1)])
def test_fail_under(write, command, percent, extra, status):
    write({"a.tex": RIGHT + "\n\\[ \\unknown y = \\unknown z + 1 \\]\n\n" + extra})
    assert command("check", "a.tex", "--fail-under", percent).exit_code == status


def test_an_error_line_drives_neither_the_terminal_nor_a_log(write, command):
    for arguments in (["a\x1b[2J\n::error::b.tex"], ["a.tex", "--timeout", "\x1b[2J\n::error::"]):
        errors = command("check", *arguments).stderr
        assert "\x1b" not in errors
        assert "\n::" not in errors


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
def test_a_closed_pipe_is_no_refutation():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "stepcheck", "check", "-e", "x + x = 2x"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
