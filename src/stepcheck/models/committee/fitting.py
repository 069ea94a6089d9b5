"""Least-squares fits of (6) to a discrepancy curve, at one depth, with profile-likelihood intervals.

The parameters are z_l = log(1 + zeta_l), in which overlaps that trade against each other lie along straight
lines. For a finite machine they are followed by K_min/K_l, from 0 to 1, for each layer.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import reals
from stepcheck.models.arithmetic import DOUBLES
from stepcheck.models.committee.closed_forms import equation_6
from stepcheck.models.parallel import stream

LARGEST = 1e12
_UNBOUNDED = 1e6  # an interval that reaches this far has no upper end
_CANDIDATES = 512
_STARTS = 3
_SIZE_ERROR = 0.04  # times 1/K_min: about what `_thinned` misses of `finite_size`

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    p: Array
    d: Array
    error: Array
    K_min: float

    @property
    def parameters_per_layer(self) -> int:
        return 1 if self.K_min == math.inf else 2

    def residuals(self, parameters: Array) -> Array:
        """In standard errors, for each row of parameters."""
        columns = np.moveaxis(parameters, -1, 0)[..., None]
        depth = len(columns) // self.parameters_per_layer
        smallness = columns[depth:] / self.K_min

        def finite(layer: int, mixed: Array, u: Array, own: Array) -> Array:
            return _thinned(mixed, u, own, smallness[layer])

        model = equation_6(
            DOUBLES, self.p, *np.expm1(columns[:depth]), adjust=finite if len(smallness) else None
        )
        return (model - self.d) / self.error


def _thinned(mixed: Array, u: Array, own: Array, smallness: Array) -> Array:
    """The argument of psi for a layer of 1/smallness units, approximately.

    The share u of units that differ is then binomial, and psi is concave. That gives the factor 1/4 where
    many units differ, and a single pivotal vote gives 2/pi where few do. The blend between is empirical.
    """
    x = smallness * own**2 * (u / mixed) * (1 - u) * (1 - 2 * mixed) / (mixed * (1 - mixed))
    return mixed / (1 + x * (1 / 4 + (2 / math.pi - 1 / 4) * x / (x + 1.5)))


def checked_curve(p: Any, d: Any, stderr: Any, K_min: float) -> Curve:
    p, d, stderr = reals(p, "p", low=0, high=1), reals(d, "d", low=0, high=1), reals(stderr, "stderr", low=0)
    if p.ndim > 1 or d.shape != p.shape or stderr.shape not in ((), p.shape):
        raise InputError("p and d must be lists of one length, and stderr one more such list or a number")
    K_min = float(reals(K_min, "K_min", low=3, infinite=True))
    p, d, stderr = np.broadcast_arrays(*map(np.atleast_1d, (p, d, stderr)))
    telling = np.isin(p, (0, 0.5, 1), invert=True)  # every committee has d = p at these three
    if not telling.any():
        raise InputError("the curve needs a point with p other than 0, 1/2 and 1, where all committees agree")
    kept = telling | (d != p)
    if not stderr[kept].all():
        raise InputError("stderr must be positive; for an exact curve, give how closely (6) must meet it")
    return Curve(p[kept].clip(1e-300, 1 - 1e-16), d[kept], np.hypot(stderr[kept], _SIZE_ERROR / K_min), K_min)


@dataclass(frozen=True)
class Optimum:
    parameters: Array
    depth: int
    chi_squared: float

    @property
    def zeta(self) -> tuple[float, ...]:
        return tuple(np.expm1(self.parameters[: self.depth]).tolist())


def best_fit(curve: Curve, depth: int, largest: float = LARGEST) -> Optimum:
    """The least chi-squared at this depth, with no overlap above `largest`."""
    count = depth * curve.parameters_per_layer
    return _search(curve, np.zeros(count), np.ones(count, bool), largest)


def _search(curve: Curve, near: Array, free: NDArray[np.bool_], largest: float) -> Optimum:
    """Descends over the `free` parameters from `near`, and from the best of many other starts."""
    from scipy.optimize import least_squares

    def filled(values: Array) -> Array:
        parameters = np.tile(near, (*values.shape[:-1], 1))
        parameters[..., free] = values
        return parameters

    def residuals(values: Array) -> Array:
        return curve.residuals(filled(values))

    def jacobian(values: Array) -> Array:
        at, *beside = residuals(values + 1e-7 * np.eye(len(values) + 1, len(values), -1))
        return (np.array(beside) - at).T / 1e-7

    depth = len(near) // curve.parameters_per_layer
    if not free.any():
        return Optimum(near, depth, float(np.square(curve.residuals(near)).sum()))
    top = np.where(np.arange(len(near)) < depth, math.log1p(largest), 1)[free]
    candidates = np.minimum(top, 5 + near.max()) * stream(0).uniform(size=(_CANDIDATES, len(top))) ** 2
    ranked = np.argsort(np.square(residuals(candidates)).sum(axis=1))
    starts = [near[free].clip(0.01, top), *candidates[ranked[:_STARTS]]]
    fits = [least_squares(residuals, start, jacobian, (0, top), ftol=1e-5, max_nfev=200) for start in starts]
    best = min(fits, key=lambda found: found.cost)
    return Optimum(filled(best.x), depth, 2 * float(best.cost))


def interval(curve: Curve, best: Optimum, layer: int, rise: float) -> tuple[float, float]:
    """The values of one overlap at which the other parameters keep chi-squared within `rise` of its least."""
    from scipy.optimize import brentq

    others, z = np.arange(len(best.parameters)) != layer, best.parameters[layer]

    def excess(step: float) -> float:
        profile = _search(curve, np.where(others, best.parameters, z + step), others, LARGEST)
        return math.sqrt(max(profile.chi_squared - best.chi_squared, 0)) - math.sqrt(rise)

    def end(outermost: float, beyond: float) -> float:
        if excess(outermost - z) <= 0:
            return beyond
        return math.expm1(z + brentq(excess, 0, outermost - z, xtol=1e-12, rtol=1e-3))

    return end(0, 0.0), end(max(math.log1p(_UNBOUNDED), z), math.inf)
