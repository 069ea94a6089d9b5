"""Infers the sizes of vectors and matrices from their use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise, product
from typing import Any

import sympy
from sympy import Add, Basic, Derivative, Dummy, Expr, Mul, S, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck import notation as n
from stepcheck import trees
from stepcheck.methods.instances.instance import Instance
from stepcheck.sorts import SQUARE, Form, Layout, ShapeError, Sort

Shape = tuple[Expr, Expr]
Typed = tuple[Basic, Shape]  # a tree, with its identities sized and its layout settled, and its shape
SCALAR: Shape = (S.One, S.One)
SPACE = S(3)
MAX_TRIES = 200


class Size(Dummy):
    """A size that the claim leaves open."""


def block_sizes(
    cells: Sequence[Sequence[Any]], same: Callable[[Any, Any], None]
) -> tuple[list[Any], list[Any]]:
    """The heights and widths of blocks. A cell is a shape, None for a 0, or () for another scalar."""
    heights, widths = [None] * len(cells), [None] * len(cells[0])
    places = [(i, j, cell) for i, row in enumerate(cells) for j, cell in enumerate(row)]
    for i, j, cell in sorted(
        (place for place in places if place[2] is not None), key=lambda place: not place[2]
    ):
        size = heights[i] or widths[j] or S.One
        height, width = cell or (size, size)
        heights[i], widths[j] = heights[i] or height, widths[j] or width
        same(heights[i], height)
        same(widths[j], width)
    return [size or S.One for size in heights], [size or S.One for size in widths]


class Shapes:
    def __init__(self, sorts: Mapping[str, Sort], layout: Layout | None) -> None:
        self.sorts, self.layout = sorts, layout or Layout.MIXED
        self.bound: dict[Expr, Expr] = {}
        self.agreeing: list[tuple[Expr, Expr]] = []  # sizes that must be equal, but that name no one size
        self.ranges: dict[Basic, Expr] = {}  # of the sums around the node that is being read
        self.open: list[Size] = []
        self.small = False  # it takes a function of a matrix, for which there is a formula at two rows only
        self.fits = True  # the sides can have one shape
        self.of_name = {name: self._declared(sort) for name, sort in sorted(sorts.items()) if sort.is_array}

    def _new(self) -> Size:
        self.open.append(Size("size"))
        return self.open[-1]

    def _declared(self, sort: Sort) -> Shape:
        if sort.form is Form.VECTOR:
            if sort.size[1:] not in ((), (1,)):
                raise ShapeError(f"a vector cannot be {sort.size[0]} x {sort.size[1]}")
            return (sort.size[0] if sort.size else self._new()), S.One
        rows, columns = sort.size or (self._new(), self._new())
        if sort.traits & SQUARE or sort.form is Form.OPERATOR:
            self.same(rows, columns, f'"{sort}"')
        return rows, columns

    @property
    def free(self) -> list[Size]:
        """The open sizes that can be chosen at will."""
        return [size for size in self.open if size not in self.bound]

    def resolved(self, size: Expr) -> Expr:
        return trees.rewrite(
            size, lambda part: self.resolved(self.bound[part]) if part in self.bound else None
        )

    def same(self, first: Expr, second: Expr, place: object) -> None:
        first, second = sorted(
            map(self.resolved, (first, second)), key=lambda size: not isinstance(size, Size)
        )
        if first == second or (not Tuple(first, second).has(Size) and (first - second).doit().expand() == 0):
            return
        if isinstance(first, Size) and second != 1 and not second.has(first):
            self.bound[first] = second
        elif first.func is second.func and len(first.args) == len(second.args) > 0:
            for pair in zip(first.args, second.args, strict=True):
                self.same(*pair, place)
        elif second != 1 and Tuple(first, second).has(Size):
            self.agreeing.append((first, second))
        else:
            raise ShapeError(f"the sizes do not fit in {place}")

    def _alike(self, first: Shape, second: Shape, place: Basic) -> None:
        for one, other in zip(first, second, strict=True):
            self.same(one, other, place)

    def joined(self, left: Typed, right: Typed, place: Basic) -> Shape:
        """The shape of a sum or an equation. A scalar beside a matrix is a multiple of the identity."""
        (scalar, first), (_, second) = sorted((left, right), key=lambda typed: typed[1] != SCALAR)
        if first != SCALAR:
            self._alike(first, second, place)
        elif scalar != 0:
            self.same(*second, place)
        return second

    def relation(self, relation: Relational) -> Relational:
        left, right = map(self.read, relation.args)
        if relation.rel_op == "==":
            self.joined(left, right, relation)
        return relation.func(left[0], right[0], evaluate=False)

    def sides(self, lhs: Basic, rhs: Basic) -> tuple[Basic, Basic]:
        """If they cannot have one shape, the claim is false, but that is no error."""
        if isinstance(lhs, Tuple) and isinstance(rhs, Tuple) and len(lhs) == len(rhs):
            pairs = [self.sides(*pair) for pair in zip(lhs, rhs, strict=True)]
            return Tuple(*(left for left, _ in pairs)), Tuple(*(right for _, right in pairs))
        left, right = self.read(lhs), self.read(rhs)
        before = dict(self.bound), list(self.agreeing)
        try:
            self.joined(left, right, lhs)
        except ShapeError:
            self.bound, self.agreeing, self.fits = *before, False
        return left[0], right[0]

    def chosen(self, wanted: Sequence[int], values: Mapping[Symbol, Expr]) -> dict[Symbol, Expr] | None:
        """`values`, and one for each open size: those `wanted` in turn, if the sizes then agree."""
        free = self.free
        usual = tuple(min(wanted[k % len(wanted)], 2 if self.small else 9) for k in range(len(free)))
        for sizes in islice(chain([usual], product((2, 3, 4, 1, 6), repeat=len(free))), MAX_TRIES):
            point = {**values, **dict(zip(free, map(S, sizes), strict=True))}
            if all(
                (self.resolved(a) - self.resolved(b)).xreplace(point).doit() == 0 for a, b in self.agreeing
            ):
                return point | {size: self.resolved(size).xreplace(point).doit() for size in self.bound}
        return None

    def read(self, node: Basic) -> Typed:
        if isinstance(node, (Symbol, sympy.MatrixSymbol)) or not node.args or isinstance(node, sympy.Indexed):
            if isinstance(node, (n.Eye, n.Ones)):
                return self.read(node.func(self._new()))
            name = getattr(node, "name", "") if node.is_Atom or node.is_Matrix else ""
            return node, self.of_name.get(name, SCALAR)
        if isinstance(node, (sympy.MatrixExpr, sympy.MatrixBase)):
            self.small |= any(p.exp.is_number and not p.exp.is_Integer for p in node.atoms(sympy.MatPow))
            return node, Tuple(*node.shape).args
        if isinstance(node, (sympy.Trace, sympy.Determinant, MatrixElement)):
            return node, SCALAR
        if isinstance(node, (n.Gradient, n.Partial)):
            return self._derivative(node)
        if isinstance(node, Derivative) and any(self.read(v)[1] != SCALAR for v, _ in node.variable_count):
            return self.read(_by_arrays(node, lambda variable: self.read(variable)[1] != SCALAR))
        outer = self.ranges
        if isinstance(node, (sympy.Sum, sympy.Product)):
            self.ranges = outer | {index: high for index, low, high in node.limits if low == 1}
        parts = [self.read(arg) for arg in node.args]
        self.ranges = outer
        args = [tree for tree, _ in parts]
        shape = self._shape(node, parts)
        return trees.build(node.func, args) if args != list(node.args) else node, shape

    def _shape(self, node: Basic, parts: list[Typed]) -> Shape:
        shapes = [shape for _, shape in parts]
        (rows, columns), last = shapes[0], shapes[-1]
        match node:
            case Add() | sympy.Piecewise():
                typed = parts[0]
                for part in parts[1:]:
                    typed = (typed[0] if typed[0] != 0 else part[0]), self.joined(typed, part, node)
                return typed[1]
            case Mul():
                return self._product(shapes, node)
            case sympy.Pow() if columns == 1 and node.exp == 2:
                return SCALAR
            case sympy.Pow() if shapes[0] == SCALAR:
                self.small |= last != SCALAR
                return last
            case AppliedUndef():
                self.small |= 1 not in self.of_name.get(node.name, SCALAR)  # its entries are long formulas
                return self.of_name.get(node.name, SCALAR)
            case n.Transposed() | n.Adjoint():
                return columns, rows
            case n.Eye() | n.Ones():
                return node.args[0], node.args[0] if isinstance(node, n.Eye) else S.One
            case n.Tr() | n.Det():
                self.same(rows, columns, node)
            case n.Inner() | n.Hadamard() | n.Cross() | n.Commutator() | n.Anticommutator():
                if isinstance(node, (n.Commutator, n.Anticommutator)):
                    self.same(rows, columns, node)
                    return self.joined(parts[0], parts[1], node)
                self._alike(shapes[0], last, node)
                if isinstance(node, n.Cross):
                    self._alike(last, (SPACE, S.One), node)
                return SCALAR if isinstance(node, n.Inner) else last
            case n.Entry():
                is_vector = len(node.args) == 2 and 1 in shapes[0]
                sizes = [rows if columns == 1 else columns] if is_vector else shapes[0]
                if len(sizes) != len(node.args) - 1:
                    raise ShapeError(f"{node} needs two indices")
                for index, size in zip(node.args[1:], sizes, strict=True):
                    if index in self.ranges and isinstance(self.resolved(size), Size):
                        self.same(size, self.ranges[index], node)
            case n.Kron():
                return _combined(Mul, rows, last[0]), _combined(Mul, columns, last[1])
            case n.Vec():
                return _combined(Mul, columns, rows), S.One
            case n.Diag() if len(parts) > 1:
                return _combined(Add, *(r for r, _ in shapes)), _combined(Add, *(c for _, c in shapes))
            case n.Diag():
                return (rows, rows) if columns == 1 else (columns, columns) if rows == 1 else (rows, S.One)
            case n.Blocks():
                return self._blocks(node, parts)
            case n.Hessian():
                return last[0], last[0]
            case n.Divergence() | n.Curl() | n.Along():
                vector = last if isinstance(node, n.Along) else shapes[0]
                place = last if len(parts) == 2 and not isinstance(node, n.Along) else (SPACE, S.One)
                if vector != (2, 1):
                    self._alike(vector, place, node)
                return SCALAR if isinstance(node, n.Divergence) else shapes[0]
            case n.Var() | n.Cov():
                return rows, shapes[node.operands - 1][0]
            case n.Law() | n.Pdf():
                return self._law(node, shapes)
            case n.Norm():
                self.small |= node.args[1:] == (2,) and 1 not in shapes[0]
            case n.KL():
                self._alike(shapes[0], last, node)
            case ExprCondPair():
                return shapes[0]
            case Relational() | Tuple() | sympy.Abs():
                pass
            case n.Operation() if node.commutes:
                pass
            case sympy.Pow() | sympy.Function() if 1 not in shapes[0] and not isinstance(node, _ENTRYWISE):
                self.same(rows, columns, node)
                self.small |= not (node.is_Pow and (node.exp.free_symbols or node.exp.doit().is_Integer))
                return shapes[0]
            case _:
                return shapes[0]
        return SCALAR

    def _law(self, node: Basic, shapes: list[Shape]) -> Shape:
        """A law has the shape of its values."""
        if isinstance(node, n.Pdf):
            if shapes[1] != SCALAR:
                self._alike(shapes[0], shapes[1], node)
            return SCALAR
        if node.family != "Normal" or shapes[2] == SCALAR:
            return shapes[1]
        self.same(*shapes[2], node)
        if shapes[1] != SCALAR:
            self._alike(shapes[1], (shapes[2][0], S.One), node)
        return shapes[2][0], S.One

    def law_of(self, name: str, law: n.Law) -> n.Law:
        """A variable with a vector for its mean is a vector."""
        read, shape = self.read(law)
        if shape != SCALAR:
            self._alike(self.of_name.setdefault(name, shape), shape, law)
        return read

    def _product(self, shapes: list[Shape], place: Basic) -> Shape:
        """As in `grids.product`."""
        runs: list[Shape] = []
        for rows, columns in (shape for shape in shapes if shape != SCALAR):
            if runs and rows != 1:
                self.same(runs[-1][1], rows, place)
                rows = runs.pop()[0]
            runs += [(rows, columns)] * ((rows, columns) != SCALAR)
        for left, right in pairwise(runs):
            self.same(left[1], right[0], place)
        return (runs[0][0], runs[-1][1]) if runs else SCALAR

    def _blocks(self, node: Basic, parts: list[Typed]) -> Shape:
        if len({len(row) for row, _ in parts}) != 1:
            raise ShapeError(f"the rows of {node} differ in length")
        typed = [[self.read(cell) for cell in row] for row, _ in parts]
        cells = [[None if tree == 0 else () if s == SCALAR else s for tree, s in row] for row in typed]
        heights, widths = block_sizes(cells, lambda first, second: self.same(first, second, node))
        return _combined(Add, *heights), _combined(Add, *widths)

    def _derivative(self, node: Basic) -> Typed:
        """A Gradient, which is in the denominator layout, or the transpose of one."""
        (value, shape), *by = map(self.read, node.args)
        if by and isinstance(by[0][0], (n.Transposed, sympy.Transpose)):
            column, size = self.read(by[0][0].args[0])
            rows = size[1] if shape == SCALAR else shape[0]
            return n.Transposed(n.Gradient(value, column)), (rows, size[0])
        place = by[0][1] if by else (SPACE, S.One)
        gradient = n.Gradient(value, *(tree for tree, _ in by))
        if place == SCALAR:
            return gradient, shape
        if shape == SCALAR:
            turned = self.layout is Layout.NUMERATOR and isinstance(node, n.Partial)
        elif 1 in shape and 1 in place:
            place = (place[place[0] == 1], shape[shape[0] == 1])
            turned = self.layout is not Layout.DENOMINATOR
        else:
            return gradient, shape  # it is refused when it is worked out
        return (n.Transposed(gradient), (place[1], place[0])) if turned else (gradient, place)


def typed(case: Instance) -> tuple[Instance, Shapes]:
    """The case with a size in each identity and one layout for its derivatives. Raises ShapeError."""
    claim, domain = case.claim, case.claim.domain
    shapes = Shapes(domain.sorts, domain.layout)
    if not shapes.of_name and not case.everything.has(n.Operation):
        return case, shapes
    sorts = {name: replace(s, law=s.law and shapes.law_of(name, s.law)) for name, s in domain.sorts.items()}
    conditions, equations = (
        tuple(map(shapes.relation, some)) for some in (domain.conditions, domain.equations)
    )
    lhs, rhs = shapes.sides(claim.lhs, claim.rhs)
    domain = replace(domain, sorts=sorts, conditions=conditions, equations=equations)
    return case.between(lhs, rhs).on(domain), shapes


_ENTRYWISE = (n.Operation, sympy.conjugate, sympy.re, sympy.im)


def _combined(head: type, *sizes: Expr) -> Expr:
    """The order of the parts is kept, so that blocks are matched with blocks."""
    parts = [size for size in sizes if not (head is Mul and size == 1)]
    return head(*parts, evaluate=all(size.is_Integer for size in parts))


def _by_arrays(node: Derivative, is_array: Callable[[Basic], bool]) -> Basic:
    tree, last = node.expr, None
    for variable in node.variables:
        if not is_array(variable):
            tree = Derivative(tree, variable)
        elif variable.is_Matrix and variable.rows == variable.cols:  # SymPy's own layout
            tree = n.Gradient(tree, variable)
        else:
            tree = n.Hessian(tree.args[0], variable) if variable == last else n.Partial(tree, variable)
        last = variable
    return tree
