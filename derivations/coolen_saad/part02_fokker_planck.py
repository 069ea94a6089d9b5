"""Section 2.2, from the Taylor series to (19): the expansion in 1/N."""

from citing import TEXT
from families import family, together
from sympy import (
    Derivative,
    Function,
    I,
    Lambda,
    Rational,
    Sum,
    binomial,
    cos,
    exp,
    factorial,
    oo,
    sin,
    sqrt,
    tanh,
)

from stepcheck import named

from . import N, R, after, before, eta, k, paper, section, u, v, x, y, z
from .halves import SIZES, rate_of_observable
from .notation import FRESH, b, each, fresh, g, h, tuned

section("2.2 The macroscopic Fokker-Planck equation")
J, J_1, J_2, k_1, k_2, Delta, Omegahat, l = paper.symbols(
    "J J_1 J_2 k_1 k_2 Delta Omegahat l", where="J, J_1, J_2, k_1, k_2, Delta, Omegahat real"
)
F, f, Omega_of, P, G = map(Function, ("F", "f", "Omega", "P", "G"))


def taylor_term(order):
    """The sum over `order` indices that each take two values, with equal terms collected."""
    total = sum(
        binomial(order, ones)
        * k_1**ones
        * k_2 ** (order - ones)
        * Derivative(F(J_1, J_2), *[J_1] * ones, *[J_2] * (order - ones))
        for ones in range(order + 1)
    )
    return named(f"T_{order}", total) / factorial(order)


TAYLOR = before(16, 1, "the Taylor series")
CUBICS = (x + 2 * y) ** 3 - x * y + y, x**2 * y - 3 * y**2 + x, (x - y + 1) ** 3 + x * y**2
paper.claim(
    TAYLOR,
    F(J_1 + k_1, J_2 + k_2) - F(J_1, J_2),
    sum(map(taylor_term, (1, 2, 3))),
    over=together(
        [{F: Lambda((x, y), cubic)} for cubic in CUBICS],
        family(3, dict.fromkeys((J_1, J_2, k_1, k_2), (-2, 2))),
    ),
    by="for cubics in two weights",
)
paper.claim(
    TAYLOR,
    1 / (1 - J - k) - 1 / (1 - J),
    Sum(k**l / (1 - J) ** (l + 1), (l, 1, oo)),
    over=family(3, {J: (-1, 0.4), k: (-0.4, 0.4)}),
    by="all orders, for F = 1/(1 − J), whose l-th derivative is l!/(1 − J)^(l+1)",
)
paper.note(TAYLOR, "the series gives F only if F is analytic; the text uses just its first terms")
paper.definition("16", "a simple mean-field observable has derivatives that scale like those of Q and R")
paper.definition("17", "a general one has a further term Δ in its Taylor expansion")
paper.definition("18", "Δ is of the order of the squared step")

# One weight stands for the direction of the step, whose length is k/√N.
step = k / sqrt(N)
now, later = Omega_of(J), Omega_of(J + step) + Delta / N
linear = step * Derivative(now, J)
change = Delta / N + linear + step**2 * Derivative(now, J, 2) / 2
STEPS = together(
    each(Omega_of, sin(x) + x**2, x**3 / 3 - x, exp(x / 2)),
    family(3, {J: (-1, 1.5), k: (-1.5, 1.5), Delta: (-1, 1), Omegahat: (-2, 2)}),
)
with paper.chain(after(18, 1, "the exponential expanded"), exp(-I * Omegahat * later), over=STEPS) as line:
    line.approx(
        exp(-I * Omegahat * now) * (1 - I * Omegahat * change - (Omegahat * linear) ** 2 / 2),
        error=N ** Rational(-3, 2),
        limit=(N, oo),
        by="a step of length k/√N, with a term Δ/N",
    )
f_x, f_xx = Function("f_x"), Function("f_xx")
TESTS = [
    {name: Lambda(x, form.diff(x, order)) for order, name in enumerate((f, f_x, f_xx))}
    for form in (x**3 + cos(x), exp(-x), sin(2 * x + 1))
]
with paper.chain(
    before(19, 2, "the kernel expanded"), N * (f(later) - f(now)), over=together(STEPS, TESTS)
) as line:
    line.approx(
        N * (change * f_x(now) + linear**2 * f_xx(now) / 2),
        error=1 / sqrt(N),
        limit=(N, oo),
        by="integrated against a function f, it has a drift and a diffusion",
    )

Omega = paper.symbols("Omega", where="Omega real")


def rate(start, direction):
    return N * (G(start) + direction * F(start) / sqrt(N)) / 2


def inflow(direction):
    start = Omega - direction / sqrt(N)
    return named("gain", rate(start, direction) * P(start) - rate(Omega, direction) * P(Omega), direction)


WALKS = together(
    each(F, 1 + x - x**2, sin(x), -2 * x),
    each(G, 2 + tanh(x), 1 + x**2, exp(x / 2)),
    each(P, exp(x - x**2), 1 / (1 + x**2), exp(-(x**4))),
    family(3, {Omega: (-1, 1)}),
)
with paper.chain("19", inflow(1) + inflow(-1), over=WALKS) as line:
    line.approx(
        -Derivative(F(Omega) * P(Omega), Omega) + Derivative(G(Omega) * P(Omega), Omega, 2) / 2,
        error=1 / sqrt(N),
        limit=(N, oo),
        by="(12) for jumps of ±1/√N, with mean rate F and mean square rate G",
    )

# Q has no diffusion, but one weight does. For Ω = √N J₁, the mean of √N ξ₁ given the fields is y + z.
phase = u * (R + b) + v * (R**2 + b**2)
F_Omega = named("F_Omega", eta * fresh((y + z) * tuned))
F_Q = named("F_Q", 2 * eta * fresh(x * tuned) + eta**2 * fresh(tuned**2))
G_Omega = named("G_Omega", eta**2 * fresh(tuned**2))
with paper.chain("19", rate_of_observable(N, R, b, g, h, eta, u, v), where="N even", over=FRESH) as line:
    line.approx(
        -(u * F_Omega + v * F_Q) * sin(phase) - u**2 * G_Omega * cos(phase) / 2,
        error=1 / sqrt(N),
        limit=(N, oo),
        sizes=SIZES,
        by="on-line learning, for Ω = √N J₁ and Q: the exact rate of cos(uΩ + vQ), with the printed F and G",
    )
paper.note("19", "this needs a finite time and finitely many observables")
paper.definition(
    after(19, TEXT, "the two conditions"),
    "the laws are deterministic if G vanishes, and closed if F does not depend on t",
)
