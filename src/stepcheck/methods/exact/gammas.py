"""The gamma function and its relatives.

The kernel is 1/Γ, which is entire. Of arguments that differ by integers it takes the highest, so that the
recurrence only ever multiplies, and holds at the poles too.
"""

from functools import partial
from math import factorial

from flint import acb, fmpq, fmpq_poly

from stepcheck.methods.exact.algebra import parts, real_part
from stepcheck.methods.exact.exponentials import circular, sin
from stepcheck.methods.exact.powers import log, power, sqrt
from stepcheck.methods.exact.steps import floor
from stepcheck.methods.exact.terms import HALF, Body, Head, Kernel, Term, require

MAX_SHIFT = 300
MAX_TERMS = 400  # that are written out
MAX_FACTORIAL = 20_000


def not_pole(x: Term) -> bool:
    """Whether `x` is shown to avoid 0, -1, -2, ..."""
    field = x.field
    if (value := x.rational) is not None:
        return bool(value > 0 or value.q > 1)
    real, imaginary = parts(x)
    if field.positive(real) or field.nonzero(imaginary):
        return True
    if x.offset.q > 1 and (x - x.offset).is_integer:
        return True
    if depth := next((n for n in (1, 2, 3) if field.positive(real + n)), 0):
        return all(field.nonzero(x + n) for n in range(depth))
    said = {kernel.head.name for fact in field.nonzeros for kernel in fact.kernels}
    if "floor" in said and x.is_real and field.nonzero(x - floor(x)):
        return True
    return "sin" in said and field.nonzero(sin(x * field.pi))


def require_not_pole(x: Term) -> None:
    if not not_pole(x):
        x.field.stuck(x)


def rising(x: Term, count: int) -> Term:
    require(abs(count) <= MAX_SHIFT)
    return x.field.product(x + i for i in range(count)) if count >= 0 else 1 / rising(x + count, -count)


def reciprocal_gamma(x: Term) -> Term:
    field = x.field
    if (value := x.rational) is not None:
        return _at_rational(x, value)
    if x.is_integer and field.nonnegative(-x):
        return field.zero
    family = field.family(RECIPROCAL_GAMMA)
    for old in family:
        if (gap := (old.args[0] - x).whole) is not None:
            if gap >= 0:
                return rising(x, gap) * old.term
            new = _new(x)
            field.rewrite(old, 1, rising(old.args[0], -gap) * new.term)
            return new.term
    ratios = [(old, _ratio(x, old.args[0])) for old in family if old.variables == x.variables and x.variables]
    for old, ratio in ratios:
        if ratio in (2, 3, 4):
            return _multiplication(x, int(ratio))
        if (gap := (x + old.args[0]).whole) is not None and not x.is_integer:
            other = old.args[0]
            if not_pole(other) and (gap <= 1 or field.nonzero(rising(1 - other, gap - 1))):
                return (sin(field.pi * other) / field.pi).over(old.term) * rising(x, 1 - gap)
    new = _new(x)
    for old, ratio in ratios:
        if ratio and 1 / ratio in (2, 3, 4) and old.degree == 0:
            field.replace(old, partial(_multiplication, old.args[0], int(1 / ratio)))
    return new.term


def _ratio(x: Term, y: Term) -> fmpq | None:
    return (x - x.offset).over(y - y.offset).rational


def _multiplication(x: Term, m: int) -> Term:
    """Gauss's multiplication formula."""
    field = x.field
    pieces = field.product(reciprocal_gamma((x + i) / m) for i in range(m))
    return pieces * sqrt(2 * field.pi) ** (m - 1) * power(field.number(m), HALF - x)


def _new(x: Term) -> Kernel:
    field = x.field
    positive = field.positive(x)
    kernel = field.new(RECIPROCAL_GAMMA, x, real=x.is_real, positive=positive, nonzero=not_pole(x))
    if x.is_integer and not positive:
        kernel.lower.append((field.zero, False))
    return kernel


def _at_rational(x: Term, value: fmpq) -> Term:
    field = x.field
    if value.q == 1:
        require(value <= MAX_FACTORIAL)
        return field.number(fmpq(1, factorial(int(value.p) - 1)) if value > 0 else 0)
    if shift := int(value.floor()):
        return reciprocal_gamma(x - shift) / rising(x - shift, shift)
    if value == HALF:
        return 1 / sqrt(field.pi)
    if value > HALF:
        return sin(field.pi * x) / field.pi / reciprocal_gamma(1 - x)
    if value.q % 4 == 2:
        return reciprocal_gamma(2 * x) * power(field.number(2), 2 * x - 1) / sqrt(field.pi) * gamma(x + HALF)
    return field.apply(RECIPROCAL_GAMMA, x, positive=True)


