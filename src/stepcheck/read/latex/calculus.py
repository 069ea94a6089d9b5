"""Operators that act on what follows them, and evaluation bars."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atom, Atoms, Gap, split, texts
from stepcheck.read.latex.cursor import EVALUATION_BAR, SCRIPTS, Cursor, is_function, mentions
from stepcheck.read.latex.names import read_name
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    UNNAMED,
    Node,
    Op,
    added,
    free_names,
    multiplied,
    negated,
    nodes,
    number,
    substituted,
    symbol,
)

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_PLAIN_D = ("d", r"\d")
_ANY_D = (*_PLAIN_D, r"\partial")
_ARROWS = {r"\to": "+-", r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}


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
        if starts_derivative(parser) or text in words.BIG_OPERATORS:
            return parser.either("reach", text != r"\int")
        if text in words.TIMES or (self.bracketed and len(factors) == 1):
            return parser.either("reach", self.op is Op.DERIVATIVE and (text != "(" and text != "/"))
        return parser.gap is Gap.SHOWN and parser.either("reach", False, rarely=True)


@contextmanager
def _binding(parser: Parser, *names: str) -> Iterator[None]:
    bound = parser.context.bound
    bound += names
    yield
    del bound[-len(names) :]


def _operand(parser: Parser, op: Op, variable: str) -> Node:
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


def _variable(atoms: Sequence[Atom]) -> str:
    cursor = Cursor(atoms)
    if not cursor or cursor.name_end(0) != len(cursor.atoms):
        raise Unreadable(f"expected a variable, not {texts(atoms)[:20] or 'nothing'}")
    return read_name(cursor).text


def big_operator(parser: Parser) -> Node:
    text = parser.take().text
    below, above = parser.scripts()
    if text == r"\int":
        return _integral(parser, below, above)
    if text == r"\lim":
        return _limit(parser, below or (), above)
    return _series(parser, Op.SUM if text == r"\sum" else Op.PRODUCT, below or (), above)


def _series(parser: Parser, op: Op, below: Atoms, above: Atoms | None) -> Node:
    if texts(below).endswith(r"=\pm1") and not above:
        name = _variable(below[:-3])
        with _binding(parser, name):
            term = _operand(parser, op, name)
        both = (substituted(term, {name: value}) for value in (ONE, negated(ONE)))
        return added(*both) if op is Op.SUM else multiplied(*both)
    indices, lower, upper = _range(parser, below, above)
    names = [_variable(index) for index in split(indices, ",")]
    with _binding(parser, *names):
        node = _operand(parser, op, names[0])
    for name in reversed(names):
        node = Node(op, (node, symbol(name), lower, upper))
    return node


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
    name, side, target = _variable(below[: arrows[0]]), _ARROWS[below[arrows[0]].text], below[arrows[0] + 1 :]
    if len(target) > 1 and (sign := texts(target[-1:]).lstrip("^_")) in ("+", "-"):
        side, target = sign, target[:-1]
    point = parser.read(target)
    with _binding(parser, name):
        body = _operand(parser, Op.LIMIT, name)
    if side == "+-" and INFINITY not in nodes(point):
        # Where only one side is real, or is in the domain, that side is meant.
        edged = any(
            n.text == "log" or (n.op is Op.POWER and n.args[1].op is not Op.NUMBER) for n in nodes(body)
        )
        if edged or parser.scope.lenient or name in parser.scope.declared:
            side = parser.context.choices.pick("side", side, "+", "-")
    return Node(Op.LIMIT, (body, symbol(name), point), side)


class _Differential(NamedTuple):
    place: int  # of its d, or of the fraction that holds it
    span: tuple[int, int]  # in the row, or in the numerator
    measure: str
    name: str


def _differentials(row: Cursor, start: int, letters: Sequence[str]) -> Iterator[_Differential | None]:
    """Those outside brackets, from left to right, with None for each integral sign."""
    index = start
    while index < len(row.atoms):
        atom = row.atoms[index]
        if atom.text == r"\int":
            yield None
        elif atom.text in letters and (end := row.name_end(index + 1)):
            if row.atoms[index + 1].text not in letters or not row.name_end(end):
                yield _Differential(index, (index, end), atom.text[-1], _variable(row.atoms[index + 1 : end]))
                index = end - 1
        elif atom.text == r"\frac" and not _is_derivative(atom):
            above = list(_differentials(Cursor(atom.args[0]), 0, letters))
            yield from (found._replace(place=index) for found in above if found and all(above))
        index = row.after(index)


def _own_differentials(parser: Parser, shared: bool) -> list[_Differential]:
    found = list(_differentials(parser, parser.position, _PLAIN_D))
    if 2 * found.count(None) >= len(found):
        found = list(_differentials(parser, parser.position, (*_PLAIN_D, "D")))
    inner = 0
    for place, differential in enumerate(found):
        if differential and not inner:
            break
        inner += -1 if differential else 1
    else:
        raise Unreadable("an integral has no differential that we can read")
    assert differential
    earlier = [other for other in found[:place] if other]
    if earlier and _leads(parser, earlier[0], differential):
        return earlier[:1]
    own = [differential]
    for other in found[place + 1 :] if shared else ():  # ∫ Dx Dy
        if not other or other.place != own[-1].span[1]:
            break
        own.append(other)
    return own


def _leads(parser: Parser, first: _Differential, last: _Differential) -> bool:
    """Whether the outer sign of ∫∫ dx dy f goes with dx."""
    between = parser.atoms[parser.position : first.place]
    if any(atom.text not in (r"\int", *SCRIPTS) for atom in between):
        return False
    if mentions(between, first.name) != mentions(between, last.name):
        return mentions(between, first.name)
    followed = last.span[1] < len(parser.atoms) and parser.atoms[last.span[1]].text not in words.SIGNS
    return parser.either("pairing", followed and parser.atoms[first.place].text != r"\frac", rarely=True)


def _integral(parser: Parser, below: Atoms | None, above: Atoms | None) -> Node:
    if below and texts(below) == r"\mathbbR" and not above:
        ends: tuple[Node, ...] = (negated(INFINITY), INFINITY)
    elif bool(below) != bool(above):
        raise Unreadable("it speaks of an integral over a region or a contour")
    else:
        ends = tuple(parser.read(split(end, "=")[-1]) for end in (below, above) if end)
    own = _own_differentials(parser, shared=not ends or ends[1] == INFINITY)
    with _binding(parser, *(differential.name for differential in own)):
        node = _integrand(parser, own)
    for differential in reversed(own):
        if ends or differential.measure == "D":
            limits = ends or (negated(INFINITY), INFINITY)
            node = Node(Op.INTEGRAL, (node, symbol(differential.name), *limits), differential.measure)
        else:
            node = Node(Op.ANTIDERIVATIVE, (node, symbol(differential.name)))
    return node


def _integrand(parser: Parser, own: list[_Differential]) -> Node:
    first, start = own[0], parser.position
    holder = parser.atoms[first.place]
    one = replace(holder, text="1", args=())
    if holder.text == r"\frac":
        above = Cursor(holder.args[0]).atoms
        numerator = (*above[: first.span[0]], *above[first.span[1] :]) or (one,)
        end = first.place + 1
        parser.splice(first.place, end, [replace(holder, args=(numerator, holder.args[1]))])
    else:
        end = first.place
        parser.splice(end, own[-1].span[1], [])
    before = parser.atoms[start:end]
    if before and before[-1].text in words.TIMES:
        before.pop()
    rest = parser.atoms[end : parser.term_end(end)] if parser.peek(end - start) not in words.SIGNS else []
    leading = holder.text == r"\frac" or all(atom.text in (r"\int", *SCRIPTS) for atom in before)
    uses = any(mentions(rest, differential.name) for differential in own)
    anew = any(found and found.name == first.name for found in _differentials(Cursor(rest), 0, _PLAIN_D))
    if rest and uses and (leading or not anew):
        signed = parser.term_end(start) < end
        if not signed and (leading or parser.either("after the differential", True)):
            if not before and parser.peek() in words.TIMES | {"/"}:
                parser.splice(start, start, [one])
            return _operand(parser, Op.INTEGRAL, first.name)
    parser.position = end
    return parser.read(before) if before else ONE


def _is_derivative(fraction: Atom) -> bool:
    above, below = fraction.args
    if not above or len(below) < 2 or above[0].text not in _ANY_D or below[0].text not in _ANY_D:
        return False
    return bool(Cursor(below).name_end(1)) or below[0].text != "d" or is_function(below[1].text)


def starts_derivative(parser: Parser) -> bool:
    text = parser.peek()
    if text == r"\frac":
        return _is_derivative(parser.atom)
    return text == r"\partial" or (text in _PLAIN_D and _slash(parser) is not None)


def _slash(parser: Parser) -> int | None:
    """How far off the slash of dy/dx is."""
    for ahead in range(1, 6):
        if parser.peek(ahead) == "/":
            named = parser.name_end(parser.position + ahead + 2)
            return ahead if parser.peek(ahead + 1) == parser.peek() and named else None
        if parser.peek(ahead) in words.OPERATORS or parser.peek(ahead) in words.BRACKETS:
            break
    return None


def derivative(parser: Parser) -> Node:
    if parser.peek() == r"\frac":
        above, below = parser.take().args
    elif slash := _slash(parser):
        start, end = parser.position, parser.name_end(parser.position + slash + 2)
        end += parser.peek(end - start) == "^"
        above, below = (
            tuple(parser.atoms[start : start + slash]),
            tuple(parser.atoms[start + slash + 1 : end]),
        )
        parser.position = end
    else:
        return _subscripted_derivative(parser)
    numerator, denominator = parser.on(above[1:]), parser.on(below)
    _, total = numerator.scripts()
    if (composite := _composite_variable(denominator, total)) is not None:
        return _by_composite(parser, numerator, composite, total)
    orders = []
    while denominator:
        if denominator.take().text not in _ANY_D or not denominator.name_end(denominator.position):
            raise Unreadable("cannot read the variable of a derivative")
        name = read_name(denominator)
        orders.append((name.text, parser.read(name.exponent) if name.exponent else ONE))
    stated, counted = parser.read(total) if total else ONE, [order for _, order in orders]
    numeric = all(order.text.isdigit() for order in counted)
    if stated != (number(sum(int(order.text) for order in counted)) if numeric else added(*counted)):
        raise Unreadable("the orders above and below a derivative differ")
    if parser.peek() == "^":
        raise Unreadable("it speaks of a power of an operator")
    node = numerator.whole() if numerator else _operand(parser, Op.DERIVATIVE, orders[0][0])
    for variable, order in orders:
        node = Node(Op.DERIVATIVE, (node, symbol(variable), order))
    return node


def _composite_variable(denominator: Parser, order: Atoms | None) -> Node | None:
    """The σ² of ∂/∂σ², or the ln x of d/d ln x."""
    atoms = denominator.atoms[1:]
    named = denominator.name_end(1)
    if any(atom.text in _ANY_D for atom in atoms) or (named and (order or named > len(atoms))):
        return None
    if order and (len(atoms) < 2 or atoms[-1].text != "^" or atoms[-1].args[0] != order):
        raise Unreadable("the orders above and below a derivative differ")
    if named:
        denominator.context.choices.guesses += ["an order may be missing above a derivative"] * (
            atoms[0].text not in (r"\sigma", "s", r"\tau")
        )
    return denominator.read(atoms[:-1] if order else atoms)


def _by_composite(parser: Parser, numerator: Parser, variable: Node, order: Atoms | None) -> Node:
    names, times = free_names(variable), texts(order) if order else "1"
    if len(names) != 1 or times not in ("1", "2", "3"):
        raise Unreadable("cannot read the variable of a derivative")
    node, by = numerator.whole() if numerator else _operand(parser, Op.DERIVATIVE, *names), symbol(*names)
    for _ in range(int(times)):
        node = Node(Op.DIVIDE, tuple(Node(Op.DERIVATIVE, (part, by, ONE)) for part in (node, variable)))
    return node


def _subscripted_derivative(parser: Parser) -> Node:
    parser.take()
    below, above = parser.scripts()
    letters, variables = Cursor(below or ()), []
    while letters.name_end(letters.position):
        variables.append(read_name(letters).text)
    if letters or not variables or (above and len(variables) > 1 and texts(above) != str(len(variables))):
        raise Unreadable(r"cannot read the variable of \partial")
    order = parser.read(above) if above and len(variables) == 1 else ONE
    node = _operand(parser, Op.DERIVATIVE, variables[0])
    for variable in variables:
        node = Node(Op.DERIVATIVE, (node, symbol(variable), order))
    return node


def primed(parser: Parser, node: Node) -> Node:
    order = 0
    while parser.accept("'"):
        order += 1
    names = sorted(free_names(node))
    usual = [name for name in "xtzsyu" if name in names]
    if len(names) != 1 and not usual:
        raise Unreadable("cannot tell the variable of a prime on a bracket")
    variable = parser.context.choices.pick("prime", *(usual or names))
    return Node(Op.DERIVATIVE, (node, symbol(variable), number(order)))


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
        for setting in split(below, ","):
            *named, value = split(setting, "=")
            if not named:
                raise Unreadable("a subscript on a bracket or a bar does not set a variable")
            for name in named:
                node = Node(Op.AT, (node, symbol(_variable(name)), parser.read(value)))
        return node
    lower, upper = split(below, "="), split(above, "=")
    named = [end[0] for end in (lower, upper) if len(end) == 2]
    if len(lower) > 2 or len(upper) > 2:
        raise Unreadable("cannot read the ends of an evaluation bar")
    variable = symbol(_variable(named[0])) if named else UNNAMED
    return Node(Op.BETWEEN, (node, variable, parser.read(lower[-1]), parser.read(upper[-1])))
