"""What the learning models return."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from numpy.typing import NDArray

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.rules import Array

MEASURES = ("Q", "R", "Eg", "Et")


class TheoryEnded(ConvergenceError):
    """Every time that was asked for lies past the end of the theory."""

    def __init__(self, ends_at: float) -> None:
        super().__init__(ends_at)
        self.ends_at = ends_at

    def __str__(self) -> str:
        return f"the theory ends near t = {self.ends_at:.3g}: after that, (44) has no solution with q <= 1"


class TheoryEndedWarning(RuntimeWarning):
    """Some of the times lie past the end of the theory, and their values are NaN."""


class FieldLaw(Protocol):
    """The law of the student's field x at a given teacher's field y, indexed [time, ...]."""

    def density(self, x: Any, y: Any) -> NDArray[Any]: ...

    def cdf(self, x: Any, y: Any) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Errors:
    """Estimated absolute errors of the numerics, by time. The theory's own error is not among them."""

    Q: Array
    R: Array
    Eg: Array
    Et: Array
    q: Array


@dataclass(frozen=True)
class Curves:
    """Learning curves for N -> infinity, indexed [time]."""

    times: NDArray[Any]
    Q: NDArray[Any]
    R: NDArray[Any]
    Eg: NDArray[Any]
    Et: NDArray[Any]
    q: NDArray[Any] | None  # None for exact on-line Hebb, which involves no replicas
    basis: str  # how the numbers were obtained
    law: FieldLaw = field(repr=False)
    error: Errors | None = None  # None where no grid is involved
    exact: tuple[str, ...] = MEASURES  # those that real learning has too; the rest only approximate it
    ends_at: float | None = None  # if the theory ends before the last time; later values are NaN

    def P(self, x: Any, y: Any) -> NDArray[Any]:
        """The density P[x|y], indexed [time, ...]; x and y broadcast. An atom shows only in `cdf`."""
        return self.law.density(x, y)

    def cdf(self, x: Any, y: Any) -> NDArray[Any]:
        """The integral of P[.|y] up to x."""
        return self.law.cdf(x, y)


@dataclass(frozen=True)
class Runs:
    """Simulated learning curves, indexed [run, time]."""

    times: Array
    Q: Array
    R: Array
    Eg: Array
    Et: Array
    x: Array | None = field(default=None, repr=False)  # [run, time, example]
    y: Array | None = field(default=None, repr=False)  # [run, example]
