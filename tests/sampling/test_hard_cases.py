"""Claims of which each once got a wrong verdict, or none."""

from functools import partial

import pytest
import sympy

from stepcheck.budget import Budget
from stepcheck.engine.judge import judge
from stepcheck.read.expressions import make_claim, sides_of

TRUE = [
    ("Eq(sin(pi*z), pi/(gamma(z)*gamma(1 - z)))", "z complex"),
    ("Eq(Sum(x**n/(factorial(n)*gamma(n - 1)), (n, 0, oo)), x*besseli(2, 2*sqrt(x)))", "x > 0"),
    ("Eq(elliptic_e(pi*k/2, 1), k)", "k integer"),
    (
        "Eq(Derivative(Integral(exp(-z**2/2)*log(cosh(a*z)), (z, -oo, oo))**2, a), 2*Integral(exp(-z**2/2)"
        "*log(cosh(a*z)), (z, -oo, oo))*Integral(a*exp(-z**2/2)/cosh(a*z)**2, (z, -oo, oo)))",
        "a in {1/2, 1, 2}",
    ),
    ("Eq(Sum(mobius(n)/n**2, (n, 2, oo)), 6/pi**2 - 1)", ""),
    ("Eq(Sum(totient(n)/n**s, (n, 1, oo)), zeta(s - 1)/zeta(s))", "s > 2"),
    ("Eq(Limit(Sum(1/k, (k, 1, n))/log(n), n, oo), 1)", ""),
    ("Eq(Limit(log(log(log(x)))/log(log(x)), x, oo), 0)", ""),
    ("Eq(Limit(Sum(1/sqrt(k), (k, 1, n)) - 2*sqrt(n), n, oo), zeta(1/2))", ""),
    ("Eq(Integral(cos(a*cosh(x)), (x, 0, oo)), -pi*bessely(0, a)/2)", "a in {1}"),
    ("Eq(Integral(1/(sqrt(1 - x)*sqrt(1 - y)*(x + y)), (x, 0, 1), (y, 0, 1)), 4*Catalan)", ""),
    (
        "Eq(Integral(Max(y, 0)*Max(r*y + sqrt(1 - r**2)*x, 0)*exp(-(x**2 + y**2)/2), (x, -oo, oo),"
        " (y, -oo, oo)), sqrt(1 - r**2) + r*(pi - acos(r)))",
        "-1 <= r <= 1",
    ),
]
FALSE = [
    ("Eq(ceiling(2/(2**(1/n) - 1)), floor(2*n/log(2)))", "n integer; n >= 2"),
    ("tan(n) < n", "n integer; n >= 2"),
    ("totient(n) > n/5", "n integer; n >= 1"),
    ("Lt(Sum(1/k, (k, 1, n)), 20)", "n integer; n >= 1"),
    ("Lt(0, Sum(sin(k*x)/k, (k, 1, n)))", "n integer; n >= 1; 0 < x <= pi"),
    ("Eq(Sum(binomial(a, n)*x**n, (n, 0, oo)), (1 + x)**a)", "-1 < x <= 1"),
    ("Eq(Sum(totient(n)/n**s, (n, 1, oo)), zeta(s - 1)/zeta(s))", "s > 1; s != 2"),
    ("Lt(0, Product(1 - 1/n, (n, 2, oo)))", ""),
    ("Eq(Limit(x*sin(x), x, oo), oo)", ""),
    ("Eq(Limit((erf(x - exp(-exp(x))) - erf(x))*exp(exp(x) + x**2), x, oo), 0)", ""),
    ("Eq(gamma(z)/gamma(z + 1), 1/z)", "z != 0"),
    ("Eq(Integral(cos(x)*cos(5*x)*cos(25*x)*cos(90*x)*cos(n*x), (x, 0, pi)), 0)", "n integer; n >= 1"),
    ("Eq(log(1/Function('u', complex=True)(x)), -log(Function('u', complex=True)(x)))", ""),
    ("Eq(Integral(2*x*DiracDelta(x**2 - a), (x, 0, 25)), 1)", "a > 0"),
    ("Lt(Sum(exp(-n**2*((n - 300)**2 - 900)/10**5), (n, 0, oo)), 5)", ""),
]


def verdict(source, where):
    relation = sympy.parse_expr(
        source, {name: partial(getattr(sympy, name), evaluate=False) for name in ("Eq", "Lt")}
    )
    return list(judge(make_claim(*sides_of(relation, None), where), Budget.of(60), advise=False))[-1].verdict


@pytest.mark.parametrize(("source", "where"), TRUE)
def test_a_true_claim_holds(source, where):
    assert verdict(source, where) in ("proved", "confirmed")


@pytest.mark.parametrize(("source", "where"), FALSE)
def test_a_false_claim_is_refuted(source, where, monkeypatch):
    monkeypatch.setattr("stepcheck.numeric.series.paths.SYMPY_SECONDS", 60)  # whatever the machine's speed
    assert verdict(source, where) == "refuted"


def test_a_function_at_infinity_is_not_taken_for_undefined():
    assert verdict("Eq(erf(oo, evaluate=False), 1)", "") != "refuted"


def test_a_peak_that_leaves_its_range_out_of_reach_blocks_a_confirmation():
    assert verdict("Eq(Integral(2*x*DiracDelta(x**2 - a), (x, 0, 500)), 1)", "a > 0") != "confirmed"


def test_a_delta_on_a_circle_is_not_missed():
    disc = "Integral(DiracDelta(x**2 + y**2 - 1/9), (x, -oo, oo), (y, -oo, oo))"
    assert verdict(f"Eq({disc}, pi)", "") != "refuted"


def test_a_kink_of_a_derivative_under_an_integral_is_no_crash():
    assert verdict("Eq(Integral(Abs(Derivative(a*x**2, x)), (x, 1, 2)), 3*a)", "a > 0") != "refuted"


def test_two_functions_may_step_together():
    f, g, on = "f(x)", "g(x)", "(x, 0, 1)"
    covariance = f"Integral({f}*{g}, {on}) - Integral({f}, {on})*Integral({g}, {on})"
    variations = f"Integral(Abs(Derivative({f}, x)), {on})*Integral(Abs(Derivative({g}, x)), {on})"
    assert verdict(f"{covariance} >= -{variations}/5", "") != "confirmed"  # Grüss's constant is 1/4


def test_a_general_solution_does_not_speak_for_a_singular_one():
    assert verdict("Eq(y(t), t**2)", "y'(t)^2 = 4*y(t); y(0) = 0") == "undecided"


@pytest.mark.parametrize(
    ("source", "where"),
    [
        ("Eq(Sum((-1)**k*cos(log(k)), (k, 1, oo)), -re((1 - 2**(1 - I))*zeta(I)))", ""),
        ("Eq(Limit(factorial(ceiling(x))/gamma(x + 1), x, oo), 1)", ""),
        ("Lt(Integral(exp(-(x**2 - y**2)**2/2), (x, -oo, oo), (y, -oo, oo)), 500)", ""),
        ("Eq(Sum(cos(2*pi*k*(m**2 + 1)/257), (k, 0, 256)), 0)", "m integer; m >= 20"),
    ],
)
def test_a_false_claim_whose_samples_agree_is_not_confirmed(source, where):
    assert verdict(source, where) in ("refuted", "undecided")


def test_terms_that_fade_very_slowly_are_not_said_to_persist():
    assert verdict("Lt(Sum((-1)**k*sin(log(k))/log(log(k)), (k, 3, oo)), 100)", "") != "refuted"
