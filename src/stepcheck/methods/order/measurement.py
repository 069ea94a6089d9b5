"""Surveys an approximation at several values of its other symbols, and weighs what was found."""

import math
from collections.abc import Iterator
from itertools import islice

import sympy as sp

from stepcheck.budget import Budget
from stepcheck.claim import Approximation, Claim
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive
from stepcheck.methods.instances.families import instances
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.order.form import is_modest
from stepcheck.methods.order.parameters import approaches, critical_paths, ordinary_paths, without
from stepcheck.methods.order.path import Path, Reading, size_of
from stepcheck.methods.order.survey import survey
from stepcheck.methods.order.trend import HOLDING, POWER_SLOPE, Course, Survey
from stepcheck.methods.points.finding import Finding, Status
from stepcheck.methods.points.numbers import NO_VALUE, Point
from stepcheck.methods.points.region import region_of
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Trust, Undefined, Unresolved, Unsupported

MOST_CASES = 12


def measure(claim: Claim, budget: Budget) -> Evidence:
    """Tests that the sides differ by O(error). Raises DomainError if the domain is provably empty."""
    assert claim.approximation is not None
    region_of(claim.domain).refuse_if_empty()
    try:
        return _measure(claim, claim.approximation, budget)
    except Unsupported as construct:
        return Inconclusive(f"cannot evaluate {construct}")


def _measure(claim: Claim, approximation: Approximation, budget: Budget) -> Evidence:
    cases = list(islice(instances(claim), MOST_CASES))
    surveys: list[tuple[Instance, Survey]] = []
    tried, obstacles = 0, []
    for case in cases:
        for path, ordinary in _paths(case.claim, case.claim.approximation or approximation, len(cases)):
            if not _is_solution(case, path):
                continue
            if budget.expired:
                return Inconclusive(
                    "out of time while measuring the order; give smaller sizes, or raise the timeout"
                )
            try:
                found = survey(path, budget)
            except Undefined:
                if not case.trial and (witness := _without_value(case, path, budget)):
                    return witness
                found = None
            if found and found.trend.course is Course.UNCLEAR and found.trend.slope > POWER_SLOPE:
                found = found.with_trend(Course.SUSPECT, found.trend.slope, obstacle=found.trend.obstacle)
            if not ordinary and (found is None or found.trend.course not in (Course.GROWS, Course.SUSPECT)):
                continue  # these values are there to find a failure, and are often too extreme to measure
            tried += found is not None or not case.trial
            if found is None:
                obstacles += path.obstacles
                continue
            surveys.append((case, found))
            growing = [pair for pair in surveys if pair[1].trend.course is Course.GROWS]
            # At modest sizes, one rise may be a passing one.
            if found.trend.course is Course.GROWS and (found.far or found.settled or len(growing) > 1):
                return _refutation(*(_simplest(case, found, budget) if found.far else growing[0]), budget)
    if not tried:
        goal = f"{approximation.variable} cannot tend to {approximation.point}"
        return Inconclusive(f"{goal} within the domain while the other symbols stay fixed")
    if not surveys and obstacles:
        return Inconclusive(f"the order cannot be measured: {obstacles[0]}")
    return _weighed(surveys, tried, approximation, budget)


def _simplest(case: Instance, found: Survey, budget: Budget) -> tuple[Instance, Survey]:
    """The same failure at values that are easier to work with by hand, if it shows there too."""
    best = found
    for symbol in found.path.base:
        others = without(found.readings[0].point | best.path.base, symbol)
        for value in region_of(case.claim.domain).slot(symbol, others).simple[:6]:
            if value == best.path.base[symbol] or budget.expired:
                break
            path = Path(case.claim, best.path.approximation, best.path.base | {symbol: value}, best.path.side)
            try:
                simpler = survey(path, budget) if approaches(path) and _is_solution(case, path) else None
            except Undefined:
                continue
            grows = simpler and simpler.far and simpler.trend.course is Course.GROWS
            if simpler and grows and simpler.readings[-1].error > -math.inf:
                best = simpler
                break
    return case, best


