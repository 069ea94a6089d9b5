"""The inside of a worker: runs one task after another, and sends back each thing that it yields."""

import faulthandler
import os
import signal
import sys
import warnings
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import NoReturn

import mpmath
from sympy.core.parameters import global_parameters

from stepcheck.engine.wire import pack, unpack
from stepcheck.errors import InputError

MEMORY_LIMIT = 4 * 2**30  # bytes that a worker may add to what it starts with; enforced on Linux
ORPHAN_SECONDS = 5  # past its time limit, a worker that nobody has stopped stops itself


def serve(connection: Connection) -> NoReturn:
    try:
        _isolate()
        while True:
            _answer(connection, connection.recv_bytes())
    finally:
        os._exit(0)  # a forked worker must never return into its parent's code


def _answer(connection: Connection, request: bytes) -> None:
    try:
        sys.path[:], timeout, payload = unpack(request)
        faulthandler.dump_traceback_later(timeout + ORPHAN_SECONDS, exit=True, file=2)
        task, args = unpack(payload)
        for value in task(*args):
            connection.send_bytes(pack(("value", value)))
        ending: tuple[str, object] = ("done", None)
    except InputError as error:
        ending = ("refused", error)
    except MemoryError:
        ending = ("fault", f"out of memory (the limit is {MEMORY_LIMIT >> 30} GiB a worker)")
    except Exception as error:
        ending = ("fault", f"the check failed with {type(error).__name__}: {str(error)[:300]}")
    faulthandler.cancel_dump_traceback_later()
    connection.send_bytes(pack(ending))


def _isolate() -> None:
    """Leaves the terminal and Ctrl-C to the caller, and drops the caller's settings."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    for stream in (1, 2):
        os.dup2(sys.stdout.fileno(), stream)
    warnings.simplefilter("ignore")
    global_parameters.evaluate = global_parameters.distribute = True
    mpmath.mp.prec = 53
    # There is a worker on each core already, and on a large machine BLAS buffers would fill the memory cap.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    if sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (in_use + MEMORY_LIMIT, hard))


def listen() -> None:
    """The entry point of a fresh interpreter: reads an address and a key, and says when it is listening."""
    address, key = unpack(sys.stdin.buffer.read())
    with Listener(address, authkey=key) as listener:
        print("listening", flush=True)
        connection = listener.accept()
    serve(connection)
