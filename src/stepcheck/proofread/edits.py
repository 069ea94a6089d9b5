"""Small edits of a formula, made both in its atoms and in its source, so that a repair keeps its notation."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, product
from typing import NamedTuple

from sympy import latex

from stepcheck import conventions
from stepcheck.proofread.reading import Read
from stepcheck.proofread.task import Slip, Task
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    Atom,
    Atoms,
    Gap,
    source_of,
    texts,
    top_level,
    walk,
    with_depths,
)
from stepcheck.read.latex.cursor import Cursor, is_function
from stepcheck.read.latex.meaning import read_link
from stepcheck.read.latex.scope import Choices
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import CALCULUS, Equation, Node, Op, has, letters_in, nodes
from stepcheck.read.latex.vocabulary import is_letter

MAX_EDITS = 700
_OPPOSITES = {"+": "-", "-": "+", r"\pm": r"\mp", r"\mp": r"\pm"}
_PAIRS = "sin-cos sinh-cosh tan-cot tanh-coth sin-sinh cos-cosh tan-tanh sec-csc arcsin-arccos arcsin-arctan"
_LOOKALIKES = [tuple("\\" + name for name in pair.split("-")) for pair in _PAIRS.split()]


class Edit(NamedTuple):
    atoms: Atoms
    start: int  # in the member's source
    end: int
    text: str | None  # what goes there; None if the place lies inside a macro

    def applied(self, written: str) -> str | None:
        if self.text is None or not written:
            return None
        before, after = written[: self.start], written[self.end :]
        glued = re.search(r"\\[A-Za-z]+$", before + self.text) and after[:1].isalpha()
        lead = " " if self.text[:1].isalpha() and re.search(r"\\[A-Za-z]+$", before) else ""
        return _tidied(before + lead + self.text + " " * bool(glued) + after)


def _tidied(text: str) -> str:
    """On one line, without the marks of the layout. Those inside a matrix stay."""
    text = re.sub(r"(?<!\\)%.*|\\(nonumber|notag)\b|\\label\{[^}]*\}", " ", text)
    marks = r"(\\begin\{(\w+)\}.*?\\end\{\2\})|\\\\(\[[^\]]*\])?|(?<!\\)&"
    return " ".join(re.sub(marks, lambda mark: mark[1] or " ", text, flags=re.DOTALL).split())


def spelt(
    task: Task, reading: Read, slip: Slip, sides: Equation, passes: Callable[[Equation], bool]
) -> str | None:
    """The member at fault, repaired in the author's own source if an edit of that does as well."""
    assert task.link
    link, on_left = task.link, sides[0] is not reading.sides[0]
    letters = _letters_of(link.left + link.right, letters_in(*reading.sides, *sides))
    old, new = (Counter(_numerals(pair[not on_left])) for pair in (reading.sides, sides))
    edits = _edits(
        link.left if on_left else link.right, slip, letters, list(new - old), _pieces(link.left + link.right)
    )
    for edit in islice(edits, MAX_EDITS):
        with suppress(Unreadable):
            edited = replace(link, left=edit.atoms) if on_left else replace(link, right=edit.atoms)
            left, right = read_link(edited, Choices())
            text = edit.applied(task.written[not on_left])
            if text and passes((left, sides[1]) if on_left else (sides[0], right)):
                return text
    if has(sides[not on_left], Op.OPAQUE) or reading.guesses or link.scope.indefinite:
        return None  # it could not be printed as it is meant
    with suppress(Unreadable):
        claim = replace(reading, sides=sides).claim()
        member = claim.lhs if on_left else claim.rhs
        scaled = slip in (Slip.NUMBER, Slip.SCALE) and member.is_commutative and not has(sides[1], *CALCULUS)
        return str(latex(member.doit() if scaled else member))
    return None


def with_atom_replaced(member: Sequence[Atom], atom: Atom, text: str) -> str | None:
    """None if a macro hides the atom."""
    written, start = source_of(member)
    end = max(part.last.end for part in walk([atom]))
    inside = written[atom.first.start - start : end - start]
    end += inside.count("{") - inside.count("}")
    return Edit((), atom.first.start - start, end - start, text if _is_written(atom) else None).applied(
        written
    )


def _numerals(tree: Node) -> list[str]:
    return [part.text for part in nodes(tree) if part.op is Op.NUMBER]


