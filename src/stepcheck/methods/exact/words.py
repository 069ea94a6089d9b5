"""Polynomials in letters that do not commute, reduced modulo relations by a bounded completion."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from stepcheck.methods.exact.field import Field
from stepcheck.methods.exact.terms import Stuck, Term, TooLarge

MAX_WORDS = 2_000
MAX_OVERLAP = 9  # letters


class Letter(NamedTuple):
    array: int  # those met later are rewritten in terms of those met earlier
    transposed: bool = False
    conjugated: bool = False


Word = tuple[Letter, ...]
Words = dict[Word, Term]  # the empty word is the identity, and no coefficient is zero as written


def total(terms: Iterable[tuple[Word, Term]]) -> Words:
    found: Words = {}
    for word, coefficient in terms:
        found[word] = found[word] + coefficient if word in found else coefficient
    return {word: coefficient for word, coefficient in found.items() if not coefficient.is_zero}


def minus(first: Words, second: Words) -> Words:
    return total([*first.items(), *((word, -c) for word, c in second.items())])


def times(first: Words, second: Words) -> Words:
    if len(first) * len(second) > MAX_WORDS:
        raise TooLarge
    return total((u + v, c * d) for u, c in first.items() for v, d in second.items())


def _rank(word: Word) -> tuple[int, Word]:
    return len(word), word


def _between(before: Word, words: Words, after: Word) -> Words:
    return {before + word + after: coefficient for word, coefficient in words.items()}


class Rules:
    """Each rewrites the largest word of a relation. A relation of scalars goes to the field's equations."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.rules: dict[Word, Words] = {}
        self.overlaps: list[tuple[int, int, Word, Word, int]] = []  # a heap, with the shortest first
        self.order = count()

    def reduced(self, words: Words) -> Words:
        left, done = dict(words), {}
        while left:
            coefficient = left.pop(word := max(left, key=_rank))
            self.field.spend(1 + len(left) // 16)
            if coefficient.is_zero:
                continue
            if (replacement := next(self._rewritten(word), None)) is None:
                done[word] = coefficient
                continue
            for smaller, c in replacement.items():
                left[smaller] = left[smaller] + c * coefficient if smaller in left else c * coefficient
        return done

    def _rewritten(self, word: Word) -> Iterator[Words]:
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                if (rule := self.rules.get(word[start:end])) is not None:
                    yield _between(word[:start], rule, word[end:])

    def assume(self, relation: Words) -> None:
        """Takes it to be zero. It is left unused if its leading coefficient may vanish."""
        if not (relation := self.reduced(relation)):
            return
        leading = relation.pop(head := max(relation, key=_rank))
        if not head:
            if self.field.nonzero(leading):
                raise Stuck  # no arrays meet the premises
            self.field.equations.append(leading)
        elif self.field.nonzero(leading):
            outdated = [
                old for old in self.rules if any(old[i : i + len(head)] == head for i in range(len(old)))
            ]
            relations = [minus({old: self.field.one}, self.rules.pop(old)) for old in outdated]
            self.rules[head] = {word: -c / leading for word, c in relation.items()}
            for first, second in dict.fromkeys(p for old in self.rules for p in ((old, head), (head, old))):
                for shared in range(1, min(len(first), len(second))):
                    length = len(first) + len(second) - shared
                    if first[-shared:] == second[:shared] and length <= MAX_OVERLAP:
                        heappush(self.overlaps, (length, next(self.order), first, second, shared))
            for again in relations:
                self.assume(again)

    def complete(self, steps: int) -> bool:
        """Equates the two ways of rewriting a word in which two rules overlap. False if none was left."""
        some = bool(self.overlaps)
        while self.overlaps and steps:
            *_, first, second, shared = heappop(self.overlaps)
            if first in self.rules and second in self.rules:
                steps -= 1
                one = _between((), self.rules[first], second[shared:])
                self.assume(minus(one, _between(first[:-shared], self.rules[second], ())))
        return some
