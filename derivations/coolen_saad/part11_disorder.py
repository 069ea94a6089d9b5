"""Appendix A.1: the average over training sets, exactly on small systems and by its order on large ones."""

from citing import TEXT, reconstructed
from families import family, together
from sympy import Function, I, KroneckerDelta, Lambda, Matrix, Rational, Sum, exp, oo, pi, sqrt

from stepcheck import misprint, named

from . import (
    N,
    Q,
    R,
    after,
    alpha,
    before,
    i,
    j,
    lattice,
    mu,
    nu,
    p,
    paper,
    q,
    section,
    u,
    uprime,
    v,
    vprime,
    x,
    xprime,
    y,
    yprime,
)
from .data import distinct, mean, rho, spin
from .notation import integral
from .replicas import E_1, E_2, SIZES, SYSTEMS, A_sets, B_sets, C_sets, D, F, P_sets, chi, sigma, system, tau

section("A.1 Disorder averaging")
x_2, y_2, u_2, v_2 = paper.symbols("x_2 y_2 u_2 v_2", where="x_2, y_2, u_2, v_2 real")
xhat, yhat, a, b, label = paper.symbols("xhat yhat a b lambda")
paper.definition(
    before(68, 1, "the conjugate functions P̂"), "one for each replica enforces the δ functions in (34)-(37)"
)


def fields_of(pattern):
    return [
        named(name, sum(w * spin(system, pattern, site) for site, w in enumerate(weights, 1)), pattern)
        for name, weights in (("X", lattice.STUDENT), ("Y", lattice.TEACHER))
    ]


def waves(field, teacher, pattern):
    """The integrals over one pair of conjugate fields, which on the lattice take four values each."""
    own, taught = fields_of(pattern)
    phase = field * xhat + teacher * yhat - xhat * own - yhat * taught
    return named(
        "waves", Sum(exp(I * pi / 4 * phase), (xhat, 0, 3), (yhat, 0, 3)) / 16, field, teacher, pattern
    )


def dot(first, second):
    return named("K", Sum(spin(system, first, i) * spin(system, second, i), (i, 1, N)), first, second)


tilt = named("tilt", exp(-I / alpha * Sum(lattice.conjugate(*fields_of(label)), (label, 1, p))))
quartet = (
    distinct(i, j) * spin(system, mu, i) * spin(system, nu, i) * spin(system, mu, j) * spin(system, nu, j)
)
pair, ALL_FIELDS = (x, y, xprime, yprime), (x, y, xprime, yprime, x_2, y_2)
# Each holds set by set. The arguments are the fields of a set's first three patterns, so no side is 0.
SETS = [
    {system: seed, N: lattice.SIZE, p: lattice.PATTERNS, alpha: Rational(lattice.PATTERNS, lattice.SIZE)}
    | dict(zip(ALL_FIELDS, sum(map(lattice.fields_of, lattice.training_set(seed)), ()), strict=False))
    for seed in (1, 2, 3)
]
with paper.given(over=SETS):
    paper.claim(
        "68",
        lattice.defined("P")(system, x, y),
        tilt * mean(waves(x, y, mu)),
        by="against the definition, at N = 3 and p = 4, where whole fields make the integrals sums",
    )
    PAIR = reconstructed("69", "its last exponent is garbled, but not its phase")
    slip = misprint(y, should_be=yprime, slip="yŷ′ in the phase")
    paper.claim(
        PAIR,
        lattice.defined("A")(system, *pair),
        tilt * mean(distinct(mu, nu) * dot(mu, nu) * waves(x, y, mu) * waves(xprime, slip, nu), mu, nu),
        by="for 𝒜: ŷ′ belongs with y′, or the result would not depend on y′",
    )
    weight = named("K_4", Sum(quartet, (i, 1, N), (j, 1, N)), mu, nu) / N
    paper.claim(
        PAIR,
        lattice.defined("B")(system, *pair),
        tilt * mean(distinct(mu, nu) * weight * waves(x, y, mu) * waves(xprime, yprime, nu), mu, nu),
        by="for ℬ",
    )
    one, other = (
        mean(distinct(index, rho) * dot(index, rho) * waves(*point, index), index)
        for index, point in ((mu, (x, y)), (nu, (xprime, yprime)))
    )
    paper.claim(
        reconstructed("70"),
        lattice.defined("C")(system, *ALL_FIELDS),
        tilt * mean(one * other * waves(x_2, y_2, rho), rho) / N,
        by="for 𝒞",
    )

paper.definition("71", "𝒟[u, v] averages exp(−(i/α) Σ P̂ − iux − ivy) over one pattern")
paper.definition("72", "ℰ_j has a further factor √N ξ_j")
paper.definition("73", "ℰ_ij has a further factor N ξ_i ξ_j")
WAVES = together(SYSTEMS, family(3, dict.fromkeys((u, v, uprime, vprime, u_2, v_2), (-0.8, 0.8))))
first, second, third = (u, v), (uprime, vprime), (u_2, v_2)
norm = D(system, N, 0, 0)


def over_sites(term):
    """The weights are constant on each third of the input, which j numbers."""
    return N / 3 * Sum(term, (j, 1, 3))


def over_site_pairs(term):
    return Sum(N / 3 * (N / 3 - KroneckerDelta(i, j)) * term, (i, 1, 3), (j, 1, 3))


L = named("Lcal", over_sites(E_1(system, N, j, *first) * E_1(system, N, j, *second)) / N, N)
intensive_B = over_site_pairs(E_2(system, N, i, j, *first) * E_2(system, N, i, j, *second)) / (N**3 * norm**2)


