"""Which steps are reported, and how. In documents/, a comment marks each line that is wrong."""

import re
from pathlib import Path

import pytest

from stepcheck.proofread import plan
from stepcheck.read.documents import read_unsaved

DOCUMENTS = sorted(Path(__file__).with_name("documents").iterdir())


def wrong_lines(checked):
    return [one.step.line for one in checked if one.wrong]


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_each_planted_mistake_is_reported_once_and_nothing_else(steps, path):
    lines = path.read_text("utf-8").splitlines()
    marked = [number for number, line in enumerate(lines, 1) if re.search("(%|<!--) wrong", line)]
    checked = steps(path.read_text("utf-8"), "latex" if path.suffix == ".tex" else "markdown")
    assert wrong_lines(checked) == marked
    assert not [one.result.basis for one in checked if one.undecided]


@pytest.mark.parametrize(
    ("display", "repair"),
    [
        (r"(\w+1)^2 = \w^2 + 3\w + 1", r"\w^2 + 2\w + 1"),
        (r"(m_1+m_2)^2 = m_1^2 + 2m_1m_1 + m_2^2", r"m_1^2 + 2m_2m_1 + m_2^2"),
        (r"\int_0^1 x^{11}\,dx = \frac16", r"\frac1{12}"),
        (r"\cos 2\w = \left(\cos^2\w + \sin^2\w\right)", r"\left(\cos^2\w - \sin^2\w\right)"),
        (r"\frac{d}{dt}\sin\w t = \cos\w t", r"\omega\cos\w t"),
        (r"e^x = 1 + x + {x^2 \over 3} + O(x^3)", r"1 + x + {x^2 \over 2} + O(x^3)"),
    ],
)
def test_the_repair_is_in_the_authors_notation(steps, display, repair):
    [one] = steps(rf"\def\w{{\omega}} \[ {display} \]")
    assert one.wrong
    assert one.step.repair_latex == repair


def test_one_chain_can_hold_an_equation_and_an_identity(steps):
    checked = steps(r"\[ 0 = x^2 - 1 = (x-1)(x+1) \]")
    assert [one.result.verdict for one in checked] == ["skipped", "proved"]


def test_a_definition_is_not_counted_as_checked(steps):
    checked = steps(r"\[ K = \int_0^1 x\,dx = \frac12 \]")
    assert [(one.step.role, one.result.holds) for one in checked] == [("definition", False), ("claim", True)]


def test_a_slip_that_is_carried_on_is_reported_once(steps):
    checked = steps("\\[ g(x) = (x+1)^2\n = x^2 + x + 1 \\]\n\\[ g'(x) = 2x + 1 \\]\n\\[ g(1) = 4 \\]")
    assert wrong_lines(checked) == [2]


def test_a_wrong_member_is_reported_once_though_its_chain_needs_a_premise(outcomes):
    text = r"Let $Z = 1 + e^{-b}$. \[ -\frac{d}{db} \ln Z = \frac{e^{-b}}{1 - e^{-b}} = \frac{1}{e^b + 1} \]"
    assert outcomes(text) == ["wrong", "undoes-mistake"]


