"""Where the points of a sweep run. Each way yields (index of the point, outcome) as points finish."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.parallel import worker_count
from stepcheck.sweeps.jobs import Point

CONNECT_SECONDS = 10

Work = Callable[[Point, int], Any]
Outcomes = Generator[tuple[int, Any], None, None]


def on_this_machine(work: Work, points: Sequence[Point], workers: int | None) -> Outcomes:
    """A process for each core, since the solvers hold the GIL. Spare cores go to the points' own threads."""
    cores = worker_count(workers)
    processes = min(cores, len(points))
    if processes <= 1:
        yield from enumerate(work(point, cores) for point in points)
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        futures = {
            pool.submit(work, point, -(-cores // processes)): index for index, point in enumerate(points)
        }
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenProcessPool:
        raise ConvergenceError(
            "a worker process died, perhaps for lack of memory; try fewer --workers"
        ) from None
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()  # or an interrupted sweep would wait for the points under way
        pool.shutdown()


def _prepare_worker() -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def on_cluster(work: Work, points: Sequence[Point], address: str) -> Outcomes:
    try:
        import distributed
    except ImportError:
        raise InputError('a cluster needs Dask: install "stepcheck[dask]"') from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        submitted = client.map(work, list(points), [1] * len(points), pure=False)
        places = {future.key: index for index, future in enumerate(submitted)}
        try:
            for future in distributed.as_completed(submitted, loop=client.loop):
                yield places[future.key], future.result()
        except (distributed.KilledWorker, ImportError, distributed.client.CancelledError) as error:
            raise ConvergenceError(
                f"the cluster failed; its workers need this version of stepcheck: {error}"
            ) from None
