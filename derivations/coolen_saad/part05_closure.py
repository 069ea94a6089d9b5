"""Section 2.5: the closure assumption, and the replica forms of P, 𝒜, ℬ and 𝒞."""

from citing import reconstructed
from sympy import Function, IndexedBase, Lambda, Product, Sum, cos, exp, sqrt

from stepcheck import named

from . import N, Q, R, after, before, i, j, mu, nu, p, paper, section, x, y, z
from .data import distinct, mean, over_sites, rho, site
from .shells import LENGTH, SETS, SIZE, STUDENTS, shell_average, sigma, tau, wtilde, xi

section("2.5 Closure")
closure = paper.assume(
    "32",
    "Q, R and P obey closed, self-averaging laws, so all J in one sub-shell are equally likely",
    name="closure",
)
paper.note("32", "this is exact for batch Hebb learning, but not for on-line Hebb learning: see after (48)")
paper.definition(
    after(32, 1, "𝒜 under the closure"),
    "it is the disorder average of a ratio of two integrals over the sub-shell",
)
IDENTITY = before(33, 2, "the replica identity")
continuation = paper.assume(
    IDENTITY, "a result for n = 1, 2, ... replicas may be continued to n = 0", name="n → 0"
)

n, a, J_1, J_2, J_3, s = paper.symbols("n a J_1 J_2 J_3 s", where="n > 0")
W, G = Function("W"), Function("G")


def over_weights(term, *replicas):
    return Sum(term, *((replica, 1, 3) for replica in replicas))


def over_disorder(term):
    return Sum(term, (z, 1, 2)) / 2


numerator, volume = over_weights(W(J_1, z) * G(J_1, z), J_1), over_weights(W(J_1, z), J_1)
FORMS = (exp(-x * y / 3), cos(x + y)), (x + y**2, x / y), (1 / (x + 2 * y), x**2 - 3 * y)
with paper.given(over=[{W: Lambda((x, y), weight), G: Lambda((x, y), value)} for weight, value in FORMS]):
    paper.claim(
        IDENTITY,
        over_disorder(numerator * volume**2),
        over_disorder(over_weights(G(J_1, z) * W(J_1, z) * W(J_2, z) * W(J_3, z), J_1, J_2, J_3)),
        by="with n = 3 replicas, two of them just supply a power of the denominator",
    )
    with continuation, paper.chain(IDENTITY, over_disorder(numerator * volume ** (n - 1))) as line:
        line.tends_to(over_disorder(numerator / volume), limit=(n, 0), by="at n = 0 that power divides")

spins, teacher_spins = IndexedBase("sigma"), IndexedBase("tau")
weight, teacher_weight = sqrt(Q / N) * spins[site], teacher_spins[site] / sqrt(N)
with paper.given("N in {2, 3}"):
    paper.claim(
        "33",
        Q - over_sites(weight**2),
        Q / N * (N - over_sites(spins[site] ** 2)),
        by="the constraint on Q, in the rescaled weights",
    )
    paper.claim(
        "33",
        R - over_sites(weight * teacher_weight),
        sqrt(Q) / N * (N * R / sqrt(Q) - over_sites(teacher_spins[site] * spins[site])),
        by="the constraint on R",
    )


def X(pattern):
    return named("x", sqrt(Q) * over_sites(sigma(J_1, site) * xi(s, pattern, site)) / sqrt(N), pattern)


def Y(pattern):
    return named("y", over_sites(tau(site) * xi(s, pattern, site)) / sqrt(N), pattern)


def overlap(first, second):
    return named("K", over_sites(xi(s, first, site) * xi(s, second, site)), first, second)


def replicated(term):
    """Replica 1 carries the fields, and the others only their weights."""
    students = (1, len(STUDENTS))
    others = Product(Sum(wtilde(s, J_2), (J_2, *students)), (a, 2, n))
    return Sum(others * Sum(wtilde(s, J_1) * term, (J_1, *students)), (s, 1, len(SETS))) / len(SETS)


one, two = X(mu) + Y(mu) ** 3, X(nu) * Y(nu) + 1
quartet = Sum(
    distinct(i, j) * xi(s, mu, i) * xi(s, mu, j) * xi(s, nu, i) * xi(s, nu, j), (i, 1, N), (j, 1, N)
)
trio = distinct(mu, rho) * distinct(nu, rho) * overlap(mu, rho) * overlap(nu, rho)
with (
    closure,
    continuation,
    paper.given(over=[{N: SIZE, p: 3, Q: LENGTH, n: replicas} for replicas in (1, 2, 3)]),
):
    for label, name, term in (
        ("34", "A", mean(distinct(mu, nu) * overlap(mu, nu) * one * two, mu, nu)),
        ("35", "P", mean(one)),
        (
            reconstructed("36"),
            "B",
            mean(distinct(mu, nu) * named("K_4", quartet, mu, nu) / N * one * two, mu, nu),
        ),
        ("37", "C", mean(trio / N * one * two * X(rho), mu, nu, rho)),
    ):
        paper.claim(
            label,
            shell_average(name)(n),
            replicated(term),
            by="one to three replicas of a small system, integrated against polynomials in the fields",
        )
