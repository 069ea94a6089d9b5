"""On-line learning, (39) and (40): jumps are explicit, and drift and diffusion implicit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stepcheck.models.learning.theory.cells import gaussian_masses, implicit_motion, jumps, make_cells
from stepcheck.models.learning.theory.problem import Array, Layout, Outgrown, Problem, teacher_fields
from stepcheck.models.learning.theory.stepping import Averages

# Alexander's two-stage method. It damps what Crank-Nicolson would leave ringing in the smallest cells.
STAGE = 1 - np.sqrt(0.5)
LEAK = 1e-6  # the mass that may reach the ends of the grid


class OnlineFields:
    def __init__(self, problem: Problem, layout: Layout, level: int) -> None:
        self.problem, self.layout, self.level = problem, layout, level
        y, self.weights = teacher_fields(problem, layout, level)
        self.y, self.D, self.R = y[:, None], problem.Q0 - problem.R0**2, problem.R0
        length, width = np.sqrt(problem.Q0), np.sqrt(self.D / problem.Q0)
        self.cells = make_cells(y, layout, width if self.R < 0 and width < 0.7 else 1.0, level)
        self.p = gaussian_masses(self.cells, self.R / length * self.y, width**2)
        x = length * self.cells.nodes
        self._freeze(self.p, (x - self.R * self.y) / self.D, self.D, self.R)

    def step(self, dt: float, saddle: Callable[[Array, Array, float, float], Array]) -> None:
        problem, start = self.problem, self.p
        D, R = self.averages.advance(problem, self.D, self.R, self.R, dt / 2)
        middle = self._motion(dt / 2)(start + dt / 2 * self._jump_rate(start))
        self._freeze(middle, saddle(np.sqrt(abs(D + R * R)) * self.cells.nodes, middle, D, R), D, R)

        solve, source = self._motion(STAGE * dt), STAGE * dt * self._jump_rate(middle)
        staged = solve(start + source)
        self.p = solve(start + (1 - STAGE) / STAGE * (staged - start) + source)
        self.D, self.R = self.averages.advance(
            problem, self.D, self.R, self.R + dt / 2 * problem.eta * self.averages.W, dt
        )
        if not self.level and self.weights @ np.abs(self.p[:, [0, -1]]).sum(axis=1) > LEAK:
            raise Outgrown(replace(self.layout, reach=2.5 * self.layout.reach))
        # AdaTron shrinks its errors towards x = 0 without end, and they still count while they have any mass.
        errors = self.training_error()
        if not self.level and errors > 1e-4 and self.layout.cusp < 1e-5 and 0 < self._spreading < errors * self.layout.cusp**2 * 100:
            raise Outgrown(replace(self.layout, cusp=1e-8 * self.layout.cusp))

    def masses(self) -> tuple[Array, Array]:
        return np.sqrt(self.D + self.R**2) * self.cells.nodes, self.p

    def training_error(self) -> float:
        negative = self.p[:, : self.cells.zero].sum(axis=1)
        return float(self.weights @ np.where(self.y[:, 0] > 0, negative, 1 - negative))

    def density(self) -> Callable[[int, Array], Array]:
        x, masses = self.masses()
        values = np.maximum(masses, 0) / (np.sqrt(self.D + self.R**2) * np.diff(self.cells.faces))
        return lambda row, points: np.interp(points, x[row], values[row], left=0, right=0)

    def _freeze(self, masses: Array, Phi: Array, D: float, R: float) -> None:
        """Fixes the coefficients of (40) at one state."""
        problem, eta, y, cells = self.problem, self.problem.eta, self.y, self.cells
        Q = D + R * R
        x, length = np.sqrt(Q) * cells.nodes, np.sqrt(Q)
        G = problem.rule(x, y)
        weighted = self.weights[:, None] * masses * G
        self.averages = now = Averages(*(float((weighted * f).sum()) for f in (Phi, x, y, G)))

        stretching = (2 * eta * now.V + eta**2 * now.Z) / (2 * Q)
        self._velocity = eta * now.drift(x, y, Phi, D, R) / length - stretching * cells.nodes
        self._spreading = eta**2 * now.Z / Q
        inset = 1e-9 * np.diff(cells.faces)  # G may jump at a face
        edges = (cells.faces[:, :-1], inset), (cells.faces[:, 1:], -inset)
        self._jumps = jumps(
            cells, *(u + d + eta / length * problem.rule(length * (u + d), y) for u, d in edges)
        )

    def _motion(self, dt: float) -> Callable[[Array], Array]:
        return implicit_motion(self.cells, self._velocity, self._spreading, dt)

    def _jump_rate(self, masses: Array) -> Array:
        return (self._jumps(masses) - masses) / self.problem.alpha
