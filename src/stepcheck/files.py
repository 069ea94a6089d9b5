"""Writing a file so that a failure never leaves half of it in place of a good one."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stepcheck.errors import InputError


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yields a scratch path of the same name, which replaces `path` if the block ends without an error."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".stepcheck-") as folder:
        scratch = Path(folder, target.name)
        yield scratch
        scratch.replace(target)
