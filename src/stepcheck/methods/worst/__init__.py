"""Seeks the worst case of an inequality over functions, data, matrices or laws.

A few generic cases test an identity, but say almost nothing of a bound. The search runs in doubles, and only
suggests: what it finds refutes nothing until the sides are compared there exactly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sympy import Basic, Expr, Indexed, Integer, Lambda, Product, Sum, Symbol, Tuple

from stepcheck.budget import Budget
from stepcheck.domain import Kind
from stepcheck.evidence import Counterexample
from stepcheck.methods.instances.functions import applied
from stepcheck.methods.instances.implied import counts
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.admitted import Slot
from stepcheck.methods.points.comparison import STRICT, compare
from stepcheck.methods.points.finding import Status
from stepcheck.methods.points.numbers import Point, Unexplained
from stepcheck.methods.points.region import region_of
from stepcheck.methods.sampling.trend import may_change_sign
from stepcheck.methods.worst.batches import TooLarge
from stepcheck.methods.worst.problem import FEWEST_ROUNDS, UNOPPOSED, Problem, Worst
from stepcheck.methods.worst.shapes import Shaped, shaped
from stepcheck.numeric.value import Unsupported

LENGTHS = (1, 2, 3, 4, 8, 16, 32, 64, 256, 1024)
LENGTHS_WITH_FUNCTIONS = (1, 4, 16)
MAX_DIMENSION = 140  # of a descent; longer data are only screened
MAX_SCREENED = 2100
FAILING = -1e-9
BLURRED = 0.03  # the share of a margin that may be error, unless the margin is below `SHARP`
SHARP = 2e-3
SECONDS = 2.0  # a net under one exact comparison


@dataclass(frozen=True)
class Outcome:
    """A counterexample, or else the least margin that was found."""

    margin: float
    counterexample: Counterexample | None = None


def weakest_case(case: Instance, budget: Budget) -> Outcome:
    """For a case that may hold functions and data. Raises `Unexplained` and `Unsupported`."""
    variants = list(shaped(case))
    lengths = LENGTHS_WITH_FUNCTIONS if variants[0].functions else LENGTHS
    least, doubt = UNOPPOSED, None
    for ladder in _ladders(case, lengths):
        try:
            outcome = _climb(case, variants, ladder, budget)
        except Unexplained as suspicion:
            doubt = doubt or suspicion
            continue
        if outcome.counterexample:
            return outcome
        least = min(least, outcome.margin)
    if doubt:
        raise doubt
    return Outcome(least)


def _ladders(case: Instance, lengths: tuple[int, ...]) -> Iterator[dict[int, Point]]:
    """Values of the integers as the lengths grow: with the other integers small, and then as large."""
    domain, sides = case.claim.domain, case.sides
    labels = {entry.base.label for entry in sides.atoms(Indexed)}
    whole = {s for s, kind in domain.kinds.items() if kind is Kind.INTEGER and s not in labels}
    ends = Tuple(*(Tuple(*limit[1:]) for node in sides.atoms(Sum, Product) for limit in node.limits))
    growing = whole & counts(sides) & ends.free_symbols
    region = region_of(domain.restricted_to(whole))
    seen = []
    for large in (growing, whole):
        ladder: dict[int, Point] = {}
        for length in lengths:
            point = region.complete({}, _nearest(lambda s: length if s in large else 1))  # noqa: B023
            sizes = None if point is None else {s: value for s, value in point.items() if s in whole}
            if sizes is not None and sizes not in ladder.values():
                ladder[length] = sizes
        if not ladder:
            raise Unsupported(f'sizes that meet "{region.domain}"')
        if ladder not in seen and (len(ladder) > 1 or large is whole):
            seen.append(ladder)
            yield ladder


def _nearest(target: Callable[[Symbol], int]) -> Callable[[Slot], Expr | None]:
    def choose(slot: Slot) -> Expr | None:
        wanted = target(slot.symbol)
        values = [*map(Integer, (wanted, wanted + 1, wanted - 1)), *slot.simple]
        return min(filter(slot.admits, values), key=lambda value: abs(value - wanted), default=None)

    return choose


def _climb(case: Instance, variants: list[Shaped], ladder: dict[int, Point], budget: Budget) -> Outcome:
    margins: dict[int, float] = {}
    previous: dict[int, tuple[Problem, Worst]] = {}
    doubt = None
    for length, sizes in ladder.items():
        found, searched = [], True
        for index, variant in enumerate(variants):
            if budget.expired:
                raise Unexplained("out of time")
            try:
                problem = Problem(variant.case.claim, sizes, variant.features)
                descending = problem.dimension <= MAX_DIMENSION and problem.rounds >= FEWEST_ROUNDS
                if problem.dimension > MAX_SCREENED or not (descending or margins):
                    raise TooLarge("so much work")
                worst = problem.worst(
                    length + index, problem.hints(*previous[index]) if index in previous else [], descending
                )
            except TooLarge:
                if not margins:
                    raise
                searched = False
                break
            searched &= descending
            previous[index] = problem, worst
            found.append(worst)
            suspect = worst.coordinates if worst.margin < FAILING else None
            suspect = worst.tied if suspect is None and case.claim.relation in STRICT else suspect
            if suspect is not None:
                for values in problem.exact_settings(suspect):
                    if counterexample := _confirmed_failure(case, variant.functions, values, budget):
                        return Outcome(worst.margin, counterexample)
                event = "fail" if worst.margin < FAILING else "be a tie"
                doubt = (
                    doubt or f"it seems to {event} in a case{_at(sizes)} that exact arithmetic did not settle"
                )
        if not found:
            break
        worst = min(found, key=lambda one: one.margin)
        if searched and worst.margin < float("inf"):
            margins[length] = worst.margin
            if variants[0].functions and worst.margin > SHARP and worst.blur > BLURRED * worst.margin:
                doubt = doubt or "the margin is still falling at the roughest function that could be resolved"
    if not margins:
        raise Unsupported("sides that have no real value in any case that was tried")
    if doubt := doubt or _falling(margins, ladder):
        raise Unexplained(doubt)
    return Outcome(min(margins.values()))


def _falling(margins: dict[int, float], ladder: dict[int, Point]) -> str | None:
    if max(ladder) < LENGTHS_WITH_FUNCTIONS[-1] and len(margins) == len(ladder):
        return None  # the largest size of the domain was reached
    even = [margin for length, margin in margins.items() if length != 3]
    if len(even) < 3:
        return "too few sizes could be searched to tell how the margin goes on"
    if max(even[-3:]) < UNOPPOSED / 2 and may_change_sign(even, wary=True):
        return f"the margin is still falling{_at(ladder[max(margins)])}, and may change sign"
    return None


def _at(sizes: Point) -> str:
    return f" at {', '.join(f'{symbol} = {size}' for symbol, size in sizes.items())}" if sizes else ""


def _confirmed_failure(
    case: Instance, functions: dict[Basic, Lambda], values: dict[Basic, Expr], budget: Budget
) -> Counterexample | None:
    members = {f: Lambda(member.variables, member.expr.xreplace(values)) for f, member in functions.items()}
    made = case.rewritten(lambda side: applied(side, members))
    made = replace(made, shown={**case.shown, **{str(f): member for f, member in members.items()}})
    made, point = _written_out(made, values)
    if not region_of(made.claim.domain).contains(point):
        return None
    found = budget.attempt(SECONDS, lambda: compare(made.claim, point, 12, budget))
    if found is None or found.status is not Status.FAILS or found.balls is None:
        return None
    return Counterexample(found.basis, made.describe(point), found.values, found.gap)


def _written_out(case: Instance, values: dict[Basic, Expr]) -> tuple[Instance, Point]:
    from random import Random

    from stepcheck.methods.instances.arrays import _entry_domain
    from stepcheck.methods.instances.expansion import Expansion
    from stepcheck.methods.points.region import with_values

    domain = case.claim.domain
    if not case.sides.has(Indexed):
        return case, {s: values[s] for s in domain.kinds}
    sizes = {s: values[s] for s in counts(case.sides) if s in values}
    expansion = Expansion(Random(0), "", set())
    made = case.rewritten(lambda side: expansion.of(side, sizes))
    made = made.on(_entry_domain(with_values(domain, sizes), expansion, made.sides))
    named = {str(key): value for key, value in values.items()}
    made = replace(made, shown={**case.shown, **{str(s): v for s, v in sizes.items()}})
    return made, {s: named[s.name] for s in made.claim.domain.kinds}
