"""Notation that reads well as arithmetic, and often means something else."""

import re
from collections.abc import Sequence
from itertools import pairwise

from stepcheck.context.definitions import NAMES
from stepcheck.context.facts import stems_in
from stepcheck.conventions import LARGE, MARKS_OF_CHANGE, ROOT_OF_UNITY, TENSOR_INDICES
from stepcheck.proofread.reading import Read
from stepcheck.proofread.task import Task
from stepcheck.read.latex.atoms import Atom, Atoms, Gap, texts, walk
from stepcheck.read.latex.tree import (
    IDENTITY,
    ONE,
    ONES,
    PI,
    TWO,
    ZERO,
    Node,
    Op,
    has,
    letters_in,
    negated,
    nodes,
    symbol,
)
from stepcheck.read.latex.vocabulary import is_letter

_DIGITS = re.compile(r"(?<![\\\w])[a-h]{2,}\d[a-h]")  # ab9ba is a numeral
_TWO_VALUES = re.compile(r"\s*-?\d+,\d+\s*")  # λ = 2,5 may list two roots


def may_mislead(task: Task, reading: Read, arrays: bool) -> bool:
    assert task.link
    left, parts = reading.sides[0], list(nodes(*reading.sides))
    converts = left.op is Op.NUMBER and any(atom.words for atom in task.link.left)  # 2 hours = 2 × 60
    called = left.op is Op.MULTIPLY and all(arg.op is Op.SYMBOL for arg in left.args)  # ρ(y), read as ρ·y
    lettered = stems_in(*reading.sides) or any(part.op is Op.CONSTANT for part in parts)
    return bool(
        converts
        or (called and task.written[0].rstrip().endswith(")"))
        or (lettered and (reading.scope.modulus or reading.sides[1].text in ("Mod", "pmod")))
        or (not arrays and _may_be_segments(parts))
        or (not arrays and ONES in parts and not has(Node(Op.ADD, reading.sides), Op.MATRIX))  # a stressed 1
        or (not arrays and IDENTITY in parts and not has(Node(Op.ADD, reading.sides), Op.MATRIX))  # as I_n is
        or _is_norm_of_function(task, parts)
        or any(map(_may_be_root_of_unity, parts))
        or _fixes_a_parity(reading.sides)
        or any(_sums_over_lists(part) for part in parts if part.op is Op.SUM)
        or any(_hides_its_variable(part) for part in parts if part.op is Op.LIMIT)
        or _has_vague_kets(parts)
        or _has_upper_indices(task)
        or any(p.op is Op.POWER and p.args[1].op is Op.MULTIPLY and _lists_indices(p.args[1]) for p in parts)
        or any(map(_DIGITS.search, task.written))
        or _may_be_called(parts, task)
        or (left.op is Op.SYMBOL and _TWO_VALUES.fullmatch(task.written[1]))
        or _rounds_other_letters(reading.sides)
        or any(map(_is_volume_element, parts))
        or _may_be_degrees(parts)
        or marks_of_change(parts)
        or any(
            _numbers_a_name(member) or _acts_in_brackets(member) or _names_a_set(member)
            for member in (task.link.left, task.link.right)
        )
    )


def _sums_over_lists(series: Node) -> bool:
    """As a sum over σ does, if its term has σ_i."""
    names = (part for part in nodes(series.args[0]) if part.op in NAMES)
    return any(
        (part.op is Op.ENTRY or part.name.subscript) and part.name.letter == series.args[1].text
        for part in names
    )


def _hides_its_variable(limit: Node) -> bool:
    """As the limit of y for x → 2 does, where y stands for a function of x."""
    letters = letters_in(limit.args[0])
    return bool(letters) and letters.isdisjoint(letters_in(limit.args[1]))


def _may_be_called(parts: Sequence[Node], task: Task) -> bool:
    """As μ(n + 1) may, which was read as a product though a premise nearby has μ(n)."""
    near = (side for premise in task.premises[:3] if premise.certain for side in premise[:2])
    called = {part.text for part in nodes(*near) if part.op is Op.APPLY}
    pairs = (pair for part in parts if part.op is Op.MULTIPLY for pair in pairwise(part.args))
    return any(a.op is Op.SYMBOL and a.text in called and b.op is Op.ADD for a, b in pairs)


def _is_norm_of_function(task: Task, parts: Sequence[Node]) -> bool:
    """As ‖1‖ is beside an integral, though it was read as a modulus."""
    bars = any(mark in text for text in task.written for mark in (r"\|", "Vert", r"\norm"))
    constant = any((p.op is Op.NORM or p.text == "Abs") and not letters_in(p) for p in parts)
    return bars and constant and any(part.op is Op.INTEGRAL for part in parts)


def _may_be_root_of_unity(part: Node) -> bool:
    """As ω is in ω^{N−1}. Nobody raises a frequency to the power of a count."""
    bases = (inner.name.letter for inner in nodes(*part.args[:1]) if inner.op is Op.SYMBOL)
    counted = part.op is Op.POWER and bool(LARGE & letters_in(part.args[1]))
    return counted and {*bases} == {ROOT_OF_UNITY}


