"""Induction: a term that obeys a linear recurrence and starts with zeros is zero."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from sympy import Basic, Derivative

from stepcheck.methods.exact.algebra import at, solve, substitute
from stepcheck.methods.exact.field import Question
from stepcheck.methods.exact.intervals import free_variables, tightest
from stepcheck.methods.exact.pieces import monomials, under_one_sign
from stepcheck.methods.exact.reading import Reader
from stepcheck.methods.exact.sums import SUM, between
from stepcheck.methods.exact.telescoping import certificate
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, require

RECURRENT = ("sum", "product", "hermite", "laguerre", "gegenbauer", "chebyshev u", "pochhammer", "power")


def _inductions(gap: Term, names: tuple[str, ...]) -> Iterator[tuple[Kernel, Term, Kernel]]:
    """An integer, its least value, and a new integer that runs from there, at least as far."""
    field = gap.field
    for n in free_variables(gap, integer=True):
        if any(k.head.name in names and k.variables & n.bit for k in gap.kernels):
            low = tightest(n, 1)
            if low and low.is_integer and field.nonnegative(n.term - low):
                yield n, low, field.variable(low, n.term if n.upper else None, integer=True)


def _starts_with_zeros(gap: Term, n: Kernel, low: Term, count: int) -> bool:
    values = (at(gap, n, low + i) for i in range(count))
    return all(value.is_zero or by_induction(value) or by_certificate(value) for value in values)


def by_induction(gap: Term) -> bool:
    field = gap.field
    for n, low, j in _inductions(gap, RECURRENT):
        summands = (inner for k in gap.kernels if k.head is SUM for inner in k.args[2].kernels)
        if any(inner.head is not SUM and inner.variables & n.bit for inner in summands):
            continue
        with suppress(Stuck):
            values = [at(gap, n, j.term)]
            for order in (1, 2):
                following = at(gap, n, j.term + order)
                weights = solve(values, following, lambda k: k.head.name in RECURRENT and k.variables & j.bit)  # noqa: B023
                if weights is not None:
                    combined = field.sum(field.checked(w) * v for w, v in zip(weights, values, strict=True))
                    if (combined - following).is_zero and _starts_with_zeros(gap, n, low, order):
                        return True
                if any(kernel.bound for kernel in gap.kernels):
                    break
                values.append(following)
    return False


def by_certificate(gap: Term) -> bool:
    """Zeilberger's recurrence for the one sum in `gap` is also obeyed by what the sum is claimed to be."""
    sums = [kernel for kernel in gap.kernels if kernel.head is SUM]
    for n, low, j in _inductions(gap, ("sum",)):
        with suppress(Stuck):
            require(not any(kernel.bound for kernel in gap.bottom.kernels))
            rest, _, summand = under_one_sign(gap, sums)
            for order in (1, 2):
                with suppress(Stuck):
                    if (delay := _obeys(-rest, summand, sums[0], n, j, order)) is not None:
                        return _starts_with_zeros(gap, n, low, order + delay)
    return False


def _obeys(claimed: Term, summand: Term, total: Kernel, n: Kernel, j: Kernel, order: int) -> int | None:
    """The number of steps after which the recurrence determines each next value, if `claimed` obeys it."""
    field, index = claimed.field, total.bound
    assert index is not None
    ranges = [[at(end, n, j.term + i) for end in total.args[:2]] for i in range(order + 1)]
    low, high = ranges[0]
    k = field.variable(low, high, integer=True)

    def term(i: int, value: Term) -> Term:
        return substitute(summand, {n: j.term + i, index: value})

    weights, g = certificate([term(i, k.term) for i in range(order + 1)], k)
    start = j.lower[0][0]
    beyond = (
        at(weights[-1], j, field.variable(start + d, None, integer=True).term) if d else weights[-1]
        for d in range(4)
    )
    if (delay := next((d for d, leading in enumerate(beyond) if field.nonzero(leading)), None)) is None:
        field.stuck(weights[-1], Question.ZERO)
    balance = at(g, k, high + 1) - at(g, k, low)
    for i, (weight, (start, end)) in enumerate(zip(weights, ranges, strict=True)):
        row = partial(term, i)
        extra = between(row, start, low) + between(row, high + 1, end + 1)
        balance += weight * (extra - at(claimed, n, j.term + i))
    return delay if balance.is_zero else None


def by_growth(gap: Term, strict: bool) -> bool:
    """An inequality that holds at the start, and whose margin is at least a positive multiple of the last."""
    field = gap.field
    for n, low, j in _inductions(gap, (*RECURRENT, "exp", "reciprocal gamma", "digamma", "hurwitz")):
        with suppress(Stuck):
            if not field.above_zero(at(gap, n, low), strict):
                continue
            value, following = at(gap, n, j.term), at(gap, n, j.term + 1)
            ratios = (at(part, j, j.term + 1).over(part) for part in monomials(value, j))
            for ratio in chain([field.one], ratios):
                usable = field.nonzero(ratio.bottom) and field.positive(ratio)
                if usable and field.nonnegative(following - ratio * value):
                    return True
    return False


def nth_derivative(reader: Reader, derivative: Derivative, claimed: Basic) -> bool:
    """Differentiating the claimed n-th derivative gives the next. The domain must be open in the variable."""
    field = reader.field
    (symbol, count), *others = derivative.variable_count
    x, n = (reader.values[s].kernel if s in reader.values else None for s in (symbol, count))
    if others or not x or not n or (x.label, n.label) != (symbol, count) or derivative.expr.has_free(count):
        return False
    low = tightest(n, 1)
    if x.integer or x.bit & field.closed or not n.integer or low is None or low.whole is None:
        return False
    j = field.variable(low, None, integer=True).term
    start = reader.with_value(count, low)
    slope = reader.with_value(count, j).read(Derivative(claimed, symbol, evaluate=False))
    field.note("induction")
    following = reader.with_value(count, j + 1).read(claimed)
    return start.read(derivative).same(start.read(claimed)) and slope.same(following)
