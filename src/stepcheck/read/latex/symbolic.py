"""Trees to SymPy, exactly as written: evaluating x/x would lose its pole. Call this only in a worker."""

import math
from collections.abc import Callable
from fractions import Fraction

import sympy
from sympy import (
    Add,
    Derivative,
    Expr,
    Function,
    IndexedBase,
    Limit,
    Mul,
    Pow,
    Rational,
    S,
    Subs,
    Symbol,
)

from stepcheck.notation import gaussian, unnamed
from stepcheck.read.latex import dots
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import INFINITY, ZERO, E, Node, Op, has, negated, nodes, substituted

MAX_EXPONENT = 1e6  # of a number that is written out, and the largest factorial

_DERIVED: dict[str, Callable[..., Expr]] = {
    "normal_tail": lambda x: sympy.erfc(x / sympy.sqrt(2), evaluate=False) / 2,
    "normal_cdf": lambda x: sympy.erfc(-x / sympy.sqrt(2), evaluate=False) / 2,
    "logistic": lambda x: 1 / (1 + sympy.exp(-x)),
    "digamma": lambda x: sympy.polygamma(0, x, evaluate=False),
    "And": sympy.And,
}


def expression(node: Node) -> Expr:
    _refuse_huge(node)
    try:
        return _built(node)
    except (TypeError, ValueError, ArithmeticError, NotImplementedError) as error:
        raise Unreadable(f"it is not a valid expression: {str(error).strip()[:80]}") from None


def _built(node: Node) -> Expr:
    match node.op:
        case Op.NUMBER:
            return Rational(*Fraction(node.text).as_integer_ratio())
        case Op.CONSTANT:
            return getattr(sympy, node.text)
        case Op.SYMBOL:
            return Symbol(node.text)
        case Op.ADD | Op.MULTIPLY if any(map(dots.is_dots, node.args)):
            listed = [None if dots.is_dots(arg) else _built(arg) for arg in node.args]
            return dots.filled(listed, sympy.Sum if node.op is Op.ADD else sympy.Product)
        case Op.DOTS:
            raise Unreadable("the pattern of its dots is not evident")
        case Op.ORDER:
            raise Unreadable("cannot read an order term there")
        case Op.AT:
            return _at(*node.args)
        case Op.BETWEEN:
            body, variable, lower, upper = node.args
            ends = _end(body, variable, upper, "-"), _negative(_end(body, variable, lower, "+"))
            return Add(*ends, evaluate=False)
        case Op.NAMED:
            return _built(node.args[0])
        case Op.APPLY:
            return _applied(node)
    return _joined(node, [_built(arg) for arg in node.args])


def _joined(node: Node, args: list[Expr]) -> Expr:
    match node.op:
        case Op.ADD:
            return Add(*args, evaluate=False)
        case Op.NEGATE:
            return _negative(args[0])
        case Op.MULTIPLY:
            return _product(*args)
        case Op.DIVIDE:
            if args[0].is_Integer and args[1].is_Integer and args[1]:
                return Rational(*args)
            inverse = (
                Rational(1, args[1]) if args[1].is_Integer and args[1] else Pow(args[1], -1, evaluate=False)
            )
            return _product(args[0], inverse)
        case Op.POWER:
            return sympy.exp(args[1], evaluate=False) if node.args[0] == E else Pow(*args, evaluate=False)
        case Op.CALL if node.text in _DERIVED:
            return _DERIVED[node.text](*args)
        case Op.CALL if node.text in ("gcd", "lcm"):
            if not all(arg.is_Integer for arg in args):
                raise Unreadable(f"{node.text} is read only for whole numbers that are written out")
            return sympy.Integer(getattr(math, node.text)(*map(int, args)))
        case Op.CALL:
            return getattr(sympy, node.text)(*args, evaluate=False)
        case Op.ENTRY:
            return IndexedBase(node.text)[tuple(arg.doit() for arg in args)]
        case Op.COMPARE:
            return sympy.Rel(*args, node.text, evaluate=node.args[0] == node.args[1])
        case Op.CASES:
            return sympy.Piecewise(*zip(args[::2], args[1::2], strict=True), evaluate=False)
        case Op.DERIVATIVE:
            return Derivative(args[0], (args[1], args[2]), evaluate=False)
        case Op.INTEGRAL if node.text == "D":
            return gaussian(args[0], (args[1], args[2], args[3]))
        case Op.INTEGRAL | Op.SUM | Op.PRODUCT:
            head = {Op.INTEGRAL: sympy.Integral, Op.SUM: sympy.Sum, Op.PRODUCT: sympy.Product}[node.op]
            return head(args[0], tuple(args[1:]))
        case Op.LIMIT:
            return Limit(*args, dir=node.text)
    raise Unreadable("it has an integral without limits")


def _product(*factors: Expr) -> Expr:
    flat = [part for factor in factors for part in Mul.make_args(factor) if part is not S.One]
    return Mul(*flat, evaluate=False)


def _negative(value: Expr) -> Expr:
    if value.is_Number:
        return -value
    first, *rest = Mul.make_args(value)
    return _product(-first, *rest) if first.is_Rational else _product(S.NegativeOne, value)


def _applied(node: Node) -> Expr:
    _, order, *arguments = node.args
    function, args = Function(node.text), [_built(argument) for argument in arguments]
    if order == ZERO:
        return function(*args)
    if args[0].is_Symbol:
        return Derivative(function(*args), (args[0], _built(order)))
    x = Symbol("x'")
    return Subs(Derivative(function(x), (x, _built(order))), x, args[0])


def _at(body: Node, variable: Node, value: Node) -> Expr:
    if any(part.op is Op.DERIVATIVE for part in nodes(body)):
        return Subs(unnamed(_built(body)), _built(variable), _built(value))
    return _end(body, variable, value, "+")


def _end(body: Node, variable: Node, end: Node, side: str) -> Expr:
    """The value at an end, or the limit where there is none."""
    if end not in (INFINITY, negated(INFINITY)):
        value = _built(placed := substituted(body, {variable.text: end}))
        if has(placed, Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.AT):
            return value
        _refuse_huge(placed)
        if not dots.evaluated(value).has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity):
            return value
    return Limit(_built(body), _built(variable), _built(end), dir=side)


def _refuse_huge(node: Node) -> float | None:
    """The size of a number that is written out, roughly."""
    sizes = [_refuse_huge(arg) for arg in node.args]
    if node.op is Op.NUMBER:
        return float(node.text)
    growing = node.op is Op.POWER or (
        node.op is Op.CALL and node.text.startswith(("factorial", "gamma", "bin"))
    )
    if growing and (sizes[-1] or 0) > MAX_EXPONENT:
        raise Unreadable("a power or a factorial is too large to work out")
    known = [size for size in sizes if size is not None]
    if node.op is Op.CONSTANT and node != INFINITY:
        return 3.0
    if len(known) < len(sizes) or not sizes:
        return None
    try:
        match node.op:
            case Op.ADD | Op.NEGATE | Op.NAMED:
                return max(known)
            case Op.MULTIPLY:
                return math.prod(known)
            case Op.DIVIDE:
                return known[0] / known[1]
            case Op.POWER:
                return known[0] ** (-known[1] if node.args[1].op is Op.NEGATE else known[1])
            case Op.CALL if growing or node.text == "exp":
                return math.exp(known[0]) if node.text == "exp" else math.gamma(known[0] + 1)
    except OverflowError:
        return math.inf
    except ZeroDivisionError:
        pass
    return None
