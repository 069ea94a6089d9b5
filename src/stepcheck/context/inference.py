"""What is known of each name at some point of a text: its sort, its range, and whether it is a function."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from math import nan
from typing import Generic, TypeVar

from stepcheck.context.definitions import NAMES, arguments_of, is_name
from stepcheck.context.scopes import Reach, reach
from stepcheck.errors import DomainError
from stepcheck.read.documents.blocks import Frame
from stepcheck.read.latex import usage
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import ONE, TWO, I, Node, Op, free_names, name_of, negated, nodes
from stepcheck.sorts import Form, Sort, Trait

T = TypeVar("T")
IMAGINARY_UNIT = Node(Op.POWER, (negated(ONE), Node(Op.DIVIDE, (ONE, TWO))))
MAX_HISTORY = 12  # of what has been said of one name


class Ledger(Generic[T]):
    """The last thing said of each name that still reaches a frame."""

    def __init__(self, least: Reach) -> None:
        self.least = least
        self.entries: dict[str, list[tuple[Frame, T]]] = defaultdict(list)

    def note(self, key: str, frame: Frame, value: T) -> None:
        entries = self.entries[key]
        entries[:] = [*(entry for entry in entries[-MAX_HISTORY:] if entry[0] is not frame), (frame, value)]

    def get(self, key: str, frame: Frame, least: Reach | None = None) -> T | None:
        entries = reversed(self.entries.get(key, ()))
        return next((value for said, value in entries if reach(said, frame) >= (least or self.least)), None)

    def among(self, keys: Iterable[str], frame: Frame) -> dict[str, T]:
        return {
            key: value for key in keys if key in self.entries and (value := self.get(key, frame)) is not None
        }


class Names:
    """A declaration wins; then use, within its section; otherwise a name is a number."""

    def __init__(self) -> None:
        self.declared = Ledger[Sort](Reach.DOUBTFUL)
        self.used = Ledger[Sort](Reach.CERTAIN)
        self.arguments = Ledger[tuple[str, ...]](Reach.CERTAIN)
        self.functions = Ledger[bool](Reach.CERTAIN)
        self.defined = Ledger[bool](Reach.DOUBTFUL)
        self.complex = Ledger[bool](Reach.CERTAIN)
        self.conditions = Ledger[tuple[Node, ...]](Reach.DOUBTFUL)
        self.by_letter: dict[str, set[str]] = defaultdict(set)
        self.whole_line = False

    def register(self, key: str) -> str:
        self.by_letter[name_of(key).letter].add(key)
        return key

    def scope(self, letters: Set[str], frame: Frame) -> Scope:
        """As far as it concerns the names that are made of `letters`."""
        keys = sorted(key for letter in letters for key in self.by_letter.get(letter, ()))
        return self.scope_of(keys, frame)

    def scope_of(self, keys: Sequence[str], frame: Frame) -> Scope:
        conditions = self.conditions.among(keys, frame)
        sorts = self.used.among(keys, frame)
        for key, sort in self.declared.among(keys, frame).items():
            use = sorts.get(key, sort)
            sorts[key] = (
                replace(use, traits=use.traits | sort.traits) if sort.traits and not sort.form else sort
            )
        ranged = (
            key
            for key, said in conditions.items()
            if any(c.op is Op.COMPARE or c.text == "integer" for c in said)
        )
        complex_ = {key for key, said in conditions.items() if any(c.text == "complex" for c in said)}
        return Scope(
            in_document=True,
            sorts=sorts,
            arguments=self.arguments.among(keys, frame),
            defined=frozenset(self.defined.among(keys, frame)),
            functions=frozenset(self.functions.among(keys, frame)),
            declared=frozenset(ranged),
            complex=frozenset(
                complex_ | {key for key, is_so in self.complex.among(keys, frame).items() if is_so}
            ),
            whole_line=self.whole_line,
        )

    def doubtful_arrays(self, scope: Scope, frame: Frame) -> frozenset[str]:
        """Those that are so only by use or from afar; and vectors, whose letter may stand for an entry."""
        arrays = (key for key, sort in scope.sorts.items() if sort.is_array and not name_of(key).is_bold)
        return frozenset(
            key
            for key in arrays
            if not self.declared.get(key, frame, Reach.CERTAIN)
            or (scope.sorts[key].form is Form.VECTOR and not name_of(key).accents)
        )

    def declare(self, sorts: Mapping[str, Sort], frame: Frame) -> None:
        for key, sort in sorts.items():
            known = self.declared.get(key, frame)
            with suppress(DomainError):
                sort = known & sort if known and sort != Sort() and not sort.size else sort
            self.declared.note(self.register(key), frame, sort)

    def assume(self, conditions: Sequence[Node], frame: Frame) -> None:
        """What is newly said of a symbol takes the place of what was said before in the same terms."""
        topics = set(map(_topic, conditions))
        apart = {c for pair in permutations(conditions, 2) if _are_apart(*pair) for c in pair}
        for key in sorted({key for condition in conditions for key in subjects_of(condition)}):
            kept = [old for old in self.conditions.get(key, frame) or () if _topic(old) not in topics]
            new = [condition for condition in conditions if key in subjects_of(condition)]
            new = [condition for condition in new if condition not in apart]
            self.conditions.note(self.register(key), frame, tuple(dict.fromkeys(kept + new))[-8:])

    def forget_laws(self, keys: Set[str], frame: Frame) -> None:
        for key, said in self.conditions.among(sorted(keys), frame).items():
            self.conditions.note(key, frame, tuple(old for old in said if old.op is not Op.DRAWN))

    def conditions_on(self, keys: Set[str], frame: Frame) -> tuple[Node, ...]:
        said = (
            condition for found in self.conditions.among(sorted(keys), frame).values() for condition in found
        )
        return tuple(dict.fromkeys(condition for condition in said if subjects_of(condition) <= keys))

    def observe(self, equations: Sequence[Sequence[Node]], scope: Scope, frame: Frame) -> bool:
        """Takes in how some chains use their names, and says whether that told anything new."""
        trees = [Node(Op.COMPARE, tuple(sides), "==") if len(sides) > 1 else sides[0] for sides in equations]
        sorts = usage.implied_sorts(*trees, scope=scope)
        for key, sort in sorts.items():  # an average or a gradient says little of the next formula's letters
            if (lasting := replace(sort, traits=sort.traits - {Trait.RANDOM, Trait.FIELD})) != Sort():
                self.used.note(self.register(key), frame, lasting)
        called = [
            part for tree in trees for part in nodes(tree) if part.op is Op.APPLY and _is_plainly_called(part)
        ]
        for part in called:
            self.functions.note(self.register(part.text), frame, True)
            if (
                is_name(part)
                and part.args[-1].op is not Op.GIVEN
                and not self.arguments.get(part.text, frame)
            ):
                self.arguments.note(part.text, frame, tuple(argument.text for argument in arguments_of(part)))
        return any(sort.form for sort in sorts.values()) or any(
            part.text not in scope.functions for part in called
        )

    def define(self, name: Node, body: Node, frame: Frame) -> None:
        if body != IMAGINARY_UNIT or name.text != "i":  # that only says what we take it for anyway
            self.defined.note(self.register(name.text), frame, True)
        self.complex.note(name.text, frame, I in nodes(body))
        if name.op is Op.APPLY and name.args[-1].op is not Op.GIVEN:
            self.arguments.note(name.text, frame, tuple(argument.text for argument in arguments_of(name)))


def subjects_of(condition: Node) -> set[str]:
    if condition.op is Op.DRAWN or condition.text == "independent":
        return {condition.args[0].base}
    return free_names(condition)


def _topic(condition: Node) -> tuple[bool, bool, frozenset[str]]:
    bounds = condition.op is Op.COMPARE and condition.text != "!="
    return bounds, condition.op is Op.DRAWN or condition.text == "!=", frozenset(subjects_of(condition))


def _are_apart(upper: Node, lower: Node) -> bool:
    """As x < 1 and x > 3 are, which speak of two cases."""
    (name, high), (low, same) = _ordered(upper), _ordered(lower)
    if name != same or name.op is not Op.SYMBOL:
        return False
    if low == high:
        return "<" in (upper.text, lower.text) or ">" in (upper.text, lower.text)
    return _literal(high) < _literal(low)


def _ordered(condition: Node) -> tuple[Node, Node]:
    """The lesser side and the greater."""
    if condition.op is not Op.COMPARE or condition.text not in ("<", "<=", ">", ">="):
        return ONE, ONE
    first, second = condition.args
    return (first, second) if condition.text[0] == "<" else (second, first)


def _literal(node: Node) -> float:
    if node.op is Op.NEGATE:
        return -_literal(node.args[0])
    return float(node.text) if node.op is Op.NUMBER else nan


def _is_plainly_called(call: Node) -> bool:
    """As f(x), f(0) and f(x, y) are, which nobody writes for a product."""
    return len(call.args) > 3 or call.args[2].op in (*NAMES, Op.NUMBER, Op.GIVEN)
