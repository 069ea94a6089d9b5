"""What derivations need beyond SymPy: named quantities, Gaussian averages and values computed in Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Basic, Expr, ImmutableMatrix, Integral, Mul, Pow, Symbol, Tuple, exp, oo, pi, sqrt, sympify
from sympy.core.symbol import Str

from stepcheck.errors import InputError
from stepcheck.trees import build, valued

GAUSSIAN_MEASURE = "D"
ROOT_DIGITS = 15  # to which a Root is known before it is refined


class Named(Expr):
    """`Named(name, arguments, body)` is shown as `name(arguments)`, and means `body`."""

    is_number = False

    def _eval_is_commutative(self) -> bool:
        return self.body.is_commutative is not False

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return self.args[1].args

    @property
    def body(self) -> Expr:
        return self.args[2]

    def doit(self, **hints: Any) -> Expr:
        return self.body.doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.name}({printer.stringify(self.arguments, ', ')})" if self.arguments else self.name

    def _pythoncode(self, printer: Any) -> str:
        return f"({printer._print(self.body)})"

    _numpycode = _mpmathcode = _lambdacode = _pythoncode

    def _eval_evalf(self, precision: int) -> Expr:
        return self.body._evalf(precision)

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return self.body.diff(symbol)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr:
        body = self.body._subs(old, new)
        if body != self.body and not any(argument.has(old) for argument in self.arguments):
            return body  # the name would now stand for two different things
        return Named(self.args[0], self.args[1]._subs(old, new), body)


def named(name: str, body: object, *arguments: object) -> Expr:
    """`body`, to be shown in reports as `name(arguments)`. Unlike `Derivation.define`, it records no step.

    One of SymPy's matrix expressions is returned as it is, since it would lose its shape behind a name.
    """
    value = expression(body)
    return value if value.is_Matrix else Named(Str(name), expression(arguments), value)


def unnamed(tree: Basic) -> Basic:
    """`tree` with every named quantity written out."""
    if not isinstance(tree, Basic) or not tree.has(Named):
        return tree
    if isinstance(tree, Named):
        return unnamed(tree.body)
    args = [unnamed(arg) for arg in tree.args]
    if isinstance(tree, GaussianAverage):
        return Integral(*args)
    # Flatten as SymPy would have on construction, unless the author asked it not to evaluate this node, or
    # a pole would cancel: with g = 1/x, g*x is undefined at 0.
    if tree.func(*tree.args) == tree:
        flattened = tree.func(*args)
        if _denominators(*args) <= _denominators(flattened):
            return flattened
    return build(tree.func, args)


def _denominators(*trees: Basic) -> set[Basic]:
    powers = (power for tree in trees for power in tree.atoms(Pow))
    return {power.base for power in powers if power.exp.is_negative and not power.base.is_number}


def expression(value: object) -> Basic:
    """`value` as a SymPy object. Text is refused, since SymPy would execute it."""
    if isinstance(value, (list, tuple)):
        return Tuple(*map(expression, value))
    if isinstance(value, bool) or value is None:
        raise InputError(f"expected a SymPy expression or a number, not {value}")
    try:
        return sympify(value, strict=True)
    except ValueError:
        raise InputError(f"expected a SymPy expression or a number, not {value!r}") from None


class GaussianAverage(Integral):
    """An integral with a Gaussian weight. It differs from any other only in how it is lambdified."""

    def _numpycode(self, printer: Any) -> str:
        if any(Tuple(*ends).has(*self.variables) for _, *ends in self.limits):
            return printer._print_Integral(self)
        average = printer._module_format("stepcheck.notation.floats.gaussian_average")
        limits = (f"({printer._print(low)}, {printer._print(high)})" for _, low, high in self.limits)
        variables = ", ".join(map(printer._print, self.variables))
        return f"{average}(lambda {variables}: {printer._print(self.function)}, {', '.join(limits)})"


def gaussian(integrand: Expr, *variables: Symbol | tuple[Symbol, Expr, Expr], cov: object = None) -> Expr:
    """The integral of `integrand` Dz, where Dz = exp(-z²/2) dz / sqrt(2π), over each of `variables`.

    A bare symbol runs over the whole line, and `(z, a, b)` from a to b. The innermost variable comes first.
    With `cov`, a matrix or a list of rows, the variables are jointly normal with mean 0 and that covariance.
    """
    limits = [variable if isinstance(variable, tuple) else (variable, -oo, oo) for variable in variables]
    if not limits or not all(len(limit) == 3 and isinstance(limit[0], Symbol) for limit in limits):
        raise InputError("gaussian(f, z, ...) needs one or more symbols, or (symbol, lower, upper), after f")
    body, symbols = expression(integrand), [z for z, _, _ in limits]
    if cov is not None:
        covariance, z = _covariance(cov, len(limits)), ImmutableMatrix(symbols)
        if any(isinstance(variable, tuple) for variable in variables):
            exponent = -(z.T * covariance.adjugate() * z)[0] / (2 * covariance.det())
            return Integral(body * exp(exponent) / sqrt((2 * pi) ** len(z) * covariance.det()), *limits)
        body = valued(body, dict(zip(symbols, covariance.cholesky(hermitian=False) * z, strict=True)))
    weights = [named(GAUSSIAN_MEASURE, exp(-(z**2) / 2) / sqrt(2 * pi), z) for z in symbols]
    return GaussianAverage(Mul(body, *weights), *limits)


def _covariance(cov: object, size: int) -> ImmutableMatrix:
    given = cov.tolist() if hasattr(cov, "tolist") else cov
    entries = expression(given)
    if entries.is_Matrix and entries.shape == (size, size):  # a MatrixSymbol, of which one triangle is read
        return ImmutableMatrix(size, size, lambda i, j: entries[max(i, j), min(i, j)])
    rows = entries if isinstance(entries, Tuple) else Tuple(Tuple(entries))
    if len(rows) != size or not all(isinstance(row, Tuple) and len(row) == size for row in rows):
        raise InputError(f"cov must be a {size} x {size} matrix, with a row for each variable")
    matrix = ImmutableMatrix(
        [[sympy.nsimplify(x, rational=True) if x.is_Float else x for x in row] for row in rows]
    )
    if not matrix.is_symmetric(simplify=False):
        raise InputError("cov must be symmetric")
    minors = [matrix[:k, :k].det() for k in range(1, size + 1)]
    if minors[-1].is_negative or any(minor.is_nonpositive for minor in minors[:-1]):
        raise InputError("cov must be positive definite")
    return matrix


@dataclass(frozen=True)
class Estimate:
    """A number with an error: a bound from a `computed` function, a standard error from a sampler."""

    value: complex
    error: float


class Computed(sympy.Function):
    """A function whose values come from Python code. See `computed`."""

    is_number = False
    compute: Callable[..., Any]

    def _eval_evalf(self, precision: int) -> None:
        """SymPy would otherwise look for an mpmath function of the same name."""


def computed(function: Callable[..., Any]) -> type[Computed]:
    """Makes a Python function, such as an enumeration, usable in a claim. It runs only at checking time.

    It receives exact numbers: `int`, `fractions.Fraction`, or SymPy numbers if they are not rational. It
    returns an exact number of the same kinds, or an `Estimate` whose error bounds what floats lost.
    """
    metaclass: Any = type(Computed)
    return metaclass(function.__name__, (Computed,), {"compute": staticmethod(function)})


class Root(Expr):
    """`Root(residuals, unknowns, near, k)`: the k-th unknown, at the zero of the residuals next to `near`."""

    is_commutative = True
    is_number = False

    @property
    def free_symbols(self) -> set[Basic]:
        return set()

    def _eval_evalf(self, precision: int) -> Expr:
        return self.args[2][self.args[3]].evalf(ROOT_DIGITS)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.evalf().n(10)}..."

    _latex = _sympystr
