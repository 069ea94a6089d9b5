"""Other forms of a limit at infinity, in which it is cheaper or settles sooner."""

import sympy as sp
from sympy import Expr, Symbol

from stepcheck import trees
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.functions.elementary import STEPS
from stepcheck.numeric.series.shape import TRIGONOMETRIC


def improper(body: Expr, variable: Symbol, point: Expr) -> Expr | None:
    """The infinite sum, product or integral, if this limit is its definition."""
    if not isinstance(body, (sp.Sum, sp.Product, sp.Integral)) or point is not sp.oo or len(body.limits) > 1:
        return None
    index, *ends = body.limits[0]
    if len(ends) != 2 or ends[1] != variable or ends[0].has(variable) or body.function.has(variable):
        return None
    return body.func(body.function, (index, ends[0], point))


def telescoped(body: Expr, n: Symbol) -> Expr | None:
    """A sum up to n less its growth, as the series of its steps, whose terms are smooth and cheap."""
    sums, rest = sp.sift(sp.Add.make_args(body), lambda term: term.has(*BINDERS), binary=True)
    if len(sums) != 1:
        return None
    factor, total = sums[0].as_independent(n, as_Add=False)
    if not isinstance(total, sp.Sum) or len(total.limits) > 1 or total.function.has(n):
        return None
    (index, first, last), growth = total.limits[0], sp.Add(*rest)
    if not first.is_Integer or not (last - n).is_Integer:
        return None
    start = first - (last - n) + 2
    step = factor * total.function.xreplace({index: last}) + growth - growth.xreplace({n: n - 1})
    return body.xreplace({n: start}) + sp.Sum(step, (n, start + 1, sp.oo))


def in_logarithm(body: Expr, variable: Symbol) -> tuple[Expr, Symbol] | None:
    """A smooth function of log(x) alone, as a function of that. It then settles exponentially sooner."""
    logarithm = sp.Dummy("u")
    if body.has(*STEPS, *TRIGONOMETRIC, *BINDERS, sp.Derivative):
        return None
    simpler = trees.replace(body, {sp.log(variable): logarithm})
    return (simpler, logarithm) if simpler.has(logarithm) and not simpler.has(variable) else None


def with_harmonic_numbers(body: Expr, variable: Symbol) -> Expr:
    """Harmonic numbers have values far out, where sums of powers of the index have none."""

    def rule(node: Expr) -> Expr | None:
        if not isinstance(node, sp.Sum) or len(node.limits) > 1:
            return None
        (index, first, last), (base, exponent) = node.limits[0], node.function.as_base_exp()
        plain = base == index and not exponent.has(index) and first == 1 and last == variable
        return sp.harmonic(last, -exponent, evaluate=False) if plain else None

    return trees.rewrite(body, rule)


def by_steps(body: Expr, n: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """For a sum or integral up to n over a divisor: those two, and the quotient of their steps.

    If the divisor rises to infinity and the quotient has a limit, so has `body` (Stolz and Cesàro).
    """
    totals, rest = sp.sift(sp.Mul.make_args(body), lambda factor: factor.has(*BINDERS), binary=True)
    if len(totals) != 1 or not isinstance(total := totals[0], (sp.Sum, sp.Integral)) or len(total.limits) > 1:
        return None
    (index, first, last), divisor = total.limits[0], 1 / sp.Mul(*rest)
    if last != n or first.has(n) or total.function.has(n) or divisor.has(*STEPS, *TRIGONOMETRIC):
        return None
    step = divisor - divisor.xreplace({n: n - 1}) if isinstance(total, sp.Sum) else divisor.diff(n)
    return (total, divisor, trees.replace(total.function, {index: n}) / step) if divisor.has(n) else None
