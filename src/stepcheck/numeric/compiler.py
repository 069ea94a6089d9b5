"""Turns a SymPy tree, once, into a closure from a `Scope` to a `Number`."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from math import prod
from typing import Any

import sympy as sp
from flint import acb, arb, ctx, fmpq
from sympy import Basic
from sympy.core.function import AppliedUndef

from stepcheck.notation import Computed, Estimate, GaussianAverage, Named, Root
from stepcheck.numeric import ties
from stepcheck.numeric.estimates import estimate
from stepcheck.numeric.forms import arguments, entry_of, hypergeometric_series, plain
from stepcheck.numeric.functions.entry import Entry, is_gamma_pole, never
from stepcheck.numeric.numbers import (
    NAN,
    ONE,
    ZERO,
    Constant,
    Gaussian,
    Number,
    around,
    ball,
    from_sympy,
    is_zero,
    parts,
    power,
    rational,
    sign_of,
    to_sympy,
    widened,
)
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.value import Trust, Undefined, Unresolved, Unsupported

# Nodes with a module of their own, which is imported when one is first met.
DELEGATED = {
    sp.Piecewise: ("conditions", "compile_piecewise"),
    sp.KroneckerDelta: ("conditions", "compile_kronecker"),
    sp.Derivative: ("derivatives", "compile_derivative"),
    sp.Integral: ("integrals", "compile_integral"),
    sp.Sum: ("series.sums", "compile_sum"),
    sp.Product: ("series.sums", "compile_product"),
    GaussianAverage: ("integrals", "compile_integral"),
    Root: ("root", "compile_root"),
    sp.Limit: ("series.limits", "compile_limit"),
}
CONSTANTS: dict[Basic, Callable[[], arb]] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
    sp.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sp.TribonacciConstant: lambda: (1 + sum((19 + s * arb(297).sqrt()).root(3) for s in (1, -1))) / 3,
}
INFINITIES = {sp.oo: 1, -sp.oo: -1, sp.zoo: 0, sp.nan: 0}
PERIODIC_POLES = (sp.tan, sp.cot, sp.sec, sp.csc, sp.tanh, sp.coth, sp.sech, sp.csch)


@lru_cache(maxsize=1 << 14)
def compile_tree(tree: Basic) -> Compiled:
    """Raises Unsupported now, and the closure raises Undefined or Unresolved."""
    if isinstance(tree, sp.Symbol):
        return _symbol(tree)
    if tree.is_Atom:
        return _atom(tree)
    if (simpler := plain(tree)) is not tree:
        return compile_tree(simpler)
    if type(tree) in DELEGATED:
        module, name = DELEGATED[type(tree)]
        return getattr(import_module(f"stepcheck.numeric.{module}"), name)(tree)
    if (entry := entry_of(tree)) is not None:
        return _function(tree, entry)
    for kind, compile_node in () if tree.is_Matrix else _STRUCTURES.items():
        if isinstance(tree, kind):
            return compile_node(tree)
    kind_name = "the undefined function " if isinstance(tree, AppliedUndef) else ""
    raise Unsupported(f"{kind_name}{type(tree).__name__}")


def operand(tree: Basic, scope: Scope) -> Number:
    return operands([compile_tree(tree)], scope)[0]


def ball_of(tree: Basic, scope: Scope) -> acb:
    return ball(operand(tree, scope))


def number_of(exact: sp.Expr, scope: Scope) -> Number:
    """A SymPy number, in a form that lets ties at it be settled."""
    if (value := from_sympy(exact)) is not None:
        return value
    value = compile_tree(exact)(scope)
    if not isinstance(value, acb):
        return value
    constant = Constant(value)
    constant.exact = exact
    return constant


def refreshed(scope: Scope) -> Scope:
    """The scope with its irrational constants computed anew, after a rise in precision."""
    values = scope.values.items()
    return scope.bind({s: number_of(v.exact, scope) for s, v in values if isinstance(v, Constant)})


def _symbol(symbol: sp.Symbol) -> Compiled:
    def run(scope: Scope) -> Number:
        try:
            return scope.values[symbol]
        except KeyError:
            raise Unsupported(f"the symbol {symbol}, which has no value") from None

    return run


def _atom(atom: Basic) -> Compiled:
    if atom in CONSTANTS:
        constant = CONSTANTS[atom]
        return lambda scope: acb(constant())
    if atom in INFINITIES:

        def run(scope: Scope) -> Number:
            raise Undefined(f"{atom} is not a finite number", INFINITIES[atom])

        return run
    if atom is not sp.I and not atom.is_Number:
        raise Unsupported(type(atom).__name__)
    value = Gaussian(ZERO, ONE) if atom is sp.I else from_sympy(sp.Rational(atom))
    return lambda scope: value


def _add(tree: Basic) -> Compiled:
    first, *rest = terms = [compile_tree(arg) for arg in tree.args]

    def run(scope: Scope) -> Number:
        try:
            total = first(scope)
            for term in rest:
                total = total + term(scope)
        except Undefined as fault:
            if fault.infinity:
                signs = {value for value in _extended(terms, scope) if isinstance(value, int)}
                fault.infinity = signs.pop() if len(signs) == 1 else 0
            raise
        return total

    return run


def _is_infinity(tree: Basic) -> bool:
    return any(factor in (sp.oo, -sp.oo) for factor in sp.Mul.make_args(tree))


def _multiply(tree: Basic) -> Compiled:
    if _is_infinity(tree) and tree.has(sp.I):
        raise Unsupported("an infinity in a complex direction")
    first, *rest = factors = [compile_tree(arg) for arg in tree.args]

    def run(scope: Scope) -> Number:
        try:
            product = first(scope)
            for factor in rest:
                product = product * factor(scope)
        except Undefined as fault:
            if fault.infinity:
                fault.infinity = prod(sign_of(ball(value)) for value in _extended(factors, scope))
            raise
        return product

    return run


def _extended(compiled: list[Compiled], scope: Scope) -> list[Any]:
    """Each operand's value, or as an int the sign of the infinity to which it tends."""
    values: list[Any] = []
    for part in compiled:
        try:
            values.append(part(scope))
        except Undefined as fault:
            values.append(fault.infinity)
    return values


