"""Finds the small edit of the right-hand side that makes a refuted claim hold."""

from dataclasses import replace

from sympy import Basic

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.evidence import Proof
from stepcheck.methods.exact import prove


def repair(claim: Claim, budget: Budget) -> Basic | None:
    if claim.approximation or not claim.rhs.is_commutative:
        return None
    candidates = (-claim.rhs, 2 * claim.rhs, claim.rhs / 2)
    return next((c for c in candidates if isinstance(prove(replace(claim, rhs=c), budget), Proof)), None)
