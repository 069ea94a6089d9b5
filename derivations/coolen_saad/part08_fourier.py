"""Section 3.3: the Fourier form of the theory, and its conditionally Gaussian solutions."""

from sympy import Derivative, Function, I, Integral, Lambda, Rational, cos, exp, log, pi, sign, sin, sqrt

from stepcheck import gaussian, misprint

from . import Q, R, alpha, eta, k, paper, t, u, x, xprime, y, z
from .laws import S, T, drift
from .notation import ALLOWED, HEBB, PERCEPTRON, SMOOTH, STATE, G, cases, integral, normal
from .part05_closure import closure, continuation
from .part06_summary import B, B_of, over_x, symmetry
from .part07_uniqueness import M, partition, tilted

paper.section("3.3 Fourier form and conditionally Gaussian solutions")
U, V, W, Z, xbar, kprime = paper.symbols("U V W Z xbar kprime", where="U, V, W, xbar real; Z > 0")
Delta, sigma = paper.symbols("Delta sigma", where="Delta, sigma > 0")

joint = normal(y) * normal(x, R * y, Q - R**2)
paper.claim(
    "before 55",
    exp(-(x**2 - 2 * R * x * y + Q * y**2) / (2 * (Q - R**2))) / (2 * pi * sqrt(Q - R**2)),
    joint,
    where=ALLOWED,
    by="a Gaussian P[x, y] has a conditional mean that is linear in y, and a constant conditional variance",
)

# Again x takes four values, and P is what (45) gives for M.
P = paper.define(
    "P", Lambda(x, gaussian(M(x) * exp(B * x * z) / partition(M), z)), text="from (45), at one y"
)
Phat = paper.define("Phat", Lambda(k, over_x(exp(-I * k * x) * P(x))), label="55")
Mhat = paper.define("Mhat", Lambda(k, over_x(exp(-I * k * x) * M(x))), label="55")


def ratio(transform, noise=z):
    return transform(k + I * B * noise) / transform(I * B * noise)


paper.claim(
    "56",
    Phat(k),
    gaussian(ratio(Mhat), z),
    over=[{M: tilted} | point for point in cases((k, B), ("3/2", "4/5"), (-1, "1/2"))],
    by="transform (45)",
)


def dual(transform):
    return lambda wave: exp(wave**2 / (2 * B**2)) / transform(-wave)


shifted = z + I * k / B
paper.definition("after 56", "the dual of M̂[k] is exp(k²/2B²)/M̂[−k]")
paper.claim(
    "after 56",
    gaussian(ratio(dual(Mhat)), z),
    integral(normal(shifted) * ratio(Mhat, shifted), z),
    over=[{M: tilted} | point for point in cases((k, B), ("1/2", "4/5"))],
    by="the dual gives the same integral along the line Im z = k/B",
)
with paper.given("B = 1"):
    paper.claim(
        "after 56",
        gaussian(ratio(dual(cos)), z),
        gaussian(ratio(cos), z),
        where="k in {1/2, 1}",
        by="so it solves (56) too, if M̂[iBz] has no zero up to that line; here M̂ = cos k",
    )
    paper.claim(
        "after 56",
        gaussian(ratio(dual(cos)), z),
        gaussian(ratio(cos), z) + misprint(0, should_be=-sqrt(2 * pi) * exp(pi**2 / 8) * sin(k)),
        where="k in {2, 3}",
        by="that M̂ has no poles is not enough: past its zero at π/2 the contour picks up a residue",
    )

K = V - R * W - (Q - R**2) * U
AVERAGES = cases((U, V, W, Z, eta, y), ("2/7", "5/6", "3/5", "3/4", "6/5", "2/3"))[0] | STATE


def transformed(field):
    """(40) against exp(−ikx), with the derivatives moved onto the wave, and Φ from (47)."""
    starred = M(field) * exp(B * field * z) / partition(M)
    starred_mean = over_x(u * M(u) * exp(B * u * z), u) / partition(M)
    flow = (U * (field - R * y) + W * y) * P(field) + K * gaussian((field - starred_mean) * starred, z) / T
    jump = (exp(-I * k * eta * G(field, y)) - 1) / alpha
    return exp(-I * k * field) * (P(field) * (jump - eta**2 * Z * k**2 / 2) - I * k * eta * flow)


def fourier_law(transform, measure, jump):
    """(57), with B for its value."""
    return (
        (jump - 1) / alpha
        - I * eta * k * (W - U * R) * y
        + eta * k * U * Derivative(transform(k), k) / transform(k)
        - eta**2 * k**2 * Z / 2
        - I * eta * k * K / (S * transform(k)) * gaussian(z * ratio(measure), z)
    )


with closure, continuation, symmetry:
    phase = exp(I * xprime * (kprime - k) - I * eta * k * G(xprime, y))
    paper.claim(
        "57",
        over_x(transformed(x)) / Phat(k),
        fourier_law(
            Phat, Mhat, Integral(Phat(kprime) * over_x(phase, xprime), (kprime, -pi, pi)) / (2 * pi * Phat(k))
        ),
        over=[{M: tilted, G: SMOOTH, **AVERAGES, k: Rational(3, 4), B: (S / T).subs(STATE)}],
        by="transform (40); x is an integer here, so k′ runs over one period",
    )

