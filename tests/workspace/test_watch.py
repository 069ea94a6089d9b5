from pathlib import Path

from stepcheck.cli.watch import changes
from stepcheck.workspace import Workspace
from stepcheck.workspace.sources import find_sources


def looks(path):
    """For each look at the files, whether each step holds; or None if nothing has changed."""
    workspace = Workspace(timeout=60, jobs=1, remember=True)
    for sources in changes(lambda: find_sources([Path(path)]), workspace):
        yield None if sources is None else [one.result.holds for one in workspace.check(sources)]


def test_an_edited_helper_is_read_again(write):
    notes = (
        "from stepcheck import Derivation\nfrom lib.common import FACTOR\npaper = Derivation('d')\n"
        "x = paper.symbols('x')\npaper.claim('1', x + x, FACTOR * x)"
    )
    write({"notes.py": notes, "lib/common.py": "FACTOR = 2"})
    watching = looks("notes.py")
    assert (next(watching), next(watching)) == ([True], None)
    write({"lib/common.py": "FACTOR = 3"})
    assert (next(watching), next(watching)) == ([False], None)


def test_only_what_an_edit_changes_is_checked_again(write, calls):
    main = "\\[ (y+2)^2 = y^2 + 4y + 4 \\]\n\\section{Next}\n\\input{part}"
    write({"main.tex": main, "part.tex": r"\[ (x+1)^2 = x^2 + 2x + 1 \]"})
    watching = looks("main.tex")
    assert (next(watching), next(watching)) == ([True, True], None)
    first = len(calls)
    write({"main.tex": "Some words.\n\n" + main})
    assert (next(watching), len(calls)) == ([True, True], first)
    write({"part.tex": r"\[ (x+1)^2 = x^2 + 3x + 1 \] "})
    assert next(watching) == [True, False]
    assert first < len(calls) < 2 * first
