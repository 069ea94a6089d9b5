"""Each entry of the table against SymPy's own value, on and off the branch cuts."""

import random

import pytest
import sympy as sp
from flint import acb, arb
from sympy import I, Rational, pi

from stepcheck.budget import Budget
from stepcheck.notation import Estimate, computed
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.functions import FUNCTIONS
from stepcheck.numeric.functions.entry import never
from stepcheck.numeric.value import Trust, Undefined, Unresolved, Unsupported
from stepcheck.special import Special

x, y = sp.symbols("x y")
SYMPY_FUNCTIONS = [function for function in FUNCTIONS if not issubclass(function, Special)]
REALS = [Rational(2, 7), Rational(-3, 5), Rational(7, 3), Rational(-12, 5)]
POINTS = [*REALS, 5 * I / 2, -5 * I / 2, I / 3, -I / 3, Rational(3, 4) + I / 3, Rational(-5, 4) - 2 * I / 3]
KINDS = {"z": POINTS, "r": REALS, "n": sp.sympify([1, 2, 3, 6]), "k": sp.sympify([-3, -1, 0, 2, 5])}
KINDS |= {
    "u": REALS[:2],
    "p": [REALS[0], Rational(4, 5)],
    "q": sp.sympify([3, 7]),
    "b": sp.sympify([0, 1, -1]),
}
# The kinds of the arguments, where they are not one complex number.
SIGNATURES = {
    "log": "z zz", "atan2": "rr zz", "LambertW": "z zk", "Heaviside": "r", "DiracDelta": "r", "Max": "rr",
    "Min": "rrr", "polygamma": "nz bz pp", "beta": "zz", "betainc": "pppp", "betainc_regularized": "pppp",
    "uppergamma": "zz kz", "lowergamma": "rp nz", "erf2": "zz", "erfinv": "u", "erfcinv": "p",
    "expint": "zz kz", "besselj": "zz kz", "besseli": "zz kz", "bessely": "zz kz", "besselk": "zz kz",
    "hankel1": "rz", "hankel2": "rz", "hn1": "kz", "hn2": "kz", "jn": "kz", "yn": "kz", "zeta": "z zp qz",
    "dirichlet_eta": "z", "polylog": "kz ru", "lerchphi": "unp", "stieltjes": "n", "elliptic_e": "z rz",
    "elliptic_f": "rz zu", "elliptic_pi": "uu uru", "factorial2": "n q", "subfactorial": "n",
    "binomial": "kk zk zz", "RisingFactorial": "zk kn zz", "FallingFactorial": "zk kn zz",
    "fibonacci": "k nz", "lucas": "k", "harmonic": "z nk pq", "bernoulli": "n nz r", "euler": "n nz",
    "genocchi": "n", "bell": "n nz", "partition": "n", "tribonacci": "n", "motzkin": "n", "andre": "n",
    "totient": "n", "mobius": "n", "divisor_sigma": "n nn", "primenu": "n", "primeomega": "n",
    "reduced_totient": "n", "legendre_symbol": "kq", "jacobi_symbol": "kq", "kronecker_symbol": "kk",
    "LeviCivita": "nnn", "primepi": "n r", "legendre": "kz", "chebyshevt": "kz", "chebyshevu": "kz",
    "gegenbauer": "nrz", "jacobi": "nrrz", "hermite": "nz", "hermite_prob": "nz", "laguerre": "kz",
    "assoc_laguerre": "nrz nkz", "assoc_legendre": "qbz qnu", "Ynm": "qbrr", "appellf1": "pppnuu",
    "jacobi_sn": "zz", "jacobi_cn": "zz", "jacobi_dn": "zz", "jacobi_am": "ru", "jacobi_theta": "nzu",
    "hyperu": "rrz", "hyp1f1_regularized": "rrz", "hyp2f1_regularized": "rrrz", "ferrers_q": "ppz",
    "legendre_p": "ppz", "legendre_q": "ppz", "carlson_rf": "ppz", "carlson_rg": "ppz", "carlson_rj": "pppp",
    "agm": "zz", "struve_h": "rz kz", "struve_l": "rz kz",
}  # fmt: skip


