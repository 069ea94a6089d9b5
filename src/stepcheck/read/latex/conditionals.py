"""TeX's `\\if ... \\else ... \\fi`, and the tests of LaTeX and its packages that choose between arguments.

A test that cannot be decided stays in the text. Prose then has both branches, and a formula is unreadable.
"""

import operator
import re
from collections.abc import Callable, Sequence
from enum import Enum

from stepcheck.read.latex.defining import FALSE, NO_VALUE, TRUE, Branch, Definitions, Macro, written
from stepcheck.read.latex.tokens import Piece, Stretch, Token, Unreadable, spelled, tokens_of
from stepcheck.read.latex.unread import Unread, size

_SWITCH = {True: Macro(alias=r"\iftrue"), False: Macro(alias=r"\iffalse")}
_PRIMITIVE = re.compile(
    r"\\if(true|false|x|num|dim|odd|case|cat|defined|csname|[vhm]mode|inner|(un)?likely|)"
)
_UNDEFINED = (r"\undefined", r"\@undefined", r"\relax")
_COMPARISON = re.compile(r"(-?\d{1,10}) ?([<=>]) ?(-?\d{1,10})")
_SIGNS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_CHOICE = re.compile(r"\\If(Boolean|NoValue|Value|Blank)(TF|T|F)")


class Guess(Enum):
    """A command that the project does not define is seldom defined elsewhere, but it may be."""

    LIKELY = True
    UNLIKELY = False


Outcome = bool | Guess | None


