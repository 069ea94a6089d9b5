"""Integrands that oscillate without end, reduced to integrals over finite ranges."""

from dataclasses import replace
from fractions import Fraction
from math import comb, lcm, log, pi, sqrt

import sympy as sp
from flint import acb, arb
from sympy import Basic

from stepcheck import trees
from stepcheck.numeric.compiler import refreshed
from stepcheck.numeric.curves import curve
from stepcheck.numeric.integrals.breaks import OFF_CENTRE, anchor_in, landmarks
from stepcheck.numeric.integrals.ends import End, NeedsPrecision, magnitude, probe
from stepcheck.numeric.integrals.pieces import Job, piecewise
from stepcheck.numeric.integrals.spectrum import Spectrum, candidates, frequency, phases_toward, spectrum
from stepcheck.numeric.numbers import around, is_real
from stepcheck.numeric.scope import precision
from stepcheck.numeric.value import Trust, Undefined, Unresolved

MAX_PHASE = 30_000  # radians, in any one finite integral
SHORT_PHASE = 1500  # below this, integrating until the integrand has died out is the cheapest way
CENTRE, WIDTH = sp.Dummy("centre"), sp.Dummy("width")


def with_waves(body: Basic, low: arb, high: arb, job: Job) -> acb:
    x = job.variable
    if not candidates(body, x):
        return piecewise(body, low, high, job)
    wavy = [phases_toward(body, x, end, side, job.scope) for end, side in ((low, 1), (high, -1))]
    if not any(wavy):
        return piecewise(body, low, high, job)
    if low.is_finite() != high.is_finite() and not wavy[high.is_finite()]:
        middle = low if low.is_finite() else high
    else:
        middle = anchor_in(low, high).real if low.is_finite() or high.is_finite() else arb(0)
    total, faults = acb(0), []
    for end, side, phases in zip((low, high), (1, -1), wavy, strict=True):
        try:
            if phases:
                total += _toward(body, middle, end, side, job)
            elif end is not middle:
                total += piecewise(body, *((end, middle) if side > 0 else (middle, end)), job)
        except Undefined as fault:
            faults.append(fault)
    if faults:
        raise Undefined(
            str(faults[0]), faults[0].infinity if faults[0].infinity == faults[-1].infinity else 0
        )
    return total


def _toward(body: Basic, middle: arb, end: arb, side: int, job: Job) -> acb:
    """The integral between `middle` and an end, turned into one up to +oo. `side` is 1 at the lower end."""
    x = job.variable
    if not end.is_finite():
        return _tail(trees.replace(body, {x: -x}), -middle, job) if side > 0 else _tail(body, middle, job)
    origin = sp.S.Zero if end.is_zero() else sp.Dummy("origin")
    inverted = sp.Mul(trees.replace(body, {x: origin + side / x}), x**-2, evaluate=False)
    return _tail(inverted, 1 / abs(middle - end), replace(job, scope=job.scope.bind({origin: acb(end)})))


def _tail(body: Basic, start: arb, job: Job) -> acb:
    x, scope = job.variable, job.scope
    phases = phases_toward(body, x, arb.pos_inf(), -1, scope)
    marks = [mark for mark in landmarks(body, x, scope) if mark > start]
    calm = max([abs(start).mid(), *(2 * abs(mark).mid() for mark in marks)])

    def turned(stop: arb) -> float:
        return float(sum(abs(frequency(phase, x, stop, scope)) for phase in phases) * (stop - start))

    cutoff = _cutoff(body, max([start.mid(), *(mark.mid() for mark in marks)]), job)
    waves = None
    if cutoff is None or not turned(cutoff[0]) < SHORT_PHASE:
        waves = spectrum(body, x, phases, calm, scope, job.length)
    if waves is not None:
        return _windowed(body, start, calm, waves, job)
    if cutoff is not None and turned(cutoff[0]) < MAX_PHASE:
        scope.lower_trust(Trust.TWO_METHODS if scope.careful else Trust.ONE_METHOD)
        value = piecewise(body, start, cutoff[0], job)
        return around(value, cutoff[1], is_real(value))
    return _by_periods(body, start, calm, phases, job)


def _cutoff(body: Basic, start: arb, job: Job) -> tuple[arb, arb] | None:
    """A point beyond which the integrand is negligible, and a bound for what is left out."""
    f = curve(body, job.variable, job.scope, None)
    end = End(f, start + 1, arb(1), True)
    probes = probe(end, job.bits)
    size = max(magnitude(probes), magnitude(probe(End(f, start, arb(1), False), job.bits)))
    tolerance = size * arb(2) ** -job.bits
    last = max((t for t, value in probes if value.abs_lower() > tolerance), default=0)
    if last > 30 or not size > 0:
        return None
    # Balls that cover the tail, since at single points the integrand may happen to vanish.
    quiet, t = [], last
    while len(quiet) < (150 if job.scope.careful else 8):
        bound = end.density(acb(arb(t).union(arb(t + 0.125))))
        quiet = [*quiet, t] if bound.abs_upper() <= tolerance else []
        if not bound.is_finite() and quiet == [] and t > last + 3:
            return None
        t += 0.125
        if t > last + 30:
            return None
    return end.x(quiet[0]).mid(), 8 * tolerance


