"""SymPy's functions, by name, in terms of the kernels."""

from collections.abc import Callable
from functools import reduce

from stepcheck.methods.exact import angles, gammas, special, steps
from stepcheck.methods.exact.algebra import conjugate, imaginary_part, real_part
from stepcheck.methods.exact.exponentials import cos, exp, sin
from stepcheck.methods.exact.field import Question
from stepcheck.methods.exact.hypergeometric import appell, elliptic, incomplete, lower_gamma, upper_gamma
from stepcheck.methods.exact.powers import log, power, sqrt
from stepcheck.methods.exact.terms import HALF, Term, require


def _cosh(x: Term) -> Term:
    return (exp(x) + exp(-x)) / 2


def _sinh(x: Term) -> Term:
    return (exp(x) - exp(-x)) / 2


def _double_factorial(n: Term) -> Term:
    field = n.field
    require(n.is_integer)
    if not (n / 2).is_integer and not ((n + 1) / 2).is_integer:
        field.stuck(n.kernels[0].term, Question.PARITY)
    odd = field.one if (n / 2).is_integer else sqrt(2 / field.pi)
    return power(field.number(2), n / 2) * gammas.gamma(n / 2 + 1) * odd


def _modulo(a: Term, b: Term) -> Term:
    return a - b * steps.floor(a / b)


FUNCTIONS: dict[str, Callable[..., Term]] = {
    "exp": exp,
    "log": lambda x, base=None: log(x) / log(base) if base else log(x),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "cot": lambda x: cos(x) / sin(x),
    "sec": lambda x: 1 / cos(x),
    "csc": lambda x: 1 / sin(x),
    "sinc": special.sinc,
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda x: _sinh(x) / _cosh(x),
    "coth": lambda x: _cosh(x) / _sinh(x),
    "sech": lambda x: 1 / _cosh(x),
    "csch": lambda x: 1 / _sinh(x),
    "asin": angles.asin,
    "acos": angles.acos,
    "atan": angles.atan,
    "atan2": angles.atan2,
    "acot": lambda x: x.field.pi / 2 if x.is_zero else angles.atan(1 / x),
    "asec": lambda x: angles.acos(1 / x),
    "acsc": lambda x: angles.asin(1 / x),
    "asinh": angles.asinh,
    "acosh": angles.acosh,
    "atanh": angles.atanh,
    "acoth": lambda x: angles.atanh(1 / x),
    "asech": lambda x: angles.acosh(1 / x),
    "acsch": lambda x: angles.asinh(1 / x),
    "re": real_part,
    "im": imaginary_part,
    "conjugate": conjugate,
    "arg": lambda z: imaginary_part(log(z)),
    "Abs": steps.absolute,
    "sign": steps.sign,
    "Heaviside": steps.heaviside,
    "Max": lambda *args: reduce(steps.maximum, args),
    "Min": lambda *args: reduce(steps.minimum, args),
    "KroneckerDelta": steps.delta,
    "floor": steps.floor,
    "ceiling": lambda x: -steps.floor(-x),
    "frac": lambda x: x - steps.floor(x),
    "Mod": _modulo,
    "gamma": gammas.gamma,
    "loggamma": gammas.log_gamma,
    "factorial": lambda n: gammas.gamma(n + 1),
    "factorial2": _double_factorial,
    "binomial": gammas.binomial,
    "catalan": lambda n: gammas.gamma(2 * n + 1) / gammas.gamma(n + 1) / gammas.gamma(n + 2),
    "beta": lambda a, b=None: gammas.beta(a, b or a),
    "RisingFactorial": gammas.pochhammer,
    "FallingFactorial": lambda x, k: gammas.pochhammer(x - k + 1, k),
    "digamma": gammas.digamma,
    "trigamma": lambda x: gammas.polygamma(x.field.one, x),
    "polygamma": gammas.polygamma,
    "harmonic": gammas.harmonic,
    "zeta": lambda s, a=None: gammas.hurwitz(s, a or s.field.one),
    "dirichlet_eta": lambda s, a=None: (
        gammas.alternating_hurwitz(s, a) if a else -special.polylog(s, -s.field.one)
    ),
    "bernoulli": lambda n, x=None: gammas.bernoulli(n, x or n.field.one),
    "lowergamma": lower_gamma,
    "uppergamma": upper_gamma,
    "expint": lambda nu, z: power(z, nu - 1) * upper_gamma(1 - nu, z),
    "erf": special.erf,
    "erfc": lambda x: 1 - special.erf(x),
    "erfi": lambda x: -x.field.i * special.erf(x.field.i * x),
    "Si": special.sine_integral,
    "Shi": lambda x: -x.field.i * special.sine_integral(x.field.i * x),
    "Ei": special.exponential_integral,
    "li": lambda z: special.exponential_integral(log(z)),
    "Ci": special.cosine_integral,
    "Chi": lambda z: z.field.euler + log(z) - (special.ein(z) + special.ein(-z)) / 2,
    "fresnelc": lambda z: (special.fresnel(z, 1) + special.fresnel(z, -1)) / 2,
    "fresnels": lambda z: (special.fresnel(z, 1) - special.fresnel(z, -1)) / (2 * z.field.i),
    "airyai": lambda z: special.airy(z, second=False, prime=False),
    "airybi": lambda z: special.airy(z, second=True, prime=False),
    "airyaiprime": lambda z: special.airy(z, second=False, prime=True),
    "airybiprime": lambda z: special.airy(z, second=True, prime=True),
    "besselj": special.bessel_j,
    "besseli": lambda nu, z: special.bessel_j(nu, z, 1),
    "bessely": special.bessel_y,
    "besselk": special.bessel_k,
    "hankel1": lambda nu, z: special.bessel_j(nu, z) + z.field.i * special.bessel_y(nu, z),
    "hankel2": lambda nu, z: special.bessel_j(nu, z) - z.field.i * special.bessel_y(nu, z),
    "hermite": special.hermite,
    "laguerre": lambda n, x: special.laguerre(n, x.field.zero, x),
    "assoc_laguerre": special.laguerre,
    "legendre": lambda n, x: special.gegenbauer(n, x.field.number(HALF), x),
    "gegenbauer": special.gegenbauer,
    "chebyshevt": special.chebyshev_t,
    "chebyshevu": special.chebyshev_u,
    "fibonacci": lambda *args: special.fibonacci_and_lucas(*args)[0],
    "lucas": lambda n: special.fibonacci_and_lucas(n)[1],
    "LambertW": special.lambert,
    "polylog": special.polylog,
    "lerchphi": special.lerch,
    "elliptic_k": lambda m: elliptic(HALF, m),
    "elliptic_e": lambda z, m=None: incomplete(1, z.field.zero, m, z) if m else elliptic(-HALF, z),
    "elliptic_f": lambda phi, m: incomplete(-1, m.field.zero, m, phi),
    "elliptic_pi": lambda n, z, m=None: (
        incomplete(-1, n, m, z) if m else incomplete(-1, n, z, z.field.pi / 2)
    ),
    "appellf1": appell,
}
