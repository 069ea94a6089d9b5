"""Conditions, and the nodes that choose by them."""

from collections.abc import Callable
from functools import lru_cache, reduce

import sympy as sp
from flint import acb, arb
from sympy import Basic
from sympy.core.relational import Relational

from stepcheck.numeric import ties
from stepcheck.numeric.compiler import compile_tree, operands
from stepcheck.numeric.forms import difference
from stepcheck.numeric.functions.elementary import real_argument
from stepcheck.numeric.functions.entry import is_whole
from stepcheck.numeric.numbers import NAN, ONE, ZERO, Number, ball
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.value import Undefined, Unsupported

Condition = Callable[[Scope], bool | None]  # None: not settled at this precision
SIGNS = {"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


@lru_cache(maxsize=4096)
def compile_condition(tree: Basic) -> Condition:
    if tree in (sp.true, sp.false):
        return lambda scope: bool(tree)
    if isinstance(tree, Relational):
        return _relation(tree)
    if isinstance(tree, (sp.And, sp.Or)):
        return _junction([compile_condition(arg) for arg in tree.args], isinstance(tree, sp.Or))
    if isinstance(tree, sp.Not):
        inner = compile_condition(tree.args[0])
        return lambda scope: None if (holds := inner(scope)) is None else not holds
    if isinstance(tree, (sp.Xor, sp.ITE, sp.Implies, sp.Equivalent)):
        return compile_condition(tree.to_nnf(simplify=False))
    if isinstance(tree, sp.Contains) and tree.args[1] == sp.S.Integers:
        member = compile_tree(tree.args[0])
        return lambda scope: is_whole(x := member(scope)) or (None if ball(x).contains_integer() else False)
    if isinstance(tree, sp.Contains) and isinstance(tree.args[1], (sp.Interval, sp.FiniteSet)):
        return compile_condition(tree.args[1].as_relational(tree.args[0]))
    raise Unsupported(f"the condition {tree}")


def _relation(tree: Relational) -> Condition:
    if infinite := [side for side in tree.args if side in (sp.oo, -sp.oo)]:
        holds = bool(tree.func(*(side if side in infinite else 0 for side in tree.args)))
        finite = [compile_tree(side) for side in tree.args if side not in infinite]
        return lambda scope: holds if all(ball(side(scope)).is_finite() for side in finite) else None
    gap = difference(tree.lhs, tree.rhs)
    compiled = compile_tree(gap)

    def run(scope: Scope) -> bool | None:
        (found,) = operands([compiled], scope)
        value = ball(ties.sharpened(gap, found, scope) if _may_tie(found) else found)
        if tree.rel_op not in SIGNS:
            unsettled = value.contains(0) and not value.is_zero()
            return None if unsettled else value.is_zero() == (tree.rel_op == "==")
        x = real_argument(value, "a comparison")
        possible = {sign for sign, no in ((-1, x >= 0), (0, not x.contains(0)), (1, x <= 0)) if not no}
        return possible <= SIGNS[tree.rel_op] or (None if possible & SIGNS[tree.rel_op] else False)

    return run


def _may_tie(value: Number) -> bool:
    return (
        isinstance(value, acb) and value.imag.contains(0) and (value.contains(0) or not value.imag.is_zero())
    )


def _junction(conditions: list[Condition], decisive: bool) -> Condition:
    def run(scope: Scope) -> bool | None:
        settled, fault = True, None
        for condition in conditions:
            try:
                holds = condition(scope)
            except Undefined as error:  # SymPy reorders the clauses, so a guard may come later
                fault = error
                continue
            if holds is decisive:
                return decisive
            settled &= holds is not None
        if settled and fault:
            raise fault
        return not decisive if settled else None

    return run


def compile_piecewise(tree: sp.Piecewise) -> Compiled:
    branches = [(compile_tree(value), compile_condition(condition)) for value, condition in tree.args]

    def run(scope: Scope) -> Number:
        possible: list[Compiled] = []
        for value, condition in branches:
            if (holds := condition(scope)) is not False:
                possible.append(value)
            if holds:
                return value(scope) if len(possible) == 1 else _hull(possible, scope)
        if possible:
            return NAN
        raise Undefined("no case of the Piecewise applies")

    return run


def _hull(branches: list[Compiled], scope: Scope) -> acb:
    try:
        return reduce(acb.union, [ball(branch(scope)) for branch in branches])
    except Undefined:
        return NAN


def compile_kronecker(tree: sp.KroneckerDelta) -> Compiled:
    equal = compile_condition(sp.Eq(*tree.args[:2], evaluate=False))
    return lambda scope: {True: ONE, False: ZERO, None: acb(arb(0.5, 0.5))}[equal(scope)]
