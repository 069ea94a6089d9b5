"""Seeded work on all cores, with results that do not depend on how many there are.

The work is cut into tasks by the problem alone, each task draws from its own stream, and results come back
in order. Threads suffice, because the tasks spend their time in kernels that release the GIL.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from stepcheck.cores import cores
from stepcheck.models.arguments import whole

Task = TypeVar("Task")
Result = TypeVar("Result")


def worker_count(workers: int | None = None) -> int:
    """`workers`, or else the number of cores that this process may use."""
    if workers is not None:
        return whole(workers, "workers", 1)
    return cores()


def memory_limit() -> int:
    """The bytes that this process may use: the machine's, or less under `ulimit` or in a container."""
    import psutil

    limits = [psutil.virtual_memory().total]
    if sys.platform != "win32":
        import resource

        limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    with suppress(OSError, ValueError):  # no container, or "max"
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limit for limit in limits if limit > 0)


def stream(seed: int, *key: int) -> np.random.Generator:
    """The generator of the task named `key`. Different keys give independent streams."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(whole(seed, "seed"), spawn_key=key)))


def ordered_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """`map` on threads. Only a few tasks are queued, so memory stays flat and Ctrl-C acts promptly."""
    threads = worker_count(workers)
    if isinstance(tasks, Sized):
        threads = min(threads, len(tasks))
    if threads <= 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    queued: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            queued.append(pool.submit(work, task))
            if len(queued) > 4 * threads:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def seeded_map(
    work: Callable[[int, np.random.Generator], Result], count: int, seed: int, workers: int | None = None
) -> Iterator[Result]:
    """`work(index, generator)` for each index below `count`, in order."""
    return ordered_map(lambda index: work(index, stream(seed, index)), range(count), workers)
