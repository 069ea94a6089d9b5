"""Reads the Markdown and LaTeX cells of a Jupyter notebook, keeping the lines of the JSON file."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from pathlib import Path
from typing import Any

from stepcheck.errors import InputError
from stepcheck.read.documents.blocks import Document
from stepcheck.read.documents.files import MAX_NOTEBOOK_BYTES, Files
from stepcheck.read.documents.markdown import MarkdownReader
from stepcheck.read.documents.outline import Outline
from stepcheck.read.documents.tex import MARKED, TexReader
from stepcheck.read.latex.macros import Expander
from stepcheck.read.latex.tokens import Source, Stretch

_MAGIC = re.compile(r"\s*%%(latex|markdown)\b")


class _Placed(str):
    offset: int


def read_notebook(path: Path, files: Files) -> Document:
    text = files.read(path, MAX_NOTEBOOK_BYTES)
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _placed_string
    decoder.scan_once = py_make_scanner(decoder)
    try:
        notebook = decoder.decode(text)
    except json.JSONDecodeError as error:
        cause = f"it is cut short, or is not JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
        raise InputError(f"{path}:{error.lineno}: cannot read the notebook: {cause}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: cannot read the notebook: it is nested too deeply, or malformed") from None
    match notebook:
        case {"cells": list(cells)}:
            pass
        case {"worksheets": list(sheets)} if all(map(_has_cells, sheets)):  # format 3
            cells = [cell for sheet in sheets for cell in sheet["cells"]]
        case _:
            raise InputError(f"{path} is not a notebook: it has no list of cells")
    ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    outline, expander = Outline(), Expander(MARKED)  # the cells share their macros
    latex = TexReader(outline, expander)
    for source in _cells(path, cells, ends):
        if source.comments is None:
            expander.allow(len(source.text))
            latex.read(Stretch(source, 0, len(source.text)))
        else:
            MarkdownReader(source, outline, expander).read()
        outline.paragraph()
    return Document(outline.finish(), {path: text})


def _has_cells(sheet: object) -> bool:
    return isinstance(sheet, dict) and isinstance(sheet.get("cells"), list)


def _language(cell: dict[str, Any], text: str) -> str | None:
    """That in which the cell is typeset, if it is."""
    match cell.get("cell_type"):
        case "markdown" | "heading":
            return "markdown"
        case "code":
            return magic[1] if (magic := _MAGIC.match(text)) else None
        case "raw":
            metadata = cell["metadata"] if isinstance(cell.get("metadata"), dict) else {}
            format = str(metadata.get("raw_mimetype") or metadata.get("format") or "").lower()
            if "markdown" in format or (not format and text.startswith("---")):
                return "markdown"
            return "latex" if not format or format.endswith(("latex", "/x-tex")) else None
    return None


def _placed_string(text: str, start: int, strict: bool) -> tuple[_Placed, int]:
    value, end = scanstring(text, start, strict)
    placed = _Placed(value)
    placed.offset = start
    return placed, end


def _cells(path: Path, cells: list[Any], line_ends: list[int]) -> Iterator[Source]:
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            raise InputError(f"{path}: cell {number} is not a cell")
        pieces = [source] if isinstance(source := cell.get("source", cell.get("input", [])), str) else source
        if not isinstance(pieces, list) or not all(isinstance(piece, _Placed) for piece in pieces):
            raise InputError(f"{path}: the source of cell {number} is not text")
        texts = [piece.replace("\r\n", "\n").replace("\r", "\n") for piece in pieces]
        if cell.get("cell_type") not in ("markdown", "heading", "code", "raw"):
            raise InputError(f"{path}: cell {number} is of no known type")
        if (language := _language(cell, "".join(texts))) is None:
            continue
        lines: list[int] = []
        fresh = True
        for piece, text in zip(pieces, texts, strict=True):
            if text:
                lines += [bisect(line_ends, piece.offset) + 1] * (fresh + text[:-1].count("\n"))
                fresh = text.endswith("\n")
        if lines:
            safe = "".join(texts).encode(errors="replace").decode()  # JSON can hold half a surrogate pair
            yield Source(str(path), safe, number, [*lines, lines[-1]], [] if language == "markdown" else None)
