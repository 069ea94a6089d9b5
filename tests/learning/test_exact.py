import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, arb_series, ctx
from mpmath import mp, mpf

from stepcheck.errors import InputError
from stepcheck.models import learning
from stepcheck.models.arithmetic import BALLS, precision
from stepcheck.models.learning import complete, taylor

# From extrapolated midpoint steps in (Q, R) at 45 digits: rule, mode, eta, t, Q0, R0, Q, E_g.
INFINITE = [
    ("hebb", "online", "2", "3", "2", "0.5",
     "41.7056191700501204859986146449", "0.194682125440577370695222780080"),
    ("perceptron", "online", "0.5", "5", "2", "0.5",
     "1.33705193822182408154038162453", "0.214502540469118272810947635964"),
    ("perceptron", "batch", "0.5", "4", "1", "-0.5",
     "0.0746387555311305563965122078652", "0.188252021252994324489008440141"),
    ("adatron", "online", "1.5", "10", "1", "0",
     "0.501383921494873094637331574133", "0.110645934331846958395955433010"),
    ("adatron", "online", "4", "5", "1", "0",
     "5044.96365209137534442373289212", "0.315962573645850750391460945715"),
    ("adatron", "batch", "0.5", "4", "2", "0.5",
     "1.02878046511153694732722579432", "0.247695689122349482876511134420"),
]  # fmt: skip
# From the characteristic function of the fields: mode, alpha, eta, t, Q0, R0, E_t.
HEBB = [
    ("online", "0.5", "1", "50", "1", "0", "0.0398202422493685971527806253947"),
    ("online", "1", "2", "2", "2", "0.5", "0.130622756002783945022649287795"),
    ("batch", "1", "2", "2", "2", "0.5", "0.0694383260914268295000186748760"),
]  # fmt: skip


def close(found, expected, digits):
    with mp.workdps(digits + 20):
        return abs(mpf(found) / mpf(expected) - 1) < mpf(10) ** -digits


@pytest.mark.parametrize("digits", [None, 30])
@pytest.mark.parametrize(("rule", "mode", "eta", "t", "Q0", "R0", "Q", "Eg"), INFINITE)
def test_infinite_alpha(rule, mode, eta, t, Q0, R0, Q, Eg, digits):
    found = learning.solve(rule, math.inf, eta, times=[t, 0, t], mode=mode, Q0=Q0, R0=R0, digits=digits)
    places = 29 if digits else 12
    assert close(found.Q[0], Q, places) and close(found.Eg[2], Eg, places) and close(found.Q[1], Q0, places)
    assert ("enclosure" in found.basis) == bool(digits)


@pytest.mark.parametrize("digits", [None, 30])
@pytest.mark.parametrize(("mode", "alpha", "eta", "t", "Q0", "R0", "Et"), HEBB)
def test_hebb(mode, alpha, eta, t, Q0, R0, Et, digits):
    found = learning.exact_hebb(alpha, eta, times=[0, t], mode=mode, Q0=Q0, R0=R0, digits=digits)
    assert close(found.Et[1], Et, 29 if digits else 12)
    assert found.Et[0] == found.Eg[0]


@pytest.mark.parametrize(
    ("mode", "R0", "t"), [("online", "-0.9", "0.3"), ("batch", "-1", "0.1"), ("online", 1, 2)]
)
def test_hebb_training_error_is_the_integral_of_its_law(mode, R0, t):
    found = learning.exact_hebb("0.7", "1.3", times=[t], mode=mode, R0=R0, digits=20)
    with mp.workdps(18):
        integral = mp.quad(
            lambda y: 2 * mp.npdf(y) * found.cdf(0, y)[0], [0, 1, 3, 10], method="gauss-legendre"
        )
        slope = (found.cdf("0.500000001", -1)[0] - found.cdf("0.499999999", -1)[0]) / mpf("2e-9")
    assert close(found.Et[0], integral, 15) and close(found.P("0.5", -1)[0], slope, 14)


def test_more_digits_extend_fewer():
    for call, most in (
        (lambda digits: learning.exact_hebb(2, times=[3], digits=digits).Et[0], 400),
        (lambda digits: learning.solve("perceptron", math.inf, times=[1], digits=digits).R[0], 150),
    ):
        assert close(call(most), call(most - 50), most - 50)


