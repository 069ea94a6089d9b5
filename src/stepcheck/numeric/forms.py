"""How a node is read: as an entry of the table, or as a plainer tree with the same domain."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Basic

from stepcheck.numeric.functions import FUNCTIONS
from stepcheck.numeric.functions.entry import Entry
from stepcheck.numeric.functions.hypergeometric import hypergeometric, meijer

_INDEX = sp.Dummy("k")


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
    return _DEFINITIONS[type(tree)](*tree.args) if type(tree) in _DEFINITIONS else tree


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
