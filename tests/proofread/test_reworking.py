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


@pytest.mark.parametrize(
    "text",
    [
        r"So $(x - 4)(x + 3) = 0$. This gives: $x - 4 = 0 \Rightarrow x = 4$ "
        r"and $x + 3 = 0 \Rightarrow x = -3$.",
        r"\[ \frac{1}{x^2} = \frac{1}{(5 - x)^2} \] Taking the square root of both sides, we get "
        r"\[ \frac{1}{x} = \frac{1}{5 - x} \quad \text{or} \quad \frac{1}{x} = -\frac{1}{5 - x} \]",
        r"Let's select $a = 3$ and $b = 5$ for our denominators: \[ 1 = \frac13 + \frac15 + \frac17 \]",
        r"Let $p_3 = 0$. Then the equations simplify to \[ p_1 + 2p_2 = 1, \] \[ p_1 + 4p_2 = 2 \]",
        r"Take $(y_i) = (2, 3, 6)$. Thus $\sum_{i=1}^{3} y_i^2 = 2^2 + 3^2 + 6^2 = 49$.",
        r"So \[ S = \frac14 + 0 + \frac14 + 0 + \cdots + \frac14 + 0 = 50 \cdot \frac14 \]",
        r"\[ x^3 + y = 5x \] Simplifying the second constraint gives \[ x + y = 2 \]",
        r"Check: $60 = 5^2 + 6^2 = 25 + 36 = 61$",
        r"So the gain is the number of coins × $\frac{1}{100} = \frac{101}{100} \times \frac{1}{100}$.",
        r"We have \[ \lfloor 20 - a \rfloor = \lfloor 19 - b \rfloor = \lfloor ab \rfloor \]",
        r"Let $T = 21$. So \[ 20^T = (2^2 \cdot 5)^T = 2^{2T} \cdot 5^T \]",
        r"\[ t^2 r^{n-1} = 3 \] Also "
        r"\[ t \cdot tr \cdot tr^2 \cdot \ldots \cdot tr^{n-2} \cdot tr^{n-1} = 59049 \] "
        r"This simplifies to \[ t^n r^{n(n-1)/2} = 59049 \]",
    ],
)
def test_a_case_a_trial_or_a_fragment_is_no_mistake(outcomes, text):
    assert "wrong" not in outcomes(text)
