"""Documents that are open in an editor: their unsaved text is checked, and then whatever an edit changes."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from stepcheck.engine.workers import keep_spare
from stepcheck.proofread import examine, plan
from stepcheck.read.documents import SUFFIXES, TEX_SUFFIXES, main_file, read_document
from stepcheck.step import Checked
from stepcheck.workspace.cache import Cache
from stepcheck.workspace.examiner import Draft, Examiner
from stepcheck.workspace.faults import explanation
from stepcheck.workspace.parts import note
from stepcheck.workspace.sources import Problem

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


def is_readable(path: Path) -> bool:
    """Whether it is a document, or a file that one may read."""
    return path.suffix.lower() in (*SUFFIXES, *TEX_SUFFIXES)


class Session:
    """Use it from one thread. It checks only documents, so it never runs anything."""

    def __init__(self, timeout: float, jobs: int, cache: Cache) -> None:
        self._cache, self._examiner = cache, Examiner(timeout, jobs, cache)
        self._buffers: dict[Path, Buffer] = {}
        self._projects: dict[Path, _Project] = {}

    @property
    def busy(self) -> bool:
        return len(self._examiner) > 0

    def update(self, buffers: Collection[Buffer], saved: bool = False) -> set[Path]:
        """Takes all that is open now, and returns the paths whose steps may have changed.

        After a save, files are read again from disk, and steps that ran out of time get another try.
        """
        before, self._buffers = self._buffers, {buffer.path: buffer for buffer in buffers}
        changed = {path for path in (*before, *self._buffers) if before.get(path) != self._buffers.get(path)}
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
            for main in dict.fromkeys((main_file(path, texts, buffer.on_disk).resolve(), path)):
                if main not in self._projects and not self._project_of(path):
                    previous = earlier.pop(main).draft if main in earlier else None
                    self._projects[main] = self._read(main, texts, buffer.on_disk, previous)
                    news.update(self._projects[main].members)
        for project in earlier.values():
            self._examiner.drop(project.draft)
        return news

    def advance(self, seconds: float) -> set[Path]:
        """Waits for results, for `seconds` at most, and returns the paths that have new ones."""
        drafts = self._examiner.advance(seconds)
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
        return steps, not project.draft.missing

    def close(self) -> None:
        self._examiner.close()
        self._cache.close()

    def _project_of(self, path: Path) -> _Project | None:
        return next((project for project in self._projects.values() if path in project.members), None)

    def _read(self, main: Path, texts: dict[Path, str], disk: bool, earlier: Draft | None) -> _Project:
        try:
            document = read_document(main, texts, disk)
            names = {Path(os.path.realpath(file)): str(file) for file in document.files}
            members = {path: name for path, name in names.items() if path in texts}
            planned = [entry for entry in plan(document, str(main)) if entry.step.file in members.values()]
        except Exception as error:
            own = {main: str(main)} if main in texts else {}
            return _Project(self._examiner.add([], earlier), own, set(texts), explanation(error))
        return _Project(self._examiner.add(planned, earlier), members, set(names))
