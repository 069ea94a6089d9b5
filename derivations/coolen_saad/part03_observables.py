"""The drift and diffusion of (19), and section 2.3: how Q, R and P[x, y] answer to one step."""

from citing import TEXT
from families import family, together
from sympy import Derivative, I, Lambda, Rational, Sum, cos, exp, gamma, oo, pi, sqrt

from stepcheck import misprint, named

from . import N, added, after, alpha, before, eta, i, j, k, m, mu, nu, p, paper, section, x
from .counting import hebb_change_of_xy
from .data import ANY_F, B, C, J, K, f, f_x, f_xx, mean, over_sites, site, xi
from .notation import SMALL_RATE, G, b, c, cases, g, without

section("2.2 The macroscopic Fokker-Planck equation")
student = paper.define(
    "x", Lambda(mu, over_sites(J(site) * xi(mu, site))), label="4", text="the student field J·ξ"
)
teacher = paper.define(
    "y", Lambda(mu, over_sites(B(site) * xi(mu, site))), label="4", text="the teacher field B·ξ"
)


def overlap(first, second):
    return named("K", over_sites(xi(first, site) * xi(second, site)), first, second)


def at(function, pattern=mu):
    return function(student(pattern), teacher(pattern))


online_step = paper.define("k_onl", Lambda((i, nu), eta / N * xi(nu, i) * at(G, nu)), label="4")
batch_step = paper.define("k_bat", Lambda(i, eta / N * mean(xi(nu, i) * at(G, nu), nu)), label="4")


def over_pairs(term):
    return Sum(term, (i, 1, N), (j, 1, N))


def quadratic(shift):
    """This observable has no Δ and no higher terms, so its drift is exact at every N."""
    return over_pairs(C(i, j) * (J(i) + shift(i)) * (J(j) + shift(j)))


def gradient(index):
    return named("grad", over_sites((C(index, site) + C(site, index)) * J(site)), index)


now = named("Omega", over_pairs(C(i, j) * J(i) * J(j)))
first_order = eta * over_sites(mean(xi(mu, i) * at(G)) * gradient(i), i)
online_square = named("S", mean(xi(mu, i) * xi(mu, j) * at(G) ** 2), i, j)
batch_square = named("S", mean(xi(mu, i) * at(G)) * mean(xi(mu, j) * at(G)), i, j)
ONLINE_TERMS = after(19, 1, "F and G on-line")
BATCH_TERMS = after(19, 1, "F and G in batch", "reconstructed")
with paper.given(over=ANY_F):
    paper.claim(
        ONLINE_TERMS,
        N * mean(quadratic(lambda index: online_step(index, nu)) - now, nu),
        first_order + eta**2 / (2 * N) * over_pairs(online_square * (C(i, j) + C(j, i))),
        by="the on-line drift of any quadratic observable J·CJ",
    )
    paper.claim(
        BATCH_TERMS,
        N * (quadratic(batch_step) - now),
        first_order + eta**2 / (2 * N) * over_pairs(batch_square * (C(i, j) + C(j, i))),
        by="its batch drift",
    )
    paper.claim(
        ONLINE_TERMS,
        N * mean(over_sites(online_step(i, nu) * gradient(i), i) ** 2, nu),
        eta**2 / N * over_pairs(online_square * gradient(i) * gradient(j)),
        by="its on-line diffusion",
    )
    paper.claim(
        BATCH_TERMS,
        N * over_sites(batch_step(i) * gradient(i), i) ** 2,
        eta**2 / N * over_pairs(batch_square * gradient(i) * gradient(j)),
        by="its batch diffusion",
    )

section("2.3 The observables")
paper.definition("20", "Q = J·J, R = J·B, and P[x, y] is the histogram of the fields over the training set")
epsilon, xhat, yhat, s = paper.symbols("epsilon xhat yhat s", where="epsilon, xhat, yhat real")
WAVES = family(3, dict.fromkeys((epsilon, xhat, yhat), (-2, 2)))


def moved(shift):
    """The student field of pattern μ, once each weight has changed by `shift`."""
    return named("xnew", over_sites((J(i) + shift) * xi(mu, i), i), mu)


def wave(field):
    return exp(-I * xhat * field - I * yhat * teacher(mu))


with paper.given(over=together(ANY_F, WAVES)):
    paper.claim(
        after(20, 1, "the derivatives of P"),
        Derivative(mean(f(moved(epsilon * K(i)), teacher(mu))), epsilon, 2),
        over_pairs(K(i) * K(j) * mean(xi(mu, i) * xi(mu, j) * f_xx(moved(epsilon * K(i)), teacher(mu)))),
        by="a derivative with respect to J_i brings down ξ_i and a derivative in x",
    )


