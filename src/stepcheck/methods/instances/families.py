"""Makes concrete cases of a claim, with values for its arbitrary functions, arrays and laws."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy
from sympy import Add, Basic, Derivative, Idx, Indexed, Product, Sum, Symbol, Tuple, preorder_traversal
from sympy.core.function import AppliedUndef

from stepcheck import notation as n
from stepcheck.claim import Claim
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.entries import entries_of
from stepcheck.methods.instances.implied import counts, read, refuse_unknown_assumptions, with_thinned_limits
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.premises import changed, with_solutions, without_idle_premises
from stepcheck.notation import KL, Curl, Det, Divergence, Gradient, Laplacian, Norm, Ones, Partial, Pdf, Tr
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Form, Layout, ShapeError, Sort, Trait

MAX_NAMED_SIZES = 3
FEW_MODELS = 3  # as many as a quick look can come to


def instances(claim: Claim, models: float = math.inf) -> Iterator[Instance]:
    """Cases whose sides are scalars, on plain domains. Raises `Unsupported`, or a `DomainError`.

    A quick look at a claim about arbitrary arrays or laws needs only its first few `models`.
    """
    if not _LATEST or _LATEST[0][0] is not claim or _LATEST[0][1] < models:
        _LATEST[:] = [(claim, models, list(_instances(claim, models)))]
    return iter(_LATEST[0][2])


_LATEST: list[tuple[Claim, float, list[Instance]]] = []  # the sampler and the prover ask for the same cases


def covering(claim: Claim) -> list[Instance]:
    """The cases, if they leave nothing out, so that proofs of them prove the claim."""
    cases = list(instances(claim, FEW_MODELS))  # if some are left out, the others are partial
    return [] if any(case.partial for case in cases) else cases


def has_cases(claim: Claim) -> bool:
    """Whether its premises were met, so that a proof from them is not an empty one."""
    try:
        return any(True for _ in instances(claim, FEW_MODELS))
    except Unsupported:
        return False


def adjustable(claim: Claim, size: int) -> Iterator[Instance]:
    """Cases for a search to move: every entry, value and weight in them is a symbol. Raises `Unsupported`."""
    from stepcheck.methods.instances.arrays import adjustable_at

    for case in filter(_has_arrays, prepared(claim)):
        yield from _scalar(list(adjustable_at(case, size)), _has_fields(case))


def layouts(claim: Claim) -> list[Claim]:
    """The claim in each layout of its derivatives that makes a difference, and in which its shapes fit."""
    sides = Tuple(claim.lhs, claim.rhs, *claim.domain.equations)
    if claim.domain.layout or not sides.has(Partial, Gradient, Derivative) or not _has_sorts(Instance(claim)):
        return [claim]
    from stepcheck.methods.instances.model.shapes import typed
    from stepcheck.methods.instances.native import in_native_terms

    found: dict[str, Claim] = {}
    for layout in (Layout.MIXED, Layout.DENOMINATOR, Layout.NUMERATOR):
        reading = replace(claim, domain=replace(claim.domain, layout=layout))
        with suppress(ShapeError, Unsupported):
            case, shapes = typed(in_native_terms(Instance(reading)))
            if shapes.fits:
                found.setdefault(
                    str([type(node).__name__ for node in preorder_traversal(case.everything)]), reading
                )
    return list(found.values()) or [claim]


def with_named_sizes(claim: Claim) -> Iterator[tuple[Claim, Symbol]]:
    """The claim with one of its numbers as the size of its arrays, as n is in det(cA) = cⁿ det A."""
    domain, sides = claim.domain, claim.sides
    unsized = {name: sort for name, sort in domain.sorts.items() if sort.is_array and not sort.size}
    if not unsized or not sides.has(Tr, Det, n.Rank, Ones, Norm, Pdf, n.Average, KL, Divergence, Laplacian):
        return
    numbers = sides.free_symbols & domain.kinds.keys() - domain.parameters - counts(sides)
    numbers -= {variable for node in sides.atoms(Derivative) for variable, _ in node.variable_count}
    for size in sorted((s for s in numbers if s.name not in domain.sorts), key=str)[:MAX_NAMED_SIZES]:
        sizes = {
            name: Sort(size=(size,) * (1 if s.form is Form.VECTOR else 2)) for name, s in unsized.items()
        }
        yield replace(claim, domain=domain & Domain({size: Kind.INTEGER}, sorts=sizes)), size


def prepared(claim: Claim) -> list[Instance]:
    """The cases once notation is read and the author's family is put in."""
    case = with_thinned_limits(Instance(claim))
    refuse_unknown_assumptions(case)
    if _has_sorts(case):
        from stepcheck.methods.instances.native import in_native_terms

        case = in_native_terms(case)
    if not case.claim.domain.is_plain:
        from stepcheck.methods.instances.calls import with_named_functions
        from stepcheck.methods.instances.differential import with_functions_defined

        case = with_named_functions(without_idle_premises(case))
    if any(map(_needs_reading, preorder_traversal(case.everything))):
        case = read(case)
    cases = [case]
    if claim.family:
        from stepcheck.methods.instances.functions import with_family

        cases = [_with_chosen_functions(one) for one in with_family(case)]
    if not case.claim.domain.is_plain and not _has_sorts(case):
        cases = list(map(with_functions_defined, cases))
    if case.sides.has(Indexed):
        from stepcheck.methods.instances.arrays import sequences_as_functions

        cases = list(map(sequences_as_functions, cases))
    return cases