def _fixes_a_parity(sides: Sequence[Node]) -> bool:
    """As (−1)ⁿ = −1 does, which half of all edits would repair."""
    fixed, other = sorted(sides, key=lambda side: len(letters_in(side)))
    return other.op is Op.POWER and other.args[0] == negated(ONE) and letters_in(other) > letters_in(fixed)


def _lists_indices(exponent: Node) -> bool:
    """As ij0k does, which is no product with 0."""
    return ZERO in exponent.args and set() < letters_in(exponent) <= TENSOR_INDICES


def _has_upper_indices(task: Task) -> bool:
    """A member is a letter to the first power, as ω¹(p) and (α¹)² are. Its ω² is then no square either."""
    assert task.link
    members = (task.before, task.link.left, task.link.right, task.after)
    names = ([atom for atom in member if atom.text != "("] for member in members)
    return any(
        len(a) > 1 and is_letter(a[0].text) and texts(a[1:2]) == "^1" and _is_one_term(a) for a in names
    )


def _is_one_term(member: Sequence[Atom]) -> bool:
    return not any(atom.text in "+-" for atom in member)


def _rounds_other_letters(sides: Sequence[Node]) -> bool:
    """As ⌊20 − a⌋ = ⌊19 − b⌋ does. In small models ⌊a⌋ is ⌊b⌋, so an edit would repair it by chance."""
    rounded = ([part for part in nodes(side) if part.text in ("floor", "ceiling")] for side in sides)
    left, right = (stems_in(*parts) for parts in rounded)
    return bool(left - right and right - left)


def _is_volume_element(part: Node) -> bool:
    """As dk³ is, which is no cube."""
    base, exponent = part.args if part.op is Op.POWER else (ZERO, ZERO)
    return base.op is Op.SYMBOL and base.name.prefix == "d" and exponent != TWO


def _has_vague_kets(parts: Sequence[Node]) -> bool:
    return any(part.op in (Op.KET, Op.BRA) and has(part, Op.OPAQUE) for part in parts) or any(
        part.op is Op.SUM and has(part, Op.KET) and not has(part, Op.BRA) for part in parts
    )


def _may_be_segments(parts: Sequence[Node]) -> bool:
    """As in AB/AC, where every letter is a capital and stands in a pair."""
    names = [part for part in parts if part.op is Op.SYMBOL]
    products = ([arg for arg in part.args if arg.op is Op.SYMBOL] for part in parts if part.op is Op.MULTIPLY)
    paired = sum(len(letters) for letters in products if len(letters) % 2 == 0)
    return 0 < paired == len(names) and all(name.text.isupper() and len(name.text) == 1 for name in names)


def _may_be_degrees(parts: Sequence[Node]) -> bool:
    """As in cos(θ + 360k)."""
    angles = [part for part in parts if part.op is Op.CALL and part.text in ("sin", "cos", "tan", "cot")]
    inside = [part for angle in angles for part in nodes(angle)]
    numbers = (part for part in inside if part.op is Op.NUMBER and part != ZERO)
    return PI not in inside and any(float(part.text) % 15 == 0 for part in numbers)


def marks_of_change(parts: Sequence[Node]) -> set[Node]:
    """Each d or δ that is always before something, and before several letters, as in dr² + r² dθ²."""
    pairs = [pair for part in parts if part.op is Op.MULTIPLY for pair in pairwise(part.args)]
    found = set()
    for mark in map(symbol, MARKS_OF_CHANGE):
        after = [(b.args[0] if b.op is Op.POWER else b) for a, b in pairs if a == mark]
        if len({part for part in after if part.op is Op.SYMBOL}) > 1 and len(after) == parts.count(mark):
            found.add(mark)
    return found


def _names_a_set(member: Atoms) -> bool:
    """As |ℕ²| does. In a subscript, it only gives a range."""
    return any(
        (atom.text == r"\mathbb" and texts(atom.args[0]) in ("N", "Z", "Q", "R", "C"))
        or (atom.text != "_" and any(map(_names_a_set, atom.args)))
        for atom in member
    )


def _numbers_a_name(member: Atoms) -> bool:
    """As c2 does in a program. Nobody writes twice c so."""
    rows = (member, *(argument for atom in walk(member) for argument in atom.args if atom.text != "_"))
    return any(
        is_letter(a.text)
        and b.text.isdigit()
        and b.gap is Gap.NONE
        and a.text not in ("i", "j", r"\pi")
        and not is_letter(c)
        for row in rows
        for a, b, c in zip(row, row[1:], [*(atom.text for atom in row[2:]), "+"], strict=False)
        if c not in ("^", r"\pi", "(")
    )


def _acts_in_brackets(member: Atoms) -> bool:
    """As [4] does, which is a residue class, or a multiple in a group."""
    return any(
        a.text == "[" and texts([b]).isdigit() and c.text == "]" and not (before and is_letter(before.text))
        for before, a, b, c in zip((None, *member), member, member[1:], member[2:], strict=False)
        if not before or before.text in ("+", "-", r"\cdot")
    )
