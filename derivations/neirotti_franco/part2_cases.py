"""Section 3: trees, large overlaps, the construction of the weights, and the experiments of Fig. 3."""

from citing import TEXT
from families import family
from sympy import KroneckerDelta, Rational, Sum, floor, oo, sqrt

from stepcheck import misprint, named

from . import added, after, p, paper, section, zeta_1, zeta_2
from .machines import extrapolation_error, finite_committee, finite_size_gap
from .notation import ZETA, d, gamma_of, iterated, psi
from .part1_discrepancy import generic, scaling
from .samplers import binary_committee

section("3. Particular cases and finite sizes")

paper.define("psi", psi(p).body, label=after(6, 1, "iterates of a map"), text="the perceptron's discrepancy")
for depth in (1, 2, 3):
    paper.claim(
        after(6, TEXT, "trees as iterates of ψ"), d(p, *[0] * depth), iterated(depth + 1), by=f"L = {depth}"
    )

GAMMAS = after(6, 2, "γ_l if one ζ diverges")
with paper.chain(GAMMAS, gamma_of(2)) as line:
    line.tends_to(1, limit=(zeta_2, oo), by="in that layer")
with paper.chain(GAMMAS, gamma_of(3)) as line:
    line.tends_to(0, limit=(zeta_2, oo), by="in a layer above it, if the other ζ stay bounded")
for layer, zeta in enumerate(ZETA, 1):
    others = family(4, {p: (0.02, 0.98)} | {other: (0.1, 9) for other in ZETA if other != zeta})
    with paper.chain(after(6, 3, "the limit of a large overlap"), d(p, *ZETA), over=others) as line:
        line.tends_to(
            iterated(4 - layer),
            limit=(zeta, oo),
            by=f"with L = 3, a large ζ at layer {layer} deletes the layers up to it",
        )
with paper.chain(added("after 6", "the limit of a large overlap"), d(p, zeta_1, zeta_2)) as line:
    line.approx(iterated(2), error=1 / zeta_1, limit=(zeta_1, oo), by="how it is approached")

K_1, K_2 = paper.symbols("K_1 K_2", where="K_1, K_2 integer; K_1 >= 2; K_2 >= 2")
a_0, a_1, a_2 = paper.symbols("a_0:3", where="a_0, a_1, a_2 real")
q_1, q_2 = paper.symbols("q_1 q_2", where="0 <= q_2 <= q_1 <= 1")
i, j = paper.symbols("i j")
paper.definition(after(6, 4, "the basis"), "it is orthonormal, with one vector for each perceptron")
paper.definition(after(6, 5, "block averages"), "there is one for each unit of each layer")
paper.definition(after(6, 6, "the weights"), "each is the sum over levels of a_l times its block's average")


def weight(unit, group, top):
    """The component of a weight along the basis vector (i, j)."""
    own = (a_0 * KroneckerDelta(i, unit) + a_1 / sqrt(K_1)) * KroneckerDelta(j, group)
    return named(f"w_{unit}{group}", own + top / sqrt(K_1 * K_2), i, j)


def overlap(unit, group, top=a_2):
    return Sum(weight(1, 1, top) * weight(unit, group, top), (i, 1, K_1), (j, 1, K_2))


between_groups = 2 * a_0 * a_2 / sqrt(K_1 * K_2) + 2 * a_1 * a_2 / sqrt(K_2) + a_2**2
extra_inside = 2 * a_0 * a_1 / sqrt(K_1) + a_1**2
ONE, TWO = after(6, 7, "the equations for a₀ and a₁"), after(6, 8, "the equations for a₀, a₁ and a₂")
with paper.given(
    over=family(4, {K_1: [2, 3, 5, 6], K_2: [2, 3, 4]} | dict.fromkeys((a_0, a_1, a_2), (-2, 2)))
):
    paper.claim(ONE, overlap(2, 1, top=0), extra_inside, by="L = 1: the overlap q₁")
    paper.claim(ONE, overlap(1, 1, top=0), extra_inside + a_0**2, by="L = 1: the norm")
    paper.claim(TWO, overlap(1, 2), between_groups, by="L = 2: the overlap q₂")
    paper.claim(TWO, overlap(2, 1), between_groups + extra_inside, by="L = 2: the overlap q₁")
    paper.claim(TWO, overlap(1, 1) - overlap(2, 1), a_0**2, by="L = 2: the norm, less q₁")

