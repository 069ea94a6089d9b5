"""TeX's tokens, each of which remembers where it was written."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol, TypeVar

from stepcheck.span import Span

PARAGRAPH = r"\par"
ANNOTATION = "%"  # starts the text of a token that holds a `% stepcheck:` comment
FAULT = "\0"  # starts the text of a token that stands for what could not be expanded, and says why
LONGEST_OPTION = 500  # tokens in square brackets

# Parts of patterns. A comment leaves its line's end, which may be half of an empty line.
COMMAND, COMMENT, EMPTY_LINE = r"\\(?:[A-Za-z@]+|[\s\S]?)", r"%.*", r"\n[ \t]*\n"
LITERAL = r"\\(?:url|href|path)\{[^}\n]{0,2000}\}|\\verb\*?(?P<fence>[^\sA-Za-z*]).{0,2000}?(?P=fence)"
TOKEN = re.compile(rf"[^\s\\%]|{LITERAL}|{COMMAND}|{COMMENT}|{EMPTY_LINE}")

_ANNOTATION = re.compile(r"[%\s]*stepcheck\s*:(.*)", re.IGNORECASE)
_COMMENTS = re.compile(rf"{LITERAL}|\\.|(?P<comment>{COMMENT})")


class Unreadable(Exception):
    """Notation that we do not understand, or that is not about numbers. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook."""

    path: str
    text: str
    cell: int | None = None
    file_lines: Sequence[int] = ()  # for a cell, the line of the file that holds each of its lines
    comments: list[tuple[int, int]] | None = None  # in order, as the reader finds them; None: TeX's rule

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    @cached_property
    def _tex_comments(self) -> list[tuple[int, int]]:
        return comments_in(self.text, 0, len(self.text))

    def line(self, offset: int) -> int:
        number = bisect_right(self._starts, offset)
        return self.file_lines[number - 1] if self.file_lines else number

    def column(self, offset: int) -> int:
        return offset - self._starts[bisect_right(self._starts, offset) - 1] + 1

    def span(self, start: int, end: int) -> Span:
        return Span(self.line(start), self.column(start), self.line(end), self.column(end))

    def visible(self, start: int, end: int, filler: str = "") -> str:
        """The text with `filler` for each character of the author's comments, which are private."""
        comments = self._tex_comments if self.comments is None else self.comments
        kept: list[str] = []
        index = bisect_right(comments, start, key=lambda comment: comment[1])
        while index < len(comments) and comments[index][0] < end:
            first, last = max(start, comments[index][0]), min(end, comments[index][1])
            kept += self.text[start:first], filler * (last - first)
            start, index = max(start, last), index + 1
        return "".join(kept) + self.text[start:end]

    def excerpt(self, offset: int) -> str:
        """The visible text of the line that holds `offset`."""
        number = bisect_right(self._starts, offset)
        end = self._starts[number] if number < len(self._starts) else len(self.text)
        return self.visible(max(self._starts[number - 1], offset - 200), min(end, offset + 400)).strip()


def comments_in(text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [found.span() for found in _COMMENTS.finditer(text, start, end) if found["comment"]]


@dataclass(slots=True, unsafe_hash=True)
class Token:
    """A character or a command. What a macro's body brings has the place of the whole call.

    Tokens are most of a document's memory. They never change, but a frozen class is slow to make, and a
    named tuple is larger.
    """

    text: str
    spaced: bool  # white space comes before it
    source: Source
    start: int
    length: int  # in the source. Unlike an offset, so small an integer needs no object of its own

    @property
    def end(self) -> int:
        return self.start + self.length

    def saying(self, text: str) -> "Token":
        return Token(text, self.spaced, self.source, self.start, self.length)

    def covering(self, start: int, end: int) -> "Token":
        return Token(self.text, self.spaced, self.source, start, end - start)

    def __reduce__(self) -> tuple[object, ...]:
        return Token, (self.text, self.spaced, self.source, self.start, self.length)


class Stretch(NamedTuple):
    """Text that has not been cut into tokens. Prose never is."""

    source: Source
    start: int
    end: int


Piece = Token | Stretch
Taken = TypeVar("Taken", Token, Piece)


def token_text(written: str) -> str:
    """The text of the token that a match of `TOKEN` makes; empty for a comment or a web address."""
    if len(written) == 1 and written != "%":
        return written
    if written[0] == "\n":
        return PARAGRAPH
    if written[0] == "%":
        return ANNOTATION + found[1].strip() if (found := _ANNOTATION.match(written)) else ""
    if len(written) == 2:
        return "\\ " if written[1].isspace() else written
    return written if written[1:].replace("@", "a").isalpha() else ""


_known_text = lru_cache(4096)(token_text)  # and so each command is one string


def tokenise(source: Source, start: int = 0, end: int | None = None, text: str | None = None) -> list[Token]:
    """The tokens from `start` to `end`, or of `text` in their place, without comments."""
    shift, first, last = (0, start, end) if text is None else (start, 0, None)
    text = source.text if text is None else text
    tokens: list[Token] = []
    for found in TOKEN.finditer(text, first, len(text) if last is None else last):
        word, (left, right) = found[0], found.span()
        if word[0] not in "\\%\n" or (word := _known_text(word)):
            tokens.append(Token(word, text[left - 1 : left].isspace(), source, left + shift, right - left))
    return tokens


def tokens_of(pieces: Iterable[Piece]) -> list[Token]:
    tokens: list[Token] = []
    for piece in pieces:
        if isinstance(piece, Stretch):
            tokens += tokenise(*piece)
        else:
            tokens.append(piece)
    return tokens[:]  # without the spare room of a list that has grown


def span_of(tokens: Sequence[Token]) -> Span:
    """All that the tokens cover in the source of the first."""
    source = tokens[0].source
    own = [token for token in tokens if token.source is source]
    return source.span(min(token.start for token in own), max(token.end for token in own))


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


class Arguments(Protocol[Taken]):
    """TeX's ways of taking arguments."""

    def peek(self) -> str: ...
    def pop(self) -> Token: ...
    def until(self, closing: str, *, limit: int = ...) -> list[Taken]: ...

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.pop())

    def argument(self) -> list[Taken]:
        """A group without its braces, or else one token."""
        if self.peek() == "}":
            raise Unreadable("an argument is missing")
        return self.until("}") if (token := self.pop()).text == "{" else [token]

    def optional(self) -> list[Taken] | None:
        return self.until("]", limit=LONGEST_OPTION) if self.accept("[") else None


class Stream(Arguments[Token]):
    """A formula's tokens that are still to be read. `Unread` holds text that is not yet cut into tokens."""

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
