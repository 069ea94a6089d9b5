"""The inside of a worker: runs one task after another, and sends back each thing that it yields.

Each message is a `Word`, followed by its pickled content.
"""

import faulthandler
import gc
import importlib
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from enum import Enum
from multiprocessing import connection as connections
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import mpmath
from sympy.core.parameters import global_parameters

from stepcheck.budget import Clock
from stepcheck.engine.wire import pack, unpack
from stepcheck.errors import InputError
from stepcheck.imports import is_users

MEMORY_LIMIT = 4 * 2**30  # bytes that a worker may add to what it starts with; enforced on Linux
ORPHAN_SECONDS = 5  # past its time limit, a worker that nobody has stopped stops itself
# There is a worker on each core already, and on a large machine BLAS buffers would fill the memory cap.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Word(bytes, Enum):
    READY = b"r"  # with the worker's process id
    VALUE = b"v"
    DONE = b"d"  # with whether time cut anything short
    REFUSED = b"i"  # with an InputError
    FAULT = b"f"  # with the reason


class Surroundings(NamedTuple):
    """What the user's code may look at, besides its own globals."""

    folder: str
    environment: dict[str, str]


class Request(NamedTuple):
    call: bytes
    timeout: float
    path: list[str]
    surroundings: Surroundings | None  # None: the call holds no code but ours


def serve(connection: Connection, lifeline: Connection, modules: tuple[str, ...] = ()) -> NoReturn:
    try:
        _end_with_caller(lifeline)
        _isolate()
        for name in modules:
            importlib.import_module(name)
        connection.send_bytes(Word.READY + pack(os.getpid()))
        while True:
            _answer(connection, pickle.loads(connection.recv_bytes()))
    finally:
        os._exit(0)  # a forked worker must never return into its parent's code


def serve_handles(connection: int, lifeline: int, modules: tuple[str, ...]) -> NoReturn:
    """The entry point of a fresh interpreter."""
    kind = getattr(connections, "PipeConnection", Connection)
    serve(kind(connection), kind(lifeline, writable=False), modules)


def _answer(connection: Connection, request: Request) -> None:
    ending: tuple[Word, Any]
    try:
        sys.path[:], Clock.ran_out = request.path, False
        around = nullcontext() if request.surroundings is None else _as_in_caller(request.surroundings)
        with _last_resort(request.timeout + ORPHAN_SECONDS), around:
            task, args = unpack(request.call, sys.modules)
            for value in task(*args):
                connection.send_bytes(Word.VALUE + pack(value))
        ending = Word.DONE, Clock.ran_out
    except InputError as error:
        ending = Word.REFUSED, error
    except MemoryError:
        ending = Word.FAULT, f"out of memory (the limit is {MEMORY_LIMIT >> 30} GiB a worker)"
    except Exception as error:
        ending = Word.FAULT, f"the check failed with {type(error).__name__}: {str(error)[:300]}"
    connection.send_bytes(ending[0] + pack(ending[1]))


@contextmanager
def _as_in_caller(surroundings: Surroundings) -> Iterator[None]:
    """Forgets the user's modules as an earlier task, or the caller before a fork, had imported them."""
    for name, module in list(sys.modules.items()):
        if name != "__main__" and is_users(getattr(module, "__dict__", {})):
            del sys.modules[name]
    importlib.invalidate_caches()
    with suppress(OSError):
        os.chdir(surroundings.folder)
    if (environment := surroundings.environment | ONE_THREAD) != os.environ:
        os.environ.clear()
        os.environ.update(environment)
    # Bytecode is trusted if its source has the same length and the same second, as after a quick edit.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def _end_with_caller(lifeline: Connection) -> None:
    """On Linux the kernel does it, so that it works in the middle of a call into C."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        if lifeline.poll():
            os._exit(0)
        return

    def watch() -> None:
        with suppress(OSError):
            connections.wait([lifeline])
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _last_resort(seconds: float) -> Iterator[None]:
    """Elsewhere than on Linux, the thread that watches the caller cannot run while C code holds the GIL."""
    if sys.platform == "linux":
        yield
        return
    faulthandler.dump_traceback_later(seconds, exit=True, file=2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _isolate() -> None:
    """Leaves the terminal and Ctrl-C to the caller, and drops the caller's settings."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    for stream in (1, 2):
        os.dup2(sys.stdout.fileno(), stream)
    warnings.simplefilter("ignore")
    global_parameters.evaluate = global_parameters.distribute = True
    mpmath.mp.prec = 53
    gc.freeze()  # the libraries are here to stay
    gc.set_threshold(50_000)  # trees are made by the thousand, and hold few cycles
    os.environ.update(ONE_THREAD)
    if "numpy" in sys.modules:  # its BLAS has read the environment already
        from threadpoolctl import threadpool_limits

        threadpool_limits(1, user_api="blas")
    if sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (in_use + MEMORY_LIMIT, hard))
