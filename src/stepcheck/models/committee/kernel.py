"""The votes of many machines on two inputs, compiled. Every inner loop runs over a group's machines."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

_BEYOND = 2.0**30  # no projection is as large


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
    _outputs(
        projections,
        signs,
        parents,
        K[layer],
        shifts[layer],
        halves,
        sums,
        thresholds,
        np.empty(size, np.int32),
        outputs,
    )
    return (outputs[0] != outputs[1]).sum(axis=1)


@njit(nogil=True, cache=True, error_model="numpy")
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
    blocks = units // siblings
    for run in range(2 * groups):
        side, group = run % 2, run // 2
        for node in range(nodes):
            for j in range(size):
                sums[node, j] = 0
        for node in range(nodes):
            total = sums[node]
            if node < blocks:
                for unit in range(node * siblings, (node + 1) * siblings):
                    x, reversal = projections[side, group, unit], signs[group, unit:]
                    for j in range(size):
                        total[j] += x ^ reversal[j]
            parent = sums[parents[node]]
            for j in range(size):
                parent[j] += total[j]
        for node in range(nodes - 1, -1, -1):
            total, threshold, inherited = sums[node], thresholds[node], thresholds[parents[node]]
            shift, half = shifts[node], halves[node]
            for j in range(size):
                threshold[j] = inherited[j] + shift * (total[j] + half)
                total[j] = 0  # from here on, it counts votes
        for node in range(nodes):
            votes, threshold = sums[node], thresholds[node]
            if node < blocks:
                for j in range(size):
                    bound[j] = np.floor(min(max(threshold[j], -_BEYOND), _BEYOND) - 0.5)
                for unit in range(node * siblings, (node + 1) * siblings):
                    x, reversal = projections[side, group, unit], signs[group, unit:]
                    for j in range(size):
                        votes[j] += np.int32(x ^ reversal[j]) > bound[j]
            parent, tie = sums[parents[node]], children[node] // 2
            for j in range(size):
                parent[j] += votes[j] > tie
        for j in range(size):
            outputs[side, group, j] = sums[nodes - 1, j] > children[nodes - 1] // 2
