import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Symbol

from stepcheck import DomainError
from stepcheck.read.where import read_domain


@pytest.mark.parametrize(
    ("where", "read"),
    [
        ("-1 < b < 1; m, M integer; 0 <= m <= M", "M, m integer; -1 < b < 1; 0 <= m <= M"),
        ("a, b > 0", "a > 0; b > 0"),
        ("a > 0, b > 1", "a > 0; b > 1"),
        ("lambda > 0; x' < 2pi", "lambda > 0; x' < 2*pi"),
        ("|z| < 1; z complex", "z complex; Abs(z) < 1"),
        ("K positive odd", "K integer; K > 0; K odd"),
        ("t in {-1, 1}; N = 5", "t in {-1, 1}; N in {5}"),
        ("x ≥ 0.1; x^2 ≠ 1e-3", "x >= 1/10; x**2 != 1/1000"),
        ("0 < x < oo", "0 < x"),
        ("Min(a, b) > 1/e", "Min(a, b) > exp(-1)"),
    ],
)
def test_readings(where, read):
    assert str(read_domain(where)) == read
    assert str(read_domain(read)) == read


def test_a_symbol_takes_precedence_over_the_constant_of_its_name():
    energy = Symbol("E")
    assert read_domain("E > 3", [energy]).conditions[0].lhs is energy


def test_assumptions_add_to_the_text():
    assert (
        str(read_domain("n < 9", [Symbol("n", even=True, positive=True)]))
        == "n integer; n < 9; n > 0; n even"
    )


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("x", "nothing is said of x"),
        ("x + 1", "expected an inequality"),
        ("0 < a, b < 1", "two ways"),
        ("x > 1/0", "undefined"),
        ("x > 9**9**9", "too large"),
        ("x > factorial(10**9)", "too large"),
        ("x > exit(1)", "exit is not a known function"),
        ("x > a.b", "only numbers"),
        ("x in {y}", "only be set to finite numbers"),
        ("x < 10^5000", "too large"),
        ("x < 1e9999", "too large"),
        ("x < factorial(10000)", "too large"),
        ("x < sqrt(10**20000 + 1)", "too large"),
        ("x < floor(exp(10^8))", "too large"),
        ("x < floor(exp(exp(exp(exp(2)))))", "too large"),
        ("A vector; A symmetric", "contradicts"),
        ("X ~ Normal(0)", r"written Normal\(mean, variance\)"),
        ("X ~ Cauchy(0, 1)", "not a known law"),
        ("[x, p] = 1", "x operator"),
        ("x > " + "(" * 900 + "1" + ")" * 900, "not an expression"),
        ("x > 0;" * 1000, "longer than"),
        (None, "must be text"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_errors_name_the_cause(where, cause):
    with pytest.raises(DomainError, match=cause):
        read_domain(where)


PIECES = [*"xy019.,;<>=!()+-*/^|{}_' ", "**", "integer", " in ", "Abs", "pi", "oo", "I", "sqrt", "e"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), min_size=20, max_size=20))
def test_any_text_is_read_or_refused(texts):
    for text in texts:
        try:
            domain = read_domain(f"x < {text}")
        except DomainError:
            continue
        assert domain.constrained <= set(domain.kinds)


def test_a_prime_and_the_decay_of_functions_are_printed_as_they_are_read():
    domain = read_domain("p prime; decaying functions")
    assert read_domain(str(domain)) == domain
