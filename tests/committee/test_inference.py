import math

import numpy as np
import pytest

from stepcheck.errors import InputError
from stepcheck.models import boolean, committee

P = np.geomspace(1e-3, 0.4, 12)


@pytest.mark.parametrize("zeta", [(), (0,), (2.5,), (1, 1), (0.5, 2, 3)])
def test_a_precise_curve_gives_back_its_machine(zeta):
    found = committee.infer(P, committee.discrepancy(P, zeta), 1e-6, max_depth=3)
    assert found.identifiable
    assert found.depth == len(zeta)
    for true, (low, high) in zip(zeta, found.best.intervals, strict=True):
        assert low <= true <= high < low + 0.02


def test_one_point_cannot_tell_depths_apart():
    found = committee.infer(0.03, 0.18, 0.001, max_depth=2)
    assert (found.depth, found.identifiable) == (1, False)
    assert abs(committee.discrepancy(0.03, found.rivals[0]) - 0.18) < 0.004
    assert "cannot tell depth 1 from depth 2" in str(found)


def test_an_overlap_that_deletes_its_layer_has_no_upper_bound():
    found = committee.fit(P, committee.discrepancy(P, ()), 1e-3, depth=1)
    assert found.intervals[0][0] > 100
    assert found.intervals[0][1] == math.inf
    assert "no upper bound" in str(found)


def test_intervals_cover_as_often_as_they_claim():
    noise = 0.002 * np.random.default_rng(0).standard_normal((40, len(P)))
    fits = [
        committee.fit(P, d, 0.002, depth=1, confidence=0.5) for d in committee.discrepancy(P, (1,)) + noise
    ]
    covered = sum(low <= 1 <= high for found in fits for low, high in found.intervals)
    assert abs(covered - 20) <= 3 * math.sqrt(40 / 4)


def test_the_bias_of_finite_layers_is_not_taken_for_another_machine():
    flips = np.array([0, 1, 3, 10, 30, 100, 300])
    found = committee.infer(
        flips / 961, committee.finite_size(961, (31, 31), (1, 1), flips), 5e-4, max_depth=2
    )
    assert found.depth == 2
    assert all(low < 1 < high for low, high in found.best.intervals)
    assert "every K at least 25" in str(found)


def test_functions():
    assert committee.infer_function(boolean.majority, 201, pairs=5000, max_depth=1).depth == 0
    assert committee.infer_function(boolean.parity, 15, max_depth=2).depth is None
    assert "Every committee is odd" in str(committee.infer_function(boolean.tribe(3), 12))
    machine = committee.machine(committee.weights(101, 101, 1), 101)
    found = committee.infer_function(machine, 101, pairs=10_000, K_min=101, max_depth=1)
    assert found.best.intervals[0][0] < 1 < found.best.intervals[0][1]


@pytest.mark.parametrize(
    ("curve", "message"),
    [
        (([0.1, 0.2], [0.3], 0.01), "one length"),
        (([0.1], [0.3], 0), "stderr must be positive"),
        (([0, 0.5], [0, 0.5], 0.01), "all committees agree"),
        (([3], [0.3], 0.01), "p must be between"),
    ],
)
def test_bad_curves_are_explained(curve, message):
    with pytest.raises(InputError, match=message):
        committee.infer(*curve)
