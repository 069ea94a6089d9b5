"""One concrete case of a claim about any function, data or matrix."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from sympy import Basic, Expr, Rational, Symbol, Tuple

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Domain
from stepcheck.methods.points.comparison import compare
from stepcheck.methods.points.finding import Finding
from stepcheck.methods.points.numbers import Point
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported


@dataclass(frozen=True)
class Instance:
    claim: Claim  # its sides are scalars, with nothing arbitrary in them but symbols
    shown: Mapping[str, Basic] = field(default_factory=dict)  # what was put in, by name
    trial: bool = False  # it holds a test function, which may be to blame where a side has no value
    firm: tuple[Expr, ...] = ()  # parts that hold no test function, and must have a value all the same
    exempt: Symbol | None = None  # the sides may lack a value at isolated values of this symbol
    partial: bool = False  # other cases exist than those listed, so that these prove nothing
    part: str = ""  # the entry of a tuple or matrix that it compares
    notes: tuple[str, ...] = ()  # how the claim was read, or what was tried
    index: int = 0  # among the cases of its claim

    @property
    def sides(self) -> Tuple:
        return Tuple(self.claim.lhs, self.claim.rhs)

    def rewritten(self, change: Callable[[Basic], Basic]) -> "Instance":
        return replace(
            self, claim=replace(self.claim, lhs=change(self.claim.lhs), rhs=change(self.claim.rhs))
        )

    def on(self, domain: Domain) -> "Instance":
        return replace(self, claim=replace(self.claim, domain=domain))

    def noting(self, note: str) -> "Instance":
        return replace(self, notes=(*self.notes, note))

    def excuses(self, failure: Finding, budget: Budget) -> bool:
        if self.exempt is not None and failure.balls is None:
            step = Rational(1, 997)
            moved = (failure.point | {self.exempt: failure.point[self.exempt] + d} for d in (step, -step))
            if any(compare(self.claim, point, 10, budget).balls for point in moved):
                return True
        if not self.trial or (failure.balls and "not real" not in failure.basis):
            return False
        for part in self.firm:
            try:
                evaluate(part, failure.point, 128, budget)
            except Undefined:
                return False
            except (Unresolved, Unsupported):
                continue
        return True

    def describe(self, point: Point) -> dict[str, Basic]:
        return {**self.shown, **{symbol.name: point[symbol] for symbol in sorted(point, key=str)}}
