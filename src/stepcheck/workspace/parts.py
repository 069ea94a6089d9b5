"""A report comes in parts, one for each source, so that a corpus needs no more memory than one paper."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from stepcheck.report.tally import Tally

if TYPE_CHECKING:
    from stepcheck.step import Checked, Plot
    from stepcheck.workspace.sources import Problem


class Style(NamedTuple):
    """What is wanted of each part."""

    text: bool = False
    json: bool = False
    annotations: bool = False
    steps: bool = False
    verbose: bool = False
    quiet: bool = False


@dataclass(frozen=True)
class Part:
    tally: Tally
    text: str = ""  # for a terminal, or the part's objects in the JSON array
    annotations: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # why a file could not be read or run
    steps: Sequence[Checked] = ()
    plots: Sequence[Plot] = ()

    def stored(self) -> list[Any]:
        return [asdict(self.tally), self.text, self.annotations, self.errors]

    @classmethod
    def restored(cls, stored: list[Any]) -> Part:
        return cls(Tally(**stored[0]), *stored[1:])


def part_of(steps: Sequence[Checked], style: Style, plots: Sequence[Plot] = ()) -> Part:
    from stepcheck.report import machine
    from stepcheck.report.text import source_text

    text = ""
    if style.json:
        text = json.dumps([machine.record(one) for one in steps], indent=1)[2:-2]
    elif style.text:
        text = source_text([one for one in steps if not _is_error(one)], style.verbose, style.quiet)
    annotations = list(machine.annotations(steps)) if style.annotations else []
    errors = [_error_line(one) for one in steps if _is_error(one)]
    return Part(Tally.of(steps), text, annotations, errors, *((steps, plots) if style.steps else ()))


def note(problem: Problem, line: int = 1) -> Checked:
    from stepcheck.step import Checked, Role, Step
    from stepcheck.verdict import Result, Verdict

    verdict = Verdict.UNDECIDED if problem.is_error else Verdict.SKIPPED
    return Checked(Step(problem.file, problem.file, line, Role.NOTE), Result(verdict, problem.reason))


def _is_error(one: Checked) -> bool:
    return one.unread and one.undecided


def _error_line(one: Checked) -> str:
    file, reason = one.step.file, one.result.basis
    return reason if one.step.line == 1 and file in reason else f"{file}:{one.step.line}: {reason}"
