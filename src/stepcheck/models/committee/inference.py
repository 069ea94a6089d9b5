"""From a Boolean function or a discrepancy curve to the committees that could have produced it.

A huge overlap deletes the layers below it, so a deep committee can imitate any shallower one. Data can
therefore only give the least depth, and rule out deeper committees whose overlaps are moderate.
"""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from stepcheck.errors import InputError
from stepcheck.models import boolean
from stepcheck.models.arguments import reals, whole
from stepcheck.models.committee.fitting import Curve, Optimum, best_fit, checked_curve, interval

MAX_DEPTH = 12
SIGNIFICANCE = 1e-3  # the chance that a test rejects the true depth
MODERATE = 10.0  # the paper takes every zeta to be of order 1
USUAL_K_MIN = 25  # the paper's smallest layer
_MOST_ENUMERATED = 20
_DISTANCES = 12


@dataclass(frozen=True)
class Fit:
    """The overlaps that fit best at one depth. Each interval holds its overlap, if that depth is right."""

    zeta: tuple[float, ...]
    intervals: tuple[tuple[float, float], ...]
    chi_squared: float
    p_value: float

    @property
    def depth(self) -> int:
        return len(self.zeta)

    def __str__(self) -> str:
        lines = [f"depth {self.depth} (chi-squared {self.chi_squared:.1f}, p-value {self.p_value:.2g})"]
        for layer, (value, (low, high)) in enumerate(zip(self.zeta, self.intervals, strict=True), 1):
            places = max(0, 1 - math.floor(math.log10(high - low))) if low < high < math.inf else 2
            found = f"= {value:.{places}f}, from {low:.{places}f} to {high:.{places}f}"
            lines.append(
                f"  zeta_{layer} "
                + (found if high < math.inf else f"is at least {low:.3g}, with no upper bound")
            )
        return "\n".join(lines)


@dataclass(frozen=True)
class Inference:
    """`best` is the shallowest committee that fits, if any does. `rivals` are the overlaps, none above
    MODERATE, of deeper ones that fit too."""

    best: Fit | None
    rivals: tuple[tuple[float, ...], ...]
    conclusion: str

    @property
    def depth(self) -> int | None:
        return self.best.depth if self.best else None

    @property
    def identifiable(self) -> bool:
        """Whether the data single out one depth, and bound each of its overlaps."""
        return self.best is not None and not self.rivals and _bounded(self.best)

    def __str__(self) -> str:
        return f"{self.best}\n{self.conclusion}" if self.best else self.conclusion


def fit(p: Any, d: Any, stderr: Any, depth: int, *, K_min: float = math.inf, confidence: float = 0.95) -> Fit:
    """The overlaps of a committee of known depth. The arguments are those of `infer`."""
    curve, rise = checked_curve(p, d, stderr, K_min), _rise(confidence)
    return _with_intervals(curve, best_fit(curve, whole(depth, "depth", 0, MAX_DEPTH)), rise)


def infer(
    p: Any, d: Any, stderr: Any, *, K_min: float | None = None, confidence: float = 0.95, max_depth: int = 6
) -> Inference:
    """The depth and overlaps that fit the discrepancies d ± stderr, measured independently at the shares p.

    Every K_l is taken to be at least `K_min`. By default the layers are infinite, as in (6), unless finite
    ones, of 25 units or more, fit clearly better.
    """
    depths, rise = range(whole(max_depth, "max_depth", 0, MAX_DEPTH) + 2), _rise(confidence)
    curve = checked_curve(p, d, stderr, math.inf if K_min is None else K_min)
    fits = [best_fit(curve, depth) for depth in depths]
    if K_min is None and _shows_finite_size(curve, fits):
        curve = checked_curve(p, d, stderr, USUAL_K_MIN)
        fits = [best_fit(curve, depth) for depth in depths]

    shallowest = next((found for found in fits[:-1] if _accepted(curve, found, fits)), None)
    layers = "infinite layers" if curve.K_min == math.inf else f"every K at least {curve.K_min:.0f}"
    if shallowest is None:
        closest = min(found.chi_squared for found in fits[:-1])
        return Inference(
            None,
            (),
            f"No committee fits, with {layers} and max_depth = {max_depth}: "
            f"the least chi-squared is {closest:.3g}, on {len(curve.p)} points.",
        )
    best = _with_intervals(curve, shallowest, rise)
    deeper = (best_fit(curve, depth, MODERATE) for depth in depths[best.depth + 1 :])
    rivals = tuple(found.zeta for found in deeper if _accepted(curve, found, fits))
    advice = "; for a small machine, pass K_min" if curve.K_min == math.inf else ""
    return Inference(best, rivals, f"{_conclusion(best, rivals)}\nThis assumes {layers}{advice}.")


