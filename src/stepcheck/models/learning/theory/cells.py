"""Finite volumes in u = x/sqrt(Q), a row of cells for each y: the grid, local motion and jumps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgttrf, dgttrs

from stepcheck.models.learning.theory.problem import Array, Layout

COARSEST_CELL = 0.25


@dataclass(frozen=True)
class Cells:
    faces: Array
    nodes: Array
    zero: int  # the face at u = 0


def make_cells(y: Array, layout: Layout, backward: float, level: int) -> Cells:
    """Cells that shrink at 0, where the rule has its kink, and to P's width where it is narrow.

    P is narrow near u = y when E_g is small, and near -y, by `backward`, if the student starts opposite.
    """

    def stretched(u: Array, y: Array) -> Array:
        near = sum(
            np.arcsinh((u - c) / width) - np.arcsinh(u - c)
            for c, width in ((y, layout.width), (-y, backward))
        )
        return 5 * np.arcsinh(u / 5) + 0.3 * np.arcsinh(u / layout.cusp) + near

    # Equal steps on both sides of 0 keep E_t of second order, so every row has the cells of the widest.
    farthest = layout.reach + np.maximum([-y, y], np.abs(y) if backward < 1 else 0)
    left, right = (
        2**level * int(np.ceil(np.abs(stretched(u, y) - stretched(0 * y, y)).max() / COARSEST_CELL))
        for u in (-farthest[0], farthest[1])
    )
    targets = np.arange(-left, right + 1) * COARSEST_CELL / 2**level
    fine = np.linspace(-1, 1, 600 * 2**level)
    faces = np.empty((len(y), len(targets)))
    for row, centre in enumerate(y):
        spans = (0, layout.cusp), (0, 5), (centre, layout.width), (-centre, backward)
        table = [c + w * np.sinh(fine * np.arcsinh(100 * farthest.max() / w)) for c, w in spans]
        u = np.unique(np.concatenate([[0], *table]))
        faces[row] = np.interp(targets, stretched(u, centre) - stretched(np.zeros(1), centre), u)
    return Cells(faces, (faces[:, 1:] + faces[:, :-1]) / 2, left)


def gaussian_masses(cells: Cells, mean: Array, variance: float) -> Array:
    """Tilted so that the first two moments are exact, since (44) multiplies their errors by α."""
    standard = (cells.nodes - mean) / np.sqrt(variance)
    masses = np.exp(-(standard**2) / 2) * np.diff(cells.faces)
    powers = standard[..., None] ** np.arange(3)
    moments = np.einsum("yi,yij,yik->yjk", masses, powers, powers)
    tilt = np.linalg.solve(moments, np.broadcast_to([[1.0], [0], [1]], (len(masses), 3, 1)))
    return masses * (powers @ tilt)[..., 0]


def implicit_motion(cells: Cells, velocity: Array, spreading: float, dt: float) -> Callable[[Array], Array]:
    """A backward Euler step of drift and diffusion, as hops between neighbours with the same two moments."""
    gaps = np.diff(cells.nodes)
    below, above = np.hstack([gaps[:, :1], gaps]), np.hstack([gaps, gaps[:, -1:]])
    up = dt * (spreading + velocity * below) / (above * (above + below))
    down = dt * (spreading - velocity * above) / (below * (above + below))
    # Empty cells must not amplify noise, so the ends only return what reaches them.
    up[:, 0], down[:, -1] = np.maximum(up[:, 0], 0), np.maximum(down[:, -1], 0)
    up[:, -1] = down[:, 0] = 0
    *factors, _ = dgttrf(-up.ravel()[:-1], (1 + up + down).ravel(), -down.ravel()[1:])
    return lambda masses: dgttrs(*factors, masses.ravel())[0].reshape(masses.shape)


def jumps(cells: Cells, starts: Array, ends: Array) -> Callable[[Array], Array]:
    """Moves each cell's mass to the interval between the images of its faces.

    The mass keeps its slope. Spread evenly, a jump much shorter than a cell would act as a diffusion.
    """
    rows, count = starts.shape
    widths = np.diff(cells.faces)
    margin = 1e-9 * widths  # an image that is one point on a face goes half to either side
    low, high = np.minimum(starts, ends) - margin, np.maximum(starts, ends) + margin
    first, last = (
        np.array(
            [np.searchsorted(faces[1:-1], row) for faces, row in zip(cells.faces, edge, strict=True)]
        ).ravel()
        for edge in (low, high)
    )
    # Each image starts wholly in its last cell, and hands a share back across every face that it covers.
    covered = last - first
    source = np.repeat(np.arange(rows * count), covered)
    face = first[source] + np.arange(len(source)) - (np.cumsum(covered) - covered)[source]
    share = (cells.faces[source // count, face + 1] - low.ravel()[source]) / (high - low).ravel()[source]
    bend = np.sign(ends - starts).ravel()[source] * share * (share - 1) / 2
    crossing, home = source // count * count + face, np.arange(rows * count) // count * count + last
    leverage = np.zeros_like(widths)
    leverage[:, 1:-1] = widths[:, 1:-1] ** 2 / (cells.nodes[:, 2:] - cells.nodes[:, :-2])

    def moved(masses: Array) -> Array:
        density = masses / widths
        tilt = leverage * (np.roll(density, -1, axis=1) - np.roll(density, 1, axis=1))
        flux = np.bincount(
            crossing, masses.ravel()[source] * share + tilt.ravel()[source] * bend, masses.size
        )
        return (np.bincount(home, masses.ravel(), masses.size) + flux - np.roll(flux, 1)).reshape(
            masses.shape
        )

    return moved
