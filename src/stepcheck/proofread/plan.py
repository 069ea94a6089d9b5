"""Goes through a document as a reader would, and sets a task for each step that may be a claim."""

import re
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from stepcheck.errors import DomainError
from stepcheck.proofread import suspicion
from stepcheck.proofread.memory import NAMING, Memory, head_of, updated, uses
from stepcheck.proofread.passages import Surroundings, displays_in
from stepcheck.proofread.suspicion import Grounds, Setting, Shape, shape_of
from stepcheck.proofread.task import Task
from stepcheck.read.documents.blocks import Break, Document, Problem
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.antiderivatives import integration_scope
from stepcheck.read.latex.atoms import Atom, detached, source_of, walk
from stepcheck.read.latex.claims import TESTED_RELATIONS
from stepcheck.read.latex.conditions import Passage, conditions_in, stated_domain
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.meaning import Link, Reading, read_link
from stepcheck.read.latex.scope import Choices, Definition, Force, Readings, Scope
from stepcheck.read.latex.statements import Statement
from stepcheck.read.latex.tokens import Token, Unreadable
from stepcheck.read.latex.tree import CALCULUS, ONE, ZERO, Node, Op, added, free_names, has, symbol
from stepcheck.step import Role, Step

LOOK_BACK = 12  # displays, for an equation that may still be in force
MAX_EQUATIONS = 12

_COMPLEMENT = Reading(added(symbol("p"), symbol("q")), ONE)  # it goes without saying
_SILENCE = ("skip", "ignore", "off")


@dataclass
class Planned:
    """A step with either the reason why it is skipped, or a task."""

    step: Step
    reason: str = ""  # with a task: the reason to give should it fail, if it then is no mistake
    task: Task | None = None
    setting: Setting | None = None
    statement: Statement | None = None
    display: int = 0
    warning: bool = False


@dataclass
class _Chain:
    statement: Statement
    trees: list[Node | None]
    refusals: list[str]
    scope: Scope


