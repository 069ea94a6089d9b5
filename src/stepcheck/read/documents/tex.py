"""Reads a LaTeX document."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from stepcheck.read.documents.blocks import (
    DISPLAYS,
    Annotation,
    Block,
    Break,
    Display,
    Document,
    Problem,
    Prose,
)
from stepcheck.read.documents.project import Project
from stepcheck.read.latex.macros import BEGIN, END, Expander
from stepcheck.read.latex.tokens import ANNOTATION, PARAGRAPH, Token

_BREAKS = {
    **dict.fromkeys((r"\chapter", r"\part"), Break.CHAPTER),
    **dict.fromkeys((r"\section", r"\subsection"), Break.SECTION),
    **dict.fromkeys((r"\subsubsection", r"\paragraph", r"\question", r"\problem"), Break.TOPIC),
    **dict.fromkeys((PARAGRAPH, r"\item"), Break.PARAGRAPH),
}
_NEW_TOPIC = re.compile(r"\\begin:(ex|eg|prob|question|hw|homework|theorem|thm|lem|prop|cor|def)")
_OUTERMOST = {BEGIN + name for name in DISPLAYS if not name.startswith(("aligned", "split", "gathered"))}
_NEVER_IN_DISPLAY = _OUTERMOST | {r"\[", r"\section", r"\subsection", r"\chapter", END + "document"}
_PICTURES = {BEGIN + name for name in ("tikzpicture", "picture", "pspicture", "tikzcd", "asy")}


def read_tex(path: Path) -> Document:
    project = Project(path)
    expander = Expander(project.include)
    tokens = expander.expand(project.tokens(path))
    problems = [*project.problems, *(Problem(*problem) for problem in expander.problems)]
    return Document([*problems, *_blocks(tokens)], project.files)


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    parts: list[str | list[Token]] = []
    said: list[str] = []
    index, picture = 0, ""
    while index < len(tokens):
        token = tokens[index]
        text = token.text
        index += 1
        block: Block | None = None
        if picture:
            picture = "" if text == picture or text in _NEVER_IN_DISPLAY else picture
        elif len(text) == 1 and text not in ("$", ANNOTATION):
            if text not in "{}":
                said.append(" " * token.spaced + (" " if text == "~" else text))
        elif text == r"\[" or text in _OUTERMOST or _is_double_dollar(tokens, index - 1):
            block, index = _display(tokens, index - 1)
        elif text in ("$", r"\("):
            end = _inline_end(tokens, index, "$" if text == "$" else r"\)")
            if end < len(tokens):
                parts += ["".join(said) + " " * token.spaced, list(tokens[index:end])]
                said, index = [], end + 1
        elif text.startswith(ANNOTATION):
            block = Annotation(token, text[1:])
        elif text in _PICTURES:
            picture = END + text.removeprefix(BEGIN)
        elif text == END + "document" and token.source is tokens[-1].source:
            break
        else:
            block = Break.TOPIC if _NEW_TOPIC.match(text) else _BREAKS.get(text)
            said.append(" ")
        if block is not None:
            if parts or "".join(said).strip():
                yield Prose([*parts, "".join(said)])
            yield block
            parts, said = [], []
    yield Prose([*parts, "".join(said)])


def _is_double_dollar(tokens: Sequence[Token], index: int) -> bool:
    pair = tokens[index : index + 2]
    return len(pair) == 2 and pair[0].text == pair[1].text == "$" and not pair[1].spaced


def _inline_end(tokens: Sequence[Token], start: int, closing: str) -> int:
    depth = 0
    for index in range(start, min(start + 2000, len(tokens))):
        text = tokens[index].text
        if text == closing and depth <= 0:
            return index
        if text == PARAGRAPH or (text == r"\(" and depth <= 0):
            break
        depth += (text == "{") - (text == "}")
    return len(tokens)


def _display(tokens: Sequence[Token], start: int) -> tuple[Block, int]:
    """The display that opens at `start`, and where the text goes on."""
    opening = tokens[start]
    dollars = opening.text == "$"
    closing = END + opening.text.removeprefix(BEGIN) if opening.text in _OUTERMOST else r"\]"
    first = index = start + 1 + dollars
    while index < len(tokens):
        text = tokens[index].text
        if _is_double_dollar(tokens, index) if dollars else text == closing:
            inside = tokens[start : index + 1] if opening.text in _OUTERMOST else tokens[first:index]
            return Display(opening, list(inside)), index + 1 + dollars
        if text == PARAGRAPH if dollars else text in _NEVER_IN_DISPLAY:
            break
        index += 1
    return Problem(opening, "a display is never closed, so it was not checked"), first
