"""The commands by which an author defines macros and environments."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from stepcheck.read.latex.tokens import (
    FAULT,
    Piece,
    Source,
    Stream,
    Token,
    Unreadable,
    spelled,
    tokenise,
    tokens_of,
)
from stepcheck.read.latex.unread import Unread

BEGIN, END = r"\begin:", r"\end:"  # `\begin{name}` leaves the expander as one token
OPENS, CLOSES = r"\opens:", r"\closes:"  # around all that an environment of the author's expands to
NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"

# Authors redefine these for their looks alone, in ways that only TeX can follow.
_KEPT = frozenset(
    r"""\[ \] \( \) \\ \begin \end \left \right \frac \sqrt \label \tag \section \subsection \subsubsection
    \chapter \paragraph \item \text \sum \prod \int \lim \dots \cdots \ldots \par \quad \qquad
    \underbrace \overbrace \overline \bar \hat \tilde \vec \dot \boxed \intertext \nonumber \notag
    \ref \eqref \cref \Cref \autoref \cite \footnote \marginpar \caption \maketitle \emph \textbf \textit
    \tiny \scriptsize \footnotesize \small \normalsize \large \Large \LARGE \huge \Huge
    \big \Big \bigg \Bigg \relax \protect \, \; \: \! \rm \bf \it \cal \mathrm \mathbf \mathcal""".split()  # noqa: SIM905
)
_KEPT_ENVIRONMENTS = """document equation align alignat flalign eqnarray gather multline subequations
    split aligned gathered cases array matrix pmatrix bmatrix vmatrix proof itemize enumerate description"""
_KEPT |= {
    end + name + star for end in (BEGIN, END) for name in _KEPT_ENVIRONMENTS.split() for star in ("", "*")
}
_VERBATIM = """verbatim Verbatim BVerbatim LVerbatim spverbatim lstlisting minted comment alltt filecontents
    python pycode sageblock sagesilent luacode tcblisting Sinput Soutput"""
_BARE_ENVIRONMENT = re.compile(r"\\(end)?(equation|align|gather|multline|eqnarray|displaymath|proof)")


class Parameter(NamedTuple):
    """With an `opening` alone it is a flag such as a star; with a `closing` alone, TeX's delimited kind."""

    opening: str = ""
    closing: Sequence[str] = ()
    default: Sequence[Token] = ()  # if the opening is absent


class Macro(NamedTuple):
    body: Sequence[Token] = ()
    parameters: Sequence[Parameter] = ()
    prefix: Sequence[str] = ()  # what must follow the name, as the bracket in `\def\f(#1){...}`
    alias: str = ""  # the token whose built-in meaning it has, by `\let`


@dataclass
class Branch:
    """An open conditional. Both branches are read of one whose outcome is not known."""

    known: bool
    likely: bool | None = None  # whether this is the branch that TeX would probably take
    defined: set[str] = field(default_factory=set)
    rivals: set[str] = field(default_factory=set)  # defined in the other branch


def written(text: str) -> list[Token]:
    return tokenise(Source("", text))


_STAR, _OPTION = Parameter("*", default=written(FALSE)), Parameter("[", ["]"])


# The commands of LaTeX's kernel that authors build their own from: the number of arguments, and the body.
_KERNEL = {
    name: Macro(written(body), [Parameter()] * count)
    for name, (count, body) in {
        r"\@firstofone": (1, "#1"),
        r"\@firstoftwo": (2, "#1"),
        r"\@secondoftwo": (2, "#2"),
        r"\@gobble": (1, ""),
        r"\@nameuse": (1, r"\csname#1\endcsname"),
        r"\@star@or@long": (1, r"\@ifstar{#1}{#1}"),
        r"\@testopt": (2, r"\@ifnextchar[{#1}{#1[#2]}"),
        r"\new@command": (0, r"\newcommand"),
        r"\renew@command": (0, r"\renewcommand"),
        r"\provide@command": (0, r"\providecommand"),
        r"\@empty": (0, ""),
        r"\operator@font": (0, r"\rm"),
        r"\mathchoice": (4, "#1"),
        r"\texorpdfstring": (2, "#1"),
    }.items()
}


