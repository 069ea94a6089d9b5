"""Letters and words: symbols, constants, entries of lists, and the notation that a name may start."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_letters
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import arrays, calls, functions, probability, special, superscripts
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, TEXT, Atom, Atoms, Gap, listed, outside, split, texts, walk
from stepcheck.read.latex.cursor import Cursor, label, mentions, refusal, starts_name
from stepcheck.read.latex.ranks import Rank
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import EULER, ONES, PI, ZEROS, E, I, Name, Node, Op, call, multiplied, symbol
from stepcheck.read.latex.vocabulary import is_letter
from stepcheck.read.latex.written import Written, keys_in, read_name

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

__all__ = ["keys_in", "read_name"]

CONSTANTS = {"e": E, "i": I, "pi": PI}
_CONSTANT_WORDS = ("const", "constant", "constants", "cst", "cte", "Const")
# Most letters are plain symbols if nothing is attached to them.
_SPECIAL = {*CONSTANTS, "j", "d", "E", "gamma", "delta", "Delta"}
_ORDINARY = {
    text: Name(letter).key
    for text in (*ascii_letters, *words.LETTERS)
    if (letter := text.lstrip("\\")) not in _SPECIAL
}
_AFTER_NAME = frozenset({"_", "^", "'", "(", "[", r"\{", GROUP})
_INDEX_LETTERS = frozenset("ijklmnpq")


def starts_operator(parser: Parser) -> bool:
    """Whether a word such as tr, det or 𝔼 comes next."""
    if not parser or not starts_name(parser.peek()):
        return False
    word = texts([parser.atom]).lstrip("\\")
    return word in words.KNOWN_WORDS or word in words.SELECTORS or word in ("mathbbE", "mathbbP")


def named(parser: Parser) -> Node:
    """The symbol, constant or call that starts with a letter or a word, with its exponent."""
    first = parser.atom
    if first.text.isupper() and parser.peek(2) == "^" and _is_segment(parser):
        return multiplied(*(symbol(_ORDINARY.get(text := parser.take().text, text)) for _ in range(2)))
    if first.text in _ORDINARY and parser.peek(1) not in _AFTER_NAME:
        return Node(Op.SYMBOL, (), _ORDINARY[parser.take().text])
    if first.text in words.ACCENTS and (node := _under_accent(parser)):
        return node
    prefix = _prefix(parser)
    first = parser.atom
    before = parser.peek(-1)
    written = read_name(parser)
    written = settled(parser, written.changed(prefix=prefix) if prefix else written)
    if written.word in _CONSTANT_WORDS:
        return symbol("const")
    for notation in (special.notation, probability.notation, arrays.notation, functions.selection):
        if node := notation(parser, written, first):
            return node
    _vet_word(parser, written, first, before)
    node = calls.called(parser, written, first) or lone(parser, written)
    if node.op is Op.APPLY and texts(written.exponent or ()) == "-1" and parser.rank(node) is Rank.SCALAR:
        parser.guess(f"nothing is known of the inverse of {written.name.letter}")
        return node._replace(text=node.name._replace(tag="-1").key)
    return node if written.exponent is None else parser.raised(node, written.exponent)


def _is_segment(parser: Parser) -> bool:
    """Whether the square of AB² is that of the length AB."""
    step, pair = parser.step, parser.peek() + parser.peek(1)
    if (
        not parser.scope.lenient
        or pair not in step.segments
        or texts(parser.atoms[parser.position + 2].args[0]) != "2"
    ):
        return False
    alone = not any(is_letter(text) and not text.isupper() for text in step.counts)
    return not any(letter in parser.scope.sorts for letter in pair) and parser.always(
        "segments", len(step.segments) > 1 or alone
    )


def _vet_word(parser: Parser, written: Written, first: Atom, before: str) -> None:
    """Words and unknown macros are names only where nothing else could stand."""
    bracketed = parser.peek() in ("(", "[", r"\{", GROUP)
    if written.undefined:
        harmless = before not in words.CLOSING and (
            bracketed or (parser.scope.lenient and first.text not in parser.step.trailing)
        )
        if first.text not in parser.step.leading and not harmless:
            raise refusal(first)
        parser.guess(f"the macro \\{written.name.letter} is not defined")
    elif first.text == TEXT and not bracketed and not written.subscript and first.words.islower():
        beside = bool(before) and before not in words.OPERATORS and not written.name.prefix
        if beside or parser.starts_factor():
            raise refusal(first)
        if " " in first.words or first.words.endswith("s"):
            parser.guess(f'the words "{first.words[:40]}" may stand for anything')


def _under_accent(parser: Parser) -> Node | None:
    """An accent over more than a name, or a bar that conjugates."""
    atom = parser.atom
    try:
        written = read_name(Cursor([atom]))
    except Unreadable:
        inside = parser.take().args[0]
        is_complex = parser.scope.complex or parser.step.counts["i"] or parser.step.counts[r"\i"]
        if atom.text == r"\bar" and is_complex:
            return superscripts.conjugated(parser, parser.read(inside))
        return parser.opaque([atom.saying(atom.text)], parser.read(inside))
    if atom.text == r"\bar":
        start, written = parser.position, read_name(parser)
        plain = written.changed(accents=written.name.accents[:-1])
        if plain.text in parser.scope.complex:
            node = call("conjugate", lone(parser, plain))
            return node if written.exponent is None else parser.raised(node, written.exponent)
        parser.position = start
    return None


def _prefix(parser: Parser) -> str:
    """The Δ of Δx and the d of dx, unless they are numbers of their own."""
    text = parser.peek()
    if text not in (r"\Delta", r"\delta", "d", r"\d") or not parser.name_end(parser.position + 1):
        return ""
    if text == r"\d":
        return parser.take().text[1:]
    following = parser.atoms[parser.position + 1]
    if (
        text.lstrip("\\") in parser.scope.declared
        or following.gap is Gap.SHOWN
        or (following.text == TEXT and text == "d")
    ):
        return ""
    if text == "d" and (not parser.scope.lenient or "d" in parser.scope.sorts):
        return ""
    if parser.always(text, not parser.step.stands_alone(text)):
        return parser.take().text.lstrip("\\")
    return ""


def settled(parser: Parser, written: Written) -> Written:
    """Moves into the name a superscript that is no power."""
    exponent, name = written.exponent, written.name
    if (
        written.upper
        and not (exponent or parser.scope.lenient or parser.peek() == "(")
        and _is_also_plain(parser, written)
    ):
        return written.changed(tag="")._replace(upper=(), exponent=written.upper)
    if not exponent or (name.letter == "e" and not name.font and not written.subscript):
        return written
    if exponent[0].text == "*":
        if _conjugates(parser, written):
            return written
        return settled(
            parser, written.changed(accents=(*name.accents, "star"))._replace(exponent=exponent[1:] or None)
        )
    if name.tag:
        return written
    if (
        name.letter in ("P", "Q")
        and written.subscript
        and parser.peek() == "("
        and texts(exponent) != "2"
        and exponent[0].text != "("
        and parser.always(
            "Legendre's order", not parser.scope.lenient or written.name.subscript in conventions.DEGREES
        )
    ):
        return written.with_upper(exponent)
    closer = next((at for at, (text) in enumerate(atom.text for atom in exponent) if text in ")]"), 0)
    if (
        exponent[0].text in "(["
        and closer > 1
        and texts(exponent[closer + 1 :]) in ("", "T", r"\top", "2", "-1")
    ):
        index = exponent[1:closer]
        steps = (
            index[0].text.lstrip("\\") in conventions.STEPS or "," in outside(index) or texts(index).isdigit()
        )
        twin = any(re.fullmatch(r"[(\[]\\?\w+[)\]]", script) for script in parser.step.superscripts)
        power = any(
            script.lstrip("\\")[:1] == texts(index)[:1]
            for script in parser.step.superscripts
            if script.isalpha()
        )
        called = bool(written.subscript) and parser.peek() == "("
        if parser.always(
            ("upper index", name.letter), (steps and not power) or twin or called or name.is_bold
        ):
            return written.with_upper(index, exponent[closer + 1 :])
    elif _is_word(parser, exponent, bool(name.subscript or name.accents) and parser.scope.lenient):
        return written.changed(tag=label(exponent))._replace(exponent=None)
    elif _is_upper_index(parser, written):
        return written.with_upper(exponent)
    return written


def _is_also_plain(parser: Parser, written: Written) -> bool:
    """Whether x^{(2)} stands beside x, and no other x^{(n)}, so that it is a power."""
    step = parser.step
    uppers = sum(count for script, count in step.superscripts.items() if script[:1] in "([")
    plain = step.counts[written.name.letter] > uppers == 1 and not (written.name.font or parser.context.bound)
    return plain and parser.always("bracketed power", True)


def _conjugates(parser: Parser, written: Written) -> bool:
    step, name = parser.step, written.name
    if written.text in parser.scope.complex or name.base in parser.scope.complex:
        return True
    if written.changed(accents=(*name.accents, "star")).text in parser.scope.defined:
        return False
    on_brackets = any(
        atom.text == "^" and texts(atom.args[0]) == "*" and row[at - 1].text in ")]"
        for row in step.rows
        for at, atom in enumerate(row)
        if at
    )
    modulus = (
        rf"\lvert{name.letter}" in step.written.replace("\\lvert\\", "\\lvert")
        and r"\rvert^2" in step.written
    )
    imaginary = any(step.counts[text] for text in (r"\Re", r"\Im", r"\ket", r"\bra", r"\i", r"\dagger"))
    if not (on_brackets or modulus or imaginary):
        return False
    return parser.always(
        "a star conjugates",
        on_brackets or imaginary or "-" + name.letter not in step.written.replace("\\", ""),
    )


def _is_word(parser: Parser, exponent: Atoms, labelled: bool) -> bool:
    """As in θ^{new}, β^{OLS} and π_t^e: letters that the step uses nowhere else."""
    word = texts(exponent)
    if len(word) == 1 and word.isalpha():
        return labelled and word not in conventions.EXPONENTS | {"H"} and parser.step.is_only_raised(word)
    if not (len(word) == len(exponent) > 1 and word.isalpha()) or not (
        word.isupper() or (len(word) > 2 and re.search("[aeiou]", word))
    ):
        return False
    raised = "".join(script * count for script, count in parser.step.superscripts.items() if script.isalpha())
    return (
        sum(parser.step.counts[letter] > raised.count(letter) for letter in set(word)) <= (len(word) - 1) // 2
    )


def _is_upper_index(parser: Parser, written: Written) -> bool:
    """As in x^μ beside x_μ, the iterate x^{k+1} of a vector, and the u_i^{n+1} of a difference scheme."""
    exponent, step = written.exponent or (), parser.step
    letters = [atom.text.lstrip("\\") for atom in exponent if is_letter(atom.text)]
    if not letters or texts(exponent).lstrip("-") in ("T", "H"):
        return False
    if len(letters) == len(exponent) and set(letters) <= conventions.TENSOR_INDICES | {
        "alpha",
        "beta",
        "rho",
        "sigma",
        "lambda",
    }:
        lowered = all(step.in_subscripts[atom.text] for atom in exponent) and not set(letters) & set(
            parser.context.bound
        )
        greek = all(len(letter) > 1 for letter in letters)
        if (
            greek
            and (len(letters) > 1 or lowered or letters[0] == "mu")
            and parser.always("tensor", lowered or {"mu", "nu"} <= set(letters))
        ):
            return True
    if not re.fullmatch(r"(\\ell|[nktlijm])([-+](\d|1/2|\\frac12))?", texts(exponent)):
        return False
    if parser.rank(Node(Op.SYMBOL, (), written.text)) is Rank.COLUMN:
        return texts(exponent) != "t" or not parser.starts_factor() or not step.is_only_raised("t")
    marching = letters[0] in "nk" and bool(re.search(r"\\Delta[tx]", step.written))
    return (marching or bool(written.subscript)) and parser.always(
        "upper indices", marching, rarely=not marching
    )


def indices(parser: Parser, written: Written) -> tuple[Node, ...]:
    """Its scripts as numbers; nothing if one is a word or a mere label."""
    if not written.subscript and not written.upper:
        return ()
    if len(written.subscript) == 1 and not written.upper and is_letter(letter := written.subscript[0].text):
        return (symbol(Name(letter.lstrip("\\")).key),)
    context = replace(parser.context, bound=[*parser.context.bound, "e", "i", "j"])  # no constants here
    inner, guesses = type(parser)((), context), context.choices.guesses
    count = len(guesses)
    items = split(written.upper, ",") * bool(written.upper) + (
        _items(parser, written) if written.subscript else []
    )
    found = [
        inner.attempt(item) if item and not any(a.text == TEXT for a in item) else None for item in items
    ]
    doubtful = len(guesses) > count
    del guesses[count:]
    return () if doubtful or None in found else tuple(node for node in found if node)


def _items(parser: Parser, written: Written) -> list[Atoms]:
    """a_{ij} and a_{i1} have two indices, a_{2n} has one, and x_{min} has none."""
    subscript = written.subscript
    if len(subscript) == 1 or not all(is_letter(atom.text) or atom.text.isdigit() for atom in subscript):
        pairs = (
            len(subscript) == 3
            and all(is_letter(atom.text) for atom in subscript if atom.text != "'")
            and "'" in outside(subscript)
        )
        cut = 2 if pairs and subscript[1].text == "'" else 1
        return [subscript[:cut], subscript[cut:]] if pairs else listed(subscript)
    word = texts(subscript)
    if word.isdigit() or (word[0] in "23456789" and word[-1] != "j"):
        return [subscript]
    if len(subscript) > 2 and not all(atom.text.lstrip("\\") in parser.context.bound for atom in subscript):
        latin = {atom.text for atom in subscript if len(atom.text) == 1}
        if not latin <= _INDEX_LETTERS or re.fullmatch("[klmnpq]i[klmnp]", word):
            return [()]
    return [(atom,) for atom in subscript]


def is_running(parser: Parser, written: Written) -> bool:
    bound = parser.context.bound
    if not bound or written.text in bound:
        return False
    scripts = (
        *written.upper,
        *(written.subscript if written.subscript and all(_items(parser, written)) else ()),
    )
    return any(mentions(scripts, index) for index in bound)


def lone(parser: Parser, written: Written) -> Node:
    scope, text, name = parser.scope, written.text, written.name
    if name.letter in ("0", "1"):
        return ZEROS if name.letter == "0" else ONES if name.is_bold else arrays.identity(parser)
    if text not in parser.context.bound and (constant := _constant(parser, text)):
        return constant
    found = indices(parser, written)
    if (
        written.word == "delta"
        and len(pair := found if len(found) == 2 else ())
        and _is_kronecker(parser, written)
    ):
        return call("KroneckerDelta", *pair)
    if (
        written.word in ("epsilon", "varepsilon")
        and len(found) == 3
        and not scope.defines(text)
        and parser.always("Levi-Civita", True)
    ):
        return call("LeviCivita", *found)
    if is_running(parser, written):
        if not found:
            return parser.opaque([*written.upper, *written.subscript])._replace(text=text)
        return Node(Op.ENTRY, found, name.base)
    return Node(Op.SYMBOL, found, text)


def _constant(parser: Parser, text: str) -> Node | None:
    scope, step = parser.scope, parser.step
    spoken_for = text in scope.declared or text in scope.defined or text in scope.sorts
    if (
        text == "i"
        and step.in_subscripts["i"]
        and not re.search(r"e\^-?[\d\\a-z]{0,6}i|i\\hbar", step.written)
    ):
        return I if parser.always("i", False) else None
    if (
        text == "e"
        and "e^" not in step.written.replace("e^T", "").replace("e^\\top", "")
        and (step.superscripts["T"] or step.superscripts[r"\top"])
    ):
        return (
            E
            if not spoken_for and parser.always("e", bool(step.counts[r"\log"] or step.counts[r"\ln"]))
            else None
        )
    if text in CONSTANTS and (not spoken_for or (scope.lenient and parser.always(text, False))):
        return CONSTANTS[text]
    if text == "gamma" and not spoken_for and step.counts[r"\gamma"] == 1:
        beside = bool(re.search(r"\\psi\(|\\Gamma'|\\Ei|\\Ci", step.written)) or (
            not scope.lenient and bool(re.search(r"\\(lim|int|sum).*\\l(n|og)", step.written))
        )
        return EULER if (beside or not scope.lenient) and parser.always("Euler", beside) else None
    if text == "j" and not spoken_for and not step.in_subscripts["j"]:
        engineering = bool(re.search(r"j\\[oO]mega|e\^-?j", step.written))
        return I if parser.always("j", engineering) else None
    return None


def _is_kronecker(parser: Parser, written: Written) -> bool:
    """The δ of δ_{mn} or δ_{n,0}, in a step that computes with those letters."""
    if is_running(parser, written):
        return True
    step, letters = parser.step, [atom.text for atom in walk(written.subscript) if is_letter(atom.text)]
    used = all(
        letter in step.outside_subscripts or step.in_subscripts[letter] > 1 or letter in conventions.INDICES
        for letter in letters
    )
    return (
        bool(letters) and used and not parser.scope.defines(written.text) and parser.always("Kronecker", True)
    )


def variable(parser: Parser, atoms: Sequence[Atom]) -> Node:
    """The symbol or entry that `atoms` name, as the variable of an operator."""
    cursor = Cursor(atoms)
    prefix = cursor.take().text[1:] if cursor.peek() in (r"\Delta", r"\delta") and cursor.name_end(1) else ""
    if not cursor.name_end(cursor.position):
        raise Unreadable(f"expected a variable, not {texts(atoms)[:20] or 'nothing'}")
    written = settled(parser, read_name(cursor).changed(prefix=prefix))
    if cursor or written.exponent:
        raise Unreadable(f"expected a variable, not {texts(atoms)[:20]}")
    return as_variable(parser, written)


def as_variable(parser: Parser, written: Written) -> Node:
    found = indices(parser, written)
    running = bool(found) and is_running(parser, written)
    return Node(Op.ENTRY, found, written.name.base) if running else Node(Op.SYMBOL, found, written.text)


def mentioned(parser: Parser, atoms: Sequence[Atom]) -> tuple[Node, ...]:
    """The names in what could not be read, and the bound indices among their subscripts."""
    found: dict[Node, None] = {}
    rows = [tuple(atoms)]
    for row in rows:
        for place, atom in enumerate(row):
            if atom.text != TEXT and starts_name(atom.text) and not words.is_unknown(atom.text):
                try:
                    written = read_name(
                        Cursor([atom, *(part for part in row[place + 1 : place + 2] if part.text == "_")])
                    )
                    found[symbol(written.text)] = None
                except Unreadable:
                    rows += atom.args
            elif atom.text != "_":
                rows += atom.args
    found |= {symbol(index): None for index in parser.context.bound if mentions(atoms, index)}
    return tuple(found)
