"""Pickling between a caller and its workers.

Libraries travel by name. The user's own functions, classes and modules travel by value, so a worker runs them
as they are in the caller now, and not as it once imported them.
"""

import dis
import functools
import importlib
import importlib.util
import io
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import cloudpickle
from sympy import Basic, Function
from sympy.core.function import AppliedUndef

from stepcheck import trees
from stepcheck.imports import is_users
from stepcheck.notation import Computed, computed

CACHED_FUNCTION = type(functools.cache(len))
IMPORT_MACHINERY = ("__builtins__", "__loader__", "__spec__")

_registering = threading.Lock()
_sent: WeakValueDictionary[int, type[Computed]] = WeakValueDictionary()


class Parcel(NamedTuple):
    content: bytes
    foreign: bool  # it holds code that is not stepcheck's, which may do anything


class _Call:
    """Unpickles as `function(*args)`."""

    def __init__(self, function: Any, *args: Any) -> None:
        self.reduced = function, args

    def __reduce__(self) -> tuple[Any, ...]:
        return self.reduced


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.foreign = False
        self.copies: dict[int, tuple[dict[str, Any], _Call]] = {}  # of modules, by the id of their globals
        self.imported: dict[str, ModuleType] = {}  # by statements inside the user's functions

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Basic):
            if isinstance(obj, trees.EVALUATING) and not obj.is_Matrix:
                # SymPy's own unpickling evaluates, and x/x would arrive as 1.
                return trees.build, (obj.func, obj.args)
            return NotImplemented
        if isinstance(obj, type):
            return self._reduce_class(obj)
        if isinstance(obj, FunctionType) and is_users(obj.__globals__):
            return self._reduce_function(obj)
        if isinstance(obj, ModuleType) and is_users(vars(obj)):
            names = {name: value for name, value in vars(obj).items() if name not in IMPORT_MACHINERY}
            return _itself, (self._copy(vars(obj)),), names
        if isinstance(obj, CACHED_FUNCTION) and not obj.__module__.startswith("stepcheck."):
            # By name it could not be found, if it comes from a notebook or a derivation file.
            return functools.cache, (obj.__wrapped__,)
        return super().reducer_override(obj)

    def _reduce_class(self, cls: type) -> Any:
        if issubclass(cls, Computed) and cls is not Computed:
            if hasattr(cls, "sent_as"):  # on its way back, in a result
                return _sent_function, (cls.sent_as,)
            self.foreign, _sent[id(cls)] = True, cls
            return _received_function, (cls.compute, id(cls))
        if issubclass(cls, AppliedUndef) and cls is not AppliedUndef:
            return functools.partial(Function, **cls._kwargs), (cls.name,)  # type: ignore[attr-defined]
        with _by_value(cls.__module__):
            return super().reducer_override(cls)

    def _reduce_function(self, function: FunctionType) -> Any:
        """A function's globals stay those of its module, so that each sees what the other assigns."""
        with _by_value(function.__module__):
            reduced = super().reducer_override(function)
        if reduced is NotImplemented:  # a library gave it out under a name of its own
            return reduced
        for name in _imports(function.__code__, function.__globals__.get("__package__")):
            if (module := sys.modules.get(name)) and is_users(vars(module)):
                self.imported[name] = module
        make, args, *rest = reduced
        namespace = _Call(vars, self._copy(function.__globals__))
        return make, tuple(namespace if type(arg) is dict else arg for arg in args), *rest

    def _copy(self, namespace: dict[str, Any]) -> _Call:
        self.foreign = True
        place = {key: namespace[key] for key in ("__name__", "__package__", "__file__") if key in namespace}
        return self.copies.setdefault(id(namespace), (namespace, _Call(_module, place)))[1]


class _PicklerOfWhatTravels(_Pickler):
    """A global that cannot be pickled, such as a lock, is taken from a fresh import of its module."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.stranded: dict[int, str] = {}

    def persistent_id(self, obj: Any) -> str | None:
        return self.stranded.get(id(obj))

    def _copy(self, namespace: dict[str, Any]) -> _Call:
        if id(namespace) not in self.copies and namespace.get("__spec__"):
            for name, value in namespace.items():
                if name not in IMPORT_MACHINERY and not callable(value):
                    try:
                        cloudpickle.dumps(value)
                    except Exception:
                        self.stranded[id(value)] = f"{namespace['__name__']}:{name}"
        return super()._copy(namespace)


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, pid: str) -> Any:
        module, _, name = pid.partition(":")
        return getattr(importlib.import_module(module), name)


@contextmanager
def _by_value(name: str) -> Iterator[None]:
    """cloudpickle's list of modules to send by value is the whole process's, so it is left as it was."""
    module = sys.modules.get(name)
    if module is None or not is_users(vars(module)):
        yield
        return
    with _registering:
        if name in cloudpickle.list_registry_pickle_by_value():
            yield
            return
        cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            cloudpickle.unregister_pickle_by_value(module)


def _imports(code: CodeType, package: str | None) -> Iterator[str]:
    """The modules that the code's own import statements name, with the packages that hold them."""
    constants: list[Any] = []
    for instruction in dis.get_instructions(code) if dis.opmap["IMPORT_NAME"] in code.co_code[::2] else ():
        if instruction.opname == "IMPORT_NAME":
            with suppress(ImportError):
                level = constants[-2]
                parts = importlib.util.resolve_name("." * level + instruction.argval, package).split(".")
                yield from (".".join(parts[:length]) for length in range(1, len(parts) + 1))
        elif instruction.opname != "EXTENDED_ARG":
            constants.append(instruction.argval)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _imports(inner, package)


def _received_function(function: Any, sent_as: int) -> type[Computed]:
    copy: Any = computed(function)
    copy.sent_as = sent_as
    return copy


def _sent_function(sent_as: int) -> type[Computed]:
    return _sent[sent_as]


def _module(place: dict[str, Any]) -> ModuleType:
    module = ModuleType(place["__name__"])
    vars(module).update(place)
    return module


def _itself(module: ModuleType) -> ModuleType:
    return module


def parcel(message: object) -> Parcel:
    try:
        return _parcel(message, _Pickler)
    except (TypeError, pickle.PicklingError):
        return _parcel(message, _PicklerOfWhatTravels)


def _parcel(message: object, kind: type[_Pickler]) -> Parcel:
    pickler = kind(buffer := io.BytesIO())
    pickler.dump(message)
    sent: dict[str, ModuleType] = {}
    while modules := {name: module for name, module in pickler.imported.items() if name not in sent}:
        pickler.dump(modules)
        sent |= modules
    return Parcel(buffer.getvalue(), pickler.foreign)


def pack(message: object) -> bytes:
    return parcel(message).content


def unpack(content: bytes, modules: dict[str, ModuleType] | None = None) -> Any:
    """The message. The user's modules that its functions will import are put into `modules`."""
    unpickler = _Unpickler(buffer := io.BytesIO(content))
    message = unpickler.load()
    while modules is not None and buffer.tell() < len(content):
        modules.update(unpickler.load())
    return message
