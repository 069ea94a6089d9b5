"""The recursion (A.6)-(A.8) as it is printed, but without the limit inside each operator U.

Λ is a function of (η̂, τ, η̂′, τ̄) that returns its values on a grid of the fields X and X′. This shares
nothing with `committee.finite_size`, which passes probabilities up the layers.
"""

import math
from itertools import product

import numpy as np

from stepcheck import Estimate, computed

SPINS = list(product((-1, 1), repeat=2))
REACH = 7  # standard deviations: a Gaussian has 3e-12 of its mass beyond
SPACINGS = (0.55, 0.45)  # of the grids, in units of the narrowest feature; the two results bound the error
CUT_OFF = 1e-10  # what the ends of the grids lose


def _normal(x, width=1):
    return np.exp(-((x / width) ** 2) / 2) / (width * math.sqrt(2 * math.pi))


def _first_layer(p, grid):
    """(A.4)-(A.6)."""
    from scipy.special import erf

    beta = (1 - 2 * p) / math.sqrt(4 * p * (1 - p))
    nodes, weights = np.polynomial.legendre.leggauss(96)
    reach = grid.max() + REACH
    field, weights = (nodes + 1) * reach / 2, weights * reach / 2  # |η + X|
    above, below = (
        (_normal(side * field - grid[:, None]) * weights)
        @ erf((beta * side * field[:, None] + grid) / math.sqrt(2))
        for side in (1, -1)
    )
    G_plus, G_minus, mean = above - below, above + below, erf(grid / math.sqrt(2))[:, None]

    def Lambda(eta, tau, eta_p, taubar):
        R = np.cos(eta) * np.cos(eta_p) - tau * np.sin(eta) * taubar * np.sin(eta_p) * G_plus
        I = tau * np.sin(eta) * np.cos(eta_p) * mean + np.cos(eta) * taubar * np.sin(eta_p) * G_minus
        return R + 1j * I

    return Lambda


def _integrals(Lambda, K, average, tau, taubar):
    """∫Dx Dx′ ∫D(η, η̂) D(η′, η̂′) Λ^K. A sum of K spins is odd, so η is, and η̂ needs only K + 1 values."""
    hats = np.pi * np.arange(K + 1) / (K + 1)
    measure = list(zip(hats, np.exp(-1j * np.outer(hats, range(1, K + 1, 2))).sum(axis=1), strict=True))
    total = sum(
        w * w_p * Lambda(eta, tau, eta_p, taubar) ** K
        for (eta, w), (eta_p, w_p) in product(measure, repeat=2)
    )
    return average @ total.real @ average.T / (K + 1) ** 2


def _U(Lambda, K, average):
    """(A.8): the Λ of the next layer."""
    terms = {spins: _integrals(Lambda, K, average, *spins) for spins in SPINS}
    return lambda eta, tau, eta_p, taubar: sum(
        np.exp(1j * (eta * tau * s + eta_p * taubar * t)) * term for (s, t), term in terms.items()
    )


def _climb(p, K, zeta, spacing):
    """The Λ under the last operator, and that operator's average over x."""
    units = np.cumprod(K)
    q = [*(np.array(zeta, dtype=float) / units), 0.0]
    phi = np.sqrt(-np.diff(q) / (1 - q[0]))  # φ_l/φ₁, from l = 2
    grids = []
    for level, count in enumerate(units):
        step = spacing * min(phi[level], count**-0.5)
        half = math.ceil(REACH * np.linalg.norm(phi[level:]) / step)
        grids.append(step * np.arange(-half, half + 1))
    averages = [
        _normal(own - above[:, None], width) * (own[1] - own[0])
        for own, above, width in zip(grids, [*grids[1:], np.zeros(1)], phi, strict=True)
    ]
    Lambda = _first_layer(float(p), grids[0])
    for size, average in zip(K[:-1], averages, strict=False):
        Lambda = _U(Lambda, size, average)
    return Lambda, averages[-1]


@computed
def U_last(p, tau, taubar, *sizes_and_overlaps):
    """U_{L+1} Λ^K for the outputs τ and τ̄, at (K_1, ..., K_L, ζ_1, ..., ζ_L)."""
    depth = len(sizes_and_overlaps) // 2
    K, zeta = sizes_and_overlaps[:depth], sizes_and_overlaps[depth:]
    rough, fine = (
        _integrals(Lambda, K[-1], average, tau, taubar)[0, 0]
        for Lambda, average in (_climb(p, K, zeta, spacing) for spacing in SPACINGS)
    )
    return Estimate(fine, abs(fine - rough) + CUT_OFF)
