"""What a formula says, as inert data. Unlike a SymPy expression, a tree costs nothing to build."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from stepcheck.read.latex.tokens import Unreadable

MAX_HEIGHT = 90
MAX_SIZE = 40_000  # twice the tokens of the longest formula, so that only definitions written in reach it


class Op(IntEnum):
    """The comments give `text` in quotes, then `args`."""

    NUMBER = auto()  # "0.25"
    CONSTANT = auto()  # "pi"; also "identity", "ones" and "zeros", arrays of the size that fits
    SYMBOL = auto()  # "x_i", its indices; they are only a part of its name. x^{(t)}_i has the indices t, i
    ENTRY = auto()  # "x", indices, of which one is bound
    LABEL = auto()  # the subscripts of a function's name
    ADD = auto()
    NEGATE = auto()
    MULTIPLY = auto()  # factors in their written order
    DIVIDE = auto()
    POWER = auto()
    CALL = auto()  # "sin", arguments
    APPLY = auto()  # "f", label, order of the derivative, arguments
    NAMED = auto()  # "f", what it stands for, arguments
    CASES = auto()  # value, condition, value, condition, ...
    COMPARE = auto()  # "<", left, right
    DOTS = auto()
    ORDER = auto()  # "O" or "o", size
    DERIVATIVE = auto()  # function, variable, order; the variable may be an array or an entry
    ANTIDERIVATIVE = auto()  # function, variable; any integral without limits
    INTEGRAL = auto()  # "d" or "D", function, variable, lower, upper
    SUM = auto()  # term, variable, lower, upper; the ends may be UNSTATED
    PRODUCT = auto()
    LIMIT = auto()  # "+-", function, variable, point
    AT = auto()  # function, variable, value
    BETWEEN = auto()  # function, variable, lower, upper
    TRUNCATED = auto()  # function, the lowest and highest power kept, then each variable and where it tends
    TRANSPOSE = auto()
    ADJOINT = auto()
    TRACE = auto()
    DET = auto()
    NORM = auto()  # operand, and its subscript if it has one: a number, ∞, the CONSTANT "F" or a weight
    INNER = auto()  # "dot" or "angle", left, right
    COMBINE = auto()  # "cross", "kron", "hadamard", "commutator" or "anticommutator", left, right
    MATRIX = auto()  # rows, each a TUPLE of entries or blocks
    TUPLE = auto()
    PART = auto()  # array, indices
    NABLA = auto()  # "grad", "div", "curl", "laplacian", "hessian" or "along", operand, variable or direction
    EXPECT = auto()  # "E", "Var", "Cov" or "Corr", TUPLE of subscripts, operands; the last may be GIVEN
    PROBABILITY = auto()  # an event: COMPARE, a name, CALL "And", "Or" or "Not", or GIVEN
    GIVEN = auto()  # TUPLE of what is asked, TUPLE of what is given
    LAW = auto()  # "Normal", parameters as printed
    DRAWN = auto()  # variable, law or density
    LAW_DENSITY = auto()  # "Normal", point, parameters
    INFORMATION = auto()  # "KL", "H" or "I", operands
    KET = auto()  # labels
    BRA = auto()
    UNIT = auto()  # "km"; a factor
    OPAQUE = auto()  # "\\max_x", operands; one quantity, an unknown function of its operands


BINDERS = frozenset({Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.AT, Op.BETWEEN})
CALCULUS = BINDERS | {Op.DERIVATIVE, Op.ANTIDERIVATIVE}
_LEAVES = frozenset({Op.SYMBOL, Op.LABEL})  # their arguments are only a part of a name

BOLD = "bm"
UPPER_INDEX = "()"
RUNNING = "*"  # the subscript in the name of f_i(x), when i is bound


class Name(NamedTuple):
    """The parts of a name. Fonts and accents are spelt as SymPy's printer knows them."""

    letter: str  # "x", "alpha" or a word
    font: str = ""  # "bm", "vec", "cal", "scr", "frak" or "bb"
    accents: tuple[str, ...] = ()  # "bar", "hat", "dot", "star", ..., from the inside out
    tag: str = ""  # a superscript that is no power: "max", "+", "(t)"
    subscript: str = ""
    primes: int = 0
    prefix: str = ""  # the "Delta" of Δx, the "d" of dx

    @property
    def key(self) -> "Key":
        return _key(self)

    @property
    def base(self) -> "Key":
        """The key of the family: the name without its indices."""
        return _base(self)

    @property
    def is_bold(self) -> bool:
        return self.font.endswith(BOLD) or self.font == "vec"

    @property
    def is_upper(self) -> bool:
        """Whether it has an upper index, as x^{(i)} has."""
        return self.tag.startswith("(")

    @property
    def plain(self) -> "Key":
        return self._replace(font="").key

    @property
    def undotted(self) -> tuple["Name", int]:
        """The name under the dots of a time derivative, and how many they are."""
        return _undotted(self) if self.accents else (self, 0)


class Key(str):
    """A name as text, which remembers its parts."""

    name: Name

    @cached_property
    def base(self) -> "Key":
        return self.name.base


