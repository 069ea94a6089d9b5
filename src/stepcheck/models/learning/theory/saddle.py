"""The functional saddle point (44)-(48).

Fields are centred and in units of sqrt(D), so r = qQ - R^2 and s = Q(1 - q) add up to 1. M is never formed.
The unknown is the law of z given x, T = softmax over z of (B x z + a(z)): then (45) says that z is standard
normal, and (48) that Phi is the mean of z over sqrt(r). (44) says that r is alpha times the mean square of
<x>* - R y - sqrt(r) z. Newton's method solves for a and log(r/s) together.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.rules import Array

MAX_ITERATIONS = 300
_LEAST_LOG_ODDS = -25.0
_Z_RANGE = 5.4


class Guess(NamedTuple):
    time: float
    log_odds: float  # log(r/s)
    shape: Array  # a, less its value for Gaussian fields, over B


@cache
def _z_rule(intervals: int) -> tuple[Array, Array]:
    z = np.linspace(-_Z_RANGE, _Z_RANGE, intervals + 1)
    weights = np.exp(-z * z / 2)
    weights /= weights.sum()
    return z / math.sqrt(weights @ (z * z)), weights


def _regrid(shape: Array, count: int) -> Array:
    if shape.shape[1] == count:
        return shape
    from scipy.interpolate import CubicSpline

    return CubicSpline(np.linspace(0, 1, shape.shape[1]), shape, axis=1)(np.linspace(0, 1, count))


@dataclass
class Saddle:
    """Follows the saddle point through time, starting each search from the last two solutions."""

    alpha: float
    weights: Array  # of the nodes in y
    level: int
    least_s: float  # the grid in x resolves no smaller s; Phi has a limit as s -> 0
    history: list[Guess] = field(default_factory=list)

    def solve(
        self, time: float, u: Array, mass: Array, mean: Array, D: float, keep: bool = True
    ) -> tuple[Array, float]:
        """Phi at the points u = x - R y, which carry `mass` in each row, and r.

        The `mean` of u comes from its own equation, since (44) multiplies its squared error by alpha.
        """
        mass = np.maximum(mass, 0)
        mass /= mass.sum(axis=1, keepdims=True)
        x = (u - np.vecdot(mass, u)[:, None]) / math.sqrt(D)
        offset = self.alpha * float(self.weights @ mean**2) / D
        if not time:  # J knows nothing of the examples yet, so r = 0
            return x / math.sqrt(D), 0.0
        with np.errstate(all="ignore"):
            mean_z, guess, r = self._newton(x, mass, offset, self._guess(time, offset))
        if keep:
            self.history = [*self.history[-1:], guess]
        Phi = mean_z - np.vecdot(mass, mean_z)[:, None]
        return Phi / math.sqrt(D / (1 + math.exp(-guess.log_odds))), r * D

    def _guess(self, time: float, offset: float) -> Guess:
        if not self.history:
            r = min(max(offset, 1e-10), 0.5)
            return Guess(time, math.log(r / (1 - r)), np.zeros((len(self.weights), 2)))
        first, last = self.history[0], self.history[-1]
        if first.time >= last.time:
            return last._replace(time=time)
        ahead = min(math.log(time / last.time) / math.log(last.time / first.time), 1.5)
        trend = last.shape - _regrid(first.shape, last.shape.shape[1])
        log_odds = last.log_odds + ahead * (last.log_odds - first.log_odds)
        return Guess(time, log_odds, last.shape + ahead * np.clip(trend, -0.2, 0.2))

    def _newton(self, x: Array, mass: Array, offset: float, guess: Guess) -> tuple[Array, Guess, float]:
        tolerance, ceiling = 0.04 / 1.6**self.level, math.log(1 / self.least_s - 1)
        # The grid's own error in the variance must not be multiplied by a huge alpha.
        alpha = min(self.alpha, 100 * 16**self.level)
        log_odds, shape = min(max(guess.log_odds, _LEAST_LOG_ODDS), ceiling), guess.shape
        powers = np.stack([mass, mass * x, mass * x * x], axis=2)
        variance, intervals = powers[:, :, 2].sum(axis=1, keepdims=True), 0
        for iteration in range(MAX_ITERATIONS):
            r, s = 1 / (1 + math.exp(-log_odds)), 1 / (1 + math.exp(log_odds))
            B = math.sqrt(r) / s
            spacing = min(0.8, 1.5 * math.sqrt(s)) / (1 + 0.12 * self.level)
            intervals = max(intervals, 4 * math.ceil(_Z_RANGE / spacing / 2))
            z, w = _z_rule(intervals)
            shape = _regrid(shape, len(z))
            a = _gaussian_a(B, variance, z) + B * shape
            step = _linearise(x, powers, z, w, B, a)

            miss = step.centre - math.sqrt(r) * z
            rate_of_B = B * (s / 2 + r)
            miss_rate = step.centre_slope * rate_of_B - math.sqrt(r) * s / 2 * z
            wanted = offset + alpha * float(self.weights @ (miss * miss) @ w) + 1e-300
            residual, slope = (
                math.log(wanted / r),
                2 * alpha * self.weights @ (miss * miss_rate) @ w / wanted - s,
            )
            change = -residual / min(float(slope), -0.05 * s)
            unrest = math.sqrt(self.weights @ step.imbalance**2 @ w)
            if not math.isfinite(change + unrest):
                break
            limit = (
                (0.25 + 2.5 * s) if unrest < max(0.05 + 0.5 * s, tolerance) else 0
            )  # q waits until (45) nearly holds
            change = min(max(change, -limit, _LEAST_LOG_ODDS - log_odds), limit, ceiling - log_odds)
            log_odds += change
            new_B = (1 + math.exp(log_odds)) / math.sqrt(1 + math.exp(-log_odds))
            wary = iteration > 1 and unrest > tolerance
            a_change = _backtracked(x, mass, z, w, B, a, step) if wary else step.a_change
            a_change = a_change + (new_B - B) * step.a_slope
            shape = (a + a_change - _gaussian_a(new_B, variance, z)) / new_B
            shape -= (shape @ w)[:, None]
            if unrest < tolerance and abs(change) < tolerance:
                mean_z = step.mean_z_after(a_change, new_B - B)
                found = wanted if log_odds >= ceiling else 1 / (1 + math.exp(-log_odds))
                return mean_z, Guess(guess.time, log_odds, shape), found
        raise ConvergenceError(f"the saddle point (44)-(45) did not converge at t = {guess.time:.3g}")


def _backtracked(
    x: Array, mass: Array, z: Array, w: Array, B: float, a: Array, step: "_Linearisation"
) -> Array:
    """Newton's change in a, halved in each row until the convex functional (49) falls; or else (52)."""

    def functional(a: Array) -> Array:
        T, largest = _kernel(x, z, B, a)
        return np.vecdot(mass, np.log(T.sum(axis=1)) + largest) - a @ w

    change, before = step.a_change.copy(), functional(a) + 1e-12
    for _ in range(6):
        if not (worse := ~(functional(a + change) <= before)).any():
            return change
        change[worse] /= 2
    return np.where(worse[:, None], step.imbalance, change)


