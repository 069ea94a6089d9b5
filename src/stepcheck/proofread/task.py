"""A step of a document as planned, what a worker is told about it, and what the worker finds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from sympy import Basic

from stepcheck.claim import Claim
from stepcheck.context.glossary import Tongue
from stepcheck.context.prose import Cues, Mood, Topic
from stepcheck.read.latex.atoms import Atoms
from stepcheck.read.latex.link import Link
from stepcheck.read.latex.tree import Node
from stepcheck.span import Span
from stepcheck.step import Step
from stepcheck.verdict import Result

APPROXIMATE = (r"\approx", r"\simeq", r"\sim", r"\to")
ORDERING = ("<", ">", r"\le", r"\ge")


class Premise(NamedTuple):
    left: Node
    right: Node
    goal: bool = False  # the step may be its solution, rather than its consequence
    certain: bool = True  # it is surely still in force


@dataclass(frozen=True)
class Task:
    """All that the finding depends on. Without a link, it asks only whether `where` can be read."""

    link: Link | None
    written: tuple[str, str] = ("", "")  # the source of each member, into which its atoms point
    before: Atoms = ()  # the members on either side, if they are joined by "="
    after: Atoms = ()
    premises: tuple[Premise, ...] = ()  # the likeliest first
    conditions: tuple[Node, ...] = ()
    doubtful: frozenset[str] = frozenset()  # names that are arrays only by use, or by a distant declaration
    where: str = ""  # from `stepcheck:` comments
    suspect: bool = False  # it could be reported, so a failure is worth looking into
    derived: bool = False  # the text presents it as a consequence, so it is worth a longer search
    insisted: bool = False
    after_proportion: bool = False  # a ∝ comes earlier in its chain
    reworks: tuple[int, ...] = ()  # the premises of which the text may say that it is only another form
    unheard: frozenset[str] = frozenset()  # its names that stand nowhere else in the text so far

    @cached_property
    def _hash(self) -> int:
        return hash((self.link, self.premises, self.where))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, object]:
        """Hashes differ between processes."""
        return {name: value for name, value in vars(self).items() if name != "_hash"}


class Status(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"  # under every reading, with all the premises. Whether it is a mistake is decided later
    EMPTIED = "emptied"  # it holds, but the premises leave nothing in it that could be wrong
    REPEATS = "repeats"  # a short premise, from which it could have differed with no report
    ROUNDED = "rounded"
    UNREAD = "unread"
    OPEN = "open"  # it was read, and could not be worked out


class Slip(StrEnum):
    """The kinds of small edit."""

    SIGN = "sign"
    SIGNS = "signs"  # two of them
    NUMBER = "number"
    SCALE = "scale"  # a term is off by some simple fraction, which is fitted
    POWER = "power"
    FUNCTION = "function"
    COUNT = "count"
    TRANSPOSE = "transpose"
    ORDER = "order"  # of two factors
    LETTER = "letter"
    FACTOR = "factor"  # a letter too many or too few
    OPERATOR = "operator"  # a plus for a times, or a bracket too many or too few
    TERM = "term"
    DIRECTION = "direction"  # of an inequality


SHORT_COPY = 10  # numbers and names: with fewer, a formula one edit from an earlier one is another case


@dataclass(frozen=True)
class Repair:
    slip: Slip
    support: tuple[int, ...] = ()  # the premises from which the repaired step follows
    on_left: bool = False
    trivial: bool = False  # the repaired sides are the same formula
    copy: bool = False  # the repaired step is one of its premises
    solves: bool = False  # the repaired step solves the first premise of its support
    keeps: bool = False  # it brings in no symbol that the step lacks, and drops no factor
    restores: bool = False  # it gives the step just the symbols of its one premise, which it did not have
    overall: bool = False  # it scales a whole side, which shows no coefficient
    inside: bool = False  # it is in the argument of an unknown function
    among_numbers: bool = False  # the member had no letters
    renames: bool = False  # it only drops or adds a script of a name, wherever that stands
    parts_twins: bool = False  # the left side was a term of the right, and is no longer
    unheard: bool = False  # it removes a name that stands nowhere else
    unbinds: bool = False  # it removes a dummy variable that stood outside its sum or integral
    idempotent: bool = False  # what it changes may be its own square: a named array, or a step function
    latex: str | None = None  # the member, repaired
    right: Basic | None = None  # a right-hand side for which the claim holds


@dataclass(frozen=True)
class Signs:
    """What the mathematics alone says of a step that fails."""

    size: int = 0  # how many numbers and names it has
    symbols: int = 0
    lone: int = 0  # how many symbols only one side has
    numeric: bool = False  # it has no symbols
    multiplies_out: bool = False  # it adds or multiplies written-out matrices of numbers
    converts: bool = False  # it has only numbers, in a different unit on each side
    four_entries: bool = False  # it squares a list of four, or multiplies two
    decimal: bool = False  # a number has a decimal point, so it is no residue
    congruence: bool = False  # it has only numbers, and states its modulus
    unsigned: bool = False  # just one side has an absolute value that is not squared
    adjoint: bool = False
    balanced: bool = False  # both sides depend on the same symbols, once the support is written in
    closed: bool = False  # it is no equation to be solved, and has no name that a fact could replace
    evaluates: bool = False  # it works out an integral, a sum, a limit or a series of known functions
    expands: bool = False  # it is a Taylor expansion, or a difference quotient
    bare: bool = False  # a side is one name or one number
    plain: bool = True  # it has only numbers and known functions of them, of which prose can say little
    arrays: bool = False  # it has vectors, matrices or operators
    sufficient: bool = False  # it implies a premise, as one root does its equation
    contradicts: bool = (
        False  # it is said to be another form of the last equation, and fails where that holds
    )
    zero: bool = False  # a side is 0
    monomial: bool = False  # it has several symbols, and only multiplies them
    linear: bool = False  # in its one symbol
    row: bool = False  # a sum in several unknowns equals a number, as in a system of equations
    normalised: bool = False  # it would hold if its weights added up to 1
    commuted: bool = False  # it would hold if its matrices were numbers
    stated: bool = False  # it fails on a part of a domain that a comment states
    pinned: bool = False  # the premises leave it no free symbol
    guessed: bool = False  # its reading is a guess
    misleading: bool = False  # it may have other units, residues, segments, or kets that are not understood
    unheeded: bool = False  # a premise that bears on it could not be made to hold
    bypassed: bool = False  # a name that only one side has is defined by a premise
    confined: tuple[int, ...] = ()  # the premises that have just its symbols
    left_is_odd: bool = False  # the members on both sides of the left one agree with each other
    right_is_odd: bool = False

    @property
    def odd(self) -> bool:
        return self.left_is_odd or self.right_is_odd


@dataclass(frozen=True)
class Finding:
    status: Status
    reason: str = ""
    result: Result | None = None  # the engine's, where it has one
    claim: Claim | None = None  # as it was read, with the definitions written in
    support: tuple[int, ...] = ()  # the premises that it used
    provisos: tuple[str, ...] = ()  # what it needs that the text does not say
    digits: int = 0  # to which the sides agree in the models
    point: tuple[tuple[str, float], ...] = ()  # the numbers of a model in which it fails
    values: tuple[str, str] | None = None  # of both sides there
    signs: Signs = Signs()
    repair: Repair | None = None
    transient: bool = False


def fault(reason: str) -> Finding:
    """For a worker that died, or ran out of time, before it found anything."""
    return Finding(Status.OPEN, reason, transient=True)


class Skip(StrEnum):
    """Why a step has no verdict: the `code` of its result."""

    DEFINITION = "definition"
    HYPOTHESIS = "hypothesis"
    NEW_EQUATION = "new-equation"
    UNCERTAIN = "uncertain"
    DISOWNED = "disowned"
    FOREIGN = "foreign-prose"
    APPROXIMATION = "approximation"
    INEQUALITY = "inequality"
    ROUNDED = "rounded"
    EMPTIED = "emptied"
    REPEATS = "repeats"
    UNDOES = "undoes-mistake"
    SILENCED = "silenced"
    NO_RELATION = "no-relation"
    UNREAD = "unread"
    NO_VALUE = "no-value"


class Source(NamedTuple):
    """Where a premise comes from."""

    name: str  # "(3)" or "line 12"
    latex: str = ""  # as it is written
    certain: bool = True  # it is surely still in force
    direct: bool = False  # it is cited, or is the equation just before
    beside: bool = False  # it stands in the same formula
    sets_value: bool = False  # as x = 2 and f(x) f(y) = 4 do
    unfinished: bool = False  # as x = 2 · 3 + 1 is, whose value the next line is likely to work out
    supposed: bool = False  # by the "if" of the step's own sentence


@dataclass(frozen=True)
class Setting:
    """What the text around a step says of it."""

    cues: Cues = field(default_factory=Cues)
    relation: str = "="
    names: bool = False  # a side is a lone name, to which the step may be giving a meaning
    restates: bool = False  # a premise has the same left side
    chained: bool = False  # it continues a chain, or is continued
    cites: bool = False
    inline: bool = False
    shaky: bool = False  # we cannot be sure where a side ends
    insisted: bool = False
    tongue: Tongue = Tongue.ENGLISH  # in any other, a cue may have been missed
    topics: frozenset[Topic] = frozenset()  # of its section
    sources: tuple[Source, ...] = ()  # one for each premise of the task

    def sources_at(self, places: Iterable[int]) -> list[Source]:
        """A premise that a comment states has none."""
        return [self.sources[place] for place in places if place < len(self.sources)]

    @property
    def derived(self) -> bool:
        """Whether it is presented as following from earlier equations."""
        follows = (
            self.cites or self.cues.mood is Mood.DERIVING or any(s.beside and s.direct for s in self.sources)
        )
        return ((self.chained and not self.restates) or follows) and not self.cues.contrast


class Malformed(NamedTuple):
    """A step as it is reported for a flaw on its face."""

    step: Step
    reason: str
    excusable: bool  # by its own link, if that holds
    vanishes: bool  # and by the next, which no longer has the flaw


@dataclass
class Planned:
    """A step with either a task, or the reason why it has none."""

    step: Step
    task: Task | None = None
    setting: Setting = Setting()
    skip: Skip | None = None
    reason: str = ""
    left_span: Span | None = None
    malformed: Malformed | None = None
    previous: "Planned | None" = field(default=None, repr=False, compare=False)  # its neighbours in its chain
    following: "Planned | None" = field(default=None, repr=False, compare=False)

    @property
    def needs(self) -> tuple[Task, ...]:
        """Every task whose finding bears on its verdict."""
        around = (self.previous and self.previous.previous, self.previous, self, self.following)
        return (
            tuple(dict.fromkeys(one.task for one in around if one and one.task))
            if self.task or self.malformed
            else ()
        )
