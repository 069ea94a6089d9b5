"""Takes readings along one path, as far out as the sides can be evaluated, and names their trend."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy as sp
from sympy import Basic, Tuple

from stepcheck.budget import Budget
from stepcheck.methods.order import trend
from stepcheck.methods.order.beyond import Beyond
from stepcheck.methods.order.constants import Constants, constants
from stepcheck.methods.order.path import Path, Reading, size_of
from stepcheck.methods.order.trend import HOLDING, Course, Trend
from stepcheck.methods.points.numbers import NO_VALUE, Point, log2
from stepcheck.notation import Computed
from stepcheck.numeric.series.sequence import size
from stepcheck.numeric.series.swings import Swings

CLUSTER = 6
LEAST_READINGS = 3
MOST_DECADES = 1280
SWING = 0.25  # bits by which the ratios of one cluster differ if they oscillate
RIPPLE = 1e-3  # and by which they differ at most if the ratio is smooth
TIGHT_BITS = 8
PLAIN_SCALE = 8  # constants up to this size bend a slope too early to deceive
PLAIN_HEIGHT = 64
MARGIN = 8  # how many times a larger scale must be passed
SETTLED = 128  # a rise that has lasted this many times the scale needs no second value of the other symbols
DRIFT = 0.35  # of the stated error's slope, which one logarithm stays within
SLIGHT_POWER = 0.05
SUMMABLE = -1.2  # terms that go as a lower power plainly converge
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
    settled: bool = False  # modest readings that reach far beyond the scale of every constant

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
    found = _far(path, budget) if not is_modest(path) or _has_smooth_sums(path) else None
    found = found or _near(path, budget)
    if found is None or path.approximation.sizes or found.readings[-1].error == -math.inf:
        return found
    beyond = Beyond(path, budget)
    if not found.far and (_has_drifting_power(path) or _terms_turn(found, beyond)):
        reason = "the terms of a sum or integral follow another law beyond the sizes that were reached"
        return replace(found, trend=Trend(Course.UNCLEAR, obstacle=reason))
    if (swinging := beyond.swings()) is not None:
        return _between_samples(found, beyond, swinging)
    if _cancels(found.readings[-1]) or (course := beyond.course()) is None:
        return found
    unseen = course is not found.trend.course and not (course in HOLDING and found.trend.course in HOLDING)
    return replace(found, trend=Trend(course, found.trend.slope, unseen), far=found.far or unseen)


def _has_drifting_power(path: Path) -> bool:
    """As exp(-log(t)**2/60) has, which passes for a fixed power at all modest sizes."""
    nodes = path.sides.atoms(sp.Sum, sp.Product, sp.Integral)
    moving = {path.approximation.variable, *(variable for node in nodes for variable in node.variables)}
    slow = sp.Dummy()
    for node in path.sides.atoms(sp.exp, sp.Pow):
        base, exponent = node.as_base_exp()
        logarithms = {call: slow for call in exponent.atoms(sp.log) if call.free_symbols & moving}
        for term in sp.Add.make_args(exponent) if logarithms else ():
            whole = term.xreplace(logarithms) * (slow if base.free_symbols & moving else 1)
            nested = any(call.args[0].has(sp.log) for call in term.atoms(sp.log))
            if not whole.free_symbols & moving and (nested or whole.diff(slow).has(slow)):
                return True
    return False


def _terms_turn(found: Survey, beyond: Beyond) -> bool:
    """Whether terms that still add up die away later, beneath a rise, or small ones revive."""
    course = found.trend.course
    return any(
        (course is Course.GROWS and near > SUMMABLE and near - far > DRIFT)
        or (course in HOLDING and far > SUMMABLE and near < 0 and far - near > DRIFT)
        for near, far in beyond.term_slopes(found.readings[-1].depth)
    )


def _cancels(reading: Reading) -> bool:
    """Whether the sides share so many digits here that they share all at a tower."""
    return log2(abs(reading.right.ball).upper()) - reading.error - reading.ratio > reading.depth / 4


def _between_samples(found: Survey, beyond: Beyond, swinging: Swings) -> Survey:
    course, bounded = found.trend.course, beyond.is_bounded(swinging)
    if bounded:
        return found if course in HOLDING else replace(found, trend=Trend(Course.LEVEL, unseen=True))
    if swinging.spiky and bounded is None and beyond.has_poles(swinging):
        return replace(found, trend=Trend(Course.GROWS, unseen=True), far=True)
    last = found.readings[-1]  # a bound far above the samples has missed what cancels, and says nothing
    tight = size(swinging.bound.probe(1 << round(last.depth), 8, most=4096)) < last.ratio + TIGHT_BITS
    if course in HOLDING and (swinging.spiky or (bounded is False and last.measured and tight)):
        reason = "the difference swings, and its peaks between the samples may outgrow the stated error"
        return replace(found, trend=Trend(Course.UNCLEAR, obstacle=reason))
    return found


def _has_smooth_sums(path: Path) -> bool:
    """Whether the variable only ends smooth sums and integrals, which are cheap and safe at any length."""
    variable, nodes = path.approximation.variable, path.sides.atoms(sp.Sum, sp.Product, sp.Integral)
    if path.approximation.sizes or path.sides.has(sp.Limit, Computed, sp.oo) or _may_oscillate(path):
        return False
    costly = (sp.Sum, sp.Product, sp.Integral, sp.binomial, sp.factorial, sp.gamma)
    return not any(
        len(node.limits) > 1
        or node.function.has(*costly)
        or (isinstance(node, sp.Integral) and node.function.has(variable))
        for node in nodes
    )


def _may_oscillate(path: Path) -> bool:
    indices = [
        limit[0] for node in path.sides.atoms(sp.Sum, sp.Product, sp.Integral) for limit in node.limits
    ]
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

    def readings(decades: list[int]) -> tuple[Reading, ...] | None:
        for exponent in decades:
            if exponent not in levels:
                if (found := _worst(path, _cluster(path, 10**exponent, count), budget)) is None:
                    return None
                levels[exponent] = found
        return tuple(levels[exponent][0] for exponent in decades)

    decades = [first << j for j in range(4)]
    if readings(decades[-1:]) is None:
        return None
    if levels[decades[-1]][1] < RIPPLE:  # nothing oscillates far out, so one point will do for a cluster
        count = 1
    if (taken := readings(decades)) is None:
        return None
    if unmeasured := _unmeasured(taken):
        return Survey(path, taken, unmeasured, True)
    spread = max(levels[exponent][1] for exponent in decades[-2:])
    if spread < RIPPLE:
        while (found := _smooth_trend(path, taken, spread, 2 * decades[-1] > MOST_DECADES)) is None:
            decades = [2 * exponent for exponent in decades]
            if (deeper := readings(decades)) is None or _unmeasured(deeper):
                return Survey(
                    path, taken, Trend(Course.SUSPECT if trend.rises(taken) else Course.UNCLEAR), True
                )
            taken = deeper
        return Survey(path, taken, found, True)

    found = trend.swinging([r.depth for r in taken], [r.ratio for r in taken])
    if found.course in HOLDING or found.slope > trend.POWER_SLOPE:
        return Survey(path, taken, found, True)
    # Growth this slow may be a logarithm, a slow oscillation, or a rise before a fall.
    multiples = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128)
    longer = readings([first * times for times in multiples if first * times <= MOST_DECADES])
    if longer is None or _unmeasured(longer):
        return Survey(path, taken, Trend(Course.SUSPECT, found.slope), True)
    ratios = [reading.ratio for reading in longer]
    if max(ratios[-3:]) < max(ratios[:-3]) + SWING:
        return Survey(path, longer, Trend(Course.LEVEL), True)
    return Survey(path, longer, trend.swinging([r.depth for r in longer], ratios), True)


def _smooth_trend(path: Path, readings: tuple[Reading, ...], ripple: float, final: bool) -> Trend | None:
    found = trend.smooth(readings, ripple, final)
    if found is None or found.course is not Course.GROWS or found.slope > trend.POWER_SLOPE:
        return found
    # A sum of k**-1.001 rises as a logarithm, and one of 1/(k log(k)**1.01) as the logarithm of that.
    slightest, (*_, before, last) = constants(path).slightest_power, readings
    passed = slightest * last.depth > 2 * MARGIN and last.ratio - before.ratio > trend.LOGARITHM_STEP
    if passed or slightest >= SLIGHT_POWER:
        return found
    return Trend(Course.SUSPECT, found.slope) if final else None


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
    known = constants(path)
    clusters, enough = _modest_points(path, known, budget)
    for points in filter(None, clusters):
        if (cluster := _worst(path, points, budget)) is None:
            break
        worst, spread = cluster
        if readings and worst.depth <= readings[-1].depth:
            continue
        if not worst.measured and len(readings) >= LEAST_READINGS and readings[-1].measured:
            break
        readings.append(worst)
        oscillates = len(points) > 1 and (spread > SWING or (oscillates and len(readings) > 4))
        if len(readings) >= LEAST_READINGS:
            found = Survey(path, tuple(readings), _near_trend(tuple(readings), oscillates), False)
            level = found.trend.course is Course.LEVEL and _is_flat(readings)
            if len(readings) >= enough and level and _reaches(known, worst.depth):
                break
    if found and oscillates and found.trend.course in HOLDING and _may_hide_a_drift(found, known):
        return replace(found, trend=Trend(Course.UNCLEAR))
    return found and _within_scales(found, known, budget)


def _may_hide_a_drift(found: Survey, known: Constants) -> bool:
    """Whether a summand or a small constant may grow unseen beneath the oscillation of the rest."""
    mixed = any(node.function.is_Add for node in found.path.sides.atoms(sp.Sum, sp.Integral))
    return mixed or (
        known.height > PLAIN_HEIGHT and math.log2(MARGIN * known.height) > found.readings[-1].depth
    )


def _reaches(known: Constants, depth: float) -> bool:
    """Whether the readings go far enough to show a wrong last digit, or the end of a plateau."""
    digits = known.height <= PLAIN_HEIGHT or math.log2(16 * known.height) <= 2 * depth
    return digits and (known.scale <= PLAIN_HEIGHT or math.log2(MARGIN * known.scale) <= depth)


def _within_scales(found: Survey, known: Constants, budget: Budget) -> Survey:
    """Takes back a trend at modest sizes that the constants, or the error's own logarithms, may yet turn."""
    course, slope, depth = found.trend.course, found.trend.slope, found.readings[-1].depth
    if found.readings[-1].error == -math.inf:
        return found
    if not found.readings[-1].measured:
        return (
            found
            if _reaches(replace(known, height=1), depth)
            else replace(found, trend=Trend(Course.UNCLEAR))
        )
    drift = _drift(found, budget)
    if course is Course.GROWS:
        # A rise that a root is to end has lost much of its slope by the time that it reaches the scale.
        undimmed = slope > trend.STEEP_SLOPE and math.log2(known.stretched) <= depth
        scales = (known.scale if undimmed else known.stretched, known.peak)
        passed = all(scale <= PLAIN_SCALE or math.log2(MARGIN * scale) <= depth for scale in scales)
        slight = slope < trend.POWER_SLOPE and known.slightest_power < 3 * SLIGHT_POWER
        # Near the peak of log(t)**p / t**q, its integral climbs as steadily as a logarithm.
        slight |= slope < 2 * DRIFT and known.peak > PLAIN_SCALE and depth < 3 * math.log2(known.peak)
        if not passed or slight or (drift < -DRIFT / 2 and slope + drift < trend.POWER_SLOPE):
            return replace(found, trend=Trend(Course.SUSPECT, slope))
        return replace(found, settled=slope > 2 * DRIFT and math.log2(SETTLED * known.scale) <= depth)
    if course in HOLDING and (not _reaches(known, depth) or (drift > DRIFT and slope + drift > SLIGHT_POWER)):
        return replace(found, trend=Trend(Course.UNCLEAR, slope))
    return found


