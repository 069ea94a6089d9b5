"""Documents that are open in an editor: their unsaved text is checked, and then whatever an edit changes."""

import os
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from stepcheck.engine.workers import keep_spare
from stepcheck.proofread import Planned, Task, examine, plan
from stepcheck.proofread.revision import revised
from stepcheck.read.documents import SUFFIXES, TEX_SUFFIXES, main_file, read_document
from stepcheck.read.documents.blocks import Document
from stepcheck.step import Checked
from stepcheck.workspace.cache import Cache
from stepcheck.workspace.examiner import Draft, Examiner
from stepcheck.workspace.faults import explanation
from stepcheck.workspace.parts import note
from stepcheck.workspace.sources import Problem

PAUSE_SECONDS = 0.4  # after an edit that got a first answer, before the whole document is planned again
PRELOADED = (examine.__module__, "stepcheck.methods.exact", "stepcheck.methods.repair")


class Buffer(NamedTuple):
    path: Path  # resolved, if it is on disk
    text: str
    on_disk: bool = True  # if not, it reads no other file


@dataclass
class _Project:
    """A main file, with those of its files that are open."""

    draft: Draft
    members: dict[Path, str]  # each open file, with its name in the steps
    files: set[Path] = field(default_factory=set)  # whose content or absence matters
    error: str | None = None
    base: tuple[Document, list[Planned]] | None = None  # as it was last planned in full
    unplanned: Document | None = None  # if the draft is only a revision of that
    awaited: set[Task] = field(default_factory=set)  # what the revision has brought in


def is_readable(path: Path) -> bool:
    """Whether it is a document, or a file that one may read."""
    return path.suffix.lower() in (*SUFFIXES, *TEX_SUFFIXES)


class Session:
    """Use it from one thread. It checks only documents, so it never runs anything."""

    def __init__(self, timeout: float, jobs: int, cache: Cache) -> None:
        self._cache, self._examiner = cache, Examiner(timeout, jobs, cache)
        self._buffers: dict[Path, Buffer] = {}
        self._projects: dict[Path, _Project] = {}
        self._mains: dict[Path, Path] = {}  # finding one searches folders, too slow for every keystroke
        self._edited = 0.0

    @property
    def busy(self) -> bool:
        return len(self._examiner) > 0 or any(project.unplanned for project in self._projects.values())

    def update(self, buffers: Collection[Buffer], saved: bool = False) -> set[Path]:
        """Takes all that is open now, and returns the paths whose steps may have changed.

        After a save, files are read again from disk, and steps that ran out of time get another try.
        """
        before, self._buffers = self._buffers, {buffer.path: buffer for buffer in buffers}
        changed = {path for path in (*before, *self._buffers) if before.get(path) != self._buffers.get(path)}
        if saved or before.keys() != self._buffers.keys():
            self._mains.clear()
        earlier, self._projects = self._projects, {}
        news: set[Path] = set()
        for main, project in list(earlier.items()):
            if saved:
                project.draft.forget_transient()
            elif changed.isdisjoint(project.files):
                self._projects[main] = earlier.pop(main)
        for path, buffer in self._buffers.items():
            if path.suffix.lower() not in SUFFIXES or self._project_of(path):
                continue
            texts = {b.path: b.text for b in buffers if b is buffer or (b.on_disk and buffer.on_disk)}
            if path not in self._mains:
                self._mains[path] = main_file(path, texts, buffer.on_disk).resolve()
            for main in dict.fromkeys((self._mains[path], path)):
                if main not in self._projects and not self._project_of(path):
                    previous = earlier.pop(main, None)
                    self._projects[main] = self._read(main, texts, buffer.on_disk, previous)
                    news.update(self._projects[main].members)
        for project in earlier.values():
            self._examiner.drop(project.draft)
        self._edited = time.monotonic()
        return news

    def advance(self, seconds: float) -> set[Path]:
        """Waits for results, for `seconds` at most, and returns the paths that have new ones."""
        if not len(self._examiner):
            time.sleep(seconds if self.busy else 0)
        drafts = set(self._examiner.advance(seconds))
        waited = time.monotonic() - self._edited
        for main, project in self._projects.items():
            # Planning holds this thread, so the first answer goes out before, unless it is slow.
            answered = project.draft not in drafts and project.awaited.isdisjoint(project.draft.missing)
            if project.unplanned and waited > PAUSE_SECONDS * (1 if answered else 4):
                self._plan(project, main, project.unplanned)
                drafts.add(project.draft)
        if not self.busy:
            keep_spare(*PRELOADED)
        return {path for p in self._projects.values() if p.draft in drafts for path in p.members}

    def steps(self, path: Path) -> tuple[list[Checked], bool]:
        """The steps of an open file that are settled, and whether those are all."""
        if not (project := self._project_of(path)):
            return [], True
        if project.error:
            return [note(Problem(str(path), project.error))], True
        steps = [one for one in project.draft.checked() if one.step.file == project.members[path]]
        return steps, not (project.draft.missing or project.unplanned)

    def close(self) -> None:
        self._examiner.close()
        self._cache.close()

    def _project_of(self, path: Path) -> _Project | None:
        return next((project for project in self._projects.values() if path in project.members), None)

    def _read(self, main: Path, texts: dict[Path, str], disk: bool, earlier: _Project | None) -> _Project:
        project = _Project(earlier.draft if earlier else Draft([]), {}, set(texts))
        try:
            document = read_document(main, texts, disk)
        except Exception as error:
            project.members = {main: str(main)} if main in texts else {}
            self._fail(project, error)
            return project
        names = {Path(os.path.realpath(file)): str(file) for file in document.files}
        project.members, project.files = {path: names[path] for path in texts if path in names}, set(names)
        base = earlier.base if earlier and earlier.members == project.members else None
        if base and (planned := revised(base[1], base[0], document)):
            slow = set(project.draft.missing)
            project.base, project.unplanned = base, document
            project.draft = self._examiner.add(planned, project.draft)
            project.awaited = project.draft.missing.keys() - slow
        else:
            self._plan(project, main, document, first=earlier is None)
        return project

    def _plan(self, project: _Project, main: Path, document: Document, first: bool = False) -> None:
        project.unplanned = None
        try:
            planned = [one for one in plan(document, str(main)) if one.step.file in project.members.values()]
        except Exception as error:
            self._fail(project, error)
            return
        project.base = document, planned
        project.draft = self._examiner.add(planned, None if first else project.draft)

    def _fail(self, project: _Project, error: Exception) -> None:
        project.draft, project.error = self._examiner.add([], project.draft), explanation(error)
