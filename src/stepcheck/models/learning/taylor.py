"""Taylor-series integration of two coupled equations, to any precision.

The coefficients of a step come from Newton's iteration on power series (Brent and Kung), which doubles their
number each time and leaves the arithmetic to FLINT.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from flint import arb, arb_poly, arb_series, ctx
from numpy.typing import NDArray

from stepcheck.errors import ConvergenceError

MAX_STEPS = 20_000
GUARD_BITS = 40

Pair = tuple[Any, Any]
Rates = Callable[[Any, Any], Pair]


def integrate(rates: Rates, sizes: Rates, state: Pair, times: Sequence[Any]) -> Iterator[Pair]:
    """The state at increasing `times`, with GUARD_BITS fewer than Arb's precision kept in each step.

    `sizes(*state)` gives the magnitude against which each component's error is measured.
    """
    bits = ctx.prec - GUARD_BITS
    order = max(32, bits // 2)
    now, pending = arb(0), list(times)[::-1]
    for _ in range(MAX_STEPS):
        scales = [size.mid() for size in sizes(*state)]
        series = _coefficients(rates, [value.mid() for value in state], scales, order)
        step = _step(series, scales, order, bits)
        first, second = map(arb_poly, series)
        while pending and not (offset := (pending[-1] - now).mid()) > step:
            pending.pop()
            yield first(offset).mid(), second(offset).mid()
        if not pending:
            return
        state, now = (first(step), second(step)), (now + step).mid()
    raise ConvergenceError(f"the integration reached only t = {float(now):.3g} in {MAX_STEPS} steps")


def _step(series: list[list[Any]], scales: list[Any], order: int, bits: int) -> Any:
    """The longest step at which the last few terms are below the tolerance."""
    logs = [
        (float((scale / abs(terms[k])).log()) - bits * math.log(2)) / k
        for terms, scale in zip(series, scales, strict=True)
        for k in range(order - 4, len(terms))
        if not terms[k].is_zero()
    ]
    if not all(map(math.isfinite, logs)):
        raise ConvergenceError("the integration ran into a singularity")
    return (0.95 * arb(min(logs, default=100.0)).exp()).mid()


def _coefficients(rates: Rates, state: list[Any], scales: list[Any], order: int) -> list[list[Any]]:
    lengths = [order]
    while lengths[-1] > 1:
        lengths.append((lengths[-1] + 1) // 2)
    nudges = [scale * arb(2) ** (-ctx.prec // 2) for scale in scales]
    before, ctx.cap = ctx.cap, order + 1
    try:
        y = _matrix([[arb_series([value])] for value in state])
        flow = _matrix([[arb_series([int(row == column)]) for column in (0, 1)] for row in (0, 1)])
        for known, wanted in zip(lengths[:0:-1], lengths[-2::-1], strict=True):
            y = _cut(y, wanted)
            slope = _matrix([[rate] for rate in rates(*y[:, 0])])
            if known > 1:
                # The fundamental matrix of the linearised equations needs half the terms and half the digits.
                u, v = _cut(y, known)[:, 0]
                beside = _matrix([rates(u + nudges[0], v), rates(u, v + nudges[1])]).T
                jacobian = (beside - slope) * np.array([1 / nudge for nudge in nudges], dtype=object)
                flow = _cut(flow, known)
                flow = _cut(_corrected(flow, jacobian @ flow, flow, _inverse(flow)), known)
            y = _corrected(y, slope, _cut(flow, wanted), _cut(_inverse(_cut(flow, known)), wanted))
        return [[term.mid() for term in series.coeffs()] for series in y[:, 0]]
    finally:
        ctx.cap = before


def _corrected(y: NDArray[Any], slope: NDArray[Any], flow: NDArray[Any], inverse: NDArray[Any]) -> NDArray[Any]:
    """One Newton step towards y' = slope, by variation of constants."""
    return y + flow @ _each(arb_series.integral, inverse @ (slope - _each(arb_series.derivative, y)))


def _inverse(matrix: NDArray[Any]) -> NDArray[Any]:
    (a, b), (c, d) = matrix
    factor = 1 / (a * d - b * c)
    return _matrix([[d * factor, -b * factor], [-c * factor, a * factor]])


def _cut(matrix: NDArray[Any], length: int) -> NDArray[Any]:
    """Cut or padded to `length` terms, without the error radii, which Newton's iteration has no use for."""
    return _each(lambda series: arb_series([term.mid() for term in series.coeffs()[:length]], prec=length), matrix)


def _each(function: Callable[[Any], Any], matrix: NDArray[Any]) -> NDArray[Any]:
    return _matrix([[function(entry) for entry in row] for row in matrix])


def _matrix(rows: Sequence[Sequence[Any]]) -> NDArray[Any]:
    return np.fromiter((entry for row in rows for entry in row), object).reshape(len(rows), -1)
