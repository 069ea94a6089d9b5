"""One formula serves doubles, arrays and any number of digits.

A formula takes an arithmetic and its arguments, as in `lambda f, b: 2 / f.pi * f.asin(b)`. `evaluate` runs
it on NumPy arrays, or on Arb balls with the precision raised until the digits asked for are certain.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from flint import arb, ctx, fmpq
from mpmath.libmp import from_man_exp, fzero

from stepcheck.errors import ConvergenceError
from stepcheck.models.arguments import Exact, whole

MAX_DIGITS = 100_000
GUARD_DIGITS = 5
_SPARE_BITS = 1 << 16  # what cancellation may cost before a value is given up

Formula = Callable[..., Any]


class Doubles:
    """Elementwise functions of doubles. Those that NumPy lacks load SciPy on first use."""

    pi = math.pi
    number = float
    where = staticmethod(np.where)

    def __getattr__(self, name: str) -> Any:
        name = {"lgamma": "gammaln"}.get(name, name)
        if hasattr(np, name):
            return getattr(np, name)
        import scipy.special

        return getattr(scipy.special, name)


class Balls:
    """The same functions of Arb balls, at the current precision."""

    @property
    def pi(self) -> Any:
        return arb.pi()

    @staticmethod
    def number(value: Exact | int) -> Any:
        if isinstance(value, Fraction):
            return arb(fmpq(value.numerator, value.denominator))
        return arb(value)

    @staticmethod
    def where(condition: bool, then: Any, otherwise: Any) -> Any:
        """Balls that overlap compare as False, so `otherwise` must also be valid at the boundary."""
        return arb(then if condition else otherwise)

    @staticmethod
    def square(x: Any) -> Any:
        return x * x  # x**2 is NaN for a ball centred on 0

    def __getattr__(self, name: str) -> Any:
        method = getattr(arb, name)
        return lambda x: method(arb(x))


DOUBLES = Doubles()
BALLS = Balls()
Arithmetic = Doubles | Balls


class Real(mpmath.mpf):
    """An mpf that prints its certified digits whatever `mp.dps` is. Arithmetic on it follows `mp.dps`."""

    digits = 15

    def __str__(self) -> str:
        return mpmath.nstr(self, self.digits)

    def __repr__(self) -> str:
        return f"mpf('{self}')"

    def __reduce__(self) -> tuple[Any, ...]:
        return _real, (self._mpf_, self.digits)


class Complex(mpmath.mpc):
    """The same for an mpc."""

    digits = 15  # mpmath builds the results of some operations in the class of their operand

    @property
    def real(self) -> Real:
        return _real(self._mpc_[0], self.digits)

    @property
    def imag(self) -> Real:
        return _real(self._mpc_[1], self.digits)

    def __str__(self) -> str:
        return mpmath.nstr(self, self.digits)

    def __repr__(self) -> str:
        return f"mpc(real='{self.real}', imag='{self.imag}')"

    def __reduce__(self) -> tuple[Any, ...]:
        return imaginary, (self.imag, self.real._mpf_)


def imaginary(part: Real, real: tuple[Any, ...] = fzero) -> Complex:
    """i times `part`, with nothing rounded."""
    number = object.__new__(Complex)
    number._mpc_, number.digits = (real, part._mpf_), part.digits
    return number


def _real(raw: tuple[Any, ...], digits: int) -> Real:
    number = object.__new__(Real)
    number._mpf_, number.digits = raw, digits
    return number


def to_mpmath(ball: Any, digits: int) -> Real:
    """The midpoint of a certified ball, unrounded."""
    mantissa, exponent = ball.mid().man_exp()
    return _real(from_man_exp(int(mantissa), int(exponent)), digits)


_precision_lock = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Sets Arb's precision, which all threads share, for one thread at a time."""
    with _precision_lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def checked_digits(digits: Any) -> int:
    return whole(digits, "digits", 1, MAX_DIGITS)


def certify(compute: Callable[[], Sequence[Any]], digits: int) -> Sequence[Any]:
    """Repeats `compute` at rising precision until every ball has `digits` digits, and GUARD_DIGITS more.

    A value that is zero has to come out as an exact zero: a ball around zero has no digits.
    """
    needed = math.ceil((checked_digits(digits) + GUARD_DIGITS) * math.log2(10)) + 1
    spare = 32
    while spare <= _SPARE_BITS + 4 * needed:
        with precision(needed + spare):
            balls = compute()
        if all(ball.is_finite() and ball.rel_accuracy_bits() >= needed for ball in balls):
            return balls
        spare *= 4
    raise ConvergenceError(f"could not certify {digits} digits, even with {spare // 4} spare bits")


def enclose(formula: Formula, point: Sequence[Exact | int], digits: int) -> Any:
    """The formula at one exact point: a ball sharp to `digits`, or a tuple if the formula gives one."""
    several = False

    def compute() -> Sequence[Any]:
        nonlocal several
        value = formula(BALLS, *map(BALLS.number, point))
        several = isinstance(value, tuple)
        return [arb(part) for part in (value if several else (value,))]

    balls = certify(compute, digits)
    return tuple(balls) if several else balls[0]


def evaluate(formula: Formula, *arguments: Any, digits: int | None = None) -> Any:
    """The formula over arguments from `arguments.reals`, which broadcast against each other.

    Scalars give a float, or a `Real` with `digits`; arrays give an array of those. A formula that returns a
    tuple gives a tuple of such results.
    """
    if digits is None:
        value = formula(DOUBLES, *arguments)
        return tuple(map(_plain, value)) if isinstance(value, tuple) else _plain(value)
    digits = checked_digits(digits)
    arrays = np.broadcast_arrays(*(np.asarray(argument, dtype=object) for argument in arguments))
    values = [enclose(formula, point, digits) for point in zip(*(a.flat for a in arrays), strict=True)]

    def gather(balls: Sequence[Any]) -> Any:
        numbers = np.array([to_mpmath(ball, digits) for ball in balls], dtype=object)
        return numbers.reshape(arrays[0].shape)[()]

    if values and isinstance(values[0], tuple):
        return tuple(map(gather, zip(*values, strict=True)))
    return gather(values)


def _plain(value: Any) -> Any:
    return value if np.ndim(value) else float(value)
