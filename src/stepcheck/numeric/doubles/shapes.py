"""The shape of an integrand in one variable: its Gaussian weight, kinks and steep parts."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import sympy as sp
from sympy import Basic

from stepcheck.numeric.forms import inner_integrals, peel
from stepcheck.numeric.integrals.breaks import Feature, features
from stepcheck.numeric.polynomials import Quadratic, quadratic
from stepcheck.trees import free_symbols

MAX_FEATURES = 12


@dataclass(frozen=True)
class Shape:
    exponent: Quadratic | None  # of the Gaussian weight, with any inner variables integrated out
    bumps: tuple[Quadratic, ...]  # the exponents of the terms that the integrand is a sum of, if they differ
    kinks: tuple[Quadratic, ...]  # the integrand is not smooth where one of these is zero
    steep: tuple[Quadratic, ...]  # it may change within a unit of where one of these is zero


@lru_cache(maxsize=1024)
def shape(body: Basic, x: Basic) -> Shape:
    kinks, steep = ([quadratic(g, x) for g in group if x in free_symbols(g)] for group in _features(body, x))
    terms = [quadratic(term, x) for term in _exponents(body)]
    exponent = tuple(sp.Add(*column) for column in zip(*filter(None, terms), strict=True))
    weight = (exponent[0], exponent[1], exponent[2]) if exponent and exponent[2] != 0 else None
    bumps = filter(None, (quadratic(term, x) for term in _term_exponents(body)))
    return Shape(
        weight,
        tuple(bump for bump in bumps if bump[1:] != (weight[1:] if weight else (0, 0))),
        tuple(filter(None, kinks))[:MAX_FEATURES],
        tuple(filter(None, steep))[:MAX_FEATURES],
    )


@lru_cache(maxsize=1024)
def _exponents(body: Basic) -> tuple[Basic, ...]:
    """The terms of the exponent of the exponential factors."""
    if isinstance(body, sp.exp):
        return sp.Add.make_args(body.args[0])
    if body.is_Mul:
        return tuple(term for factor in body.args for term in _exponents(factor))
    if not isinstance(body, sp.Integral):
        return ()
    inner, x, _, _ = peel(body)
    weight, apart = shape(inner, x).exponent, tuple(t for t in _exponents(inner) if x not in free_symbols(t))
    if weight is None:
        return apart
    return (weight[0],) if weight[1].has(sp.I) else (weight[0], -(weight[1] ** 2) / (4 * weight[2]))


@lru_cache(maxsize=1024)
def _term_exponents(body: Basic) -> tuple[Basic, ...]:
    """The exponent of each term that `body` would have if it were multiplied out."""
    found = [sp.S.Zero]
    if isinstance(body, (sp.exp, sp.sinh, sp.cosh)):
        found = [body.args[0]] if isinstance(body, sp.exp) else [body.args[0], -body.args[0]]
    elif body.is_Add:
        found = [term for arg in body.args for term in _term_exponents(arg)]
    elif body.is_Mul:
        for arg in body.args:
            found = [one + other for one in found for other in _term_exponents(arg)][:MAX_FEATURES]
    elif body.is_Pow and body.exp.is_Rational and body.exp > 0:
        found = [body.exp * term for term in _term_exponents(body.base)]
    elif isinstance(body, sp.Integral):
        inner, x, _, _ = peel(body)
        forms = filter(None, (quadratic(term, x) for term in _term_exponents(inner)))
        found = [c if a == 0 or b.has(sp.I) else c - b**2 / (4 * a) for c, b, a in forms] or found
    return tuple(dict.fromkeys(found))[:MAX_FEATURES]


@lru_cache(maxsize=1024)
def reordered(integral: sp.Integral) -> sp.Integral:
    """The order of integration in which most kinks and ridges can be located, if there is a choice."""
    limits = integral.limits
    if len(limits) > 3 or any(
        free_symbols(end) & set(integral.variables) for _, *ends in limits for end in ends
    ):
        return integral
    jumps = {
        x: [g for kind, g in features(integral.function, x) if kind is Feature.JUMP] for x, _, _ in limits
    }
    weights = [g for g in _exponents(integral.function) if g.is_polynomial(*integral.variables)]

    def obstacles(x: Basic) -> list[bool]:
        return [any(quadratic(g, x) is None for g in group) for group in (jumps[x], weights)]

    order = sorted(limits, key=lambda limit: obstacles(limit[0]))
    return sp.Integral(integral.function, *order)


@lru_cache(maxsize=1024)
def _features(body: Basic, x: Basic) -> tuple[tuple[Basic, ...], tuple[Basic, ...]]:
    """Those of the body itself, and those that remain of each inner integral's once it is done."""
    own = features(body, x)
    kinks = [g for kind, g in own if kind in (Feature.JUMP, Feature.POLE)]
    steep = [g for kind, g in own if kind is Feature.PEAK and g not in kinks]
    for integral in inner_integrals(body):
        inner, y, low, high = peel(integral)
        for limit in (low, high):
            kinks += _features(limit, x)[0]
        for found, passing in zip((kinks, steep), _features(inner, x), strict=True):
            found += [g for g in passing if y not in free_symbols(g)]
        form = shape(inner, y)
        edges = [limit for limit in (low, high) if limit not in (sp.oo, -sp.oo)]
        edges += [-c / b for c, b, a in form.kinks if a == 0 and b != 0]
        kinks += [one - other for one, other in combinations(edges, 2)]
        kinks += [b for _, b, a in form.kinks if a == 0] + [
            b**2 - 4 * a * c for c, b, a in form.kinks if a != 0
        ]
        rates = [b for _, b, a in form.bumps if a == 0 and b != 0]
        steep += [rate * (one - other) for rate in rates for one, other in combinations(edges, 2)]
        lines = [(c, d) for c, d, e in form.steep if e == 0 and d != 0]
        if form.exponent:
            _, b, a = form.exponent
            steep += [(edge + b / (2 * a)) * sp.sqrt(-a) for edge in edges]
            # The weight smears a step over its own width.
            steep += [(c - d * b / (2 * a)) / sp.sqrt(1 - d**2 / (2 * a)) for c, d in lines]
        steep += [c + d * edge for c, d in lines for edge in edges]
    return tuple(dict.fromkeys(kinks)), tuple(dict.fromkeys(steep))
