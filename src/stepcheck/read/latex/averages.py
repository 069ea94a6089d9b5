"""Expectations, variances and covariances, and angle brackets."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import events, probability
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GIVEN, GROUP, Atom, Atoms, outside, split, texts, walk
from stepcheck.read.latex.cursor import is_function, starts_name
from stepcheck.read.latex.ranks import Rank
from stepcheck.read.latex.step import OPENING, letter_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, multiplied
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    kind = _moment(parser, written, first, parser.peek() in (*OPENING, GROUP) and bool(parser.inside()))
    return _expectation(parser, written, kind) if kind else None


def _moment(parser: Parser, written: Written, first: Atom, bracketed: bool) -> str | None:
    word, font = written.word, written.name.font
    if word in words.MOMENT_WORDS and parser.starts_factor():
        return words.MOMENT_WORDS[word]
    kind = {conventions.EXPECTATION: "E", conventions.VARIANCE: "Var", "EE": "E"}.get(word)
    if not kind or not parser.starts_factor():
        return None
    if font == "bb" or (kind == "E" and written.upright):
        return kind
    if kind == "E" and (_is_forecast(parser, written) or _names_law(written.subscript)):
        return kind
    if font not in ("", "bm") or written.text in parser.scope.declared:
        return None
    drawn = {key for key, sort in parser.scope.sorts.items() if sort.is_random}
    averaged = {after.text for one, after in parser.step.pairs if one.text == word == conventions.EXPECTATION}
    if averaged & drawn and (bracketed or parser.peek() in drawn) and parser.always(("average", word), True):
        return kind  # as in EX
    if not bracketed:
        return None
    inside = parser.inside()
    letters = {atom.text for atom in walk(inside)}
    bare = (letter_of(first), bool(written.subscript)) in parser.step.bare
    random = bool(letters & (conventions.RANDOM_VARIABLES - {word})) or GIVEN in outside(inside)
    random |= bool(letters & {r"\hat", r"\bar", r"\varepsilon"}) and len(inside) > 1
    random |= any(key[:1] in letters for key in drawn)
    if bare or ("," in outside(inside) and GIVEN not in outside(inside)):
        return None
    if kind == "Var":
        random = (random and "E" in parser.step.counts) or (parser.peek() == "[" and random)
        return kind if random and parser.always(("average", word), True) else None
    square = parser.peek() != "("
    others = re.search(r"E(_.{1,12})?\[|Var|Cov|var|cov", parser.step.written)
    likely = square or random or bool(others) or (written.name.subscript == "t" and len(inside) > 1)
    sure = square and random
    return kind if sure or (likely and parser.always(("average", word), True, rarely=True)) else None


def _names_law(subscript: Atoms) -> bool:
    """As that of E_{q(z)} or of E_{z ∼ q} does."""
    outer = outside(subscript)
    return r"\sim" in outer or (outer[1:] == ["(", ")"] and outer[0] in conventions.PLAIN_DENSITIES)


def _is_forecast(parser: Parser, written: Written) -> bool:
    """Whether E_t stands before a sum or a later date, as it does in economics."""
    dated = re.fullmatch(r"t([-+]\w)?|0", written.name.subscript) and not written.exponent
    ahead = parser.peek() == r"\sum" or re.search(r"_[^_]{0,4}t\+", texts(parser.rest_of_term()))
    return bool(dated and ahead) and parser.always(("average", written.word), True)


def _expectation(parser: Parser, written: Written, kind: str) -> Node:
    below = Node(Op.TUPLE, _subscripts(parser, written.subscript))
    if parser.peek() in (*OPENING, GROUP):
        # 𝔼(X − μ)² and 𝔼(X − a)(Y − b) leave out the brackets of the average.
        outer, after = outside(parser.inside()), parser.after_bracket()
        compound = bool(words.SIGNS & set(outer[1:])) and GIVEN not in outer
        runs_on = kind == "E" and parser.peek() == "(" and compound and after in ("^", "(")
        if runs_on and parser.either("average runs on", True):
            operands: tuple[Node, ...] = (_bare_operand(parser),)
        else:
            operands = _operands(parser, parser.take_inside(), kind)
    else:
        operands = (parser.term() if written.name.subscript == conventions.TIME else _bare_operand(parser),)
    if kind == "Cov" and len(operands) == 1:
        kind = "Var"
    if len(operands) != (2 if kind in ("Cov", "Corr") else 1):
        raise Unreadable(f"cannot read the arguments of {written.word}")
    node = Node(Op.EXPECT, (below, *operands), kind)
    return parser.raised(node, written.exponent) if written.exponent else node


def _bare_operand(parser: Parser) -> Node:
    """The factors up to the next average."""
    factors = [parser.signed_factor()]
    while parser.starts_factor() and not re.match(r"\\mathbbE|E$|Var|Cov", texts([parser.atom])):
        factors.append(parser.factor())
    return multiplied(*factors)


def _operands(parser: Parser, inside: Atoms, kind: str) -> tuple[Node, ...]:
    asked, *known = split(inside, GIVEN)
    operands = tuple(parser.read(item) for item in (split(asked, ",") if kind != "E" else [asked]))
    if len(known) > 1:
        raise Unreadable("it has two bars of conditioning")
    if known:
        given = Node(Op.GIVEN, (Node(Op.TUPLE, operands[-1:]), events.conditions(parser, known[0])))
        return (*operands[:-1], given)
    return operands


def _subscripts(parser: Parser, atoms: Atoms) -> tuple[Node, ...]:
    if not atoms:
        return ()
    parts = split(atoms, r"\sim")
    if len(parts) == 2 and all(parts) and (law := probability.law_in(parser, parts[1])):
        drawn = [parser.attempt(item) if item else None for item in split(parts[0], ",")]
        if all(node and node.op in (Op.SYMBOL, Op.ENTRY) for node in drawn):
            return tuple(Node(Op.DRAWN, (node, law)) for node in drawn if node)
    if GIVEN in outside(atoms) and r"\sim" not in outside(atoms):
        return (events.given(parser, atoms),)
    return tuple(map(parser.item, split(atoms, ",") if r"\sim" not in outside(atoms) else [atoms]))


def angled(parser: Parser, inside: Atoms) -> Node:
    """⟨x⟩ is an average, and ⟨u, v⟩ an inner product."""
    below, above = parser.scripts() if parser.has_subscript() else (None, None)
    items = split(inside, ",")
    if len(items) == 2 and not _are_components(parser, items):
        node = Node(Op.INNER, tuple(map(parser.item, items)), "angle")
        if below and texts(below) not in ("F", "2"):
            parser.guess("the subscript of its inner product is not known")
    elif len(items) == 1:
        over = Node(Op.TUPLE, _subscripts(parser, below or ()))
        node = Node(Op.EXPECT, (over, *_operands(parser, inside, "E")), "E")
    else:
        if any(map(words.is_letter, outside(inside))):
            parser.guess("its angle brackets may be a span")
        node = Node(Op.TUPLE, tuple(map(parser.item, items)))
    return parser.raised(node, above) if above else node


def _are_components(parser: Parser, items: list[Atoms]) -> bool:
    """Whether ⟨a, b⟩ lists the components of a vector, as it does if one of them can only be a number."""
    written = [{atom.text for atom in walk(item)} for item in items]
    numbers = (not any(map(starts_name, own)) or any(map(is_function, own)) for own in written)
    return any(numbers) and not any(parser.rank(parser.item(item)) is not Rank.SCALAR for item in items)
