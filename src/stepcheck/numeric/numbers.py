"""Numbers that stay exact for as long as they can, and then become balls. `+`, `-` and `*` mix all kinds."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import sympy
from flint import acb, arb, fmpq, fmpz
from sympy import Basic, Expr

from stepcheck.numeric.value import Undefined

EXACT_BITS = 1 << 16  # a rational that would be longer becomes a ball
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
NAN = acb(arb.nan(), arb.nan())


@dataclass(frozen=True, slots=True)
class Gaussian:
    """A complex rational that is not real. Make one with `gaussian`."""

    real: fmpq
    imag: fmpq

    def __add__(self, other: Any) -> "Number":
        if isinstance(other, Gaussian):
            return gaussian(self.real + other.real, self.imag + other.imag)
        return ball(self) + other if isinstance(other, (acb, arb)) else Gaussian(self.real + other, self.imag)

    def __mul__(self, other: Any) -> "Number":
        a, b = self.real, self.imag
        if isinstance(other, Gaussian):
            return gaussian(a * other.real - b * other.imag, a * other.imag + b * other.real)
        return ball(self) * other if isinstance(other, (acb, arb)) else gaussian(a * other, b * other)

    def __neg__(self) -> "Gaussian":
        return Gaussian(-self.real, -self.imag)

    def __sub__(self, other: Any) -> "Number":
        return self + -other

    def __rsub__(self, other: Any) -> "Number":
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


class Constant(acb):
    """A ball that remembers the exact number within it, such as pi/2."""

    exact: Expr


Number: TypeAlias = Any  # fmpq, Gaussian or acb; python-flint has no types to check


def gaussian(real: fmpq, imag: fmpq) -> Number:
    return Gaussian(real, imag) if imag else real


def ball(x: Number) -> acb:
    if isinstance(x, acb):
        return x
    return acb(x.real, x.imag) if type(x) is Gaussian else acb(x)


def parts(x: Number) -> tuple[Number, Number]:
    """The real and the imaginary part."""
    if isinstance(x, acb):
        return acb(x.real), acb(x.imag)
    return (x.real, x.imag) if isinstance(x, Gaussian) else (x, ZERO)


def is_real(x: Number) -> bool:
    return x.imag.is_zero() if isinstance(x, acb) else not isinstance(x, Gaussian)


def is_zero(x: Number) -> bool:
    """Whether `x` is certainly zero."""
    return bool(x == 0)


def sign_of(x: acb) -> int:
    """1 or -1 if `x` is certainly real and of that sign, or else 0."""
    return (x.real > 0) - (x.real < 0) if is_real(x) else 0


def integer(x: Number) -> int | None:
    """`x` as an int, if it certainly is one."""
    x = rational(x)
    return int(x.p) if type(x) is fmpq and x.q == 1 else None


def floor_of(x: arb) -> int | None:
    """The integer part, if the ball shows it. Arb's own conversion aborts on extreme exponents."""
    if not abs(x) < arb((1, EXACT_BITS)):
        return None
    if abs(x) < 0.5:
        return 0 if x >= 0 else -1 if x < 0 else None
    return integer(acb(x.floor()))


def rational(x: Number) -> Number:
    """A ball of no width as the rational that it is. Anything else is returned as it came."""
    if not isinstance(x, acb) or not x.is_exact() or not x.is_finite():
        return x
    if max(abs(x.real.man_exp()[1]), abs(x.imag.man_exp()[1])) > EXACT_BITS:
        return x
    return gaussian(x.real.fmpq(), x.imag.fmpq())


def height(x: fmpq | Gaussian) -> int:
    """The length in bits of an exact number."""
    return max(x.real.height_bits(), x.imag.height_bits()) if isinstance(x, Gaussian) else x.height_bits()


@lru_cache(maxsize=4096)
def longest_rational(tree: Basic) -> int:
    """Its length in bits."""
    return max((max(abs(r.p), r.q).bit_length() for r in tree.atoms(sympy.Rational)), default=0)


def to_sympy(x: Number) -> Expr | None:
    """The exact value of `x`, if it is known."""
    if isinstance(x, Constant):
        return x.exact
    x = rational(x)
    if isinstance(x, acb):
        return None
    real, imag = (sympy.Rational.from_coprime_ints(int(part.p), int(part.q)) for part in parts(x))
    return real + imag * sympy.I if imag else real


def from_sympy(number: Expr) -> Number | None:
    """`number`, if it is a rational or a complex rational."""
    if number.is_Rational:
        return fmpq(number.p, number.q)
    real, rest = number.as_coeff_Add()
    imag, unit = rest.as_coeff_Mul()
    if unit is sympy.I and real.is_Rational and imag.is_Rational:
        return gaussian(fmpq(real.p, real.q), fmpq(imag.p, imag.q))
    return None


def around(centre: acb, radius: arb, real: bool = False) -> acb:
    """`centre` with `radius` more of error, in its real part alone if `real`."""
    error = arb(0, radius.abs_upper()) if radius.is_finite() else arb.nan()
    return centre + (acb(error) if real else acb(error, error))


def reciprocal(x: Number) -> Number:
    if is_zero(x):
        raise Undefined("division by zero")
    if isinstance(x, Gaussian):
        norm = x.real**2 + x.imag**2
        return Gaussian(x.real / norm, -x.imag / norm)
    return 1 / x


def divide(x: Number, y: Number) -> Number:
    return x * reciprocal(y)


def power(base: Number, exponent: Number) -> Number:
    """The principal value, with 0**0 = 1."""
    exponent = rational(exponent)
    if type(exponent) is fmpq:
        if exponent.q == 1:
            return _integer_power(base, int(exponent.p))
        if type(base) is fmpq and (root := _exact_root(base, int(exponent.q))) is not None:
            return _integer_power(root, int(exponent.p))
        if exponent.q == 2 and not is_zero(base):
            return _integer_power(ball(base).sqrt(), int(exponent.p))
    z, w = ball(base), ball(exponent)
    if z.is_zero():
        if w.real > 0:
            return ZERO
        if w.real <= 0 and not w.contains(0):
            raise Undefined("zero to a power whose real part is not positive")
        return NAN
    if z.contains(0) and w.real > 0:
        size = z.abs_upper() ** w.real * (arb.pi() * w.imag.abs_upper()).exp()
        return around(acb(0), size)
    return z**w


def _integer_power(base: Number, n: int) -> Number:
    if n < 0:
        return reciprocal(_integer_power(base, -n))
    if isinstance(base, acb):
        return base**n if n or not base.is_finite() else ONE
    if type(base) is fmpq and base in (0, 1, -1):
        return base ** (n and 2 - n % 2)
    if height(base) * n > EXACT_BITS:
        return ball(base) ** n
    if type(base) is fmpq:
        return base**n
    result: Number = ONE
    for digit in bin(n)[2:]:
        result = result * result * (base if digit == "1" else 1)
    return result


def _exact_root(x: fmpq, degree: int) -> Number | None:
    if x < 0:
        root = _exact_root(-x, 2) if degree == 2 else None
        return None if root is None else Gaussian(ZERO, root)
    if x in (0, 1):
        return x
    if degree > x.height_bits():
        return None
    root = fmpq(fmpz(x.p).root(degree), fmpz(x.q).root(degree))
    return root if root**degree == x else None


def widened(value: acb, error: acb | arb) -> acb:
    """`value` with |error| added to its radius. A real ball stays real."""
    return around(value, error.abs_upper(), is_real(value))
