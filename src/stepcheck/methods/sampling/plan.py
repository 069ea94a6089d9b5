"""The points at which a claim is tried, by the kind of fault that each is meant to find."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, pairwise, product
from random import Random

from sympy import Expr, Function, Integer, S, Symbol

from stepcheck import trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Kind
from stepcheck.methods.points import numbers
from stepcheck.methods.points.admitted import Slot
from stepcheck.methods.points.effort import DISCRETE, LONG_SUM, Effort, function_names, size_limits
from stepcheck.methods.points.forms import largest_constant
from stepcheck.methods.points.numbers import NO_DEADLINE, NO_VALUE, Point, place, rational
from stepcheck.methods.points.region import Region
from stepcheck.methods.points.roots import root_at, roots
from stepcheck.methods.sampling.landmarks import landmarks, near_ties, periods, resonances
from stepcheck.numeric.evaluate import cost, evaluate

LARGE_INTEGERS = (100, 127, 256, 1001, 1024, 10**4 + 7, 10**5, 10**6 + 3, 2**32 + 1, 10**18)
MANY_DIVISORS = (2310, 5040, 30030, 510510, 720720, 6469693230, 614889782588491410)
HUGE_SUMS = (10**9, 10**100)
LONG_FORMULA = 25  # nodes
SOLVED_SWEEP = 2000  # values of one integer, for each of which another is solved for
DISCRETE_SWEEP = 20  # times the usual, since floors and remainders fail at isolated integers


class Plan:
    def __init__(self, claim: Claim, region: Region, effort: Effort, random: Random) -> None:
        self.claim, self.region, self.effort, self.random = claim, region, effort, random
        self.limits = size_limits(claim)
        self.thorough = effort.cheap
        self.bases: list[Point] = []
        self.marks: dict[Symbol, list[Expr]] = {symbol: [] for symbol in region.symbols}

    def generic(self, count: int) -> Iterator[Point]:
        """Of several draws, the one that shows the most new combinations of signs."""
        for _ in range(count):
            draws = (self.region.generic(self.random) for _ in range(4 if self.bases else 1))
            seen = {feature for base in self.bases for feature in _features(base)}
            points = [point for point in draws if point is not None and point not in self.bases]
            if points:
                self.bases.append(max(points, key=lambda point: len(_features(point) - seen)))
                yield self.bases[-1]

    def simple(self) -> Iterator[Point]:
        yield from self.region.simple(self.effort.simple)

    def edges(self) -> Iterator[tuple[str, Point]]:
        """The closed ends of each symbol's range, by name."""
        for symbol in self.region.symbols:
            for base in chain(self.bases[: 1 + self.thorough], self._outliers(symbol)):
                slot = self._slot(symbol, base)
                for index, value in enumerate(slot.choices or slot.edges[:8]):
                    for point in self._moved(base, symbol, value):
                        yield f"{symbol} {index}", point

    def _outliers(self, symbol: Symbol) -> Iterator[Point]:
        """Convergence at one symbol's edge is lost, if at all, where another is very low or very high."""
        base = self.bases[0]
        if not self._has_few_symbols or not self._slot(symbol, base).edges:
            return
        for other in (other for other in self.region.symbols if other != symbol):
            slot = self._slot(other, base)
            draws = [slot.generic(self.random, Fraction(scale)) for scale in (1, 4) * 4]
            values = sorted((value for value in draws if value is not None and place(value)), key=_real_part)
            for value in values[:: max(1, len(values) - 1)]:
                yield from self._moved(base, other, value)
            if self.thorough and self.region.domain.kinds[other] is Kind.COMPLEX:  # on the usual cut
                yield from self._moved(base, other, Integer(-2))

    @property
    def _has_few_symbols(self) -> bool:
        return 1 < len(self.region.symbols) <= 4 and bool(self.effort.scales)

    def _corners(self, distance: Fraction) -> Iterator[Point]:
        """Every symbol at an end of its range at once, and then close to one."""
        if not self._has_few_symbols:
            return
        slots = [self._slot(symbol, self.bases[0]) for symbol in self.region.symbols]
        on = {s.symbol: [*filter(s.admits, s.edges)][:3] for s in slots}
        near = {s.symbol: [v for edge in s.edges[:3] for v in s.beside(edge, distance)[:1]] for s in slots}
        for values in (on, near):
            yield from islice(self._combinations(values), self.effort.landmarks // 3)

    @cached_property
    def _landmarks(self) -> list[tuple[int, Symbol, Expr]]:
        marks = landmarks(self.claim)
        for _, symbol, value in marks:
            self.marks[symbol].append(value)
        return marks

    def singular(self) -> Iterator[tuple[str, Point]]:
        """Poles, branch points and kinks, by name."""
        marks = [(symbol, value) for rank, symbol, value in self._landmarks if rank == 0]
        named = ((f"at {index}", point) for index, mark in enumerate(marks) for point in self._at(*mark, 0))
        yield from islice(named, self.effort.landmarks // 2)

    def special(self) -> Iterator[Point]:
        on = (self._at(symbol, value, rank) for rank, symbol, value in self._landmarks if rank)
        yield from islice(_distinct(chain.from_iterable(on)), 3 * self.effort.landmarks // 4)
        yield from islice(self._jointly(), self.effort.landmarks // 6)
        yield from islice(_distinct(self._beside_edges()), self.effort.landmarks // 3)
        yield from self._corners(Fraction(1, 1000 if self.thorough else 20))
        yield from islice(_distinct(self._between_marks()), self.effort.landmarks // 2)

    def _at(self, symbol: Symbol, value: Expr, rank: int) -> Iterator[Point]:
        """Generic values of the other symbols show the most, but an integer root may need simple ones."""
        bases = (
            [*self.bases[:4], *self.region.simple(12)[::-1]]
            if len(self.region.symbols) > 1
            else self.bases[:1]
        )
        points = (point for base in bases for point in self._moved(base, symbol, _value_at(value, base)))
        found = list(islice(points, 2 if self.thorough and rank < 2 else 1))
        yield from found or islice(self._repeats(symbol, value), 1)

    def _repeats(self, symbol: Symbol, value: Expr) -> Iterator[Point]:
        """A landmark outside the domain may recur inside it, a whole number of periods away."""
        base = self.bases[0]
        for period in periods(self.claim.lhs, self.claim.rhs, symbol):
            start, step = _value_at(value, base), period.xreplace(base)
            at, length = place(start), numbers.real_place(step)
            if at and length:
                turns = ((place(base[symbol]) or at)[0] - at[0]) // length
                for turn in (turns, turns + 1):
                    yield from self._moved(base, symbol, start + turn * step)

    def _jointly(self) -> Iterator[Point]:
        """Every symbol at a landmark of its own, as at the top of a peak in several variables."""
        return self._combinations(
            {s: [m for m in marks if m.is_number][:3] for s, marks in self.marks.items()}
        )

    def _combinations(self, own: dict[Symbol, list[Expr]]) -> Iterator[Point]:
        if len(own := {symbol: marks for symbol, marks in own.items() if marks}) > 1:
            for values in islice(product(*own.values()), self.effort.landmarks):
                point = self.region.moved(self.bases[0], dict(zip(own, values, strict=True)), self.random)
                if point is not None and self.affordable(point):
                    yield point

    def _beside_edges(self) -> Iterator[Point]:
        if self.thorough and Kind.INTEGER in self.region.domain.kinds.values():  # the least sizes, too
            for base, symbol in product(self.region.simple(1), self.region.symbols):
                slot = self._slot(symbol, base)
                for value in (v for edge in slot.edges[:2] for v in slot.beside(edge, Fraction(1, 10**9))):
                    yield from self._moved(base, symbol, value) if slot.kind is Kind.REAL else ()
        for distance in (Fraction(1, 1000), Fraction(1, 10**12)) if self.thorough else (Fraction(1, 20),):
            for symbol in self.region.symbols:
                base = self.random.choice(self.bases)
                slot = self._slot(symbol, base)
                for edge in slot.edges[:6]:
                    for value in slot.beside(edge, distance):
                        yield from self._moved(base, symbol, value)

    def _between_marks(self) -> Iterator[Point]:
        """One point in each interval that the landmarks cut out, and points just off each branch cut."""
        streams = []
        for symbol, marks in self.marks.items():
            base = self.random.choice(self.bases)
            slot = self._slot(symbol, base)
            values = [_value_at(mark, base) for mark in marks[:16]]
            cuts = sorted(
                {at for value in values + slot.edges if (at := numbers.real_place(value)) is not None}
            )
            ends = [cuts[0] - 1 - abs(cuts[0]), *cuts, cuts[-1] + 1 + abs(cuts[-1])] if cuts else []
            gaps = sorted(pairwise(ends), key=lambda gap: gap[1] - gap[0])
            inner = [rational(numbers.irregular((a + b) / 2, (b - a) / 8)) for a, b in gaps]
            if slot.kind is Kind.INTEGER:
                inner = []
            near = [v for value in values[:6] for v in slot.beside(value, Fraction(1, 1000))]
            tried = inner + near if self.thorough or slot.kind is Kind.INTEGER else inner
            streams.append([(base, symbol, value) for value in tried])
        for index in range(max(map(len, streams), default=0)):
            for stream in streams:
                if index < len(stream):
                    yield from self._moved(*stream[index])

    def integers(self) -> Iterator[Point]:
        symbols = [s for s in self.region.symbols if self.region.domain.kinds[s] is Kind.INTEGER]
        count = self.effort.sweep // (1 if len(symbols) < 3 else 2)
        if self.thorough and function_names(self.claim.sides) & DISCRETE and not self.limits:
            count *= DISCRETE_SWEEP // len(symbols or [1])
        elif self.thorough and self.claim.relation is Relation.UNEQUAL:
            count *= DISCRETE_SWEEP // 4
        for symbol in symbols:
            slot = self.region.slot(symbol, {})
            if slot.choices is not None or not slot.simple:
                continue
            start = int(slot.simple[0])
            values = [start + sign * step for step in range(count) for sign in (1, -1)]
            large = LARGE_INTEGERS if self.thorough else (11, 20, 33, 64)[: 2 * len(self.effort.scales)]
            values += [sign * size for size in large for sign in (1, -1)]
            if self.thorough and symbol not in self.limits:
                values += [start + self.random.randrange(10**power) for power in range(2, 10) for _ in "ab"]
            if self.thorough:
                values += near_ties(self.claim, symbol)
                values += MANY_DIVISORS if function_names(self.claim.sides) & DISCRETE else ()
            for value in values:
                if abs(value - start) <= self.limits.get(symbol, abs(value - start)):
                    base = self.random.choice(self.bases)
                    yield from self._moved(base, symbol, Integer(value))
            if self.limits.get(symbol) == LONG_SUM:  # smooth terms are integrated, however many they are
                far = (
                    self.region.moved(self.bases[0], {symbol: Integer(size)}, self.random)
                    for size in HUGE_SUMS
                )
                yield from filter(None, far)

    def resonant(self) -> Iterator[Point]:
        """Integers at which frequencies or degrees match, or the sides of a `!=` are solved to meet."""
        kinds = self.region.domain.kinds
        if not (whole := [symbol for symbol in self.region.symbols if kinds[symbol] is Kind.INTEGER]):
            return
        for gap in resonances(self.claim)[: 3 * self.effort.landmarks]:
            if any(gap.has(symbol) for symbol in whole):
                yield from islice(self._solutions(gap, self.region.simple(40)), 1)
        sizes = sorted({abs(n.p) for n in self.claim.sides.atoms(Integer)})
        for size in [size for size in sizes if self.effort.sweep <= size <= 200][:2] * bool(
            self.effort.scales
        ):
            for symbol, value in product(whole[:2], (size, size + 1)):
                yield from self._moved(self.bases[0], symbol, Integer(value))
        if self.claim.relation is Relation.UNEQUAL and self.thorough and len(kinds) > 1:
            for symbol in whole[:3]:
                start = self.bases[0] | {symbol: (self.region.slot(symbol, {}).simple or [Integer(0)])[0]}
                line = [start | {symbol: start[symbol] + step} for step in range(SOLVED_SWEEP)]
                yield from islice(self._solutions(self.claim.lhs - self.claim.rhs, line, symbol), 2)

    def _solutions(self, gap: Expr, bases: list[Point], fixed: Symbol | None = None) -> Iterator[Point]:
        unknowns = [symbol for symbol in self.region.symbols if symbol != fixed and gap.has(symbol)]
        solved = [(s, root) for s in unknowns[:3] for root in roots(gap, S.Zero, s, False)[:2]]
        for base, (symbol, root) in product(bases, solved):
            with suppress(*NO_VALUE):
                value = evaluate(root, base, 64, NO_DEADLINE).exact
                point = base | {symbol: value}
                if value is not None and self.region.contains(point) and self.affordable(point):
                    yield point

    def fringe(self, distance: Fraction) -> Iterator[Point]:
        """Points this close to the ends of each symbol's range, and to corners."""
        for symbol in self.region.symbols:
            for base in chain(self.bases[:2], self._outliers(symbol)):
                slot = self._slot(symbol, base)
                for value in (v for edge in slot.edges[:6] for v in slot.beside(edge, distance)):
                    yield from self._moved(base, symbol, value)
        yield from self._corners(distance)

    def remote(self) -> Iterator[Point]:
        """For a costly claim, a few points beyond the usual: close to each open end, and far out."""
        base, kinds = self.bases[0], self.region.domain.kinds
        for symbol in [s for s in self.region.symbols if kinds[s] is Kind.REAL][:3]:
            slot = self._slot(symbol, base)
            for edge in (edge for edge in slot.edges[:2] if edge != 0 and not slot.admits(edge)):
                for value in slot.beside(edge, Fraction(1, 2000))[:1]:
                    yield from self._moved(base, symbol, value)
        yield from self.far(Fraction(300 if self.effort.scales else 30))
        if 100 < (largest := largest_constant(self.claim.sides)) < 10**9:
            yield from self.far(Fraction(10 * largest))  # the claim's constants may set its scale
        for symbol in [s for s in self.region.symbols if kinds[s] is Kind.INTEGER][:3]:
            yield from self._moved(base, symbol, Integer(LARGE_INTEGERS[-1]))

    def far(self, scale: Fraction) -> Iterator[Point]:
        """Each real symbol in turn at about `scale`, where its range allows."""
        base, kinds = self.bases[0], self.region.domain.kinds
        for symbol in [s for s in self.region.symbols if kinds[s] is Kind.REAL][:3]:
            slot = self._slot(symbol, base)
            if slot.choices is None and any(None in span for span in slot.spans):
                value = slot.generic(self.random, scale)
                yield from self._moved(base, symbol, value) if value is not None else ()

    def scaled(self) -> Iterator[Point]:
        """Huge and tiny values, of all symbols together and of each alone."""
        free = [s for s in self.region.symbols if self.region.domain.kinds[s] is not Kind.INTEGER]
        for power in self.effort.scales if free else ():
            scale = Fraction(10) ** power
            groups = [free] * (2 if self.thorough else 1)
            if len(free) > 1 and self.thorough:
                groups += [[symbol] for symbol in self.random.sample(free, min(len(free), 3))]
            for group in groups:

                def choose(slot: Slot, group: list[Symbol] = group, scale: Fraction = scale) -> Expr | None:
                    return slot.generic(self.random, scale if slot.symbol in group else Fraction(1))

                if (point := self.region.draw(self.random, choose)) and self.affordable(point):
                    yield point

    def mixed(self) -> Iterator[Point]:
        """Several special values at once."""

        def choose(slot: Slot) -> Expr | None:
            constants = [mark for mark in self.marks[slot.symbol][:12] if mark.is_number]
            pool = self.random.choice([slot.simple[:7], slot.simple, slot.edges, constants, []])
            if pool and slot.admits(value := self.random.choice(pool)):
                return value
            return slot.generic(self.random, Fraction(self.random.choice([1, 1, 4])))

        for _ in range(self.effort.mixed if len(self.region.symbols) > 1 else self.effort.mixed // 2):
            if (point := self.region.draw(self.random, choose)) and self.affordable(point):
                yield point

    def _slot(self, symbol: Symbol, base: Point) -> Slot:
        """Only the earlier symbols are held, since the later ones can follow."""
        earlier = self.region.symbols[: self.region.symbols.index(symbol)]
        return self.region.slot(symbol, {other: base[other] for other in earlier})

    def _moved(self, base: Point, symbol: Symbol, value: Expr) -> Iterator[Point]:
        if place(value) is None:
            return
        point = self.region.moved(base, {symbol: value}, self.random)
        if point is not None and self.affordable(point):
            yield point

    def affordable(self, point: Point) -> bool:
        """A size that the domain itself demands is always affordable."""
        return all(
            _size(point[symbol]) <= limit + min((_size(base[symbol]) for base in self.bases), default=0)
            for symbol, limit in self.limits.items()
            if symbol in point
        )


def _value_at(mark: Expr, base: Point) -> Expr:
    """A long formula is left as it stands, since SymPy would take seconds over the signs of its parts."""
    if cost(mark) < LONG_FORMULA or not mark.has(Function):
        return root_at(mark, base)
    value = trees.replace(mark, base)
    with suppress(*NO_VALUE):
        return evaluate(value, {}, 64, NO_DEADLINE).exact or value
    return value


def _size(value: Expr) -> Fraction:
    return max(map(abs, place(value) or (Fraction(0),)))


def _real_part(value: Expr) -> Fraction:
    return (place(value) or (Fraction(0),))[0]


def _distinct(points: Iterator[Point]) -> Iterator[Point]:
    seen = set()
    for point in points:
        if (key := tuple(point.values())) not in seen:
            seen.add(key)
            yield point


def zones(point: Point) -> Iterator[str]:
    """The broad regions in which a point lies, each of which needs a resolved point of its own."""
    for symbol, value in point.items():
        x, y = place(value) or (0, 0)
        if y:
            yield f"{symbol} is not real"
        elif x:
            yield f"{symbol} {'> 0' if x > 0 else '< 0'}"
        yield f"|{symbol}| {'>' if x * x + y * y > 1 else '<='} 1"


def _features(point: Point) -> set[object]:
    traits = []
    for symbol, value in list(point.items())[:8]:
        x, y = (float(max(-1e9, min(part, 1e9))) for part in place(value) or (0, 0))
        traits.append((symbol, (x > 0, y > 0), value.p % 2 if value.is_Integer else x * x + y * y > 1, x))
    single = {(symbol, signs, large) for symbol, signs, large, _ in traits}
    return single | {(a[0], b[0], a[1], b[1], abs(a[3]) > abs(b[3])) for a, b in pairwise(traits)}
