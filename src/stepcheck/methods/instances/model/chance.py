"""Which names are random, and the laws that one model gives to those that have none of their own."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from math import prod

import sympy
from sympy import Add, Basic, Eq, Expr, ImmutableMatrix, Mul, Rational, S, Symbol, Tuple
from sympy.core.relational import Relational

from stepcheck import notation as n
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.model import matrices, tables
from stepcheck.methods.instances.model.grids import Grid, Value, collapsed, grid, product, total
from stepcheck.methods.instances.model.laws import Marginal
from stepcheck.methods.instances.model.tables import Table
from stepcheck.methods.instances.model.world import Style, World
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Trait
from stepcheck.trees import related

MAX_OUTCOMES = 600
OWN = ""  # the name of the law that Mean and Prob use, if no density is it


def events_in(tree: Basic) -> set[str]:
    """The symbols that stand for events, as A does in Prob(A & B)."""

    def leaves(event: Basic) -> Iterator[str]:
        if isinstance(event, Symbol):
            yield event.name
        elif isinstance(event, (sympy.And, sympy.Or, sympy.Not)):
            yield from (name for arg in event.args for name in leaves(arg))

    found = {name for node in tree.atoms(n.Prob) for name in leaves(node.args[0])}
    return found | {name for node in tree.atoms(sympy.And, sympy.Or, sympy.Not) for name in leaves(node)}


def density_variables(node: n.Density) -> list[str]:
    if not all(isinstance(variable, Symbol) for variable in (*node.args[1], *node.args[2])):
        raise Unsupported(f"{node}: the arguments of an abstract density must be symbols")
    return [variable.name for variable in (*node.args[1], *node.args[2])]


def stated_parents(equation: Relational) -> dict[str, list[str]] | None:
    """What a premise such as p(x, y | z) = p(x | z) p(y | z) says that each variable depends on."""
    whole, factors = sorted(
        map(Mul.make_args, equation.args), key=lambda side: (len(side), -len(Tuple(*side).free_symbols))
    )
    if len(whole) > 1 or not all(
        isinstance(f, n.Density) and f.args[0] == whole[0].args[0] for f in (*whole, *factors)
    ):
        return None
    return {
        variable.name: [other.name for other in (*factor.args[2], *factor.args[1][:place])]
        for factor in factors
        for place, variable in enumerate(factor.args[1])
    }


def _is_rigid(bounds: Domain) -> bool:
    """Whether a variable's values cannot be moved, so that only their probabilities can."""
    return bool(bounds.choices) or Kind.INTEGER in bounds.kinds.values()


