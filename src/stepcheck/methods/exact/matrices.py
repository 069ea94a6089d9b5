"""Vectors, matrices and operators of every size, as sums of words with scalar coefficients.

Traits, inverses and premises are relations among words. A word that runs from a row to a column is a scalar,
and so is a trace or a determinant: each becomes a symbol of the field. An inverse that is written exists.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol, Tuple
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import AppliedUndef

from stepcheck import notation as n
from stepcheck.claim import Claim
from stepcheck.methods.exact.algebra import conjugate, real_part
from stepcheck.methods.exact.averages import AverageReader
from stepcheck.methods.exact.field import SYMBOL, Field
from stepcheck.methods.exact.powers import power, sqrt
from stepcheck.methods.exact.terms import Stuck, Term, Unsupported, require
from stepcheck.methods.exact.words import Letter, Rules, Word, Words, minus, times, total
from stepcheck.methods.instances.model.algebra import SAME
from stepcheck.methods.instances.model.cases import ALWAYS_REAL, NEEDS_COMPLEX
from stepcheck.methods.instances.model.shapes import SCALAR, Shape, Shapes
from stepcheck.sorts import Form, Sort, Trait

MAX_POWER = 12
COMPLETIONS = (0, 12, 40, 120)  # overlaps that are worked out before each reading of the claim
DEFINITE = {Trait.POSITIVE_DEFINITE, Trait.POSITIVE_SEMIDEFINITE}
INVERTIBLE = {Trait.INVERTIBLE, Trait.POSITIVE_DEFINITE}
# The symbol for a word would not move with their variables, and an inverse in them need not exist.
OPAQUE = (sympy.Derivative, ExprWithLimits, sympy.Limit, sympy.Subs, sympy.Piecewise, n.Average)


@dataclass(frozen=True)
class Array:
    shape: Shape
    traits: frozenset[Trait]  # REAL among them, if it is
    inverts: Words | None = None
    name: str = ""


class MatrixReader(AverageReader):
    def __init__(self, field: Field, values: Mapping[Symbol, Term], claim: Claim, shapes: Shapes) -> None:
        super().__init__(field, values, claim)
        self.shapes, self.rules = shapes, Rules(field)
        self.shape = cache(lambda node: tuple(map(shapes.resolved, shapes.read(node)[1])))
        self.arrays: list[Array] = []
        self.letters: dict[object, Words] = {}
        self.symbols: dict[object, Term] = {}
        self.traced: set[Word] = set()
        sorts, domain = claim.domain.sorts.values(), claim.domain
        # Commutators can force infinitely many dimensions, where there is no trace or determinant.
        self.finite = not domain.equations or all(sort.form is not Form.OPERATOR for sort in sorts)
        self.daggered = Tuple(claim.lhs, claim.rhs, *domain.conditions, *domain.equations).has(
            *NEEDS_COMPLEX
        ) or any(sort.traits & {Trait.HERMITIAN, Trait.UNITARY} for sort in sorts)

    def assume(self, equation: Any) -> Term:
        """Its gap if it is one of scalars. One of arrays becomes a relation among words."""
        if all(self.shape(side) == SCALAR for side in equation.args):
            return super().assume(equation)
        self._relate(minus(*map(self.words, equation.args)))
        return self.field.zero

    def gaps(self, lhs: Basic, rhs: Basic) -> Iterator[list[Term]]:
        """Scalars that all vanish only if the sides are equal, read anew as more relations are worked out."""
        if all(isinstance(side, sympy.MatrixBase) for side in (lhs, rhs)):
            require(lhs.shape == rhs.shape)
            yield [self.read(a) - self.read(b) for a, b in zip(lhs, rhs, strict=True)]
            return
        for steps in COMPLETIONS:
            if not self.rules.complete(steps) and steps:
                return
            self.seen, self.traced = {}, set()
            yield list(self._settled(minus(self.words(lhs), self.words(rhs))).values())

    def _has_arrays(self, node: Basic) -> bool:
        return any(self.sorts.get(name, Sort()).is_array for name in n.names_in(node))

    def _read(self, node: Any) -> Term:
        if node.is_Number or not (self._has_arrays(node) or node.has(n.Eye, sympy.MatrixExpr)):
            return super()._read(node)
        head = SAME.get(node.func, node.func)
        if self.shape(node) != SCALAR or isinstance(node, OPAQUE) or node.is_Symbol:
            raise Unsupported(f"this {type(node).__name__} of arrays")
        if head is sympy.Mul:
            return self._scalar(reduce(times, map(self.words, node.args)))
        if head in (n.Transposed, n.Adjoint):
            return (conjugate if head is n.Adjoint else lambda value: value)(self.read(node.args[0]))
        if head in (n.Tr, n.Det):
            method = self._trace if head is n.Tr else self._determinant
            return method(self.words(node.args[0]), self.shape(node.args[0])[0])
        if head is n.Inner:
            return self._inner(*node.args)
        is_vector = self.shape(node.args[0]).count(1) == 1
        if head is sympy.Pow and self.shape(node.base)[1] == 1 and is_vector and node.exp == 2:
            return self._square(node.base)
        if (head is n.Norm and len(node.args) == 1) or (
            is_vector and head in (n.Norm, sympy.Abs) and node.args[1:] in ((), (2,))
        ):
            return sqrt(self._square(node.args[0]))
        return super()._read(node)

    def words(self, node: Any) -> Words:
        one: Words = {(): self.field.one}
        head = SAME.get(node.func, node.func)
        if self.shape(node) == SCALAR:
            return total([((), self.read(node))])
        if isinstance(node, (Symbol, sympy.MatrixSymbol, AppliedUndef)):
            return self._named(node)
        if head in (n.Eye, sympy.ZeroMatrix):
            return one if head is n.Eye else {}
        if head is sympy.Add:
            return total(item for arg in node.args for item in self.words(arg).items())
        if head is sympy.Mul:
            return self._extracted(reduce(times, map(self.words, node.args)))
        if head in (n.Transposed, n.Adjoint, sympy.conjugate):
            return self._turned(
                self.words(node.args[0]), head is not sympy.conjugate, head is not n.Transposed
            )
        if head in (n.Commutator, n.Anticommutator):
            first, second = map(self.words, node.args)
            sign: Words = {(): self.field.number(1 if head is n.Commutator else -1)}
            return minus(times(first, second), times(times(second, first), sign))
        if head is sympy.Pow and 1 not in self.shape(node) and self.shape(node.exp) == SCALAR:
            exponent = self.read(node.exp).whole
            if exponent is not None and abs(exponent) <= MAX_POWER:
                base = self.words(node.base)
                base = base if exponent >= 0 else self._inverse(base, self.shape(node))
                return reduce(times, [base] * abs(exponent), one)
        raise Unsupported(f"this {type(node).__name__} of arrays")

    def _new(self, array: Array) -> Words:
        self.field.note("algebra that does not commute")
        self.arrays.append(array)
        return {(Letter(len(self.arrays) - 1),): self.field.one}

    def _named(self, node: Any) -> Words:
        if (body := self.definitions.get(node)) is not None:
            return self.words(body)
        if node not in self.letters:
            sort = self.sorts.get(node.name, Sort())
            if not sort.is_array or Trait.FIELD in sort.traits or not n.is_scalar(Tuple(*node.args[1:])):
                raise Unsupported(f"the array {node}")
            if isinstance(node, AppliedUndef):
                self.read(sympy.Add(*node.args, evaluate=False))  # they have values
            plain = not self.daggered and sort.form is not Form.OPERATOR
            is_real = Trait.COMPLEX not in sort.traits and (plain or bool(sort.traits & ALWAYS_REAL))
            traits = sort.traits | ({Trait.REAL} if is_real else set())
            self.letters[node] = self._new(Array(self.shape(node), traits, name=node.name))
            self._state(self.letters[node], self.arrays[-1])
        return self.letters[node]

    def _state(self, letter: Words, array: Array) -> None:
        """The relations that its traits stand for, besides the symmetries that `_turn` knows."""
        one: Words = {(): self.field.one}
        traits = array.traits
        for trait, conjugated in ((Trait.ORTHOGONAL, False), (Trait.UNITARY, True), (Trait.UNIT, True)):
            if trait in traits:
                partner = self._turned(letter, True, conjugated)
                for pair in [(partner, letter), (letter, partner)][: 1 if trait is Trait.UNIT else 2]:
                    self._relate(minus(times(*pair), one))
        if Trait.ANTISYMMETRIC in traits:
            self._relate(total([*letter.items(), *self._turned(letter, True, False).items()]))
        if Trait.IDEMPOTENT in traits:
            self._relate(minus(times(letter, letter), letter))
        if Trait.DIAGONAL in traits:
            alike = [
                i for i, a in enumerate(self.arrays) if Trait.DIAGONAL in a.traits and a.shape == array.shape
            ]
            for first, second in combinations(map(Letter, alike), 2):
                self._relate({(first, second): one[()], (second, first): -one[()]})
        if traits & INVERTIBLE and self.has_premises:
            self._inverse(letter, array.shape)

    def _turn(self, letter: Letter, transposed: bool, conjugated: bool) -> Letter:
        traits = self.arrays[letter.array].traits
        transposed, conjugated = letter.transposed != transposed, letter.conjugated != conjugated
        is_hermitian = bool(traits & {Trait.HERMITIAN, *DEFINITE})
        if is_hermitian:
            transposed, conjugated = transposed != conjugated, False
        if traits & {Trait.SYMMETRIC, Trait.DIAGONAL} or (is_hermitian and Trait.REAL in traits):
            transposed = False
        return Letter(letter.array, transposed, conjugated and Trait.REAL not in traits)

    def _turn_word(self, word: Word, transposed: bool, conjugated: bool) -> Word:
        return tuple(
            self._turn(letter, transposed, conjugated) for letter in word[:: -1 if transposed else 1]
        )

    def _turned(self, words: Words, transposed: bool, conjugated: bool) -> Words:
        return total(
            (self._turn_word(word, transposed, conjugated), conjugate(c) if conjugated else c)
            for word, c in words.items()
        )

    def _relate(self, relation: Words) -> None:
        is_real = all(self._is_real(word) for word in relation)
        for conjugated in (False, True)[: 2 - is_real]:
            for transposed in (False, True):
                self.rules.assume(self._turned(relation, transposed, conjugated))

    def _is_real(self, word: Word) -> bool:
        return all(Trait.REAL in self.arrays[letter.array].traits for letter in word)

    def _shape_of(self, letter: Letter) -> tuple[Expr, ...]:
        return self.arrays[letter.array].shape[:: -1 if letter.transposed else 1]

    def _inverse(self, words: Words, shape: Any) -> Words:
        for place, old in enumerate(self.arrays):
            if old.inverts is not None and old.shape == shape and not minus(old.inverts, words):
                return {(Letter(place),): self.field.one}
        holds = {
            Trait.REAL: all(self._is_real(word) and c.is_real for word, c in words.items()),
            Trait.SYMMETRIC: not minus(words, self._turned(words, True, False)),
            Trait.POSITIVE_DEFINITE: all(
                self._is_gram(w) and self.field.nonnegative(c) for w, c in words.items()
            ),
        }
        letter = self._new(Array(shape, frozenset(trait for trait in holds if holds[trait]), words))
        for pair in ((letter, words), (words, letter)):
            self._relate(minus(times(*pair), {(): self.field.one}))
        return letter

    def _is_gram(self, word: Word) -> bool:
        """Whether it is positive semidefinite by its form, as are B†B and B†PB."""
        middle = len(word) % 2 == 0 or bool(self.arrays[word[len(word) // 2].array].traits & DEFINITE)
        return middle and word == self._turn_word(word, True, True)

    def _symbol(self, key: object, real: bool, nonnegative: bool = False, **traits: bool) -> Term:
        if key not in self.symbols:
            lower = [(self.field.zero, False)] * nonnegative
            self.symbols[key] = self.field.new(SYMBOL, real=real or nonnegative, lower=lower, **traits).term
        return self.symbols[key]

    def _closed_part(self, word: Word) -> tuple[int, int] | None:
        """Where the innermost run from a row to a column starts and ends."""
        start = None
        for place, letter in enumerate(word):
            rows, columns = self._shape_of(letter)
            start = place if rows == 1 else start
            if columns == 1 and start is not None:
                return start, place + 1
        return None

    def _extracted(self, words: Words) -> Words:
        """With the scalars inside each word taken into its coefficient."""
        found = []
        for word, coefficient in words.items():
            while place := self._closed_part(word):
                coefficient *= self._closed(word[place[0] : place[1]])
                word = word[: place[0]] + word[place[1] :]
            found.append((word, coefficient))
        return total(found)

    def _closed(self, word: Word) -> Term:
        alone = {word: self.field.one}
        if word not in (simpler := self.rules.reduced(alone)):
            return self._scalar(simpler)
        value = self._symbol(word, self._is_real(word), self._is_gram(word))
        self._relate(minus(alone, {(): value}))
        return value

    def _scalar(self, words: Words) -> Term:
        if any(settled := self._extracted(words)):
            raise Stuck
        return settled.get((), self.field.zero)

    def _settled(self, words: Words) -> Words:
        return self.rules.reduced(self._extracted(self.rules.reduced(words)))

    def _size(self, size: Expr) -> Term:
        if size.free_symbols <= self.values.keys():
            return self.read(size)
        return self._symbol(size, True, integer=True, positive=True)

    def _inner(self, first: Basic, second: Basic) -> Term:
        product = times(self._turned(self.words(first), True, True), self.words(second))
        columns = self.shape(first)[1]
        return self._scalar(product) if columns == 1 else self._trace(product, columns)

    def _square(self, node: Basic) -> Term:
        value = real_part(self._inner(node, node))
        self.field.assume(value, False)
        return value

    def _trace(self, words: Words, size: Expr) -> Term:
        if not self.finite:
            raise Unsupported("a trace of operators that have premises")
        return self.field.sum(
            c * (self._trace_of(word) if word else self._size(size))
            for word, c in self._settled(words).items()
        )

    def _trace_of(self, word: Word) -> Term:
        """It is unchanged by turning the word round or by transposing it, which may let a rule apply."""
        turns = [w[i:] + w[:i] for w in (word, self._turn_word(word, True, False)) for i in range(len(word))]
        if closed := next((turn for turn in turns if self._shape_of(turn[0])[0] == 1), None):
            return self._scalar({closed: self.field.one})
        value = self._symbol(("trace", min(turns)), self._is_real(word), any(map(self._is_gram, turns)))
        if min(turns) not in self.traced:
            self.traced.add(min(turns))
            for turn in turns:
                if turn not in (simpler := self.rules.reduced({turn: self.field.one})):
                    self.field.equations.append(value - self._trace(simpler, self._shape_of(turn[0])[0]))
        return value

    def _determinant(self, words: Words, size: Expr) -> Term:
        if not self.finite:
            raise Unsupported("a determinant of operators that have premises")
        value = self._factored(words, size)
        if minus(simpler := self._settled(words), words):
            self.field.equations.append(value - self._factored(simpler, size))
        return value

    def _factored(self, words: Words, size: Expr) -> Term:
        """The determinant, as the product of those of square factors."""
        if not words:
            return self.field.zero
        word, c = next(iter(words.items()))
        if len(words) == 1 and all(self._shape_of(letter) == (size, size) for letter in word):
            return power(c, self._size(size)) * self.field.product(map(self._determinant_of, word))
        is_real = all(self._is_real(word) and c.is_real for word, c in words.items())
        spellings = (
            sorted((word, repr(c)) for word, c in w.items())
            for w in (words, self._turned(words, True, False))
        )
        return self._symbol(("determinant", *min(spellings)), is_real)

    def _determinant_of(self, letter: Letter) -> Term:
        field, array = self.field, self.arrays[letter.array]
        if array.inverts is not None:
            field.assume_nonzero(inverted := self._factored(array.inverts, array.shape[0]))
            value = 1 / inverted
        else:
            traits = array.traits
            is_real, positive = (
                bool(traits & {Trait.REAL, Trait.HERMITIAN}),
                Trait.POSITIVE_DEFINITE in traits,
            )
            written = any(a.inverts and a.inverts.keys() == {(Letter(letter.array),)} for a in self.arrays)
            value = self._symbol(letter.array, is_real, bool(traits & DEFINITE), positive=positive)
            if written or traits & INVERTIBLE:
                field.assume_nonzero(value)
            if traits & {Trait.ORTHOGONAL, Trait.UNITARY}:
                field.equations.append(
                    value * (value if Trait.ORTHOGONAL in traits else conjugate(value)) - 1
                )
        return conjugate(value) if letter.conjugated else value
