"""Solves on ever finer grids, until two of them agree."""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.arguments import reals
from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.results import Curves, Errors, TheoryEnded
from stepcheck.models.learning.rules import Array, on_arrays
from stepcheck.models.learning.table import jumps_in_y
from stepcheck.models.learning.theory.gaussian_closure import gaussian_path
from stepcheck.models.learning.theory.grid import Grid, Scales, State, make_grid
from stepcheck.models.learning.theory.law import GridLaw

MAX_LEVEL = 4
MAX_SCALE = 1e15
MAX_STEPS = 20_000  # at level 0, beyond one for each time asked for
_STEPS_PER_DETAIL, _MOST_DETAIL = 60, 6
_LEAST_SPREAD = 1e-11  # of Q0: a start with D = 0 is moved this far, which changes E_g by 1e-6


def theory_curves(problem: Problem, closure: str, tolerance: float) -> Curves:
    if not 0 < (tolerance := float(reals(tolerance, "tolerance"))) < 1:
        raise InputError(f"tolerance must lie between 0 and 1, not {tolerance}")
    if not (problem.Q0 <= MAX_SCALE**2 and problem.eta <= MAX_SCALE * min(1, math.sqrt(problem.Q0))):
        raise InputError(
            f"the theory takes eta, sqrt(Q0) and their ratio up to {MAX_SCALE:g}, "
            f"not eta = {problem.eta:g} with Q0 = {problem.Q0:g}"
        )
    times, order = problem.schedule()
    y = np.linspace(-5, 5, 100)
    if problem.D0 == 0 and not on_arrays(problem.rule)(problem.R0 * y, y).any():
        resting = State(problem.R0, 0.0, float(problem.R0 < 0), 0.0, y, y)
        values = _observables([resting] * len(order))
        return _curves(problem, values, 0 * values, "a fixed point", GridLaw(y, [resting] * len(order)))
    solver = _Solver(replace(problem, D0=max(problem.D0, _LEAST_SPREAD * problem.Q0)), closure, times)
    coarse, earlier, failure = None, None, None
    for level in range(MAX_LEVEL + 1):
        try:
            with _blas().limit(limits=1):  # on matrices this small, its threads only wait for each other
                grid, states = solver.solve(level)
        except ConvergenceError as error:  # a finer grid may cure it, but twice is no accident
            if failure or solver.gaussian or level > 2:
                raise
            coarse, earlier, failure = None, None, error
            continue
        fine = _observables(states)
        if coarse is not None:
            values, errors = (
                (fine, fine - coarse) if solver.gaussian else _extrapolated(coarse, fine, problem)
            )
            errors = np.abs(errors)
            if earlier is not None:  # two extrapolations show how good the first of them was
                errors[:3] = np.clip(np.abs(values - earlier), errors / 8, errors)[:3]
            earlier = values
            allowed, alive = _allowed(values, problem, tolerance), times <= (solver.end or math.inf)
            # Two grids may agree in one quantity by chance, so none counts as far better than the worst.
            excess = (errors[:4] / allowed).max(axis=0) * alive
            errors[:4] = np.maximum(errors[:4], excess / 10 * allowed)
            if excess.max() > 32 * 4 ** (MAX_LEVEL - level):  # no grid that is left can close this
                break
            solvable = _has_saddle(coarse, fine) | ~alive
            if level > 1 and not solvable.all():
                raise ConvergenceError(
                    f"(44) has no solution with q <= 1 at t = {times[solvable.argmin()]:g}"
                )
            # The two coarsest grids place an end only to a few per cent.
            if excess.max() <= 1 and solvable.all() and (solver.end is None or level > 1):
                if solver.end and not alive.any():
                    raise TheoryEnded(solver.end)
                basis = (
                    "conditionally Gaussian fields" if solver.gaussian else "the full theory, extrapolated"
                )
                law = GridLaw(grid.y, [states[i] if alive[i] else None for i in order], solver.breaks)
                values, errors = np.where(alive, [values, errors], np.nan)[:, :, order]
                return replace(_curves(problem, values, errors, basis, law), ends_at=solver.end)
        coarse = fine
    raise ConvergenceError(f"no grid reaches tolerance = {tolerance:g}; raise it, or shorten the times")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _observables(states: list[State]) -> Array:
    R, D, Et, r = np.array([state[:4] for state in states]).T
    Q = D + R * R
    return np.array([Q, R, np.arctan2(np.sqrt(D), R) / np.pi, Et, (r + R * R) / Q])


def _extrapolated(coarse: Array, fine: Array, problem: Problem) -> tuple[Array, Array]:
    """Richardson's value, and the error that the fine grid has without it."""
    errors = (fine - coarse) / 3
    Q, R, _, Et, q = fine + errors
    Eg = np.arccos(np.clip(R / np.sqrt(Q), -1, 1)) / np.pi
    errors[4] *= 3  # q converges more slowly as it nears 1
    if not problem.online:  # and so does an E_t that counts points
        errors[3] *= 3
    return np.array([Q, R, Eg, np.clip(Et, 0, 1), np.clip(q, R * R / Q, 1)]), errors


