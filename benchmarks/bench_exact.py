"""Proofs against SymPy's own word, and repairs against trying the same edits with SymPy's evalf."""

from functools import partial

import sympy
from harness import Case
from sympy import Derivative, Integral, Limit, Rational, Sum, binomial, cos, exp, oo, pi, sin, sqrt, symbols

x, a, k = symbols("x a k", positive=True)
n = symbols("n", integer=True, positive=True)


def identities(count):
    for m in range(1, count + 1):
        bell = Integral(x ** (2 * m) * exp(-a * x**2), (x, 0, oo))
        yield bell, sympy.factorial2(2 * m - 1) * sqrt(pi / a) / (2 * (2 * a) ** m)
        yield Derivative(sin(m * x) ** 2, x), m * sin(2 * m * x)
        yield Sum(binomial(k + m, m), (k, 0, n)), binomial(n + m + 1, m + 1)
        yield Limit((1 - cos(m * a * x)) / x**2, x, 0), (m * a) ** 2 / 2


def load():
    import stepcheck.methods.repair  # noqa: F401


def run(method, pairs):
    from stepcheck.budget import Budget
    from stepcheck.read.expressions import make_claim

    return [method(make_claim(*pair), Budget.of(60)) for pair in pairs]


def proofs(count):
    from stepcheck.evidence import Proof
    from stepcheck.methods.exact import prove

    assert all(isinstance(found, Proof) for found in run(prove, identities(count)))


def simplified(count):
    for lhs, rhs in identities(count):
        sympy.simplify(lhs.doit() - rhs)


def slips(count):
    for m in range(2, count + 2):
        yield cos(m * x + a), cos(m * x) * cos(a) + sin(m * x) * sin(a)
        yield Derivative(exp(-m * a * x**2), x), -2 * m * a * x * exp(-m * a * x)


def repairs(count):
    from stepcheck.methods.repair import repair

    assert None not in run(repair, slips(count))


def tried(count):
    from stepcheck.mutation import edits

    point = {x: Rational(3, 7), a: Rational(5, 11)}
    for lhs, rhs in slips(count):
        left = lhs.doit()
        for edit in edits(rhs, [x, a]):
            gap = left - edit.applied(tidy=True)
            if abs(gap.evalf(subs=point)) < 1e-12 and sympy.simplify(gap) == 0:
                break


CASES = [
    Case(
        feature, "library", f"{each * count} claims", partial(ours, count), partial(plain, count), load, load
    )
    for feature, ours, plain, each in (("proof", proofs, simplified, 4), ("repair", repairs, tried, 2))
    for count in (1, 10)
]
