"""The map (52), run to its fixed point in floating point, for a field that takes a few values."""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from stepcheck import Estimate, computed

from .notation import VALUES


def _fixed_point(B, measure, nodes):
    z, weights = hermegauss(nodes)
    kernel = np.exp(B * np.outer(z, VALUES))

    def spread(M):
        return weights @ (kernel / (kernel @ M)[:, None]) / weights.sum()

    P = measure * spread(measure)
    M = P
    for _ in range(nodes):
        M = P / spread(M)
        M /= M.sum()
    return M


@computed
def M_infinity(x, B, *measure):
    """Where the map leads from M = P, if P is what (45) gives for `measure`."""
    rough, fine = (
        _fixed_point(float(B), np.array(measure, dtype=float), nodes)[VALUES.index(x)] for nodes in (100, 200)
    )
    return Estimate(fine, abs(fine - rough) + 1e-13)
