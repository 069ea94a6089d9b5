"""Appendix A.3: the replica-symmetric Ψ, its limit n → 0, and the saddle-point equations (96) and (97)."""

from citing import TEXT, reconstructed
from families import family, together
from sympy import (
    Derivative,
    Eq,
    Function,
    I,
    KroneckerDelta,
    Lambda,
    MatMul,
    Matrix,
    Rational,
    Sum,
    cos,
    exp,
    eye,
    log,
    pi,
    sin,
    sqrt,
)

from stepcheck import gaussian, named

from . import N, Q, R, after, alpha, before, paper, q, section, t, u, v, x, y, z
from .laws import S, T, saddle_left
from .notation import OVERLAPS, STATES, chi, integral, normal, trained_states
from .part05_closure import continuation
from .part06_summary import TILTED, A_of, B_of, exponent, over_x, symmetry, w
from .part11_disorder import LARGE, WAVES, a, b, x_1, x_2
from .replicas import D, system

section("A.3 Replica-symmetric saddle points")
n = paper.symbols("n", where="n > 0")
q_0, r, r_0, rho, phi, tau, s = paper.symbols(
    "q_0 r r_0 rho phi tau s", where="q_0, rho, phi, tau real; r, r_0 > 0"
)
SMALL_N = {"error": n, "limit": (n, 0), "sizes": [Rational(1, 10**power) for power in range(2, 6)]}
WHOLE = "n in {2, 3, 5}"


def over_replicas(term, *indices):
    return Sum(term, *((index, 1, n) for index in indices))


def overlap(first, second, diagonal=1):
    return diagonal * KroneckerDelta(first, second) + q * (1 - KroneckerDelta(first, second))


q_of, qhat_of, Rhat, Qhat = (
    Function("q"),
    Function("qhat"),
    *paper.symbols("Rhat Qhat", where="Rhat, Qhat complex"),
)
ansatz = paper.assume(
    before(90, 2, "the symmetric ansatz"),
    "the order parameters do not tell the replicas apart, and P̂ = iχ",
    Eq(q_of(a, b), overlap(a, b, q_0)),
    Eq(qhat_of(a, b), I / 2 * (r - r_0 * KroneckerDelta(a, b))),
    Eq(Rhat, I * rho),
    Eq(Qhat, I * phi),
    name="replica symmetry",
)
SYMMETRIC = before(90, 1, "Ψ under the ansatz")
outside = -phi * (1 - q_0) - rho * R + q * r / 2 - q_0 * (r - r_0) / 2
field = tau * rho * sqrt(Q) + z * sqrt(r)
SITE = family(3, {Q: (0.8, 2), r: (0.1, 0.6), r_0: (1.8, 3), rho: (-0.8, 0.8), tau: (-1.3, 1.3)})

with ansatz:
    paper.claim(
        SYMMETRIC,
        I * over_replicas(Qhat * (1 - q_of(a, a)) + R * Rhat, a)
        + I * over_replicas(qhat_of(a, b) * q_of(a, b), a, b),
        n * outside - n**2 * q * r / 2,
        where=WHOLE,
        by="the first three terms of (87); the last term here vanishes against n",
    )
with symmetry:
    spins = x_1 + x_2
    single = integral(exp(field * s - r_0 * s**2 / 2), s)
    with paper.chain(
        SYMMETRIC,
        integral(exp(tau * rho * sqrt(Q) * spins + r * spins**2 / 2 - r_0 * (x_1**2 + x_2**2) / 2), x_1, x_2),
        over=SITE,
    ) as line:
        line.equals(
            gaussian(single**2, z), by="the site integral for n = 2: a Gaussian z decouples the replicas"
        )
    paper.claim(
        SYMMETRIC,
        single,
        sqrt(2 * pi / r_0) * exp(field**2 / (2 * r_0)),
        by="the integral for one replica",
    )
    power = (2 * pi / r_0) ** (n / 2) * exp(n * field**2 / (2 * r_0))
    with continuation, paper.chain("90", log(gaussian(power, z)) / n, over=SITE) as line:
        line.approx(
            -log(r_0) / 2 + (r + tau**2 * rho**2 * Q) / (2 * r_0) + log(2 * pi) / 2,
            **SMALL_N,
            by="the site term at small n; τ² averages to 1",
        )

