"""Surveys a path at modest sizes, where a trend counts only beyond the scales that the constants set."""

import math
from dataclasses import replace

import sympy as sp

from stepcheck.budget import Budget
from stepcheck.methods.order import trend
from stepcheck.methods.order.constants import Constants, constants
from stepcheck.methods.order.form import has_long_waves, loops_of, may_oscillate
from stepcheck.methods.order.path import CLUSTER, Path, Reading, size_of
from stepcheck.methods.order.trend import (
    DRIFT,
    HOLDING,
    MARGIN,
    SLIGHT_POWER,
    SWING,
    Course,
    Survey,
    Trend,
    unmeasured,
)
from stepcheck.methods.points.numbers import NO_VALUE, Point
from stepcheck.notation import Computed
from stepcheck.numeric.functions.discrete import ARITHMETIC
from stepcheck.numeric.functions.elementary import STEPS

LEAST_READINGS = 3
PLAIN_SCALE = 8  # constants up to this size bend a slope too early to deceive
PLAIN_HEIGHT = 64
SETTLED = 128  # a rise that has lasted this many times the scale needs no second value of the other symbols


def survey_near(path: Path, budget: Budget) -> Survey | None:
    readings: list[Reading] = []
    found, oscillates = None, False
    known = constants(path)
    clusters, enough = _modest_points(path, known, budget)
    for points in filter(None, clusters):
        if (cluster := path.worst(points, budget)) is None:
            break
        worst, spread = cluster
        if readings and worst.depth <= readings[-1].depth:
            continue
        if not worst.measured and len(readings) >= LEAST_READINGS and readings[-1].measured:
            break
        readings.append(worst)
        oscillates = len(points) > 1 and (spread > SWING or (oscillates and len(readings) > 4))
        if len(readings) >= LEAST_READINGS:
            found = Survey(path, tuple(readings), _near_trend(tuple(readings), oscillates), far=False)
            level = found.trend.course is Course.LEVEL and _is_flat(readings)
            if len(readings) >= enough and level and _reaches(known, worst.depth):
                break
    if found and oscillates and found.trend.course in HOLDING and _may_hide_a_drift(found, known):
        return found.with_trend(Course.UNCLEAR)
    return found and _within_scales(found, known, budget)


def _modest_points(path: Path, known: Constants, budget: Budget) -> tuple[list[list[Point]], int]:
    """Clusters, ever deeper, and how many of them will do if the ratio is plainly level."""
    if sizes := path.approximation.sizes:
        points = [point for size in sizes if (point := path.admitted(size.xreplace(path.base)))]
        return [[point] for point in sorted(points, key=lambda p: path.depth(p, budget))], len(sizes)
    loops, integrals = loops_of(path), path.sides.has(sp.Integral)
    if loops > 1:
        distances, enough = [6, 9, 14, 20, 30, 44, 64][: 7 if loops == 2 else 5], 5
    elif integrals and not loops:
        start = 16 * (math.ceil(known.scale) if PLAIN_SCALE < known.scale < 1e12 else 1)
        count = 7 + (min(known.height, 10**12).bit_length() // 2 if known.height > PLAIN_HEIGHT else 0)
        distances, enough = [start << 2 * j for j in range(count)], 4
        if has_long_waves(path):
            distances, enough = [16 << j for j in range(8)], 6
    elif integrals or path.sides.has(Computed):
        distances, enough = [8 << j for j in range(6)], 5
    else:
        distances, enough = [8 << j for j in range(9)], 7
    count = CLUSTER if not integrals and loops < 2 and may_oscillate(path) else 1
    return [path.cluster(distance, count) for distance in distances], enough


def _near_trend(readings: tuple[Reading, ...], oscillates: bool) -> Trend:
    if faint := unmeasured(readings):
        return faint
    depths, ratios = [r.depth for r in readings], [r.ratio for r in readings]
    found = trend.near(depths, ratios)
    if not oscillates and found.course in HOLDING and trend.creeps(readings):
        return Trend(Course.UNCLEAR, found.slope)
    is_steep = abs(found.slope) >= trend.STEEP_SLOPE and found.course in (Course.GROWS, Course.FALLS)
    if oscillates and not is_steep:
        return trend.erratic(depths, ratios)
    if found.course in (Course.SUSPECT, Course.UNCLEAR) and max(map(abs, ratios)) < 500:
        signed = [complex(r.signed / abs(r.signed)) * 2.0**r.ratio for r in readings]
        if trend.converges(depths, signed) and not trend.creeps(readings):
            return Trend(Course.LEVEL)
    return found


def _is_flat(readings: list[Reading]) -> bool:
    before, last = readings[-2:]
    return abs(last.ratio - before.ratio) < trend.FLAT_SLOPE * (last.depth - before.depth)


def _may_hide_a_drift(found: Survey, known: Constants) -> bool:
    """Whether a summand or a small constant may grow unseen beneath the oscillation of the rest."""
    mixed = any(node.function.is_Add for node in found.path.sides.atoms(sp.Sum, sp.Integral))
    early = known.height > PLAIN_HEIGHT and math.log2(MARGIN * known.height) > found.readings[-1].depth
    return mixed or early or _is_noise(found)


def _is_noise(found: Survey) -> bool:
    """The error in a count of lattice points or divisors is noise, whose rare peaks may grow slowly."""
    terms = sp.Tuple(*(node.function for node in found.path.sides.atoms(sp.Sum)))
    stepped = any(step.has(found.path.approximation.variable) for step in terms.atoms(*STEPS))
    ratios, half = [reading.ratio for reading in found.readings], len(found.readings) // 2
    level = max(ratios[half:]) > max(ratios[:half]) - SWING
    return terms.has(*ARITHMETIC) or (stepped and level)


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
        return found if _reaches(replace(known, height=1), depth) else found.with_trend(Course.UNCLEAR)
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
            return found.with_trend(Course.SUSPECT, slope)
        return replace(found, settled=slope > 2 * DRIFT and math.log2(SETTLED * known.scale) <= depth)
    if course in HOLDING and (not _reaches(known, depth) or (drift > DRIFT and slope + drift > SLIGHT_POWER)):
        return found.with_trend(Course.UNCLEAR, slope)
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