def test_a_chain_may_run_over_several_displays(steps):
    assert wrong_lines(steps("\\[ (x+1)^2 = x^2 + x + 1 \\]\n\\[ = x(x+2) + 1 \\]")) == [1]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"\[ \sqrt{s^2} = s \]", "conditional"),
        (r"Let $s > 0$. \[ \sqrt{s^2} = s \]", "holds"),
        (r"\[ \sqrt{s^2} = s \] where $r$, $s$ are positive.", "holds"),
        (r"\[ \sqrt{s^2} = s \quad (s \ge 0) \]", "holds"),
        (r"For $s \in (0, \infty)$, \[ \sqrt{s^2} = s \]", "holds"),
        (r"For $s < 0$, \[ \sqrt{4s^2} = 2s \]", "refuted"),
        ("% stepcheck: s > 0\n\\[ \\sqrt{s^2} = s \\]", "holds"),
        ("\\[ \\sqrt{s^2} = s \\] % stepcheck: s > 0", "holds"),
        ("% stepcheck: -1 < s < 1\n\\[ \\sqrt{4s^2} = 2s \\]", "refuted"),
        (r"\[ \sin^2 m\pi + \cos 2m\pi = 1 \]", "conditional"),
        (r"For a positive integer $m$, \[ \sin^2 m\pi + \cos 2m\pi = 1 \]", "holds"),
        (r"\[ \frac1a + \frac1b = \frac{a+b}{ab} \]", "holds"),
        ("% stepcheck: skip\n\\[ 2 + 2 = 5 \\]", "skipped"),
        ("% stepcheck: begin skip\n\\[ 2 + 2 = 5 \\]\n% stepcheck: end skip", "skipped"),
        ("% stepcheck: identity\n\\[ J_{1/2}(x) = \\sqrt{2/(\\pi x)} \\cos x \\]", "refuted"),
        ("% stepcheck: x + y = 1\n\\[ x^2 - y^2 = x - y \\]", "holds"),
        ("% stepcheck: A, B matrix\n\\[ (A+B)^2 = A^2 + 2AB + B^2 \\] % stepcheck: identity", "refuted"),
        ("% stepcheck: begin s > 0\nText.\n\nMore. \\[ \\sqrt{s^2} = s \\]", "holds"),
        ("% stepcheck: begin s > 0\nText.\n% stepcheck: end\n\\[ \\sqrt{s^2} = s \\]", "conditional"),
        ("% stepcheck: identity\n\\[ x^2 = x + 1 \\]", "refuted"),
    ],
)
def test_conditions(steps, text, verdict):
    [one] = steps(text)
    assert ("holds" if one.result.holds else one.result.verdict) == verdict


def test_a_comment_reaches_one_display(steps):
    assert wrong_lines(steps("\\[ 2 + 2 = 5 \\] % stepcheck: skip\n\\[ 2 + 3 = 6 \\]")) == [2]


def test_a_malformed_comment_is_a_warning(steps):
    warning, step = steps("% stepcheck: s >\n\\[ 1 + 1 = 2 \\]")
    assert "not understood" in warning.result.warning
    assert step.result.holds


def test_a_comment_above_all_the_text_holds_throughout(outcomes):
    assert (
        outcomes("% stepcheck: s > 0\nFirst \\[ \\sqrt{s^2} = s \\] and \\[ \\sqrt{4s^2} = 2s \\]")
        == ["holds"] * 2
    )


def test_planning_does_not_work_a_comment_out():
    text = "% stepcheck: x < floor(exp(10^8))\n\\[ (x+1)^2 = x^2 + 2x + 1 \\]"
    assert {entry.task.where for entry in plan(read_unsaved(text, "latex"), "notes")} == {
        "x < floor(exp(10^8))"
    }


def test_a_skip_that_never_ends_is_a_warning(steps):
    warning, step = steps("% stepcheck: begin skip\n\\[ 1 + 1 = 3 \\]")
    assert "end skip" in warning.result.warning
    assert step.result.code == "silenced"


def test_a_later_line_may_follow_from_a_slip_or_from_its_repair(outcomes):
    start = r"\begin{align} P &= (a+b)^2 - b^2 \\ P &= a^2 + 3ab \\ P &= @ \end{align}"
    for last in ("a(a + 3b)", "a(a + 2b)"):
        assert outcomes(start.replace("@", last)) == ["definition", "wrong", "holds"]


def test_the_span_is_that_of_the_member_which_the_repair_replaces(steps):
    text = r"\[ \int_0^1 x^{11}\,dx = \frac{1}{6} \]"
    [one] = steps(text)
    span = one.step.span
    assert text[span.column - 1 : span.end_column - 1] == r"\frac{1}{6}"
    assert one.step.formula.latex[slice(*one.step.sign)] == "="


