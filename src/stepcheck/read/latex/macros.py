"""Expands the author's macros. Nothing is executed: a macro only ever replaces tokens by tokens."""

import re
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager

from stepcheck.errors import InputError
from stepcheck.read.latex.conditionals import Conditionals, NeverClosed
from stepcheck.read.latex.defining import BEGIN, CLOSES, END, OPENS, Definitions, Macro, argument
from stepcheck.read.latex.tokens import (
    COMMAND,
    COMMENT,
    EMPTY_LINE,
    FAULT,
    LITERAL,
    Piece,
    Stretch,
    Token,
    Unreadable,
    spelled,
    token_text,
    tokens_of,
)
from stepcheck.read.latex.unread import Unread, size

__all__ = ["BEGIN", "END", "PICTURE", "Expander"]

MAX_GROWTH = 50_000  # tokens that may come of one macro call, beyond twenty times its arguments
MAX_TOTAL_GROWTH = 1_000_000  # from all calls, beyond ten for each character of the text
MAX_DEPTH = 50  # of packages that load packages, and of expansions inside expansions
PICTURE = f"{FAULT}it holds a picture"

_NOTABLE = re.compile(rf"\$|{LITERAL}|{COMMAND}|{COMMENT}|{EMPTY_LINE}")
_NAME = re.compile(r"\{([\w*]+)\}")
_INLINE_CODE = re.compile(r"(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]{0,2000}\}|([^\s{]).{0,2000}?\1)")
_PICTURES = frozenset({"tikzpicture", "picture", "pspicture", "tikzcd", "asy", "circuitikz", "pgfpicture"})
_PARAMETERS = frozenset("123456789")
_EXPANDABLE = frozenset({r"\csname", r"\expandafter", r"\else", r"\fi"})

Handler = Callable[[Token, Unread], Token | None]


