"""Functions that are combined before they are applied, as in (f ∘ g)′(x), and the Jacobian Df."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex.atoms import listed, split
from stepcheck.read.latex.ranks import Rank, rank_of
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.step import combined_functions
from stepcheck.read.latex.tree import (
    ZERO,
    Name,
    Node,
    Op,
    has,
    matrix,
    multiplied,
    nodes,
    number,
    rewritten,
    slope,
    substituted,
    symbol,
)

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


def applied(parser: Parser) -> Node | None:
    """The value of (f + g)(x), (fg)′(x) or (f ∘ g)(x), if the bracket at hand starts one."""
    if not (letters := combined_functions(parser.atoms, parser.position)):
        return None
    scope, step = parser.scope, parser.step
    if any(scope.sorts.get(atom.text) or atom.text in scope.declared for atom in letters):
        return None
    known = all(atom.text in scope.functions or (atom.text, "", ()) in step.called for atom in letters)
    start, inside, order = parser.position, parser.take_inside(), 0
    while parser.accept("'"):
        order += 1
    argument = parser.take_inside()
    bare = any(((atom.text, "", ()), False) in step.bare for atom in letters)
    evident = known or (order and not bare) or any(atom.text == r"\circ" for atom in inside)
    if len(listed(argument)) > 1 or not parser.always("functions are combined", bool(evident)):
        parser.position = start
        return None
    point = parser.read(argument)
    variable = point if point.op is Op.SYMBOL or not order else symbol(Name("x", primes=1).key)
    value = variable
    for part in reversed(split(inside, r"\circ")):
        value = _at(parser.read(part), value)
    if not order:
        return value
    derivative = Node(Op.DERIVATIVE, (value, variable, number(order)))
    return derivative if variable == point else Node(Op.AT, (derivative, variable, point))


def _at(function: Node, point: Node) -> Node:
    def call(part: Node) -> Node:
        return Node(Op.APPLY, (Node(Op.LABEL), ZERO, point), part.text) if part.op is Op.SYMBOL else part

    return rewritten(function, call)


def with_partials(tree: Node, scope: Scope, choices: Choices, others: tuple[Node, ...]) -> Node:
    """Beside a written-out array, ∇f and Df list the derivatives of a function of several numbers."""
    arrays = [part for part in nodes(*others) if part.op in (Op.MATRIX, Op.TUPLE)]
    if not arrays or not has(tree, Op.NABLA, Op.MULTIPLY):
        return tree
    is_row = any(part.op is Op.MATRIX and len(part.args) == 1 for part in arrays)

    def listed(node: Node) -> Node:
        if node.op is Op.NABLA and node.text == "grad" and len(node.args) == 1:
            if rank_of(node.args[0], scope) is Rank.SCALAR and (parts := _partials(node.args[0], scope)):
                return matrix(parts) if choices.either("gradients are rows", is_row) else matrix(*zip(parts))
        elif node.op is Op.MULTIPLY and node.args[0] == symbol(conventions.DERIVATIVE):
            own = node.args[0].text in scope.defined or node.args[0].text in scope.declared
            parts = () if own else _partials(node.args[1], scope)
            if parts and choices.either("Jacobian", True):
                return multiplied(matrix(parts), *node.args[2:])
        return node

    return rewritten(tree, listed)


def by_subscripts(node: Node, scope: Scope, choices: Choices, trees: tuple[Node, ...]) -> Node | None:
    """The f_xy(a, b) of a function f(x, y) that is defined, or that the step calls."""
    name, point = node.name, node.args[2:]
    if len(point) < 2 or not name.subscript.isalpha() or node.args[1] != ZERO or has(node, Op.GIVEN):
        return None
    stem = name._replace(subscript="").key
    called = any(
        part.op is Op.APPLY and part.text == stem and len(part.args) == len(node.args)
        for part in nodes(*trees)
    )
    variables = scope.arguments.get(stem, conventions.COORDINATES[: len(point)])
    fits = len(variables) == len(point) and set(name.subscript) <= set(variables)
    if not (fits and (called or scope.defines(stem)) and choices.either("subscripts differentiate", True)):
        return None
    value = Node(Op.APPLY, (Node(Op.LABEL), ZERO, *map(symbol, variables)), stem)
    for letter in name.subscript:
        value = slope(value, symbol(variables[variables.index(letter)]))
    return substituted(value, {by: at for by, at in zip(variables, point, strict=True) if by != at.text})


def _partials(function: Node, scope: Scope) -> tuple[Node, ...]:
    """By each argument of a function whose variables are known, at the point where it is called."""
    variables = [symbol(name) for name in scope.arguments.get(function.text, ())]
    if function.op not in (Op.SYMBOL, Op.APPLY) or len(variables) < 2 or function.name.subscript:
        return ()
    point = function.args[2:] or variables
    if len(point) != len(variables) or symbol(conventions.TIME) in variables:
        return ()
    if any(rank_of(part, scope) is not Rank.SCALAR for part in (*point, *variables)):
        return ()
    general = Node(Op.APPLY, (Node(Op.LABEL), ZERO, *variables), function.text)
    values = {by.text: at for by, at in zip(variables, point, strict=True) if by != at}
    return tuple(substituted(slope(general, by), values) for by in variables)
