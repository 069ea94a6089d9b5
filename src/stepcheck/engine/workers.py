"""Runs tasks in worker processes, which alone can stop a call that is stuck in C.

A task is a generator function. Its outcome is the last thing that it yielded, so a task that is stopped
still has something to show.
"""

import atexit
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from multiprocessing.connection import wait
from typing import Any, Generic, TypeVar

from stepcheck.cores import job_count
from stepcheck.engine.launch import Worker, launch, spawn
from stepcheck.engine.serve import Request, Surroundings, Word
from stepcheck.engine.wire import parcel, unpack
from stepcheck.errors import InputError

Key = TypeVar("Key", bound=Hashable)

START_SECONDS = 120  # for a new worker to be ready, which is not counted in a task's time
LOOK_SECONDS = 0.25  # the longest wait; one that lasts much longer shows that the job was suspended
SUSPENDED_SECONDS = 0.75

_idle: deque[Worker] = deque()  # its append and pop are atomic, so threads share it without a lock


class Ending(StrEnum):
    """How a task ended. The values are also codes of results."""

    FINISHED = "finished"
    HURRIED = "hurried"  # it finished, but time cut some of its work short
    OUT_OF_TIME = "out-of-time"
    DIED = "worker-died"
    FAILED = "check-failed"
    REFUSED = "refused"  # its input is at fault


@dataclass(frozen=True)
class Call:
    task: Callable[..., Iterable[Any]]
    args: tuple[Any, ...]
    timeout: float
    within: Callable[[], AbstractContextManager[Any]] | None = None  # makes the user's modules importable


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    fault: str | None = None  # why the task did not finish
    ending: Ending = Ending.FINISHED
    refusal: InputError | None = None

    @property
    def transient(self) -> bool:
        """Whether another run might end otherwise."""
        return self.ending not in (Ending.FINISHED, Ending.REFUSED)


@dataclass
class _Running:
    call: Call  # kept alive, since its result may refer to what it holds
    request: Request
    worker: Worker
    deadline: float = 0.0
    value: bytes | None = None  # only the last one is unpacked
    retried: bool = False
    suspended: bool = False


class Pool(Generic[Key]):
    """Calls under way, each in a worker of its own. A call whose worker dies is tried once more."""

    def __init__(self) -> None:
        self._running: dict[Key, _Running] = {}
        self._unsent: dict[Key, Outcome] = {}

    def __len__(self) -> int:
        return len(self._running) + len(self._unsent)

    def start(self, key: Key, call: Call) -> None:
        try:
            request = _request(call)
        except Exception as error:
            self._unsent[key] = Outcome(None, f"the step cannot be sent to a worker: {error}", Ending.FAILED)
            return
        self._running[key] = _send(_Running(call, request, _take(request)))

    def cancel(self, key: Key) -> None:
        """A worker that is still starting, or has just finished, is kept for another call."""
        if self._unsent.pop(key, None):
            return
        worker = (task := self._running.pop(key)).worker
        if not worker.pid:
            _idle.appendleft(worker)
        elif not _advance(task, _has_news(worker)):
            worker.stop()

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].worker.stop()

    def collect(self, wait_seconds: float = LOOK_SECONDS) -> dict[Key, Outcome]:
        """Waits for news, for `wait_seconds` at most, and returns the calls that have ended."""
        ended, self._unsent = self._unsent, {}
        if ended or not self._running:
            return ended
        ready = self._wait(wait_seconds)
        for key, task in list(self._running.items()):
            if not (outcome := _advance(task, task.worker.connection in ready)):
                continue
            del self._running[key]
            if outcome.transient and task.suspended:  # its worker's clock ran on meanwhile
                self._running[key] = _send(replace(task, worker=_take(task.request)))
            elif outcome.ending is Ending.DIED and not task.retried:
                self._running[key] = _send(replace(task, worker=spawn(), retried=True))
            else:
                ended[key] = outcome
        return ended

    def _wait(self, longest: float) -> list[Any]:
        tasks, start = self._running.values(), time.monotonic()
        longest = max(0.0, min(longest, *(task.deadline - start for task in tasks)))
        ready = wait([task.worker.connection for task in tasks], longest)
        if (lost := time.monotonic() - start) > longest + SUSPENDED_SECONDS:
            for task in tasks:
                task.deadline, task.suspended = task.deadline + lost, True
        return ready


