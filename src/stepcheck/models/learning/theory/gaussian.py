"""The conditionally Gaussian approximation: each P[x|y] keeps only its mean and variance, from (60)."""

from functools import partial

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import expit, ndtr

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.theory.problem import (
    Array,
    Layout,
    Problem,
    Snapshot,
    generalisation_error,
    require_width,
    teacher_fields,
)
from stepcheck.models.learning.theory.saddle import gaussian_gain, gaussian_theta

REACH = 7.5  # standard deviations


def gaussian_snapshots(problem: Problem, layout: Layout, level: int) -> list[Snapshot]:
    """The state is log D and R, then for each y the mean of x - Ry over sqrt(D), then its log variance over D."""
    y, weights = teacher_fields(problem, layout, level)
    points, spacing = np.polynomial.legendre.leggauss(24 * 2**level)
    alpha, eta, online = problem.alpha, problem.eta, problem.online

    def unpacked(state: Array) -> tuple[float, float, Array, Array, float]:
        offset, variance = state[2 : 2 + len(y)], np.exp(state[2 + len(y) :])
        r = float(expit(gaussian_theta(alpha, weights, offset, variance)))
        return float(np.exp(state[0])), float(state[1]), offset, variance, r

    def rates(_: float, state: Array) -> Array:
        D, R, offset, variance, r = unpacked(state)
        mean, spread = (R * y + np.sqrt(D) * offset)[:, None], np.sqrt(D * variance)[:, None]
        kink = np.clip(-mean / spread, -REACH, REACH)
        halves = (kink + REACH) / 2, (REACH - kink) / 2
        z = np.hstack([halves[0] * (points + 1) - REACH, halves[1] * (points + 1) + kink])
        G = problem.rule(mean + spread * z, y[:, None])
        weighted = (
            G * np.hstack([half * spacing for half in halves]) * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        )
        push, pull, noise = (np.sum(weighted * f, axis=1) for f in (1, spread * z, G))

        gain = gaussian_gain(variance, r)
        U, W, Z = weights @ (gain * pull / (D * variance)), weights @ (y * push), weights @ noise
        inward = weights @ (pull + np.sqrt(D) * offset * push)  # V - RW
        growth = (2 * eta * inward + online * eta**2 * Z) / D
        drifting = eta * (push / (alpha * np.sqrt(D)) + U * offset) - growth / 2 * offset
        widening = (2 * eta * pull + online * eta**2 * noise) / alpha + online * eta**2 * Z
        widening += 2 * eta * (U * D * variance + (inward - D * U) * gain)
        return np.concatenate([[growth, eta * W], drifting, widening / (D * variance) - growth])

    start = np.concatenate([[np.log(problem.Q0 - problem.R0**2), problem.R0], np.zeros(2 * len(y))])
    states, tolerance = start[:, None], 1e-5 / 10**level
    if problem.times[-1] > 0:
        found = solve_ivp(
            rates, (0, problem.times[-1]), start, "LSODA", problem.times, rtol=tolerance, atol=tolerance / 10
        )
        if not (found.success and np.isfinite(found.y).all()):
            raise ConvergenceError(f"the Gaussian approximation could not be integrated: {found.message}")
        states = found.y

    snapshots = []
    for state in states.T:
        D, R, offset, variance, r = unpacked(state)
        if not level:
            require_width(layout, D, R)
        mean, spread, Q = R * y + np.sqrt(D) * offset, np.sqrt(D * variance), D + R * R
        errors = generalisation_error(D, R), float(weights @ ndtr(-np.sign(y) * mean / spread))
        snapshots.append(Snapshot(Q, R, (R * R + r * D) / Q, *errors, partial(_density, mean, spread)))
    return snapshots


def _density(mean: Array, spread: Array, row: int, x: Array) -> Array:
    return np.exp(-(((x - mean[row]) / spread[row]) ** 2) / 2) / (np.sqrt(2 * np.pi) * spread[row])
