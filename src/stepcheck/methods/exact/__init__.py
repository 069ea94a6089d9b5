"""Exact arguments that both sides are defined, and that the relation holds, on the whole domain."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from flint import acb
from sympy import Basic, Derivative, Limit, Tuple, oo

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.evidence import Inconclusive, Proof
from stepcheck.methods.exact import boxes, equalities, forms, induction, inequalities, integrals, premises
from stepcheck.methods.exact.algebra import enclosure, parts
from stepcheck.methods.exact.cases import Case, NewReader, cover
from stepcheck.methods.exact.field import Effort, Field
from stepcheck.methods.exact.limits import Infinite
from stepcheck.methods.exact.reading import Reader
from stepcheck.methods.exact.terms import Stuck, Term, TooLarge, Unsupported
from stepcheck.methods.instances import families
from stepcheck.notation import is_numeric
from stepcheck.numeric import value

OPERATIONS = 20_000  # on terms, for one equation. An inequality gets fewer, as more seldom help.
CPU_SECONDS = 3.0  # only a net under the count

# Each shows that a term is zero.
EQUALITIES: dict[str, Callable[[Term], bool]] = {
    "normal form": lambda gap: gap.is_zero,
    "reduction modulo the premises": premises.by_premises,
    "real and imaginary parts": equalities.by_parts,
    "equal squares and signs": equalities.by_squares,
    "equal exponentials": equalities.by_exponentiating,
    "one integrand": integrals.by_one_integrand,
    "induction": induction.by_induction,
    "Zeilberger's certificate": induction.by_certificate,
    "equal derivatives and one value": equalities.by_derivative,
}
# Each shows that a real term is positive, or not negative.
INEQUALITIES: dict[str, Callable[[Term, bool], bool]] = {
    "sign analysis": inequalities.by_signs,
    "falling differences": inequalities.by_differences,
    "induction": induction.by_growth,
    "monotonicity": inequalities.by_monotonicity,
    "interval covering": inequalities.by_covering,
    "cases": inequalities.by_ordering,
}


def prove(claim: Claim, budget: Budget) -> Proof | Inconclusive:
    if claim.approximation or claim.simulation or claim.relation.is_logical:
        return Inconclusive("only an exact claim can be proved")
    try:
        used = budget.attempt(CPU_SECONDS, lambda: _arguments(claim))
    except Unsupported as construct:
        return Inconclusive(f"no exact argument covers {construct}")
    except (Stuck, TooLarge, RecursionError):
        used = None
    if not used:
        return Inconclusive("no exact argument was found")
    return Proof(
        ", ".join([name for name in used if name != "cases"]) + (", by cases" if "cases" in used else "")
    )


def _arguments(claim: Claim) -> list[str] | None:
    """Those that a proof rests on, if one is found."""
    if forms.has_indefinite_integral(claim):
        used = _arguments(forms.differentiated(claim))
        return used and ["equal derivatives", *used]
    new_reader: NewReader = Reader
    if not (claim.domain.is_plain and is_numeric(Tuple(claim.lhs, claim.rhs))):
        claim, new_reader = _with_sorts(claim)
    elif _holds_on_a_box(claim := forms.without_stand_ins(claim)):
        return ["normal form near one point", "analytic continuation over a box"]
    shared = Effort(OPERATIONS)
    for steps, form in forms.sufficient(claim) if new_reader is Reader else [([], claim)]:
        effort = shared if claim.relation is Relation.EQUAL else Effort(OPERATIONS // 5)
        with suppress(Stuck, TooLarge):
            if used := cover(form, partial(_argue, form), effort, new_reader):
                return steps + used
    return None


def _holds_on_a_box(claim: Claim) -> bool:
    with suppress(Stuck, TooLarge, Unsupported):
        if claim.relation is Relation.EQUAL and (box := boxes.analytic_box(claim)):
            reader = boxes.reader_near_a_point(box, Effort(OPERATIONS * 3))
            return equalities.by_conjugates(reader.read(claim.lhs) - reader.read(claim.rhs))
    return False


def _with_sorts(claim: Claim) -> tuple[Claim, NewReader]:
    """The claim in the engine's own notation, with the reader that it needs."""
    try:
        (case,) = families.prepared(replace(claim, family=()))
    except value.Unsupported:
        raise Unsupported("its notation") from None
    if case.partial:
        raise Stuck
    premises.refuse_hidden_dependence(case.claim)
    if not case.claim.domain.sorts and is_numeric(case.sides):
        return case.claim, Reader
    from stepcheck.methods.exact.random_arrays import SortedReader
    from stepcheck.methods.instances.model.shapes import typed

    case, shapes = typed(case)
    if not shapes.fits or shapes.agreeing:
        raise Stuck
    return case.claim, partial(SortedReader, claim=case.claim, shapes=shapes)


def _argue(claim: Claim, case: Case) -> bool:
    field, reader = case.field, case.reader.with_values({})
    if claim.relation is Relation.EQUAL:
        for side, other in ((claim.lhs, claim.rhs), (claim.rhs, claim.lhs)):
            if isinstance(side, Derivative) and induction.nth_derivative(reader, side, other):
                return True
            if isinstance(side, Limit) and other in (oo, -oo):
                try:
                    reader.limit(side)
                except Infinite as infinite:
                    return bool(infinite.sign * oo == other)
                return False
        readings = reader.gaps(claim.lhs, claim.rhs)
        return any(all(_first(EQUALITIES, gap) for gap in gaps or [field.zero]) for gaps in readings)
    lhs, rhs = reader.read(claim.lhs), reader.read(claim.rhs)
    if claim.relation is Relation.UNEQUAL:
        field.note("sign analysis")
        return field.nonzero(lhs - rhs)
    (lhs, left_rest), (rhs, right_rest) = parts(lhs), parts(rhs)
    if not (left_rest.is_zero and right_rest.is_zero):
        return False
    gap = lhs - rhs if claim.relation.startswith(">") else rhs - lhs
    return _first(INEQUALITIES, gap, not claim.relation.endswith("="))


def _first(methods: dict[str, Callable[..., bool]], gap: Term, *options: bool) -> bool:
    field = gap.field
    for name, method in methods.items():
        count = len(field.used)
        with suppress(Stuck):
            if method(gap, *options):
                field.note(name)
                return True
        del field.used[count:]
    return False


def closed_form_value(tree: Basic, point: Mapping[Basic, Basic], bits: int) -> acb | None:
    """The value at a point, if `tree` has a closed form there. That can be far quicker than quadrature."""
    field = Field(Effort(OPERATIONS // 10))
    with suppress(Stuck, TooLarge, Unsupported, RecursionError):
        values = {symbol: Reader(field, {}).read(value) for symbol, value in point.items()}
        if (ball := enclosure(Reader(field, values).read(tree), bits)).is_finite():
            return ball
    return None
