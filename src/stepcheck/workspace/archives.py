"""Overleaf's zip files and arXiv's sources. They are unpacked in memory, so nothing is ever written."""

import gzip
import io
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from stepcheck.errors import InputError
from stepcheck.ignored import Reason, reason_by_name
from stepcheck.read.documents import SUFFIXES, TEX_SUFFIXES, decode

MAX_MEMBERS = 20_000
MAX_TEXT_BYTES = 100_000_000  # of the files that may be read, together
MAX_UNPACKED_BYTES = 1_000_000_000  # of a tar file, whose figures too must be unpacked to be passed
MAX_HEADER_BYTES = 1_000_000
ZIP, GZIP = b"PK", b"\x1f\x8b"
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


@dataclass
class Unpacked:
    """Paths start with the archive's own, as in paper.zip/main.tex."""

    texts: dict[Path, str] = field(default_factory=dict)
    unread: dict[Path, str] = field(default_factory=dict)  # documents, each with the reason


class _Member(NamedTuple):
    name: str
    size: int
    is_link: bool
    read: Callable[[], bytes]


def unpack(archive: Path) -> Unpacked:
    found, size = Unpacked(), 0
    try:
        for count, member in enumerate(_members(archive), 1):
            if count > MAX_MEMBERS:
                raise InputError(f"{archive} holds more than {MAX_MEMBERS:,} files")
            name = PurePosixPath(member.name.replace("\\", "/"))
            parts = [part for part in name.parts if part not in (name.root, "..")]
            if name.suffix.lower() not in (*SUFFIXES, *TEX_SUFFIXES) or _is_clutter(parts):
                continue
            path = Path(f"{archive}/{'/'.join(parts)}")
            if member.is_link or len(parts) < len(name.parts):
                found.unread[path] = "it is a link" if member.is_link else "its name leads out of the archive"
            elif (size := size + member.size) > MAX_TEXT_BYTES:
                raise InputError(f"{archive} holds more than {MAX_TEXT_BYTES // 10**6} MB of text")
            else:
                found.texts[path] = decode(member.read())
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"cannot unpack {archive}: {getattr(error, 'strerror', None) or error}") from None
    if not any(path.suffix.lower() in SUFFIXES for path in (*found.texts, *found.unread)):
        raise InputError(f"{archive} holds no LaTeX, Markdown or notebook file")
    return found


def _is_clutter(parts: list[str]) -> bool:
    reasons = (reason_by_name(part, place < len(parts)) for place, part in enumerate(parts, 1))
    return any(reason in (Reason.HIDDEN, Reason.INSTALLED) for reason in reasons)


def _members(archive: Path) -> Iterator[_Member]:
    with archive.open("rb") as file:
        start = file.peek()[:2]
        if start == ZIP:
            yield from _zip_members(file)
            return
        stream: Any = gzip.GzipFile(fileobj=file) if start == GZIP else file
        head = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        if head.startswith(b"%PDF"):
            raise InputError(f"{archive} holds a PDF file, and no source")
        if start != GZIP and b"\0" not in head:
            raise InputError(f"{archive} is neither a zip nor a tar file; did its download fail?")
        if start == GZIP and b"\0" not in head:  # arXiv's form for a paper of one file
            name, text = archive.stem, stream.read(MAX_TEXT_BYTES + 1)
            name += ".tex" * (Path(name).suffix.lower() not in SUFFIXES)
            yield _Member(name, len(text), False, lambda: text)
        else:
            yield from _tar_members(stream)


def _zip_members(file: IO[bytes]) -> Iterator[_Member]:
    def read(entry: zipfile.ZipInfo) -> bytes:
        # Python bounds what it unpacks at a time only for these two methods.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed in the usual way, by deflate")
        if entry.flag_bits & 1:
            raise ValueError("it is encrypted")
        with archive.open(entry) as member:
            return member.read(entry.file_size)

    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            name = "" if entry.is_dir() else entry.filename
            yield _Member(name, entry.file_size, is_link, partial(read, entry))


class _Header(tarfile.TarInfo):
    """Refuses a size before anything of that size is unpacked, be it a file or a header's extension."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Any:
        header = super().frombuf(buf, encoding, errors)
        if header.size > MAX_HEADER_BYTES and not header.isfile():
            raise ValueError("one of its headers is too long")
        return header


def _tar_members(stream: io.BufferedIOBase) -> Iterator[_Member]:
    def read(entry: tarfile.TarInfo) -> bytes:
        return (archive.extractfile(entry) or io.BytesIO()).read()

    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_Header) as archive:
        for entry in archive:
            if entry.size < 0 or entry.offset_data + entry.size > MAX_UNPACKED_BYTES:
                raise ValueError(f"it holds more than {MAX_UNPACKED_BYTES // 10**9} GB")
            yield _Member(
                "" if entry.isdir() else entry.name, entry.size, not entry.isfile(), partial(read, entry)
            )
