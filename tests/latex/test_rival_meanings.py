"""Notation with a second customary meaning, under which a lone claim is neither proved nor refuted."""

import pytest

from stepcheck.budget import Budget
from stepcheck.proofread.single import judge_latex


def judged(text, where=""):
    return list(judge_latex(text, where, Budget.of(60)))[-1]


@pytest.mark.parametrize(
    "text",
    [
        r"\ln(x)^2 = 2\ln x \quad (x > 0)",
        r"\log 1000 = 3",
        r"\log 2^n = n",
        r"(1 \pm x)^2 = 1 + 2x + x^2",
        r"\lim_{x \to 0} \frac{1}{\sqrt{x}} = \infty",
        r"\ln 0 = -\infty",
        r"2\angle 90^\circ = 2i",
        r"(101)_2 = 5",
        r"7 \,\%\, 3 = 1",
        r"x^3 \equiv 1 \pmod{x-1}",
        r"1 - 4 + \cdots - 100 = -55",
        r"x + x^2 + x^4 + \cdots + x^{16} = x + x^2 + x^4 + x^8 + x^{16}",
        r"\sum_{k=n}^{1} k = \frac{n(n+1)}{2}",
        r"D x^2 = 2x",
        r"d\sin x = \cos x\,dx",
        r"E[(X-\mu)^2] = E[X^2] - \mu^2",
        r"2 + 4 + \cdots + 256 = 510",
        r"F_5 + F_6 = F_7",
        r"\varphi^2 = \varphi + 1",
        r"[2x] = 2[x]",
        r"\delta(xy) = x\,\delta y",
        r"\left(\!\binom{3}{2}\!\right) = 6",
        r"1.000.000 = 10^6",
        r"\sin(90 - x) = \cos x",
        r"\arg(-i) = \frac{3\pi}{2}",
        r"\frac{1}{\infty} = 0",
        r"O(n) - O(n) = 0",
        r"\sin x = 0 \implies x = n\pi",
        r"0.1(6) = \frac16",
        r"\cot^{-1}(-1) = \frac{3\pi}{4}",
        r"3^{-1} \equiv 5 \pmod 7",
        r"B_1 = -\frac12",
        r"x^{(2)} = x(x+1)",
        r"(\sin x)^{(4)} = \sin x",
        r"x^+ - x^- = x",
        r"\sum_{k=1}^{n} 2k - 1 = n^2",
        r"\sum_{n \le x} 1 = \lfloor x \rfloor",
        r"\begin{pmatrix} 5 \\ 2 \end{pmatrix} = 10",
    ],
)
def test_it_is_undecided(text):
    assert judged(text).verdict == "undecided"


@pytest.mark.parametrize(
    "text",
    [r"\log 1000 = 4", r"0.1(6) = \frac17", r"\cot^{-1}(-1) = \frac{\pi}{4}", r"\sum_{k=1}^{3} 2k - 1 = 8"],
)
def test_a_claim_that_fails_under_each_meaning_is_refuted(text):
    assert judged(text).verdict == "refuted"


@pytest.mark.parametrize(("point", "value"), [("+0", 1), ("-0", -1)])
@pytest.mark.parametrize("centre", ["", "2"])
def test_a_signed_zero_gives_the_side_of_a_limit(centre, point, value):
    assert judged(rf"\lim_{{x \to {centre}{point}}} \operatorname{{sgn}}(x - {centre or 0}) = {value}").holds


def test_what_has_a_real_part_taken_is_complex():
    assert judged(r"z + \bar z = 2\operatorname{Re} z").holds
    assert judged(r"\Re(z w) = \Re z \Re w + \Im z \Im w").verdict == "refuted"


def test_the_letters_of_a_formula_under_an_imaginary_part_stay_real():
    assert judged(r"\Im(x^2 + 1) = 0").holds


def test_the_repair_of_a_derivative_is_not_offered_for_an_antiderivative():
    result = judged(r"\int 2x\,dx = 3x^2")
    assert (result.verdict, result.repair) == ("refuted", None)


