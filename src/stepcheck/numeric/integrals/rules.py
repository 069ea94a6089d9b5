"""Quadrature rules. Each gives None if it does not reach the tolerance."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from math import asinh

from flint import acb, arb, ctx

from stepcheck.budget import OutOfTime
from stepcheck.numeric.curves import Function
from stepcheck.numeric.numbers import around, is_real, widened
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Unresolved

Density = Callable[[acb], acb]
MAX_LEVEL = 10
MAX_PANELS = 600


def enclosed(f: Function, low: arb, high: arb, tolerance: arb, bits: int, evaluations: int) -> acb | None:
    """Arb's Gauss-Legendre rule with proven bounds. It cannot miss a peak."""
    raised: list[BaseException] = []

    def watched(z: acb, analytic: bool) -> acb:
        try:
            return acb(0) if raised else f(z, analytic)
        except BaseException as error:  # it cannot pass through Arb, which zeros bring to a quick end
            raised.append(error)
            return acb(0)

    relative = arb(2) ** -bits
    try:
        value = acb.integral(watched, low, high, rel_tol=relative, abs_tol=tolerance, eval_limit=evaluations)
    except SystemError:  # an interruption that fell just outside the `try` above
        raise OutOfTime from None
    if raised and not isinstance(raised[0], Unresolved):
        raise raised[0]
    if raised:
        return None
    if not value.is_finite() or not value.rad() <= 2**16 * (tolerance + relative * abs(value)).upper():
        return None
    return value


def gauss(f: Density, low: arb, high: arb, tolerance: arb, bits: int) -> acb | None:
    """Gauss-Legendre rules of rising order, each with half as many digits again as the last."""
    before = None
    for share in (0.2, 0.32, 0.5, 0.8, 1.25):
        value = _panel(f, low, high, int(share * bits) + 4)
        if not _is_sharp(value, tolerance, bits):
            return None
        allowed = (tolerance + abs(value) * arb(2) ** -bits).upper()
        if before is not None and abs(value.mid() - before.mid()) <= allowed * 2 ** (bits // 6):
            return widened(value, 2**6 * allowed)
        before = value
    return None


def _panel(f: Density, a: arb, b: arb, count: int) -> acb:
    middle, half = acb((a + b) / 2), acb((b - a) / 2)
    total = acb(0)
    for x, weight in _legendre(count, ctx.prec):
        total += f(middle + half * x) * weight
    return total * half


def double_exponential(
    density: Density, left: float, right: float, tolerance: arb, bits: int, scope: Scope
) -> acb | None:
    """The trapezoid rule in u, where s = 2 sinh(u) runs from -left to right."""
    first, last = -asinh(left / 2), asinh(right / 2)
    total, mass, estimates = acb(0), arb(0), []
    for level in range(1, MAX_LEVEL + 1):
        scope.check_time()
        count = 2**level
        for k in range(int(first * count), int(last * count) + 1):
            if k % 2 or level == 1:
                s, weight = _node(k, count, ctx.prec)
                term = density(s) * weight
                total += term
                mass += abs(term)
        if not _is_sharp(total, tolerance * count + mass * arb(2) ** -bits, bits):
            return None
        estimates.append(total / count)
        if level >= 3:
            size = (mass / count).upper()
            change, before = (abs(estimates[i].mid() - estimates[i - 1].mid()).upper() for i in (-1, -2))
            allowed = tolerance + size * arb(2) ** -bits + estimates[-1].rad()
            # The digits nearly double at each level. One and a half times is assumed, once that is seen.
            doubling = size > 0 and change / size < 2.0**-40 and (change / size) ** 2 < (before / size) ** 3
            error = change * (change / size).sqrt() if doubling else change
            settled = error <= 2**8 * allowed and (doubling or before <= 2**40 * allowed)
            if settled and size * 2**20 >= tolerance:
                return around(estimates[-1], error + allowed, is_real(total))
            if max(size, change) <= tolerance:
                return around(estimates[-1], 2 * tolerance, is_real(total))
    return None


@lru_cache(maxsize=1 << 15)
def _node(k: int, count: int, bits: int) -> tuple[acb, arb]:
    sinh, cosh = (arb(k) / count).sinh_cosh()
    return acb(2 * sinh), 2 * cosh


def adaptive_gauss(density: Density, cuts: list[arb], tolerance: arb, bits: int, scope: Scope) -> acb | None:
    """Gauss-Legendre panels, halved until a panel agrees with the sum of its halves."""

    def panel(a: arb, b: arb) -> acb:
        return _panel(density, a, b, bits // 5 + 4)

    work = [(a, b, panel(a, b)) for a, b in pairwise(cuts)]
    total = acb(0)
    for _ in range(MAX_PANELS):
        if not work:
            return total
        scope.check_time()
        a, b, whole = work.pop()
        middle = (a + b) / 2
        left, right = panel(a, middle), panel(middle, b)
        both = left + right
        if not _is_sharp(both, tolerance, bits):
            return None
        change = abs(both.mid() - whole.mid())
        if change <= 2**8 * (tolerance + abs(both) * arb(2) ** -bits + both.rad()).upper():
            total += widened(both, change)
        else:
            work += [(a, middle, left), (middle, b, right)]
    return None


def _is_sharp(value: acb, tolerance: arb, bits: int) -> bool:
    """Rounding that takes half the digits is no excuse for two estimates to differ: a pole does the same."""
    allowed = (tolerance + abs(value) * arb(2) ** -bits).upper()
    return value.is_finite() and value.rad() <= allowed * 2 ** (bits // 2)


@lru_cache(maxsize=256)
def _legendre(count: int, bits: int) -> list[tuple[acb, ...]]:
    half = [tuple(map(acb, arb.legendre_p_root(count, k, weight=True))) for k in range((count + 1) // 2)]
    return half + [(-x, weight) for x, weight in half[: count // 2]]
