"""Random variables as functions on a small sample space."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from stepcheck.proofread.screen import calculus, densities, intervals, values
from stepcheck.proofread.screen.joint import split
from stepcheck.proofread.screen.values import Unvalued, Value, real, total, whole
from stepcheck.read.latex.tree import Node, Op, call, symbol

if TYPE_CHECKING:
    from stepcheck.proofread.screen.model import Model

COARSE, FINE = "coarse", "fine"  # the two draws behind dependent variables; what is given sees only the first
OUTCOMES = {COARSE: 2, FINE: 3}
OWN_OUTCOMES = 3  # of an independent variable


class _Undrawn(Exception):
    """A draw is needed that has not been made. The expectation at hand then sums over its outcomes."""

    def __init__(self, draw: Hashable, weights: Sequence[float]) -> None:
        self.draw, self.weights = draw, weights


def _outcome(model: Model, draw: Hashable, weights: Callable[[], Sequence[float]]) -> int:
    assert model.outcome is not None
    if draw not in model.outcome:
        raise _Undrawn(draw, weights())
    return model.outcome[draw]


def _generic(model: Model, draw: Hashable, law: Hashable, count: int) -> int:
    def weights() -> list[float]:
        sizes = [model.knob((law, "weight", place), 0.5, 1) ** 2 for place in range(count)]
        return [size / sum(sizes) for size in sizes]

    return _outcome(model, draw, weights)


def draw_of(model: Model, name: Node, slot: Hashable) -> Hashable:
    if model.cast.is_independent(name):
        return _generic(model, slot, name.base, OWN_OUTCOMES)
    draws = [COARSE] if name.base in model.cast.given else [COARSE, FINE]
    return tuple(_generic(model, draw, draw, OUTCOMES[draw]) for draw in draws)


def drawn(model: Model, name: Node, slot: Hashable) -> Value:
    if law := model.cast.law(name):
        points, weights = _quadrature(law.text, model.each(law.args))
        return points[_outcome(model, slot, lambda: weights)]
    return model.free(name, (name.base if model.cast.is_alike(name) else slot, draw_of(model, name, slot)))


_HERMITE = np.polynomial.hermite_e.hermegauss(14)
_LEGENDRE = np.polynomial.legendre.leggauss(12)
_LAGUERRE = np.polynomial.laguerre.laggauss(20)


def _quadrature(law: str, parameters: list[Value]) -> tuple[list[float], list[float]]:
    match law, [real(parameter) for parameter in parameters]:
        case "Normal", [mean, variance]:
            points, weights = mean + math.sqrt(variance) * _HERMITE[0], _HERMITE[1]
        case "Uniform", [lower, upper]:
            points, weights = lower + (upper - lower) * (_LEGENDRE[0] + 1) / 2, _LEGENDRE[1]
        case "Exponential", [rate]:
            points, weights = _LAGUERRE[0] / rate, _LAGUERRE[1]
        case "Bernoulli" | "Binomial" | "Poisson", _:
            points = np.arange(25.0 if law == "Poisson" else 2.0 if law == "Bernoulli" else parameters[0] + 1)
            weights = np.array([_law_density(law, point, parameters) for point in points.tolist()])
        case _:
            raise Unvalued(f"the law {law} is not modelled")
    return points.tolist(), (weights / weights.sum()).tolist()


def _law_density(law: str, x: Value, parameters: list[Value]) -> Value:
    match law, parameters:
        case "Normal", [mean, variance] if type(x) is ndarray:
            gap, spread = total([x, -mean], 0), total([variance, np.zeros((len(x), len(x)))], 0)
            form = values.product([gap.T, values.power(spread, -1), gap])
            return math.exp(-form / 2) / math.sqrt(values.determinant(2 * math.pi * spread))
        case "Normal", [mean, variance]:
            return math.exp(-((x - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
        case "Exponential", [rate]:
            return rate * math.exp(-rate * x) if x >= 0 else 0.0
        case "Gamma", [shape, rate]:
            return rate**shape * x ** (shape - 1) * math.exp(-rate * x) / math.gamma(shape) if x > 0 else 0.0
        case "Beta", [a, b]:
            return x ** (a - 1) * (1 - x) ** (b - 1) / values.called("beta", [a, b]) if 0 < x < 1 else 0.0
        case "Poisson", [rate]:
            return rate**x * math.exp(-rate) / math.gamma(x + 1)
        case "Bernoulli", [p]:
            return p**x * (1 - p) ** (1 - x)
        case "Binomial", [n, p]:
            return values.called("binomial", [whole(n), x]) * p**x * (1 - p) ** (n - x)
    raise Unvalued(f"the law {law} is not modelled")


def _mean(model: Model, compute: Callable[[], Value], kept: dict[Hashable, int]) -> Value:
    """Over the draws that `compute` turns out to need, with those in `kept` as they are."""
    outer, model.outcome = model.outcome, kept
    try:
        return model.within({}, compute)
    except _Undrawn as need:
        terms = [w * _mean(model, compute, kept | {need.draw: at}) for at, w in enumerate(need.weights) if w]
        return total(terms, model.noise)
    finally:
        model.outcome = outer


def _under(model: Model, weight: Node, compute: Callable[[], Value]) -> Value:
    """The mean under a density, such as q(z) or q(z | x)."""

    def over(variables: Sequence[Node]) -> Value:
        if not variables:
            mass = model.value(weight)
            return mass * compute() if mass > 1e-200 else 0.0

        def at(x: Value) -> Value:
            return model.within({model.slot(variables[0]): x}, lambda: over(variables[1:]))

        if model.fits(weight):
            return calculus.quadrature(model, at, -math.inf, math.inf)
        return total([at(x) for x in densities.support(model, variables[0])], model.noise)

    return over(split(weight)[0])


def _averager(model: Model, node: Node, given: bool) -> Callable[[Callable[[], Value]], Value]:
    if weight := model.cast.weight(node.args[0]):
        return lambda compute: _under(model, weight, compute)
    if model.cast.joint.own:
        return lambda compute: densities.mean(model, node, compute)
    kept: dict[Hashable, int] = {}
    if given:
        kept[COARSE] = 0 if model.outcome is None else _generic(model, COARSE, COARSE, OUTCOMES[COARSE])
    return lambda compute: _mean(model, compute, kept)


def _expectation(model: Model, node: Node) -> Value:
    _, *operands = node.args
    given = operands[-1].op is Op.GIVEN
    operands[-1:] = operands[-1].args[0].args if given else operands[-1:]
    mean = _averager(model, node, given)
    means = [mean(lambda operand=operand: model.value(operand)) for operand in operands]  # type: ignore[misc]
    if node.text == "E":
        return means[0]

    def covariance(first: int, second: int) -> Value:
        def term() -> Value:
            left, right = (total([model.value(operands[at]), -means[at]], 0) for at in (first, second))
            return values.product([left, right.T if type(right) is ndarray else right])

        return mean(term)

    scale = (covariance(0, 0) * covariance(-1, -1)) ** 0.5 if node.text == "Corr" else 1
    return covariance(0, -1) / scale


def _probability(model: Model, node: Node) -> Value:
    """Each simple event is a coin of its own, and a table gives the coins their joint law."""
    if model.cast.comparisons:
        return intervals.probability(model, *split(node))
    if model.cast.joint.is_on:
        return densities.probability(model, node)
    asked, given = split(node)
    coins = model.cast.events
    if len(coins) > 7:
        raise Unvalued("there are too many events")
    point = model.each([symbol(key) for key in model.bound if isinstance(key, str)])

    def occurs(part: Node, throw: tuple[float, ...]) -> Value:
        if part in coins:
            return throw[coins.index(part)]
        if part.op not in (Op.CALL, Op.TUPLE):
            raise Unvalued("an event is not known")
        return values.called(part.text or "And", [occurs(arg, throw) for arg in part.args])

    if point:
        raise Unvalued("an event depends on a variable")
    throws = list(itertools.product((0.0, 1.0), repeat=len(coins)))
    sizes = {throw: model.knob(("throw", throw), 0.3, 1) ** 2 for throw in throws}

    def mass(events: Sequence[Node]) -> float:
        return sum(size for throw, size in sizes.items() if all(occurs(part, throw) for part in events))

    return mass([*asked, *given]) / mass(given)


def _information(model: Model, node: Node) -> Value:
    laws = [model.cast.weight(Node(Op.TUPLE, (operand,))) for operand in node.args]
    if node.text == "KL" and len(laws) == 2 and laws[0] and laws[1]:
        ratio = Node(Op.ADD, (call("log", laws[0]), Node(Op.NEGATE, (call("log", laws[1]),))))
        return _under(model, laws[0], lambda: model.value(ratio))
    if node.text == "H" and len(laws) == 1 and (law := laws[0]):
        return -_under(model, law, lambda: model.value(call("log", law)))
    if node.text != "KL" and model.cast.joint.is_on:
        return densities.information(model, node)
    return model.knob((repr(node),), 0.2, 0.9)


RULES: dict[Op, Callable[[Model, Node], Value]] = {
    Op.EXPECT: _expectation,
    Op.PROBABILITY: _probability,
    Op.INFORMATION: _information,
    Op.LAW_DENSITY: lambda m, node: _law_density(node.text, m.value(node.args[0]), m.each(node.args[1:])),
}
