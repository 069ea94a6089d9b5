"""Seeded true identities and their mutations. For a long hunt: STEPCHECK_GENERATED=2000 pytest this file."""

import os
from random import Random

import pytest
import sympy as sp
from sympy import (
    Derivative,
    Integral,
    Limit,
    Rational,
    Sum,
    atan,
    cos,
    cosh,
    exp,
    log,
    oo,
    pi,
    sin,
    sqrt,
    tanh,
)

from stepcheck.budget import Budget
from stepcheck.engine.judge import judge
from stepcheck.read.expressions import make_claim

COUNT = int(os.environ.get("STEPCHECK_GENERATED", 24))
x, y, n, t, k = sp.symbols("x y n t k")
WHERE = "y > 0; n integer; n >= 1"
WITNESSES = [
    {x: sp.Float(a, 60) / 7, y: sp.Float(b, 60) / 11, n: c} for a, b, c in ((5, 8, 2), (-9, 17, 3), (2, 3, 1))
]


def real(random, depth=1):
    if not depth:
        return random.choice([x, x, y, x - y, x / 2 + 1, -x, x * y, Rational(random.randint(-5, 5), 3) + x])
    u, v = real(random, depth - 1), real(random, depth - 1)
    return random.choice(
        [u, u + v, u * v, sin(u), atan(u), tanh(u), u / (1 + v**2), log(positive(random, 0))]
    )


def positive(random, depth=1):
    if not depth:
        return random.choice([y, y, 2 * y, y + 1, 1 + x**2, 1 / y, y / n, Rational(random.randint(1, 9), 4)])
    p, u = positive(random, depth - 1), real(random, depth - 1)
    return random.choice([p, sqrt(p), p + u**2, 2 + cos(u), p * cosh(atan(u)), log(1 + p)])


# Each takes two real expressions and two positive ones.
IDENTITIES = [
    lambda u, v, p, q: (sin(u + v), sin(u) * cos(v) + cos(u) * sin(v)),
    lambda u, v, p, q: (cos(2 * u), 1 - 2 * sin(u) ** 2),
    lambda u, v, p, q: (log(p * q), log(p) + log(q)),
    lambda u, v, p, q: ((p * q) ** u, p**u * q**u),
    lambda u, v, p, q: (sqrt(sp.expand((u - v) ** 2)), sp.Abs(u - v)),
    lambda u, v, p, q: (1 / p - 1 / (p + q), q / (p * (p + q))),
    lambda u, v, p, q: (atan(p) + atan(1 / p), pi / 2),
    lambda u, v, p, q: (sp.asinh(u), log(u + sqrt(u**2 + 1))),
    lambda u, v, p, q: (tanh(u), 1 - 2 / (exp(2 * u) + 1)),
    lambda u, v, p, q: (log(-p), log(p) + sp.I * pi),
    lambda u, v, p, q: (sp.Max(u, v) - sp.Min(u, v), sp.Abs(u - v)),
    lambda u, v, p, q: (sp.gamma(p + 2), p * (p + 1) * sp.gamma(p)),
    lambda u, v, p, q: (sp.besseli(Rational(1, 2), p), sqrt(2 / (pi * p)) * sp.sinh(p)),
    lambda u, v, p, q: (sp.chebyshevt(n, cos(u)), cos(n * u)),
    lambda u, v, p, q: (Derivative(u * log(p), x), (u * log(p)).diff(x)),
    lambda u, v, p, q: (Derivative(atan(u / p), y), atan(u / p).diff(y)),
    lambda u, v, p, q: (Sum(sp.binomial(n, k) * u**k * p ** (n - k), (k, 0, n)), (u + p) ** n),
    lambda u, v, p, q: (Sum(1 / ((k + p) * (k + p + 1)), (k, 0, n)), 1 / p - 1 / (n + p + 1)),
    lambda u, v, p, q: (Sum(u**k / sp.factorial(k), (k, 0, oo)), exp(u)),
    lambda u, v, p, q: (Sum(exp(-k * p), (k, 1, oo)), 1 / (exp(p) - 1)),
    lambda u, v, p, q: (Sum(1 / (k + p) ** 2, (k, 0, oo)), sp.polygamma(1, p)),
    lambda u, v, p, q: (Integral(exp(-p * t**2 + u * t), (t, -oo, oo)), sqrt(pi / p) * exp(u**2 / (4 * p))),
    lambda u, v, p, q: (Integral(exp(-p * t) * cos(u * t), (t, 0, oo)), p / (p**2 + u**2)),
    lambda u, v, p, q: (Integral(t ** (p - 1) * log(t), (t, 0, 1)), -1 / p**2),
    lambda u, v, p, q: (Integral(sp.Abs(t), (t, u, v)), (v * sp.Abs(v) - u * sp.Abs(u)) / 2),
    lambda u, v, p, q: (Integral(p / (p**2 + (t - u) ** 2), (t, 0, oo)), pi / 2 + atan(u / p)),
    lambda u, v, p, q: (Limit((1 + u / t) ** (p * t), t, oo), exp(u * p)),
    lambda u, v, p, q: (Limit((p**t - q**t) / t, t, 0), log(p / q)),
]
SLIPS = [
    lambda e: -e,
    lambda e: 2 * e,
    lambda e: e + 1,
    lambda e: e**2,
    lambda e: sp.Abs(e),
    lambda e: e * (1 + Rational(1, 10**9)),
]


def identity(seed):
    random = Random(seed)
    parts = [make(random, random.randint(0, 1)) for make in (real, real, positive, positive)]
    lhs, rhs = IDENTITIES[seed % len(IDENTITIES)](*parts)
    factor, term = random.choice([1, 1, positive(random)]), random.choice([0, 0, real(random)])
    return factor * lhs + term, factor * rhs + term


def mutation(rhs, seed):
    """A slip in `rhs` that SymPy's own arithmetic shows to change its value."""
    random = Random(seed)
    nodes = [node for node in sp.preorder_traversal(rhs) if isinstance(node, sp.Expr)]
    while True:
        node = random.choice(nodes)
        changed = rhs.xreplace({node: random.choice(SLIPS)(node)})
        gaps = [sp.N((changed - rhs).evalf(60).subs(point), 40, chop=1e-30) for point in WITNESSES]
        if any(gap.is_finite and abs(gap) > 1e-13 for gap in gaps):
            return changed


def verdict(lhs, rhs):
    return list(judge(make_claim(lhs, rhs, where=WHERE), Budget.of(60), advise=False))[-1]


@pytest.mark.parametrize("seed", range(COUNT))
def test_an_identity_holds_and_its_mutation_is_refuted(seed):
    lhs, rhs = identity(seed)
    assert (result := verdict(lhs, rhs)).holds, (lhs, rhs, result.basis, result.counterexample)
    wrong = mutation(rhs, seed)
    assert (result := verdict(lhs, wrong)).verdict == "refuted", (lhs, wrong, result.verdict, result.basis)
