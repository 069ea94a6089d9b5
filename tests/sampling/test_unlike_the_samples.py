"""Claims that hold for the usual test functions, matrices and points, and fail for others."""

import pytest
from sympy import Function, IndexedBase, Limit, MatrixSymbol, Rel, Symbol, cos, oo, pi, sympify

from stepcheck import check
from stepcheck.notation import Rank

NAMES = {"f": Function("f"), "g": Function("g"), "a": IndexedBase("a")}
LINE = "(x, -oo, oo)"
COUNT = "n integer; n >= 2"


def judged(lhs, sign, rhs, where=""):
    claim = Rel(sympify(lhs, NAMES), sympify(rhs, NAMES), sign, evaluate=False)
    return check(claim, where=where, timeout=120)


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (f"Integral(f(x + 1) - f(x), {LINE})", "0"),
        (f"Integral(Derivative(f(x), x, 2), {LINE})", "0"),
        (f"Integral(Derivative(f(x), x)*g(x), {LINE})", f"-Integral(Derivative(g(x), x)*f(x), {LINE})"),
        ("Integral((f(x) - f(2*x))/x, (x, 0, oo))", "f(0)*log(2)"),
        ("Sum(a[k] - a[k + 1], (k, 0, oo))", "a[0]"),
        ("Sum(f(k)/2**k - f(k + 1)/2**(k + 1), (k, 0, oo))", "f(0)"),
        ("Integral(Derivative(f(x)*exp(-x**2), x), (x, 0, oo))", "-f(0)"),
        ("Limit(f(x)/gamma(x)**3, x, oo)", "0"),
        ("Limit(f(x)*exp(-x), x, oo)", "0"),
        ("Integral(x*Derivative(f(x), x) + f(x), (x, 1, oo))", "-f(1)"),
        ("Sum((k + 1)**2*f(k + 1) - k**2*f(k), (k, 0, oo))", "0"),
    ],
)
def test_a_dropped_boundary_term_is_a_condition(lhs, rhs):
    result = judged(lhs, "==", rhs)
    assert (result.verdict, result.holds_on) == ("conditional", "decaying functions")
    assert result.counterexample
    assert judged(lhs, "==", rhs, result.holds_on).holds


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (f"Integral(f(x + 1), {LINE})", f"Integral(f(x), {LINE})"),
        (f"Integral(x*f(x)*exp(-x**2/2), {LINE})", f"Integral(Derivative(f(x), x)*exp(-x**2/2), {LINE})"),
    ],
)
def test_an_identity_that_holds_wherever_it_converges_needs_no_decay(lhs, rhs):
    assert judged(lhs, "==", rhs).holds


