"""Learning rules: the function G(x, y) of the student's and the teacher's field in eq. (4)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError

Array = NDArray[np.float64]

NAMED: dict[str, Callable[[Array, Array], Array]] = {
    "hebb": lambda x, y: np.sign(y),
    "perceptron": lambda x, y: np.sign(y) * (x * y < 0),
    "adatron": lambda x, y: -x * (x * y < 0),
}
_PROBES = np.array([[0.3, -1.2, 2.1, -0.4, 0.8], [0.7, 0.5, -0.2, -1.9, 1.1]])


@dataclass(frozen=True)
class Rule:
    name: str | None  # None for a user's function
    given: Callable[[Any, Any], Any]
    on_arrays: Callable[[Any, Any], Any]

    def G(self, x: Any, y: Any) -> Array:
        """G over arrays that broadcast, however the function was written."""
        x, y = np.broadcast_arrays(x, y)
        values = np.broadcast_to(np.asarray(self.on_arrays(x, y), dtype=float), x.shape)
        if self.name is None and not (finite := np.isfinite(values)).all():
            raise InputError(f"the rule is not finite at x = {x[~finite][0]:.6g}, y = {y[~finite][0]:.6g}")
        return values


def checked_rule(rule: Any) -> Rule:
    if isinstance(rule, str) and rule.lower() in NAMED:
        return Rule(rule.lower(), NAMED[rule.lower()], NAMED[rule.lower()])
    if not callable(rule):
        raise InputError(f"unknown rule {rule!r}: choose from {', '.join(NAMED)}, or pass a function G(x, y)")
    one_by_one = np.vectorize(rule, otypes=[float])
    expected, found = _probe(one_by_one), _probe(rule)
    if isinstance(found, Exception):
        if isinstance(expected, Exception):
            raise InputError(f"the rule must be a function G(x, y) of two numbers, but it raised {found!r}") from found
        return Rule(None, rule, one_by_one)
    if isinstance(expected, Exception):  # it works on arrays only
        return Rule(None, lambda x, y: np.ravel(rule(np.array([x]), np.array([y])))[0], rule)
    return Rule(None, rule, rule if np.allclose(found, expected, equal_nan=True) else one_by_one)


def _probe(function: Callable[[Any, Any], Any]) -> Array | Exception:
    try:
        return np.broadcast_to(np.asarray(function(*_PROBES.copy()), dtype=float), _PROBES[0].shape)
    except Exception as error:
        return error
