"""Checks claims and steps: sends each to a worker, and makes a result of whatever comes back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.engine.judge import judge
from stepcheck.engine.workers import Call, Outcome, run_all
from stepcheck.errors import InputError
from stepcheck.step import Checked, Role, Step
from stepcheck.verdict import Result, Verdict

STEP_TIMEOUT = 60.0
WIND_UP = 0.9  # of the time limit: methods are asked to stop this early, so that their reason gets through
JUDGED = (Role.CLAIM, Role.MISPRINT, Role.CORRECTION)


def timed_call(task: Callable[..., Iterator[Any]], *args: Any, timeout: float) -> Call:
    """A call of `task(*args, budget)`, whose budget starts when a worker takes it up."""
    return Call(_with_budget, (task, args, WIND_UP * timeout), timeout)


def result_of(outcome: Outcome, claim: Claim | None = None) -> Result:
    """A verdict reached before a fault stands; without one, the fault is the reason."""
    result = outcome.value
    if outcome.fault and (result is None or result.verdict is Verdict.UNDECIDED):
        result = Result(Verdict.UNDECIDED, outcome.fault, None if result is None else result.claim)
    # A method that winds up by itself does not know whose time it was.
    if (
        result.verdict is Verdict.UNDECIDED
        and "out of time" in result.basis
        and "timeout" not in result.basis
    ):
        result = replace(result, basis=f"{result.basis}; raise the timeout")
    return replace(result, claim=claim or result.claim)


def check_steps(
    steps: Sequence[Step],
    timeout: float = STEP_TIMEOUT,
    jobs: int | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Checked]:
    """The result of every step, in order. `timeout` is for steps that set none of their own."""
    results = [Result(Verdict.SKIPPED, step.role.value, step.claim) for step in steps]
    # Simulations go first, so that no core is left alone with one at the end.
    order = sorted(
        (index for index, step in enumerate(steps) if step.role in JUDGED),
        key=lambda index: not ((claim := steps[index].claim) and claim.simulation),
    )
    calls = (timed_call(_judge_step, steps[i], timeout=steps[i].timeout or timeout) for i in order)
    on_progress(0, len(order))
    for done, (position, outcome) in enumerate(run_all(calls, jobs), 1):
        results[order[position]] = result_of(outcome, steps[order[position]].claim)
        on_progress(done, len(order))
    return [Checked(step, result) for step, result in zip(steps, results, strict=True)]


def _judge_step(step: Step, budget: Budget) -> Iterator[Result]:
    assert step.claim
    try:
        for result in judge(step.claim, budget, advise=step.role is not Role.MISPRINT):
            yield replace(result, claim=None)  # the caller has it
    except InputError as error:
        raise type(error)(f"{step.file}:{step.line}: {error}") from None


def _with_budget(task: Callable[..., Iterator[Any]], args: tuple[Any, ...], seconds: float) -> Iterator[Any]:
    return task(*args, Budget.of(seconds))
