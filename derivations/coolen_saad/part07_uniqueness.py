"""Section 3.2: Ψ is convex, and the map (52) descends to its minimum.

Every statement holds for each y, and for any measure on x. Here y is fixed and x takes four values.
"""

from sympy import (
    Derivative,
    Function,
    Ge,
    Integral,
    KroneckerDelta,
    Lambda,
    Le,
    Rational,
    exp,
    log,
    prod,
    sin,
)

from stepcheck import gaussian, misprint

from . import alpha, paper, t, u, uprime, x, y, z
from .iteration import M_infinity
from .laws import T
from .notation import CHI, STATE, VALUES
from .part06_summary import A_of, B, B_of, chi, exponent, over_x, w

paper.section("3.2 Uniqueness of the functional saddle point")
P, M, phi = Function("P"), Function("M"), Function("phi")
zprime = paper.symbols("zprime")


def table(*weights):
    """The distribution over `VALUES` that is proportional to `weights`, as a polynomial."""
    terms = (
        Rational(weight, sum(weights))
        * prod((x - other) / (value - other) for other in VALUES if other != value)
        for value, weight in zip(VALUES, weights, strict=True)
    )
    return Lambda(x, sum(terms))


def varied(expression, change=phi):
    """With χ + t φ in the place of χ."""
    return expression.replace(chi, lambda field, teacher: chi(field, teacher) + t * change(field))


Psi = paper.define(
    "Psi",
    alpha * gaussian(log(over_x(exp(exponent))), z) - over_x(P(x) * chi(x, y)),
    label="49",
    text="at one y",
).body
weight = w(u, y, z).body
weight_prime = w(uprime, y, z).body
weight_x = w(x, y, z).body
CASE = {
    **STATE,
    chi: Lambda((x, y), CHI),
    P: table(2, 5, 3, 1),
    phi: Lambda(x, sin(x + 1)),
    y: Rational(2, 3),
}


def star(term):
    return over_x(weight_x * term)


variance = star(phi(x) ** 2) - star(phi(x)) ** 2
with paper.given(over=[{**CASE, t: Rational(1, 3)}]):
    paper.claim(
        "before 50",
        Derivative(varied(w(x, y, z).body), t),
        varied(over_x(phi(uprime) * (KroneckerDelta(x, uprime) * weight_x - weight_x * weight_prime), uprime))
        / alpha,
        where="x in {-1, 2}; z in {-1/2, 2}",
        by="the variation of w, along χ + tφ",
    )
    paper.claim(
        "50",
        Derivative(varied(Psi), t),
        varied(over_x(phi(x) * (gaussian(weight_x, z) - P(x)))),
        by="the first variation, along χ + tφ",
    )
    paper.claim(
        "after 50", varied(Psi, lambda field: sin(y)), Psi, by="adding a function of y to χ leaves Ψ as it is"
    )
    hessian = KroneckerDelta(x, uprime) * weight_x - weight_x * weight_prime
    with paper.chain("51", Derivative(varied(Psi), t, 2)) as line:
        line.equals(
            varied(gaussian(over_x(over_x(phi(x) * phi(uprime) * hessian), uprime), z)) / alpha,
            by="the second variation",
        )
        line.equals(varied(gaussian(variance, z)) / alpha, label="after 51", by="it is a variance")
        line.equals(
            varied(gaussian(over_x(over_x(weight_x * weight_prime * (phi(x) - phi(uprime)) ** 2), uprime), z))
            / (2 * alpha),
            label="after 51",
            by="so it is not negative, and zero only if φ does not depend on x",
        )
paper.definition("after 51", "χ_t is the straight path between two solutions")
paper.claim(
    "after 51",
    gaussian(varied(star(phi(x))).subs(t, 1) - star(phi(x)), z),
    Integral(gaussian(varied(variance), z), (t, 0, 1)) / alpha,
    over=[CASE],
    by="along the path the slope of Ψ grows by the integral of that variance, so two solutions share M",
)
paper.note(
    "after 51", "this needs the integrals to exist, and is for one q: it does not show that q is unique"
)


