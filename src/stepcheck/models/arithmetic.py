"""One formula serves doubles, arrays and any number of digits.

A formula takes an arithmetic and its arguments, as in `lambda f, b: 2 / f.pi * f.asin(b)`. `evaluate` runs
it on NumPy arrays, or on Arb balls with the precision raised until the digits asked for are certain.
"""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from flint import arb, ctx, fmpq
from mpmath.libmp import MPZ, fzero

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.arguments import Exact, whole

MAX_DIGITS = 100_000
GUARD_DIGITS = 5
_BLOCK = 1 << 13  # doubles at a time, so that a formula's intermediate arrays stay in cache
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
        setattr(self, name, lambda x: method(x if type(x) is arb else arb(x)))
        return getattr(self, name)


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
    return _real(_raw(int(mantissa), int(exponent)), digits)


def _raw(mantissa: int, exponent: int) -> tuple[Any, ...]:
    """mpmath's form of a number. Arb's mantissas are odd already, as it requires."""
    return (int(mantissa < 0), MPZ(abs(mantissa)), exponent, mantissa.bit_length()) if mantissa else fzero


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


def _bits(digits: int) -> int:
    return math.ceil((checked_digits(digits) + GUARD_DIGITS) * math.log2(10)) + 1


def _sharp(ball: Any, bits: int) -> bool:
    return ball.is_finite() and ball.rel_accuracy_bits() >= bits


def certify(compute: Callable[[], Sequence[Any]], digits: int) -> Sequence[Any]:
    """Repeats `compute` at rising precision until every ball has `digits` digits, and GUARD_DIGITS more.

    A value that is zero has to come out as an exact zero: a ball around zero has no digits.
    """
    precisions = _precisions(digits)
    while True:
        with precision(next(precisions)):
            balls = compute()
        if all(_sharp(ball, _bits(digits)) for ball in balls):
            return balls


def _precisions(digits: int) -> Iterator[int]:
    """Rising working precisions. Asking for one past the last gives up."""
    needed, spare = _bits(digits), 32
    while spare <= _SPARE_BITS + 4 * needed:
        yield needed + spare
        spare *= 4
    raise ConvergenceError(f"could not certify {digits} digits, even with {spare // 4} spare bits")


def enclose(formula: Formula, points: Iterable[Sequence[Exact | int]], digits: int) -> list[Any]:
    """The formula at exact points: for each a ball sharp to `digits`, or a tuple if the formula gives one."""

    def at(point: Sequence[Exact | int]) -> Any:
        value = formula(BALLS, *map(BALLS.number, point))
        if isinstance(value, tuple):
            value = tuple(map(arb, value))
            return value if all(_sharp(ball, needed) for ball in value) else None
        return value if _sharp(value := arb(value), needed) else None

    needed = _bits(digits)
    points = list(points)
    values: list[Any] = [None] * len(points)
    for bits in _precisions(digits):
        with precision(bits):
            values = [
                at(point) if value is None else value for point, value in zip(points, values, strict=True)
            ]
        if all(value is not None for value in values):
            break
    return values


def evaluate(formula: Formula, *arguments: Any, digits: int | None = None) -> Any:
    """The formula over arguments from `arguments.reals`, which broadcast against each other.

    Scalars give a float, or a `Real` with `digits`; arrays give an array of those. A formula that returns a
    tuple gives a tuple of such results.
    """
    shapes = {np.shape(argument) for argument in arguments}
    try:
        shape = np.broadcast_shapes(*shapes) if len(shapes) != 1 else shapes.pop()
    except ValueError:
        raise InputError(f"arrays of the shapes {sorted(shapes - {()})} do not broadcast together") from None
    if digits is None:
        return _in_doubles(formula, arguments, shape)
    digits = checked_digits(digits)
    columns = (np.broadcast_to(np.asarray(argument, dtype=object), shape).flat for argument in arguments)
    values = enclose(formula, zip(*columns, strict=True), digits)

    def gather(balls: Sequence[Any]) -> Any:
        return np.fromiter((to_mpmath(ball, digits) for ball in balls), object).reshape(shape)[()]

    if values and isinstance(values[0], tuple):
        return tuple(map(gather, zip(*values, strict=True)))
    return gather(values)


def _in_doubles(formula: Formula, arguments: Sequence[Any], shape: tuple[int, ...]) -> Any:
    size = math.prod(shape)
    if size <= _BLOCK:
        value = formula(
            DOUBLES, *(argument if np.ndim(argument) else np.float64(argument) for argument in arguments)
        )
        return tuple(map(_plain, value)) if isinstance(value, tuple) else _plain(value)
    flat = [
        np.broadcast_to(argument, shape).ravel() if np.ndim(argument) else argument for argument in arguments
    ]
    results: list[Any] = []
    for start in range(0, size, _BLOCK):
        block = slice(start, start + _BLOCK)
        value = formula(DOUBLES, *(column[block] if np.ndim(column) else column for column in flat))
        parts = value if isinstance(value, tuple) else (value,)
        results = results or [np.empty(shape) for _ in parts]
        for result, part in zip(results, parts, strict=True):
            result.reshape(-1)[block] = part
    return tuple(results) if isinstance(value, tuple) else results[0]


def _plain(value: Any) -> Any:
    return value if np.ndim(value) else float(value)
