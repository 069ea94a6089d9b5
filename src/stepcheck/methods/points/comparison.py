"""Compares the sides of a claim at one point, raising the precision until that tells something."""

import math
from contextlib import suppress
from dataclasses import replace

from flint import acb, ctx
from sympy import Add, Expr, Limit, Mul, S

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.methods.points.conditions import ORDERS
from stepcheck.methods.points.effort import is_closed_form
from stepcheck.methods.points.finding import DIGITS_PER_BIT, Finding, Side, Status
from stepcheck.methods.points.hidden import hidden_bits, residual
from stepcheck.methods.points.numbers import NO_VALUE, Point, log2
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.value import Oscillates, Trust, Undefined, Unresolved, Value
from stepcheck.trees import has_infinity

GUARD_BITS = 24
TIE_DIGITS = 15  # fewer say only that the precision fell short
UNDERFLOW = 2**40
SYMBOLIC_SECONDS = 0.3
STRICT = (Relation.LESS, Relation.GREATER, Relation.UNEQUAL)
TIE = "the sides cannot be told apart"
BASES = {
    Trust.ENCLOSED: "disjoint enclosures",
    Trust.TWO_METHODS: "two independent methods",
    Trust.STATED: "a difference beyond the stated error",
    Trust.ONE_METHOD: "one numerical estimate of the sides differs, and no second method bears it out",
}


def bits_for(digits: float) -> int:
    return 32 * math.ceil((digits / DIGITS_PER_BIT + GUARD_BITS) / 32)


def compare(
    claim: Claim, point: Point, digits: int, budget: Budget, max_bits: int = 0, careful: bool = True
) -> Finding:
    """Seeks `digits` of agreement, or a clear order. Raises `Unsupported`.

    Unless `careful`, an integral, sum or limit may rest on one method, which can agree but not refute.
    """
    bits = bits_for(digits)
    max_bits = max(max_bits or 8 * bits, bits)
    best = Finding(Status.OPEN, "no finite value was reached")
    first_radius = radius = math.inf
    while True:
        try:
            left, right = (_side(side, point, bits, budget, careful) for side in (claim.lhs, claim.rhs))
        except Unresolved as obstacle:
            if (fault := _plain_pole(claim, point, bits, budget)) is not None:
                return fault
            best = best if best.balls else Finding(Status.OPEN, str(obstacle))
            break
        if isinstance(left, Undefined) or isinstance(right, Undefined):
            return replace(_without_value(claim, point, left, right), point=point)
        if left.ball.is_finite() and right.ball.is_finite():
            found = _settled(claim.relation, left, right)
            if found is not None:
                return replace(found, point=point)
            previous, radius = radius, log2(left.ball.rad() + right.ball.rad())
            first_radius = radius if first_radius == math.inf else first_radius
            stalled = radius > previous - 8
            if radius < previous:
                agreed = _agreed_digits(left.ball, right.ball, radius, 0.0 if stalled else first_radius)
                best = Finding(Status.OPEN, TIE, left, right, agreed)
            elif best.balls:
                best = replace(best, digits=_agreed_digits(*best.balls, previous, 0.0))
            if stalled or (best.digits >= digits and claim.relation not in STRICT):
                break
        if bits >= max_bits or budget.expired:
            break
        bits = min(max_bits, bits * (2 if max_bits <= 2048 else 4))
    if best.digits >= digits and claim.relation not in STRICT:
        return replace(best, status=Status.HOLDS, point=point)
    return replace(_symbolically(claim, point, best, budget), point=point)


def _side(expr: Expr, point: Point, bits: int, budget: Budget, careful: bool) -> Side:
    try:
        return evaluate(expr, point, bits, budget, careful=careful)
    except Undefined as undefined:
        return undefined


def _plain_pole(claim: Claim, point: Point, bits: int, budget: Budget) -> Finding | None:
    """A pole of a closed form refutes, whether or not the other side can be computed there."""
    for name, side in (("left", claim.lhs), ("right", claim.rhs)):
        if not side.has(*BINDERS, S.Infinity, S.NegativeInfinity):
            with suppress(Unresolved):
                if isinstance(fault := _side(side, point, bits, budget, careful=True), Undefined):
                    return Finding(Status.FAILS, f"the {name} side is undefined: {fault}", point=point)
    return None