def _edits(
    atoms: Atoms, slip: Slip, letters: Sequence[str], numerals: Sequence[str], pieces: Sequence[Atoms]
) -> Iterator[Edit]:
    """First those that may undo a slip of that kind. The letters, numerals and pieces may be put in."""
    subscripts = [b for row in _rows(atoms) for a, b in pairwise(row) if b.text == "_" and is_letter(a.text)]
    numbers = partial(_numbers, wanted=numerals)
    of_letters, of_pieces = partial(_other_letters, letters=letters), partial(_with_pieces, pieces=pieces)
    kinds: dict[Slip, list[Callable[[Atoms], Iterator[Change]]]] = {
        Slip.SIGN: [_signs, _all_signs],
        Slip.NUMBER: [numbers, _factors, _arguments, _exponents, partial(_fractions, wanted=numerals)],
        Slip.SCALE: [numbers, _exponents],
        Slip.OPERATOR: [_operators],
        Slip.ORDER: [_orders],
        Slip.POWER: [_exponents],
        Slip.FUNCTION: [_functions, _exponents],
        Slip.COUNT: [_counts, numbers],
        Slip.TRANSPOSE: [_exponents, _transposes],
        Slip.LETTER: [partial(_subscripts, used=subscripts), of_letters, numbers, of_pieces],
        Slip.FACTOR: [partial(_letters_as_factors, letters=letters), of_pieces, _exponents],
    }
    for kind in dict.fromkeys((*kinds.get(slip, []), *kinds[Slip.SIGN], *kinds[Slip.NUMBER])):
        yield from _everywhere(atoms, kind, True)


def _letters_of(atoms: Atoms, names: Set[str]) -> list[str]:
    """Those that are names, as the d of dx is not, and any Latin one that the repair brings in."""
    written = {atom.text for atom in walk(atoms) if is_letter(atom.text)} - {r"\pi", "d", "e"}
    return sorted(written | {name for name in names if len(name) == 1})[:12]


def _pieces(atoms: Atoms) -> list[Atoms]:
    """The names that take more than a letter, such as x_i, 𝐯 and p(z)."""
    found = (row[start:end] for row in _rows(atoms) for start, end in _piece_spans(row))
    return list({texts(piece): piece for piece in found if len(piece) > 1 or piece[0].args}.values())[:8]


def _piece_spans(row: Atoms) -> Iterator[tuple[int, int]]:
    cursor = Cursor(row)
    for start in range(len(row)):
        if end := cursor.name_end(start):
            called = end < len(row) and row[end].text == "(" and row[end].gap is Gap.NONE
            closers = (at for at, (depth, _) in enumerate(with_depths(row[end:])) if at and depth <= 0)
            yield start, end + 1 + next(closers, -1) if called else end


def _rows(atoms: Atoms) -> list[Atoms]:
    return [atoms, *(argument for atom in walk(atoms) for argument in atom.args)]


Change = tuple[int, int, Sequence[str | Atom]]  # the atoms from, to, and what takes their place


def _everywhere(row: Atoms, kind: Callable[[Atoms], Iterator[Change]], braced: bool) -> Iterator[Edit]:
    for start, end, new in kind(row) if row else ():
        model = row[min(start, len(row) - 1)]
        made = [replace(model.saying(part), gap=Gap.NONE) if isinstance(part, str) else part for part in new]
        if atoms := (*row[:start], *made, *row[end:]):
            appended = start == len(row) or (start == end and made[0].text == "^")
            first = row[start - 1].last.end if appended else row[start].first.start
            last = row[end - 1].last.end if end > start else first
            text = _spelled(made)
            if not braced:
                first, last, text = row[0].first.start, row[-1].last.end, f"{{{_spelled(atoms)}}}"
            visible = all(map(_is_written, row[start:end] or [model]))
            yield Edit(atoms, first, last, text if visible else None)
    for index, atom in enumerate(row):
        for place, argument in enumerate(atom.args if atom.text not in words.ACCENTS else ()):
            limit = index and row[index - 1].text in (r"\int", r"\sum", r"\prod", r"\lim", "]", "|")
            if atom.text == "_" and not limit:
                continue  # a part of a name
            source, start = atom.first.source.text, argument[0].first.start if argument else 0
            enclosed = len(argument) != 1 or source[:start].rstrip().endswith(
                ("{", "[", r"\over", r"\choose")
            )
            for edit in _everywhere(argument, kind, enclosed):
                changed = replace(atom, args=(*atom.args[:place], edit.atoms, *atom.args[place + 1 :]))
                yield edit._replace(atoms=(*row[:index], changed, *row[index + 1 :]))


