"""Appendix A.3: the replica-symmetric Ψ, its limit n → 0, and the saddle-point equations (96) and (97)."""

from sympy import Derivative, Function, I, KroneckerDelta, Lambda, Rational, Sum, exp, log, pi, sin, sqrt

from stepcheck import gaussian

from . import N, Q, R, alpha, paper, q, replicas, t, u, v, x, y, z
from .laws import S, T, saddle_left
from .notation import OVERLAPS, STATE, cases, integral
from .part05_closure import continuation
from .part06_summary import TILT, A_of, B_of, chi, exponent, over_x, symmetry, w
from .part11_disorder import LARGE, WAVES, a, b, x_1, x_2
from .replicas import SYSTEM, D

paper.section("A.3 Replica-symmetric saddle points")
n, e = paper.symbols("n e", where="n > 0")
q_0, r, r_0, rho, phi, tau, s = paper.symbols(
    "q_0 r r_0 rho phi tau s", where="q_0, rho, phi, tau real; r, r_0 > 0"
)
paper.definition(
    "before 90", "the symmetric ansatz has the parameters q₀, q, r₀, r, ρ, φ and χ, where P̂ = iχ"
)
SMALL_N = {"error": n, "limit": (n, 0), "sizes": [Rational(1, 10**power) for power in range(2, 7)]}
WHOLE = "n in {2, 3, 5}"


def over_replicas(term, *indices):
    return Sum(term, *((index, 1, n) for index in indices))


def overlap(first, second, diagonal=1):
    return diagonal * KroneckerDelta(first, second) + q * (1 - KroneckerDelta(first, second))


qhat = I / 2 * (r - r_0 * KroneckerDelta(a, b))
outside = -phi * (1 - q_0) - rho * R + q * r / 2 - q_0 * (r - r_0) / 2
field = tau * rho * sqrt(Q) + z * sqrt(r)
SITE = cases((Q, r, r_0, rho, tau), ("7/5", "2/5", "9/4", "3/4", "-6/5"))[0]

with symmetry:
    paper.claim(
        "before 90",
        I * over_replicas(I * phi * (1 - overlap(a, a, q_0)) + R * I * rho, a)
        + I * over_replicas(qhat * overlap(a, b, q_0), a, b),
        n * outside - n**2 * q * r / 2,
        where=WHOLE,
        by="the first three terms of (87); the last term here vanishes against n",
    )
    spins = x_1 + x_2
    single = integral(exp(field * s - r_0 * s**2 / 2), s)
    with paper.chain(
        "before 90",
        integral(exp(tau * rho * sqrt(Q) * spins + r * spins**2 / 2 - r_0 * (x_1**2 + x_2**2) / 2), x_1, x_2),
        over=[SITE],
    ) as line:
        line.equals(
            gaussian(single**2, z), by="the site integral for n = 2: a Gaussian z decouples the replicas"
        )
    paper.claim(
        "before 90",
        single,
        sqrt(2 * pi / r_0) * exp(field**2 / (2 * r_0)),
        over=[{**SITE, z: Rational(3, 5)}],
        by="the integral for one replica",
    )
    power = (2 * pi / r_0) ** (n / 2) * exp(n * field**2 / (2 * r_0))
    with continuation, paper.chain("90", log(gaussian(power, z)) / n, over=[SITE]) as line:
        line.approx(
            -log(r_0) / 2 + (r + tau**2 * rho**2 * Q) / (2 * r_0) + log(2 * pi) / 2,
            **SMALL_N,
            by="the site term at small n; τ² averages to 1",
        )

scalar_part = outside - log(r_0) / 2 + (r + rho**2 * Q) / (2 * r_0)
paper.define("Psi_0", scalar_part, label="90", text="its terms without χ")
saddle = {q_0: 1, r_0: 1 / (1 - q), rho: R / T, r: (q * Q - R**2) / (Q * (1 - q) ** 2)}
reduced = (1 - R**2 / Q) / (2 * (1 - q)) + log(1 - q) / 2
with symmetry, continuation, paper.given(OVERLAPS):
    paper.claim("after 90", Derivative(scalar_part, phi), q_0 - 1, by="stationary in φ if q₀ = 1")
    paper.claim(
        "after 90",
        Derivative(scalar_part.subs(q_0, 1), r),
        (1 / r_0 - 1 / saddle[r_0]) / 2,
        by="in r if r₀ = 1/(1 − q)",
    )
    paper.claim(
        "after 90",
        Derivative(scalar_part.subs(r_0, saddle[r_0]), rho),
        T * (rho - saddle[rho]),
        by="in ρ at this value",
    )
    paper.claim(
        "after 90",
        scalar_part.diff(r_0).subs({name: saddle[name] for name in (q_0, r_0, rho)}),
        (1 - q) ** 2 * (saddle[r] - r) / 2,
        by="and in r₀ at this value of r",
    )
    paper.claim("91", scalar_part.subs(saddle), reduced, by="insert all four")

