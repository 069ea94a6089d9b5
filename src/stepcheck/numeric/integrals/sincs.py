"""Products of sines and cosines over a power of x, integrated exactly up to infinity.

Quadrature is weak here: the tail decays slowly, and such integrals can be within 1e-138 of a round value.
"""

from collections import defaultdict
from math import factorial

import sympy as sp
from flint import acb, arb, fmpq, fmpq_poly
from sympy import Basic

from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.numbers import ONE, ZERO, Number, ball, integer
from stepcheck.numeric.polynomials import coefficients
from stepcheck.numeric.scope import Scope
from stepcheck.trees import free_symbols

MAX_FACTORS = 150
MAX_SUMS = 5000
Wave = tuple[fmpq, int]  # a frequency, and -1 for a sine or 1 for a cosine


def sinc_product(body: Basic, x: Basic, low: arb, high: arb, scope: Scope) -> acb | None:
    """The integral, if the frequencies are rational and the integrand is even and finite at 0."""
    halves = sum(not end.is_finite() for end in (low, high))
    if not halves or any(end.is_finite() and not end.is_zero() for end in (low, high)):
        return None
    if not body.has(sp.sin, sp.sinc) or (factors := _factors(body, x, scope)) is None:
        return None
    constant, waves, power = factors
    sines = sum(parity < 0 for _, parity in waves)
    if not 1 <= power <= sines or (sines - power) % 2 or (total := _signed_sum(waves, power - 1)) is None:
        return None
    scale = fmpq((-1) ** ((sines - power) // 2) * halves, 2 ** (len(waves) + 1) * factorial(power - 1))
    return ball(constant * total * scale) * arb.pi()


def _factors(body: Basic, x: Basic, scope: Scope) -> tuple[Number, list[Wave], int] | None:
    constant: Number = ONE
    waves: list[Wave] = []
    power, pending = 0, [(body, 1)]
    while pending:
        node, times = pending.pop()
        if node == x:
            power -= times
        elif x not in free_symbols(node):
            constant = constant * compile_tree(sp.Pow(node, times, evaluate=False))(scope)
        elif node.is_Mul:
            pending += [(arg, times) for arg in node.args]
        elif (
            node.is_Pow and x not in free_symbols(node.exp) and (n := integer(compile_tree(node.exp)(scope)))
        ):
            pending.append((node.base, times * n))
        elif isinstance(node, (sp.sin, sp.cos, sp.sinc)) and 0 < times <= MAX_FACTORS - len(waves):
            terms = coefficients(node.args[0], x, scope)
            if terms is None or len(terms) != 2 or terms[0] != 0 or type(terms[1]) is not fmpq:
                return None
            waves += [(terms[1], 1 if isinstance(node, sp.cos) else -1)] * times
            if isinstance(node, sp.sinc):
                constant, power = constant * terms[1] ** -times, power + times
        else:
            return None
    return constant, sorted(waves, key=lambda wave: -abs(wave[0])), power


def _signed_sum(waves: list[Wave], degree: int) -> fmpq | None:
    """The sum of ±s^degree sign(s) over all s = ±ω1 ± ω2 ..., where each sine taken with minus flips the ±.

    Once the other frequencies cannot change a partial sum's sign, its terms add up to a polynomial.
    """
    polynomials = [fmpq_poly([0, 1]) ** degree]
    for frequency, parity in reversed(waves):
        last = polynomials[-1]
        polynomials.append(last(fmpq_poly([frequency, 1])) + parity * last(fmpq_poly([-frequency, 1])))
    total, rest, partial = ZERO, sum((abs(frequency) for frequency, _ in waves), ZERO), {ZERO: 1}
    for (frequency, parity), polynomial in zip(waves, polynomials[-2::-1], strict=True):
        rest -= abs(frequency)
        following: dict[fmpq, int] = defaultdict(int)
        for s, count in partial.items():
            following[s + frequency] += count
            following[s - frequency] += count * parity
        total += sum(
            count * polynomial(s) * (1 if s > 0 else -1) for s, count in following.items() if abs(s) > rest
        )
        partial = {s: count for s, count in following.items() if count and abs(s) <= rest}
        if len(partial) > MAX_SUMS:
            return None
    return total
