"""A table of text cells, and its four formats."""

import csv
import io
import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from stepcheck.errors import InputError
from stepcheck.files import Kind, text_pattern


class Column(NamedTuple):
    name: str
    latex: str = ""  # the heading in mathematics; a column without one holds words


BASIS = Column("certified_by")
# Each format from its first line to its last, so that a table with someone's text around it is not one.
_WRITTEN = text_pattern(
    rb"""(?:
        (?:\w+,)+ certified_by (?:,(?:imag_a|J|discrepancy|Q|R|Eg|Et))+ (?:\r?\n .*,.*)*+
      | \[ (?:\r?\n \{.*"certified_by":.*)*+ \r?\n \]
      | .*,\ correctly\ rounded\ to\ \d+\ significant\ digits?\. \r?\n (?:\r?\n \|.*)++
      | %\ \\usepackage\{array,longtable\} \r?\n \\begin\{longtable\}.* \n
        \\caption\{.*\ Certified\ by:.* \n .* \n \\endhead (?:\r?\n .*\\\\)*+ \r?\n \\end\{longtable\}
    ) \s*"""
)
TABLE = Kind("a table", _WRITTEN.fullmatch)
_WIDEST = 14  # characters in a LaTeX cell that never breaks


@dataclass(frozen=True)
class Table:
    """A row is a point, then how its values are certified, then the values."""

    title: str
    digits: int
    columns: tuple[Column, ...]
    rows: tuple[tuple[str, ...], ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def caption(self) -> str:
        return f"{self.title}, correctly rounded to {self.digits} significant digit{'s' * (self.digits > 1)}."

    def render(self, format: str = "csv") -> str:
        writers = {"csv": _csv, "json": _json, "latex": _latex, "markdown": _markdown}
        if format not in writers:
            raise InputError(f"there is no format {format!r}; choose from {', '.join(writers)}")
        return writers[format](self)

    def _repr_markdown_(self) -> str:
        return _markdown(self)


def _csv(table: Table) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([table.names, *table.rows])
    return text.getvalue()


def _json(table: Table) -> str:
    """Numbers are strings, or a reader would round them to doubles."""
    rows = (json.dumps(dict(zip(table.names, row, strict=True))) for row in table.rows)
    return "[\n" + ",\n".join(rows) + "\n]\n"


def _markdown(table: Table) -> str:
    lines = [table.names, ["---"] * len(table.columns), *table.rows]
    return f"{table.caption}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines).replace("*", r"\*")


def _latex(table: Table) -> str:
    """A longtable, which breaks across pages, with columns in which long numbers break across lines."""
    basis = table.columns.index(BASIS)
    shown = [index for index in range(len(table.columns)) if index != basis]
    wide = [index for index in shown if any(len(row[index]) > _WIDEST for row in table.rows)]
    width = max(0.9 - 0.075 * (len(shown) - len(wide)), 0.3) / max(len(wide), 1) - 0.035
    layout = "".join(
        rf">{{\raggedright\arraybackslash}}p{{{width:.2f}\linewidth}}" if i in wide else "l" for i in shown
    )
    bases = "; ".join(dict.fromkeys(row[basis] for row in table.rows))

    def cell(row: tuple[str, ...], index: int) -> str:
        return _mathematics(row[index]) if table.columns[index].latex else row[index]

    headings = (f"${table.columns[i].latex}$" if table.columns[i].latex else table.names[i] for i in shown)
    lines = [
        r"% \usepackage{array,longtable}",
        rf"\begin{{longtable}}{{{layout}}}",
        rf"\caption{{{table.caption} Certified by: {bases}.}} \\",
        " & ".join(headings) + r" \\ \hline",
        r"\endhead",
        *(" & ".join(cell(row, index) for index in shown) + r" \\" for row in table.rows),
        r"\end{longtable}",
    ]
    return "\n".join(lines) + "\n"


def _mathematics(text: str) -> str:
    if text == "none":
        return text
    if "(" in text:
        return (
            "$"
            + re.sub(r"\^(\d+)", r"^{\1}", text).replace("*", r"\cdot ").replace("/", r"/\allowbreak ")
            + "$"
        )
    text = re.sub(r"(?<=[\d.])e\+?(-?\d+)", r"\\times 10^{\1}", text)
    if len(text) > _WIDEST:
        figures, times, power = text.partition(r"\times")
        text = re.sub(r"\d{5}(?=\d)", r"\g<0>\\allowbreak ", figures) + times + power
    return "$" + text.replace("inf", r"\infty") + "$"
