"""Small matrices of scalar expressions. SymPy's own take a hundred times as long over exact numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import mul
from typing import Any, TypeAlias

import sympy
from sympy import Add, Dummy, Expr, I, ImmutableMatrix, Mul, Pow, S

from stepcheck import trees
from stepcheck.numeric import numbers
from stepcheck.numeric.value import Unsupported

MAX_SYMBOLIC_ORDER = 6  # of a determinant by cofactors


class Singular(Exception):
    """An inverse does not exist, or nothing has the traits, which puts the case outside the domain."""


def times(*factors: Expr) -> Expr:
    """SymPy leaves a product of complex numbers unexpanded."""
    exact: list[Any] = list(map(numbers.from_sympy, factors)) if any(f.is_Add for f in factors) else [None]
    if None not in exact:
        return numbers.to_sympy(reduce(mul, exact))
    return Mul(*factors)


def reciprocal(entry: Expr) -> Expr:
    if entry == 0:
        raise Singular
    return (
        1 / entry
        if (exact := numbers.from_sympy(entry)) is None
        else numbers.to_sympy(numbers.reciprocal(exact))
    )


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[Expr, ...], ...]

    @classmethod
    def of(cls, height: int, width: int, entry: Callable[[int, int], Any]) -> "Grid":
        return cls(tuple(tuple(S(entry(i, j)) for j in range(width)) for i in range(height)))

    @classmethod
    def filled(cls, shape: tuple[int, ...], value: Any) -> "Grid":
        """`value`, or a scalar in every entry."""
        return value if isinstance(value, Grid) else cls.of(shape[0], shape[1], lambda i, j: value)

    @classmethod
    def diagonal(cls, entries: Sequence[Any]) -> "Grid":
        return cls.of(len(entries), len(entries), lambda i, j: entries[i] if i == j else S.Zero)

    @classmethod
    def column(cls, entries: Iterable[Expr]) -> "Grid":
        return cls(tuple((entry,) for entry in entries))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def entries(self) -> list[Expr]:
        return [entry for row in self.rows for entry in row]

    @property
    def T(self) -> "Grid":
        return Grid(tuple(zip(*self.rows, strict=True)))

    @property
    def matrix(self) -> ImmutableMatrix:
        return ImmutableMatrix(*self.shape, self.entries)

    @cached_property
    def _numbers(self) -> list[list[Any]] | None:
        exact = [list(map(numbers.from_sympy, row)) for row in self.rows]
        return None if any(number is None for row in exact for number in row) else exact

    def __getitem__(self, place: tuple[int, int]) -> Expr:
        return self.rows[place[0]][place[1]]

    def map(self, change: Callable[[Expr], Expr]) -> "Grid":
        return Grid(tuple(tuple(map(change, row)) for row in self.rows))

    def __add__(self, other: "Grid") -> "Grid":
        return Grid.of(*self.shape, lambda i, j: self[i, j] + other[i, j])

    def __matmul__(self, other: "Grid") -> "Grid":
        if self.shape[1] != other.shape[0]:
            raise Singular
        if self._numbers and other._numbers:
            columns = list(zip(*other._numbers, strict=True))
            return _from_numbers([[_dot(row, column) for column in columns] for row in self._numbers])
        columns = other.T.rows  # type: ignore[assignment]
        return Grid(tuple(tuple(Add(*map(times, row, column)) for column in columns) for row in self.rows))

    def trace(self) -> Expr:
        return Add(*(row[i] for i, row in enumerate(self.rows)))

    def det(self) -> Expr:
        if self._numbers:
            return numbers.to_sympy(_reduced(self._numbers)[1])
        every = tuple(range(len(self.rows)))
        return self._minors(every, every)

    def rank(self) -> Expr:
        if not self._numbers:
            raise Unsupported("the rank of a matrix whose entries are not numbers")
        return S(sum(any(x != 0 for x in row) for row in _reduced(self._numbers)[0]))

    def inverse(self) -> "Grid":
        size = len(self.rows)
        if self._numbers:
            unit = Grid.diagonal([1] * size)._numbers or []
            rows, determinant = _reduced([a + b for a, b in zip(self._numbers, unit, strict=True)], size)
            if determinant == 0:
                raise Singular
            return _from_numbers([row[size:] for row in rows])
        scale, rest = reciprocal(self.det()), [tuple(k for k in range(size) if k != i) for i in range(size)]
        return Grid.of(
            size, size, lambda i, j: times(S(-1) ** (i + j), self._minors(rest[j], rest[i]), scale)
        )

    @cached_property
    def _minors(self) -> Callable[[tuple[int, ...], tuple[int, ...]], Expr]:
        if len(self.rows) > MAX_SYMBOLIC_ORDER:
            raise Unsupported(f"a determinant of more than {MAX_SYMBOLIC_ORDER} rows that holds symbols")

        @cache
        def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Expr:
            terms = (
                times(S(-1) ** k, self[rows[0], j], minor(rows[1:], columns[:k] + columns[k + 1 :]))
                for k, j in enumerate(columns)
                if self[rows[0], j] != 0
            )
            return Add(*terms) if rows else S.One

        return minor

    def function(self, scalar: Callable[[Expr], Expr]) -> "Grid":
        """By Sylvester's formula, or entry by entry if it is diagonal."""
        if self.shape[0] != self.shape[1]:
            raise Unsupported("a function of a matrix that is not square")
        if self == Grid.diagonal(diagonal := [row[i] for i, row in enumerate(self.rows)]):
            return Grid.diagonal(list(map(scalar, diagonal)))
        if self.shape != (2, 2):
            raise Unsupported("a function of a matrix of more than two rows")
        mean = self.trace() / 2
        traceless = self + Grid.diagonal([-mean] * 2)
        if (square := -traceless.det()) == 0:
            even, odd = scalar(mean), slope(scalar(u := Dummy()), u).xreplace({u: mean})
        elif scalar(u := Dummy()) == sympy.exp(u):  # this form has no pole where the eigenvalues meet
            angle = sympy.sqrt(-square)
            even, odd = (scalar(mean) * wave(angle, evaluate=False) for wave in (sympy.cos, sympy.sinc))
        else:
            above, below = (scalar(mean + sign * sympy.sqrt(square)) for sign in (1, -1))
            even, odd = (above + below) / 2, (above - below) / (2 * sympy.sqrt(square))
        return traceless.map(lambda entry: entry * odd) + Grid.diagonal([even] * 2)


