"""Appendix C: integrals of trigonometric polynomials under the measure D(η, η̂)."""

from sympy import Heaviside, I, Integral, Rational, Sum, beta, binomial, cos, oo, pi, sin

from stepcheck import named

from . import added, before, paper, section
from .machines import D_cos_cos, D_cos_sin
from .notation import D, a_closed

section("Appendix C: integrals")

A, B, t = paper.symbols("A B t", where="A > 0; B >= 0; t real")
m, M = paper.symbols("m M", where="m, M integer; 0 <= m <= M")
j, k, l = paper.symbols("j k l")
half = Rational(1, 2)


def odd_integral(f):
    """The integral over η leaves 1/(iη̂), so for an odd f the measure is an ordinary integral."""
    return Integral(f / t, (t, 0, oo)) / (I * pi)


INTEGRALS = before("C.1", 1, "the three integrals")
cosines, sines = paper.symbols("c s")
paper.define(
    "D(c,s)", D(cosines, sines).body, label=INTEGRALS, text="the integral of cos^c sin^s, wave by wave"
)
b_0 = paper.define("b_0^M", D(2 * M + 1, 0), label=INTEGRALS)
b = paper.define("b_m^M", D(2 * (M - m) + 1, 2 * m), label=INTEGRALS)
a = paper.define("a_m^M", D(2 * (M - m), 2 * m + 1), label=INTEGRALS)

with paper.chain("C.1", odd_integral(sin(A * t))) as line:
    line.equals(-I / 2 * (Heaviside(A) - Heaviside(-A)), by="a sine is two waves")
    line.equals(-I / 2, by="only one of them counts")

with paper.chain("C.2", D_cos_cos(A, B)) as line:
    line.equals(
        (Heaviside(A + B) + Heaviside(-A - B) + Heaviside(A - B) + Heaviside(B - A)) / 4,
        by="two cosines are four waves",
    )
    line.equals(half, by="with Θ(0) = 1/2 at A = B")

with paper.chain("C.3", D_cos_sin(A, B)) as line:
    line.equals(
        -I / 4 * (Heaviside(A + B) - Heaviside(A - B) + Heaviside(B - A) - Heaviside(-A - B)),
        by="a cosine and a sine",
    )
    line.equals(-I / 2 * Heaviside(B - A), by="only the faster sine counts")
paper.claim(
    "C.3",
    odd_integral(cos(A * t) * sin(B * t)),
    -I / 2 * Heaviside(B - A),
    by="the same as an ordinary integral",
)


def odd_power(n):
    """cos^(2n+1) as a sum of cosines."""
    return Sum(binomial(2 * n + 1, k) * cos((2 * n - 2 * k + 1) * t), (k, 0, n)) / 2 ** (2 * n)


paper.claim("C.4", cos(t) ** (2 * M + 1), odd_power(M), by="an odd power of the cosine")
with paper.chain("C.4", b_0) as line:
    line.equals(Sum(binomial(2 * M + 1, k), (k, 0, M)) / 2 ** (2 * M + 1), by="(C.2) for each term")
    line.equals(half, by="half of a row of Pascal's triangle")

alternating = (-1) ** (m - j) * binomial(2 * m, j)
middle = binomial(2 * m, m) / 2 ** (2 * m + 1)
with paper.given("m >= 1; M <= 7"):
    even_power = (
        2 * Sum(alternating * cos((2 * m - 2 * j) * t), (j, 0, m - 1)) + binomial(2 * m, m)
    ) / 2 ** (2 * m)
    paper.claim(
        "C.5",
        cos(t) ** (2 * (M - m) + 1) * sin(t) ** (2 * m),
        odd_power(M - m) * even_power,
        by="both powers as sums of cosines",
    )
    with paper.chain("C.5", b - middle) as line:
        line.equals(
            Sum(binomial(2 * (M - m) + 1, k), (k, 0, M - m)) * Sum(alternating, (j, 0, m - 1)) / 2 ** (2 * M),
            by="(C.2) for each pair of terms, apart from the constant",
        )
    paper.claim(
        "C.5", Sum(alternating, (j, 0, m - 1)), -binomial(2 * m, m) / 2, by="the alternating half row"
    )
    paper.claim("C.5", b, 0, by="so the two parts cancel")

n, OTHER_FORMS = M - m + l, added("C.6", "other forms of a_m^M")
with paper.chain("C.6", cos(t) ** (2 * (M - m)) * sin(t) ** (2 * m + 1)) as line:
    line.equals(
        cos(t) ** (2 * (M - m)) * (1 - cos(t) ** 2) ** m * sin(t), by="the integrand, with one sine left"
    )
    line.equals(
        Sum((-1) ** l * binomial(m, l) * cos(t) ** (2 * n) * sin(t), (l, 0, m)), by="the binomial theorem"
    )
with paper.chain("C.6", a) as line:
    others = named("steps", Sum(binomial(2 * n, k) * Heaviside(1 - 2 * (n - k)), (k, 0, n - 1)), l)
    line.equals(
        Sum((-1) ** l * binomial(m, l) * -I / 2 ** (2 * n) * (binomial(2 * n, n) / 2 + others), (l, 0, m)),
        by="(C.1) and (C.3) for each term",
    )
    line.equals(
        -I
        / 2 ** (2 * (M - m) + 1)
        * Sum(Rational(-1, 4) ** l * binomial(m, l) * binomial(2 * n, n), (l, 0, m)),
        by="no step function survives",
    )
    line.equals(a_closed(m, M), by="a_m^M in closed form")
    line.equals(-I / (2 * pi) * beta(m + half, M - m + half), label=OTHER_FORMS, by="a Beta function")
    line.equals(
        -I / pi * Integral(cos(t) ** (2 * (M - m)) * sin(t) ** (2 * m), (t, 0, pi / 2)),
        label=OTHER_FORMS,
        by="an integral over a quarter period",
    )
