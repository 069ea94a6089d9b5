"""Exact averages at large N, for a student that does not depend on the training set.

B_i = 1/√N, and J_i = (R ± b)/√N on the two halves of the input. An input then matters only through the
magnetisations of its halves, which are binomial.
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


def _drawn(N, R, b):
    """For each kind of input: its chance, its halves' magnetisations, its fields, and G there."""
    sums, chances = magnetisations(N // 2)
    first, second = np.meshgrid(sums, sums, indexing="ij")
    x, y = ((R + b) * first + (R - b) * second) / N**0.5, (first + second) / N**0.5
    return np.outer(chances, chances), (first, second), x, y, np.tanh(y) - x / 2 + 1 / 3


@computed
def rate_of_wave(N, R, b, alpha, eta):
    """N times the mean change of ⟨cos(x + y/2)⟩ in one on-line step with the smooth rule."""
    R, b, alpha, eta = map(float, (R, b, alpha, eta))
    chances, halves, x, y, G = _drawn(N, R, b)
    own = np.cos(x + eta * G + y / 2) - np.cos(x + y / 2)

    def others(step):
        result = 1.0
        for weight, half in zip((R + b + 0.5, R - b + 0.5), halves, strict=True):
            ups, downs = (N / 2 + half) / 2, (N / 2 - half) / 2
            result *= np.cos(weight / N**0.5 + step) ** ups * np.cos(weight / N**0.5 - step) ** downs
        return result

    change = own / alpha + (N - 1 / alpha) * (others(eta * G / N) - others(0.0))
    return Estimate(float((chances * change).sum()), ROUNDING * N**2)


@computed
def rate_of_length(N, R, b, eta):
    """N times the mean change of Q in one on-line step with the smooth rule, if any input can be drawn."""
    R, b, eta = map(float, (R, b, eta))
    chances, halves, _, _, G = _drawn(N, R, b)
    length = 0.0
    for weight, half in zip((R + b, R - b), halves, strict=True):
        for sign in (1, -1):
            length += (N / 2 + sign * half) / 2 * (weight / N**0.5 + sign * eta * G / N) ** 2
    return Estimate(float(N * (chances * (length - R**2 - b**2)).sum()), ROUNDING * N**2)
