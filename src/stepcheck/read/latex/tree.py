"""What a formula says, as inert data. Unlike a SymPy expression, a tree costs nothing to build."""

from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum, auto
from typing import NamedTuple

from stepcheck.read.latex.tokens import Unreadable

MAX_HEIGHT = 90
MAX_SIZE = 5_000


class Op(IntEnum):
    """The comments give `text` in quotes, then `args`."""

    NUMBER = auto()  # "0.25"
    CONSTANT = auto()  # "pi"
    SYMBOL = auto()  # "x_i"; the subscripts are only a part of its name
    ENTRY = auto()  # "x", indices
    LABEL = auto()  # the subscripts of a function's name
    ADD = auto()
    NEGATE = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    POWER = auto()
    CALL = auto()  # "sin", arguments
    APPLY = auto()  # "f", label, order of the derivative, arguments
    NAMED = auto()  # "f", what it stands for, arguments
    CASES = auto()  # value, condition, value, condition, ...
    COMPARE = auto()  # "<", left, right
    DOTS = auto()
    ORDER = auto()  # "O" or "o", size
    DERIVATIVE = auto()  # function, variable, order
    ANTIDERIVATIVE = auto()  # function, variable
    INTEGRAL = auto()  # "d" or "D", function, variable, lower, upper
    SUM = auto()  # term, variable, lower, upper
    PRODUCT = auto()
    LIMIT = auto()  # "+-", function, variable, point
    AT = auto()  # function, variable, value
    BETWEEN = auto()  # function, variable, lower, upper


BINDERS = frozenset({Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.AT, Op.BETWEEN})
CALCULUS = BINDERS | {Op.DERIVATIVE, Op.ANTIDERIVATIVE}


class Node(NamedTuple):
    op: Op
    args: tuple["Node", ...] = ()
    text: str = ""

    @property
    def base(self) -> str:
        """A name without its subscripts."""
        return self.text.partition("_")[0]

    def having(self, *args: "Node") -> "Node":
        return Node(self.op, args, self.text)


def number(value: int | str) -> Node:
    return Node(Op.NUMBER, (), str(value))


def symbol(name: str) -> Node:
    return Node(Op.SYMBOL, (), name)


def call(name: str, *args: Node) -> Node:
    return Node(Op.CALL, args, name)


def negated(node: Node) -> Node:
    return Node(Op.NEGATE, (node,))


def added(*terms: Node) -> Node:
    return terms[0] if len(terms) == 1 else Node(Op.ADD, terms) if terms else ZERO


def multiplied(*factors: Node) -> Node:
    return factors[0] if len(factors) == 1 else Node(Op.MULTIPLY, factors) if factors else ONE


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op is Op.ADD else (node,)


ZERO, ONE, TWO = number(0), number(1), number(2)
E, I, PI, INFINITY = (Node(Op.CONSTANT, (), name) for name in ("E", "I", "pi", "oo"))
PLUS_MINUS = symbol("pm")  # 1 for the upper signs and -1 for the lower
UNNAMED = Node(Op.CONSTANT, (), "?")  # the variable of an evaluation bar that does not name it


def nodes(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if node.op not in (Op.SYMBOL, Op.LABEL):
            stack.extend(reversed(node.args))


def has(node: Node, *ops: Op) -> bool:
    return any(part.op in ops for part in nodes(node))


def free_names(node: Node) -> set[str]:
    if node.op is Op.SYMBOL:
        return {node.text}
    if node.op is Op.LABEL:
        return set()
    if node.op is Op.NAMED:
        return free_names(node.args[0])
    if node.op in BINDERS:
        return (free_names(node.args[0]) - {node.args[1].text}).union(*map(free_names, node.args[2:]))
    own = {node.text} if node.op is Op.ENTRY else set[str]()
    return own.union(*map(free_names, node.args))


def rewritten(node: Node, rule: Callable[[Node], Node]) -> Node:
    """Applies `rule` to every node, from the leaves up."""
    if node.args and node.op not in (Op.SYMBOL, Op.LABEL):
        node = node.having(*(rewritten(arg, rule) for arg in node.args))
    return rule(node)


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    """`node` with free symbols replaced, all at once."""
    if node.op is Op.SYMBOL and node.text in values:
        return values[node.text]
    if not node.args or not values:
        return node
    if node.op in BINDERS:
        body, variable, *ends = node.args
        inside = {name: value for name, value in values.items() if name != variable.text}
        used = free_names(body)
        if any(variable.text in free_names(value) for name, value in inside.items() if name in used):
            inside[variable.text] = variable = symbol(variable.text + "'")
        return node.having(substituted(body, inside), variable, *(substituted(end, values) for end in ends))
    if node.op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE):
        variable, used = node.args[1], free_names(node)
        others = {name: value for name, value in values.items() if name != variable.text and name in used}
        captured = any(variable.text in free_names(value) for value in others.values())
        if captured or values.get(variable.text, variable) != variable:
            return substituted(Node(Op.AT, (node, variable, variable)), values)
    result = node.having(*(substituted(arg, values) for arg in node.args))
    if node.op is Op.SYMBOL and result != node:
        return Node(Op.ENTRY, result.args, node.base)
    if node.op is Op.APPLY and result.args[0] != node.args[0]:
        return Node(Op.APPLY, result.args, node.base + "_")
    return result


def within_limits(node: Node) -> Node:
    level, size = [node], 0
    for _ in range(MAX_HEIGHT):
        level = [arg for part in level for arg in part.args]
        if not level:
            return node
        if (size := size + len(level)) > MAX_SIZE:
            raise Unreadable(f"the formula has more than {MAX_SIZE:,} parts")
    raise Unreadable("the formula is nested too deeply")
