"""A confirmation is given only where sampling is evidence, and advice meets the same standard."""

import pickle

import pytest
import sympy as sp
from sympy import (
    Abs,
    Derivative,
    Function,
    IndexedBase,
    Integral,
    Rational,
    Sum,
    besselj,
    exp,
    log,
    oo,
    pi,
    sin,
)

from stepcheck.budget import Budget
from stepcheck.engine.judge import judge
from stepcheck.methods.sampling.trend import may_change_sign
from stepcheck.read.expressions import make_claim, sides_of

x, y, z, t, c, i, k, m, n = sp.symbols("x y z t c i k m n")
f, g = map(Function, "fg")
h, psi = Function("h", positive=True), Function("psi", complex=True)
a = IndexedBase("a")
LENGTH = "n integer; n >= 1"


def relation(lhs, sign, rhs):
    return sp.Rel(lhs, rhs, sign, evaluate=False)


def judged(lhs, sign, rhs, where="", advise=False):
    claim = make_claim(*sides_of(relation(lhs, sign, rhs), None), where)
    return list(judge(claim, Budget.of(300), advise=advise))[-1]


def unit(body):
    return Integral(body, (x, 0, 1))


def total(body):
    return Sum(body, (i, 1, n))


# The side that is bounded, the bound's form, a constant that will do and one that will not, and the domain.
SHARP = {
    "a polynomial": (unit(x**2 * f(x)) ** 2, unit(f(x) ** 2), Rational(1, 5), Rational(199, 1000), ""),
    "a derivative": (
        (f(1) - f(0)) ** 2,
        unit(Derivative(f(x), x) ** 2),
        1,
        Rational(99, 100),
        "",
    ),
    "a positive function": (exp(unit(log(h(x)))), unit(h(x)), 1, Rational(99, 100), ""),
    "long data": (total(a[i] / i) ** 2, total(a[i] ** 2), pi**2 / 6, Rational(8, 5), LENGTH),
    "a weakest point that moves": (
        n**2 * x**2 * (1 - x) ** n,
        1,
        4 * exp(-2),
        Rational(541, 1000),
        LENGTH + "; 0 < x < 1",
    ),
    "a far parameter": (Integral(exp(-x) / (c + x), (x, 0, oo)), 1 / c, 1, Rational(199, 200), "c > 0"),
}


@pytest.mark.parametrize("name", SHARP)
def test_a_sharp_constant_holds_and_a_smaller_one_is_refuted(name):
    side, form, right, wrong, where = SHARP[name]
    assert (result := judged(side, "<=", right * form, where)).holds, result.basis
    assert judged(side, "<=", wrong * form, where).verdict == "refuted"


def test_a_narrow_function_is_found_and_can_be_redone():
    found = judged(f(0) ** 2, "<=", 500 * unit(f(x) ** 2)).counterexample["f"]
    assert found(0) ** 2 > 500 * Integral(found(x) ** 2, (x, 0, 1)).evalf()


def test_the_data_of_a_counterexample_break_the_bound():
    point = judged(total(a[i]), "<=", 5 * sp.sqrt(total(a[i] ** 2)), LENGTH).counterexample
    entries = [point[f"a[{index}]"] for index in range(1, point["n"] + 1)]
    assert sum(entries) ** 2 > 25 * sum(entry**2 for entry in entries)


