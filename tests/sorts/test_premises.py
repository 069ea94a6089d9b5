"""Equations as premises, implications, and assumptions that no bound expresses."""

import pytest
import sympy as sp
from sympy import (
    Abs,
    Derivative,
    Eq,
    Equivalent,
    Function,
    Implies,
    Integral,
    Mod,
    Ne,
    Symbol,
    cosh,
    exp,
    sqrt,
)

from stepcheck import DomainError, check, gaussian

x, y, z, a, b, c, k, m, n, q, t, w = sp.symbols("x y z a b c k m n q t w")
f, g, u = map(Function, "fgu")

# The left side, the right one, a wrong one, and the premises.
PAIRS = {
    "linear": (x**2 + x * y + y**2, 1 - x * y, 1 - 2 * x * y, "x + y = 1"),
    "a system": (x * y, 2, 3, "x + y = 3; x - y = 1"),
    "inverted": (1 / cosh(b * m) ** 2, 1 - m**2, 1 - m, "m = tanh(b*m)"),
    "a cubic": (x**5, x**2 + x + 1, x**2 + x, "x^3 = x + 1"),
    "no formula": (sp.sin(x) ** 2, 1 - x**2, 1 - x, "cos(x) = x"),
    "complex": (sp.conjugate(z), 1 / z, z, "z complex; |z| = 1"),
    "integers": (Mod(n, 3), 0, 1, "n, m integer; 2*n = 3*m"),
    "an integral": (c, 3, 2, "Integral(c*x^2, (x, 0, 1)) = 1"),
    "stationary": (x, b / (2 * a), b / a, "Derivative(a*x^2 - b*x, x) = 0; a > 0"),
    "implicit": (Derivative(y, x), -x / y, x / y, "x^2 + y^2 = 1; y > 0"),
    "differentiated": (Derivative(u(t), t, 2), k**2 * u(t), k * u(t), "u'(t) = k*u(t)"),
    "initial values": (u(t), sp.cos(w * t), exp(-w * t), "u''(t) = -w^2*u(t); u(0) = 1; u'(0) = 0; w > 0"),
    "antiderivative": (Integral(f(t), (t, a, b)), g(b) - g(a), g(b) + g(a), "g'(x) = f(x)"),
    "normalised": (Integral(f(x) + 1, (x, 0, 1)), 2, 1, "Integral(f(x), (x, 0, 1)) = 1"),
    "odd": (f(a) + f(-a), 0, 2 * f(a), "f(-x) = -f(x)"),
    "defined": ((x**2 - 1) / (x - 1), x + 1, x - 1, "defined"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_claim_is_judged_on_its_premises(tells_apart, name):
    tells_apart(*PAIRS[name])


def test_a_saddle_point_that_has_no_formula():
    where = "q = gaussian(tanh(b*sqrt(q)*z)^2, z); 0 < q < 1; b > 1"
    assert check(gaussian(1 / cosh(b * sqrt(q) * z) ** 2, z), 1 - q, where=where, timeout=120).holds
    found = check(q, 1 - 1 / b, where=where, timeout=120).counterexample
    average = sp.lambdify((b, q), gaussian(sp.tanh(b * sqrt(q) * z) ** 2, z))
    assert average(float(found["b"]), float(found["q"])) == pytest.approx(float(found["q"]), rel=1e-9)


@pytest.mark.parametrize(
    ("lhs", "rhs", "where", "witness"),
    [
        (x, y, "a*x = a*y", "a"),
        (x, 0, "x*y = 0", "y"),
        (b, sp.atanh(m) / m, "m = tanh(b*m)", "m"),
    ],
)
def test_solutions_that_a_division_would_lose_are_tried(lhs, rhs, where, witness):
    assert check(lhs, rhs, where=where, timeout=120).counterexample[witness] == 0


def test_only_premises_that_were_solved_in_full_prove():
    assert check(x**4 - y**4, x**2 - y**2, where="x^2 + y^2 = 1", timeout=120).verdict == "proved"
    assert check(x**2, 0, where="sin(x) = 0; -1 < x < 1", timeout=120).holds
    assert check(sp.Abs(x) < 4, where="sin(x) = 0", timeout=120).verdict == "refuted"


@pytest.mark.parametrize(
    "where", ["x + y = 1; x + y = 2", "x^2 + y^2 = -1", "exp(x) = -1", "x + y = 1; x, y > 1", "z^2 = -1"]
)
def test_premises_with_no_solution_are_an_error(where):
    with pytest.raises(DomainError, match="no point satisfies"):
        check(x, y, where=where, timeout=120)


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (x < 30, "sin(x) = 0"),
        (Abs(x) < 20, "tan(x) = x"),
        (Eq(Mod(n + 1, 1000) * Mod(n - 1, 1000), 0), "n integer; Mod(n^2, 1000) = 1"),
    ],
)
def test_the_first_few_roots_are_not_taken_for_all(claim, where):
    assert not check(claim, where=where, timeout=120).holds


