"""What TeX has still to read: the rest of each open file, under what macros have put in front of it."""

import re
from collections.abc import Iterator, Sequence

from stepcheck.read.latex.tokens import (
    COMMAND,
    COMMENT,
    LITERAL,
    TOKEN,
    Arguments,
    Piece,
    Stretch,
    Token,
    Unreadable,
    spelled,
    token_text,
    tokens_of,
)

_BRACKETS = re.compile(rf"[{{}}\]]|{LITERAL}|\\[\\{{}}%\]]|{COMMENT}")
_COMMANDS = re.compile(rf"{COMMAND}|{COMMENT}")


def size(pieces: Sequence[Piece]) -> int:
    """The work of reading them, in tokens. A stretch is searched about eight times as fast."""
    return sum(1 + (piece.end - piece.start) // 8 if isinstance(piece, Stretch) else 1 for piece in pieces)


class Unread(Arguments[Piece]):
    """A stack of pieces. A stretch is cut into tokens only as far as it is read."""

    def __init__(self, pieces: Sequence[Piece] = ()) -> None:
        self.stack: list[Piece] = list(reversed(pieces))
        self.floor = len(self.stack)  # up to here it is the author's text, and above it the work of macros
        self.last: Token | None = None
        self.authored = 0  # the size of the author's text that has been taken as arguments
        self.wasted = 0  # the size of what was searched in vain

    def push(self, pieces: Sequence[Piece]) -> None:
        self.stack.extend(reversed(pieces))

    def next(self) -> Token | None:
        """The next token, which stays on the stack."""
        stack = self.stack
        while stack:
            top = stack[-1]
            if isinstance(top, Token):
                return top
            source, start, end = top
            own = len(stack) <= self.floor
            stack.pop()
            for found in TOKEN.finditer(source.text, start, end):
                if text := token_text(found[0]):
                    left, right = found.span()
                    if right < end:
                        stack.append(Stretch(source, right, end))
                    stack.append(
                        Token(text, source.text[left - 1 : left].isspace(), source, left, right - left)
                    )
                    break
            if own:
                self.floor = len(stack)
        return None

    def peek(self) -> str:
        token = self.next()
        return token.text if token else ""

    def pop(self) -> Token:
        if (token := self.next()) is None:
            raise Unreadable("an argument is missing")
        self.stack.pop()
        self.floor, self.last = min(self.floor, len(self.stack)), token
        return token

    def ahead(self, pattern: re.Pattern[str] = TOKEN) -> Iterator[tuple[str, int, int]]:
        """Each token's text, its piece and its offset; in a stretch, only those that match `pattern`."""
        for index in range(len(self.stack) - 1, -1, -1):
            piece = self.stack[index]
            if isinstance(piece, Token):
                yield piece.text, index, 0
            else:
                for found in pattern.finditer(piece.source.text, piece.start, piece.end):
                    yield found[0], index, found.start()

    def commands(self) -> Iterator[tuple[str, int, int]]:
        return self.ahead(_COMMANDS)

    def take(self, index: int, offset: int) -> list[Piece]:
        """All that comes before a place that `ahead` gave."""
        taken = self.stack[:index:-1]
        del self.stack[index + 1 :]
        piece = self.stack[index]
        if isinstance(piece, Stretch) and offset > piece.start:
            taken.append(Stretch(piece.source, piece.start, offset))
            self.stack[index] = Stretch(piece.source, offset, piece.end)
        if index < self.floor:
            self.floor = index + 1
            self.authored += size(taken)
        return taken

    def until(self, closing: str, opening: str | None = None, limit: int | None = None) -> list[Piece]:
        """What comes before the `closing` that is outside all braces. If there is none, nothing is taken."""
        braces = depth = 0
        pattern = _BRACKETS if closing in ("}", "]") and not opening else TOKEN
        for count, (text, index, offset) in enumerate(self.ahead(pattern)):
            if not braces and not depth and (text == closing or (text[0] == "\n" and closing == r"\par")):
                taken = self.take(index, offset)
                self.pop()
                return taken
            braces += (text == "{") - (text == "}")
            if opening and not braces:
                depth += (text == opening) - (text == closing)
            if braces < 0 or count == limit:
                self.wasted += count
                break
        else:
            self.wasted += size(self.stack)
        raise Unreadable(f"a closing {closing} is missing")

    def tokens(self) -> list[Token]:
        return tokens_of(self.argument())

    def word(self) -> str:
        """An argument that is a name, as it is written."""
        return spelled(self.tokens())

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Takes the characters that come next in the file, if they match."""
        top = self.stack[-1] if self.stack else None
        if not isinstance(top, Stretch) or not (found := pattern.match(top.source.text, top.start, top.end)):
            return None
        self.stack[-1] = Stretch(top.source, found.end(), top.end)
        return found

    def skip_environment(self, name: str) -> bool:
        """Drops all up to and including its `\\end`, reading no comments or braces. False if it has none."""
        closing = rf"\end{{{name}}}"
        for index in range(len(self.stack) - 1, -1, -1):
            piece = self.stack[index]
            if isinstance(piece, Stretch):
                if (offset := piece.source.text.find(closing, piece.start, piece.end)) >= 0:
                    self.take(index, offset + len(closing))
                    return True
            elif piece.text == r"\end":
                following = Unread(self.stack[max(0, index - len(closing)) : index][::-1])
                if all(map(following.accept, f"{{{name}}}")):
                    self.take(index, 0)
                    for _ in range(len(name) + 3):
                        self.pop()
                    return True
        self.wasted += size(self.stack)
        return False
