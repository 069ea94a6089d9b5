"""Follows the weakest point of an inequality as one symbol goes far out, or close to an end of its range."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import sympy
from flint import acb, arb, ctx
from sympy import Dummy, Expr, Product, Sum, Symbol, Tuple
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Domain, Kind
from stepcheck.methods.points.descent import Vector
from stepcheck.methods.points.effort import (
    DISCRETE,
    ELEMENTARY,
    FREE_TERMS,
    SCALABLE,
    depth,
    function_names,
    is_plain,
)
from stepcheck.methods.points.forms import range_ends
from stepcheck.methods.points.landscape import BITS, FARTHEST, PERIODIC, Axis, Landscape, lowest_near
from stepcheck.methods.points.numbers import Point, Unexplained, enclosure, log2, rational
from stepcheck.methods.points.region import region_of
from stepcheck.methods.sampling.creep import has_tiny_power, is_slower_than_log
from stepcheck.methods.sampling.plan import Plan
from stepcheck.methods.sampling.trend import TIGHT, may_change_sign, opposed_terms

UNOPPOSED = 1e6  # the margin where the sides have opposite signs
CALLS = 24  # at one rung, for each free coordinate
FEWEST_CALLS = 4
TERMS = 6_000  # of sums, at one rung
COSTLY_BITS = 48
MAX_FREE = 5  # coordinates that follow a ladder
# Powers of two. The trend is judged on the last rungs that are evenly spaced.
INTEGER_RUNGS = (*range(1, 11), 12, 14, *range(18, 60, 8))
REAL_RUNGS = (2, 4, 6, 8, 10, 14, *range(18, 60, 8))
COSTLY_RUNGS = (2, 4, 6, 8, 10)
LEAPS = (14, 20, 32, 56, 84)  # tried only where the trend is doubtful
SHARP_LEAP = 24
STEADY = 0.97  # falls of the gap that shrink less than this are those of a logarithm
GROWING = (sympy.log, sympy.factorial, sympy.gamma, sympy.fibonacci)
TOWERS = (2**6, 2**80, 2**256)  # the last powers of two


class Margins:
    """By how much an inequality holds: the logarithm of the ratio of its sides, negative where it fails."""

    def __init__(self, claim: Claim, land: Landscape, seconds: float = math.inf) -> None:
        self.land, self.seconds, self.costly = land, seconds, seconds < math.inf
        self.terms = opposed_terms(claim)

    def __call__(self, vector: Vector) -> float:
        if (values := self.land.values(vector)) is None:
            return math.inf
        if self.costly:
            point = self.land.point(vector, 1e-3)
            found = self.land.budget.attempt(self.seconds, lambda: self._slowly(point))
        else:
            found = [self.land.value(term, values) for term, _ in self.terms]
        return self.of(found)

    def of(self, found: list[acb | None] | None) -> float:
        """From the values of the terms."""
        if found is None or any(value is None for value in found):
            return math.inf
        with ctx.workprec(BITS):
            return _margin(
                [sign * v.real for v, (_, sign) in zip(found, self.terms, strict=True) if v is not None]
            )

    def _slowly(self, point: Point) -> list[acb | None]:
        return [
            enclosure(term, point, COSTLY_BITS, self.land.budget, careful=False) for term, _ in self.terms
        ]


def _margin(terms: list[arb]) -> float:
    """Errors count in the claim's favour, so that a search is not drawn to where digits are lost."""
    gap = sum(terms, arb(0))
    if not gap.is_finite():
        return math.inf
    against = sum((-term for term in terms if term < 0), arb(0)) if len(terms) > 1 else arb(1)
    if against.is_zero():
        return UNOPPOSED + max(-1e5, min(log2(abs(gap.upper())), 1e5))
    share = gap.upper() / against.mid()
    return float(share.log1p()) if share > 0 else max(float(share), -1e6)


def weakest_far_points(plan: Plan, start: Point, budget: Budget) -> Iterator[Point]:
    """Points at which the inequality may fail. Raises `Unexplained` if its margin may yet change sign."""
    land = Landscape(plan.region, budget, plan.limits)
    margins = Margins(plan.claim, land, math.inf if plan.thorough else plan.effort.seconds / 4)
    sides, doubt, limits = plan.claim.sides, None, land.limits
    for index, axis in enumerate(land.axes):
        if sides.has(axis.symbol) and axis.symbol not in plan.claim.domain.choices:
            for sign, inward in _directions(axis, plan):
                land.limits = {
                    s: min(size, FREE_TERMS) if s != axis.symbol and _is_length(s, sides) else size
                    for s, size in limits.items()
                }
                ladder = _Ladder(
                    margins, index, sign, land.vector(start), _is_length(axis.symbol, sides), inward
                )
                yield from ladder.climb(plan)
                doubt = doubt or ladder.doubt
    if doubt:
        raise Unexplained(doubt)


