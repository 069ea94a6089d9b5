"""Quick looks at a claim at a few points, before any serious attack is spent on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sympy import Add, Expr, I, Mul, Pow, Rational, S, Symbol, count_ops

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.families import instances
from stepcheck.methods.points.comparison import compare
from stepcheck.methods.points.finding import Finding, Status
from stepcheck.methods.points.region import generic_points, region_of
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported

Point = dict[Symbol, Expr]

DIGITS = 10
COUNTING_LETTERS = frozenset("nmkljNMKLpqrdi")

# Each row is a start and a stride: small, between 0 and 1, large, and negative, in both orders.
_SPREADS = ((31, 7), (83, -6), (137, 29), (311, -23), (7, 2), (-43, -19))
# A square wave is constant next door, so one step is long.
_STEPS = (Rational(1, 7), Rational(-1, 9), Rational(29, 7))


@dataclass(frozen=True)
class Survey:
    holds_on: Domain | None = None  # the claim's domain, or its whole numbers, if it holds at a point of that
    failure: Finding | None = None  # at a point where both sides have a value
    valueless: bool = False  # at every point tried, a side diverges or is undefined


def survey(claim: Claim, thorough: bool, budget: Budget) -> Survey:
    """Seeks one ordinary point at which the claim holds. It has no names, and may have lists or functions."""
    try:
        cases = [case.claim for case in islice(instances(claim), 6)][-2:]
        found = [_survey(case, thorough, budget) for case in cases]
    except Unsupported:
        return Survey()
    if found and all(one.holds_on for one in found):
        return Survey(found[0].holds_on if cases == [claim] else claim.domain)
    failure = next((one.failure for one in found if one.failure), None)
    return Survey(None, failure, bool(found) and all(one.valueless for one in found))


def _survey(claim: Claim, thorough: bool, budget: Budget) -> Survey:
    domain, failure, failures, statuses = claim.domain, None, 0, set()
    real = [s for s in domain.symbols if domain.kinds[s] is Kind.REAL]
    counting = [s for s in real if s.name.partition("_")[0] in COUNTING_LETTERS]
    usual = [s for s in counting if s.name[0] in "nmkljN"]
    wholes = [domain & Domain(dict.fromkeys(some, Kind.INTEGER)) for some in (usual, counting) if some]
    for variant in [domain, *(wholes if usual != counting else wholes[:1])]:
        for point in islice(points(variant), 11 if thorough and variant is domain else 2):
            finding = compare(claim, point, DIGITS, budget, max_bits=256)
            if finding.status is Status.HOLDS and _holds_next_door(claim, variant, point, budget):
                return Survey(variant)
            statuses.add(finding.status)
            if finding.status is Status.FAILS and finding.balls:
                failure, failures = failure or finding, failures + 1
            if budget.expired or (finding.status is Status.OPEN and failures < 2):
                return Survey()
    return Survey(None, failure, failure is None and statuses == {Status.FAILS})


def _holds_next_door(claim: Claim, domain: Domain, point: Point, budget: Budget) -> bool:
    """Among whole numbers, and signs, one agreement may be luck; so may one where a term is tiny."""
    large = any(abs(complex(value)) > 1 for value in point.values())
    if large and compare(claim, point, 3 * DIGITS, budget, max_bits=256).status is Status.FAILS:
        return False
    for symbol in domain.symbols:
        if domain.kinds[symbol] is Kind.INTEGER:
            moves = ({**point, symbol: point[symbol] + step} for step in (1, -1, 2, -2))
            moved = next(filter(region_of(domain).contains, moves), None)
            if moved and compare(claim, moved, DIGITS, budget, max_bits=256).status is not Status.HOLDS:
                return False
    return True


def points(domain: Domain) -> Iterator[Point]:
    region, seen = region_of(domain), []
    for row, (start, stride) in enumerate(_SPREADS):
        point: Point = {}
        for place, symbol in enumerate(domain.symbols):
            value = Rational(start + stride * place + place**2 % 5, 101)
            if symbol in domain.choices:
                value = domain.choices[symbol][0]
            elif domain.kinds[symbol] is Kind.INTEGER:
                value = S(3 + row // 2 + 2 * (place if stride > 0 else len(domain.kinds) - 1 - place) % 7)
            point[symbol] = value + (
                I * Rational(3 + place, 11) if domain.kinds[symbol] is Kind.COMPLEX else 0
            )
        if point not in seen and region.contains(point):
            seen.append(point)
            yield point
    generic = [point for point in generic_points(domain, 4) if point not in seen]
    for point in (seen + generic)[:1]:
        flipped = ({**point, s: -1 - point[s]} for s in domain.symbols if domain.kinds[s] is Kind.REAL)
        yield from generic[:1]
        yield from islice(filter(region.contains, flipped), 3 * (len(point) > 1))
    yield from generic[1:]


def value_at(expr: Expr, point: Point, budget: Budget, bits: int = 96) -> complex | None:
    try:
        ball = evaluate(expr, point, bits, budget).ball
    except (Undefined, Unresolved, Unsupported):
        return None
    value = complex(ball) if ball.is_finite() else None
    return (
        value
        if value is not None and abs(value) < 1e100 and ball.rad() < 1e-11 * (1e-6 + abs(value))
        else None
    )


def lone_symbols_cancel(claim: Claim, budget: Budget) -> bool:
    """Whether one side has symbols of its own, and is the same whatever they are."""
    lone = claim.lhs.free_symbols ^ claim.rhs.free_symbols
    point = next(points(claim.domain), None)
    if not lone or point is None or not lone <= point.keys():
        return False
    gap = Add(claim.lhs, -claim.rhs, evaluate=False)
    here = value_at(gap, point, budget)
    for symbol in lone:
        steps = (1, -1) if claim.domain.kinds[symbol] is Kind.INTEGER else _STEPS
        moves = ({**point, symbol: point[symbol] + step} for step in steps)
        tried = (value_at(gap, moved, budget) for moved in filter(region_of(claim.domain).contains, moves))
        values = [value for value in tried if value is not None]
        if not here or not values or any(abs(value - here) > 1e-10 * abs(here) for value in values):
            return False
    return True


def is_off_by_a_factor(claim: Claim, budget: Budget) -> bool:
    """Whether one side is a fixed multiple of the other. Only a short equation is ever written so."""
    if claim.lhs.free_symbols != claim.rhs.free_symbols or count_ops(claim.lhs) + count_ops(claim.rhs) < 6:
        return False
    ratio = Mul(claim.lhs, Pow(claim.rhs, -1, evaluate=False), evaluate=False)
    first, *others = [value_at(ratio, point, budget) for point in islice(points(claim.domain), 3)] or [None]
    return bool(first and others and all(v and abs(v - first) < 1e-10 * abs(first) for v in others))


def follows_from(claim: Claim, equation: Sequence[Expr], point: Point, budget: Budget) -> bool:
    """Whether the claim holds at each root that we find of `equation`, which is no identity."""
    residual = Add(equation[0], -equation[1], evaluate=False)
    if not residual.free_symbols <= point.keys() or abs(value_at(residual, point, budget) or 0) < 1e-12:
        return False
    for symbol in sorted(residual.free_symbols, key=str)[:3]:
        for starts in ((0.6, 2.3), (-1.4, 0.4 + 0.9j)):
            roots = [root for start in starts if (root := _root(residual, point, symbol, start, budget))]
            if len(point) > 1:  # nearly anything holds where a symbol is 0
                roots = [root for root in roots if abs(complex(root[symbol])) > 1e-4]
            sides = [[value_at(side, root, budget) for side in (claim.lhs, claim.rhs)] for root in roots]
            floor = 1.0 if 0 in (claim.lhs, claim.rhs) else 1e-5
            gaps = [abs(a - b) / (floor + abs(a)) for a, b in sides if a is not None and b is not None]
            if gaps and max(gaps) < 1e-7:
                return True
            if gaps:
                break
    return False


def _root(residual: Expr, point: Point, symbol: Symbol, start: complex, budget: Budget) -> Point | None:
    """By the secant method, in exact numbers because the evaluator takes no others."""

    def at(z: complex) -> Point:
        return {**point, symbol: Rational(z.real) + I * Rational(z.imag)}

    here, there = complex(start), start + 0.05
    previous = value_at(residual, at(there), budget)
    for _ in range(40):
        value = value_at(residual, at(here), budget)
        if value is None or previous is None or value == previous or abs(here) > 300:
            return None
        if abs(value) < 1e-13:
            return at(here)
        here, there, previous = here - value * (here - there) / (value - previous), here, value
    return None


def is_of_its_order(claim: Claim, budget: Budget) -> bool:
    """Whether the error of an approximation, at one point close to its limit, is about as small as stated."""
    assert claim.approximation
    error, variable, limit = (
        claim.approximation.error,
        claim.approximation.variable,
        claim.approximation.point,
    )
    point = next(points(claim.domain), {})
    point[variable] = S(10**6) if limit.is_infinite else limit.xreplace(point) + Rational(1, 10**6)
    ratio = Mul(Add(claim.lhs, -claim.rhs, evaluate=False), 1 / error, evaluate=False)
    size = value_at(ratio, point, budget, bits=400)
    return size is not None and abs(size) < 1000
