"""Works out expectations, probabilities, densities and entropies in one model."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product as outcomes
from typing import Any

import sympy
from sympy import Add, Basic, Dummy, Eq, Expr, Mul, S, Symbol, Tuple, log
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

from stepcheck import notation as n
from stepcheck.domain import Kind
from stepcheck.methods.instances.model import grids, laws, matrices
from stepcheck.methods.instances.model.algebra import Algebra
from stepcheck.methods.instances.model.chance import Chance, density_variables
from stepcheck.methods.instances.model.grids import Grid, Value, collapsed, grid, product, reciprocal, total
from stepcheck.methods.instances.model.laws import Marginal, indicator
from stepcheck.methods.instances.model.world import Style
from stepcheck.methods.points.conditions import meets
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Trait
from stepcheck.trees import related

Body = Callable[["Averages"], Value]
COUPLED = 'it holds if {0} and {1} are independent, and nothing says so; add "{0}, {1} independent"'


class Averages(Algebra):
    """A view at one `outcome` of the variables that have a table."""

    def __init__(
        self, chance: Chance, outcome: Mapping[str, int], bound: Mapping[str, Value] | None = None
    ) -> None:
        super().__init__(chance.world, bound)
        self.chance, self.outcome = chance, outcome
        self.seen: set[str] = set()  # the random variables that were met outside any average

    def binding(self, values: Mapping[str, Value]) -> "Averages":
        return Averages(self.chance, self.outcome, {**self.bound, **values})

    def at(self, outcome: Mapping[str, int]) -> "Averages":
        return Averages(self.chance, {**self.outcome, **outcome}, self.bound)

    def _named(self, node: Basic) -> Value:
        name = node.name
        if name in self.chance.values and name not in self.bound:
            return self.chance.values[name][self._place(name)]
        if name in self.chance.laws and name not in self.bound and name not in self.world.shapes:
            self._supports(node, self.chance.laws[name])
        return super()._named(node)

    def _place(self, name: str) -> int:
        self.seen.add(name)
        return self.outcome[name]

    def _supports(self, variable: Symbol, law: n.Law) -> None:
        """A variable outside any average has any value that its law allows."""
        marginal = self._parts(law, 1)[2][0]
        self.world.kinds[variable] = Kind.INTEGER if marginal.discrete else Kind.REAL
        self.world.needs(*marginal.support(variable))

    def _value(self, node: Basic) -> Value:
        given = node.args[node.operands :] if isinstance(node, n.Average) else ()
        match node:
            case n.Mean():
                return self._mean(lambda view: view.of(node.args[0]), node, given)
            case n.Var() | n.Cov():
                first, second = node.args[0], node.args[node.operands - 1]
                operands = Tuple(first, second)
                if operands.has(sympy.I) or not all(map(self.world.is_real, operands.atoms(Symbol))):
                    raise Unsupported("a variance of what may be complex")
                means = [self.of(n.Mean(operand, *given)) for operand in (first, second)]
                both = self._mean(lambda view: _outer(view.of(first), view.of(second)), node, given)
                return total([both, product([S.NegativeOne, _outer(*means)])])
            case n.Prob():
                return self._mean(lambda view: indicator(view.event(node.args[0])), node, given)
            case n.Density():
                return self._density(node)
            case n.Pdf():
                return self._pdf(self.of(node.args[0]), node.args[1], logarithm=False)
            case n.MeanUnder():
                return self._under(node.args[1], lambda view, _: view.of(node.args[0]))
            case n.Total():
                return self._total(node)
            case n.KL():
                return self._under(
                    node.args[0], lambda view, x: view._log(node.args[0], x) - view._log(node.args[1], x)
                )
            case n.Entropy() if isinstance(node.args[0], (n.Density, n.Pdf, n.Law)):
                return self._under(node.args[0], lambda view, x: -view._log(node.args[0], x))
            case n.Entropy():
                return self._entropy(node.args[0], *given) - self._entropy(*given)
            case n.Information():
                first, second = node.args[:2]
                return self.of(n.Entropy(first, *given)) - self.of(n.Entropy(first, second, *given))
            case log() if node.args[0].has(n.Pdf) and len(node.args) == 1:
                powers = [factor.as_base_exp() for factor in Mul.make_args(node.args[0])]
                if all(isinstance(base, n.Pdf) for base, _ in powers):
                    return Add(*(power * self._log(base, None) for base, power in powers))
        return super()._value(node)

    def event(self, node: Basic) -> Basic:
        if isinstance(node, BooleanFunction):
            return node.func(*map(self.event, node.args))
        if not isinstance(node, Relational):
            return self.event(Eq(node, 1, evaluate=False)) if isinstance(node, Symbol) else node
        return _related(self.of(node.lhs), self.of(node.rhs), node.rel_op)

    def _is_event(self, node: Basic) -> bool:
        return (
            isinstance(node, (Relational, BooleanFunction))
            or getattr(node, "name", None) in self.chance.events
        )

    def _mean(self, body: Body, node: Basic, given: Sequence[Basic]) -> Value:
        chance, view = self.chance, self
        held: list[str] = []
        events: list[Callable[[Averages], Basic]] = []
        for part in _flat(given):
            named = isinstance(part, Eq) and isinstance(part.lhs, Symbol) and part.lhs.name in chance.laws
            if named and not chance.variables_in(part.rhs):
                view = view.binding({part.lhs.name: self.of(part.rhs)})
                held.append(part.lhs.name)
            elif self._is_event(part):
                events.append(lambda inner, part=part: inner.event(part))  # type: ignore[misc]
            elif isinstance(part, Symbol) and part.name not in self.world.definitions:
                self.of(part)
                held.append(part.name)
            elif any(name in chance.laws for name in chance.variables_in(part)):
                raise Unsupported(f"an average given {part}, which is not one variable")
            else:
                events.append(lambda inner, part=part: _related(inner.of(part), self.of(part), "=="))  # type: ignore[misc]
        names = chance.variables_in(node)
        if node.args[0].free_symbols and not (chance.values or chance.laws):
            raise Unsupported(f'{node}, in which nothing is random; declare what is, as in "X random"')

        def weight(inner: Averages) -> Expr:
            # A held variable whose law depends on the others tells of them, by Bayes's rule.
            later = (name for name in held if name in chance.laws and chance.variables_in(chance.laws[name]))
            likelihood = (inner._pdf(inner.of(Symbol(name)), chance.laws[name], False) for name in later)
            happens = indicator(sympy.And(*(event(inner) for event in events)))
            return Mul(happens, *likelihood, inner._coupling(names))

        def weighted(inner: Averages) -> Value:
            return S.Zero if (share := weight(inner)) == 0 else product([share, body(inner)])

        value = view._over(weighted, names, held)
        if not given:
            return value
        if (mass := view._over(weight, names, held)).free_symbols:
            self.world.needs(sympy.Ne(mass, 0, evaluate=False))
        return product([reciprocal(mass), value])

    def _over(self, body: Body, names: list[str], held: list[str]) -> Value:
        """The sum over the table, and within it the averages over named laws, with `held` as they are."""
        tabled = [name for name in names if name in self.chance.values]
        named = [name for name in names if name in self.chance.laws and name not in held]
        if not tabled:
            return self._over_laws(body, named)
        table = self.chance.tables.get(self.chance.own)
        if table is None or not set(tabled) <= set(table.names):
            raise Unsupported("an average that does not say under which of the densities it is taken")
        return total(
            product([weight, self.at(at)._over_laws(body, named)])
            for outcome, weight in table.marginal(tabled).items()
            for at in [dict(zip(tabled, outcome, strict=True))]
            if all(at[name] == self.outcome[name] for name in held if name in at)
        )

    def _over_laws(self, body: Body, names: list[str]) -> Value:
        if not names:
            return body(self)
        name, law = names[0], self.chance.laws[names[0]]
        return self._over_law(
            law, name, lambda value: self.binding({name: value})._over_laws(body, names[1:])
        )

    def _over_law(self, law: n.Law, name: str, body: Callable[[Value], Value]) -> Value:
        shift, mixing, marginals = self._parts(law, self.world.shapes.get(name, (1, 1))[0])
        units = [Dummy(name.lower() or "x", integer=m.discrete or None, real=True) for m in marginals]
        self.chance.marginals.update(zip(units, marginals, strict=True))
        value = body(total([shift, product([mixing, collapsed(Grid.column(units))])]))
        # What must hold at every value of the variable is the integral's to find out.
        self.world.premises = [p for p in self.world.premises if not p.has(*units)]
        for unit, marginal in zip(units, marginals, strict=True):
            value = grids.each(value, lambda entry: laws.average(entry, unit, marginal))  # noqa: B023
        whole = (part for entry in grid(value).entries for part in entry.atoms(sympy.Integral, sympy.Sum))
        known = self.world.domain.kinds.keys()
        self.world.partial_terms += sorted((part for part in whole if part.free_symbols <= known), key=str)
        return value

    def _parts(self, law: n.Law, size: int) -> tuple[Value, Value, list[Marginal]]:
        """The law as that of shift + mixing·z, where the entries of z are independent."""
        parameters = [self.of(parameter) for parameter in law.parameters]
        size = max(size, *(grid(parameter).shape[0] for parameter in parameters))
        shift: Value = S.Zero
        mixing: Value = S.One
        if law.family == "Normal":
            mean, spread = parameters
            shift = mean if isinstance(mean, Grid) else collapsed(Grid.column([mean] * size))
            covariance = spread if isinstance(spread, Grid) else Grid.diagonal([spread] * size)
            self.world.needs(
                *matrices.premises(covariance, frozenset({Trait.SYMMETRIC}), self.world.conjugate)
            )
            lower, pivots = matrices.factored(covariance)
            mixing, marginals = collapsed(lower), list(map(laws.normal, pivots))
        elif size > 1:
            raise Unsupported(f"a vector with the law {law.family}")
        else:
            marginals = [laws.FAMILIES[law.family](*parameters)]
        for marginal in marginals:
            self.world.needs(*(related(part, ">", 0) for part in marginal.positive))
            if (p := marginal.chance) is not None:
                # Unless the author's bounds take in the ends, they are left out, where log p has no value.
                closed = "=" * (p.is_number or bool(p.free_symbols & self.world.domain.constrained))
                self.world.needs(related(p, f">{closed}", 0), related(p, f"<{closed}", 1))
                self.world.kinds |= {s: Kind.INTEGER for s in marginal.high.free_symbols if not s.is_Dummy}
        return shift, mixing, marginals

    def _coupling(self, names: list[str]) -> Expr:
        """A factor that keeps each law, and makes the variables dependent unless that is ruled out."""
        factor = S.One
        for pair in self.chance.loose_pairs(names):
            if not set(pair) <= self.chance.laws.keys() or set(pair) & self.world.shapes.keys():
                raise Unsupported('{0} and {1} together; say "{0}, {1} independent"'.format(*pair))
            # The first can meet a stated covariance, and the second then still makes them dependent.
            for power in (1, 2):
                if (key := (*pair, power)) not in self.chance.couplings:
                    loose = self.world.style is Style.FRACTIONS
                    self.chance.couplings[key] = self.world.symbol("coupling", S(1) / 7) if loose else S.Zero
                if (strength := self.chance.couplings[key]) != 0:
                    self.world.caveat = COUPLED.format(*pair)
                    shapes = (Symbol(name) + (power - 1) * Symbol(name) ** 2 for name in pair)
                    factor += strength * Mul(*(self.of(shape) - self.of(n.Mean(shape)) for shape in shapes))
        return factor

    def _pdf(self, point: Value, law: n.Law, logarithm: bool) -> Expr:
        shift, mixing, marginals = self._parts(law, grid(point).shape[0])
        units = grid(product([self.inverse(mixing), total([point, product([S.NegativeOne, shift])])])).entries
        pairs = list(zip(marginals, units, strict=True))
        if logarithm:
            return Add(*(m.log_density(unit, self.chance.marginals.get(unit)) for m, unit in pairs))
        return Mul(*(m.density(unit) if m.spread is not None else m.mass(unit) for m, unit in pairs))

    def _density(self, node: n.Density) -> Expr:
        table = self.chance.tables[node.args[0].name]
        parameters = [entry for parameter in node.args[3] for entry in grid(self.of(parameter)).entries]
        weights = table.tilted(parameters) if parameters else None
        names = density_variables(node)
        joint, condition = (
            table.marginal(some, weights)[tuple(map(self._place, some))]
            for some in (names, names[len(node.args[1]) :])
        )
        return joint * reciprocal(condition)

    def _log(self, law: Basic, point: Value | None) -> Expr:
        """The logarithm of a Density, of a Pdf, or of a Law at `point`."""
        if isinstance(law, n.Law) and point is not None:
            return self._pdf(point, law, logarithm=True)
        if isinstance(law, n.Pdf):
            return self._pdf(self.of(law.args[0]), law.args[1], logarithm=True)
        return log(self.of(law), evaluate=False)

    def _under(self, law: Basic, body: Callable[["Averages", Value], Value]) -> Value:
        """The average of `body`, which is also given the value of the variable."""
        if isinstance(law, n.Law):
            return self._over_law(law, "", lambda value: body(self, value))
        if isinstance(law, n.Pdf) and isinstance(variable := law.args[0], Symbol):
            return self._over_law(
                law.args[1], variable.name, lambda x: body(self.binding({variable.name: x}), x)
            )
        factors = Mul.make_args(law)
        if not all(isinstance(factor, n.Density) for factor in factors):
            raise Unsupported(f"an average under {law}, which is no density")
        names = [variable.name for factor in factors for variable in factor.args[1]]
        return self._sum(names, lambda view: product([view.of(law), body(view, view.of(Symbol(names[0])))]))

    def _sum(self, names: list[str], body: Body) -> Value:
        ranges = (range(len(self.chance.values[name])) for name in names)
        views = [self.at(dict(zip(names, outcome, strict=True))) for outcome in outcomes(*ranges)]
        value = total(map(body, views))
        self.seen |= set().union(*(view.seen for view in views)) - set(names)
        return value

    def _total(self, node: n.Total) -> Value:
        body, variable, *others = node.args
        body = n.Total(body, *others) if others else body
        if variable.is_Symbol and variable.name in self.chance.values:
            return self._sum([variable.name], lambda view: view.of(body))
        for factor in Mul.make_args(body):
            if isinstance(factor, n.Pdf) and factor.args[0] == variable:
                rest = Mul(*(other for other in Mul.make_args(body) if other is not factor), evaluate=False)
                return self.of(n.MeanUnder(rest, factor))
        raise Unsupported(f"a sum over all {variable}, which has no density there")

    def _entropy(self, *parts: Basic) -> Expr:
        """The joint entropy of `parts`."""
        flat = _flat(parts)
        names = self.chance.variables_in(Tuple(*flat))
        if not flat:
            return S.Zero
        if any(map(self._is_event, (part for part in flat if not isinstance(part, Symbol)))):
            raise Unsupported("an entropy given an event")
        if named := [name for name in names if name in self.chance.laws]:
            if {getattr(part, "name", None) for part in flat} != set(named) or any(
                self.chance.loose_pairs(named)
            ):
                raise Unsupported(f"the entropy of {', '.join(map(str, flat))}")
            logs = (log(n.Pdf(part, self.chance.laws[part.name]), evaluate=False) for part in set(flat))
            return -Add(*(self.of(n.Mean(term)) for term in logs))
        if not names:
            raise Unsupported(f'the entropy of {flat[0]}, which is not random; say "{flat[0]} random"')
        masses: dict[Any, Expr] = {}
        for outcome, weight in self.chance.tables[self.chance.own].marginal(names).items():
            view = self.at(dict(zip(names, outcome, strict=True)))
            key = tuple(map(view.of, flat))
            key = next((other for other in masses if self._is_same(key, other, flat)), key)
            masses[key] = masses.get(key, S.Zero) + weight
        return -Add(*(mass * log(mass, evaluate=False) for mass in masses.values()))

    def _is_same(self, first: Sequence[Value], second: Sequence[Value], parts: list[Basic]) -> bool:
        """Open values differ, and so do polynomials in them. Any other function may merge two."""
        same = sympy.And(*(_related(a, b, "==") for a, b in zip(first, second, strict=True)))
        own = all(self.chance.is_random(name) for name in n.names_in(Tuple(*parts)))
        if same not in (S.true, S.false) and not (own and all(part.is_polynomial() for part in parts)):
            raise Unsupported(f"the entropy of {parts[0]}, whose values may coincide")
        return same is S.true


def _flat(parts: Sequence[Basic]) -> list[Basic]:
    return [piece for part in parts for piece in (part.args if isinstance(part, Tuple) else [part])]


def _outer(first: Value, second: Value) -> Value:
    return collapsed(grid(first) @ grid(second).T)


def _related(left: Value, right: Value, sign: str) -> Basic:
    if isinstance(left, Grid) or isinstance(right, Grid):
        if sign != "==" or grid(left).shape != grid(right).shape:
            raise Unsupported("an event that compares vectors")
        return sympy.And(*(_related(a, b, sign) for a, b in zip(left.entries, right.entries, strict=True)))
    gap = S.Zero if left == right else left - right
    relation = related(gap, sign, 0) if gap.is_Rational else related(left, sign, right)
    if relation.free_symbols or not n.is_scalar(relation):
        return relation
    if (met := meets(relation, {})) is None:
        raise grids.Singular
    return S(met)
