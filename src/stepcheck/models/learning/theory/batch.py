"""Batch learning, (41) and (42). Nothing diffuses, so points of fixed mass follow the characteristics.

Where the rule jumps at x = 0 and the flow points inward from both sides, points stick there. They are in
error for the share of the time that keeps them still.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.theory.problem import Array, Layout, Problem, teacher_fields
from stepcheck.models.learning.theory.stepping import Averages

LABEL_RANGE = 6.0
FEWEST_POINTS = 240
STRIDE = 4  # Φ is smooth, so the saddle point needs only one point in four
MOST_ITERATIONS = 60
GOLDEN = (np.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Flow:
    x: Array  # at the end of the step
    left: Array  # the share of the step spent at x < 0
    averages: Averages


class BatchFields:
    def __init__(self, problem: Problem, layout: Layout, level: int) -> None:
        self.problem = problem
        y, self.weights = teacher_fields(problem, layout, level)
        self.y, self.D, self.R = y[:, None], problem.Q0 - problem.R0**2, problem.R0
        count = FEWEST_POINTS * 2**level
        # Staggered from row to row, so that the errors made where points meet x = 0 average out.
        stagger = (np.arange(len(y))[:, None] * GOLDEN) % 1
        labels = LABEL_RANGE * (2 * (np.arange(count) + stagger) / count - 1)
        self.p = np.exp(-(labels**2) / 2)
        self.p /= self.p.sum(axis=1, keepdims=True)
        self.x, self.Phi = self.R * self.y + np.sqrt(self.D) * labels, labels / np.sqrt(self.D)
        G = problem.rule(self.x, self.y)
        self.averages = self._averages(G, self.x, self.Phi)

    def step(self, dt: float, saddle: Callable[[Array, Array, float, float], Array]) -> None:
        problem = self.problem
        half = self._flow(self.x, self.D, self.R, dt / 2, self.averages)
        D, R = half.averages.advance(problem, self.D, self.R, self.R, dt / 2)
        few, masses = self._thinned(half.x)
        self.Phi = np.array(
            [_extended(x, *known) for x, *known in zip(half.x, few, saddle(few, masses, D, R), strict=True)]
        )
        self.Phi -= (self.p * self.Phi).sum(axis=1, keepdims=True)
        whole = self._consistent_flow(half.x, D, R, dt, half.averages)
        self.x, self.averages = whole.x, whole.averages
        self.D, self.R = whole.averages.advance(
            problem, self.D, self.R, self.R + dt / 2 * problem.eta * whole.averages.W, dt
        )

    def masses(self) -> tuple[Array, Array]:
        return self._thinned(self.x)

    def training_error(self) -> float:
        """Each free point stands for the interval around it, so that E_t does not move in steps."""
        instant = 1e-9 * np.sqrt(self.D) / self.problem.eta
        stuck = self._consistent_flow(self.x, self.D, self.R, instant, self.averages).left
        spacing = np.abs(np.gradient(self.x, axis=1)) + 1e-300
        left = np.where(self.x == 0, stuck, np.clip(0.5 - self.x / spacing, 0, 1))
        negative = (self.p * left).sum(axis=1)
        return float(self.weights @ np.where(self.y[:, 0] > 0, negative, 1 - negative))

    def density(self) -> Callable[[int, Array], Array]:
        """Without the atom at x = 0, if there is one."""
        x = self.x

        def at(row: int, points: Array) -> Array:
            gaps = np.diff(x[row])
            free = (gaps > 0) & (x[row, 1:] != 0) & (x[row, :-1] != 0)
            masses, middles = (self.p[row, 1:] + self.p[row, :-1]) / 2, x[row, :-1] + gaps / 2
            return np.interp(points, middles[free], masses[free] / gaps[free], left=0, right=0)

        return at

    def _thinned(self, x: Array) -> tuple[Array, Array]:
        masses = self.p[:, STRIDE // 2 :: STRIDE]
        return x[:, STRIDE // 2 :: STRIDE], masses / masses.sum(axis=1, keepdims=True)

    def _averages(self, G: Array, x: Array, Phi: Array) -> Averages:
        weighted = self.weights[:, None] * self.p * G
        return Averages(*(float((weighted * f).sum()) for f in (Phi, x, self.y)), Z=0.0)

    def _consistent_flow(self, middle: Array, D: float, R: float, dt: float, guess: Averages) -> Flow:
        """The flow whose own averages drive it: stuck points feed them back. By Anderson's acceleration."""
        units = np.array([np.sqrt(D), 1 / np.sqrt(D), 1.0])
        tried, misses = [], []
        for _ in range(MOST_ITERATIONS):
            flow = self._flow(middle, D, R, dt, guess)
            before, after = (units * [a.U, a.V, a.W] for a in (guess, flow.averages))
            if np.abs(after - before).max() <= 1e-4 * np.abs(after).max() + 1e-9 * np.sqrt(D):
                return flow
            tried, misses = [*tried[-3:], after], [*misses[-3:], after - before]
            if len(tried) > 1:
                mix = np.linalg.lstsq(np.diff(misses, axis=0).T, misses[-1], rcond=1e-6)[0]
                after = after - mix @ np.diff(tried, axis=0)
            guess = Averages(*(after / units), Z=0.0)
        raise ConvergenceError("the averages (38) did not settle within a step of batch learning")

    def _flow(self, middle: Array, D: float, R: float, dt: float, averages: Averages) -> Flow:
        """Moves the points exactly, with the velocities on either side of 0 frozen at `middle`."""
        problem, x, tiny = self.problem, self.x, 1e-100
        G_left, G_right = (
            problem.rule(np.minimum(middle, -tiny), self.y),
            problem.rule(np.maximum(middle, tiny), self.y),
        )
        shared = averages.drift(middle, self.y, self.Phi, D, R)
        a, b = (dt * problem.eta * (G / problem.alpha + shared) for G in (G_left, G_right))

        left, end = (x < 0).astype(float), x + np.where(x < 0, a, b)
        crossing = np.nonzero((x < 0) != (end < 0))
        x0, a, b = x[crossing], a[crossing], b[crossing]
        rest = 1 + x0 / np.where(x0 < 0, a, b)  # the share of the step that is left on reaching 0
        sticks = (a >= 0) & (b <= 0)
        later = np.where(sticks, b / np.where(sticks, b - a, 1), x0 >= 0)
        left[crossing] = (1 - rest) * (x0 < 0) + rest * later
        end[crossing] = np.where(sticks, 0, rest * np.where(x0 < 0, b, a))
        G = G_right + left * (G_left - G_right)
        return Flow(end, left, self._averages(G, middle, self.Phi))


def _extended(x: Array, known_x: Array, known: Array) -> Array:
    """Φ rises with x, so both sort alike even where points have changed places."""
    return np.interp(x, np.sort(known_x), np.sort(known))
