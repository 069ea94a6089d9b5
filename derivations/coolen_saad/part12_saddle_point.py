"""Appendix A.2: the sum over sites factorises, and a saddle point is left."""

from families import family, together
from sympy import (
    Function,
    I,
    IndexedBase,
    Integral,
    KroneckerDelta,
    Lambda,
    Product,
    Sum,
    exp,
    log,
    oo,
    pi,
    sqrt,
)

from stepcheck import misprint, named

from . import N, Q, R, added, alpha, before, i, paper, section, t, u, v, x, xprime, y, yprime
from .laws import S, T, replica_sum
from .notation import STATES, chi, h, integral, normal, trained_states
from .part05_closure import continuation
from .part06_summary import symmetry
from .part11_disorder import LARGE, WAVES, a, b, intensive_B, intensive_C, over_fields, x_1, x_2

section("A.2 Saddle-point equations")
n, s_1, s_2, s_3, s = paper.symbols("n s_1 s_2 s_3 s", where="n integer; n >= 1")
sigma, tau, q_ab, qhat, Qhat, Rhat = map(IndexedBase, ("sigma", "tau", "q", "qhat", "Qhat", "Rhat"))


def over_replicas(term, *replicas):
    return Sum(term, *((replica, 1, n) for replica in replicas or (a,)))


def over_sites(term):
    return Sum(term, (i, 1, N))


def global_part(Rhat_of, qhat_of):
    """The terms of Ψ that hold the overlaps and their conjugates."""
    terms = over_replicas(Qhat[a] + Rhat_of * R / sqrt(Q)) + over_replicas(qhat_of * q_ab[a, b], a, b)
    return named("Psi_0", I * terms)


def site_part(Rhat_of, qhat_of):
    """The exponent at site i."""
    single = Qhat[a] * sigma[a, i] ** 2 + Rhat_of * tau[i] * sigma[a, i]
    return named(
        "site", -I * over_replicas(single) - I * over_replicas(qhat_of * sigma[a, i] * sigma[b, i], a, b), i
    )


constraints = over_replicas(
    Qhat[a] * (N - over_sites(sigma[a, i] ** 2))
    + Rhat[a] * (N * R / sqrt(Q) - over_sites(tau[i] * sigma[a, i]))
) + over_replicas(qhat[a, b] * (N * q_ab[a, b] - over_sites(sigma[a, i] * sigma[b, i])), a, b)
paper.claim(
    before(85, 7, "the δ functions for the overlaps", "reconstructed"),
    I * constraints,
    N * global_part(Rhat[a], qhat[a, b]) + over_sites(site_part(Rhat[a], qhat[a, b])),
    where="n = 2; N = 3",
    by="the exponent that (13) gives to the constraints is a sum over sites",
)

f = Function("f")
paper.claim(
    before(85, 6, "𝒜 as a product over sites"),
    Sum(exp(f(1, s_1) + f(2, s_2) + f(3, s_3)), (s_1, -1, 1), (s_2, -1, 1), (s_3, -1, 1)),
    Product(Sum(exp(f(i, s)), (s, -1, 1)), (i, 1, 3)),
    by="so the integral over the weights factorises; here three sites with three values each",
)

# Two replicas on their spheres: x is their overlap at right angles to the teacher. The sites give it the
# weight (1 − x²)^((N − 4)/2), and for a χ linear in the field, α log 𝒟[0, 0] is hx plus a constant.
weight, intensive = exp(N * (log(1 - x**2) / 2 + h * x)) / (1 - x**2) ** 2, exp(-I * u * x)
with paper.chain(
    before(85, 4, "𝒜 as an integral of exp(NΨ)"),
    Integral(weight * intensive, (x, -1, 1)) / Integral(weight, (x, -1, 1)),
    over=family(3, {h: (-0.6, 0.9), u: (-2, 2)}),
) as line:
    line.approx(
        intensive.subs(x, (sqrt(1 + 4 * h**2) - 1) / (2 * h)),
        error=1 / N,
        limit=(N, oo),
        sizes=(16, 32, 64, 128),
        by="normalised, it takes its intensive factor at the saddle; here over the overlap of two replicas",
    )

# With χ = αhxy the integrals (83) and (84) are Gaussian, for any number n of symmetric replicas.
curvature, gain = (
    named("c", 1 - 2 * n * R * h - n * T * h**2 - (n * S * h) ** 2),
    named("m", R + T * h + n * S**2 * h),
)
frequency = v + u * gain
BILINEAR = added("before 85", "𝒟 and ℱ for χ = αhxy")
D_n = paper.define(
    "D_n", exp(-(frequency**2) / (2 * curvature) - u**2 * (Q - R**2) / 2) / sqrt(curvature), label=BILINEAR
)
mean_y = -I * frequency / curvature