def value_of(expr, point=None, bits=80, **options):
    return evaluate(expr, point or {}, bits, Budget.of(20), **options)


def raw(function, args):
    return sp.Basic.__new__(function, *args) if function is sp.motzkin else function(*args)


def cases(function):
    rng = random.Random(function.__name__)
    for signature in SIGNATURES.get(function.__name__, "z").split():
        if len(signature) == 1:
            yield from ([arg] for arg in KINDS[signature])
        else:
            yield from ([rng.choice(KINDS[kind]) for kind in signature] for _ in range(8))


def reference(function, args):
    if function.__name__ in ("jn", "yn", "hn1", "hn2", "Ynm"):
        symbols = sp.symbols("a:4")[2 if function is sp.Ynm else 1 : len(args)]
        fixed = args[: -len(symbols)]
        if function is sp.Ynm:
            return function(*args).evalf(20)
        return sp.expand_func(function(*fixed, *symbols)).subs(symbols[0], args[-1]).evalf(20)
    if function is sp.erf2:
        return function(*args).rewrite(sp.erf).evalf(20)
    if function in (sp.erfcinv, sp.riemann_xi):
        return function(*args).rewrite(sp.erfinv if function is sp.erfcinv else sp.zeta).evalf(20)
    return function(*args).evalf(20)


@pytest.mark.parametrize("function", SYMPY_FUNCTIONS, ids=lambda function: function.__name__)
def test_entry_agrees_with_sympy(function):
    for args in cases(function):
        expected = reference(function, args)
        symbols = sp.symbols(f"a:{len(args)}")
        call, point = raw(function, symbols), dict(zip(symbols, args, strict=True))
        if expected in (sp.zoo, sp.nan, sp.oo, -sp.oo):
            with pytest.raises(Undefined):
                value_of(call, point)
            continue
        found = value_of(call, point).ball
        assert complex(found) == pytest.approx(complex(expected), rel=1e-13, abs=1e-18), args
        assert found.rad() < 1e-15 * max(1, abs(expected)), args
        if expected.is_real and all(arg.is_real for arg in args):
            assert found.imag.is_zero(), args


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_entry_is_continuous_wherever_it_declares_no_cut(function):
    entry = FUNCTIONS[function]
    step = acb(1e-9, 1e-9)
    for args in cases(function):
        balls = [acb(complex(arg)) for arg in args]
        for index in (i for i, arg in enumerate(args) if not arg.is_Integer):
            sides = [[*balls[:index], balls[index] + d, *balls[index + 1 :]] for d in (step, -step)]
            both = [a.union(b) for a, b in zip(*sides, strict=True)]
            if entry.cut is never or not entry.cut(*both):
                one, other = (entry.enclose(*side) for side in sides)
                assert not abs(one - other) > 1e-5 * (1 + abs(one)), args


@pytest.mark.parametrize(
    ("expr", "at", "expected"),
    [
        (sp.floor(x**2), sp.sqrt(2), 2),
        (sp.sign(sp.cos(x)), pi / 2, 0),
        (sp.Piecewise((1, sp.log(x) < -1), (2, True)), 1 / sp.E, 2),
        (sp.Mod(x, 3), -7, 2),
        (sp.Mod(3 * x, pi), pi, None),
        (x**x, 0, 1),
        (sp.sqrt(x), -4, 2 * I),
        (sp.Heaviside(x), 0, Rational(1, 2)),
        (sp.KroneckerDelta(x**2, 2), sp.sqrt(2), 1),
        (sp.hyper([-2, x], [3], 5), 1, Rational(11, 6)),
        (sp.Abs(x), Rational(3, 5) + 4 * I / 5, 1),
    ],
)
def test_ties_are_settled_exactly(expr, at, expected):
    value = value_of(expr, {x: at})
    assert value.exact == expected if expected is not None else abs(value.ball) < 1e-20