terms = 1 - q_1, K_1 * (q_1 - q_2), K_1 * K_2 * q_2
roots = [sqrt(named(f"lambda_{level}", sum(terms[: level + 1]))) for level in range(3)]
solution = {
    a_0: roots[0],
    a_1: (roots[1] - roots[0]) / sqrt(K_1),
    a_2: (roots[2] - roots[1]) / sqrt(K_1 * K_2),
}
SOLUTION = added("after 6", "the coefficients a_l")
paper.claim(SOLUTION, between_groups.subs(solution), q_2, by="the roots of Q's eigenvalues solve for q₂")
paper.claim(SOLUTION, extra_inside.subs(solution), q_1 - q_2, by="and for q₁")

paper.definition(after(6, 9, "the estimate"), "it is the share of sampled pairs whose outputs differ")
paper.claim("Fig. 3", 25 * K_1 <= K_1**2, where="K_1 in {27, 29, 31}", by="the second experiment has K ≤ N")
noise = Rational(3, 100)


def to_four_places(value):
    return floor(10**4 * value + Rational(1, 2)) / 10**4


paper.claim(
    "Fig. 3",
    to_four_places(d(noise, 1, 1)),
    misprint(0.2617, should_be=0.2547, slip="the value of (6) in Fig. 3"),
    by="(6) at p = 0.03 and ζ = (1, 1), to four places",
)

N, P, pairs = paper.symbols("N P pairs")
SIDES = (25, 27, 29, 31)
ONE_LAYER = [{N: size, P: round(0.03 * size), K_1: size} for size in (279, 465, 651, 837)]
TWO_LAYERS = [{N: side**2, P: round(0.03 * side**2), K_1: side, K_2: side} for side in SIDES]
TWO_LAYERS += [point | {K_2: 25} for point in TWO_LAYERS[1:]]

for panel, points, sizes in (("a", ONE_LAYER, [K_1]), ("b", TWO_LAYERS, [K_1, K_2])):
    with scaling, generic:
        paper.simulate(
            f"Fig. 3({panel})",
            d(P / N, *[1] * len(sizes)) + finite_size_gap(N, P, *sizes),
            binary_committee,
            at=[point | {pairs: 10**6} for point in points],
            # The gap keeps the term of order 1/N, which is under 0.05/N here, and drops the next.
            bias=1 / N**2 + extrapolation_error(N, P, len(sizes)),
            resolution=0.02,
            by="±1 inputs against (6), plus a finite-size gap that is computed without (6)",
        )


def intercept(abscissa):
    """Of the least-squares line through the exact discrepancies of the first experiment with two layers."""
    xs = [abscissa(side) for side in SIDES]
    mean = sum(xs) / len(xs)
    spread = sum((x - mean) ** 2 for x in xs)
    shares = [Rational(1, len(xs)) - mean * (x - mean) / spread for x in xs]
    terms = (
        share * finite_committee(noise, side, side, 1, 1) for share, side in zip(shares, SIDES, strict=True)
    )
    return named("intercept", sum(terms))


REGRESSION = added("Fig. 3", "the extrapolation 0.260 ± 0.004")
with scaling, generic:
    for abscissa, value, text in (
        (lambda side: Rational(1, side**2), 0.2502, "a line in 1/N through the exact values ends below it"),
        (lambda side: Rational(1, side), 0.2553, "one in 1/√N, the gap's order, ends near (6)"),
    ):
        paper.claim(REGRESSION, to_four_places(intercept(abscissa)), value, by=text)
paper.note(
    REGRESSION, "the paper's own data are not reproduced: at its sizes the exact values lie near 0.245"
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
