"""Gathers the signs that a step which fails in the models is a slip, and not a new equation."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice, product

from sympy import latex

from stepcheck.budget import Budget
from stepcheck.context.definitions import NAMES, is_name, letters_in, written_out
from stepcheck.context.facts import stems_in
from stepcheck.engine.probe import probe
from stepcheck.proofread.commuting import is_true_of_numbers
from stepcheck.proofread.edits import edits, letters_of
from stepcheck.proofread.reading import PARTLY, Read, off_poles, ordinary, within
from stepcheck.proofread.screen.cast import Leeway
from stepcheck.proofread.screen.values import Unvalued, real
from stepcheck.proofread.screen.world import Equation, World, agree, worlds
from stepcheck.proofread.search import SEEDS, Derivation, Search
from stepcheck.proofread.slips import outline, slips
from stepcheck.proofread.task import TELLING, Finding, Repair, Signs, Slip, Status, Task
from stepcheck.read.latex.link import Link
from stepcheck.read.latex.meaning import read_link
from stepcheck.read.latex.ranks import sort_of_name
from stepcheck.read.latex.scope import Choices
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    CALCULUS,
    PI,
    ZERO,
    E,
    Node,
    Op,
    added,
    free_names,
    has,
    multiplied,
    name_of,
    negated,
    nodes,
    number,
    symbol,
    terms_of,
)
from stepcheck.verdict import Verdict

MAX_EFFORT = 45_000  # in parts of formulas evaluated, for all the edits of a step
EDIT_COST = 10  # of making one, in the same measure
MAX_SOURCE_EDITS = 700
MAX_DENOMINATOR = 120

Test = Callable[[Equation], Derivation | None]
Mended = tuple[Slip, Equation, Derivation, Test]


def failure(
    task: Task, reading: Read, searches: Sequence[Search], complete: bool, budget: Budget
) -> Iterator[Finding]:
    valued = [search for search in searches if search.ends]
    exact = [search for search in valued if Leeway.FORMAL not in search.leeway]
    signs = signs_of(task, reading, complete)
    defined = any(is_name(p.left) and p.left.text in letters_in(*reading.sides) for p in task.premises)
    if defined and not signs.plain and not any(s.premises and s.ends and not s.cut_short for s in searches):
        signs = replace(signs, guessed=True)  # what one of its names means was never taken into account
    yield (finding := Finding(Status.FAILS, signs=signs))
    if not task.suspect or not task.link:
        return
    if exact and _holds_somewhere(exact[0]):
        yield Finding(Status.OPEN, PARTLY)
        return
    # Any equation between its matrices may make them commute, though the models found no such pair.
    unrelated = all(len(stems_in(*premise[:2]) & stems_in(*reading.sides)) < 2 for premise in task.premises)
    signs = replace(
        signs,
        evaluates=signs.evaluates and bool(exact),
        commuted=unrelated and is_true_of_numbers(reading.sides, reading.scope, budget),
        left_is_odd=_agree(valued, replace(task.link, left=task.before)),
        right_is_odd=_agree(valued, replace(task.link, right=task.after)),
        confined=tuple(
            at
            for at, premise in enumerate(task.premises)
            if stems_in(*reading.sides) == stems_in(*premise[:2])
        ),
    )
    usable = [
        s
        for s in valued
        if (task.answerable or signs.evaluates if s.premises else _may_be_identity(signs, task))
    ]
    alike = all(has(side, Op.INTEGRAL, Op.ANTIDERIVATIVE, Op.LIMIT, Op.SUM) for side in reading.sides)
    usable = [search for search in usable if alike or Leeway.FORMAL not in search.leeway]
    mended = _best(_repairs(reading, usable, budget)) if not signs.guessed else None
    search = (exact or valued)[0]
    world, repair = search.ends[0][0], None
    if mended:
        slip, sides, found, test = mended
        on_left = sides[0] is not reading.sides[0]
        copy = any({*map(outline, sides)} == {*map(outline, task.premises[at][:2])} for at in found.support)
        old, new = (_symbols(pair[not on_left]) for pair in (reading.sides, sides))
        both = _symbols(Node(Op.ADD, reading.sides))
        known = both if found.support else old
        restores = signs.evaluates and old <= new <= both  # a parameter of an integral
        keeps = new <= known if slip is Slip.LETTER else new == old or restores
        repair = Repair(
            slip, found.support, on_left, outline(sides[0]) == outline(sides[1]), copy, found.solves, keeps
        )
        search, world = found.search, found.world if not found.solves else found.search.start or world
        signs = replace(
            signs,
            balanced=signs.balanced or _is_balanced(reading.sides, found),
            pinned=_is_pinned(found, sides),
            sufficient=_is_sufficient(reading.sides, found),
        )
    finding = replace(
        finding,
        signs=signs,
        repair=repair,
        support=repair.support if repair else (),
        values=_values(world, reading.sides),
        point=_point(world, reading.sides),
    )
    yield finding
    if (
        (repair and not repair.trivial)
        or (signs.plain and (signs.numeric or signs.evaluates))
        or signs.odd
        or signs.commuted
        or task.insisted
    ):
        if repair and mended:
            repair = replace(
                repair,
                latex=spelt(task, reading, mended[0], mended[1], partial(_passes, search, test)),
            )
            with suppress(Unreadable):
                if not (repair.on_left or repair.solves):
                    repair = replace(
                        repair,
                        right=replace(reading, sides=mended[1]).claim(world if repair.support else None).rhs,
                    )
            yield (finding := replace(finding, repair=repair))
        yield _with_engine(finding, reading, search, world, budget)


def signs_of(task: Task, reading: Read, complete: bool) -> Signs:
    left, right = reading.sides
    parts = [part for side in reading.sides for part in nodes(side)]
    ours, theirs = stems_in(left), stems_in(right)
    unknown = any(part.op in (Op.APPLY, Op.ENTRY, Op.OPAQUE, Op.EXPECT, Op.ANTIDERIVATIVE) for part in parts)
    unknown |= _has_arrays(reading)
    unknown |= any(
        part.op in (Op.NABLA, Op.MATRIX, Op.TUPLE, Op.PROBABILITY, Op.INFORMATION) for part in parts
    )
    derivatives = (part for part in parts if part.op is Op.DERIVATIVE)
    unknown |= any(
        not stems_in(part.args[0]) <= stems_in(part.args[1]) | (ours & theirs) for part in derivatives
    )
    assert task.link
    converts = left.op is Op.NUMBER and any(atom.words for atom in task.link.left)  # 2 hours = 2 × 60
    return Signs(
        size=sum(part.op in (*NAMES, Op.NUMBER, Op.CONSTANT, Op.CALL) for part in parts),
        numeric=not ours and not theirs and not unknown and _is_arithmetic(parts),
        zero=ZERO in reading.sides,
        row=left.op is Op.ADD and len(_symbols(left)) > 1 and not theirs and not has(left, *CALCULUS),
        symbols=len(_symbols(left) | _symbols(right)),
        lone=len(ours ^ theirs),
        balanced=_symbols(left) == _symbols(right),
        evaluates=has(left, Op.DOTS, *CALCULUS) and not (unknown or has(right, *CALCULUS)),
        bare=any(not _unsigned(side).args or _unsigned(side).op is Op.SYMBOL for side in reading.sides),
        plain=complete and not unknown,
        guessed=converts
        or _may_be_degrees(parts)
        or bool(reading.guesses)
        or bool(reading.scope.modulus and ours | theirs)
        or any(part.op in (Op.KET, Op.BRA) for part in parts),
    )


def _has_arrays(reading: Read) -> bool:
    names = (part for side in reading.sides for part in nodes(side) if part.op in NAMES)
    return any((sort := sort_of_name(name, reading.scope)) and sort.is_array for name in names)


def _symbols(side: Node) -> set[str]:
    return free_names(side) | {part.text for part in nodes(side) if part.op is Op.APPLY}


def _may_be_degrees(parts: Sequence[Node]) -> bool:
    """As in cos(θ + 360k)."""
    angles = [part for part in parts if part.op is Op.CALL and part.text in ("sin", "cos", "tan", "cot")]
    inside = [part for angle in angles for part in nodes(angle)]
    return PI not in inside and any(
        part.op is Op.NUMBER and float(part.text) % 15 == 0 for part in inside if part != ZERO
    )


def _is_arithmetic(parts: Sequence[Node]) -> bool:
    """A short formula in π, e or i may be about a projection, a unit element or an index."""
    constants = any(part.op is Op.CONSTANT for part in parts)
    return not constants or any(part.op in (Op.CALL, Op.DIVIDE, *CALCULUS) for part in parts)


def _may_be_identity(signs: Signs, task: Task) -> bool:
    """After one edit, which can bring in or remove one symbol."""
    return signs.lone <= 1 or (signs.lone <= 3 and not signs.bare) or bool(task.before or task.after)


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op is Op.NEGATE else node


def _holds_somewhere(search: Search) -> bool:
    """As an identity may on a part of its domain, if it has a root, a modulus or the like."""
    parts = [part for side in search.sides for part in nodes(side)]
    roots = any(p.op is Op.POWER and p.args[1].op is not Op.NUMBER and p.args[0] != E for p in parts)
    if not (roots or any(p.op is Op.CASES or (p.op is Op.CALL and p.text != "exp") for p in parts)):
        return False
    found = [
        world
        for world in islice(worlds(search.cast, search.wrapped, SEEDS[1:]), 4)
        if world.satisfies(*search.wrapped)
    ]
    return len(found) > bool(search.cast.counting or search.cast.counts)


def _agree(searches: Sequence[Search], link: Link) -> bool:
    with suppress(Unreadable):
        sides = read_link(link, Choices()) if link.left and link.right else None
        return sides is not None and any(
            s.holds(world, (sides[0], sides[1])) for s in searches for world, _ in s.ends
        )
    return False


def _repairs(reading: Read, searches: Sequence[Search], budget: Budget) -> Iterator[Mended]:
    """Those of the right member come first, and of these, those that need no premise."""
    left, right = reading.sides
    arrays = _has_arrays(reading)
    even = _symbols(left) == _symbols(right)
    limit = sum(search.spent for search in searches) + MAX_EFFORT * (1 + even)
    for on_left, search in product(
        (False, True) if stems_in(left) and not is_name(left) else (False,), searches
    ):
        borrowed = [side for premise in search.premises[:1] for side in premise[:2]]
        for test, world in _tests(search):
            if sum(one.spent for one in searches) > limit:
                return
            if on_left:
                edited = (
                    (slip, (new, right)) for slip, new in slips(left, [right, *borrowed], arrays) if world
                )
            else:
                fitted = ((Slip.SCALE, new) for new in (_fitted(world, left, right) if world else ()))
                edited = (
                    (slip, (left, new))
                    for slip, new in chain(slips(right, [left, *borrowed], arrays), fitted)
                )
            search.refresh()
            for slip, sides in edited:
                if (found := test(sides)) and not _is_hollow(found, sides):
                    yield slip, sides, found, test
                search.cast.allowance -= EDIT_COST
                if search.cast.allowance < 0 or budget.expired:
                    break


def _tests(search: Search) -> Iterator[tuple[Test, World | None]]:
    """Whether an edited step follows, in each world that the search ended in; or solves its first goal."""
    for world, support in search.ends:
        if support or not search.premises:
            yield partial(search.follows, world, support), world
    for goal in search.goals()[:1]:
        yield partial(search.solution, goal=goal), None


def _is_hollow(found: Derivation, sides: Equation) -> bool:
    """Whether an edit works only by making both sides 0, as a sign does to ab + ba."""
    terms = [outline(term) for side in sides for term in terms_of(side) if term != ZERO]
    cancels = len(set(terms)) < len(terms) or (len(terms) == 2 and not found.support) or ZERO not in sides
    return cancels and not found.solves and found.world.satisfies(sides[0], ZERO)


def _passes(search: Search, test: Test, sides: Equation) -> bool:
    search.refresh()
    return test(sides) is not None


def _fitted(world: World, left: Node, right: Node) -> Iterator[Node]:
    """The right side, with one term or all of it scaled by whatever simple fraction makes up the gap."""
    terms, model = terms_of(right), world.models[0]
    for place, term in dict.fromkeys([(0, right), *enumerate(terms)]):
        with suppress(Unvalued):
            gap = added(left, negated(right), term)
            scale = real(model.evaluate(Node(Op.DIVIDE, (gap, term))))
            fraction = Fraction(scale).limit_denominator(MAX_DENOMINATOR)
            if fraction and abs(fraction - scale) < 1e-6 and abs(fraction.numerator) < 20 * MAX_DENOMINATOR:
                factor = Node(Op.DIVIDE, (number(abs(fraction.numerator)), number(fraction.denominator)))
                scaled = multiplied(factor if fraction > 0 else negated(factor), term)
                yield scaled if term is right else added(*terms[:place], scaled, *terms[place + 1 :])


def _best(repairs: Iterator[Mended]) -> Mended | None:
    """The first of a telling kind, or else the first that does more than copy the other side."""
    found: list[tuple[bool, bool, int, Mended]] = []
    for slip, sides, derivation, test in islice(repairs, 6):
        trivial = outline(sides[0]) == outline(sides[1])
        found.append((trivial, slip not in TELLING, len(found), (slip, sides, derivation, test)))
        if not trivial and (slip in TELLING or derivation.search.premises):
            break
    return min(found)[-1] if found else None


def _is_balanced(sides: Equation, found: Derivation) -> bool:
    with suppress(Unreadable):
        left, right = (
            written_out(side, found.world.definitions, found.world.cast.arguments) for side in sides
        )
        return not found.solves and _symbols(left) == _symbols(right)
    return False


def _is_sufficient(sides: Equation, found: Derivation) -> bool:
    search = found.search
    search.refresh()
    world = search.start and found.support and search.start.assuming(*sides)
    return bool(world) and any(
        world.satisfies(*search.premises[at][:2]) for at in found.support[:1] if world and not found.solves
    )


def _is_pinned(found: Derivation, sides: Equation) -> bool:
    if not stems_in(sides[1]) and sides[1] != ZERO:
        return True
    other = found.search.built(found.support, found.world.seed + 1) if not found.solves else None
    with suppress(Unvalued):
        return other is not None and all(
            agree(other.models[0].evaluate(s), found.world.models[0].evaluate(s), 1e-6) for s in sides
        )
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


def spelt(
    task: Task, reading: Read, slip: Slip, sides: Equation, test: Callable[[Equation], bool]
) -> str | None:
    """The member at fault, repaired in the author's own source if an edit of that does as well."""
    assert task.link
    link, on_left = task.link, sides[0] is not reading.sides[0]
    for edit in islice(
        edits(link.left if on_left else link.right, slip, letters_of(link.left + link.right)),
        MAX_SOURCE_EDITS,
    ):
        with suppress(Unreadable):
            edited = read_link(
                replace(link, left=edit.atoms) if on_left else replace(link, right=edit.atoms), Choices()
            )
            if (text := edit.applied(task.written[not on_left])) and test((edited.left, edited.right)):
                return text
    with suppress(Unreadable):
        claim = replace(reading, sides=sides).claim()
        member = claim.lhs if on_left else claim.rhs
        return str(
            latex(
                member.doit()
                if slip in (Slip.NUMBER, Slip.SCALE)
                and not has(sides[1], *CALCULUS)
                and member.is_commutative
                else member
            )
        )
    return None


def _with_engine(finding: Finding, reading: Read, search: Search, world: World, budget: Budget) -> Finding:
    """The engine finds an exact counterexample in positive numbers, or else overrules the models."""
    try:
        claim = reading.claim(
            world if finding.support and not (finding.repair and finding.repair.solves) else None
        )
    except Unreadable:
        return finding
    if finding.repair and finding.repair.solves:
        goal = search.premises[finding.support[0]]
        defined = search.solution_world(reading.sides, finding.support)
        with suppress(Unreadable):
            claim = replace(reading, sides=(goal.left, goal.right)).claim(defined)
    claim = off_poles(claim)
    result = probe(within(claim, ordinary(claim, world.cast.counting)), budget.share(0.3), prove=True)
    if result.holds:
        return Finding(Status.OPEN, "the engine and the quick models disagree on it", claim=claim)
    return replace(finding, claim=claim, result=result if result.verdict is Verdict.REFUTED else None)
