"""Numba, set up the same way for every kernel."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Any], Any]:
    """`njit` without the GIL. The machine code is cached on disk where there is a folder to write to."""

    def decorate(function: Any) -> Any:
        try:
            return njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:  # Numba found no such folder
            return njit(nogil=True, **options)(function)

    return decorate
