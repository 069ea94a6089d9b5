"""A name as it is written: its letter or word, font, accents, primes and scripts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import TEXT, Atom, Atoms, split, texts
from stepcheck.read.latex.cursor import Cursor, is_name_part, label, refusal
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import BOLD, Key, Name

TRANSPOSES = ("T", "t", "top", "tr", "Tr", "tran", "trans", "transp", "transpose")

_WORD = re.compile(r"(\\?# ?)?[^\W\d_][\w .'-]{0,60}")
_MARKS = words.SIGNS | words.commands("max min perp parallel # sharp bullet circ ominus")


class Written(NamedTuple):
    name: Name
    subscript: Atoms = ()
    upper: Atoms = ()  # the i of x^{(i)}
    exponent: Atoms | None = None  # it may stand before the subscript, as in s^2_1
    upright: bool = False
    undefined: bool = False  # it is a macro whose definition we lack

    @property
    def text(self) -> Key:
        return self.name.key

    @property
    def primes(self) -> int:
        return self.name.primes

    @property
    def unprimed(self) -> Key:
        return self.name._replace(primes=0).key

    @property
    def word(self) -> str:
        """The letter or word, if nothing but a font and a subscript goes with it."""
        name = self.name
        return "" if name.accents or name.tag or name.primes or name.prefix else name.letter

    def changed(self, **parts: object) -> "Written":
        return self._replace(name=self.name._replace(**parts))  # type: ignore[arg-type]

    def with_upper(self, index: Atoms, exponent: Atoms | None = None) -> "Written":
        return self.changed(tag=f"({label(index)})")._replace(upper=index, exponent=exponent or None)


def read_name(cursor: Cursor) -> Written:
    written = _stem(cursor.take())
    while cursor.peek() in ("_", "^", "'"):
        script = cursor.atom
        if script.text == "_" and script.args[0]:
            if written.subscript:
                raise Unreadable("a double subscript")
            written = written.changed(subscript=_subscript(script.args[0]))._replace(subscript=script.args[0])
        elif is_name_part(script) and script.text != "_":
            if written.exponent is not None:
                break
            written = written.changed(primes=written.primes + (len(script.args[0]) if script.args else 1))
        elif written.exponent is not None and script.text == "^":
            break
        elif script.args[0]:
            written = _with_superscript(written, script.args[0])
        cursor.take()
    return written


def _stem(atom: Atom) -> Written:
    if atom.text == TEXT:
        if atom.args or not _WORD.fullmatch(atom.words):
            raise refusal(atom)
        return Written(Name(re.sub(r"[ .]", "", atom.words)), upright=True)
    if not atom.args:
        unknown = words.is_unknown(atom.text)
        return Written(Name(atom.text.lstrip("\\")), upright=unknown or bool(atom.words), undefined=unknown)
    inner = Cursor(atom.args[0])
    digits = ("0", "1") if atom.text in words.ALPHABETS else ()
    if len(inner.atoms) == 1 and inner.peek() in (r"\e", r"\i", *digits):
        written = Written(Name(inner.take().text.lstrip("\\")))
    elif not inner or not inner.name_end(0):
        raise Unreadable(f"cannot read {atom.text} over more than a letter")
    else:
        written = read_name(inner)
    if inner or (written.exponent is not None and atom.text == r"\bar"):
        raise Unreadable(f"cannot read {atom.text} over more than a letter")
    if font := words.ALPHABETS.get(atom.text):
        own = written.name.font
        return written.changed(font=own if own.endswith(BOLD) else own + font)._replace(upright=False)
    return written.changed(accents=(*written.name.accents, atom.text[1:]))


def _subscript(atoms: Atoms) -> str:
    """a_{i,j} is a_{ij}."""
    items = split(atoms, ",")
    return "".join(map(label, items)) if all(len(item) == 1 for item in items) else label(atoms)


def _with_superscript(written: Written, atoms: Atoms) -> Written:
    """The start of a superscript may belong to the name, as in x^{(i)T} and x^{\\prime 2}."""
    while atoms and atoms[0].text in (r"\prime", "'"):
        written, atoms = written.changed(primes=written.primes + 1), atoms[1:]
    if not atoms:
        return written
    spelt, word = texts(atoms), texts(atoms[:1]).lstrip("\\")
    if written.name.tag or (written.name.letter == "e" and not written.name.font and not written.subscript):
        return written._replace(exponent=atoms)
    is_word = atoms[0].text == TEXT or atoms[0].text == atoms[0].words or words.is_unknown(atoms[0].text)
    if spelt in _MARKS or (len(atoms) == 1 and is_word and word not in (*TRANSPOSES, "H")):
        return written.changed(tag=label(atoms))
    bracketed = len(atoms) > 2 and atoms[0].text in "([" and atoms[2].text in ")]"
    if bracketed and not words.OPERATORS & {atom.text for atom in atoms[3:]}:
        return written.with_upper(atoms[1:2], atoms[3:])
    return written._replace(exponent=atoms)


def keys_in(atoms: Sequence[Atom]) -> list[Key]:
    """The keys of a list of names, such as A, B, x_1, …, x_n; none if it is anything else."""
    keys = []
    try:
        for item in split(atoms, ","):
            cursor = Cursor(item)
            if texts(item) == r"\dots":
                continue
            if not cursor.name_end(0):
                return []
            written = read_name(cursor)
            starred = texts(written.exponent or ()) == "*"
            if cursor or (written.exponent and not starred):
                return []
            keys.append(written.changed(accents=written.name.accents + ("star",) * starred).text)
    except Unreadable:
        return []
    return keys
