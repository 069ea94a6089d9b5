"""What a benchmark is: a job done by stepcheck, beside the same job done the plain way."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

CPU = "BENCHMARK_CPU"  # an environment variable, set to count CPU time


@dataclass(frozen=True)
class Case:
    """`ours` and `baseline` each run in a fresh process, in an empty folder, after their `warm_up` if any.

    A job that returns a float has scaled its own time: to equal standard error, say, or up from a shortened
    run. Any other job is timed by the clock.
    """

    feature: str
    interface: str  # "library", "command" or "pytest"
    size: str
    ours: Callable[[], object]
    baseline: Callable[[], object] | None = None
    warm_up: Callable[[], object] | None = None
    baseline_warm_up: Callable[[], object] | None = None


def clock() -> float:
    """CPU time includes that of the child processes that have ended."""
    return time.process_time() + sum(os.times()[2:4]) if os.environ.get(CPU) else time.perf_counter()


def python(*arguments: str, statuses: tuple[int, ...] = (0,)) -> None:
    """Runs a fresh interpreter, and fails unless it ends with one of `statuses`."""
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode not in statuses:
        raise RuntimeError(f"{arguments} ended with {done.returncode}:\n{done.stdout}{done.stderr}")


def command(*arguments: str, statuses: tuple[int, ...] = (0,)) -> None:
    """Runs the stepcheck command."""
    python("-m", "stepcheck", *arguments, statuses=statuses)