width = sigma**2 + B**2 * sigma**4
gaussian_M, gaussian_P = normal(x, xbar, sigma**2), normal(x, xbar, Delta**2)
partition_of = paper.define(
    "Z_M",
    Lambda(z, exp(B * z * xbar + (B * z * sigma) ** 2 / 2)),
    text="the denominator of (46) for a Gaussian M",
)
starred_density = gaussian_M * exp(B * x * z) / partition_of(z)
POINTS = cases(
    (x, z, k, xbar, sigma, B), ("1/2", "3/4", "6/5", "-1/3", "4/5", "3/2"), (-1, -2, "1/2", 1, "3/2", "2/5")
)


def gaussian_transform(variance):
    return lambda wave: exp(-I * wave * xbar - wave**2 * variance / 2)


with paper.given(over=POINTS):
    paper.claim(
        "before 58", integral(gaussian_M * exp(B * x * z), x), partition_of(z).body, by="complete the square"
    )
    paper.claim(
        "58",
        gaussian(starred_density, z),
        gaussian_P.subs(Delta, sqrt(width)),
        by="(45) turns a Gaussian M into a Gaussian P with the same mean",
    )
    paper.claim(
        "59", gaussian(integral((x - xbar) ** 2 * starred_density, x), z), width, by="and this variance"
    )
    paper.claim(
        "after 59",
        integral(exp(-I * k * x) * gaussian_M, x),
        gaussian_transform(sigma**2)(k),
        by="the transform of M, and likewise of P",
    )
    paper.claim(
        "before 60",
        gaussian(z * ratio(gaussian_transform(sigma**2)), z),
        misprint(1, should_be=-1) * I * k * B * sigma**2 * gaussian_transform(width)(k),
        by="the first moment in z has a minus sign, which is the one that (60) uses",
    )


def jump_integral(direction):
    exponent = -((u + direction * I * k * Delta) ** 2) / 2 - I * k * eta * G(xbar + u * Delta, y)
    return integral(exp(exponent), u) / sqrt(2 * pi)


smooth_part = -I * eta * k * (W * y + U * (xbar - R * y)) - k**2 / 2 * (
    eta**2 * Z + 2 * eta * U * Delta**2 + 2 * eta * sigma**2 * K / T
)
Phat_gaussian = gaussian_transform(Delta**2)
true_jump = integral(gaussian_P * exp(-I * k * (x + eta * G(x, y))), x) / Phat_gaussian(k)
SIGN = misprint(-1, should_be=1)
PAIR = {sigma: Rational(4, 5), B: (S / T).subs(STATE)}
ANSATZ = AVERAGES | PAIR | {k: Rational(3, 4), xbar: Rational(1, 3), Delta: sqrt(width.subs(PAIR))}

centre, spread = Function("xbar"), Function("Delta")
paper.claim(
    "60",
    Derivative(exp(-I * k * centre(t) - k**2 * spread(t) ** 2 / 2), t)
    / exp(-I * k * centre(t) - k**2 * spread(t) ** 2 / 2),
    -I * k * Derivative(centre(t), t) - k**2 / 2 * Derivative(spread(t) ** 2, t),
    over=[{centre: Lambda(t, sin(t)), spread: Lambda(t, log(2 + t))}],
    by="the left side of (57)",
)
with closure, continuation, symmetry:
    paper.claim(
        "60",
        fourier_law(Phat_gaussian, gaussian_transform(sigma**2), true_jump),
        (jump_integral(SIGN) - 1) / alpha + smooth_part,
        over=[ANSATZ | {G: rule} for rule in (PERCEPTRON, SMOOTH)],
        by="the right side of (57): completing the square gives u + ikΔ",
    )
    diffusion = eta**2 * Z / 2 * Derivative(gaussian_P, x, 2)
    gaussian_Phi = (x - xbar) / (T * (1 + B_of**2 * sigma**2))
    paper.claim(
        "60",
        integral(exp(-I * k * x) * (drift(gaussian_P, gaussian_Phi, U, V, W) + diffusion), x)
        / Phat_gaussian(k),
        smooth_part,
        over=[ANSATZ],
        by="its terms without 1/α, directly from (40)",
    )

LINEAR = Lambda((x, y), y - x)
with paper.given(over=[ANSATZ]):
    paper.claim(
        "61",
        Derivative(true_jump, k, 3),
        Derivative(jump_integral(SIGN), k, 3),
        over=[{G: LINEAR}],
        by="the rest of (60) is quadratic in k, so this must vanish; it has the same u + ikΔ",
    )
    paper.claim(
        "after 61",
        Derivative(jump_integral(1), k, 3),
        I * eta**3 * sign(y) * exp(-I * k * eta * sign(y)),
        over=[{G: HEBB, y: field} for field in (Rational(2, 3), Rational(-1, 2))],
        by="for on-line Hebb it is of third order in η",
    )
    paper.claim(
        "after 61",
        integral(-I * k * G(xbar + u * Delta, y) * normal(u + I * k * Delta), u),
        -I * k * (y - xbar) + k**2 * Delta**2,
        over=[{G: LINEAR}],
        by="in batch only the term linear in η counts, and for G = y − x that is quadratic in k",
    )
