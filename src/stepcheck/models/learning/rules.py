"""The learning rules G(x, y) of (4), with x the student's field and y the teacher's."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError

Array = NDArray[np.float64]
Function = Callable[[Any, Any], Any]
Rule = str | Function

RULES: dict[str, Function] = {
    "hebb": lambda x, y: np.sign(y),
    "perceptron": lambda x, y: np.sign(y) * (x * np.sign(y) < 0),
    "adatron": lambda x, y: -x * (x * np.sign(y) < 0),
}
_WRONG_KIND = (TypeError, ValueError, IndexError, AttributeError)  # raised on an array, or on a number


def check_rule(rule: Rule) -> None:
    if not callable(rule) and not (isinstance(rule, str) and rule in RULES):
        raise InputError(f"unknown rule {rule!r}: use {', '.join(RULES)} or a function G(x, y)")


def on_arrays(rule: Rule) -> Callable[[Array, Array], Array]:
    """G on arrays, whether it was written for arrays or for single numbers. Its values are finite."""
    function = RULES[rule] if isinstance(rule, str) else _vectorised(rule)

    def G(x: Array, y: Array) -> Array:
        with np.errstate(all="ignore"):
            values = np.broadcast_to(np.asarray(function(x.ravel(), y.ravel()), dtype=float), x.size)
        if not (finite := np.isfinite(values)).all():
            at = np.argmin(finite)
            raise InputError(f"the rule gives G({x.flat[at]:.6g}, {y.flat[at]:.6g}) = {values[at]}")
        return values.reshape(x.shape)

    return G


def on_numbers(rule: Function) -> Function:
    """G on single NumPy doubles, whichever it was written for."""
    try:
        float(rule(np.float64(0.5), np.float64(0.5)))
    except _WRONG_KIND:
        return lambda x, y: rule(np.array([x]), np.array([y]))[0]
    return rule


def probe_fields() -> tuple[Array, Array]:
    """Fields of every sign and several sizes, on which two forms of one rule can be compared."""
    x, y = np.meshgrid([-3.1, -0.83, -0.07, 0.04, 0.61, 2.3], [-1.9, -0.37, 0.11, 1.3])
    return x.ravel(), y.ravel()


def _vectorised(rule: Function) -> Function:
    x, y = probe_fields()
    with np.errstate(all="ignore"):
        single = on_numbers(rule)
        one_by_one = np.vectorize(lambda x, y: float(single(np.float64(x), np.float64(y))), otypes=[float])
        try:
            expected = one_by_one(x, y)
        except _WRONG_KIND as error:
            raise InputError(f"the rule must be a function G(x, y) with real values: {error}") from error
        try:
            agrees = np.allclose(rule(x.copy(), y.copy()), expected, rtol=1e-12, atol=0)
        except _WRONG_KIND:
            agrees = False
    return rule if agrees else one_by_one
