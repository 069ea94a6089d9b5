"""A learning problem whose arguments have been checked."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import reals
from stepcheck.models.arithmetic import checked_digits
from stepcheck.models.learning.results import MEASURES
from stepcheck.models.learning.rules import Rule, check_rule

MODES = ("online", "batch")


@dataclass(frozen=True)
class Problem:
    """Numbers are doubles, or exact fractions if `digits` is set."""

    rule: Rule
    alpha: Any
    eta: Any
    times: NDArray[Any]
    online: bool
    R0: Any
    D0: Any  # Q0 - R0^2
    digits: int | None

    @property
    def Q0(self) -> Any:
        return self.D0 + self.R0**2

    def schedule(self) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """The distinct times in rising order, and the index that restores the order asked for."""
        return np.unique(self.times, return_inverse=True)


def exact_measures(rule: Rule, alpha: Any, mode: str) -> tuple[str, ...]:
    """The measures in which the theory, with either closure, is known to equal real learning at large N."""
    if alpha == math.inf or (rule, mode) == ("hebb", "batch"):
        return MEASURES
    return ("Q", "R", "Eg") if rule == "hebb" else ()


def pose(
    rule: Rule, alpha: Any, eta: Any, times: Any, mode: str, Q0: Any, R0: Any, digits: int | None = None
) -> Problem:
    check_rule(rule)
    if mode not in MODES:
        raise InputError(f"mode must be 'online' or 'batch', not {mode!r}")
    if digits is not None:
        digits = checked_digits(digits)

    def number(value: Any, name: str) -> Any:
        read = reals(value, name, digits, infinite=name == "alpha")
        if read.ndim:
            raise InputError(f"{name} must be one number, not {value!r}")
        if name != "R0" and read.item() <= 0:
            raise InputError(f"{name} must be positive, not {value}")
        return read.item()

    moments = np.atleast_1d(reals(times, "times", digits, low=0))
    if moments.ndim > 1 or not moments.size:
        raise InputError("times must be a list of one or more numbers")
    length, overlap = number(Q0, "Q0"), number(R0, "R0")
    D0 = length - overlap * overlap
    if digits is None and abs(D0) <= 2 * math.ulp(length):  # R0 = sqrt(Q0), rounded
        D0 = 0.0
    if D0 < 0:
        raise InputError(f"R0^2 cannot exceed Q0, as the teacher has unit length: R0 = {R0}, Q0 = {Q0}")
    online = mode == "online"
    return Problem(rule, number(alpha, "alpha"), number(eta, "eta"), moments, online, overlap, D0, digits)
