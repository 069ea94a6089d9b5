"""Fourier spectra by the fast Walsh-Hadamard transform, and the exact discrepancy that follows from them."""

import math
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import reals
from stepcheck.models.boolean.functions import Function, truth_table

MAX_DEGREE = 2000
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32)] * 4)
_BLOCK = 1 << 16
_LONGEST = 512  # BLAS would share a longer product between threads, which is slower at this size


def spectrum(function: Function | Any, N: int | None = None) -> NDArray[np.float64]:
    """All 2^N amplitudes of (8), exactly. Entry i belongs to the set of inputs whose bits are set in i."""
    amplitudes = _transform(truth_table(function, N), np.float64)
    amplitudes /= len(amplitudes)
    return amplitudes


def _transform(table: NDArray[np.int8], narrowest: type[np.floating] = np.float32) -> NDArray[Any]:
    """The transform over the low bits and then the high ones, on blocks that fit in cache.

    Every sum is an integer, which single precision holds exactly up to 2^24.
    """
    exact = np.float32 if len(table) <= 2**24 else np.float64
    rows = table.reshape(-1, min(len(table), _BLOCK))
    sums = np.empty(rows.shape, np.promote_types(exact, narrowest))
    for row, transformed in zip(rows, sums, strict=True):
        transformed[:] = _butterflies(row.astype(np.float32), 1)
    width = max(rows.shape[1] // len(rows), 256)
    for start in range(0, rows.shape[1], width):
        columns = sums[:, start : start + width]
        columns[:] = _butterflies(columns.astype(exact), columns.shape[1]).reshape(columns.shape)
    return sums.ravel()


def _butterflies(values: NDArray[Any], stride: int) -> NDArray[Any]:
    """Transforms along the bits of the index from `stride` upward, several at a time by a matrix product."""
    spare = np.empty_like(values)
    while stride < values.size:
        size = min(len(_HADAMARD), values.size // stride)
        if stride == 1:
            shape = -1, min(values.size // size, _LONGEST), size
            np.matmul(values.reshape(shape), _HADAMARD[:size, :size], out=spare.reshape(shape))
        else:
            pieces = max(stride // _LONGEST, 1)
            source, target = (
                a.reshape(-1, size, pieces, stride // pieces).swapaxes(1, 2) for a in (values, spare)
            )
            np.matmul(_HADAMARD[:size, :size], source, out=target)
        values, spare, stride = spare, values, stride * size
    return values.ravel()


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
