"""Appendix A from (A.9) to (A.14): one layer's majority as its number of units grows."""

from citing import TEXT
from families import family
from sympy import (
    Heaviside,
    I,
    Lambda,
    Rational,
    Sum,
    binomial,
    cos,
    cosh,
    erf,
    exp,
    factorial,
    factorial2,
    oo,
    pi,
    sign,
    sin,
    sinh,
    sqrt,
)

from stepcheck import gaussian, misprint, named

from . import added, after, before, paper, section, tau, taubar, zeta_1, zeta_2, zeta_3
from .machines import correlation_of_majorities
from .notation import D, G, a, beta
from .part1_discrepancy import scaling
from .part4_appendix_a_kernel import G_minus, G_plus, R_and_I, eta, etaprime

section("Appendix A: many units")

K_1, K_2, K_3 = paper.symbols("K_1:4", where="K_1, K_2, K_3 >= 1")
x_2, x_3, x_4 = paper.symbols("x_2:5", where="x_2, x_3, x_4 real")
alpha_1 = named("alpha_1", 1 / sqrt(2))

# Three layers.
q = 1, zeta_1 / K_1, zeta_2 / (K_1 * K_2), zeta_3 / (K_1 * K_2 * K_3), 0
phi = {level: sqrt(q[level - 1] - q[level]) for level in (1, 2, 3, 4)}
RESCALED, UNSCALED = after("A.8", 1, "the rescaled fields X̃_l"), after("A.8", 2, "X_l in terms of X̃_l")
tilde_3 = paper.define(
    "Xtilde_3", sqrt(zeta_2 - zeta_3 / K_3) * x_3 + sqrt(zeta_3 / K_3) * x_4, label=RESCALED
)
tilde_2 = paper.define("Xtilde_2", sqrt(zeta_1 - zeta_2 / K_2) * x_2 + tilde_3 / sqrt(K_2), label=RESCALED)
with scaling, paper.given("zeta_1 < K_1; zeta_2 <= zeta_1*K_2; zeta_3 <= zeta_2*K_3"):
    paper.claim(
        UNSCALED,
        (phi[2] * x_2 + phi[3] * x_3 + phi[4] * x_4) / phi[1],
        tilde_2 / sqrt(1 - zeta_1 / K_1) / sqrt(K_1),
        by="for l = 2",
    )
    paper.claim(
        UNSCALED,
        (phi[3] * x_3 + phi[4] * x_4) / phi[1],
        tilde_3 / sqrt(1 - zeta_1 / K_1) / sqrt(misprint(K_2, should_be=K_1 * K_2, slip="the factor of X̃_l")),
        by="above layer 2 the factor holds every lower K",
    )

# From here on X, Xprime and Y are the rescaled fields X̃₂, X̃′₂ and Ỹ₂.
X, Xprime, Y = paper.symbols("X Xprime Y", where="X, Xprime, Y real")
rotated = paper.define(
    "Ytilde", (beta * X + Xprime) / sqrt(1 + beta**2), label=after("A.8", 3, "the field Ỹ_l")
)
unscaled = X / sqrt(K_1 - zeta_1), Xprime / sqrt(K_1 - zeta_1)
mean, mean_p = erf(alpha_1 * X / sqrt(K_1)), erf(alpha_1 * rotated / sqrt(K_1))
large_K, three_halves = (K_1, oo), K_1 ** Rational(-3, 2)

with scaling, paper.given("zeta_1 < K_1"):
    with paper.chain("A.9", G_plus(*unscaled)) as line:
        line.approx(G(1).body, error=1 / K_1, limit=large_K, by="G⁺ tends to G₁")
    with paper.chain("A.10", G_minus(*unscaled)) as line:
        line.approx(mean_p, error=three_halves, limit=large_K, by="G⁻ is small")
    with paper.chain("A.11", erf(unscaled[0] / sqrt(2))) as line:
        line.approx(
            mean,
            error=three_halves,
            limit=large_K,
            by="it is printed with =, but the text calls it an approximation",
        )
    exact = R_and_I(G_plus(*unscaled), erf(unscaled[0] / sqrt(2)), G_minus(*unscaled))
    for part, leading, error, name in zip(
        exact, R_and_I(G(1), mean, mean_p), (1 / K_1, three_halves), "RI", strict=True
    ):
        with paper.chain(after("A.11", 1, "the two parts of Λ"), part) as line:
            line.approx(leading, error=error, limit=large_K, by=f"{name} to leading order")

