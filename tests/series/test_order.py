"""Expansions whose remainders are known."""

import math

import pytest
from sympy import Integer, sympify

from stepcheck.budget import Budget
from stepcheck.claim import Approximation, Relation
from stepcheck.evidence import Agreement, Counterexample, Inconclusive
from stepcheck.methods.order import measure, trend
from stepcheck.read.expressions import make_claim


def case(lhs, rhs, error, limit, sharp=False, sizes=(), where=""):
    return pytest.param((lhs, rhs, error, limit, sharp, sizes, where), id=f"{lhs} = {rhs} + O({error})")


def measured(lhs, rhs, error, limit, sharp=False, sizes=(), where=""):
    approximation = Approximation(sympify(error), *sympify(limit), sharp, tuple(map(Integer, sizes)))
    return measure(
        make_claim(sympify(lhs), sympify(rhs), Relation.EQUAL, where, approximation), Budget.of(120)
    )


TRUE = [
    case("sin(x)", "x", "x**3", "x,0"),
    case("sin(x)", "x", "x**2", "x,0"),
    case("x", "0", "x*log(x)", "x,0", where="x>0"),
    case("x**x", "1+x*log(x)", "x**2*log(x)**2", "x,0", sharp=True, where="x>0"),
    case("Abs(x)", "x", "x**2", "x,0", where="x>0"),
    case("(1+a/n)**n", "exp(a)", "1/n", "n,oo", sharp=True, where="n integer; n>=1"),
    case("(1+a/n)**n", "exp(a)*(1-a**2/(2*n))", "1/n**2", "n,oo", where="n integer; n>=1"),
    case("binomial(n,m)", "n**m/factorial(m)", "n**(m-1)", "n,oo", where="n,m integer; 0<=m<=n"),
    case(
        "binomial(n-1,(n-1)/2)/2**(n-1)",
        "sqrt(2/(pi*n))",
        "n**(-S(3)/2)",
        "n,oo",
        sharp=True,
        where="n odd; n>=1",
    ),
    case("(-1)**n/n", "-1/n", "1/n**2", "n,oo", where="n odd; n>=1"),
    case("besselj(0,x)", "sqrt(2/(pi*x))*cos(x-pi/4)", "x**(-S(3)/2)", "x,oo", sharp=True, where="x>0"),
    case("sin(log(x))", "0", "1", "x,oo", where="x>0"),
    case("sin(3*log(log(x)))", "0", "1", "x,oo", where="x>2"),
    case("log(x)**3", "0", "x**(S(1)/100)", "x,oo", where="x>0"),
    case("1-5/log(x)", "0", "1", "x,oo", where="x>2"),
    case("tanh(x)", "1", "exp(-2*x)", "x,oo", sharp=True),
    case("tanh(x)", "1", "exp(-x)", "x,oo"),
    case("tanh(x)", "1", "x**-5", "x,oo"),
    case("tanh(x)", "1-2*exp(-2*x)", "exp(-4*x)", "x,oo"),
    case("erfc(x)", "exp(-x**2)/(x*sqrt(pi))", "exp(-x**2)/x**3", "x,oo", sharp=True, where="x>0"),
    case("erf(x)", "1-exp(-x**2)/(x*sqrt(pi))", "exp(-x**2)/x**3", "x,oo", where="x>0"),
    case("exp(-1/x**2)", "0", "x**9", "x,0"),
    case("sin(x)**2+cos(x)**2", "1", "x**3", "x,0"),
    case(
        "factorial(n)",
        "sqrt(2*pi*n)*(n/E)**n",
        "(n/E)**n/sqrt(n)",
        "n,oo",
        sharp=True,
        where="n integer; n>=1",
    ),
    case("Sum(1/k,(k,1,n))", "log(n)+EulerGamma", "1/n", "n,oo", sharp=True, where="n integer; n>=1"),
    case("Sum(1/sqrt(k),(k,1,n))", "2*sqrt(n)", "1", "n,oo", where="n integer; n>=1"),
    case("Sum((-1)**k/k,(k,1,n))", "-log(2)", "1/n", "n,oo", sharp=True, where="n integer; n>=1"),
    case("Sum(sin(k*a)/k,(k,1,n))", "(pi-a)/2", "1/n", "n,oo", where="n integer; n>=1; 0<a<2*pi"),
    case(
        "Sum(floor(n/k),(k,1,n))", "n*log(n)+(2*EulerGamma-1)*n", "sqrt(n)", "n,oo", where="n integer; n>=1"
    ),
    case("(1+a/n)**n", "exp(a)", "1/n", "n,oo", sizes=(6, 9, 14, 20), where="n integer; n>=1"),
    case("1/sqrt(n)+3/n", "0", "1/sqrt(n)", "n,oo", sizes=(6, 9, 14, 20), where="n>=1"),
    case("1/sqrt(n)-1/n", "0", "1/sqrt(n)", "n,oo", sizes=(24, 48, 96, 192), where="n>=1"),
    case("1/n-8/n**2", "0", "1/n", "n,oo", sizes=(6, 9, 14, 20), where="n>=1"),
    case("1/n-5/n**2", "0", "1/n", "n,oo", sizes=(6, 9, 14, 20), where="n>=1"),
    case("sin(x)", "sin(a)+cos(a)*(x-a)", "(x-a)**2", "x,a", sharp=True),
    case("f(x+h)", "f(x)+h*f(x).diff(x)", "h**2", "h,0"),
    case("Integral(exp(-x*t)/(1+t),(t,0,oo))", "1/x-1/x**2", "1/x**3", "x,oo", sharp=True, where="x>0"),
    case(
        "Integral(exp(-t**2/2)*erf(a+t/sqrt(x)),(t,-oo,oo))", "sqrt(2*pi)*erf(a)", "1/x", "x,oo", where="x>0"
    ),
]
FALSE = [
    case("sin(x)", "x", "x**2", "x,0", sharp=True),
    case("sin(x)", "x", "x**4", "x,0"),
    case("sin(x)", "x+x**3/6", "x**5", "x,0"),
    case("x*log(x)", "0", "x", "x,0", where="x>0"),
    case("x", "0", "x*log(x)", "x,0", sharp=True, where="x>0"),
    case("x**x", "1+x*log(x)", "x**2*log(x)", "x,0", where="x>0"),
    case("Abs(x)", "x", "x**2", "x,0"),
    case("(1+a/n)**n", "exp(a)*(1+a**2/(2*n))", "1/n**2", "n,oo", where="n integer; n>=1"),
    case("binomial(n,m)", "n**m/factorial(m)", "1/n", "n,oo", where="n,m integer; 0<=m<=n"),
    case("(-1)**n/n", "1/n", "1/n**2", "n,oo", where="n integer; n>=1"),
    case("besselj(0,x)", "sqrt(2/(pi*x))*cos(x-pi/4)", "x**(-2)", "x,oo", where="x>0"),
    case("sin(x)*log(x)", "0", "1", "x,oo", where="x>0"),
    case("sin(pi*x)", "0", "1/x", "x,oo", where="x>0"),
    case("log(log(x))", "0", "1", "x,oo", where="x>2"),
    case("tanh(x)", "1", "exp(-3*x)", "x,oo"),
    case("tanh(x)", "1", "exp(-2*x)/x", "x,oo"),
    case("erf(x)", "1-exp(-x**2)/(x*sqrt(pi))", "exp(-x**2)/x**4", "x,oo", where="x>0"),
    case("sin(x)**2+cos(x)**2", "1", "x**3", "x,0", sharp=True),
    case("erf(1/sqrt(x))", "2/sqrt(pi*x)", "0", "x,oo", where="x>0"),
    case("Sum(1/k,(k,1,n))", "log(n)+EulerGamma", "n**(-S(3)/2)", "n,oo", where="n integer; n>=1"),
    case("Sum(1/k,(k,1,n))", "0", "1", "n,oo", where="n integer; n>=1"),
    case("Sum(sin(k*a)/k,(k,1,n))", "(pi-a)/2", "1/n**2", "n,oo", where="n integer; n>=1; 0<a<2*pi"),
    case(
        "Sum(floor(n/k),(k,1,n))", "n*log(n)+(2*EulerGamma+1)*n", "sqrt(n)", "n,oo", where="n integer; n>=1"
    ),
    case("(1+a/n)**n", "exp(a)", "n**(-S(3)/2)", "n,oo", sizes=(6, 9, 14, 20), where="n integer; n>=1"),
    case(
        "(1+a/n)**n",
        "exp(a)",
        "n**(-S(1)/2)",
        "n,oo",
        sharp=True,
        sizes=(24, 48, 96, 192),
        where="n integer; n>=1",
    ),
    case("(1+a/n)**n", "exp(a)/2", "1/n", "n,oo", sizes=(6, 9, 14, 20), where="n integer; n>=1"),
    case("(1+a/n)**n", "-exp(a)", "1/n", "n,oo", sizes=(6, 9, 14, 20), where="n integer; n>=1"),
    case("sin(x)", "sin(a)-cos(a)*(x-a)", "(x-a)**2", "x,a"),
    case("exp(-1/z**2)", "0", "z", "z,0", where="z complex"),
    case("f(x+h)", "f(x)+h*f(x).diff(x)", "h**3", "h,0"),
    case("Integral(exp(-x*t)/(1+t),(t,0,oo))", "1/x+1/x**2", "1/x**3", "x,oo", where="x>0"),
]


