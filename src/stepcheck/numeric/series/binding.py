"""An expression as a function of one variable at a point, and the scales that its constants set there."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

import sympy as sp
from flint import acb, arb, ctx, fmpq
from sympy import Basic, Symbol
from sympy.core.relational import Relational
from sympy.functions.special.polynomials import OrthogonalPolynomial

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.notation import Computed
from stepcheck.numeric.compiler import ball_of, compile_tree, refreshed
from stepcheck.numeric.forms import BINDERS, difference
from stepcheck.numeric.functions import FUNCTIONS
from stepcheck.numeric.functions.elementary import STEPS
from stepcheck.numeric.numbers import ONE, Constant, Number, ball, height, is_real, longest_rational, sign_of
from stepcheck.numeric.polynomials import coefficients, degree, polynomial_roots
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series.sequence import Argument, Sequence, size
from stepcheck.numeric.value import Undefined, Unresolved
from stepcheck.trees import free_symbols

LARGEST_SCALE = 1200
LEAST_HORIZON = 64
FAR = 1 << 16
BEYOND_ROOTS = 1024  # bits of an index
PLAIN = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, sp.Abs)

_UNIT = sp.Dummy("unit")

Place = Callable[[Number, Scope], Number]


class _WithoutAlgebra(Budget):
    """Far out, a ball around a tie comes from cancellation, and SymPy would only factor huge integers."""

    def attempt(self, cpu_seconds: float, work: Callable[[], object]) -> None:
        return None


def sequence(expr: Basic, variable: Symbol, scope: Scope, place: Place | None = None) -> Sequence:
    """`expr` with `variable` at the sequence's argument, or at what `place` makes of that."""
    compiled = compile_tree(_rounding(expr, variable))
    scope = scope.bind({_UNIT: acb(1)})
    irrational = any(isinstance(value, Constant) for value in scope.values.values())
    scopes: dict[int, Scope] = {}
    budgets = (scope.budget, _WithoutAlgebra(scope.budget.deadline))

    def at(x: Argument) -> acb:
        key = ctx.prec if irrational else 0
        if (inner := scopes.get(key)) is None:
            inner = scopes[key] = refreshed(scope)
        inner.check_time()
        inner.budget = budgets[x > FAR]
        number = fmpq(x) if type(x) is int else acb(x)
        inner.values[variable] = place(number, inner) if place else number
        try:
            return ball(compiled(inner))
        except Undefined as fault:  # if a term diverges, that is not the divergence of the whole
            raise Undefined(str(fault)) from None

    return Sequence(at)


@lru_cache(maxsize=4096)
def _rounding(expr: Basic, variable: Symbol) -> Basic:
    """`expr` with a ball for x in each x**n and P_n(x), whose exact values soon have thousands of digits."""

    def rounded(node: Basic) -> Basic | None:
        if isinstance(node, (*STEPS, Relational, Computed, *BINDERS)):
            return node
        if node.is_Pow and node.exp.has(variable) and not (node.base.is_Integer and abs(node.base) < 3):
            return sp.Pow(sp.Mul(_UNIT, node.base, evaluate=False), node.exp, evaluate=False)
        if isinstance(node, OrthogonalPolynomial) and node.args[0].has(variable):
            return node.func(*node.args[:-1], sp.Mul(_UNIT, node.args[-1], evaluate=False), evaluate=False)
        return None

    return trees.rewrite(expr, rounded)


def quick(scope: Scope) -> Scope:
    """For samples of an inner sum or integral, which check each other by lying on a smooth curve."""
    return Scope(scope.values, scope.budget, careful=False)


def constant(expr: Basic, scope: Scope) -> acb:
    """At the working precision, which may be higher than the scope's."""
    return ball_of(expr, refreshed(scope))


def at_midpoints(expr: Basic, scope: Scope) -> Scope | None:
    """The scope with rounded values taken as exact, so that precision can be raised. None if one is wide."""
    middles = {}
    for symbol in free_symbols(expr):
        value = scope.values.get(symbol)
        if isinstance(value, acb) and not isinstance(value, Constant) and not value.is_exact():
            if value.rel_one_accuracy_bits() < ctx.prec // 2:
                return None
            middles[symbol] = value.mid()
    return scope.bind(middles) if middles else scope


@dataclass(frozen=True)
class Scales:
    scale: int  # each constant is between 2**-scale and 2**scale, or zero
    horizon: int  # see `growth`

    @property
    def detail(self) -> int:
        """As `scale`, for the length of the constants too."""
        return (self.horizon - LEAST_HORIZON) // 2

    def require_reach(self) -> None:
        if self.detail >= LARGEST_SCALE:
            raise Unresolved(f"a constant of more than {LARGEST_SCALE} bits hides how the values go on")


def scales(expr: Basic, variable: Symbol, scope: Scope) -> Scales:
    scale, length = 0, 0
    for part in _constants(expr, variable):
        try:
            value = compile_tree(part)(scope)
        except (Undefined, Unresolved):  # it may stand in a case that never applies
            continue
        if ball(value).is_finite() and not ball(value).contains(0):
            scale = max(scale, int(min(LARGEST_SCALE, abs(size(ball(value))))))
        length = max(length, _length(value))
    # 1 - 1/10**30 is of modest size, but sets a scale of 10**30.
    length = max([length, *(_length(scope.values.get(symbol)) for symbol in free_symbols(expr))])
    # c log(x)**(1 - 1/q) falls behind log(x) only where that is c**q.
    roots = (p.exp for p in expr.atoms(sp.Pow) if any(call.has(variable) for call in p.base.atoms(sp.log)))
    length = max([length, *(scale * int(exponent.q) for exponent in roots if exponent.is_Rational)])
    return Scales(scale, LEAST_HORIZON + 2 * min(LARGEST_SCALE, max(scale, length)))


