"""Special functions that are kernels of their own, with their symmetries, recurrences and derivatives."""

from collections.abc import Callable
from math import factorial

from flint import acb, fmpq, fmpz

from stepcheck.methods.exact.algebra import factors, real_part, require_smooth
from stepcheck.methods.exact.exponentials import circular, exp, sin
from stepcheck.methods.exact.field import Question
from stepcheck.methods.exact.gammas import MAX_SHIFT, bernoulli, hurwitz, reciprocal_gamma
from stepcheck.methods.exact.powers import log, power, sqrt
from stepcheck.methods.exact.terms import HALF, Head, Stuck, Term, require


def _odd(head: Head, x: Term, size: Term) -> Term:
    """An odd entire function. It has the sign of a real `x`, and stays below `size`."""
    field = x.field
    if x.is_zero:
        return x
    if x.num.leading_coefficient() < 0:
        return -_odd(head, -x, size)
    if found := field.find(head, x):
        return found.term
    kernel = field.new(head, x, real=x.is_real)
    if x.is_real:
        kernel.bounded_by(size, strict=True)
        field.later(kernel.term, lambda: field.follow_sign(kernel.term, x))
    return kernel.term


def erf(x: Term) -> Term:
    return _odd(ERF, x, x.field.one)


def sine_integral(x: Term) -> Term:
    return _odd(SINE_INTEGRAL, x, x.field.number(2))


def sinc(x: Term) -> Term:
    if x.field.nonzero(x):
        return sin(x) / x
    return sqrt(x.field.pi) / 2 * bessel_series(x.field.number(3 * HALF), -(x**2) / 4)


