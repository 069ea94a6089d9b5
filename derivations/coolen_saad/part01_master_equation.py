"""Sections 2.1 and 2.2, up to (15): the exact laws, on a perceptron small enough to list its states."""

from citing import TEXT, reconstructed
from families import family, together
from sympy import (
    Derivative,
    Function,
    I,
    Integral,
    KroneckerDelta,
    Lambda,
    Sum,
    cos,
    exp,
    factorial,
    oo,
    pi,
    sqrt,
    tanh,
)

from stepcheck import gaussian, named

from . import N, Q, after, before, m, mu, paper, section, t, x, z
from .markov import BATCH, ONLINE, SIZE, STEPS
from .notation import each, integral, normal

J, Jprime, Omega, Omegaprime, Omegahat = paper.symbols(
    "J Jprime Omega Omegaprime Omegahat", where="Omega real"
)

section("2.1 Definitions")
paper.definition("1", "the student answers sgn(J·ξ)")
paper.definition("2", "the teacher answers sgn(B·ξ)")
paper.definition("3", "the training set is p = αN inputs with random components ±1")
paper.definition(after(3, 1, "two averages"), "over the training set, and over all inputs")
paper.definition(
    "4", "a step adds ηξG/N to J: for one random pattern on-line, and averaged over all in batch"
)
paper.note("4", "the on-line pattern must come from the training set; a bounded G would exclude AdaTron")
paper.definition("5", "E_t and E_g are the rates of error on the training set and on all inputs")


def over_states(chain, term, state=Jprime):
    return Sum(term, (state, 1, chain.states))


paper.definition(
    reconstructed("7", "the batch kernel is garbled"),
    "W[J; J′] is the chance that one step of (4) leads from J′ to J",
)
for mode, chain in (("on-line", ONLINE), ("batch", BATCH)):
    paper.claim(
        "6",
        chain.phat(m + 1, J),
        over_states(chain, chain.W(J, Jprime) * chain.phat(m, Jprime)),
        where=f"m in {{0, 1, 2}}; J integer; 1 <= J <= {chain.states}",
        by=f"{mode}, N = p = 3, against a count of all paths",
    )

poisson = paper.define("pi", Lambda((m, N, t), (N * t) ** m * exp(-N * t) / factorial(m)), label="8")
CLOCK = after(8, TEXT, "the time after m steps")
with paper.given(over=family(3, {N: [3, 10, 25], t: (0.2, 2)})):
    paper.claim(CLOCK, Sum(poisson(m, N, t) * m / N, (m, 0, oo)), t, by="m/N has mean t")
    paper.claim(
        CLOCK,
        sqrt(Sum(poisson(m, N, t) * (m / N - t) ** 2, (m, 0, oo))),
        sqrt(t / N),
        by="and this spread",
    )
paper.claim(
    before(10, TEXT, "the derivative of (8)"),
    Derivative(poisson(m, N, t), t),
    N * (poisson(m - 1, N, t) - poisson(m, N, t)),
    where="m in {1, 2, 5}",
    by="the clock's rate equation",
)

paper.definition("9", "p_t(J) weights the law after m steps with (8)")


def clocked(*cases):
    """Each case at a time of its own."""
    return together(cases, family(len(cases), {N: [SIZE], t: (0.1, 1.5)}))


online_law, batch_law = (
    paper.define(
        name, Lambda(J, Sum(poisson(m, N, t) * chain.phat(m, J), (m, 0, STEPS))), label="9", text=text
    )
    for name, chain, text in (
        ("p_onl", ONLINE, "no listed state is reached in more than three steps"),
        ("p_bat", BATCH, "likewise in batch"),
    )
)


def generator(chain):
    return N * (chain.W(J, Jprime) - KroneckerDelta(J, Jprime))


for mode, chain, law in (("on-line", ONLINE, online_law), ("batch", BATCH, batch_law)):
    paper.claim(
        "10",
        Derivative(law(J), t),
        over_states(chain, generator(chain) * law(Jprime)),
        over=clocked(*({J: state} for state in range(1, chain.states + 1))),
        by=f"{mode}, N = p = 3",
    )

