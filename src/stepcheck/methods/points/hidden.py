"""Terms so small beside the rest of a side that a fixed precision would never see them."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import sympy
from sympy import Add, Basic, Expr, Integral, Mul, Pow, Rational, S, Sum, Symbol
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.numbers import Point, enclosure, log2
from stepcheck.methods.points.roots import roots
from stepcheck.trees import has_infinity

# Each tends to a constant, and the second expression is the size of what it then lacks.
SATURATING: dict[type, Callable[..., Expr]] = {
    sympy.tanh: lambda u: sympy.exp(2 * u),
    sympy.coth: lambda u: sympy.exp(2 * u),
    sympy.cosh: lambda u: sympy.exp(2 * u),
    sympy.sinh: lambda u: sympy.exp(2 * u),
    sympy.erf: lambda u: sympy.exp(u**2),
    sympy.erfc: lambda u: sympy.exp(u**2),
    sympy.zeta: lambda s, *_: Pow(2, s, evaluate=False),
    sympy.lowergamma: lambda _, x: sympy.exp(x),
    sympy.besseli: lambda _, x: sympy.exp(2 * x),
    sympy.fibonacci: lambda n, *_: sympy.exp(n),
    sympy.lucas: lambda n: sympy.exp(n),
}


@lru_cache(maxsize=256)
def _gauges(side: Basic) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys(_gauges_in(side)))


def _gauges_in(node: Basic) -> Iterator[Expr]:
    if node.func in SATURATING:
        yield SATURATING[node.func](*node.args)
    elif node.is_Function or node.is_Pow or (node.is_Rational and max(abs(node.p), node.q) > 2**32):
        yield node
    if isinstance(node, sympy.exp) and node.args[0].is_Add:  # a constant factor, written in the exponent
        yield sympy.exp(node.args[0].as_coeff_Add()[0], evaluate=False)
    inner = [gauge for arg in node.args for gauge in _gauges(arg)]
    if isinstance(node, (Integral, Sum)) and _has_high_power(node):
        inner = [gauge for gauge in inner if gauge.has(*node.variables)]
    yield from inner
    if isinstance(node, (Integral, Sum)):
        for variable, *ends in node.limits:
            moving = [gauge for gauge in inner if gauge.has(variable) and is_plain(gauge)]
            yield from _truncations(moving, variable, [*ends, *_kinks(node.function, variable)])
            if isinstance(node, Sum) and not all(end.is_finite is not False for end in ends):
                yield from _aliases(moving, variable)
            if has_infinity(*ends) and is_plain(node.function):
                yield from _transforms(node, variable, ends)


def _has_high_power(node: Basic) -> bool:
    """Whether it holds a very high power, whose size its constant factors only offset, as in a density."""
    return any(p.base.has(*node.variables) and p.exp.is_Number and p.exp > 100 for p in node.atoms(Pow))


def _kinks(body: Expr, variable: Symbol) -> Iterator[Expr]:
    """Where an integrand changes formula, which ends a range like any limit."""
    gaps = [call.args[0] for call in body.atoms(sympy.Abs, sympy.sign, sympy.Heaviside)]
    gaps += [node.args[0] - node.args[1] for node in body.atoms(sympy.Max, sympy.Min, Relational)]
    for gap in sorted(gaps, key=sympy.default_sort_key):
        yield from roots(gap, S.Zero, variable, False)[:2] if gap.has(variable) else ()


def _truncations(gauges: list[Expr], variable: Symbol, ends: list[Expr]) -> Iterator[Expr]:
    """What a finite range leaves out of an integrand that dies away."""
    steep = [gauge for gauge in gauges if isinstance(gauge, (sympy.exp, sympy.factorial))]
    steep += [gauge for gauge in gauges if gauge.is_Pow and gauge.exp.has(variable) and gauge.base.is_number]
    for end in (end for end in ends if end.is_finite is not False):
        yield from (trees.replace(gauge, {variable: end}) for gauge in steep)


def _aliases(gauges: list[Expr], index: Symbol) -> Iterator[Expr]:
    """How closely an infinite sum can mimic a simpler one, or an integral."""
    for gauge in gauges:
        is_step = isinstance(gauge, (sympy.floor, sympy.ceiling))
        polynomial = gauge.args[0].as_poly(index) if is_step or isinstance(gauge, sympy.exp) else None
        if polynomial is not None and polynomial.degree() == (1 if is_step else 2):
            # The first term that a near-integer changes, or the first of Poisson's formula.
            yield sympy.exp(1 / sympy.sin(S.Pi * polynomial.LC()) if is_step else S.Pi**2 / polynomial.LC())


def _transforms(node: Integral | Sum, variable: Symbol, ends: list[Expr]) -> Iterator[Expr]:
    """How small the Fourier transform of a smooth term is: at a wave's frequency, or at 2π for a sum."""
    body = node.function
    rates = [wave.args[0].diff(variable) for wave in body.atoms(sympy.sin, sympy.cos)]
    rates += [2 * S.Pi] * (isinstance(node, Sum) and ends == [-S.Infinity, S.Infinity])
    bells = (call.args[0].as_poly(variable) for call in body.atoms(sympy.exp)) if rates else ()
    widths = [bell.LC() for bell in bells if bell is not None and bell.degree() == 2]
    bases = [p.base for p in body.atoms(Pow) if rates and p.exp.is_negative and p.base.has(variable)]
    poles = [pole for base in bases for pole in roots(base, S.Zero, variable, True)[:1]]
    for rate in (rate for rate in rates if rate != 0 and not rate.has(variable)):
        yield from (sympy.exp(rate**2 / (4 * width)) for width in widths)
        yield from (sympy.exp(sympy.I * rate * pole, evaluate=False) for pole in poles)


def hidden_bits(sides: Iterable[Basic], point: Point, budget: Budget) -> float:
    """How many bits below the others the smallest term may lie."""
    sizes = [0.0]
    for gauge in (gauge for side in sides for gauge in _gauges(side)):
        if gauge.is_Rational:
            sizes += [gauge.p.bit_length(), -gauge.q.bit_length()]
        elif is_plain(gauge) and gauge.free_symbols <= point.keys():
            ball = enclosure(gauge, point, 128, budget)
            if ball is not None and not ball.contains(0):
                sizes.append(log2(abs(ball)))
    return max(sizes) - min(sizes)


@lru_cache(maxsize=64)
def residual(lhs: Expr, rhs: Expr) -> Expr:
    """The difference of the sides, written so that the constants which tanh and erf approach cancel."""

    def opened(node: Expr) -> Expr:
        if isinstance(node, (Add, Mul)):
            return node.func(*map(opened, node.args))
        if isinstance(node, sympy.tanh):
            return 1 - 2 / (sympy.exp(2 * node.args[0]) + 1)
        if isinstance(node, sympy.coth):
            return 1 + 2 / (sympy.exp(2 * node.args[0]) - 1)
        if isinstance(node, sympy.erf):
            return 1 - sympy.erfc(node.args[0])
        if isinstance(node, (sympy.cosh, sympy.sinh)):
            sign = 1 if isinstance(node, sympy.cosh) else -1
            return Rational(1, 2) * (sympy.exp(node.args[0]) + sign * sympy.exp(-node.args[0]))
        return node

    return sympy.expand_mul(opened(lhs) - opened(rhs), deep=False)
