"""Seeks one small edit after which a failing step would follow."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from stepcheck.budget import Budget
from stepcheck.context.definitions import is_name
from stepcheck.context.facts import stems_in
from stepcheck.proofread.likeness import is_own_term, outline
from stepcheck.proofread.screen.cast import ALLOWANCE
from stepcheck.proofread.screen.values import Unvalued, Value, size
from stepcheck.proofread.screen.world import World
from stepcheck.proofread.search import Derivation, Search
from stepcheck.proofread.slips import OF_LETTERS, OF_NUMBERS, Slips
from stepcheck.proofread.supports import Support
from stepcheck.proofread.task import Slip
from stepcheck.read.latex.tree import (
    ONE,
    ZERO,
    Equation,
    Node,
    Op,
    has,
    is_self_difference,
    loose_letters,
    nodes,
    number,
    terms_of,
)

MAX_EFFORT = 45_000  # parts of formulas evaluated for the edits of numbers; less for letters, and with arrays
EDIT_COST = 10  # of making an edit, in the same measure
MAX_SECANTS = 8
SETTLED = 1e-7  # a gap that a difference quotient may leave
MAX_FLIPS = 7
MAX_REPAIRS = 5
_OF_STRAYS = (Slip.LETTER, Slip.FACTOR)


@dataclass(frozen=True)
class Trial:
    """Whether an edited step holds in a world where the step failed; or else whether it solves a goal."""

    search: Search
    world: World | None = None
    support: Support = ()
    goal: int = 0

    def passed_by(self, sides: Equation) -> Derivation | None:
        if self.world:
            return self.search.follows(self.world, self.support, sides)
        return self.search.solution(sides, self.goal)

    def gap(self, sides: Equation) -> Value:
        world = self.world
        if world is None:
            world, _ = self.search.solving(sides, self.goal) or (None, ())
            sides = self.search.premises[self.goal][:2]
        if world is None:
            raise Unvalued("it defines nothing")
        left, right = (np.ravel(world.models[0].evaluate(self.search.wrap(side))) for side in sides)
        if left.size != right.size and 1 not in (left.size, right.size):
            raise Unvalued("its sides differ in shape")
        return left - right

    def fit(self, placed: Callable[[Node], Equation], member: Callable[[Node], Node]) -> float | None:
        """The number that closes the gap, by the secant method."""
        with suppress(Unvalued, ArithmeticError, ValueError):
            last, now = 1.0, 1.5
            first = self.gap(placed(member(number(1))))
            before = start = float(np.vdot(first, first).real)
            if start < SETTLED**2 and np.abs(self.gap(placed(member(number(2))))).max() > SETTLED:
                return last
            for _ in range(MAX_SECANTS if start else 0):
                after = float(np.vdot(first, self.gap(placed(member(number(repr(now)))))).real)
                if abs(after) < 1e-9 * start:
                    return now
                last, now, before = now, now - after * (now - last) / (after - before), after
                if abs(now - last) < 1e-8 * abs(now):
                    return now
        return None


Attempt = tuple[int, Trial]  # which member is edited, and how the edit is tried


class Mended(NamedTuple):
    slip: Slip
    sides: Equation
    found: Derivation
    trial: Trial

    @property
    def is_trivial(self) -> bool:
        """Whether the edit only copies the other side."""
        return outline(self.sides[0]) == outline(self.sides[1])


def mended(
    sides: Equation,
    trials: Sequence[Trial],
    arrays: bool,
    left_is_sound: bool,
    strays: Set[str],
    budget: Budget,
) -> Mended | None:
    """Numbers and signs come first, and then the letters that are likely to be `strays`.

    A fitted edit is a last resort, unless it corrects a whole number. So is a copy of the other side.
    """
    named = is_name(sides[0]) and not is_own_term(sides)
    members = (1,) if left_is_sound or named or not stems_in(sides[0]) else (1, 0)
    attempts, anywhere = list(product(members, trials)), frozenset[str]()
    for kinds, dropped in (
        (OF_NUMBERS, anywhere),
        *[(_OF_STRAYS, strays)] * bool(strays),
        (OF_LETTERS, anywhere),
    ):
        found = []
        for one in islice(_repairs(sides, kinds, dropped, attempts, arrays, budget), MAX_REPAIRS):
            recounts = sides[1].op is one.sides[1].op is Op.NUMBER and one.sides[1] != sides[1]
            if not one.is_trivial and (
                one.slip is not Slip.SCALE or (recounts and one.sides[1].text.isdecimal())
            ):
                return one
            found.append(one)
        if found:
            return min(found, key=lambda one: one.is_trivial)
    return None


def _repairs(
    sides: Equation,
    kinds: Sequence[Slip],
    dropped: Set[str],
    attempts: Sequence[Attempt],
    arrays: bool,
    budget: Budget,
) -> Iterator[Mended]:
    """If any names are to be `dropped`, only the edits that remove one are tried."""
    is_series = any(trial.search.wrapped[0].op is Op.TRUNCATED for _, trial in attempts)
    left_over = MAX_EFFORT * (1 + 3 * is_series) // (1 + arrays + (kinds is not OF_NUMBERS))
    for member, trial in attempts:
        own = dropped and dropped & loose_letters(sides[member])
        if left_over < 0 or not (member or trial.world) or (dropped and not own):
            continue
        search, placed = trial.search, partial(_placed, sides, member)
        sources = trial.support[:2] if trial.world else (trial.goal,)
        borrowed = [side for at in sources or (0,) for p in search.premises[at : at + 1] for side in p[:2]]
        fit = None if is_series else partial(trial.fit, placed)  # a series has too few digits for it
        slips = Slips(sides[member], [sides[1 - member], *borrowed], arrays, fit)
        search.refresh()
        spent, share = search.spent, max(left_over // 2, left_over * (len(attempts) == 1), ALLOWANCE // 2)
        for slip, new in slips.of(kinds):
            if own and own <= loose_letters(new):
                continue
            found = trial.passed_by(edited := placed(new))
            if found and not (
                _is_hollow(found, edited, member)
                or _is_loose(trial, edited, member)
                or _is_by_chance(found, sides, edited)
            ):
                yield Mended(slip, edited, found, trial)
            search.cast.allowance -= EDIT_COST
            if search.spent - spent > share or budget.expired:
                break
            search.refresh()
        left_over -= search.spent - spent


def _placed(sides: Equation, member: int, new: Node) -> Equation:
    return (sides[0], new) if member else (new, sides[1])


def _is_loose(trial: Trial, sides: Equation, member: int) -> bool:
    """Whether most signs of the repaired member could be changed as well, so that its passing says little."""
    flipped = Slips(sides[member], [ONE]).of([Slip.SIGN])
    trial.search.refresh()
    others = islice(flipped, sides[1 - member] == ZERO, MAX_FLIPS)
    passed = [bool(trial.passed_by(_placed(sides, member, new))) for _, new in others]
    return sum(passed) > max(len(passed) / 2, 2)


def _is_hollow(found: Derivation, sides: Equation, member: int) -> bool:
    """Whether an edit works only by emptying a power, a term or both sides, as a sign does to ab + ba."""
    own = [*terms_of(sides[member]), *(term for term in terms_of(sides[1 - member]) if has(term, Op.EXPECT))]
    if found.solves:
        return False
    if any(part.op is Op.POWER and part.args[0] == ONE for part in nodes(sides[member])):
        return True
    with suppress(Unvalued):  # what has underflowed passes for any small number
        if ZERO not in sides and sum(not size(found.world.models[0].evaluate(side)) for side in sides) == 1:
            return True
    if any(map(is_self_difference, nodes(sides[member]))):
        return True
    summed = {part.text for whole in nodes(sides[member]) if whole.op is Op.SUM for part in _calls(whole)}
    if not found.support and summed - {part.text for part in _calls(sides[1 - member])}:
        return True  # a sum of an unknown function has gone, so it was emptied
    if any(term != ZERO and found.world.vanishes(term) for term in own):
        return True
    terms = [outline(term) for side in sides for term in terms_of(side) if term != ZERO]
    sizes = {term.args[0] if term.op is Op.NEGATE else term for term in terms}
    cancels = len(sizes) < len(terms) or (len(terms) == 2 and not found.support) or ZERO not in sides
    return cancels and found.world.vanishes(sides[0])


def _calls(tree: Node) -> Iterator[Node]:
    return (part for part in nodes(tree) if part.op is Op.APPLY)


def _is_by_chance(found: Derivation, step: Equation, edited: Equation) -> bool:
    """Whether another model, with other sizes or another root, takes the side of the step as it stands."""
    search = found.search
    for ahead in (1, 2) if not found.solves else ():
        search.refresh()
        other = search.built(found.support, found.world.seed + ahead)
        usable = other and search.has_value(other) and not other.unreal
        if other and usable and (search.holds(other, step) or not search.holds(other, edited)):
            return True
    return False