def _agreed_digits(left: acb, right: acb, radius: float, first_radius: float) -> float:
    """The digits of agreement, relative to the sides, or to the first error bar if both are zero."""
    sizes = [log2(abs(ball)) for ball in (left, right) if not ball.contains(0)]
    if radius < -UNDERFLOW:  # a value so small that it is only bounded, such as erfc(10**30)
        return 0.0
    return ((max(sizes) if sizes else min(first_radius, 0.0)) - radius) * DIGITS_PER_BIT


def _settled(relation: Relation, left: Value, right: Value) -> Finding | None:
    """The finding, if the values are known exactly or lie apart."""
    trust = min(left.trust, right.trust)
    ordered = relation.is_bound
    if unreal := _unreal(relation, left, right):
        return unreal
    if left.exact is not None and right.exact is not None:
        order = ORDERS[relation.value]
        holds = bool(order(left.exact, right.exact))
        status = Status.HOLDS if holds else Status.FAILS
        return Finding(status, "exact arithmetic", left, right, math.inf, rigorous=holds)
    if left.ball.is_exact() and left.ball == right.ball and trust >= Trust.TWO_METHODS:
        enclosed = trust is Trust.ENCLOSED
        return _equal(relation, left, right, "exact arithmetic" if enclosed else BASES[trust], enclosed)
    if left.ball.real.overlaps(right.ball.real) if ordered else left.ball.overlaps(right.ball):
        return None
    if ORDERS[relation.value](-1 if left.ball.real < right.ball.real else 1, 0):
        real = not ordered or (left.ball.imag.is_zero() and right.ball.imag.is_zero())
        return Finding(Status.HOLDS, BASES[trust], left, right, math.inf, real and trust is Trust.ENCLOSED)
    return Finding(_failure(trust), BASES[trust], left, right)


def _failure(trust: Trust) -> Status:
    return Status.FAILS if trust >= Trust.STATED else Status.DOUBTFUL


def _unreal(relation: Relation, left: Side, right: Side) -> Finding | None:
    for name, value in (("left", left), ("right", right)):
        if relation.is_bound and isinstance(value, Value) and not value.ball.imag.contains(0):
            return Finding(_failure(value.trust), f"the {name} side is not real", left, right, unreal=True)
    return None


def _equal(relation: Relation, left: Side | None, right: Side | None, basis: str, rigorous: bool) -> Finding:
    if relation in STRICT:
        return Finding(Status.FAILS, f"the sides are equal, by {basis}", left, right)
    return Finding(Status.HOLDS, basis, left, right, math.inf, rigorous and relation is Relation.EQUAL)


def _without_value(claim: Claim, point: Point, left: Side, right: Side) -> Finding:
    """Divergence is a failure, unless it is the very thing that is claimed."""
    sides = ((claim.lhs, left), (claim.rhs, right))
    written = [_written_infinity(expr, point) for expr, _ in sides]
    limits = all(isinstance(expr, Limit) and isinstance(v, Undefined) and v.infinity for expr, v in sides)
    if any(written) or limits:
        signs = [
            sign or (value.infinity if isinstance(value, Undefined) else 0)
            for sign, (_, value) in zip(written, sides, strict=True)
        ]
        left, right = (
            Undefined("infinite", sign) if sign else value
            for sign, (_, value) in zip(signs, sides, strict=True)
        )
        for sign, (expr, value) in zip(signs, sides, strict=True):
            if isinstance(value, Value) and not value.ball.is_finite():
                return Finding(Status.OPEN, "no finite value was reached", left, right)
            if isinstance(value, Undefined) and not sign and not _is_never_infinite(claim, expr, value):
                return Finding(Status.OPEN, f"{value}, but not clearly to an infinity", left, right)
        if all(sign or isinstance(value, Value) for sign, (_, value) in zip(signs, sides, strict=True)):
            trust = min((v.trust for _, v in sides if isinstance(v, Value)), default=Trust.ENCLOSED)
            if unreal := _unreal(claim.relation, left, right):
                return unreal
            if ORDERS[claim.relation.value](*signs):
                return Finding(Status.HOLDS, "both sides are infinite", left, right, math.inf)
            basis = "the sides are not the same infinity" if all(signs) else "one side is infinite"
            return Finding(_failure(trust), basis, left, right)
    name, fault = ("left", left) if isinstance(left, Undefined) and not written[0] else ("right", right)
    return Finding(Status.FAILS, f"the {name} side is undefined: {fault}", left, right)


