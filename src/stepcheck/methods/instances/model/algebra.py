"""Works out a tree in one model, to a scalar expression or a grid of them."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy
from sympy import Add, Basic, Derivative, Dummy, Expr, Mul, Ne, Pow, S, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck import notation as n
from stepcheck import trees
from stepcheck.methods.instances.model import grids, operations
from stepcheck.methods.instances.model.grids import Grid, Value, collapsed, each, grid, product, slope, total
from stepcheck.methods.instances.model.operations import by_sympy, entry_of, gradient, nth_slope, put
from stepcheck.methods.instances.model.world import World
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Trait

MAX_POWER = 1_000
FINITE = (*grids.ENTIRE, sympy.Abs, sympy.re, sympy.im, sympy.conjugate)
RANGED = (sympy.Integral, sympy.Sum, sympy.Limit, sympy.Subs)
# SymPy's names for the same operations.
SAME: dict[type, type] = {
    sympy.MatAdd: Add,
    sympy.MatMul: Mul,
    sympy.MatPow: Pow,
    sympy.Inverse: Pow,
    sympy.Transpose: n.Transposed,
    sympy.Adjoint: n.Adjoint,
    sympy.Trace: n.Tr,
    sympy.Determinant: n.Det,
    sympy.Identity: n.Eye,
}
# The operations that depend on the model, as on which of its entries are complex.
METHODS = {Pow: "power", n.Adjoint: "adjoint", sympy.conjugate: "conjugate", n.Norm: "norm", n.Inner: "inner"}


def _may_lack_a_value(node: Basic) -> bool:
    """True for any function that is not known to be finite everywhere."""
    if node.is_Pow:
        return not (node.base.is_Rational and node.base != 0) and not node.exp.is_nonnegative
    if not node.is_Function:
        return isinstance(node, (sympy.Integral, sympy.Sum, sympy.Product))
    return not isinstance(node, FINITE)


class Algebra:
    """A view of a world in which some names are `bound` to other values than the world's."""

    def __init__(self, world: World, bound: Mapping[str, Value] | None = None) -> None:
        self.world, self.bound = world, dict(bound or {})
        self.known: dict[Basic, Value] = {}

    def binding(self, values: Mapping[str, Value]) -> Any:
        return Algebra(self.world, {**self.bound, **values})

    def of(self, node: Basic) -> Value:
        if node.is_Number:
            return node
        if node not in self.known:
            self.known[node] = collapsed(self._value(node))
        return self.known[node]

    def _named(self, node: Basic) -> Value:
        name, world = node.name, self.world
        if name in self.bound:
            return self.bound[name]
        if name in world.definitions:
            value = self.of(world.definitions[name])
            shape = world.shapes.get(name, (1, 1))
            return value if grid(value).shape == shape else total([value, Grid.filled(shape, 0)])
        if Trait.FIELD in world.sort(name).traits:
            places = [self.bound.get(coordinate.name, coordinate) for coordinate in world.coordinates]
            return world.call(name, places) if name in world.shapes else sympy.Function(name)(*places)
        return world.array(name) if name in world.shapes else node

    def _value(self, node: Basic) -> Value:
        if isinstance(node, (Symbol, sympy.MatrixSymbol)):
            return self._named(node)
        if isinstance(node, sympy.BlockMatrix):
            return operations.from_blocks(
                *([self.of(block) for block in row] for row in node.blocks.tolist())
            )
        if isinstance(node, sympy.MatrixBase):
            return Grid.of(node.rows, node.cols, lambda i, j: self.of(node[i, j]))
        if not node.args or isinstance(node, n.Root):
            return node
        if isinstance(node, (Derivative, n.Gradient, n.Hessian, n.Divergence, n.Curl, n.Laplacian, n.Along)):
            return self._derivative(node)
        if isinstance(node, RANGED):
            variables = node.args[1:2] if isinstance(node, sympy.Limit) else node.variables
            if taken := [variable for variable in variables if self.of(variable) != variable]:
                raise Unsupported(f"an integral, a sum or a limit over {taken[0]}, which is no plain number")
        if isinstance(node, sympy.Lambda):
            return sympy.Lambda(node.signature, self.of(node.expr))
        args, head = [self.of(arg) for arg in node.args], SAME.get(node.func, node.func)
        operation = operations.OPERATIONS.get(head) or (head in METHODS and getattr(self, METHODS[head]))
        if operation and (head not in (Add, Mul, Pow) or args != list(node.args)):
            return operation(*args)
        if isinstance(node, AppliedUndef):
            flat = [entry for arg in args for entry in grid(arg).entries]
            return self.world.call(node.name, flat) if node.name in self.world.shapes else node.func(*flat)
        if isinstance(node, Tuple) and not isinstance(
            node, sympy.functions.elementary.piecewise.ExprCondPair
        ):
            return _Row(args) if any(isinstance(arg, Grid) for arg in args) else Tuple(*args)
        if isinstance(node, (sympy.MatrixExpr, MatrixElement)) or type(node).__name__ == "DotProduct":
            return by_sympy(node, args)
        if not any(isinstance(arg, (Grid, _Row)) for arg in args):
            if isinstance(node, n.Operation):
                raise Unsupported(f"{node}")
            node = trees.build(head, args) if args != list(node.args) else node
            self._note_if_partial(node)
            return node
        return self._function(node, args)

    def _note_if_partial(self, node: Basic) -> None:
        if _may_lack_a_value(node) and node.free_symbols <= self.world.domain.kinds.keys():
            self.world.partial_terms.append(node)

    def _function(self, node: Basic, args: list[Value]) -> Value:
        first, *rest = args
        if isinstance(node, sympy.Abs) and 1 in first.shape:
            return self.norm(first)
        if isinstance(first, Grid) and not any(isinstance(arg, (Grid, _Row)) for arg in rest):
            if isinstance(node, (*RANGED, sympy.re, sympy.im)) or (node.is_Function and 1 in first.shape):
                return first.map(lambda entry: trees.build(node.func, [entry, *rest]))
            if node.is_Function and not rest and not isinstance(node, sympy.Abs):
                if isinstance(node, sympy.log) and node.args[0].has(sympy.exp) and first != first.T:
                    self.world.weakness = "the eigenvalues of a larger exponent may cross the logarithm's cut"
                return first.function(lambda value: node.func(value, evaluate=False))
        raise Unsupported(f"{type(node).__name__} of a matrix")

    def conjugate(self, value: Value) -> Value:
        return each(value, self.world.conjugate)

    def adjoint(self, value: Value) -> Value:
        return grid(value).T.map(self.world.conjugate)

    def inverse(self, value: Value) -> Value:
        """A case in which the inverse does not exist is outside the domain."""
        if (determinant := grid(value).det()).free_symbols:
            self.world.needs(Ne(determinant, 0, evaluate=False))
        return collapsed(grid(value).inverse())

    def power(self, base: Value, exponent: Value) -> Value:
        if isinstance(exponent, Grid):
            if isinstance(base, Grid):
                raise Unsupported("a matrix to the power of a matrix")
            return grid(product([sympy.log(base), exponent])).function(sympy.exp)
        whole = exponent.doit() if exponent.is_number else exponent
        if not isinstance(base, Grid):
            if whole.is_Integer and abs(whole) <= MAX_POWER and base.is_number and not base.is_Rational:
                return grids.times(*[base if whole > 0 else grids.reciprocal(base)] * abs(int(whole)))
            written = Pow(base, -1 if whole.is_negative else exponent, evaluate=False)
            if not self.world.shapes:
                self._note_if_partial(written)
            if base == 0 and whole.is_negative:
                raise grids.Singular
            return Pow(base, exponent, evaluate=bool(whole.is_Integer and abs(whole) <= MAX_POWER))
        if 1 in base.shape:
            return self.inner(base, base) if whole == 2 else base.map(lambda entry: entry**exponent)
        if not whole.is_Integer:
            return base.function(lambda value: Pow(value, exponent, evaluate=False))
        if abs(whole) > MAX_POWER:
            raise Unsupported(f"a power of a matrix above {MAX_POWER}")
        factors = [base if whole > 0 else self.inverse(base)] * abs(int(whole)) if whole else []
        return product(factors) if factors else Grid.diagonal([1] * base.shape[0])

    def inner(self, first: Value, second: Value) -> Expr:
        pairs = zip(grid(first).entries, grid(second).entries, strict=True)
        return Add(*(grids.times(self.world.conjugate(a), b) for a, b in pairs))

    def norm(self, value: Value, order: Expr | None = None) -> Expr:
        matrix = grid(value)
        if order is None or (order == 2 and 1 in matrix.shape):
            if any(self.world.conjugate(entry) != entry and entry.free_symbols for entry in matrix.entries):
                return sympy.sqrt(Add(*(sympy.Abs(entry, evaluate=False) ** 2 for entry in matrix.entries)))
            return sympy.sqrt(self.inner(matrix, matrix))
        sizes = matrix.map(lambda entry: sympy.Abs(entry, evaluate=entry.is_Rational))
        if 1 in matrix.shape and order is S.Infinity:
            return _largest(sizes.entries)
        if 1 in matrix.shape:
            return Add(*(size**order for size in sizes.entries)) ** (1 / order)
        if order in (1, S.Infinity):
            return _largest([Add(*line) for line in (sizes.T if order == 1 else sizes).rows])
        if order != 2 or min(matrix.shape) != 2:
            raise Unsupported(f"the {order}-norm of a matrix of shape {matrix.shape}")
        pair = (self.adjoint(matrix), matrix)
        gram = product(pair if matrix.shape[1] == 2 else pair[::-1])
        spread = self.norm(Grid.column([gram[0, 0] - gram[1, 1], 2 * gram[0, 1]]))
        return sympy.sqrt((gram.trace() + spread) / 2)

    def _derivative(self, node: Basic) -> Value:
        if isinstance(node, Derivative):
            (variable, count), *others = reversed(node.variable_count)
            inner = Derivative(node.expr, *reversed(others)) if others else node.expr
            if isinstance(variable, (n.Entry, MatrixElement)) and count == 1:
                indices = [
                    self.of(index) + isinstance(variable, MatrixElement) for index in variable.args[1:]
                ]
                return self._slopes(
                    inner, variable.args[0], lambda f, x: each(f, lambda e: slope(e, entry_of(x, *indices)))
                )
            if getattr(variable, "name", None) in self.world.shapes and count == 1:
                return self._slopes(inner, variable, gradient)
            if self.of(variable) != variable:  # it is random, or is defined
                return self._slopes(
                    inner, variable, lambda f, x: each(f, lambda e: nth_slope(e, x[0, 0], count))
                )
            value = self.of(inner)
            return node if value == inner else each(value, lambda entry: nth_slope(entry, variable, count))
        operation = operations.DERIVATIVES[type(node)]
        if len(node.args) == 2 and not isinstance(node, n.Along):
            return self._slopes(node.args[0], node.args[1], operation)
        space = Grid.column(self.world.coordinates[:3])
        value = operation(self.of(node.args[0]), space)
        if isinstance(node, n.Along):
            direction = grid(self.of(node.args[1]))
            value = grid(value).T @ Grid.column([*direction.entries, S.Zero][:3])
        return value

    def _slopes(self, body: Basic, variable: Basic, operation: Callable[[Value, Grid], Value]) -> Value:
        """All entries of `variable` move freely, whatever its traits, and then take their values."""
        if not isinstance(variable, (Symbol, sympy.MatrixSymbol)):
            raise Unsupported(f"a derivative with respect to {variable}")
        at = grid(self.of(variable))
        if any(self.world.conjugate(entry) != entry for entry in at.entries):
            raise Unsupported("a derivative with respect to a complex vector or matrix")
        moving, before = at.map(lambda _: Dummy("entry")), len(self.world.premises)
        value = operation(self.binding({variable.name: collapsed(moving)}).of(body), moving)
        values = dict(zip(moving.entries, at.entries, strict=True))
        needed, self.world.premises = self.world.premises[before:], self.world.premises[:before]
        self.world.needs(*(trees.on_sides(r, lambda side: put(side, values)) for r in needed))
        return each(value, lambda entry: put(entry, values))


class _Row(list[Value]):
    """A tuple that holds grids."""


def _largest(values: list[Expr]) -> Expr:
    return sympy.Max(*values, evaluate=all(value.is_Rational for value in values))
