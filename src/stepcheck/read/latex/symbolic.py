"""Trees to SymPy, exactly as written: evaluating x/x would lose its pole. Call this only in a worker."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import sympy
from sympy import Add, Derivative, Expr, Function, IndexedBase, Limit, Mul, Pow, Rational, S, Subs, Symbol

from stepcheck import special
from stepcheck.notation import gaussian, unnamed
from stepcheck.read.latex import dots
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    EULER,
    INFINITY,
    PI,
    ZERO,
    E,
    I,
    Node,
    Op,
    has,
    is_dots,
    negated,
    substituted,
)

MAX_EXPONENT = 1e6  # of a number that is written out, and the largest factorial

_KELVIN = sympy.exp(3 * sympy.pi * sympy.I / 4)
_DERIVED: dict[str, Callable[..., Expr]] = {
    "normal_tail": lambda x: sympy.erfc(x / sympy.sqrt(2), evaluate=False) / 2,
    "normal_cdf": lambda x: sympy.erfc(-x / sympy.sqrt(2), evaluate=False) / 2,
    "logistic": lambda x: 1 / (1 + sympy.exp(-x)),
    "logit": lambda x: sympy.log(x / (1 - x), evaluate=False),
    "softplus": lambda x: sympy.log(1 + sympy.exp(x), evaluate=False),
    "relu": lambda x: sympy.Max(x, 0, evaluate=False),
    "digamma": lambda x: sympy.polygamma(0, x, evaluate=False),
    "hyper": sympy.hyper,
    "hyp1f1": lambda a, b, z: sympy.hyper((a,), (b,), z),
    "ber": lambda nu, x: sympy.re(sympy.besselj(nu, x * _KELVIN, evaluate=False), evaluate=False),
    "bei": lambda nu, x: sympy.im(sympy.besselj(nu, x * _KELVIN, evaluate=False), evaluate=False),
    "bernoulli_number": lambda n: sympy.bernoulli(n, 0, evaluate=False),
    "rounded": lambda x: _rounded(x),
    "rounded_up": lambda x: sympy.floor(x + S.Half, evaluate=False),
    "rounded_to_even": lambda x: sympy.floor(x / 2 + Rational(1, 4)) + sympy.ceiling(x / 2 - Rational(1, 4)),
    "square_root": lambda x: Pow(x, S.Half, evaluate=False),
    "shifted_si": lambda x: sympy.Si(x, evaluate=False) - sympy.pi / 2,
    "incomplete_beta": lambda x, a, b: sympy.betainc(a, b, 0, x),
    "regularized_beta": lambda x, a, b: sympy.betainc_regularized(a, b, 0, x),
    "And": sympy.And,
    "Or": sympy.Or,
    "Not": lambda event: sympy.Not(event, evaluate=False),
}
_HEADS = {Op.INTEGRAL: sympy.Integral, Op.SUM: sympy.Sum, Op.PRODUCT: sympy.Product}


def expression(node: Node) -> Expr:
    """Of a tree that speaks of numbers alone."""
    return Builder().expression(node)


_ARITHMETIC = (Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER)


class Builder:
    def expression(self, node: Node) -> Expr:
        _refuse_huge(node)
        try:
            return self.built(node)
        except (TypeError, ValueError, ArithmeticError, NotImplementedError) as error:
            raise Unreadable(f"it is not a valid expression: {str(error).strip()[:80]}") from None

    def built(self, node: Node) -> Expr:
        match node.op:
            case Op.NUMBER:
                return Rational(*Fraction(node.text).as_integer_ratio())
            case Op.CONSTANT if node in (E, I, PI, EULER, INFINITY):
                return getattr(sympy, node.text)
            case Op.SYMBOL | Op.ENTRY:
                return self.name(node)
            case Op.ADD | Op.MULTIPLY if any(map(is_dots, node.args)):
                listed = [None if is_dots(arg) else self.built(arg) for arg in node.args]
                return dots.filled(listed, sympy.Sum if node.op is Op.ADD else sympy.Product)
            case Op.DOTS:
                raise Unreadable("the pattern of its dots is not evident")
            case Op.ORDER:
                raise Unreadable("cannot read an order term there")
            case Op.AT:
                return self.at(*node.args)
            case Op.BETWEEN:
                return self.between(*node.args)
            case Op.NAMED:
                return self.built(node.args[0])
            case Op.APPLY:
                return self.applied(node)
        return self.joined(node, [self.built(arg) for arg in node.args])

    def name(self, node: Node) -> Expr:
        if node.op is Op.SYMBOL:
            return Symbol(str(node.text))
        return IndexedBase(str(node.text))[self.indices(node.args)]

    def indices(self, indices: Sequence[Node]) -> tuple[Expr, ...]:
        return tuple(self.built(index).doit() for index in indices)

    def joined(self, node: Node, args: list[Expr]) -> Expr:
        if node.op in _ARITHMETIC and not all(isinstance(arg, Expr) for arg in args):
            raise Unreadable("it computes with something that is not a number")
        match node.op:
            case Op.ADD:
                return Add(*args, evaluate=False)
            case Op.NEGATE:
                return negative(args[0])
            case Op.MULTIPLY:
                return product(*args)
            case Op.DIVIDE:
                return quotient(*args)
            case Op.POWER:
                return sympy.exp(args[1], evaluate=False) if node.args[0] == E else Pow(*args, evaluate=False)
            case Op.CALL:
                return _called(node.text, args)
            case Op.TUPLE:
                return sympy.Tuple(*args)
            case Op.COMPARE:
                return sympy.Rel(*args, node.text, evaluate=node.args[0] == node.args[1])
            case Op.CASES:
                return sympy.Piecewise(*zip(args[::2], args[1::2], strict=True), evaluate=False)
            case Op.DERIVATIVE:
                return Derivative(args[0], (args[1], args[2]), evaluate=False)
            case Op.INTEGRAL if node.text == "D":
                return gaussian(args[0], (args[1], args[2], args[3]))
            case Op.INTEGRAL | Op.SUM | Op.PRODUCT:
                return _HEADS[node.op](args[0], tuple(args[1:]))
            case Op.LIMIT:
                return Limit(*args, dir=node.text)
            case Op.ANTIDERIVATIVE:
                raise Unreadable("it has an integral without limits")
        raise Unreadable("it speaks of something that is not a number")

    def function(self, node: Node) -> tuple[Callable[..., Expr], list[Expr]]:
        """The function that is applied, and its arguments."""
        return Function(str(node.text)), [self.built(argument) for argument in node.args[2:]]

    def applied(self, node: Node) -> Expr:
        (function, args), order = self.function(node), node.args[1]
        if order == ZERO:
            return function(*args)
        if len(node.args) > 3 or not args[-1].is_commutative:
            raise Unreadable(f"cannot tell by what {node.name.letter} is differentiated")
        if args[-1].is_Symbol and args[-1] not in args[:-1]:
            return Derivative(function(*args), (args[-1], self.built(order)))
        x = Symbol("x'")
        return Subs(Derivative(function(*args[:-1], x), (x, self.built(order))), x, args[-1])

    def at(self, body: Node, variable: Node, value: Node) -> Expr:
        if has(body, Op.DERIVATIVE, Op.NABLA):
            return Subs(unnamed(self.built(body)), self.built(variable), self.built(value))
        return self.end(body, variable, value, "+-")

    def between(self, body: Node, variable: Node, lower: Node, upper: Node) -> Expr:
        """A singular end is neared from the side of the other, which symbols may leave open."""
        width = dots.evaluated(self.built(upper) - self.built(lower))

        def near(end: Node, rising: str, falling: str) -> Expr:
            usual = self.end(body, variable, end, falling if _is_negative(width) else rising)
            is_open = width.free_symbols and not width.has(S.Infinity, S.NegativeInfinity, sympy.I)
            is_open = is_open and not self.has_complex_name(lower, upper)
            if not is_open or usual == (other := self.end(body, variable, end, falling)):
                return usual
            return sympy.Piecewise((other, sympy.Lt(width, 0, evaluate=False)), (usual, True), evaluate=False)

        return Add(near(upper, "-", "+"), negative(near(lower, "+", "-")), evaluate=False)

    def has_complex_name(self, *parts: Node) -> bool:
        return False

    def end(self, body: Node, variable: Node, end: Node, side: str) -> Expr:
        """The value at an end, or the limit where there is none."""
        if end not in (INFINITY, negated(INFINITY)):
            value = self.built(placed := substituted(body, {variable.text: end}))
            if has(placed, Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.AT):
                return value
            _refuse_huge(placed)
            parts = sympy.Tuple(*map(dots.evaluated, (value, *value.atoms(Pow, Function))))
            if not parts.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity):
                return value
        return Limit(self.built(body), self.built(variable), self.built(end), dir=side)


def _is_negative(width: Expr) -> bool:
    return bool(width.is_extended_negative) or S.NegativeInfinity in Add.make_args(width)


def _called(name: str, args: list[Expr]) -> Expr:
    if name in _DERIVED:
        return _DERIVED[name](*args)
    if name == "indicator" and args[0].is_Relational and args[0].rel_op in ("==", "!="):
        delta = sympy.KroneckerDelta(*args[0].args, evaluate=False)
        return delta if args[0].rel_op == "==" else Add(S.One, negative(delta), evaluate=False)
    if name == "indicator":
        return sympy.Piecewise((S.One, args[0]), (S.Zero, True), evaluate=False)
    if name in ("gcd", "lcm"):
        if not all(arg.is_Integer for arg in args):
            raise Unreadable(f"{name} is read only for whole numbers that are written out")
        return sympy.Integer(getattr(math, name)(*map(int, args)))
    if hasattr(special, name):
        return getattr(special, name)(*args)
    if name.startswith("jacobi_"):
        return special.jacobi_elliptic(name.removeprefix("jacobi_"), *args)
    if name == "pmod":
        raise Unreadable("a modulus stands where we cannot read it")
    return getattr(sympy, name)(*args, evaluate=False)


def _rounded(x: Expr) -> Expr:
    """With ties away from 0."""
    if (value := dots.evaluated(x)).is_Rational and value.q == 2:
        raise Unreadable(r"how a tie is rounded depends on convention; write it with \lfloor or \lceil")
    return product(sympy.sign(x, evaluate=False), sympy.floor(sympy.Abs(x) + S.Half, evaluate=False))


def quotient(above: Expr, below: Expr) -> Expr:
    if above.is_Integer and below.is_Integer and below:
        return Rational(above, below)
    inverse = Rational(1, below) if below.is_Integer and below else Pow(below, -1, evaluate=False)
    return product(above, inverse)


def product(*factors: Expr) -> Expr:
    flat = [part for factor in factors for part in Mul.make_args(factor) if part is not S.One]
    return Mul(*flat, evaluate=False)


def negative(value: Expr) -> Expr:
    if value.is_Number:
        return -value
    first, *rest = Mul.make_args(value)
    return product(-first, *rest) if first.is_Rational else product(S.NegativeOne, value)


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
    if node in (E, I, PI):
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
