"""Section 3.3: the Fourier form of the theory, and its conditionally Gaussian solutions."""

from citing import TEXT
from families import family, together
from sympy import Derivative, Eq, Function, I, Integral, Lambda, Sum, cos, exp, pi, sign, sin, sqrt

from stepcheck import gaussian, misprint, named

from . import Q, R, added, after, alpha, before, eta, k, paper, section, t, u, x, xprime, y, z
from .laws import S, T, batch_law, drift, saddle_left, saddle_right
from .notation import ALLOWED, HEBB, PERCEPTRON, SMOOTH_RULES, STATES, G, integral, normal, trained_states
from .part05_closure import closure, continuation
from .part06_summary import FIELDS, B, B_of, over_x, symmetry
from .part07_uniqueness import SOLUTIONS, M, partition

section("3.3 Fourier form and conditionally Gaussian solutions")
U, V, W, Z, xbar, kprime = paper.symbols("U V W Z xbar kprime", where="U, V, W, xbar real; Z > 0")
Delta, sigma = paper.symbols("Delta sigma", where="Delta, sigma > 0")

joint = normal(y) * normal(x, R * y, Q - R**2)
paper.claim(
    before(55, 1, "when P[x, y] is Gaussian"),
    exp(-(x**2 - 2 * R * x * y + Q * y**2) / (2 * (Q - R**2))) / (2 * pi * sqrt(Q - R**2)),
    joint,
    where=ALLOWED,
    by="its conditional mean is linear in y, and its conditional variance is constant",
)

# The text adds that this happens only for α → ∞. Batch learning with G = y and η = 1 is an exception.
LINEAR_RULE = added("before 55", "a Gaussian P[x, y] at finite α")
centre = (R + t / alpha) * y
trained, overlap = named("P", normal(x, centre, Q - R**2), x), R + t / alpha
with closure, continuation, symmetry, paper.given(over=together(trained_states(3), FIELDS)):
    paper.claim(
        LINEAR_RULE,
        Derivative(trained, t) + 2 * overlap * Derivative(trained, Q) + Derivative(trained, R),
        batch_law(trained, (x - centre) / (Q - R**2), U=0, V=overlap, W=1, rule=y).subs(eta, 1),
        by="with G = y it solves (41) and (42); this G is not bounded, as the paper assumes",
    )
    paper.claim(
        LINEAR_RULE,
        saddle_left(gaussian((centre - R * y) ** 2, y) + Q - R**2),
        saddle_right(T),
        by="and (44), with a Gaussian M of variance Q(1 − q)",
    )

# Again x takes four values, and P is what (45) gives for M.
WAVES = together(SOLUTIONS, family(3, {k: (-0.6, 0.6)}))
starred = named("w", M(x) * exp(B * x * z) / partition(M), x, z)
P = named("P", gaussian(starred, z), x)  # by (45), at one y
Phat = paper.define("Phat", Lambda(k, over_x(exp(-I * k * x) * P)), label="55")
Mhat = paper.define("Mhat", Lambda(k, over_x(exp(-I * k * x) * M(x))), label="55")


def ratio(transform, noise=z):
    return transform(k + I * B * noise) / transform(I * B * noise)


paper.claim(
    "56",
    Phat(k),
    gaussian(ratio(Mhat), z),
    over=together(SOLUTIONS, family(3, {k: (-2, 2)})),
    by="transform (45)",
)


def dual(transform):
    return lambda wave: exp(wave**2 / (2 * B**2)) / transform(-wave)


shifted = z + I * k / B
paper.definition(after(56, 1, "the dual of M̂"), "it is exp(k²/2B²)/M̂[−k]")
paper.claim(
    after(56, 2, "(56) for the dual"),
    gaussian(ratio(dual(Mhat)), z),
    integral(normal(shifted) * ratio(Mhat, shifted), z),
    over=WAVES,
    by="it is the same integral along the line Im z = k/B",
)
with paper.given("B = 1"):
    paper.claim(
        after(56, TEXT, "the dual as a second solution"),
        gaussian(ratio(dual(cos)), z),
        gaussian(ratio(cos), z),
        where="k in {1/2, 1}",
        by="it is one if M̂[iBz] has no zero up to that line; here M̂ = cos k",
    )
    paper.claim(
        added("after 56", "what a well-behaved M̂ must avoid"),
        gaussian(ratio(dual(cos)), z),
        gaussian(ratio(cos), z) - sqrt(2 * pi) * exp(pi**2 / 8) * sin(k),
        where="k in {2, 3}",
        by="past the zero of cos k at π/2 the contour picks up a residue",
    )

