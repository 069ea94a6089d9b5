"""Steps that the quick models cannot settle go to the engine: inequalities, orders, dots, hard limits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sympy.core.function import AppliedUndef

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.context.definitions import written_out
from stepcheck.context.facts import stems_in
from stepcheck.engine.probe import first_that_holds, probe
from stepcheck.proofread.edits import spelt
from stepcheck.proofread.likeness import outline
from stepcheck.proofread.reading import NO_VALUE, Read, off_poles, ordinary, provisos, within
from stepcheck.proofread.screen.cast import Cast
from stepcheck.proofread.screen.values import Unvalued
from stepcheck.proofread.screen.world import World, worlds
from stepcheck.proofread.signs import signs_of
from stepcheck.proofread.slips import OF_LETTERS, OF_NUMBERS, Slips
from stepcheck.proofread.task import APPROXIMATE, ORDERING, Finding, Repair, Signs, Slip, Status, Task
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.scope import Choices, Readings
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import ONE, Equation, Node, Op, has, letters_in, nodes
from stepcheck.verdict import Result, Verdict

MAX_READINGS = 4
MAX_EDITS = 150
_REVERSED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}


def by_engine(task: Task, readings: Sequence[Read], budget: Budget) -> Iterator[Finding]:
    first = readings[0]
    world, support = _defined(task, first)
    if not _is_worth_it(first, world):
        yield Finding(Status.FAILS, signs=Signs(guessed=True))
        return
    if first.relation in ORDERING:
        yield _inequality(task, first, world, support, budget)
        return
    refuted: tuple[Claim, Result] | None = None
    guessed, unsettled = False, None
    for reading in readings[:MAX_READINGS]:

        def lowered(choices: Choices, reading: Read = reading) -> tuple[Claim, bool]:
            return off_poles(reading.claim(world, choices)), bool(choices.guesses)

        try:
            for claim, guess in islice(
                Readings(lowered, MAX_READINGS), 1 if reading.relation in APPROXIMATE else None
            ):
                result = probe(claim, budget.share(0.3), prove=True)
                if result.holds:
                    yield Finding(Status.HOLDS, result=result, claim=claim, support=support)
                    return
                if result.verdict is not Verdict.REFUTED:
                    unsettled = result
                    break
                if narrower := not claim.approximation and provisos(
                    claim, world.cast.counting, budget.share(0.4)
                ):
                    yield Finding(Status.HOLDS, "", narrower[0], claim, support, (narrower[1],))
                    return
                refuted, guessed = refuted or (claim, result), guessed or (guess and not refuted)
        except Unreadable:
            if reading is first:
                raise
        if unsettled is not None:
            break
    if unsettled is not None or not refuted:
        yield Finding(
            Status.OPEN, "" if unsettled is None else unsettled.basis, unsettled, transient=budget.expired
        )
        return
    yield from _refuted(task, first, world, support, refuted[0], guessed, budget)


def _refuted(
    task: Task,
    reading: Read,
    world: World,
    support: tuple[int, ...],
    claim: Claim,
    guessed: bool,
    budget: Budget,
) -> Iterator[Finding]:
    usual = ordinary(claim, world.cast.counting)
    result = probe(within(claim, usual), budget.share(0.3), prove=True)
    valued = result.verdict is Verdict.REFUTED and not set(result.values or ()) & NO_VALUE
    signs = replace(signs_of(task, reading), closed=False)  # the models have not sought its excuses
    right = reading.sides[1]  # with no constant in it, ∼ may mean only "of the order of"
    factors = (part for whole in nodes(right) if whole.op in (Op.MULTIPLY, Op.DIVIDE) for part in whole.args)
    loose = reading.relation == r"\sim" and not any(f.op is Op.NUMBER and f != ONE for f in factors)
    cut_short = has(reading.sides[0], Op.DOTS) and not has(right, Op.DOTS, Op.ORDER)
    loose |= (guessed or cut_short) and reading.relation in APPROXIMATE
    signs = replace(signs, guessed=signs.guessed or guessed, misleading=signs.misleading or loose)
    signs = replace(signs, balanced=signs.balanced or claim.lhs.free_symbols == claim.rhs.free_symbols)
    yield (
        finding := Finding(Status.FAILS, "", result, claim, support, signs=signs)
        if valued
        else Finding(Status.OPEN)
    )
    unknown = claim.sides.has(AppliedUndef) or signs.lone > 1 > len(support)  # no edit could be trusted
    if not task.suspect or signs.misleading or unknown or result.verdict is not Verdict.REFUTED:
        return
    left, right = reading.sides
    tried: list[tuple[Slip, Equation]] = []

    def lowered(sides: Equation) -> Iterator[Claim]:
        with suppress(Unreadable):
            edited = off_poles(replace(reading, sides=sides).claim(world))
            if edited.approximation == claim.approximation:
                yield within(edited, ordinary(edited, world.cast.counting))

    def candidates() -> Iterator[Claim]:
        for slip, edited in islice(Slips(right, [left]).of(OF_NUMBERS + OF_LETTERS), MAX_EDITS):
            for one in lowered((left, edited)):
                tried.append((slip, (left, edited)))
                yield one

    if (place := first_that_holds(candidates(), budget.share(0.6))) is not None:
        slip, sides = tried[place]
        mended = next(lowered(sides))
        repair = Repair(slip, support, trivial=outline(sides[0]) == outline(sides[1]))
        repair = replace(repair, right=mended.rhs) if mended.lhs == claim.lhs else repair
        yield (finding := Finding(Status.FAILS, "", result, claim, support, signs=signs, repair=repair))
        text = spelt(
            task, reading, slip, sides, lambda pair: first_that_holds(lowered(pair), budget) is not None
        )
        yield replace(finding, repair=replace(repair, latex=text))


def _defined(task: Task, reading: Read) -> tuple[World, tuple[int, ...]]:
    """A world with those definitions that give both sides the same symbols, or else with none."""
    cast = Cast(
        [reading.sides, *(premise[:2] for premise in task.premises)], reading.conditions, reading.scope
    )
    world, support = World.drawn(cast, 0), list[int]()
    best, fewest = (world, tuple(support)), _imbalance(reading.sides)
    for _ in range(6):
        left, right = sides = _written(reading, world)
        wanted = stems_in(left) ^ stems_in(right)
        wanted |= {name for side in sides for name in stems_in(side) if name in cast.arguments}
        for place, premise in enumerate(task.premises):
            is_wanted = premise.certain and stems_in(premise.left) & wanted
            found = world.definition(*premise[:2]) if is_wanted else None
            if found and found[0] not in world.definitions:
                fuller = replace(world, definitions={**world.definitions, found[0]: found[1]})
                if _written(reading, fuller) != sides:
                    world, support = fuller, [*support, place]
                    break
        else:
            break
        if (imbalance := _imbalance(_written(reading, world))) < fewest:
            best, fewest = (world, tuple(support)), imbalance
    return best


def _written(reading: Read, world: World) -> Equation:
    left, right = (written_out(side, world.definitions, world.cast.arguments) for side in reading.sides)
    return left, right


def _imbalance(sides: Equation) -> tuple[int, int, int]:
    ours, theirs = map(stems_in, sides)
    calls = sum(has(side, Op.APPLY) for side in sides)
    return min(len(ours - theirs), len(theirs - ours)), calls, len(ours ^ theirs)


def _is_worth_it(reading: Read, world: World) -> bool:
    """No claim holds whose sides speak of different things, nor an approximation with no stated limit."""
    sides = _written(reading, world)
    unrelated, calls, lone = _imbalance(sides)
    limit = any(name in letters_in(*sides) for name, _ in reading.scope.tends) or has(
        Node(Op.ADD, sides), Op.ORDER, Op.DOTS
    )
    if reading.relation in APPROXIMATE and not limit and stems_in(*sides):
        return False
    return not unrelated and lone <= 2 and not (calls and (lone or reading.relation not in ORDERING))


def _inequality(task: Task, reading: Read, world: World, support: tuple[int, ...], budget: Budget) -> Finding:
    """It holds if it does on all of its stated domain. It is the wrong way round if its reverse does."""
    truths = set()
    relation = Node(Op.COMPARE, reading.sides, words.INEQUALITIES[reading.relation])
    for drawn in islice(worlds(world.cast, (), range(6)), 6):
        with suppress(Unvalued):
            truths.add(bool(replace(drawn, definitions=world.definitions).models[0].evaluate(relation)))
    signs = replace(signs_of(task, reading), evaluates=False)
    failing = Finding(Status.FAILS, signs=signs, support=support)
    if len(truths) == 2 and not task.insisted:
        return failing
    claim = off_poles(reading.claim(world))
    result = probe(claim, budget.share(0.3), prove=True)
    if result.holds:
        return Finding(Status.HOLDS, result=result, claim=claim, support=support)
    if result.verdict is not Verdict.REFUTED:
        return Finding(Status.OPEN, result.basis, result, claim, transient=budget.expired)
    failing = replace(failing, result=result, claim=claim)
    if truths == {False} and task.suspect:
        reverse = replace(reading, relation=_REVERSED[reading.relation])
        if probe(off_poles(reverse.claim(world)), budget.share(0.5), prove=True).holds:
            return replace(failing, repair=Repair(Slip.DIRECTION, support))
    return failing
