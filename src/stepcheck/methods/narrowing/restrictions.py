"""Conditions that might be added to a domain, the simplest first."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

import sympy
from sympy import Abs, Basic, Eq, Expr, Mod, Rel, S, Symbol, Tuple, pi
from sympy.core.relational import Relational

from stepcheck.claim import Claim
from stepcheck.conventions import OFTEN_WHOLE, USUALLY_WHOLE
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.implied import counts
from stepcheck.methods.narrowing.partition import Sample
from stepcheck.methods.points.admitted import is_of_kind
from stepcheck.methods.points.conditions import excess, meets
from stepcheck.methods.points.effort import function_names, is_plain, words
from stepcheck.methods.points.numbers import height, real_place
from stepcheck.methods.points.singular import argument, singularities
from stepcheck.methods.points.zeros import Zero
from stepcheck.methods.sampling.landmarks import equations, landmarks
from stepcheck.trees import related

SIGNS = (">=", "<=", ">", "<", "!=")
MAX_THRESHOLDS = 9
COUNTING = words(
    """factorial factorial2 binomial RisingFactorial FallingFactorial harmonic fibonacci lucas bernoulli
    catalan KroneckerDelta Mod legendre hermite chebyshevt chebyshevu laguerre assoc_laguerre"""
)
# What a `where` text can say.
WRITABLE = words(
    """Abs re im arg sign floor ceiling exp log gamma erf sin cos tan cot sec csc asin acos atan sinh cosh
    tanh asinh acosh atanh besselj bessely besseli besselk airyai airybi airyaiprime airybiprime polygamma
    zeta legendre hermite laguerre chebyshevt erfc Si Ci Ei LambertW"""
)


def _where(left: Expr, sign: str, right: Expr | int) -> Domain:
    return Domain.of(related(left, sign, right))


def admits(restriction: Domain, sample: Sample) -> bool:
    """What is said of a label must hold of each of its entries. An absent symbol objects to nothing."""
    for symbol, kind in restriction.kinds.items():
        if not all(
            is_of_kind(getattr(value, "near", value), kind) for value in _values(symbol, sample).values()
        ):
            return False
    for condition in restriction.conditions:
        columns = {symbol: _values(symbol, sample) for symbol in _symbols(condition)}
        for suffix in {suffix for column in columns.values() for suffix in column}:
            point = tuple((s, column.get(suffix, column.get(""))) for s, column in columns.items())
            if all(value is not None for _, value in point) and not _meets(condition, point):
                return False
    return True


@lru_cache(maxsize=1024)
def _symbols(condition: Relational) -> list[Symbol]:
    return sorted(condition.free_symbols, key=str)


@lru_cache(maxsize=16384)
def _meets(condition: Relational, point: tuple[tuple[Symbol, Expr], ...]) -> bool:
    near = {symbol: value.near if isinstance(value, Zero) else value for symbol, value in point}
    if condition.rel_op == "!=" and near != dict(point):  # it may be the very guard that vanishes there
        condition = Rel(Abs(excess(condition), evaluate=False), S(10) ** -25, ">", evaluate=False)
    return bool(meets(condition, near))


def _values(symbol: Symbol, sample: Sample) -> dict[str, Basic]:
    if symbol.name in sample:
        return {} if sample[symbol.name].is_Matrix else {"": sample[symbol.name]}
    return {name[len(symbol.name) :]: v for name, v in sample.items() if name.startswith(f"{symbol.name}[")}


def _is_writable(expr: Expr) -> bool:
    return (
        is_plain(expr) and function_names(expr) <= WRITABLE and not expr.has(sympy.Indexed, sympy.MatrixExpr)
    )


def fitted_restrictions(claim: Claim, failing: list[Sample]) -> list[Domain]:
    """Conditions read off the failing samples. They say nothing of the points that were not tried."""
    found: list[Domain] = []
    for symbol, kind in claim.domain.kinds.items():
        values = [
            v for sample in failing for v in _values(symbol, sample).values() if not isinstance(v, Zero)
        ]
        if kind is Kind.INTEGER and values:
            found += [_where(symbol, ">=", max(values) + 1), _where(symbol, "<=", min(values) - 1)]
        found += [_where(symbol, "!=", value) for value in sorted(dict.fromkeys(values), key=height)[:2]]
    return found


def possible_restrictions(claim: Claim) -> list[Domain]:
    """Conditions that the claim's form suggests."""
    found: list[Domain] = []
    marks = landmarks(claim)
    for symbol, kind in claim.domain.kinds.items():
        own = [value for _, other, value in marks if other == symbol and _is_writable(value)]
        # One branch of a root is no condition to offer. The whole guard is offered below.
        own = [value for value in own if value.is_number or value.is_rational_function()]
        if kind is Kind.INTEGER:
            found += [Domain({}, (Eq(Mod(symbol, 2, evaluate=False), r, evaluate=False),)) for r in (0, 1)]
            own = [value for value in own if value.free_symbols]
        thresholds = list(dict.fromkeys([S.Zero, S.One, S.NegativeOne, *own]))
        real = [t for t in thresholds if not t.has(sympy.I)][:MAX_THRESHOLDS]
        if kind is Kind.COMPLEX:
            found += [_where(symbol, "!=", threshold) for threshold in thresholds[:MAX_THRESHOLDS]]
            found += [_where(sympy.re(symbol), sign, t) for t in real[:4] for sign in SIGNS[:4]]
            found += [_where(sympy.im(symbol), sign, 0) for sign in SIGNS]
            found += [_where(sympy.arg(symbol), "!=", pi), _where(Abs(sympy.im(symbol)), "<", pi)]
        else:
            real += [S(2), S.Half] * (kind is Kind.REAL)
            found += [_where(symbol, sign, threshold) for threshold in real for sign in SIGNS]
        sizes = [t for t in real if t.is_number and (real_place(t) or 0) > 0]
        found += [_where(Abs(symbol), sign, size) for size in sizes for sign in SIGNS[:4]]
    waves = sorted(claim.sides.atoms(sympy.sin, sympy.cos, sympy.tan), key=str)
    compound = [(wave(call.args[0]), S.Zero) for call in waves[:1] for wave in (sympy.cos, sympy.sin)]
    compound += [(e, value) for rank, e, value in equations(claim) if rank < 3 and not e.is_Atom]
    for expr, value in list(dict.fromkeys(compound))[:10]:
        known = expr.free_symbols <= claim.domain.kinds.keys()
        if known and _is_writable(expr) and expr != claim.lhs - claim.rhs:
            found += [_where(expr, sign, value) for sign in SIGNS]
    return found