class Definitions:
    """The macros in force. What is defined inside an environment lasts until its end."""

    def __init__(self, expand: Callable[[Sequence[Piece]], list[Token]]) -> None:
        self.macros = dict(_KERNEL)
        self.verbatim = {name + star for name in _VERBATIM.split() for star in ("", "*")}
        self.inert: set[str] = set()  # commands known to need no attention; a definition takes one out
        self.next_is_global = False
        self.branches: list[Branch] = []
        self._expand = expand
        self._groups: list[tuple[str, dict[str, Macro | None]]] = []  # and the meanings to go back to
        verbs = ("New", "Renew", "Provide", "Declare")
        self.commands: dict[str, Callable[[Token, Unread], None]] = {
            **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand"), self._new_command),
            **dict.fromkeys(
                (r"\DeclareRobustCommand", r"\newrobustcmd", r"\renewrobustcmd"), self._new_command
            ),
            **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef", r"\@namedef", r"\csdef"), self._def),
            **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), self._new_environment),
            **dict.fromkeys((r"\NewEnviron", r"\RenewEnviron"), self._environ),
            **{rf"\{v}{e}DocumentCommand": self._document_command for v in verbs for e in ("", "Expandable")},
            **{rf"\{verb}DocumentEnvironment": self._document_environment for verb in verbs},
            **{rf"\{verb}CommandCopy": self._let for verb in verbs},
            **dict.fromkeys((r"\let", r"\LetLtxMacro"), self._let),
            **{rf"\DeclarePairedDelimiter{kind}": self._delimiters for kind in ("", "X", "XPP")},
            **dict.fromkeys((r"\lstnewenvironment", r"\DefineVerbatimEnvironment"), self._new_verbatim),
            **dict.fromkeys((r"\excludecomment", r"\newtcblisting"), self._new_verbatim),
            r"\includecomment": lambda _, unread: self.verbatim.discard(unread.word()),
            r"\DeclareMathOperator": self._operator,
            r"\global": lambda *_: setattr(self, "next_is_global", True),
        }

    def define(self, name: str, macro: Macro | None) -> None:
        lasting, self.next_is_global = self.next_is_global, False
        if name in _KEPT or name in self.commands or len(name) < 2:
            return
        for branch in self.branches[-20:]:
            if branch.likely is False and name in self.macros:
                return
            if name in branch.rivals and not branch.likely and self.meaning(name) != _meaning(macro):
                macro = Macro(alias=f"{FAULT}what {name} means depends on a test that we cannot decide")
            branch.defined.add(name)
        if self._groups and not lasting:
            self._groups[-1][1].setdefault(name, self.macros.get(name))
        self._set(name, macro)

    def meaning(self, text: str) -> object:
        r"""What `\ifx` compares: for anything but a macro, the text of a token."""
        return _meaning(self.macros.get(r"\@empty" if text == r"\empty" else text, Macro(alias=text)))

    def _set(self, name: str, macro: Macro | None) -> None:
        self.inert.discard(name)
        if macro is None:
            self.macros.pop(name, None)
        else:
            self.macros[name] = macro

    def enter(self, group: str) -> None:
        self._groups.append((group, {}))

    def leave(self, group: str) -> None:
        if any(name == group for name, _ in self._groups[-20:]):
            name = None
            while name != group:
                name, earlier = self._groups.pop()
                for command, macro in earlier.items():
                    self._set(command, macro)

    def _new_command(self, command: Token, unread: Unread) -> None:
        name, parameters = _name(unread), _parameters(unread)
        macro = Macro(unread.tokens(), parameters)
        if command.text != r"\providecommand" or name not in self.macros:
            self.define(name, macro)

    def _def(self, command: Token, unread: Unread) -> None:
        name = "\\" + unread.word() if command.text in (r"\@namedef", r"\csdef") else unread.pop().text
        pattern = "\n".join(token.text for token in tokens_of(unread.until("{", limit=100)))
        body = tokens_of(unread.until("}"))
        if command.text in (r"\edef", r"\xdef"):
            body = self._expand(body)
        prefix, *delimiters = (part.split() for part in re.split(r"#\n[1-9]|#$", pattern))
        parameters = [Parameter(closing=end) for end in delimiters[: -1 if pattern[-1:] == "#" else 9]]
        self.next_is_global |= command.text in (r"\gdef", r"\xdef")
        self.define(name, Macro(body, parameters, prefix))

    def _document_command(self, command: Token, unread: Unread) -> None:
        name, specification, body = _name(unread), unread.tokens(), unread.tokens()
        if "Provide" not in command.text or name not in self.macros:
            try:
                self.define(name, Macro(body, list(_specified(specification))))
            except Unreadable:
                self.define(name, None)

    def _let(self, command: Token, unread: Unread) -> None:
        name = unread.pop().text if command.text == r"\let" else unread.word()
        unread.accept("=")
        meaning = unread.pop().text if command.text == r"\let" else unread.word()
        undone = meaning in (r"\relax", r"\undefined", r"\@undefined")
        self.define(name, None if undone else self.macros.get(meaning, Macro(alias=meaning)))

    def _operator(self, _: Token, unread: Unread) -> None:
        name, body = _name(unread), unread.tokens()
        self.define(name, Macro([*written(r"\operatorname{"), *body, *written("}")]))

    def _delimiters(self, command: Token, unread: Unread) -> None:
        """mathtools: the star and the option only set the size, so the author's #1 is our #3."""
        name, custom, framed = _name(unread), "X" in command.text, command.text.endswith("PP")
        parameters = _parameters(unread) if custom else [Parameter()]
        before, left, right = unread.tokens() if framed else [], unread.tokens(), unread.tokens()
        after, inside = unread.tokens() if framed else [], unread.tokens() if custom else written("#1")
        left, right = written(r"\left") + (left or written(".")), written(r"\right") + (right or written("."))
        body = [token for token in (*before, *left, *inside, *right, *after) if token.text != r"\delimsize"]
        for index, token in enumerate(body[1:], 1):
            if body[index - 1].text == "#" and token.text in "1234567":
                body[index] = token.saying(str(int(token.text) + 2))
        self.define(name, Macro(body, [_STAR, _OPTION, *parameters]))

    def _new_verbatim(self, command: Token, unread: Unread) -> None:
        unread.optional()
        self.verbatim.add(unread.word())

    def _new_environment(self, _: Token, unread: Unread) -> None:
        name, parameters = _name(unread), _parameters(unread)
        self._environment(name, parameters, unread.tokens(), unread.tokens())

    def _document_environment(self, _: Token, unread: Unread) -> None:
        name, specification, opening, closing = _name(unread), *(unread.tokens() for _ in range(3))
        takes_body = spelled(specification).endswith("b")
        parameters = list(_specified(specification[:-1] if takes_body else specification))
        if takes_body:
            self._around(name, parameters, opening + closing, ["#", str(len(parameters) + 1)])
        else:
            self._environment(name, parameters, opening, closing)

    def _environ(self, _: Token, unread: Unread) -> None:
        name, parameters = _name(unread), _parameters(unread)
        self._around(name, parameters, unread.tokens(), [r"\BODY"])

    def _around(self, name: str, parameters: list[Parameter], code: list[Token], body: list[str]) -> None:
        """An environment that takes its body as an argument. One that buries it is left undefined."""
        texts, depth = [token.text for token in code], 0
        for index, text in enumerate(texts):
            if texts[index : index + len(body)] == body and not depth:
                return self._environment(name, parameters, code[:index], code[index + len(body) :])
            depth += (text == "{") - (text == "}")
        return None

    def _environment(
        self, name: str, parameters: list[Parameter], opening: list[Token], closing: list[Token]
    ) -> None:
        if _opens_verbatim(opening, self.verbatim):
            self.verbatim.add(name)
            return
        self.verbatim.discard(name)
        mark = Token("", False, Source("", ""), 0, 0)
        self.define(BEGIN + name, Macro([mark.saying(OPENS + name), *_spelled_out(opening)], parameters))
        self.define(END + name, Macro([*_spelled_out(closing), mark.saying(CLOSES + name)]))


