"""Keeps the modules of one derivation apart from those of another, and from their own earlier versions."""

import functools
import importlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

Modules = dict[str, ModuleType]


@functools.cache
def _libraries() -> tuple[Path, ...]:
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return (*(Path(folder).resolve() for folder in installed), Path(__file__).resolve().parent)


def own_file(module: ModuleType | None) -> Path | None:
    """The module's file, if it is the user's own and no library's."""
    name = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(name, str):
        return None
    file = Path(name).resolve()
    return None if any(map(file.is_relative_to, _libraries())) else file


@contextmanager
def own_modules(folder: Path, modules: Modules | None = None) -> Iterator[Modules]:
    """Inside, the files of `folder` can be imported as in a script of that folder, and are read afresh.

    Afterwards nobody else finds them. They are in the dictionary that is yielded, and passing that as
    `modules` takes them up again.
    """
    modules = {} if modules is None else modules
    names = {entry.name.removesuffix(".py") for entry in folder.iterdir()} - {"stepcheck", "__main__"}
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
    return bool(own_file(module)) or any(
        not any(map(Path(folder).resolve().is_relative_to, _libraries())) for folder in folders
    )


def _is_compiled(module: ModuleType) -> bool:
    return str(getattr(module, "__dict__", {}).get("__file__")).endswith(tuple(EXTENSION_SUFFIXES))


def _withdrawn(tops: set[str]) -> Modules:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if tops and _top(name) in tops}
