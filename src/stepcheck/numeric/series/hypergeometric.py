"""A rigorous bound on the ratio of neighbouring terms, for products of powers, polynomials and factorials."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, ctx
from sympy import Basic, Expr, Symbol

from stepcheck.numeric.polynomials import MAX_DEGREE, degree, linear
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series.binding import constant
from stepcheck.numeric.series.direct import RatioBound
from stepcheck.numeric.value import Undefined

# The arguments of gamma functions, and their powers. Factors that are free of the index do no harm.
GAMMAS: dict[type, Callable[..., list[tuple[Any, int]]]] = {
    sp.gamma: lambda x: [(x, 1)],
    sp.factorial: lambda x: [(x + 1, 1)],
    sp.binomial: lambda n, k: [(n + 1, 1), (k + 1, -1), (n - k + 1, -1)],
    sp.rf: lambda x, k: [(x + k, 1), (x, -1)],
    sp.ff: lambda x, k: [(x + 1, 1), (x - k + 1, -1)],
}


@dataclass(frozen=True)
class _Geometric:
    ratio: Expr


@dataclass(frozen=True)
class _Gamma:
    slope: int
    shift: Expr
    power: int


@dataclass(frozen=True)
class _Polynomial:
    coefficients: tuple[Expr, ...]  # the leading one first
    power: Expr


_Factor = _Geometric | _Gamma | _Polynomial


class _NotHypergeometric(Exception):
    pass


def ratio_bound(term: Expr, index: Symbol, scope: Scope) -> RatioBound | None:
    factors = _factors(term, index)
    if factors is None:
        return None

    def bound(n: int) -> arb | None:
        try:
            with ctx.workprec(64):
                ratio = _bound(factors, n, scope) if n > 0 else arb.nan()
        except Undefined:
            return None
        return ratio.abs_upper() if ratio < 1 else None

    return bound


def _bound(factors: tuple[_Factor, ...], n: int, scope: Scope) -> arb:
    """Each factor's bound is a power of n times something that falls as n grows."""
    ratio, growth = arb(1), 0
    for factor in factors:
        if isinstance(factor, _Geometric):
            ratio *= abs(constant(factor.ratio, scope))
        elif isinstance(factor, _Gamma):
            middle, count = abs(factor.slope) * n, factor.slope * factor.power
            spread = abs(constant(factor.shift, scope)) + abs(factor.slope)
            if not middle > spread:
                return arb.nan()
            ratio *= (middle + spread if count > 0 else middle - spread) ** count
            growth += count
        else:
            lead, *rest = (abs(constant(c, scope)) for c in factor.coefficients)
            # Fujiwara's bound on the roots.
            roots = [((c / lead).abs_upper()).root(k) for k, c in enumerate(rest, 1) if not c.is_zero()]
            reach = (2 if len(rest) > 1 else 1) * max((root.abs_upper() for root in roots), default=arb(0))
            if lead.contains(0) or not n > reach + 1:
                return arb.nan()
            ratio *= (len(rest) * abs(constant(factor.power, scope)) / (n - reach - 1)).exp()
    return ratio if growth <= 0 else arb.nan()


@lru_cache(maxsize=4096)
def _factors(term: Expr, index: Symbol) -> tuple[_Factor, ...] | None:
    try:
        return tuple(_split(term, index, 1))
    except _NotHypergeometric:
        return None


def _split(node: Basic, index: Symbol, power: int) -> Iterator[_Factor]:
    if not node.has(index):
        return
    base, exponent = node.args if node.is_Pow else (node, sp.S.One)
    if isinstance(node, sp.exp):
        base, exponent = sp.E, node.args[0]
    if node.is_Mul:
        for arg in node.args:
            yield from _split(arg, index, power)
    elif not base.has(index) and (line := linear(exponent, index)):
        yield _Geometric(sp.Pow(base, line[0] * power, evaluate=False))
    elif node.is_Pow and exponent.is_Integer:
        yield from _split(base, index, power * int(exponent))
    elif type(node) in GAMMAS:
        for argument, sign in GAMMAS[type(node)](*node.args):
            if not (line := linear(argument, index)) or not line[0].is_Integer:
                raise _NotHypergeometric
            if line[0]:
                yield _Gamma(int(line[0]), line[1], sign * power)
    elif not exponent.has(index) and (coefficients := _coefficients(base, index)):
        # A fractional power of a complex polynomial may jump at its cut, and a complex power with it.
        if not (exponent.is_Rational or all(c.is_Rational for c in coefficients)):
            raise _NotHypergeometric
        yield _Polynomial(coefficients, exponent * power)
    else:
        raise _NotHypergeometric


def _coefficients(node: Basic, index: Symbol) -> tuple[Expr, ...] | None:
    if line := linear(node, index):
        return line
    return tuple(sp.Poly(node, index).all_coeffs()) if degree(node, index) <= MAX_DEGREE else None
