"""Section 3: trees, large overlaps, the construction of the weights, and the experiments of Fig. 3."""

from sympy import Abs, KroneckerDelta, Rational, Sum, floor, oo, sqrt

from stepcheck import misprint

from . import p, paper, zeta_1, zeta_2, zeta_3
from .machines import finite_size_prediction
from .notation import ZETA, d, discrepancy, gamma_of, psi
from .part1_discrepancy import generic, scaling
from .samplers import binary_committee

paper.section("3. Particular cases and finite sizes")


def iterated(times):
    value = p
    for _ in range(times):
        value = psi(value)
    return value


paper.define("psi", psi(p).body, label="after 6", text="the perceptron's discrepancy, which is then iterated")
for depth in (1, 2, 3):
    paper.claim("after 6", d(p, *[0] * depth), iterated(depth + 1), by=f"a tree with L = {depth}")

with paper.chain("after 6", gamma_of(2)) as line:
    line.tends_to(1, limit=(zeta_2, oo), by="γ of the layer whose ζ diverges")
with paper.chain("after 6", gamma_of(3)) as line:
    line.tends_to(0, limit=(zeta_2, oo), by="γ of a layer above it, if the other ζ stay bounded")
for layer, zeta in enumerate(ZETA, 1):
    with paper.chain("after 6", d(p, zeta_1, zeta_2, zeta_3)) as line:
        line.tends_to(
            iterated(4 - layer),
            limit=(zeta, oo),
            by=f"with L = 3, a large ζ at layer {layer} deletes the layers up to it",
        )
with paper.chain("after 6", d(p, zeta_1, zeta_2)) as line:
    line.approx(iterated(2), error=1 / zeta_1, limit=(zeta_1, oo), by="the approach to that limit")

K_1, K_2 = paper.symbols("K_1 K_2", where="K_1, K_2 integer; K_1 >= 2; K_2 >= 2")
a_0, a_1, a_2 = paper.symbols("a_0:3", where="a_0, a_1, a_2 real")
q_1, q_2 = paper.symbols("q_1 q_2", where="0 <= q_2 <= q_1 <= 1")
i, j = paper.symbols("i j")
paper.definition("section 3", "an orthonormal basis, with one vector for each perceptron")
paper.definition("section 3", "block averages of the basis, one for each unit of each layer")
paper.definition("section 3", "a weight is the sum over levels of a_l times its block's average")


def weight(unit, group, top):
    """The component of a weight along the basis vector (i, j)."""
    return (a_0 * KroneckerDelta(i, unit) + a_1 / sqrt(K_1)) * KroneckerDelta(j, group) + top / sqrt(
        K_1 * K_2
    )


def overlap(unit, group, top=a_2):
    return Sum(weight(1, 1, top) * weight(unit, group, top), (i, 1, K_1), (j, 1, K_2))


between_groups = 2 * a_0 * a_2 / sqrt(K_1 * K_2) + 2 * a_1 * a_2 / sqrt(K_2) + a_2**2
extra_inside = 2 * a_0 * a_1 / sqrt(K_1) + a_1**2
with paper.given("K_1 <= 6; K_2 <= 5"):
    paper.claim("section 3", overlap(2, 1, top=0), extra_inside, by="L = 1: the overlap q₁")
    paper.claim("section 3", overlap(1, 1, top=0), extra_inside + a_0**2, by="L = 1: the norm")
    paper.claim("section 3", overlap(1, 2), between_groups, by="L = 2: the overlap q₂")
    paper.claim("section 3", overlap(2, 1), between_groups + extra_inside, by="L = 2: the overlap q₁")
    paper.claim("section 3", overlap(1, 1) - overlap(2, 1), a_0**2, by="L = 2: the norm, less q₁")

roots = sqrt(1 - q_1), sqrt(1 - q_1 + K_1 * (q_1 - q_2)), sqrt(1 - q_1 + K_1 * (q_1 - q_2) + K_1 * K_2 * q_2)
solution = {
    a_0: roots[0],
    a_1: (roots[1] - roots[0]) / sqrt(K_1),
    a_2: (roots[2] - roots[1]) / sqrt(K_1 * K_2),
}
paper.claim("section 3", between_groups.subs(solution), q_2, by="the roots of Q's eigenvalues solve them: q₂")
paper.claim("section 3", extra_inside.subs(solution), q_1 - q_2, by="and q₁")

paper.definition("section 3", "the estimate is the share of sampled pairs whose outputs differ")
paper.claim("Fig. 3", 25 * K_1 <= K_1**2, where="K_1 in {27, 29, 31}", by="the second experiment has K ≤ N")
paper.claim(
    "Fig. 3",
    floor(10**4 * d(Rational(3, 100), 1, 1) + Rational(1, 2)) / 10**4,
    misprint(0.2617, should_be=0.2547),
    by="(6) at p = 0.03 and ζ = (1, 1), to four places",
)

N, P, pairs = paper.symbols("N P pairs")
ONE_LAYER = [{N: size, P: round(0.03 * size), K_1: size} for size in (279, 465, 651, 837)]
TWO_LAYERS = [{N: size**2, P: round(0.03 * size**2), K_1: size, K_2: size} for size in (25, 27, 29, 31)]
TWO_LAYERS += [point | {K_2: 25} for point in TWO_LAYERS[1:]]

for panel, points, sizes in (("a", ONE_LAYER, [K_1]), ("b", TWO_LAYERS, [K_1, K_2])):
    limit, finite = discrepancy(len(sizes), P / N, (1, 1)), finite_size_prediction(N, P, *sizes)
    # The prediction keeps the term of order 1/N, which is under 0.05/N here, and drops the next.
    remainder = 1 / N**2
    with scaling, generic:
        paper.simulate(
            f"Fig. 3({panel})",
            limit,
            binary_committee,
            at=[point | {pairs: 200_000} for point in points],
            bias=Abs(finite - limit) + remainder,
            by="±1 inputs against (6), allowing for the computed finite-size gap",
        )
        paper.simulate(
            f"Fig. 3({panel})",
            finite,
            binary_committee,
            at=[point | {pairs: 10**6} for point in points],
            bias=remainder,
            resolution=0.02,
            by="±1 inputs against the finite-size prediction",
        )


def figure(name):
    from stepcheck import figures

    return figures.draw(name, quick=True)


paper.figure(
    "Fig. 2",
    lambda: figure("neirotti-franco-2"),
    "The discrepancy (6) of trees with up to six hidden layers.",
)
paper.figure(
    "Fig. 3",
    lambda: figure("neirotti-franco-3"),
    "Simulations near p = 0.03, with (6) and the finite-size prediction.",
)
