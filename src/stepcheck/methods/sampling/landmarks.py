"""Where a claim is most likely to break: its poles, branch cuts, kinks and peaks, and its own constants."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product, takewhile

import sympy
from sympy import Basic, Expr, I, Rational, S, Symbol, Tuple, default_sort_key, pi
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.relational import Relational
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from stepcheck import trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Kind
from stepcheck.methods.points.effort import is_plain
from stepcheck.methods.points.roots import roots
from stepcheck.methods.points.singular import singularities
from stepcheck.trees import has_infinity

# (rank, expression, value): the lowest ranks are singular, and are tried first.
Equation = tuple[int, Expr, Expr]

MAX_EQUATIONS = 60
ZERO, ONE = S.Zero, S.One

USUAL = [(1, ZERO), (3, ONE), (3, -ONE)]


def landmarks(claim: Claim) -> list[tuple[int, Symbol, Expr]]:
    """Ranked values of one symbol in terms of the others."""
    kinds = claim.domain.kinds
    ranked = sorted(dict.fromkeys(equations(claim)), key=lambda equation: equation[0])
    found: dict[tuple[Symbol, Expr], int] = {}
    usable = [e for e in ranked if e[1].free_symbols and e[1].free_symbols <= kinds.keys() and is_plain(e[1])]
    for rank, expr, value in usable[:MAX_EQUATIONS]:
        symbols = sorted(expr.free_symbols, key=lambda s: (kinds[s] is Kind.INTEGER, s.name))
        if value.has(I) and not expr.has(I) and all(kinds[s] is not Kind.COMPLEX for s in symbols):
            continue
        for position, symbol in enumerate(symbols[:3]):
            for index, root in enumerate(roots(expr, value, symbol, kinds[symbol] is Kind.COMPLEX)):
                found.setdefault((symbol, root), rank + (position > 0) + (index > 1))
    for first, second in list(combinations(claim.domain.symbols, 2))[:10]:
        found.setdefault((second, first), 2)
        found.setdefault((second, -first), 3)
    for constant in _constants(claim.sides):
        for symbol in claim.domain.symbols[:4]:
            for rank, value in ((3, constant), (4, -constant), (4, 1 / constant), (5, sympy.sqrt(constant))):
                found.setdefault((symbol, value), rank)
    return sorted(((rank, *key) for key, rank in found.items()), key=lambda mark: mark[0])


@lru_cache(maxsize=256)
def periods(lhs: Basic, rhs: Basic, symbol: Symbol) -> list[Expr]:
    """The periods of the trigonometric functions whose argument is linear in `symbol`."""
    calls = sorted(Tuple(lhs, rhs).atoms(TrigonometricFunction), key=default_sort_key)
    slopes = (call.args[0].diff(symbol) for call in calls if is_plain(call) and call.has(symbol))
    return list(dict.fromkeys(2 * pi / slope for slope in slopes if slope != 0 and not slope.has(symbol)))[:2]


def near_ties(claim: Claim, symbol: Symbol) -> Iterator[int]:
    """The integers n at which c*n comes ever closer to a jump of floor, or to a quarter turn."""
    calls = claim.sides.atoms(sympy.floor, sympy.ceiling, sympy.frac, TrigonometricFunction)
    for call in sorted((call for call in calls if is_plain(call)), key=default_sort_key):
        slope = call.args[0].diff(symbol) * (2 / pi if isinstance(call, TrigonometricFunction) else 1)
        if slope.is_number and not slope.is_Rational and (decimal := slope.evalf(80)).is_Float:
            quotients = sympy.continued_fraction_iterator(Rational(decimal))
            denominators = (fraction.q for fraction in sympy.continued_fraction_convergents(quotients))
            yield from takewhile(lambda q: q < 10**30, denominators)


def resonances(claim: Claim) -> list[Expr]:
    """Differences of frequencies, degrees and orders. An orthogonality relation fails where one is zero."""
    found: list[Expr] = []
    for node in sorted(claim.sides.atoms(sympy.Integral, sympy.Sum), key=default_sort_key):
        counts = [slope.xreplace({I: ONE, pi: ONE}) for slope in frequencies(node, sympy.exp)]
        for part in sorted(node.function.atoms(sympy.Function, sympy.Pow), key=default_sort_key):
            if len(part.args) > 1 and part.has(*node.variables) and is_plain(part):
                counts.append(part.exp if part.is_Pow else part.args[0])
        counts = [c for c in counts if isinstance(c, Expr) and c.free_symbols <= claim.domain.kinds.keys()]
        found += (gaps := beats(counts))
        if isinstance(node, sympy.Sum):  # on integers, frequencies that differ by 2*pi are the same
            found += [gap + turn for gap in gaps[:4] + counts[:2] for turn in (2, -2)]
    return [gap for gap in dict.fromkeys(found) if gap.free_symbols]


def frequencies(node: ExprWithLimits, *others: type) -> list[Expr]:
    """The frequencies of the waves under an integral or a sum."""
    waves = node.function.atoms(TrigonometricFunction, sympy.sinc, sympy.besselj, *others)
    phases = sorted((wave.args[-1] for wave in waves if is_plain(wave)), key=default_sort_key)
    slopes = (phase.diff(variable) for phase in phases for variable in node.variables if phase.has(variable))
    return [slope for slope in slopes if not slope.has(*node.variables)]


def beats(counts: list[Expr]) -> list[Expr]:
    """Sums and differences of two to four of the first six frequencies, and of all of those."""
    counts = [count for count in dict.fromkeys(counts) if count != 0][:6]
    return [
        first + sympy.Add(*(sign * count for sign, count in zip(signs, rest, strict=True)))
        for size in dict.fromkeys((2, max(2, len(counts)), 3, 4))
        for first, *rest in combinations(counts, size)
        for signs in product((-1, 1), repeat=size - 1)
    ]


def _constants(tree: Basic) -> list[Expr]:
    numbers = {abs(n) for n in tree.atoms(Rational) if 12 < max(abs(n.p), n.q) < 10**200}
    named = [S.Exp1] * tree.has(S.Exp1, 1 / S.Exp1) + [pi] * tree.has(pi)
    return [*named, *sorted(numbers)[:8]]


def equations(claim: Claim) -> Iterator[Equation]:
    for side in (claim.lhs, claim.rhs):
        yield from _within(side)
    if claim.relation is not Relation.EQUAL:
        yield 1, claim.lhs - claim.rhs, ZERO
    yield from ((3, side, ZERO) for side in (claim.lhs, claim.rhs))


def _within(node: Basic) -> Iterator[Equation]:
    inner = [equation for arg in node.args for equation in _within(arg)]
    if isinstance(node, ExprWithLimits):
        for variable, *ends in node.limits:
            inner = list(_unbound(inner, variable, ends))
            if len(ends) == 2 and not has_infinity(*ends):
                inner.append((1, ends[1] - ends[0], ZERO))
    elif isinstance(node, sympy.Limit):
        inner = list(_unbound(inner, node.args[1], [node.args[2]]))
    elif isinstance(node, sympy.Subs):
        values = dict(zip(node.variables, node.point, strict=True))
        inner = [(rank, trees.replace(expr, values), value) for rank, expr, value in inner]
    yield from dict.fromkeys(inner)
    if node.is_Pow:
        yield from _of_power(node.base, node.exp)
    elif isinstance(node, (sympy.Max, sympy.Min, sympy.KroneckerDelta)):
        yield from ((0, a - b, ZERO) for a, b in combinations(node.args, 2))
    elif isinstance(node, Relational):
        yield 0, node.lhs - node.rhs, ZERO
    elif isinstance(node, sympy.Mod):
        yield from ((0, node.args[0] / node.args[1], value) for value in (ZERO, ONE, -ONE))
    elif node.is_Function and not isinstance(node, sympy.Piecewise):
        arguments = [a for arg in node.args for a in (arg.args if isinstance(arg, Tuple) else [arg])]
        row = singularities(node)
        notable = [(0, value) for value in row.at] + [(2, value) for value in row.notable] or USUAL
        yield from ((rank, a, value) for a in arguments if isinstance(a, Expr) for rank, value in notable)


def _of_power(base: Expr, exponent: Expr) -> Iterator[Equation]:
    yield (2 if exponent.is_Integer and exponent > 0 else 0), base, ZERO
    if not exponent.is_Integer:
        yield 2, base, -ONE
    if exponent.free_symbols:
        yield from ((2, exponent, value) for value in (ZERO, -ONE))
        yield 2, base, ONE


def _unbound(equations: list[Equation], variable: Symbol, ends: list[Expr]) -> Iterator[Equation]:
    """A singularity matters when it meets an end of the range, or when the variable drops out of it."""
    places = [end for end in ends if not has_infinity(end)]
    places += [ZERO, ONE] if len(places) < 2 else []
    for rank, expr, value in dict.fromkeys(equations):
        if not expr.has(variable):
            yield rank, expr, value
        elif rank < 3 and is_plain(expr) and (len(expr.free_symbols) > 1 or Tuple(*places).free_symbols):
            yield from ((rank + 1, expr.xreplace({variable: at}), value) for at in dict.fromkeys(places))