section("2.2 The macroscopic Fokker-Planck equation")


def shell_average(chain, law, value):
    inside = named("shell", law(Jprime) * KroneckerDelta(Omegaprime, chain.Omega(Jprime)), Jprime)
    return over_states(chain, inside * value) / over_states(chain, inside)


def kernel(chain, law):
    arrival = over_states(chain, KroneckerDelta(Omega, chain.Omega(J)) * generator(chain), J)
    return shell_average(chain, law, arrival)


def online_mean(term):
    return Sum(term, (mu, 1, SIZE)) / SIZE


def delta(level):
    return KroneckerDelta(Omega, level)


def fourier_difference(later, earlier):
    """Ω is an integer here, so its conjugate runs over one period."""
    waves = exp(I * Omegahat * Omega) * (exp(-I * Omegahat * later) - exp(-I * Omegahat * earlier))
    return Integral(waves, (Omegahat, -pi, pi)) / (2 * pi)


P = paper.define(
    "P_t", Lambda(Omega, over_states(ONLINE, online_law(J) * delta(ONLINE.Omega(J)), J)), label="11"
)
paper.definition(after(12, 2, "the sub-shell average"), "it weights the states of one Ω with p_t")
KERNEL, KERNELS = after(12, 1, "the macroscopic kernel"), before(13, 1, "the two kernels")
W_onl = paper.define("W_onl", Lambda((Omega, Omegaprime), kernel(ONLINE, online_law)), label=KERNEL)
W_bat = paper.define("W_bat", Lambda((Omega, Omegaprime), kernel(BATCH, batch_law)), label=KERNEL)
paper.claim(
    "12",
    Derivative(P(Omega), t),
    Sum(W_onl(Omega, Omegaprime) * P(Omegaprime), (Omegaprime, 0, 3)),
    over=clocked(*({Omega: level} for level in (1, 2, 3))),
    by="on-line, N = p = 3, with Ω = 3R",
)

online_moves = clocked(*({Omega: to, Omegaprime: start} for to, start in ((3, 2), (2, 2), (2, 0))))
batch_moves = clocked(*({Omega: to, Omegaprime: start} for to, start in ((15, 6), (6, 6), (6, 0))))
online_next, online_now = ONLINE.Omega_next(Jprime, mu), ONLINE.Omega(Jprime)
batch_next, batch_now = BATCH.Omega_next(Jprime, 1), BATCH.Omega(Jprime)
paper.claim(
    KERNELS,
    W_onl(Omega, Omegaprime),
    N * shell_average(ONLINE, online_law, online_mean(delta(online_next)) - delta(online_now)),
    over=online_moves,
    by="insert the on-line W, and sum over J",
)
paper.claim(
    KERNELS,
    W_bat(Omega, Omegaprime),
    N * shell_average(BATCH, batch_law, delta(batch_next) - delta(batch_now)),
    over=batch_moves,
    by="insert the batch W, and sum over J",
)

f = Function("f")
epsilon = paper.symbols("epsilon", where="epsilon > 0")
paper.claim(
    "13",
    normal(Omega, Q, epsilon),
    integral(exp(I * Omegahat * (Omega - Q) - epsilon * Omegahat**2 / 2), Omegahat) / (2 * pi),
    by="with a factor that makes it converge, the integral is a Gaussian of variance ε",
)
with paper.chain(
    "13",
    gaussian(f(Q + sqrt(epsilon) * z), z),
    over=together(each(f, cos(x) + x**3, tanh(x - 1), x * exp(x)), family(3, {Q: (0.1, 2)})),
) as line:
    line.approx(f(Q), error=epsilon, limit=(epsilon, 0), by="which acts as a δ function when ε is small")

paper.claim(
    "14",
    W_onl(Omega, Omegaprime),
    N * shell_average(ONLINE, online_law, online_mean(fourier_difference(online_next, online_now))),
    over=online_moves,
    by="insert (13)",
)
paper.claim(
    "15",
    W_bat(Omega, Omegaprime),
    N * shell_average(BATCH, batch_law, fourier_difference(batch_next, batch_now)),
    over=batch_moves,
    by="insert (13)",
)
