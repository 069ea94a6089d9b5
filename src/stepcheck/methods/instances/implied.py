"""Gives a definite meaning to notation that leaves something unsaid: counts, indices and constants."""

from dataclasses import replace

import sympy
from sympy import Add, Basic, Derivative, Dummy, Expr, Idx, Integral, Limit, Mul, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck import trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.forms import range_ends
from stepcheck.notation import Entry, Member, is_scalar
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import related

_FACTS = "real complex positive negative nonnegative nonpositive integer finite commutative"
UNDERSTOOD = {(f"{prefix}{fact}", True) for fact in _FACTS.split() for prefix in ("", "extended_")}
UNDERSTOOD |= {("commutative", False), ("nonzero", True)}


def read(case: Instance) -> Instance:
    for reading in (_plain_indices, _whole_counts, _antiderivatives):
        case = reading(case)
    return case


def with_default_kinds(claim: Claim) -> Domain:
    """A number that only a premise, a size or a law mentions is real, unless more is said."""
    domain = claim.domain
    symbols = [
        s for s in domain.constrained | domain.parameters if isinstance(s, Symbol) and s.is_commutative
    ]
    return replace(domain, kinds={**dict.fromkeys(symbols, Kind.REAL), **domain.kinds})


def with_moving_kinds(claim: Claim) -> Claim:
    """The evaluators see no domain, so the variable of a limit or a derivative carries its kind itself."""
    kinds = claim.domain.kinds

    def stand_in(symbol: Symbol, whole: bool) -> Symbol:
        kind, is_complex = kinds.get(symbol), trees.is_complex_variable(symbol)
        if kind is Kind.COMPLEX and not is_complex and symbol.is_Symbol:
            return Symbol(symbol.name, complex=True)
        if kind is Kind.INTEGER and whole and not symbol.is_integer:
            return Symbol(symbol.name, integer=True)
        return Symbol(symbol.name, real=True) if is_complex and kind not in (None, Kind.COMPLEX) else symbol

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, Limit):
            body, old, point, side = node.args
            if (new := stand_in(old, point.is_infinite)) != old:
                return Limit(trees.replace(trees.rewrite(body, rule), {old: new}), new, point, side)
        if type(node) is sympy.Subs:
            return trees.Subs(trees.rewrite(node.expr, rule), node.variables, trees.rewrite(node.point, rule))
        if isinstance(node, Derivative) and is_scalar(node) and not node.has(Integral):
            moved = {old: new for old, _ in node.variable_count if (new := stand_in(old, False)) != old}
            if moved:
                return trees.Subs(trees.replace(node, moved), list(moved.values()), list(moved))
        return None

    if not claim.sides.has(Limit, Derivative):
        return claim
    return replace(claim, lhs=trees.rewrite(claim.lhs, rule), rhs=trees.rewrite(claim.rhs, rule))


def with_thinned_limits(case: Instance) -> Instance:
    """A limit over all integers holds over the primes too, but the failure of one says nothing."""
    moving = {limit.args[1] for limit in trees.far_limits(case.sides)}
    assumed = {s for s in moving if s.is_prime or s.is_composite or s.is_even or s.is_odd}
    thinned = assumed | case.claim.domain.thinned
    if names := {s.name for s in moving} & {str(s) for s in thinned}:
        return replace(case, caveat=f"its limit was not confined to the values that {min(names)} may take")
    return case


def refuse_unknown_assumptions(case: Instance) -> None:
    """No test function is prime-valued, say, and an assumption that was dropped would change the claim."""
    for call in case.everything.atoms(AppliedUndef):
        if unknown := _not_understood(call):
            raise Unsupported(
                f"the assumption {unknown[0]}={call.func._kwargs[unknown[0]]} on the function {call.name}"
            )


def _not_understood(call: AppliedUndef) -> list[str]:
    """The assumptions on a function that no test function is built to meet."""
    facts = call.func._kwargs
    implied = Dummy(**dict(pair for pair in facts.items() if pair in UNDERSTOOD)).assumptions0
    return [fact for fact, holds in facts.items() if implied.get(fact) != holds]


