"""A model that has been bent, by Newton's method, until it satisfies some premises."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy import ndarray

from stepcheck.context.definitions import Definition, definition_of, entry_key, indices_of
from stepcheck.proofread.screen.cast import Cast
from stepcheck.proofread.screen.joint import signature
from stepcheck.proofread.screen.model import REPLACEABLE, Knob, Model, uniform
from stepcheck.proofread.screen.values import Unvalued, Value, is_vector, size, total
from stepcheck.read.latex.tree import ONE, PLUS_MINUS, ZERO, Equation, Node, Op, nodes, terms_of

SPARE_DIRECTIONS = 5  # along which a solution is sought, beyond one for each equation
MAX_JACOBIAN = 15_000  # parts of formulas to be evaluated
MAX_ITERATIONS = 24
FADED = 1e-5  # of their size at the start


def agree(left: Value, right: Value, noise: float) -> bool:
    """A row and a column agree if their entries do, since authors differ on the shape of a gradient."""
    if is_vector(left) and is_vector(right) and left.size == right.size:
        right = right.reshape(left.shape)
    try:
        gap, sizes = size(total([left, -right], 0)), (size(left), size(right))
    except Unvalued:
        return False
    return gap <= noise * (max(sizes) if all(sizes) else 0.1)


def _unscaled(term: Node) -> Node:
    """A formula of moderate size that vanishes where the term does."""
    if term.op in (Op.NEGATE, Op.DIVIDE, Op.POWER):
        return _unscaled(term.args[0])
    if term.op is Op.MULTIPLY:
        return term.having(*map(_unscaled, term.args))
    is_scale = (term.op is Op.NUMBER and term != ZERO) or (term.op is Op.CALL and term.text == "exp")
    return ONE if is_scale else term


@dataclass(frozen=True)
class World:
    cast: Cast
    seed: int
    knobs: dict[Knob, float] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    constraints: tuple[Equation, ...] = ()
    given: dict[Node, Node] = field(default_factory=dict)

    @classmethod
    def drawn(cls, cast: Cast, seed: int) -> "World":
        """One in which the stated inequalities hold, as far as a few draws can make them."""
        world = cls(cast, seed)
        met: list[Node] = []
        for condition in cast.conditions:
            trial = world
            for attempt in range(25):
                model = trial.model(cast.cases(seed)[0])
                try:
                    if model.evaluate(condition) and all(map(model.evaluate, met)):
                        world, met = trial, [*met, condition]
                        break
                except Unvalued:
                    break
                draws = {knob: uniform((knob, attempt), seed) for knob in model.touched}
                spread = (1, 3, -1, 8, -4)[attempt % 5]
                moved = {
                    k: round(u * 8) + 1.0 if k[0] in cast.counting else u * spread for k, u in draws.items()
                }
                if not moved:
                    break
                trial = replace(world, knobs=world.knobs | moved)
        return world

    def model(self, indices: dict[str, float]) -> Model:
        return Model(self.cast, self.seed, self.knobs, self.definitions, self.given, indices)

    @cached_property
    def models(self) -> list[Model]:
        """One for each case of the free indices that the conditions allow."""
        found = [self.model(case) for case in self.cast.cases(self.seed)]
        apart = [
            c for c in self.cast.conditions if all(side.text in self.cast.free_indices for side in c.args)
        ]
        with suppress(Unvalued):
            return [model for model in found if all(map(model.evaluate, apart))] or found[:1]
        return found

    def holds(self, left: Node, right: Node) -> bool:
        """Raises Unvalued if a side has no value. Of the roots that ± lists, the world has only one."""
        agreeing = (agree(model.evaluate(left), model.evaluate(right), model.noise) for model in self.models)
        return any(agreeing) if self.picks_sign else all(agreeing)

    @cached_property
    def picks_sign(self) -> bool:
        parts = (part for sides in self.constraints for side in sides for part in nodes(side))
        return self.cast.signed and bool(self.constraints) and PLUS_MINUS not in parts

    def satisfies(self, left: Node, right: Node) -> bool:
        try:
            return self.holds(left, right)
        except Unvalued:
            return False

    def vanishes(self, term: Node) -> bool:
        """Whether it is 0, and not merely as small as an exponential or a power of ten can be."""
        return self.satisfies(term, ZERO) and self.satisfies(_unscaled(term), ZERO)

    @property
    def unreal(self) -> bool:
        return any(model.unreal for model in self.models)

    def definition(self, left: Node, right: Node) -> tuple[str, Definition] | None:
        """The equation as a definition of a name that has none yet."""
        cast = self.cast
        found = definition_of(left, right, cast.running)
        if found is None or cast.derived(left) or left.text in cast.free_indices or left.text in cast.places:
            return None
        if indices_of(left) and left.base in cast.lists and (not found.indices or cast.is_entry(left)):
            return None if not found.indices else (entry_key(found.key, len(found.indices)), found)
        key = signature(left) if left.text in cast.densities else entry_key(found.key, len(found.indices))
        reached, pending = set[str](), [right]
        while pending:
            for part in (part for part in nodes(pending.pop()) if part.text not in found.seeds):
                for name in {part.text, entry_key(part.base, len(part.args))} - reached if part.text else ():
                    reached.add(name)
                    pending += [self.definitions[name].body] if name in self.definitions else []
        return None if key in self.definitions or key in reached else (key, found)

    def assuming(self, left: Node, right: Node) -> "World | None":
        """This world, changed as little as the equation needs. None if they cannot be reconciled."""
        for sides in ((left, right), (right, left)):
            if (found := self.definition(*sides)) and found[0] not in self.definitions:
                world = replace(self, definitions={**self.definitions, found[0]: found[1]})
                if world.satisfies(left, right) or sides[0].op is Op.APPLY:
                    return world.solved()
        return (
            self
            if self.satisfies(left, right)
            else replace(self, constraints=(*self.constraints, (left, right))).solved()
        )

    def trusting(self, left: Node, right: Node) -> "World | None":
        """In which an integral, a mean or any other part is what the text says, and is not worked out."""
        if left.op not in REPLACEABLE or left in self.given or left in nodes(right):
            return None
        return replace(self, given={**self.given, left: right}).solved()

    def solved(self) -> "World | None":
        if all(self.satisfies(*constraint) for constraint in self.constraints):
            return self
        with suppress(Unvalued, np.linalg.LinAlgError), np.errstate(all="ignore"):
            solver = _Solver(self)
            world = solver.root(False)
            if solver.turned(world) if world else len(self.constraints) < 3:
                world = solver.root(True) or world  # most quantities are positive, and roots need them so
            if world is None or solver.merges(world):
                world = next((other for other in solver.narrower_roots() if not solver.merges(other)), world)
            return world
        return None


class _Solver:
    """Broyden's method, with the shortest step that the equations allow."""

    def __init__(self, world: World) -> None:
        self.world, self.floor = world, world.cast.allowance // 3  # one premise may not use up all the work
        cast, seed = world.cast, world.seed
        self.rows = [(sides, case) for sides in world.constraints for case in cast.instances(sides, seed)]
        self.scales, starts, entries, allowance = [], dict[Knob, float](), 0, cast.allowance
        for sides, case in self.rows:
            model = world.model(case)
            self.scales.append(
                max(size(model.evaluate(term)) for side in sides for term in terms_of(side)) or 1.0
            )
            entries += np.size(value := model.evaluate(sides[0])) * (1 + np.iscomplexobj(value))
            starts |= model.touched
        count = min(len(starts), entries + SPARE_DIRECTIONS)
        if not count or (allowance - cast.allowance) * count > MAX_JACOBIAN:
            raise Unvalued("there is nothing to solve for, or too much")
        self.knobs, self.start = list(starts), np.array(list(starts.values()))
        self.directions = _directions(len(starts), count)
        self.plain = np.array([len(knob) == 1 for knob in self.knobs])

    def residual(self, point: ndarray, row: int) -> ndarray:
        sides, case = self.rows[row]
        knobs = self.world.knobs | dict(zip(self.knobs, point.tolist(), strict=True))
        model = Model(self.world.cast, self.world.seed, knobs, self.world.definitions, self.world.given, case)
        model.noise = 0.0
        left, right = map(model.evaluate, sides)
        model.cast.allowance -= 15
        if model.cast.allowance < self.floor:
            raise Unvalued("it takes too long to solve")
        right = (
            right.reshape(left.shape)
            if is_vector(left) and is_vector(right) and left.size == right.size
            else right
        )
        return np.ravel(total([left, -right], 0) / self.scales[row]).astype(complex).view(float)

    def root(self, positive: bool) -> World | None:
        logarithmic = self.plain & (self.start > 0) & positive
        if positive and not logarithmic.any():
            return None

        sizes = set[int]()

        def placed(steps: ndarray) -> ndarray:
            steps = self.directions @ steps
            return np.where(logarithmic, self.start * np.exp(np.minimum(steps, 200)), self.start + steps)

        def residuals(steps: ndarray) -> ndarray:
            found = np.concatenate([self.residual(placed(steps), row) for row in range(len(self.rows))])
            sizes.add(found.size)
            if len(sizes) > 1:
                raise Unvalued("the shape of an equation changes with its numbers")
            return found

        def jacobian(steps: ndarray, here: ndarray) -> ndarray:
            nudges = 1e-6 * (1 + np.abs(steps)) * (30 if self.world.cast.rough else 1)
            return np.column_stack([residuals(steps + nudge) - here for nudge in np.diag(nudges)]) / nudges

        gap = residuals(steps := np.zeros(self.directions.shape[1]))
        slopes, fresh, refreshed = jacobian(steps, gap), True, 0
        for _ in range(MAX_ITERATIONS):
            if np.abs(gap).max() < (1e-10 if self.world.cast.rough else 1e-14):
                break
            move = -np.linalg.lstsq(slopes, gap, rcond=1e-6)[0]
            move /= max(1.0, np.abs((self.directions @ move)[logarithmic]).max(initial=0) / 3)
            better = None
            for share in (1, 0.3, 0.05) if fresh else (1,):
                with suppress(Unvalued):
                    if np.linalg.norm(trial := residuals(steps + share * move)) < 0.99 * np.linalg.norm(gap):
                        better, move = trial, share * move
                        break
            if better is None:
                if fresh or (refreshed := refreshed + 1) > 3 or np.abs(gap).max() < 1e-9:
                    break
                slopes, fresh = jacobian(steps, gap), True
                continue
            slopes = slopes + np.outer(better - gap - slopes @ move, move) / (move @ move)
            steps, gap, fresh = steps + move, better, False
        point = placed(steps)
        world = replace(
            self.world, knobs=self.world.knobs | dict(zip(self.knobs, point.tolist(), strict=True))
        )
        vanishes = self.plain.sum() > 1 and (np.abs(point[self.plain]) < 1e-5).any()  # then anything holds
        sound = np.abs(gap).max() < 1e-6 and all(world.satisfies(*sides) for sides in world.constraints)
        return world if sound and not (vanishes or self.faded(world)) else None

    def faded(self, world: World) -> bool:
        """Whether the terms of an equation have all died away, as exponentials can, and not cancelled."""
        for (sides, case), scale in zip(self.rows, self.scales, strict=True):
            terms, model = [t for side in sides for t in terms_of(side) if t != ZERO], world.model(case)
            if len(terms) > 1 and max(size(model.evaluate(term)) for term in terms) < FADED * min(scale, 1):
                return True
        return False

    def narrower_roots(self) -> Iterator[World]:
        """The nearest root may be a trivial one. So only the functions are moved, and then one number."""
        axes = np.eye(len(self.knobs))
        choices = [[column] for column in np.flatnonzero(self.plain)[-3:]] if len(self.rows) == 1 else []
        others = np.flatnonzero(~self.plain)[: self.directions.shape[1]].tolist()
        for columns in [others] * bool(others and self.plain.any()) + choices:
            self.directions = axes[:, columns]
            with suppress(Unvalued):
                yield from filter(None, [self.root(False)])

    def merges(self, world: World) -> bool:
        """Whether two numbers have met, as the ends of an integral may, so that much else holds too."""
        moved = np.array([world.knobs[knob] for knob in self.knobs])[self.plain]
        return len(np.unique(moved.round(6))) < len(np.unique(self.start[self.plain].round(6)))

    def turned(self, world: World) -> bool:
        moved = np.array([world.knobs[knob] for knob in self.knobs])
        return world.unreal or bool((self.plain & (moved * self.start < 0)).any())


@lru_cache(maxsize=256)
def _directions(knobs: int, count: int) -> ndarray:
    """Random directions meet the solutions as surely as all of them do, and each costs an evaluation."""
    if count == knobs:
        return np.eye(knobs)
    return np.linalg.qr(np.random.default_rng(0).normal(size=(knobs, count)))[0]


def worlds(cast: Cast, sides: Sequence[Node], seeds: Sequence[int]) -> Iterator[World]:
    """Those in which the sides have real values come first."""
    unreal, fault = [], None
    for seed in seeds:
        world = World.drawn(cast, seed)
        try:
            for side in sides:
                world.models[0].evaluate(side)
        except Unvalued as reason:
            if fault:
                break
            fault = reason
            continue
        if world.unreal:
            unreal.append(world)
        else:
            yield world
    yield from unreal
