"""Two replicas and a teacher whose weights are constant on each third of the input.

An input matters only through three binomial magnetisations, so the one-pattern averages (71)-(73), (78) and
(79) are exact sums at any N that 3 divides. The conjugate functions are P̂ = iχ.
At N = 3 each third is one site, and whole training sets can be listed.
"""

from fractions import Fraction

import numpy as np
from sympy import Rational, sqrt

from stepcheck import Estimate, computed

from . import Q, R, alpha, q
from .counting import all_inputs, all_sets
from .halves import magnetisations
from .lookup import numbered, remembered

PATTERNS = 4  # at N = 3
SIZES = (12, 24, 48, 96, 192)
ROUNDING = 1e-13  # of a sum of terms that add up to about 1 in size

# Rows of unit length: the two replicas, then the teacher.
_BASIS = np.array([(2, -1, 2), (2, 2, -1), (-1, 2, 2)]) * Fraction(1, 3)
_ROWS = (np.array([(2, 6, 3), (2, 6, -3), (7, 0, 0)]) * Fraction(1, 7)) @ _BASIS
_LENGTH = Fraction(3, 2)
SYSTEM = {
    Q: Rational(_LENGTH**2),
    R: Rational(_LENGTH * (_ROWS[0] @ _ROWS[2])),
    q: Rational(_ROWS[0] @ _ROWS[1]),
    alpha: Rational(PATTERNS, 3),
}
_WEIGHTS = _ROWS.astype(float) * 3**0.5 * np.array([[float(_LENGTH)], [float(_LENGTH)], [1.0]])


@computed
def sigma(replica, third):
    return numbered(numbered(_ROWS[:2], replica), third) * sqrt(3)


@computed
def tau(third):
    return numbered(_ROWS[2], third) * sqrt(3)


def chi(x, y):
    """Quadratic, which keeps the threefold integrals (83) and (92) quick."""
    return x * y / 4 - x**2 / 5 + x / 3


def _tilt(x_1, x_2, y):
    return np.exp((chi(x_1, y) + chi(x_2, y)) * 3 / PATTERNS)


@remembered
def _grid(N):
    """The fields for each triple of magnetisations, and its chance times exp(Σχ/α)."""
    sums, chances = magnetisations(N // 3)
    axes = np.ix_(sums, sums, sums)
    fields = [sum(weight * axis for weight, axis in zip(row, axes, strict=True)) / N**0.5 for row in _WEIGHTS]
    return sums, fields, np.einsum("a,b,c->abc", chances, chances, chances) * _tilt(*fields)


def _average(N, u, v, thirds=(), factor=1.0):
    """The one-pattern average with a factor √N ξ for one site in each of `thirds`; the sites are distinct."""
    sums, _, weights = _grid(N)
    sites = N // 3
    moments = (1.0, N**0.5 * sums / sites, N * (sums**2 - sites) / max(1, sites * (sites - 1)))
    waves = np.exp(-1j * np.outer(float(u) * _WEIGHTS[0] + float(v) * _WEIGHTS[2], sums) / N**0.5)
    first, second, third = (wave * moments[thirds.count(index)] for index, wave in enumerate(waves, 1))
    table = weights * factor
    return Estimate((table @ third.real + 1j * (table @ third.imag)) @ second @ first, ROUNDING * N)


@computed
def D(N, u, v):
    return _average(N, u, v)


@computed
def E_1(N, j, u, v):
    """(72), for a site in third j."""
    return _average(N, u, v, (j,))


@computed
def E_2(N, i, j, u, v):
    """(73), for two sites in thirds i and j."""
    return _average(N, u, v, (i, j))


@remembered
def _slope(N, direction, replica):
    fields = _grid(N)[1]
    x, y = numbered(fields[:2], replica), fields[2]
    return y / 4 - 2 * x / 5 + 1 / 3 if direction == 1 else x / 4


@computed
def F(N, direction, replica, u, v):
    """(78) and (79)."""
    real = _average(N, u, v, factor=_slope(N, direction, replica))
    return Estimate(1j * real.value, real.error)


def _over_sets(subscripts, weight, *waves):
    """The average over all training sets at N = 3, of a sum over pattern labels."""
    inputs = all_inputs(3)[all_sets(3, PATTERNS)]
    x_1, x_2, y = np.einsum("ri,spi->rsp", _WEIGHTS, inputs) / 3**0.5
    phases = [np.exp(-1j * (float(u) * x_1 + float(v) * y)) for u, v in waves]
    terms = np.einsum(subscripts, *weight(inputs @ inputs.transpose(0, 2, 1)), *phases)
    return Estimate((terms * _tilt(x_1, x_2, y).prod(axis=1)).mean() / PATTERNS ** len(waves), 100 * ROUNDING)


_DISTINCT = 1 - np.eye(PATTERNS)


@computed
def P_sets(u, v):
    return _over_sets("sm->s", lambda overlaps: (), (u, v))


@computed
def A_sets(u, v, uprime, vprime):
    return _over_sets("smn,sm,sn->s", lambda overlaps: [overlaps * _DISTINCT], (u, v), (uprime, vprime))


@computed
def B_sets(u, v, uprime, vprime):
    return _over_sets(
        "smn,sm,sn->s", lambda overlaps: [(overlaps**2 / 3 - 1) * _DISTINCT], (u, v), (uprime, vprime)
    )


@computed
def C_sets(u, v, uprime, vprime, u_2, v_2):
    return _over_sets(
        "smr,snr,sm,sn,sr->s",
        lambda overlaps: [overlaps * _DISTINCT, overlaps * _DISTINCT / 3],
        (u, v),
        (uprime, vprime),
        (u_2, v_2),
    )
