"""Section 3.1: the theory (38)-(48), against the exact solution for Hebb learning and on test measures."""

from sympy import (
    Derivative,
    Function,
    Heaviside,
    IndexedBase,
    Lambda,
    Rational,
    Sum,
    acos,
    exp,
    factorial,
    oo,
    pi,
    sign,
    sqrt,
)

from stepcheck import gaussian

from . import N, Q, R, alpha, eta, m, nu, paper, q, t, u, x, xprime, y, yprime, z
from .counting import error_of_sparse_student
from .data import mean
from .laws import S, T, batch_law, online_law, reduced_green, saddle_left, saddle_right
from .notation import ALLOWED, CHI, HEBB, SMOOTH, STATE, VALUES, G, c, cases, integral, normal
from .part05_closure import closure, continuation

paper.section("3.1 Summary of the theory")
symmetry = paper.assume("before 38", "all pairs of replicas have the same overlap q", name="replica symmetry")

P, Phi = Function("P"), Function("Phi")
X, Y = IndexedBase("X"), IndexedBase("Y")


def over_fields(term):
    """The average over P[x′, y′], here a histogram of any p points."""
    return mean(term.subs({xprime: X[nu], yprime: Y[nu]}), nu)


rule = G(xprime, yprime)
U, V, W, Z = (
    paper.define(name, over_fields(factor * rule), label="38")
    for name, factor in (("U", Phi(xprime, yprime)), ("V", xprime), ("W", yprime), ("Z", rule))
)

# The exact solution for Hebb learning, from a start that does not depend on the training set.
Q_0, R_0, o = paper.symbols("Q_0 R_0 o", where="R_0**2 < Q_0; o in {0, 1}")
hebb_R = paper.define("R_Hebb", R_0 + c * eta * t, text="the exact solution for Hebb learning")
hebb_D = paper.define(
    "D_Hebb",
    Q_0 - R_0**2 + o * eta**2 * t + eta**2 * t**2 / alpha,
    text="Q − R²; o is 1 on-line, and 0 in batch",
)
hebb_Q = paper.define("Q_Hebb", hebb_R**2 + hebb_D)
hebb_mean = paper.define(
    "xbar_Hebb",
    Lambda(m, hebb_R * y + eta * m * sign(y)),
    text="x is Gaussian around this, with variance D; the uses m of a pattern are t/α, or on-line Poisson",
)
START = {
    Q_0: Rational(6, 5),
    R_0: Rational(1, 4),
    alpha: Rational(3, 2),
    eta: Rational(4, 5),
    t: Rational(9, 7),
}
ONLINE, BATCH = {**START, o: 1}, {**START, o: 0}
uses = t / alpha


def poisson_mean(term):
    return Sum(uses**m * exp(-uses) / factorial(m) * term, (m, 0, oo))


hebb_V, hebb_W = gaussian(hebb_mean(uses) * sign(y), y), gaussian(y * sign(y), y)
paper.claim(
    "39",
    Derivative(hebb_Q, t),
    2 * eta * hebb_V + eta**2 * gaussian(sign(y) ** 2, y),
    over=[ONLINE],
    by="on the exact Hebb solution",
)
paper.claim("39", Derivative(hebb_R, t), eta * hebb_W, over=[ONLINE], by="likewise")
paper.claim(
    "41", Derivative(hebb_Q, t), 2 * eta * hebb_V, over=[BATCH], by="on the exact batch Hebb solution"
)
paper.claim(
    "after 41",
    gaussian(hebb_mean(uses) * y, y),
    hebb_R + c * eta * t / alpha,
    over=[START],
    by="R is not ⟨xy⟩ at finite α: for Hebb the two differ by this much",
)

green_term = -eta * Derivative(P(x) * over_fields(reduced_green(Phi(x, y), Phi(xprime, yprime)) * rule), x)
arbitrary = {P: Lambda(x, exp(-(x**2)) * (2 + x)), Phi: Lambda((x, y), CHI)}
hebb_state = {Q: hebb_Q, R: hebb_R}
exact_averages = {"U": 0, "V": c * hebb_R + eta * t / alpha, "W": c}
FIELDS = cases((x, y), ("1/3", "4/5"), ("1/2", "-3/2"))

with closure, continuation, symmetry:
    with paper.given("p = 3; " + ALLOWED):
        jumped = P(x - eta * G(x, y))
        paper.claim(
            "40",
            (jumped - P(x)) / alpha + green_term + eta**2 / 2 * over_fields(rule**2) * Derivative(P(x), x, 2),
            online_law(P(x), Phi(x, y), U, V, W, Z, jumped),
            over=[{**arbitrary, G: Lambda((x, y), y + y**2 / 3)}],
            by="(28) with the Green's function (117)",
        )
        paper.claim(
            "42",
            -eta / alpha * Derivative(G(x, y) * P(x), x) + green_term,
            batch_law(P(x), Phi(x, y), U, V, W, G(x, y)),
            over=[{**arbitrary, G: SMOOTH}],
            by="(31) with the Green's function (117)",
        )

    batch_P = normal(x, hebb_mean(uses), hebb_D)
    paper.claim(
        "42",
        Derivative(batch_P, t),
        batch_law(batch_P, (x - hebb_mean(uses)) / hebb_D, **exact_averages, rule=HEBB(x, y)).subs(
            hebb_state
        ),
        over=[BATCH | point for point in FIELDS],
        by="the exact batch Hebb solution obeys it, with the Φ that follows (61)",
    )

