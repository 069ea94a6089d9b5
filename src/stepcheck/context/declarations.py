"""Sorts that a sentence declares: by A ∈ ℝ^{n×m}, by X ∼ 𝒩(0, 1), or in words: "a symmetric matrix"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from sympy import Expr, Integer, Symbol

from stepcheck.context import prose
from stepcheck.errors import DomainError
from stepcheck.read.latex.atoms import Atom, split, texts
from stepcheck.read.latex.conditions import Passage
from stepcheck.read.latex.grammar import parse, parse_law
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.statements import Statement
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, call, name_of, symbol
from stepcheck.read.latex.written import keys_in
from stepcheck.sorts import Form, Sort, Trait

_SPACE = re.compile(r"(?:\\math(?:bb|bf|cal)|\\Bbb)?\\?([RC])")
_JOINS = re.compile(r"\s*(,|and|, and)?\s*")
_WORDS: dict[str, Form | Trait] = {word.value: word for word in (*Form, *Trait)}


@dataclass
class Declared:
    sorts: dict[str, Sort] = field(default_factory=dict)
    conditions: list[Node] = field(default_factory=list)  # laws, and independence
    moments: list[tuple[Node, Node]] = field(default_factory=list)
    drawn: set[str] = field(default_factory=set)  # from any law, known or not

    def note(self, keys: Sequence[str], sort: Sort) -> None:
        for key in keys:
            key = name_of(key).base if sort.is_random and not sort.is_array else key
            with suppress(DomainError):
                self.sorts[key] = self.sorts.get(key, sort) & sort


def declared_in(passage: Passage, scope: Scope) -> Declared:
    found, random = Declared(), list[str]()
    for start, end in _lists(passage):
        statements = [part for part in passage[start:end] if isinstance(part, Statement)]
        keys = [key for statement in statements for key in keys_in(statement.members[0])]
        before, after = _words(passage[:start]), _words(passage[end:])
        phrase = prose.description(before, after) or prose.predicate(after)
        with suppress(Unreadable, DomainError):
            _stated(found, keys, statements[-1], scope)
        with suppress(DomainError):
            if words := prose.sort_words(phrase):
                words = [word for word in words if word != "matrix" or "operator" not in words]
                operator = "operator" in words and not any(scope.sorts.get(key) for key in keys)
                size = _size_nearby(passage[max(0, start - 2) : end + 2]) if "matrix" in words else ()
                if "operator" not in words or operator:
                    found.note(keys, Sort.of(*(_WORDS[word] for word in words), size=size))
            elif prose.says_scalar(phrase):
                found.sorts |= {key: Sort() for key in keys if not name_of(key).is_bold}
        random += [key for key in keys if found.sorts.get(name_of(key).base, Sort()).is_random]
    for index, part in enumerate(passage):
        if isinstance(part, Statement) and random and (moment := prose.moment_named(_words(passage[:index]))):
            with suppress(Unreadable):
                value = parse(part.members[-1], scope, Choices())
                found.moments += [(_moment(moment, key), value) for key in dict.fromkeys(random)]
    if prose.says_independent(_words(passage)):
        subjects = [
            key for part in passage if isinstance(part, Statement) for key in keys_in(part.members[0])
        ]
        found.conditions += [call("independent", symbol(key)) for key in random or subjects]
    return found


def _moment(kind: str, key: str) -> Node:
    """Of X, or of each X_i."""
    name = name_of(key)
    subject = (
        Node(Op.SYMBOL, (symbol("i"),), name._replace(subscript="i").key) if name.subscript else symbol(key)
    )
    return Node(Op.EXPECT, (Node(Op.TUPLE), subject), kind)


def _words(passage: Passage) -> str:
    return "".join(part if isinstance(part, str) else "$" for part in passage)


def _lists(passage: Passage) -> Iterator[tuple[int, int]]:
    """The runs of names, such as "$A$, $B$ and $C \\in S$"."""
    start = end = -1
    for index, part in enumerate(passage):
        if isinstance(part, Statement) and keys_in(part.members[0]):
            last = passage[end - 1] if start >= 0 else None
            joined = (
                isinstance(last, Statement)
                and not last.relations
                and _JOINS.fullmatch(_words(passage[end:index]))
            )
            if not joined:
                if start >= 0:
                    yield start, end
                start = index
            end = index + 1
    if start >= 0:
        yield start, end


def _stated(found: Declared, keys: Sequence[str], statement: Statement, scope: Scope) -> None:
    sign = statement.relations[0].text if len(statement.relations) == 1 else ""
    member = statement.members[-1]
    if any(relation.text == r"\sim" for relation in statement.relations):
        found.drawn |= {name_of(key).base for key in keys}
    if sign == r"\in":
        raised = [at for at, atom in enumerate(member) if atom.text == "^"]
        space = _SPACE.fullmatch(texts(member[: raised[0]] if raised else member))
        if space and not raised:
            found.sorts |= {key: Sort() for key in keys if not name_of(key).is_bold}
        elif space and raised[0] == len(member) - 1 and texts(member[-1].args[0]) not in ("+", "*", "1", "-"):
            parts = split(member[-1].args[0], r"\times")
            form = Form.VECTOR if len(parts) == 1 or texts(parts[1]) == "1" else Form.MATRIX
            size = _sizes(parts[: 1 if form is Form.VECTOR else 2])
            found.note(
                keys if len(parts) < 3 else (), Sort.of(form, *[Trait.COMPLEX] * (space[1] == "C"), size=size)
            )
    elif sign in (r"\succ", r"\succeq") and texts(member).endswith("0"):
        found.note(
            keys, Sort.of(Trait.POSITIVE_DEFINITE if sign == r"\succ" else Trait.POSITIVE_SEMIDEFINITE)
        )
    elif sign == r"\sim" and (law := parse_law(member, scope)) and law.op is Op.LAW:
        found.note(keys, Sort.of(Trait.RANDOM))
        found.conditions += [Node(Op.DRAWN, (symbol(key), law)) for key in keys]


def _sizes(parts: Sequence[Sequence[Atom]]) -> tuple[Expr, ...]:
    """None unless each is a plain number or a letter."""
    sizes = []
    for part in parts:
        if (written := texts(part)).isdecimal() and 0 < len(written) < 4:
            sizes.append(Integer(int(written)))
        elif len(keys := keys_in(part)) == 1:
            sizes.append(Symbol(str(keys[0])))
    return tuple(sizes) if len(sizes) == len(parts) else ()


def _size_nearby(passage: Passage) -> tuple[Expr, ...]:
    """As in "an $n \\times m$ matrix"."""
    for part in passage:
        if (
            isinstance(part, Statement)
            and not part.relations
            and len(parts := split(part.members[0], r"\times")) == 2
        ):
            return _sizes(parts)
    return ()
