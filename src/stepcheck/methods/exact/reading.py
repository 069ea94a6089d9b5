"""Turns a SymPy tree into a term, showing on the way that each node of it is defined."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from typing import Any

import sympy
from flint import fmpq
from sympy import Basic, Indexed, IndexedBase, Symbol
from sympy.core.function import AppliedUndef

from stepcheck.methods.exact import gammas
from stepcheck.methods.exact.algebra import at, derivative, near
from stepcheck.methods.exact.arbitrary import called, entry
from stepcheck.methods.exact.exponentials import exp
from stepcheck.methods.exact.field import SYMBOL, Field
from stepcheck.methods.exact.functions import FUNCTIONS
from stepcheck.methods.exact.hypergeometric import hyper
from stepcheck.methods.exact.integrals import integral
from stepcheck.methods.exact.limits import Infinite, large, limit
from stepcheck.methods.exact.powers import power, sqrt
from stepcheck.methods.exact.smoothness import differentiates_a_jump, is_meromorphic, name_of
from stepcheck.methods.exact.sums import product, summation
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, Unsupported, require
from stepcheck.trees import is_complex_variable

MAX_ORDER = 30  # of a derivative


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
            return called(node.func, (0,) * len(node.args), *map(self.read, node.args))
        if (name := name_of(node)) in FUNCTIONS:
            return FUNCTIONS[name](*map(self.read, node.args))
        if name in NODES:
            return NODES[name](self, node)
        raise Unsupported(type(node).__name__)

    def _power(self, base: Any, exponent: Any) -> Term:
        if base is sympy.E:
            return exp(self.read(exponent))
        if isinstance(base, (sympy.gamma, sympy.factorial)) and exponent.is_Integer and exponent < 0:
            argument = self.read(base.args[0]) + (0 if isinstance(base, sympy.gamma) else 1)
            return gammas.reciprocal_gamma(argument) ** -int(exponent)
        return power(self.read(base), self.read(exponent))

    def _entry(self, node: Any) -> Term:
        indices = [self.read(index) for index in node.indices]
        require(all(index.is_integer for index in indices))
        return entry(node.base.label, *indices)

    def _ranged(self, node: Any, method: Callable[..., Term], limits: tuple[Any, ...] | None = None) -> Term:
        """An integral, a sum or a product. The outermost variable comes last."""
        limits = node.limits if limits is None else limits
        if not limits:
            return self.read(node.function)
        if len(limits[-1]) != 3:
            raise Unsupported("an indefinite integral")
        if method is integral and any(map(differentiates_a_jump, node.function.atoms(sympy.Derivative))):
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
        order = self.read(count).whole
        if symbol not in self.values or order is None or not 0 <= order <= MAX_ORDER:
            raise Unsupported("this derivative")
        point = self.values[symbol]
        if not (x := point.kernel) or not self._moves_freely(symbol, x):
            x = near(point, real=not self._is_complex(symbol))
        value = self.with_value(symbol, x.term)._derivative(node, variables[:-1])
        for _ in range(order):
            value = derivative(value, x)
        return value if x is point.kernel else at(value, x, point)

    def _moves_freely(self, symbol: Symbol, x: Kernel) -> bool:
        """Whether the domain is open in it. If not, what holds on the domain need not hold nearby."""
        if x.head is not SYMBOL or x.integer or x.bit & self.field.closed:
            return False
        tied = any(value.depends_on(x) for other, value in self.values.items() if other != symbol)
        return not tied and not (x.real and self._is_complex(symbol))

    def _is_complex(self, variable: Symbol) -> bool:
        """Whether the variable of a limit or a derivative moves off the real axis."""
        return variable in self.field.complex or is_complex_variable(variable)

    def _substitution(self, node: Any) -> Term:
        values = dict(zip(node.variables, map(self.read, node.point), strict=True))
        return self.with_values(values).read(node.expr)

    def limit(self, node: Any) -> Term:
        """Raises Infinite if the limit is."""
        body, symbol, point, direction = node.args
        if point.is_infinite:
            if point not in (sympy.oo, -sympy.oo):
                raise Unsupported("a limit at complex infinity")
            ends = [
                end
                for part in body.atoms(sympy.Sum, sympy.Product)
                for _, *pair in part.limits
                for end in pair
            ]
            w = large(self.field, integer=bool(symbol.is_integer or symbol in ends))
            return limit(_finite(self.with_value(symbol, w.term * (1 if point > 0 else -1)).read, body), w)
        if (in_plane := self._is_complex(symbol)) and not is_meromorphic(body, symbol):
            raise Unsupported("this limit in the complex plane")
        found, centre = [], self.read(point)
        for side in str(direction):
            w = large(self.field)
            term = _finite(self.with_value(symbol, centre + (1 if side == "+" else -1) / w.term).read, body)
            found.append(_finite(limit, term, w) if in_plane or len(str(direction)) > 1 else limit(term, w))
        require(found[0].same(found[-1]))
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
            clauses = [self.decide(clause) for clause in condition.args]
            return all(clauses) if isinstance(condition, sympy.And) else any(clauses)
        if not condition.is_Relational:
            raise Unsupported(type(condition).__name__)
        sides = [self.read(side) for side in condition.args]
        gap, relation = sides[0] - sides[1], condition.rel_op
        if relation in ("==", "!="):
            if not gap.is_zero:
                field.require_nonzero(gap)
            return gap.is_zero == (relation == "==")
        require(all(side.is_real for side in sides))
        gap, strict = gap if relation[0] == ">" else -gap, len(relation) == 1
        if field.above_zero(gap, strict):
            return True
        if field.above_zero(-gap, not strict):
            return False
        return field.stuck(gap)


def _finite(method: Callable[..., Term], *args: Any) -> Term:
    """Keeps an infinite part from being taken for an infinite whole."""
    try:
        return method(*args)
    except Infinite:
        raise Stuck from None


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
