"""The end of Appendix A: averages over the common fields, the integral J, and the recursion (A.15)."""

from citing import TEXT
from families import family
from sympy import (
    I,
    IndexedBase,
    Integral,
    Lambda,
    Rational,
    Sum,
    acos,
    asin,
    cos,
    erf,
    erfi,
    exp,
    factorial,
    factorial2,
    oo,
    pi,
    sinh,
    sqrt,
)

from stepcheck import gaussian, misprint, named

from . import added, after, before, p, paper, section, tau, taubar, zeta_1, zeta_2
from .notation import ZETA, G, beta, discrepancy, gamma_of, mixed, rho
from .part1_discrepancy import scaling
from .part4_appendix_a_kernel import R_and_I, eta, etaprime
from .part5_appendix_a_limit import bracket

section("Appendix A: the result")

x, xprime, y, z, u, t, j = paper.symbols("x xprime y z u t j", where="x, xprime, y, z real")
alpha, K_2 = paper.symbols("alpha K_2", where="alpha > 0; K_2 >= 1")
X, Y, b, c = paper.symbols("X Y b c", where="X, Y real; -1 <= b <= 1; -1 <= c <= 1")
large_K, three_halves = (K_2, oo), K_2 ** Rational(-3, 2)

# alpha is α₁, left free since the same steps serve every layer. X and Y are now X̃₃ and Ỹ₃.
AVERAGE = after("A.12", 5, "script A₁ expanded")
paper.definition(after("A.12", 4, "script A₁"), "it is A₁ averaged over the fields of layer 2")
rotated = (beta * x + xprime) / sqrt(1 + beta**2)
paper.claim(
    AVERAGE,
    gaussian(erf(alpha * rotated + Y), x, xprime),
    gaussian(erf(alpha * x + Y), x),
    by="the two fields enter as one standard Gaussian",
)

ALPHA = after("A.12", 6, "α₂")
alpha_2 = paper.define("alpha_2", sqrt(2 * alpha**2 / (pi + 4 * zeta_1 * alpha**2)), label=ALPHA)
slope = 2 ** Rational(3, 2) * alpha / pi * exp(-2 * zeta_1 * alpha**2 * x**2 / pi)
paper.claim(ALPHA, gaussian(slope, x), 2 / sqrt(pi) * alpha_2.body, by="the mean slope gives α₂")


def averaged(field):
    return gaussian(erf(sqrt(2 / pi) * alpha * (sqrt(zeta_1 - zeta_2 / K_2) * x + field / sqrt(K_2))), x)


LAYERS = family(3, {alpha: (0.2, 1), zeta_1: (0.4, 3), zeta_2: (0.1, 3), X: (-2, 2), Y: (-2, 2), y: (-2, 2)})
with scaling, paper.given("zeta_1 > 0", over=LAYERS):
    with paper.chain(AVERAGE, averaged(Y)) as line:
        line.approx(
            gaussian(erf(sqrt(2 * zeta_1 / pi) * alpha * x) + slope * Y / sqrt(K_2), x),
            error=three_halves,
            limit=large_K,
            by="in powers of 1/K₂",
        )
        line.equals(2 / sqrt(pi) * alpha_2 * Y / sqrt(K_2), by="the odd term drops out")
        line.approx(
            erf(alpha_2 * Y / sqrt(K_2)), error=three_halves, limit=large_K, by="an error function again"
        )
    with paper.chain(after("A.12", 8, "script A₂"), averaged(X)) as line:
        line.approx(erf(alpha_2 * X / sqrt(K_2)), error=three_halves, limit=large_K, by="likewise")

# c stands for G₁. The fields of layer 2, without the part of order K₂^(-1/2):
width = named("w", sqrt(4 * zeta_1 * alpha**2 / pi), zeta_1, alpha)
cosine, sine = beta / sqrt(1 + beta**2), 1 / sqrt(1 + beta**2)
whole = named("F", bracket(width * y * x, width * z * rotated, y * z * c), x, xprime)
EVEN, DAMPED = after("A.14", 1, "the even part of A₃"), after("A.14", 2, "script A₃")
even = sum(
    s * exp(s * y * z * c) * cos(width * (y - s * cosine * z) * x) * cos(width * sine * z * xprime)
    for s in (1, -1)
)
paper.claim(EVEN, (whole + whole.subs(xprime, -xprime)) / 2, even, by="F is the integrand of (A.14)")
with (
    scaling,
    paper.chain(
        EVEN,
        gaussian(cos(y * (sqrt(zeta_1 - zeta_2 / K_2) * x + X / sqrt(K_2))), x),
        over=LAYERS,
    ) as line,
):
    line.approx(gaussian(cos(y * sqrt(zeta_1) * x), x), error=1 / K_2, limit=large_K, by="what was dropped")

paper.definition(DAMPED, "it is A₃ averaged over the fields of layer 2, without its factor ττ̄/4")
damped = sum(
    s * exp(s * y * z * c - width**2 / 2 * ((y - s * cosine * z) ** 2 + (sine * z) ** 2)) for s in (1, -1)
)
with paper.given("-2 <= y <= 2; -2 <= z <= 2; alpha <= 1; zeta_1 <= 4"):
    paper.claim(
        DAMPED,
        gaussian(named("F_even", even, x, xprime), x, xprime),
        damped,
        by="the integrand after that average",
    )
