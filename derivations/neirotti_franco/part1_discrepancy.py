"""Section 2: the machine, the scaling of its overlaps, and the main result."""

from citing import TEXT
from families import family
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

from . import added, after, before, p, paper, section, zeta_1, zeta_2, zeta_3
from .machines import discrepancy_on_axes, finite_committee, inputs_at_distance, pairs_inside_groups
from .notation import G, discrepancy, gamma_of, mixed, psi, rho

section("2. The average discrepancy")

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
    added("after 2", "the ring open to a third vector"),
    gram.det() / gram[:2, :2].det(),
    (1 - c) * (1 + 2 * c) / (1 + c),
    by="its squared radius, with c = cos α, is less than the sin² α of the second vector's ring",
)
heuristic = paper.assume(
    after(2, TEXT, "the argument for the scaling"),
    "the angle between K equiangular vectors has the weight sin^z α",
    name="the weight sin^z α",
)


def average(f):
    return Integral(f * sin(alpha) ** z, (alpha, 0, pi / 2)) / Integral(sin(alpha) ** z, (alpha, 0, pi / 2))


def mean_overlap(z):
    return gamma((2 + z) / 2) / gamma((3 + z) / 2) / sqrt(pi)


with heuristic:
    with paper.chain(after(2, 1, "the mean overlap"), average(cos(alpha))) as line:
        line.equals(mean_overlap(z), by="two Beta integrals")
        line.approx(sqrt(2 / (pi * z)), error=1 / z, limit=(z, oo), by="for large z")
    with paper.chain(added("after 2", "the mean overlap"), mean_overlap(z)) as line:
        line.approx(
            sqrt(2 / (pi * z)) * (1 - 3 / (4 * z)),
            error=z ** Rational(-5, 2),
            limit=(z, oo),
            by="its next term",
        )
    VARIANCE = after(2, 2, "the variance of the overlap")
    with paper.chain(VARIANCE, average(cos(alpha) ** 2) - mean_overlap(z) ** 2) as line:
        line.equals(1 / (z + 2) - mean_overlap(z) ** 2, by="exactly")
        line.approx(
            (pi - 2) / (pi * z) + (3 / pi - 2) / z**2,
            error=z**-3,
            limit=(z, oo),
            by="for large z, with one term more than is printed",
        )
    paper.note(VARIANCE, "the printed remainder O(1/z) is as large as the term kept; it is O(1/z²)")

    paper.claim(
        before(3, TEXT, "the exponent z"),
        Sum(N - j, (j, 2, K)),
        (K - 1) * (2 * N - K - 2) / 2,
        by="an arithmetic series",
    )
    with paper.chain("3", mean_overlap((K - 1) * (2 * K / kappa - K - 2) / 2)) as line:
        line.approx(
            sqrt(4 * kappa / (pi * (2 - kappa))) / K,
            error=K**-2,
            limit=(K, oo),
            by="the overlap falls as 1/K, at fixed κ = K/N",
        )

inside, pairs = K_2 * binomial(K_1, 2), binomial(K_1 * K_2, 2)
paper.claim(
    after(3, TEXT, "the number of overlaps within groups"),
    pairs_inside_groups(K_1, K_2),
    misprint(K_1 * K_2, should_be=inside, slip="the pairs within groups"),
    where="K_1 <= 7; K_2 <= 5",
    by="by counting them",
)
second_overlap = zeta_2 / (K_1 * K_2)
CRUDE = after(3, 1, "the rough mean over two levels")
with paper.chain(CRUDE, (K_2 * zeta_1 + pairs * second_overlap) / binomial(K_1 * K_2 + 1, 2)) as line:
    line.approx(second_overlap, error=1 / (K_1**2 * K_2), limit=(K_1, oo), by="with the printed count")
with paper.chain(
    added("after 3", "the mean over two levels"),
    (inside * zeta_1 / K_1 + (pairs - inside) * second_overlap) / pairs,
) as line:
    line.approx(
        (zeta_1 + zeta_2) / (K_1 * K_2) - zeta_1 / (K_1**2 * K_2),
        error=K_2**-2,
        limit=(K_2, oo),
        by="with the right count it is still of order 1/K",
    )

scaling = paper.assume(
    "4", "the overlap of level l is ζ_l/(K₁⋯K_l), with ζ_l of order 1", name="the scaling (4)"
)
LIST = after(4, TEXT, "the four properties of Q")
paper.claim(LIST, Q(k, l), Q(l, k), by="(i) Q is symmetric")
paper.claim(LIST, Q(k, l) >= q_2, by="(ii) no entry is negative")
paper.claim(
    LIST,
    Q(k, l) >= Min(Q(k, n), Q(l, n)),
    where="k = 0; l in {0, 1, 3}; n in {0, 1, 2, 3, 4, 6}",
    over=family(3, {q_1: (0.5, 0.95), q_2: (0.05, 0.45)}),
    by="(iii) Q is ultrametric; up to renumbering, these are all the triples",
)
paper.claim(LIST, Q(k, l) <= 1 - (1 - q_1) * (1 - KroneckerDelta(k, l)), by="(iv) the diagonal is largest")
paper.note(LIST, "these need 1 ≥ q₁ ≥ … ≥ q_L ≥ 0, and (ii) is printed with > 0 where ≥ 0 is meant")

paper.definition(
    after(4, 1, "the discrepancy"), "it is the chance that flipping P of the N inputs changes the output"
)
paper.claim(
    after(4, TEXT, "the law of the flipped input"),
    inputs_at_distance(N, P),
    binomial(N, P),
    where="N <= 8; P <= N",
    by="it is normalised",
)

paper.define("G_1", G(1).body, label=before(5, 2, "G₁"))
paper.claim(
    before(5, 2, "G₁"),
    gaussian(sign(x) * sign(rho * x + sqrt(1 - rho**2) * y), y, x),
    G(1).body,
    by="it is the correlation of one perceptron's two outputs",
)
paper.define("gamma_2", gamma_of(2), label=before(5, 1, "γ_l"), text="here for l = 2")

generic = paper.assume(
    added("6", "a condition of (6)"),
    "the weights lie along no special direction of the inputs, so the fields are Gaussian",
    name="generic weights",
)
SETTINGS = family(3, {p: (0.03, 0.9), zeta_1: (0.3, 2.5), zeta_2: (0.2, 1.5), zeta_3: (0.2, 1.5)})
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
    # Section 3 says that the limit is the same along any path of the K_l.
    for path, sizes, text in (
        ((K,), SIZES, "one hidden layer"),
        ((K, K), SIZES, "the main result, against exact finite committees with K₁ = K₂ = K"),
        ((K**2, K), [5, 7, 11, 15], "the same limit along K₁ = K₂²"),
        ((K, K**2), [5, 7, 11, 15], "and along K₂ = K₁²"),
        ((K, 3 * K, 2 * K - 1), [7, 11, 17, 27], "three hidden layers of unequal sizes"),
    ):
        with paper.chain("6", finite_committee(p, *path, *(zeta_1, zeta_2, zeta_3)[: len(path)])) as line:
            line.approx(discrepancy(len(path)), error=1 / K, limit=(K, oo), sizes=sizes, by=text)

AXES = added("6", "weights along the axes")
with paper.chain(AXES, discrepancy_on_axes(5 * P, P), where="P odd") as line:
    line.approx(
        psi(Rational(1, 5)),
        error=1 / P,
        limit=(P, oo),
        sizes=SIZES,
        by="they have Q = I, yet act as one perceptron",
    )
paper.note(
    AXES, "so Q alone does not fix the discrepancy: (6) needs generic weights, which the paper does not say"
)
