"""The right-hand sides of (40), (42) and (44), and the kernel (117), which several parts fill in."""

from sympy import Derivative, sqrt

from . import Q, R, alpha, eta, q, x, xprime, y, yprime

T = Q * (1 - q)
S = sqrt(q * Q - R**2)


def reduced_green(Phi, Phi_prime):
    """(117), given Φ at (x, y) and at (x′, y′)."""
    return y * yprime + (x - R * y) * Phi_prime + (xprime - R * yprime) * Phi - (Q - R**2) * Phi * Phi_prime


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
