"""Steps that the text says are only another form of the equation before."""

import pytest

FIRST = r"\[ 3 (x - 3)(y - 4) = 5 - (x - 3)^2 - (y - 4)^2 \] "
RIGHT = r"\[ x^2 + 3 x y + y^2 - 18 x - 17 y + 56 = 0 \]"
TWO_SLIPS = r"\[ x^2 + 3 x y + y^2 - 16 x - 13 y + 56 = 0 \]"


@pytest.mark.parametrize("words", ["Expanding and simplifying,", "Rearranging gives", "Collecting terms,"])
def test_it_is_wrong_however_many_slips_it_has(outcomes, words):
    assert outcomes(FIRST + words + RIGHT)[-1] == "holds"
    assert outcomes(FIRST + words + TWO_SLIPS)[-1] == "wrong"


@pytest.mark.parametrize("words", ["Moreover,", "Using the constraint and simplifying,"])
def test_other_words_may_bring_in_a_new_fact(outcomes, words):
    assert outcomes(FIRST + words + TWO_SLIPS)[-1] == "new-equation"


def test_a_factor_may_be_cancelled(outcomes):
    assert "wrong" not in outcomes(r"\[ (x - y)(x + 2 y - 5) = 0 \] Simplifying, \[ x + 2 y - 5 = 0 \]")


def test_a_premise_that_may_be_misread_shows_nothing(outcomes):
    assert "wrong" not in outcomes(r"\[ B(2) + C = 0 \] Simplifying, \[ 2 B + C = 0 \]")
