"""Quick looks at a claim, for a caller that has many of them and already expects an answer."""

from collections.abc import Iterable
from itertools import islice

from sympy import Add, Limit, Mul, Rational, S
from sympy.core.function import AppliedUndef

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.engine.judge import judge
from stepcheck.errors import DomainError
from stepcheck.methods.instances.families import FEW_MODELS, instances
from stepcheck.methods.points.comparison import compare
from stepcheck.methods.points.finding import Status
from stepcheck.methods.points.region import generic_points
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported
from stepcheck.verdict import Result, Verdict

DIGITS = 10


def probe(claim: Claim, budget: Budget, prove: bool = False, press: bool = True) -> Result:
    """The verdict of the first few points, or with `prove` of the prover and then the long attack."""
    if any(limit.args[0].has(Limit) and limit.has(AppliedUndef) for limit in claim.sides.atoms(Limit)):
        # One point takes longer than a step may, and says only what the test functions do.
        return Result(Verdict.UNDECIDED, "not supported: an iterated limit of an unknown function", claim)
    try:
        *_, result = islice(
            judge(claim, budget, advise=False, divisors=False, press=press and prove), 2 if prove else 1
        )
    except DomainError as error:
        return Result(Verdict.UNDECIDED, str(error), claim)
    return result


def first_that_holds(candidates: Iterable[Claim], budget: Budget) -> int | None:
    """Its place among them. Each is first tried at one point, which is all that most of them take."""
    for place, claim in enumerate(candidates):
        if budget.expired:
            break
        try:
            likely = _is_of_its_order(claim, budget) if claim.approximation else _holds_once(claim, budget)
        except (DomainError, Undefined, Unresolved, Unsupported):
            continue
        if likely and probe(claim, budget.share(0.5), prove=True).holds:
            return place
    return None


def _holds_once(claim: Claim, budget: Budget) -> bool:
    """The first model is the cheapest, and rejects most candidates; but it may be too small to tell."""

    def status(models: int) -> Status | None:
        for case in list(islice(instances(claim, models), 3))[-1:]:
            for point in islice(generic_points(case.claim.domain, 1), 1):
                return compare(case.claim, point, DIGITS, budget, max_bits=256).status
        return None

    first = status(1)
    return (status(FEW_MODELS) if claim.domain.sorts and first is not Status.FAILS else first) is Status.HOLDS


def _is_of_its_order(claim: Claim, budget: Budget) -> bool:
    """Whether the error of an approximation, at one point close to its limit, is about as small as stated."""
    assert claim.approximation
    error, variable, limit = (
        claim.approximation.error,
        claim.approximation.variable,
        claim.approximation.point,
    )
    point = dict(next(iter(generic_points(claim.domain, 1)), {}))
    point[variable] = S(10**6) if limit.is_infinite else limit.xreplace(point) + Rational(1, 10**6)
    ratio = Mul(Add(claim.lhs, -claim.rhs, evaluate=False), 1 / error, evaluate=False)
    return bool(abs(evaluate(ratio, point, 400, budget).ball) < 1000)
