"""What is asked of the theory or of a simulation, checked, and the curves that the theory gives back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import Exact, exact, reals

MODES = ("online", "batch")
_SMALLEST, _LARGEST = Fraction(1, 10**30), 10**30


@dataclass(frozen=True)
class Problem:
    """Numbers are exact, as they were typed."""

    alpha: Exact
    eta: Fraction
    times: tuple[Fraction, ...]
    online: bool
    Q0: Fraction
    R0: Fraction

    @property
    def D0(self) -> Fraction:
        """The squared length of the part of the student that is orthogonal to the teacher."""
        return self.Q0 - self.R0**2

    @property
    def float_times(self) -> NDArray[np.float64]:
        return np.array(self.times, dtype=float)


def checked_problem(alpha: Any, eta: Any, times: Any, mode: Any, Q0: Any, R0: Any) -> Problem:
    if mode not in MODES:
        raise InputError(f"unknown mode {mode!r}: choose from {', '.join(MODES)}")
    moments = np.atleast_1d(reals(list(times) if isinstance(times, range) else times, "times", 1, low=0, high=1e30))
    if moments.ndim > 1 or not moments.size:
        raise InputError("times must be a list of one or more numbers")
    start, overlap = _positive(Q0, "Q0"), exact(R0, "R0")
    if overlap * overlap > start:
        if not (isinstance(R0, float) and math.isclose(R0 * R0, start, rel_tol=1e-15)):
            raise InputError(f"no student has R0 = {R0} and Q0 = {Q0}: R0^2 cannot exceed Q0")
        start = Fraction(overlap) ** 2  # R0 = sqrt(Q0), rounded up
    size = math.inf if exact(alpha, "alpha") == math.inf else _positive(alpha, "alpha")
    return Problem(size, _positive(eta, "eta"), tuple(moments), mode == "online", start, Fraction(overlap))


def _positive(value: Any, name: str) -> Fraction:
    number = exact(value, name)
    if number <= 0:
        raise InputError(f"{name} must be positive, not {value}")
    if not _SMALLEST <= number <= _LARGEST:
        raise InputError(f"{name} must be between 1e-30 and 1e30, not {value}")
    return Fraction(number)


@dataclass(frozen=True)
class Curves:
    """Arrays over the times asked for. `density(x, y, index)` is P[x|y] at the time with that index."""

    Q: NDArray[Any]
    R: NDArray[Any]
    Eg: NDArray[Any]
    Et: NDArray[Any]
    density: Callable[[Any, Any, int], Any] = field(repr=False, compare=False)
    basis: str  # how the digits are known
    error: "Errors | None" = None  # only for a user's rule, whose averages are taken by quadrature


@dataclass(frozen=True)
class Errors:
    """Estimated absolute errors."""

    Q: NDArray[np.float64]
    R: NDArray[np.float64]
    Eg: NDArray[np.float64]
    Et: NDArray[np.float64]
