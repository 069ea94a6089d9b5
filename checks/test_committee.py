"""The committee machine: ranges, symmetries, limits, precision, and theory against simulation."""

import math
from fractions import Fraction
from itertools import accumulate
from operator import mul

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepcheck.models import boolean, committee

ROUNDING = 1e-14
SIGMAS = 5  # about 100 comparisons, so a false alarm has a chance below 1e-4

shares = st.floats(0, 1) | st.floats(-30, 0).map(lambda power: 10**power)
inner_shares = st.floats(0.01, 0.49)
overlaps = st.lists(st.floats(0, 10) | st.floats(-6, 6).map(lambda power: 10**power), max_size=6)
moderate_overlaps = st.lists(st.floats(0, 3), min_size=1, max_size=3)
seeds = st.integers(0, 2**32)


@st.composite
def orders(draw, highest):
    M = draw(st.integers(0, highest))
    return draw(st.integers(0, M)), M


@st.composite
def machines(draw):
    """K and zeta for a small ultrametric committee."""
    K = draw(st.lists(st.sampled_from([1, 3, 5, 7]), min_size=1, max_size=3))
    falls = [Fraction(draw(st.integers(0, 5)), 10) for _ in K]
    return K, list(map(mul, accumulate(falls, mul), accumulate(K, mul)))


def as_printed(p, zeta):
    """(5) and (6), letter for letter."""
    rho, total = 1 - 2 * mpmath.mpf(repr(p)), 1
    argument = rho
    for layer, overlap in enumerate(zeta, 1):
        G = 1 - 2 / mpmath.pi * mpmath.acos(argument)
        term = (2 / mpmath.pi) ** layer * mpmath.mpf(repr(overlap))
        total += term
        argument = max(-1, min(1, (1 - term / total) * G + term / total * rho))
    return mpmath.acos(argument) / mpmath.pi


@given(shares.filter(lambda p: 0 < p < 1), overlaps)
def test_every_digit_agrees_with_the_printed_formula(p, zeta):
    with mpmath.workdps(420):  # the printed form loses as many digits as p has leading zeros
        assert abs(committee.discrepancy(p, zeta, digits=60) / as_printed(p, zeta) - 1) < 1e-60


@given(shares.filter(lambda p: p == 0 or p > 1e-300), overlaps)
def test_doubles_have_thirteen_digits(p, zeta):
    precise = committee.discrepancy(Fraction(p), zeta, digits=20)
    assert committee.discrepancy(p, zeta) == pytest.approx(float(precise), rel=1e-13, abs=0)


@given(shares.map(lambda p: p / 2), overlaps)
def test_a_committee_lies_between_the_perceptron_and_the_tree(p, zeta):
    d = committee.discrepancy(p, zeta)
    assert committee.tree_limit(p, 0) - ROUNDING <= d <= committee.tree_limit(p, len(zeta)) + ROUNDING
    assert 0 <= d <= 0.5


@given(st.fractions(0, 1), overlaps)
def test_committees_are_odd(p, zeta):
    with mpmath.workdps(40):
        assert abs(sum(committee.discrepancy([p, 1 - p], zeta, digits=30)) - 1) < 1e-30


@given(st.lists(shares, min_size=2, max_size=20), overlaps)
def test_discrepancy_grows_with_p(p, zeta):
    assert (np.diff(committee.discrepancy(sorted(p), zeta)) >= -ROUNDING).all()


@given(inner_shares, moderate_overlaps, st.floats(0.1, 10))
def test_discrepancy_falls_with_the_last_overlap(p, zeta, more):
    assert committee.discrepancy(p, [*zeta[:-1], zeta[-1] + more]) < committee.discrepancy(p, zeta)


def test_discrepancy_is_monotone_neither_in_the_other_overlaps_nor_in_depth():
    assert committee.discrepancy(0.03, (10, 10)) > committee.discrepancy(0.03, (1, 10))
    assert committee.discrepancy(0.03, (0, 10)) < committee.discrepancy(0.03, (0,))


@given(inner_shares, moderate_overlaps, st.data())
def test_a_large_overlap_deletes_the_layers_up_to_its_own(p, zeta, data):
    layer = data.draw(st.integers(0, len(zeta) - 1))
    large, infinite = (
        committee.discrepancy(p, [*zeta[:layer], z, *zeta[layer + 1 :]]) for z in (1e12, math.inf)
    )
    assert infinite == committee.tree_limit(p, len(zeta) - layer - 1)
    assert large == pytest.approx(infinite, abs=1e-9)


