"""The slips that people make in a formula, undone one at a time in its tree.

This is for the search, which tries hundreds. `edits` then finds the one that worked in the author's source.
"""

from collections.abc import Callable, Iterator, Sequence

from stepcheck.conventions import COUNTING
from stepcheck.proofread.task import Slip
from stepcheck.read.latex.tree import (
    CALCULUS,
    ONE,
    PI,
    TWO,
    ZERO,
    Node,
    Op,
    added,
    multiplied,
    negated,
    nodes,
    number,
)

_PAIRS = "sin-cos sinh-cosh tan-cot tanh-coth sin-sinh cos-cosh tan-tanh sec-csc asin-acos asin-atan"
LOOKALIKES = [tuple(pair.split("-")) for pair in _PAIRS.split()]
_LEAVES = (Op.SYMBOL, Op.ENTRY)
_CLOSED = (*_LEAVES, Op.LABEL, Op.NAMED, Op.PROBABILITY, Op.KET, Op.BRA, Op.GIVEN)
MAX_LETTERS = 8

Change = Callable[[Node, Node | None], Iterator[Node]]  # what may stand for a node, given its parent


def slips(member: Node, others: Sequence[Node], arrays: bool) -> Iterator[tuple[Slip, Node]]:
    """The commonest kinds first. A letter that is put in comes from the member, or from `others`."""
    parts = [part for tree in (member, *others) for part in nodes(tree)]
    letters = list(dict.fromkeys(part for part in parts if part.op in _LEAVES))[:MAX_LETTERS]
    changes: list[tuple[Slip, Change]] = [
        (Slip.SIGN, _signs),
        (Slip.NUMBER, _numbers),
        (Slip.POWER, _powers),
        (Slip.NUMBER, _multiples),
        (Slip.FUNCTION, _functions),
        *([(Slip.TRANSPOSE, _transposes), (Slip.ORDER, _orders)] if arrays else []),
        (Slip.COUNT, _counts),
        (Slip.LETTER, lambda node, parent: _letters(node, parent, letters)),
        (Slip.FACTOR, lambda node, parent: _factors(node, parent, letters)),
        (Slip.TERM, _terms),
    ]
    for slip, change in changes:
        for edited in _everywhere(member, None, change):
            yield slip, edited


def _everywhere(node: Node, parent: Node | None, change: Change) -> Iterator[Node]:
    yield from change(node, parent)
    if node.op in _CLOSED:
        return
    for place, arg in enumerate(node.args):
        fixed = (place == 1 and node.op in CALCULUS) or (place < 2 and node.op is Op.APPLY)
        if (
            not fixed
            and not (place == 0 and node.op is Op.EXPECT)
            and not (place == 2 and node.op is Op.DERIVATIVE)
        ):
            for edited in _everywhere(arg, node, change):
                yield node.having(*node.args[:place], edited, *node.args[place + 1 :])


def _is_term(node: Node, parent: Node | None) -> bool:
    """Whether a sign or a factor put before it would be a new edit, and not the same as one further out."""
    if parent and parent.op in (Op.SUM, Op.PRODUCT) and parent.args[0] is not node:
        return False
    if parent and parent.text in ("factorial", "binomial"):
        return False
    passes = parent and parent.op in (Op.MULTIPLY, Op.NEGATE, Op.DIVIDE, Op.TRANSPOSE)
    return not passes and node != ZERO and node.op not in (Op.COMPARE, Op.ORDER, Op.DOTS, Op.TUPLE)


def _signs(node: Node, parent: Node | None) -> Iterator[Node]:
    if _is_term(node, parent):
        yield node.args[0] if node.op is Op.NEGATE else negated(node)


