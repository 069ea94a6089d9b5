"""Dirichlet series of arithmetic functions, which no extrapolation sums, by their Euler products."""

from functools import lru_cache

import sympy as sp
from flint import acb
from sympy import Expr, Symbol

from stepcheck.numeric.functions.discrete import ARITHMETIC
from stepcheck.numeric.numbers import is_real
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import binding
from stepcheck.numeric.series.sequence import Divergent, Sequence
from stepcheck.numeric.series.waves import TOO_SLOW

# The product of zeta(multiple * s - shift) ** power. It converges where each of those arguments is beyond 1.
Zetas = list[tuple[int, Expr | int, int]]


def _zetas(coefficient: Expr, n: Symbol) -> Zetas | None:
    if isinstance(coefficient, sp.divisor_sigma) and coefficient.args[0] == n:
        order = coefficient.args[1] if len(coefficient.args) > 1 else 1
        return None if sp.Tuple(order).has(n) else [(1, 0, 1), (1, order, 1)]
    squarefree: Zetas = [(1, 0, 1), (2, 0, -1)]
    table: dict[Expr, Zetas] = {
        sp.mobius(n): [(1, 0, -1)],
        sp.mobius(n) ** 2: squarefree,
        sp.Abs(sp.mobius(n)): squarefree,
        sp.totient(n): [(1, 1, 1), (1, 0, -1)],
        2 ** sp.primenu(n): [(1, 0, 2), (2, 0, -1)],
        (-1) ** sp.primeomega(n): [(1, 0, -1), (2, 0, 1)],
        sp.divisor_sigma(n, 0) ** 2: [(1, 0, 4), (2, 0, -1)],
    }
    return table.get(coefficient)


@lru_cache(maxsize=1024)
def _form(term: Expr, n: Symbol) -> tuple[Expr, Expr, Zetas] | None:
    """The constant factor, s, and the zeta functions."""
    if not term.has(*ARITHMETIC):
        return None
    constant, varying = term.as_independent(n, as_Add=False)
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(varying)]
    s = -sp.Add(*(exponent for base, exponent in powers if base == n))
    zetas = _zetas(sp.Mul(*(base**exponent for base, exponent in powers if base != n)), n)
    return None if zetas is None or s.has(n) else (constant, s, zetas)


def total(term: Expr, n: Symbol, first: int, scope: Scope, terms: Sequence) -> acb | None:
    """None unless the series is one of these and converges absolutely."""
    if first < 1 or first > 1000 or (form := _form(term, n)) is None:
        return None
    constant, s, zetas = form
    value = binding.constant(constant, scope)
    for multiple, shift, power in zetas:
        argument = binding.constant(multiple * s - shift, scope)
        if not argument.real > 1:
            positive = zetas[0][2] > 0 and is_real(argument) and argument.real <= 1
            if positive and not value.contains(0):
                raise Divergent(TOO_SLOW)
            return None
        value *= argument.zeta() ** power
    return value - sum(terms.at(k) for k in range(1, first))
