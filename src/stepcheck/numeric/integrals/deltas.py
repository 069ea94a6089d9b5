"""Integrands with Dirac's delta."""

from functools import lru_cache

import sympy as sp
from flint import acb, arb
from sympy import Basic

from stepcheck import trees
from stepcheck.numeric.compiler import ball_of, compile_tree
from stepcheck.numeric.integrals.breaks import break_points
from stepcheck.numeric.integrals.pieces import Job
from stepcheck.numeric.integrals.waves import with_waves
from stepcheck.numeric.numbers import ball
from stepcheck.numeric.value import Unresolved, Unsupported
from stepcheck.trees import free_symbols


@lru_cache(maxsize=1024)
def delta_terms(body: Basic, variable: Basic) -> tuple[tuple[Basic | None, Basic], ...]:
    """`body` as a sum of delta · weight, where None stands for a term with no delta in the variable."""

    def has_delta(tree: Basic) -> bool:
        return any(variable in free_symbols(delta) for delta in tree.atoms(sp.DiracDelta))

    if not has_delta(body) or isinstance(body, sp.Integral):
        return ((None, body),)
    if isinstance(body, sp.DiracDelta):
        return ((body, sp.S.One),)
    if body.is_Add:
        return tuple(term for arg in body.args for term in delta_terms(arg, variable))
    if not body.is_Mul:
        raise Unsupported(f"DiracDelta inside {type(body).__name__}")
    index = next(k for k, arg in enumerate(body.args) if has_delta(arg))
    others = body.args[:index] + body.args[index + 1 :]
    terms = delta_terms(body.args[index], variable)
    return tuple((delta, sp.Mul(weight, *others, evaluate=False)) for delta, weight in terms)


def sifted(body: Basic, variable: Basic, low: Basic, high: Basic) -> Basic | None:
    """The integral with every delta done, if each is of first order and linear in the variable."""
    terms = delta_terms(body, variable)
    if all(delta is None for delta, _ in terms):
        return None
    results = []
    for delta, weight in terms:
        if delta is None:
            results.append(sp.Integral(weight, (variable, low, high)))
            continue
        slope = delta.args[0].diff(variable)
        if (
            variable in slope.free_symbols
            or not delta.args[0].is_polynomial(variable)
            or delta.args[1:] not in ((), (0,))
        ):
            return None
        root = -delta.args[0].subs(variable, 0) / slope
        steps = [
            sp.Heaviside(end - root) if end.is_finite is not False else int(end == sp.oo)
            for end in (high, low)
        ]
        value = trees.replace(weight, {variable: root})
        results.append(sp.Mul(value, (steps[0] - steps[1]) / abs(slope), evaluate=False))
    return sp.Add(*results, evaluate=False)


def with_deltas(body: Basic, low: arb, high: arb, job: Job) -> acb:
    total, x = acb(0), job.variable
    for delta, weight in delta_terms(body, x):
        if delta is None:
            total += with_waves(weight, low, high, job)
            continue
        argument, order = delta.args[0], delta.args[1] if len(delta.args) > 1 else 0
        at = compile_tree(argument)
        if any(
            end.is_finite() and ball(at(job.scope.bind({x: acb(end)}))).contains(0) for end in (low, high)
        ):
            raise Unresolved("DiracDelta at an end of the range, where conventions differ")
        slope = sp.Derivative(argument, x)
        term = sp.Mul(weight, 1 / slope, evaluate=False)
        for _ in range(order):  # by parts, with the argument as the variable
            term = -sp.Derivative(term, x) / slope
        for root in break_points(sp.sign(argument, evaluate=False), x, low, high, job.scope)[1:-1]:
            there = job.scope.bind({x: acb(root)})
            if ball(at(there)).contains(0):
                total += ball_of(term, there) * ball_of(slope, there).real.sgn()
    return total
