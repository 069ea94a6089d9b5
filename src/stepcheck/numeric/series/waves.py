"""The tail of a series whose terms are z**n times a smooth function: whether it converges, and to what."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from flint import acb, ctx

from stepcheck.numeric.numbers import floor_of
from stepcheck.numeric.series import extrapolation, growth, smooth
from stepcheck.numeric.series.growth import Law, Trend
from stepcheck.numeric.series.sequence import Divergent, Sequence, error_size, size
from stepcheck.numeric.value import Unresolved

NOT_VANISHING = "the sum diverges: its terms do not tend to 0"
TOO_SLOW = "the sum diverges: its terms fall off too slowly"


@dataclass(frozen=True)
class Wave:
    terms: Sequence
    envelope: Sequence  # the terms without the phase of z**n
    rate: acb  # log z
    carrier: Sequence  # z**n
    degree: int | None  # of the other factor, if that is a polynomial


def converging_law(wave: Wave, horizon: int) -> Law:
    """Raises Divergent if the wave's sum diverges, and Unresolved if it is not smooth or cannot be judged."""
    law = growth.law(wave.terms, horizon)
    if law is None:
        raise Unresolved("the terms follow no simple law")
    with ctx.workprec(2 * horizon + 48):
        modulus = law.compare(abs(law.ratio), 1)
        if modulus < 0:
            return law
        if modulus > 0 or (law.pure and law.compare(law.power.real, 0) >= 0):
            raise Divergent(NOT_VANISHING, _direction(wave, law, horizon))
        if law.pure:
            if not law.turns and law.compare(law.power.real, -1) >= 0:
                raise Divergent(TOO_SLOW, _direction(wave, law, horizon))
            return law
    if law.turns:
        trend, _ = growth.trend(wave.envelope, horizon)
        if trend is Trend.PERSISTS:
            raise Divergent(NOT_VANISHING)
        if trend is Trend.UNKNOWN and not law.power.real < -0.25:
            raise Unresolved("it is unclear whether the terms tend to 0")
        return law
    trend, sign = growth.trend(growth.condensed(wave.terms), horizon)
    if trend is Trend.PERSISTS and sign:
        raise Divergent(TOO_SLOW, sign)
    return law  # the integral over the tail has the last word


def _direction(wave: Wave, law: Law, horizon: int) -> int:
    if law.turns or law.compare(law.power.imag, 0):
        return 0
    return growth.common_sign([wave.terms.probe(n << horizon, 32) for n in (3, 1001)])


def estimates(wave: Wave, law: Law, start: int, bits: int, floor: float, horizon: int) -> Iterator[acb]:
    """The sum from `start` > 0 onward by independent methods, the cheapest first."""
    if wave.degree is not None:
        yield from (
            _by_differences(wave, wave.degree, start, joint, bits + horizon) for joint in (start, start + 1)
        )
    suited = _suits_levin(wave.terms, law, start + bits, horizon)
    if suited and (total := _by_levin(wave.terms, start, start, bits, floor)) is not None:
        yield total
    try:
        for variant in (0, 1):
            if law.turns:
                yield _turning(wave.terms, law, start, bits, floor, variant)
            else:
                yield smooth.tail(wave.terms, start, None, bits, floor, variant)
    except Unresolved:
        # It shares no term with the first extrapolation, but for those that it adds one by one.
        if suited and (total := _by_levin(wave.terms, start, 2 * start + bits, bits, floor)) is not None:
            yield total


def _by_differences(wave: Wave, degree: int, start: int, joint: int, bits: int) -> acb:
    """Euler's transformation ends, and is exact, for z**n times a polynomial."""
    with ctx.workprec(bits * (degree + 4)):
        terms = [wave.terms.at(n) for n in range(start, joint + degree + 4)]
        return sum(terms[: joint - start], extrapolation.euler(terms[joint - start :], wave.carrier.at(1)))


def _by_levin(terms: Sequence, start: int, joint: int, bits: int, floor: float) -> acb | None:
    count = bits // 3 + 8
    precision = bits + int(count * (3.5 + math.log2(1 + joint / count))) + 32
    with ctx.workprec(precision):
        values = [terms.sharp(n, precision) for n in range(start, joint + count)]
        total = sum(values[:-count], extrapolation.levin(values[-count:], joint))
    return total if error_size(total) < max(floor, size(total) - bits) + 16 else None


def _suits_levin(terms: Sequence, law: Law, near: int, horizon: int) -> bool:
    """Levin's method sees only the first terms, so those must already behave as the far ones do."""
    with ctx.workprec(2 * horizon + 48):
        if law.turns:
            return abs(law.ratio / abs(law.ratio) - 1) > 0.9
        if not law.pure or law.compare(abs(law.ratio), 1):
            return False
        far = 3 << horizon
        change = terms.probe(far, 32) / terms.probe(near, 32) / (acb(far) / near) ** law.power
        return abs(change - 1) < 0.5


def _turning(terms: Sequence, law: Law, start: int, bits: int, floor: float, variant: int) -> acb:
    """Euler's transformation starts after many turns of the phase. The terms before it are smooth."""
    with ctx.workprec(64):
        angle = abs(law.ratio.arg().mid()) if law.ratio.real > 0 else acb(1.5).real
        if (delay := floor_of(((0.8 + 0.4 * variant) * bits / angle).mid())) is None:
            raise Unresolved("the phase of the terms turns too slowly")
    joint = start + delay
    count = bits // 2 + 8
    precision = bits + count * (2 + max(0, -int(size(angle)))) + 32
    with ctx.workprec(precision):
        beyond = [terms.sharp(joint + j, precision) for j in range(count)]
        total = extrapolation.euler(beyond, (beyond[count // 2] / beyond[count // 2 - 1]).mid())
    with ctx.workprec(bits + 32):
        if joint - start < 6 * bits:
            return sum((terms.sharp(n, bits + 16, floor - 16) for n in range(start, joint)), total)
        before = smooth.tail(terms, start, joint, bits, floor, variant)
        return total + before - smooth.end_correction(terms, joint, bits, max(floor, size(before) - bits))
