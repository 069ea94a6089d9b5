"""Appendix A up to (A.8): from the machine to an exact recursion for the function Λ."""

from citing import TEXT, reconstructed
from families import family
from sympy import (
    Derivative,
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
    log,
    oo,
    pi,
    re,
    sign,
    sin,
    sqrt,
)

from stepcheck import gaussian, misprint, named
from stepcheck.notation import Transposed

from . import added, after, before, p, paper, section, tau, taubar, zeta_1, zeta_2, zeta_3
from .machines import (
    chance_of_majorities,
    double_trace,
    enumerated_discrepancy,
    finite_committee,
    flat_trace,
    fourier_trace,
    nested_trace,
    probability_of_outputs,
    sigma,
)
from .notation import H, beta, measure, rho, trace
from .part1_discrepancy import generic
from .recursion import U_last
from .samplers import gaussian_committee, sibling_waves

section("Appendix A: the kernel")

# The small machine has five inputs and three children to a unit; S numbers its 32 inputs.
S, L, P = paper.symbols("S L P", where="S, L, P integer; 0 <= S < 32; 1 <= L <= 3; 0 <= P <= 5")
votes = paper.symbols("sigma_1:4", where="sigma_1, sigma_2, sigma_3 in {-1, 1}")
states = paper.symbols("tau_1:4")


def top_trace(child):
    return trace(
        Heaviside(tau * sum(states)) * Mul(*(child(k, state) for k, state in enumerate(states))), *states
    )


paper.claim(
    before("A.1", 2, "the top layer's trace"),
    Heaviside(tau * sign(sum(votes))),
    top_trace(lambda k, state: Heaviside(state * votes[k])),
    by="one state of the layer has its weight",
)
for label, depth in ((before("A.1", 1, "the trace over two layers"), 2), (reconstructed("A.1"), 3)):
    paper.claim(
        label,
        Heaviside(tau * sigma(depth, S)),
        top_trace(lambda k, state, depth=depth: nested_trace(depth, k, state, S)),
        by=f"traces nested to depth {depth}, for every input of a small machine",
    )

x, y, u, v, j = paper.symbols("x y u v j", where="x real")
eta, etaprime, epsilon = paper.symbols("eta etaprime epsilon", where="eta, etaprime real; epsilon > 0")
# The integral over η̂ exists only with a damping factor, which is removed at the end.
STEP = after("A.1", 1, "the Fourier form of Θ")
paper.claim(
    STEP,
    Integral(exp(-I * u * x - epsilon * u**2 / 2), (u, -oo, oo)) / (2 * pi),
    exp(-(x**2) / (2 * epsilon)) / sqrt(2 * pi * epsilon),
    by="the Fourier form of δ, damped",
)
with paper.chain(
    STEP, Integral(exp(-((v - x) ** 2) / (2 * epsilon)) / sqrt(2 * pi * epsilon), (v, 0, oo))
) as line:
    line.equals(H(-x / sqrt(epsilon)), by="its integral over η")
    line.tends_to(Heaviside(x), limit=(epsilon, 0), by="is Θ, with Θ(0) = 1/2")
paper.claim(
    after("A.1", 2, "a Fourier integral for each unit"),
    Heaviside(tau * sigma(L, S)),
    fourier_trace(L, tau, S),
    by="(A.1) with that form",
)

fields, hat = paper.symbols("h_1:4", where="h_1, h_2, h_3 in {-3, 1}"), paper.symbols("etahat")
first_layer = [
    named(f"D_{k}", measure(exp(I * hat * state * field), hat, 3), state, field)
    for k, (state, field) in enumerate(zip(states, fields, strict=True), 1)
]
paper.claim(
    "A.2",
    Heaviside(tau * sign(sum(map(sign, fields)))),
    trace(measure(exp(I * hat * tau * sum(states)), hat, 3, "2") * Mul(*first_layer), *states),
    by="written out for one hidden layer with the fields h; as these are odd, the integrals D are sums",
)
paper.claim(
    "A.2",
    Heaviside(tau * sigma(2, S)),
    flat_trace(tau, S),
    by="for two hidden layers, each traced as a whole",
)

