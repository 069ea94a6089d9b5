import math

import numpy as np
import pytest

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models import learning
from stepcheck.models.learning.simulation import callback
from stepcheck.models.learning.simulation.batch import Flow, on_training_set
from stepcheck.models.learning.simulation.examples import Examples
from stepcheck.models.learning.simulation.online import Online


def system(N, p):
    generator = np.random.default_rng(N)
    examples = Examples.draw(p, N, generator)
    inputs = 2.0 * np.unpackbits(examples.bits.view(np.uint8), axis=1, bitorder="little")[:, :N] - 1
    B, J = generator.standard_normal((2, N)) / math.sqrt(N)
    return examples, inputs, inputs @ B, J


def smooth(x, y):
    return np.tanh(y) - np.tanh(x)


@pytest.mark.parametrize("N", [5, 128, 333])
@pytest.mark.parametrize("rule", ["perceptron", "adatron", smooth])
def test_online_steps_are_those_of_equation_4(rule, N):
    examples, inputs, y, J = system(N, 2 * N)
    online = Online(callback.callback(rule, 0), 0.7 / N, np.random.default_rng(1))
    [(found, x)] = online.restricted(examples, J, y, [3000])
    G = learning.RULES.get(rule, rule)
    for mu in np.random.default_rng(1).integers(2 * N, size=3000):
        J = J + 0.7 / N * G(inputs[mu] @ J, y[mu]) * inputs[mu]
    assert found == pytest.approx(J, abs=1e-5) and x == pytest.approx(inputs @ J, abs=1e-4)


@pytest.mark.parametrize(("rule", "jumps"), [("hebb", False), ("perceptron", True), ("adatron", False)])
def test_the_batch_flow_follows_equation_4(rule, jumps):
    N, G = 500, learning.RULES[rule]
    examples, inputs, y, J = system(N, 700)
    flow = Flow(lambda x: G(x, y), on_training_set(examples), jumps, 1 / N)
    [(found, x)] = flow.follow(J, inputs @ J, np.array([1.5]))
    for _ in range(750):
        J = J + G(inputs @ J, y) @ inputs / (700 * N)
    assert np.linalg.norm(found - J) < 0.01 * np.linalg.norm(J)
    assert np.mean(x * y < 0) == pytest.approx(np.mean(inputs @ J * y < 0), abs=0.02)


@pytest.mark.parametrize("alpha", [1.5, math.inf])
@pytest.mark.parametrize("mode", learning.MODES)
def test_a_seed_gives_the_same_on_any_number_of_cores(mode, alpha):
    one, three, other = (
        learning.simulate("adatron", 150, alpha, times=[1], mode=mode, runs=3, seed=seed, workers=workers)
        for seed, workers in ((4, 1), (4, 3), (5, 1))
    )
    assert np.array_equal(one.Q, three.Q) and np.array_equal(one.Et, three.Et)
    assert len({*one.Q.flat, *other.Q.flat}) == 6


def test_fields_and_the_order_of_times():
    found = learning.simulate("perceptron", 200, 0.5, times=[2, 0, 2, 1], Q0=2, R0=-0.5, runs=3, fields=True)
    assert found.x.shape == (3, 4, 100) and found.y.shape == (3, 100)
    assert np.array_equal(found.Et, np.mean(found.x * found.y[:, None] < 0, axis=2))
    assert found.Q[:, 1] == pytest.approx(2) and found.R[:, 1] == pytest.approx(-0.5)
    assert np.array_equal(found.R[:, 0], found.R[:, 2]) and (found.R[:, 3] < found.R[:, 0]).all()


def masked(x, y):
    g = np.zeros(len(x))
    g[x * y < 0] = -x[x * y < 0]
    return g


@pytest.mark.parametrize("rule", [lambda x, y: -x if x * y < 0 else 0, masked])
@pytest.mark.parametrize("mode", learning.MODES)
def test_rules_for_numbers_alone_or_arrays_alone(rule, mode):
    named, own = (learning.simulate(given, 100, 1, times=[1], mode=mode) for given in ("adatron", rule))
    assert pytest.approx(named.Q, rel=1e-5) == own.Q


def test_long_runs_compile_the_rule_if_they_can():
    compiled = callback.callback(lambda x, y: np.where(x * y < 0, np.sign(y), 0), 1e9)
    assert not compiled.interpreted and compiled.function.ctypes(1.0, -2.0) == -1
    assert callback.callback(np.vectorize(smooth), 1e9).interpreted


def test_an_error_in_the_rule_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        learning.simulate(lambda x, y: 1 / int(abs(x) < 4) * np.sign(y), 100, 1, times=[20])


def test_small_updates_are_not_rounded_away():
    found = learning.simulate("perceptron", 500, 1, 1e-9, times=[1], runs=8)
    assert found.R.mean() == pytest.approx(1e-9 / math.sqrt(2 * math.pi), rel=0.1)


def test_divergence_is_an_error():
    with pytest.raises(ConvergenceError, match="diverged"):
        learning.simulate("adatron", 50, 4, 50, times=[100])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"N": 10**7, "alpha": 10}, "GB of memory"),
        ({"N": 1000, "alpha": 1, "runs": 10**12}, "GB of memory"),
        ({"N": 10, "alpha": 0.01}, "no examples"),
        ({"N": 10.5, "alpha": 1}, "whole number"),
        ({"N": 10, "alpha": math.inf, "fields": True}, "finite alpha"),
    ],
)
def test_impossible_sizes(arguments, cause):
    with pytest.raises(InputError, match=cause):
        learning.simulate("hebb", times=[1], **arguments)
