"""Replaces the values and derivatives of unknown functions at a point, their jets, by free symbols."""

from dataclasses import replace
from itertools import combinations_with_replacement
from random import Random

import sympy
from sympy import Basic, Derivative, Dummy, Eq, Expr, S, Subs, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.claim import Relation
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.calls import is_general, may_branch, order_of, variables_of
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.forms import evaluated
from stepcheck.notation import names_in
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import related

MANY_JETS = 8  # more are given numbers, since a search in so many symbols is slow
SIGNS = {"is_nonnegative": ">=", "is_nonpositive": "<=", "is_nonzero": "!="}


def is_local(case: Instance) -> bool:
    """Whether each function is looked at in one point only, where its derivatives can be chosen freely."""
    everything = case.everything
    calls = everything.atoms(AppliedUndef)
    return (
        len(calls) == len({call.func for call in calls})
        and all(map(is_general, calls))
        and not any(node.has(AppliedUndef) for node in everything.atoms(Subs, *BINDERS))
        and not (case.claim.approximation and calls)
    )


def in_jets(case: Instance, laws: list[Relational]) -> list[Instance]:
    """Each value of a function or of a derivative becomes a symbol, and the premises are differentiated."""
    if not all(node.derivative_count.is_Integer for node in case.everything.atoms(Derivative)):
        raise Unsupported("a derivative of symbolic order, of a function that a premise speaks of")
    case = case.throughout(lambda side: evaluated(side) if side.has(AppliedUndef) else side)
    domain, everything = case.claim.domain, case.everything
    laws = [e for e in domain.equations if variables_of(e)] if laws else []
    # Two equations for one function, or one that is singular, can have consequences at the next order.
    shared = len(laws) > len(Tuple(*laws).atoms(AppliedUndef)) or may_branch(Tuple(*laws))
    top, found = order_of(everything) + shared, []
    for law in laws:
        variables, residual = variables_of(law), law.lhs - law.rhs
        for order in range(1, top - order_of(law) + 1):
            found += [residual.diff(*by) for by in combinations_with_replacement(variables, order)]
    for law in (law for law in laws if len(variables_of(law)) == 1):
        [variable] = variables_of(law)
        own = [law.lhs - law.rhs, *(r for r in found if r.has(variable))]
        found += [r.subs(variable, at) for at in _places(case, law, variable) for r in own]
    case = case.on(domain & Domain(equations=tuple(Eq(r, 0, evaluate=False) for r in found if r != 0)))

    jets: dict[Basic, Symbol] = {}

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, (AppliedUndef, Derivative, Subs)) and node.has(AppliedUndef):
            return jets.setdefault(node, Symbol(_jet_name(node)))
        return None

    case = case.throughout(lambda side: trees.rewrite(side, rule))
    kinds = {s: Kind.COMPLEX if _is_complex(node, domain) else Kind.REAL for node, s in jets.items()}
    kinds |= {s: Kind.INTEGER for node, s in jets.items() if node.is_integer}
    signs = (related(s, op, 0) for n, s in jets.items() for fact, op in SIGNS.items() if getattr(n, fact))
    case = case.assuming(Domain(kinds, tuple(signs)))
    case = replace(case, partial=True).noting("for free values of the functions and their derivatives")
    if len(jets) <= MANY_JETS or case.claim.relation is not Relation.EQUAL:
        return [case]
    symbols = [jets[node] for node in sorted(jets, key=lambda node: (-order_of(node), str(node)))]
    random = Random(0)
    draws = (
        {s: S(random.randint(1, top) * random.choice((1, -1))) for s in symbols} for top in (3, 1000, 1000)
    )
    return [replace(case, spare={**case.spare, **numbers}) for numbers in draws]


def _is_complex(node: Basic, domain: Domain) -> bool:
    """A function is real, unless it is declared complex or its equation holds i."""
    declared = any(trees.is_complex_variable(call) for call in node.atoms(AppliedUndef))
    return declared or any(e.has(sympy.I) and names_in(e) & names_in(node) for e in domain.equations)


def _places(case: Instance, law: Relational, variable: Symbol) -> list[Expr]:
    """Where else the claim and the other premises look at the functions of `law`."""
    others = Tuple(*(part for part in case.everything if part not in law.args))
    functions = {call.func for call in law.atoms(AppliedUndef)}
    places = {c.args[0] for c in others.atoms(AppliedUndef) if c.func in functions and len(c.args) == 1}
    places |= {node.point[0] for node in others.atoms(Subs)}
    return sorted((p for p in places if p != variable and not p.has(Dummy)), key=sympy.default_sort_key)


def _jet_name(node: Basic) -> str:
    """As f'(0) or f_xy(x, y)."""
    inner, at = node, {}
    if isinstance(node, Subs):
        inner, at = node.expr, dict(zip(node.variables, node.point, strict=True))
    if not (isinstance(inner, Derivative) and isinstance(call := inner.expr, AppliedUndef)):
        return str(node)
    marks = "'" * order_of(inner) if len(call.args) == 1 else "_" + "".join(sorted(map(str, inner.variables)))
    return f"{call.name}{marks}({', '.join(str(arg.xreplace(at)) for arg in call.args)})"
