"""The nabla: gradients, divergences, curls, Laplacians, Hessians and derivatives along a vector."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, Atoms, outside, texts
from stepcheck.read.latex.cursor import is_function, mentions
from stepcheck.read.latex.ranks import NAMES, Rank
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, free_names, multiplied
from stepcheck.read.latex.variables import variable_in

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_KINDS = {r"\cdot": "div", r"\times": "curl", r"\wedge": "curl"}


def nabla(parser: Parser) -> Node:
    sign = parser.take()
    below, above = parser.scripts()
    kind = _KINDS[parser.take().text] if parser.peek() in _KINDS else "grad"
    if parser.peek() == "'" or (above and (texts(above) != "2" or kind != "grad")):
        raise Unreadable("cannot read the superscript of a nabla")
    if below and texts(below[: len(below) // 2]) == texts(below[(len(below) + 1) // 2 :]) != "":
        below, above = below[: len(below) // 2], below  # ∇_{xx}
    try:
        variables = (variable_in(parser, below),) if below else ()
    except Unreadable:
        return parser.opaque([sign, sign.saying("_", below or ())], parser.factor())
    if above:
        in_space = any(text in parser.step.written for text in (r"\nabla\cdot", r"\nabla\times", r"\partial"))
        of_field = parser.peek()[1:].lower() in conventions.FIELDS_OF_PATH_INTEGRALS
        of_call = parser.starts_call() and not of_field
        likely = bool(variables or of_call) and not in_space
        kind = "hessian" if parser.always("Hessian", likely) else "laplacian"
    inner = operand(parser, kind, *variables)
    outer = []
    while inner.op is Op.TRANSPOSE or (
        inner.op is Op.POWER and kind == "hessian" and inner.args[0].op is Op.APPLY
    ):
        core = inner.args[0]
        of_vector = core.op is Op.SYMBOL and core.name.is_bold and parser.rank(core) is not Rank.SCALAR
        if of_vector or core.op not in (Op.APPLY, Op.SYMBOL):
            break
        outer.append(inner)  # ∇f(x)ᵀ is (∇f(x))ᵀ
        inner = inner.args[0]
    node = Node(Op.NABLA, (inner, *variables), kind)
    for wrapper in reversed(outer):
        node = wrapper.having(node, *wrapper.args[1:])
    return node


def operand(parser: Parser, kind: str, *variables: Node) -> Node:
    """A bracket or a function; the factors up to a vector, for a divergence; or else the rest of the term."""
    bracketed = parser.peek() in ("(", "[", r"\{", GROUP)
    is_call = is_function(parser.peek())
    factors = [parser.signed_factor()]
    first = factors[0]
    own = {variable.text for variable in variables}
    if kind in ("div", "curl"):
        start = parser.position
        while not bracketed and parser.rank(multiplied(*factors)) is Rank.SCALAR and parser.starts_factor():
            factors.append(parser.factor())
        if parser.rank(multiplied(*factors)) is Rank.SCALAR:
            parser.position, factors = start, factors[:1]
        return multiplied(*factors)
    core = first.args[0] if first.op is Op.TRANSPOSE else first
    in_form = own and first.op is Op.TRANSPOSE and core.op is not Op.APPLY  # ∇ₓ aᵀx
    named = core.op in NAMES and core.text not in own and not in_form
    complete = is_call or named or (bracketed and first.op is not Op.TRANSPOSE)
    rest = parser.rest_of_term() if parser.starts_factor() else []
    if not rest or parser.peek() == r"\nabla":
        return first
    varies = mentions(rest, *own)
    runs_on = core.op is Op.SYMBOL and not bracketed
    if complete and free_names(first) and not (varies and parser.either("reach", runs_on)):
        return first
    while parser.starts_factor() and parser.peek() != r"\nabla":
        factors.append(parser.factor())
    return multiplied(*factors)


def starts_direction(parser: Parser) -> bool:
    """Whether the dot at hand is that of u·∇v, where v is a vector."""
    ahead = (parser.peek(1), parser.peek(2))
    if ahead[0] != r"\nabla" or ahead[1] in (*_KINDS, "^", "_", ""):
        return False
    start = parser.position
    end = parser.name_end(start + 2) or parser.after(start + 2)
    field = parser.attempt(parser.atoms[start + 2 : end])
    return field is not None and parser.rank(field) is not Rank.SCALAR


def along(parser: Parser, direction: Node) -> Node:
    parser.position += 2
    return Node(Op.NABLA, (parser.factor(), direction), "along")


def is_direction(inside: Atoms) -> bool:
    return texts(inside[-2:]) == r"\cdot\nabla" and words.SIGNS.isdisjoint(outside(inside))


def bracketed_direction(parser: Parser) -> Node:
    direction = parser.read(parser.take_inside()[:-2])
    return Node(Op.NABLA, (parser.factor(), direction), "along")
