"""Which documents to read, and which of their files to report on. What the cache holds is not read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stepcheck.errors import InputError
from stepcheck.read.documents import SUFFIXES, main_files, read_among
from stepcheck.read.documents.files import MAX_NOTEBOOK_BYTES, Files, Texts
from stepcheck.workspace.cache import Cache, digest, key_of
from stepcheck.workspace.faults import explanation
from stepcheck.workspace.parts import Part
from stepcheck.workspace.sources import Problem, Sources

if TYPE_CHECKING:
    from stepcheck.read.documents.blocks import Document


@dataclass(eq=False)
class Reading:
    """A document that has been read, and is still to be checked."""

    main: Path
    document: Document
    on_disk: bool  # if not, it may read no file
    wanted: list[str]  # the files whose steps are reported
    key: bytes
    digests: dict[str, str | None]  # of all that was read; None for a file that was looked for in vain

    def hand_over(self) -> Document:
        """Gives the document away, since hundreds of readings may be waiting for their turn."""
        document = self.document
        del self.document
        return document

    def stored(self, part: Part) -> dict[bytes, Any]:
        return {self.key: [self.digests, self.wanted, part.stored()]}


@dataclass
class Reader:
    cache: Cache
    settings: Any  # all that a part depends on, besides its files
    reuse: bool  # whether a stored part will do
    files: set[Path] | None  # gathers those on disk whose content or absence has mattered
    begun: int = 0  # documents and archives

    def read(self, sources: Sources) -> Iterator[Reading | Part | Problem]:
        for path, text in sources.texts.items():
            yield from self._project([path], {path: text})
        yield from self._project(sources.documents, None)
        for archive in sources.archives:
            self.begun += 1
            yield from self._archive(archive)

    def _archive(self, archive: Path) -> Iterator[Reading | Part | Problem]:
        from stepcheck.workspace.archives import unpack

        try:
            unpacked = unpack(archive)
        except InputError as error:
            yield Problem(str(archive), str(error))
            return
        for path, reason in unpacked.unread.items():
            yield Problem(str(path), f"passed over: {reason}", is_error=False)
        documents = sorted(path for path in unpacked.texts if path.suffix.lower() in SUFFIXES)
        yield from self._project(documents, unpacked.texts)

    def _project(self, paths: Sequence[Path], texts: Texts | None) -> Iterator[Reading | Part | Problem]:
        """A file that another one reads is checked there, where its macros and definitions are known.

        If there are `texts`, they are the only files.
        """
        given = {os.path.realpath(path) for path in paths}
        files, mains = Files(texts, disk=texts is None), main_files(paths, texts, disk=texts is None)
        covered: set[str] = set()

        def wanted_of(names: Iterable[str], whole: bool) -> list[str]:
            places = ((name, os.path.realpath(name)) for name in names)
            return [name for name, place in places if (place not in covered if place in given else whole)]

        for path in sorted(paths, key=lambda path: mains[path] != path):
            self.begun += files.disk
            for main in dict.fromkeys((mains[path], path)):
                if os.path.realpath(path) in covered:
                    break
                key = key_of("document", self.settings, str(main), files.disk and str(files.root(main)))
                digests, wanted, stored = (self.reuse and self.cache.get(key)) or ({}, [], None)
                item: Reading | Part
                if stored and wanted == wanted_of(digests, main == path) and _unchanged(digests, files):
                    item = Part.restored(stored)
                else:
                    try:
                        document = read_among(main, files)
                    except Exception as error:  # one bad file must not cost the others
                        if main == path:
                            yield Problem(str(path), explanation(error))
                        continue
                    digests = {str(file): text and digest(text) for file, text in document.texts.items()}
                    wanted = wanted_of(list(digests), main == path)
                    item = Reading(main, document, files.disk, wanted, key, digests)
                covered.update(given.intersection(map(os.path.realpath, wanted)))
                if files.disk and self.files is not None:
                    self.files.update(map(Path, digests))
                yield item


def _unchanged(digests: Mapping[str, str | None], files: Files) -> bool:
    def present(path: Path) -> str | None:
        text = files.read(path, MAX_NOTEBOOK_BYTES) if files.exists(path) else None
        return text and digest(text)

    with suppress(InputError, OSError):
        return all(known == present(Path(name)) for name, known in digests.items())
    return False
