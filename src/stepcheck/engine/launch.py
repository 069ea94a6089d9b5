"""Starts a worker process without re-running the caller's script, which may have no `__main__` guard."""

import gc
import os
import signal
import subprocess
import sys
import warnings
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import Any

from stepcheck.engine.serve import serve


@dataclass(eq=False)
class Worker:
    connection: Connection
    lifeline: Connection  # never written to: the worker ends when it closes
    end: Callable[[int | None], object]
    lacks_threads: bool = False  # forked from a process with native threads, which a fork does not copy
    pid: int | None = None  # as the worker tells it, once it is ready

    def __post_init__(self) -> None:
        _workers.add(self)

    def stop(self) -> None:
        self.end(self.pid)
        self.disown()

    def disown(self) -> None:
        self.connection.close()
        self.lifeline.close()


_workers: weakref.WeakSet[Worker] = weakref.WeakSet()


def launch(needs_threads: bool = False) -> Worker:
    """A fork has SymPy loaded already, but is safe only on Linux, and while no other thread holds a lock.

    A library whose threads were left behind by a fork, as OpenMP's are, hangs or aborts when it is used.
    """
    if sys.platform != "linux" or len(sys._current_frames()) > 1:
        return spawn()
    has_threads = len(os.listdir("/proc/self/task")) > 1
    return spawn() if has_threads and needs_threads else _fork(has_threads)


def _fork(has_threads: bool) -> Worker:
    (ours, theirs), (watched, lifeline) = Pipe(), Pipe(duplex=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about native threads, which we never call into
        child = os.fork()
    if not child:
        try:
            gc.freeze()  # the caller's objects are not ours to finalise
            _release_files(keep={theirs.fileno(), watched.fileno()})
            serve(theirs, watched)
        finally:
            os._exit(1)
    theirs.close()
    watched.close()

    def end(_: int | None) -> None:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)

    return Worker(ours, lifeline, end, has_threads)


def _release_files(keep: set[int]) -> None:
    """A pipe that we held open would never end for the caller. The numbers stay taken, for their owners."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - keep:
        os.dup2(nowhere, descriptor)


def spawn(modules: tuple[str, ...] = ()) -> Worker:
    """The worker inherits its ends of the pipes, so nothing listens at an address, and nothing is awaited."""
    (ours, theirs), (watched, lifeline) = Pipe(), Pipe(duplex=False)
    handles = theirs.fileno(), watched.fileno()
    program = (
        "import sys; sys.path[:] = sys.argv[1:]; "
        f"from stepcheck.engine.serve import serve_handles; serve_handles{(*handles, modules)}"
    )
    executable, environment = sys.executable, dict(os.environ)
    inherited: dict[str, Any] = {"pass_fds": handles}
    if sys.platform == "win32":
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        inherited = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(handles)})}
        inherited["creationflags"] = subprocess.CREATE_NO_WINDOW
        if sys.prefix != sys.base_prefix:  # a venv's python.exe is a launcher; multiprocessing skips it too
            executable, environment["__PYVENV_LAUNCHER__"] = sys._base_executable, sys.executable
    with theirs, watched:
        process = subprocess.Popen(
            [executable, "-c", program, *map(str, sys.path)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment,
            **inherited,
        )

    def end(pid: int | None) -> None:
        if pid and pid != process.pid and process.poll() is None:  # the executable was only a wrapper
            with suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        process.kill()
        process.wait()

    return Worker(ours, lifeline, end)


def _disown_all() -> None:
    """A fork of the caller must not keep the caller's workers alive."""
    for worker in _workers:
        worker.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
