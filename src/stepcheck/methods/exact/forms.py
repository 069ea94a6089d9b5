"""Other claims from which a claim follows, and which may be easier to prove."""

from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Basic, Integral, Subs, Symbol, Tuple

from stepcheck import trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.methods.exact.smoothness import is_entire
from stepcheck.methods.exact.terms import Stuck, Unsupported
from stepcheck.methods.instances import implied
from stepcheck.methods.instances.instance import Instance
from stepcheck.numeric import value

CHEBYSHEV = (sympy.chebyshevt, sympy.chebyshevu)
RAPID = (sympy.exp, sympy.gamma, sympy.factorial, sympy.binomial)


def has_indefinite_integral(claim: Claim) -> bool:
    return any(
        len(limit) < 3 for node in Tuple(claim.lhs, claim.rhs).atoms(Integral) for limit in node.limits
    )


def differentiated(claim: Claim) -> Claim:
    """Sides with indefinite integrals are equal up to a constant if their derivatives are equal."""
    try:
        derived = implied.read(Instance(claim)).claim
    except value.Unsupported:
        raise Unsupported("this indefinite integral") from None
    if any(derived.domain.kinds.get(symbol) is not kind for symbol, kind in claim.domain.kinds.items()):
        raise Stuck  # only some of its points are left
    return derived


def without_stand_ins(claim: Claim) -> Claim:
    """A derivative's variable need not carry its kind for the prover, which sees the domain."""

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, Subs) and list(map(str, node.variables)) == list(map(str, node.point)):
            kinds = [claim.domain.kinds.get(point) for point in node.point]
            if all(kind is Kind.COMPLEX for kind in kinds):
                return trees.replace(node.expr, dict(zip(node.variables, node.point, strict=True)))
        return None

    return replace(claim, lhs=trees.rewrite(claim.lhs, rule), rhs=trees.rewrite(claim.rhs, rule))


def sufficient(claim: Claim) -> Iterator[tuple[list[str], Claim]]:
    """Each with the arguments that lead from it to the claim, the most promising first."""
    sides, domain = Tuple(claim.lhs, claim.rhs), claim.domain
    if claim.relation[0] in "<>" and not any(side.is_Add or side == 0 for side in sides) and _is_rapid(sides):
        logarithms = [sympy.log(side, evaluate=False) for side in sides]
        yield ["logarithms"], replace(claim, lhs=logarithms[0], rhs=logarithms[1])
    yield [], claim
    if claim.relation is not Relation.EQUAL or not domain.is_plain or domain.defined:
        return
    for z in (z for z in domain.symbols if domain.kinds[z] is not Kind.INTEGER and sides.has(z)):
        on_circle = any(node.args[1] == z for node in sides.atoms(*CHEBYSHEV))
        if (on_circle or domain.kinds[z] is Kind.COMPLEX) and is_entire(sides, z):
            x = Symbol(z.name, real=True)
            ends = (sympy.Lt(0, x, evaluate=False), sympy.Lt(x, sympy.pi, evaluate=False)) * on_circle
            image = sympy.cos(x) if on_circle else x
            lhs, rhs = (trees.valued(side, {z: image}) for side in sides)
            narrow = domain.without({z}) & Domain({x: Kind.REAL}, ends)
            yield ["the identity theorem"], replace(claim, lhs=lhs, rhs=rhs, domain=narrow)
            return


def _is_rapid(sides: Tuple) -> bool:
    return sides.has(*RAPID) or any(power.exp.free_symbols for power in sides.atoms(sympy.Pow))
