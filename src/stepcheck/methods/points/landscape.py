"""A domain laid out in unbounded coordinates, in which a search can move quickly.

A coordinate is about the logarithm of the distance to the nearest end of its symbol's range, so that one
step length suits a tiny value and a huge one. Whatever a search finds here is then tested at an exact point.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from random import Random

from flint import acb, arb, ctx, fmpq
from sympy import Basic, Expr, Ge, Le, Mod, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from stepcheck.budget import Budget
from stepcheck.domain import Kind
from stepcheck.methods.points import numbers
from stepcheck.methods.points.admitted import Slot, Span
from stepcheck.methods.points.conditions import excess
from stepcheck.methods.points.descent import Vector, minimise
from stepcheck.methods.points.numbers import NO_VALUE, Point, place
from stepcheck.methods.points.region import Region
from stepcheck.numeric.compiler import ball_of, number_of
from stepcheck.numeric.conditions import compile_condition
from stepcheck.numeric.numbers import Number, ball, gaussian
from stepcheck.numeric.scope import Scope

BITS = 160
FARTHEST = 400.0  # coordinate, which is about 170 decades
LARGEST = Fraction(10**200)
LINE = (-6.1, -3.3, 2.6, 3.4, 4.1, 4.7, 5.6, 6.7, 14.0, 45.0, 300.0)  # far coordinates along one axis
ON_EDGE = 1e-14  # a place this close to an edge cannot be told from it
PERIODIC = (TrigonometricFunction, Mod)
Values = dict[Symbol, Number]


@dataclass(frozen=True)
class Axis:
    """One real coordinate of a symbol. A complex symbol has two."""

    symbol: Symbol
    low: Fraction | None = None
    high: Fraction | None = None
    whole: bool = False

    def parts(self, t: float) -> tuple[Fraction, float]:
        """The value at `t`, as an end of the range and the distance from it."""
        t = max(-FARTHEST, min(t, FARTHEST))
        if self.low is not None and self.high is not None:
            distance = _bounded(self.high - self.low) / (1 + math.exp(abs(t)))
            return (self.low, distance) if t < 0 else (self.high, -distance)
        if self.low is not None:
            return self.low, math.exp(t)
        return (Fraction(0), math.sinh(t)) if self.high is None else (self.high, -math.exp(-t))

    def value(self, t: float) -> fmpq:
        end, distance = self.parts(t)
        value = fmpq(end.numerator, end.denominator) + fmpq(*distance.as_integer_ratio())
        return fmpq(value.round()) if self.whole else value

    def simple_value(self, t: float, tolerance: float) -> Fraction:
        end, distance = self.parts(t)
        value, error = end + Fraction(distance), Fraction(abs(distance) * tolerance)
        if self.whole or not error:
            return Fraction(round(value)) if self.whole else value
        return numbers.simplest_between(value - error, value + error)

    def coordinate(self, value: Fraction) -> float:
        if self.low is None and self.high is None:
            return math.asinh(_bounded(value))
        rise, fall = (
            0.0 if end is None else math.log(max(1e-12, _bounded(abs(value - end))))
            for end in (self.low, self.high)
        )
        return rise - fall


def _bounded(value: Fraction) -> float:
    return float(max(-LARGEST, min(value, LARGEST)))


def axes_of(region: Region, symbol: Symbol) -> list[Axis]:
    kind, half = region.domain.kinds[symbol], Fraction(1, 2)
    if choices := region.domain.choices.get(symbol):
        return [Axis(symbol, -half, len(choices) - half, whole=True)]
    if kind is Kind.COMPLEX:
        return [Axis(symbol), Axis(symbol)]
    slot = region.slot(symbol, {})
    if (bounds := tuple(c for c in slot.conditions if not c.has(*PERIODIC))) != slot.conditions:
        slot = Slot(symbol, kind, bounds, {}, None)  # what is periodic sets no end
    spans = [span for span in slot.spans if kind is Kind.REAL or _holds_more_than_its_end(slot, span)]
    low, high = (spans[0][0], spans[-1][1]) if spans else (None, None)
    if kind is Kind.REAL:
        return [Axis(symbol, low, high)]
    if low is not None:
        low = math.floor(low) + (-half if slot.admits(numbers.rational(math.floor(low))) else half)
    if high is not None:
        high = math.ceil(high) + (half if slot.admits(numbers.rational(math.ceil(high))) else -half)
    return [Axis(symbol, low, high, whole=True)]


def _holds_more_than_its_end(slot: Slot, span: Span) -> bool:
    """False for a span such as (-oo, 0] under n >= 0, which admits only its end."""
    low, high = span
    if (low is None) == (high is None):
        return True
    start, sign = (math.floor(low), 1) if low is not None else (math.ceil(high or 0), -1)
    return any(slot.admits(numbers.rational(start + sign * step)) for step in range(1, 8))


class Landscape:
    """`limits` are the largest sizes of symbols, and `conditions` hold besides those of the region."""

    def __init__(
        self,
        region: Region,
        budget: Budget,
        limits: Mapping[Symbol, int] | None = None,
        conditions: Iterable[Basic] = (),
    ) -> None:
        self.region, self.budget = region, budget
        self.axes = [axis for symbol in region.symbols for axis in axes_of(region, symbol)]
        self.limits = {
            axis.symbol: limits[axis.symbol] + math.ceil(abs(axis.parts(0)[0]))
            for axis in self.axes
            if limits and axis.symbol in limits
        }
        self._visited: dict[tuple[float, ...], Values | None] = {}
        self._conditions = {c: compile_condition(c) for c in (*region.domain.conditions, *conditions)}

    def values(self, vector: Vector) -> Values | None:
        """None outside the domain, beyond the limits, or once time has run out."""
        for axis, t in zip(self.axes, vector, strict=True):
            if (
                axis.symbol in self.limits
                and abs(axis.parts(t)[0] + axis.parts(t)[1]) > self.limits[axis.symbol]
            ):
                return None
        if (key := tuple(vector)) not in self._visited:
            self._visited[key] = self._values(vector)
        return None if self.budget.expired else self._visited[key]

    def _values(self, vector: Vector) -> Values | None:
        parts: dict[Symbol, list[fmpq]] = {}
        for axis, t in zip(self.axes, vector, strict=True):
            parts.setdefault(axis.symbol, []).append(axis.value(t))
        domain, values = self.region.domain, {}
        with ctx.workprec(BITS):
            for symbol, (real, *imaginary) in parts.items():
                if choices := domain.choices.get(symbol):
                    index = max(0, min(int(real), len(choices) - 1))
                    values[symbol] = number_of(choices[index], Scope({}, self.budget))
                elif domain.kinds[symbol] is Kind.INTEGER:
                    values[symbol] = real
                else:
                    values[symbol] = ball(gaussian(real, imaginary[0]) if imaginary else real).mid()
        return values if self.contains(values) else None

    def contains(self, values: Values) -> bool:
        """Whether every point of these balls is certain to meet the conditions."""
        scope = Scope(values, self.budget)
        try:
            with ctx.workprec(BITS):
                return all(condition(scope) for condition in self._conditions.values())
        except NO_VALUE:
            return False

    def surrounds(self, values: Values, share: float) -> bool:
        """Whether the domain also holds all that lies within `share` of the size of each real value."""
        return self.contains(self._widened(values, share))

    def holds_with_edges(self, values: Values, share: float) -> bool:
        """Like `surrounds`, but the point may also lie on the edge of a condition such as `g(x) >= 0`."""
        wide, exact = Scope(self._widened(values, share), self.budget), self._widened(values, ON_EDGE)
        for condition, holds in self._conditions.items():
            with suppress(*NO_VALUE), ctx.workprec(BITS):
                if holds(wide):
                    continue
            gap = self.value(excess(condition), exact) if isinstance(condition, (Le, Ge)) else None
            if gap is None or not gap.contains(0):
                return False
        return True

    def _widened(self, values: Values, share: float) -> Values:
        kinds, wide = self.region.domain.kinds, dict(values)
        with ctx.workprec(BITS):
            for symbol in self.continuous:
                error = arb(0, share * max(1.0, float(abs(ball(values[symbol])))))
                wide[symbol] = ball(values[symbol]) + acb(
                    error, error if kinds[symbol] is Kind.COMPLEX else 0
                )
        return wide

    @property
    def continuous(self) -> list[Symbol]:
        return list(dict.fromkeys(axis.symbol for axis in self.axes if not axis.whole))

    def value(self, expr: Basic, values: Values | None, bits: int = BITS) -> acb | None:
        """With more bits where digits are lost, as they are in a Bessel function of high order."""
        if values is None:
            return None
        for more in (bits, 4 * bits, 12 * bits):
            try:
                with ctx.workprec(more):
                    value = ball_of(expr, Scope(values, self.budget, careful=False))
            except NO_VALUE:
                return None
            if not value.is_finite():
                return None
            if value.rel_accuracy_bits() > 24 or value.rad() < 2.0**-100:
                break
        return value

    def point(self, vector: Vector, tolerance: float = 1e-12) -> Point:
        """The simplest exact point within `tolerance` of each distance to an end. It may be outside."""
        parts: dict[Symbol, list[Fraction]] = {}
        for axis, t in zip(self.axes, vector, strict=True):
            parts.setdefault(axis.symbol, []).append(axis.simple_value(t, tolerance))
        choices = self.region.domain.choices
        return {
            symbol: choices[symbol][max(0, min(int(real), len(choices[symbol]) - 1))]
            if symbol in choices
            else numbers.gaussian(real, *imaginary or [Fraction(0)])
            for symbol, (real, *imaginary) in parts.items()
        }

    def vector(self, point: Mapping[Symbol, Expr]) -> Vector:
        """The inverse of `point`. A symbol that has no value starts in the middle of its range."""
        vector, previous = [], None
        for axis in self.axes:
            if (value := point.get(axis.symbol)) is None:
                vector.append(0.0)
            elif choices := self.region.domain.choices.get(axis.symbol):
                vector.append(axis.coordinate(Fraction(choices.index(value))))
            else:
                parts = place(value) or (Fraction(0), Fraction(0))
                vector.append(axis.coordinate(parts[axis.symbol == previous]))
            previous = axis.symbol
        return vector

    def scattered(self, known: list[Vector], count: int, random: Random) -> list[Vector]:
        """An even scan if there is one coordinate; else draws around the origin and around `known`."""
        if len(self.axes) == 1:
            shares = [2 * (step + 0.45) / count - 1 for step in range(count)]
            return [[3 * share + 6 * share**5] for share in shares] + [
                [s * t] for t in LINE[-3:] for s in (1, -1)
            ]
        centres = [[0.0] * len(self.axes), *known]
        draws = (  # in a thin domain, a move along few axes is more likely to stay inside
            [
                t + random.gauss(0, (2.5, 1.0, 0.3)[turn % 3]) * (turn % 2 or random.random() < 0.5)
                for t in centre
            ]
            for turn, centre in enumerate(random.choices(centres, k=4 * count))
        )
        lines = [[*v[:k], t, *v[k + 1 :]] for v in centres[:2] for k in range(min(len(v), 3)) for t in LINE]
        return lines + list(islice((vector for vector in draws if self.values(vector) is not None), count))


def lowest_near(
    function: Callable[[Vector], float],
    start: Vector,
    free: list[int],
    calls: int,
    step: float = 0.3,
    stop_below: float = 0.0,
) -> tuple[Vector, float]:
    """Goes downhill from `start`, moving only the coordinates `free`."""

    def moved(shifts: Vector) -> Vector:
        by = dict(zip(free, shifts, strict=True))
        return [t + by.get(index, 0.0) for index, t in enumerate(start)]

    shifts, value = minimise(lambda v: function(moved(v)), [0.0] * len(free), calls, stop_below, step)
    return moved(shifts), value