FALSE = {
    "a kink that only long data reach": (sp.Max(total(a[i]), 30), "==", 30, LENGTH + "; 0 <= a <= 1"),
    "a complex function": (psi(x) ** 2, "==", Abs(psi(x)) ** 2, ""),
    "a sequence that grows": (sp.Limit(a[n] / n**3 + a[n + 1] - a[n], n, oo), "==", 0, ""),
    "a thin cell": (Abs(x * log(x) + Rational(367, 1000)), "==", x * log(x) + Rational(367, 1000), "x > 0"),
    "a cut near the rim": (log(z**7), "==", 7 * log(z), "z complex; Abs(z - 1) < 11/25"),
    "a late term's pole": (
        Sum(1 / (k + c) - 1 / (k + c + 1), (k, 0, oo)),
        "==",
        1 / c,
        "c != 0; c != -1; c != -2",
    ),
    "a sliver beyond the radius": (
        Sum(sp.catalan(k) * (-x) ** k, (k, 0, oo)),
        "==",
        2 / (1 + sp.sqrt(1 + 4 * x)),
        "0 < x < 126/500",
    ),
    "a resonance": (
        Integral(sin(m * x) * sin((4 * n + 9) * x), (x, 0, pi)),
        "==",
        0,
        "m, n integer; m > 0; n > 0",
    ),
    "the top of a step": (sp.floor(besselj(1, x) * Rational(1719, 1000)), "<=", 0, "x > 0"),
    "a slanting complex edge": (sp.root(z**4, 4), "==", z, "z complex; Abs(im(z)) <= re(z)"),
    "a huge integer": (Sum(sp.floor(n / 7**k), (k, 10, oo)), "==", 0, "n integer; n >= 0"),
    "a scale that a constant sets": (unit(x ** (1 - c / 900)), "==", 900 / (1800 - c), "c > 0; c != 1800"),
    "a bound that is nearly sharp": (
        Sum(k**-c, (k, 1, oo)),
        "<=",
        1 / (c - 1) + Rational(99999, 10**5),
        "c > 1",
    ),
    "a tail beyond a kink": (Integral(sp.Min(x, 500) * exp(-c * x), (x, 0, oo)), "==", c**-2, "1 < c < 2"),
    "a Fourier tail": (Integral(exp(-x) + sp.cos(30 * x) * exp(-(x**2)), (x, 0, oo)), "==", 1, ""),
    "Poisson's term": (Sum(1 / (k**2 + c**2), (k, -oo, oo)), "==", pi / c, "40 < c < 41"),
    "a condition with a pole": (sp.Piecewise((1, relation(1 / x, "<", oo)), (0, True)), "==", 1, ""),
    "a factorisation": (m * n, "!=", 3599, "m, n integer; m > 1; n > 1"),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_failure_that_plain_samples_miss_is_found(name):
    assert (result := judged(*FALSE[name])).verdict == "refuted", result.basis


@pytest.mark.parametrize(
    ("guard", "variable", "where", "clear"),
    [
        (besselj(2, x), x, "1 < x < 6", "1 < x < 5"),
        (z + 3 * exp(-z), z, "z complex; re(z) > 0", "z complex; re(z) > 1"),
    ],
)
def test_a_pole_that_no_formula_gives_refutes(guard, variable, where, clear):
    sides = (sin(variable) ** 2 + sp.cos(variable) ** 2) / guard, "==", 1 / guard
    zero = pickle.loads(pickle.dumps(judged(*sides, where).counterexample[variable.name]))
    assert str(zero).startswith("the zero of")
    assert abs(guard.subs(variable, zero.evalf(50)).evalf(50)) < 1e-45
    assert judged(*sides, clear).holds


def test_a_change_of_sign_refutes_a_difference():
    assert abs(judged(sp.cos(x), "!=", x).counterexample["x"].evalf() - 0.7390851332151607) < 1e-15


def test_a_gamma_function_in_a_denominator_has_no_pole():
    u = x + sp.cos(x)
    assert judged(u / sp.gamma(u + 1), "==", 1 / sp.gamma(u)).holds


UNDECIDED = {
    "still falling": (total(a[i] / i), "<=", 25, LENGTH + "; 0 < a < 1"),
    "roughest function": (unit(f(x)) ** 2, "<=", 40 * unit((1 - x) * f(x) ** 2), ""),
    "seems to vanish": (x / (x - exp(-x)), "==", 1 / (1 - exp(-x) / x), "x^3 >= exp(-3*x)"),
    "seem to meet": (Abs(sp.cos(x) - 2 * x) + (y + exp(y) - x - 2) ** 2, ">", 0, ""),
    "prime factors of n": (sp.divisor_sigma(n), "<", 4 * n, "n odd; n > 0"),
    "waves in t": (Abs(sin(t) + sin(pi * t) + 1.9999999), "==", sin(t) + sin(pi * t) + 1.9999999, ""),
    "seems to jump": (Integral(x, x), "==", x**2 / 2 + sp.sign(x - exp(-x)), ""),
    "irrational": (
        Abs(sp.Symbol("r", irrational=True) ** 5 - sp.Symbol("r", irrational=True) - 1),
        ">",
        0,
        "",
    ),
    "falling at n": (x**n * (1 - x**n) * log(log(n)), "<", 1, "n integer; n > 2; 0 < x < 1"),
    "rare terms": (Sum(sp.Max(0, sin(k) - Rational(999999999, 10**9)) / k**2, (k, 1, oo)), "==", 0, ""),
    "bounds its domain": (1 / (x**5 + x + 99), "==", 2 / (2 * x**5 + 2 * x + 198), "Abs(x) < g(1)/99"),
    "every integer": (sp.Mod(3**n, n), "!=", 14, "n integer; n > 1"),
    "at integers beyond": (Abs(m**2 - 73 * n**2 - 1), ">", 0, "m, n integer; m > 1; n > 0"),
    "unrelated phases": (sin(x) + sin(sp.sqrt(3) * x), "<", 2 - Rational(1, 10**7), ""),
    "ever more waves": (
        Integral(sp.Product(sp.sinc(x / (40 * k + 1)), (k, 0, n)), (x, 0, oo)),
        "==",
        pi / 2,
        "n integer; n >= 0",
    ),
    "across the cut": (Derivative(log(2 + z**3), z), "==", 3 * z**2 / (2 + z**3), "z complex; re(z) > 2"),
    "does not cover": (Integral(f(x, y), (x, 0, 1)) ** 2, "<=", Integral(f(x, y) ** 2, (x, 0, 1)), ""),
}


@pytest.mark.parametrize("reason", UNDECIDED)
def test_what_samples_cannot_show_is_undecided(reason):
    result = judged(*UNDECIDED[reason])
    assert result.verdict == "undecided" and reason in result.basis


@pytest.mark.parametrize(
    ("share", "doubtful"),
    [
        (lambda size: 1 - 1 / size, False),
        (lambda size: size / (size + 1), False),
        (lambda size: 0.9 - 1 / size, False),
        (lambda size: 1.002 - 1 / size, True),
        (lambda size: size / 1e9, True),
        (lambda size: sp.log(size) / 100, True),
    ],
)
def test_the_trend_of_a_margin(share, doubtful):
    assert may_change_sign([-float(log(share(size))) for size in (8, 16, 32, 64)]) is doubtful


def test_no_constant_is_offered_for_a_side_that_has_no_bound():
    result = judged(Sum(x**k / k, (k, 1, oo)), "<=", 2, "0 < x < 1", advise=True)
    assert result.verdict == "refuted" and result.repair is None


def test_the_failing_samples_are_not_merely_left_out():
    result = judged(sp.Mod(n**2 + 1, 613), "!=", 0, "n integer; n >= 0", advise=True)
    assert result.holds_on == "n <= 34"  # and not "n != 35; n != 578", which fails at 648


def test_a_bound_on_matrices_meets_its_worst_case():
    A, B = (sp.MatrixSymbol(name, n, n) for name in "AB")
    inner, norms = sp.Trace(A * B) ** 2, sp.Trace(A.T * A) * sp.Trace(B.T * B)
    assert judged(inner, "<=", norms, "n >= 2").holds
    found = judged(inner, "<=", norms * Rational(49, 50), "n >= 2").counterexample
    first, second = found["A"], found["B"]
    assert 50 * (first * second).trace() ** 2 > 49 * first.norm() ** 2 * second.norm() ** 2
    assert "still falling" in judged(sp.Trace(A) ** 2, "<=", 30 * sp.Trace(A.T * A)).basis


def test_a_strict_bound_on_matrices_meets_an_exact_tie():
    A = sp.MatrixSymbol("A", 2, 2)
    found = judged(sp.Determinant(A**2 - A + sp.Identity(2)), ">", 0).counterexample["A"]
    assert (found**2 - found + sp.eye(2)).det() == 0


@pytest.mark.parametrize(
    ("lhs", "sign", "rhs", "where"),
    [
        (sp.Mod(sp.binomial(2 * n, n), 4), "==", 0, "n integer; n >= 1100"),  # fails at 2048
        (  # Kamenetsky's count of digits, which fails at 6561101970383
            sp.floor(log(sp.factorial(n)) / log(10)),
            "==",
            sp.floor(log(sp.sqrt(2 * pi * n) * (n / sp.E) ** n) / log(10)),
            "n integer; n >= 2",
        ),
        (sp.re(sp.zeta(1 + sp.I * t)), ">", 0, "t > 0"),  # fails near 682112.9
        (x + y + z, "<=", 1000, "x, y, z integer; x^2 + y^2 + z^2 = 3*x*y*z"),  # fails at (1, 610, 1597)
        (Abs(m**3 - n**2), ">=", sp.sqrt(m) / 10, "m, n integer; m >= 1; n >= 1; m^3 != n^2"),  # Elkies
        (f(x), "==", x**2, "x*f'(x) = 2*f(x); f(1) = 1"),  # x|x| solves it too
    ],
)
def test_what_first_fails_out_of_reach_is_not_confirmed(lhs, sign, rhs, where):
    assert not judged(lhs, sign, rhs, where).holds


def test_an_equation_is_solved_on_one_side_of_its_singular_point():
    assert judged(f(x), "==", x**2, "x*f'(x) = 2*f(x); f(1) = 1; x > 0").holds
