"""Searches for where an inequality is weakest, or where the sides of a `!=` meet."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise, product

from sympy import Symbol

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Kind
from stepcheck.methods.points import numbers
from stepcheck.methods.points.descent import coordinates, minimise, point_at
from stepcheck.methods.points.effort import FREE_TERMS, LONG_SUM
from stepcheck.methods.points.finding import Finding
from stepcheck.methods.points.landscape import Landscape
from stepcheck.methods.points.numbers import Point, described, enclosure, gaussian, guesses, log2, place
from stepcheck.methods.sampling.plan import Plan

BITS = 192
FAR = Fraction(10**100)
GOLDEN = (3 - math.sqrt(5)) / 2
RESTARTS = 4
NEARBY = 0.01
TOUCHING = 1e-9  # a dip this deep, beside its surroundings, may be a tie


def _margin(claim: Claim, point: Point, budget: Budget, relative: bool) -> float:
    """By how much the relation holds: negative where it fails, and for `!=` the signed difference if real."""
    left, right = (enclosure(side, point, BITS, budget) for side in claim.sides)
    if left is None or right is None:
        return math.inf
    difference = right.mid() - left.mid() if claim.relation.value[0] == "<" else left.mid() - right.mid()
    if left.overlaps(right):
        return 0.0
    size = log2(abs(difference)) - (max(log2(abs(left)), log2(abs(right))) if relative else 0)
    sign = -1 if difference.real < 0 and left.imag.overlaps(right.imag) else 1
    return sign * 2.0 ** max(min(size, 999), -999)


def weakest_points(plan: Plan, held: list[Finding], budget: Budget) -> Iterator[Point]:
    """Points at which the relation may fail. Raises `Unexplained` once they are spent, if it must."""
    search = _Search(plan, budget)
    origins = starts(plan, held)
    kinds, lines = plan.region.domain.kinds, search.lines
    for index in range(1 if len(kinds) == 1 else len(origins))[:: 1 if plan.thorough else 3]:
        for symbol in lines[:4]:
            yield from search.along(symbol, origins[index])
            if index % 2:  # every second start moves to the bottom of each scan in turn
                origins[index] = min(search.bottoms, key=lambda point: abs(search.margin(point, False)))
    if lines and len(coordinates(origins[0], plan.region.domain)) > 1 and plan.thorough:
        for index, start in enumerate(origins):
            yield from search.around(start, relative=index % 2 == 0)
    if search.meeting is not None:
        raise numbers.Unexplained(
            f"the sides seem to meet near {described(search.meeting)}, at no exact point"
        )


def starts(plan: Plan, held: list[Finding]) -> list[Point]:
    """The moderate points at which the sides came closest, short of a tie, and then generic ones."""
    gaps = [(gap, f.point) for f in held if _moderate(f.point) and (gap := f.gap) and gap > 1e-6]
    return [point for _, point in sorted(gaps, key=lambda pair: pair[0])[:2]] + plan.bases[:2]


def _moderate(point: Point) -> bool:
    return all(abs(part) < 1000 for value in point.values() for part in place(value) or ())


class _Search:
    def __init__(self, plan: Plan, budget: Budget) -> None:
        self.plan, self.region, self.claim, self.budget = plan, plan.region, plan.claim, budget
        domain = self.region.domain
        self.lines = [
            s for s in self.region.symbols if domain.kinds[s] is not Kind.INTEGER and s not in domain.choices
        ]
        self.unequal = self.claim.relation is Relation.UNEQUAL
        self.strict = "=" not in self.claim.relation.value or self.unequal
        self.meeting: Point | None = None
        self.bottoms: list[Point] = []  # of the last scan, after its start
        # Long sums are too slow to wander among, and a ladder goes there instead.
        lengths = [
            symbol for symbol, limit in plan.limits.items() if limit == LONG_SUM and symbol in domain.kinds
        ]
        self.lengths = {symbol: abs(plan.bases[0][symbol]) + FREE_TERMS for symbol in lengths}

    def margin(self, point: Point, relative: bool) -> float:
        if self.budget.expired or not self.region.contains(point) or not self.plan.affordable(point):
            return math.inf
        if any(abs(point[symbol]) > longest for symbol, longest in self.lengths.items()):
            return math.inf
        return _margin(self.claim, point, self.budget, relative)

    def along(self, symbol: Symbol, base: Point) -> Iterator[Point]:
        """Scans one symbol's range, and follows each dip to its bottom."""
        imaginary = (place(base[symbol]) or (0, Fraction(0)))[1]

        def at(x: float) -> Point:
            return base | {symbol: gaussian(Fraction(x), imaginary)}

        def margin(x: float) -> float:
            return self.margin(at(x), relative=False)

        count, self.bottoms = self.plan.effort.search, [base]
        for low, high in self.region.slot(symbol, base).spans[:4]:
            grid = [(x, margin(x)) for x in _grid(low, high, count)]
            for (a, first), (b, second) in pairwise(grid):
                if self.unequal and first * second < 0 and max(first, second) < math.inf:
                    for _ in range(50):
                        a, b = (middle, b) if margin(middle := (a + b) / 2) * first > 0 else (a, middle)
                    yield from self._ties(at(a), abs(margin(a)), min(abs(first), abs(second)))
                elif first < 0 and not self.unequal:
                    yield at(a)
            sizes = [(x, abs(value)) for x, value in grid]
            dips = [
                (b[1] / min(a[1], c[1]), b[1], a[0], c[0], max(a[1], c[1]))
                for a, b, c in zip(sizes, sizes[1:], sizes[2:], strict=False)
                if b[1] < min(a[1], c[1]) and max(a[1], c[1]) < math.inf
            ]
            followed = 3 if self.plan.thorough else 1
            sharpest, lowest_dips = sorted(dips)[:followed], sorted(dips, key=lambda dip: dip[1])[:followed]
            for *_, a, c, rim in dict.fromkeys(lowest_dips + sharpest):
                x, lowest = _bottom(lambda x: abs(margin(x)) if self.unequal else margin(x), a, c, 5 + count)
                self.bottoms.append(at(x))
                yield from [at(x)] if lowest < 0 else self._ties(at(x), lowest, rim)

    def around(self, start: Point, relative: bool) -> Iterator[Point]:
        domain = self.region.domain

        def margin(vector: list[float]) -> float:
            value = self.margin(point_at(vector, start, domain), relative)
            return abs(value) if self.unequal else value

        origin = coordinates(start, domain)
        calls, previous = self.plan.effort.search * min(len(origin), 4), margin(origin)
        best, lowest = minimise(margin, origin, calls, 1e-40)
        for _ in range(RESTARTS if self.strict and not relative else 0):
            if 1e-20 < lowest < previous / 20:  # it may be closing in on a tie
                previous, (best, lowest) = lowest, minimise(margin, best, calls, 1e-40, step=NEARBY)
        point = point_at(best, start, domain)
        if lowest < 0:
            yield point
        elif self.strict and lowest < 1e-4 * margin(origin):
            yield from self._rounded(point)
            shifts = product(range(len(best)), (NEARBY, -NEARBY))
            beside = ([x + shift * (j == k) for j, x in enumerate(best)] for k, shift in shifts)
            rim = min((margin(v) for v in beside if point_at(v, start, domain) != point), default=0.0)
            yield from self._ties(point, lowest, rim) if 0 < rim < math.inf else ()

    def _ties(self, point: Point, lowest: float, rim: float) -> Iterator[Point]:
        if self.strict and lowest <= TOUCHING * rim:
            yield from self._rounded(point)
            if self._is_interior(point):
                self.meeting = point

    def _is_interior(self, point: Point) -> bool:
        """A tie at an excluded value, such as x = 0 where x != 0, is no tie."""
        land = Landscape(self.region, self.budget)
        values = land.values(land.vector(point))
        return values is not None and land.surrounds(values, 1e-5)

    def _rounded(self, point: Point) -> Iterator[Point]:
        """Exact points that `point` may be an approximation of."""
        for tolerance in (1e-10, 1e-6, 1e-3, 3e-2):
            exact = {symbol: guesses(value, tolerance) for symbol, value in point.items()}
            for index in range(2):
                rounded = {s: found[index % len(found)] if found else point[s] for s, found in exact.items()}
                if self.region.contains(rounded):
                    yield rounded


