"""A calculation written line by line, each line checked against the one before."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import TracebackType
from typing import Self

from sympy import Basic, Expr, Limit, Order, Symbol

from stepcheck.claim import Approximation, Relation
from stepcheck.derivation.ledger import Group
from stepcheck.derivation.location import locate
from stepcheck.derivation.misprint import corrected
from stepcheck.derivation.recorder import Recorder, Statement
from stepcheck.derivation.scope import Scope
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
    current: Basic  # the latest line, with misprints corrected
    scope: Scope
    timeout: float | None
    links: int = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if not self.links and not error:
            raise InputError(f"the chain {self.label} has no links, so it would check nothing")

    def equals(self, rhs: object, *, by: str = "", label: object = None) -> Self:
        return self._link(Statement(self.current, expression(rhs)), by, label)

    def at_most(self, rhs: object, *, by: str = "", label: object = None) -> Self:
        return self._link(Statement(self.current, expression(rhs), Relation.AT_MOST), by, label)

    def at_least(self, rhs: object, *, by: str = "", label: object = None) -> Self:
        return self._link(Statement(self.current, expression(rhs), Relation.AT_LEAST), by, label)

    def tends_to(self, rhs: object, *, limit: tuple[object, ...], by: str = "", label: object = None) -> Self:
        """`limit` is `(variable, point)`, from the right, or `(variable, point, "-" or "+-")`."""
        lhs = Limit(self.current, *_limit(limit[:2]), *limit[2:])
        return self._link(Statement(lhs, expression(rhs)), by, label)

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
        return self._link(Statement(self.current, expression(rhs), approximation=approximation), by, label)

    def _link(self, statement: Statement, by: str, label: object) -> Self:
        with self.scope:
            self.recorder.claim(self.group, locate(0), label or self.label, statement, by, self.timeout)
        self.current = corrected(statement.rhs)
        if self.current.has(Order):
            self.current = self.current.removeO()
        self.links += 1
        return self


def _limit(limit: object) -> tuple[Symbol, Expr]:
    if not (isinstance(limit, tuple) and len(limit) == 2 and isinstance(limit[0], Symbol)):
        raise InputError(f"limit must be (variable, point), such as (N, oo), not {limit!r}")
    return limit[0], exact(expression(limit[1]))
