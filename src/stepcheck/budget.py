"""Time for a method to wind up by itself. The hard limit is the worker's, in `engine.workers`."""

import math
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TypeVar

from stepcheck.errors import InputError

T = TypeVar("T")

CLAIM_TIMEOUT = 10.0  # for one claim, or one step of a document
LONGEST_TIMEOUT = 7 * 86_400.0


def seconds(timeout: object) -> float:
    """A time limit as given by a user."""
    if not isinstance(timeout, Real) or math.isnan(timeout) or timeout <= 0:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return min(float(timeout), LONGEST_TIMEOUT)


class OutOfTime(BaseException):
    """Not an Exception, because SymPy swallows those."""


class Clock:
    """Notes whether time has cut any work short, since what such work found may differ from run to run."""

    ran_out = False


@dataclass(frozen=True)
class Budget:
    """A deadline. Methods bound their effort by counts, so that a verdict does not depend on the load."""

    deadline: float

    @classmethod
    def of(cls, seconds: float) -> "Budget":
        return cls(time.monotonic() + seconds)

    @property
    def remaining(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def expired(self) -> bool:
        if expired := time.monotonic() >= self.deadline:
            Clock.ran_out = True
        return expired

    def share(self, fraction: float) -> "Budget":
        return Budget.of(fraction * self.remaining)

    def attempt(self, cpu_seconds: float, work: Callable[[], T]) -> T | None:
        """`work()`, or None once it has used `cpu_seconds`: a net under library calls that may never end.

        Attempts nest. Only Python code on the main thread of a POSIX process can be stopped this way.
        """
        seconds = min(cpu_seconds, self.remaining)
        if self.expired or seconds <= 0:
            return None
        if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
            return work()
        outer = signal.getitimer(signal.ITIMER_PROF)[0]
        if 0 < outer <= seconds:
            return work()
        start = time.process_time()
        handler = signal.signal(signal.SIGPROF, _interrupt)
        try:
            try:
                # It repeats, in case a bare `except` swallows the first interruption.
                signal.setitimer(signal.ITIMER_PROF, seconds, 0.05)
                return work()
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (OutOfTime, SystemError) as error:
            if not _is_interruption(error):
                raise
            Clock.ran_out = True
            return None
        finally:
            signal.signal(signal.SIGPROF, handler)
            if outer:
                signal.setitimer(signal.ITIMER_PROF, max(outer - (time.process_time() - start), 1e-3), 0.05)


def _is_interruption(error: BaseException | None) -> bool:
    """One that lands in a callback of python-flint comes out as the cause of a SystemError."""
    return isinstance(error, OutOfTime) or (
        isinstance(error, SystemError) and _is_interruption(error.__cause__)
    )


def _interrupt(*_: object) -> None:
    raise OutOfTime
