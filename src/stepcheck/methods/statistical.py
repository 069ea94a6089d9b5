"""Compares a simulation with a theory, allowing for noise and for the declared finite-size bias."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit
from sympy import Basic, Expr, Symbol, Tuple

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Simulation
from stepcheck.errors import InputError
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive
from stepcheck.notation import Estimate, unnamed
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported

FALSE_ALARM = 1e-5  # the chance that a step refutes a true theory, shared among its comparisons
FEWEST_RUNS = 8  # fewer say too little about their own spread
BITS = 64

Point = Mapping[Symbol, Expr]


@dataclass(frozen=True)
class Comparison:
    point: Point
    mean: float
    stderr: float
    runs: int | None  # None: the sampler gave the standard error itself
    theory: float
    bias: float
    scale: float

    @property
    def excess(self) -> float:
        """The gap that the bias does not account for, in standard errors."""
        return max(0.0, abs(self.mean - self.theory) - self.bias) / self.stderr

    def threshold(self, comparisons: int) -> float:
        """Student's quantile, with Bonferroni's correction."""
        tail = FALSE_ALARM / (2 * comparisons)
        return -float(ndtri(tail) if self.runs is None else stdtrit(self.runs - 1, tail))


def compare(claim: Claim, budget: Budget) -> Evidence:
    assert claim.simulation
    try:
        found = [
            comparison
            for point in claim.simulation.points
            for comparison in _comparisons(claim, claim.simulation, point, budget)
        ]
    except (Undefined, Unresolved, Unsupported) as obstacle:
        return Inconclusive(f"no comparison was possible: {obstacle}")

    worst = max(found, key=lambda one: one.excess / one.threshold(len(found)))
    if worst.excess > worst.threshold(len(found)):
        return Counterexample(
            f"simulation, {worst.excess:.1f} standard errors beyond the declared bias",
            {symbol.name: value for symbol, value in worst.point.items()},
            (f"{worst.mean:.6g} ± {worst.stderr:.2g}", f"{worst.theory:.6g}"),
        )
    for one in found:
        allowance = one.threshold(len(found)) * one.stderr + one.bias
        if allowance > claim.simulation.resolution * one.scale:
            return Inconclusive(
                f"noise and bias allow ±{allowance:.2g} on a scale of {one.scale:.2g}, too wide to tell; "
                "use more runs or a larger system, or set scale= if the theory is near zero"
            )
    bias = max(one.bias for one in found)
    allowed = f" beyond a bias of up to {bias:.2g}" if bias else ""
    count = f", in {len(found)} comparisons" if len(found) > 1 else ""
    return Agreement(
        f"simulation within {max(one.excess for one in found):.1f} standard errors{allowed}{count}"
    )


def _comparisons(claim: Claim, simulation: Simulation, point: Point, budget: Budget) -> list[Comparison]:
    theory = _values(claim.rhs, point, budget)
    bias = _values(simulation.bias, point, budget)
    scale = theory if simulation.scale is None else _values(simulation.scale, point, budget)
    # The seed leaves out the theory, so that a changed formula meets the same samples.
    arguments = {s.name: int(value) if value.is_Integer else float(value) for s, value in point.items()}
    rng = np.random.default_rng(zlib.crc32(f"{claim.lhs} {sorted(arguments.items())}".encode()))
    mean, stderr, runs = _summary(simulation.sampler(rng, **arguments))
    if mean.shape != theory.shape or not {bias.size, scale.size} <= {1, theory.size}:
        raise InputError(f"the theory has {theory.size} value(s), but the sampler, bias or scale has not")
    if not (np.isfinite(mean).all() and np.isfinite(stderr).all()):
        raise Unresolved("the sampler returned a value that is not finite")
    if not (stderr > 0).all():
        raise Unresolved("every run gave the same value, so the noise is unknown")
    rows = np.broadcast(mean, stderr, theory, np.abs(bias), np.abs(scale))
    return [Comparison(point, m, e, runs, t, b, s) for m, e, t, b, s in rows]


def _summary(drawn: Any) -> tuple[np.ndarray, np.ndarray, int | None]:
    if isinstance(drawn, Estimate):
        return np.atleast_1d(np.real(drawn.value)), np.atleast_1d(drawn.error), None
    if np.iscomplexobj(drawn):
        raise InputError("a sampler returns real numbers; give real and imaginary parts as two columns")
    samples = np.atleast_1d(np.asarray(drawn, dtype=float))
    if (runs := len(samples)) < FEWEST_RUNS:
        raise Unresolved(f"the sampler returned {runs} run(s), and a standard error needs {FEWEST_RUNS}")
    samples = samples.reshape(runs, -1)
    return samples.mean(axis=0), samples.std(axis=0, ddof=1) / np.sqrt(runs), runs


def _values(formula: Basic, point: Point, budget: Budget) -> np.ndarray:
    formula = unnamed(formula)
    if unset := sorted(s.name for s in formula.free_symbols - set(point)):
        raise InputError(f"the simulation's point gives no value for {', '.join(unset)}")
    balls = [
        evaluate(part, point, BITS, budget).ball
        for part in (formula if isinstance(formula, Tuple) else [formula])
    ]
    if not all(ball.is_finite() and ball.rad() < 1e-6 * (1 + abs(ball.mid())) for ball in balls):
        raise Unresolved("the theory could not be evaluated to six digits")
    if not all(ball.imag.contains(0) for ball in balls):
        raise Unresolved("the theory is not real")
    return np.array([float(ball.real.mid()) for ball in balls])
