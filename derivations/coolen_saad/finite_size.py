"""The term in 1/N of the mean of Q, R and E_g, in on-line learning with a new input at each step.

A step changes (Q, R) by f/N, where f = (2ηxG + η²G², ηyG). Let F be the mean of f, with derivatives F′
and F″. Around the solution of (67), the covariance is C/N and the mean is off by b/N, where

    dC/dt = F′C + CF′ᵀ + cov(f)        db/dt = F′b + F″:C/2 − F′F/2 + e.

The three sources of b are the fluctuations, the finite step, and the fourth cumulant of a field of N signs.
For weights with Gaussian components that cumulant is −6/N, so the law of the fields in polar coordinates
gains a factor 1 + (2r² − r⁴/4 − 2)/N, which gives e.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss
from sympy import Rational

from stepcheck import computed

from .lookup import remembered

STEPS, NODES, PROBE = 16, 20, 1e-3
RULES = {
    "hebb": lambda x, y: np.sign(y),
    "perceptron": lambda x, y: np.sign(y) * (x * y < 0),
    "adatron": lambda x, y: -x * (x * y < 0),
}


def _derivatives(function, point):
    """The gradient and the Hessian, as trailing axes."""
    moves = PROBE * np.eye(2)

    def slope(inner, at):
        return np.stack([(inner(at + move) - inner(at - move)) / (2 * PROBE) for move in moves], axis=-1)

    return slope(function, point), slope(lambda at: slope(function, at), point)


def _error(point):
    return np.arccos(point[1] / point[0] ** 0.5) / np.pi


def _coefficients(rule, eta, t):
    nodes, weights = leggauss(NODES)
    nodes, r = (nodes + 1) / 2, 4 * (nodes[:, None] + 1)
    radial = 4 * weights[:, None] * r * np.exp(-(r**2) / 2)

    def increments(point):
        """f and its weights, on the half plane y > 0, split where x changes sign."""
        theta = np.pi * _error(point)
        phi = np.concatenate([theta * nodes, theta + (np.pi - theta) * nodes])
        x, y = point[0] ** 0.5 * r * np.sin(phi - theta), r * np.sin(phi)
        G = RULES[rule](x, y)
        angular = np.concatenate([theta * weights, (np.pi - theta) * weights]) / (2 * np.pi)
        return np.array([2 * eta * x * G + (eta * G) ** 2, eta * y * G]), radial * angular

    def drift(point):
        return np.einsum("arp,rp->a", *increments(point))

    def rates(state):
        point, b, C = state[0], state[1], state[2:]
        (f, chances), F, (slope, bend) = increments(point), drift(point), _derivatives(drift, point)
        e = np.einsum("arp,rp->a", f, chances * (2 * r**2 - r**4 / 4 - 2))
        noise = np.einsum("arp,brp,rp->ab", f, f, chances) - np.outer(F, F)
        return np.vstack(
            [F, slope @ (b - F / 2) + np.tensordot(bend, C) / 2 + e, slope @ C + C @ slope.T + noise]
        )

    state = np.vstack([(1.0, 0.0), np.zeros((3, 2))])
    for _ in range(STEPS):
        state = state + t / STEPS * rates(state + t / (2 * STEPS) * rates(state))
    slope, bend = _derivatives(_error, state[0])
    return *state[1], slope @ state[1] + np.tensordot(bend, state[2:]) / 2


def first_order(rule):
    """b(index, η, t) for Q, R and E_g, from Q = 1 and R = 0, to about two digits."""
    coefficients = remembered(_coefficients)

    @computed
    def b(index, eta, t):
        return Rational(f"{coefficients(rule, float(eta), float(t))[index]:.3e}")

    return b
