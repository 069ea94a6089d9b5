"""A function of one real argument whose values can be had to any accuracy, and the sizes of balls."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from flint import acb, arb, ctx

from stepcheck.numeric.numbers import NAN
from stepcheck.numeric.value import Trust, Undefined, Unresolved

HUGE = 10**300  # sizes are clamped to this, so that they mix with floats
MOST_BITS = 1 << 15

Argument: TypeAlias = int | arb  # an arb argument is exact, or nearly


class Divergent(Undefined):
    """A series as a whole has no sum, though each of its terms may be defined."""


def size(ball: acb | arb) -> float:
    """An upper bound of log2 |ball|, within 1."""
    if not ball.is_finite():
        return math.inf
    mantissa, exponent = ball.abs_upper().man_exp()
    return max(-HUGE, min(HUGE, int(exponent) + mantissa.bit_length())) if mantissa else -math.inf


def error_size(ball: acb) -> float:
    return size(ball.rad()) if ball.is_finite() else math.inf


def accuracy(ball: acb) -> float:
    """The bits that are right: relative to the value, or to 1 for a ball around zero."""
    if not ball.is_finite():
        return -math.inf
    return -error_size(ball) if ball.contains(0) else size(ball) - error_size(ball)


def largest(balls: Iterable[acb]) -> arb:
    return max((ball.abs_upper() for ball in balls), default=arb(0))


def tower(exponent: int) -> arb:
    """An exact number near 2**(2**exponent)."""
    return arb((1009, 1 << exponent))


def two_to(exponent: float) -> arb:
    return arb((1, int(exponent))) if exponent > -math.inf else arb(0)


@dataclass(frozen=True)
class Sequence:
    """`at(x)` is a ball at flint's working precision. Undefined and Unresolved pass through it."""

    at: Callable[[Argument], acb]

    def sharp(self, x: Argument, bits: int, floor: float = -math.inf, most: int = MOST_BITS) -> acb:
        """The value with `bits` right, or with an error below 2**floor, if `most` bits can achieve that."""
        # An exponential of x loses as many bits as x has before the point.
        length = x.bit_length() if isinstance(x, int) else max(0, size(x))
        precision = bits + 16 + int(length if length < most / 2 else math.log2(length) + 16)
        before = math.inf
        while True:
            outer, ctx.prec = ctx.prec, precision  # a context manager would double the cost of a term
            try:
                # A tower is an even integer by accident, so it stands for the numbers around it.
                value = self.at(x * arb(1, (1, -precision)) if length > MOST_BITS else x)
            finally:
                ctx.prec = outer
            if value.is_finite() and (value.rel_accuracy_bits() >= bits or error_size(value) < floor):
                return value
            # Precision does not help a value that is limited by its method, such as a double integral.
            if precision >= most or (not value.contains(0) and error_size(value) > before - 8):
                return value
            precision, before = min(most, 2 * precision + 64), error_size(value)

    def probe(self, x: Argument, bits: int, floor: float = -math.inf, most: int = MOST_BITS) -> acb:
        """As `sharp`, for a look at a place where there need not be a value: NAN if there is none."""
        try:
            return self.sharp(x, bits, floor, most)
        except (Undefined, Unresolved):
            return NAN

    def auxiliary(self) -> "Sequence":
        """For a rewritten form, or places between the integers, where having no value proves nothing."""

        def at(x: Argument) -> acb:
            try:
                return self.at(x)
            except Undefined as fault:
                raise Unresolved(f"a rewritten term has no value: {fault}") from None

        return Sequence(at)


def apart(first: acb, second: acb) -> bool:
    """Whether two estimates disagree. They may understate their errors a little, and no more."""
    return size(first.mid() - second.mid()) > max(error_size(first), error_size(second)) + 10


def confirmed(estimates: Iterator[acb], careful: bool) -> tuple[acb, Trust]:
    """The first estimate, or if `careful` a ball that holds the first two."""
    first = next(estimates, NAN)
    if not first.is_finite():
        raise Unresolved("no method of summation settles")
    try:
        second = next(estimates, NAN) if careful else NAN
    except Unresolved:
        second = NAN
    if not second.is_finite():
        return first, Trust.ONE_METHOD
    if apart(first, second):
        raise Unresolved("two methods of summation disagree")
    return first.union(second), Trust.TWO_METHODS
