"""An integral over a range with finitely many breaks, piece by piece."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from flint import acb, arb, ctx
from sympy import Basic

from stepcheck.numeric.curves import curve
from stepcheck.numeric.integrals import rules
from stepcheck.numeric.integrals.breaks import anchor_in, break_points, landmarks, merged
from stepcheck.numeric.integrals.ends import (
    LADDER,
    End,
    NeedsPrecision,
    Probes,
    Reach,
    hidden_peaks,
    magnitude,
    probe,
    reach,
)
from stepcheck.numeric.integrals.jumps import refuse_hidden_deltas
from stepcheck.numeric.integrals.mixtures import summand_peaks
from stepcheck.numeric.numbers import around, is_real
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Trust, Undefined, Unresolved, joint_divergence

SHORT_TAIL = 6  # a tail that dies out before this t is integrated in x itself
SEARCHED = 45  # how far in t, past the bulk of the integral, enclosures look for a peak
GAUSS_BITS = 200  # beyond this, computing the nodes of a single rule costs more than an enclosure
LOGARITHMIC = 2000  # a tail that reaches beyond this t is integrated in log(t)


@dataclass(frozen=True, slots=True)
class Job:
    """What stays the same throughout one integral. The working precision is well above `bits`."""

    variable: Basic
    scope: Scope
    bits: int
    final: bool  # no more working precision is to come
    length: int  # of the longest parameter in bits, which bounds how near an exponent is to a critical one
    phase: float = 0  # the radians through which the integrand is known to turn

    @property
    def is_first_try(self) -> bool:
        return not self.final and ctx.prec < 2 * self.bits + 40


@dataclass(frozen=True, slots=True)
class Half:
    end: End
    probes: Probes
    reach: Reach
    regular: bool


def piecewise(tree: Basic, low: arb, high: arb, job: Job) -> acb:
    """The integral from `low` up to `high`, either of which may be infinite."""
    points = break_points(tree, job.variable, low, high, job.scope)
    refuse_hidden_deltas(tree, job.variable, points, job.scope)
    points = merged(points, landmarks(tree, job.variable, points, job.scope))
    if not any(point.is_finite() for point in points):
        points = [low, arb(0), high]
    points = merged(points, summand_peaks(tree, job.variable, points, job.scope))
    ends, probes = _survey(tree, points, job)
    if peaks := [peak for pair in zip(ends, probes, strict=True) for peak in hidden_peaks(*pair)]:
        ends, probes = _survey(tree, merged(points, peaks), job)
    tolerance = _tolerance(probes, job)
    halves = _halves(ends, probes, tolerance, job)
    total = acb(0)
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        value = _piece(first, second, tolerance, job)
        if job.is_first_try and value.rad() > 2**24 * (tolerance + abs(value) * arb(2) ** -job.bits):
            raise NeedsPrecision("the integrand is lost in rounding")
        real = all(is_real(found) for half in (first, second) for t, found in half.probes if t < 3)
        total += acb(value.real) if real and value.imag.contains(0) else value
    return total


def _survey(tree: Basic, points: list[arb], job: Job) -> tuple[list[End], list[Probes]]:
    """The two ends of each piece, of which a finite one comes first, and the integrand toward each."""
    ends = []
    for low, high in pairwise(points):
        f = curve(tree, job.variable, job.scope, anchor_in(low, high))
        if low.is_finite() and high.is_finite():
            ends += [End(f, low, (high - low) / 2, False), End(f, high, (low - high) / 2, False)]
        else:
            point, width = (low, arb(1)) if low.is_finite() else (high, arb(-1))
            ends += [End(f, point, width, False), End(f, point + width, width, True)]
    probes = [probe(end, job.bits) for end in ends]
    job.scope.check_time()
    return ends, probes


def _tolerance(probes: list[Probes], job: Job) -> arb:
    size = max(map(magnitude, probes))
    noise = max((value.rad() for found in probes for t, value in found if t < 5), default=arb(0))
    if size < 16 * noise and not job.is_first_try:  # the integrand cancels entirely
        return (noise * arb(2) ** (ctx.prec - job.bits - 20)).upper()
    if noise > size * arb(2) ** -job.bits and job.is_first_try:
        raise NeedsPrecision("the integrand is lost in rounding")
    return max(size * arb(2) ** -job.bits, 16 * noise).upper()


def _halves(ends: list[End], probes: list[Probes], tolerance: arb, job: Job) -> list[Half]:
    halves, divergences, obstacle = [], [], None
    for end, found in zip(ends, probes, strict=True):
        try:
            halves.append(Half(end, found, reach(end, found, tolerance, job.bits, job.final), end.is_regular))
        except Undefined as divergence:
            divergences.append(divergence)
        except NeedsPrecision as error:
            obstacle = error
    if divergences:
        raise joint_divergence(divergences, rest_converges=obstacle is None)
    if obstacle:
        raise obstacle
    return halves


def _piece(first: Half, second: Half, tolerance: arb, job: Job) -> acb:
    job.scope.check_time()
    careful, end = job.scope.careful, first.end
    if end.f.holomorphic and end.f.at(around(acb(end.x(0)), end.width / 2**20), True).is_zero():
        return acb(0)  # zero on a disc, and so on the whole piece
    if (value := _without_maps(first, second, tolerance, job)) is not None:
        return value
    if not careful and (estimate := _estimated(first, second, tolerance, job)) is not None:
        job.scope.lower_trust(Trust.ONE_METHOD)
        return estimate

    (one, sure), (other, also_sure) = (_by_panels(half, tolerance, job) for half in (first, second))
    estimates = [] if one is None or other is None else [one + other]
    if estimates and sure and also_sure:
        job.scope.lower_trust(Trust.TWO_METHODS)
        return estimates[0]
    if careful and (estimate := _estimated(first, second, tolerance, job)) is not None:
        estimates.append(estimate)
    if not estimates:
        raise (NeedsPrecision if job.is_first_try else Unresolved)("the quadrature does not converge")
    gap = abs(estimates[0].mid() - estimates[-1].mid())
    if gap > 2**20 * (estimates[0].rad() + estimates[-1].rad() + tolerance):
        raise Unresolved("two quadratures disagree")
    job.scope.lower_trust(Trust.TWO_METHODS if len(estimates) == 2 else Trust.ONE_METHOD)
    return around(estimates[0], 2 * gap + estimates[-1].rad())


def _without_maps(first: Half, second: Half, tolerance: arb, job: Job) -> acb | None:
    """For a piece with no singular end, and a tail that dies out soon if it has one."""
    f, tail, careful = first.end.f, second.end.infinite, job.scope.careful
    if not first.regular or not (second.reach.stop <= SHORT_TAIL if tail else second.regular):
        return None
    far = second.end.x(second.reach.stop) if tail else second.end.point
    rest = second.reach.remainder if tail else 0
    size = tolerance * arb(2) ** job.bits
    quick = not careful and job.phase < 100 and job.bits < GAUSS_BITS
    if quick and first.end.is_gentle(size) and (tail or second.end.is_gentle(size)):
        low, high = sorted((first.end.point, far), key=arb.mid)
        value = rules.gauss(f, low, high, tolerance, job.bits)
        if value is not None:
            job.scope.lower_trust(Trust.ONE_METHOD)
            return value + rest
    if careful and tail and not second.end.stays_below(tolerance, second.reach.stop, SEARCHED):
        return None
    if not (f.tight or careful):
        return None
    if (value := _enclosed_between(first.end, far, tolerance, job, 60 if f.tight else 8)) is None:
        return None
    job.scope.lower_trust(Trust.ENCLOSED if not tail else Trust.TWO_METHODS if careful else Trust.ONE_METHOD)
    return value + rest


def _enclosed_between(end: End, far: arb, tolerance: arb, job: Job, effort: int) -> acb | None:
    low, high = (end.point, far) if end.width > 0 else (far, end.point)
    return rules.enclosed(end.f.at, low, high, tolerance, job.bits, effort * job.bits + int(8 * job.phase))


def _estimated(first: Half, second: Half, tolerance: arb, job: Job) -> acb | None:
    """The tanh-sinh rule, or exp-sinh if the piece is infinite."""
    log_two = arb.const_log2()

    def density(s: acb) -> acb:
        half, u = (first, -s) if s.real < 0 else (second, s)
        if second.end.infinite:
            t, slope = u, acb(1)
        else:
            small = (-u).exp()
            t, slope = u + small.log1p() - log_two, 1 / (1 + small)
        law = half.reach.law
        return (law(t) if law and t.real > law.start else half.end.density(t)) * slope

    left, right = (_extent(half.reach, tolerance) for half in (first, second))
    if left is None or right is None:
        return None
    value = rules.double_exponential(density, left, right, tolerance, job.bits, job.scope)
    error = first.reach.remainder.rad() + second.reach.remainder.rad()
    return None if value is None else around(value, error)


def _extent(known: Reach, tolerance: arb) -> float | None:
    if known.law is None:
        return known.stop + 0.7
    return next((t for t in LADDER if t > known.stop and abs(known.law(acb(t))) * t < tolerance), None)


def _by_panels(half: Half, tolerance: arb, job: Job) -> tuple[acb | None, bool]:
    """The integral toward one end, and whether its bulk is enclosed."""
    end, stop = half.end, half.reach.stop
    if half.regular and end.f.tight:
        whole = _enclosed_between(end, end.x(0), tolerance, job, 200)
        if whole is not None:
            return whole, True
    core, start = _enclosed_bulk(half, tolerance, job)
    parts = [half.reach.remainder, acb(0) if core is None else core]
    by_gauss = partial(rules.adaptive_gauss, tolerance=tolerance, bits=job.bits, scope=job.scope)
    if start < (near := min(stop, LOGARITHMIC)):
        cuts = [arb(t) for t in (start, *(t for t in LADDER[2::3] if start < t < near), near)]
        parts.append(by_gauss(end.density, cuts))
    if stop > LOGARITHMIC:
        cuts = [arb(LOGARITHMIC).log(), arb(stop).log()]
        parts.append(by_gauss(lambda u: end.density(u.exp()) * u.exp(), cuts))
    return None if any(part is None for part in parts) else sum(parts), core is not None


def _enclosed_bulk(half: Half, tolerance: arb, job: Job) -> tuple[acb | None, float]:
    """An enclosure of the integral from t = 0, and the t at which it stops."""
    if half.end.f.tight and half.probes and not half.regular:
        bulk = max(half.probes, key=lambda found: found[1].abs_lower() / (1 + found[0]))[0]
        wide = min(bulk, 700) + SEARCHED
        narrow = min(wide, half.reach.stop)
        for stop in dict.fromkeys((wide if half.end.infinite and not half.reach.law else narrow, narrow)):
            core = rules.enclosed(half.end.density, arb(0), arb(stop), tolerance, job.bits, 100 * job.bits)
            if core is not None:
                return core, stop
    return None, 0.0
