import math

import numpy as np
import pytest

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models import committee
from stepcheck.models.committee import kernel, simulation
from stepcheck.models.committee.architecture import architecture


def test_a_seed_gives_one_result_on_any_number_of_cores():
    results = [committee.simulate(225, (15, 15), (1, 1), 7, 100_000, seed=3, workers=n) for n in (1, 2, 5)]
    assert results[0] == results[1] == results[2]
    assert committee.simulate(225, (15, 15), (1, 1), 7, 100_000, seed=4) != results[0]
    assert 100_000 <= results[0].pairs < 101_000


@pytest.mark.parametrize(
    ("K", "zeta"), [((101,), (1,)), ((5, 3), (5, 1)), ((3, 5, 7), (1, 0, 2)), ((1, 9, 1), (0, -1, 0))]
)
def test_the_kernel_votes_as_machines_with_real_weights_do(K, zeta):
    units, groups, size = math.prod(K), 5, 70
    rng = np.random.default_rng(0)
    projections = rng.integers(-(10**6), 10**6, (2, groups, units), dtype=np.int32)
    signs = rng.integers(-1, 1, (groups, units + size - 1), dtype=np.int32)
    values, vectors = np.linalg.eigh(committee.overlaps(K, zeta))
    output = committee.machine(vectors * np.sqrt(values.clip(0)) @ vectors.T, K)
    reversals = np.lib.stride_tricks.sliding_window_view(1 + 2 * signs, units, axis=1)
    first, second = (output(((side[:, None] + 0.5) * reversals).reshape(-1, units)) for side in projections)
    counts = kernel.count(projections, signs, np.array(K), simulation._shifts(architecture(K, zeta)))
    assert counts.tolist() == (first != second).reshape(groups, size).sum(axis=1).tolist()


def test_no_flips_and_all_flips_are_certain():
    assert [committee.simulate(9, 9, 1, flips).mean for flips in (0, 9)] == [0, 1]
    assert committee.finite_size(10, 9, 1, [0, 5, 10]).tolist() == [0, 0.5, 1]


def test_a_sample_with_no_event_still_has_an_error():
    found = committee.simulate(10**12, 3, 0, 1, pairs=100)
    assert (found.mean, found.stderr) == (0, 0.01)


@pytest.mark.parametrize("function", [committee.simulate, committee.finite_size])
@pytest.mark.parametrize(
    ("run", "message"),
    [
        ((100, (4,), (1,), 3), "odd"),
        ((100, (11, 11), (1, 1), 3), "more than the N = 100"),
        ((100, (5,), (6,), 3), "no weights have"),
        ((100, (5,), (-2,), 3), "negative eigenvalue"),
        ((100, (5, 5), (0, 20), 3), "negative eigenvalue"),
        ((100, (5,), (math.inf,), 3), "no weights have"),
        ((100, (5, 5), (1,), 3), "one entry for each hidden layer"),
        ((100, (5,), (1,), 101), "flips must be between 0 and 100"),
        ((100, (5,), (1,), 0.03), "flips must be a whole number"),
    ],
)
def test_a_machine_that_cannot_exist_is_refused(function, run, message):
    with pytest.raises(InputError, match=message):
        function(*run)


@pytest.mark.parametrize(
    ("run", "value"),
    [
        ((279, 279, 1, 8), 0.178845),
        ((961, (31, 31), (1, 1), 29), 0.246395),
        ((729, (27, 25), (1, 1), 22), 0.244679),
    ],
)
def test_finite_size_matches_values_computed_independently(run, value):
    assert committee.finite_size(*run) == pytest.approx(value, abs=5.1e-7)


def test_finite_size_says_what_it_cannot_do():
    with pytest.raises(InputError, match="ultrametric"):
        committee.finite_size(25, (5, 5), (0, 1), 3)
    with pytest.raises(ConvergenceError, match="simulate"):
        committee.finite_size(961, (31, 31), (30.9999, 900), 30)


def test_a_machine_votes_layer_by_layer():
    output = committee.machine(np.eye(9), (3, 3))
    assert output([[1, 1, -1, 1, 1, -1, -1, -1, -1], [1, 1, 1, 1, -1, -1, 1, -1, -1]]).tolist() == [1, -1]
    with pytest.raises(InputError, match="9 inputs"):
        output(np.ones((2, 8)))
