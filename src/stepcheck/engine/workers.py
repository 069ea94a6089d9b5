"""Runs tasks in worker processes, which alone can stop a call that is stuck in C.

A task is a generator function. Its outcome is the last thing that it yielded, so a task that is stopped
still has something to show.
"""

import atexit
import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import wait
from numbers import Real
from typing import Any

from stepcheck.cores import cores
from stepcheck.engine.launch import Worker, launch
from stepcheck.engine.wire import pack, unpack
from stepcheck.errors import InputError

LONGEST_TIMEOUT = 7 * 86_400.0

_idle: deque[Worker] = deque()  # its append and pop are atomic, so threads share it without a lock


@dataclass(frozen=True)
class Call:
    task: Callable[..., Iterable[Any]]
    args: tuple[Any, ...]
    timeout: float


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    fault: str | None = None  # why the task did not finish


@dataclass
class _Running:
    index: int
    worker: Worker
    timeout: float
    deadline: float
    value: Any = None


def run(task: Callable[..., Iterable[Any]], *args: Any, timeout: float) -> Outcome:
    [(_, outcome)] = run_all([Call(task, args, timeout)], jobs=1)
    return outcome


def run_all(calls: Iterable[Call], jobs: int | None = None) -> Iterator[tuple[int, Outcome]]:
    """Yields each call's index and outcome as it finishes. An InputError in a task is raised here."""
    waiting, jobs = enumerate(calls), jobs or cores()
    running: dict[Any, _Running] = {}
    try:
        while True:
            while len(running) < jobs and (numbered := next(waiting, None)):
                if isinstance(started := _start(*numbered), Outcome):
                    yield numbered[0], started
                else:
                    running[started.worker.connection] = started
            if not running:
                return
            first_deadline = min(task.deadline for task in running.values())
            ready = wait(list(running), max(0.0, first_deadline - time.monotonic()))
            for connection, task in list(running.items()):
                if ending := _advance(task, connection in ready):
                    del running[connection]
                    if isinstance(ending, InputError):
                        raise ending
                    yield task.index, ending
    finally:
        for task in running.values():
            task.worker.stop()


def seconds(timeout: object) -> float:
    """A time limit as given by a user."""
    if not isinstance(timeout, Real) or math.isnan(timeout) or timeout <= 0:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return min(float(timeout), LONGEST_TIMEOUT)


def _start(index: int, call: Call) -> _Running | Outcome:
    try:
        request = pack((sys.path, call.timeout, pack((call.task, call.args))))
    except Exception as error:
        return Outcome(fault=f"the step cannot be sent to a worker: {error}")
    worker = _take_worker()
    task = _Running(index, worker, call.timeout, time.monotonic() + call.timeout)
    try:
        worker.connection.send_bytes(request)
    except OSError:
        return _abandon(task, "the worker process died")
    return task


def _take_worker() -> Worker:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return launch()
        if not wait([worker.connection], 0):  # an idle worker has nothing to say, unless it has died
            return worker
        worker.stop()


def _advance(task: _Running, has_news: bool) -> Outcome | InputError | None:
    """Takes in what the worker has sent, and returns the task's ending once there is one."""
    overdue = time.monotonic() >= task.deadline
    while has_news:
        try:
            kind, content = unpack(task.worker.connection.recv_bytes())
        except (EOFError, OSError):
            return _abandon(task, "the worker process died, perhaps for lack of memory")
        if kind != "value":
            _idle.append(task.worker)
            return content if kind == "refused" else Outcome(task.value, content)
        task.value = content
        has_news = overdue and time.monotonic() < task.deadline + 0.1 and task.worker.connection.poll()
    return _abandon(task, f"out of time after {task.timeout:g} s; raise the timeout") if overdue else None


def _abandon(task: _Running, fault: str) -> Outcome:
    task.worker.stop()
    return Outcome(task.value, fault)


@atexit.register
def stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # they are the parent's workers
