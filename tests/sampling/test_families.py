"""Claims about any function, data, matrix or normal variable."""

import pytest
import sympy as sp
from sympy import Derivative, Function, IndexedBase, Integral, Matrix, MatrixSymbol, Sum, Trace, Tuple, oo
from sympy.stats import Expectation, Normal, Probability, Variance

from stepcheck.budget import Budget
from stepcheck.claim import Relation
from stepcheck.evidence import Agreement, Counterexample, Inconclusive, Proof
from stepcheck.methods.sampling.attack import attack
from stepcheck.notation import gaussian, unnamed
from stepcheck.read.expressions import make_claim

x, y, t, c, i, j, k, n, m = sp.symbols("x y t c i j k n m")
f, g, L = map(Function, "fgL")
a, b, p = map(IndexedBase, "abp")
A, B = (MatrixSymbol(name, n, n) for name in "AB")
C, D, v = MatrixSymbol("C", n, m), MatrixSymbol("D", m, n), MatrixSymbol("v", n, 1)
P, Q = sp.symbols("P Q", commutative=False)
X, Y = Normal("X", c, 2), Normal("Y", 0, 1)
index = sp.Idx("l", (1, n))
ROTATION = Matrix([[sp.cos(x), -sp.sin(x)], [sp.sin(x), sp.cos(x)]]).as_immutable()
LENGTH = "n integer; n >= 1"


def total(term, variable=i):
    return Sum(term, (variable, 1, n))


def last_word(lhs, rhs, where="", relation="==", family=()):
    claim = make_claim(unnamed(sp.S(lhs)), unnamed(sp.S(rhs)), Relation(relation), where, family=family)
    return list(attack(claim, Budget.of(120)))[-1]


# The left side, the right one, a wrong one, and the domain.
EQUATIONS = {
    "product rule": (Derivative(f(x) * g(x), x), (f(x) * g(x)).diff(x), f(x).diff(x) * g(x).diff(x), ""),
    "chain rule": (Derivative(f(g(x)), x), f(g(x)).diff(x), f(x).diff(x) * g(x).diff(x), ""),
    "wave": (Derivative(f(x - c * t), t, 2), c**2 * f(x - c * t).diff(x, 2), c * f(x - c * t).diff(x, 2), ""),
    "mixed partials": (Derivative(f(x, y), x, y), Derivative(f(x, y), y, x), Derivative(f(y, x), x, y), ""),
    "zeros of a test function": (Derivative(1 / f(x), x), -f(x).diff(x) / f(x) ** 2, 1 / f(x) ** 2, ""),
    "sign of a function": (sp.sqrt(f(x) ** 2), sp.Abs(f(x)), f(x), ""),
    "a pole of the claim's own": (
        f(x) * sp.sinc(x) * x,
        f(x) * sp.sin(x),
        f(x) * sp.sin(x) ** 2 / sp.sin(x) * sp.tan(x) * sp.cot(x),
        "",
    ),
    "lagrangian": (
        Derivative(f(t).diff(t) ** 2 / 2 - L(f(t)), f(t).diff(t)),
        f(t).diff(t),
        f(t).diff(t) / 2,
        "",
    ),
    "fundamental theorem": (Integral(f(t).diff(t), (t, 0, x)), f(x) - f(0), f(x), ""),
    "stein": (gaussian(x * f(x), x), gaussian(f(x).diff(x), x), gaussian(f(x), x), ""),
    "shift": (
        Integral(f(x + c), (x, -oo, oo)),
        Integral(f(x), (x, -oo, oo)),
        Integral(f(2 * x), (x, -oo, oo)),
        "",
    ),
    "variance": (
        total((a[i] - total(a[j], j) / n) ** 2),
        total(a[i] ** 2) - total(a[i]) ** 2 / n,
        total(a[i] ** 2) - total(a[i]) ** 2,
        LENGTH,
    ),
    "telescope": (total(a[i + 1] - a[i]), a[n + 1] - a[1], a[n] - a[1], LENGTH),
    "gradient": (Derivative(total(a[i] ** 2), a[k]), 2 * a[k], a[k], ""),
    "spins": (total(a[i] ** 2), n, total(a[i]), LENGTH + "; a in {-1, 1}"),
    "positive data": (
        sp.log(sp.Product(p[i], (i, 1, n))),
        total(sp.log(p[i])),
        sp.log(total(p[i])),
        LENGTH + "; p > 0",
    ),
    "idx": (Sum(2 * a[index], index), 2 * total(a[i]), total(a[i]), LENGTH),
    "infinite data": (Sum(a[i] - a[i + 1], (i, 0, oo)), a[0], a[1], ""),
    "transpose": (sp.Transpose(C * D), D.T * C.T, C * D, ""),
    "inverse": (sp.Inverse(A * B), B.I * A.I, A.I * B.I, ""),
    "trace": (Trace(C * D), Trace(D * C), Trace(C * C.T), ""),
    "determinant": (sp.Determinant(c * A), c**n * sp.Determinant(A), c * sp.Determinant(A), ""),
    "rank one": (sp.Determinant(sp.Identity(n) + v * v.T), 1 + Trace(v.T * v), 1 - Trace(v.T * v), ""),
    "matrix gradient": (Derivative(Trace(A * B), A), B.T, B, ""),
    "elements": (Sum(A[i, i], (i, 0, n - 1)), Trace(A), Trace(A * A), ""),
    "explicit": (sp.MatMul(ROTATION, ROTATION), ROTATION.subs(x, 2 * x), ROTATION.subs(x, -2 * x), ""),
    "operators": ((P + Q) ** 2, P**2 + P * Q + Q * P + Q**2, P**2 + 2 * P * Q + Q**2, ""),
    "exponentials": (sp.exp(P * Q) * P, P * sp.exp(Q * P), P * sp.exp(P * Q), ""),
    "expectation": (Expectation(X**2), c**2 + 4, c**2 + 2, ""),
    "independent": (Variance(X + Y), 5, 3, ""),
    "probability": (Probability(c < Y), sp.erfc(c / sp.sqrt(2)) / 2, sp.erfc(c) / 2, ""),
    "antiderivative": (Integral(sp.sin(x) * sp.cos(x), x), -(sp.cos(x) ** 2) / 2, sp.cos(x) ** 2 / 2, ""),
    "antiderivative with a pole": (Integral(1 / x, x), sp.log(sp.Abs(x)), 1 / x**2, ""),
    "by parts": (Integral(x * sp.exp(x), x), x * sp.exp(x) - Integral(sp.exp(x), x), x * sp.exp(x), ""),
    "tuples": (Tuple(sp.sin(2 * x), x), Tuple(2 * sp.sin(x) * sp.cos(x), x), Tuple(sp.sin(2 * x), -x), ""),
}