DOUBLE = after("A.2", 1, "the discrepancy as a double trace", "reconstructed")
with paper.chain(DOUBLE, enumerated_discrepancy(2, P)) as line:
    line.equals(
        probability_of_outputs(2, P, -1, 1) + probability_of_outputs(2, P, 1, -1), by="two ways to differ"
    )
    line.equals(2 * probability_of_outputs(2, P, -1, 1), by="the machine is odd")
    line.equals(2 * double_trace(P, -1, 1), by="(A.2) for both inputs")

w, spin = IndexedBase("w"), IndexedBase("s")
paper.claim(
    after("A.2", TEXT, "the field of the flipped input"),
    Sum(w[j] * spin[j] * Piecewise((-1, j <= P), (1, True)), (j, 1, 5)),
    Sum(w[j] * spin[j], (j, 1, 5)) - 2 * Sum(w[j] * spin[j], (j, 1, P)),
    by="the flipped terms count twice",
)
paper.definition(after("A.2", 2, "the kernel κ"), "it is the exponential that holds the first layer's fields")

# a and b are the vectors η̂τ and η̂′τ̄; u_j and v_j are their projections on input j.
# The first input is flipped.
us, vs = (
    paper.symbols("u_1:4", where="u_1, u_2, u_3 real"),
    paper.symbols("v_1:4", where="v_1, v_2, v_3 real"),
)
inputs = paper.symbols("S_1:4")
kappa = exp(I * (sum((a + b) * s for a, b, s in zip(us, vs, inputs, strict=True)) - 2 * vs[0] * inputs[0]))
AVERAGED = before("A.3", 1, "κ averaged over the inputs")
paper.claim(
    AVERAGED,
    trace(kappa, *inputs) / 8,
    cos(us[0] - vs[0]) * cos(us[1] + vs[1]) * cos(us[2] + vs[2]),
    by="it is a product of cosines",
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


joined = misprint(form("b", "b"), should_be=form("a", "b"), slip="b for a before (A.3)", of_copy=True)
with paper.chain(AVERAGED, cosines(a - b, p * N) * cosines(a + b, (1 - p) * N)) as line:
    line.approx(
        exp(-(form("(a+b)", "(a+b)") - 4 * p * joined) / 2),
        error=1 / N,
        limit=(N, oo),
        by="its Gaussian form: the partial overlaps join a to b, not b to itself",
    )
    gaussian_form = line.current
    line.equals(
        exp(-form("(a+ρb)", "(a+ρb)") / 2 - 2 * p * (1 - p) * form("b", "b")),
        label=reconstructed("A.3", "its last term is illegible"),
        by="the limiting kernel, with the corrected sign",
    )
kernel = line.current
square = misprint(form("(a−ρb)", "(a−ρb)"), should_be=form("(a+ρb)", "(a+ρb)"), slip="a − ρb", of_copy=True)
paper.claim(
    "A.3",
    Derivative(log(gaussian_form), a_1, b_2),
    Derivative(-square / 2, a_1, b_2),
    by="the term that joins a to b, which the illegible end cannot hold, needs a + (1 − 2p)b",
)

any_a, any_b, any_Q = paper.symbols("a b Q", where="a, b vector; Q symmetric")


def any_form(left, right):
    return Transposed(left) * any_Q * right


paper.claim(
    reconstructed("A.3", "its last term is illegible"),
    any_form(any_a + any_b, any_a + any_b) - 4 * p * any_form(any_a, any_b),
    any_form(any_a + rho * any_b, any_a + rho * any_b) + 4 * p * (1 - p) * any_form(any_b, any_b),
    by="the square is completed so for any number of units, and any overlaps",
)

phi = sqrt(1 - q_1), sqrt(q_1 - q_2), sqrt(q_2)
paper.claim(
    after("A.3", 1, "one level linearised"),
    exp(-(phi[1] ** 2) * (a_1 + a_2) ** 2 / 2),
    gaussian(exp(I * phi[1] * x * (a_1 + a_2)), x),
    by="Hubbard-Stratonovich",
)
four = Matrix([a_1, a_2, b_1, b_2])
overlaps = Matrix(4, 4, lambda k, l: 1 if k == l else q_1 if k // 2 == l // 2 else q_2)
common = (phi[1] * x + phi[2] * u) * (a_1 + a_2) + (phi[1] * y + phi[2] * u) * (b_1 + b_2)
paper.claim(
    after("A.3", 2, "all levels linearised"),
    exp(-named("v·Qv", four.dot(overlaps * four)) / 2),
    exp(-(phi[0] ** 2) * four.dot(four) / 2) * gaussian(exp(I * common), x, y, u),
    by="for two groups of two units",
)
shifted, noise = a + rho * b, sqrt(4 * p * (1 - p))
paper.claim(
    after("A.3", 3, "κ with two sets of auxiliary fields"),
    kernel,
    exp(-(phi[0] ** 2) * (shifted.dot(shifted) + noise**2 * b.dot(b)) / 2)
    * gaussian(exp(I * sqrt(q_1) * (x * sum(shifted) + noise * y * sum(b))), x, y),
    by="one set for each quadratic form",
)

# Given the common fields X and X′, a unit's kernel is the transform of these two fields, in units of φ₁.
X, Xprime = paper.symbols("X Xprime", where="X, Xprime real")
first, second = X + u, rho * (X + u) + noise * (Xprime + v)
INTEGRALS = after("A.3", 4, "the first layer's integrals")
paper.claim(
    INTEGRALS,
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
    tail = H(printed_sign * taubar * (beta * tau * y + Xprime))
    return named(
        "Pr", Integral(exp(-((y - tau * X) ** 2) / 2) / sqrt(2 * pi) * tail, (y, 0, oo)), tau, taubar
    )


def over_outputs(term):
    return sum(exp(I * (eta * s + etaprime * t)) * term(s, t) for s in (1, -1) for t in (1, -1))


slip = misprint(1, should_be=-1, slip="the sign in H")
UNITS = family(
    6,
    {
        p: (0.05, 0.95),
        X: (-2, 2),
        Xprime: (-2, 2),
        eta: (-3, 3),
        etaprime: (-3, 3),
        tau: [1, -1],
        taubar: [1, -1],
    },
)
paper.claim(
    INTEGRALS,
    gaussian(Heaviside(tau * first) * Heaviside(taubar * second), v, u),
    orthant(tau, taubar, slip).body,
    by="H takes the opposite sign",
)
paper.claim(
    after("A.3", 5, "the trace over the first layer"),
    gaussian(exp(I * (eta * sign(first) + etaprime * sign(second))), v, u),
    over_outputs(lambda s, t: orthant(s, t, slip)),
    over=UNITS,
    by="for one unit, with the same sign",
)

plus, minus = (exp(-((y - s * X) ** 2) / 2) / sqrt(2 * pi) for s in (1, -1))
HALVES = before("A.4", 1, "two halves of a Gaussian")
paper.claim(HALVES, Integral(plus + minus, (y, 0, oo)), 1, by="their sum")
paper.claim(HALVES, Integral(plus - minus, (y, 0, oo)), erf(X / sqrt(2)), by="and their difference")

inner = erf((beta * (y + X) + Xprime) / sqrt(2))
G_plus = paper.define("G^+", Lambda((X, Xprime), gaussian(sign(y + X) * inner, y)), label="A.4")
paper.claim("A.4", gaussian(sign(first) * sign(second), v, u), G_plus(X, Xprime), by="G⁺ is the mean of σσ′")
G_minus = paper.define("G^-", Lambda((X, Xprime), gaussian(inner, y)), label="A.5")
paper.claim(
    added("A.5", "the closed form of G⁻"),
    G_minus(X, Xprime),
    erf((beta * X + Xprime) / sqrt(2 + 2 * beta**2)),
    by="a Gaussian average of an error function",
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
    named("R", real) + I * named("I_p", imaginary),
    over=UNITS,
    by="that trace is Λ = R + iI",
)

K, K_1, K_2, K_3 = paper.symbols("K K_1:4")
real, imaginary = R_and_I(*moments, 1, 1)
power = named("Lambda", real + I * imaginary) ** K
paper.simulate(
    "A.7",
    (re(power, evaluate=False), im(power, evaluate=False)),
    sibling_waves,
    bias=0,
    scale=1,
    resolution=0.02,
    at=family(
        3, {p: (0.05, 0.9), X: (-1, 1), Xprime: (-1, 1), eta: (0.1, 0.4), etaprime: (-0.4, 0.4), K: [3, 5]}
    ),
    by="K siblings give the Kth power of Λ",
)

paper.definition(
    before("A.8", 2, "the operators U_l"), "a trace, an average over one level's fields, and two integrals D"
)
c, e, g = paper.symbols("c e g", where="-1 <= c <= 1; -1 <= e <= 1; -1 <= g <= 1")
hat_p, s, t = paper.symbols("etahatprime s t")
real, imaginary = (part.subs({eta: hat, etaprime: hat_p}) for part in R_and_I(c, e, g, s, t))
Lambda_below = named("Lambda", real + I * imaginary, hat, s, hat_p, t)
wave = exp(I * (eta * tau * s + etaprime * taubar * t))
both_integrals = named("DD", measure(measure(Lambda_below**K, hat, K), hat_p, K, "2"), s, t)


def majority_moment(first, second):
    return trace(s**first * t**second * chance_of_majorities(K, s, t, c, e, g), s, t)


real, imaginary = R_and_I(
    *(
        named(name, majority_moment(*powers))
        for name, powers in (("c_K", (1, 1)), ("e_K", (1, 0)), ("g_K", (0, 1)))
    )
)
paper.claim(
    "A.8",
    real + I * imaginary,
    trace(wave * both_integrals, s, t),
    over=family(
        4,
        {K: [3, 3, 5], c: (-0.5, 0.5), e: (-0.3, 0.3), g: (-0.3, 0.3), eta: (-3, 3), etaprime: (-3, 3)}
        | {tau: [1, -1], taubar: [1, -1]},
    ),
    by="at fixed fields, U takes the Λ of a unit with the moments c, e and g to that of a majority of K",
)

MACHINES = family(
    3,
    {p: (0.05, 0.9), K_1: [3, 5], K_2: [5, 3], K_3: [3]}
    | dict.fromkeys((zeta_1, zeta_2, zeta_3), (0.7, 1.6)),
)
ONE, TWO, THREE = ((*(K_1, K_2, K_3)[:depth], *(zeta_1, zeta_2, zeta_3)[:depth]) for depth in (1, 2, 3))
with generic:
    for label, machine, text in (
        (after("A.7", 1, "the discrepancy rebuilt from κ"), ONE, "one hidden layer"),
        (before("A.8", 1, "the discrepancy from the last operator"), TWO, "two hidden layers"),
        ("A.8", THREE, "the whole recursion for Λ, through three hidden layers"),
    ):
        paper.claim(
            label,
            finite_committee(p, *machine),
            2 * U_last(p, 1, -1, *machine),
            over=MACHINES,
            by=f"{text}, at finite K, against an algorithm that has no Λ",
        )
    paper.simulate(
        "A.8",
        2 * U_last(p, 1, -1, *THREE),
        gaussian_committee,
        bias=0,
        at=MACHINES,
        by="and against committees with Gaussian fields",
    )
