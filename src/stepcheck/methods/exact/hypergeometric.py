"""pFq: closed forms, the classical transformations, and the contiguous relations.

With θ = z d/dz, raising an upper parameter or lowering a lower one applies a polynomial in θ. So functions
whose parameters differ by integers are all written in F, θF, ... of one of them.
"""

from collections.abc import Sequence
from functools import cache, partial
from itertools import permutations
from math import factorial

from flint import acb, fmpq

from stepcheck.methods.exact.algebra import off_cut, real_part, require_smooth
from stepcheck.methods.exact.angles import asin, atanh
from stepcheck.methods.exact.exponentials import exp, sin
from stepcheck.methods.exact.field import Question
from stepcheck.methods.exact.gammas import MAX_SHIFT, gamma, reciprocal_gamma, require_not_pole, rising
from stepcheck.methods.exact.powers import log, power, sqrt
from stepcheck.methods.exact.special import any_square_root, bessel_series, ein, erf, polylog, sine_integral
from stepcheck.methods.exact.terms import HALF, Head, Kernel, Stuck, Term, require

Parameters = Sequence[Term]


def hyper(upper: Parameters, lower: Parameters, z: Term) -> Term:
    field = z.field
    for b in lower:
        require_not_pole(b)
    upper, lower = list(upper), list(lower)
    for b in list(lower):
        if match := next((a for a in upper if a.same(b)), None):
            upper.remove(match)
            lower.remove(b)
    if z.is_zero:
        return field.one
    if lengths := [-a.whole for a in upper if a.whole is not None and -MAX_SHIFT < a.whole <= 0]:
        terms = [field.one]
        for k in range(min(lengths)):
            ratio = field.product(a + k for a in upper) / field.product(b + k for b in lower)
            terms.append(terms[-1] * ratio * z / (k + 1))
        return field.sum(terms)
    match len(upper), len(lower):
        case 0, 0:
            return exp(z)
        case 1, 0:
            return power(1 - z, -upper[0])
        case 0, 1:
            return gamma(lower[0]) * bessel_series(lower[0], z)
        case 2, 1 if z.same(1):
            (a, b), (c,) = upper, lower
            field.require_positive(real_part(c - a - b))
            return gamma(c) * gamma(c - a - b) * reciprocal_gamma(c - a) * reciprocal_gamma(c - b)
        case p, q if p > q + 1:
            raise Stuck
        case p, q if p == q + 1:
            field.require_nonzero(1 - z)
    return _closed_form(upper, lower, z) or _transformed(upper, lower, z) or _contiguous(upper, lower, z)


def coefficient(n: int, upper: Parameters, lower: Parameters) -> Term:
    """Of z**n in the series."""
    field = (*upper, *lower)[0].field
    top, bottom = (field.product(rising(x, n) for x in row) for row in (upper, lower))
    return top / bottom / factorial(n)


def _closed_form(upper: Parameters, lower: Parameters, z: Term) -> Term | None:
    field = z.field
    if any(parameter.rational is None for parameter in (*upper, *lower)):
        return None
    key = ";".join(",".join(map(str, sorted(p.offset for p in row))) for row in (upper, lower))
    forms = {
        "1;2": lambda: (exp(z) - 1) / z,
        "1/2;3/2": lambda: sqrt(field.pi) * erf(r := any_square_root(-z)) / (2 * r),
        "1;3/2": lambda: exp(z) * sqrt(field.pi) * erf(r := any_square_root(z)) / (2 * r),
        "1/2;3/2,3/2": lambda: sine_integral(r := 2 * any_square_root(-z)) / r,
        "1,1;2": lambda: -log(1 - z) / z,
        "1,1;3": lambda: 2 * (z + (1 - z) * log(1 - z)) / z**2,
        "1,1,1;2,2": lambda: polylog(field.number(2), z) / z,
        "1/2,1;2": lambda: 2 * (1 - sqrt(1 - z)) / z,
        "1/2,1;3/2": lambda: atanh(r := any_square_root(z)) / r,
        "1/2,1/2;3/2": lambda: asin(r := any_square_root(z)) / r,
        "1,1;3/2": lambda: asin(r := any_square_root(z)) / (r * sqrt(1 - z)),
        "1,1,1;3/2,2": lambda: asin(any_square_root(z)) ** 2 / z,
    }
    if key not in forms:
        return None
    if field.nonzero(z):
        return forms[key]()
    field.doubt(z.top, Question.ZERO)
    return None


def _transformed(upper: Parameters, lower: Parameters, z: Term) -> Term | None:
    """By Kummer's, Euler's or Pfaff's transformation, if that leads to a function already met."""
    if _relative(upper, lower, z) or len(lower) != 1:
        return None
    (c,) = lower
    if len(upper) == 1:
        other = [c - upper[0]]
        return exp(z) * _contiguous(other, lower, -z) if _relative(other, lower, -z) else None
    if _relative(other := [c - a for a in upper], lower, z):
        return power(1 - z, c - upper[0] - upper[1]) * _contiguous(other, lower, z)
    for a, b in permutations(upper) if off_cut(1 - z) else ():
        if _relative(other := [a, c - b], lower, z / (z - 1)):
            return power(1 - z, -a) * _contiguous(other, lower, z / (z - 1))
    return None


