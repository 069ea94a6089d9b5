"""Values of integrals already done. Consecutive steps of a derivation share most of theirs."""

from collections.abc import Hashable
from dataclasses import replace

from flint import acb
from sympy import Basic

from stepcheck.numeric.numbers import Constant, Number
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.value import Trust
from stepcheck.trees import free_symbols

CAPACITY = 4096
_known: dict[Hashable, tuple[Number, Trust]] = {}


def remembered(tree: Basic, bits: int, scope: Scope, compute: Compiled) -> Number:
    """`compute(scope)`, which must depend only on the tree's symbols, `bits` and `scope.careful`."""
    values = {symbol: scope.values.get(symbol) for symbol in free_symbols(tree)}
    exact = {
        symbol: value.exact if isinstance(value, Constant) else value for symbol, value in values.items()
    }
    if any(isinstance(value, acb) for value in exact.values()):
        return compute(scope)
    key = (tree, bits, scope.careful, frozenset(exact.items()))
    if key not in _known:
        fresh = replace(scope, trusts=set())
        found = compute(fresh), fresh.trust
        if len(_known) >= CAPACITY:
            del _known[next(iter(_known))]
        _known[key] = found
    value, trust = _known[key]
    scope.lower_trust(trust)
    return value
