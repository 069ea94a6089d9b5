"""Whether one point meets one condition of a domain."""

import operator
from functools import lru_cache

from sympy import Add, Expr, S, Symbol, expand_multinomial
from sympy.core.relational import Relational

from stepcheck.methods.points.forms import evaluated
from stepcheck.methods.points.numbers import NO_DEADLINE, Point
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported
from stepcheck.trees import valued

ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


@lru_cache(maxsize=1024)
def excess(condition: Relational) -> Expr:
    """The left side less the right, with no pole cancelled."""
    return condition.lhs if condition.rhs == 0 else Add(condition.lhs, -condition.rhs, evaluate=False)


def meets(condition: Relational, point: Point) -> bool | None:
    """None if it cannot be told."""
    holds = ORDERS[condition.rel_op]
    left, right = (point.get(side, side) for side in condition.args)
    if left.is_Rational and right.is_Rational:
        return holds(left.p * right.q, right.p * left.q)
    ordered = condition.rel_op[0] in "<>"
    for bits in (64, 1024):
        try:
            value = evaluate(excess(condition), point, bits, NO_DEADLINE)
            both_move = ordered and condition.rhs.free_symbols
            if both_move and not evaluate(condition.rhs, point, bits, NO_DEADLINE).ball.imag.contains(0):
                return False
        except Undefined:
            return False
        except (Unresolved, Unsupported):
            return None
        ball = value.ball
        if not ball.is_finite():
            continue
        if not ball.imag.contains(0):
            return condition.rel_op == "!="
        if value.exact is not None and value.exact.is_Rational:
            return holds(value.exact.p, 0)
        if not ball.real.contains(0):
            return holds(1 if ball.real > 0 else -1, 0) if ball.imag.is_zero() or not ordered else None
        if ball.is_zero() or expand_multinomial(evaluated(valued(excess(condition), point))) is S.Zero:
            return holds(0, 0)
    return None


def is_diophantine(relation: Relational, integers: list[Symbol]) -> bool:
    """Whether it ties several of the integers, and is linear in none, so that its solutions are sparse."""
    gap = relation.lhs - relation.rhs
    if len(gap.free_symbols) < 2 or not gap.free_symbols <= set(integers):
        return False
    polynomial = gap.as_poly(*gap.free_symbols)
    return polynomial is not None and any(min(f.degree_list()) > 1 for f, _ in polynomial.factor_list()[1])
