"""Integrals at many values of a parameter, beside mpmath at the same 30 digits and SciPy in two variables."""

import math
from functools import partial

from harness import Case


def integrand(kind):
    import sympy as sp

    x, y, a = sp.symbols("x y a")
    weight = sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi)
    line = (x, -sp.oo, sp.oo)
    return a, {
        "Gaussian average": sp.Integral(sp.erf(a * x + 1) * weight, line),
        "singular integral": sp.Integral(sp.log(x) * sp.cos(a * x) / sp.sqrt(x), (x, 0, 1)),
        "oscillating integral": sp.Integral(sp.cos(a * x) / (1 + x**2), (x, 0, sp.oo)),
        "double Gaussian average": sp.Integral(
            sp.tanh(a * x + y) ** 2 * weight * weight.subs(x, y), line, (y, -sp.oo, sp.oo)
        ),
    }[kind]


def ours(kind, count, offset=0):
    from sympy import Rational

    from stepcheck.budget import Budget
    from stepcheck.numeric.evaluate import evaluate

    a, integral = integrand(kind)
    for k in range(count):
        evaluate(integral, {a: 1 + offset + Rational(k, count)}, 100, Budget.of(60), careful=False)


def plain(kind, count):
    import mpmath as mp
    from scipy.integrate import dblquad

    def one(a):
        if kind == "Gaussian average":
            return mp.quad(lambda x: mp.erf(a * x + 1) * mp.npdf(x), [-mp.inf, 0, mp.inf])
        if kind == "singular integral":
            return mp.quad(lambda x: mp.log(x) * mp.cos(a * x) / mp.sqrt(x), [0, 1])
        if kind == "oscillating integral":
            return mp.quadosc(lambda x: mp.cos(a * x) / (1 + x * x), [0, mp.inf], omega=a)
        slope = float(a)

        def density(x, y):
            return math.tanh(slope * x + y) ** 2 * math.exp(-(x * x + y * y) / 2) / (2 * math.pi)

        return dblquad(density, -9, 9, -9, 9, epsabs=1e-12, epsrel=1e-12)

    with mp.workdps(30):
        for k in range(count):
            one(1 + mp.mpf(k) / count)


CASES = [
    Case(
        kind,
        "library",
        f"{count} points",
        partial(ours, kind, count),
        partial(plain, kind, count),
        warm_up=partial(ours, kind, 1, offset=2),
        baseline_warm_up=partial(plain, kind, 1),
    )
    for kind in ("Gaussian average", "singular integral", "oscillating integral", "double Gaussian average")
    for count in (4, 40)
]
