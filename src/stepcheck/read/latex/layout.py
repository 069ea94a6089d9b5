"""Tokens to atoms: decoration goes, spellings are unified, and each command takes its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from stepcheck.read.latex import bars, fonts, physics
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    BLOCK,
    GIVEN,
    GROUP,
    HYPERGEOMETRIC,
    MAX_NESTING,
    MAX_TOKENS,
    TAG,
    TEXT,
    Atom,
    Atoms,
    Gap,
    outside,
    texts,
)
from stepcheck.read.latex.macros import BEGIN, END
from stepcheck.read.latex.tokens import (
    ANNOTATION,
    FAULT,
    Stream,
    Token,
    Unreadable,
    spelled,
)
from stepcheck.read.latex.unicode import in_latex
from stepcheck.read.latex.vocabulary import commands

_IGNORED_WITH_ARGUMENT = commands(
    """label color vphantom vspace index footnote noalign marginnote marginpar todo cline rowcolor cellcolor
    require"""
)
_BLANKS = commands("phantom hphantom hspace mspace")
_TRANSPARENT = commands(
    """boxed Aboxed fbox ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner mathit
    mathnormal smash lefteqn shoveleft shoveright mathclap mathllap mathrlap cancel bcancel xcancel
    alert substack emphbox highlight mathpunct vcenter"""
)
_DELIMITERS = {*words.BRACKETS, *words.CLOSING, *".|/<>", r"\|", GIVEN}
_OPENED = {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle"}
_CLOSED = {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"}
_SIZES = re.compile(r"\\(?:[bB]igg?([lrm]?)|middle)")
_ALIGNMENTS = re.compile(
    r"((fl)?align(ed)?(at)?|split|gather(ed)?|multlined?|(IEEE)?eqnarray|(sub)?equations?|d(isplay)?math|empheq)\*?"
)
_ARITIES = {r"\frac": 2, r"\binom": 2, "^": 1, "_": 1, r"\pmod": 1} | dict.fromkeys(words.ACCENTS, 1)
_OF_ONE_ARGUMENT = (
    fonts.UPRIGHT | fonts.PROSE | fonts.BOLD.keys() | words.ALPHABETS.keys() | _TRANSPARENT | {r"\sqrt"}
)
_TYPED_WORDS = frozenset(
    w for w in words.KNOWN_WORDS if (len(w) > 2 and w[0] != "a") or w in ("ln", "tr", "Tr", "Pr", "KL")
) | {"arctan", "arcsin", "arccos", "sqrt", "abs"}
_PLAINEST_WORDS = ("sin", "cos", "tan", "log", "exp", "sinh", "cosh", "tanh")  # these need no bracket
_INITIALS = frozenset(word[0] for word in _TYPED_WORDS)
_NEGATED = {">": r"\le", "<": r"\ge", r"\le": ">", r"\ge": "<", r"\in": r"\notin"}
_CURRENCIES = commands("$ pounds euro") | {"€", "£"}
_REPEATED_INTEGRALS = {r"\iint": 2, r"\iiint": 3, "∬": 2, "∭": 3}


def atoms_of(tokens: Sequence[Token]) -> Atoms:
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"the formula is longer than {MAX_TOKENS:,} tokens")
    return bars.paired(Reader(in_latex(tokens), 0).read())


def _takes_limits(atoms: Atoms) -> bool:
    word = texts(atoms).replace("\\", "").replace(" ", "")
    return word in words.SELECTORS or atoms[0].text in words.BIG_OPERATORS or word in ("mathbbE", "E", "Pr")


class Reader:
    """Reads one group."""

    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        if depth > MAX_NESTING:
            raise Unreadable(f"the formula is nested more than {MAX_NESTING} levels deep")
        self.stream, self.depth = Stream(tokens), depth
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
            if text.isalnum():
                if not (text in _INITIALS and self.typed_word(token)):
                    self.add(token, text)
            elif handler := _HANDLERS.get(text):
                handler(self, token)
            else:
                self.other(token, text)
        return tuple(self.atoms)

    def typed_word(self, token: Token) -> bool:
        """Takes the cos of cos(x) and the Var of Var[X], typed with no backslash."""
        if not self.stream.peek().isalpha() or (
            self.atoms and self.atoms[-1].text.isalpha() and not token.spaced
        ):
            return False
        word = token.text
        for part in self.stream.pending[:-9:-1]:
            if part.spaced or not part.text.isalpha():
                break
            word += part.text
        after = self.stream.peek(len(word) - 1)
        called = after in ("(", "[", r"\left", r"\big", r"\Big", "^" if len(word) > 2 else "(")
        if word not in _TYPED_WORDS or not (called or (word in _PLAINEST_WORDS and after[-1:].isalnum())):
            return False
        for _ in word[1:]:
            self.stream.pop()
        self.add(
            token,
            "\\" + word if word in words.FUNCTIONS else TEXT,
            label=word * (word not in words.FUNCTIONS),
        )
        return True

    def add(self, token: Token, text: str, *args: Atoms, label: str = "") -> None:
        last = self.stream.last or token
        self.atoms.append(Atom(text, args, self.gap, label, first=token, last=last))
        self.gap, self.after_empty_group = Gap.NONE, False

    def extend(self, atoms: Atoms) -> None:
        if atoms:
            self.atoms += [replace(atoms[0], gap=max(self.gap, atoms[0].gap)), *atoms[1:]]
            self.gap = Gap.NONE

    def inner(self, tokens: Sequence[Token] | None) -> Atoms:
        return Reader(tokens or (), self.depth + 1).read()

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
        elif text in words.IGNORED or text.startswith(ANNOTATION):
            pass
        elif text.startswith(FAULT):
            raise Unreadable(text[1:] or "a NUL character")
        elif text == "}" or text.startswith(END):
            raise Unreadable(f"{text.replace(':', ' ')} closes nothing")
        elif text.startswith(BEGIN):
            self.block(token)
        elif text == "_" and stream.peek(1 if stream.peek() != "{" else 3) == "F":
            self.prescript(token)
        elif text in ("^", "_") and self.is_loose() and re.match(r"(\w|\{\w+\}) ?[CP] ?_", self.ahead()):
            self.combinations(token)
        elif text in _CURRENCIES and (
            stream.peek().isdigit() or (self.atoms and self.atoms[-1].text.isdigit())
        ):
            pass
        elif text == ")" and (start := self.modulus_start()) is not None:
            self.atoms[start:] = [
                replace(self.atoms[start], text=r"\pmod", args=(tuple(self.atoms[start + 2 :]),))
            ]
        elif text in ("^", "_") and (count := self.unbraced_digits(text)):
            self.add(token, text, self.inner([stream.pop() for _ in range(count)]))
        elif text == "*" and stream.accept("*"):
            stream.push([token.saying("^")])
        elif text == r"\not" and (opposite := _NEGATED.get(words.SYNONYMS.get(stream.peek(), stream.peek()))):
            self.add(stream.pop(), opposite)
        elif text in _ARITIES:
            arguments = [self.argument() for _ in range(_ARITIES[text])]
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
        elif text == "." and stream.peek() == stream.peek(1) == ".":
            while stream.accept("."):
                pass
            self.add(token, r"\dots")
        elif text == ":" and stream.peek() == "&" and stream.peek(1) == "=":
            self.add(stream.pop(), "&")
            self.add(stream.pop(), words.DEFINES)
        elif (text + stream.peek()) in (":=", "=:", "<=", ">=", r"\not=", "=="):
            pair = text + stream.pop().text
            self.add(token, {"<=": r"\le", ">=": r"\ge", r"\not=": r"\ne", "==": "?="}.get(pair, pair))
        else:
            self.add(token, text)

    def unbraced_digits(self, script: str) -> int:
        """How many tokens 2^10, 2^-1 and log_10 mean for their script, though TeX takes only one."""
        if not self.atoms or not (found := re.match(r"-\d+|\d\d+(?![\d^])", self.ahead())):
            return 0
        base = self.atoms[-1].text
        if script == "_":
            return 2 * (base == r"\log" and found[0].startswith("10"))
        return len(found[0]) * (base.isdigit() or (found[0][1] == "0" and found[0][0] != "-"))

    def is_loose(self) -> bool:
        """Whether nothing comes just before a script that could take it."""
        if not self.atoms or self.gap is Gap.SHOWN or self.after_empty_group:
            return True
        return self.atoms[-1].text in words.OPERATORS | words.RELATIONS | {"&", "(", "["}

    def combinations(self, token: Token) -> None:
        """ⁿCₖ, and ⁿPₖ, which is k! times as much."""
        total, letter = self.argument(), self.stream.pop()
        self.stream.pop()
        chosen = self.argument()
        self.add(token, r"\binom", total, chosen)
        if letter.text == "P":
            self.add(token, GROUP, chosen)
            self.add(token, "!")

    def prescript(self, token: Token) -> None:
        """The 2 of ₂F₁, if nothing that could take it as a subscript comes just before it."""
        loose = self.is_loose()
        above = self.argument()
        if loose and self.stream.peek() == "F" and self.stream.peek(1) == "_":
            self.stream.pop(), self.stream.pop()
            self.add(token, HYPERGEOMETRIC, above, self.argument())
        else:
            self.add(token, "_", above)

    def modulus_start(self) -> int | None:
        """Where the "(mod n" that the atoms end with starts."""
        recent = range(len(self.atoms) - 3, max(-1, len(self.atoms) - 9), -1)
        return next(
            (at for at in recent if (self.atoms[at].text, self.atoms[at + 1].text) == ("(", r"\bmod")), None
        )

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
        atoms = self.inner(self.stream.until("}"))
        self.after_empty_group = not atoms
        if len(atoms) == 1 and len(atoms[0].args) == 2:  # the braces of {a \over b} belong to it
            atoms = (replace(atoms[0], first=token, last=self.stream.last or token),)
        self.place(token, atoms)

    def place(self, token: Token, atoms: Atoms) -> None:
        """Braces are invisible, so they stay only where they could change the meaning."""
        outer = outside(atoms)
        balance = sum((atom.text in words.BRACKETS) - (atom.text in words.CLOSING) for atom in atoms)
        before = [atom.text for atom in self.atoms[-3:] if atom.text not in ("^", "_")]
        is_argument = bool(before) and (before[-1][1:] in words.FUNCTIONS or before[-1] in ("/", r"\det"))
        is_argument |= bool(self.atoms) and self.takes_arguments(token)
        scripted = len(outer) > 1 and self.stream.peek() in ("^", "!") and not set(outer[1:]) <= {"_", "'"}
        scripted &= outer[:1] not in ([r"\d"], [r"\partial"])  # the {dz}² of a derivative
        scripted |= "^" in outer and self.stream.peek() == "^"
        layout = balance or any(text in words.RELATIONS or text in ("&", r"\\") for text in outer)
        if outer == [","] and self.atoms and self.atoms[-1].text.isdigit():
            self.add(token, "{,}")
        elif outer and not layout and (is_argument or scripted or words.SIGNS & set(outer[1:-1])):
            self.add(token, GROUP, atoms)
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
        self.add(token, r"\sqrt", self.argument(), index)

    def block(self, token: Token) -> None:
        stream, name = self.stream, token.text.removeprefix(BEGIN)
        body = Stream(stream.until(END + name, token.text))
        if name.startswith(("aligned", "gathered", "array")) and body.peek(2) == "]":
            body.optional()
        if name.endswith("matrix*"):
            body.optional()
        if name.startswith(("array", "subarray", "alignat", "alignedat", "IEEE", "empheq")):
            body.optional()
            body.argument()
        alone = not self.atoms and all(
            rest.text in ".," or len(rest.text) > 1 for rest in stream.pending[-1:]
        )
        content = self.inner(body.pending[::-1])
        braced = bool(self.atoms) and self.atoms[-1].text == r"\{"
        if (_ALIGNMENTS.fullmatch(name) and not braced) or (name == "array" and alone) or name == "subarray":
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

    def brace(self, token: Token) -> None:
        content = self.argument()
        if self.stream.accept("_" if "under" in token.text else "^"):
            self.argument()
        self.place(token, content)

    def stacked(self, token: Token) -> None:
        tokens, base = self.stream.argument(), self.argument()
        remark = spelled(tokens)
        if token.text == r"\underset" and base and _takes_limits(base):
            self.extend(base)
            self.add(token, "_", self.inner(tokens))
        elif token.text != r"\underset" and base and _takes_limits(base):
            self.extend(base)
            self.add(token, "^", self.inner(tokens))
        elif len(base) > 1 and not words.RELATIONS & set(outside(base)):
            self.place(token, base)  # a term with a note
        elif len(base) != 1 or base[0].text not in words.RELATIONS:
            self.add(token, token.text, base, self.inner(tokens))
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
        word = "".join(part.text for part in tokens)
        if (
            token.text in (r"\mathop", r"\mathit")
            and word.isalpha()
            and (len(word) > 2 or word in words.KNOWN_WORDS or (word.istitle() and len(word) > 1))
        ):
            self.stream.push([token.saying(r"\operatorname"), token.saying("{"), *tokens, token.saying("}")])
        else:
            self.place(token, self.inner(tokens))

    def integrals(self, token: Token) -> None:
        self.stream.accept(r"\limits")
        region = self.argument() if self.stream.accept("_") else ()
        for _ in range(_REPEATED_INTEGRALS[token.text]):
            self.add(token, r"\int")
            if region:
                self.add(token, "_", region)

    def degree(self, token: Token) -> None:
        self.add(token, "^", self.inner([token.saying(r"\circ")]))

    def modulo(self, token: Token) -> None:
        self.add(token, r"\bmod")

    def replaced(self, token: Token) -> None:
        """What is struck out, with an arrow to its value, is still what the formula says."""
        self.stream.argument()
        self.transparent(token)

    def skip(self, token: Token) -> None:
        if length := re.match(r" ?-?[\d.]+ ?(pt|[cm]m|e[mx]|in|mu)", self.ahead()):
            del self.stream.pending[-len(length[0].replace(" ", "")) :]
        self.gap = Gap.SHOWN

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
    r"\degree": Reader.degree,
    r"\atop": Reader.infix,
    r"\mod": Reader.modulo,
    r"\cancelto": Reader.replaced,
    **dict.fromkeys(commands("kern mkern hskip mskip"), Reader.skip),
    **dict.fromkeys(_REPEATED_INTEGRALS, Reader.integrals),
    r"\eqno": Reader.number,
    **dict.fromkeys(commands("underbrace overbrace underbracket overbracket"), Reader.brace),
    **dict.fromkeys(commands("overset underset stackrel"), Reader.stacked),
    **dict.fromkeys([*_IGNORED_WITH_ARGUMENT, *_BLANKS, TAG, r"\textcolor", r"\colorbox"], Reader.dropped),
    **dict.fromkeys(_TRANSPARENT, Reader.transparent),
    **fonts.HANDLERS,
    **physics.HANDLERS,
}