def _gaps(new: Parameters, old: Parameters) -> list[int] | None:
    """The integers by which `new`, in some order, exceeds `old`."""
    orders = ([(a - b).whole for a, b in zip(order, old, strict=True)] for order in permutations(new))
    whole = [[gap for gap in gaps if gap is not None] for gaps in orders if None not in gaps]
    return min(whole, key=lambda gaps: sum(gap * gap for gap in gaps), default=None)


def _relative(upper: Parameters, lower: Parameters, z: Term) -> tuple[Kernel, list[int], list[int]] | None:
    p, q = len(upper), len(lower)
    for kernel in z.field.family(_head(p, q, 0)) if q < 5 else ():
        if kernel.args[-1].same(z):
            above, below = _gaps(upper, kernel.args[:p]), _gaps(lower, kernel.args[p:-1])
            if above is not None and below is not None:
                return kernel, above, below
    return None


def _contiguous(upper: Parameters, lower: Parameters, z: Term, order: int = 0) -> Term:
    """θ**order of the function."""
    field, p, q = z.field, len(upper), len(lower)
    if not (found := _relative(upper, lower, z)):
        return _basis(upper, lower, z)[order].term
    old, above, below = found
    old_upper, old_lower = old.args[:p], old.args[p:-1]
    kernels = field.kernels[old.index : old.index + q + 1]
    if min(above, default=0) < 0 or max(below) > 0:
        wider_upper = [a + min(gap, 0) for a, gap in zip(old_upper, above, strict=True)]
        wider_lower = [b + max(gap, 0) for b, gap in zip(old_lower, below, strict=True)]
        wider = _basis(wider_upper, wider_lower, z)
        up, down = [-min(gap, 0) for gap in above], [-max(gap, 0) for gap in below]
        for kernel, value in [(k, _moved(wider, p, up, down, j)) for j, k in enumerate(kernels)]:
            field.rewrite(kernel, 1, value)
        kernels, above, below = wider, [max(gap, 0) for gap in above], [min(gap, 0) for gap in below]
    return _moved(kernels, p, above, below, order)


def _basis(upper: Parameters, lower: Parameters, z: Term) -> list[Kernel]:
    p, q, field = len(upper), len(lower), z.field
    real = all(arg.is_real for arg in (*upper, *lower, z)) and (p <= q or field.positive(1 - z))
    basis = [field.new(_head(p, q, order), *upper, *lower, z, real=real) for order in range(q + 1)]
    if p == q == 1 and (lower[0] - upper[0]).same(1):  # an incomplete gamma function
        field.rewrite(basis[1], 1, upper[0] * (exp(z) - basis[0].term))
    for a, b in permutations(upper) if (p, q) == (2, 1) else ():  # an incomplete beta function
        (c,), value = lower, basis[0].term
        if (c - a).same(1):
            field.rewrite(basis[1], 1, a * (power(1 - z, -b) - value))
        elif a.same(1):
            field.rewrite(basis[1], 1, ((c - 1) * (1 - value) + b * z * value) / (1 - z))
    return basis


def _moved(basis: list[Kernel], p: int, above: list[int], below: list[int], order: int) -> Term:
    """θ**order of the function whose upper parameters are higher, and whose lower ones are lower."""
    *parameters, z = basis[0].args
    upper, lower, field = parameters[:p], parameters[p:], z.field
    require(sum(above) - sum(below) <= 8)
    shifts = [a + i for a, gap in zip(upper, above, strict=True) for i in range(gap)]
    shifts += [b - 1 - i for b, gap in zip(lower, below, strict=True) for i in range(-gap)]
    operator = [field.zero] * order + _from_roots(shifts, field.one / field.product(shifts))
    # θ**n of the equation θ Π(θ + b - 1) F = z Π(θ + a) F gives each higher power from the lower ones.
    values = [kernel.term for kernel in basis]
    for n in range(len(operator) - len(values)):
        left = _from_roots([field.zero] * (n + 1) + [b - 1 for b in lower], field.one)
        right = [*_from_roots([field.one] * n + list(upper), z), *[field.zero] * len(left)]
        known = field.sum((right[j] - left[j]) * value for j, value in enumerate(values))
        values.append(known / (1 - right[len(values)]))
    return field.sum(weight * value for weight, value in zip(operator, values, strict=False))


def _from_roots(shifts: list[Term], scale: Term) -> list[Term]:
    """The coefficients of scale · Π(θ + shift), from the constant up."""
    coefficients, zero = [scale], scale.field.zero
    for shift in shifts:
        coefficients = [
            a * shift + b for a, b in zip([*coefficients, zero], [zero, *coefficients], strict=True)
        ]
    return coefficients


