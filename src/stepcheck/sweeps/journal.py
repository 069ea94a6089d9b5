"""The finished points of a sweep, kept on disk so that it can resume.

A journal holds one line of JSON a point, [key, rows], each after a newline. Several sweeps may share one.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from stepcheck.files import Kind, is_kind, is_read_only, replacing
from stepcheck.sweeps.jobs import Point, Row

_FORMAT_1 = "0.1.0"  # part of every key, and so the same in every release
_ENTRY = re.compile(rb'\["([0-9a-f]{32})", \[')
# Any line may have been cut short, anywhere.
_LINES = re.compile(rb'(?:\r?\n(?:\["[0-9a-f]{32}".*|\[?"?[0-9a-f]{0,32}))*+')
JOURNAL = Kind("a journal", _LINES.fullmatch)


class Journal:
    """Reads the journals of all `outputs`, and adds to that of the first. With none, nothing is kept."""

    def __init__(self, outputs: Sequence[Path]) -> None:
        names = [_journal_names(output) for output in outputs]
        self.path = names[0][-1] if names else None
        self._own = list(dict.fromkeys(chain[-1] for chain in names))
        self._rows = {key: rows for chain in names for path in chain for key, rows in _entries(path)}
        self._wanted: set[str] = set()
        self._added: set[str] = set()

    def _key(self, job: str, point: Point) -> str:
        identity = json.dumps([(job, _FORMAT_1), point], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:32]

    def rows(self, job: str, point: Point) -> list[Row] | None:
        self._wanted.add(key := self._key(job, point))
        return self._rows.get(key)

    def add(self, job: str, point: Point, rows: list[Row]) -> None:
        self._rows[key := self._key(job, point)] = rows
        self._added.add(key)
        if self.path:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(_line(key, rows))

    def release(self) -> dict[Path, int]:
        """Removes the journals that hold only this sweep's points. Counts the other points in the rest.

        Those lose only what this run added, since the other sweep may need points that the two share.
        """
        kept = {}
        for path in self._own:
            entries = dict(_entries(path))
            if not (others := entries.keys() - self._wanted):
                path.unlink(missing_ok=True)
                continue
            kept[path] = len(others)
            if entries.keys() & self._added:
                lines = (_line(key, rows) for key, rows in entries.items() if key not in self._added)
                with replacing(path, JOURNAL) as scratch:
                    scratch.write_text("".join(lines), encoding="utf-8")
        return kept


def _journal_names(output: Path) -> list[Path]:
    """FILE.partial, FILE.partial2 and so on, up to the first that is free or is a journal open to writing."""
    names = []
    for number in count(1):
        names.append(path := Path(f"{output}.partial{number if number > 1 else ''}"))
        if not os.path.lexists(path) or (
            path.is_file() and not is_read_only(path) and is_kind(path, JOURNAL)
        ):
            break
    return names


def _line(key: str, rows: list[Row]) -> str:
    return "\n" + json.dumps([key, rows])


def _entries(path: Path) -> Iterator[tuple[str, list[Row]]]:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return
    with path.open("rb") as file:
        for line in filter(_ENTRY.match, file):
            with suppress(ValueError):  # a line that was cut short is computed again
                key, rows = json.loads(line)
                yield key, rows
