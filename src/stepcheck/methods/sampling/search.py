"""The attack on one claim that holds no arbitrary function, indexed data or matrix."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from random import Random

from sympy import Add, Basic, Derivative, S, Symbol

from stepcheck.budget import Budget
from stepcheck.claim import Relation
from stepcheck.evidence import Inconclusive
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.comparison import STRICT, TIE, bits_for, compare, residual_finding
from stepcheck.methods.points.effort import Effort, effort_for, is_closed_form
from stepcheck.methods.points.finding import DIGITS_PER_BIT, Finding, Status
from stepcheck.methods.points.hidden import hidden_bits
from stepcheck.methods.points.numbers import Point, Unexplained, described
from stepcheck.methods.points.region import region_of
from stepcheck.methods.sampling.plan import Plan, zones

MAX_DIGITS = {True: 40_000, False: 2_500}  # for elementary closed forms, and for all else
HIDDEN_DIGITS = 60  # a term this far down is looked for on purpose
MAX_STALLS = 2  # points of one kind that may hit the safety net before the rest of that kind are dropped
MAX_SYMBOLS = 12  # more are the entries of data or matrices, which have a search of their own
GLANCE_DIGITS, GLANCE_SECONDS = 6, 0.15
OUT_OF_TIME = "out of time"


@dataclass(frozen=True)
class Tally:
    points: int
    digits: float  # the least at any point; infinite if every point was settled outright
    unresolved: int
    exhaustive: bool  # every point of the domain was tried
    rigorous: bool


class Search:
    def __init__(self, instance: Instance, budget: Budget, parts: int = 1, seed: int = 0) -> None:
        self.instance, self.claim, self.budget = instance, instance.claim, budget
        self.region = region_of(self.claim.domain)
        self.effort: Effort = effort_for(self.claim).shared(parts)
        if self.claim.family:  # the author chose the cases, so none is a constant that begs for digits
            self.effort = replace(self.effort, deep_digits=self.effort.deep_digits[: self.effort.cheap])
        # Only the symbols' names seed it, since printing a large claim would cost more than a probe.
        self.random = Random(f"{[s.name for s in self.region.symbols]} {1000 * seed + instance.index}")
        self.plan = Plan(self.claim, self.region, self.effort, self.random)
        self.findings: dict[tuple[object, ...], Finding] = {}
        self.zones: dict[str, list[Finding]] = {}
        self.ordinary: list[Finding] = []
        self.obstacle: str | None = None
        self.weakness = instance.weakness  # unlike an obstacle, it is never the fault of a test function
        self.stalls = 0

    def test(self, point: Point, essential: bool = False, careful: bool = False) -> Finding:
        key = tuple(point[symbol] for symbol in self.region.symbols)
        if key not in self.findings:
            self.findings[key] = self._compare(
                point, self.effort.digits, self.effort.max_bits, essential, careful
            )
        return self.findings[key]

    def deeply(self, point: Point, digits: int, essential: bool = False) -> Finding:
        return self._compare(point, digits, 2 * bits_for(digits), essential, careful=False)

    def _compare(self, point: Point, digits: int, max_bits: int, essential: bool, careful: bool) -> Finding:
        def work() -> Finding:
            if not careful:
                found = compare(self.claim, point, digits, self.budget, max_bits, careful=False)
                if found.status is Status.HOLDS or found.digits >= self.effort.enough:
                    return found
            return compare(self.claim, point, digits, self.budget, max_bits)

        seconds = self.budget.remaining * (0.5 if point else 1)
        if not essential:
            seconds = min(seconds / 2, self.effort.seconds / (1 + self.stalls))
        # A quick method can miss a peak, which the first point shows, or a divergence at an edge.
        careful = careful or self.effort.cheap or not (self.findings or self.instance.index)
        found = self.budget.attempt(seconds, work) or Finding(Status.OPEN, OUT_OF_TIME, point=point)
        self.stalls += found.basis == OUT_OF_TIME
        if found.status is Status.OPEN and found.digits >= self.effort.enough:
            return found if self.claim.relation in STRICT else replace(found, status=Status.HOLDS)
        if found.status is Status.FAILS and self.instance.excuses(found, self.budget):
            return replace(found, status=Status.OPEN, left=None, right=None, excused=True)
        return found

    def probe(self) -> Finding | None:
        """A failure at the first few points, if there is one."""
        count = 3 if is_closed_form(self.claim) else 1
        if self.region.finite is not None:
            return self._first_failure(self.region.finite[-count:], ordinary=True)
        points = self.plan.generic(count)
        return self._first_failure(points, ordinary=True) or self._first_failure(
            self.region.simple(count - 1), ordinary=True
        )

    def press(self, following: bool = True) -> Finding | None:
        """The serious attack. Unless `following`, it only visits points, and leaves the search to another."""
        if self._is_exhaustible:
            return self._first_failure(self.region.finite or [], ordinary=True) or self._deepest()
        return next(filter(None, self._stages(following)), None) or self._deepest()

    @property
    def _is_exhaustible(self) -> bool:
        finite = self.region.finite
        return finite is not None and len(finite) <= (math.inf if is_closed_form(self.claim) else 64)

    def _stages(self, following: bool) -> Iterator[Finding | None]:
        plan = self.plan
        yield self._first_failure(plan.generic(self.effort.generic - len(plan.bases)), ordinary=True)
        if not plan.bases:
            return
        yield self._first_failure(plan.simple(), ordinary=True, essential=False)
        for name, point in plan.edges():
            found = self.test(point, careful=True)
            self.zones.setdefault(f"edge {name}", []).append(found)
            yield found if found.status is Status.FAILS else None
        for name, point in plan.singular():
            found = self.test(point)
            # Differences are slow just where there is no derivative.
            if found.balls is None and (found.basis != OUT_OF_TIME or self.claim.sides.has(Derivative)):
                self.zones.setdefault(f"edge {name}", []).append(found)  # it may be a pole
            yield found if found.status is Status.FAILS else None
        for points in (plan.resonant, plan.special, plan.integers, plan.mixed, plan.scaled):
            yield self._first_failure(points())
        if not self.effort.cheap and self.effort.far and self.claim.relation is Relation.EQUAL:
            yield self._first_failure(self._suspicious(plan.remote()) if not self.instance.index else ())
        for search in self._searches() if following else ():
            try:
                yield search()
            except Unexplained as suspicion:
                self.weakness = self.weakness or str(suspicion)
        if self.budget.expired:
            self.obstacle = OUT_OF_TIME

    def _suspicious(self, points: Iterable[Point]) -> Iterator[Point]:
        """The points at which one quick method, to a few digits, speaks against the claim."""
        for point in points:
            glance = partial(compare, self.claim, point, GLANCE_DIGITS, self.budget, 64, careful=False)
            found = self.budget.attempt(GLANCE_SECONDS, glance)
            if found is not None and found.status in (Status.FAILS, Status.DOUBTFUL):
                yield point

    def _searches(self) -> Iterator[Callable[[], Finding | None]]:
        """The stages that follow the claim's values, rather than a list of points."""
        from stepcheck.methods.sampling import ladders, minima
        from stepcheck.methods.sampling.suspects import Suspects

        plan, case, relation, budget = self.plan, self.instance, self.claim.relation, self.budget
        if not self.region.symbols:
            return
        held = [found for found in self.findings.values() if found.status is Status.HOLDS]
        # The guards of a test function or a test matrix say nothing of the claim.
        form = case.between(Add(*case.firm, evaluate=False), S.Zero).claim if case.trial else self.claim
        test, known = partial(self.test, careful=True), [found.point for found in held]
        suspects = Suspects(plan, form, test, known, budget, may_name=not case.premises)
        if relation is not Relation.EQUAL and self.effort.search:
            yield lambda: self._first_failure(minima.weakest_points(plan, held, budget))
        if (case.trial and case.index) or len(self.region.symbols) > MAX_SYMBOLS:
            return
        yield lambda: None if case.trial else next(suspects.where_sides_meet(), None)
        poles = case.exempt is None and not self.claim.domain.defined
        yield lambda: next(suspects.at_guards(poles), None)
        if case.trial:
            yield suspects.beyond_reach
            return
        if case.exempt is not None:
            yield partial(self._refuse_jumps, case.exempt, suspects.places_of_jumps())
        if poles:
            yield lambda: next(chain(suspects.at_radii(), suspects.in_tails()), None)
        if relation.is_bound and self.effort.far:
            start = minima.starts(plan, held)[0]
            yield lambda: self._first_failure(ladders.weakest_far_points(plan, start, budget), essential=True)
            yield lambda: ladders.free_phases(self.claim, plan, budget)
        yield suspects.beyond_reach

    def _refuse_jumps(self, variable: Symbol, places: Iterable[Point]) -> None:
        for point in places:
            if self.instance.jumps(variable, point, self.budget):
                raise Unexplained(f"the antiderivative seems to jump near {described(point)}")

    def _first_failure(
        self, points: Iterable[Point], ordinary: bool = False, essential: bool | None = None
    ) -> Finding | None:
        stalls = 0
        for point in points:
            if self.budget.expired:
                self.obstacle = OUT_OF_TIME
                break
            found = self.test(point, ordinary if essential is None else essential)
            if found.status is Status.FAILS:
                return found
            if ordinary and not found.excused:
                self.ordinary.append(found)
                for zone in zones(point):
                    self.zones.setdefault(zone, []).append(found)
            stalls += found.basis == OUT_OF_TIME
            if stalls == MAX_STALLS:
                break
        return None

    def _deepest(self) -> Finding | None:
        """Near-identities part only at many digits, so one point is taken much further than the rest."""
        agreed, ordinary = (
            [found for found in some if found.status is Status.HOLDS and found.digits < math.inf]
            for some in (self.findings.values(), self.ordinary)
        )
        if not agreed or not self.effort.deep_digits:
            return None
        if self.claim.relation is not Relation.EQUAL and len(ordinary) < len(self.ordinary):
            return None  # the sides lie apart elsewhere, so these are true ties
        candidates = ordinary[:6] or agreed[:6]
        sizes = [self._hidden_digits(self.instance.sides, found) for found in candidates]
        hidden = min(sizes)
        found = next(f for f, size in zip(candidates, sizes, strict=True) if size <= max(hidden, 20))
        found = self._deepened(found, hidden)
        if found.status is Status.HOLDS and hidden > HIDDEN_DIGITS:
            if is_closed_form(self.claim):
                found = residual_finding(self.claim, found.point, found, self.budget) or found
            if found.status is Status.HOLDS and found.digits < hidden + 10 and not self._is_mirrored(found):
                self.obstacle = "a term is too small beside the others to be seen at any workable precision"
        return found if found.status is Status.FAILS else None

    def _hidden_digits(self, sides: Iterable[Basic], found: Finding) -> float:
        return hidden_bits(sides, found.point, self.budget) * DIGITS_PER_BIT

    def _is_mirrored(self, found: Finding) -> bool:
        """Whether both sides hold terms that small, so that neither has simply left them out."""
        small, large = sorted(self._hidden_digits([side], found) for side in self.instance.sides)
        return small > large / 4

    def _deepened(self, found: Finding, hidden: float) -> Finding:
        wanted = list(self.effort.deep_digits)
        reach = MAX_DIGITS[is_closed_form(self.claim) and self.effort.max_bits > 2048]
        needed = math.ceil(min(hidden, reach)) + self.effort.digits
        if hidden > HIDDEN_DIGITS and needed < reach:
            wanted = [needed, *(digits for digits in wanted if digits > needed)]
        for digits in wanted:
            if found.digits >= digits:
                continue
            essential, start = digits == needed and not self._is_mirrored(found), time.process_time()
            deep = self.deeply(found.point, digits, essential)
            if deep.status in (Status.FAILS, Status.DOUBTFUL) or deep.digits > found.digits:
                found = self.findings[tuple(found.point[s] for s in self.region.symbols)] = deep
            if deep.status is not Status.HOLDS or deep.digits < digits / 2:
                break
            if time.process_time() - start > self.effort.seconds / 8:
                break  # the next rung would only run into the safety net
        return found

    def doubt(self) -> Inconclusive | None:
        for found in self.findings.values():
            if found.status is Status.DOUBTFUL:
                values = f": {' against '.join(found.values)}" if found.values else ""
                return Inconclusive(f"{found.basis}{self._place(found)}{values}", doubt=True)
        return None

    def tally(self) -> Tally | Inconclusive:
        """What was reached, if that is enough to confirm the claim."""
        if doubt := self.doubt():
            return doubt
        if not self.findings:
            return Inconclusive(f'no point was found that satisfies "{self.claim.domain}"')
        findings = [found for found in self.findings.values() if not found.excused]
        held = [found for found in findings if found.status is Status.HOLDS]
        if gap := self._gap_in(findings, held):
            return Inconclusive(gap)
        exhaustive = self._is_exhaustible and len(held) == len(self.region.finite or ())
        digits = min((found.digits for found in held), default=0)
        return Tally(len(held), digits, len(findings) - len(held), exhaustive, all(f.rigorous for f in held))

    def _gap_in(self, findings: list[Finding], held: list[Finding]) -> str | None:
        unresolved = [found for found in findings if found.status is Status.OPEN]
        if self.obstacle:
            return self.obstacle
        if self._is_exhaustible:
            if len(self.findings) < len(self.region.finite or ()):
                return OUT_OF_TIME
            return self._why(unresolved[0]) if unresolved else None
        for zone, tried in self.zones.items():
            decisive = len(tried) > 1 or zone.startswith("edge")
            if decisive and all(found.status is Status.OPEN and not found.excused for found in tried):
                return self._why(tried[0])
        missed = [found for found in self.ordinary if found.status is Status.OPEN]
        if 5 * len(missed) > 2 * len(self.ordinary) or (findings and len(held) < min(3, self.effort.generic)):
            return (
                self._why((missed or unresolved)[0]) if unresolved else f"only {len(held)} points were found"
            )
        return None

    def _why(self, found: Finding) -> str:
        if found.basis == TIE and self.claim.relation not in STRICT:
            return f"only {max(found.digits, 0):.0f} digits were reached{self._place(found)}"
        return f"{found.basis}{self._place(found)}"

    def _place(self, found: Finding) -> str:
        shown = self.instance.describe(found.point)
        return f" at {', '.join(f'{name} = {value}' for name, value in shown.items())}" if shown else ""