@cache
def _head(p: int, q: int, order: int) -> Head:
    def make(*args: Term, order: int = order) -> Term:
        upper, lower, z = args[:p], args[p:-1], args[-1]
        if not order:
            return hyper(upper, lower, z)
        hyper(upper, lower, z)  # it is defined
        if z.is_zero:
            return z
        if p > q:
            z.field.require_nonzero(1 - z)
        if not _relative(upper, lower, z):
            _basis(upper, lower, z)
        return _contiguous(upper, lower, z, order)

    def slope(_: Term, *args: Term) -> Term:
        if p > q:
            require_smooth(1 - args[-1])
        return make(*args, order=order + 1) / args[-1]

    def ball(*args: acb) -> acb:
        return acb("nan") if order else args[-1].hypgeom(list(args[:p]), list(args[p:-1]))

    def maclaurin(n: int, *parameters: Term) -> Term:
        return coefficient(n, parameters[:p], parameters[p:]) * n**order

    return Head("hypergeometric", make, slope, ball, maclaurin)


def elliptic(first: fmpq, m: Term) -> Term:
    """K if `first` is 1/2, and E if it is -1/2."""
    field = m.field
    return field.pi / 2 * hyper([field.number(first), field.number(HALF)], [field.one], m)


def lower_gamma(s: Term, x: Term) -> Term:
    field = x.field
    field.require_positive(real_part(s))
    if 0 < s.offset < 50 and field.positive(real_part(s) - 1):
        return (s - 1) * lower_gamma(s - 1, x) - power(x, s - 1) * exp(-x)
    if s.rational not in (1, HALF):
        return power(x, s) / s * hyper([s], [s + 1], -x)
    return 1 - exp(-x) if s.same(1) else sqrt(field.pi) * erf(sqrt(x))


def upper_gamma(s: Term, x: Term) -> Term:
    field = x.field
    if field.positive(real_part(s)):
        return gamma(s) - lower_gamma(s, x)
    field.require_nonzero(x)
    if (order := s.whole) == 0:
        return ein(x) - field.euler - log(x)
    if s.rational is not None and (order is None or order > -MAX_SHIFT):
        return (upper_gamma(s + 1, x) - power(x, s) * exp(-x)) / s
    for old in field.family(UPPER_GAMMA):
        if old.args[1].same(x) and (gap := (s - old.args[0]).whole) is not None and abs(gap) < 20:
            if gap > 0:
                return (s - 1) * upper_gamma(s - 1, x) + power(x, s - 1) * exp(-x)
            return (upper_gamma(s + 1, x) - power(x, s) * exp(-x)) / s if gap else old.term
    return field.new(UPPER_GAMMA, s, x, real=s.is_real and field.positive(x)).term


def _upper_gamma_slope(_: Term, s: Term, x: Term) -> Term:
    require_smooth(x)
    return -power(x, s - 1) * exp(-x)


def incomplete(exponent: int, n: Term, m: Term, phi: Term) -> Term:
    """The integral from 0 to φ of (1 - m sin²)**(exponent / 2) / (1 - n sin²): Legendre's three kinds."""
    field = phi.field
    real = phi.is_real and field.positive(1 - m) and field.positive(1 - n)
    if not real:
        require(all(field.positive(field.pi / 2 + real_part(phi) * sign) for sign in (1, -1)))
        for weight in (n, m):
            require_smooth(1 - weight * sin(phi) ** 2)
    half_turns = phi.line_in(field.pi.kernels[0])[1].whole or 0
    quarters = (2 * phi / field.pi).whole or 2 * half_turns
    if quarters and real and n.is_zero:
        rest = incomplete(exponent, n, m, phi - field.pi * quarters / 2)
        return rest + quarters * elliptic(-HALF * exponent, m)
    return phi if phi.is_zero else field.apply(_incomplete_head(exponent), n, m, phi, real=real)


@cache
def _incomplete_head(exponent: int) -> Head:
    def slope(_: Term, n: Term, m: Term, phi: Term) -> Term:
        square = sin(phi) ** 2
        return sqrt(1 - m * square) ** exponent / (1 - n * square)

    return Head("elliptic", partial(incomplete, exponent), slope)


def appell(a: Term, b1: Term, b2: Term, c: Term, x: Term, y: Term) -> Term:
    """F1 with c = a + 1, which is a x**-a times an integral up to x, if y keeps its ratio to x."""
    require(c.same(a + 1))
    require_not_pole(c)
    require_smooth(1 - x)
    require_smooth(1 - y)
    if found := x.field.find(APPELL, a, b2, b1, x / y, y):
        return found.term
    return x.field.apply(APPELL, a, b1, b2, y / x, x)


def _appell_slope(value: Term, a: Term, b1: Term, b2: Term, ratio: Term, x: Term) -> Term:
    return a * (power(1 - x, -b1) * power(1 - ratio * x, -b2) - value) / x


UPPER_GAMMA = Head("upper gamma", upper_gamma, _upper_gamma_slope, lambda s, x: x.gamma_upper(s))
APPELL = Head("appell", lambda a, b1, b2, ratio, x: appell(a, b1, b2, a + 1, x, ratio * x), _appell_slope)
