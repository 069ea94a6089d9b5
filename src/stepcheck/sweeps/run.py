"""Runs the points of a grid that are not yet done, and gathers all rows in the order of the grid."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.executors import on_cluster, on_this_machine
from stepcheck.models.parallel import worker_count
from stepcheck.sweeps.jobs import JOBS, Point, Row
from stepcheck.sweeps.journal import Journal


def sweep(
    job: str,
    points: Sequence[Point],
    journal: Journal,
    progress: Callable[[int, int], None],
    notify: Callable[[str], None],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Row]:
    """A bad argument stops the sweep at once. A point that does not converge lets the others finish first."""
    pending = [point for point in points if journal.rows(point) is None]
    failures, resumed = [], len(points) - len(pending)
    if scheduler and pending:
        outcomes = on_cluster(partial(_attempt, job, 1), pending, scheduler, notify)
    else:  # a process for each core, since the solvers hold the GIL; spare cores go to the points' threads
        cores = worker_count(workers)
        processes = max(min(cores, len(pending)), 1)
        outcomes = on_this_machine(partial(_attempt, job, -(-cores // processes)), pending, processes)
    progress(resumed, len(points))
    with closing(outcomes):
        for done, (point, outcome) in enumerate(outcomes, resumed + 1):
            if isinstance(outcome, InputError):
                raise outcome
            if isinstance(outcome, ConvergenceError):
                failures.append((point, outcome))
            else:
                journal.add(point, outcome)
            progress(done, len(points))
    if failures:
        places = {id(point): place for place, point in enumerate(pending)}
        point, error = min(failures, key=lambda failure: places[id(failure[0])])
        where = ", ".join(f"{name} = {value}" for name, value in point.items() if not isinstance(value, list))
        raise ConvergenceError(f"{len(failures)} of {len(points)} points failed, first at {where}: {error}")
    return [row for point in points for row in journal.rows(point) or ()]


def _attempt(job: str, threads: int, point: Point) -> list[Row] | InputError | ConvergenceError:
    """Errors travel as results, so that a cluster does not log them as crashes."""
    try:
        return JOBS[job].rows(point, threads)
    except (InputError, ConvergenceError) as error:
        return error
