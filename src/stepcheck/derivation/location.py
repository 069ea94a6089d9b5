"""Finds the place in the user's file from which a step is being recorded."""

import ast
import functools
import linecache
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from types import FrameType

PACKAGE = Path(__file__).parent


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    module_file: str  # the file being run, which may have called a helper in another


def locate(argument: int | None = None) -> Location:
    """The call that entered this package. The line is that of its positional `argument`, or its last."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back and Path(frame.f_code.co_filename).parent == PACKAGE:
        frame = frame.f_back
    file, line = frame.f_code.co_filename, frame.f_lineno
    _, last_line, _, last_column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    if argument is not None and last_line != line:
        lines = _argument_lines("".join(linecache.getlines(file))).get((last_line, last_column))
        line = lines[min(argument, len(lines) - 1)] if lines else line
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return Location(file, line, frame.f_code.co_filename)


@functools.lru_cache(maxsize=4)
def _argument_lines(source: str) -> dict[tuple[int | None, int | None], list[int]]:
    """For each call, keyed by where it ends, the lines on which its positional arguments start."""
    try:
        calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    except SyntaxError:  # a notebook cell with magics
        return {}
    return {(call.end_lineno, call.end_col_offset): [arg.lineno for arg in call.args] for call in calls}
