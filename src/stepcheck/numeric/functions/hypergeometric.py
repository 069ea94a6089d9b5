"""Hypergeometric functions, and the orthogonal polynomials among them."""

from collections.abc import Callable, Sequence
from functools import cache
from math import prod
from typing import Any

import sympy as sp
from flint import acb, fmpq, fmpz

from stepcheck.numeric.functions.discrete import is_affordable, rising
from stepcheck.numeric.functions.entry import (
    Entry,
    above,
    always,
    below,
    is_gamma_pole,
    is_whole,
    outside,
    small,
)
from stepcheck.numeric.numbers import (
    HALF,
    NAN,
    ONE,
    ZERO,
    Number,
    ball,
    divide,
    integer,
    is_real,
    is_zero,
    power,
)
from stepcheck.numeric.value import Undefined

PARAMETER = 1e5
EXACT_DEGREE = 400


def _degree(upper: Sequence[Number]) -> int | None:
    """Where the series stops, if it does."""
    return min((-n for a in upper if (n := integer(a)) is not None and n <= 0), default=None)


def _terminating(upper: Sequence[Number], lower: Sequence[Number], z: Number, degree: int) -> Number:
    total = term = ONE
    for k in range(degree):
        term = divide(term * z * prod(a + k for a in upper), prod((b + k for b in lower), start=ONE + k))
        total = total + term
    return total


@cache
def hypergeometric(p: int, q: int) -> Entry:
    """pFq, as a function of the upper parameters, the lower ones and the argument."""

    def enclose(*args: acb) -> acb:
        return args[-1].hypgeom(list(args[:p]), list(args[p:-1]))

    def exact(*args: Number) -> Number | None:
        upper, lower, z = args[:p], args[p:-1], args[-1]
        degree = _degree(upper)
        if (last := _degree(lower)) is not None and (degree is None or degree > last):
            if any(isinstance(a, acb) and a.contains_integer() and not a.is_exact() for a in upper):
                return NAN
            raise Undefined("a lower parameter of hyper is a pole")
        if is_zero(z):
            return ONE
        if degree is not None and degree <= EXACT_DEGREE and is_affordable(degree, *args):
            return _terminating(upper, lower, z, degree)
        if degree is None and (p, q) == (2, 1):
            return _gauss(*args)
        return None

    def pole(*args: Number) -> bool:
        excess = ball(sum(args[p:-1], ZERO) - sum(args[:p], ZERO)).real
        stops = any(ball(a).contains_integer() and not ball(a).real > 0 for a in args[:p])
        return p == q + 1 and is_zero(args[-1] - 1) and bool(excess <= 0) and not stops

    return Entry(
        enclose,
        exact,
        pole,
        cut=lambda *args: p > q and _degree(args[:p]) is None and (p > q + 1 or above(args[-1])),
        real=lambda *args: (
            p <= q or (p == q + 1 and args[-1] <= 1) or any(is_gamma_pole(acb(a)) for a in args[:p])
        ),
        largest=(PARAMETER,) * (p + q) + (() if p < 2 and q < 2 else (1e30,) if (p, q) == (2, 1) else (1e9,)),
        singular=(1,) if p > q else (),
        estimate=lambda mp, *args: mp.hyper(args[:p], args[p:-1], args[-1]),
    )


def _gauss(a: Number, b: Number, c: Number, z: Number) -> Number | None:
    """Arb must be told which differences of the parameters are integers: balls do not show it."""
    flags = {"ab": is_whole(a - b), "ac": is_whole(a - c), "bc": is_whole(b - c), "abc": is_whole(a + b - c)}
    if not any(flags.values()) or not all(abs(ball(x)) < PARAMETER for x in (a, b, c)):
        return None
    value = ball(z).hypgeom_2f1(ball(a), ball(b), ball(c), **flags)
    if value.rel_accuracy_bits() < 12:
        return None
    return acb(value.real) if all(map(is_real, (a, b, c, z))) and ball(z).real <= 1 else value


def meijer(shape: Sequence[int]) -> Entry:
    """G, as a function of its four lists of parameters, whose lengths are `shape`, and the argument."""

    def estimate(mp: Any, *args: Any) -> Any:
        rest = iter(args)
        an, ap, bm, bq = ([next(rest) for _ in range(length)] for length in shape)
        return mp.meijerg([an, ap], [bm, bq], args[-1])

    return Entry(lambda *args: NAN, cut=always, largest=(100,) * sum(shape) + (1e4,), estimate=estimate)


def _recurrence(step: Callable[..., tuple[Number, Number]]) -> Callable[..., Number | None]:
    """Exact values of polynomials with P(k+1) = u P(k) - v P(k-1), where `step(k, ...)` gives u and v."""

    def exact(degree: Number, *args: Number) -> Number | None:
        if (n := small(degree, EXACT_DEGREE)) is None or not is_affordable(n, *args):
            return None
        before, value = ZERO, ONE
        for k in range(n):
            u, v = step(fmpq(k), *args)
            before, value = value, u * value - v * before
        return value

    return exact


