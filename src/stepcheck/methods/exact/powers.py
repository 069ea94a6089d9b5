"""Roots, powers and logarithms, on their principal branches.

They split only over factors that are shown to be real and of one sign, or to lie in the right half-plane.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

from flint import acb, fmpq, fmpz

from stepcheck.methods.exact import angles, exponentials
from stepcheck.methods.exact.algebra import factors, imaginary_part, off_cut, parts, real_part, require_smooth
from stepcheck.methods.exact.field import Question
from stepcheck.methods.exact.terms import HALF, Head, Kernel, Term, require

MAX_ROOT = 2_000


def _primes(value: fmpq) -> Iterator[tuple[int, int]]:
    for part, direction in ((abs(value.p), 1), (value.q, -1)):
        found = fmpz(part).factor() if part.bit_length() < 100 else fmpz(part).factor_smooth(15)
        yield from ((int(prime), direction * int(power)) for prime, power in found)


def _by_sign(x: Term) -> tuple[list[tuple[Term, int, int]], Term]:
    """`x` as a product of powers of nonnegative terms, and a rest.

    In (base, p, q), the power is p/q: an even power of a real factor of unknown sign has its square as base.
    """
    field = x.field
    constant, pieces = factors(x)
    known = [(field.number(prime), power, 1) for prime, power in _primes(constant)]
    rest = field.number(1 if constant > 0 else -1)
    for piece, power in pieces:
        if not piece.is_real:
            rest *= piece.raised(power)
        elif sign := field.sign(piece):
            known.append((piece * sign, power, 1))
            rest *= sign ** (power % 2)
        else:
            field.doubt(piece)
            known += [(piece**2, power - power % 2, 2)] if power != 1 else []
            rest *= piece ** (power % 2)
    return known, rest


def sqrt(x: Term) -> Term:
    return rational_power(x, HALF)


def rational_power(x: Term, c: fmpq) -> Term:
    field = x.field
    if c.q == 1:
        return x ** int(c.p)
    if c < 0:
        field.require_nonzero(x)
    if x.is_zero:
        return x
    known, rest = _by_sign(x)
    value = field.product(_power_of_factor(base, c * fmpq(p, q)) for base, p, q in known)
    if rest.is_real and field.nonnegative(-rest):
        rest, value = -rest, value * exponentials.exp(field.i * field.pi * c)
    if rest.same(1):
        return value
    if (rest**2).same(-1):
        return value * exponentials.exp(rest * field.pi * c / 2)
    if not rest.is_real and (split := _half_plane_factors(rest)):
        return value * field.product(_root_power(piece, c * power) for piece, power in split)
    return value * _root_power(rest, c)


def _half_plane_factors(x: Term) -> list[tuple[Term, int]] | None:
    """Factors of a complex term whose arguments add up without reaching the cut."""
    field = x.field
    constant, pieces = factors(x)
    if len(pieces) == 1 and pieces[0][1] == -1 and abs(constant) == 1:
        return [(pieces[0][0] * constant, -1)] if off_cut(pieces[0][0] * constant) else None
    if sum(abs(power) for _, power in pieces) != 2:
        return None
    turned = [(piece * field.sign(real_part(piece), strict=True), power) for piece, power in pieces]
    if any(piece.is_zero for piece, _ in turned):
        return None
    return turned if field.product(piece**power for piece, power in turned).same(x) else None


def _power_of_factor(base: Term, c: fmpq) -> Term:
    """`base` is nonnegative, and is not zero if c < 0."""
    if (kernel := base.kernel) and kernel.head is exponentials.EXP:
        return exponentials.exp(kernel.args[0] * c)
    if kernel and kernel.head is ROOT and kernel.real:
        return _root_power(kernel.args[1], c / kernel.args[0].rational)
    if c.q == 2 and (inner := _denested(base)):
        return inner.raised(int(c.p))
    return _root_power(base, c)


def _denested(x: Term) -> Term | None:
    """sqrt(a + b r) for a square root r, when a² - b² r² is the square of a polynomial."""
    field = x.field
    root = next((k for k in reversed(x.kernels) if k.head is ROOT and k.degree == 2), None)
    if root is None or len(by_power := x.powers(root)) != 2 or not field.nonnegative(by_power[0]):
        return None
    a, b = by_power[0], by_power[1]
    constant, pieces = factors(a * a - b * b * root.rule)
    if constant <= 0 or any(p % 2 for _, p in [*pieces, *_primes(constant)]) or not (sign := field.sign(b)):
        return None
    gap = field.product(piece ** abs(p // 2) for piece, p in pieces) * sqrt(field.number(constant))
    if any(p < 0 for _, p in pieces) or not (side := field.sign(gap)):
        field.doubt(gap)
        return None
    return sqrt((a + gap * side) / 2) + sqrt((a - gap * side) / 2) * sign


def _root_power(x: Term, c: fmpq) -> Term:
    field, q = x.field, int(c.q)
    whole, rest = divmod(int(c.p), q)
    value = x.raised(whole)
    if not rest:
        return value
    old = next((k for k in field.family(ROOT) if k.args[1].same(x)), None)
    degree = lcm(q, old.degree) if old else q
    require(degree <= MAX_ROOT)
    kernel = old if old and old.degree == degree else _new_root(x, degree)
    if old and old is not kernel:
        field.rewrite(old, 1, kernel.term ** (degree // old.degree))
    return value * kernel.term ** (rest * degree // q)


def _new_root(x: Term, degree: int) -> Kernel:
    field = x.field
    real, nonzero = x.is_real and field.nonnegative(x), field.nonzero(x)
    kernel = field.new(ROOT, field.number(degree), x, real=real, nonzero=nonzero, positive=real and nonzero)
    field.rewrite(kernel, degree, x)
    if real and not nonzero:
        kernel.lower.append((field.zero, False))
    if real and degree > 2:
        field.later(kernel.term, lambda: field.follow_sign(kernel.term - 1, x - 1))
    if x.is_real and not real:
        field.doubt(x)
    return kernel


def log(x: Term) -> Term:
    field = x.field
    field.require_nonzero(x)
    known, rest = _by_sign(x)
    value = field.sum(_log_of_factor(base) * fmpq(p, q) for base, p, q in known)
    if not rest.is_real:
        return value + _complex_log(rest)
    if not (sign := field.sign(rest)):
        return value + field.apply(LOG, rest)
    if rest.rational is None:
        value += field.sum(_log_of_factor(piece**2) * fmpq(p, 2) for piece, p in factors(rest)[1])
    if sign > 0 and not value.kernel:
        field.later(value, lambda: field.follow_sign(value, x - 1))
    return value if sign > 0 else value + field.i * field.pi


def _log_of_factor(x: Term) -> Term:
    field = x.field
    if (kernel := x.kernel) and kernel.head is exponentials.EXP:
        return kernel.args[0]
    if kernel and kernel.head is ROOT:
        return log(kernel.args[1]) / kernel.args[0]
    if found := field.find(LOG, x):
        return found.term
    for other in field.family(LOG) if any(k.degree for k in x.kernels) else ():
        product = other.args[0] * x  # conjugate surds
        if other.real and other.variables == x.variables and not any(k.degree for k in product.kernels):
            return log(product) - other.term
    new = field.new(LOG, x, real=True)

    def learn() -> None:
        strict = field.nonzero(x - 1)
        new.upper.append((x - 1, strict))
        new.lower.append((1 - field.one.over(x), strict))
        field.follow_sign(new.term, x - 1)

    field.later(new.term, learn)
    return new.term


def _complex_log(x: Term) -> Term:
    field = x.field
    if all(kernel.real or not kernel.index for kernel in x.kernels):
        real, imaginary = parts(x)
        if field.sign(imaginary) > 0 or field.positive(-imaginary) or field.positive(real):
            return log(real**2 + imaginary**2) / 2 + field.i * angles.atan2(imaginary, real)
        field.doubt(imaginary)
    if (kernel := x.kernel) and kernel.head is ROOT:
        return log(kernel.args[1]) / kernel.args[0]
    if kernel and kernel.head is exponentials.EXP:
        height = imaginary_part(kernel.args[0])
        if field.positive(height + field.pi) and field.nonnegative(field.pi - height):
            return kernel.args[0]
    if split := _half_plane_factors(x):
        return field.sum(field.apply(LOG, piece) * power for piece, power in split)
    return field.apply(LOG, x)


def power(base: Term, exponent: Term) -> Term:
    field = base.field
    if (c := exponent.rational) is not None:
        return rational_power(base, c)
    if not field.nonzero(base):
        return _power_through_zero(base, exponent)
    if not exponent.is_integer:
        return exponentials.exp(exponent * log(base))
    # For an integer exponent, any logarithm will do.
    constant, pieces = factors(base)
    known = len(field.doubts)
    logarithms = (log(piece * (field.sign(piece) or 1)) * p for piece, p in pieces)
    flips = sum(p for piece, p in pieces if field.sign(piece) < 0)
    logarithm = log(field.number(constant * (-1) ** (flips % 2))) + field.sum(logarithms)
    del field.doubts[known:]
    return exponentials.exp(exponent * logarithm)


def _power_through_zero(base: Term, exponent: Term) -> Term:
    """A power whose base may be zero. Its kernel has the lowest exponent met, so that nothing is divided."""
    field = base.field
    positive = field.positive(real_part(exponent))
    if base.is_zero and positive:
        return base
    if base.is_zero:
        require(field.nonnegative(exponent))
        field.doubt(exponent)
        return field.apply(POWER, exponent, base, integer=True)
    if not positive and not field.nonnegative(exponent):
        field.stuck(base.top, Question.ZERO)
    field.doubt(base.top, Question.ZERO)
    constant, pieces = factors(base)
    if exponent.is_integer and (constant != 1 or len(pieces) > 1 or pieces[0][1] != 1):
        each = (power(piece, exponent * abs(p)) ** (1 if p > 0 else -1) for piece, p in pieces)
        return power(field.number(constant), exponent) * field.product(each)
    relatives = [(k, (exponent - k.args[0]).whole) for k in field.family(POWER) if k.args[1].same(base)]
    old, gap = next(((k, gap) for k, gap in relatives if gap is not None), (None, 0))
    if old and gap >= 0:
        return old.term * base**gap
    nonnegative = exponent.is_real and (
        field.nonnegative(base) or (base.is_real and (exponent / 2).is_integer)
    )
    kernel = field.new(POWER, exponent, base, real=nonnegative or (base.is_real and exponent.is_integer))
    kernel.lower += [(field.zero, False)] if nonnegative else []
    if old:
        field.rewrite(old, 1, kernel.term * base**-gap)
    return kernel.term


def _log_slope(x: Term) -> Term:
    require_smooth(x)
    return 1 / x


def _power_slope(_: Term, exponent: Term, base: Term) -> Term:
    if not exponent.is_integer:
        base.field.stuck(base.top, Question.ZERO)
    base.field.require_positive(exponent)
    return exponent * power(base, exponent - 1)


LOG = Head("log", log, lambda _, x: _log_slope(x), acb.log)
POWER = Head("power", lambda exponent, base: power(base, exponent), _power_slope)
ROOT = Head(
    "root",
    lambda q, x: rational_power(x, 1 / q.rational),
    lambda value, q, x: value * _log_slope(x) / q,
    lambda q, x: x ** (1 / q),
)
