"""Exact numbers to sample with: which are simplest, and where each lies."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

import sympy
from flint import acb, arb
from sympy import Expr, I, Rational, Symbol

from stepcheck.budget import Budget
from stepcheck.numeric.evaluate import evaluate
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported

Point = dict[Symbol, Expr]

NO_DEADLINE = Budget(math.inf)
NO_VALUE = (Undefined, Unresolved, Unsupported)
MAX_EXPONENT = 20_000  # a place beyond 2**±this is too costly to write as a fraction
# What a number may be a simple fraction of, and how to get it back from that fraction.
SHAPES = (
    (lambda x: x / math.pi, lambda r: r * sympy.pi),
    (lambda x: x / math.e, lambda r: r * sympy.E),
    (lambda x: x * abs(x), lambda r: sympy.sign(r) * sympy.sqrt(abs(r))),
    (lambda x: math.log(abs(x)), sympy.exp),
    (lambda x: math.exp(min(x, 30)), sympy.log),
    (lambda x: x**3, lambda r: sympy.sign(r) * sympy.cbrt(abs(r))),
    (lambda x: x * x - x, lambda r: (1 + sympy.sqrt(1 + 4 * r)) / 2),
)


class Unexplained(Exception):
    """The claim may fail at a point that was not reached, or that has no exact description."""


def rational(value: Fraction | int) -> Rational:
    return Rational(value.numerator, value.denominator)


def fraction(ball: arb) -> Fraction | None:
    """The midpoint, if it is of a workable size."""
    if not ball.is_finite():
        return None
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) < MAX_EXPONENT else None


def log2(ball: arb) -> float:
    """Of the midpoint's size, also far outside the range of a double."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    return math.log2(abs(mantissa)) + max(-(10**300), min(exponent, 10**300)) if mantissa else -math.inf


@lru_cache(maxsize=8192)
def place(number: Expr) -> tuple[Fraction, Fraction] | None:
    """The real and imaginary parts, to 70 digits if they are not rational."""
    if number.is_Rational:
        return Fraction(number.p, number.q), Fraction(0)
    try:
        value = evaluate(number, {}, 256, NO_DEADLINE)
    except NO_VALUE:
        return None
    if value.exact is not None:
        real, imaginary = (Fraction(part.p, part.q) for part in value.exact.as_real_imag())
        return real, imaginary
    if not value.ball.is_finite():
        return None
    x, y = (
        Fraction(0) if part.contains(0) else fraction(part) for part in (value.ball.real, value.ball.imag)
    )
    return None if x is None or y is None else (x, y)


def real_place(number: Expr) -> Fraction | None:
    parts = place(number)
    return parts[0] if parts and not parts[1] else None


@lru_cache(maxsize=8192)
def gaussian(real: Fraction, imaginary: Fraction) -> Expr:
    return rational(real) + rational(imaginary) * I if imaginary else rational(real)


@lru_cache(maxsize=8192)
def height(number: Expr) -> float:
    """How hard the number is to work with by hand: 0, 1, -1, 2, -2, 1/2 and so on."""
    if number.is_Rational:
        return math.log2(abs(number.p) + 1) + 1.1 * math.log2(number.q) + 0.3 * (number.p < 0)
    return sum(map(height, number.args)) + (0.2 if number.args else 2.2)


def point_height(point: Mapping[Symbol, Expr]) -> float:
    return sum(map(height, point.values()))


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator strictly between the two, by continued fractions."""
    if low < 0 < high:
        return Fraction(0)
    if high <= 0:
        return -simplest_between(-high, -low)
    p, q, last_p, last_q = 1, 0, 0, 1
    upper: Fraction | None = high
    while upper is not None and (whole := math.floor(low)) + 1 >= upper:
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        low, upper = 1 / (upper - whole), 1 / (low - whole) if low != whole else None
    whole = math.floor(low) + 1
    return Fraction(whole * p + last_p, whole * q + last_q)


def subdivisions(low: Fraction, high: Fraction, depth: int) -> Iterator[Fraction]:
    """Simple fractions spread over an interval."""
    if depth and low < high:
        margin = (high - low) / 1024  # an irrational end is known only approximately
        yield (middle := simplest_between(low + margin, high - margin))
        yield from subdivisions(low, middle, depth - 1)
        yield from subdivisions(middle, high, depth - 1)


def irregular(value: Fraction, resolution: Fraction) -> Fraction:
    """A fraction within `resolution` of `value` that no formula singles out."""
    decades = math.ceil(math.log10(resolution.denominator) - math.log10(resolution.numerator * 97))
    denominator = 97 * 10 ** max(decades, 0)
    numerator = round(value * denominator)
    return Fraction(numerator + (numerator % 97 == 0), denominator)


def guesses(value: Expr, tolerance: float) -> list[Expr]:
    """Exact numbers that `value` may be an approximation of, the simplest first."""
    if not value.is_Rational and not value.has(I):
        return [value]
    real, imaginary = (_recognised(float(part), tolerance) for part in place(value) or (0, 0))
    return [x + I * y for x in real for y in imaginary]


def _recognised(x: float, tolerance: float) -> list[Expr]:
    if abs(x) < tolerance:
        return [sympy.S.Zero]
    found = []
    for measure, build in ((lambda x: x, lambda r: r), *SHAPES):
        y = Fraction(measure(x))
        error = Fraction(tolerance) * max(Fraction(1), abs(y))
        ratio = simplest_between(y - error, y + error)
        if ratio.denominator**2 * error < 0.2:
            guess = build(rational(ratio))
            if (at := real_place(guess)) is not None and abs(at - x) < 10 * tolerance * max(1, abs(x)):
                found.append(guess)
    return sorted(found, key=height)


_SIZES = [*map(Fraction, (1, 2, 3, 4, 5, 6, 7, 10)), *(Fraction(1, q) for q in (2, 3, 4, 5, 10))]
_SIZES += [Fraction(3, 2), Fraction(2, 3), Fraction(3, 4), Fraction(5, 2)]
REALS = sorted([rational(0), *(rational(sign * size) for size in _SIZES for sign in (1, -1))], key=height)
_PARTS = [Fraction(part) for part in (0, 1, -1, 2, -2, 0.5, -0.5)]
COMPLEXES = list(dict.fromkeys([*REALS[:17], *(gaussian(x, y) for x in _PARTS for y in _PARTS)]))


def enclosure(
    expr: Expr, point: Point, bits: int, budget: Budget = NO_DEADLINE, careful: bool = True
) -> acb | None:
    """The value at `point`, or None if it has none or no finite one was reached."""
    try:
        ball = evaluate(expr, point, bits, budget, careful=careful).ball
    except NO_VALUE:
        return None
    return ball if ball.is_finite() else None


def described(point: Mapping[Symbol, Expr]) -> str:
    """For a message, to eight digits."""
    return ", ".join(f"{s} = {value if value.is_Integer else value.evalf(8)}" for s, value in point.items())
