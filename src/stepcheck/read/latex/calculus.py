"""How far an operator reaches; and limits and evaluation bars."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import EVALUATION_BAR, Atom, Gap, outside, split, texts, walk
from stepcheck.read.latex.cursor import Cursor, is_function, mentions
from stepcheck.read.latex.ranks import Rank
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    UNNAMED,
    Name,
    Node,
    Op,
    added,
    free_names,
    has,
    negated,
    substituted,
    symbol,
)
from stepcheck.read.latex.variables import variable_in

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

PLAIN_D = ("d", r"\d")
ANY_D = (*PLAIN_D, r"\partial")
_ARROWS = dict.fromkeys((r"\to", r"\mapsto", r"\Rightarrow"), "+-")
_ARROWS |= {r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}


@dataclass(frozen=True)
class Reach:
    """How far an operator reaches into the rest of its term."""

    op: Op
    variables: tuple[str, ...]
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
            rest = parser.rest_of_term()
            return (again or text in words.TIMES) and not mentions(rest, *self.variables)
        if self.op is Op.PRODUCT:
            rest = parser.rest_of_term()
            own = next((rest[:at] for at, atom in enumerate(rest) if atom.text in words.BIG_OPERATORS), rest)
            apart = self.bracketed or text in words.TIMES or not own or parser.gap is Gap.SHOWN
            free = [atom for atom in own if words.BIG_OPERATORS.isdisjoint(p.text for p in walk([atom]))]
            return not mentions(free, *self.variables) and parser.context.choices.either("product", apart)
        if factors[-1].op is Op.TRANSPOSE or parser.rank(factors[-1]) is Rank.MATRIX:
            return False  # a quadratic form is not cut in two
        if starts_derivative(parser) or text in words.BIG_OPERATORS:
            return parser.either("reach", text != r"\int")
        if text in words.TIMES or (self.bracketed and len(factors) == 1):
            return parser.either("reach", self.op is Op.DERIVATIVE and (text != "(" and text != "/"))
        return parser.gap is Gap.SHOWN and parser.either("reach", False, rarely=True)


@contextmanager
def binding(parser: Parser, *variables: str) -> Iterator[None]:
    bound = parser.context.bound
    count = len(bound)
    bound += variables
    try:
        yield
    finally:
        del bound[count:]


def _binds(atom: Atom) -> bool:
    return atom.text in words.BIG_OPERATORS or texts([atom]).lstrip("\\") in words.SELECTORS


def operand(parser: Parser, op: Op, *variables: str) -> Node:
    """The rest of the term, and any further terms in which the variable would otherwise be loose."""
    minus = parser.accept("-")
    first = parser.term(Reach(op, variables, parser.peek() in words.BRACKETS))
    terms = [negated(first) if minus else first]
    while parser.peek() in words.SIGNS:
        rest = parser.rest_of_term()
        short = op in (Op.SUM, Op.PRODUCT) and len(rest) == 2 and not mentions(rest, *variables)
        short &= not parser.scope.in_document  # the 1 of Σ 2k − 1
        if short and parser.always("a sum takes a short term", False):
            terms.append(parser.signed_term())
            continue
        if not mentions(rest, *variables) or any(map(_binds, walk(rest))):
            break
        derivative = op is Op.DERIVATIVE
        if not parser.either("next term", not derivative and op is not Op.INTEGRAL, rarely=derivative):
            break
        terms.append(parser.signed_term())
    return added(*terms)


def limit(parser: Parser) -> Node:
    """Which side a two-sided limit may be taken from is for the domain to say."""
    parser.take()
    below, above = parser.scripts()
    if not below or (texts(below) in conventions.SEQUENCE_INDICES and not above):
        return _of_sequence(parser, texts(below or ()))
    arrows = [index for index, atom in enumerate(below) if atom.text in _ARROWS]
    if len(arrows) != 1 or above or arrows[0] + 1 == len(below):
        raise Unreadable("a limit does not say what tends to what")
    mover, side, target = below[: arrows[0]], _ARROWS[below[arrows[0]].text], below[arrows[0] + 1 :]
    if texts(mover[-1:]) == "^2" and texts(target) in ("0", r"\infty"):  # a variance, whose root goes with it
        if not parser.scope.in_document:
            raise Unreadable("the limit of a square leaves a sign open; say what the letter itself tends to")
        mover, side = mover[:-1], "+" if texts(target) == "0" else side
    variable = variable_in(parser, mover)
    if len(target) > 1 and (sign := texts(target[-1:]).lstrip("^_")) in ("+", "-"):
        side, target = sign, target[:-1]
    elif texts(target[-2:]) in ("+0", "-0"):  # x → 1 − 0, and x → +0
        side, target = target[-2].text, target[:-2] or target[-1:]
    point = parser.read(target)
    with binding(parser, variable.text):
        body = operand(parser, Op.LIMIT, variable.text)
    return Node(Op.LIMIT, (body, variable, point), side)


def _of_sequence(parser: Parser, named: str) -> Node:
    """The limit of lim aₙ, as the one counting letter in its term grows."""
    letters = {atom.text for atom in walk(parser.rest_of_term())} - set(parser.context.bound)
    if not (counter := named or next((n for n in conventions.SEQUENCE_INDICES if n in letters), None)):
        raise Unreadable("a limit does not say what tends to what")
    parser.guess("a limit does not say what tends to what")
    with binding(parser, counter):
        return Node(Op.LIMIT, (operand(parser, Op.LIMIT, counter), symbol(Name(counter).key), INFINITY), "+-")


def is_derivative(fraction: Atom) -> bool:
    above, below = fraction.args
    if not above or len(below) < 2 or above[0].text not in ANY_D or below[0].text not in ANY_D:
        return False
    if all(len(split(part, "/")) == 2 for part in (above, below)):  # a quotient of two derivatives
        return False
    if Cursor(below).name_end(1) or below[0].text != "d" or is_function(below[1].text):
        return True
    inside = [atom.text for atom in walk((*above[1:], *below[1:]))]  # d(x²)/d(3x), but not d(d + 1)/d(d − 1)
    return below[1].text == "(" and len(outside(below)) == 3 and "d" not in inside and "," not in inside


def starts_derivative(parser: Parser) -> bool:
    text = parser.peek()
    if text == r"\frac":
        return is_derivative(parser.atom)
    return text == r"\partial" or (text in PLAIN_D and slash_ahead(parser) is not None)


def slash_ahead(parser: Parser) -> int | None:
    """How far off the slash of dy/dx is."""
    index = parser.position + 1
    for _ in range(5):
        ahead = index - parser.position
        if parser.peek(ahead) == "/":
            named = parser.name_end(index + 2)
            return ahead if parser.peek(ahead + 1) == parser.peek() and named else None
        if parser.peek(ahead) in words.OPERATORS or (
            parser.peek(ahead) in words.BRACKETS and parser.peek() == "d" and ahead == 1
        ):
            break
        index = parser.after(index)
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


def _set_at(parser: Parser, node: Node, settings: list[tuple[Node, Node]]) -> Node:
    """The order matters only where a value names a later variable, as in x = y, y = x."""
    crossed = any(later.text in free_names(value) for (_, value), (later, _) in combinations(settings, 2))
    deferred = has(node, Op.DERIVATIVE, Op.NABLA)  # these become one Subs, which sets them all at once
    if crossed and not deferred and parser.always("set at once", True):
        return substituted(node, {variable.text: value for variable, value in settings})
    for setting in settings:
        node = Node(Op.AT, (node, *setting))
    return node


def evaluation(parser: Parser, node: Node) -> Node:
    below, above = parser.scripts()
    if not below:
        raise Unreadable("an evaluation bar does not say where")
    if above is None:
        partial = node.op is Op.DERIVATIVE
        settings: list[tuple[Node, Node]] = []
        for setting in split(below, ","):
            *named, value = split(setting, "=")
            is_name = Cursor(value).name_end(0) and texts(value) not in conventions.INDICES
            if is_name and partial and not named:
                by = node.args[1]
                ordinary = texts(value).islower() and not parser.step.has(r"\partial")
                if ordinary or mentions(value[:1], by.text):  # df/dx|_{x_0}
                    settings.append((by, parser.read(value)))
                    continue
                named = [value]  # (∂p/∂V)_T is taken at T = T
            if not named:
                bar = [below[0].saying("|"), below[0].saying("_", below)]
                return parser.opaque(bar, _set_at(parser, node, settings))
            settings += ((variable_in(parser, name), parser.read(value)) for name in named)
        return _set_at(parser, node, settings)
    lower, upper = split(below, "="), split(above, "=")
    named = [end[0] for end in (lower, upper) if len(end) == 2]
    if len(lower) > 2 or len(upper) > 2:
        raise Unreadable("cannot read the ends of an evaluation bar")
    variable = variable_in(parser, named[0]) if named else UNNAMED
    return Node(Op.BETWEEN, (node, variable, parser.read(lower[-1]), parser.read(upper[-1])))
