"""Ways in which a step that fails in the models may yet be right as its author means it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

from stepcheck.conventions import SHARES
from stepcheck.proofread.screen.values import Unvalued, size
from stepcheck.proofread.screen.world import World, worlds
from stepcheck.proofread.search import SEEDS, Search
from stepcheck.read.latex.tree import ONE, E, Equation, Node, Op, added, negated, nodes, rewritten

MAX_WEIGHTS = 5
MAX_LIMITS = 8


def holds_somewhere(search: Search) -> bool:
    """As an identity may on a part of its domain, if it has a root, a modulus or the like."""
    parts = [part for side in search.sides for part in nodes(side)]
    roots = any(p.op is Op.POWER and p.args[1].op is not Op.NUMBER and p.args[0] != E for p in parts)
    if not (roots or any(p.op is Op.CASES or (p.op is Op.CALL and p.text != "exp") for p in parts)):
        return False
    others = islice(worlds(search.cast, search.wrapped, SEEDS[1:]), 4)
    found = sum(world.satisfies(*search.wrapped) for world in others)
    mirrored = _mirrored(search.start, search.wrapped) if search.start else ()
    return found > bool(search.cast.counting or search.cast.counts) or any(
        world.satisfies(*search.wrapped) and not world.unreal for world in mirrored
    )


def _mirrored(world: World, sides: Equation) -> Iterator[World]:
    """With all of its numbers negative, or one of them, as far as the text allows."""
    numbers = {knob: value for knob, value in world.models[0].touched.items() if len(knob) == 1}
    parts = (part for side in sides for part in nodes(side))
    if any(p.text in ("Abs", "sign") or (p.op is Op.POWER and p.args[1].op is Op.DIVIDE) for p in parts):
        for chosen in (list(numbers), *([knob] for knob in islice(numbers, 6))):
            other = replace(world, knobs=world.knobs | {knob: -numbers[knob] for knob in chosen})
            if all(other.satisfies(condition, ONE) for condition in world.cast.conditions):
                yield other


def holds_if_normalised(search: Search) -> bool:
    """As p(p + q) = p does, for p + q = 1. Its weights are two letters, or a family such as p₁, p₂, p₃."""
    names = (part for part in nodes(*search.sides) if part.op is Op.SYMBOL and part.name.letter in SHARES)
    weights, families = sorted(set(names)), defaultdict[str, list[Node]](list)
    for weight in weights:
        families[weight.base].append(weight)
    groups = [*combinations(weights[:MAX_WEIGHTS], 2), *(one for one in families.values() if len(one) > 2)]
    search.refresh()
    for first, *others in groups if search.start else ():
        world = search.start and search.start.assuming(first, added(ONE, *map(negated, others)))
        if world and search.holds(world, search.sides):
            return True
    return False


def holds_with_wider_sums(search: Search) -> bool:
    """As Σ j + 2 may be the sum of j + 2."""

    def widened(part: Node) -> Node:
        at = next((at for at, term in enumerate(part.args[:-1]) if term.op is Op.SUM), None)
        if part.op is not Op.ADD or at is None:
            return part
        term, *rest = part.args[at].args
        return added(*part.args[:at], part.args[at].having(added(term, *part.args[at + 1 :]), *rest))

    sides = rewritten(search.sides[0], widened), rewritten(search.sides[1], widened)
    return sides != search.sides and any(search.holds(world, sides) for world, _ in search.ends)


def holds_in_a_limit(search: Search) -> bool:
    """As an expansion does that is written with an equals sign: its gap is small beside its change."""
    if not (start := search.start):
        return False
    numbers = [item for item in start.models[0].touched.items() if len(item[0]) == 1]
    for (knob, value), scale in product(numbers[:MAX_LIMITS], (0.01, 100)):
        search.refresh()
        with suppress(Unvalued):
            moved = [replace(start, knobs=start.knobs | {knob: value * scale * n}) for n in (1, 2)]
            (left, right), (further, _) = (map(w.models[0].evaluate, search.sides) for w in moved)
            if size(left - right) < 0.05 * size(left - further):
                return True
    return False
