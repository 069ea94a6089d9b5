"""A document's formulas for the page: each once, row by row, with a mark on each of its relation signs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from stepcheck.report.findings import MARKS, basis, word
from stepcheck.report.mathml import Mark, marked, typeset
from stepcheck.report.packages import ARRANGING, ROW_END
from stepcheck.report.tally import status
from stepcheck.step import Checked

PIECES = re.compile(
    rf"(?P<arranging>{ARRANGING.pattern})|(?P<row>{ROW_END.pattern})|(?P<tab>&)"
    r"|(?P<number>\\(?:label|tag)\*? *\{[^{}]*\}|\\(?:nonumber|notag|qedhere)\b|\\l?eqno(?![A-Za-z]).*)"
    r"|(?P<opens>\\(?:begin|left)(?![A-Za-z])|\{)|(?P<closes>\\(?:end|right)(?![A-Za-z])|\})|\\.",
    re.DOTALL,
)


@dataclass(frozen=True)
class Row:
    mathml: Markup
    continues: bool  # it starts with a sign, so it goes on from the row above


@dataclass(frozen=True)
class Display:
    rows: list[Row]  # none if the steps came with no formula
    steps: list[tuple[int | None, Checked]]  # each with the number on its mark, if there are several


def displays(steps: Sequence[Checked]) -> list[Display]:
    """The steps of one document, gathered by the formula in which they stand."""
    groups: dict[object, list[Checked]] = {}
    for index, one in enumerate(steps):
        groups.setdefault((one.step.file, one.step.cell, one.step.formula or index), []).append(one)
    return [_display(group) for group in groups.values()]


def typeset_source(latex: str) -> Markup | None:
    """A premise or a repair, as the author would write it. None if that needs the author's macros."""
    shown = typeset(" ".join(_rows(latex)))
    return None if "\\" in shown or shown.startswith("<code") else shown


def _display(steps: list[Checked]) -> Display:
    numbered = [(number if len(steps) > 1 else None, one) for number, one in enumerate(steps, 1)]
    if not (formula := steps[0].step.formula):
        return Display([], numbered)
    signs = {one.step.sign: (number, one) for number, one in numbered if one.step.sign}
    marks: list[Mark] = []
    pieces, done = [], 0
    for (start, end), (number, one) in sorted(signs.items()):
        if start >= done:
            pieces += [formula.latex[done:start], marked(formula.latex[start:end], len(marks))]
            marks.append(
                Mark(f"{MARKS[status(one)]}{number or ''}", status(one), f"{word(one)}: {basis(one)}")
            )
            done = end
    rows = _rows("".join([*pieces, formula.latex[done:]]))
    starts = (r"\overset", "=", "+", "-", r"\quad", r"\qquad", r"\times", r"\cdot")
    return Display([Row(typeset(row, marks), row.startswith(starts)) for row in rows if row], numbered)


def _rows(latex: str) -> Iterator[str]:
    """The page arranges them itself, so as to wrap them. What stands in brackets or a matrix stays whole."""
    row: list[str] = []
    depth = done = 0
    for piece in PIECES.finditer(latex):
        depth += bool(piece["opens"]) - bool(piece["closes"])
        if piece["number"] or (depth <= 0 and (piece["arranging"] or piece["row"] or piece["tab"])):
            row.append(latex[done : piece.start()])
            done = piece.end()
            if piece["row"]:
                yield " ".join(row).strip()
                row = []
    yield " ".join([*row, latex[done:]]).strip()
