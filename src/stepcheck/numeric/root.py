"""Zeros of equations that have no formula, by Newton's method with Broyden's update."""

from collections.abc import Callable, Sequence

import sympy as sp
from flint import acb, arb, arb_mat, ctx

from stepcheck.notation import Root
from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.numbers import Number, ball, from_sympy
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.value import Trust, Undefined, Unresolved

MAX_STEPS = 40
SAFETY = 16  # the error is taken to be this many of Newton's last steps

Residuals = Callable[[arb_mat], arb_mat]


def compile_root(tree: Root) -> Compiled:
    system, index = tree.args[:3], int(tree.args[3])

    def run(scope: Scope) -> Number:
        known = _REFINED.get(system)
        if known is None or known[0] < ctx.prec:
            start = known[1] if known else [ball(from_sympy(value)).real for value in system[2]]
            if len(_REFINED) > 256:
                _REFINED.clear()
            known = _REFINED[system] = ctx.prec, zero_near(system[0], system[1], start, scope)
        scope.lower_trust(Trust.STATED)
        return acb(known[1][index])

    return run


_REFINED: dict[tuple[sp.Basic, ...], tuple[int, list[arb]]] = {}  # the precision, and the unknowns


def zero_near(
    residuals: Sequence[sp.Expr], unknowns: Sequence[sp.Symbol], start: Sequence[arb], scope: Scope
) -> list[arb]:
    """A simple real zero, as sharp as the residuals allow. Raises Unresolved if none is reached."""
    compiled = [compile_tree(residual) for residual in residuals]

    def at(point: arb_mat) -> arb_mat:
        scope.check_time()
        values = {unknown: acb(x) for unknown, x in zip(unknowns, point.entries(), strict=True)}
        found = [ball(residual(Scope(values, scope.budget, careful=False))) for residual in compiled]
        if not all(value.is_finite() and value.imag.contains(0) for value in found):
            raise Undefined("not real")
        return arb_mat([[value.real] for value in found])

    try:
        return _newton(at, arb_mat([[x.mid()] for x in start]))
    except (Undefined, ZeroDivisionError):
        raise Unresolved("no simple root of the premises was reached") from None


def _size(column: arb_mat) -> arb:
    return max(x.abs_upper() for x in column.entries())


def _slopes(at: Residuals, point: arb_mat, value: arb_mat) -> arb_mat:
    """A Jacobian by differences, whose radii say whether it is known to be invertible."""
    count, step = point.nrows(), (arb(2) ** -20 * (_size(point) + arb(2) ** -10)).mid()
    moves = (arb_mat([[step * (i == k)] for i in range(count)]) for k in range(count))
    return arb_mat([((at((point + move).mid()) - value) / step).entries() for move in moves]).transpose()


def _newton(at: Residuals, point: arb_mat) -> list[arb]:
    value = at(point)
    slopes = _slopes(at, point, value).mid()
    for _ in range(MAX_STEPS + ctx.prec // 16):
        step = slopes.solve(value)
        floor = (_size(point) + 1) * arb(2) ** (8 - ctx.prec)
        if all(x.contains(0) for x in value.entries()) or _size(step) < floor:
            fresh = _slopes(at, point, value)
            error = SAFETY * _size(fresh.solve(value)) + floor
            # At a multiple root, or on a tail that only tends to zero, the error is no small share of a step.
            if error < arb(2) ** -30 * (_size(point) + arb(2) ** -10):
                return [x + arb(0, error.abs_upper()) for x in point.entries()]
            break
        step = step.mid()
        for _ in range(6):
            try:
                new = at(moved := (point - step).mid())
                break
            except Undefined:
                step = (step / 2).mid()
        else:
            break
        # Broyden's update, unless the change is lost in the residuals' error.
        if _size((new - value).mid()) > 1000 * max(x.rad() for x in new.entries()):
            row = step.transpose()
            slopes = (slopes - (new - value + slopes * step).mid() * row / (row * step)[0, 0]).mid()
        point, value = moved, new
    raise Undefined("no convergence")
