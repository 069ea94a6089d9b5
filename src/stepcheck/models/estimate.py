"""A sampled share of input pairs, with its standard error."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_PAIRS = 10**13


@dataclass(frozen=True)
class Estimate:
    mean: float
    stderr: float
    pairs: int

    def __str__(self) -> str:
        places = 1 - math.floor(math.log10(self.stderr)) if self.stderr else 0
        return f"{self.mean:.{places}f} ± {self.stderr:.{places}f}"


def from_groups(batches: Iterable[NDArray[np.integer]], size: int) -> Estimate:
    """The share of pairs that differ, from their counts in independent groups of `size` pairs each."""
    groups = total = squares = 0
    for batch in batches:
        counts = batch.astype(np.int64)
        groups, total, squares = (
            groups + counts.size,
            total + int(counts.sum()),
            squares + int(counts @ counts),
        )
    pairs = groups * size
    variance = (groups * squares - total**2) / (groups - 1)
    # A sample without any spread does not show that there is none: allow for one pair.
    return Estimate(total / pairs, math.sqrt(max(variance, 1)) / pairs, pairs)
