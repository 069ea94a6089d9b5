"""The limit along one path: from one side of a point, or to one infinity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import sympy as sp
from flint import acb, ctx
from sympy import Expr, Symbol

from stepcheck.notation import Computed
from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.numbers import ONE, Number, reciprocal, to_sympy
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import approach, binding
from stepcheck.numeric.series.approach import LEAST_BITS, OSCILLATES, Approach
from stepcheck.numeric.series.sequence import accuracy, apart, error_size, size
from stepcheck.numeric.value import Oscillates, Trust, Undefined, Unresolved

SYMPY_SECONDS = 1.0
COSTLY_BITS = 36  # enough, for a limit of sums or integrals
MODEST_SCALE = 10  # larger constants put the asymptotic regime beyond modest arguments


@dataclass(frozen=True)
class Path:
    """`variable` tends to `point`: from the side `side` of a finite one, or as side * infinity."""

    body: Expr
    variable: Symbol
    point: Expr
    side: int
    integers: bool
    turn: Number = ONE  # the direction in the complex plane that stands for the positive one
    lag: bool = False  # the arguments fall just short of the integers, where a step is about to be taken

    @property
    def place(self) -> binding.Place:
        point = None if self.point.is_infinite else compile_tree(self.point)

        def at(x: Number, scope: Scope) -> Number:
            x = x - reciprocal(x * x * x) if self.lag else x
            heading = self.turn * self.side
            return heading * x if point is None else point(scope) + heading * reciprocal(x)

        return at

    def scales(self, scope: Scope) -> binding.Scales:
        return binding.scales(sp.Tuple(self.body, self.point), self.variable, scope)


def along(path: Path, scope: Scope) -> acb:
    scales = path.scales(scope)
    scales.require_reach()
    costly = path.body.has(Computed, *BINDERS)
    values = binding.sequence(path.body, path.variable, binding.quick(scope) if costly else scope, path.place)
    way = Approach(values, path.integers, ctx.prec, scales.horizon, scales.scale, costly)
    estimates = _modest_first(path, way, scales) if costly else _far_first(way, scales)
    enough = COSTLY_BITS if costly else way.bits // 2

    found: list[acb] = []
    disputed = False
    for estimate in chain(estimates, _second_opinion(path, scope, found)):
        if accuracy(estimate) < LEAST_BITS:
            continue
        if found and apart(found[0], estimate):
            disputed = True
            continue
        found.append(estimate)
        found.sort(key=error_size)
        if len(found) > scope.careful and accuracy(found[scope.careful]) >= enough:
            break
    if not found:
        _require_bounded(path, way, scope)
        raise Unresolved("the values do not settle to a limit")
    if disputed and len(found) == 1:
        raise Unresolved("two ways to find the limit disagree")
    if not scope.careful or len(found) == 1:
        scope.lower_trust(Trust.ONE_METHOD)
        return found[0]
    if costly:  # the trust that the inner methods earn, at one sample
        binding.sequence(path.body, path.variable, scope, path.place).probe(
            approach.PERIOD << scales.scale, 8
        )
    scope.lower_trust(Trust.TWO_METHODS)
    return found[0].union(found[1])


def _far_first(way: Approach, scales: binding.Scales) -> Iterator[acb]:
    beyond_constants = replace(way, scale=scales.detail + 16)
    if accuracy(first := approach.far_out(way)) >= LEAST_BITS:
        yield first
        yield approach.in_reciprocal(beyond_constants, 0)
    else:
        yield (first := approach.at_towers(way))
        yield (second := approach.in_log_log(way))
        if max(accuracy(first), accuracy(second)) < LEAST_BITS:
            approach.require_limit(way)
    yield approach.in_log(way)
    if scales.scale <= MODEST_SCALE:
        yield from _near_twice(way)
    yield approach.by_doubling(beyond_constants, approach.PERIOD << beyond_constants.scale)
    if scales.scale <= 3 and not way.integers:
        yield approach.within_reach(way)


def _modest_first(path: Path, way: Approach, scales: binding.Scales) -> Iterator[acb]:
    modest = [*_near_twice(way)] if scales.scale <= MODEST_SCALE else []
    yield from modest
    # A quadrature may miss the narrow peak that a huge parameter makes, so integrals stay modest.
    if not path.body.has(sp.Integral, Computed) and not modest:
        rough = replace(way, bits=min(way.bits, COSTLY_BITS + 16))
        yield (first := approach.far_out(rough))
        if accuracy(first) < LEAST_BITS:
            approach.require_limit(rough)
        yield approach.by_doubling(rough, 1 << 20 + scales.scale)
    elif not modest and scales.detail <= MODEST_SCALE and (sign := approach.steady_rise(way)):
        raise Undefined("the limit is infinite", sign)
    if scales.scale <= MODEST_SCALE:
        yield approach.by_doubling(way, 2)


def _near_twice(way: Approach) -> Iterator[acb]:
    """Two extrapolations that share no argument, so that an oscillation cannot hide from both."""
    first = approach.in_reciprocal(way, 0)
    if accuracy(first) < LEAST_BITS or accuracy(second := approach.in_reciprocal(way, 1)) < LEAST_BITS:
        return
    if not apart(first, second):
        yield from (first, second)
    elif min(accuracy(first), accuracy(second)) > 64 and size(first - second) > -16:
        raise Oscillates(OSCILLATES)


def _second_opinion(path: Path, scope: Scope, found: list[acb]) -> Iterator[acb]:
    """SymPy's limit may bear out a value. It is often wrong, so it never gives or disputes one."""
    if found and scope.careful and (exact := _by_sympy(path, scope)) is not None and exact.is_finite:
        value = binding.constant(exact, scope)
        if not apart(value, found[0]):
            yield value


def _require_bounded(path: Path, way: Approach, scope: Scope) -> None:
    """Raises Undefined for growth that is seen only at modest arguments, if SymPy finds it too."""
    values = way.sample([4 << j for j in range(5)], 16, 1024)
    if values and all(abs(after) > abs(before) for before, after in pairwise(values)):
        sign = {sp.oo: 1, -sp.oo: -1}.get(_by_sympy(path, scope), 0)
        if sign and (sign * values[-1]).real > 0:
            raise Undefined("the limit is infinite", sign)


def _by_sympy(path: Path, scope: Scope) -> Expr | None:
    point = {
        s: to_sympy(scope.values[s]) for s in sp.Tuple(path.body, path.point).free_symbols - {path.variable}
    }
    if None in point.values() or path.body.has(sp.Integral, Computed):
        return None

    def work() -> Expr | None:
        try:
            found = sp.limit(
                path.body.subs(point), path.variable, path.point.subs(point), "-+"[path.side > 0]
            )
            compile_tree(found)
        except Exception:  # SymPy raises errors of every kind here
            return None
        return None if found.has(sp.Limit, sp.Sum, sp.Product) or found.free_symbols else found

    return scope.budget.attempt(SYMPY_SECONDS, work)