# c, e and g stand for a unit's three moments: G⁺, the error function, and G⁻. K₁ = 2M + 1.
c, e, g = paper.symbols("c e g", where="-1 <= c <= 1; -1 <= e <= 1; -1 <= g <= 1")
M, m = paper.symbols("M m", where="M, m integer; M >= 0; m >= 0")
i, j, k, l, n, r, s, y, z = paper.symbols("i j k l n r s y z")
K = 2 * M + 1


def multinomial(power_of_e, waves):
    """The triple sum of (A.12); `waves(cosines, sines, primed)` is one of its trigonometric factors."""
    count = I**k * binomial(K, k) * binomial(K - k, r) * binomial(k, j)
    moments = tau ** (r + k - j) * taubar ** (r + j) * (-c) ** r * g**j * e**power_of_e
    factors = waves(K - k - r + j, k + r - j, eta) * waves(K - r - j, r + j, etaprime)
    return Sum(named("count", count, k, r, j) * moments * factors, (j, 0, k), (r, 0, K - k), (k, 0, K))


def chance(first, second):
    """That one unit answers `first` and `second`."""
    return (1 + first * e + second * g + first * second * c) / 4


def by_counting(first, second):
    """That the majorities are `first` and `second`: i units vote for the first, j + l for the second."""
    ways = binomial(K, i) * binomial(i, j) * binomial(K - i, l) * Heaviside(2 * (j + l) - K)
    agreeing = chance(first, second) ** j * chance(first, -second) ** (i - j)
    dissenting = chance(-first, second) ** l * chance(-first, -second) ** (K - i - l)
    return Sum(ways * agreeing * dissenting, (l, 0, K - i), (j, 0, i), (i, M + 1, K))


majorities = paper.define(
    "Pr",
    Lambda((tau, taubar), by_counting(tau, taubar)),
    label=added("A.12", "the meaning of its left side"),
    text="the integral of Λ^K is the chance that the two majorities are τ and τ̄",
)
real, imaginary = R_and_I(c, e, g)
A_1 = Sum(binomial(K, 2 * m + 1) * (I * taubar * g) ** (2 * m + 1) * a(m, M) / 2, (m, 0, M))
A_2 = A_1.subs({taubar: tau, g: e})
odd_terms = (
    binomial(K - 2 * m, 2 * n)
    * a(n + s, M)
    * a(m + n - s - 1, M)
    * e ** (2 * m - 2 * s - 1)
    * g ** (2 * s + 1)
)
even_terms = (
    binomial(K - 2 * m, 2 * n + 1) * a(n + s, M) * a(m + n - s, M) * e ** (2 * m - 2 * s) * g ** (2 * s)
)


def two_sums(name, odd, even):
    """The shape of A₃ for τ = τ̄ = 1, both at finite M and term by term in the limit."""
    outer = (n, 0, M - m), (m, 0, M)
    odd, even = named(f"{name}_odd", odd, m, n, s), named(f"{name}_even", even, m, n, s)
    first = Sum((-1) ** m * binomial(2 * m, 2 * s + 1) * odd * c ** (2 * n), (s, 0, m - 1), *outer)
    second = Sum((-1) ** m * binomial(2 * m, 2 * s) * even * c ** (2 * n + 1), (s, 0, m), *outer)
    return first - second


odd_terms, even_terms = binomial(K, 2 * m) * odd_terms, binomial(K, 2 * m) * even_terms
A_3 = two_sums("T", odd_terms, even_terms)

