"""What one point shows of a claim, and how a failure is put to the reader."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto

from flint import acb, arb, ctx

from stepcheck.methods.points.numbers import NO_DEADLINE, Point, log2
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Value

DIGITS_PER_BIT = math.log10(2)
SHOWN_DIGITS = 8
MAX_SHOWN_DIGITS = 40
MAX_SHOWN_BITS = 40  # of an exact value's numerator and denominator together

Side = Value | Undefined


class Status(Enum):
    HOLDS = auto()
    FAILS = auto()
    DOUBTFUL = auto()  # it seems to fail, on evidence too weak to refute
    OPEN = auto()


@dataclass(frozen=True)
class Finding:
    status: Status
    basis: str = ""
    left: Side | None = None
    right: Side | None = None
    digits: float = 0.0  # of agreement; infinite if the relation was settled
    rigorous: bool = False  # the relation was shown to hold, exactly or by disjoint enclosures
    point: Point = field(default_factory=dict)
    unreal: bool = False  # a side of an inequality is not real
    excused: bool = False  # the fault lies with a test function, not with the claim

    @property
    def balls(self) -> tuple[acb, acb] | None:
        if isinstance(self.left, Value) and isinstance(self.right, Value):
            finite = self.left.ball.is_finite() and self.right.ball.is_finite()
            return (self.left.ball, self.right.ball) if finite else None
        return None

    @property
    def gap(self) -> float | None:
        """The difference of the sides, as a share of the larger."""
        return None if self.balls is None else 2.0 ** max(min(self._log_gap(), 1.0), -1000.0)

    def _difference(self) -> acb:
        assert isinstance(self.left, Value) and isinstance(self.right, Value)
        if self.left.exact is not None and self.right.exact is not None:
            return evaluate(self.left.exact - self.right.exact, {}, 64, NO_DEADLINE).ball
        return self.left.ball.mid() - self.right.ball.mid()

    def _log_gap(self) -> float:
        assert self.balls is not None
        difference = log2(abs(self._difference()))
        return (
            difference - max(log2(abs(ball)) for ball in self.balls) if difference > -math.inf else difference
        )

    @property
    def shared_digits(self) -> float:
        """How many leading digits two different values have in common."""
        shared = -self._log_gap() * DIGITS_PER_BIT if self.balls else 0.0
        return shared if 0 < shared < math.inf else 0.0

    @property
    def values(self) -> tuple[str, str] | None:
        """Both sides, with enough digits to tell them apart."""
        if self.left is None or self.right is None:
            return None
        if (shared := self.shared_digits) < MAX_SHOWN_DIGITS:
            digits = max(SHOWN_DIGITS, round(shared) + 3)
            return _shown(self.left, digits), _shown(self.right, digits)
        common = _shown(self.right, SHOWN_DIGITS)
        excess = _complex(self._difference(), 3)
        return (
            f"{common} + ({excess})" if "I" in excess else f"{common} + {excess}".replace("+ -", "- ")
        ), common


def _shown(side: Side, digits: int) -> str:
    if isinstance(side, Undefined):
        return {0: "undefined", 1: "oo", -1: "-oo"}[side.infinity]
    if not side.ball.is_finite():
        return "unknown"
    exact = side.exact
    if exact is not None and exact.is_Rational and (exact.p * exact.q).bit_length() <= MAX_SHOWN_BITS:
        return str(exact)
    return _complex(side.ball, digits)


def _complex(ball: acb, digits: int) -> str:
    real, imaginary = (None if part.contains(0) else _real(part, digits) for part in (ball.real, ball.imag))
    if imaginary is None:
        return real or "0"
    imaginary = {"1": "I", "-1": "-I"}.get(imaginary, f"{imaginary}*I")
    return f"{real} + {imaginary}".replace("+ -", "- ") if real else imaginary


def _real(ball: arb, digits: int) -> str:
    known = max(1, math.floor(min(ball.rel_accuracy_bits(), 1000) * DIGITS_PER_BIT))
    with ctx.workprec(4 * digits + 32):
        mantissa, mark, exponent = ball.mid().str(min(digits, known), radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent
