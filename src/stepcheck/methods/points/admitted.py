"""The values open to one symbol, once the symbols that its conditions mention have theirs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from random import Random

from sympy import Dummy, Expr, I, Integer, Integral, S, Symbol, nextprime, pi
from sympy.core.relational import Relational

from stepcheck.domain import Kind, primality
from stepcheck.methods.points import numbers
from stepcheck.methods.points.conditions import excess, meets
from stepcheck.methods.points.numbers import Point, gaussian, height, irregular, place, rational
from stepcheck.methods.points.roots import OFFSETS, roots

Span = tuple[Fraction | None, Fraction | None]

TRIES = 12
SCAN = sorted(sign * Fraction(3, 2) ** power for sign in (1, -1) for power in range(-18, 30))
NUMBER_FACTS = ("prime", "composite", "rational", "irrational", "algebraic", "transcendental", "imaginary")
COMPASS = ((1, 0), (-1, 0), (0, 1), (0, -1))


@dataclass(eq=False)
class Slot:
    symbol: Symbol
    kind: Kind
    conditions: tuple[Relational, ...]
    known: Point
    choices: tuple[Expr, ...] | None

    def admits(self, value: Expr) -> bool:
        if self.choices is not None and value not in self.choices:
            return False
        if not is_of_kind(value, self.kind) or not meets_assumptions(self.symbol, value):
            return False
        point = self.known | {self.symbol: value}
        return all(meets(condition, point) for condition in self.conditions)

    @cached_property
    def edges(self) -> list[Expr]:
        """Where a condition changes from true to false, whether or not the value itself is admitted."""
        found: list[Expr] = []
        for condition in self.conditions:
            if condition.rel_op == "==":
                continue
            general = roots(excess(condition), S.Zero, self.symbol, self.kind is Kind.COMPLEX)
            # The variable of an integral may also be its end.
            found += [r.subs(self.known) if r.has(Integral) else r.xreplace(self.known) for r in general]
            if not general and self.kind is not Kind.COMPLEX and condition.rel_op != "!=":
                found += self._crossings(condition)
            elif not general and condition.rel_op in ("<=", ">="):
                found += self._edge_in_parts(condition)
        kind = Kind.COMPLEX if self.kind is Kind.COMPLEX else Kind.REAL
        return [edge for edge in dict.fromkeys(found) if is_of_kind(edge, kind)]

    def _edge_in_parts(self, condition: Relational) -> Iterator[Expr]:
        """Where an edge in the complex plane meets a few horizontal and vertical lines."""
        part = Dummy(real=True)
        for offset in OFFSETS[1:]:
            for line in (offset + I * part, part + I * offset):
                gap = excess(condition).xreplace(self.known | {self.symbol: line})
                yield from (line.xreplace({part: root}) for root in roots(gap, S.Zero, part, False))

    def _crossings(self, condition: Relational) -> Iterator[Expr]:
        def inside(value: Fraction) -> bool:
            return bool(meets(condition, self.known | {self.symbol: rational(value)}))

        states = [(value, inside(value)) for value in SCAN]
        changes = [(low, high, state) for (low, state), (high, other) in pairwise(states) if state != other]
        for low, high, state in sorted(changes, key=lambda change: abs(change[0]))[:4]:
            for _ in range(24):
                low, high = (middle, high) if inside(middle := (low + high) / 2) == state else (low, middle)
            yield rational(numbers.simplest_between(2 * low - high, 2 * high - low))

    @cached_property
    def spans(self) -> list[Span]:
        """The intervals between edges in which some real value is admitted."""
        cuts = sorted({at for edge in self.edges if (at := numbers.real_place(edge)) is not None})
        spans = list(pairwise([None, *cuts, None]))
        return [span for span in spans if any(map(self.admits, self._simple_in(span)))]

    def _simple_in(self, span: Span) -> Iterator[Expr]:
        low, high = span
        if low is not None and high is not None and (self.kind is not Kind.INTEGER or high - low < 12):
            if self.kind is Kind.INTEGER:
                yield from map(Integer, range(math.ceil(low), math.floor(high) + 1))
            else:
                yield from map(rational, numbers.subdivisions(low, high, 3))
            return
        steps: list[int | Fraction] = (
            [0, 1, 2, 3, 4, 5] if self.kind is Kind.INTEGER else [1, 2, Fraction(3, 2), 3, 10]
        )
        if low is not None:
            yield from (rational(math.floor(low) + step) for step in steps)
        if high is not None:
            yield from (rational(math.ceil(high) - step) for step in steps)
        if low is None and high is None:
            yield from numbers.REALS[:9]

    @cached_property
    def simple(self) -> list[Expr]:
        """Admitted values, the simplest first."""
        if self.choices is not None:
            return sorted(filter(self.admits, self.choices), key=height)
        if self.kind is Kind.COMPLEX:
            values = [*numbers.COMPLEXES, *self.edges, *self._simple_off_edges()]
        else:
            ladder = map(Integer, range(-12, 13)) if self.kind is Kind.INTEGER else numbers.REALS
            values = [
                *ladder,
                *self.edges,
                *(value for span in self.spans for value in self._simple_in(span)),
            ]
        return sorted(filter(self.admits, dict.fromkeys(map(self._fitted, values))), key=height)

    def _fitted(self, value: Expr) -> Expr:
        """A value near `value` that has a chance to meet the symbol's assumptions."""
        if value.is_Integer and primality(self.symbol) in self.conditions:
            return Integer(nextprime(value - 1))
        if meets_assumptions(self.symbol, value):
            return value
        if value.is_Integer and (self.symbol.is_prime or self.symbol.is_composite):
            return Integer(nextprime(value) + bool(self.symbol.is_composite))
        if self.symbol.is_imaginary:
            return I * value.as_real_imag()[1]
        return value * pi / 3 if self.symbol.is_rational is False else value

    def _simple_off_edges(self) -> Iterator[Expr]:
        if sum(map(self.admits, numbers.COMPLEXES)) > 8:
            return
        for x, y in filter(None, map(place, self.edges)):
            for step in (self._width / 2, self._width / 4):
                for dx, dy in COMPASS:
                    parts = (x + dx * step, y + dy * step)
                    yield gaussian(*(numbers.simplest_between(p - step / 3, p + step / 3) for p in parts))

    @cached_property
    def _width(self) -> Fraction:
        """The size of a complex region's finest feature, if that is below 1."""
        places = list(filter(None, map(place, self.edges)))
        gaps = (abs(x - u) + abs(y - v) for x, y in places for u, v in places)
        return min([Fraction(1), *filter(None, gaps)])

    def generic(self, random: Random, scale: Fraction = Fraction(1)) -> Expr | None:
        """A value with no special property, about `scale` from 0 or from an edge if there is room."""
        if self.choices is None and (self.kind is Kind.COMPLEX or self.spans):
            for attempt in range(TRIES * (3 if self.kind is Kind.COMPLEX else 1)):
                if self.kind is Kind.COMPLEX:
                    value = self._complex(random, scale, attempt)
                else:
                    value = self._real(random, scale, random.choice(self.spans))
                if self.admits(value := self._fitted(value)):
                    return value
        return random.choice(self.simple) if self.simple else None

    def _real(self, random: Random, scale: Fraction, span: Span) -> Expr:
        low, high = span
        share = Fraction(random.randrange(40, 984), 1024)
        distance = scale * Fraction(round(64 * 2 ** random.uniform(-2, 1.8)), 64)
        if self.kind is Kind.INTEGER:
            distance = scale * 10 * share
        if low is not None and high is not None and high - low < 8 * scale:
            value, distance = low + share * (high - low), (high - low) / 4
        else:
            starts = [(end, sign) for end, sign in ((low, 1), (high, -1)) if end is not None]
            if (low is None or low < 0) and (high is None or high > 0):
                starts += [(Fraction(0), 1), (Fraction(0), -1)]
            start, sign = random.choice(starts)
            value = start + sign * distance
        return rational(round(value) if self.kind is Kind.INTEGER else irregular(value, distance / 24))

    def _complex(self, random: Random, scale: Fraction, attempt: int) -> Expr:
        x = y = Fraction(0)
        if attempt >= 4 and self.edges:
            x, y = place(random.choice(self.edges)) or (x, y)
            scale = min(scale, self._width / 2) if attempt % 2 else scale
        size = scale * Fraction(round(64 * 2 ** random.uniform(-1.5, 1.5)), 64)
        angle = random.uniform(0, 2 * math.pi)
        x, y = x + size * Fraction(math.cos(angle)), y + size * Fraction(math.sin(angle))
        return gaussian(irregular(x, size / 24), irregular(y, size / 24))

    def beside(self, value: Expr, distance: Fraction) -> list[Expr]:
        """Admitted values on each side of `value`."""
        if (parts := place(value)) is None:
            return []
        x, y = parts
        if self.kind is Kind.INTEGER:
            near = [Integer(math.ceil(x) - 1), Integer(math.floor(x) + 1)]
        else:
            step = distance * min(abs(x) + abs(y) or 1, self._room(x))
            near = [
                gaussian(_near(x + dx * step, step), _near(y + dy * step, step))
                for dx, dy in COMPASS[: 4 if self.kind is Kind.COMPLEX else 2]
            ]
        return list(filter(self.admits, near))

    def _room(self, at: Fraction) -> Fraction:
        if self.kind is Kind.COMPLEX:
            return self._width
        widths = [b - a for a, b in self.spans if a is not None and b is not None and a <= at <= b]
        return min([Fraction(1), *widths])


def _near(value: Fraction, step: Fraction) -> Fraction:
    return numbers.simplest_between(value - step / 4, value + step / 4)


def is_of_kind(value: Expr, kind: Kind) -> bool:
    if value.is_Integer or kind is Kind.INTEGER:
        return bool(value.is_Integer)
    parts = place(value)
    return parts is not None and (kind is Kind.COMPLEX or not parts[1])


@lru_cache(maxsize=1024)
def unbounded_facts(symbol: Symbol) -> dict[str, bool]:
    """Those of a symbol's SymPy assumptions that no kind and no inequality expresses."""
    facts = symbol.assumptions0
    bounded = {fact: holds for fact, holds in facts.items() if holds and fact not in NUMBER_FACTS}
    implied = Symbol("x", **bounded).assumptions0 if symbol.is_commutative else facts
    wanted = (*NUMBER_FACTS, "real", "even", "odd", "positive", "negative")
    return {fact: facts[fact] for fact in wanted if fact in facts and fact not in implied}


def meets_assumptions(symbol: Symbol, value: Expr) -> bool:
    """Whether `value` is shown to be prime, say, if the symbol is."""
    return all(getattr(value, f"is_{fact}") is holds for fact, holds in unbounded_facts(symbol).items())
