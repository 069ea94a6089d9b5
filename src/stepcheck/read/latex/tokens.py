"""TeX's tokens, each of which remembers where it was written."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

PARAGRAPH = r"\par"
ANNOTATION = "%"  # starts the text of a token that holds a `% stepcheck:` comment
FAULT = "\0"  # starts the text of a token that stands for what could not be expanded, and says why

_ANNOTATION = re.compile(r"[%\s]*stepcheck\s*:(.*)", re.IGNORECASE)
_VERBATIM_BLOCK = re.compile(
    r"\s*\{((?:[BL]?[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|python|pycode|sageblock)\*?)\}"
)
_VERBATIM_INLINE = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]*\}|([^\s{]).*?\1)")
_VERBATIM_COMMANDS = {"verb", "lstinline", "url", "href", "path"}
_INTERNAL_NAME = re.compile(r"[A-Za-z]*@[A-Za-z@]*")


class Unreadable(Exception):
    """Notation that we do not understand, or that is not about numbers. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook."""

    path: str
    text: str
    cell: int | None = None
    file_lines: Sequence[int] = ()  # for a cell, the line of the file that holds each of its lines

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line(self, offset: int) -> int:
        number = bisect_right(self._starts, offset)
        return self.file_lines[number - 1] if self.file_lines else number

    def excerpt(self, offset: int) -> str:
        number = bisect_right(self._starts, offset)
        end = self._starts[number] if number < len(self._starts) else len(self.text)
        start = max(self._starts[number - 1], offset - 200)
        return self.text[start : min(end, offset + 400)].strip()


class Token(NamedTuple):
    """A character or a command. What a macro's body brings has the place of the whole call."""

    text: str
    spaced: bool  # white space comes before it
    source: Source
    start: int
    end: int

    def saying(self, text: str) -> "Token":
        return Token(text, self.spaced, self.source, self.start, self.end)


def tokenise(source: Source, start: int = 0, end: int | None = None, text: str | None = None) -> list[Token]:
    """The tokens from `start` to `end`, or of `text` in their place, without comments and verbatim."""
    text = source.text[start:end] if text is None else text
    walker = LatexWalker(text, latex_context=LatexContextDb())
    state = walker.make_parsing_state()
    tokens: list[Token] = []
    position, spaced = 0, False
    while True:
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return tokens
        kind, word, position = found.tok, found.arg, found.pos + found.len
        spaced = spaced or bool(found.pre_space)
        if kind == "comment":
            if annotation := _ANNOTATION.match(word):
                place = start + found.pos
                tokens.append(Token(ANNOTATION + annotation[1].strip(), True, source, place, place))
            continue
        if kind == "macro":
            if skipped := _verbatim_end(word, text, position):
                position, spaced = skipped, True
                continue
            word = "\\" + _command_name(word, text, found.pos + 1)
            position = found.pos + len(word)
        elif word == "$$":
            word, position = "$", found.pos + 1  # "$a$$b$" is two formulas, which only the reader can tell
        first = start + found.pos
        tokens.append(Token(PARAGRAPH if word == "\n\n" else word, spaced, source, first, start + position))
        spaced = False


def _command_name(word: str, text: str, start: int) -> str:
    if word.isspace():
        return " "
    if len(word) > 1 and not word.isascii():
        return re.split(r"[^A-Za-z]", word)[0] or word[0]
    internal = _INTERNAL_NAME.match(text, start) if "@" in text[start : start + len(word) + 1] else None
    return internal[0] if internal else word


def _verbatim_end(command: str, text: str, position: int) -> int | None:
    if command == "begin" and (block := _VERBATIM_BLOCK.match(text, position)):
        end = text.find(closing := rf"\end{{{block[1]}}}", position)
        return len(text) if end < 0 else end + len(closing)
    if command in _VERBATIM_COMMANDS and (inline := _VERBATIM_INLINE.match(text, position, position + 2000)):
        return inline.end()
    return None


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


class Stream:
    """Tokens still to be read, and TeX's ways of taking arguments from them."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.pending = list(reversed(tokens))
        self.last: Token | None = None

    def __bool__(self) -> bool:
        return bool(self.pending)

    def peek(self, ahead: int = 0) -> str:
        return self.pending[-1 - ahead].text if len(self.pending) > ahead else ""

    def pop(self) -> Token:
        if not self.pending:
            raise Unreadable("an argument is missing")
        self.last = self.pending.pop()
        return self.last

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def accept(self, text: str) -> bool:
        if found := self.peek() == text:
            self.pop()
        return found

    def until(self, closing: str, opening: str | None = None, limit: int = 20_000) -> list[Token]:
        """The tokens before the `closing` that is outside all braces. If there is none, nothing is taken."""
        braces = depth = 0
        for count, token in enumerate(reversed(self.pending)):
            text = token.text
            if text == closing and not braces and not depth:
                taken = self.pending[: -count - 2 : -1]
                del self.pending[-count - 1 :]
                self.last = taken.pop()
                return taken
            braces += (text == "{") - (text == "}")
            if opening and not braces:
                depth += (text == opening) - (text == closing)
            if braces < 0 or count > limit:
                break
        raise Unreadable(f"a closing {closing} is missing")

    def argument(self) -> list[Token]:
        """A group without its braces, or else one token."""
        if self.peek() == "}":
            raise Unreadable("an argument is missing")
        token = self.pop()
        return self.until("}") if token.text == "{" else [token]

    def optional(self) -> list[Token] | None:
        return self.until("]", limit=500) if self.accept("[") else None