def _meaning(macro: Macro | None) -> object:
    return macro and (macro.alias or ([token.text for token in macro.body], len(macro.parameters)))


def _opens_verbatim(opening: list[Token], verbatim: set[str]) -> bool:
    """Whether it always does: one that hides its body only under a switch is read."""
    code = spelled(opening)
    opened = {*re.findall(r"\\begin ?\{([^{}]*)\}|$", code), *re.findall(r"\\([A-Za-z]+)", code)}
    return bool(opened & verbatim - set(re.findall(r"\\end ?\{([^{}]*)\}", code))) and r"\if" not in code


def _spelled_out(code: list[Token]) -> Iterator[Token]:
    r"""In a definition, `\align` stands for `\begin{align}`."""
    for token in code:
        bare = _BARE_ENVIRONMENT.fullmatch(token.text)
        yield token.saying((END if bare[1] else BEGIN) + bare[2]) if bare else token


def _name(unread: Unread) -> str:
    unread.accept("*")
    return unread.word()


def _parameters(unread: Unread) -> list[Parameter]:
    count = spelled(tokens_of(unread.optional() or ()))
    if not re.fullmatch("[0-9]?", count):
        raise Unreadable("the number of arguments must be one digit")
    parameters = [Parameter()] * int(count or 0)
    if parameters and (default := unread.optional()) is not None:
        parameters[0] = _OPTION._replace(default=tokens_of(default))
    return parameters


def _specified(specification: list[Token]) -> Iterator[Parameter]:
    """xparse's letters. A capital has a default."""
    stream, absent = Stream(specification), written(NO_VALUE)
    while stream:
        letter = stream.pop().text
        match letter.lower():
            case "+" | "!":
                pass
            case "m":
                yield Parameter()
            case "s" | "t":
                yield _STAR._replace(opening="*" if letter == "s" else spelled(stream.argument()))
            case "o" | "g" | "d" | "r" as kind:
                brackets = {"o": "[]", "g": "{}"}.get(kind) or (stream.pop().text, stream.pop().text)
                yield Parameter(brackets[0], [brackets[1]], stream.argument() if letter.isupper() else absent)
            case "e" if letter == "e":
                yield from (Parameter(token.text, [""], absent) for token in stream.argument())
            case _:
                raise Unreadable(f"{letter} is a kind of argument that is not read")


def argument(parameter: Parameter, call: Token, unread: Unread) -> Sequence[Piece]:
    opening, closing, default = parameter
    if opening and not unread.accept(opening):
        return [Token(token.text, token.spaced, call.source, call.start, call.length) for token in default]
    if opening and not closing:
        return [call.saying(TRUE)]
    if not closing or not closing[0]:
        return unread.argument()
    taken = unread.until(closing[0], opening if opening not in ("[", "{", closing[0]) else None)
    if not all(map(unread.accept, closing[1:])):
        raise Unreadable("its use does not match its definition")
    return taken
