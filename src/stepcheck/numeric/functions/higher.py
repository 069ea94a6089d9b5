"""The functions of `stepcheck.special`: elliptic, modular, confluent, Legendre and Struve functions."""

from collections.abc import Callable

from flint import acb, arb, ctx

from stepcheck import special
from stepcheck.numeric.functions.elementary import I
from stepcheck.numeric.functions.entry import Entry, above, always, below, is_whole, never, outside, small
from stepcheck.numeric.functions.hypergeometric import PARAMETER
from stepcheck.numeric.numbers import NAN, Number, ball, floor_of, is_real, is_zero, power
from stepcheck.numeric.value import Unresolved

LARGEST_PHASE = 1e9
QUADRATURE_BITS = 400


def _jacobi(z: acb, m: acb) -> tuple[acb, acb, acb]:
    """sn, cn and dn, as quotients of theta functions (DLMF 22.2)."""
    if m.is_zero():
        return z.sin(), z.cos(), acb(1)
    if m == 1:
        return z.tanh(), z.sech(), z.sech()
    quarter = m.elliptic_k()
    tau = I * (1 - m).elliptic_k() / quarter
    if not tau.imag > 0:
        return NAN, NAN, NAN
    _, null2, null3, null4 = acb(0).modular_theta(tau)
    first, second, third, fourth = (z / (2 * quarter)).modular_theta(tau)
    return null3 / null2 * first / fourth, null4 / null2 * second / fourth, null4 / null3 * third / fourth


def _jacobi_entry(index: int) -> Entry:
    return Entry(lambda z, m: _jacobi(z, m)[index], real=always, largest=(LARGEST_PHASE,))


def _amplitude(x: acb, m: acb) -> acb:
    if not is_real(x) or not is_real(m) or not m.real <= 1:
        return NAN
    if m == 1:
        return x.sinh().atan()
    period = 2 * m.elliptic_k().real
    if (turns := floor_of((x.real / period + 0.5).mid())) is None:
        return NAN
    sn, cn, _ = _jacobi(x - turns * period, m)
    return acb(arb.atan2(sn.real, cn.real) + turns * arb.pi())


def _theta(index: acb, z: acb, q: acb) -> acb:
    if not (j := small(index, 4)) or not abs(q) < 1:
        return NAN
    if q.is_zero():
        return acb(j > 2)
    return (z / acb.pi()).modular_theta(q.log() / (I * acb.pi()))[j - 1]


def _modular(function: Callable[[acb], acb]) -> Entry:
    return Entry(
        lambda tau: function(tau) if tau.imag > 0 else NAN, pole=lambda tau: bool(ball(tau).imag <= 0)
    )


def _tricomi(a: acb, b: acb, z: acb) -> acb:
    if z.is_zero() and b.real < 1:
        return (1 - b).gamma() * (a - b + 1).rgamma()
    return z.hypgeom_u(a, b)


def _struve(sign: int) -> Entry:
    def value(nu: acb, z: acb) -> acb:
        series = (sign * z * z / 4).hypgeom([1], [1.5, nu + 1.5], regularized=True)
        return series * ball(power(z / 2, nu + 1))

    return Entry(
        value,
        cut=lambda nu, z: below(z) and not is_whole(nu),
        real=lambda nu, x: x >= 0 or is_whole(nu),
        largest=(PARAMETER, 1e4),
    )


def _carlson(function: Callable[..., acb], pole: Callable[..., bool]) -> Entry:
    return Entry(
        function,
        pole=pole,
        cut=lambda *args: any(below(z) and not z.is_zero() for z in args),
        real=lambda *args: all(x >= 0 for x in args),
    )


def _carlson_j(x: acb, y: acb, z: acb, p: acb) -> acb:
    """Off the right half-plane Arb integrates numerically, which may take minutes."""
    if z.is_exact() and z == p:
        return acb.elliptic_rd(x, y, z)
    if not all(w.real >= 0 for w in (x, y, z, p)) and ctx.prec > QUADRATURE_BITS:
        raise Unresolved("an elliptic integral of the third kind is too slow there at this precision")
    return acb.elliptic_rj(x, y, z, p)


def _two_vanish(*args: Number) -> bool:
    return sum(map(is_zero, args)) > 1


def _legendre(function: Callable[..., acb], on_cut: bool) -> Entry:
    return Entry(
        lambda n, m, z: function(z, n, m, type=2 if on_cut else 3),
        cut=lambda n, m, z: outside(z) if on_cut else below(z, 1),
        real=lambda n, m, x: abs(x) < 1 if on_cut else x > 1 and (function is acb.legendre_p or is_whole(m)),
        largest=(PARAMETER, PARAMETER),
    )


HIGHER: dict[type, Entry] = {
    special.jacobi_sn: _jacobi_entry(0),
    special.jacobi_cn: _jacobi_entry(1),
    special.jacobi_dn: _jacobi_entry(2),
    special.jacobi_am: Entry(_amplitude, cut=always, largest=(LARGEST_PHASE,)),
    special.jacobi_theta: Entry(
        _theta,
        pole=lambda j, z, q: bool(abs(ball(q)) >= 1),
        cut=lambda j, z, q: below(q) and j.real < 3,
        real=lambda j, x, q: q >= 0 or j > 2,
        largest=(PARAMETER, LARGEST_PHASE),
    ),
    special.hyperu: Entry(
        _tricomi, cut=lambda a, b, z: below(z), real=lambda a, b, x: x > 0, largest=(PARAMETER, PARAMETER)
    ),
    special.hyp1f1_regularized: Entry(
        lambda a, b, z: z.hypgeom_1f1(a, b, regularized=True), real=always, largest=(PARAMETER, PARAMETER)
    ),
    special.hyp2f1_regularized: Entry(
        lambda a, b, c, z: z.hypgeom_2f1(a, b, c, regularized=True),
        cut=lambda a, b, c, z: above(z),
        real=lambda a, b, c, x: x <= 1,
        largest=(PARAMETER, PARAMETER, PARAMETER, 1e30),
    ),
    special.ferrers_q: _legendre(acb.legendre_q, on_cut=True),
    special.legendre_p: _legendre(acb.legendre_p, on_cut=False),
    special.legendre_q: _legendre(acb.legendre_q, on_cut=False),
    special.carlson_rf: _carlson(acb.elliptic_rf, _two_vanish),
    special.carlson_rg: _carlson(acb.elliptic_rg, never),
    special.carlson_rj: _carlson(_carlson_j, lambda *args: _two_vanish(*args) or is_zero(args[-1])),
    special.barnes_g: Entry(acb.barnes_g, real=always, largest=(PARAMETER,)),
    special.agm: Entry(
        acb.agm, cut=lambda a, b: below(b / a), real=lambda a, b: (a >= 0 and b >= 0) or (a < 0 and b < 0)
    ),
    special.dedekind_eta: _modular(acb.modular_eta),
    special.klein_j: _modular(lambda tau: tau.modular_j() / 1728),
    special.modular_lambda: _modular(acb.modular_lambda),
    special.struve_h: _struve(-1),
    special.struve_l: _struve(1),
}
