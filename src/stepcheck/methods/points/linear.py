"""What follows rigorously from a domain's inequalities, by Fourier-Motzkin elimination.

Each nonlinear term is an unknown of its own, bounded by what is true of it everywhere.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Add, Expr, S, Symbol, default_sort_key
from sympy.core.relational import Relational

from stepcheck.domain import Domain, Kind
from stepcheck.methods.points.numbers import rational, real_place
from stepcheck.trees import related

MAX_ROWS = 200  # dropping a row loses a consequence, and never makes a false one
CONSTANT_ERROR = Fraction(1, 10**60)


@dataclass(frozen=True)
class Row:
    """The sum of `terms` and `constant` is positive, or with `strict` off, not negative."""

    terms: dict[Expr, Fraction]
    constant: Fraction
    strict: bool

    @property
    def absurd(self) -> bool:
        return not self.terms and (self.constant < 0 or (self.constant == 0 and self.strict))

    def condition(self) -> Relational:
        total = Add(*(rational(weight) * term for term, weight in self.terms.items()))
        return related(total, ">" if self.strict else ">=", rational(-self.constant))


class Inequalities:
    def __init__(self, domain: Domain) -> None:
        self.kinds = domain.kinds
        self.rows = [
            self._row(c.gts - c.lts, "=" not in c.rel_op) for c in domain.conditions if c.rel_op[0] in "<>"
        ]
        terms = sorted({term for row in self.rows for term in row.terms}, key=default_sort_key)
        self.rows += [row for term in terms for row in self._facts(term)]
        others = {term for row in self.rows for term in row.terms if not term.is_Symbol}
        for term in sorted(others, key=default_sort_key):
            self.rows = self._without(self.rows, term)

    def consequences(self, order: Sequence[Symbol]) -> list[Row]:
        """Rows that bound each symbol by those before it. An absurd one shows the domain to be empty."""
        rows, found = self.rows, list(self.rows)
        for symbol in reversed(order):
            rows = self._without(rows, symbol)
            found += [row for row in rows if row not in found]
        return found

    def _row(self, positive: Expr, strict: bool = False) -> Row:
        terms = {term: Fraction(c.p, c.q) for term, c in positive.as_coefficients_dict().items() if c}
        return self._tightened(terms, terms.pop(S.One, Fraction(0)), strict)

    def _tightened(self, terms: dict[Expr, Fraction], constant: Fraction, strict: bool) -> Row:
        if not terms:
            return Row(terms, constant, strict)
        unit = Fraction(
            math.gcd(*(w.numerator for w in terms.values())),
            math.lcm(*(w.denominator for w in terms.values())),
        )
        terms, constant = {term: weight / unit for term, weight in terms.items()}, constant / unit
        if all(self.kinds.get(term) is Kind.INTEGER for term in terms):
            return Row(terms, Fraction(math.ceil(constant) - 1 if strict else math.floor(constant)), False)
        return Row(terms, constant, strict)

    def _facts(self, term: Expr) -> Iterator[Row]:
        if term.is_number and (value := real_place(term)):
            yield Row({term: Fraction(1)}, -value + abs(value) * CONSTANT_ERROR, False)
            yield Row({term: Fraction(-1)}, value + abs(value) * CONSTANT_ERROR, False)
        elif isinstance(term, sympy.Abs):
            yield self._row(term)
            if self._is_real(term.args[0]):
                yield from (self._row(term - sign * term.args[0]) for sign in (1, -1))
        elif term.is_Pow and term.exp.is_even and term.exp > 0 and self._is_real(term.base):
            yield self._row(term)
            yield from (self._row(term + 1 - 2 * sign * term.base) for sign in (1, -1) if term.exp == 2)
        elif isinstance(term, (sympy.sin, sympy.cos)) and self._is_real(term.args[0]):
            yield from (self._row(1 - sign * term) for sign in (1, -1))
        elif isinstance(term, sympy.exp) and self._is_real(term.args[0]):
            yield self._row(term, strict=True)

    def _is_real(self, expr: Expr) -> bool:
        if expr.is_Add or expr.is_Mul:
            return all(map(self._is_real, expr.args))
        return bool(expr.is_Rational) or self.kinds.get(expr, Kind.COMPLEX) is not Kind.COMPLEX

    def _without(self, rows: list[Row], unknown: Expr) -> list[Row]:
        kept = [row for row in rows if unknown not in row.terms]
        for lower in (row for row in rows if row.terms.get(unknown, 0) > 0):
            for upper in (row for row in rows if row.terms.get(unknown, 0) < 0):
                a, b = -upper.terms[unknown], lower.terms[unknown]
                terms = {
                    term: weight
                    for term in lower.terms | upper.terms
                    if (weight := a * lower.terms.get(term, 0) + b * upper.terms.get(term, 0))
                }
                row = self._tightened(
                    terms, a * lower.constant + b * upper.constant, lower.strict or upper.strict
                )
                if (terms or row.absurd) and row not in kept and len(kept) < MAX_ROWS:
                    kept.append(row)
        return kept
