"""A document, whatever its format: what it says in the order in which it says it, and inside what."""

import re
from array import array
from bisect import bisect
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from stepcheck.read.latex.tokens import (
    ANNOTATION,
    FAULT,
    PARAGRAPH,
    Piece,
    Source,
    Token,
    Unreadable,
    tokens_of,
)
from stepcheck.read.latex.unread import Unread
from stepcheck.span import Span, Typeset

REFERENCES = frozenset({r"\eqref", r"\ref", r"\cref", r"\Cref", r"\autoref", r"\labelcref", r"\vref"})
_ENVIRONMENT = re.compile(r"(\\begin|\\end):(.*)")


class Kind(StrEnum):
    DOCUMENT = "document"
    CHAPTER = "chapter"
    SECTION = "section"  # under any other heading
    THEOREM = "theorem"
    DEFINITION = "definition"
    PROOF = "proof"
    EXAMPLE = "example"
    EXERCISE = "exercise"
    SOLUTION = "solution"
    CASE = "case"
    REMARK = "remark"
    ITEM = "item"


@dataclass(eq=False)
class Frame:
    """A part of the document, which begins at `blocks[start]`."""

    kind: Kind
    name: str = ""  # of the environment, the directive or the heading's command
    title: str = ""
    parent: "Frame | None" = field(default=None, repr=False)
    follows: "Frame | None" = field(default=None, repr=False)  # the statement that it proves or solves
    start: int = 0

    def chain(self) -> list["Frame"]:
        """Itself, its parent, and so on to the document."""
        frames = [self]
        while parent := frames[-1].parent:
            frames.append(parent)
        return frames

    def holds(self, other: "Frame") -> bool:
        return self in other.chain()


@dataclass(frozen=True, slots=True)
class Reference:
    label: str
    place: Token


def references_after(command: Token, unread: Unread) -> list[Reference]:
    r"""Those of a command such as `\cref{a,b}`."""
    try:
        unread.accept("*")
        return [Reference(label.strip(), command) for label in unread.word().split(",")]
    except Unreadable:
        return []


class _Cut:
    """Its pieces are cut into tokens when they are first asked for, and give way to them."""

    pieces: Sequence[Piece]
    _tokens: list[Token] | None = None

    @property
    def tokens(self) -> list[Token]:
        if self._tokens is None:
            self.pieces = self._tokens = self._cut()
        return self._tokens

    def _cut(self) -> list[Token]:
        return tokens_of(self.pieces)


@dataclass(eq=False)
class Row(_Cut):
    """As much of a formula as takes one number: a line of an `align`, but all of an `equation`."""

    display: "Math" = field(repr=False)
    pieces: Sequence[Piece] = field(repr=False)
    number: str | None = None  # as printed, without brackets
    labels: tuple[str, ...] = ()