def _is_solution(case: Instance, path: Path) -> bool:
    return not case.premises or case.meets_premises(path.point_at(10**40) or path.base)


def _paths(claim: Claim, approximation: Approximation, cases: int) -> Iterator[tuple[Path, bool]]:
    """Each path, and whether it is an ordinary one."""
    tried = []
    for path in ordinary_paths(claim, approximation, cases):
        tried.append(path)
        yield path, True
    if tried:
        yield from ((path, False) for path in critical_paths(tried, cases))


def _without_value(case: Instance, path: Path, budget: Budget) -> Counterexample | None:
    """A side that has no value however close to the point is no approximation of anything."""
    sizes = path.approximation.sizes
    distances = (64, 32) if is_modest(path) else (10**40, 10**9, 1000)
    points = [path.admitted(size) for size in sizes[-2:]] if sizes else [path.point_at(d) for d in distances]
    for name, side in (("left", path.claim.lhs), ("right", path.claim.rhs)):
        faults = []
        for point in filter(None, points):
            try:
                evaluate(side, point, 256, budget)
            except Undefined as fault:
                faults.append((point, fault))
            except Unresolved:
                continue
        if len(faults) == len(points):
            return Counterexample(
                f"the {name} side is undefined: {faults[-1][1]}", case.describe(faults[-1][0])
            )
    return None


def _weighed(
    surveys: list[tuple[Instance, Survey]], tried: int, approximation: Approximation, budget: Budget
) -> Evidence:
    remedy = "give larger sizes" if approximation.sizes else "give sizes at which to measure"
    if 0 < len(approximation.sizes) < 3:
        return Inconclusive("an order needs at least three sizes")
    for case, found in surveys:
        if found.trend.course is Course.GROWS and len(surveys) == 1:
            return _refutation(case, found, budget)
        if found.trend.obstacle:
            return Inconclusive(found.trend.obstacle, doubt=found.trend.course is Course.SUSPECT)
        if found.trend.course in (Course.GROWS, Course.SUSPECT):
            point = case.describe(found.readings[-1].point)
            where = ", ".join(f"{name} = {_brief(value)}" for name, value in point.items())
            reason = f"the difference outgrows the stated error up to {where}, but its order has not settled"
            return Inconclusive(f"{reason}; {remedy}", doubt=True)
    if weakness := next((case.weakness for case, _ in surveys if case.weakness), ""):
        return Inconclusive(weakness)
    held = [(case, found) for case, found in surveys if found.trend.course in HOLDING]
    if 2 * len(held) <= tried:
        obstacle = (
            "has not settled" if surveys else "cannot be measured: the sides are not known precisely enough"
        )
        return Inconclusive(f"the order {obstacle}; {remedy}")

    # At special values the leading coefficient may vanish, so the slowest decay is the one that counts.
    level = [pair for pair in held if pair[1].trend.course is Course.LEVEL]
    case, slowest = level[0] if level else max(held, key=lambda pair: pair[1].trend.slope)
    if approximation.sharp and slowest.trend.course is Course.FALLS:
        if len(held) < len(surveys):
            return Inconclusive(f"the difference seems smaller in order than stated; {remedy}", doubt=True)
        return _refutation(case, slowest, budget)
    count = len({(id(case), tuple(found.path.base.items())) for case, found in held})
    basis = _description(slowest) + (f" at {count} points" if count > 1 else "")
    if slowest.trend.course is Course.FALLS and slowest.readings[-1].measured:
        basis += "; the error is smaller than stated"
    notes = dict.fromkeys(note for case, _ in held for note in case.notes)
    return Agreement(", ".join([basis, *notes]), _warning(slowest, budget))


def _brief(value: sp.Basic) -> str:
    return str(value.evalf(3) if value.is_number and len(str(value)) > 20 else value)


