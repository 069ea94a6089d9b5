"""Appendix B: the overlaps of the weights on the P flipped inputs."""

from citing import TEXT, reconstructed
from families import family
from sympy import (
    Derivative,
    Eq,
    IndexedBase,
    Integral,
    Matrix,
    Rational,
    Sum,
    beta,
    cos,
    cot,
    exp,
    gamma,
    log,
    oo,
    sin,
    sqrt,
)

from stepcheck import misprint, named

from . import added, after, before, p, paper, section
from .machines import INPUTS, mean_partial_overlap, overlap
from .samplers import moments_of_density, partial_overlaps

section("Appendix B: partial overlaps")

N, P, d = paper.symbols("N P d", where="N, P, d integer; 1 <= P < N; d >= 2")
r, rprime, phi, q = paper.symbols(
    "r rprime phi q", where="0 < r < 1; 0 < rprime < 1; 0 < phi < pi; -1 < q < 1"
)
s, x, j = paper.symbols("s x j")

paper.definition(
    before("B.1", 4, "the partial overlaps"),
    "r² and rr′cos φ are the norm and the overlap on the flipped inputs",
)


def chi_squared(value, freedom):
    return value ** (freedom / 2 - 1) * exp(-value / 2) / (2 ** (freedom / 2) * gamma(freedom / 2))


def density(square, extra=0):
    """Of r². The paper has one dimension too many in each of the two sets."""
    shape = (P + extra) / 2, (N - P + extra) / 2
    return square ** (shape[0] - 1) * (1 - square) ** (shape[1] - 1) / beta(*shape)


# A uniform direction is a Gaussian vector divided by its length, whose square is s.
paper.claim(
    before("B.1", 3, "the density of r²"),
    Integral(s * chi_squared(s * r**2, P) * chi_squared(s * (1 - r**2), N - P), (s, 0, oo)) / N,
    misprint(density(r**2, extra=1), should_be=density(r**2), slip="the law of r²") / N,
    by="it is Beta(P/2, (N − P)/2); the factor 1/N makes it the density of Nr²",
)
paper.definition(before("B.1", 2, "the joint density"), "it is the volume that the six constraints leave")
w, wprime = IndexedBase("w"), IndexedBase("wprime")
paper.claim(
    before("B.1", 1, "the constraints on the two sets of inputs", "reconstructed"),
    Sum(w[j] * wprime[j], (j, P + 1, N)),
    Sum(w[j] * wprime[j], (j, 1, N)) - Sum(w[j] * wprime[j], (j, 1, P)),
    by="the overlap splits",
)

rest = (1 - r**2) * (1 - rprime**2)
other_cosine = paper.define(
    "cos phitilde",
    (q - r * rprime * cos(phi)) / sqrt(rest),
    label=reconstructed("B.1"),
    text="the angle on the other inputs",
)
paper.definition(after("B.1", 1, "the integral I"), "it runs over two vectors with given norms and overlap")

# In polar coordinates each delta function divides by the derivative of its argument.
jacobian = Matrix([r**2, rprime**2, r * rprime * cos(phi)]).jacobian([r, rprime, phi]).det()


norms, JACOBIAN = r * rprime, "the Jacobian of the δ functions"
paper.claim(
    after("B.1", 2, "I in terms of r and φ"),
    -4 * norms ** (d - 1) * sin(phi) ** (d - 2) / jacobian,
    misprint(norms ** (d - 1) * sin(phi) ** (d - 2), should_be=(norms * sin(phi)) ** (d - 3), slip=JACOBIAN),
    by="the δ functions divide by a Jacobian; both sides are scaled to 1 at r = r′ = 1 and φ = π/2",
)

start = 1 - q**2 - r**2 - rprime**2 + 2 * r * rprime * q * cos(phi)
determinant = start + r**2 * rprime**2 * sin(phi) ** 2
paper.claim(
    after("B.1", 4, "the sine on the other inputs"),
    rest * (1 - other_cosine**2),
    start + misprint(norms, should_be=norms**2, slip="rr′ without its square", of_copy=True) * sin(phi) ** 2,
    by="by (B.1); a prime that the transcription lost is put back",
)

D = named("D", determinant)
joint = (norms * sin(phi)) ** (P - 3) * D ** ((N - P - 3) / 2)
printed_joint = norms ** (P - 1) * sin(phi) ** (P - 2) * sqrt(rest) * D ** ((N - P - 2) / 2)
product = (norms * sin(phi)) ** (P - 3) * (sqrt(rest) * sqrt(1 - other_cosine**2)) ** (N - P - 3)
RESTATED = before("B.2", 1, "both densities restated")
with paper.given(f"{determinant} > 0"):
    paper.claim(
        after("B.1", 3, "the joint density"),
        product,
        joint,
        by="a product of two such integrals, as corrected",
    )
    paper.claim(
        RESTATED,
        Derivative(log(product), r),
        Derivative(log(misprint(printed_joint, should_be=joint, slip=JACOBIAN)), r),
        by="the joint one is given only up to a constant, so the slopes of the logarithms are compared",
    )

