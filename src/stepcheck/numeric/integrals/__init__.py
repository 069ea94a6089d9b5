"""Integrals: one variable in balls, several in vectorised doubles."""

from functools import lru_cache

import sympy as sp
from flint import ctx
from sympy import Basic

from stepcheck import trees
from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.forms import inner_integrals, peel
from stepcheck.numeric.integrals.deltas import sifted
from stepcheck.numeric.integrals.line import integrate_line
from stepcheck.numeric.integrals.memory import remembered
from stepcheck.numeric.integrals.mixtures import may_hide_a_peak
from stepcheck.numeric.integrals.tails import require_inner_values, require_tame_tails
from stepcheck.numeric.numbers import Number
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.unfolding import unfolded
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported
from stepcheck.trees import free_symbols

NESTED_BITS = 44  # for an integral within an integral that doubles cannot do
NESTED_SECONDS = 4.0  # of CPU, as a net under the counts of the two rules


def compile_integral(tree: sp.Integral) -> Compiled:
    if any(len(limit) != 3 for limit in tree.limits):
        raise Unsupported("an indefinite integral")
    if not tree.has(sp.DiracDelta):
        return _by_quadrature(tree)
    compiled = _by_quadrature(tree) if (without := _without_deltas(tree)) == tree else compile_tree(without)

    def run(scope: Scope) -> Number:
        try:
            return compiled(scope)
        except Undefined as fault:  # that point may lie outside the range, or be a removable singularity
            raise Unresolved(f"the weight of a DiracDelta may have no value at its peak: {fault}") from None

    return run


def _by_quadrature(tree: sp.Integral) -> Compiled:
    whole, variable, low, high = peel(tree)
    compile_tree(whole)

    def run(scope: Scope) -> Number:
        body = _separated(unfolded(whole, scope, variable), variable)
        try:
            if _is_nested(body, variable):
                return remembered(tree, 0, scope, lambda fresh: nested(body, fresh))
            return remembered(
                tree, ctx.prec, scope, lambda fresh: integrate_line(body, variable, low, high, fresh)
            )
        except Unresolved:
            scope.check_time()
            if _is_nested(body, variable):
                require_inner_values(body, variable, low, high, scope)
            elif (slower := _in_logarithm(body, variable, low, high)) is not None:
                return compile_tree(slower)(scope)
            raise

    def nested(body: Basic, scope: Scope) -> Number:
        from stepcheck.numeric.doubles.nested import integrate_nested

        if body.has(sp.DiracDelta):  # the inner integral may be 0 but on a short stretch
            raise Unresolved("a DiracDelta in several variables has an argument that is not linear")
        require_tame_tails(sp.Integral(body, (variable, low, high)), scope)
        if may_hide_a_peak(sp.Integral(body, (variable, low, high))):
            raise Unresolved("a summand may have a narrow peak that no quadrature in several variables meets")
        deep = any(_is_nested(*peel(inner)[:2]) for inner in inner_integrals(body))
        try:
            return integrate_nested(sp.Integral(body, (variable, low, high)), scope)
        except (Unsupported, Unresolved) as obstacle:
            if deep or (isinstance(obstacle, Unresolved) and free_symbols(tree)):
                raise Unresolved(str(obstacle)) from None
        with ctx.workprec(NESTED_BITS):
            value = scope.budget.attempt(
                NESTED_SECONDS, lambda: integrate_line(body, variable, low, high, scope)
            )
        if value is None:
            raise Unresolved("the quadrature in several variables does not converge")
        return value

    return run


@lru_cache(maxsize=256)
def _in_logarithm(body: Basic, x: Basic, low: Basic, high: Basic) -> Basic | None:
    """The integral of g(log x)/x as that of g, whose tail is exponentially shorter."""
    u = sp.Dummy("u")
    inner = trees.replace(body * x, {sp.log(x): u})
    if x in free_symbols(inner) or not (low.is_extended_nonnegative and high.is_extended_nonnegative):
        return None
    return sp.Integral(inner, (u, *(sp.log(end) if end != 0 else -sp.oo for end in (low, high))))


def _is_nested(body: Basic, variable: Basic) -> bool:
    return any(variable in free_symbols(inner) for inner in inner_integrals(body))


@lru_cache(maxsize=1024)
def _separated(body: Basic, variable: Basic) -> Basic:
    """`body` with the variable taken out of each inner integral of which it is only in a factor."""

    def rule(node: Basic) -> Basic | None:
        if not isinstance(node, sp.Integral):
            return None
        if variable not in free_symbols(node) or any(
            variable in free_symbols(limit) for limit in node.limits
        ):
            return node
        factors = [part for factor in sp.Mul.make_args(node.function) for part in _factors(factor)]
        outside = [factor for factor in factors if variable in free_symbols(factor)]
        if any(free_symbols(factor) & set(node.variables) for factor in outside):
            return node
        inside = sp.Mul(*(factor for factor in factors if factor not in outside), evaluate=False)
        return sp.Mul(*outside, sp.Integral(inside, *node.limits), evaluate=False)

    return trees.rewrite(body, rule) if _is_nested(body, variable) else body


def _factors(factor: Basic) -> list[Basic]:
    if isinstance(factor, sp.exp):
        return [sp.exp(term) for term in sp.Add.make_args(sp.expand_mul(factor.args[0], deep=False))]
    return [part for arg in factor.args for part in _factors(arg)] if factor.is_Mul else [factor]


def _without_deltas(tree: Basic) -> Basic:
    """Does each integration that a delta, linear in its variable, settles, from the innermost out."""

    def rule(node: Basic) -> Basic | None:
        if not isinstance(node, sp.Integral):
            return None
        inner, variable, low, high = peel(node)
        body = _without_deltas(inner)
        if (done := sifted(body, variable, low, high)) is not None:
            return done
        swappable = isinstance(body, sp.Integral) and variable not in free_symbols(sp.Tuple(*body.limits))
        if swappable and (done := sifted(body.function, variable, low, high)) is not None:
            return _without_deltas(sp.Integral(done, *body.limits))
        return node if body == inner else sp.Integral(body, (variable, low, high))

    return trees.rewrite(tree, rule)