def _laguerre_step(k: fmpq, alpha: Number, x: Number) -> tuple[Number, Number]:
    return divide(2 * k + 1 + alpha - x, k + 1), divide(k + alpha, k + 1)


def _jacobi(degree: Number, a: Number, b: Number, x: Number) -> Number | None:
    """The explicit sum, which unlike the recurrence divides by nothing."""
    if (n := small(degree, 60)) is None or not is_affordable(n, a, b, x):
        return None
    total: Number = ZERO
    for k in range(n + 1):
        weight = fmpq(1, fmpz.fac_ui(k) * fmpz.fac_ui(n - k))
        factors = rising(a + b + n + 1, fmpq(k)) * rising(a + k + 1, fmpq(n - k))
        total = total + weight * factors * power((x - 1) * HALF, fmpq(k))
    return total


def _polynomial(
    enclose: Callable[..., acb], exact: Callable[..., Number | None], entire: bool = False
) -> Entry:
    """A polynomial if the degree is whole, and otherwise its continuation with a cut below -1."""
    return Entry(
        enclose,
        exact,
        cut=lambda n, *args: not entire and small(n, 10**6) is None and below(args[-1], -1),
        real=lambda n, *args: entire or is_whole(n) or args[-1] > -1,
        largest=(PARAMETER,),
    )


def _associated_legendre(n: acb, m: acb, x: acb) -> acb:
    degree, order = small(n), integer(m)
    if degree is None or order is None:
        return x.legendre_p(n, m)
    k = abs(order)
    if k > degree:
        return acb(0) if order > 0 else x.legendre_p(n, m)
    value = (
        (-2) ** k
        * acb(0.5).rising(k)
        * ball(power(1 - x * x, fmpq(k, 2)))
        * x.gegenbauer_c(degree - k, k + 0.5)
    )
    return value if order >= 0 else (-1) ** k * value / acb(degree - k + 1).rising(2 * k)


def _spherical_harmonic(n: acb, m: acb, theta: acb, phi: acb) -> acb:
    if small(n) is None or integer(m) is None or not abs(m) <= n.real:
        return NAN
    norm = ((2 * n + 1) / (4 * acb.pi()) * (n - m + 1).gamma() * (n + m + 1).rgamma()).sqrt()
    if not is_real(theta) or not theta.sin().real < 0:
        return acb.spherical_y(integer(n), integer(m), theta, phi)
    return norm * (acb(0, 1) * m * phi).exp() * _associated_legendre(n, m, theta.cos())


HYPERGEOMETRIC: dict[type, Entry] = {
    sp.legendre: _polynomial(
        lambda n, x: x.legendre_p(n), _recurrence(lambda k, x: (x * ((2 * k + 1) / (k + 1)), k / (k + 1)))
    ),
    sp.chebyshevt: _polynomial(
        lambda n, x: x.chebyshev_t(n), _recurrence(lambda k, x: (2 * x if k else x, ONE))
    ),
    sp.chebyshevu: _polynomial(lambda n, x: x.chebyshev_u(n), _recurrence(lambda k, x: (2 * x, ONE))),
    sp.gegenbauer: _polynomial(
        lambda n, a, x: x.gegenbauer_c(n, a),
        _recurrence(lambda k, a, x: (divide(2 * x * (k + a), k + 1), divide(k - 1 + 2 * a, k + 1))),
    ),
    sp.jacobi: _polynomial(lambda n, a, b, x: x.jacobi_p(n, a, b), _jacobi),
    sp.hermite: _polynomial(
        lambda n, x: x.hermite_h(n), _recurrence(lambda k, x: (2 * x, 2 * k)), entire=True
    ),
    sp.hermite_prob: _polynomial(
        lambda n, x: 2 ** (-n / 2) * (x / acb(2).sqrt()).hermite_h(n),
        _recurrence(lambda k, x: (x, k)),
        entire=True,
    ),
    sp.laguerre: _polynomial(
        lambda n, x: x.laguerre_l(n) if n.real >= 0 else x.hypgeom_1f1(-n, 1),
        _recurrence(lambda k, x: _laguerre_step(k, ZERO, x)),
        entire=True,
    ),
    sp.assoc_laguerre: _polynomial(
        lambda n, a, x: x.laguerre_l(n, a), _recurrence(_laguerre_step), entire=True
    ),
    sp.assoc_legendre: Entry(
        _associated_legendre,
        cut=lambda n, m, x: outside(x),
        real=lambda n, m, x: abs(x) <= 1,
        largest=(PARAMETER, PARAMETER),
    ),
    sp.Ynm: Entry(_spherical_harmonic, cut=lambda n, m, theta, phi: below(theta.sin()), largest=(1e4, 1e4)),
}
