"""The text of files, saved or not, and which of them a document may read: those of its own project."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from os.path import abspath, commonpath, expanduser, normpath
from pathlib import Path

from stepcheck.errors import InputError

MAX_TEXT_BYTES = 20_000_000
MAX_NOTEBOOK_BYTES = 200_000_000  # most of which are pictures
TEX_SUFFIXES = (".tex", ".ltx", ".latex", ".sty", ".cls", ".def", ".inc", ".tikz", ".pgf", ".bbl")

Texts = Mapping[Path, str]


def decode(content: bytes) -> str:
    """A byte that is not UTF-8 is harmless in prose, and makes a formula unreadable."""
    return content.decode("utf-8-sig", errors="replace")


class Files:
    def __init__(self, texts: Texts | None, disk: bool) -> None:
        self.disk = disk
        self.texts = {self.resolve(path): text for path, text in (texts or {}).items()}
        self._names: dict[Path, list[str]] = defaultdict(list)  # of the texts in each folder
        for path in self.texts:
            self._names[path.parent].append(path.name)

    def resolve(self, path: Path) -> Path:
        return path.resolve() if self.disk else Path(abspath(path))

    def tidied(self, path: Path) -> Path:
        """Without `..`, unless a link would make that another file."""
        return short if self.resolve(short := Path(normpath(path))) == self.resolve(path) else path

    def exists(self, path: Path) -> bool:
        return (bool(self.texts) and self.resolve(path) in self.texts) or (self.disk and path.is_file())

    def inside(self, folder: Path) -> list[Path]:
        """The LaTeX files directly in it."""
        found = {folder / name for name in self._names.get(self.resolve(folder), ())}
        found.update(folder.glob("*") if self.disk else ())
        return sorted(path for path in found if path.suffix.lower() in TEX_SUFFIXES[:3])

    def subfolders(self, folder: Path) -> list[Path]:
        place = self.resolve(folder)
        found = {folder / other.name for other in self._names if other.parent == place}
        found.update(filter(Path.is_dir, folder.glob("[!.]*")) if self.disk else ())
        return sorted(found)

    def read(self, path: Path, limit: int = MAX_TEXT_BYTES) -> str:
        text = self.texts.get(self.resolve(path)) if self.texts else None
        if text is None and not self.disk:
            raise InputError(f"cannot read {path}: there is no such file")
        try:
            if (path.stat().st_size if text is None else len(text)) > limit:
                raise InputError(f"{path} is larger than {limit // 10**6} MB")
            text = decode(path.read_bytes()) if text is None else text.removeprefix("\ufeff")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{path} is binary, or is saved as UTF-16; save it as UTF-8")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def root(self, document: Path) -> Path:
        """The repository that holds the document, or else its own folder. A home folder is no project."""
        folder = self.resolve(document.parent)
        if not self.disk:
            return self._common
        for parent in (folder, *folder.parents):
            if Path(expanduser("~")).is_relative_to(parent):
                break
            if (parent / ".git").exists():
                return parent
        return folder

    @cached_property
    def _common(self) -> Path:
        return Path(commonpath(list(self._names)))

    def may_read(self, path: Path, root: Path) -> bool:
        path = self.resolve(path)
        if not path.is_relative_to(root) or path.suffix.lower() not in TEX_SUFFIXES:
            return False
        return not any(part.startswith(".") for part in path.relative_to(root).parts)

    def upwards(self, folder: Path, root: Path) -> list[Path]:
        """The folder, and those above it in the project."""
        place = self.resolve(folder)
        levels = len(place.relative_to(root).parts) if place.is_relative_to(root) else 0
        return [self.tidied(folder / ("../" * up)) for up in range(levels + 1)]
