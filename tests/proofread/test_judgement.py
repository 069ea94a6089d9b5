"""Which steps are reported, and how. In documents/, a comment marks each line that is wrong."""

import re
from pathlib import Path

import pytest

from stepcheck.proofread import check_documents

DOCUMENTS = sorted(Path(__file__).with_name("documents").iterdir())


def wrong_lines(checked):
    return [one.step.line for one in checked if one.wrong]


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_each_planted_mistake_is_reported_once_and_nothing_else(path):
    lines = path.read_text("utf-8").splitlines()
    marked = [number for number, line in enumerate(lines, 1) if re.search("(%|<!--) wrong", line)]
    checked = check_documents([path], timeout=60, jobs=1)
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
def test_the_repair_is_in_the_authors_notation(proofread, display, repair):
    [one] = proofread(rf"\def\w{{\omega}} \[ {display} \]")
    assert one.wrong
    assert one.step.repair_latex == repair


@pytest.mark.parametrize(
    "text",
    [
        r"\[ x^2 = x + 1 \]",
        r"\[ m = \tanh 2m \]",
        r"\[ k = k + 1 \]",
        r"\[ y'' + y = 0 \]",
        r"\[ AB - BA = 1 \]",
        r"\[ \hat a\hat b - \hat b\hat a = 1 \]",
        r"\[ (a+b)^2 \stackrel{?}{=} a^2 + ab + b^2 \]",
        r"\[ (a+b)^2 \neq a^2 + b^2 \]",
        r"\[ u = 1, \qquad v = 2 \]",
        r"\begin{align} 2u &= 1, & 2v &= 2 \end{align}",
        r"\begin{align} x + y &= 3 \\ -x + 2y &= 3 \end{align}",
        r"\[ \int_0^1 cx\,dx = 1 \]",
        r"\[ \frac{2}{3} \times 0.71 = 0.474 \]",
        r"\[ \log 8 = 3 \]",
        r"\[ (a+b)/2\,c + c/2\,(a-b) = ac \]",
        r"Since $p + q = 1$, \[ p^2 + pq + q^2 = (p+q)^2 - pq = 1 - pq \]",
        r"Let $f(x) = x^2$. Now let $f(x) = x^3$. \[ f(2) = 8 \]",
        r"\[ \frac{100}{9001} - \frac{101}{9000} = 0.01111 - 0.01122 \]",
        r"Earlier $n = 4$. \[ \sqrt{1/n} = \sqrt{1/9} \]",
        r"\[ (I - tP)(I + tP) = I - t^2P^2 \]",
        r"If $g(x) = 2x$, \[ g^2(x) = 4x \]",
        r"\[ x(t) = e^t \] Next, \[ x'' = t, \quad x(0) = 2 \]",
        r"\[ F(x) = x^3 \] \[ \frac{dF}{dx}(x) = 3x^2 \]",
        r"\[ f'(x) = 0 = (1 - x)e^{-x} \]",
        r"\[ aea^{-1} = 1 \]",
        r"\[ (1\;3)H = (1\;2\;3)H \]",
        r"\[ \sum_{i=1}^n (x_i - \bar x) = 0 \]",
        r"\[ f(x) = x \] \[ f(x) = x^2 \] \section{Groups} \[ f(a+b) = f(a) + f(b) \]",
        r"Working modulo 7, \[ 3 \times 5 = 1 \]",
    ],
)
def test_silence(proofread, text):
    assert not wrong_lines(proofread(text))


def test_one_chain_can_hold_an_equation_and_an_identity(proofread):
    checked = proofread(r"\[ 0 = x^2 - 1 = (x-1)(x+1) \]")
    assert [one.result.verdict for one in checked] == ["skipped", "proved"]


def test_a_definition_is_not_counted_as_checked(proofread):
    checked = proofread(r"\[ K = \int_0^1 x\,dx = \frac12 \]")
    assert [(one.step.role, one.result.holds) for one in checked] == [("definition", False), ("claim", True)]


def test_a_slip_that_is_carried_on_is_reported_once(proofread):
    checked = proofread("\\[ g(x) = (x+1)^2\n = x^2 + x + 1 \\]\n\\[ g'(x) = 2x + 1 \\]\n\\[ g(1) = 4 \\]")
    assert wrong_lines(checked) == [2]


def test_a_chain_may_run_over_several_displays(proofread):
    assert wrong_lines(proofread("\\[ (x+1)^2 = x^2 + x + 1 \\]\n\\[ = x(x+2) + 1 \\]")) == [1]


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
        ("% stepcheck: identity\n\\[ x^2 = x + 1 \\]", "refuted"),
    ],
)
def test_conditions(proofread, text, verdict):
    [one] = proofread(text)
    assert ("holds" if one.result.holds else one.result.verdict) == verdict


def test_a_comment_reaches_one_display(proofread):
    assert wrong_lines(proofread("\\[ 2 + 2 = 5 \\] % stepcheck: skip\n\\[ 2 + 3 = 6 \\]")) == [2]


def test_a_malformed_comment_is_a_warning(proofread):
    warning, step = proofread("% stepcheck: s >\n\\[ 1 + 1 = 2 \\]")
    assert "not understood" in warning.result.warning
    assert step.result.holds
