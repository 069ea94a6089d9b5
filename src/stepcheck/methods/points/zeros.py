"""Zeros that no formula gives: how they are located, shown to exist, and named."""

from collections.abc import Callable
from typing import Any

import sympy
from flint import acb, arb, ctx
from sympy import Basic, Expr, Float, Lambda, Symbol

from stepcheck.budget import Budget
from stepcheck.methods.points.numbers import NO_VALUE
from stepcheck.numeric.curves import curve
from stepcheck.numeric.numbers import Number, around, is_real
from stepcheck.numeric.scope import Scope

BITS = 256
SECANT_STEPS = 40
SHOWN_DIGITS = 12
# The radii, as shares of the zero's size, on which the function must be holomorphic and must hold the zero.
WIDE, NARROW = 2.0**-30, 2.0**-100


class Zero(Expr):
    """`Zero(function, near)` is the zero of a `Lambda` that the rational `near` gives to 30 digits."""

    is_commutative = True
    is_number = True

    @property
    def near(self) -> Expr:
        return self.args[1]

    def _sympystr(self, printer: Any) -> str:
        return f"the zero of {printer.doprint(self.args[0].expr)} near {self.near.evalf(SHOWN_DIGITS)}"

    def _latex(self, printer: Any) -> str:
        function, near = (printer._print(e) for e in (self.args[0].expr, self.near.evalf(SHOWN_DIGITS)))
        return rf"\text{{the zero of }} {function} \text{{ near }} {near}"

    def _eval_evalf(self, bits: int) -> Expr:
        digits, function = max(15, bits // 3), self.args[0]
        if digits <= 30:
            return self.near.evalf(digits)
        starts = (self.near, self.near * (1 + Float(10, digits) ** -25))
        return sympy.nsolve(function.expr, function.variables[0], starts, prec=digits, verify=False)


def named_zero(expr: Expr, symbol: Symbol, near: Expr) -> Zero:
    return Zero(Lambda(symbol, expr), near)


def secant(
    function: Callable[[acb], acb | None],
    start: acb,
    real: bool,
    steps: int = SECANT_STEPS,
    tolerance: float = NARROW**1.5,
) -> acb | None:
    """A place near which `function` seems to vanish. At a multiple zero it has only some 8 digits."""
    with ctx.workprec(BITS):
        old, new = start, start + (abs(start) + 2.0**-20) * 2.0**-12
        before, step = function(old), arb(1)
        for _ in range(steps):
            if before is None or (now := function(new)) is None:
                return None
            if now.contains(0):
                return new
            shift = (now.mid() * (new - old) / (now.mid() - before.mid())).mid()
            if not abs(shift) < 1000 * (1 + abs(start)):
                return None
            old, before, new = new, now, (new - (shift.real if real else shift)).mid()
            if (step := abs(shift) / max(abs(new), arb(2.0**-60))) < tolerance:
                break
        return new if step < 1e-7 or abs(new) < 1e-7 * abs(start) else None


def has_zero(expr: Basic, symbol: Symbol, values: dict[Symbol, Number], real: bool, budget: Budget) -> bool:
    """Whether `expr` is certain to vanish within `NARROW` of the value of `symbol`.

    On the real line it is continuous and changes sign. In the plane it is holomorphic, and by Cauchy's
    estimate further from 0 on a small circle than at the centre, which the minimum modulus principle forbids
    unless a zero lies inside.
    """
    centre = values[symbol]
    try:
        with ctx.workprec(BITS):
            function = curve(expr, symbol, Scope(dict(values), budget), centre if real else None)
            wide, narrow = (abs(centre).mid() * share for share in (WIDE, NARROW))
            if real:
                first, second = function(centre - narrow), function(centre + narrow)
                bound = function.at(around(centre, narrow), True)
                on_line = is_real(function(around(centre, narrow, real=True)))
                return bool(bound.is_finite() and on_line and first.real * second.real < 0)
            bound, middle = function.at(around(centre, wide), True), function(centre)
            curvature = 2 * abs(bound) * (NARROW / WIDE) ** 2
            return bool(abs(function(centre + narrow) - middle) > 2 * (curvature + abs(middle)))
    except NO_VALUE:
        return False
