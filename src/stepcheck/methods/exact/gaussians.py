"""Integrals of a polynomial times exp(quadratic) times error functions of lines, by parts."""

from stepcheck.methods.exact.algebra import at, real_part
from stepcheck.methods.exact.angles import asin, atan
from stepcheck.methods.exact.exponentials import exp
from stepcheck.methods.exact.pieces import Piece
from stepcheck.methods.exact.powers import sqrt
from stepcheck.methods.exact.special import any_square_root, erf
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, require


def by_parts(piece: Piece, t: Kernel, low: Term | None, high: Term | None) -> Term:
    """With P = R' + R Q' + c, the integral of P exp(Q) E is [R exp(Q) E] - ∫ R exp(Q) E' + c ∫ exp(Q) E."""
    field = piece.phase.field
    remainder, phase = piece.polynomial.polynomial(t), piece.phase.polynomial(t)
    lines = [line for x in piece.erfs if (line := x.polynomial(t)) and len(line) == 2 and x.is_real]
    require(not piece.powers and not piece.logs and len(lines) == len(piece.erfs))
    if not remainder or not phase or len(phase) > 3:
        raise Stuck
    for end, direction in ((low, -1), (high, 1)):
        if end is None:
            if len(phase) == 1:
                raise Stuck
            field.require_positive(-real_part(phase[-1]) * (1 if len(phase) == 3 else direction))
    rest = field.sum(c * t.term ** (n + 1) / (n + 1) for n, c in enumerate(remainder) if len(phase) == 1)
    drop = len(phase) - 2  # the degree of Q'
    for n in reversed(range(len(remainder) - drop)) if drop >= 0 else ():
        c = remainder[n + drop] / (phase[-1] * (drop + 1))
        rest += c * t.term**n
        if drop:
            remainder[n] -= c * phase[1]
        if n:
            remainder[n - 1] -= c * n
    total = field.zero
    if not rest.is_zero:
        for end, direction in ((low, -1), (high, 1)):
            if end is not None:
                erfs = field.product(erf(at(x, t, end)) for x in piece.erfs)
                total += at(rest, t, end) * exp(at(piece.phase, t, end)) * erfs * direction
        for index, x in enumerate(piece.erfs):
            others = piece.erfs[:index] + piece.erfs[index + 1 :]
            weight = rest * lines[index][1] * 2 / sqrt(field.pi)
            total -= by_parts(Piece(weight, piece.phase - x**2, erfs=others), t, low, high)
    if drop == 1 and not remainder[0].is_zero:
        field.note("Gaussian integral")
        total += remainder[0] * _bell(phase, lines, low, high)
    return total


def _bell(phase: list[Term], lines: list[list[Term]], low: Term | None, high: Term | None) -> Term:
    """The integral of exp(quadratic) times at most two error functions."""
    field, stiffness = phase[0].field, -phase[2]
    mean, k = phase[1] / (2 * stiffness), (any_square_root if low and high and not lines else sqrt)(stiffness)
    mass = sqrt(field.pi) / k * exp(phase[0] + stiffness * mean**2)
    if not lines:
        upper, lower = (
            erf(k * (end - mean)) if end else field.number(far) for end, far in ((high, 1), (low, -1))
        )
        return mass * (upper - lower) / 2
    field.require_positive(stiffness)
    centres, slopes = [b + a * mean for b, a in lines], [a for _, a in lines]
    spreads = [stiffness + a**2 for a in slopes]
    whole = low is None and high is None
    if whole and len(lines) == 1:
        return mass * erf(centres[0] * k / sqrt(spreads[0]))
    finite = [end for end in (low, high) if end]
    require(len(finite) < 2 and all(c.is_zero for c in centres) and all(end.same(mean) for end in finite))
    if len(lines) == 1:
        return mass / field.pi * atan(slopes[0] / k) * (1 if high is None else -1)
    require(len(lines) <= 2)
    return mass / field.pi * asin(slopes[0] * slopes[1] / sqrt(spreads[0] * spreads[1])) * (2 if whole else 1)
