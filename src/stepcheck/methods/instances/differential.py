"""Turns premises about unknown functions into equations between numbers.

An equation holds for all values of its functions' variables, but f(a) = b holds at a alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement
from random import Random
from typing import Any

import sympy
from sympy import (
    Basic,
    Derivative,
    Dummy,
    Eq,
    Expr,
    Function,
    Integral,
    Lambda,
    Limit,
    Mul,
    Product,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.claim import Relation
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.functions import applied
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.premises import changed
from stepcheck.methods.points.equations import evaluated
from stepcheck.methods.points.numbers import NO_DEADLINE
from stepcheck.notation import is_numeric, names_in
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Sort, Trait

SOLVE_SECONDS = 3.0
MANY_JETS = 8  # more are given numbers, since a search in so many symbols is slow
BINDERS = (Integral, Sum, Product, Limit)
POINTWISE = (
    "it does not follow from the premises at the points that they name, and no function was found that meets "
    "them everywhere"
)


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
    calls = {c.name: c for c in sorted(case.everything.atoms(AppliedUndef), key=_rank, reverse=True)}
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
        if (call := calls.get(name := symbol.name.rstrip("'"))) is not None and not _rank(call)[0]:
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
        if len(own) == len(others) == 1 and not _rank(others[0])[0] and set(call.args) <= set(others[0].args):
            meant[call] = call.func(*others[0].args)
    return case.rewritten(lambda side: trees.replace(side, meant))


def _at_a_symbol(node: Basic) -> Basic | None:
    """f'(u) at u = x is simply f'(x)."""
    if isinstance(node, Subs) and all(at.is_Symbol and not node.expr.has(at) for at in node.point):
        distinct = len(set(node.point)) == len(node.point)
        return (
            trees.replace(node.expr, dict(zip(node.variables, node.point, strict=True))) if distinct else None
        )
    return None


def _rank(call: Basic) -> tuple[bool, str]:
    """Calls at distinct symbols come first."""
    return not all(arg.is_Symbol for arg in call.args) or len(set(call.args)) < len(call.args), str(call)


def with_functions_defined(case: Instance) -> Instance:
    """With the premises used up that give a function outright, or only its sign."""
    simpler = _defined(case) or _signed(case)
    return case if simpler is None else with_functions_defined(simpler)


def with_functions_met(case: Instance, fields: bool = False) -> list[Instance]:
    """Cases whose premises say nothing of unknown functions but their values at points.

    With `fields`, derivatives become symbols even if there is no premise, since that is far quicker.
    """
    domain = case.claim.domain
    if not (fields and case.sides.has(AppliedUndef)) and not Tuple(*domain.equations, *domain.conditions).has(
        AppliedUndef
    ):
        return [case]
    if (defined := with_functions_defined(case)) is not case:
        return with_functions_met(defined, fields)
    laws = [equation for equation in domain.equations if _variables(equation)]
    if _is_local(case):
        return _in_jets(case, laws)
    caveat = POINTWISE if Tuple(*domain.conditions).has(AppliedUndef) else case.caveat
    if not laws:
        return [replace(_with_freedom(case), caveat=caveat)] if domain.equations or not fields else [case]
    if (simpler := _defined(case, implicitly=True)) is not None:
        return with_functions_met(simpler, fields)
    if solutions := list(_integrated(case, laws)):
        return [met for solution in solutions for met in with_functions_met(solution, fields)]
    if any(node.has(AppliedUndef) for node in case.everything.atoms(*BINDERS)):
        raise Unsupported(f"the premise {laws[0].lhs} = {laws[0].rhs}, for which no function was found")
    return [replace(made, caveat=POINTWISE) for made in _in_jets(case, laws)]


def _variables(equation: Relational) -> list[Symbol]:
    """The symbols for all values of which it holds."""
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


def _with_function(case: Instance, used: Basic | None, function: Any, body: Lambda) -> Instance:
    domain = case.claim.domain
    case = case.on(replace(domain, equations=tuple(e for e in domain.equations if e != used)))
    case = changed(case, partial(applied, lambdas={function: body}))
    return replace(case, shown={**case.shown, function.name: body})


def _defined(case: Instance, implicitly: bool = False) -> Instance | None:
    """With one function written in that a premise gives outright, or `implicitly`, as g in y' = g y."""
    for equation in case.claim.domain.equations:
        variables = set(_variables(equation))
        for call in sorted(equation.atoms(AppliedUndef), key=lambda call: (call != equation.lhs, str(call))):
            others = equation.atoms(AppliedUndef) - {call}
            if set(call.args) != variables or _rank(call)[0] or any(c.func == call.func for c in others):
                continue
            if any(node.has(call) for node in equation.atoms(Derivative, Subs, *BINDERS)):
                continue
            if call in equation.args and sum(side.has(call) for side in equation.args) == 1:
                body = equation.rhs if call == equation.lhs else equation.lhs
            elif implicitly and (body := _isolated(equation, call)) is not None:
                case = replace(case, trial=True)
            else:
                continue
            case = _identities(case, equation, call)
            return _with_function(case, equation, call.func, Lambda(call.args, body))
        if (symmetric := _with_parity(case, equation)) is not None:
            return symmetric
    return None


