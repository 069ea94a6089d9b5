"""The slips that people make in a formula, as small edits. Repairs undo them, mutation tests make them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import sympy
from sympy import (
    Add,
    Basic,
    Derivative,
    Expr,
    Indexed,
    Limit,
    Mul,
    Piecewise,
    Pow,
    Rational,
    S,
    Subs,
    Symbol,
    Tuple,
    pi,
    sqrt,
)
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import Application

from stepcheck import trees
from stepcheck.claim import Claim
from stepcheck.notation import Computed, unnamed

SIGN, FACTOR, INDEX, OTHER = "sign", "factor", "index/power", "other"
SIBLINGS = [
    [getattr(sympy, name) for name in group.split()]
    for group in (
        "sin cos sinh",
        "cos cosh",
        "sinh cosh tanh",
        "tan cot tanh",
        "tanh coth",
        "sec csc",
        "asin acos atan",
        "asin asinh",
        "asinh acosh",
        "atan acot atanh",
        "Min Max",
        "erf erfc erfi",
        "floor ceiling",
        "re im",
        "gamma factorial",
        "lowergamma uppergamma",
        "rf ff",
        "besselj bessely besseli besselk",
        "elliptic_k elliptic_e",
        "chebyshevt chebyshevu",
        "fibonacci lucas",
        "Si Ci",
        "fresnels fresnelc",
        "airyai airybi",
    )
]
# What SymPy raises when it is asked to build something that makes no sense.
UNBUILDABLE = (TypeError, ValueError, ArithmeticError, AttributeError, IndexError, NotImplementedError)


@dataclass(frozen=True)
class Site:
    """A subexpression, and the way to it from the root."""

    node: Any
    path: tuple[tuple[Any, int], ...] = ()  # each ancestor, with the position of the next
    bound: tuple[Symbol, ...] = ()  # the variables of the sums, integrals and limits around it

    @property
    def parent(self) -> Any:
        return self.path[-1][0] if self.path else None

    @property
    def is_factor(self) -> bool:
        return isinstance(self.parent, Mul)

    def holding(self, new: Basic, tidy: bool = False) -> Basic:
        """The whole tree with `new` here. If `tidy`, SymPy evaluates the nodes on the way up."""
        for parent, position in reversed(self.path):
            args = [*parent.args[:position], new, *parent.args[position + 1 :]]
            new = parent.func(*args) if tidy else trees.build(parent.func, args)
        return new


@dataclass(frozen=True)
class Edit:
    kind: str
    site: Site
    new: Basic  # unevaluated, which is several times quicker to build

    def applied(self, tidy: bool = False) -> Basic:
        return self.site.holding(_tidied(self.new, self.site.node) if tidy else self.new, tidy)


def _tidied(new: Any, old: Basic) -> Basic:
    if new == old or not new.args or new in old.args:
        return new
    return new.func(*(_tidied(arg, old) for arg in new.args))


def sites(tree: Basic) -> list[Site]:
    """The places that can be edited, the outermost first."""
    found = [Site(tree)]
    for site in found:
        node, bound = site.node, site.bound
        positions: Sequence[int] = range(len(node.args))
        if isinstance(node, ExprWithLimits):
            bound += tuple(node.variables)
        elif isinstance(node, Limit):
            positions, bound = [0], (*bound, node.args[1])
        elif isinstance(node, (Derivative, Subs)) or isinstance(site.parent, Piecewise):
            positions = [0]
        elif isinstance(node, Indexed) or (
            isinstance(node, Tuple) and isinstance(site.parent, ExprWithLimits)
        ):
            positions = positions[1:]
        elif isinstance(
            node, (Computed, sympy.MatrixSymbol, sympy.Identity, sympy.ZeroMatrix, sympy.MatrixBase)
        ):
            positions = []
        found += [Site(node.args[i], (*site.path, (node, i)), bound) for i in positions]
    return [
        site for site in found if isinstance(site.node, Expr) and site.node not in (S.Infinity, -S.Infinity)
    ]


def _times(node: Any, factor: Any) -> Basic:
    return node * factor if node.is_Matrix or node.is_Number else Mul(factor, node, evaluate=False)


def _plus(node: Any, step: int) -> Basic:
    return node + step if node.is_Number else Add(node, step, evaluate=False)


def _is_index(site: Site) -> bool:
    """Whether only an integer may stand here."""
    for parent, position in reversed(site.path):
        if isinstance(parent, (sympy.floor, sympy.ceiling)):
            return False
        if position and isinstance(parent, (Indexed, sympy.MatPow, sympy.Sum, sympy.Product)):
            return True
    return False


Change = Callable[[Site, list[Symbol]], Iterator[Basic]]


def _signs(site: Site, _: list[Symbol]) -> Iterator[Basic]:
    if not site.is_factor and site.node != 0:
        yield _times(site.node, -1)


def _doublings(site: Site, _: list[Symbol]) -> Iterator[Basic]:
    if not site.is_factor and site.node != 0:
        yield _times(site.node, 2)
        if not _is_index(site):
            yield _times(site.node, S.Half)


def _shifts(site: Site, _: list[Symbol]) -> Iterator[Basic]:
    """One more or one less, but once for each sum and not for each of its terms."""
    node = site.node
    whole = not site.is_factor or node.is_Symbol or node.is_Add or node.is_Integer
    if whole and not isinstance(site.parent, Add) and not node.is_Matrix:
        yield from (_plus(node, step) for step in (1, -1))
    if isinstance(node, Derivative):
        *others, (variable, order) = node.variable_count
        yield from (Derivative(node.expr, *others, (variable, order + step)) for step in (1, -1))


def _powers(site: Site, _: list[Symbol]) -> Iterator[Basic]:
    node = site.node
    plain = not (node.is_Pow or node.is_Mul or node.is_Number or node.is_Matrix or _is_index(site))
    if plain and not (isinstance(site.parent, Pow) and site.path[-1][1] == 0):
        yield from (Pow(node, power, evaluate=False) for power in (2, S.Half, -1))


def _exchanges(site: Site, symbols: list[Symbol]) -> Iterator[Basic]:
    node = site.node
    if isinstance(node, (Application, sympy.Min, sympy.Max)) and not isinstance(node, Computed):
        siblings = (
            other for group in SIBLINGS if node.func in group for other in group if other != node.func
        )
        yield from (
            trees.build(other, node.args)
            for other in dict.fromkeys(siblings)
            if len(node.args) in other.nargs
        )
    if isinstance(node, (Application, Pow, Indexed, sympy.MatMul)) and not isinstance(
        node, (Computed, sympy.hyper)
    ):
        for i, j in combinations(range(isinstance(node, Indexed), len(node.args)), 2):
            args = list(node.args)
            args[i], args[j] = args[j], args[i]
            if all(isinstance(arg, Expr) for arg in args):
                yield trees.build(node.func, args)
    if isinstance(node, Symbol):
        yield from (other for other in (*symbols, *site.bound) if other != node)
    elif node.is_Matrix:
        yield node.T
    elif node.is_Pow and node.exp == 2 and node.base.is_Symbol:
        yield from (_times(node.base, other) for other in symbols if other != node.base)
    elif node.is_Rational and node.q > 2:
        yield from (Rational(node.p, node.q + step) for step in (-1, 1))


def _renamings(site: Site, symbols: list[Symbol]) -> Iterator[Basic]:
    """The same slip at every occurrence of a symbol."""
    node, known = site.node, [*symbols, *site.bound]
    if node.is_Atom or node.is_Matrix or node.has(Computed):
        return
    present = [symbol for symbol in known if symbol in node.free_symbols and _only_free(node, symbol)]
    yield from (trees.replace(node, {a: b, b: a}) for a, b in combinations(present, 2))
    for symbol in present if not site.path or isinstance(site.parent, ExprWithLimits) else ():
        others = [_plus(symbol, 1), _plus(symbol, -1), _times(symbol, -1), *(s for s in known if s != symbol)]
        yield from (trees.replace(node, {symbol: other}) for other in others)


def _only_free(node: Basic, symbol: Symbol) -> bool:
    return not any(symbol in binder.variables for binder in node.atoms(ExprWithLimits, Derivative, Subs))


def _constants(site: Site, _: list[Symbol]) -> Iterator[Basic]:
    lone_number = site.node.is_Number and isinstance(site.parent, (Add, Pow))
    if not site.is_factor and site.node != 0 and not _is_index(site) and not lone_number:
        for factor in (pi, sqrt(pi), sqrt(2), S(4), S(3), S.ImaginaryUnit):
            yield from (_times(site.node, f) for f in (factor, 1 / factor))


def _omissions(site: Site, symbols: list[Symbol]) -> Iterator[Basic]:
    """A term, a factor or a function too many, or a factor too few."""
    node = site.node
    if node.is_Add or node.is_Mul:
        yield from (trees.build(node.func, node.args[:i] + node.args[i + 1 :]) for i in range(len(node.args)))
    if node.is_Matrix or _is_index(site):
        return
    if len(node.args) == 2 and (node.is_Add or node.is_Mul):
        yield trees.build(Mul if node.is_Add else Add, node.args)
    if isinstance(node, Application) and len(node.args) == 1:
        yield node.args[0]
    if node.is_Pow:
        yield node.base
    if not site.is_factor and not node.is_Number:
        for symbol in [*symbols, *site.bound]:
            yield from (_times(node, f) for f in (symbol, 1 / symbol))
        for index in site.bound:
            yield _times(node, S.NegativeOne**index)
    if node.is_Add and 2 < len(node.args) < 7:
        for pair in combinations(node.args, 2):  # a bracket that SymPy has multiplied out
            for factor in (-1, 2, S.Half):
                yield Add(
                    *(_times(term, factor) if term in pair else term for term in node.args), evaluate=False
                )


def _absolute_values(site: Site, _: list[Symbol]) -> Iterator[Basic]:
    node = site.node
    if node.free_symbols and not node.is_Matrix:
        yield sympy.Abs(node, evaluate=False)


# In order of likelihood.
CHANGES: list[tuple[str, Change]] = [
    (SIGN, _signs),
    (FACTOR, _doublings),
    (INDEX, _shifts),
    (INDEX, _powers),
    (OTHER, _exchanges),
    (FACTOR, _constants),
    (OTHER, _renamings),
    (OTHER, _omissions),
    (OTHER, _absolute_values),
]


def edits(
    tree: Basic, symbols: Sequence[Symbol], changes: Sequence[tuple[str, Change]] = CHANGES
) -> Iterator[Edit]:
    """The small edits of `tree`, the likeliest first. They may bring in any of `symbols`."""
    places = sites(tree)
    for kind, change in changes:
        for site in places:
            try:
                yield from (Edit(kind, site, new) for new in change(site, list(symbols)))
            except UNBUILDABLE:
                continue


def branch_edits(tree: Basic) -> Iterator[Edit]:
    """Those that leave the value as it is on part of the domain."""
    return edits(
        tree, (), [(OTHER, _absolute_values), (SIGN, _signs), (OTHER, _exchanges), (OTHER, _renamings)]
    )


def mutants(claim: Claim) -> Iterator[tuple[str, Claim]]:
    """The claim with one sign, factor, index or power of its result changed, the outermost first.

    If the result is 0, the left side is changed instead, though not as a whole.
    """
    side = "lhs" if claim.rhs == 0 else "rhs"
    tree = unnamed(getattr(claim, side))
    seen = {tree}
    for edit in edits(tree, (), CHANGES[:4]):
        if _idle(edit) or (side == "lhs" and _scales_the_whole(edit)):
            continue
        try:
            changed = edit.applied(tidy=True)
        except UNBUILDABLE:
            continue
        if changed not in seen and not changed.has(S.NaN, S.ComplexInfinity):
            seen.add(changed)
            yield edit.kind, replace(claim, **{side: changed})


def _scales_the_whole(edit: Edit) -> bool:
    """Whether the edit multiplies the tree by something, or raises it to a power."""
    linear = all(isinstance(parent, (Mul, ExprWithLimits, Derivative, Limit)) for parent, _ in edit.site.path)
    return linear and (edit.kind != INDEX or (edit.new.is_Pow and not edit.site.bound))


def _idle(edit: Edit) -> bool:
    """Edits that SymPy does not see through, though they leave the value unchanged."""
    parent, position = edit.site.path[-1] if edit.site.path else (None, 0)
    if edit.kind == SIGN and isinstance(parent, Pow):
        return bool(parent.base == -1 if position else parent.exp.is_even)
    return edit.kind == FACTOR and isinstance(parent, (sympy.sign, sympy.Heaviside)) and position == 0
