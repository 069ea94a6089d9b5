"""Looks into a step that fails in the models, for signs that it is a slip and not a new equation."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace

from stepcheck.budget import Budget
from stepcheck.context.definitions import is_name, stem_of, written_out
from stepcheck.context.facts import stems_in
from stepcheck.engine.probe import probe
from stepcheck.proofread.commuting import is_true_of_numbers
from stepcheck.proofread.edits import spelt
from stepcheck.proofread.excuses import (
    holds_if_normalised,
    holds_in_a_limit,
    holds_somewhere,
    holds_with_wider_sums,
)
from stepcheck.proofread.likeness import outline
from stepcheck.proofread.mending import Mended, Trial, mended
from stepcheck.proofread.reading import PARTLY, Read, off_poles, ordinary, within
from stepcheck.proofread.repairs import described
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.proofread.screen.values import Unvalued, real, size, total
from stepcheck.proofread.screen.world import World, agree
from stepcheck.proofread.search import SEEDS, Derivation, Search
from stepcheck.proofread.signs import is_plain, signs_of, symbols_in
from stepcheck.proofread.supports import Support
from stepcheck.proofread.task import Finding, Signs, Status, Task
from stepcheck.read.latex.link import Link
from stepcheck.read.latex.meaning import read_link
from stepcheck.read.latex.scope import Choices
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    ZERO,
    Equation,
    Node,
    Op,
    free_names,
    has,
    loose_letters,
    name_of,
    negated,
    nodes,
    symbol,
    terms_of,
)
from stepcheck.verdict import Verdict

ROUNDING = 0.03  # of a root that is given to two digits
MAX_REWORKED = 4
_ENDLESS = (Op.INTEGRAL, Op.ANTIDERIVATIVE, Op.LIMIT, Op.SUM)


def failure(
    task: Task, reading: Read, searches: Sequence[Search], complete: bool, budget: Budget
) -> Iterator[Finding]:
    valued = [search for search in searches if search.ends]
    exact = [search for search in valued if Leeway.FORMAL not in search.leeway]
    signs = replace(signs_of(task, reading, complete), unheeded=any(s.unheeded for s in searches))
    yield (finding := Finding(Status.FAILS, signs=replace(signs, closed=False)))
    if not task.suspect or not task.link or signs.misleading:
        return
    if exact and holds_somewhere(exact[0]):
        yield Finding(Status.OPEN, PARTLY)
        return
    if exact and holds_with_wider_sums(exact[0]):
        yield Finding(
            Status.OPEN, "it holds if a sum takes in the terms after it; if so, put them in brackets"
        )
        return
    # Any equation between its matrices may make them commute, though the models found no such pair.
    unrelated = all(len(stems_in(*premise[:2]) & stems_in(*reading.sides)) < 2 for premise in task.premises)
    signs = replace(
        signs,
        evaluates=signs.evaluates and bool(exact),
        commuted=unrelated and is_true_of_numbers(reading.sides, reading.scope, budget),
        closed=signs.closed and bool(exact) and not (signs.unheeded or holds_in_a_limit(exact[0])),
        normalised=bool(exact) and holds_if_normalised(exact[0]),
        left_is_odd=_agree(valued, replace(task.link, left=task.before)),
        right_is_odd=_agree(valued, replace(task.link, right=task.after)),
    )
    search = (exact or valued)[0]
    world = search.ends[0][0]
    empty = any(part.op is Op.SUM and stems_in(part.args[2]) for part in nodes(reading.sides[0]))  # by chance
    if (
        signs.evaluates
        and not (empty or stems_in(reading.sides[1]))
        and _is_fixed(reading.sides[:1], search, ())
    ):
        signs = replace(signs, balanced=True)  # its symbols drop out
    cancels = any(side != ZERO and _cancels(side) for side in reading.sides)
    finding = replace(finding, signs=(signs := replace(signs, guessed=signs.guessed or cancels)))
    circular = any(premise.right == reading.sides[0] for premise in task.premises[:1])
    left_is_sound = not circular and _agree(
        valued, replace(task.link, left=task.before, right=task.link.left)
    )
    trials, leaked = _trials(task, reading, valued, signs), _leaked(task, reading.sides)
    if one := mended(reading.sides, trials, signs.arrays, left_is_sound, task.unheard | leaked, budget):
        finding = _with_repair(finding, task, reading, one, leaked)
        world = (one.found.solves and one.found.search.start) or one.found.world
    of_the_last = not one or (one.found.support == task.reworks[:1] and not one.found.solves)
    if of_the_last and (contradicted := _contradicted(task, reading, exact)):
        signs, world = replace(finding.signs, contradicts=True), contradicted.world
        finding = replace(finding, signs=signs, support=contradicted.support)
    yield (
        finding := replace(finding, values=_values(world, reading.sides), point=_point(world, reading.sides))
    )
    if one and not one.is_trivial:
        yield (finding := _spelt_out(finding, task, reading, one, world))
    plainly = signs.plain and (signs.numeric or signs.evaluates or signs.contradicts)
    plainly |= signs.multiplies_out or (signs.closed and task.derived)
    if (one and not one.is_trivial) or plainly or signs.odd or signs.commuted or task.insisted:
        yield _with_engine(finding, reading, one, world, budget)


def _contradicted(task: Task, reading: Read, searches: Sequence[Search]) -> Derivation | None:
    """A world of the equation that the step reworks, unless it agrees with any that it could come from."""
    search = next((search for search in searches if search.premises and not search.leeway), None)
    if (
        not search
        or reading.relation != "="
        or not all(is_plain(*task.premises[at][:2]) for at in task.reworks)
    ):
        return None
    found = []
    for place in task.reworks[:MAX_REWORKED]:
        for seed in SEEDS[:2]:
            search.refresh()
            world = search.built((place,), seed)
            if not world or not search.has_value(world) or world.unreal or search.holds(world, reading.sides):
                return None
            found.append(Derivation(search, world, (place,)))
        if _is_sufficient(reading.sides, found[-1]):
            return None
    return found[0] if found else None


def _leaked(task: Task, sides: Equation) -> set[str]:
    """The letters that just one side has free, and that the step or its definition uses as dummies."""
    stems = stems_in(*sides)
    meanings = [
        p.right for p in task.premises[:1] if p.certain and is_name(p.left) and stem_of(p.left) in stems
    ]
    dummies = {p.args[1].text for p in nodes(*sides, *meanings) if p.op in (Op.SUM, Op.PRODUCT, Op.INTEGRAL)}
    changed = {p.args[0].text for p in nodes(*sides) if p.op is Op.DERIVATIVE}  # ∫ v (dv/dx) dx = ∫ v dv
    lone = (loose_letters(sides[0]) ^ loose_letters(sides[1])) - changed
    return (dummies & lone).difference(*map(loose_letters, meanings))


def _cancels(side: Node) -> bool:
    """Whether it has ab − ba, which nobody writes of numbers unless to show that it is 0."""
    sums = ({outline(term) for term in part.args} for part in nodes(side) if part.op is Op.ADD)
    return any(len(terms) == 2 and any(negated(t) in terms and stems_in(t) for t in terms) for terms in sums)


def _trials(task: Task, reading: Read, searches: Sequence[Search], signs: Signs) -> list[Trial]:
    """The worlds in which edits are worth trying."""
    left, right = reading.sides
    last = {part for premise in task.premises[:1] for part in nodes(*premise[:2])}
    copied = all(part in last for part in nodes(left, right) if part.op in _ENDLESS)  # and not worked out
    if not (copied or all(side == ZERO or has(side, *_ENDLESS) for side in reading.sides)):
        searches = [search for search in searches if Leeway.FORMAL not in search.leeway]
    elif any(Leeway.FORMAL in search.leeway for search in searches):
        searches = sorted(searches, key=lambda search: Leeway.FORMAL not in search.leeway)
    # A search with symmetric matrices allows all that the plain one with its premises does.
    symmetric = {bool(search.premises) for search in searches if Leeway.SYMMETRIC in search.leeway}
    searches = [s for s in searches if s.leeway - {Leeway.FORMAL} or bool(s.premises) not in symmetric]
    defines = is_name(left) and not stems_in(left) & stems_in(right)
    few_lone = signs.lone <= (1 if signs.bare else 3) or task.before or task.after
    found = [Trial(s, *s.ends[0]) for s in searches if not s.premises and few_lone and not defines]
    restates = any(premise.left == left for premise in task.premises[:1])
    for search in searches if task.derived or signs.evaluates or signs.size > 3 or restates else ():
        ends = [end for end in search.ends if end[1] and search.supports.may_account(end[1])]
        sure = [b for _, b in ends[1:] if all(task.premises[at].certain for at in {*b} - {*ends[0][1]})]
        subsumed = [a for _, a in ends[:1] for b in sure if {*a} <= {*b} and not (restates and 0 in a)]
        own = [Trial(search, *end) for end in ends if end[1] not in subsumed]
        found += [*own[:1], *(Trial(search, goal=goal) for goal in search.goals()[:1]), *own[1:3]]
    return found


def _with_repair(finding: Finding, task: Task, reading: Read, one: Mended, leaked: Set[str]) -> Finding:
    (_, sides, found, _), signs = one, finding.signs
    repair = described(task, reading, one, signs.evaluates, leaked)
    signs = replace(
        signs,
        balanced=signs.balanced or _is_balanced(reading.sides, found),
        pinned=not signs.arrays and _is_pinned(found, sides),
        sufficient=_is_sufficient(reading.sides, found),
    )
    return replace(finding, signs=signs, repair=repair, support=found.support)


def _spelt_out(finding: Finding, task: Task, reading: Read, one: Mended, world: World) -> Finding:
    def passes(sides: Equation) -> bool:
        one.trial.search.refresh()
        return one.trial.passed_by(sides) is not None

    assert finding.repair
    member = one.sides[not finding.repair.on_left]
    fitted = [part.text for part in nodes(member) if part.op is Op.NUMBER and len(part.text) > 15]
    if fitted and "." in fitted[0] and symbols_in(member) == set():  # its last digits are the fit's own
        value = f"{float(one.found.world.models[0].evaluate(member).real):.8g}"
        return replace(finding, repair=replace(finding.repair, latex=value))
    repair = replace(finding.repair, latex=spelt(task, reading, one.slip, one.sides, passes))
    with suppress(Unreadable):
        if not (repair.on_left or repair.solves) and reading.relation == "=":
            claim = replace(reading, sides=one.sides).claim(world if repair.support else None)
            repair = replace(repair, right=claim.rhs)
    return replace(finding, repair=repair)


def _agree(searches: Sequence[Search], link: Link) -> bool:
    with suppress(Unreadable):
        if link.left and link.right:
            left, right = read_link(link, Choices())
            return any(search.holds(world, (left, right)) for search in searches for world, _ in search.ends)
    return False


def _is_balanced(sides: Equation, found: Derivation) -> bool:
    world = found.world
    with suppress(Unreadable):
        left, right = (written_out(side, world.definitions, world.cast.arguments) for side in sides)
        return not found.solves and symbols_in(left) == symbols_in(right)
    return False


def _is_sufficient(sides: Equation, found: Derivation) -> bool:
    search = found.search
    search.refresh()
    if found.solves or not (found.support and search.start and (world := search.start.assuming(*sides))):
        return False
    rounded = not stems_in(sides[1]) and any(p.op is Op.NUMBER and "." in p.text for p in nodes(*sides))
    with suppress(Unvalued):
        left, right = search.premises[found.support[-1]][:2]
        terms = [world.models[0].evaluate(term) for term in (*terms_of(left), *terms_of(negated(right)))]
        return not size(total(terms, ROUNDING if rounded else world.models[0].noise))
    return False


def _is_pinned(found: Derivation, sides: Equation) -> bool:
    """Whether it compares two fixed numbers, which many an edit could make equal."""
    if has(sides[1], Op.MATRIX) and not has(sides[1], Op.DET):
        return False
    sides = sides[::-1] if sides[0] == ZERO else sides
    if not stems_in(sides[1]) and sides[1] != ZERO:
        return True
    parts = terms_of(sides[0]) if sides[1] == ZERO else sides  # a sum that vanishes may have terms that vary
    return not found.solves and _is_fixed(parts, found.search, found.support, found.world.seed)


def _is_fixed(parts: Sequence[Node], search: Search, support: Support, seed: int = 0) -> bool:
    """Whether they have the same values in two models."""
    search.refresh()
    one, other = (search.built(support, own) for own in (seed, seed + 1))
    with suppress(Unvalued):
        if one and other:
            return all(agree(one.models[0].evaluate(p), other.models[0].evaluate(p), 1e-6) for p in parts)
    return False


def _values(world: World, sides: Equation) -> tuple[str, str] | None:
    with suppress(Unvalued, TypeError):
        left, right = (f"{world.models[0].evaluate(side):.6g}" for side in sides)
        return left, right
    return None


def _point(world: World, sides: Equation) -> tuple[tuple[str, float], ...]:
    """The plain numbers among its names."""
    found = {}
    for name in sorted(free_names(Node(Op.ADD, sides))):
        with suppress(Unvalued):
            found[str(name_of(name).plain)] = float(f"{real(world.models[0].evaluate(symbol(name))):.6g}")
    return tuple(found.items())


def _with_engine(
    finding: Finding, reading: Read, one: Mended | None, world: World, budget: Budget
) -> Finding:
    """The engine finds an exact counterexample in positive numbers, or else overrules the models."""
    try:
        if one and one.found.solves:
            search, goal = one.found.search, one.found.support[0]
            defined, _ = search.solving(reading.sides, goal) or (None, ())
            claim = replace(reading, sides=search.premises[goal][:2]).claim(defined)
        else:
            claim = reading.claim(world if finding.support else None)
    except Unreadable:
        return finding
    claim = off_poles(claim)
    result = probe(within(claim, ordinary(claim, world.cast.counting)), budget.share(0.3), prove=True)
    if result.verdict is Verdict.UNDECIDED and claim.domain.equations and finding.signs.plain:
        result = probe(claim, budget.share(0.3), prove=True)  # its premises may need a negative number
    if result.holds:
        return Finding(Status.OPEN, "the engine and the quick models disagree on it", claim=claim)
    return replace(finding, claim=claim, result=result if result.verdict is Verdict.REFUTED else None)
