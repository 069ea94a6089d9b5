"""Goes through a document as a reader would, and sets a task for each step that may be a claim."""

import re
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass, field, replace

from stepcheck.domain import Kind
from stepcheck.errors import DomainError
from stepcheck.proofread.assign import Assignment, Circumstances, assign
from stepcheck.proofread.memory import NAMING, Chain, Memory, chain_of, head_of, updated
from stepcheck.proofread.passages import Surroundings, displays_in
from stepcheck.proofread.suspicion import DEFINITION, Setting
from stepcheck.proofread.task import Task
from stepcheck.read.documents.blocks import Break, Document, Problem
from stepcheck.read.latex.antiderivatives import integration_scope
from stepcheck.read.latex.conditions import Passage, conditions_in, limits_in, stated_domain
from stepcheck.read.latex.meaning import Reading
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.statements import Formula, Statement
from stepcheck.read.latex.tokens import Token, Unreadable
from stepcheck.read.latex.tree import CALCULUS, ONE, ZERO, Node, Op, added, free_names, has, symbol
from stepcheck.step import Role, Step
from stepcheck.verdict import Verdict

LOOK_BACK = 12  # displays, for an equation that may still be in force
MAX_EQUATIONS = 12
MAX_STATEMENTS = 200  # in one display

_COMPLEMENT = Reading(added(symbol("p"), symbol("q")), ONE)  # it goes without saying
_SILENCE = ("skip", "ignore", "off")
_SWITCHES = {"begin skip": True, "end skip": False}
_INSISTENCE = "identity"
_EXPLAINS = re.compile(r"\W*(where|with|here)\b", re.IGNORECASE)


@dataclass
class Planned:
    """A step with either the reason why it is skipped, or a task."""

    step: Step
    reason: str = ""  # with a task: the reason to give should it fail, if it then is no mistake
    task: Task | None = None
    setting: Setting | None = None
    statement: Statement | None = None
    display: int = 0
    warning: bool = False  # the reason concerns the document, and is always shown
    verdict: Verdict = Verdict.SKIPPED  # if there is no task


def plan(document: Document, source: str) -> list[Planned]:
    planner = _Planner(source)
    for part in displays_in(document.blocks):
        if isinstance(part, Problem):
            planner.warn(part.place, part.reason)
        elif isinstance(part, Break):
            planner.memory.pause(part)
        elif isinstance(part, Surroundings):
            planner.display(part)
            planner.memory.tick()
        else:
            planner.absorb(part)
    planner.attach_equations()
    return planner.planned


