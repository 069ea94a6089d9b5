"""Boolean functions by brute force. A function of BITS inputs is named by its truth table, as a number."""

import math
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from stepcheck import computed

BITS = 4
# An input, and a set of indices, is the number whose binary digits mark its -1s, or its members.
CUBE = range(2**BITS)


def value(f, S):
    return 1 - 2 * (f >> S & 1)


def parity(indices, S):
    return (-1) ** (indices & S).bit_count()


@cache
def amplitudes(f):
    return [Fraction(sum(value(f, S) * parity(indices, S) for S in CUBE), 2**BITS) for indices in CUBE]


def pairs_at(P):
    return [(S, T) for S, T in product(CUBE, repeat=2) if (S ^ T).bit_count() == P]


@computed
def inner_product_of_parities(first, second):
    return Fraction(sum(parity(first, S) * parity(second, S) for S in CUBE), 2**BITS)


@computed
def A(f, r):
    """Equation (9)."""
    return sum(x**2 for indices, x in enumerate(amplitudes(f)) if indices.bit_count() == r)


@computed
def discrepancy_of(f, P):
    pairs = pairs_at(P)
    return Fraction(sum(value(f, S) != value(f, T) for S, T in pairs), len(pairs))


@computed
def sum_over_pairs(f, P):
    """The sum of f(S) f(S′) over the pairs that are P apart."""
    return sum(value(f, S) * value(f, T) for S, T in pairs_at(P))


@cache
def _parity_sums(P):
    pairs = pairs_at(P)
    sums = {(i, j): sum(parity(i, S) * parity(j, T) for S, T in pairs) for i, j in product(CUBE, repeat=2)}
    return {sets: total for sets, total in sums.items() if total}


@computed
def sum_over_pairs_of_parities(f, P):
    """The same sum, with each f written as its Fourier series."""
    return sum(amplitudes(f)[i] * amplitudes(f)[j] * total for (i, j), total in _parity_sums(P).items())


@cache
def _generating_polynomial(first, second):
    """The coefficients of g(Z), multiplied out site by site with a factor 1/2 each."""
    coefficients = [Fraction(1)]
    for site in range(BITS):
        powers = (first >> site & 1, second >> site & 1)
        same, different = (
            sum(Fraction(S ** powers[0] * (sign * S) ** powers[1], 2) for S in (-1, 1)) for sign in (1, -1)
        )
        coefficients = [
            same * c + different * lower
            for c, lower in zip([*coefficients, 0], [0, *coefficients], strict=True)
        ]
    return coefficients


@computed
def g_coefficient(first, second, power):
    return _generating_polynomial(first, second)[power]


@computed
def residue_of_g(f, P):
    """The sum over I and J of f̂_I f̂_J times the coefficient of Z^P in g(Z)."""
    found = ((i, j, _generating_polynomial(i, j)[P]) for i, j in product(CUBE, repeat=2))
    return sum(
        amplitudes(f)[i] * amplitudes(f)[j] * coefficient for i, j, coefficient in found if coefficient
    )


@computed
def size(indices):
    return indices.bit_count()


@computed
def size_of_intersection(first, second):
    return (first & second).bit_count()


@cache
def _spectrum_of_tribes(n, width):
    """A_r for the AND of n ORs, from its whole truth table, by the Walsh-Hadamard transform."""
    bits = n * width
    table = np.indices((2,) * bits).reshape(n, width, -1).any(axis=1).all(axis=0)
    transform = (1 - 2 * table).reshape((2,) * bits)
    for axis in range(bits):
        even, odd = np.moveaxis(transform, axis, 0)
        transform = np.stack([even + odd, even - odd], axis=axis)
    degrees = np.indices((2,) * bits).sum(axis=0)
    return [Fraction(int((transform[degrees == r] ** 2).sum()), 4**bits) for r in range(bits + 1)]


@computed
def A_tribes(n, width, r):
    return _spectrum_of_tribes(n, width)[r] if 0 <= r <= n * width else 0


@computed
def A_majority(N, r):
    """For odd N. An amplitude is the mean of a parity over the tied votes of the other N − 1 inputs."""
    if r % 2 == 0 or not 0 < r <= N:
        return 0
    ties = sum(
        (-1) ** k * math.comb(r - 1, k) * math.comb(N - r, N // 2 - k) for k in range(min(r - 1, N // 2) + 1)
    )
    return math.comb(N, r) * Fraction(ties, 2 ** (N - 1)) ** 2


@computed
def discrepancy_of_parity(N, r, P):
    """The parity of r out of N inputs changes if an odd number of them is flipped."""
    odd = sum(math.comb(r, k) * math.comb(N - r, P - k) for k in range(1, P + 1, 2))
    return Fraction(odd, math.comb(N, P))
