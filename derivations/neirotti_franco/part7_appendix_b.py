"""Appendix B: the overlaps of the weights on the P flipped inputs."""

from sympy import (
    Derivative,
    IndexedBase,
    Integral,
    Matrix,
    Rational,
    Sum,
    acos,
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

from stepcheck import misprint

from . import p, paper
from .machines import INPUTS, mean_partial_overlap, overlap
from .samplers import moments_of_density, partial_overlaps

paper.section("Appendix B: partial overlaps")

N, P, d = paper.symbols("N P d", where="N, P, d integer; 1 <= P < N; d >= 2")
r, rprime, phi, q = paper.symbols(
    "r rprime phi q", where="0 < r < 1; 0 < rprime < 1; 0 < phi < pi; -1 < q < 1"
)
s, x, j = paper.symbols("s x j")

paper.definition("before B.1", "r² and rr′cos φ are the norm and the overlap on the flipped inputs")


def chi_squared(value, freedom):
    return value ** (freedom / 2 - 1) * exp(-value / 2) / (2 ** (freedom / 2) * gamma(freedom / 2))


def density(square, extra=0):
    """Of r². The paper has one dimension too many in each of the two sets."""
    shape = (P + extra) / 2, (N - P + extra) / 2
    return square ** (shape[0] - 1) * (1 - square) ** (shape[1] - 1) / beta(*shape)


# A uniform direction is a Gaussian vector divided by its length, whose square is s.
paper.claim(
    "before B.1",
    Integral(s * chi_squared(s * r**2, P) * chi_squared(s * (1 - r**2), N - P), (s, 0, oo)),
    misprint(density(r**2, extra=1) / N, should_be=density(r**2)),
    by="the density of r² is Beta(P/2, (N − P)/2)",
)
paper.definition("before B.1", "the joint density is the volume that the six constraints leave")
w, wprime = IndexedBase("w"), IndexedBase("wprime")
paper.claim(
    "before B.1",
    Sum(w[j] * wprime[j], (j, P + 1, N)),
    Sum(w[j] * wprime[j], (j, 1, N)) - Sum(w[j] * wprime[j], (j, 1, P)),
    by="the constraints split over the two sets of inputs, as reconstructed",
)

rest = (1 - r**2) * (1 - rprime**2)
other_cosine = paper.define(
    "cos phitilde",
    (q - r * rprime * cos(phi)) / sqrt(rest),
    label="B.1",
    text="the angle on the other inputs",
)
paper.definition("after B.1", "the integral I over two vectors with given norms and overlap")

# In polar coordinates each delta function divides by the derivative of its argument.
jacobian = Matrix([r**2, rprime**2, r * rprime * cos(phi)]).jacobian([r, rprime, phi]).det()


def constrained(norms, sine, dimension):
    """I, up to a constant, for two vectors whose lengths multiply to `norms`."""
    return misprint(
        norms ** (dimension - 1) * sine ** (dimension - 2), should_be=(norms * sine) ** (dimension - 3)
    )


paper.claim(
    "after B.1",
    -4 * (r * rprime) ** (d - 1) * sin(phi) ** (d - 2) / jacobian,
    constrained(r * rprime, sin(phi), d),
    by="the printed form leaves out the delta functions' Jacobian",
)

start = 1 - q**2 - r**2 - rprime**2 + 2 * r * rprime * q * cos(phi)
determinant = start + r**2 * rprime**2 * sin(phi) ** 2
paper.claim(
    "after B.1",
    rest * (1 - other_cosine**2),
    misprint(start + rprime**2 - r**2 + r * rprime * sin(phi) ** 2, should_be=determinant),
    by="the sine on the other inputs",
)

joint = (r * rprime * sin(phi)) ** (P - 3) * determinant ** ((N - P - 3) / 2)
printed_joint = (r * rprime) ** (P - 1) * sin(phi) ** (P - 2) * sqrt(rest) * determinant ** ((N - P - 2) / 2)
other_sine = sqrt(1 - other_cosine**2)
with paper.given(f"{determinant} > 0"):
    paper.claim(
        "before B.2",
        (r * rprime * sin(phi)) ** (P - 3) * (sqrt(rest) * other_sine) ** (N - P - 3),
        misprint(printed_joint, should_be=joint),
        by="the joint density is the product of two such integrals",
    )

# The second vector is q times the first, plus a uniform direction at right angles to it.
fourth = P * (P + 2) / (N * (N + 2))
moments = P / N, fourth, q * P / N, q**2 * fourth + (1 - q**2) * (P / N - fourth) / (N - 1)
POINTS = [{N: 12, P: 5, q: 0.4}, {N: 10, P: 4, q: -0.6}]
paper.simulate(
    "after B.1",
    moments,
    partial_overlaps,
    at=POINTS,
    bias=0,
    by="moments of the partial overlaps of random weights",
)
paper.simulate(
    "after B.1",
    moments,
    moments_of_density,
    at=POINTS,
    bias=0,
    by="the corrected joint density has the same moments",
)

exponent = p * log(r * rprime * sin(phi)) + (1 - p) / 2 * log(determinant)
half = (1 - p) / 2 / determinant
with paper.chain("before B.2", ((p * N - 1) * log(r) + ((1 - p) * N - 1) / 2 * log(1 - r**2)) / N) as line:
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
with paper.given(f"{reduced} > 0"):
    paper.claim("after B.5", r * exponent.diff(r).subs(rprime, r), radial, by="(B.3) at r = r′")
    paper.claim("after B.5", exponent.diff(phi).subs(rprime, r), angular, by="(B.5) at r = r′")
saddle = {r: sqrt(p), phi: acos(q)}
paper.claim("after B.5", (p - radial).subs(saddle), p, by="r² = p and cos φ = q solve the first")
paper.claim("after B.5", (p * cot(phi) - angular).subs(saddle), p * q / sqrt(1 - q**2), by="and the second")

with paper.chain("before B.6", Integral((x - P / N) ** 2 * density(x), (x, 0, 1)), where="N <= 40") as line:
    line.equals(
        2 * (P / N) * (1 - P / N) / (N + 2), by="the variance of r² falls as 1/N, so it concentrates at p"
    )
paper.note("before B.6", "each entry concentrates; for K = N the whole matrix does not approach pQ in norm")

k, l, P = paper.symbols("k l P", where=f"k, l, P integer; 0 <= k <= 3; 0 <= l <= 3; 0 <= P <= {INPUTS}")
paper.claim(
    "B.6",
    mean_partial_overlap(k, l, P),
    P * Rational(1, INPUTS) * overlap(k, l),
    by="the mean over all sets of P inputs is pQ, exactly at any N",
)
