"""Derivatives with known values, and points where there is none."""

import pytest
from sympy import (
    Abs,
    Derivative,
    E,
    EulerGamma,
    I,
    Integral,
    LambertW,
    Max,
    Ne,
    Piecewise,
    Rational,
    Subs,
    Sum,
    Symbol,
    acosh,
    arg,
    asin,
    assoc_legendre,
    atan,
    besselj,
    besselk,
    bessely,
    binomial,
    cos,
    diff,
    elliptic_k,
    erfinv,
    exp,
    expint,
    factorial,
    floor,
    gamma,
    harmonic,
    hyper,
    legendre,
    log,
    oo,
    pi,
    sin,
    sinc,
    sqrt,
    symbols,
    sympify,
    tan,
    zeta,
)  # fmt: skip

from stepcheck import check
from stepcheck.budget import Budget
from stepcheck.notation import gaussian as average
from stepcheck.notation import unnamed
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Trust, Undefined, Unresolved

x, y, z, t, k = symbols("x y z t k")


def value_of(expr, bits=80, careful=True):
    return evaluate(unnamed(sympify(expr)), {}, bits, Budget.of(60), careful=careful)


def at(expr, point):
    return Subs(expr, x, point)


KNOWN = [
    (at(Derivative(sin(x), (x, 7)), 1), -cos(1)),
    (at(Derivative(zeta(x), x), 0), -log(2 * pi) / 2),
    (at(Derivative(besselj(x, 2), x), 0), pi / 2 * bessely(0, 2)),
    (at(Derivative(x * Abs(x), x), 0), 0),
    (at(Derivative(sqrt(x), x), -4), -I / 4),
    (at(Derivative(asin(x), x), 2), -I / sqrt(3)),
    (at(Derivative(log(Abs(tan(x) + 1 / cos(x))), x), 2), 1 / cos(2)),
    (at(Derivative(Integral(exp(-x * t**2), (t, 0, oo)), x), 1), -sqrt(pi) / 4),
    (at(Derivative(Sum(x**k / factorial(k), (k, 0, oo)), x), 1), E),
    (at(Derivative(log(x), x, 3), Rational(1, 10**30)), 2 * 10**90),
    (at(Derivative(sinc(x), x), 0), 0),
    (at(Derivative(exp(x), (x, 60)), 1), E),
    (at(Derivative(gamma(x), x, 2), 1), EulerGamma**2 + pi**2 / 6),
    (at(Derivative(floor(x), x), Rational(1, 2)), 0),
    (at(Derivative(Abs(x) ** 3, x, 2), 0), 0),
    (at(Derivative(Abs(x), x), Rational(1, 10**60)), 1),
    (at(Derivative(Piecewise((x**2 * sin(1 / x), Ne(x, 0)), (0, True)), x), 0), 0),
    (at(Derivative(Piecewise((sin(x) / x, Ne(x, 0)), (1, True)), x, 2), 0), Rational(-1, 3)),
    (at(Derivative(acosh(x), x), -2), -1 / sqrt(3)),
    (at(Derivative(log(x), x), -2), Rational(-1, 2)),
    (at(Derivative(x**x, x), 2), 4 + 4 * log(2)),
    (at(Derivative(exp(-(x**2)), x), 1000), -2000 * exp(-(10**6))),
    (at(Derivative(sin(10**20 * x), x, 2), 1), -(10**40) * sin(10**20)),
    (at(Derivative(log(x), x), 10**40), Rational(1, 10**40)),
    (at(Derivative(atan(x), x, 5), 10**9), diff(atan(x), x, 5).subs(x, 10**9)),
    (at(Derivative(hyper([x, 1], [2], Rational(1, 2)), x), 0), 1 - log(2)),
    (at(Derivative(besselk(x, 1), x), Rational(1, 2)), sqrt(pi / 2) * E * expint(1, 2)),
    (at(Derivative(bessely(0, x), x), 2), -bessely(1, 2)),
    (at(Derivative(besselk(1, x), x), 200), -(besselk(0, 200) + besselk(2, 200)) / 2),
    (at(Derivative(elliptic_k(x), x), 0), pi / 8),
    (at(Derivative(LambertW(x), x), 0), 1),
    (at(Derivative(zeta(3, x), x), 1 + I), -3 * zeta(4, 1 + I)),
    (at(Derivative(sqrt(x), x), -1 + I / 10**30), 1 / (2 * sqrt(-1 + I / 10**30))),
    (at(Derivative(Integral(exp(t**2), (t, 0, x)), x), 1), E),
    (at(Derivative(average(Abs(x + t), t), x, 2), 1), 2 * exp(-Rational(1, 2)) / sqrt(2 * pi)),
    (
        Subs(Derivative(exp(x * y) * gamma(x + y), x, y), (x, y), (1, 1)),
        E * (2 + 2 * (1 - EulerGamma) + (1 - EulerGamma) ** 2 + pi**2 / 6 - 1),
    ),
    (at(Derivative(erfinv(x), x), 0), sqrt(pi) / 2),
    (at(Derivative(binomial(x, 3), x), 1), Rational(-1, 6)),
    (at(Derivative(harmonic(x), x), 0), pi**2 / 6),
    (at(Derivative(legendre(4, x), x), 1), 10),
    (at(Derivative(assoc_legendre(2, 2, x), x), 2), -12),
    (at(Derivative(arg(exp(I * x)), x), 1), 1),
    (Subs(Derivative(average(Max(x + t * y, 0), x, y), t), t, 1), 1 / (2 * sqrt(pi))),
]
ABSENT = [
    at(Derivative(Abs(x), x), 0),
    at(Derivative(x * Abs(x), x, 2), 0),
    at(Derivative(sqrt(x), x), 0),
    at(Derivative(asin(2 * x / (1 + x**2)), x), 1),
    at(Derivative(floor(x), x), 1),
    at(Derivative(Abs(x), x, 2), 0),
    at(Derivative(Max(x, x**2), x), 1),
    at(Derivative(Abs(sin(x)), x), pi),
    at(Derivative(sqrt(x**2), x), 0),
]


