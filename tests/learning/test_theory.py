import math

import numpy as np
import pytest

from stepcheck import figures
from stepcheck.errors import ConvergenceError
from stepcheck.models import learning
from stepcheck.models.learning.problem import pose
from stepcheck.models.learning.table import has_jumps, tabulate
from stepcheck.models.learning.theory import refine, saddle

# Q, R, E_g and E_t from a separate solver on fixed grids, refined until it converged.
CONVERGED = [
    ("hebb", "online", 0.5, 1, (4.6366, 0.7979, 0.3792, 0.1590)),
    ("perceptron", "online", 1, 10, (1.0391, 0.5672, 0.3122, 0.0165)),
    ("adatron", "online", 0.5, 5, (0.7906, 0.1562, 0.4438, 0.0272)),
    ("adatron", "online", 4, 10, (0.3837, 0.4690, 0.2266, 0.1073)),
    ("perceptron", "batch", 2, 2, (0.5136, 0.3154, 0.3549, 0.0506)),
    ("adatron", "batch", 1, 5, (0.6556, 0.1958, 0.4223, 0.3052)),
]


def values(curves):
    return np.array([curves.Q, curves.R, curves.Eg, curves.Et])


@pytest.mark.parametrize(("rule", "mode", "alpha", "t", "expected"), CONVERGED)
def test_converged_values(rule, mode, alpha, t, expected):
    found = learning.solve(rule, alpha, times=[t], mode=mode)
    assert values(found)[:2, 0] == pytest.approx(expected[:2], rel=2e-3)
    assert found.Eg[0] == pytest.approx(expected[2], abs=5e-4)
    assert found.Et[0] == pytest.approx(expected[3], abs=1e-3 if mode == "online" else 5e-3)


def test_adatron_errors_that_shrink_through_many_scales():
    assert learning.solve("adatron", 0.5, 0.5, times=[10, 25]).Et == pytest.approx(
        [0.06255, 0.00424], abs=2e-4
    )


@pytest.mark.parametrize(("rule", "Eg", "Et"), [("perceptron", 0.3659, 0.1500), ("adatron", 0.4053, 0.2129)])
def test_gaussian_closure(rule, Eg, Et):
    found = learning.solve(rule, 1, times=[2], closure="gaussian")
    assert (found.Eg[0], found.Et[0]) == pytest.approx((Eg, Et), abs=1e-4)


@pytest.mark.parametrize("mode", learning.MODES)
def test_the_schemes_are_at_least_of_second_order(mode):
    problem = pose("adatron", 1, 1, [1], mode, 1, 0)
    solver = refine._Solver(problem, "full", problem.times)
    first, second, third = (refine._observables(solver.solve(level)[1])[0, 0] for level in range(3))
    assert math.log2((first - second) / (second - third)) > 1.8


def test_the_error_estimate_covers_the_error():
    rough, fine = (
        learning.solve("perceptron", 0.7, 1.6, times=[3], R0=0.3, tolerance=x) for x in (1e-3, 5e-5)
    )
    for name in ("Q", "R", "Eg", "Et", "q"):
        assert 0 < abs(getattr(rough, name) - getattr(fine, name)) < getattr(rough.error, name)


def test_a_linear_rule_without_symmetry_keeps_batch_fields_gaussian():
    def rule(x, y):
        return (y > 0) - 0.5 * x

    full, gaussian = (
        learning.solve(rule, 1.5, times=[1], mode="batch", closure=c) for c in learning.CLOSURES
    )
    assert values(full) == pytest.approx(values(gaussian), abs=2e-4)
    assert full.q == pytest.approx(gaussian.q, abs=2e-4)
    x, y = np.linspace(-3, 3, 13)[:, None], [-1.2, -0.1, 0.4]
    assert full.P(x, y) == pytest.approx(gaussian.P(x, y), abs=2e-3)


def test_the_law_of_batch_hebb():
    theory = learning.solve("hebb", 0.5, times=[2, 0], mode="batch")
    exact = learning.exact_hebb(0.5, times=[2, 0], mode="batch")
    x, y = np.linspace(-15, 15, 61)[:, None], [-2, 0.01, 0.7, 7]
    assert theory.P(x, y) == pytest.approx(exact.P(x, y), abs=3e-4)
    assert theory.cdf(x, y) == pytest.approx(exact.cdf(x, y), abs=3e-4)


