"""Committees of finite size: small ones by brute force, and larger ones by `committee.finite_size`."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
from sympy import I

from stepcheck import Estimate, computed

SPINS = (-1, 1)
INPUTS = 5
# Odd weights on an odd number of inputs, so that no field is zero. Units are grouped in threes.
WEIGHTS = [
    [2 * ((7 * k * k + 3 * j * k + 5 * j * j + k + j) % 11) - 11 + 2 * (j == k % 5) for j in range(INPUTS)]
    for k in range(27)
]
# The finite-size recursion is a converged trapezoid rule; tests/ holds it to this against finer grids.
RECURSION_ERROR = 1e-10
EXTRAPOLATED_FROM = (11, 21, 41)


def spins_of(number, length=INPUTS):
    """The input whose binary digits are those of `number`."""
    return tuple(1 - 2 * (number >> j & 1) for j in range(length))


def flipped(S, places):
    return tuple(-spin if j in places else spin for j, spin in enumerate(S))


def step(x):
    return Fraction(1, 2) if x == 0 else int(bool(x > 0))


def field(unit, S):
    return sum(w * spin for w, spin in zip(WEIGHTS[unit], S, strict=True))


@cache
def vote(layer, unit, S):
    """Equations (1a)-(1c), with three children to a unit. The output is unit 0 of layer L + 1."""
    total = field(unit, S) if layer == 1 else sum(vote(layer - 1, 3 * unit + k, S) for k in range(3))
    return 1 if total > 0 else -1


@computed
def sigma(L, S):
    return vote(L + 1, 0, spins_of(S))


@cache
def _nested(layer, unit, tau, S):
    if layer == 1:
        return step(tau * field(unit, S))
    return sum(
        step(tau * sum(below))
        * math.prod(_nested(layer - 1, 3 * unit + k, t, S) for k, t in enumerate(below))
        for below in product(SPINS, repeat=3)
    )


@computed
def nested_trace(layer, unit, tau, S):
    """The traces of (A.1) from one unit downward."""
    return _nested(layer, unit, tau, spins_of(S))


def waves_times(first, second):
    """The product of two sums of waves, each a dict {k: the coefficient of exp(ikη̂)}."""
    result = Counter()
    for (j, a), (k, b) in product(first.items(), second.items()):
        result[j + k] += a * b
    return result


def wave_integral(*factors):
    """The integral under D(η, η̂) of a product of sums of waves."""
    whole = {0: 1}
    for factor in factors:
        whole = waves_times(whole, factor)
    return sum(coefficient * step(k) for k, coefficient in whole.items())


@cache
def _fourier(layer, unit, tau, S):
    if layer == 1:
        return wave_integral({tau * field(unit, S): 1})
    return wave_integral(
        *({tau * t: _fourier(layer - 1, 3 * unit + k, t, S) for t in SPINS} for k in range(3))
    )


@computed
def fourier_trace(L, tau, S):
    """Each child is traced inside its parent's Fourier integral, which is done last."""
    return _fourier(L + 1, 0, tau, spins_of(S))


@cache
def _upper_layers(first_layer):
    """For L = 2: the weight of each output, traced over all states of the second layer at once."""
    sums = [sum(first_layer[3 * k : 3 * k + 3]) for k in range(3)]
    return {
        tau: sum(
            wave_integral({tau * sum(second): 1})
            * math.prod(wave_integral({t * h: 1}) for t, h in zip(second, sums, strict=True))
            for second in product(SPINS, repeat=3)
        )
        for tau in SPINS
    }


@cache
def _flat(tau, S):
    fields = [field(unit, S) for unit in range(9)]
    return sum(
        _upper_layers(first)[tau]
        for first in product(SPINS, repeat=9)
        if all(step(t * h) for t, h in zip(first, fields, strict=True))
    )


@computed
def flat_trace(tau, S):
    """(A.2) for L = 2: one trace for each whole layer."""
    return _flat(tau, spins_of(S))


def _pair_average(observable, P):
    pairs = [
        (S, flipped(S, places))
        for S in product(SPINS, repeat=INPUTS)
        for places in combinations(range(INPUTS), P)
    ]
    return Fraction(sum(observable(*pair) for pair in pairs)) / len(pairs)


@computed
def enumerated_discrepancy(L, P):
    return _pair_average(lambda S, T: Fraction(1 - vote(L + 1, 0, S) * vote(L + 1, 0, T), 2), P)


@computed
def probability_of_outputs(L, P, tau, taubar):
    return _pair_average(lambda S, T: step(tau * vote(L + 1, 0, S)) * step(taubar * vote(L + 1, 0, T)), P)


