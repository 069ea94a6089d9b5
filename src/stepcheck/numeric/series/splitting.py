"""Sums a slow series wave by wave, at one point."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from flint import acb, arb, ctx
from sympy import Expr, Symbol

from stepcheck import trees
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.functions.elementary import STEPS
from stepcheck.numeric.numbers import floor_of, integer, is_real
from stepcheck.numeric.polynomials import MAX_DEGREE, degree
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import binding, growth, irregular, shape, waves
from stepcheck.numeric.series.direct import Head
from stepcheck.numeric.series.sequence import Argument, Divergent, Sequence, confirmed, size
from stepcheck.numeric.series.swings import swings
from stepcheck.numeric.series.waves import Wave
from stepcheck.numeric.value import Trust, Undefined, Unresolved

CLOSED_FORM_SECONDS = 1.0
NESTED_BITS = 52  # for a series of infinite sums, or of integrals


def by_waves(
    term: Expr, index: Symbol, direction: int, head: Head, onset: int, horizon: int, scope: Scope
) -> tuple[acb, Trust]:
    """Raises Divergent, or Unresolved if the terms are no sum of waves."""
    period, block = shape.grouped(_with_periods_known(term, index, scope), index, direction)
    block = _with_inner_sums_closed(block, scope)
    if block.has(*STEPS):
        raise Unresolved("the terms have steps")
    factors = (factor for _, factor in shape.waves(block, index))
    swinging = [found for factor in factors if (found := swings(factor, index, scope, whole=True))]
    if any(found.spiky or block.has(*shape.ROUGH) for found in swinging):
        raise Unresolved("the terms may have spikes or poles without end")
    # A slow swing, as of sin(log n), passes for a power wherever it is sampled.
    if not all(_fades(found.bound, horizon) for found in swinging):
        irregular.require_vanishing(head, horizon, 0)
    start = -(-onset // period)
    parts = list(_at_point(block, index, binding.quick(scope), horizon))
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
    if period > 1 and (head.costly or not _each_class_vanishes(head, period, horizon)):
        irregular.require_vanishing(head, horizon, 0)
    bits = min(head.bits, NESTED_BITS) if block.has(*BINDERS) else head.bits

    value, trust = head.total(start * period), Trust.TWO_METHODS
    floor, real = head.floor + head.bits - bits, all(map(is_real, head.terms))
    for part, law in zip(parts, laws, strict=True):
        # Of two waves that are each other's conjugates, one counts twice.
        paired = real and any(_mirrors(part, other, start) for other in parts if other is not part)
        if not paired or part.rate.imag > 0:
            rest, earned = confirmed(waves.estimates(part, law, start, bits, floor, horizon), scope.careful)
            value, trust = value + (2 * rest if paired else rest), min(trust, earned)
    return value, trust


def _fades(bound: Sequence, horizon: int) -> bool:
    """However slowly. To scattered samples, 1/log(log n) looks level."""
    heights = Sequence(lambda x: acb(bound.at(x).abs_upper()))
    return growth.trend(heights, horizon)[0] is growth.Trend.VANISHES


def _each_class_vanishes(head: Head, period: int, horizon: int) -> bool:
    near, far = (
        max(size(head.sequence.probe((3 << n * horizon) + j, 4, -8 * horizon)) for j in range(period))
        for n in (1, 4)
    )
    return far < min(near, 0) - 16


def _with_periods_known(term: Expr, index: Symbol, scope: Scope) -> Expr:
    """`term` with the values of the integers that set the length of its steps."""
    symbols = {s for step in term.atoms(*STEPS) if step.has(index) for s in step.free_symbols - {index}}
    known = {s: n for s in symbols if s in scope.values and (n := integer(scope.values[s])) is not None}
    return trees.replace(term, {symbol: sp.Integer(n) for symbol, n in known.items()})


def _mirrors(wave: Wave, other: Wave, start: int) -> bool:
    return wave.rate.overlaps(other.rate.conjugate(exact=True)) and all(
        wave.terms.at(n).overlaps(other.terms.at(n).conjugate()) for n in (start, start + 1)
    )


def _with_inner_sums_closed(block: Expr, scope: Scope) -> Expr:
    """A sum up to n has no value between the integers. SymPy's closed form has, and is checked later."""
    for inner in sorted(block.atoms(sp.Sum, sp.Product), key=str):
        if any(sp.Tuple(*limit[1:]).has(shape.INDEX) for limit in inner.limits):
            closed = scope.budget.attempt(CLOSED_FORM_SECONDS, partial(shape.closed, inner))
            if closed is None or closed.has(sp.Sum, sp.Product):
                raise Unresolved("the terms hold a sum that has no closed form")
            block = block.xreplace({inner: closed})
    return block


