"""The files that a document may read: those of its own project, and no others."""

import re
from collections.abc import Sequence
from contextlib import suppress
from os.path import normpath
from pathlib import Path

from stepcheck.errors import InputError
from stepcheck.read.documents.blocks import Problem
from stepcheck.read.latex.tokens import Source, Token, tokenise

MAX_TEXT_BYTES = 20_000_000
MAX_FILES = 2_000  # read by one document, repeats included

_PACKAGE_SUFFIXES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_CLASS = re.compile(r"^[ \t]*\\documentclass", re.MULTILINE)
_NAMED_ROOT = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*(.*\S)", re.IGNORECASE)
_TEX_SUFFIXES = (".tex", ".sty", ".cls", ".def", ".ltx", ".inc", ".tikz", ".pgf", ".bbl")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A byte that is not UTF-8 is harmless in prose, and makes a formula unreadable."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is larger than {limit // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text:
        raise InputError(f"{path} is binary, or is saved as UTF-16; save it as UTF-8")
    return text


def project_root(document: Path) -> Path:
    """The repository that holds the document, or else its own folder. A home folder is no project."""
    folder = document.parent.resolve()
    for parent in (folder, *folder.parents):
        if Path.home().is_relative_to(parent):
            break
        if (parent / ".git").exists():
            return parent
    return folder


def main_file(document: Path) -> Path:
    """The file that seems to read a chapter: the one that it names, or one nearby that names it."""
    text = ""
    with suppress(InputError):  # reading it will tell
        text = read_text(document) if document.suffix.lower() == ".tex" else ""
    if not text or _CLASS.search(text):
        return document
    project, folder = Project(document), document.parent
    named = _NAMED_ROOT.search(text, 0, 2000)
    folders = (folder, folder / "..", folder / "../..")
    nearby = (
        file
        for near in folders
        if near.resolve().is_relative_to(project.root)
        for file in sorted(near.glob("*.tex"))
    )
    reads = re.compile(
        rf"^[^%\n]*\\(input|include|subfile)\s*\{{([^{{}}\n]*/)?{re.escape(document.stem)}[.}}]", re.MULTILINE
    )
    for candidate in [folder / named[1]] if named else nearby:
        with suppress(InputError, OSError, RuntimeError):
            other = read_text(candidate) if project.may_read(candidate) and candidate.is_file() else ""
            if other and (named or (document.stem in other and _CLASS.search(other) and reads.search(other))):
                return _tidied(candidate)
    return document


def _tidied(path: Path) -> Path:
    return Path(normpath(path)) if Path(normpath(path)).resolve() == path.resolve() else path


class Project:
    def __init__(self, document: Path) -> None:
        self.document, self.root = document, project_root(document)
        self.files = [document]
        self.problems: list[Problem] = []
        self._ancestors: dict[Source, tuple[Path, ...]] = {}
        self._size = 0

    def tokens(self, path: Path, ancestors: tuple[Path, ...] = ()) -> list[Token]:
        source = Source(str(path), read_text(path))
        self._ancestors[source] = (*ancestors, path.resolve())
        self._size += len(source.text)
        if len(self._ancestors) > MAX_FILES or self._size > MAX_TEXT_BYTES:
            limits = f"{MAX_FILES:,} files or {MAX_TEXT_BYTES // 10**6} MB"
            raise InputError(f"{self.document} reads more than {limits} through \\input")
        return tokenise(source)

    def include(self, command: Token, name: str) -> Sequence[Token]:
        """The tokens of a file that the document asks for. A package that is not in the project is TeX's."""
        ancestors = self._ancestors.get(command.source, ())
        package = _PACKAGE_SUFFIXES.get(command.text)
        try:
            path = self._find(name.strip('"'), package, Path(command.source.path).parent)
            if package and path in self.files:
                return ()
            self.files.append(path)
            if path.resolve() in ancestors:
                raise LookupError("the files read each other in a cycle")
        except (LookupError, OSError, RuntimeError, ValueError) as reason:  # RuntimeError: links in a loop
            if not package:
                why = reason if isinstance(reason, LookupError) else "it is not a usable file name"
                self.problems.append(Problem(command, f"{command.text}{{{name[:80]}}} was not read: {why}"))
            return ()
        return self.tokens(path, ancestors)

    def _find(self, name: str, package: str | None, nearby: Path) -> Path:
        names = [name + package] if package else [name + ".tex", name]
        paths = [folder / name for folder in (self.document.parent, nearby) for name in names]
        inside = [path for path in paths if self.may_read(path)]
        if found := next((path for path in inside if path.is_file()), None):
            return _tidied(found)
        if not paths[0].resolve().is_relative_to(self.root):
            raise LookupError("it is outside the document's project")
        self.files += inside[:1] if not package else []
        raise LookupError("there is no such TeX file in the document's project")

    def may_read(self, path: Path) -> bool:
        path = path.resolve()
        if not path.is_relative_to(self.root) or path.suffix.lower() not in _TEX_SUFFIXES:
            return False
        return not any(part.startswith(".") for part in path.relative_to(self.root).parts)
