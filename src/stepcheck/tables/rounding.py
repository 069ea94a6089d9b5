"""From certified numbers to correctly rounded decimals."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from flint import fmpz

from stepcheck.errors import ConvergenceError
from stepcheck.models.arithmetic import GUARD_DIGITS

_EXTRA_DIGITS = (0, 20, 200)
_MAX_BINARY_EXPONENT = 10**8
_LOG10_2 = math.log10(2)


def decimals(
    compute: Callable[[list[Any], int], Sequence[Any]], points: Sequence[Any], digits: int
) -> list[str]:
    """The values at `points`, rounded to nearest.

    `compute(points, digits)` gives mpmath numbers with a relative error below 10^-(digits + GUARD_DIGITS).
    Where that leaves the rounding in doubt, it is asked again for more.
    """
    texts: dict[int, str] = {}
    pending = list(range(len(points)))
    for extra in _EXTRA_DIGITS:
        values = compute([points[index] for index in pending], digits + extra)
        for index, value in zip(pending, values, strict=True):
            if text := _of_binary(value, digits, extra + GUARD_DIGITS):
                texts[index] = text
        if not (pending := [index for index in pending if index not in texts]):
            return [texts[index] for index in range(len(points))]
    raise ConvergenceError(
        f"the value at {points[pending[0]]} cannot be told from a tie between two {digits}-digit decimals; "
        "ask for one more digit"
    )


def _of_binary(value: Any, digits: int, guard: int) -> str | None:
    negative, mantissa, exponent, _ = value._mpf_
    if abs(exponent) > _MAX_BINARY_EXPONENT:
        raise ConvergenceError(f"a value near 2^{exponent} is outside the range of a table")
    numerator = fmpz(int(-mantissa if negative else mantissa))
    if exponent >= 0:
        return of_fraction(numerator << exponent, fmpz(1), digits, guard)
    return of_fraction(numerator, fmpz(1) << -exponent, digits, guard)


def of_fraction(numerator: Any, denominator: Any, digits: int, guard: int | None = None) -> str | None:
    """`digits` significant digits of a fraction, with ties going to even.

    With `guard`, the fraction stands for any number within a relative 10^-(digits + guard) of it, and the
    result is None unless they all round alike.
    """
    if not numerator:
        return "0"
    size = abs(numerator)
    # The decimal exponent of the leading digit is this, or one more.
    leading = math.floor((size.bit_length() - denominator.bit_length() - 1.001) * _LOG10_2)
    while True:
        shift = digits - 1 - leading
        unit = denominator if shift >= 0 else denominator * _power(-shift)
        kept, rest = divmod(size * _power(shift) if shift >= 0 else size, unit)
        if kept < _power(digits):
            break
        leading += 1
    past_half = 2 * rest - unit
    if guard is not None and abs(past_half) * _power(guard) <= 4 * unit:
        return None
    if past_half > 0 or (not past_half and kept % 2):
        kept += 1
    text = str(kept)
    return ("-" if numerator < 0 else "") + _placed(text[:digits], leading + len(text) - digits)


@lru_cache(maxsize=64)
def _power(exponent: int) -> Any:
    return fmpz(10) ** exponent


def _placed(figures: str, leading: int) -> str:
    """Puts in the decimal point. Trailing zeros stay, since they are certified too."""
    if -5 <= leading < 0:
        return f"0.{'0' * (-leading - 1)}{figures}"
    whole = leading + 1 if 0 <= leading < len(figures) else 1
    number = f"{figures[:whole]}.{figures[whole:]}".removesuffix(".")
    return number if whole == leading + 1 else f"{number}e{leading}"
