"""The paper's closed forms, in doubles or to any number of digits."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from stepcheck.errors import InputError
from stepcheck.models.arguments import listed, reals, whole
from stepcheck.models.arithmetic import Arithmetic, checked_digits, enclose, evaluate, imaginary, to_mpmath

MAX_ORDER = 10**12
MAX_EXACT_ORDER = 10**7
MAX_DEPTH = 10_000
_DOUBLE_DIGITS = 17


def a(m: Any, M: Any, digits: int | None = None) -> Any:
    """a_m^M of (C.6), which is purely imaginary, for integers 0 <= m <= M or arrays of them.

    Near m = M/2 its size is about 2^-M, so past M = 1020 a double underflows there: pass `digits`.
    """
    try:
        orders = np.broadcast(np.asarray(m, dtype=object), np.asarray(M, dtype=object))
    except ValueError:
        raise InputError("m and M must be whole numbers, or arrays of them that broadcast together") from None
    # Doubles come from balls too: in floating point the three Gamma factors lose 7 digits at M = 10^6.
    wanted = _DOUBLE_DIGITS if digits is None else checked_digits(digits)
    balls = enclose(_a, (_orders(MAX_ORDER, *point) for point in orders), wanted)
    values = [
        complex(0, float(ball)) if digits is None else imaginary(to_mpmath(ball, wanted)) for ball in balls
    ]
    return np.array(values).reshape(orders.shape) if orders.shape else values[0]


def a_exact(m: int, M: int) -> Any:
    """The imaginary part of a_m^M, as an exact `flint.fmpq`."""
    m, M = _orders(MAX_EXACT_ORDER, m, M)
    binomial = fmpz.bin_uiui
    return -fmpq(binomial(2 * m, m) * binomial(2 * (M - m), M - m) // binomial(M, m), fmpz(2) ** (2 * M + 1))


def _orders(highest: int, m: Any, M: Any) -> tuple[int, int]:
    m, M = whole(m, "m"), whole(M, "M", 0, highest)
    if m > M:
        raise InputError(f"a_m^M needs m <= M, not m = {m} and M = {M}")
    return m, M


def _a(f: Arithmetic, m: Any, M: Any) -> Any:
    return -f.gamma(m + 0.5) * f.gamma(M - m + 0.5) / (2 * f.pi * f.gamma(M + 1))


def J(b: Any, digits: int | None = None) -> Any:
    """J(b) = 1 - (2/pi) arccos b of Appendix A, for -1 <= b <= 1."""
    return evaluate(_J, reals(b, "b", digits, low=-1, high=1), digits=digits)


def _J(f: Arithmetic, b: Any) -> Any:
    return f.asin(b) / (f.pi / 2)  # the printed form cancels near b = 0


def discrepancy(p: Any, zeta: Any, digits: int | None = None) -> Any:
    """Eq. (6): the chance that flipping a share p of the inputs changes an infinite committee's output.

    `zeta` holds one overlap for each hidden layer, from the first upward; () is the perceptron. p and the
    overlaps may be arrays. One overlap may be infinite, which gives the large-overlap limit.
    """
    p = reals(p, "p", digits, low=0, high=1)
    levels = [reals(level, "zeta", digits, low=0, infinite=True) for level in listed(zeta, "zeta")]
    infinite = sum(level == math.inf for level in levels)
    if np.any(infinite):
        if np.any(infinite > 1):
            raise InputError("only one zeta may be infinite: with two, the limit depends on their ratio")
        levels = _large_overlap_limit(levels)
    return evaluate(equation_6, p, *levels, digits=digits)


def _large_overlap_limit(levels: Sequence[Any]) -> list[Any]:
    """An infinite overlap deletes the layers up to its own, and swamps the overlaps above it."""
    if any(np.ndim(level) for level in levels):
        raise InputError("an infinite zeta cannot be combined with arrays of overlaps")
    return [0] * (len(levels) - 1 - [level == math.inf for level in levels].index(True))


def tree_limit(p: Any, L: int, digits: int | None = None) -> Any:
    """Eq. (6) for a tree committee of L hidden layers, whose overlaps vanish: psi applied L + 1 times."""
    return discrepancy(p, [Fraction(0)] * whole(L, "L", 0, MAX_DEPTH), digits)


def equation_6(f: Arithmetic, p: Any, *zeta: Any, adjust: Callable[..., Any] | None = None) -> Any:
    """(5)-(6) in terms of u_l = (1 - G_l)/2, a sum of positive terms that keeps its digits at any small p.

    `adjust(layer, argument of psi, u, 1 - gamma)` lets a fit allow for layers of finite size.
    """
    mirrored = p > 0.5  # d(p) = 1 - d(1 - p)
    p = abs(mirrored - p)
    u = _psi(f, p)
    power = total = f.number(1) / 4  # only ratios matter, and this keeps the sum of any doubles finite
    for layer, overlap in enumerate(zeta):
        power = power * 2 / f.pi
        before, total = total, total + power * overlap
        own = before / total  # 1 - gamma_l
        mixed = p + own * (u - p)
        u = _psi(f, adjust(layer, mixed, u, own) if adjust else mixed)
    return abs(mirrored - u)


def _psi(f: Arithmetic, u: Any) -> Any:
    """arccos(1 - 2u)/pi, in a form that is exact at 0 and 1/2."""
    return f.atan(f.sqrt(u / (1 - u))) * (2 / f.pi)
