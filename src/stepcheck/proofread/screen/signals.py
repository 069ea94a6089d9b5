"""Impulses and unit steps under an integral or a sum: the one picks a point, and the other moves a limit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from stepcheck.conventions import UNIT_STEPS
from stepcheck.proofread.screen.values import Unvalued, Value, real, whole
from stepcheck.read.latex.tree import UNSTATED, ZERO, Node, Op, free_names, multiplied, number

if TYPE_CHECKING:
    from stepcheck.proofread.screen.model import Model

IMPULSE = "DiracDelta"


def is_step(node: Node) -> bool:
    if node.op is Op.APPLY:
        return node.text in UNIT_STEPS and len(node.args) == 3 and node.args[1] == ZERO
    return node.op is Op.CALL and node.text == "Heaviside"


def _factors(term: Node) -> Iterator[Node]:
    for factor in term.args if term.op is Op.MULTIPLY else (term,):
        yield from _factors(factor) if factor.op is Op.MULTIPLY else (factor,)


def signal_in(node: Node) -> Node | None:
    """The factor, an impulse if there is one."""
    if node.op not in (Op.INTEGRAL, Op.SUM) or UNSTATED in node.args or node.text == "D":
        return None
    own = [factor for factor in _factors(node.args[0]) if factor.text == IMPULSE or is_step(factor)]
    own = [factor for factor in own if node.args[1].text in free_names(factor)]
    return min(own, key=is_step, default=None)


def without(model: Model, node: Node, signal: Node) -> Value:
    body, variable, *ends = node.args
    lower, upper = map(real, model.each(ends))
    start, near, far = (real(model.at(signal.args[-1], variable, x)) for x in (0.0, 1.0, 2.0))
    rate, is_sum = near - start, node.op is Op.SUM
    if not rate or not math.isclose(far - near, rate) or (is_sum and abs(rate) != 1):
        raise Unvalued("it is not known where a signal starts")
    edge = float(whole(-start / rate)) if is_sum else -start / rate
    if not lower <= edge <= upper or (edge in (lower, upper) and not is_sum and not is_step(signal)):
        raise Unvalued("a signal starts outside its range")
    rest = multiplied(*(factor for factor in _factors(body) if factor is not signal))
    if not is_step(signal):
        return model.at(rest, variable, edge) / abs(rate)
    ends[rate < 0] = number(repr(edge))
    return model.value(node.having(rest, variable, *ends))


def step(node: Node) -> Value:
    """Elsewhere it only says that a result is for the time after 0."""
    if node.args[-1].op is not Op.SYMBOL:
        raise Unvalued("it is not known on which side of a step it stands")
    return 1.0
