"""Sections 4 and 5: the Boolean functions that a committee can approach, and the conclusions."""

from citing import TEXT
from families import family
from sympy import KroneckerDelta, Rational, Sum, acos, beta, cos, oo, pi, sqrt

from stepcheck import named, place

from . import added, after, p, paper, section, zeta_1, zeta_2, zeta_3
from .notation import ZETA, G, d, iterated, psi, rho
from .spectra import (
    BITS,
    A,
    A_majority,
    A_tribes,
    discrepancy_of,
    discrepancy_of_parity,
    inner_product_of_parities,
)

section("4. Functions with a continuous discrepancy")

# f is any function of four bits, named by its truth table; I and J are any two sets of its inputs.
f, I, J = paper.symbols("f I J", where="f, I, J integer; 0 <= f < 2**16; 0 <= I < 16; 0 <= J < 16")
j, n, N, width = paper.symbols("j n N w", where="j, n, N, w integer; j >= 1; n >= 1; N >= 1; w >= 1")
r = paper.symbols("r")
half = Rational(1, 2)


def moment(order, weight=None, bits=BITS):
    """The sum in (10), by default for f."""
    return Sum((A(f, r) if weight is None else weight) * (r / bits) ** order, (r, 1, bits))


paper.definition("7", "continuity: the discrepancies at P and P + 1 come together as N grows")
paper.definition(after(7, 1, "the inner product"), "it is the mean over all inputs")
paper.claim(
    after(7, 2, "the product of two parities"),
    inner_product_of_parities(I, J),
    KroneckerDelta(I, J),
    by="they are orthonormal",
)
paper.claim(after(7, TEXT, "the squared amplitudes"), Sum(A(f, r), (r, 0, BITS)), 1, by="Parseval's identity")
paper.definition("8", "the spectrum is the set of Fourier amplitudes")
paper.definition("9", "A_r is the sum of the squared amplitudes of the sets of r inputs")

paper.claim(
    "10",
    discrepancy_of(f, 1) - discrepancy_of(f, 0),
    moment(1),
    by="the first jump in (7) is the moment j = 1, which must therefore vanish",
)
paper.claim("10", moment(j + 1) <= moment(j), where="j <= 6", by="and then every higher moment does")
paper.claim(
    added("10", "the moment j = 0"),
    moment(0),
    1 - A(f, 0),
    by="it must be left out: it is 1 for an odd function",
)
with paper.chain("10", moment(j, A_majority(N, r), N), where="N odd; j in {1, 2, 3}") as line:
    line.approx(
        sqrt(2 / (pi**3 * N)) * beta(j - half, half),
        error=N ** Rational(-3, 2),
        limit=(N, oo),
        sizes=[21, 41, 81, 161],
        by="majority meets the condition: its moments fall as 1/√N",
    )
TRIBES = after(10, TEXT, "the functions TRIBE")
tribes = 2 ** (1 - width) * (1 - 2**-width) ** (n - 1)
paper.claim(
    TRIBES,
    moment(1, A_tribes(n, width, r), n * width),
    tribes,
    where="n <= 4; w <= 4; n*w <= 12",
    by="the first moment for n groups of w inputs, from the whole spectrum",
)
with paper.chain(TRIBES, tribes.subs(width, N / n), where="n <= 6") as line:
    line.approx(
        2 ** (1 - N / n), error=4 ** (-N / n), limit=(N, oo), by="it vanishes as N grows, so they meet (10)"
    )
paper.claim(
    added("after 10", "continuity in p"),
    discrepancy_of_parity(n**2, n, n**2 / 25) > Rational(49, 100),
    where="n in {50, 100}",
    by="(10) does not give it: the parity of √N inputs meets (10), yet is near 1/2 at p = 0.04",
)

section("5. Conclusions")

RANGE = place("section 5", "§5, 1st paragraph: the range of the discrepancy")
TREND = place("section 5", "§5, 1st paragraph: depth and overlaps")
MACHINES = family(12, {p: (0.01, 0.49), zeta_1: (0.05, 12), zeta_2: (0.05, 12), zeta_3: (0.05, 12)})
g, share, target = paper.symbols("g s delta", where="0 <= g <= 1; 0 <= s <= 1; 0 < delta < 1/2")
with paper.given("p < 1/2"):
    paper.claim(
        RANGE,
        1 - 2 / pi * acos(g) <= g,
        by="a layer lowers any correlation, so in (5) none exceeds the perceptron's 1 − 2p",
    )
    paper.claim(RANGE, d(p, *ZETA) >= psi(p), over=MACHINES, by="so no committee lies below the perceptron")
    paper.claim(RANGE, d(p, zeta_1, zeta_2) <= half, by="or above one half")

    mixture = named("gamma", (cos(pi * target) - G(3, p, (0, 0))) / (rho - G(3, p, (0, 0))))
    between = family(6, {p: (0.01, 0.45), share: (0.05, 0.95)})
    paper.claim(
        RANGE,
        d(p, 0, 0, (pi / 2) ** 3 * mixture / (1 - mixture)),
        target,
        over=[{p: case[p], target: (psi(p) + share * (iterated(4) - psi(p))).subs(case)} for case in between],
        by="with L = 3, the top overlap alone reaches any δ between the perceptron and the tree",
    )
    paper.claim(
        RANGE,
        psi(p) > p,
        by="trees rise with depth to the fixed point 1/2, so every value below it is reached",
    )
    paper.claim(
        added("section 5", "the range at one depth"),
        d(p, *ZETA) <= iterated(4),
        over=MACHINES,
        by="it ends at the tree, so to approach 1/2 the depth must vary too",
    )

    paper.claim(
        TREND,
        d(p, *(share * zeta for zeta in ZETA)) >= d(p, *ZETA),
        over=family(12, {share: (0.05, 0.95), p: (0.01, 0.49)} | dict.fromkeys(ZETA, (0.05, 12))),
        by="shrinking all the overlaps together raises the discrepancy",
    )
    paper.claim(
        TREND,
        d(p, *ZETA) >= d(p, zeta_1, zeta_2),
        over=[case | {zeta_3: min(case[zeta] for zeta in ZETA)} for case in MACHINES],
        by="and so does a further layer whose ζ is no larger than the others",
    )

noise, APART = Rational(3, 100), added("section 5", "one change at a time")
paper.claim(APART, d(noise, 1, 10) < d(noise, 10, 10), by="shrinking one overlap alone can lower it")
paper.claim(APART, d(noise, 0, 10) < d(noise, 0), by="and so can a further layer with a large overlap")
