"""Reads a_1 + ⋯ + a_n as a sum, and a_1 ⋯ a_n as a product, where the last term shows the pattern."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex.array_usage import is_capital
from stepcheck.read.latex.ranks import NAMES, Rank, indices_of
from stepcheck.read.latex.tree import (
    INFINITY,
    Name,
    Node,
    Op,
    is_dots,
    multiplied,
    negated,
    nodes,
    number,
    substituted,
    symbol,
)

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_DOTS = Node(Op.DOTS)
_COUNTS = (1, 2, 0, 3, 4, 5, 6, -1)  # what the counter may be in the term before the dots


def filled(parser: Parser, node: Node) -> Node:
    """`node` as it is, if it has no dots or their pattern is not of that kind."""
    if node.op not in (Op.ADD, Op.MULTIPLY) or not parser.step.has(r"\dots"):
        return node
    op = Op.SUM if node.op is Op.ADD else Op.PRODUCT
    listed = [part for term in node.args for part in (_parted(term) if op is Op.SUM else [term])]
    found = _with_run(op, listed, parser.context.bound)
    commuting = parser.rank(node) is Rank.SCALAR and not any(map(is_capital, nodes(node)))
    if not found and (op is Op.SUM or commuting):
        found = _with_run(op, listed[::-1], parser.context.bound)[::-1]
    return found[0] if len(found) == 1 else node.having(*found or listed)


def _parted(term: Node) -> list[Node]:
    """Authors often leave out the sign on one side of the dots."""
    if term.op is Op.MULTIPLY and term.args[0] == _DOTS:
        return [_DOTS, multiplied(*term.args[1:])]
    if term.op is Op.MULTIPLY and term.args[-1] == _DOTS:
        return [multiplied(*term.args[:-1]), _DOTS]
    return [term]


def _with_run(op: Op, listed: list[Node], bound: Sequence[str]) -> list[Node]:
    gaps = [at for at, term in enumerate(listed) if is_dots(term)]
    if not gaps or not 0 < gaps[0] < len(listed) - 1 or gaps[1:] not in ([], [gaps[0] + 2]):
        return []
    before, last, after = listed[: gaps[0]], listed[gaps[0] + 1], listed[gaps[-1] + 1 + (len(gaps) == 1) :]
    taken = {*bound, *(letter for term in listed for letter in _letters(term))}
    index = symbol(next((n for n in conventions.NEW_INDICES if n not in taken), Name("k", primes=1).key))
    for counter in sorted(_letters(last), key=lambda name: (name not in conventions.COUNTS, name)):
        picks = any(counter in _letters(i) for p in nodes(last) if p.op in NAMES for i in indices_of(p))
        for count in _COUNTS:
            shown = 0
            while shown < len(before) and _agree(before[-1 - shown], last, {counter: count - shown}):
                shown += 1
            needed = 1 if picks or (op is Op.SUM and len(before) == 1) else 2
            if shown >= needed and not _agree(before[-1], last, {}):
                first = number(start) if (start := count + 1 - shown) >= 0 else negated(number(-start))
                end = INFINITY if gaps[1:] else symbol(counter)
                run = Node(op, (substituted(last, {counter: index}), index, first, end))
                return [*before[:-shown], run, *after]
    return []


def _letters(node: Node) -> set[str]:
    """The names without subscripts, wherever they stand."""
    is_letter = node.op is Op.SYMBOL and not node.args
    return {node.text} if is_letter else set[str]().union(*map(_letters, node.args))


def _agree(term: Node, general: Node, counts: dict[str, int]) -> bool:
    try:
        return math.isclose(_fingerprint(term, {}), _fingerprint(general, counts), rel_tol=1e-12)
    except (ArithmeticError, ValueError):
        return False


def _fingerprint(node: Node, counts: dict[str, int]) -> float:
    """A number that two terms share only if they are the same but for their arithmetic."""
    if node.op is Op.SYMBOL and node.text in counts:
        return counts[node.text]
    if node.op is Op.NUMBER:
        return float(node.text)
    args = indices_of(node) + node.args[1:] if node.op is Op.APPLY else node.args
    values = [_fingerprint(arg, counts) for arg in args]
    match node.op, node.text:
        case Op.ADD, _:
            return sum(values)
        case Op.NEGATE, _:
            return -values[0]
        case Op.MULTIPLY, _:
            return math.prod(values)
        case Op.DIVIDE, _:
            return values[0] / values[1]
        case Op.POWER, _ if values[0] < 0 and _letters(node.args[0]) & counts.keys():
            return math.nan  # 1² is (n - 2)² at n = 3, and not at n = 1
        case Op.POWER, _:
            return math.pow(*values)
        case Op.CALL, "factorial":
            return math.gamma(values[0] + 1)
    head = node.base if node.op in NAMES and indices_of(node) else f"{node.op}{node.text}"
    spelt = head + "".join(f"{value:.9g}" for value in values)  # so a_{11} is a_{1n} at n = 1
    return 0.5 + zlib.crc32(spelt.encode()) / 2**32