def _is_written(atom: Atom) -> bool:
    """Whether the atom stands in the source itself, or is all that a macro there brings."""
    written = atom.first.source.text[atom.first.start : atom.first.end]
    return written.endswith(atom.first.text) or (
        is_letter(atom.text) and bool(re.fullmatch(r"\\\w+", written))
    )


def _spelled(atoms: Sequence[Atom]) -> str:
    text = ""
    for atom in atoms:
        part = atom.text + "".join(f"{{{_spelled(argument)}}}" for argument in atom.args if argument)
        text += " " * bool(part[0].isalpha() and re.search(r"\\[A-Za-z]+$", text)) + part
    return re.sub(r"([_^])\{(\w)\}", r"\1\2", text)


def _starts(row: Atoms) -> Iterator[int]:
    """Where a term begins."""
    for index, atom in enumerate(row):
        opens = not index or row[index - 1].text in words.SIGNS or row[index - 1].text in words.BRACKETS
        if opens and atom.text not in words.SIGNS:
            yield index


def _signs(row: Atoms) -> Iterator[Change]:
    for index, atom in enumerate(row):
        if atom.text in _OPPOSITES:
            leading = atom.text == "-" and (not index or row[index - 1].text in words.BRACKETS)
            yield index, index + 1, [] if leading else [_OPPOSITES[atom.text]]
    for index in _starts(row):
        if not index or row[index - 1].text in words.BRACKETS:
            yield index, index, ["-"]


def _all_signs(row: Atoms) -> Iterator[Change]:
    """Of a sum, such as an exponent."""
    places = {at for at, atom in top_level(row) if atom.text in _OPPOSITES}
    if places - {0}:
        flipped = [_OPPOSITES[atom.text] if at in places else atom for at, atom in enumerate(row)]
        yield 0, len(row), flipped[1:] if row[0].text == "-" else flipped if 0 in places else ["-", *flipped]


def _with_pieces(row: Atoms, pieces: Sequence[Atoms]) -> Iterator[Change]:
    for start, end in _piece_spans(row):
        yield start, end, []
        for piece in pieces:
            yield from ((start, end, piece), (start, end, (*row[start:end], *piece)))


def _digit_runs(row: Atoms) -> Iterator[tuple[int, int, int]]:
    for run in re.finditer(
        r"(?<![.\d])\d{1,9}(?![.\d])", "".join(a.text if len(a.text) == 1 else "?" for a in row)
    ):
        yield *run.span(), int(run[0])


