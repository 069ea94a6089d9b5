"""What samples miss: sparse terms, hidden peaks, spikes, rough derivatives and far tails."""

import pytest
from sympy import Symbol, oo, primerange, sympify

from stepcheck import check
from stepcheck.budget import Budget
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported

SYMBOLS = {"m": Symbol("m", integer=True), "z": Symbol("z", complex=True)}
PLANE = "(x, -oo, oo), (y, -oo, oo)"
AFTER_A_PRIME_GAP = " + ".join(f"2**(1361 - {p})" for p in primerange(1328, 1600))


def value_of(text):
    return evaluate(sympify(text, locals=SYMBOLS), {}, 80, Budget.of(120))


def at_zero(function, order=1):
    return f"Subs(Derivative(Piecewise(({function}, Ne(x, 0)), (0, True)), (x, {order})), x, 0)"


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Sum(KroneckerDelta(Mod(k, 90), 0)*(9/10)**k, (k, 0, oo))", "1/(1 - (9/10)**90)"),
        ("Sum(KroneckerDelta(Mod(k, 40), 0)/k**2, (k, 1, oo))", "pi**2/9600"),
        ("Sum((1 - 30*KroneckerDelta(Mod(k, 30), 0))/k, (k, 1, oo))", "log(30)"),
        ("Sum((1 + exp(-1500)*1500**k)/factorial(k), (k, 0, oo))", "E + 1"),
        ("Sum(1/k**2 + exp(-400)*400**k/factorial(k), (k, 1, oo))", "pi**2/6 + 1 - exp(-400)"),
        ("Integral(exp(-x) + exp(-4000*(log(x) - 11)**2)/x, (x, 0, oo))", "1 + sqrt(pi/4000)"),
        ("Integral(Derivative(Min(x, 1), x)*x, (x, 0, 3))", "1/2"),
        ("Integral(1/(x*log(x)*log(log(x))**3), (x, exp(E), oo))", "1/2"),
        ("Limit(Sum(floor(k**(1/3)), (k, 1, n))/n**(4/3), n, oo)", "3/4"),
        ("Limit(m*tan(pi*m + 2/m), m, oo)", "2"),
        ("elliptic_e(asin(2), 1/9)", "Integral(sqrt(1 - x**2/9)/sqrt(1 - x**2), (x, 0, 2))"),
        ("Integral(sin(x)/x*(1 + Heaviside(log(x) - 7)), (x, 0, oo))", "pi - Si(exp(7))"),
        ("Integral(1/sqrt((1 - x)*(1 - x*y)), (x, 0, 1), (y, 0, 1))", "log(16)"),
        ("Integral(sin(x**2)*cos(50*x), (x, 0, oo))", "sqrt(pi/8)*(cos(625) - sin(625))"),
        ("Limit((3 + cos(x))**(1/x), x, oo)", "1"),
        ("Integral(primepi(x), (x, 3/2, 3 + 1/10**5))", "1 + 2/10**5"),
        ("Limit(1/Si(x), x, oo)", "2/pi"),
        ("Limit(Integral(frac(x), (x, 0, m))/m, m, oo)", "1/2"),
        ("Sum((primepi(k) - primepi(k - 1))*2**(1361 - k), (k, 1328, oo))", AFTER_A_PRIME_GAP),
        ("Limit(tan(z)/z, z, 0, '+-')", "1"),
        (at_zero("x**5*sin(1/x)", 2), "0"),
        (at_zero("x + x*Abs(x)**(1/8)"), "1"),
        ("Subs(Derivative((1 + sqrt(x))**(5/2)*4/5 - (1 + sqrt(x))**(3/2)*4/3, x), x, 0)", "1"),
    ],
)
def test_the_value_is_found(text, truth):
    found = value_of(text)
    assert found.ball.overlaps(value_of(truth).ball)
    assert found.ball.rel_one_accuracy_bits() > 36


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Sum(cos(sqrt(k + 1))/(k + 1)**2 - cos(sqrt(k))/k**2, (k, 1, oo))", "-cos(1)"),
        ("Sum((floor(sqrt(k)) - floor(sqrt(k - 1)))/k**2, (k, 1, oo))", "pi**4/90"),
        ("Sum(1/2**k + KroneckerDelta(Mod(k, 9000), 0)/k**2, (k, 1, oo))", "1 + pi**2/6/9000**2"),
    ],
)
def test_an_erratic_series_gets_a_ball_that_holds_its_sum(text, truth):
    found = value_of(text)
    assert found.ball.overlaps(value_of(truth).ball) and found.ball.rad() < 0.01


