"""Builds matrices with given traits out of free entries, and states the traits of any other as premises."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sympy import Add, Eq, Expr, I, Ne, S
from sympy.core.relational import Relational

from stepcheck.methods.instances.model.grids import Grid, Singular, reciprocal, times
from stepcheck.sorts import Trait as T
from stepcheck.trees import related

Entry = Callable[[bool], Expr]  # a new real number, which is positive if that is asked for
Conjugate = Callable[[Expr], Expr]

DEFINITE = {T.POSITIVE_DEFINITE, T.POSITIVE_SEMIDEFINITE}
ISOMETRIC = {T.ORTHOGONAL, T.UNITARY}
SELF_ADJOINT = {T.SYMMETRIC, T.HERMITIAN, *DEFINITE}


@dataclass(frozen=True)
class Builder:
    entry: Entry
    conjugate: Conjugate
    is_complex: bool
    turn: int  # it picks among what no entry can reach, such as the sign of a determinant
    deficient: bool = False  # of less than full rank, where the traits allow it

    def build(self, rows: int, columns: int, traits: frozenset[T]) -> Grid:
        """Traits that it cannot build in together are left for `premises` to test."""
        if T.UNIT in traits:
            return self.isometry(rows, columns)
        if traits & ISOMETRIC or T.IDEMPOTENT in traits:
            return self._spectral(rows, traits)
        if traits & DEFINITE:
            factor = self._masked(
                rows, rows, {T.LOWER_TRIANGULAR} | (traits & {T.DIAGONAL}), T.POSITIVE_DEFINITE in traits
            )
            if self.deficient and T.POSITIVE_DEFINITE not in traits:
                factor = Grid.of(rows, rows, lambda i, j: factor[i, j] if j < rows - 1 else 0)
            return factor @ self.adjoint(factor)
        if self.deficient and T.INVERTIBLE not in traits and min(rows, columns) > 1:
            if traits & SELF_ADJOINT and T.DIAGONAL not in traits:
                return (column := self._masked(rows, 1, set())) @ self.adjoint(column)
            if not traits - {T.SQUARE, T.REAL, T.COMPLEX, T.RANDOM}:
                return self._masked(rows, 1, set()) @ self._masked(1, columns, set())
        return self._masked(rows, columns, set(traits))

    def adjoint(self, matrix: Grid) -> Grid:
        return matrix.T.map(self.conjugate)

    def _number(self) -> Expr:
        return self.entry(False) + I * self.entry(False) if self.is_complex else self.entry(False)

    def _masked(self, rows: int, columns: int, traits: set[T], positive: bool = False) -> Grid:
        made: dict[tuple[int, int], Expr] = {}
        for i in range(rows):
            for j in range(columns):
                below, above = {T.DIAGONAL, T.UPPER_TRIANGULAR}, {T.DIAGONAL, T.LOWER_TRIANGULAR}
                if traits & (below if i > j else above if i < j else {T.ANTISYMMETRIC}):
                    made[i, j] = S.Zero
                elif i > j and traits & {T.SYMMETRIC, T.HERMITIAN, T.ANTISYMMETRIC}:
                    mirror = self.conjugate(made[j, i]) if T.HERMITIAN in traits else made[j, i]
                    made[i, j] = -mirror if T.ANTISYMMETRIC in traits else mirror
                else:
                    real = i == j and (positive or T.HERMITIAN in traits)
                    made[i, j] = self.entry(positive) if real else self._number()
        return Grid.of(rows, columns, lambda i, j: made[i, j])

    def _signs(self, size: int, values: tuple[int, int]) -> Grid:
        """A diagonal with a number of the second value that changes from turn to turn, and is seldom none."""
        count = (1, 1, 0, 2, 1, size, 1, 0, 1, 1, 1)[self.turn % 11]
        return Grid.diagonal([values[k >= size - count] for k in range(size)])

    def rotation(self, size: int) -> Grid:
        """Cayley's transform, which has rational entries."""
        if self.is_complex:
            skew = self._masked(size, size, {T.HERMITIAN}).map(lambda entry: times(I, entry))
        else:
            skew = self._masked(size, size, {T.ANTISYMMETRIC})
        unit = Grid.diagonal([1] * size)
        return (unit + skew.map(lambda entry: -entry)) @ (unit + skew).inverse()

    def isometry(self, rows: int, columns: int) -> Grid:
        """With orthonormal columns, or rows if it is wide."""
        whole = self.rotation(size := max(rows, columns)) @ self._signs(size, (1, -1))
        return Grid.of(rows, columns, lambda i, j: whole[i, j])

    def similar(self, core: Grid) -> Grid:
        basis = self._masked(*core.shape, set())
        if basis.det() == 0:
            return self.similar(core)
        return basis @ core @ basis.inverse()

    def _spectral(self, size: int, traits: frozenset[T]) -> Grid:
        if T.POSITIVE_DEFINITE in traits or (T.IDEMPOTENT in traits and traits & {T.INVERTIBLE, *ISOMETRIC}):
            return Grid.diagonal([1] * size)
        core = self._signs(size, (1, 0) if T.IDEMPOTENT in traits else (1, -1))
        if T.DIAGONAL in traits:
            phase = self.rotation(1)[0, 0] if T.UNITARY in traits and not traits & SELF_ADJOINT else S.One
            return core.map(lambda entry: times(phase, entry))
        if traits & SELF_ADJOINT:
            return (basis := self.rotation(size)) @ core @ self.adjoint(basis)
        return self.similar(core) if T.IDEMPOTENT in traits else self.isometry(size, size)

    def special(self, shape: tuple[int, int], polynomial: list[Expr]) -> Iterator[Grid]:
        """Matrices that may meet a nonlinear premise: QᵀQ = I, P² = P, A² = I, N² = 0, or `polynomial`."""
        rows, columns = shape
        if (degree := len(polynomial) - 1) > 0 and rows == columns and rows % degree == 0:

            def companion(i: int, j: int) -> Expr:
                if i // degree != j // degree:
                    return S.Zero
                return -polynomial[i % degree] if (j + 1) % degree == 0 else S(int(i == j + 1))

            yield self.similar(Grid.of(rows, rows, companion))
        yield self.isometry(rows, columns)
        if rows == columns:
            yield self.similar(self._signs(rows, (1, 0)))
            yield self.similar(self._signs(rows, (1, -1)))
            yield self.similar(Grid.of(rows, rows, lambda i, j: int(i == 0 and j == 1)))
            yield self._masked(rows, rows, {T.HERMITIAN})
            yield self.rotation(rows) + Grid.diagonal([self._number()] * rows)


