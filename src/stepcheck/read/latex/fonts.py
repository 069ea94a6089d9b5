"""Bold, upright and other alphabets, and the words that are set in them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from stepcheck.read.latex import units
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, TEXT, Atom, Atoms, Gap, texts, walk
from stepcheck.read.latex.cursor import label, starts_name
from stepcheck.read.latex.tokens import Stream, Token
from stepcheck.read.latex.vocabulary import commands

if TYPE_CHECKING:
    from stepcheck.read.latex.layout import Reader

UPRIGHT = commands("mathrm operatorname operatornamewithlimits mathsf mathtt mathup symup")
PROSE = commands(
    """text textrm textnormal textup textit textbf textsf textsc textsl texttt emph mbox hbox qq intertext
    shortintertext"""
)
BOLD = {
    **dict.fromkeys(
        commands("mathbf boldsymbol bm pmb mathbfit symbf symbfit bold vb vectorbold"), r"\mathbf"
    )
}
BOLD |= dict.fromkeys(commands("vec overrightarrow va vectorarrow vv underline"), r"\vec")

_SWITCHES = commands("rm sf tt")  # they act on the rest of their group
_SILENT = words.SPACES | words.IGNORED | UPRIGHT | _SWITCHES | {"{", "}"}
_ON_LETTERS = {*BOLD, *words.ACCENTS, r"\widehat", r"\text", r"\textbf"}
_DOTLESS = {spelt: letter for letter in "ij" for spelt in (letter, rf"\{letter}", rf"\{letter}math")}
_TRUSTED_LETTERS = {"d": r"\d", "e": r"\e", "i": r"\i", "j": r"\i"}


def _tokens(reader: Reader, token: Token) -> list[Token]:
    if token.text in (*_SWITCHES, r"\bf") or (token.text == r"\boldmath" and reader.stream.peek() != "{"):
        tokens, reader.stream.pending = reader.stream.pending[::-1], []
        return tokens
    reader.stream.accept("*")
    return reader.whole_argument()


def _word(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens if token.text not in _SILENT)


def dotted(tokens: list[Token]) -> list[Token]:
    """Under an accent or in bold, a dotless or an upright i or j is that letter, and not √−1."""
    core = [token for token in tokens if token.text not in _SILENT and token.text not in _ON_LETTERS]
    if len(core) != 1 or not (letter := _DOTLESS.get(core[0].text)):
        return tokens
    kept = (token for token in tokens if token.text not in UPRIGHT and token.text not in _SWITCHES)
    return [token.saying(letter) if token is core[0] else token for token in kept if token.text != r"\text"]


def plain_transpose(exponent: Atoms) -> Atoms:
    """Nobody raises to the power of a bold T."""
    if not re.fullmatch(r"-?\\mathbfT", texts(exponent)):
        return exponent
    return (*exponent[:-1], replace(exponent[-1].saying("T"), words="T"))


def upright(reader: Reader, token: Token) -> None:
    tokens = _tokens(reader, token)
    word, is_prose, closer = _word(tokens), token.text in PROSE, reader.stream.last or token
    if tokens and (tokens[0].text in words.SPACES or (is_prose and tokens[0].spaced)):
        reader.gap = Gap.SHOWN
    called = token.text == r"\operatorname" or reader.stream.peek() in ("(", r"\left")
    differential = re.fullmatch("d[a-z]", word) and not called  # \mathrm{dx}, but dn(z, k)
    after_number = bool(reader.atoms) and reader.atoms[-1].text.isdigit() and not called
    is_last = not re.match(r"[\w^]|\\\{", reader.stream.peek()) and reader.stream.peek() not in words.LETTERS
    if word in words.FUNCTIONS and not (after_number and is_last and units.parsed(word)):  # 2 min
        reader.add(token, "\\" + word)
    elif is_prose and re.fullmatch("[A-Za-z]", word) and tokens[0].spaced and closer.spaced:
        _prose(reader, token, tokens)  # the "and" of Spanish or Italian
    elif (
        word in _TRUSTED_LETTERS
        and token.text not in (r"\mathsf", r"\textbf")
        and reader.stream.peek() != "_"
    ):
        reader.add(token, _TRUSTED_LETTERS[word])
    elif word == "mod":
        reader.add(token, r"\bmod")
    elif token.text == r"\textbf" and re.fullmatch("[A-Za-z01]", word):
        reader.extend(_emboldened(reader.inner(tokens), r"\mathbf"))
    elif re.fullmatch("[A-Za-z]", word):
        reader.add(token, word, label=word)
    elif re.fullmatch(r"[-+]?\d+([.,]\d+)*|[-+=*]|\\%", word) and not token.text.endswith("intertext"):
        reader.extend(reader.inner(tokens))
    elif is_prose or (re.fullmatch(r"[^\W\d_]+\.?|atan2", word) and not differential):
        _prose(reader, token, tokens)
    elif not differential and units.parsed(said := _spoken(tokens)):
        reader.add(token, TEXT, label=said)
    else:
        reader.extend(reader.inner(_with_words(tokens)))


def _spoken(tokens: Sequence[Token]) -> str:
    kept = (token for token in tokens if token.text not in _SWITCHES)
    said = (" " if t.text in words.SPACES else " " * t.spaced + t.text for t in kept)
    return "".join(said).strip()


def _with_words(tokens: Sequence[Token]) -> list[Token]:
    """In \\mathrm{Var(X)} the run of three letters is a word. Shorter unknown runs are products."""
    made: list[Token] = []
    for is_letter, group in groupby(tokens, lambda token: token.text.isalpha()):
        run = list(group)
        word = _word(run)
        if is_letter and not any(t.spaced for t in run[1:]) and (len(word) > 2 or word in words.KNOWN_WORDS):
            run = [run[0].saying(r"\operatorname"), run[0].saying("{"), *run, run[-1].saying("}")]
        made += run
    return made


def _prose(reader: Reader, token: Token, tokens: Sequence[Token]) -> None:
    stream, said, formulas = Stream(tokens), "", []
    while stream:
        part = stream.pop()
        if part.text in ("$", r"\("):
            formulas.append(reader.inner(stream.until("$" if part.text == "$" else r"\)")))
            said += " $ "
        elif part.text in words.SPACES or part.text in (r"\quad", r"\qquad"):
            said += " "
        elif part.text not in _SILENT:
            said += " " * part.spaced + part.text
    if token.text.endswith("intertext"):
        reader.add(token, r"\\")
        reader.add(token, TEXT, *formulas, label=f"({said})")
        reader.add(token, r"\\")
    elif said.replace(r"\boldmath", "").strip() == "$" and token.text != r"\qq":
        reader.extend(_emboldened(formulas[0], r"\mathbf") if "bold" in said else formulas[0])
    elif said.strip() in (".", ",", ";"):
        reader.add(token, said.strip())
    elif modulus := re.fullmatch(r"\s*\(\s*mod\s+(\w+)\s*\)\s*", said):
        reader.add(token, r"\pmod", reader.inner([token.saying(digit) for digit in modulus[1]]))
    elif said.strip():
        if token.text == r"\qq":
            reader.add(token, r"\quad")
        reader.add(token, TEXT, *formulas, label=said.strip())
    else:
        reader.gap = Gap.SHOWN


def bold(reader: Reader, token: Token) -> None:
    tokens, font = _tokens(reader, token), BOLD.get(words.SYNONYMS.get(token.text, token.text), r"\mathbf")
    if (word := _word(tokens)) in words.KNOWN_WORDS or (word.isalpha() and len(word) > 3):
        reader.stream.push([token.saying("{"), *tokens, token.saying("}")])
        upright(reader, token.saying(r"\operatorname"))
        return
    atoms = reader.inner(dotted(tokens))
    if font == r"\mathbf" and _stresses_result(reader, atoms):
        reader.place(token, atoms)
        return
    points = [atom for atom in atoms if atom.text != "_"]
    arrow = font == r"\vec" and token.text != r"\underline"
    if arrow and len(points) > 1 and label(points).isalpha() and r"\Delta" not in word:
        atoms = (Atom(TEXT, words=re.sub(r"\W", "", label(atoms)), first=token, last=token),)  # from A to B
    elif _is_one_vector(word) and font != r"\vec" and reader.stream.peek() not in ("^", "'"):
        reader.add(token, font, (Atom(TEXT, words=word, first=token, last=token),))
        return
    elif token.text == r"\underline" and not _is_one_name(atoms):
        reader.place(token, atoms)  # it stresses a term
        return
    if word in ("0", "1") or (font == r"\vec" and atoms and atoms[0].text in (TEXT, r"\int", r"\lim")):
        reader.add(token, font, atoms)
    elif len(atoms := _emboldened(atoms, font)) == 1:
        reader.extend((replace(atoms[0], first=token, last=reader.stream.last or token),))
    else:
        reader.extend(atoms)


def _stresses_result(reader: Reader, atoms: Atoms) -> bool:
    """Whether all of a last member is bold, with numbers and with letters that were plain before it."""
    signs = [atom.text for atom in reader.atoms[-2:] if atom.text != "&"]
    if signs[-1:] != ["="] or reader.stream.peek()[:5] not in ("", ".", r"\end:"):
        return False
    before, inside = ({atom.text for atom in walk(part)} for part in (reader.atoms, atoms))
    letters = set(filter(words.is_letter, inside))
    computes = not _is_one_name(atoms) and any(map(str.isdigit, inside))
    return computes and bool(letters) and letters <= before and r"\mathbf" not in before


def _is_one_name(atoms: Atoms) -> bool:
    stems = [atom.text for atom in atoms if atom.text not in "_^'"]
    return len(stems) == 1 and (starts_name(stems[0]) or stems[0] in (r"\e", r"\i", "0", "1"))


def _is_one_vector(word: str) -> bool:
    """Two columns have no product, so small bold letters side by side make one name."""
    return bool(re.fullmatch("[a-ce-z][a-z]+", word)) and not set(word) <= set("ijk")


def unit_vector(reader: Reader, token: Token) -> None:
    reader.stream.accept("*")
    reader.add(token, r"\hat", _emboldened(reader.inner(dotted(reader.whole_argument())), r"\mathbf"))


def _emboldened(atoms: Atoms, font: str) -> Atoms:
    def changed(atom: Atom) -> Atom:
        if atom.text in (r"\e", r"\i") or words.is_letter(atom.text) or atom.text == r"\mathcal":
            text = atom.text[1:] if atom.text in (r"\e", r"\i") else atom.text
            letter = Atom(text, atom.args, first=atom.first, last=atom.last)
            return atom.saying(font, (letter,))
        if atom.text in words.ACCENTS or atom.text in (GROUP, r"\frac", r"\sqrt"):
            return replace(atom, args=tuple(_emboldened(argument, font) for argument in atom.args))
        return atom

    prefixed = len(atoms) > 1 and atoms[0].text in (r"\Delta", r"\delta") and words.is_letter(atoms[1].text)
    return (*atoms[:prefixed], *map(changed, atoms[prefixed:]))


def alphabet(reader: Reader, token: Token) -> None:
    """Each letter of \\mathcal{AB} is a name, and so is all of \\mathcal{KL}."""
    font = words.SYNONYMS.get(token.text, token.text)
    atoms = reader.argument()
    word = "".join(atom.text for atom in atoms)
    if len(atoms) > 1 and word.isalpha() and (word in words.KNOWN_WORDS or len(word) > 2):
        reader.add(token, "\\" + word) if word in words.FUNCTIONS else reader.add(token, TEXT, label=word)
    elif len(atoms) == 1:
        reader.add(token, font, atoms)
    else:
        reader.extend(
            tuple(a.saying(font, (replace(a, gap=Gap.NONE),)) if a.text.isalpha() else a for a in atoms)
        )


HANDLERS: dict[str, Callable[[Reader, Token], None]] = {
    **dict.fromkeys(commands("vu vectorunit"), unit_vector),
    **dict.fromkeys([*UPRIGHT, *PROSE, *_SWITCHES], upright),
    **dict.fromkeys([*BOLD, r"\bf", r"\boldmath"], bold),
    **dict.fromkeys(commands("mathcal mathscr mathfrak mathbb"), alphabet),
}