def test_a_slow_oscillation_is_no_divergence():
    assert 0 < value_of("Sum(sin(sqrt(k))/k**4, (k, 1, oo))").ball.real < 1


@pytest.mark.parametrize(
    "text",
    [
        "Sum(zeta(k/700)/factorial(k), (k, 1, oo))",
        "Product((k - 2)*zeta(k/700), (k, 1, oo))",
        "Limit(tan(x)/x, x, oo)",
        "Limit(sinc(x*sin(x)), x, oo)",
        "Limit(1/(x**3*(Si(x) - pi/2)), x, oo)",
        "Limit(1/(x**2*(fresnels(x) - 1/2)), x, oo)",
        "Limit((-1)**(2*log(x)), x, oo)",
        "Integral(sin(x)/(x*(sqrt(x) - 40)), (x, 0, oo))",
        "Limit(x*(1 - frac(x)), x, oo)",
        "Limit(1/(x**2*besselj(2, x)), x, oo)",
        "Limit(KroneckerDelta(Mod(m, 71), 3), m, oo)",
        "Limit(exp(-1/z**4), z, 0, '+-')",
        "Subs(Derivative(sqrt(z), z), z, -9)",
        "Subs(Derivative(sqrt(z - I), z), z, I - 1)",
        at_zero("x*cos(1/x)"),
        f"Integral(exp(-x**2 - y**2 + (x + y)**4/10**5), {PLANE})",
        f"Integral(exp(-x**2 - y**2)/(x - y + 40)**2, {PLANE})",
        "Integral(exp(-x - y + x*y/500), (x, 0, oo), (y, 0, oo))",
    ],
)
def test_there_is_no_value(text):
    with pytest.raises(Undefined):
        value_of(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sum(1/k**2 + KroneckerDelta(Mod(k, 7000), 0)/k, (k, 1, oo))",
        "Limit(1/(m*cos(m)), m, oo)",
        "Product((k - 2)/(k*sin(pi*k/50)), (k, 1, oo))",
        "Sum(cos(k + 14*k**(9/10))/k, (k, 1, oo))",
        "Limit(Sum(1/log(k), (k, 1, m))*log(m)/m, m, oo)",
        "Limit(Integral(1/t, (t, 0, x))/x, x, oo)",
        "Sum((-1)**k/(k*(k**(1/4) - 40)), (k, 1, oo))",
        "Sum((-1)**k*Min(1/sqrt(k), 40/k**(3/4)), (k, 1, oo))",
        "Sum(1/k**2 + exp(-(k**2 - 10**6*k + 21*10**10)**2), (k, 1, 10**6))",
        "Integral(Min(sin(x), 2000/x)/x, (x, 0, oo))",
        "Limit(Integral(cos(2*pi*x), (x, 0, m)), m, oo)",
        "Integral(sin(x**2)*cos(286*x), (x, 0, oo))",
        "Integral(DiracDelta(x)/x, (x, 1, 2))",
        "Integral(DiracDelta(x)*sin(x)/x, (x, -1, 1))",
        "Limit(exp(-x*(cos(x) - 1/5)**2), x, oo)",
        at_zero("x**3*cos(1/x)", 2),
        "Integral(Derivative(floor(x), x), (x, 1/2, 3/2))",
        "Integral(Derivative(Abs(x), (x, 2)), (x, -1, 2))",
        f"Integral(exp(-x**2 - y**2)/((x - 20)**2 + (y + 12)**2), {PLANE})",
    ],
)
def test_what_samples_cannot_settle_is_unresolved(text):
    with pytest.raises(Unresolved):
        value_of(text)


@pytest.mark.parametrize(
    ("text", "wrong_verdict"),
    [
        ("Integral((x - 2)/y, (y, 1, oo), (x, 0, 1))", "confirmed"),
        ("Integral(x*Sum(1/j, (j, 1, oo)), (x, -1, 0))", "confirmed"),
        ("Sum((-1)**k/j, (j, 1, oo), (k, 0, 1))", "confirmed"),
        ("Sum((3 - k)/(j*k**3), (j, 1, oo), (k, 1, oo))", "confirmed"),
        ("Product(2**k, (k, -oo, oo))", "confirmed"),
        ("Integral(x + x**3*sin(x), (x, 1, oo))", "confirmed"),
        ("Integral(sin(log(log(x))), (x, 3, oo))", "confirmed"),
        ("Integral(sin(log(x))*Abs(sin(x)), (x, 1, oo))", "confirmed"),
        ("Integral(1/x + sin(x), (x, 1, oo))", "refuted"),
        ("Integral(1/x + sign(sin(x)), (x, 1, oo))", "refuted"),
        ("Limit(log(log(x)) + 1000*sin(x), x, oo)", "refuted"),
        ("Limit(log(log(n)) + 1000*sin(n), n, oo)", "refuted"),
    ],
)
def test_no_infinity_is_read_off_one_part(text, wrong_verdict):
    assert check(sympify(text), oo, timeout=120).verdict != wrong_verdict


