"""A claim's place in a derivation or a document, and its result there."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from stepcheck.claim import Claim
from stepcheck.span import Span, Typeset
from stepcheck.verdict import Result, Verdict

# Opens a block in which the modules of a derivation's own folder can be imported.
Within = Callable[[], AbstractContextManager[Any]]


class Role(StrEnum):
    CLAIM = "claim"
    MISPRINT = "misprint"  # the printed form, which must be refuted
    CORRECTION = "correction"  # the form that should have been printed
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    NOTE = "note"
    UNCHECKED = "unchecked"  # purely formal, unreadable, or not read


class Origin(StrEnum):
    """Where a step comes from, if it is not printed so."""

    RECONSTRUCTED = "reconstructed"  # the display is lost or garbled in the copy that was checked
    ADDED = "added"  # the paper has no such step


@dataclass(frozen=True)
class Slip:
    """One mistake in print, which may show in several steps."""

    name: str
    of_copy: bool = False  # it may be the transcriber's, and not the authors'


@dataclass(frozen=True)
class Step:
    source: str  # the name of a bundled paper, or the path that was checked
    file: str
    line: int  # where the right-hand member starts, from 1
    role: Role = Role.CLAIM
    claim: Claim | None = None  # for a definition, only to be shown
    label: str | None = None  # the equation's number, without brackets
    text: str = ""  # what the step says or why it follows, in the author's words
    title: str | None = None  # of the derivation; None in a document
    section: str | None = None
    assumes: tuple[str, ...] = ()
    timeout: float | None = None
    # Derivations only:
    place: str | None = None  # a few words by which to find a display that has no number
    origin: Origin | None = None
    slip: Slip | None = None  # for a misprint
    copy: str | None = None  # what was checked, if it is not the typeset paper
    within: Within | None = field(default=None, compare=False, repr=False)
    # Documents only:
    cell: int | None = None  # of a notebook, from 1
    premises: tuple[tuple[str, str], ...] = ()  # the equations that `assumes` names, and their LaTeX
    excerpt: str | None = None  # the source line
    repair_latex: str | None = None  # the repair, in the author's notation
    span: Span | None = None  # of the member at fault, which `repair_latex` replaces; else the right-hand one
    formula: Typeset | None = None  # the one that the step stands in
    sign: tuple[int, int] | None = None  # the slice of `formula.latex` that is the step's relation sign

    @property
    def in_document(self) -> bool:
        return self.title is None


@dataclass(frozen=True)
class Plot:
    """A figure that goes with a derivation. It is drawn only for a page that shows it."""

    title: str  # of the derivation
    label: str | None
    caption: str
    draw: Callable[[], Any]  # returns a Matplotlib figure
    within: Within | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Checked:
    step: Step
    result: Result

    @property
    def wrong(self) -> bool:
        """Refuted; or, for a known misprint, found to hold after all."""
        if self.step.role is Role.MISPRINT:
            return self.result.holds or self.result.verdict is Verdict.CONDITIONAL
        return self.result.verdict is Verdict.REFUTED

    @property
    def unread(self) -> bool:
        """No step, but word that a document, or a part of one, could not be read."""
        return self.step.in_document and self.step.role is Role.NOTE

    @property
    def undecided(self) -> bool:
        return self.result.verdict is Verdict.UNDECIDED
