"""What a method finds out about a claim. Only `verdict.decide` turns it into a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Basic


@dataclass(frozen=True)
class Proof:
    """An exact argument that both sides are defined, and the relation holds, on the whole domain."""

    basis: str  # "rational normal form"


@dataclass(frozen=True)
class Agreement:
    """The claim withstood a serious attack."""

    basis: str  # "30 digits at 40 points"
    warning: str | None = None  # "the stated error is as large as the result"


@dataclass(frozen=True)
class Counterexample:
    """A point of the domain at which the claim fails, shown by more than one numerical estimate."""

    basis: str  # "disjoint enclosures", "the left side diverges"
    point: Mapping[str, Basic]  # exact values by name; a Lambda for a function, a matrix for a matrix
    values: tuple[str, str] | None = None  # both sides there, with enough digits to tell them apart
    gap: float | None = None  # |lhs - rhs| / max(|lhs|, |rhs|), where both are numbers


@dataclass(frozen=True)
class Inconclusive:
    """The method could not tell. The reason names the construct or the obstacle, and a remedy if any."""

    reason: str
    doubt: bool = False  # something speaks against the claim, though too weakly to refute it


@dataclass(frozen=True)
class Narrowing:
    """The part of a refuted claim's domain on which it withstood a serious attack."""

    where: str  # to be added to the domain: "x >= 0"
    basis: str


Evidence = Proof | Agreement | Counterexample | Inconclusive
