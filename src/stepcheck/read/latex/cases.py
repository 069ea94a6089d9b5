"""A value that is given by cases."""

from __future__ import annotations

from itertools import dropwhile, pairwise
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import TEXT, Atom, Atoms, split, top_level
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import ONE, Node, Op, call

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_CASE_WORDS = ("if", "for", "when", "otherwise", "else", "elsewhere", "o.w", "für", "sonst", "si", "sinon")
OTHERWISE = Node(Op.COMPARE, (ONE, ONE), "==")


def by_cases(parser: Parser, block: Atom) -> Node:
    """Cases that we cannot tell apart are still one quantity."""
    return parser.tried(lambda: _cases(parser, block.args[0])) or parser.opaque([block])


def _cases(parser: Parser, atoms: Atoms) -> Node:
    parts: list[Node] = []
    for row in filter(None, split(atoms, r"\\")):
        value, condition = _halves(row)
        condition = tuple(part for atom in condition for part in _without_words(atom))
        parts += [parser.read(unpunctuated(value)), _condition(parser, unpunctuated(condition))]
    if not parts:
        raise Unreadable("a list of cases is empty")
    if parts[-1] != OTHERWISE:
        parser.guess("its cases may not cover the domain")
    return Node(Op.CASES, tuple(parts))


def _halves(row: Atoms) -> tuple[Atoms, Atoms]:
    """The value of a case, and its condition."""
    row = tuple(dropwhile(lambda atom: atom.text in ("&", r"\quad"), row))
    parting = ("&", r"\quad", ",")
    marks = (at for at, atom in top_level(row) if atom.text in parting or atom.words.startswith(_CASE_WORDS))
    if (cut := next(marks, None)) is None:
        raise Unreadable("cannot read a case without its condition")
    return row[:cut], tuple(dropwhile(lambda atom: atom.text in ("&", r"\quad", ","), row[cut:]))


def _without_words(atom: Atom) -> Atoms:
    if atom.text == TEXT and atom.words.strip(" $.,") in ("", *_CASE_WORDS):
        return tuple(part for formula in atom.args for part in formula)
    return () if atom.text in (r"\quad", "&") else (atom,)


def unpunctuated(atoms: Atoms) -> Atoms:
    return atoms[:-1] if atoms and atoms[-1].text in ",.;" else atoms


def _condition(parser: Parser, atoms: Atoms) -> Node:
    cuts = [index for index, atom in enumerate(atoms) if atom.text in words.COMPARISONS]
    if not cuts:
        if atoms:
            raise Unreadable("cannot read the condition of a case")
        return OTHERWISE
    members = [parser.read(atoms[start + 1 : end]) for start, end in pairwise([-1, *cuts, len(atoms)])]
    links = zip(pairwise(members), cuts, strict=True)
    return call("And", *(Node(Op.COMPARE, pair, words.COMPARISONS[atoms[cut].text]) for pair, cut in links))
