"""Whether the rounding of the numbers in a step can explain why it fails."""

from stepcheck.budget import Budget
from stepcheck.methods.points.finding import Finding
from stepcheck.notation import unnamed
from stepcheck.proofread.survey import value_at
from stepcheck.read.latex.meaning import Reading
from stepcheck.read.latex.symbolic import expression
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, added, has, negated, nodes, number, rewritten

ROUNDING = 0.03  # a gap, as a share of the sides, that numbers rounded out of sight can make
MAX_DECIMALS = 12


def is_rounded(reading: Reading, failure: Finding, budget: Budget) -> bool:
    difference = added(reading.left, negated(reading.right))
    decimals = list(dict.fromkeys(n for n in nodes(difference) if n.op is Op.NUMBER and "." in n.text))
    close = (failure.gap or 1.0) < ROUNDING
    if not decimals:
        return (
            close and has(reading.left, Op.DIVIDE, Op.POWER, Op.CALL, Op.CONSTANT) and not reading.right.args
        )
    if close or len(decimals) > MAX_DECIMALS:
        return True
    try:
        variants = [difference, *(_nudged(difference, decimal) for decimal in decimals)]
        gap, *moved = (value_at(unnamed(expression(tree)), dict(failure.point), budget) for tree in variants)
    except Unreadable:
        return False
    return gap is not None and abs(gap) <= sum(abs(other - gap) for other in moved if other is not None)


def _nudged(tree: Node, decimal: Node) -> Node:
    """With the decimal half a unit larger in its last place."""
    return rewritten(tree, lambda part: number(decimal.text + "5") if part == decimal else part)
