"""(41) and (42) along characteristics: nothing diffuses, so points of fixed mass carry P[x|y]."""

import math

import numpy as np
from scipy.special import ndtr

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.rules import Array
from stepcheck.models.learning.theory import kernels
from stepcheck.models.learning.theory.boundary import at_q_one
from stepcheck.models.learning.theory.grid import Grid, State
from stepcheck.models.learning.theory.saddle import Saddle

_GROUP = 6  # neighbours that the saddle point treats as one
_NEAR_Q_ONE = 0.7  # in r/D
_AT_REST = 1e-6  # a move, over sqrt(D), that leaves Phi as it is
_GOLDEN = (math.sqrt(5) - 1) / 2


class BatchScheme:
    """The midpoint rule. A point that sticks to a jump of G feels G = -alpha v, where v is the drift.

    So v depends on the averages (U, V - R W, W), and they on v: each step solves for them by Newton's method.
    """

    cusp = 1.0

    def __init__(self, problem: Problem, grid: Grid) -> None:
        self.eta, self.alpha, self.grid, self.y = problem.eta, problem.alpha, grid, grid.y[:, None]
        self.saddle = Saddle(problem.alpha, grid.weights, grid.level, least_s=0.06 / 1.5**grid.level)
        self.time, self.R, self.D = 0.0, problem.R0, problem.D0
        count = 80 * _GROUP * 2**grid.level
        # Rows are staggered, so that their errors in counting the points left of 0 do not add up.
        stagger = np.arange(len(grid.y))[:, None] * _GOLDEN % 1
        self.scores = (np.arange(count) + stagger - count / 2) * 11 / count
        self.mass = np.exp(-(self.scores**2) / 2)
        self.mass /= self.mass.sum(axis=1, keepdims=True)
        self.joint = grid.weights[:, None] * self.mass
        self.x = self.R * self.y + math.sqrt(self.D) * self.scores
        self.Phi, self.averages = self.scores / math.sqrt(self.D), np.zeros(3)
        self.mean = np.zeros(len(grid.y))  # of x - R y
        self.r_over_D, self.solved_at, self.last_excess = 0.0, self.x + np.inf, (0.0, -1.0)
        self.end: float | None = None  # the time at which (44) loses its root
        self.moved = self._consistent(self.x, self.R, self.D, self._instant)

    @property
    def _instant(self) -> float:
        return 1e-9 * min(self.alpha, 1) * min(math.sqrt(self.D), 1)

    def _saddle(
        self, time: float, x: Array, mean: Array, R: float, D: float, keep: bool
    ) -> tuple[Array, float]:
        """Phi and r. Below the least s that the grid resolves, (44) and Phi are interpolated to s = 0."""
        u, least_s = x - R * self.y, self.saddle.least_s
        if self.r_over_D < _NEAR_Q_ONE:
            return self._resolved_saddle(time, u, mean, D, keep)
        limit = at_q_one(x / math.sqrt(D), self.mass, self.scores)
        excess = self.alpha * float(self.grid.weights @ (limit.distance + mean**2 / D)) - 1
        if keep:
            self._watch_for_end(time, excess, limit.has_atom)
        if excess >= 0 and self.r_over_D > 1 - least_s:
            return limit.z / math.sqrt(D), (1 + excess) * D
        Phi, r = self._resolved_saddle(time, u, mean, D, keep)
        if (resolved_excess := r / D - (1 - least_s)) <= 0:
            return Phi, r
        share = max(-excess, 0) / (max(-excess, 0) + resolved_excess)
        return share * Phi + (1 - share) * limit.z / math.sqrt(D), (1 - share * least_s + max(excess, 0)) * D

    def _watch_for_end(self, time: float, excess: float, has_atom: bool) -> None:
        """Only an atom carries the fields past q = 1. Without one, an excess is the grid's own error."""
        (before, earlier), self.last_excess = self.last_excess, (time, excess)
        if self.end is None and has_atom and excess > 0:
            self.end = float(before + (time - before) * max(-earlier, 0) / (max(-earlier, 0) + excess))

    def _resolved_saddle(
        self, time: float, u: Array, mean: Array, D: float, keep: bool
    ) -> tuple[Array, float]:
        shape = len(u), -1, _GROUP
        mass = self.mass.reshape(shape).sum(axis=2)
        centres = (self.mass * u).reshape(shape).sum(axis=2) / mass
        coarse, r = self.saddle.solve(time, centres, mass, mean, D, keep)
        order = np.argsort(centres, axis=1, kind="stable")
        Phi = np.array(
            [np.interp(a, b[k], c[k]) for a, b, c, k in zip(u, centres, coarse, order, strict=True)]
        )
        return Phi - np.vecdot(self.mass, Phi)[:, None], r

    def _drifts(self, x: Array, R: float, D: float) -> Array:
        """What each of the three averages contributes to the drift."""
        return np.stack([x - R * self.y - D * self.Phi, self.Phi, np.broadcast_to(self.y, x.shape)])

    def _flow(self, drifts: Array, span: float) -> Array:
        out = np.empty((5, *self.x.shape))
        v = np.einsum("k,kyi->yi", self.averages, drifts)
        kernels.flow(self.x, v, *self.grid.table, self.alpha, span, out)
        return out

    def _consistent(self, middle: Array, R: float, D: float, span: float) -> Array:
        """Moves the points for `span` in eta t, and sets the averages to those that the move itself gives."""
        drifts, units = self._drifts(middle, R, D), np.array([math.sqrt(D), 1 / math.sqrt(D), 1])
        damping, last = 1.0, math.inf
        for _ in range(100):
            out = self._flow(drifts, span)
            end, G, xG, response, _ = out
            W = np.vdot(self.joint * self.y, G)
            found = np.array([np.vdot(self.joint * self.Phi, G), np.vdot(self.joint, xG) - R * W, W])
            miss = np.abs((found - self.averages) * units).max()
            size = np.vdot(self.joint, np.abs(G)) + 1e-6 * np.abs(self.averages * units).max()
            if miss <= 1e-3 / 4**self.grid.level * size + 1e-290:
                self.averages = found
                return out
            damping, last = damping / 2 if miss > 0.9 * last else min(1.0, 1.5 * damping), miss
            weighed = self.alpha * self.joint * response * np.stack([self.Phi, end - R * self.y, drifts[2]])
            jacobian = np.eye(3) + weighed.reshape(3, -1) @ drifts.reshape(3, -1).T
            self.averages = self.averages + damping * np.linalg.solve(jacobian, found - self.averages)
            if not G[response != 1].any() and np.abs(self.averages * units).max() < 1e-9 * miss:
                self.averages = np.zeros(3)  # only stuck points were left, and they alone drive nothing
        raise ConvergenceError(f"the averages (38) did not converge at t = {self.time:.3g}")

    def pace(self) -> float:
        """The length of a step at level 0."""
        U, A, W = self.averages
        G, width = self.moved[1], math.sqrt(self.D)
        if not (largest := np.abs(G).max()):
            return math.inf
        relaxation = np.vdot(self.joint * np.abs(G), np.abs(self._slopes())) / np.vdot(self.joint, np.abs(G))
        if largest < 1e-250:
            raise ConvergenceError(f"G is too small for a double beyond t = {self.time:.3g}")
        own = (math.sqrt(np.vdot(self.joint, G * G)) / width * 8 + relaxation * 3) / self.alpha
        return 1 / (
            self.eta * (6 * (2 * abs(A) / self.D + abs(W) / math.hypot(width, self.R) + abs(U)) + own)
        )

    def _slopes(self) -> Array:
        edges, _, slope = self.grid.table
        return np.array([b[np.searchsorted(e, x) - 1] for e, b, x in zip(edges, slope, self.x, strict=True)])

    def _advanced(self, span: float) -> tuple[float, float]:
        D = self.D + 2 * span * self.averages[1]
        if not 1e-200 < D < 1e200:
            raise ConvergenceError(f"Q - R^2 leaves the range that can be followed at t = {self.time:.3g}")
        return self.R + span * self.averages[2], D

    def _mean_rate(self, G: Array, mean: Array) -> Array:
        return np.vecdot(self.mass, G) / self.alpha + self.averages[0] * mean

    def step(self, dt: float) -> None:
        if not self.moved[1].any():
            return
        span = self.eta * dt
        middle, G = self._flow(self._drifts(self.x, self.R, self.D), span / 2)[:2]
        mean = self.mean + span / 2 * self._mean_rate(G, self.mean)
        R, D = self._advanced(span / 2)
        if np.abs(middle - self.solved_at).max() > _AT_REST * math.sqrt(D):
            self.Phi, r = self._saddle(self.time + dt / 2, middle, mean, R, D, keep=True)
            self.r_over_D, self.solved_at = r / D, middle
        self.moved = self._consistent(middle, R, D, span)
        self.mean = self.mean + span * self._mean_rate(self.moved[1], mean)
        self.time, self.x, (self.R, self.D) = self.time + dt, self.moved[0], self._advanced(span)

    def state(self) -> State:
        before = self.Phi, self.averages
        self.Phi, r = self._saddle(self.time, self.x, self.mean, self.R, self.D, keep=False)
        share = self._consistent(self.x, self.R, self.D, self._instant)[4]
        self.Phi, self.averages = before
        x = np.sort(self.x, axis=1)
        left = np.vecdot(self.mass, np.where(self.x == 0, np.maximum(share, 0), self.x < 0))
        for row, (points, scores) in enumerate(zip(x, self.scores, strict=True)):
            k = np.searchsorted(points, 0)
            if 0 < k < len(points) and points[k] > 0:  # no atom, so the crossing can be interpolated
                left[row] = ndtr(np.interp(0, points[k - 1 : k + 1], scores[k - 1 : k + 1]))
        Et = self.grid.weights @ np.where(self.grid.y > 0, left, 1 - left)
        return State(self.R, self.D, float(Et), r, x, ndtr(self.scores))
