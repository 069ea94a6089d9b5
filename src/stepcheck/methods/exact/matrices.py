"""Matrix identities, by a normal form that does not commute.

A matrix is a sum of words with scalar coefficients. A letter is a matrix symbol, perhaps transposed.
Inverses are left out, since nothing in a domain can say that a matrix has one.
"""

from functools import cache, reduce
from typing import Any

from sympy import Identity, MatAdd, MatMul, MatPow, MatrixBase, MatrixSymbol, S, Trace, Transpose, ZeroMatrix

from stepcheck.methods.exact.reading import Reader, Unsupported
from stepcheck.methods.exact.terms import Head, Term, TooLarge

Word = tuple[tuple[str, bool], ...]
Words = dict[Word, Term]
MAX_WORDS = 2_000


def matrix_gaps(reader: Reader, lhs: Any, rhs: Any) -> list[Term]:
    """Scalar terms that are all zero only if the two matrices are equal."""
    if not (lhs.is_Matrix and rhs.is_Matrix) or lhs.shape != rhs.shape:
        raise Unsupported("matrices of different shapes")
    if (
        not lhs.has(MatrixSymbol)
        and not rhs.has(MatrixSymbol)
        and all(size.is_Integer for size in map(S, lhs.shape))
    ):
        rows = zip(_entries(reader, lhs), _entries(reader, rhs), strict=True)
        return [a - b for first, second in rows for a, b in zip(first, second, strict=True)]
    return list(_add(_words(reader, lhs), {word: -c for word, c in _words(reader, rhs).items()}).values())


def _entries(reader: Reader, node: Any) -> list[list[Term]]:
    if not isinstance(node, MatrixBase):
        raise Unsupported(type(node).__name__)
    return [[reader.read(entry) for entry in row] for row in node.tolist()]


def trace(reader: Reader, node: Trace) -> Term:
    """A trace is unchanged by turning a word round, or by transposing it."""
    field, total = reader.field, reader.field.zero
    for word, coefficient in _words(reader, node.arg).items():
        turns = [w[i:] + w[:i] for w in (word, _transposed(word)) for i in range(len(word))]
        total += coefficient * (
            field.apply(_trace_of(min(turns)), field.zero) if word else reader.read(S(node.arg.rows))
        )
    return total


@cache
def _trace_of(word: Word) -> Head:
    return Head("trace")


def _transposed(word: Word) -> Word:
    return tuple((name, not turned) for name, turned in reversed(word))


def _add(first: Words, second: Words) -> Words:
    return first | {word: first[word] + c if word in first else c for word, c in second.items()}


def _times(first: Words, second: Words) -> Words:
    if len(first) * len(second) > MAX_WORDS:
        raise TooLarge
    return reduce(_add, ({u + v: c * d for v, d in second.items()} for u, c in first.items()), {})


def _words(reader: Reader, node: Any) -> Words:
    one: Words = {(): reader.field.one}
    if not node.is_Matrix:
        return {(): reader.read(node)}
    if isinstance(node, MatrixSymbol):
        return {((f"{node.name} {node.shape}", False),): reader.field.one}
    if isinstance(node, (Identity, ZeroMatrix)):
        return one if isinstance(node, Identity) else {}
    if isinstance(node, (MatAdd, MatMul)):
        return reduce(
            _add if isinstance(node, MatAdd) else _times, (_words(reader, arg) for arg in node.args)
        )
    if isinstance(node, Transpose):
        return {_transposed(word): c for word, c in _words(reader, node.arg).items()}
    if isinstance(node, MatPow) and node.exp.is_Integer and 0 <= node.exp <= 12:
        return reduce(_times, [_words(reader, node.base)] * int(node.exp), one)
    raise Unsupported(type(node).__name__)


class MatrixReader(Reader):
    """Also reads traces."""

    def _read(self, node: Any) -> Term:
        return trace(self, node) if isinstance(node, Trace) else super()._read(node)