class Chance:
    def __init__(self, world: World, everything: Tuple, atoms: int) -> None:
        self.world, domain = world, world.domain
        self.laws = {name: sort.law for name, sort in domain.sorts.items() if sort.law}
        densities: dict[str, set[str]] = {}
        for node in everything.atoms(n.Density):
            densities.setdefault(node.args[0].name, set()).update(density_variables(node))
        self.events = events_in(everything)
        self.entropic = everything.has(n.Entropy, n.Information)  # equal values would count as one outcome
        random = {
            name for name, sort in domain.sorts.items() if sort.is_random and not sort.law
        } | self.events
        random = (random & n.names_in(everything)) - world.definitions.keys() - self.laws.keys()
        names = sorted(random.union(*densities.values()))
        given, tabled = world.definitions.keys(), set(names)
        if both := self.laws.keys() & (tabled | given) | given & tabled:
            raise Unsupported(f"{min(both)}, whose law is given in two ways")
        if defined := world.definitions.keys() & set().union(*(g for g in domain.independent if len(g) > 1)):
            raise Unsupported(f"{min(defined)}, which is both independent and defined by an equation")

        self.constants = sorted(
            {side for r in everything.atoms(Relational) for side in r.args if side.is_Rational}
        )
        self.alike = {name: name.partition("[")[0] for name in names if Trait.IID in world.sort(name).traits}
        self.values: dict[str, list[Value]] = {}
        self.rigid = {name for name in names if name in self.events or _is_rigid(world.bounds(name))}
        for name in names:
            twin = next((o for o in self.values if self.alike.get(o, o) == self.alike.get(name, name)), None)
            self.values[name] = (
                self.values[twin] if twin else self._values(name, atoms if len(names) < 4 else 2)
            )
        self.marks: set[str] = set()
        self.marginals: dict[Basic, Marginal] = {}  # of the variables of integration
        self.own = next(
            (d for d in sorted(densities) if len(densities) == 1 or densities[d] >= random > set()), OWN
        )
        if names and (random or not densities or self.own):
            densities[self.own] = set(names) if self.own == OWN else densities[self.own] | random
        self.tables = {name: self._table(name, sorted(densities[name])) for name in sorted(densities)}
        self.couplings: dict[tuple[str, str, int], Expr] = {}
        for name in (
            sorted(world.unknown.intersection(names) - self.rigid) if world.style is not Style.OPEN else ()
        ):
            self.values[name][:] = self._loosened(name)  # in place, for those that have its law
        # In P(X = x), the symbol x runs over the values of X.
        pairs = (
            r.args for r in sorted(everything.atoms(Eq), key=str) if all(side.is_Symbol for side in r.args)
        )
        marks = {
            x.name: self.values[X.name] for X, x in pairs if X.name in names and not self.is_random(x.name)
        }
        self.values |= marks
        self.marks |= marks.keys()

    def is_random(self, name: str) -> bool:
        return name in self.values or name in self.laws or name in self.world.definitions

    def are_independent(self, first: str, second: str) -> bool:
        return any({first, second} <= group for group in self.world.domain.independent)

    def variables_in(self, tree: Basic, through_laws: bool = True) -> list[str]:
        """The random variables that its value depends on, each after those that its law depends on."""
        found: list[str] = []
        for name in sorted(n.names_in(tree)):
            if name in self.world.definitions:
                found += self.variables_in(self.world.definitions[name], through_laws)
            elif name in self.laws:
                found += [*(self.variables_in(self.laws[name]) if through_laws else ()), name]
            elif name in self.values and name not in self.marks:
                found.append(name)
        return list(dict.fromkeys(found))

    def _values(self, name: str, count: int) -> list[Value]:
        world = self.world
        if name in self.events:
            return [S.Zero, S.One]
        if any(s.name == name and kind is Kind.COMPLEX for s, kind in world.domain.kinds.items()):
            world.weakness = f"only real values of {name} were tried"
        unknown, world.unknown = world.unknown, world.unknown - {name}
        bounds = world.bounds(name)
        count = 1 if world.style is Style.ZERO and name not in unknown else count
        values: list[Value]
        if name in world.shapes:  # a covariance matrix is singular on fewer points
            values = [
                collapsed(world.draw(name)) for _ in range(max(count, min(world.shapes[name][0], 4) + 1))
            ]
        elif world.style is Style.OPEN and (name not in self.rigid or not (bounds.choices or self.entropic)):
            values = [world.symbol(name, kind=next(iter(bounds.kinds.values()))) for _ in range(count)]
        else:
            named = [
                c for c in self.constants if not bounds.constrained and world.style is not Style.FRACTIONS
            ]
            drawn = world.admitted(name, len(next(iter(bounds.choices.values()), ())) or count)
            values = sorted(list(dict.fromkeys([*named[: count - 1], *drawn]))[: len(drawn)])
        world.unknown = unknown
        return values

    def _loosened(self, name: str) -> list[Value]:
        """Its values, with a free mean and covariance, and one more freedom if a premise needs it."""
        world, values = self.world, [grid(value) for value in self.values[name]]
        rows, columns = values[0].shape
        if any(value.matrix.free_symbols for value in values):
            return self.values[name]
        chances = list(self.tables[self.own].marginal([name]).values())
        if columns == 1 and all(chance.is_Rational for chance in chances):
            mean = total(product([chance, value]) for chance, value in zip(chances, values, strict=True))
            values = [grid(total([value, product([S.NegativeOne, mean])])) for value in values]
            spread = total(product([c, value @ value.T]) for c, value in zip(chances, values, strict=True))
            unmixing = matrices.factored(grid(spread))[0].inverse()
            values = [unmixing @ value for value in values]
        premises = [self.variables_in(e) for e in world.domain.equations if name in self.variables_in(e)]
        powers = Tuple(*world.domain.equations).atoms(sympy.Pow)
        higher = any(abs(power.exp) != 2 for power in powers if name in n.names_in(power))
        if len(premises) > 2 - higher or any(len(variables) > 1 for variables in premises):
            values[0] = values[0].map(lambda entry: world.symbol(name, entry))
        known = len(world.spare)
        shift = Grid.of(rows, columns, lambda i, j: world.symbol(name, S(world.random.randint(1, 3))))
        scale = Grid.of(rows, rows, lambda i, j: world.symbol(name, S.One) if i >= j else 0)
        spare = list(world.spare.items())
        world.spare = dict(spare[known:] + spare[:known])  # these are solved for first
        if world.style is not Style.ZERO:  # in that style it may be a constant
            world.needs(*(sympy.Ne(scale[k, k], 0, evaluate=False) for k in range(rows)))
        return [collapsed(shift + scale @ value) for value in values]

    def _table(self, density: str, names: list[str]) -> Table:
        world = self.world
        sizes = {name: len(self.values[name]) for name in names}
        if prod(sizes.values()) > MAX_OUTCOMES:
            raise Unsupported(f"a joint law of more than {MAX_OUTCOMES} outcomes")
        own = [
            e
            for e in world.domain.equations
            if density in n.names_in(e) or (density == self.own and e.has(n.Prob))
        ]
        stated = [parents for parents in map(stated_parents, own) if parents is not None]
        loose = len(stated) < len(own) or bool(self.rigid & world.unknown & set(names))
        groups = [group & set(names) for group in world.domain.independent if density == self.own]
        if stated and not any(len(group) > 1 for group in groups):
            scopes = [n.names_in(e).intersection(names) for e in own if stated_parents(e) is not None]
            given = {v: p for said in reversed(stated) for v, p in said.items()}
            parents, general = tables.factorised(names, given, scopes)
        else:
            parents, general = tables.independence(names, groups, self.alike.keys())
        if not general:
            world.weakness = "the test laws have independences that were not stated"
        alike = {name: self.alike[name] for name in names if name in self.alike and not parents[name]}
        table = Table(sizes, parents, lambda count: self._chances(count, loose), alike)
        numeric = all(weight.is_Rational for weight in table.weights.values()) and min(sizes.values()) > 1
        if numeric and not stated and len(names) > 2 and any(groups) and set(names) not in groups:
            table.entangle()
        if (mass := Add(*table.weights.values())).is_Rational and mass != 1:
            raise Unsupported("a factorisation in which variables depend on each other in a circle")
        return table

    def _chances(self, count: int, loose: bool) -> list[Expr]:
        world = self.world
        if world.style is Style.OPEN and not loose:
            raw = [S.One, *(world.symbol("weight") for _ in range(count - 1))]
            world.needs(*(weight > 0 for weight in raw[1:]))
            return [weight / Add(*raw) for weight in raw]
        top = {Style.FRACTIONS: 20, Style.IDENTITY: 1}.get(world.style, 3)
        raw = [world.random.randint(1, top) for _ in range(count)]
        chances = [Rational(weight, sum(raw)) for weight in raw]
        if loose:
            chances = [world.symbol("chance", chance) for chance in chances[1:]]
            chances.insert(0, 1 - Add(*chances))
            world.needs(*(related(chance, ">=", 0) for chance in chances))
        return chances

    def loose_pairs(self, names: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Variables with named laws, of whose joint law nothing is said."""
        roots = [name for name in names if name not in self.laws or not self.variables_in(self.laws[name])]
        for first, second in combinations(sorted(roots), 2):
            if (first in self.laws or second in self.laws) and not self.are_independent(first, second):
                yield first, second

    def shown(self) -> Mapping[str, Basic]:
        """Each law as a matrix, with a row for each outcome: the values, and then their probability."""
        found = {}
        for density, table in self.tables.items():
            rows = []
            for outcome, weight in table.weights.items():
                values = (grid(self.values[name][k]) for name, k in zip(table.names, outcome, strict=True))
                rows.append([*(entry for value in values for entry in value.entries), weight])
            listed = ", ".join(table.names)
            last = f"{density}({listed})" if density else "probability"
            found[f"[{listed}, {last}]"] = ImmutableMatrix(rows)
        return found
