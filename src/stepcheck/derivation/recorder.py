"""Turns what an author writes into steps, under whatever is in force at that place."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sympy import Basic, Expr, Symbol, Tuple

from stepcheck.claim import Approximation, Claim, Relation, Simulation
from stepcheck.derivation.location import Location
from stepcheck.derivation.misprint import Misprint, as_printed, corrected
from stepcheck.derivation.scope import Scope, case, combined_family, substitute
from stepcheck.domain import Domain
from stepcheck.engine.workers import seconds
from stepcheck.errors import InputError
from stepcheck.read.expressions import make_claim, scalar_symbols
from stepcheck.read.where import declared_symbols
from stepcheck.step import Plot, Role, Step


@dataclass(frozen=True)
class Statement:
    lhs: Basic
    rhs: Basic
    relation: Relation = Relation.EQUAL
    approximation: Approximation | None = None
    simulation: Simulation | None = None


@dataclass
class Recorder:
    title: str
    entries: list[tuple[Location, Step]] = field(default_factory=list)
    plots: list[tuple[Location, Plot]] = field(default_factory=list)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    declarations: list[str] = field(default_factory=list)  # the `where` of each call to `symbols`
    scopes: list[Scope] = field(default_factory=list)
    section: str | None = None

    def scope(self, where: str = "", over: Iterable[Mapping[Any, object]] | None = None) -> Scope:
        declared_symbols(where, self.symbols.values())  # a malformed text is refused where it is written
        family = tuple(map(case, [over] if isinstance(over, Mapping) else over or ()))
        if over is not None and not family:
            raise InputError("over lists no cases")
        return Scope(self.scopes, where, family=family)

    def remark(
        self, place: Location, role: Role, label: object, text: str, shown: Claim | None = None
    ) -> None:
        """Records a step that is not checked."""
        self._add(place, Step(place.module_file, place.file, place.line, role, shown, _label(label), text))

    def claim(
        self, place: Location, label: object, statement: Statement, text: str, timeout: float | None
    ) -> None:
        """Records one step, or two if the statement holds a misprint."""
        error = statement.approximation.error if statement.approximation else 0
        misprinted = Tuple(statement.lhs, statement.rhs, error).has(Misprint)
        forms = (
            {Role.MISPRINT: as_printed, Role.CORRECTION: corrected} if misprinted else {Role.CLAIM: corrected}
        )
        assumes = tuple(dict.fromkeys(name for scope in self.scopes for name in scope.assumes))
        for role, form in forms.items():
            step = Step(
                place.module_file,
                place.file,
                place.line,
                role,
                self._read(statement, form),
                _label(label),
                text,
            )
            self._add(
                place, replace(step, assumes=assumes, timeout=None if timeout is None else seconds(timeout))
            )

    def plot(self, place: Location, label: object, caption: str, draw: Callable[[], Any]) -> None:
        self.plots.append((place, Plot(self.title, _label(label), caption, draw)))

    def _add(self, place: Location, step: Step) -> None:
        self.entries.append((place, replace(step, title=self.title, section=self.section)))

    def _read(self, statement: Statement, form: Any) -> Claim:
        def prepared(tree: Basic) -> Expr:
            tree = form(tree)
            for scope in self.scopes:
                tree = substitute(tree, scope.ansatz)
            return tree

        lhs, rhs, approximation = prepared(statement.lhs), prepared(statement.rhs), statement.approximation
        if approximation:
            approximation = replace(approximation, error=prepared(approximation.error))
        extras = [approximation.error, approximation.variable] if approximation else []
        family = combined_family(self.scopes, Tuple(lhs, rhs, *extras))
        where = "; ".join(filter(None, [*self.declarations, *(scope.where for scope in self.scopes)]))
        known = self.symbols.values()
        claim = make_claim(lhs, rhs, statement.relation, where, approximation, family, known)

        if statement.simulation:
            return replace(claim, domain=Domain(), simulation=statement.simulation)
        values = [value for one in claim.family for value in one.values()]
        used = scalar_symbols(Tuple(claim.lhs, claim.rhs, *extras, *values))
        domain = claim.domain.restricted_to(used)
        declared = {symbol.name for symbol in declared_symbols(where, known)}
        unstated = {s for s in used if s.name not in declared and s.assumptions0 == {"commutative": True}}
        return replace(claim, domain=domain, unstated=frozenset(unstated - domain.constrained))


def _label(label: object) -> str | None:
    if label is not None and not isinstance(label, (str, int)):
        raise InputError(f'a step starts with its label, such as "A.3" or None, not with {label}')
    return None if label is None else re.sub(r"^\(([^()]*)\)$", r"\1", str(label))
