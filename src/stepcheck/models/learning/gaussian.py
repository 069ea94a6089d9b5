"""The Gaussian field law (66), and the few formulas that go with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import reals
from stepcheck.models.arithmetic import BALLS, Arithmetic, evaluate


def angle(f: Arithmetic, R: Any, D: Any) -> Any:
    """The angle between student and teacher, pi E_g, from R and D = Q - R^2."""
    return arb.atan2(D.sqrt(), R) if f is BALLS else np.arctan2(np.sqrt(D), R)


def normal_density(f: Arithmetic, z: Any) -> Any:
    return f.exp(-z * z / 2) / f.sqrt(2 * f.pi)


def normal_cdf(f: Arithmetic, z: Any) -> Any:
    return f.erfc(-z / f.sqrt(2)) / 2


def check_spread(D: Any) -> None:
    if np.any(D == 0):
        raise InputError("P[x|y] is the single point x = R y while R^2 = Q")


@dataclass(frozen=True)
class GaussianLaw:
    """Mean R y and variance D. `moments` gives (R, D) for each time, in the arithmetic that it is passed."""

    moments: Callable[[Arithmetic], list[tuple[Any, Any]]]
    digits: int | None

    def density(self, x: Any, y: Any) -> NDArray[Any]:
        return self._at(x, y, lambda f, z, width: normal_density(f, z) / width)

    def cdf(self, x: Any, y: Any) -> NDArray[Any]:
        return self._at(x, y, lambda f, z, width: normal_cdf(f, z))

    def _at(self, x: Any, y: Any, shape: Callable[[Arithmetic, Any, Any], Any]) -> NDArray[Any]:
        def formula(f: Arithmetic, x: Any, y: Any) -> tuple[Any, ...]:
            moments = self.moments(f)
            for _, D in moments:
                check_spread(D)
            return tuple(shape(f, (x - R * y) / f.sqrt(D), f.sqrt(D)) for R, D in moments)

        fields = reals(x, "x", self.digits), reals(y, "y", self.digits)
        return np.array(evaluate(formula, *fields, digits=self.digits))
