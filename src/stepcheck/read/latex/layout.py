"""Tokens to atoms: decoration goes, spellings are unified, and each command takes its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from stepcheck.read.latex import bars, customary, decorations, environments, fonts, physics, typed
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, GIVEN, GROUP, MAX_NESTING, MAX_TOKENS, Atom, Atoms, Gap, outside
from stepcheck.read.latex.cursor import is_function, refusal, starts_name
from stepcheck.read.latex.macros import BEGIN, END, PICTURE
from stepcheck.read.latex.tokens import ANNOTATION, FAULT, Stream, Token, Unreadable, spelled
from stepcheck.read.latex.unicode import in_latex

_DELIMITERS = {*words.BRACKETS, *words.CLOSING, *".|/<>", r"\|", GIVEN}
_OPENED = {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle"}
_CLOSED = {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"}
_SIZES = re.compile(r"\\(?:[bB]igg?([lrm]?)|middle)")
_ARITIES = {r"\frac": 2, r"\binom": 2, "^": 1, "_": 1, r"\pmod": 1} | dict.fromkeys(words.ACCENTS, 1)
_OF_ONE_ARGUMENT = (
    fonts.UPRIGHT
    | fonts.PROSE
    | fonts.BOLD.keys()
    | words.ALPHABETS.keys()
    | decorations.TRANSPARENT
    | {r"\sqrt"}
)
# After these, braces are taken at their word. Some packages print those of Re and Im.
_SHOW_THEIR_OPERAND = {*words.BIG_OPERATORS, *words.commands("lim Re Im det")}
_ENDS_OF_FACTORS = words.CLOSING | {"!", "'", GROUP, BLOCK} | words.commands("frac sqrt binom e i %")
_NEGATED = {">": r"\le", "<": r"\ge", r"\le": ">", r"\ge": "<", r"\in": r"\notin"}
_REPEATED_INTEGRALS = {r"\idotsint": 1, r"\iint": 2, r"\iiint": 3, "∬": 2, "∭": 3}


def atoms_of(tokens: Sequence[Token]) -> Atoms:
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"the formula is longer than {MAX_TOKENS:,} tokens")
    notes: list[Atom] = []
    return bars.paired((*Reader(typed.unescaped(in_latex(tokens)), 0, notes).read(), *notes))


class Reader:
    """Reads one group."""

    def __init__(self, tokens: Sequence[Token], depth: int, notes: list[Atom]) -> None:
        if depth > MAX_NESTING:
            raise Unreadable(f"the formula is nested more than {MAX_NESTING} levels deep")
        self.stream, self.depth, self.notes = Stream(tokens), depth, notes
        self.atoms: list[Atom] = []
        self.gap = Gap.NONE
        self.after_empty_group = False
        self.lefts: list[tuple[int, str, Token]] = []

    def read(self) -> Atoms:
        while self.stream:
            token = self.stream.pop()
            if token.spaced and not self.gap:
                self.gap = Gap.TYPED
            text = words.SYNONYMS.get(token.text, token.text)
            if self.atoms and self.atoms[-1].args and self.gap < Gap.SHOWN:
                self.mark_cut(text)
            if text.isalnum():
                if not (self.stream.peek().replace(r"\_", "a").isalpha() and typed.word(self, token)):
                    self.add(token, text)
            elif handler := _HANDLERS.get(text):
                handler(self, token)
            else:
                self.other(token, text)
        return tuple(self.atoms)

    @property
    def after_operand(self) -> bool:
        """Whether the last atom can end a factor."""
        last = self.atoms[-1].text if self.atoms else ""
        if last in ("^", "_"):
            owner = next((atom.text for atom in self.atoms[:-4:-1] if atom.text not in ("^", "_")), "")
            return bool(owner) and owner not in words.BIG_OPERATORS and not is_function(owner)
        return last.isdigit() or last in _ENDS_OF_FACTORS or starts_name(last)

    def mark_cut(self, text: str) -> None:
        """Notes that `text` goes on with a number of which an argument without braces took one digit."""
        before = self.atoms[-1]
        if before.last.text.isdigit() and (self.stream.peek() if text == "." else text).isdigit():
            if before.text in (r"\frac", r"\binom"):
                self.gap = Gap.SEAM
            elif before.text in ("^", "_", r"\sqrt") and not self.gap:
                self.gap = Gap.CUT

    def add(self, token: Token, text: str, *args: Atoms, label: str = "") -> None:
        last = self.stream.last or token
        self.atoms.append(Atom(text, args, self.gap, label, first=token, last=last))
        self.gap, self.after_empty_group = Gap.NONE, False
        if text == r"\quad" and "[" in (recent := [atom.text for atom in self.atoms[-40:]]):
            self.gap = Gap.SHOWN if recent.count("[") > recent.count("]") else Gap.NONE  # it may part entries

    def extend(self, atoms: Atoms) -> None:
        if atoms:
            self.atoms += [replace(atoms[0], gap=max(self.gap, atoms[0].gap)), *atoms[1:]]
            self.gap = Gap.NONE

    def inner(self, tokens: Sequence[Token] | None) -> Atoms:
        return Reader(tokens or (), self.depth + 1, self.notes).read()

    def argument(self) -> Atoms:
        return self.inner(self.whole_argument())

    def whole_argument(self) -> list[Token]:
        """TeX lets `x_\\mathrm{max}` and `x^\\frac12` through."""
        tokens = self.stream.argument()
        if len(tokens) == 1 and self.stream.last is tokens[0] and len(text := tokens[0].text) > 1:
            text = words.SYNONYMS.get(text, text)
            if (count := _ARITIES.get(text, text in _OF_ONE_ARGUMENT)) and self.depth <= MAX_NESTING:
                self.depth += 1
                for _ in range(count):
                    tokens += [tokens[0].saying("{"), *self.whole_argument(), tokens[0].saying("}")]
                self.depth -= 1
        return tokens

    def other(self, token: Token, text: str) -> None:
        stream = self.stream
        if text in words.SPACES:
            self.gap = Gap.SHOWN
            if text != r"\," and stream.peek() in words.SPACES and stream.peek(1) in words.SPACES:
                self.add(token, r"\quad")
        elif text in words.IGNORED or text.startswith(ANNOTATION) or self.ends_proof(text):
            pass
        elif text == PICTURE:
            self.add(token, r"\includegraphics")
        elif text.startswith(FAULT):
            raise Unreadable(text[1:] or "a NUL character")
        elif text == "}" or text.startswith(END):
            raise Unreadable(f"{text.replace(':', ' ')} closes nothing")
        elif text.startswith(BEGIN):
            environments.block(self, token)
        elif text in typed.SIGNS and typed.shorthand(self, token, text):
            pass
        elif text == r"\not" and (opposite := _NEGATED.get(words.SYNONYMS.get(stream.peek(), stream.peek()))):
            self.add(stream.pop(), opposite)
        elif text in _ARITIES:
            if text == r"\frac" and stream.peek().isdigit() and stream.peek(1) == "0":
                self.gap = Gap.SEAM  # nobody means 1/0 by \frac 10 x
            if text in words.ACCENTS:
                arguments = [self.inner(fonts.dotted(self.whole_argument()))]
            else:
                arguments = [self.argument() for _ in range(_ARITIES[text])]
            if text == "^" and self.atoms and self.atoms[-1].text not in ("e", r"\e"):
                arguments = [fonts.plain_transpose(arguments[0])]
            if arguments[0] or text not in ("^", "_"):
                self.add(token, text, *arguments)
        elif size := _SIZES.fullmatch(text):
            bracket = self.delimiter()
            if size[1] in ("l", "r"):
                bracket = (_OPENED if size[1] == "l" else _CLOSED).get(bracket, bracket)
            elif size[1] is not None and bracket in "<>":
                bracket = (_OPENED | _CLOSED)[bracket]
            if bracket != ".":
                self.add(token, bracket)
        elif not (words.is_unknown(text) and customary.expanded(self, token, text)):
            self.add(token, text)

    def ends_proof(self, text: str) -> bool:
        apart = self.gap is Gap.SHOWN and self.after_operand
        return text in (r"\square", r"\Box") and apart and self.stream.peek()[:5] in ("", r"\end:")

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
            self.add(token, _OPENED.get(bracket, bracket))

    def right(self, token: Token) -> None:
        bracket = self.delimiter()
        start, opening, left = self.lefts.pop() if self.lefts else (len(self.atoms), ".", token)
        if bracket in ("|", r"\rvert", "]") and opening in ".[" and self.stream.peek() in ("_", "^"):
            if opening == "." and start < len(self.atoms) and self.atoms[-1].text not in words.RELATIONS:
                self.atoms.insert(start, Atom("[", gap=self.atoms[start].gap, first=left, last=left))
                opening = "["
            self.add(token, "]" if opening == "[" else "|")
        elif bracket != ".":
            self.add(token, _CLOSED.get(bracket, bracket))

    def group(self, token: Token) -> None:
        is_plain = self.stream.peek().isdigit()  # in 1{\color{red} 2}, the braces have a purpose
        atoms = self.inner(self.stream.until("}"))
        self.after_empty_group = not atoms
        if len(atoms) == 1 and len(atoms[0].args) == 2:  # the braces of {a \over b} belong to it
            atoms = (replace(atoms[0], first=token, last=self.stream.last or token),)
        if is_plain:
            decorations.set_off(self, token, atoms)
        else:
            self.place(token, atoms)

    def place(self, token: Token, atoms: Atoms) -> None:
        """Braces are invisible, so they stay only where they could change the meaning."""
        outer = outside(atoms)
        balance = sum((atom.text in words.BRACKETS) - (atom.text in words.CLOSING) for atom in atoms)
        before = [atom.text for atom in self.atoms[-3:] if atom.text not in ("^", "_")]
        is_argument = bool(before) and (before[-1][1:] in words.FUNCTIONS or before[-1] in ("/", r"\det"))
        is_argument |= (of_macro := bool(self.atoms) and self.takes_arguments(token))
        scripted = len(outer) > 1 and self.stream.peek() in ("^", "!") and not set(outer[1:]) <= {"_", "'"}
        scripted &= outer[:1] not in ([r"\d"], [r"\partial"])  # the {dz}² of a derivative
        scripted |= "^" in outer and self.stream.peek() == "^"
        cells = not of_macro and not {"&", r"\\"}.isdisjoint(outer)  # a macro's may be those of a matrix
        layout = balance or cells or not words.RELATIONS.isdisjoint(outer)
        is_sum = not words.SIGNS.isdisjoint(outer[1:-1])
        if outer == [","] and self.atoms and self.atoms[-1].text.isdigit():
            self.add(token, "{,}")
        elif outer and not layout and (is_argument or scripted or is_sum):
            bare = is_sum or (not is_argument and "^" not in outer and outer[0] not in words.BRACKETS)
            bare &= token.text in ("{", r"\textcolor") and not of_macro
            bare &= not before or before[-1] not in _SHOW_THEIR_OPERAND
            self.add(token, GROUP, (replace(atoms[0], gap=Gap.BARE), *atoms[1:]) if bare else atoms)
        else:
            self.extend(atoms)

    def takes_arguments(self, token: Token) -> bool:
        """Whether the group at `token` belongs to a macro whose definition we lack."""
        head = next((atom for atom in reversed(self.atoms[-4:]) if atom.text != GROUP), self.atoms[-1])
        return token.text == "{" and words.is_unknown(head.text)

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
        text = {r"\over": r"\frac", r"\choose": r"\binom"}.get(token.text, token.text)
        self.atoms.append(Atom(text, (above, below), first=above[0].first, last=below[-1].last))

    def root(self, token: Token) -> None:
        index = self.inner(self.stream.optional())
        under = typed.bracket(self.stream) if self.stream.peek() == "(" else self.whole_argument()
        self.add(token, r"\sqrt", self.inner(under), index)

    def generic_fraction(self, token: Token) -> None:
        left, _, rule, _ = (spelled(self.stream.argument()) for _ in range(4))
        if (left, rule[:1]) not in (("", ""), ("(", "0")):
            raise refusal(Atom(token.text, first=token, last=token))
        self.add(token, r"\binom" if left else r"\frac", self.argument(), self.argument())

    def split_fraction(self, token: Token) -> None:
        self.stream.push([*self.stream.argument(), *self.stream.argument()])

    def ahead(self) -> str:
        return spelled(self.stream.pending[:-12:-1])

    def integrals(self, token: Token) -> None:
        self.stream.accept(r"\limits")
        region = self.argument() if self.stream.accept("_") else ()
        for _ in range(_REPEATED_INTEGRALS[token.text]):
            self.add(token, r"\int")
            if region:
                self.add(token, "_", region)


_HANDLERS: dict[str, Callable[[Reader, Token], None]] = {
    "{": Reader.group,
    r"\left": Reader.left,
    r"\right": Reader.right,
    r"\mleft": Reader.left,
    r"\mright": Reader.right,
    r"\over": Reader.infix,
    r"\choose": Reader.infix,
    r"\sqrt": Reader.root,
    r"\atop": Reader.infix,
    r"\genfrac": Reader.generic_fraction,
    **dict.fromkeys(words.commands("splitfrac splitdfrac"), Reader.split_fraction),
    r"\\": environments.row_end,
    **dict.fromkeys(_REPEATED_INTEGRALS, Reader.integrals),
    **decorations.HANDLERS,
    **fonts.HANDLERS,
    **physics.HANDLERS,
}
