"""Induction: a term that obeys a linear recurrence and starts with zeros is zero."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from stepcheck.methods.exact.algebra import at, solve, substitute
from stepcheck.methods.exact.intervals import free_variables, tightest
from stepcheck.methods.exact.sums import SUM, between
from stepcheck.methods.exact.telescoping import certificate
from stepcheck.methods.exact.terms import Kernel, Stuck, Term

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
    for n, low, j in _inductions(gap, ("sum",)) if sums else ():
        with suppress(Stuck):
            claimed, summand = _isolated(gap, sums)
            for order in (1, 2):
                with suppress(Stuck):
                    if _obeys(claimed, summand, sums[0], n, j, order):
                        return _starts_with_zeros(gap, n, low, order)
    return False


def _isolated(gap: Term, sums: list[Kernel]) -> tuple[Term, Term]:
    """`gap` is the sum of one summand, over the range that all its sums share, less the first term returned."""
    field, first = gap.field, sums[0]
    groups = gap.collect(sums)
    if first.bound is None or any(sum(powers) > 1 for powers in groups):
        raise Stuck
    summand = field.zero
    for powers, weight in groups.items():
        if any(powers):
            kernel = sums[powers.index(1)]
            if kernel.bound is None or not all(map(Term.same, kernel.args[:2], first.args[:2])):
                raise Stuck
            summand += weight * at(kernel.args[2], kernel.bound, first.bound.term)
    if any(kernel.bound for kernel in gap.bottom.kernels):
        raise Stuck
    return -groups.get((0,) * len(sums), field.zero), summand


def _obeys(claimed: Term, summand: Term, total: Kernel, n: Kernel, j: Kernel, order: int) -> bool:
    field, index = claimed.field, total.bound
    assert index is not None
    ranges = [[at(end, n, j.term + i) for end in total.args[:2]] for i in range(order + 1)]
    low, high = ranges[0]
    k = field.variable(low, high, integer=True)

    def term(i: int, value: Term) -> Term:
        return substitute(summand, {n: j.term + i, index: value})

    weights, g = certificate([term(i, k.term) for i in range(order + 1)], k)
    field.require_nonzero(weights[-1])
    balance = at(g, k, high + 1) - at(g, k, low)
    for i, (weight, (start, end)) in enumerate(zip(weights, ranges, strict=True)):
        row = partial(term, i)
        extra = between(row, start, low) + between(row, high + 1, end + 1)
        balance += weight * (extra - at(claimed, n, j.term + i))
    return balance.is_zero
