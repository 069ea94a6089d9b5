import pytest
import sympy
from sympy import MatrixSymbol, symbols

from stepcheck.budget import Budget
from stepcheck.methods.repair import repair
from stepcheck.read.expressions import make_claim

SIZE = "n integer; n >= 1"


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("cos(x + y) == cos(x)*cos(y) + sin(x)*sin(y)", "cos(x)*cos(y) - sin(x)*sin(y)"),
        ("sin(2*x) == sin(x)*cos(x)", "2*sin(x)*cos(x)"),
        ("Integral(exp(-a*x**2), (x, 0, oo)) == pi/(2*sqrt(a)) | a > 0", "sqrt(pi)/(2*sqrt(a))"),
        ("Integral(x*exp(-a*x), (x, 0, oo)) == 1/a | a > 0", "a**-2"),
        (f"Sum(2**k, (k, 0, n)) == 2**n - 1 | {SIZE}", "2**(n + 1) - 1"),
        (f"n**2 == Sum(2*k + 1, (k, 0, n)) | {SIZE}", "Sum(2*k + 1, (k, 0, n - 1))"),
        ("Derivative(tan(x), x) == 1/sin(x)**2 | 0 < x < 1", "cos(x)**-2"),
        ("Integral(exp(t), (t, 0, a)) + b == exp(b) + a - 1", "exp(a) + b - 1"),
        ("cos(5*x) == 16*cos(x)**5 - 13*cos(x)**3 + 5*cos(x)", "16*cos(x)**5 - 20*cos(x)**3 + 5*cos(x)"),
        (f"Sum(k*(k + 2), (k, 1, n)) == n*(n + 1)*(n + 4)/6 | {SIZE}", "n*(n + 1)*(2*n + 7)/6"),
        ("Derivative(x**a, x) == x**(a - 1) | x > 0", "a*x**(a - 1)"),
        ("sqrt(x**2 + 2*x + 1) == x + 1", "Abs(x + 1)"),
        ("-2*x/(1 + x**2)**2 == Derivative(atan(x), (x, 3))", "Derivative(atan(x), (x, 2))"),
        ("cos(x) >= 1 - x**2/4", "1 - x**2/2"),
    ],
)
def test_a_slip_is_mended(read, line, mended):
    assert sympy.expand(repair(read(line), Budget.of(60)) - sympy.sympify(mended)) == 0


@pytest.mark.parametrize(
    "line",
    [
        "erf(x) == atan(x)*log(2 + x**2)",
        "(x**2 - 1)/(x - 1) == x + 1",
        "Integral(1/x**2, (x, -1, 1)) == -2",
        "sin(x) == cos(x) | 0 < x < 1",  # only the left side itself would do
        "exp(x) <= x**2 + 5",
    ],
)
def test_no_repair_is_offered_where_no_edit_holds(read, line):
    assert repair(read(line), Budget.of(60)) is None


def test_a_slip_is_mended_for_any_function(read):
    claim = read("Derivative(F(x)*G(x), x) == F(x)*Derivative(G(x), x) - G(x)*Derivative(F(x), x)")
    assert repair(claim, Budget.of(60)) == claim.lhs.doit()


def test_a_slip_is_mended_for_any_matrices():
    n = symbols("n")
    A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
    mended = repair(make_claim(A * (A - B), A**2 + A * B), Budget.of(60))
    assert (mended - (A**2 - A * B)).doit().is_ZeroMatrix


def test_a_term_of_an_expansion_is_mended(read):
    claim = read("cos(x) == 1 + x**2/2 + O(x**4) | x > 0")
    assert repair(claim, Budget.of(60)) == sympy.sympify("1 - x**2/2")
