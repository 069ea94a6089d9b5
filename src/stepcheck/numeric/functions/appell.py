"""Appell's F1, from Euler's integral of t^(a-1) (1-t)^(c-a-1) (1-xt)^(-b1) (1-yt)^(-b2) over (0, 1).

Near each end the integrand is expanded and integrated term by term, which also continues the integral to
parameters for which it diverges. Arb's quadrature encloses the rest.
"""

from collections.abc import Sequence

from flint import acb, acb_poly, arb, ctx

from stepcheck.numeric.functions.entry import Entry, above, is_gamma_pole, small
from stepcheck.numeric.numbers import NAN, around, ball, is_real, is_zero

LARGEST_PARAMETER = 200
MOST_BITS = 1500
SHRINK = 4  # an expansion is used on 2**-SHRINK of its disc of convergence

Factor = tuple[acb, acb]  # (u, p) stands for (1 - u t)**p


def _appell(a: acb, b1: acb, b2: acb, c: acb, x: acb, y: acb) -> acb:
    if (degree := small(-a, LARGEST_PARAMETER)) is not None:
        terms = _expansion([(x, -b1), (y, -b2)], degree + 1)
        return sum((terms[n] * a.rising(n) / c.rising(n) for n in range(degree + 1)), acb(0))
    if small(a - c, LARGEST_PARAMETER) is not None:
        return (1 - x) ** -b1 * (1 - y) ** -b2 * _appell(c - a, b1, b2, c, x / (x - 1), y / (y - 1))
    for (u, b), (v, other) in (((x, b1), (y, b2)), ((y, b2), (x, b1))):
        if u.is_zero() or b.is_zero():
            return v.hypgeom_2f1(a, other, c)
        if u == 1 and (c - a - b).real > 0:
            at_one = c.gamma() * (c - a - b).gamma() * (c - a).rgamma() * (c - b).rgamma()
            return at_one * v.hypgeom_2f1(a, other, c - b)
    on_cut = above(x) or above(y)
    if (x - 1).contains(0) or (y - 1).contains(0) or (on_cut and not (is_real(x) and is_real(y))):
        return NAN
    accuracy = min(ctx.prec, *(z.rel_one_accuracy_bits() + 10 for z in (a, b1, b2, c, x, y)))
    if accuracy > MOST_BITS:
        return NAN
    # On the cut the value is that from below, as for 2F1, so the path passes below the branch points.
    with ctx.workprec(max(accuracy, 30) + 20):
        integral = _euler(a, c - a, [(x, -b1), (y, -b2)], acb(0.5, -0.5 * on_cut), max(accuracy, 12))
    return integral * c.gamma() * a.rgamma() * (c - a).rgamma()


def _euler(a: acb, b: acb, factors: list[Factor], corner: acb, bits: int) -> acb:
    """Along straight lines from 0 to `corner` to 1. The second is the first for 1 - t."""
    mirrored = [(u / (u - 1), p) for u, p in factors]
    at_one = acb(1)
    for u, p in factors:
        at_one *= (1 - u) ** p
    return _leg(a, [(acb(1), b - 1), *factors], corner, bits) + at_one * _leg(
        b, [(acb(1), a - 1), *mirrored], 1 - corner, bits
    )


def _leg(a: acb, factors: list[Factor], end: acb, bits: int) -> acb:
    """The integral of t**(a - 1) times the factors, from 0 to `end`."""
    factors = [(u * end, p) for u, p in factors if not p.is_zero()]
    reach = max([arb(2) ** (1 - SHRINK), *(u.abs_upper() for u, _ in factors)])
    start = (arb(2) ** -SHRINK / reach).mid()
    weight = sum((p.abs_upper() for _, p in factors), arb(0))
    count = (bits + int(float(weight))) // (SHRINK - 1) + int(float(a.abs_upper())) + 3
    terms = _expansion([(u * start, p) for u, p in factors], count)
    head = sum((terms[n] / (a + n) for n in range(count)), acb(0))
    # On half the disc each factor is below 2**|p|, which bounds the coefficients by Cauchy's inequality.
    rest = 2 ** (weight + 2 - (SHRINK - 1) * count)
    head = around(head, rest, all(is_real(u) and is_real(p) for u, p in factors) and is_real(a))
    head *= acb(start) ** a

    def density(s: acb, analytic: bool) -> acb:
        t, exponent = s.exp(), a * s
        for u, p in factors:
            exponent += p * (1 - u * t).log(analytic)
        return exponent.exp()

    tolerance = arb(2) ** -bits
    body = acb.integral(
        density, start.log(), 0, rel_tol=tolerance, abs_tol=tolerance * head.abs_upper(), eval_limit=40 * bits
    )
    return (head + body) * end**a


def _expansion(factors: Sequence[Factor], count: int) -> acb_poly:
    product = acb_poly([1])
    for u, p in factors:
        terms = [acb(1)]
        for n in range(1, count):
            terms.append(terms[-1] * u * (n - 1 - p) / n)
        product = (product * acb_poly(terms)).truncate(count)
    return product


def _is_pole(a: acb, b1: acb, b2: acb, c: acb, x: acb, y: acb) -> bool:
    generic = not any(ball(p).contains_integer() for p in (a, b1, b2))
    return generic and is_gamma_pole(c) and not (is_zero(x) and is_zero(y))


APPELL = Entry(
    _appell,
    pole=_is_pole,
    cut=lambda *args: above(args[-2]) or above(args[-1]),
    real=lambda *args: args[-2] < 1 and args[-1] < 1,
    largest=(LARGEST_PARAMETER,) * 4 + (1e30, 1e30),
    estimate=lambda mp, *args: mp.appellf1(*args),
)
