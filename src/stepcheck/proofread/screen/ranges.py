"""Where to draw numbers for a step that is real only for very small or large ones, as √(x − 9) is."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from stepcheck.proofread.screen.cast import Cast
from stepcheck.proofread.screen.values import Unvalued
from stepcheck.proofread.screen.world import World
from stepcheck.read.latex.tree import I, Node, Op, letters_in, nodes

SCALES = (1.0, 0.1, 10.0, 0.01, 100.0)
ENOUGH = 3  # real worlds
_BRANCHED = ("log", "asin", "acos", "asec", "acsc", "acosh", "atanh", "acoth")


def _sets_scale(part: Node) -> bool:
    is_root = part.op is Op.POWER and part.args[1].op is Op.DIVIDE
    if not (is_root or (part.op is Op.CALL and part.text in _BRANCHED)) or not letters_in(part.args[0]):
        return False
    inside = list(nodes(part.args[0]))
    limited = part.text not in ("", "log") or any(inner.op is Op.NEGATE for inner in inside)
    return limited and any(inner.op is Op.NUMBER and float(inner.text) not in (1, 2) for inner in inside)


def rescale(cast: Cast, sides: Sequence[Node], seeds: Sequence[int]) -> None:
    """Sets the scale of the cast to the first at which the sides are often real."""

    def is_real(seed: int) -> bool:
        model = World.drawn(cast, seed).models[0]
        with suppress(Unvalued):
            return bool([*map(model.evaluate, sides)]) and not model.unreal
        return False

    parts = list(nodes(*sides))
    if I in parts or not any(map(_sets_scale, parts)):
        return
    allowance, counts = cast.allowance, {}
    for scale in SCALES:
        cast.scale = scale
        counts[scale] = len(list(islice(filter(is_real, seeds), ENOUGH)))
        if counts[scale] == ENOUGH:
            break
    cast.scale, cast.allowance = max(counts, key=counts.__getitem__), allowance
