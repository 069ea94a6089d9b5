"""(39) and (40) by finite volumes, on cells that follow P[x|y] and crowd towards x = 0."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.rules import Array, on_arrays
from stepcheck.models.learning.theory import kernels
from stepcheck.models.learning.theory.grid import Grid, State
from stepcheck.models.learning.theory.saddle import Saddle

_LONGEST_STEP = 0.7  # over alpha, since the jumps are explicit
_AT_REST = 1e-14  # in eta^2 Z/D
_STEPS_TO_JUDGE = 500
_BULK = np.linspace(-3, 3, 7)


class Averages(NamedTuple):
    """Those of (38), with A = V - R W in place of V, and the mean of G at each y."""

    U: float
    A: float
    W: float
    Z: float
    G: Array


def _grading(cusp: float, level: int) -> Array:
    """Faces on one side of x = 0, from 0 to 1: evenly spaced in u + asinh(u/cusp)/4, for 0 < u < 7."""
    finest = math.asinh(7 / cusp)
    total = 7 + finest / 4
    wanted = np.linspace(0, total, math.ceil(total / 0.2) * 2**level + 1)
    v = np.minimum(4 * wanted, finest)
    for _ in range(20):  # Newton's method, from above on a convex function
        v -= (cusp * np.sinh(v) + v / 4 - wanted) / (cusp * np.cosh(v) + 0.25)
    return cusp * np.sinh(v) / 7


class OnlineScheme:
    """The midpoint rule, with jumps taken explicitly, and one saddle point a step."""

    end = None  # diffusion leaves no atom to carry the fields past q = 1

    def __init__(self, problem: Problem, grid: Grid) -> None:
        self.eta, self.alpha, self.grid = problem.eta, problem.alpha, grid
        self.G, self.y = on_arrays(problem.rule), grid.y[:, None]
        self.saddle = Saddle(problem.alpha, grid.weights, grid.level, least_s=0.06 / 3**grid.level)
        self.grading = _grading(grid.scales.cusp, grid.level)
        self.time, self.R, self.D = 0.0, problem.R0, problem.D0
        self.shape = self._shape(0 * self.y, math.sqrt(self.D) + 0 * self.y)
        self.faces = self._faces(self.R, self.D, self.shape)
        self.mass = np.diff(ndtr((self.faces - self.R * self.y) / math.sqrt(self.D)))
        self.mean = np.zeros(len(grid.y))  # of x - R y
        self.Phi = self.saddle.solve(0, self._u(self.faces, self.R), self.mass, self.mean, self.D)[0]
        self.gain, self.averages = self._jumps(self.faces, self.mass, self.R)
        self.cusp = 1.0
        self.activity: list[float] = []  # after each step: the logarithm of eta^2 Z/D

    def _u(self, faces: Array, R: float) -> Array:
        return (faces[:, 1:] + faces[:, :-1]) / 2 - R * self.y

    def _shape(self, mean: Array, width: Array) -> Array:
        """The mean of x - R y, its width, and how far it reaches, over sqrt(D)."""
        x = self.R * self.y + mean + width * _BULK
        reach = 6.5 * width + 1.5 * self.eta * np.abs(self.G(x, self.y + 0 * x)).max()
        # Jumps far beyond the width are rare, or they would have widened it.
        reach = np.minimum(reach, 40 * 2**self.grid.level * width)
        return np.stack([mean, width, reach]) / math.sqrt(self.D)

    def _faces(self, R: float, D: float, shape: Array) -> Array:
        """Each side is graded in asinh((x - centre)/(3 width))."""
        mean, width, reach = shape * math.sqrt(D)
        centre = np.array([-1.0, 1.0])[:, None, None] * (R * self.y + mean)
        start = np.arcsinh(-centre / (3 * width))
        end = np.arcsinh((np.maximum(centre + reach, width) - centre) / (3 * width))
        grown = np.expm1((end - start) * self.grading)
        left, right = 1.5 * width * grown * (np.exp(start) + np.exp(-start) / (1 + grown))
        return np.concatenate([-left[:, :0:-1], right], axis=1)

    def _jumps(self, faces: Array, mass: Array, R: float) -> tuple[Array, Averages]:
        out = np.zeros((4, *mass.shape))
        kernels.jumps(faces, mass, *self.grid.table, self.eta, out)
        weights, (G, xG, GG) = self.grid.weights, out[1:].sum(axis=2)
        W = weights @ (self.grid.y * G)
        U = weights @ np.vecdot(out[1], self.Phi)
        return out[0] / self.alpha, Averages(U, weights @ xG - R * W, W, max(weights @ GG, 0.0), G)

    def _advanced(self, averages: Averages, dt: float) -> tuple[float, float]:
        D = self.D + dt * self.eta * (2 * averages.A + self.eta * averages.Z)
        if not 0 < D < 1e200:
            raise ConvergenceError(f"Q - R^2 leaves the range that can be followed at t = {self.time:.3g}")
        return self.R + dt * self.eta * averages.W, D

    def _transported(
        self,
        faces: Array,
        end: Array,
        R: float,
        D: float,
        gain: Array,
        means: Averages,
        dt: float,
        stages: int,
    ) -> Array:
        U, A, W, Z, _ = means
        drift = self.eta * (U * self._u(faces, R) + W * self.y + (A - D * U) * self.Phi)
        speed, mass = (end - self.faces) / dt, np.empty_like(self.mass)
        kernels.transport(faces, speed, drift, self.eta**2 * Z / 2, self.mass, gain, dt, stages, mass)
        return mass

    @property
    def Et(self) -> float:
        half = self.mass.shape[1] // 2
        wrong = np.where(self.grid.y > 0, self.mass[:, :half].sum(axis=1), self.mass[:, half:].sum(axis=1))
        return float(self.grid.weights @ wrong)

    @property
    def finished(self) -> bool:
        return self.averages.Z * self.eta**2 < _AT_REST * self.D and abs(self.Et) < 1e-9

    def cannot_reach(self, time: float, steps: int) -> bool:
        """Whether that many steps are too few, and learning fades too slowly to end within them."""
        done = len(self.activity)
        if self.finished or done < _STEPS_TO_JUDGE or self.time + steps * _LONGEST_STEP * self.alpha >= time:
            return False
        # As time doubles, a power law falls by as much as before, and an exponential by twice as much.
        earlier, fall = -np.diff([self.activity[done // 4], self.activity[done // 2], self.activity[-1]])
        growth = min(max(fall / earlier, 1), 2) if earlier > 0 else 2
        doublings = math.ceil(math.log2(1 + steps / done))
        needed = self.activity[-1] - math.log(_AT_REST)
        return fall * sum(growth ** (k + 1) for k in range(doublings)) < needed

    def pace(self) -> float:
        """The length of a step at level 0."""
        if self.finished:
            return math.inf
        U, A, W, Z, _ = self.averages
        rate = (2 * abs(A) + self.eta * Z) / self.D + abs(W) / math.sqrt(self.D + self.R**2) + abs(U)
        longest = min(0.15 * (self.alpha + self.time), _LONGEST_STEP * self.alpha)
        return 1 / (4 * self.eta * rate + 1 / longest)

    def step(self, dt: float) -> None:
        if self.finished:
            return
        u = self._u(self.faces, self.R)
        mass = np.maximum(self.mass, 0)
        mean = np.vecdot(mass, u)[:, None]
        shape = self._shape(mean, np.sqrt(np.vecdot(mass, (u - mean) ** 2)[:, None] + 0.01 * self.D))

        R, D = self._advanced(self.averages, dt / 2)
        middle = self._faces(R, D, (self.shape + shape) / 2)
        mass = self._transported(middle, middle, R, D, self.gain, self.averages, dt / 2, 1)
        mean = self.mean + dt / 2 * self.eta * (self.averages.G / self.alpha + self.averages.U * self.mean)
        self.Phi = self.saddle.solve(self.time + dt / 2, self._u(middle, R), mass, mean, D)[0]
        gain, averages = self._jumps(middle, mass, R)

        self.R, self.D = self._advanced(averages, dt)
        self.mean = self.mean + dt * self.eta * (averages.G / self.alpha + averages.U * mean)
        end = self._faces(self.R, self.D, shape)
        self.mass = self._transported(middle, end, R, D, gain, averages, dt, 2)
        self.time, self.faces, self.shape = self.time + dt, end, shape
        self.gain, self.averages = self._jumps(end, self.mass, self.R)
        self.activity.append(math.log(self.eta**2 * self.averages.Z / self.D + 1e-300))
        if self.Et > 1e-4:  # how far diffusion carries x between two jumps
            spread = self.eta * math.sqrt(self.averages.Z * min(self.alpha, 1) / self.D)
            self.cusp = min(self.cusp, spread)

    def state(self) -> State:
        r = self.saddle.solve(
            self.time, self._u(self.faces, self.R), self.mass, self.mean, self.D, keep=False
        )[1]
        below = np.pad(np.cumsum(np.maximum(self.mass, 0), axis=1), ((0, 0), (1, 0)))
        return State(self.R, self.D, self.Et, r, self.faces, below / below[:, -1:])
