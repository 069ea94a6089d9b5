"""The order in which the methods are tried on one claim. This runs inside a worker."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

from sympy import Indexed, Integral, Product, Sum, Symbol, Tuple
from sympy.core.cache import clear_cache
from sympy.core.facts import InconsistentAssumptions
from sympy.core.function import AppliedUndef
from sympy.core.random import seed

from stepcheck.budget import LONGEST_TIMEOUT, Budget
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain, EmptyDomain, Kind
from stepcheck.errors import DomainError
from stepcheck.evidence import Counterexample, Evidence, Inconclusive, Narrowing, Proof
from stepcheck.methods.instances import logic
from stepcheck.methods.instances.families import covering, has_cases, layouts, with_named_sizes
from stepcheck.methods.instances.implied import with_default_kinds, with_moving_kinds
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.premises import has_points
from stepcheck.methods.sampling.attack import attack, without_decay
from stepcheck.notation import is_numeric, unnamed
from stepcheck.trees import far_limits, has_infinity, related
from stepcheck.verdict import Result, Verdict, conditional, decide

ADVICE_SECONDS = 1.5  # of CPU time: the verdict is in hand, and should not wait long for its advice
DECAY_SECONDS = 2.0  # nested integrals of functions that do not decay mostly diverge, and slowly
WEAKEST_FIRST = (Verdict.UNDECIDED, Verdict.CONFIRMED, Verdict.PROVED)


def judge(
    claim: Claim, budget: Budget, advise: bool = True, divisors: bool = True, press: bool = True
) -> Iterator[Result]:
    """Yields ever better results. Each can stand, should the worker be stopped before the next.

    With `advise`, a refutation is followed by a search for a repair and for where the claim does hold.
    Without `divisors`, one that holds an array or an average is taken not to be 0, and functions to decay.
    Without `press`, a claim that is neither proved nor refuted at once is spared the long attack.
    """
    try:
        yield from _afresh(claim, budget, advise, divisors, press)
    except InconsistentAssumptions:  # SymPy's rules can clash on unevaluated terms, in some orders of asking
        clear_cache()
        yield from _afresh(claim, budget, advise, divisors, press)


def _afresh(claim: Claim, budget: Budget, advise: bool, divisors: bool, press: bool) -> Iterator[Result]:
    seed(0)  # SymPy shuffles its assumption queries
    claim = _written_out(claim)
    if claim.relation.is_logical:
        yield from _implication(claim, budget)
        return
    is_plain = claim.domain.is_plain and is_numeric(claim.sides)
    for result in (_judged if is_plain else _in_any_convention)(claim, budget, advise, press):
        for proviso in (_with_decay,) if is_plain else (_off_zeros, _with_decay):
            result = proviso(result, budget) if divisors and result.verdict is Verdict.CONFIRMED else result
        yield result


def _with_decay(result: Result, budget: Budget) -> Result:
    """A claim that drops a boundary term at infinity is conditional."""
    claim = result.claim
    if not claim or claim.domain.decaying or claim.simulation or claim.approximation or claim.family:
        return result
    endless = (node for node in claim.sides.atoms(Integral, Sum, Product) if has_infinity(*node.limits))
    arbitrary = Tuple(*endless).has(AppliedUndef, Indexed) or far_limits(claim.sides).has(AppliedUndef)
    if not arbitrary or not (against := budget.attempt(DECAY_SECONDS, lambda: without_decay(claim, budget))):
        return result
    failed = decide(claim, [against])
    needed = Narrowing(str(Domain(decaying=True)), result.basis)
    return conditional(failed, needed) if failed.verdict is Verdict.REFUTED else failed


def _off_zeros(result: Result, budget: Budget) -> Result:
    """A claim that holds only where its divisors are not 0 is conditional. A proof has seen to them."""
    from stepcheck.methods.instances.divisors import vanishing_divisors

    claim = result.claim
    if not claim or claim.domain.defined or claim.simulation or claim.family:
        return result
    needed = "; ".join(f"{divisor} != 0" for divisor in vanishing_divisors(claim, budget))
    return conditional(result, Narrowing(needed, result.basis)) if needed else result


def _in_any_convention(claim: Claim, budget: Budget, advise: bool, press: bool) -> Iterator[Result]:
    """A claim is not refuted for the layout of its derivatives, or for a size that it names in passing."""
    first, *others = layouts(claim)
    readings = [*((other, None) for other in others), *with_named_sizes(first)]
    for result in _judged(first, budget, advise, press):
        while readings and result.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL):
            reading, size = readings.pop(0)
            with suppress(DomainError):
                *_, other = _judged(replace(reading, unstated=frozenset()), budget.share(0.7), advise=False)
                if other.verdict is Verdict.REFUTED or (size and not _needs_the_size(first, size, budget)):
                    continue
                layout = f"{reading.domain.layout} layout"
                if other.holds and not size:  # the shapes fit both layouts, so a transpose may be lost
                    yield conditional(result, Narrowing(layout, other.basis))
                else:
                    note = f"with {size} as the size" if size else f"in the {layout}"
                    yield replace(other, basis=f"{other.basis}, {note}")
                return
        yield result


def _needs_the_size(claim: Claim, number: Symbol, budget: Budget) -> bool:
    """False if the claim holds for any positive integer in its place, as |cx| = c|x| does."""
    counting = Domain({number: Kind.INTEGER}, (related(number, ">=", 1),))
    counted = replace(claim, domain=claim.domain & counting, unstated=frozenset())
    *_, result = _judged(counted, budget.share(0.5), advise=False)
    return not result.holds


def _judged(claim: Claim, budget: Budget, advise: bool, press: bool = True) -> Iterator[Result]:
    for evidence in _gather(claim, budget, press):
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
        if part := budget.attempt(ADVICE_SECONDS, lambda: narrowing.narrow(claim, budget, mended)):
            yield replace(result, holds_on=part.where)


def _gather(claim: Claim, budget: Budget, press: bool) -> Iterator[list[Evidence]]:
    """Cheap numerics go first, since one counterexample ends the work; a proof spares the long attack."""
    if claim.simulation:
        from stepcheck.methods.statistical import compare

        yield [compare(claim, budget)]
        return
    if claim.approximation:
        from stepcheck.methods.order import measure

        yield [measure(claim, budget)]
        return

    attacks = attack(claim, budget, press=press)
    probe = next(attacks)
    yield [probe]
    if isinstance(probe, Counterexample):
        yield from ([simpler] for simpler in attacks)
        return

    argument = _argument(claim, budget.share(0.4))
    if isinstance(argument, Proof):
        yield [probe, argument]
        if decide(claim, [probe, argument]).verdict is not Verdict.UNDECIDED:
            return
    for found in attacks if press else ():
        yield [found, argument]


def _implication(claim: Claim, budget: Budget) -> Iterator[Result]:
    """An implication holds if each of its parts does. A part with an empty domain is skipped."""
    parts, results = logic.parts(claim), []
    for place, part in enumerate(parts):
        try:
            *_, result = judge(part, budget.share(1 / (len(parts) - place)), advise=False)
        except EmptyDomain:
            continue
        if result.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL):
            yield replace(result, claim=claim, basis=f"{result.basis}, for {_spelled(part)}")
            return
        results.append(result)
    if results:
        yield replace(min(results, key=lambda result: WEAKEST_FIRST.index(result.verdict)), claim=claim)
    elif any(map(has_points, logic.hypotheses(claim))):
        yield decide(claim, [Proof("no point meets the premise and fails the conclusion")])
    else:
        raise EmptyDomain(f'no point satisfies "{logic.hypotheses(claim)[0]}"')


def _spelled(claim: Claim) -> str:
    return f"{claim.lhs} {'=' if claim.relation is Relation.EQUAL else claim.relation} {claim.rhs}"


def _argument(claim: Claim, budget: Budget) -> Evidence:
    """A proof of the claim as it stands, or else proofs of cases that cover it."""
    from stepcheck.methods.exact import prove

    found = prove(claim, budget)
    if claim.domain.is_plain and is_numeric(claim.sides):
        return found
    met = partial(budget.attempt, LONGEST_TIMEOUT, lambda: has_cases(claim))
    if isinstance(found, Proof):
        needs_cases = bool(claim.domain.equations) or not is_numeric(claim.sides)
        return found if not needs_cases or met() else Inconclusive("its premises were never met")
    cases = covering(claim) if met() else []
    proofs = list(takewhile(lambda e: isinstance(e, Proof), (prove(case.claim, budget) for case in cases)))
    if cases and len(proofs) == len(cases):
        bases = ", ".join(proof.basis for proof in proofs if isinstance(proof, Proof))
        return Proof(", ".join(dict.fromkeys([*bases.split(", "), *cases[0].notes])))
    return found


def _written_out(claim: Claim) -> Claim:
    """With names replaced by what they stand for, and the kind of every symbol filled in."""
    family = tuple({key: unnamed(value) for key, value in case.items()} for case in claim.family)
    claim = Instance(replace(claim, family=family)).throughout(unnamed).claim
    if not claim.domain.is_plain:
        claim = replace(claim, domain=with_default_kinds(claim))
    return with_moving_kinds(claim)
