"""How a step uses its letters elsewhere, which settles much of what one place leaves open."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, TEXT, Atom, Atoms, Gap, texts, walk
from stepcheck.read.latex.cursor import SCRIPTS, starts_name

OPENING = ("(", "[", r"\{")
_BEFORE_OPERAND = {
    *words.OPERATORS,
    *words.RELATIONS,
    *words.BRACKETS,
    *",&0123456789",
    r"\\",
    r"\quad",
    r"\frac",
}
_BEFORE_OPERAND |= {"\\" + name for name in words.FUNCTIONS}
_FUNCTION = f"[{''.join(sorted(conventions.ARBITRARY_FUNCTIONS))}]"
_COMBINED = re.compile(
    rf"\((\\frac{_FUNCTION}{{2}}|{_FUNCTION}(\\circ{_FUNCTION})+|\d?{_FUNCTION}(([-+/]\d?|\\cdot|){_FUNCTION})+)\)'*\("
)
_AFTER_D = ("(", "[", "^", r"\ln", r"\log", r"\sin", r"\cos")

Letter = tuple[str, str, tuple[Atoms, ...]]


def letter_of(atom: Atom) -> Letter:
    """A letter with its font and accents, whatever space is before it."""
    return atom.text, atom.words if atom.text == TEXT else "", atom.args


def combined_functions(row: Sequence[Atom], start: int) -> list[Atom]:
    """The letters of the (f + g)(x) or (f ∘ g)′(x) that starts there."""
    if row[start].text != "(" or not _COMBINED.match(texts(row[start : start + 13])):
        return []
    inside = list(takewhile(lambda atom: atom.text != ")", row[start:]))
    return [atom for atom in walk(inside) if words.is_letter(atom.text)]


@lru_cache(maxsize=256)
def step_of(atoms: Atoms) -> "Step":
    return Step(atoms)


class Step:
    def __init__(self, atoms: Atoms) -> None:
        self.atoms = atoms

    @cached_property
    def all(self) -> list[Atom]:
        return list(walk(self.atoms))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(atom.text for atom in self.all)

    @cached_property
    def written(self) -> str:
        return texts(self.atoms)

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset(a.words.strip(" .") if a.text == TEXT else a.text.lstrip("\\") for a in self.all)

    @cached_property
    def rows(self) -> list[Atoms]:
        """The step and its arguments, but not subscripts, nor what is under an accent or in a font."""
        rows = [self.atoms]
        for row in rows:
            for atom in row:
                if atom.text != "_" and not (
                    starts_name(atom.text) and len(atom.args) == 1 and len(atom.args[0]) == 1
                ):
                    rows += atom.args
        return rows

    @cached_property
    def all_rows(self) -> list[Atoms]:
        return [self.atoms, *(argument for atom in self.all for argument in atom.args)]

    @cached_property
    def pairs(self) -> list[tuple[Atom, Atom]]:
        """The neighbours in `rows`."""
        return [pair for row in self.rows for pair in pairwise(row)]

    @cached_property
    def in_subscripts(self) -> Counter[str]:
        pairs = (pair for row in self.all_rows for pair in pairwise(row))
        below = (a.args[0] for first, a in pairs if a.text == "_" and first.text not in (r"\int", r"\lim"))
        return Counter(part.text for subscript in below for part in walk(subscript))

    @cached_property
    def outside_subscripts(self) -> frozenset[str]:
        return frozenset(atom.text for row in self.rows for atom in row)

    @cached_property
    def superscripts(self) -> Counter[str]:
        return Counter(texts(atom.args[0]) for atom in self.all if atom.text == "^")

    def names(self) -> Iterator[tuple[Atoms, int, int]]:
        """Each name's row, its place, and the place after its scripts."""
        for row in self.rows:
            for index, atom in enumerate(row):
                if starts_name(atom.text):
                    end = index + 1
                    while end < len(row) and (row[end].text in SCRIPTS or row[end].text == "'"):
                        end += 1
                    yield row, index, end

    @cached_property
    def bare(self) -> frozenset[tuple[Letter, bool]]:
        """The letters that stand without a bracket after them, and whether they then have a subscript."""
        return frozenset(
            (letter_of(row[start]), any(atom.text == "_" for atom in row[start:end]))
            for row, start, end in self.names()
            if end == len(row) or (row[end].text not in OPENING and row[end].text != GROUP)
            if not any(row[start] in combined_functions(row, at) for at in range(max(0, start - 7), start))
        )

    @cached_property
    def called(self) -> dict[Letter, set[str]]:
        """The letters before (x), [n], (2x) or (x, y), each with the atoms that start its brackets."""
        found: dict[Letter, set[str]] = {}
        for row, start, end in self.names():
            if end < len(row) and row[end].text in "([" and row[end].gap is not Gap.SHOWN:
                inside = [atom.text for atom in row[end + 1 : end + 8] if atom.text != "_"]
                size = next((at for at, text in enumerate(inside) if text in ")],;"), 0)
                raised = inside[size + 1 : size + 2] == ["^"] and size > 1
                if 0 < size < 3 and not raised and all(starts_name(t) or t.isdigit() for t in inside[:size]):
                    found.setdefault(letter_of(row[start]), set()).add(texts(row[end + 1 : end + 2]))
        return found

    def has(self, *texts: str) -> bool:
        """Whether any of these atoms stands anywhere in it."""
        return any(text in self.counts for text in texts)

    def raises_to(self, *scripts: str) -> bool:
        return any(script in self.superscripts for script in scripts)

    @cached_property
    def leading(self) -> frozenset[str]:
        """The atoms that somewhere start an operand, or follow a number; an operator's sign never does."""
        first = (row[0].text for row in self.all_rows if row)
        pairs = ((before.text, atom.text) for row in self.all_rows for before, atom in pairwise(row))
        return frozenset((*first, *(text for before, text in pairs if before in _BEFORE_OPERAND)))

    def stands_alone(self, text: str) -> bool:
        """Whether Δ or d is ever anything but the start of a name such as Δx."""
        following = [atom.text for before, atom in self.pairs if before.text == text]
        prefixed = sum(starts_name(after) or (text == "d" and after in _AFTER_D) for after in following)
        return prefixed < sum(atom.text == text for row in self.rows for atom in row)

    def is_only_raised(self, letter: str) -> bool:
        """Whether a letter is used as nothing but a whole superscript."""
        return self.counts[letter] <= sum(
            self.superscripts[form % letter] for form in ("%s", "-%s", "*%s")
        ) + sum(count for script, count in self.superscripts.items() if script.endswith(")" + letter))

    @cached_property
    def juxtaposes_bold(self) -> bool:
        """Whether two bold letters stand side by side, as those of a matrix product do."""
        pairs = ((row[start].text, row[end].text) for row, start, end in self.names() if end < len(row))
        return (r"\mathbf", r"\mathbf") in pairs

    @cached_property
    def upright_operands(self) -> frozenset[str]:
        """The upright letters that follow a sign or a relation, as a unit does not."""
        before = words.SIGNS | words.RELATIONS | {"("}
        pairs = (pair for row in self.rows for pair in pairwise((None, *row)) if pair[0] or row is self.atoms)
        return frozenset(atom.words for first, atom in pairs if atom and (not first or first.text in before))

    @cached_property
    def has_commutator(self) -> bool:
        """Whether a [a, b] stands where no name could take it for arguments."""
        return any(
            atom.text == "["
            and (not at or row[at - 1].text in words.OPERATORS | words.RELATIONS)
            and "," in (part.text for part in row[at : at + 8])
            for row in self.rows
            for at, atom in enumerate(row)
        )

    @cached_property
    def trailing(self) -> frozenset[str]:
        """The atoms that somewhere follow a closing bracket, as a macro for a transpose would."""
        return frozenset(atom.text for first, atom in self.pairs if first.text in words.CLOSING)

    @cached_property
    def capitals(self) -> frozenset[str]:
        """The runs of capitals, such as the AB of geometry and the RSS of statistics."""
        spelt = " ".join("".join(a.text if len(a.text) == 1 else " " for a in row) for row in self.rows)
        runs = re.findall("[A-Z]+", spelt)
        return frozenset(runs)

    @cached_property
    def differentials(self) -> frozenset[str]:
        """The letters that follow a d."""
        after = (atom for first, atom in self.pairs if first.text in ("d", r"\d") and starts_name(atom.text))
        return frozenset(texts(atom.args[0] if atom.args else [atom]).lstrip("\\") for atom in after)

    @cached_property
    def has_partials(self) -> bool:
        """Whether its subscripts are derivatives, as in u_t + c u_x and ρ_t + (ρu)_x."""
        if not (self.in_subscripts["t"] and self.in_subscripts.keys() & conventions.COORDINATES):
            return False
        pairs = (pair for pair in self.pairs if pair[1].text == "_")
        below = {(texts([owner]), frozenset(texts(script.args[0]))) for owner, script in pairs}
        timed = {owner for owner, letters in below if letters == {conventions.TIME}}
        placed = {owner for owner, letters in below if letters <= set(conventions.COORDINATES)}
        return bool(timed and placed & (timed | {")", "]"}))
