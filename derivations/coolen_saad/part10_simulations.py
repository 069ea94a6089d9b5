"""The theory against perceptrons that learn from ±1 inputs, from Q = 1 and R = 0, and the paper's figures."""

from sympy import Abs, Ge, Rational, Tuple, acos, erfc, oo, pi, sqrt

from stepcheck import gaussian

from . import N, Q, R, alpha, eta, m, paper, t, y
from .finite_size import first_order
from .notation import c, cases
from .part05_closure import closure, continuation
from .part06_summary import Q_0, R_0, hebb_D, hebb_Q, hebb_R, o, poisson_mean, symmetry, uses
from .part09_complete_sets import plain_Q
from .samplers import disagreement, learning_runs, solved

paper.section("Simulations")
runs = paper.symbols("runs")
paper.simulate(
    "43",
    acos(R / sqrt(Q)) / pi,
    disagreement,
    at=cases((N, Q, R), (16, 2, "-3/4")),
    bias=0,
    by="E_g with ±1 inputs; averaged over the orientation of B and J, it has no bias at any N",
)


def started(formula, online):
    return formula.subs({Q_0: 1, R_0: 0, o: online})


def with_error(length, overlap):
    return Tuple(length, overlap, acos(overlap / sqrt(length)) / pi)


for rule in ("hebb", "perceptron", "adatron"):
    curves = [value(eta, t) for value in solved(rule, "online", 3)]
    paper.simulate(
        "67",
        started(with_error(plain_Q, hebb_R), 1) if rule == "hebb" else curves,
        learning_runs(rule, "online", 3),
        at=cases((N, eta, t, runs), (500, "6/5", "5/2", 256)),
        bias=[2 * Abs(first_order(rule)(index, eta, t)) / N for index in range(3)],
        resolution=0.05,
        by=f"Q, R and E_g of the on-line {rule} rule at α = ∞; the bias is twice the computed term in 1/N",
    )


def training_error(times):
    """Of the patterns that were used so many times."""
    return gaussian(erfc((hebb_R * y + eta * times) / sqrt(2 * hebb_D)), (y, 0, oo))


# The mean |y| is c(1 + 1/4N), a pattern is not paired with itself in c², and on-line neither is a step. That
# gives the terms in 1/N of R and Q. The errors vary slowly with log R and log D, whose shifts and variances
# are sums of 1/N, 1/Nt and 1/p. Each term is doubled, to cover the higher orders.
HEBB_BIAS = [
    2 * eta**2 * (t**2 * c**2 * (1 / alpha + Rational(1, 2)) + t * (1 / alpha + c**2)) / N,
    c * eta * t / (2 * N),
    *[(1 + 1 / t + 1 / alpha) / (2 * N)] * 2,
]
FINITE = cases((N, alpha, eta, t, runs), (1000, "3/2", "4/5", "7/4", 256))
SOLVER = (Rational(2, 1000) * hebb_Q, Rational(2, 1000) * hebb_R, Rational(5, 10**4), Rational(5, 1000))
for mode, online, error, exact in (
    ("online", 1, poisson_mean(training_error(m)), 3),
    ("batch", 0, training_error(uses), 4),
):
    paper.simulate(
        "43",
        started(Tuple(*with_error(hebb_Q, hebb_R), error), online),
        learning_runs("hebb", mode, 4),
        at=FINITE,
        bias=HEBB_BIAS,
        by=f"Q, R, E_g and E_t of the exact Hebb solution at finite α, {mode}",
    )
    with closure, continuation, symmetry:
        paper.simulate(
            "40" if online else "42",
            [value(eta, t, alpha) for value in solved("hebb", mode, exact)],
            learning_runs("hebb", mode, exact),
            at=FINITE,
            bias=[bias + started(more, online) for bias, more in zip(HEBB_BIAS, SOLVER, strict=True)][:exact],
            by=f"the numerical solution of (38)-(48) where it is exact: Hebb, {mode}"
            + (", without E_t" if online else ""),
        )

with closure, continuation, symmetry:
    paper.claim(
        "after 48",
        Ge(
            solved("hebb", "online", 4)[3](eta, t, alpha),
            started(poisson_mean(training_error(m)), 1) + Rational(1, 200),
            evaluate=False,
        ),
        over=cases((alpha, eta, t), (1, 1, 1)),
        by="the theory's on-line E_t is not exact even for Hebb: the gap exceeds the solver's error fivefold",
    )


def figure(name):
    from stepcheck import figures

    return figures.draw(name, quick=True)


paper.figure(
    "Fig. 1", lambda: figure("coolen-saad-1"), "The fields of the training set, for Hebb and AdaTron."
)
paper.figure("Fig. 2", lambda: figure("coolen-saad-2"), "The law of the student field, with the theory.")
paper.figure(None, lambda: figure("coolen-saad-curves"), "Learning curves: the theory against simulations.")
