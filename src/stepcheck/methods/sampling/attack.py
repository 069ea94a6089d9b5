"""Attacks every instance of a claim, and sums up what was found."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import (
    Function,
    Heaviside,
    Indexed,
    Limit,
    Max,
    Min,
    Piecewise,
    Pow,
    Product,
    Sum,
    Tuple,
    cos,
    exp,
    floor,
    sin,
)
from sympy.core.function import AppliedUndef

from stepcheck.budget import LONGEST_TIMEOUT, Budget
from stepcheck.claim import Claim, Relation
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive, Proof
from stepcheck.methods.instances.families import FEW_MODELS, instances
from stepcheck.methods.points.effort import is_closed_form
from stepcheck.methods.points.finding import Finding
from stepcheck.methods.points.region import region_of
from stepcheck.methods.sampling.arbitrary import beyond_generic_cases
from stepcheck.methods.sampling.search import Search, Tally
from stepcheck.methods.sampling.shrinking import shrink
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import has_infinity

PROBED_INSTANCES = 2
SPARSE_DIGITS = 20


def attack(claim: Claim, budget: Budget, seed: int = 0, press: bool = True) -> Iterator[Evidence]:
    """Yields the result of a cheap probe, and with `press` of the full attack. A `seed` picks the points."""
    region_of(claim.domain).refuse_if_empty()
    try:
        yield from _attack(claim, budget, seed, press)
    except Unsupported as construct:
        yield from 2 * [Inconclusive(f"not supported: {construct}")]  # as the probe's word, and as the last


def _attack(claim: Claim, budget: Budget, seed: int, press: bool) -> Iterator[Evidence]:
    models = math.inf if press else FEW_MODELS
    if (made := budget.attempt(LONGEST_TIMEOUT, lambda: instances(claim, models))) is None:
        yield from 2 * [Inconclusive("out of time")]
        return
    cases = [replace(case, index=index) for index, case in enumerate(made)]
    searches = [Search(case, budget, len(cases), seed) for case in cases]
    for search in searches[:PROBED_INSTANCES]:
        if failure := search.probe():
            yield from _refutations(search, failure)
            return
    doubts = (search.doubt() for search in searches[:PROBED_INSTANCES])
    yield next(filter(None, doubts), Inconclusive("out of time after the first few points"))
    if not press:
        return
    for search in searches[PROBED_INSTANCES:]:
        if failure := search.probe():
            yield from _refutations(search, failure)
            return
    worst = beyond_generic_cases(claim, cases, budget)
    if isinstance(worst, Counterexample):
        yield worst
        return
    for search in searches:
        if failure := search.press(following=worst is None):
            yield from _refutations(search, failure)
            return
    conclusion = _conclusion(claim, searches)
    if isinstance(conclusion, Agreement) and isinstance(worst, Agreement):
        yield replace(conclusion, basis=f"{conclusion.basis}, and {worst.basis}")
    else:
        yield worst if worst and isinstance(conclusion, Agreement) else conclusion


def without_decay(claim: Claim, budget: Budget) -> Counterexample | Inconclusive | None:
    """What speaks against a claim on functions that do not decay, where both sides still converge."""
    with suppress(Unsupported):
        for case in (case for case in instances(replace(claim, lasting=True)) if case.trial):
            search = Search(case, budget)
            if failure := search.probe():
                return _counterexample(search, failure)
            if doubt := search.doubt():
                return doubt
    return None


def _refutations(search: Search, failure: Finding) -> Iterator[Evidence]:
    if caveat := search.instance.caveat:
        yield from 2 * [Inconclusive(caveat, doubt=True)]  # as the probe's word, and as the last
        return
    yield _counterexample(search, failure)
    if (simpler := shrink(search, failure)) is not failure:
        yield _counterexample(search, simpler)


def _counterexample(search: Search, failure: Finding) -> Counterexample:
    case = search.instance
    basis = f"{failure.basis}, in {case.part}" if case.part else failure.basis
    return Counterexample(basis, case.describe(failure.point), failure.values, failure.gap)


def _is_limit_of_any_function(claim: Claim) -> bool:
    arbitrary = [side for side in (claim.lhs, claim.rhs) if side.has(AppliedUndef, Indexed)]
    return len(arbitrary) == 1 and isinstance(arbitrary[0], Limit) and arbitrary[0].args[2].is_infinite


def _ends_unseen(claim: Claim, searches: list[Search]) -> bool:
    """Whether a bound was not followed to the edge at which its sum or integral stops converging."""
    if not claim.domain.defined or claim.relation is Relation.EQUAL or is_closed_form(claim):
        return False
    return any(found.excused for search in searches for found in search.findings.values())


def _has_sparse_terms(claim: Claim) -> bool:
    """Whether an infinite sum cuts off a wave, so that all but a few late terms may be 0."""
    series = Tuple(*(node for node in claim.sides.atoms(Sum) if has_infinity(*node.limits)))
    return Tuple(*series.atoms(Max, Min, Heaviside, Piecewise, floor)).has(sin, cos)


def _may_ripple(claim: Claim) -> bool:
    """Whether x meets q**k within a term of a series that spans all scales. That leaves a wave in log x."""
    limits = claim.sides.atoms(Limit)
    for series in (node for node in claim.sides.atoms(Sum, Product) if has_infinity(*node.limits)):
        moving = {limit.args[1] for limit in limits if limit.has(series)}
        two_way = any(low.is_infinite and high.is_infinite for _, low, high in series.limits)
        for power in series.function.atoms(Pow, exp):
            if not power.exp.has(*series.variables) or power.has(*moving) or power.base == -1:
                continue
            is_fixed = two_way and power.free_symbols <= set(series.variables)
            scaled = series.free_symbols if is_fixed else moving
            if any(node.has(power) and node.has(*scaled) for node in series.function.atoms(Function, Pow)):
                return True
    return False


def _conclusion(claim: Claim, searches: list[Search]) -> Evidence:
    # One kind of solution of the premises may lie wholly outside the domain.
    searches = [search for search in searches if search.findings or not search.instance.branch] or searches
    outcomes = [search.tally() for search in searches]
    tallies = [outcome for outcome in outcomes if isinstance(outcome, Tally) and outcome.points]
    unsure = [outcome for outcome in outcomes if isinstance(outcome, Inconclusive)]
    if doubt := next((outcome for outcome in unsure if outcome.doubt), None):
        return doubt
    if weakness := next((search.weakness for search in searches if search.weakness), ""):
        return Inconclusive(weakness)
    if _ends_unseen(claim, searches):
        return Inconclusive("a bound may fail near the edge of where its sides converge; state that range")
    spare = [o for o, c in zip(outcomes, searches, strict=True) if c.instance.trial and o in unsure]
    if len(unsure) > len(spare) or (2 * len(tallies) < len(searches) and unsure):
        return unsure[0]
    # A limit that is said to have one value for every function must exist for each.
    lacking = len(tallies) < len(searches) and _is_limit_of_any_function(claim)
    if len(tallies) < min(2, len(searches)) or not tallies or lacking:
        return Inconclusive("a side has no value on the functions that were tried; give a family of your own")

    points = sum(tally.points for tally in tallies)
    complete = all(t.exhaustive for t in tallies) and not any(c.instance.partial for c in searches)
    if complete and len(tallies) == len(searches) and all(tally.rigorous for tally in tallies):
        method = (
            "exact arithmetic" if claim.relation is Relation.EQUAL else "exact values or disjoint enclosures"
        )
        size = tallies[0].points
        return Proof(f"{method} at all {size} points of the domain" if size > 1 else method)

    digits = min(tally.digits for tally in tallies)
    if digits < SPARSE_DIGITS and _has_sparse_terms(claim):
        return Inconclusive("a series may have rare terms that lie below the digits that were reached")
    if claim.relation is Relation.EQUAL and _may_ripple(claim):
        return Inconclusive(
            "a series over geometric scales may ripple for ever, below the digits that were reached"
        )
    if claim.relation is not Relation.EQUAL:
        basis = "holds"
    else:
        basis = "exact agreement" if digits == math.inf else f"{math.floor(digits)} digits"
    if points > 1:
        basis += f" at {'all ' * complete}{points} points"
    elif basis == "holds":
        basis = "holds numerically"
    if unresolved := sum(tally.unresolved for tally in tallies):
        basis += f" ({unresolved} more unresolved)"
    notes = dict.fromkeys(note for search in searches for note in search.instance.notes)
    return Agreement(", ".join([basis, *notes]))
