"""Claims up to a constant factor, ∝, or up to a constant term, "+ const"."""

from dataclasses import replace

from sympy import Add, Basic, Expr, Pow, Symbol, Tuple

from stepcheck import conventions, notation, trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain
from stepcheck.read.latex.link import Reading
from stepcheck.read.latex.lowering import Lowering
from stepcheck.read.latex.symbolic import negative, product
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import CONSTANT, Node, Op, added, terms_of


def _is_constant(term: Node) -> bool:
    return term == CONSTANT or (term.op is Op.NEGATE and term.args[0] == CONSTANT)


def has_constant(*sides: Node) -> bool:
    return any(_is_constant(term) for side in sides for term in terms_of(side))


def without_constants(reading: Reading) -> Reading:
    return Reading(*(added(*(term for term in terms_of(side) if not _is_constant(term))) for side in reading))


def up_to_constant(claim: Claim, reading: Reading, relation: str, build: Lowering) -> Claim:
    """The ratio, or the difference, of the sides is the same at two values of the variable."""
    if claim.relation is not Relation.EQUAL or claim.approximation:
        raise Unreadable("an unnamed constant is read only in an equation")
    left, right = claim.lhs, claim.rhs
    variables = _variables(claim, build)
    gap = Add(left, negative(right), evaluate=False)
    if any(set(variables) & density.free_symbols for density in Tuple(left, right).atoms(notation.Density)):
        # A variable with a density has no second value, but a constant is its own average.
        if relation == r"\propto":
            ours, theirs = (notation.Total(side, *variables) for side in (left, right))
            return replace(claim, lhs=product(left, theirs), rhs=product(right, ours))
        return replace(claim, lhs=gap, rhs=notation.MeanUnder(gap, notation.density("any", variables)))
    if any(set(variables) & equation.free_symbols for equation in claim.domain.equations):
        raise Unreadable("a premise ties the variable of which its constant is free")
    twins = {v: Symbol(v.name + "''", commutative=bool(v.is_commutative)) for v in variables}

    def moved(tree: Basic) -> Expr:
        return trees.replace(tree, twins)

    if Tuple(left, right).has(notation.Gradient, notation.Partial) or any(
        v in Tuple(left, right).atoms(Symbol) - Tuple(left, right).free_symbols for v in variables
    ):
        raise Unreadable("cannot tell what its constant is free of")
    domain = claim.domain
    second = Domain(
        {twin: domain.kinds[v] for v, twin in twins.items() if v in domain.kinds},
        tuple(moved(condition) for condition in domain.conditions if condition.free_symbols & twins.keys()),
        {twin: domain.choices[v] for v, twin in twins.items() if v in domain.choices},
        {twin.name: domain.sorts[v.name] for v, twin in twins.items() if v.name in domain.sorts},
    )
    if relation != r"\propto":
        return replace(claim, lhs=gap, rhs=moved(gap), domain=domain & second)
    if not (left.is_commutative and right.is_commutative) and build.rank(reading.left).name != "SCALAR":
        raise Unreadable("it says that two vectors or matrices are proportional")
    lhs, rhs = product(left, moved(right)), product(moved(left), right)
    return replace(claim, lhs=lhs, rhs=rhs, domain=domain & second)


def _variables(claim: Claim, build: Lowering) -> list[Symbol]:
    """What varies: the symbols that the text names, or those of the left side's density, or shared ones."""
    ours, theirs = ({s for s in e.free_symbols if isinstance(s, Symbol)} for e in (claim.lhs, claim.rhs))
    if stated := [v for v in map(build.variable, build.scope.varying) if v in ours | theirs]:
        return stated
    densities = claim.lhs.atoms(notation.Density)
    if len(densities) == 1:
        return list(densities.pop().args[1])
    shared = sorted(ours & theirs, key=str)
    if not shared:
        raise Unreadable("cannot tell what its constant is free of")
    usual = list(conventions.VARIABLES)
    shared.sort(
        key=lambda s: (s.name in conventions.COUNTS, usual.index(s.name) if s.name in usual else len(usual))
    )
    options = [[variable] for variable in shared[:6]]
    raised = Tuple(*(power.base for power in claim.sides.atoms(Pow) if power.exp.has(shared[0])))
    if bases := [symbol for symbol in shared[1:] if raised.has(symbol)]:
        options.insert(0, [shared[0], *bases])  # θ^y is a law of y, and a likelihood of θ
    # What has been dropped is constant, so all that is left may vary.
    return build.choices.pick("varying", *([shared] * (len(shared) > 1 and ours != theirs)), *options)
