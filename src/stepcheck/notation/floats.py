"""What a Gaussian average becomes in a function that `sympy.lambdify` makes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stepcheck.errors import ConvergenceError

REACH = 38.0  # beyond it the weight is below the least double
TAIL = 9.0  # beyond it the weight is below the rounding of 1
TOLERANCE = 1e-10  # relative to the largest entry of the result
FLOOR = 1e-14  # an average that vanishes has no relative error


def gaussian_average(integrand: Callable[..., Any], *limits: tuple[Any, Any]) -> Any:
    """The integral of `integrand`, which holds the weight. Its other arguments and `limits` may be arrays."""
    from scipy.integrate import quad_vec

    # In u = asinh z the bulk takes a fair share of the range.
    ends = [np.arcsinh(np.clip(np.broadcast_arrays(*limit), -REACH, REACH)) for limit in limits]

    def over(z: list[Any]) -> Any:
        if len(z) == len(ends):
            value = integrand(*z)
            # cosh z overflows long before the weight underflows.
            return np.where((sum(one**2 for one in z) > TAIL**2) & ~np.isfinite(value), 0, value)
        low, high = ends[len(z)]

        def at(share: float) -> Any:
            u = low + share * (high - low)
            return over([*z, np.sinh(u)]) * np.cosh(u) * (high - low)

        value, _, report = quad_vec(at, 0, 1, FLOOR, TOLERANCE, "max", points=[0.5], full_output=True)
        if report.status == 1:
            raise ConvergenceError(f"a Gaussian average did not reach a relative error of {TOLERANCE}")
        return value

    with np.errstate(all="ignore"):
        return over([])
