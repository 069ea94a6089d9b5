"""The sum of a series from a first index to infinity."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import sympy as sp
from flint import acb, arb, ctx
from sympy import Expr, Symbol

from stepcheck.numeric.numbers import NAN, is_real
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import binding, direct, irregular, shape, waves
from stepcheck.numeric.series.direct import Head
from stepcheck.numeric.series.hypergeometric import ratio_bound
from stepcheck.numeric.series.sequence import Argument, Divergent, Sequence, agreed, size, two_to, widened
from stepcheck.numeric.series.waves import Wave
from stepcheck.numeric.value import Trust, Undefined, Unresolved

MOST_TERMS = 40_000
TERMS_PER_BIT = 6  # a series that needs more is cheaper to extrapolate
CLOSED_FORM_SECONDS = 1.0


@dataclass(frozen=True)
class Series:
    """The terms at direction * n, for n from `first` to infinity."""

    term: Expr
    index: Symbol
    first: int
    direction: int = 1

    @property
    def place(self) -> binding.Place | None:
        return None if self.direction > 0 else lambda n, _: -n

    def onset(self, scope: Scope, scale: int) -> int:
        onset = max(self.first, binding.onset(self.term, self.index, scope, scale, self.place))
        if onset - self.first > MOST_TERMS:
            raise Unresolved(f"the terms settle only beyond {self.index} = {self.first + MOST_TERMS}")
        return onset


def total(series: Series, outer: Scope) -> acb:
    scope = binding.pinpointed(sp.Tuple(series.term), outer)
    if scope is None:
        return NAN
    bits, scales = ctx.prec, binding.scales(series.term, series.index, scope)
    head = Head(binding.sequence(series.term, series.index, scope, series.place), series.first, bits)
    onset = series.onset(scope, scales.scale)
    bound = ratio_bound(series.term, series.index, scope) if series.direction > 0 else None
    sparse = series.term.has(sp.Piecewise, sp.KroneckerDelta, *shape.STEPS)

    def added(most: int) -> tuple[acb, Trust] | None:
        return direct.add_up(head, onset, most, scales.horizon, bound, sparse)

    found = added(onset - series.first + TERMS_PER_BIT * bits)
    if found is None:
        try:
            found = _by_waves(series, head, onset, scales.horizon, scope)
        except Unresolved:
            scope.check_time()
            found = added(MOST_TERMS // 8) or _by_fading(series, head, onset, scales, scope)
    value, trust = found
    if all(map(is_real, head.terms)):
        value = acb(value.real)
    if scope is not outer:
        value, trust = widened(value, two_to(head.floor + bits // 4)), min(trust, Trust.TWO_METHODS)
    scope.lower_trust(trust)
    return value


def confirmed(estimates: Iterator[acb], careful: bool) -> tuple[acb, Trust]:
    """The first estimate, or if `careful` what the first two agree on."""
    first = next(estimates, NAN)
    if not first.is_finite():
        raise Unresolved("no method of summation settles")
    try:
        second = next(islice(estimates, int(careful)), NAN)
    except Unresolved:
        second = NAN
    return (agreed(first, second), Trust.TWO_METHODS) if second.is_finite() else (first, Trust.ONE_METHOD)


def _by_fading(
    series: Series, head: Head, onset: int, scales: binding.Scales, scope: Scope
) -> tuple[acb, Trust]:
    irregular.require_vanishing(head, scales.horizon, scales.scale)
    if scales.scale > irregular.PLAIN_SCALE:
        raise Unresolved("the terms follow no simple law, and may change far out")
    most = 256 if series.term.has(*binding.BINDERS) else 4096
    estimates = irregular.estimates(head, onset, series.term.has(*shape.STEPS), most)
    rest, trust = confirmed(estimates, scope.careful)
    return head.total(onset) + rest, trust


def _by_waves(series: Series, head: Head, onset: int, horizon: int, scope: Scope) -> tuple[acb, Trust]:
    period, block = shape.grouped(series.term, series.index, series.direction)
    block = _with_inner_sums_closed(block, scope)
    if block.has(*shape.STEPS):
        raise Unresolved("the terms have steps")
    start = -(-onset // period)
    parts = list(_bound(shape.waves(block), scope, horizon))
    _check_rewriting(parts, head, start, period)
    parts = [part for part in parts if not _is_null(part, start, horizon)]

    laws, faults = [], []
    for part in parts:
        try:
            laws.append(waves.converging_law(part, horizon))
        except Divergent as fault:
            faults.append((part, fault))
    if faults:
        raise _divergence(faults, head, period, horizon)
    if period > 1:
        irregular.require_vanishing(head, horizon, 0)

    value, trust = head.total(start * period), Trust.TWO_METHODS
    mirrored = all(map(is_real, head.terms))
    firsts = [part.terms.sharp(start + 1, 64) + part.terms.sharp(start + 2, 64) * arb.pi() for part in parts]
    for position, (part, law) in enumerate(zip(parts, laws, strict=True)):
        # Of two waves that are each other's conjugates, one is summed twice.
        twins = [
            k
            for k, other in enumerate(firsts)
            if k != position and other.overlaps(firsts[position].conjugate())
        ]
        if mirrored and len(twins) == 1 and twins[0] < position:
            continue
        rest, earned = confirmed(
            waves.estimates(part, law, start, head.bits, head.floor, horizon), scope.careful
        )
        value, trust = value + (2 * rest if mirrored and len(twins) == 1 else rest), min(trust, earned)
    return value, trust


def _with_inner_sums_closed(block: Expr, scope: Scope) -> Expr:
    """A sum up to n has no value between the integers. SymPy's closed form has, and it is checked before use."""
    for inner in sorted(block.atoms(sp.Sum, sp.Product), key=str):
        if any(sp.Tuple(*limit[1:]).has(shape.INDEX) for limit in inner.limits):
            closed = scope.budget.attempt(CLOSED_FORM_SECONDS, lambda inner=inner: shape.closed(inner))  # type: ignore[misc]
            if closed is None or closed.has(sp.Sum, sp.Product):
                raise Unresolved("the terms hold a sum that has no closed form")
            block = block.xreplace({inner: closed})
    return block


