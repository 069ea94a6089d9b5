"""Shows that a term is positive, nonnegative or nonzero on the whole domain.

A polynomial is factored, compared with the known facts, or expanded about the bounds of its newest kernel, so
that the question passes to coefficients with one kernel fewer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from math import gcd, lcm
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from stepcheck.methods.exact.algebra import enclosure, factors, parts, shifted
from stepcheck.methods.exact.samples import NOISE, Sample, samples_of
from stepcheck.methods.exact.terms import Kernel, Stuck, Term

if TYPE_CHECKING:
    from stepcheck.methods.exact.field import Field

UNKNOWN, NONNEGATIVE, POSITIVE = range(3)
STEPS = 80  # polynomials looked at for one question
MAX_DEGREE = 16
MAX_LENGTH = 200


class Oracle:
    def __init__(self, field: Field) -> None:
        self.field = field
        self.known: dict[str, int] = {}
        self.tried: dict[str, list[int]] = {}  # for each polynomial, what was ruled out in each attempt
        self.perhaps_zero: set[str] = set()
        self.steps = 0
        self.samples: Callable[[], list[Sample]] = list  # there are none until the domain is set up

    def start_sampling(self) -> None:
        self.samples = cache(partial(samples_of, self.field))

    def forget_failures(self) -> None:
        self.tried.clear()
        self.perhaps_zero.clear()

    def level(self, term: Term) -> int:
        if self.field.balls and term.rational is None:
            return POSITIVE if term.is_real and enclosure(term, 64).real > 0 else UNKNOWN
        if not term.is_real:
            if not term.variables or not (both := parts(term))[1].is_zero:
                return UNKNOWN
            term = both[0]
        outer, self.steps = self.steps, STEPS
        try:
            return self._level(term, 0)
        finally:
            self.steps = outer

    def _level(self, term: Term, used: int) -> int:
        """`used` has a bit for each kernel already eliminated, and for each fact already drawn on."""
        if (value := term.rational) is not None:
            return POSITIVE if value > 0 else int(value == 0)
        if not term.den.is_one():
            for sign in (1, -1):
                if self._level(term.bottom * sign, used):
                    return self._level(term.top * sign, used)
            return self._by_factors(term, used)
        key = str(unit := term.num / abs(term.num.leading_coefficient()))
        best = self.known.get(key, UNKNOWN)
        attempts = self.tried.setdefault(key, [])
        hopeless = self.steps <= 0 or len(term.num) > MAX_LENGTH or any(not old & ~used for old in attempts)
        if best == POSITIVE or hopeless or self.known.get(str(-unit)) == POSITIVE:
            return best
        attempts.append(used)
        outermost, self.steps = self.steps == STEPS, self.steps - 1
        for found in self._attempts(term, used):
            if (best := max(best, found)) == POSITIVE:
                break
        if best == NONNEGATIVE and self._plainly_nonzero(term):
            best = POSITIVE
        self.known[key] = best
        if self.steps <= 0 and not outermost:
            attempts.remove(used)
        return best

    def _attempts(self, term: Term, used: int) -> Iterator[int]:
        if not term.variables:
            for bits in (64, 1024):
                if (ball := enclosure(term, bits)).is_finite() and not ball.real.contains(0):
                    yield POSITIVE if ball.real > 0 else UNKNOWN
                    return
        if all(kernel.positive for kernel in term.kernels):
            signs = {coefficient > 0 for coefficient in term.num.coeffs()}
            if len(signs) == 1:
                yield POSITIVE if True in signs else UNKNOWN
                return
        if any((value := sample(term)) is not None and value < -NOISE for sample in self.samples()):
            return
        self._learn(term)
        yield self._near(term, used)
        if quotient := _quotient_of_logs(term):
            yield self._level(quotient - 1, used)
        pieces = factors(term)[1]
        if len(pieces) > 1 or (pieces and pieces[0][1] > 1):
            yield self._by_factors(term, used)
            if len(term.num) == 1:
                yield from self._by_facts(term, used)
                return
        kernels = [k for k in term.kernels if k.variables] or term.kernels
        for kernel in kernels[:-3:-1]:
            yield from self._eliminate(term, kernel, used | kernel.bit)
            if kernel is kernels[-1]:
                yield from self._by_facts(term, used)

    def _learn(self, term: Term) -> None:
        mask, postponed = term.kernel_bits, self.field.postponed
        while due := next((item for item in postponed if item[0] & mask), None):
            postponed.remove(due)
            due[1]()

    def _leading(self, term: Term) -> Term | None:
        newest = self.field.kernels[term.variables.bit_length() - 1] if term.variables else None
        if newest is None or newest.leading is None:
            return None
        leading, count = newest.leading, len(self.field.doubts)
        try:
            return leading(term)
        except Stuck:
            del self.field.doubts[count + 1 :]
            return None

    def _near(self, term: Term, used: int) -> int:
        leading = self._leading(term)
        if leading and leading.is_real:
            if self._level(leading, used) == POSITIVE:
                return POSITIVE
            if not self.field.sign(leading, strict=True):
                self.field.doubt(leading)
        return UNKNOWN

    def _by_factors(self, term: Term, used: int) -> int:
        constant, pieces = factors(term)
        sign, level, rest = (1 if constant > 0 else -1), POSITIVE, []
        for piece, power in pieces:
            if power % 2 == 0:
                found = POSITIVE if power < 0 or self.nonzero(piece) else NONNEGATIVE
            elif not (found := self._level(piece, used)):
                if not (found := self._level(-piece, used)):
                    rest.append(piece)
                    found = POSITIVE
                else:
                    sign = -sign
            level = min(level, POSITIVE if power < 0 else found)
        if len(rest) == 1:
            return UNKNOWN
        return min(level, self._level(self.field.product(rest) * sign, used))

    def _by_facts(self, term: Term, used: int) -> Iterator[int]:
        """Takes away a multiple of a fact that cancels one of the term's monomials."""
        own = None
        for index, (fact, strict) in enumerate(self.field.facts):
            bit = 1 << (len(self.field.kernels) + 32 + index)
            if used & bit or not fact.mask & term.mask or not fact.den.is_one():
                continue
            own = own or {monomial: c for monomial, c in term.num.terms() if any(monomial)}
            ratios = (own[monomial] / c for monomial, c in fact.num.terms() if monomial in own)
            for ratio in dict.fromkeys(r for r in ratios if r > 0):
                if found := self._level(term - fact * ratio, used | bit):
                    yield POSITIVE if strict else found

    def _eliminate(self, term: Term, kernel: Kernel, used: int) -> Iterator[int]:
        by_power = term.powers(kernel)
        if not by_power or (degree := max(by_power)) > MAX_DEGREE:
            if by_power and kernel.positive:
                yield self._all(list(by_power.values()), used, any)
            return
        coefficients = [by_power.get(power, self.field.zero) for power in range(degree + 1)]
        lower, upper = (
            [(end, strict) for end, strict in reversed(ends) if not end.kernel_bits & used]
            for ends in (kernel.lower, kernel.upper)
        )
        for ends, direction in ((lower, 1), (upper, -1)):
            for end, strict in ends:
                taylor = [c * direction**p for p, c in enumerate(shifted(coefficients, end))]
                yield self._all(taylor, used, _positive_if(strict, True))
        for (low, open_low), (high, open_high) in product(lower[:3], upper[:3]):
            scaled = [c * (high - low) ** p for p, c in enumerate(shifted(coefficients, low))]
            bernstein = shifted(scaled[::-1], self.field.one)[::-1]
            yield self._all(bernstein, used, _positive_if(open_low, open_high, bounded=True))
        if degree > 1 and all(power % 2 == 0 for power in by_power):
            yield self._all(coefficients, used, _positive_if(self._plainly_nonzero(kernel.term), True))
        if degree == 2:
            c, b, a = coefficients
            if first := self._level(a, used):
                found = self._level(4 * a * c - b * b, used)
                yield found if first == POSITIVE or found == POSITIVE else min(found, self._level(c, used))
        if degree == 1 and kernel.degree == 2:
            a, b = coefficients
            norm = a * a - b * b * kernel.rule
            if self._level(a, used):
                yield self._level(norm, used)
            if not a.is_zero and self._level(b * kernel.term, used & ~kernel.bit):
                yield self._level(-norm, used)
        if degree > 2 and len(term.kernels) == 1:
            yield _by_roots(fmpq_poly([c.rational for c in coefficients]), lower, upper)

    def _all(self, coefficients: list[Term], used: int, positive: Callable[[list[bool]], bool]) -> int:
        levels = []
        for coefficient in reversed(coefficients):
            if not (found := self._level(coefficient, used)):
                return UNKNOWN
            levels.append(found == POSITIVE)
        return POSITIVE if positive(levels[::-1]) else NONNEGATIVE

    def _plainly_nonzero(self, term: Term) -> bool:
        if all(kernel.nonzero for kernel in term.kernels) and len(term.num) == 1:
            return True
        if any(fact.num and not fact.num % term.num for fact in self.field.nonzeros):
            return True
        if term.offset and all(kernel.integer for kernel in term.kernels):
            rest = (term.num - term.offset).coeffs()
            step = fmpq(gcd(*(int(c.p) for c in rest)), lcm(*(int(c.q) for c in rest)))
            return bool((term.offset / step).q != 1)
        return False

    def nonzero(self, term: Term) -> bool:
        if (value := term.rational) is not None:
            return bool(value)
        term = term.top
        if self.field.balls:
            return _apart(term, 64)
        if term.rational is not None or self._plainly_nonzero(term):
            return True
        if not term.variables and any(_apart(term, bits) for bits in (64, 1024)):
            return True
        if (key := str(term.num)) in self.perhaps_zero or len(term.num) > MAX_LENGTH:
            return False
        self.perhaps_zero.add(key)
        if all(self._factor_nonzero(piece) for piece, _ in factors(term)[1]):
            self.field.nonzeros.append(term)
            return True
        return False

    def _factor_nonzero(self, term: Term) -> bool:
        self._learn(term)
        if self._plainly_nonzero(term) or self._plainly_nonzero(term * self.field.i):
            return True
        if (kernel := term.kernel) and kernel.head.name in ("root", "power"):
            return self.nonzero(kernel.args[-1])
        if term.is_real and POSITIVE in (self.level(term), self.level(-term)):
            return True
        if (quotient := _quotient_of_logs(term)) and self.nonzero(quotient - 1):
            return True
        if (leading := self._leading(term)) and self.nonzero(leading):
            return True
        if root := next((k for k in reversed(term.kernels) if k.degree == 2 and len(term.num) > 1), None):
            a, b = term.line_in(root)
            if self.nonzero(a * a - b * b * root.rule):
                return True
        if term.is_real:
            return False
        real, imaginary = parts(term)
        return self.nonzero(real) or self.nonzero(imaginary) or self.field.positive(real**2 + imaginary**2)

    def assume(self, term: Term, strict: bool) -> None:
        if term.rational is not None or self.field.balls:
            return
        field = self.field
        if strict:
            field.nonzeros.append(term.top)
        constant, pieces = factors(term)
        unknown, fact = [], field.number(1 if constant > 0 else -1)
        for piece, power in pieces:
            nonzero = strict or power < 0
            if power % 2 == 0 and (nonzero or self.nonzero(piece)):
                continue
            if len(pieces) > 1 and (sign := field.sign(piece, strict=not nonzero)):
                fact *= sign ** (power % 2)
            else:
                unknown.append(piece ** (2 - power % 2))
        self._record(fact * field.product(unknown), strict)
        # If u v <= 0 and u > v, then u >= 0 >= v.
        if len(unknown) == 2 and fact.same(-1) and (sign := field.sign(unknown[0] - unknown[1], strict=True)):
            self._record(unknown[0] * sign, strict)
            self._record(unknown[1] * -sign, strict)
        self.forget_failures()

    def _record(self, fact: Term, strict: bool) -> None:
        field = self.field
        if strict and fact.is_integer:
            fact, strict = fact - 1, False
        if any(k.args for k in fact.kernels if k.variables) or fact.num.total_degree() > 1:
            field.facts.append((fact, strict))
        for kernel in fact.kernels:
            by_power = fact.powers(kernel)
            if not kernel.variables or max(by_power, default=0) != 1:
                continue
            if sign := field.sign(by_power[1], strict=True):
                end, open_end = -by_power.get(0, field.zero).over(by_power[1]), strict
                if kernel.integer and (value := end.rational) is not None:
                    end = field.number(
                        sign * ((sign * value).floor() + 1 if strict else (sign * value).ceil())
                    )
                    open_end = False
                (kernel.lower if sign > 0 else kernel.upper).append((end, open_end))
                value = end.rational
                if sign > 0 and value is not None and (value > 0 or (open_end and value == 0)):
                    kernel.positive = kernel.nonzero = True


