"""Appendix A.4, from (111): the Green's function in terms of Φ, and tests against its definition."""

from families import family, together
from sympy import Derivative, I, Integral, Lambda, Rational, cos, exp, oo, pi, sin, sqrt

from stepcheck import gaussian, named

from . import (
    N,
    Q,
    R,
    after,
    alpha,
    paper,
    q,
    section,
    t,
    u,
    uprime,
    v,
    vprime,
    x,
    xprime,
    y,
    yprime,
    z,
)
from .laws import T, paired, reduced_green
from .notation import STATES, against, chi, integral, normal
from .part05_closure import closure, continuation
from .part06_summary import TILTED, X_0, A_of, B_of, over_x, symmetry
from .part14_green import JOINTS, G_hat, P, green

section("A.4 The Green's function")
M = paper.define("M", Lambda((x, y), exp(-(x**2) / (2 * T) + A_of * x * y + chi(x, y) / alpha)), label="111")
paper.definition(after(111, 1, "the reduced Green's function Ã"), "𝒜 is P P′ times it")
POINTS = together(TILTED, family(3, dict.fromkeys((X_0, x, y, z), (-1.3, 1.3))))
NAMES = "J_1 Jtilde_1 J_2 Jprime_1 Jtildeprime_1 Jprime_2 P_0 Pprime_0 Phi Phiprime"
J_1, K_1, J_2, Jp_1, Kp_1, Jp_2, P_0, Pp_0, Phi, Phi_p = paper.symbols(
    NAMES, where=NAMES.replace(" ", ", ") + " real"
)


def in_J(one, other, second, one_prime, other_prime, second_prime):
    """(112)."""
    return (
        T * (one * one_prime - other * other_prime)
        + Q * q * (one - other) * (one_prime - other_prime)
        + R * (one - other) * second_prime
        + R * (one_prime - other_prime) * second
        + second * second_prime
    )


def log_slope(function, variable):
    return Derivative(function, variable) / function


def star(term, total):
    weight = M(x, y) * exp(B_of * x * z)
    return total(weight * term) / total(weight)


def in_G(*J):
    """(106), where each of its functions is iP times one of `J`."""
    return named("Acal", green(*(I * P_0 * one for one in J[:3]), *(I * Pp_0 * one for one in J[3:])))


J_FUNCTIONS = after(112, 1, "the functions J")
with symmetry, continuation:
    paper.claim(
        "112",
        in_G(J_1, K_1, J_2, Jp_1, Kp_1, Jp_2),
        P_0 * in_J(J_1, K_1, J_2, Jp_1, Kp_1, Jp_2) * Pp_0,
        by="(106), where Ĝ₁ = iPJ₁, Ḡ₁ = iPJ̃₁ and Ĝ₂ − Ḡ₂ = iPJ₂",
    )
    conditional = P(x, y) / normal(y)
    with paper.given(over=together(POINTS, JOINTS)):
        paper.claim(
            J_FUNCTIONS,
            G_hat(x) / (I * P(x, y)),
            log_slope(M(x, y) / conditional, x) + (x - R * y) / T,
            by="J₁, from (107)",
        )
        paper.claim(
            J_FUNCTIONS,
            G_hat(y) / (I * P(x, y)),
            log_slope(M(x, y) / conditional, y) - R * x / T + y,
            by="the first part of J₂, from (108)",
        )
        for variable, rest, text in (
            (x, (x - R * y) / T, "J̃₁, from (109)"),
            (y, -R * x / T, "the rest of J₂"),
        ):
            paper.claim(
                J_FUNCTIONS,
                Derivative(chi(x, y), variable) / alpha,
                log_slope(M(x, y), variable) + rest,
                by=f"what is averaged in {text}",
            )

with paper.given(over=POINTS):
    paper.claim(
        "113",
        star(log_slope(M(x, y), x), lambda term: integral(term, x)),
        -B_of * z,
        by="by parts, if M falls off at both ends",
    )
    paper.claim(
        "114",
        star(log_slope(M(x, y), y), over_x),
        log_slope(over_x(exp(B_of * x * z) * M(x, y)), y),
        by="differentiate under the integral; this holds for any measure, so x takes four values",
    )

