"""Coolen-Saad (38)-(48) for on-line learning, solved literally: the stated speed baseline for the theory.

A fixed grid in x, the map (52) inside Brent's method on (44), and Euler steps. The grid is too narrow for
Hebb beyond t = 1 and too coarse for AdaTron's late E_t; use it on the perceptron.
"""

import numpy as np
from plain_simulations import RULES
from scipy.optimize import brentq


def solve_online(rule, alpha, eta, t, spacing=0.05, dt=0.004):
    """Q, R, E_g and E_t at time t, from Q = 1 and R = 0."""
    nodes, y_weights = np.polynomial.legendre.leggauss(10)
    y = 2.5 * (nodes[:, None] + 1)  # y > 0 is enough, since P[x|y] = P[-x|-y]
    y_weights = y_weights * np.exp(-(y[:, 0] ** 2) / 2)
    y_weights /= y_weights.sum()
    z, z_weights = np.polynomial.hermite_e.hermegauss(24)
    z_weights /= z_weights.sum()
    x = (np.arange(-round(10 / spacing), round(10 / spacing)) + 0.5) * spacing
    G = RULES[rule](x, y) + np.zeros_like(x)
    landing = (x + eta * G[0] - x[0]) / spacing
    cell = np.clip(np.floor(landing + 1e-9).astype(int), 0, len(x) - 2)
    share = np.clip(landing - cell, 0, 1)
    M = P = np.tile(np.exp(-x * x / 2) / np.exp(-x * x / 2).sum(), (len(y), 1))
    Q, R, excess = 1.0, 0.0, 0.0

    def mean(f):
        return y_weights @ (P * f).sum(axis=1)

    def saddle(q):
        """The residual of (44) and the function Phi of (47)."""
        nonlocal M
        kernel = np.exp(np.sqrt(max(q * Q - R * R, 0)) / (Q * (1 - q)) * np.outer(x, z))
        for _ in range(5000):
            previous, M = M, np.maximum(P, 0) / ((z_weights / (M @ kernel)) @ kernel.T)
            M /= M.sum(axis=1, keepdims=True)
            if abs(M - previous).sum(axis=1).max() < 1e-8:
                break
        norm = M @ kernel
        centre = (M * x) @ kernel / norm
        variance = y_weights @ ((M * x * x) @ kernel / norm - centre**2) @ z_weights
        residual = mean((x - R * y) ** 2) + (q * Q - R * R) * (1 - 1 / alpha)
        residual -= (1 + q - 2 * R * R / Q) / (1 - q) * variance
        expected = ((z_weights * centre / norm) @ kernel.T) / ((z_weights / norm) @ kernel.T)
        return residual, (x - expected) / (Q * (1 - q))

    for step in range(round(t / dt)):
        q = least = R * R / Q
        if step and saddle(least)[0] > 0:
            while saddle(least + (1 - least) * (excess := min(excess + 0.05, (1 + excess) / 2)))[0] > 0:
                pass
            q = brentq(lambda q: saddle(q)[0], least, least + (1 - least) * excess, xtol=1e-8)
        excess, Phi = (q - least) / (1 - least), saddle(q)[1]
        U, V, W, Z = mean(Phi * G), mean(x * G), mean(y * G), mean(G * G)
        drift = eta * (U * (x - R * y) + W * y + (V - R * W - (Q - R * R) * U) * Phi) * P
        flux = (drift[:, 1:] + drift[:, :-1]) / (2 * spacing) - eta**2 * Z / 2 * np.diff(P) / spacing**2
        jumped = [
            np.bincount(cell, p * (1 - share), len(x)) + np.bincount(cell + 1, p * share, len(x)) for p in P
        ]
        P = P + dt * ((jumped - P) / alpha - np.diff(flux, prepend=0, append=0))
        Q, R = Q + dt * (2 * eta * V + eta**2 * Z), R + dt * eta * W
    return Q, R, np.arccos(R / Q**0.5) / np.pi, mean(x * y < 0)
