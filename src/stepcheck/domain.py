"""The set of points at which a claim is said to hold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from sympy import Expr, Mod, Symbol, sstr
from sympy.core.relational import Relational


class Kind(StrEnum):
    """Listed from the narrowest to the widest."""

    INTEGER = "integer"
    REAL = "real"
    COMPLEX = "complex"

    def narrowest(self, other: "Kind") -> "Kind":
        return min(self, other, key=list(Kind).index)


@dataclass(frozen=True)
class Domain:
    """Every symbol's kind, and the conditions that a point must meet.

    A condition is an unevaluated <, <=, >, >= or !=, or `Eq(Mod(n, 2), r)` for a parity. Where a side of
    one is undefined, or an inequality's side is not real, the point is outside. A symbol in `choices` takes
    only the values listed. What is said of the label of an `IndexedBase` holds for each of its entries.
    """

    kinds: Mapping[Symbol, Kind] = field(default_factory=dict)
    conditions: tuple[Relational, ...] = ()
    choices: Mapping[Symbol, tuple[Expr, ...]] = field(default_factory=dict)

    @property
    def symbols(self) -> list[Symbol]:
        return sorted(self.kinds, key=lambda symbol: symbol.name)

    @property
    def constrained(self) -> set[Symbol]:
        """The symbols that a condition or a list of choices speaks of."""
        return set(self.choices).union(*(condition.free_symbols for condition in self.conditions))

    @property
    def mentioned(self) -> set[Symbol]:
        return self.constrained | set(self.kinds)

    def __and__(self, other: "Domain") -> "Domain":
        kinds, choices = dict(self.kinds), dict(self.choices)
        for symbol, kind in other.kinds.items():
            kinds[symbol] = kind.narrowest(kinds.get(symbol, kind))
        for symbol, values in other.choices.items():
            choices[symbol] = tuple(value for value in values if value in choices.get(symbol, values))
        return Domain(kinds, tuple(dict.fromkeys(self.conditions + other.conditions)), choices)

    def restricted_to(self, symbols: Iterable[Symbol]) -> "Domain":
        """The part that bears on `symbols`, directly or through other symbols."""
        needed, count = set(symbols), -1
        while count < len(needed):
            count = len(needed)
            needed.update(*(c.free_symbols for c in self.conditions if c.free_symbols & needed))
        return self.without(self.mentioned - needed)

    def without(self, symbols: set[Symbol]) -> "Domain":
        """All that is said without mention of `symbols`."""
        return Domain(
            {symbol: kind for symbol, kind in self.kinds.items() if symbol not in symbols},
            tuple(c for c in self.conditions if not c.free_symbols & symbols),
            {symbol: values for symbol, values in self.choices.items() if symbol not in symbols},
        )

    def __str__(self) -> str:
        """The domain as a `where` text."""
        clauses = [
            f"{', '.join(names)} {kind}"
            for kind in (Kind.INTEGER, Kind.COMPLEX)
            if (names := [s.name for s in self.symbols if self.kinds[s] is kind and s not in self.choices])
        ]
        clauses += [f"{s.name} in {{{', '.join(map(sstr, values))}}}" for s, values in self.choices.items()]
        previous = None
        for condition in self.conditions:
            if condition.rel_op == "==" and isinstance(condition.lhs, Mod):
                clauses.append(f"{condition.lhs.args[0]} {'odd' if condition.rhs else 'even'}")
            elif previous is not None and _continues(previous, condition):
                clauses[-1] += f" {condition.rel_op} {condition.rhs}"
            else:
                clauses.append(f"{condition.lhs} {condition.rel_op} {condition.rhs}")
            previous = condition
        return "; ".join(clauses)


def _continues(first: Relational, second: Relational) -> bool:
    same_way = first.rel_op[0] == second.rel_op[0] and first.rel_op[0] in "<>"
    return same_way and first.rhs == second.lhs and not first.rhs.is_number
