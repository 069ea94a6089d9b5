"""Decides, without working anything out, whether a link of a chain is worth a worker's time."""

from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import NamedTuple

from stepcheck.proofread.memory import NAMING, Chain, Memory, head_of, updated, uses
from stepcheck.proofread.suspicion import (
    DEFINITION,
    UNRELATED,
    Grounds,
    Setting,
    Shape,
    acquittal,
    excuse,
    shape_of,
)
from stepcheck.proofread.task import Task
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import detached, source_of, walk
from stepcheck.read.latex.claims import TESTED_RELATIONS
from stepcheck.read.latex.meaning import Link, is_partial, read_link
from stepcheck.read.latex.names import undotted
from stepcheck.read.latex.scope import Choices, Force, Readings
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import ZERO, Node, Op, free_names

MAX_READINGS = 6


@dataclass(frozen=True)
class Circumstances:
    """What the text around a statement says of it."""

    lead: str
    trail: str
    near: tuple[Node, ...]  # conditions
    where: str
    insisted: bool
    pinned: frozenset[str]  # the symbols whose domain the display, or a comment on it, states


class Assignment(NamedTuple):
    reason: str  # why it is skipped; or, with a task, why it would be no mistake to fail
    task: Task | None = None
    setting: Setting | None = None


class _Glance(NamedTuple):
    shape: Shape
    guesses: tuple[str, ...]
    force: Force


def assign(chain: Chain, index: int, memory: Memory, said: Circumstances) -> Assignment:
    statement, sign = chain.statement, chain.statement.relations[index].text
    left, right = chain.trees[index : index + 2]
    naming, restating = _naming(chain, index, memory)
    if sign in (words.DEFINES, words.DEFINED_BY, r"\equiv") or (naming and not restating):
        return Assignment(DEFINITION)
    if sign not in TESTED_RELATIONS or sign == r"\ne":
        return Assignment("it claims no equality or inequality")
    if not left or not right:
        return Assignment(f"not read: {chain.refusals[index] or chain.refusals[index + 1]}")
    if sign == words.APPROXIMATELY and (free_names(left) or free_names(right)):
        return Assignment("an approximation that states no error")

    outer = _outer_members(chain, index)
    trees = [
        tree for place in (index, index + 1, *outer) if place is not None and (tree := chain.trees[place])
    ]
    scope = memory.bearing_on(chain.scope, trees)
    link = Link(tuple(statement.members[index]), tuple(statement.members[index + 1]), sign, scope)
    try:
        likeliest, glance = _glances(link)
    except Unreadable as reason:
        return Assignment(DEFINITION if naming else f"not read: {reason}")
    shape = glance.shape
    doubt = f"not read: {likeliest.guesses[0]}" if likeliest.guesses else UNRELATED
    tiny = all(sum(1 for _ in walk(side)) < 4 for side in (link.left, link.right))
    if shape.unrelated or (tiny and not shape.balanced and not shape.shared):
        return Assignment(DEFINITION if naming else doubt if any(shape.calls) else UNRELATED)

    if any(shape.calls) and shape.endless:
        return Assignment(
            DEFINITION if naming else "it goes to a limit with a function or a sequence that is not given"
        )

    beside_equation = any(chain.trees[place] == ZERO for place in outer if place is not None) or (
        index == 1 and _naming(chain, 0, memory)[0]
    )
    setting = Setting(shape, said.lead, said.trail, naming, glance.force, said.insisted, beside_equation)
    chained = outer != (None, None)
    if sign != "=" and not said.insisted:
        why = "an approximation" if sign == words.APPROXIMATELY else "an inequality that rests on its context"
    elif scope.tends and not shape.order and not shape.calculus and shape.names & dict(scope.tends).keys():
        why = "it may hold only in the limit that the text names"
    elif statement.shaky & {index, index + 1}:
        why = "not read: cannot tell where a side ends"
    elif likeliest.guesses or glance is not likeliest:
        why = DEFINITION if naming else doubt
    else:
        why = (
            excuse(setting)
            or acquittal(setting, Grounds(True, chained, chained, cancels=beside_equation))
            or ""
        )
    task = _task(link, shape, memory, said)
    if not why:
        before, after = (() if place is None else detached(statement.members[place]) for place in outer)
        if (
            index == 0
            and (earlier := statement.continues)
            and earlier.relations
            and earlier.relations[-1].text == "="
        ):
            before = detached(earlier.members[-2])
        slight = acquittal(setting, Grounds(False, False, chained)) is not None
        task = replace(task, before=before, after=after, suspect=True, slight=slight)
    return Assignment(why, task, setting)