def one_site(power):
    return Sum((2 * s - 1) ** power * exp(-I * xhat * (2 * s - 1) / sqrt(N)), (s, 0, 1)) / 2


with paper.chain(
    after(20, 2, "their mean over training sets"),
    N ** (m / 2) * one_site(1) ** m * one_site(2) ** (N - m),
    over=family(3, {m: [1, 2, 3], xhat: (-2, 2)}),
) as line:
    line.approx(
        (-I * xhat) ** m * exp(-(xhat**2) / 2),
        error=1 / N,
        limit=(N, oo),
        by="each of m odd indices costs 1/√N; here J_i = 1/√N",
    )
paper.claim(
    before(21, 2, "the change of P"),
    mean(wave(moved(K(i)))) - mean(wave(student(mu))),
    mean(wave(student(mu)) * (exp(-I * xhat * over_sites(K(site) * xi(mu, site))) - 1)),
    over=together(ANY_F, WAVES),
    by="exactly, in Fourier form",
)

# The drawn pattern has the field x, and J is x/N times it plus a part of length b at right angles to it.
# Averaged over the other p - 1 patterns, the transform of P is then a product over sites.
others = (cos(k * (x / N + b / sqrt(N))) * cos(k * (x / N - b / sqrt(N)))) ** (N / 2)
transform = paper.define(
    "Phat",
    Lambda(x, exp(-I * k * x) / (alpha * N) + (1 - 1 / (alpha * N)) * others),
    label=added("21", "a case in which P is known"),
    text="the transform of P, if the drawn pattern has the field x and the others are random",
)
own = exp(-I * k * x)
self_term = (
    exp(-I * k * (x + eta * g))
    - own
    - eta * g * Derivative(own, x)
    - (eta * g) ** 2 / 2 * Derivative(own, x, 2)
) / alpha
JUMPS = family(3, {x: (-1.5, 1.5), k: (0.5, 2), b: (0.4, 1.4), g: (-1, 1), alpha: (0.5, 3), eta: (0.5, 1.5)})
with paper.chain("21", transform(x + eta * g) - transform(x), where="N even", over=JUMPS) as line:
    line.approx(
        self_term / N
        + eta * g * Derivative(transform(x), x)
        + (eta * g) ** 2 / 2 * Derivative(transform(x), x, 2),
        error=N ** Rational(-3, 2),
        limit=(N, oo),
        by="the drawn pattern's own field jumps by ηG = ηg, which takes all orders: that is Δ",
    )
with paper.chain(after(21, TEXT, "the size of Δ"), self_term, over=without(eta, JUMPS)) as line:
    line.approx(
        (eta * g) ** 3 / (6 * alpha) * Derivative(own, x, 3), error=eta**4, limit=(eta, 0), by="NΔ is O(η³/α)"
    )

HEBB_STEP, BATCH_SHIFT = added("after 21", "one batch Hebb step"), after(21, 1, "the batch change of P")
mean_field = paper.define(
    "c",
    Lambda(N, 2 * gamma(N / 2 + 1) / (sqrt(pi * N) * gamma((N + 1) / 2))),
    label=HEBB_STEP,
    text="the mean |y|, for odd N",
)


def batch_hebb_rate(patterns):
    """N/η times the mean change of ⟨xy⟩ in one step."""
    return mean_field(N) * (N / patterns + 1 - 1 / patterns)


paper.claim(
    HEBB_STEP,
    hebb_change_of_xy(N, p),
    batch_hebb_rate(p) / N,
    over=cases((N, p), (3, 2), (3, 4), (5, 2)),
    by="it changes ⟨xy⟩ by this much, on average over all training sets; η = 1, B_i = 1/√N",
)
with paper.chain(BATCH_SHIFT, eta * batch_hebb_rate(alpha * N) / N, where="N odd") as line:
    line.approx(
        eta * c / (alpha * N)
        + misprint(0, should_be=eta * c / N, slip="the remainder of the batch shift", of_copy=True),
        error=N ** Rational(-3, 2),
        limit=(N, oo),
        by="in a batch step the other patterns move a field by O(1/N) too, as much as its own term ηG/p",
    )
shift = named("shift", over_sites(batch_step(i) * xi(mu, i), i), mu)
with paper.chain(
    BATCH_SHIFT, mean(f(moved(batch_step(i)), teacher(mu)) - at(f)), over=without(eta, ANY_F)
) as line:
    line.approx(
        mean(shift * at(f_x) + shift**2 * at(f_xx) / 2),
        error=eta**3,
        **SMALL_RATE,
        by="still there is no Δ: the remainder is of third order in the fields' shifts, which are O(η/N)",
    )
