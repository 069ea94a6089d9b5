"""What a derivation needs to know of the program that is running its file in order to check it."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepcheck.imports import Modules, own_modules


@dataclass
class Run:
    folder: Path  # from which its own modules are imported
    modules: Modules = field(default_factory=dict)
    made: list[Any] = field(default_factory=list)  # every Derivation, whatever becomes of its name
    checked: bool = False  # the file has checked steps itself
    failed_check: bool = False  # and not all was well

    def within(self) -> AbstractContextManager[Modules]:
        return own_modules(self.folder, self.modules)


CURRENT: ContextVar[Run | None] = ContextVar("run", default=None)
