"""The panels with which many integrals in one variable start, and the Gauss-Kronrod rule on them."""

from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np
from numpy.polynomial import legendre

from stepcheck.numeric.doubles.arrays import Array

WINDOW = 8.7  # standard deviations, at which a Gaussian has fallen by 2**-54
REACH = 4.0  # of the double-exponential maps, where the distance to an end is 2**-61 or less
PLAIN, INVERTED, CLUSTERED, TAIL = range(4)  # the last two are double-exponential


@dataclass(frozen=True)
class Panels:
    """Panel k covers u from `low[k]` to `high[k]` of a map from u to x, for the integral `owner[k]`."""

    owner: Array
    low: Array
    high: Array
    kind: Array
    start: Array  # x at the lower end of the map
    stop: Array  # x at its upper end; for a tail, at u = 0
    open: Array  # the upper end is only where a Gaussian weight was expected to have died out

    def __getitem__(self, chosen: Array) -> "Panels":
        return Panels(*(getattr(self, f.name)[chosen] for f in fields(self)))

    def __len__(self) -> int:
        return len(self.owner)

    def halves(self) -> list["Panels"]:
        middle = (self.low + self.high) / 2
        return [replace(self, high=middle, open=np.zeros(len(self), bool)), replace(self, low=middle)]

    def beyond(self) -> "Panels":
        zero = np.zeros(len(self))
        stop = self.stop + 1.25 * (self.stop - self.start)
        return replace(self, low=zero, high=zero + 1, kind=zero + PLAIN, start=self.stop, stop=stop)

    def nodes(self, rule: Array) -> tuple[Array, Array, Array]:
        """u, x and |dx| per unit of the rule's variable."""
        half = ((self.high - self.low) / 2)[:, None]
        u = self.low[:, None] + half * (1 + rule)
        start, stop, kind = self.start[:, None], self.stop[:, None], self.kind[:, None]
        width = stop - start
        x, slope = start + width * u, np.abs(width) * half
        if np.any(kind == INVERTED):
            x = np.where(kind == INVERTED, start + width * u / (1 - u), x)
            slope = slope * np.where(kind == INVERTED, (1 - u) ** -2.0, 1)
        if np.any(kind >= CLUSTERED):
            s = np.pi / 2 * np.sinh(u)
            near, growth = 1 / (1 + np.exp(2 * np.abs(s))), np.exp(s)
            inside = np.where(u < 0, start + width * near, stop - width * near)
            x = np.where(kind < CLUSTERED, x, np.where(kind == TAIL, start + width * growth, inside))
            stretch = np.pi / 2 * np.cosh(u) * np.where(kind == TAIL, growth, 2 * near * (1 - near))
            slope = slope * np.where(kind < CLUSTERED, 1, stretch)
        return u, x, slope


def joined(groups: list[Panels]) -> Panels:
    return Panels(*(np.concatenate([getattr(group, f.name) for group in groups]) for f in fields(Panels)))


def first_panels(cuts: Array, centre: Array, deviation: Array, clustered: bool, flat: Array) -> Panels:
    """`cuts` has a sorted row for each integral, with its centre. With no weight, the deviation is NaN."""
    owner, column = np.nonzero(cuts[:, 1:] > cuts[:, :-1])
    a, b = cuts[owner, column], cuts[owner, column + 1]
    centre, deviation = centre[owner], deviation[owner]
    flip = np.where(np.isnan(deviation), np.isinf(a), b <= centre)  # each runs away from the centre
    start, stop = np.where(flip, b, a), np.where(flip, a, b)
    direction = np.where(flip, -1.0, 1.0)
    edge = centre + direction * np.hypot(start - centre, WINDOW * deviation)
    windowed = np.isinf(stop) & np.isfinite(edge)
    tail = np.isinf(stop) & ~windowed
    stop = np.where(windowed, edge, np.where(tail, start + direction, stop))
    kind = np.where(tail, TAIL, CLUSTERED if clustered else PLAIN)
    inverted = windowed & flat[owner]  # a term cancels the weight exactly, and leaves a power of x
    kind = np.where(inverted, INVERTED, kind)
    mapped = kind >= CLUSTERED
    low, high = np.where(mapped, -REACH, 0.0), np.where(mapped, REACH, 1.0)
    panels = Panels(owner, low, high, kind, start, stop, windowed & ~inverted)
    return joined([panels[~mapped], *panels[mapped].halves()]) if mapped.any() else panels


@cache
def kronrod(order: int) -> tuple[Array, Array, Array]:
    """Nodes, weights, and the weights of the difference from the Gauss rule within."""
    gauss, gauss_weights = legendre.leggauss(order)
    x, w = legendre.leggauss(2 * order)
    basis = legendre.legvander(x, order + 1)
    # The added nodes are the zeros of the polynomial orthogonal to all lower ones with weight P_order.
    products = (basis[:, : order + 1].T * (w * basis[:, order])) @ basis
    stieltjes = np.append(np.linalg.lstsq(products[:, :-1], -products[:, -1])[0], 1)
    nodes = np.sort(np.concatenate([gauss, legendre.legroots(stieltjes).real]))
    weights = np.linalg.solve(legendre.legvander(nodes, 2 * order).T, 2 * np.eye(2 * order + 1)[0])
    difference = weights.copy()
    difference[1::2] -= gauss_weights
    return nodes, weights, difference
