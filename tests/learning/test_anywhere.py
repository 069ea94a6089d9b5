"""The models on a locked-down machine, in threads, and at the edges of their ranges."""

import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models import committee, learning
from stepcheck.models.learning import taylor
from stepcheck.models.learning.theory import refine
from stepcheck.models.learning.theory.online import OnlineScheme

NO_CACHE = """
from numba.core import caching

def refuse(self):
    raise PermissionError

caching._CacheLocator.ensure_cache_path = refuse

import stepcheck.models.learning.simulation.kernels, stepcheck.models.committee.kernel
from stepcheck.models.learning.theory import kernels
print(kernels._growth(0.0))
"""


def test_kernels_compile_where_no_cache_can_be_written():
    assert subprocess.check_output([sys.executable, "-c", NO_CACHE], text=True) == "0.5\n"


@pytest.mark.parametrize("case", [{"alpha": 1, "closure": "gaussian"}, {"alpha": math.inf}])
def test_threads_do_not_disturb_each_other(case):
    def Eg(eta):
        return learning.solve("perceptron", eta=eta, times=[1], **case).Eg[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Eg, [0.5, 1, 1.5, 2])) == list(map(Eg, [0.5, 1, 1.5, 2]))


@pytest.mark.parametrize("mode", learning.MODES)
@pytest.mark.parametrize("t", [1e-100, 1e-9, 1e-4, 0.5, 3])
def test_doubles_keep_their_digits_at_early_times(mode, t):
    rough, sharp = (
        learning.solve("perceptron", math.inf, times=[t], mode=mode, digits=d) for d in (None, 20)
    )
    assert rough.R[0] == pytest.approx(float(sharp.R[0]), rel=1e-12, abs=0)


def test_the_largest_overlaps_do_not_overflow():
    assert committee.discrepancy(0.1, [1.7e308] * 3) == pytest.approx(
        float(committee.discrepancy("0.1", ["1.7e308"] * 3, digits=20)), rel=1e-14
    )


@pytest.mark.parametrize("closure", learning.CLOSURES)
def test_an_absurd_learning_rate_is_explained(closure):
    with pytest.raises(InputError, match="the theory takes eta"):
        learning.solve("adatron", 1, 1e200, times=[10], closure=closure)


def test_a_time_out_of_reach_is_refused_early(monkeypatch):
    steps, step = [], OnlineScheme.step
    monkeypatch.setattr(OnlineScheme, "step", lambda self, dt: steps.append(step(self, dt)))
    with pytest.raises(InputError, match="steps away"):
        learning.solve("perceptron", 1, times=[1e9])
    assert len(steps) < refine.MAX_STEPS / 10


def test_digits_out_of_reach_are_refused_early(monkeypatch):
    assert taylor._too_slow([Fraction(1)] * 101, Fraction(10**9))
    assert not taylor._too_slow([Fraction(n + 1) for n in range(101)], Fraction(10**9))
    monkeypatch.setattr(taylor, "_march", None)
    with pytest.raises(ConvergenceError, match="too late"):
        learning.solve("perceptron", math.inf, times=[10**9], digits=20)


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_a_limit_on_memory_counts():
    line = (
        'ulimit -v 3000000; exec "$0" -m stepcheck simulate learning --rule hebb --N 100000 --alpha 4 --t 1'
    )
    done = subprocess.run(["sh", "-c", line, sys.executable], capture_output=True, text=True)
    assert done.returncode == 2 and "GB of memory" in done.stderr