def _numbers(row: Atoms, wanted: Sequence[str]) -> Iterator[Change]:
    factors = [*(int(text) for text in wanted if text.isdecimal() and int(text)), 2, 3, 4]
    for start, end, value in _digit_runs(row):
        if value > 1 and end < len(row) and row[end].text not in words.OPERATORS | words.CLOSING | {"^", "!"}:
            yield start, end, []
        scaled = [value * n for n in factors] + [value // n for n in factors if not value % n]
        for other in dict.fromkeys((*wanted, *map(str, (*scaled, value + 1, max(value - 1, 1))))):
            yield start, end, list(other)
    for index in _starts(row):
        yield from ((index, index, list(other)) for other in wanted if not row[index].text.isdigit())


def _fractions(row: Atoms, wanted: Sequence[str]) -> Iterator[Change]:
    for (start, end, _), above, below in product(_digit_runs(row), ("1", *wanted), (*wanted, "2")):
        halves = (tuple(map(row[start].saying, half)) for half in (above, below))
        yield start, end, [row[start].saying(r"\frac", *halves)]


def _exponents(row: Atoms) -> Iterator[Change]:
    yield from ((index, index + 1, []) for index, atom in enumerate(row) if atom.text in ("^", "!"))
    for index, atom in enumerate(row):
        following = row[index + 1].text if index + 1 < len(row) else ""
        if atom.text == r"\sqrt":
            yield index, index + 1, atom.args[0]
        elif atom.text == r"\frac":
            yield index, index + 1, [replace(atom, args=atom.args[::-1])]
            yield from ((index, index + 1, part) for part in atom.args)
        elif atom.text == "/" and index and row[index - 1].text == "1":
            yield index - 1, index + 1, []
        if is_letter(atom.text) or atom.text.isdigit():
            yield index, index + 1, [atom.saying(r"\sqrt", (atom,), ())]
        if following not in ("^", "_") and (
            is_letter(atom.text) or is_function(atom.text) or atom.text in ")]_"
        ):
            yield index + 1, index + 1, [atom.saying("^", (atom.saying("2"),))]
            yield index + 1, index + 1, [atom.saying("^", (atom.saying("-"), atom.saying("1")))]


def _functions(row: Atoms) -> Iterator[Change]:
    for index, atom in enumerate(row):
        for pair in _LOOKALIKES:
            if atom.text in pair:
                yield index, index + 1, [pair[pair[0] == atom.text]]
        if atom.text in (r"\ln", r"\log", r"\exp"):
            yield index, index + 1, []


def _operators(row: Atoms) -> Iterator[Change]:
    for index, atom in enumerate(row[1:], 1):
        if atom.text in ("+", r"\cdot", r"\times"):
            yield index, index + 1, [] if atom.text == "+" else ["+"]
        elif atom.text not in words.OPERATORS | words.CLOSING | {"^", "_"}:
            yield index, index, ["+"]


def _orders(row: Atoms) -> Iterator[Change]:
    """Two neighbouring names change places, each with its scripts."""
    starts = [index for index, atom in enumerate(row) if atom.text not in "^_'"]
    for first, second, end in zip(starts, starts[1:], [*starts[2:], len(row)], strict=False):
        yield first, end, [*row[second:end], *row[first:second]]


def _transposes(row: Atoms) -> Iterator[Change]:
    for index, atom in enumerate(row):
        if atom.text != "^" and not (index + 1 < len(row) and row[index + 1].text in "^_"):
            yield index + 1, index + 1, [atom.saying("^", (atom.saying(r"\top"),))]


def _factors(row: Atoms) -> Iterator[Change]:
    for index in _starts(row):
        atom = row[index]
        if not atom.text.isdigit():
            yield from ((index, index, [factor]) for factor in "234")
            yield index, index, [atom.saying(r"\frac", (atom.saying("1"),), (atom.saying("2"),))]
        yield index + atom.text.isdigit(), index + atom.text.isdigit(), [r"\pi"]


def _arguments(row: Atoms) -> Iterator[Change]:
    for index, atom in enumerate(row):
        before = [other.text for other in row[max(0, index - 2) : index] if other.text != "^"]
        if is_letter(atom.text) and before and is_function(before[-1]):
            yield index, index, ["2"]
            yield index, index + 1, [atom.saying(r"\frac", (atom,), (atom.saying("2"),))]


def _counts(row: Atoms) -> Iterator[Change]:
    """Off by one."""
    for index, atom in enumerate(row):
        following = [other.text for other in row[index + 1 : index + 4]]
        counts = atom.text in conventions.OFF_BY_ONE or (len(row) == 1 and is_letter(atom.text))
        if not counts or following[:1] == ["_"]:
            continue
        if following[:2] in (["+", "1"], ["-", "1"]) and following[2:] in ([], [")"]):
            yield index + 1, index + 3, []
        elif len(row) == 1:
            yield from ((0, 1, (atom, sign, "1")) for sign in "+-")
        else:
            yield from ((index, index + 1, ("(", atom, sign, "1", ")")) for sign in "+-")


def _subscripts(row: Atoms, used: list[Atom]) -> Iterator[Change]:
    plain = {texts(atom.args[0]): atom for atom in used if texts(atom.args[0]).isalnum()}
    for index, atom in enumerate(row):
        if atom.text == "_" and index and is_letter(row[index - 1].text):
            yield from (
                (index, index + 1, [other]) for other in list(plain.values())[:4] if other.args != atom.args
            )


def _plain_letters(row: Atoms) -> Iterator[int]:
    for index, atom in enumerate(row):
        called = index + 1 < len(row) and row[index + 1].text in ("(", "'")
        if is_letter(atom.text) and atom.text not in "de" and not called:
            yield index


def _other_letters(row: Atoms, letters: Sequence[str]) -> Iterator[Change]:
    for index in _plain_letters(row):
        yield from ((index, index + 1, [letter]) for letter in letters if letter != row[index].text)
    for index in (index for index, atom in enumerate(row) if atom.text == "'"):
        yield from ((index, index + 1, []), (index, index + 1, ["'", "'"]))


def _letters_as_factors(row: Atoms, letters: Sequence[str]) -> Iterator[Change]:
    for index in _plain_letters(row) if len(row) > 1 else ():
        yield index - (row[index - 1].text == "/"), index + 1, []
    for index in _starts(row):
        place = index + row[index].text.isdigit()
        yield from ((place, place, [letter]) for letter in letters)
    for letter in letters if row and not row[-1].args else ():
        yield len(row) - 1, len(row), [row[-1], "/", letter]