scalar_part = outside - log(r_0) / 2 + (r + rho**2 * Q) / (2 * r_0)
paper.define("Psi_0", scalar_part, label="90", text="its terms without χ")
saddle = {q_0: 1, r_0: 1 / (1 - q), rho: R / T, r: (q * Q - R**2) / (Q * (1 - q) ** 2)}
reduced = (1 - R**2 / Q) / (2 * (1 - q)) + log(1 - q) / 2
FOUR = after(90, 1, "four of the saddle-point equations")
stationary = [Eq(scalar_part.diff(parameter), 0) for parameter in (phi, r, rho, r_0)]
with symmetry, continuation, paper.given(*stationary, where=OVERLAPS):
    for parameter, value in saddle.items():
        paper.claim(FOUR, parameter, value, by=f"where Ψ is stationary in φ, r, ρ and r₀: {parameter}")
with symmetry, continuation, paper.given(*(Eq(*pair) for pair in saddle.items()), where=OVERLAPS):
    paper.claim("91", scalar_part, reduced, by="what is left of Ψ there")

cosine = R / sqrt(Q)
determinant = 1 - q + n * (q - R**2 / Q)
INVERSE = after(92, 2, "the inverse of the covariance", "reconstructed")
d = paper.define("d", (q - R**2 / Q) / ((1 - q) * determinant), label=INVERSE, text="C_ab = δ_ab/(1 − q) − d")
gamma = paper.define("gamma", -cosine / determinant, label=INVERSE, text="its last row and column")
corner = paper.define("b", (1 + (n - 1) * q) / determinant, label=INVERSE, text="its last entry")


def bordered(count, inner, edge, last):
    """A matrix over the replicas and the teacher."""
    return Matrix(
        count + 1,
        count + 1,
        lambda row, column: (inner(row, column), edge, last)[(row == count) + (column == count)],
    )


with symmetry:
    for count in (2, 3):
        paper.claim(
            INVERSE,
            MatMul(
                bordered(count, overlap, named("m", cosine), 1).as_immutable(),
                bordered(
                    count,
                    lambda row, column: named("C", KroneckerDelta(row, column) / (1 - q) - d, row, column),
                    gamma,
                    corner,
                ).as_immutable(),
            ),
            eye(count + 1).as_immutable(),
            where=f"n = {count}; {OVERLAPS}",
            by=f"the covariance times this matrix is 1, for n = {count}",
        )

    def tilt(scaled, teacher):
        return chi(sqrt(Q) * scaled, teacher) / alpha

    form = named("form", (x_1**2 + x_2**2) / (1 - q) - d * spins**2 + corner * y**2 + 2 * gamma * y * spins)
    wave = named("F", exp(-form / 2 + tilt(x_1, y) + tilt(x_2, y) - I * (u * sqrt(Q) * x_1 + v * y)))
    teacher = y / sqrt(corner)
    free = named("E_0", -(x**2) / (2 * (1 - q)) + (z * sqrt(d) - gamma * teacher) * x, x)
    weight = named("W", exp(free + tilt(x, teacher)), x)
    with paper.chain(reconstructed("92"), D(system, N, u, v), over=[case | {n: 2} for case in WAVES]) as line:
        line.approx(
            integral(wave, x_1, x_2, y)
            / named("norm", sqrt((2 * pi) ** 3 * (1 - q) ** (n - 1) * determinant)),
            error=1 / N,
            **LARGE,
            by="two replicas, against exact binomial sums",
        )
        replicated = integral(weight, x) ** (n - 1) * integral(weight * exp(-I * u * sqrt(Q) * x), x)
        line.equals(
            gaussian(exp(-I * v * teacher) * replicated, z, y) / gaussian(integral(exp(free), x) ** n, z, y),
            label="93",
            by="a Gaussian z decouples the replicas",
        )

