"""Integrals with known values, or known to diverge, each aimed at a weak point of some method."""

import pytest
from sympy import (
    Abs,
    Catalan,
    Ci,
    Derivative,
    DiracDelta,
    E,
    Ei,
    EulerGamma,
    Heaviside,
    I,
    Integral,
    LambertW,
    Max,
    Piecewise,
    Product,
    Rational,
    Si,
    Subs,
    Sum,
    acos,
    acosh,
    airyai,
    asin,
    atan,
    atanh,
    besselj,
    besselk,
    beta,
    cos,
    cosh,
    coth,
    elliptic_k,
    erf,
    erfc,
    exp,
    factorial,
    floor,
    frac,
    gamma,
    harmonic,
    jn,
    log,
    loggamma,
    oo,
    pi,
    sign,
    sin,
    sinc,
    sinh,
    sqrt,
    symbols,
    sympify,
    tan,
    tanh,
    zeta,
)  # fmt: skip

from stepcheck.budget import Budget
from stepcheck.notation import gaussian as average
from stepcheck.notation import unnamed
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Trust, Undefined, Unresolved

x, y, z, t, k = symbols("x y z t k")


def value_of(expr, bits=80, careful=True):
    return evaluate(unnamed(sympify(expr)), {}, bits, Budget.of(60), careful=careful)


def line(f, low, high):
    return Integral(f, (x, low, high))


