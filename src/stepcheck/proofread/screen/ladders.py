"""Operators whose commutator is a number, which no finite matrices have.

They are cut off at LEVELS states of an oscillator. That spoils only the highest states, so only the lowest
are compared.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from stepcheck.read.latex.tree import ZERO, Node, Op, free_names

LEVELS, TRUSTED = 16, 4  # a product of up to 12 operators does not reach the cut from a trusted state
_LOWERING = np.diag(np.sqrt(np.arange(1.0, LEVELS)), 1)


def ladders(
    claim: Sequence[Node], premises: Sequence[Sequence[Node]], operators: set[str]
) -> dict[str, ndarray]:
    """Matrices for the names of one canonical commutator, each up to a factor."""
    found = []
    for left, right, *_ in premises:
        if left.text == "commutator" and right != ZERO and not free_names(right) & operators:
            first, second = left.args
            if first.op is second.op is Op.SYMBOL:
                found.append(
                    {first.text: _LOWERING + _LOWERING.T, second.text: 1j * (_LOWERING.T - _LOWERING)}
                )
            elif first.op is Op.SYMBOL and second == Node(Op.ADJOINT, (first,)):
                found.append({first.text: _LOWERING})
    used = set[str]().union(*map(free_names, claim))
    return max(found, key=lambda names: len(used & {*names}), default={})