def _directions(axis: Axis, plan: Plan) -> list[tuple[int, bool]]:
    """Outwards, and to 0 from each side if that may be an edge. An integer never nears an end."""
    found = [(sign, False) for sign, end in ((1, axis.high), (-1, axis.low)) if end is None or not axis.whole]
    free = axis.low is None and axis.high is None and not axis.whole
    if free and (plan.claim.domain.defined or not plan.region.slot(axis.symbol, {}).admits(sympy.S.Zero)):
        found += [(1, True), (-1, True)]
    return found


def _is_length(symbol: Symbol, sides: Tuple) -> bool:
    return range_ends(sides.atoms(Sum, Product)).has(symbol)


class _Ladder:
    def __init__(
        self, margins: Margins, index: int, sign: int, start: Vector, is_length: bool, inward: bool
    ) -> None:
        self.inward = inward  # it goes towards 0
        self.margins, self.land, self.index, self.sign = margins, margins.land, index, sign
        self.axis, self.start, self.is_length = margins.land.axes[index], start, is_length
        self.free = [other for other in range(len(start)) if other != index][:MAX_FREE]
        self.rungs: list[tuple[int, Vector, float]] = []
        self.doubt: str | None = None
        self.followed = 0  # the first rungs, at which the other symbols were free to find the weakest point

    def climb(self, plan: Plan) -> Iterator[Point]:
        costly = self.margins.costly
        powers = COSTLY_RUNGS if costly else INTEGER_RUNGS if self.axis.whole else REAL_RUNGS
        if self.axis.symbol in self.land.limits or (costly and self.axis.whole):
            reach = min(self.land.limits.get(self.axis.symbol, 256), 2**23).bit_length()
            powers = tuple(range(1, reach)) if reach < 15 or costly else (*range(1, 11), *range(11, reach, 3))
        if depth(plan.claim.sides) > 1:
            powers = powers[:4]
        for power in powers:
            if (margin := self._rung(power)) < 0:
                yield from self._points(plan)
                break
            if margin == math.inf and (self.rungs or costly):
                break
        if self._is_falling(self.rungs) or self._is_falling(self.rungs[: self.followed]):
            near = self.land.point(self.rungs[-1][1], 1e-2)[self.axis.symbol]
            self.doubt = f"the margin is still falling at {self.axis.symbol} = {near}, and may change sign"
            leaps = (self.rungs[-1][0] + 2, *(leap for leap in LEAPS if leap > self.rungs[-1][0] + 2))
            yield from self._leap(plan, leaps, 2 if self.is_length else 64)
        elif costly and not self.axis.whole and self._is_closing:
            yield from self._leap(plan, (SHARP_LEAP, 2 * SHARP_LEAP), 2**SHARP_LEAP // 100)
        if not self.doubt and len(self.rungs) > 2 and (self._creeps(plan.claim.sides) or self._sinks()):
            self.doubt = (
                f"the margin falls so slowly in {self.axis.symbol} that it may change sign out of reach"
            )

    def _creeps(self, sides: Tuple) -> bool:
        """Whether a tiny power or an iterated logarithm, which show no trend, may win in the end."""
        symbol, (_, vector, last) = self.axis.symbol, self.rungs[-1]
        end = self.axis.high if self.sign > 0 else self.axis.low
        is_slow = is_slower_than_log(sides, symbol) or (
            end not in (None, 0) and has_tiny_power(sides, symbol)
        )
        if is_slow and TIGHT < last < self.rungs[0 if end else -2][2] and last <= self.rungs[-2][2]:
            return True
        if not is_plain(sides) or not function_names(sides) <= (ELEMENTARY | SCALABLE) - DISCRETE:
            return False
        if (values := self.land.values(vector)) is None or end not in (None, 0):
            return False
        side = self.sign if end is None else -self.sign
        for power in TOWERS[: 1 if symbol in self.land.limits else None]:
            tower = values | {symbol: acb(arb((side, power if end is None and not self.inward else -power)))}
            terms = [self.land.value(term, tower) for term, _ in self.margins.terms]
            if self.land.contains(tower) and self.margins.of(terms) < 0:
                return True
        return False

    def _sinks(self) -> bool:
        """Whether the gap falls by equal steps, as 200 - log(n) does. Large sides hide that from a ratio."""
        (first, _, _), (second, _, _), (third, vector, last) = self.rungs[-3:]
        if self.inward or third - second != second - first or not 0 <= last < 0.2:
            return False
        gap, budget = sympy.Add(*(sign * term for term, sign in self.margins.terms)), self.land.budget
        before, after = vector[: self.index], vector[self.index + 1 :]
        points = [self.land.point([*before, v[self.index], *after], 1e-7) for _, v, _ in self.rungs[-3:]]
        bits = COSTLY_BITS if self.margins.costly else BITS
        found = budget.attempt(
            min(self.margins.seconds, budget.remaining),
            lambda: [enclosure(gap, point, bits, budget, careful=False) for point in points],
        )
        gaps = [value.real for value in found or () if value is not None]
        if len(gaps) < 3:
            return False
        early, late = gaps[0] - gaps[1], gaps[1] - gaps[2]
        return bool(gaps[2] > 0 and early > 0 and STEADY * early < late < early / STEADY)

    @property
    def _is_closing(self) -> bool:
        """Whether the bound looks sharp in the limit. A short ladder cannot tell that from false."""
        return len(self.rungs) > 2 and TIGHT < self.rungs[-1][2] < min(0.2, self.rungs[-2][2] / 1.5)

    def _leap(self, plan: Plan, powers: tuple[int, ...], stretch: int) -> Iterator[Point]:
        limits = self.land.limits
        self.land.limits = {s: size * stretch for s, size in limits.items()}
        for power in powers:
            if (margin := self._rung(power)) < 0:
                yield from self._points(plan)
            if not 0 <= margin < math.inf:
                break
        self.land.limits = limits

    def _is_falling(self, rungs: list[tuple[int, Vector, float]]) -> bool:
        if len(rungs) < 3:
            return False
        top, step = rungs[-1][0], rungs[-1][0] - rungs[-2][0]
        by_power = {power: margin for power, _, margin in rungs}
        even = [by_power[power] for power in range(top - 3 * step, top + 1, step) if power in by_power]
        is_short = self.axis.symbol in self.land.limits
        return max(even) < UNOPPOSED / 2 and may_change_sign(even, wary=is_short)

    def _points(self, plan: Plan) -> Iterator[Point]:
        for tolerance in (1e-3, 1e-7, 1e-14):
            if plan.region.contains(point := self.land.point(self.rungs[-1][1], tolerance)):
                yield point

    def _rung(self, power: int) -> float:
        """The least margin over the other symbols, sought from where the earlier rungs point."""
        t = self.sign * power * math.log(2)
        if self.axis.whole:  # a whole power of two, or the trend would show the rounding
            end = (self.axis.low if self.sign > 0 else self.axis.high) or 0
            offset = round(end) if self.sign * end > 4 else 0
            t = self.axis.coordinate(Fraction(offset + self.sign * 2**power))
        elif self.inward:
            t = self.sign * 2.0**-power
        if self._is_periodic:  # the rung itself may lie in one of the gaps
            slot, value = self.land.region.slot(self.axis.symbol, {}), self.axis.simple_value(t, 1e-9)
            shifts = (
                value + self.sign * step * (1 if self.axis.whole else Fraction(10, 37)) for step in range(24)
            )
            if (admitted := next((v for v in shifts if slot.admits(rational(v))), None)) is None:
                self.doubt = f"no point of the domain was found far out in {self.axis.symbol}"
                return math.inf
            t = self.axis.coordinate(admitted)
        calls = (
            0 if not self.free else FEWEST_CALLS if self.margins.costly else CALLS * min(len(self.free), 3)
        )
        calls = min(calls, TERMS >> power) if self.is_length else calls
        # It keeps to one dip unless another is deeper, since a jump between equal ones spoils the forecast.
        best, margin = self.start, math.inf
        for guesses in (self._forecasts(power), self._fresh_starts(t, calls)):
            starts = [[*v[: self.index], t, *v[self.index + 1 :]] for v in guesses]
            starts = [v for index, v in enumerate(starts) if v not in starts[:index]]
            lowest, start = min(((self.margins(v), v) for v in starts), default=(math.inf, best))
            if lowest < margin:
                best, margin = start, lowest
                if calls and margin >= 0:
                    step = min((math.dist(start, v) for v in starts if v is not start), default=0.3)
                    best, margin = lowest_near(
                        self.margins, best, self.free, calls, max(1e-6, min(step, 0.5))
                    )
        if margin < math.inf:
            self.rungs.append((power, best, margin))
            afforded = not self.free or calls >= FEWEST_CALLS
            self.followed += afforded and self.followed + 1 == len(self.rungs) and self._has_room(best)
        return margin

    @property
    def _is_periodic(self) -> bool:
        conditions = Tuple(*self.land.region.slot(self.axis.symbol, {}).conditions)
        endless = (self.axis.high if self.sign > 0 else self.axis.low) is None and not self.inward
        return endless and conditions.has(*PERIODIC)

    def _has_room(self, vector: Vector) -> bool:
        for index in self.free:
            axis, t = self.land.axes[index], vector[index]
            limit = self.land.limits.get(axis.symbol)
            if (limit and abs(axis.parts(t)[1]) > 0.6 * limit) or abs(t) > 0.7 * FARTHEST:
                return False
        return True

    def _forecasts(self, power: int) -> Iterator[Vector]:
        """Along a parabola or a line through the last rungs, or towards a limit by Aitken's rule."""
        for count in (1,) if self.margins.costly and len(self.free) > 1 else (3, 2, 1):
            if known := self.rungs[-count:]:
                weights = [
                    math.prod((power - q) / (p - q) for q, _, _ in known if q != p) for p, _, _ in known
                ]
                columns = zip(*(vector for _, vector, _ in known), strict=True)
                yield [sum(w * t for w, t in zip(weights, column, strict=True)) for column in columns]
        if len(self.rungs) > 2 and not self.margins.costly:
            columns = zip(*(vector for _, vector, _ in self.rungs[-3:]), strict=True)
            yield [c + (c - b) ** 2 / (b - a) if abs(c - b) < abs(b - a) else c for a, b, c in columns]

    def _fresh_starts(self, t: float, calls: int) -> Iterator[Vector]:
        """The weakest point may scale with any power of the rung."""
        if not self.rungs or calls >= CALLS:
            yield self.start
        if calls >= CALLS:
            for exponent in (-2, -1, -0.5, 0, 0.5, 1, 2):
                for offset in (-0.7, 0.05, 0.7) if abs(t) < 4.5 else (0.05,):
                    yield [exponent * abs(t) + offset] * len(self.start)
            if len(self.free) == 1 and abs(t) < 3.6:  # while the dips are wide, a scan finds the deepest
                yield from ([(abs(t) + 2) * step / 16] * 2 for step in range(-16, 17))
            yield [2 * math.exp(-abs(t))] * len(self.start)  # close to 0, where that is no end
        elif calls and not self.rungs:
            yield from ([exponent * abs(t)] * len(self.start) for exponent in (-1, 1))


def _is_unbounded(unit: Expr, symbol: Symbol) -> bool:
    """Whether it is a polynomial, or a multiple of a root or another growing function of one."""
    moving = unit.as_independent(symbol, as_Add=False)[1]
    base, power = moving.as_base_exp()
    if base.is_number and (power.diff(symbol) * sympy.log(base)).is_positive:
        return True
    is_outer = isinstance(moving, GROWING) or (moving.is_Pow and power.is_Rational and power > 0)
    return bool((moving.args[0] if is_outer else moving).is_polynomial(symbol))


def free_phases(claim: Claim, plan: Plan, budget: Budget) -> None:
    """Raises `Unexplained` if the inequality fails once waves of unrelated periods may take any phases.

    By Kronecker's theorem they come as close to those phases as one likes, but only far out.
    """
    waves = sorted(claim.sides.atoms(TrigonometricFunction), key=sympy.default_sort_key)
    for symbol in claim.domain.symbols if waves and is_plain(claim.sides) else ():
        phases: dict[Expr, Dummy] = {}
        shifted = {}
        for wave in (wave for wave in waves if wave.has(symbol)):
            moving = wave.args[0].as_independent(symbol, as_Add=True)[1]
            multiple, unit = moving.as_coeff_Mul(rational=True)
            if unit.free_symbols == {symbol} and _is_unbounded(unit, symbol):
                phase = phases.setdefault(unit, Dummy("phase"))
                shifted[wave] = wave.func(wave.args[0] - moving + multiple * phase)
        kind = claim.domain.kinds[symbol]
        # The integers have a period of their own.
        periods = len(phases) + (kind is Kind.INTEGER and not any(unit.has(sympy.pi) for unit in phases))
        if periods < 2 or kind is Kind.COMPLEX:
            continue
        domain = claim.domain & Domain(dict.fromkeys(phases.values(), Kind.REAL))
        loose = replace(claim, lhs=trees.replace(claim.lhs, shifted), rhs=trees.replace(claim.rhs, shifted))
        limits = {other: size for other, size in plan.limits.items() if loose.sides.has(other)}
        land = Landscape(region_of(domain), budget, limits)
        margins, index = Margins(loose, land), [axis.symbol for axis in land.axes].index(symbol)
        free = [other for other in range(len(land.axes)) if other != index]
        for sign, end in ((1, land.axes[index].high), (-1, land.axes[index].low)):
            starts = land.scattered([], 40, plan.random) if end is None else []
            far = [[*start[:index], 20.0 * sign, *start[index + 1 :]] for start in starts]
            for start in sorted(far, key=margins)[:3]:
                if lowest_near(margins, start, free, 60 * len(free))[1] < 0:
                    raise Unexplained(
                        f"it fails if the waves in {symbol} take unrelated phases, as they may far out"
                    )
