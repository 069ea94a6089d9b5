"""Seeks the premises from which a step follows, or from which it would after one small edit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from stepcheck.budget import Budget
from stepcheck.context.definitions import is_name, letters_in
from stepcheck.context.facts import stems_in
from stepcheck.proofread.screen.cast import ALLOWANCE, Cast, Leeway
from stepcheck.proofread.screen.values import Unvalued, size
from stepcheck.proofread.screen.world import Equation, World, worlds
from stepcheck.proofread.task import Premise
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import ZERO, Node, Op, has, terms_of

SEEDS = range(6)
MAX_SOLUTIONS = 5  # attempts to solve, in one search
MAX_CONSTRAINTS = 3  # premises that are no definitions, and so have to be solved together

Support = tuple[int, ...]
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
    ends: list[tuple[World, Support]] = field(default_factory=list)  # the fullest worlds, in which it fails

    earlier: int = 0  # work done before the last refreshing
    cut_short: bool = False  # some premises were never tried, or were left out though it held under them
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

    def refresh(self) -> None:
        self.earlier = self.spent
        self.cast.allowance = ALLOWANCE

    def built(self, support: Support, seed: int) -> World | None:
        world: World | None = (
            self.start if self.start and seed == self.start.seed else World.drawn(self.cast, seed)
        )
        for place in support:
            world = world and self.assuming(world, place)
        return world

    def assuming(self, world: World, place: int) -> World | None:
        left, right, _ = self.premises[place]
        return world.assuming(left, right) or world.trusting(left, right)

    def derivation(self) -> Derivation | None:
        start = self.start or World.drawn(self.cast, 0)
        lone = stems_in(self.sides[0]) ^ stems_in(self.sides[1])
        if (
            self.premises
            and len(
                lone
                - stems_in(*(side for p in self.premises for side in p[:2]))
                - {*self.cast.dependence.variables, *self.cast.counts}
            )
            > 1
            and not self.cast.uniform
        ):
            return None  # too much of it is new
        if not self.premises:
            self.ends = [(start, ())] * bool(self.start)
            return self.least(start, (), self.sides) if self.start and self.holds(start, self.sides) else None
        order, attempts = list(range(len(self.premises))), 0
        for _ in range(2):
            world, taken, refused = start, list[int](), list[int]()
            for place in self.connected(order):
                if self.cast.allowance < 0 or self.budget.expired:
                    self.cut_short = True
                    break
                sides = self.premises[place][:2]
                rival = is_name(sides[0]) and any(self.premises[other].left == sides[0] for other in taken)
                if rival and stems_in(sides[0]) & stems_in(*self.sides):
                    refused += [place] * (not world.satisfies(*sides))
                    continue
                if not (world.definition(*sides) or world.definition(*sides[::-1])):
                    if len(world.constraints) >= MAX_CONSTRAINTS or attempts >= (
                        MAX_SOLUTIONS if self.thorough else 2
                    ):
                        continue
                    attempts += 1
                fuller = self.assuming(world, place)
                if fuller is None or (self.start and not self.has_value(fuller)):
                    refused.append(place)
                elif fuller is not world:
                    refused += [place] * rival
                    if not self.holds(fuller, self.sides):
                        world, taken = fuller, [*taken, place]
                    elif found := self.least(fuller, (*taken, place), self.sides):
                        return found
                    else:
                        self.cut_short = True
            if world.unreal and not self.ends and (other := self.real_world(tuple(taken), world.seed)):
                world = other
                if self.holds(world, self.sides) and (found := self.least(world, tuple(taken), self.sides)):
                    return found
            self.cast.allowance, attempts = max(self.cast.allowance, 0) + ALLOWANCE // 10, attempts - 2
            if self.has_value(world) and not self.holds(world, self.sides):
                self.ends.append((world, tuple(taken)))
            refused = [place for place in refused if place != order[0]][:2]
            if not refused or not self.thorough:
                break
            order = refused + [place for place in order if place not in refused]  # the text may mean these
        return None

    def real_world(self, support: Support, tried: int) -> World | None:
        found = (self.built(support, seed) for seed in SEEDS[1:4] if seed != tried)
        return next((world for world in found if world and self.has_value(world) and not world.unreal), None)

    def connected(self, order: Sequence[int]) -> Iterator[int]:
        """Without the premises that could bear on the step through none of the others."""
        stems = {place: stems_in(*self.premises[place][:2]) for place in order}
        own = stems_in(*self.sides)
        for _ in range(3):
            for place in list(stems):
                others = own.union(*(used for other, used in stems.items() if other != place))
                left = self.premises[place].left
                defines = is_name(left) and left.op is Op.SYMBOL
                private = stems[place] - others  # it could absorb the equation, unless it is a common factor
                idle = (
                    stems_in(left) & private if defines else not is_name(left) and len(private) > (place < 3)
                )
                if stems[place] and (idle or not stems[place] & others):
                    del stems[place]
        return iter(stems)

    def has_value(self, world: World) -> bool:
        try:
            world.holds(*self.wrapped)
        except Unvalued:
            return False
        return True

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
        terms = (term for side in sides for term in terms_of(side) if term != ZERO)
        if Leeway.INDEPENDENT in self.leeway and any(world.satisfies(term, ZERO) for term in terms):
            return None  # an author who writes a covariance does not take it to vanish
        if is_emptied(world, (self.wrap(sides[0]), self.wrap(sides[1])), bool(support)):
            self.emptied = support if sides is self.sides and len(support) < 2 else self.emptied
            return None
        self.refresh()
        others = (self.built(support, world.seed + ahead) for ahead in (1, 5, 7))  # with other indices
        agreeing = (self.holds(other, sides) for other in others if other and self.has_value(other))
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

    def solution(self, sides: Equation, goal: int, seed: int = 0) -> Derivation | None:
        """The step as a definition, under which the goal and its initial values hold."""
        world = World.drawn(self.cast, seed)
        if not (found := world.definition(*sides)):
            return None
        world, support = replace(world, definitions=dict([found])), [goal]
        target = self.premises[goal][:2]
        for place, premise in enumerate(self.premises):
            if world.satisfies(*target):
                break
            used = stems_in(sides[1], *target, *(self.premises[other].right for other in support))
            found = (
                world.definition(*premise[:2]) if place != goal and stems_in(premise.left) & used else None
            )
            if found and found[0] not in world.definitions:
                world = replace(world, definitions={**world.definitions, found[0]: found[1]})
                support.append(place)
        if not world.satisfies(*target) or is_emptied(world, target, True):
            return None
        for place, premise in enumerate(self.premises):
            if premise.goal and self.is_initial(place) and premise.left.text == sides[0].text and place < 4:
                constants = (
                    stems_in(sides[1]) - stems_in(*target, *premise[:2]) - {*self.cast.dependence.variables}
                )
                if not constants and not world.satisfies(*premise[:2]):
                    return None
                support += [place] * (not constants)
        if seed == 0 and not self.solution(sides, goal, 1):
            return None
        return Derivation(self, world, tuple(support), solves=True)

    def solution_world(self, sides: Equation, support: Support) -> World:
        """In which the step, and the premises after its goal, are definitions."""
        world = World.drawn(self.cast, 0)
        for equation in (sides, *(self.premises[place][:2] for place in support[1:])):
            if (found := world.definition(*equation)) and found[0] not in world.definitions:
                world = replace(world, definitions={**world.definitions, found[0]: found[1]})
        return world


def is_emptied(world: World, sides: Equation, supported: bool) -> bool:
    """Whether all the terms of a side vanish, so that no coefficient of theirs could be wrong."""

    def is_void(side: Node) -> bool:
        with suppress(Unvalued):
            return _unsigned(side).op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE) and not any(
                size(m.evaluate(term)) for term in terms_of(side) for m in world.models
            )
        return False

    if ZERO in sides:
        return supported and any(is_void(side) and len(terms_of(side)) > 1 for side in sides)
    varied = any(has(side, Op.DERIVATIVE) for side in sides)
    vanish = varied and all(world.satisfies(side, ZERO) and has(side, Op.DERIVATIVE) for side in sides)
    return vanish or (supported and any(map(is_void, sides)))


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op is Op.NEGATE else node
