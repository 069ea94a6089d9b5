"""The order in which the methods are tried on one claim. This runs inside a worker."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.random import seed

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.evidence import Counterexample, Evidence, Inconclusive, Narrowing, Proof
from stepcheck.methods.sampling.attack import attack
from stepcheck.notation import Operation, unnamed
from stepcheck.verdict import Result, Verdict, conditional, decide

ADVICE_SECONDS = 1.5  # of CPU time: the verdict is in hand, and should not wait long for its advice


def judge(claim: Claim, budget: Budget, advise: bool = True) -> Iterator[Result]:
    """Yields ever better results. Each can stand, should the worker be stopped before the next.

    With `advise`, a refutation is followed by a search for a repair and for where the claim does hold.
    """
    seed(0)  # SymPy shuffles its assumption queries
    claim = _written_out(claim)
    for evidence in _gather(claim, budget):
        result = decide(claim, evidence)
        if not (result.verdict is Verdict.REFUTED and claim.unstated):
            yield result
    if result.verdict is not Verdict.REFUTED or claim.simulation:
        return

    from stepcheck.methods import narrowing, repair

    if claim.unstated:
        yield Result(
            Verdict.UNDECIDED, "fails somewhere, but no domain was stated; give one with where", claim
        )
        if natural := narrowing.natural_domain(claim, budget):
            yield conditional(result, natural) if isinstance(natural, Narrowing) else decide(claim, [natural])
            return
        if budget.expired:
            return
        yield result
    if advise:
        if (mended := budget.attempt(ADVICE_SECONDS, lambda: repair.repair(claim, budget))) is not None:
            yield (result := replace(result, repair=mended))
        if part := budget.attempt(ADVICE_SECONDS, lambda: narrowing.narrow(claim, budget)):
            yield replace(result, holds_on=part.where)


def _gather(claim: Claim, budget: Budget) -> Iterator[list[Evidence]]:
    """Cheap numerics go first, since one counterexample ends the work; a proof spares the long attack."""
    if claim.simulation:
        from stepcheck.methods.statistical import compare

        yield [compare(claim, budget)]
        return
    if claim.approximation:
        from stepcheck.methods.order import measure

        yield [measure(claim, budget)]
        return

    attacks = attack(claim, budget)
    probe = next(attacks)
    yield [probe]
    if isinstance(probe, Counterexample):
        yield from ([simpler] for simpler in attacks)
        return

    from stepcheck.methods.exact import prove

    argument: Evidence = Inconclusive("no exact argument covers its sorts")
    if _is_provable(claim):
        argument = prove(replace(claim, domain=claim.domain.bounds), budget.share(0.4))
    if isinstance(argument, Proof):
        yield [probe, argument]
        if decide(claim, [probe, argument]).verdict is not Verdict.UNDECIDED:
            return
    for found in attacks:
        yield [found, argument]


def _is_provable(claim: Claim) -> bool:
    """The prover takes every Symbol and Function for a number, and so must see none that is anything else."""
    sides = Tuple(claim.lhs, claim.rhs)
    return not sides.has(Operation) and not any(
        not node.is_commutative or node.name in claim.domain.sorts
        for node in sides.atoms(Symbol, AppliedUndef)
    )


def _written_out(claim: Claim) -> Claim:
    approximation = claim.approximation
    return replace(
        claim,
        lhs=unnamed(claim.lhs),
        rhs=unnamed(claim.rhs),
        approximation=approximation and replace(approximation, error=unnamed(approximation.error)),
        family=tuple({key: unnamed(value) for key, value in case.items()} for case in claim.family),
    )
