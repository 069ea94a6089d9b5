"""Appendix A.4: the Green's function, from the replica sums down to (117)."""

from families import family, together
from sympy import Derivative, Function, I, KroneckerDelta, Lambda, Sum, cos, exp, sin

from stepcheck import gaussian, named, place

from . import Q, R, after, alpha, paper, q, section, u, v, x, y, z
from .laws import T, replica_sum
from .notation import VALUES, chi, chi_x, chi_y, integral, normal
from .part05_closure import continuation
from .part06_summary import TILTED, X_0, B_of, exponent, over_x, symmetry, w
from .part11_disorder import a, b, x_1, x_2
from .part13_replica_symmetry import SMALL_N, WHOLE, n, over_replicas, overlap

section("A.4 The Green's function")
x_3 = paper.symbols("x_3")
WAVES = together(TILTED, family(3, {u: (-1.2, 1.2), v: (-1, 1)}))
DIRECTIONS = {"x": chi_x(x, y), "y": chi_y(x, y)}
partition, wave = named("Z", over_x(exp(exponent)), y, z), exp(-I * u * x)


def weighted(term):
    return over_x(exp(exponent) * term)


def over_noise(term):
    return gaussian(exp(-I * v * y) * term, z, y)


def over_P(term):
    """With P from (96), and four values of x."""
    return over_noise(over_x(w(x, y, z) * term))


def same_replica(slope):
    return partition ** (n - 1) * weighted(slope * wave)


def other_replica(slope):
    return partition ** (n - 2) * weighted(slope) * weighted(wave)


with symmetry, continuation:
    with paper.chain("98", over_noise(partition ** (n - 1) * weighted(wave)), over=WAVES) as line:
        line.approx(over_P(wave), **SMALL_N, by="(93) at small n, with (96): 𝒟 is the transform of P")

    replicas = (x_1, x_2, x_3)
    coupled = sum(exponent.subs({x: field, z: 0}) for field in replicas) + (B_of * sum(replicas)) ** 2 / 2
    own_field = sum(KroneckerDelta(a, index) * field for index, field in enumerate(replicas, 1))
    slope = DIRECTIONS["x"]
    paper.claim(
        place(99, "from the garbled display before it", origin="reconstructed"),
        Sum(
            exp(named("coupled", coupled, *replicas) - I * u * x_1) * slope.subs(x, named("x", own_field, a)),
            *((field, VALUES[0], VALUES[-1]) for field in replicas),
        ),
        gaussian(
            KroneckerDelta(a, 1) * named("same", same_replica(slope))
            + (1 - KroneckerDelta(a, 1)) * named("other", other_replica(slope)),
            z,
        ),
        over=together(WAVES, family(3, {n: [3], a: [1, 2, 3], y: (-1, 1)})),
        by="three coupled replicas at one y: ℱ depends only on whether its replica carries the wave",
    )
    # The cases take the derivative of χ in x and in y by turns.
    dchi = Function("dchi")
    slope = dchi(x, y)
    SLOPES = [case | {dchi: case[name]} for case, name in zip(WAVES, (chi_x, chi_y, chi_x), strict=True)]
    with paper.chain("100", I * over_noise(same_replica(slope)), over=SLOPES) as line:
        line.approx(I * over_P(wave * slope), **SMALL_N, by="the same replica")
    with paper.chain("101", I * over_noise(other_replica(slope)), over=SLOPES) as line:
        line.approx(
            I * over_noise(named("slope", weighted(slope)) * named("wave", weighted(wave)) / partition**2),
            **SMALL_N,
            by="another replica",
        )

paper.definition("102", "G₁ and G̃₁ are the first bracket of (81), for the first replica and for any other")
paper.definition("103", "G₂ and G̃₂ are the second bracket")
NAMES = "G_1 Gtilde_1 G_2 Gtilde_2 Gprime_1 Gtildeprime_1 Gprime_2 Gtildeprime_2"
G_1, H_1, G_2, H_2, Gp_1, Hp_1, Gp_2, Hp_2 = paper.symbols(NAMES, where=NAMES.replace(" ", ", ") + " complex")


def bracket(replica, first, other):
    return named(
        first.name, KroneckerDelta(replica, 1) * first + (1 - KroneckerDelta(replica, 1)) * other, replica
    )


def green(one, other, gap, one_prime, other_prime, gap_prime):
    """(106), given the two forms of the first function and the difference of those of the second."""
    return (
        -T * (one * one_prime - other * other_prime)
        - Q * q * (one - other) * (one_prime - other_prime)
        - R * (one - other) * gap_prime
        - R * (one_prime - other_prime) * gap
        - gap * gap_prime
    )


at_any_n = replica_sum(n, (G_1, H_1, G_2, H_2), (Gp_1, Hp_1, Gp_2, Hp_2))
paper.definition("104", "Ĝ₁ and Ḡ₁ are the inverse Fourier transforms of G₁ and G̃₁")
paper.definition("105", "Ĝ₂ and Ḡ₂ are those of G₂ and G̃₂")
with symmetry:
    paper.claim(
        after(103, 1, "ℒ for n replicas"),
        named(
            "Lcal",
            over_replicas(
                -Q * overlap(a, b) * bracket(a, G_1, H_1) * bracket(b, Gp_1, Hp_1)
                - R * bracket(a, G_1, H_1) * bracket(b, Gp_2, Hp_2)
                - R * bracket(a, Gp_1, Hp_1) * bracket(b, G_2, H_2)
                - bracket(a, G_2, H_2) * bracket(b, Gp_2, Hp_2),
                a,
                b,
            ),
            n,
        ),
        at_any_n,
        where=WHOLE,
        by="the sums over replicas in (81)",
    )
    with continuation, paper.chain("106", named("Lcal", at_any_n, n)) as line:
        line.tends_to(
            green(G_1, H_1, G_2 - H_2, Gp_1, Hp_1, Gp_2 - Hp_2),
            limit=(n, 0),
            by="each term is a product, so the transform (85) puts Ĝ and Ḡ in the places of G and G̃",
        )

P = Function("P")
JOINTS = [
    {P: Lambda((x, y), normal(y) * conditional)}
    for conditional in (
        normal(x, y / 2) * (2 + sin(x + y)) / 2,
        normal(x, cos(y), 2),
        normal(x, -y) * (1 + x**2) / 3,
    )
]


def transform(term):
    return integral(exp(-I * (u * x + v * y)) * term, x, y)


def G_hat(variable):
    return I * P(x, y) * (Derivative(chi(x, y), variable) / alpha - Derivative(P(x, y), variable) / P(x, y))


with symmetry, continuation:
    for label, variable, frequency in (("107", x, u), ("108", y, v)):
        paper.claim(
            label,
            I * named("F", transform(P(x, y) * DIRECTIONS[variable.name])) / alpha
            + frequency * named("D", transform(P(x, y))),
            transform(G_hat(variable)),
            over=together(WAVES, JOINTS),
            by="its transform is the G of (98) and (100), by parts",
        )
    for label, slope in zip(("109", "110"), DIRECTIONS.values(), strict=True):
        G_bar = I / alpha * weighted(slope) * exp(exponent.subs(x, X_0)) / partition**2  # under ∫Dz
        paper.claim(
            label,
            I * over_noise(over_x(w(x, y, z) * slope) * over_x(w(x, y, z) * wave)) / alpha,
            gaussian(over_x(exp(-I * (u * X_0 + v * y)) * G_bar, X_0), z, y),
            over=WAVES,
            by="its transform is the G̃ of (101)",
        )
