"""Expectations, probabilities, laws, densities and measures of information."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    GIVEN,
    GROUP,
    TEXT,
    VERSUS,
    Atom,
    Atoms,
    listed,
    outside,
    split,
    texts,
    walk,
    with_depths,
)
from stepcheck.read.latex.cursor import Cursor, is_function, starts_name
from stepcheck.read.latex.ranks import Rank
from stepcheck.read.latex.step import OPENING, Letter, Step, letter_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, call, multiplied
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
_SIGNS = words.INEQUALITIES | {"=": "=="}
_JOINS = {"Or": (r"\cup", r"\lor", r"\vee", "or"), "And": (r"\cap", r"\land", r"\wedge", "and", ",")}
_OF_EVENTS = frozenset({*_SIGNS, r"\in", r"\notin", r"\neg", r"\lnot", *_JOINS["Or"], *_JOINS["And"]} - {","})


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    word, font = written.word, written.name.font
    marked = written.upright or font in ("bb", "bm", "cal", "scr")
    bracketed = parser.peek() in (*OPENING, GROUP) and bool(parser.inside())
    outer = outside(parser.inside()) if bracketed else []
    if moment := _moment(parser, written, first, bracketed):
        return _expectation(parser, written, moment)
    if word == "1" or (word == "I" and font == "bb") or word in ("I", "chi", "ind", "Ind"):
        place = parser.inside() if bracketed else written.subscript
        if _OF_EVENTS & {atom.text for atom in place} or (
            word == "1"
            and font == "bb"
            and written.subscript
            and written.name.subscript not in conventions.COUNTS
        ):
            return _indicator(parser, written, bracketed)
    if not bracketed:
        return None
    if VERSUS in outer or (
        (word == "KL" or "KL" in written.name.subscript) and len(listed(parser.inside())) == 2
    ):
        node = _divergence(parser, written, first)
    elif (
        word in words.PROBABILITY_WORDS
        or (word == conventions.PROBABILITY and font == "bb")
        or (word in ("P", "p") and _speaks_of_events(parser, first))
    ):
        node = Node(Op.PROBABILITY, (_conditional_event(parser, parser.take_inside()),))
        if written.subscript:
            node = parser.opaque([first, *written.subscript], node)
    elif (
        word in LAWS
        and not written.subscript[1:]
        and (
            (len(word) > 1 and written.upright)
            or (word in "NU" and (marked or ";" in outer or GIVEN in outer))
        )
        and (law := _law(parser, word))
    ):
        node = law
    elif (
        word in ("H", "I")
        and not written.subscript
        and not parser.scope.defines(written.text)
        and (found := _information(parser, word, marked, outer))
    ):
        node = found
    else:
        return None
    return parser.raised(node, written.exponent) if written.exponent else node


def _moment(parser: Parser, written: Written, first: Atom, bracketed: bool) -> str | None:
    word, font = written.word, written.name.font
    if word in words.MOMENT_WORDS and parser.starts_factor():
        return words.MOMENT_WORDS[word]
    kind = {conventions.EXPECTATION: "E", conventions.VARIANCE: "Var", "EE": "E"}.get(word)
    if not kind or not parser.starts_factor():
        return None
    if font == "bb" or (kind == "E" and written.upright):
        return kind
    if not bracketed or font not in ("", "bm") or written.text in parser.scope.declared:
        return None
    inside = parser.inside()
    letters = {atom.text for atom in walk(inside)}
    bare = (letter_of(first), bool(written.subscript)) in parser.step.bare
    random = bool(letters & (conventions.RANDOM_VARIABLES - {word})) or GIVEN in outside(inside)
    random |= bool(letters & {r"\hat", r"\bar", r"\varepsilon"}) and len(inside) > 1
    random |= any(sort.is_random and key[:1] in letters for key, sort in parser.scope.sorts.items())
    if bare or ("," in outside(inside) and GIVEN not in outside(inside)):
        return None
    if kind == "Var":
        random = (random and "E" in parser.step.counts) or (parser.peek() == "[" and random)
        return kind if random and parser.always(("average", word), True) else None
    square = parser.peek() != "("
    others = re.search(r"E(_.{1,12})?\[|Var|Cov|var|cov", parser.step.written)
    likely = square or random or bool(others) or (written.name.subscript == "t" and len(inside) > 1)
    return (
        kind
        if likely and ((square and random) or parser.always(("average", word), True, rarely=True))
        else None
    )


def _expectation(parser: Parser, written: Written, kind: str) -> Node:
    below = Node(Op.TUPLE, _subscripts(parser, written.subscript))
    if parser.peek() in (*OPENING, GROUP):
        # 𝔼(X − μ)² and 𝔼(X − a)(Y − b) leave out the brackets of the average.
        outer, after = outside(parser.inside()), parser.peek(parser.after(parser.position) - parser.position)
        compound = bool(words.SIGNS & set(outer[1:])) and GIVEN not in outer
        runs_on = kind == "E" and parser.peek() == "(" and compound and after in ("^", "(")
        if runs_on and parser.either("average runs on", True):
            operands: tuple[Node, ...] = (_bare_operand(parser),)
        else:
            operands = _operands(parser, parser.take_inside(), kind)
    else:
        operands = (_bare_operand(parser),)
    if kind == "Cov" and len(operands) == 1:
        kind = "Var"
    if len(operands) != (2 if kind in ("Cov", "Corr") else 1):
        raise Unreadable(f"cannot read the arguments of {written.word}")
    node = Node(Op.EXPECT, (below, *operands), kind)
    return parser.raised(node, written.exponent) if written.exponent else node


def _bare_operand(parser: Parser) -> Node:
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
        return (
            *operands[:-1],
            Node(Op.GIVEN, (Node(Op.TUPLE, operands[-1:]), _conditions(parser, known[0]))),
        )
    return operands


def _subscripts(parser: Parser, atoms: Atoms) -> tuple[Node, ...]:
    if not atoms:
        return ()
    if len(parts := split(atoms, r"\sim")) == 2 and all(parts) and (law := law_in(parser, parts[1])):
        drawn = [parser.attempt(item) if item else None for item in split(parts[0], ",")]
        if all(node and node.op in (Op.SYMBOL, Op.ENTRY) for node in drawn):
            return tuple(Node(Op.DRAWN, (node, law)) for node in drawn if node)
    return tuple(map(parser.item, split(atoms, ",") if r"\sim" not in outside(atoms) else [atoms]))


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
    cut = next(
        (
            at
            for at, (depth, atom) in enumerate(with_depths(inside))
            if not depth and atom.text in (GIVEN, ";")
        ),
        None,
    )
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
    return (
        Node(Op.INFORMATION, operands, "KL")
        if kullback
        else parser.opaque([first, *written.subscript], *operands)
    )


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
    of_density = (
        word == "H"
        and len(items) == 1
        and letters <= {"p", "q"}
        and (marked or "log" in parser.step.written or "KL" in parser.step.written)
    )
    if (
        len(groups) != (2 if word == "I" else 1)
        or len(known) > 1
        or not all(items)
        or not (of_variables or of_density or known)
    ):
        return None
    parser.take_inside()
    operands = [Node(Op.TUPLE, tuple(map(parser.item, split(group, ",")))) for group in groups]
    if known:
        operands[-1] = Node(Op.GIVEN, (operands[-1], _conditions(parser, known[0])))
    return Node(
        Op.INFORMATION,
        tuple(part.args[0] if part.op is Op.TUPLE and len(part.args) == 1 else part for part in operands),
        word,
    )


def indicated(parser: Parser) -> Node | None:
    """The indicator that a plain 1 starts, as in 1{x > 0}."""
    atoms = (
        parser.atom.args[0] if parser.peek() == "_" else parser.inside() if parser.peek() in OPENING else ()
    )
    if not _OF_EVENTS & {atom.text for atom in atoms}:
        return None
    parser.position = parser.after(parser.position)
    return call("indicator", event(parser, atoms))


def _indicator(parser: Parser, written: Written, bracketed: bool) -> Node:
    below = written.subscript
    if below and not (bracketed and _OF_EVENTS & {atom.text for atom in parser.inside()}):
        if bracketed and not _OF_EVENTS & {atom.text for atom in below}:
            return parser.opaque(
                [below[0].saying("1"), below[0].saying("_", below)], *parser.arguments(parser.take_inside())
            )
        return call("indicator", event(parser, below))
    return call("indicator", event(parser, parser.take_inside()))


def _speaks_of_events(parser: Parser, first: Atom) -> bool:
    """Whether the letter, anywhere in the step, is given a relation, a union or a complement."""
    own = outside(parser.inside())
    if first.text == "p" and not _OF_EVENTS & set(own) and not any(map(str.isupper, own)):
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


def is_density(parser: Parser, written: Written) -> bool:
    sort = parser.scope.sorts.get(written.text)
    return (
        sort.form is Form.DENSITY
        if sort
        else written.name.letter in conventions.DENSITIES and not written.name.font
    )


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


def given(parser: Parser, atoms: Atoms) -> Node:
    """The argument of p(x, y | z)."""
    asked, *known = split(atoms, GIVEN)
    if len(known) > 1 or not asked:
        return parser.opaque(atoms)
    return Node(Op.GIVEN, (_conditions(parser, asked), _conditions(parser, known[0])))


def _conditions(parser: Parser, atoms: Atoms) -> Node:
    items = listed(atoms)
    if any(texts(item) == r"\dots" for item in items):
        return Node(Op.TUPLE, (parser.opaque(atoms),))
    return Node(
        Op.TUPLE,
        tuple(
            event(parser, item) if _OF_EVENTS & set(outside(item)) else parser.item(item) for item in items
        ),
    )


def _conditional_event(parser: Parser, atoms: Atoms) -> Node:
    asked, *known = split(atoms, GIVEN)
    if len(known) != 1:
        return event(parser, atoms)
    return Node(
        Op.GIVEN, (Node(Op.TUPLE, (event(parser, asked),)), Node(Op.TUPLE, (event(parser, known[0]),)))
    )


def event(parser: Parser, atoms: Atoms) -> Node:
    """Relations and names, joined by and, or and not; anything else is an event that we know nothing of."""
    if not atoms:
        raise Unreadable("an event is missing")
    top = [(at, atom) for at, (depth, atom) in enumerate(with_depths(atoms)) if depth <= 0]
    if any(atom.text == r"\dots" for _, atom in top):
        return parser.opaque(atoms)
    for name, signs in _JOINS.items():
        if cuts := [at for at, atom in top if (atom.words if atom.text == TEXT else atom.text) in signs]:
            return call(
                name, *(event(parser, atoms[a + 1 : b]) for a, b in pairwise([-1, *cuts, len(atoms)]))
            )
    if cuts := [at for at, atom in top if atom.text in _SIGNS]:
        members = [parser.item(atoms[a + 1 : b]) for a, b in pairwise([-1, *cuts, len(atoms)])]
        links = [
            Node(Op.COMPARE, pair, _SIGNS[atoms[cut].text])
            for pair, cut in zip(pairwise(members), cuts, strict=True)
        ]
        return links[0] if len(links) == 1 else call("And", *links)
    if atoms[0].text in (r"\neg", r"\lnot"):
        return call("Not", event(parser, atoms[1:]))
    if atoms[-1].text == "^" and texts(atoms[-1].args[0]) in ("c", "C", r"\complement"):
        return call("Not", event(parser, atoms[:-1]))
    if len(atoms) == 1 and atoms[0].text == r"\bar":
        return call("Not", event(parser, atoms[0].args[0]))
    if (
        len(top) == 2
        and atoms[0].text in OPENING
        and top[1][0] == len(atoms) - 1
        and GIVEN not in outside(atoms[1:-1])
    ):
        return event(parser, atoms[1:-1])
    node = parser.attempt(atoms)
    return node if node and node.op in (Op.SYMBOL, Op.ENTRY) else parser.opaque(atoms)


def angled(parser: Parser, inside: Atoms) -> Node:
    """⟨x⟩ is an average, and ⟨u, v⟩ an inner product."""
    below, above = (
        parser.scripts()
        if parser.peek() == "_" or (parser.peek(1) == "_" and parser.peek() == "^")
        else (None, None)
    )
    items = split(inside, ",")
    if len(items) == 2 and not _are_components(parser, items):
        node = Node(Op.INNER, tuple(map(parser.item, items)), "angle")
        if below and texts(below) not in ("F", "2"):
            parser.guess("the subscript of its inner product is not known")
    elif len(items) == 1:
        node = Node(
            Op.EXPECT,
            (Node(Op.TUPLE, _subscripts(parser, below or ())), *_operands(parser, inside, "E")),
            "E",
        )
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
