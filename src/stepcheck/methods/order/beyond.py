"""The ratio of a closed form's difference to its error at towers such as 2**(2**1000), and between samples.

That is beyond the point at which a small power overtakes a logarithm. Sides that cancel cannot be told apart
there, and then this says nothing.
"""

from collections.abc import Iterator
from functools import cached_property

import sympy as sp
from flint import acb, arb, ctx
from sympy import Basic, Tuple

from stepcheck.budget import Budget
from stepcheck.methods.order.path import Path
from stepcheck.methods.order.trend import UNSLOWED, Course
from stepcheck.notation import Computed
from stepcheck.numeric.compiler import compile_tree, number_of
from stepcheck.numeric.forms import BINDERS, difference
from stepcheck.numeric.numbers import NAN, reciprocal
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import binding
from stepcheck.numeric.series.sequence import Sequence, tower
from stepcheck.numeric.series.swings import Swings, has_poles, swings, unbounded_swings
from stepcheck.numeric.value import Undefined, Unresolved
from stepcheck.trees import free_symbols

STOREYS = (1, 4, 16)  # multiples of the horizon, which give the length of a tower's exponent
GUARD_BITS = 160
DOMINANT = 40  # a term whose logarithm leads by this much is the whole sum
DECISIVE = 30  # a change of the ratio's logarithm that no iterated logarithm brings about
SLIGHT = 0.1
STILL = 1e-6


class Beyond:
    def __init__(self, path: Path, budget: Budget) -> None:
        self.path, self.variable = path, path.approximation.variable
        self.scope = Scope({}, budget, careful=False)
        self.scope.values.update({s: number_of(value, self.scope) for s, value in path.base.items()})
        error = sp.Pow(path.approximation.error, -1, evaluate=False)
        self.ratio = sp.Mul(difference(*path.sides), error, evaluate=False)
        side = compile_tree(path.side)
        target = None if path.target.is_infinite else compile_tree(path.target)
        self.place: binding.Place = lambda x, scope: (
            side(scope) * x if target is None else target(scope) + side(scope) * reciprocal(x)
        )

    @cached_property
    def scales(self) -> binding.Scales:
        return binding.scales(Tuple(self.ratio), self.variable, self.scope)

    def swings(self) -> Swings | None:
        return swings(self.ratio, self.variable, self.scope, self.place, self.path.is_whole)

    def may_spike(self) -> bool:
        """Whether a special function swings with no known bound, in a divisor or within another."""
        return unbounded_swings(self.ratio, self.variable, self.scope, self.place)[1]

    def has_poles(self, swinging: Swings) -> bool:
        return not self.path.is_whole and has_poles(
            self.ratio, swinging, self.variable, self.scope, self.place
        )

    def term_slopes(self, depth: float) -> Iterator[tuple[float, float]]:
        """For each sum or integral up to the variable: the power of its terms at `depth`, and far out."""
        for node in self.path.sides.atoms(sp.Sum, sp.Integral):
            (index, *ends), *others = node.limits
            term = node.function
            if others or not Tuple(*ends[1:]).has(self.variable) or self.path.target is not sp.oo:
                continue
            if not free_symbols(term) <= {index, *self.path.base} or term.has(Computed, *BINDERS):
                continue
            swinging = swings(term, index, self.scope, whole=isinstance(node, sp.Sum))
            terms = swinging.bound if swinging else binding.sequence(term, index, self.scope)
            horizon = binding.scales(term, index, self.scope).horizon
            yield _slope(terms, max(round(depth), 1), horizon), _slope(terms, 4 * horizon, horizon)

    def course(self) -> Course | None:
        """For a ratio in which nothing swings."""
        if self.ratio.has(Computed, sp.Derivative, *BINDERS):
            return None
        logs = []
        for storey in STOREYS:
            length = storey * self.scales.horizon
            with ctx.workprec(length + GUARD_BITS):
                logs.append(
                    self._log_size(self.ratio, arb((1009, 1 << length), (1, (1 << length) - ctx.prec)))
                )
            if not (logs[-1].rad() < STILL / 16 or logs[-1].rel_accuracy_bits() > 40):
                return None
        with ctx.workprec(64):
            return self._judged(logs[1] - logs[0], logs[2] - logs[1])

    def _judged(self, early: arb, late: arb) -> Course | None:
        if abs(late) > DECISIVE:
            return Course.GROWS if late > 0 else Course.FALLS
        if abs(late) < STILL or (abs(late) < SLIGHT and abs(late) < abs(early) / 3):
            return Course.LEVEL
        # What is left moves as an iterated logarithm, which a modest constant can still cap or outweigh.
        if 2**self.scales.scale > 2 * self.scales.horizon:
            return None
        if early > 0 and late.expm1() > -UNSLOWED * (-early).expm1():
            return Course.GROWS
        return Course.FALLS if late < -SLIGHT and abs(late / early - 1) < SLIGHT else None

    def _log_size(self, node: Basic, x: arb) -> arb:
        """log |node|, taken through products and powers, since exp(x) itself has no value at a tower."""
        if node.is_Mul:
            return sum((self._log_size(arg, x) for arg in node.args), arb(0))
        if isinstance(node, sp.exp):
            return self._value(node.args[0], x).real
        if isinstance(node, (sp.gamma, sp.factorial)):
            return (self._value(node.args[0], x) + isinstance(node, sp.factorial)).lgamma().real
        if node.is_Pow and (power := self._value(node.exp, x)).imag.is_zero():
            return power.real * self._log_size(node.base, x)
        if node.is_Add:
            sizes = [self._log_size(arg, x) for arg in node.args if arg != 0]
            for lead in sizes:
                if all(lead - other > DOMINANT for other in sizes if other is not lead):
                    return lead + arb(0, 2.0**-DOMINANT)
        return abs(self._value(node, x)).log()

    def _value(self, node: Basic, x: arb) -> acb:
        try:
            return binding.sequence(node, self.variable, self.scope, self.place).at(x)
        except (Undefined, Unresolved):
            return NAN

    def is_bounded(self, swinging: Swings) -> bool | None:
        """Whether the ratio's bound over all phases stays bounded. None if it is not finite."""
        horizon = self.scales.horizon
        towers = [tower(storey * horizon) for storey in STOREYS[1:]]
        verdict = None
        for places in (towers, [3 << storey * horizon for storey in STOREYS[1:]]):
            early, late = (swinging.bound.probe(x, 24, most=64 * horizon).abs_upper() for x in places)
            if late.is_finite() and early.is_finite():
                if late <= (1 + SLIGHT / 10) * early:
                    return True
                verdict = False
                # At a tower, growth beyond all powers is the rounding of sides that cancel.
                if late < early * arb((1, 1 << STOREYS[-1] * horizon - 2)):
                    break
        return verdict


def _slope(terms: Sequence, depth: int, horizon: int) -> float:
    """The power with which the terms go, just below the index 2**depth."""
    before, after = (abs(terms.probe(1 << k, 8, most=64 * horizon)).upper().log() for k in (depth - 1, depth))
    with ctx.workprec(64):
        return float(((after - before) / arb.const_log2()).mid())
