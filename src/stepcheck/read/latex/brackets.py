"""What a pair of brackets makes of its contents, and what a subscript makes of a bracket."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import (
    arrays,
    averages,
    calculus,
    derivatives,
    events,
    fields,
    numbers,
    pointwise,
    special,
)
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.array_usage import is_capital
from stepcheck.read.latex.atoms import (
    BLOCK,
    EVALUATION_BAR,
    GIVEN,
    GROUP,
    Atom,
    Atoms,
    Gap,
    listed,
    outside,
    split,
    texts,
    top_level,
    walk,
)
from stepcheck.read.latex.ranks import NAMES, OF_MATRICES, Rank, is_matrix_by_font
from stepcheck.read.latex.step import Step
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    ONE,
    ZERO,
    Node,
    Op,
    call,
    free_names,
    has,
    matrix,
    negated,
    nodes,
    terms_of,
)
from stepcheck.read.latex.vocabulary import is_letter
from stepcheck.read.latex.written import TRANSPOSES

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Context, Parser

_FUNCTIONS = {r"\lfloor": "floor", r"\lceil": "ceiling"}


def vetted(member: Atoms, context: Context) -> Atoms:
    if any(atom.text == r"\includegraphics" for atom in walk(member)):
        raise Unreadable("it holds a picture")
    mended = _balanced(member) if context.scope.in_document else member
    context.choices.guesses += ["its brackets do not match"] * (mended is not member)
    return mended


def _balanced(member: Atoms) -> Atoms:
    """Without the one closing bracket that ends a term and closes nothing, or with the one that it lacks."""
    opened: list[Atom] = []
    stray: list[int] = []
    for index, atom in enumerate(member):
        if atom.text in words.BRACKETS:
            opened.append(atom)
        elif atom.text in words.CLOSING:
            opened.pop() if opened else stray.append(index)
    if len(opened) + len(stray) != 1:
        return member
    if opened:
        is_round = opened[0].text == "("
        return (*member, replace(member[-1].saying(")"), gap=Gap.NONE)) if is_round else member
    before, (closer, *after) = member[: stray[0]], member[stray[0] :]
    if closer.text == "]" and [atom.text for atom in after[:2]] in (["_", "^"], ["^", "_"]):
        return (*before, closer.saying(EVALUATION_BAR), *after)
    ends_term = not after or after[0].text in words.SIGNS
    return (*before, *after) if closer.text in ")]" and len(before) > 2 and ends_term else member


def _misleads(parser: Parser) -> bool:
    """Whether a lone claim prints otherwise than it is typed, as a - {b + c} does."""
    alone = (not parser.position or parser.peek(-1) == "+") and parser.peek(1) in ("", *words.SIGNS)
    bare = parser.inside()[0].gap is Gap.BARE and parser.peek(1) != EVALUATION_BAR
    return bare and not alone and not parser.scope.in_document


def bracket(parser: Parser) -> Node:
    opening, start = parser.peek(), parser.position
    grouped = opening == GROUP and len(parser.atoms) > 1 and bool(parser.inside())
    printed = grouped and _misleads(parser)
    signed = printed or (grouped and words.SIGNS & set(outside(parser.inside())))
    if printed and parser.inside()[0].text in words.SIGNS:
        raise Unreadable("the braces around a sum are not printed; add brackets")
    if signed and parser.either("invisible braces", printed, rarely=not printed):
        parser.splice(parser.position, parser.position + 1, parser.inside())
        return parser.primary()
    if opening == "(" and (value := pointwise.applied(parser)):
        return value
    if opening in "([":
        if fields.is_direction(parser.inside()):
            return fields.bracketed_direction(parser)
        derivatives.distribute_operator(parser)
    inside = parser.take_inside()
    if opening == r"\langle":
        return averages.angled(parser, inside)
    if opening == r"\lVert":
        return arrays.norm(parser, inside)
    if opening == r"\lvert":
        return _modulus(parser, inside)
    apart = parser and parser.gap is Gap.SHOWN and parser.scope.in_document
    if opening == "(" and parser.position == 3 and apart:
        raise Unreadable("it starts with what may be the label of a case")
    if opening == "(" and outside(inside) == [r"\frac"] and _has_residue_symbols(parser.step):
        return parser.opaque(parser.atoms[start : parser.position])
    node = _contents(parser, opening, inside, tuple(parser.atoms[start : parser.position]))
    of_counts = (
        node.op is Op.DIVIDE and free_names(node) <= conventions.COUNTING and node.args[1].op is not Op.ADD
    )
    if (
        opening == "["
        and of_counts
        and parser.peek() not in ("^", "_")
        and parser.always("[x] is a floor", False, rarely=True)
    ):
        return call("floor", node)
    if opening in _FUNCTIONS:
        return call(_FUNCTIONS[opening], node)
    if parser.has_subscript() and not (parser.peek() == "^" and _is_of_matrix(parser)):
        if node.op is Op.NUMBER and len(node.text) > 1 and node.text.isdigit():
            parser.guess("its subscript may be the base of a numeral")
        return subscripted(parser, node)
    if parser.peek() == "'":
        return derivatives.primed(parser, node)
    if opening in ("[", r"\{") and node.op in (Op.SYMBOL, Op.NUMBER):
        if not parser.scope.in_document:
            raise Unreadable("its brackets may mean a class, a part or a dimension")
        parser.guess("its brackets may mean a class, a part or a dimension")
    if (
        node.op is Op.CALL
        and node.text == "binomial"
        and outside(inside) == [r"\binom"]
        and parser.peek() != "^"
    ):
        parser.guess("its double brackets may count multisets")
    return node


def _has_residue_symbols(step: Step) -> bool:
    """Whether it has only signs and bracketed fractions over odd numbers, as Legendre's symbols are."""
    atoms = [atom for atom in step.atoms if atom.text not in (r"\cdot", r"\times")]
    shape = "".join("f" if atom.text == r"\frac" else atom.text[:1] for atom in atoms)
    below = (texts(atom.args[1]) for atom in atoms if atom.text == r"\frac")
    fits = re.fullmatch(r"(\(f\)|\(-1\)\^?|[-=1])+", shape)
    return bool(fits) and all(re.fullmatch(r"\d*[13579]|[pq]", text) for text in below)


