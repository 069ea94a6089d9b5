"""How a reader finds a step in its paper."""

import re
from dataclasses import dataclass

from stepcheck.errors import InputError
from stepcheck.step import Origin


@dataclass(frozen=True)
class Place:
    label: str | None
    words: str | None = None
    origin: Origin | None = None


def place(label: str | int | None, words: str | None = None, *, origin: str | None = None) -> Place:
    """A label, with a few words that identify a display that has no number of its own.

    `origin` is "reconstructed" if the display is lost in the copy at hand, or "added" if the paper has none.
    """
    if origin not in (None, *Origin):
        raise InputError(f'origin is "reconstructed" or "added", not {origin!r}')
    return Place(place_of(label).label, words, Origin(origin) if origin else None)


def place_of(label: object) -> Place:
    if isinstance(label, Place):
        return label
    if label is not None and not isinstance(label, (str, int)):
        raise InputError(f'a step starts with its label, such as "A.3" or None, not with {label}')
    return Place(None if label is None else re.sub(r"^\(([^()]*)\)$", r"\1", str(label)))