# The second vector is q times the first, plus a uniform direction at right angles to it.
fourth = P * (P + 2) / (N * (N + 2))
moments = P / N, fourth, q * P / N, q**2 * fourth + (1 - q**2) * (P / N - fourth) / (N - 1)
POINTS = family(3, {N: [10, 12, 13], P: [4, 5, 6], q: (-0.7, 0.7)})
MOMENTS = added("after B.1", "moments of the partial overlaps")
paper.simulate(
    MOMENTS,
    moments,
    partial_overlaps,
    at=POINTS,
    bias=0,
    by="for random weights",
)
paper.simulate(
    MOMENTS,
    moments,
    moments_of_density,
    at=POINTS,
    bias=0,
    by="the corrected joint density has the same moments",
)

exponent = p * log(r * rprime * sin(phi)) + (1 - p) / 2 * log(D)
half = (1 - p) / 2 / D
with paper.chain(RESTATED, ((p * N - 1) * log(r) + ((1 - p) * N - 1) / 2 * log(1 - r**2)) / N) as line:
    line.approx(
        p * log(r) + (1 - p) / 2 * log(1 - r**2),
        error=1 / N,
        limit=(N, oo),
        by="the slips in the exponents vanish at leading order",
    )
paper.claim(
    "B.2",
    Derivative(line.current, r),
    p / r - (1 - p) / (1 - r**2) * r,
    by="the saddle point, on the diagonal",
)
with paper.given(f"{determinant} > 0"):
    paper.claim(
        "B.3",
        Derivative(exponent, r),
        p / r - half * (2 * r - 2 * rprime * q * cos(phi) - 2 * r * rprime**2 * sin(phi) ** 2),
        by="off the diagonal: in r",
    )
    paper.claim(
        "B.4",
        Derivative(exponent, rprime),
        p / rprime - half * (2 * rprime - 2 * r * q * cos(phi) - 2 * r**2 * rprime * sin(phi) ** 2),
        by="in r′",
    )
    paper.claim(
        "B.5",
        Derivative(exponent, phi),
        p * cot(phi) - half * (2 * r * rprime * q * sin(phi) - 2 * r**2 * rprime**2 * cos(phi) * sin(phi)),
        by="in φ",
    )

reduced = 1 - q**2 - 2 * r**2 * (1 - q * cos(phi)) + r**4 * sin(phi) ** 2
radial = p - (1 - p) * r**2 * (1 - q * cos(phi) - r**2 * sin(phi) ** 2) / reduced
angular = p * cot(phi) - (1 - p) * r**2 * (q * sin(phi) - r**2 * cos(phi) * sin(phi)) / reduced
REDUCED = after("B.5", 1, "the two equations at r = r′")
with paper.given(f"{reduced} > 0"):
    paper.claim(REDUCED, r * exponent.diff(r).subs(rprime, r), radial, by="from (B.3)")
    paper.claim(REDUCED, exponent.diff(phi).subs(rprime, r), angular, by="from (B.5)")
SOLVED = after("B.5", TEXT, "their solution")
with paper.given(Eq(r**2, p), Eq(cos(phi), q)):
    paper.claim(SOLVED, p - radial, p, by="r² = p and cos φ = q solve the first")
    paper.claim(SOLVED, p * cot(phi) - angular, p * cot(phi), by="and the second")

PEAKS = before("B.6", 1, "the densities as δ functions")
with paper.chain(PEAKS, Integral((x - P / N) ** 2 * density(x), (x, 0, 1)), where="N <= 40") as line:
    line.equals(
        2 * (P / N) * (1 - P / N) / (N + 2), by="the variance of r² falls as 1/N, so it concentrates at p"
    )
paper.note(PEAKS, "each entry concentrates; for K = N the whole matrix does not approach pQ in norm")

k, l, P = paper.symbols("k l P", where=f"k, l, P integer; 0 <= k <= 3; 0 <= l <= 3; 0 <= P <= {INPUTS}")
paper.claim(
    "B.6",
    mean_partial_overlap(k, l, P),
    P * Rational(1, INPUTS) * overlap(k, l),
    by="the mean over all sets of P inputs is pQ, exactly at any N",
)