ONE_VARIABLE = [
    (average(cosh(10**4 * x + 1), x), exp(5 * 10**7) * cosh(1)),
    (average(Abs(x) ** 10**4, x), 2**5000 * gamma(Rational(10001, 2), evaluate=False) / sqrt(pi)),
    (line(1 / (1 + x**2), 0, 1), pi / 4),
    (average(erf(2 * x + 1), x), erf(Rational(1, 3))),
    (average(Max(x, 0), x), 1 / sqrt(2 * pi)),
    (average(cosh(100 * x), x), exp(5000)),
    (average(sign(x - 1), x), -erf(1 / sqrt(2))),
    (line(x / sqrt((x - 1) * (3 - x)), 1, 3), 2 * pi),
    (line(log(sin(x)) * cos(6 * x), 0, pi / 2), -pi / 12),
    (line(log(sin(x)), 0, pi), -pi * log(2)),
    (line(log(1 - 2 * cos(x) + 1), 0, pi), 0),
    (line(log(2 - 2 * cos(x)), -1, 2 * pi - 1), 0),
    (line(x ** Rational(-999, 1000), 0, 1), 1000),
    (line((1 - x) ** Rational(-999, 1000), 0, 1), 1000),
    (line((x ** Rational(1, 3) - 1) / log(x), 0, 1), log(Rational(4, 3))),
    (line(sinc(x), 3, oo), pi / 2 - Si(3)),
    (line(sin(x) / x, 0, oo), pi / 2),
    (line(sin(x) ** 2 / x**2, -oo, oo), pi),
    (line(sin(x**2), 0, oo), sqrt(pi / 8)),
    (line(besselj(0, x), 0, oo), 1),
    (line(cos(x) / (1 + x**2), -oo, oo), pi / E),
    (line(sin(1 / x), 0, 1), sin(1) - Ci(1)),
    (line(exp(-(x**2)) + exp(-(10**6) * (x - 50) ** 2), -oo, oo), Rational(1001, 1000) * sqrt(pi)),
    (line(exp(-((x - 100) ** 2)), -oo, oo), sqrt(pi)),
    (line(exp(-(x**2)) * cos(2 * x), -oo, oo), sqrt(pi) / E),
    (line(1 / (x * log(x) ** 2), 2, oo), 1 / log(2)),
    (line(Abs(sin(x) * cos(x)), 0, 2 * pi), 2),
    (line(sqrt(1 - x) * log(1 - x), 0, 1), Rational(-4, 9)),
    (
        line(1 / ((x - 2) * ((1 - x) * (1 + x) ** 3) ** Rational(1, 4)), -1, 1),
        -sqrt(2) * pi / 3 ** Rational(3, 4),
    ),
    (line(1 / (1 + 2 * exp(I * x)), 0, 2 * pi), 0),
    (line((exp(-x) - exp(-3 * x)) / x, 0, oo), log(3)),
    (line(log(x) / (x**2 + 4), 0, oo), pi * log(2) / 4),
    (line(1 / (sqrt(x**2 - 1) * sqrt(x**2 - Rational(1, 3))), 1, oo), elliptic_k(Rational(1, 3))),
    (line(exp(-(x**2) - 2 / x**2), 0, oo), sqrt(pi) * exp(-2 * sqrt(2)) / 2),
    (
        line(2 * sin(x) ** Rational(-4, 5) * cos(x) ** Rational(-1, 3), 0, pi / 2),
        beta(Rational(1, 10), Rational(1, 3)),
    ),
    (
        line((1 + I * x) ** (-1 - I) / cosh(pi * x) ** 2, -oo, oo),
        zeta(2 + I, Rational(3, 2)) * 2 * (1 + I) / pi,
    ),
    (line(floor(x), 0, Rational(11, 2)), Rational(25, 2)),
    (line(frac(x) / x**2, 1, oo), 1 - EulerGamma),
    (line(Abs(sin(x)) * exp(-x), 0, oo), coth(pi / 2) / 2),
    (line(DiracDelta(x**2 - 2) * x**2, -oo, oo), sqrt(2)),
    (line(DiracDelta(x - 1, 1) * sin(x), -oo, oo), -cos(1)),
    (line(exp(x), 0, 1 + I), exp(1 + I) - 1),
    (line(sqrt(x), -1, 1), Rational(2, 3) * (1 + I)),
    (line(exp(-(10**40) * x**2), -oo, oo), sqrt(pi) / 10**20),
    (line(exp(-(x**2) / 10**40), -oo, oo), sqrt(pi) * 10**20),
    (line(besselk(0, x), 0, oo), pi / 2),
    (line(elliptic_k(x**2), 0, 1), 2 * Catalan),
    (line(x**3 / (exp(x) - 1), 0, oo), pi**4 / 15),
    (line(loggamma(x), 0, 1), log(2 * pi) / 2),
    (line(airyai(x), -oo, oo), 1),
    (line(Piecewise((x, x < 1), (2 - x, x < 2), (0, True)), 0, oo), 1),
    (line(Sum(x**k, (k, 0, 5)), 0, 1), harmonic(6)),
    (line(Derivative(exp(-(x**2)), x) ** 2, -oo, oo), sqrt(pi / 2)),
    (line(x ** (Rational(-1) - Rational(1, 10**30)), 1, oo), 10**30),
    (line(x ** (Rational(-1) + Rational(1, 10**40)), 0, 1), 10**40),
    (line((1 - x) ** (Rational(-1) + Rational(1, 10**30)), 0, 1), 10**30),
    (line(1 / (x * log(x) ** Rational(3, 2)), E, oo), 2),
    (line(1 / (x * log(x) ** Rational(1000001, 1000000)), E, oo), 10**6),
    (line(1 / (x * log(x) ** 2), 0, Rational(1, 2)), 1 / log(2)),
    (line((1 - x) ** Rational(-9, 10) * log(1 - x), 0, 1), -100),
    (line((1 - x) ** Rational(-999, 1000) * log(1 - x) ** 3, 0, 1), -6 * 10**12),
    (line(log(log(1 / x)), 0, 1), -EulerGamma),
    (line((x - sin(x)) / x**3, 0, oo), pi / 4),
    (line((1 - cos(x)) / x**2, 0, oo), pi / 2),
    (line((cos(x) - cos(3 * x)) / x, 0, oo), log(3)),
    (line(sin(x) ** 3 / x**3, 0, oo), 3 * pi / 8),
    (line(sin(x) / sqrt(x), 0, oo), sqrt(pi / 2)),
    (
        line(sin(x) / x ** Rational(1, 1000), 0, oo),
        gamma(Rational(999, 1000)) * sin(pi * Rational(999, 2000)),
    ),
    (line(sin(x) * log(x) / x, 0, oo), -EulerGamma * pi / 2),
    (line(sin(sqrt(x)) / x, 0, oo), pi),
    (line(cos(x**3 / 3 - 5 * x), 0, oo), pi * airyai(-5)),
    (line(exp(I * x**2), -oo, oo), sqrt(pi) * exp(I * pi / 4)),
    (line(exp(I * x) / (x - I), -oo, oo), 2 * pi * I / E),
    (line(sin(x / 10**20) / x, 0, oo), pi / 2),
    (line(sin(x) * sin(Rational(101, 100) * x) / x**2, 0, oo), pi / 2),
    (
        line(Product(sinc(x / (2 * k + 1)), (k, 0, 7)), 0, oo),
        pi * Rational(467807924713440738696537864469, 935615849440640907310521750000),
    ),
    (line(Abs(sin(x)) * sin(x) / x, 0, oo), 1),
    (line(frac(1 / x), 0, 1), 1 - EulerGamma),
    (line(floor(x) * exp(-x), 0, oo), 1 / (E - 1)),
    (line(floor(x**2), 0, 2), 5 - sqrt(2) - sqrt(3)),
    (line(jn(1, x) ** 2, -oo, oo), pi / 3),
    (line(besselk(0, x) ** 2, 0, oo), pi**2 / 4),
    (line(1 - erf(x), 0, oo), 1 / sqrt(pi)),
    (line(1 - tanh(x), 0, oo), log(2)),
    (line(log(1 + 1 / x**2), 0, oo), pi),
    (line(1 / (exp(x) - 1) - exp(-x) / x, 0, oo), EulerGamma),
    (line(1 / log(x) + 1 / (1 - x), 0, 1), EulerGamma),
    (line(1 / (Rational(1, 10**40) + (x - Rational(1, 3)) ** 2), -oo, oo), pi * 10**20),
    (
        line(1 / (Rational(1, 10**12) + sin(x) ** 2), 0, 2 * pi),
        2 * pi / sqrt(Rational(1, 10**12) * (1 + Rational(1, 10**12))),
    ),
    (line(exp(-(10**8) * (sin(x) - Rational(1, 2)) ** 2) * cos(x), 0, 1), sqrt(pi) / 10**4),
    (line(exp(-x) + exp(-(10**4) * (log(x) - 7) ** 2) / x, 0, oo), 1 + sqrt(pi) / 100),
    (line(exp(-(x**2)) + 1 / cosh(1000 * (x - 777)), -oo, oo), sqrt(pi) + pi / 1000),
    (line(x**10**6 * exp(-x), 0, oo), gamma(Rational(10**6 + 1), evaluate=False)),
    (line(x**10**9, 0, 1), Rational(1, 10**9 + 1)),
    (line(x**500 * (1 - x) ** 700, 0, 1), beta(501, 701)),
    (line(sin(500 * x) ** 2, 0, pi), pi / 2),
    (line(exp(-(x**2)), 30, oo), sqrt(pi) / 2 * erfc(30)),
    (line(exp(-(x**2)), -(10**30), 10**30), sqrt(pi)),
    (line(1 / x, Rational(1, 10**50), 10**50), 100 * log(10)),
    (average(exp(1000 * x), x), exp(500000)),
    (average(Abs(x) ** Rational(-1, 2), x), gamma(Rational(1, 4)) / (2 ** Rational(1, 4) * sqrt(pi))),
    (average(exp(x**2 * Rational(499, 1000)), x), sqrt(500)),
    (average(Heaviside(x - 30), x), erfc(30 / sqrt(2)) / 2),
    (average(Heaviside(exp(x) - 2), x), erfc(log(2) / sqrt(2)) / 2),
    (average(Heaviside(2 - cosh(x)), x), erf(acosh(2) / sqrt(2))),
    (average(sign(tanh(x) - Rational(1, 2)), x), -erf(atanh(Rational(1, 2)) / sqrt(2))),
    (average(Abs(x**3 - x), x), 2 * (4 / sqrt(E) - 1) / sqrt(2 * pi)),
    (average(exp(3 * I * x), x), exp(-Rational(9, 2))),
    (line(Heaviside(sin(x) - 1 + Rational(1, 10**14)), 0, 3), 2 * acos(1 - Rational(1, 10**14))),
    (line(Abs(sin(50 * x)), 0, pi), 2),
    (line(Max(sin(x), cos(x)), 0, 2 * pi), 2 * sqrt(2)),
    (line(sqrt(1 + sin(x)), 0, 2 * pi), 4 * sqrt(2)),
    (line(sqrt(x**2 - 2 * x + 1), 0, 3), Rational(5, 2)),
    (line(sqrt(sin(x) ** 2), 0, 10), 7 + cos(10)),
    (line(log(cos(x)), 0, pi), -pi * log(2) + I * pi**2 / 2),
    (line(log(exp(I * x)), 0, 2 * pi), 0),
    (line(log(Abs(1 - exp(I * x))), 0, 2 * pi), 0),
    (line(Abs(1 + exp(I * x)), 0, 2 * pi), 8),
    (line(sqrt(exp(I * x)), 0, 2 * pi), 4),
    (line(atan(tan(x)), 0, pi), 0),
    (line(atanh(x), -1, 1) + 1, 1),
    (line(cos(log(x)), 0, 1), Rational(1, 2)),
    (line(1 / x, 1 - I, 1 + I), I * pi / 2),
    (line(exp(x) / x**2, 1 - I * oo, 1 + I * oo), 2 * pi * I),
    (line(LambertW(x), 0, E), E - 1),
    (average(sin(x) ** 2 + cos(x) ** 2 - 1, x) + 1, 1),
    (line(exp(-1 / x), 0, 1), 1 / E + Ei(-1)),
]
SEVERAL_VARIABLES = [
    (Integral(exp(-10 * x - y / 10**9), (x, 0, y), (y, 0, oo)), Rational(10**18, 10**10 + 1)),
    (average((1 + x * erf(x + 10**4 * y)), x, y), 1 + 2 / sqrt(pi * (3 + 2 * 10**8))),
    (Integral(exp(-(10**9) * x - y), (x, 0, y), (y, 0, oo)), Rational(1, 10**9 + 1)),
    (average(sign(y) * sign(y / 3 + sqrt(8) / 3 * x), x, y), 2 * asin(Rational(1, 3)) / pi),
    (average(sign(y) * sign(y + x / 10**6), x, y), 2 * atan(10**6) / pi),
    (average(Max(x, y), x, y), 1 / sqrt(pi)),
    (average(Max(x, y, z), x, y, z), 3 / (2 * sqrt(pi))),
    (average(x**2 * y**4, x, y), 3),
    (
        average(Heaviside(x) * Heaviside(x + y) * Heaviside(x + z), x, y, z),
        Rational(1, 8) + (pi / 2 + pi / 6) / (4 * pi),
    ),
    (average(sinh(x * y / 2) / (x * y), x, y), asin(Rational(1, 2))),
    (average(sinh(x * y * Rational(99, 100)) / (x * y), x, y), asin(Rational(99, 100))),
    (
        Integral(
            x**2 * y**2 * exp(-(x**2 - x * y + y**2) * 2 / 3) / (pi * sqrt(3)), (x, -oo, oo), (y, -oo, oo)
        ),
        Rational(3, 2),
    ),
    (average(log(average(exp(x * y / 2 + x), x)), y), Rational(5, 8)),
    (average(y * average(x * exp(x * y), x) / average(exp(x * y), x), y), 1),
    (average(Heaviside(x + y - 20), x, y), erfc(10) / 2),
    (average(cosh(12 * x + y), x, y), exp(Rational(145, 2))),
    (average(exp(I * x * y), x, y), 1 / sqrt(2)),
    (Integral(1 / (1 - x * y), (x, 0, 1), (y, 0, 1)), pi**2 / 6),
    (Integral(Heaviside(1 - x**2 - y**2), (x, -1, 1), (y, -1, 1)), pi),
    (Integral(x * y * z, (x, 0, y), (y, 0, z), (z, 0, 1)), Rational(1, 48)),
    (Integral(exp(-x - y - x * y), (x, 0, oo), (y, 0, oo)), -E * Ei(-1)),
    (Integral(1 / (1 + x**2 + y**2) ** 2, (x, -oo, oo), (y, -oo, oo)), pi),
    (Integral((x**2 - y**2) / (x**2 + y**2) ** 2, (x, 0, 1), (y, 0, 1)), -pi / 4),
    (average(DiracDelta(x - y - 1), x, y), exp(-Rational(1, 4)) / sqrt(4 * pi)),
    (average(DiracDelta(y - 1) * cos(x * y), x, y), exp(-1) / sqrt(2 * pi)),
    (
        Integral(Si(x * y), (x, 0, 1), (y, 0, 1)),
        Sum((-1) ** k / ((2 * k + 1) * factorial(2 * k + 1) * (2 * k + 2) ** 2), (k, 0, 30)),
    ),
    (average(x * y**2 + y * x**2, x, y), 0),
    (
        Integral(
            exp(-(x**2) - y**2) + exp(-(10**4) * ((x - 30) ** 2 + (y - x) ** 2)), (x, -oo, oo), (y, -oo, oo)
        ),
        pi * Rational(10001, 10000),
    ),
    (Integral(exp(-(y**2)), (y, x, oo), (x, 0, oo)), Rational(1, 2)),
    (average(Heaviside(sin(x) - y), x, y), Rational(1, 2)),
    (average(sinh(x * y * Rational(999, 1000)) / (x * y), x, y), asin(Rational(999, 1000))),
    (average(sinh(x * y / 10**20) / (x * y), x, y), asin(Rational(1, 10**20))),
]
DIVERGENT = [
    line(sin(x) ** 2 / x, 0, oo),
    line(sin(x), 0, oo),
    line(x * sin(x**2), 0, oo),
    line(1 / x**2, -1, 1),
    line(1 / x, -1, 2),
    line(1 / (1 - x), 0, 1),
    line(1 / x, 1, oo),
    line(1 / (x * log(x)), 2, oo),
    line(x, -oo, oo),
    line(exp(x), 0, oo),
    line(tan(x), 0, 2),
    line(Abs(sin(x)) / x, 1, oo),
    line(x ** (Rational(-1) + Rational(1, 10**30)), 1, oo),
    line(1 / log(x), 0, 1),
    line(1 / log(x), 0, 2),
    line(sin(x) * (1 + 1 / x), 1, oo),
    line(cos(x) / x, 0, oo),
    line(pi / 2 - atan(x), 0, oo),
    average(exp(x**2 / 2), x),
    line(1 / (1 - cos(x)), -1, 1),
    line(1 / (x - sqrt(2)) ** 2, 0, 2),
    line(1 / (x**3 - x - 1), 0, 2),
    line(1 / (x - cos(x)) ** 2, 0, 2),
    line(1 / cos(x) ** 2, 0, pi),
    line(gamma(x), -Rational(3, 2), -Rational(1, 2)),
    line(1 / (1 + exp(I * x)), 0, 2 * pi),
    line(exp(1 / x), 0, 1),
    line(exp(-x) + Rational(1, 10**60) / (1 + x), 0, oo),
    line(exp(-x) + Rational(1, 10**60) / x, 0, oo),
    line(1 + Rational(1, 10**60) / x**2, 0, 1),
]


