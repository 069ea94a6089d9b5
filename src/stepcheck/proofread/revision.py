"""A first answer to an edit inside one formula, long before the whole document could be planned again.

The changed members take the place of the old ones in their tasks, which keep their premises and sorts.
What the edit means for later steps is not seen here, so a full plan has to follow.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stepcheck.proofread.task import Planned, Task
from stepcheck.read.documents.blocks import Display, Document, Inline, Math, Prose
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atoms, detached, source_of, walk
from stepcheck.read.latex.layout import atoms_of
from stepcheck.read.latex.statements import formula_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.span import Span

# Bringing in anything but these and digits may bring in a name, and so another premise or sort.
_NAMELESS = {*words.OPERATORS, *"()^{.", r"\frac", r"\sqrt", *(f"\\{name}" for name in words.FUNCTIONS)}


def revised(planned: Sequence[Planned], old: Document, new: Document) -> list[Planned] | None:
    """The plan of the `old` document, made to fit the `new` one. None if the edit is of another kind."""
    files = [path for path, text in new.texts.items() if old.texts.get(path) != text]
    if len(files) != 1 or old.texts.keys() != new.texts.keys():
        return None
    start, old_end, new_end = _difference(old.texts[files[0]] or "", new.texts[files[0]] or "")
    before, after = _formula(old, str(files[0]), start, old_end), _formula(new, str(files[0]), start, new_end)
    if not (before and after and (members := _changed_members(before, after))):
        return None
    edit = _Edit(before, after, members, old_end, new_end)
    copies = {id(entry): edit.applied(entry) for entry in planned}
    for entry in copies.values():
        entry.previous, entry.following = copies.get(id(entry.previous)), copies.get(id(entry.following))
    return list(copies.values())


def _difference(old: str, new: str) -> tuple[int, int, int]:
    """Where the texts start to differ, and where that ends in each."""

    def shared(first: str, second: str) -> int:
        low, high = 0, min(len(first), len(second))
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if first[low:middle] == second[low:middle] else (low, middle - 1)
        return low

    start = shared(old, new)
    tail = shared(old[start:][::-1], new[start:][::-1])
    return start, len(old) - tail, len(new) - tail


def _formulas(document: Document) -> Iterator[Math]:
    for block in document.blocks:
        if isinstance(block, Display):
            yield block
        elif isinstance(block, Prose):
            yield from (part for part in block.content if isinstance(part, Inline))


def _formula(document: Document, file: str, start: int, end: int) -> Math | None:
    """The one that holds that stretch of the file."""
    holding = [m for m in _formulas(document) if m.opening.start < start and end < m.end]
    holding = [math for math in holding if math.source.path == file and not math.source.cell]
    return holding[0] if len(holding) == 1 else None


def _changed_members(old: Math, new: Math) -> dict[Atoms, Atoms]:
    """Each old member with its new form; none unless all else in the formula is as it was."""
    try:
        formulas = [formula_of(atoms_of(math.tokens)) for math in (old, new)]
    except Unreadable:
        return {}
    shapes = [
        [p if isinstance(p, str) else (p.relations, p.shaky, p.aside) for p in f.parts] for f in formulas
    ]
    if shapes[0] != shapes[1]:
        return {}
    olds, news = ([(tuple(m), s.aside) for s in f.statements for m in s.members] for f in formulas)
    known = {(atom.text, atom.words) for member, _ in olds for atom in walk(member)}
    changed = {}
    for (was, aside), (now, _) in zip(olds, news, strict=True):
        if was != now or (was and source_of(was)[0] != source_of(now)[0]):
            fresh = {text for text, _ in {(atom.text, atom.words) for atom in walk(now)} - known}
            plain = all(text in _NAMELESS or text.isdigit() for text in fresh)
            if aside or not (was and now and plain and source_of(now)[0]) or olds.count((was, aside)) > 1:
                return {}
            changed[was] = now
    return changed


class _Edit:
    def __init__(self, old: Math, new: Math, members: dict[Atoms, Atoms], old_end: int, new_end: int) -> None:
        self.old, self.members = old, members
        self.spans = {_span(was): _span(now) for was, now in members.items()}
        self.end = old.source.line(old_end), old.source.column(old_end)
        self.lines, self.columns = (
            new.source.line(new_end) - self.end[0],
            new.source.column(new_end) - self.end[1],
        )

    def applied(self, entry: Planned) -> Planned:
        step, task, formula = entry.step, entry.task, entry.step.formula
        if step.file != self.old.source.path:
            return replace(entry)
        if task and formula and formula.span == self.old.span:
            task = self.rewritten(task)
        span = step.span and self.moved(step.span)
        line = span.line if span else self.position(step.line, 1)[0]
        step = replace(
            step, line=line, span=span, formula=formula and replace(formula, span=self.moved(formula.span))
        )
        return replace(entry, step=step, task=task, left_span=entry.left_span and self.moved(entry.left_span))

    def rewritten(self, task: Task) -> Task:
        if not task.link:
            return task
        sides, written = [task.link.left, task.link.right], list(task.written)
        for index, side in enumerate(sides):
            if member := self.members.get(side):
                written[index], start = source_of(member)
                sides[index] = detached(member, written[index], start)
        before, after = (detached(self.members.get(outer, outer)) for outer in (task.before, task.after))
        link = replace(task.link, left=sides[0], right=sides[1])
        return replace(task, link=link, written=(written[0], written[1]), before=before, after=after)

    def moved(self, span: Span) -> Span:
        start, end = self.position(span.line, span.column), self.position(span.end_line, span.end_column)
        return self.spans.get(span) or Span(*start, *end)

    def position(self, line: int, column: int) -> tuple[int, int]:
        if (line, column) < self.end:
            return line, column
        return line + self.lines, column + self.columns * (line == self.end[0])


def _span(member: Atoms) -> Span:
    text, start = source_of(member)
    return member[0].first.source.span(start, start + len(text))
