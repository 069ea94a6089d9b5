"""Rewrites the far terms of a series as waves: exp(rate * n) times a factor that does not oscillate."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, reduce
from math import lcm
from typing import Any

import sympy as sp
from sympy import Basic, Dummy, Expr, I, S, Symbol, pi

from stepcheck import trees
from stepcheck.numeric.functions.discrete import ARITHMETIC
from stepcheck.numeric.functions.elementary import STEPS
from stepcheck.numeric.polynomials import linear

MOST_WAVES = 64
LONGEST_PERIOD = 128
INDEX = Dummy("n", integer=True, positive=True)
# Terms that hold one of these may vanish at most indices, or stand out at a few.
ROUGH = (*STEPS, *ARITHMETIC, sp.Piecewise, sp.KroneckerDelta, sp.Heaviside, sp.sign, sp.Max, sp.Min)
TRIGONOMETRIC = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)

Waves = dict[Expr, Expr]  # rate -> factor

# Functions of an integer n that hide an oscillation, and what shows it.
UNFOLDED: dict[type, Callable[..., Any]] = {
    sp.chebyshevt: lambda n, x: sp.cos(n * sp.acos(x)),
    sp.sinc: lambda x: sp.sin(x) / x,
    sp.fibonacci: lambda n: (S.GoldenRatio**n - (1 - S.GoldenRatio) ** n) / sp.sqrt(5),
    sp.lucas: lambda n: S.GoldenRatio**n + (1 - S.GoldenRatio) ** n,
}


def is_erratic(swinging: tuple[Basic, ...], index: Symbol, spiky: bool) -> bool:
    """Whether these parts of a term are anything but waves of fixed frequencies."""
    return spiky or not all(linear(part.args[-1], index) for part in swinging)


@lru_cache(maxsize=1024)
def grouped(term: Expr, index: Symbol, direction: int) -> tuple[int, Expr]:
    """A period, and the sum of the terms from period * INDEX to the end of that period."""
    whole = term.subs(index, direction * INDEX)
    if _whole_period(whole) > 1 and any(_whole_period(factor) > 1 for factor in _waves(whole).values()):
        classes = by_residue(term, index, direction)
        return (len(classes), sp.Add(*classes)) if classes else (1, whole)
    return 1, whole


@lru_cache(maxsize=256)
def by_residue(term: Expr, index: Symbol, direction: int) -> tuple[Expr, ...]:
    """`term` on each residue class of its period, in INDEX. Empty if that period is too long."""
    term = term.subs(index, direction * INDEX)
    if (period := _whole_period(term)) > LONGEST_PERIOD:
        return ()
    return tuple(_at_residue(term, period, residue) for residue in range(period))


def _whole_period(tree: Expr) -> int:
    return lcm(*map(_period, sp.preorder_traversal(tree)))


def _period(node: Basic) -> int:
    """The period with which this node repeats or steps, if it is a whole number."""
    if not node.has(INDEX):
        return 1
    if node.is_Pow and node.base in (-1, I, -I):
        argument = node.exp / (2 if node.base == -1 else 4)
    elif isinstance(node, sp.Mod):
        argument = node.args[0] / node.args[1]
    elif isinstance(node, STEPS):
        argument = node.args[0]
    elif isinstance(node, TRIGONOMETRIC):
        argument = node.args[0] / (2 * pi)
    else:
        return 1
    if steps := argument.atoms(*STEPS):
        return 2 * lcm(*map(_period, steps))
    if not argument.is_polynomial(INDEX):
        return 1
    coefficients = sp.Poly(argument, INDEX).all_coeffs()[:-1]
    return lcm(*(c.q for c in coefficients)) if all(c.is_Rational for c in coefficients) else 1


def _at_residue(term: Expr, period: int, residue: int) -> Expr:
    def reduced(node: Basic) -> Basic:
        if node.is_Pow:
            return _without_turns(lambda exponent: node.base**exponent, node.exp, 2 if node.base == -1 else 4)
        if isinstance(node, TRIGONOMETRIC):
            return _without_turns(node.func, node.args[0], 2 * pi)
        return node.func(*map(sp.expand, node.args))

    return term.subs(INDEX, period * INDEX + residue).replace(
        lambda node: isinstance(node, STEPS + TRIGONOMETRIC) or (node.is_Pow and node.base in (-1, I, -I)),
        reduced,
    )


def _without_turns(function: Callable[[Expr], Expr], argument: Expr, turn: Expr) -> Expr:
    return function(
        sp.Add(*(part for part in sp.Add.make_args(sp.expand(argument)) if not (part / turn).is_integer))
    )


@lru_cache(maxsize=1024)
def waves(block: Expr, index: Symbol) -> tuple[tuple[Expr, Expr], ...]:
    """Pairs of a rate and a factor in `index`, whose waves add up to `block` on the integers."""
    # An inner series will want INDEX for itself.
    return tuple((rate, trees.replace(factor, {INDEX: index})) for rate, factor in _waves(block).items())


def _waves(node: Expr) -> Waves:
    whole = {S.Zero: node}
    if not node.has(INDEX):
        return whole
    found = whole
    if node.is_Add:
        found = _added([pair for arg in node.args for pair in _waves(arg).items()])
    elif node.is_Mul:
        found = reduce(_multiplied, map(_waves, node.args))
    elif node.is_Pow:
        found = _power(*node.args)
    elif isinstance(node, sp.exp):
        slope, rest = _linear_part(node.args[0])
        found = {slope: sp.exp(rest)}
    elif isinstance(node, (sp.sin, sp.cos)):
        slope, rest = _linear_part(node.args[0])
        weight = S.Half if isinstance(node, sp.cos) else -I / 2
        if slope != 0:
            found = {I * slope: weight * sp.exp(I * rest), -I * slope: weight.conjugate() * sp.exp(-I * rest)}
    elif isinstance(node, sp.binomial) and not node.args[0].has(INDEX):
        top, bottom = node.args
        if bottom.is_integer:
            found = _multiplied(
                _power(S.NegativeOne, bottom), {S.Zero: sp.binomial(bottom - top - 1, bottom)}
            )
    elif type(node) in UNFOLDED and (len(node.args) == 1) != isinstance(node, sp.chebyshevt):
        found = _waves(UNFOLDED[type(node)](*node.args))
    return found if set(found) != {S.Zero} or node.is_Mul else whole


def _power(base: Expr, exponent: Expr) -> Waves:
    if not base.has(INDEX):
        slope, rest = _linear_part(exponent)
        return {slope * sp.log(base): base**rest} if slope != 0 else {S.Zero: base**exponent}
    if exponent.is_Integer:
        inner = _waves(base)
        if len(inner) == 1:
            return {rate * exponent: factor**exponent for rate, factor in inner.items()}
        if 0 < exponent <= MOST_WAVES and _oscillates(inner):
            return reduce(_multiplied, [inner] * int(exponent))
    elif exponent.is_integer and base.is_negative:
        return _multiplied(_power(S.NegativeOne, exponent), {S.Zero: (-base) ** exponent})
    return {S.Zero: base**exponent}


def _oscillates(found: Waves) -> bool:
    return not all(rate.is_real for rate in found)


def _linear_part(expr: Expr) -> tuple[Expr, Expr]:
    """`expr` as slope * INDEX + rest."""
    if line := linear(expr, INDEX):
        return line
    slope = sp.expand_mul(expr).coeff(INDEX)
    return (S.Zero, expr) if slope.has(INDEX) else (slope, sp.expand_mul(expr - slope * INDEX))


def _added(pairs: list[tuple[Expr, Expr]]) -> Waves:
    factors = defaultdict(list)
    for rate, factor in pairs:
        factors[rate].append(factor)
    return {rate: sp.Add(*parts) for rate, parts in factors.items()}


def _multiplied(first: Waves, second: Waves) -> Waves:
    if len(first) * len(second) > MOST_WAVES:
        return {S.Zero: _joined(first) * _joined(second)}
    return _added([(sp.expand_mul(a + b), f * g) for a, f in first.items() for b, g in second.items()])


def _joined(found: Waves) -> Expr:
    return sp.Add(*(sp.exp(rate * INDEX) * factor for rate, factor in found.items()))


@lru_cache(maxsize=256)
def closed(inner: Expr) -> Expr:
    return inner.doit()