def run(task: Callable[..., Iterable[Any]], *args: Any, timeout: float) -> Outcome:
    [(_, outcome)] = run_all([Call(task, args, timeout)], jobs=1)
    return outcome


def run_all(
    calls: Iterable[Call], jobs: int | None = None, keep_going: bool = False
) -> Generator[tuple[int, Outcome], None, None]:
    """Yields each call's index and outcome as it finishes.

    An InputError in a task is raised here, unless `keep_going`.
    """
    waiting, jobs = enumerate(calls), job_count(jobs)
    with closing(Pool[int]()) as pool:
        while True:
            while len(pool) < jobs and (numbered := next(waiting, None)):
                pool.start(*numbered)
            if not pool:
                return
            for index, outcome in pool.collect().items():
                if outcome.refusal and not keep_going:
                    raise outcome.refusal
                yield index, outcome


def keep_spare(*modules: str) -> None:
    """Has a worker import `modules` and wait, so that the next call does not, even if all others are busy."""
    if not _idle:
        _idle.append(spawn(modules))


def _request(call: Call) -> Request:
    content, foreign = parcel((call.task, call.args))
    if foreign and call.within:
        with call.within():
            return _request(replace(call, within=None))
    surroundings = Surroundings(os.getcwd(), dict(os.environ)) if foreign else None
    return Request(content, call.timeout, list(sys.path), surroundings)


def _take(request: Request) -> Worker:
    foreign = request.surroundings is not None
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return launch(needs_threads=foreign)
        # An idle worker has nothing to say, unless it has died.
        if not (foreign and worker.lacks_threads) and not (worker.pid and _has_news(worker)):
            return worker
        worker.stop()


def _has_news(worker: Worker) -> bool:
    return bool(wait([worker.connection], 0))


def _send(task: _Running) -> _Running:
    """A new worker gets its request once it is ready, so that nobody waits on a full pipe."""
    if task.worker.pid:
        with suppress(OSError):  # its death shows when we next listen
            task.worker.connection.send_bytes(pickle.dumps(task.request))
    task.deadline = time.monotonic() + (task.request.timeout if task.worker.pid else START_SECONDS)
    task.value, task.suspended = None, False
    return task


def _advance(task: _Running, has_news: bool) -> Outcome | None:
    """Takes in what the worker has sent, and returns the task's outcome once there is one."""
    worker, overdue = task.worker, time.monotonic() >= task.deadline
    grace = time.monotonic() + 0.1
    while has_news:
        try:
            message = worker.connection.recv_bytes()
        except (EOFError, OSError):
            reason = "died twice on this step" if worker.pid else f"could not start with {sys.executable}"
            return _abandon(task, Ending.DIED, f"the worker process {reason}")
        word, content = Word(message[:1]), message[1:]
        if word is Word.READY:
            worker.pid = unpack(content)
            _send(task)
            return None
        if word is not Word.VALUE:
            outcome = _ended(task, word, unpack(content))
            _idle.append(worker)
            return outcome
        task.value = content
        has_news = time.monotonic() < grace and _has_news(worker)
    if overdue and not worker.pid:
        return _abandon(task, Ending.FAILED, f"no worker process started within {START_SECONDS} s")
    if overdue:
        reason = f"out of time after {task.request.timeout:g} s; raise the timeout"
        return _abandon(task, Ending.OUT_OF_TIME, reason)
    return None


def _ended(task: _Running, word: Word, content: Any) -> Outcome:
    if word is Word.REFUSED:
        return Outcome(None, str(content), Ending.REFUSED, content)
    value = task.value and unpack(task.value)
    if word is Word.FAULT:
        return Outcome(value, content, Ending.FAILED)
    return Outcome(value, None, Ending.HURRIED if content else Ending.FINISHED)


def _abandon(task: _Running, ending: Ending, fault: str) -> Outcome:
    task.worker.stop()
    return Outcome(task.value and unpack(task.value), fault, ending)


@atexit.register
def stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # they are the parent's workers
