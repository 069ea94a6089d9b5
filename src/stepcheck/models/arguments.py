"""Reads and checks the numbers that users pass to the models."""

import math
import numbers
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError

MAX_EXPONENT = 100_000

Exact = Fraction | float  # the only floats are the two infinities


def exact(value: Any, name: str) -> Exact:
    """The number that the user typed: 0.1 and "0.1" are both 1/10, and "1/3" is a third."""
    if type(value) is Fraction:
        return value
    if type(value) is not str and isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if hasattr(value, "_mpf_") and value._mpf_[1]:
        sign, mantissa, exponent, _ = value._mpf_
        if abs(exponent) <= 4 * MAX_EXPONENT:
            return (-1) ** sign * int(mantissa) * Fraction(2) ** exponent
    try:
        if "/" in str(value):
            return Fraction(str(value))
        typed = Decimal(str(value))
    except (InvalidOperation, ValueError, ZeroDivisionError):
        typed = Decimal("nan")
    if typed.is_nan():
        raise InputError(f"{name} must be a real number, not {value!r}")
    if typed.is_infinite():
        return float(typed)
    if abs(typed.adjusted()) > MAX_EXPONENT:
        raise InputError(f"{name} = {value} is out of range: exponents go up to ±{MAX_EXPONENT}")
    return Fraction(*typed.as_integer_ratio())


def whole(value: Any, name: str, low: int = 0, high: float = math.inf) -> int:
    """A whole number from `low` to `high`; 1e6 counts as one."""
    number = value if type(value) is int else exact(value, name)
    if isinstance(number, float) or number.denominator != 1:
        raise InputError(f"{name} must be a whole number, not {value}")
    if not low <= number <= high:
        raise InputError(f"{name} must be {_range(low, high)}, not {value}")
    return int(number)


def reals(
    values: Any,
    name: str,
    digits: int | None = None,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    infinite: bool = False,
) -> NDArray[Any]:
    """Numbers in [low, high], in the shape given: doubles, or exact fractions if `digits` is set."""
    try:
        given = np.asarray(values, dtype=None if digits is None or hasattr(values, "dtype") else object)
    except ValueError:
        raise InputError(f"{name} must be a number or an array of numbers, not {values!r}") from None
    if digits is None and given.dtype.kind in "fiu":
        array = given.astype(float, copy=False)
        for extreme in (array.min(), array.max()) if array.size > 1 else array.flat:
            _check_range(extreme, extreme, name, low, high, infinite)
        return array
    read = [exact(value, name) for value in given.flat]
    for number, value in zip(read, given.flat, strict=True):
        _check_range(number, value, name, low, high, infinite)
    try:
        return np.fromiter(read, float if digits is None else object).reshape(given.shape)
    except OverflowError:
        raise InputError(f"{name} is too large for a double; pass digits=") from None


def _check_range(number: Any, typed: Any, name: str, low: float, high: float, infinite: bool) -> None:
    inexact = isinstance(number, float)
    if inexact and math.isnan(number):
        raise InputError(f"{name} must be a real number, not nan")
    if not low <= number <= high:
        raise InputError(f"{name} must be {_range(low, high)}, not {typed}")
    if not infinite and inexact and math.isinf(number):
        raise InputError(f"{name} must be finite")


def _range(low: float, high: float) -> str:
    if high == math.inf:
        return f"at least {low}"
    return f"at most {high}" if low == -math.inf else f"between {low} and {high}"


def listed(values: Any, name: str) -> list[Any]:
    """One entry for each layer. A single number stands for one layer."""
    if isinstance(values, str | numbers.Number) or getattr(values, "ndim", None) == 0:
        return [values]
    if not isinstance(values, Iterable):
        raise InputError(f"{name} must be a sequence of numbers, not {values!r}")
    return list(values)
