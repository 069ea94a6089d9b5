"""Hebbian learning, solved exactly.

An example that was used n times has the field x = R y + eta n sgn(y) + sqrt(D) z, with z standard normal and
D = Q - R^2. On-line, n is a Poisson number of mean t/alpha; in batch it equals t/alpha.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from flint import arb, arb_poly, ctx
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import reals
from stepcheck.models.arithmetic import BALLS, Arithmetic, evaluate, precision
from stepcheck.models.learning.gaussian import angle, check_spread, normal_cdf, normal_density
from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.results import Curves

MAX_MEAN_USES = 10**8


def hebb_curves(problem: Problem) -> Curves:
    if problem.online and problem.times.max() > MAX_MEAN_USES * problem.alpha:
        raise InputError(f"t/alpha is the mean number of uses of an example, and may reach {MAX_MEAN_USES:,}")
    Q, R, Eg, Et, q = _over_times(partial(_observables, problem), problem)
    if problem.digits is None and not np.isfinite(Q).all():
        raise InputError("Q is too large for a double; pass digits=")
    basis = "closed form" if problem.digits is None else "enclosure of the closed form"
    replicas = not problem.online or problem.alpha == math.inf
    return Curves(problem.times, Q, R, Eg, Et, q if replicas else None, basis, HebbLaw(problem))


def _over_times(formula: Any, problem: Problem) -> Any:
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        return evaluate(formula, problem.times, digits=problem.digits)


def _moments(problem: Problem, f: Arithmetic, t: Any) -> tuple[Any, Any, Any]:
    """R, D and the mean number of uses."""
    eta, rarity = f.number(problem.eta), f.number(0 if problem.alpha == math.inf else 1 / problem.alpha)
    R = f.number(problem.R0) + f.sqrt(2 / f.pi) * eta * t
    return R, f.number(problem.D0) + eta * eta * t * (int(problem.online) + t * rarity), t * rarity


def _observables(problem: Problem, f: Arithmetic, t: Any) -> tuple[Any, ...]:
    R, D, uses = _moments(problem, f, t)
    Q = D + R * R
    Eg = angle(f, R, D) / f.pi
    eta = f.number(problem.eta)
    q = (R * R + eta * eta * t * uses) / Q
    if problem.alpha == math.inf:
        return Q, R, Eg, Eg, q
    if f is BALLS:
        return Q, R, Eg, Eg if t.is_zero() else _training_error_ball(problem, R, D, uses), q
    Et = Eg.copy()
    for i in np.flatnonzero(t):
        n, weights, _ = _uses(problem, uses[i])
        h = eta * n / math.sqrt(Q[i])
        Et[i] = weights @ np.maximum(normal_cdf(f, -h) - 2 * f.owens_t(h, R[i] / math.sqrt(D[i])), 0)
    return Q, R, Eg, Et, q


def _uses(problem: Problem, mean: float) -> tuple[Any, Any, Any]:
    """The numbers of uses that matter to a double, their probabilities, and what is left out: nothing."""
    if not problem.online or not mean:
        return np.array([mean]), np.ones(1), 0
    reach = 40 * math.sqrt(mean)
    n = np.arange(max(0, int(mean - reach)), int(mean + reach / 3 + 40))
    logs = np.cumsum(np.log(mean / np.maximum(n, 1)))
    weights = np.exp(logs - logs.max())
    return n, weights / weights.sum(), 0


def _uses_in_balls(problem: Problem, mean: Any) -> tuple[list[Any], list[Any], Any]:
    """The same at the current precision, and a ball for the probability that is left out."""
    if not problem.online or mean.is_zero():
        return [mean], [arb(1)], arb(0)
    small = arb(2) ** -ctx.prec
    centre = float(mean)
    n = max(0, int(centre - math.sqrt(2 * centre * ctx.prec * math.log(2))))
    weight = (n * mean.log() - mean - arb(n + 1).lgamma()).exp()
    omitted = n * weight  # the weights rise up to the mean
    counts, weights = [], []
    while n <= centre + 1 or weight > small:
        counts.append(arb(n))
        weights.append(weight)
        n += 1
        weight = weight * mean / n
    return counts, weights, arb(0, (omitted + weight / (1 - mean / (n + 1))).upper())


def _training_error_ball(problem: Problem, R: Any, D: Any, mean: Any) -> Any:
    """The mean of Ncdf(-h) - 2 T(h, a), with Owen's T, h = eta n/sqrt(Q) and a = R/sqrt(D)."""
    counts, weights, total = _uses_in_balls(problem, mean)
    a, scale = R / D.sqrt(), BALLS.number(problem.eta) / (D + R * R).sqrt()
    small, near = arb(2) ** -ctx.prec, []
    for n, weight in zip(counts, weights, strict=True):
        h = scale * n
        outside, bound = (h / arb(2).sqrt()).erfc(), (-h * h * (1 + a * a) / 2).exp()
        # For a > 0 the term is below `bound`, and the terms at a and -a add up to `outside`.
        if weight * bound < small and not a.contains(0):
            total += weight * (arb(0, bound.upper()) + (0 if a > 0 else outside))
        else:
            total += weight * outside / 2
            near.append((weight, h))
    owens = _owens_t([h for _, h in near], a) if near else []
    return total - 2 * sum(weight * T for (weight, _), T in zip(near, owens, strict=True))


