"""Equations that give a name its meaning, and how that meaning is written into another formula."""

from collections.abc import Mapping, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from stepcheck.conventions import TIME
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    ZERO,
    Equation,
    Name,
    Node,
    Op,
    added,
    letters_in,
    negated,
    nodes,
    number,
    substituted,
    symbol,
    within_limits,
)

NAMES = (Op.SYMBOL, Op.ENTRY, Op.APPLY)
MAX_EXPANSIONS = 200
MAX_NESTING = 12  # of definitions within definitions


class Definition(NamedTuple):
    """Z = ..., a_n = ... or f(x, y) = ..."""

    key: str  # the family's, if it has indices
    indices: tuple[str, ...]
    arguments: tuple[str, ...]
    body: Node
    seeds: frozenset[str] = frozenset()  # members that it rests on, as a_n = a_1 + (n − 1)d does on a_1


def indices_of(name: Node) -> tuple[Node, ...]:
    return name.args[0].args if name.op is Op.APPLY else name.args


def arguments_of(name: Node) -> tuple[Node, ...]:
    """Those on both sides of a conditioning bar."""
    if name.op is not Op.APPLY:
        return ()
    given = len(name.args) == 3 and name.args[2].op is Op.GIVEN
    return tuple(part for side in name.args[2].args for part in side.args) if given else name.args[2:]


def is_name(node: Node) -> bool:
    """Whether a member is nothing but a name, such as Z, a_n or f(x, y)."""
    if node.op is Op.APPLY:
        arguments = arguments_of(node)
        plain = all(argument.op is Op.SYMBOL for argument in arguments)
        return plain and node.args[1] == ZERO and len(set(arguments)) == len(arguments)
    return node.op is Op.SYMBOL


def stem_of(name: Node) -> str:
    """A name without the indices, primes and dots by which its relatives differ."""
    return _stem(name.name)


@lru_cache(maxsize=4096)
def _stem(name: Name) -> str:
    return plain_of(name)[0].base


@lru_cache(maxsize=4096)
def plain_of(name: Name) -> tuple[Name, int]:
    """The name under its primes and dots, and how many the dots are."""
    return name._replace(primes=0).undotted


def definition_of(left: Node, right: Node, running: Set[str]) -> Definition | None:
    """`running` holds the letters that, as subscripts, stand for any index."""
    if not is_name(left):
        return None
    left, right = _unshifted(left, right, running)
    indices = tuple(index.text for index in indices_of(left) if index.text in running)
    family = bool(indices) and len(set(indices)) == len(indices_of(left))
    family = family and set(indices) <= letters_in(right)
    shown = letters_in(right) | {TIME for part in nodes(right) if part.op in NAMES and plain_of(part.name)[1]}
    if arguments_of(left) and not letters_in(*arguments_of(left)) & shown:
        return None  # its value at one point
    key = left.base if family else left.text
    own = [part for part in nodes(right) if part.op in NAMES and key == (part.base if family else part.text)]
    if not all(family and part.op is Op.SYMBOL and part.args and not letters_in(*part.args) for part in own):
        return None
    arguments, seeds = tuple(part.text for part in arguments_of(left)), frozenset(part.text for part in own)
    return Definition(key, indices * family, arguments, right, seeds)


def _unshifted(left: Node, right: Node, running: Set[str]) -> Equation:
    """y_{t+1} = x_t as y_t = x_{t−1}, unless it is a recurrence."""
    index = left.args[0] if left.op is Op.SYMBOL and len(left.args) == 1 else ZERO
    if index.op is not Op.ADD or len(index.args) != 2 or letters_in(index.args[1]):
        return left, right
    step, shift = index.args
    recurs = any(part.op in NAMES and part.base == left.base for part in nodes(right))
    if recurs or step.text not in running or step.text not in letters_in(right):
        return left, right
    name = Node(Op.SYMBOL, (step,), left.name._replace(subscript=step.text).key)
    return name, substituted(right, {step.text: added(step, negated(shift))})


def entry_key(key: str, count: int) -> str:
    """Under which a definition with so many indices is filed."""
    return f"{key}[{count}]" if count else key


def defining(name: Node, definitions: Mapping[str, Definition]) -> Definition | None:
    """The definition that gives `name` its value."""
    found = None if name.op is Op.ENTRY else definitions.get(name.text)
    if found is None and (count := len(indices_of(name))):
        found = definitions.get(entry_key(name.base, count))
        found = None if found and name.text in found.seeds else found
    if found and name.op is Op.APPLY and found.arguments and len(found.arguments) != len(arguments_of(name)):
        return None
    return None if found and name.op is Op.APPLY and _hides_argument(found, arguments_of(name)) else found


def _hides_argument(definition: Definition, given: Sequence[Node]) -> bool:
    """Whether its body depends on an argument without showing it, so that it would make all calls equal."""
    shown = letters_in(definition.body)
    if not definition.arguments:
        return bool(shown and letters_in(*given)) and not letters_in(*given) & shown
    pairs = zip(definition.arguments, given, strict=True)
    return any(own not in shown and letters_in(new) - {own} for own, new in pairs)


def written_out(
    tree: Node, definitions: Mapping[str, Definition], arguments: Mapping[str, tuple[str, ...]]
) -> Node:
    """`tree` with its defined names replaced. `arguments` says on what a bare name depends."""
    count, opened = 0, list[Definition]()

    def visit(node: Node, bound: frozenset[str]) -> Node:
        nonlocal count
        if node.op in NAMES and node.text not in bound and (found := meaning(node, bound)):
            if (count := count + 1) > MAX_EXPANSIONS:
                raise Unreadable("its definitions are circular, or too many")
            return found
        if node.op in (Op.SYMBOL, Op.LABEL) or not node.args:
            return node
        if node.op in _WITH_VARIABLE:
            body, variable, *rest = node.args
            return node.having(
                visit(body, bound | {variable.text}), variable, *(visit(r, bound) for r in rest)
            )
        return node.having(*(visit(arg, bound) for arg in node.args))

    def meaning(name: Node, bound: frozenset[str]) -> Node | None:
        if name.op is Op.APPLY and name.args[1].op is not Op.NUMBER:
            return None
        order = int(name.args[1].text) if name.op is Op.APPLY else 0
        definition = defining(name, definitions)
        if definition is None:
            plain, dots = plain_of(name.name)
            order += dots + name.name.primes
            definition = definitions.get(plain.key) if order else None
        if definition is None:
            return None
        usual = definition.arguments or arguments.get(definition.key, ())
        if order and len(usual) != 1:
            return None
        if len(opened) > MAX_NESTING:
            raise Unreadable("its definitions are circular, or too many")
        opened.append(definition)
        body = visit(definition.body, bound | {*definition.arguments, *definition.indices})
        opened.pop()
        if order:
            body = Node(Op.DERIVATIVE, (body, symbol(usual[0]), number(order)))
        given = [visit(argument, bound) for argument in arguments_of(name)]
        values = dict(zip(definition.indices, indices_of(name), strict=False)) | dict(
            zip(usual, given, strict=False)
        )
        return within_limits(substituted(body, {k: v for k, v in values.items() if v != symbol(k)}))

    return within_limits(visit(tree, frozenset())) if definitions else tree


_WITH_VARIABLE = frozenset(
    {Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.AT, Op.BETWEEN, Op.DERIVATIVE, Op.ANTIDERIVATIVE}
)
