"""One small random model: a value for every name, drawn when it is first needed, and so for every tree."""

from __future__ import annotations

import cmath
import math
import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from operator import mul
from random import Random
from typing import Any

import numpy as np
from numpy import ndarray

from stepcheck.context.definitions import Definition, arguments_of, defining, entry_key, indices_of
from stepcheck.proofread.screen import algebra, calculus, chance, densities, intervals, signals, values
from stepcheck.proofread.screen.cast import Cast, Part
from stepcheck.proofread.screen.joint import signature
from stepcheck.proofread.screen.ladders import TRUSTED
from stepcheck.proofread.screen.values import Unvalued, Value, real, tidy
from stepcheck.read.latex.tree import CALCULUS, ZERO, Node, Op, number, symbol
from stepcheck.sorts import Form, Sort, Trait

Knob = tuple[Hashable, ...]  # names one real number that the model is free to choose

EXACT_NOISE, ROUGH_NOISE = 1e-10, 1e-6  # what rounding, or a difference quotient or quadrature, may leave
WHOLES = CALCULUS | {Op.EXPECT, Op.PROBABILITY, Op.INFORMATION, Op.OPAQUE, Op.APPLY, Op.COMBINE, Op.NABLA}
REPLACEABLE = WHOLES | {
    Op.ADD,
    Op.MULTIPLY,
    Op.DIVIDE,
    Op.POWER,
    Op.CALL,
    Op.NORM,
    Op.INNER,
    Op.DET,
    Op.TRACE,
}
MAX_DEPTH = 12  # of definitions within definitions
WAVES = 5
_SYMBOL = Op.SYMBOL  # looking up a member takes as long as the rest of `named`

# Where plain numbers are drawn, by seed. Most formulas are real for small positive numbers.
_RANGES = ((0.15, 0.9), (0.2, 0.95), (1.2, 2.8), (0.2, 2.5), (0.05, 0.45), (0.2, 4.0))
_FAULTS = (ArithmeticError, ValueError, TypeError, RecursionError, np.linalg.LinAlgError)


@lru_cache(maxsize=2**16)
def uniform(key: Hashable, seed: int) -> float:
    return Random(zlib.crc32(f"{key}{seed}".encode())).random()


@lru_cache(maxsize=2**14)
def _sines(key: Hashable, seed: int, is_complex: bool, *point: Value) -> list[Value]:
    """They depend on no knob, so all the models of a search share them."""
    sine = cmath.sin if is_complex else math.sin
    return [sine(phase + sum(map(mul, rates, point))) for phase, rates in _waves(key, seed, len(point))]


@lru_cache(maxsize=2**12)
def _waves(key: Hashable, seed: int, count: int) -> list[tuple[float, list[float]]]:
    draw = Random(zlib.crc32(f"{key}{seed}".encode())).uniform
    return [(draw(0, 6.3), [draw(-1.7, 1.7) for _ in range(count)]) for _ in range(WAVES)]


@lru_cache(maxsize=2**12)
def _wave_knobs(key: Hashable, seed: int) -> dict[Knob, float]:
    """The size of each sine, and then the mean, before a solver moves them."""
    ranges: dict[Knob, tuple[float, float]] = {(key, "wave", place): (0.03, 0.08) for place in range(WAVES)}
    ranges[key, "mean"] = 0.45, 0.7
    return {knob: low + (high - low) * uniform(knob, seed) for knob, (low, high) in ranges.items()}


