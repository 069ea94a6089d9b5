"""Expressions on arrays of doubles."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from flint import ctx
from sympy import Basic
from sympy.core.relational import Relational

from stepcheck.numeric.compiler import compile_tree, refreshed
from stepcheck.numeric.forms import plain
from stepcheck.numeric.numbers import ball, is_real
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Undefined, Unsupported
from stepcheck.trees import free_symbols

Array: TypeAlias = Any
UNDERFLOW = -700  # an exponent
# NumPy has these under the same names.
ANYWHERE = (sp.exp, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.sign)
INVERSES = (sp.asin, sp.acos, sp.atan, sp.atan2, sp.asinh, sp.acosh, sp.atanh)


@dataclass(slots=True)
class Run:
    """One evaluation of an integral by one method."""

    scope: Scope
    order: int  # of the Gauss rule within each Kronrod panel
    tolerance: float  # of a panel, as a share of the integral of the absolute value
    clustered: bool  # nodes crowd double-exponentially toward the ends of finite pieces
    # Terms are scaled by distinct multiples of this, so that cancellation shows in the result.
    jitter: float = 0.0
    constants: dict[Basic, complex | float] = field(default_factory=dict)
    evaluations: int = 0
    largest: dict[Basic, float] = field(default_factory=dict)  # of each inner integral so far


# The arrays of the variables of integration, and of the inner integrals, which are done beforehand.
Values: TypeAlias = dict[Basic, Array]
Vectorised: TypeAlias = Callable[[Values, Run], Array]


def _special(name: str, whole_order: bool = False) -> Callable[..., Array]:
    def call(*args: Array) -> Array:
        if whole_order and not float(args[0]).is_integer():
            raise Unsupported(f"{name} of an order that is not whole")
        first = (int(args[0]), *args[1:]) if whole_order else args
        return getattr(import_module("scipy.special"), name)(*first)

    return call


def _real(function: Callable[..., Array]) -> Callable[..., Array]:
    """For functions that are real only, or that NumPy continues to another side of a cut than SymPy."""

    def call(*args: Array) -> Array:
        if any(np.iscomplexobj(arg) for arg in args):
            raise Unsupported("this function of a complex argument, in doubles")
        return function(*args)

    return call


FUNCTIONS: dict[type, Callable[..., Array]] = {
    **{kind: getattr(np, kind.__name__) for kind in ANYWHERE},
    **{kind: _real(getattr(np, kind.__name__)) for kind in INVERSES},
    **{getattr(sp, name): _special(name) for name in ("erf", "erfc", "erfi", "gamma", "digamma", "beta")},
    sp.log: lambda x, base=np.e: np.emath.log(x + 0.0) / np.emath.log(base),
    sp.cot: lambda x: 1 / np.tan(x),
    sp.sec: lambda x: 1 / np.cos(x),
    sp.csc: lambda x: 1 / np.sin(x),
    sp.coth: lambda x: 1 / np.tanh(x),
    sp.sech: lambda x: 1 / np.cosh(x),
    sp.csch: lambda x: 1 / np.sinh(x),
    sp.sinc: lambda x: np.sinc(x / np.pi),
    sp.Abs: np.abs,
    sp.re: np.real,
    sp.im: np.imag,
    sp.conjugate: np.conj,
    sp.floor: _real(np.floor),
    sp.ceiling: _real(np.ceil),
    sp.Heaviside: _real(np.heaviside),
    sp.Max: _real(lambda *args: reduce(np.maximum, args)),
    sp.Min: _real(lambda *args: reduce(np.minimum, args)),
    sp.besselj: _real(_special("jv")),
    sp.bessely: _real(_special("yv")),
    sp.besseli: _real(_special("iv")),
    sp.besselk: _real(_special("kv")),
    sp.erfinv: _real(_special("erfinv")),
    sp.legendre: _special("eval_legendre", whole_order=True),
    sp.hermite: _real(_special("eval_hermite", whole_order=True)),
    sp.hermite_prob: _real(_special("eval_hermitenorm", whole_order=True)),
    sp.laguerre: _special("eval_laguerre", whole_order=True),
    sp.And: lambda *args: reduce(np.logical_and, args),
    sp.Or: lambda *args: reduce(np.logical_or, args),
    sp.Not: np.logical_not,
}
RELATIONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
RELATIONS |= {"==": np.equal, "!=": np.not_equal}


@lru_cache(maxsize=1 << 13)
def vectorised(tree: Basic, variables: frozenset[Basic]) -> Vectorised:
    """Whatever is free of `variables` is computed in balls, and only then rounded."""
    if isinstance(tree, sp.logic.boolalg.BooleanAtom) or tree in (sp.oo, -sp.oo):
        fixed = bool(tree) if tree in (sp.true, sp.false) else float(tree)
        return lambda values, run: fixed
    if isinstance(tree, sp.Expr) and not free_symbols(tree) & variables:
        return _constant(tree)
    if tree.is_Symbol or isinstance(tree, sp.Integral):
        return lambda values, run: values[tree]
    tree = plain(tree)
    if isinstance(tree, sp.Piecewise):
        return _piecewise(
            *zip(*([vectorised(part, variables) for part in case] for case in tree.args), strict=True)
        )
    if tree.is_Add or tree.is_Mul:
        return (_sum if tree.is_Add else _product)(tree, variables)
    function = _power if tree.is_Pow else FUNCTIONS.get(type(tree))
    function = _real(RELATIONS[tree.rel_op]) if isinstance(tree, Relational) else function
    if function is None:
        raise Unsupported(f"{type(tree).__name__} in doubles")
    args = [vectorised(arg, variables) for arg in tree.args]
    if isinstance(tree, (sp.log, sp.acos, sp.acosh)):
        return lambda values, run: function(*(arg(values, run) * (1 - run.jitter) for arg in args))
    return lambda values, run: function(*(arg(values, run) for arg in args))


def _constant(tree: Basic) -> Vectorised:
    compiled = compile_tree(tree)

    def rounded(scope: Scope) -> complex | float:
        for bits in (74, 256, 1024):
            with ctx.workprec(bits), suppress(Undefined):
                z = ball(compiled(refreshed(scope)))
                if z.contains(0) and z.rad() < 2.0**-200:
                    return np.float64(0)
                if z.rel_accuracy_bits() > (36 if tree.has(sp.Integral) else 50):
                    if not 1e-290 < abs(z) < 1e290:
                        break
                    return np.float64(z.real) if is_real(z) else complex(z)
        return np.float64("nan")

    def value(values: Values, run: Run) -> complex | float:
        if tree not in run.constants:
            run.constants[tree] = rounded(run.scope)
        return run.constants[tree]

    return value


def _operands(tree: Basic, args: list[Basic], variables: frozenset[Basic]) -> list[Vectorised]:
    """The constants as one, and then those with the fewest variables, which are the smallest arrays."""
    constants = [arg for arg in args if not free_symbols(arg) & variables]
    rest = sorted(
        (arg for arg in args if arg not in constants), key=lambda arg: len(free_symbols(arg) & variables)
    )
    return [
        vectorised(arg, variables) for arg in [tree.func(*constants, evaluate=False)][: len(constants)] + rest
    ]


def _sum(tree: Basic, variables: frozenset[Basic]) -> Vectorised:
    parts = _operands(tree, list(tree.args), variables)

    def add(values: Values, run: Run) -> Array:
        terms = (part(values, run) for part in parts)
        if run.jitter:
            return reduce(np.add, (term * (1 + run.jitter * np.cos(1.7 * k)) for k, term in enumerate(terms)))
        return reduce(np.add, terms)

    return add


def _product(tree: Basic, variables: frozenset[Basic]) -> Vectorised:
    """All exponential factors become one, since apart they overflow where their product does not."""
    varying = (arg for arg in tree.args if free_symbols(arg) & variables)
    growths = [arg for arg in varying if isinstance(arg, (sp.exp, sp.sinh, sp.cosh))]
    parts = _operands(tree, [arg for arg in tree.args if arg not in growths], variables)
    if not growths:
        return lambda values, run: reduce(np.multiply, (part(values, run) for part in parts))
    plain_exponent = sp.Add(*(arg.args[0] for arg in growths if isinstance(arg, sp.exp)), evaluate=False)
    exponent_of = vectorised(plain_exponent, variables)
    hyperbolic = [
        (vectorised(g.args[0], variables), isinstance(g, sp.sinh)) for g in growths if g.func != sp.exp
    ]

    def multiply(values: Values, run: Run) -> Array:
        exponent = exponent_of(values, run)
        rest = reduce(np.multiply, (part(values, run) for part in parts), 1.0)
        for argument, odd in hyperbolic:
            u = argument(values, run)
            sign = np.copysign(1, np.real(u))
            exponent, small = exponent + sign * u, np.expm1(-2 * sign * u) / 2
            rest = rest * (-sign * small if odd else 1 + small)
        product = rest * np.exp(exponent)
        if np.min(np.real(exponent)) < UNDERFLOW:
            return np.where((np.real(exponent) < UNDERFLOW) & (np.abs(rest) > 1e150), np.nan, product)
        return product

    return multiply


def _power(base: Array, exponent: Array) -> Array:
    if np.ndim(exponent) == 0 and not np.iscomplexobj(exponent) and float(exponent).is_integer():
        n = abs(int(exponent))
        if 0 < n <= 8:  # NumPy's general power is many times slower
            product = reduce(np.multiply, [base] * n)
            return product if exponent > 0 else 1 / product
        return base**exponent
    if not np.iscomplexobj(base) and np.any(base < 0):
        base = base + 0j
    return (base + 0.0) ** exponent


def _piecewise(cases: tuple[Vectorised, ...], conditions: tuple[Vectorised, ...]) -> Vectorised:
    def choose(values: Values, run: Run) -> Array:
        result: Array = np.nan
        for case, condition in zip(cases[::-1], conditions[::-1], strict=True):
            result = np.where(condition(values, run), case(values, run), result)
        return result

    return choose
