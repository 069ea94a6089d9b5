"""Any training set, teacher and student, as indexed data.

P[x, y] is a sum of δ functions at finite N, so equations for it are integrated against a function f(x, y).
"""

from sympy import Function, IndexedBase, KroneckerDelta, Lambda, Sum, Symbol, cos, exp, sin

from . import N, mu, p, x, y
from .notation import ADATRON, SMOOTH, G

J, B, xi = map(IndexedBase, ("J", "B", "xi"))
site, rho = Symbol("l"), Symbol("rho")
SMALL = "xi in {-1, 1}; N = 3; p = 4; J, B real"
TINY = "xi in {-1, 1}; N = 2; p = 3; J, B real"

f, f_x, f_xx = map(Function, ("f", "f_x", "f_xx"))


def trial(function, rule=SMOOTH):
    """A case that fixes the rule, and f with its derivatives."""
    forms = {f: function, f_x: function.diff(x), f_xx: function.diff(x, 2)}
    return {G: rule} | {name: Lambda((x, y), form) for name, form in forms.items()}


ANY_RULE = [{G: SMOOTH}, {G: ADATRON}]
ANY_F = [trial(sin(x + y / 2))]
QUADRATIC_F = [trial(x**2 * cos(y) + x * y)]
LINEAR_F = [trial(x * exp(y / 4))]


def over_sites(term, index=site):
    return Sum(term, (index, 1, N))


def mean(term, *patterns):
    """The average over the training set, once for each of `patterns`."""
    patterns = patterns or (mu,)
    return Sum(term, *((pattern, 1, p) for pattern in patterns)) / p ** len(patterns)


def distinct(first, second):
    return 1 - KroneckerDelta(first, second)
