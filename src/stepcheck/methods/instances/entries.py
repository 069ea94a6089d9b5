"""A claim between explicit matrices or tuples, entry by entry."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Basic, Expr, Function, Pow, S, Tuple, prime

from stepcheck.claim import Relation
from stepcheck.methods.instances.instance import Instance
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import free_symbols


def entries_of(case: Instance, merge: bool = False) -> Iterator[Instance]:
    """A case for each entry of its sides, or with `merge` one for a sum of them all, which is quicker."""
    left, right = case.claim.lhs, case.claim.rhs
    if not any(isinstance(side, Tuple) or side.is_Matrix for side in (left, right)):
        yield case
        return
    pairs, equal = _pairs(left, right), case.claim.relation is Relation.EQUAL
    if len(pairs) > 1 and case.claim.relation is Relation.UNEQUAL:
        distance = Add(*(abs(a - b) for _, a, b in pairs))
        pairs = [("the sum of the entries' differences", distance, S.Zero)]
    elif len(pairs) > 1 and not equal and not isinstance(left, Tuple):
        raise Unsupported("an inequality between matrices")
    telling = [(name, a, b) for name, a, b in pairs if a != b or not a.is_number or a.has(Function, Pow)]
    if merge and equal and len(telling) > 1 and not isinstance(left, Tuple):
        sums = [
            Add(*(prime(k + 1) * pair[side] for k, pair in enumerate(telling)), evaluate=False)
            for side in (1, 2)
        ]
        telling = [("the sum of the entries that may differ, weighted by 2, 3, 5, ...", sums[0], sums[1])]
    domain = case.claim.domain
    noted = free_symbols(Tuple(*case.shown.values(), *case.premises, *case.firm)) | domain.constrained
    for name, a, b in telling if telling and equal else pairs[: None if telling else 1]:
        made = case.between(a, b).on(domain.restricted_to(free_symbols(Tuple(a, b)) | noted))
        yield from entries_of(replace(made, part=name), merge)


def _pairs(left: Basic, right: Basic) -> list[tuple[str, Expr, Expr]]:
    if isinstance(left, Tuple) or isinstance(right, Tuple):
        a, b = (list(side) if isinstance(side, Tuple) or side.is_Matrix else [side] for side in (left, right))
        if len(a) != len(b):
            return [("the number of entries", S(len(a)), S(len(b)))]
        return [(f"entry {index}", x, y) for index, (x, y) in enumerate(zip(a, b, strict=True))]
    rows, columns = (left if left.is_Matrix else right).shape

    def written(side: Basic) -> list[list[Expr]]:
        """A scalar is that multiple of the identity."""
        if side.is_Matrix:
            return side.tolist()
        fits = rows == columns or side == 0
        return (
            [[side if i == j else S.Zero for j in range(columns)] for i in range(rows)] if fits else [[side]]
        )

    a, b = written(left), written(right)
    for name, x, y in (("rows", len(a), len(b)), ("columns", len(a[0]), len(b[0]))):
        if x != y:
            return [(f"the number of {name}", S(x), S(y))]
    return [(f"entry [{i}, {j}]", a[i][j], b[i][j]) for i in range(rows) for j in range(columns)]
