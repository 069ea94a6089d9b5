"""Reads a LaTeX document."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from stepcheck.read.documents.blocks import (
    REFERENCES,
    Annotation,
    Display,
    Document,
    Kind,
    Problem,
    references_after,
)
from stepcheck.read.documents.files import Files
from stepcheck.read.documents.mains import stands_alone
from stepcheck.read.documents.numbering import COUNTERS, MARKS, OUTERMOST, opened_braces
from stepcheck.read.documents.outline import NEVER_CLOSED, Outline, kind_named, kind_titled
from stepcheck.read.documents.project import Project
from stepcheck.read.latex.defining import CLOSES, OPENS, Macro
from stepcheck.read.latex.macros import BEGIN, END, Expander
from stepcheck.read.latex.tokens import (
    ANNOTATION,
    FAULT,
    PARAGRAPH,
    Piece,
    Stretch,
    Token,
    Unreadable,
    spelled,
    tokens_of,
)
from stepcheck.read.latex.unread import Unread

_HEADINGS = {
    "\\" + name: level
    for level, name in enumerate(
        ["part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"], -1
    )
}
_ITEMS = {
    r"\item": Kind.ITEM,
    r"\question": Kind.EXERCISE,
    r"\problem": Kind.EXERCISE,
    r"\subpart": Kind.ITEM,
    r"\task": Kind.EXERCISE,
}
_LISTS = re.compile(r".*(item|enum|list|descr|questions|parts|tasks).*")
_DISPLAYS = {BEGIN + name: END + name for name in OUTERMOST} | {r"\[": r"\]"}
# Customary short names, which the author may have defined in a style file that is not there.
_SHORTHANDS = {
    **dict.fromkeys(("e", "eq", "equ"), "equation"),
    **dict.fromkeys(("ea", "eqa", "eqn", "a", "al"), "eqnarray"),
}
_SHORT_OPENINGS = {rf"\b{name}": rf"\e{name}" for name in _SHORTHANDS}
_ONLY_IN_FORMULAS = re.compile(r"\\(?:frac|int|sum|partial|sqrt)(?![A-Za-z])|&=")
_INLINES = {"$": "$", r"\(": r"\)", BEGIN + "math": END + "math"}
_NEVER_IN_FORMULA = {*_DISPLAYS, r"\section", r"\subsection", r"\chapter", r"\item", END + "document"}
_UNKNOWN_DISPLAY = (
    "a formula was not checked: what opens it is not defined in the document's project; "
    "if a main file in a folder above defines it, check that folder"
)
_STRAY_DOLLAR = "a formula is never closed, so its paragraph was not checked"
_ABOUT_FORMULAS = (NEVER_CLOSED, _STRAY_DOLLAR, _UNKNOWN_DISPLAY)
_DELIMITERS = (PARAGRAPH, r"\[", r"\]", r"\(", r"\)", r"\ensuremath")
MARKED = frozenset({*_HEADINGS, *_ITEMS, *REFERENCES, *MARKS, *_SHORT_OPENINGS, *_DELIMITERS})  # never prose

_NOT_WORDS = re.compile(
    r"\\(?:cite[a-z]*|label|index|includegraphics|[hv]space|pageref|color|textcolor)\*?"
    r"(?:\[[^\[\]]*\]){0,2}\{[^{}]*\}|\\[\"'`^~=.@/-]|\\(?=[%&$#_])"
)
_COMMAND = re.compile(r"\\(?:[A-Za-z@]+|.?)|~")


def read_tex(path: Path, files: Files) -> Document:
    reader = TexReader(Outline(), Expander(MARKED))
    project = reader.project = Project(path, files, reader.expander)
    text = project.text(path)
    if not stands_alone(text.source.text):  # its main file was not found
        project.borrow_preambles()
    reader.read(text)
    return Document(reader.outline.finish(), project.texts)


def _words(markup: str) -> str:
    if "\\" in markup or "{" in markup or "}" in markup or "~" in markup:
        markup = _COMMAND.sub(" ", _NOT_WORDS.sub("", markup)).replace("{", "").replace("}", "")
    words = " ".join(markup.split())
    if not words:
        return markup and " "
    return " " * markup[0].isspace() + words + " " * markup[-1].isspace()


def _title(pieces: list[Piece] | None) -> str:
    return _words(spelled(tokens_of(pieces or ()))).strip()


class TexReader:
    def __init__(self, outline: Outline, expander: Expander) -> None:
        self.outline, self.expander = outline, expander
        self.project: Project | None = None
        self._kinds: dict[str, Kind | None] = {}  # of the environments that the author has declared
        self._lists: set[str] = set()
        self._begun = False
        outline.numbering.pattern = self._own_numbers
        expander.handlers |= {
            **dict.fromkeys((r"\newtheorem", r"\newmdtheoremenv", r"\newtcbtheorem"), self._new_theorem),
            **dict.fromkeys((r"\numberwithin", r"\counterwithin", r"\counterwithout"), self._number_within),
            **dict.fromkeys((r"\setcounter", r"\addtocounter"), self._set_counter),
            r"\appendix": lambda *_: self.outline.numbering.start_appendix(),
        }

    def read(self, text: Stretch) -> None:
        self.outline.flush()
        self.outline.words = _words
        with self.expander.apart([text], in_formula=False):
            self._unread, pieces = self.expander.unread, self.expander.pieces()
            for piece in pieces:
                if isinstance(piece, Stretch):
                    self.outline.said.append(said := piece.source.text[piece.start : piece.end])
                    if "=" in said and (found := _ONLY_IN_FORMULAS.search(said)):
                        self._unknown_display(Token("", False, piece.source, piece.start + found.start(), 0))
                elif len(piece.text) == 1 and piece.text not in ("$", ANNOTATION):
                    self.outline.said.append(" " * piece.spaced + piece.text)
                else:
                    try:  # noqa: SIM105 (a context manager here costs a tenth of the time)
                        self._token(piece, pieces)
                    except Unreadable:  # a heading or an option that is not closed: read on as prose
                        pass
                if self.expander.problems:
                    self._note_problems()
        self._note_problems()
        self.outline.flush()

    def _unknown_display(self, place: Token) -> None:
        if not (self.outline.blocks and isinstance(self.outline.blocks[-1], Problem)):
            self.outline.problem(place, _UNKNOWN_DISPLAY)

    def _note_problems(self) -> None:
        for problem in self.expander.problems:
            self.outline.problem(*problem)
        self.expander.problems.clear()

    def _token(self, token: Token, pieces: Iterator[Piece]) -> None:
        outline, unread, text = self.outline, self._unread, token.text
        if text == "$" and self._second_dollar():
            self._display(token, "$", pieces)
        elif text in _INLINES:
            self._inline(token, _INLINES[text], pieces)
        elif text == PARAGRAPH:
            outline.paragraph()
        elif text in _DISPLAYS:
            self._display(token, _DISPLAYS[text], pieces)
        elif text in _SHORT_OPENINGS and any(
            later == _SHORT_OPENINGS[text] for later, _, _ in islice(unread.commands(), 2000)
        ):
            meaning, define = _SHORTHANDS[text[2:]], self.expander.definitions.define
            define(text, Macro(alias=BEGIN + meaning))
            define(_SHORT_OPENINGS[text], Macro(alias=END + meaning))
            unread.push([token])
        elif text.startswith((BEGIN, OPENS)):
            self._begin(token, text.partition(":")[2])
        elif text.startswith((END, CLOSES)):
            self._end(token, text.partition(":")[2])
        elif text in _ITEMS or (text == r"\part" and outline.inside(["parts"])):
            if name := outline.inside(self._lists):
                outline.end(name, keep=True)
            else:
                outline.end(text)
            outline.begin(text, _ITEMS.get(text, Kind.ITEM))
            unread.push([*(unread.optional() or ()), token.saying("~")])
        elif text in _HEADINGS:
            self._heading(token)
        elif text in REFERENCES:
            for reference in references_after(token, unread):
                outline.refer(reference)
        elif text == r"\ensuremath":
            formula = unread.argument()
            unread.push([token.saying(r"\("), *formula, (unread.last or token).saying(r"\)")])
        elif text == r"\label":
            unread.argument()
        elif text.startswith(ANNOTATION):
            outline.annotation(token, text[1:])
        elif text.startswith(r"\documentclass:"):
            if text.endswith(":amsbook.cls"):  # its chapters take no part in other numbers
                outline.numbering.within, outline.numbering.names_chapters = None, False
        else:
            outline.said.append(" " if text[0] == FAULT or ":" in text else f"{' ' * token.spaced}{text}{{}}")

    def _second_dollar(self) -> bool:
        """Takes it, if it comes at once and is not itself the work of a macro."""
        top = self._unread.stack[-1] if self._unread.stack else None
        if isinstance(top, Stretch):
            follows = top.source.text[top.start : top.start + 1] == "$"
        else:
            follows = top is not None and top.text == "$" and not top.spaced
        return follows and self._unread.accept("$")

    def _inline(self, opening: Token, closing: str, pieces: Iterator[Piece]) -> None:
        inside: list[Piece] = []
        depth = 0
        self.expander.conditionals.in_formula = True
        try:
            for piece in pieces:
                if isinstance(piece, Token):
                    if piece.text == closing and not depth:
                        return self.outline.inline(opening, _end(opening, piece), inside)
                    if piece.text == PARAGRAPH or piece.text in _NEVER_IN_FORMULA:
                        self._unread.push([piece])
                        break
                inside.append(piece)
                if (depth := depth + opened_braces(piece)) < 0:  # the argument of a macro that prints code
                    return self._as_prose(inside)
        finally:
            self.expander.conditionals.in_formula = False
        self.outline.problem(opening, _STRAY_DOLLAR)
        return self._as_prose(inside)

    def _display(self, opening: Token, closing: str, pieces: Iterator[Piece]) -> None:
        inside: list[Piece] = [opening] if opening.text.startswith(BEGIN) else []
        self.expander.conditionals.in_formula = True
        depth = 0
        try:
            for piece in pieces:
                if isinstance(piece, Token):
                    # Dollars may meet inside \text{...}.
                    if piece.text == closing and (closing != "$" or (depth <= 0 and self._second_dollar())):
                        end = _end(
                            opening, self._unread.last if closing == "$" and self._unread.last else piece
                        )
                        return self.outline.display(opening, end, inside + [piece] * closing.startswith(END))
                    if piece.text == PARAGRAPH if closing == "$" else piece.text in _NEVER_IN_FORMULA:
                        self._unread.push([piece])
                        break
                depth += opened_braces(piece) if closing == "$" else 0
                inside.append(piece)
        finally:
            self.expander.conditionals.in_formula = False
        self.outline.problem(opening, NEVER_CLOSED)
        return self._as_prose(inside[1:])

    def _as_prose(self, pieces: list[Piece]) -> None:
        """What a formula that was never closed has swallowed still ends environments, and holds comments."""
        self.outline.said.append(" ? ")
        for piece in pieces:
            if isinstance(piece, Token) and piece.text.startswith(END):
                self.outline.end(piece.text.removeprefix(END))
            elif isinstance(piece, Token) and piece.text.startswith(ANNOTATION):
                self.outline.annotation(piece, piece.text[1:])

    def _heading(self, command: Token) -> None:
        unread, level = self._unread, _HEADINGS[command.text]
        if not unread.accept("*"):
            self.outline.numbering.heading(level)
        unread.optional()
        title = unread.argument()
        self.outline.heading(level, command.text[1:], _title(title))
        unread.push([*title, command.saying(PARAGRAPH)])

    def _begin(self, token: Token, name: str) -> None:
        outline = self.outline
        if name == "document":
            if not self._begun and not any(isinstance(block, Display) for block in outline.blocks):
                self._drop_preamble()
            self._begun = True
            return
        if name == "subequations":
            outline.numbering.subequations(begin=True)
        if name not in self._kinds:
            self._kinds[name] = kind_named(name)
            self._lists.update([name] if _LISTS.fullmatch(name) else [])
        kind, title = self._kinds[name], ""
        if token.text.startswith(BEGIN) and (after := self._unread.next()) and after.text == "[":
            with suppress(Unreadable):
                option = self._unread.optional() or []
                title = _title(option)
                self._unread.push([*option, token.saying(PARAGRAPH)] if "$" in title else [])
            kind = (kind_titled(title) or kind) if kind is Kind.PROOF else kind
        wraps = outline.frame.start == len(outline.blocks) and outline.frame.kind is kind
        outline.said.append(" ")
        outline.begin(name, None if wraps and outline.frame.name != name else kind, title)

    def _drop_preamble(self) -> None:
        """Nothing in it is typeset."""
        outline = self.outline
        kept = [b for b in outline.finish() if isinstance(b, Annotation | Problem)]
        outline.blocks[:] = [b for b in kept if not isinstance(b, Problem) or b.reason not in _ABOUT_FORMULAS]

    def _end(self, token: Token, name: str) -> None:
        if name == "document" and self.project:
            self.project.leave(token.source, self._unread)
        elif name == "subequations":
            self.outline.numbering.subequations(begin=False)
        self.outline.said.append(" ")
        self.outline.end(name)

    def _own_numbers(self) -> str | None:
        macro = self.expander.definitions.macros.get(r"\theequation")
        return macro and spelled(macro.body)

    def _new_theorem(self, _: Token, unread: Unread) -> None:
        unread.accept("*")
        unread.optional()
        name = unread.word()
        unread.optional()
        title = _title(unread.argument())
        self._kinds[name] = kind_titled(title) or kind_named(title) or kind_named(name) or Kind.REMARK

    def _number_within(self, command: Token, unread: Unread) -> None:
        starred, numbering = unread.accept("*"), self.outline.numbering
        unread.optional()
        counter, heading = unread.word(), unread.word()
        if counter == "equation":
            numbering.within = None if command.text == r"\counterwithout" else COUNTERS.get(heading)
            numbering.prefixed = not starred

    def _set_counter(self, command: Token, unread: Unread) -> None:
        counter, value = unread.word(), spelled(self.expander.expand(unread.argument()))
        numbering, adds = self.outline.numbering, command.text == r"\addtocounter"
        if not re.fullmatch(r"-?[0-9]{1,9}", value) or self.expander.conditionals.in_formula:
            return  # in a formula it goes with \tag{\theequation}, which counts
        if counter == "equation":
            numbering.equation = numbering.equation * adds + int(value)
        elif (level := COUNTERS.get(counter)) is not None:
            numbering.headings[level] = numbering.headings[level] * adds + int(value)


def _end(opening: Token, closing: Token) -> int:
    return max(opening.end, closing.end) if closing.source is opening.source else opening.end
