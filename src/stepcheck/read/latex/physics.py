"""The commands of the physics package, which documents use with no definition in sight."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    TEXT,
    Atom,
    Atoms,
)
from stepcheck.read.latex.tokens import (
    Token,
    Unreadable,
)
from stepcheck.read.latex.vocabulary import commands

if TYPE_CHECKING:
    from stepcheck.read.latex.layout import Reader

_BRACKETS = {r"\abs": r"\lvert", r"\pqty": "(", r"\bqty": "[", r"\Bqty": r"\{", r"\vqty": r"\lvert"}
_BRACKETS |= {r"\floor": r"\lfloor", r"\ceil": r"\lceil", r"\order": "("}
_DERIVATIVES = {r"\dv": r"\d", r"\derivative": r"\d", r"\odv": r"\d", r"\pdv": r"\partial"}
_WORDS = commands("qand qor qif qfor qthen qsince qall qusing qlet qgiven qassume qotherwise qinteger")


def bracketed(reader: Reader, token: Token) -> None:
    reader.stream.accept("*")
    if token.text == r"\order":
        reader.add(token, "O")
        if reader.stream.peek() == "(":
            return
    opening = _BRACKETS[token.text]
    reader.add(token, opening)
    reader.extend(reader.argument())
    reader.add(token, words.BRACKETS[opening])


def quantity(reader: Reader, token: Token) -> None:
    if reader.stream.peek() == "{":
        bracketed(reader, token.saying(r"\Bqty"))
        if reader.stream.peek() == "{":
            raise Unreadable("a quantity with a unit")
    elif reader.stream:
        reader.stream.pending[-1] = reader.stream.pending[-1]._replace(start=token.start)


def evaluated(reader: Reader, token: Token) -> None:
    reader.stream.accept("*")
    reader.add(token, "[")
    opened = reader.stream.accept("(") or reader.stream.accept("[")
    reader.extend(reader.inner(reader.stream.until("|")) if opened else reader.argument())
    reader.add(token, "]")


def differential(reader: Reader, token: Token) -> None:
    reader.add(token, r"\d")
    if order := reader.inner(reader.stream.optional()):
        reader.add(token, "^", order)


def derivative(reader: Reader, token: Token) -> None:
    stream = reader.stream
    stream.accept("*")
    order, parts = reader.inner(stream.optional()), [reader.argument()]
    while stream.peek() == "{" and len(parts) < (3 if token.text == r"\pdv" else 2):
        parts.append(reader.argument())
    function, variables = (parts[0], parts[1:]) if len(parts) > 1 else ((), parts)

    def made(text: str, *args: Atoms) -> Atoms:
        return (Atom(text, args, first=token, last=token),)

    d = made(_DERIVATIVES[token.text])
    power = made("^", order) if order else ()
    above = made("^", made("2")) if len(variables) == 2 else power
    below = tuple(atom for variable in variables for atom in d + variable + power)
    reader.add(token, r"\frac", d + above + function, below)


def spaced_word(reader: Reader, token: Token) -> None:
    reader.add(token, r"\quad")
    if token.text in _WORDS:
        reader.add(token, TEXT, label=token.text[2:])


HANDLERS: dict[str, Callable[[Reader, Token], None]] = {
    r"\eval": evaluated,
    **dict.fromkeys(_BRACKETS, bracketed),
    **dict.fromkeys(commands("qty quantity"), quantity),
    **dict.fromkeys(commands("dd differential"), differential),
    **dict.fromkeys(_DERIVATIVES, derivative),
    **dict.fromkeys([*_WORDS, r"\qc", r"\qcomma"], spaced_word),
}
