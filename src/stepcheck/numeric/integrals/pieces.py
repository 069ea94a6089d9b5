"""An integral over a range with finitely many breaks, piece by piece."""

from dataclasses import dataclass
from itertools import pairwise

from flint import acb, arb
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
    magnitude,
    probe,
    reach,
)
from stepcheck.numeric.numbers import around, is_real
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Trust, Undefined, Unresolved

SHORT_TAIL = 6  # a tail that dies out before this t is integrated in x itself
SEARCHED = 45  # how far in t, past the bulk of the integral, enclosures look for a peak


@dataclass(frozen=True, slots=True)
class Job:
    """What stays the same throughout one integral. The working precision is well above `bits`."""

    variable: Basic
    scope: Scope
    bits: int
    final: bool  # no more working precision is to come
    length: int  # of the longest parameter in bits, which bounds how near an exponent is to a critical one


@dataclass(frozen=True, slots=True)
class Half:
    end: End
    probes: Probes
    reach: Reach
    regular: bool


def piecewise(tree: Basic, low: arb, high: arb, job: Job) -> acb:
    """The integral from `low` up to `high`, either of which may be infinite."""
    points = break_points(tree, job.variable, low, high, job.scope)
    points = merged(points, landmarks(tree, job.variable, job.scope))
    if not any(point.is_finite() for point in points):
        points = [low, arb(0), high]
    ends = [end for a, b in pairwise(points) for end in _ends(tree, a, b, job)]
    probes = [probe(end, job.bits) for end in ends]
    job.scope.check_time()
    size = max(map(magnitude, probes))
    noise = max((value.rad() for found in probes for t, value in found if t < 5), default=arb(0))
    if noise > size * arb(2) ** -job.bits and not job.final:
        raise NeedsPrecision("the integrand is lost in rounding")
    tolerance = max(size * arb(2) ** -job.bits, 16 * noise).upper()
    halves = _halves(ends, probes, tolerance, job)
    return sum((_piece(*halves[k : k + 2], tolerance, job) for k in range(0, len(halves), 2)), acb(0))


def _ends(tree: Basic, low: arb, high: arb, job: Job) -> tuple[End, End]:
    """A finite end comes first."""
    f = curve(tree, job.variable, job.scope, anchor_in(low, high))
    if low.is_finite() and high.is_finite():
        half = (high - low) / 2
        return End(f, low, half, False), End(f, high, -half, False)
    point, width = (low, arb(1)) if low.is_finite() else (high, arb(-1))
    return End(f, point, width, False), End(f, point + width, width, True)


def _halves(ends: list[End], probes: list[Probes], tolerance: arb, job: Job) -> list[Half]:
    halves, divergences, obstacle = [], [], None
    for end, found in zip(ends, probes, strict=True):
        try:
            halves.append(Half(end, found, reach(end, found, tolerance, job.bits, job.final), end.is_regular))
        except Undefined as divergence:
            divergences.append(divergence)
        except NeedsPrecision as error:
            obstacle = error
    if divergences and (obstacle is None or job.final):
        signs = {divergence.infinity for divergence in divergences}
        raise Undefined(str(divergences[0]), signs.pop() if len(signs) == 1 and obstacle is None else 0)
    if obstacle:
        raise obstacle
    return halves


def _piece(first: Half, second: Half, tolerance: arb, job: Job) -> acb:
    job.scope.check_time()
    f, careful = first.end.f, job.scope.careful
    short = second.end.infinite and second.reach.stop <= SHORT_TAIL
    if first.regular and (second.regular or (short and not careful)) and (f.tight or careful):
        far = second.end.x(second.reach.stop) if short else second.end.point
        a, b = (first.end.point, far) if first.end.width > 0 else (far, first.end.point)
        value = rules.enclosed(f.at, a, b, tolerance, job.bits, _evaluations(f.tight, job))
        if value is not None:
            if short:
                job.scope.lower_trust(Trust.ONE_METHOD)
            return value + second.reach.remainder if short else value
    estimate = None if careful else _estimated(first, second, tolerance, job)
    if estimate is not None:
        job.scope.lower_trust(Trust.ONE_METHOD)
        return estimate

    (one, sure), (other, also_sure) = (_by_panels(half, tolerance, job) for half in (first, second))
    if sure and also_sure and one is not None and other is not None:
        job.scope.lower_trust(Trust.TWO_METHODS)
        return one + other
    estimates = [] if one is None or other is None else [one + other]
    if careful and (estimate := _estimated(first, second, tolerance, job)) is not None:
        estimates.append(estimate)
    if not estimates:
        raise Unresolved("the quadrature does not converge")
    gap = abs(estimates[0].mid() - estimates[-1].mid())
    if gap > 2**20 * (estimates[0].rad() + estimates[-1].rad() + tolerance):
        raise Unresolved("two quadratures disagree")
    job.scope.lower_trust(Trust.TWO_METHODS if len(estimates) == 2 else Trust.ONE_METHOD)
    return around(estimates[0], 2 * gap + estimates[-1].rad(), all(map(is_real, estimates)))


def _evaluations(tight: bool, job: Job) -> int:
    return job.bits * (400 if tight else 30)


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
    value = rules.double_exponential(density, left, right, tolerance, job.bits, job.scope)
    if value is None:
        return None
    return around(value, first.reach.remainder.rad() + second.reach.remainder.rad(), is_real(value))


def _extent(known: Reach, tolerance: arb) -> float:
    if known.law is None:
        return known.stop + 0.7
    return next((t for t in LADDER if t > known.stop and abs(known.law(acb(t))) * t < tolerance), LADDER[-1])


def _by_panels(half: Half, tolerance: arb, job: Job) -> tuple[acb | None, bool]:
    """The integral toward one end, and whether its bulk is enclosed."""
    end, stop = half.end, half.reach.stop
    core, done = None, 0.0
    if end.f.holomorphic:
        evaluations = _evaluations(end.f.tight, job)
        if half.regular:
            a, b = (end.point, end.x(0)) if end.width > 0 else (end.x(0), end.point)
            if (value := rules.enclosed(end.f.at, a, b, tolerance, job.bits, evaluations)) is not None:
                return value, True
        else:
            bulk = max(half.probes, key=lambda found: found[1].abs_lower() / (1 + found[0]))[0]
            wide = min(bulk, 700) + SEARCHED
            for done in dict.fromkeys(
                (wide if end.infinite and not half.reach.law else min(wide, stop), min(wide, stop))
            ):
                core = rules.enclosed(end.density, arb(0), arb(done), tolerance, job.bits, evaluations // 2)
                if core is not None:
                    break
    start = 0.0 if core is None else done
    if core is not None and start >= stop:
        return core + half.reach.remainder, True
    cuts = [start, *(t for t in LADDER[2::3] if start < t < stop), stop]
    if stop > 2000:  # a logarithmic tail: once more in the logarithm
        near = rules.adaptive_gauss(
            end.density, [*(t for t in cuts if t < 2000), 2000], tolerance, job.bits, job.scope
        )
        far = rules.adaptive_gauss(
            lambda u: end.density(2000 * u.exp()) * 2000 * u.exp(),
            [0, float(arb(stop / 2000).log())],
            tolerance,
            job.bits,
            job.scope,
        )
        rest = None if near is None or far is None else near + far
    else:
        rest = rules.adaptive_gauss(end.density, cuts, tolerance, job.bits, job.scope)
    if rest is None:
        return None, False
    return rest + half.reach.remainder + (0 if core is None else core), core is not None
