"""The Laplace transform and its inverse, and the impulse of a discrete signal."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GIVEN, GROUP, Atom, Atoms, Gap, listed, outside, texts, walk
from stepcheck.read.latex.calculus import binding
from stepcheck.read.latex.cases import OTHERWISE
from stepcheck.read.latex.laplace import (
    FREQUENCY,
    TIME,
    TRANSFORM,
    for_any_delay,
    integral,
    margins,
    transform,
)
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.step import OPENING
from stepcheck.read.latex.tree import (
    ZERO,
    I,
    Node,
    Op,
    added,
    call,
    free_names,
    nodes,
    rewritten,
    substituted,
    within_limits,
)
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_INVERSE = r"\mathcal{L}^{-1}"


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    if parser.peek() == GROUP and written.word == conventions.LAPLACE and len(outside(parser.inside())) == 2:
        parser.splice(parser.position, parser.position + 1, parser.inside())
    if parser.peek() not in OPENING or written.subscript or not _is_one_item(inside := parser.inside()):
        return None
    if written.word == "delta" and _is_fixed_impulse(parser, written):
        return call("KroneckerDelta", parser.read(parser.take_inside()), ZERO)
    if written.word != conventions.LAPLACE or not _is_transform(parser, written):
        return None
    plain = all(atom.text in "()" or words.is_letter(atom.text) for atom in inside)  # as in ℒ(q(t))
    if parser.peek() != r"\{" and plain:
        parser.guess("its L may be no Laplace transform")
    if written.exponent:
        node = Node(Op.OPAQUE, (parser.read(parser.take_inside()),), _INVERSE)
        if texts(parser.atoms[parser.position : parser.position + 3]) == f"({TIME.text})":
            parser.take_inside()
        return node
    signal = _signal(parser)
    steps = not parser.step.has("U") and not parser.scope.defines("u")  # U(s) is the transform of an input
    signal = _with_steps(signal, steps)
    calls = (part.name for part in nodes(signal) if part.op is Op.APPLY)
    if steps and any(name.subscript and name.letter in conventions.UNIT_STEPS for name in calls):
        parser.guess("a subscript may be the delay of a unit step; write u(t - c)")
    signal = signal if parser.scope.in_document else for_any_delay(signal)
    tabled = not parser.step.has(r"\int")
    node = _at_frequency(within_limits(transform(signal))) if tabled else integral(signal)
    place = FREQUENCY
    if parser.peek() == "(" and parser.gap is not Gap.SHOWN and _is_frequency(parser):
        place = parser.read(parser.take_inside())
    if tabled and not parser.scope.in_document:
        unsaid = free_names(place) - parser.scope.declared
        is_placed = unsaid <= _in_subscripts(parser.step.atoms)  # by a bar or a limit
        if unsaid and is_placed and parser.step.has(r"\lim"):
            parser.guess("its limit may be meant from the side on which its transform converges")
        node = _where_convergent(node, signal, parser.scope, is_placed)
    return node if place == FREQUENCY else substituted(node, {FREQUENCY.text: place})


def _signal(parser: Parser) -> Node:
    outer, parser.context.in_signal = parser.context.in_signal, True
    try:
        with binding(parser, TIME.text):
            return parser.read(parser.take_inside())
    finally:
        parser.context.in_signal = outer


def _where_convergent(tabled: Node, signal: Node, scope: Scope, has_range: bool) -> Node:
    """The table's value where it is known to be the integral's, and the integral elsewhere.

    An s without a range is taken to be large enough.
    """
    needed = [margin for margin in margins(signal) if has_range or FREQUENCY.text not in free_names(margin)]
    is_real = not scope.complex and I not in nodes(signal)

    def positive(margin: Node) -> Node:
        if is_real:
            margin = rewritten(margin, lambda part: ZERO if (part.op, part.text) == (Op.CALL, "im") else part)
        return Node(Op.COMPARE, (margin if is_real else call("re", margin), ZERO), ">")

    for condition in dict.fromkeys(map(positive, needed)):
        tabled = Node(Op.CASES, (tabled, condition, integral(signal), OTHERWISE))
    return within_limits(tabled)


def _is_frequency(parser: Parser) -> bool:
    """Whether the bracket after a transform says where it is taken, or else is a factor."""
    if len(parser.inside()) == 1:
        return parser.peek(1) != TIME.text
    of_s = parser.peek(1) == FREQUENCY.text
    likely = of_s or FREQUENCY.text not in parser.step.outside_subscripts
    return parser.either("value of a transform", likely)


def _is_one_item(inside: Atoms) -> bool:
    return bool(inside) and len(listed(inside)) == 1 and GIVEN not in outside(inside)


def _is_fixed_impulse(parser: Parser, written: Written) -> bool:
    """As δ[n − 2] is. One that a letter delays is left to the models, which sift it out of a sum."""
    counter, *delay = parser.inside()
    plain = parser.peek() == "[" and not (
        written.name.font or written.exponent or parser.scope.defines("delta")
    )
    return plain and counter.text in conventions.COUNTING and bool(re.fullmatch(r"([-+]\d+)?", texts(delay)))


def _is_transform(parser: Parser, written: Written) -> bool:
    """Whether it takes a function of t to one of s, or back, as no Lagrangian, loss or likelihood does."""
    curly, script = parser.peek() == r"\{", written.name.font in ("cal", "scr")
    letters = {atom.text for atom in walk(parser.inside()) if words.is_letter(atom.text)}
    inverse = texts(written.exponent or ()) == "-1"
    source, target = (FREQUENCY.text, TIME.text) if inverse else (TIME.text, FREQUENCY.text)
    if (written.exponent and not inverse) or not (curly or script) or parser.scope.defines(written.text):
        return False
    if re.search(r"(?<![_\d])1\(t[-)]", parser.step.written):  # a unit step that would be read as a product
        return False
    if target in letters or source in _in_subscripts(parser.inside()) or (letters and source not in letters):
        return False
    return target in parser.step.outside_subscripts or (curly and script) or (inverse and script)


def _in_subscripts(atoms: Atoms) -> set[str]:
    return {part.text for atom in walk(atoms) if atom.text == "_" for part in walk(atom.args[0])}


def _at_frequency(function: Node) -> Node:
    """As the value of an operation, it shows that the step works something out."""
    return Node(Op.AT, (function, FREQUENCY, FREQUENCY), TRANSFORM)


def _with_steps(signal: Node, steps: bool) -> Node:
    """Under a transform, u(t − a) and H(a − t) are the unit step."""

    def stepped(node: Node) -> Node:
        usual = node.op is Op.APPLY and node.text in conventions.UNIT_STEPS and len(node.args) == 3
        is_step = usual and node.args[1] == ZERO and TIME.text in free_names(node.args[2])
        return call("Heaviside", node.args[2]) if is_step else node

    derived = any(part.op is Op.APPLY and part.args[1] != ZERO for part in nodes(signal))
    return rewritten(signal, stepped) if steps and not derived else signal


def without_inverses(left: Node, right: Node, scope: Scope, choices: Choices) -> tuple[Node, Node]:
    """An equation with inverse transforms holds if the transforms of its sides agree."""
    if not _has_inverse(left, right):
        return left, right
    sides = _forward(left, scope), _forward(right, scope)
    names = free_names(left) | free_names(right)
    of_place = TIME.text not in names and not names.isdisjoint(conventions.COORDINATES)
    if of_place or _has_inverse(*sides):
        choices.guesses.append("it gives no meaning to its inverse transform")
        return left, right
    choices.restated = choices.transformed = True
    return sides


def _has_inverse(*trees: Node) -> bool:
    return any(part.text == _INVERSE for part in nodes(*trees))


def _forward(node: Node, scope: Scope) -> Node:
    if node.text == _INVERSE:
        return _at_frequency(node.args[0])
    holders = [at for at, part in enumerate(node.args) if _has_inverse(part)]
    if holders and node.op in (Op.ADD, Op.NEGATE):
        return node.having(*(_forward(part, scope) for part in node.args))
    if len(holders) == 1 and (node.op is Op.MULTIPLY or (node.op is Op.DIVIDE and holders == [0])):
        others = [part for at, part in enumerate(node.args) if at not in holders]
        if TIME.text not in free_names(added(*others)):
            return node.having(*(part if part in others else _forward(part, scope) for part in node.args))
    tabled = within_limits(transform(signal := _with_steps(node, steps=True)))
    return tabled if scope.in_document else _where_convergent(tabled, signal, scope, has_range=False)
