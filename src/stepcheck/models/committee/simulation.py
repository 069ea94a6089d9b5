"""The experiment of section 3: how often do two ±1 inputs, `flips` bits apart, get different outputs?

The weights are sums of K orthonormal vectors (section 3), so an input reaches the machine only through its K
projections on them. The two inputs are kept + flipped and kept - flipped, where the two parts have N - flips
and flips entries ±1 and are orthogonal. Their projections on a uniformly random basis are those of two random
orthogonal vectors of these lengths, and are drawn directly. That is the exact law at every N, and the K by N
weights are never formed.

Reversing some basis vectors gives another uniformly random basis, so one draw serves a group of machines.
Groups are independent, and their spread gives a standard error that covers inputs and weights alike.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import whole
from stepcheck.models.committee.architecture import MAX_INPUTS, Architecture, architecture
from stepcheck.models.estimate import MAX_PAIRS, Estimate, from_groups
from stepcheck.models.parallel import seeded_map

MAX_UNITS = 10**7
_FEWEST_GROUPS = 64  # the standard error is then itself known to 9%
_LARGEST_GROUP = 512
_MOST_TALLIES = 1 << 21  # each machine of a group keeps one for every unit above the first layer
_NUMBERS_PER_TASK = 1 << 16
# Projections are integers, whose sums are exact on any processor. A signed sum of them has at most this
# standard deviation, a sixteenth of the range of int32.
_LENGTH = 2.0**27


def simulate(
    N: int, K: Any, zeta: Any, flips: int, pairs: int = 10**6, seed: int = 0, *, workers: int | None = None
) -> Estimate:
    """The discrepancy at distance `flips` of committees with N inputs, averaged over their weights.

    K and zeta have one entry for each hidden layer, from the first upward. `pairs` is rounded up to whole
    groups, by less than 2%. A seed gives the same result on any number of cores, which `workers` limits.
    """
    N = whole(N, "N", 1, MAX_INPUTS)
    built = architecture(K, zeta, N)
    flips, pairs = whole(flips, "flips", 0, N), whole(pairs, "pairs", 2, MAX_PAIRS)
    if built.units > MAX_UNITS:
        raise InputError(f"K makes {built.units:,} first-layer units, and the limit is {MAX_UNITS:,}")
    if flips in (0, N):
        return Estimate(flips / N, 0.0, pairs)

    size = _group_size(built, min(flips, N - flips) / N, pairs)
    groups = -(-pairs // size)
    per_task = max(1, _NUMBERS_PER_TASK // (built.units + size))
    shifts = _shifts(built)
    from stepcheck.models.committee.kernel import count  # loads Numba

    def task(index: int, generator: np.random.Generator) -> NDArray[np.int64]:
        drawn = min(per_task, groups - index * per_task)
        projections = _projections(generator, drawn, N, built.units, flips)
        signs = generator.integers(0, 2, (drawn, built.units + size - 1), dtype=np.bool_)
        return count(projections, -signs.astype(np.int32), np.array(built.K or (1,)), shifts)

    return from_groups(seeded_map(task, -(-groups // per_task), seed, workers), size)


def _group_size(built: Architecture, p: float, pairs: int) -> int:
    """As many machines as can share a draw and stay nearly independent.

    What they share is which units see the flip, about units * sqrt(p) of them.
    """
    units, parents = built.units, sum(built.units // size for size in built.sizes[1:])
    limits = units, pairs // _FEWEST_GROUPS, _LARGEST_GROUP, _MOST_TALLIES // max(parents, 1)
    size = max(1, min(int(16 * units * math.sqrt(p)), *limits))
    return 1 << size.bit_length() - 1


def _shifts(built: Architecture) -> NDArray[np.float64]:
    """A unit fires when its own projection exceeds the sum over l of shift_l times its block's total."""
    own, *common = built.coefficients / np.sqrt(built.sizes)
    return -np.array(common or [0.0]) / max(own, 1e-30)


def _projections(
    generator: np.random.Generator, groups: int, N: int, units: int, flips: int
) -> NDArray[np.int32]:
    """Both inputs of each group in its random basis, indexed [input, group, unit]."""
    vectors = np.zeros((2, groups, units + 2))
    vectors[..., :units] = generator.standard_normal((2, groups, units))
    kept, flipped = vectors
    # The N - units coordinates that no unit sees span only a plane, so two stand for all (Bartlett).
    if (unseen := N - units) > 0:
        kept[:, -2] = np.sqrt(generator.chisquare(unseen, groups))
        flipped[:, -2] = generator.standard_normal(groups)
    if unseen > 1:
        flipped[:, -1] = np.sqrt(generator.chisquare(unseen - 1, groups))
    kept_square = _dot(kept, kept)
    flipped -= kept * (_dot(kept, flipped) / kept_square)
    flipped *= np.sqrt(flips / (N - flips) * kept_square / _dot(flipped, flipped))
    inputs = np.empty((2, groups, units))
    np.add(kept[:, :units], flipped[:, :units], out=inputs[0])
    np.subtract(kept[:, :units], flipped[:, :units], out=inputs[1])
    inputs *= _LENGTH / np.sqrt(_dot(inputs, inputs))
    return np.floor(inputs, out=inputs).astype(np.int32)


def _dot(left: NDArray[np.float64], right: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.einsum("...k,...k->...", left, right)[..., None]
