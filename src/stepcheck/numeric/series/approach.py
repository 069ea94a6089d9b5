"""The limit of a function as its argument tends to +infinity, from its values alone."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from flint import acb, arb, ctx

from stepcheck.numeric.numbers import NAN, widened
from stepcheck.numeric.series import extrapolation, growth
from stepcheck.numeric.series.growth import Trend
from stepcheck.numeric.series.sequence import (
    MOST_BITS,
    Argument,
    Sequence,
    accuracy,
    apart,
    error_size,
    largest,
    size,
    tower,
)
from stepcheck.numeric.value import Oscillates, Undefined

LEAST_BITS = 24  # an extrapolation that gives fewer has not settled
PERIOD = 12  # steps of this length keep to one residue class of most periodic sequences
CLUSTER = 6
SWINGS = 24
RAPID_BITS = 5000
UNBOUNDED = "the limit does not exist: the values grow without bound, in no one real direction"
OSCILLATES = "the limit does not exist: the values oscillate"


@dataclass(frozen=True)
class Approach:
    values: Sequence
    integers: bool
    bits: int
    horizon: int
    scale: int
    costly: bool  # a value is itself a sum or an integral

    def place(self, exponent: int, label: int) -> Argument:
        """A number of that many bits, unrelated to any other; as an integer, it is `label` modulo 60."""
        draw = random.Random(exponent * 64 + label)
        if self.integers:
            return ((1 << exponent) + draw.getrandbits(exponent)) // 60 * 60 + label
        with ctx.workprec(exponent + 64):
            return arb((1 << exponent + 32) + draw.getrandbits(exponent + 32) | 1) / 2**32

    def beside(self, whole: int, label: int) -> Argument:
        """A number a little beyond `whole`, at another phase of any periodic part for each label."""
        if self.integers:
            return whole + label
        with ctx.workprec(whole.bit_length() + 64):
            return whole + arb(label * 0.618034)

    def sample(self, places: list[Argument], bits: int, most: int) -> list[acb] | None:
        samples = []
        for place in places:
            samples.append(value := self.values.probe(place, bits, -2 * bits, most))
            if accuracy(value) < min(bits, LEAST_BITS):
                return None
        return samples

    @property
    def depth(self) -> int:
        return self.bits + self.horizon - 56


def far_out(approach: Approach) -> acb:
    """The value itself, so far out that an error like 1/x is below the precision."""
    depth = approach.depth
    places = [approach.place(depth * halves // 2, 0) for halves in (2, 3, 4)]
    values = approach.sample(places, depth + 16, 24 * depth)
    if values is None:
        return NAN
    with ctx.workprec(depth + 64):
        early, late = values[1] - values[0], values[2] - values[1]
        # However small a change is, it may be the start of something if it does not shrink.
        if not late.contains(0) and size(late) > size(early) - 4:
            return NAN
        others = approach.sample([approach.place(depth, j) for j in range(1, CLUSTER)], depth, 24 * depth)
        if others is None:
            return NAN
        spread = largest(other - values[2] for other in [*others, values[1]])
        if size(spread) > size(early) + 24:
            more = approach.sample(
                [approach.place(2 * depth, j) for j in range(1, CLUSTER)], depth, 24 * depth
            )
            if more is None or size(later := largest(other - values[2] for other in more)) > size(spread) - 4:
                return NAN
            return widened(values[2], 16 * later)
        return _unless_it_moves_on(approach, widened(values[2], 16 * largest([late])))


def _unless_it_moves_on(approach: Approach, value: acb) -> acb:
    """tanh(log x - 10**6) rests at -1 for all x that have few digits, but not at a tower."""
    beyond = approach.values.probe(tower(approach.depth), 16, -approach.depth, 2 * approach.depth)
    return NAN if beyond.is_finite() and apart(value, beyond) else value


def at_towers(approach: Approach) -> acb:
    """The value where even 1/log x is below the precision."""
    depth = approach.depth
    values = approach.sample([tower(depth * j) for j in (1, 2, 3)], depth, 16 * depth)
    if values is None or not _closing_in(values):
        return NAN
    with ctx.workprec(depth + 64):
        return extrapolation.settled(values[1:])


def in_log_log(approach: Approach) -> acb:
    """Extrapolated in log log x."""
    step = approach.horizon // 4
    return _by_ladder(approach, lambda j: tower(step * j), 64 * step + 4 * approach.depth)


def in_log(approach: Approach) -> acb:
    """Extrapolated in log x, for errors like 1/log x or x**-0.01."""
    step = approach.horizon
    return _by_ladder(approach, lambda j: approach.beside(1 << step * j, j), MOST_BITS)


def _by_ladder(approach: Approach, place: Callable[[int], Argument], most: int) -> acb:
    rungs, bits = range(6, 26), approach.bits + 96
    values = approach.sample([place(j) for j in rungs], bits, most)
    if values is None or not _closing_in([values[0], values[6], values[18]]) or not _slowing(values[6:]):
        return NAN
    with ctx.workprec(bits):
        return min(
            extrapolation.wynn(values),
            extrapolation.richardson([acb(1) / j for j in rungs], values),
            key=error_size,
        )


def _closing_in(values: list[acb]) -> bool:
    with ctx.workprec(MOST_BITS):
        early, late = values[1] - values[0], values[2] - values[1]
    return late.contains(0) or abs(late) < arb(0.98) * abs(early)


def _slowing(values: list[acb]) -> bool:
    """Wynn's algorithm would find a limit for sin(log x) too."""
    return all(_closing_in(values[j : j + 3]) for j in range(len(values) - 2))


