"""Stand-ins for max and argmax, which obey the rules by which authors simplify them, and no others.

A constant may be added to what is maximised, and a positive factor applied; a sign turns max into min.
"""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.proofread.screen.values import Unvalued, Value, real, size, total
from stepcheck.read.latex.tree import Node, Op, added, nodes, terms_of

if TYPE_CHECKING:
    from stepcheck.proofread.screen.model import Model

_HEAD = re.compile(r"\\(arg)?(max|sup|min|inf)_\{(.+)\}")
_SHARES = (1.0, 0.83, 0.61, 0.47)  # of its value, at which the variable is tried
_FONTS = re.compile(r"\\(math|bold|text|bm)[a-z]*|[{} ]")


class Selector(NamedTuple):
    is_place: bool  # argmax, and not max
    sign: int
    domain: str  # its subscript
    letter: str


@lru_cache(maxsize=256)
def _selector(text: str) -> Selector | None:
    head = _HEAD.fullmatch(text)
    below = _FONTS.sub("", head[3]) if head else ""
    if not head or not (name := re.fullmatch(r"(\\[a-zA-Z]+?|[a-zA-Z])(\\in.+|[<>].+|\\[lg]e.+)?", below)):
        return None
    return Selector(bool(head[1]), 1 if head[2] in ("max", "sup") else -1, below, name[1].lstrip("\\"))


def selector(node: Node) -> Selector | None:
    return _selector(node.text) if node.op is Op.OPAQUE and len(node.args) == 1 else None


def absorbed(side: Node) -> Node:
    """Nobody adds to an argmax, so the terms after it are a part of what is maximised."""
    first, *rest = terms_of(side)
    kind = selector(first)
    return first.having(added(*first.args, *rest)) if rest and kind and kind.is_place else side


def extremum(model: Model, node: Node, kind: Selector) -> Value:
    body = node.args[0]
    names = [part for part in nodes(body) if part.op is Op.SYMBOL and part.name.letter == kind.letter]
    plain = {name for name in names if not (name.name.accents or name.name.tag or name.name.primes)}
    if len(plain) != 1 or any(name.args for name in names):
        raise Unvalued("it does not show the variable of a maximum")
    [variable] = plain
    points = [model.free(variable, ("tried", place)) * share for place, share in enumerate(_SHARES)]
    heights = [real(model.at(body, variable, point)) for point in points]
    if kind.is_place and Leeway.LOGARITHMIC in model.cast.leeway and not _has_logarithm(body):
        heights = [*map(math.log, heights)]
    rises = [kind.sign * total([height, -heights[0]], model.noise) for height in heights[1:]]
    if not (spread := math.hypot(*rises)) or spread < 1e-4 * size(heights[0]):
        raise Unvalued("what is maximised does not vary")
    if kind.is_place:
        return model.wave(("argmax", kind.domain), [rise / spread for rise in rises])
    return heights[0] + kind.sign * spread * model.wave(("max", kind.domain), [r / spread for r in rises])


def _has_logarithm(body: Node) -> bool:
    """Or a sign, which shows that it is the logarithm of a likelihood and no likelihood itself."""
    return body.op in (Op.ADD, Op.NEGATE) or any(p.op is Op.CALL and p.text == "log" for p in nodes(body))
