"""What the attack reports, beyond being right."""

import pytest
import sympy as sp
from sympy import Rational, exp, sqrt

from stepcheck.budget import Budget
from stepcheck.claim import Relation
from stepcheck.evidence import Agreement, Counterexample, Inconclusive, Proof
from stepcheck.methods.sampling.attack import attack
from stepcheck.notation import Estimate, computed
from stepcheck.read.expressions import make_claim

x, y, n, k = sp.symbols("x y n k")


def last_word(lhs, rhs, where="", relation="==", seconds=120):
    claim = make_claim(sp.S(lhs), sp.S(rhs), Relation(relation), where)
    return list(attack(claim, Budget.of(seconds)))[-1]


def test_the_counterexample_is_the_simplest():
    found = last_word(sqrt(x**2), x)
    assert (found.point, found.values, found.gap) == ({"x": -1}, ("1", "-1"), pytest.approx(2))


def test_values_have_enough_digits_to_differ():
    left, right = last_word(exp(sp.pi * sqrt(163)), 640320**3 + 744).values
    assert left.startswith("262537412640768743.99999999999") and right == "262537412640768744"
    assert last_word(sp.tanh(x), 1, "x > 100").values == ("1 - 3.75e-88", "1")


def test_exact_values_that_nearly_agree_have_a_gap():
    assert last_word(1 + Rational(1, 10**80), 1).gap == pytest.approx(1e-80, rel=1e-6, abs=0)


def test_values_too_small_to_enclose_raise_no_doubt():
    bound = x * exp(-(x**2) / 2) / ((1 + x**2) * sqrt(2 * sp.pi))
    assert isinstance(last_word(sp.erfc(x / sqrt(2)) / 2, bound, "x > 0", ">"), Agreement)


def test_a_pole_refutes():
    found = last_word((x**2 - 49) / (x - 7), x + 7)
    assert (found.point, found.values) == ({"x": 7}, ("undefined", "14"))


def test_a_finite_domain_is_proved_only_by_exact_values():
    where = "n integer; 0 <= n <= 200"
    proof = last_word(sp.Sum(k, (k, 1, n)), n * (n + 1) / 2, where)
    assert proof == Proof("exact arithmetic at all 201 points of the domain")
    assert isinstance(last_word(sp.sin(n) ** 2, 1 - sp.cos(n) ** 2, where), Agreement)
    assert isinstance(last_word(sp.sin(n), 1, where, "<"), Proof)


def test_one_failure_in_a_finite_domain_is_found():
    assert last_word(sp.Mod(37 * n, 1009), 1, "n integer; 0 < n < 1009", "!=").point == {"n": 300}


def test_a_domain_without_a_known_point_confirms_nothing():
    word = last_word(x, x, "sin(x) + cos(x) > 3/2")
    assert isinstance(word, Inconclusive) and "no point was found" in word.reason


def test_no_time_confirms_nothing():
    assert isinstance(last_word(sp.sin(2 * x), 2 * sp.sin(x) * sp.cos(x), seconds=0), Inconclusive)


def test_too_few_digits_confirm_nothing():
    def rough(value):
        return Estimate(float(value), 1e-2)

    word = last_word(computed(rough)(x), x, "1 < x < 2")
    assert isinstance(word, Inconclusive) and "digits" in word.reason
    assert isinstance(last_word(computed(rough)(x), x + 1, "1 < x < 2"), Counterexample)


def test_the_same_claim_gets_the_same_evidence():
    words = [last_word(sp.atan(x) + sp.atan(y), sp.atan((x + y) / (1 - x * y)), "x*y < 1") for _ in "ab"]
    assert isinstance(words[0], Agreement) and words[0] == words[1]
