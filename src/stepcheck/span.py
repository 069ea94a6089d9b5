"""Where something stands in a document, and how its formula is shown."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Span:
    """Lines and columns count from 1, columns in code points. The end is just past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Typeset:
    """A display or an inline formula, as LaTeX that needs none of the author's macros."""

    span: Span
    latex: str
    inline: bool = False
