import math
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from sympy import Add, Function, Integer, Integral, Max, Mul, Piecewise, Pow, Symbol, sin, srepr

import stepcheck
from stepcheck.budget import Budget
from stepcheck.engine.wire import pack, unpack
from stepcheck.engine.workers import Call, run, run_all
from stepcheck.errors import InputError

x = Symbol("x")


def tasks():
    """Made here, so that they travel by value like a notebook's functions."""

    def stuck():
        yield "so far"
        yield math.factorial(10**9)

    def dies():
        os._exit(3)
        yield

    def greedy():
        yield len(bytearray(2**36))

    def own_number():
        yield os.getpid()

    return stuck, dies, greedy, own_number


stuck, dies, greedy, own_number = tasks()


def test_a_task_stuck_in_c_is_stopped_and_keeps_what_it_had():
    outcome = run(stuck, timeout=1)
    assert outcome.value == "so far"
    assert "out of time" in outcome.fault


def test_a_dead_or_stuck_worker_costs_one_task():
    calls = [Call(task, (), 1 if task is stuck else 60) for task in (dies, own_number, stuck, own_number)]
    faults = {index: outcome.fault for index, outcome in run_all(calls, jobs=2)}
    assert "died" in faults[0]
    assert "out of time" in faults[2]
    assert faults[1] is faults[3] is None


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set on Linux")
def test_memory_is_capped():
    assert "out of memory" in run(greedy, timeout=60).fault


def test_workers_are_reused():
    assert run(own_number, timeout=60).value == run(own_number, timeout=60).value != os.getpid()


def test_bad_input_is_raised_and_other_errors_are_faults():
    def raising(error):
        raise error
        yield

    with pytest.raises(InputError, match="no good"):
        run(raising, InputError("no good"), timeout=60)
    assert "KeyError" in run(raising, KeyError(1), timeout=60).fault
    assert "cannot be sent" in run(raising, threading.Lock(), timeout=60).fault


def test_check_works_from_threads():
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda n: stepcheck.check((x + 1) ** 2, x**2 + n * x + 1), [2, 3, 2, 1]))
    assert [result.verdict for result in results] == ["proved", "refuted", "proved", "refuted"]


@pytest.mark.parametrize(
    "prelude", ["", "threading.Thread(target=time.sleep, args=(99,), daemon=True).start()"]
)
def test_a_script_needs_no_main_guard(tmp_path, prelude):
    script = tmp_path / "script.py"
    script.write_text(
        f"import stepcheck, threading, time\nfrom sympy.abc import x\n{prelude}\n"
        "print('once')\nprint(stepcheck.check(x * (x + 1), x**2 + x).verdict)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["once", "proved"], "")


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_check_works_inside_a_daemonic_pool(tmp_path):
    program = (
        "import multiprocessing, stepcheck\nfrom sympy.abc import x\n"
        "def verdict(n): return str(stepcheck.check(x + x, n * x).verdict)\n"
        "print(verdict(2), *multiprocessing.get_context('fork').Pool(1).map(verdict, [2, 3]), verdict(1))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["proved", "proved", "refuted", "refuted"]


@pytest.mark.parametrize(
    "tree",
    [
        Mul(x, Pow(x, -1, evaluate=False), evaluate=False),
        Add(x, -x, evaluate=False),
        sin(Integer(0), evaluate=False),
        Max(1, 2, evaluate=False),
        Integral(Piecewise((x, x > 0), (0, True)), (x, -1, 1)),
        Function("f", real=True)(x).diff(x),
    ],
    ids=str,
)
def test_trees_travel_unevaluated(tree):
    assert srepr(unpack(pack(tree)), order="none") == srepr(tree, order="none")
    assert unpack(pack(tree)) == tree


def test_a_cached_recursive_function_travels():
    @cache
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert unpack(pack(fibonacci))(80) == 23416728348467685


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_attempts_stop_endless_work_and_nest():
    def attempts():
        def endless():
            while True:
                pass

        budget = Budget.of(60)
        yield budget.attempt(0.05, endless), budget.attempt(5, lambda: (budget.attempt(0.05, endless), 1))

    assert run(attempts, timeout=60).value == (None, (None, 1))
