"""Settles what no precision can: whether a ball around a pole, a jump or a branch cut is exactly on it."""

from functools import lru_cache

import sympy
from flint import acb, arb, ctx, fmpq
from sympy import Basic, Derivative, Expr, Integral, Limit, Product, Subs, Sum

from stepcheck.budget import Budget
from stepcheck.notation import Computed
from stepcheck.numeric.functions.elementary import STEPS
from stepcheck.numeric.numbers import Gaussian, Number, ball, from_sympy, longest_rational, parts, to_sympy
from stepcheck.numeric.scope import Scope

SECONDS = 0.5  # a net only: the sizes below are what bounds the work
MAX_NODES = 150
MAX_TERMS = 12
MAX_BITS = 400
DECIDING = (*STEPS, sympy.sign, sympy.Abs, sympy.Heaviside, sympy.arg, sympy.Max, sympy.Min, sympy.Rel)
Point = tuple[tuple[Basic, Expr], ...]


def closed_form(tree: Basic, scope: Scope) -> Expr | None:
    """`tree` at the scope's point as SymPy reduces it, if the point is exact and the work small."""
    symbols = _symbols(tree)
    if symbols is None:
        return None
    point = {}
    for symbol in symbols:
        value = to_sympy(scope.values[symbol])
        if value is None or longest_rational(value) > MAX_BITS:
            return None
        point[symbol] = value
    return scope.budget.attempt(SECONDS, lambda: _substituted(tree, tuple(point.items())))


def sharpened(tree: Basic, value: Number, scope: Scope) -> Number:
    """`value`, which encloses `tree`, with each part made exact that is shown to be a multiple of 1/2."""
    if not isinstance(value, acb) or not value.rad() < 2.0**-16 or not value.abs_upper() < 2.0**1000:
        return value
    near = [_halves_within(part) for part in (value.real, value.imag)]
    if near == [None, None] or (form := closed_form(tree, scope)) is None:
        return value
    sharp = list(parts(value))
    for index, halves in enumerate(near):
        if halves is not None:
            part = None if index == 0 and value.imag.is_zero() else index
            if _is_shown(form, part, sympy.Rational(int(halves), 2), scope.budget):
                sharp[index] = fmpq(halves, 2)
    if all(type(part) is fmpq for part in sharp):
        return sharp[0] + sharp[1] * Gaussian(fmpq(0), fmpq(1))
    return acb(ball(sharp[0]).real, ball(sharp[1]).real)


def exact_value(tree: Basic, value: Number, scope: Scope) -> Number:
    """As `sharpened`, but any rational that SymPy's rules give and that `value` bears out is taken too."""
    value = sharpened(tree, value, scope)
    if not isinstance(value, acb) or not value.rel_one_accuracy_bits() > 16:
        return value
    exact = None if (form := closed_form(tree, scope)) is None else from_sympy(form)
    return exact if exact is not None and value.overlaps(ball(exact)) else value


def _halves_within(x: arb) -> int | None:
    """Twice the multiple of 1/2 in an inexact ball. Arb's own rounding aborts on extreme exponents."""
    nearest = 0 if abs(x) < 0.25 else int((2 * x.mid() + 0.5).mid().floor().mid().fmpq())
    return nearest if not x.is_exact() and (2 * x).contains(nearest) else None


def _is_shown(form: Expr, part: int | None, target: Expr, budget: Budget) -> bool:
    # Simplification is slow, so it waits until more precision has failed to part the two.
    thorough = ctx.prec > 200
    return bool(budget.attempt(SECONDS, lambda: _reduces_to(form, part, target, thorough)))


@lru_cache(maxsize=4096)
def _reduces_to(form: Expr, part: int | None, target: Expr, thorough: bool) -> bool:
    gap = (form if part is None else form.as_real_imag()[part]) - target
    if gap == 0 or any(power.exp.is_Rational and abs(power.exp) > 64 for power in gap.atoms(sympy.Pow)):
        return gap == 0
    try:
        return sympy.expand(gap) == 0 or (thorough and sympy.count_ops(gap) < 30 and sympy.simplify(gap) == 0)
    except OverflowError:  # it tries to recognise a huge number
        return False


@lru_cache(maxsize=4096)
def _symbols(tree: Basic) -> tuple[Basic, ...] | None:
    nodes = list(sympy.preorder_traversal(tree))
    opaque = (Integral, Limit, Derivative, Subs, Computed)
    if len(nodes) > MAX_NODES or any(isinstance(node, opaque) for node in nodes):
        return None
    free = tree.free_symbols
    return tuple(dict.fromkeys(node for node in nodes if node.is_Symbol and node in free))


@lru_cache(maxsize=4096)
def _substituted(tree: Basic, point: Point) -> Expr | None:
    def visit(node: Basic, values: dict[Basic, Expr]) -> Basic:
        if not node.args:
            return values.get(node, node)
        if isinstance(node, (Sum, Product)):
            *inner, (index, *ends) = node.limits
            first, last = (visit(end, values) for end in ends)
            if inner or not (first.is_Integer and last.is_Integer and last - first < MAX_TERMS):
                raise OverflowError
            terms = (visit(node.function, values | {index: k}) for k in sympy.Range(first, last + 1))
            return (sympy.Add if isinstance(node, Sum) else sympy.Mul)(*terms)
        args = [visit(arg, values) for arg in node.args]
        costly = args[1:] if node.is_Pow else args if node.is_Function else []
        if any(arg.is_Rational and abs(arg) > 2000 for arg in costly) and not _is_cheap(node):
            raise OverflowError
        if isinstance(node, DECIDING) and not all(_is_plain(arg, node) for arg in args):
            raise ValueError
        return node.func(*args)

    try:
        return visit(tree, dict(point))
    except (ArithmeticError, ValueError, TypeError, RecursionError):
        return None


def _is_plain(arg: Basic, node: Basic) -> bool:
    """Whether SymPy can decide `node` at `arg` with no numerics: its floor(tanh(10**10)) is 1."""
    return arg.is_Rational or not (isinstance(node, STEPS) or arg.has(sympy.Add, sympy.Function))


def _is_cheap(node: Basic) -> bool:
    """Whether SymPy evaluates this function quickly however large its argument."""
    return node.func.__module__.startswith("sympy.functions.elementary")
