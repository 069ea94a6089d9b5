"""One model of a claim's sorts: a value for each array and a law for each random variable."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from operator import methodcaller
from random import Random

import sympy
from sympy import Basic, Dummy, Expr, Function, Rational, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.model import grids, matrices
from stepcheck.methods.instances.model.grids import Grid, Singular, Value
from stepcheck.methods.points.conditions import meets
from stepcheck.methods.points.region import region_of
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Sort, Trait

MAX_ORDER = 40  # rows of a matrix
SMALL = (-2, -1, 1, 2, 3)


class Style(Enum):
    SMALL = auto()  # small integers, so that a counterexample can be redone by hand
    FRACTIONS = auto()
    DEFICIENT = auto()  # matrices of rank one
    ZERO = auto()  # the first array is zero
    IDENTITY = auto()
    INVOLUTION = auto()  # square matrices are multiples of one
    NILPOTENT = auto()
    OPEN = auto()  # every entry is a symbol


@dataclass
class World:
    domain: Domain
    shapes: Mapping[str, tuple[int, int]]
    style: Style
    turn: int
    complex_: frozenset[str]  # the arrays with complex entries
    unknown: frozenset[str] = frozenset()  # the names whose values the premises are solved for
    definitions: Mapping[str, Basic] = field(default_factory=dict)
    coordinates: tuple[Symbol, ...] = ()  # of space, and then of whatever else a field depends on
    arrays: dict[str, Grid] = field(default_factory=dict)
    arguments: dict[str, tuple[Dummy, ...]] = field(default_factory=dict)  # of the arrays that are functions
    kinds: dict[Symbol, Kind] = field(default_factory=dict)  # of the symbols that it has brought in
    spare: dict[Symbol, Expr] = field(default_factory=dict)
    premises: list[Relational] = field(default_factory=list)
    partial_terms: list[Expr] = field(default_factory=list)  # averages and quotients, which may lack a value
    caveat: str = ""
    weakness: str = ""

    def __post_init__(self) -> None:
        self.random = Random(self.turn)

    def sort(self, name: str) -> Sort:
        return self.domain.sorts.get(name, Sort())

    def needs(self, *relations: Relational) -> None:
        """Raises Singular at once if one is false whatever the symbols are."""
        for relation in relations:
            if relation.free_symbols or not all(side.is_Rational for side in relation.args):
                self.premises.append(relation)
            elif not meets(relation, {}):
                raise Singular

    def is_real(self, expr: Expr) -> bool:
        if expr.is_Symbol:
            return self.domain.kinds.get(expr) is not Kind.COMPLEX
        if isinstance(expr, (AppliedUndef, sympy.Derivative, sympy.Abs)):
            return not any(trees.is_complex_variable(call) for call in expr.atoms(AppliedUndef))
        return bool(expr.is_Atom and expr.is_real)

    def conjugate(self, entry: Expr) -> Expr:
        return entry if entry.is_Rational else grids.conjugate(entry, self.is_real)

    def symbol(self, name: str, usual: Expr | None = None, kind: Kind = Kind.REAL) -> Symbol:
        """A new symbol. With a `usual` value it is spare, and takes that unless the premises object."""
        symbol = Symbol(f"{name}#{len(self.kinds)}")
        self.kinds[symbol] = kind
        if usual is not None and self.style is not Style.OPEN:
            self.spare[symbol] = usual
        return symbol

    def number(self, positive: bool = False) -> Expr:
        if self.style is Style.FRACTIONS:
            size = Rational(self.random.randint(1, 40), self.random.choice((7, 11, 13)))
            return size if positive else size * self.random.choice((1, -1))
        return S(self.random.choice(SMALL[2:] if positive else SMALL))

    def bounds(self, name: str) -> Domain:
        """What is said of the symbol of this name alone, which holds for each of its entries or values."""
        own = Symbol("value")
        conditions = []
        for condition in self.domain.conditions:
            symbols = list(condition.free_symbols)
            if len(symbols) == 1 and symbols[0].name == name and condition.rel_op != "!=":
                plain = trees.on_sides(condition, methodcaller("xreplace", {symbols[0]: own}))
                conditions += [plain] * (symbols[0] in condition.args or symbols[0].is_commutative)
        kinds = [kind for symbol, kind in self.domain.kinds.items() if symbol.name == name]
        choices = dict([(own, values) for s, values in self.domain.choices.items() if s.name == name][:1])
        kind = Kind.INTEGER if Kind.INTEGER in kinds else Kind.REAL
        return Domain({own: kind}, tuple(filter(Domain().is_bound, conditions)), choices)

    def admitted(self, name: str, count: int) -> list[Expr]:
        """Up to `count` different numbers that meet the bounds on `name`."""
        region = region_of(self.bounds(name))
        slot = region.slot(region.symbols[0], {})
        pool = list(slot.simple[: 5 + 2 * count])
        if self.style is Style.FRACTIONS and slot.choices is None and slot.kind is Kind.REAL:
            draws = filter(None, (slot.generic(self.random) for _ in range(2 * count)))
            pool = list(dict.fromkeys(draws)) or pool
        if self.style is Style.IDENTITY:  # the ends of a range, where a bound is likely to be met
            pool = pool[:count]
        if self.style is Style.ZERO and (ends := list(filter(slot.admits, slot.edges))):
            pool = [ends[self.turn % len(ends)]] if count == 1 else pool
        if not pool:
            raise Singular
        return self.random.sample(pool, min(count, len(pool)))

    def builder(self, name: str, variables: tuple[Dummy, ...] = ()) -> matrices.Builder:
        bounded = bool(self.bounds(name).constrained) if self.domain.conditions else False

        def entry(positive: bool) -> Expr:
            number = self.admitted(name, 1)[0] if bounded else self.number(positive)
            if variables:  # a polynomial, which has no poles of its own
                line = sum(self.number() * variable for variable in variables)
                return number + (line**2 if positive else line + self.number() * line**3 / 5 + line**2 / 3)
            if self.style is not Style.OPEN and name not in self.unknown:
                return number
            symbol = self.symbol(name, number)
            self.premises += [symbol > 0] * positive
            return symbol

        return matrices.Builder(
            entry, self.conjugate, name in self.complex_, self.turn, self.style is Style.DEFICIENT
        )

    def draw(self, name: str, variables: tuple[Dummy, ...] = ()) -> Grid:
        """A new value of the sort of `name`."""
        (rows, columns), traits = self.shapes[name], self.sort(name).traits
        if max(rows, columns) > MAX_ORDER:
            raise Unsupported(f"a matrix of more than {MAX_ORDER} rows or columns")
        builder, built_in = self.builder(name, variables), traits
        if name in self.unknown and self.style is not Style.OPEN:
            # Its entries then enter linearly, and its traits are among the premises.
            built_in = frozenset({Trait.HERMITIAN} if traits & matrices.DEFINITE else ())
            built_in |= traits - matrices.DEFINITE - matrices.ISOMETRIC - {Trait.IDEMPOTENT, Trait.UNIT}
            builder = replace(builder, deficient=False)
        elif not (variables or Trait.RANDOM in traits) and (
            self.style is Style.ZERO or (self.style is Style.IDENTITY and not self.arrays)
        ):
            made = Grid.of(rows, columns, lambda i, j: int(i == j and self.style is Style.IDENTITY))
            if all(meets(premise, {}) for premise in matrices.premises(made, traits, self.conjugate)):
                return made
        elif self.style in (Style.INVOLUTION, Style.NILPOTENT) and rows == columns > 1 and not variables:
            if traits & matrices.SELF_ADJOINT:
                made = builder.build(rows, rows, traits | {Trait.UNITARY})
            elif self.style is Style.NILPOTENT:
                made = builder.similar(Grid.of(rows, rows, lambda i, j: int(j == i + 1)))
            else:
                made = builder.similar(Grid.diagonal([2 * (-1) ** k for k in range(rows)]))
            self.needs(*matrices.premises(made, traits, self.conjugate))
            return made
        made = builder.build(rows, columns, built_in)
        symbolic = bool(variables) or (self.style is Style.OPEN and built_in == traits)
        if symbolic and traits & {*matrices.ISOMETRIC, Trait.IDEMPOTENT} and len(traits - {Trait.SQUARE}) > 2:
            raise Unsupported(f'a search among matrices that are "{self.sort(name)}"')
        self.needs(
            *matrices.premises(made, traits & {Trait.INVERTIBLE} if symbolic else traits, self.conjugate)
        )
        return made

    def array(self, name: str) -> Grid:
        if name not in self.arrays:
            self.arrays[name] = self.draw(name)
        return self.arrays[name]

    def call(self, name: str, arguments: list[Expr]) -> Value:
        """An array that is a function: of polynomials, or of unknown functions if premises bind it."""
        if name in self.unknown or Trait.FIELD in self.sort(name).traits:
            return self._of_unknown_functions(name, arguments)
        if name not in self.arrays:
            self.arguments[name] = tuple(
                Dummy(f"u{k + 1 if len(arguments) > 1 else ''}") for k in range(len(arguments))
            )
            before = len(self.premises)
            self.arrays[name] = self.draw(name, self.arguments[name])
            del self.premises[before:]  # where it is singular, its inverse adds the condition
        if name not in self.arguments or len(arguments) != len(self.arguments[name]):
            raise Unsupported("a function that is called with different numbers of arguments")
        values = dict(zip(self.arguments[name], arguments, strict=True))
        return self.arrays[name].map(lambda entry: entry.xreplace(values))

    def _of_unknown_functions(self, name: str, arguments: list[Expr]) -> Value:
        count = iter(range(1, 2 * MAX_ORDER**2))

        def entry(positive: bool) -> Expr:
            return Function(f"{name}{next(count)}", **{"positive": True} if positive else {})(*arguments)

        builder = matrices.Builder(entry, self.conjugate, name in self.complex_, self.turn)
        return builder.build(*self.shapes[name], self.sort(name).traits)
