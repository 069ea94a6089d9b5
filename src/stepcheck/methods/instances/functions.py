"""Test functions, which stand in for an undefined function: smooth, asymmetric and not polynomial."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import sympy
from sympy import (
    Basic,
    Derivative,
    Dummy,
    Expr,
    Integral,
    Lambda,
    Mul,
    Product,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
    cos,
    exp,
    sin,
)
from sympy import Rational as R
from sympy.core.function import AppliedUndef

from stepcheck import trees
from stepcheck.claim import Relation
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.region import region_of, with_values
from stepcheck.numeric.value import Unsupported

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
ALONE = 5  # sets of test functions for a claim that has no other cases


def with_family(case: Instance) -> Iterator[Instance]:
    """The author's own cases."""
    claim = case.claim
    for member in claim.family:
        values = {key: value for key, value in member.items() if isinstance(key, Symbol)}
        lambdas = {key: value for key, value in member.items() if not isinstance(key, Symbol)}
        made = case.rewritten(partial(_applied, lambdas=lambdas))
        made = made.rewritten(partial(_valued, values=values))
        domain = with_values(claim.domain, values)
        domain = domain.restricted_to(made.sides.free_symbols)
        if region_of(domain).finite != []:
            shown = {str(key): value for key, value in member.items()}
            made = replace(made.on(domain), shown={**case.shown, **shown}, partial=True)
            yield made.noting(f"on a family of {len(claim.family)}")


def _valued(tree: Basic, values: Mapping[Symbol, Basic]) -> Basic:
    """`tree` with values for its free symbols. A derivative is taken before its variable gets one."""

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, Derivative) and (
            fixed := [v for v in dict.fromkeys(node.variables) if v in values]
        ):
            rest = {symbol: value for symbol, value in values.items() if symbol not in fixed}
            return Subs(_valued(node, rest), fixed, [values[symbol] for symbol in fixed])
        if hasattr(node, "bound_symbols") and values.keys() & set(node.bound_symbols):
            return node.subs(values)
        return values.get(node)

    return trees.rewrite(tree, rule) if values else tree


def with_test_functions(case: Instance, index: int, siblings: int) -> Iterator[Instance]:
    calls = case.sides.atoms(AppliedUndef)
    arities = {call.func: len(call.args) for call in calls}
    if any(len(call.args) != arities[call.func] for call in calls):
        raise Unsupported("a function that is called with different numbers of arguments")
    decaying = {call.func for node in _unbounded(case.sides) for call in node.atoms(AppliedUndef)}
    # Whoever writes log f(x) and states no domain means a positive f.
    rooted = [
        n.args[0] for n in case.sides.atoms(sympy.log, sympy.Pow) if n.is_Function or not n.exp.is_Integer
    ]
    positive = {call.func for call in Tuple(*rooted).atoms(AppliedUndef)} if case.claim.unstated else set()
    firm = tuple(part for side in case.sides for part in _firm_parts(side))
    count = ALONE if siblings == 1 else 2 if siblings < ALONE else 1
    sets = []
    for turn in range(index * count, (index + 1) * count):
        lambdas = {
            function: _test_function(
                function, arities[function], turn, place, function in decaying, function in positive
            )
            for place, function in enumerate(sorted(arities, key=str))
        }
        sets.append(lambdas)
    if case.claim.relation is not Relation.EQUAL and not index and not positive:
        # An inequality is most often tight for functions that vanish.
        sets.append({function: _vanishing(function, usual) for function, usual in sets[0].items()})
    for lambdas in sets:
        made = case.rewritten(partial(_applied, lambdas=lambdas))
        shown = {**case.shown, **{str(function): value for function, value in lambdas.items()}}
        made = replace(made, shown=shown, trial=True, firm=firm, partial=True)
        yield made.noting(f"on {'decaying ' * bool(decaying)}{'positive ' * bool(positive)}test functions")


def _vanishing(function: Any, usual: Lambda) -> Lambda:
    return usual if function(*usual.variables).is_zero is False else Lambda(usual.variables, S.Zero)


def _unbounded(tree: Basic) -> list[Basic]:
    infinite = (S.Infinity, S.NegativeInfinity)
    return [node for node in tree.atoms(Integral, Sum, Product) if Tuple(*node.limits).has(*infinite)]


def _firm_parts(node: Basic) -> Iterator[Expr]:
    if not node.has(AppliedUndef):
        yield node
    elif isinstance(node, (sympy.Add, Mul, sympy.Pow, sympy.Function)) and not isinstance(
        node, sympy.Piecewise
    ):
        yield from (part for arg in node.args for part in _firm_parts(arg) if is_plain(part) and part.args)


def _test_function(function: Any, arity: int, turn: int, place: int, decays: bool, positive: bool) -> Lambda:
    variables = sympy.symbols("u v w")[:arity] if arity <= 3 else sympy.symbols(f"u1:{arity + 1}")
    sample = function(*variables)
    signed = not (positive or sample.is_nonnegative or sample.is_nonpositive)
    shapes = (DECAYING if decays else ANY)[slice(None) if signed else slice(1, None, 2)]
    # Each pair of functions meets with like signs in some turns, and with unlike signs in others.
    first = turn + place * (2 if turn < 3 else 1)
    stretch = 1 + R(place + turn // len(shapes), 7)
    factors = [
        shapes[(first + k) % len(shapes)](
            stretch * variable + sum(other / (2 + k + j) for j, other in enumerate(variables[:k]))
        )
        for k, variable in enumerate(variables)
    ]
    body = Mul(*factors) + (0 if decays or arity < 2 else exp(variables[-1] / 3))
    body = sympy.ceiling(5 * body) if sample.is_integer else body
    return Lambda(tuple(variables), -body if sample.is_nonpositive else body)


def _applied(tree: Basic, lambdas: Mapping[Any, Lambda]) -> Basic:
    def rule(node: Basic) -> Basic | None:
        if isinstance(node, Derivative):
            for variable, _ in node.variable_count:
                if not variable.is_Symbol:
                    return _applied(_by_symbol(node, variable), lambdas)
        if isinstance(node, AppliedUndef) and node.func in lambdas:
            function = lambdas[node.func]
            arguments = [_applied(argument, lambdas) for argument in node.args]
            body = function.expr
            # The body's own bound variables must not capture those of the arguments.
            bound = {s for inner in body.atoms(Integral, Sum, Product) for s in inner.bound_symbols}
            body = trees.replace(body, {s: Dummy(s.name) for s in sorted(bound - body.free_symbols, key=str)})
            pairs = dict(zip(function.variables, arguments, strict=True))
            return _valued(body, {variable: value for variable, value in pairs.items() if variable != value})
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

    taken = Subs(Derivative(trees.rewrite(inner, rule), (stand_in, steps[index][1])), stand_in, variable)
    return Derivative(taken, *steps[index + 1 :]) if steps[index + 1 :] else taken