SUM_A_1, SUM_A_2 = after("A.12", 1, "the sum A₁"), after("A.12", 7, "the sum A₂")
# Both sides are polynomials in the moments, so a few exact, generic values tell them apart.
MOMENTS = family(
    6,
    {M: [0, 1, 1, 2, 2, 3], c: (-1, 1), e: (-1, 1), g: (-1, 1), eta: (-3, 3), etaprime: (-3, 3)}
    | {tau: [1, -1], taubar: [1, -1]},
)
with paper.given(over=MOMENTS):
    paper.claim(
        before("A.12", 1, "the power of Λ expanded"),
        (named("R", real) + I * named("I_p", imaginary)) ** K,
        multinomial(
            misprint(2 * m + 1, should_be=k - j, slip="the power of erf", of_copy=True),
            lambda cosines, sines, angle: cos(angle) ** cosines * sin(angle) ** sines,
        ),
        by="the multinomial expansion: the power of erf is k − j",
    )
    paper.claim(
        "A.12",
        majorities(tau, taubar),
        multinomial(k - j, lambda cosines, sines, _: D(cosines, sines)),
        by="term by term",
    )
    paper.claim(
        after("A.12", TEXT, "the four kinds of term"),
        sum(majorities(u, v) for u in (1, -1) for v in (1, -1)) / 4,
        D(K, 0) ** 2,
        by="(i) the constant term is 1/4",
    )
    with paper.chain(SUM_A_1, (majorities(1, taubar) + majorities(-1, taubar)) / 2 - Rational(1, 4)) as line:
        line.equals(A_1, by="(ii) the part that is odd in τ̄ alone")
    with paper.chain(SUM_A_2, (majorities(tau, 1) + majorities(tau, -1)) / 2 - Rational(1, 4)) as line:
        line.equals(A_2, by="(iii) the part that is odd in τ alone")
    with paper.chain(
        before("A.13", 1, "the sums A₃"),
        (majorities(tau, taubar) + majorities(-tau, -taubar)) / 2 - Rational(1, 4),
    ) as line:
        line.equals(tau * taubar * A_3, by="(iv) the part that is odd in both, as two triple sums")

paper.claim(
    after("A.12", 2, "a_m^M"),
    D(2 * (M - m), 2 * m + 1),
    a(m, M).body,
    where="m <= M <= 8",
    by="as (C.6) gives it",
)
coefficient = binomial(K, 2 * m + 1) * binomial(2 * m, m) * binomial(2 * (M - m), M - m) / binomial(M, m)
paper.claim(
    SUM_A_1,
    A_1,
    taubar / 2 ** (2 * M + 2) * Sum((-1) ** m * coefficient * g ** (2 * m + 1), (m, 0, M)),
    by="with a_m^M written out",
)

large_M, SIZES = (M, oo), [8, 16, 32, 64, 128]
small = {e: erf(alpha_1 * X / sqrt(K)), g: erf(alpha_1 * Y / sqrt(K))}
argument = sqrt(2 / pi) * alpha_1 * Y
LIMIT = after("A.12", 3, "the limit of A₁")
with paper.chain(LIMIT, coefficient / (4**M * K ** (m + Rational(1, 2))), where="m <= 6") as line:
    line.approx(
        2 / sqrt(pi) / ((2 * m + 1) * factorial(m) * sqrt(2) ** (2 * m + 1)),
        error=1 / M,
        limit=large_M,
        by="each term of A₁ for large M",
    )
with paper.chain(
    LIMIT,
    2 / sqrt(pi) * Sum((-1) ** m / ((2 * m + 1) * factorial(m)) * argument ** (2 * m + 1), (m, 0, oo)),
) as line:
    line.equals(erf(argument), by="the limiting terms sum to an error function")
with paper.given("-2 <= X <= 2; -2 <= Y <= 2"):
    with paper.chain(LIMIT, A_1.subs(small)) as line:
        line.approx(
            taubar / 4 * erf(argument), error=1 / M, limit=large_M, sizes=SIZES, by="so does A₁ itself"
        )
    with paper.chain(SUM_A_2, A_2.subs(small)) as line:
        line.approx(
            tau / 4 * erf(argument.subs(Y, X)),
            error=1 / M,
            limit=large_M,
            sizes=SIZES,
            by="its limit is like that of A₁",
        )

paper.claim(
    "A.13", gaussian(y ** (2 * m), y), factorial2(2 * m - 1), by="even Gaussian moments, with (−1)!! = 1"
)

unit = 2 / sqrt(pi) * alpha_1


