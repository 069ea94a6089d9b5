"""What the evaluator knows of one function, and the tests from which entries are made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flint import acb, arb

from stepcheck.numeric.numbers import NAN, Number, ball, integer
from stepcheck.numeric.value import Unresolved

Test = Callable[..., bool]


def always(*_: object) -> bool:
    return True


def never(*_: object) -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Entry:
    """Each callable takes the function's arguments in SymPy's order."""

    ball: Callable[..., acb]  # encloses the function over balls of any width
    exact: Callable[..., Number | None] | None = None  # tried first, on numbers of any kind
    pole: Test = never  # certainly no finite value here; asked only when `ball` gave none
    cut: Test = never  # perhaps not holomorphic on these balls, though `ball` may be finite
    real: Test = never  # the value is real at these real balls, though `ball` may not show it
    largest: tuple[float, ...] = ()  # sizes of the leading arguments beyond which Arb may never return
    singular: tuple[int, ...] = ()  # real values, besides 0, at which the argument `main` is singular
    main: int = -1
    tight: bool = False  # wide balls give useful bounds, so rigorous quadrature is quick
    estimate: Callable[..., Any] | None = None  # given mpmath first; for where `ball` has no answer

    def enclose(self, *args: acb) -> acb:
        if not all(map(acb.is_finite, args)) and not self.tight:  # Arb may abort the process on these
            return NAN
        for arg, largest in zip(args, self.largest, strict=False):
            if not arg.abs_upper() <= largest:
                if arg.abs_lower() > largest:
                    raise Unresolved("an argument of a special function is too large")
                return NAN
        value = self.ball(*args)
        if self.real is never or value.imag.is_zero() or not all(arg.imag.is_zero() for arg in args):
            return value
        return acb(value.real) if value.is_finite() and self.real(*(arg.real for arg in args)) else value


def below(z: acb, end: float = 0) -> bool:
    """Whether `z` may touch the real axis at or below `end`."""
    return z.imag.contains(0) and not z.real > end


def above(z: acb, start: float = 1) -> bool:
    return z.imag.contains(0) and not z.real < start


def outside(z: acb) -> bool:
    """Whether `z` may touch the real axis outside (-1, 1)."""
    return below(z, -1) or above(z)


def is_whole(x: Number | arb) -> bool:
    z = acb(x) if isinstance(x, arb) else x
    return z.imag.is_zero() and z.real.is_integer() if isinstance(z, acb) else integer(z) is not None


def is_gamma_pole(x: Number) -> bool:
    return is_whole(x) and bool(ball(x).real <= 0)


def small(x: Number, largest: int = 5000) -> int | None:
    """`x` as an int, if it is one from 0 to `largest`."""
    n = integer(x)
    return n if n is not None and 0 <= n <= largest else None