@lru_cache(maxsize=8192)
def _key(name: Name) -> Key:
    text = f"{name.prefix} " * bool(name.prefix) + name.letter + name.font + "".join(name.accents)
    text += f"^{name.tag}" * bool(name.tag)
    if name.subscript:
        text += f"_{name.subscript}" if name.subscript.isalnum() else f"_{{{name.subscript}}}"
    key = Key(text + "'" * name.primes)
    key.name = name
    return key


@lru_cache(maxsize=8192)
def _base(name: Name) -> Key:
    return name._replace(subscript="", tag=UPPER_INDEX if name.is_upper else name.tag).key


@lru_cache(maxsize=8192)
def _undotted(name: Name) -> tuple[Name, int]:
    dots = sum(len(accent) - 2 for accent in name.accents if accent.endswith("dot"))
    return name._replace(accents=tuple(a for a in name.accents if not a.endswith("dot"))), dots


def name_of(key: str) -> Name:
    return key.name if type(key) is Key else _plain_name(key)


@lru_cache(maxsize=8192)
def _plain_name(key: str) -> Name:
    letter, _, subscript = key.rstrip("'").partition("_")
    return Name(letter, subscript=subscript.strip("{}"), primes=len(key) - len(key.rstrip("'")))


class Node(NamedTuple):
    op: Op
    args: tuple["Node", ...] = ()
    text: str = ""

    @property
    def name(self) -> Name:
        return self.text.name if type(self.text) is Key else _plain_name(self.text)

    @property
    def base(self) -> str:
        """A name without its indices."""
        return (self.text if type(self.text) is Key else _plain_name(self.text)).base

    def having(self, *args: "Node") -> "Node":
        return Node(self.op, args, self.text)


Equation = tuple[Node, Node]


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


def matrix(*rows: Iterable[Node]) -> Node:
    return Node(Op.MATRIX, tuple(Node(Op.TUPLE, tuple(row)) for row in rows))


def slope(function: Node, variable: Node) -> Node:
    return Node(Op.DERIVATIVE, (function, variable, ONE))


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op is Op.ADD else (node,)


ZERO, ONE, TWO = number(0), number(1), number(2)
E, I, PI, INFINITY = (Node(Op.CONSTANT, (), name) for name in ("E", "I", "pi", "oo"))
EULER = Node(Op.CONSTANT, (), "EulerGamma")
PLUS_MINUS = symbol("pm")  # 1 for the upper signs and -1 for the lower
CONSTANT = symbol("const")  # whatever does not depend on the variable
IDENTITY, ONES, ZEROS, FROBENIUS = (
    Node(Op.CONSTANT, (), name) for name in ("identity", "ones", "zeros", "F")
)
UNSTATED = Node(Op.CONSTANT, (), "unstated")  # an end of a sum that does not give it
UNNAMED = Node(Op.CONSTANT, (), "?")  # the variable of an evaluation bar that does not name it


def nodes(*trees: Node) -> Iterator[Node]:
    stack = list(trees[::-1])
    while stack:
        yield (node := stack.pop())
        if node.args and node.op not in _LEAVES:
            stack += node.args[::-1]


def is_dots(node: Node) -> bool:
    return node.op is Op.DOTS or (node.op is Op.NEGATE and node.args[0].op is Op.DOTS)


def is_self_difference(node: Node) -> bool:
    return node.op is Op.ADD and node.args[1:] == (negated(node.args[0]),)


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


def letters_in(*trees: Node) -> set[str]:
    """The names that formulas use, those in subscripts and of functions too."""
    found: set[str] = set()
    stack = list(trees)
    while stack:
        node = stack.pop()
        if node.op in (Op.SYMBOL, Op.ENTRY, Op.APPLY):
            found.add(node.text)
        stack += node.args
    return found


def loose_letters(node: Node) -> set[str]:
    """The symbols and the indices that no sum or integral binds."""
    if node.op in BINDERS:
        body, dummy, *ends = node.args
        return (loose_letters(body) - {dummy.text}).union(*map(loose_letters, ends))
    return ({node.text} if node.op is Op.SYMBOL else set[str]()).union(*map(loose_letters, node.args))


def rewritten(node: Node, rule: Callable[[Node], Node]) -> Node:
    """Applies `rule` to every node, from the leaves up."""
    if node.args and node.op not in _LEAVES:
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
        point = values.get(variable.text, variable)
        if any(variable.text in free_names(value) for value in others.values()):
            others[variable.text] = variable = symbol(variable.text + "'")
        if point != variable:
            body, _, *order = (substituted(arg, others) for arg in node.args)
            return Node(Op.AT, (node.having(body, variable, *order), variable, point))
    result = node.having(*(substituted(arg, values) for arg in node.args))
    if node.op is Op.SYMBOL and result != node:
        return Node(Op.ENTRY, result.args, node.base)
    if node.op is Op.APPLY and result.args[0] != node.args[0]:
        return Node(Op.APPLY, result.args, node.name._replace(subscript=RUNNING).key)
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
