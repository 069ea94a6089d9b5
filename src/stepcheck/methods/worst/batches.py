"""Evaluates a tree in doubles for many settings of its unknowns at once, with an estimate of the error.

The last axis of every array runs over the settings. Each sum or integral puts one more axis in front.
"""

from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import sympy
from sympy import Basic, Indexed, Integral, Product, S, Sum
from sympy.core.relational import Relational

from stepcheck.methods.points.numbers import place
from stepcheck.numeric.doubles.arrays import FUNCTIONS, RELATIONS, Array
from stepcheck.numeric.doubles.panels import kronrod
from stepcheck.numeric.value import Unsupported

ROUNDING = 2.0**-46  # of one operation, with room for a long sum
MAX_ELEMENTS = 5_000_000  # of one array
UNRESOLVED = 0.2  # an integral whose error is this share of its size may diverge
FIRST_TERMS = 48  # of an infinite sum, whose rest is taken for an integral
OUTWARDS = (1.0, 2.0, 4.0, 8.0, 32.0, 128.0)

Estimate = tuple[Array, Array]  # values, and how far each may be off


class TooLarge(Unsupported):
    """An array would take too much memory and time."""


@dataclass
class Batch:
    known: dict[Basic, Estimate]  # the symbols, and then every node that was evaluated
    # For each label its entries and least indices. Without any, the indices are only recorded in `reached`.
    data: dict[Basic, tuple[Array, list[int]]] | None = None
    features: list[tuple[Array, Array]] = field(default_factory=list)  # centres and widths, for quadrature
    coarse: bool = False  # integrals are nested, so each gets fewer nodes
    loops: int = 0
    volume: int = 1  # the terms or nodes of all those loops together
    reached: dict[Basic, list[list[int]]] = field(default_factory=dict)
    work: list[int] = field(default_factory=lambda: [0])  # elements computed, shared with inner batches

    def __call__(self, node: Basic) -> Estimate:
        if node not in self.known:
            self.known[node] = found = self._evaluated(node)
            self.work[0] += np.size(found[0])
        return self.known[node]

    def _evaluated(self, node: Basic) -> Estimate:
        if node in (S.true, S.false, S.Infinity, S.NegativeInfinity):
            return np.float64(bool(node) if node.is_Boolean else node), 0.0
        if not node.args:
            return _constant(node)
        if isinstance(node, Indexed):
            return self._entry(node)
        if isinstance(node, (Sum, Product, Integral)):
            return self._loop(node, node.limits)
        if isinstance(node, sympy.Piecewise):
            cases = [(self(condition)[0] > 0, *self(value)) for value, condition in node.args]
            conditions, values, errors = zip(*cases, strict=True)
            return np.select(conditions, values, np.nan), np.select(conditions, errors, np.nan)
        function = np.equal if isinstance(node, sympy.KroneckerDelta) else FUNCTIONS.get(type(node))
        function = RELATIONS[node.rel_op] if isinstance(node, Relational) else function
        if function is None and not (
            node.is_Add or node.is_Mul or node.is_Pow or node.func is sympy.factorial
        ):
            raise Unsupported(type(node).__name__)
        args = [self(arg) for arg in node.args]
        if node.is_Add:
            total, error = sum(value for value, _ in args), sum(error for _, error in args)
            return total, error + ROUNDING * np.abs(total) * (error > 0)  # a sum of integers is exact
        if node.is_Mul:
            return reduce(_product, args)
        if node.is_Pow and node.exp.is_Integer:
            return _integer_power(*args[0], int(node.exp))
        function = function or (np.power if node.is_Pow else lambda x: FUNCTIONS[sympy.gamma](x + 1))
        value = function(*(value for value, _ in args))
        if value.dtype == bool:
            return value * 1.0, 0.0
        if node.func is sympy.exp:
            return value, np.abs(value) * (args[0][1] + ROUNDING)
        if node.is_Pow:
            (base, error), (exponent, _) = args
            return value, np.abs(value) * (np.abs(exponent) * error / (np.abs(base) + 1e-300) + ROUNDING)
        moved = function(*(value + error for value, error in args))
        return value, np.abs(moved - value) + ROUNDING * np.abs(value)

    def _entry(self, node: Indexed) -> Estimate:
        indices = [np.atleast_1d(self(index)[0]) for index in node.indices]
        if any(index.shape[-1] > 1 or np.any(index != np.rint(index)) for index in indices):
            raise Unsupported(f"the index of {node}")
        places = [index[..., 0].astype(int) for index in indices]
        if self.data is None:
            ranges = self.reached.setdefault(node.base.label, [[] for _ in places])
            for seen, index in zip(ranges, places, strict=True):
                seen += [int(index.min()), int(index.max())]
            return np.ones(np.broadcast_shapes(*(index.shape for index in indices))), 0.0
        entries, first = self.data[node.base.label]
        value = entries[tuple(index - start for index, start in zip(places, first, strict=True))]
        return value, ROUNDING * np.abs(value)

    def _loop(self, node: Basic, limits: tuple[Basic, ...]) -> Estimate:
        if len(limits[-1]) != 3:
            raise Unsupported("an integral without limits")
        variable, *ends = limits[-1]
        low, high = (self(end)[0] for end in ends)

        def body(nodes: Array) -> Estimate:
            if (volume := self.volume * len(nodes)) > MAX_ELEMENTS or np.size(nodes) > MAX_ELEMENTS:
                raise TooLarge("so many terms")
            known = self._symbols | {variable: (nodes, ROUNDING * np.abs(nodes) * isinstance(node, Integral))}
            inner = replace(self, known=known, loops=self.loops + 1, volume=volume)
            value, error = inner._loop(node, limits[:-1]) if limits[:-1] else inner(node.function)
            value, error, _ = np.broadcast_arrays(value, error, nodes)
            return value, error

        if isinstance(node, Integral):
            value, error = self._integral(body, np.minimum(low, high), np.maximum(low, high))
            return np.where(low <= high, value, -value), error
        if np.shape(low)[-1:] > (1,) or np.shape(high)[-1:] > (1,):
            raise Unsupported("a sum whose length is not fixed")
        if np.all(np.isfinite(low)) and np.all(np.isfinite(high)):
            return self._finite(body, low, high, isinstance(node, Product))
        if isinstance(node, Product) or np.any(np.isinf(low)):
            raise Unsupported("this infinite sum or product")
        return self._series(body, low)

    @property
    def _symbols(self) -> dict[Basic, Estimate]:
        return {S.One: (1.0, 0.0)} | {key: found for key, found in self.known.items() if key.is_Symbol}

    def _along(self, values: Array) -> Array:
        """`values` on a new first axis."""
        return np.reshape(values, (-1, *[1] * (self.loops + 1)))

    def _finite(self, body: Array, low: Array, high: Array, multiply: bool) -> Estimate:
        first, last = np.min(low), np.max(high)
        if first > last:
            return np.float64(multiply), 0.0
        if last - first > MAX_ELEMENTS:
            raise TooLarge("so many terms")
        index = self._along(np.arange(first, last + 1))
        value, error = body(index)
        if np.size(low) == 1 and np.size(high) > 1 and not multiply and set(value.shape[1:-1]) <= {1}:
            counts = np.maximum(high - first + 1, 0)[..., 0].astype(int)  # partial sums, all from one pass
            parts = [np.cumsum(part.reshape(len(part), -1), axis=0) for part in (value, error)]
            value, error = (np.concatenate([0 * part[:1], part])[counts] for part in parts)
            return value, error
        if np.size(low) > 1 or np.size(high) > 1:
            inside = (low <= index) & (index <= high)
            value, error = np.where(inside, value, float(multiply)), np.where(inside, error, 0)
        if not multiply:
            return value.sum(axis=0), error.sum(axis=0)
        product = value.prod(axis=0)
        return product, np.abs(product) * (error / (np.abs(value) + 1e-300)).sum(axis=0)

    def _series(self, body: Array, low: Array) -> Estimate:
        """By the midpoint rule the later terms sum to their integral, with an error of f'/24."""
        value, error = body(low + self._along(np.arange(FIRST_TERMS, dtype=float)))
        tail, tail_error = self._integral(body, low + FIRST_TERMS - 0.5, np.float64(np.inf), least_width=4.0)
        return value.sum(axis=0) + tail, error.sum(axis=0) + tail_error + np.abs(value[-1] - value[-2]) / 12

    def _integral(self, body: Array, low: Array, high: Array, least_width: float = 0.0) -> Estimate:
        """By Gauss-Kronrod panels that widen geometrically from each feature."""
        endless = np.any(np.isinf(low)) or np.any(np.isinf(high))
        rungs = (12 if endless else 6) // (1 + self.coarse)
        if endless:
            origin = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high, 0.0))
            cuts = [origin, *(origin + sign * size for size in OUTWARDS for sign in (1, -1))]
        else:
            cuts = [low + share * (high - low) for share in np.linspace(0, 1, 3 if self.coarse else 7)]
        for centre, width in self.features:
            width = np.maximum(width, least_width)
            span = np.maximum(1e6 * width, 100.0) if endless else np.abs(centre - low) + high - low
            ratio = np.maximum(span / width, 2.0**rungs) ** (1 / rungs)
            cuts += [centre, *(centre + sign * width * ratio**j for j in range(rungs) for sign in (1, -1))]
        shape = np.broadcast_shapes((1,) * (self.loops + 1), *map(np.shape, cuts))
        edges = np.sort(np.stack([np.broadcast_to(np.clip(cut, low, high), shape) for cut in cuts]), axis=0)
        used = np.any(np.diff(edges, axis=0) > 0, axis=tuple(range(1, edges.ndim)))
        used[0] |= not used.any()
        middles, halves = ((edges[1:] + sign * edges[:-1])[used, None] / 2 for sign in (1, -1))
        rule, weights, difference = map(self._along, kronrod(3 if self.coarse else 5))
        nodes = middles + halves * rule
        value, error = (
            np.where(halves > 0, part.reshape(*nodes.shape[:2], *part.shape[1:]) * halves, 0)
            for part in body(nodes.reshape(-1, *shape))
        )
        panels = (value * weights).sum(axis=1)
        error = (error * weights).sum(axis=(0, 1)) + np.abs((value * difference).sum(axis=1)).sum(axis=0)
        for end, pick in ((low, np.argmin), (high, np.argmax)) if endless else ():
            outermost = pick(np.where(halves[:, 0] > 0, middles[:, 0], origin), axis=0)[None]
            extent = np.abs(middles[:, 0] - origin) / (halves[:, 0] + 1e-300)  # as if it fell off like 1/x**2
            tails, outermost = np.broadcast_arrays(np.abs(panels) * extent, outermost)
            error = error + np.where(np.isinf(end), np.take_along_axis(tails, outermost[:1], axis=0)[0], 0)
        unresolved = endless & (error > UNRESOLVED * np.abs(value * weights).sum(axis=(0, 1)))
        return np.where(unresolved, np.nan, panels.sum(axis=0)), error


def _constant(node: Basic) -> Estimate:
    if (parts := place(node) if node.is_number else None) is None or abs(parts[0]) > 1e300:
        raise Unsupported(str(node))
    value = np.complex128(complex(*parts)) if parts[1] else np.float64(parts[0])
    return value, 0.0 if node.is_Integer else ROUNDING * abs(value)


def _product(first: Estimate, second: Estimate) -> Estimate:
    (a, a_error), (b, b_error) = first, second
    return a * b, (np.abs(a) + a_error) * b_error + np.abs(b) * a_error


def _integer_power(base: Array, error: Array, exponent: int) -> Estimate:
    if exponent == 2:
        return base * base, (2 * np.abs(base) + error) * error
    value = base**exponent
    return value, abs(exponent) * np.abs(value) * error / (np.abs(base) + 1e-300)
