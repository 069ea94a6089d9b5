"""LaTeX claims and whole documents, against Math-Verify and SymPy's parser.

Run this file itself to count the right answers of each on the claims.
"""

import json
import re
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("baselines")))

from harness import Case, clock, command

from stepcheck.budget import Budget

CLAIMS = Path(__file__).parents[1] / "tests/latex/claims.txt"
SECTIONS_A_PAGE = 0.6
CLAIM_STEP = 8  # of the claims, only every so many are timed
BASELINE_SECONDS = 1  # of CPU for one claim, since SymPy may never finish; this understates its time
BASELINE_SECTIONS = 4  # beyond this the baseline is scaled up

FILLER = (
    "The argument follows the same lines as before, with $x$ in place of $y$ and the rate $a$ held fixed, "
    "and we keep only what is needed for the estimate of the next section. "
) * 3
# The numbers differ from one section to the next, so that no finding can be used twice.
SECTION = r"""\section{Case <k>}
Let $a > 0$. FILLER A state obeys
\begin{equation} \hat H\psi = E\psi + <k>\nabla^2\psi . \end{equation}
FILLER Its weight is
\begin{equation} Z = 1 + <k>e^{-ax} , \end{equation}
and therefore
\begin{align} -\frac{\partial}{\partial a}\ln Z &= \frac{<k>xe^{-ax}}{1 + <k>e^{-ax}} \\
  &= \frac{<k>x}{e^{ax} + <k>} . \end{align}
FILLER The peak is found by solving
\begin{equation} y\tanh y = <k> . \end{equation}
FILLER Expanding,
\begin{align} (x + <k>y)^2 - (x - y)^2 &= x^2 + <2*k>xy + <k*k>y^2 - x^2 + 2xy - y^2 \\
  &= <2*k+2>xy + <k*k-1>y^2 . \end{align}
FILLER The first moment is
\begin{equation} \int_0^\infty x e^{-<k>ax}\,dx = \frac{1}{<k*k>a^2} , \end{equation}
and the average is
\begin{equation} \langle A\rangle = \operatorname{Tr}\rho A + <k> . \end{equation}
FILLER The series sums to
\begin{equation} \sum_{n=0}^\infty e^{-<k>an} = \frac{1}{1 - e^{-<k>a}} . \end{equation}
FILLER For small $h$,
\begin{equation} \cos <k>h = 1 - \frac{<k*k>h^2}{2} + O(h^4) , \end{equation}
FILLER while in general
\begin{equation} \sin <2*k>h = <slip>\sin <k>h\cos <k>h . \end{equation}
""".replace("FILLER", FILLER)


def section(k):
    numbers = {"k": k, "2*k": 2 * k, "k*k": k * k, "2*k+2": 2 * k + 2, "k*k-1": k * k - 1}
    numbers["slip"] = 3 if k % 6 == 0 else 2
    return re.sub(r"<([\w*+-]+)>", lambda found: str(numbers[found[1]]), SECTION)


def paper(pages, suffix=".tex"):
    """Six displays a page, of which more than half can be checked; one slip in ten pages."""
    text = "\n".join(section(k) for k in range(2, 2 + round(pages * SECTIONS_A_PAGE)))
    if suffix != ".tex":
        text = re.sub(r"\\section\{(.*)\}", r"# \1", text)
    if suffix == ".ipynb":
        cells = [{"cell_type": "markdown", "source": part.splitlines(True)} for part in text.split("\n\n")]
        text = json.dumps({"cells": cells}, indent=1)
    (path := Path("paper" + suffix)).write_text(text, "utf-8")
    return path


def claims():
    rows = (map(str.strip, line.split("@")) for line in CLAIMS.read_text("utf-8").splitlines()[1:])
    return [(text, where, truth == "T") for truth, where, text in rows if truth != "U" and " = " in text]


def with_stepcheck(text, where):
    import stepcheck

    return {"proved": True, "confirmed": True, "refuted": False}.get(
        stepcheck.check(text, where=where).verdict
    )


def checker(name):
    import plain_latex

    return with_stepcheck if name == "stepcheck" else getattr(plain_latex, f"with_{name}")


def answers(name, rows):
    tally = Counter()
    for text, where, truth in rows:
        answer = None
        with suppress(Exception):
            answer = Budget.of(60).attempt(BASELINE_SECONDS, partial(checker(name), text, where))
        tally["no answer" if answer is None else "right" if answer == truth else "wrong"] += 1
    return tally


def claims_case(baseline, name):
    ours, theirs = (partial(answers, one, claims()[::CLAIM_STEP]) for one in ("stepcheck", baseline))
    warm_ups = (partial(answers, one, [("x + x = 2x", "", True)]) for one in ("stepcheck", baseline))
    return Case(f"LaTeX claims, against {name}", "library", f"every {CLAIM_STEP}th", ours, theirs, *warm_ups)


def plain_paper(pages):
    """Its start-up counts once, and only the time of the later sections is scaled."""
    start = clock()
    from plain_latex import displays_with_math_verify

    displays_with_math_verify(section(2))
    started = clock()
    displays_with_math_verify("".join(map(section, range(3, 3 + BASELINE_SECTIONS))))
    return started - start + (clock() - started) * (pages * SECTIONS_A_PAGE - 1) / BASELINE_SECTIONS


def paper_case(pages, suffix):
    def ours():
        command("check", str(paper(pages, suffix)), statuses=(1,))

    return Case(
        "a paper, against Math-Verify",
        "command",
        f"{pages} pages of {suffix}",
        ours,
        partial(plain_paper, pages),
    )


def edit_case(pages):
    def ours():
        from stepcheck.workspace import Workspace

        path, workspace = paper(pages), Workspace(remember=True)
        workspace.check([path])
        path.write_text(path.read_text("utf-8").replace("= 3\\sin 6h", "= 2\\sin 6h"), "utf-8")
        start = clock()
        workspace.check([path])
        return clock() - start

    return Case(
        "`--watch` after an edit, against Math-Verify",
        "library",
        f"{pages} pages",
        ours,
        partial(plain_paper, pages),
    )


CASES = [
    claims_case("math_verify", "Math-Verify"),
    claims_case("sympy_parser", "SymPy's parser"),
    *(paper_case(30, suffix) for suffix in (".tex", ".md", ".ipynb")),
    paper_case(300, ".tex"),
    edit_case(30),
]

if __name__ == "__main__":
    for name in ("stepcheck", "math_verify", "sympy_parser"):
        print(name, dict(answers(name, claims())))
