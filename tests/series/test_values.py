"""Sums, products and limits with known values, or known to have none. Each row gives x beside its text."""

import pytest
from flint import ctx
from sympy import Symbol, sympify

from stepcheck.budget import Budget
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Trust, Undefined, Unresolved

SUMS = [
    ("Sum(1/n**2,(n,1,oo))", None, "pi**2/6"),
    ("Sum(n**(-S(3)/2),(n,1,oo))", None, "zeta(S(3)/2)"),
    ("Sum(n**(-1-S(1)/10**20),(n,1,oo))", None, "zeta(1+S(1)/10**20)"),
    ("Sum(n**(-2-3*I),(n,1,oo))", None, "zeta(2+3*I)"),
    ("Sum(n**(-S(11)/10-30*I),(n,1,oo))", None, "zeta(S(11)/10+30*I)"),
    ("Sum((-1)**n/(4*n+1),(n,0,oo))", None, "(pi+2*log(1+sqrt(2)))/(4*sqrt(2))"),
    ("Sum((-1)**n*log(n)/n,(n,1,oo))", None, "EulerGamma*log(2)-log(2)**2/2"),
    ("Sum((-1)**(n+1)/n**(S(1)/1000),(n,1,oo))", None, "(1-2**(1-S(1)/1000))*zeta(S(1)/1000)"),
    ("Sum(harmonic(n)/n**2,(n,1,oo))", None, "2*zeta(3)"),
    ("Sum(harmonic(n)**2/n**2,(n,1,oo))", None, "17*pi**4/360"),
    ("Sum((-1)**(n+1)*harmonic(n)/n,(n,1,oo))", None, "pi**2/12-log(2)**2/2"),
    ("Sum(Sum(1/k,(k,1,n))/n**3,(n,1,oo))", None, "pi**4/72"),
    ("Sum(1/n-log(1+1/n),(n,1,oo))", None, "EulerGamma"),
    ("Sum(sin(n)/n,(n,1,oo))", None, "(pi-1)/2"),
    ("Sum(sin(n/1000)/n,(n,1,oo))", None, "(pi-S(1)/1000)/2"),
    ("Sum(sin(n*(2*pi-S(1)/10**12))/n,(n,1,oo))", None, "(-pi+S(1)/10**12)/2"),
    ("Sum(sin(n*x)/n,(n,1,oo))", "pi", "0"),
    ("Sum(sin(n*x)/n,(n,1,oo))", "2*pi", "0"),
    ("Sum(sin(n*x)/n,(n,1,oo))", "0", "0"),
    ("Sum(cos(n*x)/n,(n,1,oo))", "pi", "-log(2)"),
    ("Sum(cos(n*x)/n**2,(n,1,oo))", "2*pi", "pi**2/6"),
    ("Sum(sin(n)**2/n**2,(n,1,oo))", None, "(pi-1)/2"),
    ("Sum(sinc(n)**3,(n,1,oo))", None, "3*pi/8-S(1)/2"),
    ("Sum(sin(pi*n/2)/n,(n,1,oo))", None, "pi/4"),
    ("Sum((-1)**(n*(n-1)/2)/(2*n+1),(n,0,oo))", None, "pi/(2*sqrt(2))"),
    ("Sum((-1)**floor(n/2)/(2*n+1),(n,0,oo))", None, "pi/(2*sqrt(2))"),
    ("Sum(Piecewise((-2/n,Eq(Mod(n,3),0)),(1/n,True)),(n,1,oo))", None, "log(3)"),
    ("Sum(x**n,(n,0,oo))", "0", "1"),
    ("Sum(x**n,(n,0,oo))", "S(1)/3", "S(3)/2"),
    ("Sum(x**n,(n,0,oo))", "S(9)/10", "10"),
    ("Sum(x**n,(n,0,oo))", "1-S(1)/10**15", "10**15"),
    ("Sum(x**n,(n,0,oo))", "-1+S(1)/10**15", "1/(2-S(1)/10**15)"),
    ("Sum(x**n/n,(n,1,oo))", "I", "-log(1-I)"),
    ("Sum(x**n/n,(n,1,oo))", "(3+4*I)/5", "-log(1-(3+4*I)/5)"),
    ("Sum(x**n/n**2,(n,1,oo))", "S(999)/1000+I/1000", "polylog(2,S(999)/1000+I/1000)"),
    ("Sum(n**3*x**n,(n,1,oo))", "S(999)/1000", "x*(1+4*x+x**2)/(1-x)**4"),
    ("Sum(binomial(2*n,n)*x**n,(n,0,oo))", "S(2499)/10000", "50"),
    ("Sum(binomial(2*n,n)*x**n,(n,0,oo))", "-S(1)/4", "1/sqrt(2)"),
    ("Sum(binomial(S(1)/2,n)*x**n,(n,0,oo))", "-1", "0"),
    ("Sum(binomial(S(1)/2,n)*x**n,(n,0,oo))", "-S(9999)/10000", "S(1)/100"),
    ("Sum(binomial(x,n),(n,0,oo))", "3", "8"),
    ("Sum(binomial(x,n),(n,0,oo))", "S(1)/3", "2**x"),
    ("Sum(binomial(n,50)/2**n,(n,0,oo))", None, "2"),
    ("Sum(n**(n-1)/factorial(n)*exp(-n),(n,1,oo))", None, "1"),
    ("Sum((-n)**(n-1)/factorial(n)*x**n,(n,1,oo))", "-S(367)/1000", "LambertW(x)"),
    ("Sum(bernoulli(n,0)*x**n/factorial(n),(n,0,oo))", "2", "x/(exp(x)-1)"),
    ("Sum(bernoulli(n,0)*x**n/factorial(n),(n,0,oo))", "S(62)/10", "x/(exp(x)-1)"),
    ("Sum(chebyshevt(n,x)*(S(99)/100)**n/n,(n,1,oo))", "S(1)/3", "-log(1-2*x*99/100+S(99)**2/10000)/2"),
    ("Sum(legendre(n,x)/2**n,(n,0,oo))", "S(1)/3", "1/sqrt(1-x+S(1)/4)"),
    ("Sum(exp(-1000)*1000**n/factorial(n),(n,0,oo))", None, "1"),
    ("Sum(exp(-x)*x**n/factorial(n),(n,0,oo))", "10**6", "1"),
    ("Sum(exp(-(n-200)**2),(n,0,oo))", None, "Sum(exp(-n**2),(n,-100,100))"),
    ("Sum(2**(-n)+exp(-(n-3000)**2),(n,0,oo))", None, "2+Sum(exp(-n**2),(n,-100,100))"),
    ("Sum(exp(-pi*n**2*x),(n,-oo,oo))", "S(1)/10**12", "10**6"),
    ("Sum((-1)**n*exp(-pi*n**2*x),(n,-oo,oo))", "S(1)/10**8", "0"),
    ("Sum(1/(n**2+x**2),(n,-oo,oo))", "10**9", "pi*coth(pi*x)/x"),
    ("Sum(1/(n**2+x**2),(n,-oo,oo))", "30", "pi*coth(pi*x)/x"),
    ("Sum(1/(n**2-x**2),(n,-oo,oo))", "S(2001)/4", "-pi*cot(pi*x)/x"),
    ("Sum((-1)**n/(n+S(1)/3),(n,-oo,oo))", None, "pi/sin(pi/3)"),
    (
        "Sum(1/((n+1)**4+1),(n,-oo,oo))",
        None,
        "pi*(sinh(sqrt(2)*pi)+sin(sqrt(2)*pi))/(sqrt(2)*(cosh(sqrt(2)*pi)-cos(sqrt(2)*pi)))",
    ),
    ("Sum(1/(fibonacci(2*n+1)+1),(n,0,oo))", None, "sqrt(5)/2"),
    ("Sum(fibonacci(n)*x**n,(n,0,oo))", "S(618)/1000", "x/(1-x-x**2)"),
    ("Sum((-1)**n/(n+(-1)**n),(n,2,oo))", None, "log(2)-1"),
    ("Sum(atan(2/n**2),(n,1,oo))", None, "3*pi/4"),
    ("Sum(zeta(n)-1,(n,2,oo))", None, "1"),
    ("Sum((-1)**n*zeta(n)/n,(n,2,oo))", None, "EulerGamma"),
    ("Sum(polygamma(1,n)/n,(n,1,oo))", None, "2*zeta(3)"),
    ("Sum(1/(2**m*3**n),(m,0,oo),(n,0,oo))", None, "3"),
    ("Sum(Sum(x**k/factorial(k)/factorial(n-k),(k,0,n)),(n,0,oo))", "2", "exp(3)"),
    ("Sum(floor(n*tanh(pi))/8**n,(n,1,oo))", None, "Sum(floor(n*tanh(pi))/8**n,(n,1,600))"),
    ("Sum(mobius(n)*x**n/(1-x**n),(n,1,oo))", "S(1)/2", "S(1)/2"),
    ("Sum(1/Max(n,500)**2,(n,1,oo))", None, "S(1)/500+zeta(2,501)"),
    ("Sum(exp(-sqrt(n))-exp(-sqrt(n+1)),(n,0,oo))", None, "1"),
    ("Sum(x**(2**n)/(1-x**(2**(n+1))),(n,0,oo))", "S(1)/2", "1"),
    ("Sum(tan(x/2**n)/2**n,(n,1,oo))", "1", "1-cot(1)"),
    ("Sum(rf(S(1)/2,n)**3/factorial(n)**3*(-1)**n*(4*n+1),(n,0,oo))", None, "2/pi"),
    ("Sum(rf(S(1)/2,n)**3/factorial(n)**3,(n,0,oo))", None, "pi/gamma(S(3)/4)**4"),
    ("Sum(1/k,(k,1,x))", "10**12", "harmonic(x)"),
    ("Sum((-1)**k/k,(k,1,10**4))", None, "-Sum(1/k,(k,5001,10000))"),
    ("Product(4*n**2/(4*n**2-1),(n,1,oo))", None, "pi/2"),
    ("Product(1-x**2/n**2,(n,1,oo))", "S(1)/3", "sin(pi*x)/(pi*x)"),
    ("Product(1-x**2/n**2,(n,1,oo))", "S(201)/2", "sin(pi*x)/(pi*x)"),
    ("Product(1-x**2/n**2,(n,1,oo))", "100", "0"),
    ("Product(1-x**2/n**2,(n,1,oo))", "2+3*I", "sin(pi*x)/(pi*x)"),
    ("Product((1+x/n)*exp(-x/n),(n,1,oo))", "-S(7)/2", "exp(-EulerGamma*x)/gamma(x+1)"),
    ("Product(cos(x/2**n),(n,1,oo))", "1000", "sin(x)/x"),
    ("Product(cos(x/2**n),(n,1,oo))", "10**6", "sin(x)/x"),
    ("Product(1+x**(2**n),(n,0,oo))", "S(9)/10", "10"),
    ("Product((n**3-1)/(n**3+1),(n,2,oo))", None, "S(2)/3"),
    ("Product(1-1/n,(n,2,oo))", None, "0"),
    ("Product(1+(-1)**n/n,(n,2,oo))", None, "1"),
    ("Product(1+(-1)**n/sqrt(n),(n,2,oo))", None, "0"),
    ("Product(-S(1)/2+0*n,(n,1,oo))", None, "0"),
    ("Product((1+1/n)**((-1)**(n+1)),(n,1,oo))", None, "pi/2"),
    ("Product(1-x**n,(n,1,oo))", "exp(-2*pi)", "exp(pi/12)*gamma(S(1)/4)/(2*pi**(S(3)/4))"),
    ("Sum(floor(n/100)/2**n, (n, 0, oo))", None, "2/(2**100 - 1)"),
    ("Sum(exp(-n**2/10**40)/n**2, (n, 1, oo))", None, "pi**2/6 - sqrt(pi)/10**20 + 1/(2*10**40)"),
    ("Sum(cos(pi*n**2)/n, (n, 1, oo))", None, "-log(2)"),
]
LIMITS = [
    ("Limit(tanh(log(t) - 10**6), t, oo)", None, "1"),
    ("Limit(16**n/(n*binomial(2*n,n)**2),n,oo)", None, "pi"),
    ("Limit((1+x/n)**(3*n),n,oo)", "1000", "exp(3000)"),
    ("Limit(polylog(2,-t)/log(t)**2,t,oo)", None, "-S(1)/2"),
    ("Limit(factorial(n)*exp(n)/(n**n*sqrt(n)),n,oo)", None, "sqrt(2*pi)"),
    ("Limit(log(exp(x*t)+exp(t))/t,t,oo)", "1+S(1)/10**20", "x"),
    ("Limit(gamma(t)-1/t,t,0)", None, "-EulerGamma"),
    ("Limit(log(2*cosh(t*x))/t,t,oo)", "-3", "3"),
    ("Limit(t*(besselk(1,t)/besselk(0,t)-1),t,oo)", None, "S(1)/2"),
    ("Limit(t*exp(t**2)*erfc(t),t,oo)", None, "1/sqrt(pi)"),
    ("Limit(hyper([t],[1],1/t),t,oo)", None, "besseli(0,2)"),
    ("Limit(sqrt(t**2+x*t)+t,t,-oo)", "2", "-1"),
    ("Limit(fibonacci(n+2)/fibonacci(n),n,oo)", None, "GoldenRatio**2"),
    ("Limit(2**(1/t),t,0,'-')", None, "0"),
    ("Limit(Abs(t)/t,t,0,'-')", None, "-1"),
    ("Limit(sin(t)/t,t,0,'+-')", None, "1"),
    ("Limit(t**t,t,0)", None, "1"),
    ("Limit(1/log(t+1),t,oo)", None, "0"),
    ("Limit(t*sin(1/t),t,0)", None, "0"),
    ("Limit(sin(t)/log(t),t,oo)", None, "0"),
    ("Limit((t+sin(t))/t,t,oo)", None, "1"),
    ("Limit((-1)**n/n,n,oo)", None, "0"),
    ("Limit(1/log(log(t)),t,oo)", None, "0"),
    ("Limit(log(log(t))/log(t),t,oo)", None, "0"),
    ("Limit(log(t)/t**x,t,oo)", "S(1)/10**10", "0"),
    ("Limit(t**x*exp(-t),t,oo)", "10**50", "0"),
    ("Limit(t/(t+10**300),t,oo)", None, "1"),
    ("Limit(exp(t)*(exp(1/t-exp(-t))-exp(1/t)),t,oo)", None, "-1"),
    ("Limit(exp(t+exp(-t))-exp(t),t,oo)", None, "1"),
    ("Limit((3**t+5**t)**(1/t),t,oo)", None, "5"),
    ("Limit(harmonic(n)-log(n),n,oo)", None, "EulerGamma"),
    ("Limit(harmonic(n)/log(n),n,oo)", None, "1"),
    ("Limit(Sum(1/k,(k,1,n))-log(n),n,oo)", None, "EulerGamma"),
    ("Limit(Sum(1/sqrt(k),(k,1,n))-2*sqrt(n),n,oo)", None, "zeta(S(1)/2)"),
    ("Limit(Sum(1/(n+k),(k,1,n)),n,oo)", None, "log(2)"),
    ("Limit(Sum(sqrt(n**2-k**2),(k,1,n))/n**2,n,oo)", None, "pi/4"),
    ("Limit(Sum((-1)**k/k,(k,1,n)),n,oo)", None, "-log(2)"),
    ("Limit(exp(-n)*Sum(n**k/factorial(k),(k,0,n)),n,oo)", None, "S(1)/2"),
    ("Limit(Sum((k/n)**n,(k,1,n)),n,oo)", None, "E/(E-1)"),
    ("Limit(Product(1+k/n**2,(k,1,n)),n,oo)", None, "sqrt(E)"),
    ("Limit(factorial(n)**(1/n)/n,n,oo)", None, "1/E"),
    ("Limit(n*sin(2*pi*E*factorial(n)),n,oo)", None, "2*pi"),
    ("Limit(zeta(t)-1/(t-1),t,1,'+-')", None, "EulerGamma"),
    ("Limit((1-t)*Sum(t**k,(k,0,oo)),t,1,'-')", None, "1"),
    ("Limit((t-pi/2)*tan(t),t,pi/2)", None, "-1"),
    ("Limit((sin(tan(t))-tan(sin(t)))/t**7,t,0)", None, "-S(1)/30"),
    ("Limit(t*floor(1/t),t,0)", None, "1"),
    ("Limit(floor(t),t,2,'-')", None, "1"),
    ("Limit(elliptic_k(t)+log(1-t)/2,t,1,'-')", None, "log(4)"),
    ("Limit(LambertW(t)/log(t),t,oo)", None, "1"),
    ("Limit(li(t)*log(t)/t,t,oo)", None, "1"),
    ("Limit(loggamma(t)/(t*log(t)),t,oo)", None, "1"),
    ("Limit(log(factorial(n))/(n*log(n)),n,oo)", None, "1"),
    ("Limit(Si(t),t,oo)", None, "pi/2"),
    ("Limit(besselj(0,t),t,oo)", None, "0"),
    ("Limit(log(-1+I*t),t,0,'-')", None, "-I*pi"),
    ("Limit(sqrt(t),t,0,'-')", None, "0"),
    ("Limit(x**n,n,oo)", "-S(1)/2", "0"),
    ("Limit(x**n,n,oo)", "1", "1"),
    ("Limit(n*(x**(1/n)-1),n,oo)", "7", "log(7)"),
    ("Limit(Limit(cos(t/s),t,0),s,0)", None, "1"),
    ("Limit(sin(sqrt(t+1))-sin(sqrt(t)),t,oo)", None, "0"),
    ("Limit(n*Integral(t**n/(1+t),(t,0,1)),n,oo)", None, "S(1)/2"),
    ("Limit(Integral(1/t**2,(t,1,s)),s,oo)", None, "1"),
    ("Limit(Integral(exp(-t**2),(t,0,s))/s,s,0)", None, "1"),
    ("Limit(Integral(sin(t)/t,(t,0,s)),s,oo)", None, "pi/2"),
]
WITHOUT_VALUE = [
    ("Limit(t**(1/log(log(t)))/log(t)**50, t, oo)", None, "oo"),
    ("Sum(1/log(n)**log(log(n)), (n, 3, oo))", None, "oo"),
    ("Sum(cos(n*x)/n,(n,1,oo))", "2*pi", "oo"),
    ("Sum(sin(n)**2/n,(n,1,oo))", None, "oo"),
    ("Sum(x**n,(n,0,oo))", "-1", "nan"),
    ("Sum(x**n,(n,0,oo))", "1", "oo"),
    ("Sum(x**n,(n,0,oo))", "2", "oo"),
    ("Sum(x**n,(n,0,oo))", "-2", "nan"),
    ("Sum(x**n,(n,0,oo))", "1+S(1)/10**50", "oo"),
    ("Sum(binomial(2*n,n)*x**n,(n,0,oo))", "S(1)/4", "oo"),
    ("Sum(bernoulli(n,0)*x**n/factorial(n),(n,0,oo))", "7", "nan"),
    ("Sum(factorial(n)/10**(6*n),(n,0,oo))", None, "oo"),
    ("Sum(bernoulli(2*n)/10**(6*n),(n,0,oo))", None, "nan"),
    ("Sum(1/(n**2-x**2),(n,1,oo))", "700", "nan"),
    ("Sum(1/(n+S(1)/3),(n,-oo,oo))", None, "nan"),
    ("Sum(1/n,(n,1,oo))", None, "oo"),
    ("Sum(-1/sqrt(n),(n,1,oo))", None, "-oo"),
    ("Sum(1/(n*log(n)),(n,2,oo))", None, "oo"),
    ("Sum(1/(n*log(n)*log(log(n))),(n,3,oo))", None, "oo"),
    ("Sum(1/n**(1+1/n),(n,1,oo))", None, "oo"),
    ("Sum(1/n**(1+I),(n,1,oo))", None, "nan"),
    ("Sum(1/n**2+S(1)/10**60/n,(n,1,oo))", None, "oo"),
    ("Sum((-1)**n*n,(n,1,oo))", None, "nan"),
    ("Sum((-1)**n*n/(n+1),(n,1,oo))", None, "nan"),
    ("Sum((-1)**n*n**(1/n),(n,1,oo))", None, "nan"),
    ("Sum((-1)**n*log(n),(n,1,oo))", None, "nan"),
    ("Sum(sin(n),(n,1,oo))", None, "nan"),
    ("Sum(sin(n**2),(n,1,oo))", None, "nan"),
    ("Sum(Abs(sin(n))/n,(n,1,oo))", None, "oo"),
    ("Sum((-1)**n/(sqrt(n)+(-1)**n),(n,2,oo))", None, "-oo"),
    ("Product(1+1/n,(n,2,oo))", None, "oo"),
    ("Product(1+I/n,(n,1,oo))", None, "nan"),
    ("Limit(2**(1/t),t,0,'+')", None, "oo"),
    ("Limit(1/t,t,0,'+-')", None, "nan"),
    ("Limit(1/t**2,t,0,'+-')", None, "oo"),
    ("Limit(Abs(t)/t,t,0,'+-')", None, "nan"),
    ("Limit(sin(pi*t),t,oo)", None, "nan"),
    ("Limit(sin(1/t),t,0)", None, "nan"),
    ("Limit(sin(log(t)),t,oo)", None, "nan"),
    ("Limit(t*sin(t)**2,t,oo)", None, "nan"),
    ("Limit(t*(2+sin(t)),t,oo)", None, "oo"),
    ("Limit(t*sin(t),t,oo)", None, "nan"),
    ("Limit(t+sin(t),t,oo)", None, "oo"),
    ("Limit((-1)**n,n,oo)", None, "nan"),
    ("Limit((-1)**n*n,n,oo)", None, "nan"),
    ("Limit((1+(-1)**n/n)**n,n,oo)", None, "nan"),
    ("Limit(log(log(t)),t,oo)", None, "oo"),
    ("Limit(log(log(log(t))),t,oo)", None, "oo"),
    ("Limit(t**x,t,oo)", "S(1)/10**50", "oo"),
    ("Limit(exp(t)/t**100,t,oo)", None, "oo"),
    ("Limit(exp(exp(t)),t,oo)", None, "oo"),
    ("Limit(-exp(t)+t,t,oo)", None, "-oo"),
    ("Limit(Sum(1/k,(k,1,n)),n,oo)", None, "oo"),
    ("Limit(Sum((-1)**k,(k,1,n)),n,oo)", None, "nan"),
    ("Limit(tan(t),t,pi/2,'-')", None, "oo"),
    ("Limit(tan(t),t,pi/2,'+')", None, "-oo"),
    ("Limit(t-floor(t),t,oo)", None, "nan"),
    ("Limit(sqrt(t)*besselj(0,t),t,oo)", None, "nan"),
    ("Limit(log(t),t,0)", None, "-oo"),
    ("Limit(x**n,n,oo)", "-1", "nan"),
    ("Limit(x**n,n,oo)", "1+S(1)/10**30", "oo"),
    ("Limit(exp(I*t),t,oo)", None, "nan"),
    ("Limit(Integral(1/t,(t,1,s)),s,oo)", None, "oo"),
]


