"""Exact averages at large N, for a student that does not depend on the training set.

B_i = 1/√N, and J_i = (R ± b)/√N on the two halves of the input. An input then matters only through the
magnetisations of its halves, which are binomial. The rule is G = tanh y − gx + h.
"""

from fractions import Fraction
from math import comb

import numpy as np

from stepcheck import Estimate, computed

SIZES = (16, 32, 64, 128, 256)
ROUNDING = 1e-14  # a power N/2 of a cosine loses N roundings, and the rate multiplies that by N


def magnetisations(sites):
    """The possible sums of so many signs, and their chances."""
    chances = [float(Fraction(comb(sites, ups), 2**sites)) for ups in range(sites + 1)]
    return 2.0 * np.arange(sites + 1) - sites, np.array(chances)


def _drawn(N, R, b, g, h):
    """For each kind of input: its chance, its halves' magnetisations, its fields, and G there."""
    sums, chances = magnetisations(N // 2)
    first, second = np.meshgrid(sums, sums, indexing="ij")
    x, y = ((R + b) * first + (R - b) * second) / N**0.5, (first + second) / N**0.5
    return np.outer(chances, chances), (first, second), x, y, np.tanh(y) - g * x + h


@computed
def rate_of_wave(N, R, b, g, h, alpha, eta, u, v):
    """N times the mean change of ⟨cos(ux + vy)⟩ in one on-line step."""
    R, b, g, h, alpha, eta, u, v = map(float, (R, b, g, h, alpha, eta, u, v))
    chances, halves, x, y, G = _drawn(N, R, b, g, h)
    own = np.cos(u * (x + eta * G) + v * y) - np.cos(u * x + v * y)

    def others(step):
        result = 1.0
        for weight, half in zip((u * (R + b) + v, u * (R - b) + v), halves, strict=True):
            ups, downs = (N / 2 + half) / 2, (N / 2 - half) / 2
            result *= np.cos(weight / N**0.5 + step) ** ups * np.cos(weight / N**0.5 - step) ** downs
        return result

    change = own / alpha + (N - 1 / alpha) * (others(u * eta * G / N) - others(0.0))
    return Estimate(float((chances * change).sum()), ROUNDING * N**2)


@computed
def rate_of_length(N, R, b, g, h, eta):
    """N times the mean change of Q in one on-line step, if any input can be drawn."""
    R, b, g, h, eta = map(float, (R, b, g, h, eta))
    chances, halves, _, _, G = _drawn(N, R, b, g, h)
    length = 0.0
    for weight, half in zip((R + b, R - b), halves, strict=True):
        for sign in (1, -1):
            length += (N / 2 + sign * half) / 2 * (weight / N**0.5 + sign * eta * G / N) ** 2
    return Estimate(float(N * (chances * (length - R**2 - b**2)).sum()), ROUNDING * N**2)


@computed
def rate_of_observable(N, R, b, g, h, eta, u, v):
    """N times the mean change of cos(uΩ + vQ) in one on-line step, where Ω = √N J₁."""
    R, b, g, h, eta, u, v = map(float, (R, b, g, h, eta, u, v))
    chances, (first, _), x, _, G = _drawn(N, R, b, g, h)
    start = u * (R + b) + v * (R**2 + b**2)
    phase = start + v * (2 * eta * x * G + (eta * G) ** 2) / N
    later = sum((0.5 + xi * first / N) * np.cos(phase + u * eta * xi * G / N**0.5) for xi in (1, -1))
    return Estimate(float(N * (chances * (later - np.cos(start))).sum()), ROUNDING * N**2)
