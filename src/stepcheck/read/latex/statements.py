"""Cuts a formula into statements, each a chain of members, and the words between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from stepcheck.read.latex import units
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    NOTE,
    TAG,
    TEXT,
    Atom,
    Atoms,
    Gap,
    outside,
    split,
    texts,
    walk,
    with_depths,
)
from stepcheck.read.latex.written import keys_in

_REMARK = re.compile(
    r"[(\[,.;。，；（]|(for|if|and|or|so|where|when|whenever|with|since|by|as|i\.e|thus|hence|then|using|from|because|"
    r"provided|such|while|whence|but|which|at|on|in|is|are|therefore|otherwise|unless|iff|that|we|let|"
    r"odd|even|integer|real|s\.t|subject|a\.[es]|w\.p|e\.g|i\.i\.d|almost)\b",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\d\d?\.|\((\d\d?|[a-h]|[iv]+)\)")
_INNER_COMMA = re.compile(r"\d,(\d{3}(?!\d)|\d+(?![\dA-Za-z(^]))")  # of thousands, or decimal
_PUNCTUATION = frozenset({",", ".", ";"})
_LAYOUT = frozenset({"&", r"\quad"})


@dataclass(eq=False)
class Statement:
    """`members[0] relations[0] members[1] ...`. The first member is empty if a sign comes first."""

    members: list[list[Atom]] = field(default_factory=lambda: [[]])
    relations: list[Atom] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)  # of each relation
    shaky: set[int] = field(default_factory=set)  # members of which we cannot be sure where they end
    continues: "Statement | None" = None  # the chain of an earlier display, whose last member is its first
    note: bool = False  # a brace in the formula states it, so the other statements may rest on it
    aside: bool = False  # it follows another statement in its row, as a side condition does


@dataclass
class Formula:
    parts: list[str | Statement]
    tags: dict[int, str]  # by row

    @property
    def statements(self) -> list[Statement]:
        return [part for part in self.parts if isinstance(part, Statement)]


def formula_of(atoms: Sequence[Atom]) -> Formula:
    cutter = _Cutter()
    rows: list[list[Atom]] = [[]]
    notes = [atom.args[0] for atom in atoms if atom.text == NOTE]
    for atom in atoms:
        if atom.text == r"\\":
            rows.append([])
        elif atom.text == TAG:
            cutter.tags[len(rows) - 1] = atom.words
        elif atom.text != NOTE:
            rows[-1].append(atom)
    for number, (row, below) in enumerate(pairwise([*rows, []])):
        cutter.runs_on_at = _mark_of_operator(below)
        cutter.read_row(number, _without_label(row))
    statements = Formula(cutter.parts, cutter.tags).statements
    _doubt_cases(statements)
    for statement in statements:
        statement.shaky.update(at for at in range(1, len(statement.relations)) if _may_be_two(statement, at))
    for note in notes:
        for statement in formula_of(note).statements[:1]:
            statement.aside = statement.note = True
            cutter.parts.append(statement)
    return Formula(cutter.parts, cutter.tags)


def _mark_of_operator(row: list[Atom]) -> int | None:
    """After how many alignment marks a row starts, if it starts with an operator."""
    indent = [atom.text for atom in takewhile(lambda atom: atom.text in _LAYOUT, row)]
    return indent.count("&") if row[len(indent) :] and row[len(indent)].text in words.OPERATORS else None


def _doubt_cases(statements: list[Statement]) -> None:
    """Rows that each put another condition on the same thing are cases, and no chain."""
    conditions = {s.rows[0]: s for s in statements if s.aside and s.rows}
    for chain in (s for s in statements if not s.aside) if len(conditions) > 1 else ():
        for at, (upper, lower) in enumerate(pairwise(map(conditions.get, chain.rows))):
            if upper and lower and _are_opposed(upper, lower):
                chain.shaky.add(at + 2)


def _may_be_two(statement: Statement, at: int) -> bool:
    """Whether a member ends, after a space and on a new line of the source, with the like of the first."""
    member, cut = statement.members[at], len(statement.members[at]) - len(statement.members[0])
    if not 0 < cut < len(member) or member[cut].gap is not Gap.SHOWN:
        return False
    before, after = member[cut - 1], member[cut]
    between = after.first.source.text[before.last.end : after.first.start]
    return "\n" in between and not {before.text, after.text} & words.OPERATORS


def _are_opposed(*conditions: Statement) -> bool:
    subjects = {texts(one.members[0]) for one in conditions}
    return len(subjects) == 1 and len({texts([*one.relations, *one.members[-1]]) for one in conditions}) > 1


def _without_label(row: list[Atom]) -> list[Atom]:
    """Drops the "1." or "(a)" that numbers a row, and moves a condition from before its sign to its end."""
    space = next((at for at, atom in enumerate(row[:30]) if atom.text == r"\quad"), 0)
    head = [atom for atom in row[:space] if atom.text != "&"]
    if not head:
        return row
    rest = [atom for atom in row[space:] if atom.text not in _LAYOUT]
    if rest and rest[0].text in words.RELATIONS:
        remarks = outside(head) == ["(", ")"] and _has_relation(head[1:-1])
        return [*row[space:], row[space], *head] if remarks else row
    return row[space + 1 :] if _LABEL.fullmatch(texts(head)) and _has_relation(rest) else row


def _has_relation(atoms: Sequence[Atom]) -> bool:
    return any(depth <= 0 and atom.text in words.RELATIONS for depth, atom in with_depths(atoms))


def _is_dangling(statement: Statement) -> bool:
    last = statement.members[-1]
    return last[-1].text in words.OPERATORS if last else bool(statement.relations)


class _Cutter:
    def __init__(self) -> None:
        self.parts: list[str | Statement] = []
        self.tags: dict[int, str] = {}
        self.current: Statement | None = None
        self.columns: dict[int, Statement] = {}  # the chain that a relation in each column would continue
        self.aligned = False  # the chain's last row had its relation at an alignment mark
        self.punctuated = self.quantifying = False  # the second, from a ∀ that starts a row to its claim
        self.depth = self.number = self.marks = self.started = 0
        self.row: list[Atom] = []
        self.runs_on_at: int | None = None  # the mark at which the next row goes on with an operator

    def read_row(self, number: int, row: list[Atom]) -> None:
        content = [atom for atom in row if atom.text not in _LAYOUT]
        chain = self.columns.get(0)
        if all(atom.text in (*words.DOTS, ".") for atom in content) and not (
            content and chain and _is_dangling(chain)
        ):
            return
        if len(content) == 1 and content[0].text == TEXT and content[0].words.startswith("("):
            self.say(content[0])
            return
        self.number, self.row, self.marks, self.started, self.quantifying = number, row, 0, 0, False
        self.current = self.continued(content)
        self.started, self.punctuated = int(self.current is not None), False
        if self.current is None:
            self.depth = 0
        elif (last := self.current.members[-1]) and last[-1].text == content[0].text in words.OPERATORS:
            last.pop()  # a sign repeated at the break
        index = 0
        while index < len(row):
            index = self.read_atom(index) + 1

    def continued(self, content: list[Atom]) -> Statement | None:
        """The statement whose last member runs on into this row."""
        chain, first = self.columns.get(0), content[0].text
        if chain is None or first in words.RELATIONS or first in words.CONNECTIVES:
            return None
        if _is_dangling(chain) or (self.depth > 0 and not _has_relation(content[:40])):
            return chain
        if self.punctuated or first == TEXT:
            return None
        related = _has_relation(self.piece(self.row.index(content[0])))
        if first not in words.OPERATORS:
            if related:
                return None
            chain.shaky.add(len(chain.members) - 1)
            return chain
        if not related or not chain.relations or first not in words.SIGNS:
            return chain
        indented = self.row[0].text in _LAYOUT
        if indented and self.aligned:
            return chain
        if len(chain.members[-1]) < 5 and not words.SIGNS & {atom.text for atom in chain.members[-1][1:]}:
            return None  # nobody breaks so short a member: the row starts with a sign of its own
        if indented or not any(atom.text == "&" for atom in self.row):
            chain.shaky.add(len(chain.members) - 1)
            self.begin().shaky.add(0)
            return self.current
        return None

    def piece(self, start: int) -> list[Atom]:
        """From `start` to the next wide space or word."""
        taken = []
        for depth, atom in with_depths(self.row[start : start + 400]):
            if depth <= 0 and (
                atom.text == r"\quad" or atom.text in words.CONNECTIVES or self.is_remark(atom)
            ):
                break
            taken.append(atom)
        return taken

    @property
    def column(self) -> int:
        return max(0, self.marks - 1) // 2

    def following(self, index: int) -> str:
        return next((atom.text for atom in self.row[index + 1 : index + 9] if atom.text not in _LAYOUT), "")

    def ends_quantifier(self, index: int, current: Statement) -> bool:
        atom, ended = self.row[index], not _is_dangling(current) and self.row[index - 1].text != ","
        rest = self.piece(index + 1)
        item = takewhile(lambda other: other.text != "," and other.text not in words.RELATIONS, rest)
        parts = atom.text == ":" or (atom.text == "," and not current.relations and not keys_in([*item]))
        return ended and (parts or atom.gap is Gap.SHOWN) and _has_relation(rest)

    def begin(self) -> Statement:
        if self.quantifying and isinstance(self.parts[-1], Statement):
            self.started, self.quantifying = 0, False
        self.current = Statement(aside=self.started > 0 or self.quantifying)
        if not self.started:
            self.columns[0], self.aligned = self.current, False
        self.started += 1
        self.parts.append(self.current)
        return self.current

    @staticmethod
    def is_remark(atom: Atom) -> bool:
        return atom.text == TEXT and bool(_REMARK.match(atom.words))

    def say(self, atom: Atom) -> None:
        said = atom.words.split("$")
        for text, formula in zip(said, [*atom.args, ()], strict=False):
            self.parts.append(text)
            self.add_aside(formula)
        self.current = None

    def add_aside(self, atoms: Atoms) -> None:
        formula = formula_of(atoms)
        for statement in formula.statements:
            statement.aside, statement.rows = True, [self.number] * len(statement.rows)
        self.parts += formula.parts

    def read_atom(self, index: int) -> int:
        """Returns the index of the last atom that it has dealt with."""
        atom, current = self.row[index], self.current
        text = atom.text
        if text in _LAYOUT:
            self.marks += text == "&"
            if current and self.depth <= 0 and self.separates(index, current):
                self.current = None
            return index
        if self.depth <= 0 and (self.quantifying or not text.isalnum()):
            if text == r"\to" and current and self.implies(index, current):
                text = r"\implies"
            if text in words.RELATIONS:
                self.relate(index)
                return index
            if text in words.CONNECTIVES:
                self.parts.append(words.CONNECTIVES[text])
                self.quantifying = text == r"\forall" and (self.quantifying or not self.started)
                self.current = None
                self.started *= words.CONNECTIVES[text] not in ("implies", "iff")
                return index
            if self.quantifying and current and self.ends_quantifier(index, current):
                self.current, self.punctuated = None, True
                return index - (text not in ":,")
            if text == TEXT and self.is_comment(index):
                self.say(atom)
                return index
            if text in _PUNCTUATION and self.ends_statement(index):
                self.current, self.punctuated = None, True
                return index
            if text in "([" and (end := self.side_condition(index)):
                self.add_aside(tuple(self.row[index + 1 : end]))
                self.current = None
                return end
        if current is None:
            if self.started and not self.punctuated and not _has_relation(self.piece(index)):
                self.doubt_last(index)
            current = self.begin()
        self.depth += (text in words.BRACKETS) - (text in words.CLOSING)
        current.members[-1].append(atom)
        self.punctuated = False
        return index

    def implies(self, index: int, current: Statement) -> bool:
        """Whether an arrow stands between two equations, since a number can tend to nothing."""
        constant = current.members[-1] and not any(words.is_letter(a.text) for a in walk(current.members[-1]))
        return bool(current.relations and constant) and _has_relation(self.piece(index + 1))

    def doubt_last(self, index: int) -> None:
        """What follows a wide space and says nothing may be a further factor."""
        last = self.parts[-1]
        if isinstance(last, Statement) and self.following(index) != TEXT:
            last.shaky.add(len(last.members) - 1)

    def is_comment(self, index: int) -> bool:
        """Whether a text is a remark, rather than a name or a unit."""
        atom, following = self.row[index], self.following(index)
        if atom.first.text.isalpha() and not self.is_remark(atom):
            return False  # it is typed as a formula
        if self.current is None:
            is_name = following in words.RELATIONS | words.OPERATORS | {"(", "[", "_", "^", r"\{"}
            is_name |= atom.words in words.KNOWN_WORDS
            return self.is_remark(atom) or (not is_name and (self.started > 0 or " " in atom.words))
        if _is_dangling(self.current):
            return False
        computes = following in words.RELATIONS | words.OPERATORS | {"(", "[", "_", "^", r"\{", "!", "'"}
        measures = following not in ("", TEXT) and (
            units.parsed(atom.words) or atom.words in words.KNOWN_WORDS
        )
        apart = (atom.gap is Gap.SHOWN and atom.words.islower()) or not atom.words.isascii()
        joins = not self.current.relations or (apart and _has_relation(self.piece(index + 1)))
        return self.is_remark(atom) or (joins and not (computes or measures))

    def separates(self, index: int, current: Statement) -> bool:
        following = self.following(index)
        if not current.members[-1] or _is_dangling(current) or not following:
            return False
        if self.row[index].text == "&" and not current.relations:
            return False
        if index == 0 or all(atom.text in _LAYOUT for atom in self.row[max(0, index - 9) : index]):
            return False
        if following in words.RELATIONS:
            doubled = self.row[index].text == self.row[index - 1].text == "&"
            return doubled and self.marks > 2 and self.column in self.columns
        broken = self.row[index].text == "&" and self.marks == self.runs_on_at and following != TEXT
        if following in words.SIGNS or (broken and not _LABEL.fullmatch(texts(self.row[index + 1 :]))):
            parts = bool(current.relations) and _has_relation(self.piece(index + 1))
            if parts and self.is_binary(index):
                current.shaky.add(len(current.members) - 1)
                return False
            return parts
        return following not in words.OPERATORS and following not in (r"\pmod", r"\bmod")

    def is_binary(self, index: int) -> bool:
        """Whether the sign after a wide space is a plus, or a minus that is typed apart from its term."""
        space, sign, term, *_ = *self.row[index : index + 3], None, None
        if not (space and sign and term and space.text == r"\quad"):
            return False
        return sign.text == "+" or (sign.text == "-" and term.gap is Gap.TYPED)

    def ends_statement(self, index: int) -> bool:
        row, current = self.row, self.current
        after = row[index + 1] if index + 1 < len(row) else None
        if after is None or after.text in _LAYOUT or after.text in words.CONNECTIVES or after.text == TEXT:
            return True
        if row[index].text == ".":
            return after.text in _PUNCTUATION or words.is_unknown(after.text)
        if current is None or row[index].text == ";":
            return True
        if after.gap is Gap.NONE and _INNER_COMMA.match(texts(row[index - 1 : index + 20])):
            return False
        rest = self.piece(index + 1)
        item = split(rest, ",")[0]
        listed = not _has_relation(item) and (after.text.isdigit() or after.text in (r"\dots", "-", r"\pm"))
        return bool(current.relations) and _has_relation(rest) and not listed

    def side_condition(self, index: int) -> int | None:
        """The end of a bracket that stands apart and holds a statement or a remark."""
        apart = self.current is None and self.started > 0
        if not apart and not (self.current and self.current.relations and self.row[index].gap is Gap.SHOWN):
            return None
        inside = self.row[index : index + 200]
        end = next((at for at, (depth, _) in enumerate(with_depths(inside)) if at and depth <= 0), None)
        if end is None or self.following(index + end) not in {"", TEXT, *_PUNCTUATION}:
            return None
        says = _has_relation(inside[1:end]) or any(atom.text == TEXT for atom in inside[1:end])
        return index + end if says or (apart and end < 6) else None

    def relate(self, index: int) -> None:
        atom = self.row[index]
        at_mark = any(near.text == "&" for near in self.row[max(0, index - 1) : index + 2])
        column = self.column
        if self.current is None:
            fresh_row = not self.started
            chain = self.columns.get(0 if fresh_row and column not in self.columns else column)
            self.current = chain if chain and (fresh_row or at_mark) else self.begin()
            self.started = max(self.started, 1)
        chain = self.current
        if at_mark:
            if not column or chain is not self.columns.get(0):
                self.columns[column] = chain
            self.aligned = True
            chain.aside = chain.aside and column > 0
        if chain.relations and not chain.members[-1] and chain.relations[-1].text == atom.text:
            return  # a sign repeated at the break
        chain.relations.append(atom)
        chain.rows.append(self.number)
        chain.members.append([])
        self.punctuated = False