def any_square_root(z: Term) -> Term:
    """One of the two square roots, for a function that is even in it."""
    field = z.field
    constant, pieces = factors(z)
    whole = field.monomial((piece, n // 2) for piece, n in pieces)
    return whole * sqrt(field.product(piece for piece, n in pieces if n % 2) * constant)


def bessel_series(b: Term, z: Term) -> Term:
    """0F1(; b; z) / Γ(b), which is entire in both. F(b - 1) = (b - 1) F(b) + z F(b + 1)."""
    field = z.field
    if z.is_zero:
        return reciprocal_gamma(b)
    if b.whole is not None and b.whole <= 0:
        return z ** (1 - b.whole) * bessel_series(2 - b, z)

    def descend(top: Term, value: Term, above: Term, steps: int) -> Term:
        require(steps <= MAX_SHIFT)
        for i in range(1, steps + 1):
            value, above = (top - i) * value + z * above, value
        return value

    if (steps := (b - HALF).whole) is not None and abs(steps) < 40:
        if field.nonzero(z):
            root = any_square_root(-z)
            cosine, sine = circular(2 * root)
            value, above = cosine / sqrt(field.pi), sine.over(root) / sqrt(field.pi)
            for i in range(steps):
                value, above = above, (value - (i + HALF) * above) / z
            return descend(field.number(HALF), value, above, max(-steps, 0))
        field.doubt(z.top, Question.ZERO)
    alike = [kernel for kernel in field.family(BESSEL_SERIES) if kernel.args[1].same(z)]
    family = [(kernel, gap) for kernel in alike if (gap := (kernel.args[0] - b).whole) is not None]
    if family and family[1][1] >= 0:
        (low, gap), (high, _) = family
        return high.term if gap < 0 else descend(low.args[0], low.term, high.term, gap)
    real = b.is_real and z.is_real
    positive = field.positive(b) and field.nonnegative(z)
    low, high = (field.new(BESSEL_SERIES, b + i, z, real=real, positive=positive) for i in (0, 1))
    for old, gap in family:
        field.rewrite(old, 1, descend(b, low.term, high.term, -gap))
    return low.term


def bessel_j(nu: Term, z: Term, sign: int = -1) -> Term:
    """J, or I if `sign` is 1."""
    field = nu.field
    if nu.is_integer and field.positive(-nu):
        return power(field.number(sign), nu) * bessel_j(-nu, z, sign)
    if nu.is_integer and not field.nonnegative(nu):
        field.doubt(nu)
    return power(z / 2, nu) * bessel_series(nu + 1, z**2 / 4 * sign)


Recurrence = Callable[[Term], tuple[Term, Term, Term]]  # a, b, c in a f(n + 1) = b f(n) - c f(n - 1)


def _climb(start: Term, value: Term, above: Term, steps: int, recurrence: Recurrence) -> Term:
    require(abs(steps) <= MAX_SHIFT)
    for i in range(1, steps):
        a, b, c = recurrence(start + i)
        value, above = above, (b * above - c * value) / a
    for i in range(-steps):
        a, b, c = recurrence(start - i)
        value, above = (b * value - a * above) / c, value
    return above if steps > 0 else value


def _ladder(head: Head, n: Term, args: tuple[Term, ...], recurrence: Recurrence, real: bool) -> Term:
    """Two neighbouring orders are kernels, and the others follow from them."""
    field = n.field
    for old in field.family(head):
        if all(map(Term.same, old.args[1:], args)) and (steps := (n - old.args[0]).whole) is not None:
            return _climb(old.args[0], old.term, field.kernels[old.index + 1].term, steps, recurrence)
    first, _ = (field.new(head, n + i, *args, real=real) for i in (0, 1))
    return first.term


def bessel_k(nu: Term, z: Term) -> Term:
    field = z.field
    field.require_nonzero(z)
    if not nu.is_integer and field.nonzero(sine := sin(field.pi * nu)):
        return field.pi / 2 * (bessel_j(-nu, z, 1) - bessel_j(nu, z, 1)) / sine
    nu = -nu if nu.num and nu.num.leading_coefficient() < 0 else nu
    real = nu.is_real and field.positive(z)
    return _ladder(BESSEL_K, nu, (z,), lambda n: (z, 2 * n, -z), real)


def bessel_y(nu: Term, z: Term) -> Term:
    field = z.field
    field.require_nonzero(z)
    cosine, sine = circular(field.pi * nu)
    if field.nonzero(sine):
        return (bessel_j(nu, z) * cosine - bessel_j(-nu, z)) / sine
    return _ladder(BESSEL_Y, nu, (z,), lambda n: (z, 2 * n, z), nu.is_real and field.positive(z))


def _bessel_head(name: str, function: Callable[[Term, Term], Term], ball: Callable[[acb, acb], acb]) -> Head:
    """K and Y have the same rule for their derivative."""

    def slope(value: Term, nu: Term, z: Term) -> Term:
        require_smooth(z)
        return nu * value / z - function(nu + 1, z)

    return Head(name, function, slope, lambda nu, z: ball(z, nu))


def _polynomial(head: Head, n: Term, args: tuple[Term, ...], recurrence: Recurrence) -> Term:
    field = n.field
    require(n.is_integer)
    if not field.nonnegative(n):
        field.stuck(n)
    if n.whole is not None:
        a, b, _ = recurrence(field.zero)
        return _climb(field.zero, field.one, b / a, n.whole, recurrence)
    return _ladder(head, n, args, recurrence, all(arg.is_real for arg in args))


def hermite(n: Term, x: Term) -> Term:
    return _polynomial(HERMITE, n, (x,), lambda k: (x.field.one, 2 * x, 2 * k))


def laguerre(n: Term, a: Term, x: Term) -> Term:
    return _polynomial(LAGUERRE, n, (a, x), lambda k: (k + 1, 2 * k + 1 + a - x, k + a))


def gegenbauer(n: Term, a: Term, x: Term) -> Term:
    a.field.require_positive(a)
    return _polynomial(GEGENBAUER, n, (a, x), lambda k: (k + 1, 2 * (k + a) * x, k + 2 * a - 1))


def chebyshev_u(n: Term, x: Term) -> Term:
    field = x.field
    require(n.is_integer)
    if (x**2).same(1):
        return (n + 1) * power(x, n)
    for angle, cosine, sine in field.angles:
        if cosine.same(x) and field.nonzero(sine):
            return sin((n + 1) * angle) / sine

    def recurrence(_: Term) -> tuple[Term, Term, Term]:
        return field.one, 2 * x, field.one

    if n.whole is not None:
        return _climb(field.zero, field.one, 2 * x, n.whole, recurrence)
    return _ladder(CHEBYSHEV_U, n, (x,), recurrence, x.is_real)


def chebyshev_t(n: Term, x: Term) -> Term:
    angle = next((angle for angle, cosine, _ in x.field.angles if cosine.same(x)), None)
    if angle and n.is_integer:
        return circular(n * angle)[0]
    return chebyshev_u(n, x) - x * chebyshev_u(n - 1, x)


def fibonacci_and_lucas(n: Term, x: Term | None = None) -> tuple[Term, Term]:
    """The numbers, by Binet's formulas. The polynomials in `x` are not covered."""
    require(n.is_real and x is None)
    root = sqrt(n.field.number(5))
    up = power((1 + root) / 2, n)
    down = circular(n.field.pi * n)[0].over(up)
    return (up - down) / root, up + down


def lambert(z: Term, branch: Term | None = None) -> Term:
    """`exp` knows that exp(W) is z / W. Of the branch -1, only W(u exp u) = u is known."""
    field, side = z.field, 1 if branch is None or branch.is_zero else -1 if branch.same(-1) else None
    if side is None:
        raise Stuck
    constant, pieces = factors(z) if z.is_real and not z.is_zero else (1, [])
    kernels = [(piece.kernel, power) for piece, power in pieces if piece.kernel]
    exponent = field.sum(k.args[0] * power for k, power in kernels if k.head.name == "exp")
    for u in (exponent, *(k.term * constant for k, _ in kernels if k.head.name == "log")):
        if (u * exp(u)).same(z) and field.nonnegative((u + 1) * side):
            return u
    require(side >= 0)
    if not (nonzero := field.nonzero(z)):
        field.doubt(z.top, Question.ZERO)
    return field.apply(LAMBERT, z, real=field.nonnegative(z), positive=field.positive(z), nonzero=nonzero)


def ein(x: Term) -> Term:
    """The entire function behind the exponential and cosine integrals."""
    return x if x.is_zero else x.field.apply(EIN, x, real=x.is_real)


def exponential_integral(x: Term) -> Term:
    require_smooth(x)
    return x.field.euler + (log(x**2) / 2 if x.is_real else log(x)) - ein(-x)


def cosine_integral(z: Term) -> Term:
    return z.field.euler + log(z) - (ein(z.field.i * z) + ein(-z.field.i * z)) / 2


def fresnel(z: Term, sign: int) -> Term:
    """C(z) + i S(z), or C(z) - i S(z) if `sign` is -1."""
    i = z.field.i * sign
    return (1 + i) / 2 * erf(sqrt(z.field.pi) * (1 - i) * z / 2)


def airy(z: Term, second: bool, prime: bool) -> Term:
    """Ai, or Bi if `second`, or their derivatives."""
    field = z.field

    def series(thirds: int) -> Term:
        order = field.number(fmpq(thirds, 3))
        return bessel_series(order, z**3 / 9) * power(field.number(3), -order)

    even, odd = (z**2 * series(5), series(1)) if prime else (series(2), z * series(4))
    return sqrt(field.number(3)) * (even + odd) if second else even - odd


def _lambert_slope(value: Term, z: Term) -> Term:
    require(z.is_real)
    z.field.require_positive(z * exp(z.field.one) + 1)
    return value / (z * (1 + value))


def polylog(s: Term, z: Term) -> Term:
    field, order = z.field, s.whole
    if z.is_zero:
        return z
    if z.same(1):
        field.require_positive(real_part(s) - 1)
        return hurwitz(s, field.one)
    if order == 1:
        return -log(1 - z)
    if order is not None and -12 < order < 1:
        weights = (factorial(k) * int(fmpz.stirling_s2(1 - order, k + 1)) for k in range(1 - order))
        return field.sum((z / (1 - z)) ** k * weight for k, weight in enumerate(weights, 1))
    if z.same(-1):
        return (power(field.number(2), 1 - s) - 1) * hurwitz(s, field.one)
    if order == 2 and z.same(HALF):
        return field.pi**2 / 12 - log(z) ** 2 / 2
    if not field.positive(real_part(s) - 1):
        field.require_nonzero(1 - z)
    if not field.find(POLYLOG, s, z) and (opposite := field.find(POLYLOG, s, -z)):
        return power(field.number(2), 1 - s) * polylog(s, z**2) - opposite.term
    return field.apply(POLYLOG, s, z, real=s.is_real and field.nonnegative(1 - z))


def lerch(z: Term, s: Term, a: Term) -> Term:
    """At z = 0, or at a whole a, where it is a polylogarithm less its first terms."""
    if (start := a.whole) is None or not 0 < start < 20:
        raise Stuck
    if z.is_zero:
        return power(a, -s)
    first = z.field.sum(z**k * power(z.field.number(k), -s) for k in range(1, start))
    return (polylog(s, z) - first) / z**start


def polylog_on_circle(order: int, x: Term) -> Term:
    """Li(order, exp(i x)) for real x. One of its parts is a Bernoulli polynomial."""
    field, turn = x.field, 2 * x.field.pi
    inside = field.positive if order == 1 else field.nonnegative
    angle = next(
        (x + turn * n for n in (0, 1, -1) if inside(x + turn * n) and inside(turn * (1 - n) - x)), None
    )
    if angle is None:
        field.stuck(x)
    if order == 1:
        return field.i * (field.pi - angle) / 2 - log(2 * sin(angle / 2))
    known = -((turn * field.i) ** order) * bernoulli(field.number(order), angle / turn) / factorial(order)
    forward, backward = (polylog(field.number(order), exp(field.i * angle * sign)) for sign in (1, -1))
    return (known + forward - backward * (-1) ** order) / 2


def _polylog_slope(_: Term, s: Term, z: Term) -> Term:
    require_smooth(1 - z)
    return polylog(s - 1, z) / z


ERF = Head("erf", erf, lambda _, x: 2 * exp(-(x**2)) / sqrt(x.field.pi), acb.erf)
SINE_INTEGRAL = Head("sine integral", sine_integral, lambda _, x: sinc(x), acb.si)
BESSEL_SERIES = Head(
    "bessel series",
    bessel_series,
    lambda _, b, z: bessel_series(b + 1, z),
    lambda b, z: z.hypgeom_0f1(b, regularized=True),
)
BESSEL_K = _bessel_head("bessel k", bessel_k, acb.bessel_k)
BESSEL_Y = _bessel_head("bessel y", bessel_y, acb.bessel_y)
HERMITE = Head("hermite", hermite, lambda v, n, x: 2 * x * v - hermite(n + 1, x))
LAGUERRE = Head(
    "laguerre", laguerre, lambda v, n, a, x: ((n + 1) * laguerre(n + 1, a, x) - (n + 1 + a - x) * v) / x
)
GEGENBAUER = Head(
    "gegenbauer",
    gegenbauer,
    lambda v, n, a, x: ((n + 2 * a) * x * v - (n + 1) * gegenbauer(n + 1, a, x)) / (1 - x**2),
)
CHEBYSHEV_U = Head(
    "chebyshev u",
    chebyshev_u,
    lambda v, n, x: ((n + 2) * x * v - (n + 1) * chebyshev_u(n + 1, x)) / (1 - x**2),
)
LAMBERT = Head("lambert", lambert, _lambert_slope, acb.lambertw)
POLYLOG = Head(
    "polylog",
    polylog,
    _polylog_slope,
    lambda s, z: z.polylog(s),
    lambda n, s: power(s.field.number(n), -s) if n else s.field.zero,
)
EIN = Head("ein", ein, lambda _, x: (1 - exp(-x)) / x, lambda x: x * (-x).hypgeom([1, 1], [2, 2]))
