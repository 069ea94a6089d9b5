"""The theory with a Gaussian P[x|y]: the first two moments of (60). It is exact at alpha = infinity."""

import math
import threading

import numpy as np
from scipy.special import ndtr

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.rules import Array
from stepcheck.models.learning.table import Table
from stepcheck.models.learning.theory.grid import Grid, Scales, State

_lsoda_lock = threading.Lock()  # before SciPy 1.17 it keeps its state in globals
_SCORES = np.array([-1.0, 1.0])


def _gaussian_means(table: Table, mean: Array, width: Array) -> tuple[Array, Array, Array]:
    """The means of G, zG and G^2 in each row, where x = mean + width z."""
    z = np.clip((table.edges - mean[:, None]) / width[:, None], -40, 40)
    density, tail = np.exp(-z * z / 2) / math.sqrt(2 * math.pi), np.copysign(ndtr(-np.abs(z)), z)
    mass = np.diff(1.0 - np.signbit(z)) - np.diff(tail)
    first, second = -np.diff(density), mass - np.diff(z * density)
    a, b = table.intercept + table.slope * mean[:, None], table.slope * width[:, None]
    G, zG = a * mass + b * first, a * first + b * second
    return G.sum(axis=1), zG.sum(axis=1), (a * G + b * zG).sum(axis=1)


def _saddle(alpha: float, weights: Array, offset: Array, variance: Array) -> tuple[float, Array]:
    """r from (44), and sigma^2/s from (59), with fields in units of sqrt(D)."""
    from scipy.optimize import brentq

    def kappa(r: float) -> Array:
        return 2 * variance / (1 - r + np.sqrt((1 - r) ** 2 + 4 * r * variance))

    def residual(r: float) -> float:
        return float(alpha * weights @ (offset**2 + r * (kappa(r) - 1) ** 2) - r)

    if alpha == math.inf:
        return 0.0, variance
    if not math.isfinite(excess := residual(1)):
        raise OverflowError
    if excess >= 0:  # no root: the caller refuses an r that stays above 1
        return 1 + excess, kappa(1)
    r = brentq(residual, 0, 1, xtol=1e-13)
    return r, kappa(r)


def gaussian_path(problem: Problem, grid: Grid, times: Array) -> tuple[list[State], Scales]:
    """The state is R, log D, and for each y the mean of x - R y and its log variance, relative to D."""
    from scipy.integrate import solve_ivp

    y, weights, eta, alpha = grid.y, grid.weights, problem.eta, problem.alpha
    noise, unit = eta * problem.online, math.sqrt(problem.Q0)

    def unpack(state: Array) -> tuple[float, float, Array, Array]:
        variances = np.exp(np.clip(state[2 + len(y) :], -400, 50))
        return state[0] * unit, math.exp(min(max(state[1], -460), 460)), state[2 : 2 + len(y)], variances

    def rates(_: float, state: Array) -> Array:
        R, D, offset, variance = unpack(state)
        scale, width = math.sqrt(D), np.sqrt(variance)
        G, zG, GG = _gaussian_means(grid.table, R * y + scale * offset, scale * width)
        G, zG, GG = G / scale, zG / scale, GG / D
        kappa = _saddle(alpha, weights, offset, variance)[1]
        U, A = weights @ (kappa * zG / width), weights @ (offset * G + width * zG)
        Z = weights @ GG
        growth = 2 * A + noise * Z
        spreading = (2 * width * zG + noise * GG) / alpha + noise * Z + 2 * (A - U) * kappa
        relative = (spreading / variance + 2 * U - growth) * (alpha < math.inf)
        moving = G / alpha + (U - growth / 2) * offset
        return eta * np.concatenate([[scale * weights @ (y * G) / unit, growth], moving, relative])

    path = np.concatenate([[problem.R0 / unit, math.log(problem.D0)], np.zeros(2 * len(y))])[:, None]
    visited = path
    if times[-1]:
        accuracy = 1e-6 / 30 ** min(grid.level, 3)
        with _lsoda_lock:
            found = solve_ivp(
                rates, (0, times[-1]), path[:, 0], "LSODA", dense_output=True, rtol=accuracy, atol=accuracy
            )
        if not (found.success and np.abs(found.y[1]).max() < 460):
            raise ConvergenceError(f"the Gaussian equations could not be followed to t = {times[-1]:g}")
        path, visited = found.sol(times), found.y
    states = []
    for column in path.T:
        R, D, offset, variance = unpack(column)
        mean, width = R * y + math.sqrt(D) * offset, np.sqrt(D * variance)
        Et = (
            math.atan2(math.sqrt(D), R) / math.pi
            if alpha == math.inf
            else weights @ ndtr(-np.sign(y) * mean / width)
        )
        r = _saddle(alpha, weights, offset, variance)[0]
        x = mean[:, None] + width[:, None] * _SCORES
        states.append(State(R, D, Et, r * D, x, np.broadcast_to(ndtr(_SCORES), x.shape)))
    widths, lengths = np.exp(visited[1] / 2), np.hypot(np.exp(visited[1] / 2), visited[0] * unit)
    return states, Scales(float((widths / lengths).min()), 1.0, float(lengths.max()))