def _isolated(equation: Relational, call: Expr) -> Expr | None:
    residual = evaluated(equation.lhs - equation.rhs).xreplace({call: (unknown := Dummy())})
    slope = residual.diff(unknown)
    return None if slope == 0 or slope.has(unknown) else -residual.subs(unknown, 0) / slope


def _identities(case: Instance, definition: Relational, call: Expr) -> Instance:
    """An ansatz in a differential equation leaves an identity, unless the claim is about a point of it."""
    domain = case.claim.domain
    if len(call.args) > 1 or (variable := call.args[0]) in case.sides.free_symbols:
        return case
    others = [e for e in domain.equations if e != definition and e.has(call) and variable in _variables(e)]
    slopes = (
        Eq(*(Derivative(side, (variable, order)) for side in equation.args), evaluate=False)
        for equation in others
        for order in (1, 2, 3)
    )
    return replace(case.on(domain & Domain(equations=tuple(slopes))), partial=case.partial or bool(others))


def _with_parity(case: Instance, equation: Relational) -> Instance | None:
    for call in sorted(equation.atoms(AppliedUndef), key=str):
        if len(call.args) == 1 and (x := call.args[0]).is_Symbol:
            for sign in (1, -1):
                gap = call.func(-x) - sign * call
                if evaluated(equation.lhs - equation.rhs) in (gap, -gap):
                    part = _part_of(call.func)
                    return _with_function(case, equation, call.func, Lambda(x, part(x) + sign * part(-x)))
    return None


def _part_of(function: Any, **facts: bool) -> Any:
    """Another unknown function, from which `function` is built."""
    return Function(f"{function.name}_0", **function._kwargs | facts)


def _signed(case: Instance) -> Instance | None:
    """f(x) > 0 says that f is a positive function."""
    domain = case.claim.domain
    for condition in (c for c in domain.conditions if c.rel_op[0] in "<>"):
        call, zero = condition.args if condition.rhs == 0 else condition.args[::-1]
        if zero == 0 and isinstance(call, AppliedUndef) and not _rank(call)[0]:
            if any(equation.has(call.func) and _variables(equation) for equation in domain.equations):
                continue
            signed = Function(call.name, **{"positive" if call == condition.gts else "negative": True})
            case = case.on(replace(domain, conditions=tuple(c for c in domain.conditions if c != condition)))
            return changed(case, partial(applied, lambdas={call.func: Lambda(call.args, signed(*call.args))}))
    return None


def _is_local(case: Instance) -> bool:
    """Whether each function is looked at in one point only, where its derivatives can be chosen freely."""
    everything = case.everything
    calls = everything.atoms(AppliedUndef)
    return (
        len(calls) == len({call.func for call in calls})
        and not any(_rank(call)[0] for call in calls)
        and not any(node.has(AppliedUndef) for node in everything.atoms(Subs, *BINDERS))
        and not (case.claim.approximation and calls)
    )


def _order(tree: Basic) -> int:
    return max((int(node.derivative_count) for node in tree.atoms(Derivative)), default=0)


