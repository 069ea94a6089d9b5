"""Series whose terms follow no simple law: Legendre and Bessel series, steps, arithmetic functions."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate, pairwise

from flint import acb, arb, ctx

from stepcheck.numeric.numbers import NAN, widened
from stepcheck.numeric.series import extrapolation, growth
from stepcheck.numeric.series.direct import Head
from stepcheck.numeric.series.sequence import HUGE, Divergent, Sequence, accuracy, error_size
from stepcheck.numeric.series.swings import Swings
from stepcheck.numeric.series.waves import NOT_VANISHING, TOO_SLOW
from stepcheck.numeric.value import Unresolved

WINDOWS = (64, 128, 256, 512, 1024, 2048, 4096)
PLAIN_SCALE = 8  # constants of more bits than this may hide a turn beyond the terms that we can see
LEAST_BITS = 20
BOUNDED_TERMS = {True: 8192, False: 256}  # for a careful value, and for a quick one


def within_bound(head: Head, onset: int, cover: Sequence, horizon: int, careful: bool) -> acb | None:
    """The first terms, and for the rest the sum of their smooth bound. None unless that falls as a power."""
    end = max(onset, head.first) + BOUNDED_TERMS[careful]
    places = [end << doublings for doublings in range(horizon + 24)]
    with ctx.workprec(64):
        bounds = [cover.probe(place, 4, most=4 * horizon + 256).abs_upper() for place in places]
        # Each doubling of the index holds `place` terms, none above the larger of the bounds at its ends.
        parts = [place * a.max(b) for place, (a, b) in zip(places, pairwise(bounds), strict=False)]
        rest = sum(parts, arb(0))
        if not rest.is_finite() or not parts[-1] <= rest * 2.0**-12 or not parts[-1] <= parts[-9] / 2:
            return None
    return widened(head.total(end), 2 * rest)


def require_vanishing(head: Head, horizon: int, scale: int, spikes: Swings | None = None) -> None:
    """Raises Divergent if the series is seen to diverge, and Unresolved unless its terms are seen to fall."""
    near = None if head.costly else growth.scattered(head.sequence, horizon)
    far = near and growth.scattered(head.sequence, 16 * horizon)
    if far and growth.level(far) == -HUGE:
        return
    if near and far and min(growth.level(near), growth.level(far)) > -math.inf:
        change, sign = growth.level(far) - growth.level(near), growth.common_sign(near + far)
        if spikes:  # a rare large term of the other sign may make up for all that the samples show
            bound = spikes.bound.probe(3 << horizon, 8, most=8 * horizon).real
            sign *= bool(sign * bound.mid() >= bound.rad() * (1 - 2.0**-20))
        if change > 8 or (change >= -1 and scale <= PLAIN_SCALE):
            raise Divergent(NOT_VANISHING, sign)
        if sign and change + 15 * horizon > (-2 if scale <= PLAIN_SCALE else 16):
            raise Divergent(TOO_SLOW, sign)
        if change < -8:
            return
        raise Unresolved("it is unclear whether the terms tend to 0")
    head.extend_to(head.first + (64 if head.costly else 256))
    count = len(head.sizes)
    early, middle, late = (max(head.sizes[count // part - 2 : count // part]) for part in (4, 2, 1))
    if late < early:
        return
    if scale <= PLAIN_SCALE and middle - early > 4 and late - middle > 2 * (middle - early) - 4:
        raise Divergent(NOT_VANISHING, growth.common_sign(head.terms[len(head.terms) // 2 :]))
    raise Unresolved("it is unclear whether the terms tend to 0")


def far_sign(head: Head, horizon: int) -> int:
    return growth.common_sign(growth.scattered(head.sequence, horizon) or [])


def estimates(head: Head, start: int, stepped: bool, most: int) -> Iterator[acb]:
    """The sum from `start` onward by independent methods. `stepped` terms cannot be extrapolated."""
    rough = []
    methods: list[Callable[[Head, int], acb]] = [] if stepped else [_levin, _wynn]
    methods.append(partial(_faded, most=most, stepped=stepped))
    for method in methods:
        estimate = method(head, start)
        if accuracy(estimate) > 0.6 * head.bits:
            yield estimate
        elif accuracy(estimate) > LEAST_BITS:
            # An extrapolation that stalls early is a poor judge of its own error.
            rough.append(widened(estimate, 256 * estimate.rad()))
    yield from sorted(rough, key=error_size)


def _levin(head: Head, start: int) -> acb:
    with ctx.workprec(4 * head.bits):
        return extrapolation.levin(_sharp_terms(head, start, head.bits // 3), start)


def _wynn(head: Head, start: int) -> acb:
    with ctx.workprec(4 * head.bits):
        terms = _sharp_terms(head, start, min(head.bits // 2, 200))
        sums = list(accumulate(term for term in terms if not term.contains(0)))
        return extrapolation.wynn(sums) if len(sums) > 8 else NAN


def _sharp_terms(head: Head, start: int, count: int) -> list[acb]:
    return [head.sequence.sharp(start + j, ctx.prec, -2 * ctx.prec) for j in range(count + 8)]


def _faded(head: Head, start: int, most: int, stepped: bool) -> acb:
    """Fading the terms out smoothly cancels oscillations of any frequency that is not too low."""
    totals: list[acb] = []
    with ctx.workprec(head.bits + 16):
        for width in (width for width in WINDOWS if width <= most):
            head.extend_to(start + width)
            terms = head.terms[start - head.first :]
            weights = _window(width, head.bits)
            totals.append(sum((term * weight for term, weight in zip(terms, weights, strict=False)), acb(0)))
            best = extrapolation.settled(totals[-2:])
            if len(totals) > 1 and not stepped and error_size(best) < head.floor + 24:
                return best
        if stepped and sum(not term.contains(0) for term in terms[most // 2 : most]) < 16:
            return NAN  # too few terms were seen for their mean to say anything
        return min(extrapolation.settled(totals[-2:]), extrapolation.wynn(totals), key=error_size)


@cache
def _window(width: int, bits: int) -> list[arb]:
    with ctx.workprec(bits + 16):
        steepness = arb(0.7 * bits).sqrt()
        return [(steepness * (2 * j + 1 - width) / width).erfc() / 2 for j in range(width)]