def _length(value: Number | None) -> int:
    if isinstance(value, Constant):
        return longest_rational(value.exact)
    return 0 if value is None or isinstance(value, acb) else height(value)


@lru_cache(maxsize=4096)
def _constants(expr: Basic, variable: Symbol) -> tuple[Basic, ...]:
    """The largest parts that do not vary."""
    fixed = free_symbols(expr) - {variable}

    def visit(node: Basic) -> Iterator[Basic]:
        if isinstance(node, sp.Expr) and free_symbols(node) <= fixed and not node.has(*BINDERS):
            yield node
        else:
            for arg in node.args[:1] if isinstance(node, sp.Limit) else node.args:
                yield from visit(arg)

    return tuple(dict.fromkeys(visit(expr)))


def onset(term: Basic, index: Symbol, scope: Scope, scale: int, place: Place | None = None) -> int:
    """An index beyond the poles, kinks, steps and narrow peaks, which lie where a difference is near zero."""
    top = min(2 * scale, scale + 12) + 6
    rungs = [1 << exponent for exponent in range(0, top, 1 + top // 32)]
    last = 0
    for gap in _differences(term, index):
        gaps = sequence(gap, index, scope, place)
        try:
            with ctx.workprec(64 + top):
                values = [gaps.at(rung) for rung in rungs]
        except (Undefined, Unresolved):
            values = [gaps.probe(rung, 8, most=256) for rung in rungs]
        last = max([last, *_turns(rungs, values)])
        if place is None and 2 < degree(gap, index) < math.inf:  # it may turn back between two rungs
            with suppress(Undefined, Unresolved):
                zeros = _near_zeros(gap, index, scope)
                last = max([last, *(int(zero.mid().ceil().unique_fmpz()) for zero in zeros)])
        # Through a root or a logarithm, a modest constant may set a scale beyond all of these.
        if gap in _inner_differences(term, index) and degree(gap, index) == math.inf:
            beyond = gaps.probe(1 << BEYOND_ROOTS, 8, most=4 * BEYOND_ROOTS)
            if sign_of(values[-1]) * sign_of(beyond) < 0:
                raise Unresolved(f"the terms may have a pole, a kink or a peak far out, where {gap} is 0")
    return last + 1


def turns_between(term: Basic, index: Symbol, scope: Scope, low: fmpq, high: fmpq) -> bool:
    """Whether a difference within a function or a divisor changes sign, as at a pole, a kink or a peak."""
    for gap in _inner_differences(term, index):
        try:
            before, after = (ball_of(gap, scope.bind({index: end})) for end in (low, high))
            zeros = _near_zeros(gap, index, scope)
        except (Undefined, Unresolved):
            return True
        if (before * after).real < 0 or any(low < zero < high for zero in zeros):
            return True
    return False


def _near_zeros(gap: Basic, index: Symbol, scope: Scope) -> list[arb]:
    """Where a polynomial is 0 on the real line, or comes close to that."""
    roots = polynomial_roots(coefficients(gap, index, scope) or [ONE]) or []
    return [z.real for z in roots if 4 * abs(z.imag) < abs(z.real)]


@lru_cache(maxsize=4096)
def _inner_differences(term: Basic, index: Symbol) -> tuple[Basic, ...]:
    nodes = term.atoms(sp.Function, sp.Min, sp.Max)
    nodes |= {power for power in term.atoms(sp.Pow) if not (power.exp.is_Integer and power.exp > 0)}
    return tuple({gap for node in nodes for gap in _differences(node, index)})


def _turns(rungs: list[int], values: list[acb]) -> Iterator[int]:
    first = abs(values[0])
    for rung, (before, after) in zip(rungs[1:], pairwise(values), strict=True):
        crosses = is_real(after) and (before.is_zero() != after.is_zero() or (before * after).real < 0)
        if crosses or (2 * abs(before) < first and abs(after) > arb(1.5) * abs(before)):
            yield rung


@lru_cache(maxsize=4096)
def _differences(term: Basic, index: Symbol) -> tuple[Basic, ...]:
    found = []
    for node in sp.preorder_traversal(term):
        if node.is_Add:
            found.append(node)
        elif isinstance(node, (Relational, sp.Min, sp.Max, sp.binomial, sp.ff, sp.KroneckerDelta)):
            found += [difference(*pair) for pair in combinations(node.args, 2)]
        elif isinstance(node, sp.rf):
            found.append(sp.Add(*node.args, evaluate=False))
        elif (entry := FUNCTIONS.get(type(node))) is not None:
            found += [difference(node.args[entry.main], sp.Integer(at)) for at in entry.singular]
    fixed = free_symbols(term) | {index}
    return tuple(
        gap for gap in dict.fromkeys(found) if index in gap.free_symbols <= fixed and _is_plain(gap, index)
    )


def _is_plain(node: Basic, index: Symbol) -> bool:
    if node == index or not node.has(index):
        return not node.has(sp.oo, -sp.oo, *BINDERS)
    return isinstance(node, PLAIN) and all(_is_plain(arg, index) for arg in node.args)
