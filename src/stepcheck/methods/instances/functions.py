"""Test functions, which stand in for an undefined function: smooth, asymmetric and not polynomial."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import sympy
from sympy import Basic, Derivative, Dummy, Expr, Integral, Lambda, Product, Sum, Symbol, Tuple, cos, exp, sin
from sympy import Rational as R
from sympy.core.function import AppliedUndef

from stepcheck import trees
from stepcheck.claim import Relation
from stepcheck.domain import Kind
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.forms import evaluated, range_ends
from stepcheck.methods.points.region import region_of, with_values
from stepcheck.methods.points.singular import KINKS
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import far_limits, has_infinity

Shape = Callable[[Expr], Expr]

# All are entire, so that no pole or cut of theirs is taken for the claim's. Every second one is positive.
ANY: tuple[Shape, ...] = (
    lambda x: sin(x + R(1, 3)) + x / 2,
    lambda x: exp(x / 2) + x**2 / 3,
    lambda x: cos(2 * x / 3 - R(1, 2)) - x**2 / 7 - 2,
    lambda x: (2 + sin(3 * x / 2 + R(1, 5))) / 4,
    lambda x: x**3 / 5 - 2 * x + exp(-x / 3),
    lambda x: 3 + cos(x - R(2, 3)) + exp(-x / 4),
)
DECAYING: tuple[Shape, ...] = (
    lambda x: (x + R(1, 2)) * exp(-((x - R(1, 3)) ** 2) / 2),
    lambda x: (1 + x + x**2) * exp(-((x + R(1, 4)) ** 2)),
    lambda x: (x / 3 - x**2 - 1) * exp(-((x - R(1, 2)) ** 2) / 3),
    lambda x: (2 + sin(x + R(1, 5))) * exp(-(x**2) / 2) / 4,
    lambda x: 3 * cos(2 * x + 1) * exp(-((x + R(1, 2)) ** 2) / 2),
    lambda x: 2 * exp(-((x - R(2, 3)) ** 2) / 4),
)
# Under a limit at infinity: each is positive, and has a limit or a rate of growth of its own.
FAR: tuple[Shape, ...] = (
    lambda x: exp(-x / 2),
    lambda x: 1 + x**2,
    lambda x: 3 - 1 / (1 + x**2),
    lambda x: exp(x / 3),
    lambda x: sympy.sqrt(2 + x**2),
    lambda x: 1 / sympy.sqrt(2 + x**2),
)
# These leave a boundary term: they level off, or grow as a line, and differently at each end.
LEVEL: tuple[Shape, ...] = (lambda x: 2 + sympy.erf(x - R(1, 3)), lambda x: 3 - sympy.erf(x + R(1, 2)))
RISING: tuple[Shape, ...] = (lambda x: sympy.sqrt(2 + x**2) + x / 2, lambda x: sympy.sqrt(3 + x**2) - x / 3)
MAX_WEIGHTS = 3
SEEN = 12  # further out, the decaying shapes lie below the digits that are sought
ALONE = 5  # sets of test functions for a claim that has no other cases


def with_family(case: Instance) -> Iterator[Instance]:
    """The author's own cases, as far as they lie in the domain."""
    claim, tried = case.claim, []
    for member in claim.family:
        values = {key: value for key, value in member.items() if isinstance(key, Symbol)}
        lambdas = {key: value for key, value in member.items() if not isinstance(key, Symbol)}
        made = case.rewritten(partial(applied, lambdas=lambdas))
        made = made.rewritten(partial(trees.valued, values=values))
        domain = with_values(claim.domain, values)
        domain = domain.restricted_to(trees.free_symbols(made.sides))
        if region_of(domain).finite != []:
            shown = {str(key): value for key, value in member.items()}
            tried.append(replace(made.on(domain), shown={**case.shown, **shown}, partial=True))
    chosen = "at the one case" if len(tried) == 1 else f"on the {len(tried)} cases"
    outside = len(claim.family) - len(tried)
    note = f"only {chosen} that the author chose" + f" inside the domain ({outside} outside)" * bool(outside)
    return (made.noting(note) for made in tried)


@dataclass(frozen=True)
class Needs:
    """What a stand-in for one undefined function must be like."""

    arity: int
    decays: bool  # it stands under an infinite integral or sum
    sign: int  # that it must keep, or 0
    is_complex: bool
    whole: bool


def needs_of(case: Instance) -> dict[Any, Needs]:
    calls = sorted(case.sides.atoms(AppliedUndef), key=str)
    arities = {call.func: len(call.args) for call in calls}
    if any(len(call.args) != arities[call.func] for call in calls):
        raise Unsupported("a function that is called with different numbers of arguments")
    endless = [node for node in case.sides.atoms(Integral, Sum, Product) if has_infinity(*node.limits)]
    decaying = {call.func for call in Tuple(*endless).atoms(AppliedUndef)}
    # Whoever writes log f(x) and states no domain means a positive f.
    rooted = [
        n.args[0] for n in case.sides.atoms(sympy.log, sympy.Pow) if n.is_Function or not n.exp.is_Integer
    ]
    positive = {call.func for call in Tuple(*rooted).atoms(AppliedUndef)} if case.claim.unstated else set()
    declared = {symbol.name for symbol, kind in case.claim.domain.kinds.items() if kind is Kind.COMPLEX}
    needs = {}
    for call in sorted(calls, key=lambda call: str(call.func)):
        sign = -1 if call.is_nonpositive else int(bool(call.is_nonnegative) or call.func in positive)
        is_complex = (trees.is_complex_variable(call) or call.name in declared) and not sign
        needs[call.func] = Needs(
            len(call.args), call.func in decaying, sign, is_complex, bool(call.is_integer)
        )
    return needs


