"""Simulations with ±1 inputs, and the numerical solutions of the theory that they are compared with."""

from fractions import Fraction
from math import inf

import numpy as np

from stepcheck import Estimate, computed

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


def step_of_trained_student(rng, N, runs, Q, R, q, alpha, t, g, h, eta, u, v):
    """N times the mean change of ⟨cos(ux + vy)⟩ in one on-line step with G = tanh y − gx + h, for each set.

    The student has learnt that very set for a time t, in batch and with G = y.
    """
    p, results = round(alpha * N), []
    teacher, other = np.linalg.qr(rng.standard_normal((N, 2)))[0].T
    for _ in range(runs):
        patterns = rng.choice((-1.0, 1.0), (p, N))
        y = patterns @ teacher
        x = patterns @ ((R - t) * teacher + (Q * (1 - q)) ** 0.5 * other + t / p * y @ patterns)
        shifts = patterns @ patterns.T * (eta / N * (np.tanh(y) - g * x + h))
        phase = u * x + v * y
        # Single precision is several times quicker, and loses far less than the noise.
        later = np.cos(phase[:, None] + u * shifts, dtype=np.float32).mean(dtype=float)
        results.append(N * (later - np.cos(phase).mean()))
    return results


def _kurtoses(rule, N, alpha, t, runs, seed):
    from stepcheck.models import learning

    x = learning.simulate(rule, N=N, alpha=alpha, eta=1, times=[t], runs=runs, seed=seed, fields=True).x[:, 0]
    return (x**4).mean(axis=1) / (x**2).mean(axis=1) ** 2


def hebb_kurtosis(rng, N, alpha, t, runs):
    """⟨x⁴⟩/⟨x²⟩² over the training set, after on-line learning with η = 1."""
    return _kurtoses("hebb", N, alpha, t, runs, int(rng.integers(2**32)))


@computed
def adatron_kurtosis(alpha, t):
    """The same from 16 runs at N = 1000, with six standard errors for its bound."""
    found = _kurtoses("adatron", 1000, float(alpha), float(t), 16, seed=0)
    return Estimate(found.mean(), 6 * found.std(ddof=1) / 4)