# A mixture of two Gaussians for M: its P is far from Gaussian, and its integrals over x are elementary.
PARTS = ((1, y / 2 + 1, Rational(1, 2)), (2 + sin(y), cos(y) - y, Rational(1, 3)))
h = B_of * z
mixture = named("M", sum(weight * normal(X_0, mean, variance) for weight, mean, variance in PARTS), X_0, y)
terms = [weight * exp(h * mean + h**2 * variance / 2) for weight, mean, variance in PARTS]
partition = named("Z_M", sum(terms), y, z)
starred_mean = sum(
    term * (mean + h * variance) for term, (_, mean, variance) in zip(terms, PARTS, strict=True)
)
starred_mean = named("x_star", starred_mean / partition, y, z)
delta = named("delta", mixture * exp(h * X_0) / partition, X_0, y, z)
law = named("P", gaussian(delta, z), X_0, y)
Phi_of = paper.define("Phi", gaussian((X_0 - starred_mean) * delta, z) / (T * law), label="115")


def simplified(field, teacher, Phi):
    """J₁, J̃₁ and J₂."""
    first = (field - R * teacher) / T - (q * Q - R**2) / T * Phi
    return first, first - Phi, teacher - R * Phi


with symmetry, continuation:
    defined = (
        log_slope(mixture, X_0) - gaussian(Derivative(delta, X_0), z) / law + (X_0 - R * y) / T,
        gaussian((-h + (starred_mean - R * y) / T) * delta, z) / law,
        log_slope(mixture, y)
        - gaussian(Derivative(delta, y), z) / law
        - R * X_0 / T
        + y
        - gaussian((log_slope(partition, y) - R * starred_mean / T) * delta, z) / law,
    )
    for name, definition, result in zip(("J₁", "J̃₁", "J₂"), defined, simplified(X_0, y, Phi_of), strict=True):
        paper.claim(
            after(115, 1, "the functions J in terms of Φ"),
            definition,
            result,
            over=POINTS,
            by=f"{name}, by (113), (114) and parts in z",
        )

    forms = (*simplified(x, y, Phi), *simplified(xprime, yprime, Phi_p))
    both = [
        named(symbol.name, form)
        for symbol, form in zip((J_1, K_1, J_2, Jp_1, Kp_1, Jp_2), forms, strict=True)
    ]
    paper.claim(
        "116",
        in_G(*both),
        P_0 * reduced_green(Phi, Phi_p) * Pp_0,
        by="(106) with these J",
    )
    paper.claim("117", in_J(*both), reduced_green(Phi, Phi_p), by="(112) with these J: q drops out")


def site_average(wave, half):
    """⟨ξ_j exp(−iux − ivy)⟩ for B_i = 1/√N and J_i = (R ± √(Q − R²))/√N, with site j in the given half."""
    here, there = ((wave[0] * (R + side * sqrt(Q - R**2)) + wave[1]) / sqrt(N) for side in (half, -half))
    return named("site", -I * sin(here) * cos(here) ** (N / 2 - 1) * cos(there) ** (N / 2), *wave, half)


with closure, continuation, symmetry:
    waves = (u, v), (uprime, vprime)
    with paper.chain(
        "117",
        (1 - 1 / (alpha * N))
        * N
        / 2
        * sum(site_average(waves[0], half) * site_average(waves[1], half) for half in (1, -1)),
        where="N even",
        over=together(STATES, family(3, dict.fromkeys((u, v, uprime, vprime), (-0.9, 0.9)))),
    ) as line:
        line.approx(
            paired(*(against(exp(-I * (a * x + b * y)), R * y) for a, b in waves), (x - R * y) / (Q - R**2)),
            error=1 / N,
            limit=(N, oo),
            by="against the definition (22), for a student that is independent of the training set",
        )

    # Batch learning with G = y gives J = J₀ + tCB, where C is the covariance matrix of the patterns.
    low, high = (1 - 1 / sqrt(alpha)) ** 2, (1 + 1 / sqrt(alpha)) ** 2
    spectrum = alpha * sqrt((high - u) * (u - low)) / (2 * pi * u)
    trained = t * (1 + 1 / alpha) * y
    paper.claim(
        "117",
        Integral(spectrum * (u**2 - u / alpha) * (1 + t**2 * u**2), (u, low, high)),
        paired(against(x, trained), against(x, trained), (x - trained) / (Q - R**2)),
        over=[
            case | {Q: (1 + t**2 * (1 + 1 / alpha)).subs(case), R: case[t]}
            for case in family(3, {alpha: (1.2, 4), t: (0.3, 1.5)})
        ],
        by="and after batch learning with G = y: (22) against xx′ is a moment of the Marchenko-Pastur law",
    )
