"""Combinatorial and number-theoretic functions, exact at integers and continued as SymPy continues them."""

from collections.abc import Callable
from math import prod
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq, fmpq_poly, fmpz

from stepcheck.numeric.functions.entry import Entry, always, below, is_gamma_pole, is_whole, small
from stepcheck.numeric.numbers import (
    EXACT_BITS,
    HALF,
    NAN,
    ONE,
    ZERO,
    Number,
    ball,
    divide,
    from_sympy,
    height,
    integer,
    power,
)
from stepcheck.numeric.value import Undefined, Unresolved

LONGEST = 3000  # the most factors or terms that are multiplied out


def polynomial_at(polynomial: fmpq_poly, x: Number) -> Number:
    if type(x) is fmpq:
        return polynomial(x)
    value: Number = ZERO
    for coefficient in reversed(polynomial.coeffs()):
        value = value * x + coefficient
    return value


def is_affordable(count: int, *numbers: Number) -> bool:
    """Whether a product of `count` factors like `numbers` is exact, and of a reasonable length."""
    return all(not isinstance(x, acb) and count * (height(x) + 8) <= 2 * EXACT_BITS for x in numbers)


def rising(x: Number, k: Number) -> Number:
    """The exact rising factorial, or None if it is too long."""
    n = integer(k)
    if n is None or abs(n) > LONGEST or not is_affordable(abs(n), x):
        return None
    if n < 0:
        return divide(ONE, rising(x + n, fmpq(-n)))
    if type(x) is fmpq and x.q == 1:
        return fmpq(x.p.rising(n))
    return prod((x + j for j in range(n)), start=ONE)


def _binomial(n: Number, k: Number) -> Number | None:
    top, bottom = integer(n), integer(k)
    if bottom is None:
        return None
    if bottom < 0 or (top is not None and 0 <= top < bottom):
        return ZERO
    if top is not None and top >= 0:
        bottom = min(bottom, top - bottom)
        if bottom <= LONGEST and top < 2**20:
            return fmpq(fmpz.bin_uiui(top, bottom))
    falling = rising(n - bottom + 1, fmpq(bottom))
    return None if falling is None else falling * fmpq(1, fmpz.fac_ui(bottom))


def _binomial_ball(n: acb, k: acb) -> acb:
    if small(k, 50) is not None:
        return (n - k + 1).rising(k) * (k + 1).rgamma()
    if is_whole(k) and n.real < 0:
        return k.cos_pi() * (k - n).gamma() * (-n).rgamma() * (k + 1).rgamma()
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _rising_ball(x: acb, k: acb) -> acb:
    if is_whole(k) and k.real > 50 and (x + k).real < 1:
        return k.cos_pi() * (1 - x).gamma() * (1 - x - k).rgamma()
    return x.rising(k)


def _factorial2(x: Number) -> Number | None:
    n = integer(x)
    if n is None or abs(n) > LONGEST:
        return None
    if n < 0 and n % 2 == 0:
        raise Undefined("the double factorial of a negative even number")
    return fmpq(prod(range(n, 0, -2))) if n >= 0 else fmpq(1, prod(range(n + 2, 0, 2)))


def _factorial2_ball(n: acb) -> acb:
    if not is_whole(n):
        return NAN
    return 2 ** (n / 2) * (n / 2 + 1).gamma() * (1 if is_whole(n / 2) else (2 / acb.pi()).sqrt())


