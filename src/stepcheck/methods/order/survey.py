"""Takes readings along one path, as far out as the sides can be evaluated, and names their trend."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp
from sympy import Basic, Tuple

from stepcheck.budget import Budget
from stepcheck.methods.order import trend
from stepcheck.methods.order.path import Path, Reading
from stepcheck.methods.order.trend import Course, Trend
from stepcheck.methods.sampling.numbers import Point
from stepcheck.notation import Computed

FAR_BITS = 1 << 14
INTEGRAL_BITS = 256
CLUSTER = 6
LEAST_READINGS = 3
STEADY = (
    sp.exp, sp.log, sp.erf, sp.erfc, sp.gamma, sp.loggamma, sp.factorial, sp.binomial, sp.harmonic,
    sp.polygamma, sp.asin, sp.acos, sp.atan, sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.acosh, sp.atanh,
)  # fmt: skip


@dataclass(frozen=True)
class Survey:
    path: Path
    readings: tuple[Reading, ...]  # the worst of each cluster, ever deeper
    trend: Trend
    far: bool  # the readings reach so far that the trend cannot be a passing one

    @property
    def stated_order(self) -> float | None:
        """None if the stated error is not a power of the variable, give or take a logarithm."""
        first, second, third = self.readings[-3:]
        early = (first.error - second.error) / (second.depth - first.depth)
        late = (second.error - third.error) / (third.depth - second.depth)
        return late if abs(late - early) < 0.1 + 0.02 * abs(late) else None


def is_modest(path: Path) -> bool:
    """Whether the variable must stay modest, because the work grows with it or a quadrature could be fooled."""
    variable, sides = path.approximation.variable, Tuple(path.claim.lhs, path.claim.rhs)
    return (
        bool(path.approximation.sizes)
        or _counts(path)
        or any(
            node.has(variable)
            for node in sides.atoms(sp.Integral, sp.Limit, sp.Sum, sp.Product)
            if _is_infinite_work(node)
        )
        or any(len(node.limits) > 1 or node.function.has(sp.Integral) for node in sides.atoms(sp.Integral))
    )


def _is_infinite_work(node: Basic) -> bool:
    return isinstance(node, (sp.Integral, sp.Limit)) or Tuple(*node.limits).has(sp.oo, -sp.oo)


def _counts(path: Path) -> int:
    """How many nested loops the variable sets the length of."""
    variable, sides = path.approximation.variable, Tuple(path.claim.lhs, path.claim.rhs)

    def depth(node: Basic, lengths: set[Basic]) -> int:
        own = int(isinstance(node, Computed) and node.has(variable))
        if isinstance(node, (sp.Sum, sp.Product)):
            for index, *ends in reversed(node.limits):
                if Tuple(*ends).free_symbols & lengths:
                    own, lengths = own + 1, lengths | {index}
        return own + max((depth(arg, lengths) for arg in node.args if isinstance(arg, Basic)), default=0)

    return depth(sides, {variable})


def survey(path: Path, budget: Budget) -> Survey | None:
    """None if too few readings could be taken. Raises Undefined."""
    if not is_modest(path) and (found := _far(path, budget)) is not None:
        return found
    return _near(path, budget)


def _may_oscillate(path: Path) -> bool:
    variable = path.approximation.variable
    nodes = Tuple(path.claim.lhs, path.claim.rhs, path.approximation.error).atoms(sp.Function, sp.Pow)
    return any(
        node.exp.has(variable) and not node.base.is_positive
        if node.is_Pow
        else not isinstance(node, STEADY) or node.has(sp.I)
        for node in nodes
        if node.has(variable)
    )


def _cluster(path: Path, distance: int, count: int) -> list[Point]:
    """Points close together, which differ in parity and in the phase of any oscillation."""
    places = (distance + step * (Fraction(137, 100) + 60 * (distance // 60_540)) for step in range(count))
    return [point for place in places if (point := path.point_at(place))]


def _worst(path: Path, points: Iterable[Point], budget: Budget, bits: int) -> tuple[Reading, float] | None:
    """The reading of the largest ratio, and how far the others lie below it."""
    readings = []
    for point in points:
        if (reading := path.read(point, budget, bits)) is None:
            return None
        readings.append(reading)
    if not readings:
        return None
    worst = max(readings, key=lambda reading: (reading.measured, reading.ratio))
    return worst, worst.ratio - min(reading.ratio for reading in readings)


def _decades(path: Path) -> int:
    """Of the largest or smallest number in sight."""
    numbers = Tuple(path.claim.lhs, path.claim.rhs, path.approximation.error, *path.base.values()).atoms(
        sp.Rational
    )
    return max((abs(abs(r.p).bit_length() - r.q.bit_length()) * 3 // 10 for r in numbers if r), default=0)


def _far(path: Path, budget: Budget) -> Survey | None:
    first, count = 5 + min(_decades(path), 100), CLUSTER if _may_oscillate(path) else 1
    levels: dict[int, tuple[Reading, float]] = {}

    def judged(decades: list[int]) -> Survey | None:
        for exponent in decades:
            if exponent not in levels:
                if (found := _worst(path, _cluster(path, 10**exponent, count), budget, FAR_BITS)) is None:
                    return None
                levels[exponent] = found
        readings = tuple(levels[exponent][0] for exponent in decades)
        oscillates = max(levels[exponent][1] for exponent in decades[-2:]) > 0.25
        found_trend = _unmeasured(readings) or trend.far(
            [r.depth for r in readings], [r.ratio for r in readings], oscillates
        )
        return Survey(path, readings, found_trend, True)

    found = judged([first << j for j in range(4)])
    if found is None or found.trend.course in (Course.LEVEL, Course.FALLS) or found.trend.slope > 0.2:
        return found
    # Growth this slow may be a logarithm, a slow oscillation, or a rise before a fall.
    longer = judged(
        [first * halves // 2 for halves in (2, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256)][
            : 11 if first < 10 else 9
        ]
    )
    if longer is None:
        return Survey(path, found.readings, Trend(Course.SUSPECT, found.trend.slope), True)
    ratios = [reading.ratio for reading in longer.readings]
    if max(ratios[-3:]) < max(ratios[:-3]) + 0.25:
        return Survey(path, longer.readings, Trend(Course.LEVEL), True)
    return longer


def _unmeasured(readings: tuple[Reading, ...]) -> Trend | None:
    """The trend, where the last differences or the stated error are too small to have a slope."""
    if not readings[-1].measured:
        return Trend(Course.FALLS, -math.inf)
    if readings[-1].error == -math.inf:
        return Trend(Course.GROWS if all(r.measured for r in readings) else Course.SUSPECT, math.inf)
    return None if all(math.isfinite(r.ratio) for r in readings) else Trend(Course.UNCLEAR)


def _near(path: Path, budget: Budget) -> Survey | None:
    sides = Tuple(path.claim.lhs, path.claim.rhs)
    bits = INTEGRAL_BITS if sides.has(sp.Integral) else FAR_BITS
    readings: list[Reading] = []
    found = None
    clusters, enough = _modest_points(path, budget)
    for points in clusters:
        worst = _worst(path, points, budget, bits) if not budget.expired else None
        if worst is None and (readings or points):
            break
        if worst is None or (readings and worst[0].depth <= readings[-1].depth):
            continue
        if not worst[0].measured and len(readings) >= LEAST_READINGS and readings[-1].measured:
            break
        readings.append(worst[0])
        if len(readings) >= LEAST_READINGS:
            course = _unmeasured(tuple(readings)) or trend.near(
                [r.depth for r in readings], [r.ratio for r in readings]
            )
            found = Survey(path, tuple(readings), course, False)
            if (
                len(readings) >= enough
                and course.course is Course.LEVEL
                and abs(_last_slope(readings)) < 0.02
            ):
                break
    return found


def _last_slope(readings: list[Reading]) -> float:
    return (readings[-1].ratio - readings[-2].ratio) / (readings[-1].depth - readings[-2].depth)


def _modest_points(path: Path, budget: Budget) -> tuple[list[list[Point]], int]:
    """Clusters, ever deeper, and how many of them will do if the ratio is plainly level."""
    if sizes := path.approximation.sizes:
        points = [point for size in sizes if (point := path.admitted(size.xreplace(path.base)))]
        return [[point] for point in sorted(points, key=lambda p: path.depth(p, budget))], len(sizes)
    loops, integrals = _counts(path), Tuple(path.claim.lhs, path.claim.rhs).has(sp.Integral)
    if loops > 1:
        distances = [6, 9, 14, 20, 30, 44, 64][: 7 if loops == 2 else 5]
    elif integrals and not loops:
        distances = [16 << 2 * j for j in range(7)]
    else:
        distances = [
            8 << j
            for j in range(6 if integrals or Tuple(path.claim.lhs, path.claim.rhs).has(Computed) else 9)
        ]
    count = 1 if integrals or loops > 1 or not _may_oscillate(path) else 2 if loops else CLUSTER
    return [_cluster(path, distance, count) for distance in distances], 4
