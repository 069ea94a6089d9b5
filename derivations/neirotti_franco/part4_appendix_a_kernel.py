"""Appendix A up to (A.8): from the machine to an exact recursion for the function Λ."""

from sympy import (
    Heaviside,
    I,
    IndexedBase,
    Integral,
    Lambda,
    Matrix,
    Mul,
    Piecewise,
    Sum,
    cos,
    erf,
    exp,
    im,
    oo,
    pi,
    re,
    sign,
    sin,
    sqrt,
)

from stepcheck import gaussian, misprint, named

from . import p, paper, tau, taubar, zeta_1, zeta_2, zeta_3
from .machines import (
    double_trace,
    enumerated_discrepancy,
    finite_committee,
    flat_trace,
    fourier_trace,
    nested_trace,
    probability_of_outputs,
    sigma,
)
from .notation import H, beta, rho, trace
from .part1_discrepancy import generic
from .samplers import gaussian_committee, sibling_waves

paper.section("Appendix A: the kernel")

# The small machine has five inputs and three children to a unit; S numbers its 32 inputs.
S, L, P = paper.symbols("S L P", where="S, L, P integer; 0 <= S < 32; 1 <= L <= 3; 0 <= P <= 5")
votes = paper.symbols("sigma_1:4", where="sigma_1, sigma_2, sigma_3 in {-1, 1}")
states = paper.symbols("tau_1:4")


def top_trace(child):
    return trace(
        Heaviside(tau * sum(states)) * Mul(*(child(k, state) for k, state in enumerate(states))), *states
    )


paper.claim(
    "before A.1",
    Heaviside(tau * sign(sum(votes))),
    top_trace(lambda k, state: Heaviside(state * votes[k])),
    by="a trace over the top layer",
)
for label, depth in (("before A.1", 2), ("A.1", 3)):
    paper.claim(
        label,
        Heaviside(tau * sigma(depth, S)),
        top_trace(lambda k, state, depth=depth: nested_trace(depth, k, state, S)),
        by=f"traces nested to depth {depth}, for every input of a small machine",
    )

x, y, u, v, j = paper.symbols("x y u v j", where="x real")
eta, etaprime, epsilon = paper.symbols("eta etaprime epsilon", where="eta, etaprime real; epsilon > 0")
# The integral over η̂ exists only with a damping factor, which is removed at the end.
paper.claim(
    "after A.1",
    Integral(exp(-I * u * x - epsilon * u**2 / 2), (u, -oo, oo)) / (2 * pi),
    exp(-(x**2) / (2 * epsilon)) / sqrt(2 * pi * epsilon),
    by="the Fourier form of δ, damped",
)
with paper.chain(
    "after A.1", Integral(exp(-((v - x) ** 2) / (2 * epsilon)) / sqrt(2 * pi * epsilon), (v, 0, oo))
) as line:
    line.equals(H(-x / sqrt(epsilon)), by="its integral over η")
    line.tends_to(Heaviside(x), limit=(epsilon, 0), by="is Θ, with Θ(0) = 1/2")
paper.claim("after A.1", Heaviside(tau * sigma(L, S)), fourier_trace(L, tau, S), by="(A.1) in Fourier form")
paper.claim("A.2", Heaviside(tau * sigma(2, S)), flat_trace(tau, S), by="one trace for each whole layer")

with paper.chain("after A.2", enumerated_discrepancy(2, P)) as line:
    line.equals(
        probability_of_outputs(2, P, -1, 1) + probability_of_outputs(2, P, 1, -1), by="two ways to differ"
    )
    line.equals(2 * probability_of_outputs(2, P, -1, 1), by="the machine is odd")
    line.equals(2 * double_trace(P, -1, 1), by="(A.2) for both inputs, as reconstructed")

w, spin = IndexedBase("w"), IndexedBase("s")
paper.claim(
    "after A.2",
    Sum(w[j] * spin[j] * Piecewise((-1, j <= P), (1, True)), (j, 1, 5)),
    Sum(w[j] * spin[j], (j, 1, 5)) - 2 * Sum(w[j] * spin[j], (j, 1, P)),
    by="the field of the flipped input",
)
paper.definition("after A.2", "the kernel κ is the exponential that holds the first layer's fields")

