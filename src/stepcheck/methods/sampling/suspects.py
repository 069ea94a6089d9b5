"""The points that a claim's guards and series single out, and the doubts that they leave."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise, product

import sympy
from sympy import Expr, Integer, Integral, Product, Rational, S, Sum, Symbol, Tuple
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Kind
from stepcheck.methods.points.conditions import meets
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.finding import Finding, Status
from stepcheck.methods.points.forms import range_ends
from stepcheck.methods.points.landscape import axes_of
from stepcheck.methods.points.numbers import NO_VALUE, Point, Unexplained, described, enclosure, log2, place
from stepcheck.methods.points.singular import factors
from stepcheck.methods.sampling.cells import TOUCHING, Terrain
from stepcheck.methods.sampling.creep import (
    cuts_a_creeping_phase,
    has_scaled_log,
    has_tiny_power,
    is_slower_than_log,
)
from stepcheck.methods.sampling.erratic import late_failure, needs_irrationals, rounds_finely
from stepcheck.methods.sampling.guards import Guard, guards
from stepcheck.methods.sampling.jumps import fails_on_jump, has_far_case, narrow_cases, vanishes_only_jointly
from stepcheck.methods.sampling.ladders import free_phases
from stepcheck.methods.sampling.plan import DISCRETE_SWEEP, Plan
from stepcheck.numeric.evaluate import evaluate
from stepcheck.trees import has_infinity

MAX_GUARDS = 40
MAX_JUMPS = 6  # zeros of one guard
FAR_TERM = 1000  # where the growth of a series' terms is measured
FAR_OUT = Integer(10**30)  # and that of an integrand


@dataclass
class Suspects:
    """Each method yields failures, and may raise `Unexplained`."""

    plan: Plan
    claim: Claim  # the plan's, or the parts of it whose form is to be searched
    test: Callable[[Point], Finding]
    known: list[Point]
    budget: Budget
    may_name: bool  # a point may refute that is only enclosed, and so cannot be checked back

    def at_guards(self, poles: bool) -> Iterator[Finding]:
        found = [guard for guard in guards(self.claim, self.plan.region) if poles or not guard.pole]
        doubt = None
        if len(found) > MAX_GUARDS:
            doubt = Unexplained("there are too many denominators, kinks and cuts to search")
        for guard in found[:MAX_GUARDS]:
            terrain = Terrain(guard, self.plan, self.known, self.budget)
            try:
                if guard.pole:
                    yield from self._at_zeros(terrain, f"a side is undefined, since {guard.expr} vanishes")
                elif guard.degenerate:
                    yield from self._on_jumps(guard)
                    continue
                elif guard.stepped:
                    yield from self._at_extremes(terrain)
                else:
                    yield from self._in_cells(terrain)
                    if guard.differentiated and poles:
                        yield from self._without_slope(terrain)
                    if guard.jumps:
                        yield from self._on_jumps(guard)
                self._with_free_phases(terrain)
                self._out_of_reach(terrain)
            except Unexplained as suspicion:
                doubt = doubt or suspicion
        if doubt:
            raise doubt

    def places_of_jumps(self) -> Iterator[Point]:
        """Close approximations to the zeros of the guards, at any of which an antiderivative may jump."""
        for guard in guards(self.claim, self.plan.region)[:MAX_GUARDS]:
            terrain = Terrain(guard, self.plan, self.known, self.budget)
            if terrain.is_real and not (guard.stepped or guard.limits):
                yield from (near for _, _, near in terrain.zeros() if near is not None)

    def _at_extremes(self, terrain: Terrain) -> Iterator[Finding]:
        """What is rounded may pass another integer there, or just touch one."""
        claim, expr = self.plan.claim, terrain.guard.expr
        for point in filter(self.plan.affordable, terrain.extremes()):
            if (found := self.test(point)).status is Status.FAILS:
                yield found
            elif terrain.touches_integer(point) and fails_on_jump(claim, point, self.budget, TOUCHING):
                raise Unexplained(f"it seems to fail where {expr} is whole, near {described(point)}")

    def _out_of_reach(self, terrain: Terrain) -> None:
        """A guard that creeps may reach its zero, or its next integer, far beyond every sample."""
        expr = terrain.guard.expr
        for symbol in sorted(expr.free_symbols, key=str):
            is_slow = any(test(expr, symbol) for test in (is_slower_than_log, has_tiny_power, has_scaled_log))
            if is_slow and terrain.nears_change:
                raise Unexplained(
                    f"{expr} moves so slowly in {symbol} that a new case may begin out of reach"
                )

    def _with_free_phases(self, terrain: Terrain) -> None:
        """A guard that kept its sign is a bound, which waves of unrelated periods may break far out."""
        signs = {value.real > 0 for _, value in terrain.seeds}
        if terrain.is_real and len(signs) == 1 and not terrain.guard.limits:
            relation = Relation.GREATER if signs.pop() else Relation.LESS
            free_phases(
                Claim(terrain.guard.expr, S.Zero, relation, terrain.region.domain), self.plan, self.budget
            )

    def where_sides_meet(self) -> Iterator[Finding]:
        """For a `!=`, whose gap is a guard like any denominator."""
        gap = self.claim.lhs - self.claim.rhs
        for factor in factors(gap) if is_plain(gap) and self.claim.relation is Relation.UNEQUAL else ():
            terrain = Terrain(Guard(factor, pole=True), self.plan, self.known, self.budget)
            yield from self._at_zeros(terrain, "the sides are equal")
            self._with_free_phases(terrain)

    def _at_zeros(self, terrain: Terrain, event: str | None) -> Iterator[Finding]:
        """Failures at the guard's zeros. `event` says how any zero fails the claim, if that is certain."""
        guard, doubt = terrain.guard, None
        for exact, named, near in islice(terrain.zeros(), 2 if guard.is_integrated else None):
            tried = [self.test(point) for point in exact[:2] if self.plan.affordable(point)]
            yield from (found for found in tried if found.status is Status.FAILS)
            if event and named is not None and self.may_name:
                yield Finding(Status.FAILS, f"{event} at a point that enclosures isolate", point=named)
            elif near is not None and not any(
                found.status is Status.HOLDS and not self._sign(guard, found.point) for found in tried
            ):
                doubt = (
                    doubt or f"{guard.expr} seems to vanish near {described(near)}, where nothing was settled"
                )
        if doubt:
            raise Unexplained(doubt)
        _refuse_if_diophantine(terrain)

    def _in_cells(self, terrain: Terrain) -> Iterator[Finding]:
        """A costly claim gets a point only on a side of the guard that has none yet."""
        guard = terrain.guard
        sampled = set() if self.plan.thorough else {self._sign(guard, point) for point in self.known}
        costly = []
        for point in terrain.cells():
            if not self.plan.affordable(point):
                costly.append(point)
                continue
            if not self.plan.thorough and terrain.is_real:
                if (sign := self._sign(guard, point)) in sampled:
                    continue
                sampled.add(sign)
            if (found := self.test(point)).status is Status.FAILS:
                yield found
            if found.balls is None and not found.excused and terrain.is_real and not self.plan.thorough:
                raise Unexplained(
                    f"no value was reached beyond a zero of {guard.expr}, as at {described(point)}"
                )
        for point in costly if terrain.is_real and not self.plan.thorough else ():
            if self._sign(guard, point) not in {0, *sampled}:
                raise Unexplained(f"{guard.expr} changes sign out of reach, near {described(point)}")
        if self.claim.relation is not Relation.EQUAL:
            _refuse_if_diophantine(terrain)

    def _on_jumps(self, guard: Guard) -> Iterator[Finding]:
        """The zeros of such a guard are a cell of their own."""
        if guard.variables & guard.expr.free_symbols or vanishes_only_jointly(guard.expr):
            raise Unexplained(f"a side may jump where {guard.expr} vanishes, and no formula says where")
        terrain = Terrain(replace(guard, pole=True), self.plan, self.known, self.budget)
        for exact, _, near in islice(terrain.zeros(), MAX_JUMPS if self.plan.thorough else 2):
            tried = [self.test(point) for point in exact[:1] if self.plan.affordable(point)]
            yield from (found for found in tried if found.status is Status.FAILS)
            if near is None or any(
                f.status is Status.HOLDS and not self._sign(guard, f.point) for f in tried
            ):
                continue
            if self.plan.affordable(near) and fails_on_jump(self.plan.claim, near, self.budget):
                raise Unexplained(f"it seems to fail where {guard.expr} vanishes, near {described(near)}")
        if guard.expr.is_polynomial() and not guard.limits:
            _refuse_if_diophantine(terrain)

    def _without_slope(self, terrain: Terrain) -> Iterator[Finding]:
        """A derivative may not exist on a kink, and does not across a cut."""
        if terrain.is_real:
            yield from self._at_zeros(terrain, None)
        elif terrain.crosses_cut:
            raise Unexplained(f"a derivative is taken across the cut where {terrain.guard.expr} is negative")

    def _sign(self, guard: Guard, point: Point) -> int:
        value = enclosure(guard.expr, point, 64, self.budget)
        return 0 if value is None else (value.real > 0) - (value.real < 0)

    def at_radii(self) -> Iterator[Finding]:
        """The terms of a power series grow fastest at an edge of the domain, however close to it."""
        sides = self.claim.sides
        for series in sorted(sides.atoms(Sum), key=sympy.default_sort_key):
            (index, _, last), *others = series.limits
            term, kinds = series.function, self.claim.domain.kinds
            if (
                last is not S.Infinity
                or others
                or not (series.free_symbols <= kinds.keys() and is_plain(term))
            ):
                continue
            if not any(
                power.exp.has(index) and power.free_symbols - {index}
                for power in term.atoms(sympy.Pow, sympy.exp)
            ):
                continue
            rates = [(self._growth(term, index, p), p) for p in self.plan.fringe(Fraction(1, 10**6))]
            rate, point = max(rates, key=lambda pair: pair[0], default=(0.0, {}))
            if rate > 0 and not sides.has(sympy.Piecewise):
                if (found := self.test(point)).status is Status.FAILS:
                    yield found
                raise Unexplained(f"the terms of a series seem to grow near {described(point)}")

    def _growth(self, term: Expr, index: Symbol, point: Point) -> float:
        """The bits that the terms gain over `FAR_TERM` steps, if they do so steadily."""
        if any(abs(part) > 50 for value in point.values() for part in place(value) or ()):
            return 0.0  # they may only be on their way to a late peak

        def size(start: int) -> float:
            terms = (
                evaluate(term, point | {index: Integer(k)}, 256, self.budget).ball for k in (start, start + 1)
            )
            return max(log2(abs(ball).lower()) if not ball.contains(0) else -1e300 for ball in terms)

        try:
            found = self.budget.attempt(0.2, lambda: [size(FAR_TERM * times) for times in (1, 2, 4, 8)])
        except NO_VALUE:
            return 0.0
        gains = [after - before for before, after in pairwise(found or [0.0] * 4)]
        first, second = (after - before for before, after in pairwise(gains))  # a power drops out of these
        clear = first > 0.5 and gains[-1] > 0  # a slight gain counts only if it is very steady
        return first if first > 0.01 and abs(second - 2 * first) < first / (2 if clear else 10) else 0.0

    def in_tails(self) -> Iterator[Finding]:
        """An integrand that grows exponentially far out, which no quadrature needs to be asked about."""
        sides, kinds = self.claim.sides, self.claim.domain.kinds
        for integral in sorted(sides.atoms(Integral), key=sympy.default_sort_key):
            body = integral.function
            exponents = Tuple(*(call.args[0] for call in body.atoms(sympy.exp, sympy.cosh, sympy.sinh)))
            if not (rays := _rays(integral)) or not is_plain(body) or sides.has(sympy.Piecewise):
                continue
            if not integral.free_symbols <= kinds.keys() or not exponents.free_symbols & kinds.keys():
                continue
            for point in self._extremes:
                if any(self._is_huge(body, point | ray) for ray in rays):
                    if (found := self.test(point)).status is Status.FAILS:
                        yield found
                    raise Unexplained(f"an integrand seems to grow without bound at {described(point)}")

    @cached_property
    def _extremes(self) -> list[Point]:
        plan = self.plan
        return [*plan.far(Fraction(40)), *plan.fringe(Fraction(1, 10**6)), *plan.far(Fraction(10**5))][:16]

    def _is_huge(self, body: Expr, point: Point) -> bool:
        value = enclosure(body, point, 320, self.budget)
        return value is not None and not value.contains(0) and log2(value.abs_lower()) > 10**9

    def beyond_reach(self) -> None:
        """Raises `Unexplained` for the kinds of claim that can first fail at any size, with no warning."""
        region, sides = self.plan.region, self.claim.sides
        whole = [s for s in region.symbols if region.domain.kinds[s] is Kind.INTEGER and sides.has(s)]
        whole = [symbol for symbol in whole if symbol not in region.domain.choices]
        axes = [axis for symbol in whole for axis in axes_of(region, symbol)]
        sweep = self.plan.effort.sweep
        wide = [a.symbol for a in axes if a.low is None or a.high is None or a.high - a.low > sweep]
        if wide and (reason := late_failure(self.claim, wide, sweep * DISCRETE_SWEEP // len(wide))):
            raise Unexplained(reason)
        reals = [s for s in region.symbols if region.domain.kinds[s] is Kind.REAL]
        if rounds_finely(sides, [*wide, *(s for s in reals if s not in region.domain.choices)]):
            raise Unexplained("a fine constant under a floor or a ceiling may show only at a few steps")
        if needs_irrationals(sides, reals):
            raise Unexplained("a factorial makes every fraction whole, and irrational values may fail")
        if self.claim.relation is Relation.EQUAL and has_far_case(sides):
            raise Unexplained("a sum or an integral under one of its cases may pass into another far out")
        for case in narrow_cases(sides):
            if case.free_symbols <= region.domain.kinds.keys() and not any(
                all(meets(condition, point) for condition in case) for point in self.known
            ):
                raise Unexplained(f"no point was found at which {' and '.join(map(str, case))}")
        kinds = region.domain.kinds
        if cuts_a_creeping_phase(sides, [s for s in region.symbols if kinds[s] is Kind.COMPLEX]):
            raise Unexplained("the phase of gamma turns so slowly that it may cross a cut out of reach")
        exotic = [s for s in region.symbols if s.is_rational is False and kinds[s] is not Kind.INTEGER]
        if exotic and self.claim.relation is not Relation.EQUAL:
            raise Unexplained(f"the search for a weak point cannot keep {exotic[0]} irrational or imaginary")
        off_axis = (call for call in sides.atoms(sympy.zeta) if call.args[0].has(sympy.I))
        if self.claim.relation is not Relation.EQUAL and any(call.free_symbols for call in off_axis):
            raise Unexplained("off the real axis zeta swings erratically, and may reach any height late")
        for waves in (p for integral in sides.atoms(Integral) for p in integral.atoms(Product)):
            if Tuple(*waves.limits).has(*wide) and waves.has(
                TrigonometricFunction, sympy.sinc, sympy.besselj
            ):
                raise Unexplained("an integral of ever more waves can change formula at any number of them")


def _refuse_if_diophantine(terrain: Terrain) -> None:
    if terrain.is_diophantine:
        raise Unexplained(f"{terrain.guard.expr} may vanish at integers beyond those that were tried")


def _rays(integral: Integral) -> list[Point]:
    """Places very far out in the range, along its diagonals and close to its axes."""
    is_fixed = all(len(limit) == 3 for limit in integral.limits) and not range_ends([integral]).free_symbols
    if not is_fixed or not has_infinity(*integral.limits) or len(integral.limits) > 3:
        return []
    choices = []
    for index, (_, *ends) in enumerate(integral.limits):
        size = FAR_OUT * (1 + Rational(index, 10**9))
        far = [size * sympy.sign(end) for end in ends if end.is_infinite]
        choices.append([*far, far[0] / 10**6] if far else [(2 * ends[0] + 3 * ends[1]) / 5])
    return [dict(zip(integral.variables, ray, strict=True)) for ray in islice(product(*choices), 9)]
