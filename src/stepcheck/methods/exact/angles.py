"""The inverse circular and hyperbolic functions.

A real angle between -π/2 and π/2 is one kernel, whether it was written as asin, acos or atan. Anything else
is defined by its logarithms.
"""

from fractions import Fraction

from flint import acb, fmpq

from stepcheck.methods.exact import exponentials, powers
from stepcheck.methods.exact.algebra import enclosure
from stepcheck.methods.exact.terms import Head, Term


def asin(x: Term) -> Term:
    field = x.field
    if x.is_real and field.nonnegative(1 - x**2):
        return _angle(powers.sqrt(1 - x**2), x)
    field.doubt(1 - x**2)
    return -field.i * powers.log(field.i * x + powers.sqrt(1 - x**2))


def acos(x: Term) -> Term:
    return x.field.pi / 2 - asin(x)


def atan(x: Term) -> Term:
    field = x.field
    if not x.is_real:
        return field.i * (powers.log(1 - field.i * x) - powers.log(1 + field.i * x)) / 2
    field.assume(1 + x**2, True)
    cosine = field.one.over(powers.sqrt(1 + x**2))
    return _angle(cosine, x * cosine, x)


def atan2(y: Term, x: Term) -> Term:
    field = x.field
    if not (x.is_real and y.is_real):
        field.stuck(x + y)
    if field.positive(x):
        return atan(y / x)
    if sign := field.sign(y, strict=True):
        return field.pi * sign / 2 - atan(x / y)
    if field.nonnegative(y):
        return acos(x / powers.sqrt(x**2 + y**2))
    return field.stuck(y)


def _angle(cosine: Term, sine: Term, tangent: Term | None = None) -> Term:
    """The angle between -π/2 and π/2 with this cosine and sine."""
    field, quarter = sine.field, sine.field.pi / 2
    if not sine.variables and (ball := enclosure(sine, 64)).is_finite():
        guess = float((ball.asin() / acb.pi()).real.mid())
        turns = Fraction(guess).limit_denominator(24) if abs(guess) <= 0.5 else Fraction(1)
        if abs(turns - guess) < 1e-7:
            value = field.pi * fmpq(turns.numerator, turns.denominator)
            if exponentials.circular(value)[1].same(sine):
                return value
    met = [(k.term, *k.label) for k in field.kernels if k.head in (ASIN, ATAN)] + field.angles
    for angle, old_cosine, old_sine in met:
        if angle.variables != sine.variables:
            continue
        for sign in (1, -1):
            for candidate, its_sine in ((angle, old_sine), (quarter - angle, old_cosine)):
                if its_sine.same(sine * sign):
                    for value in (candidate, 2 * quarter - candidate, -2 * quarter - candidate):
                        if field.nonnegative(quarter - value) and field.nonnegative(quarter + value):
                            return value * sign
                    field.doubt(old_sine)
    kernel = field.new(ATAN if tangent else ASIN, tangent or sine, real=True, label=(cosine, sine))
    kernel.bounded_by(quarter, strict=field.nonzero(cosine))
    field.later(kernel.term, lambda: field.follow_sign(kernel.term, sine))
    return kernel.term


def asinh(x: Term) -> Term:
    return powers.log(x + powers.sqrt(x**2 + 1))


def acosh(x: Term) -> Term:
    return powers.log(x + powers.sqrt(x + 1) * powers.sqrt(x - 1))


def atanh(x: Term) -> Term:
    return (powers.log(1 + x) - powers.log(1 - x)) / 2


ASIN = Head("angle", asin, lambda _, x: 1 / powers.sqrt(1 - x**2), acb.asin)
ATAN = Head("angle", atan, lambda _, x: 1 / (1 + x**2), acb.atan)
