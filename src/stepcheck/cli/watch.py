"""`stepcheck check --watch`: checks again whenever a file is saved, and then only the steps that changed."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import click

from stepcheck.errors import InputError
from stepcheck.report.escapes import harmless
from stepcheck.workspace import Workspace
from stepcheck.workspace.sources import Sources

POLL_SECONDS = 0.25

Stamps = dict[Path, tuple[int, int]]


def watch(find: Callable[[], Sources], workspace: Workspace, check: Callable[[Sources], object]) -> None:
    find()  # a mistyped name is an error now; later, a missing file is only being saved
    with suppress(KeyboardInterrupt):
        for sources in changes(find, workspace):
            if sources is None:
                time.sleep(POLL_SECONDS)
                continue
            try:
                check(sources)
            except InputError as error:
                click.echo(f"Error: {harmless(str(error))}", err=True)
            click.echo(f"[{time.strftime('%H:%M:%S')}] Watching for changes; Ctrl-C stops.\n", err=True)


def changes(find: Callable[[], Sources], workspace: Workspace) -> Iterator[Sources | None]:
    """One item for each look at the files: what to check, or None if nothing has changed."""
    sources, seen = Sources(), None
    while True:
        with suppress(InputError):
            sources = find()
        now, start = _stamps(sources, workspace.files), time.time_ns()
        if now == seen:
            yield None
            continue
        yield sources
        # What was saved during the check still counts as a change, even if it has only just been met.
        after = _stamps(sources, workspace.files)
        seen = {file: now.get(file, stamp if stamp[0] < start else (0, 0)) for file, stamp in after.items()}


def _stamps(sources: Sources, read: Iterable[Path]) -> Stamps:
    """A derivation's neighbours count too, since a function may import one only when it runs."""
    files = {*sources.documents, *sources.archives, *sources.derivations.values(), *read}
    for path in sources.derivations.values():
        files.update(path.rglob("*.py") if path.is_dir() else path.parent.glob("*.py"))
    stamps: Stamps = {}
    for file in files:
        with suppress(OSError):
            if not file.is_dir():
                stamps[file] = (status := file.stat()).st_mtime_ns, status.st_size
    return stamps
