import pytest
from sympy import (
    Eq,
    Float,
    Ge,
    Integral,
    Mul,
    O,
    Pow,
    Rational,
    Symbol,
    cos,
    evaluate,
    exp,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

import stepcheck
from stepcheck import DomainError, InputError, check, computed
from stepcheck.claim import Claim
from stepcheck.evidence import Agreement, Counterexample, Inconclusive, Proof
from stepcheck.verdict import decide

a, x = symbols("a x")


def test_a_refutation_shows_the_simplest_point_and_both_sides():
    result = check(sqrt(x**2), x)
    assert (result.verdict, result.counterexample, result.values) == ("refuted", {"x": -1}, ("1", "-1"))
    assert not result
    assert "x = -1" in str(result)


def test_the_domain_is_taken_as_stated():
    assert check(sqrt(x**2), x, where="x >= 0")
    assert check(Ge(exp(x), 1 + x))


def test_assumptions_on_symbols_narrow_the_domain():
    n, z = Symbol("n", positive=True), Symbol("z", complex=True)
    assert check(Ge(n**3 + n, 0, evaluate=False))
    assert check(Ge(abs(sin(z)), 0, evaluate=False))
    assert check(abs(exp(z)), exp(z)).verdict == "refuted"


def test_an_unevaluated_side_keeps_its_pole():
    assert check(Mul(x, Pow(x, -1), evaluate=False), 1).counterexample == {"x": 0}
    with evaluate(False):
        assert check(x / x, 1, where="x > 1/2")


@pytest.mark.parametrize(
    ("lhs", "rhs", "verdict"),
    [
        (0.1 * x + 0.2 * x, Rational(3, 10) * x, "proved"),
        (0.1 * x, x / 10, "proved"),
        (pi, 3.141592653589793, "refuted"),
        (pi, Float("3.14159265358979323846264338327950288", 36), "refuted"),
        (x * (1 / 3), x / 3, "undecided"),
        (x * (1 / 3), x / 4, "refuted"),
    ],
)
def test_floats_are_the_decimals_that_were_typed(lhs, rhs, verdict):
    assert check(lhs, rhs).verdict == verdict


def test_an_order_term_makes_an_approximation():
    assert check(cos(x), 1 - x**2 / 2 + O(x**4))
    assert check(cos(x), 1 + x**2 / 2 + O(x**4)).verdict == "refuted"


def test_out_of_time_is_undecided_with_a_remedy():
    @computed
    def endless(n):
        while True:
            pass

    result = check(endless(1), 1, timeout=0.5)
    assert result.verdict == "undecided"
    assert "raise the timeout" in result.basis


@pytest.mark.parametrize(
    ("arguments", "options", "error", "cause"),
    [
        ((True,), {}, InputError, "bare True"),
        ((Eq(x, x),), {}, InputError, "bare True"),
        ((x + 1,), {}, InputError, "not a relation"),
        ((x, "__import__('os')"), {}, InputError, "expected a SymPy expression"),
        ((Eq(x, 1), "x > 0"), {}, InputError, "where="),
        ((x, Symbol("x", real=True)), {}, InputError, "two different symbols named x"),
        ((x, 1), {"timeout": 0}, InputError, "timeout"),
        ((x, 1), {"where": "x >"}, DomainError, "a side is missing"),
        ((x, x), {"where": "x > 1; x < 0"}, DomainError, "no point satisfies"),
        (("x = x",), {"where": "x >"}, DomainError, "a side is missing"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, error, cause):
    with pytest.raises(error, match=cause):
        check(*arguments, **options)


def test_the_domain_of_a_latex_claim_is_text_or_nothing():
    assert check("x + x = 2x", where=None).holds
    with pytest.raises(DomainError, match="must be text"):
        check("x + x = 2x", where=["x > 0"])


def test_assert_holds_fails_with_the_counterexample():
    gauss = Integral(exp(-a * x**2), (x, -oo, oo))
    assert stepcheck.assert_holds(gauss, sqrt(pi / a), where="a > 0").holds
    with pytest.raises(AssertionError, match="a = 2"):
        stepcheck.assert_holds(gauss, sqrt(pi * a), where="a >= 1")


PROOF, AGREEMENT, AGAINST = Proof("p"), Agreement("a"), Counterexample("c", {})


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ([Inconclusive("r"), PROOF], "proved"),
        ([AGREEMENT, Inconclusive("r")], "confirmed"),
        ([AGREEMENT, AGAINST], "refuted"),
        ([AGAINST, PROOF], "undecided"),
        ([Inconclusive("r", doubt=True), PROOF], "undecided"),
        ([AGREEMENT, Inconclusive("r", doubt=True)], "undecided"),
        ([Inconclusive("r")], "undecided"),
    ],
)
def test_how_evidence_is_weighed(evidence, verdict):
    assert decide(Claim(x, x), evidence).verdict == verdict