@pytest.mark.parametrize(
    ("lhs", "sign", "rhs", "where"),
    [
        ("Sum(Subs(Derivative(f(t), (t, k)), t, 0)/factorial(k), (k, 0, oo))", "==", "f(1)", ""),
        ("Limit(x*Sum((11/10)**k*exp(-(11/10)**k*x), (k, 0, oo)), x, 0)", "==", "1/log(11/10)", ""),
        ("Limit(Sum((-1)**k*x**((11/10)**k), (k, 0, oo)), x, 1, '-')", "==", "1/2", ""),
        ("x*Sum((101/100)**k*exp(-(101/100)**k*x), (k, -oo, oo))", "==", "1/log(101/100)", "x > 0"),
        ("cos(x) + cos(sqrt(2)*x) + cos(sqrt(3)*x)", "!=", "-2999/1000", ""),
        ("Sum((a[k + 2] - a[k])**2, (k, 1, n - 2))", "<=", "39999/10000*Sum(a[k]**2, (k, 1, n))", COUNT),
        ("Limit(x*Abs(hankel1(0, x) + hankel2(0, x)), x, oo)", "==", "oo", ""),
        ("Limit(1/(x*hyper([], [1], -x)), x, oo)", "==", "0", ""),
        ("Limit(1/(x*re(x**I)), x, oo)", "==", "0", ""),
        ("Limit(1/(x*re(Ei(z*x))), x, oo)", "==", "0", "z complex; re(z) > 0; im(z) > 0"),
        ("1/(x*re(hankel1(0, x)))", "==", "O(1, (x, oo))", "x > 0"),
        ("Abs(Sum(sin(k**2), (k, 1, n)))", "<=", "500", COUNT),  # n = 576,400
        ("floor(log(n)/log(10))", "==", "floor(log(n + 1/2)/log(10) + 1/10**9)", COUNT),  # n = 10**10 - 1
        ("floor(floor(x)**2/1000003)", "==", "floor((floor(x)**2 + 2)/1000003)", ""),
        ("Limit(f(1/x)*x**9, x, 0)", "==", "0", ""),
        ("Sum(f(k), (k, 0, 1000))", "==", "Sum(f(k), (k, 0, oo))", "decaying functions"),
        ("Integral(f(x + 80), (x, -oo, 0))", "==", f"Integral(f(x), {LINE})", "decaying functions"),
        ("Abs(Sum((-1)**floor(k*sqrt(2)), (k, 1, n)))", "<=", "12", COUNT),
        ("Abs(Sum(sign(sin(k)), (k, 1, n)))", "<=", "200", COUNT),
        ("Product(Abs(2*sin(k)), (k, 1, n))", ">", "1/10**19", COUNT),  # n = 17,087
        ("Sum(frac(k*sqrt(2)), (k, 1, n))", "==", "n/2 + O(1, (n, oo))", COUNT),
        ("sin(2**n)", "<", "999999/1000000", COUNT),  # n = 2,288
        ("floor(harmonic(n))", "==", "floor(log(n) + EulerGamma)", "n integer; n >= 100"),  # n = 91,380
        ("x**(2 + sin(s)**2 - 1/10**6)", "==", "O(x**2)", "x > 0; 1 < s < 4"),
        ("Limit(cos(2*pi*factorial(n)*x), n, oo)", "==", "1", "n integer"),  # x = e/2
        ("loggamma(z)", "==", "log(gamma(z))", "z complex; re(z) > 1; Abs(im(z)) < 1/100"),
        ("Sum(log(k), (k, 1, n))", "<=", "n*log(n) - n + 200", COUNT),
    ],
)
def test_a_failure_out_of_sight_blocks_a_confirmation(lhs, sign, rhs, where):
    assert judged(lhs, sign, rhs, where).verdict in ("undecided", "refuted")


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        ("Limit(sqrt(x)*Abs(hankel2(1, x)), x, oo)", "sqrt(2/pi)"),
        ("Limit(hyper([], [1], -x), x, oo)", "0"),
        ("Limit(hyper([1], [2], x)/hyper([1], [3], x)/x, x, oo)", "1/2"),
    ],
)
def test_a_special_function_that_hides_no_spikes_has_its_limit(lhs, rhs):
    assert judged(lhs, "==", rhs).holds


@pytest.mark.parametrize(("constant", "verdict"), [("4", "confirmed"), ("39999/10000", "refuted")])
def test_the_fastest_mode_is_screened(constant, verdict):
    rough, energy = "Sum((a[k + 1] - a[k])**2, (k, 1, n - 1))", "Sum(a[k]**2, (k, 1, n))"
    assert judged(rough, "<=", f"{constant}*{energy}", COUNT).verdict == verdict


@pytest.mark.parametrize(("radius", "verdict"), [("7.99", "confirmed"), ("8", "refuted")])
def test_a_pole_is_found_close_to_the_edge(radius, verdict):
    where = f"z complex; 1 < Abs(z) < {radius}"  # sin z = z at |z| = 7.9925
    assert judged("(sin(z)**2 - z**2)/(sin(z) - z)", "==", "sin(z) + z", where).verdict == verdict