def _with_chosen_functions(case: Instance) -> Instance:
    """The author's functions go into the premises too, and those that do not meet them are left out."""
    from stepcheck.methods.instances.functions import applied

    calls = case.everything.atoms(AppliedUndef)
    lambdas = {call.func: case.shown[call.name] for call in calls if call.name in case.shown}
    return case.throughout(partial(applied, lambdas=lambdas)) if lambdas else case


def _has_sorts(case: Instance) -> bool:
    return bool(case.claim.domain.sorts) or not n.is_numeric(case.everything)


def _has_arrays(case: Instance) -> bool:
    return _has_sorts(case) or case.everything.has(Indexed)


def _has_fields(case: Instance) -> bool:
    fields = any(Trait.FIELD in sort.traits for sort in case.claim.domain.sorts.values())
    return fields or case.sides.has(Gradient, Partial, Divergence, Curl, Laplacian)


def _instances(claim: Claim, models: float) -> Iterator[Instance]:
    cases = prepared(claim)
    fields = any(map(_has_fields, cases))
    if any(map(_has_arrays, cases)):
        from stepcheck.methods.instances.arrays import with_arrays

        cases = [expanded for case in cases for expanded in with_arrays(case, models)]
    return _scalar(cases, fields)


def _scalar(cases: list[Instance], fields: bool) -> Iterator[Instance]:
    """With the premises solved, the entries taken apart, and test functions put in."""
    solved = [one for case in cases for one in _with_premises_met(case, fields)]
    if cases and not solved:
        raise Unsupported("premises that none of the cases that were tried could meet")
    entries = [
        e for place, case in enumerate(solved) for e in entries_of(case, merge=case.drawn and place > 1)
    ]
    for index, case in enumerate(entries):
        yield from _with_functions(case, index, len(entries))


def _with_premises_met(case: Instance, fields: bool) -> list[Instance]:
    if case.claim.domain.is_plain and not fields:
        return with_solutions(case)
    from stepcheck.methods.instances.differential import with_functions_met

    return [solved for met in with_functions_met(case, fields) for solved in with_solutions(met)]


def _with_functions(case: Instance, index: int, siblings: int) -> Iterator[Instance]:
    elsewhere = Tuple(*case.claim.domain.conditions, *case.premises).atoms(AppliedUndef)
    if not elsewhere and not case.sides.has(AppliedUndef):
        yield case
        return
    from stepcheck.methods.instances import functions

    if not (elsewhere or case.shown):
        yield from functions.with_test_functions(case, index, siblings)
        return
    if Tuple(*case.claim.domain.conditions).has(AppliedUndef) and not case.sides.has(AppliedUndef):
        case = replace(case, weakness="an unknown function bounds its domain, and only a few were tried")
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
    if isinstance(node, sympy.Integral):
        return any(len(limit) < 3 for limit in node.limits)
    if isinstance(node, Derivative):
        return any(count.free_symbols for _, count in node.variable_count)
    return isinstance(node, (Idx, Indexed, n.Entry, n.Member))