def leading(e_power, g_power, c_power, moment):
    """A term of A₃ for large M; the powers of y and z are those of X̃ and Ỹ, plus that of G₁, less one."""
    moments = moment(e_power + c_power - 1, y) * moment(g_power + c_power - 1, z)
    return (
        -((unit * X) ** e_power)
        * (unit * Y) ** g_power
        * moments
        / (2 * pi * factorial(2 * m) * factorial(c_power))
    )


ODD, EVEN = (2 * m - 2 * s - 1, 2 * s + 1, 2 * n), (2 * m - 2 * s, 2 * s, 2 * n + 1)
INDICES = [{m: 1, n: 0, s: 0}, {m: 2, n: 1, s: 1}, {m: 3, n: 2, s: 1}]
for label, terms, powers in (
    (after("A.13", 1, "a term of the first sum"), odd_terms, ODD),
    (after("A.13", 2, "a term of the second sum", "reconstructed"), even_terms, EVEN),
):
    with paper.chain(label, named("T", terms.subs(small), m, n, s), over=INDICES) as line:
        line.approx(
            leading(*powers, lambda power, x: gaussian(x**power, x)),
            error=1 / M,
            limit=large_M,
            by="for large M",
        )

u, v, w = paper.symbols("u v w", where="u, v, w real")
SUMS = before("A.14", 1, "A₃ with cosh and sinh")
paper.claim(SUMS, Sum(w ** (2 * n) / factorial(2 * n), (n, 0, oo)), cosh(w), by="the first sum over n")
paper.claim(SUMS, Sum(w ** (2 * n + 1) / factorial(2 * n + 1), (n, 0, oo)), sinh(w), by="the second")
odd_part = Sum(binomial(2 * m, 2 * s + 1) * u ** (2 * m - 2 * s - 1) * v ** (2 * s + 1), (s, 0, m - 1))
even_part = Sum(binomial(2 * m, 2 * s) * u ** (2 * m - 2 * s) * v ** (2 * s), (s, 0, m))


def bracket(u, v, w):
    return exp(w) * cos(u - v) - exp(-w) * cos(u + v)


powers = (u + v) ** (2 * m), (u - v) ** (2 * m)
paper.claim(SUMS, odd_part, (powers[0] - powers[1]) / 2, by="the first sum over s")
paper.claim(SUMS, even_part, (powers[0] + powers[1]) / 2, by="the second")
summand = sinh(w) * (powers[0] + powers[1]) - cosh(w) * (powers[0] - powers[1])
paper.claim(
    "A.14",
    Sum((-1) ** m / factorial(2 * m) * summand, (m, 0, oo)),
    bracket(u, v, w),
    by="the sum over m gives the integrand",
)

# As a check on the whole limit: by the central limit theorem the two majorities are signs of Gaussians.
# The triple sums are too costly beyond M = 20, and there an order is trusted only if the constants are small.
CASES = [
    dict(zip((c, X, Y), map(Rational, row), strict=True))
    for row in (("1/2", "4/5", "-1/2"), ("-1/3", "1/3", "5/4"), ("2/5", "-3/4", "-2/3"))
]
finite_A_3 = correlation_of_majorities(K, c, X, Y) / 4  # by (iv)
shift = sqrt(2) * argument
correlation = gaussian(sign(y + shift.subs(Y, X)) * erf((c * y + shift) / sqrt(2 - 2 * c**2)), y)
two_signs = named("C", correlation, c, X, Y) / 4
with paper.given(over=CASES):
    with paper.chain(after("A.13", 3, "A₃ reassembled"), finite_A_3) as line:
        limits = (leading(*powers, lambda power, _: factorial2(power - 1)) for powers in (ODD, EVEN))
        line.approx(
            two_sums("L", *limits),
            error=1 / M,
            limit=large_M,
            sizes=[5, 8, 13, 20],
            by="with (A.13) for its moments",
        )
    with paper.chain("A.14", finite_A_3) as line:
        line.approx(
            two_signs,
            error=1 / M,
            limit=large_M,
            sizes=SIZES,
            by="A₃ tends to the correlation of two signs",
        )
with paper.chain("A.14", two_signs, where="-4/5 <= c <= 4/5; -2 <= X <= 2; -2 <= Y <= 2") as line:
    line.equals(
        gaussian(bracket(unit * y * X, unit * z * Y, y * z * c) / (y * z), y, z) / (4 * pi),
        by="which is the paper's double integral",
    )
