"""Vectors, matrices, operators and fields."""

import pytest
import sympy as sp
from sympy import Derivative, Function, I, MatrixSymbol, Sum, exp, log
from sympy.physics import quantum

from stepcheck import DomainError, InputError, check, named
from stepcheck.notation import (
    Adjoint,
    Blocks,
    Commutator,
    Cross,
    Curl,
    Det,
    Divergence,
    Entry,
    Eye,
    Gradient,
    Hadamard,
    Inner,
    Kron,
    Laplacian,
    Norm,
    Ones,
    Partial,
    Rank,
    Tr,
    Vec,
)
from stepcheck.notation import Transposed as T

A, B, C, D, P, Q, a, p, u, v, x, y = sp.symbols("A B C D P Q a p u v x y", commutative=False)
c, i, j, l, n, t, hbar = sp.symbols("c i j l n t hbar")
M, N = MatrixSymbol("M", n, n), MatrixSymbol("N", n, n)
U = Function("U", commutative=False)(t)
MAXWELL = "u, v vector field; div(u) = 0; curl(u) = -Derivative(v, t); curl(v) = Derivative(u, t)"
ARRAYS = "A, B, C, D matrix; x, y, v vector"


def everywhere(term):
    return Sum(term, (i, 1, n), (j, 1, n))


