"""How far what is said in one part of a document reaches. Nothing lapses with distance."""

from enum import IntEnum
from functools import lru_cache

from stepcheck.read.documents.blocks import Frame, Kind

_SEALED = (Kind.EXAMPLE, Kind.EXERCISE, Kind.SOLUTION, Kind.CASE, Kind.PROOF, Kind.CHAPTER)


class Reach(IntEnum):
    NONE = 0
    DOUBTFUL = 1  # it can confirm a step, but is weak ground for calling one wrong
    CERTAIN = 2


@lru_cache(maxsize=4096)
def reach(said: Frame, asked: Frame) -> Reach:
    """A case, an example or a proof keeps its facts to itself, and a section is sure only of its own."""
    chain = asked.chain()
    around = {*chain, *(frame.follows for frame in chain)}
    closed = [frame for frame in said.chain() if frame not in around]
    if any(frame.kind in _SEALED for frame in closed):
        return Reach.NONE
    return (
        Reach.DOUBTFUL
        if any(frame.kind not in (Kind.DEFINITION, Kind.ITEM) for frame in closed)
        else Reach.CERTAIN
    )


def is_sealed_from(said: Frame, asked: Frame) -> bool:
    """Whether `asked` lies in a section or an example that `said` is outside, where letters are used anew."""
    outside = said.chain()
    own = (frame for frame in asked.chain() if frame not in outside and frame.follows not in outside)
    return any(frame.kind in (Kind.EXAMPLE, Kind.EXERCISE, Kind.CASE, Kind.SECTION) for frame in own)