@pytest.mark.parametrize("rule", ["perceptron", "adatron"])
def test_the_law_gives_the_training_error(rule):
    found = learning.solve(rule, 1, times=[2])
    y = np.arange(0.005, 6, 0.01)
    weights = 0.02 * np.exp(-y * y / 2) / math.sqrt(2 * math.pi)
    assert found.cdf(0, y) @ weights == pytest.approx(found.Et, abs=1e-3)
    x = np.arange(-7.9995, 8, 0.001)
    assert found.P(x, -0.8).sum() * 0.001 == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("alpha", [1.3, math.inf])
@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("perceptron", lambda x, y: math.copysign(1, y) if x * y < 0 else 0),
        ("adatron", lambda x, y: np.where(x * y < 0, -x, 0)),
    ],
)
def test_a_users_rule_equals_its_named_twin(name, rule, alpha):
    named, own = (learning.solve(given, alpha, 0.8, times=[0, 1.5]) for given in (name, rule))
    assert values(own) == pytest.approx(values(named), abs=1e-4)


def test_tables_find_jumps_and_follow_curves():
    edges = tabulate(lambda x, y: 1.0 * (x < y / 3), np.array([1.0]), 10).edges
    assert np.abs(edges - 1 / 3).min() < 1e-9 and edges.size < 8
    assert has_jumps("perceptron", 10) and has_jumps(lambda x, y: 1.0 * (x * y < 0.3), 10)
    assert not has_jumps("adatron", 10) and not has_jumps(lambda x, y: np.tanh(y - 3 * x), 10)


def test_a_perfect_student_stays_put():
    found = learning.solve("perceptron", 1, times=[0, 3], R0=1)
    assert values(found).tolist() == [[1, 1], [1, 1], [0, 0], [0, 0]]


def test_a_saddle_point_that_does_not_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(saddle, "MAX_ITERATIONS", 1)
    with pytest.raises(ConvergenceError, match="saddle point"):
        learning.solve("hebb", 0.2, times=[5])


def test_a_tolerance_out_of_reach_is_an_error(monkeypatch):
    monkeypatch.setattr(refine, "MAX_LEVEL", 1)
    with pytest.raises(ConvergenceError, match="tolerance"):
        learning.solve("perceptron", 1, times=[1], tolerance=1e-9)


@pytest.mark.parametrize(("name", "panels"), [("1", 2), ("2", 2), ("curves", 6)])
def test_figures(name, panels):
    figure = figures.draw(f"coolen-saad-{name}", quick=True)
    assert len(figure.axes) == panels and all(axes.has_data() and axes.get_title() for axes in figure.axes)


@pytest.mark.parametrize("alpha", [1, math.inf])
def test_a_rule_that_jumps_in_y(alpha):
    found = learning.solve(lambda x, y: np.sign(y) * (abs(y) > 0.4), alpha, times=[1], mode="batch")
    R = 2 * math.exp(-0.08) / math.sqrt(2 * math.pi)
    assert found.R[0] == pytest.approx(R, rel=1e-6)
    assert found.cdf([0.39 * R, 0.41 * R + 1 / alpha], [0.39, 0.41])[0] == pytest.approx(0.5, abs=1e-3)


def test_the_times_before_the_theory_ends_are_returned():
    """1.915 is from a separate solver: Euler steps, the printed (44), and the map (52)."""
    with pytest.warns(learning.TheoryEndedWarning, match="ends near t = 1"):
        found = learning.solve("perceptron", 2.7, times=[5, 1.5], mode="batch", R0=-0.9)
    assert found.ends_at == pytest.approx(1.915, rel=0.02)
    for values in (found.Q, found.Et, found.q, found.error.Et, found.cdf(0.1, 0.5), found.P(0.1, 0.5)):
        assert np.isnan(values).tolist() == [True, False]
    alone = learning.solve("perceptron", 2.7, times=[1.5], mode="batch", R0=-0.9)
    assert alone.ends_at is None and found.Eg[1] == pytest.approx(alone.Eg[0], abs=5e-4)


def test_a_time_past_the_end_alone_is_an_error():
    with pytest.raises(ConvergenceError, match="ends near t = 7"):
        learning.solve("perceptron", 16, times=[10], mode="batch")


def test_fields_with_no_atom_approach_q_one_and_never_cross_it():
    found = learning.solve("adatron", 16, times=[20, 200], mode="batch")
    assert found.ends_at is None and found.q[0] < 0.99 and 1 - 1e-4 < found.q[1] <= 1


def test_late_batch_adatron_resolves_its_step_in_y():
    """0.206 is from fixed grids of 40 to 112 nodes in y. With 9 or 11, it wanders from 0.199 to 0.212."""
    assert learning.solve("adatron", 1, times=[100], mode="batch").Et[0] == pytest.approx(0.206, abs=5e-3)
