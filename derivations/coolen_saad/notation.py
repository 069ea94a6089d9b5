"""Shorthand that several parts use, and the cases on which claims about any rule or function are tried."""

from sympy import Function, Heaviside, Integral, Lambda, Rational, cos, exp, oo, pi, sign, sin, sqrt, tanh

from . import Q, R, alpha, q, x, y

G = Function("G")
HEBB = Lambda((x, y), sign(y))
PERCEPTRON = Lambda((x, y), sign(y) * Heaviside(-x * y))
ADATRON = Lambda((x, y), -x * Heaviside(-x * y))
SMOOTH = Lambda((x, y), tanh(y) - x / 2 + Rational(1, 3))  # no symmetry, so no term can vanish by accident

CHI = cos(x + y / 2) + x * sin(y) / 3
ALLOWED = "R**2 < Q"
OVERLAPS = "R**2 < q*Q"
STATE = {Q: Rational(7, 5), R: Rational(3, 7), q: Rational(11, 20), alpha: Rational(17, 10)}

VALUES = (-1, 0, 1, 2)  # of x, where integrals over it are taken as sums

c = sqrt(2 / pi)


def normal(value, mean=0, variance=1):
    """The Gaussian density."""
    return exp(-((value - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def integral(integrand, *variables):
    """Over the whole line, in each variable."""
    return Integral(integrand, *((variable, -oo, oo) for variable in variables))


def cases(symbols, *rows):
    """Points for `over`, one for each row of values. A text is a fraction, as in "1/2"."""
    return [dict(zip(symbols, map(Rational, row), strict=True)) for row in rows]