class Conditionals:
    def __init__(self, definitions: Definitions, expand: Callable[[Sequence[Piece]], list[Token]]) -> None:
        self.in_formula = True
        self._definitions, self._macros, self._expand = definitions, definitions.macros, expand
        self.commands: dict[str, Callable[[Token, Unread], Token | None]] = {
            r"\else": self._else,
            r"\fi": self._fi,
            r"\newif": lambda _, unread: self._declare(unread.pop().text[3:]),
            **dict.fromkeys((r"\newboolean", r"\provideboolean", r"\newbool", r"\newtoggle"), self._new),
            **dict.fromkeys((r"\setboolean", r"\setbool", r"\settoggle"), self._set),
            **dict.fromkeys((r"\booltrue", r"\boolfalse", r"\toggletrue", r"\togglefalse"), self._set),
            **dict.fromkeys((r"\@ifstar", r"\@ifnextchar"), self._if_next),
            **dict.fromkeys((r"\ifthenelse", r"\ifbool", r"\iftoggle", r"\@ifundefined"), self._choose),
            **dict.fromkeys(
                (r"\ifstrempty", r"\ifblank", r"\@ifmtarg", r"\ifdef", r"\@ifpackageloaded"), self._choose
            ),
            **{
                rf"\If{test}{branches}": self._choose
                for test in ("Boolean", "NoValue", "Value", "Blank")
                for branches in ("TF", "T", "F")
            },
        }

    def _declare(self, name: str) -> None:
        self._definitions.define(rf"\if{name}", _SWITCH[False])
        for value in ("true", "false"):
            self._definitions.define(f"\\{name}{value}", Macro(_setting(name, value)))

    def _new(self, _: Token, unread: Unread) -> None:
        self._declare(unread.word())

    def _set(self, command: Token, unread: Unread) -> None:
        name = unread.word()
        value = unread.word() if command.text.startswith(r"\set") else command.text
        self._definitions.define(rf"\if{name}", _SWITCH[value.lower().endswith("true")])

    def _is_test(self, text: str, braced: bool) -> bool:
        r"""Whether a `\fi` belongs to it. Tests that take arguments in braces have none."""
        if macro := self._macros.get(text):
            return macro.alias.startswith(r"\if") and macro.alias != r"\iff"
        return text.startswith(r"\if") and text != r"\iff" and bool(not braced or _PRIMITIVE.fullmatch(text))

    def test(self, token: Token, unread: Unread) -> Token | None:
        r"""Any command that starts with `\if`."""
        if not self._is_test(token.text, token.text != r"\iff" and unread.peek() == "{"):
            return token
        outcome = self._outcome(token.text, unread)
        if not isinstance(outcome, bool):
            self._definitions.branches.append(Branch(known=False, likely=outcome.value if outcome else None))
            return token
        if outcome or self._skip_branch(unread) == r"\else":
            self._definitions.branches.append(Branch(known=True))
        return None

    def _outcome(self, test: str, unread: Unread) -> Outcome:
        match test:
            case r"\iftrue" | r"\iffalse":
                return test == r"\iftrue"
            case r"\ifmmode":
                return self.in_formula
            case r"\ifdefined":
                return unread.pop().text in self._macros or Guess.UNLIKELY
            case r"\ifcsname":
                name = "".join(token.text for token in self._expand(unread.until(r"\endcsname", limit=100)))
                return "\\" + name in self._macros or Guess.UNLIKELY
            case r"\iflikely" | r"\ifunlikely":  # our own, from `_choose`
                return Guess(test == r"\iflikely")
            case r"\ifx":
                return self._same_meaning(unread.pop().text, unread.pop().text)
            case r"\if":
                first, second = self._expanded(unread), self._expanded(unread)
                if first.text != second.text and max(len(first.text), len(second.text)) > 1:
                    certain = r"\relax" in (first.text, second.text) or (first.text == "0" and second.spaced)
                    return False if certain else None  # a command that we do not know may be a macro
                return first.text == second.text
            case r"\ifnum":
                said = ""
                while len(said) < 30 and re.fullmatch(r"-?\d*([<=>]-?\d*)?", said + self._start(unread)):
                    said += unread.pop().text
                    if _COMPARISON.fullmatch(said) and (not (after := unread.next()) or after.spaced):
                        break
                return _compared(said)
        return None

    def _start(self, unread: Unread) -> str:
        """The next token, after expanding macros that take no argument."""
        for _ in range(20):
            if not (macro := self._macros.get(unread.peek())) or macro.parameters or macro.alias:
                break
            call = unread.pop()
            unread.push([Token(t.text, False, call.source, call.start, call.length) for t in macro.body])
        return unread.peek() or "\0"

    def _expanded(self, unread: Unread) -> Token:
        self._start(unread)
        if unread.accept(r"\detokenize"):
            unread.push([token.saying(token.text[0]) for token in unread.tokens()])
        return unread.pop()

    def _same_meaning(self, first: str, second: str) -> Outcome:
        left, right = map(self._definitions.meaning, (first, second))
        if left == right:
            return True
        # Whether LaTeX or a package defines a command is more than we know.
        unknown = [isinstance(meaning, str) and len(meaning) > 1 for meaning in (left, right)]
        return Guess.LIKELY if all(unknown) and (second in _UNDEFINED or first in _UNDEFINED[:2]) else False

    def _else(self, token: Token, unread: Unread) -> Token | None:
        branches = self._definitions.branches
        if not branches:
            return token
        if not (branch := branches.pop()).known:
            likely = None if branch.likely is None else not branch.likely
            branches.append(Branch(known=False, likely=likely, rivals=branch.defined))
            return token
        self._skip_branch(unread)
        return None

    def _fi(self, token: Token, _: Unread) -> Token | None:
        branches = self._definitions.branches
        return None if branches and branches.pop().known else token

    def _skip_branch(self, unread: Unread) -> str:
        depth = 0
        for text, index, offset in unread.commands():
            if not depth and text in (r"\else", r"\fi"):
                unread.take(index, offset)
                return unread.pop().text
            if text.startswith(r"\if"):
                depth += self._is_test(text, _brace_follows(unread.stack, index, offset + len(text)))
            depth -= text == r"\fi"
        unread.wasted += size(unread.stack)
        raise NeverClosed(r"no \fi closes it, so the text after it was read")

    def _if_next(self, command: Token, unread: Unread) -> None:
        wanted = "*" if command.text == r"\@ifstar" else unread.word()
        yes, no = unread.argument(), unread.argument()
        found = unread.accept("*") if command.text == r"\@ifstar" else unread.peek() == wanted
        unread.push(yes if found or (wanted == r"\bgroup" and unread.peek() == "{") else no)

    def _choose(self, command: Token, unread: Unread) -> Token | None:
        subject = unread.argument()
        choice = _CHOICE.fullmatch(command.text)
        branches = {letter: unread.argument() for letter in (choice[2] if choice else "TF")}
        outcome = self._holds(choice[1] if choice else command.text[1:], tokens_of(subject))
        if not isinstance(outcome, bool):
            test = {Guess.LIKELY: r"\iflikely", Guess.UNLIKELY: r"\ifunlikely", None: r"\ifdim"}[outcome]
            start, middle, end = map(command.saying, (test, r"\else", r"\fi"))
            unread.push([start, *branches.get("T", ()), middle, *branches.get("F", ()), end])
            return command
        unread.push(branches.get("T" if outcome else "F", []))
        return None

    def _holds(self, test: str, subject: list[Token]) -> Outcome:
        said = spelled(subject)
        match test:
            case "Boolean":
                return {TRUE: True, FALSE: False}.get(said)
            case "NoValue" | "Value":
                return (said == NO_VALUE) == (test == "NoValue")
            case "Blank" | "ifblank" | "ifstrempty" | "@ifmtarg" | "isempty":
                return not said
            case "ifbool" | "iftoggle" | "boolean":
                switch = self._macros.get(rf"\if{said}")
                return switch == _SWITCH[True] if switch in _SWITCH.values() else None
            case "@ifpackageloaded":
                return None
            case "ifdef":
                return said in self._macros or Guess.UNLIKELY
            case "@ifundefined" | "isundefined":
                return False if "\\" + said.removeprefix("\\") in self._macros else Guess.LIKELY
        return self._proposition(Unread(subject))

    def _proposition(self, unread: Unread) -> Outcome:
        r"""The test of an `\ifthenelse`, if it is a single one."""
        negated = unread.accept(r"\not") or unread.accept(r"\NOT")
        if unread.accept(r"\equal"):
            left, right = (spelled(self._expand(unread.argument())) for _ in range(2))
            outcome: Outcome = left == right
        elif unread.peek() in (r"\boolean", r"\isempty", r"\isundefined"):
            outcome = self._holds(unread.pop().text[1:], unread.tokens())
        else:
            outcome, unread = _compared(spelled(self._expand(unread.stack[::-1]))), Unread()
        if outcome is None or unread.peek():
            return None
        return outcome != negated if isinstance(outcome, bool) else Guess(outcome.value != negated)


class NeverClosed(Unreadable):
    """Something that would have hidden all the rest of the document. The author is told."""


def _setting(name: str, value: str) -> list[Token]:
    let, switch, test = written(rf"\let\switch\if{value}")
    return [let, switch.saying(rf"\if{name}"), test]


def _compared(text: str) -> bool | None:
    found = _COMPARISON.fullmatch(text)
    return _SIGNS[found[2]](int(found[1]), int(found[3])) if found else None


def _brace_follows(stack: list[Piece], index: int, offset: int) -> bool:
    if isinstance(piece := stack[index], Stretch):
        return piece.source.text[offset : offset + 1] == "{"
    return index > 0 and isinstance(after := stack[index - 1], Token) and after.text == "{"
