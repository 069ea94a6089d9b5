"""Finds a divisor that holds an array or an average, and that is 0 somewhere in a claim's domain.

A case in which such a divisor is 0 has no value, so the attack leaves it out and would never report it.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

from sympy import Basic, Expr, MatPow, Mul, Ne, Piecewise, Pow, S, Symbol, Tuple, default_sort_key
from sympy.logic.boolalg import Boolean

from stepcheck import notation as n
from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain
from stepcheck.errors import DomainError
from stepcheck.evidence import Proof
from stepcheck.methods.exact import prove
from stepcheck.methods.instances.families import instances
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.model.shapes import SCALAR, Shapes, typed
from stepcheck.methods.instances.native import in_native_terms
from stepcheck.methods.instances.ranks import REGULAR
from stepcheck.methods.points.numbers import NO_VALUE, enclosure
from stepcheck.methods.points.region import generic_points, simple_points
from stepcheck.methods.points.singular import argument, factors, singularities

MAX_GROUPS = 10


def vanishing_divisors(claim: Claim, budget: Budget) -> list[Expr]:
    """Those that may be 0 where every inverse, and every conditional average, of the claim exists."""
    case, shapes = typed(in_native_terms(Instance(claim)))
    divisors = {factor for divisor in _divisors(case.sides, shapes) for factor in factors(divisor)}
    domain = case.claim.domain & Domain(conditions=tuple(_taken_for_granted(case.sides, shapes)))
    found = []
    for divisor in sorted(divisors, key=default_sort_key):
        # The variable of a density runs over its support, and one of a sum has no value outside it.
        skipped = divisor.has(n.Density, n.Pdf) or not divisor.free_symbols <= case.sides.free_symbols
        with suppress(DomainError, *NO_VALUE):
            if not (skipped or n.is_numeric(divisor)) and _may_vanish(divisor, domain, shapes, budget):
                found.append(divisor)
                domain &= Domain(conditions=(Ne(divisor, 0, evaluate=False),))
    return found


def _divisors(node: Basic, shapes: Shapes) -> Iterator[Expr]:
    if isinstance(node, Piecewise):  # its conditions may keep a divisor from 0
        return
    if node.is_Pow and node.exp.is_negative and shapes.read(node.base)[1] == SCALAR:
        yield node.base
    elif node.is_Function and node.args and (poles := singularities(node).poles(argument(node))):
        yield from poles if shapes.read(argument(node))[1] == SCALAR else ()
    for arg in node.args:
        yield from _divisors(arg, shapes)


def _taken_for_granted(sides: Tuple, shapes: Shapes) -> Iterator[Ne]:
    """Writing an inverse says that it exists, and conditioning on an event that it can happen."""
    for power in sorted(sides.atoms(Pow, MatPow), key=default_sort_key):
        if power.exp.is_negative and shapes.read(power.base)[1] != SCALAR:
            yield Ne(n.Det(power.base), 0, evaluate=False)
    for average in sorted(sides.atoms(n.Average), key=default_sort_key):
        for given in average.args[average.operands :]:
            if isinstance(average, n.Prob) if given.is_Symbol else isinstance(given, Boolean):
                yield Ne(n.Prob(given), 0, evaluate=False)


def _may_vanish(divisor: Expr, domain: Domain, shapes: Shapes, budget: Budget) -> bool:
    """It is 0 in some case, or it changes sign in a way that nothing which is kept from 0 accounts for."""
    if isinstance(prove(Claim(divisor, S.Zero, Relation.UNEQUAL, domain), budget.share(0.2)), Proof):
        return False
    if 0 in (signs := _signs(divisor, domain, budget)):
        return True
    holes = [c.lhs - c.rhs for c in domain.conditions if c.rel_op == "!="]
    holes = [hole for hole in holes if shapes.read(hole)[1] == SCALAR]
    regular = (name for name, sort in domain.sorts.items() if sort.traits & REGULAR)
    holes = list(dict.fromkeys(holes + [n.Det(Symbol(name, commutative=False)) for name in regular]))
    groups = islice((group for size in (1, 2, 3) for group in combinations(holes, size)), MAX_GROUPS)
    quotients = (Mul(divisor, *(1 / hole for hole in group), evaluate=False) for group in groups)
    return len(signs) > 1 and all(len(_signs(quotient, domain, budget)) > 1 for quotient in quotients)


def _signs(quantity: Expr, domain: Domain, budget: Budget) -> set[complex]:
    """Those that it takes in the usual cases. The sign of a complex number is its direction."""
    signs: set[complex] = set()
    for case in instances(Claim(quantity, S.Zero, Relation.UNEQUAL, domain)):
        for point in simple_points(case.claim.domain, 4) + generic_points(case.claim.domain, 3):
            if (value := enclosure(case.claim.lhs, point, 128, budget)) is not None:
                sign = 0j if value.contains(0) else complex(value.sgn())
                signs.add(complex(round(sign.real, 6), round(sign.imag, 6)))
    return signs
