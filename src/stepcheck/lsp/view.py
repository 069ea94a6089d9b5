"""What an editor is told about one version of one file: underlines, quick fixes and hovers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from stepcheck.report.findings import advice, sentence, severity, witness, word
from stepcheck.report.text import details, shortened
from stepcheck.span import Span
from stepcheck.step import Checked

SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Hint,
}


@dataclass(frozen=True)
class View:
    uri: str
    version: int
    text: str
    steps: Sequence[Checked]
    complete: bool
    codec: PositionCodec

    @cached_property
    def diagnostics(self) -> list[types.Diagnostic]:
        return [self._diagnostic(one) for one in self.steps if severity(one)]

    def fixes(self, wanted: types.Range) -> Iterator[types.CodeAction]:
        """Those on the lines asked for, since most editors ask where the cursor happens to be."""
        for one in self.steps:
            if not (one.wrong and one.step.repair_latex and one.step.span) or one.step.cell:
                continue
            place = self._range(one)
            if place.start.line <= wanted.end.line and wanted.start.line <= place.end.line:
                edit = types.TextEdit(place, one.step.repair_latex)
                yield types.CodeAction(
                    f"Replace with {shortened(one.step.repair_latex)}",
                    types.CodeActionKind.QuickFix,
                    diagnostics=[self._diagnostic(one)],
                    edit=types.WorkspaceEdit({self.uri: [edit]}),
                    is_preferred=True,
                )

    def hover(self, position: types.Position, markdown: bool) -> types.Hover | None:
        """The step of the member at that position; between members, the next one of the formula.

        Some editors render even plain text as Markdown, and would show x**2 + y**2 as x2 + y2.
        """
        steps = [one for one in self.steps if _holds(self._range(one), position)]
        if not steps:
            formulas = ((one, one.step.formula.span) for one in self.steps if one.step.formula)
            around = [
                one for one, span in formulas if not one.step.cell and _holds(self._span(span), position)
            ]
            steps = [one for one in around if self._range(one).start >= position][:1] or around[-1:]
        if not steps:
            return None
        told = [_told(one, [fact for fact in details(one) if fact[0] != "source"]) for one in steps]
        text = "\n\n".join(told)
        if not markdown:
            return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text))
        fence = "``" + max(re.findall("`+", text), default="`")
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}"))

    def _diagnostic(self, one: Checked) -> types.Diagnostic:
        message = _told(one, witness(one.result) + advice(one.result, one.step))
        level = SEVERITIES[severity(one) or "note"]
        code = "unread" if one.unread else word(one)
        return types.Diagnostic(self._range(one), message, level, code, source="stepcheck")

    @cached_property
    def _lines(self) -> list[str]:
        """As the protocol counts them: pygls would also split at a form feed."""
        return re.split(r"\r\n|\r|\n", self.text)

    def _range(self, one: Checked) -> types.Range:
        """In a notebook, columns are the cell's and not the file's, so the whole line is marked."""
        step = one.step
        return self._span(step.span if step.span and not step.cell else Span(step.line, 1, step.line, 10**9))

    def _span(self, span: Span) -> types.Range:
        return types.Range(
            self._position(span.line, span.column), self._position(span.end_line, span.end_column)
        )

    def _position(self, line: int, column: int) -> types.Position:
        text = self._lines[min(line, len(self._lines)) - 1]
        column += line == 1 and column > 1 and text.startswith("\ufeff")  # the reader does not count it
        return types.Position(line - 1, self.codec.client_num_units(text[: column - 1]))


def _holds(place: types.Range, position: types.Position) -> bool:
    return place.start <= position < place.end


def _told(one: Checked, facts: list[tuple[str, str]]) -> str:
    lines = [] if one.unread else [f"{caption}: {fact}" for caption, fact in facts]
    return "\n".join(map(shortened, [sentence(one), *lines]))
