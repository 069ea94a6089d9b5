"""Seeks the zeros of a guard. Sampling is evidence only on a cell in which no guard changes sign."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice, pairwise
from random import Random
from typing import Any

import sympy
from flint import acb, ctx
from sympy import Add, Expr, Symbol, Tuple

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Kind
from stepcheck.methods.points import numbers
from stepcheck.methods.points.admitted import meets_assumptions
from stepcheck.methods.points.descent import Vector
from stepcheck.methods.points.effort import size_limits
from stepcheck.methods.points.landscape import Landscape, lowest_near
from stepcheck.methods.points.numbers import Point, guesses
from stepcheck.methods.points.region import region_of
from stepcheck.methods.points.roots import root_at, roots
from stepcheck.methods.points.singular import factors
from stepcheck.methods.points.zeros import BITS, SECANT_STEPS, has_zero, named_zero, secant
from stepcheck.methods.sampling.guards import Guard
from stepcheck.methods.sampling.plan import Plan
from stepcheck.numeric.compiler import number_of
from stepcheck.numeric.numbers import ball, is_real
from stepcheck.numeric.scope import Scope

SEEDS = 48
CALLS = 30  # of a descent, for each coordinate
CROSSINGS = 4
BISECTIONS = 14
CLEARANCE = 1e-6  # a zero closer than this to an edge of the domain is taken to lie on it
STRAYS = 6  # steps outside the domain, which the way to a zero near its edge may need
DISTANT = 0.9  # a guard that no seed brings closer than this gets a single descent
TOUCHING = 1e-6  # a short descent finds the height of a peak no better
NEAR = 1e-3  # a guard this small beside its terms, or this close to its cut, may reach it


class Terrain:
    """The values of one guard over the domain."""

    def __init__(self, guard: Guard, plan: Plan, known: list[Point], budget: Budget) -> None:
        self.guard, self.plan, self.budget = guard, plan, budget
        symbols = Tuple(guard.expr, *guard.cases, *guard.limits).free_symbols
        self.region = region_of(guard.domain(plan.claim.domain).restricted_to(symbols))
        self.land = Landscape(self.region, budget, size_limits(Claim(guard.expr, sympy.S.Zero)), guard.cases)
        self.random = Random(len(self.land.axes))
        self._known = known

    def at(self, vector: Vector) -> acb | None:
        return self.land.value(self.guard.expr, self.land.values(vector))

    @cached_property
    def seeds(self) -> list[tuple[Vector, acb]]:
        known = [self.land.vector(point) for point in self._known[:: 1 + len(self._known) // 24]]
        known = [vector for vector in known if max(map(abs, vector)) < 30]
        known = [list(vector) for vector in dict.fromkeys(map(tuple, known))]
        vectors = sorted(known + self.land.scattered(known, SEEDS, self.random))
        return [(v, value) for v in vectors if (value := self.at(v)) is not None and not value.contains(0)]

    @cached_property
    def is_real(self) -> bool:
        return all(is_real(value) for _, value in self.seeds)

    def _distance(self, vector: Vector, sign: int) -> float:
        """From a zero or a cut, as a share of the guard's terms. It is negative beyond a real zero."""
        values = self.land.values(vector)
        terms: list[Any] = [self.land.value(term, values) for term in Add.make_args(self.guard.expr)]
        if any(term is None for term in terms):
            return math.inf
        with ctx.workprec(BITS):
            value, size = sum(terms, acb(0)), sum(map(abs, terms))
            if not self.is_real and not self.guard.pole:
                return math.pi - abs(float(value.mid().arg()))
            share = value / (size + (len(terms) == 1))
            distance = sign * float(share.real) if self.is_real else float(abs(share))
        return distance if math.isfinite(distance) else math.inf

    @cached_property
    def approaches(self) -> list[tuple[Vector, float]]:
        """Where descents from the closest seeds end, and how close they come."""
        signs = {1 if value.real > 0 else -1 for _, value in self.seeds}
        ends, starts = [], 1 if self.is_real and len(signs) > 1 else 3
        free = list(range(len(self.land.axes)))
        for sign in sorted(signs) if self.is_real else [1]:
            own = [v for v, value in self.seeds if not self.is_real or sign * value.real > 0]
            scored = [(self._distance(vector, sign), vector) for vector in own]
            for start in _apart(scored, 1 if min(scored, default=(1.0,))[0] > DISTANT else starts):
                calls = CALLS * (min(len(free), 3) if self.land.continuous else 1)
                ends.append(lowest_near(partial(self._distance, sign=sign), start, free, calls))
        return ends

    def _side(self, value: acb | None) -> int:
        """Of 0 for a real guard, and of the negative real axis for another. Elsewhere it is 0."""
        if value is None or not (self.is_real or value.real < 0):
            return 0
        part = value.real if self.is_real else value.imag
        return int(part > 0) - int(part < 0)

    def _pairs(self, seeds: list[tuple[Vector, acb]]) -> list[tuple[float, Vector, Vector]]:
        above, below = ([vector for vector, value in seeds if self._side(value) == side] for side in (1, -1))
        if len(self.land.axes) == 1:
            pairs = [(a, b) for a, b in pairwise(sorted(above + below)) if (a in above) != (b in above)]
            return sorted((abs(a[0]), a, b) for a, b in pairs)
        few, many = sorted((above, below), key=len)
        return sorted(min((math.dist(a, b), a, b) for b in many) for a in few)

    def crossings(self) -> Iterator[tuple[Vector, Vector]]:
        """Close places at which a guard is on opposite sides of its zero or its cut."""
        if not self.is_real and self.guard.pole:
            return
        reached = [(v, value) for v, _ in self.approaches if (value := self.at(v)) is not None]
        found = 0
        for _, first, second in self._pairs(self.seeds + reached)[: 3 * CROSSINGS]:
            side = self._side(self.at(first))
            for _ in range(BISECTIONS):
                middle = [(a + b) / 2 for a, b in zip(first, second, strict=True)]
                if not (here := self._side(self.at(middle))):
                    break
                first, second = (middle, second) if here == side else (first, middle)
            yield first, second
            if (found := found + bool(here)) == CROSSINGS:
                return

    def exact(self, vector: Vector, tolerance: float = 1e-9) -> Iterator[Point]:
        point = self.land.point(vector, tolerance)
        if self.region.contains(point):
            yield self._own(point)

    def extremes(self) -> Iterator[Point]:
        """Where a real guard is highest and lowest."""

        def height(vector: Vector, sign: int) -> float:
            return math.inf if (value := self.at(vector)) is None else sign * float(value.real)

        free = list(range(len(self.land.axes)))
        for sign in (1, -1):
            for start in _apart([(height(vector, sign), vector) for vector, _ in self.seeds], 2):
                calls = CALLS * min(len(free), 3)
                end, _ = lowest_near(partial(height, sign=sign), start, free, calls, stop_below=-1e6)
                yield from self.exact(end)

    def touches_integer(self, point: Point) -> bool:
        """Whether the guard all but meets an integer here, and turns back from it."""
        vector = self.land.vector(point)
        if (value := self.at(vector)) is None or not abs(value) < 1e9:
            return False
        whole = round(float(value.real))
        beside = [
            self.at([t + step * (index == moved) for index, t in enumerate(vector)])
            for moved, axis in enumerate(self.land.axes)
            for step in (-0.1, 0.1)
            if not axis.whole and self.guard.expr.has(axis.symbol)
        ]
        return bool(beside and abs(value - whole) < TOUCHING) and all(
            other is not None and abs(other - whole) > max(TOUCHING, 100 * abs(value - whole))
            for other in beside
        )

    @property
    def nears_change(self) -> bool:
        """Whether it stays in one cell, and may come closest to another far out."""
        if not self.seeds or not self.is_real:
            return False
        values = [value.real for _, value in self.seeds]
        if self.guard.stepped:
            return bool(max(values) - min(values) < 2)
        if len({value > 0 for value in values}) > 1 or not any(f.is_Add for f in factors(self.guard.expr)):
            return False
        closest = min(self.seeds, key=lambda seed: abs(seed[1].real.mid()))[0]
        return any(abs(t) > 12 for t in closest) or len(closest) > 1

    @property
    def crosses_cut(self) -> bool:
        """Whether a bisection ran to its end, so that the cut lies within the domain."""
        return any(max(self._distance(end, 1) for end in pair) < NEAR for pair in self.crossings())

    def cells(self) -> Iterator[Point]:
        """Points on each side of a kink or a cut, the most telling first."""
        if self.is_real:
            ranked = sorted(self.seeds, key=lambda seed: seed[1].real.mid())
            for vector, _ in ranked[:1] + ranked[-1:] if self.plan.thorough else ():
                yield from self.exact(vector)
        elif self.plan.thorough:  # far out, a guard may already have wound past its cut
            for vector, _ in sorted(self.seeds, key=lambda seed: max(map(abs, seed[0])))[-16:]:
                yield from self.exact(vector)
        for pair in islice(self.crossings(), None if self.is_real or self.plan.thorough else 1):
            middle = [(a + b) / 2 for a, b in zip(*pair, strict=True)]
            for reach in (100, 1) if self.plan.thorough else (1000,):
                for end in pair:
                    yield from self.exact([m + reach * (t - m) for m, t in zip(middle, end, strict=True)])
        for vector, distance in self.approaches:
            if distance < 0:
                yield from self.exact(vector)
            elif distance < NEAR and max(map(abs, vector)) < 12:
                for radius in (1e-1, 1e-2, 1e-3, 1e-5) if self.plan.thorough else (1e-2,):
                    shift = [self.random.gauss(0, radius) for _ in vector]
                    for sign in (1, -1):
                        yield from self.exact([t + sign * s for t, s in zip(vector, shift, strict=True)])

    def zeros(self) -> Iterator[tuple[list[Point], Point | None, Point | None]]:
        """For each zero: exact points that may be it, one that names it if it is certain, and its place."""
        starts = [end for pair in self.crossings() for end in pair]
        starts += [v for v, distance in self.approaches if abs(distance) < (NEAR if self.is_real else 0.3)]
        bold = len(starts) + 8
        if not self.is_real:  # in the plane the secant method finds zeros from afar
            starts += sorted((vector for vector, _ in self.seeds), key=lambda v: self._distance(v, 1))
        elif starts:  # the nearest zeros may be just those that the domain leaves out
            first = starts[0]
            starts += [vector for vector, _ in self.seeds[:: 1 + len(self.seeds) // 5]]
            starts += [
                [far if a.whole else t for a, t in zip(self.land.axes, first, strict=True)] for far in (3, 5)
            ]
        moving = [symbol for symbol in self.land.continuous if self.guard.expr.has(symbol)]
        seen: list[Point] = []
        for turn, start in enumerate(starts):
            confined = turn >= bold and not self.is_real  # so that most of these many tries end early
            yield list(self.exact(start)) if not moving else [], None, None
            for symbol in moving[:3]:
                for tolerance in (0.1, 1e-6) if len(self.region.symbols) > 1 and not confined else (1e-3,):
                    point = self.land.point(start, tolerance) | {symbol: self.land.point(start)[symbol]}
                    if (near := self._zero_along(symbol, point, confined)) is not None:
                        break
                if near is not None:
                    if (rough := {s: value.evalf(5) for s, value in near.items()}) not in seen:
                        seen.append(rough)
                        yield list(self._candidates(symbol, near)), self._named(symbol, near), self._own(near)
                    break

    def _own(self, point: Point) -> Point:
        """Without the bound variables, and with generic values for the symbols that the guard lacks."""
        return {symbol: point.get(symbol, value) for symbol, value in self.plan.bases[0].items()}

    def _values(self, point: Point) -> dict[Symbol, acb]:
        with ctx.workprec(BITS):
            return {s: number_of(value, Scope({}, self.budget)) for s, value in point.items()}

    def _is_real(self, symbol: Symbol) -> bool:
        return self.region.domain.kinds[symbol] is Kind.REAL

    def _zero_along(self, symbol: Symbol, point: Point, confined: bool) -> Point | None:
        """`point` with `symbol` moved to a zero, if that lies well within the domain or on a closed edge."""
        values, expr = self._values(point), self.guard.expr
        with ctx.workprec(BITS):
            start = ball(values[symbol])
        strays = 0

        def value(z: acb) -> acb | None:
            nonlocal strays
            moved = values | {symbol: z}
            strays += confined and not self.land.contains(moved)
            return None if strays > STRAYS else self.land.value(expr, moved, BITS)

        zero = secant(value, start, self._is_real(symbol), steps=16 if confined else SECANT_STEPS)
        if zero is None or not self.land.holds_with_edges(values | {symbol: zero}, CLEARANCE):
            return None
        step = 1e-3 * (1 + abs(zero))  # both ways, since a guard may merely fade on one side of a cut
        at, *beside = (self.land.value(expr, values | {symbol: zero + k * step}, BITS) for k in (0, 1, -1))
        rims = [abs(other) for other in beside if other is not None and not other.is_zero()]
        if at is None or not rims or not all(abs(at) < 1e-3 * rim for rim in rims):
            return None
        parts = (numbers.fraction(part) or Fraction(0) for part in (zero.real, zero.imag))
        return point | {symbol: numbers.gaussian(*parts)}

    def _candidates(self, symbol: Symbol, near: Point) -> Iterator[Point]:
        others = {s: value for s, value in near.items() if s != symbol}
        solved = roots(self.guard.expr, sympy.S.Zero, symbol, not self._is_real(symbol))
        for value in (*(root_at(root, others) for root in solved), *guesses(near[symbol], 1e-7)[:2]):
            if _is_close(value, near[symbol]) and self.region.contains(point := near | {symbol: value}):
                yield self._own(point)

    def _named(self, symbol: Symbol, near: Point) -> Point | None:
        values = self._values(near)
        with ctx.workprec(BITS):
            values[symbol] = ball(values[symbol])
        real = self._is_real(symbol)
        if self.guard.is_integrated or not self.land.surrounds(values, CLEARANCE):
            return None
        if not has_zero(self.guard.expr, symbol, values, real, self.budget):
            return None
        function = trees.replace(self.guard.expr, {s: value for s, value in near.items() if s != symbol})
        point = self._own(near | {symbol: named_zero(function, symbol, near[symbol])})
        return point if all(meets_assumptions(*pair) for pair in point.items()) else None

    @property
    def is_diophantine(self) -> bool:
        """Whether it changes sign among unboundedly many integers, in a way that no formula follows."""
        symbols = trees.free_symbols(self.guard.expr)
        axes = [axis for axis in self.land.axes if axis.symbol in symbols]
        if len(axes) < 2 or not all(axis.whole for axis in axes) or self.region.finite is not None:
            return False
        conditions = self.region.domain.conditions
        if any(c.rel_op == "!=" and c.free_symbols >= symbols for c in conditions):
            return False
        polynomial = self.guard.expr.as_poly(*symbols)
        linear = polynomial is not None and all(f.is_linear for f, _ in polynomial.factor_list()[1])
        return not linear and any(True for _ in self.crossings())


def _apart(scored: list[tuple[float, Vector]], count: int) -> list[Vector]:
    """The lowest places that are not neighbours, so that each may lie in a dip of its own."""
    chosen: list[Vector] = []
    for score, vector in sorted(scored):
        if score < math.inf and len(chosen) < count and all(math.dist(vector, v) > 0.7 for v in chosen):
            chosen.append(vector)
    return chosen


def _is_close(value: Expr, near: Expr) -> bool:
    first, second = numbers.place(value), numbers.place(near)
    if first is None or second is None:
        return False
    return all(abs(a - b) <= Fraction(1 + abs(b), 10**6) for a, b in zip(first, second, strict=True))
