"""Finds solutions of equations that have no formula for them."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice, pairwise
from math import lcm
from random import Random

import sympy
from flint import arb, ctx
from sympy import Abs, Dummy, Expr, Mod, Poly, S, Symbol, Tuple, cos, cot, exp, frac, pi, sin, sinc, tan, zeta
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction
from sympy.functions.special.bessel import AiryBase, BesselBase

from stepcheck import trees
from stepcheck.domain import Domain, Kind
from stepcheck.methods.points import numbers
from stepcheck.methods.points.admitted import Slot, is_of_kind
from stepcheck.methods.points.effort import depth
from stepcheck.methods.points.numbers import NO_VALUE, Point, enclosure, fraction, rational, real_place
from stepcheck.methods.points.region import Region, region_of
from stepcheck.notation import Root
from stepcheck.numeric.root import zero_near
from stepcheck.numeric.scope import Scope

BITS = 64
SAME = Fraction(1, 2**30)  # roots that are closer than this are taken for one
SCALES = tuple(map(Fraction, ("1", "1", "3", "1/3", "1", "2", "1/8", "6")))  # of the other symbols, in turn
MAX_ROOTS = 8  # at one choice of the other symbols
MAX_SWEEP = 13  # radians: two turns, whose roots are all among those that are sought
RECURRING = (TrigonometricFunction, BesselBase, AiryBase, sinc, Mod, frac)
LEFTWARD = (sympy.gamma, sympy.polygamma, sympy.factorial, zeta)  # these recur along the negative axis
MAX_DIPS, DIP_STEPS = 4, 24
STARTS = 3  # of Newton's method, for a system


def vanishes(expr: Expr, point: Point) -> bool | None:
    """Whether `expr` is zero to as many digits as can be had. None if it cannot be told."""
    if expr.is_Rational:
        return expr == 0
    for bits in (BITS,) if depth(expr) else (4 * BITS, 32 * BITS):  # large terms need more
        if (ball := enclosure(expr, point, bits, careful=False)) is None:
            continue
        if not ball.contains(0) or ball.rad() < 2.0**-24:
            return bool(ball.contains(0))
    return None


def recurs(residual: Expr, unknown: Symbol, domain: Domain) -> bool:
    """Whether a part of it repeats, over a range that has room for more roots than are sought."""
    waves = [node for node in residual.atoms(*RECURRING) if node.has(unknown)]
    if domain.kinds[unknown] is Kind.COMPLEX:
        return bool(waves) or any(node.has(unknown) for node in residual.atoms(exp, HyperbolicFunction))
    leftward = any(node.has(unknown) for node in residual.atoms(*LEFTWARD))
    if not (waves or leftward):
        return False
    spans = region_of(domain.bounds.restricted_to({unknown})).slot(unknown, {}).spans
    if any(low is None or (waves and high is None) for low, high in spans):
        return True
    ends = [rational(end) for span in spans for end in span if end is not None]
    phases = [arg for node in waves for arg in node.args]
    swept = (Abs(phase.subs(unknown, max(ends)) - phase.subs(unknown, min(ends))) for phase in phases)
    return bool(ends) and any(angle.is_comparable and angle > MAX_SWEEP for angle in swept)


def as_fraction(residual: Expr, unknown: Symbol, value: Expr) -> Expr:
    """`value`, or the simple fraction that it is, as log(8)/log(2) is 3."""
    if value.is_Rational or (at := real_place(value)) is None:
        return value
    simple = at.limit_denominator(1000)
    is_it = abs(simple - at) < SAME and vanishes(residual, {unknown: rational(simple)})
    return rational(simple) if is_it else value


def real_roots(polynomial: Poly) -> list[Expr]:
    """All real roots of an irreducible polynomial with rational coefficients."""
    own = Dummy(polynomial.gen.name)
    system = Tuple(polynomial.as_expr(own)), Tuple(own)
    ends = (interval for interval, _ in polynomial.intervals(eps=sympy.Rational(1, 10**20)))
    return [Root(*system, Tuple((low + high) / 2), S.Zero) for low, high in ends]


def period(residual: Expr, unknown: Symbol) -> Expr | None:
    """Its period, if `unknown` stands only in waves whose frequencies have rational ratios."""
    waves = [wave for wave in residual.atoms(TrigonometricFunction) if wave.has(unknown)]
    rates = [wave.args[0].diff(unknown) for wave in waves]
    if not waves or Tuple(*rates, residual.xreplace(dict.fromkeys(waves, Dummy()))).has(unknown):
        return None
    shares = [rate / rates[0] for rate in rates]
    return 2 * pi * lcm(*(s.q for s in shares)) / rates[0] if all(s.is_Rational for s in shares) else None


def numerical_solutions(
    residuals: list[Expr], unknowns: list[Symbol], domain: Domain, known: Sequence[Expr] = ()
) -> Iterator[tuple[Point, bool]]:
    """Real roots, but for those `known`, and whether each is a mere sample of many.

    It is if the other symbols were given random values, or if more roots showed than are listed.
    """
    if any(domain.kinds[unknown] is Kind.COMPLEX for unknown in unknowns):
        return
    symbols = Tuple(*residuals).free_symbols
    others = sorted(symbols - set(unknowns), key=str)
    region, random = region_of(domain.bounds.restricted_to(symbols)), Random(str(unknowns))
    costly = bool(depth(Tuple(*residuals)))
    wanted, seen = 4 if costly else 10, []
    for turn in range(3 * wanted if others else 1):
        if (base := region.generic(random, SCALES[turn % len(SCALES)])) is None:
            return
        given = {symbol: base[symbol] for symbol in others}
        if given in seen:
            continue
        seen.append(given)
        system = [trees.valued(residual, given) for residual in residuals]
        if len(unknowns) == 1:
            found, more = _on_a_line(system[0], region.slot(unknowns[0], given), costly, known)
        else:
            found, more = _in_space(system, unknowns, region, given, random), True
        inside = [given | point for point in found if region.complete(given | point, _any_value)]
        yield from ((point, more or bool(given)) for point in inside)
        if (wanted := wanted - bool(inside)) == 0:
            return


def _any_value(slot: Slot) -> Expr | None:
    return slot.generic(Random(0))


def _grid(slot: Slot, costly: bool) -> Iterator[list[Fraction]]:
    """For each admitted interval, points that crowd towards its ends and towards 0."""
    ratio, reach = (Fraction(4), range(-4, 3)) if costly else (Fraction(9, 8), range(-80, 70))
    steps = [(ratio**k * Fraction(97, 101)).limit_denominator(10**6) for k in reach]
    if not costly:
        far = [Fraction(10) ** k * Fraction(97, 101) for k in range(5, 31)]
        steps = [*(1 / step for step in reversed(far)), *steps, Fraction(10**4), *far]
    for low, high in slot.spans:
        if low is not None and high is not None:
            shares = sorted([*(step / (1 + step) for step in steps), 1 - Fraction(1, 5000)])
            yield [low + (high - low) * share for share in shares]
            continue
        centres = [end for end in (low, high) if end is not None] or [Fraction(0)]
        points = sorted(centre + sign * step for centre in centres for sign in (1, -1) for step in steps)
        yield [x for x in points if (low is None or x > low) and (high is None or x < high)]


def _with_dips(points: list[Fraction], height: Callable[[Fraction], arb]) -> list[Fraction]:
    """With the bottom of each dip towards zero, which may hold two roots between neighbouring points."""
    dips = (
        (low, high)
        for low, middle, high in zip(points, points[1:], points[2:], strict=False)
        if height(middle) != 0 and all(height(end) / height(middle) > 1 for end in (low, high))
    )
    bottoms = []
    for low, high in islice(dips, MAX_DIPS):
        side = 1 if height(low) > 0 else -1
        for _ in range(DIP_STEPS):
            left, right = (low + (high - low) * Fraction(k, 32) for k in (15, 17))
            low, high = (low, right) if side * height(left) < side * height(right) else (left, high)
        bottoms.append(low)
    return sorted(points + bottoms)


def _on_a_line(residual: Expr, slot: Slot, costly: bool, known: Sequence[Expr]) -> tuple[list[Point], bool]:
    unknown = slot.symbol
    if residual.has(tan, cot):  # a root and a pole side by side change no sign
        sines = residual.replace(tan, lambda u: sin(u) / cos(u)).replace(cot, lambda u: cos(u) / sin(u))
        residual = sines.as_numer_denom()[0]

    @cache
    def height(x: Fraction) -> arb:
        ball = enclosure(residual, {unknown: rational(x)}, 32, careful=False)
        return ball.real if ball is not None and ball.imag.contains(0) else arb(0)

    def sign(x: Fraction) -> int:
        return (height(x) > 0) - (height(x) < 0)

    # Simple values come first, since a double root changes no sign.
    simple = slot.simple[: 2 if costly else 25]
    found = [value for value in simple if vanishes(residual, {unknown: value})]
    places = [at for at in map(real_place, (*found, *known)) if at is not None]
    lines = [points if costly else _with_dips(points, height) for points in _grid(slot, costly)]
    signs = [[(x, sign(x)) for x in points] for points in lines]
    changes = [(a, b, s) for line in signs for (a, s), (b, t) in pairwise(line) if s * t < 0]
    changes = [change for change in changes if not any(change[0] < at < change[1] for at in places)]
    changes.sort(key=lambda change: abs(change[0]))
    more = len(changes) + len(found) > MAX_ROOTS
    for low, high, first in changes[:: 1 + len(changes) // (4 * MAX_ROOTS)][: 4 * MAX_ROOTS]:
        if len(found) == 2 * MAX_ROOTS:
            break
        for _ in range(3 if costly else 8):
            low, high = (middle, high) if sign(middle := (low + high) / 2) == first else (low, middle)
        if point := _refined([residual], [unknown], [(low + high) / 2]):
            found.append(as_fraction(residual, unknown, point[unknown]))
    return [{unknown: value} for value in found if value not in known and is_of_kind(value, slot.kind)], more


def _in_space(
    system: list[Expr], unknowns: list[Symbol], region: Region, given: Point, random: Random
) -> list[Point]:
    found: dict[tuple[int, ...], Point] = {}
    for _ in range(STARTS if given else 8 * STARTS):
        start = region.complete(given, lambda slot: slot.generic(random))
        if start and (
            point := _refined(system, unknowns, [real_place(start[s]) or Fraction(0) for s in unknowns])
        ):
            found.setdefault(tuple(round((real_place(v) or 0) / SAME) for v in point.values()), point)
    return list(found.values())


def _refined(system: list[Expr], unknowns: list[Symbol], start: list[Fraction]) -> Point | None:
    with ctx.workprec(BITS + 10):
        try:
            balls = zero_near(
                system,
                unknowns,
                [arb(x.numerator) / x.denominator for x in start],
                Scope({}, numbers.NO_DEADLINE),
            )
        except NO_VALUE:
            return None
    near = [S.Zero if ball.contains(0) else rational(fraction(ball) or 0) for ball in balls]
    own = {unknown: Dummy(unknown.name) for unknown in unknowns}
    parts = trees.valued(Tuple(*system), own), Tuple(*own.values()), Tuple(*near)
    return {unknown: Root(*parts, sympy.Integer(k)) for k, unknown in enumerate(unknowns)}
