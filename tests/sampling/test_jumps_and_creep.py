"""Failures on a jump, or beyond every sample, are never confirmed. Their true neighbours still hold."""

import pytest
import sympy as sp
from sympy import Abs, Eq, Limit, Min, Mod, Piecewise, Rational, Sum, ceiling, exp, floor, log, oo, sign, sin

from stepcheck.budget import Budget
from stepcheck.engine.judge import judge
from stepcheck.read.expressions import make_claim, sides_of

x, y, i, n = sp.symbols("x y i n")
a, f = sp.IndexedBase("a"), sp.Function("f")
M = sp.MatrixSymbol("M", n, n)
GAP = exp(x) - 3 * x  # its zeros have no formula
COUNT = "n integer; n >= 1"


def judged(lhs, sign, rhs, where="", advise=False):
    claim = make_claim(*sides_of(sp.Rel(lhs, rhs, sign, evaluate=False), None), where)
    return list(judge(claim, Budget.of(120), advise=advise))[-1]


def indicator(condition):
    return Piecewise((1, condition), (0, True))


FALSE = {
    "an equation as a case": (indicator(Eq(GAP, 0)), "==", 0),
    "two equations as a case": (indicator(Eq(x * y, 37) & Eq(x + y, 50)), "==", 0),
    "a pole in a condition": (indicator(1 / x < oo), "==", 1),
    "a pole with no formula in a condition": (indicator(1 / GAP**2 > 0), "==", 1),
    "a sign": (sign(GAP) ** 2, "==", 1),
    "a step": (ceiling(x + sin(x)) - floor(x + sin(x)), "==", 1, "1/10 < x < 1"),
    "a limit": (Limit(exp(-n * GAP**2), n, oo), "==", 0),
    "a wave at the integers": (Abs(sin(n)), ">", 1 / (100 * n), COUNT),
    "two remainders": (Min(Mod(n, 97) + Mod(n + 5, 89), 1), "==", 1, COUNT),
    "an iterated logarithm": (log(log(log(x))), "<", 9, "x > 100"),
    "a tiny power": (x ** Rational(1, 10**12), "<", 2, "x > 1"),
    "a tiny power near 0": (x ** Rational(1, 10**12), ">", Rational(1, 2), "x > 0"),
    "a peak that touches a step": (floor(exp(-(GAP**2))), "==", 0),
    "a path that crosses a cut": (log(1 / (-2 + sp.I * GAP)), "==", -log(-2 + sp.I * GAP)),
    "a power of zero": (0 ** Abs(GAP), "==", 0),
    "a sign in a sum": (Sum(sign(x * exp(x) - i) ** 2, (i, 1, n)), "==", n, COUNT),
    "a rate of decay": (sp.Integral(GAP**2 * exp(-y * GAP**2), (y, 0, oo)), "==", 1),
    "a leading coefficient": (
        Limit((n * exp(x) - 3 * n * x + 1) / (n * exp(x) - 3 * n * x + 2), n, oo),
        "==",
        1,
    ),
    "two indicators": (indicator(Eq(x * y, 91)) * indicator(Eq(x + y, 20)), "==", 0),
    "two squares": (sign(GAP**2 + (y - sp.cos(y)) ** 2), "==", 1),
    "a root of a logarithm": (log(x) ** Rational(1, 100), "<", 5, "x > 2"),
    "a tiny power near 1": ((1 - x) ** Rational(1, 10**15), ">", Rational(1, 3), "0 < x < 1"),
    "a creeping kink": (sp.sqrt((20 - log(log(x))) ** 2), "==", 20 - log(log(x)), "x > 3"),
    "a creeping integral": (sp.Integral(1 / (y * log(y) * log(log(y))), (y, 16, x)), "<", 10, "x > 16"),
    "a moving modulus": (Mod(2**n - 3, n), ">", 0, "n integer; n >= 2"),
    "a rounded root": (floor(sp.sqrt(61 * n**2 + 1)), "==", floor(sp.sqrt(61 * n**2)), COUNT),
    "a late pole among data": (
        Sum(a[i] / (i - 33), (i, 1, n)),
        "==",
        -Sum(a[i] / (33 - i), (i, 1, n)),
        COUNT,
    ),
    "a large trace": (Min(sp.Trace(M.T * M), 10**6), "==", sp.Trace(M.T * M)),
    "a late root of an index": (
        Sum(a[i] * sign(5 - sp.sqrt(i)), (i, 1, n)),
        "==",
        Sum(a[i], (i, 1, n)),
        COUNT,
    ),
    "a scaled logarithm": (Abs(10**6 - log(x)), "==", 10**6 - log(x), "x > 1"),
    "a power that is tiny everywhere": (x**y, "<", 2, "x > 1; 0 < y < 1/10**13"),
    "a late factorial": (sp.factorial(n), "<", 10 ** (7 * n), COUNT),
    "a fractional part": (sp.frac(log(n)), "<", 1 - Rational(1, 10**9), COUNT),
    "a long sum in a case": (Min(Sum(1 / i, (i, 1, n)), 25), "==", Sum(1 / i, (i, 1, n)), COUNT),
    "an edge and a cut": ((x**y) ** Rational(1, 2), "==", x ** (y / 2), "x complex; x != 0; -1 <= y <= 1"),
    "a small jump": (10**9 + sign(GAP) ** 2, "==", 10**9 + 1),
    "a far equation as a case": (indicator(Eq(sin(x), x / 100) & (x > 60)), "==", 0),
    "a long integral in a case": (Min(sp.Integral(1 / (1 + y), (y, 0, x)), 20), "==", log(1 + x), "x > 0"),
    "a late pole of gamma": (sp.gamma(sp.pi * x + 1), "==", sp.pi * x * sp.gamma(sp.pi * x), "x < -1"),
    "an exponent that may be negative": ((GAP**2) ** y, "==", Abs(GAP) ** (2 * y), "y < 0"),
    "a root below infinity": (sp.sqrt(x), "<", oo),
    "a sixth symbol": (log(log(log(x))), "<", 9 + sum(s**2 for s in sp.symbols("b:f")), "x > 100"),
    "an edge at a root": (floor(x**2 + x), "<=", 0, "x**2 + x <= 1"),
    "an edge with no formula": (exp(x) + x, "<", 2, "exp(x) + x <= 2"),
    "an edge of a strip": (log(exp(x)), "==", x, "x complex; Abs(im(x)) <= pi"),
    "a late index": (Sum(a[i] * floor(i / 20), (i, 1, n)), "==", 0, COUNT),
    "a factor in an exponent": (
        sp.Integral(exp(-x) * (1 + exp(x - 10**4) / (1 + x**2)), (x, 0, oo)),
        "==",
        1,
    ),
}
TRUE = {
    "a path beside a cut": (log(1 / (2 + sp.I * GAP)), "==", -log(2 + sp.I * GAP)),
    "a rounded root": (floor(sp.sqrt(n**2 + n)), "==", n, COUNT),
    "a sign": (sign(GAP) * GAP, "==", Abs(GAP)),
    "a step": (floor(x + sin(x)) + ceiling(-x - sin(x)), "==", 0, "1/10 < x < 1"),
    "a limit": (Limit(GAP * exp(-n * GAP**2), n, oo), "==", 0),
    "a wave at the integers": (Abs(sin(n)), "<", 1 + 1 / n, COUNT),
    "an iterated logarithm": (log(log(x)), "<", log(x) / 2, "x > 100"),
}


@pytest.mark.parametrize("claim", FALSE.values(), ids=FALSE)
def test_a_false_claim_does_not_hold(claim):
    assert not judged(*claim).holds


@pytest.mark.parametrize("claim", TRUE.values(), ids=TRUE)
def test_its_true_neighbour_holds(claim):
    assert judged(*claim).holds


def test_no_range_is_offered_on_which_the_test_functions_are_merely_small():
    result = judged(sp.atan(sp.tan(f(x) / 100)), "==", f(x) / 100, advise=True)
    assert (result.verdict, result.holds_on) == ("refuted", None)


def test_no_half_plane_is_offered_for_a_failure_on_a_sliver():
    result = judged(sp.asinh(sp.sinh(x)), "==", x, "x complex; Abs(x) < 158/100", advise=True)
    assert (result.verdict, result.holds_on) == ("refuted", None)