@pytest.mark.parametrize(
    ("term", "span", "resonance"),
    [
        ("cos(k*t)*cos(3*k)", "3.1 < t < 4", "2*pi - 3"),
        ("(-1)**k*cos(k*t)*cos(k)", "2 < t < 3", "pi - 1"),
        ("exp(I*k*(t + 3))", "3.2 < t < 4", "2*pi - 3"),
    ],
)
def test_an_order_is_tried_where_a_wave_aliases_another(term, span, resonance):
    result = judged(f"Sum({term}, (k, 1, n))", "==", "O(1, (n, oo))", f"{COUNT}; {span}")
    assert result.counterexample["t"] == sympify(resonance)


@pytest.mark.parametrize(
    ("left", "right", "holds"),
    [
        ("ABAB", "BABA", False),
        ("AAAA", "AAAAA", False),
        ("(A - I)^3", "(A - I)^4", False),
        ("A^T A", "A", True),
        ("B^{-1} A B", "A", True),
    ],
)
def test_a_rank_is_confirmed_only_if_no_thin_set_can_lower_it(left, right, holds):
    claim = rf"\operatorname{{rank}}({left}) = \operatorname{{rank}}({right})"
    assert check(claim, where="A, B square", timeout=120).holds == holds


def test_the_same_goes_for_the_matrices_of_sympy():
    A, B = MatrixSymbol("A", 4, 4), MatrixSymbol("B", 4, 4)
    assert check(Rank(A.T * A), Rank(A), timeout=120).holds
    assert not check(Rank(A * B * A * B), Rank(B * A * B * A), timeout=120).holds


@pytest.mark.parametrize(("turned", "holds"), [("A^T", False), (r"A^\dagger", True)])
def test_a_complex_matrix_keeps_its_rank_only_beside_its_adjoint(turned, holds):
    claim = rf"\operatorname{{rank}}({turned} A) = \operatorname{{rank}}(A)"
    assert check(claim, where="A complex matrix", timeout=120).holds == holds


@pytest.mark.parametrize(("edge", "verdict"), [("999/1000", "refuted"), ("1", "confirmed")])
def test_an_order_is_tried_within_the_last_digit_of_an_edge(edge, verdict):
    assert judged("x**s*sin(x)", "==", "O(x**2)", f"s > {edge}; x > 0").verdict == verdict


def test_a_limit_over_the_primes_is_not_refuted_by_other_integers():
    assert judged("Limit(cos(pi*p), p, oo)", "==", "-1", "p prime").verdict == "undecided"
    p = Symbol("p", prime=True)
    assert check(Limit(cos(pi * p), p, oo), -1, timeout=120).verdict != "refuted"


@pytest.mark.parametrize(
    ("lhs", "sign", "rhs"),
    [
        ("floor(log(n)/log(2)) + 1", "==", "ceiling(log(n + 1)/log(2))"),
        ("Sum(log(k), (k, 1, n))", "<=", "n*log(n) - n + log(n)/2 + 1"),
        ("Abs(Sum((-1)**floor(k/2), (k, 1, n)))", "<=", "2"),
        ("sin(2**n)*cos(2**n)", "<", "51/100"),
    ],
)
def test_the_tame_kin_of_erratic_claims_hold(lhs, sign, rhs):
    assert judged(lhs, sign, rhs, COUNT).holds


def test_large_primes_are_found():
    assert judged("Mod(p, 4)", "==", "1", "p prime; p > 1000").counterexample["p"] % 4 == 3


def test_a_late_kink_of_a_geometric_series_is_seen():
    assert judged("Sum((Max(0, k - 5000) + 1)/2**k, (k, 1, oo))", "==", "1").verdict == "refuted"


@pytest.mark.parametrize(("where", "verdict"), [("2 < b < 3", "refuted"), ("1 < b < 2", "confirmed")])
def test_an_order_is_tried_where_all_that_is_added_to_its_variable_vanishes(where, verdict):
    assert judged("x/(b**2 - 3*b + 1 + x)", "==", "O(x)", f"x > 0; {where}").verdict == verdict
