"""The nodes in y that every scheme shares, and what a scheme reports back."""

import math
from dataclasses import dataclass
from functools import lru_cache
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


def make_grid(problem: Problem, level: int, scales: Scales, nodes: int) -> Grid:
    knee = min(1.0, 2 * scales.angle)
    y, weights = _half_gaussian_rule(nodes + math.ceil(nodes / 6 * math.log(1 / knee)), knee)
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
def _half_gaussian_rule(count: int, knee: float) -> tuple[Array, Array]:
    """Gauss's rule in asinh(y/knee) for the weight exp(-y^2/2) on y > 0, by Lanczos's method."""
    v, masses = _legendre(4 * count + 20)
    v = (v + 1) / 2 * math.asinh(6.5 / knee)
    masses = masses * np.cosh(v) * np.exp(-((knee * np.sinh(v)) ** 2) / 2)
    basis = np.sqrt(masses / masses.sum())[None]
    while len(basis) < count:
        new = v * basis[-1]
        for _ in range(2):
            new -= basis @ new @ basis
        basis = np.vstack([basis, new / np.linalg.norm(new)])
    nodes, vectors = np.linalg.eigh(basis * v @ basis.T)
    return knee * np.sinh(nodes), vectors[0] ** 2


_legendre = lru_cache(maxsize=32)(np.polynomial.legendre.leggauss)
