"""The gamma, error, Bessel, zeta and elliptic families."""

from collections.abc import Callable

import sympy as sp
from flint import acb, arb, ctx, fmpq, fmpz

from stepcheck.numeric.functions.elementary import I
from stepcheck.numeric.functions.entry import Entry, above, always, below, is_gamma_pole, is_whole, small
from stepcheck.numeric.numbers import (
    HALF,
    NAN,
    ONE,
    ZERO,
    Number,
    around,
    ball,
    integer,
    is_real,
    is_zero,
    power,
)
from stepcheck.numeric.value import Unresolved

ORDER = 1e5  # of Bessel functions and the like
ZETA_BITS = 5200
ANY = float("inf")


def _positive(*xs: arb) -> bool:
    return all(x > 0 for x in xs)


def _gamma(z: Number) -> Number | None:
    return fmpq(fmpz.fac_ui(n - 1)) if (n := small(z)) else None


def _beta(a: acb, b: acb | None = None) -> acb:
    b = a if b is None else b
    return a.gamma() * b.gamma() * (a + b).rgamma()


def _beta_pole(a: Number, b: Number | None = None) -> bool:
    b = a if b is None else b
    return (is_gamma_pole(a) or is_gamma_pole(b)) and not ball(a + b).contains_integer()


def _polygamma(n: acb, z: acb) -> acb:
    if n == -1:
        return z.lgamma() - (2 * acb.pi()).log() / 2
    return z.digamma() if n.is_zero() else z.polygamma(n)


def _incomplete_beta(regularized: int) -> Entry:
    return Entry(
        lambda a, b, x, y: (
            y.beta_lower(a, b, regularized)
            - (0 if x.is_zero() and a.real > 0 else x.beta_lower(a, b, regularized))
        ),
        cut=lambda a, b, *ends: any(not x.is_zero() and (below(x) or above(x)) for x in ends),
        real=lambda a, b, x, y: x >= 0 and y >= 0 and x <= 1 and y <= 1,
        largest=(ORDER, ORDER),
    )


def _erfinv(z: acb) -> acb:
    return acb(z.real.erfinv()) if is_real(z) else NAN


def _bessel(function: Callable[[acb, acb], acb], first_kind: bool) -> Entry:
    """J and I are of the first kind: entire if the order is whole, and zero at 0 if it is positive."""
    return Entry(
        lambda nu, z: function(z, nu),
        lambda nu, z: ZERO if first_kind and is_zero(z) and ball(nu).real > 0 else None,
        pole=lambda nu, z: is_zero(z) and (not first_kind or bool(ball(nu).real <= 0)),
        cut=lambda nu, z: below(z) and not (first_kind and is_whole(nu)),
        real=lambda nu, x: x > 0 or (first_kind and is_whole(nu)),
        largest=(ORDER,),
    )


def _bessel_k(z: acb, nu: acb) -> acb:
    """Left to itself, Arb meets cancellation here with a quadrature that can take a minute."""
    if not (is_real(z) and is_real(nu) and z.real > 0):
        return z.bessel_k(nu)
    x, order = z.real, abs(nu.real)
    with ctx.workprec(ctx.prec + (20 + 8 * int(float(x)) if x < 0.75 * ctx.prec else 0)):
        value = z.mid().bessel_k(nu.mid())
    slope = 1 + (2 * order + 1) / x  # bounds both derivatives of log K
    return value * arb(0, (slope * (x.rad() + order.rad())).upper()).exp()


def _hankel(sign: int, spherical: bool = False) -> Entry:
    def value(nu: acb, z: acb) -> acb:
        if spherical:
            return _spherical_j(nu, z) + sign * I * _spherical_y(nu, z)
        return z.bessel_j(nu) + sign * I * z.bessel_y(nu)

    return Entry(value, pole=lambda nu, z: is_zero(z), cut=lambda nu, z: below(z), largest=(ORDER,))


def _spherical_j(n: acb, z: acb) -> acb:
    if (order := integer(n)) is not None and abs(order) < 30 and abs(z) > abs(order) + 1:
        sine, cosine = z.sin_cos()
        lower, upper = cosine / z, sine / z  # of orders -1 and 0
        for k in range(order):
            lower, upper = upper, (2 * k + 1) / z * upper - lower
        for k in range(-1, order, -1):
            lower, upper = (2 * k + 1) / z * lower - upper, lower
        return upper if order >= 0 else lower
    return (z / 2) ** n * acb.pi().sqrt() / 2 * (-z * z / 4).hypgeom_0f1(n + 1.5, regularized=True)


def _spherical_y(n: acb, z: acb) -> acb:
    if is_whole(n):
        return -n.cos_pi() * _spherical_j(-n - 1, z)
    return (acb.pi() / 2).sqrt() * z.rsqrt() * z.bessel_y(n + 0.5)


def _spherical(function: Callable[[acb, acb], acb], singular: Callable[[arb], bool]) -> Entry:
    return Entry(
        function,
        pole=lambda n, z: is_zero(z) and singular(ball(n).real),
        cut=lambda n, z: below(z) and not is_whole(n),
        real=lambda n, x: x > 0 or is_whole(n),
        largest=(ORDER,),
    )


