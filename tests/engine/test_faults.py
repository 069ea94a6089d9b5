"""Workers that die, are suspended, lose their parent, or start in unusual places."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from sympy.abc import x

from stepcheck import check, computed
from stepcheck.engine.workers import Ending, run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and /proc")

THREAD = "import threading, time; threading.Thread(target=time.sleep, args=(999,), daemon=True).start()\n"
PROOF = "import stepcheck; from sympy.abc import x; print(stepcheck.check(x * (x + 1), x**2 + x).verdict)\n"


def output(program, *options, **settings):
    command = [sys.executable, *options, "-c", program]
    return subprocess.check_output(command, text=True, timeout=300, **settings).split()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(("deaths", "verdict"), [(1, "confirmed"), (2, "undecided")])
def test_a_dead_worker_is_retried_once(tmp_path, deaths, verdict):
    @computed
    def fragile(n):
        if (count := len(list(tmp_path.iterdir()))) < deaths:
            (tmp_path / str(count)).touch()
            os._exit(1)
        return n

    result = check(fragile(1), 1, timeout=60)
    assert result.holds == (verdict == "confirmed")
    assert (result.transient, result.code) == ((True, Ending.DIED) if deaths == 2 else (False, None))


def test_work_that_the_clock_cut_short_is_transient():
    def hurried(seconds):
        from stepcheck.budget import Budget

        yield Budget.of(seconds).expired

    assert [run(hurried, seconds, timeout=60).transient for seconds in (0, 60)] == [True, False]


def test_where_is_worked_out_under_the_time_limit():
    with suppress(ValueError):  # to refuse such a number is right too
        assert check(x, x, where="x < floor(exp(10^8))", timeout=0.5).transient


@linux_only
def test_a_suspended_job_has_not_run_out_of_time(tmp_path):
    program = (
        "import pathlib, time\nfrom stepcheck.budget import Budget\n"
        "from stepcheck.engine.workers import run\n"
        "def task():\n"
        "    budget = Budget.of(1.5)\n"
        "    pathlib.Path('started').touch()\n"
        "    while not pathlib.Path('resumed').exists(): time.sleep(0.01)\n"
        "    yield budget.expired\n"
        "outcome = run(task, timeout=2); print(outcome.value, outcome.ending)"
    )
    settings = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", program], **settings) as job:
        until((tmp_path / "started").exists)
        until(lambda: psutil.Process(job.pid).status() == psutil.STATUS_SLEEPING)
        os.killpg(job.pid, signal.SIGSTOP)
        time.sleep(2.2)
        (tmp_path / "resumed").touch()
        os.killpg(job.pid, signal.SIGCONT)
        assert job.stdout.read().split() == ["False", "finished"]


@linux_only
@pytest.mark.parametrize("prelude", ["", THREAD], ids=["forked", "spawned"])
def test_a_worker_stuck_in_c_ends_with_its_parent(tmp_path, prelude):
    program = prelude + (
        "import math, pathlib\nfrom stepcheck.engine.workers import run\n"
        "def task(): pathlib.Path('started').touch(); yield math.factorial(10**9)\n"
        "run(task, timeout=600)"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) as parent:
        until((tmp_path / "started").exists)
        [worker] = psutil.Process(parent.pid).children()
        parent.kill()
    try:
        until(lambda: has_ended(worker))
    finally:
        with suppress(psutil.NoSuchProcess):
            worker.kill()


@linux_only
def test_the_interpreter_may_be_a_launcher_and_the_temporary_folder_long(tmp_path):
    """As in a venv on Windows, where python.exe starts the real one and holds its pipes until it ends."""
    (launcher := tmp_path / "python").write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o700)
    (long := tmp_path / ("long" * 40)).mkdir()
    program = f"{THREAD}import sys; sys.executable = {str(launcher)!r}\n{PROOF}" + (
        "import os, math, psutil\nfrom stepcheck.engine.workers import run\n"
        "def stuck(): yield os.getpid(); yield math.factorial(10**9)\n"
        "print(run(stuck, timeout=1).value)"
    )
    verdict, worker = output(program, env=os.environ | {"TMPDIR": str(long)})
    assert verdict == "proved"
    until(lambda: not psutil.pid_exists(int(worker)) or has_ended(psutil.Process(int(worker))))


def test_a_watchdog_such_as_pytests_does_not_stall_the_worker():
    assert output(f"import faulthandler; faulthandler.dump_traceback_later(999)\n{PROOF}") == ["proved"]


@linux_only
def test_a_forked_worker_has_one_blas_thread_and_user_code_keeps_its_native_threads():
    program = (
        "import numpy, sys, threadpoolctl\nfrom stepcheck.engine.workers import run, stop_idle\n"
        "threadpoolctl.threadpool_limits(2)\n"
        "print(run(threadpoolctl.threadpool_info, timeout=60).value['num_threads'])\n"
        "import faulthandler; faulthandler.dump_traceback_later(999)\n"
        "stop_idle(); run(range, 1, timeout=60)\n"
        "def own(): yield 'numpy' in sys.modules\n"
        "print(run(own, timeout=60).value)"
    )
    assert output(program, env=os.environ | {"OPENBLAS_NUM_THREADS": "2"}) == ["1", "False"]
