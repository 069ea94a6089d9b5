"""The votes of many machines on two inputs, compiled. Every inner loop runs over a group's machines."""

import numpy as np
from numba import int32, uint64
from numpy.typing import NDArray

from stepcheck.models.compiling import compiled

_BEYOND = 2**30  # no projection is as large


def count(
    projections: NDArray[np.int32],
    signs: NDArray[np.int32],
    K: NDArray[np.int64],
    shifts: NDArray[np.float64],
) -> NDArray[np.int64]:
    """For each group, how many of its machines tell the two inputs apart.

    Machine j reverses basis vector k where signs[group, j + k] is -1. The integer x stands for x + 1/2, so
    x ^ -1 is its negative and no projection is zero.
    """
    _, groups, units = projections.shape
    size = signs.shape[1] - units + 1
    # The units above the first layer, numbered from the bottom, so that a parent follows its children.
    widths = units // np.cumprod(K)
    starts = np.cumsum(widths) - widths
    layer = np.repeat(np.arange(len(K)), widths)
    above = np.append(starts[1:], len(layer))[layer]
    parents = above + (np.arange(len(layer)) - starts[layer]) // np.append(K[1:], 1)[layer]
    outputs = np.empty((2, groups, size), np.bool_)
    sums, thresholds = np.empty((len(layer) + 1, size), np.int32), np.zeros((len(layer) + 1, size))
    halves = (units // widths / 2)[layer]
    bound = np.empty(size, np.int32)  # allocating out here keeps the compilation short
    _outputs(projections, signs, parents, K[layer], shifts[layer], halves, sums, thresholds, bound, outputs)
    return (outputs[0] != outputs[1]).sum(axis=1)


@compiled(error_model="numpy")
def _outputs(
    projections: NDArray[np.int32],
    signs: NDArray[np.int32],
    parents: NDArray[np.int64],
    children: NDArray[np.int64],
    shifts: NDArray[np.float64],
    halves: NDArray[np.float64],
    sums: NDArray[np.int32],
    thresholds: NDArray[np.float64],
    bound: NDArray[np.int32],
    outputs: NDArray[np.bool_],
) -> None:
    _, groups, units = projections.shape
    nodes, size, siblings = len(parents), len(bound), children[0]
    for run in range(2 * groups):
        side, group = run % 2, run // 2
        x, flip = projections[side, group], signs[group]
        for node in range(nodes):
            for j in range(size):
                sums[node, j] = 0

        # Upward: the total projection below each node. Taking four units at a time triples the speed, and
        # unsigned indices spare the test for a negative one, which would keep the loops scalar.
        for node in range(nodes):
            start, stop = node * siblings, min((node + 1) * siblings, units)
            for k in range(start, stop - 3, 4):
                four = x[k], x[k + 1], x[k + 2], x[k + 3]
                for j in range(size):
                    total = sums[node, j]
                    for i in range(4):
                        total = int32(total + (four[i] ^ flip[uint64(k + i + j)]))
                    sums[node, j] = total
            for k in range(max(start, stop - siblings % 4), stop):
                one = x[k]
                for j in range(size):
                    sums[node, j] += one ^ flip[uint64(k + j)]
            parent = parents[node]
            for j in range(size):
                sums[parent, j] += sums[node, j]

        # Downward: the field that the units below each node have in common, as a threshold.
        for node in range(nodes - 1, -1, -1):
            parent, shift, half = parents[node], shifts[node], halves[node]
            for j in range(size):
                thresholds[node, j] = thresholds[parent, j] + shift * (sums[node, j] + half)
                sums[node, j] = 0

        # Upward again: the votes.
        for node in range(nodes):
            start, stop = node * siblings, min((node + 1) * siblings, units)
            for j in range(size):
                above_zero = min(max(thresholds[node, j] + (_BEYOND - 0.5), 0.0), 2.0 * _BEYOND - 1)
                bound[j] = int32(above_zero) - _BEYOND  # rounds down
            for k in range(start, stop - 3, 4):
                four = x[k], x[k + 1], x[k + 2], x[k + 3]
                for j in range(size):
                    total = sums[node, j]
                    for i in range(4):
                        total = int32(total + (int32(four[i] ^ flip[uint64(k + i + j)]) > bound[j]))
                    sums[node, j] = total
            for k in range(max(start, stop - siblings % 4), stop):
                one = x[k]
                for j in range(size):
                    sums[node, j] += int32(one ^ flip[uint64(k + j)]) > bound[j]
            parent, tie = parents[node], int32(children[node] // 2)
            for j in range(size):
                sums[parent, j] += sums[node, j] > tie
        for j in range(size):
            outputs[side, group, j] = sums[nodes - 1, j] > children[nodes - 1] // 2
