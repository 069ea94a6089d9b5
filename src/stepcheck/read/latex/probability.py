"""Probabilities, laws, densities and measures of information."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import events
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    GIVEN,
    GROUP,
    VERSUS,
    Atom,
    Atoms,
    listed,
    outside,
    split,
    texts,
    top_level,
)
from stepcheck.read.latex.cursor import Cursor
from stepcheck.read.latex.step import OPENING
from stepcheck.read.latex.tree import Node, Op
from stepcheck.read.latex.written import Written, read_name
from stepcheck.sorts import Form

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_SPELLINGS = {
    ("Normal", 2): "Normal Norm Gaussian Gauss MVN N",
    ("Uniform", 2): "Uniform Unif U",
    ("Exponential", 1): "Exponential Exp Expo",
    ("Gamma", 2): "Gamma Gam Ga",
    ("Beta", 2): "Beta Bet",
    ("Bernoulli", 1): "Bernoulli Bern Ber",
    ("Binomial", 2): "Binomial Binom Bin B",
    ("Poisson", 1): "Poisson Poiss Pois Poi Po",
}
LAWS = {spelling: law for law, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_TWO_CONVENTIONS = ("Gamma", "Exponential")  # a rate, or a scale


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    word, font = written.word, written.name.font
    marked = written.upright or font in ("bb", "bm", "cal", "scr")
    bracketed = parser.peek() in (*OPENING, GROUP) and bool(parser.inside())
    outer = outside(parser.inside()) if bracketed else []
    if not bracketed:
        return None
    sure = word in words.PROBABILITY_WORDS or (word == conventions.PROBABILITY and font == "bb")
    lawlike = written.upright if word[1:] else word in "NU" and (marked or ";" in outer or GIVEN in outer)
    plain = not written.subscript and not parser.scope.defines(written.text)
    if VERSUS in outer or (
        (word == "KL" or "KL" in written.name.subscript) and len(listed(parser.inside())) == 2
    ):
        node = _divergence(parser, written, first)
    elif sure or (word in ("P", "p") and events.is_given_events(parser, first)):
        node = Node(Op.PROBABILITY, (events.conditional(parser, parser.take_inside()),))
        if written.subscript:
            node = parser.opaque([first, *written.subscript], node)
    elif word in LAWS and lawlike and not written.subscript[1:] and (law := _law(parser, word)):
        node = law
    elif word in ("H", "I") and plain and (found := _information(parser, word, marked, outer)):
        node = found
    else:
        return None
    return parser.raised(node, written.exponent) if written.exponent else node


def law_in(parser: Parser, atoms: Sequence[Atom]) -> Node | None:
    """What stands after "~": there a plain N, U or B names a law too."""
    inner = parser.on(atoms)
    if inner.name_end(0):
        word = read_name(inner).word
        if word in LAWS and inner.peek() in OPENING and inner.after(inner.position) == len(inner.atoms):
            return _law(inner, word)
    return parser.attempt(atoms)


def _law(parser: Parser, word: str) -> Node | None:
    (family, count), inside = LAWS[word], parser.inside()
    cut = next((at for at, atom in top_level(inside) if atom.text in (GIVEN, ";")), None)
    items = listed(inside) if cut is None else [inside[:cut], *listed(inside[cut + 1 :])]
    at_point = cut is not None or (len(items) == count + 1 and family == "Normal")
    if len(items) != count + at_point or not all(items):
        return None
    parser.take_inside()
    if family in _TWO_CONVENTIONS:
        parser.guess(f"the law {word} may take a scale rather than a rate")
    return Node(Op.LAW_DENSITY if at_point else Op.LAW, tuple(map(parser.item, items)), family)


def _divergence(parser: Parser, written: Written, first: Atom) -> Node:
    inside = parser.take_inside()
    pair = split(inside, VERSUS) if VERSUS in outside(inside) else listed(inside)
    operands = tuple(law_in(parser, item) or parser.opaque(item) for item in pair if item)
    kullback = len(operands) == 2 and (
        written.word == "KL" or (written.name.subscript in ("KL", "kl", "") and written.word in ("D", "K"))
    )
    if kullback:
        return Node(Op.INFORMATION, operands, "KL")
    return parser.opaque([first, *written.subscript], *operands)


def _information(parser: Parser, word: str, marked: bool, outer: list[str]) -> Node | None:
    inside = parser.inside()
    asked, *known = split(inside, GIVEN)
    groups = split(asked, ";") if word == "I" else [asked]
    if word == "I" and len(groups) == 1 and marked:
        groups = split(asked, ",")
    items = [item for group in groups for item in split(group, ",")]
    letters = {item[0].text if item else "" for item in items}
    of_variables = letters <= conventions.RANDOM_VARIABLES and all(
        Cursor(item).name_end(0) == len(item) for item in items
    )
    logarithmic = marked or "log" in parser.step.written or "KL" in parser.step.written
    of_density = word == "H" and len(items) == 1 and letters <= conventions.PLAIN_DENSITIES and logarithmic
    formed = len(groups) == (2 if word == "I" else 1) and len(known) < 2 and all(items)
    if not formed or not (of_variables or of_density or known):
        return None
    parser.take_inside()
    operands = [Node(Op.TUPLE, tuple(map(parser.item, split(group, ",")))) for group in groups]
    if known:
        operands[-1] = Node(Op.GIVEN, (operands[-1], events.conditions(parser, known[0])))
    unwrapped = (part.args[0] if part.op is Op.TUPLE and len(part.args) == 1 else part for part in operands)
    return Node(Op.INFORMATION, tuple(unwrapped), word)


def is_density(parser: Parser, written: Written) -> bool:
    sort = parser.scope.sorts.get(written.text)
    usual = written.name.letter in conventions.DENSITIES and not written.name.font
    return sort.form is Form.DENSITY if sort else usual


def without_squares(atoms: Atoms) -> Atoms:
    """The σ² of p(x | μ, σ²) names a variable, as σ would."""
    ends = [at for at, atom in enumerate(atoms) if atom.text in (",", ";", GIVEN)] + [len(atoms)]
    squares = {
        at
        for start, end in pairwise([-1, *ends])
        for at in range(start + 2, end)
        if texts(atoms[start + 1 : start + 2]).lstrip("\\") in conventions.STANDARD_DEVIATIONS - {"s"}
        and texts([atoms[at]]) == "^2"
        and all(atom.text in "^_" for atom in atoms[start + 2 : end])
    }
    return tuple(atom for at, atom in enumerate(atoms) if at not in squares)
