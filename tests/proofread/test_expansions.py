"""Taylor expansions and difference quotients that name no limit, or are of unknown functions."""

import pytest

PAIRS = [
    (r"f(x+h) = f(x) + f'(x) h + @ f''(x) h^2 + \dots", r"\frac12", ""),
    (r"f(x+2h) = f(x) + 2 f'(x) h + @ f''(x) h^2 + O(h^3)", "2", "4"),
    (r"f(x-h) = f(x) - f'(x) h + \frac12 f''(x) h^2 @ \frac16 f'''(x) h^3 + O(h^4)", "-", "+"),
    (r"f''(x) = \frac{f(x+h) - 2f(x) + f(x-h)}{@} + O(h^2)", "h^2", "h"),
    (r"f'(x) \approx \frac{f(x+h) - f(x-h)}{@}", "2h", "h"),
    (r"f(x) \approx f(a) + f'(a)(x-a) + @ f''(a) (x-a)^2", r"\frac12", ""),
    (r"f(\mathbf x + t \mathbf v) \approx f(\mathbf x) @ t \nabla f(\mathbf x)^T \mathbf v", "+", "-"),
]


@pytest.mark.parametrize(("formula", "right", "wrong"), PAIRS)
def test_a_series_holds_and_its_slip_is_reported(outcomes, formula, right, wrong):
    assert outcomes(rf"\[ {formula.replace('@', right)} \]") == ["holds"]
    assert outcomes(rf"\[ {formula.replace('@', wrong)} \]") == ["wrong"]


@pytest.mark.parametrize(
    ("formula", "basis"),
    [
        (r"\sqrt{1+x} \approx 1 + \frac{x}{2}", "to order 1 in x"),
        (r"\frac{n(n-1)}{2} \approx \frac{n^2}{2}", "for large n"),
    ],
)
def test_a_pass_says_what_it_took_to_be_small(steps, formula, basis):
    [one] = steps(rf"\[ {formula} \]")
    assert one.result.holds and basis in one.result.basis


@pytest.mark.parametrize(
    "formula",
    [
        r"f'(x) = \frac{f(x+h) - f(x)}{h} + O(h^2)",
        r"\sqrt{1+x} \approx 1 - \frac{x}{2}",
        r"f(x+h) \approx f(x) + g(x) h",
    ],
)
def test_a_series_that_fails_is_no_pass(outcomes, formula):
    assert "holds" not in outcomes(rf"\[ {formula} \]")
