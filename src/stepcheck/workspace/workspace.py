"""Checks sources, and hands out the parts of the report in order, each as soon as it can."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from stepcheck.budget import CLAIM_TIMEOUT, seconds
from stepcheck.cores import job_count
from stepcheck.workspace.cache import Cache, default_folder, key_of
from stepcheck.workspace.parts import Part, Style, note, part_of
from stepcheck.workspace.readings import Reader, Reading
from stepcheck.workspace.sources import Problem, Sources, find_sources

if TYPE_CHECKING:
    from stepcheck.report.report import Report
    from stepcheck.workspace.examiner import Draft
    from stepcheck.workspace.runners import Results

MOST_WAITING = 500  # finished parts behind one that is not; then nothing new is started
FEW = 4  # documents for each core. Beyond that, whole documents are shared out, and no longer steps


@dataclass
class Workspace:
    """`timeout` is for each step, and `jobs` the number of steps at once. With `remember`, a document's
    findings are kept for its next check, whether or not there is a cache."""

    timeout: float | None = None
    jobs: int | None = None
    cache: bool = False
    scheduler: str | None = None
    remember: bool = False
    on_progress: Callable[[int, int], object] = lambda done, total: None
    notify: Callable[[str], None] = lambda message: None
    files: set[Path] = field(default_factory=set, init=False)  # with `remember`, all that the last check read
    _drafts: dict[Path, Draft] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.timeout = None if self.timeout is None else seconds(self.timeout)
        self.jobs = job_count(self.jobs)

    def check(self, sources: Sources | Iterable[Path]) -> Report:
        from stepcheck.report.report import Report

        found = sources if isinstance(sources, Sources) else find_sources(sources)
        parts = list(self.parts(found, Style(steps=True)))
        steps = tuple(one for part in parts for one in part.steps)
        return Report(steps, tuple(plot for part in parts for plot in part.plots))

    def parts(self, sources: Sources, style: Style) -> Generator[Part, None, None]:
        """Closing the generator stops the work."""
        self.files = set()
        for problem in sources.problems:
            yield part_of([note(problem)], style)
        if sources.derivations:
            from stepcheck.workspace.derivations import derivation_parts

            settings = self.timeout, self.jobs, self.on_progress, self.files
            yield from derivation_parts(sources.derivations, style, *settings)
        if sources.documents or sources.archives or sources.texts:
            with closing(Cache(default_folder() if self.cache else None)) as cache:
                yield from _Run(self, sources, style, cache).parts()


class _Run:
    """One pass over documents."""

    def __init__(self, workspace: Workspace, sources: Sources, style: Style, cache: Cache) -> None:
        self.workspace, self.style, self.cache = workspace, style, cache
        self.timeout, self.jobs = workspace.timeout or CLAIM_TIMEOUT, job_count(workspace.jobs)
        files = workspace.files if workspace.remember else None
        self.reader = Reader(cache, (self.timeout, style._replace(steps=False)), not style.steps, files)
        self.items, self.total = self.reader.read(sources), len(sources.documents) + len(sources.archives)
        self.line: deque[Reading | Part] = deque()  # in the order of the report
        self.finished: dict[Reading, Part] = {}
        self.unfinished = self.started = 0

    def parts(self) -> Iterator[Part]:
        for item in self.items:
            if not isinstance(item, Reading):
                yield self._part(item)
                continue
            with closing(self._results(self._readings(item))) as results:
                for reading, part, lasting in results:
                    self.cache.put(reading.stored(part) if lasting else {})
                    self.finished[reading] = part
                    self.unfinished -= 1
                    yield from self._ready()
                    if self.total > FEW:
                        self.workspace.on_progress(max(self.reader.begun - self.unfinished, 0), self.total)
            yield from self._ready()

    def _readings(self, first: Reading) -> Iterator[Reading]:
        """Puts everything in line, and hands on what has to be checked."""
        for item in chain([first], self.items):
            self.line.append(item if isinstance(item, Reading) else self._part(item))
            if isinstance(item, Reading):
                self.unfinished += 1
                self.started += 1
                yield item
            if len(self.line) - self.unfinished >= MOST_WAITING:
                return

    def _results(self, readings: Iterator[Reading]) -> Results:
        from stepcheck.workspace import runners

        workspace, few = self.workspace, FEW * self.jobs
        if workspace.scheduler:
            return runners.on_cluster(
                readings, self.style, self.timeout, workspace.scheduler, workspace.notify
            )
        if self.jobs > 1 and not workspace.remember and self.total - self.reader.begun > 2 * few:
            if self.started >= few:  # so it is not just that a few files of many have changed
                return runners.in_processes(readings, self.style, self.timeout, self.jobs, workspace.cache)
            readings = islice(readings, few - self.started)
        drafts = workspace._drafts if workspace.remember else None
        progress = workspace.on_progress if self.total <= FEW else None
        return runners.in_workers(readings, self.style, self.timeout, self.jobs, self.cache, drafts, progress)

    def _ready(self) -> Iterator[Part]:
        while self.line and (isinstance(self.line[0], Part) or self.line[0] in self.finished):
            item = self.line.popleft()
            yield item if isinstance(item, Part) else self.finished.pop(item)

    def _part(self, item: Part | Problem) -> Part:
        """Even to word a problem loads SymPy, which a second run should be spared."""
        if isinstance(item, Part):
            return item
        key = key_of("problem", self.style, item)
        if not self.style.steps and (stored := self.cache.get(key)):
            return Part.restored(stored)
        part = part_of([note(item)], self.style)
        self.cache.put({} if self.style.steps else {key: part.stored()})
        return part
