"""Appendix A.1: the average over training sets, exactly on small systems and by its order on large ones."""

from sympy import I, KroneckerDelta, Lambda, Matrix, Sum, exp, oo, pi, sqrt

from stepcheck import misprint

from . import N, Q, R, alpha, i, j, p, paper, q, u, uprime, v, vprime, x, xprime, y, yprime
from .lattice import in_fields, in_waves
from .notation import cases, integral
from .replicas import E_1, E_2, PATTERNS, SIZES, SYSTEM, A_sets, B_sets, C_sets, D, F, P_sets, chi, sigma, tau

paper.section("A.1 Disorder averaging")
x_2, y_2, u_2, v_2 = paper.symbols("x_2 y_2 u_2 v_2", where="x_2, y_2, u_2, v_2 real")
xhat, yhat, xhatprime, yhatprime, xhat_2, yhat_2, a, b = paper.symbols(
    "xhat yhat xhatprime yhatprime xhat_2 yhat_2 a b"
)
paper.definition("before 68", "a conjugate function P̂ for each replica enforces the δ functions in (34)-(37)")


def inverse_transform(name, phase, *waves):
    term = exp(2 * pi * I / 3 * phase) * in_waves(name)(*waves)
    return Sum(term, *((wave, 0, 2) for wave in waves)) / 3 ** len(waves)


ON_LATTICE = "N = 2 and p = 3, where the fields are 0 or ±1, and the integrals become sums"
paper.claim(
    "68",
    in_fields("P")(x, y),
    inverse_transform("P", x * xhat + y * yhat, xhat, yhat),
    over=cases((x, y), (-1, 0), (0, -1)),
    by=ON_LATTICE,
)
pair, pair_waves = (x, y, xprime, yprime), (xhat, yhat, xhatprime, yhatprime)
with paper.given(over=cases(pair, (0, 1, 0, -1), (0, -1, 0, -1), (-1, 0, 1, 0))):
    common = x * xhat + xprime * xhatprime + y * yhat
    paper.claim(
        "69",
        in_fields("A")(*pair),
        inverse_transform("A", common + misprint(y, should_be=yprime) * yhatprime, *pair_waves),
        by="for 𝒜: ŷ′ belongs with y′, or the result would not depend on y′",
    )
    paper.claim(
        "69",
        in_fields("B")(*pair),
        inverse_transform("B", common + yprime * yhatprime, *pair_waves),
        by="for ℬ",
    )
paper.claim(
    "70",
    in_fields("C")(*pair, x_2, y_2),
    inverse_transform(
        "C", common + yprime * yhatprime + x_2 * xhat_2 + y_2 * yhat_2, *pair_waves, xhat_2, yhat_2
    ),
    over=cases((*pair, x_2, y_2), (0, 1, 0, -1, 0, 1), (-1, 0, 1, 0, -1, 0)),
    by="for 𝒞",
)

paper.definition("71", "𝒟[u, v] averages exp(−(i/α) Σ P̂ − iux − ivy) over one pattern")
paper.definition("72", "ℰ_j has a further factor √N ξ_j")
paper.definition("73", "ℰ_ij has a further factor N ξ_i ξ_j")
WAVES = cases((u, v, uprime, vprime, u_2, v_2), ("1/2", "-1/3", "2/5", "3/4", "-2/3", "1/5"))[0]
first, second, third = (u, v), (uprime, vprime), (u_2, v_2)
norm = D(N, 0, 0)


def over_sites(term):
    """The weights are constant on each third of the input, which j numbers."""
    return N / 3 * Sum(term, (j, 1, 3))


def over_site_pairs(term):
    return Sum(N / 3 * (N / 3 - KroneckerDelta(i, j)) * term, (i, 1, 3), (j, 1, 3))


L = over_sites(E_1(N, j, *first) * E_1(N, j, *second)) / N
intensive_B = over_site_pairs(E_2(N, i, j, *first) * E_2(N, i, j, *second)) / (N**3 * norm**2)


def intensive_C(patterns):
    both = (u + uprime, v + vprime)
    same = N * D(N, *both) * D(N, *third) + over_site_pairs(E_2(N, i, j, *both) * E_2(N, i, j, *third)) / N**2
    apart = (
        L * D(N, *third)
        + over_site_pairs(E_1(N, i, *first) * E_1(N, j, *second) * E_2(N, i, j, *third)) / N**2
    )
    return (patterns - 1) / (patterns**2 * N) * (same / norm**2 + (patterns - 2) * apart / norm**3)


