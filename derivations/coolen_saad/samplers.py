"""Simulations with ±1 inputs, and the numerical solutions of the theory that they are compared with."""

from fractions import Fraction
from math import inf

import numpy as np

from stepcheck import computed

from .lookup import remembered

QUANTITIES = ("Q", "R", "Eg", "Et")


def learning_runs(rule, mode, count):
    """A sampler of the first `count` quantities, from Q = 1 and R = 0."""

    def sampler(rng, N, eta, t, runs, alpha=inf):
        from stepcheck.models import learning

        seed = int(rng.integers(2**32))
        result = learning.simulate(
            rule, N=N, alpha=alpha, eta=eta, times=[t], mode=mode, runs=runs, seed=seed
        )
        return np.column_stack([getattr(result, name)[:, 0] for name in QUANTITIES[:count]])

    sampler.__name__ = "simulation"
    return sampler


def solved(rule, mode, count):
    """The first `count` quantities, as functions of (η, t) or (η, t, α). A bias must cover their error."""

    @remembered
    def solution(eta, t, alpha=inf):
        from stepcheck.models import learning

        return learning.solve(rule, alpha=float(alpha), eta=float(eta), times=[float(t)], mode=mode)

    def quantity(name):
        def value(*point):
            return Fraction(float(getattr(solution(*point), name)[0]))

        value.__name__ = {"Eg": "E_g", "Et": "E_t"}.get(name, name)
        return computed(value)

    return [quantity(name) for name in QUANTITIES[:count]]


def disagreement(rng, N, Q, R):
    """The error rate on 2000 new inputs, for each of 64 randomly oriented pairs of student and teacher."""
    frames = np.linalg.qr(rng.standard_normal((64, N, 2)))[0]
    y, z = np.moveaxis(rng.choice((-1.0, 1.0), (64, 2000, N)) @ frames, -1, 0)
    return ((R * y + (Q - R**2) ** 0.5 * z) * y < 0).mean(axis=1)
