"""Whether the difference of the sides, over the stated error, stays bounded.

Both tests take the logarithms to base 2 of that ratio at increasing depths.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Any

SMALL_DEPTH = math.log2(19)


class Course(Enum):
    FALLS = auto()  # the error is smaller than stated
    LEVEL = auto()
    GROWS = auto()
    SUSPECT = auto()  # it seems to grow, but has not settled
    UNCLEAR = auto()


@dataclass(frozen=True)
class Trend:
    course: Course
    slope: float = 0.0  # the ratio goes as distance**slope


def far(depths: Sequence[float], ratios: Sequence[float], oscillates: bool) -> Trend:
    """The depths rise geometrically to hundreds of bits, so powers have settled and logarithms show."""
    rise, slope = ratios[-1] - ratios[0], (ratios[-1] - ratios[-2]) / (depths[-1] - depths[-2])
    noise = 1.5 if oscillates else 0.5
    steps = [after - before for before, after in pairwise(ratios)]
    if rise < -2 * noise and max(steps[-2:]) < (noise if oscillates else -0.2):
        return Trend(Course.FALLS, slope)
    if ratios[-1] < max(ratios[:-1]) + (1.0 if oscillates else 1e-3) and rise < noise + 0.5:
        return Trend(Course.LEVEL)
    if not oscillates and (abs(steps[-1]) < 1e-3 or abs(steps[-1]) < 0.6 * abs(steps[-2]) < 0.6):
        return Trend(Course.LEVEL)
    # Steps that shrink may be a logarithm that is about to lose to a small power.
    steady = oscillates or (min(steps) > 0 and steps[-1] > 0.75 * steps[-2])
    if steady and rise > 2 * noise and ratios[-1] > max(ratios[:-1]) - (1.0 if oscillates else 0.0):
        return Trend(Course.GROWS, slope)
    return Trend(Course.SUSPECT if rise > noise else Course.UNCLEAR, slope)


def near(depths: Sequence[float], ratios: Sequence[float]) -> Trend:
    """At modest sizes the slope has not settled, so it is extrapolated in 1/size and in 1/sqrt(size)."""
    middles = [(a + b) / 2 for a, b in pairwise(depths)]
    slopes = [(d - c) / (b - a) for (a, b), (c, d) in zip(pairwise(depths), pairwise(ratios), strict=True)]
    last, changes = slopes[-1], [after - before for before, after in pairwise(slopes)]
    limit, slow_limit = (_extrapolated(middles[-2:], slopes[-2:], power) for power in (1, 0.5))
    # The slope changes one way, and ever less.
    settling = len(changes) < 2 or abs(changes[-1]) < 0.01 or 0 < changes[-1] / (changes[-2] or 1e-300) < 1.1
    best = _extrapolated(middles[-3:], slopes[-3:], 1) if settling else limit

    rising = settling and min(*slopes[-3:], limit, best) > 0.3 and slow_limit > 0.25
    steady = abs(limit - last) < (0.35 if len(slopes) > 2 else 0.15) * limit
    if rising and steady and not _is_logarithmic(depths, ratios, 0.15):
        return Trend(Course.GROWS, best)
    if len(changes) > 1 and min(slopes[-3:]) > 1 and min(changes[-2:]) > 0:
        return Trend(Course.GROWS, math.inf)
    if len(slopes) > 3 and last > 0.05 and _is_logarithmic(depths, ratios, 0.03):
        return Trend(Course.GROWS, 0.0)
    if max(*slopes[-2:], limit, best) < -0.25 and (settling or max(changes[-2:]) < 0):
        return Trend(Course.FALLS, best if settling else -math.inf)
    # A small term of a lower order shows first as a slope that is slight, but keeps steepening.
    if (
        len(slopes) > 2
        and abs(last) > 0.005
        and all(b / (a or 1e-300) > 1.3 for a, b in pairwise(slopes[-3:]))
    ):
        return Trend(Course.SUSPECT if last > 0.15 else Course.UNCLEAR, last)
    # Among such small sizes, a large correction makes a logarithm or a root look like a rise that will end.
    if depths[-1] < SMALL_DEPTH and last > 0.05:
        return Trend(Course.UNCLEAR, last)
    if settling and (min(limit, best) < min(0.15, 0.45 * last) or max(last, min(limit, best)) < 0.02):
        slope = min(best, last, key=abs)
        return Trend(Course.LEVEL, slope if abs(slope) < 0.15 else 0.0)
    return erratic(depths, ratios, last if settling else 0.0)


def converges(depths: Sequence[float], signed: Sequence[complex]) -> bool:
    """Whether a ratio that passes through zero, and so has no steady slope, is a polynomial in 1/size."""
    if len(signed) < 4:
        return False
    limits = [_extrapolated(depths[-count:], signed[-count:], 1) for count in (2, 3, 4)]
    change, allowed = abs(limits[2] - limits[1]), 0.02 * max(map(abs, signed[-4:]))
    return change < allowed and change < 0.2 * abs(limits[1] - limits[0]) + 0.05 * allowed


def erratic(depths: Sequence[float], ratios: Sequence[float], last: float = 0.0) -> Trend:
    """For a ratio that oscillates or passes through zero, only the heights of its peaks tell anything."""
    half, third = len(ratios) // 2, max(1, len(ratios) // 3)
    if max(ratios[half:]) < max(ratios[:half]) + 0.08 * (depths[-1] - depths[0]) and last < 0.05:
        return Trend(Course.LEVEL)
    rise = max(ratios[-third:]) - max(ratios[:third])
    slope = rise / (depths[-1] - depths[third - 1])
    if (
        len(ratios) > 5
        and min(ratios[-third:]) > max(ratios[:third]) + 3
        and max(ratios[-third:]) > max(ratios[:-third]) + 1.2
    ):
        return Trend(Course.GROWS, slope)
    return Trend(Course.SUSPECT if slope > 0.3 and ratios[-1] == max(ratios) else Course.UNCLEAR, slope)


def _is_logarithmic(depths: Sequence[float], ratios: Sequence[float], tolerance: float) -> bool:
    """Whether the ratio itself is linear in the depth."""
    if len(ratios) < 4:
        return False
    values = [2.0 ** max(-900.0, min(900.0, ratio - ratios[-1])) for ratio in ratios[-4:]]
    rates = [
        (d - c) / (b - a) for (a, b), (c, d) in zip(pairwise(depths[-4:]), pairwise(values), strict=True)
    ]
    return min(rates) > 0 and max(rates) / min(rates) < 1 + 2 * tolerance


def _extrapolated(depths: Sequence[float], values: Sequence[Any], power: float) -> Any:
    """Lagrange's polynomial in size**-power, at infinite size."""
    steps = [2.0 ** (-power * (depth - depths[0])) for depth in depths]
    return sum(
        value * math.prod(other / (other - step) for other in steps if other != step)
        for step, value in zip(steps, values, strict=True)
    )
