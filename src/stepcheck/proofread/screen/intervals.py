"""Events as sets of values of one random variable, so that an inequality may be rearranged under P.

The line is cut wherever a comparison of the step changes its truth. Each piece and each cut gets a mass.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck.context.definitions import arguments_of, defining, indices_of
from stepcheck.conventions import COUNTING, DISTRIBUTION, RANDOM_VARIABLES, STANDARD_NORMAL, WEIGHTS
from stepcheck.proofread.screen import values
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.proofread.screen.values import Unvalued, Value, real, whole
from stepcheck.read.latex.tree import INFINITY, ZERO, Node, Op, added, negated, nodes

if TYPE_CHECKING:
    from stepcheck.proofread.screen.model import Model

MAX_STEPS = 60  # towards one cut
MAX_DEPTH = 4  # of definitions
NEAR = 1e-9
_POSITIVE = [1e-9, *(4.0**power * 1.03 for power in range(-3, 9))]
_GRID = [*(-x for x in _POSITIVE[:0:-1]), *_POSITIVE]
_DISCRETE = ("Bernoulli", "Binomial", "Poisson")
_TRUTHS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}

Piece = tuple[float, dict[Node, int]]  # its mass, and on which side each comparison comes down


def comparisons(claim: Sequence[Node]) -> list[Node]:
    """Those under a probability, and those that its other parts stand for."""
    parts = list(nodes(*claim))
    found = [p for mass in parts if mass.op is Op.PROBABILITY for p in nodes(mass) if p.op is Op.COMPARE]
    implied = (event for part in parts if found for event in events_of(part, found))
    return list(dict.fromkeys([*found, *implied]))


def events_of(node: Node, events: Sequence[Node]) -> list[Node]:
    """X ≤ x, of F_X(x); a < X and X ≤ b, of an integral of f_X. `events` may imply the X."""
    is_area = node.op is Op.INTEGRAL and arguments_of(node.args[0]) == node.args[1:2]
    call = node.args[0] if is_area else node
    if call.op is not Op.APPLY or call.args[1] != ZERO or call.name.accents:
        return []
    names = indices_of(call) or list(dict.fromkeys(p for p in nodes(*events) if _looks_random(p)))
    if (
        len(names) != 1
        or len(arguments_of(call)) != 1
        or call.name.letter not in (WEIGHTS if is_area else [DISTRIBUTION])
    ):
        return []
    ends = zip((">", "<="), node.args[2:], strict=True) if is_area else [("<=", call.args[2])]
    return [Node(Op.COMPARE, (names[0], end), order) for order, end in ends if INFINITY not in nodes(end)]


def is_of_counts(events: Sequence[Node]) -> bool:
    """Whether its bounds are all whole, so that it matters which of them are included."""
    bounds = [part for part in nodes(*events) if not part.args and not _looks_random(part)]
    return all(part.text.isdigit() or part.text in COUNTING for part in bounds)


def _looks_random(part: Node) -> bool:
    return part.op is Op.SYMBOL and part.name.letter in RANDOM_VARIABLES


def _axis(model: Model, trees: Sequence[Node], depth: int = 0) -> Node | None:
    """A random name with no definition. Any other keeps its value."""
    names = [part for part in nodes(*trees) if part.op is Op.SYMBOL]
    meanings = {name: found.body for name in names if (found := defining(name, model.definitions))}
    for is_random in (_looks_random, lambda name: model.cast.sort(name).is_random):
        for name in filter(is_random, names):
            inner = (
                _axis(model, [meanings[name]], depth + 1) if name in meanings and depth < MAX_DEPTH else None
            )
            return inner or name
    return None


def _root(gap: Callable[[float], float], low: float, high: float) -> float:
    """By the Illinois rule."""
    at_low, at_high = gap(low), gap(high)
    for _ in range(MAX_STEPS):
        middle = high - at_high * (high - low) / (at_high - at_low)
        if abs(middle - high) <= 1e-14 * abs(middle) or not (here := gap(middle)):
            return middle
        low, at_low = (high, at_high) if here * at_high < 0 else (low, at_low / 2)
        high, at_high = middle, here
    raise Unvalued("an event has no clear edge")


def _roots(gap: Callable[[float], float], grid: Sequence[float]) -> list[float]:
    signs = []
    for x in grid:
        with suppress(OverflowError):
            signs.append((x, gap(x) > 0))
    return [_root(gap, low, high) for (low, one), (high, other) in pairwise(signs) if one != other]


def _pieces(model: Model) -> list[Piece]:
    events = model.cast.comparisons
    if not (axis := _axis(model, events)):
        raise Unvalued("it does not say what is random")

    def gap(tree: Node) -> Callable[[float], float]:
        return lambda x: real(model.at(tree, axis, x))

    gaps = {event: gap(added(event.args[0], negated(event.args[1]))) for event in events}
    grid, unreal, noise, model.noise = _POSITIVE, model.unreal, model.noise, 0.0
    try:
        with suppress(Unvalued, ArithmeticError, ValueError):  # under a logarithm it is positive
            grid = _GRID if [own(-1.3) for own in gaps.values()] else grid
        model.unreal = unreal
        folded = (p.args[0] for p in nodes(*events) if p.text == "Abs" or p.op is Op.POWER)
        grid = sorted({*grid, *(x for tree in folded for x in _roots(gap(tree), grid))})
        roots = {event: _roots(own, grid) for event, own in gaps.items()}
    finally:
        model.noise = noise
    if not all(roots.values()):
        raise Unvalued("an event does not depend on the variable")
    ends = sorted(x for own in roots.values() for x in own)
    cuts = [x for before, x in pairwise([-math.inf, *ends]) if not _is_near(before, x)]
    first = cuts[0] - 1 if grid[0] < 0 else cuts[0] / 2
    inner = [first, *((low + high) / 2 for low, high in pairwise(cuts)), cuts[-1] + 1]

    def sides(x: float) -> dict[Node, int]:
        return {
            event: 0 if any(_is_near(root, x) for root in roots[event]) else 1 if own(x) > 0 else -1
            for event, own in gaps.items()
        }

    if cumulative := _cumulative(model, axis):
        masses = [high - low for low, high in pairwise([0.0, *map(cumulative, cuts), 1.0])]
        return list(zip(masses, map(sides, inner), strict=True))
    has_density = any(part.op is Op.INTEGRAL for part in nodes(*model.cast.claim))
    points = inner if has_density or Leeway.CONTINUOUS in model.cast.leeway else inner + cuts
    if Leeway.COUNT in model.cast.leeway:
        points = sorted({float(max(0, whole(cut) + step)) for cut in (0, *cuts) for step in (-1, 0, 1)})
    return [(model.knob(("piece", place), 0.3, 1), sides(x)) for place, x in enumerate(points)]


def _is_near(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=NEAR, abs_tol=NEAR**1.5)


def _cumulative(model: Model, axis: Node) -> Callable[[float], float] | None:
    law = model.cast.law(axis)
    if (
        not law
        and axis.text == STANDARD_NORMAL
        and "normal_cdf" in (p.text for p in model.cast.dependence.parts)
    ):
        return lambda x: float(values.called("normal_cdf", [x]))
    if law and law.text == "Normal":
        mean, variance = map(real, model.each(law.args))
        return lambda x: float(values.called("normal_cdf", [(x - mean) / math.sqrt(variance)]))
    if law and law.text == "Exponential":
        rate = real(model.value(law.args[0]))
        return lambda x: -math.expm1(-rate * max(x, 0))
    if law and law.text in _DISCRETE and Leeway.CONTINUOUS in model.cast.leeway:
        raise Unvalued("its law is not continuous")
    return None


def probability(model: Model, asked: Sequence[Node], given: Sequence[Node] = ()) -> Value:
    if model.bound or model.outcome is not None:
        raise Unvalued("an event depends on a variable")
    if (known := model.known.get("pieces*")) is None:
        known = model.known["pieces*"] = None, _pieces(model)

    def occurs(event: Node, sides: dict[Node, int]) -> Value:
        if event in sides:
            return sides[event] in _TRUTHS[event.text]
        if event.op is not Op.CALL or event.text not in ("And", "Or", "Not"):
            raise Unvalued("an event is not known")
        return values.called(event.text, [occurs(part, sides) for part in event.args])

    def mass(events: Sequence[Node]) -> float:
        return float(sum(size for size, sides in known[1] if all(occurs(event, sides) for event in events)))

    found = mass([*asked, *given]) / mass(given)
    if not NEAR < found < 1 - NEAR:
        raise Unvalued("an event is impossible or certain, whatever its numbers")
    return found
