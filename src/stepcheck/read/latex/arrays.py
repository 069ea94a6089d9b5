"""The notation of vectors and matrices: written-out arrays, norms, traces, entries and kets."""

from __future__ import annotations

import re
from string import digits
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import fields
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, GROUP, TEXT, Atom, Atoms, latex_of, listed, split, texts, walk
from stepcheck.read.latex.cases import unpunctuated
from stepcheck.read.latex.constants import AXES
from stepcheck.read.latex.cursor import refusal
from stepcheck.read.latex.ranks import OF_MATRICES, Rank
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    FROBENIUS,
    IDENTITY,
    ZERO,
    Name,
    Node,
    Op,
    call,
    matrix,
    multiplied,
    symbol,
)
from stepcheck.read.latex.variables import bound_in, indices
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

MAX_ENTRIES = 150

_OTHER_NORM = re.compile(r",|^(L|H|math|0$|\*$)")  # of functions, of several indices, or no true norm
_OF_FUNCTIONS = re.compile(r"L|H|mathcal|mathbb|[WC]\^")
_FROBENIUS = ("F", "Fro", "fro", "Frob", "HS")


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    """What a word such as tr or det makes of its argument."""
    kind = words.ARRAY_WORDS.get(written.word)
    if not kind or written.name.font or not parser.starts_factor():
        return None
    if written.subscript:  # a partial trace
        return parser.opaque([first, *written.subscript], _operand(parser))
    if kind in ("grad", "div", "curl"):
        return Node(Op.NABLA, (fields.operand(parser, kind),), kind)
    if kind == "diag" and parser.peek() in ("(", "[", r"\{"):
        node = call(kind, *parser.arguments(parser.take_inside()))
    elif kind in ("tr", "det"):
        node = Node(Op.TRACE if kind == "tr" else Op.DET, (_operand(parser),))
    else:
        node = call(kind, _operand(parser))
    return parser.raised(node, written.exponent) if written.exponent else node


def _operand(parser: Parser) -> Node:
    """A bracket, or else the factors up to the next operator or number."""
    if parser.peek() in ("(", "[", r"\{", GROUP, r"\lvert"):
        inside = parser.take_inside()
        node = parser.read(inside)
        marked = parser.peek() == "^" and texts(parser.atom.args[0]) in ("T", r"\top", r"\dagger")
        followed = parser.starts_factor() and not parser.starts_operator()
        needed = node.op is Op.ADD and parser.peek(-1) == ")" and followed  # tr (A + B)C
        if not (marked and parser.peek(1) in ("(", "[")) and not (needed and parser.either("reach", False)):
            return node
        factors = [parser.postfixed(node)]
    else:
        factors = [parser.signed_factor()]
    while parser.starts_factor() and not (parser.starts_operator() or parser.peek() in (*digits, r"\frac")):
        factors.append(parser.factor())
    return multiplied(*factors)


def identity(parser: Parser) -> Node:
    """A double-struck 1 that no event follows is the identity matrix."""
    if not parser.step.has(r"\mathbf", r"\hat", r"\dagger", r"\ket", r"\otimes", r"\begin") and not any(
        sort.is_array for sort in parser.scope.sorts.values()
    ):
        parser.guess("its double-struck 1 may be an indicator")
    return IDENTITY


def written_out(parser: Parser, block: Atom) -> Node:
    kind = block.words.rstrip("*").replace("small", "")
    if not (kind.endswith("matrix") or kind == "array"):
        raise refusal(block)
    rows = [split(row, "&") for row in split(block.args[0], r"\\") if row]
    rows = [row[:-1] if len(row) > 1 and all(not other[-1] for other in rows) else row for row in rows]
    cells = [cell for row in rows for cell in row]
    if not rows or len(cells) > MAX_ENTRIES:
        raise Unreadable(f"cannot read a matrix unless it has 1 to {MAX_ENTRIES} entries")
    ragged = any(len(row) != len(rows[0]) for row in rows) or (len(rows) == 1 and not all(cells))
    if ragged or any(texts(cell) in words.DOTS for cell in cells):
        return parser.opaque([block])
    if (
        kind in ("pmatrix", "matrix", "array")
        and len(rows) == len(cells) == 2
        and _is_binomial(parser, cells)
    ):
        return call("binomial", *map(parser.read, cells))
    if len(cells) == 1 and len(items := split(cells[0], ",")) > 1:
        rows = [items]
    node = matrix(*((parser.item(unpunctuated(cell)) if cell else ZERO for cell in row) for row in rows))
    if kind == "vmatrix" and len(cells) == 9 and node.args[0].args == AXES:
        return Node(Op.COMBINE, tuple(matrix(*zip(row.args)) for row in node.args[1:]), "cross")
    if kind == "Vmatrix":
        return Node(Op.NORM, (node,))
    return Node(Op.DET, (node,)) if kind == "vmatrix" else node


