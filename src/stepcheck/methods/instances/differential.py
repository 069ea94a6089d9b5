"""Turns premises about unknown functions into equations between numbers.

An equation holds for all values of its functions' variables, but f(a) = b holds at a alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import sympy
from sympy import Basic, Derivative, Dummy, Eq, Expr, Function, Integral, Lambda, Mul, S, Subs, Sum, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.conventions import VARIABLES
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.calls import is_general, may_branch, order_of, variables_of
from stepcheck.methods.instances.functions import applied
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.jets import in_jets, is_local
from stepcheck.methods.instances.premises import changed
from stepcheck.methods.points.forms import evaluated
from stepcheck.methods.points.numbers import NO_DEADLINE
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import has_infinity

SOLVE_SECONDS = 3.0
POINTWISE = (
    "it does not follow from the premises at the points that they name, and no function was found that meets "
    "them everywhere"
)
EVERYWHERE = "it fails if the premise holds at one point alone; if it holds at all, state its derivative too"


def with_functions_defined(case: Instance) -> Instance:
    """Applies, and removes, the premises that define a function or give its sign."""
    simpler = _defined(case) or _signed(case)
    return case if simpler is None else with_functions_defined(simpler)


def with_functions_met(case: Instance, fields: bool = False) -> list[Instance]:
    """Cases whose premises say nothing of unknown functions but their values at points.

    With `fields`, derivatives become symbols even if there is no premise, since that is far quicker.
    """
    domain = case.claim.domain
    premised = Tuple(*domain.equations, *domain.conditions).has(AppliedUndef)
    if not premised and not (fields and case.sides.has(AppliedUndef)):
        return [case]
    if (defined := with_functions_defined(case)) is not case:
        return with_functions_met(defined, fields)
    laws = [equation for equation in domain.equations if variables_of(equation)]
    if is_local(case):
        return in_jets(replace(case, caveat=EVERYWHERE) if _may_be_law(case, laws) else case, laws)
    caveat = POINTWISE if Tuple(*domain.conditions).has(AppliedUndef) else case.caveat
    if not laws:
        return [replace(_with_freedom(case), caveat=caveat)] if domain.equations or not fields else [case]
    if (simpler := _defined(case, implicitly=True)) is not None:
        return with_functions_met(simpler, fields)
    if solutions := list(_integrated(case, laws)):
        return [met for solution in solutions for met in with_functions_met(solution, fields)]
    if any(node.has(AppliedUndef) for node in case.everything.atoms(*BINDERS)):
        raise Unsupported(f"the premise {laws[0].lhs} = {laws[0].rhs}, for which no function was found")
    return [replace(made, caveat=POINTWISE) for made in in_jets(case, laws)]


def _may_be_law(case: Instance, laws: list[Relational]) -> bool:
    """As f(x)² = 1 may, beside f'(x), and f(u, v) = u beside ∂f/∂v. Nobody takes f(a) = 1 for one."""
    for law, node in product(laws, case.sides.atoms(Derivative)):
        fixed = set(node.variables) - set(variables_of(law))
        if any(node.has(call) and not fixed.isdisjoint(call.args) for call in law.atoms(AppliedUndef)):
            return True
    pointwise = Tuple(*(equation for equation in case.claim.domain.equations if equation not in laws))
    return any(
        node.has(call) and not {arg.name for arg in call.args}.isdisjoint(VARIABLES)
        for call in pointwise.atoms(AppliedUndef)
        for node in case.sides.atoms(Derivative)
    )


def _with_function(case: Instance, used: Basic | None, function: Any, body: Lambda) -> Instance:
    return changed(case.without(used), partial(applied, lambdas={function: body})).showing(
        {function.name: body}
    )


