"""Builds exact points of a domain, one symbol after another, from the bounds that the earlier ones leave."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from random import Random

from sympy import Expr, Integer, Symbol
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.domain import Domain, EmptyDomain, Kind
from stepcheck.methods.points.admitted import Slot, is_of_kind, meets_assumptions
from stepcheck.methods.points.conditions import excess, meets
from stepcheck.methods.points.descent import coordinates, minimise, point_at
from stepcheck.methods.points.linear import Inequalities
from stepcheck.methods.points.numbers import Point, enclosure, point_height, rational

Chooser = Callable[[Slot], Expr | None]

MAX_FINITE = 20_000  # candidates to enumerate
MAX_VISITS = 1_500  # values to try in the search for simple points


class Region:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        # Integers come first, since a real symbol can adapt to them more easily than they to it.
        self.symbols = sorted(
            domain.symbols, key=lambda s: (s not in domain.choices, list(Kind).index(domain.kinds[s]))
        )
        self._rows = Inequalities(domain).consequences(self.symbols) if domain.conditions else []
        conditions = list(domain.conditions)
        if any(len(condition.free_symbols) > 1 for condition in conditions):
            conditions += [row.condition() for row in self._rows if row.terms]
        self._conditions = {
            symbol: [(c, others) for c in conditions if (others := _others(c, symbol)) is not None]
            for symbol in self.symbols
        }
        self._slots: dict[object, Slot] = {}
        self._simple: list[Point] = []
        self._simple_search = self._by_level()

    def contains(self, point: Point) -> bool:
        return (
            all(is_of_kind(point[symbol], kind) for symbol, kind in self.domain.kinds.items())
            and all(meets_assumptions(symbol, point[symbol]) for symbol in self.symbols)
            and all(point[symbol] in values for symbol, values in self.domain.choices.items())
            and all(meets(condition, point) for condition in self.domain.conditions)
        )

    def slot(self, symbol: Symbol, point: Point) -> Slot:
        """What `symbol` may be, given the other values of `point`, which need not be complete."""
        active = [(c, others) for c, others in self._conditions[symbol] if all(s in point for s in others)]
        known = {other: point[other] for _, others in active for other in others}
        conditions = tuple(condition for condition, _ in active)
        key = (symbol, conditions, *known.values())
        if key not in self._slots:
            kind, choices = self.domain.kinds[symbol], self.domain.choices.get(symbol)
            self._slots[key] = Slot(symbol, kind, conditions, known, choices)
        return self._slots[key]

    def complete(self, fixed: Point, choose: Chooser) -> Point | None:
        """A point with the values `fixed`, and the rest as `choose` has them."""
        point: Point = {}
        for symbol in (*fixed, *(s for s in self.symbols if s not in fixed)):
            slot = self.slot(symbol, point)
            value = fixed[symbol] if symbol in fixed else choose(slot)
            if value is None or (symbol in fixed and not slot.admits(value)):
                return None
            point[symbol] = value
        return {symbol: point[symbol] for symbol in self.symbols} if self._constants_hold else None

    def moved(self, base: Point, changes: Point, random: Random) -> Point | None:
        """`base` with `changes`, and other symbols redrawn only where the domain demands it."""

        def keep(slot: Slot) -> Expr | None:
            return base[slot.symbol] if slot.admits(base[slot.symbol]) else slot.generic(random)

        return self.complete(changes, keep)

    def draw(self, random: Random, choose: Chooser) -> Point | None:
        for _ in range(6):
            if (point := self.complete({}, choose)) is not None:
                return point
        if not (starts := self.simple(8)):
            return None
        # The domain is thin in the order of the symbols, so walk within it instead.
        point = dict(random.choice(starts))
        for symbol in 2 * random.sample(self.symbols, len(self.symbols)):
            if (value := choose(self.slot(symbol, point))) is not None:
                point[symbol] = value
        return point

    def generic(self, random: Random, scale: Fraction = Fraction(1)) -> Point | None:
        return self.draw(random, lambda slot: slot.generic(random, scale))

    def simple(self, count: int) -> list[Point]:
        """The `count` simplest points, or as many as are found."""
        try:
            self._simple += islice(self._simple_search, max(0, count - len(self._simple)))
        except BaseException:  # an interrupted generator is spent, and regions are cached
            self._simple, self._simple_search = [], self._by_level()
            raise
        return self._simple[:count]

    def _by_level(self) -> Iterator[Point]:
        visits = 0

        def extend(point: Point, level: int) -> Iterator[Point]:
            nonlocal visits
            symbol = self.symbols[len(point)]
            values = self.slot(symbol, point).simple
            if len(point) == len(self.symbols) - 1:
                yield from (point | {symbol: value} for value in values[level : level + 1])
                return
            for rank, value in enumerate(values[: level + 1]):
                if (visits := visits + 1) < MAX_VISITS:
                    yield from extend(point | {symbol: value}, level - rank)

        if not self._constants_hold:
            return
        if not self.symbols:
            yield {}
            return
        found = False
        for level in range(60):
            for point in extend({}, level):
                found = True
                yield point
            if not found and level == 6 and (searched := self._searched()) is not None:
                found = True
                yield searched

    def _searched(self) -> Point | None:
        """Walks downhill on how badly the inequalities are broken."""
        ordered = [c for c in self.domain.conditions if c.rel_op[0] in "<>"]

        def violation(vector: list[float]) -> float:
            point = point_at(vector, start, self.domain)
            values = [v for c in ordered if (v := enclosure(excess(c), point, 64)) is not None]
            if len(values) < len(ordered):
                return math.inf
            signs = [1 if c.rel_op[0] == "<" else -1 for c in ordered]
            return max((s * float(v.real.mid()) for s, v in zip(signs, values, strict=True)), default=0.0)

        for first in (1, -2, 30):
            start = {s: (self.domain.choices.get(s) or [Integer(first)])[0] for s in self.symbols}
            best, _ = minimise(violation, coordinates(start, self.domain), 150 * len(start), stop_below=0)
            if self.contains(point := point_at(best, start, self.domain)):
                return point
        return None

    @cached_property
    def _constants_hold(self) -> bool:
        return all(meets(c, {}) for c in self.domain.conditions if not c.free_symbols)

    @property
    def is_absurd(self) -> bool:
        """Whether its inequalities contradict one another."""
        return any(row.absurd for row in self._rows)

    @cached_property
    def finite(self) -> list[Point] | None:
        """Every point, the simplest first, if the domain is shown to have a modest number of them."""
        if self.is_absurd:
            return []
        if any(meets(c, {}) is False for c in self.domain.conditions if not c.free_symbols):
            return []
        points: list[Point] = [{}]
        for symbol in self.symbols:
            extended, tried = [], 0
            for point in points:
                values = self._all_values(symbol, point)
                if values is None or (tried := tried + len(values)) > MAX_FINITE:
                    return None
                conditions = self.slot(symbol, point).conditions
                for value in values:
                    met = [meets(condition, point | {symbol: value}) for condition in conditions]
                    if None in met and False not in met:
                        return None
                    fits = is_of_kind(value, self.domain.kinds[symbol]) and meets_assumptions(symbol, value)
                    if all(met) and fits:
                        extended.append(point | {symbol: value})
            points = extended
        return sorted(points, key=point_height) if self._constants_hold else None

    def _all_values(self, symbol: Symbol, point: Point) -> list[Expr] | None:
        if symbol in self.domain.choices:
            return list(self.domain.choices[symbol])
        lows: list[Fraction] = []
        highs: list[Fraction] = []
        for row in self._rows:
            others = [(point.get(term), weight) for term, weight in row.terms.items() if term != symbol]
            if symbol in row.terms and all(value is not None and value.is_Rational for value, _ in others):
                rest = row.constant + sum(weight * Fraction(v.p, v.q) for v, weight in others if v)
                (lows if row.terms[symbol] > 0 else highs).append(-rest / row.terms[symbol])
        if not lows or not highs:
            return None
        low, high = max(lows), min(highs)
        if self.domain.kinds[symbol] is not Kind.INTEGER:
            return None if low < high else [rational(low)]
        whole = range(math.ceil(low), math.floor(high) + 1)
        return list(map(Integer, whole)) if high - low < MAX_FINITE else None

    def refuse_if_empty(self) -> None:
        if self.finite == []:
            raise EmptyDomain(f'no point satisfies "{self.domain}"')


def with_values(domain: Domain, values: Point) -> Domain:
    """What is left of a domain once some symbols have values."""
    return replace(
        domain.rewritten(lambda side: trees.valued(side, values)),
        kinds={symbol: kind for symbol, kind in domain.kinds.items() if symbol not in values},
        choices={symbol: listed for symbol, listed in domain.choices.items() if symbol not in values},
    )


def _others(condition: Relational, symbol: Symbol) -> list[Symbol] | None:
    symbols = condition.free_symbols
    return sorted(symbols - {symbol}, key=str) if symbol in symbols else None


def region_of(domain: Domain) -> Region:
    """Of the domain's bounds. Sorts and equations are for `methods.instances`, which leaves none."""
    domain = domain.bounds
    kinds = tuple((symbol, domain.kinds[symbol]) for symbol in domain.symbols)
    return _region(kinds, domain.conditions, tuple(domain.choices.items()))


@lru_cache(maxsize=64)
def _region(
    kinds: tuple[tuple[Symbol, Kind], ...],
    conditions: tuple[Relational, ...],
    choices: tuple[tuple[Symbol, tuple[Expr, ...]], ...],
) -> Region:
    return Region(Domain(dict(kinds), conditions, dict(choices)))


def simple_points(domain: Domain, count: int) -> list[Point]:
    """Up to `count` points, the simplest first. These are often special: zeros, edges and diagonals."""
    return [dict(point) for point in region_of(domain).simple(count)]


def generic_points(domain: Domain, count: int, seed: str = "") -> list[Point]:
    """Up to `count` different points of moderate size and no special property."""
    region, random = region_of(domain), Random(seed)
    found: list[Point] = []
    for _ in range(3 * count):
        if len(found) == count or (point := region.generic(random)) is None:
            break
        if point not in found:
            found.append(point)
    return found
