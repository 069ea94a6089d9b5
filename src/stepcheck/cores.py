"""How much of the machine is ours."""

import os
import sys
from numbers import Integral

from stepcheck.errors import InputError

MOST_JOBS_ON_WINDOWS = 60  # it can wait on only 63 pipes at once


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def job_count(jobs: object) -> int:
    """The number of steps at once, as given by a user. None is one for each core."""
    if jobs is not None and (not isinstance(jobs, Integral) or int(jobs) < 1):
        raise InputError(f"jobs must be a positive whole number, not {jobs!r}")
    count = cores() if jobs is None else int(jobs)
    return min(count, MOST_JOBS_ON_WINDOWS) if sys.platform == "win32" else count
