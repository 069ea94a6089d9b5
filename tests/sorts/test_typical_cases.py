"""The cases that stand for a claim all meet its premises, and confirm it only if they are typical."""

import pytest
import sympy as sp
from sympy import Eq, Function, IndexedBase, Max, Min, Order, conjugate, exp, log, sign, sin, symbols

from stepcheck import check
from stepcheck.notation import KL, Entropy, Law, Mean, Pdf, Prob, Rank, Tr, density

f, g = Function("f"), Function("f", nonnegative=True)
a, k, n, x, y, z, X, Y = symbols("a k n x y z X Y")
A, B, C = symbols("A B C", commutative=False)
DATA, OTHER = IndexedBase("X"), IndexedBase("Y")
GAP = exp(x) - 3 * x


def p(*arguments):
    return density("p", *arguments)


# Each holds on the cases that are easiest to build.
FALSE = {
    "a whole exponent": (y >= 0, "y = x^n; n integer; n >= 1"),
    "an odd root": (x >= 0, "x^3 + y^3 = 1"),
    "a complex root": (Eq(z**3, conjugate(z) ** 3), "z complex; z^5 = exp(1)"),
    "a step": (Eq(x, 100), "floor(x) = 100"),
    "a maximum": (Eq(x, 1), "Max(x, y) = 1"),
    "a ray of solutions": (x < 100, "Abs(x) = x"),
    "an order on a step": (Eq(sin(a * x), 100 * x + Order(x**2)), "floor(a) = 100"),
    "a function that may vanish": (f(x) > 0, "f(x) >= 0"),
    "its sign": (Eq(sign(f(x)), 1), "f(x) >= 0"),
    "a jump beside a function": (Eq(f(x) * sign(GAP) ** 2, f(x)), ""),
    "a jump beside a matrix": (Eq(Tr(A) * sign(GAP) ** 2, Tr(A)), "A square"),
    "a far branch": (Eq(log((f(0) + 100) ** 2), 2 * log(f(0) + 100)), ""),
    "a far kink": (Eq(abs(f(0, 0) + 100), f(0, 0) + 100), ""),
    "a rare sign": (Eq(abs(Tr(A * B * C)), Tr(A * B * C)), "A, B, C positive definite"),
    "a thin sign": (Eq(sign(Tr(A) - 7) ** 2, 1), "A square"),
    "a large rank": (Eq(Min(Rank(A), 7), Rank(A)), "A matrix"),
    "one eigenvalue": (Eq(Tr(A), 0), "A square; A^3 = I"),
    "a far event": (Eq(Prob(X > 50), 0), "X random"),
    "a low value": (Eq(Mean(Max(X, -5)), Mean(X)), "X random"),
    "many outcomes": (Eq(Max(Entropy(X), 2), 2), "X random"),
    "a large count": (Mean(X) <= 1000, "X random; X integer; X >= 0"),
    "a mixed moment": (Eq(Mean(X * Y**2), 0), "X ~ Normal(0, 1); Y ~ Normal(0, 1)"),
    "a complex function": (Eq(conjugate(f(x)), f(x)), "f complex"),
    "a complex variable": (Eq(Mean(X * conjugate(X)), Mean(X**2)), "X random; X complex"),
    "a scale that may vanish": (Eq(Entropy(a * X), Entropy(X)), "X random"),
    "a wider support": (Eq(KL(Law("Uniform", 0, 2), Law("Uniform", 0, 1)), -log(2)), ""),
    "a point outside the support": (Eq(log(Pdf(x, Law("Exponential", 1))), -x), ""),
    "a third variable": (Eq(p(x, z), p(x)), "p density; p(x, y) = p(x)*p(y)"),
    "two factorisations": (Eq(p(x, z), p(x)), "p density; p(x, y) = p(x)*p(y); p(y, z) = p(y)*p(z)"),
}


@pytest.mark.parametrize(("claim", "where"), FALSE.values(), ids=FALSE)
def test_special_cases_confirm_nothing(claim, where):
    assert not check(claim, where=where, timeout=120).holds


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (x + y <= 2, "x^3 + y^3 = 2"),
        (Eq(abs(f(x)), f(x)), "f(x) >= 0"),
        (sp.Ge(g(x), 0, evaluate=False), "f'(x) = f(x)"),
        (Eq(sin(a * x), abs(a) * x + Order(x**2)), "sqrt(b^3) = a^3"),
        (Eq(Mean(Max(X - 3, 0)) - Mean(Max(3 - X, 0)), Mean(X) - 3), "X random"),
        (Eq(Entropy(abs(X)), Entropy(X**2 + a)), "X random"),
        (f(a) * f(x) < 0, "f(a) < 0; f(x) > 0"),
        (Eq(f(x).diff(x, 2) ** 2, 2 * f(x).diff(x, 2)), "f'(x)^2 = 4*f(x)"),
        (sp.Sum(DATA[k], (k, 1, n)) >= 0, "X[k] >= 0; n integer; n >= 1"),
        (Eq(sp.Sum((sp.floor(DATA[k]) - DATA[k]) / 2**k, (k, 1, sp.oo)), 0), "X integer"),
        (Eq(p(a, (x, y)), p(a, y)), "p density; p(z | x, y) = p(z | y); p(a | x, y, z) = p(a | z)"),
    ],
    ids=str,
)
def test_every_case_meets_the_premises(claim, where):
    assert check(claim, where=where, timeout=120).holds


def test_each_of_two_samples_has_one_law():
    left, right = Mean(abs(OTHER[1])) + Mean(DATA[1] * DATA[2]), Mean(abs(OTHER[2])) + Mean(DATA[1]) ** 2
    assert check(left, right, where="X iid; Y iid", timeout=120).verdict != "refuted"
