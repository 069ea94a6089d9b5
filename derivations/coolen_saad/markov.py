"""A perceptron with N = p = 3, whose first three learning steps are listed in full.

The rule G = sgn(y) (1 + θ(-xy)) raises R at every step, so the states up to a given R have no predecessors
outside the list, and (6)-(15) hold on it exactly. The observable Ω is R, in units that make it an integer.
"""

from collections import Counter
from fractions import Fraction
from typing import Any, NamedTuple

from stepcheck import computed

from .lookup import numbered

SIZE = 3
STEPS = 3
RATE = Fraction(1)  # η/N
TEACHER = (Fraction(2, 3), Fraction(2, 3), Fraction(1, 3))
PATTERNS = ((1, -1, 1), (1, -1, -1), (1, 1, -1))
# The third start has an R that the others reach later, so a sub-shell mixes states of different ages.
STARTS = {(2, -2, 0): Fraction(1, 3), (1, Fraction(1, 2), -3): Fraction(1, 2), (0, 0, 2): Fraction(1, 6)}


class Chain(NamedTuple):
    """States are numbered from 1 to `states`, and patterns from 1 to 3."""

    states: int
    phat: Any  # (m, state): the probability after m steps, by following every path
    W: Any  # (state, from state), as in (7)
    Omega: Any  # (state)
    Omega_next: Any  # (state, pattern): Ω after one more step


def _dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def _online_moves(weights):
    for pattern in PATTERNS:
        x, y = _dot(weights, pattern), _dot(TEACHER, pattern)
        size = RATE * (1 if y > 0 else -1) * (1 + (x * y < 0))
        yield tuple(weight + size * bit for weight, bit in zip(weights, pattern, strict=True))


def _batch_moves(weights):
    return [tuple(sum(column) / len(PATTERNS) for column in zip(*_online_moves(weights), strict=True))]


def _chain(moves, unit, highest):
    def level(weights):
        return _dot(TEACHER, weights) / unit

    laws = [Counter(STARTS)]
    for _ in range(STEPS):
        laws.append(Counter())
        for weights, chance in laws[-2].items():
            targets = list(moves(weights))
            for target in targets:
                laws[-1][target] += chance / len(targets)
    states = sorted({weights for law in laws for weights in law if level(weights) <= highest})

    @computed
    def phat(steps, state):
        return laws[steps][numbered(states, state)] if steps <= STEPS else 0

    @computed
    def W(state, source):
        targets = list(moves(numbered(states, source)))
        return Fraction(targets.count(numbered(states, state)), len(targets))

    @computed
    def Omega(state):
        return level(numbered(states, state))

    @computed
    def Omega_next(state, pattern):
        return level(numbered(list(moves(numbered(states, state))), pattern))

    return Chain(len(states), phat, W, Omega, Omega_next)


ONLINE = _chain(_online_moves, Fraction(1, 3), 3)  # a step raises Ω by 1 or more
BATCH = _chain(_batch_moves, Fraction(1, 9), 15)  # and here by 5 or more
