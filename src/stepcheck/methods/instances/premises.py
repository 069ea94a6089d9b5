"""Cases of a claim with equations as premises: one for each kind of solution, with the solution put in."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

from sympy import Basic, Eq, Function, Integral, Lambda, Limit, Sum, Symbol, Tuple, im
from sympy.core.function import AppliedUndef

from stepcheck import trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain, EmptyDomain, Kind
from stepcheck.evidence import Proof
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.conditions import is_diophantine
from stepcheck.methods.points.equations import Branch, Solver
from stepcheck.methods.points.numbers import NO_DEADLINE, Point
from stepcheck.methods.points.region import region_of, with_values
from stepcheck.notation import is_scalar, names_in
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.value import Unsupported

MAX_BRANCHES = 24
MODEL_BRANCHES = 2  # of one case among many
MODEL_SECONDS = 0.7  # of CPU time: a net under equations for entries that swell as they are solved


def without_idle_premises(case: Instance) -> Instance:
    """Drops the premises that share no name with the claim, directly or through other premises."""
    domain = case.claim.domain
    links = [names_in(relation) for relation in domain.equations + domain.conditions]
    links += [names_in(sort.law) | {name} for name, sort in domain.sorts.items() if sort.law]
    links += [names_in(Tuple(*sort.size)) | {name} for name, sort in domain.sorts.items()]
    links = [frozenset(name.rstrip("'") for name in link) for link in links]
    needed, count = {name.rstrip("'") for name in names_in(case.sides)}, -1
    while count < len(needed):
        count = len(needed)
        needed.update(*(link for link in links if link & needed))

    def bears(relation: Basic) -> bool:
        return any(name.rstrip("'") in needed for name in names_in(relation))

    idle = tuple(e for e in domain.equations if not bears(e) and domain.is_bound(e))
    if idle and not Tuple(*idle).has(Integral, Sum):
        refuse_unsolvable(replace(domain.bounds, equations=idle))
    kept = replace(
        domain,
        equations=tuple(filter(bears, domain.equations)),
        conditions=tuple(c for c in domain.conditions if bears(c) or domain.is_bound(c)),
        sorts={name: sort for name, sort in domain.sorts.items() if name in needed},
    )
    return case.on(kept)


def has_points(domain: Domain) -> bool:
    """False only if the domain is shown to be empty."""
    try:
        region_of(domain).refuse_if_empty()
        refuse_unsolvable(replace(domain.bounds, equations=tuple(filter(domain.is_bound, domain.equations))))
    except EmptyDomain:
        return False
    return True


def refuse_unsolvable(domain: Domain) -> None:
    solver = Solver()
    if not any(map(_has_points, solver.branches(domain))):
        _refuse_if_shown(domain, solver)


def _has_points(branch: Branch) -> bool:
    return region_of(branch.domain).finite != []


def _refuse_if_shown(domain: Domain, solver: Solver) -> None:
    unequal = (Claim(e.lhs, e.rhs, Relation.UNEQUAL, domain.bounds) for e in domain.equations if is_scalar(e))
    if solver.complete or any(map(_is_proved, unequal)):
        raise EmptyDomain(f'no point satisfies "{domain}"')


def with_solutions(case: Instance) -> list[Instance]:
    """A case for each kind of solution. Raises EmptyDomain if the whole claim is shown to have none."""
    if not case.claim.domain.equations:
        return [_with_spare_values(case)]
    case = _definitions_written_in(case)
    domain, order = case.claim.domain, case.claim.approximation
    moving = [limit.args[1] for limit in case.sides.atoms(Limit)] + ([order.variable] if order else [])
    solver = Solver({*moving, *filter(None, [case.exempt])}, case.spare)
    limit = MODEL_BRANCHES if case.spare else MAX_BRANCHES
    found: list[Branch] = []
    search = partial(found.extend, islice(filter(_has_points, solver.branches(domain)), limit))
    if case.spare:
        NO_DEADLINE.attempt(MODEL_SECONDS, search)
    else:
        search()
    solver.complete &= len(found) < limit and not case.partial and not solver.fixed
    found = [one for k, one in enumerate(found) if all(one.values != other.values for other in found[:k])]
    # A region that no point is found in may still have some.
    inhabited = [branch for branch in found if region_of(branch.domain).simple(1)]
    if not inhabited and not case.partial:
        solver.complete = solver.complete and (not found or all(map(_is_empty, found)))
        _refuse_if_shown(domain, solver)
        raise Unsupported(f'premises for which no solution was found: "{domain}"')
    whole = solver.complete and len(inhabited) == len(found)
    # An identity at the first turns of a wave speaks for the rest. A bound, or a remainder, does not.
    is_identity = case.claim.relation is Relation.EQUAL
    weakness = case.weakness
    recurring = (s for s in solver.recurring if not is_identity or domain.kinds.get(s) is Kind.INTEGER)
    if loose := [symbol.name for symbol in (*recurring, *solver.flat)]:
        weakness = f"the premises have more solutions {min(loose)} than were tried; narrow its range"
    integers = [symbol for symbol, kind in domain.kinds.items() if kind is Kind.INTEGER]
    sparse = any(is_diophantine(equation, integers) for equation in domain.equations) and any(
        region_of(branch.domain).finite is None for branch in inhabited
    )
    if not is_identity and (
        sparse or len(found) == MAX_BRANCHES or any(branch.drawn for branch in inhabited)
    ):
        weakness = "it holds at the solutions that were found, but a bound needs all of them"
    case = replace(case, weakness=weakness)
    return [_with_spare_values(_solved(case, branch, whole)) for branch in inhabited]


def _is_empty(branch: Branch) -> bool:
    """Whether the prover shows that one of its inequalities fails wherever the others hold."""
    domain = branch.domain.bounds
    for condition in (c for c in domain.conditions if c.rel_op[0] in "<>"):
        others = replace(domain, conditions=tuple(c for c in domain.conditions if c is not condition))
        if _is_proved(Claim(condition.lhs, condition.rhs, Relation(condition.negated.rel_op), others)):
            return True
    return False


def _is_proved(claim: Claim) -> bool:
    from stepcheck.methods.exact import prove

    return isinstance(prove(claim, NO_DEADLINE), Proof)


def _definitions_written_in(case: Instance) -> Instance:
    """Under y = x², the y in an integral over x is x². Elsewhere a bound variable is a name of its own."""
    for equation in case.claim.domain.equations:
        name, body = equation.args
        if not name.is_Symbol or body.has(name):
            continue

        def rule(node: Basic, name: Symbol = name, body: Basic = body) -> Basic | None:
            if not isinstance(node, BINDERS) or name not in node.free_symbols:
                return None
            variables = [node.args[1]] if isinstance(node, Limit) else node.variables
            return (
                trees.replace(node, {name: body}) if body.has(*variables) and name not in variables else None
            )

        case = case.rewritten(lambda side, rule=rule: trees.rewrite(side, rule))  # type: ignore[misc]
    return case


def _solved(case: Instance, branch: Branch, whole: bool) -> Instance:
    kinds = case.claim.domain.kinds
    doubtful = [
        s for s, v in branch.values.items() if kinds.get(s) is Kind.REAL and v.has(Function, Integral, Sum)
    ]
    real = [Eq(im(symbol, evaluate=False), 0, evaluate=False) for symbol in doubtful]
    made = replace(
        case,
        premises=(*case.premises, *case.claim.domain.equations, *real),
        solved=branch.values,
        shown={**case.shown, **{s.name: v for s, v in branch.values.items() if s not in case.hidden}},
        hidden=case.hidden | (branch.domain.kinds.keys() - case.claim.domain.kinds.keys()),
        partial=not whole,
        branch=True,
        drawn=case.drawn or branch.drawn,
    )
    made = with_point(made.on(Domain()), branch.values).on(branch.domain)
    return made.noting("on the solutions of the premises" if whole else "at solutions of the premises")


def with_point(case: Instance, values: Point) -> Instance:
    """The case with some of its symbols given values."""
    made = changed(case.on(Domain()), lambda tree: trees.valued(tree, values))
    return made.on(with_values(case.claim.domain, values))


def changed(case: Instance, change: Callable[[Basic], Basic]) -> Instance:
    """With `change` made in the claim, and in all that the case has noted of it."""

    def shown(value: Basic) -> Basic:
        if isinstance(value, Lambda):
            is_open = value.free_symbols or value.has(AppliedUndef)
            return Lambda(value.variables, change(value.expr)) if is_open else value
        return value.applyfunc(change) if value.is_Matrix else change(value)

    return replace(
        case.throughout(change),
        shown={name: shown(value) for name, value in case.shown.items()},
        solved={symbol: change(value) for symbol, value in case.solved.items()},
        premises=tuple(trees.on_sides(premise, change) for premise in case.premises),
        primitive=None if case.primitive is None else change(case.primitive),
    )


def _with_spare_values(case: Instance) -> Instance:
    """Spare symbols take their usual values, or smaller ones, or else stay open to the search."""
    if not (spare := {s: value for s, value in case.spare.items() if s in case.claim.domain.kinds}):
        return case
    for share in (1, 4, 16):
        values = {symbol: value / share for symbol, value in spare.items()}
        if region_of(with_values(case.claim.domain, values)).simple(1):
            shown = {**case.shown, **{s.name: value for s, value in values.items() if s not in case.hidden}}
            return with_point(replace(case, shown=shown, spare={}, drawn=True, partial=True), values)
    return case
