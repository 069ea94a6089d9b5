"""Results kept between runs, as JSON in one SQLite file. A fault of the cache is only ever a miss."""

import functools
import hashlib
import json
import os
import platform
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

MAX_BYTES = 200_000_000
BUSY_SECONDS = 2  # to wait for another run that is writing
REFRESH_SECONDS = 3600  # an entry's last use is noted no more often, so that most runs only read

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, used REAL, value BLOB)"
_BYTES_USED = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_DROP_OLDEST = """DELETE FROM entries WHERE key IN
    (SELECT key FROM entries ORDER BY used LIMIT (SELECT count(*) / 4 + 1 FROM entries))"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def default_folder() -> Path | None:
    """None for a user who has no home."""
    if named := os.environ.get("STEPCHECK_CACHE_DIR"):
        return Path(named)
    from platformdirs import user_cache_dir

    with suppress(RuntimeError):
        if (folder := Path(user_cache_dir("stepcheck", appauthor=False))).is_absolute():
            return folder
    return None


@functools.cache
def fingerprint() -> bytes:
    """Changes with our own code, with Python, and with the version of any installed library."""
    found = hashlib.blake2b(repr((sys.version, sys.platform, platform.machine())).encode())
    package = os.path.dirname(os.path.dirname(__file__))
    for folder, children, names in os.walk(package):
        children[:] = sorted(set(children) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb") as file:
                found.update(os.fsencode(file.name.removeprefix(package)) + b"\0" + file.read())
    libraries: set[str] = set()
    for folder in sys.path:
        with suppress(OSError):  # importlib.metadata would take a third of a cached run
            libraries.update(
                name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))
            )
    settings = [item for item in os.environ.items() if item[0].startswith(("SYMPY_", "MPMATH_"))]
    found.update(ascii((sorted(libraries), sorted(settings))).encode())
    return found.digest()


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=20).hexdigest()


def key_of(*parts: Any) -> bytes:
    return hashlib.blake2b(fingerprint() + json.dumps(parts).encode(), digest_size=20).digest()


class Cache:
    """With no folder, it holds nothing."""

    def __init__(self, folder: Path | None, max_bytes: int = MAX_BYTES) -> None:
        self._file = folder and folder / "results.sqlite3"
        self._max_bytes = max_bytes
        self._database: sqlite3.Connection | None = None
        self._stale: set[bytes] = set()  # used now, but last noted as used long ago

    def __bool__(self) -> bool:
        return self._file is not None

    def get(self, key: bytes) -> Any:
        with self._forgiving():
            query = "SELECT used, value FROM entries WHERE key = ?"
            if self and (row := self._open().execute(query, (key,)).fetchone()):
                with suppress(zlib.error, ValueError, TypeError):
                    content = zlib.decompress(row[1])  # which checks a sum over the key and the value
                    if time.time() - row[0] > REFRESH_SECONDS:
                        self._stale.add(key)
                    return json.loads(content[len(key) :]) if content.startswith(key) else None
        return None

    def put(self, entries: Mapping[bytes, Any]) -> None:
        """Once the file is full, the entries that were used longest ago make room."""
        if not (self and (entries or self._stale)):
            return
        now, stale, self._stale = time.time(), self._stale, set()
        rows = [
            (key, now, zlib.compress(key + json.dumps(value).encode(), 1)) for key, value in entries.items()
        ]
        with self._forgiving(), self._open() as database:
            database.executemany("UPDATE entries SET used = ? WHERE key = ?", [(now, key) for key in stale])
            for row in rows:
                if len(row[2]) < self._max_bytes // 10:
                    self._make_room(database, len(row[2]))
                    database.execute("REPLACE INTO entries VALUES (?, ?, ?)", row)

    def close(self) -> None:
        self.put({})
        self._disconnect()

    def _make_room(self, database: sqlite3.Connection, needed: int) -> None:
        while database.execute(_BYTES_USED).fetchone()[0] + needed > 0.9 * self._max_bytes:
            if not database.execute(_DROP_OLDEST).rowcount:
                return

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            assert self._file
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)  # it holds lines of private documents
            self._database = sqlite3.connect(self._file, BUSY_SECONDS, isolation_level="IMMEDIATE")
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute(_SCHEMA)
        return self._database

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """A damaged file is started afresh. One that is locked or out of reach is left alone for this run."""
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            # Python itself raises, with no code, for damaged bytes in a text or in SQLite's own message.
            uncoded = sqlite3.SQLITE_CANTOPEN if isinstance(error, OSError) else sqlite3.SQLITE_CORRUPT
            code = getattr(error, "sqlite_errorcode", uncoded) & 0xFF
            if code == sqlite3.SQLITE_READONLY:
                return
            self._disconnect()
            file, self._file = self._file, None
            if file and code in _DAMAGE:
                with suppress(OSError):
                    file.unlink(missing_ok=True)
                    self._file = file
