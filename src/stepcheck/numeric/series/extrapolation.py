"""Limits of sequences from their first members. None of this tests convergence: see `growth`."""

from collections.abc import Sequence
from itertools import accumulate
from math import comb
from operator import mul, truediv

from flint import acb, acb_poly, arb, fmpz

from stepcheck.numeric.numbers import NAN, widened
from stepcheck.numeric.series.sequence import error_size, largest

SAFETY = 16  # the error is put at this many times the last changes


def levin(terms: Sequence[acb], first: int) -> acb:
    """The sum of a series whose term of index n is z**n n**p (c0 + c1/n + ...), by Levin's u-transformation.

    `first` is the index of `terms[0]`, and is positive.
    """
    inverses = [1 / (term * (first + j)) for j, term in enumerate(terms)]
    ratios, total = [], acb(0)
    for term, inverse in zip(terms, inverses, strict=True):
        total += term
        ratios.append(total * inverse)

    def of_order(k: int) -> acb:
        above, below = acb(0), acb(0)
        for j in range(k + 1):
            weight = fmpz(first + j) ** (k - 1) * (-comb(k, j) if j % 2 else comb(k, j))
            above += ratios[j] * weight
            below += inverses[j] * weight
        return above / below

    order = len(terms) - 1
    return settled([of_order(order - 3), of_order(order - 1), of_order(order)])


def euler(terms: Sequence[acb], ratio: acb) -> acb:
    """The sum of a series whose terms are `ratio`**n times a smooth function, by Euler's transformation."""
    # The differences of all orders come from one product of exponential generating functions.
    weights = list(accumulate(range(1, len(terms)), truediv, initial=arb(1)))
    shifts = acb_poly([(-ratio) ** k * weight for k, weight in enumerate(weights)])
    differences = acb_poly(list(map(mul, terms, weights))) * shifts
    total, factor = acb(0), 1 / (1 - ratio)
    steps, best = [], NAN
    for k, weight in enumerate(weights):
        steps.append(differences[k] / weight * factor ** (k + 1))
        total += steps[-1]
        if len(steps) > 2:
            best = min(best, widened(total, SAFETY * largest(steps[-3:])), key=error_size)
    return best


def richardson(steps: Sequence[acb], values: Sequence[acb]) -> acb:
    """The value at 0 of a function with a Taylor series there, by Neville's scheme. Largest step first."""
    row, estimates, best = list(values), [values[-1]], NAN
    for gap in range(1, len(values)):
        row = [
            row[j + 1] + (row[j + 1] - row[j]) * (steps[j + gap] / (steps[j] - steps[j + gap]))
            for j in range(len(row) - 1)
        ]
        estimates.append(row[-1])
        if len(estimates) > 3:
            best = min(best, settled(estimates[-3:]), key=error_size)
    return best


def wynn(values: Sequence[acb]) -> acb:
    """The limit of a constant plus geometric sequences (times polynomials), by the epsilon algorithm."""
    before, row = [acb(0)] * len(values), list(values)
    best, column = settled(row[-3:]), 0
    while len(row) > 3 and row[-1].is_finite():
        before, row = row, [before[j + 1] + 1 / (row[j + 1] - row[j]) for j in range(len(row) - 1)]
        column += 1
        if column % 2 == 0:
            best = min(best, settled(row[-3:]), key=error_size)
    return best


def settled(estimates: Sequence[acb]) -> acb:
    """The last estimate, with an error that covers the others."""
    last = estimates[-1]
    if not all(estimate.is_finite() for estimate in estimates):
        return NAN
    return widened(last, SAFETY * largest(estimate - last for estimate in estimates))
