"""Section 3.1: the theory (38)-(48), against the exact solution for Hebb learning and on test measures."""

from citing import TEXT
from families import family, together
from sympy import (
    Abs,
    Derivative,
    DiracDelta,
    Eq,
    Function,
    Heaviside,
    Lambda,
    Sum,
    acos,
    cos,
    exp,
    factorial,
    oo,
    pi,
    sign,
    sin,
    sqrt,
)

from stepcheck import gaussian, named

from . import (
    N,
    Q,
    R,
    added,
    after,
    alpha,
    before,
    eta,
    m,
    nu,
    p,
    paper,
    q,
    section,
    t,
    u,
    x,
    xprime,
    y,
    yprime,
    z,
)
from .counting import error_of_sparse_student
from .data import mean, weight
from .laws import S, T, batch_law, online_law, reduced_green, saddle_left, saddle_right
from .notation import HEBB, SMOOTH_RULES, STATES, TILTS, VALUES, G, c, chi, each, integral, normal
from .part05_closure import closure, continuation

section("3.1 Summary of the theory")
symmetry = paper.assume(
    before(38, TEXT, "the ansatz that Appendix A.3 makes"),
    "all pairs of replicas have the same overlap q",
    name="replica symmetry",
)

P, Phi = Function("P"), Function("Phi")


def over_fields(term):
    """The average over P[x′, y′], here a histogram of p seeded points."""
    return mean(term.subs({xprime: weight(1, nu), yprime: weight(2, nu)}), nu)


rule = G(xprime, yprime)
U, V, W, Z = (
    paper.define(name, over_fields(factor * rule), label="38")
    for name, factor in (("U", Phi(xprime, yprime)), ("V", xprime), ("W", yprime), ("Z", rule))
)

# The exact solution for Hebb learning, from a start that does not depend on the training set.
Q_0, R_0, o = paper.symbols("Q_0 R_0 o", where="R_0**2 < Q_0; o in {0, 1}")
EXACT = added("after 38", "the exact solution for Hebb learning")
hebb_R = paper.define("R_Hebb", R_0 + c * eta * t, label=EXACT)
hebb_D = paper.define(
    "D_Hebb",
    Q_0 - R_0**2 + o * eta**2 * t + eta**2 * t**2 / alpha,
    label=EXACT,
    text="Q − R²; o is 1 on-line, and 0 in batch",
)
hebb_Q = paper.define("Q_Hebb", hebb_R**2 + hebb_D, label=EXACT)
hebb_mean = paper.define(
    "xbar_Hebb",
    Lambda(m, hebb_R * y + eta * m * sign(y)),
    label=EXACT,
    text="x is Gaussian around this, with variance D; the uses m of a pattern are t/α, or on-line Poisson",
)
STARTS = family(3, {Q_0: (1, 2.5), R_0: (-0.8, 0.8), alpha: (0.7, 3), eta: (0.3, 1.5), t: (0.3, 2)})
ONLINE, BATCH = ([start | {o: online} for start in STARTS] for online in (1, 0))
FIELDS = family(3, {x: (-1.5, 1.5), y: (-1.5, 1.5)})
uses = t / alpha


def poisson_mean(term):
    return Sum(uses**m * exp(-uses) / factorial(m) * term, (m, 0, oo))


hebb_V, hebb_W = gaussian(hebb_mean(uses) * sign(y), y), gaussian(y * sign(y), y)
paper.claim(
    "39",
    Derivative(hebb_Q, t),
    2 * eta * hebb_V + eta**2 * gaussian(sign(y) ** 2, y),
    over=ONLINE,
    by="on the exact Hebb solution",
)
paper.claim("39", Derivative(hebb_R, t), eta * hebb_W, by="likewise")
paper.claim("41", Derivative(hebb_Q, t), 2 * eta * hebb_V, over=BATCH, by="on the exact batch Hebb solution")
paper.claim(
    added("after 41", "R and ⟨xy⟩"),
    gaussian(hebb_mean(uses) * y, y),
    hebb_R + c * eta * t / alpha,
    by="at finite α they differ: for Hebb, by this much",
)