paper.claim(after("A.14", TEXT, "β in terms of p"), cosine, 1 - 2 * p, by="from its definition")

SERIES = after("A.14", 4, "the integral J")
J = paper.define("J", Lambda(b, 2 / pi * gaussian(sinh(b * u * t) / (u * t), u, t)), label=SERIES)
correlation = (c + width**2 * rho) / (1 + width**2)
paper.claim(
    after("A.14", 3, "script A₃ as one integral"),
    gaussian(damped / (y * z), y, z) / pi,
    misprint(tau * taubar, should_be=1, slip="a second factor ττ̄", of_copy=True) * J(correlation),
    over=family(
        4,
        {c: (-0.8, 0.8), p: (0.1, 0.9), alpha: (0.2, 1), zeta_1: (0.1, 4), tau: [1, -1], taubar: [-1, 1, 1]},
    ),
    by="the factor ττ̄ was taken out before",
)

term = b ** (2 * j + 1) / factorial(2 * j + 1)
with paper.chain(SERIES, J(b)) as line:
    line.equals(
        2 / pi * Sum(term * factorial2(2 * j - 1) ** 2, (j, 0, oo)),
        by="J(b): expand sinh, and use (A.13) twice",
    )
    line.equals(2 / pi * (b + Sum(term * factorial2(2 * j - 1) ** 2, (j, 1, oo))), by="the first term apart")
    line.equals(1 - 2 / pi * acos(b), by="J(b) in closed form")
    line.equals(2 / pi * asin(b), label=added("after A.14", "the integral J"), by="without cancellation")
paper.claim(
    added("after A.14", "the integral J"),
    2 / pi * Integral(exp(-(u**2) / 2) * erfi(b * u / sqrt(2)) / u, (u, 0, oo)),
    1 - 2 / pi * acos(b),
    by="by a second route, integrating over t first",
)
paper.note(SERIES, "the integral and the series diverge for |b| > 1")

first_layer = {alpha: 1 / sqrt(2), c: G(1)}
paper.claim(
    after("A.14", 5, "script A₃ as an arccosine"),
    1 - 2 / pi * acos(correlation.subs(first_layer)),
    1 - 2 / pi * acos(mixed(1)),
    by="it is G₂",
)
paper.claim(
    after("A.14", 6, "γ₁ and G₂"),
    gamma_of(1),
    (4 * zeta_1 * alpha**2 / (pi + 4 * zeta_1 * alpha**2)).subs(first_layer),
    by="γ₁ agrees with (5)",
)

means = named("A_2", erf(alpha_2 * X / sqrt(K_2))), named("A_1", erf(alpha_2 * Y / sqrt(K_2)))
traced = sum(
    exp(I * (eta * tau * s + etaprime * taubar * r)) * (1 + s * means[0] + r * means[1] + s * r * G(2))
    for s in (1, -1)
    for r in (1, -1)
)
real, imaginary = R_and_I(G(2), *means)
paper.claim(
    before("A.15", 2, "the trace over layer 2"),
    named("trace", traced) / 4,
    real + I * imaginary,
    by="it gives R and I one layer up",
)

zeta, l = IndexedBase("zeta"), paper.symbols("l", where="l integer; l >= 1")


def alpha_squared(layer):
    return (2 / pi) ** (layer - 1) / 2 / (1 + Sum((2 / pi) ** j * zeta[j], (j, 1, layer - 1)))


previous = named("alpha^2", alpha_squared(l), l)
with paper.given("zeta >= 0"):
    paper.claim(
        "A.15", 2 * previous / (pi + 4 * zeta[l] * previous), alpha_squared(l + 1), by="α_l in closed form"
    )
    paper.claim(
        "A.15",
        4 * zeta[l] * previous / (pi + 4 * zeta[l] * previous),
        (2 / pi) ** l * zeta[l] / (1 + Sum((2 / pi) ** j * zeta[j], (j, 1, l))),
        by="γ_l in closed form",
    )
    paper.claim(after("A.15", 1, "the starting values"), alpha_squared(1), Rational(1, 2), by="α₁² = 1/2")
second_layer = {zeta_1: zeta_2, alpha: alpha_2.body.subs(first_layer), c: G(2)}
paper.claim(
    "A.15",
    2 / pi * asin(correlation.subs(second_layer, simultaneous=True)),
    1 - 2 / pi * acos(mixed(2)),
    by="the same steps one layer up give G₃",
)

# Layer by layer, from the integrals of this appendix alone: neither γ_l nor G_l of (5) enters.
slope_squared, script_A_3 = Rational(1, 2), named("A_3^0", 2 / pi * asin(rho))
for layer, overlap in enumerate(ZETA, 1):
    values = {zeta_1: overlap, alpha: sqrt(slope_squared), c: script_A_3}
    script_A_3 = named(f"A_3^{layer}", 2 / pi * asin(correlation.subs(values, simultaneous=True)))
    slope_squared = named(f"alpha_{layer + 1}^2", (alpha_2.body**2).subs(values, simultaneous=True))
paper.claim(
    after("A.15", 2, "the discrepancy"),
    2 * (1 + tau * taubar * script_A_3) / 4,
    discrepancy(3),
    where="tau = 1; taubar = -1",
    by="at the output the fields vanish, and with them A₁ and A₂; twice what is left is (6), here for L = 3",
)
