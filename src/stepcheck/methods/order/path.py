"""One way for the variable of an approximation to approach its point, and what the sides do along it."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from flint import acb, arb, ctx
from sympy import Basic, Expr, Integer, Integral, Product, Rational, S, Sum, Tuple

from stepcheck.budget import Budget
from stepcheck.claim import Approximation, Claim
from stepcheck.domain import Kind
from stepcheck.methods.points.numbers import Point, log2, rational
from stepcheck.methods.points.region import region_of
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Value
from stepcheck.trees import free_symbols

MOST_BITS = 1 << 14
INTEGRAL_BITS = 256
LONG_SUM_BITS = 640
LONG_SUM_DEPTH = 12  # beyond this a sum is done as an integral
NEIGHBOURS = 12  # integers to try for one that the domain admits
CLUSTER = 6  # points, where the sides may swing
SHARP_BITS = 12  # of the difference, for it to count as measured
FAINT_BITS = 16  # below the stated error, for an unmeasured difference to count as small


@dataclass(frozen=True)
class Reading:
    """Sizes are logarithms to base 2. `depth` is that of |variable|, or of 1 / |variable - point|."""

    point: Point
    depth: float
    left: Value
    right: Value
    error: float
    measured: bool  # else the difference is only bounded
    signed: acb  # the difference over the size of the stated error, or by itself if that is 0

    @property
    def ratio(self) -> float:
        if self.signed.is_zero():
            return -math.inf
        return math.inf if self.error == -math.inf else log2(abs(self.signed).upper())


@dataclass(frozen=True)
class Path:
    claim: Claim
    approximation: Approximation
    base: Point  # the values of the other symbols
    side: Expr  # a number of modulus 1
    obstacles: list[str] = field(default_factory=list)  # why readings failed
    _fixed: dict[tuple[Basic, int, bool], Value] = field(default_factory=dict)

    @property
    def sides(self) -> Tuple:
        return Tuple(self.claim.lhs, self.claim.rhs)

    @property
    def parts(self) -> Tuple:
        return Tuple(self.claim.lhs, self.claim.rhs, self.approximation.error)

    @property
    def is_whole(self) -> bool:
        return self.claim.domain.kinds.get(self.approximation.variable) is Kind.INTEGER

    @property
    def target(self) -> Expr:
        return self.approximation.point.xreplace(self.base)

    def point_at(self, distance: Fraction | int) -> Point | None:
        """The point `distance` far out, or 1 / `distance` from a finite target, if the domain has it."""
        if not self.target.is_infinite:
            return self.admitted(self.target + self.side / rational(distance))
        if not self.is_whole:
            return self.admitted(self.side * rational(distance))
        values = (self.side * Integer(math.floor(distance) + step) for step in range(NEIGHBOURS))
        return next(filter(None, map(self.admitted, values)), None)

    def cluster(self, distance: int, count: int) -> list[Point]:
        """Points close together, which differ in parity and in the phase of any oscillation."""
        step = Fraction(137, 100) + 60 * (distance // 60_540)
        return [point for k in range(count) if (point := self.point_at(distance + k * step))]

    def admitted(self, value: Expr) -> Point | None:
        point = self.base | {self.approximation.variable: value}
        return point if region_of(self.claim.domain).contains(point) else None

    def depth(self, point: Point, budget: Budget) -> float:
        value = point[self.approximation.variable]
        offset = S.One / value if self.target.is_infinite else value - self.target
        return -size_of(offset, {}, 64, budget)

    def read(self, point: Point, budget: Budget, careful: bool = False) -> Reading | None:
        """None if the difference can be neither measured nor shown to be small. Raises Undefined."""
        depth = self.depth(point, budget)
        integrals, long_ranges = _form(self.sides, self.approximation.variable)
        most_bits = INTEGRAL_BITS if integrals else MOST_BITS
        bits = min(most_bits, 64 + 32 * math.floor(max(0.0, depth) / 16))
        if long_ranges:
            bits, most_bits = 64, min(most_bits, LONG_SUM_BITS) if depth > LONG_SUM_DEPTH else most_bits
        try:
            unit = modulus(self.approximation.error, point, max(bits, 64 + int(depth)), budget)
        except (Undefined, Unresolved):
            return None
        error, floor = log2(unit), -math.inf if unit.is_zero() else 0.0
        best, before, faint = None, math.inf, 0
        while True:
            try:
                left, right = (self._value(side, point, bits, budget, careful) for side in self.sides)
            except Unresolved as obstacle:
                self.obstacles.append(str(obstacle))
                return best
            with ctx.workprec(bits + 32):
                exact = left.exact is not None and left.exact == right.exact
                gap = acb(0) if exact else left.ball - right.ball
                gap = gap if unit.is_zero() else gap / unit
                radius, upper = (
                    log2(x) if gap.is_finite() else math.inf for x in (gap.rad(), gap.abs_upper())
                )
            measured = gap.is_finite() and gap.rel_accuracy_bits() >= SHARP_BITS
            stalled = math.inf > radius > before - 8
            if measured or gap.is_zero() or (stalled and radius < upper - 5):
                return Reading(point, depth, left, right, error, not gap.is_zero(), gap)
            if upper < floor - (1 if stalled else FAINT_BITS) or (error == -math.inf and gap.contains(0)):
                best, faint = Reading(point, depth, left, right, error, False, gap), faint + 1
            needed = bits + radius + 2 * FAINT_BITS if math.isfinite(radius - floor) else 0
            if stalled or faint == 3 or bits >= most_bits or needed > 2 * most_bits or budget.expired:
                return best
            bits, before = min(most_bits, max(2 * bits, 32 * math.ceil(needed / 32))), radius

    def worst(self, points: list[Point], budget: Budget) -> tuple[Reading, float] | None:
        """The reading of the largest ratio, and how far the others lie below it."""
        readings = []
        for point in points:
            if (reading := self.read(point, budget)) is None:
                return None
            readings.append(reading)
        worst = max(readings, key=lambda reading: (reading.measured, reading.ratio), default=None)
        return (worst, worst.ratio - min(reading.ratio for reading in readings)) if worst else None

    def _value(self, side: Basic, point: Point, bits: int, budget: Budget, careful: bool) -> Value:
        """A side that is free of the variable, as a limit often is, is evaluated once."""
        if self.approximation.variable in free_symbols(side):
            return evaluate(side, point, bits, budget, careful=careful)
        if (key := (side, bits, careful)) not in self._fixed:
            self._fixed[key] = evaluate(side, point, bits, budget, careful=careful)
        return self._fixed[key]


@lru_cache(maxsize=64)
def _form(sides: Tuple, variable: Basic) -> tuple[bool, bool]:
    """Whether there is an integral, and whether the variable ends a range."""
    nodes = sides.atoms(Sum, Product, Integral)
    return sides.has(Integral), any(Tuple(*node.limits).has(variable) for node in nodes)


def size_of(expr: Expr, point: Point, bits: int, budget: Budget) -> float:
    """log2 |expr|."""
    if isinstance(expr, Rational):
        return math.log2(abs(expr.p)) - math.log2(expr.q) if expr else -math.inf
    return log2(modulus(expr, point, bits, budget))


def modulus(expr: Expr, point: Point, bits: int, budget: Budget) -> arb:
    """Raises Unresolved if even more precision does not show it."""
    for precision in (bits, 4 * bits):
        ball = evaluate(expr, point, precision, budget, careful=False).ball
        if ball.is_zero() or (ball.is_finite() and ball.rel_accuracy_bits() > 2 * SHARP_BITS):
            with ctx.workprec(precision):
                return abs(ball)
    raise Unresolved("a term cannot be told from zero")
