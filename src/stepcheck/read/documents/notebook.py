"""Reads the Markdown cells of a Jupyter notebook, keeping the lines of the JSON file."""

import json
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from pathlib import Path
from typing import Any

from stepcheck.errors import InputError
from stepcheck.read.documents.blocks import Document
from stepcheck.read.documents.markdown import blocks_of
from stepcheck.read.documents.project import read_text
from stepcheck.read.latex.tokens import Source

MAX_NOTEBOOK_BYTES = 200_000_000  # most of which are pictures


class _Placed(str):
    offset: int


def read_notebook(path: Path) -> Document:
    text = read_text(path, MAX_NOTEBOOK_BYTES)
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
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:  # formats 4 and 3
            pass
        case _:
            raise InputError(f"{path} is not a notebook: it has no list of cells")
    ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    return Document(blocks_of(list(_cells(path, cells, ends))), [path])


def _placed_string(text: str, start: int, strict: bool) -> tuple[_Placed, int]:
    value, end = scanstring(text, start, strict)
    placed = _Placed(value)
    placed.offset = start
    return placed, end


def _cells(path: Path, cells: list[Any], line_ends: list[int]) -> Iterator[Source]:
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            raise InputError(f"{path}: cell {number} is not a cell")
        if cell.get("cell_type") != "markdown":
            continue
        pieces = [source] if isinstance(source := cell.get("source", []), str) else source
        if not isinstance(pieces, list) or not all(isinstance(piece, _Placed) for piece in pieces):
            raise InputError(f"{path}: the source of cell {number} is not text")
        texts = [piece.replace("\r\n", "\n").replace("\r", "\n") for piece in pieces]
        lines: list[int] = []
        fresh = True
        for piece, text in zip(pieces, texts, strict=True):
            if text:
                lines += [bisect(line_ends, piece.offset) + 1] * (fresh + text[:-1].count("\n"))
                fresh = text.endswith("\n")
        if lines:
            safe = "".join(texts).encode(errors="replace").decode()  # JSON can hold half a surrogate pair
            yield Source(str(path), safe, number, [*lines, lines[-1]])
