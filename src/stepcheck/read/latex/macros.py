"""Expands the author's macros. Nothing is executed: a macro only ever replaces tokens by tokens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stepcheck.errors import InputError
from stepcheck.read.latex.tokens import FAULT, Source, Stream, Token, Unreadable, spelled, tokenise

MAX_GROWTH = 50_000  # tokens that may come of one macro call in the text
MAX_TOTAL_GROWTH = 1_000_000  # from all calls, beyond ten for each token of the text
MAX_FAULTS = 200

BEGIN, END = r"\begin:", r"\end:"  # `\begin{name}` leaves the expander as one token

# Authors redefine these for their looks alone, in ways that only TeX can follow.
_KEPT = frozenset(
    r"""\[ \] \( \) \\ \begin \end \left \right \frac \sqrt \label \tag \section \subsection \subsubsection
    \chapter \paragraph \item \text \input \include \sum \prod \int \lim \dots \cdots \ldots \par \quad \qquad
    \underbrace \overbrace \overline \bar \hat \tilde \vec \dot \boxed \intertext
    \begin:document \end:document
    \begin:equation \end:equation \begin:align \end:align \begin:cases \end:cases \begin:proof \end:proof
    \begin:pmatrix \end:pmatrix \begin:bmatrix \end:bmatrix""".split()  # noqa: SIM905
)
_PRIMITIVE_TESTS = re.compile(r"\\if(x|num|dim|odd|case|cat|defined|csname|[vh]mode|inner|pdf|\w*tex|@\w+)?")
_ARGUMENT_SPECIFICATION = re.compile(r"[\s+!]*([mos]|O\{[^{}]*\})\s*")


@dataclass(frozen=True)
class Parameter:
    kind: str = "plain"  # or "optional", "star", "delimited"
    default: Sequence[Token] = ()
    delimiter: str = ""


@dataclass(frozen=True)
class Macro:
    body: Sequence[Token]
    parameters: Sequence[Parameter] = ()
    prefix: Sequence[str] = ()  # what must follow the name, as the bracket in `\def\f(#1){...}`
    final: bool = False  # the body is not expanded again


def _written(text: str) -> list[Token]:
    return tokenise(Source("", text))


class Expander:
    """Keeps the macros of one document. `include(command, name)` gives the tokens of another file."""

    def __init__(self, include: Callable[[Token, str], Sequence[Token]] | None = None) -> None:
        self.macros: dict[str, Macro] = {}
        self.switches = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True}
        self.problems: list[tuple[Token, str]] = []
        self._include = include
        self._stream = Stream()
        self._open_tests: list[bool] = []  # for each open conditional, whether we know its outcome
        self._floor = self._growth = self._total = self._faults = 0
        self._handlers: dict[str, Callable[[Token], None]] = {
            **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand"), self._new_command),
            **dict.fromkeys((r"\DeclareRobustCommand", r"\newrobustcmd"), self._new_command),
            **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), self._def),
            **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), self._new_environment),
            **{
                rf"\{v}DocumentCommand": self._document_command
                for v in ("New", "Renew", "Provide", "Declare")
            },
            **dict.fromkeys((r"\input", r"\include", r"\subfile", r"\import", r"\subimport"), self._input),
            **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\documentclass"), self._package),
            r"\let": self._let,
            r"\DeclareMathOperator": self._operator,
            r"\DeclarePairedDelimiter": self._delimiters,
            r"\newif": self._new_switch,
        }

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        stream = self._stream = Stream(tokens)
        pending, output = stream.pending, list[Token]()
        self._floor, mark = len(pending), 0
        self._total -= 10 * len(tokens)
        while pending:
            if len(pending) <= self._floor:  # the next token is the author's own
                self._floor, self._growth, mark = len(pending) - 1, 0, len(output)
            token = pending.pop()
            if token.text[0] != "\\":
                output.append(token)
                continue
            stream.last = token
            try:
                output.extend(self._command(token))
            except Unreadable as reason:
                output.append(token.saying(f"{FAULT}{token.text}: {reason}"))
                self._count_fault(token)
                self._growth *= 10  # an argument that doubles soon outgrows the search for its brace
            if self._growth > MAX_GROWTH:
                del pending[self._floor :], output[mark:]
                output.append(self._runaway(token))
        return output

    def _count_fault(self, token: Token) -> None:
        self._faults += 1
        if self._faults > MAX_FAULTS + token.start // 100:
            raise InputError(f"{_place(token)}: too many macros lack an argument or a closing brace")

    def _runaway(self, token: Token) -> Token:
        reason = f"the macro {token.text} is recursive, or expands to more than {MAX_GROWTH:,} tokens"
        self.macros[token.text] = Macro([token.saying(FAULT + reason)], final=True)
        self.problems.append((token, reason))
        self._growth = 0
        return token.saying(FAULT + reason)

    def _command(self, token: Token) -> Sequence[Token]:
        """What goes to the output at once; anything to be expanded further goes back on the stream."""
        text = token.text
        if text in (r"\begin", r"\end"):
            token = token.saying(text := f"{text}:{spelled(self._stream.argument())}")
        if (macro := self.macros.get(text)) is not None:
            return self._call(token, macro)
        if handler := self._handlers.get(text):
            handler(token)
            return ()
        if text in (r"\else", r"\fi") or text.startswith(r"\if"):
            return self._conditional(token)
        if (switch := re.fullmatch(r"\\(\w+)(true|false)", text)) and rf"\if{switch[1]}" in self.switches:
            self.switches[rf"\if{switch[1]}"] = switch[2] == "true"
            return ()
        return (token,)

    def _call(self, call: Token, macro: Macro) -> Sequence[Token]:
        stream = self._stream
        if not all(stream.accept(text) for text in macro.prefix):
            raise Unreadable("its use does not match its definition")
        arguments = [self._argument(call, parameter) for parameter in macro.parameters]
        last = stream.last or call
        end = max(call.end, last.end) if last.source is call.source else call.end
        self._floor = min(self._floor, len(stream.pending))
        result: list[Token] = []
        body = iter(macro.body)
        for token in body:
            if token.text == "#":
                token = next(body, token)
                if token.text in "123456789" and int(token.text) <= len(arguments):
                    result += arguments[int(token.text) - 1]
                    if len(result) > MAX_GROWTH:
                        break
                    continue
            result.append(Token(token.text, token.spaced, call.source, call.start, end))
        if result:
            result[0] = result[0]._replace(spaced=call.spaced)
        growth = 1 + len(result)
        # A long argument that is handed on once is the author's text, not growth.
        self._growth += max(1 + len(macro.body), growth - sum(map(len, arguments)))
        self._total += growth
        if self._total > MAX_TOTAL_GROWTH:
            raise InputError(
                f"{_place(call)}: the macros expand to more than {MAX_TOTAL_GROWTH:,} tokens; "
                f"is {call.text} recursive?"
            )
        if macro.final:
            return result
        stream.push(result)
        return ()

    def _argument(self, call: Token, parameter: Parameter) -> Sequence[Token]:
        match parameter.kind:
            case "optional":
                given = self._stream.optional()
                if given is None:
                    return [call.saying(token.text) for token in parameter.default]
                return given
            case "star":
                self._stream.accept("*")
                return ()
            case "delimited":
                return self._stream.until(parameter.delimiter)
        return self._stream.argument()

    def _define(self, name: str, macro: Macro) -> None:
        if name not in _KEPT and name not in self._handlers:
            self.macros[name] = macro

    def _name(self) -> str:
        self._stream.accept("*")
        return spelled(self._stream.argument())

    def _parameters(self) -> list[Parameter]:
        count = spelled(self._stream.optional() or ())
        if not re.fullmatch("[0-9]?", count):
            raise Unreadable("the number of arguments must be one digit")
        parameters = [Parameter()] * int(count or 0)
        if parameters and (default := self._stream.optional()) is not None:
            parameters[0] = Parameter("optional", default)
        return parameters

    def _new_command(self, command: Token) -> None:
        name, parameters = self._name(), self._parameters()
        macro = Macro(self._stream.argument(), parameters)
        if command.text != r"\providecommand" or name not in self.macros:
            self._define(name, macro)

    def _new_environment(self, _: Token) -> None:
        name, parameters = self._name(), self._parameters()
        opening, closing = self._stream.argument(), self._stream.argument()
        self._define(BEGIN + name, Macro([*_written(r"\par"), *opening], parameters))
        self._define(END + name, Macro(closing))
        if any(token.text in (r"\begin", r"\left") for token in opening):  # it may be used inside a formula
            self._define(BEGIN + name, Macro(opening, parameters))

    def _def(self, _: Token) -> None:
        name = self._stream.pop().text
        pattern = "\n".join(token.text for token in self._stream.until("{", limit=100))
        body = self._stream.until("}")
        prefix, *delimiters = (part.split() for part in re.split(r"#\n[1-9]", pattern))
        if any(len(delimiter) > 1 for delimiter in delimiters):
            self.macros.pop(name, None)
            return
        parameters = [Parameter("delimited", delimiter=d[0]) if d else Parameter() for d in delimiters]
        self._define(name, Macro(body, parameters, prefix))

    def _document_command(self, _: Token) -> None:
        name, specification, body = self._name(), spelled(self._stream.argument()), self._stream.argument()
        if _ARGUMENT_SPECIFICATION.sub("", specification):
            return
        kinds = {"m": "plain", "s": "star", "o": "optional", "O": "optional"}
        found = _ARGUMENT_SPECIFICATION.findall(specification)
        self._define(name, Macro(body, [Parameter(kinds[part[0]], _written(part[2:-1])) for part in found]))

    def _let(self, _: Token) -> None:
        name = self._stream.pop().text
        self._stream.accept("=")
        meaning = self._stream.pop()
        if meaning.text in (r"\relax", r"\undefined"):
            self.macros.pop(name, None)
        elif meaning.text in self.switches:
            self.switches[name] = self.switches[meaning.text]
        else:
            self._define(name, self.macros.get(meaning.text, Macro([meaning], final=True)))

    def _operator(self, _: Token) -> None:
        name, body = self._name(), self._stream.argument()
        self._define(name, Macro([*_written(r"\operatorname{"), *body, *_written("}")]))

    def _delimiters(self, _: Token) -> None:
        name, left, right = self._name(), self._stream.argument(), self._stream.argument()
        body = [*_written(r"\left"), *left, *_written(r"#3\right"), *right]
        self._define(name, Macro(body, [Parameter("star"), Parameter("optional"), Parameter()]))

    def _new_switch(self, _: Token) -> None:
        self.switches[self._stream.pop().text] = False

    def _conditional(self, token: Token) -> Sequence[Token]:
        """A test that we cannot decide stays in the text, where it makes a formula unreadable."""
        text = token.text
        if text in (r"\else", r"\fi"):
            known = bool(self._open_tests) and self._open_tests[-1]
            if known and text == r"\else":
                self._skip_branch()
            if self._open_tests and (known or text == r"\fi"):
                self._open_tests.pop()
            return () if known else (token,)
        outcome = False if text == r"\if" and self._stream.peek() == "0" else self.switches.get(text)
        if outcome is None:
            self._open_tests += [False] * bool(_PRIMITIVE_TESTS.fullmatch(text))
            return (token,)
        if outcome or self._skip_branch() == r"\else":
            self._open_tests.append(True)
        return ()

    def _skip_branch(self) -> str:
        depth = 0
        while self._stream:
            text = self._stream.pop().text
            if not depth and text in (r"\else", r"\fi"):
                return text
            depth += (text in self.switches or bool(_PRIMITIVE_TESTS.fullmatch(text))) - (text == r"\fi")
        return ""

    def _input(self, command: Token) -> None:
        stream = self._stream
        name = stream.argument()
        if stream.last and stream.last.text != "}":  # plain TeX's `\input name`
            while stream and not stream.pending[-1].spaced and len(stream.peek()) == 1:
                name.append(stream.pop())
        if command.text.endswith("import"):
            name += [command.saying("/")._replace(spaced=False), *stream.argument()]
        self._read_file(command, name)

    def _package(self, command: Token) -> None:
        self._stream.optional()
        for name in reversed(spelled(self._stream.argument()).split(",")):
            self._read_file(command, _written(name))

    def _read_file(self, command: Token, name: Sequence[Token]) -> None:
        if self._include is None:
            raise Unreadable("files are read only from .tex documents")
        parts = (self.macros[t.text].body if t.text in self.macros else [t] for t in name)
        tokens = self._include(command, spelled(token for part in parts for token in part))
        self._stream.push(tokens)
        self._total -= 10 * len(tokens)
        self._floor = len(self._stream.pending)


def _place(token: Token) -> str:
    return f"{token.source.path}:{token.source.line(token.start)}"
