"""The Sum and Product nodes."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import sympy as sp
from flint import acb, ctx, fmpq
from sympy import Expr, Symbol

from stepcheck.numeric import ties
from stepcheck.numeric.compiler import compile_tree, operand, operands
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.numbers import (
    EXACT_BITS,
    NAN,
    ONE,
    ZERO,
    Number,
    ball,
    floor_of,
    height,
    integer,
    is_real,
    is_zero,
    rational,
    widened,
)
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.series import binding, growth, infinite, peaks, shape, smooth
from stepcheck.numeric.series.infinite import Series
from stepcheck.numeric.series.sequence import Divergent, Sequence, confirmed, size, two_to
from stepcheck.numeric.series.swings import swings
from stepcheck.numeric.value import Trust, Undefined, Unresolved, Unsupported, joint_divergence

LONG = 4000  # from here on, smooth terms are integrated
LONGEST = 300_000
NEAR_END = 16  # so many terms at each end of a long sum are added one by one, at least
FIRST_FACTORS = 8


@dataclass(frozen=True)
class _Range:
    """The outermost index of a Sum or Product. The others are part of `term`."""

    term: Expr
    index: Symbol
    lower: Expr
    upper: Expr

    @classmethod
    def of(cls, tree: sp.Sum | sp.Product) -> "_Range":
        *inner, (index, lower, upper) = tree.limits
        if lower is sp.oo or upper is -sp.oo:
            raise Unsupported(f"a range from {lower} to {upper}")
        # The constructor would rewrite the term.
        term = Expr.__new__(type(tree), tree.function, *inner) if inner else tree.function
        if inner:
            term.is_commutative = True
        return cls(term, index, lower, upper)

    @property
    def endless(self) -> bool:
        return self.lower is -sp.oo or self.upper is sp.oo

    def series(self, scope: Scope) -> list[Series]:
        if self.lower is not -sp.oo:
            return [Series(self.term, self.index, _whole_end(self.lower, scope))]
        if self.upper is not sp.oo:
            return [Series(self.term, self.index, -_whole_end(self.upper, scope), -1)]
        return [Series(self.term, self.index, 0), Series(self.term, self.index, 1, -1)]

    def finite(self, scope: Scope) -> tuple[fmpq, int]:
        """The first index, and the number of terms."""
        first, last = _end(self.lower, scope), _end(self.upper, scope)
        if type(first) is fmpq and type(last) is fmpq and (last - first).q == 1:
            return first, max(0, int(last - first) + 1)
        # A bound such as n/2 or sqrt(n) is commonly written for its integer part.
        whole = all(integer(scope.values[s]) is not None for s in self.upper.free_symbols)
        if whole and integer(first) is not None and is_real(last):
            below = last.floor() if type(last) is fmpq else floor_of(last.real)
            if below is not None:
                return first, max(0, int(below - first) + 1)
        raise Unresolved(f"the range of {self.index} does not have whole ends; declare its symbols integers")


def _end(bound: Expr, scope: Scope) -> Number:
    return rational(ties.sharpened(bound, operand(bound, scope), scope))


def _whole_end(bound: Expr, scope: Scope) -> int:
    if (end := integer(_end(bound, scope))) is None:
        raise Unresolved(f"the bound {bound} is not a whole number; declare its symbols integers")
    return end


def compile_sum(tree: sp.Sum) -> Compiled:
    span = _Range.of(tree)
    term = compile_tree(span.term)

    def finite(scope: Scope) -> Number:
        first, count = span.finite(scope)
        if count > LONG and (value := _long(span, span.term, first, count, scope)) is not None:
            return value
        return _fold(term, span.index, first, count, scope, ZERO, operator.add)

    def endless(scope: Scope) -> Number:
        values, faults = [], []
        for series in span.series(scope):
            try:
                values.append(infinite.total(series, scope))
            except Divergent as fault:
                faults.append(fault)
        if faults:
            raise joint_divergence(faults)
        return sum(values[1:], values[0])

    return endless if span.endless else finite


def compile_product(tree: sp.Product) -> Compiled:
    span = _Range.of(tree)
    factor = compile_tree(span.term)

    def finite(scope: Scope) -> Number:
        first, count = span.finite(scope)
        if count > LONG and (value := _long(span, _log(span.term), first, count, scope)) is not None:
            return value.exp()
        return _fold(factor, span.index, first, count, scope, ONE, operator.mul)

    def endless(scope: Scope) -> Number:
        halves: list[Compiled] = [partial(_infinite_product, series) for series in span.series(scope)]
        return halves[0](scope) if len(halves) == 1 else math.prod(operands(halves, scope))

    return endless if span.endless else finite


def _log(term: Expr) -> Expr:
    return sp.log(term, evaluate=False)


def _fold(
    term: Compiled,
    index: Symbol,
    first: fmpq,
    count: int,
    scope: Scope,
    result: Number,
    join: Callable[[Number, Number], Number],
) -> Number:
    if count > LONGEST:
        raise Unresolved(f"more than {LONGEST} terms that are not smooth")
    inner = scope.bind({})
    try:
        for step in range(count):
            inner.values[index] = first + step
            result = join(result, term(inner))
            if step % 64 == 63:
                scope.check_time()
                if not isinstance(result, acb) and height(result) > EXACT_BITS:
                    result = ball(result)
    except Undefined as fault:
        fault.infinity = 0  # the other terms may outweigh this one
        raise
    return result


def _long(span: _Range, term: Expr, first: fmpq, count: int, scope: Scope) -> acb | None:
    """Each half is summed from its outer end, where terms change fastest. None if they are not smooth."""
    if term.has(*shape.ROUGH, *BINDERS):
        return None
    if count <= LONGEST and scope.careful:
        return None
    if binding.turns_between(term, span.index, scope, first + NEAR_END, first + count - NEAR_END):
        return None
    scale = binding.scales(term, span.index, scope).scale
    if peaks.last_takeover(term, span.index, scope, scale, None) > first + NEAR_END:
        return None
    bits, middle = ctx.prec, count // 2

    def shifted(origin: fmpq, step: int) -> Sequence:
        return binding.sequence(term, span.index, scope, lambda n, _: origin + step * n).auxiliary()

    halves = [(shifted(first - 1, 1), middle), (shifted(first + count, -1), count + 1 - middle)]

    def estimates() -> Iterator[acb]:
        ends = [size(terms.probe(1, 8)) for terms, _ in halves]
        floor = max(ends) - bits - middle.bit_length() if max(ends) < math.inf else -math.inf
        weighty = [(terms, end) for terms, end in halves if not _fades_outward(terms, end, floor)]
        for variant in (0, 1):
            total = sum((smooth.tail(terms, 1, end, bits, floor, variant) for terms, end in weighty), acb(0))
            yield total if len(weighty) == len(halves) else widened(total, two_to(floor) * middle)

    try:
        value, trust = confirmed(estimates(), scope.careful)
    except Unresolved:
        return None
    scope.lower_trust(trust)
    return value


def _fades_outward(terms: Sequence, middle: int, floor: float) -> bool:
    """Whether a half is negligible at the middle, and falls from there to its outer end."""
    sizes = [size(terms.probe(n, 8)) for n in (middle, middle - (middle >> 10), middle // 2, 1)]
    return sizes[0] < floor and all(a > b for a, b in pairwise(sizes))


def _infinite_product(series: Series, scope: Scope) -> Number:
    """The limit of the partial products, which may be 0."""
    start = series.onset(scope, series.scales(scope).scale) + FIRST_FACTORS
    lowest = series.first if series.direction > 0 else 1 - start
    factor = compile_tree(series.term)
    head = _fold(factor, series.index, fmpq(lowest), start - series.first, scope, ONE, operator.mul)
    if is_zero(head):
        swinging = swings(series.term, series.index, scope, series.place, whole=True)
        if swinging and not swinging.bound.probe(start, 8, most=256).is_finite():
            raise Unresolved("a factor of the product is zero, but a later one may be undefined")
        scope.lower_trust(Trust.TWO_METHODS)  # nothing proves that the later factors have values
        return ZERO

    def log_sum(term: Expr) -> acb:
        try:
            return infinite.total(Series(_log(term), series.index, start, series.direction), scope)
        except Divergent:
            raise
        except Undefined:
            raise Unresolved("a late factor of the product is zero or undefined") from None

    try:
        return head * log_sum(series.term).exp()
    except Divergent as fault:
        infinity = fault.infinity
    if not infinity:
        try:
            log_sum(sp.Abs(series.term, evaluate=False))
        except Divergent as fault:
            infinity = min(fault.infinity, 0)
    if infinity < 0:
        scope.lower_trust(Trust.TWO_METHODS)
        return acb(0)
    if ball(head).contains(0):
        return NAN
    raise Undefined("the product diverges", infinity * growth.common_sign([ball(head)]))
