"""Partial fractions, and the integrals over the whole line that follow from them by residues."""

from math import factorial

from stepcheck.methods.exact.algebra import at, derivative, factors, imaginary_part, parts, solve
from stepcheck.methods.exact.exponentials import exp
from stepcheck.methods.exact.pieces import Piece, pieces
from stepcheck.methods.exact.powers import power, sqrt
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, require


def linear_factors(polynomial: Term, k: Kernel) -> tuple[Term, list[Term]]:
    """c and the shifts in c Π(k + shift)."""
    field, shifts = polynomial.field, []
    for part, count in factors(polynomial.top)[1]:
        if not (c := part.polynomial(k)) or len(c) > 3:
            raise Stuck
        if len(c) == 2:
            shifts += [c[0] / c[1]] * count
        elif len(c) == 3:
            gap = sqrt(c[1] ** 2 - 4 * c[0] * c[2])
            shifts += [(c[1] + gap) / (2 * c[2]), (c[1] - gap) / (2 * c[2])] * count
    scale = polynomial.over(field.product(k.term + shift for shift in shifts))
    if scale.depends_on(k):
        raise Stuck
    return scale, shifts


def partial_fractions(piece: Piece, k: Kernel) -> list[tuple[Term, Term, int]]:
    """The piece without its exponential. Each (c, shift, n) stands for c / (k + shift)**n."""
    field = piece.phase.field
    require(piece.powers and not piece.logs and not piece.erfs)
    require(all(exponent.whole is not None for _, exponent in piece.powers))
    f = piece.polynomial * field.product(power(base, exponent) for base, exponent in piece.powers)
    shifts = linear_factors(f.bottom, k)[1]
    poles = [(shift, sum(map(shift.same, shifts[: i + 1]))) for i, shift in enumerate(shifts)]
    columns = [field.one.over((k.term + shift) ** order) for shift, order in poles]
    if all(order == 1 for _, order in poles):
        slope = derivative(f.bottom, k)
        weights = [at(f.top, k, -shift) / at(slope, k, -shift) for shift, _ in poles]
    else:
        weights = [field.checked(weight) for weight in solve(columns, f, lambda kernel: kernel is k) or ()]
    require(field.sum(weight * column for weight, column in zip(weights, columns, strict=False)).same(f))
    return [(c, *pole) for c, pole in zip(weights, poles, strict=True) if not c.is_zero]


def by_residues(f: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    """Rational functions times exp(i ω t), over the whole line or, if even, over half of it."""
    field = f.field
    require(not high and (not low or low.is_zero) and f.bottom.depends_on(t))
    if low:
        u = field.variable(None, None)
        whole = at(f, t, u.term)
        require(at(f, t, -u.term).same(whole))
        return by_residues(whole, u, None, None) / 2
    total = field.zero
    for piece in pieces(f, t):
        if not (phase := piece.phase.polynomial(t)) or len(phase) > 2:
            raise Stuck
        rate, fractions = field.sum(phase[1:]), partial_fractions(piece, t)
        growth, frequency = parts(rate)
        require(growth.is_zero)
        if rate.is_zero:
            require(field.sum(c for c, _, n in fractions if n == 1).is_zero)  # it falls faster than 1/t
        side = field.require_sign(frequency) or 1
        for c, shift, n in fractions:
            if field.require_sign(imaginary_part(-shift)) == side:
                total += c * rate ** (n - 1) * exp(phase[0] - rate * shift) * side / factorial(n - 1)
    field.note("residues")
    return 2 * field.pi * field.i * total
