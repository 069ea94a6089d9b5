"""Special functions that SymPy lacks, with the DLMF's definitions and principal branches.

Those that are a short formula in others are Python functions that write it out. The rest are inert SymPy
functions, whose values come from `numeric.functions.higher`.
"""

from sympy import Expr, Function, I, S, erfi, exp, gamma, hyper, pi, sqrt


class Special(Function):
    is_number = False

    def _eval_evalf(self, precision: int) -> None:
        """SymPy would otherwise look for an mpmath function of the same name."""


class jacobi_sn(Special):
    """sn(z | m). The parameter m is the square of the modulus, as in SymPy's elliptic integrals."""

    nargs = 2


class jacobi_cn(Special):
    nargs = 2


class jacobi_dn(Special):
    nargs = 2


class jacobi_am(Special):
    """The amplitude am(x | m), for real x and m <= 1."""

    nargs = 2


class jacobi_theta(Special):
    """θ_j(z, q) as (j, z, q), with j from 1 to 4 and the nome q."""

    nargs = 3


class hyperu(Special):
    """Tricomi's U(a, b, z)."""

    nargs = 3


class hyp1f1_regularized(Special):
    """Olver's M(a, b, z) / Γ(b)."""

    nargs = 3


class hyp2f1_regularized(Special):
    """Olver's F(a, b; c; z) / Γ(c)."""

    nargs = 4


class ferrers_q(Special):
    """Legendre's function of the second kind on (-1, 1), as (degree, order, x). P is `assoc_legendre`."""

    nargs = 3


class legendre_p(Special):
    """Legendre's function with its cut below 1, as (degree, order, z)."""

    nargs = 3


class legendre_q(Special):
    nargs = 3


class carlson_rf(Special):
    nargs = 3


class carlson_rg(Special):
    nargs = 3


class carlson_rj(Special):
    nargs = 4


class barnes_g(Special):
    nargs = 1


class agm(Special):
    """The arithmetic-geometric mean."""

    nargs = 2


class dedekind_eta(Special):
    nargs = 1


class klein_j(Special):
    """Klein's J(τ), which is 1 at i."""

    nargs = 1


class modular_lambda(Special):
    nargs = 1


class struve_h(Special):
    """As (order, z)."""

    nargs = 2


class struve_l(Special):
    nargs = 2


def jacobi_elliptic(name: str, z: Expr, m: Expr) -> Expr:
    """Any of Glaisher's twelve, such as "sn" or "cd"."""
    letters = {"s": jacobi_sn(z, m), "c": jacobi_cn(z, m), "d": jacobi_dn(z, m), "n": S.One}
    return letters[name[0]] / letters[name[1]]


def carlson_rc(x: Expr, y: Expr) -> Expr:
    return carlson_rf(x, y, y)


def carlson_rd(x: Expr, y: Expr, z: Expr) -> Expr:
    return carlson_rj(x, y, z, z)


def whittaker_m(kappa: Expr, mu: Expr, z: Expr) -> Expr:
    return exp(-z / 2) * z ** (S.Half + mu) * hyper([S.Half + mu - kappa], [1 + 2 * mu], z)


def whittaker_w(kappa: Expr, mu: Expr, z: Expr) -> Expr:
    return exp(-z / 2) * z ** (S.Half + mu) * hyperu(S.Half + mu - kappa, 1 + 2 * mu, z)


def parabolic_d(nu: Expr, z: Expr) -> Expr:
    even = hyper([-nu / 2], [S.Half], z**2 / 2) / gamma((1 - nu) / 2, evaluate=False)
    odd = hyper([(1 - nu) / 2], [3 * S.Half], z**2 / 2) / gamma(-nu / 2, evaluate=False)
    return 2 ** (nu / 2) * sqrt(pi) * exp(-(z**2) / 4) * (even - sqrt(2) * z * odd)


def parabolic_u(a: Expr, z: Expr) -> Expr:
    return parabolic_d(-a - S.Half, z)


def dawson(z: Expr) -> Expr:
    return sqrt(pi) / 2 * exp(-(z**2)) * erfi(z)


def faddeeva(z: Expr) -> Expr:
    return exp(-(z**2)) * (1 + I * erfi(z))
