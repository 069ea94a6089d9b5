"""P[x|y] between the points of a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from stepcheck.models.arguments import reals
from stepcheck.models.arithmetic import DOUBLES
from stepcheck.models.learning.gaussian import check_spread, normal_density
from stepcheck.models.learning.rules import Array
from stepcheck.models.learning.theory.grid import State


@dataclass(frozen=True)
class GridLaw:
    """Interpolates the normal score of x, which is linear in x and y for (66), however narrow that is."""

    nodes: Array
    states: Sequence[State | None]  # None past the end of the theory
    breaks: tuple[float, ...] = ()  # the |y| > 0 across which nothing is interpolated

    def density(self, x: Any, y: Any) -> Array:
        score, slope = self._scores(x, y)
        return normal_density(DOUBLES, score) * np.maximum(slope, 0)

    def cdf(self, x: Any, y: Any) -> Array:
        return ndtr(self._scores(x, y)[0])

    def _scores(self, x: Any, y: Any) -> Array:
        """The score and its slope in x, each indexed [time, ...]."""
        from scipy.interpolate import CubicSpline

        x, y = np.broadcast_arrays(reals(x, "x"), reals(y, "y"))
        mirror = np.where((y < 0) & (self.nodes[0] > 0), -1.0, 1.0)
        x, y = x * mirror, y * mirror
        out = np.zeros((2, len(self.states), *x.shape))
        ends = np.sort([0, *self.breaks, *np.negative(self.breaks)])
        stretches = np.digitize(y, ends)
        for stretch in np.unique(stretches):
            rows, side = np.digitize(self.nodes, ends) == stretch, stretches == stretch
            nodes = self.nodes[rows]
            near = np.clip(y[side], -self.nodes[-1], self.nodes[-1])
            shares = CubicSpline(nodes, np.eye(len(nodes)))(near).T
            for index, state in enumerate(self.states):
                if state is None:
                    out[:, index] = np.nan
                    continue
                check_spread(state.D)
                at = x[side] - state.R * (y[side] - near)
                known = zip(shares, state.x[rows], state.below[rows], strict=True)
                out[:, index, ...][:, side] = sum(
                    share * _row(points, below, at) for share, points, below in known
                )
        out[0] *= mirror
        return out


def _row(x: Array, below: Array, at: Array) -> Array:
    inside = (below > 1e-6) & (below < 1 - 1e-6)
    x, score = x[inside], ndtri(below[inside])
    apart = np.diff(x) > 0
    slopes = np.diff(score)[apart] / np.diff(x)[apart]
    middles = ((x[1:] + x[:-1]) / 2)[apart]
    tails = (score[-1] - score[0]) / (x[-1] - x[0]) * (at - np.clip(at, x[0], x[-1]))
    return np.stack([np.interp(at, x, score) + tails, np.interp(at, middles, slopes)])
