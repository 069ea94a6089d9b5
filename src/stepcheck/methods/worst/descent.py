"""Minimises from several starts at once, by BFGS with differences. It copes with kinks too."""

from collections.abc import Callable

import numpy as np

from stepcheck.numeric.doubles.arrays import Array

DIFFERENCE = 1e-6
STEPS = np.array([16.0, 4.0, 1.0, 0.3, 0.05, 0.004])
LONGEST = 4.0  # step, in any coordinate
PATIENCE = 3  # rounds without a gain

# Takes rows of coordinates, and the number of the start that each belongs to.
Objective = Callable[[Array, Array], Array]


def descend(objective: Objective, starts: Array, rounds: int, stop_below: float) -> Array:
    """Where each start ends."""
    count, size = starts.shape
    x, owners = starts.copy(), np.arange(count)
    inverse = np.tile(np.eye(size), (count, 1, 1))
    idle = np.zeros(count, int)
    last_step, last_slope = np.zeros_like(x), np.zeros_like(x)

    def around(active: Array, shifts: Array) -> Array:
        rows = x[active, None, :] + shifts
        return objective(rows.reshape(-1, size), np.repeat(active, rows.shape[1])).reshape(len(active), -1)

    probes = DIFFERENCE * np.vstack([np.zeros(size), np.eye(size)])
    for _ in range(rounds):
        if not len(active := owners[idle < PATIENCE]):
            break
        values = around(active, probes)
        if np.any(values[:, 0] < stop_below):
            break
        slope = np.nan_to_num((values[:, 1:] - values[:, :1]) / DIFFERENCE, nan=0, posinf=0, neginf=0)
        inverse[active] = _updated(inverse[active], last_step[active], slope - last_slope[active])
        direction = -np.einsum("kij,kj->ki", inverse[active], slope)
        length = np.abs(direction).max(axis=1, keepdims=True) + 1e-300
        fresh = ~last_step[active].any(axis=1, keepdims=True)  # with no curvature known, try usual lengths
        direction *= np.where(fresh, 0.2 / (1 + 30 * idle[active, None]), np.minimum(length, 1)) / length
        shifts = np.minimum(STEPS, LONGEST / (np.abs(direction).max(axis=1, keepdims=True) + 1e-300))
        trials = around(active, shifts[:, :, None] * direction[:, None, :])
        best = (np.arange(len(active)), trials.argmin(axis=1))
        gain = np.nan_to_num(values[:, 0] - trials[best])
        last_step[active] = np.where(gain > 0, shifts[best], 0)[:, None] * direction
        last_slope[active] = slope
        x[active] += last_step[active]
        inverse[active[gain <= 0]] = np.eye(size)
        idle[active] = np.where(gain > 1e-11 + 1e-5 * np.abs(trials[best]), 0, idle[active] + 1)
    return x


def _updated(inverse: Array, step: Array, change: Array) -> Array:
    curvature = np.einsum("ki,ki->k", step, change)
    weight = np.where(curvature > 1e-18, 1 / curvature, 0)[:, None, None]
    pulled = np.einsum("kij,kj->ki", inverse, change)
    cross = step[:, :, None] * pulled[:, None, :]
    scale = weight * (1 + weight * np.einsum("ki,ki->k", change, pulled)[:, None, None])
    return inverse + scale * step[:, :, None] * step[:, None, :] - weight * (cross + cross.transpose(0, 2, 1))