@pytest.mark.parametrize("name", EQUATIONS)
def test_the_right_side_survives_and_the_wrong_one_is_refuted(name):
    lhs, right, wrong, where = EQUATIONS[name]
    assert isinstance(word := last_word(lhs, right, where), (Agreement, Proof)), word
    assert isinstance(word := last_word(lhs, wrong, where), Counterexample), word


def test_inequalities_over_data():
    sides = total(a[i] * b[i]) ** 2, total(a[i] ** 2) * total(b[i] ** 2)
    assert isinstance(last_word(*sides, LENGTH, "<="), Agreement)
    assert isinstance(last_word(*sides, "n integer; n >= 2", "<"), Counterexample)


def test_a_bound_that_only_long_data_break():
    assert last_word(total(a[i]) ** 2, 4 * total(a[i] ** 2), LENGTH, "<=").point["n"] > 4


def test_a_strict_inequality_meets_the_zero_function():
    assert last_word(f(x) ** 2, 0, relation=">").point["f"](1) == 0
    assert isinstance(last_word(f(x) ** 2, 0, relation=">="), Agreement)


def test_an_antiderivative_must_exist_for_every_value_of_a_parameter():
    assert last_word(Integral(x**c, x), x ** (c + 1) / (c + 1), "x > 0").point[c.name] == -1


def test_the_counterexample_names_the_function_and_can_be_redone():
    found = last_word(f(x + y), f(x) + f(y))
    function, u, w = (found.point[name] for name in "fxy")
    assert abs(sp.N(function(u + w) - function(u) - function(w))) > 1e-3


def test_the_authors_family_replaces_the_test_functions():
    odd = [{f: sp.Lambda(t, body)} for body in (t**3, sp.sin(t))]
    assert isinstance(last_word(f(-x), -f(x), family=odd), Agreement)
    assert last_word(f(-x), -f(x), family=[*odd, {f: sp.Lambda(t, sp.exp(t))}]).point["f"](0) == 1


def test_samples_of_matrices_prove_nothing():
    square = MatrixSymbol("S", 2, 2)
    assert isinstance(last_word(sp.Determinant(square.T * square), sp.Determinant(square) ** 2), Agreement)


@pytest.mark.parametrize(
    ("lhs", "named"),
    [(Derivative(A * B, A), "more than two indices"), (x * Integral(x, x), "indefinite integral")],
)
def test_what_is_unsupported_is_named(lhs, named):
    word = last_word(lhs, 1)
    assert isinstance(word, Inconclusive) and named in word.reason
