"""The set of points at which a claim is said to hold."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from sympy import Basic, Expr, Mod, Symbol, Tuple, cos, sin, sstr, totient
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.errors import DomainError
from stepcheck.notation import Law, is_scalar, names_in
from stepcheck.sorts import Layout, Sort


class EmptyDomain(DomainError):
    """It is shown that no point satisfies a domain."""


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

    Sorts go by name, so that one serves a Symbol, a MatrixSymbol and a Function alike.
    """

    kinds: Mapping[Symbol, Kind] = field(default_factory=dict)
    conditions: tuple[Relational, ...] = ()
    choices: Mapping[Symbol, tuple[Expr, ...]] = field(default_factory=dict)
    sorts: Mapping[str, Sort] = field(default_factory=dict)
    equations: tuple[Relational, ...] = ()  # unevaluated premises, which every point satisfies
    independent: tuple[frozenset[str], ...] = ()  # groups of mutually independent random variables
    defined: bool = False  # points at which a side has no value are outside
    layout: Layout | None = None
    decaying: bool = (
        False  # the arbitrary functions and data under an infinite integral or sum vanish far out
    )

    @classmethod
    def of(cls, *relations: Relational, parities: bool = False) -> "Domain":
        """Where all of them hold. With `parities`, an equation for a remainder is a mere condition."""
        solved = [r for r in relations if r.rel_op == "==" and not (parities and isinstance(r.lhs, Mod))]
        return cls(conditions=tuple(r for r in relations if r not in solved), equations=tuple(solved))

    @property
    def symbols(self) -> list[Symbol]:
        return sorted(self.kinds, key=lambda symbol: symbol.name)

    @property
    def constrained(self) -> set[Symbol]:
        """The symbols that a condition, an equation or a list of choices speaks of."""
        return set(self.choices).union(*(r.free_symbols for r in self.conditions + self.equations))

    @property
    def mentioned(self) -> set[Symbol]:
        return self.constrained | set(self.kinds)

    @property
    def parameters(self) -> set[Symbol]:
        """The symbols in its sizes and its laws."""
        parts = (part for sort in self.sorts.values() for part in (*sort.size, sort.law) if part is not None)
        return Tuple(*parts).free_symbols

    @property
    def thinned(self) -> set[Symbol]:
        """The symbols from whose range a condition takes values without end, as "p prime" and "n odd" do."""
        sieves = Tuple(*self.conditions).atoms(Mod, totient, sin, cos)
        return Tuple(*sieves).free_symbols

    @property
    def is_plain(self) -> bool:
        """Whether it only bounds numbers, so that its points can be drawn one symbol after another."""
        return not (self.sorts or self.equations) and all(map(self.is_bound, self.conditions))

    def is_bound(self, condition: Relational) -> bool:
        """Whether a condition speaks of numbers alone."""
        return is_scalar(condition) and not (self.sorts and self.sorts.keys() & names_in(condition))

    @property
    def bounds(self) -> "Domain":
        """The plain domain that is left without the sorts and the premises. It holds this one."""
        if self.is_plain:
            return self
        return Domain(self.kinds, tuple(filter(self.is_bound, self.conditions)), self.choices)

    def __and__(self, other: "Domain") -> "Domain":
        kinds, choices, sorts = dict(self.kinds), dict(self.choices), dict(self.sorts)
        for symbol, kind in other.kinds.items():
            kinds[symbol] = kind.narrowest(kinds.get(symbol, kind))
        for symbol, values in other.choices.items():
            choices[symbol] = tuple(value for value in values if value in choices.get(symbol, values))
        for name, sort in other.sorts.items():
            try:
                sorts[name] = sorts.get(name, Sort()) & sort
            except DomainError as clash:
                raise DomainError(f"of {name}, {clash}") from None
        return Domain(
            kinds,
            tuple(dict.fromkeys(self.conditions + other.conditions)),
            choices,
            sorts,
            tuple(dict.fromkeys(self.equations + other.equations)),
            tuple(dict.fromkeys(self.independent + other.independent)),
            self.defined or other.defined,
            other.layout or self.layout,
            self.decaying or other.decaying,
        )

    def restricted_to(self, symbols: Iterable[Symbol]) -> "Domain":
        """The part that bears on `symbols`, directly or through other symbols. Sorts and premises stay."""
        needed, count = set(symbols), -1
        needed.update(*(c.free_symbols for c in self.conditions if not self.is_bound(c)))
        needed.update(*(equation.free_symbols for equation in self.equations))
        needed.update(self.parameters)
        needed.update(symbol for symbol in self.kinds if symbol.name in self.sorts)
        while count < len(needed):
            count = len(needed)
            needed.update(*(c.free_symbols for c in self.conditions if c.free_symbols & needed))
        return self.without(self.mentioned - needed)

    def without(self, symbols: set[Symbol]) -> "Domain":
        """All that is said without mention of `symbols`."""
        names = {symbol.name for symbol in symbols}
        return replace(
            self,
            kinds={symbol: kind for symbol, kind in self.kinds.items() if symbol not in symbols},
            conditions=tuple(c for c in self.conditions if not c.free_symbols & symbols),
            choices={symbol: values for symbol, values in self.choices.items() if symbol not in symbols},
            sorts={name: sort for name, sort in self.sorts.items() if name not in names},
            equations=tuple(e for e in self.equations if not names_in(e) & names),
            independent=tuple(group - names for group in self.independent if group - names),
        )

    def rewritten(self, change: Callable[[Basic], Basic]) -> "Domain":
        """With `change` made to each side of its conditions and equations, and to its laws' parameters."""

        def changed(relations: tuple[Relational, ...]) -> tuple[Relational, ...]:
            return tuple(trees.on_sides(relation, change) for relation in relations)

        sorts = {
            name: replace(sort, law=Law(sort.law.family, *map(change, sort.law.parameters)))
            for name, sort in self.sorts.items()
            if sort.law
        }
        return replace(
            self,
            conditions=changed(self.conditions),
            equations=changed(self.equations),
            sorts={**self.sorts, **sorts},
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
            elif isinstance(condition.lhs, totient) and condition == primality(condition.lhs.args[0]):
                clauses.append(f"{condition.lhs.args[0]} prime")
            elif previous is not None and _continues(previous, condition):
                clauses[-1] += f" {condition.rel_op} {condition.rhs}"
            else:
                clauses.append(f"{condition.lhs} {condition.rel_op} {condition.rhs}")
            previous = condition
        clauses += [f"{name} {sort}" for name, sort in self.sorts.items()]
        clauses += [f"{', '.join(sorted(group))} independent" for group in self.independent]
        clauses += [f"{equation.lhs} = {equation.rhs}" for equation in self.equations]
        clauses += ["defined"] * self.defined + [f"{self.layout} layout"] * bool(self.layout)
        return "; ".join(clauses + ["decaying functions"] * self.decaying)


def primality(number: Expr) -> Relational:
    """Among the integers above 1, only a prime is coprime to every smaller one."""
    return trees.related(totient(number, evaluate=False), ">=", number - 1)


def _continues(first: Relational, second: Relational) -> bool:
    same_way = first.rel_op[0] == second.rel_op[0] and first.rel_op[0] in "<>"
    return same_way and first.rhs == second.lhs and not first.rhs.is_number
