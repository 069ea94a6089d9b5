"""Events, their indicators, and what stands on either side of a conditioning bar."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    GIVEN,
    GROUP,
    TEXT,
    Atom,
    Atoms,
    listed,
    outside,
    split,
    texts,
    top_level,
    with_depths,
)
from stepcheck.read.latex.step import OPENING, Letter, Step, letter_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, call
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_OR, _AND = (r"\cup", r"\lor", r"\vee", "or"), (r"\cap", r"\land", r"\wedge", "and")
_JOINS = (("And", (",",)), ("Or", _OR), ("And", _AND))  # the loosest first
_OF_EVENTS = frozenset({*words.COMPARISONS, r"\in", r"\notin", r"\neg", r"\lnot", *_OR, *_AND})


def event(parser: Parser, atoms: Atoms) -> Node:
    """Relations and names, joined by and, or and not; anything else is an event that we know nothing of."""
    if not atoms:
        raise Unreadable("an event is missing")
    top = top_level(atoms)
    if any(atom.text == r"\dots" for _, atom in top):
        items = listed(atoms)
        is_run = len(items) > 2 and all(items) and any(texts(item) == r"\dots" for item in items)
        return parser.opaque(atoms, *conditions(parser, atoms).args if is_run else ())
    for name, signs in _JOINS:
        if cuts := [at for at, atom in top if (atom.words if atom.text == TEXT else atom.text) in signs]:
            ends = pairwise([-1, *cuts, len(atoms)])
            return call(name, *(event(parser, atoms[start + 1 : end]) for start, end in ends))
    if cuts := [at for at, atom in top if atom.text in words.COMPARISONS]:
        members = [parser.item(atoms[a + 1 : b]) for a, b in pairwise([-1, *cuts, len(atoms)])]
        orders = (words.COMPARISONS[atoms[cut].text] for cut in cuts)
        links = [Node(Op.COMPARE, *link) for link in zip(pairwise(members), orders, strict=True)]
        return links[0] if len(links) == 1 else call("And", *links)
    if atoms[0].text in (r"\neg", r"\lnot"):
        return call("Not", event(parser, atoms[1:]))
    if atoms[-1].text == "^" and texts(atoms[-1].args[0]) in ("c", "C", r"\complement"):
        return call("Not", event(parser, atoms[:-1]))
    if len(atoms) == 1 and atoms[0].text == r"\bar":
        return call("Not", event(parser, atoms[0].args[0]))
    bracketed = atoms[0].text in OPENING and [at for at, _ in top] == [0, len(atoms) - 1]
    if bracketed and GIVEN not in outside(atoms[1:-1]):
        return event(parser, atoms[1:-1])
    node = parser.attempt(atoms)
    if node and node.op is Op.SYMBOL and (node.name.primes or node.text in conventions.SAMPLE_SPACES):
        parser.guess(f"{node.text} may be a complement, or the certain event")
    return node if node and node.op in (Op.SYMBOL, Op.ENTRY) else parser.opaque(atoms)


def conditional(parser: Parser, atoms: Atoms) -> Node:
    asked, *known = split(atoms, GIVEN)
    if len(known) != 1:
        return event(parser, atoms)
    return Node(Op.GIVEN, tuple(Node(Op.TUPLE, (event(parser, half),)) for half in (asked, *known)))


def given(parser: Parser, atoms: Atoms) -> Node:
    """The argument of p(x, y | z)."""
    asked, *known = split(atoms, GIVEN)
    if len(known) > 1 or not asked:
        return parser.opaque(atoms)
    return Node(Op.GIVEN, (conditions(parser, asked), conditions(parser, known[0])))


def conditions(parser: Parser, atoms: Atoms) -> Node:
    items = listed(atoms)
    read = (event(parser, item) if _OF_EVENTS & set(outside(item)) else parser.item(item) for item in items)
    return Node(Op.TUPLE, tuple(read))


def indicated(parser: Parser) -> Node | None:
    """The indicator that a plain 1 starts, as in 1{x > 0}."""
    atoms = (
        parser.atom.args[0] if parser.peek() == "_" else parser.inside() if parser.peek() in OPENING else ()
    )
    of_set = parser.peek() == "_" and atoms[0].text.isupper() and atoms[0].text not in conventions.COUNTS
    if not (of_set or _has_event(atoms)):
        return None
    parser.position = parser.after(parser.position)
    return call("indicator", event(parser, atoms))


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    """The indicator that a 𝟙, an I or a χ starts."""
    word, below = written.word, written.subscript
    if word not in ("1", "I", "chi", "ind", "Ind"):
        return None
    bracketed = parser.peek() in (*OPENING, GROUP)
    if bracketed and _has_event(parser.inside()):
        return call("indicator", event(parser, parser.take_inside()))
    of_set = written.text != written.name.base == "1bb" and written.name.subscript not in conventions.COUNTS
    if of_set and bracketed and not _has_event(below):
        return parser.opaque([first, first.saying("_", below)], *parser.arguments(parser.take_inside()))
    return call("indicator", event(parser, below)) if of_set or _has_event(below) else None


def _has_event(atoms: Atoms) -> bool:
    return any(atom.text in _OF_EVENTS for atom in atoms)


def is_given_events(parser: Parser, first: Atom) -> bool:
    """Whether the letter, anywhere in the step, is given a relation, a union or a complement."""
    own = outside(parser.inside())
    if not _OF_EVENTS & set(own) and not any(map(str.isupper, own)):
        return False  # a density, beside the probability of an event
    return letter_of(first) in _given_events(parser.step)


@lru_cache(maxsize=64)
def _given_events(step: Step) -> frozenset[Letter]:
    found = set()
    for row, start, end in step.names():
        opens = end < len(row) and row[end].text in OPENING
        for depth, atom in with_depths(row[end : end + 200] if opens else ()):
            if atom is not row[end] and depth <= 0:
                break
            complement = atom.text == "^" and texts(atom.args[0]) in ("c", "C", r"\complement")
            if (depth == 1 and (atom.text in _OF_EVENTS or atom.words in ("and", "or"))) or complement:
                found.add(letter_of(row[start]))
    return frozenset(found)