def _drift(found: Survey, budget: Budget) -> float:
    """What the ratio's slope gains once the logarithms in the stated error have levelled off."""
    path, (before, last) = found.path, found.readings[-2:]
    if not path.approximation.error.has(sp.log):
        return 0.0
    try:
        points = [point for decades in (100, 200) if (point := path.point_at(10**decades))]
        errors = [size_of(path.approximation.error, point, 1024, budget) for point in points]
    except NO_VALUE:
        return 0.0
    final = (errors[-1] - errors[0]) / math.log2(10**100) if len(errors) == 2 else math.inf
    drift = (last.error - before.error) / (last.depth - before.depth) - final
    return drift if abs(drift) < 1000 else 0.0


def _near_trend(readings: tuple[Reading, ...], oscillates: bool) -> Trend:
    if unmeasured := _unmeasured(readings):
        return unmeasured
    depths, ratios = [r.depth for r in readings], [r.ratio for r in readings]
    found = trend.near(depths, ratios)
    if not oscillates and found.course in HOLDING and trend.creeps(readings):
        return Trend(Course.UNCLEAR, found.slope)
    if oscillates and (
        abs(found.slope) < trend.STEEP_SLOPE
        or (found.course is not Course.GROWS and found.course is not Course.FALLS)
    ):
        return trend.erratic(depths, ratios)
    if found.course in (Course.SUSPECT, Course.UNCLEAR) and max(map(abs, ratios)) < 500:
        signed = [complex(r.signed / abs(r.signed)) * 2.0**r.ratio for r in readings]
        if trend.converges(depths, signed) and not trend.creeps(readings):
            return Trend(Course.LEVEL)
    return found


