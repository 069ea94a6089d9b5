"""Systems of two replicas and a teacher whose weights are constant on each third of the input.

An input matters only through three binomial magnetisations, so the one-pattern averages (71)-(73), (78) and
(79) are exact sums at any N that 3 divides. The conjugate functions are P̂ = iχ.
At N = 3 each third is one site, and whole training sets can be listed. The argument s numbers the system.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from sympy import Function, Lambda, Rational, Symbol, sqrt

from stepcheck import Estimate, computed

from . import Q, R, alpha, q, x, y
from .counting import all_inputs, all_sets
from .halves import magnetisations
from .lookup import numbered, remembered

SIZES = (12, 24, 48, 96, 192)
ROUNDING = 1e-13  # of a sum of terms that add up to about 1 in size
_BASIS = np.array([(2, -1, 2), (2, 2, -1), (-1, 2, 2)]) * Fraction(1, 3)

system, chi = Symbol("s"), Function("chi")


class System(NamedTuple):
    sides: tuple  # a replica's components along the teacher and two other axes, and their length
    length: Fraction  # √Q
    patterns: int  # at N = 3
    chi: Any  # quadratic, which keeps the threefold integrals (83) and (92) quick

    @property
    def rows(self):
        """Of unit length: the two replicas, then the teacher."""
        along, shared, own, norm = self.sides
        return (
            np.array([(along, shared, own), (along, shared, -own), (norm, 0, 0)]) * Fraction(1, norm) @ _BASIS
        )

    @property
    def weights(self):
        return (
            self.rows.astype(float) * 3**0.5 * np.array([[float(self.length)], [float(self.length)], [1.0]])
        )

    def tilt(self, x_1, x_2, y):
        return np.exp((self.chi(x_1, y) + self.chi(x_2, y)) * 3 / self.patterns)


_SYSTEMS = (
    System((2, 6, 3, 7), Fraction(3, 2), 4, lambda x, y: x * y / 4 - x**2 / 5 + x / 3),
    System((-4, 7, 4, 9), Fraction(4, 5), 3, lambda x, y: x * y / 5 - x**2 / 7 - x / 4 + y / 6),
    System((2, 9, 6, 11), Fraction(6, 5), 4, lambda x, y: x / 5 - x * y / 6 - x**2 / 4),
)
SYSTEMS = [
    {
        system: number,
        Q: Rational(one.length**2),
        R: Rational(one.length * (one.rows[0] @ one.rows[2])),
        q: Rational(one.rows[0] @ one.rows[1]),
        alpha: Rational(one.patterns, 3),
        chi: Lambda((x, y), one.chi(x, y)),
    }
    for number, one in enumerate(_SYSTEMS, 1)
]


@computed
def sigma(s, replica, third):
    return numbered(numbered(numbered(_SYSTEMS, s).rows[:2], replica), third) * sqrt(3)


@computed
def tau(s, third):
    return numbered(numbered(_SYSTEMS, s).rows[2], third) * sqrt(3)


@remembered
def _grid(s, N):
    """The weights; the fields for each triple of magnetisations; and its chance times exp(Σχ/α)."""
    one, (sums, chances) = numbered(_SYSTEMS, s), magnetisations(N // 3)
    axes = np.ix_(sums, sums, sums)
    fields = [sum(w * axis for w, axis in zip(row, axes, strict=True)) / N**0.5 for row in one.weights]
    return one.weights, sums, fields, np.einsum("a,b,c->abc", chances, chances, chances) * one.tilt(*fields)


def _average(s, N, u, v, thirds=(), factor=None):
    """The one-pattern average with a factor √N ξ for one site in each of `thirds`; the sites are distinct."""
    weights, sums, _, table = _grid(s, N)
    sites = N // 3
    moments = (1.0, N**0.5 * sums / sites, N * (sums**2 - sites) / max(1, sites * (sites - 1)))
    waves = np.exp(-1j * np.outer(float(u) * weights[0] + float(v) * weights[2], sums) / N**0.5)
    first, second, third = (wave * moments[thirds.count(index)] for index, wave in enumerate(waves, 1))
    table = table if factor is None else table * factor
    return Estimate((table @ third.real + 1j * (table @ third.imag)) @ second @ first, ROUNDING * N)


@computed
def D(s, N, u, v):
    return _average(s, N, u, v)


@computed
def E_1(s, N, j, u, v):
    """(72), for a site in third j."""
    return _average(s, N, u, v, (j,))


@computed
def E_2(s, N, i, j, u, v):
    """(73), for two sites in thirds i and j."""
    return _average(s, N, u, v, (i, j))


@remembered
def _slope(s, N, direction, replica):
    """A central difference is exact for a quadratic."""
    fields, form = _grid(s, N)[2], numbered(_SYSTEMS, s).chi
    x, y, (along_x, along_y) = numbered(fields[:2], replica), fields[2], numbered(((1, 0), (0, 1)), direction)
    return (form(x + along_x, y + along_y) - form(x - along_x, y - along_y)) / 2


@computed
def F(s, N, direction, replica, u, v):
    """(78) and (79)."""
    real = _average(s, N, u, v, factor=_slope(s, N, direction, replica))
    return Estimate(1j * real.value, real.error)


def _over_sets(s, subscripts, weight, *waves):
    """The average over all training sets at N = 3, of a sum over pattern labels."""
    one = numbered(_SYSTEMS, s)
    inputs = all_inputs(3)[all_sets(3, one.patterns)]
    x_1, x_2, y = np.einsum("ri,spi->rsp", one.weights, inputs) / 3**0.5
    phases = [np.exp(-1j * (float(u) * x_1 + float(v) * y)) for u, v in waves]
    overlaps, distinct = inputs @ inputs.transpose(0, 2, 1), 1 - np.eye(one.patterns)
    terms = np.einsum(subscripts, *(factor * distinct for factor in weight(overlaps)), *phases)
    total = (terms * one.tilt(x_1, x_2, y).prod(axis=1)).mean()
    return Estimate(total / one.patterns ** len(waves), 100 * ROUNDING)


@computed
def P_sets(s, u, v):
    return _over_sets(s, "sm->s", lambda overlaps: (), (u, v))


@computed
def A_sets(s, u, v, uprime, vprime):
    return _over_sets(s, "smn,sm,sn->s", lambda overlaps: [overlaps], (u, v), (uprime, vprime))


@computed
def B_sets(s, u, v, uprime, vprime):
    return _over_sets(s, "smn,sm,sn->s", lambda overlaps: [overlaps**2 / 3 - 1], (u, v), (uprime, vprime))


@computed
def C_sets(s, u, v, uprime, vprime, u_2, v_2):
    waves = (u, v), (uprime, vprime), (u_2, v_2)
    return _over_sets(s, "smr,snr,sm,sn,sr->s", lambda overlaps: [overlaps, overlaps / 3], *waves)
