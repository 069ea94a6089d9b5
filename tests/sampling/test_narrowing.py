"""The part of a domain on which a refuted claim holds."""

from dataclasses import replace

import pytest
import sympy as sp
from sympy import Integral, Sum, exp, log, oo, pi, sin, sqrt

from stepcheck.budget import Budget
from stepcheck.claim import Relation
from stepcheck.methods.narrowing import narrow, natural_domain
from stepcheck.read.expressions import make_claim

x, y, z, a, b, n, k, s, t = sp.symbols("x y z a b n k s t")


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "where", "part"),
    [
        (sqrt(x**2), "==", x, "", "x >= 0"),
        (2**n, ">", n**2, "n integer; n >= 2", "n >= 5"),
        ((x**2 - 1) / (x - 1), "==", x + 1, "", "x != 1"),
        (Sum(x**k, (k, 0, oo)), "==", 1 / (1 - x), "", "Abs(x) < 1"),
        (log(z**2), "==", 2 * log(z), "z complex; z != 0", "re(z) > 0"),
        ((-x) ** n, "==", x**n, "n integer; n >= 0; x > 0", "n even"),
        (log(x), "<", x / sp.E, "x > 0", "x != E"),
        (sp.Abs(a - b), "==", a - b, "", "a >= b"),
        (sp.atanh(sin(x)), "==", sp.asinh(sp.tan(x)), "cos(x) != 0", "cos(x) >= 0"),
        ((x + y) ** 2, "==", x**2 + y**2, "", None),
        (Sum(k, (k, 1, n)), "==", n**2, "n integer; n >= 0", None),
    ],
)
def test_narrow(lhs, relation, rhs, where, part):
    found = narrow(make_claim(lhs, rhs, Relation(relation), where), Budget.of(120))
    assert (found and found.where) == part


def unstated(lhs, rhs):
    claim = make_claim(lhs, sp.S(rhs))
    return natural_domain(replace(claim, unstated=frozenset(claim.domain.kinds)), Budget.of(120))


@pytest.mark.parametrize(
    ("lhs", "rhs", "where"),
    [
        (sqrt(x**2), x, "x >= 0"),
        ((x**2 - 1) / (x - 1), x + 1, "x - 1 != 0"),
        (Integral(exp(-a * t**2), (t, -oo, oo)), sqrt(pi / a), "a > 0"),
        (Sum(x**k, (k, 0, oo)), 1 / (1 - x), "Abs(x) < 1"),
        (Sum(k**-s, (k, 1, oo)), sp.zeta(s), "s > 1"),
        (sin(n * pi), 0, "n integer"),
        (Sum(k, (k, 1, n)), n * (n + 1) / 2, "n integer; n >= 0"),
        (Integral(exp((b - a) * t), (t, 0, oo)), 1 / (a - b), "a > b"),
        (Sum(sin(k * x) / k, (k, 1, oo)), (pi - x) / 2, "0 < x < 2*pi"),
    ],
)
def test_a_natural_domain_is_named(lhs, rhs, where):
    assert unstated(lhs, rhs).where == where


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        ((x + y) ** 2, x**2 + y**2),
        (sqrt(x**2), -x),
        (x**2, x),
        (sin(pi * x), 0),
        (Sum(k, (k, 1, n)), n * (n - 1) / 2),
        (Integral(exp(-a * t**2), (t, -oo, oo)), sqrt(pi * a)),
        (sqrt(x) + sqrt(-x), 0),
        (sqrt(x - 1) * sqrt(1 - x), 0),
    ],
)
def test_a_slip_is_not_excused(lhs, rhs):
    assert unstated(lhs, rhs) is None