def infer_function(
    function: Any,
    N: int,
    *,
    pairs: int = 10**5,
    seed: int = 0,
    K_min: float | None = None,
    confidence: float = 0.95,
    max_depth: int = 6,
) -> Inference:
    """`infer` for a Boolean function of N inputs, or its truth table.

    Its curve is exact up to N = 20, and beyond that is sampled, with `pairs` at each of about 12 distances.
    By default `K_min` is 25, or sqrt(N) if that is less.
    """
    N = whole(N, "N", 3)
    flips = np.append(np.unique(np.geomspace(1, 0.4 * N, _DISTANCES).round().astype(int)), N)
    if N <= _MOST_ENUMERATED or not callable(function):
        d, stderr = boolean.discrepancy(function, N)[flips], np.zeros(len(flips))
    else:
        seed = whole(seed, "seed")
        estimates = [boolean.sample(function, N, P, pairs, seed * (N + 1) + P) for P in flips.tolist()]
        d, stderr = np.array([(estimate.mean, estimate.stderr) for estimate in estimates]).T
    if d[-1] < 1:
        return Inference(
            None,
            (),
            "No committee computes this function. Every committee is odd, f(-S) = -f(S), and this function "
            f"breaks that on {100 * (1 - d[-1]):.3g}% of its inputs.",
        )
    # (6) takes P bits to move a field by a Gaussian amount. With equal weights, it errs by this much.
    stderr = np.hypot(stderr, 1 / (2 * math.pi * np.sqrt(N * flips)))
    K_min = min(USUAL_K_MIN, max(3, math.isqrt(N))) if K_min is None else K_min
    return infer(flips / N, d, stderr, K_min=K_min, confidence=confidence, max_depth=max_depth)


def _accepted(curve: Curve, found: Optimum, fits: list[Optimum]) -> bool:
    """It fits, and no other depth fits much better."""
    behind = found.chi_squared - min(other.chi_squared for other in fits)
    return min(_p_value(curve, found), _tail(behind, fits[-1].depth - found.depth)) >= SIGNIFICANCE


def _shows_finite_size(curve: Curve, fits: list[Optimum]) -> bool:
    if not any(_accepted(curve, found, fits) for found in fits):
        return True
    least = min(fits, key=lambda found: found.chi_squared + found.depth)
    finite = replace(curve, K_min=USUAL_K_MIN)
    return _tail(least.chi_squared - best_fit(finite, least.depth + 1).chi_squared, 2) < 0.05


def _rise(confidence: float) -> float:
    """How far chi-squared rises at the ends of an interval."""
    if not 0.1 <= (level := float(reals(confidence, "confidence"))) < 1:
        raise InputError(f"confidence must be at least 0.1 and below 1, not {confidence}")
    return NormalDist().inv_cdf((1 + level) / 2) ** 2


def _with_intervals(curve: Curve, best: Optimum, rise: float) -> Fit:
    intervals = tuple(interval(curve, best, layer, rise) for layer in range(best.depth))
    return Fit(best.zeta, intervals, best.chi_squared, _p_value(curve, best))


def _p_value(curve: Curve, found: Optimum) -> float:
    return _tail(found.chi_squared, len(curve.p) - found.depth)


def _tail(chi_squared: float, freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(max(freedom, 1), max(chi_squared, 0)))


def _bounded(found: Fit) -> bool:
    return all(high < math.inf for _, high in found.intervals)


def _conclusion(best: Fit, rivals: tuple[tuple[float, ...], ...]) -> str:
    if rivals:
        depths = ", ".join(str(len(zeta)) for zeta in rivals)
        example = ", ".join(f"{value:.2f}" for value in rivals[0])
        return (
            f"The data cannot tell depth {best.depth} from depth {depths}: zeta = ({example}) fits too.\n"
            "Smaller errors, and points at smaller p, separate depths."
        )
    depth = f"A deeper committee would need an overlap above {MODERATE:g}."
    return depth if _bounded(best) else f"{depth} The data do not bound every overlap."
