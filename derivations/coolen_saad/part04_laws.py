"""Section 2.4: diffusion vanishes, and what is left are the laws (26)-(31)."""

from sympy import cos, oo, pi, sqrt

from stepcheck import gaussian, misprint

from . import N, R, alpha, eta, i, j, mu, nu, p, paper, x, y, z
from .counting import hebb_squared_step, mean_overlap, share_of_copies
from .data import (
    ANY_F,
    ANY_RULE,
    LINEAR_F,
    QUADRATIC_F,
    SMALL,
    TINY,
    B,
    J,
    distinct,
    f,
    f_x,
    f_xx,
    mean,
    over_sites,
    rho,
    trial,
    xi,
)
from .halves import SIZES, rate_of_wave
from .notation import G, c, cases
from .part03_observables import (
    at,
    b,
    batch_hebb_rate,
    batch_step,
    mean_field,
    moved,
    online_step,
    over_pairs,
    overlap,
    student,
    teacher,
)

paper.section("2.4 Deterministic laws")
paper.definition("22", "𝒜 is the histogram of the fields of two distinct patterns, weighted with ξ·ξ′")
paper.definition("23", "ℬ weights them with the sum over i ≠ j of ξ_i ξ_j ξ′_i ξ′_j/N")
paper.definition(
    "24", "𝒞 weights three patterns with (ξ·ξ″)(ξ′·ξ″)/N; its third pair of fields is that of ξ″"
)


def green(first, second):
    """(22), integrated against a term in pattern μ and a term in pattern ν."""
    return mean(distinct(mu, nu) * overlap(mu, nu) * first * second, mu, nu)


def function_b(first, second):
    weight = over_pairs(distinct(i, j) * xi[mu, i] * xi[mu, j] * xi[nu, i] * xi[nu, j]) / N
    return mean(distinct(mu, nu) * weight * first * second, mu, nu)


def function_c(first, second, shared):
    """(24), integrated against terms in patterns μ, ν and ρ."""
    weight = distinct(mu, rho) * distinct(nu, rho) * overlap(mu, rho) * overlap(nu, rho) / N
    return mean(weight * first * second * shared, mu, nu, rho)


# A diffusion coefficient is N times the mean product of two first-order changes.
GRADIENTS = {"Q": 2 * J[i], "R": B[i], "P": mean(xi[mu, i] * at(f_x))}


def diffusion(step, first, second):
    return N * over_sites(step * GRADIENTS[first], i) * over_sites(step * GRADIENTS[second], i)


def online_diffusion(first, second):
    return mean(diffusion(online_step(i, nu), first, second), nu)


def batch_diffusion(first, second):
    return diffusion(batch_step(i), first, second)


def field(observable, pattern=mu):
    return 2 * student(pattern) if observable == "Q" else teacher(pattern)


with paper.given(SMALL, over=ANY_F):
    for first, second in ("QQ", "QR", "RR"):
        paper.claim(
            "after 24",
            online_diffusion(first, second),
            eta**2 / N * mean(at(G) ** 2 * field(first) * field(second)),
            by=f"the on-line {first}{second} diffusion is 1/N times a finite average",
        )
        paper.claim(
            "after 24",
            batch_diffusion(first, second),
            eta**2 / N * mean(at(G) * field(first)) * mean(at(G) * field(second)),
            by="and so is the batch one",
        )

with paper.chain("25", share_of_copies(N, p), over=cases((N, p), (2, 3), (3, 4), (4, 2))) as line:
    line.equals(1 / p + (1 - 1 / p) / 2**N, by="over all training sets")
with paper.chain("25", 1 / (alpha * N) + (1 - 1 / (alpha * N)) / 2**N, where="alpha in {1/2, 3}") as line:
    line.approx(1 / (alpha * N), error=1 / N**2, limit=(N, oo), by="so repeats are negligible")
paper.claim(
    "25", mean_overlap(N), sqrt(N) * mean_field(N), where="N in {3, 5, 7}", by="over all pairs of inputs"
)
with paper.chain("25", sqrt(N) * mean_field(N), where="N odd") as line:
    line.approx(sqrt(2 * N / pi), error=1 / sqrt(N), limit=(N, oo), by="so overlaps are of order √N")

with paper.given(TINY, over=ANY_F):
    # By (25), a term with 1/p is O(1/N), and one with a single overlap over N is O(1/√N).
    bracket = mean(at(G) * at(f_x)) / p + green(at(f_x), at(G, nu)) / N
    for scalar in "QR":
        own = mean(at(G) ** 2 * field(scalar) * at(f_x)) / p
        paper.claim(
            "after 25",
            online_diffusion(scalar, "P"),
            eta**2 * (own + green(at(f_x), at(G, nu) ** 2 * field(scalar, nu)) / N),
            by=f"the on-line {scalar}P diffusion splits into two terms that (25) makes small",
        )
        paper.claim(
            "after 25",
            batch_diffusion(scalar, "P"),
            eta**2 * mean(at(G) * field(scalar)) * bracket,
            by="and so does the batch one",
        )
    paper.claim(
        "before 26",
        online_diffusion("P", "P"),
        eta**2
        * (
            N / p**2 * mean(at(G) ** 2 * at(f_x) ** 2)
            + 2 / p * green(at(f_x), at(G, nu) ** 2 * at(f_x, nu))
            + function_c(at(f_x), at(f_x, nu), at(G, rho) ** 2)
        ),
        by="the on-line PP diffusion, by which of three patterns coincide: only 𝒞 can survive",
    )
    paper.claim(
        "before 26",
        batch_diffusion("P", "P"),
        misprint(1, should_be=N) * eta**2 * bracket**2,
        by="the batch PP diffusion: dividing both brackets by N leaves a factor N in front",
    )
