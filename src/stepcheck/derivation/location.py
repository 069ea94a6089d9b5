"""Finds the place in the user's file, or the cell of a notebook, from which a step is being recorded."""

import ast
import linecache
import sys
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FrameType

REMEMBERED_CODES = 64

End = tuple[int | None, int | None]  # the line and the column at which a call ends


@dataclass(frozen=True, eq=False)
class Cell:
    """One execution of a notebook's cell."""

    execution: object  # only to be compared, with `is`
    name: str | None  # the cell's own id, if the front end sends it


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    module_file: str  # the file being run, which may have called a helper in another
    cell: Cell | None = None


class _Code:
    """A function's or a module's source, read once however many steps it records."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.positions = list(code.co_positions())

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        try:
            return list(ast.walk(ast.parse("".join(linecache.getlines(self.code.co_filename)))))
        except SyntaxError:  # a notebook cell with magics
            return []

    @cached_property
    def argument_lines(self) -> dict[End, list[int]]:
        """For each call, the lines on which its positional arguments start."""
        calls = (node for node in self._nodes if isinstance(node, ast.Call))
        return {(call.end_lineno, call.end_col_offset): [arg.lineno for arg in call.args] for call in calls}

    @cached_property
    def asserted(self) -> set[End]:
        tests = (node.test for node in self._nodes if isinstance(node, ast.Assert))
        return {(test.end_lineno, test.end_col_offset) for test in tests if isinstance(test, ast.Call)}


_codes: dict[int, _Code] = {}  # by id, since hashing a code object takes as long as it is


def locate(argument: int | None = None) -> Location:
    """The call that entered this package. The line is that of its positional `argument`, or its last."""
    frame, code, first_line, end = _caller()
    file, line = frame.f_code.co_filename, first_line
    if argument is not None and end[0] != line and (lines := code.argument_lines.get(end)):
        line = lines[min(argument, len(lines) - 1)]
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return Location(file, line, frame.f_code.co_filename, _cell())


def is_asserted() -> bool:
    """Whether the call that entered this package is all that an `assert` statement tests."""
    _, code, _, end = _caller()
    return end in code.asserted


def _caller() -> tuple[FrameType, _Code, int, End]:
    frame: FrameType = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if (code := _codes.get(id(frame.f_code))) is None:
        if len(_codes) > REMEMBERED_CODES:
            _codes.clear()
        code = _codes[id(frame.f_code)] = _Code(frame.f_code)
    line, last_line, _, last_column = code.positions[frame.f_lasti // 2]
    return frame, code, line or frame.f_lineno, (last_line, last_column)


def _cell() -> Cell | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return None
    request = shell.kernel.get_parent() if hasattr(shell, "kernel") else {}
    # The shell keeps the result of the cell before, which is a new object after each execution.
    return Cell(shell.last_execution_result, request.get("metadata", {}).get("cellId"))
