"""The right-hand sides of (40), (42), (44) and (81), and the kernel (117), which several parts fill in."""

from sympy import Derivative, sqrt

from stepcheck import named

from . import Q, R, alpha, eta, q, x, xprime, y, yprime

T = Q * (1 - q)
S = sqrt(q * Q - R**2)


def reduced_green(Phi, Phi_prime):
    """(117), given Φ at (x, y) and at (x′, y′)."""
    return y * yprime + (x - R * y) * Phi_prime + (xprime - R * yprime) * Phi - (Q - R**2) * Phi * Phi_prime


def replica_sum(n, first, second):
    """(81) for n symmetric replicas. At each point: both brackets, for replica 1 and for any other."""
    (G_1, H_1, G_2, H_2), (Gp_1, Hp_1, Gp_2, Hp_2) = first, second
    one, two = named("Sigma_1", G_1 + (n - 1) * H_1), named("Sigma_2", G_2 + (n - 1) * H_2)
    one_p, two_p = named("Sigmaprime_1", Gp_1 + (n - 1) * Hp_1), named("Sigmaprime_2", Gp_2 + (n - 1) * Hp_2)
    own = -T * G_1 * Gp_1 - T * (n - 1) * H_1 * Hp_1
    return own - Q * q * one * one_p - R * one * two_p - R * one_p * two - two * two_p


def drift(P, Phi, U, V, W):
    """The terms that (40) and (42) share."""
    return -eta * Derivative(P * (U * (x - R * y) + W * y), x) - eta * (
        V - R * W - (Q - R**2) * U
    ) * Derivative(P * Phi, x)


def online_law(P, Phi, U, V, W, Z, jumped):
    """(40). `jumped` is the law of x + ηG."""
    return (jumped - P) / alpha + drift(P, Phi, U, V, W) + eta**2 * Z / 2 * Derivative(P, x, 2)


def batch_law(P, Phi, U, V, W, rule):
    """(42)."""
    return -eta / alpha * Derivative(P * rule, x) + drift(P, Phi, U, V, W)


def saddle_left(spread):
    """Of (44), given the mean of (x − Ry)²."""
    return spread + (q * Q - R**2) * (1 - 1 / alpha)


def saddle_right(variance):
    """Of (44), given the mean starred variance."""
    return (1 + q - 2 * R**2 / Q) / (1 - q) * variance


def paired(one, other, Phi):
    """(117) against a function of each pair of fields; `one` and `other` average a factor with theirs."""
    factors = {"y": y, "x": x - R * y, "Phi": Phi}
    f, g = (
        {key: named(f"{name}_{key}", mean(factor)) for key, factor in factors.items()}
        for name, mean in (("f", one), ("g", other))
    )
    return f["y"] * g["y"] + f["x"] * g["Phi"] + f["Phi"] * g["x"] - (Q - R**2) * f["Phi"] * g["Phi"]
