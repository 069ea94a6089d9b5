"""The discrepancy of a finite committee, which the paper does not give.

For Gaussian inputs, Appendix A is exact before its limits are taken: given the fields that they have in
common, siblings vote independently. So the joint law of a unit's outputs on the two inputs passes up the
layers by an exact majority and an average over one common field, in turn.

The two inputs' fields are cos(θ/2) U ± sin(θ/2) V, with U and V independent. The law is held as three
functions of (U, V), each even or odd in both, on Chebyshev nodes of the positive quadrant.
"""

import math
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.arguments import reals, whole
from stepcheck.models.committee.architecture import Architecture, architecture

TOLERANCE = 1e-9
MAX_SIBLINGS = 100_001
_MAX_WORK = 2e9  # grid points times terms of a majority
_REACH = 7.0  # standard deviations: a Gaussian has 3e-12 of its mass beyond
_TINY = 1e-300

Array = NDArray[np.float64]


class Law(NamedTuple):
    """Of a unit's outputs s and s' on the two inputs."""

    differ: Array  # P(s != s'): even in U and in V
    mean: Array  # E (s + s')/2: odd in U
    gap: Array  # E (s - s')/2: odd in V


def finite_size(N: int, K: Any, zeta: Any, flips: Any) -> Any:
    """What `simulate` estimates: exact in every K_l, with an error of order 1/N^2. `flips` may be an array.

    With N = math.inf, `flips` is the share p, and the result is that for Gaussian inputs. The overlaps must
    be ultrametric: zeta_1/K_1 >= zeta_2/(K_1 K_2) >= ... >= 0.
    """
    if math.inf == N:
        built, p = architecture(K, zeta), reals(flips, "p", low=0, high=1)
    else:
        N = whole(N, "N", 1)
        built = architecture(K, zeta, N)
        p = np.vectorize(lambda P: whole(P, "flips", 0, N) / N, otypes=[float])(flips)
    if any(upper < lower for upper, lower in pairwise((*built.q, Fraction(0)))):
        raise InputError(
            "the finite-size prediction needs ultrametric overlaps, which fall from layer to layer "
            f"and are not negative, not ({', '.join(map(str, built.q))}); simulate() takes these"
        )
    if max(built.K, default=1) > MAX_SIBLINGS:
        raise InputError(f"the finite-size prediction takes each K up to {MAX_SIBLINGS:,}")
    while built.q and built.q[0] == 1:  # identical siblings act as one unit
        built = Architecture(built.K[1:], built.q[1:])
    values = np.array([_at(built, N, float(share)) for share in p.flat]).reshape(p.shape)
    return values if p.ndim else float(values)


def _at(built: Architecture, N: float, p: float) -> float:
    if p > 0.5:
        return 1 - _at(built, N, 1 - p)
    if p in (0, 0.5):
        return p
    theta = 2 * math.asin(math.sqrt(p))
    if not built.K:
        return theta / math.pi
    sharpness = 1.0
    coarse, gaussian = math.inf, _gaussian(built, theta, sharpness)
    while abs(gaussian - coarse) > TOLERANCE:
        sharpness *= 1.4
        coarse, gaussian = gaussian, _gaussian(built, theta, sharpness)
    if math.inf == N:
        return gaussian
    # The angle between ±1 inputs is θ exactly. Between Gaussian ones it has variance sin²θ/N and mean θ.
    step = theta / 100
    sides = sum(_gaussian(built, theta, sharpness / 1.4, shift) for shift in (-step, step))
    return gaussian - math.sin(theta) ** 2 / (2 * N) * (sides - 2 * coarse) / step**2


def _gaussian(built: Architecture, theta: float, sharpness: float, shift: float = 0.0) -> float:
    """The discrepancy for Gaussian inputs at angle theta + shift, on grids made for theta."""
    variances = [float(q / (1 - built.q[0])) for q in built.q] + [0.0]
    grids = _grids(built, variances, theta, sharpness)
    half = (theta + shift) / 2
    law = _perceptron(*grids[0], half)
    for level, siblings in enumerate(built.K):
        differ, mean, gap = _majority(law, siblings)
        reach, noise = (
            _REACH * math.sqrt(variances[level]),
            math.sqrt(variances[level] - variances[level + 1]),
        )
        (even_u, odd_u), (even_v, odd_v) = (
            _averaging(nodes, reach, noise, targets)
            for nodes, targets in zip(*grids[level : level + 2], strict=True)
        )
        law = Law(even_u @ differ @ even_v.T, odd_u @ mean @ even_v.T, even_u @ gap @ odd_v.T)
    return float(law.differ[0, 0])


def _grids(
    built: Architecture, variances: list[float], theta: float, sharpness: float
) -> list[tuple[Array, Array]]:
    """Nodes in U and V for each layer, enough to follow the edge between its two outputs."""
    grids, edge = [], 1.0  # the edge's squared width
    for level, siblings in enumerate(built.K):
        edge *= min(1, math.pi / 2 / siblings)
        wanted = sharpness * 14 * math.sqrt(variances[level] / edge)
        counts = [math.ceil(6 * sharpness + wanted * part) for part in (1, math.sqrt(math.tan(theta / 2)))]
        if math.prod(counts) * min(siblings**2, 40 * siblings) > _MAX_WORK or max(counts) > 2000:
            raise ConvergenceError(
                "the overlaps are too large for the finite-size prediction; use simulate()"
            )
        reach = _REACH * math.sqrt(variances[level])
        U, V = (
            reach * np.cos((np.arange(n) + 0.5) * np.pi / (2 * n)) if reach else np.zeros(1) for n in counts
        )
        grids.append((U, V))
        edge += variances[level] - variances[level + 1]
    return [*grids, (np.zeros(1), np.zeros(1))]


