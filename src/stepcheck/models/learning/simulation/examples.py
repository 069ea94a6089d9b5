"""A set of random inputs of +-1, as a matrix that multiplies from either side."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.models.learning.rules import Array
from stepcheck.models.learning.simulation import kernels


def dot(a: Array, b: Array) -> float:
    """Unlike BLAS, this sums in the same order on any number of cores."""
    return float(np.einsum("i,i", a, b))


def norm(a: Array) -> float:
    largest = float(np.abs(a).max())
    return largest and largest * math.sqrt(dot(a / largest, a / largest))


@dataclass(frozen=True)
class Examples:
    bits: NDArray[np.uint16]
    N: int

    @classmethod
    def draw(cls, count: int, N: int, generator: np.random.Generator) -> "Examples":
        words = -(-N // kernels.BLOCK) * kernels.BLOCK // 64
        return cls(generator.bit_generator.random_raw((count, words)).view(np.uint16), N)

    def __len__(self) -> int:
        return len(self.bits)

    def blank(self, dtype: Any = np.float32) -> NDArray[Any]:
        """Zero weights, padded, and aligned so that no load straddles two cache lines."""
        size = self.bits.shape[1] * kernels.LANES
        store = np.zeros(size + kernels.LANES, dtype)
        skip = -store.ctypes.data % 64 // store.itemsize
        return store[skip : skip + size]

    def fields(self, weights: Array, dtype: Any = np.float64) -> Array:
        """inputs @ weights. Single precision is twice as fast, and enough for a change in the weights."""
        fields = np.zeros(len(self))
        if scale := np.abs(weights).max():
            padded = self.blank(dtype)
            padded[: self.N] = weights / scale
            kernels.project(self.bits, padded, float(padded.sum(dtype=float)), fields)
        return fields * scale

    def combination(self, amounts: Array, dtype: Any = np.float32) -> Array:
        """amounts @ inputs."""
        weights = self.blank(dtype)
        if scale := np.abs(amounts).max():
            kernels.combine(self.bits, amounts / scale, weights)
        return weights[: self.N].astype(float) * scale
