"""The calls of unknown functions in a claim and its premises, and the bare names that stand for them."""

from dataclasses import replace
from functools import partial

from sympy import Basic, Derivative, Dummy, Eq, Function, Lambda, Pow, Subs, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.functions import applied
from stepcheck.methods.instances.instance import Instance
from stepcheck.notation import is_numeric
from stepcheck.sorts import Sort, Trait


def with_named_functions(case: Instance) -> Instance:
    """A bare y or y'' beside y(t) is y(t) or its derivative. So is the y of dy/dx, under a premise on y."""
    case = case.throughout(lambda side: trees.rewrite(side, _at_a_symbol))
    case = _with_the_premises_arguments(case)
    own = {call.name: call.func for call in case.sides.atoms(AppliedUndef)}
    for call in case.everything.atoms(AppliedUndef):
        if own.get(call.name, call.func) != call.func:  # a premise names it without its assumptions
            slots = tuple(Dummy() for _ in call.args)
            case = case.throughout(
                partial(applied, lambdas={call.func: Lambda(slots, own[call.name](*slots))})
            )
    ranked = sorted(case.everything.atoms(AppliedUndef), key=lambda call: (not is_general(call), str(call)))
    calls = {c.name: c for c in reversed(ranked)}
    sorts = case.claim.domain.sorts
    premised = Tuple(*case.claim.domain.equations).free_symbols
    premised |= {symbol for symbol in case.sides.atoms(Symbol) if not symbol.is_commutative}
    premised = {s for s in premised if s.is_Symbol and Trait.FIELD not in sorts.get(s.name, Sort()).traits}
    defined = {e.lhs for e in case.claim.domain.equations if not is_numeric(e)}
    for node in sorted(case.everything.atoms(Derivative), key=str):
        variables = list(dict.fromkeys(variable for variable, _ in node.variable_count))
        if all(v.is_Symbol and v.is_commutative for v in variables) and not node.expr.has(*variables):
            for symbol in node.expr.free_symbols & premised if not node.expr.has(*defined) else ():
                calls.setdefault(
                    symbol.name, Function(symbol.name, commutative=symbol.is_commutative)(*variables)
                )
    meanings = {}
    for symbol in case.everything.atoms(Symbol) - case.everything.atoms(Dummy):
        if (call := calls.get(name := symbol.name.rstrip("'"))) is not None and is_general(call):
            primes = len(symbol.name) - len(name)
            if not primes or len(call.args) == 1:
                meanings[symbol] = Derivative(call, (call.args[0], primes)) if primes else call
    if not meanings:
        return case
    domain = case.claim.domain
    set_to = tuple(
        Eq(s, v[0], evaluate=False) for s, v in domain.choices.items() if s in meanings and len(v) == 1
    )
    case = case.on(domain & Domain(equations=set_to)).throughout(lambda tree: trees.replace(tree, meanings))
    domain = case.claim.domain
    kinds = dict.fromkeys(Tuple(*meanings.values()).free_symbols, Kind.REAL)
    kinds |= {s: kind for s, kind in domain.kinds.items() if s not in meanings}
    return case.on(
        replace(domain, kinds=kinds, choices={s: v for s, v in domain.choices.items() if s in kinds})
    )


def _with_the_premises_arguments(case: Instance) -> Instance:
    """∂u/∂t makes u a function of t. If the premises always write u(x, t), that is the same u."""
    ours, theirs = (part.atoms(AppliedUndef) for part in (case.sides, Tuple(*case.claim.domain.equations)))
    meant = {}
    for call in ours:
        own, others = ([other for other in some if other.name == call.name] for some in (ours, theirs))
        if len(own) == len(others) == 1 and is_general(others[0]) and set(call.args) <= set(others[0].args):
            meant[call] = call.func(*others[0].args)
    return case.rewritten(lambda side: trees.replace(side, meant))


def _at_a_symbol(node: Basic) -> Basic | None:
    """f'(u) at u = x is simply f'(x)."""
    if not isinstance(node, Subs) or not all(at.is_Symbol and not node.expr.has(at) for at in node.point):
        return None
    pairs = dict(zip(node.variables, node.point, strict=True))
    return trees.replace(node.expr, pairs) if len(set(node.point)) == len(node.point) else None


def is_general(call: Basic) -> bool:
    """Whether its arguments are distinct symbols, as in f(x, y) but not f(x, x) or f(0)."""
    return all(arg.is_Symbol for arg in call.args) and len(set(call.args)) == len(call.args)


def variables_of(equation: Relational) -> list[Symbol]:
    """The symbols over which an equation in unknown functions is an identity."""
    calls = equation.atoms(AppliedUndef)
    inside = Tuple(*(arg for call in calls for arg in call.args)).free_symbols & equation.free_symbols
    if equation.has(Derivative):
        return sorted(inside, key=str)
    around = equation.xreplace(dict.fromkeys(calls, Dummy())) if len(calls) == 1 else None
    if around is not None:
        return sorted(inside & around.free_symbols, key=str)
    # f(a) = f(b) speaks of two points, but f(-x) = f(x) and f(x) = g(x) of all.
    shared = (s for s in inside if sum(call.has(s) for call in calls) > 1)
    return sorted(shared, key=str)


def order_of(tree: Basic) -> int:
    return max((int(node.derivative_count) for node in tree.atoms(Derivative)), default=0)


def may_branch(equations: Tuple) -> bool:
    """As y'² = 4y and y' = √y do at y = 0, where no Lipschitz condition holds."""
    order = order_of(equations)
    highest = [node for node in equations.atoms(Derivative, AppliedUndef) if order_of(node) == order]
    powers = (power for power in equations.atoms(Pow) if power.base.has(AppliedUndef))
    return any(not power.exp.is_Integer or power.base.has(*highest) for power in powers)