def gamma(x: Term) -> Term:
    require_not_pole(x)
    value = x.field.one.over(reciprocal_gamma(x))
    x.field.nonzeros.append(value.bottom)
    return value


def log_gamma(x: Term) -> Term:
    x.field.require_positive(real_part(x))
    return log(gamma(x)) if x.is_real else by_steps(LOG_GAMMA, x, step=log)


def beta(a: Term, b: Term) -> Term:
    return gamma(a) * gamma(b) * reciprocal_gamma(a + b)


def pochhammer(x: Term, k: Term) -> Term:
    field = x.field
    if k.whole is not None:
        return rising(x, k.whole)
    if not_pole(x + k) and (k.is_integer or not_pole(x)):
        return gamma(x + k) * reciprocal_gamma(x)
    require(k.is_integer and field.nonnegative(k))
    sign = power(-field.one, k)
    if not_pole(1 - x):
        return sign * gamma(1 - x) * reciprocal_gamma(1 - x - k)
    for old in field.family(POCHHAMMER):
        count, start = old.args
        for its_start, factor in ((x, field.one), (1 - x - k, sign)):
            left, right = (start - its_start).whole, (its_start + k - start - count).whole
            if left is not None and right is not None and min(left, right) >= 0:
                return factor * rising(its_start, left) * old.term * rising(start + count, right)
    new = field.new(POCHHAMMER, k, x, real=x.is_real)
    for old in field.family(POCHHAMMER)[:-1]:
        count, start = old.args
        left, right = (x - start).whole, (start + count - x - k).whole
        if left is not None and right is not None and min(left, right) >= 0:
            field.rewrite(old, 1, rising(start, left) * new.term * rising(x + k, right))
    return new.term


def binomial(n: Term, k: Term) -> Term:
    field = n.field
    if k.whole is not None and k.whole <= MAX_SHIFT:
        return rising(n - k + 1, k.whole) / factorial(k.whole) if k.whole >= 0 else field.zero
    if not_pole(n + 1):
        return gamma(n + 1) * reciprocal_gamma(k + 1) * reciprocal_gamma(n - k + 1)
    if not k.is_integer or not field.nonnegative(k):
        field.stuck(n + 1)
    if n.is_integer:
        field.doubt(n + 1)
    return pochhammer(n - k + 1, k) * reciprocal_gamma(k + 1)


def by_steps(head: Head, *args: Term, step: Body) -> Term:
    """f(..., x), given that f(..., x + 1) - f(..., x) = step(x)."""
    *others, x = args
    field = x.field
    for old in field.family(head):
        if all(map(Term.same, old.args[:-1], others)) and (gap := (x - old.args[-1]).whole) is not None:
            return old.term + signed_sum(step, old.args[-1], gap)
    return field.apply(head, *args, real=all(arg.is_real for arg in args))


def signed_sum(body: Body, start: Term, count: int) -> Term:
    """Of `count` terms from `start` up. If `count` < 0, minus the sum of so many just below it."""
    require(abs(count) <= MAX_TERMS)
    total = start.field.sum(body(start + i) for i in range(min(count, 0), max(count, 0)))
    return total if count > 0 else -total


def digamma(x: Term) -> Term:
    field = x.field
    require_not_pole(x)
    if (value := x.rational) is not None:
        if shift := int(value.ceil()) - 1:
            return digamma(x - shift) + signed_sum(lambda y: 1 / y, x - shift, shift)
        if 24 % value.q == 0 or value.q in (5, 10):
            return -field.euler + (0 if value == 1 else _gauss_digamma(x, int(value.q)))
    relatives = [old for old in field.family(DIGAMMA) if x.variables and old.variables == x.variables]
    for old in relatives if not any((x - old.args[0]).whole is not None for old in relatives) else ():
        if (ratio := _ratio(x, old.args[0])) == 2:
            return _doubled(x)
        if (x + old.args[0]).whole is not None and not_pole(1 - x):
            cosine, sine = circular(field.pi * x)
            return digamma(1 - x) - (field.pi * cosine).over(sine)
        if ratio == HALF:
            new = field.new(DIGAMMA, x, real=x.is_real)
            field.replace(old, partial(_doubled, old.args[0]))
            return new.term
    return by_steps(DIGAMMA, x, step=lambda y: 1 / y)


def _doubled(x: Term) -> Term:
    return (digamma(x / 2) + digamma((x + 1) / 2)) / 2 + log(x.field.number(2))