def _is_flat(readings: list[Reading]) -> bool:
    return abs(readings[-1].ratio - readings[-2].ratio) < trend.FLAT_SLOPE * (
        readings[-1].depth - readings[-2].depth
    )


def _has_long_waves(path: Path) -> bool:
    """Whether the work of an integral grows with its range, since its integrand oscillates."""
    variable = path.approximation.variable
    integrals = (node for node in path.sides.atoms(sp.Integral) if Tuple(*node.limits).has(variable))
    return any(node.function.has(sp.sin, sp.cos, sp.besselj, sp.I) for node in integrals)


def _modest_points(path: Path, known: Constants, budget: Budget) -> tuple[list[list[Point]], int]:
    """Clusters, ever deeper, and how many of them will do if the ratio is plainly level."""
    if sizes := path.approximation.sizes:
        points = [point for size in sizes if (point := path.admitted(size.xreplace(path.base)))]
        return [[point] for point in sorted(points, key=lambda p: path.depth(p, budget))], len(sizes)
    loops, integrals = _counts(path), path.sides.has(sp.Integral)
    if loops > 1:
        distances, enough = [6, 9, 14, 20, 30, 44, 64][: 7 if loops == 2 else 5], 5
    elif integrals and not loops:
        start = 16 * (math.ceil(known.scale) if PLAIN_SCALE < known.scale < 1e12 else 1)
        count = 7 + (min(known.height, 10**12).bit_length() // 2 if known.height > PLAIN_HEIGHT else 0)
        distances, enough = [start << 2 * j for j in range(count)], 4
        if _has_long_waves(path):
            distances, enough = [16 << j for j in range(8)], 6
    elif integrals or path.sides.has(Computed):
        distances, enough = [8 << j for j in range(6)], 5
    else:
        distances, enough = [8 << j for j in range(9)], 7
    count = CLUSTER if not integrals and loops < 2 and _may_oscillate(path) else 1
    return [_cluster(path, distance, count) for distance in distances], enough
