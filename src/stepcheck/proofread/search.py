"""Seeks the premises from which a step follows, or from which it would after one small edit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from stepcheck.budget import Budget
from stepcheck.context.definitions import is_name
from stepcheck.context.facts import stems_in
from stepcheck.proofread.screen.cast import ALLOWANCE, Cast
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.proofread.screen.model import WHOLES
from stepcheck.proofread.screen.values import Unvalued, size
from stepcheck.proofread.screen.world import World, worlds
from stepcheck.proofread.supports import NEAR, Support, Supports
from stepcheck.proofread.task import Premise
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import ZERO, Equation, Node, Op, free_names, has, letters_in, nodes, terms_of

SEEDS = range(6)

Wrap = Callable[[Node], Node]


@dataclass(frozen=True)
class Derivation:
    """A world in which the step holds. If it `solves`, the step is assumed, and its first premise holds."""

    search: "Search"
    world: World
    support: Support
    solves: bool = False


@dataclass
class Search:
    """One reading of a step, with some leeway. `wrap` turns "equal but for a constant" into "equal"."""

    sides: Equation
    premises: Sequence[Premise]
    conditions: Sequence[Node]
    scope: Scope
    budget: Budget
    leeway: frozenset[Leeway] = frozenset()
    thorough: bool = True
    wrap: Wrap = field(default=lambda side: side)
    ends: list[tuple[World, Support]] = field(default_factory=list)  # the worlds in which it fails
    known: dict[tuple[Support, int], World | None] = field(default_factory=dict)  # by support and seed
    earlier: int = 0  # work done before the last refreshing
    refused: set[int] = field(default_factory=set)  # the premises that could not always be made to hold
    emptied: Support | None = None  # the premises under which it held, but could not have failed

    @cached_property
    def wrapped(self) -> Equation:
        return self.wrap(self.sides[0]), self.wrap(self.sides[1])

    @cached_property
    def cast(self) -> Cast:
        return Cast(
            [self.wrapped, *(premise[:2] for premise in self.premises)],
            self.conditions,
            self.scope,
            self.leeway,
        )

    @cached_property
    def start(self) -> World | None:
        """None if the step has no value without its premises."""
        return next(worlds(self.cast, self.wrapped, SEEDS), None)

    def holds(self, world: World, sides: Equation) -> bool:
        return world.satisfies(self.wrap(sides[0]), self.wrap(sides[1]))

    @property
    def spent(self) -> int:
        return self.earlier + ALLOWANCE - self.cast.allowance

    @property
    def unheeded(self) -> bool:
        """Whether a likely premise, which could tie the step's symbols, was met in no world."""
        unmet = self.refused.difference(*(support for _, support in self.ends))
        stems = (stems_in(*self.premises[place][:2]) for place in unmet if place < NEAR)
        own = self.supports.reached(stems_in(*self.sides), self.supports.current)[0] if unmet else set[str]()
        return any(len(theirs & own) > (len(theirs - own) > 1) for theirs in stems)

    def refresh(self) -> None:
        self.earlier = self.spent
        self.cast.allowance = ALLOWANCE

    @cached_property
    def supports(self) -> Supports:
        return Supports(World.drawn(self.cast, 0), self.sides, self.premises)

    def built(self, support: Support, seed: int) -> World | None:
        """A world in which those premises hold."""
        if not support:
            return self.start if self.start and seed == self.start.seed else World.drawn(self.cast, seed)
        if (support, seed) not in self.known:
            world, (left, right) = self.built(support[:-1], seed), self.premises[support[-1]][:2]
            # A part that is only replaced would mislead the solving of any other equation.
            world = world if world and all(part.op in WHOLES for part in world.given) else None
            solved = world and support[-1] not in self.supports.trusted and world.assuming(left, right)
            replaces = world and (left.op in WHOLES or (left in nodes(*self.sides) and not world.constraints))
            self.known[support, seed] = solved or (
                world.trusting(left, right) if world and replaces else None
            )
        return self.known[support, seed]

    def derivation(self) -> Derivation | None:
        for world, support in self.worlds():
            if found := self.follows(world, support, self.sides):
                return found
            if self.has_value(world) and not self.holds(world, self.sides):
                self.ends.append((world, support))
        return None

    def worlds(self) -> Iterator[tuple[World, Support]]:
        if not self.premises:
            yield from [(self.start, ())] if self.start else ()
            return
        seed, attempts = self.start.seed if self.start else 0, 0
        for definitions, equations in self.supports.likeliest():
            if equations and any({*definitions, *equations} <= {*support} for _, support in self.ends):
                continue
            attempts += bool(equations)
            if self.budget.expired or (
                equations and (attempts > 2 + 2 * self.thorough or self.spent > ALLOWANCE)
            ):
                continue
            self.refresh()
            support = self.usable(definitions, seed) + equations
            if equations and not self.built(
                support, seed
            ):  # the equations may be of a time when a name meant more
                newer = [place for place in definitions if place < equations[0]]
                support = self.usable(newer, seed) + equations
            if not (world := self.built(support, seed)):
                self.refused.update(equations)
                continue
            if world.unreal:
                others = (self.built(support, other) for other in SEEDS[1:4] if other != seed)
                world = next((w for w in others if w and self.has_value(w) and not w.unreal), world)
            yield world, support

    def usable(self, definitions: Sequence[int], seed: int) -> Support:
        """Without those that would leave the step no value."""
        taken: Support = ()
        for place in definitions:
            world = self.built((*taken, place), seed)
            if world and (self.has_value(world) or not self.start):
                taken += (place,)
            else:
                self.refused.add(place)
        return taken

    def has_value(self, world: World) -> bool:
        try:
            world.holds(*self.wrapped)
        except Unvalued:
            return False
        return True

    def is_unreal(self, world: World) -> bool:
        """Asked of a copy, since the edits that were tried in a world leave their mark on it."""
        return self.has_value(fresh := replace(world)) and fresh.unreal

    def follows(self, world: World, support: Support, sides: Equation) -> Derivation | None:
        return self.least(world, support, sides) if self.holds(world, sides) else None

    def least(self, world: World, support: Support, sides: Equation) -> Derivation | None:
        """With no premise that it can do without; None if another model shows that it held by chance."""
        for place in support[::-1] if len(support) > 1 else ():
            self.refresh()
            fewer = tuple(other for other in support if other != place)
            if (smaller := self.built(fewer, world.seed)) and self.holds(smaller, sides):
                world, support = smaller, fewer
        self.refresh()
        terms = [term for side in sides for term in terms_of(side) if term != ZERO]
        doubtful = Leeway.INDEPENDENT in self.leeway or not all(self.premises[at].certain for at in support)
        if doubtful and len(terms) > 1 and any(world.vanishes(term) for term in terms):
            return None  # an author who writes a term, such as a covariance, does not take it to vanish
        if is_emptied(world, (self.wrap(sides[0]), self.wrap(sides[1])), bool(support)):
            self.emptied = support if sides is self.sides and len(support) < 2 else self.emptied
            return None
        self.refresh()
        drawn = (self.built(support, world.seed + ahead) for ahead in (1, 5, 7, 2, 4))  # with other indices
        valued = (other for other in drawn if other and self.has_value(other))
        others = (other for other in valued if not other.unreal or self.is_unreal(world))
        agreeing = (self.holds(other, sides) for other in islice(others, 3))
        whole = letters_in(*sides) & {*self.cast.counts, *self.cast.counting, *self.cast.running}
        if whole and not world.constraints:  # small whole numbers often agree by chance
            sure = all(votes := list(agreeing)) and bool(votes)
        else:
            sure = any(agreeing)
        return Derivation(self, world, support) if sure else None

    def goals(self) -> list[int]:
        """The equations that the step may solve. A value such as y(0) = 1 is none by itself."""
        found = [place for place, premise in enumerate(self.premises) if premise.goal]
        return [place for place in found if not self.is_initial(place)][:3]

    def is_initial(self, place: int) -> bool:
        left = self.premises[place].left
        return left.op is Op.APPLY and not letters_in(*left.args[2:])

    def solving(self, sides: Equation, goal: int, seed: int = 0) -> tuple[World, Support] | None:
        """A world in which the step is a definition, with as many others as its goal needs."""
        world = World.drawn(self.cast, seed)
        if not (found := world.definition(*sides)):
            return None
        world, support = replace(world, definitions=dict([found])), [goal]
        target = self.premises[goal][:2]
        for place, premise in enumerate(self.premises):
            used = stems_in(sides[1], *target, *(self.premises[other].right for other in support))
            wanted = place != goal and premise.certain and stems_in(premise.left) & used
            if wanted and (found := world.definition(*premise[:2])):
                if world.satisfies(*target):
                    break
                world = replace(world, definitions={**world.definitions, found[0]: found[1]})
                support.append(place)
        return world, tuple(support)

    def solution(self, sides: Equation, goal: int, seed: int = 0) -> Derivation | None:
        """The step as a definition, under which the goal and its initial values hold."""
        world, support = self.solving(sides, goal, seed) or (None, ())
        target = self.premises[goal][:2]
        if not world or not world.satisfies(*target) or is_emptied(world, target, True):
            return None
        if (before := self.built(support[1:], seed)) and before.satisfies(*target):
            return None  # the goal asks nothing of it
        for place, premise in enumerate(self.premises[:4]):
            if premise.goal and self.is_initial(place) and premise.left.text == sides[0].text:
                known = stems_in(*target, *premise[:2]) | self.cast.dependence.variables
                if stems_in(sides[1]) <= known:  # no constant is left to fit it
                    if not world.satisfies(*premise[:2]):
                        return None
                    support += (place,)
        if seed == 0 and not self.solution(sides, goal, 1):
            return None
        return Derivation(self, world, support, solves=True)


def is_emptied(world: World, sides: Equation, supported: bool) -> bool:
    """Whether all the terms of a side vanish, so that no coefficient of theirs could be wrong."""

    def is_void(side: Node) -> bool:
        with suppress(Unvalued):
            return _unsigned(side).op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE) and not any(
                size(m.evaluate(term)) for term in terms_of(side) for m in world.models
            )
        return False

    if supported and _has_idle_name(world, sides[1]):
        return True
    if ZERO in sides:
        return supported and any(is_void(side) and len(terms_of(side)) > 1 for side in sides)
    vanish = all(has(side, *WHOLES) and world.satisfies(side, ZERO) for side in sides)
    return vanish or (supported and any(map(is_void, sides)))


def _has_idle_name(world: World, result: Node) -> bool:
    """An author who means x = 0 leaves no x in the result, where any power or multiple of it would do."""
    free = free_names(result)
    names = {part for part in nodes(result) if part.op is Op.SYMBOL and part.text in free}
    return not is_name(result) and any(world.satisfies(name, ZERO) for name in names)


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op is Op.NEGATE else node
