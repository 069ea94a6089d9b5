"""Values from mpmath, for the few functions and arguments that Arb cannot enclose."""

from collections.abc import Callable, Sequence
from typing import Any

import mpmath
from flint import acb, arb, ctx

from stepcheck.numeric.numbers import NAN, around, is_real
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Trust

SECONDS = 1.0
LARGEST_PARAMETER = 200


def estimate(function: Callable[..., Any], args: Sequence[acb], scope: Scope) -> acb:
    """The radius is how far the value moves when the precision and the arguments change a little."""
    if any(arg.rel_one_accuracy_bits() < ctx.prec // 2 for arg in args):
        return NAN
    if not all(abs(arg) < LARGEST_PARAMETER for arg in args[:-1]):
        return NAN
    moved = [arg.mid() + arg.real.rad() for arg in args]
    values = [
        scope.budget.attempt(SECONDS, lambda at=at, more=more: _call(function, at, ctx.prec + more))  # type: ignore[misc]
        for at, more in ((args, 0), (moved, 20))
    ]
    if values[0] is None or values[1] is None:
        return NAN
    scope.lower_trust(Trust.ONE_METHOD)
    radius = 4 * abs(values[0] - values[1]) + abs(values[1]) * arb(2) ** (4 - ctx.prec)
    return around(values[1], radius, is_real(values[1]))


def _call(function: Callable[..., Any], args: Sequence[acb], bits: int) -> acb | None:
    with mpmath.workprec(bits):
        points = [
            mpmath.mpf(z.real.mid()) if is_real(z) else mpmath.mpc(z.real.mid(), z.imag.mid()) for z in args
        ]
        try:
            value = function(mpmath.mp, *points)
        except (ArithmeticError, ValueError, NotImplementedError, mpmath.libmp.NoConvergence):
            return None
        return acb(value) if mpmath.isfinite(value) else None
