"""A tree as a polynomial in one variable. `sympy.Poly` would be far slower, and would expand everything."""

from collections.abc import Callable
from functools import lru_cache
from itertools import zip_longest
from math import inf
from typing import Any

from flint import acb, acb_poly, arb, ctx, fmpq, fmpq_poly
from sympy import Basic, Expr, S

from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.numbers import Number, ball, integer, is_zero, rational
from stepcheck.numeric.scope import Scope
from stepcheck.trees import free_symbols

MAX_DEGREE = 40
Quadratic = tuple[Basic, Basic, Basic]  # from the constant term up


def coefficients(tree: Basic, x: Basic, scope: Scope) -> list[Number] | None:
    """At the scope's point, from the constant up."""
    return _expanded(tree, x, lambda constant: compile_tree(constant)(scope), MAX_DEGREE)


@lru_cache(maxsize=4096)
def quadratic(tree: Basic, x: Basic) -> Quadratic | None:
    if (terms := _expanded(tree, x, lambda constant: constant, 2)) is None:
        return None
    offset, slope, bend, *_ = *terms, S.Zero, S.Zero
    return offset, slope, bend


def linear(tree: Basic, x: Basic) -> tuple[Expr, Expr] | None:
    """The slope and the intercept."""
    terms = quadratic(tree, x)
    return (terms[1], terms[0]) if terms and terms[2] == 0 else None


def _expanded(tree: Basic, x: Basic, value_of: Callable[[Basic], Any], most: int) -> list[Any] | None:
    if x not in free_symbols(tree):
        return [value_of(tree)]
    if tree == x:
        return [value_of(S.Zero), value_of(S.One)]
    args = tree.args
    if tree.is_Pow and x not in free_symbols(tree.exp):
        n = int(tree.exp) if tree.exp.is_Integer else integer(value_of(tree.exp))
        if n is None or not 0 <= n <= most:
            return None
        args = (tree.base,) * n
    elif not (tree.is_Add or tree.is_Mul):
        return None
    result = [value_of(S.Zero if tree.is_Add else S.One)]
    for arg in args:
        if (other := _expanded(arg, x, value_of, most)) is None:
            return None
        if tree.is_Add:
            result = [a + b for a, b in zip_longest(result, other, fillvalue=0)]
        elif len(result) + len(other) - 2 > most:
            return None
        else:
            rows = ([0] * shift + [a * b for b in other] for shift, a in enumerate(result))
            result = [sum(column) for column in zip_longest(*rows, fillvalue=0)]
    while len(result) > 1 and result[-1] == 0:
        result.pop()
    return result


@lru_cache(maxsize=4096)
def degree(tree: Basic, *variables: Basic, bounded: tuple[type, ...] = ()) -> float:
    """At least the total degree; infinite if it is no polynomial. `bounded` functions count as constants."""
    if free_symbols(tree).isdisjoint(variables) or isinstance(tree, bounded):
        return 0
    if tree.is_Add or tree.is_Mul:
        degrees = [degree(arg, *variables, bounded=bounded) for arg in tree.args]
        return max(degrees) if tree.is_Add else sum(degrees)
    if tree.is_Pow and tree.exp.is_Integer and tree.exp > 0:
        return min(int(tree.exp), MAX_DEGREE + 1) * degree(tree.base, *variables, bounded=bounded)
    return 1 if tree.is_Symbol else inf


def polynomial_roots(terms: list[Number]) -> list[acb] | None:
    """All complex roots, or None if they cannot be isolated."""
    if len(terms) > 1 and is_zero(terms[0]):
        rest = polynomial_roots(terms[1:])
        return None if rest is None else [acb(0), *rest]
    if len(terms) == 1:
        return []
    if ball(terms[-1]).contains(0):
        return None
    if len(terms) == 2:
        return [-ball(terms[0]) / ball(terms[1])]
    if len(terms) == 3:
        c, b, a = terms
        root = ball(b * b - 4 * a * c).sqrt()
        return [(sign * root - ball(b)) / ball(2 * a) for sign in (1, -1)]
    if all(type(rational(term)) is fmpq for term in terms):
        return [root for root, _ in fmpq_poly([rational(term) for term in terms]).complex_roots()]
    try:
        return acb_poly([ball(term) for term in terms]).roots(
            tol=arb(2) ** (30 - ctx.prec), maxprec=2 * ctx.prec
        )
    except ValueError:
        return None
