"""`stepcheck papers` and `stepcheck check`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stepcheck.cli.progress import progress_display
from stepcheck.derivation.find import PAPERS

if TYPE_CHECKING:
    from stepcheck.report.report import Report

EXIT_STATUS = """Exit status: 0 nothing wrong, 1 a step refuted, 2 bad usage or input, 3 a step of a Python
derivation, or a single claim, undecided."""


@dataclass(frozen=True)
class Output:
    as_json: bool
    github: bool
    html: Path | None
    verbose: bool
    quiet: bool

    def __post_init__(self) -> None:
        """Refuses now what would otherwise fail only after the work is done."""
        if self.as_json and self.github:
            raise click.UsageError("--json and --github both use standard output; give one of them")
        if self.html and not self.html.resolve().parent.is_dir():
            raise click.UsageError(f"cannot write {self.html}: there is no folder {self.html.parent}")
        # `--html notes.tex more.tex` is an easy slip, and must not cost the notes.
        if self.html and self.html.exists() and self.html.suffix.lower() not in (".html", ".htm"):
            raise click.UsageError(f"--html would overwrite {self.html}, which is not an .html file")

    def show(self, report: Report, text: str | None = None) -> None:
        from stepcheck.report.machine import annotations, report_json
        from stepcheck.report.text import report_text

        if self.as_json:
            click.echo(report_json(report))
        else:
            click.echo(text or report_text(report.steps, self.verbose, self.quiet))
        for line in annotations(report) if self.github else ():
            click.echo(line)
        if self.html:
            report.write_html(self.html)


def report_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--json", "as_json", is_flag=True, help="Print one JSON array, with an object a step."),
        click.option(
            "--html",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Also write a self-contained page.",
        ),
        click.option("--github", is_flag=True, help="Also print annotations for GitHub Actions."),
        click.option(
            "-v", "--verbose", is_flag=True, help="Show each formula, and the reason for each skip."
        ),
        click.option("-q", "--quiet", is_flag=True, help="Show only what is wrong, and the tally."),
        click.option(
            "--timeout",
            type=float,
            metavar="SECONDS",
            help="For each step.  [default: 60 in a derivation, else 10]",
        ),
        click.option(
            "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Steps at once.  [default: one a core]"
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(epilog=EXIT_STATUS)
@click.argument("names", nargs=-1, type=click.Choice(PAPERS))
@report_options
def papers(names: tuple[str, ...], timeout: float | None, jobs: int | None, **shown: Any) -> None:
    """Verify the two bundled papers, equation by equation."""
    output = Output(**shown)
    from stepcheck.run import check_sources

    with progress_display("Checking") as on_progress:
        report = check_sources({name: PAPERS[name] for name in names or PAPERS}, timeout, jobs, on_progress)
    output.show(report)
    sys.exit(report.exit_status)


@click.command(epilog=EXIT_STATUS)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("-e", "--expression", metavar="LATEX", help="Check one claim instead of files.")
@click.option("--where", metavar="DOMAIN", help="The domain of that claim, as in 'x > 0; n integer'.")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@report_options
def check(
    paths: tuple[Path, ...],
    expression: str | None,
    where: str | None,
    watch: bool,
    timeout: float | None,
    jobs: int | None,
    **shown: Any,
) -> None:
    """Check your own derivations and documents, or one claim.

    PATHS are .py, .tex, .md and .ipynb files, or folders of them.
    """
    output = Output(**shown)
    if bool(paths) == (expression is not None):
        raise click.UsageError("give files or folders to check, or one claim with -e, but not both")
    if paths and where is not None:
        raise click.UsageError("--where goes with -e; in a document, write a comment: % stepcheck: x > 0")
    if watch and not paths:
        raise click.UsageError("--watch needs files or folders")
    from stepcheck.run import check_expression, check_sources, find_sources

    if expression is not None:
        report = check_expression(expression, where or "", timeout)
        output.show(report, str(report.steps[0].result))
    elif watch:
        from stepcheck.cli.watch import watch_paths

        return watch_paths(paths, timeout, jobs, output.show)
    else:
        with progress_display("Checking") as on_progress:
            report = check_sources(find_sources(paths), timeout, jobs, on_progress)
        output.show(report)
    sys.exit(report.exit_status)