def _in_jets(case: Instance, laws: list[Relational]) -> list[Instance]:
    """Each value of a function or of a derivative becomes a symbol, and the premises are differentiated."""
    if not all(
        count.is_Integer for node in case.everything.atoms(Derivative) for _, count in node.variable_count
    ):
        raise Unsupported("a derivative of symbolic order, of a function that a premise speaks of")
    case = case.throughout(lambda side: evaluated(side) if side.has(AppliedUndef) else side)
    domain, everything = case.claim.domain, case.everything
    laws = [e for e in domain.equations if _variables(e)] if laws else []
    # Two equations for one function can have consequences that show only at the next order.
    shared = len(laws) > len(Tuple(*laws).atoms(AppliedUndef))
    top, found = _order(everything) + shared, []
    for law in laws:
        variables, residual = _variables(law), law.lhs - law.rhs
        for order in range(1, top - _order(law) + 1):
            found += [residual.diff(*by) for by in combinations_with_replacement(variables, order)]
    for law in (law for law in laws if len(_variables(law)) == 1):
        [variable] = _variables(law)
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
    signs = [s > 0 if n.is_positive else s < 0 for n, s in jets.items() if n.is_positive or n.is_negative]
    case = case.on(case.claim.domain & Domain(kinds, tuple(signs)))
    case = replace(case, partial=True).noting("for free values of the functions and their derivatives")
    if len(jets) <= MANY_JETS or case.claim.relation is not Relation.EQUAL:
        return [case]
    symbols = [jets[node] for node in sorted(jets, key=lambda node: (-_order(node), str(node)))]
    random = Random(0)
    draws = (
        {s: S(random.randint(1, top) * random.choice((1, -1))) for s in symbols} for top in (3, 1000, 1000)
    )
    return [replace(case, spare={**case.spare, **numbers}) for numbers in draws]


def _is_complex(node: Basic, domain: Domain) -> bool:
    """A function is real, unless it is declared complex or its equation holds i."""
    declared = any(call.is_complex and not call.is_real for call in node.atoms(AppliedUndef))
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
    inner, at = (
        (node.expr, dict(zip(node.variables, node.point, strict=True)))
        if isinstance(node, Subs)
        else (node, {})
    )
    if not (isinstance(inner, Derivative) and isinstance(call := inner.expr, AppliedUndef)):
        return str(node)
    marks = "'" * _order(inner) if len(call.args) == 1 else "_" + "".join(sorted(map(str, inner.variables)))
    return f"{call.name}{marks}({', '.join(str(arg.xreplace(at)) for arg in call.args)})"


def _integrated(case: Instance, laws: list[Relational]) -> Iterator[Instance]:
    """With the general solution of ordinary differential equations put in, to be checked back later."""
    calls = sorted(Tuple(*laws).atoms(AppliedUndef), key=str)
    if len(calls) != len(laws) or len({call.args for call in calls}) > 1 or len(calls[0].args) > 1:
        return
    residuals = [evaluated(law.lhs - law.rhs) for law in laws]

    def solve() -> list[list[Eq]]:
        with suppress(NotImplementedError, ValueError, TypeError):
            if len(laws) > 1:
                return [sympy.dsolve(residuals, calls)]
            found = sympy.dsolve(residuals[0], calls[0])
            return [[one] for one in (found if isinstance(found, list) else [found])]
        return []

    [variable] = calls[0].args
    for solution in NO_DEADLINE.attempt(SOLVE_SECONDS, solve) or []:
        bodies = Tuple(*(equation.rhs for equation in solution))
        if [equation.lhs for equation in solution] != calls or bodies.has(
            AppliedUndef, Integral, sympy.Order
        ):
            continue
        bodies = _real_form(bodies, variable) if not Tuple(*laws).has(sympy.I) else bodies
        new = sorted(bodies.free_symbols - Tuple(*laws).free_symbols, key=str)
        constants = {symbol: Dummy(symbol.name) for symbol in new}
        kind = Kind.COMPLEX if Tuple(*laws).has(sympy.I) else Kind.REAL
        domain = case.claim.domain
        domain = replace(domain, equations=tuple(e for e in domain.equations if e not in laws))
        made = case.on(domain & Domain(dict.fromkeys(constants.values(), kind)))
        made = replace(made, premises=(*made.premises, *laws), hidden=made.hidden | set(constants.values()))
        for call, body in zip(calls, bodies.xreplace(constants), strict=True):
            made = _with_function(made, None, call.func, Lambda(variable, body))
        made = replace(made, partial=True, trial=True)
        yield made.noting("on the general solution of the differential equation")


