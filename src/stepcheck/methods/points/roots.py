"""Exact places where an expression may take a given value. They are places to look at, and prove nothing."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import sympy
from sympy import Add, Dummy, Expr, I, Mul, Poly, Pow, Rational, S, Symbol, pi
from sympy.polys.polyerrors import BasePolynomialError

from stepcheck import trees

MAX_ROOTS = 8
MAX_DEGREE = 12
MAX_OPERATIONS = 40
MAX_SYMBOLS = 5
MAX_POWER = 10**4  # SymPy writes a power of a fraction out, in one call that nothing can interrupt

DIRECTIONS = (S.One, S.NegativeOne, I, -I, (3 + 4 * I) / 5, (-4 - 3 * I) / 5)
OFFSETS = (S.Zero, S.One, S.NegativeOne, Rational(5, 2), Rational(-1, 3))

Inverse = Callable[[Expr], list[Expr]]
REAL_INVERSES: dict[type, Inverse] = {
    sympy.exp: lambda t: [sympy.log(t)],
    sympy.log: lambda t: [] if t.has(sympy.log) and _is_vast(*t.atoms(Rational)) else [sympy.exp(t)],
    sympy.sin: lambda t: [u := sympy.asin(t), pi - u, -pi - u, u + 2 * pi],
    sympy.cos: lambda t: [u := sympy.acos(t), -u, 2 * pi - u, u - 2 * pi],
    sympy.tan: lambda t: [u := sympy.atan(t), u + pi, u - pi],
    sympy.cot: lambda t: [u := sympy.acot(t), u + pi, u - pi],
    sympy.sinh: lambda t: [sympy.asinh(t)],
    sympy.cosh: lambda t: [u := sympy.acosh(t), -u],
    sympy.tanh: lambda t: [sympy.atanh(t)],
    sympy.asin: lambda t: [sympy.sin(t)],
    sympy.acos: lambda t: [sympy.cos(t)],
    sympy.atan: lambda t: [sympy.tan(t)],
    sympy.asinh: lambda t: [sympy.sinh(t)],
    sympy.acosh: lambda t: [sympy.cosh(t)],
    sympy.atanh: lambda t: [sympy.tanh(t)],
    sympy.Abs: lambda t: [t, -t],
    sympy.re: lambda t: [t],
    sympy.conjugate: lambda t: [sympy.conjugate(t)],
    sympy.floor: lambda t: [t, t + 1],
    sympy.ceiling: lambda t: [t, t - 1],
    sympy.erf: lambda t: [t] if t == 0 else [],
    sympy.sign: lambda t: [S.Zero],
    sympy.sinc: lambda t: [pi, -pi] if t == 0 else [S.Zero],
    sympy.LambertW: lambda t: [t * sympy.exp(t)],
}
COMPLEX_INVERSES: dict[type, Inverse] = REAL_INVERSES | {
    sympy.exp: lambda t: [u := sympy.log(t), u + 2 * pi * I, u - 2 * pi * I],
    sympy.sinh: lambda t: [u := sympy.asinh(t), pi * I - u],
    sympy.tanh: lambda t: [u := sympy.atanh(t), u + pi * I],
    sympy.Abs: lambda t: [t * direction for direction in DIRECTIONS],
    sympy.re: lambda t: [t + I * offset for offset in OFFSETS],
    sympy.im: lambda t: [I * t + offset for offset in OFFSETS],
    sympy.arg: lambda t: [size * (sympy.cos(t) + I * sympy.sin(t)) for size in (1, 2, S.Half)],
}


@lru_cache(maxsize=4096)
def roots(expr: Expr, target: Expr, symbol: Symbol, is_complex: bool) -> tuple[Expr, ...]:
    """Values of `symbol`, in terms of the other symbols, at which `expr` may equal `target`."""
    if target.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity):
        return ()
    if expr == symbol:
        return (target,)
    found = [
        root
        for inner, value in _peeled(expr, target, symbol, is_complex)
        for root in roots(inner, value, symbol, is_complex)
    ]
    return tuple(dict.fromkeys(found))[:MAX_ROOTS]


def _peeled(expr: Expr, target: Expr, symbol: Symbol, is_complex: bool) -> list[tuple[Expr, Expr]]:
    """Simpler equations whose solutions solve `expr = target`."""
    moving = [arg for arg in expr.args if arg.has(symbol)]
    still = [arg for arg in expr.args if arg not in moving]
    if isinstance(expr, Add) and len(moving) == 1:
        return [(moving[0], target - Add(*still))]
    if isinstance(expr, Mul) and target == 0:
        return [(factor, target) for factor in moving]
    if isinstance(expr, Mul) and len(moving) == 1:
        return [(moving[0], target / Mul(*still))]
    if isinstance(expr, Pow) and target == 0:
        return [] if expr.exp.is_negative or expr.base not in moving else [(expr.base, target)]
    if isinstance(expr, Pow) and still == [expr.exp]:
        if target != 1 and _is_vast(1 / expr.exp):
            return []
        root, turns = target ** (1 / expr.exp), [1, -1] if expr.exp.is_even else [1]
        if is_complex and expr.exp.is_Integer and abs(expr.exp) <= MAX_ROOTS:
            turns = [S.NegativeOne ** (2 * k / expr.exp) for k in range(abs(expr.exp))]
        elif expr.exp.is_odd and not is_complex:  # the principal root of a negative number is not real
            return [(expr.base, value) for value in (root, -((-target) ** (1 / expr.exp)))]
        return [(expr.base, turn * root) for turn in turns]
    if isinstance(expr, Pow) and still:
        return [(expr.exp, sympy.log(target) / sympy.log(expr.base))]
    if isinstance(expr, (sympy.Max, sympy.Min)):
        return [(arg, target) for arg in moving]
    if inverse := (COMPLEX_INVERSES if is_complex else REAL_INVERSES).get(expr.func):
        return [(expr.args[0], value) for value in inverse(target)]
    return _algebraic(expr - target, symbol) if isinstance(expr, (Add, Mul)) and moving else []


def root_at(root: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """With values for the other symbols. A vast power is left as it stands."""
    exponents = (power.exp.xreplace(values) for power in root.atoms(Pow) if not power.exp.is_Number)
    return trees.replace(root, values) if _is_vast(*exponents) else root.xreplace(values)


def _is_vast(*exponents: Expr) -> bool:
    return any(exponent.is_Rational and abs(exponent) > MAX_POWER for exponent in exponents)


def _algebraic(expr: Expr, symbol: Symbol) -> list[tuple[Expr, Expr]]:
    """Solves a rational function of the symbol, or of one function of it."""
    kernels = _kernels(expr, symbol)
    if len(kernels) != 1 or sum(1 for _ in sympy.preorder_traversal(expr)) > 3 * MAX_OPERATIONS:
        return []
    if any(power.exp.is_Integer and abs(power.exp) > MAX_DEGREE for power in expr.atoms(Pow)):
        return []
    if len(expr.free_symbols) > MAX_SYMBOLS and expr.has(Pow):  # factoring would take seconds
        return []
    kernel, unknown = kernels.pop(), Dummy()
    try:
        polynomial = Poly(expr.xreplace({kernel: unknown}).as_numer_denom()[0], unknown)
        factors = [polynomial] if polynomial.degree() <= 1 else [f for f, _ in polynomial.factor_list()[1]]
    except (BasePolynomialError, ZeroDivisionError):  # the second for a denominator such as 0 + 0
        return []
    values = []
    for factor in factors:
        match factor.all_coeffs():
            case [a, b]:
                values.append(-b / a)
            case [a, b, c]:
                values += [(-b + sign * sympy.sqrt(b * b - 4 * a * c)) / (2 * a) for sign in (1, -1)]
            case [a, *between, c] if not any(between):
                values += [sign * (sign * -c / a) ** Rational(1, factor.degree()) for sign in (1, -1)]
    return [(kernel, value) for value in values]


def _kernels(expr: Expr, symbol: Symbol) -> set[Expr]:
    if not expr.has(symbol):
        return set()
    if isinstance(expr, (Add, Mul)) or (isinstance(expr, Pow) and expr.exp.is_Integer):
        return set().union(*(_kernels(arg, symbol) for arg in expr.args))
    return {expr}