with paper.given(over=[{**WAVES, N: 3, p: PATTERNS}]):
    paper.claim(
        "74",
        P_sets(*first),
        norm**p * D(N, *first) / norm,
        by="two replicas, N = 3, p = 4: all 4096 training sets",
    )
    paper.claim(
        "75",
        A_sets(*first, *second),
        (p - 1) / p * norm**p * L / norm**2,
        by="likewise, keeping the factor (p − 1)/p that the paper counts as 1 + O(1/N)",
    )
    paper.claim("76", B_sets(*first, *second), (p - 1) / p * norm**p * intensive_B, by="likewise")
    paper.claim(
        "77",
        C_sets(*first, *second, *third),
        norm**p * intensive_C(p),
        by="likewise: one term where the first two patterns coincide, and one where they do not",
    )

paper.definition("78", "ℱ₁ is 𝒟 with a factor ∂P̂/∂x of one replica")
paper.definition("79", "ℱ₂ has the factor ∂P̂/∂y instead; its wave holds replica 1, as that of ℱ₁ does")
LARGE = {"limit": (N, oo), "sizes": SIZES}


def bracket(direction, replica, wave):
    return F(N, direction, replica, *wave) / alpha + wave[direction - 1] * KroneckerDelta(replica, 1) * D(
        N, *wave
    )


def over_replicas(term, *replicas):
    return Sum(term, *((replica, 1, 2) for replica in replicas))


with paper.given(over=[SYSTEM | WAVES]):
    with paper.chain("80", E_1(N, j, *first), where="j in {1, 2}") as line:
        line.approx(
            -I * sqrt(Q) * over_replicas(sigma(a, j) * bracket(1, a, first), a)
            - I * tau(j) * over_replicas(bracket(2, a, first), a),
            error=1 / N,
            **LARGE,
            by="expand in the terms of site j; by exact binomial sums, the error is even O(1/N)",
        )
    with paper.chain("after 80", E_2(N, i, j, *first), where="i = 1; j in {1, 3}") as line:
        line.approx(
            E_2(N / 2, i, j, *first), error=1 / N, **LARGE, by="ℰ_ij settles as N doubles, so it is O(1)"
        )

    overlap = paper.define("q", Lambda((a, b), Sum(sigma(a, j) * sigma(b, j), (j, 1, 3)) / 3), label="82")
    with paper.chain("81", L) as line:
        line.approx(
            -Q * over_replicas(overlap(a, b) * bracket(1, a, first) * bracket(1, b, second), a, b)
            - R * over_replicas(bracket(1, a, first) * bracket(2, b, second), a, b)
            - R * over_replicas(bracket(1, a, second) * bracket(2, b, first), a, b)
            - over_replicas(bracket(2, a, first) * bracket(2, b, second), a, b),
            error=1 / N,
            **LARGE,
            by="insert (80), and sum over sites",
        )

# The scaled fields of the two replicas and the teacher, and their covariance.
x_1 = paper.symbols("x_1")
cosine = R / sqrt(Q)
covariance = Matrix([[1, q, cosine], [q, 1, cosine], [cosine, cosine, 1]]).subs(SYSTEM)
fields = Matrix([x_1, x_2, y])
density = paper.define(
    "P_fields",
    exp(-(fields.T * covariance.inv() * fields)[0].expand() / 2) / sqrt((2 * pi) ** 3 * covariance.det()),
    label="before 83",
    text="the Gaussian whose covariance is the matrix of overlaps",
)


def conjugate(field):
    return I * chi(sqrt(Q) * field, y)


wave = exp(-I / alpha * (conjugate(x_1) + conjugate(x_2)) - I * (u * sqrt(Q) * x_1 + v * y))
with paper.given(over=[SYSTEM | WAVES]):
    with paper.chain("83", D(N, *first)) as line:
        line.approx(
            integral(density * wave, x_1, x_2, y), error=1 / N, **LARGE, by="the fields become Gaussian"
        )
    for direction, replica, variable, field in ((1, 2, x, x_2), (2, 1, y, x_1)):
        slope = I * chi(x, y).diff(variable).subs(x, sqrt(Q) * field)
        with paper.chain("84", F(N, direction, replica, *first)) as line:
            line.approx(
                integral(density * slope * wave, x_1, x_2, y),
                error=1 / N,
                **LARGE,
                by=f"the derivative in {variable}, for replica {replica}",
            )
