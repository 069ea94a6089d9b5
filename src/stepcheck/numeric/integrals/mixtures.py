"""Narrow peaks that one summand of an integrand hides behind the others.

By itself a peak is seen from afar, since balls do not underflow. So each summand is searched alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import sympy as sp
from flint import arb, ctx
from sympy import Basic

from stepcheck.numeric.curves import Curve, curve
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.integrals.breaks import anchor_in
from stepcheck.numeric.integrals.roots import summit
from stepcheck.numeric.polynomials import MAX_DEGREE, degree
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series.binding import scales
from stepcheck.numeric.value import Undefined, Unresolved
from stepcheck.trees import free_symbols

LEAST_SCALE = 6  # in bits: smaller constants make no peak that a quadrature could miss
MOST_SUMMANDS = 24
MOST_PIECES = 12
LEAST_STRETCHED_SCALE = 2  # the same under a logarithm or a root: log(x) = 30 lies at 10**13
FAR, NARROW = 8, 2**-10  # constants beyond these can make a peak that no panel of doubles meets
STEEP = 2.0**12  # the fall from a sample to its neighbour that marks a narrow peak
STEPS = (0.4, 1, 2, 3, 4.5, 6, 9, 14, 22, 34, 50, 100, 200)  # in the logarithm of the distance


def summand_peaks(tree: Basic, variable: Basic, points: list[arb], scope: Scope) -> list[arb]:
    """Where a summand has a narrow peak between two of `points`."""
    found: list[arb] = []
    if not (parts := summands(tree, variable)) or len(points) > MOST_PIECES:
        return found
    for part in parts:
        least = LEAST_STRETCHED_SCALE if _is_stretched(part, variable) else LEAST_SCALE
        if scales(part, variable, scope).scale > least:
            for low, high in pairwise(points):
                with suppress(Undefined, Unresolved):
                    found += _peaks(curve(part, variable, scope, anchor_in(low, high)), _grid(low, high))
    return found


@lru_cache(maxsize=1024)
def _is_stretched(part: Basic, variable: Basic) -> bool:
    """Whether a logarithm or a root of the variable is added to something."""
    return any(
        isinstance(node, sp.log) or not node.exp.is_Integer
        for total in part.atoms(sp.Add)
        for node in total.atoms(sp.log, sp.Pow)
        if variable in free_symbols(node.args[0])
    )


@lru_cache(maxsize=1024)
def summands(tree: Basic, variable: Basic) -> tuple[Basic, ...]:
    """The terms that `tree` has once it is multiplied out, and those of the sums within its functions."""

    def terms(node: Basic) -> list[Basic]:
        if variable in free_symbols(node) and degree(node, variable) > MAX_DEGREE:
            if node.is_Add:
                return [term for arg in node.args for term in terms(arg)]
            if node.is_Mul:
                products: list[list[Basic]] = [[]]
                for arg in node.args:
                    products = [[*factors, term] for factors in products for term in terms(arg)]
                    del products[MOST_SUMMANDS:]
                return [sp.Mul(*factors, evaluate=False) for factors in products]
        return [node]

    if tree.has(*BINDERS, sp.Derivative, sp.Subs):
        return ()
    sums = [node for node in sp.preorder_traversal(tree) if node.is_Add and len(terms(node)) > 1]
    found = [term for node in (tree, *sums) for term in terms(node)] if sums else []
    peaked = (term for term in found if variable in free_symbols(term) and not term.is_Symbol)
    return tuple(dict.fromkeys(peaked))[:MOST_SUMMANDS]


@lru_cache(maxsize=256)
def may_hide_a_peak(integral: sp.Integral) -> bool:
    """In several variables: whether a summand is sharp along a curve or at a point that no formula gives."""
    variables = {variable for node in integral.atoms(sp.Integral) for variable in node.variables}

    def is_sharp(node: Basic) -> bool:
        inner = node.args[0] if node.is_Pow else node.args[-1]
        if not any(abs(r) > FAR or 0 < abs(r) < NARROW for r in inner.atoms(sp.Rational)):
            return False
        return degree(inner, *variables) > (2 if isinstance(node, sp.exp) else 1)

    return any(
        is_sharp(node)
        for total in integral.function.atoms(sp.Add)
        for node in total.atoms(sp.Function, sp.Pow)
        if not (node.is_Pow and node.exp.is_positive)
    )


def _grid(low: arb, high: arb) -> list[arb]:
    shares = [(-arb(t)).exp() for t in STEPS if t < ctx.prec / 2]
    if low.is_finite() and high.is_finite():
        half = (high - low) / 2
        return [low + half * s for s in shares[::-1]] + [low + half] + [high - half * s for s in shares]
    distances = [*shares[::-1], arb(1), *(1 / share for share in shares)]
    return [low + d for d in distances] if low.is_finite() else [high - d for d in distances[::-1]]


def _peaks(f: Curve, grid: list[arb]) -> Iterator[arb]:
    def height(x: arb) -> arb:
        return abs(f(x.mid())).mid()

    heights = [height(x) for x in grid]
    for low, high, before, top, after in zip(grid, grid[2:], heights, heights[1:], heights[2:], strict=False):
        if before <= top > after and top > STEEP * min(before, after):
            yield summit(height, low, high).mid()
