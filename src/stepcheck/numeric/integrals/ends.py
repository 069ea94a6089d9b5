"""How an integrand behaves toward an end of its range: where it can be cut off, or that it diverges.

An end is approached as x = point ± width·exp(-t), or point ± width·(exp(t) - 1) if it is infinite. In t, a
power of the distance is an exponential, whatever the scale.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from flint import acb, arb, ctx

from stepcheck.numeric.curves import Curve
from stepcheck.numeric.integrals.roots import summit
from stepcheck.numeric.numbers import NAN, around, is_real, sign_of
from stepcheck.numeric.value import Undefined, Unresolved

NEAR = (0.1, 0.7, 1.5, 2.1, 2.7, 3.4, 4.5, 6, 9, 14, 22, 34, 50, 72, 100, 140, 200, 280, 400, 560, 800, 1200)
FAR = (11, 12, 14, 17, 21, 27, 35, 45, 60, 80, 110, 150, 200, 300, 500, 750, 1000)  # powers of 2
LADDER = (*NEAR, *(2.0**k for k in FAR))  # the values of t that are probed
SEARCH_CELLS = 250


class NeedsPrecision(Unresolved):
    """Rounding hides what the integrand does near an end."""


@dataclass(frozen=True, slots=True)
class End:
    f: Curve
    point: arb  # the end, or if that is infinite the start of the tail
    width: arb  # signed: the direction from `point` in which x lies
    infinite: bool

    def x(self, t: float) -> arb:
        return self.point + self.width * (arb(t).expm1() if self.infinite else (-arb(t)).exp())

    def density(self, t: acb, analytic: bool = False) -> acb:
        """The integrand with respect to t."""
        if self.infinite:
            stretch = self.width * t.exp()
            return self.f.at(stretch + (self.point - self.width), analytic) * stretch * self.width.sgn()
        distance = self.width * (-t).exp()
        return self.f.at(distance + self.point, analytic) * distance * self.width.sgn()

    @property
    def is_regular(self) -> bool:
        if self.infinite or not self.f.holomorphic:
            return False
        return self.f.at(around(acb(self.point), self.width * 2.0**-24), True).is_finite()

    def is_gentle(self, size: arb) -> bool:
        """Whether this end is shown to have no narrow feature, beside an integral of `size`."""
        near = self.f.at(around(acb(self.point), self.width * 2.0**-7), True)
        return bool(near.abs_upper() * abs(self.width) < 2**12 * size)

    def stays_below(self, tolerance: arb, start: float, stop: float) -> bool:
        """False if a search of the density between two values of t, guided by its bounds, finds it larger."""
        cells = deque((start + k, 1.0) for k in range(int(stop - start)))
        for _ in range(SEARCH_CELLS):
            if not cells:
                break
            t, width = cells.popleft()
            if not self.density(acb(arb(t).union(arb(t + width)))).abs_upper() <= tolerance:
                if self.density(acb(t + width / 2)).abs_lower() > tolerance:
                    return False
                cells += [(t, width / 2), (t + width / 2, width / 2)]
        return True


@dataclass(frozen=True, slots=True)
class PowerLaw:
    """The density as a power of t + shift, which is the logarithm of the distance, times exp(-rate · t)."""

    start: float
    value: acb  # at the start
    power: acb
    rate: acb
    shift: arb

    def __call__(self, t: acb) -> acb:
        growth = self.power * ((t + self.shift) / (self.start + self.shift)).log()
        return self.value * (growth - self.rate * (t - self.start)).exp()

    def integral_from(self, t: float) -> acb:
        exponent = (self.rate * (t + self.shift)).mid()
        return self(acb(t)) * (t + self.shift) * exponent.exp() * exponent.expint(-self.power.mid())


@dataclass(frozen=True, slots=True)
class Reach:
    """The density is integrated up to `stop`. Beyond, it is negligible or else follows `law`."""

    stop: float
    remainder: acb
    law: PowerLaw | None = None


Probes = list[tuple[float, acb]]


def probe(end: End, bits: int) -> Probes:
    """The density, times 1 + t, along the ladder, until it has plainly died out or cannot be computed."""
    probes: Probes = []
    largest, failures = arb(0), 0
    # On a long piece, what lies within a unit of its end is still to come at t = 20.
    enough = 800 if end.infinite else 20 + float(abs(end.width).max(1).log().mid())
    for t in LADDER:
        try:
            value = end.density(acb(t)) * (1 + t)
        except Unresolved:
            value = NAN
        if not value.is_finite():
            failures += t > 5
            if failures > 1:
                break
            continue
        size = value.abs_upper()
        falling = len(probes) > 0 and size <= probes[-1][1].abs_upper()
        probes.append((t, value))
        if value.rel_accuracy_bits() > 4 or t < 5:
            largest = max(largest, size)
        if t >= enough and falling and size <= largest * arb(2) ** (-bits - 30) and (largest > 0 or t > 500):
            break
        if t > 1200 and value.rel_accuracy_bits() < 4:
            break
    return probes


def magnitude(probes: Probes) -> arb:
    """About the integral of the absolute value. Rounding noise counts only where it is all there is."""
    sizes = [value.abs_upper() / (1 + t) for t, value in probes if t < 5 or value.rel_accuracy_bits() > 4]
    return max(sizes, default=arb(0))


def hidden_peaks(end: End, probes: Probes) -> Iterator[arb]:
    """Where the density is largest, wherever a probe towers over its neighbours."""
    for (low, before), (t, value), (high, after) in zip(probes, probes[1:], probes[2:], strict=False):
        size, beside = value.abs_lower(), (before.abs_upper(), after.abs_upper())
        if t < 1000 and max(beside) < 2.0**-12 * size:
            yield end.x(summit(lambda t: abs(end.density(acb(t)).mid()), low, high)).mid()


def reach(end: End, probes: Probes, tolerance: arb, bits: int, final: bool) -> Reach:
    """Raises Undefined if the integral diverges at this end. `final`: no more precision is to come."""
    sharp = [(t, value) for t, value in probes if value.rel_accuracy_bits() > 20]
    rising = len(sharp) > 2 and sharp[-1][0] > 30 and abs(sharp[-1][1]) > 0.999 * abs(sharp[-2][1])
    last_seen = max((t for t, value in probes if value.abs_lower() > tolerance), default=-1.0)
    if not rising:
        for t, value in probes:
            if last_seen < t < 2 ** (ctx.prec - 50) and value.abs_upper() <= tolerance:
                return Reach(t, around(acb(0), tolerance))
    farthest = [(t, value) for t, value in sharp if t >= 2.0**200 and value.rel_accuracy_bits() > 400][:3]
    if final and len(farthest) == 3:
        return _logarithmic(end, farthest)
    needed = max(bits // 2 + 30, ctx.prec // 3)
    usable = [t for t, value in probes if 20 < t < 1e5 and value.rel_accuracy_bits() > needed]
    if usable:
        early, late = _fit(end, 0.8 * usable[-1]), _fit(end, usable[-1])
        if late.rate.real > 0 and early.rate.real > 0 and abs(late.rate - early.rate) < abs(late.rate) / 10:
            remainder, other = late.integral_from(late.start), early.integral_from(late.start)
            remainder = around(remainder, 100 * abs(remainder - other))
            if remainder.rel_accuracy_bits() > 16 and (final or remainder.rad() < 2**12 * tolerance):
                return Reach(late.start, remainder, late)
        elif final and late.start > 100 and _does_not_decay(early, late):
            raise _divergence(end, [value for _, value in sharp[-3:]])
    raise NeedsPrecision("the integrand's behaviour at an end of its range could not be measured")


def _logarithmic(end: End, probes: Probes) -> Reach:
    """A density that is still there so far out either grows, or is a power of t."""
    values = [value for _, value in probes]
    if abs(values[2] / values[1]) > (1 - arb(2) ** -280 if _sign(values) else 1000):
        raise _divergence(end, values)
    start, value = probes[0][0], values[0] / (1 + probes[0][0])
    powers = [(b / a).log() / (arb(v) / u).log() - 1 for (u, a), (v, b) in pairwise(probes)]
    remainder, other = (-value * start / (power + 1) for power in powers)
    if not (powers[1].real < -1 and abs(remainder - other) < abs(remainder) * 2.0**-60):
        raise Unresolved("the integral converges too slowly, if at all")
    law = PowerLaw(start, value, powers[0], acb(0), arb(0))
    return Reach(start, around(remainder, 100 * abs(remainder - other)), law)


def _fit(end: End, t: float) -> PowerLaw:
    step = arb(2) ** -8
    a, b, c = (end.density(acb(t - k * step)) for k in (2, 1, 0))
    shift = arb(0) if end.infinite else max(-abs(end.width).log().mid(), arb(-t / 2))
    logs = [(t + shift - k * step).log() for k in (2, 1, 0)]
    first, second = (b / a).log(), (c / b).log()
    power = (second - first) / (logs[2] - 2 * logs[1] + logs[0])
    return PowerLaw(t, c, power, (power * (logs[2] - logs[1]) - second) / step, shift)


def _does_not_decay(early: PowerLaw, late: PowerLaw) -> bool:
    if early.rate.real < 0 and late.rate.real < 0.95 * early.rate.real:
        return bool(abs(late.value) > abs(early.value))
    tiny = arb(2) ** -(ctx.prec // 5)
    level = all(abs(law.rate.real) < tiny for law in (early, late))
    return level and bool(late.power.real > (-1 if is_real(late.value) else 0) - 2**20 * tiny)


def _sign(values: list[acb]) -> int:
    signs = set(map(sign_of, values))
    return signs.pop() if len(signs) == 1 else 0


def _divergence(end: End, values: list[acb]) -> Undefined:
    where = ("oo" if end.width > 0 else "-oo") if end.infinite else f"{float(end.point):.6g}"
    return Undefined(f"the integral diverges at {where}", _sign(values))
