"""The value of an expression at an exact point."""

from collections.abc import Mapping
from functools import lru_cache

import sympy as sp
from flint import acb, ctx
from sympy import Basic, Expr

from stepcheck.budget import Budget, OutOfTime
from stepcheck.notation import Computed
from stepcheck.numeric import ties
from stepcheck.numeric.compiler import compile_tree, number_of
from stepcheck.numeric.numbers import ball, rational, to_sympy
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Trust, Value

GUARD_BITS = 10
# About how many times each node evaluates its body.
REPEATS = {sp.Integral: 300, sp.Sum: 30, sp.Product: 30, sp.Limit: 60, sp.Derivative: 5}


def evaluate(
    expr: Basic,
    point: Mapping[Basic, Expr],
    bits: int,
    budget: Budget,
    *,
    careful: bool = True,
    settle: bool = False,
) -> Value:
    """Works with `bits` of precision: the ball is as wide as cancellation, or the method, leaves it.

    Unless `careful`, an integral, sum or limit may rest on one method. With `settle`, exact algebra is asked
    whether the value is rational, which decides a tie. Raises Undefined, Unsupported or Unresolved.
    """
    compiled = compile_tree(expr)
    with ctx.workprec(bits + GUARD_BITS):
        scope = Scope({}, budget, careful)
        scope.values.update(
            {symbol: number_of(sp.sympify(x, strict=True), scope) for symbol, x in point.items()}
        )
        try:
            value = rational(compiled(scope))
        except SystemError as error:  # what an interruption becomes inside python-flint
            if isinstance(error.__cause__, OutOfTime):
                raise OutOfTime from None
            raise
        if settle:
            value = ties.exact_value(expr, value, scope)
        exact = not isinstance(value, acb) and scope.trust is Trust.ENCLOSED
        return Value(acb(ball(value)), scope.trust, to_sympy(value) if exact else None)


@lru_cache(maxsize=4096)
def cost(expr: Basic) -> int:
    """About how many microseconds one evaluation at 30 digits takes, judged from the tree alone."""
    inner = 1 + sum(cost(arg) for arg in expr.args if isinstance(arg, Basic))
    if isinstance(expr, sp.Integral) and (len(expr.limits) > 1 or expr.function.has(sp.Integral)):
        return 3000 + inner * 15 ** len(expr.limits) * (1 if expr.function.has(sp.Integral) else 4)
    if isinstance(expr, (Computed, sp.meijerg)):
        return inner + 1000
    return inner * REPEATS.get(type(expr), 1) ** len(getattr(expr, "limits", "1"))
