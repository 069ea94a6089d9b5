"""Taylor expansions and difference quotients: what is small in them, and to which order they should hold."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from stepcheck.context.definitions import arguments_of
from stepcheck.conventions import LARGE, SMALL
from stepcheck.read.latex.tree import (
    INFINITY,
    ZERO,
    Node,
    Op,
    added,
    free_names,
    has,
    is_dots,
    name_of,
    negated,
    nodes,
    number,
    rewritten,
    symbol,
    terms_of,
)

MAX_TERMS = 5  # of a series, from its pole to its order; rounding swamps any further one
_LINEAR = (Op.NEGATE, Op.TRANSPOSE, Op.ADJOINT, Op.TRACE)
_PRODUCTS = (Op.MULTIPLY, Op.INNER, Op.COMBINE)

Small = dict[str, Node]  # each symbol that moves, and the point to which it tends


class Expansion(NamedTuple):
    small: tuple[tuple[str, Node], ...]
    lowest: int  # the powers of the small quantity that are compared
    highest: int

    def truncated(self, side: Node) -> Node:
        kept = rewritten(side, _without_rest)
        places = (part for name, point in self.small for part in (symbol(name), point))
        return Node(Op.TRUNCATED, (kept, number(self.lowest), number(self.highest), *places))

    def __str__(self) -> str:
        names = ", ".join(str(name_of(name).plain) for name, _ in self.small)
        if (point := self.small[0][1]) == INFINITY:
            return f"for large {names}"
        return f"to order {self.highest} in {names if point == ZERO else f'the change of {names}'}"


def expansions(left: Node, right: Node) -> Iterator[Expansion]:
    """The likeliest first. The arguments of unknown functions show what is small; else any letter may be."""
    errors = [part for part in nodes(left, right) if part.op is Op.ORDER]
    left, right = (rewritten(side, _without_rest) for side in (left, right))
    shifts = list(_shifts(left, right, errors))
    for small in shifts or _letters(left, right):
        plain = [_degrees(side, small) for side in (right, left)]
        powers = next(filter(None, plain), None)
        if not powers or (not shifts and (plain[0] is None or plain[0] == plain[1] or powers == {0})):
            continue
        stated = [(error, _degrees(error.args[0], small)) for error in errors]
        if not all(degrees for _, degrees in stated):
            continue
        ends = (min(degrees or ()) - (error.text == "O") for error, degrees in stated)
        highest = min(ends, default=max(powers))
        lowest = min(0, *powers, *(plain[1] or ()), *(-pole for pole in _poles(small, left, right)))
        if 0 <= highest - lowest < MAX_TERMS:
            yield Expansion(tuple(small.items()), lowest, highest)


def _without_rest(part: Node) -> Node:
    if part.op is not Op.ADD:
        return part
    return added(*(term for term in part.args if not (is_dots(term) or has(term, Op.ORDER))))


def _shifts(left: Node, right: Node, errors: Sequence[Node]) -> Iterator[Small]:
    """The h of f(x + h) beside f(x) or f(x − h), and the x of f(x) beside f(a) and x − a."""
    calls = [part for part in nodes(left, right) if part.op is Op.APPLY]
    arguments = {argument for call in calls for argument in arguments_of(call)}
    steps = [term for argument in arguments if argument.op is Op.ADD for term in argument.args[1:]]
    bases = {name for argument in arguments for name in free_names(terms_of(argument)[0])}
    options = [names for step in steps if (names := free_names(step) - bases)]
    if options:
        named = set[str]().union(*map(free_names, errors), SMALL)
        shared = set.intersection(*options)
        yield {min(shared or names, key=lambda name: (name not in named, name)): ZERO for names in options}
    there = {argument for call in calls if call in nodes(left) for argument in arguments_of(call)}
    gaps = (part.args for part in nodes(right) if part.op is Op.ADD and len(part.args) == 2)
    if small := {
        end.text: start.args[0]
        for end, start in gaps
        if end in there
        and end.op is Op.SYMBOL
        and start.op is Op.NEGATE
        and start.args[0] in arguments - there
    }:
        yield small


def _letters(left: Node, right: Node) -> Iterator[Small]:
    shared = free_names(left) & free_names(right)
    for name in sorted(shared, key=lambda name: (name not in SMALL, name)):
        for point in (INFINITY,) if name in LARGE else (ZERO, INFINITY):
            yield {name: point}


def _poles(small: Small, *sides: Node) -> Iterator[int]:
    divisors = (part.args[1] for part in nodes(*sides) if part.op is Op.DIVIDE)
    return (min(degrees) for divisor in divisors if (degrees := _degrees(divisor, small)))


def _degrees(node: Node, small: Small) -> Set[int] | None:
    """The powers of the small quantity in a formula; None unless it is a sum of such powers."""
    if not free_names(node) & small.keys():
        return {0}
    if node.op is Op.SYMBOL:
        return {1} if small[node.text] == ZERO else {-1} if small[node.text] == INFINITY else None
    if node.op is Op.ADD and node.args[1:] == (negated(small.get(node.args[0].text, ZERO)),):
        return {1}
    if node.op is Op.POWER and node.args[1].text.isdigit() and 0 < int(node.args[1].text) <= MAX_TERMS:
        return _degrees(Node(Op.MULTIPLY, node.args[:1] * int(node.args[1].text)), small)
    parts = [degrees for arg in node.args if (degrees := _degrees(arg, small))]
    if len(parts) < len(node.args):
        return None
    if node.op in (Op.ADD, *_LINEAR):
        return set[int]().union(*parts)
    if node.op is Op.DIVIDE and len(parts[1]) == 1:
        return {power - min(parts[1]) for power in parts[0]}
    found = {0}
    for degrees in parts:
        found = {power + more for power in found for more in degrees}
    return found if node.op in _PRODUCTS else None
