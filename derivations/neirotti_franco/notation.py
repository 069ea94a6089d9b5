"""Formulas that several parts use. Each is recorded as a definition where the paper makes it."""

from sympy import Heaviside, I, Rational, Sum, acos, binomial, erfc, exp, pi, sqrt, symbols

from stepcheck import named

from . import p, zeta_1, zeta_2, zeta_3

ZETA = (zeta_1, zeta_2, zeta_3)
rho = 1 - 2 * p
beta = named("beta", rho / sqrt(4 * p * (1 - p)))


def psi(x):
    return named("psi", acos(1 - 2 * x) / pi, x)


def iterated(times):
    """The discrepancy of a tree with one hidden layer fewer."""
    value = p
    for _ in range(times):
        value = psi(value)
    return value


def gamma_of(layer, zeta=ZETA):
    terms = [(2 / pi) ** j * value for j, value in enumerate(zeta[:layer], 1)]
    return terms[-1] / (1 + sum(terms))


def mixed(layer, x=p, zeta=ZETA):
    """The argument of the arccosine in (5) and (6)."""
    gamma = gamma_of(layer, zeta)
    if zeta is ZETA:
        gamma = named(f"gamma_{layer}", gamma)
    return (1 - gamma) * G(layer, x, zeta) + gamma * (1 - 2 * x)


def G(layer, x=p, zeta=ZETA):
    correlation = 1 - 2 * x if layer == 1 else mixed(layer - 1, x, zeta)
    return named(f"G_{layer}", 1 - 2 / pi * acos(correlation), x)


def discrepancy(depth, x=p, zeta=ZETA):
    """Equation (6)."""
    return acos(mixed(depth, x, zeta)) / pi


def d(x, *zeta):
    return named("d", discrepancy(len(zeta), x, zeta), x, *zeta)


def H(x):
    return named("H", erfc(x / sqrt(2)) / 2, x)


def D(cosines, sines):
    """The integral of cos^cosines sin^sines under D(η, η̂), which sends each exp(ikη̂) to Θ(k)."""
    j, k = symbols("j_c j_s")
    wave = binomial(cosines, j) * binomial(sines, k) * (-1) ** k
    total = Sum(wave * Heaviside(cosines + sines - 2 * j - 2 * k), (j, 0, cosines), (k, 0, sines))
    return named("D", Rational(1, 2) ** (cosines + sines) * (-I) ** sines * total, cosines, sines)


def measure(integrand, hat, top, suffix=""):
    """∫D(η, η̂) of waves with odd frequencies up to `top`: η is then odd, and η̂ needs top + 1 values."""
    j, k = symbols(f"j{suffix}_D k{suffix}_D")
    node = pi * j / (top + 1)
    weight = named("w_D", Sum(exp(-I * (2 * k + 1) * node), (k, 0, (top - 1) / 2)) / (top + 1), j)
    return Sum(weight * integrand.subs(hat, node), (j, 0, top))


def a_closed(m, M):
    """The right-hand side of (C.6)."""
    return -I / 2 ** (2 * M + 1) * binomial(2 * m, m) * binomial(2 * (M - m), M - m) / binomial(M, m)


def a(m, M):
    return named("a", a_closed(m, M), m, M)


def trace(summand, *spins):
    """A sum over spins ±1. The factor τ² removes the middle value of the range."""
    for spin in spins:
        summand = Sum(spin**2 * summand, (spin, -1, 1))
    return summand
