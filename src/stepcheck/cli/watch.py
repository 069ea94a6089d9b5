"""`stepcheck check --watch`: checks again whenever a file is saved, and then only the steps that changed."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click

from stepcheck.derivation.load import forget_loaded
from stepcheck.errors import InputError
from stepcheck.proofread import History
from stepcheck.report.report import Report
from stepcheck.report.text import harmless
from stepcheck.run import check_sources, find_sources

POLL_SECONDS = 0.25

Stamps = dict[Path, tuple[int, int]]


def watch_paths(
    paths: Sequence[Path], timeout: float | None, jobs: int | None, show: Callable[[Report], None]
) -> None:
    find_sources(paths)  # a mistyped name is an error now; later, a missing file is only being saved
    with suppress(KeyboardInterrupt):
        for outcome in checks(paths, timeout, jobs):
            if outcome is None:
                time.sleep(POLL_SECONDS)
                continue
            if isinstance(outcome, InputError):
                click.echo(f"Error: {harmless(str(outcome))}", err=True)
            else:
                show(outcome)
            click.echo(f"[{time.strftime('%H:%M:%S')}] Watching for changes; Ctrl-C stops.\n", err=True)


def checks(
    paths: Sequence[Path], timeout: float | None, jobs: int | None
) -> Iterator[Report | InputError | None]:
    """One item for each look at the files: None if nothing has changed."""
    history, seen = History(), None
    sources: dict[str, Path] = {}
    while True:
        with suppress(InputError):
            sources = find_sources(paths)
        now = _stamps([*sources.values(), *history.files])
        if now == seen:
            yield None
            continue
        forget_loaded()
        try:
            outcome: Report | InputError = check_sources(sources, timeout, jobs, history=history)
        except InputError as error:
            outcome = error
        seen = _stamps(history.files) | now  # what was saved during the check still counts as a change
        yield outcome


def _stamps(paths: Iterable[Path]) -> Stamps:
    stamps: Stamps = {}
    for path in paths:
        for file in path.rglob("*.py") if path.is_dir() else [path]:
            with suppress(OSError):
                status = file.stat()
                stamps[file] = status.st_mtime_ns, status.st_size
    return stamps
