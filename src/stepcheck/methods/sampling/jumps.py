"""The value of a claim on a jump whose place is known only to many digits."""

from dataclasses import replace
from functools import partial

import sympy
from sympy import Add, Basic, Expr, Integer, KroneckerDelta, Limit, Mod, S
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.methods.points.comparison import STRICT, compare
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.finding import Status
from stepcheck.methods.points.numbers import Point, enclosure

# Each has a value on its jump that the values on the two sides need not give away.
JUMPS = (sympy.sign, sympy.Heaviside, sympy.floor, sympy.ceiling, sympy.frac, Mod, KroneckerDelta, Relational)
ON_JUMP = 1e-12
AGREEMENT = 1e-6  # a double zero is placed to only some 8 digits


def fails_on_jump(claim: Claim, near: Point, budget: Budget) -> bool:
    """Whether the claim fails at `near` once whatever almost jumps there is put exactly on its jump."""
    lhs, rhs = (trees.rewrite(side, partial(_on_jump, near=near)) for side in claim.sides)
    found = compare(replace(claim, lhs=lhs, rhs=rhs), near, 10, budget, careful=False)
    if found.balls is None:
        return found.status is Status.FAILS and not claim.domain.defined
    left, right = found.balls
    if abs(left - right) < AGREEMENT * (1 + abs(right)):
        return claim.relation in STRICT
    return found.status is not Status.HOLDS or claim.relation is Relation.EQUAL


def _on_jump(node: Basic, near: Point) -> Basic | None:
    if isinstance(node, (Relational, KroneckerDelta)) and _whole(node.args[0] - node.args[1], near) == 0:
        return node.func(0, 0)
    if isinstance(node, Mod) and _whole(node.args[0] / node.args[1], near) is not None:
        return S.Zero
    if isinstance(node, (*JUMPS, Limit)):
        return trees.build(node.func, [trees.rewrite(arg, partial(_rounded, near=near)) for arg in node.args])
    return None


def _rounded(node: Basic, near: Point) -> Basic | None:
    if isinstance(node, JUMPS):
        return _on_jump(node, near)
    if (whole := _whole(node, near)) is not None or not node.is_Add:
        return whole
    fixed = [term for term in node.args if term.free_symbols <= near.keys()]
    if 1 < len(fixed) < len(node.args) and (whole := _whole(Add(*fixed), near)) is not None:
        rest = (trees.rewrite(term, partial(_rounded, near=near)) for term in node.args if term not in fixed)
        return Add(whole, *rest)
    return None


def _whole(expr: Basic, near: Point) -> Integer | None:
    """The integer that `expr` all but equals, if it moves with the point and holds no jump of its own."""
    if not isinstance(expr, Expr) or not is_plain(expr) or expr.has(*JUMPS):
        return None
    if not expr.free_symbols or not expr.free_symbols <= near.keys():
        return None
    value = enclosure(expr, near, 256)
    whole = None if value is None else (value.real.mid() + 0.5).floor().unique_fmpz()
    return Integer(int(whole)) if whole is not None and abs(value - whole) < ON_JUMP else None
