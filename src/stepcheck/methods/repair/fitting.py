"""Solves for one wrong constant, or for a lost factor or term, and recognises the number that comes out."""

import cmath
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

import sympy
from flint import acb, ctx
from sympy import Add, Basic, Dummy, Expr, Mul, Rational, S, pi, sqrt

from stepcheck.domain import Kind
from stepcheck.methods.points.zeros import secant
from stepcheck.methods.repair.screen import Sample, Screen
from stepcheck.mutation import sites

TOLERANCE = 1e-11
MAX_HEIGHT = 10**6  # numerator times denominator, so that a chance match is unlikely
SECANT_STEPS = 14
_ROOTS = (sqrt(2), sqrt(pi), 1 / sqrt(pi), sqrt(2 * pi), sqrt(2 / pi))
_RARER = (pi**2, pi**-2, sqrt(3), sympy.log(2), S.Exp1, 1 / S.Exp1, S.EulerGamma, sqrt(5), sqrt(2) * pi)
UNITS = [(unit, float(unit)) for unit in (S.One, pi, 1 / pi, *_ROOTS, *_RARER)]
HOLE = Dummy()


def recognised(value: complex) -> Expr | None:
    """A fraction times a common constant, on either axis."""
    if abs(value.imag) > TOLERANCE * abs(value):
        found = recognised(complex(value.imag)) if abs(value.real) <= TOLERANCE * abs(value) else None
        return found and found * S.ImaginaryUnit
    for unit, size in UNITS if 1e-7 < abs(value) < 1e7 else ():
        ratio = value.real / size
        guess = Fraction(ratio).limit_denominator(5040)
        height = MAX_HEIGHT * (10 if unit == 1 else 0.01)
        if (
            math.isclose(guess, ratio, rel_tol=TOLERANCE)
            and abs(guess.numerator) * guess.denominator < height
        ):
            return Rational(guess.numerator, guess.denominator) * unit
    return None


def _monomials(screen: Screen) -> Iterator[Expr]:
    domain, symbols = screen.claim.domain, screen.symbols[:8]
    yield S.One
    for x in symbols:
        yield from (x**power for power in (1, -1, 2, -2, S.Half, -S.Half, 3))
        yield from (x + 1, 1 / (x + 1), x - 1, 1 / (x - 1))
        if domain.kinds[x] is Kind.INTEGER:
            yield from (S.NegativeOne**x, 2**x, 2**-x, sympy.factorial(x), 1 / sympy.factorial(x))
    for x, y in combinations(symbols, 2):
        yield from (x * y, x / y, y / x)


def signs(screen: Screen) -> Iterator[Basic]:
    """The right-hand side times the sign of a symbol, or of something that the domain keeps from zero."""
    domain = screen.claim.domain
    gaps = [condition.lhs - condition.rhs for condition in domain.conditions if condition.rel_op == "!="]
    pairs = [x - y for x, y in combinations(domain.symbols[:4], 2)]
    for term in dict.fromkeys(
        [*domain.symbols, *gaps, *(-gap for gap in gaps), *pairs, *(-gap for gap in pairs)]
    ):
        yield screen.skeleton * sympy.sign(term)


def overall(screen: Screen, constant_only: bool) -> Iterator[Basic]:
    """The skeleton times, or plus, a constant multiple of a simple monomial."""
    samples = screen.samples[:2]
    rights = [screen.value(screen.skeleton, sample) for sample in samples]
    if any(right is None for right in rights):
        return
    with ctx.workprec(samples[0].bits):
        pairs = [(sample.left, right) for sample, right in zip(samples, rights, strict=True)]
        ratios, gaps = [left / right for left, right in pairs], [left - right for left, right in pairs]
    for monomial in [S.One] if constant_only else _monomials(screen):
        sizes = [screen.value(monomial, sample) for sample in samples]
        for excesses, join in ((ratios, Mul), (gaps, Add))[: 1 if constant_only else 2]:
            found = [complex(e / size) for e, size in zip(excesses, sizes, strict=True) if size is not None]
            steady = len(found) == len(samples) and cmath.isclose(found[0], found[-1])
            if steady and (constant := recognised(found[0])) is not None:
                yield join(screen.skeleton, constant * monomial)


def constants(screen: Screen) -> Iterator[Basic]:
    """The skeleton with one number, or one term's coefficient, solved for."""
    for site in sites(screen.skeleton)[1:40]:
        node = site.node
        if node.is_Rational or not site.is_factor:
            tree = site.holding(HOLE if node.is_Rational else Mul(HOLE, node, evaluate=False))
            root = _solved(screen, tree, screen.samples[0], float(node) if node.is_Rational else 1.0)
            if root is not None and (value := recognised(root)) is not None:
                yield site.holding(value if node.is_Rational else value * node, tidy=True)


def lines(screen: Screen) -> Iterator[Basic]:
    """The skeleton with both coefficients of one line, such as n + 2, solved for."""
    samples = screen.samples[:2]
    for site in sites(screen.skeleton)[:40] if len(samples) == 2 else ():
        node = site.node
        if len(symbols := node.free_symbols & set(screen.symbols)) != 1 or not (
            node.is_Add or node.is_Symbol
        ):
            continue
        (x,), tree, ends = symbols, site.holding(HOLE), []
        for sample in samples:
            start, place = screen.value(node, sample), screen.value(x, sample)
            if start is not None and place is not None:
                ends.append((complex(place), _solved(screen, tree, sample, float(start.real))))
        match ends:
            case [(a, complex() as u), (b, complex() as v)] if a != b:
                slope = (v - u) / (b - a)
                coefficients = [recognised(c) if abs(c) > 1e-9 else S.Zero for c in (slope, u - slope * a)]
                if None not in coefficients:
                    yield site.holding(coefficients[0] * x + coefficients[1], tidy=True)


def _solved(screen: Screen, tree: Basic, sample: Sample, start: float) -> complex | None:
    """The number to put in the hole of `tree`, if there is one of about the size of `start`."""

    def miss(x: acb) -> acb | None:
        value = screen.value(tree, sample, {HOLE: x})
        return None if value is None else value - sample.left

    if not abs(start) < 1e9:
        return None
    root = secant(miss, acb(start), real=False, steps=SECANT_STEPS, tolerance=1e-13)
    return None if root is None else complex(root)
