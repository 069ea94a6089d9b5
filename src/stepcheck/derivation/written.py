"""Steps that are given in LaTeX, so that what is checked is the paper and not a retyped copy."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_
from typing import Any, TypeVar

from sympy import Basic, Rel, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from stepcheck import trees
from stepcheck.derivation.declarations import Declarations, names_of
from stepcheck.derivation.misprint import Misprint
from stepcheck.derivation.scope import Scope
from stepcheck.derivation.statement import Statement
from stepcheck.domain import Domain
from stepcheck.errors import InputError
from stepcheck.notation import expression, names_in
from stepcheck.read.expressions import sides_of

T = TypeVar("T")


@dataclass
class Reader:
    """Binds names as the derivation has declared and defined them. The parser loads on first use."""

    declared: Declarations
    scopes: list[Scope]
    # For a function, the callable that `Derivation.define` gave out.
    definitions: dict[str, Any] = field(default_factory=dict)
    _implied: dict[str, Domain] = field(default_factory=dict)  # by the notation of each definition

    def define(self, name: str, definition: Any, implied: Domain) -> None:
        self.definitions[name] = definition
        self._implied[name] = implied

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.definitions.pop(name, None)

    def implied_by(self, names: Iterable[str]) -> Domain:
        return reduce(
            and_, (self._implied[name] for name in sorted(names) if name in self._implied), Domain()
        )

    def has_relation(self, latex: str) -> bool:
        from stepcheck.read.latex.statements import formula_of
        from stepcheck.read.latex.written_claims import atoms_in

        with _reading(latex):
            return any(statement.relations for statement in formula_of(atoms_in(latex)).statements)

    def claimed(self, claim: object, rhs: object) -> list[Statement]:
        """What the arguments of `Derivation.claim` say."""
        if isinstance(claim, str):
            if rhs is None or isinstance(rhs, str):
                return self.statements(claim if rhs is None else f"{claim} = {rhs}")
        elif not isinstance(claim, Misprint) and not isinstance(rhs, (str, Misprint)):
            return [Statement(*sides_of(claim, rhs))]
        left, implied = self.member(claim)
        if rhs is None:  # even the relation may be the misprint
            return [Statement(left, None, implied=implied)]
        right, more = self.member(rhs)
        return [Statement(*sides_of(left, right), implied=implied & more)]

    def statements(self, latex: str) -> list[Statement]:
        """One for each link, as in "a = b < c"."""
        from stepcheck.read.latex.written_claims import written_claims

        claims = self._read(written_claims, latex, lambda found: [t for c in found for t in (c.lhs, c.rhs)])
        return [
            Statement(
                self._defined(claim.lhs),
                self._defined(claim.rhs),
                claim.relation,
                claim.approximation
                and replace(claim.approximation, error=self._defined(claim.approximation.error)),
                implied=claim.domain.rewritten(self._defined),
                latex=latex,
            )
            for claim in claims
        ]

    def member(self, value: object) -> tuple[Basic, Domain]:
        """A side, in LaTeX or in SymPy, and what its notation implies. So may the forms of a misprint be."""
        if isinstance(value, str):
            from stepcheck.read.latex.written_claims import written_member

            tree, implied = self._read(written_member, value, lambda found: found[:1])
            return self._defined(tree), implied.rewritten(self._defined)
        if isinstance(value, Misprint):
            (printed, first), (corrected, second) = map(self._form, value.args[:2])
            return Misprint(printed, corrected, *value.args[2:]), first & second
        return expression(value), Domain()

    def _form(self, form: Basic) -> tuple[Basic, Domain]:
        if not isinstance(form, Str):
            return form, Domain()
        if not self.has_relation(form.name):
            return self.member(form.name)
        first, *others = self.statements(form.name)
        if others or first.approximation or first.relation.is_logical:
            raise InputError("a misprint in LaTeX is one side, or one equation or inequality")
        return Rel(first.lhs, first.rhs, first.relation.value, evaluate=False), first.implied

    def _read(self, read: Callable[..., T], latex: str, trees_of: Callable[[T], Any]) -> T:
        """The first reading finds the names; the second brings in only what was declared of those."""
        in_force = self.declared.read("; ".join(scope.where for scope in self.scopes))
        with _reading(latex):
            first = read(latex, self.declared.everything() & in_force, self.definitions)
            names = names_in(Tuple(*trees_of(first))) | names_of(in_force)
            return read(latex, self.declared.about(names) & in_force, self.definitions)

    def _defined(self, tree: Basic) -> Basic:
        def meaning(node: Basic) -> Basic | None:
            if not isinstance(node, (Symbol, AppliedUndef)) or node.name not in self.definitions:
                return None
            definition = self.definitions[node.name]
            if isinstance(node, Symbol) and not isinstance(definition, Basic):
                raise InputError(f"{node.name} is defined as a function, so it needs its arguments")
            if isinstance(node, Symbol):
                return definition if node in free else None
            if isinstance(definition, Basic):
                raise InputError(f"{node.name} is defined as no function; write \\cdot for a product")
            return definition(*map(self._defined, node.args))

        free = trees.free_symbols(tree)
        return trees.rewrite(tree, meaning)


@contextmanager
def _reading(latex: str) -> Iterator[None]:
    from stepcheck.read.latex.tokens import Unreadable

    try:
        yield
    except Unreadable as reason:
        raise InputError(f'cannot read "{latex[:60]}": {reason}') from None
