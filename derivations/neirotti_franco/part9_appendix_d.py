"""Appendix D: the discrepancy of any Boolean function, from its Fourier spectrum."""

from sympy import (
    I,
    Integral,
    KroneckerDelta,
    Min,
    Product,
    Rational,
    Sum,
    binomial,
    exp,
    factorial,
    ff,
    oo,
    pi,
)

from stepcheck import misprint

from . import paper
from .spectra import (
    BITS,
    A,
    discrepancy_of,
    g_coefficient,
    residue_of_g,
    size,
    size_of_intersection,
    sum_over_pairs,
    sum_over_pairs_of_parities,
)

paper.section("Appendix D: the condition on the spectrum")

# f is any function of four bits, named by its truth table; I_1 and I_2 are any two sets of its inputs.
f, P = paper.symbols("f P", where=f"f, P integer; 0 <= f < 2**16; 0 <= P <= {BITS}")
I_1, I_2 = paper.symbols("I_1 I_2", where="I_1, I_2 integer; 0 <= I_1 < 16; 0 <= I_2 < 16")
r, j, k = paper.symbols("r j k", where="r, j integer; r >= 0; j >= 0")
theta, Z = paper.symbols("theta Z", where="Z complex")
half, N = Rational(1, 2), BITS
on_circle = exp(I * theta)


def residue(function, power):
    """The contour integral of `function` dZ / (2πi Z^(power + 1)), around the unit circle."""
    return Integral(function.subs(Z, on_circle) * exp(-I * power * theta), (theta, 0, 2 * pi)) / (2 * pi)


correlation = sum_over_pairs(f, P) / (2**N * binomial(N, P))
paper.claim(
    "before D.1", discrepancy_of(f, P), half - half * correlation, by="the discrepancy from the correlation"
)
with paper.chain("before D.1", correlation) as line:
    line.equals(sum_over_pairs_of_parities(f, P) / (2**N * binomial(N, P)), by="each f as its Fourier series")
    line.equals(
        misprint(half**N, should_be=1) * residue_of_g(f, P) / binomial(N, P),
        by="as a contour integral: the factors 1/2 of the sites already make up 2^−N",
    )
paper.claim("before D.1", residue(Z**r, j), KroneckerDelta(r, j), where="r <= 5; j <= 5", by="δ as a residue")

common, first, second = size_of_intersection(I_1, I_2), size(I_1), size(I_2)
with paper.chain(
    "before D.1", Sum(g_coefficient(I_1, I_2, k) * Z**k, (k, 0, N)), where="Z in {1/3, -2}"
) as line:
    line.equals(
        (1 - Z) ** common
        * KroneckerDelta(first, common)
        * KroneckerDelta(second, common)
        * (1 + Z) ** (N - first - second + common),
        by="g(Z), site by site",
    )
    line.equals(
        KroneckerDelta(I_1, I_2) * (1 - Z) ** first * (1 + Z) ** (N - second), by="only equal sets count"
    )

paper.definition("D.1", "A_r, as in (9)")


def from_spectrum(kernel, start=0):
    return half - half * Sum(A(f, r) * kernel, (r, start, N)) / binomial(N, P)


with paper.chain("after D.1", discrepancy_of(f, P)) as line:
    line.equals(
        from_spectrum(
            Sum((-1) ** j * binomial(r, j) * binomial(N - r, P - j), (j, 0, Min(r, P))),
            misprint(1, should_be=0),
        ),
        by="a sum of Krawtchouk polynomials, which must start at r = 0",
    )
with paper.chain("after D.1", residue((1 - Z) ** r * (1 + Z) ** (N - r), P), where=f"r <= {N}") as line:
    line.equals(
        Sum(
            (-1) ** j * binomial(r, j) * binomial(N - r, k) * KroneckerDelta(j + k, P),
            (k, 0, N - r),
            (j, 0, r),
        ),
        by="its kernel, by the binomial theorem",
    )
    line.equals(
        Sum((-1) ** j * binomial(r, j) * binomial(N - r, P - j), (j, 0, Min(r, P))),
        by="with the sum over k done",
    )


def jump(N, r):
    """The term of degree r in the difference of two neighbouring discrepancies."""
    ratios = [binomial(N - r, flips - j) / binomial(N, flips) for flips in (P, P + 1)]
    return Sum((-1) ** j * binomial(r, j) * (ratios[0] - ratios[1]), (j, 0, Min(r, P + 1)))


sign = misprint(1, should_be=-1)
paper.claim(
    "after D.1",
    discrepancy_of(f, P) - discrepancy_of(f, P + 1),
    sign * half * Sum(A(f, r) * jump(N, r), (r, 1, N)),
    where=f"P < {N}",
    by="the difference Δ has the opposite sign",
)

paper.claim(
    "after D.1",
    binomial(r, j),
    Product(r - k, (k, 0, j - 1)) / factorial(j),
    by="a binomial is a polynomial in r",
)

N, x = paper.symbols("N x", where="N integer; N >= 10; 0 < x < 1")
with paper.chain("after D.1", binomial(N, P), where="P >= 2") as line:
    line.approx(
        N**P / factorial(P),
        error=misprint(1 / N, should_be=N ** (P - 1)),
        limit=(N, oo),
        by="the error 1/N is relative, not additive",
    )

# x is r/N.
with paper.chain(
    "after D.1", binomial(x * N, j) * binomial(N - x * N, P - j) / binomial(N, P), where="j <= P"
) as line:
    line.approx(
        binomial(P, j) * ff(x * N, j) * ff(N - x * N, P - j) / N**P,
        error=1 / N,
        limit=(N, oo),
        by="a hypergeometric term for large N",
    )
    line.approx(
        binomial(P, j) * x**j * (1 - x) ** (P - j), error=1 / N, limit=(N, oo), by="is binomial, so a_P = 1"
    )


def polynomial(flips):
    return Sum((-1) ** j * binomial(flips, j) * x**j * (1 - x) ** (flips - j), (j, 0, flips))


with paper.chain("after D.1", -half * jump(N, x * N).subs(Min(x * N, P + 1), P + 1)) as line:
    line.approx(
        sign * half * (polynomial(P) - polynomial(P + 1)),
        error=1 / N,
        limit=(N, oo),
        by="Δ for one degree is a polynomial in r/N, again with the opposite sign",
    )
    line.equals(-x * (1 - 2 * x) ** P, label="before D.2", by="it has no constant term")
    line.equals(
        half * Sum(binomial(P, j - 1) * (-2 * x) ** j, (j, 1, P + 1)),
        label="before D.2",
        by="its coefficients b_j",
    )

moments = Sum(binomial(P, j - 1) * (-2) ** j * Sum(A(f, r) * (r / BITS) ** j, (r, 1, BITS)), (j, 1, P + 1))
paper.claim(
    "D.2",
    -Sum(A(f, r) * r / BITS * (1 - 2 * r / BITS) ** P, (r, 1, BITS)),
    half * moments,
    by="so Δ is a sum of the moments j ≥ 1, and vanishes for every P only if they all do",
)