with paper.chain(
    "before 26",
    N * (eta * batch_hebb_rate(alpha * N) / N) ** 2,
    where="N odd",
    over=cases((alpha, eta), ("5/2", "6/5")),
) as line:
    line.approx(
        (eta * c * (1 + 1 / alpha)) ** 2 / N,
        error=1 / N**2,
        limit=(N, oo),
        by="it still vanishes, since 𝒜 is finite and each bracket O(1/N); here for Hebb and f = xy",
    )


def change_of_Q(step):
    return N * over_sites((J[i] + step) ** 2 - J[i] ** 2, i)


def change_of_R(step):
    return N * over_sites((J[i] + step) * B[i] - J[i] * B[i], i)


def change_of_P(step):
    return N * mean(f(moved(step), teacher(mu)) - at(f))


with paper.given(SMALL, over=ANY_RULE):
    paper.claim(
        "26",
        mean(change_of_Q(online_step(i, nu)), nu),
        2 * eta * mean(student(mu) * at(G)) + eta**2 * mean(at(G) ** 2),
        by="N times the mean change in one step, at any N",
    )
    paper.claim(
        "27", mean(change_of_R(online_step(i, nu)), nu), eta * mean(teacher(mu) * at(G)), by="likewise"
    )

jump = f(student(mu) + eta * at(G), teacher(mu)) - at(f)
paper.claim(
    "before 28",
    mean(change_of_P(online_step(i, nu)), nu),
    N / p * mean(jump)
    + eta * green(at(f_x), at(G, nu))
    + eta**2 / 2 * (mean(at(G) ** 2) * mean(at(f_xx)) - mean(at(G) ** 2 * at(f_xx)) / p)
    + eta**2 / 2 * function_b(at(f_xx), at(G, nu) ** 2),
    where=TINY,
    over=QUADRATIC_F,
    by="exact at any N if f is quadratic in x: Δ cancels the diagonal terms; that in 1/p is negligible",
)


def fresh(function):
    """The average if the student is independent of the patterns, with Q = R² + b²."""
    return gaussian(function.subs(x, R * y + b * z), z, y)


with paper.chain(
    "28",
    rate_of_wave(N, R, b, alpha, eta),
    where="N even",
    over=[trial(cos(x + y / 2)) | cases((R, b, alpha, eta), ("1/3", "4/5", "3/2", "6/5"))[0]],
) as line:
    line.approx(
        fresh(f(x + eta * G(x, y), y) - f(x, y)) / alpha
        + eta * (fresh(y * f_x(x, y)) * fresh(y * G(x, y)) + fresh(z * f_x(x, y)) * fresh(z * G(x, y)))
        + eta**2 / 2 * fresh(G(x, y) ** 2) * fresh(f_xx(x, y)),
        error=1 / N,
        limit=(N, oo),
        sizes=SIZES,
        by="against the exact mean step of a student independent of the set, for which 𝒜 = PP′(yy′ + zz′)",
    )

with paper.given(SMALL, over=ANY_RULE):
    paper.claim(
        "before 29",
        change_of_Q(batch_step(i)),
        2 * eta * mean(student(mu) * at(G)) + eta**2 / N * over_sites(mean(xi[mu, i] * at(G)) ** 2, i),
        by="N times the change in one batch step",
    )
    paper.claim(
        "29",
        change_of_Q(batch_step(i)) - N * over_sites(batch_step(i) ** 2, i),
        2 * eta * mean(student(mu) * at(G)),
        by="without the squared step",
    )
paper.claim(
    "after 29",
    hebb_squared_step(N, p) / N,
    (N / p + (1 - 1 / p) * mean_field(N) ** 2) / N,
    over=cases((N, p), (3, 2), (3, 4), (5, 2)),
    by="which is O(1/N); here for Hebb with η = 1, over all training sets",
)
paper.claim("30", change_of_R(batch_step(i)), eta * mean(teacher(mu) * at(G)), where=SMALL, over=ANY_RULE)

from_others = mean(distinct(mu, nu) * overlap(mu, nu) * at(G, nu), nu)
printed_order = function_c(at(f_xx), at(G, nu), at(G, rho))
paper.claim(
    "before 31",
    eta**2 / (2 * N) * mean(at(f_xx) * from_others**2),
    eta**2 / 2 * misprint(printed_order, should_be=function_c(at(G), at(G, nu), at(f_xx, rho))),
    where=TINY,
    over=ANY_F,
    by="the second-order term: the shared pattern carries (x, y), so these are the last arguments of 𝒞",
)
batch_law = eta * N / p * mean(at(G) * at(f_x)) + eta * green(at(f_x), at(G, nu))
paper.claim(
    "31",
    change_of_P(batch_step(i)),
    batch_law,
    where=TINY,
    over=LINEAR_F,
    by="exact at any N if f is linear in x",
)
with paper.chain("after 31", mean(change_of_P(online_step(i, nu)), nu), where=TINY, over=ANY_F) as line:
    line.approx(batch_law, error=eta**2, limit=(eta, 0), by="(31) is the part of the on-line law linear in η")