@computed
def double_trace(P, tau, taubar):
    return _pair_average(lambda S, T: _flat(tau, S) * _flat(taubar, T), P)


@computed
def inputs_at_distance(N, P):
    return sum(N - sum(S) == 2 * P for S in product(SPINS, repeat=N))


@computed
def pairs_inside_groups(K1, K2):
    return sum(first // K1 == second // K1 for first, second in combinations(range(K1 * K2), 2))


@computed
def mean_partial_overlap(k, l, P):
    subsets = list(combinations(range(INPUTS), P))
    total = sum(WEIGHTS[k][j] * WEIGHTS[l][j] for places in subsets for j in places)
    return Fraction(total, INPUTS * len(subsets))


@computed
def overlap(k, l):
    return Fraction(sum(a * b for a, b in zip(WEIGHTS[k], WEIGHTS[l], strict=True)), INPUTS)


@computed
def discrepancy_on_axes(N, P):
    """With weights along the axes the committee is the majority of its inputs."""
    differing = sum(
        math.comb(P, j) * math.comb(N - P, k)
        for j in range(P + 1)
        for k in range(max(0, N // 2 - P), min(N - P, N // 2 + P) + 1)
        if abs(2 * j - P) > abs(2 * k - (N - P))
    )
    return Fraction(differing, 2**N)


def _cosine(frequency):
    return {frequency: Fraction(1, 2), -frequency: Fraction(1, 2)} if frequency else {0: 1}


@computed
def D_cos_cos(A, B):
    return wave_integral(_cosine(A), _cosine(B))


@computed
def D_cos_sin(A, B):
    """The waves of a sine have opposite signs, so they are integrated apart."""
    return (wave_integral(_cosine(A), {B: 1}) - wave_integral(_cosine(A), {-B: 1})) / (2 * I)


@computed
def chance_of_majorities(K, first, second, c, e, g):
    """For K independent pairs of spins with the means e and g and the correlation c, state by state."""
    return sum(
        math.prod(Fraction(1 + s * e + t * g + s * t * c) / 4 for s, t in pairs)
        for pairs in product(product(SPINS, repeat=2), repeat=K)
        if first * sum(s for s, _ in pairs) > 0 and second * sum(t for _, t in pairs) > 0
    )


@computed
def correlation_of_majorities(K, c, X, Y):
    """The same for large K, with the means erf(X/√(2K)) and erf(Y/√(2K)), by a Fourier transform."""
    e, g = (math.erf(field / math.sqrt(2 * K)) for field in (X, Y))
    one = [[(1 + s * e + t * g + s * t * float(c)) / 4 for t in SPINS] for s in SPINS]
    counts = np.fft.ifft2(np.fft.fft2(one, (K + 1, K + 1)) ** K).real
    signs = np.sign(2 * np.arange(K + 1) - K)
    return Estimate(signs @ counts @ signs, 1e-15 * K**2)


def _finite_size(N, K, zeta, flips):
    from stepcheck.models import committee

    return committee.finite_size(N, K, zeta, flips)


@computed
def finite_committee(p, *sizes_and_overlaps):
    """The exact discrepancy for Gaussian inputs, at (K_1, ..., K_L, ζ_1, ..., ζ_L)."""
    depth = len(sizes_and_overlaps) // 2
    K, zeta = sizes_and_overlaps[:depth], [float(z) for z in sizes_and_overlaps[depth:]]
    return Estimate(_finite_size(math.inf, K, zeta, float(p)), RECURSION_ERROR)


@cache
def _extrapolated(p, depth):
    """The discrepancy at all ζ = 1 and K = ∞, from finite committees alone: a parabola in 1/K, and a line."""
    values = [_finite_size(math.inf, [K] * depth, [1] * depth, p) for K in EXTRAPOLATED_FROM]
    inverses = [1 / K for K in EXTRAPOLATED_FROM]
    return np.polyfit(inverses, values, 2)[-1], np.polyfit(inverses[1:], values[1:], 1)[-1]


@computed
def finite_size_gap(N, P, *K):
    """How far ±1 inputs and a committee of this size lie from the limit. It makes no use of (6)."""
    return Fraction(_finite_size(N, K, [1] * len(K), P) - _extrapolated(P / N, len(K))[0])


@computed
def extrapolation_error(N, P, depth):
    """What the last order of the extrapolation changed, which exceeds what the next would."""
    parabola, line = _extrapolated(P / N, depth)
    return Fraction(abs(parabola - line))
