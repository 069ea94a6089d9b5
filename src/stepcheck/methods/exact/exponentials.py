"""exp, the circular functions, roots, powers and logarithms, on their principal branches.

An exponent is split into monomials. Each gives a power of one kernel, or a multiple of one angle if it holds
i. Roots and logarithms split only over factors that are shown to be real and of one sign.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

from flint import acb, fmpq, fmpz, fmpz_poly

from stepcheck.methods.exact.algebra import factors, formal_parts, off_cut, parts, solve
from stepcheck.methods.exact.field import Field, Question
from stepcheck.methods.exact.terms import HALF, RING, Head, Kernel, Stuck, Term

# Beyond these, two multiples of one monomial get unrelated kernels.
MAX_MULTIPLE = 1_000
MAX_ANGLE_MULTIPLE = 30
MAX_ROOT = 2_000


def exp(x: Term) -> Term:
    field = x.field
    if x.den.derivative(0):
        return field.apply(EXP, x, nonzero=True)
    real, imaginary = formal_parts(x)
    pieces = list(_monomials(real))
    value = field.product(_exp_of_monomial(c, unit) for c, unit in pieces)
    if len(pieces) > 1 and real.is_real:
        field.later(value, lambda: _follow_sign(value - 1, real))
    if imaginary.is_zero:
        return value
    cosine, sine = circular(imaginary)
    return value * (cosine + field.i * sine)


def _follow_sign(term: Term, guide: Term) -> None:
    """Records that the real `term` has the sign of `guide`."""
    field = term.field
    if term.is_real and (sign := field.sign(guide)):
        field.assume(term * sign, field.positive(guide * sign))


def _monomials(x: Term) -> Iterator[tuple[fmpq, Term]]:
    """`x` as a sum of rational multiples of terms whose numerators are monomials."""
    quotient, remainder = divmod(x.num, x.den)
    for part, den in ((quotient, RING.constant(1)), (remainder, x.den)):
        for monomial, coefficient in part.terms():
            yield coefficient, x.like(RING.term(exp_vec=monomial), den)


def _exp_of_monomial(c: fmpq, unit: Term) -> Term:
    field = unit.field
    if (kernel := unit.kernel) and kernel.head is LOG:
        return rational_power(kernel.args[0], c)
    if kernel and kernel.head.name == "lambert" and kernel.nonzero and c.q == 1:
        return kernel.args[0].over(unit) ** int(c.p)
    if len(unit.den) > 1 and not any(k.args[0].over(unit).rational for k in field.family(EXP)):
        related = [k for k in field.family(EXP) if not k.variables & ~unit.variables]
        weights = related and solve([k.args[0] for k in related], unit * c, lambda _: True)
        if weights and field.sum(w * k.args[0] for w, k in zip(weights, related, strict=True)).same(unit * c):
            pairs = zip(weights, [k.args[0] for k in related], strict=True)
            return field.product(_exp_multiple(base * w) for w, base in pairs if not w.is_zero)
    return _exp_multiple(unit * c)


def _common_unit(head: Head, x: Term, limit: int) -> tuple[Kernel, fmpq] | None:
    for kernel in x.field.family(head):
        base = kernel.args[0]
        if base.den == x.den and len(base.num) == len(x.num):
            ratio = x.num.leading_coefficient() / base.num.leading_coefficient()
            if base.num * ratio == x.num and max(abs(ratio.p), ratio.q) <= limit:
                return kernel, ratio
    return None


def _exp_multiple(x: Term) -> Term:
    old, ratio = _common_unit(EXP, x, MAX_MULTIPLE) or (
        None,
        fmpq(1 if x.num.leading_coefficient() > 0 else -1),
    )
    kernel = old if old and ratio.q == 1 else _new_exp(x / ratio.p)
    if old and old is not kernel:
        x.field.rewrite(old, 1, kernel.term ** int(ratio.q))
    return kernel.term ** int(ratio.p)


def _new_exp(x: Term) -> Kernel:
    field = x.field
    kernel = field.new(EXP, x, nonzero=True, positive=x.is_real)

    def learn() -> None:
        kernel.lower.append((x + 1, field.nonzero(x)))
        _follow_sign(kernel.term - 1, x)

    if x.is_real:
        field.later(kernel.term, learn)
    return kernel


def _turned(first: tuple[Term, Term], second: tuple[Term, Term]) -> tuple[Term, Term]:
    (a, b), (c, d) = first, second
    return a * c - b * d, a * d + b * c


def _multiple(pair: tuple[Term, Term], count: int) -> tuple[Term, Term]:
    if count < 0:
        return _multiple((pair[0], -pair[1]), -count)
    if count < 2:
        return pair if count else (pair[0].field.one, pair[0].field.zero)
    half = _multiple(_turned(pair, pair), count // 2)
    return _turned(half, pair) if count % 2 else half


def circular(x: Term) -> tuple[Term, Term]:
    """The cosine and the sine."""
    field = x.field
    if x.den.derivative(0):
        return _circular_multiple(x)
    real, imaginary = formal_parts(x)
    pair = field.one, field.zero
    for c, unit in _monomials(real):
        pair = _turned(pair, _circular_of_monomial(c, unit))
    if not imaginary.is_zero:
        up, down = exp(imaginary), exp(-imaginary)
        return _turned(pair, ((up + down) / 2, field.i * (up - down) / 2))
    if x.is_real and x.variables and not any(x.same(angle) for angle, _, _ in field.angles):
        field.angles.append((x, *pair))
        if not pair[0].kernel:
            field.later(pair[0] + pair[1], lambda: _learn_quadrant(x, *pair))
    return pair


def _circular_of_monomial(c: fmpq, unit: Term) -> tuple[Term, Term]:
    field = unit.field
    turns = unit.over(field.pi)
    if turns.same(1):
        return _circular_of_turn(c, field)
    if turns.is_integer and turns.kernels:
        if c.q == 1:
            odd = field.product(kernel.term for kernel in turns.kernels)
            return parity(odd) ** int(c.p % 2), field.zero
        field.doubt(turns.kernels[0].term, Question.PARITY)
    if (kernel := unit.kernel) and kernel.head.name == "angle" and c.q <= 2 and abs(c.p) <= 200:
        cosine, sine = kernel.label
        if c.q == 2:
            half = sqrt((1 + cosine) / 2)
            cosine, sine = half, sine.over(2 * half)
        return _multiple((cosine, sine), int(c.p))
    return _circular_multiple(unit * c)


def parity(n: Term) -> Term:
    """(-1)**n, for a product of integer kernels."""
    field = n.field
    if not (kernel := field.find(PARITY, n)):
        kernel = field.new(PARITY, n, integer=True, nonzero=True)
        kernel.lower.append((-field.one, False))
        kernel.upper.append((field.one, False))
        field.rewrite(kernel, 2, field.one)
    field.doubt(n.kernels[0].term, Question.PARITY)
    return kernel.term


def _circular_of_turn(c: fmpq, field: Field) -> tuple[Term, Term]:
    """Of c·π: by radicals if the denominator divides 120, and otherwise by a minimal polynomial."""
    q, p = int(c.q), int(c.p % (2 * c.q))
    if q <= 2:
        return _multiple((field.zero, field.one), p * 2 // q)
    if 120 % q:
        return _circular_multiple(field.pi * fmpq(p, q))
    if prime := next((f for f in (5, 3) if q % f == 0 and q != f), None):
        first = p * pow(q // prime, -1, prime)
        return _turned(*(_circular_of_turn(r, field) for r in (fmpq(first, prime), c - fmpq(first, prime))))
    root = sqrt(field.number({3: 1, 4: 2, 5: 5, 8: 2}[q]))
    cosine = sqrt(2 + root) / 2 if q == 8 else (1 + root) / 4 if q == 5 else root / 2
    sine = (root - 1) * cosine if q == 8 else sqrt(1 - cosine**2)
    return _multiple((cosine, sine), p)


def _circular_multiple(x: Term) -> tuple[Term, Term]:
    field = x.field
    turns = x.over(field.pi).rational
    found = _common_unit(COS, x, 200 if turns else MAX_ANGLE_MULTIPLE)
    old, ratio = found or (None, fmpq(turns.p if turns else 1 if x.num.leading_coefficient() > 0 else -1))
    cosine = old if old and ratio.q == 1 else _new_circular(x / ratio.p)
    pair = cosine.term, field.kernels[cosine.index + 1].term
    if old and old is not cosine:
        coarse = _multiple(pair, int(ratio.q))
        field.rewrite(old, 1, coarse[0])
        field.rewrite(field.kernels[old.index + 1], 1, coarse[1])
        if x.is_real:
            field.later(pair[0] + pair[1], lambda: _learn_quadrant(old.args[0], *coarse))
    return _multiple(pair, int(ratio.p))


def _new_circular(x: Term) -> Kernel:
    """The cosine. The sine is always the kernel after it."""
    field = x.field
    turns = x.over(field.pi).rational
    if turns and turns.q > 200:
        raise Stuck
    cosine, sine = (field.new(head, x, real=x.is_real) for head in (COS, SIN))
    field.rewrite(sine, 2, 1 - cosine.term**2)
    if turns and turns.p == 1:
        *low, _ = fmpz_poly.cos_minpoly(2 * int(turns.q)).coeffs()
        rest = field.sum((2 * cosine.term) ** power * c for power, c in enumerate(low))
        field.rewrite(cosine, len(low), -rest / 2 ** len(low))
    if x.is_real:
        for kernel in (cosine, sine):
            kernel.lower.append((-field.one, False))
            kernel.upper.append((field.one, False))
        field.later(cosine.term + sine.term, lambda: _learn_quadrant(x, cosine.term, sine.term))
    return cosine


def _learn_quadrant(x: Term, cosine: Term, sine: Term) -> None:
    field, pi = x.field, x.field.pi
    for term, start in ((sine, field.zero), (cosine, -pi / 2)):
        for turn in (0, 1, -1, 2):
            low, high = x - start - pi * turn, start + pi * (turn + 1) - x
            if field.nonnegative(low) and field.nonnegative(high):
                field.assume(term * (-1) ** (turn % 2), field.positive(low) and field.positive(high))
                break
    for sign, low, high in ((1, 0, 2), (1, -2, 0), (-1, -1, 1), (-1, 1, 3)):
        if field.positive(x - pi * low) and field.positive(pi * high - x):
            field.assume(1 - cosine * sign, True)


def cos(x: Term) -> Term:
    return circular(x)[0]


def sin(x: Term) -> Term:
    return circular(x)[1]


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
            rest = rest * piece**power if power > 0 else rest.over(piece**-power)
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
        rest, value = -rest, value * exp(field.i * field.pi * c)
    if rest.same(1):
        return value
    if (rest**2).same(-1):
        return value * exp(rest * field.pi * c / 2)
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
    turned = [(piece * field.sign(parts(piece)[0], strict=True), power) for piece, power in pieces]
    if any(piece.is_zero for piece, _ in turned):
        return None
    return turned if field.product(piece**power for piece, power in turned).same(x) else None


def _power_of_factor(base: Term, c: fmpq) -> Term:
    """`base` is nonnegative, and is not zero if c < 0."""
    if (kernel := base.kernel) and kernel.head is EXP:
        return exp(kernel.args[0] * c)
    if kernel and kernel.head is ROOT and kernel.real:
        return _root_power(kernel.args[1], c / kernel.args[0].rational)
    if c.q == 2 and (inner := _denested(base)):
        return inner ** int(c.p) if c > 0 else base.field.one.over(inner ** int(-c.p))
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
    value = x**whole if whole >= 0 else field.one.over(x**-whole)
    if not rest:
        return value
    old = next((k for k in field.family(ROOT) if k.args[1].same(x)), None)
    degree = lcm(q, old.degree) if old else q
    if degree > MAX_ROOT:
        raise Stuck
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
        field.later(kernel.term, lambda: _follow_sign(kernel.term - 1, x - 1))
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
        field.later(value, lambda: _follow_sign(value, x - 1))
    return value if sign > 0 else value + field.i * field.pi


def _log_of_factor(x: Term) -> Term:
    field = x.field
    if (kernel := x.kernel) and kernel.head is EXP:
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
        _follow_sign(new.term, x - 1)

    field.later(new.term, learn)
    return new.term


def _complex_log(x: Term) -> Term:
    from stepcheck.methods.exact.angles import atan2

    field = x.field
    if all(kernel.real or not kernel.index for kernel in x.kernels):
        real, imaginary = parts(x)
        if field.sign(imaginary) > 0 or field.positive(-imaginary) or field.positive(real):
            return log(real**2 + imaginary**2) / 2 + field.i * atan2(imaginary, real)
        field.doubt(imaginary)
    if (kernel := x.kernel) and kernel.head is ROOT:
        return log(kernel.args[1]) / kernel.args[0]
    if kernel and kernel.head is EXP:
        height = parts(kernel.args[0])[1]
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
        return exp(exponent * log(base))
    # For an integer exponent, any logarithm will do.
    constant, pieces = factors(base)
    known = len(field.doubts)
    logarithms = (log(piece * (field.sign(piece) or 1)) * p for piece, p in pieces)
    flips = sum(p for piece, p in pieces if field.sign(piece) < 0)
    logarithm = log(field.number(constant * (-1) ** (flips % 2))) + field.sum(logarithms)
    del field.doubts[known:]
    return exp(exponent * logarithm)


def _power_through_zero(base: Term, exponent: Term) -> Term:
    """A power whose base may be zero. Its kernel has the lowest exponent met, so that nothing is divided."""
    field = base.field
    positive = field.positive(parts(exponent)[0])
    if base.is_zero:
        return base if positive else field.apply(POWER, _at_least_zero(exponent), base, integer=True)
    if not positive and not field.nonnegative(exponent):
        field.stuck(base.top, Question.ZERO)
    field.doubt(base.top, Question.ZERO)
    constant, pieces = factors(base)
    if exponent.is_integer and (constant != 1 or len(pieces) > 1 or pieces[0][1] != 1):
        powers = (
            power(piece, exponent * p) if p > 0 else 1 / power(piece, exponent * -p) for piece, p in pieces
        )
        return power(field.number(constant), exponent) * field.product(powers)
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


def _at_least_zero(exponent: Term) -> Term:
    if not exponent.field.nonnegative(exponent):
        raise Stuck
    exponent.field.doubt(exponent)
    return exponent


def _log_slope(x: Term) -> Term:
    """Along the cut itself a logarithm is still smooth in a real variable."""
    if not x.is_real and not off_cut(x):
        raise Stuck
    return 1 / x


def _power_slope(_: Term, exponent: Term, base: Term) -> Term:
    if not exponent.is_integer:
        base.field.stuck(base.top, Question.ZERO)
    if not base.field.positive(exponent):
        base.field.stuck(exponent)
    return exponent * power(base, exponent - 1)


EXP = Head("exp", exp, lambda value, x: value, acb.exp)
COS = Head("cos", cos, lambda _, x: -sin(x), acb.cos)
SIN = Head("sin", sin, lambda _, x: cos(x), acb.sin)
PARITY = Head("parity", lambda n: cos(n * n.field.pi))
LOG = Head("log", log, lambda _, x: _log_slope(x), acb.log)
POWER = Head("power", lambda exponent, base: power(base, exponent), _power_slope)
ROOT = Head(
    "root",
    lambda q, x: rational_power(x, 1 / q.rational),
    lambda value, q, x: value * _log_slope(x) / q,
    lambda q, x: x ** (1 / q),
)