def _quotient_of_logs(term: Term) -> Term | None:
    """a / b, if `term` is log a - log b for positive a and b."""
    kernels = term.kernels
    if len(kernels) != 2 or not all(kernel.head.name == "log" and kernel.real for kernel in kernels):
        return None
    a, b = kernels
    return next((u.args[0].over(v.args[0]) for u, v in ((a, b), (b, a)) if term.same(u.term - v.term)), None)


def _apart(term: Term, bits: int) -> bool:
    ball = enclosure(term, bits)
    return bool(ball.is_finite() and not ball.contains(0))


def _positive_if(open_low: bool, open_high: bool, bounded: bool = False) -> Callable[[list[bool]], bool]:
    """Whether an expansion with nonnegative coefficients is positive, given which of them are."""
    return lambda c: any(c) and (open_low or c[0]) and (not bounded or open_high or c[-1])


def _by_roots(polynomial: fmpq_poly, lower: list[tuple[Term, bool]], upper: list[tuple[Term, bool]]) -> int:
    """A polynomial with no root on a closed interval has the sign of any one value."""
    low = max((end.rational for end, _ in lower if end.rational is not None), default=None)
    high = min((end.rational for end, _ in upper if end.rational is not None), default=None)
    for root, _ in polynomial.complex_roots():
        below, above = low is not None and root.real < low, high is not None and root.real > high
        if root.imag.contains(0) and not below and not above:
            return UNKNOWN
    return POSITIVE if polynomial(next(x for x in (low, high, 0) if x is not None)) > 0 else UNKNOWN
