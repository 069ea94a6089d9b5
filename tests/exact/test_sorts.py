"""Arrays of every size and random variables of every law: each identity beside a near miss."""

import pytest
from sympy import Derivative, IndexedBase, Limit, Pow, S, Sum, exp, floor, oo, symbols

from stepcheck.budget import Budget
from stepcheck.claim import Relation
from stepcheck.evidence import Proof
from stepcheck.methods.exact import prove
from stepcheck.notation import Adjoint, Commutator, Cov, Det, Eye, Inner, Mean, Norm, Tr, Var
from stepcheck.notation import Transposed as T
from stepcheck.read.expressions import make_claim

A, B, H, K, P, Q, R, u, v = symbols("A B H K P Q R u v", commutative=False)
X, Y, Z, a, b, i, n, s, t = symbols("X Y Z a b i n s t")
ONE, TOTAL = Eye(), Sum(IndexedBase("X")[i], (i, 1, n))
MATRICES, VECTORS, RANDOM = "A, B matrix", "; u, v vector", "X, Y, Z random"
KALMAN = "P, R positive definite; H, K matrix; K = P*H^T*inv(H*P*H^T + R)"


def inverse(matrix):
    return Pow(matrix, -1, evaluate=False)


def proved(lhs, rhs, where, relation=Relation.EQUAL):
    return isinstance(prove(make_claim(S(lhs), S(rhs), relation, where), Budget.of(60)), Proof)


@pytest.mark.parametrize(
    ("lhs", "right", "wrong", "where"),
    [
        (inverse(A * B), inverse(B) * inverse(A), inverse(A) * inverse(B), "A, B invertible"),
        ((ONE - K * H) * P, inverse(inverse(P) + T(H) * inverse(R) * H), P * (ONE - K * H), KALMAN),
        (Det(A * B), Det(B) * Det(A), Det(A) + Det(B), "A, B square"),
        (Det(Q) ** 2, Det(T(Q) * Q), Det(Q), "Q orthogonal"),
        (Tr(Q * T(Q)), Tr(T(Q) * Q), n, "Q n x m matrix; Q^T Q = I"),
        (T(u) * A * v, -T(v) * A * u, T(v) * A * u, "A antisymmetric" + VECTORS),
        (Inner(Q * u, Q * v), Inner(u, v), Inner(v, u), "Q unitary" + VECTORS),
        (Norm(Q * u), Norm(u), Norm(u) ** 2, "Q orthogonal" + VECTORS),
        (Adjoint(A * B), B * A, A * B, "A, B Hermitian"),
        (Commutator(A**2, B), 2 * A, A, "A, B operator; [A, B] = 1"),
        (Var(a * X + Y), a**2 * Var(X) + Var(Y) + 2 * a * Cov(X, Y), a**2 * Var(X) + Var(Y), RANDOM),
        (Mean(X * Y * Z), Mean(X) * Mean(Y * Z), Mean(X) * Mean(Y), "X, Y, Z independent"),
        (Var(X), Mean(Var(X, Y)) + Var(Mean(X, Y)), Mean(Var(X, Y)), RANDOM),
        (Var(Y), a**2 * Var(X), a * Var(X), "X random; Y = a*X + b"),
        (Var(TOTAL), n * s**2, n**2 * s**2, "X iid; Var(X) = s^2; n integer; n >= 1"),
        (Var(A * u), A * Var(u) * T(A), A * Var(u), "A matrix; u random vector"),
        (Mean(T(u) * A * u), Tr(A * P) + T(v) * A * v, Tr(A * P), "u ~ Normal(v, P); v vector; A matrix"),
    ],
)
def test_an_identity_is_proved_and_its_neighbour_is_not(lhs, right, wrong, where):
    assert proved(lhs, right, where)
    assert not proved(lhs, wrong, where)


@pytest.mark.parametrize(
    ("lhs", "rhs", "where"),
    [
        (Det(A * B), Det(B * A), MATRICES),
        (B * A, ONE, MATRICES + "; A*B = I"),
        (A, B, MATRICES + "; t*A = t*B"),
        (A, B, MATRICES + "; A*B = I; A*B = 0"),
        (Tr(Commutator(A, B)), 0, "A, B operator; [A, B] = 1"),
        (Derivative(Tr(inverse(A + t * ONE)), t), 0, MATRICES),
        (Sum(t, (t, 1, 3)), 3 * Tr(A), MATRICES + "; t = tr(A)"),
        (Mean(abs(X)), abs(Mean(X)), RANDOM),
        (Mean(X * Y * Z), Mean(X) * Mean(Y * Z), "X, Y independent; X, Z independent"),
        (Mean(X * Y, Z), Mean(X, Z) * Mean(Y, Z), "X, Y independent; Z random"),
        (Var(Y), 0, "X random; X + Y = 1"),
        (Var(a), 0, "X random; X + b = 1; a + b = 2"),
        (Var(X), 1, "X ~ Normal(a, 1); a = 2*Z; Z random"),
        (Derivative(a * t, t), a, "2*a = Derivative(t**3, t)"),
        (Var(t), 0, "u random vector; v vector; t = v^T*u"),
        (Derivative(Mean(X), a), 0, "X random; E[X] = a"),
        (Mean(Det(A)), Det(A), "A random matrix"),
        (Limit(t * Mean(exp(-t * X)), t, oo), 0, "X random; X > 0"),
        (Var(Sum(1 / t**2, (t, 1, floor(X**2) + 1))), 0, RANDOM),
    ],
)
def test_a_trap_is_not_proved(lhs, rhs, where):
    assert not proved(lhs, rhs, where)


def test_a_quadratic_form_has_the_sign_that_its_matrix_gives_it():
    form = T(u) * inverse(P + T(H) * H) * u
    assert proved(form, 0, "P positive definite; H matrix; u vector", Relation.AT_LEAST)
    assert not proved(form, 0, "P positive definite; H matrix; u vector", Relation.GREATER)
    assert not proved(form, 0, "P symmetric; H matrix; u vector", Relation.AT_LEAST)