def _real_form(bodies: Tuple, variable: Symbol) -> Tuple:
    """For y'' = -w²y SymPy writes exp(±iwt), with which real constants would miss the real solutions."""

    def rule(node: Basic) -> Basic | None:
        if not isinstance(node, sympy.exp):
            return None
        rate = sympy.expand(node.args[0] / variable)
        waves = [t for t in sympy.Add.make_args(rate) if t.has(sympy.I) or _is_root_of_negative(t)]
        if len(waves) != 1 or rate.has(variable):
            return None
        sign = -1 if waves[0].could_extract_minus_sign() else 1
        frequency = sign * waves[0] / sympy.I if waves[0].has(sympy.I) else sympy.sqrt(-(waves[0] ** 2))
        wave = sympy.cos if sign < 0 else sympy.sin
        return sympy.exp((rate - waves[0]) * variable) * wave(frequency * variable)

    return trees.rewrite(bodies, rule) if len(bodies) == 1 else bodies


def _is_root_of_negative(term: Expr) -> bool:
    return any(f.is_Pow and f.exp is S.Half and f.base.as_coeff_Mul()[0] < 0 for f in Mul.make_args(term))


def _with_freedom(case: Instance) -> Instance:
    """Premises on values and integrals are met by adding to each function what it takes: f = g + c₀ + c₁u."""
    for function in sorted(
        {c.func for c in Tuple(*case.claim.domain.equations).atoms(AppliedUndef)}, key=str
    ):
        equations = [e for e in case.claim.domain.equations if e.has(function)]
        call = next(c for c in case.everything.atoms(AppliedUndef) if c.func == function)
        variables = [Dummy(name) for name in "uvwrst"[: len(call.args)]]
        constants = [Dummy("c") for _ in range(len(equations) + _order(Tuple(*equations)))]
        part, first = _part_of(function)(*variables), variables[0]
        endless = any(
            Tuple(*node.limits).has(S.Infinity, -S.Infinity) for node in case.everything.atoms(Integral, Sum)
        )
        damping = sympy.exp(-sum(v**2 for v in variables)) if endless else S.One
        if (
            call.is_positive
            or call.is_negative
            or call.is_nonnegative
            or _is_homogeneous(equations, function)
        ):
            body = constants[0] * part * sympy.exp(sum(c * first**k for k, c in enumerate(constants) if k))
            signs = () if call.is_positive is None else (constants[0] > 0,)
            spare = {c: S(int(not k)) for k, c in enumerate(constants)}
        else:
            body, signs = part + damping * sum(c * first**k for k, c in enumerate(constants)), ()
            spare = dict.fromkeys(constants, S.Zero)
        case = _with_function(case, None, function, Lambda(tuple(variables), body))
        domain = case.claim.domain & Domain(dict.fromkeys(constants, Kind.REAL), signs)
        opened = Domain(equations=domain.equations).rewritten(partial(_opened, constants=constants))
        case = case.on(replace(domain, equations=opened.equations))
        case = replace(case, spare={**case.spare, **spare}, hidden=case.hidden | set(constants), partial=True)
    return case


def _is_homogeneous(equations: list[Relational], function: Any) -> bool:
    """A norm, such as the integral of f², is met by scaling."""
    powers = (p for e in equations for p in e.atoms(sympy.Pow, sympy.Abs) if p.args[0].has(function))
    return len(equations) == 1 and 0 not in equations[0].args and any(True for _ in powers)


def _opened(side: Basic, constants: list[Dummy]) -> Basic:
    """With `constants` taken out of integrals and sums, where they are factors."""

    def rule(node: Basic) -> Basic | None:
        if not isinstance(node, (Integral, Sum)) or not node.has(*constants):
            return None
        terms = sympy.Add.make_args(sympy.expand_mul(sympy.expand_multinomial(evaluated(node.function))))
        pairs = (term.as_independent(*node.variables, as_Add=False) for term in terms)
        return sympy.Add(*(factor * node.func(rest, *node.limits).as_dummy() for factor, rest in pairs))

    return trees.rewrite(side, rule)
