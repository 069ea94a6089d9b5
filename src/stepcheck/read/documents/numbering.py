"""Splits a display into rows, and gives them the labels and the numbers that LaTeX would."""

import re
from collections.abc import Callable, Sequence
from string import ascii_lowercase, ascii_uppercase

from stepcheck.read.documents.blocks import Display, Row
from stepcheck.read.latex.macros import BEGIN, END
from stepcheck.read.latex.tokens import Piece, Stretch, Unreadable, spelled, tokens_of
from stepcheck.read.latex.unread import Unread

_BY_LINE = {"align", "alignat", "xalignat", "flalign", "eqnarray", "gather", "IEEEeqnarray", "subeqnarray"}
_NUMBERED = _BY_LINE | {"equation", "multline", "dmath", "empheq"}
OUTERMOST = frozenset(name + star for name in _NUMBERED | {"displaymath"} for star in ("", "*"))
DISPLAYS = OUTERMOST | {"aligned", "alignedat", "split", "gathered"}  # MathJax needs nothing around these

MARKS = frozenset({r"\\", r"\label", r"\tag", r"\nonumber", r"\notag", r"\eqno", r"\leqno"})
CHAPTER, SECTION, SUBSECTION = 0, 1, 2
COUNTERS = {"chapter": CHAPTER, "section": SECTION, "subsection": SUBSECTION}
_COUNTER = re.compile(r"\\(the|@?arabic|@?Alph)\s*(?:\{|\\c@)?(equation|chapter|section|subsection)\}?\s*")
_ESCAPE = re.compile(r"\\.")


def opened_braces(piece: Piece) -> int:
    """How many more it opens than it closes."""
    if not isinstance(piece, Stretch):
        return (piece.text == "{") - (piece.text == "}")
    text = piece.source.text[piece.start : piece.end]
    if "\\{" in text or "\\}" in text:
        text = _ESCAPE.sub("", text)
    return text.count("{") - text.count("}")


class Numbering:
    def __init__(self) -> None:
        self.equation = 0
        self.headings = [0, 0, 0]
        self.within: int | None = CHAPTER  # the heading that starts the count afresh
        self.prefixed = True  # whether that heading's number is printed too
        self.has_chapters = self.appendix = False
        self.names_chapters = True  # in the numbers of sections
        self.letter: int | None = None  # inside `subequations`
        self.pattern: Callable[[], str | None] = lambda: None  # the author's own \theequation

    def heading(self, level: int) -> None:
        if CHAPTER <= level <= SUBSECTION:
            self.has_chapters |= level == CHAPTER
            self.headings[level:] = [self.headings[level] + 1, *[0] * (SUBSECTION - level)]
            if self.within is not None and level <= self.within:
                self.equation = 0

    def start_appendix(self) -> None:
        self.appendix, self.headings = True, [0, 0, 0]

    def subequations(self, begin: bool) -> None:
        self.equation += begin
        self.letter = 0 if begin else None

    def next(self) -> str:
        if self.letter is None:
            self.equation += 1
        else:
            self.letter += 1
        if (pattern := self.pattern()) and "\\" not in (own := _COUNTER.sub(self._printed, pattern)):
            number = re.sub(r"[{} ]", "", own)
        elif self.within is not None and self.prefixed and (heading := self._heading_number(self.within)):
            number = f"{heading}.{self.equation}"
        else:
            number = str(self.equation)
        return number + (ascii_lowercase[(self.letter - 1) % 26] if self.letter else "")

    def _heading_number(self, level: int) -> str:
        chapters = self.has_chapters and (self.names_chapters or level == CHAPTER)
        counts = self.headings[CHAPTER if chapters else SECTION : level + 1]
        lettered = self.appendix and chapters == self.has_chapters
        return ".".join(_capital(n) if lettered and not place else str(n) for place, n in enumerate(counts))

    def _printed(self, counter: re.Match[str]) -> str:
        style, level = counter[1], COUNTERS.get(counter[2])
        if style == "the" and level is not None:
            return self._heading_number(level)
        count = self.equation if level is None else self.headings[level]
        return _capital(count) if style.endswith("Alph") else str(count)

    def divide(self, display: Display, labels: Sequence[str] = ()) -> None:
        """Sets its rows. `labels` stand outside it, as in Markdown, and earn it a number."""
        pieces = display.pieces
        first = next((p for p in pieces if not isinstance(p, Stretch)), None)
        name = first.text.removeprefix(BEGIN) if first else ""
        by_line, counted = name.rstrip("*") in _BY_LINE, name in _NUMBERED
        rows = [Row(display, [], labels=tuple(labels))]
        depth, start, unnumbered = 0, 0, set()
        for index, piece in enumerate(pieces):
            row = rows[-1]
            depth += opened_braces(piece) if by_line else 0
            if isinstance(piece, Stretch) or len(text := piece.text) == 1:
                continue
            depth += text.startswith(BEGIN) - text.startswith(END)
            if text == r"\\" and by_line and depth == 1:
                row.pieces, start = pieces[start : index + 1], index + 1
                rows.append(Row(display, []))
            elif text in (r"\nonumber", r"\notag"):
                unnumbered.add(row)
            elif text == r"\label":
                row.labels += (_argument(pieces, index),)
            elif text == r"\tag":
                row.number = _argument(pieces, index).replace("$", "").strip("() ")
            elif text in (r"\eqno", r"\leqno"):
                row.number = spelled(tokens_of(pieces[index + 1 : index + 50])).strip("(){} ")
        rows[-1].pieces = pieces[start:] if start else pieces
        for row in rows:
            stepped = row.number is not None and r"\theequation" in row.number
            if stepped or (
                row.number is None and ((counted and row not in unnumbered) or (labels and row.labels))
            ):
                row.number = self.next()
        display.rows = rows


def _argument(pieces: Sequence[Piece], index: int) -> str:
    unread = Unread(pieces[index + 1 : index + 200])
    try:
        unread.accept("*")
        return unread.word()
    except Unreadable:
        return ""


def _capital(count: int) -> str:
    return ascii_uppercase[(count - 1) % 26]