@pytest.mark.parametrize("claim", TRUE)
def test_a_true_order_is_confirmed(claim):
    found = measured(*claim)
    assert isinstance(found, Agreement)
    assert found.warning is None


@pytest.mark.parametrize("claim", FALSE)
def test_a_false_order_is_refuted(claim):
    assert isinstance(measured(*claim), Counterexample)


def test_the_measured_order_is_reported():
    assert measured("sin(x)", "x", "x**3", "x, 0").basis == "order 3.00"
    assert measured("sin(x)", "x", "x**2", "x, 0").basis == "order 3.00; the error is smaller than stated"


def test_a_refutation_has_a_simple_witness():
    found = measured("(1 + a/n)**n", "exp(a)", "1/n**2", "n, oo", where="n >= 1")
    assert found.basis == "measured order 1.00, not 2.00"
    assert found.point == {"a": 1, "n": 100}
    assert found.values == ("2.7048138", "2.7182818")


def test_an_empty_statement_earns_a_warning():
    assert "last term" in measured("sin(x)", "x - x**3/6", "x**3", "x, 0").warning
    assert "result" in measured("sin(x)", "2*x", "x", "x, 0").warning


def test_a_limit_outside_the_domain_is_undecided():
    found = measured("1/x", "0", "1/x", "x, oo", where="0 < x < 1")
    assert isinstance(found, Inconclusive)
    assert "cannot tend" in found.reason


