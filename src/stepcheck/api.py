"""Checking one claim."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, evaluate

from stepcheck.budget import CLAIM_TIMEOUT, Budget, seconds
from stepcheck.claim import Relation
from stepcheck.engine.judge import judge
from stepcheck.engine.steps import result_of, timed_call
from stepcheck.engine.workers import Call, run_all
from stepcheck.errors import InputError
from stepcheck.read.expressions import make_claim, sides_of
from stepcheck.verdict import Result


def check(claim: object, rhs: object = None, *, where: str = "", timeout: float = CLAIM_TIMEOUT) -> Result:
    """Checks a SymPy relation, a LaTeX string, or the equality of two expressions, on the whole of `where`.

    `where` is clauses joined by ";", as in "-1 < b < 1; m, M integer; 0 <= m <= M". Symbols that it does
    not mention are real, unless their SymPy assumptions say more. After `timeout` seconds the work is
    stopped, whatever it is doing, and the verdict so far is returned.

    Raises InputError for something that is no claim, and DomainError for a malformed or empty `where`.
    """
    [(_, outcome)] = run_all([claim_call(claim, rhs, where, seconds(timeout))], jobs=1)
    return result_of(outcome)


def claim_call(claim: object, rhs: object, where: str | None, timeout: float) -> Call:
    where = "" if where is None else where
    if isinstance(claim, str):
        from stepcheck.proofread.single import judge_latex

        if rhs is not None:
            raise InputError('a LaTeX claim is one string, "lhs = rhs"; give a domain as where="..."')
        return timed_call(judge_latex, claim, where, timeout=timeout)
    with evaluate(True):
        lhs, rhs, relation = sides_of(claim, rhs)
    return timed_call(_judge_sides, lhs, rhs, relation, where, timeout=timeout)


def _judge_sides(lhs: Basic, rhs: Basic, relation: Relation, where: str, budget: Budget) -> Iterator[Result]:
    """`where` is read here, under the time limit, since the numbers in it can take any time to work out."""
    claim = make_claim(lhs, rhs, relation, where)
    for result in judge(claim, budget):
        yield replace(result, claim=claim)


def assert_holds(
    claim: object, rhs: object = None, *, where: str = "", timeout: float = CLAIM_TIMEOUT
) -> Result:
    """Like `check`, but raises AssertionError unless the claim is proved or confirmed."""
    __tracebackhide__ = True
    result = check(claim, rhs, where=where, timeout=timeout)
    if not result.holds:
        raise AssertionError(str(result))
    return result