@dataclass(eq=False)
class Math(_Cut):
    """A formula, with its macros expanded."""

    opening: Token = field(repr=False)
    end: int  # the offset just past its closing delimiter
    frame: Frame
    pieces: Sequence[Piece] = field(repr=False)

    @cached_property
    def rows(self) -> list[Row]:
        return [Row(self, list(self.tokens))]

    @property
    def source(self) -> Source:
        return self.opening.source

    @property
    def span(self) -> Span:
        return self.source.span(self.opening.start, self.end)

    @cached_property
    def references(self) -> list[Reference]:
        return [
            reference
            for index, token in enumerate(self.tokens)
            if token.text in REFERENCES
            for reference in references_after(token, Unread(self.tokens[index + 1 : index + 200]))
        ]

    @cached_property
    def _spelt(self) -> tuple[str, Sequence[int]]:
        """Its LaTeX, and the offsets in that between which each token stands."""
        spellings = []
        for before, token in zip([self.opening.saying(""), *self.tokens], self.tokens, strict=False):
            if token.text.startswith((ANNOTATION, FAULT)) or token.text == PARAGRAPH:
                spellings.append(" ")
            else:
                runs_on = len(before.text) > 1 and before.text[-1].isalpha() and token.text.isalpha()
                spellings.append(" " * (token.spaced or runs_on) + _ENVIRONMENT.sub(r"\1{\2}", token.text))
        return "".join(spellings), array("I", accumulate(map(len, spellings), initial=0))

    @cached_property
    def typeset(self) -> Typeset:
        return Typeset(self.span, self._spelt[0], inline=isinstance(self, Inline))

    @cached_property
    def _by_identity(self) -> Sequence[int]:
        """The tokens' indices in the order of their ids. A dictionary would outweigh the tokens."""
        ids = list(map(id, self.tokens))
        return array("I", sorted(range(len(ids)), key=ids.__getitem__))

    def _index(self, token: Token) -> int | None:
        tokens, order = self.tokens, self._by_identity
        after = bisect(order, id(token), key=lambda index: id(tokens[index]))
        return order[after - 1] if after and tokens[order[after - 1]] is token else None

    def slice_of(self, first: Token, last: Token) -> tuple[int, int] | None:
        """Where the tokens from `first` to `last` stand in `typeset.latex`; None if they are not its own."""
        if (start := self._index(first)) is None or (end := self._index(last)) is None:
            return None
        latex, offsets = self._spelt
        word = latex[offsets[start] : offsets[start + 1]].lstrip()
        return offsets[start + 1] - len(word), offsets[end + 1]

    @cached_property
    def _row_ends(self) -> list[int]:
        return list(accumulate(len(row.tokens) for row in self.rows))

    @cached_property
    def _rows_by_place(self) -> dict[tuple[Source, int], Row]:
        return {(token.source, token.start): row for row in self.rows[::-1] for token in row.tokens}

    def row_of(self, token: Token) -> Row:
        """A token that the parser has made goes by its place, which the rows of one macro call share."""
        if len(self.rows) == 1:
            return self.rows[0]
        if (index := self._index(token)) is not None:
            return self.rows[bisect(self._row_ends, index)]
        return self._rows_by_place.get((token.source, token.start), self.rows[0])


class Inline(Math):
    pass


class Display(Math):
    def _cut(self) -> list[Token]:
        return self.rows[0].tokens if len(self.rows) == 1 else [t for row in self.rows for t in row.tokens]


@dataclass(frozen=True, slots=True)
class Prose:
    """A heading, a paragraph, or the part of one between displays."""

    content: list[str | Inline | Reference]
    frame: Frame


class Break(Enum):
    PARAGRAPH = "paragraph"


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
    texts: dict[Path, str | None]  # its own, that of each file that it read, and None for those it sought

    @cached_property
    def _rows(self) -> list[Row]:
        return [row for block in self.blocks if isinstance(block, Display) for row in block.rows]

    @cached_property
    def _labels(self) -> dict[str, Row | None]:
        labels: dict[str, Row | None] = {}
        for row in self._rows:
            for label in row.labels:
                labels[label] = row if labels.get(label, row) is row else None
        return labels

    @cached_property
    def _numbers(self) -> dict[str | None, list[Row]]:
        numbers: dict[str | None, list[Row]] = {}
        for row in self._rows:
            numbers.setdefault(row.number, []).append(row)
        return numbers

    def last_of(self, files: Container[str]) -> int:
        """The place of the last block that has a formula or a problem in one of `files`."""
        for place, block in reversed([*enumerate(self.blocks)]):
            for part in block.content if isinstance(block, Prose) else [block]:
                token = part.opening if isinstance(part, Math) else getattr(part, "place", None)
                if token and token.source.path in files:
                    return place
        return 0

    def labelled(self, label: str) -> Row | None:
        """None for the label of anything else, and for one that two equations have."""
        return self._labels.get(label)

    def numbered(self, number: str) -> list[Row]:
        return self._numbers.get(number, [])
