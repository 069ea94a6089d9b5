"""Finds the main file that reads a chapter, so that the chapter gets its macros."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from stepcheck.errors import InputError
from stepcheck.read.documents.files import TEX_SUFFIXES, Files, Texts

MAX_NEIGHBOURS = 50  # subfolders of one folder in which a main file is sought

_COMMENT = re.compile(r"(?<!\\)%.*")
_CLASS = re.compile(
    r"\\document(?:class|style)\s*(?:\[([^\]]{0,2000})\])?\s*\{\s*(subfiles)?|\\begin\{document\}"
)
_NAMED_ROOT = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*(.*\S)|%+\s*TeX-master:\s*\"(.*)\"", re.IGNORECASE)
_READS = re.compile(
    r"\\(?:sub)?(?:import|importlevel|inputfrom|includefrom)\*?\s*\{([^{}\n]*)\}\s*\{([^{}\n]*)\}"
    r"|\\(?:input|include|subfile|subfileinclude|InputIfFileExists)(?:\s*\{([^{}\n]*)\}|\s+([^\s{}\\]+))"
)
_ARGUMENT = re.compile(r"\{([^{}\n]{1,200})\}")
_UNUSABLE = (InputError, OSError, RuntimeError, ValueError)  # reading the document will tell


def main_file(path: Path, texts: Texts | None = None, disk: bool = True) -> Path:
    """The file that seems to read a chapter: the one that it names, or one nearby that leads to it."""
    return main_files([path], texts, disk)[path]


def main_files(paths: Iterable[Path], texts: Texts | None = None, disk: bool = True) -> dict[Path, Path]:
    """As `main_file`, but each folder is searched once."""
    index = _Index(Files(texts, disk))
    return {path: index.main(path) for path in paths}


def _text(files: Files, path: Path) -> str:
    with suppress(*_UNUSABLE):
        return files.read(path) if files.exists(path) else ""
    return ""


def stands_alone(text: str) -> bool:
    found = _CLASS.search(_COMMENT.sub("", text)) if "document" in text else None
    return found is not None and not found[2]


class _Index:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.readers = cache(self._readers)
        self.subfolders = cache(files.subfolders)
        self.root = cache(lambda folder: files.root(folder / "document"))

    def main(self, path: Path) -> Path:
        files = self.files
        text = _text(files, path) if path.suffix.lower() in TEX_SUFFIXES else ""
        if not text or stands_alone(text):
            return path
        root, place = self.root(path.parent), files.resolve(path)
        named = _NAMED_ROOT.search(text[:2000] + text[-2000:]) or _CLASS.search(text)
        if named and (name := named[1] or named[2]):
            for candidate in (path.parent / name, path.parent / f"{name}.tex"):
                with suppress(*_UNUSABLE):
                    if files.may_read(candidate, root) and files.exists(candidate):
                        return files.tidied(candidate)
        folders = files.upwards(path.parent, root)
        beside = [near for folder in folders[:3] for near in self.subfolders(folder)[:MAX_NEIGHBOURS]]
        for key, searched in ((place, folders), (path.stem, folders), (place, beside)):
            for folder in searched:
                if main := self.readers(folder, root).get(key):
                    return main
        return path

    def _readers(self, folder: Path, root: Path) -> dict[Path | str, Path]:
        """The main file of the folder that leads to each file; by its stem, if macros name the file."""
        files = self.files
        readers: dict[Path | str, Path] = {}
        for main in files.inside(folder):
            with suppress(*_UNUSABLE):
                if files.may_read(main, root) and stands_alone(_text(files, main)):
                    waiting = [main]
                    while waiting:
                        for key in self._read_by(waiting.pop(), folder, root):
                            if key not in readers:
                                readers[key] = main
                                waiting += [key] if isinstance(key, Path) else []
        return readers

    def _read_by(self, path: Path, folder: Path, root: Path) -> Iterator[Path | str]:
        text = _COMMENT.sub("", _text(self.files, path))
        names = [str(PurePosixPath(*parts)).strip('" ') for parts in _READS.findall(text)]
        if any("#" in name or "\\" in name for name in names):
            yield from (PurePosixPath(name).stem for name in _ARGUMENT.findall(text))
        for name in names:
            paths = (near / (name + suffix) for near in (folder, path.parent) for suffix in (".tex", ""))
            found = (path for path in paths if self.files.exists(path) and self.files.may_read(path, root))
            if first := next(found, None):
                yield self.files.resolve(first)
