"""Names as indices, and as the variables of operators."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import TEXT, Atom, Atoms, listed, outside, split, texts
from stepcheck.read.latex.cursor import Cursor, mentions, starts_name
from stepcheck.read.latex.labels import settled
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Name, Node, Op, number, symbol
from stepcheck.read.latex.vocabulary import is_letter
from stepcheck.read.latex.written import Written, read_name

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


def indices(parser: Parser, written: Written) -> tuple[Node, ...]:
    """Its scripts as numbers; nothing if one is a word or a mere label."""
    if not written.subscript and not written.upper:
        return ()
    only = written.subscript[0].text if len(written.subscript) == 1 and not written.upper else ""
    if is_letter(only) or only.isdecimal():
        return (number(only) if only.isdecimal() else symbol(Name(only.lstrip("\\")).key),)
    context = replace(parser.context, bound=[*parser.context.bound, "e", "i", "j"])  # no constants here
    inner, guesses = type(parser)((), context), context.choices.guesses
    count = len(guesses)
    items = split(written.upper, ",") * bool(written.upper) + (
        _items(parser, written) if written.subscript else []
    )
    found = [
        inner.attempt(item) if item and not any(a.text == TEXT for a in item) else None for item in items
    ]
    doubtful = len(guesses) > count
    del guesses[count:]
    return () if doubtful or None in found else tuple(node for node in found if node)


def _items(parser: Parser, written: Written) -> list[Atoms]:
    """a_{ij} and a_{i1} have two indices, a_{2n} has one, and x_{min} has none."""
    subscript = written.subscript
    if len(subscript) == 1 or not all(is_letter(atom.text) or atom.text.isdigit() for atom in subscript):
        letters = sum(is_letter(atom.text) for atom in subscript)
        pairs = len(subscript) == 3 and letters == 2 and "'" in outside(subscript)  # the i′ and j of a_{i′j}
        cut = 2 if pairs and subscript[1].text == "'" else 1
        return [subscript[:cut], subscript[cut:]] if pairs else listed(subscript)
    word = texts(subscript)
    if word.isdigit() or (word[0] in "23456789" and word[-1] != "j"):
        return [subscript]
    if len(subscript) > 2 and not all(atom.text.lstrip("\\") in parser.context.bound for atom in subscript):
        latin = {atom.text for atom in subscript if len(atom.text) == 1}
        if not latin <= conventions.RUN_TOGETHER or re.fullmatch("[klmnpq]i[klmnp]", word):
            return [()]
    return [(atom,) for atom in subscript]


def is_running(parser: Parser, written: Written) -> bool:
    bound = parser.context.bound
    if not bound or written.text in bound:
        return False
    scripts = written.upper + written.subscript * bool(written.subscript and all(_items(parser, written)))
    return mentions(scripts, *bound)


def variable_in(parser: Parser, atoms: Sequence[Atom]) -> Node:
    """The symbol or entry that `atoms` name, as the variable of an operator."""
    cursor = Cursor(atoms)
    prefix = cursor.take().text[1:] if cursor.peek() in (r"\Delta", r"\delta") and cursor.name_end(1) else ""
    if not cursor.name_end(cursor.position):
        raise Unreadable(f"expected a variable, not {texts(atoms)[:20] or 'nothing'}")
    written = settled(parser, read_name(cursor).changed(prefix=prefix))
    if cursor or written.exponent:
        raise Unreadable(f"expected a variable, not {texts(atoms)[:20]}")
    return as_variable(parser, written)


def as_variable(parser: Parser, written: Written) -> Node:
    found = indices(parser, written)
    running = bool(found) and is_running(parser, written)
    return Node(Op.ENTRY, found, written.name.base) if running else Node(Op.SYMBOL, found, written.text)


def mentioned(parser: Parser, atoms: Sequence[Atom]) -> tuple[Node, ...]:
    """The names in what could not be read, and the bound indices among their subscripts."""
    found: dict[Node, None] = {}
    rows = [tuple(atoms)]
    for row in rows:
        for place, atom in enumerate(row):
            if atom.text != TEXT and starts_name(atom.text) and not words.is_unknown(atom.text):
                try:
                    written = read_name(
                        Cursor([atom, *(part for part in row[place + 1 : place + 2] if part.text == "_")])
                    )
                    found[symbol(written.text)] = None
                except Unreadable:
                    rows += atom.args
            elif atom.text != "_":
                rows += atom.args
    found |= {symbol(index): None for index in parser.context.bound if mentions(atoms, index)}
    return tuple(found)


def bound_in(parser: Parser, atoms: Sequence[Atom]) -> tuple[Node, ...]:
    return tuple(name for name in mentioned(parser, atoms) if name.text in parser.context.bound)
