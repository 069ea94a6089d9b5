"""Writing outputs so that nothing is lost: only an older output of the same kind is replaced, and whole."""

import mmap
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from stepcheck.errors import InputError

_MOST_LINKS = 40


class Kind(NamedTuple):
    """A kind of output, known by its content. It must go on recognising what earlier releases wrote."""

    name: str
    recognises: Callable[[Any], object]  # takes the file's bytes, mapped into memory


def text_pattern(pattern: bytes) -> re.Pattern[bytes]:
    """A verbose pattern for the start of a text file, to which an editor may have added a byte order mark."""
    return re.compile(rb"(?:\xef\xbb\xbf)?" + pattern, re.VERBOSE)


REPORT = Kind("a report", text_pattern(rb"\s*<!DOCTYPE\ html> (?s:.{0,2000}?) <title>stepcheck:\ ").match)


def check_output(path: str | Path, kind: Kind) -> None:
    """Raises `InputError` unless `path` may be written. Call it before the work, so that none is wasted."""
    if is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if os.path.lexists(target):
        if not target.is_file():
            raise InputError(f"cannot write {path}: it is not a plain file")
        if is_read_only(target):
            raise InputError(f"cannot write {path}: it is read-only")
        if not is_kind(target, kind):
            raise InputError(
                f"will not replace {path}: it is not {kind.name} as stepcheck writes one. "
                "Choose another name, or remove the file first"
            )
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")


@contextmanager
def replacing(path: str | Path, kind: Kind) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` if the block ends without an error.

    The old file's mode and owner are kept. A stream, such as /dev/stdout, is added to.
    """
    check_output(path, kind)
    target, stream = Path(os.path.realpath(path)), is_stream(path)
    with tempfile.TemporaryDirectory(dir=None if stream else target.parent, prefix=".stepcheck-") as folder:
        scratch = Path(folder, Path(path).name)
        yield scratch
        if stream:
            _send(scratch, Path(path))
            return
        check_output(path, kind)  # something else may have been saved there meanwhile
        if target.exists():
            if sys.platform != "win32":
                with suppress(OSError):  # only root may give a file away, but its group can still be kept
                    os.chown(scratch, -1, target.stat().st_gid)
                    os.chown(scratch, target.stat().st_uid, -1)
            shutil.copymode(target, scratch)
        scratch.replace(target)


def is_kind(file: Path, kind: Kind) -> bool:
    """An empty file is of every kind, since it has nothing to lose."""
    if not file.stat().st_size:
        return True
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return bool(kind.recognises(content))


def is_read_only(file: Path) -> bool:
    """The mode counts for root too."""
    return not (
        file.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(file, os.W_OK)
    )


def is_stream(path: str | Path) -> bool:
    return _descriptor(Path(path)) is not None or Path(path).is_fifo() or Path(path).is_char_device()


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _send(scratch: Path, stream: Path) -> None:
    sys.stdout.flush()
    descriptor = _descriptor(stream)  # opened afresh, it would lose its place in a redirected file
    with (
        scratch.open("rb") as source,
        open(stream if descriptor is None else descriptor, "wb", closefd=descriptor is None) as sink,
    ):
        shutil.copyfileobj(source, sink)
