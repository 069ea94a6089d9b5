"""Stands concrete cases in for whatever is arbitrary in a claim."""

from collections.abc import Iterator

from sympy import (
    Basic,
    Derivative,
    Idx,
    Indexed,
    Integral,
    MatrixExpr,
    Product,
    Sum,
    Tuple,
    preorder_traversal,
)
from sympy.core.function import AppliedUndef

from stepcheck.claim import Claim
from stepcheck.methods.instances.implied import is_random, read
from stepcheck.methods.instances.instance import Instance
from stepcheck.notation import Operation
from stepcheck.numeric.value import Unsupported


def instances(claim: Claim) -> Iterator[Instance]:
    """Cases whose sides are scalars of scalar symbols. Raises `Unsupported`."""
    if not claim.domain.is_plain or claim.relation.is_logical or Tuple(claim.lhs, claim.rhs).has(Operation):
        raise Unsupported("premises and sorts")
    nodes = list(preorder_traversal(Tuple(claim.lhs, claim.rhs)))[1:]
    cases = [Instance(claim)]
    if any(map(_needs_reading, nodes)):
        cases = [read(cases[0])]
    if claim.family:
        from stepcheck.methods.instances.functions import with_family

        cases = list(with_family(cases[0]))
    if any(map(_is_array, nodes)) or isinstance(claim.lhs, Tuple) or isinstance(claim.rhs, Tuple):
        from stepcheck.methods.instances.arrays import with_arrays

        cases = [expanded for case in cases for expanded in with_arrays(case)]
    for index, case in enumerate(cases):
        if case.sides.has(AppliedUndef):
            from stepcheck.methods.instances.functions import with_test_functions

            yield from with_test_functions(case, index, len(cases))
        else:
            yield case


def _needs_reading(node: Basic) -> bool:
    if isinstance(node, (Sum, Product)):
        return any(Tuple(*ends).free_symbols for _, *ends in node.limits)
    if isinstance(node, Integral):
        return any(len(limit) < 3 for limit in node.limits)
    if isinstance(node, Derivative):
        return any(count.free_symbols for _, count in node.variable_count)
    return isinstance(node, (Idx, Indexed)) or is_random(node)


def _is_array(node: Basic) -> bool:
    return isinstance(node, (Indexed, MatrixExpr)) or (node.is_Symbol and not node.is_commutative)