def _zeta(s: acb, a: acb | None = None) -> acb:
    if ctx.prec > ZETA_BITS and not is_whole(s):
        raise Unresolved("zeta is too slow at this precision")
    if not abs(s.imag) < 1e6 or (a is not None and not (s.real > -ORDER and a.real > -ORDER)):
        return NAN
    return s.zeta() if a is None else s.zeta(a)


def _eta(s: acb, a: acb | None = None) -> acb:
    if a is None:
        return s.dirichlet_eta() if abs(s.imag) < 1e6 else NAN
    if s == 1:
        return (((a + 1) / 2).digamma() - (a / 2).digamma()) / 2
    return 2**-s * (_zeta(s, a / 2) - _zeta(s, (a + 1) / 2))


def _xi(s: acb) -> acb:
    s = 1 - s if s.real.mid() < 0.5 else s
    return acb(0.5) if s == 1 else (s - 1) * acb.pi() ** (-s / 2) * (s / 2 + 1).gamma() * _zeta(s)


def _polylog(s: acb, z: acb) -> acb:
    if z == 1:
        return _zeta(s) if s.real > 1 else NAN
    return z.polylog(s)


def _lerch(z: acb, s: acb, a: acb) -> acb:
    return NAN if z == 1 and not s.real > 1 else z.lerch_phi(s, a)


def _elliptic_cut(phi: acb, m: acb, n: acb | None = None) -> bool:
    """Beyond the first quarter period the complete integral is added, with its own cut."""
    square = phi.sin() ** 2
    factors = [m] if n is None else [m, n]
    if any(above(factor * square) for factor in factors):
        return True
    if abs(phi.real) < arb.pi() / 2:
        return False
    return any(above(factor) or not (factor * square).real < 1 for factor in factors)


def _elliptic_e(z: acb, m: acb | None = None) -> acb:
    if m is None:
        return z.elliptic_e()
    if m == 1 and is_real(z) and not z.cos().real.abs_lower() > 0:
        # The integral of |cos| is continuous where Arb's reduction by half periods is not.
        return around(2 * z / acb.pi(), 2 * abs(z.cos()), real=True) if z.rad() < 1 else NAN
    return acb.elliptic_e_inc(z, m)


def _elliptic_pi(*args: acb) -> acb:
    if ctx.prec > 330 and not (args[0].real < 1 and args[-1].real < 1):
        raise Unresolved("elliptic_pi is too slow there at this precision")
    return acb.elliptic_pi(*args) if len(args) == 2 else acb.elliptic_pi_inc(*args)


def _zeta_at_whole(s: Number, a: Number = ONE) -> Number | None:
    n = small(-s, 2000)
    return None if n is None or a != 1 else -HALF if n == 0 else -fmpq.bernoulli(n + 1) / (n + 1)


