"""Examines one step of a document, inside a worker: whether it follows, and from what."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from math import log10

from sympy import Tuple
from sympy.core.function import AppliedUndef

from stepcheck.budget import Budget
from stepcheck.context.definitions import arguments_of
from stepcheck.context.facts import stems_in
from stepcheck.domain import Domain
from stepcheck.engine.probe import probe
from stepcheck.errors import DomainError
from stepcheck.proofread import rounding, sorting
from stepcheck.proofread.commuting import is_true_of_numbers
from stepcheck.proofread.expansions import expansions
from stepcheck.proofread.failure import failure
from stepcheck.proofread.formulas import by_engine
from stepcheck.proofread.leeways import further_leeways, is_endless, leeways, taken_for_granted, tests_edits
from stepcheck.proofread.misleading import marks_of_change
from stepcheck.proofread.reading import NO_VALUE, PARTLY, Read, off_poles, provisos, within
from stepcheck.proofread.screen.components import Components
from stepcheck.proofread.screen.extrema import absorbed
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.proofread.screen.ranges import rescale
from stepcheck.proofread.search import SEEDS, Derivation, Search, Wrap
from stepcheck.proofread.signs import has_arrays
from stepcheck.proofread.stated import with_stated
from stepcheck.proofread.task import APPROXIMATE, ORDERING, SHORT_COPY, Finding, Premise, Signs, Status, Task
from stepcheck.read.latex.atoms import walk
from stepcheck.read.latex.binding import stated_in
from stepcheck.read.latex.grammar import forget_parses
from stepcheck.read.latex.link import Link
from stepcheck.read.latex.meaning import read_link
from stepcheck.read.latex.scope import Choices, Readings, Scope
from stepcheck.read.latex.standard import resolved
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    CONSTANT,
    ONE,
    UNSTATED,
    Node,
    Op,
    call,
    free_names,
    has,
    letters_in,
    nodes,
    symbol,
)
from stepcheck.read.latex.units import without_units
from stepcheck.read.latex.usage import with_implied
from stepcheck.sorts import Sort
from stepcheck.verdict import Result, Verdict

MAX_READINGS = 12
MAX_EXPANSIONS = 4
MAX_EFFORT = 14_000  # parts of formulas evaluated, after which no further reading is searched
SETUP = 200  # what each equation of a search costs to set up, in the same measure
Leeways = Callable[[Read, Sequence[Premise]], Iterator[frozenset[Leeway]]]
_VOID = Premise(ONE, ONE)  # keeps the places of the others


def examine(task: Task, budget: Budget) -> Iterator[Finding]:
    """Yields ever better findings."""
    forget_parses()  # a parse depends on its whole step, so those of earlier ones only take up memory
    try:
        stated = stated_in(task.where) if task.where else None
    except DomainError as error:
        if task.link is None:
            yield Finding(Status.UNREAD, str(error))
            return
        stated = None  # the comment has a warning of its own
    if task.link is None:
        yield Finding(Status.HOLDS)
        return
    task = with_stated(task, stated) if stated else task
    try:
        yield from _examined(task, stated, budget)
    except Unreadable as reason:
        yield Finding(Status.UNREAD, str(reason))


def _examined(task: Task, stated: Domain | None, budget: Budget) -> Iterator[Finding]:
    task = _with_fitting_sorts(task, stated, budget)
    assert task.link
    link = task.link
    source = Readings(lambda choices: read(link, task, stated, choices), MAX_READINGS)
    readings = list(source)
    first = readings[0]
    task = replace(task, premises=tuple(_resolved(premise, first.scope) for premise in task.premises))
    if is_true_of_numbers(first.sides, first.scope, budget):
        # One such slip would make the matrices commute, and so excuse the next.
        usable = (_VOID if is_true_of_numbers(p[:2], first.scope, budget) else p for p in task.premises)
        task = replace(task, premises=tuple(usable))
    unknown = any(has(side, Op.APPLY) for side in first.sides)
    if link.relation in ORDERING or any(has(side, Op.ORDER, Op.DOTS) for side in first.sides):
        expanded = _as_series(task, first, budget) if unknown and link.relation not in ORDERING else []
        yield from expanded or by_engine(task, readings, budget)
        return
    searches: list[Search] = []
    spent, complete = 0, source.complete
    for premises, candidates in (((), readings), (task.premises, readings[: 1 + task.derived])):
        for reading in candidates if premises or not searches else ():
            for search in _searches(reading, premises, task.derived, budget):
                if spent > MAX_EFFORT * (1 + bool(premises and task.derived)):
                    complete = complete and bool(premises)
                    break
                goals = search.goals() if reading is first else []
                solutions = (search.solution(reading.sides, goal) for goal in goals)
                if found := next(filter(None, solutions), None) or search.derivation():
                    yield from _held(reading, found, budget)
                    return
                searches += [search] * (reading is first)
                spent += SETUP * (1 + len(premises)) + search.spent
        if not searches:
            break
    spent = 0
    for reading, search, conditions in _further(task, stated, readings, searches[:1], budget):
        if found := search.derivation():
            for held in _held(reading, found, budget):
                yield replace(held, provisos=(*conditions, *held.provisos))
            return
        searches += [search] * (reading is first and tests_edits(search.leeway, reading))
        if (spent := spent + SETUP * (1 + len(search.premises)) + search.spent) > MAX_EFFORT:
            break
    for search in searches:
        search.refresh()
    if emptied := [search.emptied for search in searches if search.emptied is not None]:
        yield Finding(Status.EMPTIED, support=emptied[0])
        alone = [search for search in searches if not search.premises and search.ends]
        if emptied[0] and alone and stems_in(first.sides[0]) == stems_in(first.sides[1]):
            *_, last = failure(replace(task, premises=()), first, alone, complete, budget)
            yield from [last] if last.repair else ()  # it is meant for all values
    elif rounded := rounding.excuse(readings, searches, any(atom.words for atom in walk(link.right))):
        yield rounded
    elif task.after_proportion and first.relation == "=" and _is_proportion(task, first, budget):
        yield Finding(Status.OPEN, "its sides are only proportional, which the ∝ before it may allow")
    elif (
        first.relation in (r"\approx", r"\simeq")
        and (unknown or not first.scope.tends)
        and (expanded := _as_series(task, first, budget))
    ):
        yield from expanded
    elif (
        not any(search.ends for search in searches if not search.leeway & {Leeway.FORMAL, Leeway.JOINT})
        or first.relation in APPROXIMATE
    ):
        finding = None
        for finding in by_engine(task, readings, budget):
            yield finding
        declined = finding is not None and finding.status is Status.FAILS and finding.result is None
        unsettled = finding is None or declined or finding.status in (Status.OPEN, Status.UNREAD)
        if (
            unsettled
            and any(search.ends for search in searches)
            and (first.relation not in APPROXIMATE or not stems_in(*first.sides))
        ):
            yield from failure(task, first, searches, complete, budget)
    else:
        yield from failure(task, first, searches, complete, budget)


def _further(
    task: Task, stated: Domain | None, readings: Sequence[Read], plain: Sequence[Search], budget: Budget
) -> Iterator[tuple[Read, Search, tuple[str, ...]]]:
    """The searches for a step that has failed all the usual ones, each with what it assumes."""
    for reading in readings[:2] if readings[0].relation == "=" else ():
        with suppress(Unreadable):
            if (components := Components(reading.sides, reading.scope)).is_meant():
                wrap = components.written().__getitem__
                for leeway in ({Leeway.COMPONENTS}, {Leeway.COMPONENTS, Leeway.VARYING}):
                    context = reading.conditions, reading.scope, budget, frozenset(leeway)
                    yield reading, Search(reading.sides, (), *context, wrap=wrap), ()
    for premises, reading in product(dict.fromkeys(((), task.premises)), readings[:2]):
        yield from ((reading, s, ()) for s in _searches(reading, premises, False, budget, further_leeways))
    link = task.link
    if link and plain and has_arrays(readings[0].scope, *readings[0].sides) and sorting.clashes(plain[0]):
        for change in sorting.changes(plain[0], link.scope, task.doubtful):
            with suppress(Unreadable):
                scope = replace(link.scope, sorts={**link.scope.sorts, **change})
                reading = read(replace(link, scope=scope), task, stated, Choices())
                for search in islice(_searches(reading, (), False, budget), 1):
                    yield reading, search, sorting.described(change)


def _is_proportion(task: Task, reading: Read, budget: Budget) -> bool:
    searches = _searches(replace(reading, relation=r"\propto"), task.premises, False, budget)
    return any(search.derivation() for search in islice(searches, MAX_READINGS))


def _as_series(task: Task, reading: Read, budget: Budget) -> list[Finding]:
    """Empty unless its sides agree in the first terms of their series, or would after one edit."""
    failed: list[tuple[Read, list[Search]]] = []
    for expansion in islice(expansions(*reading.sides), MAX_EXPANSIONS):
        series, searches = replace(reading, expansion=expansion), []
        for premises in dict.fromkeys(((), task.premises)):
            for search in islice(_searches(series, premises, False, budget), 2):
                if found := search.derivation():
                    how = f"{expansion}, in 2 random models"
                    return [Finding(Status.HOLDS, how, support=found.support)]
                searches += [search] * bool(search.ends)
        failed += [(series, searches)] * bool(searches)
    for series, searches in failed:
        if not any(has(side, Op.APPLY) for side in series.sides):
            series = replace(series, guesses=(*series.guesses, "it does not say what is small"))
        *_, last = failure(task, series, searches, False, budget)
        if last.repair:
            return [last]
    return []


def _with_fitting_sorts(task: Task, stated: Domain | None, budget: Budget) -> Task:
    """Sorts that are not sure give way, if the step has a value only without them."""

    def has_value(link: Link) -> bool:
        with suppress(Unreadable):
            return any(
                s.start for s in islice(_searches(read(link, task, stated, Choices()), (), False, budget), 1)
            )
        return False

    link = task.link
    if not link:
        return task
    with suppress(Unreadable):
        first = read(link, task, stated, Choices())
        own = letters_in(*first.sides)
        hearsay = {key for key, sort in first.scope.sorts.items() if sort.is_array and key in own}
        if hearsay:  # what only its premises make an array
            hearsay -= read(link, replace(task, premises=()), stated, Choices()).scope.sorts.keys()
        if not (task.doubtful or hearsay) or has_value(link):
            return task
        sure = {key: sort for key, sort in link.scope.sorts.items() if key not in task.doubtful}
        numbers = dict.fromkeys(sorted(hearsay), Sort())
        for fitted in (sure, *[sure | numbers] * bool(numbers)):
            if has_value(plainer := replace(link, scope=replace(link.scope, sorts=fitted))):
                return replace(task, link=plainer)
    return task


def read(link: Link, task: Task, stated: Domain | None, choices: Choices) -> Read:
    sides = read_link(link, choices)
    scope = with_implied(
        link.scope,
        Node(Op.COMPARE, tuple(sides), "=="),
        *(Node(Op.COMPARE, p[:2], "==") for p in task.premises),
    )
    (left, right), relation = sides, link.relation
    moving = [(name, point) for name, point in scope.tends if name in free_names(left) - free_names(right)]
    if relation == r"\to" and len(moving) == 1:
        left, relation = Node(Op.LIMIT, (left, symbol(moving[0][0]), moving[0][1]), "+"), "="
    return Read((left, right), relation, scope, tuple(choices.guesses), task.conditions, stated)


def _resolved(premise: Premise, scope: Scope) -> Premise:
    with suppress(Unreadable):
        left, right = (resolved(side, scope, Choices(), *premise[:2]) for side in premise[:2])
        left, right = without_units(left, right, scope, Choices())
        return premise._replace(left=left, right=right)
    return premise


def _searches(
    reading: Read, premises: Sequence[Premise], thorough: bool, budget: Budget, options: Leeways = leeways
) -> Iterator[Search]:
    for wrap in _wraps(reading):
        for leeway in options(reading, premises):
            search = Search(
                reading.sides,
                premises if leeway <= {Leeway.FORMAL, Leeway.CANONICAL} else premises[:6],
                reading.conditions,
                reading.scope,
                budget,
                leeway,
                thorough,
                absorbed if Leeway.SELECTING in leeway else wrap,
            )
            rescale(search.cast, search.wrapped, SEEDS)
            yield search


def _wraps(reading: Read) -> Iterator[Wrap]:
    """Sides that are proportional, or equal but for a constant, have equal slopes, or their logarithms do."""
    if reading.expansion:
        yield reading.expansion.truncated
        return
    left, right = reading.sides
    loose = CONSTANT in nodes(left, right)
    if reading.relation != r"\propto" and not loose:
        yield lambda side: side
        return
    asked = [
        part.args[2].args[0].args if part.args[2].op is Op.GIVEN else arguments_of(part)
        for part in nodes(left)
        if part.op is Op.APPLY
    ]
    own = [name.text for name in asked[0][:1] if name.op is Op.SYMBOL] if asked else []
    for name in (
        reading.scope.varying or own or sorted(free_names(left) & free_names(right) - {CONSTANT.text})[:4]
    ):

        def slope(side: Node, name: str = name) -> Node:
            inside = call("log", side) if reading.relation == r"\propto" else side
            return Node(Op.DERIVATIVE, (inside, symbol(name), ONE))

        yield slope


def _held(reading: Read, found: Derivation, budget: Budget) -> Iterator[Finding]:
    """The models say that it holds. The engine may prove it, find a condition that it needs, or disagree."""
    search, world = found.search, found.world
    short = (
        sum(1 for side in reading.sides for part in nodes(side) if not part.args or part.op is Op.SYMBOL)
        < SHORT_COPY
    )
    if short and any({*search.premises[place][:2]} == {*reading.sides} for place in found.support):
        yield Finding(Status.REPEATS, support=found.support)
        return
    used = {part for place in found.support for part in nodes(*search.premises[place][:2])}
    marks = marks_of_change(list(nodes(*reading.sides))) - used if used else set()
    if unsure := {mark.text for mark in marks} - reading.scope.declared - reading.scope.sorts.keys():
        # H = pV would give dH = p dV.
        yield Finding(Status.OPEN, f"it follows only if {min(unsure)} is a number; if so, give it a range")
        return
    finding = Finding(Status.HOLDS, support=found.support, provisos=taken_for_granted(reading, world.cast))
    finding = replace(finding, digits=round(-log10(world.models[0].noise)))
    if found.solves:
        reading = replace(reading, sides=search.premises[found.support[0]][:2])
    try:
        claim = replace(reading, relation="=" if reading.relation in APPROXIMATE else reading.relation).claim(
            world
        )
    except Unreadable:
        yield finding
        return
    yield (finding := replace(finding, claim=claim))
    formal = Leeway.FORMAL in search.leeway
    if (
        search.leeway - {Leeway.FORMAL}
        or world.given
        or any(
            p.op is Op.ENTRY and world.cast.is_alike(p) and symbol(p.base) in nodes(*reading.sides)
            for p in nodes(*reading.sides)
        )
        or (world.cast.independent and has(Node(Op.ADD, reading.sides), Op.EXPECT, Op.PROBABILITY))
        or any(len(world.cast.instances(sides, 0)) > 1 for sides in world.constraints)
        or (formal and has(Node(Op.ADD, reading.sides), Op.APPLY, Op.ANTIDERIVATIVE))
    ):
        return  # the engine would be asked another question
    if world.constraints and (world.cast.random or has_arrays(reading.scope, *reading.sides)):
        return  # it takes seconds to solve premises exactly for arrays or laws
    # On unknown functions and laws the long attack takes seconds, and then says what the models have said.
    abstract = Tuple(claim.lhs, claim.rhs, *claim.domain.equations).has(AppliedUndef)
    abstract |= bool(world.cast.random or world.cast.arguments)
    result = probe(claim := off_poles(claim), budget.share(0.3), prove=True, press=not abstract)
    # Where it diverges for some values of its symbols, the author means the others.
    lacks_value = result.verdict is Verdict.REFUTED and set(result.values or ()) & NO_VALUE
    diverges = formal and lacks_value and result.counterexample
    if lacks_value and not is_endless(reading.sides):  # nobody needs to be told of the poles of tan x
        claim = within(claim, [Domain(defined=True)])
        result = probe(claim, budget.share(0.3), prove=True, press=not abstract)
    if result.holds:
        yield replace(finding, result=result)
    elif result.verdict is Verdict.REFUTED and not diverges:
        if _is_refuted_as_stated(reading, result):
            yield Finding(Status.FAILS, "", result, claim, found.support, signs=Signs(stated=True))
        elif narrower := provisos(claim, world.cast.counting, budget.share(0.5)):
            yield replace(finding, result=narrower[0], provisos=(narrower[1],))
        elif not any(UNSTATED in nodes(side) for side in reading.sides):  # it may have guessed a range
            yield Finding(Status.OPEN, PARTLY, claim=claim)


def _is_refuted_as_stated(reading: Read, result: Result) -> bool:
    """Whether a comment gives the domain of every symbol, and it fails there with both sides finite."""
    covered = reading.stated and set(result.counterexample or ()) <= {
        s.name for s in reading.stated.mentioned
    }
    return bool(covered) and not set(result.values or ()) & NO_VALUE
