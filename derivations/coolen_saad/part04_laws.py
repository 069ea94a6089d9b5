"""Section 2.4: diffusion vanishes, and what is left are the laws (26)-(31)."""

from citing import TEXT, reconstructed
from families import together
from sympy import cos, oo, pi, sin, sqrt

from stepcheck import misprint, named

from . import N, Q, R, added, after, alpha, before, eta, i, j, mu, nu, p, paper, section, t, u, v, x, y, z
from .counting import hebb_squared_step, mean_overlap, share_of_copies
from .data import (
    ANY_F,
    ANY_RULE,
    LINEAR_F,
    QUADRATIC_F,
    B,
    J,
    distinct,
    f,
    f_x,
    f_xx,
    mean,
    over_sites,
    rho,
    xi,
)
from .halves import SIZES, rate_of_wave
from .laws import paired
from .notation import (
    FRESH,
    RULES_AND_WAVES,
    SMALL_RATE,
    G,
    against,
    b,
    c,
    cases,
    fresh,
    g,
    h,
    trained_states,
    tuned,
    without,
)
from .part03_observables import (
    at,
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
from .samplers import step_of_trained_student

section("2.4 Deterministic laws")
paper.definition("22", "𝒜 is the histogram of the fields of two distinct patterns, weighted with ξ·ξ′")
paper.definition("23", "ℬ weights them with the sum over i ≠ j of ξ_i ξ_j ξ′_i ξ′_j/N")
paper.definition(
    reconstructed("24"),
    "𝒞 weights three patterns with (ξ·ξ″)(ξ′·ξ″)/N; its third pair of fields is that of ξ″",
)


def green(first, second):
    """(22), integrated against a term in pattern μ and a term in pattern ν."""
    return named("Acal", mean(distinct(mu, nu) * overlap(mu, nu) * first * second, mu, nu))


def function_b(first, second):
    weight = over_pairs(distinct(i, j) * xi(mu, i) * xi(mu, j) * xi(nu, i) * xi(nu, j)) / N
    return named("Bcal", mean(distinct(mu, nu) * weight * first * second, mu, nu))


def function_c(first, second, shared):
    """(24), integrated against terms in patterns μ, ν and ρ."""
    weight = distinct(mu, rho) * distinct(nu, rho) * overlap(mu, rho) * overlap(nu, rho) / N
    return named("Ccal", mean(weight * first * second * shared, mu, nu, rho))


# A diffusion coefficient is N times the mean product of two first-order changes.
GRADIENTS = {"Q": 2 * J(i), "R": B(i), "P": named("dP", mean(xi(mu, i) * at(f_x)), i)}


def diffusion(step, first, second):
    return N * over_sites(step * GRADIENTS[first], i) * over_sites(step * GRADIENTS[second], i)


def online_diffusion(first, second):
    return mean(diffusion(online_step(i, nu), first, second), nu)


def batch_diffusion(first, second):
    return diffusion(batch_step(i), first, second)


def field(observable, pattern=mu):
    return 2 * student(pattern) if observable == "Q" else teacher(pattern)


with paper.given(over=ANY_RULE):
    for first, second in ("QQ", "QR", "RR"):
        paper.claim(
            after(24, 1, "the on-line diffusion of Q and R", "reconstructed"),
            online_diffusion(first, second),
            eta**2 / N * mean(at(G) ** 2 * field(first) * field(second)),
            by=f"the entry {first}{second} is 1/N times a finite average",
        )
        paper.claim(
            after(24, 2, "the batch diffusion of Q and R", "reconstructed"),
            batch_diffusion(first, second),
            eta**2 / N * mean(at(G) * field(first)) * mean(at(G) * field(second)),
            by=f"the entry {first}{second} is 1/N times two finite averages",
        )

with paper.chain("25", share_of_copies(N, p), over=cases((N, p), (2, 3), (3, 4), (4, 2))) as line:
    line.equals(1 / p + (1 - 1 / p) / 2**N, by="over all training sets")
with paper.chain("25", 1 / (alpha * N) + (1 - 1 / (alpha * N)) / 2**N) as line:
    line.approx(1 / (alpha * N), error=1 / N**2, limit=(N, oo), by="so repeats are negligible")
paper.claim(
    "25", mean_overlap(N), sqrt(N) * mean_field(N), where="N in {3, 5, 7}", by="over all pairs of inputs"
)
with paper.chain("25", sqrt(N) * mean_field(N), where="N odd") as line:
    line.approx(sqrt(2 * N / pi), error=1 / sqrt(N), limit=(N, oo), by="so overlaps are of order √N")

BATCH_PP = before(26, 3, "the PP diffusion in batch")
with paper.given(over=ANY_F):
    # By (25), a term with 1/p is O(1/N), and one with a single overlap over N is O(1/√N).
    bracket = mean(at(G) * at(f_x)) / p + green(at(f_x), at(G, nu)) / N
    for scalar in "QR":
        own = mean(at(G) ** 2 * field(scalar) * at(f_x)) / p
        paper.claim(
            after(25, 1, "the mixed diffusion on-line", "reconstructed"),
            online_diffusion(scalar, "P"),
            eta**2 * (own + green(at(f_x), at(G, nu) ** 2 * field(scalar, nu)) / N),
            by=f"the entry {scalar}P splits into two terms that (25) makes small",
        )
        paper.claim(
            after(25, 2, "the mixed diffusion in batch", "reconstructed"),
            batch_diffusion(scalar, "P"),
            eta**2 * mean(at(G) * field(scalar)) * bracket,
            by=f"so does the entry {scalar}P in batch",
        )
    paper.claim(
        before(26, 4, "the PP diffusion on-line", "reconstructed"),
        online_diffusion("P", "P"),
        eta**2
        * (
            N / p**2 * mean(at(G) ** 2 * at(f_x) ** 2)
            + 2 / p * green(at(f_x), at(G, nu) ** 2 * at(f_x, nu))
            + function_c(at(f_x), at(f_x, nu), at(G, rho) ** 2)
        ),
        by="by which of three patterns coincide: only 𝒞 can survive",
    )
    paper.claim(
        BATCH_PP,
        batch_diffusion("P", "P"),
        misprint(1, should_be=N, slip="the factor N of the batch diffusion") * eta**2 * bracket**2,
        by="dividing both brackets by N leaves a factor N in front",
    )
with paper.chain(
    BATCH_PP,
    N * (eta * batch_hebb_rate(alpha * N) / N) ** 2,
    where="N odd",
) as line:
    line.approx(
        (eta * c * (1 + 1 / alpha)) ** 2 / N,
        error=1 / N**2,
        limit=(N, oo),
        by="it still vanishes, since 𝒜 is finite and each bracket O(1/N); here for Hebb and f = xy",
    )


def change_of_Q(step):
    return N * over_sites((J(i) + step) ** 2 - J(i) ** 2, i)


def change_of_R(step):
    return N * over_sites((J(i) + step) * B(i) - J(i) * B(i), i)


def change_of_P(step):
    return N * mean(f(moved(step), teacher(mu)) - at(f))


with paper.given(over=ANY_RULE):
    paper.claim(
        "26",
        mean(change_of_Q(online_step(i, nu)), nu),
        2 * eta * mean(student(mu) * at(G)) + eta**2 * mean(at(G) ** 2),
        by="N times the mean change in one step, at any N",
    )
    paper.claim(
        "27", mean(change_of_R(online_step(i, nu)), nu), eta * mean(teacher(mu) * at(G)), by="likewise"
    )

jump = named("jump", f(student(mu) + eta * at(G), teacher(mu)) - at(f), mu)
curvature = named("curvature", mean(at(G) ** 2) * mean(at(f_xx)) - mean(at(G) ** 2 * at(f_xx)) / p)
paper.claim(
    before(26, 1, "the on-line rate of P"),
    mean(change_of_P(online_step(i, nu)), nu),
    N / p * mean(jump)
    + eta * green(at(f_x), at(G, nu))
    + eta**2 / 2 * curvature
    + eta**2 / 2 * function_b(at(f_xx), at(G, nu) ** 2),
    over=QUADRATIC_F,
    by="exact at any N if f is quadratic in x: Δ cancels the diagonal terms; that in 1/p is negligible",
)

wave = cos(u * x + v * y)


def online_law(average, green_term):
    """(28) against cos(ux + vy)."""
    jumped = named("jump", average(cos(u * (x + eta * tuned) + v * y) - wave))
    return (
        jumped / alpha
        + eta * green_term
        - (eta * u) ** 2 / 2 * named("Z", average(tuned**2)) * named("f", average(wave))
    )


slope = -u * sin(u * x + v * y)
with paper.chain("28", rate_of_wave(N, R, b, g, h, alpha, eta, u, v), where="N even", over=FRESH) as line:
    line.approx(
        online_law(fresh, named("Acal", sum(fresh(axis * slope) * fresh(axis * tuned) for axis in (y, z)))),
        error=1 / N,
        limit=(N, oo),
        sizes=SIZES,
        by="against the exact mean step of a student independent of the set, for which 𝒜 = PP′(yy′ + zz′)",
    )

runs, centre = paper.symbols("runs"), (R + t / alpha) * y
paper.simulate(
    "28",
    online_law(
        against(1, centre),
        paired(against(slope, centre), against(tuned, centre), (x - centre) / (Q - R**2)),
    ),
    step_of_trained_student,
    at=[case | {N: 120, runs: 160} for case in together(trained_states(3), RULES_AND_WAVES)],
    bias=1 / N,  # four times what is measured at N = 40, where it outweighs the noise
    scale=1,
    by="and of a student that has learnt the set, in batch with G = y; its P and 𝒜 are those of (85)",
)

with paper.given(over=ANY_RULE):
    paper.claim(
        before(29, 2, "the batch rates of Q and R"),
        change_of_Q(batch_step(i)),
        2 * eta * mean(student(mu) * at(G)) + eta**2 / N * over_sites(mean(xi(mu, i) * at(G)) ** 2, i),
        by="N times the change in one batch step",
    )
    paper.claim(
        "29",
        change_of_Q(batch_step(i)) - N * over_sites(batch_step(i) ** 2, i),
        2 * eta * mean(student(mu) * at(G)),
        by="without the squared step",
    )
paper.claim(
    added("29", "the squared step"),
    hebb_squared_step(N, p) / N,
    (N / p + (1 - 1 / p) * mean_field(N) ** 2) / N,
    over=cases((N, p), (3, 2), (3, 4), (5, 2)),
    by="it is O(1/N); here for Hebb with η = 1, over all training sets",
)
paper.claim("30", change_of_R(batch_step(i)), eta * mean(teacher(mu) * at(G)), over=ANY_RULE, by="at any N")

from_others = mean(distinct(mu, nu) * overlap(mu, nu) * at(G, nu), nu)
printed_order = function_c(at(f_xx), at(G, nu), at(G, rho))
paper.claim(
    before(29, 1, "the batch rate of P"),
    eta**2 / (2 * N) * mean(at(f_xx) * from_others**2),
    eta**2
    / 2
    * misprint(
        printed_order,
        should_be=function_c(at(G), at(G, nu), at(f_xx, rho)),
        slip="the arguments of 𝒞",
        of_copy=True,
    ),
    over=ANY_F,
    by="the second-order term: the shared pattern carries (x, y), so these are the last arguments of 𝒞",
)
batch_law = eta * N / p * mean(at(G) * at(f_x)) + eta * green(at(f_x), at(G, nu))
paper.claim(
    "31",
    change_of_P(batch_step(i)),
    batch_law,
    over=LINEAR_F,
    by="exact at any N if f is linear in x",
)
with paper.chain(
    after(31, TEXT, "batch against on-line"),
    mean(change_of_P(online_step(i, nu)), nu),
    over=without(eta, ANY_F),
) as line:
    line.approx(batch_law, error=eta**2, **SMALL_RATE, by="(31) is the part of the on-line law linear in η")
