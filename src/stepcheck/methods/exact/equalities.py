"""Arguments that a term is zero although its normal form is not."""

from contextlib import suppress

from stepcheck.methods.exact.algebra import at, derivative, parts
from stepcheck.methods.exact.antiderivatives import end_value
from stepcheck.methods.exact.exponentials import circular, exp
from stepcheck.methods.exact.intervals import anchors, free_variables, interval_around
from stepcheck.methods.exact.terms import Stuck, Term

MAX_DERIVATIVES = 2
MAX_CONJUGATES = 4
SIMPLER_WHEN_DIFFERENTIATED = (
    "log",
    "angle",
    "polylog",
    "integral",
    "erf",
    "hypergeometric",
    "bessel series",
)


def by_parts(gap: Term) -> bool:
    return not gap.is_real and all(part.is_zero for part in parts(gap))


def by_squares(gap: Term) -> bool:
    """The oracle compares squares, so it sees through nested roots."""
    radical = any(kernel.head.name == "root" for kernel in gap.kernels)
    return radical and gap.field.vanishes(gap)


def by_conjugates(gap: Term, depth: int = MAX_CONJUGATES) -> bool:
    """a + b r is zero, for a square root r, if a² - b² r² is and a - b r is not."""
    if gap.is_zero or not depth:
        return gap.is_zero
    gap = gap.top
    root = next((k for k in reversed(gap.kernels) if k.head.name == "root" and k.degree == 2), None)
    if root is None:
        return False
    a, b = gap.line_in(root)
    if not a.is_zero and gap.field.nonzero(a - b * root.term):
        return by_conjugates(a * a - b * b * root.rule, depth - 1)
    return by_conjugates(a, depth) and by_conjugates(b, depth)


def by_exponentiating(gap: Term) -> bool:
    """A real sum of logarithms is zero if its exponential is 1, and one of angles if it is also below 2π."""
    field, names = gap.field, {kernel.head.name for kernel in gap.kernels}
    if not gap.is_real or not gap.den.is_one() or gap.num.total_degree() > 1:
        return False
    gap = gap.like(gap.num.factor()[1][0][0]) if gap.rational is None else gap
    if "log" in names:
        return exp(gap).same(1)
    if "angle" not in names or not circular(gap)[0].same(1):
        return False
    return all(field.positive(2 * field.pi + gap * sign) for sign in (1, -1))


def by_derivative(gap: Term, depth: int = MAX_DERIVATIVES) -> bool:
    """It is constant on an interval, and zero at one point or in the limit at an end."""
    if not depth or any(k.head.name == "integral" and not k.head.total for k in gap.kernels):
        return False
    relevant = [kernel for kernel in gap.kernels if kernel.head.name in SIMPLER_WHEN_DIFFERENTIATED]
    for x in [x for x in free_variables(gap) if any(x.bit & k.variables for k in relevant)][:2]:
        with suppress(Stuck):
            low, high = interval_around(x)
            y = gap.field.variable(low, high)
            moved = at(gap, x, y.term)
            if not derivative(moved, y).is_zero:
                continue
            for point, side in anchors(gap.field, low, high):
                with suppress(Stuck):
                    value = at(moved, y, point) if point and not side else end_value(moved, y, point, side)
                    if value.is_zero or by_exponentiating(value) or by_derivative(value, depth - 1):
                        return True
    return False
