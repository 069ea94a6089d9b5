"""Attacks every instance of a claim, and sums up what was found."""

import math
from collections.abc import Iterator
from dataclasses import replace

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive, Proof
from stepcheck.methods.sampling.campaign import Campaign, Tally
from stepcheck.methods.sampling.families import instances
from stepcheck.methods.sampling.finding import Finding
from stepcheck.methods.sampling.region import region_of
from stepcheck.methods.sampling.shrinking import shrink
from stepcheck.numeric.value import Unsupported

PROBED_INSTANCES = 2


def attack(claim: Claim, budget: Budget, seed: int = 0) -> Iterator[Evidence]:
    """First the word of a cheap probe, then ever better ones. Another `seed` tries other points."""
    region_of(claim.domain).refuse_if_empty()
    try:
        yield from _attack(claim, budget, seed)
    except Unsupported as construct:
        yield Inconclusive(f"not supported: {construct}")
        yield Inconclusive(f"not supported: {construct}")


def _attack(claim: Claim, budget: Budget, seed: int) -> Iterator[Evidence]:
    cases = [replace(case, index=index) for index, case in enumerate(instances(claim))]
    campaigns = [Campaign(case, budget, len(cases), seed) for case in cases]
    for campaign in campaigns[:PROBED_INSTANCES]:
        if failure := campaign.probe():
            yield from _refutations(campaign, failure)
            return
    doubts = (campaign.doubt() for campaign in campaigns[:PROBED_INSTANCES])
    yield next(filter(None, doubts), Inconclusive("out of time after the first few points"))
    for stage in (Campaign.probe, Campaign.press):
        for campaign in campaigns[PROBED_INSTANCES if stage is Campaign.probe else 0 :]:
            if failure := stage(campaign):
                yield from _refutations(campaign, failure)
                return
    yield _conclusion(claim, campaigns)


def _refutations(campaign: Campaign, failure: Finding) -> Iterator[Counterexample]:
    yield _counterexample(campaign, failure)
    if (simpler := shrink(campaign, failure)) is not failure:
        yield _counterexample(campaign, simpler)


def _counterexample(campaign: Campaign, failure: Finding) -> Counterexample:
    case = campaign.instance
    basis = f"{failure.basis}, in {case.part}" if case.part else failure.basis
    return Counterexample(basis, case.describe(failure.point), failure.values, failure.gap)


def _conclusion(claim: Claim, campaigns: list[Campaign]) -> Evidence:
    outcomes = [campaign.tally() for campaign in campaigns]
    tallies = [outcome for outcome in outcomes if isinstance(outcome, Tally) and outcome.points]
    unsure = [outcome for outcome in outcomes if isinstance(outcome, Inconclusive)]
    if doubt := next((outcome for outcome in unsure if outcome.doubt), None):
        return doubt
    spare = [o for o, c in zip(outcomes, campaigns, strict=True) if c.instance.trial and o in unsure]
    if len(unsure) > len(spare) or (2 * len(tallies) < len(campaigns) and unsure):
        return unsure[0]
    if len(tallies) < min(2, len(campaigns)) or not tallies:
        return Inconclusive("a side has no value on the functions that were tried; give a family of your own")

    points = sum(tally.points for tally in tallies)
    complete = all(t.exhaustive for t in tallies) and not any(c.instance.partial for c in campaigns)
    if complete and len(tallies) == len(campaigns) and all(tally.rigorous for tally in tallies):
        method = (
            "exact arithmetic" if claim.relation is Relation.EQUAL else "exact values or disjoint enclosures"
        )
        size = tallies[0].points
        return Proof(f"{method} at all {size} points of the domain" if size > 1 else method)

    digits = min(tally.digits for tally in tallies)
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
    notes = dict.fromkeys(note for campaign in campaigns for note in campaign.instance.notes)
    return Agreement(", ".join([basis, *notes]))
