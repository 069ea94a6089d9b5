"""A plan that goes on from before an edit is the plan of the whole document."""

from pathlib import Path

import pytest

from stepcheck.proofread import plan, revision
from stepcheck.proofread.links import planning
from stepcheck.proofread.revision import Revision
from stepcheck.read.documents import read_document, read_unsaved
from stepcheck.workspace.cache import Cache
from stepcheck.workspace.session import Buffer, Session

TEXT = r"""\newcommand{\half}{\frac12}
\section{One}
Let $A$ and $B$ be matrices, and see \eqref{late}.

Let $a = 2b$ and $c = 5$. Then
\begin{align} (a + b)^2 &= a^2 + 2ab + b^2 \label{square} \\ &= 9b^2 . \end{align}

Going on, \[ = 3b \cdot 3b . \]
\begin{theorem} If $x > 0$, then \[ (AB)^T = B^T A^T + x - x . \] \end{theorem}
\begin{proof} By \eqref{square} and (2), \[ \half (a + b)^2 = \frac92 b^2 . \] \end{proof}
\section{Two}
We keep the rate.

Now let $a = 3b$, so that
\begin{equation} a^2 + c = 9b^2 + 5 . \label{late} \end{equation}

The end is near, by \eqref{square}: \[ a b = 3 b^2 \]
"""
EDITS = [
    ("3 b^2", "4 b^2 + z"),
    ("Now let $a = 3b$", "Now $a = 3b$"),
    ("We keep the rate.", "We keep\nthe rate.\n\n\\begin{equation} c = 6 \\end{equation}"),
    ("Going on,", "% stepcheck: begin skip\nGoing on,"),
    ("3b \\cdot 3b", "3b \\cdot 4b"),
    (r"\section{Two}", "They commute."),
    (r"\label{late}", r"\label{square}"),
    (r"\frac12}", r"\frac13}"),
    ("near", "near. " + "Ceci change toute la langue du texte. " * 60),
]


def revised(text, earlier=None):
    found = Revision(read_unsaved(text, "latex"), "a", earlier)
    while not found.done:
        found.advance(60)
    return found


def essence(planned):
    return [(entry, entry.needs) for entry in planned]


@pytest.fixture(autouse=True)
def frequent_saves(monkeypatch):
    monkeypatch.setattr(revision, "LEAST_GAP", 1)


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_an_edit_and_its_undoing_are_planned_as_from_the_start(old, new):
    current = revised(TEXT)
    for text in (TEXT.replace(old, new), TEXT, TEXT.replace(*EDITS[0])):
        current = revised(text, current)
        assert essence(current.planned) == essence(plan(read_unsaved(text, "latex"), "a"))


def test_only_the_sentences_around_an_edit_come_before_its_answer(monkeypatch):
    earlier, read = revised(TEXT), []
    monkeypatch.setattr(revision.Planner, "sentence", lambda _, sentence: read.append(sentence.words()))
    assert Revision(read_unsaved(TEXT.replace("keep", "fix"), "latex"), "a", earlier).advance(60)
    assert ("We fix the rate." in "".join(read), len(read) < 5) == (True, True)


def test_a_mistake_below_an_edit_moves_with_its_line_before_it_is_planned_again(tmp_path):
    session, path = Session(60, 1, Cache(None)), tmp_path / "a.tex"
    text = "One.\n\nTwo.\n\nThree.\n\nWe find that \\[ (x+1)^2 = x^2 + 3x + 1 \\]"
    session.update([Buffer(path, text)])
    while session.busy:
        session.advance(0.05)
    session.steps(path)
    session.update([Buffer(path, "And\n" + text)])
    [early], _ = session.steps(path)
    assert session.busy
    while session.busy:
        session.advance(0.05)
    [late], _ = session.steps(path)
    assert (early.step.span, early.step.line, early.wrong) == (late.step.span, 8, True)
    session.close()


def test_planning_goes_on_and_finds_what_an_edit_does_to_later_steps(tmp_path):
    session, path = Session(60, 1, Cache(None)), tmp_path / "a.tex"
    for power, holds in ((3, True), (4, False)):
        session.update([Buffer(path, rf"Let \[ f(x) = x^{power} . \] Then \[ f'(x) = 3x^2 . \]")])
        while session.busy:
            session.advance(0.05)
        steps, complete = session.steps(path)
        assert (steps[-1].result.holds, complete) == (holds, True)
    session.close()


def test_a_chapter_is_planned_without_the_chapters_after_it():
    texts = {Path(f"{name}.tex"): rf"So \[ {name} + {name} = 2{name} . \] Then $1 = 1$." for name in "abc"}
    texts[Path("main.tex")] = "\n\n".join(rf"\input{{{name}}}" for name in "abc")
    document = read_document(Path("main.tex"), texts, disk=False)
    early = [one for some in planning(document, "a", document.last_of({"b.tex"})) for one in some]
    assert early == [one for one in plan(document, "a") if one.step.file != "c.tex"]
    assert early[-1].step.file == "b.tex"