@pytest.mark.parametrize(("derivative", "truth"), KNOWN, ids=lambda expr: str(expr)[:50])
def test_value(derivative, truth):
    value = value_of(derivative)
    assert value.ball.overlaps(value_of(truth, 200).ball)
    assert (value.ball.rel_accuracy_bits() if truth != 0 else value.ball.rel_one_accuracy_bits()) > 30
    assert value.trust >= Trust.TWO_METHODS


@pytest.mark.parametrize("derivative", ABSENT, ids=lambda expr: str(expr)[:50])
def test_there_is_none_at_a_kink_or_a_jump(derivative):
    with pytest.raises(Undefined):
        value_of(derivative)


def test_a_holomorphic_function_gets_an_enclosure():
    assert value_of(at(Derivative(besselj(x, 2), x, 3), 1)).trust is Trust.ENCLOSED


def test_a_function_that_is_not_holomorphic_has_no_complex_derivative():
    with pytest.raises(Unresolved):
        value_of(at(Derivative(Abs(x), x), 1 + I))


def test_a_complex_derivative_is_not_taken_for_its_real_twin():
    real, in_plane = Symbol("twin", real=True), Symbol("twin", complex=True)
    verdicts = [
        check(Subs(Derivative(log(v), v), v, -3), Rational(-1, 3), timeout=60).verdict
        for v in (real, in_plane, real)
    ]
    assert verdicts == ["proved", "refuted", "proved"]


def test_the_quick_slope_of_a_gaussian_average_is_the_careful_one():
    slope = at(Derivative(Integral(exp(-(t**2)) * log(1 + exp(x * t)), (t, -oo, oo)) ** 2, x), 1)
    quick, careful = value_of(slope, careful=False), value_of(slope)
    assert quick.trust is Trust.ONE_METHOD and quick.ball.overlaps(careful.ball)