def in_reciprocal(approach: Approach, offset: int) -> acb:
    """Extrapolated in 1/x or 1/sqrt(x) from modest arguments, which differ with `offset`."""
    count = min(
        max(14, approach.bits // (5 if approach.costly else 5 + approach.scale // 2)),
        24 if approach.costly else 100,
    )
    step = PERIOD // 2 << max(0, approach.scale - 2) if approach.costly else PERIOD << approach.scale
    bits = approach.bits + 4 * count
    places = [step * (j + 2 + offset) + offset for j in range(count)]
    with ctx.workprec(bits + approach.scale):
        exact: list[Argument] = [p if approach.integers else p + arb(0.40625) for p in places]
        values = approach.sample(exact, bits, 4 * bits if approach.costly else MOST_BITS)
        if values is None or not _closing_in([values[0], values[2 + offset], values[6 + 3 * offset]]):
            return NAN
        steps = [1 / acb(place) for place in exact]
        best = extrapolation.richardson(steps, values)
        if accuracy(best) < approach.bits:
            roots = extrapolation.richardson([step.sqrt() for step in steps], values)
            best = min(best, roots, extrapolation.wynn(values), key=error_size)
        return best


def by_doubling(approach: Approach, first: int) -> acb:
    """Extrapolated from arguments that double, for errors with any powers of x and of log x."""
    count = 11 if approach.costly else 32
    bits = approach.bits + 4 * count
    values = approach.sample([first << j for j in range(count)], bits, 16 * bits)
    if values is None or not _closing_in(values[-7::3]) or not _slowing(values[-5:]):
        return NAN
    aside = approach.sample([approach.beside(first << count - 1, 1)], bits, 16 * bits)
    with ctx.workprec(bits):
        if aside is None or abs(aside[0] - values[-1]) > abs(values[-1] - values[-2]):
            return NAN
        return extrapolation.wynn(values)


def within_reach(approach: Approach) -> acb:
    """From the last values within reach, for towers of exponentials, which have none far out."""
    values: list[acb] = []
    for step in range(28):
        place = arb(1.25 ** (step + 1))
        value = approach.values.probe(place, approach.bits + 16, -2 * approach.bits, RAPID_BITS)
        if accuracy(value) < approach.bits:
            break
        values.append(value)
    else:
        return NAN  # nothing is out of reach, so the other methods have had their say
    with ctx.workprec(approach.bits + 16):
        steps = [after - before for before, after in pairwise(values[-5:])]
        falls = [size(a) - size(b) for a, b in pairwise(steps) if not b.contains(0)]
        steady = len(steps) == 4 and all(fall > 3 for fall in falls)
        return extrapolation.settled(values[-2:]) if steady else NAN


def steady_rise(approach: Approach) -> int:
    """The sign of the infinity to which the values tend, if modest ones already rise as a power or a log."""
    values = approach.sample([PERIOD << 2 * j for j in range(4, 10)], 32, 256)
    if values is None:
        return 0
    steps = [after - before for before, after in pairwise(values)]
    early, late = (abs(steps[j] / steps[j - 1]) for j in (-2, -1))
    steady = late > 0.9999 and abs(late / early - 1) < 1e-4
    return growth.common_sign(steps) if steady else 0


def require_limit(approach: Approach) -> None:
    """Raises Undefined if the values are seen to tend to infinity, or to swing without end."""
    reciprocal = Sequence(lambda x: 1 / approach.values.at(x))
    trend, sign = growth.trend(reciprocal, approach.horizon)
    if trend is Trend.VANISHES:
        low, high = (approach.values.probe(tower(exponent), 16, most=1 << 14) for exponent in (4096, 8192))
        if abs(high) < arb(1.01) * abs(low):  # min(log log x, 1000)
            return
        raise Undefined("the limit is infinite", sign) if sign else Oscillates(UNBOUNDED)
    early, late = (_swing(approach, exponent) for exponent in (approach.horizon, 8 * approach.horizon))
    if early is None or late is None or not late[0] > arb(0.8) * early[0]:
        return
    # log log x + sin x swings, but tends to infinity.
    beyond = [approach.values.probe(x, 4, most=8 * approach.horizon) for x in growth.towers(approach.horizon)]
    if all(value.is_finite() for value in beyond):
        width = largest(value - beyond[-1].mid() for value in beyond)
        if beyond[-1].abs_lower() > arb(1.5) * late[1] or 4 * width < late[0]:
            return
    raise Oscillates(OSCILLATES)


def _swing(approach: Approach, exponent: int) -> tuple[arb, arb] | None:
    """How far the values go back and forth, and the largest of them."""
    places = [approach.place(exponent + j, j) for j in range(SWINGS)]
    values = approach.sample(places, 48, 8 * exponent + 256)
    if values is None:
        return None
    with ctx.workprec(64):
        steps = [after - before for before, after in pairwise(values)]
        steps = [step for step in steps if not step.contains(0)]
        reversals = sum((a * b.conjugate()).real < 0 for a, b in pairwise(steps))
        return (largest(steps), largest(values)) if reversals >= 3 else None