def _bound(pairs: Iterable[tuple[Expr, Expr]], scope: Scope, horizon: int) -> Iterator[Wave]:
    """The waves at this point. Those whose rates agree here, but for whole turns, become one."""
    groups: list[tuple[acb, Expr, list[Expr]]] = []
    with ctx.workprec(ctx.prec + 4 * horizon):
        for rate, factor in pairs:
            try:
                value = binding.constant(rate, scope)
            except Undefined:
                raise Unresolved("a ratio of the terms is zero") from None
            # A half turn counts as forward, whichever way it is rounded.
            turns = (value.imag / (2 * arb.pi()) + arb(0.49)).mid().floor().unique_fmpz()
            value -= acb(0, 2 * arb.pi() * turns)
            for other, _, factors in groups:
                if other.overlaps(value):
                    factors.append(factor)
                    break
            else:
                groups.append((value, rate - 2 * sp.pi * sp.I * int(turns), [factor]))
    for value, rate, factors in groups:
        factor = binding.sequence(sp.Add(*factors), shape.INDEX, scope).auxiliary()
        fades, turns = not value.real.contains(0), not value.imag.contains(0)
        yield Wave(
            _modulated(factor, rate, scope, fades, turns), _modulated(factor, rate, scope, fades, False)
        )


def _modulated(factor: Sequence, rate: Expr, scope: Scope, fades: bool, turns: bool) -> Sequence:
    if not fades and not turns:
        return factor
    rates: dict[int, acb] = {}

    def at(x: Argument) -> acb:
        if ctx.prec not in rates:
            value = binding.constant(rate, scope)
            rates[ctx.prec] = acb(value.real if fades else 0, value.imag if turns else 0)
        return (rates[ctx.prec] * x).exp() * factor.at(x)

    return Sequence(at)


def _check_rewriting(parts: list[Wave], head: Head, start: int, period: int) -> None:
    for n in (start, start + 1, start + 5):
        head.extend_to((n + 1) * period)
        written = sum(head.terms[n * period - head.first : (n + 1) * period - head.first], acb(0))
        rewritten = sum((part.terms.at(n) for part in parts), acb(0))
        if not rewritten.is_finite() or not written.overlaps(rewritten):
            raise Unresolved("the terms could not be split into waves")


def _is_null(wave: Wave, start: int, horizon: int) -> bool:
    bits = ctx.prec + 2 * horizon
    return all(
        wave.envelope.probe(n, 8, most=bits).contains(0) and wave.envelope.probe(n, 8, most=bits).is_finite()
        for n in (start, start + 1, start + 6, 7 << horizon)
    )


def _divergence(faults: list[tuple[Wave, Divergent]], head: Head, period: int, horizon: int) -> Exception:
    """Waves that diverge might cancel each other. They do not if the terms are as large as the largest wave."""
    if len(faults) == 1:
        fault = faults[0][1]
        return (
            fault
            if period == 1 or not fault.infinity
            else Divergent(str(fault), _if_bounded(fault, head, horizon))
        )
    places = [(3 << horizon) + j for j in range(6)]
    heights = [max(size(wave.terms.probe(n, 8)) for n in places[:2]) for wave, _ in faults]
    terms = [head.sequence.probe(n * period + j, 8, most=8 * horizon) for n in places for j in range(period)]
    if not any(term.is_finite() and not term.contains(0) and size(term) > max(heights) - 8 for term in terms):
        return Unresolved("parts of the terms diverge, but may cancel")
    leading = [fault for (_, fault), height in zip(faults, heights, strict=True) if height > max(heights) - 8]
    sign = leading[0].infinity if len(leading) == 1 and period == 1 else irregular.far_sign(head, horizon)
    return Divergent(str(leading[0]), sign)


def _if_bounded(fault: Divergent, head: Head, horizon: int) -> int:
    """Sums over whole periods tend to infinity. So do all partial sums, unless single terms swing further."""
    far = head.sequence.probe(3 << horizon, 8)
    return fault.infinity if size(far) < 16 else irregular.far_sign(head, horizon)
