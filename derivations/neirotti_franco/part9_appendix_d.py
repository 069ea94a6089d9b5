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

from stepcheck import misprint, named

from . import after, before, paper, section
from .machines import discrepancy_on_axes
from .spectra import (
    BITS,
    A,
    A_majority,
    discrepancy_of,
    discrepancy_of_parity,
    g_coefficient,
    residue_of_g,
    size,
    size_of_intersection,
    sum_over_pairs,
    sum_over_pairs_of_parities,
)

section("Appendix D: the condition on the spectrum")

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
    before("D.1", 6, "the discrepancy as a correlation"),
    discrepancy_of(f, P),
    half - half * correlation,
    by="f is ±1",
)
with paper.chain(before("D.1", 5, "the correlation in Fourier amplitudes"), correlation) as line:
    line.equals(sum_over_pairs_of_parities(f, P) / (2**N * binomial(N, P)), by="each f as its Fourier series")
    line.equals(
        misprint(half**N, should_be=1, slip="2^−N twice", of_copy=True) * residue_of_g(f, P) / binomial(N, P),
        label=before("D.1", 3, "the correlation as a contour integral"),
        by="the factors 1/2 of the sites already make up 2^−N",
    )
paper.claim(
    before("D.1", 4, "δ as a residue"),
    residue(Z**r, j),
    KroneckerDelta(r, j),
    where="r <= 3; j <= 3",
    by="on the unit circle",
)

common, first, second = size_of_intersection(I_1, I_2), size(I_1), size(I_2)
with paper.chain(
    before("D.1", 2, "the polynomial g(Z)"),
    Sum(g_coefficient(I_1, I_2, k) * Z**k, (k, 0, N)),
    where="Z in {1/3, -2}",
) as line:
    line.equals(
        (1 - Z) ** common
        * KroneckerDelta(first, common)
        * KroneckerDelta(second, common)
        * (1 + Z) ** (N - first - second + common),
        by="site by site",
    )
    line.equals(
        KroneckerDelta(I_1, I_2) * (1 - Z) ** first * (1 + Z) ** (N - second),
        label=before("D.1", 1, "g(Z) simplified"),
        by="only equal sets count",
    )

paper.definition("D.1", "A_r, as in (9)")


def from_spectrum(kernel, start=0):
    return half - half * Sum(A(f, r) * kernel, (r, start, N)) / binomial(N, P)


SPECTRUM = after("D.1", 1, "the discrepancy from the A_r")
with paper.chain(SPECTRUM, discrepancy_of(f, P)) as line:
    line.equals(
        from_spectrum(
            Sum((-1) ** j * binomial(r, j) * binomial(N - r, P - j), (j, 0, Min(r, P))),
            misprint(1, should_be=0, slip="the term r = 0"),
        ),
        by="a sum of Krawtchouk polynomials, which must start at r = 0",
    )
with paper.chain(SPECTRUM, residue((1 - Z) ** r * (1 + Z) ** (N - r), P), where=f"r <= {N}") as line:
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


def jump(N, r, last):
    """The term of degree r in the difference of two neighbouring discrepancies."""
    ratios = [binomial(N - r, flips - j) / binomial(N, flips) for flips in (P, P + 1)]
    return named("jump", Sum((-1) ** j * binomial(r, j) * (ratios[0] - ratios[1]), (j, 0, last)), r)


sign = misprint(1, should_be=-1, slip="the sign of Δ")
paper.claim(
    after("D.1", 2, "the difference Δ"),
    discrepancy_of(f, P) - discrepancy_of(f, P + 1),
    sign * half * Sum(A(f, r) * jump(N, r, Min(r, P + 1)), (r, 1, N)),
    where=f"P < {N}",
    by="it has the opposite sign",
)

paper.claim(
    after("D.1", 3, "a binomial as a product"),
    binomial(r, j),
    Product(r - k, (k, 0, j - 1)) / factorial(j),
    by="it is a polynomial in r",
)

N, x = paper.symbols("N x", where="N integer; N >= 10; 0 < x < 1")
with paper.chain(after("D.1", 4, "a binomial for large N"), binomial(N, P), where="P >= 2") as line:
    line.approx(
        N**P / factorial(P),
        error=misprint(1 / N, should_be=N ** (P - 1), slip="the error of the binomial", of_copy=True),
        limit=(N, oo),
        by="the error 1/N is relative, not additive",
    )

# x is r/N.
with paper.chain(
    after("D.1", 5, "a hypergeometric term"),
    binomial(x * N, j) * binomial(N - x * N, P - j) / binomial(N, P),
    where="j <= P",
) as line:
    line.approx(
        binomial(P, j) * ff(x * N, j) * ff(N - x * N, P - j) / N**P,
        error=1 / N,
        limit=(N, oo),
        by="for large N",
    )
    line.approx(
        binomial(P, j) * x**j * (1 - x) ** (P - j), error=1 / N, limit=(N, oo), by="is binomial, so a_P = 1"
    )


def polynomial(flips):
    return Sum((-1) ** j * binomial(flips, j) * x**j * (1 - x) ** (flips - j), (j, 0, flips))


COEFFICIENTS = before("D.2", 1, "Δ in powers of r/N")
with paper.chain(after("D.1", 6, "Δ for large N"), -half * jump(N, x * N, P + 1)) as line:
    line.approx(
        sign * half * (polynomial(P) - polynomial(P + 1)),
        error=1 / N,
        limit=(N, oo),
        by="for one degree it is a polynomial in r/N, again with the opposite sign",
    )
    line.equals(-x * (1 - 2 * x) ** P, label=COEFFICIENTS, by="it has no constant term")
    line.equals(
        half * Sum(binomial(P, j - 1) * (-2 * x) ** j, (j, 1, P + 1)),
        label=COEFFICIENTS,
        by="its coefficients b_j",
    )


def from_moments(moment):
    return half * Sum(binomial(P, j - 1) * (-2) ** j * moment, (j, 1, P + 1))


# Two sequences of functions, whose discrepancies are counted without their spectra.
with paper.given("P in {1, 2, 3}"):
    with paper.chain("D.2", discrepancy_on_axes(N, P) - discrepancy_on_axes(N, P + 1), where="N odd") as line:
        line.approx(
            from_moments(Sum(A_majority(N, r) * (r / N) ** j, (r, 1, N))),
            error=N ** Rational(-3, 2),
            limit=(N, oo),
            sizes=[41, 81, 161, 321],
            by="Δ is this sum of the moments j ≥ 1; for majority they vanish, and so does Δ",
        )
    with paper.chain(
        "D.2", discrepancy_of_parity(N, N / 5, P) - discrepancy_of_parity(N, N / 5, P + 1)
    ) as line:
        line.approx(
            from_moments(Rational(1, 5) ** j),
            error=1 / N,
            limit=(N, oo),
            sizes=[40, 80, 160, 320],
            by="for the parity of a fifth of the inputs they do not, and (7) fails",
        )
