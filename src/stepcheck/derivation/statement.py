"""What an author says in one step, before anything that is in force at that place has been added."""

from dataclasses import dataclass, field

from sympy import Basic

from stepcheck.claim import Approximation, Relation, Simulation
from stepcheck.domain import Domain


@dataclass(frozen=True)
class Statement:
    lhs: Basic  # or a whole relation, with no right-hand side
    rhs: Basic | None
    relation: Relation = Relation.EQUAL
    approximation: Approximation | None = None
    simulation: Simulation | None = None
    implied: Domain = field(default_factory=Domain)  # by the notation of its LaTeX: bold letters, say
    latex: str | None = None
