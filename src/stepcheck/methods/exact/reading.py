"""Turns a SymPy tree into a term, showing on the way that each node of it is defined."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import cache, partial, reduce
from typing import Any

import sympy
from flint import fmpq
from sympy import Basic, Indexed, IndexedBase, Symbol
from sympy.core.function import AppliedUndef

from stepcheck.methods.exact import angles, gammas, special, steps
from stepcheck.methods.exact.algebra import at, conjugate, derivative, near, parts
from stepcheck.methods.exact.exponentials import cos, exp, sin
from stepcheck.methods.exact.field import SYMBOL, Data, Field, Question
from stepcheck.methods.exact.hypergeometric import (
    appell,
    elliptic,
    hyper,
    incomplete,
    lower_gamma,
    upper_gamma,
)
from stepcheck.methods.exact.integrals import integral
from stepcheck.methods.exact.limits import Infinite, large, limit
from stepcheck.methods.exact.powers import log, power, sqrt
from stepcheck.methods.exact.sums import product, summation
from stepcheck.methods.exact.terms import HALF, Head, Kernel, Stuck, Term

MAX_ORDER = 30  # of a derivative
ENTIRE = {"exp", "sin", "cos", "sinh", "cosh", "sinc", "erf", "erfc", "erfi", "Si", "Shi"}
ENTIRE |= {"fresnels", "fresnelc", "airyai", "airybi"}
MEROMORPHIC = {"tan", "cot", "sec", "csc", "tanh", "coth", "sech", "csch", "gamma", "factorial", "digamma"}
JUMPS = {"sign", "Heaviside", "floor", "ceiling", "frac", "Mod", "Piecewise", "arg", "atan2"}
KINKS = {"Abs", "Max", "Min"}


class Unsupported(Exception):
    """A construct that no case of the domain will make provable."""


def _cosh(x: Term) -> Term:
    return (exp(x) + exp(-x)) / 2


def _sinh(x: Term) -> Term:
    return (exp(x) - exp(-x)) / 2


def _integer(n: Term) -> Term:
    if not n.is_integer:
        raise Stuck
    return n


def _double_factorial(n: Term) -> Term:
    field = n.field
    if not (n / 2).is_integer and not ((n + 1) / 2).is_integer:
        field.stuck(_integer(n).kernels[0].term, Question.PARITY)
    odd = field.one if (n / 2).is_integer else sqrt(2 / field.pi)
    return power(field.number(2), n / 2) * gammas.gamma(n / 2 + 1) * odd


def _modulo(a: Term, b: Term) -> Term:
    return a - b * steps.floor(a / b)


FUNCTIONS: dict[str, Callable[..., Term]] = {
    "exp": exp,
    "log": lambda x, base=None: log(x) / log(base) if base else log(x),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "cot": lambda x: cos(x) / sin(x),
    "sec": lambda x: 1 / cos(x),
    "csc": lambda x: 1 / sin(x),
    "sinc": special.sinc,
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda x: _sinh(x) / _cosh(x),
    "coth": lambda x: _cosh(x) / _sinh(x),
    "sech": lambda x: 1 / _cosh(x),
    "csch": lambda x: 1 / _sinh(x),
    "asin": angles.asin,
    "acos": angles.acos,
    "atan": angles.atan,
    "atan2": angles.atan2,
    "acot": lambda x: x.field.pi / 2 if x.is_zero else angles.atan(1 / x),
    "asec": lambda x: angles.acos(1 / x),
    "acsc": lambda x: angles.asin(1 / x),
    "asinh": angles.asinh,
    "acosh": angles.acosh,
    "atanh": angles.atanh,
    "acoth": lambda x: angles.atanh(1 / x),
    "asech": lambda x: angles.acosh(1 / x),
    "acsch": lambda x: angles.asinh(1 / x),
    "re": lambda z: parts(z)[0],
    "im": lambda z: parts(z)[1],
    "conjugate": conjugate,
    "arg": lambda z: parts(log(z))[1],
    "Abs": steps.absolute,
    "sign": steps.sign,
    "Heaviside": steps.heaviside,
    "Max": lambda *args: reduce(steps.maximum, args),
    "Min": lambda *args: reduce(steps.minimum, args),
    "KroneckerDelta": steps.delta,
    "floor": steps.floor,
    "ceiling": lambda x: -steps.floor(-x),
    "frac": lambda x: x - steps.floor(x),
    "Mod": _modulo,
    "gamma": gammas.gamma,
    "loggamma": gammas.log_gamma,
    "factorial": lambda n: gammas.gamma(n + 1),
    "factorial2": _double_factorial,
    "binomial": gammas.binomial,
    "catalan": lambda n: gammas.gamma(2 * n + 1) / gammas.gamma(n + 1) / gammas.gamma(n + 2),
    "beta": lambda a, b=None: gammas.beta(a, b or a),
    "RisingFactorial": gammas.pochhammer,
    "FallingFactorial": lambda x, k: gammas.pochhammer(x - k + 1, k),
    "digamma": gammas.digamma,
    "trigamma": lambda x: gammas.polygamma(x.field.one, x),
    "polygamma": gammas.polygamma,
    "harmonic": gammas.harmonic,
    "zeta": lambda s, a=None: gammas.hurwitz(s, a or s.field.one),
    "dirichlet_eta": lambda s, a=None: (
        -special.polylog(s, -s.field.one) if a is None else s.field.stuck(s * 0)
    ),
    "bernoulli": lambda n, x=None: gammas.bernoulli(n, x or n.field.one),
    "lowergamma": lower_gamma,
    "uppergamma": upper_gamma,
    "expint": lambda nu, z: power(z, nu - 1) * upper_gamma(1 - nu, z),
    "erf": special.erf,
    "erfc": lambda x: 1 - special.erf(x),
    "erfi": lambda x: -x.field.i * special.erf(x.field.i * x),
    "Si": special.sine_integral,
    "Shi": lambda x: -x.field.i * special.sine_integral(x.field.i * x),
    "Ei": special.exponential_integral,
    "li": lambda z: special.exponential_integral(log(z)),
    "Ci": special.cosine_integral,
    "Chi": lambda z: z.field.euler + log(z) - (special.ein(z) + special.ein(-z)) / 2,
    "fresnelc": lambda z: (special.fresnel(z, 1) + special.fresnel(z, -1)) / 2,
    "fresnels": lambda z: (special.fresnel(z, 1) - special.fresnel(z, -1)) / (2 * z.field.i),
    "airyai": lambda z: special.airy(z, second=False, prime=False),
    "airybi": lambda z: special.airy(z, second=True, prime=False),
    "airyaiprime": lambda z: special.airy(z, second=False, prime=True),
    "airybiprime": lambda z: special.airy(z, second=True, prime=True),
    "besselj": special.bessel_j,
    "besseli": lambda nu, z: special.bessel_j(nu, z, 1),
    "bessely": special.bessel_y,
    "besselk": special.bessel_k,
    "hankel1": lambda nu, z: special.bessel_j(nu, z) + z.field.i * special.bessel_y(nu, z),
    "hankel2": lambda nu, z: special.bessel_j(nu, z) - z.field.i * special.bessel_y(nu, z),
    "hermite": special.hermite,
    "laguerre": lambda n, x: special.laguerre(n, x.field.zero, x),
    "assoc_laguerre": special.laguerre,
    "legendre": lambda n, x: special.gegenbauer(n, x.field.number(HALF), x),
    "gegenbauer": special.gegenbauer,
    "chebyshevt": special.chebyshev_t,
    "chebyshevu": special.chebyshev_u,
    "fibonacci": lambda n, x=None: special.lucas_pair(n)[0] if x is None else n.field.stuck(n * 0),
    "lucas": lambda n: special.lucas_pair(_integer(n))[1],
    "LambertW": special.lambert,
    "polylog": special.polylog,
    "lerchphi": special.lerch,
    "elliptic_k": lambda m: elliptic(HALF, m),
    "elliptic_e": lambda z, m=None: incomplete(1, z * 0, m, z) if m else elliptic(-HALF, z),
    "elliptic_f": lambda phi, m: incomplete(-1, m * 0, m, phi),
    "elliptic_pi": lambda n, z, m=None: (
        incomplete(-1, n, m, z) if m else incomplete(-1, n, z, z.field.pi / 2)
    ),
    "appellf1": appell,
}


def _called(function: Any, orders: tuple[int, ...], *args: Term) -> Term:
    facts = function.default_assumptions if all(arg.is_real for arg in args) else {}
    real, positive = bool(facts.get("real")), bool(facts.get("positive")) and not any(orders)

    def lowered() -> Iterator[Term]:
        for place in (place for place, order in enumerate(orders) if order):
            yield _called(function, tuple(order - (i == place) for i, order in enumerate(orders)), *args)

    head = _any_function(function, orders)
    return args[0].field.apply(head, *args, real=real, positive=positive, label=lowered)


@cache
def _any_function(function: Any, orders: tuple[int, ...]) -> Head:
    """A derivative of an undefined function. It is taken to be smooth."""

    def total(kernel: Kernel, variable: Kernel) -> Term:
        result = kernel.term.field.zero
        for position, arg in enumerate(kernel.args):
            if arg.depends_on(variable):
                raised = tuple(order + (i == position) for i, order in enumerate(orders))
                result += _called(function, raised, *kernel.args) * derivative(arg, variable)
        return result

    return Head("function", partial(_called, function, orders), total=total)


class Reader:
    def __init__(self, field: Field, values: Mapping[Symbol, Term]) -> None:
        self.field, self.values = field, values
        self.seen: dict[Basic, Term] = {}

    def with_value(self, symbol: Symbol, value: Term) -> "Reader":
        return self.with_values({symbol: value})

    def with_values(self, values: Mapping[Symbol, Term]) -> "Reader":
        other = copy(self)
        other.values, other.seen = {**self.values, **values}, {}
        return other

    def assume(self, equation: Any) -> Term:
        """What a premise says to be zero."""
        return self.read(equation.lhs) - self.read(equation.rhs)

    def gaps(self, lhs: Basic, rhs: Basic) -> Iterator[list[Term]]:
        """Lists of terms. The sides are equal if all of one list are zero."""
        yield [self.read(lhs) - self.read(rhs)]

    def read(self, node: Basic) -> Term:
        if node not in self.seen:
            self.seen[node] = self._read(node)
        return self.seen[node]

    def _read(self, node: Any) -> Term:
        field = self.field
        if node.is_Rational:
            return field.number(fmpq(int(node.p), int(node.q)))
        if isinstance(node, Symbol) and node.is_commutative and node in self.values:
            return self.values[node]
        if node.is_Matrix:
            raise Unsupported(type(node).__name__)
        if isinstance(node, (Symbol, AppliedUndef, Indexed)) and not all(
            part.is_commutative for part in (node, *node.atoms(IndexedBase))
        ):
            raise Unsupported(f"{node}, which does not commute")
        if node.is_Add:
            return field.sum(map(self.read, node.args))
        if node.is_Mul:
            return field.product(map(self.read, node.args))
        if node.is_Pow:
            return self._power(node.base, node.exp)
        if isinstance(node, AppliedUndef) and node.args:
            field.note("any smooth function as a free kernel")
            return _called(node.func, (0,) * len(node.args), *map(self.read, node.args))
        name = type(node).__name__
        if type(node).__module__.startswith("sympy.") or isinstance(node, sympy.Subs):
            if name in FUNCTIONS:
                return FUNCTIONS[name](*map(self.read, node.args))
            if name in NODES:
                return NODES[name](self, node)
        raise Unsupported(name)

    def _power(self, base: Any, exponent: Any) -> Term:
        if base is sympy.E:
            return exp(self.read(exponent))
        if isinstance(base, (sympy.gamma, sympy.factorial)) and exponent.is_Integer and exponent < 0:
            argument = self.read(base.args[0]) + (0 if isinstance(base, sympy.gamma) else 1)
            return gammas.reciprocal_gamma(argument) ** -int(exponent)
        return power(self.read(base), self.read(exponent))

    def _entry(self, node: Any) -> Term:
        indices = [_integer(self.read(index)) for index in node.indices]
        return _entry(node.base.label, *indices)

    def _ranged(self, node: Any, method: Callable[..., Term], limits: tuple[Any, ...] | None = None) -> Term:
        """An integral, a sum or a product. The outermost variable comes last."""
        limits = node.limits if limits is None else limits
        if not limits:
            return self.read(node.function)
        if len(limits[-1]) != 3:
            raise Unsupported("an indefinite integral")
        if method is integral and any(map(_differentiates_a_jump, node.function.atoms(sympy.Derivative))):
            raise Unsupported("the derivative of a jump under an integral")
        variable, low, high = limits[-1]
        sign = 1
        if low == sympy.oo or high == -sympy.oo:
            if method is not integral or low == high:
                raise Unsupported("a reversed range")
            low, high, sign = high, low, -1

        def body(value: Term) -> Term:
            return self.with_value(variable, value)._ranged(node, method, limits[:-1])

        ends = (None if low == -sympy.oo else self.read(low), None if high == sympy.oo else self.read(high))
        return method(self.field, body, *ends) * sign

    def _derivative(self, node: Any, variables: tuple[Any, ...] | None = None) -> Term:
        variables = node.variable_count if variables is None else variables
        if not variables:
            return self.read(node.expr)
        symbol, count = variables[-1]
        if (
            symbol not in self.values
            or (order := self.read(count).whole) is None
            or not 0 <= order <= MAX_ORDER
        ):
            raise Unsupported("this derivative")
        point = self.values[symbol]
        x = point.kernel
        others = (value for other, value in self.values.items() if other != symbol)
        # Where the domain is not open in the variable, what holds on it need not hold nearby.
        if (
            not x
            or x.head is not SYMBOL
            or x.integer
            or (x.real and self._is_complex(symbol))
            or x.bit & self.field.closed
            or any(v.depends_on(x) for v in others)
        ):
            x = near(point, real=not self._is_complex(symbol))
        value = self.with_value(symbol, x.term)._derivative(node, variables[:-1])
        for _ in range(order):
            value = derivative(value, x)
        return value if x is point.kernel else at(value, x, point)

    def _is_complex(self, variable: Symbol) -> bool:
        """Whether the variable of a limit or a derivative moves off the real axis."""
        return variable in self.field.complex or bool(variable.is_complex and not variable.is_real)

    def _substitution(self, node: Any) -> Term:
        values = dict(zip(node.variables, map(self.read, node.point), strict=True))
        return self.with_values(values).read(node.expr)

    def limit(self, node: Any) -> Term:
        """Raises Infinite if the limit is."""
        body, symbol, point, direction = node.args
        found = []
        in_plane = self._is_complex(symbol) and not point.is_infinite
        if in_plane and not _is_meromorphic(body, symbol):
            raise Unsupported("this limit in the complex plane")
        for side in (1,) if point.is_infinite else (1 if sign == "+" else -1 for sign in str(direction)):
            if point.is_infinite and point not in (sympy.oo, -sympy.oo):
                raise Unsupported("a limit at complex infinity")
            centre = None if point.is_infinite else self.read(point)
            counts = any(
                symbol in ends[1:] for part in body.atoms(sympy.Sum, sympy.Product) for ends in part.limits
            )
            w = large(self.field, integer=bool(symbol.is_integer or counts) and centre is None)
            value = centre + side / w.term if centre else w.term if point == sympy.oo else -w.term
            term = _finite(self.with_value(symbol, value).read, body)
            found.append(_finite(limit, term, w) if in_plane or len(str(direction)) > 1 else limit(term, w))
        if not found[0].same(found[-1]):
            raise Stuck
        return found[0]

    def _piecewise(self, node: Any) -> Term:
        for value, condition in node.args:
            if self.decide(condition):
                return self.read(value)
        raise Stuck

    def decide(self, condition: Any) -> bool:
        """Whether a condition holds, which must be the same on the whole domain."""
        field = self.field
        if condition in (sympy.true, sympy.false):
            return bool(condition)
        if isinstance(condition, (sympy.And, sympy.Or)):
            return (all if isinstance(condition, sympy.And) else any)(
                [self.decide(c) for c in condition.args]
            )
        if not condition.is_Relational:
            raise Unsupported(type(condition).__name__)
        sides = [self.read(side) for side in condition.args]
        gap, relation = sides[0] - sides[1], condition.rel_op
        if relation in ("==", "!="):
            if not gap.is_zero:
                field.require_nonzero(gap)
            return gap.is_zero == (relation == "==")
        if not all(side.is_real for side in sides):
            raise Stuck
        gap, strict = gap if relation[0] == ">" else -gap, len(relation) == 1
        if field.positive(gap) if strict else field.nonnegative(gap):
            return True
        if field.nonnegative(-gap) if strict else field.positive(-gap):
            return False
        return field.stuck(gap)


def _is_meromorphic(node: Any, z: Symbol) -> bool:
    """If so, a finite limit from one direction is the limit from all."""
    if node == z or not node.has(z):
        return True
    if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
        return all(_is_meromorphic(arg, z) for arg in node.args)
    return type(node).__name__ in ENTIRE | MEROMORPHIC and bool(node.args[0].is_polynomial(z))


def _differentiates_a_jump(node: sympy.Derivative) -> bool:
    """It would hold a delta, which cutting the interval there would lose."""
    inner = {type(part).__name__ for part in sympy.preorder_traversal(node.expr)}
    repeated = node.derivative_count != 1 or "Derivative" in inner
    kinked = bool(inner & KINKS) or any(not p.exp.is_Integer for p in node.expr.atoms(sympy.Pow))
    return bool(inner & JUMPS) or (repeated and kinked)


def _finite(method: Callable[..., Term], *args: Any) -> Term:
    """Keeps an infinite part from being taken for an infinite whole."""
    try:
        return method(*args)
    except Infinite:
        raise Stuck from None


def _entry(label: Symbol, *indices: Term) -> Term:
    field, head = indices[0].field, _entries(label)
    if not (kernel := field.find(head, *indices)):
        data = field.data.get(label, Data())
        kernel = field.new(
            head, *indices, real=data.real, integer=data.integer, lower=[*data.lower], upper=[*data.upper]
        )
        if count := len(data.choices):
            roots = field.product(kernel.term - value for value in data.choices)
            field.rewrite(kernel, count, kernel.term**count - roots)
    return kernel.term


@cache
def _entries(label: Symbol) -> Head:
    return Head("entry", partial(_entry, label))


NODES: dict[str, Callable[[Reader, Any], Term]] = {
    "Pi": lambda reader, _: reader.field.pi,
    "ImaginaryUnit": lambda reader, _: reader.field.i,
    "Exp1": lambda reader, _: exp(reader.field.one),
    "EulerGamma": lambda reader, _: reader.field.euler,
    "Catalan": lambda reader, _: reader.field.catalan,
    "GoldenRatio": lambda reader, _: (1 + sqrt(reader.field.number(5))) / 2,
    "hyper": lambda reader, node: hyper(
        [*map(reader.read, node.ap)], [*map(reader.read, node.bq)], reader.read(node.argument)
    ),
    "Indexed": Reader._entry,
    "Piecewise": Reader._piecewise,
    "UnevaluatedExpr": lambda reader, node: reader.read(node.args[0]),
    "Subs": Reader._substitution,
    "Derivative": Reader._derivative,
    "Limit": lambda reader, node: _finite(reader.limit, node),
    "Integral": lambda reader, node: _finite(reader._ranged, node, integral),
    "Sum": lambda reader, node: _finite(reader._ranged, node, summation),
    "Product": lambda reader, node: _finite(reader._ranged, node, product),
}
