"""How a node is read: as an entry of the table, or as a plainer tree with the same domain."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic

from stepcheck.numeric.functions import FUNCTIONS
from stepcheck.numeric.functions.entry import Entry
from stepcheck.numeric.functions.hypergeometric import hypergeometric, meijer
from stepcheck.special import carlson_rf, carlson_rj

BINDERS = (sp.Sum, sp.Product, sp.Integral, sp.Limit)  # each evaluates its body many times
_INDEX = sp.Dummy("k")
_AMPLITUDES = {(sp.elliptic_f, 2): 0, (sp.elliptic_e, 2): 0, (sp.elliptic_pi, 3): 1}  # the place of the angle


def _minus(a: Basic, *factors: Basic) -> Basic:
    return sp.Add(a, sp.Mul(-1, *factors, evaluate=False), evaluate=False)


def _mod(a: Basic, b: Basic) -> Basic:
    quotient = sp.Mul(a, sp.Pow(b, -1, evaluate=False), evaluate=False)
    return _minus(a, b, sp.floor(quotient, evaluate=False))


_DEFINITIONS: dict[type, Callable[..., Any]] = {
    sp.Mod: _mod,
    sp.frac: lambda x: _minus(x, sp.floor(x, evaluate=False)),
    sp.SingularityFunction: lambda x, a, n: (
        sp.DiracDelta(x - a, -n - 1) if n.is_negative else (x - a) ** n * sp.Heaviside(x - a, 1)
    ),
    sp.UnevaluatedExpr: lambda x: x,
}


def plain(tree: Basic) -> Basic:
    """The definition of a node that has no entry of its own, or else the node."""
    if type(tree) in _DEFINITIONS:
        return _DEFINITIONS[type(tree)](*tree.args)
    amplitude = _AMPLITUDES.get((type(tree), len(tree.args)))
    return _by_carlson(tree) if amplitude is not None and isinstance(tree.args[amplitude], sp.asin) else tree


@lru_cache(maxsize=1024)
def _by_carlson(tree: Basic) -> Basic:
    """An elliptic integral up to asin(s) (DLMF 19.25). Past s = 1 a ball around that angle lies on a cut."""
    *characteristic, angle, m = tree.args
    s = angle.args[0]
    square = sp.Pow(s, 2, evaluate=False)
    x, y = _minus(sp.S.One, square), _minus(sp.S.One, m, square)
    first = sp.Mul(s, carlson_rf(x, y, 1), evaluate=False)
    if isinstance(tree, sp.elliptic_f):
        return first
    weight, p = (characteristic[0], _minus(sp.S.One, *characteristic, square)) if characteristic else (-m, 1)
    third = sp.Mul(weight / 3, s, square, carlson_rj(x, y, 1, p), evaluate=False)
    return sp.Add(first, third, evaluate=False)


def hypergeometric_series(tree: sp.hyper) -> Basic:
    above = sp.Mul(*(sp.rf(a, _INDEX) for a in tree.ap), tree.argument**_INDEX)
    below = sp.Mul(*(sp.rf(b, _INDEX) for b in tree.bq), sp.factorial(_INDEX))
    return sp.Sum(above / below, (_INDEX, 0, sp.oo))


def difference(a: Basic, b: Basic) -> Basic:
    return a if b == 0 else _minus(a, b)


def entry_of(tree: Basic) -> Entry | None:
    if isinstance(tree, sp.hyper):
        return hypergeometric(len(tree.ap), len(tree.bq))
    if isinstance(tree, sp.meijerg):
        return meijer([len(group) for group in (tree.an, tree.aother, tree.bm, tree.bother)])
    return FUNCTIONS.get(type(tree))


def arguments(tree: Basic) -> tuple[Basic, ...]:
    """The arguments that the node's entry takes."""
    return (*tree.ap, *tree.bq, tree.argument) if isinstance(tree, (sp.hyper, sp.meijerg)) else tree.args


def peel(integral: sp.Integral) -> tuple[Basic, Basic, Basic, Basic]:
    """The body, variable and limits of the outermost integration."""
    *inner, (variable, low, high) = integral.limits
    return sp.Integral(integral.function, *inner) if inner else integral.function, variable, low, high


@lru_cache(maxsize=4096)
def inner_integrals(tree: Basic) -> tuple[Basic, ...]:
    """The outermost integrals within `tree`."""
    if isinstance(tree, sp.Integral):
        return (tree,)
    return tuple(dict.fromkeys(found for arg in tree.args for found in inner_integrals(arg)))
