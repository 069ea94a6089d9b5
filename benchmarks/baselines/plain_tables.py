"""Reference tables as a careful researcher writes them in mpmath: a value is printed if two routes agree.

python plain_tables.py POINTS DIGITS prints the table of J(b). The tests use these as an independent check.
"""

import sys
from fractions import Fraction
from math import comb

from mpmath import mp, mpf


def certified(digits, *routes):
    """Each route gives a list of values. The second runs with more guard digits than the first."""
    texts = []
    for guard, route in zip((10, 20), routes, strict=True):
        with mp.workdps(digits + guard):
            texts.append([mp.nstr(value, digits, strip_zeros=False) for value in route()])
    if texts[0] != texts[1]:
        raise ArithmeticError(texts)
    return texts[0]


def a(m, M, digits):
    exact = Fraction(-comb(2 * m, m) * comb(2 * (M - m), M - m), 2 ** (2 * M + 1) * comb(M, m))
    return [
        str(exact),
        *certified(
            digits,
            lambda: [mpf(exact.numerator) / exact.denominator],
            lambda: [-mp.beta(m + 0.5, M - m + 0.5) / (2 * mp.pi)],
        ),
    ]


def J(b, digits):
    return certified(digits, lambda: [1 - 2 / mp.pi * mp.acos(mpf(b))], lambda: [2 / mp.pi * mp.asin(mpf(b))])


def J_by_quadrature(b, digits):
    def integral():
        x = mpf(b)
        ends = [0, 1, 4, 16, 20 / mp.sqrt(1 - x * x) + 16]
        return [2 / mp.pi * mp.quad(lambda u: mp.exp(-u * u / 2) * mp.erfi(x * u / mp.sqrt(2)) / u, ends)]

    return certified(digits, integral, lambda: [1 - 2 / mp.pi * mp.acos(mpf(b))])


def discrepancy(p, zeta, digits):
    def gammas():
        total = 1
        for layer, overlap in enumerate(zeta, 1):
            term = (2 / mp.pi) ** layer * mpf(overlap)
            total += term
            yield term / total

    def by_arccos():
        rho = x = 1 - 2 * mpf(p)
        for gamma in gammas():
            x = (1 - gamma) * (1 - 2 / mp.pi * mp.acos(x)) + gamma * rho
        return [mp.acos(x) / mp.pi]

    def by_arcsin():
        share = u = mpf(p)
        for gamma in gammas():
            u = (1 - gamma) * 2 / mp.pi * mp.asin(mp.sqrt(u)) + gamma * share
        return [2 / mp.pi * mp.asin(mp.sqrt(u))]

    return certified(digits, by_arccos, by_arcsin)


def infinite_alpha(rule, eta, times, digits):
    """Q, R and E_g at each time in turn, for on-line learning from Q = 1 and R = 0."""

    def slopes(t, state):
        Q, R = state
        length = mp.sqrt(Q)
        theta = mp.acos(R / length)
        if rule == "perceptron":
            W = (1 - R / length) / mp.sqrt(2 * mp.pi)
            V, Z = -length * W, theta / mp.pi
        else:
            W = length * (mp.sin(theta) - theta * mp.cos(theta)) / mp.pi
            Z = Q * (theta - mp.sin(theta) * mp.cos(theta)) / mp.pi
            V = -Z
        return [2 * mpf(eta) * V + mpf(eta) ** 2 * Z, mpf(eta) * W]

    def solve():
        states = map(mp.odefun(slopes, 0, [mpf(1), mpf(0)]), map(mpf, times))
        return [value for Q, R in states for value in (Q, R, mp.acos(R / mp.sqrt(Q)) / mp.pi)]

    return certified(digits, solve, solve)


def hebb(alpha, eta, t, digits):
    """Q, R, E_g and E_t of on-line learning from Q = 1 and R = 0."""

    def solve():
        rate, uses = mpf(eta), mpf(t) / mpf(alpha)
        R = mp.sqrt(2 / mp.pi) * rate * mpf(t)
        D = 1 + rate**2 * mpf(t) * (1 + uses)
        chances = [mp.exp(-uses)]
        while len(chances) < uses or chances[-1] > mp.eps:
            chances.append(chances[-1] * uses / len(chances))

        def wrong(y):
            return mp.npdf(y) * mp.fsum(
                c * mp.ncdf(-(R * y + rate * n) / mp.sqrt(D)) for n, c in enumerate(chances)
            )

        Et = 2 * mp.quad(wrong, [0, 4, 8, mp.sqrt(5 * mp.dps)], method="gauss-legendre")
        return [R * R + D, R, mp.atan2(mp.sqrt(D), R) / mp.pi, Et]

    return certified(digits, solve, solve)


if __name__ == "__main__":
    points, digits = map(int, sys.argv[1:])
    for index in range(1, points + 1):
        print(index / points, *J(str(index / points), digits), sep=",")
