"""Section 3.4: the limit α → ∞, down to the learning curves of the Hebb, perceptron and AdaTron rules."""

from sympy import (
    Derivative,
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

from stepcheck import gaussian, misprint

from . import N, Q, R, alpha, eta, i, j, k, paper, q, t, x, y, z
from .counting import rate_of_Q, rate_of_R
from .halves import SIZES, rate_of_length
from .laws import T, drift, saddle_left, saddle_right
from .notation import ADATRON, ALLOWED, OVERLAPS, SMOOTH, STATE, G, c, cases, integral, normal
from .part03_observables import b
from .part04_laws import fresh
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

paper.section("3.4 Complete training sets")
starred_mean = xbar + z * B * sigma**2
with paper.given(over=POINTS):
    paper.claim(
        "before 62", integral(x * starred_density, x), starred_mean, by="the starred mean, for a Gaussian M"
    )
paper.claim(
    "before 62",
    (gaussian((x - starred_mean) * starred_density, z) / (T * normal(x, xbar, width))).subs(B, B_of),
    gaussian_Phi,
    over=[STATE | point for point in cases((x, xbar, sigma), ("1/2", "-1/3", "4/5"), (-1, 1, "3/2"))],
    by="and Φ, from (47)",
)


def over_inputs(term):
    """With N = 4, B_i = 1/2 and J_i = (R ± b)/2, an input has i and j plus signs on the two halves."""
    fields = {x: (R + b) * (i - 1) + (R - b) * (j - 1), y: i + j - 2}
    return Sum(binomial(2, i) * binomial(2, j) * term.subs(fields), (i, 0, 2), (j, 0, 2)) / 16


with paper.given(
    over=[
        {G: ADATRON} | point
        for point in cases((R, b, eta), ("-1/3", "4/5", "6/5"), (-2, "3/4", 3), ("1/5", 2, "1/2"))
    ]
):
    paper.claim(
        "62",
        rate_of_Q(R, b, eta),
        2 * eta * over_inputs(x * G(x, y)) + eta**2 * over_inputs(G(x, y) ** 2),
        by="(39) is unchanged if the training set holds all inputs; AdaTron, N = 4",
    )
    paper.claim("62", rate_of_R(R, b, eta), eta * over_inputs(y * G(x, y)), by="likewise for R")

# Without its jump term, (60) gives the rates of the two cumulants as its coefficients of k and k².
curvature = Derivative(smooth_part, k, 2)
mean_rate, variance_rate = I * (Derivative(smooth_part, k) - k * curvature), -curvature
Q_rate, R_rate = 2 * eta * V + eta**2 * Z, eta * W
excess_rate = (variance_rate - Q_rate + 2 * R * R_rate) / (2 * eta)
printed_term, right_term = (Q - R**2) / (T * sigma**2), (Q - R**2) * sigma**2 / T


def excess_law(last_term):
    return (V - R * W) * (sigma**2 / T - 1) + U * (Delta**2 - last_term)


solution = normal(x, R * y, Q - R**2)

with closure, continuation, symmetry:
    paper.claim(
        "63", (mean_rate - R_rate * y) / eta, (xbar - R * y) * U, by="the terms of (60) in k, with (62)"
    )
    paper.claim(
        "64",
        excess_rate,
        excess_law(misprint(printed_term, should_be=right_term)),
        where=OVERLAPS,
        by="the terms in k²: σ² multiplies the last term",
    )

    centre, variance = y / 3 + tanh(y), 1 + y**2 / 3
    spread = gaussian((centre + sqrt(variance) * z - R * y) ** 2, z, y)
    with paper.chain("65", saddle_left(spread), over=[{Q: STATE[Q], R: STATE[R], q: STATE[q]}]) as line:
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

    with paper.given(OVERLAPS):
        paper.claim(
            "66",
            Q - R**2,
            width.subs({B: B_of, sigma: sqrt(T)}),
            by="the variance Q − R² needs σ² = Q(1 − q), by (59)",
        )
        paper.claim(
            "66",
            excess_law(right_term).subs(sigma, sqrt(T)),
            U * (Delta**2 - (Q - R**2)),
            by="then (64) keeps Δ² = Q − R², as (63) keeps the mean Ry",
        )
        paper.claim(
            "66", Q - R**2 + q * Q - R**2, right_side.subs(sigma, sqrt(T)), by="and (65) holds for every q"
        )
    paper.claim(
        "66",
        Derivative(solution, Q) * Q_rate + Derivative(solution, R) * R_rate,
        drift(solution, (x - R * y) / (Q - R**2), U, V, W) + eta**2 * Z / 2 * Derivative(solution, x, 2),
        where=ALLOWED,
        by="so this Gaussian solves (40) at α = ∞, for every rule",
    )

with paper.chain(
    "67",
    rate_of_length(N, R, b, eta),
    where="N even",
    over=[{G: SMOOTH} | cases((R, b, eta), ("1/3", "4/5", "6/5"))[0]],
) as line:
    line.approx(
        2 * eta * fresh(x * G(x, y)) + eta**2 * fresh(G(x, y) ** 2),
        error=1 / N,
        limit=(N, oo),
        sizes=SIZES,
        by="(62) averaged with (66), against the exact mean step over all 2^N inputs; Q = R² + b²",
    )

paper.section("The three rules at α = ∞")
theta, theta_0 = paper.symbols("theta theta_0", where="0 < theta < pi; 0 < theta_0 < pi")
paper.definition("67", "cos θ = R/√Q, so that E_g = θ/π")
field = sqrt(Q) * (cos(theta) * y + sin(theta) * z)
for name, rule in RULES.items():
    integrands = {"V": field * rule(field, y), "W": y * rule(field, y), "Z": rule(field, y) ** 2}
    for (letter, integrand), form in zip(integrands.items(), averages(name, Q, theta), strict=True):
        paper.claim(
            "67",
            gaussian(integrand, z, y),
            form,
            over=cases((Q, theta), (2, "4/5"), ("3/5", "9/4")),
            by=f"{letter} for the {name} rule",
        )


def rates(rule, online, length=Q, angle=theta):
    """dQ/dt and dR/dt."""
    V, W, Z = averages(rule, length, angle)
    return 2 * eta * V + online * eta**2 * Z, eta * W


def solves(rule, online, length, overlap, angle, **options):
    laws = rates(rule, online, length, angle)
    for letter, value, rate in zip("QR", (length, overlap), laws, strict=True):
        paper.claim(
            "after 67", Derivative(value, t), rate, by=f"{rule}: this {letter} solves (67)", **options
        )


plain_Q = paper.define("Q_inf", Q_0 - R_0**2 + hebb_R**2 + o * eta**2 * t, text="Hebb, on-line or batch")
with paper.chain("after 67", hebb_Q) as line:
    line.tends_to(plain_Q.body, limit=(alpha, oo), by="the exact Hebb solution at α = ∞")
solves("Hebb", o, plain_Q, hebb_R, acos(hebb_R / sqrt(plain_Q)))

STARTS = cases((Q_0, R_0, eta, t), ("3/2", "1/3", "6/5", "4/5"), (2, -1, "1/2", 7))
conserved, gap = sqrt(Q_0) + R_0, sqrt(Q_0) - R_0
s = paper.define(
    "s",
    conserved * LambertW(gap / conserved * exp((gap - 2 * c * eta * t) / conserved)),
    text="√Q − R for the batch perceptron, which conserves √Q + R",
)
perceptron_Q = paper.define("Q_perceptron", ((conserved + s) / 2) ** 2)
perceptron_R = paper.define("R_perceptron", (conserved - s) / 2)
solves("perceptron", 0, perceptron_Q, perceptron_R, acos(perceptron_R / sqrt(perceptron_Q)), over=STARTS)
paper.claim("after 67", s.subs(t, 0), gap, over=STARTS, by="and it has the right start")

adatron_angle = paper.define(
    "theta_AdaTron", pi / 2 - atan(cot(theta_0) + eta * t / pi), text="batch AdaTron"
)
adatron_Q = paper.define(
    "Q_AdaTron", Q_0 * exp(2 * theta_0 * cot(theta_0) - 2 * adatron_angle * cot(adatron_angle))
)
solves(
    "AdaTron",
    0,
    adatron_Q,
    sqrt(adatron_Q) * cos(adatron_angle),
    adatron_angle,
    over=cases((Q_0, theta_0, eta, t), ("3/2", 1, "6/5", "4/5"), (2, "5/2", "1/2", 7)),
)

Q_dot, R_dot = rates("AdaTron", 1)
turning = -(R_dot / sqrt(Q) - cos(theta) * Q_dot / (2 * Q)) / sin(theta)
with paper.chain("after 67", pi * turning) as line:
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
    "after 67",
    Q_dot,
    eta * (eta - 2) * Q * (theta - sin(theta) * cos(theta)) / pi,
    by="and it conserves Q at η = 2",
)
