"""Where each function has a pole, a kink or a branch cut, and where authors mean it to be used."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Abs, Basic, Expr, I, Max, Min, Pow, S, cos, cosh, exp, floor, gamma, pi, sign, sin, sinh

Guards = Callable[[Expr], list[Expr]]
Demand = tuple[Expr, str, int]
# Each takes one formula here, and another there.
CASES = (Abs, sign, Max, Min, floor, sympy.ceiling, sympy.Piecewise)
KINKS = (*CASES, sympy.Heaviside, sympy.asin, sympy.acos, sympy.atan, sympy.arg, sympy.frac, sympy.Mod)
ZERO, ONE, TWO = S.Zero, S.One, S(2)


@dataclass(frozen=True)
class Singularities:
    """Those of one function, whose argument is called u."""

    at: tuple[Expr, ...] = ()  # the nearest values of u at which it is singular
    notable: tuple[Expr, ...] = ()  # others at which claims about it tend to break
    poles: Guards = lambda u: []  # it has no value where one of these is zero
    cuts: Guards = lambda u: []  # it changes formula where one of these crosses the negative real axis
    natural: Callable[[Expr], Demand] | None = None  # what an author who states no domain assumes
    smooth_if_real: bool = False
    stepped: bool = False  # it has a new formula at every integer
    last_pole: int | None = None  # it has a pole at every integer up to this one


def _itself(u: Expr) -> list[Expr]:
    return [u]


def _ends(u: Expr) -> list[Expr]:
    return [1 - u, 1 + u]


def _gamma_poles(u: Expr) -> list[Expr]:
    return [u, u + 1, u + 2]


def _nonzero(u: Expr) -> Demand:
    return u, "!=", 0


def _positive(u: Expr) -> Demand:
    return (u, "!=", 0) if u.has(I) else (u, ">", 0)


def _within_one(order: str) -> Callable[[Expr], Demand]:
    return lambda u: (Abs(u, evaluate=False), order, 1)


_REAL_ENDS, _IMAGINARY_ENDS = ((ONE, -ONE), (ZERO, TWO, -TWO)), ((I, -I), (ZERO, 2 * I, -2 * I))
_GAMMA, _UNIT = ((ZERO, -ONE), (-TWO, -S.Half)), ((ONE, ZERO), (-ONE, TWO))
_ROWS = {
    "log": Singularities((ZERO,), (-ONE, ONE), _itself, _itself, _positive),
    "Ei Ci Chi": Singularities((ZERO,), (-ONE, ONE), _itself, _itself),
    "Abs sign Heaviside": Singularities((ZERO,), cuts=_itself, natural=_nonzero),
    "arg": Singularities((ZERO,), cuts=_itself),
    "DiracDelta atan2 re im": Singularities((ZERO,)),
    "floor ceiling frac": Singularities(
        (ZERO, ONE), (-ONE, TWO, S.Half), cuts=lambda u: [sin(pi * u)], stepped=True
    ),
    "tan sec": Singularities(
        (pi / 2, -pi / 2), (pi, 3 * pi / 2), lambda u: [cos(u)], natural=lambda u: _nonzero(cos(u))
    ),
    "cot csc": Singularities(
        (ZERO, pi), (-pi, pi / 2), lambda u: [sin(u)], natural=lambda u: _nonzero(sin(u))
    ),
    "sin cos sinc": Singularities((), (ZERO, pi, pi / 2, -pi / 2, -pi, 2 * pi)),
    "tanh sech": Singularities((I * pi / 2,), (ZERO,), lambda u: [cosh(u)], smooth_if_real=True),
    "coth csch": Singularities((ZERO, I * pi), (), lambda u: [sinh(u)], natural=_nonzero),
    "exp sinh cosh": Singularities((), (ZERO, I * pi, -I * pi)),
    "asin acos": Singularities(*_REAL_ENDS, cuts=_ends, natural=_within_one("<=")),
    "atanh": Singularities(*_REAL_ENDS, _ends, _ends, _within_one("<")),
    "acosh": Singularities(*_REAL_ENDS, cuts=lambda u: [u - 1, u + 1], natural=lambda u: (u, ">=", 1)),
    "acoth": Singularities(*_REAL_ENDS, _ends, lambda u: _ends(1 / u)),
    "asec acsc asech": Singularities(*_REAL_ENDS, cuts=lambda u: _ends(1 / u)),
    "atan": Singularities(
        *_IMAGINARY_ENDS, lambda u: _ends(I * u), lambda u: _ends(I * u), smooth_if_real=True
    ),
    "asinh": Singularities(*_IMAGINARY_ENDS, cuts=lambda u: _ends(I * u), smooth_if_real=True),
    "acot acsch": Singularities(*_IMAGINARY_ENDS, cuts=lambda u: [u, *_ends(I / u)]),
    "gamma": Singularities(*_GAMMA, _gamma_poles, natural=_positive, last_pole=0),
    "loggamma": Singularities(*_GAMMA, _gamma_poles, _itself, _positive, last_pole=0),
    "polygamma digamma trigamma": Singularities(*_GAMMA, _gamma_poles, last_pole=0),
    "beta": Singularities(*_GAMMA),
    "factorial": Singularities((-ONE,), (ZERO, -TWO), natural=lambda u: (u, ">=", 0), last_pole=-1),
    "harmonic": Singularities((-ONE,), (ZERO, -TWO), last_pole=-1),
    "zeta": Singularities(*_UNIT, lambda u: [u - 1], natural=lambda u: (u, "!=", 1)),
    "lerchphi li": Singularities(*_UNIT),
    "polylog hyper elliptic_e": Singularities(*_UNIT, cuts=lambda u: [1 - u]),
    "elliptic_k": Singularities(*_UNIT, lambda u: [1 - u], lambda u: [1 - u]),
    "LambertW": Singularities((-1 / S.Exp1,), (ZERO, -ONE), cuts=lambda u: [u + 1 / S.Exp1]),
    "bessely besselk expint uppergamma": Singularities(cuts=_itself),
}
_BY_NAME = {name: row for names, row in _ROWS.items() for name in names.split()}
_REGULAR = Singularities()
_ARGUMENT_FIRST = frozenset({"log", "harmonic", "LambertW", "Heaviside", "zeta"})


def singularities(call: Basic) -> Singularities:
    name = type(call).__name__
    return _REGULAR if name == "polygamma" and call.args[0].is_negative else _BY_NAME.get(name, _REGULAR)


def argument(call: Basic) -> Expr:
    """The argument that the table calls u, as opposed to a function's order or base."""
    return call.args[0 if type(call).__name__ in _ARGUMENT_FIRST else -1]


def factors(expr: Expr) -> Iterator[Expr]:
    """Simpler expressions whose zeros, together, are those of `expr`."""
    if expr.is_Mul:
        yield from (factor for arg in expr.args for factor in factors(arg))
    elif isinstance(expr, Abs) or (expr.is_Pow and expr.exp.is_positive):
        yield from factors(expr.args[0])
    elif expr.free_symbols and not isinstance(expr, (exp, Pow, gamma, sympy.factorial)):
        yield expr


def is_linear(expr: Expr) -> bool:
    return all(term.is_number or term.as_coeff_Mul()[1].is_Symbol for term in sympy.Add.make_args(expr))