def intensive_C(patterns):
    both = (u + uprime, v + vprime)
    same = (
        N * D(system, N, *both) * D(system, N, *third)
        + over_site_pairs(E_2(system, N, i, j, *both) * E_2(system, N, i, j, *third)) / N**2
    )
    apart = (
        L * D(system, N, *third)
        + over_site_pairs(
            E_1(system, N, i, *first) * E_1(system, N, j, *second) * E_2(system, N, i, j, *third)
        )
        / N**2
    )
    same, apart = named("same", same, N), named("apart", apart, N)
    return (patterns - 1) / (patterns**2 * N) * (same / norm**2 + (patterns - 2) * apart / norm**3)


with paper.given(over=[case | {N: 3, p: 3 * case[alpha]} for case in WAVES]):
    paper.claim(
        "74",
        P_sets(system, *first),
        norm**p * D(system, N, *first) / norm,
        by="two replicas, N = 3 and p = 3 or 4, over all training sets",
    )
    paper.claim(
        "75",
        A_sets(system, *first, *second),
        (p - 1) / p * norm**p * L / norm**2,
        by="likewise, keeping the factor (p − 1)/p that the paper counts as 1 + O(1/N)",
    )
    paper.claim("76", B_sets(system, *first, *second), (p - 1) / p * norm**p * intensive_B, by="likewise")
    paper.claim(
        reconstructed("77"),
        C_sets(system, *first, *second, *third),
        norm**p * intensive_C(p),
        by="likewise: one term where the first two patterns coincide, and one where they do not",
    )

paper.definition("78", "ℱ₁ is 𝒟 with a factor ∂P̂/∂x of one replica")
paper.definition(
    reconstructed("79"), "ℱ₂ has the factor ∂P̂/∂y instead; its wave holds replica 1, as that of ℱ₁ does"
)
LARGE = {"limit": (N, oo), "sizes": SIZES}


def bracket(direction, replica, wave):
    own = wave[direction - 1] * KroneckerDelta(replica, 1) * D(system, N, *wave)
    return named(f"G_{direction}", F(system, N, direction, replica, *wave) / alpha + own, replica, *wave)


def over_replicas(term, *replicas):
    return Sum(term, *((replica, 1, 2) for replica in replicas))


with paper.given(over=WAVES):
    with paper.chain("80", E_1(system, N, j, *first), where="j in {1, 2}") as line:
        line.approx(
            -I * sqrt(Q) * over_replicas(sigma(system, a, j) * bracket(1, a, first), a)
            - I * tau(system, j) * over_replicas(bracket(2, a, first), a),
            error=1 / N,
            **LARGE,
            by="expand in the terms of site j; by exact binomial sums, the error is even O(1/N)",
        )
    with paper.chain(
        after(80, TEXT, "the size of ℰ_ij"), E_2(system, N, i, j, *first), where="i = 1; j in {1, 3}"
    ) as line:
        line.approx(
            E_2(system, N / 2, i, j, *first),
            error=1 / N,
            **LARGE,
            by="it settles as N doubles, so it is O(1)",
        )

    overlap = paper.define(
        "q", Lambda((a, b), Sum(sigma(system, a, j) * sigma(system, b, j), (j, 1, 3)) / 3), label="82"
    )
    with paper.chain("81", L) as line:
        line.approx(
            over_replicas(
                -Q * overlap(a, b) * bracket(1, a, first) * bracket(1, b, second)
                - R * bracket(1, a, first) * bracket(2, b, second)
                - R * bracket(1, a, second) * bracket(2, b, first)
                - bracket(2, a, first) * bracket(2, b, second),
                a,
                b,
            ),
            error=1 / N,
            **LARGE,
            by="insert (80), and sum over sites",
        )

# The scaled fields of the two replicas and the teacher, and their covariance.
x_1 = paper.symbols("x_1")
cosine = R / sqrt(Q)
covariance = Matrix([[1, q, cosine], [q, 1, cosine], [cosine, cosine, 1]])
fields, volume = Matrix([x_1, x_2, y]), covariance.det().factor()
density = paper.define(
    "P_fields",
    exp(-fields.dot(covariance.adjugate() * fields) / (2 * volume)) / sqrt((2 * pi) ** 3 * volume),
    label=before(83, 1, "the law of the fields"),
    text="the Gaussian whose covariance is the matrix of overlaps",
)


def over_fields(factor):
    """(83) and (84) for two replicas, with P̂ = iχ."""
    conjugates = I * chi(sqrt(Q) * x_1, y) + I * chi(sqrt(Q) * x_2, y)
    return integral(
        density * factor * exp(-I / alpha * conjugates - I * (u * sqrt(Q) * x_1 + v * y)), x_1, x_2, y
    )


slope = {1: Function("chi_x"), 2: Function("chi_y")}
WITH_SLOPES = [
    case | {slope[n]: Lambda((x, y), case[chi](x, y).diff(variable)) for n, variable in ((1, x), (2, y))}
    for case in WAVES
]
with paper.given(over=WITH_SLOPES):
    with paper.chain(reconstructed("83"), D(system, N, *first)) as line:
        line.approx(over_fields(1), error=1 / N, **LARGE, by="the fields become Gaussian")
    for direction, replica, field in ((1, 2, x_2), (2, 1, x_1)):
        with paper.chain(reconstructed("84"), F(system, N, direction, replica, *first)) as line:
            line.approx(
                over_fields(I * slope[direction](sqrt(Q) * field, y)),
                error=1 / N,
                **LARGE,
                by=f"the derivative in {'xy'[direction - 1]}, for replica {replica}",
            )
