"""The midpoint rule that both modes share: predict half a step, solve the saddle point there, take the step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.theory.problem import (
    Array,
    Layout,
    Problem,
    Snapshot,
    generalisation_error,
    require_width,
)
from stepcheck.models.learning.theory.saddle import Saddle, solve_saddle

COARSEST_STEP = 0.1  # in units of the time in which the state changes
# (44) multiplies the scheme's errors by α. Beyond this α, P is so near a Gaussian that Φ no longer depends
# on q, so (44) is solved at this α.
NEARLY_GAUSSIAN = 300
MOST_STEPS = 5_000  # at the coarsest level


@dataclass(frozen=True)
class Averages:
    """(38)."""

    U: float
    V: float
    W: float
    Z: float

    def drift(self, x: Array, y: Array, Phi: Array, D: float, R: float) -> Array:
        """The velocity in (40) and (42) that all patterns share, over η."""
        return self.U * (x - R * y) + self.W * y + (self.V - R * self.W - D * self.U) * Phi

    def advance(
        self, problem: Problem, D: float, R: float, R_middle: float, dt: float
    ) -> tuple[float, float]:
        """(39) and (41), for D = Q - R²."""
        eta = problem.eta
        growth = 2 * eta * (self.V - R_middle * self.W) + problem.online * eta**2 * self.Z
        return D + dt * growth, R + dt * eta * self.W


class Fields(Protocol):
    """P[x|y], with D = Q - R², R, and the latest averages and Φ, which it keeps up to date."""

    D: float
    R: float
    y: Array  # a column
    weights: Array
    averages: Averages

    def step(self, dt: float, saddle: Callable[[Array, Array, float, float], Array]) -> None:
        """`saddle(x, masses, D, R)` gives Φ at the middle of the step."""

    def masses(self) -> tuple[Array, Array]:
        """Points x and their masses."""

    def training_error(self) -> float: ...

    def density(self) -> Callable[[int, Array], Array]: ...


def march(
    fields: Fields, problem: Problem, layout: Layout, level: int, schedule: list[list[float]]
) -> list[Snapshot]:
    """The state at each of the problem's times.

    `schedule` holds the coarsest steps up to each time. An empty one is filled in; finer levels then divide
    the very same steps, so that their errors can be extrapolated.
    """
    earlier: list[Saddle] = []
    t, snapshots = 0.0, []

    def saddle_at(time: float, x: Array, masses: Array, D: float, R: float) -> Saddle:
        if not (np.isfinite(R) and 0 < D < 1e150):
            raise ConvergenceError(f"Q leaves the range of doubles, or E_g reaches 0, at t = {time:.4g}")
        scaled = (x - R * fields.y) / np.sqrt(D)
        return solve_saddle(min(problem.alpha, NEARLY_GAUSSIAN), fields.weights, scaled, masses, time, earlier, level)

    def advance(dt: float) -> None:
        nonlocal t

        def Phi(x: Array, masses: Array, D: float, R: float) -> Array:
            earlier[:] = [*earlier[-1:], saddle_at(t + dt / 2, x, masses, D, R)]
            return earlier[-1].Phi / np.sqrt(D)

        fields.step(dt, Phi)
        t += dt
        if not level:
            require_width(layout, abs(fields.D), fields.R)

    for index, goal in enumerate(problem.times):
        if index == len(schedule):
            schedule.append(steps := [])
            while goal - t > 1e-12 * goal:
                if sum(map(len, schedule)) > MOST_STEPS:
                    raise ConvergenceError(
                        f"t = {goal:g} is too long for this α and η: {MOST_STEPS:,} steps reach {t:.3g}"
                    )
                steps.append((goal - t) / np.ceil((goal - t) * _pace(fields, problem) / COARSEST_STEP))
                advance(steps[-1])
        else:
            for dt in np.repeat(schedule[index], 2**level):
                advance(dt / 2**level)
        D, R = fields.D, fields.R
        r = saddle_at(t, *fields.masses(), D, R).r if t else 0.0
        Q = D + R * R
        snapshots.append(
            Snapshot(
                Q,
                R,
                (R * R + r * D) / Q,
                generalisation_error(D, R),
                fields.training_error(),
                fields.density(),
            )
        )
    return snapshots


def _pace(fields: Fields, problem: Problem) -> float:
    """How fast the state can change. Gains and losses are added up, since each could make a step unstable."""
    now, eta, D, R = fields.averages, problem.eta, fields.D, fields.R
    collective = (problem.online * eta**2 * now.Z + 2 * eta * abs(now.V - R * now.W)) / D
    collective += eta * abs(now.W) / np.sqrt(D + R * R)
    if problem.online:
        return float(collective / 2 + 1 / (8 * problem.alpha))
    probes = problem.rule(np.sqrt(D) * np.array([-1.0, 1.0]), fields.y)
    own = eta / problem.alpha * (fields.weights @ np.abs(probes).max(axis=1)) / np.sqrt(D)
    return float(collective / 2 + own / 4 + 1e-300)