@pytest.mark.parametrize("careful", [False, True])
@pytest.mark.parametrize(("integral", "truth"), ONE_VARIABLE, ids=lambda expr: str(expr)[:50])
def test_one_variable(integral, truth, careful):
    value = value_of(integral, careful=careful)
    assert value.ball.overlaps(value_of(truth, 200).ball)
    assert (value.ball.rel_accuracy_bits() if truth != 0 else value.ball.rel_one_accuracy_bits()) > 50
    assert not careful or value.trust >= Trust.TWO_METHODS


@pytest.mark.parametrize(("integral", "truth"), SEVERAL_VARIABLES, ids=lambda expr: str(expr)[:50])
def test_several_variables(integral, truth):
    value = value_of(integral)
    assert value.ball.overlaps(value_of(truth, 200).ball)
    assert (value.ball.rel_accuracy_bits() if truth != 0 else value.ball.rel_one_accuracy_bits()) > 27
    assert value.trust >= Trust.TWO_METHODS


@pytest.mark.parametrize("integral", DIVERGENT, ids=lambda expr: str(expr)[:50])
def test_divergence_is_shown(integral):
    with pytest.raises(Undefined):
        value_of(integral)


@pytest.mark.parametrize(
    ("f", "sign"), [(1 / x, 1), (-exp(x), -1), (sin(x), 0), (sin(x) ** 2, 1), (sin(x) - 2, -1)]
)
def test_the_direction_of_a_divergence_is_given(f, sign):
    with pytest.raises(Undefined) as caught:
        value_of(line(f, 1, oo))
    assert caught.value.infinity == sign