def test_a_point_on_a_cut_takes_the_principal_side():
    assert (value_of(sp.log(sp.exp(I * x)), {x: pi}).ball / acb(0, arb.pi()) - 1).abs_upper() < 1e-14


def test_settling_finds_an_exact_tie():
    assert value_of(sp.log(x) - x / sp.E, {x: sp.E}, settle=True).exact == 0
    assert value_of(sp.exp(-x), {x: 1000}, settle=True).exact is None


@pytest.mark.parametrize(
    ("expr", "at"),
    [(sp.tan(x), pi / 2), (1 / sp.sin(x), pi), (sp.log(x**2 - 2), sp.sqrt(2)), (sp.gamma(x), -3),
     (sp.sin(x) / x, 0), (sp.zeta(x), 1), (sp.hyper([1, 1], [2], x), 1), (sp.Piecewise((1, x > 0)), 0)],
)  # fmt: skip
def test_poles_are_shown(expr, at):
    with pytest.raises(Undefined):
        value_of(expr, {x: at})


def test_a_wide_ball_is_no_pole():
    expr = 1 / (1 - sp.tanh(x))
    assert not value_of(expr, {x: 200}).ball.is_finite()
    assert value_of(expr, {x: 200}, 1000).ball.is_finite()


def test_an_infinity_keeps_its_sign_through_sums_and_products_only():
    for expr, sign in ((sp.Mul(x, sp.oo, evaluate=False), -1), (sp.exp(x - sp.oo, evaluate=False), 0)):
        with pytest.raises(Undefined) as caught:
            value_of(expr, {x: -2})
        assert caught.value.infinity == sign


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_huge_arguments_return_or_are_refused(function):
    for signature in SIGNATURES.get(function.__name__, "z").split():
        symbols = sp.symbols(f"a:{len(signature)}")
        for huge in symbols:
            for size in (10**9, -(10**9) - Rational(1, 3), 10**40, 10**12 * I):
                point = {
                    s: size if s == huge else KINDS[k][0] for s, k in zip(symbols, signature, strict=True)
                }
                try:
                    assert isinstance(value_of(raw(function, symbols), point).ball, acb)
                except (Unresolved, Undefined) as refusal:
                    assert str(refusal)


def test_mpmath_is_trusted_less():
    value = value_of(sp.meijerg([[], []], [[0], []], x), {x: 2})
    assert value.trust is Trust.ONE_METHOD
    assert value.ball.overlaps(acb(-2).exp())


def test_an_unknown_function_is_named():
    with pytest.raises(Unsupported, match="undefined function f"):
        value_of(sp.Function("f")(x), {x: 1})


def test_sympy_s_rounding_is_not_believed():
    assert value_of(sp.floor(sp.tanh(x)), {x: 10**10}, settle=True).exact is None


def test_balls_with_extreme_exponents_do_not_abort_the_process():
    for expr in (sp.tanh(x) - 1, sp.erfc(x), sp.exp(x**3)):
        assert value_of(expr, {x: 10**10}, settle=True).exact is None


def test_bessel_k_is_sharp_where_its_series_cancels():
    assert value_of(sp.besselk(y, x), {x: 102, y: Rational(2, 3)}, 512).ball.rel_accuracy_bits() > 490


def test_a_computed_function_gets_exact_arguments_once():
    calls = []

    @computed
    def third(n):
        calls.append(n)
        return Estimate(n / 3, 1e-12)

    for bits in (64, 128):
        value = value_of(third(x + 1), {x: 1}, bits)
        assert value.trust is Trust.STATED and value.ball.overlaps(acb(2) / 3)
    assert calls == [2]


def test_a_hypergeometric_function_at_one_is_trusted():
    value = value_of(sp.hyper([1, 1, 1], [2, 2], x), {x: 1})
    assert value.trust >= Trust.TWO_METHODS
    assert value.ball.overlaps(acb(2).zeta())
