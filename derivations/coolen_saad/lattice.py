"""P, 𝒜, ℬ and 𝒞 with their conjugate function, over all training sets at N = 2 and p = 3.

There is one replica. The fields x = (ξ₁ + ξ₂)/2 and y = (ξ₁ − ξ₂)/2 take the values 0 and ±1, so δ functions
are Kronecker's, and Fourier integrals are sums over three frequencies, in units of 2π/3.
"""

import cmath
from collections import Counter
from itertools import product
from math import prod

import numpy as np

from stepcheck import Estimate, computed

from .counting import all_inputs, all_sets
from .lookup import remembered

SIZE, PATTERNS = 2, 3
ROUNDING = 1e-13


def _conjugate(x, y):
    return x / 2 + y**2 / 3 - y / 5


def _weight(name, patterns, labels):
    def overlap(first, second):
        return 0 if first == second else int(patterns[first] @ patterns[second])

    if name == "P":
        return 1
    if name == "A":
        return overlap(*labels)
    if name == "B":
        first, second = patterns[labels[0]], patterns[labels[1]]
        return (labels[0] != labels[1]) * 2 * first.prod() * second.prod() / SIZE
    return overlap(labels[0], labels[2]) * overlap(labels[1], labels[2]) / SIZE


def _terms(name, count):
    """The fields of each training set, with the labels of `count` patterns and their weight."""
    for patterns in all_inputs(SIZE)[all_sets(SIZE, PATTERNS)]:
        fields = [((first + second) // 2, (first - second) // 2) for first, second in patterns.tolist()]
        for labels in product(range(PATTERNS), repeat=count):
            yield fields, labels, _weight(name, patterns, labels) / (2 ** (SIZE * PATTERNS) * PATTERNS**count)


def in_fields(name):
    """As a function of (x, y, x′, y′, ...), with the histogram P[x, y; σ] in the exponent."""

    def function(*arguments):
        total = 0
        for fields, labels, weight in _terms(name, len(arguments) // 2):
            if sum((fields[label] for label in labels), ()) == arguments:
                action = sum(
                    _conjugate(*point) * times / PATTERNS for point, times in Counter(fields).items()
                )
                total += weight * cmath.exp(-1j * SIZE * action)
        return Estimate(total, ROUNDING)

    function.__name__ = name
    return computed(function)


def in_waves(name):
    """As a function of (x̂, ŷ, x̂′, ŷ′, ...), with a sum over patterns in the exponent."""

    @remembered
    def table(count):
        alpha, rows = PATTERNS / SIZE, list(_terms(name, count))
        points = np.array(
            [[value for label in labels for value in fields[label]] for fields, labels, _ in rows]
        )
        return points, np.array(
            [
                weight * prod(cmath.exp(-1j / alpha * _conjugate(*one)) for one in fields)
                for fields, _, weight in rows
            ]
        )

    def function(*waves):
        points, weights = table(len(waves) // 2)
        return Estimate(weights @ np.exp(-2j * np.pi / 3 * np.arange(3))[points @ waves % 3], ROUNDING)

    function.__name__ = f"{name}hat"
    return computed(function)