def with_test_functions(case: Instance, index: int, siblings: int) -> Iterator[Instance]:
    needs = needs_of(case)
    firm = tuple(part for side in case.sides for part in _firm_parts(side))
    count = ALONE if siblings == 1 else 2 if siblings < ALONE else 1
    turns = range(index * count, (index + 1) * count)
    sets = [_test_functions(needs, turn, None) for turn in turns]
    if far := far_limits(case.sides).has(AppliedUndef):
        sets += [_test_functions(needs, turn, FAR) for turn in range(len(FAR))]
    if not index and any(need.is_complex for need in needs.values()):  # the usual cuts lie there
        negative = {f: replace(n, is_complex=False, sign=-1) if n.is_complex else n for f, n in needs.items()}
        sets.append(_test_functions(negative, 0, None))
    positive = any(need.sign > 0 for need in needs.values())
    closed = any(call.is_zero is None and needs[call.func].sign for call in case.sides.atoms(AppliedUndef))
    is_tight = closed or case.claim.relation is not Relation.EQUAL
    if is_tight and not index and not (positive and case.claim.unstated):
        # An inequality is most often tight for functions that vanish, and 0 is the edge of f >= 0.
        sets.append({function: _vanishing(function, usual) for function, usual in sets[0].items()})
    decaying = any(need.decays for need in needs.values())
    if case.claim.lasting:
        sets = [_test_functions(needs, 3, shapes) for shapes in (LEVEL, RISING) if decaying]
        level = _test_functions(needs, 3, LEVEL)
        sets += [level | {f: grown} for f, grown in _against_weights(case, level)] if decaying or far else []
    case = replace(case, weakness=_blind_spot(case, decaying) or case.weakness)
    for lambdas in sets:
        made = case.rewritten(partial(applied, lambdas=lambdas))
        made = made.showing({str(function): value for function, value in lambdas.items()})
        made = replace(made, trial=True, firm=firm, partial=True)
        yield made.noting(f"on {'decaying ' * decaying}{'positive ' * positive}test functions")


def _against_weights(case: Instance, level: dict[Any, Lambda]) -> Iterator[tuple[Any, Lambda]]:
    """A function that grows just as its weight decays, as 2**k does in f(k)/2**k, leaves a boundary term.

    So does one that decays just as its weight grows, as 1/x does in x f'(x).
    """
    found: dict[tuple[Any, Lambda], None] = {}
    limited = far_limits(case.sides).atoms(sympy.Mul)
    for term in sorted(case.sides.atoms(sympy.Mul), key=sympy.default_sort_key):
        known = [arg for arg in term.args if not arg.has(AppliedUndef)]
        powers = [arg for arg in known if isinstance(arg, (sympy.Pow, exp))]
        for call in sorted(term.atoms(AppliedUndef), key=str):
            if len(call.args) == 1 and (x := call.args[0]).is_Symbol and x not in case.claim.domain.kinds:
                weight = sympy.Mul(*(p for p in powers if p.has(x) and (p.exp.has(x) or p.exp.is_negative)))
                weight = sympy.Mul(*(arg for arg in known if arg.has(x))) if term in limited else weight
                (u,), usual = level[call.func].variables, level[call.func].expr
                if weight != 1 and weight.free_symbols <= {x, *case.claim.domain.kinds} - {u}:
                    found[call.func, Lambda(u, usual / weight.xreplace({x: u}))] = None
                degree = sympy.Mul(*known).as_powers_dict()[x]
                if sympy.S(degree).is_Rational and degree > 0 and weight == 1:
                    found[call.func, Lambda(u, usual / (2 + u**2) ** (degree / R(2)))] = None
    return islice(found, MAX_WEIGHTS)


def _blind_spot(case: Instance, decaying: bool) -> str:
    """Why the test functions cannot speak for all others, if they cannot."""
    if _has_taylor_series(case):
        return "a series of derivatives needs an analytic function, and has a radius"
    if decaying and case.claim.relation is Relation.EQUAL and _has_far_place(case):
        return "it speaks of a place so far out that the decaying test functions have vanished there"
    for limit in case.sides.atoms(sympy.Limit):
        body, variable, point, _ = limit.args
        arguments = Tuple(*(argument for call in body.atoms(AppliedUndef) for argument in call.args))
        if point.is_finite and evaluated(arguments).subs(variable, point).has(sympy.zoo):
            return "a limit takes a function far out, where it may grow at any rate"
    return ""


