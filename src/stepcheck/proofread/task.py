"""What a worker is told about a step of a document, and what it finds. Neither knows the step's line."""

from dataclasses import dataclass

from stepcheck.claim import Claim
from stepcheck.read.latex.atoms import Atoms
from stepcheck.read.latex.meaning import Link, Reading
from stepcheck.read.latex.tree import Node
from stepcheck.verdict import Result


@dataclass(frozen=True)
class Task:
    """All that the finding depends on, so that equal tasks need not be done twice."""

    link: Link
    written: str = ""  # the source of the right member, into which its atoms point
    before: Atoms = ()  # the members on either side, if they are joined by "="
    after: Atoms = ()
    near: tuple[Node, ...] = ()  # conditions stated beside the display
    far: tuple[Node, ...] = ()  # and those from earlier on, which may have lapsed
    where: str = ""  # from a `stepcheck:` comment
    equations: tuple[Reading, ...] = ()  # nearby, and perhaps in force
    suspect: bool = False  # it could be a mistake if it fails
    slight: bool = False  # but only if it is a near miss, or the odd one out in its chain
    pinned: bool = False  # a comment says for which values it is meant to hold


@dataclass(frozen=True)
class Finding:
    """A refuted `result` says only that the step is no identity. Whether it is a mistake is decided later."""

    result: Result
    claim: Claim | None = None  # as it was read, with the definitions written in
    repair_latex: str | None = None
    near_miss: bool = False  # one small edit makes it hold, or it holds on a part of its stated domain
    reshaped: bool = False  # that edit adds or removes a symbol
    cancels: bool = False  # as an equation, it would leave a symbol or a common factor idle
    left_is_odd: bool = False  # the members on both sides of the left one agree with each other
    right_is_odd: bool = False
