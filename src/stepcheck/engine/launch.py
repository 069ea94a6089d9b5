"""Starts a worker process without re-running the caller's script, which may have no `__main__` guard."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Client, Connection, Pipe
from pathlib import Path

from stepcheck.engine.serve import serve
from stepcheck.engine.wire import pack


@dataclass(frozen=True)
class Worker:
    connection: Connection
    kill: Callable[[], object]

    def stop(self) -> None:
        self.kill()
        self.connection.close()


def launch() -> Worker:
    """A fork has SymPy loaded already, but is safe only on Linux, and while no other thread holds a lock."""
    return _fork() if sys.platform == "linux" and len(sys._current_frames()) == 1 else _spawn()


def _fork() -> Worker:
    ours, theirs = Pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about native threads, which we never call into
        pid = os.fork()
    if not pid:
        try:
            gc.freeze()  # the caller's objects are not ours to finalise
            _release_files(keep=theirs.fileno())
            serve(theirs)
        finally:
            os._exit(1)
    theirs.close()

    def kill() -> None:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    return Worker(ours, kill)


def _release_files(keep: int) -> None:
    """A pipe that we held open would never end for the caller. The numbers stay taken, for their owners."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor != keep:
            os.dup2(nowhere, descriptor)


def _spawn() -> Worker:
    program = f"import sys; sys.path[:] = {sys.path!a}; from stepcheck.engine.serve import listen; listen()"
    key = os.urandom(32)
    with tempfile.TemporaryDirectory(prefix="stepcheck-") as folder:
        name = Path(folder).name
        address = rf"\\.\pipe\{name}" if sys.platform == "win32" else str(Path(folder, "socket"))
        pipe = subprocess.PIPE
        process = subprocess.Popen([sys.executable, "-c", program], stdin=pipe, stdout=pipe)
        assert process.stdin and process.stdout

        def kill() -> None:
            process.kill()
            process.wait()

        try:
            with process.stdin, process.stdout:
                process.stdin.write(pack((address, key)))
                process.stdin.close()
                process.stdout.readline()
                connection = Client(address, authkey=key)
                process.stdout.read()  # ends once the worker has stopped listening in the folder
            return Worker(connection, kill)
        except BaseException:
            kill()
            raise
