"""Limits, from asymptotic expansions that carry their remainder.

The variable w tends to +∞. An expansion is a sum of multiples of monomials
exp(a w² + b w log w + c w) w^d log^e w, plus O of one more.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from math import factorial, prod

from flint import fmpq

from stepcheck.methods.exact import exponentials, powers
from stepcheck.methods.exact.algebra import at, derivative, near, off_cut, real_part
from stepcheck.methods.exact.angles import asin, atan
from stepcheck.methods.exact.field import SYMBOL, Field, Question
from stepcheck.methods.exact.gammas import digamma, reciprocal_gamma, rising
from stepcheck.methods.exact.terms import HALF, Kernel, Stuck, Term, require

Order = tuple[Term | fmpq, ...]  # (a, b, c, d, e)
DEPTHS = (2, 4, 7)  # terms of each Taylor series, tried in turn


def _order(*exponents: int) -> Order:
    return tuple(map(fmpq, exponents))


CONSTANT = _order(0, 0, 0, 0, 0)
# The monomials that a, b, c and d multiply in the exponent.
SCALE = (_order(0, 0, 0, 2, 0), _order(0, 0, 0, 1, 1), _order(0, 0, 0, 1, 0), _order(0, 0, 0, 0, 1))


class Infinite(Stuck):
    """The limit is shown to be `sign` times infinity."""

    def __init__(self, sign: int) -> None:
        super().__init__()
        self.sign = sign


class _Imprecise(Stuck):
    """More terms might help."""


@dataclass(frozen=True)
class Series:
    terms: list[tuple[Order, Term]]  # the largest first
    error: Order | None = None

    @property
    def size(self) -> Order | None:
        return self.terms[0][0] if self.terms else self.error


def large(field: Field, integer: bool = False) -> Kernel:
    """A new variable of which only large enough values matter."""
    w = field.new(SYMBOL, positive=True, integer=integer)

    def leading(term: Term) -> Term:
        if coefficients := term.polynomial(w):
            return coefficients[-1]
        return _deepening(term, w, first)

    def first(series: Series, _: Expander) -> Term | None:
        _require_real(series.size or CONSTANT)
        return series.terms[0][1] if series.terms else None

    w.leading = leading
    return w


def limit(term: Term, w: Kernel) -> Term:
    def value(series: Series, expander: Expander) -> Term | None:
        growth = -1 if series.size is None else expander.compare(series.size, CONSTANT)
        if growth < 0:
            return term.field.zero
        if series.terms and growth > 0:
            _require_real(series.terms[0][0])
            raise Infinite(term.field.require_sign(series.terms[0][1]))
        return series.terms[0][1] if series.terms else None

    term.field.note("series with remainder")
    return _deepening(term, w, value)


def limit_at(term: Term, variable: Kernel, point: Term | None, side: int) -> Term:
    """As `variable` comes down to `point` if `side` is 1, or up to it. None is the infinity at that end."""
    w = large(term.field, variable.integer)
    return limit(at(term, variable, point + side / w.term if point else -side * w.term), w)


def _deepening(term: Term, w: Kernel, read: Callable[[Series, "Expander"], Term | None]) -> Term:
    for depth in DEPTHS:
        expander = Expander(w, depth)
        try:
            if (found := read(expander.expand(term), expander)) is not None:
                return found
        except _Imprecise:
            continue
    raise Stuck


def _plain(value: Term | fmpq) -> Term | fmpq:
    return value.rational if isinstance(value, Term) and value.rational is not None else value


def _require_real(order: Order) -> None:
    """With a complex exponent a monomial turns round and round, and has no sign and no one logarithm."""
    require(all(exponent.is_real for exponent in order if isinstance(exponent, Term)))


def _plus(first: Order, second: Order) -> Order:
    return tuple(_plain(b + a if isinstance(b, Term) else a + b) for a, b in zip(first, second, strict=True))


class Expander:
    def __init__(self, w: Kernel, depth: int) -> None:
        self.w, self.depth, self.field = w, depth, w.term.field
        self.known = {w: Series([(SCALE[2], self.field.one)])}

    def compare(self, first: Order, second: Order) -> int:
        for gap in _plus(first, tuple(-exponent for exponent in second)):
            if isinstance(gap, Term):
                return self.field.require_sign(real_part(gap)) or self.field.stuck(gap, Question.ZERO)
            if gap:
                return 1 if gap > 0 else -1
        return 0

    def gather(self, terms: Iterable[tuple[Order, Term]], errors: Iterable[Order | None]) -> Series:
        key = cmp_to_key(self.compare)
        error = max((order for order in errors if order is not None), key=key, default=None)
        kept = [item for item in terms if error is None or self.compare(item[0], error) > 0]
        merged: list[tuple[Order, Term]] = []
        for order, c in sorted(kept, key=lambda item: key(item[0]), reverse=True):
            if merged and self.compare(merged[-1][0], order) == 0:
                c += merged.pop()[1]
            merged += [] if c.is_zero else [(order, c)]
        most = 3 * self.depth
        return Series(merged[:most], merged[most][0]) if len(merged) > most else Series(merged, error)

    def constant(self, value: Term | int | fmpq) -> Series:
        return self.gather([(CONSTANT, self.field.zero + value)], [])

    def add(self, *summands: Series) -> Series:
        return self.gather((item for s in summands for item in s.terms), (s.error for s in summands))

    def times(self, first: Series, second: Series) -> Series:
        errors = [_plus(a.error, b.size) for a, b in ((first, second), (second, first)) if a.error and b.size]
        return self.gather(((_plus(o, p), c * d) for o, c in first.terms for p, d in second.terms), errors)

    def scaled(self, series: Series, factor: Term | int | fmpq) -> Series:
        return self.times(series, self.constant(factor))

    def taylor(self, small: Series, coefficient: Callable[[int], Term | int | fmpq]) -> Series:
        """The sum of coefficient(n) small**n, for a function whose Taylor series that is."""
        if small.size is None:
            return self.constant(coefficient(0))
        if self.compare(small.size, CONSTANT) >= 0:
            raise _Imprecise
        total, power = [], self.constant(1)
        for n in range(self.depth + 1):
            total.append(self.scaled(power, coefficient(n)))
            power = self.times(power, small)
        return self.add(*total, Series([], power.size))

    def factored(self, series: Series) -> tuple[Order, Term, Series]:
        """The order, c and δ in c · monomial · (1 + δ)."""
        if not series.terms:
            raise _Imprecise
        order, c = series.terms[0]
        inverse = Series([(tuple(-exponent for exponent in order), 1 / c)])
        return order, c, self.times(Series(series.terms[1:], series.error), inverse)

    def power(self, series: Series, p: fmpq) -> Series:
        if p.q == 1 and p >= 0:
            require(p <= 200)
            return reduce(self.times, [series] * int(p.p), self.constant(1))
        order, c, small = self.factored(series)
        _require_real(order if p.q > 1 else CONSTANT)
        head = Series([(tuple(_plain(e * p) for e in order), powers.rational_power(c, p))])
        return self.times(head, self.taylor(small, lambda n: prod((p - i) / (i + 1) for i in range(n))))

    def divided(self, series: Series) -> tuple[list[tuple[Order, Term]], Term, Series]:
        """The terms that grow, the constant, and what tends to zero."""
        if series.error is not None and self.compare(series.error, CONSTANT) >= 0:
            raise _Imprecise
        sides = [(self.compare(item[0], CONSTANT), item) for item in series.terms]
        constant = self.field.sum(c for side, (_, c) in sides if side == 0)
        small = Series([item for side, item in sides if side < 0], series.error)
        return [item for side, item in sides if side > 0], constant, small

    def exp(self, series: Series) -> Series:
        growing, constant, small = self.divided(series)
        order = list(CONSTANT)
        for monomial, c in growing:
            place = next((i for i, known in enumerate(SCALE) if self.compare(monomial, known) == 0), None)
            if place is None or not (c.is_real or place == len(SCALE) - 1):
                raise Stuck
            order[place] = _plain(c)
        head = Series([(tuple(order), exponentials.exp(constant))])
        return self.times(head, self.taylor(small, lambda n: fmpq(1, factorial(n))))

    def log(self, series: Series) -> Series:
        order, c, small = self.factored(series)
        _require_real(order)
        if isinstance(order[4], Term) or order[4]:
            raise Stuck
        growing = self.gather(((m, self.field.zero + e) for m, e in zip(SCALE, order, strict=False)), [])
        rest = self.taylor(small, lambda n: fmpq(-((-1) ** n), n) if n else powers.log(c))
        return self.add(growing, rest)

    def analytic(self, make: Callable[[Term], Term], series: Series, real: bool) -> Series:
        growing, point, small = self.divided(series)
        if growing:
            raise Stuck
        x = near(point, real)
        slopes = [make(x.term)]
        for _ in range(self.depth + 1):
            slopes.append(derivative(slopes[-1], x))
        return self.taylor(small, lambda n: at(slopes[n], x, point) / factorial(n))

    def expand(self, term: Term) -> Series:
        require(term.variables < 2 * self.w.bit)  # the expansion need not be uniform in an inner variable
        top, bottom = self._polynomial(term.top), self._polynomial(term.bottom)
        return self.times(top, self.power(bottom, fmpq(-1)))

    def _polynomial(self, term: Term) -> Series:
        kernels = [kernel for kernel in term.kernels if kernel.variables & self.w.bit]
        total = []
        for degrees, coefficient in term.collect(kernels).items():
            pieces = (self.power(self.kernel(k), fmpq(p)) for k, p in zip(kernels, degrees, strict=True) if p)
            total.append(reduce(self.times, pieces, self.constant(coefficient)))
        return self.add(*total)

    def kernel(self, kernel: Kernel) -> Series:
        if kernel not in self.known:
            self.known[kernel] = self._function(kernel)
        return self.known[kernel]

    def _function(self, kernel: Kernel) -> Series:
        *others, x = kernel.args
        name, make = kernel.head.name, kernel.head.make
        if name == "parity":
            return Series([], CONSTANT)
        if name == "hurwitz" and not x.depends_on(self.w):
            growing, s, small = self.divided(self.expand(others[0]))
            if not growing and s.same(1):
                pole = self.power(small, fmpq(-1))
                return self.add(pole, self.constant(-digamma(x)), Series([], small.size))
        require(not kernel.bound and name != "mean")  # no limit passes under a sum, an integral or an average
        if make is None or any(other.depends_on(self.w) for other in others):
            raise Stuck
        series = self.expand(x)
        if name == "exp":
            return self.exp(series)
        if name in ("log", "root"):
            require(x.is_real or off_cut(self.factored(series)[1]))
            return self.log(series) if name == "log" else self.power(series, 1 / fmpq(kernel.degree))
        if name == "floor":
            return self.add(series, Series([], CONSTANT))
        if series.size is not None and self.compare(series.size, CONSTANT) > 0:
            require(x.is_real or name in ("reciprocal gamma", "digamma"))  # Stirling's holds in a sector
            _require_real(series.size)
            return Series([], CONSTANT) if name in ("cos", "sin") else self._far(kernel, series)
        _, point, small = self.divided(series)
        if point.is_zero and (maclaurin := kernel.head.maclaurin):
            return self.taylor(small, lambda n: maclaurin(n, *others))
        if name == "polylog" and point.same(1) and small.size and self.field.nonnegative(others[0] - 2):
            error = tuple(_plain(e * HALF) for e in small.size)  # which covers O(δ log δ)
            return self.add(self.constant(make(*others, point)), Series([], error))
        if name == "reciprocal gamma" and point.whole is not None and -20 < point.whole <= 0:
            shifts = [self.add(series, self.constant(i)) for i in range(2 - point.whole)]
            return reduce(self.times, shifts[:-1], self.analytic(reciprocal_gamma, shifts[-1], x.is_real))
        if make is asin and (point**2).same(1):
            rest = self.analytic(asin, self.expand(kernel.label[0]), True)
            return self.scaled(self.add(self.constant(self.field.pi / 2), self.scaled(rest, -1)), point)
        return self.analytic(lambda value: make(*others, value), series, x.is_real)

    def _far(self, kernel: Kernel, series: Series) -> Series:
        """The classical expansions at real infinity."""
        field, name = self.field, kernel.head.name
        sign = field.require_sign(self.factored(series)[1])
        x = self.scaled(series, sign)
        inverse = self.power(x, fmpq(-1))
        if kernel.head.make is atan:
            rest = self.taylor(inverse, lambda n: fmpq((-1) ** (n // 2 + 1), n) if n % 2 else 0)
            return self.scaled(self.add(self.constant(field.pi / 2), rest), sign)
        if name == "sine integral":
            return self.add(self.constant(field.pi * sign / 2), Series([], inverse.size))
        if name == "erf":
            rest = self.taylor(
                inverse, lambda n: n % 2 and fmpq(factorial(n - 1), factorial(n // 2) * (-4) ** (n // 2))
            )
            tail = self.times(self.exp(self.scaled(self.times(x, x), -1)), rest)
            return self.add(self.constant(sign), self.scaled(tail, -sign / powers.sqrt(field.pi)))
        if name == "polylog" and kernel.args[0].same(2) and sign < 0:  # the inversion formula
            rest = self.taylor(inverse, lambda n: fmpq(-((-1) ** n), n * n) if n else -(field.pi**2) / 6)
            return self.add(rest, self.scaled(self.power(self.log(x), fmpq(2)), -HALF))
        require(sign >= 0)
        if name == "digamma":
            rest = self.taylor(inverse, lambda n: n and (-HALF if n == 1 else -fmpq.bernoulli(n) / n))
            return self.add(self.log(x), rest)
        if name == "reciprocal gamma":
            constant = powers.log(2 * field.pi) / 2
            rest = self.taylor(inverse, lambda n: fmpq.bernoulli(n + 1) / (n * (n + 1)) if n else constant)
            main = self.times(self.add(x, self.constant(-HALF)), self.log(x))
            return self.exp(self.add(x, self.scaled(self.add(main, rest), -1)))
        if name == "hurwitz" and (s := kernel.args[0]).rational is not None:  # by Euler and Maclaurin
            rest = self.taylor(
                inverse, lambda n: rising(s, n - 1) * fmpq.bernoulli(n) * fmpq((-1) ** n, factorial(n))
            )
            return self.times(self.power(x, 1 - s.rational), rest)
        if name == "bessel k":
            square = 4 * kernel.args[0] ** 2
            rest = self.taylor(
                inverse, lambda n: field.product((square - (2 * i + 1) ** 2) / (8 * i + 8) for i in range(n))
            )
            root = self.power(self.scaled(x, 2 / field.pi), -HALF)
            return reduce(self.times, (self.exp(self.scaled(x, -1)), root, rest))
        raise Stuck
