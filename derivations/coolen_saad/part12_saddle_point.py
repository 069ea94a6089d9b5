"""Appendix A.2: the sum over sites factorises, and a saddle point is left."""

from sympy import (
    Function,
    I,
    IndexedBase,
    KroneckerDelta,
    Lambda,
    Product,
    Sum,
    cos,
    cosh,
    exp,
    log,
    oo,
    pi,
    sqrt,
)

from stepcheck import misprint

from . import N, Q, R, alpha, i, paper, u, v, x, xprime, y, yprime
from .notation import cases, integral, normal
from .part05_closure import continuation
from .part11_disorder import LARGE, WAVES, a, b, intensive_B, intensive_C
from .replicas import SYSTEM

paper.section("A.2 Saddle-point equations")
n, s_1, s_2, s_3, s = paper.symbols("n s_1 s_2 s_3 s", where="n integer; n >= 1")
sigma, tau, q_ab, qhat, Qhat, Rhat = map(IndexedBase, ("sigma", "tau", "q", "qhat", "Qhat", "Rhat"))


def over_replicas(term, *replicas):
    return Sum(term, *((replica, 1, n) for replica in replicas or (a,)))


def over_sites(term):
    return Sum(term, (i, 1, N))


def global_part(Rhat_of, qhat_of):
    """The terms of Ψ that hold the overlaps and their conjugates."""
    return I * over_replicas(Qhat[a] + Rhat_of * R / sqrt(Q)) + I * over_replicas(qhat_of * q_ab[a, b], a, b)


def site_part(Rhat_of, qhat_of):
    """The exponent at site i."""
    single = Qhat[a] * sigma[a, i] ** 2 + Rhat_of * tau[i] * sigma[a, i]
    return -I * over_replicas(single) - I * over_replicas(qhat_of * sigma[a, i] * sigma[b, i], a, b)


constraints = over_replicas(
    Qhat[a] * (N - over_sites(sigma[a, i] ** 2))
    + Rhat[a] * (N * R / sqrt(Q) - over_sites(tau[i] * sigma[a, i]))
) + over_replicas(qhat[a, b] * (N * q_ab[a, b] - over_sites(sigma[a, i] * sigma[b, i])), a, b)
paper.claim(
    "before 85",
    I * constraints,
    N * global_part(Rhat[a], qhat[a, b]) + over_sites(site_part(Rhat[a], qhat[a, b])),
    where="n = 2; N = 3",
    by="the exponent that (13) gives to the constraints is a sum over sites",
)

h = Function("h")
paper.claim(
    "before 85",
    Sum(exp(h(1, s_1) + h(2, s_2) + h(3, s_3)), (s_1, -1, 1), (s_2, -1, 1), (s_3, -1, 1)),
    Product(Sum(exp(h(i, s)), (s, -1, 1)), (i, 1, 3)),
    over=[{h: Lambda((x, y), I * (y**2 / 2 + y / x))}],
    by="so the integral over the weights factorises; here three sites with three values each",
)
Psi, L = 1 + log(cosh(x) / 2) - x**2, Function("L")
with paper.chain(
    "before 85",
    integral(exp(N * Psi) * L(x), x) / integral(exp(N * Psi), x),
    over=[{L: Lambda(x, cos(x + 1))}],
) as line:
    line.approx(
        L(0),
        error=1 / N,
        limit=(N, oo),
        sizes=(8, 16, 32, 64, 128),
        by="normalised, an integral of exp(NΨ) takes its intensive factor at the saddle, here x = 0",
    )

# A student that is independent of the training set has P̂ = 0, and then (81) and (83) are elementary.
Phat = paper.define(
    "D_0", Lambda((u, v), exp(-(Q * u**2 + 2 * R * u * v + v**2) / 2)), text="(83) with P̂ = 0; ℱ vanishes"
)


def inverse_transform(term, field, teacher):
    return integral(exp(I * (field * u + teacher * v)) * term * Phat(u, v), u, v) / (2 * pi) ** 2


def joint(field, teacher):
    return normal(teacher) * normal(field, R * teacher, Q - R**2)


def elementary_L(first, second):
    """(81) with P̂ = 0, over 𝒟𝒟′."""
    return (
        -Q * first[0] * second[0] - R * (first[0] * second[1] + second[0] * first[1]) - first[1] * second[1]
    )


fresh_green = (
    joint(x, y) * joint(xprime, yprime) * (y * yprime + (x - R * y) * (xprime - R * yprime) / (Q - R**2))
)


POINT = cases((Q, R, x, y, xprime, yprime), ("3/2", "3/7", "1/3", "6/5", "-3/4", "-2/3"))
with continuation, paper.given(over=POINT):
    slip = misprint(y, should_be=yprime)
    paper.claim(
        "85",
        fresh_green,
        elementary_L(
            [inverse_transform(wave, x, y) for wave in (u, v)],
            [inverse_transform(wave, xprime, slip) for wave in (u, v)],
        ),
        by="for P̂ = 0, against 𝒜 of Gaussian fields; ŷ′ belongs with y′, here and in the two displays before",
    )
    paper.claim("86", joint(x, y), inverse_transform(1, x, y), by="for P̂ = 0")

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
with paper.given(over=[SYSTEM | WAVES]):
    for name, intensive in (("ℬ", intensive_B), ("𝒞", intensive_C(alpha * N))):
        with paper.chain("89", intensive) as line:
            line.approx(
                intensive.subs(N, N / 2) / 2,
                error=1 / N**2,
                **LARGE,
                by=f"the intensive part of {name}, from (76) or (77), halves as N doubles, so it vanishes",
            )
