"""The first answer to an edit is planned as the whole document would be, or is not given."""

import pytest

from stepcheck.proofread import plan
from stepcheck.proofread.revision import revised
from stepcheck.read.documents import read_unsaved
from stepcheck.workspace.cache import Cache
from stepcheck.workspace.session import Buffer, Session

TEXT = r"""Let $a = 2b$ and $c = 5$. Then
\begin{align} (a + b)^2 &= a^2 + 2ab + b^2 = 4b^2 + 4b^2 + b^2 \\
  &= 9b^2 , \end{align} and also $(y+1)^2 = y^2 + 2y + 1$.
\[ \int_0^1 t \, dt = \frac{1}{2} \]
"""


def revision(old, new):
    before, after = (read_unsaved(text, "latex") for text in (TEXT, TEXT.replace(old, new)))
    return revised(plan(before, "a"), before, after), plan(after, "a")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2ab", "12ab"),
        ("+ 2ab + b^2 =", "- 2ab\n + b^2 + b ="),
        ("= a^2", "= -a^2"),
        ("9b^2", r"\frac{9}{2}b^2"),
        ("(a + b)^2", "(a - b)^3"),
        ("2y + 1", "2y + 10"),
        ("{1}{2}", "{1}{3}"),
    ],
)
def test_a_revision_has_the_tasks_and_places_of_a_full_plan(old, new):
    def essence(entry):
        step = entry.step
        return entry.needs, step.line, step.span, entry.left_span, step.formula.span

    quick, full = revision(old, new)
    assert list(map(essence, quick)) == list(map(essence, full))


@pytest.mark.parametrize(
    ("old", "new"),
    [("9b^2", "9c^2"), ("Then", "It is false that"), ("&= 9", r"&\ne 9"), ("9b^2", "9b^2 = 1"), ("9b^2", "")],
)
def test_a_new_name_or_other_words_need_a_full_plan(old, new):
    assert revision(old, new)[0] is None


def test_a_full_plan_follows_and_finds_what_an_edit_does_to_later_steps(tmp_path):
    session, path = Session(60, 1, Cache(None)), tmp_path / "a.tex"
    for power, holds in ((3, True), (4, False)):
        session.update([Buffer(path, rf"Let \[ f(x) = x^{power} . \] Then \[ f'(x) = 3x^2 . \]")])
        while session.busy:
            session.advance(0.05)
        steps, complete = session.steps(path)
        assert (steps[-1].result.holds, complete) == (holds, True)
    session.close()