def _order(found: Survey) -> float | None:
    stated = found.stated_order
    return stated - found.trend.slope if stated is not None and abs(found.trend.slope) < 1000 else None


def _shown(order: float) -> str:
    return f"{round(order, 2) + 0.0:.2f}"


def _description(found: Survey) -> str:
    if found.trend.unseen:
        return "a ratio to the stated error that is bounded far out"
    if (order := _order(found)) is not None:
        return f"order {_shown(order)}"
    if not found.readings[-1].measured:
        return "no measurable difference"
    if found.trend.course is Course.LEVEL:
        return f"a difference of {2.0 ** min(found.readings[-1].ratio, 1000):.3g} times the stated error"
    return "a difference that falls faster than any power"


def _refutation(case: Instance, found: Survey, budget: Budget) -> Evidence:
    if case.caveat:
        return Inconclusive(case.caveat, doubt=True)
    order, stated, grows = _order(found), found.stated_order, found.trend.course is Course.GROWS
    if found.readings[-1].error == -math.inf:
        basis = "the sides differ, though the stated error is 0"
    elif order is None or stated is None or found.trend.unseen:
        basis = f"the difference over the stated error {'grows without bound' if grows else 'tends to 0'}"
    elif abs(order - stated) < 0.05:
        way = "larger" if grows else "smaller"
        basis = f"measured order {_shown(stated)}, but {way} than stated by a logarithm"
    else:
        basis = f"measured order {_shown(order)}, not {_shown(stated)}"

    path, last = found.path, found.readings[-1]
    enclosed = found.far and last.left.trust is last.right.trust is Trust.ENCLOSED
    checked = last if enclosed else _careful(path, last.point, budget)
    trusted = checked is not None and min(checked.left.trust, checked.right.trust) >= Trust.STATED
    if checked is None or not trusted or not checked.signed.overlaps(last.signed):
        return Inconclusive(f"{basis}, by one numerical estimate that no second method bears out", doubt=True)
    witness = _plain_witness(found, budget)
    shown = Finding(Status.FAILS, basis, witness.left, witness.right)
    values = shown.values if witness.measured else None
    return Counterexample(basis, case.describe(witness.point), values, shown.gap if values else None)


def _careful(path: Path, point: Point, budget: Budget) -> Reading | None:
    try:
        return path.read(point, budget, careful=True)
    except Undefined:
        return None


def _plain_witness(found: Survey, budget: Budget) -> Reading:
    """The nearest round point at which the difference is ten times the stated error, or a tenth of it."""
    sign = 1 if found.trend.course is Course.GROWS else -1
    if not found.far:
        return next((r for r in found.readings[2:] if sign * r.ratio > math.log2(10)), found.readings[-1])
    for distance in (100, 1000, 10**4, 10**6):
        point = found.path.point_at(distance)
        reading = _careful(found.path, point, budget) if point else None
        if reading and reading.measured and sign * reading.ratio > math.log2(10):
            return reading
    return found.readings[0]


def _warning(found: Survey, budget: Budget) -> str | None:
    """An error as large as what is kept makes the statement true, but empty."""
    rhs, (first, last) = found.path.claim.rhs, (found.readings[-3], found.readings[-1])
    terms = [term for term in sp.Add.make_args(rhs) if term is not rhs]
    for part in (rhs, *terms):
        try:
            share = sp.Mul(found.path.approximation.error, sp.Pow(part, -1, evaluate=False), evaluate=False)
            early, late = (size_of(share, r.point, 64 + int(3 * abs(r.depth)), budget) for r in (first, last))
        except NO_VALUE:
            continue
        least_fall = 0.5 if found.far else 0.1 * (last.depth - first.depth)
        if math.isfinite(late - early) and early - late < least_fall:
            return f"the stated error is as large as the {'result' if part is rhs else 'last term kept'}"
    return None
