"""Integrals from 0 of Gamma, Beta and zeta type, each under its conditions of convergence."""

from dataclasses import replace
from functools import partial

from stepcheck.methods.exact.algebra import at, derivative, factors, near, real_part
from stepcheck.methods.exact.exponentials import exp
from stepcheck.methods.exact.gammas import alternating_hurwitz, beta, gamma, hurwitz
from stepcheck.methods.exact.hypergeometric import hyper
from stepcheck.methods.exact.limits import large, limit, limit_at
from stepcheck.methods.exact.pieces import Piece, pieces, varying
from stepcheck.methods.exact.powers import power, sqrt
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, require

Power = tuple[Term, Term]  # a base and its exponent


class _DivergesAtZero(Stuck):
    """This piece is not shown to converge at 0, though a sum of pieces may."""


def from_zero(f: Term, t: Kernel, end: Term | None) -> Term:
    field, found = f.field, pieces(f, t)
    try:
        total = field.sum(_with_logs(piece, t, end, False) for piece in found)
    except _DivergesAtZero:
        if end is not None:
            raise
        # The Mellin transform of f is analytic at 1, and is the sum of the pieces' continued transforms.
        limit_at(f * sqrt(t.term), t, field.zero, 1)
        w = large(field)
        shifted = (piece.times_power(t.term, 1 / w.term) for piece in found)
        total = limit(field.sum(_with_logs(piece, t, None, True) for piece in shifted), w)
    field.note("Gamma or Beta integral")
    return total


def _with_logs(piece: Piece, t: Kernel, end: Term | None, continued: bool) -> Term:
    """A logarithm is the derivative of a power in its exponent."""
    field = t.term.field
    if piece.erfs:
        raise Stuck
    if piece.logs:
        base, exponent = piece.logs[0], near(field.zero)
        others = tuple(other for other in piece.logs if not other.same(base))
        value = _with_logs(replace(piece, logs=others).times_power(base, exponent.term), t, end, continued)
        for _ in range(len(piece.logs) - len(others)):
            value = derivative(value, exponent)
        return at(value, exponent, field.zero)
    for part, count in factors(piece.polynomial)[1]:
        for base, _ in piece.powers:
            if count > 0 and part.depends_on(t) and not base.over(part).depends_on(t):
                piece = replace(piece, polynomial=piece.polynomial.over(base**count))
                piece = piece.times_power(base, field.number(count))
    s = field.sum(e for base, e in piece.powers if base.same(t.term))
    rest = [(base, e) for base, e in piece.powers if not base.same(t.term)]
    for second in [None, *rest] if len(rest) > 1 or end else [None]:
        remaining = [factor for factor in rest if factor is not second]
        try:
            coefficients, first = _grouped(piece.polynomial, remaining, t)
            transform = partial(_transform, piece.phase, first, second, t, end, continued)
            return field.sum(c * transform(s + n + 1) for n, c in enumerate(coefficients) if not c.is_zero)
        except _DivergesAtZero:
            raise
        except Stuck:
            continue
    raise Stuck


def _grouped(polynomial: Term, powers: list[Power], t: Kernel) -> tuple[list[Term], Power]:
    """Powers whose exponents differ by integers, as a polynomial's coefficients and one power."""
    field = polynomial.field
    gaps = [gap for _, e in powers if (gap := (e - powers[0][1]).whole) is not None]
    require(len(gaps) == len(powers) and all(field.positive(base) for base, _ in powers))
    least = min(gaps, default=0)
    spare = field.product(base ** (gap - least) for (base, _), gap in zip(powers, gaps, strict=True))
    base, exponent = field.product(b for b, _ in powers), powers[0][1] + least if powers else field.zero
    if not base.depends_on(t):  # conjugate roots may multiply to a constant
        spare, base, exponent = spare * power(base, exponent), field.one, field.zero
    if not (coefficients := (polynomial * spare).polynomial(t)):
        raise Stuck
    return coefficients, (base, exponent)


def _transform(
    phase: Term, first: Power, second: Power | None, t: Kernel, end: Term | None, continued: bool, a: Term
) -> Term:
    """The integral of t**(a - 1) exp(phase) times the powers."""
    base, q = first
    if second or (end and phase.depends_on(t)):
        return _hypergeometric_type(a, phase, first, second, t, end)
    if end is None and any(k.head.name == "exp" and k.args[0].polynomial(t) for k in varying(base, t)):
        return _zeta_type(a, phase, base, q, t, continued)
    if not phase.depends_on(t):
        return exp(phase) * _beta_type(a, base, q, t, end, continued)
    if base.depends_on(t):
        raise Stuck
    return _gamma_type(a, phase, t, continued)


