"""Batch learning, as the flow dJ/dt = eta <input G> that (4) follows for large N."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.rules import Array
from stepcheck.models.learning.simulation.examples import Examples, dot, norm

_TURN = 0.06  # the relative change of the velocity in a step, for a continuous rule
_SLIP = 4e-4  # the relative error of J in a step, for a rule with jumps
_SAMPLE = 2**17  # inputs that stand for the complete set


class Gradient(Protocol):
    def __call__(self, g: Array) -> tuple[Array, Array]:
        """<input g>, and its fields on the examples."""


def on_training_set(examples: Examples) -> Gradient:
    def gradient(g: Array) -> tuple[Array, Array]:
        direction = examples.combination(g / len(g))
        return direction, examples.fields(direction, np.float32)

    return gradient


def on_all_inputs(B: Array, across: Array, generator: np.random.Generator) -> tuple[Gradient, Array, Array]:
    """The mean over all inputs, from a sample; also the sample's fields along B and `across`.

    By symmetry that mean lies in the plane of J and B, up to O(1/N). The rest is sampling noise, and dropped.
    """
    chunks = (Examples.draw(_SAMPLE // 64, len(B), generator) for _ in range(64))
    y, u = np.concatenate([[c.fields(B, np.float32), c.fields(across, np.float32)] for c in chunks], axis=1)

    def gradient(g: Array) -> tuple[Array, Array]:
        along, aside = dot(g, y) / _SAMPLE, dot(g, u) / _SAMPLE
        return along * B + aside * across, along * y + aside * u

    return gradient, y, u


@dataclass(frozen=True)
class Flow:
    """Time is eta t here. Steps are Heun's if G is continuous, and Euler's otherwise.

    Fields chatter across a jump of G. Euler's steps, like (4) itself, leave each on either side for the right
    share of the time, which is what E_t measures; a scheme of higher order does not.
    """

    G: Callable[[Array], Array]
    gradient: Gradient
    jumps: bool
    shortest: float  # eta/N, the step of (4)

    def follow(self, J: Array, x: Array, times: Array) -> Iterator[tuple[Array, Array]]:
        """J and the fields x at each time."""
        now, step = 0.0, 16 * self.shortest
        g = self.G(x)
        velocity, drift = self.gradient(g)
        for time in times:
            while now < time and (speed := norm(velocity)):
                h = min(step, time - now)
                ahead = self.G(x + h * drift)
                trial = (velocity, drift) if np.array_equal(ahead, g) else self.gradient(ahead)
                turn = norm(trial[0] - velocity)
                if self.jumps:
                    excess = h * turn / (_SLIP * (norm(J) + h * speed))
                else:  # the second term is the rounding in the velocity
                    excess = turn / (_TURN * speed + 1e-5 * norm(g) * math.sqrt(len(J)) / len(g))
                if h == step or excess > 1:
                    step = max(
                        self.shortest, h * min(1.5, 0.9 / max(excess, 1e-9) ** (0.7 if self.jumps else 1))
                    )
                if excess > 2 and h > self.shortest:
                    continue
                now = time if h == time - now else now + h
                if self.jumps or trial[0] is velocity:
                    J, x, g, (velocity, drift) = J + h * velocity, x + h * drift, ahead, trial
                else:
                    J, x = J + h / 2 * (velocity + trial[0]), x + h / 2 * (drift + trial[1])
                    velocity, drift = self.gradient(g := self.G(x))
                if not norm(J) < 1e150:
                    raise ConvergenceError("the weights diverged")
            yield J, x