def test_a_bare_delta_is_no_number():
    with pytest.raises(Unsupported, match="distribution"):
        value_of("Subs(DiracDelta(x), x, 0)")


@pytest.mark.parametrize("body", ["z*tanh((3 + I)/z)", "exp(-(arg(z) - 2)**2/Abs(z))", "z/(arg(z) - 2)"])
def test_a_complex_limit_is_not_read_off_a_few_directions(body):
    with pytest.raises(Unresolved):
        value_of(f"Limit({body}, z, 0, '+-')")


@pytest.mark.parametrize("term", ["exp(-log(k)**2/28)", "(1/k**3 + exp(sqrt(k) - 120))"])
def test_no_order_is_read_from_terms_that_change_their_law(term):
    claim = sympify(f"Sum(Abs(sin(k))*{term}, (k, 1, n))"), sympify("O(1, (n, oo))")
    assert check(*claim, where="n integer", timeout=120).verdict == "undecided"


def test_no_order_is_read_from_a_power_that_drifts():
    claim = sympify("Integral(exp(-log(t)**2/50 - t/x), (t, 1, oo))"), sympify("O(1, (x, oo))")
    assert check(*claim, timeout=120).verdict == "undecided"


def test_a_sharp_summand_in_the_plane_is_unresolved():
    with pytest.raises(Unresolved):
        value_of(f"Integral(exp(-x**2 - y**2) + exp(-10**7*((x - 2)**2 + (x*y - 3)**2)), {PLANE})")


def test_the_peak_of_an_integrand_is_no_logarithm():
    integral = sympify("Integral(2*log(1 + t)**3/(1 + t)**(5/4)*exp(-t/x), (t, 0, oo))")
    assert check(integral, sympify("O(1, (x, oo))"), timeout=120).verdict != "refuted"


def test_a_peak_far_out_in_the_logarithm_is_found():
    claim = sympify("Integral(exp(-x) + exp(-(log(x) - 25)**2)/x, (x, 0, oo))"), sympify("1 + sqrt(pi)")
    assert check(*claim, timeout=120).holds


def test_an_order_is_tried_at_the_edge_where_an_integrand_stops_decaying():
    claim = sympify("Integral(exp(-b*(x - t) - 2*t/5), (t, 0, x))"), sympify("O(exp(-2*x/5), (x, oo))")
    assert check(*claim, where="b >= 2/5; x > 0", timeout=120).verdict == "refuted"


def test_the_noise_in_a_count_of_lattice_points_gives_no_order():
    count = sympify("Sum(floor(n/k), (k, 1, n)) - n*log(n) - (2*EulerGamma - 1)*n")
    where = "n integer; n >= 1"
    assert not check(count, sympify("O(n**(1/5), (n, oo))"), where=where, timeout=120).holds
    assert check(count, sympify("O(sqrt(n), (n, oo))"), where=where, timeout=120).holds


def test_the_noise_in_a_sum_of_totients_gives_no_order():
    error = sympify("Sum(totient(k), (k, 1, n)) - 3*n**2/pi**2")
    assert not check(error, sympify("O(n**(9/10), (n, oo))"), where="n integer; n >= 1", timeout=120).holds


def test_a_kink_that_is_too_slow_to_settle_blocks_a_confirmation():
    slope = sympify("Derivative(Integral(sin(b*x)**2/x**2, (x, 0, oo)), b)")
    assert not check(slope, sympify("pi*sign(b)/2"), timeout=20).holds


def test_an_order_is_tried_where_the_waves_of_a_sum_beat():
    claim = sympify("Sum(sin(2*k*t)*sin(3*k*t), (k, 1, n))"), sympify("O(1, (n, oo))")
    assert check(*claim, where="n integer; n >= 1; 1 < t < 2", timeout=120).verdict == "refuted"


def test_a_slow_rise_at_an_edge_blocks_a_confirmation():
    claim = sympify("Integral(exp(x*(b*t**2 - 2*t**4)), (t, -1, 1))"), sympify("O(1/sqrt(x), (x, oo))")
    assert not check(*claim, where="b <= 0; x > 0", timeout=120).holds
