"""Hands a rule to the compiled loop: by its code, compiled, or as a call back into Python."""

import ctypes
import math
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numba
import numpy as np

from stepcheck.models.learning.rules import Function, Rule, on_arrays, on_numbers, probe_fields
from stepcheck.models.learning.simulation import kernels

_WORTH_COMPILING = 200_000  # steps: Python takes as long over them as the compiler takes
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double, ctypes.c_double)


@dataclass(frozen=True)
class Callback:
    code: int
    interpreted: bool = False
    function: Any = None  # keeps the code alive
    raised: list[BaseException] = field(default_factory=list)


def callback(rule: Rule, steps: float) -> Callback:
    if isinstance(rule, str):
        return Callback({"perceptron": kernels.PERCEPTRON, "adatron": kernels.ADATRON}[rule])
    if steps > _WORTH_COMPILING and (compiled := _compiled(rule)):
        return Callback(compiled.address, function=compiled)
    return _interpreted(rule)


def _compiled(rule: Function) -> Any:
    """The rule in machine code, or None if Numba cannot compile it or changes its values."""
    x, y = probe_fields()
    expected = on_arrays(rule)(x, y)
    for form in (getattr(rule, "py_func", rule), _unwrapping(rule)):
        # Numba refuses Python that it does not know in many ways.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            compiled = numba.cfunc("float64(float64, float64)", error_model="numpy")(form)
            values = [compiled.ctypes(*point) for point in zip(x, y, strict=True)]
            return compiled if np.allclose(values, expected, rtol=1e-12, atol=0) else None
    return None


def _unwrapping(rule: Function) -> Function:
    """For rules whose value on numbers is an array without axes, as that of `np.where` is."""
    inner = numba.njit(rule, error_model="numpy") if isinstance(rule, FunctionType) else rule
    return lambda x, y: np.asarray(inner(x, y)).item()


def _interpreted(rule: Function) -> Callback:
    raised: list[BaseException] = []
    on_arrays(rule)(*probe_fields())  # refuses what is no rule
    function = on_numbers(rule)

    def call(x: float, y: float) -> float:
        try:
            return float(function(np.float64(x), np.float64(y)))
        except BaseException as error:  # it cannot pass through C, so it is raised again afterwards
            raised.append(error)
            return math.nan

    pointer = _SIGNATURE(call)
    return Callback(ctypes.cast(pointer, ctypes.c_void_p).value or 0, True, pointer, raised)
