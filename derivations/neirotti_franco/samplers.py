"""Simulations of committees and of random weights. They share no formula with the theory."""

import math

import numpy as np

from stepcheck import Estimate


def binary_committee(rng, N, P, pairs, **K):
    from stepcheck.models import committee

    sizes = [K[name] for name in sorted(K)]
    found = committee.simulate(N, sizes, [1] * len(K), P, pairs, seed=int(rng.integers(2**31)), workers=1)
    return Estimate(found.mean, found.stderr)


def gaussian_committee(rng, p, **parameters):
    """Whether the outputs differ, for pairs of Gaussian fields with the overlaps (2) and (4)."""
    depth, pairs = len(parameters) // 2, 30_000
    K, zeta = ([parameters[f"{name}_{layer + 1}"] for layer in range(depth)] for name in ("K", "zeta"))
    sizes = np.cumprod(K)
    units = np.arange(sizes[-1])
    overlaps = np.zeros((len(units), len(units)))
    for size, value in zip(sizes[::-1], zeta[::-1], strict=True):
        overlaps[units[:, None] // size == units // size] = value / size
    np.fill_diagonal(overlaps, 1)
    first, noise = rng.standard_normal((2, pairs, len(units))) @ np.linalg.cholesky(overlaps).T
    votes = np.sign([first, (1 - 2 * p) * first + math.sqrt(4 * p * (1 - p)) * noise])
    for size in K:
        votes = np.sign(votes.reshape(2, pairs, -1, size).sum(axis=3))
    return (votes[0] != votes[1])[:, 0]


def sibling_waves(rng, p, X, Xprime, eta, etaprime, K):
    """exp(iη̂ Σσ + iη̂′ Σσ′) over K siblings that share the fields X and X′: real and imaginary parts."""
    own, noise = rng.standard_normal((2, 100_000, K))
    first = X + own
    second = (1 - 2 * p) * first + math.sqrt(4 * p * (1 - p)) * (Xprime + noise)
    phase = eta * np.sign(first).sum(axis=1) + etaprime * np.sign(second).sum(axis=1)
    return np.stack([np.cos(phase), np.sin(phase)], axis=1)


def partial_overlaps(rng, N, P, q):
    """r², r⁴, rr′cos φ and its square, for two random unit vectors of overlap q."""
    first, other = rng.standard_normal((2, 60_000, N))
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    other -= first * (first * other).sum(axis=1, keepdims=True)
    second = q * first + math.sqrt(1 - q * q) * other / np.linalg.norm(other, axis=1, keepdims=True)
    norm, cross = (first[:, :P] ** 2).sum(axis=1), (first * second)[:, :P].sum(axis=1)
    return np.stack([norm, norm**2, cross, cross**2], axis=1)


def moments_of_density(rng, N, P, q):
    """The same four moments under the corrected joint density, by Monte Carlo integration.

    A run is a ratio of two means of 50,000 points, so its own bias is far below the noise.
    """
    runs = []
    for _ in range(24):
        norm, norm_p, cross = rng.random((3, 50_000)) * [[1], [1], [2]] - [[0], [0], [1]]
        inside, outside = norm * norm_p - cross**2, (1 - norm) * (1 - norm_p) - (q - cross) ** 2
        weight = np.maximum(inside, 0) ** ((P - 3) / 2) * np.maximum(outside, 0) ** ((N - P - 3) / 2)
        runs.append(np.average([norm, norm**2, cross, cross**2], axis=1, weights=weight))
    return runs
