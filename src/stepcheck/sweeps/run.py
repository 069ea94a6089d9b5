"""Runs the points of a grid that are not yet done, and gathers all rows in the order of the grid."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.sweeps.executors import on_cluster, on_this_machine
from stepcheck.sweeps.jobs import JOBS, Point, Row
from stepcheck.sweeps.journal import Journal


def sweep(
    job: str,
    points: Sequence[Point],
    journal: Journal,
    progress: Callable[[int, int], None],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Row]:
    """A bad argument stops the sweep at once. A point that does not converge lets the others finish first."""
    pending = [point for point in points if journal.rows(point) is None]
    work, failures, resumed = partial(_attempt, job), [], len(points) - len(pending)
    outcomes = (
        on_cluster(work, pending, scheduler)
        if scheduler and pending
        else on_this_machine(work, pending, workers)
    )
    progress(resumed, len(points))
    with closing(outcomes):
        for done, (index, outcome) in enumerate(outcomes, resumed + 1):
            if isinstance(outcome, InputError):
                raise outcome
            if isinstance(outcome, ConvergenceError):
                failures.append((index, outcome))
            else:
                journal.add(pending[index], outcome)
            progress(done, len(points))
    if failures:
        index, error = min(failures, key=lambda failure: failure[0])
        where = ", ".join(
            f"{name} = {value}" for name, value in pending[index].items() if not isinstance(value, list)
        )
        raise ConvergenceError(f"{len(failures)} of {len(points)} points failed, first at {where}: {error}")
    return [row for point in points for row in journal.rows(point) or ()]


def _attempt(job: str, point: Point, threads: int) -> list[Row] | InputError | ConvergenceError:
    """Errors travel as results, so that a cluster does not log them as crashes."""
    try:
        return JOBS[job].rows(point, threads)
    except (InputError, ConvergenceError) as error:
        return error