def _kernel(x: Array, z: Array, B: float, a: Array) -> tuple[Array, Array]:
    """exp(B x z + a - its largest exponent over z), and that exponent."""
    T = (B * z)[:, None] * x[:, None, :]
    T += a[:, :, None]
    largest = T.max(axis=1)
    T -= largest[:, None]
    return np.exp(np.maximum(T, -200, out=T), out=T), largest  # denormal numbers are slow


def _gaussian_a(B: float, variance: Array, z: Array) -> Array:
    """a for a Gaussian P[x|y], by (59)."""
    return -z * z / 4 * (1 + np.sqrt(1 + 4 * B * B * variance))


class _Linearisation(NamedTuple):
    x: Array
    z: Array
    T: Array  # [y, z, x]
    mean_z: Array
    variance_z: Array
    imbalance: Array  # the log of the two sides' ratio in (45)
    a_change: Array  # Newton's step at fixed B
    a_slope: Array  # da/dB along solutions of (45)
    centre: Array  # <x>* after Newton's step
    centre_slope: Array

    def mean_z_after(self, a_change: Array, B_change: float) -> Array:
        shifted = np.stack([a_change, a_change * self.z], axis=1) @ self.T
        return self.mean_z * (1 - shifted[:, 0]) + shifted[:, 1] + B_change * self.x * self.variance_z


def _linearise(x: Array, powers: Array, z: Array, w: Array, B: float, a: Array) -> _Linearisation:
    T = _kernel(x, z, B, a)[0]
    T *= 1 / T.sum(axis=1, keepdims=True)
    mean_z = z @ T
    sums = T @ np.concatenate([powers, powers[:, :, 1:] * mean_z[:, :, None]], axis=2)
    c, first, second, first_z, second_z = np.moveaxis(sums, 2, 0)
    imbalance = np.log(w / c)
    c_slope, first_slope = z * first - first_z, z * second - second_z

    # The Hessian of (51), over c. Damping makes this the map (52) far from the solution.
    jacobian = w - (T * powers[:, None, :, 0]) @ T.transpose(0, 2, 1) / c[:, :, None]
    np.einsum("ykk->yk", jacobian)[:] += (
        1 + 1e-7 + np.minimum(np.abs(imbalance) * (1 / (4 + B) + np.abs(imbalance) / 16), 1)
    )
    moves = np.linalg.solve(jacobian, np.stack([imbalance, -c_slope / c], axis=2))
    pulled = T.transpose(0, 2, 1) @ moves
    taken = T @ np.concatenate([pulled * powers[:, :, :1], pulled * powers[:, :, 1:2]], axis=2)
    centre = first / c
    shifts = (centre[:, :, None] * taken[:, :, :2] - taken[:, :, 2:]) / c[:, :, None]
    centre_slope = shifts[:, :, 1] + (first_slope - centre * c_slope) / c
    variance_z = (z * z) @ T - mean_z * mean_z
    a_change, a_slope = moves[:, :, 0], moves[:, :, 1]
    return _Linearisation(
        x, z, T, mean_z, variance_z, imbalance, a_change, a_slope, centre + shifts[:, :, 0], centre_slope
    )
