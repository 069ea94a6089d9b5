"""Turns a failing point into the simplest one that fails in the same way."""

import math
from collections.abc import Iterator
from fractions import Fraction

from sympy import Expr

from stepcheck.methods.points import numbers
from stepcheck.methods.points.finding import Finding, Status
from stepcheck.methods.points.numbers import Point, height, point_height
from stepcheck.methods.sampling.search import Search


def shrink(search: Search, failure: Finding) -> Finding:
    """A simpler failing point. One at which the sides differ is never traded for a pole."""
    effort, region = search.effort, search.region
    tries = 3 * min(effort.simple, 24) + 2 * len(region.symbols)
    digits = math.ceil(1.1 * failure.shared_digits) + 5

    def failing(point: Point) -> Finding | None:
        nonlocal tries
        tries -= 1
        found = search.test(point) if digits <= effort.digits else search.deeply(point, digits)
        alike = found.balls is not None or failure.balls is None
        return found if found.status is Status.FAILS and alike else None

    first = region.finite[: effort.simple * 3] if region.finite else region.simple(min(effort.simple, 24))
    for point in sorted(first, key=point_height):
        if point_height(point) >= point_height(failure.point) or search.budget.expired:
            break
        if found := failing(point):
            return found
    for symbol in region.symbols:
        value = failure.point[symbol]
        simple = region.slot(symbol, failure.point).simple[: max(4, effort.simple // 2)]
        for other in dict.fromkeys([*simple, *_roundings(value)]):
            if tries <= 0 or search.budget.expired:
                return failure
            point = failure.point | {symbol: other}
            if height(other) < height(value) and region.contains(point) and (found := failing(point)):
                failure = found
                break
    return failure


def _roundings(value: Expr) -> Iterator[Expr]:
    parts = numbers.place(value) or (Fraction(0), Fraction(0))
    for bits in (1, 2, 4, 6, 9, 13, 18, 26, 36):
        error = (abs(parts[0]) + abs(parts[1])) / 2**bits
        if error:
            yield numbers.gaussian(*(numbers.simplest_between(part - error, part + error) for part in parts))
