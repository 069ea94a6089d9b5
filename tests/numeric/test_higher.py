"""The functions that SymPy lacks, and Appell's F1, against mpmath."""

import mpmath as mp
import pytest
import sympy as sp
from flint import acb, arb

from stepcheck import special
from stepcheck.budget import Budget
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.functions import FUNCTIONS
from stepcheck.numeric.value import Trust

ELLIPTIC = ["2/3, 1/5", "7, 9/10", "1/2, -3", "4/3, 5/2", "1+I/3, 2-I", "1/2, 0", "1/2, 1"]
LEGENDRE = ["2, 1", "1/3, 1/2", "3, 0"]
CASES = [
    (special.jacobi_sn, lambda z, m: mp.ellipfun("sn", z, m), ELLIPTIC),
    (special.jacobi_cn, lambda z, m: mp.ellipfun("cn", z, m), ELLIPTIC),
    (special.jacobi_dn, lambda z, m: mp.ellipfun("dn", z, m), ELLIPTIC),
    (special.jacobi_am, lambda x, m: mp.findroot(lambda a: mp.ellipf(a, m) - x, x), ELLIPTIC[:3]),
    (special.jacobi_theta, mp.jtheta, [f"{j}, 2/3, {q}" for j in "1234" for q in ("1/3", "I/2-1/5", "-1/2")]),
    (special.hyperu, mp.hyperu, ["1/3, 2, 3/2", "2, 1/2, -1+I", "1/2, 1/3, -2"]),
    (special.hyp1f1_regularized, lambda a, b, z: mp.hyp1f1(a, b, z) / mp.gamma(b), ["1/3, 5/2, -2"]),
    (special.hyp2f1_regularized, lambda *p: mp.hyp2f1(*p) / mp.gamma(p[2]), ["1/3, 1/5, 5/2, 3"]),
    (special.ferrers_q, lambda *p: mp.legenq(*p, type=2), [f"{p}, 2/5" for p in LEGENDRE]),
    (special.legendre_p, lambda *p: mp.legenp(*p, type=3), [f"{p}, 7/5" for p in LEGENDRE]),
    (special.legendre_q, lambda *p: mp.legenq(*p, type=3), [f"{p}, 7/5" for p in LEGENDRE]),
    (special.carlson_rf, mp.elliprf, ["0, 1, 2", "1+I, 2, 3"]),
    (special.carlson_rg, mp.elliprg, ["0, 1, 2", "1+I, 2, 3"]),
    (special.carlson_rj, mp.elliprj, ["0, 1, 2, 3"]),
    (special.carlson_rc, mp.elliprc, ["1, 2"]),
    (special.carlson_rd, mp.elliprd, ["1, 2, 3"]),
    (special.barnes_g, mp.barnesg, ["5,", "-5/2,", "1+I,"]),
    (special.agm, mp.agm, ["1, 2", "1, I"]),
    (special.dedekind_eta, mp.eta, ["1/3+I,"]),
    (special.klein_j, mp.kleinj, ["1/3+I,"]),
    (special.modular_lambda, lambda tau: mp.mfrom(tau=tau), ["1/3+I,"]),
    (special.struve_h, mp.struveh, ["0, 3", "1/3, -2", "1, 0"]),
    (special.struve_l, mp.struvel, ["0, 3", "1/3, 1+I"]),
    (special.whittaker_m, mp.whitm, ["1/3, 1/5, 2"]),
    (special.whittaker_w, mp.whitw, ["1/3, 1/5, 2"]),
    (special.parabolic_d, mp.pcfd, ["1/3, -2", "2, 3", "3, 1+I"]),
    (special.parabolic_u, mp.pcfu, ["1/3, 2"]),
    (special.dawson, lambda x: mp.quad(lambda t: mp.exp(t * t - x * x), [0, x]), ["3/2,"]),
    (special.faddeeva, lambda z: mp.exp(-z * z) * mp.erfc(-1j * z), ["1+I/2,"]),
    (sp.appellf1, mp.appellf1, ["-3/2, 1/3, 2, -1/2, 1/4, -1/2", "-2, 1/3, 2, 1/2, 3, 4"]),
    (sp.appellf1, mp.appellf1, ["5/2, 1/3, 2, 1/2, 1/4, I/2", "1/2, 1/3, -1/4, 3/2, 1/5, -40"]),
    (sp.appellf1, mp.appellf1, ["1/2, 1/3, -1/4, 3/2, 1/5, 3", "1/2, 4/3, 1/4, 7/3, 5/2, -1/5"]),
]


@pytest.mark.parametrize(("function", "reference", "points"), CASES, ids=[case[0].__name__ for case in CASES])
def test_a_value_agrees_with_mpmath(function, reference, points):
    for args in map(sp.sympify, points):
        symbols = sp.symbols(f"a:{len(args)}")
        found = evaluate(function(*symbols), dict(zip(symbols, args, strict=True)), 80, Budget.of(60))
        with mp.workdps(20):
            expected = complex(reference(*(mp.mpmathify(arg.evalf(25)) for arg in args)))
        assert complex(found.ball) == pytest.approx(expected, rel=1e-13, abs=1e-18), args
        assert found.trust is Trust.ENCLOSED and found.ball.rad() < 1e-15 * max(1, abs(expected)), args


def test_appell_with_equal_arguments_on_the_cut_is_gauss():
    a, b, c, x, y = sp.Rational(1, 3), sp.Rational(3, 4), sp.Rational(7, 5), *sp.symbols("x y")
    gap = sp.appellf1(a, b, 2, c, x, y) - sp.hyper([a, b + 2], [c], x)
    found = evaluate(gap, {x: 7, y: 7}, 100, Budget.of(60)).ball
    assert found.contains(0) and found.rad() < 1e-25


def test_no_ball_without_a_value_reaches_arb():
    nothing = acb(arb.nan(), arb.nan())
    for args in ((nothing, acb(0.25)), (acb(2), nothing)):
        assert not FUNCTIONS[sp.polylog].enclose(*args).is_finite()
