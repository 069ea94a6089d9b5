"""Infinite sums and limits, against mpmath's extrapolations, which do not test for convergence."""

from functools import partial

from harness import Case

JOBS = {
    "sum of x**n/n!": (
        "Sum(x**n/factorial(n), (n, 0, oo))",
        lambda mp, x: mp.nsum(lambda n: x**n / mp.factorial(n), [0, mp.inf]),
    ),
    "sum of 1/(n + x)**2": (
        "Sum(1/(n + x)**2, (n, 1, oo))",
        lambda mp, x: mp.nsum(lambda n: 1 / (n + x) ** 2, [1, mp.inf]),
    ),
    "sum of log(n + x)/n**2": (
        "Sum(log(n + x)/n**2, (n, 1, oo))",
        lambda mp, x: mp.nsum(lambda n: mp.log(n + x) / n**2, [1, mp.inf], method="e"),
    ),
    "limit of (1 + x/n)**n": (
        "Limit((1 + x/n)**n, n, oo)",
        lambda mp, x: mp.limit(lambda n: (1 + x / n) ** n, mp.inf),
    ),
}


def ours(name, count):
    from sympy import Rational, Symbol, sympify

    from stepcheck.budget import Budget
    from stepcheck.numeric.evaluate import evaluate

    expr = sympify(JOBS[name][0])
    for index in range(1, count + 1):
        evaluate(expr, {Symbol("x"): Rational(3 * index, count + 1)}, 110, Budget.of(60), careful=False)


def plain(name, count):
    from mpmath import mp

    with mp.workdps(30):
        for index in range(1, count + 1):
            JOBS[name][1](mp, mp.mpf(3 * index) / (count + 1))


CASES = [
    Case(
        name,
        "library",
        f"{count} points, 30 digits",
        partial(ours, name, count),
        partial(plain, name, count),
        partial(ours, name, 1),
        partial(plain, name, 1),
    )
    for name in JOBS
    for count in (10, 100)
]