def _has_saddle(coarse: Array, fine: Array) -> NDArray[np.bool]:
    """Near q = 1, a grid may ask for a q just above it. Refinement removes that if (44) has a root."""
    spread = 1 - fine[1] ** 2 / fine[0]
    return fine[4] - 1 <= np.abs(fine[4] - coarse[4]) + 0.01 * spread


def _allowed(values: Array, problem: Problem, tolerance: float) -> Array:
    Q, R = values[:2]
    one = np.ones_like(Q)
    # An R that passes through zero has no relative accuracy there.
    overlap = np.maximum(np.abs(R), min(problem.R0, 0) * -0.1) + 1e-6 * np.sqrt(Q)
    return tolerance * np.array([2 * Q, 2 * overlap, one / 2, one if problem.online else 5 * one])


def _curves(problem: Problem, values: Array, errors: Array, basis: str, law: GridLaw) -> Curves:
    Q, R, Eg, Et, q = values
    return Curves(problem.times, Q, R, Eg, Et, q, basis, law, Errors(*errors))


class _Solver:
    """The first solution settles the scales of the grids and the steps in time. Later ones subdivide them."""

    def __init__(self, problem: Problem, closure: str, times: Array) -> None:
        self.problem, self.times, self.breaks = problem, times, jumps_in_y(problem.rule)
        self.gaussian = closure == "gaussian" or problem.alpha == math.inf
        self.scales = Scales(min(0.5, math.sqrt(problem.D0 / problem.Q0)), 0.02, 2 * math.sqrt(problem.Q0))
        self.scales = self.scales._replace(angle=max(self.scales.angle, 1e-4))
        self.steps: list[list[float]] = []
        self.first_level: int | None = None
        self.detail = 1  # multiplies the number of nodes in y
        self.end: float | None = None  # of the theory, on the latest grid

    def solve(self, level: int) -> tuple[Grid, list[State]]:
        named = isinstance(self.problem.rule, str)
        nodes = round(12 * 1.6**level) if self.gaussian else 7 + 2 * level if named else 9 + 4 * level
        while True:
            grid = make_grid(self.problem, level, self.scales, nodes * self.detail, self.breaks)
            states, seen = (
                gaussian_path(self.problem, grid, self.times) if self.gaussian else self._march(grid)
            )
            if self.first_level is not None:
                return grid, states
            angle, cusp, length = self.scales
            wanted = Scales(
                max(seen.angle, 1e-4) if seen.angle < angle / 2.5 else angle,
                max(seen.cusp / 10, 1e-60) if seen.cusp < 2 * cusp else cusp,
                2 * seen.length if seen.length > length and not named else length,
            )
            detail = max(self.detail, self._detail_in_y(level))
            if (wanted, detail) == (self.scales, self.detail):
                self.first_level = level
                return grid, states
            self.scales, self.detail = wanted, detail

    def _detail_in_y(self, level: int) -> int:
        """With no diffusion to smooth it, the share of errors sharpens with time towards a step in y."""
        if self.problem.online:
            return 1
        steps = (sum(map(len, self.steps)) - len(self.times)) / 2**level
        return min(max(round(steps / _STEPS_PER_DETAIL), 1), _MOST_DETAIL)

    def _march(self, grid: Grid) -> tuple[list[State], Scales]:
        from stepcheck.models.learning.theory.batch import BatchScheme  # these load Numba
        from stepcheck.models.learning.theory.online import OnlineScheme

        scheme: Any = (OnlineScheme if self.problem.online else BatchScheme)(self.problem, grid)
        states, angle, length = [], 1.0, 0.0
        if self.first_level is not None:
            parts = 2 ** (grid.level - self.first_level)
            for steps in self.steps:
                for step in np.repeat(steps, parts):
                    scheme.step(step / parts)
                states.append(scheme.state())
            self.end = scheme.end
            return states, self.scales
        self.steps, now, pace, budget = [], 0.0, math.inf, MAX_STEPS * 2**grid.level + len(self.times)
        for time in self.times:
            self.steps.append([])
            while now < time:
                pace = min(scheme.pace() / 2**grid.level, 1.5 * pace)
                count = max(1, math.ceil((time - now) / pace))
                if (budget := budget - 1) < 0 or (
                    self.problem.online and scheme.cannot_reach(self.times[-1], budget)
                ):
                    raise InputError(
                        f"t = {self.times[-1]:g} is more than {MAX_STEPS:,} steps away, which is the limit"
                    )
                self.steps[-1].append(step := (time - now) / count)
                scheme.step(step)
                now = time if count == 1 else now + step
                length = max(length, Q := math.sqrt(scheme.D + scheme.R**2))
                angle = min(angle, math.sqrt(scheme.D) / Q)
            states.append(scheme.state())
        self.end = scheme.end
        return states, Scales(angle, scheme.cusp, length)