def _hypergeometric_type(
    a: Term, phase: Term, first: Power, second: Power | None, t: Kernel, end: Term | None
) -> Term:
    """A Beta integral with one more power, which is Euler's, or with an exponential, which is Kummer's."""
    field = a.field
    require(not second or (not phase.depends_on(t) and field.positive(second[0])))
    constant, factor, p = _binomial(second[0] if second else phase, t)
    alpha, slope, own = _binomial(first[0], t) if first[0].depends_on(t) else (field.one, field.zero, p)
    require(own.same(p) and field.positive(p) and (not second or field.positive(constant)))
    scale = exp(phase) * power(constant, second[1]) if second else exp(constant)
    if end:
        plain, c = _beta_type(a, *first, t, end, False), [a / p + first[1] + 1]
        z = factor * power(end, p)
        if not second:
            return scale * plain * hyper([a / p], c, z)
        field.require_positive(constant + z)
        return scale * plain * hyper([-second[1], a / p], c, -z / constant)
    if not second or not field.positive(factor):
        raise Stuck
    total = first[1] + second[1]
    plain = _beta_type(a, first[0], total, t, None, False) / power(alpha, second[1])
    return scale * plain * hyper([-second[1], a / p], [-total], 1 - factor * alpha / (constant * slope))


def _binomial(x: Term, t: Kernel) -> tuple[Term, Term, Term]:
    """α, β and p in x = α + β t**p."""
    field = x.field
    scaled = t.term * derivative(x, t)
    p = (t.term * derivative(scaled, t)).over(scaled)
    require(p.is_real and not p.depends_on(t))
    field.require_sign(field.checked(p))
    alpha = x - scaled / p
    factor = (x - alpha) / power(t.term, p)
    require(not alpha.depends_on(t) and not factor.depends_on(t))
    return alpha, factor, p


def _converges_at_zero(a: Term, continued: bool = False) -> None:
    if not continued and not a.field.positive(real := real_part(a)):
        a.field.doubt(real)
        raise _DivergesAtZero


def _gamma_type(a: Term, phase: Term, t: Kernel, continued: bool) -> Term:
    field = a.field
    if (square := (phase * t.term**2).polynomial(t)) and len(square) == 5 and not square[0].is_zero:
        require((a.same(1) or a.same(-1)) and square[1].is_zero and square[3].is_zero)
        inner, outer = -square[0], -square[4]  # Cauchy and Schlömilch's integral
        field.require_positive(inner)
        field.require_positive(outer)
        return sqrt(field.pi / (outer if a.same(1) else inner)) / 2 * exp(square[2] - 2 * sqrt(inner * outer))
    constant, factor, p = _binomial(phase, t)
    sign, rate = field.require_sign(p), real_part(-factor)
    if rate.is_zero:
        field.require_nonzero(factor)
        field.require_positive(1 - real_part(a / p))
    else:
        field.require_positive(rate)
    _converges_at_zero(a / p, continued and sign > 0)
    return exp(constant) * gamma(a / p) * power(-factor, -a / p) / p * sign


def _beta_type(a: Term, base: Term, q: Term, t: Kernel, end: Term | None, continued: bool) -> Term:
    field = a.field
    if not base.depends_on(t):
        if end is None:
            field.require_positive(-real_part(a))
        _converges_at_zero(a, continued)
        return power(end, a) / a if end else field.zero
    alpha, factor, p = _binomial(base, t)
    field.require_positive(p)
    field.require_positive(alpha)
    if end is None:
        field.require_positive(factor)
        second, scale = -q - a / p, power(alpha / factor, a / p)
    elif (alpha + factor * power(end, p)).is_zero:
        second, scale = q + 1, power(end, a)
    else:
        raise Stuck
    field.require_positive(real_part(second))
    _converges_at_zero(a, continued)
    return power(alpha, q) * scale * beta(a / p, second) / p


def _zeta_type(a: Term, phase: Term, base: Term, q: Term, t: Kernel, continued: bool) -> Term:
    """The integral of t**(a - 1) exp(line) / (exp(c t) ± 1), from its geometric series."""
    field = a.field
    sign = next((s for s in (1, -1) if len((base - s).num) == 1), None)
    if sign is None or not q.same(-1) or not (line := phase.polynomial(t)) or len(line) > 2:
        raise Stuck
    rate = derivative(base, t) / (base - sign)
    require(not rate.depends_on(t) and exp(rate * t.term).same(base - sign))
    field.require_positive(rate)
    start = 1 - field.sum(line[1:]) / rate
    field.require_positive(real_part(start))
    _converges_at_zero(a - (sign < 0), continued)
    series = hurwitz(a, start) if sign < 0 else alternating_hurwitz(a, start)
    return exp(line[0]) * gamma(a) * power(rate, -a) * series
