"""`stepcheck papers` and `stepcheck check`."""

from __future__ import annotations

import gc
import re
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from stepcheck.budget import CLAIM_TIMEOUT
from stepcheck.cli.output import Output
from stepcheck.cli.progress import Bar
from stepcheck.derivation.find import PAPERS
from stepcheck.errors import InputError
from stepcheck.read.documents import Format
from stepcheck.read.documents.files import MAX_TEXT_BYTES, decode
from stepcheck.workspace import Workspace
from stepcheck.workspace.parts import part_of
from stepcheck.workspace.sources import Sources, find_sources, text_path

EXIT_STATUS = """Exit status: 0 nothing wrong, 1 a step refuted, 2 bad usage or input, 3 a step of a Python
derivation, or a single claim, undecided; or too few steps checked for --fail-under."""
STANDARD_INPUT = Path("-")
LATEX_SIGN = re.compile(
    r"^[ \t]*(%|\\(documentclass|usepackage|chapter|(sub)*section|item|begin\{document\}))", re.MULTILINE
)
MARKDOWN_SIGN = re.compile(r"^(```|#{1,6} )", re.MULTILINE)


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
    sources = Sources({name: PAPERS[name] for name in names or PAPERS})
    sys.exit(_check(Workspace(timeout, jobs), Output(**shown), sources))


@click.command(epilog=EXIT_STATUS)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False, allow_dash=True))
@click.option("-e", "--expression", metavar="LATEX", help="Check one claim instead of files.")
@click.option("--where", metavar="DOMAIN", help="The domain of that claim, as in 'x > 0; n integer'.")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option("--documents-only", is_flag=True, help="Run no Python file.")
@click.option(
    "--format",
    type=click.Choice([kind.value for kind in Format]),
    help="Of standard input.  [default: by its look]",
)
@click.option(
    "--fail-under", type=float, metavar="PERCENT", help="Exit 3 if fewer of the steps were checked."
)
@click.option("--no-cache", is_flag=True, help="Neither use nor store the results of documents.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the documents over a Dask cluster.")
@report_options
def check(
    paths: tuple[Path, ...],
    expression: str | None,
    where: str | None,
    watch: bool,
    documents_only: bool,
    format: str | None,
    no_cache: bool,
    scheduler: str | None,
    timeout: float | None,
    jobs: int | None,
    **shown: Any,
) -> None:
    """Check your own derivations and documents, or one claim.

    PATHS are .py, .tex, .md and .ipynb files, folders of them, .zip or .tar.gz archives, or - for standard
    input.
    """
    output, piped = Output(**shown), STANDARD_INPUT in paths
    if bool(paths) == (expression is not None):
        raise click.UsageError("give files or folders to check, or one claim with -e, but not both")
    if paths and where is not None:
        raise click.UsageError("--where goes with -e; in a document, write a comment: % stepcheck: x > 0")
    if watch and (piped or not paths):
        raise click.UsageError("--watch needs files or folders")
    if scheduler and not paths:
        raise click.UsageError("--scheduler needs files or folders")
    if format and not piped:
        raise click.UsageError("--format goes with -, for standard input; a file's format is in its name")
    if expression is not None:
        sys.exit(_check_expression(expression, where or "", timeout, output))

    workspace = Workspace(timeout, jobs, not no_cache, scheduler, remember=watch)
    files = [path for path in paths if path != STANDARD_INPUT]
    if watch:
        from stepcheck.cli.watch import watch as watch_files

        find = partial(find_sources, files, documents_only)
        return watch_files(find, workspace, partial(_check, workspace, output))
    texts = _standard_input(format) if piped else {}
    sys.exit(_check(workspace, output, find_sources(files, documents_only, texts)))


def _check(workspace: Workspace, output: Output, sources: Sources) -> int:
    gc.set_threshold(50_000)  # imports and plans make objects by the thousand, and few cycles
    output.name_passed_over(sources)
    with Bar("Checking") as bar:
        workspace.on_progress, workspace.notify = bar, partial(click.echo, err=True)
        with closing(workspace.parts(sources, output.style)) as parts:
            return output.show(parts, before=bar.hide)


def _check_expression(latex: str, where: str, timeout: float | None, output: Output) -> int:
    from stepcheck import api
    from stepcheck.step import Checked, Step

    result = api.check(latex, where=where, timeout=CLAIM_TIMEOUT if timeout is None else timeout)
    step = Step("-e", "-e", 1, claim=result.claim, title="The claim", excerpt=latex)
    part = part_of([Checked(step, result)], output.style._replace(text=False))
    return output.show([part if output.as_json else replace(part, text=str(result))], last_line=False)


def _standard_input(format: str | None) -> dict[Path, str]:
    content = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES:
        raise InputError(f"standard input is longer than {MAX_TEXT_BYTES // 10**6} MB")
    if content.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise InputError("standard input is an archive; save it as a .zip or .tar.gz file, and name that")
    text = decode(content)
    return {text_path("stdin", format or _format_of(text)): text}


def _format_of(text: str) -> Format:
    """Markdown may quote LaTeX in a fence, and LaTeX may hold Markdown in a listing."""
    if re.match(r'\s*\{\s*"', text):
        return Format.NOTEBOOK
    if markdown := MARKDOWN_SIGN.search(text):
        is_latex = re.search(r"^[ \t]*\\documentclass", text[: markdown.start()], re.MULTILINE)
    else:
        is_latex = LATEX_SIGN.search(text)
    return Format.LATEX if is_latex else Format.MARKDOWN