# a and b are the vectors η̂τ and η̂′τ̄; u_j and v_j are their projections on input j.
# The first input is flipped.
us, vs = (
    paper.symbols("u_1:4", where="u_1, u_2, u_3 real"),
    paper.symbols("v_1:4", where="v_1, v_2, v_3 real"),
)
inputs = paper.symbols("S_1:4")
kappa = exp(I * (sum((a + b) * s for a, b, s in zip(us, vs, inputs, strict=True)) - 2 * vs[0] * inputs[0]))
paper.claim(
    "before A.3",
    trace(kappa, *inputs) / 8,
    cos(us[0] - vs[0]) * cos(us[1] + vs[1]) * cos(us[2] + vs[2]),
    by="the mean over inputs is a product of cosines",
)

a_1, a_2, b_1, b_2 = paper.symbols(
    "a_1 a_2 b_1 b_2", where="-2 <= a_1 <= 2; -2 <= a_2 <= 2; -2 <= b_1 <= 2; -2 <= b_2 <= 2"
)
N, q_1, q_2 = paper.symbols("N q_1 q_2", where="N >= 100; 0 <= q_2 <= q_1 < 1")
a, b = Matrix([a_1, a_2]), Matrix([b_1, b_2])
VECTORS = {"a": a, "b": b, "(a+b)": a + b, "(a+ρb)": a + rho * b, "(a−ρb)": a - rho * b}


def form(left, right):
    """The quadratic form of Q, for two units, with ρ = 1 − 2p."""
    return named(f"{left}·Q{right}", VECTORS[left].dot(Matrix([[1, q_1], [q_1, 1]]) * VECTORS[right]))


def cosines(vector, sites):
    """Two ±1 weights of overlap q₁ agree on a share (1 + q₁)/2 of any set of sites."""
    return Mul(*(cos((vector[0] + s * vector[1]) / sqrt(N)) ** (sites * (1 + s * q_1) / 2) for s in (1, -1)))


with paper.chain("before A.3", cosines(a - b, p * N) * cosines(a + b, (1 - p) * N)) as line:
    line.approx(
        exp(-(form("(a+b)", "(a+b)") - 4 * p * misprint(form("b", "b"), should_be=form("a", "b"))) / 2),
        error=1 / N,
        limit=(N, oo),
        by="its Gaussian form: the partial overlaps join a to b, not b to itself",
    )
    square = misprint(form("(a−ρb)", "(a−ρb)"), should_be=form("(a+ρb)", "(a+ρb)"))
    line.equals(
        exp(-square / 2 - 2 * p * (1 - p) * form("b", "b")),
        label="A.3",
        by="the limiting kernel has a + (1 − 2p)b; its last term is reconstructed",
    )
kernel = line.current