@dataclass
class _Planner:
    source: str
    memory: Memory = field(default_factory=Memory)
    planned: list[Planned] = field(default_factory=list)
    equations: list[tuple[int, Statement, Reading]] = field(default_factory=list)
    last_member: list[Atom] = field(default_factory=list)
    off: bool = False

    def step(self, place: Token, role: Role = Role.UNCHECKED, label: str | None = None) -> Step:
        source, start = place.source, place.start
        excerpt = source.excerpt(start)
        return Step(
            self.source, source.path, source.line(start), role, None, label, cell=source.cell, excerpt=excerpt
        )

    def skip(self, around: Surroundings, reason: str) -> None:
        self.planned.append(Planned(self.step(around.opening), reason, display=self.memory.now))

    def warn(self, place: Token, reason: str) -> None:
        self.planned.append(Planned(self.step(place, Role.NOTE), reason, warning=True))

    def read(self, document: Document) -> None:
        for part in displays_in(document.blocks):
            if isinstance(part, Problem):
                self.warn(part.place, part.reason)
            elif isinstance(part, Break):
                self.memory.pause(part)
            elif isinstance(part, Surroundings):
                self.display(part)
                self.memory.tick()
            else:
                self.absorb(part)
        self.attach_equations()

    def absorb(self, passage: Passage) -> list[Node]:
        """Takes in the definitions of a passage, and returns its conditions."""
        for before, statement in zip(["", *passage], passage, strict=False):
            if isinstance(statement, Statement):
                with suppress(Unreadable):
                    self.memory.reintroduce(statement, before[-40:] if isinstance(before, str) else "")
                for member in statement.members:
                    self.memory.notice_functions(member)
                if any(relation.text in NAMING for relation in statement.relations):
                    self.remember(self.chain(statement, self.memory.scope), inline=True)
        conditions, _ = conditions_in(passage, self.memory.scope)
        self.memory.assume(conditions)
        return conditions

    def chain(self, statement: Statement, scope: Scope) -> _Chain:
        chain = _Chain(statement, [], [], scope)
        for index, member in enumerate(statement.members):
            nearby = [atom for other in statement.members[max(0, index - 1) : index + 2] for atom in other]
            try:
                tree, refusal = parse(member, scope, Choices(), nearby), ""
            except Unreadable as reason:
                tree, refusal = None, str(reason)
            chain.trees.append(tree)
            chain.refusals.append(refusal)
        return chain

    def remember(self, chain: _Chain, inline: bool = False) -> None:
        self.memory.learn(chain.statement, chain.trees, inline)
        trees, abstract = chain.trees, (Op.APPLY, Op.DOTS, Op.ORDER, Op.ENTRY, *CALCULUS)
        for sign, left, right in zip(chain.statement.relations, trees, trees[1:], strict=False):
            if sign.text in NAMING and left and right and not (has(left, *abstract) or has(right, *abstract)):
                # Within a chain, a link between two long members is a rearrangement.
                alone = len(trees) == 2 and not chain.statement.continues
                if alone or free_names(left) != free_names(right) or Op.SYMBOL in (left.op, right.op):
                    self.equations.append((self.memory.now, chain.statement, Reading(left, right)))

    def display(self, around: Surroundings) -> None:
        said = [annotation.text.lower() for annotation in around.annotations]
        self.off = (self.off or "begin skip" in said) and "end skip" not in said
        silenced = self.off or any(word in said for word in _SILENCE)
        if isinstance(around.formula, Unreadable):
            self.skip(around, f"not read: {around.formula}")
            return
        where = self.where(around)
        asides = [part for part in around.formula.parts if isinstance(part, str) or part.aside]
        near = updated({}, conditions_in(around.before, self.memory.scope)[0], 0)
        for conditions in (
            self.absorb_trail(around.after),
            own := conditions_in(asides, self.memory.scope)[0],
        ):
            near = updated(near, conditions, 0)
        self.memory.assume(own)
        count = len(self.planned)
        for statement in around.formula.statements:
            if not statement.members[0] and statement.relations and not statement.aside:
                statement.members[0], statement.continues = self.last_member, True
            for member in statement.members:
                self.memory.notice_functions(member)
        for statement in around.formula.statements:
            if statement.aside and _names_something(statement):  # "..., where b = 1 - a"
                self.memory.learn(statement, self.chain(statement, self.memory.scope).trees)
        for statement in around.formula.statements:
            if statement.relations:
                beside = [s for s in asides if isinstance(s, str) or set(s.rows) & set(statement.rows)]
                here = updated(near, conditions_in(beside, self.memory.scope)[0], 0)
                self.statement(statement, around, tuple(here), own, where, silenced)
            if not statement.aside:
                self.last_member = statement.members[-1]
        if len(self.planned) == count:
            self.skip(around, "it states no relation")

    def absorb_trail(self, trail: Passage) -> list[Node]:
        """The "where b = 1 − a" that follows a display holds within it, unless it only sets a value."""
        explains = (
            bool(trail) and isinstance(trail[0], str) and re.match(r"\W*(where|with|here)\b", trail[0], re.I)
        )
        return self.absorb(trail) if explains else conditions_in(trail, self.memory.scope)[0]

    def where(self, around: Surroundings) -> str:
        clauses = []
        for annotation in around.annotations:
            if annotation.text.lower() not in (*_SILENCE, "begin skip", "end skip", "identity"):
                try:
                    stated_domain(annotation.text)
                    clauses.append(annotation.text)
                except DomainError as error:
                    self.warn(annotation.place, f"the stepcheck comment was not understood: {error}")
        return "; ".join(clauses)

    def statement(
        self,
        statement: Statement,
        around: Surroundings,
        near: tuple[Node, ...],
        own: list[Node],
        where: str,
        silenced: bool,
    ) -> None:
        assert not isinstance(around.formula, Unreadable)
        stated = stated_domain(where).kinds if where else {}
        pinned = {name for condition in own for name in free_names(condition)} | {s.name for s in stated}
        declared = pinned.union(self.memory.letters, *map(free_names, near))
        scope = self.memory.scope
        complex_ = scope.complex | {symbol.name for symbol, kind in stated.items() if kind == "complex"}
        scope = replace(scope, declared=frozenset(declared), complex=complex_, whole_line=around.whole_line)
        chain = self.chain(statement, integration_scope(statement.members, scope))
        conditions, understood = conditions_in([statement], scope)
        is_condition = bool(understood) and (statement.aside or any(map(head_of, chain.trees)))
        self.memory.assume(conditions if is_condition else ())
        for index, sign in enumerate(statement.relations):
            right = statement.members[index + 1]
            row = statement.rows[index]
            tags = around.formula.tags
            label = next((tags[r] for r in range(row, statement.rows[-1] + 2) if r in tags), None)
            step = self.step(right[0].first if right else sign.first, label=label)
            if is_condition and (statement.aside or sign.text not in NAMING):
                continue
            entry = Planned(step, statement=statement, display=self.memory.now)
            self.planned.append(entry)
            if silenced:
                entry.reason = "silenced by a comment"
            else:
                self.link(entry, chain, index, around)
            if entry.task and entry.setting:
                shape = entry.setting.shape
                names = shape.shared | shape.lost | shape.gained
                entry.task = replace(
                    entry.task,
                    near=tuple(c for c in near if free_names(c) <= names),
                    far=tuple(
                        c
                        for c in updated(self.memory.conditions, near, 0)
                        if c not in near and free_names(c) <= names
                    ),
                    where=where,
                    pinned=bool(names) and names <= pinned,
                )
            if index == 0 and entry.reason == "definition":  # the rest of the chain may use the new name
                chain.scope = replace(chain.scope, definitions=self.without(chain.trees[0]))
        self.remember(chain)

    def without(self, tree: Node | None) -> dict[str, Definition]:
        head = head_of(tree)
        return {
            key: d
            for key, d in self.memory.definitions.items()
            if not head or key not in (head.name, head.key)
        }

    def link(self, entry: Planned, chain: _Chain, index: int, around: Surroundings) -> None:
        statement, sign = chain.statement, chain.statement.relations[index].text
        left, right = chain.trees[index : index + 2]
        run = takewhile(lambda place: statement.relations[place].text in NAMING, reversed(range(index)))
        head = head_of(left) if all(head_of(chain.trees[place]) for place in run) else None
        naming = sign in NAMING and head is not None and not (right and uses(right, head))
        standard = head is not None and (head.name, 0, len(head.arguments or ())) in words.STANDARD_CALLS
        derived = head is not None and head.name.endswith(("'", "dot"))
        known = head is not None and (head.key in self.memory.definitions or standard or derived)
        if head and (old := self.memory.definitions.get(head.key)) and right in old.bodies:
            known = False  # it only repeats itself
        if sign in (words.DEFINES, words.DEFINED_BY, r"\equiv") or (naming and not (known and right)):
            entry.step, entry.reason = replace(entry.step, role=Role.DEFINITION), "definition"
        elif sign not in TESTED_RELATIONS or sign == r"\ne":
            entry.reason = "it claims no equality or inequality"
        elif not left or not right:
            entry.reason = f"not read: {chain.refusals[index] or chain.refusals[index + 1]}"
        elif sign == words.APPROXIMATELY and (free_names(left) or free_names(right)):
            entry.reason = "an approximation that states no error"
        else:
            joined = [p for p in (index - 1, index + 1) if 0 <= p < len(statement.relations)]
            joined = [p for p in joined if statement.relations[p].text == "="]
            outer = {p - index: p if p < index else p + 1 for p in joined}
            outer = {
                side: p
                for side, p in outer.items()
                if chain.trees[p] and not (p == 0 and head_of(chain.trees[0]))
            }
            trees = [tree for p in (index, index + 1, *outer.values()) if (tree := chain.trees[p])]
            scope = self.memory.bearing_on(chain.scope, trees)
            link = Link(tuple(statement.members[index]), tuple(statement.members[index + 1]), sign, scope)
            self.set_task(entry, link, naming, bool(statement.shaky & {index, index + 1}), around)
            if entry.task and entry.setting and entry.task.suspect:
                before, after = (detached(statement.members[outer[s]]) if s in outer else () for s in (-1, 1))
                entry.reason = (
                    suspicion.acquittal(entry.setting, Grounds(True, bool(outer), bool(outer))) or ""
                )
                slight = suspicion.acquittal(entry.setting, Grounds(False, False, bool(outer))) is not None
                entry.task = replace(
                    entry.task, before=before, after=after, suspect=not entry.reason, slight=slight
                )

    def set_task(self, entry: Planned, link: Link, restates: bool, shaky: bool, around: Surroundings) -> None:
        def read(choices: Choices) -> tuple[Shape, tuple[str, ...], tuple[str, ...]]:
            return shape_of(read_link(link, choices)), tuple(choices.guesses), tuple(choices.leans_on)

        try:
            readings = iter(Readings(read, 6))
            shape, guesses, leans_on = likeliest = next(readings)
            if shape.unrelated:
                shape = next((other for other, _, _ in islice(readings, 5) if not other.unrelated), shape)
        except Unreadable as reason:
            entry.reason = "definition" if restates else f"not read: {reason}"
            return
        hopeless = shape.unrelated or (not shape.balanced and not shape.shared and _is_plain_name(link))
        if hopeless or (restates and not leans_on and not shape.shared):
            undefined = guesses and shape.calls != (frozenset(), frozenset())
            entry.reason = (
                "definition" if restates else f"not read: {guesses[0]}" if undefined else suspicion.UNRELATED
            )
            return
        force = min((link.scope.definitions[key].force for key in leans_on), default=Force.FULL)
        insisted = any(annotation.text.lower() == "identity" for annotation in around.annotations)
        entry.setting = Setting(shape, around.lead, around.trail, restates, force, insisted)
        if link.relation != "=" and not insisted:
            rough = link.relation == words.APPROXIMATELY
            entry.reason = (
                "an approximation" if rough else "an inequality that rests on more than its own terms"
            )
        elif shaky:
            entry.reason = "not read: cannot tell where a side ends"
        elif guesses or shape is not likeliest[0]:
            entry.reason = (
                "definition" if restates else f"not read: {guesses[0]}" if guesses else suspicion.UNRELATED
            )
        else:
            entry.reason = suspicion.excuse(entry.setting) or ""
        written, start = source_of(link.right)
        link = replace(link, left=detached(link.left), right=detached(link.right, written, start))
        entry.task = Task(link, written, suspect=not entry.reason)

    def attach_equations(self) -> None:
        numbers = [number for number, _, _ in self.equations]
        for entry in self.planned:
            if entry.task and entry.task.suspect and entry.setting and not entry.setting.insisted:
                shape = entry.setting.shape
                names = shape.shared | shape.lost | shape.gained
                first, last = (
                    bisect_left(numbers, entry.display - LOOK_BACK),
                    bisect_right(numbers, entry.display + 1),
                )
                middle = bisect_left(numbers, entry.display)
                nearby = self.equations[max(first, middle - 100) : min(last, middle + 100)]
                found = [
                    equation
                    for number, statement, equation in sorted(nearby, key=lambda e: abs(e[0] - entry.display))
                    if statement is not entry.statement
                    and _may_bind(equation, names, abs(number - entry.display))
                ]
                found = [] if shape.calculus and len(names) == 1 else found
                found += [_COMPLEMENT] * (names >= {"p", "q"})
                entry.task = replace(entry.task, equations=tuple(dict.fromkeys(found))[:MAX_EQUATIONS])


def plan(document: Document, source: str) -> list[Planned]:
    planner = _Planner(source)
    planner.read(document)
    return planner.planned


def _may_bind(equation: Reading, names: frozenset[str], distance: int) -> bool:
    used = free_names(equation.left) | free_names(equation.right)
    if not used or not used <= names:
        return False
    sets_value = len(used) == 1 and Op.SYMBOL in (equation.left.op, equation.right.op)
    return not sets_value or (distance <= 1 and not (ZERO in equation and len(names) > 1))


def _names_something(statement: Statement) -> bool:
    return (
        len(statement.relations) == 1
        and statement.relations[0].text in NAMING
        and len(statement.members[0]) < 3
    )


def _is_plain_name(link: Link) -> bool:
    return all(sum(1 for _ in walk(side)) < 4 for side in (link.left, link.right))
