"""Late peaks that one summand of a mixture hides behind the others."""

import math
from functools import lru_cache
from itertools import combinations, pairwise

import sympy as sp
from sympy import Basic, Symbol

from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import binding
from stepcheck.numeric.series.sequence import size
from stepcheck.trees import free_symbols

STEEP = 12  # bits in one doubling of the index
LEAST_SCALE = 4  # smaller constants put no peak beyond the first terms
MOST_SUMMANDS = 8


def last_takeover(term: Basic, index: Symbol, scope: Scope, scale: int, place: binding.Place | None) -> int:
    """An index beyond which no summand overtakes another abruptly, or comes near to it and falls back."""
    if scale < LEAST_SCALE:
        return 0
    rungs, last = [1 << exponent for exponent in range(2, min(2 * scale + 6, 64))], 0
    for summands in _mixtures(term, index):
        sequences = [binding.sequence(summand, index, scope, place) for summand in summands]
        sizes = [[size(values.probe(rung, 4, most=256)) for rung in rungs] for values in sequences]
        for one, other in combinations(sizes, 2):
            leads = [(n, a - b) for n, a, b in zip(rungs, one, other, strict=True) if math.isfinite(a - b)]
            steps = [(rung, before, after - before) for (_, before), (rung, after) in pairwise(leads)]
            for (_, _, earlier), (rung, before, step) in pairwise(steps):
                if abs(step) > STEEP and (before * (before + step) <= 0 or earlier * step < 0):
                    last = max(last, rung)
    return last


@lru_cache(maxsize=4096)
def _mixtures(term: Basic, index: Symbol) -> tuple[tuple[Basic, ...], ...]:
    """The summands of each sum within `term` of which one can rise or fall faster than any power."""
    known = free_symbols(term) | {index}
    sums = (node for node in sp.preorder_traversal(term) if node.is_Add and free_symbols(node) <= known)
    return tuple(
        dict.fromkeys(
            node.args[:MOST_SUMMANDS] for node in sums if _is_fast(node, index) and not node.has(*BINDERS)
        )
    )


def _is_fast(node: Basic, index: Symbol) -> bool:
    if node == index or not node.has(index) or isinstance(node, (sp.log, sp.sin, sp.cos, sp.harmonic)):
        return False
    if node.is_Pow:
        steep = not (node.exp.is_Rational and abs(node.exp) < STEEP)
        return steep or _is_fast(node.base, index)
    return any(_is_fast(arg, index) for arg in node.args) if node.is_Add or node.is_Mul else True
