"""A number that carries its error, and says how far that error can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from flint import acb
from sympy import Expr


class Trust(IntEnum):
    """A value is trusted as far as its weakest part."""

    ONE_METHOD = 0  # the radius is one method's estimate: enough to agree, never to refute
    STATED = 1  # the radius is the bound that a `computed` function gave
    TWO_METHODS = 2  # two independent methods agree within the radius
    ENCLOSED = 3  # the ball is rigorous


@dataclass(frozen=True, slots=True)
class Value:
    ball: acb  # may be wide or not finite, which calls for more precision
    trust: Trust = Trust.ENCLOSED
    exact: Expr | None = None  # a rational or Gaussian rational, if the value was found exactly


class Undefined(Exception):
    """The expression is shown to have no finite value: a pole, 0/0, divergence, a limit that does not exist.

    `infinity` is +1 or -1 for a sum, integral or limit that is shown to tend to that infinity.
    """

    def __init__(self, reason: str, infinity: int = 0) -> None:
        super().__init__(reason)
        self.infinity = infinity


def joint_divergence(faults: Sequence[Undefined], rest_converges: bool = True) -> Undefined:
    """Of a whole whose parts diverge. It tends to an infinity only if they all tend to the same."""
    signs = {fault.infinity for fault in faults}
    kind = Oscillates if isinstance(faults[0], Oscillates) else Undefined
    return kind(str(faults[0]), signs.pop() if len(signs) == 1 and rest_converges else 0)


class Oscillates(Undefined):
    """A limit or an integral is shown to have no value at all, not even an infinite one."""


class Unsupported(Exception):
    """A construct that cannot be evaluated at any point. The message names it."""


class Unresolved(Exception):
    """No value was reached at this point and precision. That says nothing about the claim."""