def premises(matrix: Grid, traits: frozenset[T], conjugate: Conjugate) -> Iterator[Relational]:
    """Relations between its entries that hold just if it has `traits`."""
    size, adjoint = matrix.shape[0], matrix.T.map(conjugate)

    def equal(first: Grid, second: Grid) -> Iterator[Relational]:
        return (
            Eq(a, b, evaluate=False) for a, b in zip(first.entries, second.entries, strict=True) if a != b
        )

    def kept(keeps: Callable[[int, int], bool]) -> Grid:
        return Grid.of(size, size, lambda i, j: matrix[i, j] if keeps(i, j) else 0)

    partners: dict[T, Callable[[], tuple[Grid, Grid]]] = {
        T.SYMMETRIC: lambda: (matrix, matrix.T),
        T.ANTISYMMETRIC: lambda: (matrix, matrix.T.map(lambda entry: -entry)),
        T.DIAGONAL: lambda: (matrix, kept(int.__eq__)),
        T.LOWER_TRIANGULAR: lambda: (matrix, kept(int.__ge__)),
        T.UPPER_TRIANGULAR: lambda: (matrix, kept(int.__le__)),
        T.IDEMPOTENT: lambda: (matrix @ matrix, matrix),
        T.ORTHOGONAL: lambda: (matrix.T @ matrix, Grid.diagonal([1] * size)),
        **dict.fromkeys(
            (T.UNITARY, T.UNIT), lambda: (adjoint @ matrix, Grid.diagonal([1] * matrix.shape[1]))
        ),
        **dict.fromkeys((T.HERMITIAN, *DEFINITE), lambda: (matrix, adjoint)),
    }
    for trait in (trait for trait in T if trait in traits and trait in partners):
        yield from equal(*partners[trait]())
    if T.INVERTIBLE in traits:
        yield Ne(matrix.det(), 0, evaluate=False)
    if T.POSITIVE_DEFINITE in traits:
        corners = (Grid.of(k, k, lambda i, j: matrix[i, j]) for k in range(1, size + 1))
        yield from (related(corner.det(), ">", 0) for corner in corners)
    elif T.POSITIVE_SEMIDEFINITE in traits:
        for mask in range(1, 2**size):
            rows = [k for k in range(size) if mask >> k & 1]
            minor = Grid(tuple(tuple(matrix[i, j] for j in rows) for i in rows))
            yield related(minor.det(), ">=", 0)


def factored(covariance: Grid) -> tuple[Grid, list[Expr]]:
    """L and the diagonal of D, where the matrix is LDLᵀ and L is unit lower triangular."""
    size = covariance.shape[0]
    lower: dict[tuple[int, int], Expr] = {}
    pivots: list[Expr] = []
    for j in range(size):
        rest = [
            covariance[i, j] - Add(*(lower[i, k] * lower[j, k] * pivots[k] for k in range(j)))
            for i in range(j, size)
        ]
        if rest[0].is_Rational and rest[0] < 0:
            raise Singular
        pivots.append(rest[0])
        for i in range(j, size):
            lower[i, j] = S.One if i == j else rest[i - j] and rest[i - j] * reciprocal(rest[0])
    return Grid.of(size, size, lambda i, j: lower.get((i, j), 0)), pivots
