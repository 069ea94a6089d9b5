"""Decides which search a claim about any function, data, matrix or law needs beyond its generic cases."""

from contextlib import suppress
from dataclasses import replace

from sympy import Add, Ge, Gt, Indexed, Le, Lt, Pow, Product, Sum, Tuple, log, sign
from sympy.core.function import AppliedUndef

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive
from stepcheck.methods.instances.families import prepared
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.forms import largest_constant, range_ends
from stepcheck.methods.points.numbers import Unexplained
from stepcheck.methods.points.singular import KINKS
from stepcheck.notation import Entropy, Information, is_numeric, is_scalar, names_in
from stepcheck.numeric.value import Unsupported

# The constants in a kink that generic cases pass, and those that a screen of extreme cases does.
NEAR, DISTANT = 2, 9


def beyond_generic_cases(claim: Claim, cases: list[Instance], budget: Budget) -> Evidence | None:
    """None if `cases` are evidence enough, as they are for an identity. A bound needs its worst case."""
    if not claim.sides.has(Indexed) and not any(case.trial or case.drawn for case in cases):
        return None
    if claim.relation is Relation.UNEQUAL:
        return Inconclusive(
            "no tie was found, but samples cannot rule one out for all functions, data or arrays"
        )
    if claim.relation is Relation.EQUAL:
        return _beyond_kinks(claim, budget)
    try:
        return _worst(claim, budget) or Agreement("in the worst case that a search found")
    except Unexplained as suspicion:
        return Inconclusive(str(suspicion))
    except Unsupported as construct:
        return Inconclusive(f"a bound needs a search for its worst case, which does not cover {construct}")


def _worst(claim: Claim, budget: Budget, descending: bool = True) -> Counterexample | None:
    from stepcheck.methods import worst

    whole = prepared(claim)
    by_entry = Tuple(*claim.domain.conditions).has(Indexed)
    if not by_entry and all(case.claim.domain.is_plain and is_numeric(case.sides) for case in whole):
        return next(filter(None, (worst.worst_case(case, budget, descending) for case in whole)), None)
    if any(case.sides.has(AppliedUndef) for case in whole):
        raise Unsupported("functions that meet premises, or that act on arrays or random variables")
    return worst.worst_model(claim, budget, descending)


def _beyond_kinks(claim: Claim, budget: Budget) -> Evidence | None:
    """An equation may take another formula where data are long, or a function, matrix or law is extreme."""
    sides = claim.sides
    reach = 1 if sides.has(Entropy, Information) else DISTANT  # a few outcomes have little entropy
    kinks = sides.atoms(*KINKS, Lt, Le, Gt, Ge)
    cuts = {p.base for p in sides.atoms(Pow) if not p.exp.is_Integer} | sides.atoms(log)
    unknown = {name for name, sort in claim.domain.sorts.items() if not sort.law}
    moving = {k for k in kinks | {c for c in cuts if c.has(Add)} if not is_scalar(k) or names_in(k) & unknown}
    lengths = range_ends(Tuple(*kinks).atoms(Sum, Product)).free_symbols
    if moving & kinks or (lengths and Tuple(*kinks).has(Indexed)):
        for relation in (Relation.AT_MOST, Relation.AT_LEAST):
            try:
                with suppress(Unexplained):
                    if counterexample := _worst(replace(claim, relation=relation), budget, descending=False):
                        return counterexample
            except Unsupported:
                reach = min(reach, NEAR)
    if any(largest_constant(k) > (reach if k in kinks else DISTANT) for k in moving):
        return Inconclusive("a formula changes at a size that the test cases may not reach")
    if any(isinstance(k, sign) and k.args[0].is_Add for k in moving):
        return Inconclusive("a sign vanishes on a thin set that the test cases may miss")
    return None