def operands(compiled: list[Compiled], scope: Scope) -> list[Number]:
    """The values of parts of a node. That a part tends to an infinity does not show that the node does."""
    try:
        return [part(scope) for part in compiled]
    except Undefined as fault:
        fault.infinity = 0
        raise


def _is_vague(value: Number) -> bool:
    return isinstance(value, acb) and value.rel_accuracy_bits() < 12


def _power(tree: Basic) -> Compiled:
    if any(map(_is_infinity, tree.args)):
        raise Unsupported("a power or a quotient of infinity; write it as a limit")
    compiled = [compile_tree(arg) for arg in tree.args]
    polynomial = tree.exp.is_Integer and tree.exp >= 0

    def run(scope: Scope) -> Number:
        try:
            args = operands(compiled, scope)
        except Undefined:
            if tree.exp.is_Integer and tree.exp < 0 and _has_gamma_pole(tree.base, scope):
                return ZERO
            raise
        value = power(*args)
        if not polynomial and _is_vague(value):
            return power(*(ties.sharpened(*pair, scope) for pair in zip(tree.args, args, strict=True)))
        return value

    return run


def _has_gamma_pole(divisor: Basic, scope: Scope) -> bool:
    """1/gamma is entire. Raises Undefined if another factor of the divisor has no value, or is zero."""
    found = False
    for factor in sp.Mul.make_args(divisor):
        if isinstance(factor, (sp.gamma, sp.factorial)):
            argument = factor.args[0] if isinstance(factor, sp.gamma) else factor.args[0] + 1
            found |= is_gamma_pole(ties.sharpened(argument, compile_tree(argument)(scope), scope))
        elif not ball(power(compile_tree(factor)(scope), -ONE)).is_finite():
            raise Unresolved("a divisor may be zero")
    return found


