"""Section 3.2: Ψ is convex, and the map (52) descends to its minimum.

Every statement holds for each y, and for any measure on x. Here y is fixed and x takes four values.
"""

from citing import TEXT
from families import family, together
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

from stepcheck import gaussian, misprint, named
from stepcheck.notation import Mean

from . import after, alpha, before, paper, section, t, u, uprime, x, y, z
from .iteration import M_infinity
from .laws import T
from .notation import VALUES, chi, each
from .part06_summary import TILTED, A_of, B, B_of, exponent, over_x

section("3.2 Uniqueness of the functional saddle point")
P, M, phi = Function("P"), Function("M"), Function("phi")
zprime = paper.symbols("zprime")


def table(*weights):
    """The distribution over `VALUES` that is proportional to `weights`, as a polynomial."""
    terms = (
        Rational(weight, sum(weights))
        * prod((x - other) / (value - other) for other in VALUES if other != value)
        for value, weight in zip(VALUES, weights, strict=True)
    )
    return Lambda(x, sum(terms).expand())


def at_one_z(tilt):
    """The integrand of (49), for χ plus a function of x."""
    return alpha * log(over_x(exp(exponent + tilt / alpha))) - over_x(P(x) * (chi(x, y) + tilt))


Psi = paper.define("Psi", gaussian(at_one_z(0), z), label="49", text="at one y")
LAWS = [table(2, 5, 3, 1), table(2, 1, 5, 3), table(7, 2, 1, 3)]
CASES = together(
    TILTED,
    [{P: law} for law in LAWS],
    each(phi, sin(x + 1), x**2 / 3 - x, exp(-x) / 2),
    family(3, {y: (-1.5, 1.5), t: (0.1, 0.9), x: [-1, 1, 2], z: (-2, 2)}),
)


def w_t(field):
    """The weight w along χ + tφ."""
    weight = exp(exponent + t * phi(x) / alpha)
    return named("w_t", weight.subs(x, field) / over_x(weight.subs(x, u), u), field)


def star(term):
    return over_x(w_t(x) * term)


variance = named("Var", star(phi(x) ** 2) - star(phi(x)) ** 2, t)
slope = named("slope", star(phi(x)), t)
hessian = KroneckerDelta(x, uprime) * w_t(x) - w_t(x) * w_t(uprime)
with paper.given(over=CASES):
    paper.claim(
        before(50, 1, "the variation of w"),
        Derivative(w_t(x), t),
        over_x(phi(uprime) * hessian, uprime) / alpha,
        by="along χ + tφ",
    )
    paper.claim(
        "50",
        Derivative(at_one_z(t * phi(x)), t),
        over_x(phi(x) * (w_t(x) - P(x))),
        by="the first variation, along χ + tφ; this and the next steps hold at each z, and so under ∫Dz",
    )
    paper.claim(
        after(50, TEXT, "the freedom in χ"),
        at_one_z(sin(y)),
        at_one_z(0),
        by="adding a function of y to χ leaves Ψ as it is",
    )
    with paper.chain("51", Derivative(at_one_z(t * phi(x)), t, 2)) as line:
        line.equals(over_x(over_x(phi(x) * phi(uprime) * hessian), uprime) / alpha, by="the second variation")
        line.equals(variance / alpha, label=after(51, 1, "H as a quadratic form"), by="it is a variance")
        line.equals(
            over_x(over_x(w_t(x) * w_t(uprime) * (phi(x) - phi(uprime)) ** 2), uprime) / (2 * alpha),
            label=after(51, 2, "the kernel of H"),
            by="so it is not negative, and zero only if φ does not depend on x",
        )
    paper.definition(after(51, 3, "the path χ_t"), "it is the straight one between two solutions")
    PATH = after(51, 4, "a change as an integral along the path")
    paper.claim(
        PATH,
        slope.subs(t, 1) - slope.subs(t, 0),
        Integral(variance, (t, 0, 1)) / alpha,
        by="the slope of Ψ grows by the integral of that variance, so two solutions share M",
    )
any_phi = paper.symbols("Phi", where="Phi random")
paper.claim(
    after(51, 2, "the kernel of H"),
    Mean(any_phi**2) - Mean(any_phi) ** 2,
    Mean((any_phi - Mean(any_phi)) ** 2),
    by="that form is a mean square under any measure, and not only on four values",
)
paper.note(PATH, "as the paper says, this needs the integrals to exist, and is for one q")


