"""Prints a report part by part, and gives its exit status."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stepcheck.report.escapes import harmless
from stepcheck.report.tally import Tally, conclusion
from stepcheck.workspace.parts import Part, Style

if TYPE_CHECKING:
    from stepcheck.workspace.sources import Sources

MOST_NAMED = 5  # of what was passed over, unless verbose


@dataclass(frozen=True)
class Output:
    as_json: bool
    github: bool
    html: Path | None
    verbose: bool
    quiet: bool
    fail_under: float | None = None

    def __post_init__(self) -> None:
        """Refuses now what would otherwise fail only after the work is done."""
        if self.as_json and self.github:
            raise click.UsageError("--json and --github both use standard output; give one of them")
        if self.fail_under is not None and not 0 <= self.fail_under <= 100:
            raise click.UsageError("--fail-under takes a percentage, from 0 to 100")
        if self.html:
            from stepcheck.files import REPORT, check_output

            check_output(self.html, REPORT)

    @property
    def style(self) -> Style:
        return Style(not self.as_json, self.as_json, self.github, bool(self.html), self.verbose, self.quiet)

    def show(
        self, parts: Iterable[Part], before: Callable[[], object] = lambda: None, last_line: bool = True
    ) -> int:
        """Calls `before` whenever it is about to print."""
        tally, kept, opened = Tally(), [], False
        for part in parts:
            before()
            tally += part.tally
            kept += [part] * bool(self.html)
            for error in part.errors:
                click.echo(f"Error: {harmless(error)}", err=True)
            if part.text and self.as_json:
                click.echo((",\n" if opened else "[\n") + part.text, nl=False)
                opened = True
            elif part.text:
                click.echo(part.text)
            for line in part.annotations:
                click.echo(line)
        before()
        if self.as_json:
            click.echo("\n]" if opened else "[]")
        elif last_line:
            click.secho(conclusion(tally, self.fail_under), bold=True)
        if self.html:
            from stepcheck.report.report import Report

            steps = tuple(one for part in kept for one in part.steps)
            Report(steps, tuple(plot for part in kept for plot in part.plots)).write_html(self.html)
        return tally.exit_status(self.fail_under)

    def name_passed_over(self, sources: Sources) -> None:
        names = [f"{path} ({reason})" for path, reason in sources.passed_over.items()]
        if len(names) > MOST_NAMED and not self.verbose:
            names[MOST_NAMED:] = [f"and {len(names) - MOST_NAMED} more, which -v lists"]
        if names:
            click.echo(harmless(f"Passed over: {', '.join(names)}"), err=True)
