"""Writes out finite sums, products and plain derivatives in what is to be integrated or differentiated."""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp
from flint import acb
from sympy import Basic
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from stepcheck import trees
from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.numbers import Number, height, integer, longest_rational
from stepcheck.numeric.scope import Scope
from stepcheck.trees import free_symbols

MAX_TERMS = 200
MAX_ORDER = 8
# Smooth functions whose rules in SymPy hold on every branch.
PLAIN_RULES = (
    *(sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, TrigonometricFunction, HyperbolicFunction),
    *(sp.erf, sp.erfc, sp.atan, sp.asinh, sp.Symbol),
)


def longest_number(tree: Basic, values: Iterable[Number]) -> int:
    """The length in bits of the longest rational in `tree` or among `values`."""
    return max([longest_rational(tree), *(height(value) for value in values if not isinstance(value, acb))])


def unfolded(tree: Basic, scope: Scope, variable: Basic) -> Basic:
    if not _folds(tree):
        return tree

    fixed = scope.values.keys() - _bound(tree) - {variable}

    def whole(count: Basic) -> int | None:
        known = count not in (sp.oo, -sp.oo) and free_symbols(count) <= fixed
        return integer(compile_tree(count)(scope)) if known else None

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, (sp.Sum, sp.Product)):
            first, last = map(whole, node.limits[-1][1:])
            if first is not None and last is not None and 0 <= last - first < MAX_TERMS:
                return unfolded(_terms(node, first, last), scope, variable)
        if isinstance(node, sp.Subs):
            body = unfolded(node.expr, scope.without(node.variables), variable)
            if not body.has(sp.Derivative, sp.Subs, *BINDERS):
                return trees.replace(body, dict(zip(node.variables, node.point, strict=True)))
        if isinstance(node, sp.Derivative):
            orders = tuple((by, whole(order)) for by, order in node.variable_count)
            result = differentiated(unfolded(node.expr, scope, variable), orders)
            return node if result is None else result
        return None if _folds(node) else node

    return trees.rewrite(tree, rule)


@lru_cache(maxsize=4096)
def _folds(tree: Basic) -> bool:
    return tree.has(sp.Sum, sp.Product, sp.Derivative, sp.Subs)


@lru_cache(maxsize=4096)
def _bound(tree: Basic) -> frozenset[Basic]:
    return frozenset(
        v for node in tree.atoms(sp.Sum, sp.Product, sp.Integral, sp.Subs) for v in node.variables
    )


@lru_cache(maxsize=1024)
def _terms(node: Basic, first: int, last: int) -> Basic:
    *inner, (index, _, _) = node.limits
    body = node.func(node.function, *inner) if inner else node.function
    if index in _bound(body):
        body = body.as_dummy()
    terms = [trees.replace(body, {index: sp.Integer(k)}) for k in range(first, last + 1)]
    return (sp.Add if isinstance(node, sp.Sum) else sp.Mul)(*terms, evaluate=False)


@lru_cache(maxsize=1024)
def differentiated(tree: Basic, orders: tuple[tuple[Basic, int | None], ...]) -> Basic | None:
    variables = {variable for variable, _ in orders}
    if any(order is None or not 0 <= order <= MAX_ORDER or not v.is_Symbol for v, order in orders):
        return None
    varying = (node for node in sp.preorder_traversal(tree) if variables & free_symbols(node))
    if not all(isinstance(node, PLAIN_RULES) for node in varying):
        return None
    return sp.diff(tree, *orders)
