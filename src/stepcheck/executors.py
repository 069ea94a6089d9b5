"""Where independent tasks run: on this machine's cores, or on a Dask cluster.

Both ways yield (task, result) as tasks finish. They draw on `tasks` only as room frees up and keep no result,
so memory is flat however many there are. Closing the generator abandons the tasks under way.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TypeVar

from stepcheck.errors import ConvergenceError, InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
REVIEW_SECONDS = 2  # between two looks at a cluster's size
_TASKS_PER_WORKER = 4
_LEAST_CLUSTER_QUEUE = 256  # an adaptive cluster grows with its queue
_MOST_PROCESSES_ON_WINDOWS = 61  # a limit of ProcessPoolExecutor


def on_this_machine(
    work: Callable[[Task], Result], tasks: Iterable[Task], processes: int
) -> Generator[tuple[Task, Result], None, None]:
    """With more than one process, `work`, the tasks and the results must be picklable."""
    if sys.platform == "win32":
        processes = min(processes, _MOST_PROCESSES_ON_WINDOWS)
    if processes <= 1:
        yield from ((task, work(task)) for task in tasks)
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        yield from _stream(pool, work, tasks, lambda: _TASKS_PER_WORKER * processes)
    except BrokenProcessPool:
        raise ConvergenceError("a worker process died, perhaps for lack of memory; use fewer cores") from None
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()  # or an interrupted run would wait for the tasks under way
        pool.shutdown()


def _prepare_worker() -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def on_cluster(
    work: Callable[[Task], Result], tasks: Iterable[Task], address: str, notify: Callable[[str], None]
) -> Generator[tuple[Task, Result], None, None]:
    """A cluster with no workers is waited for, since they may be in a batch queue, and `notify` is told."""
    try:
        import distributed
    except ImportError:
        raise InputError('a cluster needs Dask: install "stepcheck[dask]"') from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    threads: int | None = None

    def room() -> int:
        nonlocal threads
        before, threads = threads, sum(client.nthreads().values())
        if not threads and before != 0:
            notify(f"The Dask scheduler at {address} has no workers. Waiting for one; Ctrl-C stops.")
        return max(_TASKS_PER_WORKER * threads, _LEAST_CLUSTER_QUEUE)

    with client:
        try:
            yield from _stream(client.get_executor(pure=False), work, tasks, room)
        except (distributed.KilledWorker, ImportError) as error:
            raise ConvergenceError(
                f"the cluster failed; its workers need this version of stepcheck: {error}"
            ) from None
        except (CancelledError, distributed.comm.CommClosedError):
            logging.getLogger("distributed.client").disabled = True  # or closing it logs a traceback
            raise ConvergenceError(f"the Dask scheduler at {address} dropped the work") from None


def _stream(
    executor: Executor, work: Callable[[Task], Result], tasks: Iterable[Task], room: Callable[[], int]
) -> Generator[tuple[Task, Result], None, None]:
    """`room` gives the number of tasks that may be in flight, and is asked again now and then."""
    waiting, limit, reviewed = iter(tasks), room(), time.monotonic()
    running: dict[Future[Result], Task] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    while True:
        if time.monotonic() - reviewed >= REVIEW_SECONDS:
            limit, reviewed = room(), time.monotonic()
        for task in islice(waiting, max(limit - len(running), 0)):
            running[future := executor.submit(work, task)] = task
            future.add_done_callback(finished.put)
        if not running:
            return
        try:
            future = finished.get(timeout=REVIEW_SECONDS)
        except Empty:
            continue
        yield running.pop(future), future.result()
