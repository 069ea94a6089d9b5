"""The numbers that a search may choose, as one vector of unbounded coordinates, and where it starts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from sympy import Basic, Expr, I, Integer

from stepcheck.methods.points import numbers
from stepcheck.methods.points.landscape import Axis
from stepcheck.numeric.doubles.arrays import Array

FARTHEST = 25.0  # coordinate
NEAREST = 1e-6  # a start's distance from an end of its range


@dataclass(frozen=True)
class Unknown:
    """A symbol, or the entries of some data. Integers and choices are relaxed to the range that they span."""

    name: Basic
    axis: Axis
    is_complex: bool = False
    first: tuple[int, ...] = ()  # the least indices
    shape: tuple[int, ...] = ()
    allowed: tuple[Expr, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape) * (1 + self.is_complex)

    def values(self, t: Array) -> Array:
        """From coordinates, with one column for each setting."""
        t, low, high = np.clip(t, -FARTHEST, FARTHEST), self.axis.low, self.axis.high
        if low is not None and high is not None:
            x = float(low) + float(high - low) / (1 + np.exp(-t))
        elif low is not None:
            x = float(low) + np.exp(t)
        else:
            x = np.sinh(t) if high is None else float(high) - np.exp(-t)
        x = x[::2] + 1j * x[1::2] if self.is_complex else x
        return x.reshape(*self.shape, -1)

    def coordinates(self, profile: Array) -> Array:
        """For values like `profile`, or where the range has an end, for such distances from it."""
        low, high = self.axis.low, self.axis.high
        if low is not None and high is not None:
            share = np.clip(np.abs(profile), NEAREST, 1 - NEAREST)
            return np.log(share / (1 - share))
        if low is None and high is None:
            return np.arcsinh(profile)
        return np.log(np.abs(profile) + NEAREST) * (1 if high is None else -1)

    def exact(self, t: Array, digits: int) -> Iterator[tuple[tuple[int, ...], Expr]]:
        """Each entry's indices and value, rounded to `digits` of the largest entry, or more near an end.

        With no digits, a value that is close to an end is put on it.
        """
        t = np.clip(t, -FARTHEST, FARTHEST)
        parts = [self.axis.parts(float(one)) for one in t]
        largest = max(abs(distance) for _, distance in parts) if self.shape or self.is_complex else 1
        values = []
        for end, distance in parts:
            free = self.axis.low is None and self.axis.high is None
            size = (largest or 1) if free else abs(distance)
            unit = Fraction(10) ** (math.floor(math.log10(size)) + 1 - max(digits, 1))
            distance *= bool(digits or free or size > 1e-3)
            values.append(numbers.rational(end + unit * round(Fraction(distance) / unit)))
        if self.is_complex:
            values = [x + I * y for x, y in zip(values[::2], values[1::2], strict=True)]
        if self.allowed:
            values = [min(self.allowed, key=lambda choice: abs(choice - value)) for value in values]
        elif self.axis.whole:
            values = [Integer(round(value)) for value in values]
        ranges = (range(start, start + length) for start, length in zip(self.first, self.shape, strict=True))
        return zip(product(*ranges), values, strict=True)

    def stretched(self, t: Array, smaller: "Unknown") -> list[Array]:
        """What suited fewer entries: spread over these, and padded after and before."""
        if len(self.shape) != 1 or self.is_complex or smaller.size > self.size:
            return [np.resize(t, self.size)] * 3
        quiet = np.full(self.size - len(t), self.coordinates(np.zeros(1))[0])
        spread = np.interp(np.linspace(0, 1, self.size), np.linspace(0, 1, len(t)), t)
        return [spread, np.append(t, quiet), np.append(quiet, t)]


def profiles(size: int, random: np.random.Generator) -> Array:
    """The shapes at which bounds on data are usually sharp, one in each row."""
    k = np.arange(1.0, size + 1)
    waves = [np.sin(np.pi * turns * k / (size + 1)) for turns in (0.5, 1, 2)]
    waves.append((-1) ** k * waves[1])  # the fastest mode, as the slowest is, vanishes at both ends
    spikes = [k == 1, k == size, k == (size + 1) // 2, k != 1, k <= 2, k <= size / 2, k % 2]
    powers = (
        [0 * k]
        + [k**power for power in (0, -0.5, -1, -2, 0.5, 1)]
        + [k[::-1] ** -0.5, k[::-1], 0.5**k, 0.9**k]
    )
    noise = [random.normal(size=size), random.choice([-1.0, 0.0, 1.0], size), random.random(size)]
    return np.array([*powers, *spikes, *waves, (-1) ** k, np.sign(k - size / 2 - 0.25), *noise], dtype=float)


def draws(unknowns: list[Unknown], count: int, random: np.random.Generator) -> Array:
    """Rows of coordinates. The first ones give all data the same profile, each in turn."""
    columns, turn = [np.zeros((count, 0))], np.arange(count)
    alike = random.random(count) < 0.25
    amplitude, kind = random.integers(12, size=count), random.integers(5, size=count)
    first: Array = None
    for unknown in unknowns:
        if unknown.shape:
            shapes, n = profiles(unknown.size, random), unknown.size
            sizes = np.array([1, 1, 1, -1, 0.5, 0.1, 10, 1e-3, 1e3, 1 / n, n**-0.5, n])
            own = random.integers(len(shapes), size=count)
            first = own if first is None else first
            chosen = np.where(turn < len(shapes), turn, np.where(alike, first, own))
            scale = sizes[np.where(alike, amplitude, random.integers(12, size=count))]
            values = shapes[chosen] * np.where(turn < len(shapes), 1, scale)[:, None]
        else:
            shape = (count, unknown.size)
            normal = random.normal(size=shape)
            kinds = [
                normal,
                random.choice([-1.0, 0.0, 1.0], shape),
                random.choice([0.0, 0.0, 0.0, 1.0, 0.5], shape),
                normal * 10.0 ** random.uniform(-3, 2, shape) * (random.random(shape) < 0.7),
                normal * 10.0 ** (amplitude[:, None] / 2 - 3),
            ]
            values = np.choose(kind[:, None], kinds)
            if unknown.axis.low is not None or unknown.axis.high is not None:
                values = np.where(random.random(shape) < 0.5, values, 10.0 ** random.uniform(-4, 1, shape))
        columns.append(unknown.coordinates(values))
    return np.hstack(columns)