def value_of(text, x=None, bits=120, careful=True):
    point = {Symbol("x"): sympify(x)} if x else {}
    return evaluate(sympify(text), point, bits, Budget.of(120), careful=careful)


@pytest.mark.parametrize(("text", "x", "truth"), SUMS + LIMITS)
def test_a_narrow_trusted_ball_holds_the_known_value(text, x, truth):
    found, known = value_of(text, x), value_of(truth, x, bits=400).ball
    assert found.ball.overlaps(known)
    assert found.ball.rel_one_accuracy_bits() > 50
    assert found.trust >= Trust.TWO_METHODS


@pytest.mark.parametrize(("text", "x", "end"), WITHOUT_VALUE)
def test_divergence_is_a_finding(text, x, end):
    with pytest.raises(Undefined) as raised:
        value_of(text, x)
    assert raised.value.infinity == {"oo": 1, "-oo": -1, "nan": 0}[end]


@pytest.mark.parametrize(
    ("text", "x", "truth"),
    [
        ("Sum(k**2, (k, 1, x))", "10", "385"),
        ("Sum(k, (k, 5, x))", "1", "0"),
        ("Product(k, (k, 5, x))", "4", "1"),
        ("Sum(Min(j, k), (j, 1, x), (k, 1, x))", "4", "30"),
        ("Sum(j, (j, 1, k), (k, 1, x))", "3", "10"),
        ("Sum(k, (k, 0, x/2))", "7", "6"),
        ("Sum(k**2, (k, -x, x))", "3/2", "5"),
        ("Product(1 + I/k, (k, 1, x))", "3", "5*I/3"),
    ],
)
def test_finite_ranges_are_exact(text, x, truth):
    assert value_of(text, x).exact == sympify(truth)


