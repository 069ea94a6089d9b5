"""On-line learning: one example a step, and N steps to a unit of time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.rules import Array
from stepcheck.models.learning.simulation import kernels
from stepcheck.models.learning.simulation.callback import Callback
from stepcheck.models.learning.simulation.examples import Examples

_VISITS = 8  # per example, between two refreshes of the fields
_FRESH = 1024  # inputs drawn at once at alpha = infinity


@dataclass(frozen=True)
class Online:
    rule: Callback | None  # None for Hebb, where the order of the steps does not matter
    rate: float  # eta/N
    generator: np.random.Generator

    def restricted(
        self, examples: Examples, J: Array, y: Array, steps: list[int]
    ) -> Iterator[tuple[Array, Array]]:
        """J and the fields x after each number of steps.

        Both are held in doubles. Only their change since the last refresh is in single precision, so
        rounding stays small against the updates, however small those become.
        """
        x, p = examples.fields(J), len(examples)
        longest = min(max(_VISITS * p, 2**12), 2**18) if self.rule else 2**62
        for count in _stretches(steps, longest):
            if count is None:
                yield J, x
                continue
            if self.rule:
                change = self._learn(self.rule, examples, x, y, self.generator.integers(p, size=count))
            else:
                visits = self.generator.multinomial(count, np.full(p, 1 / p))
                change = examples.combination(self.rate * visits * np.sign(y))
            J, x = J + change, x + examples.fields(change, np.float32)

    def unrestricted(self, J: Array, B: Array, steps: list[int]) -> Iterator[Array]:
        """J after each number of steps, with a new input at every step."""
        for count in _stretches(steps, _FRESH):
            if count is None:
                yield J
                continue
            examples = Examples.draw(count, len(J), self.generator)
            y = examples.fields(B, np.float32)
            if self.rule:
                J = J + self._learn(self.rule, examples, examples.fields(J), y, np.arange(count))
            else:
                J = J + examples.combination(self.rate * np.sign(y))

    def _learn(self, rule: Callback, examples: Examples, x: Array, y: Array, order: np.ndarray) -> Array:
        change, ones = examples.blank(), np.full(examples.bits.shape[1], 2**16 - 1, np.uint16)
        # AdaTron does not depend on the scale of J, which may leave the range of single precision.
        scale = float(np.abs(x).max()) or 1.0 if rule.code == kernels.ADATRON else 1.0
        finite = kernels.learn(
            examples.bits, examples.N, x / scale, y, order, rule.code, self.rate, change, ones
        )
        if rule.raised:
            raise rule.raised[0]
        if not (finite and np.isfinite(change).all()):
            raise ConvergenceError("the weights diverged, or the rule gave a value that is not finite")
        return change[: examples.N].astype(float) * scale


def _stretches(steps: list[int], longest: int) -> Iterator[int | None]:
    """Numbers of steps to take, with None wherever one of the totals in `steps` is reached."""
    done = 0
    for total in steps:
        while done < total:
            yield (count := min(longest, total - done))
            done += count
        yield None
