"""A progress bar on standard error, shown only on a terminal."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


class Bar(AbstractContextManager["Bar"]):
    """Call it with (done, total). It appears at the first call, and again at the first after `hide`."""

    def __init__(self, description: str) -> None:
        self._description = description
        self._progress: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._progress is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

            name = TextColumn("{task.description}", markup=False)
            columns = name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
            # No refresh thread: with one running, workers could not be forked.
            self._progress = Progress(
                *columns, console=Console(stderr=True), transient=True, auto_refresh=False
            )
            self._progress.add_task(self._description, total=total)
        self._progress.update(self._progress.task_ids[0], completed=done, total=total)
        self._progress.start()
        self._progress.refresh()

    def hide(self) -> None:
        if self._progress and self._progress.live.is_started:
            self._progress.stop()

    def __exit__(self, *_: object) -> None:
        self.hide()