def _gauss_digamma(x: Term, q: int) -> Term:
    field, pi = x.field, x.field.pi
    cosine, sine = circular(pi * x)
    terms = (circular(2 * pi * x * n)[0] * log(sin(pi * fmpq(n, q))) for n in range(1, (q + 1) // 2))
    return 2 * field.sum(terms) - log(field.number(2 * q)) - pi * cosine / sine / 2


def polygamma(m: Term, x: Term) -> Term:
    if m.is_zero:
        return digamma(x)
    require(m.is_integer)
    m.field.require_positive(m)
    return power(-m.field.one, m + 1) * gamma(m + 1) * hurwitz(m + 1, x)


def hurwitz(s: Term, a: Term) -> Term:
    field = s.field
    field.require_nonzero(s - 1)
    if not (field.positive(real_part(a)) or (s.is_integer and not_pole(a))):
        field.stuck(a)
    if s.is_integer and field.nonnegative(-s):
        return bernoulli(1 - s, a) / (s - 1)

    def step(y: Term) -> Term:
        return -power(y, -s)

    if (value := a.rational) is not None:
        if shift := int(value.ceil()) - 1:
            return hurwitz(s, a - shift) + signed_sum(step, a - shift, shift)
        if value == 1:
            return _riemann(s)
        if s.same(2) and value == fmpq(1, 4):
            return field.pi**2 + 8 * field.catalan
        if value == HALF:
            return (power(field.number(2), s) - 1) * _riemann(s)
        if value > HALF and s.whole is not None and s.whole <= 12:
            return _reflected(s.whole, a)
        if value == fmpq(3, 4):
            return power(field.number(2), s) * hurwitz(s, field.number(HALF)) - hurwitz(s, a - HALF)
    return by_steps(HURWITZ, s, a, step=step)


def _reflected(s: int, a: Term) -> Term:
    """From the derivatives of π cot(πa), each of which is a polynomial in cot(πa)."""
    field = a.field
    polynomial = cotangent = fmpq_poly([0, 1])
    for _ in range(s - 1):
        polynomial = polynomial.derivative() * (1 + cotangent**2)
    cosine, sine = circular(field.pi * a)
    total = field.sum((cosine / sine) ** p * c for p, c in enumerate(polynomial.coeffs()))
    return total * field.pi**s / factorial(s - 1) - hurwitz(field.number(s), 1 - a) * (-1) ** s


def _riemann(s: Term) -> Term:
    field = s.field
    if (s / 2).is_integer and field.positive(s):
        size = power(2 * field.pi, s) * reciprocal_gamma(s + 1) / 2
        return -power(-field.one, s / 2) * bernoulli(s, field.zero) * size
    mirrored = field.positive(-real_part(s)) or field.find(HURWITZ, 1 - s, field.one)
    if mirrored and not_pole(1 - s) and field.nonzero(s) and not field.positive(real_part(s) - 1):
        factor = 2 * power(2 * field.pi, s - 1) * sin(field.pi * s / 2) * gamma(1 - s)
        return factor * field.apply(HURWITZ, 1 - s, field.one, real=s.is_real)
    return field.apply(HURWITZ, s, field.one, real=s.is_real)


def alternating_hurwitz(s: Term, a: Term) -> Term:
    """The sum over n >= 0 of (-1)**n / (n + a)**s, continued in s."""
    if s.same(1):
        return (digamma(a / 2 + HALF) - digamma(a / 2)) / 2
    return (hurwitz(s, a / 2) - hurwitz(s, a / 2 + HALF)) * power(s.field.number(2), -s)


def harmonic(n: Term, s: Term | None = None) -> Term:
    if s is None or s.same(1):
        return digamma(n + 1) + n.field.euler
    return hurwitz(s, n.field.one) - hurwitz(s, n + 1)


def bernoulli(n: Term, x: Term) -> Term:
    field = n.field
    require(n.is_integer and field.nonnegative(n))
    if (degree := n.whole) is not None:
        require(degree <= MAX_SHIFT)
        return field.sum(x**p * c for p, c in enumerate(fmpq_poly.bernoulli_poly(degree).coeffs()) if c)
    field.require_positive(n)
    if mirrored := field.find(BERNOULLI, n, 1 - x):
        return power(-field.one, n) * mirrored.term
    return by_steps(BERNOULLI, n, x, step=lambda y: n * power(y, n - 1))


RECIPROCAL_GAMMA = Head(
    "reciprocal gamma", reciprocal_gamma, lambda value, x: -value * digamma(x), acb.rgamma
)
LOG_GAMMA = Head("log gamma", log_gamma, lambda _, x: digamma(x), acb.lgamma)
POCHHAMMER = Head("pochhammer", lambda k, x: pochhammer(x, k))
DIGAMMA = Head("digamma", digamma, lambda _, x: polygamma(x.field.one, x), acb.digamma)
HURWITZ = Head("hurwitz", hurwitz, lambda _, s, a: -s * hurwitz(s + 1, a), acb.zeta)
BERNOULLI = Head("bernoulli", bernoulli, lambda _, n, x: n * bernoulli(n - 1, x))
