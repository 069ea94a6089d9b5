"""Section 2.2, from the Taylor series to (19): the expansion in 1/N."""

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

from . import N, k, paper, x, y
from .notation import cases

paper.section("2.2 The macroscopic Fokker-Planck equation")
J, J_1, J_2, k_1, k_2, Delta, Omegahat, l = paper.symbols(
    "J J_1 J_2 k_1 k_2 Delta Omegahat l", where="J, J_1, J_2, k_1, k_2, Delta, Omegahat real"
)
F, f, Omega_of, P, G = map(Function, ("F", "f", "Omega", "P", "G"))


def taylor_term(order):
    """The sum over `order` indices that each take two values, with equal terms collected."""
    return sum(
        binomial(order, ones)
        * k_1**ones
        * k_2 ** (order - ones)
        * Derivative(F(J_1, J_2), *[J_1] * ones, *[J_2] * (order - ones))
        for ones in range(order + 1)
    ) / factorial(order)


paper.claim(
    "before 16",
    F(J_1 + k_1, J_2 + k_2) - F(J_1, J_2),
    sum(map(taylor_term, (1, 2, 3))),
    over=[{F: Lambda((x, y), (x + 2 * y) ** 3 - x * y + y)}],
    by="the Taylor series, for a cubic in two weights",
)
paper.claim(
    "before 16",
    1 / (1 - J - k) - 1 / (1 - J),
    Sum(k**l / (1 - J) ** (l + 1), (l, 1, oo)),
    over=cases((J, k), ("1/3", "1/5"), (-1, "-1/2")),
    by="all orders, for F = 1/(1 − J), whose l-th derivative is l!/(1 − J)^(l+1)",
)
paper.note("before 16", "the series gives F only if F is analytic; the text uses just its first terms")
paper.definition("16", "a simple mean-field observable has derivatives that scale like those of Q and R")
paper.definition("17", "a general one has a further term Δ in its Taylor expansion")
paper.definition("18", "Δ is of the order of the squared step")

# One weight stands for the direction of the step, whose length is k/√N.
step = k / sqrt(N)
now, later = Omega_of(J), Omega_of(J + step) + Delta / N
linear = step * Derivative(now, J)
change = Delta / N + linear + step**2 * Derivative(now, J, 2) / 2
sample = {J: Rational(1, 2), k: Rational(3, 4), Delta: Rational(2, 5), Omegahat: Rational(6, 5)}
with paper.given(over=[{Omega_of: Lambda(x, sin(x) + x**2), **sample}]):
    with paper.chain("after 18", exp(-I * Omegahat * later)) as line:
        line.approx(
            exp(-I * Omegahat * now) * (1 - I * Omegahat * change - (Omegahat * linear) ** 2 / 2),
            error=N ** Rational(-3, 2),
            limit=(N, oo),
            by="a step of length k/√N, with a term Δ/N",
        )
    f_x, f_xx = Function("f_x"), Function("f_xx")
    test = {f: Lambda(x, x**3 + cos(x)), f_x: Lambda(x, 3 * x**2 - sin(x)), f_xx: Lambda(x, 6 * x - cos(x))}
    with paper.chain("before 19", N * (f(later) - f(now)), over=[test]) as line:
        line.approx(
            N * (change * f_x(now) + linear**2 * f_xx(now) / 2),
            error=1 / sqrt(N),
            limit=(N, oo),
            by="the kernel, integrated against a function f, has a drift and a diffusion",
        )

Omega = paper.symbols("Omega", where="Omega real")


def rate(start, direction):
    return N * (G(start) + direction * F(start) / sqrt(N)) / 2


def inflow(direction):
    start = Omega - direction / sqrt(N)
    return rate(start, direction) * P(start) - rate(Omega, direction) * P(Omega)


walk = {F: Lambda(x, 1 + x - x**2), G: Lambda(x, 2 + tanh(x)), P: Lambda(x, exp(x - x**2))}
with paper.chain("19", inflow(1) + inflow(-1), over=[{**walk, Omega: Rational(2, 7)}]) as line:
    line.approx(
        -Derivative(F(Omega) * P(Omega), Omega) + Derivative(G(Omega) * P(Omega), Omega, 2) / 2,
        error=1 / sqrt(N),
        limit=(N, oo),
        by="(12) for jumps of ±1/√N, with mean rate F and mean square rate G",
    )
paper.note("19", "this needs a finite time and finitely many observables")
paper.definition("after 19", "the laws are deterministic if G vanishes, and closed if F does not depend on t")