K = V - R * W - (Q - R**2) * U
AVERAGES = together(
    [state | {B: (S / T).subs(state)} for state in STATES],
    family(3, dict.fromkeys((U, V, W, y), (-1, 1)) | {Z: (0.3, 1.2), eta: (0.4, 1.3), k: (-1.2, 1.2)}),
)


# (40) against exp(−ikx), with the derivatives moved onto the wave; P is ∫Dz w, and Φ comes from (47).
starred_mean = named("x_star", over_x(u * starred.subs(x, u), u), z)
flow = named("flow", U * (x - R * y) + W * y + K * (x - starred_mean) / T, x, z)
jumps = (exp(-I * k * eta * G(x, y)) - 1) / alpha
rate = named("rate", jumps - eta**2 * Z * k**2 / 2 - I * k * eta * flow, x, z)


def fourier_law(transform, slope, measure, jump):
    """(57), with B for its value. `slope` is the derivative of the transform of P."""
    return (
        (named("jump", jump) - 1) / alpha
        - I * eta * k * (W - U * R) * y
        + eta * k * U * slope / transform(k)
        - eta**2 * k**2 * Z / 2
        - I * eta * k * K / (S * transform(k)) * gaussian(z * ratio(measure), z)
    )


with closure, continuation, symmetry:
    phase = exp(I * xprime * (pi * kprime / 2 - k) - I * eta * k * G(xprime, y))
    paper.claim(
        "57",
        gaussian(over_x(exp(-I * k * x) * starred * rate), z) / Phat(k),
        fourier_law(
            Phat,
            named("dPhat", over_x(Derivative(exp(-I * k * x), k) * P), k),
            Mhat,
            Sum(Phat(pi * kprime / 2) * over_x(phase, xprime), (kprime, 0, 3)) / (4 * Phat(k)),
        ),
        over=together(SOLUTIONS, AVERAGES, [{G: rule} for rule in SMOOTH_RULES]),
        by="transform (40); x takes four whole values here, so k′ needs four frequencies",
    )

width = sigma**2 + B**2 * sigma**4
gaussian_M, gaussian_P = normal(x, xbar, sigma**2), normal(x, xbar, Delta**2)
partition_of = paper.define(
    "Z_M",
    Lambda(z, exp(B * z * xbar + (B * z * sigma) ** 2 / 2)),
    label=added("before 58", "the denominator of (46) for a Gaussian M"),
)
starred_density = gaussian_M * exp(B * x * z) / partition_of(z)
POINTS = family(3, dict.fromkeys((x, z, k, xbar), (-1.5, 1.5)) | {sigma: (0.5, 1.5), B: (0.3, 1.5)})


def gaussian_transform(name, variance):
    return lambda wave: named(name, exp(-I * wave * xbar - wave**2 * variance / 2), wave)


Mhat_gaussian, Phat_gaussian = gaussian_transform("Mhat", sigma**2), gaussian_transform("Phat", Delta**2)
paper.claim(
    added("before 58", "that denominator"),
    integral(gaussian_M * exp(B * x * z), x),
    partition_of(z).body,
    by="complete the square",
)
paper.claim(
    "59",
    gaussian(integral((x - xbar) ** 2 * starred_density, x), z),
    width,
    by="the variance of the P that (45) gives for a Gaussian M",
)
paper.claim(
    after(59, TEXT, "the two transforms"),
    integral(exp(-I * k * x) * gaussian_M, x),
    Mhat_gaussian(k).body,
    by="that of M, and likewise of P",
)
variance_of_P = paper.given(Eq(Delta**2, width))
with variance_of_P, paper.given(over=POINTS):
    paper.claim("58", gaussian(starred_density, z), gaussian_P, by="that P is Gaussian, with the mean of M")
    paper.claim(
        before(60, 1, "the first moment in z"),
        gaussian(z * ratio(Mhat_gaussian), z),
        misprint(1, should_be=-1, slip="the sign before (60)", of_copy=True)
        * I
        * k
        * B
        * sigma**2
        * Phat_gaussian(k),
        by="it has a minus sign, which is the one that (60) uses",
    )


