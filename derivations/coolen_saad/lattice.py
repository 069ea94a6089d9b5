"""P, 𝒜, ℬ and 𝒞 from their definitions, with a conjugate function, for seeded sets with N = 3 and p = 4.

There is one replica. The fields x = σ·ξ and y = τ·ξ are ±1 or ±3, so δ functions are Kronecker's.
"""

import cmath
from collections import Counter
from itertools import permutations, product

from stepcheck import Estimate, computed

from .data import spin

SIZE, PATTERNS = 3, 4
STUDENT, TEACHER = (1, 1, -1), (1, -1, 1)
ROUNDING = 1e-13


def conjugate(x, y):
    return x / 2 + y**2 / 3 - y / 5


def _dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def training_set(seed):
    return [[spin.compute(seed, mu + 1, i + 1) for i in range(SIZE)] for mu in range(PATTERNS)]


def fields_of(pattern):
    return _dot(STUDENT, pattern), _dot(TEACHER, pattern)


def _terms(name, patterns):
    """The patterns of each term of (20), (22), (23) or (24), and its weight."""
    pairs = permutations(patterns, 2)
    if name == "P":
        return [((one,), 1) for one in patterns]
    if name == "A":
        return [(pair, _dot(*pair)) for pair in pairs]
    if name == "B":
        return [(pair, (_dot(*pair) ** 2 - SIZE) / SIZE) for pair in pairs]
    return [
        ((one, other, shared), _dot(one, shared) * _dot(other, shared) / SIZE)
        for label, shared in enumerate(patterns)
        for one, other in product(patterns[:label] + patterns[label + 1 :], repeat=2)
    ]


def defined(name):
    """As a function of (seed, x, y, x′, y′, ...), with the histogram P[x, y; σ] in the exponent."""

    def function(seed, *arguments):
        patterns = training_set(seed)
        histogram = Counter(map(fields_of, patterns))
        action = sum(conjugate(*point) * times / PATTERNS for point, times in histogram.items())
        total = sum(
            weight
            for chosen, weight in _terms(name, patterns)
            if sum(map(fields_of, chosen), ()) == arguments
        )
        return Estimate(total * cmath.exp(-1j * SIZE * action) / PATTERNS ** (len(arguments) // 2), ROUNDING)

    function.__name__ = name if name == "P" else f"{name}cal"
    return computed(function)