def _is_of_matrix(parser: Parser) -> bool:
    return texts(parser.atom.args[0]) in OF_MATRICES and parser.peek(-1) == ")"


def _contents(parser: Parser, opening: str, inside: Atoms, whole: Atoms) -> Node:
    outer = outside(inside)
    of_q = ";" in outer and opening == "(" and parser.peek() == "_"
    if of_q and (product := special.q_pochhammer(parser, inside)):
        return product
    if any(text in (GIVEN, ":", r"\colon") or text in words.RELATIONS for text in outer):
        if opening == "[" and (event := events.event(parser, inside)).op is not Op.OPAQUE:
            return call("indicator", event)
        if opening == r"\{":
            return parser.opaque(whole)
    if opening == "(" and outer == [r"\atop"]:
        upper, lower = inside[0].args
        column = inside[0].saying(BLOCK, (*upper, inside[0].saying(r"\\"), *lower))
        return arrays.written_out(parser, replace(column, words="pmatrix"))
    if texts(inside) == "-" and parser.peek() == "^":
        return negated(ONE)
    if opening == "[" and (entries := _spaced(parser, inside)):
        return matrix(map(parser.read, entries))
    items = listed(inside)
    if len(items) == 1 or numbers.groups_digits(outer):
        return parser.read(inside)
    if not all(items) or ";" in outer or any(texts(item) == r"\dots" for item in items):
        return parser.opaque(whole)
    parts = tuple(map(parser.read, items))
    pair, step = len(parts) == 2, parser.step
    if pair and opening != "(" and all(_may_be_operator(parser, part) for part in parts):
        if opening == "[":
            return Node(Op.COMBINE, parts, "commutator")
        if step.has(r"\hat", r"\dagger") or Rank.MATRIX in map(parser.rank, parts):
            return Node(Op.COMBINE, parts, "anticommutator")
    of_vectors = pair and opening == "(" and all(parser.rank(part) is Rank.COLUMN for part in parts)
    in_phase = pair and opening == "(" and bool(re.search(r"e\^-?i\([^(),]+,[^(),]+\)", step.written))
    evident = in_phase or step.has(r"\cos", r"\lVert")
    if (of_vectors or in_phase) and parser.always("pairs are inner products", evident):
        parser.guess("its pair may be no inner product")
        return Node(Op.INNER, parts, "angle")
    # Where one list is transposed to make a column, every list is a row.
    transposed = bool(re.search(r",[^(]*[)\]](\^T|\^\\top|')", step.written))
    vague = pair and not (transposed or step.has(r"\begin", r"\mathbf", r"\vec"))
    if opening == r"\{" or (vague and opening == "[" and any(map(free_names, parts))):
        return parser.opaque(whole)
    if vague:
        parser.guess("its pair may be an interval, an inner product or a commutator")
    if opening == "[" or transposed:
        return matrix(parts)
    return Node(Op.TUPLE, parts)