def ridge(b):
    return Subs(average(sinh(t * x * y) / (x * y), x, y), t, b)


def test_a_ridge_with_a_slow_tail_is_followed():
    assert value_of(ridge(1)).ball.overlaps(value_of(pi / 2).ball)


@pytest.mark.parametrize("b", [2, 1 + Rational(1, 10**20)])
def test_a_divergent_average_in_two_variables_has_no_value(b):
    with pytest.raises(Unresolved):
        value_of(ridge(b))


def test_cancellation_in_doubles_widens_the_ball():
    tiny = x * y / 10**20
    assert value_of(average((exp(tiny) - 1 - tiny) * 10**40, x, y)).ball.contains(0.5)


def test_a_borwein_integral_is_told_from_its_round_value():
    for last, round_value in ((55, True), (56, False)):
        integral = line(2 * cos(x) * Product(sinc(x / (2 * k + 1)), (k, 0, last)), 0, oo)
        assert value_of(integral - pi / 2, 600).ball.contains(0) == round_value


def test_a_quick_value_claims_no_trust():
    assert value_of(average(tanh(x + 1), x), careful=False).trust is Trust.ONE_METHOD


def test_a_frequency_lost_to_rounding_is_unresolved():
    density = (sin(x + y) + 2) * exp(-(y**2) / 2 - (x - y / 2) ** 2 / 2)
    integrand = density.diff(y) / density * exp(-I * (4 * x / 5 - 2 * y / 3))
    with pytest.raises((Unresolved, Undefined)):
        value_of(Integral(integrand, (x, -oo, oo), (y, -oo, oo)))
