"""exp and the circular functions.

An exponent is split into monomials. Each gives a power of one kernel or, if it holds i, a multiple of one
angle.
"""

from __future__ import annotations

from collections.abc import Iterator

from flint import acb, fmpq, fmpz_poly

from stepcheck.methods.exact import powers
from stepcheck.methods.exact.algebra import formal_parts, solve
from stepcheck.methods.exact.field import Field, Question
from stepcheck.methods.exact.terms import RING, Head, Kernel, Term, require

# Beyond these, two multiples of one monomial get unrelated kernels.
MAX_MULTIPLE = 1_000
MAX_ANGLE_MULTIPLE = 30
MAX_DIVISIONS = 200  # of π


def exp(x: Term) -> Term:
    field = x.field
    if x.den.derivative(0):
        return field.apply(EXP, x, nonzero=True)
    real, imaginary = formal_parts(x)
    pieces = _components(real)
    value = field.product(_exp_of_monomial(c, unit) for c, unit in pieces)
    if len(pieces) > 1 and real.is_real:
        field.later(value, lambda: field.follow_sign(value - 1, real))
    if imaginary.is_zero:
        return value
    cosine, sine = circular(imaginary)
    return value * (cosine + field.i * sine)


def _monomials(x: Term) -> Iterator[tuple[fmpq, Term]]:
    """`x` as a sum of rational multiples of terms whose numerators are monomials."""
    quotient, remainder = divmod(x.num, x.den)
    for part, den in ((quotient, RING.constant(1)), (remainder, x.den)):
        for monomial, coefficient in part.terms():
            yield coefficient, x.like(RING.term(exp_vec=monomial), den)


def _components(x: Term) -> list[tuple[fmpq, Term]]:
    """Near a point no sign has to be derived, so c + d x is kept whole, or written in those met before."""
    field, pieces = x.field, list(_monomials(x))
    if not field.balls:
        return pieces
    special = [
        (c, unit) for c, unit in pieces if any(k.head.name in ("log", "angle", "pi") for k in unit.kernels)
    ]
    if (rest := x - field.sum(unit * c for c, unit in special)).is_zero:
        return special
    weights = solve(field.arguments, rest, lambda _: True) or []
    found = [(c, unit) for w, unit in zip(weights, field.arguments, strict=False) if (c := w.rational)]
    if not field.sum(unit * c for c, unit in found).same(rest):
        field.arguments.append(rest)
        found = [(fmpq(1), rest)]
    return special + found


def _exp_of_monomial(c: fmpq, unit: Term) -> Term:
    field = unit.field
    if (kernel := unit.kernel) and kernel.head is powers.LOG:
        return powers.rational_power(kernel.args[0], c)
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


def _leading_sign(x: Term) -> fmpq:
    return fmpq(1 if x.num.leading_coefficient() > 0 else -1)


def _exp_multiple(x: Term) -> Term:
    old, ratio = _common_unit(EXP, x, MAX_MULTIPLE) or (None, _leading_sign(x))
    kernel = old if old and ratio.q == 1 else _new_exp(x / ratio.p)
    if old and old is not kernel:
        x.field.rewrite(old, 1, kernel.term ** int(ratio.q))
    return kernel.term ** int(ratio.p)


def _new_exp(x: Term) -> Kernel:
    field = x.field
    kernel = field.new(EXP, x, nonzero=True, positive=x.is_real)

    def learn() -> None:
        kernel.lower.append((x + 1, field.nonzero(x)))
        field.follow_sign(kernel.term - 1, x)
        if field.nonzero(x):
            field.assume_nonzero(kernel.term - 1)

    if x.is_real:
        field.later(kernel.term, learn)
    return kernel


def _added_angles(first: tuple[Term, Term], second: tuple[Term, Term]) -> tuple[Term, Term]:
    (a, b), (c, d) = first, second
    return a * c - b * d, a * d + b * c


def _multiple(pair: tuple[Term, Term], count: int) -> tuple[Term, Term]:
    if count < 0:
        return _multiple((pair[0], -pair[1]), -count)
    if count < 2:
        return pair if count else (pair[0].field.one, pair[0].field.zero)
    half = _multiple(_added_angles(pair, pair), count // 2)
    return _added_angles(half, pair) if count % 2 else half


def circular(x: Term) -> tuple[Term, Term]:
    """The cosine and the sine."""
    field = x.field
    if x.den.derivative(0):
        return _circular_multiple(x)
    real, imaginary = formal_parts(x)
    pair = field.one, field.zero
    for c, unit in _components(real):
        pair = _added_angles(pair, _circular_of_monomial(c, unit))
    if not imaginary.is_zero:
        up, down = exp(imaginary), exp(-imaginary)
        return _added_angles(pair, ((up + down) / 2, field.i * (up - down) / 2))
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
            half = powers.sqrt((1 + cosine) / 2)
            cosine, sine = half, sine.over(2 * half)
        return _multiple((cosine, sine), int(c.p))
    return _circular_multiple(unit * c)


def parity(n: Term) -> Term:
    """(-1)**n, for a product of integer kernels."""
    field = n.field
    if not (kernel := field.find(PARITY, n)):
        kernel = field.new(PARITY, n, integer=True, nonzero=True).bounded_by(field.one, strict=False)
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
        return _added_angles(
            *(_circular_of_turn(r, field) for r in (fmpq(first, prime), c - fmpq(first, prime)))
        )
    root = powers.sqrt(field.number({3: 1, 4: 2, 5: 5, 8: 2}[q]))
    cosine = powers.sqrt(2 + root) / 2 if q == 8 else (1 + root) / 4 if q == 5 else root / 2
    sine = (root - 1) * cosine if q == 8 else powers.sqrt(1 - cosine**2)
    return _multiple((cosine, sine), p)


def _circular_multiple(x: Term) -> tuple[Term, Term]:
    field = x.field
    turns = x.over(field.pi).rational
    found = _common_unit(COS, x, MAX_DIVISIONS if turns else MAX_ANGLE_MULTIPLE)
    old, ratio = found or (None, fmpq(turns.p) if turns else _leading_sign(x))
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
    require(not turns or turns.q <= MAX_DIVISIONS)
    cosine, sine = (field.new(head, x, real=x.is_real) for head in (COS, SIN))
    field.rewrite(sine, 2, 1 - cosine.term**2)
    if turns and turns.p == 1:
        *low, _ = fmpz_poly.cos_minpoly(2 * int(turns.q)).coeffs()
        rest = field.sum((2 * cosine.term) ** power * c for power, c in enumerate(low))
        field.rewrite(cosine, len(low), -rest / 2 ** len(low))
    if x.is_real:
        for kernel in (cosine, sine):
            kernel.bounded_by(field.one, strict=False)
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
    for sign, first, last in ((1, 0, 2), (1, -2, 0), (-1, -1, 1), (-1, 1, 3)):
        if field.positive(x - pi * first) and field.positive(pi * last - x):
            field.assume(1 - cosine * sign, True)


def cos(x: Term) -> Term:
    return circular(x)[0]


def sin(x: Term) -> Term:
    return circular(x)[1]


EXP = Head("exp", exp, lambda value, x: value, acb.exp)
COS = Head("cos", cos, lambda _, x: -sin(x), acb.cos)
SIN = Head("sin", sin, lambda _, x: cos(x), acb.sin)
PARITY = Head("parity", lambda n: cos(n * n.field.pi))