def natural_restrictions(claim: Claim) -> Iterator[list[Domain]]:
    """Sets of conditions that authors leave unsaid, from the mildest on, and each in that order too."""
    sides, kinds = claim.sides, claim.domain.kinds
    loose = [s for s in claim.domain.symbols if s in claim.unstated and s.is_commutative]
    whole = [s for s in loose if kinds[s] is Kind.INTEGER or _is_count(s, sides)]
    real = [symbol for symbol in loose if symbol not in whole]
    regular = list(_regularity(sides, set(loose), set(kinds)))
    integers = [Domain({symbol: Kind.INTEGER}) for symbol in whole]

    def positive(symbols: list[Symbol]) -> list[Domain]:
        strict = {s: _where(s, ">=", 1) if s in whole else _where(s, ">", 0) for s in symbols}
        return [restriction for s in symbols for restriction in (_where(s, ">=", 0), strict[s])]

    def below(symbol: Symbol, size: Expr) -> list[Domain]:
        return [_where(symbol, "<=", size), _where(symbol, "<", size)]

    if regular:
        yield regular
    base = [*integers, *positive(loose), *regular]
    if integers:
        yield [*integers, *positive(whole), *regular]
    yield base
    if function_names(claim.sides) & {"sin", "cos", "tan", "cot", "sec", "csc"}:
        angles = [s for s in real if any(call.has(s) for call in sides.atoms(sympy.Function))]
        for size in (2 * pi, pi, pi / 2) if angles else ():
            yield [*base, *(restriction for symbol in angles for restriction in below(symbol, size))]
    groups = [[symbol] for symbol in real[:6]] + [real] * (len(real) > 1)
    for group in groups:
        inside = [_where(Abs(symbol), sign, 1) for symbol in group for sign in ("<=", "<")]
        unit = [restriction for symbol in group for restriction in below(symbol, S.One)]
        yield [*integers, *inside, *positive([s for s in loose if s not in group]), *regular]
        yield [*base, *unit]
    for group in [*groups, *([symbol] for symbol in whole[:3])]:
        yield [*base, *(_where(symbol, sign, 1) for symbol in group for sign in (">=", ">"))]
    for first, second in list(permutations(loose, 2))[:20]:
        ordered = [*base, _where(first, ">=", second), _where(first, ">", second)]
        yield ordered
        if first in whole and second in whole and real:
            yield [*ordered, *(restriction for symbol in real for restriction in below(symbol, S.One))]
    if real and not regular:
        return
    for symbol in real[:3]:  # a radicand may want a symbol to be negative, and the others positive
        yield [*integers, *positive([s for s in loose if s != symbol]), *regular]


def _is_count(symbol: Symbol, sides: Tuple) -> bool:
    if symbol in counts(sides):
        return True
    calls = [call for call in sides.atoms(sympy.Function) if type(call).__name__ in COUNTING]
    named = symbol.name.partition("_")[0] in OFTEN_WHOLE
    orders = Tuple(*(call.args[0] if type(call).__name__ != "binomial" else call for call in calls))
    waves = Tuple(*sides.atoms(sympy.sin, sympy.cos, sympy.exp)) if sides.has(pi) else Tuple()
    exponents = Tuple(*(power.exp for power in sides.atoms(sympy.Pow)))
    usual = symbol.name.partition("_")[0] in USUALLY_WHOLE
    return (named and orders.has(symbol)) or (usual and (waves.has(symbol) or exponents.has(symbol)))


def _regularity(sides: Tuple, loose: set[Symbol], known: set[Symbol]) -> Iterator[Domain]:
    """That denominators are not 0, and that roots, logarithms and inverse functions are real."""
    seen = []
    for node in sympy.postorder_traversal(sides):
        for expr, sign, value in _demands(node):
            usable = expr.free_symbols & loose and expr.free_symbols <= known and _is_writable(expr)
            if usable and (restriction := _where(expr, sign, value)) not in seen:
                seen.append(restriction)
                yield restriction


def _demands(node: Basic) -> Iterator[tuple[Expr, str, int]]:
    if node.is_Pow:
        if not node.exp.is_Integer and not node.base.has(sympy.I):
            inverse = node.base.is_Pow and node.base.exp == -1
            yield (node.base.base, ">", 0) if inverse else (node.base, ">=", 0)
        if not node.exp.is_nonnegative:
            yield node.base, "!=", 0
    elif node.is_Function and (natural := singularities(node).natural):
        yield natural(argument(node))
