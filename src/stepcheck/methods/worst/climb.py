"""Searches one size after another, and judges where the margin is heading."""

import math
from dataclasses import replace
from functools import partial

from sympy import Basic, Expr, Indexed, Rational

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.evidence import Counterexample
from stepcheck.methods.instances.functions import applied
from stepcheck.methods.points.comparison import compare
from stepcheck.methods.points.conditions import meets
from stepcheck.methods.points.finding import Status
from stepcheck.methods.points.numbers import Point, Unexplained, described
from stepcheck.methods.sampling.trend import TIGHT, may_change_sign
from stepcheck.methods.worst.batches import TooLarge
from stepcheck.methods.worst.problem import FEWEST_ROUNDS, UNOPPOSED, Problem, Worst
from stepcheck.methods.worst.shapes import Shaped
from stepcheck.notation import computed
from stepcheck.numeric.value import Unsupported

MAX_DIMENSION = 140  # of a descent; longer data are only screened
MAX_EXACT = 2100  # entries of a case that is compared exactly
MAX_COST = 600_000  # elements for one setting
FAILING = -1e-9
BLURRED = 0.03  # the share of a margin that may be error, unless the margin is below `SHARP`
SHARP = 2e-3
FINE = 100  # the numerator or denominator of a constant that may be just short of a sharp one
SECONDS = 3.0  # a net under the exact comparisons of one case


class Climb:
    """Unless `descending`, it only screens the usual shapes, and nothing follows from finding no failure."""

    def __init__(self, budget: Budget, descending: bool = True) -> None:
        self.budget, self.descending = budget, descending
        self.searched: dict[int, Worst] = {}  # by size
        self.doubts: list[str] = []
        self._previous: dict[int, tuple[Problem, Worst]] = {}

    def rung(self, size: int, variants: list[Shaped], values: Point, seed: int = 0) -> Counterexample | None:
        """`values` are those of the integers at this size. Raises `TooLarge` if the first size is."""
        found = []
        for index, variant in enumerate(variants):
            if self.budget.expired:
                raise Unexplained("out of time")
            try:
                problem = Problem(variant, values)
                small = problem.dimension <= MAX_DIMENSION and problem.rounds >= FEWEST_ROUNDS
                if max(problem.cost, 16 * problem.dimension) > MAX_COST or not (small or self.searched):
                    raise TooLarge("so large a case")
                hints = problem.hints(*self._previous[index]) if index in self._previous else []
                worst = problem.worst(size + index + 100 * seed, hints, small and self.descending)
            except TooLarge:
                if self.searched:
                    return None
                raise
            self._previous[index] = problem, worst
            found += [worst] * small
            if counterexample := self._settled(variant, problem, worst):
                return counterexample
        if len(found) == len(variants) and (worst := min(found, key=lambda w: w.margin)).margin < math.inf:
            self.searched[size] = replace(worst, gap=min(one.gap for one in found))
            if variants[0].members and worst.margin > SHARP and self._needs_rougher_functions(worst):
                self.doubts.append("the margin is still falling at the roughest function that was resolved")
        return None

    def _needs_rougher_functions(self, worst: Worst) -> bool:
        if worst.blur > BLURRED * worst.margin:
            return True
        problem = next(problem for problem, own in self._previous.values() if own is worst)
        return self.descending and may_change_sign(problem.margins_when_narrowed(worst), wary=True)

    def _settled(self, variant: Shaped, problem: Problem, worst: Worst) -> Counterexample | None:
        failing = worst.margin < FAILING
        suspect = worst.coordinates if failing else worst.tied
        if suspect is None:
            return None
        settings = problem.exact_settings(suspect) if problem.dimension <= MAX_EXACT else iter(())
        found = self.budget.attempt(
            SECONDS, lambda: next(filter(None, map(partial(self._compared, variant), settings)), None)
        )
        if found:
            return found
        event = "to fail" if failing else "to be a tie"
        self.doubts.append(f"it seems {event} in a case{at(problem.sizes)} that could not be settled exactly")
        return None

    def _compared(self, variant: Shaped, values: dict[Basic, Expr]) -> Counterexample | None:
        case, domain = variant.origin, variant.origin.claim.domain
        entries = {key: value for key, value in values.items() if isinstance(key, Indexed)}
        point = {symbol: values[symbol] for symbol in domain.kinds if symbol in values}
        places: dict[tuple[Basic, ...], Point] = {(): {}}
        for entry, value in entries.items():
            places.setdefault(entry.indices, {})[entry.base.label] = value
        for known in (point | labels for labels in places.values()):
            if not all(meets(c, known) for c in domain.conditions if c.free_symbols <= known.keys()):
                return None
        members = {f: member.function.xreplace(values) for f, member in variant.members.items()}
        made = case.rewritten(lambda side: _looked_up(applied(side, members), entries))
        found = compare(made.claim, point, 12, self.budget)
        if found.status is not Status.FAILS or found.balls is None or made.excuses(found, self.budget):
            return None
        shown = made.describe(point) | {str(key): value for key, value in (members | entries).items()}
        return Counterexample(found.basis, shown, found.values, found.gap)

    @property
    def is_falling(self) -> bool:
        """Whether the ratio of the sides, or their difference, is heading for a failure as the size grows."""
        even = [worst for size, worst in self.searched.items() if size != 3 or 4 not in self.searched]
        margins, gaps = [worst.margin for worst in even], [math.log1p(max(worst.gap, 0)) for worst in even]
        if margins[-1] > SHARP and len(even) > 1 and (len(even) == 2 or margins[-3] > UNOPPOSED / 2):
            return margins[-1] < margins[-2] - SHARP  # too few sizes to tell how far it will go
        if max(margins[-3:]) < UNOPPOSED / 2 and may_change_sign(margins, wary=True):
            return True
        return gaps[-1] > SHARP and may_change_sign(gaps)

    def _is_finer_than_search(self, claim: Claim) -> bool:
        """Whether the margin is closing, and still wider than the last digit of one of the constants."""
        *_, before, last = (worst.margin for worst in self.searched.values())
        height = max((max(abs(r.p), r.q) for r in claim.sides.atoms(Rational)), default=1)
        return height >= FINE and max(TIGHT, 1 / height) < last < before / 1.5 < UNOPPOSED / 2

    def conclude(self, claim: Claim, unbounded: bool, place: str) -> None:
        """Raises `Unexplained` or `Unsupported`, unless the search speaks for the claim."""
        if self.doubts:
            raise Unexplained(self.doubts[0])
        if not self.searched:
            raise Unsupported("sides that have no real value in any case that was tried")
        if unbounded and len(self.searched) < 2:
            raise Unexplained("too few sizes could be searched to tell where the margin is heading")
        if unbounded and (self.is_falling or self._is_finer_than_search(claim)):
            raise Unexplained(f"the margin is still falling{place}, and may change sign")


def _looked_up(tree: Basic, entries: dict[Basic, Expr]) -> Basic:
    """`tree` with its data read from a table, since writing a long sum out would be slow."""
    labels = sorted({entry.base.label for entry in entries}, key=str)
    table = {
        (labels.index(entry.base.label), *map(int, entry.indices)): value for entry, value in entries.items()
    }
    lookup = computed(lambda *key: table[key])

    def rule(node: Basic) -> Basic | None:
        return lookup(labels.index(node.base.label), *node.indices) if isinstance(node, Indexed) else None

    return trees.rewrite(tree, rule) if entries else tree


def at(sizes: Point) -> str:
    return f" at {described(sizes)}" if sizes else ""
