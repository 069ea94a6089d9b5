"""Exact arguments that cover the whole domain."""

from sympy import Add, Basic, Mul, Rational, Symbol, expand

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.evidence import Inconclusive, Proof


def prove(claim: Claim, budget: Budget) -> Proof | Inconclusive:
    if claim.relation is Relation.EQUAL and _polynomial(claim.lhs) and _polynomial(claim.rhs):
        if budget.attempt(0.2, lambda: expand(claim.lhs - claim.rhs)) == 0:
            return Proof("polynomial normal form")
    return Inconclusive("no exact argument was found")


def _polynomial(node: Basic) -> bool:
    if node.is_Pow:
        return node.exp.is_Integer and 0 <= node.exp < 50 and _polynomial(node.base)
    return isinstance(node, (Symbol, Rational)) or (isinstance(node, (Add, Mul)) and all(map(_polynomial, node.args)))
