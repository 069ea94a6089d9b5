from decimal import ROUND_HALF_EVEN, Context, Decimal

import mpmath
import pytest
from flint import fmpz
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stepcheck.errors import ConvergenceError
from stepcheck.tables.rounding import decimals, of_fraction

sizes = st.builds(
    lambda lead, power, off: max(1, lead * 10**power + off),
    st.integers(0, 999),
    st.integers(0, 40),
    st.integers(-1, 1),
)


@settings(max_examples=300)
@given(sizes, sizes, st.sampled_from([1, -1]), st.integers(1, 45))
@example(1, 8, 1, 2)
@example(3, 8, 1, 2)
@example(9995, 1000, -1, 3)
def test_rounding_agrees_with_the_decimal_module(numerator, denominator, sign, digits):
    text = of_fraction(fmpz(sign * numerator), fmpz(denominator), digits)
    assert Decimal(text) == Context(digits, ROUND_HALF_EVEN).divide(sign * numerator, denominator)
    assert len(Decimal(text).as_tuple().digits) == digits


def near_a_tie(offset):
    """0.25 + offset, computed with the worst error allowed, towards the wrong side."""

    def compute(points, digits):
        with mpmath.workdps(digits + 30):
            shift = mpmath.mpf(offset)
            return [0.25 + shift - mpmath.sign(shift) * mpmath.mpf(10) ** -(digits + 5) / 4]

    return compute


@pytest.mark.parametrize(("offset", "text"), [("1e-15", "0.3"), ("-1e-15", "0.2"), ("1e-100", "0.3")])
def test_a_value_near_a_tie_is_computed_again_until_the_last_digit_is_sure(offset, text):
    assert decimals(near_a_tie(offset), ["x"], 1) == [text]


def test_a_value_that_cannot_be_rounded_for_sure_is_an_error():
    with pytest.raises(ConvergenceError, match="one more digit"):
        decimals(near_a_tie("1e-900"), ["x"], 1)
