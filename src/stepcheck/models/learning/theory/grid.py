"""The nodes in y that every scheme shares, and what a scheme reports back."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.rules import Array, Rule, on_arrays
from stepcheck.models.learning.table import Table, tabulate


class Scales(NamedTuple):
    """The extremes that a grid has to cover. They are known only after a first, coarse solution."""

    angle: float  # the smallest tan(theta), below which nothing varies with y
    cusp: float  # the narrowest feature at x = 0, over the width of P[x|y]
    length: float  # the largest sqrt(Q)


class State(NamedTuple):
    """The solution at one time. P[x|y] is given by its integral, `below`, at the points `x` of each row."""

    R: float
    D: float  # Q - R^2
    Et: float
    r: float  # q Q - R^2
    x: Array
    below: Array


@dataclass(frozen=True)
class Grid:
    level: int  # each level halves all spacings
    y: Array
    weights: Array
    table: Table
    scales: Scales


def make_grid(problem: Problem, level: int, scales: Scales, nodes: int, breaks: tuple[float, ...]) -> Grid:
    """Each stretch of y between 0 and the `breaks` of G has its own quadrature rule."""
    knee = min(1.0, 2 * scales.angle)
    count = max(4, math.ceil(nodes * (1 + math.log(1 / knee) / 6) / math.sqrt(1 + len(breaks))))
    rules = [_gaussian_rule(count, knee, *ends) for ends in pairwise([0, *breaks, 6.5])]
    y, weights = np.concatenate(rules, axis=1)
    weights /= weights.sum()
    if not _is_odd(problem.rule, scales.length):
        y, weights = np.concatenate([-y[::-1], y]), np.concatenate([weights[::-1], weights]) / 2
    return Grid(level, y, weights, tabulate(problem.rule, y, 10 * scales.length), scales)


def _is_odd(rule: Rule, length: float) -> bool:
    """If G(-x, -y) = -G(x, y), then P[x|y] = P[-x|-y], and y > 0 is enough."""
    if isinstance(rule, str):
        return True
    x, y = np.meshgrid(np.sinh(np.linspace(-8, 8, 200)) * length / 250, np.linspace(0.013, 5, 24))
    G = on_arrays(rule)
    return bool(np.allclose(G(x, y), -G(-x, -y), rtol=1e-9, atol=0))


@lru_cache(maxsize=64)
def _gaussian_rule(count: int, knee: float, low: float, high: float) -> tuple[Array, Array]:
    """Gauss's rule in asinh(y/knee) for the weight exp(-y^2/2) between two ends, by Lanczos's method."""
    v, masses = _legendre(4 * count + 20)
    first, last = math.asinh(low / knee), math.asinh(high / knee)
    v = first + (v + 1) / 2 * (last - first)
    masses = masses * (last - first) * np.cosh(v) * np.exp(-((knee * np.sinh(v)) ** 2) / 2)
    basis = np.sqrt(masses / masses.sum())[None]
    while len(basis) < count:
        new = v * basis[-1]
        for _ in range(2):
            new -= basis @ new @ basis
        basis = np.vstack([basis, new / np.linalg.norm(new)])
    nodes, vectors = np.linalg.eigh(basis * v @ basis.T)
    return knee * np.sinh(nodes), masses.sum() * vectors[0] ** 2


_legendre = lru_cache(maxsize=32)(np.polynomial.legendre.leggauss)
