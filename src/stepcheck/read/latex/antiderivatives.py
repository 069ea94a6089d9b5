"""Integrals without limits, and the constants that go with them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from stepcheck.conventions import CONSTANTS_OF_INTEGRATION, VARIABLES
from stepcheck.read.latex.atoms import Atom, walk
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.ranks import is_density
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    Op,
    added,
    free_names,
    has,
    multiplied,
    negated,
    nodes,
    rewritten,
    slope,
    symbol,
    terms_of,
)
from stepcheck.read.latex.vocabulary import INEQUALITIES


def integration_scope(members: Sequence[Sequence[Atom]], scope: Scope) -> Scope:
    """`scope` with what the integrals of a chain tell about its other members."""
    integrals: list[Node] = []
    for member in members:
        if any(atom.text == r"\int" for atom in walk(member)):
            with suppress(Unreadable):
                parts = nodes(parse(member, scope, Choices()))
                integrals += [part for part in parts if part.op in (Op.INTEGRAL, Op.ANTIDERIVATIVE)]
    variables = tuple(dict.fromkeys(part.args[1].text for part in integrals))
    gaussian = any(part.text == "D" for part in integrals)
    indefinite = any(part.op is Op.ANTIDERIVATIVE for part in integrals)
    whole_line = scope.whole_line or gaussian
    scope = replace(scope, variables=variables, indefinite=indefinite, whole_line=whole_line)
    return replace(scope, modulus=_modulus(members, scope))


def _modulus(members: Sequence[Sequence[Atom]], scope: Scope) -> Node | None:
    """The (mod n) after the last member, which is said of every link."""
    if members and members[-1] and any(atom.text in (r"\pmod", r"\bmod") for atom in members[-1]):
        with suppress(Unreadable):
            last = parse(members[-1], scope, Choices())
            if last.op is Op.CALL and last.text in ("pmod", "Mod"):
                return last.args[1]
    return None


def is_over_density(integral: Node, scope: Scope) -> bool:
    """Whether the variable of an integral or a sum is that of a density, so that it runs over all values."""
    named = (Op.LAW_DENSITY, Op.PROBABILITY) if integral.op is Op.SUM else (Op.LAW_DENSITY,)
    densities = (
        p for p in nodes(integral.args[0]) if p.op in named or (p.op is Op.APPLY and is_density(p, scope))
    )
    return any(integral.args[1].text in free_names(density) for density in densities)


def differentiated(
    left: Node, right: Node, relation: str, scope: Scope, choices: Choices
) -> tuple[Node, Node]:
    """Integrals without limits are antiderivatives, to be checked by differentiating, or span the line."""
    found = [part for part in nodes(left, right) if part.op is Op.ANTIDERIVATIVE]
    if any(is_over_density(part, scope) for part in found):
        return left, right
    equated = relation not in (*INEQUALITIES, r"\propto")  # differentiating keeps neither
    if not found:
        return _up_to_constants(left, right, scope, choices) if equated else (left, right)
    variable = found[0].args[1]
    bare = [side for side in (left, right) if not has(side, Op.ANTIDERIVATIVE)]
    indefinite = all(variable.text in free_names(side) for side in bare)
    if not bare:
        indefinite = equated and choices.either("indefinite", not scope.whole_line)
    if indefinite and not equated:
        raise Unreadable("an antiderivative is read only in an equation")
    if indefinite:
        choices.restated = not scope.in_document
        variables = sorted({part.args[1] for part in found}, key=lambda name: _dependence(name.text, scope))
        if scope.in_document and len(variables) == 2 and not any(_has_inner(part) for part in found):
            variable = choices.pick("substitution", *variables)
            left, right = (rewritten(side, partial(_in_terms_of, variable)) for side in (left, right))
        return _derivative(left, variable), _derivative(right, variable)
    if not scope.whole_line and not any(p.text == "D" for side in bare for p in nodes(side)):
        choices.guesses.append("an integral does not say over what it runs")
    lower = choices.pick("line", negated(INFINITY), ZERO) if scope.in_document else negated(INFINITY)

    def definite(part: Node) -> Node:
        return Node(Op.INTEGRAL, (*part.args, lower, INFINITY), "d") if part.op is Op.ANTIDERIVATIVE else part

    return rewritten(left, definite), rewritten(right, definite)


def _dependence(name: str, scope: Scope) -> tuple[bool, int, str]:
    """The independent variable has the least."""
    return scope.defines(name) or name in scope.arguments, (*VARIABLES, name).index(name), name


def _has_inner(integral: Node) -> bool:
    return has(integral.args[0], Op.ANTIDERIVATIVE)


def _in_terms_of(variable: Node, part: Node) -> Node:
    """∫ g(u) du as ∫ g(u) (du/dx) dx, for a substitution or for variables that were separated."""
    if part.op is not Op.ANTIDERIVATIVE or part.args[1] == variable:
        return part
    return part.having(multiplied(part.args[0], slope(part.args[1], variable)), variable)


def _up_to_constants(left: Node, right: Node, scope: Scope, choices: Choices) -> tuple[Node, Node]:
    """The later steps of a chain that began with an antiderivative."""
    variables = [name for name in scope.variables if name in free_names(left) & free_names(right)]
    loose = any(_is_constant_of_integration(term) for side in (left, right) for term in terms_of(side))
    if variables and (loose or scope.indefinite) and choices.either("up to a constant", loose):
        return _derivative(left, symbol(variables[0])), _derivative(right, symbol(variables[0]))
    return left, right


def _is_constant_of_integration(term: Node) -> bool:
    return term.op is Op.SYMBOL and term.base.rstrip("'") in CONSTANTS_OF_INTEGRATION[:3]


def _derivative(node: Node, variable: Node) -> Node:
    if node.op is Op.ADD:
        last = node.args[-1]
        constant = last.op is Op.SYMBOL and last.base.rstrip("'") in CONSTANTS_OF_INTEGRATION
        if constant and last != variable:
            return _derivative(added(*node.args[:-1]), variable)
    if not has(node, Op.ANTIDERIVATIVE):
        return Node(Op.DERIVATIVE, (node, variable, ONE)) if variable.text in free_names(node) else ZERO
    if node.op is Op.ANTIDERIVATIVE and node.args[1] == variable and not has(node.args[0], Op.ANTIDERIVATIVE):
        return node.args[0]
    if node.op in (Op.ADD, Op.NEGATE):
        return node.having(*(_derivative(term, variable) for term in node.args))
    if node.op is Op.NAMED:
        return _derivative(node.args[0], variable)
    varying = [arg for arg in node.args if variable.text in free_names(arg)]
    if len(varying) == 1 and (node.op is Op.MULTIPLY or (node.op, *varying) == (Op.DIVIDE, node.args[0])):
        return node.having(*(_derivative(arg, variable) if arg in varying else arg for arg in node.args))
    raise Unreadable("its antiderivatives cannot be removed by differentiating once")
