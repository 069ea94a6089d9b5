"""Integrands that oscillate without end, reduced to integrals over finite ranges."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import lcm, log, pi, sqrt
from typing import NamedTuple

import sympy as sp
from flint import acb, arb, ctx
from sympy import Basic

from stepcheck import trees
from stepcheck.numeric.compiler import ball_of, refreshed
from stepcheck.numeric.curves import curve
from stepcheck.numeric.integrals.breaks import (
    OFF_CENTRE,
    PEAKS,
    Feature,
    anchor_in,
    features,
    landmarks,
    zeros,
)
from stepcheck.numeric.integrals.ends import End, NeedsPrecision, magnitude, probe
from stepcheck.numeric.integrals.pieces import Job, piecewise
from stepcheck.numeric.integrals.sincs import sinc_product
from stepcheck.numeric.integrals.spectrum import (
    CYLINDRICAL,
    ENDLESS,
    Spectrum,
    frequency,
    phase_of,
    phases_in,
    phases_toward,
    spectrum,
)
from stepcheck.numeric.numbers import around, is_real, sign_of, widened
from stepcheck.numeric.series.extrapolation import levin
from stepcheck.numeric.value import Trust, Undefined, Unresolved, joint_divergence

MAX_PHASE = 60_000  # radians, in any one finite integral
SHORT_PHASE = 1500  # below this, integrating until the integrand has died out is the cheapest way
CELL = 0.25  # in the logarithm of the distance
CENTRE, WIDTH = sp.Dummy("centre"), sp.Dummy("width")


class Cutoff(NamedTuple):
    point: arb
    rest: arb  # a bound on what lies beyond it
    share: arb  # that bound over the size of the integral


def with_waves(body: Basic, low: arb, high: arb, job: Job) -> acb:
    x = job.variable
    if not phases_in(body, x):
        return piecewise(body, low, high, job)
    if (exact := sinc_product(body, x, low, high, job.scope)) is not None:
        return exact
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
        raise joint_divergence(faults)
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
    for call in sorted(sp.Tuple(*phases).atoms(sp.exp, sp.sinh, sp.cosh), key=str):
        rate = call.args[0].diff(x)
        if x not in rate.free_symbols and (value := ball_of(rate, scope)).imag == 0 < value.real:
            # A phase such as exp(x) becomes a steady one.
            rational = call.rewrite(sp.exp).subs(x, sp.log(x) / rate).expand()
            steady = trees.replace(body, {call: rational, x: sp.log(x) / rate}) / (rate * x)
            return _tail(steady, (value.real * start).exp(), job)
    last_mark = max([start.mid(), *map(arb.mid, landmarks(body, x, [start, arb.pos_inf()], scope))])
    cutoffs = _cutoffs(body, last_mark, job)

    @cache
    def calm() -> arb:
        """From here on the integrand keeps one form."""
        return max(abs(start).mid(), 2 * abs(max([last_mark, *_late_breaks(body, start, phases, job)])))

    def within(phase: float) -> Cutoff | None:
        """The best cutoff by which the integrand has turned through no more than `phase`."""
        if not cutoffs:
            return None
        rate = sum(abs(frequency(p, x, cutoffs[0].point + 1, scope)) for p in phases)
        reached = [cutoff for cutoff in cutoffs if rate * (cutoff.point - start) < phase]
        return reached[-1] if reached else None

    cutoff = within(SHORT_PHASE)
    if cutoff is None or cutoff is not cutoffs[-1]:
        if (waves := spectrum(body, x, phases, calm(), scope, job.length)) is not None:
            return _by_windows(body, start, calm(), waves, job)
        cutoff = within(MAX_PHASE if job.bits > 150 else MAX_PHASE / 10)
    if cutoff is None or cutoff.share > 2.0**-50:
        return _by_periods(body, start, calm(), phases, job)
    scope.lower_trust(Trust.TWO_METHODS if scope.careful else Trust.ONE_METHOD)
    bits = job.bits
    if cutoff.share > 0:  # more digits than the cutoff leaves would be wasted
        bits = min(bits, 10 - int(cutoff.share.log().mid().floor().fmpq()) * 3 // 2)
    value = piecewise(body, start, cutoff.point, replace(job, bits=bits, phase=MAX_PHASE))
    return widened(value, cutoff.rest)


def _late_breaks(body: Basic, start: arb, phases: list[Basic], job: Job) -> Iterator[arb]:
    """Kinks, jumps and poles that do not recur with the waves, and where Bessel functions start to swing."""
    x = job.variable
    onsets = [(Feature.POLE, node.argument - abs(node.order)) for node in body.atoms(*CYLINDRICAL)]
    for kind, feature in (*features(body, x), *onsets):
        waves = [node for node in feature.atoms(sp.Function) if phase_of(node) in phases]
        if kind in PEAKS or (kind is Feature.STAIRS and 2 * sp.pi * feature in phases):
            continue
        if not waves:
            with suppress(Undefined):
                yield from map(arb.mid, zeros(kind, feature, x, [start, arb.pos_inf()], job.scope))
        elif kind is Feature.JUMP and trees.replace(feature, dict.fromkeys(waves, sp.Dummy())).has(x):
            raise Unresolved("the kinks of the integrand may start or stop far out")


def _cutoffs(body: Basic, start: arb, job: Job) -> list[Cutoff]:
    """Points at which to stop, up to one that loses nothing.

    The bounds come from balls that cover the tail, since at single points the integrand may happen to vanish.
    """
    f = curve(body, job.variable, job.scope, None)
    end = End(f, start + 1, arb(1), True)
    probes = probe(end, job.bits)
    size = max(magnitude(probes), magnitude(probe(End(f, start, arb(1), False), job.bits)))
    tolerance = size * arb(2) ** -job.bits
    last = max((t for t, value in probes if value.abs_lower() > tolerance), default=0)
    if last > 100 or not size > 0:
        return []
    bounds: list[arb] = []
    quiet = 0
    while quiet < (60 if job.scope.careful else 6):
        t = len(bounds) * CELL
        bounds.append(end.density(acb(arb(t).union(arb(t + CELL)))).abs_upper() * CELL)
        quiet = quiet + 1 if bounds[-1] <= tolerance and t > last else 0
        if t > 2 * last + 30:
            return []
    cutoffs, rest = [], 8 * tolerance + sum(bounds[-quiet:])
    for k in range(len(bounds) - quiet, -1, -1):
        if not rest < size:
            break
        cutoffs.append(Cutoff(end.x(k * CELL).mid(), rest, (rest / size).upper()))
        rest += bounds[k - 1]
    return cutoffs[::-1]


def _by_windows(body: Basic, start: arb, calm: arb, waves: Spectrum, job: Job) -> acb:
    """Waves integrate to nothing against a window that closes smoothly over many of their periods."""
    calm = waves.beyond_turns(calm)
    opening = _opening(waves, calm, job)
    if waves.fastest(2 * opening) * (2 * opening - start) < SHORT_PHASE * 2:
        groups, fading = [waves], [body if waves.mean is None else sp.Add(body, -waves.mean, evaluate=False)]
    else:  # the frequencies are far apart, so each wave gets a window of its own
        groups, fading = [Spectrum(None, [wave]) for wave in waves.waves], [wave.tree for wave in waves.waves]
        opening = min(_opening(group, calm, job) for group in groups)
    if not (phase := waves.fastest(opening) * (opening - start)) < MAX_PHASE:
        raise Unresolved("the integrand oscillates too often before it settles")
    steady = acb(0) if waves.mean is None else piecewise(waves.mean, opening, arb.pos_inf(), job)
    head = piecewise(body, start, opening, replace(job, phase=float(phase)))
    values = []
    for delay in (1, 1.75) if job.scope.careful else (1,):
        faded = [_faded(tree, group, opening, delay, job) for tree, group in zip(fading, groups, strict=True)]
        total = around(head + steady + sum(faded), abs(head) * arb(2) ** -job.bits)
        values.append(acb(total.real) if is_real(head) and total.imag.contains(0) else total)
    return _agreed(values, job)


def _opening(waves: Spectrum, calm: arb, job: Job) -> arb:
    """The first point from which a window can close within as long a distance again."""
    needed = 4 * job.bits * log(2)
    point = max(calm, arb(2) ** -300)
    while not (phase := waves.slowest(point, 2 * point) * point) > needed:
        point = (point * max(1.25, min(2.0**20, sqrt(needed / 4 / max(float(phase), 1e-30))))).mid()
        if point > arb(2) ** 300:
            raise Unresolved("the integrand oscillates too slowly")
    return point


def _faded(tree: Basic, waves: Spectrum, start: arb, delay: float, job: Job) -> acb:
    spread = sqrt(job.bits * log(2))  # widths from the window's centre at which it is 0 or 1
    opening = (_opening(waves, start, job) * delay).mid()
    width = (2 * spread / waves.slowest(opening, 2 * opening)).mid()
    closing = opening + 2 * spread * width
    if not (phase := waves.fastest(closing) * (closing - opening)) < MAX_PHASE:
        raise Unresolved("the integrand oscillates too often before it settles")
    job = replace(job, phase=float(phase))
    there = replace(job, scope=job.scope.bind({CENTRE: acb(opening + spread * width), WIDTH: acb(width)}))
    window = sp.erfc((job.variable - CENTRE) / WIDTH) / 2
    value = piecewise(sp.Mul(tree, window, evaluate=False), opening, closing, there)
    if start < opening:
        value += piecewise(tree, start, opening, job)
    return around(value, 2**10 * waves.size(opening) * width * arb(2) ** -job.bits)


def _agreed(values: list[acb], job: Job) -> acb:
    gap = abs(values[0].mid() - values[-1].mid())
    if gap > 2**10 * (values[0].rad() + values[-1].rad()):
        raise Unresolved("two treatments of an oscillating tail disagree")
    job.scope.lower_trust(Trust.TWO_METHODS if len(values) > 1 else Trust.ONE_METHOD)
    return widened(values[0], 2 * gap + values[-1].rad())


def _by_periods(body: Basic, start: arb, calm: arb, phases: list[Basic], job: Job) -> acb:
    """For any periodic factor, even with jumps: the integrals over whole periods form a smooth series."""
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
        rest = levin(terms[shift : shift + count], skipped + shift)
        values.append(sum(terms[:shift], head + rest))
    if not values[0].rad() < (abs(values[0]) + abs(terms[0])) * 2.0**-33:
        raise Unresolved("the sum over periods does not settle")
    return _agreed(values, job)


def _require_convergence(body: Basic, phases: list[Basic], calm: arb, skipped: int, job: Job) -> None:
    """Looks at the integrals over a whole period, and over part of one, at two places far out."""
    closeness = 30 + job.length
    with ctx.workprec(8 * closeness + 200):
        job = replace(job, scope=refreshed(job.scope), bits=closeness + 30, final=True)
        period, level = _period(phases, calm + 1, job), 1 - arb(2) ** -closeness
        counts = [skipped << (closeness + k) for k in (10, 30)]
        whole = [piecewise(body, n * period, (n + 1) * period, job) * n for n in counts]
        if not whole[0].contains(0) and abs(whole[1]) > level * abs(whole[0]):
            raise Undefined("the integral diverges at oo", sign_of(whole[1]))
        part = [abs(piecewise(body, n * period, (n + arb(OFF_CENTRE)) * period, job)) for n in counts]
        if part[0] > 0 and part[1] > level * part[0]:
            raise Undefined(ENDLESS)  # and may also drift to an infinity, too slowly for `whole` to show
        if not part[1] < 0.99 * part[0]:
            raise Unresolved("the integrand's oscillation dies away too slowly to tell")


def _period(phases: list[Basic], at: arb, job: Job) -> arb:
    rates = [[abs(frequency(p, job.variable, x, job.scope)) for x in (at, 3 * at)] for p in phases]
    base = rates[0][0]
    if not (base > 0 and all(near.is_finite() for near, _ in rates)):
        raise Unresolved("an oscillating tail whose frequency is not known")
    ratios = [Fraction(float(near / base)).limit_denominator(24) for near, _ in rates]
    for ratio, both in zip(ratios, rates, strict=True):
        if not all(abs(rate / base * ratio.denominator - ratio.numerator) < 2.0**-job.bits for rate in both):
            raise Unresolved("an oscillating tail with no common period")
    multiple = lcm(*(ratio.denominator for ratio in ratios))
    if multiple * max(ratios) > 100 * pi:
        raise Unresolved("an oscillating tail with too long a period")
    return 2 * arb.pi() / base * multiple