def test_an_undefined_term_makes_a_finite_sum_undefined():
    with pytest.raises(Undefined):
        value_of("Sum(1/(k - 3), (k, 0, x))", "5")


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("Sum(k, (k, 1, x))", "5/2"),
        ("Limit(sin(pi*n), n, oo)", None),
        ("Limit(gamma(t), t, -oo)", None),
        ("Limit(t*(sin(t) + sin(2*t))**2, t, oo)", None),
        ("Limit(sin(log(log(t))), t, oo)", None),
    ],
)
def test_what_is_ambiguous_or_unclear_gets_no_value(text, x):
    with pytest.raises(Unresolved):
        value_of(text, x)


def test_a_hypergeometric_sum_is_enclosed_through_any_cancellation():
    found = value_of("Sum((-100)**n/factorial(n), (n, 0, oo))", bits=500)
    assert found.trust is Trust.ENCLOSED
    assert found.ball.rel_accuracy_bits() > 150
    assert found.ball.overlaps(value_of("exp(-100)", bits=500).ball)


def test_a_late_deviation_shows_at_high_precision():
    near_identity = "Sum(floor(n*tanh(pi))/8**n, (n, 1, oo)) - 1/49"
    assert value_of(near_identity).ball.contains(0)
    with ctx.workprec(1000):
        assert value_of(near_identity, bits=1000).ball.real < 0


def test_a_slow_double_series():
    found = value_of("Sum(1/(m + n)**3, (m, 1, oo), (n, 1, oo))", careful=False)
    assert found.ball.overlaps(value_of("zeta(2) - zeta(3)").ball)
    assert found.ball.rel_accuracy_bits() > 40


def test_one_method_is_not_trusted():
    assert value_of("Sum(1/n**2, (n, 1, oo))", careful=False).trust is Trust.ONE_METHOD
