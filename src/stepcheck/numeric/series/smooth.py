"""Sums of a smooth function over any range, as an integral with Gregory's end corrections.

This is the Euler-Maclaurin formula with differences for derivatives. The integral is taken over
log(1 + log(x / start)), in which even a tail like 1/(x log² x) falls off exponentially.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from flint import acb, acb_mat, arb, arb_mat, arb_poly, ctx, fmpq

from stepcheck.numeric.numbers import widened
from stepcheck.numeric.series.sequence import Sequence, largest, size, two_to
from stepcheck.numeric.value import Unresolved

MOST_PANELS = 160
FARTHEST = 1024  # x = start * exp(exp(1024))
STEEP = 12  # bits between neighbouring nodes, beyond which a peak may hide between them


def tail(terms: Sequence, start: int, end: int | None, bits: int, floor: float, variant: int = 0) -> acb:
    """The sum from `start` > 0 onward; with `end`, that sum less the integral from `end` onward.

    Variant 1 adds more terms one by one and has other nodes, so that it shares no error with variant 0.
    """
    joint = start + (1 + variant) * (bits // 2 + 8)
    with ctx.workprec(bits + 32):
        head = [terms.sharp(n, bits + 8, floor - 16) for n in range(start, joint)]
        floor = max(floor, size(largest(head)) - bits)
        if size(head[-1]) > size(head[0]) + bits // 8:
            floor = max(floor, _summit(terms, joint, end) - bits)
        correction = end_correction(terms, joint, bits, floor)
        degree = 2 * (bits // 8) + 6 * variant + 4
        return sum(head, correction) + _integral(terms, joint, end, bits, floor, degree)


def _summit(terms: Sequence, start: int, end: int | None) -> float:
    """At most the size of the largest term, for terms that rise steeply at first."""
    top = -math.inf
    for doublings in range(1, 256):
        if end is not None and start << doublings > end:
            break
        if not top < (height := size(terms.probe(start << doublings, 8))) < math.inf:
            break
        top = height
    return top


def end_correction(terms: Sequence, start: int, bits: int, floor: float) -> acb:
    """The sum from `start` onward, less the integral from there."""
    most = bits // 2 + 16
    with ctx.workprec(bits + most + 32):
        diagonal: list[acb] = []
        total, interpolated, weight, steps = acb(0), acb(0), fmpq(1), []
        for order in range(most):
            latest = [terms.sharp(start + order, bits + most + 8, floor - most - 8)]
            for earlier in diagonal:
                latest.append(latest[-1] - earlier)
            diagonal = latest
            steps.append(diagonal[-1])
            total += steps[-1] * _gregory(-(-most // 64) * 64)[order + 1]
            interpolated += steps[-1] * weight
            weight *= (fmpq(3, 8) - order) / (order + 1)
            if order > 2 and size(error := largest(steps[-3:])) < floor + 4:
                break
        else:
            raise Unresolved("the terms are not smooth enough for the Euler-Maclaurin formula")
        # cos(2 pi n) is smooth on the integers, but its integral says nothing of its sum.
        if size(terms.sharp(start + arb(0.375), bits + 8, floor - 8) - interpolated) > floor + 12:
            raise Unresolved("the terms oscillate between the integers")
        return widened(total, error)


@cache
def _gregory(count: int) -> list[arb]:
    """The coefficients of x / log(1 + x), by Newton's iteration: FLINT's own series have a global cap."""
    inverse, length = arb_poly([1]), 1
    with ctx.workprec(4 * count + 256):
        series = arb_poly([arb((-1) ** k) / (k + 1) for k in range(count + 1)])
        while length <= count:
            length *= 2
            inverse = (inverse * (2 - (series.truncate(length) * inverse).truncate(length))).truncate(length)
    return inverse.coeffs()


def _integral(terms: Sequence, start: int, end: int | None, bits: int, floor: float, degree: int) -> acb:
    """From `start` > 0 to `end` (None: infinity), to `bits` of the integral of |f| or to 2**floor."""

    def integrand(node: _Node, accuracy: int, negligible: float) -> acb:
        x = (start * node.growth).mid()
        return terms.sharp(x, accuracy, negligible - node.size - length) * (x * node.stretch)

    length = start.bit_length()
    with ctx.workprec(-(-(bits + 32) // 32) * 32):
        if end is not None:
            last = (arb(end) / start).log().log1p().mid().fmpq()
            cuts = [cut for cut in _cuts() if cut < last * 4 / 5] + [last]
        else:
            cuts = _reach(lambda v: integrand(_node(arb(v)), 8, floor - 8), bits, floor)
        return _adaptive(lambda node, small: integrand(node, bits + 4, small), cuts, bits, floor, degree)


@dataclass(frozen=True, slots=True)
class _Node:
    growth: arb  # x / start
    stretch: arb  # dx/dv over x
    size: float  # of their product


def _node(v: arb) -> _Node:
    with ctx.workprec(ctx.prec + int(1.5 * float(v))):
        u = v.expm1()
        growth = u.exp()
    return _Node(growth, u + 1, size(growth * (u + 1)))


@lru_cache(maxsize=512)
def _nodes(low: fmpq, high: fmpq, degree: int, precision: int) -> list[_Node]:
    middle, half = (low + high) / 2, (high - low) / 2
    return [_node((middle + half * root).mid()) for root in _rule(degree, precision)[0]]


@cache
def _cuts() -> list[fmpq]:
    return [fmpq(n, 4) for n in (0, 3, 7, 11, 15, 19, 24)] + [
        fmpq(2**j) for j in range(3, FARTHEST.bit_length())
    ]


def _reach(integrand: Callable[[fmpq], acb], bits: int, floor: float) -> list[fmpq]:
    """Cuts up to where the integrand has fallen for good."""
    cuts, sizes = [], [-math.inf]
    for cut in _cuts():
        cuts.append(cut)
        sizes.append(size(integrand(cuts[-1])))
        if sizes[-1] == math.inf:
            break
        if len(cuts) > 1 and sizes[-1] <= sizes[-2] and sizes[-1] < max(floor, max(sizes) - bits) - 12:
            return cuts
    raise Unresolved("the tail of the sum falls off too slowly to be integrated")


@dataclass(frozen=True)
class _Panel:
    low: fmpq
    high: fmpq
    value: acb
    mass: float  # the size of the integral of |f|
    error: float  # a size too

    def __lt__(self, other: "_Panel") -> bool:
        return self.error > other.error


def _adaptive(
    f: Callable[[_Node, float], acb], cuts: list[fmpq], bits: int, floor: float, degree: int
) -> acb:
    panels: list[_Panel] = []
    todo = list(pairwise(cuts))
    while len(panels) < MOST_PANELS:
        for low, high in todo:
            heapq.heappush(panels, panel := _panel(f, low, high, degree, floor - 8))
            floor = max(floor, panel.mass - bits)
        if panels[0].error <= floor:
            break
        worst = heapq.heappop(panels)
        middle = (worst.low + worst.high) / 2
        todo = [(worst.low, middle), (middle, worst.high)]
    else:
        raise Unresolved("the terms are not smooth enough for the Euler-Maclaurin formula")
    return widened(sum((panel.value for panel in panels), acb(0)), two_to(floor + 4))


def _panel(f: Callable[[_Node, float], acb], low: fmpq, high: fmpq, degree: int, negligible: float) -> _Panel:
    functionals, half = _rule(degree, ctx.prec)[1], arb((high - low) / 2)
    values = [f(node, negligible) for node in _nodes(low, high, degree, ctx.prec)]
    sizes = [size(value) for value in values]
    top = max(sizes)
    if top == math.inf:
        raise Unresolved("the terms have no value between the integers")
    value, *highest = (functionals * acb_mat(degree, 1, values)).entries()
    if top == -math.inf:
        return _Panel(low, high, value, top, top)
    mass, peak = top + size(half), sizes.index(top)
    # Gauss's rule is exact to twice the degree, so its error is about the square of the last coefficients.
    error = mass + 1.7 * min(0, max(size(coefficient.mid()) for coefficient in highest) - top)
    drop = top - min(sizes[max(0, peak - 1) : peak + 2])
    if STEEP < drop < math.inf and top > negligible - drop:
        error = mass + drop
    return _Panel(low, high, value * half, mass - 4, error)


@cache
def _rule(degree: int, precision: int) -> tuple[list[arb], acb_mat]:
    """Gauss-Legendre nodes, and the rows that give the integral and the last two Legendre coefficients."""
    with ctx.workprec(precision):
        pairs = [arb.legendre_p_root(degree, k, weight=True) for k in range(degree)]
        rows = [[weight for _, weight in pairs]]
        rows += [
            [n * weight * node.legendre_p(n) for node, weight in pairs] for n in (degree - 2, degree - 1)
        ]
        return [node for node, _ in pairs], acb_mat(arb_mat(rows))