def test_modest_sizes_do_not_pass_a_logarithm():
    assert not isinstance(
        measured("log(n)/n", "0", "1/n", "n, oo", sizes=(6, 9, 14, 20), where="n > 1"), Agreement
    )


@pytest.mark.parametrize("factor", [math.log, math.sqrt])
def test_a_large_correction_does_not_hide_growth_at_small_sizes(factor):
    sizes = (4, 8, 16)
    ratios = [math.log2(factor(size) * (1 + 4 / size + 2 / size**2)) for size in sizes]
    assert trend.near([math.log2(size) for size in sizes], ratios).course is not trend.Course.LEVEL


WHOLE = "n integer; n >= 2"


@pytest.mark.parametrize(
    "claim",
    [
        case("log(x)**40", "0", "x**(1/50)", "x,oo"),
        case("x**30", "0", "(1+1/5000)**x", "x,oo"),
        case("log(x)**12*cos(x)", "0", "x**(1/9)", "x,oo"),
        case("Sum(k**(-51/50),(k,1,n))", "0", "1", "n,oo", where=WHOLE),
        case("Sum((1-1/5000)**k,(k,1,n))", "0", "1", "n,oo", where=WHOLE),
        case("Integral(log(t)**15/t**2,(t,1,x))", "0", "1", "x,oo", where="x>1"),
    ],
)
def test_a_rise_that_ends_late_is_followed_to_its_end(claim):
    assert isinstance(measured(*claim), Agreement)


@pytest.mark.parametrize(
    "claim",
    [
        case("x**(1/20)", "0", "log(x)**12", "x,oo"),
        case("exp(x**(1/200))", "0", "x**5", "x,oo"),
        case("500+log(log(x))", "0", "1", "x,oo", where="x>2"),
        case("Sum(1/k,(k,1,n))", "log(n)+57721566/10**8", "1/n", "n,oo", where=WHOLE),
        case("factorial(n)", "sqrt(2*pi*n)*(n/E)**n", "(n/E)**n/n", "n,oo", where=WHOLE),
        case("1/sin(x)", "0", "x**3", "x,oo"),
        case("x**a", "0", "x**40", "x,oo", where="a>0"),
        case("1/(1+(3*a-11)**2*x)", "0", "1/x", "x,oo"),
        case("1/(x**2+(a**3-a-1)**2*x)", "0", "1/x", "x,0", where="x>0; a>0"),
        case("Sum(cos(k*a),(k,1,n))", "0", "1", "n,oo", where=f"{WHOLE}; a>0"),
    ],
)
def test_a_failure_that_shows_late_or_at_one_value_is_found(claim):
    assert isinstance(measured(*claim), Counterexample)


@pytest.mark.parametrize(
    "claim",
    [
        case("Sum((1-1/500)**k,(k,1,n))", "0", "1", "n,oo", sizes=(10, 20, 40, 80), where=WHOLE),
        case("Sum(1/(n+k),(k,1,n))", "6931/10**4", "1/n", "n,oo", sizes=(10, 20, 40, 80), where=WHOLE),
        case("Sum(800**k/factorial(k),(k,1,n))", "0", "1", "n,oo", where=WHOLE),
        case("KroneckerDelta(Mod(n,977),5)", "0", "1/n", "n,oo", where=WHOLE),
    ],
)
def test_a_trend_within_the_scale_of_a_constant_or_between_samples_is_undecided(claim):
    assert isinstance(measured(*claim), Inconclusive)


def test_a_resonance_far_from_zero_is_not_passed():
    found = measured("Sum(cos(k*a),(k,1,n))", "0", "1", "n,oo", where=f"{WHOLE}; 100<a<101")
    assert not isinstance(found, Agreement)


def test_a_side_with_no_value_is_no_approximation():
    assert "undefined" in measured("Sum(1/(k-3),(k,1,n))", "log(n)", "1", "n,oo", where=WHOLE).basis


@pytest.mark.parametrize(
    "arguments",
    [
        case("x**(2/log(log(x)))", "0", "x**(S(1)/9000)", "x,oo", where="x>3"),
        case("x**(a*b/(a**2+b**2+b**6))", "0", "x**(S(4999)/10000)", "x,oo", where="a>0; b>0"),
    ],
)
def test_an_exponent_that_samples_do_not_bound_settles_nothing(arguments):
    assert isinstance(measured(*arguments), Inconclusive)
