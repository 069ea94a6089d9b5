"""`models.committee` computes what the derivation verifies, and the derivation leaves no equation out."""

from collections import Counter

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational

import stepcheck
from stepcheck.models import committee
from stepcheck.notation import unnamed

STEPS = stepcheck.load("neirotti-franco").steps
DIGITS = 30


def decimals(low, high):
    return st.integers(int(1000 * low), int(1000 * high)).map(lambda n: f"{n}e-3")


def agrees(value, text, **point):
    """Whether `value` is the right-hand side of the step whose text starts so."""
    formula = unnamed(next(step for step in STEPS if step.text.startswith(text)).claim.rhs)
    exact = formula.subs({symbol: Rational(point[symbol.name]) for symbol in formula.free_symbols})
    with mpmath.workdps(DIGITS + 10):
        return mpmath.almosteq(value, exact._to_mpmath(150), rel_eps=10 ** (1 - DIGITS), abs_eps=0)


@given(st.integers(0, 200), st.integers(0, 200))
def test_a_is_c6(m, rest):
    assert agrees(committee.a(m, m + rest, digits=DIGITS), "a_m^M in closed form", m=m, M=m + rest)


@given(decimals(-1, 1))
def test_j_is_the_closed_form(b):
    assert agrees(committee.J(b, digits=DIGITS), "J(b) in closed form", b=b)


@given(decimals(0.001, 0.999), decimals(0, 20), decimals(0, 20))
def test_the_discrepancy_is_6(p, first, second):
    value = committee.discrepancy(p, (first, second), digits=DIGITS)
    assert agrees(value, "the main result", p=p, zeta_1=first, zeta_2=second)


@pytest.mark.parametrize(("prefix", "last"), [("", 10), ("A.", 15), ("B.", 6), ("C.", 6), ("D.", 2)])
def test_every_numbered_equation_is_there(prefix, last):
    labels = {step.label.rstrip("abc") for step in STEPS}
    assert {f"{prefix}{number}" for number in range(1, last + 1)} <= labels


def test_nothing_is_skipped_as_too_hard():
    roles = Counter(step.role for step in STEPS)
    assert roles["unchecked"] == 0
    assert roles["claim"] > 110


def test_the_conclusions_are_not_called_misprints():
    """Their sentence is about depth and overlaps together, and holds so."""
    assert {step.role for step in STEPS if step.label == "section 5"} == {"claim"}