def _function(tree: Basic, entry: Entry) -> Compiled:
    trees = arguments(tree)
    compiled = [compile_tree(arg) for arg in trees]
    name = type(tree).__name__
    if any(map(_is_infinity, trees)):
        raise Unsupported(f"{name} at infinity; write it as a limit")

    def apply(args: list[Number]) -> Number:
        if entry.exact and (exact := entry.exact(*args)) is not None:
            return exact
        value = entry.enclose(*map(ball, args))
        if value.is_finite():
            return rational(value)
        if entry.pole(*args):
            raise Undefined(f"{name} has no finite value there")
        return NAN

    def run(scope: Scope) -> Number:
        args = operands(compiled, scope)
        value = apply(args)
        if _is_vague(value) and (entry.cut is not never or not value.is_finite()):
            sharp = [ties.sharpened(*pair, scope) for pair in zip(trees, args, strict=True)]
            if any(new is not old for new, old in zip(sharp, args, strict=True)):
                value = apply(sharp)
            if value is NAN and isinstance(tree, PERIODIC_POLES) and ties.closed_form(tree, scope) is sp.zoo:
                raise Undefined(f"{name} has a pole there")
            if value is NAN and isinstance(tree, sp.hyper) and is_zero(_modulus_squared(sharp[-1]) - 1):
                # Arb leaves the unit circle out. The series may diverge where the function has a value.
                with suppress(Undefined, Unresolved):
                    return compile_tree(hypergeometric_series(tree))(scope)
            if value is NAN and entry.estimate:
                return estimate(entry.estimate, [ball(arg) for arg in sharp], scope)
        return value

    return run


def _modulus_squared(z: Number) -> Number:
    real, imag = parts(z)
    return real * real + imag * imag


def _subs(tree: Basic) -> Compiled:
    body, points = compile_tree(tree.expr), [compile_tree(point) for point in tree.point]

    def run(scope: Scope) -> Number:
        values = operands(points, scope)
        for index, point in enumerate(tree.point):
            if isinstance(values[index], acb) and (exact := ties.closed_form(point, scope)) is not None:
                values[index] = number_of(exact, scope)
        return body(scope.bind(dict(zip(tree.variables, values, strict=True))))

    return run


def _computed(tree: Computed) -> Compiled:
    compiled = [compile_tree(arg) for arg in tree.args]

    def run(scope: Scope) -> Number:
        exact = []
        for arg, value in zip(tree.args, operands(compiled, scope), strict=True):
            if (number := to_sympy(value)) is None and (number := ties.closed_form(arg, scope)) is None:
                raise Unresolved(f"{type(tree).__name__} needs exact arguments")
            exact.append(number)
        result = _call(tree.func, tuple(exact))
        if isinstance(result, Estimate):
            scope.lower_trust(Trust.STATED)
            centre = acb(complex(result.value))
            return widened(centre, arb(float(result.error)))
        return number_of(result, scope)

    return run


@lru_cache(maxsize=1 << 14)
def _call(function: Any, args: tuple[sp.Expr, ...]) -> Any:
    native = [int(a) if a.is_Integer else Fraction(a.p, a.q) if a.is_Rational else a for a in args]
    result = function.compute(*native)
    if isinstance(result, Estimate):
        return result
    number: Any = to_sympy(result) if isinstance(result, fmpq) else sp.sympify(result, strict=True)
    if number.has(sp.Float):
        raise Unsupported(f"a float from {function.__name__}: return an exact number or an Estimate")
    return number


def _root(tree: Basic) -> Compiled:
    def run(scope: Scope) -> Number:
        error = sp.Rational(1, 2**ctx.prec)
        centre = ball(from_sympy(tree.eval_rational(error, error)))
        return around(centre, arb(2) ** -ctx.prec, tree.is_real)

    return run


_STRUCTURES: dict[type, Callable[[Any], Compiled]] = {
    sp.Add: _add,
    sp.Mul: _multiply,
    sp.Pow: _power,
    sp.Subs: _subs,
    sp.CRootOf: _root,
    Computed: _computed,
    Named: lambda tree: compile_tree(tree.body),
}
