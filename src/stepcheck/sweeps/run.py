"""Runs the points of a grid that are not yet done, and gathers all rows in the order of the grid."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.executors import on_cluster, on_this_machine
from stepcheck.models.parallel import worker_count
from stepcheck.sweeps.jobs import JOBS, Point, Row
from stepcheck.sweeps.journal import Journal
from stepcheck.sweeps.theory import beside, described, remarks, theory_point, with_curve_times


class Swept(NamedTuple):
    rows: list[Row]
    simulated: list[Row]  # what a plot shows as points
    solved: list[Row]  # and as lines of theory


@dataclass(frozen=True)
class Sweep:
    journal: Journal
    progress: Callable[[str], AbstractContextManager[Callable[[int, int], None]]]
    notify: Callable[[str], None]
    workers: int | None = None
    scheduler: str | None = None

    def simulate(self, model: str, points: Sequence[Point]) -> Swept:
        rows = self._rows(f"simulate {model}", points)
        return Swept(rows, rows, [])

    def solve(self, model: str, points: Sequence[Point]) -> Swept:
        rows = list(map(described, self._rows(f"solve {model}", points)))
        if model == "learning" and all(row["Eg"] is None for row in rows):
            raise ConvergenceError(remarks(rows)[-1])
        return Swept(rows, [], rows)

    def compare(self, model: str, points: Sequence[Point], plotted: bool) -> Swept:
        """The theory comes first, so that no long simulation is wasted if it fails."""
        cases = [theory_point(model, point) for point in points]
        solved = curves = self._rows(f"solve {model}", cases)
        if plotted and model == "learning" and (finer := list(map(with_curve_times, cases))) != cases:
            curves = self._rows(f"solve {model}", finer)
        simulated = self._rows(f"simulate {model}", points)
        rows = [beside(*pair) for pair in zip(simulated, solved, strict=True)]
        return Swept(rows, rows, list(map(described, curves)))

    def _rows(self, job: str, points: Sequence[Point]) -> list[Row]:
        distinct = list({repr(point): point for point in points}.values())
        pending = [point for point in distinct if self.journal.rows(job, point) is None]
        if resumed := len(distinct) - len(pending):
            self.notify(f"Resuming: {resumed} of {len(distinct)} points are done.")
        if pending:
            self._compute(job, pending, resumed)
        return [row for point in points for row in self.journal.rows(job, point) or ()]

    def _compute(self, job: str, pending: list[Point], resumed: int) -> None:
        """A bad argument stops the sweep at once. A point that does not converge lets the others finish."""
        if self.scheduler:
            outcomes = on_cluster(partial(_attempt, job, 1), pending, self.scheduler, self.notify)
        else:  # a process a core, since the solvers hold the GIL; spare cores go to the points' threads
            cores = worker_count(self.workers)
            processes = min(cores, len(pending))
            outcomes = on_this_machine(partial(_attempt, job, -(-cores // processes)), pending, processes)
        failures, total = {}, resumed + len(pending)
        with closing(outcomes), self.progress(job.capitalize()) as show:
            show(resumed, total)
            for done, (point, outcome) in enumerate(outcomes, resumed + 1):
                if isinstance(outcome, InputError):
                    raise outcome
                if isinstance(outcome, ConvergenceError):
                    failures[id(point)] = outcome
                else:
                    self.journal.add(job, point, outcome)
                show(done, total)
        if failures:
            first = next(point for point in pending if id(point) in failures)
            where = ", ".join(
                f"{name} = {value}" for name, value in first.items() if not isinstance(value, list)
            )
            raise ConvergenceError(
                f"{len(failures)} of {total} points failed, first at {where}: {failures[id(first)]}"
            )


def _attempt(job: str, threads: int, point: Point) -> list[Row] | InputError | ConvergenceError:
    """Errors travel as results, so that a cluster does not log them as crashes."""
    try:
        return JOBS[job].rows(point, threads)
    except (InputError, ConvergenceError) as error:
        return error
    except MemoryError:
        return ConvergenceError("there is not enough memory")
