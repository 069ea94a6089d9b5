"""Skewed and heavy-tailed runs refute no true theory."""

import numpy as np
import pytest
from sympy import Integer, Rational, S, Symbol, exp

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Simulation
from stepcheck.evidence import Agreement, Counterexample, Inconclusive
from stepcheck.methods.statistical import compare

n = Symbol("n")


def compared(theory, draw, points=1):
    at = tuple({n: Integer(k)} for k in range(points))
    simulation = Simulation(lambda rng, n: draw(rng), at, S.Zero, 0.2)
    return compare(Claim(Symbol("mean"), S(theory), simulation=simulation), Budget.of(60))


@pytest.mark.parametrize(
    ("theory", "draw", "points"),
    [
        (exp(15), lambda rng: np.exp(30**0.5 * rng.standard_normal(5000)), 1),
        (exp(8), lambda rng: np.exp(4 * rng.standard_normal(12)), 20),
        (20, lambda rng: rng.pareto(1.05, 20_000), 1),
        (1, lambda rng: rng.standard_normal(8) ** 2, 400),
    ],
)
def test_a_long_tail_refutes_nothing(theory, draw, points):
    assert isinstance(compared(theory, draw, points), Inconclusive)


@pytest.mark.parametrize("runs", [10, 10_000])
def test_a_wrong_mean_is_still_refuted(runs):
    assert isinstance(compared(2, lambda rng: rng.normal(1, 0.1, runs)), Counterexample)


def test_a_quick_sampler_is_searched_for_outcomes_that_one_sample_misses():
    result = compared(3, lambda rng: rng.normal(3, 0.1, 200) - 1e6 * (rng.random(200) < 1e-4))
    assert isinstance(result, Inconclusive) and "rare outcome" in result.reason


@pytest.mark.parametrize(("runs", "draws"), [(1000, 1001), (100_000, 41), (1_000_000, 1)])
def test_the_search_for_rare_outcomes_is_measured_in_random_numbers(runs, draws):
    calls = []
    compared(Rational(1, 2), lambda rng: calls.append(runs) or rng.random(runs))
    assert len(calls) == draws


def test_mild_skew_is_no_obstacle():
    assert isinstance(compared(1, lambda rng: rng.exponential(1, 10_000)), Agreement)
    assert isinstance(compared(Rational(6, 5), lambda rng: rng.exponential(1, 10_000)), Counterexample)


def test_a_gap_of_four_standard_errors_is_drawn_again():
    assert isinstance(compared(Rational(104, 100), lambda rng: 1 + np.tile([-1, 1], 5000)), Counterexample)
