"""Encloses the solution of two autonomous equations y' = F(y), to any precision.

Each step finds a Taylor polynomial p by Newton's iteration, and trusts nothing about it. The defect
p' - F(p) is enclosed term by term, with Cauchy's bound on its tail, and Gronwall's inequality turns it into
an error. F must be analytic while its second argument stays within 3/2 of the real line.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import acb, arb, arb_poly, arb_series, ctx

from stepcheck.errors import ConvergenceError
from stepcheck.models.arithmetic import BALLS, precision

Field = Callable[[Any, Any], tuple[Any, Any]]  # the two rates, and their 2 x 2 Jacobian

MAX_STEPS = 5_000
_REACH = 0.75  # how far p may move from p(0) on the disc of Cauchy's bound
_MARGIN = 0.125  # how much further F is bounded
_SHRINK = 3  # the disc's radius over the step


def enclose_flow(field: Field, start: Sequence[Any], times: Sequence[Fraction]) -> list[tuple[Any, Any]]:
    """Balls for y at each of the positive, rising `times`, from y(0) = `start`."""
    terms = math.ceil(ctx.prec / math.log2(_SHRINK)) + 4
    cap, ctx.cap = ctx.cap, max(ctx.cap, terms + 1)
    try:
        return _march(field, start, times, terms)
    finally:
        ctx.cap = cap


def _march(
    field: Field, state: Sequence[Any], times: Sequence[Fraction], terms: int
) -> list[tuple[Any, Any]]:
    found: list[tuple[Any, Any]] = []
    now, error = Fraction(0), arb(0)
    steps: list[Fraction] = []
    while len(steps) < MAX_STEPS and not _too_slow(steps, times[-1] - now):
        error = (error + state[0].rad() + state[1].rad()).upper()
        polynomials = _taylor(field, [part.mid() for part in state], terms)
        step = min(_radius(polynomials) / _SHRINK, times[-1] - now)
        for _ in range(8):  # where the equations are stiff, the bound needs a shorter step than the series
            if (after := _error_after(field, polynomials, terms, BALLS.number(step), error)).is_finite():
                break
            step /= 2
        else:  # too few bits: the caller tries again with more
            return [(after, after)] * len(times)
        error = after
        while len(found) < len(times) and times[len(found)] <= now + step:
            u, phi = (p(BALLS.number(times[len(found)] - now)) + arb(0, error) for p in polynomials)
            found.append((u, phi))
        if len(found) == len(times):
            return found
        state, now = [p(BALLS.number(step)) for p in polynomials], now + step
        steps.append(step)
    raise ConvergenceError(f"t = {float(times[-1]):g} is more than {MAX_STEPS:,} Taylor steps away")


def _too_slow(steps: Sequence[Fraction], remaining: Fraction) -> bool:
    """Steps that have stopped growing, and would have to be a hundred times as long."""
    return len(steps) > 100 and steps[-1] == steps[-100] and 100 * MAX_STEPS * steps[-1] < remaining


def _cut(series: Any, terms: int) -> Any:
    return arb_series(series, prec=terms)


def _exact(series: Any, terms: int) -> Any:
    return arb_series([c.mid() for c in series.coeffs()], prec=terms)


def _times(matrix: Any, vector: Any) -> list[Any]:
    return [row[0] * vector[0] + row[1] * vector[1] for row in matrix]


def _taylor(field: Field, start: Sequence[Any], terms: int) -> list[Any]:
    """Each pass doubles the number of right terms in y, and in the matrix Y of its variations."""
    lengths = [terms]
    while lengths[-1] > 1:
        lengths.append((lengths[-1] + 1) // 2)
    y = [arb_series([part]) for part in start]
    Y = [[arb_series([int(i == j)]) for j in range(2)] for i in range(2)]
    for length, half in zip(lengths[-2::-1], lengths[:0:-1], strict=True):
        y = [_exact(part, length) for part in y]
        rates, jacobian = field(*y)
        Y = [[_exact(entry, half) for entry in row] for row in Y]
        if half > 1:
            problems = [(_times(jacobian, column), column) for column in zip(*Y, strict=True)]
            fixes = _solve(Y, problems, (half + 1) // 2, half)
            Y = [[Y[i][j] + fixes[j][i] for j in range(2)] for i in range(2)]
        y = [part + fix for part, fix in zip(y, _solve(Y, [(rates, y)], half, length)[0], strict=True)]
    return [arb_poly(_exact(part, terms).coeffs()) for part in y]


def _solve(Y: Any, problems: Sequence[tuple[Any, Any]], right: int, length: int) -> list[list[Any]]:
    """For each (rates, y), the d with d' = A d + rates - y', by variation of constants.

    y has `right` terms right already, so the work is done on the terms from there to `length` alone.
    """
    size = length - right
    (a, b), (c, d) = Y = [[_cut(entry, size) for entry in row] for row in Y]
    scale = (a * d - b * c).inv()
    fixes = []
    for rates, y in problems:
        defect = [
            arb_series((rate - part.derivative()).coeffs()[right - 1 :], prec=size)
            for rate, part in zip(rates, y, strict=True)
        ]
        integrals = [
            arb_series([term.mid() / k for k, term in enumerate((part * scale).coeffs(), right)], prec=size)
            for part in _times(((d, -b), (-c, a)), defect)
        ]
        fixes.append([arb_series([0] * right + fix.coeffs(), prec=length) for fix in _times(Y, integrals)])
    return fixes


def _radius(polynomials: Sequence[Any]) -> Fraction:
    """About the largest radius on which both polynomials stay within _REACH of their start."""
    logs = np.full((2, max(2, *(p.length() for p in polynomials))), -np.inf)
    for row, p in zip(logs, polynomials, strict=True):
        for k, c in enumerate(p.coeffs()):
            mantissa, exponent = c.man_exp()
            row[k] = mantissa.bit_length() + int(exponent) if mantissa else -np.inf
    logs, powers = logs[:, 1:], np.arange(1, logs.shape[1])
    size = min(np.min(-logs / powers), 1000.0)
    while np.exp2(logs + size * powers).sum(axis=1).max() > 0.99 * _REACH:
        size -= 0.125
    return Fraction(2) ** (math.floor(size) - 8) * int(2 ** (size % 1 + 8))


def _majorant(coefficients: Sequence[Any], radius: Any) -> Any:
    return arb_poly([c.abs_upper() for c in coefficients])(radius).upper()


def _error_after(field: Field, polynomials: Sequence[Any], terms: int, step: Any, error: Any) -> Any:
    """A bound on |y - p| throughout a step that began with `error`, or NaN if none is found."""
    series = [arb_series(p.coeffs(), prec=terms) for p in polynomials]
    rates = field(*series)[0]
    defects = [(rate - part.derivative()).coeffs() for rate, part in zip(rates, series, strict=True)]
    few = min(terms, 24 + 5 * int(abs(float(polynomials[1][0]))))  # a small angle loosens Cauchy's bound
    jacobian = field(*(_cut(part, few) for part in series))[1]
    with precision(64):
        inside = all(_majorant([arb(0), *p.coeffs()[1:]], _SHRINK * step) <= _REACH for p in polynomials)
        bound = _bound(field, [p[0] for p in polynomials]) if inside else arb("nan")

        def tail(first: int) -> Any:
            return bound * arb(_SHRINK) ** (1 - first) / (_SHRINK - 1)

        defect = sum(_majorant(part, step) for part in defects) + tail(terms - 1)
        # Within `tube` of p, Cauchy's bound on the second derivatives limits the change in the Jacobian.
        tube = 2**5 * (error + step * defect)
        growth = _logarithmic_norm(jacobian, step) + 2 * tail(few) + 8 * bound * tube / _MARGIN
        error = ((error + step * defect) * (growth.max(0) * step).exp()).upper()
        return error if error < tube and tube < _MARGIN / 2 else arb("nan")


def _logarithmic_norm(jacobian: Any, step: Any) -> Any:
    """A bound on the rate at which nearby solutions part. Decay of a mode lowers it."""
    rows = []
    for i, row in enumerate(jacobian):
        constant, *rest = row[i].coeffs() or [arb(0)]
        rows.append(constant + _majorant([arb(0), *rest], step) + _majorant(row[1 - i].coeffs(), step))
    return rows[0].max(rows[1])


def _bound(field: Field, centre: Sequence[Any]) -> Any:
    """A bound on every rate and derivative within _REACH + _MARGIN of the centre, in the complex plane."""
    width, parts = _REACH + _MARGIN, 4
    shifts = [arb(width * (2 * i + 1 - parts) / parts, width / parts) for i in range(parts)]
    # Wide balls would swallow 1/sin(theta), so phi is covered by tiles. The lower half plane is their mirror.
    u = acb(centre[0] + arb(0, width), arb(0, width))
    total = arb(0)
    for tile in (acb(centre[1] + real, imaginary) for real in shifts for imaginary in shifts[parts // 2 :]):
        rates, (first, second) = field(u, tile)
        total += sum(value.abs_upper() for value in (*rates, *first, *second))
    return total.upper()
