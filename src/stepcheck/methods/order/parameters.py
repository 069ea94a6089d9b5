"""The values of the other symbols at which an approximation is surveyed, and the ways to its point."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, permutations, zip_longest

import sympy as sp
from sympy import Expr, I, S

from stepcheck.claim import Approximation, Claim
from stepcheck.domain import Domain, Kind
from stepcheck.methods.order.constants import Roles, roles
from stepcheck.methods.order.form import is_modest
from stepcheck.methods.order.path import Path
from stepcheck.methods.points.admitted import Slot
from stepcheck.methods.points.numbers import Point
from stepcheck.methods.points.region import generic_points, region_of, simple_points
from stepcheck.methods.points.roots import roots
from stepcheck.methods.points.solutions import numerical_solutions
from stepcheck.methods.sampling.landmarks import beats, frequencies
from stepcheck.numeric.evaluate import cost

VERY_COSTLY = 20_000  # microseconds an evaluation
MOST_CRITICAL = 24
CRITICAL_COST = 1200  # microseconds, for one evaluation at each of the critical values
LEAST_CRITICAL = 3
MOST_ZEROS = 4
BESIDE_EDGE = Fraction(1, 1000)
OUTSIZE = 30  # times the largest constant
# exp(-1/z**4) is tame along both axes.
COMPLEX_SIDES = [I, (4 * I - 3) / 5, (12 - 5 * I) / 13, (-7 - 24 * I) / 25]


def _is_costly(claim: Claim, cases: int) -> bool:
    return cases > 1 or cost(claim.lhs) + cost(claim.rhs) > VERY_COSTLY


def ordinary_paths(claim: Claim, approximation: Approximation, cases: int) -> Iterator[Path]:
    variable, domain = approximation.variable, claim.domain
    modest = is_modest(Path(claim, approximation, {}, S.One))
    generic, simple = (3, 2) if modest else (4, 5)
    if _is_costly(claim, cases):
        generic, simple = (2, 1) if cases < 4 else (1, 1 - modest)
    seen: list[Point] = []
    drawn = generic_points(domain, 4 * generic, str(claim.lhs))
    if modest:  # large values of the other symbols put off the asymptotic regime
        drawn = sorted(drawn, key=lambda point: _extent(point, variable))[: 2 * generic][::-1]
    for candidates, wanted in ((drawn, generic), (simple_points(domain, 6 * simple), simple)):
        for point in candidates:
            base = without(point, variable)
            if wanted and base not in seen:
                seen.append(base)
                paths = _paths_from(claim, approximation, base)
                wanted -= bool(paths)
                yield from paths


def critical_paths(tried: list[Path], cases: int) -> Iterator[Path]:
    """One symbol at a time is moved to where an order tends to change: an edge, a resonance, far out."""
    first = tried[0]
    claim, approximation, modest = first.claim, first.approximation, is_modest(first)
    if approximation.sizes or _is_costly(claim, cases) or (point := first.point_at(10**40)) is None:
        return
    slots = [region_of(claim.domain).slot(symbol, without(point, symbol)) for symbol in first.base]
    found = roles(first.parts, approximation.variable)
    slots.sort(key=lambda slot: not sp.Tuple(*found.exponents, *found.bases).has(slot.symbol))

    def moves(slot: Slot) -> Iterator[Point]:
        values = filter(slot.admits, _critical_values(first, slot, modest))
        return (first.base | {slot.symbol: value} for value in values)

    seen = [path.base for path in tried]
    wanted = min(MOST_CRITICAL, max(LEAST_CRITICAL, CRITICAL_COST // (cost(claim.lhs) + cost(claim.rhs))))
    for base in chain.from_iterable(zip_longest(*map(moves, slots))):
        if base is not None and base not in seen:
            seen.append(base)
            yield from _paths_from(claim, approximation, base)
            if len(seen) >= len(tried) + wanted:
                return


def _critical_values(path: Path, slot: Slot, modest: bool) -> Iterator[Expr]:
    """A symbol that is a mere coefficient changes no order, unless the error vanishes with it."""
    found = roles(path.parts, path.approximation.variable)
    parts = sp.Tuple(*found.inner, *found.bases, *found.exponents)
    edges = [edge for edge in slot.edges if edge.is_number and abs(edge) < 10**30]
    if not parts.has(slot.symbol):
        yield from edges if path.approximation.error.has(slot.symbol) else []
        return
    numbers = sorted({abs(r) for r in parts.atoms(sp.Rational) if r}, key=lambda r: (-r.p * r.q, r))[:4]
    telling = [number for number in numbers if not modest or number.p * number.q > 4]
    yield from edges
    if not modest:
        yield from _zeros(found, slot, path)
        for edge in edges:  # nearer than its last digit, since the order may change at the round number
            last_digit = Fraction(1, edge.q) if edge.is_Rational else Fraction(1)
            yield from slot.beside(edge, min(BESIDE_EDGE, last_digit / 10))
        if not path.sides.has(sp.Sum, sp.Product, sp.Derivative):
            outsize = OUTSIZE * max([S.One, *(sp.ceiling(max(r, 1 / r)) for r in numbers)])
            yield from (outsize, -outsize, 1 / outsize, -1 / outsize)
    elif not path.parts.has(sp.sin, sp.cos, sp.I) and not sp.Tuple(*found.exponents).has(slot.symbol):
        return  # nothing can resonate
    waves = path.parts.atoms(sp.sin, sp.cos, sp.exp)
    if path.is_whole and any(w.has(slot.symbol) and (w.has(sp.I) or w.func != sp.exp) for w in waves):
        turns = sp.floor(sp.re(path.base[slot.symbol]) / sp.pi)  # the range may lie far from 0
        yield from (k * sp.pi for k in (2, 1, turns, turns + 1))  # integers cannot tell these from 0
        yield from _resonances(path, slot.symbol)
    others = [value for other, value in path.base.items() if parts.has(other) and other != slot.symbol]
    ratios = [a / b for a, b in permutations([S.One, *telling], 2)]
    yield from chain(telling, others[: 1 if modest else 3], ratios, (-number for number in telling))


def _resonances(path: Path, symbol: sp.Symbol) -> Iterator[Expr]:
    """Where the waves in a sum, or their beats, make whole turns from term to term."""
    for series in sorted(path.sides.atoms(sp.Sum), key=sp.default_sort_key):
        own = [rate / I if rate.has(I) else rate for rate in map(sp.expand, frequencies(series, sp.exp))]
        alternates = any(p.base == -1 and p.exp.has(*series.variables) for p in series.atoms(sp.Pow))
        for rate in (*own, *beats(own + [sp.pi] * alternates)):
            slope, offset = (
                part.xreplace(path.base) for part in (rate.diff(symbol), rate.xreplace({symbol: S.Zero}))
            )
            if rate.diff(symbol).has(symbol) or not (slope.is_nonzero and offset.is_real and slope.is_number):
                continue
            if offset != 0 or abs(slope) not in (1, 2):
                below = sp.floor(sp.re(slope * path.base[symbol] + offset) / (2 * sp.pi))
                yield from ((2 * sp.pi * turns - offset) / slope for turns in (below, below + 1, 1, 2))


def _zeros(found: Roles, slot: Slot, path: Path) -> Iterator[Expr]:
    """Where a constant that multiplies the variable vanishes, or all that is added to it."""
    parts, symbol, base = sp.Tuple(*found.inner), slot.symbol, path.base
    variable, point = path.approximation.variable, path.approximation.point
    sums = {total for total in path.parts.atoms(sp.Add) if total.has(variable)}
    left = {total.as_independent(variable)[0] for total in sums}
    if point.is_finite:
        left |= {total.xreplace({variable: point}) for total in sums if total.is_polynomial(variable)}
    left = {part for part in left if part.is_Add and part.has(symbol) and part.free_symbols <= base.keys()}
    groups = (parts.atoms(sp.Add), left - parts.atoms(sp.Add))
    for part in chain(*(sorted(group, key=sp.default_sort_key)[:MOST_ZEROS] for group in groups)):
        if part.has(symbol):
            yield from (exact := [root.xreplace(base) for root in roots(part, S.Zero, symbol, False)])
            if not exact and part.free_symbols == {symbol} and slot.kind is Kind.REAL:
                line = Domain({symbol: Kind.REAL})
                yield from (point[symbol] for point, _ in numerical_solutions([part], [symbol], line))
    if any(wave.has(symbol) for wave in parts.atoms(sp.sin, sp.cos)):
        yield from (sp.pi, sp.pi / 2, 2 * sp.pi)


def _paths_from(claim: Claim, approximation: Approximation, base: Point) -> list[Path]:
    if approximation.point.is_infinite:
        sides = [approximation.point.xreplace({S.Infinity: S.One, S.NegativeInfinity: S.NegativeOne})]
        sides = [S.One, S.NegativeOne, I] if sides == [S.ComplexInfinity] else sides
    else:
        in_plane = claim.domain.kinds.get(approximation.variable) is Kind.COMPLEX
        sides = [S.One, S.NegativeOne, *(COMPLEX_SIDES if in_plane else [])]
        sides = sides[:1] if approximation.sizes else sides
    return [path for side in sides if approaches(path := Path(claim, approximation, base, side))]


def without(point: Point, symbol: sp.Symbol) -> Point:
    return {other: value for other, value in point.items() if other != symbol}


def _extent(point: Point, variable: sp.Symbol) -> float:
    return sum(
        abs(math.log(abs(complex(value)))) for symbol, value in point.items() if symbol != variable and value
    )


def approaches(path: Path) -> bool:
    if sizes := path.approximation.sizes:
        admitted = sum(path.admitted(size.xreplace(path.base)) is not None for size in sizes)
        return admitted >= min(3, len(sizes))
    return path.point_at(10**40) is not None
