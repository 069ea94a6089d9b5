"""Where a real function of the variable vanishes on an interval."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from flint import arb, ctx

from stepcheck.numeric.value import Unresolved

Real = Callable[[arb], arb]
MAX_CELLS = 20_000
FAR = arb(2) ** 100
RESOLUTION = 2.0**-16  # roots closer than this share of their size are told apart only in pairs


def search(g: Real, low: arb, high: arb, thorough: bool) -> list[arb]:
    """The zeros of `g`, and its near misses, by discarding cells on which it is not zero.

    A cell is also discarded if `g` keeps its sign and direction at several points of it. If `thorough`, that
    happens only far out, where balls grow too fast to exclude anything.
    """
    bounded = high - low < 1e6
    low, high = (low.upper() if low.is_finite() else -FAR), (high.lower() if high.is_finite() else FAR)
    scale = min(high - low, arb(1)).mid()
    cells = [(low, high, 0)]
    suspects: list[tuple[arb, arb]] = []
    for _ in range(MAX_CELLS if thorough else MAX_CELLS // 10):
        if not cells:
            break
        a, b, depth = cells.pop()
        enclosure = g(a.union(b))
        if enclosure.is_zero() or not enclosure.contains(0):
            continue
        near = min(abs(a), abs(b)) if a * b > 0 else arb(0)
        if (near > 200 and not bounded if thorough else depth >= 2 and a * b >= 0) and _keeps_away(g, a, b):
            continue
        if b - a < RESOLUTION * (scale if near < 1e6 or bounded else near / 1e6):
            if suspects and suspects[-1][1] == a:
                a = suspects.pop()[0]
            suspects.append((a, b))
            continue
        middle = _middle(a, b)
        cells += [(middle, b, depth + 1), (a, middle, depth + 1)]
    else:
        if thorough:
            raise Unresolved("the integrand has too many kinks or jumps to locate")
    return [root for a, b in suspects for root in _within(g, a, b)]


def summit(height: Callable[[Any], arb], low: Any, high: Any) -> Any:
    """Where a function with one peak between `low` and `high` has it, to about 50 bits."""
    for _ in range(60):
        left, right = low + (high - low) * 0.45, low + (high - low) * 0.55
        low, high = (left, high) if height(left) < height(right) else (low, right)
    return low


def _middle(a: arb, b: arb) -> arb:
    if a < 0 < b and b - a > 100:
        return arb(2) ** -9 if b > 1 else arb(-1)
    near, far = sorted((abs(a), abs(b)))
    if far > 16 * (near + 1):
        return ((near + 1) * far).sqrt().mid() * (1 if b > abs(a) else -1)
    return (a + (b - a) * 0.4921875).mid()  # off centre, since zeros like round numbers


def _keeps_away(g: Real, a: arb, b: arb) -> bool:
    inset = (b - a) * 2.0**-40
    middle = _middle(a, b)
    inner = (_middle(a, middle), middle, _middle(middle, b))
    values = [g(x.mid()) for x in (a + inset, a + 2 * inset, *inner, b - 2 * inset, b - inset)]
    if not all(value.is_finite() and not value.contains(0) for value in values):
        return min(abs(a), abs(b)) > 200 and not any(v > 0 and w < 0 for v in values for w in values)
    steps = list(pairwise(values))
    one_way = not any(v < w for v, w in steps) or not any(v > w for v, w in steps)
    return one_way and all(v * w > 0 for v, w in steps)


def _within(g: Real, a: arb, b: arb) -> list[arb]:
    inset = (b - a) * arb(2) ** -(ctx.prec // 3)
    a, b = (a + inset).mid(), (b - inset).mid()
    if g(a) * g(b) < 0:
        return [_refined(g, a, b)]

    def slope(x: arb) -> arb:
        return g(x + inset / 2) - g(x - inset / 2)

    if not slope(a) * slope(b) < 0:
        return []
    turn = _refined(slope, a, b)
    if g(turn.mid()) * g(a) < 0 and not g(turn + arb(0, inset * inset)).contains(0):
        return [_refined(g, a, turn.mid()), _refined(g, turn.mid(), b)]
    return [turn + arb(0, inset * inset)]


def _refined(g: Real, a: arb, b: arb) -> arb:
    """Ridders' method, until the sign of `g` can no longer be told."""
    fa, fb = g(a), g(b)
    floor = (abs(a) + abs(b)) * arb(2) ** (4 - ctx.prec)
    for _ in range(ctx.prec):
        x = middle = ((a + b) / 2).mid()
        value = fm = g(middle)
        if not fm.contains(0):
            x = (middle + (middle - a) * fa.mid().sgn() * fm.mid() / (fm * fm - fa * fb).mid().sqrt()).mid()
            x = x if a < x < b else middle
            value = g(x)
        if value.contains(0) or g(x - floor) * g(x + floor) < 0:
            while floor < b - a and not g(x - floor) * g(x + floor) < 0:
                floor *= 16
            return x + arb(0, floor.upper())
        points = sorted([(a, fa), (middle, fm), (x, value), (b, fb)], key=lambda point: point[0])
        (a, fa), (b, fb) = next(pair for pair in pairwise(points) if pair[0][1] * pair[1][1] < 0)
    return a.union(b)