def _plain_indices(case: Instance) -> Instance:
    indices = sorted(case.sides.atoms(Idx), key=str)
    if not indices:
        return case
    free = [index for index in indices if index in case.sides.free_symbols]
    ends = [(i.label, sign, end) for i in free for sign, end in ((">=", i.lower), ("<=", i.upper))]
    case = case.rewritten(lambda side: trees.replace(side, {index: index.label for index in indices}))
    conditions = tuple(related(*end) for end in ends if end[2] is not None and end[2].is_finite is not False)
    symbols = {index.label for index in free}.union(*(c.free_symbols for c in conditions))
    return case.assuming(Domain(dict.fromkeys(sorted(symbols, key=str), Kind.INTEGER), conditions))


def counts(tree: Basic) -> set[Symbol]:
    """The symbols that make sense only as integers: ends of sums, orders of derivatives, and indices."""
    places = list(range_ends(tree.atoms(Sum, sympy.Product)))
    places += [count for node in tree.atoms(Derivative) for _, count in node.variable_count]
    places += [
        index for node in tree.atoms(sympy.Indexed, MatrixElement, Entry, Member) for index in node.args[1:]
    ]
    return set().union(*(place.free_symbols for place in places if not place.has(sympy.floor, sympy.ceiling)))


def _whole_counts(case: Instance) -> Instance:
    domain = case.claim.domain
    loose = [
        s for s in domain.symbols if domain.kinds[s] is not Kind.INTEGER and s in counts(case.everything)
    ]
    if not loose:
        return case
    case = replace(case.on(domain & Domain(dict.fromkeys(loose, Kind.INTEGER))), partial=True)
    return case.noting(f"for integer {', '.join(symbol.name for symbol in loose)}")


def _is_indefinite(node: Basic) -> bool:
    return isinstance(node, Integral) and any(len(limit) < 3 for limit in node.limits)


def _antiderivatives(case: Instance) -> Instance:
    """Sides that hold indefinite integrals are equal up to a constant, so their derivatives are compared."""
    if not any(map(_is_indefinite, case.sides.atoms(Integral))):
        return case
    case = case.rewritten(lambda side: trees.rewrite(side, _undone))
    integrals = [node for node in case.sides.atoms(Integral) if _is_indefinite(node)]
    variables = {limit[0] for node in integrals for limit in node.limits if len(limit) < 3}
    if len(variables) > 1 or (variables and case.claim.relation is not Relation.EQUAL):
        raise Unsupported("indefinite integrals in several variables, or in an inequality")
    if not variables:
        return case
    variable = variables.pop()
    closed = trees.replace(case.sides, dict.fromkeys(integrals, S.Zero))
    primitive = Add(closed[0], Mul(-1, closed[1], evaluate=False), evaluate=False)
    case = _antiderivatives(case.rewritten(lambda side: _derivative(side, variable)))
    case = case.assuming(Domain({variable: case.claim.domain.kinds.get(variable, Kind.REAL)}))
    # An antiderivative need not exist at isolated points, but it must for all values of the other symbols.
    case = replace(
        case, partial=True, part=f"their derivatives in {variable}", exempt=variable, primitive=primitive
    )
    return case.noting("up to a constant")


def _undone(node: Basic) -> Basic | None:
    """The derivative of an indefinite integral, which holds no arbitrary constant."""
    if isinstance(node, Derivative) and _is_indefinite(node.expr):
        (variable, count), *others = node.variable_count
        if node.expr.limits[-1] == Tuple(variable):
            return Derivative(_derivative(node.expr, variable), (variable, count - 1), *others)
    return None


def _derivative(expr: Expr, variable: Symbol) -> Expr:
    if not any(map(_is_indefinite, expr.atoms(Integral))):
        return Derivative(expr, variable) if variable in expr.free_symbols else S.Zero
    if isinstance(expr, Add):
        return Add(*(_derivative(term, variable) for term in expr.args), evaluate=False)
    if isinstance(expr, Integral) and expr.limits[-1] == Tuple(variable):
        return Integral(expr.function, *expr.limits[:-1]) if len(expr.limits) > 1 else expr.function
    moving = [factor for factor in expr.args if variable in factor.free_symbols]
    if isinstance(expr, Mul) and len(moving) == 1:
        return Mul(*(_derivative(f, variable) if f in moving else f for f in expr.args), evaluate=False)
    raise Unsupported(
        f"an indefinite integral inside {expr}, whose value depends on its constant; give it limits"
    )