Value: TypeAlias = Any  # a Grid, or a scalar expression; a 1×1 grid is always given as its entry


def grid(value: Value) -> Grid:
    return value if isinstance(value, Grid) else Grid(((value,),))


def collapsed(value: Value) -> Value:
    return value[0, 0] if isinstance(value, Grid) and value.shape == (1, 1) else value


def each(value: Value, change: Callable[[Expr], Expr]) -> Value:
    return value.map(change) if isinstance(value, Grid) else change(value)


def total(terms: Iterable[Value]) -> Value:
    """A scalar beside matrices is that multiple of the identity."""
    terms = list(terms)
    grids = [term for term in terms if isinstance(term, Grid)]
    scalar = Add(*(term for term in terms if not isinstance(term, Grid)))
    if not grids:
        return scalar
    if any(other.shape != grids[0].shape for other in grids):
        raise Singular
    return Grid.of(*grids[0].shape, lambda i, j: Add(*(g[i, j] for g in grids), scalar if i == j else S.Zero))


def product(factors: Iterable[Value]) -> Value:
    """A run such as xᵀAy is a scalar, wherever it stands."""
    scalars: list[Expr] = []
    runs: list[Grid] = []
    for factor in factors:
        if isinstance(factor, Grid) and runs and factor.shape[0] != 1:
            factor = collapsed(runs.pop() @ factor)
        (runs if isinstance(factor, Grid) else scalars).append(factor)
    scale = times(*scalars)
    if not runs:
        return scale
    while len(runs) > 1:
        runs[-2:] = [runs[-2] @ runs[-1]]
    return collapsed(runs[0] if scale == 1 else runs[0].map(lambda entry: times(scale, entry)))


def _dot(row: Sequence[Any], column: Sequence[Any]) -> Any:
    return sum((x * y for x, y in zip(row, column, strict=True)), numbers.ZERO)


def _from_numbers(rows: list[list[Any]]) -> Grid:
    return Grid(tuple(tuple(map(numbers.to_sympy, row)) for row in rows))


def _reduced(rows: list[list[Any]], width: int | None = None) -> tuple[list[list[Any]], Any]:
    """The reduced echelon form in the first `width` columns, and their determinant."""
    rows, determinant, top = list(rows), numbers.ONE, 0
    for column in range(width or len(rows[0])):
        place = next((i for i in range(top, len(rows)) if rows[i][column] != 0), None)
        if place is None:
            determinant = numbers.ZERO
            continue
        rows[top], rows[place] = rows[place], rows[top]
        determinant = determinant * rows[top][column] * (1 if place == top else -1)
        scale = numbers.reciprocal(rows[top][column])
        pivot = [x * scale for x in rows[top]]
        rows = [
            pivot if i == top else [x - row[column] * y for x, y in zip(row, pivot, strict=True)]
            for i, row in enumerate(rows)
        ]
        top += 1
    return rows, determinant


ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.erf)
REFLECTING = (*ENTIRE, sympy.tan, sympy.tanh)  # each commutes with conjugation
SMOOTH = (*REFLECTING, sympy.log)  # each has one formula for its derivative, wherever it has a value


def slope(expr: Expr, variable: Expr) -> Expr:
    """The derivative. That of anything but arithmetic and smooth functions is left to the evaluators."""

    @cache
    def of(node: Expr) -> Expr:
        if variable not in trees.free_symbols(node):
            return S.Zero
        args = node.args
        if node.is_Add or not args:
            return Add(*map(of, args)) if args else S.One
        if node.is_Mul:
            return Add(
                *(Mul(of(arg), *args[:k], *args[k + 1 :]) for k, arg in enumerate(args) if of(arg) != 0)
            )
        if node.is_Pow and of(node.exp) == 0:
            return node.exp * Pow(node.base, node.exp - 1) * of(node.base)
        return node.fdiff() * of(args[0]) if isinstance(node, SMOOTH) else sympy.Derivative(node, variable)

    return of(expr)


def conjugate(entry: Expr, is_real: Callable[[Expr], bool]) -> Expr:
    if entry.is_Add or entry.is_Mul or isinstance(entry, REFLECTING):
        return entry.func(*(conjugate(arg, is_real) for arg in entry.args))
    if entry.is_Pow and (entry.exp.is_Integer or (entry.base.is_number and entry.base.is_positive)):
        return conjugate(entry.base, is_real) ** conjugate(entry.exp, is_real)
    return -I if entry is I else entry if is_real(entry) else sympy.conjugate(entry, evaluate=False)
