"""A statement to check. It is inert data, and computes nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sympy import Basic, Expr, Symbol, Tuple

from stepcheck.domain import Domain


class Relation(StrEnum):
    """The values of the first six are SymPy's `rel_op`."""

    EQUAL = "=="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    # The sides of these two are statements: relations, joined by And, Or and Not.
    IMPLIES = "=>"
    EQUIVALENT = "<=>"

    @property
    def is_bound(self) -> bool:
        return self in (Relation.LESS, Relation.AT_MOST, Relation.GREATER, Relation.AT_LEAST)

    @property
    def is_logical(self) -> bool:
        return self in (Relation.IMPLIES, Relation.EQUIVALENT)


@dataclass(frozen=True)
class Approximation:
    """The sides differ by O(`error`) as `variable` tends to `point` in the domain, all else fixed."""

    error: Expr
    variable: Symbol
    point: Expr
    sharp: bool = False  # the difference is also no smaller in order than `error`
    sizes: tuple[Expr, ...] = ()  # where to measure, if a side is too costly to take far


@dataclass(frozen=True)
class Simulation:
    """At each of `points`, the mean of what `sampler` draws is within `bias` of the right-hand side."""

    sampler: Callable[..., Any]
    points: tuple[Mapping[Symbol, Expr], ...]
    bias: Basic
    resolution: float  # the widest allowance, as a share of `scale`, that still counts as a test
    scale: Basic | None = None  # None: the size of the right-hand side


@dataclass(frozen=True)
class Claim:
    """`lhs relation rhs` at every point of `domain`.

    The sides are kept apart and as they were written. They hold no floats, no two symbols of one name and no
    `Order` term, and the domain knows each of their free symbols.
    """

    lhs: Basic
    rhs: Basic
    relation: Relation = Relation.EQUAL
    domain: Domain = field(default_factory=Domain)
    approximation: Approximation | None = None
    simulation: Simulation | None = None
    # The cases that stand for "any function": each maps undefined functions to Lambdas, and symbols to
    # values. Undefined functions that a case leaves out are tried on the engine's own family.
    family: tuple[Mapping[Any, Basic], ...] = ()
    # Symbols for which the author gave no domain. A claim that holds on a natural one is conditional.
    unstated: frozenset[Symbol] = frozenset()
    # Numbers that arrived as full-length doubles, and so may have been rounded before we saw them.
    rounded: tuple[float, ...] = ()
    lasting: bool = False  # its test functions do not decay, even under an infinite integral or sum

    @property
    def sides(self) -> Tuple:
        return Tuple(self.lhs, self.rhs)
