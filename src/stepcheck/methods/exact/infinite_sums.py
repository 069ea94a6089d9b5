"""Infinite sums: by term ratio, by partial fractions, or by telescoping. Each shows its convergence."""

from contextlib import suppress
from itertools import pairwise

from stepcheck.methods.exact.algebra import at, parts, real_part, shifted, squared_modulus
from stepcheck.methods.exact.exponentials import exp
from stepcheck.methods.exact.fractions import linear_factors, partial_fractions
from stepcheck.methods.exact.gammas import alternating_hurwitz, digamma, hurwitz
from stepcheck.methods.exact.hypergeometric import coefficient, hyper
from stepcheck.methods.exact.limits import limit_at
from stepcheck.methods.exact.pieces import Piece, monomials, pieces
from stepcheck.methods.exact.powers import power
from stepcheck.methods.exact.special import polylog, polylog_on_circle
from stepcheck.methods.exact.telescoping import certificate, term_ratio
from stepcheck.methods.exact.terms import HALF, Kernel, Stuck, Term, require


def infinite_sum(f: Term, k: Kernel, low: Term) -> Term:
    field = f.field
    with suppress(Stuck):
        found = pieces(f, k)
        require(len(found) > 1 or all(piece.powers for piece in found))  # one geometric series has a ratio
        value = field.sum(_by_fractions(piece, k, low) for piece in found)
        field.note("partial fractions")
        return value
    with suppress(Stuck):
        value = field.sum(_by_ratio(summand, k, low) for summand in monomials(f, k))
        field.note("term ratio")
        return value
    g = field.sum(certificate([summand], k)[1] for summand in monomials(f, k))
    field.note("telescoping")
    return limit_at(g, k, None, -1) - at(g, k, low)


def _by_ratio(f: Term, k: Kernel, low: Term) -> Term:
    """f is a polynomial times a term of a pFq. A falling power of the index shifts the parameters."""
    field = f.field
    a, b, c = term_ratio(f, k)
    term = field.checked(f.over(c))
    require((b * at(term, k, k.term + 1) - a * term).is_zero)
    (top, upper), (bottom, lower) = linear_factors(a, k), linear_factors(b, k)
    if late := [1 - n for x in lower if (n := (x + low).whole) is not None and -20 < n <= 0]:
        first = field.sum(at(f, k, low + i) for i in range(max(late)))
        later = field.variable(low + max(late), None, integer=True)
        return first + _by_ratio(at(f, k, later.term), later, low + max(late))
    z, upper, lower = top / bottom, [*(x + low for x in upper), field.one], [x + low for x in lower]
    differences, total = [at(c, k, low + j) for j in range(max(c.powers(k)) + 1)], field.zero
    require(len(upper) <= len(lower) + 1)
    if len(upper) > len(lower) and not field.positive(room := 1 - squared_modulus(z)):
        if not field.nonnegative(room):
            field.stuck(room)
        # On the circle the terms fall as k**-(1 + margin).
        margin = real_part(field.sum(lower) - field.sum(upper)) - len(differences) + 1
        if not (z.same(1) and field.positive(margin)):
            field.require_positive(margin + 1)
            field.require_nonzero(1 - z)
    for j in range(len(differences)):
        weight = coefficient(j, upper, lower)
        value = hyper([x + j for x in upper], [x + j for x in lower], z)
        total += differences[0] * weight * z**j * value
        differences = [after - before for before, after in pairwise(differences)]
    return at(term, k, low) * total


def _by_fractions(piece: Piece, k: Kernel, low: Term) -> Term:
    """A polynomial, a proper fraction or a power of a line, times z**k."""
    field = low.field
    phase = piece.phase.polynomial(k)
    if not phase or len(phase) > 2 or piece.logs or piece.erfs:
        raise Stuck
    rate = field.sum(phase[1:])
    if not piece.powers and (polynomial := piece.polynomial.polynomial(k)):
        field.require_positive(-real_part(rate))
        z, (first, *others) = exp(rate), shifted(polynomial, low)
        field.assume_nonzero(1 - z)  # it lies inside the unit circle
        rest = field.sum(c * polylog(field.number(-n), z) for n, c in enumerate(others, 1))
        return exp(phase[0] + rate * low) * (first / (1 - z) + rest)
    fractions = _fractions(piece, k)
    if exp(rate).same(1):
        require(field.sum(c for c, _, s in fractions if s.same(1)).is_zero)  # the harmonic parts cancel
    total = field.sum(c * _lerch(rate, s, shift + low) for c, shift, s in fractions)
    return exp(phase[0] + rate * low) * total


def _fractions(piece: Piece, k: Kernel) -> list[tuple[Term, Term, Term]]:
    """Each (c, shift, s) stands for c / (k + shift)**s."""
    field = piece.phase.field
    if any(exponent.whole is None for _, exponent in piece.powers):
        (base, exponent), *others = piece.powers
        line, coefficients = base.polynomial(k), piece.polynomial.polynomial(k)
        if others or not line or len(line) != 2 or not coefficients:
            raise Stuck
        field.require_positive(line[1])
        shift, scale = line[0] / line[1], power(line[1], exponent)
        terms = enumerate(shifted(coefficients, -shift))
        return [(c * scale, shift, -exponent - n) for n, c in terms if not c.is_zero]
    return [(c, shift, field.number(n)) for c, shift, n in partial_fractions(piece, k)]


def _lerch(rate: Term, s: Term, a: Term) -> Term:
    """The sum over n >= 0 of exp(rate n) / (n + a)**s. Of the harmonic series, the part that is finite."""
    field, z = s.field, exp(rate)
    if z.same(1):
        if s.same(1):
            return -digamma(a)
        field.require_positive(real_part(s) - 1)
        return hurwitz(s, a)
    if z.same(-1):
        field.require_positive(real_part(s))
        return alternating_hurwitz(s, a)
    value = a.rational
    if value is None or value.q > 2 or not 0 < value < 20:
        raise Stuck
    if value > 1:
        return (_lerch(rate, s, a - 1) - power(a - 1, -s)) / z
    if value == HALF:
        odd = _polylog(s, rate / 2) - _polylog(s, rate) * power(field.number(2), -s)
        return odd * power(field.number(2), s) / exp(rate / 2)
    return _polylog(s, rate) / z


def _polylog(s: Term, rate: Term) -> Term:
    field = s.field
    real, imaginary = parts(rate)
    if real.is_zero and s.whole is not None and 0 < s.whole < 30:
        return polylog_on_circle(s.whole, imaginary)
    z = exp(rate)
    if not field.positive(1 - squared_modulus(z)):
        field.stuck(real)
    return polylog(s, z)