def _naming(chain: Chain, index: int, memory: Memory) -> tuple[bool, bool]:
    """Whether the sign names what follows it, and whether it may only restate what the name means."""
    relations, right = chain.statement.relations, chain.trees[index + 1]
    earlier = takewhile(lambda place: relations[place].text in NAMING, reversed(range(index)))
    head = head_of(chain.trees[index]) if all(head_of(chain.trees[place]) for place in earlier) else None
    if head is None or relations[index].text not in NAMING or (right and uses(right, head)):
        return False, False
    if memory.is_value_of_function(head):
        return False, False
    if old := memory.definitions.get(head.key):
        return True, right is not None and right not in old.bodies
    standard = (head.name, 0, len(head.arguments or ())) in words.STANDARD_CALLS
    return True, right is not None and (standard or _is_derived(chain.trees[index], memory))


def _is_derived(name: Node | None, memory: Memory) -> bool:
    """Whether a name such as y′, u_t or a_{n+1} may take its meaning from that of another."""
    if name is None or not memory.definitions:
        return False
    if name.text.endswith("'") or undotted(name.text)[1]:
        return True
    function = memory.definitions.get(name.base + "(")
    shifted = name.base + "_" in memory.definitions and any(index.op is Op.ADD for index in name.args)
    return name.op is Op.SYMBOL and (shifted or bool(function and is_partial(name, function)))


def _outer_members(chain: Chain, index: int) -> tuple[int | None, int | None]:
    """The places of the members just before and after the link, if they can be compared with its own."""
    signs = [relation.text for relation in chain.statement.relations[max(0, index - 1) : index + 2]]
    before = index > 0 and signs[0] == "=" and chain.trees[index - 1]
    if index == 1 and head_of(chain.trees[0]):
        before = False
    after = index + 2 < len(chain.trees) and signs[-1] == "=" and chain.trees[index + 2]
    return index - 1 if before else None, index + 2 if after else None


def _glances(link: Link) -> tuple[_Glance, _Glance]:
    """The likeliest reading, and the first under which the sides could be equal."""

    def read(choices: Choices) -> _Glance:
        shape = shape_of(read_link(link, choices))
        forces = (link.scope.definitions[key].force for key in choices.leans_on)
        return _Glance(shape, tuple(choices.guesses), min(forces, default=Force.FULL))

    readings = iter(Readings(read, MAX_READINGS))
    likeliest = next(readings)
    others = islice(readings, MAX_READINGS - 1) if likeliest.shape.unrelated else ()
    return likeliest, next((other for other in others if not other.shape.unrelated), likeliest)


def _task(link: Link, shape: Shape, memory: Memory, said: Circumstances) -> Task:
    written, start = source_of(link.right)
    link = replace(link, left=detached(link.left), right=detached(link.right, written, start))
    known = [condition for condition in memory.conditions if free_names(condition) <= shape.names]
    near = tuple(condition for condition in said.near if free_names(condition) <= shape.names)
    far = tuple(condition for condition in updated(dict.fromkeys(known, 0), near, 0) if condition not in near)
    pinned = bool(said.where and shape.names) and shape.names <= said.pinned
    return Task(link, written, near=near, far=far, where=said.where, pinned=pinned)
