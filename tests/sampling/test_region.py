"""Points of a domain, checked against SymPy's own reading of its conditions."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Add, Mul, Pow, S, Symbol

from stepcheck.errors import DomainError
from stepcheck.methods.points.numbers import simplest_between
from stepcheck.methods.points.region import generic_points, region_of, simple_points
from stepcheck.methods.points.roots import roots
from stepcheck.read.where import read_domain


@pytest.mark.parametrize(
    "where",
    [
        "m, M integer; 0 <= m < M; M odd",
        "n even; n > 1000",
        "pi < x < 22/7",
        "1 < x < 1 + 1e-40",
        "a > 0; 4*a*c > b**2",
        "x**2 + y**2 < 1e-6",
        "(x - 50)**2 + (y - 70)**2 < 1",
        "x*exp(x) > 1000; x < 6",
        "cos(x) < 0; x > 0",
        "z complex; Abs(z - 40 - 9*I) < 1/100",
        "s complex; 0 < re(s) < 1/1000; im(s) > 50",
        "s in {-1, 1}; s*x > 3",
        "0 < a < b < c < d < e1 < f < g < h < 1/10",
        "R**2/Q < q < 1; Q > 0; R > 0; p1 > 0; p2 > 0; p1 + p2 < q",
    ],
)
def test_points_lie_in_the_domain(where):
    domain = read_domain(where)
    simple, generic = simple_points(domain, 4), generic_points(domain, 4)
    assert simple and len(generic) == 4
    for point in simple + generic:
        assert all(c.func(c.lhs.subs(point), c.rhs.subs(point)) for c in domain.conditions), point


def test_the_simplest_points_come_first():
    assert [str(*p.values()) for p in simple_points(read_domain("x > -1"), 4)] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    "where",
    [
        "p > 1; p < 0",
        "a < b; b < c; c <= a",
        "n integer; 1/3 < n < 2/3",
        "n even; 2 < n < 4",
        "x**2 < 0",
        "Abs(x) < 1; x > 2",
        "x > pi; x < 3",
        "x >= 1; x <= 1; x != 1",
        "s in {1, 2}; s > 2",
    ],
)
def test_an_empty_domain_is_an_error(where):
    with pytest.raises(DomainError, match="no point satisfies"):
        region_of(read_domain(where)).refuse_if_empty()


@pytest.mark.parametrize(
    ("where", "size"),
    [
        ("m, M integer; 0 <= m <= M <= 9", 55),
        ("n integer; n**2 < 30", 11),
        ("s in {-1, 1}; n odd; Abs(n) <= 5", 12),
    ],
)
def test_a_finite_domain_is_listed_whole(where, size):
    assert len(region_of(read_domain(where)).finite) == size


@pytest.mark.parametrize("where", ["n integer; n >= 0", "0 <= x <= 1", "z complex; Abs(z) < 1"])
def test_an_infinite_domain_is_not_listed(where):
    assert region_of(read_domain(where)).finite is None


@given(st.fractions(-9, 9, max_denominator=40), st.fractions(Fraction(1, 40), 2, max_denominator=40))
def test_no_simpler_fraction_lies_between(low, width):
    found = simplest_between(low, low + width)
    assert low < found < low + width
    assert not any(Fraction(low * q // 1 + 1, q) < low + width for q in range(1, found.denominator))


def test_a_condition_whose_denominator_is_zero_has_no_roots():
    t, nothing = Symbol("t"), Add(0, 0, evaluate=False)
    assert roots(Mul(t, t + 1, Pow(nothing, -1, evaluate=False), evaluate=False), S.One, t, False) == ()
