"""The environments inside a formula: rows of statements, matrices and cases."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, TEXT, Atom, Atoms, outside, split
from stepcheck.read.latex.macros import BEGIN, END
from stepcheck.read.latex.tokens import Stream, Token

if TYPE_CHECKING:
    from stepcheck.read.latex.layout import Reader

_ALIGNMENTS = re.compile(
    r"((fl)?align(ed)?(at)?|split|gather(ed)?|multlined?|(IEEE)?eqnarray|(sub)?equations?|d(isplay)?math|empheq)\*?"
)
_WITH_COLUMNS = ("array", "subarray", "alignat", "alignedat", "IEEE", "empheq")


def block(reader: Reader, token: Token) -> None:
    stream, name = reader.stream, token.text.removeprefix(BEGIN)
    body = Stream(stream.until(END + name, token.text))
    if (
        name.startswith(("aligned", "gathered", "array"))
        and "]" in (body.peek(1), body.peek(2))
        and body.peek() == "["
    ) or name.endswith("matrix*"):
        body.optional()
    if name.startswith(_WITH_COLUMNS):
        body.optional()
        body.argument()
    content = reader.inner(body.pending[::-1])
    closer = stream.peek(1) if stream.peek() == r"\right" else ""
    opened = bool(reader.atoms) and reader.atoms[-1].text == r"\{" and closer == "."
    if opened:
        reader.atoms.pop()
        name = "cases"
    alone = not reader.atoms and (stream.peek() in ".," or len(stream.peek()) > 1)
    if (closer == r"\}" or not _ALIGNMENTS.fullmatch(name)) and _is_system(reader.atoms, content):
        if closer == r"\}":
            stream.pending[-2] = stream.pending[-2].saying(".")
        reader.add(token, r"\\")
        reader.extend(content)
        reader.add(token, r"\\")
    elif _ALIGNMENTS.fullmatch(name) or (name == "array" and alone) or name == "subarray":
        reader.extend(tuple(a for a in content if a.text != r"\\" or not name.startswith("multline")))
    else:
        reader.add(token, BLOCK, content, label=name)


def _is_system(before: list[Atom], content: Atoms) -> bool:
    """Whether the rows are statements of their own, rather than the entries or the cases of a value."""
    last = next((atom.text for atom in reversed(before) if atom.text not in ("&", r"\quad")), "")
    if last not in ("", r"\\", TEXT, ",", ":", *words.CONNECTIVES):
        return False
    rows = [outside(row) for row in split(content, r"\\") if row]
    return len(rows) > 1 and all(_states(row) for row in rows)


def _states(row: list[str]) -> bool:
    """Whether it starts with a relation, and not with a value and then its condition."""
    signs = words.RELATIONS | words.SIGNS
    for before, text, after in zip(["", *row], row, [*row[1:], ""], strict=False):
        if text in (TEXT, ",") or (text == "&" and before and signs.isdisjoint((before, after))):
            return False
        if text in words.RELATIONS:
            return True
    return set(row) <= words.DOTS | {"&"}


def row_end(reader: Reader, token: Token) -> None:
    reader.stream.accept("*")
    if reader.stream.peek() == "[" and re.match(r"\[-?[\d.]+ ?(pt|[cm]m|e[mx]|in|\\)", reader.ahead()):
        reader.stream.optional()
    reader.add(token, r"\\")
