"""Sections 4 and 5: the Boolean functions that a committee can approach, and the conclusions."""

from sympy import Derivative, KroneckerDelta, Rational, Sum, binomial, oo, pi, sqrt

from stepcheck import misprint

from . import p, paper, zeta_1, zeta_2
from .machines import discrepancy_on_axes
from .notation import d, psi
from .spectra import BITS, A, discrepancy_of, inner_product_of_parities, moment_of_tribes

paper.section("4. Functions with a continuous discrepancy")

# f is any function of four bits, named by its truth table; I and J are any two sets of its inputs.
f, I, J = paper.symbols("f I J", where="f, I, J integer; 0 <= f < 2**16; 0 <= I < 16; 0 <= J < 16")
j, n, N = paper.symbols("j n N", where="j, n, N integer; j >= 1; n >= 1; N >= 1")
r, k = paper.symbols("r k")


def moment(order):
    return Sum(A(f, r) * (r / BITS) ** order, (r, 1, BITS))


paper.definition("7", "continuity: the discrepancies at P and P + 1 come together as N grows")
paper.definition("after 7", "the inner product is the mean over all inputs")
paper.claim("after 7", inner_product_of_parities(I, J), KroneckerDelta(I, J), by="parities are orthonormal")
paper.claim("after 7", Sum(A(f, r), (r, 0, BITS)), 1, by="Parseval's identity")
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
    "10", moment(0), 1 - A(f, 0), by="but j = 0 must be left out: that moment is 1 for any odd function"
)
with paper.chain("10", discrepancy_on_axes(N, 1), where="N odd") as line:
    line.approx(
        sqrt(2 / (pi * N)),
        error=N ** Rational(-3, 2),
        limit=(N, oo),
        sizes=[21, 41, 81, 161, 321],
        by="majority meets the condition",
    )
with paper.chain("after 10", moment_of_tribes(n, j), where="n <= 6; j <= 6") as line:
    line.equals(2 ** (1 - j) * (1 - 2**-j) ** (n - 1), by="so does TRIBE, with n groups of j inputs")

# The parity of n out of N = n² inputs changes if an odd number of them is flipped.
flips = n**2 / 25
odd_overlap = Sum(binomial(n, 2 * k + 1) * binomial(n**2 - n, flips - 2 * k - 1), (k, 0, n)) / binomial(
    n**2, flips
)
paper.claim(
    "after 10",
    odd_overlap > Rational(49, 100),
    where="n in {50, 100}",
    by="(10) gives no continuity in p: the parity of √N inputs meets it, yet is near 1/2 at p = 0.04",
)

paper.section("5. Conclusions")

with paper.given("p <= 1/2"):
    paper.claim("section 5", d(p, zeta_1, zeta_2) >= psi(p), by="no committee lies below the perceptron")
    paper.claim("section 5", d(p, zeta_1, zeta_2) <= Rational(1, 2), by="or above one half")
    paper.claim(
        "section 5",
        Derivative(d(p, zeta_1), zeta_1) <= 0,
        by="with one layer, a smaller overlap does raise the discrepancy",
    )

noise = Rational(3, 100)
small, large = d(noise, 1, 10), d(noise, 10, 10)
paper.claim(
    "section 5",
    misprint(small > large, should_be=small < large),
    by="with two layers, a smaller overlap can lower it",
)
shallow, deep = d(noise, 0), d(noise, 0, 10)
paper.claim("section 5", misprint(deep > shallow, should_be=deep < shallow), by="and so can a further layer")