def jump_integral(direction):
    exponent = -((u + direction * I * k * Delta) ** 2) / 2 - I * k * eta * G(xbar + u * Delta, y)
    return integral(exp(exponent), u) / sqrt(2 * pi)


drift_part = -I * eta * k * (W * y + U * (xbar - R * y))
smooth_part = drift_part - k**2 / 2 * (eta**2 * Z + 2 * eta * U * Delta**2 + 2 * eta * sigma**2 * K / T)
true_jump = integral(gaussian_P * exp(-I * k * (x + eta * G(x, y))), x) / Phat_gaussian(k)
SIGN = misprint(-1, should_be=1, slip="u − ikΔ")
ANSATZ = together(AVERAGES, family(3, {sigma: (0.5, 1), xbar: (-1, 1)}))

centre, spread = Function("xbar"), Function("Delta")
moving = exp(-I * k * centre(t) - k**2 * spread(t) ** 2 / 2)
paper.claim(
    "60",
    Derivative(moving, t) / moving,
    -I * k * Derivative(centre(t), t) - k**2 / 2 * Derivative(spread(t) ** 2, t),
    by="the left side of (57)",
)
with closure, continuation, symmetry, variance_of_P:
    paper.claim(
        "60",
        named("rate", fourier_law(Phat_gaussian, Derivative(Phat_gaussian(k), k), Mhat_gaussian, true_jump)),
        (jump_integral(SIGN) - 1) / alpha + smooth_part,
        over=together(ANSATZ, [{G: rule} for rule in (PERCEPTRON, *SMOOTH_RULES)]),
        by="the right side of (57): completing the square gives u + ikΔ",
    )
    density = named("P", gaussian_P, x)
    gaussian_Phi = (x - xbar) / (T * (1 + B_of**2 * sigma**2))
    change = named(
        "rate", drift(density, gaussian_Phi, U, V, W) + eta**2 * Z / 2 * Derivative(density, x, 2), x
    )
    paper.claim(
        "60",
        integral(exp(-I * k * x) * change, x) / Phat_gaussian(k),
        smooth_part,
        over=ANSATZ,
        by="its terms without 1/α, directly from (40)",
    )


def third_derivative(jump):
    """In k, under the integral."""
    factor, inner = jump.as_independent(Integral, as_Add=False)
    return factor * Integral(Derivative(inner.function, k, 3), *inner.limits)


SIMPLE = after(61, TEXT, "the rules that meet it")
direct = integral(gaussian_P * exp(-I * k * (x - xbar + eta * G(x, y)) + k**2 * Delta**2 / 2), x)
with paper.given(over=together(ANSATZ, family(3, {Delta: (0.5, 1.3)}), [{G: rule} for rule in SMOOTH_RULES])):
    paper.claim(
        "61",
        third_derivative(direct),
        third_derivative(jump_integral(SIGN)),
        by="the rest of (60) is quadratic in k, so this must vanish; it has the same u + ikΔ",
    )
    paper.claim(
        SIMPLE,
        third_derivative(jump_integral(1).replace(G, HEBB)),
        I * eta**3 * sign(y) * exp(-I * k * eta * sign(y)),
        by="for on-line Hebb it is of third order in η",
    )
    paper.claim(
        SIMPLE,
        integral(-I * k * (y - xbar - u * Delta) * normal(u + I * k * Delta), u),
        -I * k * (y - xbar) + k**2 * Delta**2,
        by="in batch only the term linear in η counts, and for G = y − x that is quadratic in k",
    )
