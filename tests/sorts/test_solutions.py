"""Solutions of premises that lie far out, or never end, and options that have no value everywhere."""

import pytest
from sympy import Eq, Ge, Implies, Lt, Mod, Or, Rational, Sum, bessely, cos, log, oo, sin, symbols

from stepcheck import check
from stepcheck.notation import Det, Mean, Norm

x, k, n = symbols("x k n")


@pytest.mark.parametrize(
    ("claim", "where", "verdict"),
    [
        (Lt(x, 50), "cos(x) = 0", "refuted"),
        (Lt(x, 90), "cos(x) = 1/x; 1 < x < 100", "undecided"),
        (Implies(Eq(Mod(n**2, 997), 2**10 % 997), Lt(n, 500)), "n integer", "undecided"),
        (Lt(x, 5), "cos(x) = 0; 0 < x < 6", "holds"),
        (Eq(sin(2 * x), 0), "cos(x) = 0", "holds"),
        (Lt(x, 10**4), "log(x) = x^(1/8)", "refuted"),
        (Lt(x, 3), "exp(x) = x^60", "refuted"),
        (Lt(x, 1), "x*(exp(x - 7) - x + 6 - 1/10^7) = 0", "refuted"),
        (Implies(Eq(x**2, 2 * x), Or(Eq(x, 0), Eq(log(x / 2), 0))), "", "holds"),
        (Implies(Ge(x, 0), Or(Eq(x, 0), Eq(cos(1 / x), 1))), "", "refuted"),
    ],
    ids=str,
)
def test_no_solution_is_overlooked(claim, where, verdict):
    result = check(claim, where=where, timeout=120)
    assert result.holds if verdict == "holds" else result.verdict == verdict, result


@pytest.mark.parametrize("factor", [1 / (x - 3), log(x**2), bessely(1, x), Sum(x**k, (k, 0, oo))], ids=str)
def test_a_factor_must_have_a_value_even_beside_a_mean_of_zero(factor):
    assert check(Mean(n * factor), 0, where="n ~ Uniform(-1, 1)", timeout=120).verdict == "refuted"


def test_a_bound_is_not_mended_by_leaving_out_the_point_that_was_tried():
    result = check(Lt(-Sum(x**n / n, (n, 1, oo)), Rational(691, 1000)), where="defined", timeout=120)
    assert result.verdict == "refuted"
    assert "!=" not in (result.holds_on or "")


def test_a_number_is_the_size_only_if_nothing_less_explains_the_claim():
    v = symbols("v", commutative=False)
    assert check(Norm(x * v), x * Norm(v), where="v vector", timeout=120).verdict == "refuted"
    assert check(Det(2 * v), 2**n * Det(v), where="v matrix", timeout=120).holds


def test_no_bound_is_confirmed_up_to_an_unstated_edge():
    assert not check(Lt(Sum(x**k, (k, 0, oo)), 700), where="defined", timeout=120).holds
