"""Section 3.4: the limit α → ∞, down to the learning curves of the Hebb, perceptron and AdaTron rules."""

from citing import TEXT, reconstructed
from families import family, together
from sympy import (
    Derivative,
    Eq,
    Function,
    I,
    LambertW,
    Rational,
    Sum,
    acos,
    atan,
    binomial,
    cos,
    cot,
    exp,
    oo,
    pi,
    sin,
    sqrt,
    tanh,
)

from stepcheck import gaussian, misprint, named

from . import N, Q, R, added, alpha, before, eta, i, j, k, paper, q, section, t, x, y, z
from .counting import rate_of_Q, rate_of_R
from .halves import SIZES, rate_of_length
from .laws import T, drift, saddle_left, saddle_right
from .notation import (
    ADATRON,
    ALLOWED,
    FRESH,
    OVERLAPS,
    STATES,
    G,
    b,
    c,
    each,
    fresh,
    g,
    h,
    integral,
    normal,
    tuned,
    without,
)
from .part05_closure import closure, continuation
from .part06_summary import Q_0, R_0, B, B_of, hebb_Q, hebb_R, o, symmetry
from .part08_fourier import (
    POINTS,
    Delta,
    U,
    V,
    W,
    Z,
    gaussian_Phi,
    sigma,
    smooth_part,
    starred_density,
    width,
    xbar,
)
from .rules import RULES, averages

section("3.4 Complete training sets")
starred_mean = xbar + z * B * sigma**2
GAUSSIAN = before(62, 1, "the starred mean and Φ")
paper.claim(GAUSSIAN, integral(x * starred_density, x), starred_mean, by="the mean, for a Gaussian M")
paper.claim(
    GAUSSIAN,
    gaussian((x - starred_mean.subs(B, B_of)) * named("delta", starred_density.subs(B, B_of), x, z), z)
    / (T * named("P", normal(x, xbar, width).subs(B, B_of), x)),
    gaussian_Phi,
    over=together(STATES, POINTS),
    by="and Φ, from (47)",
)


def over_inputs(term):
    """With N = 4, B_i = 1/2 and J_i = (R ± b)/2, an input has i and j plus signs on the two halves."""
    fields = {x: (R + b) * (i - 1) + (R - b) * (j - 1), y: i + j - 2}
    return Sum(binomial(2, i) * binomial(2, j) * term.subs(fields), (i, 0, 2), (j, 0, 2)) / 16


with paper.given(over=family(4, {G: [ADATRON], R: (-2, 0.5), b: (0.6, 2), eta: (0.3, 3)})):
    paper.claim(
        reconstructed("62"),
        rate_of_Q(R, b, eta),
        2 * eta * over_inputs(x * G(x, y)) + eta**2 * over_inputs(G(x, y) ** 2),
        by="(39) is unchanged if the training set holds all inputs; AdaTron, N = 4",
    )
    paper.claim(
        reconstructed("62"), rate_of_R(R, b, eta), eta * over_inputs(y * G(x, y)), by="likewise for R"
    )

# Without its jump term, (60) gives the rates of the two cumulants as its coefficients of k and k².
right_of_60 = named("rate", smooth_part, k)
curvature = Derivative(right_of_60, k, 2)
mean_rate, variance_rate = I * (Derivative(right_of_60, k) - k * curvature), -curvature
Q_rate, R_rate = 2 * eta * V + eta**2 * Z, eta * W
excess_rate = (variance_rate - Q_rate + 2 * R * R_rate) / (2 * eta)
printed_term, right_term = (Q - R**2) / (T * sigma**2), (Q - R**2) * sigma**2 / T


def excess_law(last_term):
    return (V - R * W) * (sigma**2 / T - 1) + U * (Delta**2 - last_term)


solution = named("P", normal(x, R * y, Q - R**2), x)

with closure, continuation, symmetry:
    paper.claim(
        "63", (mean_rate - R_rate * y) / eta, (xbar - R * y) * U, by="the terms of (60) in k, with (62)"
    )
    paper.claim(
        "64",
        excess_rate,
        excess_law(misprint(printed_term, should_be=right_term, slip="σ² in (64)", of_copy=True)),
        where=OVERLAPS,
        by="the terms in k²: σ² multiplies the last term",
    )

    centre, variance = Function("xbar")(y), Function("Delta")(y) ** 2
    SHAPES = together(
        without(alpha, STATES),
        each(centre.func, x / 3 + tanh(x), sin(x) - x, x**2 / 2),
        each(Function("Delta"), 1 + x**2 / 3, 2 + cos(x), exp(x / 4)),
    )
    spread = gaussian((centre + Function("Delta")(y) * z - R * y) ** 2, z, y)
    with paper.chain("65", saddle_left(spread), over=SHAPES) as line:
        line.approx(
            gaussian((centre - R * y) ** 2 + variance, y) + q * Q - R**2,
            error=1 / alpha,
            limit=(alpha, oo),
            by="the left side of (44), for a mean and a variance that depend on y",
        )
    right_side = (2 * (q * Q - R**2) / T + 1) * sigma**2
    paper.claim(
        "65", saddle_right(sigma**2), right_side, by="its right side, since the starred variance is σ²"
    )

    ansatz = paper.assume(
        before(66, TEXT, "the ansatz for complete sets"),
        "the mean of x is Ry, and its variance Q − R²",
        Eq(xbar, R * y),
        Eq(Delta**2, Q - R**2),
        name="the Gaussian ansatz",
    )
    with ansatz, paper.given(OVERLAPS):
        paper.claim(
            "66",
            Delta**2,
            width.subs({B: B_of, sigma: sqrt(T)}),
            by="by (59), σ² = Q(1 − q) gives that variance",
        )
        with paper.given(Eq(sigma**2, T)):
            paper.claim(
                "66",
                (V - R * W) * sigma**2 / T + U * Delta**2,
                V - R * W + U * right_term,
                by="then the terms of (64) cancel, as (63) keeps the mean Ry",
            )
            paper.claim(
                "66",
                (xbar - R * y) ** 2 + Delta**2 + q * Q - R**2,
                right_side,
                by="and (65) holds for every q",
            )
    paper.claim(
        "66",
        Derivative(solution, Q) * Q_rate + Derivative(solution, R) * R_rate,
        drift(solution, (x - R * y) / (Q - R**2), U, V, W) + eta**2 * Z / 2 * Derivative(solution, x, 2),
        where=ALLOWED,
        by="so this Gaussian solves (40) at α = ∞, for every rule",
    )

