"""The operations on grids that are the same in every model: their structure, products and derivatives."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy
from sympy import Add, Basic, Derivative, Expr, Mul, Pow, S

from stepcheck import notation as n
from stepcheck import trees
from stepcheck.methods.instances.model import grids
from stepcheck.methods.instances.model.grids import Grid, Singular, Value, each, grid, product, slope, total
from stepcheck.methods.instances.model.shapes import block_sizes
from stepcheck.numeric.value import Unsupported


class OutOfRange(Singular):
    """An index beyond the size that was chosen."""


def put(expr: Expr, values: Mapping[Basic, Expr]) -> Expr:
    """`expr` at `values`, with its arithmetic done."""
    known: dict[Basic, Basic] = {}

    def at(node: Basic) -> Basic:
        if node not in known:
            if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
                parts = [at(arg) for arg in node.args]
                known[node] = grids.times(*parts) if node.is_Mul else node.func(*parts)
            elif isinstance(node, (Pow, sympy.Function)) and not isinstance(node, sympy.Piecewise):
                known[node] = trees.build(node.func, [at(arg) for arg in node.args])
            else:
                known[node] = trees.valued(
                    node, {s: values[s] for s in trees.free_symbols(node) if s in values}
                )
        return known[node]

    if (value := at(expr)).has(S.NaN, S.ComplexInfinity):
        raise Singular
    return value


def by_sympy(node: Basic, args: list[Value]) -> Value:
    """A matrix expression of SymPy's that has no operation here."""

    def explicit(value: Value, source: Basic) -> Basic:
        return grid(value).matrix if source.is_Matrix else value

    try:
        result = node.func(*map(explicit, args, node.args)).doit()
        return Grid.of(result.rows, result.cols, lambda i, j: result[i, j]) if result.is_Matrix else result
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise Unsupported(f"{type(node).__name__} of these matrices: {error}") from None


def entry_of(array: Value, *indices: Expr) -> Expr:
    matrix = grid(array)
    sizes = matrix.shape if len(indices) == 2 else (len(matrix.entries),)
    if not all(index.is_Integer for index in indices):
        raise Unsupported(f"the index {indices[0]}, which is not an integer")
    if not all(1 <= index <= size for index, size in zip(indices, sizes, strict=True)):
        raise OutOfRange
    return matrix[indices[0] - 1, indices[1] - 1] if len(indices) == 2 else matrix.entries[indices[0] - 1]


def from_blocks(*rows: list[Value]) -> Grid:
    def same(first: int, second: int) -> None:
        if first != second:
            raise Singular

    cells = [[b.shape if isinstance(b, Grid) else None if b == 0 else () for b in row] for row in rows]
    heights, widths = block_sizes(cells, same)
    down, across = (
        [(k, i) for k, size in enumerate(sizes) for i in range(size)] for sizes in (heights, widths)
    )

    def entry(block: Value, i: int, j: int) -> Expr:
        return block[i, j] if isinstance(block, Grid) else block if i == j else S.Zero

    return Grid(tuple(tuple(entry(rows[r][c], i, j) for c, j in across) for r, i in down))


def _diag(*parts: Value) -> Grid:
    if len(parts) > 1:
        return from_blocks(
            *([part if i == j else S.Zero for j in range(len(parts))] for i, part in enumerate(parts))
        )
    if 1 in (matrix := grid(parts[0])).shape:
        return Grid.diagonal(matrix.entries)
    return Grid.column(matrix[k, k] for k in range(min(matrix.shape)))


def _kron(first: Value, second: Value) -> Grid:
    a, b = grid(first), grid(second)
    return Grid(
        tuple(tuple(grids.times(x, y) for x in one for y in other) for one in a.rows for other in b.rows)
    )


def _hadamard(first: Value, second: Value) -> Grid:
    return Grid.of(*grid(first).shape, lambda i, j: grids.times(grid(first)[i, j], grid(second)[i, j]))


def _cross(pair: Callable[[int, int], Expr]) -> Grid:
    return Grid.column(pair(i, j) - pair(j, i) for i, j in ((1, 2), (2, 0), (0, 1)))


OPERATIONS: dict[type, Any] = {
    Add: lambda *terms: total(terms),
    Mul: lambda *factors: product(factors),
    n.Transposed: lambda a: grid(a).T,
    n.Tr: lambda a: grid(a).trace(),
    n.Det: lambda a: grid(a).det(),
    n.Rank: lambda a: grid(a).rank(),
    n.Entry: entry_of,
    n.Eye: lambda size: Grid.diagonal([1] * int(size.doit())),
    n.Ones: lambda size: Grid.column([S.One] * int(size.doit())),
    n.Blocks: from_blocks,
    n.Diag: _diag,
    n.Vec: lambda a: Grid.column(grid(a).T.entries),
    n.Kron: _kron,
    n.Hadamard: _hadamard,
    n.Cross: lambda a, b: _cross(lambda i, j: grids.times(a[i, 0], b[j, 0])),
    n.Commutator: lambda a, b: total([product([a, b]), product([S.NegativeOne, b, a])]),
    n.Anticommutator: lambda a, b: total([product([a, b]), product([b, a])]),
}


def nth_slope(expr: Expr, variable: Expr, count: Expr) -> Expr:
    if not count.is_Integer:
        return Derivative(expr, (variable, count))
    return reduce(slope, [variable] * int(count), expr)


def gradient(value: Value, by: Grid) -> Value:
    if not isinstance(value, Grid):
        return by.map(lambda entry: slope(value, entry))
    if by.shape == (1, 1):
        return value.map(lambda entry: slope(entry, by[0, 0]))
    if 1 not in value.shape or 1 not in by.shape:
        raise Unsupported("a derivative that has more than two indices")
    return Grid(tuple(tuple(slope(y, x) for y in value.entries) for x in by.entries))


def _curl(field: Grid, by: Grid) -> Grid:
    if field.shape != (3, 1):
        raise Unsupported("the curl of a field that is not in three dimensions")
    return _cross(lambda i, j: slope(field[j, 0], by[i, 0]))


DERIVATIVES: dict[type, Callable[[Value, Grid], Value]] = {
    n.Gradient: gradient,
    n.Along: gradient,
    n.Hessian: lambda value, by: gradient(grids.collapsed(gradient(value, by)), by),
    n.Divergence: lambda field, by: Add(*map(slope, grid(field).entries, by.entries)),
    n.Curl: _curl,
    n.Laplacian: lambda value, by: each(value, lambda f: Add(*(slope(slope(f, x), x) for x in by.entries))),
}
