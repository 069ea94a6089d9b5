from dataclasses import replace
from pathlib import Path

import pytest
from sympy import Function, Identity, IndexedBase, Matrix, MatrixSymbol, Sum, Trace, cos, sin, sqrt, symbols

from stepcheck.budget import Budget
from stepcheck.claim import Relation
from stepcheck.evidence import Inconclusive, Proof
from stepcheck.methods.exact import prove
from stepcheck.read.expressions import make_claim


def lines(name):
    return Path(__file__).with_name(name).read_text("utf-8").splitlines()[1:]


def proved(claim):
    return isinstance(prove(claim, Budget.of(60)), Proof)


@pytest.mark.parametrize("line", lines("provable.txt"))
def test_a_true_claim_is_proved_and_its_neighbour_is_not(read, line):
    claim = read(line)
    assert proved(claim)
    if claim.relation == "==" and claim.rhs.is_finite is not False:
        assert not proved(replace(claim, rhs=claim.rhs + 1))


@pytest.mark.parametrize("line", lines("traps.txt"))
def test_a_trap_is_not_proved(read, line):
    assert not proved(read(line))


@pytest.mark.parametrize(
    ("line", "argument"),
    [
        ("Sum(k**2, (k, 1, n)) == n*(n + 1)*(2*n + 1)/6 | n integer; n >= 1", "telescoping"),
        ("Sum(binomial(n, k), (k, 0, n)) == 2**n | n integer; n >= 1", "Zeilberger"),
        ("Integral(exp(-x**2), (x, -oo, oo)) == sqrt(pi)", "Gaussian integral"),
        ("Abs(x*y) == Abs(x)*Abs(y)", "normal form"),
        ("Max(x, 0) == x*Heaviside(x)", "by cases"),
    ],
)
def test_a_proof_names_its_argument(read, line, argument):
    assert argument in prove(read(line), Budget.of(60)).basis


def test_an_unknown_function_is_named(read):
    assert "totient" in prove(read("totient(n) <= n | n integer; n >= 1"), Budget.of(60)).reason


@pytest.mark.parametrize(
    "line",
    [
        "(a + b + c + d + 1)**300 == (a + b + c + d + 1)**299*(a + b + c + d + 2)",
        "2**n == 3 | n in {1000000000000}",
        "Sum(i*j*k, (i, 1, 300), (j, 1, 300), (k, 1, 300)) == 1",
        "floor(x*exp(exp(exp(5)))) == 0 | x in {1}",
    ],
)
def test_what_is_too_large_is_given_up(read, line):
    assert isinstance(prove(read(line), Budget.of(60)), Inconclusive)


def test_matrices_do_not_commute():
    n = symbols("n")
    A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
    assert proved(make_claim((A + B) ** 2, A**2 + A * B + B * A + B**2))
    assert proved(make_claim(Trace(A * B.T), Trace(B * A.T)))
    assert proved(make_claim((A + Identity(n)) * (A - Identity(n)), A**2 - Identity(n)))
    assert not proved(make_claim((A + B) ** 2, A**2 + 2 * A * B + B**2))
    assert not proved(make_claim(Trace(A * B.T), Trace(A * B)))


def test_explicit_matrices_are_compared_entry_by_entry():
    x = symbols("x")
    turn = Matrix([[cos(x), -sin(x)], [sin(x), cos(x)]]).as_immutable()
    assert proved(make_claim(turn**2, turn.subs(x, 2 * x)))
    assert not proved(make_claim(turn**2, turn.subs(x, 2 * x).T))


def test_entries_inherit_the_domain_of_their_label():
    s, (i, n) = IndexedBase("s"), symbols("i n")
    squares, size = Sum(s[i] ** 2, (i, 1, n)), "n integer; n >= 1"
    assert proved(make_claim(squares, n, where=f"s in {{-1, 1}}; {size}"))
    assert not proved(make_claim(squares, n, where=f"s in {{-1, 0, 1}}; {size}"))
    assert not proved(make_claim(s[1] * s[2], s[1] ** 2, where="s in {-1, 1}"))
    assert proved(make_claim(sqrt(s[1] ** 2), s[1], where="s > 0"))
    assert not proved(make_claim(sqrt(s[1] ** 2), s[1]))


def test_no_case_gives_all_entries_one_value():
    x, y = IndexedBase("x"), IndexedBase("y")
    product, where = (x[1] - 1) * (x[2] - 1) * abs(y[1]), "y integer; 0 <= y <= 1; y < x < y + 1"
    assert not proved(make_claim(product, 0 * product, Relation.AT_LEAST, where))


def test_an_antiderivative_is_proved_only_where_it_is_continuous(read):
    line = "Integral(1/(2 + cos(x)), x) == 2*atan(tan(x/2)/sqrt(3))/sqrt(3) | 1 < x < {}"
    assert "analytic continuation" in prove(read(line.format(3)), Budget.of(60)).basis
    assert not proved(read(line.format(4)))


def test_functions_that_do_not_commute_are_not_taken_for_numbers():
    t, (A, B) = symbols("t"), symbols("A B", cls=Function, commutative=False)
    assert not proved(make_claim(A(t) * B(t), B(t) * A(t)))
    assert proved(make_claim(A(t) * (B(t) + 1), A(t) * B(t) + A(t)))
