"""How far an operator reaches; and sums, products, limits and evaluation bars."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atom, Atoms, Gap, split, texts, walk
from stepcheck.read.latex.cursor import EVALUATION_BAR, Cursor, is_function, mentions, starts_name
from stepcheck.read.latex.names import read_name
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    TWO,
    UNNAMED,
    ZERO,
    Node,
    Op,
    added,
    multiplied,
    negated,
    nodes,
    substituted,
    symbol,
)

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

PLAIN_D = ("d", r"\d")
ANY_D = (*PLAIN_D, r"\partial")
_ARROWS = {r"\to": "+-", r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}
_ODD_NUMBERS = re.compile(r"=1,3,(5,)?(7,)?\\dots|(=1|\\ge1|>0|(?P<unbounded>)),? ?odd ?")


@dataclass(frozen=True)
class Reach:
    """How far an operator reaches into the rest of its term."""

    op: Op
    variable: str
    bracketed: bool  # a bracket follows the operator at once

    def ends(self, parser: Parser, factors: list[Node]) -> bool:
        text = parser.peek()
        if text == EVALUATION_BAR:
            return True
        if text == "/" and (parser.peek(1) in words.BIG_OPERATORS or parser.peek(2) in words.BIG_OPERATORS):
            return True
        linear = self.op in (Op.SUM, Op.INTEGRAL, Op.LIMIT)
        again = text == {Op.SUM: r"\sum", Op.INTEGRAL: r"\int", Op.LIMIT: r"\lim"}.get(self.op)
        if linear:
            rest = parser.atoms[parser.position : parser.term_end(parser.position)]
            return (again or text in words.TIMES) and not mentions(rest, self.variable)
        if self.op is Op.PRODUCT:
            rest = parser.atoms[parser.position : parser.term_end(parser.position)]
            own = next((rest[:at] for at, atom in enumerate(rest) if atom.text in words.BIG_OPERATORS), rest)
            apart = self.bracketed or text in words.TIMES or not own or parser.gap is Gap.SHOWN
            free = [
                atom for atom in own if not any(part.text in words.BIG_OPERATORS for part in walk([atom]))
            ]
            return not mentions(free, self.variable) and parser.context.choices.either("product", apart)
        if starts_derivative(parser) or text in words.BIG_OPERATORS:
            return parser.either("reach", text != r"\int")
        if text in words.TIMES or (self.bracketed and len(factors) == 1):
            return parser.either("reach", self.op is Op.DERIVATIVE and (text != "(" and text != "/"))
        return parser.gap is Gap.SHOWN and parser.either("reach", False, rarely=True)


@contextmanager
def binding(parser: Parser, *names: str) -> Iterator[None]:
    bound = parser.context.bound
    bound += names
    yield
    del bound[-len(names) :]


def operand(parser: Parser, op: Op, variable: str) -> Node:
    """The rest of the term, and any further terms in which the variable would otherwise be loose."""
    minus = parser.accept("-")
    first = parser.term(Reach(op, variable, parser.peek() in words.BRACKETS))
    terms = [negated(first) if minus else first]
    while parser.peek() in words.SIGNS:
        rest = parser.atoms[parser.position : parser.term_end(parser.position)]
        if not mentions(rest, variable) or any(atom.text in words.BIG_OPERATORS for atom in rest):
            break
        derivative = op is Op.DERIVATIVE
        if not parser.either("next term", not derivative and op is not Op.INTEGRAL, rarely=derivative):
            break
        terms.append(parser.signed_term())
    return added(*terms)


def variable_of(atoms: Sequence[Atom]) -> str:
    if 1 < len(atoms) < 5 and atoms[0].text in (r"\Delta", r"\delta") and starts_name(atoms[1].text):
        return f"{atoms[0].text[1:]} {variable_of(atoms[1:])}"
    cursor = Cursor(atoms)
    if not cursor or cursor.name_end(0) != len(cursor.atoms):
        raise Unreadable(f"expected a variable, not {texts(atoms)[:20] or 'nothing'}")
    return read_name(cursor).text


def big_operator(parser: Parser) -> Node:
    text = parser.take().text
    below, above = parser.scripts()
    if text == r"\lim":
        return _limit(parser, below or (), above)
    return _series(parser, Op.SUM if text == r"\sum" else Op.PRODUCT, below or (), above)


def _series(parser: Parser, op: Op, below: Atoms, above: Atoms | None) -> Node:
    if not above and (values := _listed_values(parser, below)):
        name = variable_of(below[: Cursor(below).name_end(0)])
        with binding(parser, name):
            term = operand(parser, op, name)
        each = (substituted(term, {name: value}) for value in values)
        return added(*each) if op is Op.SUM else multiplied(*each)
    if (above is None or texts(above) == r"\infty") and (odd := _ODD_NUMBERS.fullmatch(texts(below[1:]))):
        index = symbol(variable_of(below[:1]))
        with binding(parser, index.text):
            term = operand(parser, op, index.text)
        if odd["unbounded"] is not None:
            parser.context.choices.guesses.append("its odd numbers may include the negative ones")
        term = substituted(term, {index.text: added(multiplied(TWO, index), ONE)})
        return Node(op, (term, index, ZERO, INFINITY))
    if [atom.text for atom in below[1:6:2]] in ([r"\le", "<", r"\le"], [r"\le"] * 3) and not above:
        inner, outer = (symbol(variable_of(below[place : place + 1])) for place in (2, 4))  # 1 ≤ i < j ≤ n
        with binding(parser, inner.text, outer.text):
            node = operand(parser, op, inner.text)
        lower, last = parser.read(below[:1]), added(outer, *[negated(ONE)] * (below[3].text == "<"))
        return Node(op, (Node(op, (node, inner, lower, last)), outer, lower, parser.read(below[6:])))
    indices, lower, upper = _range(parser, below, above)
    names = [variable_of(index) for index in split(indices, ",")]
    with binding(parser, *names):
        node = operand(parser, op, names[0])
    for name in reversed(names):
        node = Node(op, (node, symbol(name), lower, upper))
    return node


def _listed_values(parser: Parser, below: Atoms) -> tuple[Node, ...]:
    """Those of s = ±1, or of x ∈ {0, 1}."""
    rest = below[Cursor(below).name_end(0) :]
    if texts(rest) in (r"=\pm1", r"\in\{\pm1\}"):
        return ONE, negated(ONE)
    listed = re.fullmatch(r"\\in\\\{[-+]?\d+(,[-+]?\d+){1,9}\\\}", texts(rest))
    return parser.arguments(rest[2:-1]) if listed else ()


def _range(parser: Parser, below: Atoms, above: Atoms | None) -> tuple[Atoms, Node, Node]:
    cuts = [index for index, atom in enumerate(below) if atom.text in words.RELATIONS]
    signs = [below[cut].text for cut in cuts]
    first, last = (below[: cuts[0]], below[cuts[-1] + 1 :]) if cuts else ((), ())
    if signs == ["="] and above:
        return first, parser.read(last), parser.read(above)
    if signs in ([r"\ge"], [">"]):
        lower = added(parser.read(last), *[ONE] * (signs == [">"]))
        return first, lower, parser.read(above) if above else INFINITY
    if signs == [r"\in"] and texts(last) == r"\mathbbZ" and not above:
        return first, negated(INFINITY), INFINITY
    if len(signs) == 2 and set(signs) <= {"<", r"\le"} and not above:
        lower = added(parser.read(first), *[ONE] * (signs[0] == "<"))
        upper = added(parser.read(last), *[negated(ONE)] * (signs[1] == "<"))
        return below[cuts[0] + 1 : cuts[1]], lower, upper
    raise Unreadable("a sum or product does not say over which numbers it runs")


def _limit(parser: Parser, below: Atoms, above: Atoms | None) -> Node:
    arrows = [index for index, atom in enumerate(below) if atom.text in _ARROWS]
    if len(arrows) != 1 or above or arrows[0] + 1 == len(below):
        raise Unreadable("a limit does not say what tends to what")
    name, side, target = (
        variable_of(below[: arrows[0]]),
        _ARROWS[below[arrows[0]].text],
        below[arrows[0] + 1 :],
    )
    if len(target) > 1 and (sign := texts(target[-1:]).lstrip("^_")) in ("+", "-"):
        side, target = sign, target[:-1]
    point = parser.read(target)
    with binding(parser, name):
        body = operand(parser, Op.LIMIT, name)
    if side == "+-" and INFINITY not in nodes(point):
        # Where only one side is real, or is in the domain, that side is meant.
        edged = any(
            n.text == "log" or (n.op is Op.POWER and n.args[1].op is not Op.NUMBER) for n in nodes(body)
        )
        if edged or parser.scope.lenient or name in parser.scope.declared:
            side = parser.context.choices.pick("side", side, "+", "-")
    return Node(Op.LIMIT, (body, symbol(name), point), side)


def is_derivative(fraction: Atom) -> bool:
    above, below = fraction.args
    if not above or len(below) < 2 or above[0].text not in ANY_D or below[0].text not in ANY_D:
        return False
    if all(len(split(part, "/")) == 2 for part in (above, below)):  # a quotient of two derivatives
        return False
    return bool(Cursor(below).name_end(1)) or below[0].text != "d" or is_function(below[1].text)


def starts_derivative(parser: Parser) -> bool:
    text = parser.peek()
    if text == r"\frac":
        return is_derivative(parser.atom)
    return text == r"\partial" or (text in PLAIN_D and slash_ahead(parser) is not None)


def slash_ahead(parser: Parser) -> int | None:
    """How far off the slash of dy/dx is."""
    for ahead in range(1, 6):
        if parser.peek(ahead) == "/":
            named = parser.name_end(parser.position + ahead + 2)
            return ahead if parser.peek(ahead + 1) == parser.peek() and named else None
        if parser.peek(ahead) in words.OPERATORS or parser.peek(ahead) in words.BRACKETS:
            break
    return None


def widen_bar(parser: Parser) -> None:
    """The bar in x² − x|₀¹ takes the whole sum, or else the last term."""
    index, signed = 0, False
    while index < len(parser.atoms) and (text := parser.atoms[index].text) != EVALUATION_BAR:
        signed |= index > 0 and text in words.SIGNS
        if text == r"\int":
            return
        index = parser.after(index)
    if signed and index < len(parser.atoms) and parser.context.choices.either("wide bar", True):
        bar = parser.atoms[index]
        parser.splice(0, index + 1, [replace(bar, text="["), *parser.atoms[:index], replace(bar, text="]")])


def evaluation(parser: Parser, node: Node) -> Node:
    below, above = parser.scripts()
    if not below:
        raise Unreadable("an evaluation bar does not say where")
    if above is None:
        partial = node.op is Op.DERIVATIVE
        for setting in split(below, ","):
            *named, value = split(setting, "=")
            if not named and partial and Cursor(value).name_end(0):
                named = [value]  # (∂p/∂V)_T is taken at T = T
            if not named:
                raise Unreadable("a subscript on a bracket or a bar does not set a variable")
            for name in named:
                node = Node(Op.AT, (node, symbol(variable_of(name)), parser.read(value)))
        return node
    lower, upper = split(below, "="), split(above, "=")
    named = [end[0] for end in (lower, upper) if len(end) == 2]
    if len(lower) > 2 or len(upper) > 2:
        raise Unreadable("cannot read the ends of an evaluation bar")
    variable = symbol(variable_of(named[0])) if named else UNNAMED
    return Node(Op.BETWEEN, (node, variable, parser.read(lower[-1]), parser.read(upper[-1])))
