"""Section 2: the machine, the scaling of its overlaps, and the main result."""

from sympy import (
    Eq,
    Integral,
    KroneckerDelta,
    Lambda,
    Matrix,
    Min,
    Piecewise,
    Rational,
    Sum,
    acos,
    binomial,
    cos,
    floor,
    gamma,
    oo,
    pi,
    sign,
    sin,
    sqrt,
)

from stepcheck import gaussian, misprint

from . import p, paper, zeta_1, zeta_2
from .machines import discrepancy_on_axes, finite_committee, inputs_at_distance, pairs_inside_groups
from .notation import G, discrepancy, gamma_of, mixed, psi, rho

paper.section("2. The average discrepancy")

alpha, x, y, j = paper.symbols("alpha x y j")
K, K_1, K_2 = paper.symbols("K K_1 K_2", where="K, K_1, K_2 integer; K >= 2; K_1 >= 2; K_2 >= 2")
N, P = paper.symbols("N P", where="N, P integer; N >= 1; P >= 0")
z, kappa, c = paper.symbols("z kappa c", where="z >= 0; 0 < kappa <= 1; -1/2 <= c < 1")

paper.definition("1a", "the output is the majority of the top hidden layer")
paper.definition("1b", "a hidden unit is the majority of its children")
paper.definition("1c", "a unit of the first layer is a perceptron")

# Two layers of three units: k, l and n number the nine perceptrons.
k, l, n = paper.symbols("k l n", where="k, l, n integer; 0 <= k <= 8; 0 <= l <= 8; 0 <= n <= 8")
q_1, q_2 = paper.symbols("q_1 q_2", where="0 <= q_2 <= q_1 <= 1")
same_group = KroneckerDelta(floor(k / 3), floor(l / 3))
Q = paper.define(
    "Q",
    Lambda((k, l), KroneckerDelta(k, l) * (1 - q_1) + same_group * (q_1 - q_2) + q_2),
    label="2",
    text="the overlaps, with q for the paper's ζ̃; here K₁ = K₂ = 3",
)
paper.claim(
    "2",
    Q(k, l),
    Piecewise((1, Eq(k, l)), (q_1, Eq(floor(k / 3), floor(l / 3))), (q_2, True)),
    by="q_l joins units that first meet in layer l + 1, one above what the text says",
)

gram = Matrix(3, 3, lambda row, column: 1 if row == column else c)
paper.claim(
    "after 2",
    gram.det() / gram[:2, :2].det(),
    misprint(1 - c**2, should_be=(1 - c) * (1 + 2 * c) / (1 + c)),
    by="the ring open to a third vector is narrower than sin α, with c = cos α",
)
heuristic = paper.assume(
    "after 2", "the angle between K equiangular vectors has the weight sin^z α", name="the weight sin^z α"
)


def average(f):
    return Integral(f * sin(alpha) ** z, (alpha, 0, pi / 2)) / Integral(sin(alpha) ** z, (alpha, 0, pi / 2))


def mean_overlap(z):
    return gamma((2 + z) / 2) / gamma((3 + z) / 2) / sqrt(pi)


with heuristic:
    with paper.chain("after 2", average(cos(alpha))) as line:
        line.equals(mean_overlap(z), by="the mean overlap")
        line.approx(sqrt(2 / (pi * z)), error=1 / z, limit=(z, oo), by="for large z")
    with paper.chain("after 2", mean_overlap(z)) as line:
        line.approx(
            sqrt(2 / (pi * z)) * (1 - 3 / (4 * z)),
            error=z ** Rational(-5, 2),
            limit=(z, oo),
            by="the next term, which the paper leaves out",
        )
    with paper.chain("after 2", average(cos(alpha) ** 2) - mean_overlap(z) ** 2) as line:
        line.equals(1 / (z + 2) - mean_overlap(z) ** 2, by="the variance")
        line.approx((pi - 2) / (pi * z) + (3 / pi - 2) / z**2, error=z**-3, limit=(z, oo), by="for large z")
    paper.note(
        "after 2", "the variance's printed remainder O(1/z) is as large as the term kept; it is O(1/z²)"
    )

    paper.claim("before 3", Sum(N - j, (j, 2, K)), (K - 1) * (2 * N - K - 2) / 2, by="the exponent z")
    with paper.chain("3", mean_overlap((K - 1) * (2 * K / kappa - K - 2) / 2)) as line:
        line.approx(
            sqrt(4 * kappa / (pi * (2 - kappa))) / K,
            error=K**-2,
            limit=(K, oo),
            by="the overlap falls as 1/K, at fixed κ = K/N",
        )

