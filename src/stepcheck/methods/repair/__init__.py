"""Finds the small edit of the right-hand side that makes a refuted claim hold.

Edits are screened at a few points. An equation that passes is offered if it is then proved, or withstands the
same attack as any claim. Of many bounds, the tightest that passes is the likeliest to have merely dodged the
samples, so a bound needs a proof, unless it is a closed form in so few symbols that the search is dense.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from random import Random

from sympy import Basic, Derivative, Expr, Indexed, MatrixSymbol, Rational, S
from sympy.core.function import AppliedUndef

from stepcheck import mutation
from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Kind
from stepcheck.evidence import Agreement, Counterexample, Evidence, Proof
from stepcheck.methods.exact import prove
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.numbers import Point
from stepcheck.methods.points.region import region_of, simple_points
from stepcheck.methods.repair import fitting
from stepcheck.methods.repair.screen import Sample, Screen
from stepcheck.methods.sampling.attack import attack
from stepcheck.numeric.evaluate import cost

CPU_SECONDS = 4.0  # only a net under the counts
MAX_EDITS = 1_200
MAX_COSTLY_EDITS = 160
MAX_COSTLY_WORK = 1_500_000  # in the units of `cost`
MAX_UNSCREENED = 120
MAX_ATTACKS = 6
MAX_SLACK = 0.95  # a bound that is looser than this, on average, says nothing
SCALES = (Rational(1, 40), 8, 60)  # where a bound is likely to be tight
CHEAP = 400  # a left-hand side that can be tried at many points

# A candidate gives its slack at a sample, and its finished tree.
Candidate = tuple[Callable[[Sample], float | None], Callable[[], Basic]]


def repair(claim: Claim, budget: Budget) -> Basic | None:
    sides = claim.sides
    if claim.relation is Relation.UNEQUAL or claim.simulation or not isinstance(claim.rhs, Expr):
        return None
    general = claim.family or claim.rhs.is_Matrix or sides.has(AppliedUndef, Indexed, MatrixSymbol)
    return budget.attempt(CPU_SECONDS, lambda: (_unscreened if general else _screened)(claim, budget))


def _attacked(claim: Claim, rhs: Basic, budget: Budget, likely: bool = False) -> Evidence | None:
    """A `likely` edit has agreed to many digits already, so a proof is sought before any more points."""
    if rhs in (claim.lhs, claim.rhs) or rhs.has(S.NaN, S.ComplexInfinity):
        return None
    mended = replace(claim, rhs=rhs)
    if claim.approximation:
        from stepcheck.methods.order import measure

        return measure(mended, budget)
    attacks = attack(mended, budget, seed=1)
    found = None if likely else next(attacks)
    if isinstance(found, Counterexample) or getattr(found, "doubt", False):
        return found
    proof = prove(mended, budget)
    if isinstance(proof, Proof) or not (claim.relation is Relation.EQUAL or _is_searched_densely(mended)):
        return proof
    for found in attacks:
        if isinstance(found, Counterexample):
            break
    return found


def _is_searched_densely(claim: Claim) -> bool:
    sides = claim.sides
    coordinates = sum(1 + (kind is Kind.COMPLEX) for kind in claim.domain.kinds.values())
    return coordinates <= 2 and is_plain(sides) and not sides.has(AppliedUndef, Indexed, MatrixSymbol)


def _unscreened(claim: Claim, budget: Budget) -> Basic | None:
    """With functions, data or matrices that may be anything, the attack's own probe is the screen."""
    limit = MAX_UNSCREENED if not claim.approximation else MAX_ATTACKS
    limit = min(limit, 10 + MAX_COSTLY_WORK // (5 * cost(claim.sides)))
    for edit in islice(mutation.edits(claim.rhs, ()), limit):
        rhs = _built(partial(edit.applied, tidy=True))
        if rhs is not None and isinstance(_attacked(claim, rhs, budget), (Proof, Agreement)):
            return rhs
    return None


def _built(build: Callable[[], Basic]) -> Basic | None:
    """SymPy refuses some edits, such as a sum of matrices of different shapes."""
    try:
        return build()
    except mutation.UNBUILDABLE:
        return None


def _screened(claim: Claim, budget: Budget) -> Basic | None:
    screen, tried = Screen(claim, budget), set()
    equation = claim.relation is Relation.EQUAL and not claim.approximation
    holding = _take_samples(screen, equation)
    if holding is None:
        return None
    candidates: Iterable[Candidate] = _candidates(screen, equation, partly=holding and equation)
    if not equation:  # many edits weaken a bound enough: take the one that weakens it least
        slacks = [(slack, c) for c in candidates if (slack := _slack(screen, c)) is not None]
        loosest = math.inf if claim.approximation else MAX_SLACK * len(screen.samples)
        candidates = [c for slack, c in sorted(slacks, key=lambda pair: pair[0]) if slack < loosest]
    for candidate in candidates:
        if _slack(screen, candidate) is None:
            continue
        rhs = _built(lambda: screen.restored(candidate[1]()))  # noqa: B023
        if rhs is not None and rhs not in tried:
            tried.add(rhs)
            found = _attacked(claim, rhs, budget, likely=equation and not holding)
            if isinstance(found, (Proof, Agreement)):
                return rhs
            if len(tried) == MAX_ATTACKS or budget.expired:
                break
            if isinstance(found, Counterexample) and all(s.name in found.point for s in claim.domain.kinds):
                screen.sample({symbol: found.point[symbol.name] for symbol in claim.domain.symbols})
    return None


def _take_samples(screen: Screen, equation: bool) -> bool | None:
    """Whether the claim holds at some of the samples. None if no edit could be told from it there."""
    domain, cheap = screen.claim.domain, cost(screen.claim.sides) < CHEAP
    wanted = (3 if cheap else 2) if equation or screen.claim.approximation else (12 if cheap else 4)
    region, random = region_of(domain), Random("repair")
    draws = filter(None, (region.generic(random) for _ in range(8 if equation else 16)))
    generic = list(islice(draws, 2)) if domain.kinds else [{}]
    simple = [] if equation or screen.claim.approximation else simple_points(domain, 6 if cheap else 0)
    if simple and domain.kinds:
        scaled = ({s: x * c for s, x in point.items()} for point in generic for c in SCALES)
        simple += [point for point in scaled if region.contains(point)]
    failing: list[Sample] = []
    holding: list[Sample] = []
    seen: list[Point] = []
    for point in chain(simple, generic, draws):
        if point in seen:
            continue
        seen.append(point)
        if (sample := screen.sample(point)) is None:
            if point in simple:
                continue
            break
        fails = screen.slack(screen.skeleton, sample) is None
        (failing if fails else holding).append(sample)
        if failing and len(screen.samples) >= wanted + len(simple):
            break
    for point in simple_points(domain, 16) if cheap and equation and not failing else ():
        if (sample := screen.sample(point)) and screen.slack(screen.skeleton, sample) is None:
            failing.append(sample)
            break
    screen.samples = failing + holding
    return bool(holding) if failing or (holding and not equation) else None


def _slack(screen: Screen, candidate: Candidate) -> float | None:
    total = 0.0
    for sample in screen.samples:
        if (slack := candidate[0](sample)) is None:
            return None
        total += slack
    return total


def _candidates(screen: Screen, equation: bool, partly: bool) -> Iterator[Candidate]:
    """If the claim holds in part, only edits that keep its value in places can mend it."""

    def whole(tree: Basic, finished: Callable[[], Basic] | None = None) -> Candidate:
        return lambda sample: screen.slack(tree, sample), finished or (lambda: tree)

    def edited(edits: Iterable[mutation.Edit]) -> Iterator[Candidate]:
        for edit in edits:
            if (tree := _built(edit.applied)) is not None:
                yield whole(tree, partial(edit.applied, tidy=True))

    outer = mutation.edits(screen.skeleton, screen.symbols)
    if partly:
        yield from edited(mutation.branch_edits(screen.skeleton))
        yield from map(whole, fitting.signs(screen))
    if equation:
        yield from map(whole, fitting.overall(screen, constant_only=True))
    yield from edited(islice(outer, MAX_EDITS // (8 if partly else 1 if equation else 4)))
    if equation and not partly:
        fitted = fitting.constants(screen), fitting.overall(screen, constant_only=False)
        yield from map(whole, chain(*fitted, fitting.lines(screen), fitting.signs(screen)))
    yield from _inside_costly_parts(screen, 4 if partly or not equation else 1)


def _inside_costly_parts(screen: Screen, thrift: int) -> Iterator[Candidate]:
    def slack(tree: Basic, dummy: Basic, sample: Sample) -> float | None:
        value = screen.value(tree, sample, costly=True)
        return None if value is None else screen.slack(screen.skeleton, sample, {dummy: value})

    def finished(edit: mutation.Edit, dummy: Basic) -> Basic:
        return screen.skeleton.xreplace({dummy: edit.applied(tidy=True)})

    streams = []
    for part, dummy in screen.parts.items():
        limit = min(MAX_COSTLY_EDITS, 10 + MAX_COSTLY_WORK // cost(part)) // thrift // len(screen.parts)
        edits = mutation.edits(part, screen.symbols)
        inner = (edit for edit in edits if edit.site.path or isinstance(edit.new, Derivative))
        streams += [(rank, edit, dummy) for rank, edit in enumerate(islice(inner, limit))]
    for _, edit, dummy in sorted(streams, key=lambda item: item[0]):
        if (tree := _built(edit.applied)) is not None:
            yield partial(slack, tree, dummy), partial(finished, edit, dummy)