def partition(measure, noise=z, field=u):
    return over_x(measure(field) * exp(B * field * noise), field)


def unnormalised(field):
    return P(field) / gaussian(exp(B * field * zprime) / partition(M, zprime), zprime)


M_next = paper.define("M_next", Lambda(x, unnormalised(x) / over_x(unnormalised(uprime), uprime)), label="52")


def lyapunov(measure):
    return gaussian(log(partition(measure, z, x)), z) - over_x(P(x) * log(measure(x)))


Psitilde = paper.define("Psitilde", lyapunov(M), label="53")
Psitilde_next = paper.define("Psitilde_next", lyapunov(M_next), text="the same after one step of (52)")
tilted = table(6, 4, 2, 1)
from_45 = Lambda(x, gaussian(tilted(x) * exp(B * x * z) / partition(tilted), z))
paper.claim(
    "52",
    M(x),
    M_next(x),
    where="x in {-1, 2}; B = 4/5",
    over=[{M: tilted, P: from_45}],
    by="a solution of (45) is a fixed point",
)
paper.claim(
    "53",
    Psi,
    alpha * Psitilde.body.subs(B, B_of) + alpha * over_x(P(x) * (A_of * x * y - x**2 / (2 * T))),
    over=[{**CASE, M: Lambda(x, exp(exponent.subs({z: 0, chi(x, y): CHI})))}],
    by="(49) is α times this, plus terms that do not hold M",
)

PAIRS = [
    {P: table(2, 5, 3, 1), M: tilted, B: Rational(4, 5)},
    {P: table(2, 1, 5, 3), M: table(2, 1, 5, 3), B: Rational(1, 2)},
]
exponent_of = paper.define(
    "lambda",
    Lambda((x, z), B * x * z + log(M(x)) - log(P(x))),
    label="after 54",
    text="shorthand for the proof",
)


def average(term, field=x):
    return over_x(P(field) * term, field)


def share(noise):
    return exp(exponent_of(x, noise)) / average(exp(exponent_of(u, noise)), u)


v_of = paper.define("v", Lambda(x, 1 / gaussian(share(zprime), zprime)), label="after 54")
with paper.given(over=PAIRS):
    rise = Psitilde_next - Psitilde
    paper.claim(
        "after 53",
        misprint(Ge(rise, 0, evaluate=False), should_be=Le(rise, 0, evaluate=False)),
        by="(53) is said to increase under (52), but it decreases, as the proof shows",
    )
    with paper.chain("54", Psitilde) as line:
        rest = average(log(M(x)))
        line.equals(gaussian(log(average(exp(exponent_of(x, z)))), z) - rest, by="insert P/P")
        line.at_least(gaussian(average(exponent_of(x, z)), z) - rest, by="Jensen's inequality")
        line.equals(-average(log(P(x))), by="the entropy of P")

with paper.given(over=PAIRS[:1]):
    paper.claim(
        "after 54",
        M_next(x),
        M(x) * v_of(x) / over_x(M(uprime) * v_of(uprime), uprime),
        where="x in {-1, 2}",
        by="the map in terms of v",
    )
    with paper.chain("after 54", rise) as line:
        gain, loss = (
            average(share(z) * v_of(x)),
            average(log(v_of(x))),
        )
        line.equals(gaussian(log(gain), z) - loss, by="the change in one step")
        line.at_most(log(gaussian(gain, z)) - loss, by="Jensen's inequality, in z")
        line.equals(-loss, by="by the definition of v")
        line.at_most(log(average(1 / v_of(x))), by="Jensen's inequality, in x")
        line.equals(0, by="so (53) never rises, and stands still only where v is constant, which is (45)")
paper.claim(
    "before 55",
    M_infinity(x, B, *map(tilted, VALUES)),
    M(x),
    where="x in {-1, 0, 2}; B in {1/2, 4/5}",
    over=[{M: tilted}],
    by="from M = P, the map converges to the solution of (45)",
)
