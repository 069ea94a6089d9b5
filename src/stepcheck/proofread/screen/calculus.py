"""Derivatives by difference quotients, and integrals, sums and limits by short rules with an error check.

In a formal model an integral, an endless sum or a limit is just some linear functional. What holds there
holds for the real thing, whether or not that can be worked out.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from stepcheck.context.definitions import arguments_of, defining
from stepcheck.conventions import COORDINATES
from stepcheck.proofread.screen import intervals, signals
from stepcheck.proofread.screen.values import Unvalued, Value, product, real, size, tidy, total, whole
from stepcheck.read.latex.tree import (
    UNNAMED,
    UNSTATED,
    Node,
    Op,
    letters_in,
    nodes,
    symbol,
)

if TYPE_CHECKING:
    from stepcheck.proofread.screen.model import Model

AXES = tuple(map(symbol, COORDINATES))
# By order. A five-point rule is off by (step / distance to a pole)⁴, and rounding by 1e-16 / step^order.
STEPS = (0.0, 8e-4, 1.5e-3, 8e-3, 1.6e-2)
ACCURACY = 1e-7
MAX_ORDER = 4
MAX_TERMS = 400
# A series is sampled at nine Chebyshev points within a tenth of the way, which gives five terms to 1e-7.
_SHARES = (0.05 * (1 + np.polynomial.chebyshev.chebpts1(9))).tolist()
_POWERS_FROM_SAMPLES = np.array(
    [
        np.poly(np.delete(_SHARES, at))[::-1] / np.prod(x - np.delete(_SHARES, at))
        for at, x in enumerate(_SHARES)
    ]
).T

Function = Callable[[Value], Value]


def slope(model: Model, function: Function, point: Value, order: int = 1) -> Value:
    """The derivative by a number. By an array it is the gradient, or the Jacobian."""
    if not 0 <= order <= MAX_ORDER:
        raise Unvalued("the order of a derivative is too high")
    if type(point) is ndarray:
        inner = function if order == 1 else lambda at: slope(model, function, at, order - 1)
        return _by_array(model, inner, point)
    step = STEPS[order] * max(abs(point), 0.25)

    def quotient(at: Value, order: int) -> Value:
        if order == 0:
            return function(at)
        weights = _STENCILS[min(order, 2)]
        terms = [weight * quotient(at + shift * step, order - min(order, 2)) for shift, weight in weights]
        return total(terms, 1e-14) / (12 * step ** min(order, 2))

    return quotient(point, order)


_STENCILS = {1: ((-2, 1), (-1, -8), (1, 8), (2, -1)), 2: ((-2, -1), (-1, 16), (0, -30), (1, 16), (2, -1))}


def _by_array(model: Model, function: Function, point: Value) -> Value:
    def along(direction: Value) -> Value:
        return slope(model, lambda t: function(point + t * direction.reshape(point.shape)), 0.0)

    parts = [along(direction) for direction in np.eye(point.size)]
    if type(parts[0]) is not ndarray:
        gradient = np.array(parts).reshape(point.shape)
        return gradient.T if model.cast.other_layout else gradient
    if 1 not in point.shape or 1 not in parts[0].shape:
        raise Unvalued("a derivative has more than two indices")
    jacobian = np.column_stack([np.ravel(part) for part in parts])
    return jacobian.T if model.cast.other_layout else jacobian


def varied(model: Model, body: Node, variable: Node) -> tuple[Function, Value]:
    """`body` as a function of `variable`, and the value that this has now."""
    slot, point = model.slot(variable), model.value(variable)
    if (
        isinstance(slot, tuple)
        and model.cast.is_entry(variable)
        and not defining(variable, model.definitions)
    ):
        array = model.value(name := symbol(model.cast.whole(variable)))
        direction = np.zeros(array.shape)
        direction[tuple((whole(index) - 1) % n for index, n in zip(slot[1:], array.shape, strict=False))] = 1
        return lambda x: model.at(body, name, array + (x - point) * direction), point
    return lambda x: model.within({slot: x}, model.value, body), point


def _derivative(model: Model, node: Node) -> Value:
    body, variable, order = node.args
    function, point = varied(model, body, variable)
    return slope(model, function, point, whole(model.value(order)))


def _nabla(model: Model, node: Node) -> Value:
    body = node.args[0]
    variable = node.args[1] if node.args[1:] and node.text != "along" else None
    if variable is None and (found := defining(body, model.definitions) if body.op is Op.SYMBOL else None):
        variable = symbol(found.arguments[0]) if found.arguments else None
    if variable is not None and variable.text not in model.cast.places:
        function, point = varied(model, body, variable)
    elif body.op is Op.APPLY and not model.cast.places and len(arguments_of(body)) == 1:
        function, point = (lambda x: model.call(body, [x])), model.value(arguments_of(body)[0])
    else:
        return _in_space(model, node)
    if node.text not in ("grad", "laplacian"):
        raise Unvalued("a divergence or a curl is taken only in space")
    return slope(model, function, point, 1 if node.text == "grad" else 2)


def _in_space(model: Model, node: Node) -> Value:
    order = 2 if node.text == "laplacian" else 1
    parts = [slope(model, *varied(model, node.args[0], axis), order) for axis in AXES]
    if node.text == "laplacian":
        return total(parts, model.noise)
    if node.text == "along":
        direction = np.ravel(model.value(node.args[1])).tolist()
        return total([weight * part for weight, part in zip(direction, parts, strict=True)], model.noise)
    rows = np.array([np.ravel(part) for part in parts])  # the derivative of each entry along each axis
    if node.text == "grad":
        return rows
    if rows.shape != (3, 3):
        raise Unvalued("a divergence or a curl needs a vector")
    if node.text == "div":
        return total(np.diag(rows).tolist(), model.noise)
    return total([rows[[1, 2, 0], [2, 0, 1]], -rows[[2, 0, 1], [1, 2, 0]]], model.noise).reshape(3, 1)


def sample(model: Model, variable: Node) -> list[Value]:
    """The few values over which a variable runs, if the text does not say."""
    if variable.text in model.cast.running:
        return [float(index + 1) for index in range(model.cast.length(model.seed))]
    name = variable.name._replace(primes=0)
    key = name.base if model.cast.joint.is_on else name.key
    return [model.free(variable, key), model.free(variable, (key, "other")) + 1]


def _formal_ends(model: Model, lower: float, upper: float) -> list[tuple[float, float]]:
    if math.isinf(lower) or math.isinf(upper):
        start = 0.0 if math.isinf(lower) and math.isinf(upper) else lower if math.isinf(upper) else upper
        side = -1 if math.isinf(lower) and not math.isinf(upper) else 1
        return [(start + side * 0.43, 0.7), (start + side * 1.21, 0.4 + 0.2 * math.isinf(lower))]
    return [(lower + (upper - lower) * t, (upper - lower) * w) for t, w in ((0.27, 0.45), (0.81, 0.62))]


def _nodes(lower: float, upper: float, step: float, odd: bool) -> Iterator[tuple[float, float]]:
    """Of the double-exponential rules."""
    reach = round(3.6 / step)
    for t in (k * step for k in range(-reach, reach + 1) if k % 2 or not odd):
        u, rate = math.pi / 2 * math.sinh(t), math.pi / 2 * math.cosh(t) * step
        if math.isinf(lower) and math.isinf(upper):
            yield math.sinh(u), rate * math.cosh(u)
        elif math.isinf(lower) or math.isinf(upper):
            yield (lower + math.exp(u) if math.isinf(upper) else upper - math.exp(u)), rate * math.exp(u)
        else:
            near = (upper - lower) / (1 + math.exp(2 * abs(u)))
            yield (lower + near if u < 0 else upper - near), (upper - lower) / 2 * rate / math.cosh(u) ** 2


def quadrature(model: Model, function: Function, lower: float, upper: float) -> Value:
    if lower > upper:
        return -quadrature(model, function, upper, lower)
    result, scale, unreal = 0.0, 0.0, model.unreal
    for level in range(5):
        previous, result, terms = result, result / 2, []
        for x, weight in _nodes(lower, upper, 0.3 / 2**level, level > 0):
            try:
                terms.append(weight * function(x) if lower < x < upper else 0.0)
            except (ArithmeticError, ValueError):
                if min(x - lower, upper - x) > 1e-9 and abs(x) < 15:
                    raise
        scale = scale / 2 + sum(map(size, terms))
        result = total([result, *terms], 0)
        if not terms or max(size(terms[0]), size(terms[-1])) > 1e-6 * scale:
            break
        if level and size(result - previous) <= 100 * ACCURACY * scale / 4**level:
            model.unreal = unreal and model.unreal
            return result * (size(result) > ACCURACY * scale)
    raise Unvalued("an integral does not settle")


def _integral(model: Model, node: Node) -> Value:
    if model.cast.comparisons and (events := intervals.events_of(node, model.cast.comparisons)):
        return intervals.probability(model, events)
    if model.cast.signals and (signal := signals.signal_in(node)):
        return signals.without(model, node, signal)
    body, variable, *ends = node.args
    lower, upper = map(real, model.each(ends)) if ends else (-math.inf, math.inf)
    if model.cast.is_abstract(node, model.definitions):
        return total([model.at(body, _dummy(model, node), x) for x in points(model, node)], model.noise)

    def integrand(x: float) -> Value:
        weight = math.exp(-x * x / 2) / math.sqrt(2 * math.pi) if node.text == "D" else 1.0
        return weight and weight * model.at(body, variable, x)

    if not model.cast.formal:
        return quadrature(model, integrand, lower, upper)
    if node.text == "D" and math.isinf(lower) and math.isinf(upper):
        return total([model.at(body, variable, x) * w for x, w in ((0.43, 0.35), (-1.21, 0.65))], model.noise)
    return total([weight * integrand(x) for x, weight in _formal_ends(model, lower, upper)], model.noise)


def points(model: Model, node: Node) -> list[Value]:
    """Over which a sum or an abstract integral runs. An endless sum is cut short."""
    ends = node.args[2:]
    if node.op not in (Op.SUM, Op.PRODUCT) or ends[0] == UNSTATED:
        return sample(model, _dummy(model, node))
    lower = real(model.value(ends[0]))
    upper = model.cast.length(model.seed) if ends[1] == UNSTATED else real(model.value(ends[1]))
    first = -1 if math.isinf(lower) else whole(lower)
    last = first + 2 if math.isinf(upper) else whole(upper)
    if last - first > MAX_TERMS:
        raise Unvalued("a sum has too many terms")
    return [float(index) for index in range(first, last + 1)]


def _dummy(model: Model, node: Node) -> Node:
    """The variable under a sum over a density is often left in a plain font."""
    body, variable = node.args[:2]
    if not model.cast.joint.is_on or variable.text in letters_in(body):
        return variable
    names = (part for part in nodes(body) if part.op is variable.op and part.args == variable.args)
    return next((name for name in names if name.name.plain == variable.name.plain), variable)


def _series(model: Model, node: Node) -> Value:
    body, _, lower, upper = node.args
    if model.cast.signals and (signal := signals.signal_in(node)):
        return signals.without(model, node, signal)
    if not model.cast.formal and UNSTATED not in (lower, upper) and math.isinf(real(model.value(upper))):
        return _endless(model, node, real(model.value(lower)))
    variable = _dummy(model, node)
    terms = [model.at(body, variable, point) for point in points(model, node)]
    return total(terms, model.noise) if node.op is Op.SUM else product(terms)


def _endless(model: Model, node: Node, lower: float) -> Value:
    terms: list[Value] = []
    for index in range(whole(lower), whole(lower) + MAX_TERMS) if node.op is Op.SUM else ():
        terms.append(model.at(node.args[0], node.args[1], float(index)))
        if len(terms) % 8 == 0 and max(map(size, terms[-4:])) < 1e-10 * max(map(size, terms)):
            return total(terms, model.noise)
    raise Unvalued("a series does not settle")


def _approach(function: Function, point: float, side: int) -> Value:
    """The limit, by extrapolation to a distance of 0. A small constant may have set a finer scale."""
    with suppress(Unvalued):
        return _extrapolated(function, point, side, 3)
    return _extrapolated(function, point, side, 8)


def _extrapolated(function: Function, point: float, side: int, start: int) -> Value:
    row: list[Value] = []
    for level in range(7):
        near = 2.0 ** -(level + start)
        previous, row = (
            row,
            [function(math.copysign(1 / near, point) if math.isinf(point) else point + side * near)],
        )
        if previous and size(row[0] - previous[0]) < 1e-12 * (1 + size(row[0])):
            return row[0] * (size(row[0]) > 1e-11)
        for order, earlier in enumerate(previous, 1):
            row.append(row[-1] + (row[-1] - earlier) / (2**order - 1))
    if size(row[-1]) + size(previous[-1]) < 1e3 * ACCURACY * size(row[0]):
        return 0.0 * row[-1]
    if size(row[-1] - previous[-1]) > ACCURACY * max(size(row[-1]), size(row[0])):
        raise Unvalued("a limit does not settle")
    return row[-1]


def _limit(model: Model, node: Node) -> Value:
    body, variable, point = node.args
    if model.cast.formal:
        return model.at(body, variable, 7.0 if math.isinf(end := real(model.value(point))) else end + 0.37)
    side = -1 if node.text == "-" else 1
    with _unrounded(model):
        return _approach(lambda x: model.at(body, variable, x), real(model.value(point)), side)


@contextmanager
def _unrounded(model: Model) -> Iterator[None]:
    """Near a limit, the differences that matter are tiny."""
    noise, model.noise = model.noise, 0.0
    try:
        yield
    finally:
        model.noise = noise


def _end(model: Model, node: Node, end: Node) -> Value:
    body, variable = node.args[:2]
    if variable == UNNAMED:
        raise Unvalued("an evaluation bar does not name its variable")
    point = model.value(end)
    if type(point) is float and math.isinf(point):
        return _approach(lambda x: model.at(body, variable, x), point, 1)
    settings: dict[Hashable, Value] = {model.slot(variable): point}
    return model.within(settings, model.value, body)


def _truncated(model: Model, node: Node) -> Value:
    """The first terms of its series, from a polynomial through its values near the point."""
    body, lowest, highest = node.args[0], int(node.args[1].text), int(node.args[2].text)
    ways = [
        (model.slot(v), model.value(v), model.value(end))
        for v, end in zip(node.args[3::2], node.args[4::2], strict=True)
    ]
    count = highest - lowest + 1
    # Nearer points keep clear of poles, but rounding then hides more terms.
    reach = 0.1 if count < 4 and not lowest else 1.0
    with _unrounded(model):
        samples = [
            share**-lowest
            * model.within(
                {slot: x / share if end is math.inf else end + share * (x - end) for slot, x, end in ways},
                model.value,
                body,
            )
            for share in (reach * share for share in _SHARES)
        ]
    weights = reach ** -np.arange(count) @ _POWERS_FROM_SAMPLES[:count]
    return total([float(weight) * sample for weight, sample in zip(weights, samples, strict=True)], 1e-14)


RULES: dict[Op, Callable[[Model, Node], Value]] = {
    Op.DERIVATIVE: lambda model, node: tidy(_derivative(model, node)),
    Op.NABLA: lambda model, node: tidy(_nabla(model, node)),
    Op.INTEGRAL: _integral,
    Op.ANTIDERIVATIVE: _integral,
    Op.SUM: _series,
    Op.PRODUCT: _series,
    Op.LIMIT: _limit,
    Op.TRUNCATED: _truncated,
    Op.AT: lambda model, node: _end(model, node, node.args[2]),
    Op.BETWEEN: lambda m, node: total([_end(m, node, node.args[3]), -_end(m, node, node.args[2])], m.noise),
}