def test_a_repair_that_is_a_bare_number_has_no_more_digits_than_are_sure(steps):
    [one] = steps(r"\[ \frac{1}{1 + e^{1.5}} = 0.81757448 \]")
    assert one.step.repair_latex == "0.18242552"


def test_a_power_of_ten_shows_only_the_digits_before_it(outcomes):
    assert outcomes(r"\[ 26! = 4 \cdot 10^{26} \]") == ["holds"]
    assert outcomes(r"\[ 26! = 8 \cdot 10^{26} \]") == ["wrong"]


def test_a_letter_before_a_bracketed_letter_is_never_repaired_as_a_product(outcomes):
    text = r"""\[ \int_{\rho_0}^{\rho} \frac{d\rho}{\rho} = -\int_0^y ag\,dy \] Taking exponentials,
    \begin{align} \frac{\rho}{\rho_0} &= e^{-agy} \\ \therefore \rho(y) &= \rho_0 e^{-agy} \end{align}"""
    assert "wrong" not in outcomes(text)


def test_falling_squares_are_counted_down_to_one(outcomes):
    text = r"\[ (n-1)^2 + (n-2)^2 + \ldots + 1^2 = \frac{n^3}{3} @ \frac{n^2}{2} + \frac{n}{6} \]"
    assert [outcomes(text.replace("@", sign)) for sign in "-+"] == [["holds"], ["wrong"]]


def test_a_value_from_an_earlier_iteration_shows_no_slip(outcomes):
    text = r"""First \[ c = 1.25 \] \[ f(c) = f(1.25) = -0.296875 \] We halve the interval again.
    \[ c = 1.375 \] \[ f(c) = f(1.375) = 1.375^3 - 1.375 - 1 = 0.224609375 \]"""
    assert "wrong" not in outcomes(text)


@pytest.mark.parametrize(
    "text",
    [
        r"The costs are $c1 = 1, c2 = 1$.",
        r"So $3e = 0 \mod 10$.",
        r"So \[ 1 = 2.17 + (-3).11 \]",
        r"So \[ |\mathbb{N}^2| = |\mathbb{N}| = k \]",
        r"We took $N = K = 32$ and $N = K = 48$.",
        r"So \[ [14] P + [4] P = [5] P = Q \]",
        r"So \[ R(X)^\dagger = - R(X) \]",
        r"\[ s = r^2 (dr^2/r^2 + dy^2) = e^{2\tau} (d\tau^2 + dy^2) \] where $r = e^\tau$.",
        r"\[ p = \frac{8.3145 \cdot 298 \cdot 3500}{80} \cdot 0.1 = 0.1084 \text{ bar} \]",
        r"Let $v = at$. Then \[ s = \frac12 (v + v) t = \frac12 (a_x t + a_x t) t \]",
        r"The constant $z$ is \[ z(t) = 1/t \] so \[ \frac{d}{dt} \log z(t) = \frac{d}{dt} \log(1/t) = k \]",
    ],
)
def test_notation_that_only_looks_like_a_slip(outcomes, text):
    assert "wrong" not in outcomes(text)


@pytest.mark.parametrize(
    "text",
    [
        r"With $r = h/4$, \[ V = \frac13 \pi r^2 h = \frac13 (h/4)^2 h \]",
        r"Try $y = e^{rx}$, $y' = r e^{rx}$. Now \[ y = a e^{2x} + e^x \] so \[ y' = 3a e^{2x} + e^x \]",
        r"\[ y_0 = y - k\sqrt{1 + p^2} - \frac{k p^2}{\sqrt{1 + p^2}} = y - \frac{k}{\sqrt{1 + p^2}} \]",
    ],
)
def test_slips_beside_a_misleading_premise(outcomes, text):
    assert "wrong" in outcomes(text)


def test_a_definition_that_hides_its_argument_makes_no_two_calls_equal(outcomes):
    text = r"Let $L(P, f) = \sum_{j=1}^n a_j f$. Then \[ L(P_1, f) = L(P_2, f) \]"
    assert "holds" not in outcomes(text)
