"""Sorts points into those at which a claim holds and those at which it fails."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import chain, islice

from sympy import Basic

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Kind
from stepcheck.methods.instances.families import instances
from stepcheck.methods.points.comparison import compare
from stepcheck.methods.points.finding import Status
from stepcheck.methods.points.numbers import Point
from stepcheck.methods.sampling.search import Search

Sample = Mapping[str, Basic]  # as in a counterexample


def survey(claim: Claim, budget: Budget) -> tuple[list[Sample], list[Sample]]:
    """No holding samples are given if the claim fails at every ordinary point."""
    cases = list(instances(claim))
    searches = [Search(case, budget, len(cases)) for case in cases]
    holding: list[Sample] = []
    failing: list[Sample] = []

    def sort(search: Search, points: Iterable[Point]) -> None:
        for point in points:
            if not budget.expired and (status := _glance(search, point)) is not Status.OPEN:
                samples = holding if status is Status.HOLDS else failing
                if (sample := search.instance.describe(point)) not in samples:
                    samples.append(sample)

    for search in searches:
        effort, region = search.effort, search.region
        scales = (Fraction(1, 5), Fraction(8))[: 2 if effort.scales else 0]
        scaled = filter(None, (region.generic(search.random, scale) for scale in scales))
        points = chain(search.plan.generic(effort.generic - 2 or 1), scaled)
        sort(search, filter(search.plan.affordable, points))
    # One lucky integer, or one test function, is no region.
    if len(holding) < (1 if Kind.INTEGER not in claim.domain.kinds.values() and len(cases) == 1 else 2):
        return [], failing
    for search in searches:
        plan = search.plan
        if plan.bases:
            others = chain(plan.simple(), islice(plan.special(), 30), islice(plan.integers(), 16))
            sort(search, chain(plan.generic(search.effort.generic), others))
    return [sample for sample in holding if sample not in failing], failing


def _glance(search: Search, point: Point) -> Status:
    """One quick method will do, since whatever part is chosen is then attacked in earnest."""
    claim, effort, budget = search.claim, search.effort, search.budget
    digits = effort.digits if effort.cheap else effort.enough
    found = budget.attempt(effort.seconds, lambda: compare(claim, point, digits, budget, careful=False))
    if found is None or (found.status is Status.FAILS and search.instance.excuses(found, budget)):
        return Status.OPEN
    return found.status