def partition(measure, noise=z, field=u):
    return over_x(measure(field) * exp(B * field * noise), field)


def unnormalised(field):
    return P(field) / gaussian(exp(B * field * zprime) / partition(M, zprime), zprime)


M_next = paper.define("M_next", Lambda(x, unnormalised(x) / over_x(unnormalised(uprime), uprime)), label="52")


def lyapunov(measure):
    return gaussian(log(partition(measure, z, x)), z) - over_x(P(x) * log(measure(x)))


Psitilde = paper.define("Psitilde", lyapunov(M), label="53")
Psitilde_next = named("Psitilde_next", lyapunov(M_next))
MEASURES = [table(6, 4, 2, 1), table(1, 3, 2, 5), table(2, 7, 1, 2)]
SOLUTIONS = together([{M: measure} for measure in MEASURES], family(3, {B: (0.3, 0.9), x: [-1, 0, 2]}))
paper.claim(
    "52",
    M(x),
    M_next(x),
    over=[
        case | {P: Lambda(x, gaussian(case[M](x) * exp(B * x * z) / partition(case[M]), z))}
        for case in SOLUTIONS
    ],
    by="a solution of (45) is a fixed point",
)
paper.claim(
    "53",
    Psi,
    alpha * Psitilde.body.subs(B, B_of) + alpha * over_x(P(x) * (A_of * x * y - x**2 / (2 * T))),
    over=[
        case | {M: Lambda(x, exp(-(x**2) / (2 * T) + A_of * x * y + case[chi](x, y) / alpha))}
        for case in CASES
    ],
    by="(49) is α times this, plus terms that do not hold M",
)

PAIRS = together(SOLUTIONS, [{P: law} for law in LAWS])
exponent_of = paper.define(
    "lambda", Lambda((x, z), B * x * z + log(M(x)) - log(P(x))), label=after(54, TEXT, "the shorthand λ")
)


def average(term, field=x):
    return over_x(P(field) * term, field)


def share(noise):
    return exp(exponent_of(x, noise)) / average(exp(exponent_of(u, noise)), u)


v_of = paper.define("v", Lambda(x, 1 / gaussian(share(zprime), zprime)), label=after(54, 2, "the factor v"))
with paper.given(over=PAIRS):
    rise = Psitilde_next - Psitilde
    paper.claim(
        after(53, TEXT, "the direction in which (53) moves"),
        misprint(
            Ge(rise, 0, evaluate=False),
            should_be=Le(rise, 0, evaluate=False),
            slip="increasing for decreasing",
            of_copy=True,
        ),
        by="it is said to increase under (52), but it decreases, as the paper goes on to show",
    )
    with paper.chain("54", Psitilde) as line:
        rest = average(log(M(x)))
        line.equals(gaussian(log(average(exp(exponent_of(x, z)))), z) - rest, by="insert P/P")
        line.at_least(gaussian(average(exponent_of(x, z)), z) - rest, by="Jensen's inequality")
        line.equals(-average(log(P(x))), by="the entropy of P")

    paper.claim(
        after(54, 3, "the map in terms of v"),
        M_next(x),
        M(x) * v_of(x) / over_x(M(uprime) * v_of(uprime), uprime),
        by="(52) rewritten",
    )
    with paper.chain(after(54, 4, "the change of (53) in one step"), rise) as line:
        gain, loss = named("gain", average(share(z) * v_of(x)), z), average(log(v_of(x)))
        line.equals(gaussian(log(gain), z) - loss, by="insert the map")
        line.at_most(log(gaussian(gain, z)) - loss, by="Jensen's inequality, in z")
        line.equals(-loss, by="by the definition of v")
        line.at_most(log(average(1 / v_of(x))), by="Jensen's inequality, in x")
        line.equals(0, by="so (53) never rises, and stands still only where v is constant, which is (45)")
paper.claim(
    after(54, 7, "M as the limit of the iteration"),
    M_infinity(x, B, *map(M, VALUES)),
    M(x),
    over=SOLUTIONS,
    by="from M = P, the map converges to the solution of (45)",
)
