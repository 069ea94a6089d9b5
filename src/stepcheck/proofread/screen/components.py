"""Writes a formula in Cartesian index notation out in components, with Einstein's convention."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice, product

from stepcheck.conventions import CARTESIAN, POSITIONS
from stepcheck.proofread.screen.calculus import AXES
from stepcheck.proofread.screen.values import called
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    BOLD,
    ONE,
    UNSTATED,
    ZERO,
    Equation,
    Name,
    Node,
    Op,
    added,
    negated,
    nodes,
    number,
    slope,
    symbol,
)

MAX_PARTS = 6000  # that are built for one step
_TENSORS = ("KroneckerDelta", "LeviCivita")
_NAMES = (Op.SYMBOL, Op.ENTRY)
_LINEAR = (Op.MULTIPLY, Op.NEGATE, Op.DIVIDE, Op.DERIVATIVE, Op.PART, Op.SUM)
_PLACES = (1, 2, 3)


def _is_partial(node: Node) -> bool:
    return node.op is Op.OPAQUE and len(node.args) == 2 and node.text == rf"\partial_{{{node.args[0].text}}}"


def _is_index(node: Node) -> bool:
    return node.op is Op.SYMBOL and node.text in CARTESIAN


def _own_indices(node: Node) -> tuple[Node, ...]:
    if node.op in _NAMES or node.text in _TENSORS:
        return node.args if all(map(_is_index, node.args)) else ()
    return node.args[:1] if _is_partial(node) else node.args[1:] if node.op is Op.PART else ()


def _operands(node: Node) -> tuple[Node, ...]:
    if node.op in (*_NAMES, Op.LABEL) or node.text in _TENSORS:
        return ()
    return (
        node.args[1:] if _is_partial(node) else node.args[:1] if node.op in (Op.PART, Op.SUM) else node.args
    )


def _counted(node: Node) -> Counter[str]:
    """Its own indices, and those that its operands leave free."""
    inner = [_free(operand) for operand in _operands(node) if operand != ZERO]
    if node.op is Op.ADD and all(own == inner[0] for own in inner):
        return Counter(inner[0] if inner else ())
    found = Counter([*(index.text for index in _own_indices(node)), *(i for own in inner for i in own)])
    linear = node.op in _LINEAR or _is_partial(node)
    divides = node.op is Op.DIVIDE and _free(node.args[1])
    if (any(inner) and not linear) or divides or max(found.values(), default=0) > 2:
        raise Unreadable("its indices do not pair off")
    return found


def _free(node: Node) -> set[str]:
    return {index for index, count in _counted(node).items() if count == 1}


class Components:
    def __init__(self, sides: Equation, scope: Scope) -> None:
        self.sides, self.parts, self.left = sides, list(nodes(*sides)), MAX_PARTS
        self.arrays = {part.text for part in self.parts if part.op is Op.SYMBOL and not part.args}
        self.arrays = {key for key in self.arrays if key in scope.sorts and scope.sorts[key].is_array}

    def is_meant(self) -> bool:
        """A repeated index alone may as well be that of an equation between p_i x_i and p_j x_j."""
        sure = any(_is_partial(p) or p.text == "LeviCivita" for p in self.parts)
        entries = [part for part in self.parts if _own_indices(part)]
        beside = any(part.op in (Op.INNER, Op.NABLA) or part.text == "cross" for part in self.parts)
        by_entry = any(part.op is Op.DERIVATIVE and _own_indices(part.args[1]) for part in self.parts)
        deltas = any(part.text in _TENSORS for part in self.parts)
        return sure or bool(entries and (beside or (by_entry and deltas)))

    def written(self) -> dict[Node, Node]:
        """Each side as a column of some of its components. Raises Unreadable."""
        left, right = (_free(side) for side in self.sides)
        if left != right and ZERO not in self.sides:
            raise Unreadable("its sides have different free indices")
        free = sorted(left | right)
        chosen = list(islice(product(_PLACES, repeat=len(free)), 0, 18, 1 if len(free) < 2 else 4))
        chosen += [(1, 2, 3, 2)[: len(free)]] * (len(free) > 1)
        places = [dict(zip(free, own, strict=True)) for own in chosen]
        return {side: Node(Op.TUPLE, tuple(self.summed(side, at) for at in places)) for side in self.sides}

    def summed(self, node: Node, places: Mapping[str, int]) -> Node:
        twice = [index for index, count in _counted(node).items() if count == 2]
        choices = (dict(zip(twice, own, strict=True)) for own in product(_PLACES, repeat=len(twice)))
        return added(*(term for own in choices if (term := self.built(node, {**places, **own})) != ZERO))

    def built(self, node: Node, places: Mapping[str, int]) -> Node:
        if (left := self.left - 1) < 0:
            raise Unreadable("it has too many components")
        self.left, own = left, [places[index.text] for index in _own_indices(node)]
        if node.text in _TENSORS and own:
            return {0: ZERO, 1: ONE, -1: negated(ONE)}[called(node.text, own)]
        if node.op in _NAMES:
            return self.entry(node, own) if own else node
        if node.op is Op.SUM:
            if node.args[1].text in _free(node.args[0]) or node.args[3] not in (UNSTATED, number(3)):
                raise Unreadable("it has a sum that Einstein's convention would not imply")
            return self.summed(node.args[0], places)
        operands: list[Node] = []
        for operand in _operands(node):
            operands.append(self.summed(operand, places))
            if operands[-1] == ZERO and (node.op is Op.MULTIPLY or node.op is Op.NEGATE):
                return ZERO
        if _is_partial(node):
            node = slope(operands[0], AXES[own[0] - 1])
        elif operands:
            node = node.having(*operands, *map(number, own))
        if node.op is Op.DERIVATIVE and node.args[0] in (ZERO, *AXES) and node.args[1] in AXES:
            return ONE if node == slope(node.args[1], node.args[1]) else ZERO
        return node

    def entry(self, name: Node, places: list[int]) -> Node:
        plain = name.name._replace(subscript="")
        if plain.key in POSITIONS and len(places) == 1:
            return AXES[places[0] - 1]
        kin = (plain._replace(font=font).key for font in (plain.font, BOLD, "vec"))
        if whole := next((key for key in kin if key in self.arrays), None):
            return Node(Op.PART, (symbol(whole), *map(number, places)))
        return symbol(Name(f"{plain.key}{places}").key)