def test_a_functional_equation_refutes_nothing_from_a_few_points():
    assert check(f(2 * x), f(x) ** 2, where="f(x + y) = f(x)*f(y)", timeout=120).verdict != "refuted"


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        (Implies(Eq(3 * x + 5, 20), Eq(x, 5)), True),
        (Implies(Eq(3 * x + 5, 20), Eq(3 * x, 25)), False),
        (Implies(Eq(x, 2), Eq(x**2, 4)), True),
        (Equivalent(Eq(x**2, 4), Eq(x, 2)), False),
        (Equivalent(Eq(x**2, 4), Eq(x, 2) | Eq(x, -2)), True),
        (Equivalent(x**2 > 4, (x > 2) | (x < -2)), True),
        (Implies(Eq(sqrt(x + 2), x), Eq(x, 2)), True),
    ],
    ids=str,
)
def test_implications(claim, holds):
    result = check(claim, timeout=120)
    assert result.holds if holds else result.verdict == "refuted", result


def test_an_implication_from_nothing_is_an_error():
    with pytest.raises(DomainError, match="no point satisfies"):
        check(Implies(Eq(x**2, -1), Eq(x, 3)), timeout=120)


def test_a_counterexample_meets_every_assumption():
    p, v = Symbol("p", prime=True), Symbol("v", imaginary=True)
    assert check(Mod(2**p - 2, p), 0, timeout=120).holds
    assert check(Ne(Mod(2**p - 1, 23), 0), timeout=120).counterexample == {"p": 11}
    assert check(Abs(1 + v) ** 2, 1 + v**2, timeout=120).counterexample["v"].is_imaginary
    assert check(Ne(Symbol("r", rational=True) ** 2, 2), timeout=120).verdict != "refuted"


def test_an_assumption_on_a_function_is_never_dropped():
    result = check(Mod(Function("p", prime=True)(x), 4) > 0, timeout=120)
    assert result.verdict == "undecided" and "assumption" in result.basis


def test_where_reaches_the_variable_of_a_limit():
    assert check(sp.Limit(sp.sin(sp.pi * q), q, sp.oo), 0, where="q integer", timeout=120).holds


def test_an_antiderivative_may_not_jump(tells_apart):
    tells_apart(Integral(exp(-Abs(x)), x), sp.sign(x) * (1 - exp(-Abs(x))), -sp.sign(x) * exp(-Abs(x)))


@pytest.mark.parametrize(
    ("claim", "where", "verdict"),
    [
        ("f'(x) = 0", "f(x)**2 = 1", "undecided"),
        ("f'(a) = 0", "f(a)**2 = 1", "refuted"),
        (r"\log(e^A) = A", "A square", "undecided"),
        (r"\log(e^A) = A", "A symmetric", "confirmed"),
        (r"\mathrm{Var}(cX) = |c|^2 \mathrm{Var}(X)", "X random; c complex", "undecided"),
        (r"\mathrm{Var}(cX) = c \mathrm{Var}(X)", "X random", "refuted"),
    ],
)
def test_what_small_cases_cannot_settle_is_undecided(claim, where, verdict):
    assert check(claim, where=where).verdict.value == verdict
