"""An integral in one variable, to any precision."""

from dataclasses import replace

import sympy as sp
from flint import acb, arb, ctx
from sympy import Basic

from stepcheck import trees
from stepcheck.numeric import ties
from stepcheck.numeric.compiler import ball_of, compile_tree, refreshed
from stepcheck.numeric.forms import BINDERS, difference
from stepcheck.numeric.integrals.deltas import with_deltas
from stepcheck.numeric.integrals.ends import NeedsPrecision
from stepcheck.numeric.integrals.pieces import Job
from stepcheck.numeric.integrals.waves import with_waves
from stepcheck.numeric.numbers import NAN, ZERO, Number, is_real, is_zero
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series.shape import TRIGONOMETRIC
from stepcheck.numeric.unfolding import longest_number
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported
from stepcheck.trees import free_symbols

ALONG = sp.Dummy("s")


def integrate_line(body: Basic, variable: Basic, low: Basic, high: Basic, scope: Scope) -> Number:
    """Complex limits are joined by a straight line."""
    # An integrand that is itself a sum or a limit costs too much to take to full precision.
    bits = ctx.prec // 2 + 10 if _repeats(body, variable) else ctx.prec
    used = (free_symbols(body) - {variable}) | free_symbols(low) | free_symbols(high)
    values = [scope.values[symbol] for symbol in used if symbol in scope.values]
    if any(isinstance(value, acb) and value.rel_one_accuracy_bits() < 30 for value in values):
        return NAN
    length = min(longest_number(body, values), 1000)
    stages = (bits + 40, 3 * bits + 40, 8 * bits + 700 + 6 * length)
    for working in stages:
        with ctx.workprec(working):
            job = Job(variable, refreshed(scope), bits, working == stages[-1], length)
            try:
                return _between(body, low, high, job)
            except NeedsPrecision:
                if job.final:
                    raise
    raise AssertionError("the last stage returns or raises")


def _repeats(body: Basic, variable: Basic) -> bool:
    return any(variable in free_symbols(node) for node in body.atoms(sp.Sum, sp.Product, sp.Limit))


def _between(body: Basic, low: Basic, high: Basic, job: Job) -> Number:
    a, b = (_limit(limit, job.scope) for limit in (low, high))
    if a is None or b is None:
        return _along_path(body, low, high, job)
    if low == high:
        return ZERO
    if not (a < b or b < a):
        gap = difference(high, low)
        if is_zero(ties.sharpened(gap, compile_tree(gap)(job.scope), job.scope)):
            return ZERO
        raise NeedsPrecision("the limits of the integral cannot be told apart")
    integrate = with_deltas if body.has(sp.DiracDelta) else with_waves
    try:
        return integrate(body, a, b, job) if a < b else -integrate(body, b, a, job)
    except Undefined as fault:
        # A phase such as log(x) turns too slowly for samples to show whether the integrand keeps its sign.
        steady = all(wave.args[0].is_rational_function(job.variable) for wave in body.atoms(*TRIGONOMETRIC))
        fault.infinity *= steady * (1 if a < b else -1)
        raise


def _limit(limit: Basic, scope: Scope) -> arb | None:
    """None if the limit is not real."""
    if limit in (sp.oo, -sp.oo):
        return arb.pos_inf() if limit == sp.oo else arb.neg_inf()
    if limit.has(sp.oo, -sp.oo) and not limit.has(*BINDERS):
        return None
    try:
        value = ball_of(limit, scope)
    except Undefined as fault:
        raise Undefined(f"a limit of the integral is undefined: {fault}") from None
    if not value.is_finite():
        raise NeedsPrecision("a limit of the integral could not be computed")
    return value.real if is_real(value) else None


def _ray(limit: Basic) -> tuple[Basic, Basic | None]:
    """A limit as a finite part and the direction, if any, in which it is infinitely far from there."""
    far = sp.Dummy(positive=True)
    linear = limit.xreplace({sp.oo: far, -sp.oo: -far})
    if far not in linear.free_symbols or limit.has(*BINDERS):
        return limit, None
    if far in (direction := linear.diff(far)).free_symbols:
        raise Unsupported(f"the limit of integration {limit}")
    return linear.subs(far, 0), direction


def _along_path(body: Basic, low: Basic, high: Basic, job: Job) -> Number:
    (start, backward), (stop, forward) = _ray(low), _ray(high)
    inner = replace(job, variable=ALONG)
    if ALONG in free_symbols(body) - {job.variable}:
        raise Unresolved("nested integrals along complex paths")

    def leg(origin: Basic, direction: Basic, first: Basic, last: Basic) -> Number:
        along = trees.replace(body, {job.variable: origin + direction * ALONG})
        return _between(sp.Mul(direction, along, evaluate=False), first, last, inner)

    if backward is None and forward is None:
        return leg(start, stop - start, sp.S.Zero, sp.S.One)
    if backward is None:
        return leg(start, forward, sp.S.Zero, sp.oo)
    if forward is None:
        return leg(stop, backward, sp.oo, sp.S.Zero)
    if start != stop:
        raise Unsupported("a path between two infinite limits with different finite parts")
    return leg(start, backward, sp.oo, sp.S.Zero) + leg(start, forward, sp.S.Zero, sp.oo)
