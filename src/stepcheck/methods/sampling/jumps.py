"""The cases of a claim that are too thin for a sample to land in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy
from sympy import (
    Add,
    Basic,
    Derivative,
    Expr,
    I,
    Integer,
    Integral,
    KroneckerDelta,
    Limit,
    Mod,
    Mul,
    S,
    Sum,
    Tuple,
)
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.methods.points.comparison import STRICT, compare
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.finding import Status
from stepcheck.methods.points.forms import range_ends
from stepcheck.methods.points.numbers import Point, enclosure
from stepcheck.methods.points.singular import CASES, is_linear, singularities

# Each has a value on its jump that the values on the two sides need not give away.
JUMPS = (sympy.sign, sympy.Heaviside, sympy.floor, sympy.ceiling, sympy.frac, Mod, KroneckerDelta, Relational)
ON_JUMP = 1e-12
AGREEMENT = 1e-6  # a double zero is placed to only some 8 digits


def fails_on_jump(claim: Claim, near: Point, budget: Budget, within: float = ON_JUMP) -> bool:
    """Whether the claim fails at `near` once whatever almost jumps there is put exactly on its jump."""
    lhs, rhs = (trees.rewrite(side, _Snapping(near, within).on_jump) for side in claim.sides)
    found = compare(replace(claim, lhs=lhs, rhs=rhs), near, 10, budget, careful=False)
    if found.balls is None:
        return found.status is Status.FAILS and not claim.domain.defined
    left, right = found.balls
    if abs(left - right) < AGREEMENT * (1 + min(abs(right), 1000)) + ON_JUMP * abs(right):
        return claim.relation in STRICT
    return found.status is not Status.HOLDS or claim.relation is Relation.EQUAL


@dataclass(frozen=True)
class _Snapping:
    near: Point
    within: float

    def on_jump(self, node: Basic) -> Basic | None:
        if isinstance(node, (Relational, KroneckerDelta)) and self._whole(node.args[0] - node.args[1]) == 0:
            return node.func(0, 0)
        if isinstance(node, Mod) and self._whole(node.args[0] / node.args[1]) is not None:
            return S.Zero
        if isinstance(node, (Limit, Sum, Integral)):
            return node.func(trees.rewrite(node.args[0], self._rounded), *node.args[1:])
        if node.has(I) and (node.is_Pow or singularities(node).cuts(S.One)):
            return trees.build(node.func, [self._on_axis(arg) for arg in node.args])
        if isinstance(node, (*JUMPS, sympy.atan2)) or (node.is_Pow and node.base == 0):
            return trees.build(node.func, [trees.rewrite(arg, self._rounded) for arg in node.args])
        return node if isinstance(node, Derivative) else None

    def _on_axis(self, arg: Basic) -> Basic:
        for part, other, unit in ((sympy.im, sympy.re, S.One), (sympy.re, sympy.im, I)):
            if isinstance(arg, Expr) and arg.has(I) and self._whole(part(arg, evaluate=False)) == 0:
                return Mul(unit, other(arg, evaluate=False), evaluate=False)
        return trees.rewrite(arg, self.on_jump)

    def _rounded(self, node: Basic) -> Basic | None:
        if isinstance(node, (*JUMPS, Limit, Sum, Integral, Derivative)):
            return self.on_jump(node)
        if (whole := self._whole(node)) is not None or not (node.is_Add or node.is_Mul):
            return whole
        # Like terms are collected, since it may be only their common coefficient that vanishes.
        coefficients: dict[Expr, Expr] = {}
        for term in Add.make_args(node):
            fixed, rest = sympy.sift(Mul.make_args(term), self._is_fixed, binary=True)
            coefficients[Mul(*rest)] = coefficients.get(Mul(*rest), S.Zero) + Mul(*fixed)
        wholes = {rest: self._whole(coefficient) for rest, coefficient in coefficients.items()}
        if all(whole is None for whole in wholes.values()):
            return None
        return Add(
            *(
                (coefficients[rest] if whole is None else whole) * trees.rewrite(rest, self._rounded)
                for rest, whole in wholes.items()
            )
        )

    def _is_fixed(self, factor: Expr) -> bool:
        return factor.free_symbols <= self.near.keys() and not factor.has(I, *JUMPS)

    def _whole(self, expr: Basic) -> Integer | None:
        """The integer that `expr` all but equals, if it moves with the point and holds no jump of its own."""
        if not isinstance(expr, Expr) or not is_plain(expr) or expr.has(*JUMPS):
            return None
        if not expr.free_symbols or not expr.free_symbols <= self.near.keys():
            return None
        value = enclosure(expr, self.near, 256)
        if value is None or not abs(value) < 2.0**200:
            return None
        whole = round(float(value.real))
        return Integer(whole) if abs(value - whole) < self.within else None


def narrow_cases(sides: Tuple) -> Iterator[Tuple]:
    """Conditions on several symbols that a case needs at once. A search along a guard meets only one."""
    found = []
    for junction in sides.atoms(sympy.And, sympy.Or):
        parts = [
            c if isinstance(junction, sympy.And) else c.negated for c in junction.args if c.is_Relational
        ]
        parts = [c for c in parts if c.rel_op != "!="]
        is_curved = not all(is_linear(c.lhs - c.rhs) for c in parts)
        found.append(parts if is_curved else [c for c in parts if c.rel_op == "=="])
    for product in sides.atoms(Mul):
        parts = [c for factor in product.args for c in _indicated(factor)]
        found.append(parts if any(not is_linear(c.lhs - c.rhs) for c in parts) else [])
    cases = (Tuple(*sorted(conditions, key=str)) for conditions in found if len(conditions) > 1)
    yield from sorted((case for case in cases if len(case.free_symbols) > 1 or case.has(sympy.Eq)), key=str)


def vanishes_only_jointly(expr: Expr) -> bool:
    """Whether it is a sum of squares or moduli in several symbols, whose zeros no sign gives away."""
    terms = Add.make_args(expr)
    bases = [t.args[0] for t in terms if isinstance(t, sympy.Abs) or (t.is_Pow and t.exp.is_even)]
    return 1 < len(terms) == len(bases) and len(expr.free_symbols) > 1 and not all(map(is_linear, bases))


def has_far_case(sides: Tuple) -> bool:
    """Whether a case turns on a sum or an integral that grows with a symbol. No guard follows those."""
    for case in sides.atoms(*CASES, sympy.Heaviside):
        is_sign_only = isinstance(case, sympy.Abs) and not case.args[0].is_Add
        ranges = range_ends(case.atoms(Sum, sympy.Product, Integral))
        if ranges.free_symbols & sides.free_symbols and not is_sign_only:
            return True
    return False


def _indicated(factor: Basic) -> list[Relational]:
    """The condition without which an indicator is 0."""
    if isinstance(factor, KroneckerDelta):
        return [trees.related(factor.args[0], "==", factor.args[1])]
    if isinstance(factor, sympy.Heaviside):
        return [trees.related(factor.args[0], ">=", 0)]
    if isinstance(factor, sympy.Piecewise) and isinstance(condition := factor.args[0].cond, Relational):
        return [condition]
    return []
