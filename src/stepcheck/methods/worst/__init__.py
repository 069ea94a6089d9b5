"""Seeks the worst case of an inequality over functions, data, matrices or laws.

A few generic cases test an identity, but say almost nothing of a bound. The search runs in doubles, and only
suggests: what it finds refutes nothing until the sides are compared there exactly.
"""

from collections.abc import Callable, Iterator

from sympy import Expr, Indexed, Integer, Product, Sum, Symbol

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Kind
from stepcheck.evidence import Counterexample
from stepcheck.methods.instances.families import adjustable
from stepcheck.methods.instances.implied import counts
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.admitted import Slot
from stepcheck.methods.points.forms import range_ends
from stepcheck.methods.points.numbers import Point
from stepcheck.methods.points.region import region_of
from stepcheck.methods.worst.climb import Climb, at
from stepcheck.methods.worst.shapes import Shaped, shaped
from stepcheck.numeric.value import Unsupported

LENGTHS = (1, 2, 3, 4, 8, 16, 32, 64, 256, 1024, 2**14)
ORDERS = (1, 2, 3, 4, 8)  # of matrices, and numbers of values of a random variable
MANY_NUMBERS = 16  # a case with as many is enlarged only if its margin is falling
LENGTHS_WITH_FUNCTIONS = (1, 4, 16)


def worst_case(case: Instance, budget: Budget, descending: bool = True) -> Counterexample | None:
    """None if a bound on functions or data withstood the search. Raises `Unexplained` and `Unsupported`."""
    variants = list(shaped(case))
    lengths = LENGTHS_WITH_FUNCTIONS if variants[0].members else LENGTHS
    climbs = [(Climb(budget, descending), ladder) for ladder in _ladders(case, lengths)]
    for climb, ladder in climbs:
        for length, sizes in ladder.items():
            for seed in range(3 if len(ladder) == len(variants) == 1 else 1):
                if counterexample := climb.rung(length, variants, sizes, seed):
                    return counterexample
    for climb, ladder in climbs:
        unbounded = max(ladder) >= LENGTHS_WITH_FUNCTIONS[-1] or len(climb.searched) < len(ladder)
        climb.conclude(case.claim, unbounded, at(ladder[max(climb.searched, default=min(ladder))]))
    return None


def worst_model(claim: Claim, budget: Budget, descending: bool = True) -> Counterexample | None:
    """The same for matrices, laws and data under premises, whose entries are written out at each size."""
    climb = Climb(budget, descending)
    tried: dict[int, list[Instance]] = {}
    for size in ORDERS:
        largest = max((len(cases[0].claim.domain.kinds) for cases in tried.values()), default=0)
        if size > 4 and largest >= MANY_NUMBERS and climb.searched and not climb.is_falling:
            break
        try:
            if cases := list(adjustable(claim, size)):
                # Where the size is fixed, the same cases are searched from other starts.
                first = next((earlier for earlier, same in tried.items() if same == cases), size)
                tried[first] = cases
                variants = [Shaped(case, case) for case in cases]
                if counterexample := climb.rung(first, variants, {}, seed=size):
                    return counterexample
        except Unsupported:
            if size <= 3:
                raise
            break
    climb.conclude(claim, len(tried) > 1, f" at size {max(climb.searched, default=0)}")
    return None


def _ladders(case: Instance, lengths: tuple[int, ...]) -> Iterator[dict[int, Point]]:
    """Values of the integers as the lengths grow: with the other integers small, and then as large."""
    domain, sides = case.claim.domain, case.sides
    labels = {entry.base.label for entry in sides.atoms(Indexed)}
    whole = {s for s, kind in domain.kinds.items() if kind is Kind.INTEGER and s not in labels}
    growing = whole & counts(sides) & range_ends(sides.atoms(Sum, Product)).free_symbols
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
