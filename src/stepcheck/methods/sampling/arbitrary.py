"""Decides which search a claim about any function, data, matrix or law needs beyond its generic cases."""

import sympy
from sympy import Indexed, Product, Sum, Tuple
from sympy.core.function import AppliedUndef

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.evidence import Agreement, Evidence, Inconclusive
from stepcheck.methods.instances.families import prepared
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.numbers import Unexplained
from stepcheck.methods.points.singular import KINKS
from stepcheck.notation import is_numeric
from stepcheck.numeric.value import Unsupported


def beyond_generic_cases(claim: Claim, cases: list[Instance], budget: Budget) -> Evidence | None:
    """None if `cases` are evidence enough, as they are for an identity. A bound needs its worst case."""
    sides = claim.sides
    if claim.relation is Relation.EQUAL and any(case.drawn for case in cases) and _has_distant_kink(sides):
        return Inconclusive("a formula changes at a size that the test matrices and laws may not reach")
    if claim.relation is Relation.EQUAL and not _has_far_kink(sides):
        return None
    if not sides.has(Indexed) and not any(case.trial or case.drawn for case in cases):
        return None
    if claim.relation is Relation.UNEQUAL:
        return Inconclusive(
            "no tie was found, but samples cannot rule one out for all functions, data or arrays"
        )

    from stepcheck.methods import worst

    whole = prepared(claim)
    plain = all(case.claim.domain.is_plain and is_numeric(case.sides) for case in whole)
    if claim.relation is Relation.EQUAL:
        return next(filter(None, (worst.extreme_case(case, budget) for case in whole if plain)), None)
    try:
        if plain:
            counterexample = next(filter(None, (worst.worst_case(case, budget) for case in whole)), None)
        elif any(case.sides.has(AppliedUndef) for case in whole):
            raise Unsupported("functions that meet premises, or that act on arrays or random variables")
        else:
            counterexample = worst.worst_model(claim, budget)
    except Unexplained as suspicion:
        return Inconclusive(str(suspicion))
    except Unsupported as construct:
        return Inconclusive(f"a bound needs a search for its worst case, which does not cover {construct}")
    return counterexample or Agreement("in the worst case that a search found")


def _has_distant_kink(sides: Tuple) -> bool:
    """Whether a function of arrays or laws is compared with a constant that is far from 1."""
    roots = {power.base for power in sides.atoms(sympy.Pow) if not power.exp.is_Integer}
    for kink in roots | sides.atoms(*KINKS):
        if not is_numeric(kink) and any(max(abs(r.p), r.q) >= 10 for r in kink.atoms(sympy.Rational)):
            return True
    return False


def _has_far_kink(sides: Tuple) -> bool:
    """Whether a formula changes with a function's values, or with a sum of any number of data."""
    kinks = Tuple(*sides.atoms(*KINKS))
    lengths = Tuple(*(end for node in kinks.atoms(Sum, Product) for _, *ends in node.limits for end in ends))
    return kinks.has(AppliedUndef) or bool(kinks.has(Indexed) and lengths.free_symbols)
