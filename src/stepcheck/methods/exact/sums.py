"""Sums and products. A finite one without a closed form is a kernel, with its recurrence in the ends."""

from contextlib import suppress
from functools import partial

from stepcheck.methods.exact.algebra import at, derivative, factors, substitute
from stepcheck.methods.exact.exponentials import EXP, exp
from stepcheck.methods.exact.field import Field
from stepcheck.methods.exact.fractions import linear_factors
from stepcheck.methods.exact.gammas import MAX_TERMS, pochhammer, signed_sum
from stepcheck.methods.exact.infinite_sums import infinite_sum
from stepcheck.methods.exact.limits import large, limit
from stepcheck.methods.exact.pieces import breakpoints, monomials, separated, varying
from stepcheck.methods.exact.powers import power
from stepcheck.methods.exact.telescoping import certificate
from stepcheck.methods.exact.terms import Body, Head, Kernel, Stuck, Term, require

MAX_CUTS = 3


def _count(low: Term, high: Term | None) -> int | None:
    """The number of terms, if it is a number and they are few enough to write out."""
    require(all(end.is_integer for end in (low, high) if end))
    count = (high - low + 1).whole if high else None
    return count if count is not None and 0 <= count <= MAX_TERMS else None


def between(body: Body, low: Term, high: Term) -> Term:
    """The sum from `low` to just below `high`, or minus the sum the other way. They are close."""
    if (count := (high - low).whole) is None:
        raise Stuck
    return signed_sum(body, low, count)


def summation(field: Field, body: Body, low: Term | None, high: Term | None, cuts: int = MAX_CUTS) -> Term:
    if low is None:
        start = high + 1 if high else field.zero
        left = summation(field, lambda k: body(-k), 1 - start, None, cuts)
        return left if high else left + summation(field, body, start, None, cuts)
    if (count := _count(low, high)) is not None:
        return between(body, low, low + count)
    k, known, f = field.variable(low, high, integer=True), len(field.doubts), None
    with suppress(Stuck):
        f = body(k.term)
    if cuts and (f is None or any(_by_cases(kernel) for kernel in varying(f, k))):
        for point in breakpoints(field.doubts[known:], k):
            margins = [point - low, *([high - point] if high else [])]
            if point.is_integer and all(map(field.nonnegative, margins)):
                before = summation(field, body, low, point - 1, cuts - 1)
                return before + body(point) + summation(field, body, point + 1, high, cuts - 1)
    if f is None:
        raise Stuck
    value = field.sum(_finite(m, k, low, high) for m in monomials(f, k)) if high else infinite_sum(f, k, low)
    require(value.variables < k.bit)
    return value


def _by_cases(kernel: Kernel) -> bool:
    name = kernel.head.name
    corner = name == "root" and all(n % 2 == 0 for _, n in factors(kernel.args[1])[1])
    return corner or name == "sign" or (name == "power" and kernel.args[1].is_zero)


def _is_arbitrary(f: Term, k: Kernel) -> bool:
    return any(kernel.head.name in ("entry", "function", "random", "sum") for kernel in varying(f, k))


def _finite(f: Term, k: Kernel, low: Term, high: Term) -> Term:
    field = f.field
    with suppress(Stuck):
        require(not _is_arbitrary(f, k))  # or no ratio of its terms is rational
        g = certificate([f], k)[1]
        value = at(g, k, high + 1) - at(g, k, low)
        field.note("telescoping")
        return value
    return field.sum(weight * _kernel(SUM, body, k, low, high) for weight, body in separated(f, k))


def _is_interchanged(old: Kernel, body: Term, k: Kernel, ends: list[Term]) -> bool:
    """Whether `old` runs over the same rectangle, in the other order."""
    inner, old_inner = body.kernel, old.args[2].kernel
    if not (inner and old_inner and inner.head is old_inner.head is old.head):
        return False
    assert old.bound and inner.bound and old_inner.bound
    if not all(map(Term.same, [*ends, *inner.args[:2]], old_inner.args[:2] + old.args[:2])):
        return False
    swapped = substitute(old_inner.args[2], {old.bound: inner.bound.term, old_inner.bound: k.term})
    return swapped.same(inner.args[2])


def _kernel(head: Head, body: Term, k: Kernel, low: Term, high: Term) -> Term:
    field = body.field
    for old in field.family(head):
        if _is_interchanged(old, body, k, [low, high]):
            return old.term
        (start, end, other), index = old.args, old.bound
        before, after = (start - low).whole, (high - end).whole
        if index is None or before is None or after is None:
            continue
        with suppress(Stuck):
            if not at(other, index, k.term).same(body):
                may_be_reversed = before == after == 0 and _is_arbitrary(body, k)
                if may_be_reversed and at(other, index, low + high - k.term).same(body):
                    return old.term
                continue
            if head is SUM:
                term = partial(at, other, index)
                return old.term + between(term, low, start) + between(term, end + 1, high + 1)
            if before == 0 and 0 <= after < MAX_TERMS:
                return old.term * field.product(at(body, k, high - i) for i in range(after))
    kernel = field.new(head, low, high, body, real=body.is_real, positive=field.positive(body), bound=k)
    kernel.variables &= ~k.bit
    if body.is_real and field.nonnegative(body):
        kernel.lower.append((field.zero, False))
    return kernel.term


def product(field: Field, body: Body, low: Term | None, high: Term | None) -> Term:
    if low is None:
        raise Stuck
    if high is None:
        w = large(field, integer=True)
        value = limit(product(field, body, low, w.term), w)
        field.require_nonzero(value)
        return value
    if (count := _count(low, high)) is not None:
        return field.product(body(low + i) for i in range(count))
    k = field.variable(low, high, integer=True)
    f, length = body(k.term), high - low + 1
    constant, parts = factors(f)
    total = power(field.number(constant), length)
    for part, multiplicity in parts:
        if not part.depends_on(k):
            value = power(part, length)
        elif (line := part.polynomial(k)) and len(line) <= 3 and field.nonzero(line[-1]):
            scale, shifts = linear_factors(part, k)
            value = power(scale, length) * field.product(pochhammer(low + x, length) for x in shifts)
        elif (kernel := part.kernel) and kernel.head is EXP:
            value = exp(summation(field, partial(at, kernel.args[0], k), low, high))
        else:
            value = _kernel(PRODUCT, part, k, low, high)
        total *= value.raised(multiplicity)
    return total


def _termwise(kernel: Kernel, variable: Kernel) -> Term:
    (low, high, body), k = kernel.args, kernel.bound
    if k is None or low.depends_on(variable) or high.depends_on(variable):
        raise Stuck
    return summation(low.field, partial(at, derivative(body, variable), k), low, high)


SUM = Head("sum", lambda body, low, high: summation(low.field, body, low, high), total=_termwise)
PRODUCT = Head("product", lambda body, low, high: product(low.field, body, low, high))