@pytest.mark.parametrize("field", [complete.perceptron_field, complete.adatron_field])
def test_the_jacobian_that_bounds_the_error_is_that_of_the_rates(field):
    with precision(100):
        point = arb("0.3"), arb("-0.7")
        jacobian = field(BALLS, arb("1.7"), *point)[1]
        for j in range(2):
            rates = field(
                BALLS, arb("1.7"), *(arb_series([v, int(i == j)], prec=2) for i, v in enumerate(point))
            )
            assert all(abs(rates[0][i][1] - jacobian[i][j]) < 1e-25 for i in range(2))


def test_an_enclosure_contains_the_solution_even_from_a_bad_polynomial(monkeypatch):
    def field(u, v):  # u = cos t, v = sin t
        return (-v, u), ((0 * u, 0 * u - 1), (0 * u + 1, 0 * u))

    honest = taylor._taylor
    monkeypatch.setattr(taylor, "_taylor", lambda *given: [p.truncate(9) for p in honest(*given)])
    with precision(80):
        cap = ctx.cap
        [(u, v)] = taylor.enclose_flow(field, (arb(1), arb(0)), [Fraction(3)])
        assert u.contains(arb(3).cos()) and v.contains(arb(3).sin()) and 1e-15 < u.rad() < 1e-5
        assert ctx.cap == cap


@pytest.mark.parametrize("mode", learning.MODES)
@pytest.mark.parametrize("rule", ["perceptron", "adatron"])
def test_students_parallel_to_the_teacher(rule, mode):
    assert learning.solve(rule, math.inf, times=[5], mode=mode, Q0=2, R0=math.sqrt(2)).Eg[0] == 0
    opposed, nearly = (
        learning.solve(rule, math.inf, times=[0.5], mode=mode, R0=R0) for R0 in (-1, -1 + 1e-14)
    )
    assert pytest.approx(nearly.Q, rel=1e-6) == opposed.Q and opposed.Eg == pytest.approx(nearly.Eg, abs=1e-6)


def test_adatron_decays_as_one_over_t():
    assert learning.solve("adatron", math.inf, 1.5, times=[1e7]).Eg[0] == pytest.approx(4 / 3e7, rel=1e-5)


def test_gaussian_fields_at_infinite_alpha():
    found = learning.solve("adatron", math.inf, times=[1, 2])
    D = found.Q - found.R**2
    assert found.P(0.4, [1, 2]).shape == (2, 2)
    assert found.P(0.4, 2) == pytest.approx(
        np.exp(-((0.4 - 2 * found.R) ** 2) / (2 * D)) / np.sqrt(2 * np.pi * D)
    )
    assert close(
        learning.solve("adatron", math.inf, times=[1], digits=20).cdf(0.4, 2)[0], found.cdf(0.4, 2)[0], 12
    )


@pytest.mark.parametrize("digits", [None, 20])
@pytest.mark.parametrize("rule", learning.RULES)
def test_results_can_be_pickled(rule, digits):
    found = learning.solve(rule, math.inf, times=[1], digits=digits)
    assert pickle.loads(pickle.dumps(found)).P(0.2, 1)[0] == found.P(0.2, 1)[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rule": "hebbian"}, "unknown rule"),
        ({"rule": lambda x: x}, r"G\(x, y\)"),
        ({"rule": lambda x, y: None}, "real values"),
        ({"rule": lambda x, y: np.log(x)}, "gives G"),
        ({"alpha": 0}, "alpha must be positive"),
        ({"alpha": [1, 2]}, "one number"),
        ({"eta": math.nan}, "eta"),
        ({"R0": 1.1}, "cannot exceed Q0"),
        ({"times": [-1]}, "times"),
        ({"times": []}, "times"),
        ({"mode": "on-line"}, "mode"),
    ],
)
def test_bad_arguments_are_named(change, cause):
    arguments = {"rule": "hebb", "alpha": 1, "times": [1]} | change
    with pytest.raises(InputError, match=cause):
        learning.solve(**arguments)
    with pytest.raises(InputError, match=cause):
        learning.simulate(N=100, **arguments)


def test_digits_are_refused_where_they_cannot_be_certified():
    with pytest.raises(InputError, match="alpha = infinity"):
        learning.solve("perceptron", 2, times=[1], digits=20)


def test_closed_forms_load_neither_numba_nor_sympy():
    script = (
        "import sys; from stepcheck.models import learning as m; m.exact_hebb(1, times=[1]);"
        "m.solve('adatron', 'inf', times=[1]); assert not {'numba', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
