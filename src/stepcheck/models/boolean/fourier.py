"""Fourier spectra by the fast Walsh-Hadamard transform, and the exact discrepancy that follows from them."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import reals
from stepcheck.models.boolean.functions import Function, truth_table

MAX_DEGREE = 2000
_BITS_PER_PASS = 4
_BLOCK = 1 << 16


def spectrum(function: Function | Any, N: int | None = None) -> NDArray[np.float64]:
    """All 2^N amplitudes of (8), exactly. Entry i belongs to the set of inputs whose bits are set in i."""
    sums = _transform(truth_table(function, N))
    return np.divide(sums, len(sums), dtype=float)


def _transform(table: NDArray[np.int8]) -> NDArray[np.floating]:
    """Several butterfly stages at a time, as a matrix product. Every sum is an integer, held exactly."""
    N = len(table).bit_length() - 1
    values = table.astype(np.float32 if N <= 24 else np.float64)
    spare = np.empty_like(values)
    for done in range(0, N, _BITS_PER_PASS):
        index = np.arange(1 << min(_BITS_PER_PASS, N - done))
        hadamard = np.where(np.bitwise_count(index[:, None] & index) % 2, -1, 1).astype(values.dtype)
        if done:
            shape = (-1, len(index), 1 << done)
            np.matmul(hadamard, values.reshape(shape), out=spare.reshape(shape))
        else:
            np.matmul(values.reshape(-1, len(index)), hadamard, out=spare.reshape(-1, len(index)))
        values, spare = spare, values
    return values


def degree_weights(function: Function | Any, N: int | None = None) -> NDArray[np.float64]:
    """A_0 ... A_N of (9): the sum of the squared amplitudes of each degree."""
    sums = _transform(truth_table(function, N))
    blocks = sums.reshape(-1, min(len(sums), _BLOCK))
    degrees = np.bitwise_count(np.arange(blocks.shape[1])).astype(np.intp)
    weights = np.zeros(len(sums).bit_length())
    for high, block in enumerate(blocks):
        found = np.bincount(degrees, np.square(block, dtype=float))
        weights[high.bit_count() : high.bit_count() + len(found)] += found
    return weights / len(sums) ** 2


def discrepancy(function: Function | Any, N: int | None = None) -> NDArray[np.float64]:
    """The exact discrepancy at every distance P = 0 ... N."""
    return from_weights(degree_weights(function, N))


def from_weights(weights: Any) -> NDArray[np.float64]:
    """The discrepancy at P = 0 ... N from A_0 ... A_N, by the Krawtchouk sum of Appendix D, from r = 0."""
    weights = reals(weights, "weights", low=0)
    if weights.ndim != 1 or not 2 <= len(weights) <= MAX_DEGREE + 1 or abs(weights.sum() - 1) > 1e-9:
        raise InputError(f"give the weights A_0 ... A_N, which sum to 1, for an N from 1 to {MAX_DEGREE}")
    N = len(weights) - 1
    # The sum alternates, so it is done in integers.
    fractions = [Fraction(weight) for weight in weights.tolist()]
    unit = max(fraction.denominator for fraction in fractions)
    scaled = np.array([int(fraction * unit) for fraction in fractions], dtype=object)
    slope = (N - 2 * np.arange(N + 1)).astype(object)
    before, krawtchouk = 0 * slope, 0 * slope + 1
    curve = []
    for P in range(N + 1):
        sets = math.comb(N, P)
        curve.append((scaled @ (sets - krawtchouk)) / (2 * sets * unit))
        before, krawtchouk = krawtchouk, (slope * krawtchouk - (N - P + 1) * before) // (P + 1)
    return np.array(curve)
