"""The theory against perceptrons that learn from ±1 inputs, from Q = 1 and R = 0, and the paper's figures."""

from citing import reconstructed
from families import family
from sympy import Abs, Ge, Rational, Tuple, acos, erfc, oo, pi, sqrt

from stepcheck import gaussian, named

from . import N, Q, R, added, alpha, eta, m, paper, section, t, y
from .finite_size import first_order
from .notation import c, cases
from .part05_closure import closure, continuation
from .part06_summary import Q_0, R_0, hebb_D, hebb_Q, hebb_R, o, poisson_mean, symmetry, uses
from .part09_complete_sets import plain_Q
from .samplers import adatron_kurtosis, disagreement, hebb_kurtosis, learning_runs, solved

section("Simulations", within="3.1")
runs = paper.symbols("runs")
paper.simulate(
    "43",
    acos(R / sqrt(Q)) / pi,
    disagreement,
    at=family(3, {N: [8, 12, 16], Q: (1.2, 3), R: (-1, 0.8)}),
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
        reconstructed("67"),
        started(with_error(plain_Q, hebb_R), 1) if rule == "hebb" else curves,
        learning_runs(rule, "online", 3),
        at=family(3, {N: [400], eta: (0.6, 1.4), t: (1.5, 3), runs: [128]}),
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
FINITE = [
    case | {N: 600, alpha: load, runs: 160}
    for case, load in zip(family(3, {eta: (0.5, 1), t: (0.8, 1.6)}), (Rational(3, 2), 2, 3), strict=True)
]
SOLVER = (Rational(2, 1000) * hebb_Q, Rational(2, 1000) * hebb_R, Rational(5, 10**4), Rational(5, 1000))
for mode, online, error, exact in (
    ("online", 1, poisson_mean(training_error(m)), 3),
    ("batch", 0, training_error(uses), 4),
):
    paper.simulate(
        "43",
        Tuple(*started(with_error(hebb_Q, hebb_R), online), named("E_t", started(error, online))),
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
        added("after 48", "the theory for on-line Hebb learning"),
        Ge(
            solved("hebb", "online", 4)[3](eta, t, alpha),
            started(poisson_mean(training_error(m)), 1) + Rational(1, 200),
            evaluate=False,
        ),
        over=cases((alpha, eta, t), (1, 1, 1), ("3/4", "5/4", 1), ("1/2", "4/5", "3/4")),
        by="the theory's on-line E_t is not exact even for Hebb: the gap exceeds the solver's error fivefold",
    )

section("The fields of Figs. 1 and 2", within="1")
# On the side y > 0, x is Ry plus η times a Poisson count, whose cumulants are all t/α, plus a Gaussian.
shift, spread = hebb_R * y + eta * uses, hebb_D + eta**2 * uses
fourth = shift**4 + 6 * shift**2 * spread + 3 * spread**2 + (4 * shift + eta) * eta**3 * uses
second, fourth = (
    named(name, started(2 * gaussian(moment, (y, 0, oo)), 1).subs(eta, 1))
    for name, moment in (("m_2", shift**2 + spread), ("m_4", fourth))
)
for label, load, hebb_time, adatron_time in (("Fig. 1", "1/2", 50, 50), ("Fig. 2", "1/4", 10, 20)):
    paper.simulate(
        label,
        fourth / second**2,
        hebb_kurtosis,
        at=cases((N, alpha, t, runs), (600, load, hebb_time, 64), (1200, load, hebb_time, 32)),
        bias=16 / N,  # twice what is measured at N = 40, where it outweighs the noise
        by="Hebb: ⟨x⁴⟩/⟨x²⟩² is that of the exact solution, under 2, where a Gaussian has 3",
    )
    paper.claim(
        label,
        adatron_kurtosis(Rational(load), adatron_time) > Rational(10, 3),
        by="AdaTron: in simulations it is well above 3",
    )


def figure(name):
    from stepcheck import figures

    return figures.draw(name, quick=True)


paper.figure(
    "Fig. 1", lambda: figure("coolen-saad-1"), "The fields of the training set, for Hebb and AdaTron."
)
paper.figure("Fig. 2", lambda: figure("coolen-saad-2"), "The law of the student field, with the theory.")
paper.figure(None, lambda: figure("coolen-saad-curves"), "Learning curves: the theory against simulations.")
