"""Slips that show in the form of a formula, which are reported in a definition too."""

import pytest

MATRIX = r"M = \begin{pmatrix} a_{11} & a_{12} \\ %s & a_{22} \end{pmatrix}"
PAIRS = [
    (r"g = \frac{\partial f}{x}", r"g = \frac{\partial f}{\partial x}"),
    (r"g = \frac{\partial^2 f}{\partial x}", r"g = \frac{\partial^2 f}{\partial x^2}"),
    (r"s = a_1 b_1 + a_2 b_2 + a_3 b_2", r"s = a_1 b_1 + a_2 b_2 + a_3 b_3"),
    (r"s = u_x v_x + u_y v_x + u_z v_z", r"s = u_x v_x + u_y v_y + u_z v_z"),
    (MATRIX % "a_{11}", MATRIX % "a_{21}"),
    (r"s = \sum_{i=1}^n w_j x_j", r"s = \sum_{j=1}^n w_j x_j"),
    (r"p(x) = \sum_x p(x, y)", r"p(x) = \sum_y p(x, y)"),
    (r"f_n = \sum_{n=0}^{N-1} F_k w^{nk}", r"f_n = \sum_{k=0}^{N-1} F_k w^{nk}"),
    (r"s = p(0) q(0) + \dots + p(0) q(0)", r"s = p(0) q(0) + \dots + p(n) q(n)"),
    (r"v = \frac{f(3) - f(3)}{h}", r"v = \frac{f(3) - f(2)}{h}"),
    (r"g = u_{i+1} - 2u_i + u_{i+1}", r"g = u_{i+1} - 2u_i + u_{i-1}"),
    (r"g = \frac{\partial^2 f}{\partial}", r"g = \frac{\partial^2 f}{\partial y^2}"),
    (r"r = |p - p|", r"r = |p - q|"),
]


@pytest.mark.parametrize(("wrong", "right"), PAIRS)
def test_a_flaw_is_reported_and_its_mend_is_not(steps, outcomes, wrong, right):
    (found,) = steps(rf"We define \[ {wrong} \]")
    assert found.wrong and found.result.code == "malformed"
    assert outcomes(rf"We define \[ {right} \]") == ["definition"]


def test_the_repair_is_in_the_authors_notation(steps):
    (found,) = steps(r"\[ s = a_1 b_1 + a_2 b_2 + a_3 b_2 \]")
    assert found.step.repair_latex == "a_1 b_1 + a_2 b_2 + a_3 b_3"


def test_a_copied_flaw_is_reported_once(outcomes):
    assert outcomes(r"\[ s = \sum_{i=1}^n w_j x_j \] \[ t = \sum_{i=1}^n w_j y_j \]").count("wrong") == 1


@pytest.mark.parametrize(
    "formula",
    [
        r"\sum_{i=1}^n x_j = n x_j",
        r"s = \sum_i \sum_j a_j",
        r"s = x_1 x_2 + x_2 x_3 + x_3 x_1",
        r"a (x - x) = 0",
    ],
)
def test_what_may_be_meant_is_no_flaw(outcomes, formula):
    assert "wrong" not in outcomes(rf"\[ {formula} \]")


def test_a_comment_silences_a_flaw(outcomes):
    assert outcomes("% stepcheck: skip\n" r"\[ g = \frac{\partial f}{x} \]") == ["silenced"]


def test_one_name_may_have_two_formulas(outcomes):
    assert "wrong" not in outcomes(
        r"\begin{align} r &= a + bx \\ r &= a + by \end{align} Comparing, $x = y$."
    )


def test_an_inequality_does_not_excuse_a_flaw(outcomes):
    assert outcomes(r"\[ |x - y| + |y - z| \ge |z - z| \]") == ["wrong"]


@pytest.mark.parametrize(
    "formula",
    [
        r"N = \sqrt{\sum_{i=1}^m \sum_{i=1}^n a_{ij}^2}",
        r"(1 + x)^n = \sum_{i=0}^n \binom{n}{k} x^k",
        r"c = \sum_{N=0}^3 \frac{(-1)^n}{(2n)!}",
        r"S = \sum_j \delta_{ij} y_j = y_j",
        r"S = \sum_{i=1}^m d(a_i)^2 = (a_i - b_i)^2",
        r"P = \frac{e^{b x_j}}{e^{b x_j} + e^{b x_j}}",
        r"D = \int_0^1 g(u) du - \int_0^1 g(u) du",
    ],
)
def test_a_stray_dummy_or_a_doubled_term_is_a_flaw(outcomes, formula):
    assert outcomes(rf"\[ {formula} \]").count("wrong") == 1


@pytest.mark.parametrize(
    "formula",
    [
        r"S = \sum_{i=1}^3 a_i b_i = a_i b_i",
        r"V = \sum_{i=1}^n \mathrm{Var}(X_i) = n \mathrm{Var}(X_i)",
        r"A_k = \sum_{i=1}^N g(\theta_k)",
        r"w = a b c + a b c = 2 a b c",
        r"w = \frac{\epsilon}{2} + \frac{\epsilon}{2}",
    ],
)
def test_a_convention_or_work_in_hand_is_no_flaw(outcomes, formula):
    assert "wrong" not in outcomes(rf"\[ {formula} \]")
