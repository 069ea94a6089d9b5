"""The discrepancy of any Boolean function, from random pairs of inputs."""

import math

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import whole
from stepcheck.models.boolean.functions import Function, outputs
from stepcheck.models.estimate import MAX_PAIRS, Estimate, from_groups
from stepcheck.models.parallel import seeded_map

MAX_INPUTS = 10**6
_SPINS_PER_TASK = 1 << 21
_MOST_ROWS = 1 << 15


def sample(
    function: Function, N: int, flips: int, pairs: int = 10**5, seed: int = 0, *, workers: int | None = None
) -> Estimate:
    """The share of independent pairs of ±1 inputs, `flips` bits apart, whose outputs differ.

    The function is called from several threads at once, unless `workers` is 1.
    """
    if not callable(function):
        raise InputError("sampling needs a function; boolean.discrepancy takes a truth table")
    N = whole(N, "N", 1, MAX_INPUTS)
    flips, pairs = whole(flips, "flips", 0, N), whole(pairs, "pairs", 2, MAX_PAIRS)
    per_task = min(_SPINS_PER_TASK // N, _MOST_ROWS)

    def task(index: int, generator: np.random.Generator) -> NDArray[np.int8]:
        rows = min(per_task, pairs - index * per_task)
        bits = np.unpackbits(generator.integers(0, 256, -(-N * rows // 8), dtype=np.uint8), count=N * rows)
        first = 1 - 2 * bits.view(np.int8).reshape(N, rows)
        second = first * _flips(generator, N, rows, flips)
        return (outputs(function, first.T) != outputs(function, second.T)).view(np.int8)

    return from_groups(seeded_map(task, -(-pairs // per_task), seed, workers), 1)


def _flips(generator: np.random.Generator, N: int, rows: int, flips: int) -> NDArray[np.int8]:
    """Columns of ±1, each with -1 on a uniformly random set of `flips` places.

    Each place is first marked independently, with about the right chance. Random places are then marked or
    cleared until the count is right. No step prefers one place to another, so the set is uniform.
    """
    if 2 * flips > N:
        return -_flips(generator, N, rows, N - flips)
    chance = int(256 * max(flips - 4 * math.sqrt(flips), 0) / N)  # too few, since marks are slow to find
    words = generator.bit_generator.random_raw(-(-N * rows // 8))
    marked = (words.view(np.uint8)[: N * rows] < chance).view(np.int8)
    missing = flips - marked.reshape(N, rows).sum(axis=0, dtype=np.int32)
    while len(columns := np.flatnonzero(missing)):
        places = generator.integers(N, size=len(columns)) * rows + columns
        wanted = missing[columns] > 0
        missing[columns] -= wanted - marked[places]
        marked[places] = wanted
    return 1 - 2 * marked.reshape(N, rows)
