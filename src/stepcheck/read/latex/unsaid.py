"""What a text would have given the meaning of, and a lone claim cannot. Such a claim is never refuted."""

import re
from collections.abc import Iterator, Set

from sympy import Basic, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from stepcheck import conventions
from stepcheck.claim import Claim
from stepcheck.notation import Blocks

_GOLDEN_RATIO = frozenset({"phi", "varphi"})
_CONSTANTS = _GOLDEN_RATIO | {"gamma", "C", "G", "K"}  # Euler's and Catalan's
_NUMBERED = re.compile(r"[A-Z]_\{?\d+\}?")  # F₅, H₃, B₂
_DERIVED = re.compile(r"(\w+?)(bar|star|[_^]\{?[-+]\}?)")  # a conjugate, a mean, a positive part


def doubts(claim: Claim, said: Set[Basic]) -> Iterator[str]:
    """`said` are the symbols that a condition speaks of."""
    left, right = claim.lhs.free_symbols, claim.rhs.free_symbols
    names = {str(symbol) for symbol in left | right}
    angles = {s for wave in claim.sides.atoms(TrigonometricFunction) for s in wave.free_symbols}
    for symbol in sorted((left | right) - said, key=str):
        name, is_unmatched = str(symbol), symbol in left ^ right
        if is_unmatched and claim.relation.is_logical and symbol in right:
            yield f"its conclusion may be meant of some {name}, and not of each"
        elif is_unmatched and (derived := _DERIVED.fullmatch(name)) and derived[1] in names:
            yield f"{name} may be a function of {derived[1]}"
        elif is_unmatched and _NUMBERED.fullmatch(name):
            yield f"{name} may be a member of a known sequence"
        elif names == {name} and symbol not in angles and _may_be_constant(symbol, claim):
            yield f"{name} may be a known constant"
    for one, other in (claim.sides, claim.sides[::-1]):
        if isinstance(one, Blocks) and list(map(len, one.args)) == [1, 1] and other.is_commutative:
            yield "its column may be a binomial coefficient"


def _may_be_constant(symbol: Symbol, claim: Claim) -> bool:
    if any(side.is_number for side in claim.sides):
        is_side = symbol in claim.sides.args and str(symbol) not in conventions.VARIABLES
        return is_side or str(symbol) in _CONSTANTS
    return str(symbol) in _GOLDEN_RATIO
