"""A quick numerical test of many right-hand sides against one left-hand side."""

from collections.abc import Mapping
from dataclasses import dataclass

from flint import acb, ctx
from sympy import Basic, Derivative, Dummy, Expr, Rational, sign

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.methods.exact import closed_form_value
from stepcheck.methods.points.effort import depth
from stepcheck.methods.points.numbers import NO_VALUE
from stepcheck.methods.points.zeros import Zero
from stepcheck.notation import Computed
from stepcheck.numeric.compiler import ball_of, number_of
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.numbers import Number
from stepcheck.numeric.scope import Scope

COSTLY = (*BINDERS, Derivative, Computed)
PRECISIONS = (64, 320)
SHARP_BITS = 26  # of a value that is fit to compare with
SECONDS = 1.5  # a net under one costly evaluation
APPROACH = 2**24  # how far an approximation's variable is taken
ERROR_CONSTANT = 200  # the largest constant in O(...) that the screen lets through


@dataclass(frozen=True)
class Sample:
    values: dict[Basic, Number]  # of the symbols, and of the costly parts of the right-hand side
    bits: int
    left: acb
    allowance: acb | None = None  # for an approximation


class Screen:
    """Integrals and the like are computed once at each point, and stand as symbols in `skeleton`."""

    def __init__(self, claim: Claim, budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        self.parts: dict[Basic, Dummy] = {}
        self.skeleton = trees.rewrite(claim.rhs, self._stand_in)
        self.samples: list[Sample] = []
        present = claim.lhs.free_symbols | claim.rhs.free_symbols
        self.symbols = [symbol for symbol in claim.domain.symbols if symbol in present]

    def _stand_in(self, node: Basic) -> Basic | None:
        return self.parts.setdefault(node, Dummy()) if isinstance(node, COSTLY) else None

    def restored(self, tree: Basic) -> Basic:
        return tree.xreplace({dummy: part for part, dummy in self.parts.items()})

    def sample(self, point: Mapping[Basic, Expr]) -> Sample | None:
        """Adds a point. A costly part that has no value there is left without one."""
        if any(isinstance(value, Zero) for value in point.values()):
            return None
        approximation = self.claim.approximation
        if approximation:
            end = approximation.point
            close = APPROACH * sign(end) if end.is_infinite else end.xreplace(point) + Rational(1, APPROACH)
            point = {**point, approximation.variable: close}
        for bits in PRECISIONS[bool(approximation) :]:
            with ctx.workprec(bits):
                scope = Scope({}, self.budget, careful=False)
                values = {symbol: number_of(value, scope) for symbol, value in point.items()}
            bare = Sample(values, bits, acb(0))
            left = self._costly(self.claim.lhs, point, bare)
            if left is None:
                return None
            if left.rel_accuracy_bits() >= SHARP_BITS or bits == PRECISIONS[-1] or self.claim.lhs == 0:
                for part, dummy in self.parts.items():
                    if (value := self._costly(part, point, bare)) is not None:
                        values[dummy] = value
                allowance = approximation and self.value(approximation.error, bare)
                self.samples.append(Sample(values, bits, left, allowance))
                return self.samples[-1]
        return None

    def _costly(self, tree: Basic, point: Mapping[Basic, Expr], sample: Sample) -> acb | None:
        value = closed_form_value(tree, point, sample.bits) if depth(tree) > 1 else None
        return self.value(tree, sample, costly=True) if value is None else value

    def value(
        self, tree: Basic, sample: Sample, extra: Mapping[Basic, Number] | None = None, costly: bool = False
    ) -> acb | None:
        def run() -> acb | None:
            try:
                with ctx.workprec(sample.bits):
                    scope = Scope({**sample.values, **(extra or {})}, self.budget, careful=False)
                    value = acb(ball_of(tree, scope))
            except NO_VALUE:
                return None
            return value if value.is_finite() else None

        return self.budget.attempt(SECONDS, run) if costly else run()

    def slack(self, tree: Basic, sample: Sample, extra: Mapping[Basic, Number] | None = None) -> float | None:
        """By what share the claim holds with `tree` on the right: 0 for an equation, and None if it fails."""
        if (right := self.value(tree, sample, extra)) is None:
            return None
        left, relation = sample.left, self.claim.relation
        with ctx.workprec(sample.bits):
            gap, size = left - right, abs(left) + abs(right)
            if sample.allowance is not None:
                within = abs(gap) < ERROR_CONSTANT * abs(sample.allowance)
                return float(abs(gap / sample.allowance)) if within else None
            if relation is Relation.EQUAL:
                sharp = abs(gap) < size * 2.0 ** (4 - SHARP_BITS) or (
                    size.contains(0) and size < 2.0**-SHARP_BITS
                )
                return 0.0 if sharp and (gap.contains(0) or abs(gap) < size * 2.0**-36) else None
            margin = gap.real if relation.startswith(">") else -gap.real
            if not gap.imag.contains(0) or margin < 0:
                return None
            return float((margin / size).mid()) if size > 0 else 0.0
