"""Checking one claim."""

from sympy import evaluate

from stepcheck.engine.judge import judge
from stepcheck.engine.steps import result_of, timed_call
from stepcheck.engine.workers import run_all, seconds
from stepcheck.errors import InputError
from stepcheck.read.expressions import make_claim, sides_of
from stepcheck.verdict import Result

CLAIM_TIMEOUT = 10.0


def check(claim: object, rhs: object = None, *, where: str = "", timeout: float = CLAIM_TIMEOUT) -> Result:
    """Checks a SymPy relation, a LaTeX string, or the equality of two expressions, on the whole of `where`.

    `where` is clauses joined by ";", as in "-1 < b < 1; m, M integer; 0 <= m <= M". Symbols that it does
    not mention are real, unless their SymPy assumptions say more. After `timeout` seconds the work is
    stopped, whatever it is doing, and the verdict so far is returned.

    Raises InputError for something that is no claim, and DomainError for a malformed or empty `where`.
    """
    timeout, read = seconds(timeout), None
    if isinstance(claim, str):
        from stepcheck.proofread.single import judge_latex

        if rhs is not None:
            raise InputError('a LaTeX claim is one string, "lhs = rhs"; give a domain as where="..."')
        call = timed_call(judge_latex, claim, where, timeout=timeout)
    else:
        with evaluate(True):
            read = make_claim(*sides_of(claim, rhs), where)
        call = timed_call(judge, read, timeout=timeout)
    [(_, outcome)] = run_all([call], jobs=1)
    return result_of(outcome, read)


def assert_holds(
    claim: object, rhs: object = None, *, where: str = "", timeout: float = CLAIM_TIMEOUT
) -> Result:
    """Like `check`, but raises AssertionError unless the claim is proved or confirmed."""
    __tracebackhide__ = True
    result = check(claim, rhs, where=where, timeout=timeout)
    if not result.holds:
        raise AssertionError(str(result))
    return result