def _numbers(node: Node, _: Node | None) -> Iterator[Node]:
    if node.op is Op.NUMBER and node.text.isdecimal() and len(node.text) < 7:
        value = int(node.text)
        scaled = [value * n for n in (2, 3, 4)] + [value // n for n in (2, 3, 4) if not value % n]
        others = dict.fromkeys((value + 1, value - 1, *scaled, value + 2, value - 2, *range(1, 7)))
        yield from (number(other) for other in others if other > 0 and other != value)


def _multiples(node: Node, parent: Node | None) -> Iterator[Node]:
    if _is_term(node, parent) and node.op is not Op.NUMBER:
        for factor in (TWO, number(3), number(4), PI):
            yield multiplied(factor, node)
            yield Node(Op.DIVIDE, (node, factor))


def _powers(node: Node, parent: Node | None) -> Iterator[Node]:
    if node.op is Op.POWER:
        yield node.args[0]
    elif node.op is Op.DIVIDE and node.args[0] != ONE:
        yield node.having(*node.args[::-1])
    if node.op in (*_LEAVES, Op.CALL, Op.APPLY, Op.ADD, Op.NORM, Op.EXPECT) and not (
        parent and parent.op is Op.POWER and parent.args[0] is node
    ):
        yield Node(Op.POWER, (node, TWO))


def _functions(node: Node, _: Node | None) -> Iterator[Node]:
    if node.op is Op.CALL:
        yield from (
            Node(node.op, node.args, pair[pair[0] == node.text]) for pair in LOOKALIKES if node.text in pair
        )
        if node.text in ("log", "exp", "factorial"):
            yield node.args[0]
    elif node.op is Op.POWER and node.args[0].text == "E":
        yield node.args[1]


def _transposes(node: Node, parent: Node | None) -> Iterator[Node]:
    if node.op in (Op.TRANSPOSE, Op.ADJOINT):
        yield node.args[0]
    elif node.op in _LEAVES and not (parent and parent.op is Op.TRANSPOSE):
        yield Node(Op.TRANSPOSE, (node,))
        yield Node(Op.POWER, (node, negated(ONE)))


def _orders(node: Node, _: Node | None) -> Iterator[Node]:
    args = node.args
    for place in range(len(args) - 1) if node.op in (Op.MULTIPLY, Op.COMBINE) else ():
        yield node.having(*args[:place], args[place + 1], args[place], *args[place + 2 :])
    if node.op is Op.MULTIPLY and len(args) > 2:
        yield node.having(*args[::-1])


def _counts(node: Node, parent: Node | None) -> Iterator[Node]:
    """Off by one, in an exponent, a factorial or the end of a sum."""
    counts = parent and (
        (parent.op is Op.POWER and parent.args[1] is node)
        or (parent.op in (Op.SUM, Op.PRODUCT) and parent.args[0] is not node)
        or parent.text in ("factorial", "gamma", "binomial")
        or (node.text in COUNTING and parent.op in (Op.MULTIPLY, Op.DIVIDE))
    )
    if counts and node.op is not Op.CONSTANT:
        yield from (added(node, ONE), added(node, negated(ONE)))


def _letters(node: Node, parent: Node | None, letters: Sequence[Node]) -> Iterator[Node]:
    if node.op is Op.NUMBER and parent and parent.op in CALCULUS and parent.args[0] is not node:
        yield from letters
    if node.op in _LEAVES:
        yield from (letter for letter in letters if letter != node)
        indices = dict.fromkeys(index for letter in letters for index in letter.args if index.op is Op.SYMBOL)
        for place, own in enumerate(node.args):
            for index in indices.keys() - {own} if own.op is Op.SYMBOL else ():
                yield Node(Op.ENTRY, (*node.args[:place], index, *node.args[place + 1 :]), node.base)


def _factors(node: Node, parent: Node | None, letters: Sequence[Node]) -> Iterator[Node]:
    if node.op is Op.MULTIPLY:
        for place, factor in enumerate(node.args):
            if factor.op is not Op.NUMBER:
                yield multiplied(*node.args[:place], *node.args[place + 1 :])
    if _is_term(node, parent):
        for letter in letters:
            yield multiplied(letter, node)
            yield from [Node(Op.DIVIDE, (node, letter))] * (letter != node)


def _terms(node: Node, _: Node | None) -> Iterator[Node]:
    for place in range(len(node.args)) if node.op is Op.ADD else ():
        yield added(*node.args[:place], *node.args[place + 1 :])


def outline(node: Node) -> Node:
    """A form that is the same for formulas that differ only in their order and their signs."""
    args = [outline(arg) for arg in node.args] if node.op not in _CLOSED else list(node.args)
    if node.op is Op.NEGATE:
        return args[0]
    if node.op in (Op.ADD, Op.MULTIPLY, Op.COMBINE, Op.INNER):
        flat = [
            part
            for arg in args
            for part in (arg.args if arg.op is node.op else [arg])
            if part != ONE or node.op is Op.ADD
        ]
        return flat[0] if len(flat) == 1 else node.having(*sorted(flat))
    return node.having(*args)