# The left side, the right one, a wrong one, and the sorts.
PAIRS = {
    "transpose": (T(A * B), T(B) * T(A), T(A) * T(B), ARRAYS),
    "a scalar in a product": (A * T(x) * y, T(y) * x * A, T(x) * x * A, ARRAYS),
    "Sylvester": (Det(Eye() + A * B), Det(Eye() + B * A), Det(Eye() - B * A), ARRAYS),
    "a size named in passing": (Det(c * A), c**n * Det(A), c * Det(A), "A matrix"),
    "reflections": (Det(Q) ** 2, 1, Det(Q), "Q orthogonal"),
    "unitary": (Inner(Q * x, Q * y), Inner(x, y), Inner(y, x), "Q unitary; x, y vector"),
    "square root": (sp.sqrt(P) * T(sp.sqrt(P)), P, P**2, "P positive definite"),
    "exponential": (Det(exp(A)), exp(Tr(A)), exp(Det(A)), ARRAYS),
    "more than two rows": (Det(exp(A)), exp(Tr(A)), exp(Tr(A)) + Tr(A) ** 2 - Tr(A**2) - 2 * Det(A), ARRAYS),
    "Kronecker": (Vec(A * C * B), Kron(T(B), A) * Vec(C), Kron(B, A) * Vec(C), ARRAYS),
    "Hadamard": (Tr(T(A) * B), T(Ones()) * Hadamard(A, B) * Ones(), Tr(Hadamard(A, B)), ARRAYS),
    "Schur": (Det(Blocks((A, B), (C, D))), Det(A) * Det(D - C * A**-1 * B), Det(A * D - B * C), ARRAYS),
    "entries": (
        Tr(A * B),
        everywhere(Entry(A, i, j) * Entry(B, j, i)),
        everywhere(Entry(A, i, j) * Entry(B, i, j)),
        ARRAYS,
    ),
    "gradient": (Gradient(Norm(A * x - y) ** 2, x), 2 * T(A) * (A * x - y), 2 * A * (A * x - y), ARRAYS),
    "log det": (Gradient(log(Det(A)), A), T(A**-1), A**-1, "A invertible"),
    "numerator layout": (Partial(T(x) * A * x, x), T(x) * (A + T(A)), 2 * T(x) * A, ARRAYS),
    "a stated layout": (Partial(A * x, x), T(A), A, "A square; x vector; denominator layout"),
    "eigenvector": (A**2 * v, l**2 * v, l * v, ARRAYS + "; A*v = l*v"),
    "anticommuting": ((A + B) ** 2, A**2 + B**2, A**2 + B**2 + A * B, "A*B = -B*A"),
    "orthonormal columns": (T(Q) * Q * x, x, 2 * x, "Q matrix; x vector; Q^T Q = I"),
    "a polynomial": (A**-1, A - 1, A + 1, "A matrix; A^2 = A + I"),
    "MatrixSymbols": (M * N, (N * M).T, N * M, "M, N symmetric"),
    "a function": (Derivative(U**-1, t), -(U**-1) * U.diff(t) * U**-1, -U.diff(t) * U**-2, ""),
    "canonical": (Commutator(x**2, p), 2 * I * hbar * x, I * hbar * x, "[x, p] = I*hbar"),
    "ladder": (Commutator(Adjoint(a) * a, a), -a, a, "[a, a†] = 1"),
    "curl curl": (Curl(Curl(u)), Gradient(Divergence(u)) - Laplacian(u), -Laplacian(u), "u vector field"),
    "waves": (Laplacian(u), Derivative(u, t, 2), -Derivative(u, t, 2), MAXWELL),
    "unit determinant": (Det(A * B), Det(B), Det(B + T(A) * A - Eye()), "A, B square; det(A) = 1"),
    "triple product": (Inner(x, Cross(y, v)), Inner(y, Cross(v, x)), Inner(y, Cross(x, v)), ARRAYS),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_right_side_holds_and_the_wrong_one_does_not(tells_apart, name):
    tells_apart(*PAIRS[name])


@pytest.mark.parametrize(
    ("lhs", "rhs", "where", "needed"),
    [
        (Norm(2 * x / Norm(x)), 2, "x vector", "Norm(x) != 0"),
        (Det(A - B) / Det(T(A - B)), 1, "A, B invertible", "Det((A - B).T) != 0"),
        ((3 + Tr(A * B)) / (3 + Tr(B * A)), 1, ARRAYS, "Tr(B*A) + 3 != 0"),
        (Partial(Tr(A * B), B), A, ARRAYS, "numerator layout"),
    ],
)
def test_what_goes_unsaid_makes_a_claim_conditional(lhs, rhs, where, needed):
    result = check(lhs, rhs, where=where, timeout=120)
    assert (result.verdict, result.holds_on) == ("conditional", needed)
    assert check(lhs, rhs, where=f"{where}; {needed}", timeout=120).holds


def test_a_written_inverse_keeps_a_divisor_from_zero():
    update = x * T(y) / (1 + T(y) * x)
    assert check((Eye() + x * T(y)) ** -1, Eye() - update, where=ARRAYS, timeout=120).holds


def test_premises_that_fix_a_small_spectrum_confirm_nothing():
    result = check(Tr(A**4), 1, where="A matrix; tr(A) = 1; tr(A^2) = 1; tr(A^3) = 1", timeout=120)
    assert not result.holds


def test_a_counterexample_is_small_and_has_its_traits():
    found = check(P * Q, Q * P, where="P, Q positive definite", timeout=120).counterexample
    assert found["P"].shape == (2, 2) and found["P"].is_positive_definite and found["Q"].is_symmetric()
    assert found["P"] * found["Q"] != found["Q"] * found["P"]


def test_cancelling_a_matrix_needs_its_inverse():
    assert check(B, C, where=ARRAYS + "; A*B = A*C", timeout=120).counterexample["A"].det() == 0
    assert check(B * A, 0, where=ARRAYS + "; A*B = 0", timeout=120).verdict == "refuted"


def test_a_premise_of_high_degree_is_tried_at_that_size():
    assert check(A**4, 0, where="A matrix; A^5 = 0", timeout=120).counterexample["A"].shape == (5, 5)


def test_small_sizes_confirm_and_say_so():
    result = check(Det(A * B), Det(A) * Det(B), where="A, B square", timeout=120)
    assert result.holds and (result.verdict == "proved" or "small sizes" in result.basis)


def test_sympys_operators_and_kets(tells_apart):
    H, f, g = quantum.HermitianOperator("H"), quantum.Ket("f"), quantum.Ket("g")
    tells_apart(f.dual * H * g, sp.conjugate(g.dual * H * f), g.dual * H * f)


def test_a_name_keeps_the_order_of_its_factors():
    K = named("K", A * T(B))
    assert check(K * B, B * K, where=ARRAYS, timeout=120).verdict == "refuted"


@pytest.mark.parametrize(("lhs", "where"), [(x * y, "x, y vector"), (A + T(A), "A 2 x 3 matrix")])
def test_shapes_that_cannot_fit_are_an_error(lhs, where):
    with pytest.raises(DomainError, match="sizes do not fit"):
        check(lhs, 0, where=where, timeout=120)


def test_plain_symbols_serve_until_sympy_has_sorted_them(tells_apart):
    F, G, z = sp.symbols("F G z")
    tells_apart(F * (F + 1) * z, F**2 * z + F * z, F * z, "F matrix; z vector")
    for sides in ((F * G, G * F), (F * G - G * F, 0), ((F + G) ** 2, F**2 + 2 * F * G + G**2)):
        with pytest.raises(InputError, match="commutative=False"):
            check(*sides, where="F, G matrix", timeout=120)


def test_the_rank_of_a_power_is_tried_on_a_jordan_block():
    assert check(Rank(A**4), Rank(A**5), where="A square", timeout=120).verdict == "refuted"
