"""How a sequence behaves far out, read from its values at arguments such as 2**200 and 2**(2**100).

`horizon` is a number of bits. It grows with the largest and smallest constants in the expression, so that
2**horizon lies beyond every scale that they can set.
"""

import math
import random
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from flint import acb, arb, ctx

from stepcheck.numeric.series.sequence import MOST_BITS, Argument, Sequence, size

SPREAD = (8, 10, 12, 16, 20, 24, 28, 32)  # eighths of the first exponent; 8, 16 and 32 double
SCATTER = 24


class Trend(Enum):
    VANISHES = auto()
    PERSISTS = auto()  # stays away from zero, or grows
    UNKNOWN = auto()


@dataclass(frozen=True)
class Law:
    """Far out, the terms are about ratio**n * n**power."""

    ratio: acb
    power: acb
    pure: bool  # the power does not drift, as it does beside a logarithm
    tolerance: float  # differences of a smaller size than this mean nothing

    def compare(self, value: arb, mark: int) -> int:
        gap = (value - mark).mid()
        return 0 if size(gap) < self.tolerance else 1 if gap > 0 else -1

    @property
    def turns(self) -> bool:
        """Whether the phase advances from term to term."""
        return not self.ratio.real > 0 or size(self.ratio.imag.mid()) - size(self.ratio) > self.tolerance


def law(terms: Sequence, horizon: int) -> Law | None:
    """None if neighbouring terms have no steady ratio."""
    found, bends, bits = [], [], 2 * horizon + 48
    for n in (3 << horizon, (5 << horizon + 8) + 1):
        values = [terms.probe(k, bits, most=12 * bits) for k in (n, n + 1, n + 2, 2 * n, 2 * n + 1)]
        if not all(value.is_finite() and value.rel_accuracy_bits() >= bits for value in values):
            return None
        with ctx.workprec(bits):
            near, far = values[1] / values[0], values[4] / values[3]
            found.append((far * far / near, 2 * n * (near / far).log()))
            bends.append(values[2] / values[1] / near)
            if not _bears_out(*found[-1], n, values[3] / values[0]):
                return None
    (early_ratio, early_power), (ratio, power) = found
    if not power.is_finite() or not early_power.is_finite():
        return None
    with ctx.workprec(bits):
        # The ratio changes alike from step to step, or else beyond all proportion, as in exp(-n**3).
        steady = size((bends[0] / bends[1] - 1).mid()) < -16 or abs(size(ratio)) > 2**24
        if not steady or size((ratio / early_ratio).arg().mid()) > -16:
            return None
        drift = size((power - early_power).mid())
    if drift < -horizon / 2:
        return Law(ratio, power, True, max(-0.75 * horizon, drift + 8))
    return Law(ratio, power, False, -0.75 * horizon)


def _bears_out(ratio: acb, power: acb, n: int, change: acb) -> bool:
    """Whether the terms change from n to 2n as their neighbours' ratio says. Those of sin(sqrt(n)) do not."""
    expected = n * abs(ratio).log() + power.real * arb.const_log2()
    return size(expected.abs_lower()) < max(0, size(abs(change).log())) + 10


def towers(horizon: int) -> list[arb]:
    """Exact numbers from about 2**(2**horizon) to 2**(2**(4 horizon))."""
    return [arb((1009 + 74 * step, 1 << horizon * step // 8)) for step in SPREAD]


def trend(values: Sequence, horizon: int) -> tuple[Trend, int]:
    """Whether |values| tends to 0, and the sign that they keep (0 if none). They must not oscillate."""
    most = 16 * horizon
    if samples := _samples(values, towers(horizon), most):
        with ctx.workprec(64 + 4 * horizon):
            logs = [abs(sample).log() for sample in samples]
            change = logs[-1] - logs[3]
            verdict = Trend.VANISHES if change < -0.1 else Trend.PERSISTS if change > -1e-9 else Trend.UNKNOWN
            return (verdict if _monotone(logs) else Trend.UNKNOWN), common_sign(samples)
    places = [(1 << horizon * step // 4) + residue for residue, step in enumerate(SPREAD)]
    samples = _samples(values, places, min(4 * most, MOST_BITS))
    if not samples:
        return Trend.UNKNOWN, 0
    with ctx.workprec(64 + 4 * horizon):
        logs = [abs(sample).log() for sample in samples]
        if not _monotone(logs):
            return Trend.UNKNOWN, 0
        # With log|f| = a + p log n + q log log n, this second difference is free of a and q.
        change, bend = logs[-1] - logs[3], logs[-1] - 2 * logs[3] + logs[0]
        slightest = min(0.01, horizon / 4 * 2.0 ** (32 - horizon / 2))  # what the least power would add
        if change < -0.1 and bend < slightest:
            return Trend.VANISHES, common_sign(samples)
        if change > -1e-9 and bend > -1e-9:
            return Trend.PERSISTS, common_sign(samples)
    return Trend.UNKNOWN, 0


def _samples(values: Sequence, places: list[arb] | list[int], most: int) -> list[acb] | None:
    samples = []
    for place in places:
        sample = values.probe(place, 48, most=most)
        if not sample.is_finite() or sample.rel_accuracy_bits() < 40 or sample.is_zero():
            return None
        samples.append(sample)
    return samples


def _monotone(logs: list[arb]) -> bool:
    steps = [after - before for before, after in pairwise(logs)]
    return all(step > -1e-9 for step in steps) or all(step < 1e-9 for step in steps)


def common_sign(samples: list[acb]) -> int:
    """+1 or -1 if all are real, up to rounding, and of that sign or zero; else 0."""
    if any(size(sample.imag) > size(sample) - 24 and not sample.imag.contains(0) for sample in samples):
        return 0
    positive, negative = any(s.real > 0 for s in samples), any(s.real < 0 for s in samples)
    return positive - negative


def condensed(terms: Sequence) -> Sequence:
    """The terms over 1/(n log n log log n), whose sum diverges."""

    def at(x: Argument) -> acb:
        logarithm = arb(x).log()
        return terms.at(x) * x * logarithm * logarithm.log()

    return Sequence(at)


def scattered(terms: Sequence, exponent: int) -> list[acb] | None:
    """Terms at unrelated integers between 2**exponent and twice that, for terms that are not smooth."""
    draw = random.Random(exponent)
    samples = []
    for _ in range(SCATTER):
        samples.append(terms.probe((1 << exponent) + draw.getrandbits(exponent), 8, most=4 * exponent + 256))
        if not samples[-1].is_finite():
            return None
    return samples


def level(samples: list[acb]) -> float:
    """The size of the largest sample that is known not to be zero."""
    return max((size(sample) for sample in samples if not sample.contains(0)), default=-math.inf)
