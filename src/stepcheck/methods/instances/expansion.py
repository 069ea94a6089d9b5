"""Writes sums over data, and matrix expressions, out in full."""

import operator
from functools import reduce
from random import Random

import sympy
from sympy import (
    Add,
    Basic,
    Derivative,
    Expr,
    ImmutableMatrix,
    Indexed,
    MatrixExpr,
    MatrixSymbol,
    Mul,
    Ne,
    Product,
    Rational,
    S,
    Sum,
    Symbol,
)
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck import trees
from stepcheck.methods.points.numbers import Point
from stepcheck.numeric.value import Unsupported

MAX_TERMS = 20_000
MAX_ORDER = 40  # rows of a matrix


class Singular(Exception):
    """An inverse does not exist, which puts the case outside the domain."""


class Expansion:
    def __init__(self, random: Random, style: str, variable: set[Basic]) -> None:
        self.random, self.style = random, style
        self.variable = variable  # matrices whose entries stay symbols, since derivatives are taken in them
        self.matrices: dict[Basic, ImmutableMatrix] = {}
        self.entries: dict[tuple[Basic, tuple[Expr, ...]], Symbol] = {}
        self.conditions: list[Relational] = []
        self.terms = 0

    @property
    def shown(self) -> dict[str, Basic]:
        return {str(name): matrix for name, matrix in self.matrices.items() if name not in self.variable}

    def entry(self, label: Basic, indices: tuple[Expr, ...]) -> Symbol:
        return self.entries.setdefault((label, indices), Symbol(f"{label}[{', '.join(map(str, indices))}]"))

    def draw(self, name: Basic, rows: int, columns: int) -> ImmutableMatrix:
        if max(rows, columns) > MAX_ORDER:
            raise Unsupported(f"a matrix of more than {MAX_ORDER} rows or columns")
        special = self.style if not self.matrices else "small" if self.style != "fractions" else self.style

        def value(i: int, j: int) -> Expr:
            if name in self.variable:
                return self.entry(name, (i, j))
            if special == "fractions":
                return Rational(self.random.randint(-40, 40), self.random.choice((7, 11, 13)))
            if special in ("zero", "identity") or (special == "singular" and i == 0):
                return S(int(special == "identity" and i == j))
            return S(self.random.choice((-2, -1, 1, 2, 3)))

        return self.matrices.setdefault(name, ImmutableMatrix(rows, columns, value))

    def of(self, node: Basic, values: Point) -> Basic:
        """`node` with integers for the symbols of `values`, and every matrix explicit."""
        if node in values or node in self.matrices:
            return values[node] if node in values else self.matrices[node]
        if isinstance(node, MatrixSymbol):
            return self.draw(node, *(int(self._whole(size, values)) for size in node.shape))
        if isinstance(node, Indexed):
            return self.entry(node.base.label, tuple(self._whole(index, values) for index in node.indices))
        if isinstance(node, (Sum, Product)) and (node.has(Indexed, MatrixExpr) or not node.is_commutative):
            return self._unrolled(node, node.limits, values)
        if isinstance(node, ImmutableMatrix):
            return node.applyfunc(lambda entry: self.of(entry, values))
        if isinstance(node, Derivative):
            return self._derivative(node, values)
        if type(node).__name__ in ("Commutator", "AntiCommutator"):
            return self.of(node.doit(), values)
        if not node.args:
            return node
        if isinstance(node, (Sum, Product, sympy.Integral)) and values.keys() & set(node.bound_symbols):
            return self.of(node.as_dummy(), values)
        args = [self.of(arg, values) for arg in node.args]
        if isinstance(node, MatrixExpr) or any(isinstance(arg, ImmutableMatrix) for arg in args):
            return self._matrix_node(node, args)
        return trees.build(node.func, args) if args != list(node.args) else node

    def _whole(self, expr: Expr, values: Point) -> Expr:
        value = sympy.sympify(expr).xreplace(values)
        if not value.is_Integer:
            raise Unsupported(f"{expr} as an index or a size, since it is not an integer")
        return value

    def _unrolled(self, node: Basic, limits: tuple[Basic, ...], values: Point) -> Basic:
        if not limits:
            if (count := self.terms + 1) > MAX_TERMS:
                raise Unsupported(f"sums over data with more than {MAX_TERMS} terms")
            self.terms = count
            return self.of(node.function, values)
        variable, *ends = limits[-1]
        low, high = (int(self._whole(end, values)) for end in ends)
        terms = [self._unrolled(node, limits[:-1], values | {variable: S(k)}) for k in range(low, high + 1)]
        head = Add if isinstance(node, Sum) else Mul
        if any(term.is_Matrix for term in terms):
            return self._matrix_node(head, terms)
        return head(*terms, evaluate=False)

    def _derivative(self, node: Derivative, values: Point) -> Basic:
        """With respect to a matrix, it has that matrix's shape, as in SymPy."""
        result = self.of(node.expr, values)
        for variable, count in node.variable_count:
            by, order = self.of(variable, values), self._whole(count, values)
            if by.is_Matrix and result.is_Matrix:
                if result.shape != (1, 1):
                    raise Unsupported("the derivative of a matrix with respect to a matrix")
                result = result[0, 0]
            if by.is_Matrix:
                result = by.applyfunc(lambda entry: Derivative(result, (entry, order)))  # noqa: B023
            elif result.is_Matrix:
                result = result.applyfunc(lambda entry: Derivative(entry, (by, order)))  # noqa: B023
            else:
                result = Derivative(result, (by, order))
        return result

    def _matrix_node(self, node: Basic, args: list[Basic]) -> Basic:
        head = node if isinstance(node, type) else node.func
        matrix = next((arg for arg in args if isinstance(arg, ImmutableMatrix)), None)
        try:
            if matrix is None or head is sympy.Tuple:
                return head(*args) if head is sympy.Tuple else head(*args).as_explicit()
            if issubclass(head, Add):
                unit = sympy.eye(*matrix.shape).as_immutable()
                return reduce(operator.add, (arg if arg.is_Matrix else arg * unit for arg in args))
            if issubclass(head, Mul):
                return reduce(operator.mul, args)
            if issubclass(head, (sympy.Pow, sympy.MatPow)) and (exponent := args[1].doit()).is_Integer:
                return (matrix if exponent >= 0 else self._inverse(matrix)) ** abs(exponent)
            if head is sympy.Determinant:
                return matrix.det(method="berkowitz" if matrix.free_symbols else "bareiss")
            if head is sympy.exp and max(matrix.shape) <= 2:
                return _exponential(matrix)
            if head in (sympy.transpose, sympy.adjoint, sympy.conjugate) or head.__name__ == "Dagger":
                return getattr(matrix, "adjoint" if head.__name__ == "Dagger" else head.__name__)()
            if issubclass(head, (MatrixExpr, MatrixElement, sympy.Trace)) and not issubclass(
                head, sympy.MatPow
            ):
                result = head(*args).doit(deep=False)
                return result.as_explicit().as_immutable() if result.is_Matrix else result
        except (ValueError, TypeError, IndexError, AttributeError) as error:
            raise Unsupported(f"{head.__name__} of these matrices: {error}") from None
        raise Unsupported(f"{head.__name__} of a matrix")

    def _inverse(self, matrix: ImmutableMatrix) -> ImmutableMatrix:
        rational = all(entry.is_Rational for entry in matrix)
        determinant = matrix.det(method="bareiss" if rational else "berkowitz")
        if determinant == 0:
            raise Singular
        if rational:
            return matrix.inv()
        self.conditions.append(Ne(determinant, 0, evaluate=False))
        return matrix.adjugate() / determinant


def _exponential(matrix: ImmutableMatrix) -> ImmutableMatrix:
    """Of a matrix of order 1 or 2, by the Cayley-Hamilton theorem."""
    unit = sympy.eye(matrix.rows).as_immutable()
    mean = matrix.trace() / matrix.rows
    traceless = matrix - mean * unit
    angle = sympy.sqrt(traceless.det(method="berkowitz"))
    return sympy.exp(mean) * (sympy.cos(angle) * unit + sympy.sinc(angle) * traceless)
