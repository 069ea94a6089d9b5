"""Rewriting SymPy trees without evaluating them: evaluation turns x/x into 1, and loses the pole."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import sympy
from sympy import Add, Basic, Derivative, Function, Mul, Pow, betainc_regularized
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.assumptions import StdFactKB
from sympy.core.function import Application, AppliedUndef
from sympy.core.relational import Relational

EVALUATING = (Add, Mul, Pow, Application, Relational)


class Subs(sympy.Subs):
    """SymPy's are equal whatever their variables are, so a cache takes a complex derivative for a real."""

    def _hashable_content(self) -> tuple[Any, ...]:
        in_plane = tuple(map(is_complex_variable, self.variables))
        return (*super()._hashable_content(), *(in_plane if any(in_plane) else ()))


def is_complex_variable(symbol: Basic) -> bool:
    """Whether a limit or a derivative in this symbol is taken in the plane, whatever its value is."""
    return bool(symbol.is_complex and not symbol.is_real)


def build(head: Any, args: Sequence[Basic]) -> Basic:
    """`head(*args)`, exactly as given."""
    if head is betainc_regularized:  # its constructor takes no options
        return Function.__new__(head, *args, evaluate=False)
    if issubclass(head, EVALUATING) and not issubclass(head, AppliedUndef):
        node = head(*args, evaluate=False)
        if node.is_Mul and sympy.S.Zero in node.args:
            # SymPy holds that 2*0 is not even, and raises an error if it then finds it to be zero.
            node._assumptions = StdFactKB({"even": None})
        return node
    return Subs(*args) if head is sympy.Subs else head(*args)


@lru_cache(maxsize=2**14)
def free_symbols(tree: Basic) -> frozenset[Basic]:
    """`tree.free_symbols`, for which SymPy rebuilds every sum and integral each time that it is asked."""
    if isinstance(tree, ExprWithLimits) and all(len(s) == 3 and s[0].is_Symbol for s in tree.limits):
        found = free_symbols(tree.function)
        for variable, lower, upper in tree.limits:
            found = found - {variable} | free_symbols(lower) | free_symbols(upper)
        return found
    if type(tree).free_symbols is Basic.free_symbols:
        return frozenset().union(*map(free_symbols, tree.args))
    return frozenset(tree.free_symbols)


def rewrite(tree: Basic, rule: Callable[[Basic], Basic | None]) -> Basic:
    """Replaces each outermost node for which `rule` gives a tree, and leaves all else as it stands."""
    seen: dict[Basic, Basic] = {}

    def visit(node: Basic) -> Basic:
        if not isinstance(node, Basic):
            return node
        if node not in seen:
            if (new := rule(node)) is None:
                args = [visit(arg) for arg in node.args]
                changed = any(new is not old and new != old for new, old in zip(args, node.args, strict=True))
                new = build(node.func, args) if changed else node
            seen[node] = new
        return seen[node]

    return visit(tree)


def replace(tree: Basic, replacements: Mapping[Basic, Basic]) -> Basic:
    """`tree.xreplace(replacements)`, without evaluation."""
    return rewrite(tree, replacements.get) if replacements else tree


def valued(tree: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """`tree` with values for its free symbols. A derivative is taken before its variable gets one."""

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, Derivative):
            variables = list(dict.fromkeys(variable for variable, _ in node.variable_count))
            moving = [s for s in values if s in variables or (values[s].has(*variables) and node.has(s))]
            if moving:
                rest = {symbol: value for symbol, value in values.items() if symbol not in moving}
                return Subs(valued(node, rest), moving, [values[symbol] for symbol in moving])
        if bound := set(getattr(node, "bound_symbols", ())):
            free = {symbol: value for symbol, value in values.items() if symbol in free_symbols(node)}
            if not free:
                return node
            if bound & free.keys() or any(bound & free_symbols(value) for value in free.values()):
                return Subs(node, list(free), list(free.values()))
            if len(free) < len(values):
                return valued(node, free)
        return values.get(node)

    return rewrite(tree, rule) if values else tree


def related(lhs: Basic, sign: str, rhs: Basic | int) -> Relational:
    """The relation, even if SymPy could tell that it is true or false."""
    return Relational(lhs, rhs, sign, evaluate=False)


def on_sides(relation: Relational, change: Callable[[Basic], Basic]) -> Relational:
    return relation.func(change(relation.lhs), change(relation.rhs), evaluate=False)


def far_limits(tree: Basic) -> sympy.Tuple:
    return sympy.Tuple(*(limit for limit in tree.atoms(sympy.Limit) if limit.args[2].is_infinite))


def has_infinity(*parts: Basic) -> bool:
    return any(part.has(sympy.oo, -sympy.oo) for part in parts)
