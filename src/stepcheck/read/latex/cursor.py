"""A place in a row of atoms, whose brackets have been matched, and the names that can start there."""

from collections.abc import Sequence
from functools import lru_cache

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, GROUP, TEXT, Atom, Atoms, Gap, walk
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import name_of
from stepcheck.read.latex.vocabulary import is_letter

SCRIPTS = ("^", "_")


@lru_cache(maxsize=4096)
def starts_name(text: str) -> bool:
    """A word is a name too, and so is a macro whose definition we lack."""
    return is_letter(text) or text in (TEXT, *words.ACCENTS, *words.ALPHABETS) or words.is_unknown(text)


def is_function(text: str) -> bool:
    return text[:1] == "\\" and text[1:] in words.FUNCTIONS


def label(atoms: Sequence[Atom]) -> str:
    """A subscript as a part of a name."""
    if len(atoms) == 1 and atoms[0].text.isalnum():
        return atoms[0].text
    return "".join(map(_label, atoms)).replace(" ", "")


def _label(atom: Atom) -> str:
    own, inner = atom.words if atom.text == TEXT else atom.text.strip("\\{"), list(map(_enclosed, atom.args))
    if atom.text == r"\frac":
        return "/".join(inner)
    if atom.text in words.ALPHABETS or atom.text in words.ACCENTS:
        return inner[0] + words.ALPHABETS.get(atom.text, own)
    return own + "".join(inner)


def _enclosed(atoms: Atoms) -> str:
    """Brackets keep n_{k+1} apart from n_k + 1."""
    compound = any(atom.text in words.OPERATORS for atom in atoms[1:])
    return f"({label(atoms)})" if compound else label(atoms)


def mentions(atoms: Sequence[Atom], *names: str) -> bool:
    letters = {name_of(name).letter for name in names}
    return any(atom.text.lstrip("\\") in letters for atom in walk(atoms))


def refusal(atom: Atom) -> Unreadable:
    if atom.text in (TEXT, BLOCK):
        what = "the words" if atom.text == TEXT else "the environment"
        return Unreadable(f'cannot read {what} "{atom.words[:40]}"')
    return Unreadable(f"cannot read {atom.text}" + (" here" if len(atom.text) == 1 else ""))


class Cursor:
    def __init__(self, atoms: Sequence[Atom]) -> None:
        self.atoms = [atom for atom in atoms if atom.text not in ("&", r"\quad", r"\\")]
        self.position = 0
        self.match_brackets()

    def match_brackets(self) -> None:
        """A bracket may close with another kind only as that of an interval does, which `inside` refuses."""
        opened: list[int] = []
        self.closer: dict[int, int] = {}
        for index, atom in enumerate(self.atoms):
            if (text := atom.text) in words.BRACKETS:
                opened.append(index)
            elif text in words.CLOSING:
                opening = self.atoms[opened[-1]].text if opened else ""
                if words.BRACKETS.get(opening) != text and opening + text not in ("[)", "(]"):
                    raise Unreadable("its brackets do not match")
                self.closer[opened.pop()] = index
        if opened:
            raise Unreadable("a bracket or a bar is not closed")

    def __bool__(self) -> bool:
        return self.position < len(self.atoms)

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.atoms[index].text if 0 <= index < len(self.atoms) else ""

    @property
    def atom(self) -> Atom:
        if not self:
            raise Unreadable("something is missing after an operator or a function")
        return self.atoms[self.position]

    @property
    def gap(self) -> Gap:
        return self.atom.gap

    def take(self) -> Atom:
        atom = self.atom
        self.position += 1
        return atom

    def accept(self, text: str) -> bool:
        self.position += (found := self.peek() == text)
        return found

    def inside(self) -> Atoms:
        """What the bracket or group at this place holds."""
        if self.peek() == GROUP:
            return self.atom.args[0]
        end = self.closer[self.position]
        if words.BRACKETS[self.peek()] != self.atoms[end].text:
            raise Unreadable("it speaks of an interval, or its brackets do not match")
        return tuple(self.atoms[self.position + 1 : end])

    def take_inside(self) -> Atoms:
        inside = self.inside()
        self.position = self.after(self.position)
        return inside

    def after(self, index: int) -> int:
        """The next place at the same depth."""
        return self.closer.get(index, index) + 1

    def scripts(self) -> tuple[Atoms | None, Atoms | None]:
        """The subscript and the superscript, in whichever order they come."""
        found: dict[str, Atoms] = {}
        while self.peek() in SCRIPTS and self.peek() not in found:
            script = self.take()
            found[script.text] = script.args[0]
        return found.get("_"), found.get("^")

    def splice(self, start: int, end: int, atoms: Sequence[Atom]) -> None:
        self.atoms = [*self.atoms[:start], *atoms, *self.atoms[end:]]
        self.match_brackets()

    def term_end(self, start: int) -> int:
        index = start
        while index < len(self.atoms) and (index == start or self.atoms[index].text not in words.SIGNS):
            index = self.after(index)
        return index

    def rest_of_term(self) -> list[Atom]:
        return self.atoms[self.position : self.term_end(self.position)]

    def after_bracket(self) -> str:
        """The atom after the bracket at hand."""
        return self.peek(self.after(self.position) - self.position)

    def has_subscript(self) -> bool:
        return self.peek() == "_" or (self.peek() == "^" and self.peek(1) == "_")

    def starts_call(self) -> bool:
        end = self.name_end(self.position)
        return bool(end) and self.peek(end - self.position) == "("

    def name_end(self, index: int) -> int:
        """Where the name that starts at `index` ends, or 0 if none does."""
        if index >= len(self.atoms) or not starts_name(self.atoms[index].text):
            return 0
        index += 1
        while index < len(self.atoms) and is_name_part(self.atoms[index]):
            index += 1
        return index


def is_name_part(atom: Atom) -> bool:
    if atom.text == "^":
        return bool(atom.args[0]) and all(part.text == r"\prime" for part in atom.args[0])
    return atom.text in ("_", "'")
