"""Antiderivatives by Risch and Norman's ansatz. Each is differentiated back on the whole open interval."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import prod

from stepcheck.methods.exact.algebra import at, derivative, factors, near, solve
from stepcheck.methods.exact.angles import asin, atan
from stepcheck.methods.exact.limits import limit_at
from stepcheck.methods.exact.pieces import monomials, varying
from stepcheck.methods.exact.powers import log, sqrt
from stepcheck.methods.exact.special import polylog, sine_integral
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, require

MAX_CANDIDATES = 60
ENTIRE_KERNELS = ("exp", "cos", "sin", "erf")


def by_antiderivative(f: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    field = f.field
    candidates = [*_lowered(f, t)] or [*_rational_part(f, t), *_logarithmic_part(f, t)]
    weights = solve([derivative(c, t) for c in candidates], f, lambda kernel: kernel.variables & t.bit)
    if weights is None:
        raise Stuck
    found = field.sum(field.checked(weight) * c for weight, c in zip(weights, candidates, strict=True))
    require((derivative(found, t) - f).is_zero)
    value = end_value(found, t, high, -1) - end_value(found, t, low, 1)
    field.note("antiderivative")
    return value


def end_value(term: Term, t: Kernel, end: Term | None, side: int) -> Term:
    """The limit from inside the interval: the value, where the term is smooth."""
    if end is not None:
        count = len(term.field.doubts)
        with suppress(Stuck):
            return smooth_value(term, t, end)
        del term.field.doubts[count:]
    return limit_at(term, t, end, side)


def smooth_value(term: Term, t: Kernel, point: Term) -> Term:
    value = at(term, t, point)
    if not all(k.head.name in ENTIRE_KERNELS and k.args[0].polynomial(t) for k in varying(term, t)):
        x = near(point)
        derivative(at(term, t, x.term), x)
    return value


def _lowered(f: Term, t: Kernel) -> Iterator[Term]:
    """Each monomial with one derivative of an undefined function lowered by one order."""
    for monomial in monomials(f, t):
        for kernel in (k for k in varying(monomial.top, t) if k.head.name == "function"):
            for lower in kernel.label():
                yield monomial.over(kernel.term) * lower


def _rational_part(f: Term, t: Kernel) -> list[Term]:
    field, kernels = f.field, varying(f, t)
    partners = {"cos": 1, "sin": -1}  # a sine is the kernel after its cosine
    kernels += [field.kernels[k.index + partners[k.head.name]] for k in kernels if k.head.name in partners]
    kernels += [k for outer in list(kernels) for k in varying(derivative(outer.term, t), t)]
    kernels = list(dict.fromkeys(kernels))
    den = field.one
    hidden = (derivative(k.term, t).bottom for k in kernels if k.head.name == "erf")
    for part, power in factors(f.bottom * field.product(hidden))[1]:
        if part.depends_on(t):
            special = part.kernel and part.kernel.head.name == "exp"
            den *= part ** (power if special else power - 1)
    ranges = []
    for kernel in [t, *kernels]:
        top, bottom = (max(part.powers(kernel), default=0) for part in (f.top, f.bottom))
        highest = max(top - bottom, 0) + max(den.powers(kernel)) + (kernel.head.name != "exp")
        if kernel is t or kernel.head.name == "exp":
            highest = max(highest, top + (kernel is t))
        ranges.append(range(min(highest, kernel.degree - 1 if kernel.degree else highest) + 1))
    require(prod(map(len, ranges)) <= MAX_CANDIDATES)
    return [
        field.product(k.term**p for k, p in zip([t, *kernels], powers, strict=True)).over(den)
        for powers in product(*ranges)
    ]


def _logarithmic_part(f: Term, t: Kernel) -> Iterator[Term]:
    field = f.field
    for part, _ in factors(f.bottom)[1]:
        if not part.depends_on(t) or not (sign := field.sign(part, strict=True)):
            continue
        with suppress(Stuck):
            yield log(part * sign)
            if (c := part.polynomial(t)) and len(c) == 3:
                line, gap = 2 * c[2] * t.term + c[1], 4 * c[0] * c[2] - c[1] ** 2
                if field.require_sign(gap) > 0:
                    yield atan(line / sqrt(gap))
                else:
                    yield log(((line - sqrt(-gap)) / (line + sqrt(-gap))) ** 2)
            elif len(inner := varying(part, t)) == 1 and (even := part.powers(inner[0])).keys() == {0, 2}:
                yield atan(inner[0].term * sqrt(even[2] / even[0]))
    for kernel in varying(f, t) if f.den.derivative(t.index) else ():
        if (c := kernel.args[-1].polynomial(t)) and len(c) == 2:
            if kernel.head.name == "sin":
                yield sine_integral(kernel.args[0])
            if kernel.head.name == "log" and kernel.real:
                yield polylog(field.number(2), 1 - kernel.args[0])
    root = field.product(kernel.term for kernel in varying(f, t) if kernel.head.name == "root")
    if root.is_real and (c := (root**2).polynomial(t)) and len(c) == 3:
        with suppress(Stuck):
            line = 2 * c[2] * t.term + c[1]
            if field.require_sign(c[2]) > 0:
                yield log((line + 2 * sqrt(c[2]) * root) ** 2)
            else:
                yield asin(line / sqrt(c[1] ** 2 - 4 * c[0] * c[2]))
