"""Shorthand that several parts use, and the cases on which claims about any rule or function are tried."""

from families import family, together
from sympy import (
    Function,
    Heaviside,
    Integral,
    Lambda,
    Rational,
    atan,
    cos,
    exp,
    oo,
    pi,
    sign,
    sin,
    sqrt,
    tanh,
)

from stepcheck import gaussian, named

from . import Q, R, alpha, eta, paper, q, t, u, v, x, y, z

G = Function("G")
HEBB = Lambda((x, y), sign(y))
PERCEPTRON = Lambda((x, y), sign(y) * Heaviside(-x * y))
ADATRON = Lambda((x, y), -x * Heaviside(-x * y))
# These have no symmetry, so no term can vanish by accident.
SMOOTH_RULES = [
    Lambda((x, y), tanh(y) - x / 2 + Rational(1, 3)),
    Lambda((x, y), y - sin(x + 1) / 2),
    Lambda((x, y), atan(y - 1) + x * cos(y) / 3),
]

chi, chi_x, chi_y = map(Function, ("chi", "chi_x", "chi_y"))
TILTS = [
    {chi: Lambda((x, y), form), chi_x: Lambda((x, y), form.diff(x)), chi_y: Lambda((x, y), form.diff(y))}
    for form in (
        cos(x + y / 2) + x * sin(y) / 3,
        x * y / 4 - sin(x - y),
        x / 2 + sin(x) * cos(y + 1) - x**2 / 5,
    )
]

ALLOWED = "R**2 < Q"
OVERLAPS = "R**2 < q*Q"
STATES = family(3, {Q: (1.1, 2.4), R: (-0.55, 0.55), q: (0.4, 0.62), alpha: (0.7, 3)})

# A student that is independent of the patterns has Q = R² + b². See halves.py.
b, g, h = paper.symbols("b g h", where="b > 0; g, h real")
tuned = named("G", tanh(y) - g * x + h, x, y)
RULES_AND_WAVES = family(3, {g: (-0.4, 0.6), h: (-0.5, 0.5), eta: (0.6, 1.3), u: (0.5, 1.1), v: (-0.8, 0.8)})
FRESH = together(family(3, {R: (-0.6, 0.6), b: (0.5, 1.1), alpha: (0.6, 2.5)}), RULES_AND_WAVES)

SMALL_RATE = {"limit": (eta, 0), "sizes": [Rational(1, 10**power) for power in (1, 2, 3, 4)]}
VALUES = (-1, 0, 1, 2)  # of x, where integrals over it are taken as sums

c = sqrt(2 / pi)


def trained_states(count):
    """After batch learning with G = y and η = 1. Q(1 − q) keeps the value that Q − R² had at the start."""
    states = []
    for case in family(count, {Q: (0.7, 1.5), R: (-0.5, 0.4), t: (0.3, 1.1), alpha: (0.8, 2.5)}):
        rest, overlap = case[Q], case[R] + case[t]
        length = overlap**2 + rest + case[t] ** 2 / case[alpha]
        states.append(case | {Q: length, R: overlap, q: 1 - rest / length})
    return states


def normal(value, mean=0, variance=1):
    """The Gaussian density."""
    return exp(-((value - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def integral(integrand, *variables):
    """Over the whole line, in each variable."""
    return Integral(integrand, *((variable, -oo, oo) for variable in variables))


def fresh(function):
    """The average over the fields of a student that is independent of the patterns."""
    return gaussian(function.subs(x, R * y + b * z), z, y)


def against(function, mean):
    """Averages `function` times a factor, if P[x|y] is Gaussian with this mean and the variance Q − R²."""
    return lambda factor: gaussian((function * factor).subs(x, mean + sqrt(Q - R**2) * z), z, y)


def cases(symbols, *rows):
    """Points for `over`, one for each row of values. A text is a fraction, as in "1/2"."""
    return [dict(zip(symbols, map(Rational, row), strict=True)) for row in rows]


def each(function, *forms):
    """Cases for `over`, in which a function of x takes each of `forms`."""
    return [{function: Lambda(x, form)} for form in forms]


def without(symbol, cases):
    """The same cases with `symbol` left free."""
    return [{key: value for key, value in case.items() if key != symbol} for case in cases]
