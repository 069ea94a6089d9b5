"""One reading of a step: its two members parsed, each in the light of the other."""

from collections.abc import Sequence

from stepcheck import conventions
from stepcheck.read.latex import indices
from stepcheck.read.latex.antiderivatives import differentiated
from stepcheck.read.latex.atoms import Atoms, equated
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.link import Link, Reading
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.standard import resolved
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.transforms import without_inverses
from stepcheck.read.latex.tree import (
    PLUS_MINUS,
    UNNAMED,
    Node,
    Op,
    call,
    free_names,
    name_of,
    negated,
    nodes,
    rewritten,
    substituted,
    symbol,
)
from stepcheck.read.latex.units import without_units
from stepcheck.read.latex.usage import with_implied
from stepcheck.read.latex.vocabulary import EQUATING, ORDERINGS


def read_members(members: Sequence[Atoms], scope: Scope, choices: Choices) -> tuple[list[Node], Scope]:
    """The trees of some members of a chain, and the scope with the sorts that their use implies."""
    step = equated(members)
    first = Choices(choices.made)
    try:
        trees = [parse(member, scope, first, step) for member in members]
    finally:
        choices.absorb(Choices(asked=first.asked))
    sorted_scope = with_implied(scope, Node(Op.COMPARE, tuple(trees), "=="))
    new = (key for key, sort in sorted_scope.sorts.items() if sort.form and scope.sorts.get(key) != sort)
    if all(name_of(key).is_bold and key[0].islower() for key in new):
        choices.absorb(first)
    else:
        trees = [parse(member, sorted_scope, choices, step) for member in members]
        sorted_scope = with_implied(scope, Node(Op.COMPARE, tuple(trees), "=="))
    return [resolved(tree, sorted_scope, choices, *trees) for tree in trees], sorted_scope


def read_link(link: Link, choices: Choices) -> Reading:
    (left, right), scope = read_members((link.left, link.right), link.scope, choices)
    if scope.in_document and PLUS_MINUS in nodes(right) and choices.either("signs in any order", False):
        right = substituted(right, {PLUS_MINUS.text: negated(PLUS_MINUS)})
        choices.guesses.append("its upper and lower signs may not be paired")
    if link.relation in EQUATING:
        left, right = without_inverses(left, right, scope, choices)
    left, right = without_units(left, right, scope, choices)
    left, right = _with_variables(left, right, scope, choices), _with_variables(right, left, scope, choices)
    left, right = indices.with_implied_sums(left, right, choices)
    left, right = indices.with_means(left, right, scope, choices)
    left, right = differentiated(left, right, link.relation, scope, choices)
    return Reading(*indices.with_entries(left, _with_modulus(left, right, link, choices)))


def _with_modulus(left: Node, right: Node, link: Link, choices: Choices) -> Node:
    """The right side of a congruence carries its modulus. In 17 ≡ 2 mod 5 that is no remainder."""
    if link.scope.modulus is None or right.text == "pmod" or link.relation in ORDERINGS:
        return right
    if right.op is Op.CALL and right.text == "Mod":
        congruence = link.relation == r"\equiv" or (left.text != "Mod" and choices.either("congruence", True))
        return right._replace(text="pmod") if congruence else right
    return call("pmod", right, link.scope.modulus)


def _with_variables(node: Node, other: Node, scope: Scope, choices: Choices) -> Node:
    """Names the variable of each evaluation bar that does not."""

    def name_variable(bar: Node) -> Node:
        if bar.op is not Op.BETWEEN or bar.args[1] != UNNAMED:
            return bar
        inside = free_names(bar.args[0])
        integrals = [part for part in (*nodes(node), *nodes(other)) if part.op is Op.INTEGRAL]
        pending = {part.args[1].text for part in integrals if bar in nodes(part.args[0])}  # yet to be done
        nearby = sorted((part.args[1].text for part in integrals), key=lambda name: name in pending)
        elsewhere = free_names(other).union(*map(free_names, bar.args[2:]))
        options = (
            [name for name in (*nearby, *scope.variables) if name in inside]
            or sorted(inside - elsewhere, key=lambda name: (name not in conventions.VARIABLES, name))
            or [name for name in conventions.VARIABLES if name in inside]
            or sorted(inside)
        )
        if not options:
            raise Unreadable("cannot tell the variable of an evaluation bar")
        return bar.having(bar.args[0], symbol(choices.pick("bar", *dict.fromkeys(options))), *bar.args[2:])

    return rewritten(node, name_variable) if UNNAMED in nodes(node) else node
