"""Arguments that a real term is positive, or not negative, where sign analysis alone does not show it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from flint import acb, arb, fmpq

from stepcheck.methods.exact.algebra import at, derivative, enclosure, factors
from stepcheck.methods.exact.antiderivatives import end_value
from stepcheck.methods.exact.exponentials import exp
from stepcheck.methods.exact.field import Doubt, Question
from stepcheck.methods.exact.intervals import free_variables, inside, interval_around, tightest
from stepcheck.methods.exact.limits import Infinite
from stepcheck.methods.exact.powers import log, rational_power
from stepcheck.methods.exact.terms import HALF, Kernel, Stuck, Term, require

MAX_DERIVATIVES = 3
MAX_BOXES = 300


def by_signs(gap: Term, strict: bool) -> bool:
    return gap.field.above_zero(gap, strict)


def by_covering(gap: Term, strict: bool) -> bool:
    """Enclosures above zero on boxes that cover a bounded domain."""
    field, variables = gap.field, list(gap.field.each(gap.variables))
    ends = [(tightest(x, 1), tightest(x, -1)) for x in variables if x.real]
    if not 0 < len(ends) == len(variables) <= 2 or any(not e or e.variables for pair in ends for e in pair):
        return False
    balls = [[enclosure(end or field.zero, 64).real for end in pair] for pair in ends]
    if not all(ball.is_finite() for pair in balls for ball in pair):
        return False
    boxes = [[(low.lower().fmpq(), high.upper().fmpq()) for low, high in balls]]
    for _ in range(MAX_BOXES):
        if not boxes:
            return True
        box = boxes.pop()
        values = {x: acb(arb(low).union(arb(high))) for x, (low, high) in zip(variables, box, strict=True)}
        if not ((ball := enclosure(gap, 64, values)).is_finite() and ball.real > 0):
            axis = max(range(len(box)), key=lambda i: box[i][1] - box[i][0])
            low, high = box[axis]
            if high - low < fmpq(1, 2**20):
                return False
            halves = ((low, (low + high) / 2), ((low + high) / 2, high))
            boxes += [[*box[:axis], half, *box[axis + 1 :]] for half in halves]
    return False


def by_monotonicity(gap: Term, strict: bool) -> bool:
    variables = [*free_variables(gap), *free_variables(gap, integer=True)]
    for x in variables[:2] if len(variables) < 3 or not _is_rational(gap) else ():
        with suppress(Stuck):
            if _holds_between(gap, x, *_interior(gap, x, strict), strict, MAX_DERIVATIVES):
                return True
    return False


def _is_rational(term: Term) -> bool:
    return not any(kernel.args and kernel.variables for kernel in term.kernels)


def _interior(gap: Term, x: Kernel, strict: bool) -> tuple[Term | None, Term | None]:
    """An open interval that holds each value of `x` at which the inequality is still to be shown."""
    if not x.integer:
        return interval_around(x)
    ends = tightest(x, 1), tightest(x, -1)
    require(all(by_signs(at(gap, x, end), strict) for end in ends if end))
    return ends


def by_differences(gap: Term, strict: bool) -> bool:
    """It falls with each step of 1, which the recurrences show, and is not negative in the limit."""
    stepped = [k for k in gap.all_kernels if k.head.name in ("reciprocal gamma", "digamma", "hurwitz")]
    for x in (x for x in gap.field.each(gap.variables) if x.real and not x.upper):
        with suppress(Stuck):
            if any(kernel.args[-1].depends_on(x) for kernel in stepped):
                low, _ = _interior(gap, x, strict)
                y = gap.field.variable(low, None)
                here = at(gap, x, y.term)
                if gap.field.nonnegative(_at_end(here, y, None, -1)):
                    fall = here - at(here, y, y.term + 1)
                    return _holds_between(fall, y, low, None, strict, MAX_DERIVATIVES)
    return False


def by_ordering(gap: Term, strict: bool) -> bool:
    """Only asks for cases: once its variables are in order, a polynomial can be expanded about their gaps."""
    variables = free_variables(gap)
    if 2 <= len(variables) <= 3 and _is_rational(gap):
        gap.field.doubts[:0] = [Doubt(Question.SIGN, x.term - y.term) for x, y in combinations(variables, 2)]
    return False


def _holds_between(
    gap: Term, x: Kernel, low: Term | None, high: Term | None, strict: bool, depth: int
) -> bool:
    """Whether it holds for every x of the open interval, by rising from an end or a turning point."""
    field = gap.field
    y = field.variable(low, high)
    gap = at(gap, x, y.term)
    if by_signs(gap, strict):
        return True
    if not depth or not gap.is_real or not gap.depends_on(y):
        return False
    slope = _essential(derivative(gap, y))
    for point in _turning_points(gap, slope, y):
        with suppress(Stuck):
            if inside(point, low, high) and by_signs(at(gap, y, point), strict):
                rises_after = _holds_between(slope, y, point, high, False, depth - 1)
                return rises_after and _holds_between(-slope, y, low, point, False, depth - 1)
    ends = []
    for end, side in ((low, 1), (high, -1)):
        with suppress(Stuck):
            if field.nonnegative(value := _at_end(gap, y, end, side)):
                ends.append(field.positive(value))
                steep = strict and not ends[-1] and not _is_never_flat(slope, y, low, high)
                if _holds_between(slope * side, y, low, high, steep, depth - 1):
                    return True
    if len(ends) < 2:
        return False
    # It rises and then falls if its slope, up to a positive factor, only falls.
    return _holds_between(-derivative(slope, y), y, low, high, strict, depth - 1)


def _is_never_flat(slope: Term, y: Kernel, low: Term | None, high: Term | None) -> bool:
    """What is analytic, and is not zero at one point, is zero on no interval."""
    if any(kernel.head.name not in ("symbol", "pi", "exp", "cos", "sin") for kernel in slope.all_kernels):
        return False
    point = (low + high) / 2 if low and high else low + 1 if low else high - 1 if high else slope.field.one
    return slope.field.nonzero(at(slope, y, point))


def _at_end(gap: Term, y: Kernel, end: Term | None, side: int) -> Term:
    try:
        return end_value(gap, y, end, side)
    except Infinite as infinite:
        return gap.field.number(infinite.sign)


def _essential(term: Term) -> Term:
    """`term` without the factors that are shown to be positive or negative."""
    field = term.field
    constant, pieces = factors(term)
    kept = (
        field.number(sign ** (power % 2)) if (sign := field.sign(piece, strict=True)) else piece ** abs(power)
        for piece, power in pieces
    )
    return field.product(kept) * constant


def _turning_points(gap: Term, slope: Term, y: Kernel) -> Iterator[Term]:
    field, points = gap.field, []
    for piece, _ in factors(slope)[1]:
        with suppress(Stuck):
            points.append(_zero_of(piece, y))
    seen: list[Term] = []
    others = [x.term for x in free_variables(gap) if x is not y]
    for point in [*points, field.zero, field.one, field.number(HALF), *others]:
        with suppress(Stuck):
            if point.is_real and at(slope, y, point).is_zero and not any(map(point.same, seen)):
                seen.append(point)
                yield point


def _zero_of(term: Term, y: Kernel) -> Term:
    """A guess at where a + b K**n vanishes, for one function K of `y` that can be inverted."""
    moving = [k for k in term.top.kernels if k.variables & y.bit]
    if len(moving) != 1 or len((by_power := term.top.powers(moving[0])).keys() - {0}) != 1:
        raise Stuck
    kernel, degree = moving[0], max(by_power)
    value = rational_power(-by_power.get(0, term.field.zero) / by_power[degree], fmpq(1, degree))
    if kernel is y:
        return value
    inverses = {"exp": log, "log": exp, "root": lambda root: root**kernel.degree}
    require(kernel.head.name in inverses)
    return _zero_of(kernel.args[-1] - inverses[kernel.head.name](value), y)
