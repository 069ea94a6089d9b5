"""A calculation written line by line, each line checked against the one before."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from types import TracebackType
from typing import Self

from sympy import Expr, Limit, Order, Symbol

from stepcheck.claim import Approximation, Relation
from stepcheck.derivation.ledger import Group
from stepcheck.derivation.location import locate
from stepcheck.derivation.misprint import Misprint, corrected
from stepcheck.derivation.recorder import Recorder
from stepcheck.derivation.scope import Scope
from stepcheck.derivation.statement import Statement
from stepcheck.domain import Domain
from stepcheck.errors import InputError
from stepcheck.notation import expression
from stepcheck.read.expressions import exact
from stepcheck.step import Step


@dataclass
class Chain:
    """Opened by `Derivation.chain`. A link takes `by`, its reason, and `label` if it has its own number."""

    recorder: Recorder
    group: Group[Step]
    label: object
    scope: Scope
    timeout: float | None
    links: int = 0
    current: object = None  # the latest line, with misprints corrected, in LaTeX or in SymPy
    implied: Domain = field(default_factory=Domain)  # by its notation

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if not self.links and not error:
            raise InputError(f"the chain {self.label} has no links, so it would check nothing")

    def start(self, first: object) -> Self:
        self.current = first if isinstance(first, (str, Misprint)) else expression(first)
        if isinstance(first, str) and self.recorder.reader.has_relation(first):
            with self.scope:
                statements = self.recorder.reader.statements(first)
            for statement in statements:
                self._link(statement, "", None)
        return self

    def equals(self, rhs: object, *, by: str = "", label: object = None) -> Self:
        return self._related(Relation.EQUAL, "=", rhs, by, label)

    def at_most(self, rhs: object, *, by: str = "", label: object = None) -> Self:
        return self._related(Relation.AT_MOST, r"\le", rhs, by, label)

    def at_least(self, rhs: object, *, by: str = "", label: object = None) -> Self:
        return self._related(Relation.AT_LEAST, r"\ge", rhs, by, label)

    def tends_to(self, rhs: object, *, limit: tuple[object, ...], by: str = "", label: object = None) -> Self:
        """`limit` is `(variable, point)`, from the right, or `(variable, point, "-" or "+-")`."""
        statement = self._statement(rhs)
        sided = isinstance(limit, tuple) and limit[2:] in (("+",), ("-",), ("+-",))
        lhs = Limit(statement.lhs, *_limit(limit[:2] if sided else limit), *limit[2:])
        return self._link(replace(statement, lhs=lhs), by, label)

    def approx(
        self,
        rhs: object,
        *,
        error: object,
        limit: tuple[Symbol, object],
        sharp: bool = False,
        sizes: Iterable[object] = (),
        by: str = "",
        label: object = None,
    ) -> Self:
        """The line equals `rhs` + O(`error`) as the variable of `limit` tends to its point.

        With `sharp`, the difference must also be no smaller in order. `sizes` lists the values of the
        variable at which to measure, for a line that is too costly to take far.
        """
        values = tuple(exact(expression(size)) for size in sizes)
        approximation = Approximation(expression(error), *_limit(limit), sharp, values)
        return self._link(replace(self._statement(rhs), approximation=approximation), by, label)

    def _related(self, relation: Relation, sign: str, rhs: object, by: str, label: object) -> Self:
        if not (isinstance(self.current, str) and isinstance(rhs, str)):
            return self._link(replace(self._statement(rhs), relation=relation), by, label)
        # Read together, as only then do "+ C" and "+ O(x)" have their meaning.
        with self.scope:
            statements = self.recorder.reader.statements(f"{self.current} {sign} {rhs}")
        for statement in statements:
            self._link(statement, by, label)
        if len(statements) == 1 and not statements[0].approximation:
            self.current = rhs
        return self

    def _statement(self, rhs: object) -> Statement:
        with self.scope:
            (left, first), (right, second) = map(self.recorder.reader.member, (self.current, rhs))
        return Statement(left, right, implied=self.implied & first & second)

    def _link(self, statement: Statement, by: str, label: object) -> Self:
        with self.scope:
            self.recorder.claim(self.group, locate(0), label or self.label, statement, by, self.timeout)
        line = corrected(statement.rhs)
        self.current, self.implied = line.removeO() if line.has(Order) else line, statement.implied
        self.links += 1
        return self


def _limit(limit: object) -> tuple[Symbol, Expr]:
    if not (isinstance(limit, tuple) and len(limit) == 2 and isinstance(limit[0], Symbol)):
        raise InputError(f"limit must be (variable, point), such as (N, oo), not {limit!r}")
    return limit[0], exact(expression(limit[1]))
