"""Cuts a document into sentences of words, statements and references. A display is part of its sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from stepcheck.context import prose
from stepcheck.read.documents.blocks import (
    Annotation,
    Break,
    Display,
    Document,
    Frame,
    Inline,
    Kind,
    Math,
    Problem,
    Prose,
    Reference,
    Row,
)
from stepcheck.read.latex.layout import atoms_of
from stepcheck.read.latex.statements import Formula, Statement, formula_of
from stepcheck.read.latex.tokens import Unreadable

MAX_STATEMENTS = 200  # in one display
MAX_PARTS = 60  # of a sentence, after which another is begun
_CONNECTIVES = {"implies": " ⇒ ", "iff": " ⇒ "}
_NOWHERE = Frame(Kind.DOCUMENT)


class Said(NamedTuple):
    """A statement, and the formula that it stands in."""

    statement: Statement
    math: Math


class Unparsed(NamedTuple):
    math: Math
    reason: str


Part = str | Said | Unparsed | Row | Annotation | Problem  # a Row is one that is cited

_CITATION = " (1) "  # like a typed number, it uses up a cue such as "into"


@dataclass
class Sentence:
    frame: Frame
    paragraph: int
    parts: list[Part] = field(default_factory=list)
    block: int | None = None  # the place of the block of prose that it opens, if it opens one

    @property
    def passage(self) -> list[str | Statement]:
        found: list[str | Statement] = []
        for part in self.parts:
            if isinstance(part, str) and found and isinstance(found[-1], str):
                found[-1] += part
            elif isinstance(part, str | Said | Unparsed):
                found.append(
                    part if isinstance(part, str) else part.statement if isinstance(part, Said) else " ? "
                )
        return found

    def words(self, start: int = 0, end: int | None = None) -> str:
        """With a $ for each formula."""
        return "".join(map(_spoken, self.parts[start:end]))


def _spoken(part: Part) -> str:
    if isinstance(part, str):
        return part
    return "$" if isinstance(part, Said | Unparsed) else _CITATION if isinstance(part, Row) else ""


def sentences_of(document: Document, start: int = 0, paragraph: int = 0) -> Iterator[Sentence]:
    """To go on from the middle, give the `block` and the `paragraph` of the first sentence wanted."""
    cutter = _Cutter(document, start, paragraph)
    for place, block in enumerate(document.blocks[start:], start):
        if isinstance(block, Prose):
            cutter.prose(block, place)
        elif isinstance(block, Display):
            cutter.display(block)
        elif isinstance(block, Annotation | Problem):
            cutter.add(block, cutter.frame)
        elif block is Break.PARAGRAPH:
            cutter.broken = True
        yield from cutter.sentences[:-1]
        del cutter.sentences[:-1]
    yield from cutter.sentences


def words_of(block: Prose | Display) -> str:
    """A block's words, at a glance: no formula is parsed, and a display is given as it is written."""
    if isinstance(block, Display):
        return block.source.visible(block.opening.start, block.end)
    return "".join(part if isinstance(part, str) else "$" for part in block.content)


class _Cutter:
    def __init__(self, document: Document, start: int, paragraph: int) -> None:
        self.document, self.paragraph = document, paragraph
        self.sentences: list[Sentence] = []
        self.frame = next(
            (block.frame for block in document.blocks if isinstance(block, Prose | Display)), None
        )
        self.ended = self.broken = self.after_display = False
        self.opening: int | None = None  # the block of prose that nothing has been taken from yet
        self.seen = {row for b in document.blocks[:start] if isinstance(b, Display) for row in b.rows}

    def add(self, part: Part, frame: Frame | None) -> None:
        last = self.sentences[-1] if self.sentences else None
        if last is None or self.ended or frame is not last.frame or len(last.parts) > MAX_PARTS:
            self.sentences.append(last := Sentence(frame or _NOWHERE, self.paragraph, block=self.opening))
        last.parts.append(part)
        self.frame, self.ended, self.opening = frame, False, None

    def prose(self, block: Prose, place: int) -> None:
        first = block.content[0] if block.content else ""
        runs_on = self.after_display and not (isinstance(first, str) and first.lstrip("*_# \n")[:1].isupper())
        if not runs_on and (self.broken or self.after_display):
            self.ended, self.paragraph = True, self.paragraph + self.broken
        self.broken = self.after_display = False
        self.opening = place if any(block.content) else None
        for part in block.content:
            if isinstance(part, Inline):
                self.formula(part)
            elif isinstance(part, Reference):
                self.cite(part, block.frame)
            else:
                self.text(part, block.frame)

    def text(self, words: str, frame: Frame) -> None:
        start = 0
        for end in [*(stop.end() for stop in prose.FULL_STOP.finditer(words)), None]:
            if piece := words[start:end]:
                for number in prose.TYPED_NUMBER.findall(piece):
                    earlier = [row for row in self.document.numbered(number) if row in self.seen]
                    for row in earlier[-1:]:
                        self.add(row, frame)
                self.add(piece.replace("$", " "), frame)
                self.ended = end is not None
            start = end or 0

    def cite(self, reference: Reference, frame: Frame) -> None:
        self.add(self.document.labelled(reference.label) or _CITATION, frame)

    def display(self, display: Display) -> None:
        """A full stop before a display does not part it from the words that lead to it."""
        self.ended = self.ended and self.after_display
        for reference in display.references:
            self.cite(reference, display.frame)
        self.formula(display)
        self.seen.update(display.rows)
        last = [token.text for token in display.tokens[-12:] if token.text.isalnum() or token.text in ".,"]
        self.ended, self.after_display, self.broken = last[-1:] == ["."], True, False

    def formula(self, math: Math) -> None:
        parts = list(_parts(math))
        self.add(parts[0], math.frame)
        self.sentences[-1].parts += parts[1:]


def _parts(math: Math) -> Iterator[Part]:
    try:
        formula: Formula = formula_of(atoms_of(math.tokens))
    except Unreadable as reason:
        yield Unparsed(math, str(reason))
        return
    if not 0 < len(formula.statements) <= MAX_STATEMENTS:
        yield Unparsed(math, f"it holds more than {MAX_STATEMENTS} statements" * bool(formula.statements))
        return
    for part in formula.parts:
        yield f" {_CONNECTIVES.get(part, part)} " if isinstance(part, str) else Said(part, math)