@dataclass
class _Planner:
    source: str
    memory: Memory = field(default_factory=Memory)
    planned: list[Planned] = field(default_factory=list)
    equations: list[tuple[int, Statement, Reading]] = field(default_factory=list)  # with their displays
    last: Statement | None = None
    off: bool = False

    def step(self, place: Token, role: Role = Role.UNCHECKED, label: str | None = None) -> Step:
        source, start = place.source, place.start
        line, excerpt = source.line(start), source.excerpt(start)
        return Step(self.source, source.path, line, role, label=label, cell=source.cell, excerpt=excerpt)

    def warn(self, place: Token, reason: str) -> None:
        self.planned.append(Planned(self.step(place, Role.NOTE), reason, warning=True))

    def absorb(self, passage: Passage) -> list[Node]:
        """Takes in what a passage of prose defines and assumes, and returns the latter."""
        for before, statement in zip(["", *passage], passage, strict=False):
            if isinstance(statement, Statement):
                with suppress(Unreadable):
                    self.memory.reintroduce(statement, before[-40:] if isinstance(before, str) else "")
                for member in statement.members:
                    self.memory.notice_functions(member)
        self.memory.assume(conditions := self.conditions(passage))  # i > 0 bears on v = 1/(1 + i)
        for statement in passage:
            if isinstance(statement, Statement) and any(sign.text in NAMING for sign in statement.relations):
                self.remember(chain_of(statement, self.memory.scope))
        return conditions

    def conditions(self, passage: Passage) -> list[Node]:
        return conditions_in(passage, self.memory.scope)[0]

    def remember(self, chain: Chain) -> None:
        self.memory.learn(chain)
        trees, abstract = chain.trees, (Op.APPLY, Op.DOTS, Op.ORDER, Op.ENTRY, *CALCULUS)
        for sign, left, right in zip(chain.statement.relations, trees, trees[1:], strict=False):
            if sign.text in NAMING and left and right and not (has(left, *abstract) or has(right, *abstract)):
                # Within a chain, a link between two long members is a rearrangement.
                alone = len(trees) == 2 and not chain.statement.continues
                if alone or free_names(left) != free_names(right) or Op.SYMBOL in (left.op, right.op):
                    self.equations.append((self.memory.now, chain.statement, Reading(left, right)))

    def display(self, around: Surroundings) -> None:
        where, silenced, insisted = self.comments(around)
        count, previous, self.last = len(self.planned), self.last, None
        if isinstance(around.formula, Unreadable):
            reason = f"not read: {around.formula}"
        elif len(around.formula.statements) > MAX_STATEMENTS:
            reason = f"not read: it holds more than {MAX_STATEMENTS} statements"
        else:
            reason = "it states no relation"
            self.join(around.formula, previous, around.before)
            said = Circumstances(around.lead, around.trail, (), where, insisted, frozenset())
            self.formula(around.formula, around, said, silenced)
        if len(self.planned) == count:
            self.planned.append(Planned(self.step(around.opening), reason, display=self.memory.now))

    def comments(self, around: Surroundings) -> tuple[str, bool, bool]:
        """The domain that they state, and whether they silence the display or insist on it."""
        clauses, orders = [], [annotation.text.lower() for annotation in around.annotations]
        for annotation, order in zip(around.annotations, orders, strict=True):
            self.off = _SWITCHES.get(order, self.off)
            if order not in (*_SILENCE, *_SWITCHES, _INSISTENCE):
                try:
                    stated_domain(annotation.text)
                    clauses.append(annotation.text)
                except DomainError as error:
                    self.warn(annotation.place, f"the stepcheck comment was not understood: {error}")
        return (
            "; ".join(clauses),
            self.off or any(order in _SILENCE for order in orders),
            _INSISTENCE in orders,
        )

    def join(self, formula: Formula, previous: Statement | None, between: Passage) -> None:
        """A display that starts with a sign goes on from the last one."""
        for statement in formula.statements:
            if previous and not statement.members[0] and statement.relations and not statement.aside:
                statement.members[0], statement.continues = previous.members[-1], previous
                statement.shaky |= {0} if any(isinstance(part, Statement) for part in between) else set()
            previous = previous if statement.aside else statement
        self.last = previous

    def formula(self, formula: Formula, around: Surroundings, said: Circumstances, silenced: bool) -> None:
        asides = [part for part in formula.parts if isinstance(part, str) or part.aside]
        explained = around.after and isinstance(around.after[0], str) and _EXPLAINS.match(around.after[0])
        near = updated({}, self.conditions(around.before), 0)
        near = updated(near, (self.absorb if explained else self.conditions)(around.after), 0)
        near = updated(near, own := self.conditions(asides), 0)
        self.memory.assume(own)
        for statement in formula.statements:
            for member in statement.members:
                self.memory.notice_functions(member)
            if statement.aside and _names_something(statement):  # "..., where b = 1 - a"
                self.memory.learn(chain_of(statement, self.memory.scope))
        tends = tuple(limits_in([*around.after, *asides]).values())
        scope = replace(self.memory.scope, whole_line=around.whole_line, tends=tends)
        by_rows: dict[frozenset[int], tuple[Node, ...]] = {}
        said = replace(said, pinned=frozenset().union(*map(free_names, own)))
        for statement in formula.statements:
            if rows := frozenset(statement.rows):
                if rows not in by_rows:  # a condition in its own row overrides those of other rows
                    beside = [part for part in asides if isinstance(part, str) or rows & set(part.rows)]
                    by_rows[rows] = tuple(updated(near, self.conditions(beside), 0))
                here = replace(said, near=by_rows[rows])
                self.statement(statement, here, formula.tags, scope, silenced)

    def statement(
        self,
        statement: Statement,
        said: Circumstances,
        tags: dict[int, str],
        scope: Scope,
        silenced: bool,
    ) -> None:
        stated = stated_domain(said.where).kinds if said.where else {}
        said = replace(said, pinned=said.pinned | {symbol.name for symbol in stated})
        scope = replace(
            scope,
            declared=said.pinned.union(scope.declared, *map(free_names, said.near)),
            complex=scope.complex | {symbol.name for symbol, kind in stated.items() if kind is Kind.COMPLEX},
        )
        chain = chain_of(statement, integration_scope(statement.members, scope))
        conditions, understood = conditions_in([statement], scope)
        is_condition = bool(understood) and (statement.aside or any(map(head_of, chain.trees)))
        self.memory.assume(conditions if is_condition else ())
        for index, sign in enumerate(statement.relations):
            if is_condition and (statement.aside or sign.text not in NAMING):
                continue
            found = (
                Assignment("silenced by a comment") if silenced else assign(chain, index, self.memory, said)
            )
            rows = range(statement.rows[index], statement.rows[-1] + 2)
            label = next((tags[row] for row in rows if row in tags), None) if tags else None
            step = self.step((statement.members[index + 1] or [sign])[0].first, label=label)
            self.planned.append(Planned(step, *found, statement, self.memory.now))
            if index == 0 and found.reason == DEFINITION and (head := head_of(chain.trees[0])):
                kept = {k: d for k, d in self.memory.definitions.items() if k not in (head.name, head.key)}
                chain.scope = replace(chain.scope, definitions=kept)  # the old meaning is over
        self.remember(chain)

    def attach_equations(self) -> None:
        """Gives each suspect the equations nearby, those that come just after it included."""
        numbers = [number for number, _, _ in self.equations]
        for entry in self.planned:
            if not (entry.task and entry.task.suspect and entry.setting) or entry.setting.insisted:
                continue
            names, here = entry.setting.shape.names, entry.display
            if entry.setting.shape.calculus and len(names) == 1:
                continue
            middle = bisect_left(numbers, here)
            first = max(bisect_left(numbers, here - LOOK_BACK), middle - 100)
            last = min(bisect_right(numbers, here + 1), middle + 100)
            found = [_COMPLEMENT] * (names >= {"p", "q"}) + [
                equation
                for number, statement, equation in sorted(
                    self.equations[first:last], key=lambda e: abs(e[0] - here)
                )
                if statement is not entry.statement and _may_bind(equation, names, abs(number - here))
            ]
            entry.task = replace(entry.task, equations=tuple(dict.fromkeys(found))[:MAX_EQUATIONS])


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