def _spaced(parser: Parser, inside: Atoms) -> list[Atoms]:
    """The entries of a transposed row that only spaces part, as in [x  y  z]ᵀ."""
    if (
        parser.peek() != "^"
        or texts(parser.atom.args[0]).lstrip("\\") not in TRANSPOSES
        or "," in outside(inside)
    ):
        return []
    apart = (at for at, atom in top_level(inside) if at and atom.gap is Gap.SHOWN)
    starts = [
        at for at in apart if words.OPERATORS.isdisjoint((inside[at - 1].text, inside[at].text.strip("-")))
    ]
    entries = [inside[start:end] for start, end in pairwise([0, *starts, len(inside)])]
    parts = [parser.attempt(entry) for entry in entries] if starts else [None]
    plain = all(
        part and parser.rank(part) is Rank.SCALAR and not any(map(is_capital, nodes(part))) for part in parts
    )
    return entries if all(parts) and parser.always("spaces part entries", plain or len(parts) > 2) else []


def _may_be_operator(parser: Parser, node: Node) -> bool:
    if parser.rank(node) is not Rank.SCALAR or has(node, Op.ADJOINT, Op.COMBINE):
        return parser.rank(node) is not Rank.COLUMN
    names = [part.name for part in nodes(node) if part.op in NAMES]
    quantum = parser.step.has(r"\hbar", r"\dagger", r"\ket")
    return any(quantum or "hat" in name.accents or conventions.is_capital(name.letter) for name in names)


def _modulus(parser: Parser, inside: Atoms) -> Node:
    node = parser.item(inside)
    if parser.has_subscript():
        return arrays.with_kind(parser, node)
    rank = parser.rank(node)
    if rank is Rank.MATRIX:
        by_font = node.op in NAMES and is_matrix_by_font(node, parser.scope)
        in_space = parser.step.has(r"\cdot", r"\times", r"\nabla")
        if not (by_font and parser.always("bold capitals are vectors", in_space)):
            return Node(Op.DET, (node,))
    if rank is Rank.SCALAR and _may_be_determinant(node):
        parser.doubt("its bars may be a determinant")
    return call("Abs", node)


def _may_be_determinant(node: Node) -> bool:
    """Where that would matter: |2πΣ| is not 2π|Σ|."""
    capitals = (any(map(is_capital, nodes(term))) for term in terms_of(node))
    divides = node.op is Op.DIVIDE and all(any(map(is_capital, nodes(half))) for half in node.args)
    return node.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.NEGATE) and all(capitals) and not divides


def subscripted(parser: Parser, node: Node) -> Node:
    """A value at a point, an entry of a matrix, a rising factorial, or else something that we do not know."""
    place = parser.position + (parser.peek() == "^")
    script, closer = parser.atoms[place], parser.peek(-1)
    below, ranged = script.args[0], parser.peek() == "^" or parser.peek(1) == "^"
    if node.text == "commutator" and texts(below) in ("+", "-") and not ranged:
        return node._replace(text="anti" * (texts(parser.take().args[0]) == "+") + node.text)
    if not ranged and derivatives.is_partial(parser, below) and node.op is not Op.DERIVATIVE:
        return derivatives.by_subscript(node, parser.take().args[0])
    sets = all(len(split(item, "=")) > 1 for item in split(below, ","))
    is_array = parser.rank(node) is not Rank.SCALAR
    of_entry = re.fullmatch(r"[ijkl],?[ijklmn]", texts(below)) is not None and not has(node, Op.DERIVATIVE)
    picks = (is_array or of_entry) and not sets and (not ranged or closer == ")")
    if picks and (part := arrays.part(parser, node)):
        return part
    counter = below[0].text.lstrip("\\") in conventions.TENSOR_INDICES | {"t"} if below else False
    if ranged and (closer == r"\}" or (counter and (closer == ")" or not sets))):  # a sequence, or a tensor
        parser.scripts()
        return parser.opaque(
            parser.atoms[place - (script is parser.atoms[parser.position - 1]) : parser.position], node
        )
    of_number = closer == ")" and not sets and not has(node, Op.DERIVATIVE, Op.APPLY)
    if of_number and (rising := special.pochhammer(parser, node, ranged)):
        return rising
    if texts(below) == "+" and not ranged:
        parser.take()
        return call("Max", node, ZERO)
    held = all(len(item) == 1 and is_letter(item[0].text) for item in split(below, ","))
    held &= node.op is Op.DERIVATIVE and below[0].text not in conventions.INDICES
    if (ranged and closer in words.CLOSING) or sets or held:
        return calculus.evaluation(parser, node)
    _, above = parser.scripts()
    node = parser.opaque([script], node)
    return parser.raised(node, above) if above else node
