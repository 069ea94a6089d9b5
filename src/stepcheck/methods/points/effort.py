"""How much work a claim gets. It follows from the claim's form alone, so that it is the same on every run."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy
from sympy import Basic, Derivative, Integral, Limit, Product, Sum, Symbol, Tuple

from stepcheck.claim import Claim, Relation
from stepcheck.domain import Kind
from stepcheck.notation import Computed
from stepcheck.numeric.forms import BINDERS
from stepcheck.trees import has_infinity


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ELEMENTARY = words(
    """exp log sin cos tan cot sec csc sinh cosh tanh coth sech csch asin acos atan acot asec acsc asinh
    acosh atanh acoth atan2 sinc Abs sign re im arg conjugate floor ceiling frac Mod Heaviside Piecewise
    erf erfc KroneckerDelta Max Min"""
)
# As quick at a huge argument as at a small one.
SCALABLE = frozenset({"gamma", "loggamma", "factorial", "harmonic", "LambertW"})
DISCRETE = words("floor ceiling frac Mod gcd lcm totient mobius primepi divisor_sigma prime")
FREE_TERMS = 128  # of a sum whose length a search moves freely
LONG_SUM = 11_000  # in an inequality, since a slow sum passes its bound late


@dataclass(frozen=True)
class Effort:
    digits: int  # sought at each point
    enough: int  # the fewest digits that count as agreement
    max_bits: int  # to resolve cancellation
    deep_digits: tuple[int, ...]  # sought at one point, in turn
    generic: int  # numbers of points, by kind
    simple: int
    landmarks: int
    mixed: int
    sweep: int  # consecutive values of each integer
    scales: tuple[int, ...]  # powers of ten
    search: int  # evaluations for each stage of the search for an inequality's weakest point
    seconds: float  # the safety net under one point
    cheap: bool = False
    far: bool = True  # an inequality's margin is followed to large and small values

    def shared(self, parts: int) -> "Effort":
        """For one of `parts` instances of a claim."""
        if parts == 1:
            return self
        counts = ("generic", "simple", "landmarks", "mixed", "sweep", "search")
        share = {
            name: math.ceil(getattr(self, name) / parts ** (0.7 if self.cheap else 1)) for name in counts
        }
        return replace(
            self, **share, deep_digits=self.deep_digits[:1] if self.cheap else (), scales=self.scales[:1]
        )


ELEMENTARY_FORM = Effort(
    30, 20, 8192, (400,), 10, 24, 90, 30, 64, (1, -1, 2, -3, 4, -9, 9, -30, 30), 70, 0.3, cheap=True
)
SPECIAL_FORM = Effort(30, 20, 2048, (300,), 8, 20, 50, 14, 64, (1, -1, 2, -3, -9), 50, 0.4, cheap=True)
ONE_LIMIT = Effort(20, 10, 512, (60,), 5, 7, 12, 2, 8, (1, -1), 8, 1.5)
NESTED_LIMITS = Effort(10, 7, 128, (), 3, 2, 3, 0, 3, (), 0, 4.0)


@lru_cache(maxsize=4096)
def depth(tree: Basic) -> int:
    """How deeply integrals, infinite sums and limits are nested."""
    inner = max(map(depth, tree.args), default=0)
    if isinstance(tree, Integral):
        return inner + len(tree.limits)
    if isinstance(tree, (Sum, Product)):
        return inner + sum(has_infinity(limit) for limit in tree.limits)
    return inner + isinstance(tree, Limit)


@lru_cache(maxsize=4096)
def is_plain(tree: Basic) -> bool:
    return not tree.has(*BINDERS, Derivative, Computed)


def is_closed_form(claim: Claim) -> bool:
    return not depth(claim.lhs) and not depth(claim.rhs) and not claim.sides.has(Computed)


def function_names(tree: Basic) -> set[str]:
    return {type(call).__name__ for call in tree.atoms(sympy.Function)}


def effort_for(claim: Claim) -> Effort:
    sides = claim.sides
    if depth(sides) > 1:
        return NESTED_LIMITS
    if sides.has(Computed):
        return replace(ONE_LIMIT, enough=6, deep_digits=(), scales=(), seconds=60.0, far=False)
    if depth(sides):
        ladder = (60, 160, 320) if sides.has(Integral, Limit) else (60, 320)
        return ONE_LIMIT if claim.domain.kinds else replace(ONE_LIMIT, deep_digits=ladder)
    effort = ELEMENTARY_FORM if function_names(claim.sides) <= ELEMENTARY else SPECIAL_FORM
    kinds = list(claim.domain.kinds.values())
    if effort is ELEMENTARY_FORM and claim.relation is not Relation.EQUAL:
        # A power overtakes a logarithm late.
        effort = replace(effort, scales=(*effort.scales, 300, -300, 3000))
    if kinds.count(Kind.INTEGER) > 1:
        grid = 400 if set(kinds) == {Kind.INTEGER} and is_plain(sides) else 60
        effort = replace(effort, simple=grid)
    return effort if kinds else replace(effort, deep_digits=(400, 2000))


def size_limits(claim: Claim) -> dict[Symbol, int]:
    """How large each symbol may be made, where the work grows with it: a sum's length, an order, a degree."""
    limits: dict[Symbol, int] = {}
    longest = 1100 if claim.relation is Relation.EQUAL else LONG_SUM

    def cap(tree: Basic, size: int) -> None:
        for symbol in tree.free_symbols:
            own = size * _divisor(tree, symbol)
            limits[symbol] = min(own, limits.get(symbol, own))

    def visit(node: Basic, loops: int) -> None:
        if isinstance(node, (Sum, Product)):
            loops += len(node.limits)
            inner = loops + max((len(s.limits) for s in node.function.atoms(Sum, Product)), default=0)
            for _, *ends in node.limits:
                growing = Tuple(*ends).has(sympy.Pow, sympy.factorial)
                cap(Tuple(*ends), 10 if growing or depth(node) else {1: longest, 2: 24}.get(inner, 9))
        elif isinstance(node, Derivative):
            degrees = [int(p.exp) + 2 for p in node.expr.atoms(sympy.Pow) if p.exp.is_Integer and p.exp < 64]
            cap(Tuple(*(count for _, count in node.variable_count)), max([16, *degrees]))
        elif isinstance(node, Computed):
            cap(node, 12)
        elif node.is_Function and type(node).__name__ not in ELEMENTARY | DISCRETE | (
            frozenset() if loops else SCALABLE
        ):
            cap(node, 130 if loops else 1100)
        elif node.is_Pow:
            exponent = node.exp if node.exp.is_polynomial() else sympy.numer(node.exp)
            cap(exponent, 1100 if loops or claim.relation is Relation.EQUAL else 10**7)
        for arg in node.args:
            visit(arg, loops)

    visit(claim.sides, 0)
    return limits


def _divisor(tree: Basic, symbol: Symbol) -> int:
    """A large number by which `symbol` is divided wherever it stands in `tree`, or else 1."""
    if tree.is_Mul and symbol in tree.args and tree.args[0].is_Rational:
        return divisor if (divisor := tree.args[0].q // abs(tree.args[0].p or 1)) > 12 else 1
    return min((_divisor(arg, symbol) for arg in tree.args if arg.has(symbol)), default=1)
