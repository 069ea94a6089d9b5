"""Tokens to atoms: decoration goes, spellings are unified, and each command takes its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from stepcheck.read.latex import physics
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    BLOCK,
    GROUP,
    MAX_NESTING,
    MAX_TOKENS,
    TAG,
    TEXT,
    Atom,
    Atoms,
    Gap,
    with_depths,
)
from stepcheck.read.latex.macros import BEGIN, END
from stepcheck.read.latex.tokens import (
    ANNOTATION,
    FAULT,
    PARAGRAPH,
    Stream,
    Token,
    Unreadable,
    spelled,
)
from stepcheck.read.latex.vocabulary import commands

_SPACES = commands(", ; : > thinspace medspace thickspace enspace enskip space") | {"~", "\\ "}
_IGNORED = commands(
    """! displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere qed relax protect strut
    mathstrut allowbreak nobreak negthinspace negmedspace negthickspace small footnotesize normalsize large
    Large LARGE scriptsize tiny it mit xspace hline / displaybreak pause centering"""
) | {PARAGRAPH}
_IGNORED_WITH_ARGUMENT = commands("label color vphantom vspace index footnote noalign")
_BLANKS = commands("phantom hphantom hspace mspace")
_TRANSPARENT = commands(
    """boxed Aboxed fbox ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner mathit
    mathnormal smash lefteqn shoveleft shoveright mathclap mathllap mathrlap cancel bcancel xcancel
    alert substack"""
)
_UPRIGHT = commands("mathrm operatorname mathsf mathtt mathup")
_PROSE = commands(
    "text textrm textnormal textup textit textbf textsf emph mbox hbox qq intertext shortintertext"
)
_DELIMITERS = {*words.BRACKETS, *words.CLOSING, *".|/<>", *commands("| lVert rVert Vert mid")}
_SIZES = re.compile(r"\\(?:[bB]igg?([lrm]?)|middle)")
_ALIGNMENTS = re.compile(
    r"((fl)?align(ed)?(at)?|split|gather(ed)?|multlined?|(IEEE)?eqnarray|(sub)?equations?|d(isplay)?math)\*?"
)
_ARITIES = {r"\frac": 2, r"\binom": 2, "^": 1, "_": 1, r"\mathbb": 1}
_ARITIES |= dict.fromkeys([*words.ACCENTS, *words.ALPHABETS], 1)
_TRUSTED_LETTERS = {"d": r"\d", "e": r"\e", "i": r"\i", "j": r"\i", "D": "D", "O": "O", "B": "B"}


def atoms_of(tokens: Sequence[Token]) -> Atoms:
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"the formula is longer than {MAX_TOKENS:,} tokens")
    return Reader(tokens, 0).read()


class Reader:
    """Reads one group."""

    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        if depth > MAX_NESTING:
            raise Unreadable(f"the formula is nested more than {MAX_NESTING} levels deep")
        self.stream, self.depth = Stream(tokens), depth
        self.atoms: list[Atom] = []
        self.gap = Gap.NONE
        self.lefts: list[tuple[int, str, Token]] = []

    def read(self) -> Atoms:
        while self.stream:
            token = self.stream.pop()
            if token.spaced and not self.gap:
                self.gap = Gap.TYPED
            text = words.SYNONYMS.get(token.text, token.text)
            if text.isalnum():
                self.add(token, text)
            elif handler := _HANDLERS.get(text):
                handler(self, token)
            else:
                self.other(token, text)
        return tuple(self.atoms)

    def add(self, token: Token, text: str, *args: Atoms, label: str = "") -> None:
        last = self.stream.last or token
        self.atoms.append(Atom(text, args, self.gap, label, first=token, last=last))
        self.gap = Gap.NONE

    def extend(self, atoms: Atoms) -> None:
        if atoms:
            self.atoms += [replace(atoms[0], gap=max(self.gap, atoms[0].gap)), *atoms[1:]]
            self.gap = Gap.NONE

    def inner(self, tokens: Sequence[Token] | None) -> Atoms:
        return Reader(tokens or (), self.depth + 1).read()

    def argument(self) -> Atoms:
        tokens = self.stream.argument()
        if len(tokens) == 1 and self.stream.last is tokens[0]:
            # TeX lets `x_\mathrm{max}` and `x^\frac12` through.
            text = words.SYNONYMS.get(tokens[0].text, tokens[0].text)
            for _ in range(_ARITIES.get(text, text in _UPRIGHT | _PROSE | {r"\sqrt"}) * (len(text) > 1)):
                tokens += [tokens[0].saying("{"), *self.stream.argument(), tokens[0].saying("}")]
        return self.inner(tokens)

    def other(self, token: Token, text: str) -> None:
        stream = self.stream
        if text in _SPACES:
            self.gap = Gap.SHOWN
            if text != r"\," and stream.peek() in _SPACES and stream.peek(1) in _SPACES:
                self.add(token, r"\quad")
        elif text in _IGNORED or text.startswith(ANNOTATION):
            pass
        elif text.startswith(FAULT):
            raise Unreadable(text[1:] or "a NUL character")
        elif text == "}" or text.startswith(END):
            raise Unreadable(f"{text.replace(':', ' ')} closes nothing")
        elif text.startswith(BEGIN):
            self.block(token)
        elif text in _ARITIES:
            self.add(token, text, *(self.argument() for _ in range(_ARITIES[text])))
        elif size := _SIZES.fullmatch(text):
            bracket = self.delimiter()
            bracket = {"l": r"\lvert", "r": r"\rvert"}.get(size[1], "|") if bracket == "|" else bracket
            if bracket != ".":
                self.add(token, bracket)
        elif text == "." and stream.peek() == stream.peek(1) == ".":
            while stream.accept("."):
                pass
            self.add(token, r"\dots")
        elif (text + stream.peek()) in (":=", "=:", "<=", ">=", r"\not=", "=="):
            pair = text + stream.pop().text
            self.add(token, {"<=": r"\le", ">=": r"\ge", r"\not=": r"\ne", "==": "?="}.get(pair, pair))
        else:
            self.add(token, text)

    def delimiter(self) -> str:
        text = spelled(self.stream.argument())
        text = words.SYNONYMS.get(text, text)
        if text not in _DELIMITERS:
            raise Unreadable(f"{text[:20]} is not a bracket")
        return text

    def left(self, token: Token) -> None:
        bracket = self.delimiter()
        self.lefts.append((len(self.atoms), bracket, token))
        if bracket != ".":
            self.add(token, {"|": r"\lvert", "<": r"\langle"}.get(bracket, bracket))

    def right(self, token: Token) -> None:
        bracket = self.delimiter()
        start, opening, left = self.lefts.pop() if self.lefts else (len(self.atoms), ".", token)
        if bracket in ("|", r"\rvert", "]") and opening in ".[" and self.stream.peek() in ("_", "^"):
            if opening == "." and start < len(self.atoms):
                self.atoms.insert(start, Atom("[", gap=self.atoms[start].gap, first=left, last=left))
                opening = "["
            self.add(token, "]" if opening == "[" else "|")
        elif bracket != ".":
            self.add(token, {"|": r"\rvert", ">": r"\rangle"}.get(bracket, bracket))

    def group(self, token: Token) -> None:
        atoms = self.inner(self.stream.until("}"))
        if len(atoms) == 1 and len(atoms[0].args) == 2:  # the braces of {a \over b} belong to it
            atoms = (replace(atoms[0], first=token, last=self.stream.last or token),)
        self.place(token, atoms)

    def place(self, token: Token, atoms: Atoms) -> None:
        """Braces are invisible, so they stay only where they could change the meaning."""
        outer = [atom.text for depth, atom in with_depths(atoms) if depth <= 0]
        balance = sum((atom.text in words.BRACKETS) - (atom.text in words.CLOSING) for atom in atoms)
        before = [atom.text for atom in self.atoms[-3:] if atom.text not in ("^", "_")]
        is_argument = bool(before) and (before[-1][1:] in words.FUNCTIONS or before[-1] == "/")
        scripted = len(outer) > 1 and self.stream.peek() in ("^", "!") and outer[1:] != ["_"]
        layout = balance or any(text in words.RELATIONS or text in ("&", r"\\") for text in outer)
        if outer == [","] and self.atoms and self.atoms[-1].text.isdigit():
            self.add(token, "{,}")
        elif outer and not layout and (is_argument or scripted or words.SIGNS & set(outer[1:-1])):
            self.add(token, GROUP, atoms)
        else:
            self.extend(atoms)

    def infix(self, token: Token) -> None:
        above, self.atoms = tuple(self.atoms), []
        if self.lefts:  # `\left( a \over b \right)`
            start = self.lefts[-1][0] + (self.lefts[-1][1] != ".")
            self.atoms, above = list(above[:start]), above[start:]
            rest = self.stream.until(r"\right", r"\left")
            self.stream.push([token.saying(r"\right")])
        else:
            rest, self.stream.pending = self.stream.pending[::-1], []
        below = self.inner(rest)
        if not above or not below:
            raise Unreadable(f"{token.text} lacks a side")
        text = r"\frac" if token.text == r"\over" else r"\binom"
        self.atoms.append(Atom(text, (above, below), first=above[0].first, last=below[-1].last))

    def root(self, token: Token) -> None:
        index = self.inner(self.stream.optional())
        self.add(token, r"\sqrt", self.argument(), index)

    def block(self, token: Token) -> None:
        stream, name = self.stream, token.text.removeprefix(BEGIN)
        body = Stream(stream.until(END + name, token.text))
        if name.startswith(("aligned", "gathered", "array")) and body.peek(2) == "]":
            body.optional()
        if name.startswith(("array", "alignat", "alignedat", "IEEE")):
            body.argument()
        alone = not self.atoms and all(
            rest.text in ".," or len(rest.text) > 1 for rest in stream.pending[-1:]
        )
        content = self.inner(body.pending[::-1])
        braced = bool(self.atoms) and self.atoms[-1].text == r"\{"
        if (_ALIGNMENTS.fullmatch(name) and not braced) or (name == "array" and alone):
            if name.startswith("multline"):
                content = tuple(atom for atom in content if atom.text != r"\\")
            self.extend(content)
        else:
            if braced and stream.peek() == r"\right" and stream.peek(1) == ".":
                self.atoms.pop()
                name = "cases"
            self.add(token, BLOCK, content, label=name)

    def row_end(self, token: Token) -> None:
        self.stream.accept("*")
        if self.stream.peek() == "[" and re.match(r"\[-?[\d.]+ ?(pt|[cm]m|e[mx]|in|\\)", self.ahead()):
            self.stream.optional()
        self.add(token, r"\\")

    def ahead(self) -> str:
        return spelled(self.stream.pending[:-12:-1])

    def upright(self, token: Token) -> None:
        self.stream.accept("*")
        if token.text == r"\rm":
            tokens, self.stream.pending = self.stream.pending[::-1], []
        else:
            tokens = self.stream.argument()
        plain = [t for t in tokens if t.text not in _SPACES | _IGNORED | _UPRIGHT | {"{", "}", r"\rm"}]
        word = "".join(t.text for t in plain)
        if word in words.FUNCTIONS:
            self.add(token, "\\" + word)
        elif word in _TRUSTED_LETTERS:
            self.add(token, _TRUSTED_LETTERS[word])
        elif token.text in _PROSE or (word.isalpha() and not re.fullmatch("d[a-z]", word)):
            self.prose(token, tokens)
        else:
            self.extend(self.inner(tokens))

    def prose(self, token: Token, tokens: Sequence[Token]) -> None:
        stream, said, formulas = Stream(tokens), "", []
        while stream:
            part = stream.pop()
            if part.text in ("$", r"\("):
                formulas.append(self.inner(stream.until("$" if part.text == "$" else r"\)")))
                said += " $ "
            elif part.text in _SPACES or part.text in (r"\quad", r"\qquad"):
                said += " "
            elif part.text not in ("{", "}", r"\rm"):
                said += " " * part.spaced + part.text
        if token.text.endswith("intertext"):
            self.add(token, r"\\")
            self.add(token, TEXT, *formulas, label=f"({said})")
            self.add(token, r"\\")
        elif said.strip() == "$" and token.text != r"\qq":
            self.extend(formulas[0])
        elif said.strip() in (".", ",", ";"):
            self.add(token, said.strip())
        elif said.strip():
            if token.text == r"\qq":
                self.add(token, r"\quad")
            self.add(token, TEXT, *formulas, label=said.strip())
        else:
            self.gap = Gap.SHOWN

    def brace(self, token: Token) -> None:
        content = self.argument()
        if self.stream.accept("_" if "under" in token.text else "^"):
            self.argument()
        self.place(token, content)

    def stacked(self, token: Token) -> None:
        remark, base = spelled(self.stream.argument()), self.argument()
        if len(base) != 1 or base[0].text not in words.RELATIONS:
            self.add(token, token.text, base)
        elif base[0].text != "=":
            self.add(token, base[0].text)
        elif re.search(r"(?i)def|\\Delta|triangle", remark):
            self.add(token, words.DEFINES)
        else:
            # Any other formula over the sign may say in what sense it holds: in law, in a limit, for x = 0.
            qualified = re.search(
                r"[?!=]|\\(to|rightarrow|ll|gg|approx|cdot)\b|^\W*(\\\w+)?\W*[dD]\W*$", remark
            )
            self.add(token, "?=" if qualified else "=")

    def arrow(self, token: Token) -> None:
        self.stream.optional()
        self.stream.argument()
        self.add(token, r"\to")

    def dropped(self, token: Token) -> None:
        self.stream.accept("*")
        if token.text in (r"\color", r"\textcolor"):
            self.stream.optional()
        size = spelled(self.stream.argument())
        if token.text == TAG:
            self.add(token, TAG, label=size.replace("$", ""))
        elif token.text == r"\hspace" and re.match(
            r"[1-9]\d*\.?\d* ?(cm|em|in)|\d\d+ ?(mm|pt)|0?\.\d+ ?[ci]", size
        ):
            self.add(token, r"\quad")
        elif token.text in _BLANKS:
            self.gap = Gap.SHOWN
        elif token.text in (r"\textcolor", r"\colorbox"):
            self.transparent(token)

    def transparent(self, token: Token) -> None:
        tokens = [part for part in self.stream.argument() if part.text != "$"]
        if token.text == r"\mathop" and "".join(part.text for part in tokens) in words.FUNCTIONS:
            self.add(token, "\\" + "".join(part.text for part in tokens))
        else:
            self.place(token, self.inner(tokens))

    def calligraphic(self, token: Token) -> None:
        self.add(token, r"\mathcal", self.argument())

    def number(self, token: Token) -> None:
        rest, self.stream.pending = self.stream.pending[::-1], []
        self.add(token, TAG, label=spelled(rest).strip("(){} "))


_HANDLERS: dict[str, Callable[[Reader, Token], None]] = {
    "{": Reader.group,
    r"\left": Reader.left,
    r"\right": Reader.right,
    r"\mleft": Reader.left,
    r"\mright": Reader.right,
    r"\over": Reader.infix,
    r"\choose": Reader.infix,
    r"\sqrt": Reader.root,
    r"\xrightarrow": Reader.arrow,
    r"\\": Reader.row_end,
    r"\cal": Reader.calligraphic,
    r"\eqno": Reader.number,
    **dict.fromkeys([*_UPRIGHT, *_PROSE, r"\rm"], Reader.upright),
    **dict.fromkeys(commands("underbrace overbrace underbracket overbracket"), Reader.brace),
    **dict.fromkeys(commands("overset underset stackrel"), Reader.stacked),
    **dict.fromkeys([*_IGNORED_WITH_ARGUMENT, *_BLANKS, TAG, r"\textcolor", r"\colorbox"], Reader.dropped),
    **dict.fromkeys(_TRANSPARENT, Reader.transparent),
    **physics.HANDLERS,
}
