"""Turns what an author writes into steps, under whatever is in force at that place."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_
from typing import Any

from sympy import Basic, Tuple

from stepcheck.budget import seconds
from stepcheck.claim import Claim
from stepcheck.derivation.declarations import Declarations, names_of
from stepcheck.derivation.label import place_of
from stepcheck.derivation.ledger import Group, Ledger
from stepcheck.derivation.location import Location
from stepcheck.derivation.misprint import as_printed, corrected, slip_in
from stepcheck.derivation.scope import Scope, case, combined_family, substitute
from stepcheck.derivation.statement import Statement
from stepcheck.derivation.written import Reader
from stepcheck.domain import Domain, Kind
from stepcheck.errors import InputError
from stepcheck.notation import names_in
from stepcheck.read.expressions import make_claim, premises, scalar_symbols, sides_of
from stepcheck.step import Plot, Role, Step, Within


@dataclass
class Recorder:
    title: str
    copy: str | None = None
    within: Within | None = None
    entries: Ledger[Step] = field(default_factory=Ledger)
    plots: Ledger[Plot] = field(default_factory=Ledger)
    declared: Declarations = field(default_factory=Declarations)
    scopes: list[Scope] = field(default_factory=list)
    section: str | None = None
    slips: int = 0

    def __post_init__(self) -> None:
        self.reader = Reader(self.declared, self.scopes)

    def scope(
        self, conditions: Sequence[object], over: Iterable[Mapping[Any, object]] | None = None
    ) -> Scope:
        """A condition is a `where` text or a SymPy relation."""
        texts = [condition for condition in conditions if isinstance(condition, str)]
        self.declared.read(where := "; ".join(texts))  # a malformed text is refused where it is written
        family = tuple(map(case, [over] if isinstance(over, Mapping) else over or ()))
        if over is not None and not family:
            raise InputError("over lists no cases")
        relations = premises(*(condition for condition in conditions if not isinstance(condition, str)))
        return Scope(self.scopes, where, family=family, premises=relations)

    def remark(
        self, place: Location, role: Role, label: object, text: str, shown: Claim | None = None
    ) -> None:
        """Records a step that is not checked."""
        subject = shown.lhs if shown else text
        group = self.entries.open(place, role, place_of(label), subject)
        group.add(place, self._step(place, role, label, text, shown))

    def open(self, place: Location, label: object, subject: object) -> Group[Step]:
        """Where the steps of one claim or chain go."""
        return self.entries.open(place, Role.CLAIM, place_of(label), subject)

    def claim(
        self,
        group: Group[Step],
        place: Location,
        label: object,
        statement: Statement,
        text: str,
        timeout: float | None,
    ) -> None:
        """Records one step, or two if the statement holds a misprint."""
        order = statement.approximation
        parts = statement.lhs, statement.rhs, order.error if order else None
        forms = {Role.CLAIM: corrected}
        if slip := slip_in(Tuple(*(part for part in parts if part is not None)), f"#{self.slips + 1}"):
            self.slips += 1
            forms = {Role.MISPRINT: as_printed, Role.CORRECTION: corrected}
        assumes = tuple(dict.fromkeys(name for scope in self.scopes for name in scope.assumes))
        limit = None if timeout is None else seconds(timeout)
        for role, form in forms.items():
            step = self._step(place, role, label, text, self._read(self._prepared(statement, form)))
            step = replace(step, assumes=assumes, timeout=limit, excerpt=statement.latex)
            group.add(place, replace(step, slip=slip) if role is Role.MISPRINT else step)

    def plot(self, place: Location, label: object, caption: str, draw: Callable[[], Any]) -> None:
        named = place_of(label)
        self.plots.open(place, None, named, caption).add(
            place, Plot(self.title, named.label, caption, draw, self.within)
        )

    def _step(self, place: Location, role: Role, label: object, text: str, claim: Claim | None) -> Step:
        named = place_of(label)
        step = Step(place.module_file, place.file, place.line, role, claim, named.label, text, self.title)
        return replace(
            step,
            section=self.section,
            place=named.words,
            origin=named.origin,
            copy=self.copy,
            within=self.within,
        )

    def _with_ansatz(self, tree: Basic) -> Basic:
        for scope in self.scopes:
            tree = substitute(tree, scope.ansatz)
        return tree

    def _prepared(self, statement: Statement, form: Callable[[Basic], Basic]) -> Statement:
        """The statement as printed or as corrected, with each ansatz put in."""

        def prepared(tree: Basic) -> Basic:
            return self._with_ansatz(form(tree))

        lhs, rhs, relation = statement.lhs, statement.rhs, statement.relation
        if rhs is None:
            lhs, rhs, relation = sides_of(form(lhs))
        order = statement.approximation
        if order:
            error = prepared(order.error)
            order = replace(order, error=error) if error != 0 else None
        return replace(
            statement, lhs=prepared(lhs), rhs=prepared(rhs), relation=relation, approximation=order
        )

    def _read(self, statement: Statement) -> Claim:
        lhs, rhs, order = statement.lhs, statement.rhs, statement.approximation
        extras = [order.error, order.variable] if order else []
        assumed = reduce(and_, (scope.premises for scope in self.scopes), Domain())
        assumed = assumed.rewritten(lambda side: self._with_ansatz(corrected(side)))
        everything = Tuple(lhs, rhs, *extras, *assumed.equations, *assumed.conditions)
        family = combined_family(self.scopes, everything)
        where = "; ".join(scope.where for scope in self.scopes)
        names = names_in(Tuple(everything, *(value for one in family for value in one.values())))
        given = self.declared.about(names | names_of(self.declared.read(where))) & assumed
        implied = statement.implied & self.reader.implied_by(names)
        claim = make_claim(lhs, rhs, statement.relation, where, order, family, given & implied)
        if statement.simulation:
            return replace(claim, domain=Domain(), simulation=statement.simulation)

        values = [value for one in claim.family for value in one.values()]
        used = scalar_symbols(Tuple(claim.lhs, claim.rhs, *extras, *values))
        stated = given & self.declared.read(where, used)
        counted = {symbol for symbol, kind in implied.kinds.items() if kind is not Kind.REAL}
        unsaid = used - stated.mentioned.union(implied.constrained, counted, *claim.family)
        unstated = frozenset(
            s for s in unsaid if s.assumptions0 == {"commutative": True} and s.name not in claim.domain.sorts
        )
        return replace(claim, domain=claim.domain.restricted_to(used), unstated=unstated)
