"""Stands concrete cases in for whatever is arbitrary in a claim."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sympy import Add, Basic, Derivative, Idx, Indexed, Integral, Product, Sum, Tuple, preorder_traversal
from sympy.core.function import AppliedUndef

from stepcheck.claim import Claim
from stepcheck.methods.instances.implied import is_random, read, refuse_unknown_assumptions
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.premises import changed, with_solutions, without_idle_premises
from stepcheck.notation import Operation, is_scalar
from stepcheck.numeric.value import Unsupported


def is_concrete(claim: Claim) -> bool:
    """Whether its sides can be evaluated as they stand, at any point of its domain's bounds."""
    sides = Tuple(claim.lhs, claim.rhs)
    return claim.domain.is_plain and not claim.family and is_scalar(sides) and not sides.has(Indexed)


def instances(claim: Claim) -> Iterator[Instance]:
    """Cases whose sides are scalars, on plain domains. Raises `Unsupported`, or a `DomainError`."""
    if not _LATEST or _LATEST[0][0] is not claim:
        _LATEST[:] = [(claim, list(_instances(claim)))]
    return iter(_LATEST[0][1])


_LATEST: list[tuple[Claim, list[Instance]]] = []  # the sampler and the prover ask for the same cases


def covering(claim: Claim) -> list[Instance]:
    """The cases, if they leave nothing out, so that proofs of them prove the claim."""
    try:
        cases = list(instances(claim))
    except Unsupported:
        return []
    return [] if any(case.partial for case in cases) else cases


def prepared(claim: Claim) -> list[Instance]:
    """The cases once notation is read and the author's family is put in."""
    case = Instance(claim)
    refuse_unknown_assumptions(case)
    if not claim.domain.is_plain:
        from stepcheck.methods.instances.differential import with_named_functions

        case = with_named_functions(without_idle_premises(case))
    if any(map(_needs_reading, preorder_traversal(case.everything))):
        case = read(case)
    if not claim.family:
        return [case]
    from stepcheck.methods.instances.functions import with_family

    return list(with_family(case))


def _instances(claim: Claim) -> Iterator[Instance]:
    cases = prepared(claim)
    if any(case.claim.domain.sorts or case.everything.has(Operation) for case in cases):
        raise Unsupported("sorts")
    sides = Tuple(claim.lhs, claim.rhs)
    if any(map(_is_array, preorder_traversal(sides))) or any(isinstance(side, Tuple) for side in sides):
        from stepcheck.methods.instances.arrays import with_arrays

        cases = [expanded for case in cases for expanded in with_arrays(case)]
    cases = [solved for case in cases for solved in _with_premises_met(case)]
    if not cases:
        raise Unsupported("premises that none of the cases that were tried could meet")
    if caveat := next(filter(None, (case.caveat for case in cases)), None):
        raise Unsupported(caveat)
    for index, case in enumerate(cases):
        yield from _with_functions(case, index, len(cases))


def _is_array(node: Basic) -> bool:
    return isinstance(node, Indexed) or node.is_Matrix or (node.is_Symbol and not node.is_commutative)


def _with_premises_met(case: Instance) -> list[Instance]:
    if case.claim.domain.is_plain:
        return with_solutions(case)
    from stepcheck.methods.instances.differential import with_functions_met

    return [solved for met in with_functions_met(case) for solved in with_solutions(met)]


def _with_functions(case: Instance, index: int, siblings: int) -> Iterator[Instance]:
    elsewhere = Tuple(*case.claim.domain.conditions, *case.premises).atoms(AppliedUndef)
    if not elsewhere and not case.sides.has(AppliedUndef):
        yield case
        return
    from stepcheck.methods.instances import functions

    if not (elsewhere or case.shown):
        yield from functions.with_test_functions(case, index, siblings)
        return
    # The test functions are chosen for all that mentions them, and put into all of it.
    parts = [*case.everything, *(side for premise in case.premises for side in premise.args)]
    whole = replace(case, claim=replace(case.claim, lhs=Add(*parts, evaluate=False))) if elsewhere else case
    for made in functions.with_test_functions(whole, index, siblings):
        lambdas = {call.func: made.shown[str(call.func)] for call in whole.sides.atoms(AppliedUndef)}
        made = replace(made, claim=case.claim, firm=() if elsewhere else made.firm)
        yield changed(made, partial(functions.applied, lambdas=lambdas))


def _needs_reading(node: Basic) -> bool:
    if isinstance(node, (Sum, Product)):
        return any(Tuple(*ends).free_symbols for _, *ends in node.limits)
    if isinstance(node, Integral):
        return any(len(limit) < 3 for limit in node.limits)
    if isinstance(node, Derivative):
        return any(count.free_symbols for _, count in node.variable_count)
    return isinstance(node, (Idx, Indexed)) or is_random(node)