SPECIAL: dict[type, Entry] = {
    sp.gamma: Entry(acb.gamma, _gamma, is_gamma_pole, tight=True),
    sp.loggamma: Entry(acb.lgamma, pole=is_gamma_pole, cut=below, real=_positive),
    sp.digamma: Entry(acb.digamma, pole=is_gamma_pole),
    sp.trigamma: Entry(lambda z: z.polygamma(1), pole=is_gamma_pole, real=always),
    sp.polygamma: Entry(
        lambda n, z: _polygamma(n, z) if z.real > -ORDER or n.is_zero() else NAN,
        pole=lambda n, z: is_gamma_pole(z) and bool(ball(n).real > -1),
        cut=lambda n, z: below(z) and small(n) is None,
        real=lambda n, x: x > 0 or small(acb(n)) is not None,
        largest=(ORDER,),
    ),
    sp.beta: Entry(_beta, pole=_beta_pole),
    sp.betainc: _incomplete_beta(0),
    sp.betainc_regularized: _incomplete_beta(1),
    sp.uppergamma: Entry(
        lambda s, z: z.gamma_upper(s),
        pole=lambda s, z: is_zero(z) and bool(ball(s).real <= 0),
        cut=lambda s, z: below(z) and not small(s),
        real=lambda s, x: x >= 0 or bool(small(acb(s))),
        largest=(1e7,),
    ),
    sp.lowergamma: Entry(
        lambda s, z: z.gamma_lower(s),
        lambda s, z: ZERO if is_zero(z) and ball(s).real > 0 else None,
        pole=lambda s, z: is_gamma_pole(s),
        cut=lambda s, z: below(z) and not small(s),
        real=lambda s, x: x >= 0 or bool(small(acb(s))),
        largest=(1e7,),
    ),
    sp.erf: Entry(acb.erf, tight=True),
    sp.erfc: Entry(acb.erfc, tight=True),
    sp.erfi: Entry(acb.erfi, real=always, tight=True),
    sp.erf2: Entry(lambda x, y: y.erf() - x.erf(), tight=True),
    sp.erfinv: Entry(_erfinv, pole=lambda z: is_zero(z * z - 1), cut=always),
    sp.erfcinv: Entry(
        lambda z: acb(z.real.erfcinv()) if is_real(z) else NAN,
        pole=lambda z: is_zero(z * (z - 2)),
        cut=always,
    ),
    sp.fresnels: Entry(acb.fresnel_s, real=always),
    sp.fresnelc: Entry(acb.fresnel_c, real=always),
    sp.Ei: Entry(acb.ei, pole=is_zero, cut=below, real=always),
    sp.expint: Entry(
        lambda nu, z: z.expint(nu),
        lambda nu, z: power(nu - 1, -ONE) if is_zero(z) and ball(nu).real > 1 else None,
        pole=lambda nu, z: is_zero(z) and bool(ball(nu).real <= 1),
        cut=lambda nu, z: below(z),
        real=lambda nu, x: x > 0,
        largest=(ORDER,),
    ),
    sp.Si: Entry(acb.si, real=always),
    sp.Shi: Entry(acb.shi, real=always),
    sp.Ci: Entry(acb.ci, pole=is_zero, cut=below, real=_positive),
    sp.Chi: Entry(acb.chi, pole=is_zero, cut=below, real=_positive),
    sp.li: Entry(
        acb.li, singular=(1,), pole=lambda z: is_zero(z - 1), cut=lambda z: below(z, 1), real=_positive
    ),
    sp.Li: Entry(
        lambda z: z.li(True),
        singular=(1,),
        pole=lambda z: is_zero(z - 1),
        cut=lambda z: below(z, 1),
        real=_positive,
    ),
    sp.besselj: _bessel(acb.bessel_j, True),
    sp.besseli: _bessel(acb.bessel_i, True),
    sp.bessely: _bessel(acb.bessel_y, False),
    sp.besselk: _bessel(_bessel_k, False),
    sp.hankel1: _hankel(1),
    sp.hankel2: _hankel(-1),
    sp.hn1: _hankel(1, spherical=True),
    sp.hn2: _hankel(-1, spherical=True),
    sp.jn: _spherical(_spherical_j, lambda n: n < 0),
    sp.yn: _spherical(_spherical_y, lambda n: n >= 0),
    sp.airyai: Entry(acb.airy_ai),
    sp.airybi: Entry(acb.airy_bi),
    sp.airyaiprime: Entry(lambda z: z.airy_ai(derivative=1)),
    sp.airybiprime: Entry(lambda z: z.airy_bi(derivative=1)),
    sp.zeta: Entry(
        _zeta,
        _zeta_at_whole,
        singular=(1,),
        main=0,
        pole=lambda s, a=ONE: is_zero(s - 1) or (is_gamma_pole(a) and bool(ball(s).real > 0)),
        cut=lambda s, a=None: a is not None and below(a) and not is_whole(s),
        real=lambda s, a=1: a > 0 or is_whole(s),
    ),
    sp.dirichlet_eta: Entry(
        _eta, cut=lambda s, a=None: a is not None and below(a), real=lambda s, a=1: a > 0
    ),
    sp.riemann_xi: Entry(_xi, real=always),
    sp.polylog: Entry(
        _polylog,
        singular=(1,),
        pole=lambda s, z: is_zero(z - 1) and is_whole(s) and bool(ball(s).real <= 1),
        cut=lambda s, z: above(z),
        real=lambda s, x: x <= 1,
        largest=(1e4,),
    ),
    sp.lerchphi: Entry(
        _lerch,
        pole=lambda z, s, a: (is_zero(z - 1) and is_zero(s - 1)) or (is_zero(a) and bool(ball(s).real > 0)),
        cut=lambda z, s, a: above(z) or below(a),
        real=lambda x, s, a: x <= 1 and a > 0,
        largest=(ANY, 300, 1e4),
    ),
    sp.stieltjes: Entry(
        lambda n, a=1: NAN if integer(n) is None or n.real < 0 else acb.stieltjes(integer(n), a),
        pole=lambda n, a=ONE: is_gamma_pole(a),
        cut=lambda n, a=None: a is not None and below(a),
        real=lambda n, a=1: a > 0,
        largest=(1e4, 1e6),
    ),
    sp.elliptic_k: Entry(
        acb.elliptic_k, singular=(1,), pole=lambda m: is_zero(m - 1), cut=above, real=lambda m: m < 1
    ),
    sp.elliptic_e: Entry(
        _elliptic_e,
        singular=(1,),
        cut=lambda z, m=None: above(z) if m is None else _elliptic_cut(z, m),
        real=lambda *args: args[-1] <= 1,
    ),
    sp.elliptic_f: Entry(acb.elliptic_f, cut=_elliptic_cut, real=lambda phi, m: m < 1),
    sp.elliptic_pi: Entry(
        _elliptic_pi,
        pole=lambda n, z, m=None: m is None and (is_zero(n - 1) or is_zero(z - 1)),
        cut=lambda n, z, m=None: above(n) or above(z) if m is None else _elliptic_cut(z, m, n),
        real=lambda *args: args[0] < 1 and args[-1] < 1,
    ),
}
