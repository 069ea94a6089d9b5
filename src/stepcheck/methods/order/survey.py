"""Names the trend along one path: from readings, and then from what lies beyond and between them."""

import math
from dataclasses import replace

from stepcheck.budget import Budget
from stepcheck.methods.order.beyond import Beyond
from stepcheck.methods.order.far import survey_far
from stepcheck.methods.order.form import (
    has_creeping_power,
    has_curved_power,
    has_drifting_power,
    has_smooth_sums,
    is_modest,
)
from stepcheck.methods.order.near import survey_near
from stepcheck.methods.order.path import Path, Reading
from stepcheck.methods.order.trend import DRIFT, HOLDING, Course, Survey, Trend
from stepcheck.methods.points.numbers import log2
from stepcheck.methods.sampling.erratic import has_uneven_sum
from stepcheck.numeric.series.sequence import size
from stepcheck.numeric.series.swings import Swings

TIGHT_BITS = 8  # by which a bound over all phases may exceed the readings, and still say something
SUMMABLE = -1.2  # terms that go as a lower power plainly converge
BETWEEN_SAMPLES = "the difference swings, and its peaks between the samples may outgrow the stated error"


def survey(path: Path, budget: Budget) -> Survey | None:
    """None if too few readings could be taken. Raises Undefined."""
    found = survey_far(path, budget) if not is_modest(path) or has_smooth_sums(path) else None
    found = found or survey_near(path, budget)
    if found is None or path.approximation.sizes or found.readings[-1].error == -math.inf:
        return found
    if has_creeping_power(path):
        reason = "an exponent holds an iterated logarithm, which may turn beyond any size that can be reached"
        return found.with_trend(Course.UNCLEAR, obstacle=reason)
    if found.trend.course is Course.FALLS and has_curved_power(path):
        reason = "the order varies with the other symbols in a way that samples do not bound"
        return found.with_trend(Course.UNCLEAR, obstacle=reason)
    last = found.readings[-1]
    is_fine = found.trend.course in HOLDING and last.error < last.depth / 2
    if is_fine and has_uneven_sum(path.sides, [path.approximation.variable]):
        reason = "the terms of a sum jump with no period, and may add up to any height late"
        return found.with_trend(Course.UNCLEAR, obstacle=reason)
    beyond = Beyond(path, budget)
    if not found.far and (has_drifting_power(path) or _terms_turn(found, beyond)):
        reason = "the terms of a sum or integral follow another law beyond the sizes that were reached"
        return found.with_trend(Course.UNCLEAR, obstacle=reason)
    if found.trend.course in HOLDING and beyond.may_spike():
        return found.with_trend(Course.UNCLEAR, obstacle=BETWEEN_SAMPLES)
    if (swinging := beyond.swings()) is not None:
        return _between_samples(found, beyond, swinging)
    if _cancels(found.readings[-1]) or (course := beyond.course()) is None:
        return found
    unseen = course is not found.trend.course and not (course in HOLDING and found.trend.course in HOLDING)
    return replace(found, trend=Trend(course, found.trend.slope, unseen), far=found.far or unseen)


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
        return found if course in HOLDING else found.with_trend(Course.LEVEL, unseen=True)
    if swinging.spiky and bounded is None and beyond.has_poles(swinging):
        return replace(found, trend=Trend(Course.GROWS, unseen=True), far=True)
    last = found.readings[-1]  # a bound far above the samples has missed what cancels, and says nothing
    tight = size(swinging.bound.probe(1 << round(last.depth), 8, most=4096)) < last.ratio + TIGHT_BITS
    if course in HOLDING and (swinging.spiky or (bounded is False and last.measured and tight)):
        return found.with_trend(Course.UNCLEAR, obstacle=BETWEEN_SAMPLES)
    return found
