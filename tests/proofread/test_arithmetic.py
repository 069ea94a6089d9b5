"""Steps in numbers alone, as worked solutions write them."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The total is 12 + 30 = 42.", ["holds"]),
        ("The total is 12 + 30 = 43.", ["wrong"]),
        ("So 3 x 4 = 13 apples are left.", ["wrong"]),
        ("Half of 6 + 1 = 4.", []),
        ("The total is 1 + 1 = 2 million.", []),
        ("It is `12 + 30 = 43`.", []),
    ],
)
def test_plain_arithmetic_in_markdown(outcomes, text, expected):
    assert outcomes(text, "markdown") == expected


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"\sqrt{69000} \approx 263", r"\sqrt{69000} \approx 268"),
        (r"10,000 + 2,500 = 12,500", r"10,000 + 2,500 = 13,500"),
        (r"3/4 \div 1/2 = 3/2", r"3/4 \div 1/2 = 5/2"),
        (r"17 \cdot 3 \equiv 2 \pmod{7}", r"17 \cdot 3 \equiv 3 \pmod{7}"),
    ],
)
def test_numbers_are_read_as_they_are_meant(outcomes, right, wrong):
    assert outcomes(rf"So \[ {right} \]") == ["holds"]
    assert outcomes(rf"So \[ {wrong} \]") == ["wrong"]


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ 3 + 4 = 7 + 2 = 9 \]",
        r"Try $x = 2$: \[ 2^3 - 2 \cdot 2 = 5 \]",
    ],
)
def test_a_running_total_or_a_trial_is_no_slip(outcomes, text):
    assert "wrong" not in outcomes(text)


def test_the_next_line_finishes_the_arithmetic(outcomes):
    assert outcomes(r"\[ t = 3 \cdot 7 + 4 \] \[ t = 26 \]")[-1] == "wrong"
    assert outcomes(r"\[ t = 3 \cdot 7 + 4 \] \[ t = 25 \]")[-1] == "holds"
