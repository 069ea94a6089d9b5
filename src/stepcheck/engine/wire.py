"""Pickling between a caller and its workers."""

import functools
import io
import pickle
from typing import Any

import cloudpickle
from sympy import Basic, Function
from sympy.core.function import AppliedUndef

from stepcheck import trees
from stepcheck.notation import Computed, computed

CACHED_FUNCTION = type(functools.cache(len))


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, trees.EVALUATING) and isinstance(obj, Basic) and not obj.is_Matrix:
            # SymPy's own unpickling evaluates, and x/x would arrive as 1.
            return trees.build, (obj.func, obj.args)
        if isinstance(obj, type) and issubclass(obj, Computed) and obj is not Computed:
            return computed, (obj.compute,)
        if isinstance(obj, type) and issubclass(obj, AppliedUndef) and obj is not AppliedUndef:
            return functools.partial(Function, **obj._kwargs), (obj.name,)  # type: ignore[attr-defined]
        if isinstance(obj, CACHED_FUNCTION) and not obj.__module__.startswith("stepcheck."):
            # By name it could not be found, if it comes from a notebook or a derivation file.
            return functools.cache, (obj.__wrapped__,)
        return super().reducer_override(obj)


def pack(message: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(message)
    return buffer.getvalue()


unpack = pickle.loads
