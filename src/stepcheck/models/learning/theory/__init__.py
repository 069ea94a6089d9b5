"""Coolen and Saad's theory (38)-(48) at finite α, solved on ever finer grids until two of them agree."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.learning.theory.batch import BatchFields
from stepcheck.models.learning.theory.gaussian import gaussian_snapshots
from stepcheck.models.learning.theory.online import OnlineFields
from stepcheck.models.learning.theory.problem import Array, Layout, Outgrown, Problem, Rule, Snapshot
from stepcheck.models.learning.theory.saddle import LEAST_S
from stepcheck.models.learning.theory.stepping import NEARLY_GAUSSIAN, march

FINEST_LEVEL = 4
NARROWEST, FARTHEST = 1e-5, 1e4


@dataclass(frozen=True)
class Observables:
    Q: Array
    R: Array
    q: Array
    Eg: Array
    Et: Array


@dataclass(frozen=True)
class Solution(Observables):
    error: Observables  # estimated, and absolute
    density: Callable[[Any, Any, int], Array] = field(repr=False)  # P[x|y] at (x, y, the index of a time)


def evolve(
    G: Rule,
    *,
    name: str | None,
    alpha: float,
    eta: float,
    times: Array,
    online: bool,
    Q0: float,
    R0: float,
    gaussian: bool = False,
) -> Solution:
    """Each level halves the cells and the steps. The scheme is of second order, and is extrapolated as such."""
    if R0 * R0 >= Q0:
        raise InputError(
            "at finite alpha the theory needs R0^2 < Q0: its function Φ is infinite at R0^2 = Q0"
        )
    distinct, order = np.unique(times, return_inverse=True)
    problem = Problem(G, name, alpha, eta, distinct, online, Q0, R0, odd=False)
    problem = replace(problem, odd=name is not None or _is_odd(problem))
    layout, schedule, coarse = _first_level(problem, gaussian)

    for level in range(1, FINEST_LEVEL + 1):
        fine = _table(_snapshots(problem, gaussian, layout, level, schedule))
        # A user's rule may jump anywhere, and then the error is only of first order.
        error = np.abs(fine - coarse) / (3 if name and not gaussian else 1)
        if level >= (1 if online or gaussian else 2) and (error <= _allowed(fine, online)).all():
            break
        coarse = fine
    else:
        raise ConvergenceError(
            f"the theory has not converged on {FINEST_LEVEL + 1} grids; try an earlier time"
        )
    best = fine if gaussian else fine + (fine - coarse) / 3
    error[2] += LEAST_S * (fine[2] > 1 - 1.1 * LEAST_S)
    if alpha > NEARLY_GAUSSIAN and not gaussian:
        # There q is that of the Gaussian closure, which is off by O(t/α).
        q = _table(gaussian_snapshots(problem, layout, 1))[2]
        best[2], error[2] = q, (1 + eta * distinct) / alpha
    best[2:] = np.clip(best[2:], 0, 1)
    density = partial(_density, problem, gaussian, layout, level, schedule, order)
    return Solution(*best[:, order], error=Observables(*error[:, order]), density=density)  # type: ignore[misc]


def _allowed(values: Array, online: bool) -> Array:
    """The estimate is that of the finer grid, which the extrapolation betters several times over."""
    Q, R = values[:2]
    constant = np.ones_like(Q)
    Et = 1e-3 if online else 1.5e-3
    return np.array(
        [2e-3 * Q, 2e-3 * np.maximum(np.abs(R), 0.02 * np.sqrt(Q)), constant, 5e-4 * constant, Et * constant]
    )


def _first_level(problem: Problem, gaussian: bool) -> tuple[Layout, list[list[float]], Array]:
    width = float(np.sqrt(1 - problem.R0**2 / problem.Q0))
    cusps = {"hebb": 1.0, "perceptron": 0.03 * min(1.0, problem.eta / np.sqrt(problem.Q0))}
    layout = Layout(width, 7.0, width * cusps.get(problem.name or "", 1e-6))
    while layout.width > NARROWEST and layout.cusp > 1e-100 and layout.reach < FARTHEST:
        schedule: list[list[float]] = []
        try:
            return layout, schedule, _table(_snapshots(problem, gaussian, layout, 0, schedule))
        except Outgrown as outgrown:
            layout = outgrown.layout
    raise ConvergenceError("P[x|y] becomes too narrow, or too wide, to be resolved; try an earlier time")


def _snapshots(
    problem: Problem, gaussian: bool, layout: Layout, level: int, schedule: list[list[float]]
) -> list[Snapshot]:
    if gaussian:
        return gaussian_snapshots(problem, layout, level)
    fields = OnlineFields(problem, layout, level) if problem.online else BatchFields(problem, layout, level)
    return march(fields, problem, layout, level, schedule)


def _table(snapshots: list[Snapshot]) -> Array:
    return np.array([[one.Q, one.R, one.q, one.Eg, one.Et] for one in snapshots]).T


def _is_odd(problem: Problem) -> bool:
    x, y = np.random.default_rng(0).standard_normal((2, 1000)) * [
        np.geomspace(1e-3, 1e3, 1000),
        np.full(1000, 2),
    ]
    return bool(np.allclose(problem.rule(-x, -y), -problem.rule(x, y), rtol=1e-12, atol=0))


def _density(
    problem: Problem,
    gaussian: bool,
    layout: Layout,
    level: int,
    schedule: list[list[float]],
    order: Any,
    x: Any,
    y: Any,
    index: int,
) -> Array:
    """The equations are solved again with a row for each distinct y, so ask for many y in one call."""
    x, y = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    passengers = np.unique(y)
    until = replace(problem, times=problem.times[: order[index] + 1], passengers=passengers)
    at = _snapshots(until, gaussian, layout, level, schedule)[-1].density
    values = np.empty(x.shape)
    for row, value in enumerate(passengers, -len(passengers)):
        values[y == value] = at(row, x[y == value])
    return values
