"""The places in a formula at which an edit can be made."""

from collections.abc import Sequence
from typing import NamedTuple

from stepcheck.proofread.likeness import SEALED
from stepcheck.read.latex.tree import CALCULUS, ZERO, Node, Op


class Site(NamedTuple):
    """A part of a member."""

    node: Node
    parent: Node | None
    path: tuple[int, ...]
    copied: bool  # it lies in an argument, or in a part that the other side has too: it is seldom at fault
    in_event: bool  # only its letters and numbers can be wrong

    @property
    def is_term(self) -> bool:
        """Whether a sign or a factor before it is a new edit, and not the same as one further out."""
        node, parent = self.node, self.parent
        if self.is_count and not (parent and parent.op is Op.POWER):
            return False
        passes = parent and parent.op in (Op.MULTIPLY, Op.NEGATE, Op.DIVIDE, Op.TRANSPOSE)
        shapeless = node.op in (Op.COMPARE, Op.ORDER, Op.DOTS, Op.TUPLE, Op.GIVEN)
        return not (passes or shapeless or self.in_event or node == ZERO)

    @property
    def is_end(self) -> bool:
        """Whether it is where a sum, an integral or a limit starts or ends."""
        return self.parent is not None and self.parent.op in CALCULUS and self.path[-1] > 1

    @property
    def is_count(self) -> bool:
        """Whether it is an exponent, the end of a sum, or under a factorial."""
        parent = self.parent
        return parent is not None and (
            (parent.op in (Op.POWER, Op.SUM, Op.PRODUCT) and self.path[-1] > 0)
            or parent.text in ("factorial", "gamma", "binomial")
        )


def is_open(node: Node, place: int) -> bool:
    """The variable of a derivative can be wrong, but not a dummy, nor the label of a function."""
    if node.op in CALCULUS:
        return place != (2 if node.op is Op.DERIVATIVE else 1)
    return node.op not in (*SEALED, Op.ORDER) and place >= {Op.APPLY: 2, Op.EXPECT: 1}.get(node.op, 0)


def replaced(tree: Node, path: Sequence[int], new: Node) -> Node:
    if not path:
        return new
    place, args = path[0], tree.args
    return tree.having(*args[:place], replaced(args[place], path[1:], new), *args[place + 1 :])


def replaced_throughout(tree: Node, old: Node, new: Node) -> Node:
    if tree == old or tree.op in SEALED:
        return new if tree == old else tree
    if tree.op in CALCULUS and tree.op is not Op.DERIVATIVE and tree.args[1] == old:
        return tree  # its dummy is another name
    return tree.having(*(replaced_throughout(arg, old, new) for arg in tree.args))
