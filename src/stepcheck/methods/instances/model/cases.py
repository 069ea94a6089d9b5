"""The cases of a claim about arrays or random variables: one for each model that meets its premises."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

import sympy
from sympy import Add, Basic, Derivative, Expr, Lambda, S, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import notation as n
from stepcheck.conventions import COORDINATES
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.model import matrices, ordering, unknowns
from stepcheck.methods.instances.model.averages import Averages
from stepcheck.methods.instances.model.chance import Chance
from stepcheck.methods.instances.model.grids import Grid, Singular, Value, collapsed, each, grid, total
from stepcheck.methods.instances.model.operations import OutOfRange, put
from stepcheck.methods.instances.model.world import Style, World
from stepcheck.methods.instances.native import IN_SPACE, is_in_space
from stepcheck.methods.instances.premises import with_point, with_solutions
from stepcheck.methods.points.conditions import meets
from stepcheck.methods.points.region import region_of
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import SQUARE, Form, Trait
from stepcheck.trees import related

MAX_PREMISE_OUTCOMES = 300
TESTED = (SQUARE | {Trait.UNIT}) - {Trait.SQUARE}
NEEDS_COMPLEX = (n.Adjoint, sympy.Adjoint, sympy.conjugate, sympy.re, sympy.im)
ALWAYS_REAL = {Trait.REAL, Trait.SYMMETRIC, Trait.ANTISYMMETRIC, Trait.ORTHOGONAL}


def in_a_model(case: Instance, style: Style, turn: int, atoms: int) -> list[Instance]:
    """`case` has sizes for all its arrays. None is given if this model is outside the domain."""
    definitions, equations = unknowns.definitions_in(case.claim.domain)
    domain = replace(case.claim.domain, equations=tuple(equations))
    if ordering.has_commutators(domain, definitions):
        return list(ordering.in_normal_order(case, definitions, list(case.claim.domain.equations)))
    try:
        return list(_Model(case, domain, definitions, style, turn, atoms).cases())
    except Singular:
        return []


class _Model:
    def __init__(
        self,
        case: Instance,
        domain: Domain,
        definitions: Mapping[str, Basic],
        style: Style,
        turn: int,
        atoms: int,
    ) -> None:
        self.case, self.domain = case, domain
        everything = Tuple(case.everything, *(sort.law for sort in domain.sorts.values() if sort.law))
        shapes = {
            name: (int(s.size[0]), int((*s.size, 1)[1])) for name, s in domain.sorts.items() if s.is_array
        }
        self.world = World(
            domain, shapes, style, turn, _complex_names(domain, everything), definitions=definitions
        )
        self.world.coordinates = _coordinates(everything, domain)
        self._meet_own_premises()
        self.world.unknown = unknowns.unknowns_in(self.domain, definitions, self.world.shapes, turn)
        self.chance = Chance(self.world, everything, atoms)
        self.outcome = {
            name: self.world.random.randrange(len(values)) for name, values in self.chance.values.items()
        }

    def _view(self) -> Averages:
        return Averages(self.chance, self.outcome)

    def _meet_own_premises(self) -> None:
        """QᵀQ = I and P² = P are met by building such a matrix: no formula solves them entry by entry."""
        world = self.world
        for name in (name for name in sorted(world.shapes) if not world.sort(name).is_random):
            own = unknowns.own_premises(name, self.domain.equations)
            if 1 not in world.shapes[name]:  # det A = 1 is one equation, which many more matrices meet
                own = [e for e in own if any(side.is_Matrix or not side.is_commutative for side in e.args)]
            moving = Trait.FIELD in world.sort(name).traits or Tuple(*own).has(AppliedUndef, Derivative)
            if own and not moving and (array := self._meeting(name, own)) is not None:
                world.arrays[name] = array
                rest = tuple(e for e in self.domain.equations if e not in own)
                self.domain = replace(self.domain, equations=rest)

    def _meeting(self, name: str, own: list[Relational]) -> Grid | None:
        """The first special matrix that meets `own`, starting from another in each turn."""
        world, is_open = self.world, self.world.style is Style.OPEN
        numeric = replace(world, style=Style.FRACTIONS if is_open else world.style, premises=[], arrays={})
        polynomial = self._polynomial(name, own[0], numeric)
        options = list(enumerate(numeric.builder(name).special(world.shapes[name], polynomial)))
        first = 0 if polynomial and world.style is not Style.DEFICIENT else world.turn % len(options)
        for place, option in options[first:] + options:
            view = Averages(Chance(numeric, Tuple(), 2), {}, {name: collapsed(option)})
            with suppress(Singular):
                traits = matrices.premises(option, world.sort(name).traits, world.conjugate)
                relations = [*traits, *(r for equation in own for r in _entrywise(view, equation))]
                if all(meets(relation, {}) for relation in relations):
                    symbolic = (
                        replace(world, unknown=frozenset()).builder(name).special(option.shape, polynomial)
                    )
                    return next(islice(symbolic, place, None)) if is_open else option
        if polynomial:  # it is built at other sizes
            raise Singular
        return None

    def _polynomial(self, name: str, premise: Relational, world: World) -> list[Expr]:
        """Its coefficients from the lowest, if the premise is a polynomial, as A² = A + I is."""
        x = sympy.Dummy()
        if premise.has(n.Transposed, n.Adjoint, sympy.Transpose, sympy.Adjoint) or 1 in world.shapes[name]:
            return []
        view = Averages(Chance(world, Tuple(), 2), {}, {name: Grid.diagonal([x] * world.shapes[name][0])})
        gap = next(_entrywise(view, premise))
        polynomial = sympy.numer(sympy.together(gap.lhs - gap.rhs)).as_poly(x)
        if polynomial is None or polynomial.degree() < 1:
            return []
        # Its companion matrix has all roots as eigenvalues, but a solution may have only one of them.
        single = world.style in (Style.ZERO, Style.IDENTITY)
        if single and (roots := sorted(sympy.roots(polynomial, filter="R", cubics=False, quartics=False))):
            return [-roots[0 if world.style is Style.ZERO else -1], S.One]
        return polynomial.monic().all_coeffs()[::-1]

    def _premises(self) -> list[Relational]:
        """The conditions and equations, written out for each entry and each outcome."""
        world, found = self.world, []
        for relation in self.domain.conditions + self.domain.equations:
            modelled = n.names_in(relation) & {*world.definitions, *self.chance.values}
            if self.domain.is_bound(relation) and not modelled:
                found.append(relation)
                continue
            if not relation.has(n.Operation) and n.names_in(relation) & self.chance.laws.keys():
                raise Unsupported(
                    f"the condition {relation} on a variable with a named law; use an average given it"
                )
            with suppress(OutOfRange):  # it was stated for every index
                found += [
                    r for view in self._views(Tuple(*relation.args)) for r in _entrywise(view, relation)
                ]
        for name in world.definitions:
            for view in self._views(Symbol(name)) if world.sort(name).traits & TESTED else ():
                found += matrices.premises(
                    grid(view.of(Symbol(name))), world.sort(name).traits, world.conjugate
                )
        return found

    def _views(self, tree: Basic) -> list[Averages]:
        """One for each outcome that the value of `tree` depends on."""
        (view := self._view()).of(tree)
        names = sorted(view.seen)
        ranges = [range(len(self.chance.values[name])) for name in names]
        views = [view.at(dict(zip(names, places, strict=True))) for places in product(*ranges)]
        if len(views) > MAX_PREMISE_OUTCOMES:
            raise Unsupported(f"a premise at more than {MAX_PREMISE_OUTCOMES} outcomes")
        return views if names else [view]

    def _plain(self, relations: list[Relational]) -> Domain:
        """The domain of the symbols that are left."""
        world = self.world
        world.needs(*relations)
        gone = {*self.domain.sorts, *world.definitions, *self.chance.values}
        kinds = {s: kind for s, kind in self.domain.kinds.items() if s.name not in gone}
        stated = Domain(
            {**dict.fromkeys(world.coordinates, Kind.REAL), **kinds},
            choices={s: values for s, values in self.domain.choices.items() if s in kinds},
            defined=self.domain.defined,
        )
        premises, world.premises = world.premises, []
        return stated & Domain(dict(world.kinds)) & Domain.of(*premises, parities=True)

    def cases(self) -> Iterator[Instance]:
        world = self.world
        domain = self._plain(self._premises())
        own = Tuple(*world.kinds)
        if not domain.equations or Tuple(*domain.equations).has(AppliedUndef):
            yield self._instance(self.case.on(domain), list(own))
            return
        # The premises are solved first, so that the sides are worked out in numbers.
        carrier = self.case.between(own, S.Zero).on(domain)
        carrier = replace(carrier, spare=dict(world.spare), hidden=carrier.hidden | set(own), partial=True)
        arrays, values, couplings = dict(world.arrays), dict(self.chance.values), dict(self.chance.couplings)
        weights = {name: table.weights for name, table in self.chance.tables.items()}
        for solution in with_solutions(carrier):
            with suppress(Singular):
                found = {
                    symbol: put(value, {}) for symbol, value in zip(own, solution.claim.lhs, strict=True)
                }

                def at(value: Value, found: Mapping[Basic, Expr] = found) -> Value:
                    return each(value, lambda entry: put(entry, found))

                world.arrays = {name: at(array) for name, array in arrays.items()}
                self.chance.values = {name: list(map(at, listed)) for name, listed in values.items()}
                self.chance.couplings = {pair: at(strength) for pair, strength in couplings.items()}
                for name, table in self.chance.tables.items():
                    table.weights = {outcome: at(weight) for outcome, weight in weights[name].items()}
                yield self._instance(solution, list(own))

    def _instance(self, case: Instance, settled: list[Symbol]) -> Instance:
        """`case` has the domain of the premises, in which the `settled` symbols are known."""
        world, view = self.world, self._view()
        world.partial_terms = []
        lhs, rhs = (_tree(view.of(side)) for side in self.case.sides)
        # An average or a quotient that has cancelled must exist all the same.
        lost = [part for part in dict.fromkeys(world.partial_terms) if not Tuple(lhs, rhs).has(part)]
        if lost and not self.case.sides.has(sympy.Piecewise, sympy.Limit):
            zero = sympy.Mul(0, Add(*lost), evaluate=False)
            add = partial(Add, zero, evaluate=False)
            lhs = lhs if isinstance(lhs, Tuple) else lhs.applyfunc(add) if lhs.is_Matrix else add(lhs)
        if Tuple(lhs, rhs).has(S.NaN, S.ComplexInfinity):
            raise Singular
        shown = {name: _tree(view.of(Symbol(name))) for name in sorted({*view.seen, *world.definitions})}
        shown |= {name: _shown(world, name) for name in sorted(world.arrays)} | dict(self.chance.shown())
        premises, world.premises = world.premises, []
        new = {symbol: kind for symbol, kind in world.kinds.items() if symbol not in settled}
        made = self.case.between(lhs, rhs).on(Domain(new) & Domain.of(*premises)).showing(shown)
        made = with_point(made, {s: value for s, value in case.solved.items() if s not in settled})
        domain = case.claim.domain & made.claim.domain
        if region_of(domain).finite == []:
            raise Singular
        arbitrary = bool(world.arrays or self.chance.tables or self.chance.couplings or case.branch)
        made = replace(
            case,
            claim=replace(made.claim, domain=domain),
            shown={**case.shown, **made.shown},
            spare={s: value for s, value in world.spare.items() if s in domain.kinds},
            hidden=case.hidden | {symbol for symbol in world.kinds if "#" in symbol.name},
            partial=self.case.partial or arbitrary,
            trial=case.trial or arbitrary,
            firm=tuple(_firm(self.case.sides, domain)),
            drawn=bool(world.arrays or self.chance.tables) and world.style is not Style.OPEN,
            caveat=case.caveat or world.caveat,
            weakness=case.weakness or world.weakness,
        )
        made = made.noting("on test matrices") if world.arrays else made
        return made.noting("on test laws of a few outcomes") if self.chance.tables else made


def _entrywise(view: Averages, relation: Relational) -> Iterator[Relational]:
    left, right = map(view.of, relation.args)
    if not isinstance(left, Grid) and not isinstance(right, Grid):
        yield relation.func(left, right, evaluate=False)
        return
    shape = (left if isinstance(left, Grid) else right).shape
    if relation.rel_op == "!=":
        gap = total([left, each(right, lambda entry: -entry)])
        yield related(view.inner(gap, gap), "!=", 0)
        return
    if relation.rel_op == "==":
        left, right = (total([side, Grid.filled(shape, 0)]) for side in (left, right))
    elif 1 not in shape:
        raise Unsupported(f'the condition {relation} on a matrix; say "positive definite" if that is meant')
    left, right = (Grid.filled(shape, side) for side in (left, right))
    yield from (
        relation.func(*pair, evaluate=False) for pair in zip(left.entries, right.entries, strict=True)
    )


def _tree(value: Value) -> Basic:
    if isinstance(value, list):
        return Tuple(*map(_tree, value))
    return value.matrix if isinstance(value, Grid) else value


def _shown(world: World, name: str) -> Basic:
    matrix = world.arrays[name].matrix
    return Lambda(world.arguments[name], matrix) if name in world.arguments else matrix


def _firm(node: Basic, domain: Domain) -> Iterator[Expr]:
    """The parts that hold only numbers, and so must have a value whatever the model."""
    is_number = isinstance(node, Expr) and n.is_scalar(node) and not node.is_Matrix
    if is_number and node.free_symbols <= domain.kinds.keys():
        yield from [node] * bool(node.args)
    elif isinstance(node, (Tuple, Add, sympy.Mul, n.Tr, n.Det, n.Norm, n.Transposed)):
        yield from (part for arg in node.args for part in _firm(arg, domain))


def _complex_names(domain: Domain, everything: Basic) -> frozenset[str]:
    """Entries are real, unless a trait or a dagger says otherwise."""
    daggered = everything.has(*NEEDS_COMPLEX) or any(
        sort.traits & {Trait.HERMITIAN, Trait.UNITARY} for sort in domain.sorts.values()
    )
    measured = everything.has(n.Inner, n.Norm, sympy.Abs, n.Transposed)
    return frozenset(
        name
        for name, sort in domain.sorts.items()
        if sort.is_array
        if Trait.COMPLEX in sort.traits
        or (not sort.traits & ALWAYS_REAL and (daggered or (measured and sort.form is Form.OPERATOR)))
    )


def _coordinates(everything: Basic, domain: Domain) -> tuple[Symbol, ...]:
    fields = any(Trait.FIELD in sort.traits for sort in domain.sorts.values())
    if not fields and not any(map(is_in_space, everything.atoms(*IN_SPACE))):
        return ()
    named = {symbol.name: symbol for symbol in everything.atoms(Symbol) if symbol.name not in domain.sorts}
    space = [named.get(name) or Symbol(name + "'" * (name in domain.sorts)) for name in COORDINATES]
    others = {v for node in everything.atoms(Derivative) for v in node.variables if v.is_Symbol} - set(space)
    return (*space, *sorted(others, key=str))
