"""What a reader knows on reaching a formula, and the choices that its notation leaves open."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Key, Name, Node, name_of
from stepcheck.sorts import Sort

T = TypeVar("T")


@dataclass(frozen=True)
class Scope:
    in_document: bool = False  # its author relies on context; otherwise the claim stands alone
    sorts: Mapping[str, Sort] = field(default_factory=dict, hash=False)  # by key, as the text declares them
    arguments: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)  # a bare K is K(t)
    defined: frozenset[str] = frozenset()  # names with a meaning of the author's, which are no standard ones
    varying: tuple[str, ...] = ()  # the variables of a proportionality, or of "+ const"
    functions: Set[str] = frozenset()  # names that have been used as functions
    declared: frozenset[str] = frozenset()  # names that have been given a domain
    complex: frozenset[str] = frozenset()
    variables: tuple[str, ...] = ()  # of the neighbouring integrals
    tends: tuple[tuple[str, Node], ...] = ()  # as in "as x → ∞"
    indefinite: bool = False  # the chain has an antiderivative, so its members may differ by constants
    whole_line: bool = False  # integrals without limits run over all real numbers
    modulus: Node | None = None  # the chain ends in (mod n)

    @cached_property
    def families(self) -> dict[str, tuple[Name, Sort]]:
        """By the key of each family, one of its members with a subscript whose sort is known."""
        named = ((name_of(key), sort) for key, sort in self.sorts.items())
        return {name.base: (name, sort) for name, sort in named if name.subscript and sort != Sort()}

    @cached_property
    def upper_families(self) -> dict[str, Sort]:
        named = ((name_of(key), sort) for key, sort in self.sorts.items())
        return {name.base: sort for name, sort in named if name.is_upper and not name.subscript}

    def defines(self, key: str) -> bool:
        """Whether the author has given a name a meaning, so that it is not the standard one."""
        return key in self.defined

    def about(self, letters: Set[str]) -> Hashable:
        """All that bears on the parse of a formula with these letters."""
        named = (self.defined, self.functions, self.declared, self.complex)
        keys = tuple(frozenset(key for key in keys if _has_letter(key, letters)) for keys in named)
        sorts = frozenset(item for item in self.sorts.items() if _has_letter(item[0], letters))
        return self.in_document, keys, sorts


def _has_letter(key: str, letters: Set[str]) -> bool:
    return not isinstance(key, Key) or key.name.letter in letters


@dataclass
class Choices:
    """Answers the questions that come up during one reading. The first option is the likeliest."""

    made: Mapping[Hashable, int] = field(default_factory=dict)
    asked: dict[Hashable, int] = field(default_factory=dict)
    guesses: list[str] = field(default_factory=list)  # why this reading may confirm, but not refute
    restated: bool = False  # the claim's sides are not the author's, so no repair of them is advice
    transformed: bool = False  # its sides are the Laplace transforms of the author's

    def pick(self, question: Hashable, *options: T) -> T:
        if len(options) > 1:
            self.asked[question] = max(len(options), self.asked.get(question, 0))
        return options[min(self.made.get(question, 0), len(options) - 1)]

    def absorb(self, other: "Choices") -> None:
        """Takes over what came up in a part of the reading."""
        for question, count in other.asked.items():
            self.asked[question] = max(count, self.asked.get(question, 0))
        self.guesses += other.guesses

    def either(self, question: Hashable, likely: bool) -> bool:
        return self.pick(question, likely, not likely)


class Readings(Generic[T]):
    """What `read` gives for each set of choices, without repeats; those that depart least come first.

    Iteration raises Unreadable if the likeliest reading does. Afterwards, `complete` says if that was all.
    """

    def __init__(self, read: Callable[[Choices], T], limit: int) -> None:
        self.read, self.limit, self.complete = read, limit, False
        self.departures: list[Hashable] = []  # the questions on which the latest reading is not the likeliest

    def __iter__(self) -> Iterator[T]:
        queue: deque[dict[Hashable, int]] = deque([{}])
        tried: set[frozenset[tuple[Hashable, int]]] = set()
        seen: list[T] = []
        for _ in range(6 * self.limit):
            choices = Choices(made := queue.popleft())
            try:
                if (reading := self.read(choices)) not in seen:
                    if len(seen) == self.limit:
                        return
                    seen.append(reading)
                    self.departures = [key[0] if isinstance(key, tuple) else key for key in made]
                    yield reading
            except Unreadable:
                if not made:
                    raise
            for question, count in choices.asked.items():
                for answer in range(1, count) if question not in made else ():
                    if (key := frozenset((other := {**made, question: answer}).items())) not in tried:
                        tried.add(key)
                        queue.append(other)
            if not queue:
                self.complete = True
                return