def _windowed(body: Basic, start: arb, calm: arb, waves: Spectrum, job: Job) -> acb:
    """Waves integrate to nothing against a window that closes smoothly over many of their periods."""
    x, scope = job.variable, job.scope
    spread = sqrt(job.bits * log(2))  # widths from the window's centre at which it is 0 or 1
    first = max(calm, arb(2) ** -300)
    while not (slowest := waves.slowest(first, 2 * first)) * first > 4 * spread**2:
        first = (first * max(1.25, min(2.0**20, sqrt(spread**2 / max(float(slowest * first), 1e-30))))).mid()
        if first > arb(2) ** 300:
            raise Unresolved("the integrand oscillates too slowly")
    if not waves.fastest(2 * first) * (2 * first - start) < MAX_PHASE:
        raise Unresolved("the integrand oscillates too often before it settles")
    window = sp.erfc((x - CENTRE) / WIDTH) / 2
    values = []
    for opening in (first, (first * 1.75).mid()) if scope.careful else (first,):
        width = (2 * spread / waves.slowest(opening, 2 * opening)).mid()
        closing = opening + 2 * spread * width
        there = replace(job, scope=scope.bind({CENTRE: acb(opening + spread * width), WIDTH: acb(width)}))
        value = piecewise(body, start, opening, job)
        fading = body if waves.mean is None else sp.Add(body, -waves.mean, evaluate=False)
        faded = piecewise(sp.Mul(fading, window, evaluate=False), opening, closing, there)
        if waves.mean is not None:
            faded += piecewise(waves.mean, opening, arb.pos_inf(), job)
        leak = 2**10 * (abs(faded) + abs(value) + waves.size(opening) * width) * arb(2) ** -job.bits
        total = around(value + faded, leak)
        values.append(acb(total.real) if is_real(value) and total.imag.contains(0) else total)
    return _agreed(values, job)


def _agreed(values: list[acb], job: Job) -> acb:
    gap = abs(values[0].mid() - values[-1].mid())
    if gap > 2**10 * (values[0].rad() + values[-1].rad()):
        raise Unresolved("two treatments of an oscillating tail disagree")
    job.scope.lower_trust(Trust.TWO_METHODS if len(values) > 1 else Trust.ONE_METHOD)
    return around(values[0], 2 * gap + values[-1].rad(), is_real(values[0]))


def _by_periods(body: Basic, start: arb, calm: arb, phases: list[Basic], job: Job) -> acb:
    """For any periodic factor, kinks and jumps included: the integrals over whole periods form a smooth series."""
    period = _period(phases, calm + 1, job)
    skipped = int(((calm + 8) / period).upper().ceil().fmpq()) + 1
    if skipped > 300:
        raise Unresolved("the integrand oscillates too often before it settles")
    quick = replace(job, scope=replace(job.scope, careful=False, trusts=set()))

    _require_convergence(body, phases, calm, skipped, quick)
    if not job.final and job.bits < 400:
        raise NeedsPrecision("extrapolation needs spare digits")
    count = min(job.bits // 4 + 4, 40)
    quick = replace(quick, bits=job.bits + 2 * count)
    head = piecewise(body, start, skipped * period, job)
    terms = [
        piecewise(body, k * period, (k + 1) * period, quick) for k in range(skipped, skipped + count + 6)
    ]
    if all(term.contains(0) for term in terms):
        raise Unresolved("the integral over each period vanishes")
    values = []
    for shift in (0, 6) if job.scope.careful else (0,):
        best, rougher = (_levin(terms, shift, order, skipped) for order in (count, count - 3))
        values.append(around(head + best, 100 * abs(best.mid() - rougher.mid()), is_real(best)))
    if not values[0].rad() < (abs(values[0]) + abs(terms[0])) * 2.0**-33:
        raise Unresolved("the sum over periods does not settle")
    return _agreed(values, job)


def _require_convergence(body: Basic, phases: list[Basic], calm: arb, skipped: int, job: Job) -> None:
    """Looks at the integrals over a whole period, and over part of one, at two places far out."""
    closeness = 30 + job.length
    with precision(8 * closeness + 200):
        job = replace(job, scope=refreshed(job.scope), bits=closeness + 30, final=True)
        period, level = _period(phases, calm + 1, job), 1 - arb(2) ** -closeness
        counts = [skipped << (closeness + k) for k in (10, 30)]
        whole = [piecewise(body, n * period, (n + 1) * period, job) * n for n in counts]
        if not whole[0].contains(0) and abs(whole[1]) > level * abs(whole[0]):
            raise Undefined(
                "the integral diverges at oo", is_real(whole[1]) * (1 if whole[1].real > 0 else -1)
            )
        part = [abs(piecewise(body, n * period, (n + arb(OFF_CENTRE)) * period, job)) for n in counts]
        if part[0] > 0 and part[1] > level * part[0]:
            raise Undefined("the integral oscillates for ever")
        if not part[1] < 0.99 * part[0]:
            raise Unresolved("the integrand's oscillation dies away too slowly to tell")


def _period(phases: list[Basic], at: arb, job: Job) -> arb:
    rates = [[abs(frequency(p, job.variable, x, job.scope)) for x in (at, 3 * at)] for p in phases]
    base = rates[0][0]
    ratios = [Fraction(float(near / base)).limit_denominator(24) for near, _ in rates]
    for ratio, both in zip(ratios, rates, strict=True):
        if not all(abs(rate / base * ratio.denominator - ratio.numerator) < 2.0**-job.bits for rate in both):
            raise Unresolved("an oscillating tail with no common period")
    multiple = lcm(*(ratio.denominator for ratio in ratios))
    if multiple * max(ratios) > 100 * pi:
        raise Unresolved("an oscillating tail with too long a period")
    return 2 * arb.pi() / base * multiple


def _levin(terms: list[acb], shift: int, order: int, offset: int) -> acb:
    """Levin's u transform of the series, from `order` of its terms."""
    partial = sum(terms[:shift], acb(0))
    above = below = acb(0)
    for j in range(order):
        term, n = terms[shift + j], offset + shift + j
        partial += term
        weight = (-1) ** j * comb(order - 1, j) * acb(n) ** (order - 3) / term
        above, below = above + weight * partial, below + weight
    return above / below
