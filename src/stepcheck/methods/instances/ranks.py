"""Which ranks a few test matrices speak for. Most matrices have full rank, and so do their products."""

import sympy
from sympy import Basic, MatPow, MatrixSymbol, Mul, Pow, Symbol

from stepcheck.claim import Claim
from stepcheck.notation import Adjoint, Kron, Rank, Transposed
from stepcheck.sorts import Trait

REGULAR = {Trait.INVERTIBLE, Trait.ORTHOGONAL, Trait.UNITARY}

_NAMES, _POWERS = (Symbol, MatrixSymbol), (Pow, MatPow)
_TURNED = (Transposed, Adjoint, sympy.Transpose, sympy.Adjoint)


def has_fickle_rank(claim: Claim) -> bool:
    traits = {*REGULAR, Trait.POSITIVE_DEFINITE}
    regular = {name for name, sort in claim.domain.sorts.items() if sort.traits & traits}
    regular |= {str(power.base) for power in claim.sides.atoms(*_POWERS) if power.exp.is_negative}
    ranked = [rank.args[0] for rank in claim.sides.atoms(Rank)]
    if _is_complex(claim) and any(map(_has_plain_gram, ranked)):
        return True
    return not all(_keeps_rank(matrix, regular) for matrix in ranked)


def _is_complex(claim: Claim) -> bool:
    traits = {Trait.COMPLEX, Trait.HERMITIAN, Trait.UNITARY}
    declared = any(sort.traits & traits for sort in claim.domain.sorts.values())
    return declared or claim.sides.has(Adjoint, sympy.Adjoint, sympy.conjugate)


def _has_plain_gram(matrix: Basic) -> bool:
    """AᵀA has the rank of A only over the reals: it is 0 for the column (1, i)."""
    return any(
        isinstance(factor, (Transposed, sympy.Transpose)) and factor.args[0] in product.args
        for product in matrix.atoms(Mul)
        for factor in product.args
    )


def _keeps_rank(matrix: Basic, regular: set[str]) -> bool:
    """Whether its rank follows from those of its matrices, however they lie to each other."""
    if isinstance(matrix, _NAMES) or not matrix.free_symbols or _is_regular(matrix, regular):
        return True
    if isinstance(matrix, (*_TURNED, Kron, sympy.KroneckerProduct)):
        return all(_keeps_rank(arg, regular) for arg in matrix.args)
    if not isinstance(matrix, Mul):
        return False
    factors = [arg for arg in matrix.args if not arg.is_commutative]
    pairs = (factors, factors[::-1]) if len(factors) == 2 else ()
    is_gram = any(isinstance(first, _TURNED) and first.args[0] == second for first, second in pairs)
    singular = [factor for factor in factors if not _is_regular(factor, regular)]
    return (is_gram or len(singular) < 2) and all(_keeps_rank(factor, regular) for factor in factors)


def _is_regular(matrix: Basic, regular: set[str]) -> bool:
    is_wrapped = isinstance(matrix, (*_POWERS, *_TURNED))
    return str(matrix) in regular or (is_wrapped and _is_regular(matrix.args[0], regular))
