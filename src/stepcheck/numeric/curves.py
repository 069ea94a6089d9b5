"""An expression as a function of one variable on balls: the one place that answers Arb's `analytic` flag.

Each kink, jump and choice is replaced by the smooth branch that it takes at an anchor. So a curve equals its
expression from the anchor to the nearest such point on either side, and continues it holomorphically.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import TypeAlias

import sympy as sp
from flint import acb, arb, ctx, fmpq
from sympy import Basic

from stepcheck.numeric.compiler import compile_tree, operand
from stepcheck.numeric.conditions import compile_condition
from stepcheck.numeric.forms import arguments, entry_of, plain
from stepcheck.numeric.functions.elementary import NOT_HOLOMORPHIC, I
from stepcheck.numeric.functions.entry import Entry, below, never
from stepcheck.numeric.numbers import NAN, Number, ball, integer, is_real, power, sign_of
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Undefined, Unresolved
from stepcheck.trees import free_symbols

# If `analytic` is set, the result is finite only where the function is holomorphic on the whole ball.
Function: TypeAlias = Callable[[acb, bool], acb]
BRANCHED = (*NOT_HOLOMORPHIC, sp.Heaviside, sp.floor, sp.ceiling, sp.DiracDelta, sp.Max, sp.Min)
RECIPROCALS = {sp.cosh: sp.sech, sp.sinh: sp.csch}  # which stay small on a wide ball


class OnBreak(Unresolved):
    """The anchor cannot be told apart from a kink or a jump."""


@dataclass(frozen=True, slots=True)
class Curve:
    at: Function
    holomorphic: bool  # it can answer the `analytic` flag with a finite value
    tight: bool  # and its bounds on wide balls are good

    def __call__(self, x: arb | acb) -> acb:
        return self.at(acb(x), False)


def curve(tree: Basic, variable: Basic, scope: Scope, anchor: acb | None) -> Curve:
    """Constants are computed now, at the current precision. With no anchor, no branch is chosen."""
    builder = _Builder(variable, scope, anchor)
    function = builder.build(tree)
    return Curve(function, builder.holomorphic, builder.holomorphic and builder.tight)


def _constant(value: Number) -> Function:
    enclosure = acb(ball(value))
    return lambda z, analytic: enclosure


class _Builder:
    def __init__(self, variable: Basic, scope: Scope, anchor: acb | None) -> None:
        self.variable, self.scope = variable, scope
        self.holomorphic = self.tight = True
        self.anchor = anchor
        if anchor is not None:
            # With some width, so that what is real at the anchor is real beside it too.
            size = abs(anchor).upper() if not anchor.is_zero() else arb(2) ** -ctx.prec
            self.anchor = anchor + arb(0, size * arb(2) ** (4 - ctx.prec))

    def varies(self, tree: Basic) -> bool:
        return self.variable in free_symbols(tree)

    def value(self, tree: Basic) -> Number:
        return operand(tree, self.scope)

    def build(self, tree: Basic) -> Function:
        if not self.varies(tree):
            return _constant(self.value(tree))
        tree = plain(tree)
        if tree.is_Symbol:
            return lambda z, analytic: z
        if tree.is_Add or tree.is_Mul:
            return self.combination(tree)
        if tree.is_Pow:
            return self.power(tree.base, tree.exp)
        if self.anchor is not None and (branch := self.branch(tree)) is not None:
            return branch
        entry = entry_of(tree)
        return self.opaque(tree) if entry is None else self.function(tree, entry)

    def combination(self, tree: Basic) -> Function:
        first, *rest = (self.build(arg) for arg in tree.args if self.varies(arg))
        constants = [self.value(arg) for arg in tree.args if not self.varies(arg)]
        start = acb(ball(sum(constants) if tree.is_Add else prod(constants)))

        def add(z: acb, analytic: bool) -> acb:
            total = start + first(z, analytic)
            for term in rest:
                total += term(z, analytic)
            return total

        def multiply(z: acb, analytic: bool) -> acb:
            product = start * first(z, analytic)
            for factor in rest:
                product *= factor(z, analytic)
            return product

        return add if tree.is_Add else multiply

    def power(self, base_tree: Basic, exponent_tree: Basic) -> Function:
        if type(base_tree) in RECIPROCALS and exponent_tree.is_Integer and exponent_tree < 0:
            return self.power(RECIPROCALS[type(base_tree)](*base_tree.args, evaluate=False), -exponent_tree)
        base, exponent = self.build(base_tree), self.build(exponent_tree)
        fixed: Number = None if self.varies(exponent_tree) else self.value(exponent_tree)
        if fixed is not None and (n := integer(fixed)) is not None:
            if n < 0:  # the reciprocal first: the power of a wide ball may reach zero
                return lambda z, analytic: (1 / base(z, analytic)) ** -n
            return lambda z, analytic: base(z, analytic) ** n
        if not self.varies(base_tree) and base(acb(0), False).is_zero():
            return lambda z, analytic: acb(0) if exponent(z, analytic).real > 0 else NAN
        logarithm = self.logarithm(base_tree, base)
        if isinstance(fixed, fmpq) and fixed.q == 2:
            flip, p = self.is_negative(base), int(fixed.p)

            def root(z: acb, analytic: bool) -> acb:
                b = base(z, analytic)
                value = I * (-b).sqrt(analytic) if flip else b.sqrt(analytic)
                return value if p == 1 else value**p if p > 0 else (1 / value) ** -p

            return root

        def general(z: acb, analytic: bool) -> acb:
            value = (exponent(z, analytic) * logarithm(z, analytic)).exp()
            if analytic or value.is_finite() or (b := base(z, False)).is_zero():
                return value
            return ball(power(b, exponent(z, False)))

        return general

    def is_negative(self, function: Function) -> bool:
        """Along the real axis, where a cut may be followed. At a complex point it would be crossed."""
        return self.anchor is not None and is_real(self.anchor) and sign_of(function(self.anchor, False)) < 0

    def logarithm(self, tree: Basic, inner: Function) -> Function:
        if not self.varies(tree):
            return _constant(inner(acb(0), False).log())
        if self.is_negative(inner):
            half_turn = acb(0, arb.pi())
            return lambda z, analytic: (-inner(z, analytic)).log(analytic) + half_turn
        return lambda z, analytic: inner(z, analytic).log(analytic)

    def function(self, tree: Basic, entry: Entry) -> Function:
        trees = arguments(tree)
        inner = [self.build(arg) for arg in trees]
        if isinstance(tree, sp.log) and len(inner) == 1:
            return self.logarithm(trees[0], inner[0])
        self.tight &= entry.tight
        self.holomorphic &= not isinstance(tree, BRANCHED)
        first, enclose, cut = inner[0], entry.enclose, entry.cut
        if len(inner) == 1 and cut is never and not entry.largest:
            direct = entry.ball if entry.real is never and entry.tight else enclose
            return lambda z, analytic: direct(first(z, analytic))
        general = self.general(tree) if entry.estimate or entry.exact else None

        def run(z: acb, analytic: bool) -> acb:
            args = [arg(z, analytic) for arg in inner]
            if not all(arg.is_finite() for arg in args) or (analytic and cut(*args)):
                return NAN
            value = enclose(*args)
            return value if analytic or general is None or value.is_finite() else general(z, False)

        return run

    def opaque(self, tree: Basic) -> Function:
        self.holomorphic = False
        return self.general(tree)

    def general(self, tree: Basic) -> Function:
        compiled = compile_tree(tree)

        def run(z: acb, analytic: bool) -> acb:
            if analytic or z.rel_one_accuracy_bits() < 20:
                return NAN
            self.scope.check_time()
            try:
                return ball(compiled(self.scope.bind({self.variable: z})))
            except Undefined:
                return NAN

        return run

    def branch(self, tree: Basic) -> Function | None:
        """The smooth function that `tree` is near the anchor, if it is a node that has branches."""
        if isinstance(tree, sp.Piecewise):
            there = self.scope.bind({self.variable: self.anchor})
            for value, condition in tree.args:
                if (holds := compile_condition(condition)(there)) is None:
                    raise OnBreak("a condition cannot be decided")
                if holds:
                    return self.build(value)
            raise Undefined("no case of the Piecewise applies")
        if not isinstance(tree, BRANCHED) or not is_real(self.anchor):
            return None
        inner = [self.build(arg) for arg in tree.args]
        values = [function(self.anchor, False) for function in inner]
        if not all(value.is_finite() for value in values):
            raise OnBreak("the argument of a kink or jump has no value")
        if not all(map(is_real, values)):
            return _reflected(tree, inner[0]) if isinstance(tree, NOT_HOLOMORPHIC) else None
        if isinstance(tree, (sp.Max, sp.Min)):
            signed = [value.real if isinstance(tree, sp.Max) else -value.real for value in values]
            best = max(range(len(signed)), key=lambda index: signed[index].mid())
            if not all(signed[best] >= other for index, other in enumerate(signed) if index != best):
                raise OnBreak("a tie within Max or Min")
            return inner[best]
        return _on_real_argument(tree, inner[0], values)


def _on_real_argument(tree: Basic, inner: Function, values: list[acb]) -> Function:
    if isinstance(tree, (sp.re, sp.conjugate)):
        return inner
    x = values[0].real
    tied = x.contains_integer() if isinstance(tree, (sp.floor, sp.ceiling)) else x.contains(0)
    if tied and not x.is_exact() and not isinstance(tree, sp.im):
        raise OnBreak("the argument of a kink or jump is too close to it")
    if isinstance(tree, sp.Abs):
        return inner if x >= 0 else lambda z, analytic: -inner(z, analytic)
    entry = entry_of(tree)
    assert entry is not None
    return _constant(entry.enclose(*values))


def _reflected(tree: Basic, inner: Function) -> Function:
    """Along the real axis conj(g(x)) is conj(g(conj x)), which is holomorphic where g is."""
    entry = entry_of(tree)
    assert entry is not None

    def run(z: acb, analytic: bool) -> acb:
        g = inner(z, analytic)
        if not analytic and is_real(z):
            return entry.enclose(g)
        mirror = inner(z.conjugate(), analytic).conjugate()
        if isinstance(tree, (sp.Abs, sp.sign)):
            size = (g * mirror).sqrt(analytic)
            return size if isinstance(tree, sp.Abs) else g / size
        if isinstance(tree, sp.arg):
            return NAN if analytic and (below(g) or below(mirror)) else (g.log() - mirror.log()) / (2 * I)
        return {sp.re: (g + mirror) / 2, sp.im: (g - mirror) / (2 * I), sp.conjugate: mirror}[type(tree)]

    return run
