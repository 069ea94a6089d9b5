"""What a text would have given the meaning of, and a lone claim cannot. Such a claim is never refuted."""

import re
from collections.abc import Iterator, Set

import sympy
from sympy import Basic, I, Indexed, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from stepcheck import conventions, trees
from stepcheck.claim import Claim
from stepcheck.domain import Kind
from stepcheck.notation import Average, Blocks
from stepcheck.read.latex.standard import MEANINGS
from stepcheck.read.latex.vocabulary import LETTERS

_ORNATE = re.compile(r"D|Delta .+|.+[_^].+")  # an operator, F₅, a positive part
_OF_ARRAY = re.compile(r"(?P<array>.+?)(bar|star|\^.+)")  # its conjugate, adjoint or pseudo-inverse


def doubts(claim: Claim, said: Set[Basic]) -> Iterator[str]:
    """`said` are the symbols that a condition speaks of."""
    left, right = claim.lhs.free_symbols, claim.rhs.free_symbols
    names = {str(symbol) for symbol in left | right}
    angles = {s for wave in claim.sides.atoms(TrigonometricFunction) for s in wave.free_symbols}
    for symbol in sorted((left | right) - said, key=str):
        name, is_unmatched = str(symbol), symbol in left ^ right
        if is_unmatched and claim.relation.is_logical and symbol in right:
            yield f"its conclusion may be meant of some {name}, and not of each"
        elif is_unmatched and symbol not in angles and _is_ornate(symbol, claim):
            yield f"{name} stands on one side only, and may have a meaning; if it is free, give it a range"
        elif not symbol.is_commutative and (kin := _OF_ARRAY.fullmatch(name)) and kin["array"] in names:
            yield f"{name} may be a function of {kin['array']}; if it is free, declare it"
        elif name == conventions.PAULI and not symbol.is_commutative and claim.sides.has(I):
            yield f"{name} may be the vector of Pauli's matrices"
        elif name in conventions.MOMENTS and claim.sides.has(Average):
            yield f"{name} may be a moment of a random variable"
        elif _may_be_real(symbol, claim):
            yield f"{name} may be real or complex; say which in where"
        elif names == {name} and symbol not in angles and _may_be_constant(symbol, claim):
            yield f"{name} may be a known constant"
    for one, other in (claim.sides, claim.sides[::-1]):
        lone = {c.name for c in one.atoms(AppliedUndef) if len(c.args) == 1 and not other.has(c.func)}
        for name in sorted(lone & conventions.SIGNAL_FUNCTIONS.keys()) if not claim.domain.equations else ():
            yield f"{name} stands on one side only, and may be {conventions.SIGNAL_FUNCTIONS[name]}"
        if isinstance(one, Blocks) and list(map(len, one.args)) == [1, 1] and other.is_commutative:
            yield "its column may be a binomial coefficient"
    premises = Tuple(*claim.domain.equations, *claim.domain.conditions)
    for call in sorted(premises.atoms(AppliedUndef), key=str):
        if not claim.sides.has(call.func) and (call.name, 0, len(call.args)) in MEANINGS:
            yield f"{call.name} is an unknown function in where, and may be meant as the standard one"


def _is_ornate(symbol: Basic, claim: Claim) -> bool:
    """A word, a font or an accent makes it so, as in c.c., 𝒫 and z*. Beside data, x̄ has its meaning."""
    is_scalar = symbol.is_Symbol and symbol.is_commutative and not claim.sides.has(Indexed)
    is_word = len(name := str(symbol)) > 1 and name.isalpha() and "\\" + name not in LETTERS
    return bool(is_scalar and (is_word or _ORNATE.fullmatch(name)))


def _may_be_real(symbol: Basic, claim: Claim) -> bool:
    """It was taken to be complex, but has no part of its own, and is no z that only shows its parts."""
    if claim.domain.kinds.get(symbol) is not Kind.COMPLEX:
        return False
    parts = claim.sides.atoms(sympy.re, sympy.im, sympy.arg, sympy.conjugate)
    if any(part.args == (symbol,) for part in parts) or not any(part.has(symbol) for part in parts):
        return False
    outside = trees.replace(
        claim.sides, {part: sympy.Dummy() for part in parts | claim.sides.atoms(sympy.Abs)}
    )
    return str(symbol).partition("_")[0] not in conventions.COMPLEX or outside.has(symbol)


def _may_be_constant(symbol: Symbol, claim: Claim) -> bool:
    if any(side.is_number for side in claim.sides):
        is_side = symbol in claim.sides.args and str(symbol) not in conventions.VARIABLES
        return is_side or str(symbol) in conventions.NAMED_NUMBERS
    return str(symbol) in conventions.GOLDEN_RATIO
