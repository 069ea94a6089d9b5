"""Averages of vectors and matrices: what is fixed comes out on either side, and the rest is a new letter."""

from functools import reduce
from typing import Any

from sympy import Expr

from stepcheck import notation as n
from stepcheck.methods.exact.averages import Names
from stepcheck.methods.exact.matrices import Array, MatrixReader
from stepcheck.methods.exact.terms import Head, Stuck, Term, Unsupported
from stepcheck.methods.exact.words import Letter, Word, Words, minus, times, total
from stepcheck.methods.instances.model.shapes import SCALAR
from stepcheck.sorts import Trait

AVERAGES = (n.Mean, n.Var, n.Cov)


class SortedReader(MatrixReader):
    """A word from a row to a column that holds a random letter is a random variable, labelled by the word."""

    def _is_random(self, letter: Letter) -> bool:
        return Trait.RANDOM in self.arrays[letter.array].traits

    def _fixed(self, words: Words) -> Words:
        if any(any(map(self._is_random, w)) or c.depends_on(self.outcome) for w, c in words.items()):
            raise Unsupported("an inverse, a trace or a determinant of what is random")
        return words

    def _inverse(self, words: Words, shape: Any) -> Words:
        return super()._inverse(self._fixed(words), shape)

    def _factored(self, words: Words, size: Expr) -> Term:
        return super()._factored(self._fixed(words), size)

    def _symbol(self, key: Any, real: bool, nonnegative: bool = False, **traits: bool) -> Term:
        if key not in self.symbols and isinstance(key, tuple):
            if key[0] == "trace":
                self._fixed({key[1]: self.field.one})
            elif isinstance(key[0], Letter) and any(map(self._is_random, key)):
                self.symbols[key] = self.field.new(
                    Head("random"), self.outcome.term, real=real, label=key
                ).term
        return super()._symbol(key, real, nonnegative, **traits)

    def _read(self, node: Any) -> Term:
        if isinstance(node, AVERAGES) and all(self.shape(arg) == SCALAR for arg in node.args):
            return self._average(node)
        return super()._read(node)

    def words(self, node: Any) -> Words:
        if not isinstance(node, AVERAGES) or self.shape(node) == SCALAR:
            return super().words(node)
        self._refuse_ties(node)
        values = [self.words(arg) for arg in node.args]
        if isinstance(node, n.Mean) and len(values) == 1:
            return self._mean_of_words(values[0])
        is_real = all(self._is_real(word) and c.is_real for value in values for word, c in value.items())
        if len(values) != node.operands or not is_real or any(self.shape(arg)[1] != 1 for arg in node.args):
            raise Unsupported(f"this {type(node).__name__} of arrays")
        column, row = values[0], self._turned(values[-1], True, False)
        return minus(self._mean_of_words(times(column, row)), times(*map(self._mean_of_words, (column, row))))

    def _mean_of_words(self, words: Words) -> Words:
        self.field.note("linearity of expectation")
        found: list[tuple[Word, Term]] = []
        for word, c in words.items():
            if c.depends_on(self.outcome) and any(map(self._is_random, word)):
                raise Stuck
            found += times({(): self._mean(frozenset(), c)}, self._mean_of_word(word)).items()
        return total(found)

    def _mean_of_word(self, word: Word) -> Words:
        one = self.field.one
        if not (places := [place for place, letter in enumerate(word) if self._is_random(letter)]):
            return {word: one}
        start, end = places[0], places[-1] + 1
        names = [self.arrays[word[place].array].name for place in places]
        for cut in range(1, len(places)):
            if not set(names[:cut]) & set(names[cut:]) and any(
                group >= set(names) for group in self.independent
            ):
                return times(self._mean_of_word(word[: places[cut]]), self._mean_of_word(word[places[cut] :]))
        return reduce(times, [{word[:start]: one}, self._moment_of(word[start:end]), {word[end:]: one}])

    def _moment_of(self, core: Word) -> Words:
        if (turned := self._turn_word(core, True, False)) < core:
            return self._turned(self._moment_of(turned), True, False)
        shape = self._shape_of(core[0])[0], self._shape_of(core[-1])[1]
        laws = [self.sorts[self.arrays[x.array].name].law for x in core if self._is_random(x)]
        if shape == SCALAR or any(law and not self._is_fixed_normal(law) for law in laws):
            raise Stuck
        if (law := laws[0]) and not core[0].transposed and core in (core[:1], core[:1] + turned[-1:]):
            mean, spread = map(self.words, law.parameters)
            return (
                mean
                if len(core) == 1
                else total([*spread.items(), *times(mean, self._turned(mean, True, False)).items()])
            )
        if core not in self.letters:
            holds = {Trait.REAL: self._is_real(core), Trait.SYMMETRIC: turned == core}
            self.letters[core] = self._new(Array(shape, frozenset(trait for trait in holds if holds[trait])))
        return self.letters[core]

    def _is_fixed_normal(self, law: Any) -> bool:
        mean = law.parameters[0]
        return law.family == "Normal" and self._is_simple(law) and (mean == 0 or self.shape(mean) != SCALAR)

    def _moment(self, given: Names, pieces: list[tuple[Term, int]]) -> Term:
        if not any(isinstance(source.label, tuple) for x, _ in pieces for source in self._sources(x)):
            return super()._moment(given, pieces)
        labels: list[tuple[Any, int]] = [(x.kernel.label if x.kernel else None, p) for x, p in pieces]
        if given or not all(
            isinstance(label, tuple) and label and isinstance(label[0], Letter) and p > 0
            for label, p in labels
        ):
            raise Stuck
        first, *others = [label for label, p in labels for _ in range(p)]
        # (aᵀx)(bᵀy) is aᵀ x yᵀ b, and xᵀAy is the trace of A y xᵀ.
        word = first if self._is_random(first[-1]) else self._turn_word(first, True, False)
        for other in others:
            word += other if self._is_random(other[0]) else self._turn_word(other, True, False)
        if not (self._is_random(word[0]) and self._is_random(word[-1])):
            return self._scalar(self._mean_of_word(word))
        turn = word[1:] + word[:1]
        return self._trace(self._mean_of_word(turn), self._shape_of(turn[0])[0])
