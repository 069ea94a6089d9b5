"""Wrong letters, which only the text around them can tell from a new fact."""

import pytest

# The right formula, and one with a slip, take the place of @.
SLIPS = {
    "a capital for a small letter": (
        r"So \[ y = A e^{(2 + c) x} + B e^{(2 - c) @} = e^{2x} (A e^{c x} + B e^{-c x}) \]",
        "x",
        "X",
    ),
    "a dummy outside its integral": (
        r"Define $I(b, c) = \int_0^b f(x, c)\,dx$. Then $\frac{\partial I}{\partial b} = f(@, c)$.",
        "b",
        "x",
    ),
    "a divisor that stands nowhere else": (
        r"\[ s k_t^a = R_{t+1}^2 \] Solving for the rate gives \[ R_{t+1} = \sqrt{s \cdot (@)^a} \]",
        "k_t",
        r"k_t / \ell",
    ),
    "under the supposition that it uses": (
        r"Let $w = c + i d$. If $z = x + i y$, then"
        r"\[ (p + i q)(z - w) = p (x - c) - q (y - d) + i (q (x - c) + p (y - @)) \]",
        "d",
        "c",
    ),
}


@pytest.mark.parametrize(("text", "right", "wrong"), SLIPS.values(), ids=SLIPS)
def test_the_step_is_checked_and_its_slip_is_found(outcomes, text, right, wrong):
    assert outcomes(text.replace("@", right))[-1] in ("holds", "conditional")
    assert outcomes(text.replace("@", wrong))[-1] == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ T = \frac12 \int_0^a \rho u^2\,dx = \frac{\rho}{2} \int_0^a \dot y^2\,dx \]",
        r"So \[ W = \int_{v_0}^{v_1} m v \frac{dv}{dx}\,dx = \int_{v_0}^{v_1} m v\,dv \]",
    ],
    ids=["a synonym", "a change of variable"],
)
def test_a_new_letter_that_may_be_meant_is_no_slip(outcomes, text):
    assert outcomes(text) == ["definition", "new-equation"]