@pytest.mark.parametrize("where", ["r > 0", "r > 2"])
def test_a_radius_with_a_range_is_still_the_radius(where):
    assert judged(r"\nabla \frac1r = -\frac{\mathbf r}{r^3}", where).holds
    assert judged(r"\nabla^2 r^2 = 0", where).verdict == "refuted"


def test_an_r_with_a_range_may_be_a_constant_beside_the_coordinates():
    assert judged(r"\nabla^2 (r x^2) = 2 r", "r > 0").holds
    assert judged(r"\nabla^2 (x / r) = -2 x / r^3", "r > 0").verdict != "refuted"


def test_a_plain_letter_beside_its_vector_is_the_length():
    assert judged(r"\mathbf v \cdot \mathbf v = v^2").verdict == "proved"
    assert judged(r"\mathbf v \cdot \mathbf v = 2 v^2").verdict == "refuted"
    assert judged(r"\mathbf v \cdot \mathbf v = v^2", "v > 0").verdict != "refuted"


def test_a_plain_e_before_a_random_variable_is_its_mean():
    assert judged(r"E(Y^2) = \operatorname{Var}(Y) + (EY)^2", "Y random").holds
    assert judged(r"E(Y^2) = \operatorname{Var}(Y) - (EY)^2", "Y random").verdict == "refuted"


@pytest.mark.parametrize(
    ("latex", "where"),
    [
        (r"e^{it} + \text{c.c.} = 2\cos t", ""),
        (r"\mathcal{P}\int_{-1}^{3} \frac{dx}{x} = \ln 3", ""),
        (r"A^+ A A^+ = A^+", "A matrix"),
        (r"\boldsymbol{\sigma}\times\boldsymbol{\sigma} = 2i\,\boldsymbol{\sigma}", ""),
        (r"\mathrm{Re}\, \nu = v L", "Re = v*L/nu; nu > 0"),
    ],
)
def test_a_name_whose_meaning_is_not_known_refutes_nothing(latex, where):
    assert judged(latex, where).verdict == "undecided"


def test_a_function_that_where_defines_has_no_standard_meaning():
    assert judged(r"\Phi'(r) = r^{-2}", "Phi(r) = -1/r; r > 0").holds
    assert judged(r"\Phi(0) = \frac12", "Phi(r) = r^2").verdict == "refuted"


def test_a_likelihood_is_not_proportional_merely_in_its_exponent():
    kernel = r"\theta^{y}\,\theta^{a-1} \propto \theta^{y+a%s}"
    assert judged(kernel % "-1", "theta > 0").holds
    assert not judged(kernel % "", "theta > 0").holds


@pytest.mark.parametrize(
    "latex", [r"\int_{-\infty}^{\infty} e^{-2t} u(t)\,dt = \frac12", r"\left.(s^2 + 2)\right|_{s=j} = 1"]
)
def test_the_letters_of_engineers_refute_nothing(latex):
    assert judged(latex).verdict != "refuted"


def test_an_r_with_a_range_may_be_a_constant_beside_a_field():
    assert judged(r"\nabla(r\phi) = r\nabla\phi", "r > 0").holds


@pytest.mark.parametrize(
    ("latex", "where"), [(r"\Phi(-a) = 1/4", "Phi(a) = 3/4"), (r"y + \Phi(-x) = 1", "y = Phi(x)")]
)
def test_to_use_a_function_in_where_does_not_define_it(latex, where):
    assert judged(latex, where).verdict != "refuted"


@pytest.mark.parametrize(
    ("latex", "where"),
    [(r"y = x\Gamma(x)", "y = Gamma(x+1); x > 0"), (r"y = \frac{\pi^2}{6}", "y = zeta(2)")],
)
def test_a_standard_function_in_where_is_no_arbitrary_one(latex, where):
    assert judged(latex, where).verdict != "refuted"


@pytest.mark.filterwarnings("error")
def test_a_truth_value_is_no_factor():
    assert judged(r"2 (a \land b)^2 = 4").verdict == "undecided"