def _is_never_infinite(claim: Claim, expr: Expr, fault: Undefined) -> bool:
    """Of a side without a value. Where log(0) is said to be -oo, the extended reals may be meant."""
    extended = claim.relation is Relation.EQUAL and not expr.free_symbols
    return not (extended or expr.has(*BINDERS)) or isinstance(fault, Oscillates)


def _written_infinity(expr: Expr, point: Point) -> int:
    """The sign of an infinity that the author wrote, as in `oo*sign(a)`."""
    if not has_infinity(expr) or expr.has(*BINDERS):
        return 0
    with suppress(TypeError):  # SymPy refuses a condition that has no value here
        return {S.Infinity: 1, S.NegativeInfinity: -1}.get(expr.xreplace(point), 0)
    return 0


def _symbolically(claim: Claim, point: Point, best: Finding, budget: Budget) -> Finding:
    """Uses algebra for what precision cannot settle: exact ties, and terms too small to see."""
    found = None
    if best.balls and is_closed_form(claim):
        found = residual_finding(claim, point, best, budget) or _exact_tie(claim, point, best, budget)
    return found or _tied(claim, point, best, budget)


def _exact_tie(claim: Claim, point: Point, best: Finding, budget: Budget) -> Finding | None:
    if best.digits < TIE_DIGITS:
        return None
    difference = Add(claim.lhs, Mul(S.NegativeOne, claim.rhs, evaluate=False), evaluate=False)
    try:
        value = evaluate(difference, point, 256, budget, settle=True)
    except NO_VALUE:
        return None
    if value.exact is not S.Zero:
        return None
    return _equal(claim.relation, best.left, best.right, "exact algebra", rigorous=False)


def _tied(claim: Claim, point: Point, best: Finding, budget: Budget) -> Finding:
    if best.balls is None or claim.relation not in STRICT:
        return best
    explained = (
        best.digits < TIE_DIGITS
        or hidden_bits((claim.lhs, claim.rhs), point, budget) > best.digits / DIGITS_PER_BIT / 2
    )
    basis = f"the sides agree to {min(best.digits, 9999):.0f} digits"
    return best if explained else replace(best, status=Status.DOUBTFUL, basis=basis)


def _by_residual(claim: Claim, point: Point, best: Finding, budget: Budget) -> Finding | None:
    """With the large terms that the sides share taken out, the small ones show."""
    if best.balls is None:
        return None
    try:
        value = evaluate(residual(claim.lhs, claim.rhs), point, 1024, budget)
    except NO_VALUE:
        return None
    if value.ball.is_zero():
        return _equal(claim.relation, best.left, best.right, "exact algebra", rigorous=False)
    if not value.ball.is_finite() or value.ball.contains(0):
        return None
    found = _settled(claim.relation, value, Value(acb(0)))
    if found is None or found.status is Status.HOLDS:
        return found and replace(found, left=best.left, right=best.right, rigorous=False)
    with ctx.workprec(64):
        difference = value.ball.real.str(3, radius=False) if value.ball.imag.contains(0) else "not 0"
    return replace(found, basis=f"the difference of the sides is {difference}", left=None, right=None)


def residual_finding(claim: Claim, point: Point, agreed: Finding, budget: Budget) -> Finding | None:
    """Looks past an agreement for a term that no precision would show."""
    found = budget.attempt(SYMBOLIC_SECONDS, lambda: _by_residual(claim, point, agreed, budget))
    return found and replace(found, point=point)