def F_n(direction, own):
    """`own` is 1 for the replica that carries the wave, and 0 for any other."""
    mean_x = gain * mean_y - I * u * (own * T + S**2)
    return I * alpha * h * (mean_y if direction == 1 else mean_x) * D_n


TWO = together(
    STATES,
    family(3, {n: [2], h: (-0.2, 0.13), u: (-1, 1), v: (-1, 1), chi: [Lambda((x, y), alpha * h * x * y)]}),
)
with symmetry, paper.given(over=TWO):
    for factor, closed, text in (
        (1, D_n, "(83), for two replicas"),
        (I * alpha * h * y, F_n(1, 1), "(84) with the derivative in x"),
        (I * alpha * h * sqrt(Q) * x_1, F_n(2, 1), "with that in y, for replica 1"),
        (I * alpha * h * sqrt(Q) * x_2, F_n(2, 0), "and for replica 2"),
    ):
        paper.claim(BILINEAR, over_fields(factor), closed, by=text)


def inverse_transform(term, field, teacher):
    return integral(exp(I * (field * u + teacher * v)) * term.subs(n, 0), u, v) / (2 * pi) ** 2


def brackets(field, teacher):
    """The inverse transforms of those in (81), at n = 0, where 𝒟[0, 0] = 1."""
    return [
        named(
            f"{name}_{direction}",
            inverse_transform(F_n(direction, own) / alpha + own * wave * D_n, field, teacher),
            field,
            teacher,
        )
        for direction, wave in ((1, u), (2, v))
        for name, own in (("Ghat", 1), ("Gbar", 0))
    ]


def joint(field, teacher):
    return named("P", normal(teacher) * normal(field, (R + t / alpha) * teacher, Q - R**2), field, teacher)


# Batch learning with G = y has that χ at its saddle, and needs no replicas. The overlap ξ·ξ′ acts through the
# weights, and through the term (t/p) y′ ξ·ξ′ in x and its like in x′; integrating by parts in it gives 𝒜.
score, score_p = (
    (field - (R + t / alpha) * teacher) / (Q - R**2) for field, teacher in ((x, y), (xprime, yprime))
)
exact = y * yprime + (Q - R**2) * score * score_p + t / alpha * (yprime * score + y * score_p)
TRAINED = together(
    [case | {h: (t / (alpha * T)).subs(case)} for case in trained_states(3)],
    family(3, dict.fromkeys((x, y, xprime, yprime), (-1.3, 1.3))),
)
with symmetry, continuation, paper.given(over=TRAINED):
    slip = misprint(y, should_be=yprime, slip="yŷ′ in the phase")
    paper.claim(
        "85",
        joint(x, y) * joint(xprime, yprime) * named("Atilde", exact),
        replica_sum(0, brackets(x, y), brackets(xprime, slip)),
        by="against the exact 𝒜 of a trained student; ŷ′ belongs with y′, here and in two displays before",
    )
    paper.claim("86", joint(x, y), inverse_transform(D_n, x, y), by="against its exact P")

shifted = (sqrt(Q) * Rhat[a], qhat[a, b] - Qhat[a] * KroneckerDelta(a, b))
with paper.given("n in {2, 3}"):
    paper.claim(
        "87",
        global_part(*shifted),
        I * over_replicas(Qhat[a] * (1 - q_ab[a, a]))
        + I * R * over_replicas(Rhat[a])
        + I * over_replicas(qhat[a, b] * q_ab[a, b], a, b),
        by="shift q̂ and rescale R̂: the terms outside the site integral",
    )
    paper.claim(
        "87",
        site_part(*shifted).subs(i, 1),
        -I * tau[1] * sqrt(Q) * over_replicas(Rhat[a] * sigma[a, 1])
        - I * over_replicas(qhat[a, b] * sigma[a, 1] * sigma[b, 1], a, b),
        by="and the exponent at a site, from which Q̂ drops out",
    )
paper.assume(
    "88", "the overlaps of the replicas are distributed like those of two students with one training set"
)
with paper.given(over=WAVES):
    for name, intensive in (
        ("ℬ", named("Bcal", intensive_B, N)),
        ("𝒞", named("Ccal", intensive_C(alpha * N), N)),
    ):
        with paper.chain("89", intensive) as line:
            line.approx(
                intensive.subs(N, N / 2) / 2,
                error=1 / N**2,
                **LARGE,
                by=f"the intensive part of {name}, from (76) or (77), halves as N doubles, so it vanishes",
            )