def test_a_term_that_a_sum_leaves_out_needs_no_value():
    series = r"\sum_{k=1, k \ne m}^{\infty} \frac{1}{k^2-m^2} = \frac{%d}{4m^2}"
    assert judged(series % 3, "m integer; m >= 1").holds
    assert judged(series % 1, "m integer; m >= 1").verdict == "refuted"


def test_a_root_of_a_logarithm_may_give_way_late():
    assert judged(r"\lim_{x\to\infty} e^{(\ln x)^{999/1000}} / x^{1/1000} = 0").verdict != "refuted"


def test_a_letter_that_is_called_is_no_number_though_where_names_it():
    assert judged(r"\Re(f(x)^2) \le (\Re f(x))^2", "f complex").verdict != "refuted"
    assert judged(r"\Re(f(x)^2) = (\Re f(x))^2", "f complex").verdict == "refuted"
    assert judged(r"f(x + y) = f(x) + f(y)", "f > 0").verdict == "undecided"
    assert judged(r"g(x + y) = g x + g y", "g > 0").holds


@pytest.mark.parametrize(
    "latex", [r"\int p(x)^2\,dx \le 1", r"-\int p(x) \ln p(x)\,dx \ge 0", r"p(x) \le 1", r"p(x, y) \le p(x)"]
)
def test_a_density_may_exceed_one(latex):
    assert not judged(latex, "p density").holds


def test_a_bound_on_densities_that_is_free_of_units_is_checked():
    assert judged(r"\int p(x) \ln \frac{p(x)}{q(x)}\,dx \ge 0", "p, q density").holds


@pytest.mark.parametrize(
    ("signal", "right", "wrong"),
    [
        ("u(3-t)", r"\frac{1 - e^{-3s}}{s}", r"\frac{e^{-3s}}{s}"),
        ("H(2t-6)", r"\frac{e^{-3s}}{s}", r"\frac{e^{-6s}}{s}"),
        ("u_0(t-3)", r"\frac{e^{-3s}}{s}", r"\frac{1}{s}"),
    ],
)
def test_a_step_under_a_transform_may_have_any_argument(signal, right, wrong):
    assert judged(rf"\mathcal L\{{{signal}\}} = {right}", "s > 0").holds
    assert judged(rf"\mathcal L\{{{signal}\}} = {wrong}", "s > 0").verdict == "refuted"


@pytest.mark.parametrize(
    ("latex", "where", "verdict"),
    [
        (r"\mathcal L\{u_3(t)\} = e^{-3s}/s", "s > 0", "undecided"),
        (r"\Re(z \bar w) = \Re(z w)", "", "refuted"),
        (r"\Re(z \bar w) = \Re(\bar z w)", "", "proved"),
        (r"\Re(z^2) = |z|^2", "", "refuted"),
        (r"\Re(z^2) = |z|^2", "z real", "proved"),
        (r"\Re(a^2) = a^2", "a complex", "refuted"),
        (r"\Re(i z) = 0", "", "refuted"),
        (r"\Re(a \bar b) = \Re(a b)", "", "undecided"),
        (r"\Re(w z) = w \Re z", "", "undecided"),
        (r"\Re(a z) = a \Re z", "", "proved"),
        (r"\Re(e^{i w t}) = \cos w t", "", "proved"),
        (r"\hat{\mathbf r} \cdot \mathbf r = 2 |\mathbf r|", "", "refuted"),
    ],
)
def test_a_letter_has_the_meaning_that_its_place_gives_it(latex, where, verdict):
    assert judged(latex, where).verdict == verdict


@pytest.mark.parametrize(
    ("latex", "advice"),
    [
        (r"\hat{\mathbf r} \cdot \mathbf r = |\mathbf r|", "whether a hat marks a unit vector"),
        (r"\int_{[0,x]} 2t\,dt = x^2", "which end of the region is the lower"),
        (r"\sin x/2 = \sin\frac{x}{2}", "add brackets"),
    ],
)
def test_the_advice_fits_the_ambiguity(latex, advice):
    result = judged(latex)
    assert result.code == "ambiguous"
    assert result.basis.endswith(advice)
