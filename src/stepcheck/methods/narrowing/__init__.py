"""Names the part of a refuted claim's domain on which it does hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from operator import and_

from sympy import Abs, Basic, Indexed, Pow, arg, im, re
from sympy.core.function import AppliedUndef

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.errors import DomainError
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive, Narrowing, Proof
from stepcheck.methods.exact import prove
from stepcheck.methods.instances.implied import counts
from stepcheck.methods.narrowing.partition import Sample, survey
from stepcheck.methods.narrowing.restrictions import (
    admits,
    fitted_restrictions,
    natural_restrictions,
    possible_restrictions,
)
from stepcheck.methods.points.effort import is_closed_form
from stepcheck.methods.points.region import region_of
from stepcheck.methods.points.singular import CASES
from stepcheck.methods.sampling.attack import attack
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import related

RARE = 10  # holding samples for each failing one
MOST = 0.7  # of the holding samples
MAX_ROUNDS = 8
MAX_CLAUSES = 3
MIN_POINTS = 5  # a part with fewer is a coincidence


def narrow(claim: Claim, budget: Budget, repair: Basic | None = None) -> Narrowing | None:
    """The simplest large part of the domain on which the claim is proved, or survives a fresh attack.

    A part whose bounds come from the samples, and not from the claim's form, needs the proof. None is sought
    for an equation whose `repair` has no new case in it, since that mends a slip and not a domain.
    """
    if not claim.domain.kinds or not claim.domain.is_plain or claim.approximation:
        return None
    if repair is not None and claim.relation is Relation.EQUAL and _cases(repair) <= _cases(claim.rhs):
        return None
    try:
        holding, failing = survey(claim, budget)
    except Unsupported:
        return None
    suggested: list[Domain] = []
    fails_rarely = RARE * len(failing) < len(holding)
    for _ in range(MAX_ROUNDS if is_closed_form(claim) else MAX_ROUNDS // 2):
        if not holding or budget.expired:
            break
        suggested = suggested or possible_restrictions(claim)
        fitted = fitted_restrictions(claim, failing)
        chosen = _separating([*fitted, *suggested], holding, failing) if failing else []
        if chosen is None:
            break
        if chosen and (proof := _proof(claim, chosen, budget)):
            return Narrowing(_text(chosen), proof.basis)
        dodging = any(restriction not in suggested for restriction in chosen)
        dodging |= claim.sides.has(AppliedUndef, Indexed)  # it may hold only of mild functions, or short data
        dodging |= any(_is_thin(c, claim) for restriction in chosen for c in restriction.conditions)
        # A large part that is cut off for a few failures may miss them only by luck.
        kept = [p for p in holding if all(admits(restriction, p) for restriction in chosen)]
        dodging |= fails_rarely and len(kept) < MOST * len(holding)
        if claim.relation.is_bound and not is_closed_form(claim):
            # A bound that fails by a margin fails beside that point too, where a costly claim has no samples.
            dodging |= any(c.rel_op == "!=" for restriction in chosen for c in restriction.conditions)
        match _attacked(claim, chosen, budget):
            case Counterexample(point=point):
                failing.append(point)
            case Proof(basis=basis) if chosen:
                return Narrowing(_text(chosen), basis)
            case Agreement(basis=basis) if chosen and not dodging:
                return Narrowing(_text(chosen), basis)
            case _:
                break
    return None


def _is_thin(condition: Basic, claim: Claim) -> bool:
    """Whether it orders a complex function, which is real only on curves that no sample meets."""
    kinds = claim.domain.kinds
    sides = (side for side in condition.args if not isinstance(side, (Abs, re, im, arg)))
    return condition.rel_op != "!=" and any(
        side.is_Function and any(kinds.get(s) is Kind.COMPLEX for s in side.free_symbols) for side in sides
    )


def _cases(tree: Basic) -> set[Basic]:
    """The parts that take one formula on some of the domain, and another on the rest."""
    powers = {power for power in tree.atoms(Pow) if power.base == -1}
    return powers | tree.atoms(*CASES)


def _proof(claim: Claim, restrictions: Sequence[Domain], budget: Budget) -> Proof | None:
    """A proof of the claim under `restrictions`, if a probe finds nothing against it."""
    probe = _attacked(claim, restrictions, budget, probe_only=True)
    if not isinstance(probe, Inconclusive) or probe.doubt:
        return None
    found = prove(replace(claim, domain=reduce(and_, restrictions, claim.domain)), budget.share(0.4))
    return found if isinstance(found, Proof) else None


def _separating(
    candidates: list[Domain], holding: list[Sample], failing: list[Sample]
) -> list[Domain] | None:
    """The few restrictions that together shut out every failing sample, and let in the most others."""

    def mask(restriction: Domain, samples: list[Sample]) -> int:
        return sum(1 << index for index, sample in enumerate(samples) if admits(restriction, sample))

    everything = (1 << len(failing)) - 1
    useful: dict[tuple[int, int], Domain] = {}
    for candidate in candidates:
        if (bad := mask(candidate, failing)) != everything:
            useful.setdefault((bad, mask(candidate, holding)), candidate)
    best, best_score = None, max(MIN_POINTS - 1, len(holding) / 5)
    for count in range(1, MAX_CLAUSES + 1):
        pool = sorted(useful, key=lambda masks: -masks[1].bit_count())[: None if count < 3 else 24]
        for group in combinations(pool, count):
            if not reduce(and_, (bad for bad, _ in group)):
                # A further clause has to earn its place.
                score = reduce(and_, (good for _, good in group)).bit_count() / 1.15 ** (count - 1)
                if score > best_score:
                    best, best_score = group, score
    return None if best is None else [useful[masks] for masks in useful if masks in best]


def natural_domain(claim: Claim, budget: Budget) -> Narrowing | Inconclusive | None:
    """The conditions that the author may have left unsaid, if the claim holds under them.

    It is inconclusive if the claim is neither confirmed nor refuted under some such conditions.
    """
    failing: list[Sample] = []
    unsure = None
    for restrictions in natural_restrictions(claim):
        if budget.expired:
            return Inconclusive("fails somewhere, but no domain was stated; give one with where")
        if any(all(admits(r, sample) for r in restrictions) for sample in failing):
            continue
        probe = _attacked(claim, restrictions, budget, probe_only=True)
        if isinstance(probe, Counterexample):
            failing.append(probe.point)
        elif probe is not None:
            found = _needed(claim, restrictions, failing, budget)
            if isinstance(found, Narrowing):
                return found
            unsure = unsure or found
    return unsure


def _needed(
    claim: Claim, restrictions: list[Domain], failing: list[Sample], budget: Budget
) -> Narrowing | Inconclusive | None:
    """Takes up one restriction for each counterexample, so that only those that matter are named."""
    chosen: list[Domain] = []
    while True:
        for sample in failing:
            if all(admits(restriction, sample) for restriction in chosen):
                if (ruling := next((r for r in restrictions if not admits(r, sample)), None)) is None:
                    return None
                chosen.append(ruling)
        for restriction in list(chosen):
            others = [other for other in chosen if other is not restriction]
            if not any(all(admits(other, sample) for other in others) for sample in failing):
                chosen = others
        evidence = _attacked(claim, chosen, budget, seed=int(bool(chosen)))
        if isinstance(evidence, Counterexample) and evidence.point not in failing:
            failing.append(evidence.point)
            continue
        if isinstance(evidence, Inconclusive) and len(chosen) < len(restrictions):
            chosen, evidence = restrictions, _attacked(claim, restrictions, budget)
        if isinstance(evidence, (Agreement, Proof)):
            whole = counts(claim.sides) & claim.unstated
            implied = [Domain({s: Kind.INTEGER}) for s in whole if claim.domain.kinds[s] is not Kind.INTEGER]
            return Narrowing(_text([*implied, *(chosen or restrictions)]), evidence.basis)
        if isinstance(evidence, Inconclusive):
            return Inconclusive(f'no domain was stated, and on "{_text(chosen)}": {evidence.reason}')
        return None


def _attacked(
    claim: Claim, restrictions: Sequence[Domain], budget: Budget, probe_only: bool = False, seed: int = 1
) -> Evidence | None:
    """None if the restrictions leave too little to speak of."""
    domain = reduce(and_, restrictions, claim.domain)
    least = min(MIN_POINTS, len(region_of(claim.domain).simple(MIN_POINTS)))
    if len(region_of(domain).simple(least)) < least:
        return None
    try:
        words: Iterator[Evidence] = attack(replace(claim, domain=domain), budget, seed)
        first = next(words)
        return first if probe_only else [first, *words][-1]
    except DomainError:
        return None


def _text(restrictions: Sequence[Domain]) -> str:
    """A bound absorbs a hole at its end, and a lower and an upper bound make one chain."""
    domain = reduce(and_, restrictions, Domain())
    conditions = list(domain.conditions)
    for hole in [c for c in conditions if c.rel_op == "!="]:
        excess = hole.lhs - hole.rhs
        for index, bound in enumerate(conditions):
            if bound.rel_op in ("<=", ">=") and bound.lhs - bound.rhs in (excess, -excess):
                conditions[index] = related(bound.lhs, bound.rel_op[0], bound.rhs)
                conditions.remove(hole)
                break
    for lower in [c for c in conditions if c.rel_op[0] == ">"]:
        upper = next((c for c in conditions if c.rel_op[0] == "<" and c.lhs == lower.lhs), None)
        if upper is not None:
            conditions.remove(upper)
            index = conditions.index(lower)
            conditions[index : index + 1] = [lower.reversed, upper]
    return str(replace(domain, conditions=tuple(conditions)))
