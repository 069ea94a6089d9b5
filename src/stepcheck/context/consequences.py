"""An earlier equation in the form in which a step uses it: differentiated, in differentials, or iterated."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from stepcheck.context.definitions import arguments_of, is_name, plain_of
from stepcheck.context.facts import Candidate, Fact, stems_in
from stepcheck.conventions import TIME
from stepcheck.read.latex.tree import (
    ONE,
    ZERO,
    Equation,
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
    substituted,
    symbol,
)

MAX_SOURCES = 4  # of the likeliest premises


def with_consequences(candidates: Sequence[Candidate], step: Equation, opening: bool) -> list[Candidate]:
    """Each consequence stands before its source, and is reported under the same name.

    Only the link that opens a chain can be another equation, differentiated.
    """
    found = []
    for place, candidate in enumerate(candidates):
        if place < MAX_SOURCES and candidate.certain:
            for new_left, new_right in _consequences(candidate.fact, step, candidate.direct, opening):
                found.append(candidate._replace(fact=replace(candidate.fact, left=new_left, right=new_right)))
        found.append(candidate)
    return found


def _consequences(fact: Fact, step: Equation, direct: bool, opening: bool) -> Iterator[Equation]:
    own, wanted = differentials_in(fact.left, fact.right), differentials_in(*step)
    if wanted and not own:
        yield from _in_differentials(fact, wanted)
    elif own and not wanted:
        yield from _in_derivatives(fact, own, step)
    elif direct and opening and not fact.subject:
        yield from _differentiated(fact, step)
    if direct:
        yield from _iterated(fact, step)


def differentials_in(*sides: Node) -> dict[Node, Node]:
    """The dx of each x that has one."""
    found = (part for part in nodes(*sides) if part.op is Op.SYMBOL and part.name.prefix == "d")
    return {Node(Op.SYMBOL, part.args, part.name._replace(prefix="").key): part for part in found}


def _in_differentials(fact: Fact, wanted: Mapping[Node, Node]) -> Iterator[Equation]:
    """dy/dx = f as a quotient, and any other equation as its total differential.

    The step must have a differential of each name: to hold one fixed would let a lost term pass.
    """

    def quotient(part: Node) -> Node:
        is_slope = part.op is Op.DERIVATIVE and part.args[2] == ONE and {*part.args[:2]} <= wanted.keys()
        return Node(Op.DIVIDE, (wanted[part.args[0]], wanted[part.args[1]])) if is_slope else part

    def differential(side: Node) -> Node:
        names = free_names(side)
        terms = (
            dx if side == x else multiplied(slope(side, x), dx) for x, dx in wanted.items() if x.text in names
        )
        return added(*terms)

    sides = fact.left, fact.right
    if (quotients := (rewritten(sides[0], quotient), rewritten(sides[1], quotient))) != sides:
        yield quotients
    elif len(fact.stems) > 1 and fact.stems <= stems_in(*wanted) and not _slopes(*sides):
        yield differential(fact.left), differential(fact.right)


def _in_derivatives(fact: Fact, own: Mapping[Node, Node], step: Equation) -> Iterator[Equation]:
    """Divided by dx. What the step does not differentiate is held fixed."""
    slopes = _slopes(*step)
    for variable in [x for x in own if any(by == x and of in own for of, by in slopes)][:1]:
        values = {dx.text: slope(x, variable) if (x, variable) in slopes else ZERO for x, dx in own.items()}
        values[own[variable].text] = ONE
        yield substituted(fact.left, values), substituted(fact.right, values)


def _differentiated(fact: Fact, step: Equation) -> Iterator[Equation]:
    """By the one variable of a step that has derivatives of the equation's symbols, and no other symbol."""
    new = _slopes(*step) - _slopes(fact.left, fact.right)
    variables = {variable for _, variable in new}
    excess = added(fact.left, negated(fact.right))
    covered = stems_in(*step) <= fact.stems | stems_in(*variables)
    if len(variables) == 1 and covered and not has(excess, Op.DERIVATIVE, Op.NABLA):
        yield slope(excess, *variables), ZERO


def _slopes(*sides: Node) -> set[Equation]:
    """What is differentiated, and by what."""
    found = set()
    for part in nodes(*sides):
        if part.op is Op.DERIVATIVE:
            found.add((part.args[0], part.args[1]))
        elif part.op is Op.SYMBOL and (plain := plain_of(part.name))[1]:
            found.add((Node(Op.SYMBOL, part.args, plain[0].key), symbol(TIME)))
    return found


def _iterated(fact: Fact, step: Equation) -> Iterator[Equation]:
    """T(n) = 2 T(n/2) + n, said of n/2, if the step has gone on to yet another argument."""

    def calls(*sides: Node) -> list[Node]:
        return [part for part in nodes(*sides) if part.op is Op.APPLY and part.text == fact.left.text]

    arguments = arguments_of(fact.left)
    if not is_name(fact.left) or len(arguments) != 1:
        return
    inner = [call for call in calls(fact.right) if len(call.args) == 3 and call != fact.left]
    inner = [call for call in inner if call.args[2].op is not Op.GIVEN]
    if inner and {*calls(*step)} - {fact.left, *inner}:
        yield inner[0], substituted(fact.right, {arguments[0].text: inner[0].args[2]})