def _perceptron(U: Array, V: Array, half: float) -> Law:
    """The outputs differ when |U + z| < tan(θ/2) |V + z'|, for the unit's own standard Gaussians z and z'."""
    from scipy.special import erf, ndtr

    nodes, weights = np.polynomial.legendre.leggauss(12)
    starts = np.arange(math.ceil(V.max() + 9))[:, None]
    w = (starts + (nodes + 1) / 2).ravel()
    inside = ndtr(math.tan(half) * w - U[:, None]) - ndtr(-math.tan(half) * w - U[:, None])
    density = (np.exp(-((w - V[:, None]) ** 2) / 2) + np.exp(-((w + V[:, None]) ** 2) / 2)) / math.sqrt(
        2 * math.pi
    )
    first, second = (
        erf((math.cos(half) * U[:, None] + sign * math.sin(half) * V) / math.sqrt(2)) for sign in (1, -1)
    )
    return Law(
        inside * np.tile(weights / 2, len(starts)) @ density.T, (first + second) / 2, (first - second) / 2
    )


def _majority(law: Law, K: int) -> Law:
    """The law of a majority of K independent units.

    If the n units that differ sum to B on the first input and the others to A, the majority differs when
    |B| > |A|. All terms are positive, and those below 1e-14 are left out.
    """
    from scipy.special import betainc, gammaln

    log_factorial = gammaln(np.arange(K + 1) + 1.0)

    def binomial(n: int, k: NDArray[np.int64], logs: Array) -> Array:
        ways = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
        return np.exp(ways[:, None] + k[:, None] * logs[0] + (n - k)[:, None] * logs[1])

    def magnitudes(n: int, top: int, logs: Array) -> Array:
        """P(|sum of n units| = b), for b = n % 2, n % 2 + 2, ... up to `top`."""
        k = np.arange((n + 1) // 2, (n + min(top, n)) // 2 + 1)
        return binomial(n, k, logs) + binomial(n, n - k, logs) * (2 * k > n)[:, None]

    differ = law.differ.ravel().clip(_TINY, 1 - 1e-16)
    bias_a, bias_b = (law.mean.ravel() / (1 - differ)).clip(-1, 1), (law.gap.ravel() / differ).clip(-1, 1)
    logs_a, logs_b = (
        np.log(np.maximum([(1 + bias) / 2, (1 - bias) / 2], _TINY)) for bias in (bias_a, bias_b)
    )
    logs = np.array([np.log(differ), np.log1p(-differ)])
    # By Hoeffding's bound, a point is settled when both inputs win the vote by 8 standard deviations.
    unsettled = np.flatnonzero((abs(law.mean) - abs(law.gap)).ravel() * math.sqrt(K) < 8)
    result = np.zeros(differ.size)
    spread = 8 * math.sqrt(K) / 2 + 1
    likely = K * differ[unsettled]
    # A wide law of n is smooth among the odd n and among the even ones, so every third or ninth will do.
    strides = 3 ** np.floor(np.log(np.maximum(np.sqrt(likely * (1 - likely / K)) / 2.5, 1)) / math.log(3))
    for n in range(
        max(1, int(likely.min(initial=K) - spread)), min(K, int(likely.max(initial=0) + spread)) + 1
    ):
        chance = binomial(K, np.array([n]), logs[:, unsettled])[0] * strides * (n % strides == 0)
        if len(points := unsettled[chance > 1e-14]):
            top = int(n * abs(bias_b[points]).max() + 8 * math.sqrt(n))
            B = magnitudes(n, top, logs_b[:, points])[1 - n % 2 :]
            A = magnitudes(K - n, top, logs_a[:, points]).cumsum(axis=0)
            below = A[np.minimum(np.arange(len(B)), len(A) - 1)]
            result[points] += chance[chance > 1e-14] * (B * below).sum(axis=0)
    first, second = (
        betainc((K + 1) / 2, (K + 1) / 2, ((1 + law.mean + sign * law.gap) / 2).clip(0, 1))
        for sign in (1, -1)
    )
    return Law(result.reshape(law.differ.shape), first + second - 1, first - second)


def _averaging(nodes: Array, reach: float, noise: float, targets: Array) -> tuple[Array, Array]:
    """The matrices from an even or odd function at `nodes` to its mean at `targets` plus Gaussian noise."""
    if not reach:
        return np.ones((1, 1)), np.zeros((1, 1))
    count = len(nodes)
    step = min(0.5, reach / (2 * count * noise)) if noise else 9.0
    z = step * np.arange(-int(8 / step), int(8 / step) + 1)
    weights = np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()
    orders = np.arange(2 * count)
    means = np.array(
        [
            weights @ np.cos(np.arccos(((x + noise * z) / reach).clip(-1, 1))[:, None] * orders)
            for x in targets
        ]
    )
    analysis = np.cos(orders[:, None] * np.arccos(nodes / reach)) * np.where(orders, 2, 1)[:, None] / count
    return means[:, ::2] @ analysis[::2], means[:, 1::2] @ analysis[1::2]
