"""Keeps the modules of one derivation apart from those of another, and from their own earlier versions."""

import functools
import importlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Any

Modules = dict[str, ModuleType]

LIBRARIES = ("stepcheck", "sympy", "mpmath", "numpy", "scipy", "numba")  # even if run from a checkout
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
BUNDLED_DERIVATIONS = os.path.join(os.path.dirname(__file__), "derivations", "")


def is_users(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a script, a notebook, or a Python module that is not installed."""
    return _is_users(str(namespace.get("__name__")), str(namespace.get("__file__")))


@functools.cache
def _is_users(name: str, file: str) -> bool:
    if name == "__main__" or file.startswith(BUNDLED_DERIVATIONS):
        return True
    installed = not {"site-packages", "dist-packages"}.isdisjoint(file.split(os.sep))
    library = installed or file.startswith(STANDARD_LIBRARY) or _top(name) in LIBRARIES
    return file.endswith(".py") and not library


def own_file(module: ModuleType | None) -> Path | None:
    """The module's file, if it is the user's own and no library's."""
    namespace = getattr(module, "__dict__", {})
    return Path(namespace["__file__"]) if namespace.get("__file__") and is_users(namespace) else None


@contextmanager
def own_modules(folder: Path, modules: Modules | None = None) -> Iterator[Modules]:
    """Inside, the files of `folder` can be imported as in a script of that folder, and are read afresh.

    Afterwards nobody else finds them. They are in the dictionary that is yielded, and passing that as
    `modules` takes them up again.
    """
    modules = {} if modules is None else modules
    names = {entry.name.removesuffix(".py") for entry in folder.iterdir()} - {"__main__"}
    shadowed = {name for name in names if _is_own(name)} | {_top(name) for name in modules}
    hidden = _withdrawn(shadowed)
    before, path, bytecode = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    sys.modules.update(modules)
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # it is dated in whole seconds, and would outlive a quick edit
    importlib.invalidate_caches()
    try:
        yield modules
    finally:
        new = set(sys.modules) - before
        # Compiled modules cannot be loaded twice.
        compiled = {_top(name) for name in new if _is_compiled(sys.modules[name])}
        ours = {name for name in new if "." not in name and (_is_own(name) or name in modules)}
        modules.update(_withdrawn(ours - compiled))
        sys.modules.update(hidden)
        sys.path[:], sys.dont_write_bytecode = path, bytecode


def _top(name: str) -> str:
    return name.partition(".")[0]


def _is_own(name: str) -> bool:
    module = sys.modules.get(name)
    folders = getattr(module, "__dict__", {}).get("__path__", ())  # a namespace package has no file
    return bool(own_file(module)) or any(_is_users(name, os.path.join(f, "__init__.py")) for f in folders)


def _is_compiled(module: ModuleType) -> bool:
    return str(getattr(module, "__dict__", {}).get("__file__")).endswith(tuple(EXTENSION_SUFFIXES))


def _withdrawn(tops: set[str]) -> Modules:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if tops and _top(name) in tops}