class Expander:
    """Keeps the macros of one document. A reader adds `handlers` of its own, which no macro overrides."""

    def __init__(self, marked: Container[str] = ()) -> None:
        self.definitions = Definitions(self.expand)
        self.conditionals = Conditionals(self.definitions, self.expand)
        self.problems: list[tuple[Token, str]] = []
        self.unread = Unread()
        self.handlers: dict[str, Handler] = {}
        self._marked = marked
        self._growth = self._total = self._depth = 0
        self._commands: dict[str, Handler] = {
            **self.definitions.commands,
            **self.conditionals.commands,
            r"\begin": self._environment,
            r"\end": self._environment,
            r"\begingroup": lambda *_: self.definitions.enter(""),
            r"\endgroup": lambda *_: self.definitions.leave(""),
            r"\csname": self._named,
            r"\expandafter": self._expand_after,
            r"\noexpand": lambda _, unread: unread.pop(),
            **dict.fromkeys((r"\lstinline", r"\mintinline", r"\Verb"), _skip_code),
        }

    def expand(self, pieces: Sequence[Piece]) -> list[Token]:
        """A formula by itself."""
        if not self._depth:
            self.allow(size(pieces))
        with self.apart(pieces, in_formula=True):
            return tokens_of(self.pieces())

    def allow(self, length: int) -> None:
        """More text may give more growth."""
        self._total -= 10 * length

    @contextmanager
    def apart(self, pieces: Sequence[Piece], in_formula: bool) -> Iterator[None]:
        """Reads them alone, so that what they leave open takes nothing from the text around them."""
        tests, defined = self.conditionals, self.definitions
        outer = self.unread, self._growth, defined.branches, tests.in_formula
        self.unread, defined.branches, tests.in_formula = Unread(pieces), [], in_formula
        try:
            with self._deeper():
                yield
        finally:
            self.unread, self._growth, defined.branches, tests.in_formula = outer

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise Unreadable(f"it is nested more than {MAX_DEPTH} levels deep")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def pieces(self) -> Iterator[Piece]:
        """The expanded text. No stretch holds a dollar, a comment, an empty line or a marked command.

        After a token, the reader may take arguments from `unread`, or put pieces back.
        """
        unread, inert, make = self.unread, self.definitions.inert, tuple.__new__
        stack, first = unread.stack, None
        while stack:
            own = len(stack) <= unread.floor
            piece = stack.pop()
            if isinstance(piece, Stretch):
                source, start, end = piece
                for found in _NOTABLE.finditer(source.text, start, end):
                    if (text := found[0]) not in inert and (text[0] != "\\" or self._acts(text)):
                        break
                else:
                    unread.floor = min(unread.floor, len(stack))
                    yield piece
                    continue
                left, right = found.span()
                if left > start:
                    yield make(Stretch, (source, start, left))
                if right < end:
                    stack.append(make(Stretch, (source, right, end)))
                if text != "$" and not (text := token_text(text)):
                    continue
                piece = Token(text, source.text[left - 1 : left].isspace(), source, left, right - left)
            if own:
                unread.floor, unread.authored, self._growth, first = len(stack), 0, 0, piece
            if piece.text[0] != "\\" or piece.text in inert:
                yield piece
                continue
            unread.last = piece
            try:
                result = self._command(piece, unread)
            except Unreadable as reason:
                result = piece.saying(f"{FAULT}{piece.text}: {reason}")
                if isinstance(reason, NeverClosed):
                    self.problems.append((piece, result.text[1:]))
            self._total, unread.wasted = self._total + unread.wasted, 0
            if self._total > MAX_TOTAL_GROWTH:
                raise InputError(
                    f"{piece.source.path}:{piece.source.line(piece.start)}: the macros expand to more than "
                    f"{MAX_TOTAL_GROWTH:,} tokens; is {piece.text} recursive, or is a brace missing?"
                )
            if self._growth > MAX_GROWTH + 20 * unread.authored:
                result = self._runaway(piece, first or piece)
            if result:
                yield result

    def _acts(self, text: str) -> bool:
        if text in self._marked or text in self.definitions.macros or text in self._commands:
            return True
        if text in self.handlers or text.startswith(r"\if") or token_text(text) != text:
            return True
        self.definitions.inert.add(text)
        return False

    def _runaway(self, token: Token, first: Token) -> Token:
        """Drops what the macros have made, but not the text that they were given."""
        reason = f"the macro {first.text} is recursive, or expands to more than {MAX_GROWTH:,} tokens"
        unread = self.unread
        made = unread.stack[unread.floor :]
        unread.stack[unread.floor :] = dict.fromkeys(piece for piece in made if isinstance(piece, Stretch))
        if token.text in self.definitions.macros:
            self.definitions.macros[token.text] = Macro(alias=FAULT + reason)
        if self.conditionals.in_formula and self._depth <= 1:  # in prose it is layout, and nothing is lost
            self.problems.append((first, reason))
        self._growth = 0
        return token.saying(FAULT + reason)

    def _command(self, token: Token, unread: Unread) -> Token | None:
        """What goes to the output at once; anything to be expanded further goes back on the stack."""
        text = token.text
        if text not in self.handlers and (macro := self.definitions.macros.get(text)) is not None:
            if not macro.alias:
                self._call(token, macro, unread)
                return None
            token = token.saying(text := macro.alias)
        if handler := self.handlers.get(text) or self._commands.get(text):
            return handler(token, unread)
        if text.startswith(r"\if"):
            return self.conditionals.test(token, unread)
        if text.startswith((OPENS, CLOSES)):
            if text.startswith(CLOSES):
                self.definitions.leave(text.removeprefix(CLOSES))
            return None if self.conditionals.in_formula else token
        return token

    def _environment(self, command: Token, unread: Unread) -> Token | None:
        if found := unread.match(_NAME):
            name, end = found[1], found.end() if found.string is command.source.text else command.end
        else:
            name = spelled(self.expand(unread.argument()))
            end = unread.last.end if unread.last and unread.last.source is command.source else command.end
        text = sys.intern(f"{command.text}:{name}")
        token = unread.last = command.saying(text).covering(command.start, max(end, command.end))
        if command.text == r"\begin":
            if name in self.definitions.verbatim:
                if not unread.skip_environment(name):
                    raise NeverClosed(f"no \\end{{{name}}} closes it, so the text after it was read")
                return None
            if name in _PICTURES and unread.skip_environment(name):
                return token.saying(PICTURE)
            if name != "document" and not self.conditionals.in_formula:
                self.definitions.enter(name)
        elif text not in self.definitions.macros:
            self.definitions.leave(name)
        return self._command(token, unread)

    def _call(self, call: Token, macro: Macro, unread: Unread) -> None:
        if not all(map(unread.accept, macro.prefix)):
            raise Unreadable("its use does not match its definition")
        arguments = [argument(parameter, call, unread) for parameter in macro.parameters]
        source, start, last = call.source, call.start, unread.last or call
        length = max(call.length, last.end - start) if last.source is source else call.length
        result: list[Piece] = []
        growth, body = 1 + len(macro.body), iter(macro.body)
        for token in body:
            if token.text == "#":
                token = next(body, token)
                if token.text in _PARAMETERS and int(token.text) <= len(arguments):
                    result += (given := arguments[int(token.text) - 1])
                    if (growth := growth + size(given)) > MAX_GROWTH + 20 * unread.authored:
                        break
                    continue
            result.append(Token(token.text, token.spaced if result else call.spaced, source, start, length))
        self._growth += growth
        self._total += growth
        unread.push(result)

    def _named(self, command: Token, unread: Unread) -> None:
        name = "".join(t.text for t in self.expand(unread.until(r"\endcsname", r"\csname", limit=200)))
        self._growth += 1
        unread.push([command.saying("\\" + name)])

    def _expand_after(self, _: Token, unread: Unread) -> None:
        first, second = unread.pop(), unread.pop()
        macro = self.definitions.macros.get(second.text)
        result: Token | None = second
        if (macro and not macro.alias) or second.text in _EXPANDABLE:
            with self._deeper():
                result = self._command(second, unread)
            if result and second.text in (r"\else", r"\fi"):
                result = (
                    None if not self.conditionals.in_formula else second.saying(FAULT + "an undecided test")
                )
        unread.push([first, result] if result else [first])


def _skip_code(command: Token, unread: Unread) -> None:
    for _ in range(1 + (command.text == r"\mintinline")):  # the language comes first
        unread.match(_INLINE_CODE)
