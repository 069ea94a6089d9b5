"""Elementary functions, and those with kinks and jumps."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq

from stepcheck.numeric.functions.entry import Entry, above, always, below, outside
from stepcheck.numeric.numbers import (
    HALF,
    NAN,
    ONE,
    ZERO,
    Gaussian,
    Number,
    around,
    ball,
    integer,
    is_real,
    is_zero,
    parts,
    power,
)
from stepcheck.numeric.value import Undefined, Unsupported

I = acb(0, 1)
UNIT = Gaussian(ZERO, ONE)
STEPS = (sp.floor, sp.ceiling, sp.frac, sp.Mod)
NOT_HOLOMORPHIC = (sp.Abs, sp.sign, sp.re, sp.im, sp.conjugate, sp.arg)
DIVISORS = {sp.tan: sp.cos, sp.sec: sp.cos, sp.cot: sp.sin, sp.csc: sp.sin}  # whose zeros are the poles


def real_argument(x: Number, name: str) -> arb:
    """`x` as a real ball, which is not finite if `x` may or may not be real."""
    z = ball(x)
    if z.is_finite() and not z.imag.contains(0):
        raise Undefined(f"{name} of a number that is not real")
    return z.real if z.imag.is_zero() else arb.nan()


def _rational(rule: Callable[..., Any]) -> Callable[..., Number | None]:
    return lambda *args: rule(*args) if all(type(arg) is fmpq for arg in args) else None


def _by_parts(rule: Callable[[fmpq], Any]) -> Callable[[Number], Number | None]:
    def exact(z: Number) -> Number | None:
        if isinstance(z, acb):
            return None
        real, imag = parts(z)
        return fmpq(rule(real)) + UNIT * fmpq(rule(imag))

    return exact


def _exact_abs(z: Number) -> Number | None:
    if isinstance(z, Gaussian):
        return power(z.real**2 + z.imag**2, HALF)
    return None if isinstance(z, acb) else abs(z)


def _heaviside(z: acb, at_zero: acb) -> acb:
    x = real_argument(z, "Heaviside")
    if not x.is_finite():
        return NAN
    if x.contains(0):
        return at_zero if x.is_zero() else acb(arb(0.5, 0.5)).union(at_zero)
    return acb(int(x > 0))


def _delta(z: acb, order: object = 0) -> acb:
    if z.contains(0) and z.rad() < 2.0**-40:
        raise Unsupported("DiracDelta outside an integral, where it is a distribution and not a number")
    return NAN if z.contains(0) else acb(0)


def _extreme(name: str, pick: Callable[[arb, arb], arb]) -> Callable[..., acb]:
    return lambda *args: acb(reduce(pick, [real_argument(arg, name) for arg in args]))


def _atan2(y: acb, x: acb) -> acb:
    if x.is_zero() and y.is_zero():
        return NAN
    if is_real(x) and is_real(y):
        return acb(arb.atan2(y.real, x.real))
    return -I * ((x + I * y) / (x * x + y * y).sqrt()).log()


def _tanh(z: acb) -> acb:
    # Far from the poles Arb's own bound is infinite on a wide ball.
    if (value := z.tanh()).is_finite() or z.real.contains(0):
        return value
    sign = 1 if z.real > 0 else -1
    return around(acb(sign), 2 / (2 * z.real.abs_lower()).expm1())


def _inverse(of: Callable[[acb], acb], cut: Callable[[acb], bool]) -> Entry:
    """The function `of(1/z)`."""
    return Entry(lambda z: of(1 / z), pole=is_zero, cut=lambda z: cut(1 / z), singular=(1, -1), tight=True)


def _is_unit(z: Number) -> bool:
    return is_zero(z * z - 1)


def _is_imaginary_unit(z: Number) -> bool:
    return is_zero(z * z + 1)


def _outside_imaginary(z: acb) -> bool:
    return outside(I * z)


def _log(z: acb, base: acb | None = None) -> acb:
    return z.log() if base is None else z.log() / base.log()


ELEMENTARY: dict[type, Entry] = {
    sp.exp: Entry(acb.exp, tight=True),
    sp.log: Entry(
        _log,
        pole=lambda z, base=2: is_zero(z) or is_zero(base) or is_zero(base - 1),
        cut=lambda *args: any(map(below, args)),
        tight=True,
    ),
    sp.sin: Entry(acb.sin, tight=True),
    sp.cos: Entry(acb.cos, tight=True),
    sp.tan: Entry(acb.tan, tight=True),
    sp.cot: Entry(acb.cot, pole=is_zero, tight=True),
    sp.sec: Entry(acb.sec, tight=True),
    sp.csc: Entry(acb.csc, pole=is_zero, tight=True),
    sp.sinc: Entry(acb.sinc, tight=True),
    sp.sinh: Entry(acb.sinh, tight=True),
    sp.cosh: Entry(acb.cosh, tight=True),
    sp.tanh: Entry(_tanh, tight=True),
    sp.coth: Entry(acb.coth, pole=is_zero, tight=True),
    sp.sech: Entry(acb.sech, tight=True),
    sp.csch: Entry(acb.csch, pole=is_zero, tight=True),
    sp.asin: Entry(acb.asin, singular=(1, -1), cut=outside, real=lambda x: abs(x) <= 1, tight=True),
    sp.acos: Entry(acb.acos, singular=(1, -1), cut=outside, real=lambda x: abs(x) <= 1, tight=True),
    sp.atan: Entry(acb.atan, pole=_is_imaginary_unit, cut=_outside_imaginary, tight=True),
    sp.asinh: Entry(acb.asinh, cut=_outside_imaginary, real=always, tight=True),
    sp.acosh: Entry(
        acb.acosh, singular=(1, -1), cut=lambda z: below(z, 1), real=lambda x: x >= 1, tight=True
    ),
    sp.atanh: Entry(
        acb.atanh, singular=(1, -1), pole=_is_unit, cut=outside, real=lambda x: abs(x) < 1, tight=True
    ),
    sp.acot: Entry(
        lambda z: acb.pi() / 2 if z.is_zero() else (1 / z).atan(),
        pole=_is_imaginary_unit,
        cut=lambda z: _outside_imaginary(1 / z),
        tight=True,
    ),
    sp.acoth: Entry(
        lambda z: I * acb.pi() / 2 if z.is_zero() else (1 / z).atanh(),
        pole=_is_unit,
        singular=(1, -1),
        cut=lambda z: outside(1 / z),
        real=lambda x: abs(x) > 1,
        tight=True,
    ),
    sp.asec: _inverse(acb.acos, outside),
    sp.acsc: _inverse(acb.asin, outside),
    sp.asech: _inverse(acb.acosh, lambda z: below(z, 1)),
    sp.acsch: _inverse(acb.asinh, _outside_imaginary),
    sp.atan2: Entry(
        _atan2,
        pole=lambda y, x: is_zero(x * x + y * y),
        cut=lambda y, x: below(x * x + y * y) or below((x + I * y) / (x * x + y * y).sqrt()),
    ),
    sp.LambertW: Entry(
        lambda z, k=ZERO: NAN if integer(k) is None else z.lambertw(integer(k)),
        pole=lambda z, k=0: is_zero(z) and not is_zero(k),
        cut=lambda z, k=None: above(-z * arb.const_e()) if k is None or k.is_zero() else below(z),
    ),
    sp.re: Entry(lambda z: acb(z.real), lambda z: parts(z)[0], cut=always, tight=True),
    sp.im: Entry(lambda z: acb(z.imag), lambda z: parts(z)[1], cut=always, tight=True),
    sp.conjugate: Entry(acb.conjugate, lambda z: parts(z)[0] - UNIT * parts(z)[1], cut=always, tight=True),
    sp.arg: Entry(lambda z: NAN if z.is_zero() else acb(z.arg()), pole=is_zero, cut=always),
    sp.Abs: Entry(lambda z: acb(abs(z)), _exact_abs, cut=always, tight=True),
    sp.sign: Entry(lambda z: acb(z.real.sgn()) if is_real(z) else z.sgn(), cut=always, tight=True),
    sp.Heaviside: Entry(
        _heaviside, lambda x, at_zero: at_zero if is_zero(x) else None, cut=always, tight=True
    ),
    sp.DiracDelta: Entry(_delta, cut=always),
    sp.floor: Entry(
        lambda z: acb(z.real.floor(), z.imag.floor()), _by_parts(fmpq.floor), cut=always, tight=True
    ),
    sp.ceiling: Entry(
        lambda z: acb(z.real.ceil(), z.imag.ceil()), _by_parts(fmpq.ceil), cut=always, tight=True
    ),
    sp.Max: Entry(_extreme("Max", arb.max), _rational(lambda *xs: max(xs)), cut=always, tight=True),
    sp.Min: Entry(_extreme("Min", arb.min), _rational(lambda *xs: min(xs)), cut=always, tight=True),
}
