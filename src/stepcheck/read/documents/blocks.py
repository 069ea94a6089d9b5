"""A document, whatever its format: what it says in the order in which it says it."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from stepcheck.read.latex.tokens import Token

DISPLAYS = frozenset(
    name + star
    for name in """equation align alignat flalign eqnarray gather multline displaymath dmath IEEEeqnarray
    aligned split gathered""".split()  # noqa: SIM905
    for star in ("", "*")
)


@dataclass(frozen=True)
class Prose:
    parts: list[str | list[Token]]  # words, and the formulas among them


@dataclass(frozen=True)
class Display:
    opening: Token
    tokens: list[Token]


class Break(IntEnum):
    """How much of what went before is likely to be over."""

    PARAGRAPH = 0
    TOPIC = 1  # an example, an exercise, a small heading
    SECTION = 2
    CHAPTER = 3


@dataclass(frozen=True)
class Annotation:
    """A `stepcheck:` comment."""

    place: Token
    text: str


@dataclass(frozen=True)
class Problem:
    """Something that kept a part of the document from being read."""

    place: Token
    reason: str


Block = Prose | Display | Break | Annotation | Problem


@dataclass(frozen=True)
class Document:
    blocks: list[Block]
    files: list[Path]  # itself, and each file that it reads or would read if it existed
