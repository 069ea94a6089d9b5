"""Finds what there is to check, without running or parsing any of it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from stepcheck.derivation.find import Finder
from stepcheck.errors import InputError
from stepcheck.ignored import Ignored, Reason
from stepcheck.read.documents import SUFFIXES

ARCHIVE_SUFFIXES = (".zip", ".tar", ".gz", ".tgz")
ARXIV_NAME = re.compile(r"\d{4}\.\d{4,5}(v\d+)?")  # as a download is named that has no suffix
KINDS = "Python derivations, LaTeX, Markdown, notebooks, and .zip or .tar.gz archives"


class Problem(NamedTuple):
    """Something that was asked for, and is not checked. An error makes the exit status 2."""

    file: str
    reason: str
    is_error: bool = True


@dataclass
class Sources:
    derivations: dict[str, Path] = field(default_factory=dict)  # each under the name to report it by
    documents: list[Path] = field(default_factory=list)
    archives: list[Path] = field(default_factory=list)
    texts: dict[Path, str] = field(default_factory=dict)  # documents that are in no file, and read none
    problems: list[Problem] = field(default_factory=list)
    passed_over: dict[Path, str] = field(default_factory=dict)  # by design, each with the reason

    def __len__(self) -> int:
        return len(self.derivations) + len(self.documents) + len(self.archives) + len(self.texts)


def find_sources(
    paths: Iterable[Path], documents_only: bool = False, texts: dict[Path, str] | None = None
) -> Sources:
    """A file that is named is always taken. Raises InputError if that leaves nothing to do."""
    search = _Search(documents_only)
    for path in paths:
        try:
            search.add(path)
        except OSError as error:
            search.found.problems.append(Problem(str(path), f"{path}: {error.strerror}"))
    found = search.found
    found.texts = texts or {}
    if not found and len(found.problems) == 1 and found.problems[0].is_error:
        raise InputError(found.problems[0].reason)
    return found


def text_path(name: str, format: str) -> Path:
    """What to call a document that is in no file. The suffix tells its format."""
    suffixes = {kind.value: suffix for suffix, kind in reversed(SUFFIXES.items())}
    if format not in suffixes:
        raise InputError(f"format must be one of {', '.join(sorted(suffixes))}, not {format!r}")
    return Path(name + suffixes[format])


def _is_archive(path: Path) -> bool:
    return path.suffix.lower() in ARCHIVE_SUFFIXES or bool(ARXIV_NAME.fullmatch(path.name))


class _Search:
    def __init__(self, documents_only: bool) -> None:
        self.found, self._documents_only = Sources(), documents_only
        self._finder = Finder()
        self._seen: set[str] = set()
        self._met = 0  # sources, repeats included

    def add(self, path: Path) -> None:
        if not path.exists():
            self._refuse(path, "no such file or folder")
        elif path.is_dir():
            self._walk(path)
        elif not path.is_file():
            self._refuse(path, "it is not a plain file; give - to read standard input")
        elif path.suffix.lower() in (".py", *SUFFIXES) or _is_archive(path):
            self._take(path)
        else:
            self._refuse(path, f"stepcheck reads {KINDS}")

    def _refuse(self, path: Path, reason: str) -> None:
        self.found.problems.append(Problem(str(path), f"{path}: {reason}"))

    def _take(self, path: Path, is_package: bool = False) -> None:
        is_python = is_package or path.suffix.lower() == ".py"
        self._met += 1
        if (place := os.path.realpath(path)) in self._seen:
            return
        self._seen.add(place)
        if is_python and self._documents_only:
            self.found.passed_over[path] = "no document"
        elif is_python:
            self.found.derivations[str(path)] = path
        else:
            (self.found.archives if _is_archive(path) else self.found.documents).append(path)

    def _walk(self, top: Path) -> None:
        """Python is taken only if it makes a derivation, and archives only if there is nothing else."""
        ignored, met, archives = Ignored(top), self._met, []
        packages: set[Path] = set()  # folders of a derivation that is taken whole
        warnings = len(self.found.problems)
        for parent, children, names in os.walk(top, onerror=self._warn_of_folder):
            folder = Path(parent)
            children[:] = [name for name in sorted(children) if self._admits(folder / name, True, ignored)]
            if folder.parent in packages and folder.name.isidentifier():
                packages.add(folder)
            elif self._finder.is_package(folder):
                packages.add(folder)
                self._take(folder, is_package=True)
            for file in (folder / name for name in sorted(names)):
                if _is_archive(file):
                    archives += [file] * self._admits(file, False, ignored)
                elif self._is_source(file, folder in packages) and self._admits(file, False, ignored):
                    self._take(file)
        if met == self._met:
            for archive in archives:
                self._take(archive)
        else:
            self.found.passed_over |= dict.fromkeys(archives, "an archive")
        if met == self._met and warnings == len(self.found.problems):
            passed = [f"{p} ({why})" for p, why in self.found.passed_over.items() if top in p.parents]
            besides = f", besides {', '.join(passed[:5])}; name what you want checked" if passed else ""
            self._refuse(top, f"it holds no derivation and no document{besides}")

    def _is_source(self, file: Path, in_package: bool) -> bool:
        if file.suffix.lower() == ".py":
            return not in_package and self._finder.makes_derivation(file)
        return file.suffix.lower() in SUFFIXES

    def _admits(self, path: Path, is_folder: bool, ignored: Ignored) -> bool:
        """No link is followed out of the folder."""
        if reason := ignored.reason(path, is_folder):
            if reason in (Reason.BUILT, Reason.GIT):
                self.found.passed_over[path] = reason
            return False
        if os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(ignored.top.resolve()):
            trouble = "it is a link that leads out of the folder; name it to have it checked"
        elif not (is_folder or os.path.isfile(path)):
            trouble = "it is not a plain file, or a link to one"
        else:
            return True
        self.found.problems.append(Problem(str(path), f"passed over: {trouble}", is_error=False))
        return False

    def _warn_of_folder(self, error: OSError) -> None:
        self.found.problems.append(Problem(error.filename, f"passed over: {error.strerror}", is_error=False))
