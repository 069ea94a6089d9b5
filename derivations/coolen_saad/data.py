"""Small, seeded training sets with their teachers and students.

P[x, y] is a sum of δ functions at finite N, so equations for it are integrated against a function f(x, y).
"""

from fractions import Fraction
from random import Random

from families import family, together
from sympy import Function, KroneckerDelta, Lambda, Sum, Symbol, cos, exp, sin

from stepcheck import computed

from . import N, eta, i, j, mu, p, x, y
from .notation import ADATRON, PERCEPTRON, SMOOTH_RULES, G

J, B, xi, C, K = map(Function, ("J", "B", "xi", "C", "k"))  # C is any matrix, and k any step
f, f_x, f_xx = map(Function, ("f", "f_x", "f_xx"))
site, rho = Symbol("l"), Symbol("rho")


def _draw(*key):
    return Random(str(key)).random()


@computed
def spin(seed, pattern, place):
    return 1 if _draw(seed, pattern, place) < 0.5 else -1


@computed
def weight(seed, *places):
    return Fraction(int(97 * _draw(seed, "weight", *places)) - 48, 41)


def systems(count):
    """Each has its own size, rate, patterns and weights."""
    return [
        case
        | {xi: Lambda((mu, i), spin(seed, mu, i)), C: Lambda((i, j), weight(seed, i, j))}
        | {name: Lambda(i, weight(10 * seed + n, i)) for n, name in enumerate((J, B, K))}
        for seed, case in enumerate(family(count, {N: [2, 3, 4], p: [3, 4, 5], eta: (0.3, 2)}), 1)
    ]


def trials(*functions):
    """Cases that fix f with its derivatives, and a smooth rule."""
    return [
        {G: rule} | {name: Lambda((x, y), form.diff(x, n)) for n, name in enumerate((f, f_x, f_xx))}
        for form, rule in zip(functions, SMOOTH_RULES, strict=True)
    ]


ANY_RULE = together(systems(5), [{G: rule} for rule in (*SMOOTH_RULES, ADATRON, PERCEPTRON)])
ANY_F = together(systems(3), trials(sin(x + y / 2), exp(x / 2) * cos(y), x**4 - x**3 * y))
QUADRATIC_F = together(systems(3), trials(x**2 * cos(y) + x * y, (x - y) ** 2, x**2 * exp(y / 3) - x))
LINEAR_F = together(systems(3), trials(x * exp(y / 4), x * sin(y + 1), x * y + y**2))


def over_sites(term, index=site):
    return Sum(term, (index, 1, N))


def mean(term, *patterns):
    """The average over the training set, once for each of `patterns`."""
    patterns = patterns or (mu,)
    return Sum(term, *((pattern, 1, p) for pattern in patterns)) / p ** len(patterns)


def distinct(first, second):
    return 1 - KroneckerDelta(first, second)