def _defined(case: Instance, implicitly: bool = False) -> Instance | None:
    """With one function written in that a premise gives outright, or `implicitly`, as g in y' = g y."""
    for equation in case.claim.domain.equations:
        variables = set(variables_of(equation))
        for call in sorted(equation.atoms(AppliedUndef), key=lambda call: (call != equation.lhs, str(call))):
            others = equation.atoms(AppliedUndef) - {call}
            if (
                set(call.args) != variables
                or not is_general(call)
                or any(c.func == call.func for c in others)
            ):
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
    """An ansatz turns a differential equation into an identity, so its derivatives are premises too."""
    domain = case.claim.domain
    if len(call.args) > 1 or (variable := call.args[0]) in case.sides.free_symbols:
        return case
    others = [e for e in domain.equations if e != definition and e.has(call) and variable in variables_of(e)]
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


def _part_of(function: Any) -> Any:
    """Another unknown function, from which `function` is built."""
    return Function(f"{function.name}_0", **function._kwargs)


def _signed(case: Instance) -> Instance | None:
    """f(x) > 0 says that f is a positive function."""
    domain = case.claim.domain
    for condition in (c for c in domain.conditions if c.rel_op[0] in "<>"):
        call, zero = condition.args if condition.rhs == 0 else condition.args[::-1]
        if zero == 0 and isinstance(call, AppliedUndef) and is_general(call):
            if any(equation.has(call.func) and variables_of(equation) for equation in domain.equations):
                continue
            places = {c for c in Tuple(*domain.conditions).atoms(call.func) if is_general(c)}
            if len(places) > 1 or call.is_nonnegative or call.is_nonpositive:
                continue  # f(a) < 0 < f(b) speaks of two points
            facts = ("nonnegative", "nonpositive") if "=" in condition.rel_op else ("positive", "negative")
            signed = Function(call.name, **call.func._kwargs | {facts[call == condition.lts]: True})
            case = case.without(condition)
            return changed(case, partial(applied, lambdas={call.func: Lambda(call.args, signed(*call.args))}))
    return None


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
        made = case.without(*laws).assuming(Domain(dict.fromkeys(constants.values(), kind)))
        made = replace(made, premises=(*made.premises, *laws), hidden=made.hidden | set(constants.values()))
        for call, body in zip(calls, bodies.xreplace(constants), strict=True):
            made = _with_function(made, None, call.func, Lambda(variable, body))
        made = replace(made, partial=True, trial=True)
        if may_branch(Tuple(*residuals)) or _has_singular_point(residuals[0], variable, case.claim.domain):
            made = replace(made, weakness="the differential equation may also have singular solutions")
        yield made.noting("on the general solution of the differential equation")


def _has_singular_point(residual: Expr, variable: sympy.Symbol, domain: Domain) -> bool:
    """As x y' = 2y has at 0, where different solutions can be joined, unless the variable is confined."""
    highest = max(residual.atoms(Derivative), key=order_of, default=None)
    lead = residual.diff(highest) if highest else S.One
    at = Dummy(real=True)
    confined = Tuple(*domain.conditions).has(variable)
    return not confined and lead.has(variable) and lead.xreplace({variable: at}).is_zero is not False


def _real_form(bodies: Tuple, variable: sympy.Symbol) -> Tuple:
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
    functions = {call.func for call in Tuple(*case.claim.domain.equations).atoms(AppliedUndef)}
    for function in sorted(functions, key=str):
        equations = [e for e in case.claim.domain.equations if e.has(function)]
        call = next(c for c in case.everything.atoms(AppliedUndef) if c.func == function)
        variables = [Dummy(name) for name in "uvwrst"[: len(call.args)]]
        constants = [Dummy("c") for _ in range(len(equations) + order_of(Tuple(*equations)))]
        part, first = _part_of(function)(*variables), variables[0]
        endless = any(has_infinity(*node.limits) for node in case.everything.atoms(Integral, Sum))
        damping = sympy.exp(-sum(v**2 for v in variables)) if endless else S.One
        signed = call.is_nonpositive or call.is_nonnegative
        if signed or _is_homogeneous(equations, function):
            body = constants[0] * part * sympy.exp(sum(c * first**k for k, c in enumerate(constants) if k))
            signs = (constants[0] > 0,) if signed else ()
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
    """Whether the one premise fixes a norm, such as the integral of f², which scaling can meet."""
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