def _fibonacci(index: Number, x: Number = ONE) -> Number:
    """The exact number or polynomial, or None if it is too long."""
    n = integer(index)
    if n is None or abs(n) > (30 * LONGEST if x == 1 else LONGEST // 10):
        return None
    if x == 1:
        value = fmpq(fmpz.fib_ui(abs(n)))
    else:
        value, following = ZERO, ONE
        for _ in range(abs(n)):
            value, following = following, following * x + value
    return -value if n < 0 and n % 2 == 0 else value


def _binet(n: acb, sign: int) -> acb:
    growing = ((1 + acb(5).sqrt()) / 2) ** n
    return growing + sign * n.cos_pi() / growing


def _harmonic(index: Number, m: Number = ONE) -> Number | None:
    n, order = small(index, LONGEST), integer(m)
    if n is None or order is None or (order != 1 and n * abs(order) > 600):
        return None
    return fmpq.harmonic(n) if order == 1 else sum((fmpq(k) ** -order for k in range(1, n + 1)), ZERO)


def _harmonic_ball(n: acb, m: acb | None = None) -> acb:
    if m is None or m == 1:
        return (n + 1).digamma() + arb.const_euler()
    return m.zeta() - m.zeta(n + 1) if abs(m) < 1e5 and n.real > -1e5 else NAN


def _bernoulli(index: Number, x: Number = ONE) -> Number | None:
    if (n := small(index, LONGEST)) is not None and x in (0, 1):
        return (HALF if x == 1 else -HALF) if n == 1 else fmpq.bernoulli(n)
    return polynomial_at(fmpq_poly.bernoulli_poly(n), x) if n is not None and n <= 300 else None


def _bernoulli_ball(n: acb, x: acb | None = None) -> acb:
    if x is None or x == 1 or (x.is_zero() and is_whole(n) and n.real > 1):
        return -n * (1 - n).zeta() if abs(n.imag) < 1e5 else NAN
    if (degree := small(n)) is not None:
        return x.bernoulli_poly(degree)
    return -n * (1 - n).zeta(x) if abs(n) < 1e4 and x.real > -1e5 else NAN


def _euler(index: Number, x: Number | None = None) -> Number | None:
    if (n := small(index, LONGEST if x is None else 300)) is None:
        return None
    return fmpq(fmpz.euler_number(n)) if x is None else polynomial_at(fmpq_poly.euler_poly(n), x)


def _euler_ball(n: acb, x: acb | None = None) -> acb:
    if x is not None or not is_whole(n) or not n.real > 0:
        return NAN
    beta = 4 ** -(n + 1) * ((n + 1).zeta(0.25) - (n + 1).zeta(0.75)) if n.real < 1e5 else NAN
    return (n / 2).cos_pi() * 2 * (2 / acb.pi()) ** (n + 1) * (n + 1).gamma() * beta


def _bell(index: Number, x: Number = ONE) -> Number | None:
    if (n := small(index, LONGEST if x == 1 else 200)) is None:
        return None
    if x == 1:
        return fmpq(fmpz.bell_number(n))
    return polynomial_at(fmpq_poly([fmpz.stirling_s2(n, k) for k in range(n + 1)]), x)


def _on_integers(rule: Callable[..., Any], largest: int, least: int | None = None) -> Entry:
    """A function of integers alone, the first of which is at least `least`."""

    def exact(*args: Number) -> Number | None:
        numbers = [integer(arg) for arg in args]
        if any(
            not ball(arg).contains_integer() for arg in args if not isinstance(arg, acb) or arg.is_finite()
        ):
            raise Unresolved("a function of integers, at a number that is not one")
        whole = [n for n in numbers if n is not None]
        if len(whole) < len(args):
            return None
        if least is not None and whole[0] < least:
            raise Undefined(f"a function of the integers from {least}, at {whole[0]}")
        if max(map(abs, whole)) > largest:
            raise Unresolved("an argument of a number-theoretic function is too large")
        try:
            value = rule(*whole)
        except (ValueError, TypeError) as refusal:
            raise Unresolved(str(refusal)) from None
        return from_sympy(value) if isinstance(value, sp.Basic) else fmpq(value)

    return Entry(lambda *args: NAN, exact, cut=always)


def _prime_count(x: Number) -> Number | None:
    n = integer(acb(ball(x).real.floor())) if ball(x).imag.is_zero() else None
    return None if n is None or n > 10**8 else fmpq(int(sp.primepi(n)))


FACTORABLE = 10**30

# These depend on the prime factors of an integer, so that their values at its neighbours say nothing of it.
ARITHMETIC: dict[type, Entry] = {
    sp.totient: _on_integers(lambda n: fmpz(n).euler_phi(), FACTORABLE, 1),
    sp.mobius: _on_integers(lambda n: fmpz(n).moebius_mu(), FACTORABLE, 1),
    sp.divisor_sigma: _on_integers(
        lambda n, k=1: fmpz(n).divisor_sigma(k) if 0 <= k < 1000 else sp.nan, FACTORABLE, 1
    ),
    sp.primenu: _on_integers(lambda n: len(fmpz(n).factor()), FACTORABLE, 1),
    sp.primeomega: _on_integers(lambda n: sum(e for _, e in fmpz(n).factor()), FACTORABLE, 1),
    sp.reduced_totient: _on_integers(sp.reduced_totient, 10**15, 1),
    sp.legendre_symbol: _on_integers(sp.legendre_symbol, FACTORABLE),
    sp.jacobi_symbol: _on_integers(sp.jacobi_symbol, FACTORABLE),
    sp.kronecker_symbol: _on_integers(sp.kronecker_symbol, FACTORABLE),
    sp.primepi: Entry(lambda x: NAN, _prime_count, cut=always),
}

DISCRETE: dict[type, Entry] = {
    sp.factorial: Entry(
        lambda n: (n + 1).gamma(),
        lambda n: None if (k := small(n)) is None else fmpq(fmpz.fac_ui(k)),
        lambda n: is_gamma_pole(n + 1),
        tight=True,
    ),
    sp.factorial2: Entry(_factorial2_ball, _factorial2, cut=always),
    sp.subfactorial: Entry(
        lambda n: acb(-1).gamma_upper(n + 1) / arb.const_e(),
        lambda n: None if (k := small(n, 300)) is None else fmpq(int(sp.subfactorial(k))),
        real=is_whole,
        largest=(1e6,),
    ),
    sp.binomial: Entry(
        _binomial_ball, _binomial, lambda n, k: is_gamma_pole(n + 1) and not ball(k).contains_integer()
    ),
    sp.rf: Entry(_rising_ball, rising, lambda x, k: is_gamma_pole(x + k) and not ball(x).contains_integer()),
    sp.ff: Entry(
        lambda x, k: _rising_ball(x - k + 1, k),
        lambda x, k: rising(x - k + 1, k),
        lambda x, k: is_gamma_pole(x + 1) and not ball(k).contains_integer(),
    ),
    sp.catalan: Entry(
        lambda n: 4**n * (n + 0.5).gamma() * (n + 2).rgamma() / acb.pi().sqrt(),
        lambda n: None if (k := small(n)) is None else fmpq(fmpz.bin_uiui(2 * k, k), k + 1),
        lambda n: is_gamma_pole(n + HALF),
    ),
    sp.fibonacci: Entry(lambda n, x=1: _binet(n, -1) / acb(5).sqrt() if x == 1 else NAN, _fibonacci),
    sp.lucas: Entry(
        lambda n: _binet(n, 1),
        lambda n: (
            None if small(n * n, 10**9) is None or not is_whole(n) else _fibonacci(n - 1) + _fibonacci(n + 1)
        ),
    ),
    sp.harmonic: Entry(
        _harmonic_ball,
        _harmonic,
        lambda n, m=ONE: is_gamma_pole(n + 1) and bool(ball(m).real > 0),
        cut=lambda n, m=ONE: below(n + 1) and not is_whole(m),
        real=lambda n, m=1: n > -1,
    ),
    sp.bernoulli: Entry(
        _bernoulli_ball, _bernoulli, cut=lambda n, x=None: x is not None and below(x) and small(n) is None
    ),
    sp.euler: Entry(_euler_ball, _euler, real=always),
    sp.genocchi: Entry(
        lambda n, x=None: 2 * (1 - 2**n) * _bernoulli_ball(n) if x is None else NAN,
        lambda n, x=None: (
            None if x is not None or (b := _bernoulli(n)) is None else 2 * (1 - power(ONE * 2, n)) * b
        ),
    ),
    sp.bell: Entry(lambda *args: NAN, _bell),
    sp.partition: _on_integers(lambda n: fmpz(n).partitions_p() if n >= 0 else 0, 10**8),
    sp.tribonacci: _on_integers(sp.tribonacci, 10**3, 0),
    sp.motzkin: _on_integers(sp.motzkin, 10**3, 0),
    sp.andre: _on_integers(sp.andre, 300),
    sp.LeviCivita: _on_integers(sp.LeviCivita, FACTORABLE),
    **ARITHMETIC,
}
