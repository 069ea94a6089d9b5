"""Inner loops of the two schemes. Arrays are indexed [y, x], and the rule comes as a `Table`."""

import math
from typing import Any

import numpy as np

from stepcheck.models.compiling import compiled

_compiled = compiled(error_model="numpy")


@_compiled
def jumps(faces: Any, mass: Any, edges: Any, intercept: Any, slope: Any, eta: float, out: Any) -> None:
    """Adds to `out`, cell by cell, the net gain when x goes to x + eta G, and the mass times G, xG, G^2.

    The density is linear within a cell, so a jump of less than a cell is still right to second order.
    """
    rows, cells = mass.shape
    for row in range(rows):
        X, m, gain = faces[row], mass[row], out[0, row]
        piece = target = 0
        for i in range(cells):
            width, centre, tilt = X[i + 1] - X[i], (X[i] + X[i + 1]) / 2, 0.0
            density = m[i] / width
            if 0 < i < cells - 1:
                rise = m[i + 1] / (X[i + 2] - X[i + 1]) - m[i - 1] / (X[i] - X[i - 1])
                steepest = 2 * abs(density) / width
                tilt = min(max(2 * rise / (X[i + 2] + X[i + 1] - X[i] - X[i - 1]), -steepest), steepest)
            high = X[i]
            while high < X[i + 1]:
                low = high
                while edges[row, piece + 1] <= low:
                    piece += 1
                high = min(X[i + 1], edges[row, piece + 1])
                a, b = intercept[row, piece], slope[row, piece]
                if a == 0 and b == 0:
                    continue
                span, middle = high - low, (high + low) / 2
                moved = span * (density + tilt * (middle - centre))
                first, second, g = tilt * span**3 / 12, moved * span * span / 12, a + b * middle
                out[1, row, i] += moved * g + b * first
                out[2, row, i] += moved * g * middle + (g + b * middle) * first + b * second
                out[3, row, i] += moved * g * g + b * (2 * g * first + b * second)
                gain[i] -= moved

                stretch = 1 + eta * b if abs(1 + eta * b) > 1e-9 else 0.0
                landing, half = stretch * middle + eta * a, abs(stretch) * span / 2
                while target > 0 and X[target] >= landing - half:
                    target -= 1
                while target < cells - 1 and X[target + 1] < landing - half:
                    target += 1
                if half == 0 and target < cells - 1 and X[target + 1] == landing:  # all onto one face
                    gain[target] += moved / 2
                    gain[target + 1] += moved / 2
                    continue
                placed = 0.0
                while target < cells - 1 and X[target + 1] < landing + half:
                    share = (X[target + 1] - landing) / half
                    lean = math.copysign(1.0, stretch) * tilt * span * span / 8
                    below = moved * (share + 1) / 2 + lean * (share * share - 1)
                    gain[target] += below - placed
                    placed = below
                    target += 1
                gain[target] += moved - placed


@_compiled
def transport(
    faces: Any,
    speed: Any,
    drift: Any,
    diffusion: float,
    mass: Any,
    source: Any,
    dt: float,
    stages: int,
    out: Any,
) -> None:
    """One implicit step of drift (given at centres) and diffusion, through faces that move with `speed`.

    One stage is backward Euler. Two are the L-stable method of second order, which damps the smallest cells.
    """
    rows, cells = mass.shape
    h = dt if stages == 1 else dt * (1 - math.sqrt(0.5))
    right, left, pivot = np.zeros(cells + 1), np.zeros(cells + 1), np.zeros(cells)
    for row in range(rows):
        X, m, new = faces[row], mass[row], out[row]
        for j in range(1, cells):  # the flux through face j is right[j] m[j - 1] - left[j] m[j]
            before, after = X[j] - X[j - 1], X[j + 1] - X[j]
            share = after / (before + after)
            v = share * drift[row, j - 1] + (1 - share) * drift[row, j] - speed[row, j]
            mixing = 2 * diffusion / (before + after)
            upstream, downstream = (
                (m[j - 1] / before, m[j] / after) if v > 0 else (m[j] / after, m[j - 1] / before)
            )
            if downstream > 4 * upstream:  # an unresolved tail, which central differences would overdraw
                mixing = max(mixing, -v * share, v * (1 - share))
            right[j], left[j] = h * (mixing + v * share) / before, h * (mixing - v * (1 - share)) / after
        kept = 1.0  # the pivot less its outflow to the right, in a form that does not cancel
        for i in range(cells):
            pivot[i] = 1 / (kept + right[i + 1])
            kept = 1 + left[i + 1] * kept * pivot[i]
        for stage in range(stages):
            carried = 0.0
            for i in range(cells):
                start = m[i] + (dt / h - 1) * (new[i] - m[i]) if stage else m[i]
                carried = new[i] = (start + h * source[row, i] + right[i] * carried) * pivot[i]
            for i in range(cells - 2, -1, -1):
                new[i] += left[i + 1] * pivot[i] * new[i + 1]


@_compiled
def flow(x: Any, v: Any, edges: Any, intercept: Any, slope: Any, alpha: float, dt: float, out: Any) -> None:
    """Solves dx/dt = G/alpha + v exactly at fixed v. A point sticks to a jump of G that it is pushed onto.

    `out` receives the new x, the means of G and xG over the step, -dG/dv over alpha, and for a point that
    ends stuck, its share of time spent on the left (or else -1).
    """
    rows, points = x.shape
    for row in range(rows):
        X, A, B = edges[row], intercept[row], slope[row]
        k = 0
        for i in range(points):
            at, push, remaining = x[row, i], v[row, i], dt
            G = xG = response = 0.0
            share = -1.0
            while X[k + 1] <= at:
                k += 1
            while X[k] > at:
                k -= 1
            while remaining > 0:
                f = (A[k] + B[k] * at) / alpha + push
                if at == X[k] and f <= 0:
                    beyond = (A[k - 1] + B[k - 1] * at) / alpha + push
                    if beyond >= 0:
                        G, xG = G - remaining * alpha * push, xG - remaining * alpha * push * at
                        share, response = -f / (beyond - f) if beyond > f else 0.0, 1.0
                        break
                    k, f = k - 1, beyond
                rate, edge = B[k] / alpha, X[k + 1] if f > 0 else X[k]
                time, growth = remaining, _growth(rate * remaining)
                end = at + f * time * (1 + rate * time * growth)
                if f != 0 and (end - edge) * math.copysign(1.0, f) >= 0:
                    needed = (
                        (edge - at) / f if rate == 0 else math.log1p(max(rate * (edge - at) / f, -1.0)) / rate
                    )
                    time, end = min(needed, remaining), edge
                    growth = _growth(rate * time)
                mean = at + f * time * growth
                g = A[k] + B[k] * mean
                G, xG = G + time * g, xG + time * (mean * g + B[k] * (end - at) ** 2 / 12)
                at, remaining, response = end, remaining - time, -rate * time * growth
                if at == X[k + 1]:
                    k += 1
            out[0, row, i], out[1, row, i], out[2, row, i] = at, G / dt, xG / dt
            out[3, row, i], out[4, row, i] = response, share


@_compiled
def _growth(z: float) -> float:
    """(exp(z) - 1 - z)/z^2."""
    return 0.5 + z / 6 + z * z / 24 if abs(z) < 1e-3 else (math.expm1(z) - z) / (z * z)