def _at_point(block: Expr, index: Symbol, scope: Scope, horizon: int) -> Iterator[Wave]:
    """The waves at this point. Those whose rates agree here, but for whole turns, become one."""
    groups: list[tuple[acb, Expr, list[Expr]]] = []
    with ctx.workprec(ctx.prec + 4 * horizon):
        for rate, factor in shape.waves(block, index):
            try:
                value = binding.constant(rate, scope)
            except Undefined:
                raise Unresolved("a ratio of the terms is zero") from None
            # A half turn counts as forward, whichever way it is rounded.
            if (turns := floor_of((value.imag / (2 * arb.pi()) + arb(0.49)).mid())) is None:
                raise Unresolved("the phase of the terms turns too fast")
            value -= acb(0, 2 * arb.pi() * turns)
            for other, _, factors in groups:
                if other.overlaps(value):
                    factors.append(factor)
                    break
            else:
                groups.append((value, rate - 2 * sp.pi * sp.I * turns, [factor]))
    for value, rate, factors in groups:
        whole = sp.Add(*factors)
        factor = binding.sequence(whole, index, scope).auxiliary()
        fades, turns = not value.real.contains(0), not value.imag.contains(0)
        yield Wave(
            terms=_modulated(factor, rate, scope, fades, turns),
            envelope=_modulated(factor, rate, scope, fades, False),
            rate=value,
            carrier=_modulated(Sequence(lambda _: acb(1)), rate, scope, fades, turns),
            degree=int(found) if (found := degree(whole, index)) <= MAX_DEGREE else None,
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
    samples = (wave.envelope.probe(n, 8, most=bits) for n in (start, start + 1, start + 6, 7 << horizon))
    return all(sample.is_finite() and sample.contains(0) for sample in samples)


def _divergence(faults: list[tuple[Wave, Divergent]], head: Head, period: int, horizon: int) -> Exception:
    """Divergent waves might cancel. They do not if the terms are as large as the largest wave."""
    if len(faults) == 1:
        fault = faults[0][1]
        if period == 1 or not fault.infinity or size(head.sequence.probe(3 << horizon, 8)) < 16:
            return fault
        # Sums over whole periods tend to infinity, but single terms may swing further.
        return Divergent(str(fault), irregular.far_sign(head, horizon))
    places = [(3 << horizon) + j for j in range(6)]
    heights = [max(size(wave.terms.probe(n, 8)) for n in places[:2]) for wave, _ in faults]
    terms = [head.sequence.probe(n * period + j, 8, most=8 * horizon) for n in places for j in range(period)]
    if not any(term.is_finite() and not term.contains(0) and size(term) > max(heights) - 8 for term in terms):
        return Unresolved("parts of the terms diverge, but may cancel")
    leading = [fault for (_, fault), height in zip(faults, heights, strict=True) if height > max(heights) - 8]
    sign = leading[0].infinity if len(leading) == 1 and period == 1 else irregular.far_sign(head, horizon)
    return Divergent(str(leading[0]), sign)
