"""Runs derivation files, and gathers the steps that they record.

A long derivation is a package: `__init__.py` makes the Derivation, and its other modules, taken in the order
of their names, add to it.
"""

import hashlib
import importlib
import importlib.util
import linecache
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import cloudpickle

from stepcheck.derivation.derivation import Derivation
from stepcheck.derivation.find import PAPERS, is_package
from stepcheck.derivation.location import Location
from stepcheck.errors import InputError
from stepcheck.step import Plot, Step


def load(source: str | Path) -> Derivation:
    """The derivation in a file or a package, or the bundled paper "neirotti-franco" or "coolen-saad"."""
    path = PAPERS[source] if isinstance(source, str) and source in PAPERS else Path(source)
    first, *others = _derivations(path)
    if others:
        raise InputError(f"{source} holds {1 + len(others)} derivations; import the one you want")
    return first


def load_contents(path: Path) -> tuple[list[Step], list[Plot]]:
    """The steps and plots of a file or a package. For one module of a package, those that it adds."""
    recorders = [derivation._recorder for derivation in _derivations(path)]
    module = path.resolve() if path.is_file() and is_package(path.parent) else None

    def wanted(entries: list[tuple[Location, Any]]) -> list[Any]:
        return [entry for place, entry in entries if module in (None, Path(place.module_file))]

    return [s for r in recorders for s in wanted(r.entries)], [p for r in recorders for p in wanted(r.plots)]


def forget_loaded() -> None:
    """Makes the next load read packages afresh."""
    for name in [name for name in sys.modules if name.startswith("stepcheck_derivation_")]:
        del sys.modules[name]


def _derivations(path: Path) -> list[Derivation]:
    if not path.exists():
        raise InputError(f"{path}: no such file")
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    linecache.checkcache()
    with _running(path, folder):
        if is_package(folder):
            namespace = _import_package(folder, sorted(folder.glob("*.py")) if path.is_dir() else [path])
        else:
            if str(folder) not in sys.path:
                sys.path.append(str(folder))  # as for a script, its neighbours can be imported
            namespace = runpy.run_path(str(path.resolve()), run_name="stepcheck_derivation")
    found = {id(value): value for value in namespace.values() if isinstance(value, Derivation)}
    if not found:
        raise InputError(f'{path} holds no derivation; start one with paper = Derivation("title")')
    return list(found.values())


def _import_package(folder: Path, files: list[Path]) -> dict[str, Any]:
    # A name of its own, since two derivations may live in folders of the same name.
    name = f"stepcheck_derivation_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
    try:
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
            assert spec and spec.loader
            sys.modules[name] = package = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(package)
            cloudpickle.register_pickle_by_value(package)  # workers could not import it by that name
        for file in files:
            if not file.stem.startswith("__"):
                importlib.import_module(f"{name}.{file.stem}")
    except BaseException:
        forget_loaded()  # or a second attempt would find half of the steps recorded
        raise
    return vars(sys.modules[name])


@contextmanager
def _running(path: Path, folder: Path) -> Iterator[None]:
    """Keeps the file's prints out of the report, and tells its errors by their line in the user's code."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except SyntaxError as error:
        place = f"{error.filename}:{error.lineno}" if error.filename else path
        raise InputError(f"{place}: SyntaxError: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == folder]
        place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{place}{kind}{error}") from error