kernel = named("Atilde", reduced_green(Phi(x, y), Phi(xprime, yprime)), x, y, xprime, yprime)
green_term = named("Acal", -eta * Derivative(P(x) * over_fields(kernel * rule), x))
ARBITRARY = together(
    each(P, exp(-(x**2)) * (2 + x), exp(-(x**2) / 3) * (2 + sin(x)), exp(x - x**4)),
    [{Phi: tilt[chi]} for tilt in TILTS],
    STATES,
    FIELDS,
    family(3, {p: [3, 4, 5], eta: (0.3, 1.4)}),
)
# If G is linear in x, so is the map x → x + ηG, and the law of its image is a change of variables.
stretch = 1 + eta * (G(1, y) - G(0, y))
jumped = named("P_new", P((x - eta * G(0, y)) / stretch) / Abs(stretch), x)
LINEAR_RULES = [{G: Lambda((x, y), form)} for form in (y + y**2 / 3 - x / 2, cos(y) + x * y / 3, y - 4 * x)]
hebb_state = {Q: hebb_Q, R: hebb_R}
exact_averages = {"U": 0, "V": c * hebb_R + eta * t / alpha, "W": c}

with closure, continuation, symmetry:
    paper.claim(
        "40",
        (jumped - P(x)) / alpha + green_term + eta**2 / 2 * Z * Derivative(P(x), x, 2),
        online_law(
            P(x),
            Phi(x, y),
            U,
            V,
            W,
            Z,
            named("P_jumped", integral(P(u) * DiracDelta(x - u - eta * G(u, y)), u), x),
        ),
        over=together(ARBITRARY, LINEAR_RULES),
        by="(28) with the Green's function (117); on the left the jump is a change of variables",
    )
    paper.claim(
        "42",
        -eta / alpha * Derivative(G(x, y) * P(x), x) + green_term,
        batch_law(P(x), Phi(x, y), U, V, W, G(x, y)),
        over=together(ARBITRARY, [{G: form} for form in SMOOTH_RULES]),
        by="(31) with the Green's function (117)",
    )

    batch_P = named("P", normal(x, hebb_mean(uses), hebb_D), x)
    batch_Phi = named("Phi", (x - hebb_mean(uses)) / hebb_D, x)
    paper.claim(
        "42",
        Derivative(batch_P, t),
        batch_law(batch_P, batch_Phi, **exact_averages, rule=HEBB(x, y)).subs(hebb_state),
        over=together(BATCH, FIELDS),
        by="the exact batch Hebb solution obeys it, with the Φ that follows (61)",
    )

paper.definition("43", "E_t is the weight of P[x, y] on xy < 0")
paper.claim(
    "43",
    gaussian(Heaviside(-(R * y + sqrt(Q - R**2) * z) * y), z, y),
    acos(R / sqrt(Q)) / pi,
    over=family(3, {Q: (1.1, 3), R: (-1, 1)}),
    by="E_g, if the fields of a new input are Gaussian",
)
paper.claim(
    added("43", "a condition of E_g"),
    error_of_sparse_student(N),
    0,
    where="N in {2, 5, 12}",
    by="it needs spread weights: B = (1, 0, ...) and J = (0.8, 0.6, 0, ...) have no error, not 0.2",
)

# From here on x takes four values, so that every integral over it is a sum.
B, X_0 = paper.symbols("B X", where="B > 0")
M = Function("M")


def over_x(term, variable=x):
    return Sum(term, (variable, VALUES[0], VALUES[-1]))


A_of, B_of = paper.define("A", R / T, label="46", text="as in (94)"), paper.define("B", S / T, label="46")
exponent = named("E", -(x**2) / (2 * T) + x * (A_of * y + B_of * z) + chi(x, y) / alpha, x, y, z)
w = paper.define(
    "w",
    Lambda((x, y, z), exp(exponent) / over_x(exp(exponent).subs(x, u), u)),
    label=after(49, 1, "the weight w"),
    text="that of the starred average; x takes four values where it is summed",
)
TILTED = together(STATES, TILTS)
MEASURES = together(
    [
        case | {M: Lambda((x, y), exp(-(x**2) / (2 * T) + R / T * x * y + case[chi](x, y) / alpha))}
        for case in TILTED
    ],
    family(3, {X_0: [-1, 1, 2], y: (-1.5, 1.5)}),
)
partition = named("Z_M", over_x(M(x, y) * exp(B_of * x * z)), z)


