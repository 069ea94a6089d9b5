"""The points at which a range of integration is split: kinks, jumps, singularities and likely peaks."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from itertools import combinations, pairwise

import sympy as sp
from flint import acb, arb
from sympy import Basic
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.numeric.curves import OnBreak, curve
from stepcheck.numeric.forms import BINDERS, arguments, difference, entry_of, plain
from stepcheck.numeric.functions.elementary import DIVISORS
from stepcheck.numeric.functions.entry import never
from stepcheck.numeric.integrals.roots import search
from stepcheck.numeric.numbers import Number, ball, is_real
from stepcheck.numeric.polynomials import coefficients, polynomial_roots
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Undefined, Unresolved
from stepcheck.trees import free_symbols

MAX_PIECES = 2000
MAX_LANDMARKS = 40
OFF_CENTRE = 0.4142135623730951


class Feature(Enum):
    """What happens where an expression within the integrand is zero."""

    JUMP = "a kink or a jump"
    STAIRS = "a jump, at every integer"
    POLE = "perhaps a singularity"
    POLES = "a singularity, at every negative integer"
    CUT = "perhaps a singularity, or a jump where a complex feature crosses the real axis"
    PEAK = "perhaps a narrow feature, here or where the feature turns"
    CENTRE = "perhaps a narrow feature"
    TURN = "perhaps a narrow feature, where the feature turns"


PEAKS = (Feature.PEAK, Feature.CENTRE, Feature.TURN)  # at these the integrand is smooth


@lru_cache(maxsize=4096)
def features(tree: Basic, variable: Basic) -> tuple[tuple[Feature, Basic], ...]:
    """Inner ones come first, so that each is smooth between the zeros of those before it."""
    if variable not in free_symbols(tree) or tree.is_Symbol:
        return ()
    tree = plain(tree)
    if isinstance(tree, sp.Derivative):
        return features(tree.expr, variable)
    if isinstance(tree, sp.Subs):
        return features(
            trees.replace(_differentiand(tree.expr), dict(zip(*tree.args[1:], strict=True))), variable
        )
    if isinstance(tree, BINDERS):
        return ()
    args = arguments(tree)
    inner = [feature for arg in args for feature in features(arg, variable)]
    own = [(kind, g) for kind, g in _own_features(tree, args) if variable in free_symbols(g)]
    return tuple(dict.fromkeys(inner + own))


def _differentiand(tree: Basic) -> Basic:
    """`tree` with what is differentiated in place of each derivative: it has the same breaks."""
    return trees.rewrite(
        tree, lambda node: _differentiand(node.expr) if isinstance(node, sp.Derivative) else None
    )


def _own_features(tree: Basic, args: tuple[Basic, ...]) -> Iterator[tuple[Feature, Basic]]:
    if isinstance(tree, Relational):
        if not tree.has(sp.oo, -sp.oo):
            yield from _factors(Feature.JUMP, difference(*args))
    elif isinstance(tree, (sp.Max, sp.Min)):
        yield from ((Feature.JUMP, difference(a, b)) for a, b in combinations(args, 2))
    elif isinstance(tree, (sp.Abs, sp.sign, sp.Heaviside, sp.DiracDelta, sp.arg, sp.acot)):
        yield from _factors(Feature.JUMP, args[0])
        yield from [(Feature.CUT, args[0])] if isinstance(tree, sp.arg) else []
    elif isinstance(tree, (sp.floor, sp.ceiling, sp.primepi)):
        yield Feature.STAIRS, args[0]
    elif isinstance(tree, sp.atan2):
        yield from _factors(Feature.JUMP, args[0])
    elif isinstance(tree, sp.log) or (tree.is_Pow and not (tree.exp.is_Integer and tree.exp >= 0)):
        if not (tree.is_Pow and tree.exp.is_Integer):
            yield Feature.CUT, args[0]
        yield from _factors(Feature.POLE, args[0])
        yield Feature.PEAK, args[0]
    elif type(tree) in DIVISORS:
        yield Feature.POLE, DIVISORS[type(tree)](args[0], evaluate=False)
    elif isinstance(tree, (sp.exp, sp.sin, sp.cos)):
        yield Feature.TURN, args[0]
        squares = [
            square for square in args[0].atoms(sp.Pow) if square.exp.is_even and square.exp.is_positive
        ]
        yield from ((Feature.CENTRE, square.base) for square in sorted(squares, key=sp.default_sort_key))
    elif (entry := entry_of(tree)) is not None:
        yield from ((Feature.POLE, difference(args[entry.main], sp.Integer(at))) for at in entry.singular)
        if isinstance(tree, (sp.gamma, sp.digamma, sp.polygamma, sp.loggamma)):
            yield Feature.POLES, args[-1]
        if entry.pole is not never:
            yield from _factors(Feature.POLE, args[-1])
        yield Feature.PEAK, args[-1]
        yield from _factors(Feature.CENTRE, args[-1])
    if tree.is_Pow:
        yield Feature.TURN, tree.exp


def _factors(kind: Feature, tree: Basic) -> Iterator[tuple[Feature, Basic]]:
    if tree.is_Mul:
        for factor in tree.args:
            yield from _factors(kind, factor)
    elif tree.is_Pow or isinstance(tree, (sp.Abs, sp.sinh, sp.tanh, sp.erf, sp.atan)):
        yield from _factors(kind, tree.args[0])
    elif isinstance(tree, sp.log) and len(tree.args) == 1:
        yield kind, difference(tree.args[0], sp.S.One)
    elif not isinstance(tree, sp.exp):
        yield kind, tree


def anchor_in(low: arb, high: arb) -> acb:
    """A point of the piece that is unlikely to be special."""
    if low.is_finite() and high.is_finite():
        return acb((low + (high - low) * OFF_CENTRE).mid())
    if low.is_finite() or high.is_finite():
        end, sign = (low, 1) if low.is_finite() else (high, -1)
        return acb((end + sign * (1 + abs(end)) * OFF_CENTRE).mid())
    return acb(OFF_CENTRE)


def break_points(tree: Basic, variable: Basic, low: arb, high: arb, scope: Scope) -> list[arb]:
    """The ends, and in order between them every kink and jump, and the singularities that can be found."""
    points = [low, high]
    for kind, feature in features(tree, variable):
        if kind not in PEAKS:
            try:
                points = merged(points, zeros(kind, feature, variable, points, scope))
            except Undefined:
                continue  # in a case that does not apply, or else the integrand will say so itself
        if len(points) > MAX_PIECES:
            raise Unresolved("the integrand has too many kinks, jumps or singularities")
    return points


def landmarks(tree: Basic, variable: Basic, points: list[arb], scope: Scope) -> list[arb]:
    """Where the arguments of functions vanish or turn, which is where narrow peaks and steps lie."""
    found: list[arb] = []
    for kind, feature in features(tree, variable):
        with suppress(Undefined, OnBreak):
            if (terms := coefficients(feature, variable, scope)) is None:
                bounded = points[0].is_finite() and points[-1].is_finite()
                if kind is Feature.CENTRE and (bounded or not feature.has(sp.sin, sp.cos, sp.tan)):
                    found += zeros(Feature.POLE, feature, variable, points, scope)
            elif len(terms) > 1:
                roots = [] if kind is Feature.TURN else polynomial_roots(terms) or []
                found += [root.real for root in roots if 4 * abs(root.imag) < abs(root.real) + 1]
                slopes = [k * term for k, term in enumerate(terms)][1:]
                found += [root.real for root in polynomial_roots(slopes) or []]
    return merged([points[0], points[-1]], found)[1:-1][:MAX_LANDMARKS]


def merged(points: list[arb], more: list[arb]) -> list[arb]:
    """`points` with those of `more` that certainly lie between two of them."""
    kept: list[arb] = []
    rest = sorted((point for point in more if point.is_finite()), key=arb.mid, reverse=True)
    for point in points:
        while rest and rest[-1].mid() < point.mid():
            new = rest.pop()
            if kept and kept[-1] < new < point:
                kept.append(new)
        kept.append(point)
    return kept


def zeros(kind: Feature, feature: Basic, variable: Basic, points: list[arb], scope: Scope) -> list[arb]:
    terms = coefficients(feature, variable, scope)
    if kind is Feature.POLES:
        return _gamma_poles(terms, points[0], points[-1])
    if terms is not None and kind is Feature.STAIRS and len(terms) == 2 and all(map(is_real, terms)):
        return _stairs(ball(terms[0]).real, ball(terms[1]).real, points[0], points[-1])
    if terms is not None and kind is not Feature.STAIRS:
        if kind is Feature.CUT and not all(map(is_real, terms)):
            terms = [acb(ball(term).imag) for term in terms]
            while len(terms) > 1 and terms[-1].is_zero():
                terms.pop()
        if (roots := polynomial_roots(terms)) is not None:
            return [root.real for root in roots if root.imag.contains(0)]
    found = []
    for low, high in pairwise(points):
        scope.check_time()
        anchor = anchor_in(low, high)
        g = curve(feature, variable, scope, anchor)
        real = is_real(g(anchor))
        if kind is Feature.CUT and real:
            continue  # its factors are features of their own

        def part(x: arb, g=g, real=real) -> arb:  # type: ignore[no-untyped-def]
            value = g(x)
            if kind is Feature.STAIRS:
                return value.real.sin_pi()
            return value.real if real else value.imag if kind is Feature.CUT else abs(value)

        found += search(part, low, high, thorough=real and kind in (Feature.JUMP, Feature.STAIRS))
    return found


def _gamma_poles(terms: list[Number] | None, low: arb, high: arb) -> list[arb]:
    if terms is None or len(terms) != 2 or not all(map(is_real, terms)):
        return []
    offset, slope = (ball(term).real for term in terms)
    return [x for k in range(1, MAX_LANDMARKS) if low < (x := (-k - offset) / slope) < high]


def _stairs(offset: arb, slope: arb, low: arb, high: arb) -> list[arb]:
    if not abs(slope) * (high - low) < MAX_PIECES:
        raise Unresolved("the integrand has too many jumps")
    first, last = sorted(int((offset + slope * end).mid().floor().fmpq()) for end in (low, high))
    return [(k - offset) / slope for k in range(first, last + 2)]