def _is_binomial(parser: Parser, cells: list[Atoms]) -> bool:
    """Whether a column of two counts, in a step with no other kind of array, is a binomial coefficient."""
    step, counters = parser.step, conventions.OFTEN_WHOLE.union(parser.context.bound, digits, "+-")
    blocks = [atom.args[0] for atom in step.all if atom.text == BLOCK]
    counts = all(
        len(split(block, r"\\")) <= 3 and {a.text for a in block} <= counters | {r"\\"} for block in blocks
    )
    if not counts or not all(cells) or step.has(r"\mathbf", r"\vec") or step.raises_to(*OF_MATRICES):
        return False
    lower = texts(cells[1])
    evident = step.has("!") or (lower.isalpha() and (lower in parser.context.bound or step.raises_to(lower)))
    possible = evident or not conventions.COUNTING.isdisjoint(atom.text for atom in cells[0])
    return possible and parser.always("columns are binomials", evident)


def norm(parser: Parser, inside: Atoms) -> Node:
    return with_kind(parser, parser.item(inside))


def with_kind(parser: Parser, operand: Node) -> Node:
    """The norm of `operand` that a subscript at hand names."""
    below, above = parser.scripts()
    word = texts(below or ()).lstrip("\\")
    if (operand.op is Op.APPLY and parser.rank(operand) is Rank.SCALAR) or _OF_FUNCTIONS.match(word):
        parser.guess("its norm may be that of a function")
    if not below:
        if parser.rank(operand) is Rank.MATRIX:
            parser.guess("it does not say which norm of a matrix it means")
        node = Node(Op.NORM, (operand,))
    elif word in _FROBENIUS:
        node = Node(Op.NORM, (operand, FROBENIUS))
    elif word == "op":
        node = Node(Op.NORM, (operand, Node(Op.NUMBER, (), "2")))
    elif not _OTHER_NORM.search(word) and below[0].text != TEXT and (kind := parser.attempt(below)):
        node = Node(Op.NORM, (operand, kind))
        if kind.op is not Op.NUMBER and kind.text not in ("oo", "p", "q"):
            parser.guess("the subscript of its norm may not be a weight")
    else:
        node = parser.opaque([below[0].saying(r"\|"), below[0].saying("_", below)], operand)
    return parser.raised(node, above) if above else node


def part(parser: Parser, array: Node) -> Node | None:
    """The entry of (AB)_{ij}."""
    start = parser.position
    below, above = parser.scripts()
    found = indices(parser, Written(Name("A"), below or ()))
    digits = texts(below or ())
    if len(digits) == 2 and digits.isdigit() and parser.rank(array) is Rank.MATRIX:
        found = tuple(Node(Op.NUMBER, (), digit) for digit in digits)
    letters = conventions.INTEGERS.union(parser.context.bound)
    counts = all(index.op is Op.NUMBER or index.text in letters for index in found)
    wanted = {Rank.MATRIX: (2,), Rank.SCALAR: (2,)}.get(parser.rank(array), (1,))
    if len(found) not in wanted or not counts:
        parser.position = start
        return None
    if above and texts(above) in OF_MATRICES:
        array, above = parser.raised(array, above), None
    node = Node(Op.PART, (array, *found))
    return parser.raised(node, above) if above else node


def entry_of_inverse(parser: Parser, written: Written) -> Node | None:
    """A⁻¹ᵢⱼ and Aᵀᵢⱼ are entries of the inverse and of the transpose."""
    if not written.exponent or texts(written.exponent) not in OF_MATRICES or written.name.is_bold:
        return None
    found = indices(parser, written)
    of_matrix = conventions.is_capital(written.name.letter) and len(found) == len(written.name.subscript) == 2
    if not (of_matrix and all(index.text in conventions.INTEGERS for index in found)):
        return None
    whole = parser.raised(symbol(written.name.base), written.exponent)
    return Node(Op.PART, (whole, *found)) if parser.always("entry", found[0] != found[1]) else None


def labels(parser: Parser, atoms: Atoms) -> tuple[Node, ...]:
    """The labels of a ket or a bra. Signs and arrows are labels too."""
    if not atoms:
        raise Unreadable("a ket or a bra is empty")
    plain = all(words.is_letter(atom.text) or atom.text in digits + "+-_,'()" for atom in walk(atoms))
    if plain and not (len(atoms) > 1 and texts(atoms).isdigit()):
        found = [parser.attempt(item) if item else None for item in listed(atoms)]
        if all(found):
            return tuple(node for node in found if node)
    if any(atom.text in (r"\hat", r"\dagger") for atom in walk(atoms)):
        parser.guess("an operator acts inside its ket")
    return (Node(Op.OPAQUE, bound_in(parser, atoms), latex_of(atoms)),)