class Model:
    def __init__(
        self,
        cast: Cast,
        seed: int,
        knobs: dict[Knob, float],
        definitions: Mapping[str, Definition],
        given: Mapping[Node, Node],
        indices: Mapping[str, float],
    ) -> None:
        self.cast, self.seed, self.knobs, self.definitions = cast, seed, knobs, definitions
        self.given = given  # parts whose value is taken on the text's word
        self.indices = indices  # the values of the free indices
        self.bound: dict[Hashable, Value] = {}
        self.outcome: dict[Hashable, int] | None = None  # under an expectation: the draws made so far
        self.known: dict[Hashable, tuple[object, Value]] = {}
        self.touched: dict[Knob, float] = {}
        self.noise: float = ROUGH_NOISE if cast.rough else EXACT_NOISE
        self.unreal = False  # a root or a logarithm of a negative number was taken
        self.depth = 0

    def evaluate(self, node: Node) -> Value:
        if self.cast.allowance < 0:
            raise Unvalued("it takes too long to work out")
        self.depth = 0
        self.bound, self.outcome = {}, None
        try:
            with np.errstate(all="raise", under="ignore"):
                value = self.value(node)
                if not math.isfinite(values.size(value)):
                    raise Unvalued("it is not finite")
                return value[:TRUSTED, :TRUSTED] if self.cast.ladders and type(value) is ndarray else value
        except _FAULTS as error:
            raise Unvalued(str(error)) from None

    def value(self, node: Node) -> Value:
        """Edits share most of their subtrees, so values are kept by identity."""
        self.cast.allowance -= 1
        if self.given and node.op in REPLACEABLE and node in self.given:
            return self.nested(self.value, self.given[node])
        if self.bound or self.outcome is not None:
            return _RULES[node.op](self, node)
        if (known := self.known.get(place := id(node))) is None:
            known = self.known[place] = node, _RULES[node.op](self, node)
        return known[1]

    def each(self, trees: Sequence[Node]) -> list[Value]:
        found = []
        for tree in trees:  # Python inlines a call from a loop, but not one from `map`
            found.append(self.value(tree))
        return found

    def within(self, settings: Mapping[Hashable, Value], compute: Callable[..., Value], *args: Node) -> Value:
        self.cast.allowance -= 2
        if self.cast.allowance < 0:
            raise Unvalued("it takes too long to work out")
        outer, self.bound = self.bound, {**self.bound, **settings}
        try:
            return compute(*args)
        finally:
            self.bound = outer

    def at(self, node: Node, variable: Node, value: Value) -> Value:
        return self.within({self.slot(variable): value}, self.value, node)

    def slot(self, name: Node) -> Hashable:
        """What tells a name from the others: its key, or its family and the values of its indices."""
        return self.placed(part) if name.args and (part := self.cast.part(name)).indices else name.text

    def placed(self, part: Part) -> tuple[Any, ...]:
        indices = self.each(part.indices)
        return part.base, *[i if type(i) is float and i.is_integer() else round(real(i), 6) for i in indices]

    def knob(self, key: Knob, low: float, high: float) -> float:
        if (value := self.knobs.get(key)) is None:
            value = low + (high - low) * uniform(key, self.seed)
        self.touched[key] = value
        return value

    def named(self, node: Node) -> Value:
        op, args, text = node
        bound, cast = self.bound, self.cast
        if op is _SYMBOL:  # the text of an entry is that of its whole list
            if text in bound:
                return bound[text]
            if not args and (plain := self.known.get(text)) is not None:
                return plain[1]
        part = cast.part(node)
        slot: Any = self.placed(part) if part.indices else text
        if slot in bound:
            return bound[slot]
        is_entry = part.is_entry and part.indices
        if is_entry and part.base in bound:
            return values.entry(bound[part.base], slot[1:])
        if slot in self.indices:
            return self.indices[text]
        if self.definitions and (definition := defining(node, self.definitions)):
            return self.defined(definition, node, [])
        if text in cast.moments:
            return self.nested(self.value, cast.moments[text])
        if part.derived:
            return self.apart(part.derived)
        if self.definitions and not args and (array := self.assembled(node)) is not None:
            return array
        if is_entry:
            return values.entry(self.named(symbol(cast.whole(node))), slot[1:])
        if slot in cast.counts:
            return float(cast.count(text, self.seed))
        if slot in cast.places:
            return np.array([[self.named(axis)] for axis in calculus.AXES])
        if part.variables:
            return self.nested(self.varying, node, slot, part.variables)
        if part.is_random and self.outcome is not None:
            return chance.drawn(self, node, slot)
        if (known := self.known.get(slot)) is None:
            known = None, self.free(node, slot)
            if not part.is_random and (part.indices or op is _SYMBOL):
                self.known[slot] = known
        return known[1]

    def varying(self, name: Node, slot: Hashable, variables: Sequence[Node]) -> Value:
        """A bare name that is a function. A difference quotient asks for it at the same point many times."""
        point = [*map(self.named, variables)]
        if self.outcome is not None or ndarray in map(type, point):
            return self.unknown(name, slot, point)
        if (known := self.known.get(key := ("at", slot, *point))) is None:
            known = self.known[key] = None, self.unknown(name, slot, point)
        return known[1]

    def assembled(self, name: Node) -> Value:
        """A vector whose entries have a definition."""
        sort = self.cast.sort(name)
        if sort.form is not Form.VECTOR or entry_key(name.text, 1) not in self.definitions:
            return None
        entries = (
            Node(Op.ENTRY, (number(i + 1),), name.text) for i in range(self.cast.shape(sort, self.seed)[0])
        )
        return np.array([[self.named(entry)] for entry in entries])

    def apart(self, derivative: Node) -> Value:
        """The value of ẋ, which stays as it is while x is varied."""
        outer, name = self.bound, derivative.args[0].text
        self.bound = {key: value for key, value in outer.items() if key != name}
        try:
            return self.nested(_RULES[derivative.op], self, derivative)
        finally:
            self.bound = outer

    def nested(self, compute: Callable[..., Value], *args: Any) -> Value:
        if self.depth > MAX_DEPTH:
            raise Unvalued("its definitions are circular")
        self.depth += 1
        try:
            return compute(*args)
        finally:
            self.depth -= 1

    def defined(self, definition: Definition, name: Node, arguments: list[Value]) -> Value:
        usual = definition.arguments or self.cast.arguments.get(definition.key, ())
        if arguments and not usual and any(part.op is not Op.SYMBOL for part in arguments_of(name)):
            raise Unvalued("the argument of a function is not known")
        settings: dict[Hashable, Value] = dict(zip(usual, arguments, strict=False))
        if definition.indices:
            settings |= zip(definition.indices, self.each(indices_of(name)), strict=True)
        if not settings:
            return self.nested(self.value, definition.body)
        return self.nested(self.within, settings, self.value, definition.body)

    def free(self, name: Node, slot: Hashable) -> Value:
        """A number or an array about which nothing is known but its sort."""
        part, (low, high) = self.cast.part(name), _RANGES[self.seed % len(_RANGES)]
        if name.text in self.cast.ladders:
            return self.knob((slot,), low, high) * self.cast.ladders[name.text]
        if part.is_array:
            if (known := self.known.get(key := ("array", slot))) is None:
                array = self.array(part.sort, lambda *at: self.knob((slot, *at), -1, 1))
                known = self.known[key] = None, array
            return known[1]
        if name.text in self.cast.counting:
            shift = sum(slot[1:]) if type(slot) is tuple and name.op is Op.ENTRY else 0  # its entries differ
            low = high = self.cast.count(name.text, self.seed) + shift
        else:
            low, high = low * self.cast.scale, high * self.cast.scale
        value = self.knob((slot,), low, high)
        return complex(value, self.knob((slot, "i"), low, high)) if name.text in self.cast.complex else value

    def array(self, sort: Sort, draw: Callable[..., float]) -> Value:
        rows, columns = self.cast.shape(sort, self.seed)
        self.cast.allowance -= 5 + rows * columns
        array = np.array([[draw(row, column) for column in range(columns)] for row in range(rows)])
        if (sort.form is Form.OPERATOR and Trait.REAL not in sort.traits) or Trait.COMPLEX in sort.traits:
            array = array + 1j * np.array([[draw(r, c, "i") for c in range(columns)] for r in range(rows)])
        return tidy(values.with_traits(array, sort.traits))

    def unknown(self, name: Node, slot: Hashable, arguments: Sequence[Value]) -> Value:
        """A smooth function with no special property."""
        point = values.flat(arguments)
        part = self.cast.part(name)
        if part.is_random and self.outcome is not None:
            slot = (slot, chance.draw_of(self, name, slot))
        if part.is_array:
            return self.array(part.sort, lambda *at: self.wave((slot, *at), point) - 0.6)
        value = self.wave(slot, point)
        return value + 1j * self.wave((slot, "i"), point) if name.text in self.cast.complex else value

    def wave(self, key: Hashable, point: Sequence[Value]) -> Value:
        self.cast.allowance -= 3
        if (known := self.known.get(shape := ("wave", key))) is None:
            drawn = _wave_knobs(key, self.seed)
            knobs = dict(zip(drawn, map(self.knobs.get, drawn, drawn.values()), strict=True))
            self.touched.update(knobs)
            *sizes, mean = knobs.values()
            known = self.known[shape] = None, (mean, sizes)
        mean, sizes = known[1]
        return sum(map(mul, sizes, _sines(key, self.seed, complex in map(type, point), *point)), mean)

    def sines(self, key: Hashable, point: Sequence[Value]) -> list[Value]:
        self.cast.allowance -= 2
        return _sines(key, self.seed, False, *point)

    def applied(self, node: Node) -> Value:
        if self.cast.comparisons and (events := intervals.events_of(node, self.cast.comparisons)):
            return intervals.probability(self, events)
        if self.cast.signals and signals.is_step(node):
            return signals.step(node)
        if node.text in self.cast.densities and not self.fits(node):
            return densities.density(self, node)
        return self.call(node, self.each(arguments_of(node)))

    def fits(self, node: Node) -> Definition | None:
        """The definition of a call. p(x) and p(z) are different functions."""
        if node.text in self.cast.densities:
            return self.definitions.get(signature(node))
        return defining(node, self.definitions)

    def call(self, node: Node, arguments: list[Value]) -> Value:
        order = values.whole(self.value(node.args[1]))
        plain, dots = node.name.undotted
        if dots and not self.fits(node):
            node, order = Node(node.op, node.args, plain.key), order + dots
        if order:
            flat = node.having(node.args[0], ZERO, *node.args[2:])
            return calculus.slope(self, lambda x: self.call(flat, [x, *arguments[1:]]), arguments[0], order)
        if definition := self.fits(node):
            return self.defined(definition, node, arguments)
        return self.unknown(node, self.slot(node), arguments)

    def signed(self, result: Value, *arguments: Value) -> Value:
        if type(result) is complex and complex not in map(type, arguments):
            self.unreal = True
        return result


def _unvalued(_: Model, node: Node) -> Value:
    raise Unvalued(f"{node.op.name.lower()} has no value in a model")


_RULES: dict[Op, Callable[[Model, Node], Value]] = dict.fromkeys(Op, _unvalued) | {
    Op.SYMBOL: Model.named,
    Op.ENTRY: Model.named,
    Op.APPLY: Model.applied,
    **algebra.RULES,
    **calculus.RULES,
    **chance.RULES,
}
