"""One concrete case of a claim about any function, data, matrix or law, or any solution of equations."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from sympy import Basic, Expr, Lambda, Rational, Symbol, Tuple
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Domain
from stepcheck.methods.points.admitted import meets_assumptions
from stepcheck.methods.points.comparison import compare
from stepcheck.methods.points.conditions import excess
from stepcheck.methods.points.finding import Finding
from stepcheck.methods.points.forms import evaluated
from stepcheck.methods.points.numbers import NO_VALUE, Point
from stepcheck.methods.points.solutions import vanishes
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported

NEARBY = (Rational(1, 10**20), Rational(1, 10**40))  # distances at which a one-sided limit is read off


@dataclass(frozen=True)
class Instance:
    claim: Claim  # in the end its sides are scalars and its domain is plain
    shown: Mapping[str, Basic] = field(default_factory=dict)  # what was put in, by name; it may hold symbols
    trial: bool = False  # it holds a test function, which may be to blame where a side has no value
    firm: tuple[Expr, ...] = ()  # parts that hold no test function, and must have a value all the same
    exempt: Symbol | None = None  # the sides may lack a value at isolated values of this symbol
    primitive: Expr | None = None  # but this, of which they are the derivatives, may not jump there
    partial: bool = False  # other cases exist than those listed, so that these prove nothing
    part: str = ""  # the entry of a tuple or matrix that it compares
    notes: tuple[str, ...] = ()  # how the claim was read, or what was tried
    index: int = 0  # among the cases of its claim
    hidden: frozenset[Symbol] = frozenset()  # symbols that a counterexample shows only through `shown`
    spare: Mapping[Symbol, Expr] = field(default_factory=dict)  # values, unless the premises demand others
    solved: Mapping[Symbol, Expr] = field(default_factory=dict)  # the symbols that the premises determine
    premises: tuple[Relational, ...] = ()  # the equations that were solved, to check a counterexample by
    branch: bool = False  # one of several kinds of solution, and perhaps outside the domain
    drawn: bool = False  # it holds numbers that were fixed at random, where no search can move them
    caveat: str = ""  # why a failure here would not refute the claim
    weakness: str = ""  # why agreement here would not confirm it

    @property
    def sides(self) -> Tuple:
        return self.claim.sides

    @property
    def everything(self) -> Tuple:
        """The sides of the claim, and those of its conditions and equations."""
        domain = self.claim.domain
        return Tuple(*self.sides, *(side for r in domain.conditions + domain.equations for side in r.args))

    def rewritten(self, change: Callable[[Basic], Basic]) -> "Instance":
        return self.between(change(self.claim.lhs), change(self.claim.rhs))

    def throughout(self, change: Callable[[Basic], Basic]) -> "Instance":
        """Rewritten in its premises and its stated error too."""
        claim = self.rewritten(change).claim
        order = claim.approximation and replace(claim.approximation, error=change(claim.approximation.error))
        return replace(self, claim=replace(claim, domain=claim.domain.rewritten(change), approximation=order))

    def on(self, domain: Domain) -> "Instance":
        return replace(self, claim=replace(self.claim, domain=domain))

    def assuming(self, more: Domain) -> "Instance":
        return self.on(self.claim.domain & more)

    def without(self, *used: Basic | None) -> "Instance":
        """Without these conditions and equations."""
        domain = self.claim.domain
        conditions, equations = (
            tuple(r for r in some if r not in used) for some in (domain.conditions, domain.equations)
        )
        return self.on(replace(domain, conditions=conditions, equations=equations))

    def between(self, lhs: Basic, rhs: Basic) -> "Instance":
        return replace(self, claim=replace(self.claim, lhs=lhs, rhs=rhs))

    def showing(self, values: Mapping[str, Basic]) -> "Instance":
        return replace(self, shown={**self.shown, **values})

    def noting(self, note: str) -> "Instance":
        return replace(self, notes=(*self.notes, note))

    def excuses(self, failure: Finding, budget: Budget) -> bool:
        """Whether a failure is this case's fault, or lies outside the claim's domain."""
        if not self.meets_premises(failure.point):
            return True
        if self.claim.domain.defined and (failure.balls is None or failure.unreal):
            return failure.left is not None
        if self.exempt is not None and failure.balls is None:
            step = Rational(1, 997)
            moved = (failure.point | {self.exempt: failure.point[self.exempt] + d} for d in (step, -step))
            if any(compare(self.claim, point, 10, budget).balls for point in moved):
                return not self.jumps(self.exempt, failure.point, budget)
        if not self.trial or (failure.balls and not failure.unreal):
            return False
        for part in self.firm:
            try:
                evaluate(part, failure.point, 128, budget)
            except Undefined:
                return False
            except (Unresolved, Unsupported):
                continue
        return True

    def meets_premises(self, point: Point) -> bool:
        """Inverting a function can give false roots, so no counterexample is taken on trust."""
        return all(vanishes(excess(premise), point) for premise in self.premises) and all(
            meets_assumptions(symbol, _at(value, point)) for symbol, value in {**self.solved, **point}.items()
        )

    def jumps(self, variable: Symbol, point: Point, budget: Budget) -> bool:
        """Whether the antiderivative has two different finite limits here, and a bounded slope."""
        if self.primitive is None:
            return False
        try:
            (left, far_left), (right, far_right), slopes = (
                [
                    evaluate(expr, point | {variable: point[variable] + sign * d}, 512, budget).ball
                    for d in reversed(NEARBY)
                ]
                for expr, sign in ((self.primitive, -1), (self.primitive, 1), (self.claim.lhs, 1))
            )
        except NO_VALUE:
            return False
        drift = abs(left - far_left) + abs(right - far_right)
        return bool(abs(left - right) > 10**6 * drift and abs(slopes[0]) < 2 * abs(slopes[1]) + 1)

    def describe(self, point: Point) -> dict[str, Basic]:
        own = {symbol.name: point[symbol] for symbol in sorted(point, key=str) if symbol not in self.hidden}
        return {**{name: _at(value, point) for name, value in self.shown.items()}, **own}


def _at(value: Basic, point: Point) -> Basic:
    known = {symbol: point[symbol] for symbol in value.free_symbols & point.keys()}
    if isinstance(value, Lambda):
        return Lambda(value.variables, _at(value.expr, known))
    if value.is_Matrix:
        return value.applyfunc(lambda entry: _at(entry, known))
    return evaluated(trees.valued(value, known))