with paper.chain(reconstructed("67"), rate_of_length(N, R, b, g, h, eta), where="N even", over=FRESH) as line:
    line.approx(
        2 * eta * fresh(x * tuned) + eta**2 * fresh(tuned**2),
        error=1 / N,
        limit=(N, oo),
        sizes=SIZES,
        by="(62) averaged with (66), against the exact mean step over all 2^N inputs; Q = R² + b²",
    )

section("The three rules at α = ∞", within="3.4")
theta, theta_0 = paper.symbols("theta theta_0", where="0 < theta < pi; 0 < theta_0 < pi")
AVERAGES, CURVES = added("67", "its averages for one rule"), added("after 67", "its solution for one rule")
paper.definition(AVERAGES, "cos θ = R/√Q, so that E_g = θ/π")
field = sqrt(Q) * (cos(theta) * y + sin(theta) * z)
for name, rule in RULES.items():
    integrands = {"V": field * rule(field, y), "W": y * rule(field, y), "Z": rule(field, y) ** 2}
    for (letter, integrand), form in zip(integrands.items(), averages(name, Q, theta), strict=True):
        paper.claim(
            AVERAGES,
            gaussian(integrand, z, y),
            form,
            over=family(3, {Q: (0.4, 2.5), theta: (0.3, 2.8)}),
            by=f"{letter} for the {name} rule",
        )


def rates(rule, online, length=Q, angle=theta):
    """dQ/dt and dR/dt."""
    V, W, Z = averages(rule, length, angle)
    return 2 * eta * V + online * eta**2 * Z, eta * W


def solves(rule, online, length, overlap, angle, **options):
    laws = rates(rule, online, length, angle)
    for letter, value, rate in zip("QR", (length, overlap), laws, strict=True):
        paper.claim(CURVES, Derivative(value, t), rate, by=f"{rule}: this {letter} solves (67)", **options)


plain_Q = paper.define(
    "Q_inf", Q_0 - R_0**2 + hebb_R**2 + o * eta**2 * t, label=CURVES, text="Hebb, on-line or batch"
)
with paper.chain(CURVES, hebb_Q) as line:
    line.tends_to(plain_Q.body, limit=(alpha, oo), by="the exact Hebb solution at α = ∞")
solves("Hebb", o, plain_Q, hebb_R, acos(hebb_R / sqrt(plain_Q)))

STARTS = family(3, {Q_0: (1.1, 3), R_0: (-1, 1), eta: (0.3, 1.5), t: (0.3, 7)})
conserved, gap = sqrt(Q_0) + R_0, sqrt(Q_0) - R_0
s = paper.define(
    "s",
    conserved * LambertW(gap / conserved * exp((gap - 2 * c * eta * t) / conserved)),
    label=CURVES,
    text="√Q − R for the batch perceptron, which conserves √Q + R",
)
perceptron_Q = paper.define("Q_perceptron", ((conserved + s) / 2) ** 2, label=CURVES)
perceptron_R = paper.define("R_perceptron", (conserved - s) / 2, label=CURVES)
solves("perceptron", 0, perceptron_Q, perceptron_R, acos(perceptron_R / sqrt(perceptron_Q)), over=STARTS)
paper.claim(CURVES, s.subs(t, 0), gap, over=STARTS, by="and it has the right start")

adatron_angle = paper.define(
    "theta_AdaTron", pi / 2 - atan(cot(theta_0) + eta * t / pi), label=CURVES, text="batch AdaTron"
)
adatron_Q = paper.define(
    "Q_AdaTron", Q_0 * exp(2 * theta_0 * cot(theta_0) - 2 * adatron_angle * cot(adatron_angle)), label=CURVES
)
solves(
    "AdaTron",
    0,
    adatron_Q,
    sqrt(adatron_Q) * cos(adatron_angle),
    adatron_angle,
    over=family(3, {Q_0: (0.5, 3), theta_0: (0.3, 2.8), eta: (0.3, 1.5), t: (0.3, 7)}),
)

Q_dot, R_dot = rates("AdaTron", 1)
turning = -(R_dot / sqrt(Q) - cos(theta) * Q_dot / (2 * Q)) / sin(theta)
with paper.chain(CURVES, pi * turning) as line:
    line.equals(
        -eta * sin(theta) ** 2 + eta**2 / 2 * (theta - sin(theta) * cos(theta)) * cot(theta),
        by="π dθ/dt for on-line AdaTron does not depend on Q",
    )
    line.approx(
        -(eta - eta**2 / Rational(3)) * theta**2,
        error=theta**4,
        limit=(theta, 0),
        by="so E_g falls like 1/((η − η²/3)t) below the critical rate η = 3",
    )
paper.claim(
    CURVES,
    Q_dot,
    eta * (eta - 2) * Q * (theta - sin(theta) * cos(theta)) / pi,
    by="and it conserves Q at η = 2",
)
