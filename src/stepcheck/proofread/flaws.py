"""Slips that show on the face of a formula, whatever it is meant to say: in a definition as in a claim."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from stepcheck.context.definitions import NAMES, indices_of
from stepcheck.conventions import COORDINATES
from stepcheck.proofread.dummies import misuses_in
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, TEXT, Atom, latex_of, split, texts, walk, with_depths
from stepcheck.read.latex.cursor import starts_name
from stepcheck.read.latex.tree import (
    CALCULUS,
    ONE,
    TWO,
    ZERO,
    Node,
    Op,
    has,
    is_dots,
    is_self_difference,
    letters_in,
    nodes,
)

MAX_CELLS = 100
_SEPARATORS = ({"+", "-"}, {","}, {r"\\"}, {"&"})
_PARTIAL = r"\partial"


class Flaw(NamedTuple):
    reason: str
    part: object  # the same for each copy of it
    place: Atom
    mend: str | None = None  # what should stand in the place of that atom
    excusable: bool = False  # a step that holds shows that it is meant
    cancels: bool = False  # it may come of putting in the values of a case


def flaws_in(
    member: Sequence[Atom], tree: Node | None, earlier: Sequence[Node], later: Sequence[Node]
) -> Iterator[Flaw]:
    """`earlier` and `later` are the other members of its chain."""
    yield from _lost_partials(member)
    yield from _broken_grids(member)
    for row in _rows(member):
        for separators in _SEPARATORS:
            yield from _broken_run(row, separators)
    if tree:
        for reason, part, dummy in misuses_in(tree, earlier, later):
            yield Flaw(reason, part, _sign_of(member, dummy), excusable=True)
        yield from _equal_ends(member, tree)
        yield from _doubled_terms(member, tree, bool(earlier and not later))
        if ZERO not in (*earlier, *later):
            yield from _self_differences(member, tree)


def _lost_partials(member: Sequence[Atom]) -> Iterator[Flaw]:
    """As in ∂f/x, and in ∂²f/∂x."""
    for atom in walk(member):
        above, below = atom.args if atom.text == r"\frac" else ((), ())
        marks = [part.text for part in above]
        if marks[:1] != [_PARTIAL] or marks.count(_PARTIAL) > 1 or marks[1:2] in ([], ["_"]) or not below:
            continue
        letters, whole = [part.text for part in below if part.text not in "_^"], latex_of([atom])
        if letters == [_PARTIAL] == [part.text for part in below]:
            yield Flaw("a derivative has no variable below its line", whole, atom)
        elif len(letters) == 1 and starts_name(letters[0]) and texts(below) != texts(above[1:]):
            yield Flaw(
                "a derivative has no ∂ below its line", whole, below[0], r"\partial " + latex_of(below[:1])
            )
        elif texts(above[1:2]) == "^2" and letters[0] == _PARTIAL and len(below) == 2:
            yield Flaw(
                "a derivative is of second order above its line, and of first order below", whole, atom
            )


def _rows(atoms: Sequence[Atom]) -> Iterator[Sequence[Atom]]:
    """The atoms, and those inside each bracket and each argument."""
    if len(atoms) > 6:
        yield atoms
    opened: list[int] = []
    for at, atom in enumerate(atoms):
        if atom.text in words.CLOSING and opened:
            inside = atoms[opened.pop() + 1 : at]
            yield from [inside] if len(inside) > 6 else ()
        elif atom.text in words.BRACKETS:
            opened.append(at)
        for argument in atom.args if atom.text not in ("_", TEXT) else ():
            yield from _rows(argument)


def _leaves(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """A script counts as one."""
    for atom in atoms:
        yield atom
        for argument in atom.args if atom.text not in "_^" else ():
            yield from _leaves(argument)


def _broken_run(row: Sequence[Atom], separators: Set[str]) -> Iterator[Flaw]:
    """Terms of one shape count 1, 2, 3 or x, y, z, but one was copied and not changed throughout."""
    if sum(atom.text in separators for atom in row) < 2:
        return
    items: list[list[Atom]] = [[]]
    for depth, atom in with_depths(row):
        if depth <= 0 and atom.text in separators:
            items.append([])
        else:
            items[-1].append(atom)
    terms = [list(_leaves(item)) for item in items if item and not _is_dots(item)]
    if len(terms) < 3 or len(set(map(len, terms))) > 1:
        return
    columns = ((column, tuple(map(_value, column))) for column in zip(*terms, strict=True))
    changing = [(column, values) for column, values in columns if len(set(values)) > 1]
    runs = [values for _, values in changing if len(set(values)) == len(values)]
    if all(atom.text == "_" for column, _ in changing for atom in column):
        runs = [run for run in runs if run[:2] in (("0", "1"), ("1", "2")) or run == COORDINATES]
        if not runs and separators == {r"\\"} and len(terms) == len(list(filter(None, items))):
            runs = [tuple(str(place + 1) for place in range(len(terms)))]  # the entries of a column
    else:
        lettered = all(words.is_letter(value) for _, values in changing for value in values)
        runs = [COORDINATES] if runs and lettered else []
    for column, values in changing:
        for run in runs[:1] if len(set(values)) == len(values) - 1 else ():
            wrong = [at for at, pair in enumerate(zip(values, run, strict=False)) if pair[0] != pair[1]]
            if len(wrong) == 1 and len(run) == len(values):
                atom, right = column[wrong[0]], run[wrong[0]]
                reason = f"its terms count {', '.join(values)}, where {', '.join(run)} is expected"
                yield Flaw(reason, latex_of(row), atom, _spelt(atom, right), excusable=True)


def _is_dots(item: Sequence[Atom]) -> bool:
    return all(atom.text in (*words.DOTS, ".") for atom in item)


def _spelt(atom: Atom, value: str) -> str:
    return value if atom.text != "_" else f"_{value}" if len(value) == 1 else f"_{{{value}}}"


def _broken_grids(member: Sequence[Atom]) -> Iterator[Flaw]:
    """Each index of a matrix follows its row or its column, but for that of one entry."""
    for block in (atom for atom in walk(member) if atom.text == BLOCK):
        cells = {
            (down, across): cell
            for down, row in enumerate(split(block.args[0], r"\\"))
            for across, cell in enumerate(split(row, "&"))
            if cell and not _is_dots(cell)
        }
        marks = {place: [atom.words or atom.text for atom in walk(cell)] for place, cell in cells.items()}
        if not 4 <= len(cells) <= MAX_CELLS or len(set(map(len, marks.values()))) > 1:
            continue
        slots = [dict(zip(marks, slot, strict=True)) for slot in zip(*marks.values(), strict=True)]
        changing = [slot for slot in slots if len(set(slot.values())) > 1]
        broken = [slot for slot in changing if not _follows_a_side(slot)]
        if len(broken) == 1 < len(changing) and "_" in next(iter(marks.values())):
            for odd, cell in cells.items():
                if _follows_a_side({place: mark for place, mark in broken[0].items() if place != odd}):
                    yield Flaw(
                        "an index of a matrix fits neither its row nor its column",
                        block,
                        cell[0],
                        excusable=True,
                    )
                    break


def _follows_a_side(marks: Mapping[tuple[int, int], str]) -> bool:
    """Whether each row, or else each column, has one mark of its own."""
    lines = ({(place[side], mark) for place, mark in marks.items()} for side in (0, 1))
    return any(len(pairs) == len(dict(pairs)) == len(set(marks.values())) for pairs in lines)


def _value(atom: Atom) -> str:
    return latex_of(atom.args[0]) if atom.text in "_^" and atom.args else atom.words or atom.text


def _equal_ends(member: Sequence[Atom], tree: Node) -> Iterator[Flaw]:
    """As in p(0) + ⋯ + p(0), whose last term was copied from the first."""
    for whole in (part for part in nodes(tree) if part.op is Op.ADD and len(part.args) == 3):
        first, middle, last = whole.args
        names = (part for part in nodes(first) if part.op in (*NAMES, Op.PROBABILITY))
        counted = (part for name in names for part in (*indices_of(name), *nodes(*name.args[2:])))
        if first == last and is_dots(middle) and any(part in (ZERO, ONE) for part in counted):
            yield Flaw("its first and last terms are the same", whole, member[0], excusable=True)


def _doubled_terms(member: Sequence[Atom], tree: Node, is_result: bool) -> Iterator[Flaw]:
    """A result ends in a + a, or a difference has one neighbour twice. Numbers may yet be worked out."""
    for whole in (part for part in nodes(tree) if part.op is Op.ADD):
        for term, following in pairwise(whole.args) if is_result else ():
            named = (part for part in nodes(term) if part.op in (*NAMES, Op.CALL, Op.CONSTANT))
            if term == following and len(list(named)) > 2 and not _has_coefficient(term):
                yield Flaw("it has the same term twice in a row", term, member[0], excusable=True)
        first, middle, last = whole.args if len(whole.args) == 3 else (ZERO, ZERO, ZERO)
        kin = {part.base for part in nodes(first, middle) if part.op in NAMES}
        if (
            first == last
            and first.op in NAMES
            and len(kin - letters_in(*first.args)) == 1
            and _is_twice_lost(middle)
        ):
            yield Flaw("a second difference has the same neighbour twice", whole, member[0], excusable=True)


def _is_twice_lost(term: Node) -> bool:
    return term.op is Op.NEGATE and term.args[0].op is Op.MULTIPLY and term.args[0].args[0] == TWO


def _has_coefficient(term: Node) -> bool:
    scaled = (part for part in nodes(term) if part.op in (Op.MULTIPLY, Op.DIVIDE))
    return any(arg.op is Op.NUMBER for part in scaled for arg in part.args)


def _sign_of(member: Sequence[Atom], dummy: str) -> Atom:
    """The first sum, product or limit over that letter."""
    atoms = list(_leaves(member))
    for at, atom in enumerate(atoms):
        scripts = atoms[at + 1 : at + 3] if atom.text in words.BIG_OPERATORS else ()
        if any(script.text == "_" and _value(script).startswith(dummy) for script in scripts):
            return atom
    return member[0]


def _self_differences(member: Sequence[Atom], tree: Node) -> Iterator[Flaw]:
    """As in |x − x|, where it is measured, squared, multiplied or divided; or of two integrals or sums."""
    if is_self_difference(tree) and has(tree, *CALCULUS):
        yield Flaw("it subtracts a term from itself", tree, member[0], excusable=True)
    for whole in nodes(tree):
        measures = whole.op in (Op.NORM, Op.POWER, Op.MULTIPLY) or whole.text == "Abs"
        parts = whole.args if measures or whole.op is Op.DIVIDE else ()
        for part in parts[:1] if whole.op is Op.POWER else parts:
            if is_self_difference(part) and letters_in(part):
                yield Flaw("it subtracts a term from itself", part, member[0], excusable=True, cancels=True)
