"""The derivatives of thermodynamics, such as (∂p/∂V)_T, which depend on what is held fixed."""

from collections.abc import Sequence

from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tree import (
    Name,
    Node,
    Op,
    added,
    free_names,
    multiplied,
    negated,
    nodes,
    rewritten,
    slope,
    symbol,
)

# Two coordinates of the state. Every quantity is some function of them.
_FIRST, _SECOND = (symbol(Name(letter, primes=3).key) for letter in ("xi", "eta"))


def with_held_variables(tree: Node, scope: Scope, choices: Choices, others: Sequence[Node]) -> Node:
    """Writes (∂x/∂y)_z as ∂(x, z)/∂(y, z), unless every such x is given by a formula in its y and z."""
    if not any(map(_holds_fixed, nodes(tree))):
        return tree
    held = [part for part in nodes(tree, *others) if _holds_fixed(part)]
    if all(part.args[1].text in free_names(part.args[0]) for part in held):
        return tree
    choices.guesses.append("its derivative holds fixed a quantity that the formula does not show")
    if any(_holds_fixed(part.args[0]) for part in held):  # a state of more than two coordinates
        return tree
    several = len({part.args[1] for part in held}) > 1
    return rewritten(tree, _as_quotient) if several or scope.in_document else tree


def _holds_fixed(node: Node) -> bool:
    return node.op is Op.AT and node.args[1] == node.args[2]


def _as_quotient(node: Node) -> Node:
    inner = node.args[0] if _holds_fixed(node) else node
    if inner is node or inner.op is not Op.DERIVATIVE or inner.args[2].text not in ("1", "2"):
        return node
    (function, variable, order), fixed = node.args[0].args, node.args[1]

    def jacobian(part: Node) -> Node:
        orders = (_FIRST, _SECOND), (_SECOND, _FIRST)
        first, second = (multiplied(slope(part, a), slope(fixed, b)) for a, b in orders)
        return added(first, negated(second))

    for _ in range(int(order.text)):
        function = Node(Op.DIVIDE, (jacobian(function), jacobian(variable)))
    return function
