"""What is to be solved, how finely, and what one solution at one resolution gives."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Rule = Callable[[Array, Array], Array]

Y_RANGE = 7.0


@dataclass(frozen=True)
class Problem:
    G: Rule
    name: str | None
    alpha: float
    eta: float
    times: Array  # rising, and distinct
    online: bool
    Q0: float
    R0: float
    odd: bool  # G(-x, -y) = -G(x, y), so that y > 0 is enough
    passengers: Array = field(default_factory=lambda: np.empty(0))  # further y, which weigh nothing

    def rule(self, x: Array, y: Array) -> Array:
        x, y = np.broadcast_arrays(x, y)
        return np.broadcast_to(np.asarray(self.G(x, y), dtype=float), x.shape)


@dataclass(frozen=True)
class Layout:
    """Where the resolution goes. It is found by trial, since it depends on the solution."""

    width: float  # the least sin(πE_g) that is resolved: the width of P[x|y] in units of sqrt(Q)
    reach: float  # how far the grid extends beyond 0 and y, in the same units
    cusp: float  # the size of the cells at x = 0, in the same units


class Outgrown(Exception):
    """The solution has left its layout, and must be started again on this one."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout


@dataclass(frozen=True)
class Snapshot:
    Q: float
    R: float
    q: float
    Eg: float
    Et: float
    density: Callable[[int, Array], Array]  # P[x|y] in one row of y


def generalisation_error(D: float, R: float) -> float:
    """(43), with D = Q - R², which keeps its digits when it is small."""
    return float(np.arctan2(np.sqrt(D), R) / np.pi)


def require_width(layout: Layout, D: float, R: float) -> None:
    if np.sqrt(D / (D + R * R)) < layout.width / 2:
        raise Outgrown(replace(layout, width=layout.width / 3, cusp=layout.cusp / 3))


def teacher_fields(problem: Problem, layout: Layout, level: int) -> tuple[Array, Array]:
    """Nodes and weights for the mean over y. Errors are made near y = 0, so the nodes crowd there."""
    count = round(8 + 2 * level - 2.5 * np.log(layout.width))
    scale = 3 * layout.width
    points, spacing = np.polynomial.legendre.leggauss(200)
    fine = (points + 1) / 2 * np.arcsinh(Y_RANGE / scale)
    nodes, weights = _gauss_rule(
        fine, spacing * np.cosh(fine) * np.exp(-((scale * np.sinh(fine)) ** 2) / 2), count
    )
    y = scale * np.sinh(nodes)
    if not problem.odd:
        y, weights = np.concatenate([y, -y]), np.concatenate([weights, weights]) / 2
    return np.concatenate([y, problem.passengers]), np.concatenate([weights, 0 * problem.passengers])


def _gauss_rule(points: Array, masses: Array, count: int) -> tuple[Array, Array]:
    """The Gauss rule of a discrete measure, by Lanczos' method, with weights that sum to 1."""
    basis = [np.sqrt(masses / masses.sum())]
    while len(basis) < count:
        vector = points * basis[-1]
        for _ in range(2):
            vector -= np.array(basis).T @ (np.array(basis) @ vector)
        basis.append(vector / np.linalg.norm(vector))
    nodes, vectors = np.linalg.eigh((np.array(basis) * points) @ np.array(basis).T)
    return nodes, vectors[0] ** 2
