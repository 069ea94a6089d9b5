"""The commands of physics, braket and siunitx, which documents use with no definition in sight."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from stepcheck.read.latex import fonts, units
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, TEXT, Atom, Atoms
from stepcheck.read.latex.tokens import Source, Stream, Token, Unreadable, tokenise
from stepcheck.read.latex.vocabulary import commands

if TYPE_CHECKING:
    from stepcheck.read.latex.layout import Reader

_BRACKETS = {r"\abs": r"\lvert", r"\pqty": "(", r"\bqty": "[", r"\Bqty": r"\{", r"\vqty": r"\lvert"}
_BRACKETS |= {r"\floor": r"\lfloor", r"\ceil": r"\lceil", r"\order": "(", r"\norm": r"\lVert"}
# By the number of arguments, for which the digits stand.
_FORMS = {
    "ket Ket": {1: r"\lvert 0 \rangle"},
    "bra Bra": {1: r"\langle 0 \rvert"},
    "braket Braket ip innerproduct": {1: r"\langle 0 \rangle", 2: r"\langle 0 | 1 \rangle"},
    "expval ev expectationvalue": {1: r"\langle 0 \rangle", 2: r"\langle 1 | 0 | 1 \rangle"},
    "mel matrixel matrixelement": {3: r"\langle 0 | 1 | 2 \rangle"},
    "dyad ketbra op outerproduct": {
        1: r"\lvert 0 \rangle \langle 0 \rvert",
        2: r"\lvert 0 \rangle \langle 1 \rvert",
    },
    "dotp": {1: r"\langle 0 \rangle", 2: r"\langle 0 , 1 \rangle"},
    "comm commutator": {2: "[ 0 , 1 ]"},
    "acomm anticommutator": {2: r"\{ 0 , 1 \}"},
}
_TEMPLATES = {command: forms for names, forms in _FORMS.items() for command in commands(names)}
_FIELD_OPERATORS = {
    r"\grad": (),
    r"\divergence": (r"\cdot",),
    r"\curl": (r"\times",),
    r"\laplacian": ("^", "2"),
}
_BEFORE_TERMS = words.SIGNS | words.RELATIONS | {"(", "[", r"\nabla"}
_DERIVATIVES = {r"\dv": r"\d", r"\derivative": r"\d", r"\odv": r"\d", r"\od": r"\d", r"\dod": r"\d"}
_DERIVATIVES |= dict.fromkeys(commands("pdv pderivative partialderivative diffp dpd"), r"\partial")
_WORDS = commands("qand qqand qor qif qfor qthen qsince qall qusing qlet qgiven qassume qotherwise qinteger")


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


def templated(reader: Reader, token: Token) -> None:
    reader.stream.accept("*")
    templates, arguments = _TEMPLATES[token.text], [reader.argument()]
    while len(arguments) < min(templates) or (
        reader.stream.peek() == "{" and len(arguments) < max(templates)
    ):
        arguments.append(reader.argument())
    for part in templates[len(arguments)].split():
        if part.isdigit():
            reader.extend(arguments[int(part)])
        else:
            reader.add(token, part)


def field_operator(reader: Reader, token: Token) -> None:
    reader.stream.push([token.saying(text) for text in (r"\nabla", *_FIELD_OPERATORS[token.text])])


def divergence(reader: Reader, token: Token) -> None:
    r"""The physics package takes \div for the divergence, which no dividend precedes."""
    following = reader.stream.peek(reader.stream.peek() in ("(", "{"))
    of_vector = following in fonts.BOLD or following in (r"\grad", r"\curl", r"\nabla")
    starts = not reader.atoms or reader.atoms[-1].text in _BEFORE_TERMS
    if token.text == r"\div" and (of_vector or (starts and not following.isdigit())):
        field_operator(reader, token.saying(r"\divergence"))
    else:
        reader.add(token, r"\div")


def matrix(reader: Reader, token: Token) -> None:
    stream = reader.stream
    closing = {"(": ")", "[": "]", "|": "|"}.get(stream.peek())
    opening = stream.pop().text if closing else ""
    body = stream.until(closing, opening.strip("|")) if closing else stream.argument()
    barred = closing == "|" or token.text in (r"\vmqty", r"\mdet")
    reader.add(token, BLOCK, reader.inner(body), label="vmatrix" if barred else "pmatrix")


def measured(reader: Reader, token: Token) -> None:
    """The numbers and units of siunitx."""
    stream = reader.stream
    stream.optional()
    if token.text not in (r"\si", r"\unit"):
        written = "".join(part.text for part in stream.argument()).replace(",", ".")
        if scientific := re.fullmatch(r"([-+\d.]*)[eE]\+?(-?\d+)", written):
            written = rf"{scientific[1] or 1} \times 10^{{{scientific[2]}}}"
        reader.extend(reader.inner([token.saying(part.text) for part in tokenise(Source("", written))]))
    if token.text == r"\ang":
        reader.add(token, "^", reader.inner([token.saying(r"\circ")]))
    elif token.text != r"\num":
        reader.add(token, TEXT, label=units.abbreviated(part.text for part in stream.argument()))


def quantity(reader: Reader, token: Token) -> None:
    if reader.stream.peek() == "{":
        first = reader.stream.argument()
        has_unit = reader.stream.peek() == "{"
        reader.stream.push([token.saying("{"), *first, token.saying("}")])
        (measured if has_unit else bracketed)(reader, token.saying(r"\Bqty"))
    elif reader.stream:
        following = reader.stream.pending.pop()
        reader.stream.push([following.covering(token.start, following.end)])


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
    while stream.peek() == "{" and len(parts) < (3 if _DERIVATIVES[token.text] == r"\partial" else 2):
        parts.append(reader.argument())
    function, variables = (parts[0], parts[1:]) if len(parts) > 1 else ((), parts)

    def made(text: str, *args: Atoms) -> Atoms:
        return (Atom(text, args, first=token, last=token),)

    d = made(_DERIVATIVES[token.text])
    power = made("^", order) if order else ()
    above = made("^", made("2")) if len(variables) == 2 else power
    below = tuple(atom for variable in variables for atom in d + variable + power)
    reader.add(token, r"\frac", d + above + function, below)


def _has_two_groups(reader: Reader) -> bool:
    ahead = Stream(reader.stream.pending[:-200:-1])
    with suppress(Unreadable):
        ahead.optional()
        return ahead.accept("{") and ahead.until("}") is not None and ahead.peek() == "{"
    return False


def overloaded(reader: Reader, token: Token) -> None:
    r"""With two arguments \diff and \pd are the derivatives of esdiff and commath, and else their signs."""
    command, sign = (r"\dv", r"\d") if token.text == r"\diff" else (r"\pdv", token.text)
    if _has_two_groups(reader):
        derivative(reader, token.saying(command))
    else:
        reader.add(token, sign)


def spaced_word(reader: Reader, token: Token) -> None:
    reader.add(token, r"\quad")
    if token.text in _WORDS:
        reader.add(token, TEXT, label=token.text.lstrip("\\q"))


HANDLERS: dict[str, Callable[[Reader, Token], None]] = {
    r"\div": divergence,
    **dict.fromkeys(commands("diff pd"), overloaded),
    **dict.fromkeys(commands("eval evaluated"), evaluated),
    **dict.fromkeys(_TEMPLATES, templated),
    **dict.fromkeys(_FIELD_OPERATORS, field_operator),
    **dict.fromkeys(commands("mqty smqty matrixquantity pmqty bmqty vmqty mdet pmatrix matrix"), matrix),
    **dict.fromkeys(commands("SI si unit num ang"), measured),
    **dict.fromkeys(_BRACKETS, bracketed),
    **dict.fromkeys(commands("qty quantity"), quantity),
    **dict.fromkeys(commands("dd differential dl"), differential),
    **dict.fromkeys(_DERIVATIVES, derivative),
    **dict.fromkeys([*_WORDS, r"\qc", r"\qcomma"], spaced_word),
}
