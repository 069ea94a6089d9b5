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
from stepcheck.methods.points.numbers import Point
from stepcheck.notation import Computed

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
    """Whether the variable must stay modest: the work grows with it, or a quadrature could be fooled."""
    if path.approximation.sizes or _counts(path):
        return True
    return any(
        node.has(path.approximation.variable) or _is_multiple_integral(node)
        for node in path.sides.atoms(sp.Integral, sp.Limit, sp.Sum, sp.Product)
        if _is_infinite_work(node)
    )


def _is_multiple_integral(node: Basic) -> bool:
    return isinstance(node, sp.Integral) and (len(node.limits) > 1 or node.function.has(sp.Integral))


def _is_infinite_work(node: Basic) -> bool:
    return isinstance(node, (sp.Integral, sp.Limit)) or Tuple(*node.limits).has(sp.oo, -sp.oo)


def _counts(path: Path) -> int:
    """How many nested loops the variable sets the length of."""
    variable = path.approximation.variable

    def depth(node: Basic, lengths: set[Basic]) -> int:
        own = int(isinstance(node, Computed) and node.has(variable))
        if isinstance(node, (sp.Sum, sp.Product)):
            for index, *ends in reversed(node.limits):
                if Tuple(*ends).free_symbols & lengths:
                    own, lengths = own + 1, lengths | {index}
        return own + max((depth(arg, lengths) for arg in node.args if isinstance(arg, Basic)), default=0)

    return depth(path.sides, {variable})


def survey(path: Path, budget: Budget) -> Survey | None:
    """None if too few readings could be taken. Raises Undefined."""
    if not is_modest(path) and (found := _far(path, budget)) is not None:
        return found
    return _near(path, budget)


def _may_oscillate(path: Path) -> bool:
    indices = [limit[0] for node in path.sides.atoms(sp.Sum, sp.Product) for limit in node.limits]
    moving = (path.approximation.variable, *indices)
    nodes = Tuple(path.sides, path.approximation.error).atoms(sp.Function, sp.Pow)
    return any(
        node.exp.has(*moving) and not _is_positive(node.base, path)
        if node.is_Pow
        else not isinstance(node, STEADY) or node.has(sp.I)
        for node in nodes
        if node.has(*moving) and not isinstance(node, Computed)
    )


def _is_positive(base: Basic, path: Path) -> bool:
    return bool(base.xreplace(path.base).is_positive)


def _cluster(path: Path, distance: int, count: int) -> list[Point]:
    """Points close together, which differ in parity and in the phase of any oscillation."""
    places = (distance + step * (Fraction(137, 100) + 60 * (distance // 60_540)) for step in range(count))
    return [point for place in places if (point := path.point_at(place))]


def _worst(path: Path, points: Iterable[Point], budget: Budget) -> tuple[Reading, float] | None:
    """The reading of the largest ratio, and how far the others lie below it."""
    readings = []
    for point in points:
        if (reading := path.read(point, budget)) is None:
            return None
        readings.append(reading)
    if not readings:
        return None
    worst = max(readings, key=lambda reading: (reading.measured, reading.ratio))
    return worst, worst.ratio - min(reading.ratio for reading in readings)


def _decades(path: Path) -> int:
    """Of the largest or smallest number in sight."""
    numbers = Tuple(path.sides, path.approximation.error, *path.base.values()).atoms(sp.Rational)
    return max((abs(abs(r.p).bit_length() - r.q.bit_length()) * 3 // 10 for r in numbers if r), default=0)


def _far(path: Path, budget: Budget) -> Survey | None:
    first, count = 5 + min(_decades(path), 100), CLUSTER if _may_oscillate(path) else 1
    levels: dict[int, tuple[Reading, float]] = {}

    def judged(decades: list[int]) -> Survey | None:
        for exponent in decades:
            if exponent not in levels:
                if (found := _worst(path, _cluster(path, 10**exponent, count), budget)) is None:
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
        [first * times for times in (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128) if first * times <= 1280]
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
    readings: list[Reading] = []
    found, oscillates = None, False
    clusters, enough = _modest_points(path, budget)
    for points in filter(None, clusters):
        if (cluster := _worst(path, points, budget)) is None:
            break
        worst, spread = cluster
        if readings and worst.depth <= readings[-1].depth:
            continue
        if not worst.measured and len(readings) >= LEAST_READINGS and readings[-1].measured:
            break
        readings.append(worst)
        oscillates = len(points) > 1 and (spread > 0.25 or (oscillates and len(readings) > 4))
        if len(readings) >= LEAST_READINGS:
            found = Survey(path, tuple(readings), _near_trend(tuple(readings), oscillates), False)
            if len(readings) >= enough and found.trend.course is Course.LEVEL and _is_flat(readings):
                break
    return found


def _near_trend(readings: tuple[Reading, ...], oscillates: bool) -> Trend:
    if unmeasured := _unmeasured(readings):
        return unmeasured
    depths, ratios = [r.depth for r in readings], [r.ratio for r in readings]
    found = trend.near(depths, ratios)
    if oscillates and (
        abs(found.slope) < 0.9 or (found.course is not Course.GROWS and found.course is not Course.FALLS)
    ):
        return trend.erratic(depths, ratios)
    if found.course in (Course.SUSPECT, Course.UNCLEAR) and max(map(abs, ratios)) < 500:
        signed = [complex(r.signed / abs(r.signed)) * 2.0**r.ratio for r in readings]
        if trend.converges(depths, signed):
            return Trend(Course.LEVEL)
    return found


def _is_flat(readings: list[Reading]) -> bool:
    return abs(readings[-1].ratio - readings[-2].ratio) < 0.02 * (readings[-1].depth - readings[-2].depth)


def _modest_points(path: Path, budget: Budget) -> tuple[list[list[Point]], int]:
    """Clusters, ever deeper, and how many of them will do if the ratio is plainly level."""
    if sizes := path.approximation.sizes:
        points = [point for size in sizes if (point := path.admitted(size.xreplace(path.base)))]
        return [[point] for point in sorted(points, key=lambda p: path.depth(p, budget))], len(sizes)
    loops, integrals = _counts(path), path.sides.has(sp.Integral)
    if loops > 1:
        distances, enough = [6, 9, 14, 20, 30, 44, 64][: 7 if loops == 2 else 5], 5
    elif integrals and not loops:
        distances, enough = [16 << 2 * j for j in range(7)], 4
    elif integrals or path.sides.has(Computed):
        distances, enough = [8 << j for j in range(6)], 5
    else:
        distances, enough = [8 << j for j in range(9)], 7
    count = CLUSTER if not integrals and loops < 2 and _may_oscillate(path) else 1
    return [_cluster(path, distance, count) for distance in distances], enough