phi = sqrt(1 - q_1), sqrt(q_1 - q_2), sqrt(q_2)
paper.claim(
    "after A.3",
    exp(-(phi[1] ** 2) * (a_1 + a_2) ** 2 / 2),
    gaussian(exp(I * phi[1] * x * (a_1 + a_2)), x),
    by="Hubbard-Stratonovich, one level",
)
four = Matrix([a_1, a_2, b_1, b_2])
overlaps = Matrix(4, 4, lambda k, l: 1 if k == l else q_1 if k // 2 == l // 2 else q_2)
common = (phi[1] * x + phi[2] * u) * (a_1 + a_2) + (phi[1] * y + phi[2] * u) * (b_1 + b_2)
paper.claim(
    "after A.3",
    exp(-four.dot(overlaps * four) / 2),
    exp(-(phi[0] ** 2) * four.dot(four) / 2) * gaussian(exp(I * common), x, y, u),
    by="all levels, for two groups of two units",
)
shifted, noise = a + rho * b, sqrt(4 * p * (1 - p))
paper.claim(
    "after A.3",
    kernel,
    exp(-(phi[0] ** 2) * (shifted.dot(shifted) + noise**2 * b.dot(b)) / 2)
    * gaussian(exp(I * sqrt(q_1) * (x * sum(shifted) + noise * y * sum(b))), x, y),
    by="the kernel with two sets of auxiliary fields",
)

# Given the common fields X and X′, a unit's kernel is the transform of these two fields, in units of φ₁.
X, Xprime = paper.symbols("X Xprime", where="X, Xprime real")
first, second = X + u, rho * (X + u) + noise * (Xprime + v)
paper.claim(
    "after A.3",
    exp(
        -((a_1 + rho * b_1) ** 2 + noise**2 * b_1**2) / 2
        + I * X * (a_1 + rho * b_1)
        + I * noise * Xprime * b_1
    ),
    gaussian(exp(I * (a_1 * first + b_1 * second)), u, v),
    by="one unit's factor is the transform of its two fields",
)


def orthant(tau, taubar, printed_sign=-1):
    """The chance that a unit answers τ and τ̄."""
    return Integral(
        exp(-((y - tau * X) ** 2) / 2) / sqrt(2 * pi) * H(printed_sign * taubar * (beta * tau * y + Xprime)),
        (y, 0, oo),
    )


def over_outputs(term):
    return sum(exp(I * (eta * s + etaprime * t)) * term(s, t) for s in (1, -1) for t in (1, -1))


slip = misprint(1, should_be=-1)
paper.claim(
    "after A.3",
    gaussian(Heaviside(tau * first) * Heaviside(taubar * second), v, u),
    orthant(tau, taubar, slip),
    by="the first layer's integrals: H takes the opposite sign",
)
paper.claim(
    "after A.3",
    gaussian(exp(I * (eta * sign(first) + etaprime * sign(second))), v, u),
    over_outputs(lambda s, t: orthant(s, t, slip)),
    by="the trace over one unit, with the same sign",
)

plus, minus = (exp(-((y - s * X) ** 2) / 2) / sqrt(2 * pi) for s in (1, -1))
paper.claim("before A.4", Integral(plus + minus, (y, 0, oo)), 1, by="two halves of a Gaussian")
paper.claim("before A.4", Integral(plus - minus, (y, 0, oo)), erf(X / sqrt(2)), by="and their difference")

inner = erf((beta * (y + X) + Xprime) / sqrt(2))
G_plus = paper.define("G^+", Lambda((X, Xprime), gaussian(sign(y + X) * inner, y)), label="A.4")
paper.claim("A.4", gaussian(sign(first) * sign(second), v, u), G_plus(X, Xprime), by="G⁺ is the mean of σσ′")
G_minus = paper.define("G^-", Lambda((X, Xprime), gaussian(inner, y)), label="A.5")
paper.claim(
    "A.5", G_minus(X, Xprime), erf((beta * X + Xprime) / sqrt(2 + 2 * beta**2)), by="G⁻ in closed form"
)


def R_and_I(correlation, mean, mean_p, tau=tau, taubar=taubar):
    """The two parts of Λ in (A.6), for any three moments of a pair of spins."""
    real = cos(eta) * cos(etaprime) - tau * sin(eta) * taubar * sin(etaprime) * correlation
    return real, tau * sin(eta) * cos(etaprime) * mean + cos(eta) * taubar * sin(etaprime) * mean_p


moments = G_plus(X, Xprime), erf(X / sqrt(2)), G_minus(X, Xprime)
real, imaginary = R_and_I(*moments)
paper.claim(
    "A.6",
    over_outputs(orthant).subs({eta: tau * eta, etaprime: taubar * etaprime}, simultaneous=True),
    real + I * imaginary,
    by="that trace is Λ = R + iI",
)

K, K_1, K_2, K_3 = paper.symbols("K K_1:4")
real, imaginary = R_and_I(*moments, 1, 1)
power = (real + I * imaginary) ** K
paper.simulate(
    "A.7",
    (re(power, evaluate=False), im(power, evaluate=False)),
    sibling_waves,
    bias=0,
    scale=1,
    resolution=0.02,
    at=[
        {p: 0.1, X: 0.7, Xprime: -0.4, eta: 0.3, etaprime: 0.2, K: 3},
        {p: 0.8, X: -0.5, Xprime: 0.9, eta: 0.2, etaprime: -0.4, K: 5},
    ],
    by="K siblings give the Kth power of Λ",
)

paper.definition("before A.8", "the operators U_l: a trace, an average over one level's fields, and a limit")
with generic:
    paper.simulate(
        "after A.7",
        finite_committee(p, K_1, zeta_1),
        gaussian_committee,
        bias=0,
        at=[{p: 0.1, K_1: 3, zeta_1: 1}, {p: 0.7, K_1: 5, zeta_1: 3}],
        by="the discrepancy rebuilt from the kernel, L = 1",
    )
    paper.simulate(
        "before A.8",
        finite_committee(p, K_1, K_2, zeta_1, zeta_2),
        gaussian_committee,
        bias=0,
        at={p: 0.05, K_1: 5, K_2: 3, zeta_1: 2, zeta_2: 1.5},
        by="the last operator gives the discrepancy, L = 2",
    )
    paper.simulate(
        "A.8",
        finite_committee(p, K_1, K_2, K_3, zeta_1, zeta_2, zeta_3),
        gaussian_committee,
        bias=0,
        at={p: 0.05, K_1: 3, K_2: 3, K_3: 3, zeta_1: 1, zeta_2: 2, zeta_3: 1},
        by="the recursion for Λ, through three layers",
    )
