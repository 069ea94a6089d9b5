"""The sizes that the constants of an approximation set. A trend counts only well beyond them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

import sympy as sp
from sympy import Basic, Expr, Symbol, Tuple

from stepcheck.methods.order.path import Path
from stepcheck.methods.points.forms import largest_constant
from stepcheck.methods.points.numbers import place
from stepcheck.notation import Computed
from stepcheck.numeric.forms import BINDERS
from stepcheck.trees import free_symbols

LINEAR = (sp.Add, sp.Mul, sp.Sum, sp.Integral, sp.Derivative, Tuple)
LARGEST = 1e300


@dataclass(frozen=True)
class Constants:
    scale: float  # the size of the variable at which a shift, a rate or a width starts to tell
    stretched: float  # the same, where the variable acts through a root, as in exp(-x**(1/10))
    peak: float  # where a power gives way to a slow decay
    slightest_power: float  # the least by which two exponents, or one and an integer, differ
    height: int  # the largest numerator or denominator that is written


@dataclass(frozen=True)
class Roles:
    """The largest constant parts, but for mere coefficients."""

    inner: tuple[Expr, ...]  # within a function, a denominator or a root
    bases: tuple[Expr, ...]  # raised to a varying power
    exponents: tuple[Expr, ...]
    log_powers: tuple[Expr, ...]
    inner_powers: tuple[Expr, ...]


def constants(path: Path) -> Constants:
    found = roles(path.parts, path.approximation.variable)

    def values(parts: tuple[Expr, ...]) -> list[complex]:
        known = (place(part.xreplace(path.base)) for part in parts)
        return [complex(*map(_clamped, pair)) for pair in known if pair]

    rates = [abs(math.log(abs(base))) for base in values(found.bases) if base]
    peaks = [math.exp(min(abs(power), 600)) for power in values(found.log_powers)]  # of log(x)**p / x
    peaks += [max(1.0, abs(power)) for power in values(found.exponents)]
    sizes = [
        size for size in (*map(abs, values(found.inner + found.bases)), *rates, *peaks) if size > 1 / LARGEST
    ]
    powers = [0.0, *(power.real for power in values(found.exponents))]
    gaps = [abs(math.remainder(a - b, 1)) for a, b in combinations(powers, 2)]
    if path.is_whole and path.parts.has(sp.sin, sp.cos, sp.I):  # on the integers, 44 is a slow frequency
        sizes += [beat for c in values(found.inner) if (beat := abs(math.remainder(abs(c), math.pi))) > 1e-14]
    scale = max((max(size, 1 / size) for size in sizes), default=1.0)
    root = min([1.0, *(abs(power) for power in values(found.inner_powers) if power)])
    slightest = min((gap for gap in gaps if gap > 1e-14), default=1.0)
    # The peaks of x**p r**x and of log(x)**p / x**q lie at p / log(1/r) and at exp(p/q).
    logs = [0.0, *(abs(p) / slightest for p in values(found.log_powers))]
    logs += [math.log(max(1.0, *map(abs, powers)) / rate) for rate in rates if rate > 1 / LARGEST]
    return Constants(
        scale,
        math.exp(min(600, math.log(max(scale, 1 / root)) / root)),
        math.exp(min(600, max(logs))),
        slightest,
        largest_constant(path.sides),
    )


def _clamped(x: Fraction) -> float:
    return float(x) if abs(x) < LARGEST else LARGEST


@lru_cache(maxsize=256)
def roles(tree: Basic, variable: Symbol) -> Roles:
    fixed = free_symbols(tree) - {variable}

    def visit(node: Basic, inside: bool) -> Iterator[tuple[str, Basic]]:
        if isinstance(node, Expr) and free_symbols(node) <= fixed:
            plain = not node.has(*BINDERS, Computed, sp.oo, -sp.oo)
            yield from [("inner", node)] if inside and plain else []
        elif node.is_Pow and free_symbols(node.base) <= fixed:
            yield "bases", node.base
            yield from visit(node.exp, True)
        elif node.is_Pow and free_symbols(node.exp) <= fixed:
            yield "exponents", node.exp
            yield from [("inner_powers", node.exp)] if inside else []
            yield from [("log_powers", node.exp)] if node.base.has(sp.log) else []
            yield from visit(node.base, inside or not (node.exp.is_Integer and node.exp > 0))
        elif isinstance(node, (sp.Sum, sp.Integral)):
            yield from visit(node.function, inside)
            yield from visit(Tuple(*node.limits), True)
        elif not isinstance(node, Computed):
            for arg in node.args:
                yield from visit(arg, inside or not isinstance(node, LINEAR))

    found = list(dict.fromkeys(visit(tree, False)))
    return Roles(*(tuple(c for role, c in found if role == name) for name in Roles.__annotations__))