def _has_far_place(case: Instance) -> bool:
    """Whether a range ends far out, or a function is shifted or cut off there."""
    ranges = [node for node in case.sides.atoms(Integral, Sum, Product) if node.has(AppliedUndef)]
    inner = (arg for node in Tuple(*ranges).atoms(AppliedUndef, *KINKS) for arg in node.args)
    places = (place for place in (*range_ends(ranges), *inner) if isinstance(place, Expr))
    terms = (term for place in places for term in sympy.Add.make_args(evaluated(place)))
    return any(term.is_number and term.is_comparable and SEEN < abs(term) < sympy.oo for term in terms)


def _has_taylor_series(case: Instance) -> bool:
    """The test functions are entire, so they say nothing of whether it converges for another."""
    return any(
        slope.has(AppliedUndef) and count.has(*series.variables)
        for series in case.sides.atoms(Sum)
        if has_infinity(*series.limits)
        for slope in series.atoms(Derivative)
        for _, count in slope.variable_count
    )


def _test_functions(
    needs: dict[Any, Needs], turn: int, shapes: tuple[Shape, ...] | None
) -> dict[Any, Lambda]:
    return {f: _test_function(need, turn, place, shapes) for place, (f, need) in enumerate(needs.items())}


def _vanishing(function: Any, usual: Lambda) -> Lambda:
    return usual if function(*usual.variables).is_zero is False else Lambda(usual.variables, sympy.S.Zero)


def _firm_parts(node: Basic) -> Iterator[Expr]:
    if not node.has(AppliedUndef):
        yield node
    elif isinstance(node, (sympy.Add, sympy.Mul, sympy.Pow, sympy.Function)) and not node.is_Piecewise:
        yield from (part for arg in node.args for part in _firm_parts(arg) if is_plain(part) and part.args)


def _test_function(need: Needs, turn: int, place: int, shapes: tuple[Shape, ...] | None) -> Lambda:
    arity = need.arity
    variables = sympy.symbols("u v w")[:arity] if arity <= 3 else sympy.symbols(f"u1:{arity + 1}")
    shapes = shapes or (DECAYING if need.decays else ANY)[slice(1, None, 2) if need.sign else slice(None)]
    # Each pair of functions meets with like signs in some turns, and with unlike signs in others.
    first = turn + place * (2 if turn < 3 else 1)
    stretch = 1 + R(place + turn // len(shapes), 7)
    arguments = [
        stretch * variable + sum(other / (2 + k + j) for j, other in enumerate(variables[:k]))
        for k, variable in enumerate(variables)
    ]
    body, other = (
        sympy.Mul(*(shapes[(start + k) % len(shapes)](argument) for k, argument in enumerate(arguments)))
        for start in (first, first + 1 + place)
    )
    body += 0 if need.decays or arity < 2 else exp(variables[-1] / 3)
    body += sympy.I * other if need.is_complex else 0
    body = sympy.ceiling(5 * body) if need.whole else body
    return Lambda(tuple(variables), (need.sign or 1) * body)


def applied(tree: Basic, lambdas: Mapping[Any, Lambda]) -> Basic:
    def rule(node: Basic) -> Basic | None:
        if isinstance(node, Derivative):
            for variable, _ in node.variable_count:
                if not variable.is_Symbol:
                    return applied(_by_symbol(node, variable), lambdas)
        if isinstance(node, AppliedUndef) and node.func in lambdas:
            function = lambdas[node.func]
            arguments = [applied(argument, lambdas) for argument in node.args]
            if len(arguments) != len(function.variables):
                raise Unsupported("a function that is called with different numbers of arguments")
            body = function.expr
            # The body's own bound variables must not capture those of the arguments.
            bound = {s for inner in body.atoms(Integral, Sum, Product) for s in inner.bound_symbols}
            body = trees.replace(body, {s: Dummy(s.name) for s in sorted(bound - body.free_symbols, key=str)})
            pairs = dict(zip(function.variables, arguments, strict=True))
            return trees.valued(
                body, {variable: value for variable, value in pairs.items() if variable != value}
            )
        return None

    return trees.rewrite(tree, rule)


def _by_symbol(derivative: Derivative, variable: Expr) -> Basic:
    """A derivative with respect to x(t) or x'(t), as in a Lagrangian, taken with respect to a symbol."""
    steps = list(derivative.variable_count)
    index = next(i for i, (other, _) in enumerate(steps) if other == variable)
    inner = Derivative(derivative.expr, *steps[:index]) if index else derivative.expr
    stand_in = Dummy()

    def rule(node: Basic) -> Basic | None:
        held = isinstance(node, Derivative) and node.expr == variable and node.variables[0].is_Symbol
        return stand_in if node == variable else node if held else None

    taken = sympy.Subs(
        Derivative(trees.rewrite(inner, rule), (stand_in, steps[index][1])), stand_in, variable
    )
    return Derivative(taken, *steps[index + 1 :]) if steps[index + 1 :] else taken