paper.definition("43", "E_t is the weight of P[x, y] on xy < 0")
paper.claim(
    "43",
    gaussian(Heaviside(-(R * y + sqrt(Q - R**2) * z) * y), z, y),
    acos(R / sqrt(Q)) / pi,
    over=cases((Q, R), (2, "1/2"), ("3/2", -1)),
    by="E_g, if the fields of a new input are Gaussian",
)
paper.claim(
    "after 43",
    error_of_sparse_student(N),
    0,
    where="N in {2, 5, 12}",
    by="it needs spread weights: B = (1, 0, ...) and J = (0.8, 0.6, 0, ...) have no error, not 0.2",
)

# From here on x takes four values, so that every integral over it is a sum.
B, X_0 = paper.symbols("B X", where="B > 0")
M, chi = Function("M"), Function("chi")


def over_x(term, variable=x):
    return Sum(term, (variable, VALUES[0], VALUES[-1]))


A_of, B_of = paper.define("A", R / T, label="46", text="as in (94)"), paper.define("B", S / T, label="46")
exponent = -(x**2) / (2 * T) + x * (A_of * y + B_of * z) + chi(x, y) / alpha
w = paper.define(
    "w",
    Lambda((x, y, z), exp(exponent) / over_x(exp(exponent).subs(x, u), u)),
    label="after 49",
    text="the weight in the starred average; x takes four values where it is summed",
)
TILT = {**STATE, chi: Lambda((x, y), CHI)}
MEASURE = {M: Lambda((x, y), exp(-(x**2) / (2 * T) + R / T * x * y + CHI / alpha)), **STATE}


def star(term):
    """(46)."""
    weight = M(x, y) * exp(B_of * x * z)
    return over_x(weight * term) / over_x(weight)


def star_delta(value):
    return M(value, y) * exp(B_of * value * z) / over_x(M(x, y) * exp(B_of * x * z))


paper.definition("46", "the starred average weights x with M[x|y] exp(Bxz)")
AT = cases((X_0, y), (2, "2/3"), (-1, "-3/2"))
with closure, continuation, symmetry:
    with paper.given(over=[TILT | MEASURE]):
        paper.claim(
            "44",
            (2 * S + T / S) * gaussian(z * over_x(x * w(x, y, z)), z),
            saddle_right(gaussian(star(x**2) - star(x) ** 2, z)),
            where="y in {2/3, -3/2}",
            by="the right side of (97), integrated by parts in z; the left sides are the same",
        )
        paper.claim(
            "45", gaussian(w(X_0, y, z), z), gaussian(star_delta(X_0), z), over=AT, by="(96) in terms of M"
        )

    with paper.given(over=[BATCH]):
        rest = Q_0 - R_0**2
        hebb_saddle = {**hebb_state, q: 1 - rest / hebb_Q}
        paper.claim(
            "44",
            saddle_right(rest).subs(hebb_saddle),
            saddle_left(gaussian((hebb_mean(uses) - hebb_R * y) ** 2, y) + hebb_D).subs(hebb_saddle),
            by="the exact batch Hebb solution obeys it, if M has the variance Q(1 − q) = Q₀ − R₀²",
        )
        paper.claim(
            "45",
            normal(X_0, 0, hebb_D),
            gaussian(normal(X_0, B_of * rest * z, rest), z).subs(hebb_saddle),
            where="X in {1/3, 2}",
            by="and it obeys this with the same M, both measured from their mean",
        )

    field_law = gaussian(star_delta(X_0), z)
    Phi_of = paper.define(
        "Phi", Lambda(X_0, gaussian((X_0 - star(x)) * star_delta(X_0), z) / (T * field_law)), label="47"
    )
    paper.claim(
        "48",
        Phi_of(X_0),
        gaussian(z * star_delta(X_0), z) / (S * field_law),
        over=[MEASURE | point for point in AT],
        by="integrate by parts in z",
    )

    start = normal(x, R * y, Q - R**2)
    paper.claim(
        "47",
        (X_0 - R * y) / (Q - R**2),
        (integral((X_0 - x) * start, x) / T).subs(q, R**2 / Q),
        over=cases((X_0, y, Q, R), ("4/5", "-2/3", 2, "3/4")),
        by="at a start independent of the set, q = R²/Q and M = P: (47) still gives Φ, though (48) is 0/0",
    )
    paper.claim(
        "after 48",
        over_x(field_law * Phi_of(X_0), X_0),
        0,
        over=[{**MEASURE, y: Rational(2, 3)}],
        by="Φ has no mean, so U = 0 for Hebb, and the theory is exact in its Q, R and E_g",
    )

    def mixture(field):
        return poisson_mean(normal(field, hebb_mean(m), hebb_D))

    score = poisson_mean(normal(x, hebb_mean(m), hebb_D) * (x - hebb_mean(m))) / (hebb_D * mixture(x))
    paper.claim(
        "after 48",
        Derivative(mixture(x), t),
        online_law(mixture(x), score, **exact_averages, Z=1, jumped=mixture(x - eta * sign(y))).subs(
            hebb_state
        ),
        over=[ONLINE | FIELDS[0]],
        by="the exact on-line Hebb solution obeys (40) if Φ = −∂ log P/∂x",
    )
paper.note(
    "after 48",
    "(47) gives another Φ for that mixture, so on-line the theory's P and E_t are not exact even for Hebb",
)
