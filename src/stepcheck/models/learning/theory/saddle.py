"""The functional saddle point (44)-(46), and the function Φ of (48).

Lengths are in units of sqrt(Q - R²). With r = qQ - R² and s = Q(1 - q) = 1 - r, the unknowns are
θ = log(r/s) and, for each y, a vector a: the law of z given x is the softmax over z of B(x - x̄)z + a.
(45) says that z is then standard normal, so the measure M is never formed and nothing is divided by P.
Newton's method treats a and θ together, and starts from the two previous solutions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.theory.problem import Array

Z_RANGE = 5.6
Z_COUNTS = (17, 25, 33, 49, 65, 97, 129, 193)
Z_SPACING = 1.6  # in units of the spread of z given x, sqrt(s): the trapezoid rule's ripple is then 5e-4
MOST_ITERATIONS = 150
THETA_RANGE = (-28.0, 28.0)
# The spread of x given z is sqrt(s), and the grid cannot show less than a cell. Φ has a limit as s -> 0,
# so s is held at that size, at an error of the same order as the scheme's.
COARSEST_S, LEAST_S = 0.05, 0.002
COARSEST_NOISE = 0.03  # the scheme's error in the moments of P, which (44) multiplies by α


@dataclass(frozen=True)
class Saddle:
    time: float
    theta: float
    z: Array
    remainder: Array  # a, less its value for a Gaussian P of the same variance
    Phi: Array

    @property
    def r(self) -> float:
        return float(expit(self.theta))


def gaussian_gain(variance: Array, r: float) -> Array:
    """κ = σ²/s, where σ² is the variance of the Gaussian M that (59) gives for a Gaussian P."""
    s = 1 - r
    return 2 * variance / (s + np.sqrt(s * s + 4 * r * variance))


def gaussian_theta(alpha: float, weights: Array, offset: Array, variance: Array) -> float:
    """The root of (44) if each P[x|y] is Gaussian, with its mean `offset` from Ry."""

    def residual(theta: float) -> float:
        r = float(expit(theta))
        return float(alpha * weights @ (offset**2 / r + (gaussian_gain(variance, r) - 1) ** 2) - 1)

    low, high = THETA_RANGE
    if residual(low) <= 0:
        return low
    return high if residual(high) >= 0 else float(brentq(residual, low, high, xtol=1e-8))


def solve_saddle(
    alpha: float, weights: Array, x: Array, masses: Array, time: float, earlier: list[Saddle], level: int
) -> Saddle:
    """`x` is x - Ry, a row for each y. The last step, once it is small, is applied to Φ to first order."""
    tolerance, least_s = 0.04 / 2**level, max(COARSEST_S / 4**level, LEAST_S)
    bounds = THETA_RANGE[0], np.log(1 / least_s - 1)
    importance = np.where(weights > 0, np.clip(30 * weights, 0.02, 1), 1)
    p = _without_negatives(masses)
    offset = (p * x).sum(axis=1, keepdims=True)
    centred = x - offset
    variance = (p * centred**2).sum(axis=1, keepdims=True)
    theta, z, remainder = _first_guess(alpha, weights, offset, variance, time, earlier)
    theta, bracket = min(theta, bounds[1]), [-np.inf, np.inf]

    for _ in range(MOST_ITERATIONS):
        r, s = float(expit(theta)), float(expit(-theta))
        z, remainder = _resolved(z, remainder, s)
        log_w = -(z**2) / 2 - np.log(np.exp(-(z**2) / 2).sum())
        B, w = np.sqrt(r) / s, np.exp(log_w)
        a = _gaussian_a(z, variance, theta) + remainder

        T = (B * centred)[:, None, :] * z[:, None] + a[:, :, None]  # [y, z, x]
        T -= T.max(axis=1, keepdims=True)
        np.exp(np.maximum(T, -300, out=T), out=T)  # subnormal numbers are slow
        T /= T.sum(axis=1, keepdims=True)
        joint = T * p[:, None, :]
        c = joint.sum(axis=2)
        excess = log_w - np.log(c)
        # Far from the solution, take a step of the paper's own map (52), which always descends.
        if (misfit := np.sqrt(excess**2 @ w)).max() > 0.5:
            remainder = remainder + excess
            continue

        mean_z, square_z = z @ T, (z * z) @ T
        spread_z = square_z - mean_z**2
        moments = joint @ np.stack([centred, centred * mean_z], axis=2)
        starred = moments[..., 0] / c  # the starred mean of x - x̄
        b = z * moments[..., 0] - moments[..., 1]  # dc/dB
        root = np.sqrt(c)
        # The Hessian, scaled to unit size, with its null vector (a constant added to a) lifted. It is
        # damped by the misfit, since it is nearly singular where the grid in x is coarse.
        H = np.eye(len(z)) * (1 + 1e-6 + misfit[:, None, None] / 20) + root[:, :, None] * root[:, None, :]
        H -= joint @ T.transpose(0, 2, 1) / (root[:, :, None] * root[:, None, :])
        solved = np.linalg.solve(H, np.stack([root * excess, b / root], axis=2)) / root[:, :, None]
        step_a, response = solved[..., 0], solved[..., 1]

        step_a = np.cumsum(np.clip(np.diff(step_a, prepend=step_a[:, :1]), -0.7, 0.7), axis=1)
        step_a -= (step_a @ w)[:, None]
        # Φ is wrong by the distance that z must still move. A rare y may be held more loosely.
        distance = (np.abs(np.cumsum(c - w, axis=1)).sum(axis=1) * (z[1] - z[0]) * importance).max()
        if distance > max(tolerance / 4, 0.005):
            remainder = remainder + step_a
            continue

        # (44) is αE = r. E is summed as a square, since at large α it is far smaller than its terms.
        E = float(weights @ ((starred + offset - np.sqrt(r) * z) ** 2 @ w)) + 1e-300
        E = max(E / 2, E - (1 + r) / np.sqrt(r) * float(weights @ (b * step_a).sum(axis=1)))
        C = weights @ moments[..., 1].sum(axis=1)
        dC_dB = weights @ ((p * centred**2 * spread_z).sum(axis=1) - (b * response).sum(axis=1))
        dB = B * (1 + r) / 2  # d/dθ, like dE
        dE = r * s + C * s * s / (2 * np.sqrt(r)) - (1 + r) / np.sqrt(r) * dC_dB * dB
        slope = min(dE / E - s, -s / 20) if r > 1e-5 else -1.0
        wanted = -np.log(alpha * E / r) / slope
        bracket[int(wanted < 0)] = theta
        moved = float(np.clip(theta + np.clip(wanted, -1, 1), *bounds))
        if not bracket[0] <= moved <= bracket[1]:
            moved = sum(bracket) / 2

        step_theta = moved - theta
        # While r is tiny, Φ does not depend on it.
        done = distance < tolerance / 4 and abs(step_theta) * min(1.0, 100 * r) < tolerance
        if done and abs(step_theta) < 0.2:
            if moved == bounds[1] and E - r * (1 + 8 * s) / alpha > (COARSEST_NOISE / 4**level) ** 2:
                raise ConvergenceError(
                    f"q reaches 1 at t = {time:.3g}, and beyond that the saddle point (44) has no solution"
                )
            step_a -= response * dB * step_theta
            covariances = np.stack([z * step_a, step_a], axis=1) @ T
            mean_z = (
                mean_z + covariances[:, 0] - mean_z * covariances[:, 1] + dB * step_theta * centred * spread_z
            )
            Phi = mean_z / np.sqrt(r) * (1 - s * step_theta / 2)
            remainder = a + step_a - _gaussian_a(z, variance, moved)
            return Saddle(time, moved, z, remainder, Phi - (masses * Phi).sum(axis=1, keepdims=True))
        theta, remainder = moved, remainder + step_a
    raise ConvergenceError(f"the saddle point (44)-(45) did not converge at t = {time:.4g}")


def _without_negatives(masses: Array) -> Array:
    """Settles each negative mass with its neighbours. Cutting it off would widen P, and (44) would amplify that."""
    below = np.clip(np.cumsum(masses, axis=1), 0, 1)
    rising = np.maximum.accumulate(below, axis=1) + np.minimum.accumulate(below[:, ::-1], axis=1)[:, ::-1]
    return np.diff(rising / rising[:, -1:], prepend=0)


def _gaussian_a(z: Array, variance: Array, theta: float) -> Array:
    r = float(expit(theta))
    return -(z**2) / 2 * (1 + np.exp(theta) * gaussian_gain(variance, r))


def _first_guess(
    alpha: float, weights: Array, offset: Array, variance: Array, time: float, earlier: list[Saddle]
) -> tuple[float, Array, Array]:
    if not earlier:
        z = np.linspace(-Z_RANGE, Z_RANGE, Z_COUNTS[0])
        return (
            gaussian_theta(alpha, weights, offset[:, 0], variance[:, 0]),
            z,
            np.zeros((len(weights), len(z))),
        )
    last, before = earlier[-1], earlier[0]
    if before.time == last.time or len(before.z) != len(last.z):
        return last.theta, last.z, last.remainder
    ahead = min(2.0, np.log(time / last.time) / np.log(last.time / before.time))
    theta = np.clip(last.theta + ahead * (last.theta - before.theta), *THETA_RANGE)
    return float(theta), last.z, last.remainder + ahead * (last.remainder - before.remainder)


def _resolved(z: Array, remainder: Array, s: float) -> tuple[Array, Array]:
    """Enough nodes in z for a law whose spread is sqrt(s)."""
    needed = 2 * Z_RANGE / (Z_SPACING * np.sqrt(s)) + 1
    if needed <= len(z):
        return z, remainder
    finer = np.linspace(-Z_RANGE, Z_RANGE, next(count for count in Z_COUNTS if count >= needed))
    return finer, np.array([np.interp(finer, z, row) for row in remainder])
