import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models import committee
from stepcheck.models.arguments import exact, reals, whole
from stepcheck.models.arithmetic import evaluate
from stepcheck.models.parallel import ordered_map, seeded_map


@pytest.mark.parametrize(
    "typed", [0.1, "0.1", " 1e-1 ", "1/10", Fraction(1, 10), np.float64(0.1), np.float32(0.1)], ids=repr
)
def test_a_number_is_read_as_typed(typed):
    assert exact(typed, "x") == Fraction(1, 10)
    assert reals(typed, "x", 20) == Fraction(1, 10)


def test_an_mpmath_argument_keeps_all_its_bits():
    with mpmath.workprec(200):
        assert exact(-1 - mpmath.ldexp(1, -150), "x") == -1 - Fraction(1, 2**150)


@pytest.mark.parametrize("digits", [None, 20])
@pytest.mark.parametrize(
    "bad", ["x", "", None, math.nan, 1j, "1/0", "1e999999999", [0, [1]], [0, math.nan], math.inf]
)
def test_what_is_no_real_number_is_refused_by_name(bad, digits):
    with pytest.raises(InputError, match="eta"):
        reals(bad, "eta", digits)


def test_whole_numbers():
    assert whole(1e6, "n") == whole("1e6", "n") == whole(np.int32(10**6), "n") == 10**6
    for bad in (1.5, -1, math.inf):
        with pytest.raises(InputError):
            whole(bad, "n")


def test_precision_rises_until_cancellation_is_overcome():
    value = evaluate(lambda f, x: f.exp(x) - 1 - x, reals("1e-200", "x", 30), digits=30)
    assert str(value) == "5.0e-401"


def test_a_zero_that_cannot_be_certified_is_an_error():
    with pytest.raises(ConvergenceError):
        evaluate(lambda f, x: f.sin(f.pi * x), reals(1, "x", 5), digits=5)


@pytest.mark.parametrize(("digits", "count"), [(None, 3), (None, 10_000), (20, 3)])
def test_arguments_broadcast_and_tuples_come_apart(digits, count):
    x, y = np.arange(count), np.array([[1], [2]])
    total, product = evaluate(
        lambda f, x, y: (x + y, x * y), reals(x, "x", digits), reals(y, "y", digits), digits=digits
    )
    assert (total == x + y).all()
    assert (product == x * y).all()


def test_results_are_mpmath_numbers_that_keep_their_digits():
    third, a = committee.J(0.5, digits=40), committee.a(10, 418, digits=30)
    assert isinstance(third, mpmath.mpf)
    assert isinstance(a, mpmath.mpc)
    assert str(pickle.loads(pickle.dumps(third))) == "0." + "3" * 40
    assert str(pickle.loads(pickle.dumps(a)).imag) == "-6.11002858149064187390400619514e-23"
    assert complex(a.conjugate()) == pytest.approx(-complex(a), rel=1e-15, abs=0)


def test_threads_get_their_own_precision_and_leave_the_global_ones_alone():
    before = flint.ctx.prec, mpmath.mp.prec
    wanted = [5, 300, 40, 1000] * 10
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda digits: committee.J("0.5", digits), wanted))
    assert [str(value) for value in values] == ["0." + "3" * digits for digits in wanted]
    assert (flint.ctx.prec, mpmath.mp.prec) == before


def test_seeded_tasks_differ_from_each_other_but_not_with_the_number_of_workers():
    one, many = (list(seeded_map(lambda _, rng: rng.random(), 50, 7, workers)) for workers in (1, 5))
    assert one == many
    assert len(set(one)) == 50


def test_a_failing_task_stops_the_rest():
    started = []

    def work(index):
        started.append(index)
        return 1 / index

    with pytest.raises(ZeroDivisionError):
        list(ordered_map(work, range(1000), workers=2))
    assert len(started) < 20


def test_closed_forms_load_no_heavy_library():
    script = (
        "import sys; from stepcheck.models import committee as c;"
        "c.a(1, 2); c.J(0.1, 30); c.discrepancy(0.1, (1, 1));"
        "sys.exit(' '.join({'sympy', 'numba', 'scipy', 'matplotlib'} & set(sys.modules)) or None)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
