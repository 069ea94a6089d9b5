"""What a derivation needs to know of the program that is running its file in order to check it."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Run:
    made: list[Any] = field(default_factory=list)  # every Derivation, whatever becomes of its name
    checked: bool = False  # the file has checked steps itself
    failed_check: bool = False  # and not all was well


CURRENT: ContextVar[Run | None] = ContextVar("run", default=None)