cosine = R / sqrt(Q)
determinant = 1 - q + n * (q - R**2 / Q)
d = paper.define(
    "d", (q - R**2 / Q) / ((1 - q) * determinant), label="after 92", text="C_ab = δ_ab/(1 − q) − d"
)
gamma = paper.define(
    "gamma", -cosine / determinant, label="after 92", text="the inverse's last row and column"
)
corner = paper.define("b", (1 + (n - 1) * q) / determinant, label="after 92", text="its last entry")
C = KroneckerDelta(e, b) / (1 - q) - d

with symmetry:
    with paper.given(f"{WHOLE}; {OVERLAPS}; a in {{1, 2}}; b = 2"):
        for text, inner, rest in (
            ("replicas", overlap(a, e) * C, KroneckerDelta(a, b) - cosine * gamma),
            ("last column", overlap(a, e) * gamma, -cosine * corner),
            ("last row", cosine * C, -gamma),
            ("last entry", cosine * gamma, 1 - corner),
        ):
            paper.claim(
                "after 92",
                over_replicas(inner, e),
                rest,
                by=f"the covariance times this inverse is 1: {text}",
            )

    def tilt(scaled, teacher):
        return replicas.chi(sqrt(Q) * scaled, teacher) / alpha

    form = (x_1**2 + x_2**2) / (1 - q) - d * spins**2 + corner * y**2 + 2 * gamma * y * spins
    wave = exp(-form / 2 + tilt(x_1, y) + tilt(x_2, y) - I * (u * sqrt(Q) * x_1 + v * y))
    teacher = y / sqrt(corner)
    free = -(x**2) / (2 * (1 - q)) + (z * sqrt(d) - gamma * teacher) * x
    weight = exp(free + tilt(x, teacher))
    with paper.chain("92", D(N, u, v), over=[{**SYSTEM, **WAVES, n: 2}]) as line:
        line.approx(
            integral(wave, x_1, x_2, y) / sqrt((2 * pi) ** 3 * (1 - q) ** (n - 1) * determinant),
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
    with paper.chain("before 94", log(gaussian(replica_weight**n, z, y)) / n, over=[TILT]) as line:
        line.approx(
            free_energy,
            **SMALL_N,
            by="the numerator of (93) at small n",
        )

    def scalar_terms(load):
        return (1 - load - R**2 / Q) / (2 * (1 - q)) + (1 - load) * log(1 - q) / 2

    paper.claim(
        "95",
        reduced - alpha * gaussian(log(integral(exp(exponent - chi(x, y) / alpha), x)), z, y),
        scalar_terms(alpha) - alpha * (log(2 * pi * Q) - 1) / 2,
        over=[STATE],
        by="integrate the denominator; the last term is a constant",
    )

    change = Function("phi")
    varied = exponent + t * change(x, y) / alpha
    paper.claim(
        "96",
        Derivative(alpha * gaussian(log(over_x(exp(varied))), z, y), t),
        gaussian(over_x(change(x, y) * exp(varied)) / over_x(exp(varied)), z, y),
        over=[{**TILT, change: Lambda((x, y), sin(x + 1) + x * y), t: Rational(1, 5)}],
        by="vary (95) along χ + tφ: this must equal the average of φ over P, for every φ",
    )

    def starred(term):
        return gaussian(over_x(w(x, y, z) * term), z, y)

    slope = x**2 / (2 * Q * (1 - q) ** 2) - x * (y * (R / T).diff(q) + z * (S / T).diff(q))
    with paper.chain(
        "before 97", Derivative(scalar_terms(alpha) + alpha * free_energy, q), over=[TILT]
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
            * ((2 * S + T / S) * starred(z * x) - saddle_left(starred((x - R * y) ** 2))),
            label="97",
            by="with (96), this is a multiple of the difference of the two sides",
        )