@given(st.floats(-1, 1))
def test_J_is_odd_and_inverts_a_sine(b):
    J = committee.J(b)
    assert committee.J(-b) == -J
    assert math.sin(math.pi * J / 2) == pytest.approx(b, rel=ROUNDING, abs=1e-300)


@given(orders(3000))
def test_a_from_gamma_functions_equals_the_binomials_of_C6(order):
    m, M = order
    exact = committee.a_exact(m, M)
    assert exact == committee.a_exact(M - m, M)
    with mpmath.workdps(60):
        assert abs(committee.a(m, M, digits=50) * int(exact.q) / int(exact.p) - 1j) < 1e-50


@given(orders(10**6))
def test_a_obeys_cos_squared_plus_sin_squared(order):
    m, M = order
    whole, *parts = committee.a([m, m, m + 1], [M, M + 1, M + 1], digits=30)
    with mpmath.workdps(40):
        assert abs(sum(parts) / whole - 1) < 1e-30


@given(machines(), st.integers(0, 5), seeds)
def test_weights_have_the_overlaps_asked_for(machine, spare, seed):
    N = math.prod(machine[0]) + spare
    w = committee.weights(N, *machine, seed)
    assert abs(w @ w.T / N - committee.overlaps(*machine)).max() < 1e-12


@settings(max_examples=25)
@given(machines(), st.integers(1, 299), seeds)
def test_simulation_agrees_with_the_finite_size_prediction(machine, flips, seed):
    N = 350  # so that the prediction's O(1/N^2) is far below the standard error
    found = committee.simulate(N, *machine, flips, 50_000, seed)
    assert abs(found.mean - committee.finite_size(N, *machine, flips)) < SIGMAS * found.stderr


@settings(max_examples=10)
@given(st.integers(100, 900), st.floats(0, 3), seeds)
def test_simulation_agrees_with_equation_6_for_a_wide_layer(flips, zeta, seed):
    N = K = 1001
    found, theory = (
        committee.simulate(N, K, zeta, flips, 50_000, seed),
        committee.discrepancy(flips / N, zeta),
    )
    assert abs(found.mean - theory) < SIGMAS * found.stderr + 1 / K


@pytest.mark.parametrize(("N", "K", "zeta"), [(9, (3, 3), (1, 1)), (10, (3, 3), (0, 2)), (7, (5,), (-1,))])
def test_simulation_has_the_law_of_real_weights_on_all_pairs_of_inputs(N, K, zeta):
    machines = (committee.machine(committee.weights(N, K, zeta, seed), K) for seed in range(400))
    curves = np.array([boolean.discrepancy(machine, N) for machine in machines])
    for flips in (1, 2, N - 3):
        found = committee.simulate(N, K, zeta, flips, 400_000)
        error = math.hypot(found.stderr, curves[:, flips].std(ddof=1) / math.sqrt(len(curves)))
        assert abs(found.mean - curves[:, flips].mean()) < SIGMAS * error


@pytest.mark.parametrize(
    "run", [(9, (3, 3), (1, 1), 1, 2000), (101, (101,), (1,), 3, 10_000), (225, (15, 15), (0, 0), 1, 5000)]
)
def test_the_standard_error_is_the_spread_over_seeds(run):
    count = 200
    results = [committee.simulate(*run, seed=seed) for seed in range(count)]
    ratio = np.var([r.mean for r in results], ddof=1) / np.mean([r.stderr**2 for r in results])
    assert abs(ratio - 1) < 4 * math.sqrt(2 / count)


@given(inner_shares)
def test_three_independent_units_follow_their_known_polynomial(p):
    rho = 1 - 2 * committee.tree_limit(p, 0)
    assert committee.finite_size(math.inf, 3, 0, p) == pytest.approx(
        (1 - 0.75 * rho - 0.25 * rho**3) / 2, abs=1e-9
    )


@pytest.mark.parametrize("zeta", [(1,), (1, 1)])
def test_the_finite_size_prediction_tends_to_equation_6_like_one_over_K(zeta):
    limit = committee.discrepancy(0.03, zeta)
    gaps = [limit - committee.finite_size(math.inf, [K] * len(zeta), zeta, 0.03) for K in (101, 303)]
    assert math.log(gaps[0] / gaps[1], 3) == pytest.approx(1, abs=0.05)
