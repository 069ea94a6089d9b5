"""What a Gaussian average becomes in a function that `sympy.lambdify` makes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import cubature

from stepcheck.errors import ConvergenceError

REACH = 38.0  # beyond it the weight is below the least double
TAIL = 9.0  # beyond it the weight is below the rounding of 1
TOLERANCE = 1e-10


def gaussian_average(integrand: Callable[..., Any], *limits: tuple[Any, Any]) -> Any:
    """The integral of `integrand`, which holds the weight. Its other arguments and `limits` may be arrays."""
    with np.errstate(all="ignore"):
        ends = [np.clip(np.asarray(end, dtype=float), -REACH, REACH) for limit in limits for end in limit]
        shape = np.broadcast(integrand(*[np.float64(0.5)] * len(limits)), *ends).shape
        # In u = asinh z the bulk takes a fair share of the range.
        lows, highs = (np.arcsinh(np.broadcast_arrays(*some)) for some in (ends[::2], ends[1::2]))

        def values(shares: Any) -> Any:
            columns = (column.reshape(-1, *[1] * len(shape)) for column in shares.T)
            u = [low + share * (high - low) for share, low, high in zip(columns, lows, highs, strict=True)]
            z = [np.sinh(one) for one in u]
            value = integrand(*z)
            for one, low, high in zip(u, lows, highs, strict=True):
                value = value * np.cosh(one) * (high - low)
            # cosh z overflows long before the weight underflows.
            far = sum(one**2 for one in z) > TAIL**2
            value = np.broadcast_to(np.where(far & ~np.isfinite(value), 0, value), (len(shares), *shape))
            return np.stack([value.real, value.imag], axis=-1)

        found = cubature(values, [0] * len(limits), [1] * len(limits), rtol=TOLERANCE, atol=TOLERANCE**1.4)
    if found.status != "converged":
        raise ConvergenceError(f"a Gaussian average did not reach a relative error of {TOLERANCE}")
    real, imaginary = found.estimate[..., 0], found.estimate[..., 1]
    return (real + 1j * imaginary if imaginary.any() else real)[()]
