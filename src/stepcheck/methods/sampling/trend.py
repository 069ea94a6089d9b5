"""The margin of an inequality, and whether one that falls along a ladder of sizes will stay positive."""

import math
from collections.abc import Sequence
from itertools import pairwise

from sympy import Add, Expr

from stepcheck.claim import Claim

TIGHT = 1e-7  # a smaller margin is a tie, whose trend is noise
SLOW = 0.75  # falls that shrink less than this from rung to rung may be those of a logarithm
VANISHING = 0.6  # estimates of the limit that shrink like this are closing in on 0


def opposed_terms(claim: Claim) -> list[tuple[Expr, int]]:
    """The sides, with the signs that make their sum positive. Against 0, the other side's terms instead."""
    larger, smaller = (claim.lhs, claim.rhs)[:: 1 if claim.relation.startswith(">") else -1]
    sides = [(larger, 1), (smaller, -1)]
    if 0 not in (larger, smaller) or larger == smaller:
        return sides
    return [(term, sign) for side, sign in sides if side != 0 for term in Add.make_args(side)]


def may_change_sign(margins: Sequence[float], wary: bool = False) -> bool:
    """Each margin is the logarithm of the larger side over the smaller, at sizes that grow by one factor.

    The smaller side's share is extrapolated by Aitken's rule. A bound that is sharp in the limit has
    estimates on either side of a tie, but these shrink. With `wary`, for a short ladder, slow falls are
    taken to go on for four times as long, which is what those of 1/log(n) need and more.
    """
    last = margins[-4:]
    if len(last) < 3 or not TIGHT < last[-1] < math.inf:
        return False
    shares = [math.exp(min(last[-1] - margin, 1.0)) for margin in last]
    rises = [after - before for before, after in pairwise(shares)]
    if min(rises[-2:]) <= TIGHT * min(1.0, last[-1]):
        return False
    room = math.expm1(min(last[-1], 700.0))
    limits = []
    for share, before, rise in zip(shares[2:], rises, rises[1:], strict=False):
        ratio = rise / before if before > 0 else math.inf
        caution = 4 if wary and ratio > SLOW else 1
        limits.append(room + 1 - share - caution * rise * ratio / (1 - ratio) if ratio < 1 else -math.inf)
    if limits[-1] >= -room * (0.01 if wary or len(limits) > 1 else 0.25):  # one estimate alone is rough
        return False
    return not (len(limits) > 1 and limits[-1] > max(VANISHING * limits[0], -room / 4))