# From here on x takes four values wherever χ weights it.
partition = over_x(exp(exponent))
free_energy = gaussian(log(partition), z, y)
with symmetry, continuation:
    at_zero = (z * sqrt(d) - gamma * teacher) / sqrt(Q)
    paper.claim(
        "94",
        at_zero.subs(n, 0),
        A_of * y + B_of * z,
        where=OVERLAPS,
        by="at n = 0, the field on x, once that is rescaled by √Q",
    )
    replica_weight = over_x(exp(-(x**2) / (2 * T) + at_zero * x + chi(x, teacher) / alpha))
    with paper.chain(
        before(94, 1, "log 𝒟 at small n"), log(gaussian(replica_weight**n, z, y)) / n, over=TILTED
    ) as line:
        line.approx(
            free_energy,
            **SMALL_N,
            by="from the numerator of (93)",
        )

    def scalar_terms(load):
        return (1 - load - R**2 / Q) / (2 * (1 - q)) + (1 - load) * log(1 - q) / 2

    paper.claim(
        "95",
        reduced - alpha * gaussian(log(integral(exp(exponent.body - chi(x, y) / alpha), x)), z, y),
        scalar_terms(alpha) - alpha * (log(2 * pi * Q) - 1) / 2,
        over=STATES,
        by="integrate the denominator; the last term is a constant",
    )

    change = Function("phi")
    varied = exponent + t * change(x, y) / alpha
    paper.claim(
        "96",
        alpha * gaussian(Derivative(log(over_x(exp(varied))), t), z, y),
        gaussian(over_x(change(x, y) * exp(varied)) / over_x(exp(varied)), z, y),
        over=together(
            TILTED,
            [{change: Lambda((x, y), form)} for form in (sin(x + 1) + x * y, x * cos(y), x**2 - y)],
            family(3, {t: (0.1, 0.6)}),
        ),
        by="vary (95) along χ + tφ: this must equal the average of φ over P, for every φ",
    )

    def starred(term):
        return gaussian(over_x(w(x, y, z) * term), z, y)

    slope = x**2 / (2 * Q * (1 - q) ** 2) - x * (
        y * named("dA", (R / T).diff(q)) + z * named("dB", (S / T).diff(q))
    )
    with paper.chain(
        before(97, 1, "the variation in q"),
        Derivative(named("Psi_1", scalar_terms(alpha), q), q)
        + alpha * gaussian(Derivative(named("log_Z", log(partition), q), q), z, y),
        over=TILTED,
    ) as line:
        line.equals(
            (1 - alpha - R**2 / Q) / (2 * (1 - q) ** 2)
            - (1 - alpha) / (2 * (1 - q))
            - alpha * starred(slope),
            by="vary (95) in q",
        )
        line.equals(
            alpha
            / (2 * Q * (1 - q) ** 2)
            * (
                named("right", (2 * S + T / S) * starred(z * x))
                - named("left", saddle_left(starred((x - R * y) ** 2)))
            ),
            label="97",
            by="with (96), this is a multiple of the difference of the two sides",
        )

# The Gaussian P of batch learning with G = y. By (59), the best χ at each q gives M this variance.
spread, trial = Q - R**2, paper.symbols("q_1", where="0 < q_1 < 1")
variance = named("sigma^2", 2 * spread / (1 + sqrt(1 + 4 * B_of**2 * spread)), q)
lyapunov = B_of**2 * variance / 2 + log(2 * pi * variance) / 2 + spread / (2 * variance)
mean_xy = R + t / alpha
profile = named(
    "Psi", scalar_terms(alpha) + alpha * (lyapunov + (2 * R * mean_xy - mean_xy**2 - spread) / (2 * T)), q
)
MINIMUM, share = after(95, TEXT, "(95) as a minimum"), paper.symbols("s")
with symmetry, continuation:
    paper.claim(
        MINIMUM,
        gaussian(log(integral(normal(x, 0, variance) * exp(B_of * x * z), x)), z)
        - gaussian(log(normal(sqrt(spread) * z, 0, variance)), z),
        lyapunov,
        over=STATES,
        by="in χ it is one by (51); for a Gaussian P and M, (53) is then this",
    )
    paper.claim(
        MINIMUM,
        B_of**2 * variance**2 + variance,
        spread,
        over=STATES,
        by="that is stationary in the variance of M where this holds",
    )
    paper.claim(
        MINIMUM,
        profile.subs(q, trial) > profile,
        over=[
            case | {trial: (R**2 / Q + share * (1 - R**2 / Q)).subs(case)}
            for case in together(trained_states(8), family(8, {share: (0.02, 0.98)}))
        ],
        by="and in q: for batch learning with G = y, it is larger at any q₁ than at the root of (44)",
    )