def _owens_t(rising: list[Any], a: Any) -> list[Any]:
    """T(h, a) for each h, from 2 pi T = atan(a) + a c (the sum over j >= 1 of (-z)^j I_(j-1)/j!).

    Here c = 1/(1 + a^2), z = h^2/2c, and I_j <= 1 is the mean of (c + c a^2 u^2)^j over 0 < u < 1. The sum
    cancels, so it is taken at the midpoints with more bits; T changes more slowly than h and a do.
    """
    small, slack, a = arb(2) ** -ctx.prec, a.rad(), a.mid()
    with precision(ctx.prec + int(float(rising[-1] * rising[-1] * (1 + a * a))) + 16):
        c = 1 / (1 + a * a)
        exponents = [h.mid() * h.mid() / (2 * c) for h in rising]
        coefficients, factor, mean, term, largest = [a.atan()], a * c, arb(1), abs(a), exponents[-1].upper()
        while (j := len(coefficients)) < 2 * largest + 2 or term > small:
            factor, term = -factor / j, term * largest / j
            coefficients.append(factor * mean)
            mean = (1 + 2 * j * mean * c) / (2 * j + 1)
        series = arb_poly(coefficients)
        return [
            series(z) / (2 * arb.pi()) + arb(0, (term + slack + h.rad()).upper())
            for h, z in zip(rising, exponents, strict=True)
        ]


@dataclass(frozen=True)
class HebbLaw:
    """P[x|y]: a Poisson mixture of Gaussians on-line, and one Gaussian in batch."""

    problem: Problem

    def density(self, x: Any, y: Any) -> NDArray[Any]:
        return self._at(x, y, density=True)

    def cdf(self, x: Any, y: Any) -> NDArray[Any]:
        return self._at(x, y, density=False)

    def _at(self, x: Any, y: Any, density: bool) -> NDArray[Any]:
        problem = self.problem
        fields = reals(x, "x", problem.digits), reals(y, "y", problem.digits)

        def mixture(t: Any, f: Arithmetic, x: Any, y: Any) -> Any:
            R, D, mean = _moments(problem, f, f.number(t))
            check_spread(D)
            counts, weights, total = (_uses_in_balls if f is BALLS else _uses)(problem, mean)
            sign = int(y > 0) - int(y < 0) if f is BALLS else np.sign(y)
            width, push = f.sqrt(D), f.number(problem.eta) * sign
            for n, weight in zip(counts, weights, strict=True):
                z = (x - R * y - push * n) / width
                total = total + weight * (normal_density(f, z) if density else normal_cdf(f, z))
            return total / width if density else total

        return np.array(
            [evaluate(partial(mixture, t), *fields, digits=problem.digits) for t in problem.times]
        )
