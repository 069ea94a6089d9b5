"""Sets up the runs, spreads them over the cores, and measures each."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import psutil

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.arguments import whole
from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.results import Runs
from stepcheck.models.learning.rules import on_arrays
from stepcheck.models.learning.table import has_jumps
from stepcheck.models.parallel import memory_limit, seeded_map, worker_count

MAX_STEPS = 10**13
_COMFORTABLE = 2**29  # bytes that may be held at once by runs that need less than an eighth of it each


@dataclass(frozen=True)
class Ensemble:
    problem: Problem
    N: int
    p: int  # 0 at alpha = infinity
    runs: int
    seed: int
    fields: bool

    @classmethod
    def checked(cls, problem: Problem, N: Any, runs: Any, seed: Any, fields: bool) -> "Ensemble":
        N, runs, seed = whole(N, "N", 2, 10**12), whole(runs, "runs", 1), whole(seed, "seed")
        p = 0 if problem.alpha == math.inf else round(min(problem.alpha * N, 1e30))
        if not p and problem.alpha < math.inf:
            raise InputError(f"alpha N = {problem.alpha * N:g} rounds to no examples at all")
        if fields and not p:
            raise InputError("fields needs a finite alpha: at alpha = infinity there is no training set")
        if problem.times.max() * N > MAX_STEPS:
            raise InputError(f"t N is the number of steps, and may reach {MAX_STEPS:.0e}")
        ensemble = cls(problem, N, p, runs, seed, fields)
        needed, memory = ensemble._bytes_per_run + ensemble._bytes_kept, memory_limit()
        if needed > 0.8 * memory:
            raise InputError(
                f"N = {N:,} with {p:,} examples and runs = {runs:,} needs {needed / 1e9:,.1f} GB of memory, "
                f"and this process may use {memory / 1e9:.1f} GB"
            )
        return ensemble

    @property
    def _bytes_per_run(self) -> int:
        return (self.p or 4096) * (self.N // 8 + 96) + 80 * self.N

    @property
    def _bytes_kept(self) -> int:
        return 8 * self.runs * (len(self.problem.times) + 1) * (4 + self.fields * self.p)

    def run(self, workers: int | None) -> Runs:
        problem, threads = self.problem, worker_count(workers)
        small = self._bytes_per_run < _COMFORTABLE // 8
        free = min(psutil.virtual_memory().available, memory_limit())
        room = _COMFORTABLE if small else (free - self._bytes_kept) // 2
        threads = max(1, min(threads, room // self._bytes_per_run))
        rule: Any = None
        if not problem.online:
            rule = on_arrays(problem.rule), has_jumps(problem.rule, 8 * math.sqrt(problem.Q0) + 8)
        elif problem.rule != "hebb":
            from stepcheck.models.learning.simulation.callback import callback  # loads Numba

            rule = callback(problem.rule, problem.times.max() * self.N * self.runs)
            threads = 1 if rule.interpreted else threads  # threads would only fight over the interpreter

        shape = self.runs, len(problem.times)
        curves = np.empty((4, *shape))
        x, y = (np.empty((*shape, self.p)), np.empty((self.runs, self.p))) if self.fields else (None, None)
        times, order = problem.schedule()
        places = np.split(np.argsort(order), np.cumsum(np.bincount(order))[:-1])

        def one_run(run: int, generator: np.random.Generator) -> None:
            from stepcheck.models.learning.simulation.run import snapshots

            with np.errstate(over="ignore", invalid="ignore"):
                states = snapshots(problem, self.N, self.p, rule, times, generator)
                for place, (measured, student, teacher) in zip(places, states, strict=True):
                    curves[:, run, place] = np.array(measured)[:, None]
                    if x is not None and y is not None:
                        x[run, place], y[run] = student, teacher

        list(seeded_map(one_run, self.runs, self.seed, threads))
        if not np.isfinite(curves).all():
            raise ConvergenceError("the weights diverged: Q left the range of a double")
        return Runs(problem.times, curves[0], curves[1], curves[2], curves[3], x, y)
