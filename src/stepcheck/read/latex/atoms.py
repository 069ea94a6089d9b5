"""An atom is a character, or a command with its arguments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.tokens import Source, Token

MAX_NESTING = 40
MAX_TOKENS = 20_000  # of one formula

TEXT, GROUP, BLOCK, TAG = r"\text", "{", r"\begin", r"\tag"
NOTE = r"\underbrace"  # an equation that a brace states, as in \underbrace{x}_{=y}
KET, BRA, HYPERGEOMETRIC = r"\ket", r"\bra", r"\pFq"
EVALUATION_BAR, GIVEN, VERSUS = "|", r"\mid", r"\parallel"  # the sides of |x| are \lvert and \rvert


class Gap(IntEnum):
    NONE = 0
    TYPED = 1  # white space in the source, which TeX ignores
    SHOWN = 2
    CUT = 3  # TeX ends a script or a root within a number, as in x^12
    SEAM = 4  # digits meet at the end of a fraction or the edge of a box, and may or may not be one number
    BARE = 5  # it starts a sum or a base that only braces or a colour hold together


@dataclass(frozen=True, slots=True)
class Atom:
    text: str
    args: tuple["Atoms", ...] = ()
    gap: Gap = Gap.NONE
    words: str = ""  # of a text, with a $ for each of `args`; the name of a block; a tag; an upright letter
    first: Token = field(compare=False, repr=False, kw_only=True)
    last: Token = field(compare=False, repr=False, kw_only=True)
    _hash: int = field(default=0, compare=False, repr=False, init=False)

    def __hash__(self) -> int:
        """Worked out once, since atoms are the keys of the parser's caches."""
        if not self._hash:
            object.__setattr__(self, "_hash", hash((self.text, self.args, self.gap, self.words)))
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        """Without the hash, which differs from one process to the next."""
        return partial(Atom, first=self.first, last=self.last), (self.text, self.args, self.gap, self.words)

    def saying(self, text: str, *args: "Atoms") -> "Atom":
        return Atom(text, args, self.gap, first=self.first, last=self.last)


Atoms = tuple[Atom, ...]


def walk(atoms: Sequence[Atom]) -> Iterator[Atom]:
    for atom in atoms:
        yield atom
        for argument in atom.args:
            yield from walk(argument)


def with_depths(atoms: Sequence[Atom]) -> Iterator[tuple[int, Atom]]:
    """Each atom with the number of brackets around it."""
    depth = 0
    for atom in atoms:
        depth -= atom.text in words.CLOSING
        yield depth, atom
        depth += atom.text in words.BRACKETS


def top_level(atoms: Sequence[Atom]) -> list[tuple[int, Atom]]:
    """The atoms that no bracket holds and the outermost brackets, each with its place."""
    return [(at, atom) for at, (depth, atom) in enumerate(with_depths(atoms)) if depth <= 0]


def split(atoms: Sequence[Atom], separator: str) -> list[Atoms]:
    if separator not in [atom.text for atom in atoms]:
        return [tuple(atoms)]
    parts: list[list[Atom]] = [[]]
    for depth, atom in with_depths(atoms):
        if atom.text == separator and not depth:
            parts.append([])
        else:
            parts[-1].append(atom)
    return [tuple(part) for part in parts]


def listed(atoms: Sequence[Atom]) -> list[Atoms]:
    """The items between commas or semicolons."""
    return [item for part in split(atoms, ";") for item in split(part, ",")]


def equated(members: Iterable[Sequence[Atom]]) -> Atoms:
    """Members in one row, with a sign between them, so that none seems to run on into the next."""
    return tuple(atom for member in members if member for atom in (member[0].saying("="), *member))[1:]


def outside(atoms: Sequence[Atom]) -> list[str]:
    """The texts of the atoms that no bracket holds, and of the outermost brackets."""
    return [atom.text for depth, atom in with_depths(atoms) if depth <= 0]


def latex_of(atoms: Sequence[Atom]) -> str:
    """LaTeX that is the same for all the ways of typing the same thing."""
    return " ".join(map(_latex_of, atoms)).replace(" _", "_").replace(" ^", "^")


def _latex_of(atom: Atom) -> str:
    if atom.text == BLOCK:
        return rf"\begin{{{atom.words}}} {latex_of(atom.args[0])} \end{{{atom.words}}}"
    head = rf"\text{{{atom.words}}}" if atom.text == TEXT else "" if atom.text == GROUP else atom.text
    return head + "".join(f"{{{latex_of(argument)}}}" for argument in atom.args if argument)


def texts(atoms: Sequence[Atom]) -> str:
    """The atoms run together, for matching short fixed phrases."""
    if len(atoms) < 2 and not (atoms and atoms[0].args):
        return atoms[0].words or atoms[0].text if atoms else ""
    return "".join(atom.words or atom.text + "".join(map(texts, atom.args)) for atom in atoms)


def source_of(atoms: Sequence[Atom]) -> tuple[str, int]:
    """The text in which `atoms` were written and where it starts; no text if it cannot stand alone."""
    places = [token for atom in walk(atoms) for token in (atom.first, atom.last)]
    start, end = min(token.start for token in places), max(token.end for token in places)
    source = places[0].source
    if any(token.source is not source for token in places) or end - start > MAX_TOKENS:
        return "", 0
    text = source.visible(start, end, filler=" ")
    bare = re.sub(r"\\.", "", text)
    closed = bare.count("{") - bare.count("}")
    if closed > 0 and source.text[end : end + closed] == "}" * closed:
        return text + "}" * closed, start
    return ("", 0) if closed else (text, start)


def detached(atoms: Sequence[Atom], text: str = "", start: int = 0) -> Atoms:
    """A copy that points into `text` rather than into its whole file, and so is cheap to send."""
    source = Source("", text)

    def moved(token: Token) -> Token:
        return Token(token.text, False, source, token.start - start, token.length) if text else nowhere

    def copy(atom: Atom) -> Atom:
        args = tuple(tuple(map(copy, argument)) for argument in atom.args)
        return Atom(atom.text, args, atom.gap, atom.words, first=moved(atom.first), last=moved(atom.last))

    nowhere = Token("", False, source, 0, 0)
    return tuple(map(copy, atoms))