def star(term):
    """(46)."""
    return over_x(M(x, y) * exp(B_of * x * z) * term) / partition


def star_delta(value):
    return M(value, y) * exp(B_of * value * z) / partition


paper.definition("46", "the starred average weights x with M[x|y] exp(Bxz)")
with closure, continuation, symmetry:
    with paper.given(over=MEASURES):
        paper.claim(
            "44",
            (2 * S + T / S) * gaussian(z * over_x(x * w(x, y, z)), z),
            saddle_right(gaussian(star(x**2) - star(x) ** 2, z)),
            by="the right side of (97), integrated by parts in z; the left sides are the same",
        )
        paper.claim("45", gaussian(w(X_0, y, z), z), gaussian(star_delta(X_0), z), by="(96) in terms of M")

    # The exact batch Hebb solution has Q − R² = Q₀ − R₀² + (ηt)²/α. Its Q(1 − q) stays Q₀ − R₀².
    with paper.given(Eq(q * Q - R**2, (eta * t) ** 2 / alpha)):
        paper.claim(
            "44",
            saddle_left(gaussian((eta * uses * sign(y)) ** 2, y) + Q - R**2),
            saddle_right(T),
            by="the exact batch Hebb solution obeys it at this q",
        )
    paper.claim(
        "45",
        normal(x, 0, Q - R**2),
        gaussian(normal(x, B_of * T * z, T), z),
        over=together(STATES, FIELDS),
        by="and it obeys this with a Gaussian M of variance Q(1 − q), both measured from their mean",
    )

    field_law = named("P", gaussian(star_delta(X_0), z), X_0)
    Phi_of = paper.define(
        "Phi", Lambda(X_0, gaussian((X_0 - star(x)) * star_delta(X_0), z) / (T * field_law)), label="47"
    )
    paper.claim(
        "48",
        Phi_of(X_0),
        gaussian(z * star_delta(X_0), z) / (S * field_law),
        over=MEASURES,
        by="integrate by parts in z",
    )

    with paper.given(Eq(q, R**2 / Q), over=family(3, {X_0: (-2, 2), y: (-2, 2), Q: (1.1, 3), R: (-1, 1)})):
        paper.claim(
            "47",
            (X_0 - R * y) / (Q - R**2),
            integral((X_0 - x) * normal(x, R * y, Q - R**2), x) / T,
            by="at a start independent of the set, M = P: (47) still gives Φ, though (48) is 0/0",
        )
    HEBB_ONLINE = added("after 48", "the theory for on-line Hebb learning")
    paper.claim(
        HEBB_ONLINE,
        over_x((X_0 - star(x)) * star_delta(X_0), X_0),
        0,
        over=together(MEASURES, family(3, {z: (-2, 2)})),
        by="by (47) Φ has no mean, so U = 0 for Hebb, and the theory is exact in its Q, R and E_g",
    )

    # The exact P is a mixture over m, and both P and PΦ are sums over it, so (40) is taken term by term.
    term = named("P", uses**m * exp(-uses) / factorial(m) * normal(x, hebb_mean(m), hebb_D), m, x)
    score = named("Phi", (x - hebb_mean(m)) / hebb_D, m, x)
    law = online_law(term, score, **exact_averages, Z=1, jumped=term.subs(x, x - eta * sign(y)))
    paper.claim(
        HEBB_ONLINE,
        Sum(Derivative(term, t), (m, 0, oo)),
        Sum(law.subs(hebb_state), (m, 0, oo)),
        over=together(ONLINE, FIELDS),
        by="the exact solution obeys (40) if Φ = −∂ log P/∂x",
    )
paper.note(
    HEBB_ONLINE,
    "(47) gives another Φ for that mixture, so on-line the theory's P and E_t are not exact even for Hebb",
)
