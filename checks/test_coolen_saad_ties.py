"""`models.learning` computes what the derivation verifies, and the derivation leaves no equation out."""

import math
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, sympify

import stepcheck
from stepcheck.budget import Budget
from stepcheck.evidence import Agreement
from stepcheck.methods.statistical import compare
from stepcheck.models import learning
from stepcheck.notation import unnamed
from stepcheck.numeric.evaluate import evaluate
from stepcheck.step import Role

STEPS = stepcheck.load("coolen-saad").steps
CHECKED = (Role.CLAIM, Role.CORRECTION)
SIMULATIONS = [step for step in STEPS if step.claim and step.claim.simulation]
MODES = st.sampled_from(learning.MODES)
FEW = settings(max_examples=10)


def fractions(low, high):
    return st.integers(int(100 * low), int(100 * high)).map(lambda n: Fraction(n, 100))


STARTS = {
    "Q_0": fractions(1, 3),
    "R_0": fractions(-0.9, 0.9),
    "eta": fractions(0.1, 2),
    "t": fractions(0.1, 4),
}


def defined(name):
    definitions = (step.claim for step in STEPS if step.role is Role.DEFINITION and step.claim)
    return next(claim.rhs for claim in definitions if claim.lhs.name == name)


def result_of(text):
    return next(step.claim.rhs for step in STEPS if step.role in CHECKED and text in step.text)


def value(formula, **point):
    formula = unnamed(formula)
    at = {symbol: sympify(point[symbol.name]) for symbol in formula.free_symbols}
    return pytest.approx(float(evaluate(formula, at, 80, Budget.of(30)).ball.real), rel=1e-9, abs=1e-12)


def problem(Q_0, R_0, eta, t):
    return {"Q0": float(Q_0), "R0": float(R_0), "eta": float(eta), "times": [float(t)]}


@FEW
@given(mode=MODES, alpha=fractions(0.1, 8), start=st.fixed_dictionaries(STARTS))
def test_exact_hebb_is_the_solution_of_39_and_41(mode, alpha, start):
    curves = learning.exact_hebb(alpha=float(alpha), mode=mode, **problem(**start))
    point = {"alpha": alpha, "o": int(mode == "online"), **start}
    assert curves.Q[0] == value(defined("Q_Hebb"), **point)
    assert curves.R[0] == value(defined("R_Hebb"), **point)


@settings(max_examples=4)
@given(mode=MODES, alpha=fractions(0.5, 8), eta=STARTS["eta"], t=STARTS["t"])
def test_its_errors_are_43(mode, alpha, eta, t):
    curves = learning.exact_hebb(alpha=float(alpha), mode=mode, **problem(1, 0, eta, t))
    *_, Eg, Et = result_of(f"exact Hebb solution at finite α, {mode}")
    assert curves.Eg[0] == value(Eg, alpha=alpha, eta=eta, t=t)
    assert curves.Et[0] == value(Et, alpha=alpha, eta=eta, t=t)


@FEW
@given(mode=MODES, start=st.fixed_dictionaries(STARTS))
def test_hebb_at_infinite_alpha(mode, start):
    curves = learning.solve("hebb", alpha=math.inf, mode=mode, **problem(**start))
    assert curves.Q[0] == value(defined("Q_inf"), o=int(mode == "online"), **start)
    assert curves.R[0] == value(defined("R_Hebb"), **start)


@FEW
@given(st.fixed_dictionaries(STARTS))
def test_the_batch_perceptron_at_infinite_alpha(start):
    curves = learning.solve("perceptron", alpha=math.inf, mode="batch", **problem(**start))
    assert curves.Q[0] == value(defined("Q_perceptron"), **start)
    assert curves.R[0] == value(defined("R_perceptron"), **start)


def angle(Q_0, R_0, **_):
    return Rational(math.acos(R_0 / math.sqrt(Q_0)))


@FEW
@given(st.fixed_dictionaries(STARTS))
def test_batch_adatron_at_infinite_alpha(start):
    curves = learning.solve("adatron", alpha=math.inf, mode="batch", **problem(**start))
    assert curves.Q[0] == value(defined("Q_AdaTron"), theta_0=angle(**start), **start)
    assert math.pi * curves.Eg[0] == value(defined("theta_AdaTron"), theta_0=angle(**start), **start)


@pytest.mark.parametrize("rule", ["Hebb", "perceptron", "AdaTron"])
@settings(max_examples=5)
@given(start=st.fixed_dictionaries(STARTS))
def test_the_online_curves_obey_67(rule, start):
    step, eta = Fraction(1, 10**7), Rational(start["eta"])
    options = problem(**start) | {"times": [start["t"] + shift * step for shift in (-1, 0, 1)]}
    curves = learning.solve(rule.lower(), alpha=math.inf, digits=25, **options)
    state = {"Q": Rational(float(curves.Q[1])), "theta": Rational(math.pi * float(curves.Eg[1]))}
    V, W, Z = (result_of(f"{letter} for the {rule} rule") for letter in "VWZ")
    with mpmath.workdps(30):
        Q_rate, R_rate = (float((curve[2] - curve[0]) * 10**7 / 2) for curve in (curves.Q, curves.R))
    assert Q_rate == value(2 * eta * V + eta**2 * Z, **state)
    assert R_rate == value(eta * W, **state)


@pytest.mark.parametrize(
    "step",
    [step for step in SIMULATIONS if "runs" in str(step.claim.simulation.points)],
    ids=lambda step: step.text,
)
def test_the_declared_bias_holds_where_it_outweighs_the_noise(step):
    small = {"N": 40, "runs": 2000}
    points = tuple(
        {symbol: sympify(small.get(symbol.name, number)) for symbol, number in point.items()}
        for point in step.claim.simulation.points
    )
    simulation = replace(step.claim.simulation, points=points, resolution=1)
    assert isinstance(compare(replace(step.claim, simulation=simulation), Budget.of(60)), Agreement)


def test_every_numbered_equation_is_there():
    accounted = {step.label for step in STEPS if step.role is not Role.NOTE}
    assert {str(number) for number in range(1, 118)} <= accounted
    assert not [step.label for step in STEPS if step.role is Role.UNCHECKED]


def test_only_these_numbered_equations_go_unchecked():
    definitions = {
        1,
        2,
        3,
        4,
        5,
        7,
        8,
        9,
        11,
        16,
        17,
        18,
        20,
        22,
        23,
        24,
        38,
        46,
        49,
        55,
        71,
        72,
        73,
        78,
        79,
        82,
    }
    definitions |= {102, 103, 104, 105, 111, 115}
    checked = {int(step.label) for step in STEPS if step.role in CHECKED and step.label.isdigit()}
    assert set(range(1, 118)) - checked == definitions | {32, 88}


def test_the_errata():
    assert [step.label for step in STEPS if step.role is Role.MISPRINT] == [
        *("after 21", "before 26", "before 29", "after 53", "before 60"),
        *("60", "61", "64", "69", "85"),
    ]


def test_the_main_result_names_its_assumptions():
    laws = [step for step in STEPS if step.label in ("40", "42", "44", "57", "66") and step.role in CHECKED]
    assert {step.assumes[:3] for step in laws} == {("closure", "n → 0", "replica symmetry")}