inside, pairs = K_2 * binomial(K_1, 2), binomial(K_1 * K_2, 2)
paper.claim(
    "after 3",
    pairs_inside_groups(K_1, K_2),
    misprint(K_1 * K_2, should_be=inside),
    where="K_1 <= 7; K_2 <= 5",
    by="the number of pairs inside groups",
)
second_overlap = zeta_2 / (K_1 * K_2)
with paper.chain("after 3", (K_2 * zeta_1 + pairs * second_overlap) / binomial(K_1 * K_2 + 1, 2)) as line:
    line.approx(
        second_overlap, error=1 / (K_1**2 * K_2), limit=(K_1, oo), by="the crude mean over two levels"
    )
with paper.chain("after 3", (inside * zeta_1 / K_1 + (pairs - inside) * second_overlap) / pairs) as line:
    line.approx(
        (zeta_1 + zeta_2) / (K_1 * K_2) - zeta_1 / (K_1**2 * K_2),
        error=K_2**-2,
        limit=(K_2, oo),
        by="with the right count the mean is still of order 1/K",
    )

scaling = paper.assume(
    "4", "the overlap of level l is ζ_l/(K₁⋯K_l), with ζ_l of order 1", name="the scaling (4)"
)
paper.claim("after 4", Q(k, l), Q(l, k), by="(i) Q is symmetric")
paper.claim("after 4", Q(k, l) >= q_2, by="(ii) no entry is negative")
paper.claim("after 4", Q(k, l) >= Min(Q(k, n), Q(l, n)), by="(iii) Q is ultrametric")
paper.claim(
    "after 4", Q(k, l) <= 1 - (1 - q_1) * (1 - KroneckerDelta(k, l)), by="(iv) the diagonal is largest"
)
paper.note("after 4", "these need 1 ≥ q₁ ≥ … ≥ q_L ≥ 0, and (ii) is printed with > 0 where ≥ 0 is meant")

paper.definition(
    "after 4", "the discrepancy is the chance that flipping P of the N inputs changes the output"
)
paper.claim(
    "after 4",
    inputs_at_distance(N, P),
    binomial(N, P),
    where="N <= 8; P <= N",
    by="the law of the flipped input is normalised",
)

paper.define("G_1", G(1).body, label="before 5")
paper.claim(
    "before 5",
    gaussian(sign(x) * sign(rho * x + sqrt(1 - rho**2) * y), y, x),
    1 - 2 / pi * acos(1 - 2 * p),
    by="G₁ is the correlation of one perceptron's two outputs",
)
paper.define("gamma_2", gamma_of(2), label="before 5", text="γ_l, here for l = 2")

generic = paper.assume(
    "6",
    "the weights lie along no special direction of the inputs, so the fields are Gaussian",
    name="generic weights",
)
SETTINGS = [
    {p: Rational(3, 100), zeta_1: 1, zeta_2: 1},
    {p: Rational(7, 10), zeta_1: 2, zeta_2: Rational(1, 2)},
]
SIZES = [11, 21, 41, 81]
with scaling, generic, paper.given("K odd", over=SETTINGS):
    with paper.chain("5", 1 - 2 * finite_committee(p, K, zeta_1)) as line:
        line.approx(
            1 - 2 / pi * acos(mixed(1)),
            error=1 / K,
            limit=(K, oo),
            sizes=SIZES,
            by="G₂ is the correlation of a committee of K perceptrons",
        )
    with paper.chain("6", finite_committee(p, K, K, zeta_1, zeta_2)) as line:
        line.approx(
            discrepancy(2),
            error=1 / K,
            limit=(K, oo),
            sizes=SIZES,
            by="the main result, from the exact recursion at K₁ = K₂ = K",
        )

with paper.chain("6", discrepancy_on_axes(5 * P, P), where="P odd") as line:
    line.approx(
        psi(Rational(1, 5)),
        error=1 / P,
        limit=(P, oo),
        sizes=[11, 21, 41, 81],
        by="weights along the axes have Q = I, yet act as one perceptron",
    )
paper.note(
    "6", "so Q alone does not fix the discrepancy: (6) needs generic weights, which the paper does not say"
)
