"""Which files in a folder are not its author's own work: hidden, installed, built, or ignored by git."""

from __future__ import annotations

import os
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

INSTALLED = ("node_modules", "site-packages", "dist-packages", "__pycache__", "__MACOSX")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
BUILT = ("build", "_build", "_site", "_book")


class Reason(StrEnum):
    HIDDEN = "hidden"
    INSTALLED = "installed"
    BUILT = "built"
    GIT = "ignored by git"


def reason_by_name(name: str, is_folder: bool) -> Reason | None:
    if name.startswith("."):
        return Reason.HIDDEN
    if is_folder and (name in INSTALLED or name.endswith(".egg-info")):
        return Reason.INSTALLED
    return Reason.BUILT if is_folder and name in BUILT else None


class Ignored:
    """For a walk down from `top`. That folder was asked for, so no rule that excludes it applies inside."""

    def __init__(self, top: Path) -> None:
        self.top = Path(os.path.abspath(top))
        upwards = [self.top, *self.top.parents]
        self._root = next((folder for folder in upwards if os.path.exists(folder / ".git")), self.top)
        self._rules: dict[Path, list[tuple[Path, GitIgnoreSpec]]] = {}
        if any(self._by_git(folder, True) for folder in upwards[: upwards.index(self._root)]):
            self._root, self._rules = self.top, {}

    def reason(self, path: Path, is_folder: bool) -> Reason | None:
        """Why the entry itself is passed over, whatever holds for the folders above it."""
        if reason := reason_by_name(path.name, is_folder):
            return reason
        if is_folder and any(os.path.exists(path / mark) for mark in ENVIRONMENT_MARKS):
            return Reason.INSTALLED
        return Reason.GIT if self._by_git(Path(os.path.abspath(path)), is_folder) else None

    def __contains__(self, file: Path) -> bool:
        """Whether a walk from the top would pass over the file."""
        file = Path(os.path.abspath(file))
        below = [path for path in (file, *file.parents) if self.top in path.parents]
        return any(self.reason(path, path != file) for path in reversed(below))

    def _by_git(self, path: Path, is_folder: bool) -> bool:
        """The nearest file that has a word on the path decides."""
        for folder, spec in self._rules_in(path.parent):
            verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False

    def _rules_in(self, folder: Path) -> list[tuple[Path, GitIgnoreSpec]]:
        if folder not in self._rules:
            at_root = self._root not in folder.parents
            files = [folder / ".gitignore", *[folder / ".git/info/exclude"] * at_root]
            own = [(folder, spec) for file in files if (spec := _read_rules(file))]
            self._rules[folder] = own + ([] if at_root else self._rules_in(folder.parent))
        return self._rules[folder]


def _read_rules(file: Path) -> GitIgnoreSpec | None:
    try:
        lines = file.read_text("utf-8-sig", "replace").splitlines() if file.is_file() else []
    except OSError:
        return None
    if not (lines := [line for line in lines if line.strip() and not line.startswith("#")]):
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError:  # git passes over a malformed line
        patterns: list[Any] = []
        for line in lines:
            with suppress(ValueError):
                patterns += GitIgnoreSpec.from_lines([line]).patterns
        return GitIgnoreSpec(patterns)
