"""The finished points of a sweep, kept on disk so that it can resume."""

import hashlib
import json
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from stepcheck.sweeps.jobs import Point, Row


class Journal:
    """One line of JSON a point. Without a path, nothing is kept."""

    def __init__(self, path: Path | None, job: str) -> None:
        self.path = path
        self._origin = job, version("stepcheck")
        self._rows: dict[str, list[Row]] = {}
        for line in path.read_bytes().splitlines() if path and path.exists() else ():
            with suppress(ValueError, TypeError):  # a line that was cut short is computed again
                key, rows = json.loads(line)
                self._rows[key] = rows

    def _key(self, point: Point) -> str:
        return hashlib.sha256(json.dumps([self._origin, point], sort_keys=True).encode()).hexdigest()[:32]

    def rows(self, point: Point) -> list[Row] | None:
        return self._rows.get(self._key(point))

    def add(self, point: Point, rows: list[Row]) -> None:
        self._rows[key := self._key(point)] = rows
        if self.path:
            with self.path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([key, rows]))

    def discard(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)