def _grid(low: Fraction | None, high: Fraction | None, count: int) -> list[float]:
    """Even where the range is short; otherwise even near each end and near 0, and geometric further out."""
    a, b = (
        default if end is None else float(max(-FAR, min(end, FAR)))
        for end, default in ((low, -math.inf), (high, math.inf))
    )
    if b - a < 20:
        shares = [(1 - math.cos(math.pi * (step + 0.5) / count)) / 2 for step in range(count)]
        return sorted({a + (b - a) * share for share in shares})
    starts = [
        (end, sign)
        for end, sign in ((a, 1), (b, -1), (0.0, 1), (0.0, -1))
        if a <= end <= b and math.isfinite(end)
    ]
    shares = [(step + 0.5) / count for step in range(count)]
    distances = [6 * share**1.5 / (1 - share) for share in shares]
    return sorted({x for end, sign in starts for d in distances if a < (x := end + sign * d) < b})


def _bottom(function: Callable[[float], float], low: float, high: float, steps: int) -> tuple[float, float]:
    """Golden-section search, which stops at the first negative value."""
    x = low + GOLDEN * (high - low)
    value = function(x)
    for _ in range(steps):
        if value < 0:
            break
        trial = x + GOLDEN * (high - x) if high - x > x - low else x - GOLDEN * (x - low)
        if (other := function(trial)) < value:
            low, high = (x, high) if trial > x else (low, x)
            x, value = trial, other
        else:
            low, high = (low, trial) if trial > x else (trial, high)
    return x, value
