"""What a superscript or a prime does to what it stands on: a power, a transpose, a conjugate."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, TEXT, Atom, Atoms, Gap, outside, texts
from stepcheck.read.latex.cursor import SCRIPTS, Cursor, starts_name
from stepcheck.read.latex.ranks import NAMES, Rank, rank_of
from stepcheck.read.latex.step import letter_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    ONE,
    TWO,
    E,
    I,
    Node,
    Op,
    call,
    free_names,
    has,
    multiplied,
    negated,
    nodes,
    symbol,
)
from stepcheck.read.latex.units import DEGREE
from stepcheck.read.latex.written import TRANSPOSES, read_name

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Context, Parser

_OF_SETS = ("c", "C", r"\complement", r"\perp", r"\bot", r"\vee", r"\times")


def raised(parser: Parser, base: Node, exponent: Atoms) -> Node:
    written = texts(exponent)
    if not written:
        return base
    angle = (
        written == "0"
        and base.text in ("30", "45", "60", "90")
        and parser.step.has(r"\sin", r"\cos", r"\tan")
    )
    if exponent[0].text == r"\underline":
        return call("FallingFactorial", base, parser.read(exponent[0].args[0]))
    if written == r"\circ" or angle or (written == "o" and base.op is Op.NUMBER):
        return parser.opaque(exponent, base) if free_names(base) else multiplied(base, DEGREE)
    if re.fullmatch(r"\((\d|[kmn])\)", written) and free_names(base) and not parser.scope.in_document:
        parser.guess("its bracketed power may be a derivative")
    variables = [name for name in conventions.VARIABLES if name in free_names(base)]
    of_calculus = re.fullmatch(r"\(([3-9]|[kmn]([-+]\d)?)\)", written) and base.op is not Op.SYMBOL
    of_function = of_calculus and len(variables) == 1 and parser.peek(-2) in (")", "]")
    if of_function and parser.scope.in_document and parser.always("bracketed order", True):
        parser.guess("its bracketed power may not be a derivative")
        return Node(Op.DERIVATIVE, (base, symbol(variables[0]), parser.read(exponent)))
    first, rest = exponent[0], exponent[1:]
    if first.text == "*":
        return raised(parser, starred(parser, base), rest)
    if first.text == r"\dagger":
        return raised(parser, Node(Op.ADJOINT, (base,)), rest)
    last = exponent[-1]
    if written in ("-1'", r"-1\prime", r"-1^\top"):
        return Node(Op.TRANSPOSE, (Node(Op.POWER, (base, negated(ONE))),))
    if texts(exponent[:-1]) in ("", "-", "-1") and (op := _transposition(parser, base, last)):
        inverted = Node(Op.POWER, (base, negated(ONE))) if len(exponent) > 1 else base
        return Node(op, (inverted,))
    worded = base != E and words.SIGNS.isdisjoint(outside(exponent)) and TEXT in outside(exponent)
    of_set = written in _OF_SETS and (
        written[0] == "\\" or (parser.step.is_only_raised(written) and _has_capital(base))
    )
    if worded or of_set or (power := parser.attempt(exponent)) is None:
        if base == E or base.op is Op.NUMBER:
            return Node(Op.POWER, (base, parser.read(exponent)))
        return parser.opaque([first.saying("^", exponent)], base)
    odd = power.op is Op.DIVIDE and re.fullmatch(r"\d*[13579]", power.args[1].text)
    if odd and base.op is Op.NEGATE and not free_names(base):
        parser.guess("its odd root of a negative number may be the real one")
    return Node(Op.POWER, (base, power))


def root(parser: Parser, under: Atoms, order: Atoms) -> Node:
    radicand, index = parser.read(under), parser.read(order) if order else TWO
    exponent = Node(Op.DIVIDE, (ONE, index))
    odd = index.op is Op.NUMBER and index.text[-1] in "13579"
    may_be_odd = odd or not (index.op is Op.NUMBER or parser.scope.in_document)
    if may_be_odd and parser.always("real root", odd):
        return multiplied(call("sign", radicand), Node(Op.POWER, (call("Abs", radicand), exponent)))
    return Node(Op.POWER, (radicand, exponent))


def _has_capital(node: Node) -> bool:
    return any(part.op in NAMES and conventions.is_capital(part.name.letter) for part in nodes(node))


def _transposition(parser: Parser, base: Node, mark: Atom) -> Op | None:
    word, upright = texts([mark]).lstrip("\\"), bool(mark.words) or mark.text[0] == "\\"
    if word not in (*TRANSPOSES, "H") or (
        not (free_names(base) or has(base, Op.APPLY, Op.OPAQUE)) and parser.rank(base) is Rank.SCALAR
    ):
        return None
    op, rank = Op.ADJOINT if word == "H" else Op.TRANSPOSE, parser.rank(base)
    if upright:
        return op
    if base.text in parser.scope.declared and rank is Rank.SCALAR and not parser.scope.in_document:
        return None
    counts = word in (*parser.context.bound, *parser.scope.declared) or not parser.step.is_only_raised(word)
    if word == "t" or word == "H":
        likely = word == "H" or parser.starts_factor() or rank is Rank.MATRIX
        possible = rank is not Rank.SCALAR and not counts
        return op if possible and parser.always((word, "transposes"), likely) else None
    if rank in (Rank.COLUMN, Rank.ROW):
        return op
    if not (counts or _is_limit(parser, word)):
        return op
    if rank is Rank.MATRIX:
        return op if parser.either("transpose", True) else None
    discount = base.op is Op.SYMBOL and not (base.args or _has_capital(base) or _comes_again(parser, base))
    return op if parser.either("transpose", parser.starts_factor() and not discount) else None


def _is_limit(parser: Parser, letter: str) -> bool:
    rows = parser.step.rows
    spots = ((row, at) for row in rows for at, atom in enumerate(row) if texts([atom]) == f"^{letter}")
    return any(a.text in words.BIG_OPERATORS for row, at in spots for a in row[max(0, at - 2) : at])


def _comes_again(parser: Parser, base: Node) -> bool:
    term = parser.rest_of_term()
    return any(atom.text.lstrip("\\") == base.name.letter for atom in term)


def starred(parser: Parser, node: Node) -> Node:
    if parser.rank(node) is not Rank.SCALAR:
        adjoint = parser.always("a star is an adjoint", True)
        return Node(Op.ADJOINT, (node,)) if adjoint else call("conjugate", node)
    return conjugated(parser, node)


def conjugated(parser: Parser, node: Node) -> Node:
    called = {part.text for part in nodes(node) if part.op is Op.APPLY}
    if not ((free_names(node) | called) & parser.scope.complex or I in nodes(node) or has(node, Op.KET)):
        parser.guess("a bar or a star may not be a complex conjugate")
    return call("conjugate", node)


def with_transposes(member: Atoms, context: Context) -> Atoms:
    """Writes X′ as Xᵀ, in a step whose primes are transposes."""
    step = context.step
    if not step.has("'", r"\prime"):
        return member
    primes = ((row, at) for row in step.rows for at in range(1, len(row)) if _is_prime(row[at]))
    evident = any(_shows_transpose(row, at, context) for row, at in primes)
    evident = evident and not step.raises_to("T", *("\\" + word for word in TRANSPOSES))
    arrays = evident or step.counts[r"\mathbf"] or any(sort.is_array for sort in context.scope.sorts.values())
    if not arrays or not context.choices.either("primes are transposes", evident):
        return member
    return _transposed(member, context)


def _is_prime(atom: Atom) -> bool:
    return atom.text == "'" or (atom.text == "^" and texts(atom.args[0]) == r"\prime")


def _owner(row: Atoms, place: int) -> int:
    return next((at for at in range(place - 1, -1, -1) if row[at].text not in SCRIPTS), 0)


def _is_array(atom: Atom, context: Context) -> bool:
    try:
        name = read_name(Cursor([atom])).name if starts_name(atom.text) else None
    except Unreadable:
        return False
    if name and (family := context.scope.families.get(name.base)) and family[1].is_array:
        return True
    return bool(name) and rank_of(Node(Op.SYMBOL, (), name.key), context.scope) is not Rank.SCALAR  # type: ignore[union-attr]


def _shows_transpose(row: Atoms, place: int, context: Context) -> bool:
    """As the primes of X′X, A P A′, x′y for vectors and (y − Xβ)′(y − Xβ) do."""
    start = _owner(row, place)
    owner = row[start]
    end = next((at for at in range(place + 1, len(row)) if row[at].text not in SCRIPTS), len(row))
    following = row[end] if end < len(row) else None
    if owner.text == r"\begin":  # a column with a prime, and nothing after it, is differentiated
        return "&" in outside(owner.args[0]) or bool(following and following.text not in words.RELATIONS)
    if owner.text in ")]":
        opening = next((at for at in range(start, -1, -1) if row[at].text in "(["), 0)
        inside = row[opening + 1 : start]
        size = start + 1 - opening
        beside = row[end : end + size], row[max(0, opening - size) : opening]
        twin = texts(row[opening : start + 1]) in map(texts, beside)
        listed = any(a.text == "," for a in inside) and not (opening and starts_name(row[opening - 1].text))
        capital = any(conventions.is_capital(atom.text.lstrip("\\")) for atom in inside)
        return listed or (twin and capital) or any(_is_array(atom, context) for atom in inside)
    if not starts_name(owner.text) or (
        following and (following.text == "'" or (following.text == "(" and not _is_array(owner, context)))
    ):
        return False
    before = next((row[at] for at in range(start - 1, -1, -1) if row[at].text not in SCRIPTS), None)
    near = [a for a in (before, following) if a and starts_name(a.text) and a.gap is not Gap.SHOWN]
    if _is_array(owner, context):
        term = takewhile(lambda atom: atom.text not in words.SIGNS | words.RELATIONS, row[:start][::-1])
        if letter_of(owner) in map(letter_of, term) and not context.step.has(r"\cdot", r"\times", "d", r"\d"):
            return True
        if any(_is_array(a, context) or a is following for a in near if a.text not in ("d", r"\d")):
            return True
        bracketed = texts(row[end - 1 : end + 1]) == "'("
        return bracketed and any(_is_array(atom, context) for atom in row[end + 1 : end + 4])
    run = [atom for atom in row[max(0, start - 4) : end + 4] if atom is not owner]
    touching = bool(near) and not any(atom.text in "+-=," for atom in run[2:-2])
    twin = letter_of(owner) in map(letter_of, near + _run(row, start, end) * touching)
    indexed = any(atom.text == "_" for atom in row[start:end])
    capital = conventions.is_capital(texts(owner.args[0] if owner.args else [owner]).lstrip("\\"))
    if capital and following in near and context.step.raises_to("-1"):
        return True
    return twin and (capital or indexed or owner.text in (r"\epsilon", r"\varepsilon", r"\beta"))


def _run(row: Atoms, start: int, end: int) -> list[Atom]:
    """The names that stand side by side with the one from `start` to `end`."""
    found = []
    for places in (range(start - 1, -1, -1), range(end, len(row))):
        for at in places:
            if not (starts_name(row[at].text) or row[at].text in SCRIPTS):
                break
            found.append(row[at])
    return found


def _transposed(row: Atoms, context: Context) -> Atoms:
    def changed(place: int, atom: Atom) -> Atom:
        if place and _is_prime(atom):
            owner, is_called = row[_owner(row, place)], place + 1 < len(row) and row[place + 1].text == "("
            if not (
                is_called and owner.text in conventions.ARBITRARY_FUNCTIONS and not _is_array(owner, context)
            ):
                return atom.saying("^", (atom.saying(r"\top"),))
        if atom.args and (atom.text in (GROUP, "^", r"\frac", r"\sqrt", r"\begin")):
            return replace(atom, args=tuple(_transposed(argument, context) for argument in atom.args))
        return atom

    return tuple(changed(place, atom) for place, atom in enumerate(row))
