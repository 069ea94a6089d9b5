"""Surveys a path out to hundreds of decades, where constants no longer matter."""

import sympy as sp
from sympy import Tuple

from stepcheck.budget import Budget
from stepcheck.methods.order import trend
from stepcheck.methods.order.constants import constants
from stepcheck.methods.order.form import may_oscillate
from stepcheck.methods.order.path import CLUSTER, Path, Reading
from stepcheck.methods.order.trend import (
    HOLDING,
    MARGIN,
    SLIGHT_POWER,
    SWING,
    Course,
    Survey,
    Trend,
    unmeasured,
)

MOST_DECADES = 1280
RIPPLE = 1e-3  # bits by which the ratios of one cluster differ at most if the ratio is smooth


def survey_far(path: Path, budget: Budget) -> Survey | None:
    first, count = 5 + min(_decades(path), 100), CLUSTER if may_oscillate(path) else 1
    levels: dict[int, tuple[Reading, float]] = {}

    def readings(decades: list[int]) -> tuple[Reading, ...] | None:
        for exponent in decades:
            if exponent not in levels:
                if (found := path.worst(path.cluster(10**exponent, count), budget)) is None:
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
    if faint := unmeasured(taken):
        return Survey(path, taken, faint, far=True)
    spread = max(levels[exponent][1] for exponent in decades[-2:])
    if spread < RIPPLE:
        while (found := _smooth_trend(path, taken, spread, 2 * decades[-1] > MOST_DECADES)) is None:
            decades = [2 * exponent for exponent in decades]
            if (deeper := readings(decades)) is None or unmeasured(deeper):
                rises = taken[-1].ratio > taken[-2].ratio
                return Survey(path, taken, Trend(Course.SUSPECT if rises else Course.UNCLEAR), far=True)
            taken = deeper
        return Survey(path, taken, found, far=True)

    found = trend.swinging(taken)
    if found.course in HOLDING or found.slope > trend.POWER_SLOPE:
        return Survey(path, taken, found, far=True)
    # Growth this slow may be a logarithm, a slow oscillation, or a rise before a fall.
    multiples = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128)
    longer = readings([first * times for times in multiples if first * times <= MOST_DECADES])
    if longer is None or unmeasured(longer):
        return Survey(path, taken, Trend(Course.SUSPECT, found.slope), far=True)
    ratios = [reading.ratio for reading in longer]
    if max(ratios[-3:]) < max(ratios[:-3]) + SWING:
        return Survey(path, longer, Trend(Course.LEVEL), far=True)
    return Survey(path, longer, trend.swinging(longer), far=True)


def _decades(path: Path) -> int:
    """Of the largest or smallest number in sight."""
    numbers = Tuple(path.sides, path.approximation.error, *path.base.values()).atoms(sp.Rational)
    return max((abs(abs(r.p).bit_length() - r.q.bit_length()) * 3 // 10 for r in numbers if r), default=0)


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
