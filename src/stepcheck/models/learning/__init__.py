"""A perceptron that learns from p = alpha N examples: Coolen and Saad (1999), in theory and by simulation."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.learning.hebb import hebb_curves
from stepcheck.models.learning.problem import MODES, exact_measures, pose
from stepcheck.models.learning.results import Curves, Errors, Runs, TheoryEnded, TheoryEndedWarning
from stepcheck.models.learning.rules import RULES, Rule

__all__ = [
    "CLOSURES",
    "MODES",
    "RULES",
    "Curves",
    "Errors",
    "Runs",
    "TheoryEnded",
    "TheoryEndedWarning",
    "exact_hebb",
    "simulate",
    "solve",
]

CLOSURES = ("full", "gaussian")


def exact_hebb(
    alpha: Any,
    eta: Any = 1,
    *,
    times: Any,
    mode: str = "online",
    Q0: Any = 1,
    R0: Any = 0,
    digits: int | None = None,
) -> Curves:
    """Hebbian learning as it really runs for N -> infinity, with no closure assumption."""
    return hebb_curves(pose("hebb", alpha, eta, times, mode, Q0, R0, digits))


def solve(
    rule: Rule,
    alpha: Any,
    eta: Any = 1,
    *,
    times: Any,
    mode: str = "online",
    Q0: Any = 1,
    R0: Any = 0,
    digits: int | None = None,
    closure: str = "full",
    tolerance: float = 1e-3,
) -> Curves:
    """The theory (38)-(48). It is exact at alpha = infinity, and at finite alpha only approximates learning.

    `closure="gaussian"` takes P[x|y] to be Gaussian. Grids are refined until the estimated error is below
    `tolerance` in E_t (five times that in batch), half of it in E_g, and twice it, relatively, in Q and R.
    `digits` needs alpha = infinity and a named rule. If the theory ends, later times get NaN and a warning.
    """
    problem = pose(rule, alpha, eta, times, mode, Q0, R0, digits)
    if closure not in CLOSURES:
        raise InputError(f"closure must be 'full' or 'gaussian', not {closure!r}")
    if problem.alpha == math.inf and isinstance(rule, str):
        from stepcheck.models.learning.complete import complete_curves

        return complete_curves(problem)
    if digits is not None:
        raise InputError("digits needs alpha = infinity and a named rule; for Hebb there is also exact_hebb")
    from stepcheck.models.learning.theory.refine import theory_curves

    try:
        with np.errstate(all="ignore"):  # the schemes test their own results
            curves = theory_curves(problem, closure, tolerance)
    except (OverflowError, ZeroDivisionError, np.linalg.LinAlgError) as error:
        raise ConvergenceError("the theory leaves the range of a double at these parameters") from error
    if curves.ends_at is not None:
        warnings.warn(
            f"{TheoryEnded(curves.ends_at)}; later values are NaN", TheoryEndedWarning, stacklevel=2
        )
    return replace(curves, exact=exact_measures(rule, problem.alpha, mode))


def simulate(
    rule: Rule,
    N: int,
    alpha: Any,
    eta: Any = 1,
    *,
    times: Any,
    mode: str = "online",
    Q0: Any = 1,
    R0: Any = 0,
    runs: int = 1,
    seed: int = 0,
    fields: bool = False,
    workers: int | None = None,
) -> Runs:
    """Independent runs of (4) on N inputs of +-1, each with its own teacher and training set.

    The result depends on `seed`, and not on `workers` (by default, all cores). `fields` keeps (x, y).
    """
    from stepcheck.models.learning.simulation.ensemble import Ensemble

    problem = pose(rule, alpha, eta, times, mode, Q0, R0)
    return Ensemble.checked(problem, N, runs, seed, fields).run(workers)
