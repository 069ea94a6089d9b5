"""A finite committee: its layers, the overlaps (2) and (4), and weights that have them (section 3)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import exact, listed, reals, whole
from stepcheck.models.parallel import stream

MAX_INPUTS = 10**12
MAX_MATRIX_ENTRIES = 4 * 10**8


@dataclass(frozen=True)
class Architecture:
    """K[l - 1] units of layer l share a parent, and two that first meet there have overlap q[l - 1]."""

    K: tuple[int, ...]
    q: tuple[Fraction, ...]

    @property
    def sizes(self) -> tuple[int, ...]:
        """n_l, the first-layer units below one unit of layer l + 1, for l = 0 ... L."""
        return tuple(accumulate(self.K, mul, initial=1))

    @property
    def units(self) -> int:
        return math.prod(self.K)

    @property
    def eigenvalues(self) -> tuple[Fraction, ...]:
        """Those of the overlap matrix, from differences between siblings up to the sum of all units."""
        drops = (upper - lower for upper, lower in pairwise((Fraction(1), *self.q, Fraction(0))))
        return tuple(accumulate(map(mul, self.sizes, drops)))

    @property
    def coefficients(self) -> NDArray[np.float64]:
        return np.diff(np.sqrt(np.array(self.eigenvalues, float)), prepend=0) / np.sqrt(
            np.array(self.sizes, float)
        )


def layers(K: Any) -> tuple[int, ...]:
    sizes = tuple(whole(size, "K", 1, MAX_INPUTS) for size in listed(K, "K"))
    if any(size % 2 == 0 for size in sizes):
        raise InputError(f"every K must be odd, so that no vote is tied, not K = {sizes}")
    return sizes


def architecture(K: Any, zeta: Any, N: int | None = None) -> Architecture:
    """Checks that such a committee exists."""
    K, zeta = layers(K), listed(zeta, "zeta")
    if len(K) != len(zeta):
        raise InputError(f"K and zeta need one entry for each hidden layer, not {len(K)} and {len(zeta)}")
    if N is not None and math.prod(K) > N:
        raise InputError(f"K = {K} makes {math.prod(K)} first-layer units, more than the N = {N} inputs")
    shown = ", ".join(map(str, zeta))
    q = [Fraction(1)]
    for size, below, typed in zip(K, accumulate(K, mul), zeta, strict=True):
        overlap = exact(typed, "zeta") / below
        if abs(overlap) > 1:
            raise InputError(f"no weights have zeta = ({shown}) at K = {K}: {typed}/{below} is not a cosine")
        q.append(Fraction(overlap) if size > 1 else q[-1])  # no two units meet at a parent of one
    built = Architecture(K, tuple(q[1:]))
    if min(built.eigenvalues) < 0:
        raise InputError(
            f"no weights have zeta = ({shown}) at K = {K}: "
            f"the overlap matrix would have the negative eigenvalue {float(min(built.eigenvalues)):.3g}"
        )
    return built


def coefficients(K: Any, zeta: Any) -> NDArray[np.float64]:
    """The a_0 ... a_L of section 3, for any L."""
    return architecture(K, zeta).coefficients


def overlaps(K: Any, zeta: Any) -> NDArray[np.float64]:
    """The matrix Q of (2). Siblings are adjacent: k_1 is the index that runs fastest."""
    built = architecture(K, zeta)
    _check_matrix(built.units, built.units)
    Q = np.empty((built.units, built.units))
    for size, overlap in reversed(list(zip(built.sizes, (Fraction(1), *built.q), strict=True))):
        for start in range(0, built.units, size):
            Q[start : start + size, start : start + size] = float(overlap)
    return Q


def weights(N: int, K: Any, zeta: Any, seed: int = 0) -> NDArray[np.float64]:
    """One row w for each first-layer unit, with w.w'/N as in (2), built on a uniformly random basis."""
    N = whole(N, "N", 1)
    built = architecture(K, zeta, N)
    _check_matrix(built.units, N)
    columns, triangle = np.linalg.qr(stream(seed).standard_normal((N, built.units)))
    basis = (columns * np.sign(np.diag(triangle))).T  # without these signs, QR is not uniform
    rows = np.zeros((built.units, N))
    for size, coefficient in zip(built.sizes, built.coefficients, strict=True):
        blocks = rows.reshape(-1, size, N)
        blocks += coefficient * math.sqrt(N / size) * basis.reshape(-1, size, N).sum(axis=1, keepdims=True)
    return rows


def _check_matrix(rows: int, columns: int) -> None:
    if rows * columns > MAX_MATRIX_ENTRIES:
        raise InputError(
            f"a {rows} by {columns} matrix is too large: the limit is {MAX_MATRIX_ENTRIES:,} entries"
        )


def machine(weights: Any, K: Any) -> Callable[[NDArray[Any]], NDArray[np.int8]]:
    """The committee (1) with these weights, as a Boolean function of rows of ±1 inputs. sgn 0 is -1."""
    rows, K = reals(weights, "weights"), layers(K)
    if rows.ndim != 2 or len(rows) != math.prod(K):
        raise InputError(f"K = {K} needs {math.prod(K)} rows of weights, not an array of shape {rows.shape}")

    def output(inputs: NDArray[Any]) -> NDArray[np.int8]:
        if np.shape(inputs)[-1:] != rows.shape[1:]:
            raise InputError(f"this machine has {rows.shape[1]} inputs, not shape {np.shape(inputs)}")
        votes = rows @ np.atleast_2d(inputs).T > 0
        for size in K:
            votes = votes.reshape(-1, size, votes.shape[1]).sum(axis=1) > size // 2
        return np.where(votes[0], 1, -1).astype(np.int8).reshape(np.shape(inputs)[:-1])

    return output
