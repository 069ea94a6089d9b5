"""Whether the difference of the sides, over the stated error, stays bounded.

The tests take the logarithms to base 2 of that ratio at increasing depths. A slope is the power of the
distance with which the ratio goes, and a step is the change of its logarithm from one depth to the next.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import Any

from stepcheck.methods.order.path import Path, Reading

# Slopes. Orders that people state differ by 1/2 or more, and a logarithm adds about 0.15 at size 1000.
FLAT_SLOPE = 0.02
FAINT_SLOPE = 0.05
LOGARITHM_SLOPE = 0.15
POWER_SLOPE = 0.2
FALLING_SLOPE = -0.25
RISING_SLOPE = 0.3
STEEP_SLOPE = 0.9
LEAST_SLOPE = 0.005  # below this, a slope that steepens is noise
SETTLED_CHANGE = 0.01  # of the slope, from one size to the next
STEEPENING = 1.3  # a term of half an order less multiplies the slope by 1.41 at each doubling
PEAK_SLOPE = 0.08  # of the peaks of an oscillation that is still bounded
SETTLING = 1.1  # the most that a change of the slope may be of the one before
STEADY_SHARE = 0.35  # of a slope that extrapolation may add
EARLY_STEADY_SHARE = 0.15  # the same, from only three sizes
FADED_SHARE = 0.45  # of a slope that extrapolation may leave, if the slope is to vanish
ROUGHLY_LINEAR, CLOSELY_LINEAR = 0.15, 0.03  # how far the rates of a ratio that is a logarithm may stray
PEAK_RISE = 3.0  # bits by which the late peaks of growth top the early ones
LAST_PEAK_RISE = 1.2  # and by which they top all others
SWING = 0.25  # bits by which the ratios of one cluster differ if they oscillate
MARGIN = 8  # how many times a larger scale must be passed
DRIFT = 0.35  # of the stated error's slope, which one logarithm stays within
SLIGHT_POWER = 0.05
POLYNOMIAL_FIT = 0.02  # of the ratio's size, by which its last two extrapolations may differ
SMALL_DEPTH = math.log2(19)
LARGE_DEPTH = math.log2(500)

# Steps, where each depth is twice the last. Those of log(x)**q are q, and those of a power double.
ROUNDING_STEP = 1e-10
LOGARITHM_STEP = 0.45
POWER_STEP = 3.0
SWING_STEP = 1.5  # by which the largest of a few samples of an oscillation may fall short
ACCELERATING = 1.2  # exp(sqrt(log x)) multiplies the change of the step by 1.41

# The last change of the ratio itself, over the one before.
CONVERGING = 0.6  # a correction 1/log x gives 0.5
SLOWLY_CONVERGING = 0.8
UNSLOWED = 0.98  # log log x gives 1


class Course(Enum):
    FALLS = auto()  # the error is smaller than stated
    LEVEL = auto()
    GROWS = auto()
    SUSPECT = auto()  # it seems to grow, but has not settled
    UNCLEAR = auto()


HOLDING = (Course.LEVEL, Course.FALLS)


@dataclass(frozen=True)
class Trend:
    course: Course
    slope: float = 0.0  # the ratio goes as distance**slope
    unseen: bool = False  # it shows only beyond the readings, or between them
    obstacle: str = ""  # why no sizes would settle it


def smooth(readings: Sequence[Reading], ripple: float, final: bool) -> Trend | None:
    """From four readings at doubling depths. None if deeper ones are needed, unless these are `final`."""
    first, early, late = (after.ratio - before.ratio for before, after in pairwise(readings))
    slope = late / (readings[-1].depth - readings[-2].depth)
    accuracy = min(reading.signed.rel_accuracy_bits() for reading in readings[1:])
    noise = ROUNDING_STEP + 4 * ripple + 2.0 ** (3 - accuracy)
    if abs(late) <= noise:
        return Trend(Course.LEVEL)
    bend, earlier_bend = late - early, early - first
    accelerates = abs(bend) > 4 * noise and bend / (earlier_bend or math.inf) > ACCELERATING
    if abs(late) > POWER_STEP and bend * late > 0 and (accelerates or abs(late) > 1.5 * abs(early)):
        return Trend(Course.GROWS if late > 0 else Course.FALLS, slope)
    if not accelerates and late < -POWER_SLOPE and abs(bend) < -late / 10:
        return Trend(Course.FALLS, slope)
    gain = _gain(readings)
    small = abs(late) < (FAINT_SLOPE if final else FLAT_SLOPE)  # a larger step may be turning round
    if not accelerates and small and gain < (SLOWLY_CONVERGING if final else CONVERGING):
        return Trend(Course.LEVEL)
    if not final:
        return None
    if min(first, early, late) > 0 and gain > UNSLOWED and not (accelerates and bend < 0):
        return Trend(Course.GROWS, slope)
    return Trend(Course.SUSPECT if late > 0 else Course.UNCLEAR, slope)


def _gain(readings: Sequence[Reading]) -> float:
    """The last change of the signed ratio, over the one before."""
    first, second, third = (reading.signed for reading in readings[-3:])
    gain = abs((third - second).mid() / (second - first).mid())
    return float(gain) if gain < 1e300 else math.inf


def creeps(readings: Sequence[Reading]) -> bool:
    """Whether the signed ratio moves on one way and hardly slows, as if a lower order is left."""
    first, second, third = readings[-3:]
    early, late = second.signed - first.signed, third.signed - second.signed
    if late.rel_accuracy_bits() < 4 or early.rel_accuracy_bits() < 4 or not (late / early).real > 0:
        return False
    stride = third.depth - second.depth
    least = 2 ** (FALLING_SLOPE * stride) if third.depth > LARGE_DEPTH else UNSLOWED  # log log x slows, too
    return _gain(readings) > least * stride / (second.depth - first.depth)


def swinging(readings: Sequence[Reading]) -> Trend:
    """For the peaks of an oscillation, at depths that rise geometrically to hundreds of bits."""
    depths, ratios = [r.depth for r in readings], [r.ratio for r in readings]
    rise, slope = ratios[-1] - ratios[0], (ratios[-1] - ratios[-2]) / (depths[-1] - depths[-2])
    steps = [after - before for before, after in pairwise(ratios)]
    if rise < -2 * SWING_STEP and max(steps[-2:]) < SWING_STEP:
        return Trend(Course.FALLS, slope)
    if ratios[-1] < max(ratios[:-1]) + 1 and rise < SWING_STEP + 0.5:
        return Trend(Course.LEVEL)
    if rise > 2 * SWING_STEP and ratios[-1] > max(ratios[:-1]) - 1:
        return Trend(Course.GROWS, slope)
    return Trend(Course.SUSPECT if rise > SWING_STEP else Course.UNCLEAR, slope)


def near(depths: Sequence[float], ratios: Sequence[float]) -> Trend:
    """At modest sizes the slope has not settled, so it is extrapolated in 1/size and in 1/sqrt(size)."""
    middles, slopes = [(a + b) / 2 for a, b in pairwise(depths)], _slopes(depths, ratios)
    last, changes = slopes[-1], [after - before for before, after in pairwise(slopes)]
    limit, slow_limit = (_extrapolated(middles[-2:], slopes[-2:], power) for power in (1, 0.5))
    # The slope changes one way, and ever less.
    settling = len(changes) < 2 or abs(changes[-1]) < SETTLED_CHANGE
    settling = settling or 0 < changes[-1] / (changes[-2] or 1e-300) < SETTLING
    best = _extrapolated(middles[-3:], slopes[-3:], 1) if settling else limit

    rising = settling and min(*slopes[-3:], limit, best) > RISING_SLOPE and slow_limit > -FALLING_SLOPE
    steady = abs(limit - last) < (STEADY_SHARE if len(slopes) > 2 else EARLY_STEADY_SHARE) * limit
    if rising and steady and not _is_logarithmic(depths, ratios, ROUGHLY_LINEAR):
        return Trend(Course.GROWS, best)
    if len(changes) > 1 and min(slopes[-3:]) > 1 and min(changes[-2:]) > 0:
        return Trend(Course.GROWS, math.inf)
    if len(slopes) > 3 and last > FAINT_SLOPE and _is_logarithmic(depths, ratios, CLOSELY_LINEAR):
        return Trend(Course.GROWS, 0.0)
    if max(*slopes[-2:], limit, best) < FALLING_SLOPE and (settling or max(changes[-2:]) < 0):
        return Trend(Course.FALLS, best if settling else -math.inf)
    # A small term of a lower order shows first as a slope that is slight, but keeps steepening.
    steepens = all(b / (a or 1e-300) > STEEPENING for a, b in pairwise(slopes[-3:]))
    if len(slopes) > 2 and abs(last) > LEAST_SLOPE and steepens:
        return Trend(Course.SUSPECT if last > LOGARITHM_SLOPE else Course.UNCLEAR, last)
    # Among such small sizes, a large correction makes a logarithm or a root look like a rise that will end.
    if depths[-1] < SMALL_DEPTH and last > FAINT_SLOPE:
        return Trend(Course.UNCLEAR, last)
    final = min(limit, best)
    if settling and (final < min(LOGARITHM_SLOPE, FADED_SHARE * last) or max(last, final) < FLAT_SLOPE):
        slope = min(best, last, key=abs)
        return Trend(Course.LEVEL, slope if abs(slope) < LOGARITHM_SLOPE else 0.0)
    return erratic(depths, ratios, last if settling else 0.0)


def converges(depths: Sequence[float], signed: Sequence[complex]) -> bool:
    """Whether a ratio that passes through zero, and so has no steady slope, is a polynomial in 1/size."""
    if len(signed) < 4:
        return False
    limits = [_extrapolated(depths[-count:], signed[-count:], 1) for count in (2, 3, 4)]
    change, allowed = abs(limits[2] - limits[1]), POLYNOMIAL_FIT * max(map(abs, signed[-4:]))
    return change < allowed and change < 0.2 * abs(limits[1] - limits[0]) + 0.05 * allowed


def erratic(depths: Sequence[float], ratios: Sequence[float], last: float = 0.0) -> Trend:
    """For a ratio that oscillates or passes through zero, only the heights of its peaks tell anything."""
    half, third = len(ratios) // 2, max(1, len(ratios) // 3)
    if max(ratios[half:]) < max(ratios[:half]) + PEAK_SLOPE * (depths[-1] - depths[0]) and last < FAINT_SLOPE:
        return Trend(Course.LEVEL)
    rise = max(ratios[-third:]) - max(ratios[:third])
    slope = rise / (depths[-1] - depths[third - 1])
    tops_the_early = min(ratios[-third:]) > max(ratios[:third]) + PEAK_RISE
    tops_all = max(ratios[-third:]) > max(ratios[:-third]) + LAST_PEAK_RISE
    if len(ratios) > 5 and tops_the_early and tops_all:
        return Trend(Course.GROWS, slope)
    rising = slope > RISING_SLOPE and ratios[-1] == max(ratios)
    return Trend(Course.SUSPECT if rising else Course.UNCLEAR, slope)


def _slopes(depths: Sequence[float], values: Sequence[float]) -> list[float]:
    return [(d - c) / (b - a) for (a, b), (c, d) in zip(pairwise(depths), pairwise(values), strict=True)]


def _is_logarithmic(depths: Sequence[float], ratios: Sequence[float], tolerance: float) -> bool:
    """Whether the ratio itself is linear in the depth."""
    if len(ratios) < 4:
        return False
    values = [2.0 ** max(-900.0, min(900.0, ratio - ratios[-1])) for ratio in ratios[-4:]]
    rates = _slopes(depths[-4:], values)
    return min(rates) > 0 and max(rates) / min(rates) < 1 + 2 * tolerance


def _extrapolated(depths: Sequence[float], values: Sequence[Any], power: float) -> Any:
    """Lagrange's polynomial in size**-power, at infinite size."""
    steps = [2.0 ** (-power * (depth - depths[0])) for depth in depths]
    return sum(
        value * math.prod(other / (other - step) for other in steps if other != step)
        for step, value in zip(steps, values, strict=True)
    )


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

    def with_trend(
        self, course: Course, slope: float = 0.0, unseen: bool = False, obstacle: str = ""
    ) -> "Survey":
        return replace(self, trend=Trend(course, slope, unseen, obstacle))


def unmeasured(readings: tuple[Reading, ...]) -> Trend | None:
    """The trend, where the last differences or the stated error are too small to have a slope."""
    if not readings[-1].measured:
        return Trend(Course.FALLS, -math.inf)
    if readings[-1].error == -math.inf:
        return Trend(Course.GROWS if all(r.measured for r in readings) else Course.SUSPECT, math.inf)
    return None if all(math.isfinite(r.ratio) for r in readings) else Trend(Course.UNCLEAR)
