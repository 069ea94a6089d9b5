"""Coolen & Saad's model over random (alpha, eta): the theory against exact results, limits and simulation."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from stepcheck.models import learning

rules, modes = st.sampled_from(sorted(learning.RULES)), st.sampled_from(learning.MODES)
alphas = st.integers(-20, 30).map(lambda k: round(2 ** (k / 10), 2))
etas = st.integers(20, 200).map(lambda k: k / 100)
times = st.integers(2, 30).map(lambda k: [k / 10])
starts = st.builds(
    lambda length, cosine: {"Q0": length**2, "R0": length * cosine / 10},
    st.sampled_from([1, 0.5, 2]),
    st.integers(-8, 8),
)
seeds = st.integers(0, 2**32)
few = settings(max_examples=max(1, settings().max_examples // 5))

N, RUNS = 500, 24


def assert_within_tolerance(found, expected, mode, *, Et=True):
    """The accuracy that `solve` promises."""
    assert pytest.approx(expected.Q, rel=2e-3) == found.Q
    assert pytest.approx(expected.R, rel=2e-3, abs=2e-4) == found.R
    assert found.Eg == pytest.approx(expected.Eg, abs=5e-4)
    assert not Et or found.Et == pytest.approx(expected.Et, abs=1e-3 if mode == "online" else 5e-3)


def assert_agree(runs, theory, names, gap=0.0):
    """Within sampling error (one false alarm in 10^5), a bias of 4/N of the natural scale, and `gap`."""
    for name in names:
        samples = getattr(runs, name)[:, 0]
        scale = {"Q": theory.Q[0], "R": math.sqrt(theory.Q[0])}.get(name, 1)
        noise = stats.t.isf(5e-6, RUNS - 1) * stats.sem(samples)
        assert abs(samples.mean() - getattr(theory, name)[0]) <= noise + 4 * scale / N + gap, name


@few
@given(rules, modes, alphas, etas, times, starts)
def test_ranges(rule, mode, alpha, eta, t, start):
    try:
        found = learning.solve(rule, alpha, eta, times=t, mode=mode, **start)
    except learning.TheoryEnded as ended:
        assert (rule, mode) == ("perceptron", "batch") and 0 < ended.ends_at < t[0]
        return
    assert found.R**2 / found.Q <= found.q <= 1
    assert 0 <= found.Et < found.Eg < 1  # each rule does better on the examples that it has seen
    assert start["R0"] < found.R
    below = found.cdf(np.linspace(-9, 9, 37) * math.sqrt(found.Q[0]), 0.6)[0]
    assert np.diff(below).min() > -1e-6 and below[0] < 1e-4 and below[-1] > 1 - 1e-3


@few
@given(rules, modes, etas, times, starts)
def test_doubles_against_high_precision(rule, mode, eta, t, start):
    rough, sharp = (
        learning.solve(rule, math.inf, eta, times=t, mode=mode, digits=d, **start) for d in (None, 20)
    )
    for name in ("Q", "R", "Eg"):
        assert getattr(rough, name)[0] == pytest.approx(float(getattr(sharp, name)[0]), rel=1e-11, abs=1e-13)


@given(modes, alphas, etas, times, starts)
def test_exact_hebb_in_doubles_and_digits(mode, alpha, eta, t, start):
    rough, sharp = (
        learning.exact_hebb(alpha, eta, times=t, mode=mode, digits=d, **start) for d in (None, 20)
    )
    assert rough.Et[0] == pytest.approx(float(sharp.Et[0]), rel=1e-11, abs=1e-15)
    assert rough.P(0.3, -0.8)[0] == pytest.approx(float(sharp.P(0.3, -0.8)[0]), rel=1e-11)
    assert rough.P(0.3, -0.8) == pytest.approx(rough.P(-0.3, 0.8), rel=1e-13)


@given(rules, etas, times, starts)
def test_in_batch_eta_only_rescales_time(rule, eta, t, start):
    slow = learning.solve(rule, math.inf, 1, times=[eta * t[0]], mode="batch", **start)
    assert learning.solve(rule, math.inf, eta, times=t, mode="batch", **start).Eg == pytest.approx(slow.Eg)


@few
@given(modes, alphas, etas, times)
def test_adatron_does_not_depend_on_the_length_of_the_student(mode, alpha, eta, t):
    short, long = (learning.solve("adatron", alpha, eta, times=t, mode=mode, Q0=Q0) for Q0 in (1, 900))
    assert pytest.approx(900 * short.Q, rel=1e-4) == long.Q and long.Et == pytest.approx(short.Et, abs=1e-4)


@few
@given(modes, alphas, etas, times, starts)
def test_the_theory_is_exact_for_hebb_but_for_the_online_training_error(mode, alpha, eta, t, start):
    theory = learning.solve("hebb", alpha, eta, times=t, mode=mode, **start)
    exact = learning.exact_hebb(alpha, eta, times=t, mode=mode, **start)
    assert_within_tolerance(theory, exact, mode, Et=mode == "batch")
    assert mode == "online" or theory.q == pytest.approx(exact.q, abs=1e-3)


def test_the_theory_misses_the_training_error_of_online_hebb():
    theory, exact = learning.solve("hebb", 0.5, times=[2]), learning.exact_hebb(0.5, times=[2])
    assert theory.Et - exact.Et > 0.015 > 10 * theory.error.Et


@few
@given(rules, modes, etas, times, starts)
def test_a_large_training_set_acts_as_the_complete_one(rule, mode, eta, t, start):
    large, complete = (learning.solve(rule, a, eta, times=t, mode=mode, **start) for a in (1e7, math.inf))
    assert_within_tolerance(large, complete, mode)


@few
@given(rules, etas, times)
def test_the_approach_to_infinite_alpha_is_of_first_order(rule, eta, t):
    near, nearer = (learning.solve(rule, alpha, eta, times=t) for alpha in (40, 80))
    noise = near.error.Eg + near.error.Et + 2 * (nearer.error.Eg + nearer.error.Et)
    gap = near.Eg - near.Et
    assert (
        gap > 0 and abs(gap - 2 * (nearer.Eg - nearer.Et)) < 4 * t[0] / 40 * gap + noise
    )  # next order: t/alpha


@few
@given(modes, alphas, etas, times, starts, seeds)
def test_simulation_against_exact_hebb(mode, alpha, eta, t, start, seed):
    alpha = round(alpha * N) / N
    runs = learning.simulate(
        "hebb", N, alpha, eta, times=t, mode=mode, runs=RUNS, seed=seed, fields=True, **start
    )
    exact = learning.exact_hebb(alpha, eta, times=t, mode=mode, **start)
    assert_agree(runs, exact, ("Q", "R", "Eg", "Et"))
    uniform = exact.cdf(runs.x[:, 0], runs.y)[0]
    assert stats.kstest(uniform.ravel(), "uniform").statistic < 3 / math.sqrt(uniform.size) + 4 / N


@few
@given(rules, etas, times, starts, seeds)
def test_simulation_against_infinite_alpha(rule, eta, t, start, seed):
    runs = learning.simulate(rule, N, math.inf, eta, times=t, runs=RUNS, seed=seed, **start)
    assert_agree(runs, learning.solve(rule, math.inf, eta, times=t, **start), ("Q", "R", "Eg"))


@pytest.mark.parametrize("rule", learning.RULES)
def test_batch_simulation_against_infinite_alpha(rule):
    runs = learning.simulate(rule, N, math.inf, 0.7, times=[1], mode="batch", runs=RUNS)
    assert_agree(runs, learning.solve(rule, math.inf, 0.7, times=[1], mode="batch"), ("Q", "R", "Eg"))


@few
@given(rules, modes, alphas, etas, seeds)
def test_the_theory_is_right_at_short_times(rule, mode, alpha, eta, seed):
    """No gap is allowed here: the closure holds at t = 0, and fails only as examples are used again."""
    alpha = round(alpha * N) / N
    t = [round(0.2 * min(alpha, 1) / max(eta, 1) * N) / N]
    runs = learning.simulate(rule, N, alpha, eta, times=t, mode=mode, runs=RUNS, seed=seed)
    assert_agree(runs, learning.solve(rule, alpha, eta, times=t, mode=mode), ("Q", "R", "Eg", "Et"))


@few
@given(rules, st.integers(5, 40), st.integers(5, 10), st.integers(1, 10), seeds)
def test_online_theory_stays_within_its_documented_gap(rule, alpha, eta, t, seed):
    runs = learning.simulate(rule, N, alpha / 10, eta / 10, times=[t], runs=RUNS, seed=seed)
    theory = learning.solve(rule, alpha / 10, eta / 10, times=[t])
    assert_agree(runs, theory, ["Eg"], gap={"hebb": 0, "perceptron": 0.016, "adatron": 0.013}[rule])
    assert_agree(runs, theory, ["Et"], gap={"hebb": 0.02, "perceptron": 0.02, "adatron": 0.13}[rule])


def test_the_theory_underestimates_batch_learning():
    runs = learning.simulate("adatron", N, 2, times=[10], mode="batch", runs=RUNS)
    theory = learning.solve("adatron", 2, times=[10], mode="batch")
    assert runs.R.mean() - 5 * stats.sem(runs.R[:, 0]) > 1.1 * theory.R[0]


def fields_at_quantiles(curves, index, count=400):
    """(x - R y)/sqrt(D) at equal steps of P[x|y], the normal scores of those steps, and the weights of y."""
    y, weights = np.polynomial.legendre.leggauss(10)
    y = 2.5 * (y + 1)
    weights = weights * stats.norm.pdf(y) / (weights @ stats.norm.pdf(y))
    R, width = curves.R[index], math.sqrt(curves.Q[index] - curves.R[index] ** 2)
    u, levels = np.linspace(-8, 8, 4001), (np.arange(count) + 0.5) / count
    below = curves.cdf(R * y[:, None] + width * u, y[:, None])[index]
    return np.array([np.interp(levels, row, u) for row in below]), stats.norm.ppf(levels), weights


def printed_44(u, weights, alpha, r):
    """Its left side less its right, in units of D, with M from the paper's own map (52)."""
    z = np.linspace(-4.5, 4.5, 61)
    Dz = stats.norm.pdf(z) / stats.norm.pdf(z).sum()
    kernel, M = np.exp(math.sqrt(r) / (1 - r) * u[:, :, None] * z), np.ones_like(u)
    for _ in range(300):
        M = 1 / np.einsum("yxz,yz->yx", kernel, Dz / np.einsum("yx,yxz->yz", M, kernel))
        M /= M.sum(axis=1, keepdims=True)
    star = M[:, :, None] * kernel / np.einsum("yx,yxz->yz", M, kernel)[:, None]
    variance = np.einsum("yx,yxz->yz", u * u, star) - np.einsum("yx,yxz->yz", u, star) ** 2
    return weights @ (u * u).mean(axis=1) + r * (1 - 1 / alpha) - (1 + r) / (1 - r) * weights @ variance @ Dz


def test_the_batch_perceptron_ends_where_the_root_of_44_leaves_through_q_one():
    """From P[x|y] alone, with none of the solver's saddle point."""
    alpha = 2.7
    with pytest.warns(learning.TheoryEndedWarning):
        curves = learning.solve("perceptron", alpha, times=[1, 1.87, 3], mode="batch", R0=-0.9)
    assert 1.87 < curves.ends_at < 1.95
    u, _, weights = fields_at_quantiles(curves, 0)
    r = (curves.q[0] * curves.Q[0] - curves.R[0] ** 2) / (curves.Q[0] - curves.R[0] ** 2)
    assert printed_44(u, weights, alpha, r - 0.02) > 0 > printed_44(u, weights, alpha, r + 0.02)
    u, scores, weights = fields_at_quantiles(curves, 1)
    assert all(printed_44(u, weights, alpha, r) > 0 for r in (0.05, 0.3, 0.6, 0.8, 0.9))
    assert alpha * weights @ ((u - scores) ** 2).mean(axis=1) == pytest.approx(1, abs=0.01)
