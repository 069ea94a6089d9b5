"""Pairs each integral sign with its differential, wherever that was written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import split, texts
from stepcheck.read.latex.calculus import (
    PLAIN_D,
    binding,
    is_derivative,
    operand,
    variable_of,
)
from stepcheck.read.latex.cursor import SCRIPTS, Cursor, mentions
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    Node,
    Op,
    negated,
    symbol,
)

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


class _Differential(NamedTuple):
    place: int  # of its d, or of the fraction that holds it
    span: tuple[int, int]  # in the row, or in the numerator
    measure: str
    name: str


def _differentials(row: Cursor, start: int, letters: Sequence[str]) -> Iterator[_Differential | None]:
    """Those outside brackets, from left to right, with None for each integral sign."""
    index = start
    while index < len(row.atoms):
        atom = row.atoms[index]
        if atom.text == r"\int":
            yield None
        elif atom.text in letters and (end := row.name_end(index + 1)):
            if row.atoms[index + 1].text not in letters or not row.name_end(end):
                yield _Differential(
                    index, (index, end), atom.text[-1], variable_of(row.atoms[index + 1 : end])
                )
                index = end - 1
        elif atom.text == r"\frac" and not is_derivative(atom):
            above = list(_differentials(Cursor(atom.args[0]), 0, letters))
            yield from (found._replace(place=index) for found in above if found and all(above))
        index = row.after(index)


def _own_differentials(parser: Parser, shared: bool) -> list[_Differential]:
    found = list(_differentials(parser, parser.position, PLAIN_D))
    if 2 * found.count(None) >= len(found):
        found = list(_differentials(parser, parser.position, (*PLAIN_D, "D")))
    inner = 0
    for place, differential in enumerate(found):  # noqa: B007
        if differential and not inner:
            break
        inner += -1 if differential else 1
    else:
        raise Unreadable("an integral has no differential that we can read")
    assert differential
    earlier = [other for other in found[:place] if other]
    if earlier and _leads(parser, earlier[0], differential):
        return earlier[:1]
    own = [differential]
    for other in found[place + 1 :] if shared else ():  # ∫ Dx Dy
        if not other or other.place != own[-1].span[1]:
            break
        own.append(other)
    return own


def _leads(parser: Parser, first: _Differential, last: _Differential) -> bool:
    """Whether the outer sign of ∫∫ dx dy f goes with dx."""
    between = parser.atoms[parser.position : first.place]
    if any(atom.text not in (r"\int", *SCRIPTS) for atom in between):
        return False
    if mentions(between, first.name) != mentions(between, last.name):
        return mentions(between, first.name)
    followed = last.span[1] < len(parser.atoms) and parser.atoms[last.span[1]].text not in words.SIGNS
    return parser.either("pairing", followed and parser.atoms[first.place].text != r"\frac", rarely=True)


def integral(parser: Parser) -> Node:
    parser.take()
    below, above = parser.scripts()
    if below and texts(below) == r"\mathbbR" and not above:
        ends: tuple[Node, ...] = (negated(INFINITY), INFINITY)
    elif bool(below) != bool(above):
        raise Unreadable("it speaks of an integral over a region or a contour")
    else:
        ends = tuple(parser.read(split(end, "=")[-1]) for end in (below, above) if end)
    own = _own_differentials(parser, shared=not ends or ends[1] == INFINITY)
    with binding(parser, *(differential.name for differential in own)):
        node = _integrand(parser, own)
    for differential in reversed(own):
        if ends or differential.measure == "D":
            limits = ends or (negated(INFINITY), INFINITY)
            node = Node(Op.INTEGRAL, (node, symbol(differential.name), *limits), differential.measure)
        else:
            node = Node(Op.ANTIDERIVATIVE, (node, symbol(differential.name)))
    return node


def _integrand(parser: Parser, own: list[_Differential]) -> Node:
    first, start = own[0], parser.position
    holder = parser.atoms[first.place]
    one = replace(holder, text="1", args=())
    if holder.text == r"\frac":
        above = Cursor(holder.args[0]).atoms
        numerator = (*above[: first.span[0]], *above[first.span[1] :]) or (one,)
        end = first.place + 1
        parser.splice(first.place, end, [replace(holder, args=(numerator, holder.args[1]))])
    else:
        end = first.place
        parser.splice(end, own[-1].span[1], [])
    before = parser.atoms[start:end]
    if before and before[-1].text in words.TIMES:
        before.pop()
    rest = parser.atoms[end : parser.term_end(end)] if parser.peek(end - start) not in words.SIGNS else []
    leading = holder.text == r"\frac" or all(atom.text in (r"\int", *SCRIPTS) for atom in before)
    uses = any(mentions(rest, differential.name) for differential in own)
    anew = any(found and found.name == first.name for found in _differentials(Cursor(rest), 0, PLAIN_D))
    if rest and uses and (leading or not anew):
        signed = parser.term_end(start) < end
        if not signed and (leading or parser.either("after the differential", True)):
            if not before and parser.peek() in words.TIMES | {"/"}:
                parser.splice(start, start, [one])
            return operand(parser, Op.INTEGRAL, first.name)
    parser.position = end
    return parser.read(before) if before else ONE
