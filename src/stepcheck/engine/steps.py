"""Checks claims and steps: sends each to a worker, and makes a result of whatever comes back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.engine.judge import judge
from stepcheck.engine.workers import Call, Ending, Outcome, run_all
from stepcheck.step import Checked, Role, Step
from stepcheck.verdict import Result, Verdict

STEP_TIMEOUT = 60.0
WIND_UP = 0.9  # of the time limit: methods are asked to stop this early, so that their reason gets through
REMEDY = "raise the timeout"
JUDGED = (Role.CLAIM, Role.MISPRINT, Role.CORRECTION)


def timed_call(task: Callable[..., Iterator[Any]], *args: Any, timeout: float) -> Call:
    """A call of `task(*args, budget)`, whose budget starts when a worker takes it up."""
    return Call(_with_budget, (task, args, WIND_UP * timeout), timeout)


def result_of(outcome: Outcome, claim: Claim | None = None) -> Result:
    """A verdict reached before a fault stands; without one, the fault is the reason."""
    result = outcome.value
    if outcome.fault and (result is None or result.verdict is Verdict.UNDECIDED):
        result = Result(Verdict.UNDECIDED, outcome.fault, result.claim if result is not None else None)
        result = replace(result, code=outcome.ending)
    elif (
        outcome.ending is Ending.HURRIED
        and result.verdict is Verdict.UNDECIDED
        and REMEDY not in result.basis
    ):
        # A method that winds up by itself does not know whose time it was.
        result = replace(result, basis=f"{result.basis}; {REMEDY}")
    return replace(result, claim=claim or result.claim, transient=result.transient or outcome.transient)


def check_steps(
    steps: Sequence[Step],
    timeout: float = STEP_TIMEOUT,
    jobs: int | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    keep_going: bool = False,
) -> list[Checked]:
    """The result of every step, in order. `timeout` is for steps that set none of their own.

    A step whose input is at fault raises InputError or, with `keep_going`, has the code `Ending.REFUSED`.
    """
    results = [Result(Verdict.SKIPPED, step.role.value, step.claim) for step in steps]
    # Simulations go first, so that no core is left alone with one at the end.
    order = sorted(
        (index for index, step in enumerate(steps) if step.role in JUDGED),
        key=lambda index: not ((claim := steps[index].claim) and claim.simulation),
    )
    calls = (_step_call(steps[index], timeout) for index in order)
    on_progress(0, len(order))
    with closing(run_all(calls, jobs, keep_going=True)) as outcomes:
        for done, (position, outcome) in enumerate(outcomes, 1):
            step = steps[order[position]]
            if outcome.refusal and not keep_going:
                raise type(outcome.refusal)(f"{step.file}:{step.line}: {outcome.refusal}")
            results[order[position]] = result_of(outcome, step.claim)
            on_progress(done, len(order))
    return [Checked(step, result) for step, result in zip(steps, results, strict=True)]


def _step_call(step: Step, timeout: float) -> Call:
    call = timed_call(
        _judge_step, step.claim, step.role is not Role.MISPRINT, timeout=step.timeout or timeout
    )
    return replace(call, within=step.within)


def _judge_step(claim: Claim, advise: bool, budget: Budget) -> Iterator[Result]:
    for result in judge(claim, budget, advise=advise):
        yield replace(result, claim=None)  # the caller has it


def _with_budget(task: Callable[..., Iterator[Any]], args: tuple[Any, ...], seconds: float) -> Iterator[Any]:
    return task(*args, Budget.of(seconds))
