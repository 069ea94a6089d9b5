"""Compares a simulation with a theory, allowing for noise and for the declared finite-size bias."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit
from sympy import Basic, Expr, Symbol, Tuple

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Simulation
from stepcheck.errors import InputError
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive
from stepcheck.methods.points.numbers import NO_VALUE
from stepcheck.notation import Estimate, unnamed
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Unresolved

FALSE_ALARM = 1e-5  # the chance that a step refutes a true theory, shared among its comparisons
DOUBT = 1e-3  # a gap that chance explains more rarely is drawn again, and confirms nothing if it stays
FEWEST_RUNS = 8  # fewer say too little about their own spread
MANY_RUNS = 100  # fewer may all have missed a long tail, so what they refute is drawn again
REDRAWS = 4
SKEW_SAFETY = 2  # the runs' own skew understates that of their law
# The effective number of runs that carry the variance is a third of all if they are normal.
CARRIERS_TO_REFUTE = (30, 1 / 8)  # this many, or this share of the runs
CARRIERS_TO_CONFIRM = (4, 1 / 50)
# Outcomes too rare for one sample are sought in more draws, as many as these random numbers pay for.
RARE_NUMBERS = 4_000_000
FEWEST_RARE_DRAWS, MOST_RARE_DRAWS = 10, 1000
RARE_SECONDS = 3  # a safety net, for a sampler that does much work with few numbers
BITS = 64
LONG_TAIL = (
    "a few runs carry most of the variance, so the error bar cannot be trusted; average a tamer quantity"
)

Point = Mapping[Symbol, Expr]


@dataclass(frozen=True)
class Comparison:
    point: Point
    numbers: int  # the random ones that a draw takes, which measure its cost
    mean: float
    stderr: float
    runs: int | None  # None: the sampler gave the standard error itself
    theory: float
    bias: float
    scale: float
    skew: float  # of the mean
    carriers: float

    def is_carried(self, least: tuple[int, float]) -> bool:
        return self.runs is None or self.carriers >= min(least[0], least[1] * self.runs)

    def refutes(self, comparisons: int) -> bool:
        """Runs that miss a long tail put both the mean and its error too low (Cornish and Fisher's term)."""
        threshold = self.threshold(comparisons)
        toward_tail = max(0.0, self.skew if self.theory > self.mean else -self.skew)
        allowed = threshold + SKEW_SAFETY * toward_tail * (2 * threshold**2 + 1) / 6
        return self.excess > allowed and self.is_carried(CARRIERS_TO_REFUTE)

    @property
    def excess(self) -> float:
        """The gap that the bias does not account for, in standard errors."""
        return max(0.0, abs(self.mean - self.theory) - self.bias) / self.stderr

    def is_doubtful(self, comparisons: int) -> bool:
        return self.excess > self.threshold(comparisons, DOUBT)

    def threshold(self, comparisons: int, chance: float = FALSE_ALARM) -> float:
        """Student's quantile, with Bonferroni's correction."""
        tail = chance / (2 * comparisons)
        return -float(ndtri(tail) if self.runs is None else stdtrit(self.runs - 1, tail))


def compare(claim: Claim, budget: Budget) -> Evidence:
    assert claim.simulation
    try:
        return _weighed(claim, claim.simulation, budget)
    except NO_VALUE as obstacle:
        return Inconclusive(f"no comparison was possible: {obstacle}")


def _weighed(claim: Claim, simulation: Simulation, budget: Budget) -> Evidence:
    first = [
        (one, column)
        for point in simulation.points
        for column, one in enumerate(_comparisons(claim, simulation, point, budget))
    ]
    found, total = [], len(first)
    for one, column in sorted(first, key=lambda pair: -pair[0].excess / pair[0].threshold(total)):
        if one.is_doubtful(total) and one.runs is not None:
            if one.runs >= MANY_RUNS and not one.is_carried(CARRIERS_TO_REFUTE):
                return Inconclusive(LONG_TAIL)
            if one.runs < MANY_RUNS or not one.refutes(total):
                one = _comparisons(claim, simulation, one.point, budget, again=True)[column]
        if one.refutes(total):
            return Counterexample(
                f"simulation, {one.excess:.1f} standard errors beyond the declared bias",
                {symbol.name: value for symbol, value in one.point.items()},
                (f"{one.mean:.6g} ± {one.stderr:.2g}", f"{one.theory:.6g}"),
            )
        if one.is_doubtful(total):
            return Inconclusive(
                f"the mean misses the theory by {one.excess:.1f} standard errors, which chance or skewed "
                "runs can just explain; use more runs"
            )
        found.append(one)
    if not all(one.is_carried(CARRIERS_TO_CONFIRM) for one in found):
        return Inconclusive(LONG_TAIL)
    for one in found:
        allowance = one.threshold(len(found)) * one.stderr + one.bias
        if allowance > simulation.resolution * one.scale:
            return Inconclusive(
                f"noise and bias allow ±{allowance:.2g} on a scale of {one.scale:.2g}, too wide to tell; "
                "use more runs or a larger system, or set scale= if the theory is near zero"
            )
    if budget.attempt(RARE_SECONDS, lambda: _has_rare_outcomes(simulation, first)):
        return Inconclusive("many more runs have another mean, so the sample has missed a rare outcome")
    bias = max(one.bias for one in found)
    allowed = f" beyond a bias of up to {bias:.2g}" if bias else ""
    count = f", in {len(found)} comparisons" if len(found) > 1 else ""
    runs = min((one.runs for one in found if one.runs), default=None)
    sample = f", as far as {runs:,} runs can show" if runs else ""
    excess = max(one.excess for one in found)
    return Agreement(f"simulation within {excess:.1f} standard errors{allowed}{count}{sample}")


def _has_rare_outcomes(simulation: Simulation, first: list[tuple[Comparison, int]]) -> bool:
    """Whether the mean of many more runs lies outside what the first sample allowed."""
    rng = np.random.default_rng(0)
    # With fewer numbers than runs, a sampler has only seeded another generator, and its cost is unknown.
    costs = [
        (one.point, one.numbers)
        for one, column in first
        if not column and one.numbers >= (one.runs or np.inf)
    ]
    for point, numbers in costs:
        if (draws := min(RARE_NUMBERS // (numbers * len(costs)), MOST_RARE_DRAWS)) < FEWEST_RARE_DRAWS:
            continue
        means = [np.mean(simulation.sampler(rng, **_arguments(point)), axis=0) for _ in range(draws)]
        mean = np.ravel(np.mean(means, axis=0))
        for one, column in (pair for pair in first if pair[0].point == point):
            if not replace(one, mean=mean[column]).excess <= one.threshold(len(first)):
                return True
    return False


def _numbers_drawn(generator: np.random.PCG64, seed: int) -> int:
    """A jump by 2**k flips bit k of the state and keeps the lower ones, so the count is read bit by bit."""
    replay, count = np.random.PCG64(seed), 0
    for bit in range(64):
        if (replay.state["state"]["state"] ^ generator.state["state"]["state"]) >> bit & 1:
            replay.advance(1 << bit)
            count += 1 << bit
    return count


def _arguments(point: Point) -> dict[str, float]:
    return {symbol.name: int(value) if value.is_Integer else float(value) for symbol, value in point.items()}


def _comparisons(
    claim: Claim, simulation: Simulation, point: Point, budget: Budget, again: bool = False
) -> list[Comparison]:
    theory = _values(claim.rhs, point, budget)
    bias = _values(simulation.bias, point, budget)
    scale = theory if simulation.scale is None else _values(simulation.scale, point, budget)
    # The seed leaves out the theory, so that a changed formula meets the same samples.
    arguments = _arguments(point)
    seed = zlib.crc32(f"{claim.lhs} {sorted(arguments.items())}".encode()) + again
    rng = np.random.Generator(generator := np.random.PCG64(seed))
    draws = [simulation.sampler(rng, **arguments) for _ in range(REDRAWS if again else 1)]
    numbers = _numbers_drawn(generator, seed)
    mean, stderr, skew, carriers, runs = _summary(np.concatenate(draws) if again else draws[0])
    if mean.shape != theory.shape or not {bias.size, scale.size} <= {1, theory.size}:
        raise InputError(f"the theory has {theory.size} value(s), but the sampler, bias or scale has not")
    if not (np.isfinite(mean).all() and np.isfinite(stderr).all()):
        raise Unresolved("the sampler returned a value that is not finite")
    if not (stderr > 0).all():
        raise Unresolved("every run gave the same value, so the noise is unknown")
    rows = np.broadcast(mean, stderr, theory, np.abs(bias), np.abs(scale), skew, carriers)
    return [Comparison(point, numbers, m, e, runs, *rest) for m, e, *rest in rows]


def _summary(drawn: Any) -> tuple[np.ndarray, np.ndarray, Any, Any, int | None]:
    """The mean, its standard error and its skew, how many runs carry the variance, and how many there are."""
    if isinstance(drawn, Estimate):
        return np.atleast_1d(np.real(drawn.value)), np.atleast_1d(drawn.error), 0.0, np.inf, None
    if np.iscomplexobj(drawn):
        raise InputError("a sampler returns real numbers; give real and imaginary parts as two columns")
    samples = np.atleast_1d(np.asarray(drawn, dtype=float))
    if (runs := len(samples)) < FEWEST_RUNS:
        raise Unresolved(f"the sampler returned {runs} run(s), and a standard error needs {FEWEST_RUNS}")
    samples = samples.reshape(runs, -1)
    with np.errstate(all="ignore"):  # runs that are all equal, or not finite, are reported by the caller
        mean = samples.mean(axis=0)
        deviations = samples - mean
        norm = np.sqrt(np.einsum("ij,ij->j", deviations, deviations))
        deviations /= norm
        squares = deviations * deviations
        skew, carriers = (
            np.einsum("ij,ij->j", squares, deviations),
            1 / np.einsum("ij,ij->j", squares, squares),
        )
    return mean, norm / np.sqrt(runs * (runs - 1.0)), skew, carriers, runs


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
