"""Documents that are open in an editor: their unsaved text is checked, and then whatever an edit changes."""

import os
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from stepcheck.engine.workers import keep_spare
from stepcheck.proofread import Task, examine
from stepcheck.proofread.revision import Revision, shared
from stepcheck.read.documents import SUFFIXES, TEX_SUFFIXES, main_file, read_document
from stepcheck.span import Span
from stepcheck.step import Checked
from stepcheck.workspace.cache import Cache
from stepcheck.workspace.examiner import Draft, Examiner
from stepcheck.workspace.faults import explanation
from stepcheck.workspace.parts import note
from stepcheck.workspace.sources import Problem

SLICE_SECONDS = 0.03  # of planning, between two looks for results and for another edit
PATIENCE_SECONDS = 0.3  # for the steps of an edit, before the text after it is planned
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
    revision: Revision | None = None
    drafted: bool = False  # the draft is of this version, at least as far as the edit
    awaited: set[Task] = field(default_factory=set)  # what the edit has brought in

    @property
    def planning(self) -> bool:
        return not (self.revision is None or self.revision.done)

    @property
    def answered(self) -> bool:
        return self.drafted and self.awaited.isdisjoint(self.draft.missing)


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
        self._told: dict[Path, tuple[str, list[Checked]]] = {}  # each file's last text and steps
        self._edited = 0.0

    @property
    def busy(self) -> bool:
        return len(self._examiner) > 0 or any(project.planning for project in self._projects.values())

    def update(self, buffers: Collection[Buffer], saved: bool = False) -> set[Path]:
        """Takes all that is open now, and returns the paths whose steps may have changed.

        After a save, files are read again from disk, and steps that ran out of time get another try.
        """
        before, self._buffers = self._buffers, {buffer.path: buffer for buffer in buffers}
        changed = {path for path in (*before, *self._buffers) if before.get(path) != self._buffers.get(path)}
        if saved or before.keys() != self._buffers.keys():
            self._mains.clear()
            self._told = {path: told for path, told in self._told.items() if path in self._buffers}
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
        patient = time.monotonic() - self._edited < PATIENCE_SECONDS
        due = [
            p for p in self._projects.values() if p.planning and (p.answered or not (patient and p.drafted))
        ]
        drafts = {project.draft for project in due if self._plan(project)}
        drafts.update(self._examiner.advance(0 if due else seconds))
        if not self.busy:
            keep_spare(*PRELOADED)
        return {path for p in self._projects.values() if p.draft in drafts for path in p.members}

    def steps(self, path: Path) -> tuple[list[Checked], bool]:
        """The steps of an open file that are settled, and whether those of the last edit are among them.

        Where planning has not got to yet, they are those of the version before.
        """
        if not (project := self._project_of(path)):
            return [], True
        name, text = project.members[path], self._buffers[path].text
        if project.error:
            return [note(Problem(str(path), project.error))], True
        steps = [one for one in project.draft.checked() if one.step.file == name] if project.drafted else []
        if project.planning and path in self._told:
            reached = max((one.step.line for one in steps), default=0)
            steps += (one for one in _carried(*self._told[path], text) if one.step.line > reached)
        self._told[path] = text, steps
        return steps, project.answered

    def close(self) -> None:
        self._examiner.close()
        self._cache.close()

    def _project_of(self, path: Path) -> _Project | None:
        return next((project for project in self._projects.values() if path in project.members), None)

    def _read(self, main: Path, texts: dict[Path, str], disk: bool, earlier: _Project | None) -> _Project:
        project = _Project(earlier.draft if earlier else Draft([]), {}, set(texts))
        try:
            document = read_document(main, texts, disk)
            project.revision = Revision(document, str(main), earlier.revision if earlier else None)
        except Exception as error:
            project.members = {main: str(main)} if main in texts else {}
            self._fail(project, error)
            return project
        names = {Path(os.path.realpath(file)): str(file) for file in document.texts}
        project.members, project.files = {path: names[path] for path in texts if path in names}, set(names)
        self._plan(project)
        return project

    def _plan(self, project: _Project) -> bool:
        """Goes on for a moment, and says whether there is a new draft."""
        revision = project.revision
        assert revision
        try:
            if not revision.advance(SLICE_SECONDS):
                return False
        except Exception as error:
            self._fail(project, error)
            return True
        planned = [one for one in revision.planned if one.step.file in project.members.values()]
        earlier, slow = project.draft, set(project.draft.missing)
        project.draft = self._examiner.add(
            planned, earlier if earlier.findings or slow else None, revision.done
        )
        if not project.drafted:
            project.drafted, project.awaited = True, project.draft.missing.keys() - slow
        return True

    def _fail(self, project: _Project, error: Exception) -> None:
        project.draft, project.error = self._examiner.add([], project.draft), explanation(error)
        project.revision = None


def _carried(old: str, steps: list[Checked], new: str) -> Iterator[Checked]:
    """The steps of the `old` text that stand in unchanged lines, at their places in the `new` one."""
    before, after = old.split("\n"), new.split("\n")
    head, shift = shared(before, after), len(after) - len(before)
    tail = len(before) - shared(before[head:][::-1], after[head:][::-1])  # the last line that has changed

    def moved(span: Span) -> Span:
        return replace(span, line=span.line + shift, end_line=span.end_line + shift)

    for one in steps:
        step, formula = one.step, one.step.formula
        first, last = (formula.span.line, formula.span.end_line) if formula else (step.line, step.line)
        if last <= head or (first > tail and not shift):
            yield one
        elif first > tail:
            formula = formula and replace(formula, span=moved(formula.span))
            span = step.span and moved(step.span)
            yield replace(one, step=replace(step, line=step.line + shift, span=span, formula=formula))
