"""Sorts points into those at which a claim holds and those at which it fails."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import chain, islice

from sympy import Basic

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Kind
from stepcheck.methods.sampling.campaign import Campaign
from stepcheck.methods.sampling.comparison import compare
from stepcheck.methods.sampling.families import instances
from stepcheck.methods.sampling.finding import Status
from stepcheck.methods.sampling.numbers import Point

Sample = Mapping[str, Basic]  # as in a counterexample


def survey(claim: Claim, budget: Budget) -> tuple[list[Sample], list[Sample]]:
    """No holding samples are given if the claim fails at every ordinary point."""
    cases = list(instances(claim))
    campaigns = [Campaign(case, budget, len(cases)) for case in cases]
    holding: list[Sample] = []
    failing: list[Sample] = []

    def sort(campaign: Campaign, points: Iterable[Point]) -> None:
        for point in points:
            if not budget.expired and (status := _glance(campaign, point)) is not Status.OPEN:
                samples = holding if status is Status.HOLDS else failing
                if (sample := campaign.instance.describe(point)) not in samples:
                    samples.append(sample)

    for campaign in campaigns:
        effort, region = campaign.effort, campaign.region
        scales = (Fraction(1, 5), Fraction(8))[: 2 if effort.scales else 0]
        scaled = filter(None, (region.generic(campaign.random, scale) for scale in scales))
        points = chain(campaign.plan.generic(effort.generic - 2 or 1), scaled)
        sort(campaign, filter(campaign.plan.affordable, points))
    # One lucky integer, or one test function, is no region.
    if len(holding) < (1 if _is_continuous(claim) and len(cases) == 1 else 2):
        return [], failing
    for campaign in campaigns:
        plan = campaign.plan
        if plan.bases:
            others = chain(plan.simple(), islice(plan.special(), 30), islice(plan.integers(), 16))
            sort(campaign, chain(plan.generic(campaign.effort.generic), others))
    return [sample for sample in holding if sample not in failing], failing


def _glance(campaign: Campaign, point: Point) -> Status:
    """One quick method will do, since whatever part is chosen is then attacked in earnest."""
    claim, effort, budget = campaign.claim, campaign.effort, campaign.budget
    digits = effort.digits if effort.cheap else effort.enough
    found = budget.attempt(effort.seconds, lambda: compare(claim, point, digits, budget, careful=False))
    if found is None or (found.status is Status.FAILS and campaign.instance.excuses(found, budget)):
        return Status.OPEN
    return found.status


def _is_continuous(claim: Claim) -> bool:
    return Kind.INTEGER not in claim.domain.kinds.values()
