"""A reading to a claim, on the domain that is stated and that its notation implies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import permutations
from operator import and_

import sympy
from sympy import Basic, Eq, Expr, Limit, Mod, Rel, S, Symbol, Tuple

from stepcheck import conventions, notation, trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.read.expressions import scalar_symbols
from stepcheck.read.latex import approximations, chance, dots, indices, proportions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.antiderivatives import differentiated
from stepcheck.read.latex.dependence import with_functions, with_gradient_variables
from stepcheck.read.latex.laplace import FREQUENCY, TIME, TRANSFORM
from stepcheck.read.latex.link import Reading
from stepcheck.read.latex.lowering import Lowering
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.standard import resolved
from stepcheck.read.latex.symbolic import product
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    BINDERS,
    ONE,
    PI,
    PLUS_MINUS,
    UNSTATED,
    Node,
    Op,
    added,
    free_names,
    has,
    is_dots,
    negated,
    nodes,
    number,
    substituted,
    terms_of,
)
from stepcheck.read.latex.units import without_units
from stepcheck.read.latex.usage import with_implied
from stepcheck.sorts import Form, Sort, Trait

ASYMPTOTIC = (words.APPROXIMATELY, r"\simeq", r"\sim", r"\to")
TESTED_RELATIONS = dict.fromkeys(("=", r"\equiv", r"\propto", *ASYMPTOTIC), "==") | words.INEQUALITIES

# Which argument of a function is a whole number.
_DEGREED = """legendre hermite hermite_prob chebyshevt chebyshevu laguerre assoc_laguerre gegenbauer bernoulli
    bernoulli_number fibonacci harmonic polygamma jn yn factorial factorial2"""
_COUNTED_BY = dict.fromkeys(_DEGREED.split(), 0) | {
    "binomial": 1,
    "RisingFactorial": 1,
    "FallingFactorial": 1,
}
_TYING = ("KroneckerDelta", "indicator")  # they compare one index with another
_COMPLEX = Sort.of(Trait.COMPLEX)


def claim_of(
    reading: Reading,
    relation: str,
    scope: Scope,
    choices: Choices,
    premises: Sequence[Node] = (),
    stated: Domain | None = None,
) -> Claim:
    """`premises` are COMPAREs, DRAWNs, and CALLs such as "integer" on a symbol. `stated` binds by name."""
    whole = [*reading, *premises]
    (left, right, *premises), build = _prepared(whole, relation, scope, choices, stated or Domain())
    claim = _relation(Reading(left, right), relation, build)
    claim = replace(claim, domain=_domain(claim, (left, right), premises, build))
    if relation == r"\propto" or proportions.has_constant(left, right):
        claim = proportions.up_to_constant(claim, Reading(left, right), relation, build)
    _doubt_operators(claim, build)
    signed = any(PLUS_MINUS in nodes(side) for side in (left, right))
    inexact = relation in (*ASYMPTOTIC, r"\propto") or has(right, Op.ORDER) or has(left, Op.ORDER)
    loose = right.text == "pmod" or proportions.has_constant(left, right)
    choices.restated |= signed or loose or (inexact and not claim.approximation)
    return _with_sides_of_limits(_where_transforms_exist(claim, reading, build), build)


def _where_transforms_exist(claim: Claim, reading: Reading, build: Lowering) -> Claim:
    """With no range for s, a Laplace transform is meant where it has a value."""
    if build.scope.in_document or not any(part.text == TRANSFORM for part in nodes(*reading)):
        return claim
    on_time = [c for c in claim.domain.conditions if TIME.text in map(str, c.free_symbols)]
    if build.choices.transformed and not all(c.rel_op[0] in "<>" and c.lts == 0 for c in on_time):
        build.guess("its sides are compared by their transforms, which speak of all t > 0")
    for one, other in permutations(map(free_names, reading)):
        if FREQUENCY.text in one - other and other - one and not build.choices.transformed:
            build.guess("its transform may be a function of another letter than s")
    is_unsaid = FREQUENCY.text not in build.scope.declared and FREQUENCY.text in map(str, claim.domain.kinds)
    return replace(claim, domain=replace(claim.domain, defined=True)) if is_unsaid else claim


def member_of(tree: Node, scope: Scope, choices: Choices, stated: Domain) -> tuple[Expr, Domain]:
    """One member as an expression, with its domain."""
    (tree, _), build = _prepared([tree, tree], words.EQUALS, scope, choices, stated)
    claim = Claim(build.expression(tree), S.Zero)
    claim = _with_sides_of_limits(replace(claim, domain=_domain(claim, (tree,), (), build)), build)
    return claim.lhs, claim.domain


def _prepared(
    whole: list[Node], relation: str, scope: Scope, choices: Choices, stated: Domain
) -> tuple[list[Node], Lowering]:
    scope = with_implied(scope, Node(Op.COMPARE, tuple(whole[:2]), "=="), *whole[2:])
    whole = [resolved(tree, scope, choices, *whole) for tree in whole]
    whole[:2] = without_units(whole[0], whole[1], scope, choices)
    if any(has(side, Op.ANTIDERIVATIVE) for side in whole[:2]):
        whole[:2] = differentiated(whole[0], whole[1], relation, scope, choices)
    whole = indices.with_ranges(indices.with_entries(*whole), scope, choices)
    whole = with_functions(with_gradient_variables(whole, scope, choices), scope, choices)
    return whole, Lowering(whole, scope, choices, stated)


def _relation(reading: Reading, relation: str, build: Lowering) -> Claim:
    left, right = reading
    sign = Relation(TESTED_RELATIONS[relation])
    if any(has(side, Op.ORDER) for side in reading):
        if sign is not Relation.EQUAL:
            raise Unreadable("an order term is read only in an equation")
        return approximations.with_order(reading, build)
    if relation in ASYMPTOTIC and relation != r"\to" and not free_names(left) and not free_names(right):
        return approximations.rounded(reading, build)
    if any(is_dots(terms_of(side)[-1]) for side in reading):
        return approximations.with_trailing_dots(reading, sign, build)
    if relation in ASYMPTOTIC:
        return approximations.asymptotic(reading, relation, build)
    if sign is not Relation.EQUAL:
        chance.refuse_scaled_densities(reading, build.scope)
    if right.op is Op.CALL and right.text == "pmod":
        if relation in words.ORDERINGS:
            raise Unreadable("residues have no order")
        gap, modulus = build.expression(added(left, negated(right.args[0]))), build.expression(right.args[1])
        if not gap.has(sympy.pi) and any(power.exp.is_negative for power in gap.atoms(sympy.Pow)):
            build.guess("a division in a congruence may be by a modular inverse")
        if modulus.is_Add and modulus.free_symbols:
            build.guess("its modulus may be a polynomial")
        return Claim(Mod(gap, modulus, evaluate=False), S.Zero, sign)
    if sign is Relation.EQUAL and _has_lone_sign(reading, build):
        gap = added(left, negated(right))  # a lone ± means that one of the signs is right
        last = terms_of(right)[-1]
        if free_names(gap) == {PLUS_MINUS.text} and last != right and not has(last, Op.POWER, Op.CONSTANT):
            build.guess("its ± may give an uncertainty")
        both = [build.expression(substituted(gap, {PLUS_MINUS.text: one})) for one in (ONE, negated(ONE))]
        if not all(gap.is_commutative for gap in both):
            both = [notation.Norm(gap) for gap in both]
        return Claim(product(*both), S.Zero)
    left, right = proportions.without_constants(reading)
    return Claim(build.expression(left), build.expression(right), sign)


def _has_lone_sign(reading: Reading, build: Lowering) -> bool:
    """Whether a ± on one side means either sign. In a power, a function or a limit it likely means each."""
    if (PLUS_MINUS in nodes(reading[0])) == (PLUS_MINUS in nodes(reading[1])):
        return False
    inner = any(part.op in (Op.POWER, Op.CALL) and PLUS_MINUS in nodes(part) for part in nodes(*reading))
    inner |= any(part.op in BINDERS and PLUS_MINUS in nodes(*part.args[1:]) for part in nodes(*reading))
    return build.scope.in_document or not inner or build.choices.either("either sign", False)


def _domain(claim: Claim, sides: Sequence[Node], premises: Sequence[Node], build: Lowering) -> Domain:
    said = reduce(and_, (_premise(premise, build) for premise in premises), Domain())
    error = [claim.approximation.error, claim.approximation.variable] if claim.approximation else []
    laws = [sort.law for sort in said.sorts.values() if sort.law]
    symbols = scalar_symbols(Tuple(claim.lhs, claim.rhs, *error, *said.conditions, *said.equations, *laws))
    symbols = {symbol for symbol in symbols if symbol.is_commutative}
    free = {build.key_of(symbol.name): symbol for symbol in symbols}
    implied = [part for side in sides for part in _implied(side, free, build)]
    implied += _ranges_of_indices(sides, free, build)
    if any(has(side, Op.DOTS) for side in sides):
        implied += _implied_by_dots(claim, symbols, build.scope)
    domain = reduce(and_, implied, said & build.domain())
    complex_ = build.scope.complex | {name for name, sort in domain.sorts.items() if sort == _COMPLEX}
    numbers = sorted((s for s in symbols | domain.constrained if s.is_commutative), key=str)
    kinds = {s: Kind.COMPLEX if {s.name, build.key_of(s.name)} & complex_ else Kind.REAL for s in numbers}
    sorts = {name: sort for name, sort in domain.sorts.items() if sort != _COMPLEX}
    return replace(domain, kinds=kinds | dict(domain.kinds), sorts=sorts)


def _premise(premise: Node, build: Lowering) -> Domain:
    if premise.op is Op.COMPARE:
        sides = [build.expression(side) for side in premise.args]
        if premise.text == "==":
            return Domain(equations=(Eq(*sides, evaluate=False),))
        sides = [dots.evaluated(side) if notation.is_scalar(side) else side for side in sides]
        return Domain(conditions=(Rel(*sides, premise.text, evaluate=False),))
    subjects = [build.expression(arg) for arg in premise.args[: 1 if premise.op is Op.DRAWN else None]]
    stems = (s.base if isinstance(s, sympy.Indexed) else s.args[0] if s.args else s for s in subjects)
    names = [min(notation.names_in(stem)) for stem in stems]
    if premise.op is Op.DRAWN:
        law = chance.law(build, premise.args[1]) if premise.args[1].op is Op.LAW else None
        return Domain(sorts={names[0]: Sort.of(law=law)} if law else {})
    if premise.text == "independent":
        return Domain(independent=(frozenset(names),))
    subject = Symbol(names[0]) if not subjects[0].is_Symbol else subjects[0]
    if not subjects[0].is_commutative:
        return Domain()
    if premise.text in ("even", "odd"):
        parity = Eq(Mod(subject, 2, evaluate=False), int(premise.text == "odd"), evaluate=False)
        return Domain({subject: Kind.INTEGER}, (parity,))
    return Domain({subject: Kind(premise.text)})


def _implied(side: Node, free: dict[str, Symbol], build: Lowering) -> Iterator[Domain]:
    """Sums count in whole numbers, and so do factorials. A document also leaves their ranges unsaid."""
    scope = build.scope

    def whole(names: set[str]) -> Domain:
        return Domain({free[name]: Kind.INTEGER for name in sorted(names & free.keys())})

    if sign := free.get(PLUS_MINUS.text):
        yield Domain({sign: Kind.INTEGER}, choices={sign: (S.One, S.NegativeOne)})
    for part in nodes(side):
        counts: tuple[Node, ...] = ()
        if part.op in (Op.SUM, Op.PRODUCT) and part.args[2] != UNSTATED:
            counts = (added(part.args[3], negated(part.args[2])),)
        elif part.op is Op.DERIVATIVE or part.op is Op.APPLY:
            counts = part.args[2:] if part.op is Op.DERIVATIVE else part.args[1:2]
        elif part.op is Op.CALL and part.text in _COUNTED_BY:
            counts = (part.args[_COUNTED_BY[part.text]],)
        elif part.op is Op.CALL and part.text in ("KroneckerDelta", "LeviCivita"):
            yield whole(free_names(part))
        elif part.op is Op.CALL and part.text == "pmod" and PI not in nodes(side):
            yield whole(free.keys() - scope.declared)
        elif part.op in (Op.ENTRY, Op.PART) or (
            part.op is Op.POWER and part.args[0] == negated(ONE) and scope.in_document
        ):
            yield whole(set[str]().union(*map(free_names, part.args[part.op is not Op.ENTRY :])))
        elif part.op is Op.SYMBOL:
            yield whole({index.text for index in part.args} & conventions.INTEGERS)
        for count in counts:
            names = free_names(count)
            stated = bool(names & scope.declared) and not scope.in_document
            if not stated or part.op in (Op.SUM, Op.PRODUCT):
                yield whole(names)
            plain = not stated and not has(count, Op.CONSTANT, Op.DOTS, Op.ENTRY, Op.SUM)
            if plain and names and names <= free.keys():
                size = dots.evaluated(build.expression(count))
                yield Domain(conditions=(Rel(size, 0, ">=", evaluate=False),))


def _ranges_of_indices(sides: Sequence[Node], free: dict[str, Symbol], build: Lowering) -> Iterator[Domain]:
    """The free i of Σ_k δ_{ki} x_k = x_i has the range of the index that it is set beside."""
    runs = [part for part in nodes(*sides) if part.op is Op.SUM and part.args[2] != UNSTATED]
    in_space = any(part.text == "LeviCivita" for part in nodes(*sides))
    ends = {run.args[2:] for run in runs if free_names(run.args[3]) <= free.keys()}
    ends = ends or ({(ONE, number(3))} if in_space else set())
    ties = in_space or any(p.text in _TYING or p.op is Op.DERIVATIVE for p in nodes(*sides))
    limits = {name for pair in ends for end in pair for name in free_names(end)}
    loose = {i.text for side in sides for i in indices.free_indices(side)} - limits - build.scope.declared
    for name in sorted(loose & free.keys() & conventions.TENSOR_INDICES) if ties else ():
        for lower, upper in sorted(ends):
            pairs = (build.expression(lower), free[name]), (free[name], build.expression(upper))
            finite = (pair for pair in pairs if sympy.oo not in (pair[1], -pair[0]))
            yield Domain(conditions=tuple(Rel(*pair, "<=", evaluate=False) for pair in finite))


def _implied_by_dots(claim: Claim, free: set[Symbol], scope: Scope) -> Iterator[Domain]:
    for run in sorted(Tuple(claim.lhs, claim.rhs).atoms(sympy.Sum, sympy.Product), key=str):
        _, first, last = run.limits[-1]
        if (symbols := last.free_symbols) and symbols <= free:
            stated = not scope.in_document and any(symbol.name in scope.declared for symbol in symbols)
            conditions = () if stated else (Rel(last, first, ">=", evaluate=False),)
            yield Domain(dict.fromkeys(sorted(symbols, key=str), Kind.INTEGER), conditions)


def _doubt_operators(claim: Claim, build: Lowering) -> None:
    operators = [name for name, sort in build.sorts.items() if sort.form is Form.OPERATOR]
    hatted = any("hat" in name or name.islower() for name in operators)
    quantum = (build.scope.in_document or "hbar" in build.keys or hatted) and not claim.domain.equations
    if quantum and not all(notation.names_in(side) >= set(operators) for side in (claim.lhs, claim.rhs)):
        build.guess("it does not state the commutators of its operators")


def _with_sides_of_limits(claim: Claim, build: Lowering) -> Claim:
    """What the domain says of the variable of a limit decides how that nears its point."""
    limits = Tuple(claim.lhs, claim.rhs).atoms(Limit)
    if not limits:
        return claim
    domain = claim.domain

    def directed(node: Basic) -> Basic | None:
        if not isinstance(node, Limit):
            return None
        body, variable, point, side = node.args
        body, kind = trees.rewrite(body, directed), domain.kinds.get(variable, Kind.REAL)
        if str(side) == "+-" and point.is_finite is not False:
            open_ = approximations.open_sides(domain, variable, point)
            rooted = any(
                p.base.has(variable) and p.exp.is_number and not p.exp.is_integer
                for p in body.atoms(sympy.Pow)
            )
            if len(open_) == 1 or ((build.scope.in_document or rooted) and len(open_) == 2):
                side = open_[0] if len(open_) == 1 else build.choices.pick("side", "+-", *open_)
        if kind is not Kind.REAL and (kind is Kind.COMPLEX or point.is_infinite):
            taken = variable in Tuple(claim.lhs, claim.rhs).free_symbols
            own = Symbol(variable.name + "'" * taken, **{kind.value: True})
            body, variable = trees.replace(body, {variable: own}), own
        return Limit(body, variable, point, dir=str(side))

    lhs, rhs = (trees.rewrite(side, directed) for side in (claim.lhs, claim.rhs))
    bound = {limit.args[1] for limit in limits} - Tuple(lhs, rhs).free_symbols
    said = [relation.free_symbols for relation in domain.conditions + domain.equations]
    alone = {s for s in bound if all(symbols == {s} for symbols in said if s in symbols)}
    return replace(claim, lhs=lhs, rhs=rhs, domain=domain.without(alone - domain.thinned))
